#include "tab/css/token.h"

#include "base/limits.h"

#include <float.h>
#include <math.h>

const struct css_token css_end_token = { .type = CSS_TOKEN_END };

struct lexer {
    const char *at, *end;
    struct css_token_list *list;
};

static int char_at(const struct lexer *lexer, size_t ahead)
{
    return ahead < (size_t)(lexer->end - lexer->at) ? (unsigned char)lexer->at[ahead] : -1;
}

static bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static bool is_newline(int c)
{
    return c == '\n' || c == '\r' || c == '\f';
}

/* A NUL stands for U+FFFD. */
static bool is_name_start(int c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c >= 0x80 || c == 0;
}

static bool is_name_char(int c)
{
    return is_name_start(c) || is_digit(c) || c == '-';
}

static bool at_escape(const struct lexer *lexer, size_t ahead)
{
    return char_at(lexer, ahead) == '\\' && !is_newline(char_at(lexer, ahead + 1));
}

static bool at_identifier(const struct lexer *lexer, size_t ahead)
{
    if (char_at(lexer, ahead) == '-' && char_at(lexer, ++ahead) == '-')
        return true;
    return is_name_start(char_at(lexer, ahead)) || at_escape(lexer, ahead);
}

static bool at_number(const struct lexer *lexer)
{
    size_t ahead = char_at(lexer, 0) == '+' || char_at(lexer, 0) == '-';
    return is_digit(char_at(lexer, ahead + (char_at(lexer, ahead) == '.')));
}

/* An escaped byte of a longer character is simply that byte. */
const char *css_skip_escape(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && at - start < 6 && g_ascii_isxdigit(*at))
        at++;
    if (at == end || (at > start && !is_ascii_space(*at)))
        return at;
    return at + (at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
}

static char *write_escape(char *out, const char *at, const char *end)
{
    if (at < end && *at && !g_ascii_isxdigit(*at)) {
        if (!is_newline(*at))
            *out++ = *at;
        return out;
    }
    gunichar code = 0;
    for (; at < end && g_ascii_isxdigit(*at); at++)
        code = code * 16 + (gunichar)g_ascii_xdigit_value(*at);
    return out + g_unichar_to_utf8(code && g_unichar_validate(code) ? code : 0xFFFD, out);
}

static struct str unescape(struct lexer *lexer, const char *at, const char *end)
{
    char *start = css_alloc(&lexer->list->unescaped, (size_t)(end - at) * 3), *out = start;
    while (at < end) {
        char c = *at++;
        if (c == '\\') {
            const char *after = css_skip_escape(at, end);
            out = write_escape(out, at, after);
            at = after;
        } else if (c) {
            *out++ = c;
        } else {
            out += g_unichar_to_utf8(0xFFFD, out);
        }
    }
    return (struct str){ start, (size_t)(out - start) };
}

static struct str text_between(struct lexer *lexer, const char *start, const char *end)
{
    for (const char *at = start; at < end; at++) {
        if (*at == '\\' || !*at)
            return unescape(lexer, start, end);
    }
    return (struct str){ start, (size_t)(end - start) };
}

static struct str read_name(struct lexer *lexer)
{
    const char *start = lexer->at;
    while (lexer->at < lexer->end) {
        if (is_name_char((unsigned char)*lexer->at))
            lexer->at++;
        else if (at_escape(lexer, 0))
            lexer->at = css_skip_escape(lexer->at + 1, lexer->end);
        else
            break;
    }
    return text_between(lexer, start, lexer->at);
}

/* From the opening quote to the closing one, or to the newline or the end that cuts the string short. */
static const char *find_string_end(const char *at, const char *end)
{
    char quote = *at++;
    while (at < end && *at != quote && !is_newline(*at))
        at = *at == '\\' ? css_skip_escape(at + 1, end) : at + 1;
    return at;
}

static void read_string(struct lexer *lexer, struct css_token *token)
{
    const char *close = find_string_end(lexer->at, lexer->end);
    bool is_broken = close < lexer->end && is_newline(*close);
    token->type = is_broken ? CSS_TOKEN_BAD : CSS_TOKEN_STRING;
    token->text = text_between(lexer, lexer->at + 1, close);
    lexer->at = close + (close < lexer->end && !is_broken);
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_ascii_space(*at))
        at++;
    return at;
}

/* From just after "url(": the closing bracket or the end, or NULL if the URL is quoted. */
static const char *find_url_end(const char *at, const char *end)
{
    at = skip_blanks(at, end);
    if (at < end && (*at == '"' || *at == '\''))
        return NULL;
    while (at < end && *at != ')')
        at = *at == '\\' ? css_skip_escape(at + 1, end) : at + 1;
    return at;
}

