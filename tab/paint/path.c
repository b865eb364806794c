#include "tab/paint/path.h"

#include "tab/image/svg_values.h"
#include "tab/text/face.h"
#include "tab/text/shape.h"

#include <math.h>

constexpr double FARTHEST = 2e6; /* cairo's fixed-point coordinates wrap a little beyond this, once scaled */
constexpr double FAKE_ITALIC_SLANT = 0.25;

void path_clear(struct path *path)
{
    g_clear_pointer(&path->data, g_array_unref);
}

static void append(struct path *path, cairo_path_data_type_t type, const struct point *points, int count)
{
    cairo_path_data_t data[4] = { { .header = { type, count + 1 } } };
    for (int i = 0; i < count; i++) {
        data[i + 1].point.x = fmax(fmin(points[i].x, FARTHEST), -FARTHEST);
        data[i + 1].point.y = fmax(fmin(points[i].y, FARTHEST), -FARTHEST);
    }
    if (!path->data)
        path->data = g_array_sized_new(false, false, sizeof *data, 32);
    g_array_append_vals(path->data, data, count + 1);
    path->current = count ? points[count - 1] : path->start;
    if (type == CAIRO_PATH_MOVE_TO)
        path->start = path->current;
}

void path_move_to(struct path *path, struct point to)
{
    append(path, CAIRO_PATH_MOVE_TO, &to, 1);
}

void path_line_to(struct path *path, struct point to)
{
    append(path, CAIRO_PATH_LINE_TO, &to, 1);
}

void path_curve_to(struct path *path, struct point first, struct point second, struct point to)
{
    append(path, CAIRO_PATH_CURVE_TO, (struct point[]){ first, second, to }, 3);
}

void path_close(struct path *path)
{
    append(path, CAIRO_PATH_CLOSE_PATH, NULL, 0);
}

static struct point towards(struct point from, struct point to, double share)
{
    return (struct point){ from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share };
}

void path_quadratic_to(struct path *path, struct point control, struct point to)
{
    path_curve_to(path, towards(path->current, control, 2.0 / 3), towards(to, control, 2.0 / 3), to);
}

void path_arc(struct path *path, struct matrix ellipse, double start_radians, double sweep_radians)
{
    int count = (int)fmin(ceil(fabs(sweep_radians) / G_PI_2 - 1e-9), 4);
    double step = sweep_radians / MAX(count, 1), reach = 4.0 / 3 * tan(step / 4);
    for (int i = 0; i < count; i++) {
        double from = start_radians + step * i, to = from + step;
        struct point first = { cos(from) - reach * sin(from), sin(from) + reach * cos(from) };
        struct point second = { cos(to) + reach * sin(to), sin(to) - reach * cos(to) };
        path_curve_to(path, matrix_map_point(ellipse, first), matrix_map_point(ellipse, second),
                      matrix_map_point(ellipse, (struct point){ cos(to), sin(to) }));
    }
}

void path_add_rounded_rect(struct path *path, struct rounded_rect shape)
{
    const double handle = 0.5523; /* makes a cubic a quarter of an ellipse */
    struct rect rect = shape.rect;
    path_move_to(path, (struct point){ rect.x + shape.radii[0].x, rect.y });
    for (int step = 1; step <= 4; step++) {
        int i = step % 4;
        bool right = i == 1 || i == 2, bottom = i >= 2;
        struct point corner = { rect.x + (right ? rect.width : 0), rect.y + (bottom ? rect.height : 0) };
        struct point beside = { corner.x + (right ? -1 : 1) * shape.radii[i].x, corner.y };
        struct point along = { corner.x, corner.y + (bottom ? -1 : 1) * shape.radii[i].y };
        struct point from = i % 2 ? beside : along, to = i % 2 ? along : beside;
        path_line_to(path, from);
        if (shape.radii[i].x > 0)
            path_curve_to(path, towards(from, corner, handle), towards(to, corner, handle), to);
    }
    path_close(path);
}

void path_add_ellipse(struct path *path, struct point centre, struct point radius)
{
    path_move_to(path, (struct point){ centre.x + radius.x, centre.y });
    path_arc(path, (struct matrix){ radius.x, 0, 0, radius.y, centre.x, centre.y }, 0, 2 * G_PI);
    path_close(path);
}

