/* Gives nodes their bindings, and keeps those alive for as long as they matter.
 *
 * A node that has a binding has an owner that has one, and the two are linked, so that a tree's bindings live and die
 * together. Each also holds itself, and shows that reference to the collector only while no C code holds its node. */
#include "tab/web/dom/custom_internal.h"
#include "tab/web/page/window.h"

static const struct dom_observer binding_observer;

static const struct js_interface *interface_for(const struct node *node)
{
    switch (node->type) {
    case NODE_ELEMENT: {
        atom ns = as_element(node)->ns;
        bool is_known = ns == ATOM_NS_HTML || ns == ATOM_NS_SVG || ns == ATOM_NS_MATHML;
        return is_known ? html_interface_for_element(as_element(node)) : &element_interface;
    }
    case NODE_TEXT:
        return &text_interface;
    case NODE_COMMENT:
        return &comment_interface;
    case NODE_FRAGMENT:
        return as_shadow_root(node) ? &shadow_root_interface : &document_fragment_interface;
    case NODE_DOCUMENT:
        return node->document->kind == DOCUMENT_HTML ? &html_document_interface : &xml_document_interface;
    case NODE_ATTRIBUTE:
        return &attr_interface;
    case NODE_DOCTYPE:
        return &doctype_interface;
    case NODE_CDATA_SECTION:
        return &cdata_section_interface;
    default:
        return &processing_instruction_interface;
    }
}

/* A document without a window borrows the scope of one that it was made from. */
static JSContext *context_for(const struct document *document, JSContext *fallback)
{
    const struct document *related = document;
    do {
        const struct js_object *binding = related->node.binding;
        struct js_scope *scope = binding ? binding->scope : related->window ? related->window->global.scope : NULL;
        JSContext *ctx = scope ? js_scope_context(scope, JS_MAIN_WORLD) : NULL;
        if (ctx)
            return ctx;
        related = related->previous_related;
    } while (related != document);
    return fallback;
}

static struct node_binding *new_binding(JSContext *ctx, struct node *node);

static void attach_binding(JSContext *ctx, struct node_binding *binding, struct node *node)
{
    binding->node = node_ref(node);
    node->binding = js_ref(binding);
    struct node *document = &node->document->node;
    if (node == document)
        document_add_observer(node->document, &binding_observer, NULL);
    else
        binding->document = document->binding ? js_ref(document->binding) : new_binding(ctx, document);
}

static struct node_binding *new_binding(JSContext *ctx, struct node *node)
{
    struct node_binding *binding = js_object_new(ctx, interface_for(node));
    attach_binding(ctx, binding, node);
    return binding;
}

/* Links the node's binding to its owner's, making those of its ancestors as far up as they are missing. */
static void link_upwards(JSContext *ctx, struct node *node)
{
    for (struct node *owner; (owner = node_owner(node)); node = owner) {
        if (owner->binding) {
            js_link(owner->binding, node->binding);
            return;
        }
        struct node_binding *binding = new_binding(ctx, owner);
        js_link(binding, node->binding);
        js_unref(JS_GetRuntime(ctx), binding);
    }
}

struct node_binding *bind_node(JSContext *ctx, struct node *node)
{
    if (node->binding)
        return js_ref(node->binding);
    ctx = context_for(node->document, ctx);
    if (!ctx)
        return NULL;
    struct node_binding *binding = new_binding(ctx, node);
    link_upwards(ctx, node);
    return binding;
}

struct js_target *node_binding(struct node *node)
{
    return (struct js_target *)bind_node(NULL, node);
}

JSValue construct_node(struct js_call *call, struct node *node)
{
    struct node_binding *binding = js_construct(call);
    if (binding)
        attach_binding(call->ctx, binding, node);
    node_unref(node);
    return binding ? js_return(call->ctx, binding) : JS_EXCEPTION;
}

