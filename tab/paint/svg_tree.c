/* https://www.w3.org/TR/SVG2/struct.html, coords.html and shapes.html */
#include "tab/paint/svg_tree.h"

#include "tab/css/engine.h"
#include "tab/image/svg_values.h"
#include "tab/layout/layout.h"
#include "tab/text/font.h"

#include <math.h>

enum { MAX_DEPTH = 96, MAX_COPIES = 100000 };

struct svg_context svg_context_of(const struct document *document)
{
    return (struct svg_context){ document->style, layout_tree_fonts(document->layout) };
}

struct element *svg_find(const struct element *user, struct str url)
{
    const char *hash = url.data ? memchr(url.data, '#', url.length) : NULL;
    if (!hash)
        return NULL;
    struct str rest = str_slice(url, hash + 1 - url.data, url.length), id = STR("");
    str_split(&rest, ')', &id); /* of a url(#id) */
    while (id.length && strchr("\"' ", id.data[id.length - 1]))
        id.length--;
    struct element *found = node_element_by_id(node_root(&user->node), id);
    return found && found->ns == ATOM_NS_SVG ? found : NULL;
}

struct element *svg_href_target(const struct element *element)
{
    struct str href = element_attr(element, ATOM_href);
    href = str_trim(href.data ? href : element_attr_ns(element, ATOM_NS_XLINK, ATOM_href));
    return str_has_prefix(href, "#") ? svg_find(element, href) : NULL; /* Missing: other files. */
}

static bool has_viewport(const struct svg_node *node)
{
    return node->element->name == ATOM_svg || node->element->name == ATOM_symbol;
}

bool svg_is_container(const struct svg_node *node)
{
    atom name = node->element->name;
    return has_viewport(node) || name == ATOM_g || name == ATOM_a || name == ATOM_use || name == ATOM_switch;
}

bool svg_is_rendered(const struct svg_node *node)
{
    if (node->element->name == ATOM_symbol)
        return node->parent->element->name == ATOM_use;
    return node->style->box->display != CSS_NONE;
}

static struct point inner_viewport(const struct svg_node *node)
{
    struct view_box box;
    if (!has_viewport(node))
        return node->viewport;
    if (svg_view_box(node->element, &box))
        return (struct point){ box.width, box.height };
    struct rect rect = svg_viewport_rect(node);
    return (struct point){ rect.width, rect.height };
}

struct svg_node svg_child(const struct svg_node *parent, struct element *element)
{
    return (struct svg_node){
        parent->context, element, element->style, parent, inner_viewport(parent), parent->depth + 1, parent->is_copy,
    };
}

static bool may_copy(const struct svg_node *parent, const struct element *element)
{
    for (const struct svg_node *node = parent; node; node = node->parent) {
        if (node->element == element)
            return false;
    }
    return parent->depth < MAX_DEPTH && parent->context->copies++ < MAX_COPIES;
}

/* Takes over the style's reference. */
static void visit_copy(struct svg_node node, const struct css_style *style, svg_visitor *visit, void *data)
{
    node.style = style;
    node.is_copy = true;
    if (style)
        visit(&node, data);
    css_style_unref(style);
}

static void visit_child(const struct svg_node *parent, struct element *element, svg_visitor *visit, void *data)
{
    struct svg_node child = svg_child(parent, element);
    if (!parent->is_copy && parent->element->name != ATOM_use) {
        if (child.style && child.depth < MAX_DEPTH)
            visit(&child, data);
    } else if (may_copy(parent, element)) {
        visit_copy(child, css_engine_style_under(parent->context->styles, element, parent->style), visit, data);
    }
}

static bool passes_conditions(const struct element *element)
{
    struct str languages = element_attr(element, ATOM_systemLanguage);
    return element->name != ATOM_foreignObject && (!languages.data || strstr(languages.data, "en"));
}

void svg_visit_children(const struct svg_node *node, svg_visitor *visit, void *data)
{
    if (node->element->name == ATOM_use) {
        struct element *target = svg_href_target(node->element);
        if (target)
            visit_child(node, target, visit, data);
        return;
    }
    bool is_switch = node->element->name == ATOM_switch;
    for (struct element *child = node_first_element(&node->element->node); child;
         child = node_next_element(&child->node)) {
        if (child->ns != ATOM_NS_SVG || (is_switch && !passes_conditions(child)))
            continue;
        visit_child(node, child, visit, data);
        if (is_switch)
            break;
    }
}

