/* https://drafts.csswg.org/cssom-view/#scrolling. Departs: a smooth scroll arrives at once. */
#include "tab/web/view/scroll.h"

#include "tab/paint/order.h"
#include "tab/paint/svg.h"
#include "tab/web/events/event.h"
#include "tab/web/view/state.h"

#include <math.h>

enum axis { AXIS_X, AXIS_Y };

void scroll_fini(struct view *view)
{
    g_clear_pointer(&view->scrolled, g_ptr_array_unref);
    g_clear_pointer(&view->scrolled_set, g_hash_table_unref);
}

void scroll_fire_events(struct window *window)
{
    struct view *view = view_of(window);
    if (!view)
        return;
    g_autoptr(GPtrArray) nodes = g_steal_pointer(&view->scrolled);
    scroll_fini(view);
    for (guint i = 0; nodes && i < 2 * nodes->len; i++) {
        struct node *node = nodes->pdata[i % nodes->len];
        js_fire_at_node(node, i < nodes->len ? ATOM_scroll : ATOM_scrollend, as_document(node) ? EVENT_BUBBLES : 0);
    }
}

static bool scroll_box_to(struct box *box, struct point offset)
{
    offset = (struct point){ isfinite(offset.x) ? round(offset.x) : 0, isfinite(offset.y) ? round(offset.y) : 0 };
    if (!box || !box->node || !(box->is_scroll_container || box->role == ROLE_VIEWPORT) || !box_scroll_to(box, offset))
        return false;
    struct view *view = view_of(box->node->document->window);
    if (!view->scrolled) {
        view->scrolled = g_ptr_array_new_with_free_func((GDestroyNotify)node_unref);
        view->scrolled_set = g_hash_table_new(NULL, NULL);
    }
    if (g_hash_table_add(view->scrolled_set, box->node))
        g_ptr_array_add(view->scrolled, node_ref(box->node));
    loop_watch_frames(view->window->global.scope->loop);
    window_request_frame(view->window);
    return true;
}

static struct point offset_of(struct box *box)
{
    bool scrolls = box && (box->is_scroll_container || box->role == ROLE_VIEWPORT);
    return scrolls ? box_scroll_offset(box) : (struct point){ 0, 0 };
}

void scroll_window_to(struct window *window, double x, double y)
{
    scroll_box_to(current_viewport(window), (struct point){ x, y });
}

/* How far to scroll so that the stretch of the target lies as asked in that of the port. */
static double distance_to_align(double start, double size, double port_start, double port_size, enum scroll_align align)
{
    double to_start = start - port_start, to_end = start + size - port_start - port_size;
    bool is_shown = (to_start >= 0 && to_end <= 0) || (to_start <= 0 && to_end >= 0);
    bool is_out_of_sight = to_start >= port_size || to_start <= -size;
    if (align == SCROLL_START || align == SCROLL_END)
        return align == SCROLL_START ? to_start : to_end;
    if (align == SCROLL_CENTER || (align == SCROLL_CENTER_IF_NEEDED && !is_shown && is_out_of_sight))
        return (to_start + to_end) / 2;
    return is_shown ? 0 : fabs(to_start) < fabs(to_end) ? to_start : to_end;
}

/* `target` is in the viewport's coordinates. Returns where it is afterwards. */
static struct rect reveal_in(struct box *scroller, struct rect target, enum scroll_align block,
                             enum scroll_align inline_axis)
{
    bool is_viewport = scroller->role == ROLE_VIEWPORT;
    struct matrix outwards = is_viewport ? MATRIX_IDENTITY : box_to_viewport(scroller), inwards;
    if (!matrix_invert(outwards, &inwards))
        return target;
    const struct css_style *style =
        is_viewport && scroller->first_child ? scroller->first_child->style : scroller->style;
    struct rect port = rect_inset_by_lengths(box_padding_rect(scroller), style->rare->scroll_padding, 1);
    struct rect local = matrix_map_rect(inwards, target);
    struct point before = offset_of(scroller);
    scroll_box_to(scroller,
                  (struct point){ before.x + distance_to_align(local.x, local.width, port.x, port.width, inline_axis),
                                  before.y + distance_to_align(local.y, local.height, port.y, port.height, block) });
    struct point after = offset_of(scroller);
    return matrix_map_rect(outwards, rect_moved(local, (struct point){ before.x - after.x, before.y - after.y }));
}

