/* tab/paint/raster.h: a display list to the bytes of an image file. Any one thread, without the page lock. */
#pragma once

#include "tab/image/encode.h"

struct display_list;

/* Keeps rendered glyphs and decoded images from one picture to the next. */
struct rasterizer;

struct raster_options {
    double scale;           /* device pixels for each CSS pixel */
    uint32_t backdrop_argb; /* what lies under the page: 0xffffffff, or 0 to leave it transparent */
    enum image_format format;
    int quality; /* 0 to 100, for JPEG and WebP */
};

struct rasterizer *rasterizer_new(void);
void rasterizer_free(struct rasterizer *rasterizer); /* accepts NULL */

/* Fails if a picture of this size in CSS pixels would be empty, or past the limit. */
bool raster_check_size(double width, double height, double scale, GError **error);

/* Fails for the same reasons, or if the format can't hold the picture. */
GBytes *rasterize(struct rasterizer *rasterizer, const struct display_list *list, const struct raster_options *options,
                  GError **error);

void display_list_free(struct display_list *list); /* accepts NULL */