struct node *binding_node(const void *binding)
{
    return binding && js_is(binding, &node_interface) ? ((const struct node_binding *)binding)->node : NULL;
}

JSValue js_from_node(JSContext *ctx, struct node *node)
{
    if (!node)
        return JS_NULL;
    return node->binding ? js_wrap(ctx, node->binding) : js_return(ctx, bind_node(ctx, node));
}

JSValue js_take_node(JSContext *ctx, struct node *node)
{
    JSValue value = js_from_node(ctx, node);
    node_unref(node);
    return value;
}

struct node *js_to_node(JSContext *ctx, JSValueConst value)
{
    const struct node_binding *binding = js_unwrap(ctx, value, &node_interface);
    return binding ? binding->node : NULL;
}

JSValue js_from_nodes(JSContext *ctx, const GPtrArray *nodes)
{
    JSValue array = JS_NewArray(ctx);
    for (guint i = 0; i < nodes->len; i++)
        js_push(ctx, array, js_from_node(ctx, nodes->pdata[i]));
    return array;
}

void node_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct node_binding *binding = self;
    if (!binding->node)
        return;
    bool is_held_by_c = binding->node->references > (node_owner(binding->node) ? 2U : 1U);
    if (!is_held_by_c || binding->target.object.scope->closed)
        js_mark(runtime, binding, mark);
    js_mark(runtime, binding->document, mark);
    if (binding->registrations)
        registrations_mark(runtime, binding, mark);
    if (binding->custom)
        custom_element_mark(runtime, binding->custom, mark);
}

void node_binding_finalize(JSRuntime *runtime, void *self)
{
    struct node_binding *binding = self;
    if (!binding->node)
        return;
    registrations_free(runtime, binding);
    if (binding->custom)
        custom_element_free(runtime, binding->custom);
    binding->node->binding = NULL;
    node_unref(binding->node);
    js_unref(runtime, binding->document);
    js_unref(runtime, binding);
}

void *node_view_new(JSContext *ctx, const struct js_interface *interface, struct node *node)
{
    struct node_view *view = js_object_new(ctx, interface);
    view->owner = bind_node(ctx, node);
    return view;
}

void node_view_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct node_view *)self)->owner, mark);
}

void node_view_finalize(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct node_view *)self)->owner);
}

struct document *scope_document(const struct js_scope *scope)
{
    const struct window *window = window_of(scope);
    return window ? window->document : NULL;
}

JSValue throw_closed(JSContext *ctx)
{
    return js_throw_dom(ctx, DOM_INVALID_STATE_ERROR, "The window has been closed.");
}

bool element_attributes_are_watched(const struct element *element)
{
    const struct document_binding *document = document_binding_of(&element->node);
    return (document && document->is_observed) || element->flags & ELEMENT_CUSTOM;
}

static JSContext *context_of_binding(const struct node_binding *binding)
{
    return js_scope_context(binding->target.object.scope, JS_MAIN_WORLD);
}

static void link_to_owner(struct node *node)
{
    struct node *owner = node_owner(node);
    if (owner->binding) {
        js_link(owner->binding, node->binding);
        return;
    }
    struct node_binding *binding = bind_node(context_of_binding(node->binding), owner);
    if (binding) {
        js_link(binding, node->binding);
        js_unref(runtime_of(binding), binding);
    }
}

static void count_child(const struct node *parent, const struct node *child, int change)
{
    struct collection *collection = collection_in_step(child);
    struct node_binding *binding = parent->binding;
    if (binding) {
        binding->children_version++;
        if (binding->child_count_plus_one)
            binding->child_count_plus_one += change;
        if (binding->element_count_plus_one && node_is_element(child))
            binding->element_count_plus_one += change;
    }
    if (node_is_element(child) && document_binding_of(child))
        document_binding_of(child)->element_version++;
    collection_follow_change(collection, child, change > 0);
}

static void on_inserted(void *data, struct node *node)
{
    if (node->binding)
        link_to_owner(node);
    count_child(node->parent, node, 1);
}

