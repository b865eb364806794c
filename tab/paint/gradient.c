/* https://drafts.csswg.org/css-images-4/#gradients */
#include "tab/paint/painter.h"

#include <math.h>

enum { BLEND_STEPS = 8, CONIC_SECTORS = 180 };

struct stop {
    double offset;
    struct css_color colour;
    bool is_hint;
};

static struct stop *stop_at(const GArray *stops, guint index)
{
    return &g_array_index(stops, struct stop, index);
}

/* Offsets are shares of `length`. */
static GArray *position_stops(const struct css_image *gradient, const struct css_style *style, double length)
{
    GArray *stops = g_array_new(false, false, sizeof(struct stop));
    double reached = -INFINITY;
    for (size_t i = 0, known = 0; i < gradient->stop_count; i++) {
        struct css_color_stop given = gradient->stops[i];
        struct stop stop = { i > 0, css_style_color(style, given.color), given.is_hint };
        bool has_position = !css_length_is_auto(given.position);
        if (has_position)
            stop.offset = css_length_resolve(given.position, (float)length) / length;
        bool is_known = has_position || i == 0 || i + 1 == gradient->stop_count;
        if (is_known)
            reached = stop.offset = fmax(stop.offset, reached);
        g_array_append_val(stops, stop);
        for (size_t k = known + 1; is_known && k < i; k++) {
            double from = stop_at(stops, known)->offset;
            stop_at(stops, k)->offset = from + (reached - from) * (double)(k - known) / (double)(i - known);
        }
        known = is_known ? i : known;
    }
    return stops;
}

static struct stop blend(const struct css_image *gradient, const struct stop *from, const struct stop *to, double share)
{
    struct stop stop = { .colour = css_gradient_color(gradient, from->colour, to->colour, share) };
    if (stop.colour.a == 0) { /* cairo would fade towards whatever colour it has */
        stop.colour = from->colour.a ? from->colour : to->colour;
        stop.colour.a = 0;
    }
    return stop;
}

/* cairo knows no hints, premultiplied alpha or other colour spaces, so stretches that need them get more stops. */
static GArray *plain_stops(const struct css_image *gradient, const struct css_style *style, double length)
{
    g_autoptr(GArray) given = position_stops(gradient, style, length);
    GArray *stops = g_array_new(false, false, sizeof(struct stop));
    g_array_append_vals(stops, stop_at(given, 0), 1);
    for (guint i = 1; i < given->len; i++) {
        const struct stop *from = stop_at(given, i - 1);
        const struct stop *hint = stop_at(given, i)->is_hint && i + 1 < given->len ? stop_at(given, i++) : NULL;
        const struct stop *to = stop_at(given, i);
        double span = to->offset - from->offset;
        double power = hint ? log(0.5) / log(CLAMP((hint->offset - from->offset) / span, 1e-4, 1 - 1e-4)) : 1;
        for (int k = 0;
             span > 0 && (hint || gradient->color_space || from->colour.a != to->colour.a) && k <= BLEND_STEPS; k++) {
            struct stop stop = blend(gradient, from, to, pow((double)k / BLEND_STEPS, power));
            stop.offset = from->offset + span * k / BLEND_STEPS;
            g_array_append_val(stops, stop);
        }
        g_array_append_vals(stops, to, 1);
    }
    return stops;
}

static struct stop colour_at(const GArray *stops, double offset)
{
    guint next = 0;
    while (next < stops->len && stop_at(stops, next)->offset <= offset)
        next++;
    if (next == 0 || next == stops->len)
        return *stop_at(stops, next ? next - 1 : 0);
    const struct stop *from = stop_at(stops, next - 1), *to = stop_at(stops, next);
    return blend(&(struct css_image){ 0 }, from, to, (offset - from->offset) / (to->offset - from->offset));
}

struct span {
    double first, last;
    bool repeats;
};

/* The stretch of the gradient's line that the pattern runs along. */
static struct span span_of(const GArray *stops, bool repeats)
{
    double first = stop_at(stops, 0)->offset, last = stop_at(stops, stops->len - 1)->offset;
    if (repeats && last - first > 1e-5)
        return (struct span){ first, last, true };
    return (struct span){ fmin(first, 0), fmax(last, 1) };
}

void gradient_add_stop(cairo_pattern_t *pattern, double offset, struct css_color colour, double opacity)
{
    cairo_pattern_add_color_stop_rgba(pattern, offset, colour.r / 255.0, colour.g / 255.0, colour.b / 255.0,
                                      colour.a / 255.0 * opacity);
}

static cairo_pattern_t *with_stops(cairo_pattern_t *pattern, const GArray *stops, struct span span)
{
    for (guint i = 0; i < stops->len; i++) {
        const struct stop *stop = stop_at(stops, i);
        if (stop->offset >= span.first)
            gradient_add_stop(pattern, (stop->offset - span.first) / (span.last - span.first), stop->colour, 1);
    }
    cairo_pattern_set_extend(pattern, span.repeats ? CAIRO_EXTEND_REPEAT : CAIRO_EXTEND_PAD);
    return pattern;
}

static cairo_pattern_t *linear(const struct css_image *gradient, const struct css_style *style, struct rect rect)
{
    double angle = gradient->angle_deg * G_PI / 180;
    if (gradient->corner_x || gradient->corner_y)
        angle = atan2(gradient->corner_x * rect.height, -gradient->corner_y * rect.width);
    double length = fabs(rect.width * sin(angle)) + fabs(rect.height * cos(angle));
    double dx = sin(angle) * length, dy = -cos(angle) * length;
    double x = rect.x + (rect.width - dx) / 2, y = rect.y + (rect.height - dy) / 2;
    g_autoptr(GArray) stops = plain_stops(gradient, style, length);
    struct span span = span_of(stops, gradient->repeats);
    return with_stops(
        cairo_pattern_create_linear(x + dx * span.first, y + dy * span.first, x + dx * span.last, y + dy * span.last),
        stops, span);
}

