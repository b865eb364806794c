/* tab/dom/range.h: live ranges, which follow changes to the tree. https://dom.spec.whatwg.org/#ranges */
#pragma once

#include "tab/dom/node.h"

struct boundary {
    struct node *node;
    uint32_t offset;
};

struct range {
    struct boundary start, end;
    struct document *document;
    void (*changed)(struct range *range);
};

/* With `changed`, which must not start a collection, its owner keeps the range's tree alive. Without, the range
 * counts its two nodes. */
void range_init(struct range *range, struct document *document, void (*changed)(struct range *range));
void range_fini(struct range *range);

static inline bool range_is_collapsed(const struct range *range)
{
    return range->start.node == range->end.node && range->start.offset == range->end.offset;
}

static inline struct boundary boundary_before(const struct node *node)
{
    return (struct boundary){ node->parent, node_index(node) };
}

static inline struct boundary boundary_after(const struct node *node)
{
    return (struct boundary){ node->parent, node_index(node) + 1 };
}

enum dom_exception boundary_check(struct boundary point);
int boundary_compare(struct boundary a, struct boundary b); /* in one tree: -1, 0 or 1 */

void range_set(struct range *range, struct boundary start, struct boundary end); /* unchecked */
enum dom_exception range_set_start(struct range *range, struct boundary point);
enum dom_exception range_set_end(struct range *range, struct boundary point);
enum dom_exception range_select_node(struct range *range, struct node *node);
enum dom_exception range_select_contents(struct range *range, struct node *node);

struct node *range_common_ancestor(const struct range *range);
bool range_intersects(const struct range *range, const struct node *node);

/* Walking with node_following() from the first to the second visits each node that starts inside the range, and the
 * character data that it starts in. */
struct node *range_first_node(const struct range *range);
struct node *range_past_last_node(const struct range *range);

void range_append_text(const struct range *range, GString *out);

/* `*contents` gets a new fragment. */
enum dom_exception range_clone_contents(struct range *range, struct node **contents);
enum dom_exception range_extract_contents(struct range *range, struct node **contents);
void range_delete_contents(struct range *range);
enum dom_exception range_insert_node(struct range *range, struct node *node);
enum dom_exception range_surround_contents(struct range *range, struct node *parent);
