/* tab/dom/traversal.h: the moves of NodeIterator and TreeWalker. https://dom.spec.whatwg.org/#traversal */
#pragma once

#include "tab/dom/node.h"

enum filter_result { FILTER_FAILED, FILTER_ACCEPT, FILTER_REJECT, FILTER_SKIP };

/* `accept` may change the tree, so long as the nodes that it is shown stay alive. FILTER_FAILED ends a move. */
struct node_filter {
    enum filter_result (*accept)(void *data, struct node *node);
    void *data;
};

struct iterator_position {
    struct node *node;
    bool is_before;
};

/* Its owner keeps `root` alive. Removals keep both positions inside it. */
struct node_iterator {
    struct node *root;
    struct iterator_position reference;
    struct iterator_position candidate; /* while a filter runs */
    struct document *document;
};

void node_iterator_init(struct node_iterator *iterator, struct node *root);
void node_iterator_fini(struct node_iterator *iterator);
struct node *node_iterator_move(struct node_iterator *iterator, bool forwards, struct node_filter filter);

enum walker_move {
    WALK_PARENT,
    WALK_FIRST_CHILD,
    WALK_LAST_CHILD,
    WALK_NEXT_SIBLING,
    WALK_PREVIOUS_SIBLING,
    WALK_NEXT,
    WALK_PREVIOUS,
};

/* The walker's next current node, or NULL. */
struct node *tree_walker_move(const struct node *root, struct node *current, enum walker_move move,
                              struct node_filter filter);
