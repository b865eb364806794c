/* https://www.w3.org/TR/SVG2/types.html#DOMInterfacesForSVGElements */
#include "tab/paint/svg.h"
#include "tab/web/view/state.h"

#define SCRIPT "tab/web/view/geometry.js"

/* The outermost <svg>'s box; NULL if the element is not rendered. */
static struct box *owner_box(const struct js_call *call)
{
    struct box *box = current_box(call_node(call));
    return box || !window_showing(call_node(call)) ? box : svg_owner_box(call_element(call));
}

static JSValue make(JSContext *ctx, const char *maker, const double *numbers, int count)
{
    JSValue argv[6];
    for (int i = 0; i < count; i++)
        argv[i] = JS_NewFloat64(ctx, numbers[i]);
    return js_call_export(ctx, SCRIPT, maker, count, argv);
}

static JSValue make_matrix(JSContext *ctx, struct matrix m)
{
    return make(ctx, "makeMatrix", (double[]){ m.a, m.b, m.c, m.d, m.e, m.f }, 6);
}

static JSValue get_bbox(struct js_call *call)
{
    return js_new_rect(call->ctx, owner_box(call) ? svg_bounding_box(call_element(call)) : (struct rect){ 0 }, false);
}

static JSValue get_ctm(struct js_call *call)
{
    struct box *owner = owner_box(call);
    if (!owner)
        return node_is_connected(call_node(call)) ? make_matrix(call->ctx, MATRIX_IDENTITY) : JS_NULL;
    bool to_screen = call->magic;
    struct rect content = box_content_rect(owner);
    struct matrix outwards = to_screen ? box_to_viewport(owner) : matrix_translation(-content.x, -content.y);
    return make_matrix(call->ctx, matrix_then(svg_to_owner_box(call_element(call)), outwards));
}

const struct js_member svg_graphics_members[] = {
    { "getBBox", .call = get_bbox },
    { "getCTM", .call = get_ctm, .magic = false },
    { "getScreenCTM", .call = get_ctm, .magic = true },
    { 0 },
};

static JSValue get_total_length(struct js_call *call)
{
    current_box(call_node(call));
    return JS_NewFloat64(call->ctx, svg_path_length(call_element(call)));
}

static JSValue get_point_at_length(struct js_call *call)
{
    current_box(call_node(call));
    struct point point = svg_point_at_length(call_element(call), call->args[0].number);
    return make(call->ctx, "makePoint", (double[]){ point.x, point.y }, 2);
}

const struct js_member svg_shape_members[] = {
    { "getTotalLength", .call = get_total_length },
    { "getPointAtLength", .call = get_point_at_length, .args = "n" },
    { 0 },
};

static JSValue get_text_length(struct js_call *call)
{
    return JS_NewFloat64(call->ctx, owner_box(call) ? svg_bounding_box(call_element(call)).width : 0);
}

const struct js_member svg_text_members[] = { { "getComputedTextLength", .call = get_text_length }, { 0 } };

static JSValue create_point(struct js_call *call)
{
    return make(call->ctx, "makePoint", (double[]){ 0, 0 }, 2);
}

static JSValue create_matrix(struct js_call *call)
{
    return make_matrix(call->ctx, MATRIX_IDENTITY);
}

static JSValue create_rect(struct js_call *call)
{
    return js_new_rect(call->ctx, (struct rect){ 0 }, false);
}

const struct js_member svg_root_members[] = {
    { "createSVGPoint", .call = create_point },
    { "createSVGMatrix", .call = create_matrix },
    { "createSVGRect", .call = create_rect },
    { 0 },
};
