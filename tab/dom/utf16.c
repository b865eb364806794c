#include "tab/dom/utf16.h"

static bool is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static bool starts_pair(char byte)
{
    return (unsigned char)byte >= 0xF0;
}

uint32_t utf16_length(struct str text)
{
    uint32_t length = 0;
    for (size_t i = 0; i < text.length; i++)
        length += !is_continuation(text.data[i]) + starts_pair(text.data[i]);
    return length;
}

/* `*inside_pair` tells whether the offset falls between the halves of the character at the result. */
static size_t locate(struct str text, uint32_t offset, bool *inside_pair)
{
    *inside_pair = false;
    for (size_t i = 0; i < text.length; i++) {
        if (is_continuation(text.data[i]))
            continue;
        uint32_t units = 1 + starts_pair(text.data[i]);
        if (offset < units) {
            *inside_pair = offset == 1 && i + 4 <= text.length;
            return i;
        }
        offset -= units;
    }
    return text.length;
}

size_t utf16_to_byte_offset(struct str text, uint32_t offset)
{
    bool inside_pair;
    return locate(text, offset, &inside_pair);
}

static bool is_surrogate(const char *bytes, unsigned char second_byte)
{
    return (unsigned char)bytes[0] == 0xED && (bytes[1] & 0xF0) == second_byte;
}

void utf16_append(GString *out, struct str text)
{
    if (out->len >= 3 && text.length >= 3 && is_surrogate(out->str + out->len - 3, 0xA0) &&
        is_surrogate(text.data, 0xB0)) {
        gunichar high = g_utf8_get_char(out->str + out->len - 3), low = g_utf8_get_char(text.data);
        g_string_truncate(out, out->len - 3);
        g_string_append_unichar(out, 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF));
        text = str_slice(text, 3, text.length);
    }
    str_append(out, text);
}

static void append_unit(GString *out, gunichar unit)
{
    char bytes[6];
    utf16_append(out, (struct str){ bytes, (size_t)g_unichar_to_utf8(unit, bytes) });
}

void utf16_append_slice(GString *out, struct str text, uint32_t start, uint32_t end)
{
    if (start >= end)
        return;
    bool cuts_start, cuts_end;
    size_t from = locate(text, start, &cuts_start), to = locate(text, end, &cuts_end);
    if (cuts_start) {
        append_unit(out, 0xDC00 + (g_utf8_get_char(text.data + from) & 0x3FF));
        from += 4;
    }
    utf16_append(out, str_slice(text, from, to));
    if (cuts_end)
        append_unit(out, 0xD800 + ((g_utf8_get_char(text.data + to) - 0x10000) >> 10));
}
