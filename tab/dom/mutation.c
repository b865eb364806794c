/* Insertion, removal and adoption: https://dom.spec.whatwg.org/#mutation-algorithms */
#include "tab/dom/internal.h"

/* Counted nodes. Most operations move one, which needs no allocation. */
struct node_batch {
    struct node **items;
    size_t count, capacity;
    struct node *first_few[8];
};

static void batch_init(struct node_batch *batch)
{
    batch->items = batch->first_few;
    batch->count = 0;
    batch->capacity = G_N_ELEMENTS(batch->first_few);
}

static void batch_add(struct node_batch *batch, struct node *node)
{
    if (batch->count == batch->capacity) {
        batch->capacity *= 2;
        bool spilled = batch->items != batch->first_few;
        batch->items = g_renew(struct node *, spilled ? batch->items : NULL, batch->capacity);
        if (!spilled)
            memcpy(batch->items, batch->first_few, sizeof batch->first_few);
    }
    batch->items[batch->count++] = node_ref(node);
}

static void batch_fini(struct node_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        node_unref(batch->items[i]);
    if (batch->items != batch->first_few)
        g_free(batch->items);
}

static bool is_host_including_ancestor(const struct node *ancestor, const struct node *node)
{
    if (!ancestor->first_child && !ancestor->rare)
        return ancestor == node;
    while (node && node != ancestor)
        node = node_owner(node);
    return node != NULL;
}

static bool has_type_between(const struct node *from, const struct node *to, enum node_type type,
                             const struct node *ignored)
{
    for (; from != to; from = from->next) {
        if (from->type == type && from != ignored)
            return true;
    }
    return false;
}

/* A document holds at most one doctype and then at most one element. */
static bool fits_in_document(const struct node *parent, const struct node *node, const struct node *child,
                             const struct node *replaced)
{
    if (node->type == NODE_DOCTYPE) {
        return !has_type_between(parent->first_child, NULL, NODE_DOCTYPE, replaced) &&
               !has_type_between(parent->first_child, child, NODE_ELEMENT, NULL);
    }
    size_t element_count = node_is_element(node);
    for (const struct node *at = node->type == NODE_FRAGMENT ? node->first_child : NULL; at; at = at->next) {
        if (node_is_text(at))
            return false;
        element_count += node_is_element(at);
    }
    if (element_count == 0)
        return !node_is_text(node);
    return element_count == 1 && !has_type_between(parent->first_child, NULL, NODE_ELEMENT, replaced) &&
           !has_type_between(child, NULL, NODE_DOCTYPE, replaced);
}

static enum dom_exception check(const struct node *parent, const struct node *node, const struct node *child,
                                const struct node *replaced)
{
    if (parent->type != NODE_ELEMENT && parent->type != NODE_FRAGMENT && parent->type != NODE_DOCUMENT)
        return DOM_HIERARCHY_REQUEST_ERROR;
    if (is_host_including_ancestor(node, parent))
        return DOM_HIERARCHY_REQUEST_ERROR;
    if (child && child->parent != parent)
        return DOM_NOT_FOUND_ERROR;
    if (node->type == NODE_DOCUMENT || node->type == NODE_ATTRIBUTE)
        return DOM_HIERARCHY_REQUEST_ERROR;
    bool fits =
        parent->type == NODE_DOCUMENT ? fits_in_document(parent, node, child, replaced) : node->type != NODE_DOCTYPE;
    return fits ? DOM_OK : DOM_HIERARCHY_REQUEST_ERROR;
}

enum dom_exception node_check_insert(const struct node *parent, const struct node *node, const struct node *child)
{
    return check(parent, node, child, NULL);
}

static bool has_post_connection_steps(const struct element *element)
{
    switch (element->name) {
    case ATOM_details:
    case ATOM_embed:
    case ATOM_frame:
    case ATOM_iframe:
    case ATOM_img:
    case ATOM_link:
    case ATOM_meta:
    case ATOM_object:
    case ATOM_option:
    case ATOM_script:
    case ATOM_source:
    case ATOM_style:
        return true;
    default:
        return false;
    }
}

/* Enters a subtree in, or strikes it from, the ids and slots of the document or shadow root that `parent` is in. */
static void update_scope(struct node *subtree, struct node *parent, bool entering)
{
    struct shadow_root *shadow = node_containing_shadow_root(parent);
    struct id_map *ids = shadow ? shadow->ids : parent->document->ids;
    if (!shadow && !ids)
        return;
    uint32_t slot_count = 0;
    for (struct node *node = subtree; node; node = node_following(node, subtree)) {
        if (shadow) {
            node->flags ^= NODE_IN_SHADOW_TREE;
            slot_count += node_is_html(node, ATOM_slot);
        }
        if (ids && node_is_element(node) && as_element(node)->id_hash)
            (entering ? id_map_add : id_map_remove)(ids, as_element(node));
    }
    if (slot_count) {
        shadow->slot_count = entering ? shadow->slot_count + slot_count : shadow->slot_count - slot_count;
        slots_assign_all(shadow);
    }
}