void path_add_polyline(struct path *path, const struct point *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        append(path, i ? CAIRO_PATH_LINE_TO : CAIRO_PATH_MOVE_TO, &points[i], 1);
}

static struct point point_at(const cairo_path_data_t *data)
{
    return (struct point){ data->point.x, data->point.y };
}

void path_add_path(struct path *path, const struct path *other, struct matrix matrix)
{
    cairo_path_t source = path_to_cairo(other);
    for (int i = 0; i < source.num_data; i += source.data[i].header.length) {
        struct point points[3];
        int count = source.data[i].header.length - 1;
        for (int k = 0; k < count; k++)
            points[k] = matrix_map_point(matrix, point_at(&source.data[i + 1 + k]));
        append(path, source.data[i].header.type, points, count);
    }
}

static void on_move(hb_draw_funcs_t *funcs, void *path, hb_draw_state_t *state, float x, float y, void *unused)
{
    path_move_to(path, (struct point){ x, y });
}

static void on_line(hb_draw_funcs_t *funcs, void *path, hb_draw_state_t *state, float x, float y, void *unused)
{
    path_line_to(path, (struct point){ x, y });
}

static void on_cubic(hb_draw_funcs_t *funcs, void *path, hb_draw_state_t *state, float x1, float y1, float x2, float y2,
                     float x, float y, void *unused)
{
    path_curve_to(path, (struct point){ x1, y1 }, (struct point){ x2, y2 }, (struct point){ x, y });
}

static void on_close(hb_draw_funcs_t *funcs, void *path, hb_draw_state_t *state, void *unused)
{
    path_close(path);
}

void path_add_glyph(struct path *path, const struct glyph *glyph, double font_size)
{
    hb_draw_funcs_t *funcs = hb_draw_funcs_create();
    hb_draw_funcs_set_move_to_func(funcs, on_move, NULL, NULL);
    hb_draw_funcs_set_line_to_func(funcs, on_line, NULL, NULL);
    hb_draw_funcs_set_cubic_to_func(funcs, on_cubic, NULL, NULL);
    hb_draw_funcs_set_close_path_func(funcs, on_close, NULL, NULL);
    g_auto(path_t) outline = { 0 };
#if HB_VERSION_ATLEAST(7, 0, 0)
    hb_font_draw_glyph(glyph->face->font, glyph->id, funcs, &outline);
#else
    hb_font_get_glyph_shape(glyph->face->font, glyph->id, funcs, &outline);
#endif
    hb_draw_funcs_destroy(funcs);
    double scale = font_size * glyph->face->em_per_unit;
    double slant = glyph->face->style.fake_italic ? FAKE_ITALIC_SLANT : 0;
    path_add_path(path, &outline, (struct matrix){ scale, 0, slant * scale, -scale, glyph->x, glyph->y });
}

void path_add_glyphs(struct path *path, const GArray *glyphs, struct point origin, double font_size)
{
    for (guint i = 0; i < glyphs->len; i++) {
        struct glyph glyph = g_array_index(glyphs, struct glyph, i);
        glyph.x += (float)origin.x;
        glyph.y += (float)origin.y;
        path_add_glyph(path, &glyph, font_size);
    }
}

bool path_is_empty(const struct path *path)
{
    return !path->data || !path->data->len;
}

cairo_path_t path_to_cairo(const struct path *path)
{
    if (!path->data)
        return (cairo_path_t){ 0 };
    return (cairo_path_t){ .data = (cairo_path_data_t *)path->data->data, .num_data = (int)path->data->len };
}

struct range {
    double min, max;
};

static void include(struct range *range, double value)
{
    *range = (struct range){ MIN(range->min, value), MAX(range->max, value) };
}

/* Where a cubic turns round on one axis. */
static void include_turns(struct range *range, double p0, double p1, double p2, double p3)
{
    double a = p3 - 3 * p2 + 3 * p1 - p0, b = 2 * (p2 - 2 * p1 + p0), c = p1 - p0, root = sqrt(b * b - 4 * a * c);
    for (int sign = -1; sign <= 1; sign += 2) {
        double t = fabs(a) < 1e-9 ? -c / b : (-b + sign * root) / (2 * a), u = 1 - t;
        if (t > 0 && t < 1)
            include(range, u * u * u * p0 + 3 * u * t * (u * p1 + t * p2) + t * t * t * p3);
    }
}

