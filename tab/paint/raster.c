#include "tab/paint/raster.h"

#include "base/error.h"
#include "tab/paint/raster_private.h"
#include "tab/trace/trace.h"

#include <math.h>

/* A tall picture is drawn and encoded a band at a time, so its size costs no memory. */
enum { BAND_PIXELS = 1 << 20, MAX_TILE_SIDE = 4096, MAX_FILTER_REACH = 1000, MAX_SHRINKAGE = 16 };

/* Cairo keeps device coordinates in 24.8 fixed point, and writes outside its surface once a sum of them wraps. */
constexpr double MAX_COORDINATE = 1e6;
constexpr double MAX_DASHES_DRAWN = 1e5;

struct rasterizer {
    struct glyph_cache *glyphs;
    struct bitmap_cache *bitmaps;
};

/* A surface that commands are drawn on. */
struct canvas {
    struct rasterizer *rasterizer;
    const struct op *ops;
    cairo_t *cr;
    struct matrix to_surface; /* from the list's coordinates */
};

static void draw_ops(const struct canvas *canvas, guint first, guint end);

struct pixels surface_pixels(cairo_surface_t *surface)
{
    cairo_surface_flush(surface);
    return (struct pixels){
        cairo_image_surface_get_data(surface),
        cairo_image_surface_get_width(surface),
        cairo_image_surface_get_height(surface),
        cairo_image_surface_get_stride(surface),
        cairo_image_surface_get_format(surface) == CAIRO_FORMAT_A8 ? 1 : 4,
    };
}

struct matrix context_matrix(cairo_t *cr)
{
    cairo_matrix_t m;
    cairo_get_matrix(cr, &m);
    return (struct matrix){ m.xx, m.yx, m.xy, m.yy, m.x0, m.y0 };
}

bool context_transform(cairo_t *cr, struct matrix matrix)
{
    struct matrix combined = matrix_then(matrix, context_matrix(cr)), inverse;
    if (!matrix_invert(combined, &inverse) || matrix_scale(inverse) > 1e4 || matrix_scale(combined) > 1e6)
        return false;
    cairo_matrix_t m = matrix_to_cairo(combined);
    cairo_set_matrix(cr, &m);
    return true;
}

struct rect context_clip_pixels(cairo_t *cr)
{
    cairo_matrix_t matrix;
    double left, top, right, bottom;
    cairo_get_matrix(cr, &matrix);
    cairo_identity_matrix(cr);
    cairo_clip_extents(cr, &left, &top, &right, &bottom);
    cairo_set_matrix(cr, &matrix);
    return (struct rect){ left, top, right - left, bottom - top };
}

void context_set_colour(cairo_t *cr, struct css_color colour)
{
    cairo_set_source_rgba(cr, colour.r / 255.0, colour.g / 255.0, colour.b / 255.0, colour.a / 255.0);
}

/* Points far off the surface are pulled in, which leaves what shows of an upright shape as it was. */
static void append_path(cairo_t *cr, const cairo_path_t *path)
{
    cairo_matrix_t matrix;
    cairo_get_matrix(cr, &matrix);
    cairo_identity_matrix(cr);
    for (int i = 0; i < path->num_data; i += path->data[i].header.length) {
        cairo_path_data_t step[4] = { path->data[i] };
        for (int n = 1; n < step->header.length; n++) {
            double x = path->data[i + n].point.x, y = path->data[i + n].point.y;
            cairo_matrix_transform_point(&matrix, &x, &y);
            step[n].point.x = fmax(-MAX_COORDINATE, fmin(x, MAX_COORDINATE));
            step[n].point.y = fmax(-MAX_COORDINATE, fmin(y, MAX_COORDINATE));
        }
        cairo_append_path(cr, &(cairo_path_t){ CAIRO_STATUS_SUCCESS, step, step->header.length });
    }
    cairo_set_matrix(cr, &matrix);
}

