/* NodeList and HTMLCollection. A live one finds its items as far as it is asked, and keeps them until a change. */
#include "tab/web/dom/internal.h"

const struct collection_kind child_nodes_kind = { &node_list_interface, .children_only = true };

struct collection *collection_new(JSContext *ctx, const struct collection_kind *kind, struct node *root,
                                  struct str text)
{
    struct collection *collection = js_object_new(ctx, kind->interface);
    collection->kind = kind;
    collection->root = bind_node(ctx, root);
    collection->text = (struct str){ str_dup(text), text.length };
    return collection;
}

JSValue collection_get(struct js_call *call)
{
    return js_return(call->ctx, collection_new(call->ctx, call->member->data, call_node(call), STR_NULL));
}

JSValue js_static_node_list(JSContext *ctx, struct node *const *nodes, size_t count)
{
    GPtrArray *bindings = g_ptr_array_sized_new((guint)count);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(bindings, bind_node(ctx, nodes[i]));
    struct collection *list = js_object_new(ctx, &node_list_interface);
    list->items = bindings;
    return js_return(ctx, list);
}

static uint32_t child_count(struct node_binding *parent)
{
    if (!parent->child_count_plus_one)
        parent->child_count_plus_one = node_child_count(parent->node) + 1;
    return parent->child_count_plus_one - 1;
}

/* Walks from the first child, the last, or the one asked for before: whichever is nearest. */
static struct node *child_at(struct collection *list, uint32_t index)
{
    struct node_binding *parent = list->root;
    uint32_t count = child_count(parent);
    if (index >= count)
        return NULL;
    bool from_end = index > count / 2;
    struct node *node = from_end ? parent->node->last_child : parent->node->first_child;
    int64_t at = from_end ? count - 1 : 0;
    if (list->cursor && list->version == parent->children_version &&
        ABS((int64_t)list->cursor_index - index) < ABS(at - index)) {
        node = list->cursor;
        at = list->cursor_index;
    }
    for (; at < index; at++)
        node = node->next;
    for (; at > index; at--)
        node = node->previous;
    list->version = parent->children_version;
    list->cursor_index = index;
    return list->cursor = node;
}

static uint64_t current_version(const struct collection *collection)
{
    const struct collection_kind *kind = collection->kind;
    const struct node *root = collection_root(collection);
    const struct document_binding *binding = document_binding_of(root);
    if (kind->ignores_attributes && kind->children_only)
        return collection->root->children_version;
    if (binding && (kind->ignores_attributes || kind->watches_classes_only))
        return binding->element_version + (kind->watches_classes_only ? binding->class_version : 0);
    return root->document->tree_version + root->document->attribute_version;
}

static void forget_names(struct collection *collection)
{
    g_clear_pointer(&collection->names, g_hash_table_unref);
    collection->name_searches = 0;
}

void document_drop_recent_collection(struct document_binding *document)
{
    if (document && document->recent_collection)
        ((struct collection *)g_steal_pointer(&document->recent_collection))->recent_in = NULL;
}

static void make_recent(struct collection *collection)
{
    struct document_binding *document = document_binding_of(collection_root(collection));
    if (collection->recent_in == document || !document ||
        !(collection->kind->ignores_attributes || collection->kind->watches_classes_only))
        return;
    document_drop_recent_collection(collection->recent_in);
    document_drop_recent_collection(document);
    document->recent_collection = collection;
    collection->recent_in = document;
}

struct collection *collection_in_step(const struct node *node)
{
    const struct document_binding *document = document_binding_of(node);
    struct collection *collection = document ? document->recent_collection : NULL;
    return collection && collection_root(collection) && collection->document == node->document &&
                   collection_root(collection)->document == node->document &&
                   collection->version == current_version(collection)
               ? collection
               : NULL;
}

/* The items in a subtree stand together, so if some are at either end, those are all. False if none are. */
static bool drop_items_in(struct collection *collection, const struct node *removed)
{
    GPtrArray *items = collection->items;
    guint count = items->len, first = 0, end = count;
    if (node_contains(removed, collection_root(collection)))
        return false;
    while (end > 0 && node_contains(removed, items->pdata[end - 1]))
        end--;
    while (first < end && node_contains(removed, items->pdata[first]))
        first++;
    g_ptr_array_set_size(items, (int)end);
    if (first)
        g_ptr_array_remove_range(items, 0, first);
    return items->len < count;
}