static void read_url(struct lexer *lexer, struct css_token *token, const char *close)
{
    const char *start = skip_blanks(lexer->at, close), *at = start;
    while (at < close && (unsigned char)*at > ' ' && *at != '"' && *at != '\'' && *at != '(')
        at = *at == '\\' ? css_skip_escape(at + 1, close) : at + 1;
    token->type = skip_blanks(at, close) == close ? CSS_TOKEN_URL : CSS_TOKEN_BAD;
    token->text = text_between(lexer, start, at);
    lexer->at = close + (close < lexer->end);
}

static void read_identifier(struct lexer *lexer, struct css_token *token)
{
    token->type = CSS_TOKEN_IDENT;
    token->text = read_name(lexer);
    if (char_at(lexer, 0) != '(')
        return;
    lexer->at++;
    token->type = CSS_TOKEN_FUNCTION;
    const char *close = str_is_nocase(token->text, "url") ? find_url_end(lexer->at, lexer->end) : NULL;
    if (close)
        read_url(lexer, token, close);
}

static double read_sign(struct lexer *lexer)
{
    char c = *lexer->at;
    lexer->at += c == '+' || c == '-';
    return c == '-' ? -1 : 1;
}

static double read_digits(struct lexer *lexer)
{
    double value = 0;
    while (is_digit(char_at(lexer, 0)))
        value = value * 10 + (*lexer->at++ - '0');
    return MIN(value, DBL_MAX);
}

static double read_fraction(struct lexer *lexer)
{
    double digits = 0, scale = 1;
    for (lexer->at++; is_digit(char_at(lexer, 0)); lexer->at++) {
        if (scale < 1e18) {
            digits = digits * 10 + (*lexer->at - '0');
            scale *= 10;
        }
    }
    return digits / scale;
}

static void read_numeric(struct lexer *lexer, struct css_token *token)
{
    double sign = read_sign(lexer), value = read_digits(lexer);
    const char *integer_end = lexer->at;
    if (char_at(lexer, 0) == '.' && is_digit(char_at(lexer, 1)))
        value += read_fraction(lexer);
    int after_e = char_at(lexer, 1);
    if ((char_at(lexer, 0) | 0x20) == 'e' && is_digit(char_at(lexer, after_e == '+' || after_e == '-' ? 2 : 1))) {
        lexer->at++;
        double exponent_sign = read_sign(lexer);
        value *= pow(10, exponent_sign * fmin(read_digits(lexer), DBL_MAX_10_EXP));
    }
    token->number = sign * MIN(value, FLT_MAX);
    token->is_integer = lexer->at == integer_end;
    token->type = CSS_TOKEN_NUMBER;
    if (at_identifier(lexer, 0)) {
        token->type = CSS_TOKEN_DIMENSION;
        token->text = read_name(lexer);
    } else if (char_at(lexer, 0) == '%') {
        token->type = CSS_TOKEN_PERCENTAGE;
        lexer->at++;
    }
}

static enum css_token_type punctuation_type(int c)
{
    switch (c) {
    case '(':
        return CSS_TOKEN_PARENS;
    case '[':
        return CSS_TOKEN_BRACKETS;
    case '{':
        return CSS_TOKEN_BRACES;
    case ')':
    case ']':
    case '}':
        return CSS_TOKEN_BAD;
    default:
        return CSS_TOKEN_DELIM;
    }
}

static void read_token(struct lexer *lexer, struct css_token *token)
{
    int c = char_at(lexer, 0);
    if (at_identifier(lexer, 0)) {
        read_identifier(lexer, token);
    } else if (at_number(lexer)) {
        read_numeric(lexer, token);
    } else if (c == '"' || c == '\'') {
        read_string(lexer, token);
    } else if (c == '#' ? is_name_char(char_at(lexer, 1)) || at_escape(lexer, 1)
                        : c == '@' && at_identifier(lexer, 1)) {
        token->type = c == '#' ? CSS_TOKEN_HASH : CSS_TOKEN_AT_KEYWORD;
        token->is_identifier = at_identifier(lexer, 1);
        lexer->at++;
        token->text = read_name(lexer);
    } else {
        token->type = punctuation_type(c);
        token->text = (struct str){ lexer->at++, 1 };
    }
}

static const char *skip_comment(const char *at, const char *end)
{
    if (end - at < 2 || at[0] != '/' || at[1] != '*')
        return at;
    const char *close = memmem(at + 2, (size_t)(end - at) - 2, "*/", 2);
    return close ? close + 2 : end;
}

static const char *skip_space(const char *at, const char *end, bool *saw_blank)
{
    for (;;) {
        const char *after_blanks = skip_blanks(at, end);
        *saw_blank |= after_blanks > at;
        at = skip_comment(after_blanks, end);
        if (at == after_blanks)
            return at;
    }
}

const char *css_skip_space(const char *at, const char *end)
{
    bool saw_blank = false;
    return skip_space(at, end, &saw_blank);
}