static struct point centre_of(const struct css_image *gradient, struct rect rect)
{
    return (struct point){ css_length_resolve(gradient->center.x, (float)rect.width),
                           css_length_resolve(gradient->center.y, (float)rect.height) };
}

static struct point radial_radius(const struct css_image *gradient, struct rect rect, struct point centre)
{
    css_keyword extent = gradient->extent;
    if (extent == CSS_LENGTH) {
        double x = css_length_resolve(gradient->radius.x, (float)rect.width);
        return (struct point){ x,
                               gradient->is_circle ? x : css_length_resolve(gradient->radius.y, (float)rect.height) };
    }
    double (*pick)(double, double) = extent == CSS_CLOSEST_SIDE || extent == CSS_CLOSEST_CORNER ? fmin : fmax;
    double x = pick(fabs(centre.x), fabs(rect.width - centre.x)),
           y = pick(fabs(centre.y), fabs(rect.height - centre.y));
    bool to_corner = extent == CSS_CLOSEST_CORNER || extent == CSS_FARTHEST_CORNER;
    if (!gradient->is_circle)
        return to_corner ? (struct point){ x * G_SQRT2, y * G_SQRT2 } : (struct point){ x, y };
    double radius = to_corner ? hypot(x, y) : pick(x, y);
    return (struct point){ radius, radius };
}

static cairo_pattern_t *radial(const struct css_image *gradient, const struct css_style *style, struct rect rect)
{
    struct point centre = centre_of(gradient, rect), radius = radial_radius(gradient, rect, centre);
    radius = (struct point){ fmax(radius.x, 0.01), fmax(radius.y, 0.01) };
    g_autoptr(GArray) stops = plain_stops(gradient, style, radius.x);
    struct span span = span_of(stops, gradient->repeats);
    /* A radius can't be negative: a repeating gradient moves out by whole periods, and another is cut at the centre. */
    double period = span.last - span.first, shift = span.repeats ? ceil(fmax(-span.first, 0) / period) * period : 0;
    span.first = span.repeats ? span.first : 0;
    cairo_pattern_t *pattern =
        cairo_pattern_create_radial(0, 0, (span.first + shift) * radius.x, 0, 0, (span.last + shift) * radius.x);
    if (!span.repeats)
        gradient_add_stop(pattern, 0, colour_at(stops, 0).colour, 1);
    double squeeze = radius.x / radius.y;
    cairo_pattern_set_matrix(pattern,
                             &(cairo_matrix_t){ 1, 0, 0, squeeze, -rect.x - centre.x, -(rect.y + centre.y) * squeeze });
    return with_stops(pattern, stops, span);
}

static void set_sector_edge(cairo_pattern_t *mesh, int corner, const GArray *stops, struct span span, double turn)
{
    double period = span.last - span.first;
    if (span.repeats)
        turn -= floor((turn - span.first) / period) * period;
    struct css_color colour = colour_at(stops, turn).colour;
    for (int i = corner; i < corner + 2; i++)
        cairo_mesh_pattern_set_corner_color_rgba(mesh, i, colour.r / 255.0, colour.g / 255.0, colour.b / 255.0,
                                                 colour.a / 255.0);
}

/* A fan of thin triangles, with an edge at each stop so that sharp changes stay sharp. */
static cairo_pattern_t *conic(const struct css_image *gradient, const struct css_style *style, struct rect rect)
{
    const double nudge = 1e-6;
    struct point centre = centre_of(gradient, rect),
                 far = radial_radius(&(struct css_image){ .is_circle = true, .extent = CSS_FARTHEST_CORNER }, rect,
                                     centre);
    double x = rect.x + centre.x, y = rect.y + centre.y, reach = far.x * 1.01, start = gradient->angle_deg / 360;
    g_autoptr(GArray) stops = plain_stops(gradient, style, 1);
    struct span span = span_of(stops, gradient->repeats);
    cairo_pattern_t *mesh = cairo_pattern_create_mesh();
    guint next = 0;
    for (double from = 0, to; from < 1 - nudge; from = to) {
        while (next < stops->len && stop_at(stops, next)->offset <= from + nudge)
            next++;
        to = fmin((floor(from * CONIC_SECTORS + nudge) + 1) / CONIC_SECTORS,
                  next < stops->len ? stop_at(stops, next)->offset : 1);
        cairo_mesh_pattern_begin_patch(mesh);
        cairo_mesh_pattern_move_to(mesh, x, y);
        cairo_mesh_pattern_line_to(mesh, x + reach * sin((start + from) * 2 * G_PI),
                                   y - reach * cos((start + from) * 2 * G_PI));
        cairo_mesh_pattern_line_to(mesh, x + reach * sin((start + to) * 2 * G_PI),
                                   y - reach * cos((start + to) * 2 * G_PI));
        cairo_mesh_pattern_line_to(mesh, x, y);
        set_sector_edge(mesh, 0, stops, span, from + nudge);
        set_sector_edge(mesh, 2, stops, span, to - nudge);
        cairo_mesh_pattern_end_patch(mesh);
    }
    return mesh;
}

cairo_pattern_t *gradient_pattern(const struct css_image *gradient, const struct css_style *style, struct rect rect)
{
    if (!gradient->stop_count || !rect_has_area(rect))
        return NULL;
    return gradient->type == CSS_IMAGE_LINEAR   ? linear(gradient, style, rect)
           : gradient->type == CSS_IMAGE_RADIAL ? radial(gradient, style, rect)
                                                : conic(gradient, style, rect);
}
