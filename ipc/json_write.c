#include "ipc/json.h"

#include <math.h>

size_t json_plain_length(struct str text)
{
    /* Eight bytes at a time: a subtraction borrows into the top bit of a byte that is too small, or is a match. */
    const uint64_t ones = UINT64_MAX / 255, tops = ones * 0x80;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        word = GUINT64_FROM_LE(word);
        word = (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones)) & tops;
        if (word)
            return at + (size_t)__builtin_ctzll(word) / 8;
    }
    for (; at < text.length; at++) {
        unsigned char c = (unsigned char)text.data[at];
        if (c < ' ' || c >= 0x80 || c == '"' || c == '\\')
            break;
    }
    return at;
}

static void append_escape(GString *out, gunichar unit)
{
    static const char letters[0x80] = { ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't' };
    g_string_append_c(out, '\\');
    if (unit < sizeof letters && letters[unit])
        g_string_append_c(out, letters[unit]);
    else
        g_string_append_printf(out, "u%04x", unit);
}

enum { MAX_RUN_BYTES = 64 }; /* so that a run of bad bytes is not read to its end for each of them */

/* Appends one or more characters from the front of `text`, which are not plain, and gives their length. */
static size_t append_special(GString *out, struct str text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (bytes[0] < 0x80) {
        append_escape(out, bytes[0]);
        return 1;
    }
    if (text.length >= 3 && bytes[0] == 0xED && (bytes[1] & 0xE0) == 0xA0 && (bytes[2] & 0xC0) == 0x80) {
        append_escape(out, 0xD000U | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU));
        return 3;
    }
    size_t length = 1;
    while (length < MIN(text.length, MAX_RUN_BYTES) && bytes[length] >= 0x80)
        length++;
    const char *valid_end;
    g_utf8_validate_len(text.data, length, &valid_end);
    length = (size_t)(valid_end - text.data);
    str_append(out, length ? str_slice(text, 0, length) : STR("\uFFFD"));
    return MAX(length, 1);
}

static void append_quoted(GString *out, struct str text)
{
    g_string_append_c(out, '"');
    while (text.length) {
        size_t done = json_plain_length(text);
        if (done)
            str_append(out, str_slice(text, 0, done));
        else
            done = append_special(out, text);
        text = str_slice(text, done, text.length);
    }
    g_string_append_c(out, '"');
}

static void begin_value(GString *out, const char *key)
{
    char last = out->len ? out->str[out->len - 1] : '{';
    if (last != '{' && last != '[' && last != ':')
        g_string_append_c(out, ',');
    if (key) {
        append_quoted(out, str_from(key));
        g_string_append_c(out, ':');
    }
}

void json_put_raw(GString *out, const char *key, struct str json)
{
    begin_value(out, key);
    str_append(out, json);
}

void json_put_str(GString *out, const char *key, struct str text)
{
    begin_value(out, key);
    append_quoted(out, text);
}

void json_put_text(GString *out, const char *key, const char *text)
{
    json_put_str(out, key, str_from(text));
}

void json_put_format(GString *out, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_put_text(out, key, text);
}

void json_put_base64(GString *out, const char *key, struct str bytes)
{
    json_put_raw(out, key, STR("\""));
    size_t length = out->len;
    int state = 0, saved = 0;
    g_string_set_size(out, length + (bytes.length / 3 + 2) * 4);
    length += g_base64_encode_step((const guchar *)bytes.data, bytes.length, false, out->str + length, &state, &saved);
    length += g_base64_encode_close(false, out->str + length, &state, &saved);
    g_string_append_c(g_string_truncate(out, length), '"');
}

void json_put_int(GString *out, const char *key, int64_t number)
{
    char digits[24], *end = digits + sizeof digits, *start = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--start = '-';
    json_put_raw(out, key, (struct str){ start, (size_t)(end - start) });
}

void json_put_double(GString *out, const char *key, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isfinite(number)) {
        json_put_null(out, key);
    } else if (fabs(number) < 0x1p53 && number == trunc(number)) {
        json_put_int(out, key, (int64_t)number);
    } else {
        /* The shorter form, if it reads back as the same number. */
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL) != number)
            g_ascii_dtostr(text, sizeof text, number);
        json_put_raw(out, key, str_from(text));
    }
}

void json_put_bool(GString *out, const char *key, bool value)
{
    json_put_raw(out, key, value ? STR("true") : STR("false"));
}

void json_put_null(GString *out, const char *key)
{
    json_put_raw(out, key, STR("null"));
}

void json_put_value(GString *out, const char *key, struct json value)
{
    if (value.data)
        json_put_raw(out, key, json_source(value));
}

void json_put_members(GString *out, struct json object)
{
    if (json_kind(object) != JSON_KIND_OBJECT)
        return;
    struct str members = str_trim(str_slice(json_source(object), 1, object.length - 1));
    if (members.length)
        json_put_raw(out, NULL, members);
}

void json_open_object(GString *out, const char *key)
{
    json_put_raw(out, key, STR("{"));
}

void json_close_object(GString *out)
{
    g_string_append_c(out, '}');
}

void json_open_array(GString *out, const char *key)
{
    json_put_raw(out, key, STR("["));
}

void json_close_array(GString *out)
{
    g_string_append_c(out, ']');
}
