/* https://url.spec.whatwg.org/#host-parsing */
#include "base/url/draft.h"

#include <arpa/inet.h>
#include <unicode/uidna.h>

enum { IPV6_PIECES = 8, MAX_UNICODE_HOST_BYTES = 4096 };

static bool has_forbidden_character(struct str host, bool is_domain)
{
    for (size_t i = 0; i < host.length; i++) {
        unsigned char c = host.data[i];
        if (c == 0 || strchr("\t\n\r #/:<>?@[\\]^|", c) || (is_domain && (c < 0x20 || c == '%' || c == 0x7F)))
            return true;
    }
    return false;
}

/* The first of the longest runs of two or more zeros is left out. */
static void append_ipv6(GString *out, const uint16_t pieces[IPV6_PIECES])
{
    int gap = -1, gap_length = 1;
    for (int i = 0, run = 0; i < IPV6_PIECES; i++) {
        run = pieces[i] ? 0 : run + 1;
        if (run > gap_length) {
            gap = i - run + 1;
            gap_length = run;
        }
    }
    g_string_append_c(out, '[');
    for (int i = 0; i < IPV6_PIECES; i++) {
        if (i == gap) {
            g_string_append(out, i == 0 ? "::" : ":");
            i += gap_length - 1;
        } else {
            g_string_append_printf(out, i < IPV6_PIECES - 1 ? "%x:" : "%x", ntohs(pieces[i]));
        }
    }
    g_string_append_c(out, ']');
}

static bool parse_ipv6(struct str input, GString *out)
{
    if (!str_has_suffix(input, "]") || memchr(input.data, 0, input.length))
        return false;
    g_autofree char *text = str_dup(str_slice(input, 1, input.length - 1));
    uint16_t pieces[IPV6_PIECES];
    if (inet_pton(AF_INET6, text, pieces) != 1)
        return false;
    append_ipv6(out, pieces);
    return true;
}

/* Decimal, octal or hexadecimal; -1 if it is none of them. Saturates just past 32 bits. */
static int64_t parse_ipv4_number(struct str text)
{
    if (text.length == 0)
        return -1;
    int radix = str_has_prefix(text, "0x") ? 16 : text.data[0] == '0' ? 8 : 10;
    int64_t value = 0;
    for (size_t i = radix == 16 ? 2 : 0; i < text.length; i++) {
        int digit = g_ascii_xdigit_value(text.data[i]);
        if (digit < 0 || digit >= radix)
            return -1;
        value = MIN(value * radix + digit, (int64_t)1 << 32);
    }
    return value;
}

static struct str without_final_dot(struct str host)
{
    return str_has_suffix(host, ".") ? str_slice(host, 0, host.length - 1) : host;
}

static bool ends_in_number(struct str host)
{
    host = without_final_dot(host);
    const char *dot = host.length ? memrchr(host.data, '.', host.length) : NULL;
    struct str last = dot ? url_skip(host, (size_t)(dot + 1 - host.data)) : host;
    size_t digits = 0;
    while (digits < last.length && g_ascii_isdigit(last.data[digits]))
        digits++;
    return (digits > 0 && digits == last.length) || parse_ipv4_number(last) >= 0;
}

static bool replace_by_ipv4(GString *host)
{
    struct str rest = without_final_dot(str_from_gstring(host)), part;
    uint32_t address = 0;
    for (int bits_left = 32; str_split(&rest, '.', &part); bits_left -= 8) {
        int64_t number = parse_ipv4_number(part);
        bool is_last = !rest.data;
        if (bits_left == 0 || number < 0 || number >> (is_last ? bits_left : 8))
            return false;
        address |= (uint32_t)number << (is_last ? 0 : bits_left - 8);
    }
    g_string_printf(host, "%u.%u.%u.%u", address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255);
    return true;
}

static bool replace_by_ascii(GString *host)
{
    if (!url_needs_escapes(str_from_gstring(host), URL_ESCAPE_CONTROLS)) {
        g_string_ascii_down(host);
        return true;
    }
    if (host->len > MAX_UNICODE_HOST_BYTES)
        return false;
    /* The URL standard checks neither hyphens nor the lengths that DNS allows. */
    const uint32_t tolerated = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LABEL_TOO_LONG | UIDNA_ERROR_DOMAIN_NAME_TOO_LONG |
                               UIDNA_ERROR_LEADING_HYPHEN | UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4;
    char ascii[MAX_UNICODE_HOST_BYTES];
    UErrorCode status = U_ZERO_ERROR;
    UIDNAInfo info = UIDNA_INFO_INITIALIZER;
    UIDNA *idna = uidna_openUTS46(UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ | UIDNA_NONTRANSITIONAL_TO_ASCII, &status);
    int32_t length = uidna_nameToASCII_UTF8(idna, host->str, (int32_t)host->len, ascii, sizeof ascii, &info, &status);
    uidna_close(idna);
    if (U_FAILURE(status) || (info.errors & ~tolerated))
        return false;
    g_string_append_len(g_string_truncate(host, 0), ascii, length);
    return true;
}

bool host_parse(struct str input, bool is_special, GString *out)
{
    g_string_truncate(out, 0);
    if (str_has_prefix(input, "["))
        return parse_ipv6(input, out);
    if (!is_special) {
        url_percent_encode(out, input, URL_ESCAPE_CONTROLS);
        return !has_forbidden_character(input, false);
    }
    url_percent_decode(out, input);
    if (!replace_by_ascii(out) || out->len == 0 || has_forbidden_character(str_from_gstring(out), true))
        return false;
    return !ends_in_number(str_from_gstring(out)) || replace_by_ipv4(out);
}

bool url_host_is_address(struct str host)
{
    return str_has_prefix(host, "[") || ends_in_number(host);
}
