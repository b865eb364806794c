#include "tab/html/microsyntax.h"

#include <math.h>

static size_t skip_digits(struct str text, size_t at)
{
    while (at < text.length && g_ascii_isdigit(text.data[at]))
        at++;
    return at;
}

static size_t skip_sign(struct str text, size_t at)
{
    return at + (at < text.length && (text.data[at] == '-' || text.data[at] == '+'));
}

bool html_parse_integer(struct str text, int32_t *value)
{
    text = str_trim(text);
    size_t first = skip_sign(text, 0), end = skip_digits(text, first);
    int64_t magnitude = 0;
    for (size_t i = first; i < end && magnitude <= INT32_MAX; i++)
        magnitude = magnitude * 10 + (text.data[i] - '0');
    int64_t number = first && text.data[0] == '-' ? -magnitude : magnitude;
    if (end == first || number < INT32_MIN || number > INT32_MAX)
        return false;
    *value = (int32_t)number;
    return true;
}

int32_t html_parse_positive(struct str text, int32_t fallback)
{
    int32_t value;
    return html_parse_integer(text, &value) && value > 0 ? value : fallback;
}

static size_t float_length(struct str text)
{
    size_t first = skip_sign(text, 0), end = skip_digits(text, first);
    if (end < text.length && text.data[end] == '.' && skip_digits(text, end + 1) > end + 1)
        end = skip_digits(text, end + 1);
    if (end == first)
        return 0;
    if (end == text.length || g_ascii_tolower(text.data[end]) != 'e')
        return end;
    size_t exponent = skip_sign(text, end + 1);
    return skip_digits(text, exponent) > exponent ? skip_digits(text, exponent) : end;
}

double html_parse_float(struct str text)
{
    text = str_trim(text);
    size_t length = float_length(text);
    if (!length)
        return NAN;
    g_autofree char *digits = str_dup(str_slice(text, 0, length));
    double value = g_ascii_strtod(digits, NULL);
    return isfinite(value) ? value + 0.0 : NAN;
}

double html_parse_valid_float(struct str text)
{
    return float_length(text) == text.length && !str_has_prefix(text, "+") ? html_parse_float(text) : NAN;
}

void html_append_float(GString *out, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(out, g_ascii_formatd(digits, sizeof digits, "%.15g", value + 0.0));
}
