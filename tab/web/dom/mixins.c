/* The members that several kinds of node share: ParentNode, ChildNode and their like. */
#include "tab/web/dom/internal.h"

enum placement { PLACE_PREPEND, PLACE_APPEND, PLACE_ALL, PLACE_BEFORE, PLACE_AFTER, PLACE_INSTEAD };

/* Each argument as a node, with strings made into text. NULL if a conversion threw. */
static GPtrArray *argument_nodes(const struct js_call *call)
{
    g_autoptr(GPtrArray) nodes = node_array_new();
    for (int i = 0; i < call->argc; i++) {
        struct node *node = node_ref(js_to_node(call->ctx, call->argv[i]));
        if (!node) {
            g_auto(js_text) text = js_to_text(call->ctx, call->argv[i]);
            if (!text.text.data)
                return NULL;
            node = &text_new(call_document(call), text.text)->node;
        }
        g_ptr_array_add(nodes, node);
    }
    return g_steal_pointer(&nodes);
}

/* https://dom.spec.whatwg.org/#convert-nodes-into-a-node */
static enum dom_exception join_nodes(const GPtrArray *nodes, struct document *document, struct node **joined)
{
    *joined = nodes->len == 1 ? node_ref(nodes->pdata[0]) : &fragment_new(document)->node;
    enum dom_exception exception = DOM_OK;
    for (guint i = 0; nodes->len > 1 && i < nodes->len && !exception; i++)
        exception = node_append(*joined, nodes->pdata[i]);
    return exception;
}

static struct node *sibling_outside(GPtrArray *nodes, const struct node *node, bool forwards)
{
    do
        node = forwards ? node->next : node->previous;
    while (node && g_ptr_array_find(nodes, node, NULL));
    return (struct node *)node;
}

static enum dom_exception place(struct node *self, GPtrArray *nodes, enum placement placement)
{
    bool is_beside = placement >= PLACE_BEFORE;
    g_autoptr(node_t) parent = node_ref(is_beside ? self->parent : self);
    if (!parent)
        return DOM_OK;
    struct node *sibling = is_beside ? sibling_outside(nodes, self, placement != PLACE_BEFORE) : NULL;
    g_autoptr(node_t) node = NULL;
    enum dom_exception exception = join_nodes(nodes, self->document, &node);
    if (exception)
        return exception;
    if (placement == PLACE_ALL) {
        if (!(exception = node_check_insert(parent, node, NULL)))
            node_replace_all(parent, node);
        return exception;
    }
    if (placement == PLACE_INSTEAD && self->parent == parent)
        return node_replace_child(parent, node, self);
    if (placement == PLACE_PREPEND || placement == PLACE_BEFORE)
        sibling = sibling ? sibling->next : parent->first_child;
    return node_insert_before(parent, node, sibling);
}

static JSValue place_arguments(struct js_call *call)
{
    g_autoptr(GPtrArray) nodes = argument_nodes(call);
    return nodes ? js_dom_result(call, place(call_node(call), nodes, call->magic)) : JS_EXCEPTION;
}

static JSValue remove_self(struct js_call *call)
{
    node_remove(call_node(call));
    return JS_UNDEFINED;
}

static JSValue get_first_element(struct js_call *call)
{
    return js_from_element(call->ctx, node_first_element(call_node(call)));
}

static JSValue get_last_element(struct js_call *call)
{
    return js_from_element(call->ctx, node_last_element(call_node(call)));
}

static JSValue get_previous_element(struct js_call *call)
{
    return js_from_element(call->ctx, node_previous_element(call_node(call)));
}

static JSValue get_next_element(struct js_call *call)
{
    return js_from_element(call->ctx, node_next_element(call_node(call)));
}

static JSValue get_element_count(struct js_call *call)
{
    struct node_binding *parent = call->self;
    if (!parent->element_count_plus_one) {
        parent->element_count_plus_one = 1;
        for (const struct node *child = parent->node->first_child; child; child = child->next)
            parent->element_count_plus_one += node_is_element(child);
    }
    return JS_NewUint32(call->ctx, parent->element_count_plus_one - 1);
}

static JSValue get_assigned_slot(struct js_call *call)
{
    struct element *slot = node_assigned_slot(call_node(call));
    bool is_open = slot && !node_shadow_root(call_node(call)->parent)->options.closed;
    return js_from_element(call->ctx, is_open ? slot : NULL);
}

static bool match_any(const struct collection *collection, const struct element *element)
{
    return true;
}

static const struct collection_kind children_kind = { &html_collection_interface, match_any, .children_only = true,
                                                      .ignores_attributes = true };

#define PLACEMENT(name, placement) { name, .call = place_arguments, .magic = placement, .flags = JS_UNSCOPABLE }

const struct js_member parent_node_members[] = {
    JS_COLLECTION("children", &children_kind),
    { "firstElementChild", .get = get_first_element },
    { "lastElementChild", .get = get_last_element },
    { "childElementCount", .get = get_element_count },
    PLACEMENT("prepend", PLACE_PREPEND),
    PLACEMENT("append", PLACE_APPEND),
    PLACEMENT("replaceChildren", PLACE_ALL),
    { "querySelector", .call = query_selector, .args = "s" },
    { "querySelectorAll", .call = query_selector_all, .args = "s" },
    { 0 },
};

const struct js_member child_node_members[] = {
    PLACEMENT("before", PLACE_BEFORE),
    PLACEMENT("after", PLACE_AFTER),
    PLACEMENT("replaceWith", PLACE_INSTEAD),
    { "remove", .call = remove_self, .flags = JS_UNSCOPABLE },
    { 0 },
};

const struct js_member sibling_members[] = {
    { "previousElementSibling", .get = get_previous_element },
    { "nextElementSibling", .get = get_next_element },
    { 0 },
};

const struct js_member slottable_members[] = { { "assignedSlot", .get = get_assigned_slot }, { 0 } };
