/* NodeIterator, TreeWalker and NodeFilter. */
#include "tab/dom/traversal.h"

#include "tab/web/dom/internal.h"

struct traverser {
    struct node_view view; /* of its root */
    uint32_t what_to_show;
    JSValue filter;
    bool is_filtering;
    struct node_binding *current; /* a walker's */
    struct node_iterator iterator;
};

/* One move. */
struct filtering {
    JSContext *ctx;
    struct traverser *traverser;
    struct node *shown; /* the last node given to script, which may have taken it out of its tree */
    bool threw;
};

static JSValue call_filter(JSContext *ctx, JSValueConst filter, struct node *node)
{
    g_auto(js_local) argument = { ctx, js_from_node(ctx, node) };
    if (JS_IsFunction(ctx, filter))
        return JS_Call(ctx, filter, JS_UNDEFINED, 1, &argument.value);
    g_auto(js_local) method = { ctx, JS_GetPropertyStr(ctx, filter, "acceptNode") };
    return JS_IsException(method.value) ? JS_EXCEPTION : JS_Call(ctx, method.value, filter, 1, &argument.value);
}

/* https://dom.spec.whatwg.org/#concept-node-filter */
static enum filter_result accept(void *data, struct node *node)
{
    struct filtering *filtering = data;
    struct traverser *traverser = filtering->traverser;
    JSContext *ctx = filtering->ctx;
    if (traverser->is_filtering) {
        js_throw_dom(ctx, DOM_INVALID_STATE_ERROR, "A filter cannot move the traversal that called it.");
        filtering->threw = true;
        return FILTER_FAILED;
    }
    if (!(traverser->what_to_show >> (node->type - 1) & 1))
        return FILTER_SKIP;
    if (!JS_IsObject(traverser->filter))
        return FILTER_ACCEPT;

    g_autoptr(node_t) shown_before = filtering->shown;
    filtering->shown = node_ref(node);
    traverser->is_filtering = true;
    g_auto(js_local) answer = { ctx, call_filter(ctx, traverser->filter, node) };
    int32_t result = 0;
    filtering->threw = JS_IsException(answer.value) || JS_ToInt32(ctx, &result, answer.value);
    traverser->is_filtering = false;
    if (filtering->threw)
        return FILTER_FAILED;
    return result == FILTER_ACCEPT || result == FILTER_REJECT ? (enum filter_result)result : FILTER_SKIP;
}

/* `magic` is true for nextNode(). */
static JSValue move_iterator(struct js_call *call)
{
    struct filtering filtering = { call->ctx, .traverser = call->self };
    struct node *node =
        node_iterator_move(&filtering.traverser->iterator, call->magic, (struct node_filter){ accept, &filtering });
    g_autoptr(node_t) shown = filtering.shown;
    return filtering.threw ? JS_EXCEPTION : js_from_node(call->ctx, node);
}

static JSValue move_walker(struct js_call *call)
{
    struct traverser *walker = call->self;
    struct filtering filtering = { call->ctx, .traverser = walker };
    g_autoptr(node_t) current = node_ref(walker->current->node);
    struct node *node =
        tree_walker_move(view_node(call), current, call->magic, (struct node_filter){ accept, &filtering });
    g_autoptr(node_t) shown = filtering.shown;
    if (!node)
        return filtering.threw ? JS_EXCEPTION : JS_NULL;
    struct node_binding *binding = bind_node(call->ctx, node);
    REPLACE_OBJECT(JS_GetRuntime(call->ctx), walker->current, binding);
    return js_wrap(call->ctx, binding);
}

/* `data` is the interface. */
static JSValue create(struct js_call *call)
{
    struct traverser *traverser = node_view_new(call->ctx, call->member->data, call_node_arg(call, 0));
    traverser->what_to_show = call->argc > 1 && !JS_IsUndefined(call->argv[1]) ? call->args[1].u32 : UINT32_MAX;
    traverser->filter = JS_IsObject(call->args[2].value) ? JS_DupValue(call->ctx, call->args[2].value) : JS_NULL;
    if (call->member->data == &tree_walker_interface)
        traverser->current = js_ref(traverser->view.owner);
    else
        node_iterator_init(&traverser->iterator, call_node_arg(call, 0));
    return js_return(call->ctx, traverser);
}

static struct traverser *self_of(const struct js_call *call)
{
    return call->self;
}

static JSValue get_root(struct js_call *call)
{
    return js_from_node(call->ctx, view_node(call));
}

static JSValue get_what_to_show(struct js_call *call)
{
    return JS_NewUint32(call->ctx, self_of(call)->what_to_show);
}