struct rect path_bounds(const struct path *path)
{
    cairo_path_t source = path_to_cairo(path);
    struct range x = { INFINITY, -INFINITY }, y = x;
    struct point at = { 0, 0 };
    for (int i = 0; i < source.num_data; i += source.data[i].header.length) {
        const cairo_path_data_t *data = &source.data[i];
        if (data->header.type == CAIRO_PATH_CLOSE_PATH)
            continue;
        if (data->header.type == CAIRO_PATH_CURVE_TO) {
            include_turns(&x, at.x, data[1].point.x, data[2].point.x, data[3].point.x);
            include_turns(&y, at.y, data[1].point.y, data[2].point.y, data[3].point.y);
        }
        at = point_at(&data[data->header.length - 1]);
        include(&x, at.x);
        include(&y, at.y);
    }
    return x.min <= x.max ? (struct rect){ x.min, y.min, x.max - x.min, y.max - y.min } : (struct rect){ 0 };
}

static struct point point_along(struct point from, const cairo_path_data_t *segment, double t)
{
    if (segment->header.type != CAIRO_PATH_CURVE_TO)
        return towards(from, point_at(&segment[1]), t);
    struct point middle = towards(point_at(&segment[1]), point_at(&segment[2]), t);
    return towards(towards(towards(from, point_at(&segment[1]), t), middle, t),
                   towards(middle, towards(point_at(&segment[2]), point_at(&segment[3]), t), t), t);
}

void path_walk(const struct path *path, int steps, void (*visit)(struct point from, struct point to, void *data),
               void *data)
{
    cairo_path_t source = path_to_cairo(path);
    struct point at = { 0, 0 }, start = at;
    for (int i = 0; i < source.num_data; i += source.data[i].header.length) {
        const cairo_path_data_t *segment = &source.data[i];
        struct point from = at;
        if (segment->header.type == CAIRO_PATH_MOVE_TO) {
            at = start = point_at(&segment[1]);
            continue;
        }
        for (int step = 1; step <= steps; step++) {
            double t = (double)step / steps;
            bool closes = segment->header.type == CAIRO_PATH_CLOSE_PATH;
            struct point next = closes ? towards(from, start, t) : point_along(from, segment, t);
            visit(at, next, data);
            at = next;
        }
    }
}

struct crossing {
    double top, bottom;
    struct range x;
};

static void note_crossing(struct point from, struct point to, void *data)
{
    struct crossing *crossing = data;
    if (fmax(from.y, to.y) > crossing->top && fmin(from.y, to.y) < crossing->bottom) {
        include(&crossing->x, from.x);
        include(&crossing->x, to.x);
    }
}

bool glyph_crosses(const struct glyph *glyph, double font_size, double top, double bottom, double *left, double *right)
{
    hb_glyph_extents_t extents;
    if (glyph->face->has_colour || !hb_font_get_glyph_extents(glyph->face->font, glyph->id, &extents) ||
        -(extents.y_bearing + extents.height) * font_size * glyph->face->em_per_unit < top + 0.5)
        return false;
    g_auto(path_t) outline = { 0 };
    path_add_glyph(&outline, glyph, font_size);
    struct crossing crossing = { top, bottom, { INFINITY, -INFINITY } };
    path_walk(&outline, 4, note_crossing, &crossing);
    *left = crossing.x.min;
    *right = crossing.x.max;
    return *left <= *right;
}