void svg_visit_resource(const struct svg_node *user, struct element *resource, svg_visitor *visit, void *data)
{
    if (!may_copy(user, resource))
        return;
    struct svg_node node = { user->context, resource, NULL, user, user->viewport, user->depth + 1 };
    visit_copy(node, css_engine_style_for(user->context->styles, resource, CSS_PSEUDO_NONE), visit, data);
}

double svg_extent(const struct svg_node *node, enum svg_axis axis)
{
    struct point size = node->viewport;
    return axis == SVG_X ? size.x : axis == SVG_Y ? size.y : hypot(size.x, size.y) / G_SQRT2;
}

/* https://www.w3.org/TR/SVG2/geometry.html */
static const struct css_length *geometry_property(const struct svg_node *node, atom name)
{
    atom shape = node->element->name;
    if (shape != ATOM_rect && shape != ATOM_circle && shape != ATOM_ellipse && shape != ATOM_image)
        return NULL;
    const struct css_rare *rare = node->style->rare;
    const struct {
        atom name;
        const struct css_length *length;
    } properties[] = {
        { ATOM_x, &rare->x },
        { ATOM_y, &rare->y },
        { ATOM_cx, &rare->cx },
        { ATOM_cy, &rare->cy },
        { ATOM_r, &rare->r },
        { ATOM_rx, &rare->rx },
        { ATOM_ry, &rare->ry },
        { ATOM_width, &node->style->size->width },
        { ATOM_height, &node->style->size->height },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (properties[i].name == name && !css_length_is_auto(*properties[i].length))
            return properties[i].length;
    }
    return NULL;
}

double svg_attribute(const struct svg_node *node, atom name, enum svg_axis axis, double otherwise)
{
    const struct css_length *styled = geometry_property(node, name);
    if (styled)
        return css_length_resolve(*styled, (float)svg_extent(node, axis));
    return svg_length(element_attr(node->element, name), svg_extent(node, axis), node->style->font->size, otherwise);
}

static struct point point_attributes(const struct svg_node *node, atom x, atom y, double otherwise)
{
    return (struct point){ svg_attribute(node, x, SVG_X, otherwise), svg_attribute(node, y, SVG_Y, otherwise) };
}

struct rect svg_rect_attributes(const struct svg_node *node)
{
    struct point corner = point_attributes(node, ATOM_x, ATOM_y, 0);
    struct point size = point_attributes(node, ATOM_width, ATOM_height, 0);
    return (struct rect){ corner.x, corner.y, size.x, size.y };
}

static struct matrix about(struct matrix matrix, struct point centre)
{
    return matrix_then(matrix_then(matrix_translation(-centre.x, -centre.y), matrix),
                       matrix_translation(centre.x, centre.y));
}

static bool transform_function(struct str name, const double *n, int count, struct matrix *matrix)
{
    double radians = n[0] * G_PI / 180;
    if (str_is(name, "matrix") && count == 6)
        *matrix = (struct matrix){ n[0], n[1], n[2], n[3], n[4], n[5] };
    else if (str_is(name, "translate"))
        *matrix = matrix_translation(n[0], n[1]);
    else if (str_is(name, "scale"))
        *matrix = (struct matrix){ n[0], 0, 0, count > 1 ? n[1] : n[0] };
    else if (str_is(name, "rotate"))
        *matrix = about((struct matrix){ cos(radians), sin(radians), -sin(radians), cos(radians) },
                        (struct point){ n[1], n[2] });
    else if (str_is(name, "skewX"))
        *matrix = (struct matrix){ 1, 0, tan(radians), 1 };
    else if (str_is(name, "skewY"))
        *matrix = (struct matrix){ 1, tan(radians), 0, 1 };
    else
        return false;
    return count > 0;
}

