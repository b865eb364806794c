/* tab/image/png_writer.h: a PNG encoder for screenshots. Private to tab/image.
 *
 * Most of a page's pixels equal the one above, and zlib spends as long on those as on any. This encoder subtracts
 * the row above, and looks for nothing but runs. */
#pragma once

#include "base/str.h"

struct png_writer;

struct png_writer *png_writer_new(int width, int height, bool has_alpha);
void png_writer_add_row(struct png_writer *writer, const uint32_t *pixels); /* ARGB, not premultiplied */
GBytes *png_writer_finish(struct png_writer *writer);                       /* frees it */