static bool is_observed(const struct node *node)
{
    return document_binding_of(node) && document_binding_of(node)->is_observed;
}

static void on_removed(void *data, struct node *node, struct node *old_parent)
{
    count_child(old_parent, node, -1);
    if (node->binding)
        js_unlink(node->binding);
    if (is_observed(node))
        keep_observing_removed(node, old_parent);
}

static void on_attr_owner_changed(void *data, struct node *attr)
{
    if (attr->binding && node_owner(attr))
        link_to_owner(attr);
    else if (attr->binding)
        js_unlink(attr->binding);
}

static void on_connected(void *data, struct element *element)
{
    if (element->attribute_count)
        document_note_name(element);
    if (element->flags & ELEMENT_CUSTOM || element->state & ELEMENT_UNDEFINED)
        custom_element_connected(element);
}

static void on_disconnected(void *data, struct element *element)
{
    if (element->flags & ELEMENT_CUSTOM)
        custom_element_disconnected(element);
}

static void on_children_changed(void *data, const struct child_change *change)
{
    if (is_observed(change->parent))
        record_children(change);
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    struct document_binding *document = document_binding_of(&change->element->node);
    if (!document)
        return;
    if (change->name == ATOM_class)
        document->class_version++;
    else if (change->name == ATOM_name || change->name == ATOM_id)
        document_note_name(change->element);
    if (document->is_observed)
        record_attribute(change);
    if (change->element->flags & ELEMENT_CUSTOM)
        custom_element_attribute_changed(change);
    if (change->name == ATOM_disabled && document->registry && element_is_html(change->element, ATOM_fieldset))
        custom_elements_follow_fieldset(change->element);
}

static void on_text_changed(void *data, struct node *node, struct str old_data)
{
    if (is_observed(node))
        record_text(node, old_data);
}

static void on_state_changed(void *data, struct element *element, uint32_t changed_states)
{
    if (changed_states & ELEMENT_DISABLED && element->flags & ELEMENT_CUSTOM)
        custom_element_disabled_changed(element);
}

static void on_slot_changed(void *data, struct element *slot)
{
    signal_slot_change(slot);
}

static void on_created(void *data, struct element *element)
{
    if (element->state & ELEMENT_UNDEFINED)
        custom_element_try_upgrade(element);
}

static void on_adopted(void *data, struct node *node, struct document *old_document)
{
    struct node_binding *binding = node->binding;
    if (!binding)
        return;
    JSRuntime *runtime = runtime_of(binding);
    struct document_binding *document = (void *)bind_node(context_of_binding(binding), &node->document->node);
    if (document) {
        document->element_version++;
        document->is_observed |= binding->registrations != NULL;
    }
    if (node_is_element(node) && as_element(node)->flags & ELEMENT_CUSTOM)
        custom_element_adopted(as_element(node), old_document);
    REPLACE_OBJECT(runtime, binding->document, (struct node_binding *)document);
}

static struct element *on_construct_custom(void *data, struct document *document, atom name, atom is)
{
    return custom_element_create_for_parser(document, name, is);
}

static void on_run_reactions(void *data, struct document *document)
{
    if (window_showing(&document->node))
        custom_run_parser_reactions(document->window->global.scope);
}

/* A document gets it with its binding, so that a page without script pays nothing. */
static const struct dom_observer binding_observer = {
    .inserted = on_inserted,
    .removed = on_removed,
    .connected = on_connected,
    .disconnected = on_disconnected,
    .children_changed = on_children_changed,
    .attribute_changed = on_attribute_changed,
    .attr_owner_changed = on_attr_owner_changed,
    .text_changed = on_text_changed,
    .state_changed = on_state_changed,
    .slot_changed = on_slot_changed,
    .created = on_created,
    .adopted = on_adopted,
    .construct_custom = on_construct_custom,
    .run_reactions = on_run_reactions,
};
