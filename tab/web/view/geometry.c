/* Where elements are: https://drafts.csswg.org/cssom-view/ */
#include "tab/web/view/geometry.h"

#include "tab/paint/hit.h"
#include "tab/paint/svg.h"
#include "tab/web/view/state.h"

#include <math.h>

enum measure { LEFT, TOP, WIDTH, HEIGHT };

static double measure_of(struct rect rect, enum measure measure)
{
    return (double[]){ rect.x, rect.y, rect.width, rect.height }[measure];
}

JSValue js_from_pixels(JSContext *ctx, double pixels)
{
    return JS_NewInt32(ctx, (int32_t)CLAMP(floor(pixels + 0.5), INT32_MIN, INT32_MAX));
}

bool element_stands_for_viewport(const struct element *element)
{
    const struct document *document = element->node.document;
    return element == (document->quirks_mode == QUIRKS_FULL ? document_body(document) : document_element(document));
}

void element_client_rects(struct element *element, GArray *rects)
{
    struct box *box = element->node.box, *owner = box ? NULL : svg_owner_box(element);
    if (box) {
        box_client_rects(box, rects);
    } else if (owner) {
        struct rect rect =
            matrix_map_rect(matrix_then(svg_to_owner_box(element), box_to_viewport(owner)), svg_bounding_box(element));
        g_array_append_val(rects, rect);
    }
}

bool element_bounding_rect(struct element *element, struct rect *rect)
{
    *rect = (struct rect){ 0 };
    if (element->node.box) {
        *rect = box_bounding_client_rect(element->node.box);
        return true;
    }
    g_autoptr(GArray) rects = g_array_new(false, false, sizeof *rect);
    element_client_rects(element, rects);
    if (rects->len)
        *rect = g_array_index(rects, struct rect, 0);
    return rects->len;
}

struct matrix frame_to_parent(const struct frame *frame)
{
    struct box *box = frame->owner ? frame->owner->node.box : NULL;
    if (!box)
        return MATRIX_IDENTITY;
    struct rect content = box_content_rect(box);
    return matrix_then(matrix_translation(content.x, content.y), box_to_viewport(box));
}

static struct rect edge_rect(const struct box *box, enum box_edge edge)
{
    union edges margin = edge == EDGE_MARGIN ? box->edges->margin : (union edges){ 0 };
    if (edge == EDGE_CONTENT || edge == EDGE_PADDING)
        return edge == EDGE_CONTENT ? box_content_rect(box) : box_padding_rect(box);
    return (struct rect){ -margin.left, -margin.top, box->rect.width + margin.left + margin.right,
                          box->rect.height + margin.top + margin.bottom };
}

static void add_quad(GArray *quads, struct rect rect, struct matrix matrix)
{
    struct quad quad;
    for (int i = 0; i < 4; i++) {
        struct point corner = { rect.x + (i == 1 || i == 2 ? rect.width : 0), rect.y + (i >= 2 ? rect.height : 0) };
        corner = matrix_map_point(matrix, corner);
        quad.x[i] = corner.x;
        quad.y[i] = corner.y;
    }
    g_array_append_val(quads, quad);
}

GArray *geometry_page_quads(struct element *element, enum box_edge edge)
{
    GArray *quads = g_array_new(false, false, sizeof(struct quad));
    struct box *box = current_box(&element->node);
    struct window *window = window_showing(&element->node);
    struct matrix to_page = MATRIX_IDENTITY;
    for (const struct frame *frame = window ? window->frame : NULL; frame && frame->owner; frame = frame->parent) {
        if (!frame->owner->node.box)
            return quads;
        to_page = matrix_then(to_page, frame_to_parent(frame));
    }
    if (box && box->type > BOX_INLINE) {
        add_quad(quads, edge_rect(box, edge), matrix_then(box_to_viewport(box), to_page));
        return quads;
    }
    g_autoptr(GArray) rects = g_array_new(false, false, sizeof(struct rect));
    if (window)
        element_client_rects(element, rects);
    for (guint i = 0; i < rects->len; i++)
        add_quad(quads, g_array_index(rects, struct rect, i), to_page);
    return quads;
}

