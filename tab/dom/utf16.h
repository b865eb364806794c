/* tab/dom/utf16.h: script counts our UTF-8 text in UTF-16 units. */
#pragma once

#include "base/str.h"

uint32_t utf16_length(struct str text);

/* Clamps to the end. An offset inside a surrogate pair gives the start of that character. */
size_t utf16_to_byte_offset(struct str text, uint32_t offset);

/* Appends units [start, end), clamped. A pair that is cut leaves a lone surrogate, and halves that meet are joined. */
void utf16_append_slice(GString *out, struct str text, uint32_t start, uint32_t end);
void utf16_append(GString *out, struct str text); /* joins halves that meet */