static void set_connected(struct node *subtree, bool connected)
{
    struct document *document = subtree->document;
    for (struct node *node = subtree; node; node = node_following_with_shadows(node, subtree)) {
        node->flags = connected ? node->flags | NODE_CONNECTED : node->flags & ~NODE_CONNECTED;
        if (node_is_html(node, ATOM_title))
            document->title_element_count += connected ? 1 : -1;
        if (node_is_html(node, ATOM_base)) {
            document->base_element_count += connected ? 1 : -1;
            document_forget_base_url(document);
        }
    }
    if (document->focused && !node_is_connected(&document->focused->node))
        document->focused = NULL;
}

/* The caller holds a reference. */
static void detach(struct node *node)
{
    struct node *parent = node->parent;
    struct document *document = node->document;
    if (document->ranges)
        ranges_will_remove(node);
    if (document->iterators)
        iterators_will_remove(node);
    NOTIFY(document, removing, node);

    *(node->previous ? &node->previous->next : &parent->first_child) = node->next;
    *(node->next ? &node->next->previous : &parent->last_child) = node->previous;
    node->parent = node->previous = node->next = NULL;
    node->references--;
    document->tree_version++;

    bool was_connected = node_is_connected(node);
    if (was_connected)
        set_connected(node, false);
    if (node_assigned_slot(node))
        slots_unassign_node(node);
    if (parent->flags & (NODE_CONNECTED | NODE_IN_SHADOW_TREE)) {
        slots_signal_fallback(parent);
        update_scope(node, parent, false);
    }

    NOTIFY(document, removed, node, parent);
    for (struct node *at = was_connected ? node : NULL; at; at = node_following_with_shadows(at, node)) {
        if (node_is_element(at))
            NOTIFY(document, disconnected, as_element(at));
    }
}

static void attach(struct node *parent, struct node *node, struct node *child, struct node_batch *post_connection)
{
    struct document *document = parent->document;
    node->parent = parent;
    node->next = child;
    node->previous = child ? child->previous : parent->last_child;
    *(node->previous ? &node->previous->next : &parent->first_child) = node;
    *(child ? &child->previous : &parent->last_child) = node;
    node->references++;
    document->tree_version++;
    if (document->ranges)
        ranges_did_insert(node);

    bool connects = node_is_connected(parent);
    if (connects)
        set_connected(node, true);
    if (node_shadow_root(parent))
        slots_assign_node(node);
    if (parent->flags & (NODE_CONNECTED | NODE_IN_SHADOW_TREE)) {
        slots_signal_fallback(parent);
        update_scope(node, parent, true);
    }

    NOTIFY(document, inserted, node);
    for (struct node *at = connects ? node : NULL; at; at = node_following_with_shadows(at, node)) {
        if (!node_is_element(at))
            continue;
        NOTIFY(document, connected, as_element(at));
        if (has_post_connection_steps(as_element(at)))
            batch_add(post_connection, at);
    }
}

static void announce(const struct child_change *change)
{
    if (change->added_count || change->removed_count)
        NOTIFY(change->parent->document, children_changed, change);
}

void node_remove(struct node *node)
{
    if (!node->parent)
        return;
    struct child_change change = {
        .parent = node->parent, .removed = &node, .removed_count = 1, .previous = node->previous, .next = node->next
    };
    node_ref(node);
    node_ref(change.parent); /* the node may have been all that kept the rest of its tree alive */
    detach(node);
    announce(&change);
    node_unref(node);
    node_unref(change.parent);
}

static void take_children(struct node *parent, struct node_batch *taken)
{
    while (parent->first_child) {
        batch_add(taken, parent->first_child);
        detach(parent->first_child);
    }
}

/* Takes `node`, or a fragment's children, from where they are. */
static void take_for_insertion(struct node *node, struct node_batch *taken)
{
    if (node->type == NODE_FRAGMENT) {
        take_children(node, taken);
        announce(&(struct child_change){ .parent = node, .removed = taken->items, .removed_count = taken->count });
    } else {
        batch_add(taken, node);
        node_remove(node);
    }
}

static void run_post_connection_steps(struct node *parent, const struct node_batch *elements)
{
    if (node_is_connected(parent) && node_is_element(parent) && as_element(parent)->name == ATOM_script) {
        g_autoptr(node_t) guard = node_ref(parent);
        NOTIFY(guard->document, post_children_changed, as_element(guard));
    }
    for (size_t i = 0; i < elements->count; i++) {
        struct node *node = elements->items[i];
        g_autoptr(node_t) document = node_is_connected(node) ? node_ref(&node->document->node) : NULL;
        if (document)
            NOTIFY(as_document(document), post_connection, as_element(node));
    }
}

/* Puts `added` before `child`, in the place of `removed`, which may be NULL. */
static void splice(struct node *parent, const struct node_batch *added, const struct node_batch *removed,
                   struct node *child)
{
    struct child_change change = {
        .parent = parent,
        .added = added->items,
        .added_count = added->count,
        .removed = removed ? removed->items : NULL,
        .removed_count = removed ? removed->count : 0,
        .previous = child ? child->previous : parent->last_child,
        .next = child,
    };
    struct node_batch post_connection;
    batch_init(&post_connection);
    for (size_t i = 0; i < added->count; i++) {
        if (added->items[i]->document != parent->document)
            node_adopt(parent->document, added->items[i]);
        attach(parent, added->items[i], child, &post_connection);
    }
    announce(&change);
    if (added->count)
        run_post_connection_steps(parent, &post_connection);
    batch_fini(&post_connection);
}

