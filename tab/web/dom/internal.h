/* tab/web/dom/internal.h: what the files of tab/web/dom share with each other alone. */
#pragma once

#include "tab/dom/attr.h"
#include "tab/web/dom/collection.h"
#include "tab/web/dom/module.h"
#include "tab/web/dom/range.h"

struct document_binding {
    struct node_binding binding;
    struct custom_registry *registry; /* only a window's document has one */
    struct selection *selection;
    GHashTable *queries; /* struct css_query by its text */
    uint64_t element_version, class_version;
    struct collection *recent_collection; /* not counted: the live one read last, which follows simple changes */
    bool is_observed;                     /* one of its nodes has had a MutationObserver */
    bool is_constructing;                 /* the element being made needs no upgrade */
    bool names_indexed;
    uint64_t name_bits[4]; /* a filter: the names that `document.name` may find */
    struct tag_name {
        atom name, upper;
    } tag_names[64];
};

/* The module's state in a scope. */
struct dom_state {
    GQueue pending_observers, changed_slots; /* counted, as are the next */
    GQueue backup_reactions;                 /* bindings */
    struct node_binding *parsed_element;     /* the custom element that the parser is in the middle of */
    uint64_t observers_made;
    bool delivery_queued;
};

extern const struct js_interface attr_interface, named_node_map_interface, character_data_interface,
    cdata_section_interface, comment_interface, processing_instruction_interface, doctype_interface,
    xml_document_interface, implementation_interface, dom_parser_interface, xml_serializer_interface,
    mutation_observer_interface, mutation_record_interface, abstract_range_interface, static_range_interface,
    selection_interface, node_filter_interface, node_iterator_interface, tree_walker_interface,
    custom_registry_interface, element_internals_interface, custom_state_set_interface, xpath_evaluator_interface,
    xpath_expression_interface, xpath_result_interface;

extern const struct js_member parent_node_members[], child_node_members[], sibling_members[], slottable_members[],
    element_by_id_members[], element_search_members[], element_selector_members[], element_attribute_members[],
    element_markup_members[], inner_markup_members[], aria_members[], document_html_members[], document_range_members[],
    document_traversal_members[], selection_getter_members[], window_registry_members[], attach_internals_members[],
    xpath_evaluator_members[];

/* A platform object that is a view of one node. */
struct node_view {
    struct js_object object;
    struct node_binding *owner;
};

/* collection.c */
void document_drop_recent_collection(struct document_binding *document);
/* The recent collection of the node's document, if its items are up to date; otherwise NULL. */
struct collection *collection_in_step(const struct node *node);
/* Keeps such a one in step, if that is simple, once `child` has been counted as inserted or removed. Accepts NULL. */
void collection_follow_change(struct collection *collection, const struct node *child, bool is_inserted);

/* wrapper.c */
struct node_binding *bind_node(JSContext *ctx, struct node *node); /* a new reference; `ctx` is a fallback */
JSValue construct_node(struct js_call *call, struct node *node);   /* takes the reference */
void node_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void node_binding_finalize(JSRuntime *runtime, void *self);
void *node_view_new(JSContext *ctx, const struct js_interface *interface, struct node *node);
void node_view_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void node_view_finalize(JSRuntime *runtime, void *self);
struct document *scope_document(const struct js_scope *scope); /* NULL once its window has let go of it */
JSValue throw_closed(JSContext *ctx);

static inline struct document_binding *document_binding_of(const struct node *node) /* NULL if it has none yet */
{
    return node->document->node.binding;
}

static inline JSRuntime *runtime_of(const void *object)
{
    return js_engine_runtime(((const struct js_object *)object)->scope->engine);
}

static inline struct node *view_node(const struct js_call *call)
{
    return ((struct node_view *)call->self)->owner->node;
}

/* Keeps `new` in a field that holds a reference. It takes the caller's. */
#define REPLACE_OBJECT(runtime, field, new) \
    do {                                    \
        void *replaced = (field);           \
        (field) = (new);                    \
        js_unref(runtime, replaced);        \
    } while (0)

#define CONSTANT(name, value) { name, .magic = value, .flags = JS_CONSTANT }

#define NODE_METHOD(name, function, signature, value) \
    { name, .call = function, .args = signature, .type = &node_interface, .magic = value }

/* collection.c */
extern const struct collection_kind child_nodes_kind;

/* node.c */
JSValue node_get_name(struct js_call *call);
JSValue node_get_name_part(struct js_call *call);
enum name_part { NAME_NAMESPACE, NAME_PREFIX, NAME_LOCAL };
atom lower_case_name(atom name);

/* markup.c */
struct node *parse_fragment_in(struct js_call *call, struct element *context, struct str markup, bool with_shadows);
struct element *context_or_body(struct node *node); /* a new reference */
JSValue document_parse_html_unsafe(struct js_call *call);
JSValue construct_stateless(struct js_call *call);

/* element.c */
enum dom_exception adjacent_position(struct element *element, struct str where, struct node **parent,
                                     struct node **child);

/* document_html.c */
extern const struct js_properties document_properties;
void document_note_name(struct element *element);

/* mutation_observer.c */
void registrations_mark(JSRuntime *runtime, const struct node_binding *binding, JS_MarkFunc *mark);
void registrations_free(JSRuntime *runtime, struct node_binding *binding);
void record_children(const struct child_change *change);
void record_attribute(const struct attribute_change *change);
void record_text(struct node *node, struct str old_data);
void keep_observing_removed(struct node *node, struct node *old_parent);
void signal_slot_change(struct element *slot);

/* range.c */
struct live_range {
    struct js_object object;
    struct range range;
    struct node_binding *held;   /* any binding of its tree, which keeps the whole tree alive */
    struct selection *selection; /* the one that shows it; not counted */
};

struct live_range *live_range_new(JSContext *ctx, struct document *document);
JSValue legacy_detach(struct js_call *call);

static inline struct boundary call_boundary_arg(const struct js_call *call, int index)
{
    return (struct boundary){ call_node_arg(call, index), call->args[index + 1].u32 };
}

/* selection.c */
void selection_changed(struct selection *selection);

/* search.c */
JSValue query_selector(struct js_call *call);
JSValue query_selector_all(struct js_call *call);
