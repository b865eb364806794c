/* https://www.w3.org/TR/SVG2/pservers.html#Gradients */
#include "tab/image/svg_values.h"
#include "tab/paint/svg_tree.h"

#include <math.h>

enum { MAX_TEMPLATES = 16 };

struct str svg_inherited_attribute(const struct element *server, atom name)
{
    for (int i = 0; server && i < MAX_TEMPLATES; i++, server = svg_href_target(server)) {
        if (element_has_attr(server, name))
            return element_attr(server, name);
    }
    return STR_NULL;
}

struct element *svg_content_template(struct element *server)
{
    for (int i = 0; server && i < MAX_TEMPLATES; i++, server = svg_href_target(server)) {
        if (node_first_element(&server->node))
            return server;
    }
    return NULL;
}

bool svg_uses_bounds(struct str units, bool by_default)
{
    return units.data ? str_is(units, "objectBoundingBox") : by_default;
}

struct matrix svg_bounds_matrix(struct rect bounds)
{
    return (struct matrix){ bounds.width, 0, 0, bounds.height, bounds.x, bounds.y };
}

struct gradient {
    const struct svg_node *user;
    struct element *element;
    bool uses_bounds;
    double opacity, reached;
    cairo_pattern_t *pattern;
};

/* The default is a share of the bounds or of the viewport. */
static double coordinate(const struct gradient *gradient, atom name, enum svg_axis axis, double share)
{
    double whole = gradient->uses_bounds ? 1 : svg_extent(gradient->user, axis);
    return svg_length(svg_inherited_attribute(gradient->element, name), whole, gradient->user->style->font->size,
                      share * whole);
}

static cairo_pattern_t *create_pattern(const struct gradient *gradient)
{
    if (gradient->element->name == ATOM_linearGradient)
        return cairo_pattern_create_linear(
            coordinate(gradient, ATOM_x1, SVG_X, 0), coordinate(gradient, ATOM_y1, SVG_Y, 0),
            coordinate(gradient, ATOM_x2, SVG_X, 1), coordinate(gradient, ATOM_y2, SVG_Y, 0));
    double x = coordinate(gradient, ATOM_cx, SVG_X, 0.5), y = coordinate(gradient, ATOM_cy, SVG_Y, 0.5);
    double focus_x = coordinate(gradient, ATOM_fx, SVG_X, NAN), focus_y = coordinate(gradient, ATOM_fy, SVG_Y, NAN);
    return cairo_pattern_create_radial(isnan(focus_x) ? x : focus_x, isnan(focus_y) ? y : focus_y, 0, x, y,
                                       coordinate(gradient, ATOM_r, SVG_DIAGONAL, 0.5));
}

static void add_stop(const struct svg_node *stop, void *data)
{
    struct gradient *gradient = data;
    if (stop->element->name != ATOM_stop)
        return;
    struct css_color colour = css_style_color(stop->style, stop->style->rare->stop_color);
    gradient->reached = fmax(svg_length(element_attr(stop->element, ATOM_offset), 1, 0, 0), gradient->reached);
    gradient_add_stop(gradient->pattern, gradient->reached, colour,
                      stop->style->rare->stop_opacity * gradient->opacity);
}

static void add_stops(const struct svg_node *node, void *gradient)
{
    svg_visit_children(node, add_stop, gradient);
}

static cairo_pattern_t *gradient_for(const struct svg_node *user, struct element *element, double opacity)
{
    bool uses_bounds = svg_uses_bounds(svg_inherited_attribute(element, ATOM_gradientUnits), true);
    struct gradient gradient = { user, element, uses_bounds, opacity };
    struct matrix matrix = svg_parse_transform(svg_inherited_attribute(element, ATOM_gradientTransform)), inverse;
    struct rect bounds = { 0 };
    if (uses_bounds) {
        svg_bounds(user, &bounds);
        matrix = matrix_then(matrix, svg_bounds_matrix(bounds));
    }
    struct element *template = svg_content_template(element);
    if (!template || !matrix_invert(matrix, &inverse))
        return NULL;
    gradient.pattern = create_pattern(&gradient);
    cairo_matrix_t placement = matrix_to_cairo(inverse);
    cairo_pattern_set_matrix(gradient.pattern, &placement);
    struct str spread = svg_inherited_attribute(element, ATOM_spreadMethod);
    cairo_pattern_set_extend(gradient.pattern, str_is(spread, "repeat")    ? CAIRO_EXTEND_REPEAT
                                               : str_is(spread, "reflect") ? CAIRO_EXTEND_REFLECT
                                                                           : CAIRO_EXTEND_PAD);
    svg_visit_resource(user, template, add_stops, &gradient);
    return gradient.pattern;
}

struct brush svg_brush(const struct svg_node *node, const struct css_style *style, struct css_paint paint,
                       double opacity)
{
    struct element *server = svg_find(node->element, str_from(paint.url));
    if (server && (server->name == ATOM_linearGradient || server->name == ATOM_radialGradient))
        return (struct brush){ .gradient = gradient_for(node, server, opacity) };
    struct css_color colour = css_style_color(style, paint.color);
    colour.a = paint.is_none ? 0 : (uint8_t)lround(colour.a * opacity);
    return (struct brush){ colour };
}
