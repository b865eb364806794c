/* Copying, cutting and filling what a range selects. */
#include "tab/dom/internal.h"
#include "tab/dom/range.h"
#include "tab/dom/utf16.h"

enum action { ACTION_COPY = 1, ACTION_REMOVE = 2 };

/* A pass over the selected nodes, which mirrors the partly selected ones in `target`. */
struct pass {
    unsigned actions;
    struct node *target; /* NULL unless copying */
};

static void take_data(const struct pass *pass, struct node *node, uint32_t start, uint32_t end)
{
    if (pass->target) {
        g_autoptr(GString) data = g_string_new(NULL);
        utf16_append_slice(data, node_data(node), start, end);
        g_autoptr(node_t) copy = &character_data_new(node->document, node->type, str_from_gstring(data))->node;
        as_character_data(copy)->target = as_character_data(node)->target;
        node_insert(pass->target, copy, NULL);
    }
    if (pass->actions & ACTION_REMOVE)
        character_data_replace(as_character_data(node), start, end - start, STR(""));
}

static void take_siblings(const struct pass *pass, struct node *node, const struct node *stop)
{
    while (node != stop) {
        struct node *next = node->next;
        if (pass->actions == ACTION_COPY) {
            g_autoptr(node_t) copy = node_clone(node, node->document, true);
            node_insert(pass->target, copy, NULL);
        } else if (pass->target) {
            node_insert(pass->target, node, NULL);
        } else {
            node_remove(node);
        }
        node = next;
    }
}

static void enter(struct pass *pass, const struct node *node)
{
    if (!pass->target)
        return;
    g_autoptr(node_t) copy = node_clone(node, node->document, false);
    node_insert(pass->target, copy, NULL);
    pass->target = copy;
}

/* `node` and its ancestors below `ancestor`, innermost first. */
static GPtrArray *path_below(const struct node *ancestor, struct node *node)
{
    GPtrArray *path = g_ptr_array_new();
    for (; node != ancestor; node = node->parent)
        g_ptr_array_add(path, node);
    return path;
}

static void take_start_side(struct pass pass, const GPtrArray *path, uint32_t offset)
{
    for (guint i = path->len; i-- > 0;) {
        if (!node_is_character_data(path->pdata[i]))
            enter(&pass, path->pdata[i]);
    }
    for (guint i = 0; i < path->len; i++) {
        struct node *node = path->pdata[i];
        if (node_is_character_data(node)) {
            take_data(&pass, node, offset, UINT32_MAX);
            continue;
        }
        take_siblings(&pass, i ? ((struct node *)path->pdata[i - 1])->next : node_child_at(node, offset), NULL);
        if (pass.target)
            pass.target = pass.target->parent;
    }
}

static void take_end_side(struct pass pass, const GPtrArray *path, uint32_t offset)
{
    for (guint i = path->len; i-- > 0;) {
        struct node *node = path->pdata[i];
        if (node_is_character_data(node)) {
            take_data(&pass, node, 0, offset);
        } else {
            enter(&pass, node);
            take_siblings(&pass, node->first_child, i ? path->pdata[i - 1] : node_child_at(node, offset));
        }
    }
}

/* https://dom.spec.whatwg.org/#concept-range-extract, without its recursion. */
static enum dom_exception take_contents(struct range *range, struct pass pass)
{
    struct boundary start = range->start, end = range->end;
    if (range_is_collapsed(range))
        return DOM_OK;
    if (start.node == end.node && node_is_character_data(start.node)) {
        take_data(&pass, start.node, start.offset, end.offset);
        return DOM_OK;
    }
    struct node *common = range_common_ancestor(range);
    g_autoptr(GPtrArray) start_path = path_below(common, start.node);
    g_autoptr(GPtrArray) end_path = path_below(common, end.node);
    struct node *start_top = start_path->len ? start_path->pdata[start_path->len - 1] : NULL;
    struct node *first = start_top ? start_top->next : node_child_at(common, start.offset);
    struct node *stop = end_path->len ? end_path->pdata[end_path->len - 1] : node_child_at(common, end.offset);
    for (const struct node *node = first; pass.target && node != stop; node = node->next) {
        if (node->type == NODE_DOCTYPE)
            return DOM_HIERARCHY_REQUEST_ERROR;
    }
    if (pass.actions & ACTION_REMOVE) {
        struct boundary gap = start_top ? boundary_after(start_top) : start;
        range_set(range, gap, gap);
    }
    take_start_side(pass, start_path, start.offset);
    take_siblings(&pass, first, stop);
    take_end_side(pass, end_path, end.offset);
    return DOM_OK;
}

static enum dom_exception take_into_fragment(struct range *range, unsigned actions, struct node **contents)
{
    *contents = &fragment_new(range->start.node->document)->node;
    enum dom_exception exception = take_contents(range, (struct pass){ actions, *contents });
    if (exception)
        g_clear_pointer(contents, node_unref);
    return exception;
}

enum dom_exception range_clone_contents(struct range *range, struct node **contents)
{
    return take_into_fragment(range, ACTION_COPY, contents);
}

enum dom_exception range_extract_contents(struct range *range, struct node **contents)
{
    return take_into_fragment(range, ACTION_COPY | ACTION_REMOVE, contents);
}

void range_delete_contents(struct range *range)
{
    take_contents(range, (struct pass){ ACTION_REMOVE, NULL });
}

/* https://dom.spec.whatwg.org/#concept-range-insert */
enum dom_exception range_insert_node(struct range *range, struct node *node)
{
    struct node *start = range->start.node;
    bool splits = node_is_text(start);
    if (start == node || (splits ? !start->parent : node_is_character_data(start)))
        return DOM_HIERARCHY_REQUEST_ERROR;
    g_autoptr(node_t) parent = node_ref(splits ? start->parent : start);
    struct node *child = splits ? start : node_child_at(start, range->start.offset);
    enum dom_exception exception = node_check_insert(parent, node, child);
    struct character_data *tail = NULL;
    if (exception || (splits && (exception = text_split(as_character_data(start), range->start.offset, &tail))))
        return exception;
    g_autoptr(node_t) before = tail ? &tail->node : node_ref(child == node ? node->next : child);
    node_remove(node);
    uint32_t offset = before ? node_index(before) : node_child_count(parent);
    offset += node->type == NODE_FRAGMENT ? node_child_count(node) : 1;
    exception = node_insert_before(parent, node, before);
    if (!exception && range_is_collapsed(range))
        range_set_end(range, (struct boundary){ parent, offset });
    return exception;
}

static const struct node *container_of(const struct node *node)
{
    return node_is_text(node) ? node->parent : node;
}

/* https://dom.spec.whatwg.org/#dom-range-surroundcontents */
enum dom_exception range_surround_contents(struct range *range, struct node *parent)
{
    if (container_of(range->start.node) != container_of(range->end.node))
        return DOM_INVALID_STATE_ERROR;
    if (parent->type == NODE_DOCUMENT || parent->type == NODE_DOCTYPE || parent->type == NODE_FRAGMENT)
        return DOM_INVALID_NODE_TYPE_ERROR;
    g_autoptr(node_t) contents = NULL;
    enum dom_exception exception = range_extract_contents(range, &contents);
    if (exception)
        return exception;
    if (parent->first_child)
        node_replace_all(parent, NULL);
    if ((exception = range_insert_node(range, parent)) || (exception = node_append(parent, contents)))
        return exception;
    return range_select_node(range, parent);
}
