#include "base/str.h"

struct str str_from_bytes(GBytes *bytes)
{
    size_t length;
    const char *data = g_bytes_get_data(bytes, &length);
    return (struct str){ data ? data : "", length };
}

static char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

bool str_equal_nocase(struct str a, struct str b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

bool str_is_nocase(struct str text, const char *other)
{
    return str_equal_nocase(text, str_from(other));
}

bool str_has_prefix_nocase(struct str text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && str_is_nocase(str_slice(text, 0, length), prefix);
}

struct str str_trim(struct str text)
{
    size_t start = 0;
    size_t end = text.length;
    while (start < end && is_ascii_space(text.data[start]))
        start++;
    while (end > start && is_ascii_space(text.data[end - 1]))
        end--;
    return str_slice(text, start, end);
}

bool str_next_token(struct str *rest, struct str *token)
{
    size_t start = 0;
    while (start < rest->length && is_ascii_space(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->length && !is_ascii_space(rest->data[end]))
        end++;
    *token = str_slice(*rest, start, end);
    *rest = str_slice(*rest, end, rest->length);
    return end > start;
}

bool str_has_token_nocase(struct str list, const char *token)
{
    for (struct str candidate; str_next_token(&list, &candidate);)
        if (str_is_nocase(candidate, token))
            return true;
    return false;
}

bool str_split(struct str *rest, char separator, struct str *piece)
{
    if (!rest->data)
        return false;
    const char *found = memchr(rest->data, separator, rest->length);
    *piece = str_slice(*rest, 0, found ? (size_t)(found - rest->data) : rest->length);
    *rest = found ? str_slice(*rest, piece->length + 1, rest->length) : STR_NULL;
    return true;
}

/* FNV-1a */
uint32_t str_hash(struct str text)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.data[i]) * 16777619U;
    return hash;
}

char *str_dup(struct str text)
{
    if (!text.data)
        return NULL;
    char *copy = g_malloc(text.length + 1);
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *str_dup_lower(struct str text)
{
    char *copy = str_dup(text);
    for (size_t i = 0; i < text.length; i++)
        copy[i] = ascii_lower(copy[i]);
    return copy;
}
