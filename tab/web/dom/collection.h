/* tab/web/dom/collection.h: NodeList, HTMLCollection and DOMTokenList, for any interface that hands one out. */
#pragma once

#include "tab/web/dom/node.h"

extern const struct js_interface node_list_interface, html_collection_interface, token_list_interface;

struct collection;

/* What a live collection holds: give `matches`, or `collect` for an order or a reach of your own. */
struct collection_kind {
    const struct js_interface *interface; /* either of the two, or one that inherits from it */
    bool (*matches)(const struct collection *collection, const struct element *element);
    void (*collect)(const struct collection *collection, GPtrArray *elements); /* not counted */
    bool children_only;                                                        /* `matches` sees no deeper */
    /* Without these, any change to the document's tree or attributes empties the cache. */
    bool ignores_attributes, watches_classes_only;
    bool is_uncached; /* it depends on something else, such as an option's selectedness */
};

/* `call->self` in the members of both interfaces. */
struct collection {
    struct js_object object;
    const struct collection_kind *kind; /* NULL in a static list */
    struct node_binding *root;
    struct str text; /* for the kind's own use, as are the atoms */
    atom ns, name;

    /* Private to tab/web/dom. */
    GPtrArray *items;  /* those found so far; in a static list, counted bindings */
    GHashTable *names; /* of a long one: for each id and name, the index of its first bearer, and if there are more */
    uint64_t names_version;
    unsigned name_searches; /* at that version */
    struct document_binding *recent_in;
    bool is_complete;
    uint64_t version;
    const struct document *document;
    struct node *cursor;
    uint32_t cursor_index;
};

/* With one reference, for js_return(). It copies `text`, which may be STR_NULL. */
struct collection *collection_new(JSContext *ctx, const struct collection_kind *kind, struct node *root,
                                  struct str text);

static inline struct node *collection_root(const struct collection *collection)
{
    return collection->root->node;
}

uint32_t collection_length(struct collection *collection);
struct node *collection_item(struct collection *collection, uint32_t index); /* NULL past the end */
/* The first with that id or name. `is_ambiguous`, if it is given, is set to whether there are more. */
struct element *collection_named_item(struct collection *collection, struct str name, bool *is_ambiguous);

/* HTMLCollection's hooks, for an interface that overrides some of them. */
uint32_t collection_get_length(struct js_call *call);
JSValue collection_get_index(struct js_call *call, uint32_t index);
JSValue collection_get_name(struct js_call *call, struct str name);
void collection_list_names(struct js_call *call, GPtrArray *names);

/* A row for an attribute that is a live collection below `this`: JS_COLLECTION("rows", &rows_kind). */
#define JS_COLLECTION(name, kind) { name, .get = collection_get, .flags = JS_CACHED, .data = kind }
JSValue collection_get(struct js_call *call);

JSValue js_static_node_list(JSContext *ctx, struct node *const *nodes, size_t count);

/* A row for a DOMTokenList over an attribute. `supported` is a space-separated list for supports(), or NULL. */
#define JS_TOKEN_LIST(name, attribute, supported) \
    { name,                                       \
      .get = token_list_get,                      \
      .set = token_list_set,                      \
      .args = "s",                                \
      .magic = attribute,                         \
      .flags = JS_CACHED,                         \
      .data = supported }
JSValue token_list_get(struct js_call *call);
JSValue token_list_set(struct js_call *call);
