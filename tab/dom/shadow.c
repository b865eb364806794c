#include "tab/dom/internal.h"
#include "tab/dom/names.h"

static bool may_host_shadow(const struct element *element)
{
    static const atom names[] = { ATOM_article, ATOM_aside, ATOM_blockquote, ATOM_body, ATOM_div,     ATOM_footer,
                                  ATOM_h1,      ATOM_h2,    ATOM_h3,         ATOM_h4,   ATOM_h5,      ATOM_h6,
                                  ATOM_header,  ATOM_main,  ATOM_nav,        ATOM_p,    ATOM_section, ATOM_span };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (element_is_html(element, names[i]))
            return true;
    }
    return element->ns == ATOM_NS_HTML && is_valid_custom_element_name(atom_str(element->name));
}

/* https://dom.spec.whatwg.org/#concept-attach-a-shadow-root */
enum dom_exception element_attach_shadow(struct element *host, struct shadow_options options, struct shadow_root **root)
{
    if (!may_host_shadow(host))
        return DOM_NOT_SUPPORTED_ERROR;
    struct shadow_root *shadow = node_shadow_root(&host->node);
    if (shadow) {
        if (!shadow->options.declarative || options.declarative || shadow->options.closed != options.closed)
            return DOM_NOT_SUPPORTED_ERROR;
        node_replace_all(&shadow->fragment.node, NULL);
        shadow->options.declarative = false;
    } else {
        shadow = node_new(host->node.document, NODE_FRAGMENT, sizeof *shadow);
        shadow->fragment.node.flags = NODE_IS_SHADOW_ROOT | NODE_IN_SHADOW_TREE | (host->node.flags & NODE_CONNECTED);
        shadow->fragment.host = host;
        shadow->options = options;
        node_ensure_rare(&host->node)->shadow_root = shadow;
        NOTIFY(host->node.document, shadow_attached, shadow);
    }
    *root = shadow;
    return DOM_OK;
}

struct shadow_root *node_containing_shadow_root(const struct node *node)
{
    return node->flags & NODE_IN_SHADOW_TREE ? as_shadow_root(node_root(node)) : NULL;
}

static void signal_change(struct element *slot)
{
    if (slot)
        NOTIFY(slot->node.document, slot_changed, slot);
}

void slots_signal_fallback(struct node *parent)
{
    if (parent->flags & NODE_IN_SHADOW_TREE && node_is_html(parent, ATOM_slot) && !slot_first_assigned(parent))
        signal_change(as_element(parent));
}

static struct element *next_slot(const struct node *after, const struct shadow_root *root)
{
    struct element *element = node_following_element(after, &root->fragment.node);
    while (element && !element_is_html(element, ATOM_slot))
        element = node_following_element(&element->node, &root->fragment.node);
    return element;
}

static GPtrArray *manual_nodes(const struct element *slot)
{
    return slot->node.rare ? slot->node.rare->manual_nodes : NULL;
}

static struct str wanted_slot_name(const struct node *node)
{
    return node_is_element(node) ? element_attr(as_element(node), ATOM_slot) : STR_NULL;
}

static bool slot_wants(const struct shadow_root *root, const struct element *slot, const struct node *node)
{
    if (root->options.manual_slots)
        return node->rare && node->rare->manual_slot == slot;
    return str_equal(element_attr(slot, ATOM_name), wanted_slot_name(node));
}

static struct element *slot_named(struct shadow_root *root, struct str name)
{
    if (!root->slots_by_name) {
        root->slots_by_name = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
        for (struct element *slot = next_slot(&root->fragment.node, root); slot; slot = next_slot(&slot->node, root)) {
            struct str own = element_attr(slot, ATOM_name);
            g_autoptr(GBytes) key = g_bytes_new(own.data, own.length);
            if (!g_hash_table_contains(root->slots_by_name, key))
                g_hash_table_insert(root->slots_by_name, g_steal_pointer(&key), slot);
        }
    }
    g_autoptr(GBytes) key = g_bytes_new_static(name.data, name.length);
    return g_hash_table_lookup(root->slots_by_name, key);
}

/* https://dom.spec.whatwg.org/#find-a-slot */
static struct element *find_slot(struct shadow_root *root, const struct node *node)
{
    if (!root->slot_count || (!node_is_element(node) && !node_is_text(node)))
        return NULL;
    enum { FEW_SLOTS = 16 };
    if (root->slot_count > FEW_SLOTS && !root->options.manual_slots)
        return slot_named(root, wanted_slot_name(node));
    struct element *slot = next_slot(&root->fragment.node, root);
    while (slot && !slot_wants(root, slot, node))
        slot = next_slot(&slot->node, root);
    return slot;
}

