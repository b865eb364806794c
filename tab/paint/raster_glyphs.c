/* Draws text from a cache of rendered glyphs. cairo 1.16 would put each on a whole pixel, which spaces text unevenly.
 */
#include "base/limits.h"
#include "tab/image/image.h"
#include "tab/paint/raster_private.h"
#include "tab/text/face.h"
#include "tab/text/shape.h"

#include <hb-ot.h>
#include <math.h>

enum { SUBPIXEL_STEPS = 4, MAX_CACHED_SIZE = 200, MAX_MASK_SIDE = 2048, MAX_COLOUR_LAYERS = 256 };
constexpr size_t CACHE_BYTES = 8 * MIB;

struct glyph_cache {
    GHashTable *glyphs;
    size_t bytes;
};

struct rendered_glyph {
    struct face *face; /* counted */
    uint32_t id;
    float size;
    int step;
    int left, top;
    cairo_surface_t *surface; /* coverage, or a colour bitmap; NULL if it is blank */
};

static guint glyph_hash(const void *key)
{
    const struct rendered_glyph *glyph = key;
    return GPOINTER_TO_UINT(glyph->face) + (glyph->id * SUBPIXEL_STEPS + glyph->step) * 2654435761U +
           (guint)(glyph->size * 64);
}

static gboolean glyph_equal(const void *left, const void *right)
{
    const struct rendered_glyph *a = left, *b = right;
    return a->face == b->face && a->id == b->id && a->size == b->size && a->step == b->step;
}

static void glyph_free(void *data)
{
    struct rendered_glyph *glyph = data;
    face_unref(glyph->face);
    cairo_surface_destroy(glyph->surface);
    g_free(glyph);
}

struct glyph_cache *glyph_cache_new(void)
{
    struct glyph_cache *cache = g_new0(struct glyph_cache, 1);
    cache->glyphs = g_hash_table_new_full(glyph_hash, glyph_equal, glyph_free, NULL);
    return cache;
}

void glyph_cache_free(struct glyph_cache *cache)
{
    g_hash_table_unref(cache->glyphs);
    g_free(cache);
}

static double emboldening(const struct face *face, double size)
{
    return face->style.fake_bold ? size / 28 : 0;
}

static void fill_outline(cairo_t *cr, const struct path *outline, double extra_width)
{
    context_add_path(cr, outline);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_WINDING);
    cairo_fill_preserve(cr);
    cairo_set_line_width(cr, extra_width);
    cairo_stroke(cr);
}

static void draw_outline(cairo_t *cr, struct glyph glyph, double size)
{
    g_auto(path_t) outline = { 0 };
    path_add_glyph(&outline, &glyph, size);
    fill_outline(cr, &outline, emboldening(glyph.face, size));
}

static void render_coverage(struct rendered_glyph *glyph)
{
    g_auto(path_t) outline = { 0 };
    path_add_glyph(&outline, &(struct glyph){ glyph->face, glyph->id, (float)glyph->step / SUBPIXEL_STEPS },
                   glyph->size);
    double extra_width = emboldening(glyph->face, glyph->size);
    struct rect bounds = rect_rounded_out(rect_grown(path_bounds(&outline), extra_width));
    if (path_is_empty(&outline) || !rect_encloses(rect_grown((struct rect){ 0 }, MAX_MASK_SIDE / 2.0), bounds))
        return;
    glyph->left = (int)bounds.x;
    glyph->top = (int)bounds.y;
    glyph->surface = cairo_image_surface_create(CAIRO_FORMAT_A8, (int)bounds.width, (int)bounds.height);
    cairo_t *cr = cairo_create(glyph->surface);
    cairo_translate(cr, -bounds.x, -bounds.y);
    fill_outline(cr, &outline, extra_width);
    cairo_destroy(cr);
}

static void render_bitmap(struct rendered_glyph *glyph)
{
    hb_blob_t *blob = hb_ot_color_glyph_reference_png(glyph->face->font, glyph->id);
    unsigned length;
    const char *data = hb_blob_get_data(blob, &length);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(data, length, (GDestroyNotify)hb_blob_destroy, blob);
    struct image *image = image_new(bytes, NULL, NULL);
    if (image && fmaxf(image_size(image).width, image_size(image).height) <= MAX_MASK_SIDE)
        glyph->surface = surface_from_image(image, 0);
    image_unref(image);
}

/* A size of 0 asks for the glyph's own colour bitmap. */
static const struct rendered_glyph *get_glyph(struct glyph_cache *cache, struct glyph glyph, float size, int step)
{
    struct rendered_glyph key = { glyph.face, glyph.id, size, step };
    struct rendered_glyph *rendered = g_hash_table_lookup(cache->glyphs, &key);
    if (rendered)
        return rendered;
    if (cache->bytes > CACHE_BYTES) {
        g_hash_table_remove_all(cache->glyphs);
        cache->bytes = 0;
    }
    rendered = g_memdup2(&key, sizeof key);
    face_ref(glyph.face);
    if (size > 0)
        render_coverage(rendered);
    else
        render_bitmap(rendered);
    struct pixels pixels = rendered->surface ? surface_pixels(rendered->surface) : (struct pixels){ 0 };
    cache->bytes += 512 + (size_t)pixels.stride * pixels.height;
    g_hash_table_add(cache->glyphs, rendered);
    return rendered;
}

