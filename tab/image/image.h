/* tab/image/image.h: a PNG, JPEG, GIF, WebP or SVG file. Its size comes from the header, its pixels on demand.
 * An image is immutable and reference-counted, so any thread may use it. */
#pragma once

#include "base/str.h"

struct image;

enum image_format { IMAGE_PNG, IMAGE_JPEG, IMAGE_GIF, IMAGE_WEBP, IMAGE_SVG };

/* The natural dimensions, in CSS pixels. A bitmap has all three; an SVG image may lack any. */
struct image_size {
    float width, height; /* negative if there is none */
    float ratio;         /* width / height; 0 if there is none */
};

/* A bitmap is known by its first bytes, and SVG by `mime_type` alone, which may be NULL. Keeps a reference to `bytes`.
 * Fails on another format, a broken header, or more pixels than the limit. */
struct image *image_new(GBytes *bytes, const char *mime_type, GError **error);
struct image *image_ref(struct image *image);
void image_unref(struct image *image); /* accepts NULL */

enum image_format image_format(const struct image *image);
struct image_size image_size(const struct image *image);
GBytes *image_bytes(const struct image *image); /* borrowed */

/* Premultiplied ARGB32 rows without padding. */
struct bitmap {
    uint32_t *pixels; /* g_free() them */
    uint32_t width, height;
};

/* A bitmap's first frame, upright, and halved in size so many times. What is damaged stays transparent. */
struct bitmap image_decode(const struct image *image, int halvings);

/* Fails past the limit on pixels. `what` is "image" or "screenshot". */
bool image_check_size(const char *what, double width, double height, GError **error);
