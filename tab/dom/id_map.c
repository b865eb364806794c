/* Finds elements by id in the tree of a document or a shadow root. */
#include "tab/dom/internal.h"

struct id_entry {
    struct str id;
    uint32_t count;
    struct element *first; /* NULL while duplicates leave it unknown */
    char text[];
};

struct id_map {
    GHashTable *entries;
};

static guint hash_entry(gconstpointer entry)
{
    return str_hash(((const struct id_entry *)entry)->id);
}

static gboolean entries_equal(gconstpointer a, gconstpointer b)
{
    return str_equal(((const struct id_entry *)a)->id, ((const struct id_entry *)b)->id);
}

static struct id_entry *find_entry(const struct id_map *map, struct str id)
{
    return g_hash_table_lookup(map->entries, &(struct id_entry){ .id = id });
}

void id_map_add(struct id_map *map, struct element *element)
{
    if (!map)
        return;
    struct str id = element_id(element);
    struct id_entry *entry = find_entry(map, id);
    if (!entry) {
        entry = g_malloc(sizeof *entry + id.length);
        entry->id = (struct str){ memcpy(entry->text, id.data, id.length), id.length };
        entry->count = 0;
        g_hash_table_add(map->entries, entry);
    }
    entry->first = entry->count++ ? NULL : element;
}

void id_map_remove(struct id_map *map, struct element *element)
{
    if (!map)
        return;
    struct id_entry *entry = find_entry(map, element_id(element));
    if (--entry->count == 0)
        g_hash_table_remove(map->entries, entry);
    else if (entry->first == element)
        entry->first = NULL;
}

void id_map_free(struct id_map *map)
{
    if (map)
        g_hash_table_unref(map->entries);
    g_free(map);
}

static struct id_map **map_slot(const struct node *root)
{
    if (as_shadow_root(root))
        return &as_shadow_root(root)->ids;
    return root->type == NODE_DOCUMENT ? &root->document->ids : NULL;
}

struct id_map *id_map_of(const struct node *node)
{
    return node->flags & (NODE_CONNECTED | NODE_IN_SHADOW_TREE) ? *map_slot(node_root(node)) : NULL;
}

static struct id_entry *look_up(const struct node *root, struct str id)
{
    struct id_map **map = map_slot(root);
    if (!*map) {
        *map = g_new(struct id_map, 1);
        (*map)->entries = g_hash_table_new_full(hash_entry, entries_equal, g_free, NULL);
        for (const struct node *node = root; (node = (struct node *)node_following_element(node, root));) {
            if (as_element(node)->id_hash)
                id_map_add(*map, as_element(node));
        }
    }
    return find_entry(*map, id);
}

static struct element *search(const struct node *root, struct str id)
{
    uint32_t hash = dom_name_hash(id);
    struct element *element = node_following_element(root, root);
    while (element && !(element->id_hash == hash && str_equal(element_id(element), id)))
        element = node_following_element(&element->node, root);
    return element;
}

struct element *node_element_by_id(const struct node *root, struct str id)
{
    if (!map_slot(root))
        return search(root, id);
    struct id_entry *entry = look_up(root, id);
    if (entry && !entry->first)
        entry->first = search(root, id);
    return entry ? entry->first : NULL;
}

bool node_id_is_unique(const struct node *root, struct str id)
{
    if (!map_slot(root))
        return false;
    const struct id_entry *entry = look_up(root, id);
    return !entry || entry->count == 1;
}
