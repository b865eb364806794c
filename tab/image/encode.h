/* tab/image/encode.h: pixels to PNG, JPEG or WebP, a band of rows at a time. One thread for each encoder. */
#pragma once

#include "tab/image/image.h"

struct image_encoder;

/* Fails if the format can't hold such a picture. Without `has_alpha`, every pixel must be opaque. */
struct image_encoder *image_encoder_new(enum image_format format, int width, int height, bool has_alpha, int quality,
                                        GError **error);

/* Rows come from the top, in cairo's premultiplied ARGB32. */
void image_encoder_add_rows(struct image_encoder *encoder, const uint8_t *pixels, size_t stride, int rows);

/* After the last row. Frees the encoder. */
GBytes *image_encoder_finish(struct image_encoder *encoder, GError **error);

uint32_t pixel_unpremultiply(uint32_t pixel);
