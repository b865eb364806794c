/* Reading component values, and writing them back. */
#include "tab/css/token.h"

#include <math.h>

bool css_take_delim(struct css_tokens *in, char delimiter)
{
    return css_is_delim(css_peek(in), delimiter) && css_take(in);
}

bool css_take_ident(struct css_tokens *in, const char *name)
{
    const struct css_token *token = css_peek(in);
    return token->type == CSS_TOKEN_IDENT && str_is_nocase(token->text, name) && css_take(in);
}

bool css_take_function(struct css_tokens *in, const char *name, struct css_tokens *arguments)
{
    const struct css_token *token = css_peek(in);
    if (token->type != CSS_TOKEN_FUNCTION || !str_is_nocase(token->text, name))
        return false;
    *arguments = css_inside(css_take(in));
    return true;
}

int css_word_index(struct str word, const char *words)
{
    if (!word.length)
        return -1;
    char first = g_ascii_tolower(word.data[0]);
    for (int index = 0; *words; index++) {
        const char *end = strchrnul(words, ' ');
        if (*words == first && str_equal_nocase(word, (struct str){ words, (size_t)(end - words) }))
            return index;
        words = end + (*end != 0);
    }
    return -1;
}

int css_compare_word(struct str word, const char *lower)
{
    for (size_t i = 0; i < word.length; i++) {
        int c = (unsigned char)word.data[i];
        c += c >= 'A' && c <= 'Z' ? 'a' - 'A' : 0;
        if (!lower[i] || c != lower[i])
            return c < lower[i] ? -1 : 1;
    }
    return lower[word.length] ? -1 : 0;
}

struct str css_word_at(const char *words, int index)
{
    struct str rest = str_from(words), word;
    while (str_next_token(&rest, &word)) {
        if (index-- == 0)
            return word;
    }
    return STR_NULL;
}

int css_take_word(struct css_tokens *in, const char *words)
{
    const struct css_token *token = css_peek(in);
    int index = token->type == CSS_TOKEN_IDENT ? css_word_index(token->text, words) : -1;
    if (index >= 0)
        css_take(in);
    return index;
}

bool css_take_url(struct css_tokens *in, struct str *url)
{
    struct css_tokens rest = *in, arguments;
    const struct css_token *token = css_take_type(&rest, CSS_TOKEN_URL);
    if (!token && css_take_function(&rest, "url", &arguments) && arguments.end - arguments.next == 1)
        token = css_take_type(&arguments, CSS_TOKEN_STRING);
    if (!token)
        return false;
    *url = token->text;
    *in = rest;
    return true;
}

struct css_tokens css_take_until(struct css_tokens *in, char delimiter)
{
    const struct css_token *start = in->next;
    while (!css_at_end(in) && !css_is_delim(in->next, delimiter))
        css_take(in);
    return (struct css_tokens){ start, in->next };
}

size_t css_count_values(struct css_tokens in)
{
    size_t count = 0;
    for (; !css_at_end(&in); css_take(&in))
        count++;
    return count;
}

size_t css_count_pieces(struct css_tokens in)
{
    size_t count = 1;
    while (!css_at_end(&in))
        count += css_is_delim(css_take(&in), ',');
    return count;
}

struct str css_source(struct css_tokens in)
{
    if (css_at_end(&in))
        return STR("");
    const char *start = in.next->source.data;
    const struct css_token *last = in.next;
    while (!css_at_end(&in))
        last = css_take(&in);
    return (struct str){ start, (size_t)(last->source.data - start) + last->source.length };
}

void css_write_number(GString *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE], *digit = text + sizeof text;
    if (!(fabs(number) < 1e6) || number != (int)number) {
        g_string_append(out, g_ascii_formatd(text, sizeof text, "%.6g", number));
        return;
    }
    /* Most are whole, and printf() takes ten times as long. */
    for (int rest = abs((int)number); rest || digit == text + sizeof text; rest /= 10)
        *--digit = (char)('0' + rest % 10);
    if (number < 0)
        *--digit = '-';
    g_string_append_len(out, digit, text + sizeof text - digit);
}

void css_write_dimension(GString *out, double number, const char *unit)
{
    css_write_number(out, number);
    g_string_append(out, unit);
}

static bool write_control(GString *out, unsigned char c)
{
    if (!c)
        g_string_append_unichar(out, 0xFFFD);
    else if (c < 0x20 || c == 0x7F)
        g_string_append_printf(out, "\\%x ", c);
    return c < 0x20 || c == 0x7F;
}

void css_write_ident(GString *out, struct str name)
{
    for (size_t i = 0; i < name.length; i++) {
        unsigned char c = (unsigned char)name.data[i];
        if (write_control(out, c))
            continue;
        if (g_ascii_isdigit(c) && i == (name.data[0] == '-')) {
            g_string_append_printf(out, "\\%x ", c);
            continue;
        }
        if (c == '-' ? name.length == 1 : c < 0x80 && c != '_' && !g_ascii_isalnum(c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, (char)c);
    }
}

void css_write_string(GString *out, struct str text)
{
    g_string_append_c(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c == '"' || c == '\\')
            g_string_append_c(out, '\\');
        if (!write_control(out, (unsigned char)c))
            g_string_append_c(out, c);
    }
    g_string_append_c(out, '"');
}

void css_write_url(GString *out, struct str url)
{
    g_string_append(out, "url(");
    css_write_string(out, url);
    g_string_append_c(out, ')');
}

void css_write_ident_or_string(GString *out, struct str name)
{
    size_t start = out->len;
    css_write_ident(out, name);
    if (!name.length || out->len - start != name.length)
        css_write_string(g_string_truncate(out, start), name);
}