void context_add_path(cairo_t *cr, const struct path *path)
{
    cairo_path_t data = path_to_cairo(path);
    append_path(cr, &data);
}

/* Dashes too many to tell apart are drawn as a solid line. */
static void set_stroke(cairo_t *cr, const struct stroke *stroke)
{
    struct matrix matrix = context_matrix(cr);
    double stretch = fmax(fabs(matrix.a) + fabs(matrix.c), fabs(matrix.b) + fabs(matrix.d));
    double longest = MAX_COORDINATE / stretch, width = fmin(stroke->width, longest);
    cairo_set_line_width(cr, width);
    cairo_set_line_cap(cr, stroke->cap);
    cairo_set_line_join(cr, stroke->join);
    cairo_set_miter_limit(cr, fmin(stroke->miter_limit, 2 * longest / width));
    double period = 0, left, top, right, bottom;
    for (int i = 0; i < stroke->dash_count; i++)
        period += stroke->dashes[i];
    cairo_path_extents(cr, &left, &top, &right, &bottom);
    if (period * stretch > 0.1 && (right - left + bottom - top) / period < MAX_DASHES_DRAWN)
        cairo_set_dash(cr, stroke->dashes, stroke->dash_count, stroke->dash_offset);
}

static void set_path(cairo_t *cr, const struct op *op)
{
    append_path(cr, &op->shape.path);
    cairo_set_fill_rule(cr, op->shape.is_even_odd ? CAIRO_FILL_RULE_EVEN_ODD : CAIRO_FILL_RULE_WINDING);
}

static void draw_shape(cairo_t *cr, const struct op *op)
{
    if (op->shape.brush.gradient)
        cairo_set_source(cr, op->shape.brush.gradient);
    else
        context_set_colour(cr, op->shape.brush.colour);
    set_path(cr, op);
    const struct stroke *stroke = op->shape.stroke;
    if (!stroke) {
        cairo_fill(cr);
        return;
    }
    cairo_save(cr);
    set_stroke(cr, stroke);
    cairo_stroke(cr);
    cairo_restore(cr);
}

/* A new, transparent surface, on which `matrix` gives the coordinates that hold now. */
static struct canvas canvas_new(const struct canvas *parent, int width, int height, struct matrix matrix)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    struct canvas canvas = { parent->rasterizer, parent->ops, cairo_create(surface) };
    cairo_surface_destroy(surface);
    context_transform(canvas.cr, matrix);
    return canvas;
}

static void set_source(cairo_t *cr, cairo_t *source, struct matrix to_source, cairo_extend_t extend)
{
    cairo_matrix_t placement = matrix_to_cairo(to_source);
    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(cairo_get_target(source));
    cairo_pattern_set_matrix(pattern, &placement);
    cairo_pattern_set_extend(pattern, extend);
    cairo_pattern_set_filter(pattern, CAIRO_FILTER_BILINEAR);
    cairo_set_source(cr, pattern);
    cairo_pattern_destroy(pattern);
}

/* What a wide blur will smear anyway is drawn this many times smaller. */
static double shrinkage(const struct group *group, double scale)
{
    double sigma = 0;
    for (size_t i = 0; i < group->filter_count; i++)
        sigma = fmax(sigma, group->filters[i].type == CSS_FILTER_BLUR ? group->filters[i].amount * scale : 0);
    return CLAMP(floor(sigma / 4), 1, MAX_SHRINKAGE);
}

