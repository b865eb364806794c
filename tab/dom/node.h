/* tab/dom/node.h: the node tree. Tab process, under the page lock; only the JS thread changes it.
 *
 * Nodes are counted. Every `_new` returns one reference for the caller; a parent holds its own on each child, and so
 * does a binding. Fields are public for reading; change them through functions, except the slots of upper layers. */
#pragma once

#include "base/atom.h"
#include "tab/dom/exception.h"

struct document;
struct element;

enum node_type {
    NODE_ELEMENT = 1,
    NODE_ATTRIBUTE = 2,
    NODE_TEXT = 3,
    NODE_CDATA_SECTION = 4,
    NODE_PROCESSING_INSTRUCTION = 7,
    NODE_COMMENT = 8,
    NODE_DOCUMENT = 9,
    NODE_DOCTYPE = 10,
    NODE_FRAGMENT = 11,
};

enum node_flag {
    NODE_CONNECTED = 1 << 0,
    NODE_IN_SHADOW_TREE = 1 << 1, /* its root is a shadow root, or it is one */
    NODE_IS_SHADOW_ROOT = 1 << 2,
};

struct node {
    uint8_t type;         /* enum node_type */
    uint8_t flags;        /* enum node_flag */
    uint8_t style_flags;  /* slot: tab/css, for its dirty bits */
    uint8_t layout_flags; /* slot: tab/layout */
    uint32_t references;
    struct document *document; /* a document's is itself; never NULL and never dangling */
    struct node *parent, *first_child, *last_child, *previous, *next;
    struct node_rare *rare; /* NULL for most nodes */
    void *binding;          /* slot: tab/web/dom */
    void *box;              /* slot: tab/layout */
};

/* What few nodes need. */
struct node_rare {
    struct shadow_root *shadow_root;
    struct fragment *template_content;
    struct element *assigned_slot;
    struct node *previous_assigned, *next_assigned; /* among the nodes of assigned_slot */
    struct node *first_assigned, *last_assigned;    /* of a slot */
    GPtrArray *manual_nodes;                        /* what slot.assign() was given; not counted */
    struct element *manual_slot;                    /* the slot that has it among those */
    GPtrArray *attr_nodes;                          /* struct attr, counted */
    atom is;                                        /* names a customized built-in element */
    GPtrArray *custom_states;                       /* strings, for :state() */
};

struct doctype {
    struct node node;
    char *name, *public_id, *system_id; /* never NULL */
};

struct fragment {
    struct node node;
    struct element *host; /* a template or a shadow host, or NULL; not counted */
};

struct doctype *doctype_new(struct document *document, struct str name, struct str public_id, struct str system_id);
struct fragment *fragment_new(struct document *document);

void node_destroy(struct node *node); /* only for node_unref() */

static inline struct node *node_ref(struct node *node) /* accepts NULL */
{
    if (node)
        node->references++;
    return node;
}

static inline void node_unref(struct node *node) /* accepts NULL */
{
    if (node && --node->references == 0)
        node_destroy(node);
}

/* For `g_autoptr(node_t) guard = node_ref(node);` */
typedef struct node node_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(node_t, node_unref)

GPtrArray *node_array_new(void); /* it releases the nodes that it holds */

struct node_rare *node_ensure_rare(struct node *node);

static inline bool node_is_connected(const struct node *node)
{
    return node->flags & NODE_CONNECTED;
}

static inline bool node_is_element(const struct node *node)
{
    return node->type == NODE_ELEMENT;
}

static inline bool node_is_text(const struct node *node) /* CDATA sections are text too */
{
    return node->type == NODE_TEXT || node->type == NODE_CDATA_SECTION;
}

static inline bool node_is_character_data(const struct node *node)
{
    return node_is_text(node) || node->type == NODE_COMMENT || node->type == NODE_PROCESSING_INSTRUCTION;
}

/* Walks in tree order that stay inside `root`, which may be NULL. None enters shadow trees or template contents:
 *     for (struct node *node = root; node; node = node_following(node, root)) */

static inline struct node *node_following_skip_children(const struct node *node, const struct node *root)
{
    for (; node && node != root; node = node->parent) {
        if (node->next)
            return node->next;
    }
    return NULL;
}

static inline struct node *node_following(const struct node *node, const struct node *root)
{
    return node->first_child ? node->first_child : node_following_skip_children(node, root);
}

struct node *node_preceding(const struct node *node, const struct node *root);
struct node *node_last_descendant(const struct node *node); /* itself if it has no children */

char *node_name(const struct node *node); /* as `nodeName` has it; g_free() it */
struct node *node_root(const struct node *node);
bool node_contains(const struct node *ancestor, const struct node *node); /* inclusive; false for a NULL `node` */
uint32_t node_index(const struct node *node);
uint32_t node_child_count(const struct node *node);
struct node *node_child_at(const struct node *node, uint32_t index);
uint32_t node_length(const struct node *node); /* children, or UTF-16 units of character data */

enum node_position {
    NODE_POSITION_DISCONNECTED = 1,
    NODE_POSITION_PRECEDING = 2,
    NODE_POSITION_FOLLOWING = 4,
    NODE_POSITION_CONTAINS = 8,
    NODE_POSITION_CONTAINED_BY = 16,
    NODE_POSITION_IMPLEMENTATION_SPECIFIC = 32,
};

unsigned node_compare_position(const struct node *node, const struct node *other); /* where `other` is */
bool node_precedes(const struct node *a, const struct node *b);                    /* in one tree */
bool node_equal(const struct node *a, const struct node *b);

void node_append_text_content(const struct node *node, GString *out); /* of descendants, or its own data */
void node_append_child_text(const struct node *node, GString *out);   /* of its text children alone */

/* Changes. An insertion can run script (a connected <script>, an iframe's load), so hold what you use afterwards.
 * A fragment gives up its children; a node from elsewhere is removed and adopted first. `child` NULL means the end. */

enum dom_exception node_check_insert(const struct node *parent, const struct node *node, const struct node *child);
enum dom_exception node_insert_before(struct node *parent, struct node *node, struct node *child);
enum dom_exception node_append(struct node *parent, struct node *node);
enum dom_exception node_replace_child(struct node *parent, struct node *node, struct node *child);
void node_insert(struct node *parent, struct node *node, struct node *child); /* unchecked: for the parser */
void node_remove(struct node *node);                                          /* may free it; needs no parent */
void node_replace_all(struct node *parent, struct node *node);                /* unchecked; NULL empties it */
void node_replace_all_with_text(struct node *parent, struct str text);
void node_adopt(struct document *document, struct node *node);
void node_normalize(struct node *node);

/* For parsers: extends the text node before `child`, or inserts a new one. Amortised O(length of `text`). */
void node_insert_text(struct node *parent, struct str text, struct node *child);

/* The node that holds a reference on this one: its parent, its host, or an attribute's element. */
struct node *node_owner(const struct node *node);

struct node *node_clone(const struct node *node, struct document *document, bool deep);
