/* The life of a node. */
#include "tab/dom/internal.h"

void *node_new(struct document *document, enum node_type type, size_t size)
{
    /* Not calloc(), which passes by the allocator's per-thread cache. */
    struct node *node = memset(g_malloc(size), 0, size);
    node->type = type;
    node->references = 1;
    node->document = document;
    document->node_count++;
    return node;
}

static char *dup_or_empty(struct str text)
{
    return str_dup(text.data ? text : STR(""));
}

struct doctype *doctype_new(struct document *document, struct str name, struct str public_id, struct str system_id)
{
    struct doctype *doctype = node_new(document, NODE_DOCTYPE, sizeof *doctype);
    doctype->name = dup_or_empty(name);
    doctype->public_id = dup_or_empty(public_id);
    doctype->system_id = dup_or_empty(system_id);
    return doctype;
}

struct fragment *fragment_new(struct document *document)
{
    return node_new(document, NODE_FRAGMENT, sizeof(struct fragment));
}

static void release_node(gpointer node)
{
    node_unref(node);
}

GPtrArray *node_array_new(void)
{
    return g_ptr_array_new_with_free_func(release_node);
}

struct node_rare *node_ensure_rare(struct node *node)
{
    if (!node->rare)
        node->rare = g_new0(struct node_rare, 1);
    return node->rare;
}

struct node *node_owner(const struct node *node)
{
    if (node->type == NODE_FRAGMENT)
        return (struct node *)((const struct fragment *)node)->host;
    return node->type == NODE_ATTRIBUTE ? (struct node *)as_attr(node)->element : node->parent;
}

/* Drops an owner's reference. Nodes to be freed wait in `*doomed`, linked by `next`, so that no depth recurses. */
static void disown(struct node *node, struct node **doomed)
{
    node->parent = node->previous = node->next = NULL;
    if (--node->references == 0) {
        node->next = *doomed;
        *doomed = node;
        return;
    }
    if (node_is_connected(node)) {
        for (struct node *at = node; at; at = node_following_with_shadows(at, node))
            at->flags &= ~NODE_CONNECTED;
    }
    if (node->flags & NODE_IN_SHADOW_TREE && !as_shadow_root(node)) {
        for (struct node *at = node; at; at = node_following(at, node))
            at->flags &= ~NODE_IN_SHADOW_TREE;
    }
}

static void disown_fragment(struct fragment *fragment, struct node **doomed)
{
    if (!fragment)
        return;
    fragment->host = NULL;
    disown(&fragment->node, doomed);
}

static void free_rare(struct node *node, struct node **doomed)
{
    struct node_rare *rare = node->rare;
    slots_forget_manual(node);
    if (rare->shadow_root)
        slots_forget_host(node);
    disown_fragment((struct fragment *)rare->shadow_root, doomed);
    disown_fragment(rare->template_content, doomed);
    if (rare->attr_nodes)
        attr_detach_all(as_element(node));
    g_clear_pointer(&rare->attr_nodes, g_ptr_array_unref);
    g_clear_pointer(&rare->custom_states, g_ptr_array_unref);
    g_clear_pointer(&node->rare, g_free);
}

static void free_fields(struct node *node)
{
    if (node_is_element(node)) {
        element_fini(as_element(node));
    } else if (node_is_character_data(node)) {
        character_data_fini(as_character_data(node));
    } else if (node->type == NODE_ATTRIBUTE) {
        g_free((char *)as_attr(node)->attribute.value.data);
    } else if (node->type == NODE_DOCTYPE) {
        struct doctype *doctype = (struct doctype *)node;
        g_free(doctype->name);
        g_free(doctype->public_id);
        g_free(doctype->system_id);
    } else if (node->type == NODE_DOCUMENT) {
        g_clear_pointer(&node->document->ids, id_map_free);
        node->document->focused = NULL;
        node->document->base_element_count = node->document->title_element_count = 0;
    } else if (as_shadow_root(node)) {
        id_map_free(as_shadow_root(node)->ids);
        g_clear_pointer(&as_shadow_root(node)->slots_by_name, g_hash_table_unref);
    }
}

static bool uses_slots(const struct node *node)
{
    const struct element *element = as_element(node);
    return node->box || node->rare || as_shadow_root(node) || (element && (element->style || element->css));
}

static void free_one(struct node *node, struct node **doomed)
{
    struct document *document = node->document;
    if (uses_slots(node))
        NOTIFY(document, freed, node);
    if (node->rare)
        free_rare(node, doomed);
    if (node->first_child)
        document->tree_version++;
    for (struct node *child = node->last_child, *previous; child; child = previous) {
        previous = child->previous;
        disown(child, doomed);
    }
    node->first_child = node->last_child = NULL;

    document->node_count++; /* an element's data may hold the document's last other node */
    free_fields(node);
    document->node_count--;
    if (node->type != NODE_DOCUMENT) {
        g_free(node);
        document->node_count--;
    }
    document_release(document);
}

void node_destroy(struct node *node)
{
    g_assert(!node->parent);
    struct node *doomed = node;
    while (doomed) {
        node = doomed;
        doomed = node->next;
        node->next = NULL;
        free_one(node, &doomed);
    }
}
