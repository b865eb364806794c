/* A range's boundaries, and how they follow the tree. */
#include "tab/dom/range.h"

#include "tab/dom/internal.h"
#include "tab/dom/utf16.h"

static void hold(const struct range *range, struct node *node)
{
    if (!range->changed)
        node_ref(node);
}

static void release(const struct range *range, struct node *node)
{
    if (!range->changed)
        node_unref(node);
}

static void enlist(struct range *range, struct document *document)
{
    if (!document->ranges)
        document->ranges = g_ptr_array_new();
    g_ptr_array_add(document->ranges, range);
    document->node_count++;
    range->document = document;
}

static void delist(struct range *range)
{
    struct document *document = range->document;
    g_ptr_array_remove_fast(document->ranges, range);
    if (document->ranges->len == 0)
        g_clear_pointer(&document->ranges, g_ptr_array_unref);
    document->node_count--;
    document_release(document);
}

static void follow_document(struct range *range)
{
    if (range->document == range->start.node->document)
        return;
    delist(range);
    enlist(range, range->start.node->document);
}

void range_init(struct range *range, struct document *document, void (*changed)(struct range *range))
{
    *range = (struct range){ { &document->node, 0 }, { &document->node, 0 }, NULL, changed };
    hold(range, &document->node);
    hold(range, &document->node);
    enlist(range, document);
}

void range_fini(struct range *range)
{
    delist(range);
    release(range, range->start.node);
    release(range, range->end.node);
}

static void move(struct range *range, struct boundary *boundary, struct boundary to)
{
    struct node *old = boundary->node;
    if (old == to.node && boundary->offset == to.offset)
        return;
    hold(range, to.node);
    *boundary = to;
    release(range, old);
    if (range->changed)
        range->changed(range);
}

void range_set(struct range *range, struct boundary start, struct boundary end)
{
    move(range, &range->start, start);
    move(range, &range->end, end);
    follow_document(range);
}

enum dom_exception boundary_check(struct boundary point)
{
    if (!point.node || point.node->type == NODE_DOCTYPE)
        return DOM_INVALID_NODE_TYPE_ERROR;
    return point.offset && point.offset > node_length(point.node) ? DOM_INDEX_SIZE_ERROR : DOM_OK;
}

/* https://dom.spec.whatwg.org/#concept-range-bp-position */
int boundary_compare(struct boundary a, struct boundary b)
{
    if (a.node == b.node)
        return (a.offset > b.offset) - (a.offset < b.offset);
    unsigned position = node_compare_position(a.node, b.node);
    if (position & NODE_POSITION_PRECEDING)
        return -boundary_compare(b, a);
    if (!(position & NODE_POSITION_CONTAINED_BY) || as_attr(b.node))
        return -1;
    const struct node *child = b.node;
    while (child->parent != a.node)
        child = child->parent;
    return node_index(child) < a.offset ? 1 : -1;
}

static bool in_tree_of(const struct range *range, const struct node *node)
{
    return node_root(node) == node_root(range->start.node);
}

enum dom_exception range_set_start(struct range *range, struct boundary point)
{
    enum dom_exception exception = boundary_check(point);
    if (exception)
        return exception;
    bool collapses = !in_tree_of(range, point.node) || boundary_compare(point, range->end) > 0;
    range_set(range, point, collapses ? point : range->end);
    return DOM_OK;
}

enum dom_exception range_set_end(struct range *range, struct boundary point)
{
    enum dom_exception exception = boundary_check(point);
    if (exception)
        return exception;
    bool collapses = !in_tree_of(range, point.node) || boundary_compare(point, range->start) < 0;
    range_set(range, collapses ? point : range->start, point);
    return DOM_OK;
}

enum dom_exception range_select_node(struct range *range, struct node *node)
{
    if (!node->parent)
        return DOM_INVALID_NODE_TYPE_ERROR;
    range_set(range, boundary_before(node), boundary_after(node));
    return DOM_OK;
}

enum dom_exception range_select_contents(struct range *range, struct node *node)
{
    if (node->type == NODE_DOCTYPE)
        return DOM_INVALID_NODE_TYPE_ERROR;
    range_set(range, (struct boundary){ node, 0 }, (struct boundary){ node, node_length(node) });
    return DOM_OK;
}