static void link_before(struct element *slot, struct node *node, struct node *next)
{
    struct node_rare *list = node_ensure_rare(&slot->node), *rare = node_ensure_rare(node);
    struct node *previous = next ? next->rare->previous_assigned : list->last_assigned;
    rare->assigned_slot = slot;
    rare->previous_assigned = previous;
    rare->next_assigned = next;
    *(previous ? &previous->rare->next_assigned : &list->first_assigned) = node;
    *(next ? &next->rare->previous_assigned : &list->last_assigned) = node;
}

static struct element *unlink_from_slot(struct node *node)
{
    struct element *slot = node_assigned_slot(node);
    if (!slot)
        return NULL;
    struct node_rare *list = slot->node.rare;
    struct node *previous = node->rare->previous_assigned, *next = node->rare->next_assigned;
    *(previous ? &previous->rare->next_assigned : &list->first_assigned) = next;
    *(next ? &next->rare->previous_assigned : &list->last_assigned) = previous;
    node->rare->assigned_slot = NULL;
    node->rare->previous_assigned = node->rare->next_assigned = NULL;
    return slot;
}

/* The node that should follow `node` in the list of `slot`. */
static struct node *successor_in_slot(const struct shadow_root *root, const struct element *slot,
                                      const struct node *node)
{
    if (root->options.manual_slots) {
        const GPtrArray *wanted = manual_nodes(slot);
        struct node *successor = NULL;
        for (guint i = wanted->len; wanted->pdata[--i] != node;) {
            if (node_assigned_slot(wanted->pdata[i]) == slot)
                successor = wanted->pdata[i];
        }
        return successor;
    }
    struct node *next = slot_first_assigned(&slot->node) ? node->next : NULL;
    while (next && node_assigned_slot(next) != slot)
        next = next->next;
    return next;
}

void slots_assign_node(struct node *node)
{
    struct shadow_root *root = node_shadow_root(node->parent);
    struct element *slot = find_slot(root, node);
    if (slot == node_assigned_slot(node))
        return;
    struct element *old_slot = unlink_from_slot(node);
    if (slot)
        link_before(slot, node, successor_in_slot(root, slot, node));
    signal_change(old_slot);
    signal_change(slot);
}

void slots_unassign_node(struct node *node)
{
    signal_change(unlink_from_slot(node));
}

void slots_forget_host(struct node *host)
{
    for (struct node *child = host->first_child; child; child = child->next)
        unlink_from_slot(child);
}

static void note_slot(GPtrArray *slots, struct element *slot)
{
    if (slot && !g_ptr_array_find(slots, slot, NULL))
        g_ptr_array_add(slots, slot);
}

void slots_assign_all(struct shadow_root *root)
{
    struct node *host = (struct node *)root->fragment.host;
    g_clear_pointer(&root->slots_by_name, g_hash_table_unref);
    if (!host || !host->first_child)
        return;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (struct node *child = host->last_child; child; child = child->previous) {
        struct element *slot = find_slot(root, child);
        if (slot == node_assigned_slot(child))
            continue;
        note_slot(changed, unlink_from_slot(child));
        note_slot(changed, slot);
        if (slot)
            link_before(slot, child, successor_in_slot(root, slot, child));
    }
    for (struct element *slot = next_slot(&root->fragment.node, root); slot; slot = next_slot(&slot->node, root)) {
        if (g_ptr_array_remove(changed, slot))
            signal_change(slot);
    }
    for (guint i = 0; i < changed->len; i++)
        signal_change(changed->pdata[i]);
}

static void leave_manual_slot(struct node *node)
{
    struct element *slot = g_steal_pointer(&node_ensure_rare(node)->manual_slot);
    if (slot)
        g_ptr_array_remove(manual_nodes(slot), node);
}

/* Gives the old list, which may be NULL. */
static GPtrArray *clear_manual_nodes(struct node_rare *slot)
{
    for (guint i = 0; slot->manual_nodes && i < slot->manual_nodes->len; i++)
        ((struct node *)slot->manual_nodes->pdata[i])->rare->manual_slot = NULL;
    return g_steal_pointer(&slot->manual_nodes);
}

