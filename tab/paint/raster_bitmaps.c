/* Decodes images for the size at which they are drawn, and keeps a few from one picture to the next. */
#include "base/limits.h"
#include "tab/image/image.h"
#include "tab/paint/raster_private.h"
#include "tab/trace/trace.h"

#include <math.h>

constexpr size_t WHILE_DRAWING_BYTES = 128 * MIB;
constexpr size_t BETWEEN_PICTURES_BYTES = 32 * MIB;

struct bitmap_cache {
    GHashTable *by_image;
    size_t bytes;
};

struct decoded {
    struct bitmap_cache *cache;
    struct image *image; /* counted */
    int halvings;
    cairo_surface_t *surface;
    size_t bytes;
    bool is_in_picture;
};

cairo_surface_t *surface_from_image(const struct image *image, int halvings)
{
    static const cairo_user_data_key_t key;
    int64_t start_us = trace_begin();
    struct bitmap bitmap = image_decode(image, halvings);
    trace_end(TRACE_DECODE_IMAGE, start_us, 0);
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (uint8_t *)bitmap.pixels, CAIRO_FORMAT_ARGB32, (int)bitmap.width, (int)bitmap.height, (int)bitmap.width * 4);
    cairo_surface_set_user_data(surface, &key, bitmap.pixels, g_free);
    return surface;
}

void context_draw_bitmap(cairo_t *cr, cairo_surface_t *bitmap, struct rect rect, bool is_pixelated)
{
    int width = cairo_image_surface_get_width(bitmap), height = cairo_image_surface_get_height(bitmap);
    cairo_save(cr);
    if (context_transform(cr, (struct matrix){ rect.width / width, 0, 0, rect.height / height, rect.x, rect.y })) {
        bool shrinks_much = matrix_scale(context_matrix(cr)) < 0.5;
        cairo_set_source_surface(cr, bitmap, 0, 0);
        cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_PAD);
        cairo_pattern_set_filter(cairo_get_source(cr), is_pixelated   ? CAIRO_FILTER_NEAREST
                                                       : shrinks_much ? CAIRO_FILTER_GOOD
                                                                      : CAIRO_FILTER_BILINEAR);
        cairo_rectangle(cr, 0, 0, width, height);
        cairo_fill(cr);
    }
    cairo_restore(cr);
}

static void decoded_free(void *data)
{
    struct decoded *decoded = data;
    decoded->cache->bytes -= decoded->bytes;
    cairo_surface_destroy(decoded->surface);
    image_unref(decoded->image);
    g_free(decoded);
}

struct bitmap_cache *bitmap_cache_new(void)
{
    struct bitmap_cache *cache = g_new0(struct bitmap_cache, 1);
    cache->by_image = g_hash_table_new_full(NULL, NULL, NULL, decoded_free);
    return cache;
}

void bitmap_cache_free(struct bitmap_cache *cache)
{
    g_hash_table_unref(cache->by_image);
    g_free(cache);
}

static gboolean is_spare(void *image, void *data, void *unused)
{
    struct decoded *decoded = data;
    bool was_in_picture = decoded->is_in_picture;
    decoded->is_in_picture = false;
    return !was_in_picture || decoded->cache->bytes > BETWEEN_PICTURES_BYTES;
}

void bitmap_cache_end_picture(struct bitmap_cache *cache)
{
    g_hash_table_foreach_remove(cache->by_image, is_spare, NULL);
}

/* As many as still leave a pixel of the image for each of the surface, and enough for cairo to address it. */
static int halvings_for(cairo_t *cr, const struct op *op)
{
    struct image_size size = image_size(op->picture.image);
    double scale = matrix_scale(context_matrix(cr)) *
                   fmax(op->picture.rect.width / size.width, op->picture.rect.height / size.height);
    int halvings = 0;
    for (float side = fmaxf(size.width, size.height); side > MAX_SURFACE_SIDE || (side > 1 && scale <= 0.5);
         side /= 2) {
        scale *= 2;
        halvings++;
    }
    return halvings;
}

void draw_image(struct bitmap_cache *cache, cairo_t *cr, const struct op *op)
{
    struct image *image = op->picture.image;
    struct decoded *decoded = g_hash_table_lookup(cache->by_image, image);
    int halvings = halvings_for(cr, op);
    if (!decoded || decoded->halvings > halvings) {
        if (cache->bytes > WHILE_DRAWING_BYTES)
            g_hash_table_remove_all(cache->by_image);
        decoded = g_new(struct decoded, 1);
        *decoded = (struct decoded){ cache, image_ref(image), halvings, surface_from_image(image, halvings) };
        struct pixels pixels = surface_pixels(decoded->surface);
        decoded->bytes = (size_t)pixels.stride * pixels.height + g_bytes_get_size(image_bytes(image));
        cache->bytes += decoded->bytes;
        g_hash_table_insert(cache->by_image, image, decoded);
    }
    decoded->is_in_picture = true;
    context_draw_bitmap(cr, decoded->surface, op->picture.rect, op->picture.is_pixelated);
}