/* Scripts empty a list from one end, or fill it, and read its length at each step. */
void collection_follow_change(struct collection *collection, const struct node *child, bool is_inserted)
{
    if (!collection || collection->version == current_version(collection))
        return;
    if (is_inserted ? !collection->kind->children_only || child->next : !drop_items_in(collection, child))
        return;
    forget_names(collection);
    collection->is_complete &= !is_inserted;
    collection->version = current_version(collection);
}

static void forget_if_stale(struct collection *collection)
{
    make_recent(collection);
    uint64_t version = current_version(collection);
    const struct document *document = collection_root(collection)->document;
    if (!collection->items)
        collection->items = g_ptr_array_new();
    else if (version == collection->version && document == collection->document && !collection->kind->is_uncached)
        return;
    g_ptr_array_set_size(collection->items, 0);
    forget_names(collection);
    collection->is_complete = false;
    collection->version = version;
    collection->document = document;
}

static struct element *next_candidate(const struct collection *collection, const struct node *after)
{
    const struct node *root = collection_root(collection);
    if (!collection->kind->children_only)
        return node_following_element(after, root);
    return after == root ? node_first_element(root) : node_next_element(after);
}

static void find_through(struct collection *collection, uint32_t index)
{
    forget_if_stale(collection);
    GPtrArray *items = collection->items;
    if (collection->is_complete)
        return;
    if (collection->kind->collect) {
        collection->kind->collect(collection, items);
        collection->is_complete = true;
        return;
    }
    struct node *node = items->len ? items->pdata[items->len - 1] : collection_root(collection);
    while (items->len <= index && (node = (struct node *)next_candidate(collection, node))) {
        if (collection->kind->matches(collection, as_element(node)))
            g_ptr_array_add(items, node);
    }
    collection->is_complete = !node;
}

uint32_t collection_length(struct collection *collection)
{
    if (collection->kind == &child_nodes_kind)
        return child_count(collection->root);
    if (collection->kind)
        find_through(collection, UINT32_MAX);
    return collection->items->len;
}

struct node *collection_item(struct collection *collection, uint32_t index)
{
    if (collection->kind == &child_nodes_kind)
        return child_at(collection, index);
    if (collection->kind)
        find_through(collection, index);
    if (index >= collection->items->len)
        return NULL;
    void *item = collection->items->pdata[index];
    return collection->kind ? item : ((struct node_binding *)item)->node;
}

static struct str name_of(const struct element *element)
{
    return element->ns == ATOM_NS_HTML ? element_attr(element, ATOM_name) : STR_NULL;
}

static void index_name(GHashTable *names, struct str name, uint32_t index)
{
    if (!name.length)
        return;
    GBytes *key = g_bytes_new(name.data, name.length);
    void *known;
    bool is_known = g_hash_table_lookup_extended(names, key, NULL, &known);
    size_t first = is_known ? GPOINTER_TO_SIZE(known) >> 1 : index;
    g_hash_table_insert(names, key, GSIZE_TO_POINTER(first << 1 | (first != index)));
}

/* NULL while searches are short or few. The items must be complete. */
static GHashTable *names_of(struct collection *collection)
{
    enum { MIN_ITEMS = 32, SEARCHES_BEFORE_INDEXING = 16 };
    const GPtrArray *items = collection->items;
    if (collection->names_version != collection->document->attribute_version)
        forget_names(collection);
    collection->names_version = collection->document->attribute_version;
    if (collection->names || items->len < MIN_ITEMS || ++collection->name_searches < SEARCHES_BEFORE_INDEXING)
        return collection->names;
    collection->names = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (uint32_t i = 0; i < items->len; i++) {
        index_name(collection->names, element_id(items->pdata[i]), i);
        index_name(collection->names, name_of(items->pdata[i]), i);
    }
    return collection->names;
}