static struct css_token *add_token(struct css_token_list *list)
{
    if (list->count == list->capacity) {
        bool is_first = list->items == list->first_items;
        list->capacity *= 4;
        list->items = g_renew(struct css_token, is_first ? NULL : list->items, list->capacity);
        if (is_first)
            memcpy(list->items, list->first_items, sizeof list->first_items);
    }
    return &list->items[list->count++];
}

static char closing_bracket(const struct css_token *token)
{
    return token->type == CSS_TOKEN_BRACKETS ? ']' : token->type == CSS_TOKEN_BRACES ? '}' : ')';
}

static void close_block(struct lexer *lexer, size_t index)
{
    struct css_token *token = &lexer->list->items[index];
    token->inner = (uint32_t)(lexer->list->count - index - 1);
    token->source.length = (size_t)(lexer->at - token->source.data);
}

struct css_tokens css_tokenize(struct css_token_list *list, struct str text)
{
    list->items = list->first_items;
    list->count = 0;
    list->capacity = G_N_ELEMENTS(list->first_items);
    list->unescaped = NULL;
    list->has_error = list->is_too_deep = false;

    struct lexer lexer = { .at = text.data ? text.data : "", .list = list };
    lexer.end = lexer.at + text.length;
    uint32_t open[LIMIT_CSS_DEPTH];
    size_t depth = 0;
    for (;;) {
        bool follows_space = false;
        const char *start = lexer.at = skip_space(lexer.at, lexer.end, &follows_space);
        if (start == lexer.end)
            break;
        if (depth && *start == closing_bracket(&list->items[open[depth - 1]])) {
            lexer.at++;
            close_block(&lexer, open[--depth]);
            continue;
        }
        struct css_token *token = add_token(list);
        *token = (struct css_token){ .follows_space = follows_space };
        read_token(&lexer, token);
        token->source = (struct str){ start, (size_t)(lexer.at - start) };
        list->has_error |= token->type == CSS_TOKEN_BAD;
        if (token->type < CSS_TOKEN_FUNCTION)
            continue;
        if (depth == LIMIT_CSS_DEPTH) {
            list->items[0] = (struct css_token){ .type = CSS_TOKEN_BAD, .source = text };
            list->has_error = list->is_too_deep = true;
            return (struct css_tokens){ list->items, list->items + 1 };
        }
        open[depth++] = (uint32_t)list->count - 1;
    }
    while (depth)
        close_block(&lexer, open[--depth]);
    return (struct css_tokens){ list->items, list->items + list->count };
}

void css_token_list_fini(struct css_token_list *list)
{
    if (list->items != list->first_items)
        g_free(list->items);
    css_pool_release(&list->unescaped);
}

/* Returns `at` unless a string, comment, escape or unquoted URL starts there. */
static const char *skip_opaque(const char *start, const char *at, const char *end)
{
    const char *close;
    switch (*at) {
    case '\\':
        return css_skip_escape(at + 1, end);
    case '/':
        return skip_comment(at, end);
    case '"':
    case '\'':
        close = find_string_end(at, end);
        return close + (close < end);
    case '(':
        if (at - start < 3 || g_ascii_strncasecmp(at - 3, "url", 3) ||
            (at - start > 3 && is_name_char((unsigned char)at[-4])))
            return at;
        close = find_url_end(at + 1, end);
        return close ? close + (close < end) : at;
    default:
        return at;
    }
}

bool css_nests_too_deep(struct str text)
{
    __attribute__((cleanup(css_token_list_fini))) css_token_list list;
    css_tokenize(&list, text);
    return list.is_too_deep;
}

const char *css_scan(const char *at, const char *end, const char *stops)
{
    static const bool is_special[256] = { ['\\'] = 1, ['/'] = 1, ['"'] = 1, ['\''] = 1, ['('] = 1, [')'] = 1,
                                          ['['] = 1,  [']'] = 1, ['{'] = 1, ['}'] = 1,  [';'] = 1 };
    const char *start = at;
    char closers[LIMIT_CSS_DEPTH];
    size_t depth = 0; /* beyond the limit, any closing bracket closes */
    while (at < end) {
        char c = *at;
        if (!is_special[(unsigned char)c]) {
            at++;
            continue;
        }
        if (!depth && strchr(stops, c))
            break;
        const char *after = skip_opaque(start, at, end);
        if (after > at) {
            at = after;
            continue;
        }
        if (c == '(' || c == '[' || c == '{') {
            if (depth++ < LIMIT_CSS_DEPTH)
                closers[depth - 1] = (char)(c == '(' ? ')' : c + 2);
        } else if (depth > LIMIT_CSS_DEPTH ? c == ')' || c == ']' || c == '}' : depth && c == closers[depth - 1]) {
            depth--;
        }
        at++;
    }
    return at;
}