struct matrix svg_parse_transform(struct str text)
{
    struct matrix total = MATRIX_IDENTITY, step;
    struct str name, arguments;
    for (svg_skip_separators(&text); text.length; svg_skip_separators(&text)) {
        double numbers[6] = { 0 };
        int count = 0;
        if (!str_split(&text, '(', &name) || !str_split(&text, ')', &arguments))
            return MATRIX_IDENTITY;
        while (count < 6 && svg_next_number(&arguments, &numbers[count]))
            count++;
        if (!transform_function(str_trim(name), numbers, count, &step))
            return MATRIX_IDENTITY;
        total = matrix_then(step, total);
    }
    return total;
}

struct matrix svg_transform(const struct svg_node *node)
{
    const struct css_effects *effects = node->style->effects;
    bool has_style = css_style_has_transform(node->style);
    struct str attribute = element_attr(node->element, ATOM_transform);
    if (!node->parent || (!has_style && !attribute.data))
        return MATRIX_IDENTITY;
    struct rect box = { 0, 0, node->viewport.x, node->viewport.y };
    if (effects->transform_box != CSS_VIEW_BOX)
        svg_bounds(node, &box);
    if (has_style) {
        struct css_matrix m = css_style_transform(node->style, (float)box.width, (float)box.height);
        return about((struct matrix){ m.a, m.b, m.c, m.d, m.e, m.f }, (struct point){ box.x, box.y });
    }
    return about(svg_parse_transform(attribute),
                 (struct point){ box.x + css_length_resolve(effects->transform_origin.x, (float)box.width),
                                 box.y + css_length_resolve(effects->transform_origin.y, (float)box.height) });
}

struct rect svg_viewport_rect(const struct svg_node *node)
{
    struct rect rect = { 0, 0, node->viewport.x, node->viewport.y };
    if (!node->parent)
        return rect;
    struct point corner = point_attributes(node, ATOM_x, ATOM_y, 0);
    rect = (struct rect){ corner.x, corner.y, svg_attribute(node, ATOM_width, SVG_X, rect.width),
                          svg_attribute(node, ATOM_height, SVG_Y, rect.height) };
    if (node->parent->element->name == ATOM_use) {
        rect.width = svg_attribute(node->parent, ATOM_width, SVG_X, rect.width);
        rect.height = svg_attribute(node->parent, ATOM_height, SVG_Y, rect.height);
    }
    return rect;
}

struct matrix svg_fit(const struct element *element, struct rect box, struct rect rect)
{
    const char *how = element_attr(element, ATOM_preserveAspectRatio).data;
    how = how ? how : "";
    double x = rect.width / box.width, y = rect.height / box.height;
    if (!strstr(how, "none"))
        x = y = strstr(how, "slice") ? fmax(x, y) : fmin(x, y);
    double across = strstr(how, "xMin") ? 0 : strstr(how, "xMax") ? 1 : 0.5;
    double down = strstr(how, "YMin") ? 0 : strstr(how, "YMax") ? 1 : 0.5;
    return (struct matrix){ x,
                            0,
                            0,
                            y,
                            rect.x - box.x * x + (rect.width - box.width * x) * across,
                            rect.y - box.y * y + (rect.height - box.height * y) * down };
}

struct matrix svg_fit_view_box(const struct element *element, struct rect rect)
{
    struct view_box box;
    if (!svg_view_box(element, &box))
        return matrix_translation(rect.x, rect.y);
    return svg_fit(element, (struct rect){ box.x, box.y, box.width, box.height }, rect);
}

struct matrix svg_inner_transform(const struct svg_node *node)
{
    if (has_viewport(node))
        return svg_fit_view_box(node->element, svg_viewport_rect(node));
    struct point shift =
        node->element->name == ATOM_use ? point_attributes(node, ATOM_x, ATOM_y, 0) : (struct point){ 0, 0 };
    return matrix_translation(shift.x, shift.y);
}

/* Either of rx and ry stands in for the other. */
static struct point radii_of(const struct svg_node *node)
{
    struct point radius = point_attributes(node, ATOM_rx, ATOM_ry, -1);
    return (struct point){ fmax(radius.x < 0 ? radius.y : radius.x, 0), fmax(radius.y < 0 ? radius.x : radius.y, 0) };
}

