#include "tab/net/decode.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/utf8.h>

#define REPLACEMENT_TEXT "\xEF\xBF\xBD"
enum { BLOCK_BYTES = 16384, PIVOT_UNITS = 1024, USER_DEFINED_BASE = 0xF700 };

struct encoding {
    const char *name, *converter, *labels;
};

enum {
#define ENCODING(identifier, name, converter, labels) ENCODING_##identifier,
#include "tab/net/encodings.def"
#undef ENCODING
};

static const struct encoding encodings[] = {
#define ENCODING(identifier, name, converter, labels) { name, converter, labels },
#include "tab/net/encodings.def"
#undef ENCODING
};

const struct encoding *const encoding_utf8 = &encodings[ENCODING_UTF_8];
const struct encoding *const encoding_utf16le = &encodings[ENCODING_UTF_16LE];
const struct encoding *const encoding_utf16be = &encodings[ENCODING_UTF_16BE];
const struct encoding *const encoding_windows1252 = &encodings[ENCODING_WINDOWS_1252];
const struct encoding *const encoding_user_defined = &encodings[ENCODING_USER_DEFINED];
const struct encoding *const encoding_replacement = &encodings[ENCODING_REPLACEMENT];

static const struct {
    const char *bytes;
    int encoding;
} boms[] = { { "\xEF\xBB\xBF", ENCODING_UTF_8 }, { "\xFF\xFE", ENCODING_UTF_16LE }, { "\xFE\xFF", ENCODING_UTF_16BE } };

const struct encoding *encoding_for_label(struct str label)
{
    label = str_trim(label);
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        struct str rest = str_from(encodings[i].labels), known = str_from(encodings[i].name);
        do {
            if (str_equal_nocase(label, known))
                return &encodings[i];
        } while (str_next_token(&rest, &known));
    }
    return NULL;
}

const struct encoding *encoding_for_bom(struct str bytes, size_t *length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(boms); i++) {
        if (!str_has_prefix(bytes, boms[i].bytes))
            continue;
        if (length)
            *length = strlen(boms[i].bytes);
        return &encodings[boms[i].encoding];
    }
    return NULL;
}

const struct encoding *encoding_for_content_type(struct str value)
{
    g_autofree char *charset = mime_parameter(value, "charset");
    return charset ? encoding_for_label(str_from(charset)) : NULL;
}

const char *encoding_name(const struct encoding *encoding)
{
    return encoding->name;
}

/* A streaming conversion by ICU. */
struct conversion {
    UConverter *from, *to;
    UChar pivot[PIVOT_UNITS], *pivot_start, *pivot_end;
};

static struct conversion *conversion_new(const char *from, const char *to)
{
    struct conversion *conversion = g_new(struct conversion, 1);
    UErrorCode status = U_ZERO_ERROR;
    conversion->from = ucnv_open(from, &status);
    conversion->to = ucnv_open(to, &status);
    conversion->pivot_start = conversion->pivot_end = conversion->pivot;
    return conversion;
}

static void conversion_free(struct conversion *conversion)
{
    if (!conversion)
        return;
    ucnv_close(conversion->from);
    ucnv_close(conversion->to);
    g_free(conversion);
}

