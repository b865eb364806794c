#include "ipc/json.h"

#include <math.h>
#include <stdlib.h>

struct cursor {
    const char *at, *end;
};

static char peek(const struct cursor *cursor)
{
    return cursor->at < cursor->end ? *cursor->at : '\0';
}

static bool take(struct cursor *cursor, char c)
{
    if (peek(cursor) != c)
        return false;
    cursor->at++;
    return true;
}

static void skip_space(struct cursor *cursor)
{
    while (peek(cursor) == ' ' || peek(cursor) == '\n' || peek(cursor) == '\t' || peek(cursor) == '\r')
        cursor->at++;
}

static bool take_word(struct cursor *cursor, const char *word)
{
    if (!str_has_prefix((struct str){ cursor->at, (size_t)(cursor->end - cursor->at) }, word))
        return false;
    cursor->at += strlen(word);
    return true;
}

static bool take_digits(struct cursor *cursor)
{
    const char *start = cursor->at;
    while (peek(cursor) >= '0' && peek(cursor) <= '9')
        cursor->at++;
    return cursor->at > start;
}

static bool check_number(struct cursor *cursor)
{
    take(cursor, '-');
    if (!take(cursor, '0') && !take_digits(cursor))
        return false;
    if (take(cursor, '.') && !take_digits(cursor))
        return false;
    if (!take(cursor, 'e') && !take(cursor, 'E'))
        return true;
    if (!take(cursor, '+'))
        take(cursor, '-');
    return take_digits(cursor);
}

static bool check_escape(struct cursor *cursor)
{
    char c = peek(cursor);
    if (c != '"' && c != '\\' && c != 'n' && (!c || !strchr("/bfrtu", c)))
        return false;
    cursor->at++;
    for (int i = 0; c == 'u' && i < 4; i++, cursor->at++)
        if (!g_ascii_isxdigit(peek(cursor)))
            return false;
    return true;
}

static bool check_string(struct cursor *cursor)
{
    if (!take(cursor, '"'))
        return false;
    const char *start = cursor->at;
    bool is_ascii = true;
    for (;;) {
        cursor->at += json_plain_length((struct str){ cursor->at, (size_t)(cursor->end - cursor->at) });
        unsigned char c = (unsigned char)peek(cursor);
        if (c < ' ')
            return false;
        cursor->at++;
        if (c == '"')
            return is_ascii || g_utf8_validate_len(start, (size_t)(cursor->at - start), NULL);
        if (c == '\\' && !check_escape(cursor))
            return false;
        is_ascii &= c == '\\';
        while (c != '\\' && (unsigned char)peek(cursor) >= 0x80)
            cursor->at++;
    }
}

static bool check_scalar(struct cursor *cursor)
{
    switch (peek(cursor)) {
    case '"':
        return check_string(cursor);
    case 't':
        return take_word(cursor, "true");
    case 'f':
        return take_word(cursor, "false");
    case 'n':
        return take_word(cursor, "null");
    default:
        return check_number(cursor);
    }
}

static bool check_key(struct cursor *cursor)
{
    skip_space(cursor);
    if (!check_string(cursor))
        return false;
    skip_space(cursor);
    return take(cursor, ':');
}

/* `closers` is a stack of the brackets that are owed, so depth costs no recursion. */
static bool check_value(struct cursor *cursor, GString *closers)
{
    for (;;) {
        if (closers->len && closers->str[closers->len - 1] == '}' && !check_key(cursor))
            return false;
        skip_space(cursor);
        char closer = take(cursor, '{') ? '}' : take(cursor, '[') ? ']' : '\0';
        if (closer) {
            skip_space(cursor);
            if (!take(cursor, closer)) {
                g_string_append_c(closers, closer);
                continue;
            }
        } else if (!check_scalar(cursor)) {
            return false;
        }
        for (;;) {
            if (!closers->len)
                return true;
            skip_space(cursor);
            if (take(cursor, ','))
                break;
            if (!take(cursor, closers->str[--closers->len]))
                return false;
        }
    }
}

struct json json_check(struct str text)
{
    if (!text.length)
        return JSON_ABSENT;
    struct cursor cursor = { text.data, text.data + text.length };
    g_autoptr(GString) closers = g_string_new(NULL);
    skip_space(&cursor);
    const char *start = cursor.at;
    if (!check_value(&cursor, closers))
        return JSON_ABSENT;
    struct json value = { start, (size_t)(cursor.at - start) };
    skip_space(&cursor);
    return cursor.at == cursor.end ? value : JSON_ABSENT;
}

enum json_kind json_kind(struct json value)
{
    if (!value.data)
        return JSON_KIND_ABSENT;
    switch (value.data[0]) {
    case '{':
        return JSON_KIND_OBJECT;
    case '[':
        return JSON_KIND_ARRAY;
    case '"':
        return JSON_KIND_STRING;
    case 'n':
        return JSON_KIND_NULL;
    case 't':
    case 'f':
        return JSON_KIND_BOOL;
    default:
        return JSON_KIND_NUMBER;
    }
}

