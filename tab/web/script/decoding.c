/* https://html.spec.whatwg.org/multipage/parsing.html#encoding-sniffing-algorithm */
#include "tab/web/script/decoding.h"

#include "tab/html/sniff.h"

enum { MAX_SNIFFED_BYTES = 64 * 1024 };

void markup_decoder_init(struct markup_decoder *decoder, const struct encoding *declared,
                         const struct encoding *fallback, bool is_plain_text)
{
    *decoder = (struct markup_decoder){ declared ? declared : fallback, .is_plain_text = is_plain_text };
    if (declared || is_plain_text)
        decoder->decoder = decoder_new(decoder->encoding, DECODER_BOM_DECIDES);
    else
        decoder->start = g_string_new(NULL);
}

void markup_decoder_fini(struct markup_decoder *decoder)
{
    g_clear_pointer(&decoder->decoder, decoder_free);
    if (decoder->start)
        g_string_free(g_steal_pointer(&decoder->start), true);
}

/* Such bytes mean the same in every encoding that a <meta> can name. */
static size_t neutral_length(struct str bytes)
{
    size_t length = 0;
    while (length < bytes.length && (signed char)bytes.data[length] > 0 && bytes.data[length] != '\033')
        length++;
    return length;
}

/* Parsing need not wait for the declaration, as long as the bytes leave no doubt. */
static void sniff(struct markup_decoder *decoder, struct str bytes, bool is_last, GString *out)
{
    str_append(decoder->start, bytes);
    struct str start = str_from_gstring(decoder->start), rest = str_slice(start, decoder->passed, start.length);
    const struct encoding *named = html_sniff_encoding(start);
    size_t neutral = named ? 0 : neutral_length(rest);
    bool may_wait = start.length < (neutral == rest.length ? MAX_SNIFFED_BYTES : HTML_SNIFF_BYTES);
    if (!named && !is_last && may_wait && !encoding_for_bom(start, NULL)) {
        str_append(out, str_slice(rest, 0, neutral));
        decoder->passed += neutral;
        return;
    }
    decoder->decoder =
        decoder_new(named ? named : decoder->encoding, decoder->passed ? DECODER_BOM_KEEP : DECODER_BOM_DECIDES);
    decoder_write(decoder->decoder, rest, is_last, out);
    g_string_free(g_steal_pointer(&decoder->start), true);
}

void markup_decoder_write(struct markup_decoder *decoder, struct str bytes, bool is_last, GString *out)
{
    if (!decoder->decoder) {
        sniff(decoder, bytes, is_last, out);
    } else if (!decoder->is_plain_text) {
        decoder_write(decoder->decoder, bytes, is_last, out);
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        decoder_write(decoder->decoder, bytes, is_last, text);
        for (size_t i = 0; i < text->len; i++) {
            if (text->str[i] == '&' || text->str[i] == '<')
                g_string_append(out, text->str[i] == '&' ? "&amp;" : "&lt;");
            else
                g_string_append_c(out, text->str[i]);
        }
    }
    if (decoder->decoder)
        decoder->encoding = decoder_encoding(decoder->decoder);
}