static bool draw_colour_layers(cairo_t *cr, struct glyph glyph, const struct op *op)
{
    hb_face_t *file = hb_font_get_face(glyph.face->font);
    hb_ot_color_layer_t layers[MAX_COLOUR_LAYERS];
    unsigned count = MAX_COLOUR_LAYERS;
    hb_ot_color_glyph_get_layers(file, glyph.id, 0, &count, layers);
    for (unsigned i = 0; i < count; i++) {
        hb_color_t found;
        unsigned wanted = 1;
        hb_ot_color_palette_get_colors(file, 0, layers[i].color_index, &wanted, &found);
        struct css_color colour = op->text.colour;
        if (wanted)
            colour = (struct css_color){ hb_color_get_red(found), hb_color_get_green(found), hb_color_get_blue(found),
                                         hb_color_get_alpha(found) };
        context_set_colour(cr, colour);
        glyph.id = layers[i].glyph;
        draw_outline(cr, glyph, op->text.size);
    }
    return count > 0;
}

static bool draw_colour_glyph(struct glyph_cache *cache, cairo_t *cr, struct glyph glyph, const struct op *op)
{
    cairo_surface_t *bitmap = get_glyph(cache, glyph, 0, 0)->surface;
    hb_glyph_extents_t extents;
    if (!bitmap || !hb_font_get_glyph_extents(glyph.face->font, glyph.id, &extents))
        return draw_colour_layers(cr, glyph, op);
    double scale = op->text.size * glyph.face->em_per_unit;
    struct rect rect = { glyph.x + extents.x_bearing * scale, glyph.y - extents.y_bearing * scale,
                         extents.width * scale, -extents.height * scale };
    context_draw_bitmap(cr, bitmap, rect, false);
    return true;
}

static void add_coverage(struct pixels mask, struct pixels glyph, int x, int y)
{
    int first = MAX(0, -x), end = MIN(glyph.width, mask.width - x);
    for (int row = MAX(0, -y); row < MIN(glyph.height, mask.height - y); row++) {
        const uint8_t *from = glyph.data + (size_t)row * glyph.stride;
        uint8_t *to = mask.data + (size_t)(y + row) * mask.stride;
        for (int i = first; i < end; i++)
            to[x + i] = MIN(to[x + i] + from[i], 255);
    }
}

/* The pixels that a run can reach: its baseline, widened by what a glyph may stick out. */
static struct rect run_area(cairo_t *cr, const struct op *op, struct matrix matrix)
{
    float left = INFINITY, right = -INFINITY, size = op->text.size;
    for (guint i = 0; i < op->text.count; i++) {
        left = MIN(left, op->text.glyphs[i].x);
        right = MAX(right, op->text.glyphs[i].x);
    }
    struct rect area = { left - size, op->text.glyphs[0].y - 1.5 * size, right - left + 3 * size, 2.5 * size };
    return rect_rounded_out(rect_overlap(matrix_map_rect(matrix, area), context_clip_pixels(cr)));
}

/* Gathers the run in one mask, since each call into cairo costs more than a glyph does. */
static void draw_from_cache(struct glyph_cache *cache, cairo_t *cr, const struct op *op, struct matrix matrix)
{
    struct rect area = run_area(cr, op, matrix);
    if (!rect_has_area(area))
        return;
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, (int)area.width, (int)area.height);
    struct pixels mask = surface_pixels(surface);
    for (guint i = 0; i < op->text.count; i++) {
        struct glyph glyph = op->text.glyphs[i];
        double x = glyph.x * matrix.a + matrix.e - area.x + 0.5 / SUBPIXEL_STEPS;
        double y = glyph.y * matrix.d + matrix.f - area.y + 0.5;
        if (glyph.face->has_colour || !(fabs(x) < area.width + MAX_MASK_SIDE && fabs(y) < area.height + MAX_MASK_SIDE))
            continue;
        int step = (int)((x - floor(x)) * SUBPIXEL_STEPS);
        const struct rendered_glyph *rendered = get_glyph(cache, glyph, (float)(op->text.size * matrix.a), step);
        if (rendered->surface)
            add_coverage(mask, surface_pixels(rendered->surface), (int)floor(x) + rendered->left,
                         (int)floor(y) + rendered->top);
    }
    cairo_surface_mark_dirty(surface);
    cairo_save(cr);
    cairo_identity_matrix(cr);
    context_set_colour(cr, op->text.colour);
    cairo_mask_surface(cr, surface, area.x, area.y);
    cairo_restore(cr);
    cairo_surface_destroy(surface);
}

void draw_glyphs(struct glyph_cache *cache, cairo_t *cr, const struct op *op)
{
    struct matrix matrix = context_matrix(cr);
    bool is_upright = matrix.b == 0 && matrix.c == 0 && matrix.a > 0 && fabs(matrix.a - matrix.d) < 1e-6;
    bool use_cache = is_upright && op->text.size * matrix.a <= MAX_CACHED_SIZE;
    if (use_cache)
        draw_from_cache(cache, cr, op, matrix);
    for (guint i = 0; i < op->text.count; i++) {
        struct glyph glyph = op->text.glyphs[i];
        if (glyph.face->has_colour ? draw_colour_glyph(cache, cr, glyph, op) : use_cache)
            continue;
        context_set_colour(cr, op->text.colour);
        draw_outline(cr, glyph, op->text.size);
    }
}
