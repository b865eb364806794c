/* Range and StaticRange: https://dom.spec.whatwg.org/#ranges */
#include "tab/web/dom/internal.h"

struct static_range {
    struct js_object object;
    struct node_binding *nodes[2];
    uint32_t offsets[2];
};

enum side { START, END };

static struct range *range_of(void *object)
{
    return &((struct live_range *)object)->range;
}

static void on_changed(struct range *range)
{
    struct live_range *live = (struct live_range *)((char *)range - offsetof(struct live_range, range));
    const struct node *bound = range->start.node;
    while (bound && !bound->binding)
        bound = node_owner(bound);
    REPLACE_OBJECT(runtime_of(live), live->held, js_ref(bound ? bound->binding : NULL));
    if (live->selection)
        selection_changed(live->selection);
}

static struct live_range *start_range(JSContext *ctx, struct live_range *live, struct document *document)
{
    live->held = bind_node(ctx, &document->node);
    range_init(&live->range, document, on_changed);
    return live;
}

struct live_range *live_range_new(JSContext *ctx, struct document *document)
{
    return start_range(ctx, js_object_new(ctx, &range_interface), document);
}

static JSValue construct_range(struct js_call *call)
{
    struct document *document = scope_document(call->scope);
    if (!document)
        return throw_closed(call->ctx);
    struct live_range *live = js_construct(call);
    return live ? js_return(call->ctx, start_range(call->ctx, live, document)) : JS_EXCEPTION;
}

static JSValue create_range(struct js_call *call)
{
    return js_return(call->ctx, live_range_new(call->ctx, call_document(call)));
}

static struct boundary boundary_of(void *object, enum side side)
{
    if (js_is(object, &range_interface))
        return side == START ? range_of(object)->start : range_of(object)->end;
    const struct static_range *range = object;
    return (struct boundary){ range->nodes[side]->node, range->offsets[side] };
}

static JSValue get_container(struct js_call *call)
{
    return js_from_node(call->ctx, boundary_of(call->self, call->magic).node);
}

static JSValue get_offset(struct js_call *call)
{
    return JS_NewUint32(call->ctx, boundary_of(call->self, call->magic).offset);
}

static JSValue get_collapsed(struct js_call *call)
{
    struct range range = { .start = boundary_of(call->self, START), .end = boundary_of(call->self, END) };
    return JS_NewBool(call->ctx, range_is_collapsed(&range));
}

static JSValue get_common_ancestor(struct js_call *call)
{
    return js_from_node(call->ctx, range_common_ancestor(range_of(call->self)));
}

static JSValue set_side(const struct js_call *call, struct boundary point)
{
    return js_dom_result(call, (call->magic == START ? range_set_start : range_set_end)(range_of(call->self), point));
}

static JSValue set_boundary(struct js_call *call)
{
    return set_side(call, call_boundary_arg(call, 0));
}

static JSValue set_before(struct js_call *call)
{
    return set_side(call, boundary_before(call_node_arg(call, 0)));
}

static JSValue set_after(struct js_call *call)
{
    return set_side(call, boundary_after(call_node_arg(call, 0)));
}

static JSValue collapse(struct js_call *call)
{
    struct boundary point = boundary_of(call->self, call->args[0].boolean ? START : END);
    range_set(range_of(call->self), point, point);
    return JS_UNDEFINED;
}

enum node_operation { SELECT_NODE, SELECT_CONTENTS, INSERT_NODE, SURROUND_CONTENTS };

static JSValue operate_with_node(struct js_call *call)
{
    static enum dom_exception (*const operations[])(struct range *,
                                                    struct node *) = { range_select_node, range_select_contents,
                                                                       range_insert_node, range_surround_contents };
    return js_dom_result(call, operations[call->magic](range_of(call->self), call_node_arg(call, 0)));
}

enum { START_TO_START, START_TO_END, END_TO_END, END_TO_START };