static GPtrArray *elements_at(struct window *window, struct point point, guint limit)
{
    GPtrArray *elements = g_ptr_array_new();
    struct box *viewport = current_viewport(window);
    if (viewport && point.x >= 0 && point.y >= 0 && point.x < viewport->rect.width && point.y < viewport->rect.height)
        hit_test(viewport, point, elements, limit);
    return elements;
}

struct element *geometry_hit_test(struct window **window, double *x, double *y)
{
    struct element *found = NULL;
    struct point point = { *x, *y };
    struct matrix inverse;
    for (struct window *inner = *window;;) {
        g_autoptr(GPtrArray) elements = elements_at(inner, point, 1);
        if (!elements->len)
            return found;
        found = elements->pdata[0];
        *window = inner;
        *x = point.x;
        *y = point.y;
        struct frame *frame = frame_of_element(found);
        if (!frame || !matrix_invert(frame_to_parent(frame), &inverse))
            return found;
        inner = frame->window;
        point = matrix_map_point(inverse, point);
    }
}

static JSValue from_point(struct js_call *call)
{
    bool wants_all = call->magic;
    struct point point = { call->args[0].number, call->args[1].number };
    g_autoptr(GPtrArray) hits = elements_at(window_showing(call_node(call)), point, wants_all ? G_MAXUINT : 1);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < hits->len; i++) {
        struct node *node = node_retarget(hits->pdata[i], call_node(call));
        if (!shown->len || shown->pdata[shown->len - 1] != node)
            g_ptr_array_add(shown, node);
    }
    return wants_all ? js_from_nodes(call->ctx, shown) : js_from_node(call->ctx, shown->len ? shown->pdata[0] : NULL);
}

const struct js_member geometry_scope_members[] = {
    { "elementFromPoint", .call = from_point, .args = "nn", .magic = false },
    { "elementsFromPoint", .call = from_point, .args = "nn", .magic = true },
    { 0 },
};

/* Lays out, and gives false if nothing of the element can be showing. */
static bool prepare(const struct element *element)
{
    return current_box(&element->node) || (node_is_connected(&element->node) && window_showing(&element->node));
}

static JSValue get_bounding_client_rect(struct js_call *call)
{
    struct rect rect = { 0 };
    if (prepare(call_element(call)))
        element_bounding_rect(call_element(call), &rect);
    return js_new_rect(call->ctx, rect, false);
}

static JSValue get_client_rects(struct js_call *call)
{
    g_autoptr(GArray) rects = g_array_new(false, false, sizeof(struct rect));
    if (prepare(call_element(call)))
        element_client_rects(call_element(call), rects);
    return js_new_rect_list(call->ctx, rects);
}

static JSValue get_client(struct js_call *call)
{
    struct box *box = current_box(call_node(call));
    if (box && call->magic >= WIDTH && element_stands_for_viewport(call_element(call)))
        box = current_viewport(window_showing(call_node(call)));
    if (!box || box->type <= BOX_INLINE)
        return JS_NewInt32(call->ctx, 0);
    struct rect rect = box->type == BOX_TABLE && call->magic >= WIDTH ? box->rect : box_padding_rect(box);
    return js_from_pixels(call->ctx, measure_of(rect, call->magic));
}

static JSValue check_visibility(struct js_call *call)
{
    bool by_opacity = false, by_opacity_too = false, by_visibility = false, by_visibility_too = false;
    JSValueConst options = call->args[0].value;
    if (!js_dict_bool(call->ctx, options, "checkOpacity", &by_opacity) ||
        !js_dict_bool(call->ctx, options, "checkVisibilityCSS", &by_visibility) ||
        !js_dict_bool(call->ctx, options, "opacityProperty", &by_opacity_too) ||
        !js_dict_bool(call->ctx, options, "visibilityProperty", &by_visibility_too))
        return JS_EXCEPTION;
    const struct element *element = call_element(call);
    if (!prepare(element) || (!element->node.box && !svg_owner_box(element)))
        return JS_FALSE;
    const struct css_style *style = element->style;
    if ((by_visibility || by_visibility_too) && style->text->visibility != CSS_VISIBLE)
        return JS_FALSE;
    for (const struct element *at = element; at && (style = at->style); at = flat_parent_element(&at->node)) {
        if (((by_opacity || by_opacity_too) && style->effects->opacity == 0) ||
            (at != element && style->rare->content_visibility == CSS_HIDDEN))
            return JS_FALSE;
    }
    return JS_TRUE;
}