static void add_rect(const struct svg_node *node, struct path *path)
{
    struct rect rect = svg_rect_attributes(node);
    struct point radius = radii_of(node);
    radius = (struct point){ fmin(radius.x, rect.width / 2), fmin(radius.y, rect.height / 2) };
    if (rect_has_area(rect))
        path_add_rounded_rect(path,
                              rounded_rect_fitted((struct rounded_rect){ rect, { radius, radius, radius, radius } }));
}

static void add_points(const struct svg_node *node, struct path *path)
{
    struct str text = element_attr(node->element, ATOM_points);
    for (struct point point; svg_next_number(&text, &point.x) && svg_next_number(&text, &point.y);)
        (path_is_empty(path) ? path_move_to : path_line_to)(path, point);
    if (node->element->name == ATOM_polygon && !path_is_empty(path))
        path_close(path);
}

void svg_add_shape(const struct svg_node *node, struct path *path)
{
    atom name = node->element->name;
    if (name == ATOM_path) {
        path_add_svg_data(path, element_attr(node->element, ATOM_d));
    } else if (name == ATOM_rect) {
        add_rect(node, path);
    } else if (name == ATOM_circle || name == ATOM_ellipse) {
        double r = svg_attribute(node, ATOM_r, SVG_DIAGONAL, 0);
        struct point radius = name == ATOM_circle ? (struct point){ r, r } : radii_of(node);
        if (radius.x > 0 && radius.y > 0)
            path_add_ellipse(path, point_attributes(node, ATOM_cx, ATOM_cy, 0), radius);
    } else if (name == ATOM_line) {
        path_move_to(path, point_attributes(node, ATOM_x1, ATOM_y1, 0));
        path_line_to(path, point_attributes(node, ATOM_x2, ATOM_y2, 0));
    } else if (name == ATOM_polyline || name == ATOM_polygon) {
        add_points(node, path);
    }
}

struct bounds {
    struct rect rect;
    bool is_set;
};

static void include_rect(struct bounds *bounds, struct rect rect)
{
    *bounds = (struct bounds){ bounds->is_set ? rect_union(bounds->rect, rect) : rect, true };
}

static void include_child(const struct svg_node *child, void *bounds)
{
    struct rect rect;
    if (!svg_is_rendered(child) || !svg_bounds(child, &rect))
        return;
    /* A transform about the child's own bounds measures them again, which nesting would multiply. */
    if (child->style->effects->transform_box == CSS_VIEW_BOX || child->context->copies++ < MAX_COPIES)
        include_rect(bounds, matrix_map_rect(svg_transform(child), rect));
}

static void include_text(const struct svg_node *node, struct bounds *bounds)
{
    const struct svg_node *text = node;
    while (text && text->element->name != ATOM_text)
        text = text->parent;
    g_autoptr(GArray) runs = text ? svg_text_runs(text) : NULL;
    for (guint i = 0; runs && i < runs->len; i++) {
        const struct svg_text_run *run = &g_array_index(runs, struct svg_text_run, i);
        const struct font_metrics *metrics = font_metrics(run->font);
        if (node_contains(&node->element->node, &run->element->node))
            include_rect(bounds, (struct rect){ run->origin.x, run->origin.y - metrics->ascent, run->width,
                                                metrics->ascent + metrics->descent });
    }
}

bool svg_bounds(const struct svg_node *node, struct rect *rect)
{
    atom name = node->element->name;
    struct bounds bounds = { 0 };
    g_auto(path_t) path = { 0 };
    svg_add_shape(node, &path);
    if (!path_is_empty(&path)) {
        include_rect(&bounds, path_bounds(&path));
    } else if (name == ATOM_image || name == ATOM_foreignObject) {
        include_rect(&bounds, svg_rect_attributes(node));
    } else if (name == ATOM_text || name == ATOM_tspan) {
        include_text(node, &bounds);
    } else if (svg_is_container(node)) {
        svg_visit_children(node, include_child, &bounds);
        bounds.rect = matrix_map_rect(svg_inner_transform(node), bounds.rect);
    }
    if (bounds.is_set)
        *rect = bounds.rect;
    return bounds.is_set;
}
