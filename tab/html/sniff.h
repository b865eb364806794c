/* tab/html/sniff.h: finds the encoding that a document declares in its markup. Any thread.
 *
 * A byte order mark comes first and the Content-Type's charset second; ask here only when there is neither. */
#pragma once

#include "tab/net/decode.h"

/* Wait for this many bytes, or for the end of the body, before giving up on a declaration. */
enum { HTML_SNIFF_BYTES = 1024 };

/* The encoding of the first <meta> that declares one, or else of an XML declaration; NULL if there is none.
 * Like Chromium, it reads past HTML_SNIFF_BYTES while still in the head. */
const struct encoding *html_sniff_encoding(struct str bytes);