void scroll_into_view(struct element *element, enum scroll_align block, enum scroll_align inline_axis)
{
    struct box *box = current_box(&element->node);
    struct window *window = window_showing(&element->node);
    struct rect target;
    if (!window || !element_bounding_rect(element, &target))
        return;
    target = rect_inset_by_lengths(target, ((const struct css_style *)element->style)->rare->scroll_margin, -1);
    box = box ? box : svg_owner_box(element);
    for (const struct frame *frame = window->frame; box; frame = frame->parent) {
        for (; box->container && !box_is_pinned(box); box = box->container) {
            if (box->container->is_scroll_container || box->container->role == ROLE_VIEWPORT)
                target = reveal_in(box->container, target, block, inline_axis);
        }
        target = matrix_map_rect(frame_to_parent(frame), target);
        box = frame->owner ? frame->owner->node.box : NULL;
    }
}

void view_scroll_to_fragment(struct window *window, struct element *target)
{
    if (target)
        scroll_into_view(target, SCROLL_START, SCROLL_NEAREST);
    else
        scroll_window_to(window, 0, 0);
}

/* The viewport's is the root's `overflow` or, if that is visible, the body's. */
static bool user_can_scroll(const struct box *box, enum axis axis)
{
    const struct css_style *style = box->style;
    if (box->role == ROLE_VIEWPORT && box->first_child) {
        struct element *body = document_body(box->node->document);
        style = box->first_child->style;
        if (style->box->overflow_y == CSS_VISIBLE && body && body->style)
            style = body->style;
    }
    css_keyword overflow = axis == AXIS_X ? style->box->overflow_x : style->box->overflow_y;
    return overflow != CSS_HIDDEN && overflow != CSS_CLIP;
}

void scroll_chain_by(struct element *element, double dx, double dy)
{
    struct box *box = NULL;
    for (; element && !(box = current_box(&element->node)); element = flat_parent_element(&element->node))
        continue;
    while (box) {
        struct point offset = offset_of(box);
        if (scroll_box_to(box, (struct point){ offset.x + (user_can_scroll(box, AXIS_X) ? dx : 0),
                                               offset.y + (user_can_scroll(box, AXIS_Y) ? dy : 0) }))
            return;
        struct element *owner = box->container ? NULL : box->node->document->window->frame->owner;
        box = owner ? owner->node.box : box->container;
    }
}

/* The box that the scroll members of an element or a window are about. */
static struct box *scroller_of(const struct js_call *call)
{
    struct element *element = as_element(binding_node(call->self));
    if (!element)
        return current_viewport(call_window(call));
    return element_stands_for_viewport(element) ? current_viewport(window_showing(&element->node))
                                                : current_box(&element->node);
}

static JSValue get_offset(struct js_call *call)
{
    struct point offset = offset_of(scroller_of(call));
    return JS_NewNumber(call->ctx, call->magic == AXIS_X ? offset.x : offset.y);
}

static JSValue set_offset(struct js_call *call)
{
    struct box *box = scroller_of(call);
    struct point offset = offset_of(box);
    *(call->magic == AXIS_X ? &offset.x : &offset.y) = call->args[0].number;
    scroll_box_to(box, offset);
    return JS_UNDEFINED;
}

static JSValue get_extent(struct js_call *call)
{
    struct box *box = scroller_of(call);
    struct rect rect = box && box->type > BOX_INLINE ? box_scrollable_rect(box) : (struct rect){ 0 };
    return js_from_pixels(call->ctx, call->magic == AXIS_X ? rect.width : rect.height);
}