static JSValue compare_boundary_points(struct js_call *call)
{
    uint32_t how = call->args[0].u32 & 0xFFFF;
    if (how > END_TO_START)
        return js_dom_result(call, DOM_NOT_SUPPORTED_ERROR);
    struct boundary own = boundary_of(call->self, how == START_TO_END || how == END_TO_END ? END : START);
    struct boundary other = boundary_of(call->args[1].object, how >= END_TO_END ? END : START);
    if (node_root(own.node) != node_root(other.node))
        return js_dom_result(call, DOM_WRONG_DOCUMENT_ERROR);
    return JS_NewInt32(call->ctx, boundary_compare(own, other));
}

/* `magic` is true for isPointInRange(). */
static JSValue compare_point(struct js_call *call)
{
    const struct range *range = range_of(call->self);
    struct boundary point = call_boundary_arg(call, 0);
    if (node_root(point.node) != node_root(range->start.node))
        return call->magic ? JS_FALSE : js_dom_result(call, DOM_WRONG_DOCUMENT_ERROR);
    enum dom_exception exception = boundary_check(point);
    if (exception)
        return js_dom_result(call, exception);
    int position = boundary_compare(point, range->start) < 0 ? -1 : boundary_compare(point, range->end) > 0;
    return call->magic ? JS_NewBool(call->ctx, position == 0) : JS_NewInt32(call->ctx, position);
}

static JSValue intersects_node(struct js_call *call)
{
    return JS_NewBool(call->ctx, range_intersects(range_of(call->self), call_node_arg(call, 0)));
}

static JSValue delete_contents(struct js_call *call)
{
    range_delete_contents(range_of(call->self));
    return JS_UNDEFINED;
}

/* `magic` is true for extractContents(). */
static JSValue take_contents(struct js_call *call)
{
    struct node *contents;
    enum dom_exception exception =
        (call->magic ? range_extract_contents : range_clone_contents)(range_of(call->self), &contents);
    return exception ? js_dom_result(call, exception) : js_take_node(call->ctx, contents);
}

static JSValue clone_range(struct js_call *call)
{
    const struct range *range = range_of(call->self);
    struct live_range *copy = live_range_new(call->ctx, range->document);
    range_set(&copy->range, range->start, range->end);
    return js_return(call->ctx, copy);
}

/* The standard keeps it for old pages, with nothing to do. */
JSValue legacy_detach(struct js_call *call)
{
    return JS_UNDEFINED;
}

static JSValue to_string(struct js_call *call)
{
    GString *text = g_string_new(NULL);
    range_append_text(range_of(call->self), text);
    return js_take_gstring(call->ctx, text);
}

static JSValue create_contextual_fragment(struct js_call *call)
{
    struct node *start = range_of(call->self)->start.node;
    g_autoptr(node_t) context =
        &context_or_body(node_is_character_data(start) && start->parent ? start->parent : start)->node;
    struct node *fragment = parse_fragment_in(call, as_element(context), call->args[0].text, false);
    if (!fragment)
        return JS_EXCEPTION;
    /* Unlike those of innerHTML, these scripts run once they are inserted. */
    for (struct element *at = node_first_element(fragment); at; at = node_following_element(&at->node, fragment))
        at->flags &= ~(ELEMENT_ALREADY_STARTED | ELEMENT_PARSER_INSERTED);
    return js_take_node(call->ctx, fragment);
}

static void mark_range(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct live_range *)self)->held, mark);
}

static void finalize_range(JSRuntime *runtime, void *self)
{
    range_fini(range_of(self));
    js_unref(runtime, ((struct live_range *)self)->held);
}

struct range *js_live_range(void *object)
{
    return range_of(object);
}

static const struct js_member abstract_members[] = {
    { "startContainer", .get = get_container, .magic = START },
    { "startOffset", .get = get_offset, .magic = START },
    { "endContainer", .get = get_container, .magic = END },
    { "endOffset", .get = get_offset, .magic = END },
    { "collapsed", .get = get_collapsed },
    { 0 },
};

