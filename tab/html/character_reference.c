/* https://html.spec.whatwg.org/multipage/parsing.html#character-reference-state */
#include "tab/html/character_reference.h"

#include <stdlib.h>

enum { LONGEST_NAME = 32, LONGEST_NAME_WITHOUT_SEMICOLON = 6, LAST_CODE_POINT = 0x10FFFF };

/* Arrays instead of pointers, so that the table needs no relocation at start-up. */
struct entity {
    char name[LONGEST_NAME + 1];
    char text[7];
};

static const struct entity entities[] = {
#include "tab/html/entities.inc"
};

/* What &#128; to &#159; mean in windows-1252, which is how pages use them. */
static const uint16_t c1_meanings[32] = {
    0x20AC, 0x81,   0x201A, 0x192,  0x201E, 0x2026, 0x2020, 0x2021, 0x2C6,  0x2030, 0x160,
    0x2039, 0x152,  0x8D,   0x17D,  0x8F,   0x90,   0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x2DC,  0x2122, 0x161,  0x203A, 0x153,  0x9D,   0x17E,  0x178,
};

static int compare_entity(const void *key, const void *row)
{
    const struct str *name = key;
    const struct entity *entity = row;
    int order = memcmp(name->data, entity->name, name->length);
    return order ? order : -(entity->name[name->length] != '\0');
}

static const struct entity *find_entity(struct str name)
{
    return bsearch(&name, entities, G_N_ELEMENTS(entities), sizeof *entities, compare_entity);
}

/* The decoders take the text after the `&` and return how much of it they used: 0 if it is no reference. */

static size_t decode_named(GString *out, struct str text, bool in_attribute)
{
    size_t length = 0;
    while (length < text.length && length < LONGEST_NAME - 1 && g_ascii_isalnum(text.data[length]))
        length++;
    const struct entity *entity = NULL;
    if (length < text.length && text.data[length] == ';' && (entity = find_entity(str_slice(text, 0, length + 1)))) {
        g_string_append(out, entity->text);
        return length + 1;
    }
    length = MIN(length, LONGEST_NAME_WITHOUT_SEMICOLON);
    while (length && !(entity = find_entity(str_slice(text, 0, length))))
        length--;
    /* "?a=1&copy=2" in a URL is left alone. */
    bool continues = length < text.length && (text.data[length] == '=' || g_ascii_isalnum(text.data[length]));
    if (!entity || (in_attribute && continues))
        return 0;
    g_string_append(out, entity->text);
    return length;
}

static size_t decode_numeric(GString *out, struct str text)
{
    bool is_hex = text.length > 1 && g_ascii_tolower(text.data[1]) == 'x';
    size_t first = is_hex ? 2 : 1, end = first;
    uint32_t code = 0;
    for (; end < text.length; end++) {
        int digit = is_hex ? g_ascii_xdigit_value(text.data[end]) : g_ascii_digit_value(text.data[end]);
        if (digit < 0)
            break;
        code = MIN(code * (is_hex ? 16 : 10) + (uint32_t)digit, LAST_CODE_POINT + 1);
    }
    if (end == first)
        return 0;
    if (code == 0 || code > LAST_CODE_POINT || (code >= 0xD800 && code <= 0xDFFF))
        code = 0xFFFD;
    else if (code >= 0x80 && code < 0xA0)
        code = c1_meanings[code - 0x80];
    g_string_append_unichar(out, code);
    return end + (end < text.length && text.data[end] == ';');
}

void html_decode_references(GString *out, struct str text, bool in_attribute)
{
    const char *ampersand;
    while (text.length && (ampersand = memchr(text.data, '&', text.length))) {
        size_t offset = (size_t)(ampersand - text.data);
        str_append(out, str_slice(text, 0, offset));
        text = str_slice(text, offset + 1, text.length);
        size_t used = str_has_prefix(text, "#") ? decode_numeric(out, text) : decode_named(out, text, in_attribute);
        if (!used)
            g_string_append_c(out, '&');
        text = str_slice(text, used, text.length);
    }
    str_append(out, text);
}

size_t html_unfinished_reference_length(struct str text)
{
    size_t start = text.length;
    while (start && g_ascii_isalnum(text.data[start - 1]))
        start--;
    if (start && text.data[start - 1] == '#')
        start--;
    return start && text.data[start - 1] == '&' ? text.length - start + 1 : 0;
}