static void convert(struct conversion *conversion, struct str bytes, bool is_last, GString *out)
{
    const char *source = bytes.data ? bytes.data : "", *end = source + bytes.length;
    UErrorCode status;
    do {
        char block[BLOCK_BYTES], *target = block;
        status = U_ZERO_ERROR;
        ucnv_convertEx(conversion->to, conversion->from, &target, block + sizeof block, &source, end, conversion->pivot,
                       &conversion->pivot_start, &conversion->pivot_end, conversion->pivot + PIVOT_UNITS, false,
                       is_last, &status);
        g_string_append_len(out, block, target - block);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
}

static bool encodes_as_utf8(const struct encoding *encoding)
{
    return !encoding || !encoding->converter || encoding == encoding_utf16le || encoding == encoding_utf16be;
}

void encoding_encode(const struct encoding *encoding, struct str text, GString *out)
{
    if (encodes_as_utf8(encoding)) {
        append_scalar_values(out, text);
        return;
    }
    struct conversion *conversion = conversion_new("UTF-8", encoding->converter);
    UErrorCode status = U_ZERO_ERROR;
    ucnv_setFromUCallBack(conversion->to, UCNV_FROM_U_CALLBACK_ESCAPE, UCNV_ESCAPE_XML_DEC, NULL, NULL, &status);
    convert(conversion, text, true, out);
    conversion_free(conversion);
}

static size_t count_ascii(struct str bytes)
{
    size_t count = 0;
    for (uint64_t word; count + sizeof word <= bytes.length; count += sizeof word) {
        memcpy(&word, bytes.data + count, sizeof word);
        if (word & 0x8080808080808080)
            break;
    }
    while (count < bytes.length && (unsigned char)bytes.data[count] < 0x80)
        count++;
    return count;
}

struct url *encoding_parse_url(const struct encoding *encoding, struct str input, const struct url *base)
{
    g_autoptr(url_auto) url = url_parse(input, base);
    struct str rest = str_trim(input), query, front;
    if (!url || encodes_as_utf8(encoding) || !url_is_http(url) || !str_split(&rest, '#', &query) ||
        !str_split(&query, '?', &front) || count_ascii(query) == query.length)
        return g_steal_pointer(&url);
    g_autoptr(GString) bytes = g_string_new(NULL), search = g_string_new("?");
    encoding_encode(encoding, query, bytes);
    url_percent_encode(search, str_from_gstring(bytes), URL_ESCAPE_SPECIAL_QUERY);
    /* The input had no "#", so each is of a character that the encoding lacks. */
    g_string_replace(search, "&%23", "%26%23", 0);
    return url_set(url, URL_PART_SEARCH, str_from_gstring(search));
}

struct decoder {
    const struct encoding *encoding;
    enum decoder_bom bom; /* DECODER_BOM_KEEP once the start has passed */
    struct conversion *conversion;
    char held[U8_MAX_LENGTH]; /* the start of a BOM, or of a UTF-8 sequence */
    size_t held_length;
    bool saw_error, saw_input;
};

struct decoder *decoder_new(const struct encoding *encoding, enum decoder_bom bom)
{
    struct decoder *decoder = g_new0(struct decoder, 1);
    decoder->encoding = encoding ? encoding : encoding_utf8;
    decoder->bom = bom;
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (decoder)
        conversion_free(decoder->conversion);
    g_free(decoder);
}

const struct encoding *decoder_encoding(const struct decoder *decoder)
{
    return decoder->encoding;
}

static void hold(struct decoder *decoder, struct str bytes)
{
    if (bytes.length)
        memcpy(decoder->held, bytes.data, bytes.length);
    decoder->held_length = bytes.length;
}

static void decode_utf8(struct decoder *decoder, struct str bytes, bool is_last, GString *out)
{
    const uint8_t *units = (const uint8_t *)bytes.data;
    size_t copied = 0, at = 0;
    while ((at += count_ascii(str_slice(bytes, at, bytes.length))) < bytes.length) {
        size_t start = at;
        UChar32 c;
        U8_NEXT(units, at, bytes.length, c);
        if (c >= 0)
            continue;
        str_append(out, str_slice(bytes, copied, start));
        copied = at;
        if (at == bytes.length && !is_last && U8_IS_LEAD(units[start])) {
            hold(decoder, str_slice(bytes, start, at));
        } else {
            g_string_append(out, REPLACEMENT_TEXT);
            decoder->saw_error = true;
        }
    }
    str_append(out, str_slice(bytes, copied, bytes.length));
}

static void on_malformed(const void *context, UConverterToUnicodeArgs *args, const char *bytes, int32_t length,
                         UConverterCallbackReason reason, UErrorCode *status)
{
    if (reason > UCNV_IRREGULAR)
        return;
    struct decoder *decoder = (struct decoder *)context;
    /* The web's gb18030 keeps GBK's one-byte euro sign. */
    bool is_euro = length == 1 && bytes[0] == '\x80' && g_str_equal(decoder->encoding->converter, "gb18030");
    decoder->saw_error |= !is_euro;
    *status = U_ZERO_ERROR;
    ucnv_cbToUWriteUChars(args, &(UChar){ is_euro ? 0x20AC : 0xFFFD }, 1, 0, status);
}

static void decode(struct decoder *decoder, struct str bytes, bool is_last, GString *out)
{
    if (decoder->encoding == encoding_utf8) {
        decode_utf8(decoder, bytes, is_last, out);
    } else if (decoder->encoding == encoding_user_defined) {
        for (size_t i = 0; i < bytes.length; i++) {
            unsigned char byte = bytes.data[i];
            g_string_append_unichar(out, byte < 0x80 ? byte : USER_DEFINED_BASE + byte);
        }
    } else if (decoder->encoding == encoding_replacement) {
        if (bytes.length && !decoder->saw_input)
            g_string_append(out, REPLACEMENT_TEXT);
        decoder->saw_input |= bytes.length > 0;
    } else {
        if (!decoder->conversion) {
            UErrorCode status = U_ZERO_ERROR;
            decoder->conversion = conversion_new(decoder->encoding->converter, "UTF-8");
            ucnv_setToUCallBack(decoder->conversion->from, on_malformed, decoder, NULL, NULL, &status);
        }
        convert(decoder->conversion, bytes, is_last, out);
    }
}

static bool may_become_bom(struct str bytes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(boms); i++)
        if (bytes.length < strlen(boms[i].bytes) && str_equal(bytes, (struct str){ boms[i].bytes, bytes.length }))
            return true;
    return false;
}