static bool read_coordinate(struct js_call *call, enum axis axis, bool *is_given, double *number)
{
    g_auto(js_local) value = { call->ctx, call->argc >= 2 ? JS_DupValue(call->ctx, call->argv[axis])
                                                          : js_dict_get(call->ctx, call->args[0].value,
                                                                        axis == AXIS_X ? "left" : "top") };
    *is_given = call->argc >= 2 || !JS_IsUndefined(value.value);
    if (JS_IsException(value.value) || JS_ToFloat64(call->ctx, number, value.value) < 0)
        return false;
    *number = isfinite(*number) ? *number : 0;
    return true;
}

static JSValue scroll(struct js_call *call)
{
    bool is_relative = call->magic, has_x, has_y;
    struct point given;
    if (call->argc == 1 && !JS_IsObject(call->argv[0]) && !js_is_nullish(call->argv[0]))
        return JS_ThrowTypeError(call->ctx, "%s takes two numbers or an object of options", call->member->name);
    if (!read_coordinate(call, AXIS_X, &has_x, &given.x) || !read_coordinate(call, AXIS_Y, &has_y, &given.y))
        return JS_EXCEPTION;
    struct box *box = scroller_of(call);
    struct point now = offset_of(box);
    scroll_box_to(box, (struct point){ given.x + (is_relative || !has_x ? now.x : 0),
                                       given.y + (is_relative || !has_y ? now.y : 0) });
    return JS_UNDEFINED;
}

static JSValue into_view(struct js_call *call)
{
    static const char *const names[] = { "start", "center", "end", "nearest", NULL };
    JSValueConst options = call->args[0].value;
    int block = js_is_nullish(options) || JS_ToBool(call->ctx, options) ? SCROLL_START : SCROLL_END,
        across = SCROLL_NEAREST;
    if (!js_dict_enum(call->ctx, options, "block", names, &block) ||
        !js_dict_enum(call->ctx, options, "inline", names, &across))
        return JS_EXCEPTION;
    scroll_into_view(call_element(call), block, across);
    return JS_UNDEFINED;
}

static JSValue into_view_if_needed(struct js_call *call)
{
    enum scroll_align align = !call->argc || call->args[0].boolean ? SCROLL_CENTER_IF_NEEDED : SCROLL_NEAREST;
    scroll_into_view(call_element(call), align, align);
    return JS_UNDEFINED;
}

static JSValue get_scrolling_element(struct js_call *call)
{
    struct document *document = call_document(call);
    struct element *root = document_element(document);
    return js_from_element(call->ctx, root && element_stands_for_viewport(root) ? root : document_body(document));
}

const struct js_member scroll_element_members[] = {
    { "scrollLeft", get_offset, set_offset, .args = "d", .magic = AXIS_X },
    { "scrollTop", get_offset, set_offset, .args = "d", .magic = AXIS_Y },
    { "scrollWidth", get_extent, .magic = AXIS_X },
    { "scrollHeight", get_extent, .magic = AXIS_Y },
    { "scroll", .call = scroll, .args = "|v" },
    { "scrollTo", .call = scroll, .args = "|v" },
    { "scrollBy", .call = scroll, .args = "|v", .magic = true },
    { "scrollIntoView", .call = into_view, .args = "|v" },
    { "scrollIntoViewIfNeeded", .call = into_view_if_needed, .args = "|b" },
    { 0 },
};

const struct js_member scroll_window_members[] = {
    { "scrollX", get_offset, .magic = AXIS_X },
    { "scrollY", get_offset, .magic = AXIS_Y },
    { "pageXOffset", get_offset, .magic = AXIS_X },
    { "pageYOffset", get_offset, .magic = AXIS_Y },
    { "scroll", .call = scroll, .args = "|v" },
    { "scrollTo", .call = scroll, .args = "|v" },
    { "scrollBy", .call = scroll, .args = "|v", .magic = true },
    { 0 },
};

const struct js_member scroll_document_members[] = { { "scrollingElement", get_scrolling_element }, { 0 } };