/* From here on the text is known to be well formed. */

static const char *past_string(const char *at, const char *end)
{
    for (;;) {
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        ptrdiff_t backslashes = 0;
        while (at[-1 - backslashes] == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at + 1;
    }
}

static bool is_filler(char c)
{
    return c == ',' || c == ':' || is_ascii_space(c);
}

static const char *past_value(const char *at, const char *end)
{
    if (*at != '{' && *at != '[' && *at != '"') {
        while (at < end && !is_filler(*at))
            at++;
        return at;
    }
    size_t depth = 0;
    do {
        char c = *at;
        at = c == '"' ? past_string(at, end) : at + 1;
        depth += c == '{' || c == '[';
        depth -= c == '}' || c == ']';
    } while (depth);
    return at;
}

/* The key or value after `previous`, or the container's first. */
static struct json next_token(struct json container, struct json previous)
{
    const char *at = previous.data ? previous.data + previous.length : container.data + 1;
    const char *end = container.data + container.length - 1;
    while (at < end && is_filler(*at))
        at++;
    return at < end ? (struct json){ at, (size_t)(past_value(at, end) - at) } : JSON_ABSENT;
}

bool json_next_item(struct json array, struct json *item)
{
    *item = json_kind(array) == JSON_KIND_ARRAY ? next_token(array, *item) : JSON_ABSENT;
    return item->data;
}

bool json_next_member(struct json object, struct json *key, struct json *value)
{
    *key = json_kind(object) == JSON_KIND_OBJECT ? next_token(object, *value) : JSON_ABSENT;
    *value = key->data ? next_token(object, *key) : JSON_ABSENT;
    return key->data;
}

struct json json_get(struct json object, const char *key)
{
    struct json name, value = JSON_ABSENT;
    while (json_next_member(object, &name, &value) && !json_equals(name, key)) {
    }
    return value;
}

bool json_as_bool(struct json value, bool fallback)
{
    return json_kind(value) == JSON_KIND_BOOL ? value.data[0] == 't' : fallback;
}

double json_as_double(struct json value, double fallback)
{
    if (json_kind(value) != JSON_KIND_NUMBER)
        return fallback;
    g_autofree char *text = str_dup(json_source(value));
    return g_ascii_strtod(text, NULL);
}

int64_t json_as_int(struct json value, int64_t fallback)
{
    double number = json_as_double(value, NAN);
    if (isnan(number))
        return fallback;
    if (fabs(number) >= 0x1p63)
        return number < 0 ? INT64_MIN : INT64_MAX;
    return (int64_t)number;
}

static gunichar read_hex4(const char *at)
{
    gunichar unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit * 16 + (gunichar)g_ascii_xdigit_value(at[i]);
    return unit;
}

/* `at` is just past a backslash. Gives the end of the escape. */
static const char *append_unescaped(GString *out, const char *at)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    if (*at != 'u') {
        const char *letter = strchr(letters, *at);
        g_string_append_c(out, letter ? meanings[letter - letters] : *at);
        return at + 1;
    }
    gunichar c = read_hex4(at + 1);
    at += 5;
    if ((c & 0xFC00) == 0xD800 && at[0] == '\\' && at[1] == 'u' && (read_hex4(at + 2) & 0xFC00) == 0xDC00) {
        c = 0x10000 + ((c & 0x3FF) << 10) + (read_hex4(at + 2) & 0x3FF);
        at += 6;
    }
    g_string_append_unichar(out, c);
    return at;
}

static struct str string_content(struct json string)
{
    return str_slice(json_source(string), 1, string.length - 1);
}

GString *json_as_gstring(struct json value)
{
    if (json_kind(value) != JSON_KIND_STRING)
        return NULL;
    struct str content = string_content(value);
    const char *at = content.data, *end = at + content.length, *backslash;
    GString *out = g_string_sized_new(content.length);
    while ((backslash = memchr(at, '\\', (size_t)(end - at)))) {
        g_string_append_len(out, at, backslash - at);
        at = append_unescaped(out, backslash + 1);
    }
    return g_string_append_len(out, at, end - at);
}

char *json_as_text(struct json value)
{
    GString *text = json_as_gstring(value);
    return text ? g_string_free(text, false) : NULL;
}

GBytes *json_as_base64(struct json value)
{
    char *text = json_as_text(value);
    size_t length = 0;
    if (!text)
        return NULL;
    if (strlen(text) > 1)
        g_base64_decode_inplace(text, &length);
    return g_bytes_new_take(text, length);
}

bool json_equals(struct json value, const char *text)
{
    if (json_kind(value) != JSON_KIND_STRING)
        return false;
    struct str content = string_content(value);
    if (!memchr(content.data, '\\', content.length))
        return str_is(content, text);
    g_autoptr(GString) decoded = json_as_gstring(value);
    return str_is(str_from_gstring(decoded), text);
}
