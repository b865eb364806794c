/* https://w3c.github.io/selection-api/ */
#include "tab/loop/loop.h"
#include "tab/web/dom/internal.h"
#include "tab/web/events/event.h"
#include "tab/web/page/window.h"

struct selection {
    struct node_view view; /* of its document */
    struct live_range *range;
    bool is_backward, event_is_due;
};

static struct document *document_of(const struct selection *selection)
{
    return selection->view.owner->node->document;
}

static void release_selection(void *selection)
{
    js_unref(runtime_of(selection), selection);
}

static void fire_change(void *data)
{
    struct selection *selection = data;
    selection->event_is_due = false;
    js_fire(selection->view.owner, ATOM_selectionchange, 0);
    release_selection(selection);
}

void selection_changed(struct selection *selection)
{
    struct js_scope *scope = selection->view.object.scope;
    if (selection->event_is_due || scope->closed)
        return;
    selection->event_is_due = true;
    loop_post(scope->loop, &(struct task){ .source = TASK_INPUT,
                                           .label = "selectionchange",
                                           .owner = scope,
                                           .run = fire_change,
                                           .drop = release_selection,
                                           .data = js_ref(selection) });
}

/* Takes the reference to `range`, which may be NULL. */
static void show(struct selection *selection, struct live_range *range, bool is_backward)
{
    if (!range && !selection->range)
        return;
    if (selection->range)
        selection->range->selection = NULL;
    REPLACE_OBJECT(runtime_of(selection), selection->range, range);
    selection->is_backward = is_backward;
    if (range)
        range->selection = selection;
    selection_changed(selection);
}

static void select_between(JSContext *ctx, struct selection *selection, struct boundary anchor, struct boundary focus)
{
    if (node_root(anchor.node) != node_root(focus.node))
        anchor = focus;
    bool is_backward = boundary_compare(anchor, focus) > 0;
    struct live_range *range = live_range_new(ctx, document_of(selection));
    range_set(&range->range, is_backward ? focus : anchor, is_backward ? anchor : focus);
    show(selection, range, is_backward);
}

static struct selection *selection_of(JSContext *ctx, struct document *document)
{
    const struct document_binding *binding = document->node.binding;
    if (binding && binding->selection)
        return binding->selection;
    struct selection *selection = node_view_new(ctx, &selection_interface, &document->node);
    return document_binding_of(&document->node)->selection = selection;
}

struct range *selection_range(const struct document *document)
{
    const struct document_binding *binding = document->node.binding;
    return binding && binding->selection && binding->selection->range ? &binding->selection->range->range : NULL;
}

void selection_select(struct document *document, struct boundary anchor, struct boundary focus)
{
    JSContext *ctx = js_scope_context(document->window->global.scope, JS_MAIN_WORLD);
    if (ctx)
        select_between(ctx, selection_of(ctx, document), anchor, focus);
}

static JSValue get_selection(struct js_call *call)
{
    struct node *node = binding_node(call->self);
    struct document *document = node ? node->document : scope_document(((struct js_object *)call->self)->scope);
    return document && window_showing(&document->node) ? js_wrap(call->ctx, selection_of(call->ctx, document))
                                                       : JS_NULL;
}

static struct range *range_of(const struct js_call *call)
{
    struct live_range *live = ((struct selection *)call->self)->range;
    return live ? &live->range : NULL;
}

enum selection_end { ANCHOR, FOCUS };

static struct boundary end_of(const struct js_call *call, enum selection_end end)
{
    const struct range *range = range_of(call);
    if (!range)
        return (struct boundary){ 0 };
    return (end == FOCUS) != ((struct selection *)call->self)->is_backward ? range->end : range->start;
}

static JSValue get_node(struct js_call *call)
{
    return js_from_node(call->ctx, end_of(call, call->magic).node);
}

static JSValue get_offset(struct js_call *call)
{
    return JS_NewUint32(call->ctx, end_of(call, call->magic).offset);
}

static bool is_collapsed(const struct js_call *call)
{
    return !range_of(call) || range_is_collapsed(range_of(call));
}

static JSValue get_is_collapsed(struct js_call *call)
{
    return JS_NewBool(call->ctx, is_collapsed(call));
}

static JSValue get_range_count(struct js_call *call)
{
    return JS_NewInt32(call->ctx, range_of(call) != NULL);
}

static JSValue get_type(struct js_call *call)
{
    return js_from_text(call->ctx, !range_of(call) ? "None" : is_collapsed(call) ? "Caret" : "Range");
}

static JSValue get_direction(struct js_call *call)
{
    bool is_backward = ((struct selection *)call->self)->is_backward;
    return js_from_text(call->ctx, is_collapsed(call) ? "none" : is_backward ? "backward" : "forward");
}

static JSValue get_range_at(struct js_call *call)
{
    if (!range_of(call) || call->args[0].u32)
        return js_dom_result(call, DOM_INDEX_SIZE_ERROR);
    return js_wrap(call->ctx, ((struct selection *)call->self)->range);
}

static bool is_in_document(const struct js_call *call, const struct node *node)
{
    return node_is_connected(node) && node->document == document_of(call->self);
}

static JSValue add_range(struct js_call *call)
{
    struct live_range *range = call->args[0].object;
    if (!range_of(call) && !range->selection && is_in_document(call, range->range.start.node))
        show(call->self, js_ref(range), false);
    return JS_UNDEFINED;
}

