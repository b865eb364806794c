/* tab/web/dom/node.h: nodes as script sees them. JS thread.
 *
 * A node's binding lives while script can reach its tree, or while C holds a reference on one of its nodes. So a
 * platform object that needs a node must hold the node's binding (js_ref, js_mark, js_unref) and never node_ref() it:
 * the collector cannot see that reference, and a cycle through it would stay until the window closes. */
#pragma once

#include "tab/dom/document.h"
#include "tab/web/events/target.h"

/* `call->self` in the members of Node and of every interface that inherits from it. */
struct node_binding {
    struct js_target target;
    struct node *node;

    /* Private to tab/web/dom. */
    struct node_binding *document; /* NULL in a document's own */
    struct registration *registrations;
    struct custom_element *custom;
    uint32_t children_version, child_count_plus_one, element_count_plus_one; /* a count is 0 until asked for */
    bool is_signalled;                                                       /* a slotchange is due */
};

extern const struct js_interface node_interface, element_interface, document_interface, html_document_interface,
    document_fragment_interface, shadow_root_interface, text_interface;

/* A new reference, made on demand in the main world of the document's scope. NULL if that scope has gone. */
struct js_target *node_binding(struct node *node);
struct node *binding_node(const void *binding); /* NULL unless it is a node's; accepts any js_object, or NULL */

JSValue js_from_node(JSContext *ctx, struct node *node);       /* NULL gives null */
JSValue js_take_node(JSContext *ctx, struct node *node);       /* the same, then node_unref() */
struct node *js_to_node(JSContext *ctx, JSValueConst value);   /* borrowed; NULL, with nothing thrown, for the rest */
JSValue js_from_nodes(JSContext *ctx, const GPtrArray *nodes); /* an array */

static inline JSValue js_from_element(JSContext *ctx, struct element *element)
{
    return js_from_node(ctx, (struct node *)element);
}

static inline struct node *call_node(const struct js_call *call)
{
    return ((struct node_binding *)call->self)->node;
}

static inline struct element *call_element(const struct js_call *call)
{
    return (struct element *)call_node(call);
}

static inline struct document *call_document(const struct js_call *call) /* `this`, or its owner */
{
    return call_node(call)->document;
}

/* An "o" or "O" argument whose type is a node's interface. */
static inline struct node *call_node_arg(const struct js_call *call, int index)
{
    return call->args[index].object ? ((struct node_binding *)call->args[index].object)->node : NULL;
}

/* undefined for DOM_OK; otherwise throws, with a message that names the member and the usual cause. */
JSValue js_dom_result(const struct js_call *call, enum dom_exception exception);

/* Whether a MutationObserver or a custom element may want to hear of each change to the element's attributes. */
bool element_attributes_are_watched(const struct element *element);

/* The interface for an element of the HTML, SVG or MathML namespace. tab/web/html defines it. */
const struct js_interface *html_interface_for_element(const struct element *element);

/* The `construct` of HTMLElement and of each interface that inherits from it: [HTMLConstructor]. */
JSValue custom_element_construct(struct js_call *call);