static JSValue get_filter(struct js_call *call)
{
    return JS_DupValue(call->ctx, self_of(call)->filter);
}

static JSValue get_reference_node(struct js_call *call)
{
    return js_from_node(call->ctx, self_of(call)->iterator.reference.node);
}

static JSValue get_is_before(struct js_call *call)
{
    return JS_NewBool(call->ctx, self_of(call)->iterator.reference.is_before);
}

static JSValue get_current_node(struct js_call *call)
{
    return js_wrap(call->ctx, self_of(call)->current);
}

static JSValue set_current_node(struct js_call *call)
{
    REPLACE_OBJECT(JS_GetRuntime(call->ctx), self_of(call)->current, js_ref(call->args[0].object));
    return JS_UNDEFINED;
}

static void mark_traverser(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct traverser *traverser = self;
    node_view_mark(runtime, self, mark);
    js_mark(runtime, traverser->current, mark);
    JS_MarkValue(runtime, traverser->filter, mark);
}

static void finalize_traverser(JSRuntime *runtime, void *self)
{
    struct traverser *traverser = self;
    if (traverser->iterator.root)
        node_iterator_fini(&traverser->iterator);
    node_view_finalize(runtime, self);
    js_unref(runtime, traverser->current);
    JS_FreeValueRT(runtime, traverser->filter);
}

static const struct js_member iterator_members[] = {
    { "root", .get = get_root },
    { "whatToShow", .get = get_what_to_show },
    { "filter", .get = get_filter },
    { "referenceNode", .get = get_reference_node },
    { "pointerBeforeReferenceNode", .get = get_is_before },
    { "nextNode", .call = move_iterator, .magic = true },
    { "previousNode", .call = move_iterator },
    { "detach", .call = legacy_detach },
    { 0 },
};

static const struct js_member walker_members[] = {
    { "root", .get = get_root },
    { "whatToShow", .get = get_what_to_show },
    { "filter", .get = get_filter },
    { "currentNode", .get = get_current_node, .set = set_current_node, .args = "o", .type = &node_interface },
    { "parentNode", .call = move_walker, .magic = WALK_PARENT },
    { "firstChild", .call = move_walker, .magic = WALK_FIRST_CHILD },
    { "lastChild", .call = move_walker, .magic = WALK_LAST_CHILD },
    { "nextSibling", .call = move_walker, .magic = WALK_NEXT_SIBLING },
    { "previousSibling", .call = move_walker, .magic = WALK_PREVIOUS_SIBLING },
    { "nextNode", .call = move_walker, .magic = WALK_NEXT },
    { "previousNode", .call = move_walker, .magic = WALK_PREVIOUS },
    { 0 },
};

#define SHOW(name, type) CONSTANT("SHOW_" name, 1 << ((type) - 1))

static const struct js_member filter_members[] = {
    CONSTANT("FILTER_ACCEPT", FILTER_ACCEPT),
    CONSTANT("FILTER_REJECT", FILTER_REJECT),
    CONSTANT("FILTER_SKIP", FILTER_SKIP),
    CONSTANT("SHOW_ALL", -1),
    SHOW("ELEMENT", NODE_ELEMENT),
    SHOW("ATTRIBUTE", NODE_ATTRIBUTE),
    SHOW("TEXT", NODE_TEXT),
    SHOW("CDATA_SECTION", NODE_CDATA_SECTION),
    SHOW("ENTITY_REFERENCE", 5),
    SHOW("ENTITY", 6),
    SHOW("PROCESSING_INSTRUCTION", NODE_PROCESSING_INSTRUCTION),
    SHOW("COMMENT", NODE_COMMENT),
    SHOW("DOCUMENT", NODE_DOCUMENT),
    SHOW("DOCUMENT_TYPE", NODE_DOCTYPE),
    SHOW("DOCUMENT_FRAGMENT", NODE_FRAGMENT),
    SHOW("NOTATION", 12),
    { 0 },
};

const struct js_member document_traversal_members[] = {
    { "createNodeIterator", .call = create, .args = "o|ID", .type = &node_interface, .data = &node_iterator_interface },
    { "createTreeWalker", .call = create, .args = "o|ID", .type = &node_interface, .data = &tree_walker_interface },
    { 0 },
};

const struct js_interface node_filter_interface = { "NodeFilter", .members = filter_members };
const struct js_interface node_iterator_interface = {
    "NodeIterator",         NULL,
    iterator_members,       sizeof(struct traverser),
    .mark = mark_traverser, .finalize = finalize_traverser,
};
const struct js_interface tree_walker_interface = {
    "TreeWalker",           NULL,
    walker_members,         sizeof(struct traverser),
    .mark = mark_traverser, .finalize = finalize_traverser,
};
