#include "tab/paint/svg.h"

#include "tab/paint/svg_tree.h"

#include <math.h>

enum { MAX_ANCESTORS = 96, LENGTH_STEPS = 32 };

/* As opposed to a definition, a description or something unknown. */
static bool is_drawn_in_place(atom name)
{
    static const atom names[] = { ATOM_g,        ATOM_path,    ATOM_rect, ATOM_circle, ATOM_ellipse,      ATOM_line,
                                  ATOM_polyline, ATOM_polygon, ATOM_text, ATOM_tspan,  ATOM_textPath,     ATOM_use,
                                  ATOM_image,    ATOM_a,       ATOM_svg,  ATOM_switch, ATOM_foreignObject };
    size_t i = 0;
    while (i < G_N_ELEMENTS(names) && names[i] != name)
        i++;
    return i < G_N_ELEMENTS(names);
}

struct box *svg_owner_box(const struct element *element)
{
    for (int depth = 0; depth < MAX_ANCESTORS && element; depth++, element = node_parent_element(&element->node)) {
        const struct css_style *style = element->style;
        if (element->ns != ATOM_NS_SVG || !is_drawn_in_place(element->name) || !style ||
            style->box->display == CSS_NONE)
            break;
        if (element->node.box)
            return depth > 0 && element->name == ATOM_svg ? element->node.box : NULL;
    }
    return NULL;
}

/* The nodes from an owner down to one of its elements. */
struct lineage {
    struct svg_context context;
    struct svg_node nodes[MAX_ANCESTORS];
    struct matrix to_box; /* from the space in which the last one's bounds are given */
};

static struct svg_node *trace_lineage(struct lineage *lineage, struct element *element)
{
    const struct box *box = element->node.box;
    if (box) {
        struct rect content = box_content_rect(box);
        lineage->context = svg_context_of(element->node.document);
        lineage->to_box = matrix_translation(content.x, content.y);
        lineage->nodes[0] =
            (struct svg_node){ &lineage->context, element, element->style, NULL, { content.width, content.height } };
        return lineage->nodes;
    }
    struct svg_node *parent = trace_lineage(lineage, node_parent_element(&element->node)), *node = parent + 1;
    *node = svg_child(parent, element);
    lineage->to_box = matrix_then(svg_transform(node), matrix_then(svg_inner_transform(parent), lineage->to_box));
    return node;
}

/* Script takes the user space of an <svg> to be the one inside its viewBox. */
static struct matrix view_transform(const struct svg_node *node)
{
    return node->element->name == ATOM_svg ? svg_inner_transform(node) : MATRIX_IDENTITY;
}

struct rect svg_bounding_box(struct element *element)
{
    struct lineage lineage;
    const struct svg_node *node = trace_lineage(&lineage, element);
    struct rect bounds;
    struct matrix inverse;
    if (svg_bounds(node, &bounds) && matrix_invert(view_transform(node), &inverse))
        return matrix_map_rect(inverse, bounds);
    return (struct rect){ 0 };
}

struct matrix svg_to_owner_box(struct element *element)
{
    struct lineage lineage;
    const struct svg_node *node = trace_lineage(&lineage, element);
    return matrix_then(view_transform(node), lineage.to_box);
}

struct journey {
    double length, goal;
    struct point reached;
};

static void travel(struct point from, struct point to, void *data)
{
    struct journey *journey = data;
    double step = hypot(to.x - from.x, to.y - from.y);
    if (journey->length <= journey->goal) {
        double share = step > 0 ? fmin((journey->goal - journey->length) / step, 1) : 0;
        journey->reached = (struct point){ from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share };
    }
    journey->length += step;
}

static struct journey follow_shape(struct element *element, double goal)
{
    struct lineage lineage;
    struct svg_node loose = { .element = element, .style = css_style_initial() };
    g_auto(path_t) path = { 0 };
    svg_add_shape(svg_owner_box(element) ? trace_lineage(&lineage, element) : &loose, &path);
    struct journey journey = { 0, fmax(goal, 0), path.start };
    path_walk(&path, LENGTH_STEPS, travel, &journey);
    return journey;
}

double svg_path_length(struct element *element)
{
    return follow_shape(element, 0).length;
}

struct point svg_point_at_length(struct element *element, double length)
{
    return follow_shape(element, length).reached;
}

struct probe {
    cairo_t *cr;
    struct point point; /* in the inner space of the node whose children are visited */
    struct element *found;
};

/* https://www.w3.org/TR/SVG2/interact.html#PointerEventsProperty */
static bool shape_is_hit(const struct svg_node *node, cairo_t *cr, struct point point)
{
    const struct css_svg *svg = node->style->svg;
    css_keyword mode = node->style->inherited->pointer_events;
    bool if_painted = mode == CSS_AUTO || mode == CSS_VISIBLEPAINTED || mode == CSS_PAINTED;
    bool if_visible = mode != CSS_PAINTED && mode != CSS_FILL && mode != CSS_STROKE && mode != CSS_ALL;
    struct rect bounds;
    if (mode == CSS_NONE || (if_visible && node->style->text->visibility != CSS_VISIBLE))
        return false;
    g_auto(path_t) path = { 0 };
    svg_add_shape(node, &path);
    if (path_is_empty(&path))
        return svg_bounds(node, &bounds) && rounded_rect_contains(&(struct rounded_rect){ bounds }, point);
    double width = css_length_resolve(svg->stroke_width, (float)svg_extent(node, SVG_DIAGONAL));
    if (!rects_touch(rect_grown(path_bounds(&path), width), (struct rect){ point.x, point.y }))
        return false;
    cairo_path_t data = path_to_cairo(&path);
    cairo_new_path(cr);
    cairo_append_path(cr, &data);
    cairo_set_fill_rule(cr, svg->fill_rule == CSS_EVENODD ? CAIRO_FILL_RULE_EVEN_ODD : CAIRO_FILL_RULE_WINDING);
    cairo_set_line_width(cr, width);
    bool by_fill = if_painted ? !svg->fill.is_none : mode != CSS_STROKE && mode != CSS_VISIBLESTROKE;
    bool by_stroke = if_painted ? !svg->stroke.is_none : mode != CSS_FILL && mode != CSS_VISIBLEFILL;
    return (by_fill && cairo_in_fill(cr, point.x, point.y)) || (by_stroke && cairo_in_stroke(cr, point.x, point.y));
}

static void probe_node(const struct svg_node *node, void *data)
{
    struct probe *probe = data;
    struct point outer = probe->point;
    struct matrix inverse;
    if (!svg_is_rendered(node) || !matrix_invert(matrix_then(svg_inner_transform(node), svg_transform(node)), &inverse))
        return;
    probe->point = matrix_map_point(inverse, outer);
    if (svg_is_container(node)) {
        svg_visit_children(node, probe_node, probe);
    } else if (shape_is_hit(node, probe->cr, probe->point)) {
        while (node->is_copy)
            node = node->parent;
        probe->found = node->element;
    }
    probe->point = outer;
}

struct element *svg_hit_test(struct element *svg, struct point point)
{
    struct lineage lineage;
    const struct svg_node *root = trace_lineage(&lineage, svg);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1);
    struct probe probe = { cairo_create(surface), { point.x - lineage.to_box.e, point.y - lineage.to_box.f } };
    probe_node(root, &probe);
    cairo_destroy(probe.cr);
    cairo_surface_destroy(surface);
    return probe.found;
}
