/* tab/paint/path.h: rectangles, rounded rectangles and paths. */
#pragma once

#include "tab/layout/box.h"

#include <cairo.h>

struct css_length;
struct glyph;

struct rounded_rect {
    struct rect rect;
    struct point radii[4]; /* by enum css_corner */
};

static inline struct rect rect_moved(struct rect rect, struct point by)
{
    return (struct rect){ rect.x + by.x, rect.y + by.y, rect.width, rect.height };
}

static inline struct rect rect_grown(struct rect rect, double by)
{
    return (struct rect){ rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by };
}

static inline bool rect_has_area(struct rect rect)
{
    return rect.width > 0 && rect.height > 0;
}

/* Its width or height is negative if the two don't even touch. */
struct rect rect_overlap(struct rect a, struct rect b);
bool rects_touch(struct rect a, struct rect b);
bool rect_encloses(struct rect outer, struct rect inner);
struct rect rect_snapped(struct rect rect); /* each edge to the nearest pixel */
struct rect rect_rounded_out(struct rect rect);
/* `sides` are four, and a `sign` of -1 grows it. */
struct rect rect_inset_by_lengths(struct rect rect, const struct css_length *sides, double sign);

bool matrix_invert(struct matrix matrix, struct matrix *inverse);

static inline struct matrix matrix_translation(double x, double y)
{
    return (struct matrix){ 1, 0, 0, 1, x, y };
}

static inline bool matrix_is_translation(struct matrix matrix)
{
    return matrix.a == 1 && matrix.b == 0 && matrix.c == 0 && matrix.d == 1;
}

static inline bool matrix_is_identity(struct matrix matrix)
{
    return matrix_is_translation(matrix) && matrix.e == 0 && matrix.f == 0;
}

static inline cairo_matrix_t matrix_to_cairo(struct matrix matrix)
{
    return (cairo_matrix_t){ matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f };
}

/* Radii that would overlap are scaled down together. */
struct rounded_rect rounded_rect_fitted(struct rounded_rect shape);
struct rounded_rect rounded_rect_uniform(struct rect rect, double radius);
struct rounded_rect rounded_rect_inset(struct rounded_rect shape, union edges by);
struct rounded_rect rounded_rect_grown(struct rounded_rect shape, double by); /* sharp corners stay sharp */
bool rounded_rect_is_sharp(const struct rounded_rect *shape);
bool rounded_rect_contains(const struct rounded_rect *shape, struct point point);

/* Starts zeroed, and is declared with g_auto(path_t). */
struct path {
    GArray *data; /* of cairo_path_data_t */
    struct point current, start;
    bool is_even_odd;
};

void path_clear(struct path *path);
typedef struct path path_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(path_t, path_clear)

void path_move_to(struct path *path, struct point to);
void path_line_to(struct path *path, struct point to);
void path_curve_to(struct path *path, struct point first, struct point second, struct point to);
void path_quadratic_to(struct path *path, struct point control, struct point to);
/* Goes on from the arc's start along the unit circle, as `ellipse` maps it. */
void path_arc(struct path *path, struct matrix ellipse, double start_radians, double sweep_radians);
void path_close(struct path *path);

void path_add_rounded_rect(struct path *path, struct rounded_rect shape);
void path_add_ellipse(struct path *path, struct point centre, struct point radius);
void path_add_polyline(struct path *path, const struct point *points, size_t count);
void path_add_glyph(struct path *path, const struct glyph *glyph, double font_size);
void path_add_glyphs(struct path *path, const GArray *glyphs, struct point origin, double font_size);
void path_add_svg_data(struct path *path, struct str data); /* as far as it is valid */
void path_add_path(struct path *path, const struct path *other, struct matrix matrix);

/* Visits short straight lines that follow the path: `steps` for each of its segments. */
void path_walk(const struct path *path, int steps, void (*visit)(struct point from, struct point to, void *data),
               void *data);
bool path_is_empty(const struct path *path);
struct rect path_bounds(const struct path *path);    /* tight */
cairo_path_t path_to_cairo(const struct path *path); /* borrows its data */

/* Whether a glyph's outline passes between two heights below the baseline, and over which stretch. */
bool glyph_crosses(const struct glyph *glyph, double font_size, double top, double bottom, double *left, double *right);
