/* tab/html/character_reference.h: decodes &amp; and &#38;. Any thread. */
#pragma once

#include "base/str.h"

/* Appends `text` with its references decoded. */
void html_decode_references(GString *out, struct str text, bool in_attribute);

/* How many bytes at the end of `text` might be the start of a reference that later input completes. */
size_t html_unfinished_reference_length(struct str text);