const struct js_member geometry_element_members[] = {
    { "getBoundingClientRect", .call = get_bounding_client_rect },
    { "getClientRects", .call = get_client_rects },
    { "checkVisibility", .call = check_visibility, .args = "|D" },
    { "clientLeft", get_client, .magic = LEFT },
    { "clientTop", get_client, .magic = TOP },
    { "clientWidth", get_client, .magic = WIDTH },
    { "clientHeight", get_client, .magic = HEIGHT },
    { 0 },
};

static struct box *offset_parent(const struct box *box)
{
    const struct document *document = box->node->document;
    struct element *body = document_body(document);
    css_keyword position = box->style->box->position;
    if (as_element(box->node) == body)
        return NULL;
    for (struct box *ancestor = box->parent; ancestor; ancestor = ancestor->parent) {
        struct element *element = ancestor->role == ROLE_NODE ? as_element(ancestor->node) : NULL;
        if (!element || node_retarget(&element->node, box->node) != &element->node)
            continue;
        if (css_style_contains_fixed(ancestor->style))
            return ancestor;
        bool is_tabular = element_is_html(element, ATOM_td) || element_is_html(element, ATOM_th) ||
                          element_is_html(element, ATOM_table);
        if (position != CSS_FIXED &&
            (element == body || ancestor->style->box->position != CSS_STATIC || (is_tabular && position == CSS_STATIC)))
            return ancestor;
    }
    return NULL;
}

struct point box_layout_position(struct box *box)
{
    struct point position = { 0, 0 };
    for (uint32_t i = box->first_fragment; box->type == BOX_INLINE && i < box->container->fragment_count; i++) {
        const struct box_fragment *fragment = &box->container->fragments[i];
        if (fragment->box == box) {
            position = (struct point){ fragment->rect.x - box->rect.x, fragment->rect.y - box->rect.y };
            break;
        }
    }
    for (; box && box->role != ROLE_VIEWPORT; box = box->container) {
        struct point shift = box->is_sticky ? box_sticky_offset(box) : (struct point){ 0, 0 };
        position = (struct point){ position.x + box->rect.x + shift.x, position.y + box->rect.y + shift.y };
    }
    return position;
}

static JSValue get_offset_parent(struct js_call *call)
{
    struct box *box = current_box(call_node(call)), *parent = box ? offset_parent(box) : NULL;
    return js_from_node(call->ctx, parent ? parent->node : NULL);
}

static JSValue get_offset(struct js_call *call)
{
    struct box *box = current_box(call_node(call));
    if (box && call->magic >= WIDTH)
        return js_from_pixels(call->ctx, measure_of(box->rect, call->magic));
    struct element *body = document_body(call_document(call));
    if (!box || call_element(call) == body)
        return JS_NewInt32(call->ctx, 0);
    struct point position = box_layout_position(box);
    struct box *parent = offset_parent(box);
    if (parent && (as_element(parent->node) != body || parent->style->box->position != CSS_STATIC)) {
        struct point origin = box_layout_position(parent);
        position = (struct point){ position.x - origin.x - parent->edges->border.left,
                                   position.y - origin.y - parent->edges->border.top };
    }
    return js_from_pixels(call->ctx, call->magic == LEFT ? position.x : position.y);
}

const struct js_member geometry_html_members[] = {
    { "offsetParent", get_offset_parent },           { "offsetLeft", get_offset, .magic = LEFT },
    { "offsetTop", get_offset, .magic = TOP },       { "offsetWidth", get_offset, .magic = WIDTH },
    { "offsetHeight", get_offset, .magic = HEIGHT }, { 0 },
};
