/* tab/dom/shadow.h: shadow roots, slots and the flat tree. Slot assignment is always up to date. */
#pragma once

#include "tab/dom/element.h"

struct shadow_options {
    bool closed, delegates_focus, manual_slots, clonable, serializable;
    bool declarative; /* made by the parser from <template shadowrootmode> */
};

struct shadow_root {
    struct fragment fragment; /* its `host` is NULL only if the host was freed first */
    struct shadow_options options;
    uint32_t slot_count;
    GHashTable *slots_by_name; /* the first of each name, while there are many; NULL after a change */
    struct id_map *ids;
    void *style; /* slot: tab/css, for the tree's style sheets */
};

/* The host owns the root, so `*root` is borrowed. */
enum dom_exception element_attach_shadow(struct element *host, struct shadow_options options,
                                         struct shadow_root **root);

static inline struct shadow_root *as_shadow_root(const struct node *node) /* NULL for any other node, or NULL */
{
    return node && node->flags & NODE_IS_SHADOW_ROOT ? (struct shadow_root *)node : NULL;
}

static inline struct shadow_root *node_shadow_root(const struct node *host)
{
    return host->rare ? host->rare->shadow_root : NULL;
}

static inline struct element *node_assigned_slot(const struct node *node)
{
    return node->rare ? node->rare->assigned_slot : NULL;
}

static inline struct node *slot_first_assigned(const struct node *slot) /* go on with rare->next_assigned */
{
    return slot->rare ? slot->rare->first_assigned : NULL;
}

void slot_assign(struct element *slot, struct node *const *nodes, size_t count);
void slot_collect_assigned(const struct element *slot, bool flatten, GPtrArray *nodes); /* not counted */

struct shadow_root *node_containing_shadow_root(const struct node *node); /* its root, if that is one */

/* The "shadow-including" tree of the DOM standard: a host's shadow root comes before its children. */

static inline struct node *node_parent_or_host(const struct node *node)
{
    return as_shadow_root(node) ? (struct node *)((const struct fragment *)node)->host : node->parent;
}

struct node *node_following_with_shadows(const struct node *node, const struct node *root);
struct node *node_root_with_shadows(const struct node *node);
bool node_contains_with_shadows(const struct node *ancestor, const struct node *node);
struct node *node_retarget(const struct node *node, const struct node *against); /* `against` may be NULL */

/* The flat tree, which is what renders. It holds slots and no shadow roots. A host's child that has no slot, and a
 * filled slot's own children, are outside it: they have no flat parent. */

struct node *flat_parent(const struct node *node);

static inline struct node *flat_first_child(const struct node *node)
{
    if (node->rare && node->rare->shadow_root)
        return node->rare->shadow_root->fragment.node.first_child;
    return slot_first_assigned(node) ? node->rare->first_assigned : node->first_child;
}

static inline struct node *flat_last_child(const struct node *node)
{
    if (node->rare && node->rare->shadow_root)
        return node->rare->shadow_root->fragment.node.last_child;
    return slot_first_assigned(node) ? node->rare->last_assigned : node->last_child;
}

static inline struct node *flat_next_sibling(const struct node *node)
{
    return node_assigned_slot(node) ? node->rare->next_assigned : node->next;
}

static inline struct node *flat_previous_sibling(const struct node *node)
{
    return node_assigned_slot(node) ? node->rare->previous_assigned : node->previous;
}

static inline struct element *flat_parent_element(const struct node *node)
{
    return as_element(flat_parent(node));
}

struct node *flat_following(const struct node *node, const struct node *root);
struct node *flat_following_skip_children(const struct node *node, const struct node *root);
