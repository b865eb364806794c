/* tab/paint/svg_tree.h: SVG elements as they are rendered, with <use> followed. Private to tab/paint. */
#pragma once

#include "tab/css/computed.h"
#include "tab/dom/document.h"
#include "tab/paint/display_list.h"
#include "tab/paint/svg.h"

struct svg_context {
    struct css_engine *styles;
    struct font_set *fonts;
    unsigned copies; /* so far: references that multiply are cut off */
};

struct svg_node {
    struct svg_context *context;
    struct element *element;
    const struct css_style *style;
    const struct svg_node *parent; /* NULL for the outermost <svg>, which fills `viewport` */
    struct point viewport;         /* what percentages refer to */
    int depth;
    bool is_copy; /* reached by a reference, so that its element's own style doesn't hold */
};

typedef void svg_visitor(const struct svg_node *node, void *data);

struct svg_context svg_context_of(const struct document *document); /* one that a frame shows */

struct svg_node svg_child(const struct svg_node *parent, struct element *element); /* with its own style */
void svg_visit_children(const struct svg_node *node, svg_visitor *visit, void *data);
/* Visits a clip path, a marker, a gradient or the like, which has the style of where it stands. */
void svg_visit_resource(const struct svg_node *user, struct element *resource, svg_visitor *visit, void *data);
struct element *svg_find(const struct element *user, struct str url); /* "#id"; NULL unless an SVG element */
struct element *svg_href_target(const struct element *element);

bool svg_is_container(const struct svg_node *node);
bool svg_is_rendered(const struct svg_node *node); /* where it stands, as opposed to by reference */

enum svg_axis { SVG_X, SVG_Y, SVG_DIAGONAL };
double svg_extent(const struct svg_node *node, enum svg_axis axis);
double svg_attribute(const struct svg_node *node, atom name, enum svg_axis axis, double otherwise);
struct rect svg_rect_attributes(const struct svg_node *node); /* x, y, width and height */

struct matrix svg_parse_transform(struct str text);             /* the identity if it is invalid */
struct matrix svg_transform(const struct svg_node *node);       /* from its user space to its parent's inner one */
struct matrix svg_inner_transform(const struct svg_node *node); /* from where its children are to its user space */
struct rect svg_viewport_rect(const struct svg_node *node);     /* of an <svg> or a <symbol> */
/* Fits `box` into `rect` as the element's preserveAspectRatio says. */
struct matrix svg_fit(const struct element *element, struct rect box, struct rect rect);
struct matrix svg_fit_view_box(const struct element *element, struct rect rect);

void svg_add_shape(const struct svg_node *node, struct path *path); /* nothing for other elements */
bool svg_bounds(const struct svg_node *node, struct rect *bounds);  /* false if it has no geometry */

struct svg_text_run {
    const struct element *element;
    const struct css_style *style;
    struct font *font;
    GArray *glyphs;
    struct point origin;
    double width;
};

GArray *svg_text_runs(const struct svg_node *text); /* of struct svg_text_run; g_array_unref() it */

/* For a fill or a stroke. The caller destroys its gradient. */
struct brush svg_brush(const struct svg_node *node, const struct css_style *style, struct css_paint paint,
                       double opacity);
/* A gradient or a pattern takes the attributes and the children that it lacks from the one that it refers to. */
struct str svg_inherited_attribute(const struct element *server, atom name);
struct element *svg_content_template(struct element *server);
bool svg_uses_bounds(struct str units, bool by_default);
struct matrix svg_bounds_matrix(struct rect bounds); /* from the unit square */