void node_insert(struct node *parent, struct node *node, struct node *child)
{
    if (child == node)
        child = node->next;
    struct node_batch added;
    batch_init(&added);
    take_for_insertion(node, &added);
    splice(parent, &added, NULL, child);
    batch_fini(&added);
}

enum dom_exception node_insert_before(struct node *parent, struct node *node, struct node *child)
{
    enum dom_exception exception = check(parent, node, child, NULL);
    if (!exception)
        node_insert(parent, node, child);
    return exception;
}

enum dom_exception node_append(struct node *parent, struct node *node)
{
    return node_insert_before(parent, node, NULL);
}

enum dom_exception node_replace_child(struct node *parent, struct node *node, struct node *child)
{
    enum dom_exception exception = check(parent, node, child, child);
    if (exception)
        return exception;
    struct node *next = child->next == node ? node->next : child->next;
    struct node_batch added, removed;
    batch_init(&added);
    batch_init(&removed);
    take_for_insertion(node, &added);
    if (child->parent) {
        batch_add(&removed, child);
        detach(child);
    }
    splice(parent, &added, &removed, next);
    batch_fini(&added);
    batch_fini(&removed);
    return DOM_OK;
}

void node_replace_all(struct node *parent, struct node *node)
{
    struct node_batch added, removed;
    batch_init(&added);
    batch_init(&removed);
    if (node)
        take_for_insertion(node, &added);
    take_children(parent, &removed);
    splice(parent, &added, &removed, NULL);
    batch_fini(&added);
    batch_fini(&removed);
}

void node_replace_all_with_text(struct node *parent, struct str text)
{
    g_autoptr(node_t) node = text.length ? &text_new(parent->document, text)->node : NULL;
    node_replace_all(parent, node);
}

void node_insert_text(struct node *parent, struct str text, struct node *child)
{
    struct node *previous = child ? child->previous : parent->last_child;
    if (previous && previous->type == NODE_TEXT) {
        character_data_append(as_character_data(previous), text);
        return;
    }
    g_autoptr(node_t) node = &text_new(parent->document, text)->node;
    node_insert(parent, node, child);
}

static void change_document(struct node *node, struct document *document)
{
    struct document *old = node->document;
    node->document = document;
    document->node_count++;
    old->node_count--;
    NOTIFY(old, adopted, node, old);
    for (size_t i = 0; i < document->observer_count; i++) {
        const struct document_observer *observer = &document->observers[i];
        if (observer->hooks->adopted && !document_has_observer(old, observer))
            observer->hooks->adopted(observer->data, node, old);
    }
}

/* Template contents go to another document than their templates, so they are left in `contents` for a later call. */
static void move_tree(struct node *root, struct document *document, struct node_batch *contents)
{
    struct document *old = root->document;
    if (old == document)
        return;
    old->node_count++;
    /* A cache that noted the old document's version must not find the same number here. */
    document->tree_version = MAX(document->tree_version, old->tree_version) + 1;
    for (struct node *node = root; node; node = node_following_with_shadows(node, root)) {
        change_document(node, document);
        if (!node->rare)
            continue;
        for (guint i = 0; node->rare->attr_nodes && i < node->rare->attr_nodes->len; i++)
            change_document(node->rare->attr_nodes->pdata[i], document);
        if (node->rare->template_content)
            batch_add(contents, &node->rare->template_content->node);
    }
    if (old->ranges)
        ranges_did_adopt(old);
    if (old->iterators)
        iterators_did_adopt(old);
    old->node_count--;
    document_release(old);
}

void node_adopt(struct document *document, struct node *node)
{
    g_autoptr(node_t) root = node_ref(node);
    node_remove(root);
    struct node_batch contents;
    batch_init(&contents);
    move_tree(root, document, &contents);
    for (size_t i = 0; i < contents.count; i++)
        move_tree(contents.items[i], document_inert(document), &contents);
    batch_fini(&contents);
}

static void merge_following_text(struct node *node)
{
    uint32_t offset = node_length(node);
    while (node->next && node->next->type == NODE_TEXT) {
        struct node *next = node->next;
        if (node_data(next).length)
            character_data_append(as_character_data(node), node_data(next));
        if (node->document->ranges)
            ranges_will_merge(next, node, offset);
        offset += node_length(next);
        node_remove(next);
    }
}

void node_normalize(struct node *root)
{
    for (struct node *node = root->first_child, *next; node; node = next) {
        bool is_empty = node->type == NODE_TEXT && node_data(node).length == 0;
        if (node->type == NODE_TEXT && !is_empty)
            merge_following_text(node);
        next = node_following(node, root);
        if (is_empty)
            node_remove(node);
    }
}