void slots_forget_manual(struct node *node)
{
    leave_manual_slot(node);
    g_autoptr(GPtrArray) old = clear_manual_nodes(node->rare);
}

static bool same_nodes(const GPtrArray *a, const GPtrArray *b)
{
    return a && a->len == b->len && (!a->len || memcmp(a->pdata, b->pdata, a->len * sizeof(gpointer)) == 0);
}

/* https://html.spec.whatwg.org/multipage/scripting.html#dom-slot-assign */
void slot_assign(struct element *slot, struct node *const *nodes, size_t count)
{
    struct node_rare *rare = node_ensure_rare(&slot->node);
    struct shadow_root *root = node_containing_shadow_root(&slot->node);
    g_autoptr(GPtrArray) old = clear_manual_nodes(rare);
    rare->manual_nodes = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (node_ensure_rare(nodes[i])->manual_slot == slot)
            continue;
        leave_manual_slot(nodes[i]);
        nodes[i]->rare->manual_slot = slot;
        g_ptr_array_add(rare->manual_nodes, nodes[i]);
        if (node_assigned_slot(nodes[i]) && node_shadow_root(nodes[i]->parent) != root)
            slots_assign_node(nodes[i]);
    }
    if (!root || !root->options.manual_slots || same_nodes(old, rare->manual_nodes))
        return;
    bool had_nodes = rare->first_assigned;
    while (rare->first_assigned)
        unlink_from_slot(rare->first_assigned);
    slots_assign_all(root);
    if (had_nodes && !rare->first_assigned)
        signal_change(slot);
}

static bool is_slot_in_shadow(const struct node *node)
{
    return node_is_html(node, ATOM_slot) && node->flags & NODE_IN_SHADOW_TREE;
}

/* https://dom.spec.whatwg.org/#find-flattened-slotables */
void slot_collect_assigned(const struct element *slot, bool flatten, GPtrArray *nodes)
{
    const struct node *root = &slot->node;
    if (!flatten || !is_slot_in_shadow(root)) {
        for (struct node *node = slot_first_assigned(root); node; node = node->rare->next_assigned)
            g_ptr_array_add(nodes, node);
        return;
    }
    for (struct node *node = flat_first_child(root); node;) {
        if (is_slot_in_shadow(node)) {
            node = flat_following(node, root);
            continue;
        }
        if (node_is_element(node) || node_is_text(node))
            g_ptr_array_add(nodes, node);
        node = flat_following_skip_children(node, root);
    }
}

struct node *node_following_with_shadows(const struct node *node, const struct node *root)
{
    if (node_shadow_root(node))
        return &node_shadow_root(node)->fragment.node;
    if (node->first_child)
        return node->first_child;
    while (node && node != root) {
        if (node->next)
            return node->next;
        bool leaves_shadow = as_shadow_root(node);
        node = node_parent_or_host(node);
        if (leaves_shadow && node && node->first_child)
            return node->first_child;
    }
    return NULL;
}

struct node *node_root_with_shadows(const struct node *node)
{
    if (node_is_connected(node))
        return &node->document->node;
    while (node_parent_or_host(node))
        node = node_parent_or_host(node);
    return (struct node *)node;
}

bool node_contains_with_shadows(const struct node *ancestor, const struct node *node)
{
    while (node && node != ancestor)
        node = node_parent_or_host(node);
    return node != NULL;
}

/* https://dom.spec.whatwg.org/#retarget */
struct node *node_retarget(const struct node *node, const struct node *against)
{
    const struct shadow_root *root;
    while ((root = node_containing_shadow_root(node)) && root->fragment.host &&
           !node_contains_with_shadows(&root->fragment.node, against))
        node = &root->fragment.host->node;
    return (struct node *)node;
}

struct node *flat_parent(const struct node *node)
{
    struct node *parent = node->parent;
    if (!parent)
        return NULL;
    if (parent->rare && (parent->rare->shadow_root || parent->rare->first_assigned))
        return (struct node *)node_assigned_slot(node);
    return as_shadow_root(parent) ? node_parent_or_host(parent) : parent;
}

struct node *flat_following_skip_children(const struct node *node, const struct node *root)
{
    for (; node && node != root; node = flat_parent(node)) {
        struct node *next = flat_next_sibling(node);
        if (next)
            return next;
    }
    return NULL;
}

struct node *flat_following(const struct node *node, const struct node *root)
{
    struct node *child = flat_first_child(node);
    return child ? child : flat_following_skip_children(node, root);
}