static struct str skip_bom(struct decoder *decoder, struct str bytes)
{
    size_t length;
    const struct encoding *marked = encoding_for_bom(bytes, &length);
    if (marked && decoder->bom == DECODER_BOM_DECIDES)
        decoder->encoding = marked;
    decoder->bom = DECODER_BOM_KEEP;
    return marked && marked == decoder->encoding ? str_slice(bytes, length, bytes.length) : bytes;
}

bool decoder_write(struct decoder *decoder, struct str bytes, bool is_last, GString *out)
{
    g_autoptr(GString) joined = NULL;
    if (decoder->held_length) {
        joined = g_string_new_len(decoder->held, (gssize)decoder->held_length);
        str_append(joined, bytes);
        bytes = str_from_gstring(joined);
        decoder->held_length = 0;
    }
    decoder->saw_error = false;
    if (decoder->bom == DECODER_BOM_KEEP)
        decode(decoder, bytes, is_last, out);
    else if (!is_last && may_become_bom(bytes))
        hold(decoder, bytes);
    else
        decode(decoder, skip_bom(decoder, bytes), is_last, out);
    return !decoder->saw_error;
}

bool is_plain_utf8(struct str bytes)
{
    size_t at = 0;
    for (UChar32 c; (at += count_ascii(str_slice(bytes, at, bytes.length))) < bytes.length;) {
        U8_NEXT((const uint8_t *)bytes.data, at, bytes.length, c);
        if (c < 0)
            return false;
    }
    return !encoding_for_bom(bytes, NULL);
}

GBytes *decode_all(struct str bytes, const struct encoding *encoding, enum decoder_bom bom)
{
    /* A GString would round a large body's size up to a power of two. */
    if (bytes.data && (!encoding || encoding == encoding_utf8) && is_plain_utf8(bytes))
        return g_bytes_new_take(str_dup(bytes), bytes.length);
    GString *text = g_string_sized_new(bytes.length);
    struct decoder *decoder = decoder_new(encoding, bom);
    decoder_write(decoder, bytes, true, text);
    decoder_free(decoder);
    return g_string_free_to_bytes(text);
}