static JSValue remove_all(struct js_call *call)
{
    show(call->self, NULL, false);
    return JS_UNDEFINED;
}

static JSValue remove_range(struct js_call *call)
{
    if (call->args[0].object == ((struct selection *)call->self)->range)
        return remove_all(call);
    return js_throw_dom(call->ctx, DOM_NOT_FOUND_ERROR, "The range is not part of the selection.");
}

static JSValue select_checked(const struct js_call *call, struct boundary anchor, struct boundary focus)
{
    enum dom_exception exception = boundary_check(anchor);
    if (exception || (exception = boundary_check(focus)))
        return js_dom_result(call, exception);
    if (is_in_document(call, anchor.node) && is_in_document(call, focus.node))
        select_between(call->ctx, call->self, anchor, focus);
    return JS_UNDEFINED;
}

static JSValue collapse(struct js_call *call)
{
    struct boundary point = call_boundary_arg(call, 0);
    return point.node ? select_checked(call, point, point) : remove_all(call);
}

static JSValue throw_empty(const struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR,
                        "Failed to execute '%s' on 'Selection': Nothing is selected.", call->member->name);
}

/* `magic` is true for the end. */
static JSValue collapse_to_side(struct js_call *call)
{
    if (!range_of(call))
        return throw_empty(call);
    struct boundary point = call->magic ? range_of(call)->end : range_of(call)->start;
    return select_checked(call, point, point);
}

static JSValue extend(struct js_call *call)
{
    return range_of(call) ? select_checked(call, end_of(call, ANCHOR), call_boundary_arg(call, 0)) : throw_empty(call);
}

static JSValue set_base_and_extent(struct js_call *call)
{
    return select_checked(call, call_boundary_arg(call, 0), call_boundary_arg(call, 2));
}

static JSValue select_all_children(struct js_call *call)
{
    struct node *node = call_node_arg(call, 0);
    return select_checked(call, (struct boundary){ node, 0 }, (struct boundary){ node, node_child_count(node) });
}

static JSValue delete_from_document(struct js_call *call)
{
    if (range_of(call))
        range_delete_contents(range_of(call));
    return JS_UNDEFINED;
}

static JSValue contains_node(struct js_call *call)
{
    const struct range *range = range_of(call);
    struct node *node = call_node_arg(call, 0);
    if (!range || node_root(node) != node_root(range->start.node))
        return JS_FALSE;
    struct boundary first = { node, 0 }, last = { node, node_length(node) };
    bool partly = call->args[1].boolean;
    return JS_NewBool(call->ctx, boundary_compare(range->start, partly ? last : first) <= 0 &&
                                     boundary_compare(range->end, partly ? first : last) >= 0);
}

/* Departs: the text of the range, whether it is rendered or not. */
static JSValue to_string(struct js_call *call)
{
    GString *text = g_string_new(NULL);
    if (range_of(call))
        range_append_text(range_of(call), text);
    return js_take_gstring(call->ctx, text);
}

static void mark_selection(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    node_view_mark(runtime, self, mark);
    js_mark(runtime, ((struct selection *)self)->range, mark);
}

static void finalize_selection(JSRuntime *runtime, void *self)
{
    struct selection *selection = self;
    if (selection->range)
        selection->range->selection = NULL;
    js_unref(runtime, selection->range);
    node_view_finalize(runtime, self);
}

#define SELECTION_END(name, end)                       \
    { name "Node", .get = get_node, .magic = end },    \
    {                                                  \
        name "Offset", .get = get_offset, .magic = end \
    }

static const struct js_member members[] = {
    SELECTION_END("anchor", ANCHOR),
    SELECTION_END("focus", FOCUS),
    SELECTION_END("base", ANCHOR),
    SELECTION_END("extent", FOCUS),
    { "isCollapsed", .get = get_is_collapsed },
    { "rangeCount", .get = get_range_count },
    { "type", .get = get_type },
    { "direction", .get = get_direction },
    { "getRangeAt", .call = get_range_at, .args = "I" },
    { "addRange", .call = add_range, .args = "o", .type = &range_interface },
    { "removeRange", .call = remove_range, .args = "o", .type = &range_interface },
    { "removeAllRanges", .call = remove_all },
    { "empty", .call = remove_all },
    NODE_METHOD("collapse", collapse, "O|I", 0),
    NODE_METHOD("setPosition", collapse, "O|I", 0),
    NODE_METHOD("extend", extend, "o|I", 0),
    NODE_METHOD("setBaseAndExtent", set_base_and_extent, "oIoI", 0),
    NODE_METHOD("selectAllChildren", select_all_children, "o", 0),
    NODE_METHOD("containsNode", contains_node, "o|b", 0),
    { "collapseToStart", .call = collapse_to_side },
    { "collapseToEnd", .call = collapse_to_side, .magic = true },
    { "deleteFromDocument", .call = delete_from_document },
    { "toString", .call = to_string },
    { 0 },
};

const struct js_member selection_getter_members[] = { { "getSelection", .call = get_selection }, { 0 } };

const struct js_interface selection_interface = {
    "Selection", NULL, members, sizeof(struct selection), .mark = mark_selection, .finalize = finalize_selection,
};
