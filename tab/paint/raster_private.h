/* tab/paint/raster_private.h: the parts of the rasteriser. */
#pragma once

#include "tab/paint/display_list.h"

enum { MAX_SURFACE_SIDE = 32000 }; /* cairo's limit, near enough */

/* The pixels of a cairo image surface. */
struct pixels {
    uint8_t *data;
    int width, height, stride, channels;
};

struct pixels surface_pixels(cairo_surface_t *surface); /* mark it dirty after changing them */
struct matrix context_matrix(cairo_t *cr);
bool context_transform(cairo_t *cr, struct matrix matrix); /* false, and no change, if the result would be flat */
struct rect context_clip_pixels(cairo_t *cr);              /* the clip's bounds on the surface */
void context_set_colour(cairo_t *cr, struct css_color colour);
void context_add_path(cairo_t *cr, const struct path *path);
void context_draw_bitmap(cairo_t *cr, cairo_surface_t *bitmap, struct rect rect, bool is_pixelated);
cairo_surface_t *surface_from_image(const struct image *image, int halvings);

struct bitmap_cache;
struct bitmap_cache *bitmap_cache_new(void);
void bitmap_cache_free(struct bitmap_cache *cache);
void bitmap_cache_end_picture(struct bitmap_cache *cache);
void draw_image(struct bitmap_cache *cache, cairo_t *cr, const struct op *op);

void blur_pixels(struct pixels pixels, double sigma);
void apply_filters(cairo_surface_t *surface, const struct group *group, double scale);
void draw_shadow(cairo_t *cr, const struct shadow *shadow);

struct glyph_cache;
struct glyph_cache *glyph_cache_new(void);
void glyph_cache_free(struct glyph_cache *cache);
void draw_glyphs(struct glyph_cache *cache, cairo_t *cr, const struct op *op);