static void draw_group(const struct canvas *canvas, guint index)
{
    const struct op *op = &canvas->ops[index];
    cairo_t *cr = canvas->cr;
    struct matrix matrix = context_matrix(cr);
    double shrink = shrinkage(&op->group, matrix_scale(matrix));
    double reach = ceil(fmin(group_reach(&op->group) * matrix_scale(matrix), MAX_FILTER_REACH));
    struct rect area = rect_overlap(rect_grown(context_clip_pixels(cr), reach),
                                    rect_grown(matrix_map_rect(canvas->to_surface, op->bounds), 1));
    area =
        rect_rounded_out(matrix_map_rect((struct matrix){ 1 / shrink, 0, 0, 1 / shrink },
                                         (struct rect){ area.x, area.y, fmax(area.width, 0), fmax(area.height, 0) }));
    if (!rect_has_area(area) || area.width > MAX_SURFACE_SIDE || area.height > MAX_SURFACE_SIDE)
        return;
    struct matrix to_layer = { 1 / shrink, 0, 0, 1 / shrink, -area.x, -area.y };
    struct canvas layer = canvas_new(canvas, (int)area.width, (int)area.height, matrix_then(matrix, to_layer));
    layer.to_surface = matrix_then(canvas->to_surface, to_layer);
    if (op->group.from_backdrop) {
        set_source(layer.cr, cr, matrix, CAIRO_EXTEND_PAD);
        cairo_paint(layer.cr);
    }
    draw_ops(&layer, index + 1, op->end);
    apply_filters(cairo_get_target(layer.cr), &op->group, matrix_scale(matrix) / shrink);

    cairo_identity_matrix(cr);
    cairo_set_operator(cr, op->group.blend);
    set_source(cr, layer.cr, to_layer, CAIRO_EXTEND_NONE);
    cairo_paint_with_alpha(cr, op->group.opacity);
    cairo_destroy(layer.cr);
}

static void draw_tiles(const struct canvas *canvas, guint index)
{
    const struct op *op = &canvas->ops[index];
    cairo_t *cr = canvas->cr;
    struct rect cell = op->tile.cell, area = op->tile.area;
    struct matrix matrix = context_matrix(cr), inverse;
    double scale = matrix_scale(matrix);
    int width = (int)CLAMP(round(cell.width * scale), 1, MAX_TILE_SIDE);
    int height = (int)CLAMP(round(cell.height * scale), 1, MAX_TILE_SIDE);
    double across = width / cell.width, down = height / cell.height;
    struct matrix to_tile = { across, 0, 0, down, -cell.x * across, -cell.y * down };
    if (!matrix_invert(to_tile, &inverse) || !matrix_invert(matrix, &inverse))
        return;
    struct canvas tile = canvas_new(canvas, width, height, to_tile);
    tile.to_surface = matrix_then(matrix_then(canvas->to_surface, inverse), to_tile);
    draw_ops(&tile, index + 1, op->end);

    set_source(cr, tile.cr, to_tile, CAIRO_EXTEND_REPEAT);
    area = rect_overlap(area, rect_grown(matrix_map_rect(inverse, context_clip_pixels(cr)), 1));
    cairo_rectangle(cr, area.x, area.y, fmax(area.width, 0), fmax(area.height, 0));
    cairo_fill(cr);
    cairo_destroy(tile.cr);
}

static void draw_nested(const struct canvas *canvas, guint index)
{
    const struct op *op = &canvas->ops[index];
    cairo_save(canvas->cr);
    if (op->type == OP_CLIP) {
        set_path(canvas->cr, op);
        cairo_clip(canvas->cr);
        draw_ops(canvas, index + 1, op->end);
    } else if (op->type == OP_GROUP) {
        draw_group(canvas, index);
    } else if (op->type == OP_TILE) {
        draw_tiles(canvas, index);
    } else if (context_transform(canvas->cr, op->transform)) {
        draw_ops(canvas, index + 1, op->end);
    }
    cairo_restore(canvas->cr);
}

