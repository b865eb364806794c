/* tab/net/decode.h: the web's encodings (https://encoding.spec.whatwg.org/). Any thread; a decoder, one at a time. */
#pragma once

#include "base/url/url.h"
#include "tab/net/mime.h"

/* Compare these by address. */
struct encoding;
extern const struct encoding *const encoding_utf8,
    *const encoding_utf16le, *const encoding_utf16be, *const encoding_windows1252, *const encoding_user_defined,
                                                                                       *const encoding_replacement;

const struct encoding *encoding_for_label(struct str label);               /* NULL if unknown */
const struct encoding *encoding_for_bom(struct str bytes, size_t *length); /* NULL without one; `length` may be NULL */
const struct encoding *encoding_for_content_type(struct str value);        /* NULL without a known charset */
const char *encoding_name(const struct encoding *encoding);                /* "UTF-8", "windows-1252" */

/* For forms. What the encoding lacks becomes "&#N;", and UTF-16 means UTF-8. */
void encoding_encode(const struct encoding *encoding, struct str text, GString *out);

/* url_parse() for a document's URLs, whose queries are in its own encoding. That may be NULL. */
struct url *encoding_parse_url(const struct encoding *encoding, struct str input, const struct url *base);

enum decoder_bom {
    DECODER_BOM_DECIDES, /* a byte order mark overrides the encoding, and is dropped */
    DECODER_BOM_DROP,    /* only the encoding's own is dropped */
    DECODER_BOM_KEEP,
};

struct decoder *decoder_new(const struct encoding *encoding, enum decoder_bom bom);
void decoder_free(struct decoder *decoder); /* accepts NULL */
const struct encoding *decoder_encoding(const struct decoder *decoder);

/* Appends valid UTF-8. A character may be split between calls. False if something malformed became U+FFFD. */
bool decoder_write(struct decoder *decoder, struct str bytes, bool is_last, GString *out);

bool is_plain_utf8(struct str bytes); /* valid, and without a BOM: its own decoding */

/* All at once. A NUL follows the text, which is never NULL. A NULL `encoding` means UTF-8. */
GBytes *decode_all(struct str bytes, const struct encoding *encoding, enum decoder_bom bom);