struct element *collection_named_item(struct collection *collection, struct str name, bool *is_ambiguous)
{
    uint32_t length = name.length ? collection_length(collection) : 0;
    GHashTable *names = length ? names_of(collection) : NULL;
    struct element *first = NULL;
    bool has_more = false;
    if (names) {
        g_autoptr(GBytes) key = g_bytes_new_static(name.data, name.length);
        void *entry = NULL;
        if (g_hash_table_lookup_extended(names, key, NULL, &entry))
            first = collection->items->pdata[GPOINTER_TO_SIZE(entry) >> 1];
        has_more = GPOINTER_TO_SIZE(entry) & 1;
    }
    for (uint32_t i = 0; !names && i < length && (is_ambiguous ? !has_more : !first); i++) {
        struct element *element = collection->items->pdata[i];
        if (str_equal(element_id(element), name) || str_equal(name_of(element), name)) {
            has_more = first;
            first = first ? first : element;
        }
    }
    if (is_ambiguous)
        *is_ambiguous = has_more;
    return first;
}

uint32_t collection_get_length(struct js_call *call)
{
    return collection_length(call->self);
}

JSValue collection_get_index(struct js_call *call, uint32_t index)
{
    struct node *node = collection_item(call->self, index);
    return node ? js_from_node(call->ctx, node) : JS_UNINITIALIZED;
}

JSValue collection_get_name(struct js_call *call, struct str name)
{
    struct element *element = collection_named_item(call->self, name, NULL);
    return element ? js_from_element(call->ctx, element) : JS_UNINITIALIZED;
}

static void list_name(GHashTable *seen, GPtrArray *names, struct str name)
{
    if (name.length && g_hash_table_add(seen, (gpointer)name.data))
        g_ptr_array_add(names, str_dup(name));
}

void collection_list_names(struct js_call *call, GPtrArray *names)
{
    struct collection *collection = call->self;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0, length = collection_length(collection); i < length; i++) {
        list_name(seen, names, element_id(collection->items->pdata[i]));
        list_name(seen, names, name_of(collection->items->pdata[i]));
    }
}

static JSValue get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, collection_length(call->self));
}

static JSValue item(struct js_call *call)
{
    return js_from_node(call->ctx, collection_item(call->self, call->args[0].u32));
}

static JSValue named_item(struct js_call *call)
{
    return js_from_element(call->ctx, collection_named_item(call->self, call->args[0].text, NULL));
}

static void mark_collection(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct collection *collection = self;
    js_mark(runtime, collection->root, mark);
    for (guint i = 0; !collection->kind && collection->items && i < collection->items->len; i++)
        js_mark(runtime, collection->items->pdata[i], mark);
}

static void finalize_collection(JSRuntime *runtime, void *self)
{
    struct collection *collection = self;
    document_drop_recent_collection(collection->recent_in);
    js_unref(runtime, collection->root);
    for (guint i = 0; !collection->kind && collection->items && i < collection->items->len; i++)
        js_unref(runtime, collection->items->pdata[i]);
    g_clear_pointer(&collection->items, g_ptr_array_unref);
    forget_names(collection);
    g_free((char *)collection->text.data);
}

static const struct js_member node_list_members[] = {
    { "length", .get = get_length },
    { "item", .call = item, .args = "I" },
    { 0 },
};

static const struct js_properties node_list_properties = { collection_get_length, .get_index = collection_get_index };

const struct js_interface node_list_interface = {
    "NodeList",
    NULL,
    node_list_members,
    sizeof(struct collection),
    .mark = mark_collection,
    .finalize = finalize_collection,
    .properties = &node_list_properties,
    .flags = JS_LIST,
};

static const struct js_member html_collection_members[] = {
    { "length", .get = get_length },
    { "item", .call = item, .args = "I" },
    { "namedItem", .call = named_item, .args = "s" },
    { 0 },
};

static const struct js_properties html_collection_properties = {
    collection_get_length,           collection_get_index,
    .get_name = collection_get_name, .list_names = collection_list_names,
    .names_unenumerable = true,
};

const struct js_interface html_collection_interface = {
    "HTMLCollection",
    NULL,
    html_collection_members,
    sizeof(struct collection),
    .mark = mark_collection,
    .finalize = finalize_collection,
    .properties = &html_collection_properties,
};