static size_t ancestor_count(const struct node *node)
{
    size_t count = 0;
    for (; node; node = node->parent)
        count++;
    return count;
}

struct node *range_common_ancestor(const struct range *range)
{
    struct node *a = range->start.node, *b = range->end.node;
    size_t a_count = ancestor_count(a), b_count = ancestor_count(b);
    while (a != b) {
        if (a_count >= b_count) {
            a = a->parent;
            a_count--;
        } else {
            b = b->parent;
            b_count--;
        }
    }
    return a;
}

bool range_intersects(const struct range *range, const struct node *node)
{
    if (!in_tree_of(range, node))
        return false;
    return !node->parent || (boundary_compare(boundary_before(node), range->end) < 0 &&
                             boundary_compare(boundary_after(node), range->start) > 0);
}

static struct node *node_at_or_after(struct boundary point)
{
    struct node *child = node_child_at(point.node, point.offset);
    return child ? child : node_following_skip_children(point.node, NULL);
}

struct node *range_first_node(const struct range *range)
{
    return node_is_character_data(range->start.node) ? range->start.node : node_at_or_after(range->start);
}

struct node *range_past_last_node(const struct range *range)
{
    return node_at_or_after(range->end);
}

void range_append_text(const struct range *range, GString *out)
{
    const struct node *past_last = range_past_last_node(range);
    for (const struct node *node = range_first_node(range); node != past_last; node = node_following(node, NULL)) {
        if (node_is_text(node)) {
            utf16_append_slice(out, node_data(node), node == range->start.node ? range->start.offset : 0,
                               node == range->end.node ? range->end.offset : UINT32_MAX);
        }
    }
}

/* Each live boundary of a document, as `boundary` of `range`. */
#define FOR_EACH_BOUNDARY(document)                                                                       \
    for (guint at = 0; at < (document)->ranges->len * 2 && (range = (document)->ranges->pdata[at / 2]) && \
                       (boundary = at % 2 ? &range->end : &range->start);                                 \
         at++)

void ranges_did_insert(struct node *node)
{
    struct range *range;
    struct boundary *boundary;
    FOR_EACH_BOUNDARY(node->document)
    {
        if (node->next && boundary->node == node->parent && boundary->offset > node_index(node))
            move(range, boundary, (struct boundary){ boundary->node, boundary->offset + 1 });
    }
}

void ranges_will_remove(struct node *node)
{
    struct range *range;
    struct boundary *boundary;
    FOR_EACH_BOUNDARY(node->document)
    {
        if (node_contains(node, boundary->node))
            move(range, boundary, boundary_before(node));
        else if (boundary->node == node->parent && boundary->offset && boundary->offset > node_index(node))
            move(range, boundary, (struct boundary){ boundary->node, boundary->offset - 1 });
    }
}

void ranges_did_replace_data(struct node *node, uint32_t offset, uint32_t removed, uint32_t added)
{
    struct range *range;
    struct boundary *boundary;
    FOR_EACH_BOUNDARY(node->document)
    {
        if (boundary->node != node || boundary->offset <= offset)
            continue;
        bool was_removed = boundary->offset - offset <= removed;
        move(range, boundary, (struct boundary){ node, was_removed ? offset : boundary->offset + added - removed });
    }
}

void ranges_did_split(struct node *node, uint32_t offset)
{
    struct range *range;
    struct boundary *boundary;
    FOR_EACH_BOUNDARY(node->document)
    {
        if (boundary->node == node && boundary->offset > offset)
            move(range, boundary, (struct boundary){ node->next, boundary->offset - offset });
        else if (boundary->node == node->parent && boundary->offset == node_index(node) + 1)
            move(range, boundary, boundary_after(node->next));
    }
}

void ranges_will_merge(struct node *node, struct node *into, uint32_t offset)
{
    struct range *range;
    struct boundary *boundary;
    FOR_EACH_BOUNDARY(node->document)
    {
        if (boundary->node == node)
            move(range, boundary, (struct boundary){ into, offset + boundary->offset });
        else if (boundary->node == node->parent && boundary->offset == node_index(node))
            move(range, boundary, (struct boundary){ into, offset });
    }
}

void ranges_did_adopt(struct document *old_document)
{
    for (guint i = old_document->ranges->len; i-- > 0;)
        follow_document(old_document->ranges->pdata[i]);
}