static void draw_ops(const struct canvas *canvas, guint first, guint end)
{
    struct rect clip = context_clip_pixels(canvas->cr);
    for (guint i = first; i < end && rect_has_area(clip); i = canvas->ops[i].end) {
        const struct op *op = &canvas->ops[i];
        if (!rect_has_area(op->bounds) || !rects_touch(matrix_map_rect(canvas->to_surface, op->bounds), clip))
            continue;
        if (op->type == OP_FILL || op->type == OP_STROKE)
            draw_shape(canvas->cr, op);
        else if (op->type == OP_GLYPHS)
            draw_glyphs(canvas->rasterizer->glyphs, canvas->cr, op);
        else if (op->type == OP_IMAGE)
            draw_image(canvas->rasterizer->bitmaps, canvas->cr, op);
        else if (op->type == OP_SHADOW)
            draw_shadow(canvas->cr, op->shadow);
        else
            draw_nested(canvas, i);
    }
}

struct rasterizer *rasterizer_new(void)
{
    struct rasterizer *rasterizer = g_new0(struct rasterizer, 1);
    rasterizer->glyphs = glyph_cache_new();
    rasterizer->bitmaps = bitmap_cache_new();
    return rasterizer;
}

void rasterizer_free(struct rasterizer *rasterizer)
{
    if (!rasterizer)
        return;
    glyph_cache_free(rasterizer->glyphs);
    bitmap_cache_free(rasterizer->bitmaps);
    g_free(rasterizer);
}

/* `band` is a stretch of the picture's rows, and `top` the first of them. */
static void draw_band(struct rasterizer *rasterizer, const struct display_list *list,
                      const struct raster_options *options, struct pixels band, int top)
{
    uint32_t argb = options->backdrop_argb;
    for (int left = 0; left < band.width; left += MAX_SURFACE_SIDE) {
        cairo_surface_t *surface =
            cairo_image_surface_create_for_data(band.data + (size_t)left * 4, CAIRO_FORMAT_ARGB32,
                                                MIN(band.width - left, MAX_SURFACE_SIDE), band.height, band.stride);
        struct matrix to_surface = { options->scale, 0, 0, options->scale, -left, -top };
        struct canvas canvas = { rasterizer, (const struct op *)list->ops->data, cairo_create(surface), to_surface };
        context_set_colour(canvas.cr, (struct css_color){ argb >> 16, argb >> 8, argb, argb >> 24 });
        cairo_set_operator(canvas.cr, CAIRO_OPERATOR_SOURCE);
        cairo_paint(canvas.cr);
        cairo_set_operator(canvas.cr, CAIRO_OPERATOR_OVER);
        if (context_transform(canvas.cr, to_surface))
            draw_ops(&canvas, 0, list->ops->len);
        cairo_destroy(canvas.cr);
        cairo_surface_destroy(surface);
    }
}

bool raster_check_size(double width, double height, double scale, GError **error)
{
    if (round(width * scale) >= 1 && round(height * scale) >= 1)
        return image_check_size("screenshot", round(width * scale), round(height * scale), error);
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_FAILED, "the screenshot would have no width or no height");
    return false;
}

GBytes *rasterize(struct rasterizer *rasterizer, const struct display_list *list, const struct raster_options *options,
                  GError **error)
{
    if (!raster_check_size(list->width, list->height, options->scale, error))
        return NULL;
    int width = (int)round(list->width * options->scale), height = (int)round(list->height * options->scale);
    bool has_alpha = options->backdrop_argb >> 24 != 0xff;
    struct image_encoder *encoder =
        image_encoder_new(options->format, width, height, has_alpha, options->quality, error);
    if (!encoder)
        return NULL;
    int64_t start_us = trace_begin();
    int rows = CLAMP(BAND_PIXELS / width, 1, MIN(height, MAX_SURFACE_SIDE));
    g_autofree uint8_t *data = g_malloc((size_t)width * rows * 4);
    for (int top = 0; top < height; top += rows) {
        struct pixels band = { data, width, MIN(rows, height - top), width * 4, 4 };
        draw_band(rasterizer, list, options, band, top);
        image_encoder_add_rows(encoder, band.data, band.stride, band.height);
    }
    bitmap_cache_end_picture(rasterizer->bitmaps);
    GBytes *file = image_encoder_finish(encoder, error);
    trace_end(TRACE_RASTER, start_us, 0);
    return file;
}