static const struct js_member range_members[] = {
    CONSTANT("START_TO_START", START_TO_START),
    CONSTANT("START_TO_END", START_TO_END),
    CONSTANT("END_TO_END", END_TO_END),
    CONSTANT("END_TO_START", END_TO_START),
    { "commonAncestorContainer", .get = get_common_ancestor },
    NODE_METHOD("setStart", set_boundary, "oI", START),
    NODE_METHOD("setEnd", set_boundary, "oI", END),
    NODE_METHOD("setStartBefore", set_before, "o", START),
    NODE_METHOD("setStartAfter", set_after, "o", START),
    NODE_METHOD("setEndBefore", set_before, "o", END),
    NODE_METHOD("setEndAfter", set_after, "o", END),
    NODE_METHOD("selectNode", operate_with_node, "o", SELECT_NODE),
    NODE_METHOD("selectNodeContents", operate_with_node, "o", SELECT_CONTENTS),
    NODE_METHOD("insertNode", operate_with_node, "o", INSERT_NODE),
    NODE_METHOD("surroundContents", operate_with_node, "o", SURROUND_CONTENTS),
    NODE_METHOD("comparePoint", compare_point, "oI", false),
    NODE_METHOD("isPointInRange", compare_point, "oI", true),
    NODE_METHOD("intersectsNode", intersects_node, "o", 0),
    { "collapse", .call = collapse, .args = "|b" },
    { "compareBoundaryPoints", .call = compare_boundary_points, .args = "Io", .type = &range_interface },
    { "deleteContents", .call = delete_contents },
    { "extractContents", .call = take_contents, .magic = true },
    { "cloneContents", .call = take_contents },
    { "cloneRange", .call = clone_range },
    { "createContextualFragment", .call = create_contextual_fragment, .args = "s" },
    { "detach", .call = legacy_detach },
    { "toString", .call = to_string },
    { 0 },
};

const struct js_member document_range_members[] = { { "createRange", .call = create_range }, { 0 } };

const struct js_interface abstract_range_interface = { "AbstractRange", .members = abstract_members };
const struct js_interface range_interface = {
    "Range",
    &abstract_range_interface,
    range_members,
    sizeof(struct live_range),
    construct_range,
    .mark = mark_range,
    .finalize = finalize_range,
};

static bool read_static_side(JSContext *ctx, JSValueConst init, struct static_range *range, enum side side)
{
    g_auto(js_local) container = { ctx, js_dict_get(ctx, init, side == START ? "startContainer" : "endContainer") };
    double offset = -1;
    if (JS_IsException(container.value) ||
        !js_dict_number(ctx, init, side == START ? "startOffset" : "endOffset", &offset))
        return false;
    struct node *node = js_to_node(ctx, container.value);
    if (!node || !(offset >= 0 && offset <= UINT32_MAX)) {
        JS_ThrowTypeError(ctx, "A StaticRange needs a container and an offset for each of its ends.");
        return false;
    }
    if (node->type == NODE_DOCTYPE || node->type == NODE_ATTRIBUTE) {
        js_throw_dom(ctx, DOM_INVALID_NODE_TYPE_ERROR, "A StaticRange cannot be in a doctype or an attribute.");
        return false;
    }
    range->nodes[side] = bind_node(ctx, node);
    range->offsets[side] = (uint32_t)offset;
    return true;
}

static JSValue construct_static_range(struct js_call *call)
{
    struct static_range *range = js_construct(call);
    if (range && read_static_side(call->ctx, call->args[0].value, range, END) &&
        read_static_side(call->ctx, call->args[0].value, range, START))
        return js_return(call->ctx, range);
    js_unref(JS_GetRuntime(call->ctx), range);
    return JS_EXCEPTION;
}

static void mark_static_range(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct static_range *)self)->nodes[START], mark);
    js_mark(runtime, ((struct static_range *)self)->nodes[END], mark);
}

static void finalize_static_range(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct static_range *)self)->nodes[START]);
    js_unref(runtime, ((struct static_range *)self)->nodes[END]);
}

const struct js_interface static_range_interface = {
    "StaticRange",
    &abstract_range_interface,
    NULL,
    sizeof(struct static_range),
    construct_static_range,
    "D",
    .mark = mark_static_range,
    .finalize = finalize_static_range,
};
