#include "tab/dom/traversal.h"

#include "tab/dom/internal.h"

static void enlist(struct node_iterator *iterator)
{
    struct document *document = iterator->document = iterator->root->document;
    if (!document->iterators)
        document->iterators = g_ptr_array_new();
    g_ptr_array_add(document->iterators, iterator);
    document->node_count++;
}

void node_iterator_init(struct node_iterator *iterator, struct node *root)
{
    *iterator = (struct node_iterator){ .root = root, .reference = { root, true } };
    enlist(iterator);
}

void node_iterator_fini(struct node_iterator *iterator)
{
    struct document *document = iterator->document;
    g_ptr_array_remove_fast(document->iterators, iterator);
    if (document->iterators->len == 0)
        g_clear_pointer(&document->iterators, g_ptr_array_unref);
    document->node_count--;
    document_release(document);
}

void iterators_did_adopt(struct document *old_document)
{
    for (guint i = old_document->iterators->len; i-- > 0;) {
        struct node_iterator *iterator = old_document->iterators->pdata[i];
        if (iterator->root->document != old_document) {
            node_iterator_fini(iterator);
            enlist(iterator);
        }
    }
}

/* https://dom.spec.whatwg.org/#nodeiterator-pre-removing-steps */
static void step_out_of(const struct node *node, const struct node *root, struct iterator_position *position)
{
    if (!node_contains(node, position->node) || node_contains(node, root))
        return;
    struct node *next = position->is_before ? node_following_skip_children(node, root) : NULL;
    *position = (struct iterator_position){ next ? next : node_preceding(node, root), next != NULL };
}

void iterators_will_remove(struct node *node)
{
    const GPtrArray *iterators = node->document->iterators;
    for (guint i = 0; i < iterators->len; i++) {
        struct node_iterator *iterator = iterators->pdata[i];
        step_out_of(node, iterator->root, &iterator->reference);
        step_out_of(node, iterator->root, &iterator->candidate);
    }
}

static bool advance(struct iterator_position *position, const struct node *root, bool forwards)
{
    if (position->is_before == forwards)
        position->is_before = !forwards;
    else
        position->node = forwards ? node_following(position->node, root) : node_preceding(position->node, root);
    return position->node != NULL;
}

struct node *node_iterator_move(struct node_iterator *iterator, bool forwards, struct node_filter filter)
{
    struct iterator_position outer_candidate = iterator->candidate;
    struct node *found = NULL;
    iterator->candidate = iterator->reference;
    while (!found && advance(&iterator->candidate, iterator->root, forwards)) {
        struct node *node = iterator->candidate.node;
        enum filter_result result = filter.accept(filter.data, node);
        if (result == FILTER_FAILED)
            break;
        if (result == FILTER_ACCEPT) {
            iterator->reference = iterator->candidate;
            found = node;
        }
    }
    iterator->candidate = outer_candidate;
    return found;
}

struct walk {
    const struct node *root;
    struct node_filter filter;
    enum filter_result result;
};

/* Whether the move ends at this node. */
static bool stops_at(struct walk *walk, struct node *node)
{
    walk->result = walk->filter.accept(walk->filter.data, node);
    return walk->result == FILTER_ACCEPT || walk->result == FILTER_FAILED;
}

static struct node *edge_child(const struct node *node, bool forwards)
{
    return forwards ? node->first_child : node->last_child;
}

static struct node *sibling_of(const struct node *node, bool forwards)
{
    return forwards ? node->next : node->previous;
}

static struct node *walk_to_parent(struct walk *walk, struct node *node)
{
    while (node != walk->root && (node = node->parent)) {
        if (stops_at(walk, node))
            return node;
    }
    return NULL;
}

static struct node *walk_to_child(struct walk *walk, const struct node *current, bool forwards)
{
    struct node *node = edge_child(current, forwards);
    while (node && !stops_at(walk, node)) {
        if (walk->result == FILTER_SKIP && node->first_child) {
            node = edge_child(node, forwards);
            continue;
        }
        while (!sibling_of(node, forwards)) {
            node = node->parent;
            if (!node || node == walk->root || node == current)
                return NULL;
        }
        node = sibling_of(node, forwards);
    }
    return node;
}

static struct node *walk_to_sibling(struct walk *walk, struct node *node, bool forwards)
{
    while (node != walk->root) {
        for (struct node *sibling = sibling_of(node, forwards); sibling;) {
            node = sibling;
            if (stops_at(walk, node))
                return node;
            bool descends = walk->result != FILTER_REJECT && node->first_child;
            sibling = descends ? edge_child(node, forwards) : sibling_of(node, forwards);
        }
        node = node->parent;
        if (!node || node == walk->root || stops_at(walk, node))
            break;
    }
    return NULL;
}

static struct node *walk_to_next(struct walk *walk, struct node *node)
{
    do {
        bool rejected = walk->result == FILTER_REJECT;
        node = rejected ? node_following_skip_children(node, walk->root) : node_following(node, walk->root);
    } while (node && !stops_at(walk, node));
    return node;
}

static struct node *walk_to_previous(struct walk *walk, struct node *node)
{
    while (node != walk->root) {
        while (node->previous) {
            node = node->previous;
            bool stops = stops_at(walk, node);
            while (walk->result != FILTER_REJECT && walk->result != FILTER_FAILED && node->last_child) {
                node = node->last_child;
                stops = stops_at(walk, node);
            }
            if (stops)
                return node;
        }
        if (node == walk->root || !(node = node->parent))
            break;
        if (stops_at(walk, node))
            return node;
    }
    return NULL;
}

struct node *tree_walker_move(const struct node *root, struct node *current, enum walker_move move,
                              struct node_filter filter)
{
    struct walk walk = { root, filter, FILTER_ACCEPT };
    struct node *node;
    if (move == WALK_PARENT)
        node = walk_to_parent(&walk, current);
    else if (move == WALK_FIRST_CHILD || move == WALK_LAST_CHILD)
        node = walk_to_child(&walk, current, move == WALK_FIRST_CHILD);
    else if (move == WALK_NEXT_SIBLING || move == WALK_PREVIOUS_SIBLING)
        node = walk_to_sibling(&walk, current, move == WALK_NEXT_SIBLING);
    else
        node = move == WALK_NEXT ? walk_to_next(&walk, current) : walk_to_previous(&walk, current);
    return walk.result == FILTER_ACCEPT ? node : NULL;
}
