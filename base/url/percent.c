/* https://url.spec.whatwg.org/#percent-encoded-bytes */
#include "base/url/draft.h"

#define SET(name) (1 << URL_ESCAPE_##name)
enum {
    FROM_COMPONENT = SET(COMPONENT) | SET(FORM),
    FROM_USERINFO = SET(USERINFO) | FROM_COMPONENT,
    FROM_PATH = SET(PATH) | FROM_USERINFO,
    FROM_QUERY = SET(QUERY) | SET(SPECIAL_QUERY) | FROM_PATH,
};

/* For each printable character, the sets that escape it. */
static const uint8_t escaped_in[128] = {
    [' '] = SET(FRAGMENT) | FROM_QUERY,
    ['"'] = SET(FRAGMENT) | FROM_QUERY,
    ['<'] = SET(FRAGMENT) | FROM_QUERY,
    ['>'] = SET(FRAGMENT) | FROM_QUERY,
    ['`'] = SET(FRAGMENT) | FROM_PATH,
    ['#'] = FROM_QUERY,
    ['\''] = SET(SPECIAL_QUERY) | SET(FORM),
    ['?'] = FROM_PATH,
    ['^'] = FROM_PATH,
    ['{'] = FROM_PATH,
    ['}'] = FROM_PATH,
    ['/'] = FROM_USERINFO,
    [':'] = FROM_USERINFO,
    [';'] = FROM_USERINFO,
    ['='] = FROM_USERINFO,
    ['@'] = FROM_USERINFO,
    ['['] = FROM_USERINFO,
    ['\\'] = FROM_USERINFO,
    [']'] = FROM_USERINFO,
    ['|'] = FROM_USERINFO,
    ['$'] = FROM_COMPONENT,
    ['%'] = FROM_COMPONENT,
    ['&'] = FROM_COMPONENT,
    ['+'] = FROM_COMPONENT,
    [','] = FROM_COMPONENT,
    ['!'] = SET(FORM),
    ['('] = SET(FORM),
    [')'] = SET(FORM),
    ['~'] = SET(FORM),
};

static bool is_escaped(unsigned char c, enum url_escapes escapes)
{
    return c < 0x20 || c > 0x7E || (escaped_in[c] >> escapes & 1);
}

bool url_needs_escapes(struct str bytes, enum url_escapes escapes)
{
    for (size_t i = 0; i < bytes.length; i++)
        if (is_escaped(bytes.data[i], escapes))
            return true;
    return false;
}

void url_percent_encode(GString *out, struct str bytes, enum url_escapes escapes)
{
    static const char hex[] = "0123456789ABCDEF";
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char c = bytes.data[i];
        if (c == ' ' && escapes == URL_ESCAPE_FORM)
            g_string_append_c(out, '+');
        else if (is_escaped(c, escapes))
            g_string_append_len(out, (char[]){ '%', hex[c >> 4], hex[c & 15] }, 3);
        else
            g_string_append_c(out, (char)c);
    }
}

static void decode(GString *out, struct str text, char plus)
{
    for (size_t i = 0; i < text.length; i++) {
        const char *at = text.data + i;
        if (*at == '%' && i + 2 < text.length && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            g_string_append_c(out, (char)(g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2])));
            i += 2;
        } else {
            g_string_append_c(out, *at == '+' ? plus : *at);
        }
    }
}

void url_percent_decode(GString *out, struct str text)
{
    decode(out, text, '+');
}

void append_scalar_values(GString *out, struct str text)
{
    size_t start = out->len;
    str_append(out, text);
    char *end = out->str + out->len;
    for (char *at = out->str + start; (at = memchr(at, 0xED, (size_t)(end - at))); at++)
        if (end - at >= 3 && (unsigned char)at[1] >= 0xA0)
            memcpy(at, (char[]){ '\xEF', '\xBF', '\xBD' }, 3);
}

void url_form_append(GString *out, struct str name, struct str value)
{
    if (out->len)
        g_string_append_c(out, '&');
    url_percent_encode(out, name, URL_ESCAPE_FORM);
    g_string_append_c(out, '=');
    url_percent_encode(out, value, URL_ESCAPE_FORM);
}

bool url_form_next(struct str *rest, GString *name, GString *value)
{
    struct str pair, key;
    do {
        if (!str_split(rest, '&', &pair))
            return false;
    } while (pair.length == 0);
    str_split(&pair, '=', &key);
    decode(g_string_truncate(name, 0), key, ' ');
    decode(g_string_truncate(value, 0), pair, ' ');
    return true;
}
