#include "tab/css/values.h"
#include "tab/paint/path.h"

#include <math.h>

struct rect rect_overlap(struct rect a, struct rect b)
{
    double x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    return (struct rect){ x, y, MIN(a.x + a.width, b.x + b.width) - x, MIN(a.y + a.height, b.y + b.height) - y };
}

bool rects_touch(struct rect a, struct rect b)
{
    struct rect overlap = rect_overlap(a, b);
    return overlap.width >= 0 && overlap.height >= 0;
}

bool rect_encloses(struct rect outer, struct rect inner)
{
    return outer.x <= inner.x && outer.y <= inner.y && outer.x + outer.width >= inner.x + inner.width &&
           outer.y + outer.height >= inner.y + inner.height;
}

static double snapped_length(double start, double length)
{
    double snapped = floor(start + length + 0.5) - floor(start + 0.5);
    return snapped == 0 && length > 1.0 / 16 ? 1 : snapped; /* a hairline stays visible */
}

struct rect rect_snapped(struct rect rect)
{
    return (struct rect){ floor(rect.x + 0.5), floor(rect.y + 0.5), snapped_length(rect.x, rect.width),
                          snapped_length(rect.y, rect.height) };
}

struct rect rect_rounded_out(struct rect rect)
{
    double x = floor(rect.x), y = floor(rect.y);
    return (struct rect){ x, y, ceil(rect.x + rect.width) - x, ceil(rect.y + rect.height) - y };
}

struct rect rect_inset_by_lengths(struct rect rect, const struct css_length *sides, double sign)
{
    double top = sign * css_length_resolve(sides[CSS_SIDE_TOP], (float)rect.height);
    double right = sign * css_length_resolve(sides[CSS_SIDE_RIGHT], (float)rect.width);
    double bottom = sign * css_length_resolve(sides[CSS_SIDE_BOTTOM], (float)rect.height);
    double left = sign * css_length_resolve(sides[CSS_SIDE_LEFT], (float)rect.width);
    return (struct rect){ rect.x + left, rect.y + top, rect.width - left - right, rect.height - top - bottom };
}

bool matrix_invert(struct matrix matrix, struct matrix *inverse)
{
    cairo_matrix_t m = matrix_to_cairo(matrix);
    if (cairo_matrix_invert(&m) != CAIRO_STATUS_SUCCESS || !isfinite(m.xx + m.yx + m.xy + m.yy + m.x0 + m.y0))
        return false;
    *inverse = (struct matrix){ m.xx, m.yx, m.xy, m.yy, m.x0, m.y0 };
    return true;
}

static double share(double room, double first, double second)
{
    return first + second > room ? MAX(room, 0) / (first + second) : 1;
}

struct rounded_rect rounded_rect_fitted(struct rounded_rect shape)
{
    struct point *radii = shape.radii;
    for (int i = 0; i < 4; i++) {
        if (radii[i].x <= 0 || radii[i].y <= 0)
            radii[i] = (struct point){ 0, 0 };
    }
    if (rounded_rect_is_sharp(&shape))
        return shape;
    double across = fmin(share(shape.rect.width, radii[CSS_TOP_LEFT].x, radii[CSS_TOP_RIGHT].x),
                         share(shape.rect.width, radii[CSS_BOTTOM_LEFT].x, radii[CSS_BOTTOM_RIGHT].x));
    double down = fmin(share(shape.rect.height, radii[CSS_TOP_LEFT].y, radii[CSS_BOTTOM_LEFT].y),
                       share(shape.rect.height, radii[CSS_TOP_RIGHT].y, radii[CSS_BOTTOM_RIGHT].y));
    for (int i = 0; i < 4; i++)
        radii[i] = (struct point){ radii[i].x * fmin(across, down), radii[i].y * fmin(across, down) };
    return shape;
}

struct rounded_rect rounded_rect_uniform(struct rect rect, double radius)
{
    struct point corner = { radius, radius };
    return rounded_rect_fitted((struct rounded_rect){ rect, { corner, corner, corner, corner } });
}

static bool is_left(int corner)
{
    return corner == CSS_TOP_LEFT || corner == CSS_BOTTOM_LEFT;
}

static bool is_top(int corner)
{
    return corner == CSS_TOP_LEFT || corner == CSS_TOP_RIGHT;
}

struct rounded_rect rounded_rect_inset(struct rounded_rect shape, union edges by)
{
    shape.rect =
        (struct rect){ shape.rect.x + by.left, shape.rect.y + by.top, fmax(shape.rect.width - by.left - by.right, 0),
                       fmax(shape.rect.height - by.top - by.bottom, 0) };
    for (int i = 0; i < 4; i++) {
        if (shape.radii[i].x > 0) {
            shape.radii[i].x -= is_left(i) ? by.left : by.right;
            shape.radii[i].y -= is_top(i) ? by.top : by.bottom;
        }
    }
    return rounded_rect_fitted(shape);
}

struct rounded_rect rounded_rect_grown(struct rounded_rect shape, double by)
{
    float inset = (float)-by;
    return rounded_rect_inset(shape, (union edges){ .side = { inset, inset, inset, inset } });
}

bool rounded_rect_is_sharp(const struct rounded_rect *shape)
{
    return shape->radii[0].x + shape->radii[1].x + shape->radii[2].x + shape->radii[3].x == 0;
}

bool rounded_rect_contains(const struct rounded_rect *shape, struct point point)
{
    double x = point.x - shape->rect.x, y = point.y - shape->rect.y;
    if (x < 0 || y < 0 || x >= shape->rect.width || y >= shape->rect.height)
        return false;
    for (int i = 0; i < 4; i++) {
        struct point radius = shape->radii[i];
        double dx = radius.x - (is_left(i) ? x : shape->rect.width - x);
        double dy = radius.y - (is_top(i) ? y : shape->rect.height - y);
        if (dx > 0 && dy > 0 && hypot(dx / radius.x, dy / radius.y) > 1)
            return false;
    }
    return true;
}
