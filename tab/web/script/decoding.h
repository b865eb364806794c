/* tab/web/script/decoding.h: a response's bytes as the markup that shows them. JS thread. */
#pragma once

#include "tab/net/decode.h"

struct markup_decoder {
    const struct encoding *encoding; /* tentative until there is a `decoder` */
    struct decoder *decoder;
    bool is_plain_text;
    GString *start; /* the bytes so far, while a <meta> may still name the encoding */
    size_t passed;  /* those of them that were ASCII, and have been given out */
};

/* `declared` is the response's own encoding, or NULL. Plain text is escaped. */
void markup_decoder_init(struct markup_decoder *decoder, const struct encoding *declared,
                         const struct encoding *fallback, bool is_plain_text);
void markup_decoder_fini(struct markup_decoder *decoder);
void markup_decoder_write(struct markup_decoder *decoder, struct str bytes, bool is_last, GString *out);