/* https://www.w3.org/TR/SVG2/implnote.html#ArcConversionEndpointToCenter */
static void add_svg_arc(struct path *path, const double *numbers, struct point to)
{
    struct point from = path->current;
    double rx = fabs(numbers[0]), ry = fabs(numbers[1]), angle = numbers[2] * G_PI / 180;
    bool large = numbers[3] != 0, clockwise = numbers[4] != 0;
    struct matrix ellipse = { rx * cos(angle), rx * sin(angle), -ry * sin(angle), ry * cos(angle) }, to_circle;
    if (from.x == to.x && from.y == to.y)
        return;
    if (!matrix_invert(ellipse, &to_circle)) {
        path_line_to(path, to);
        return;
    }
    /* Where the ellipse is the unit circle, and the chord's middle the origin. */
    struct point half = matrix_map_point(to_circle, (struct point){ (from.x - to.x) / 2, (from.y - to.y) / 2 });
    double length = hypot(half.x, half.y), growth = fmax(length, 1);
    half = (struct point){ half.x / growth, half.y / growth };
    length /= growth;
    double reach = (large == clockwise ? -1 : 1) * sqrt(fmax(1 - length * length, 0)) / length;
    struct point centre = { reach * half.y, -reach * half.x };
    double start = atan2(half.y - centre.y, half.x - centre.x);
    double sweep = atan2(-half.y - centre.y, -half.x - centre.x) - start;
    if (clockwise != (sweep > 0))
        sweep += clockwise ? 2 * G_PI : -2 * G_PI;
    ellipse.e = (from.x + to.x) / 2;
    ellipse.f = (from.y + to.y) / 2;
    struct matrix placed = { growth, 0, 0, growth, centre.x * growth, centre.y * growth };
    path_arc(path, matrix_then(placed, ellipse), start, sweep);
    path->current = to;
}

/* `shape` has a letter for each argument: a coordinate (x, y), a number (n) or a flag (f). */
static bool read_arguments(struct str *data, const char *shape, struct point base, double *numbers)
{
    for (; *shape; shape++, numbers++) {
        svg_skip_separators(data);
        if (*shape == 'f' && data->length && (*data->data == '0' || *data->data == '1')) {
            *numbers = *data->data - '0';
            *data = str_slice(*data, 1, data->length);
        } else if (*shape == 'f' || !svg_next_number(data, numbers)) {
            return false;
        }
        *numbers += *shape == 'x' ? base.x : *shape == 'y' ? base.y : 0;
    }
    return true;
}

/* `mirrored` is the control point that a smooth curve starts with. Returns the last control point. */
static struct point add_svg_segment(struct path *path, char command, const double *n, struct point mirrored)
{
    struct point first = { n[0], n[1] }, second = { n[2], n[3] };
    switch (command) {
    case 'M':
        path_move_to(path, first);
        break;
    case 'L':
        path_line_to(path, first);
        break;
    case 'H':
        path_line_to(path, (struct point){ n[0], path->current.y });
        break;
    case 'V':
        path_line_to(path, (struct point){ path->current.x, n[0] });
        break;
    case 'C':
        path_curve_to(path, first, second, (struct point){ n[4], n[5] });
        return second;
    case 'S':
        path_curve_to(path, mirrored, first, second);
        break;
    case 'Q':
        path_quadratic_to(path, first, second);
        break;
    case 'T':
        path_quadratic_to(path, mirrored, first);
        return mirrored;
    case 'A':
        add_svg_arc(path, n, (struct point){ n[5], n[6] });
        break;
    default:
        path_close(path);
    }
    return first;
}

void path_add_svg_data(struct path *path, struct str data)
{
    static const char commands[] = "MLHVCSQTAZ";
    static const char *const shapes[] = { "xy", "xy", "x", "y", "xyxyxy", "xyxy", "xyxy", "xy", "nnnffxy", "" };
    char written = 0, previous = 0;
    struct point control = { 0, 0 };
    for (svg_skip_separators(&data); data.length; svg_skip_separators(&data)) {
        if (g_ascii_isalpha(*data.data)) {
            written = *data.data;
            data = str_slice(data, 1, data.length);
        } else if (previous == 'M') {
            written = written == 'm' ? 'l' : 'L';
        } else if (previous == 'Z') {
            return;
        }
        char command = g_ascii_toupper(written);
        const char *known = command ? strchr(commands, command) : NULL;
        struct point base = written != command && previous ? path->current : (struct point){ 0, 0 };
        double numbers[7] = { 0 };
        if (!known || (!previous && command != 'M') || !read_arguments(&data, shapes[known - commands], base, numbers))
            return;
        bool is_smooth = command == 'S' ? previous == 'C' || previous == 'S' : previous == 'Q' || previous == 'T';
        control = add_svg_segment(path, command, numbers, towards(control, path->current, is_smooth ? 2 : 1));
        previous = command;
    }
}
