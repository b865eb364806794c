/* tab/paint/raster.h: a display list to the bytes of an image file. Any one thread, without the page lock. */
#pragma once

#include "tab/image/encode.h"

struct display_list;

/* Keeps rendered glyphs from one picture to the next. */
struct rasterizer;

struct raster_options {
    double scale;           /* device pixels for each CSS pixel */
    uint32_t backdrop_argb; /* what lies under the page: 0xffffffff, or 0 to leave it transparent */
    enum image_format format;
    int quality; /* 0 to 100, for JPEG and WebP */
};

struct rasterizer *rasterizer_new(void);
void rasterizer_free(struct rasterizer *rasterizer); /* accepts NULL */

/* Fails if the picture is empty, or has more pixels than the limit or than the format can hold. */
GBytes *rasterize(struct rasterizer *rasterizer, const struct display_list *list, const struct raster_options *options,
                  GError **error);

void display_list_free(struct display_list *list); /* accepts NULL */
