/* Anonymous boxes: around runs of inline content, and in place of missing parts of tables.
 * https://drafts.csswg.org/css-tables-3/#fixup-algorithm
 *
 * A block inside an inline box splits nothing: it stays where it is, and takes a line to itself. */
#include "tab/layout/build.h"

static struct box **stack_at(struct layout_tree *tree, unsigned index)
{
    return (struct box **)&tree->box_stack->pdata[index];
}

static bool is_table_child(const struct box *box)
{
    return box->type == BOX_TABLE_SECTION || box->type == BOX_TABLE_COLUMN ||
           (box->type == BOX_BLOCK && box->style->box->display == CSS_TABLE_CAPTION);
}

static bool is_table_part(const struct box *box)
{
    return box->type > BOX_TABLE || is_table_child(box);
}

/* The `display` of the box that must come between the two, or CSS_NONE. */
static css_keyword wrapper_display(const struct box *parent, const struct box *child, bool is_in_run)
{
    switch (parent->type) {
    case BOX_TABLE:
        return is_table_child(child) ? CSS_NONE : CSS_TABLE_ROW_GROUP;
    case BOX_TABLE_SECTION:
        return child->type == BOX_TABLE_ROW ? CSS_NONE : CSS_TABLE_ROW;
    case BOX_TABLE_ROW:
        return child->type == BOX_TABLE_CELL ? CSS_NONE : CSS_TABLE_CELL;
    case BOX_TABLE_COLUMN:
        return CSS_NONE;
    default:
        break;
    }
    if (is_table_part(child))
        return parent->type == BOX_INLINE ? CSS_INLINE_TABLE : CSS_TABLE;
    if (parent->type == BOX_FLEX || parent->type == BOX_GRID)
        return child->type <= BOX_INLINE ? CSS_BLOCK : CSS_NONE;
    if (parent->type == BOX_INLINE || parent->has_inline_content || child->is_beside_flow)
        return CSS_NONE;
    return child->is_inline_level || (is_in_run && !box_is_in_flow(child)) ? CSS_BLOCK : CSS_NONE;
}

static bool inherits_the_same(const struct css_style *a, const struct css_style *b)
{
    return a->font == b->font && a->text == b->text && a->inherited == b->inherited;
}

static struct box *find_old_wrapper(const struct box *parent, struct box *first, css_keyword display)
{
    struct box *box = first->parent;
    while (box && box != parent && box->role == ROLE_ANONYMOUS && box->parent != parent)
        box = box->parent;
    bool fits = box && box != parent && box->role == ROLE_ANONYMOUS && box->style->box->display == display;
    return fits && !box->is_claimed ? box : NULL;
}

/* Borrowed. Wrappers in a row mostly have the same one. */
static const struct css_style *wrapper_style(const struct box *parent, css_keyword display)
{
    const struct css_style **last = &parent->tree->wrapper_style;
    if (!*last || (*last)->box->display != display || !inherits_the_same(*last, parent->style)) {
        css_style_unref(*last);
        *last = css_style_new_anonymous(parent->style, display);
    }
    return *last;
}

static struct box *claim_wrapper(struct box *parent, struct box *first, css_keyword display)
{
    struct box *wrapper = find_old_wrapper(parent, first, display);
    if (wrapper)
        wrapper->is_claimed = true;
    if (!wrapper || !inherits_the_same(wrapper->style, parent->style)) {
        const struct css_style *style = wrapper_style(parent, display);
        if (!wrapper) {
            wrapper = box_new_styled(parent->tree, ROLE_ANONYMOUS, NULL, style);
        } else {
            if (css_style_diff(wrapper->style, style) >= CSS_CHANGE_RELAYOUT)
                box_mark_for_layout(wrapper);
            box_set_style(wrapper, style);
        }
    }

    wrapper->parent = parent;
    wrapper->depth = parent->depth + 1;
    wrapper->descendant_needs_children = true;
    wrapper->marked_child = wrapper;
    return wrapper;
}

static bool has_only_inline_content(const struct box *parent, unsigned start)
{
    if (parent->type != BOX_BLOCK && parent->type != BOX_TABLE_CELL)
        return false;
    bool has_inline = false;
    for (unsigned i = start; i < parent->tree->box_stack->len; i++) {
        const struct box *child = *stack_at(parent->tree, i);
        if (box_is_in_flow(child) && !child->is_inline_level)
            return false;
        has_inline |= child->is_inline_level;
    }
    return has_inline;
}

static int order_of(const struct box *box)
{
    return box->is_out_of_flow ? 0 : box->style->flex->order;
}

static int compare_order(const void *a, const void *b, void *data)
{
    int first = order_of(*(struct box *const *)a), second = order_of(*(struct box *const *)b);
    return (first > second) - (first < second);
}

static void sort_by_order(struct box **children, unsigned count)
{
    for (unsigned i = 1; i < count; i++) {
        if (order_of(children[i - 1]) > order_of(children[i])) {
            g_qsort_with_data(children, (int)count, sizeof *children, compare_order, NULL);
            return;
        }
    }
}

static void link_children(struct box *parent, struct box **children, unsigned count)
{
    bool has_changed = parent->last_child != (count ? children[count - 1] : NULL);
    for (unsigned i = 0; i < count; i++) {
        struct box *child = children[i], *previous = i ? children[i - 1] : NULL;
        bool is_new_here = child->parent != parent || child->depth != parent->depth + 1;
        has_changed |= is_new_here || child->previous != previous;
        child->parent = parent;
        child->previous = previous;
        child->next = i + 1 < count ? children[i + 1] : NULL;
        child->depth = parent->depth + 1;
        if (child->type == BOX_TEXT)
            continue;
        if (is_new_here || child->role == ROLE_ANONYMOUS)
            box_classify(child);
        if (is_new_here && child->type >= BOX_INLINE && child->role != ROLE_ANONYMOUS)
            child->needs_children = true;
    }
    has_changed |= parent->first_child != (count ? children[0] : NULL);
    parent->first_child = count ? children[0] : NULL;
    parent->last_child = count ? children[count - 1] : NULL;
    /* A box that has never been laid out has marked ancestors already. */
    if (has_changed && (parent->container || !parent->needs_layout))
        box_mark_content_for_layout(parent);
}

void box_arrange_children(struct box *parent, unsigned start)
{
    struct layout_tree *tree = parent->tree;
    unsigned end = tree->box_stack->len, kept = start, next_in_flow = start;
    parent->has_inline_content = has_only_inline_content(parent, start);
    for (unsigned i = start; i < end;) {
        struct box *child = *stack_at(tree, i);
        /* Floats go with the text that follows them. */
        while (next_in_flow + 1 < end && (next_in_flow < i || !box_is_in_flow(*stack_at(tree, next_in_flow))))
            next_in_flow++;
        css_keyword display = wrapper_display(parent, child, (*stack_at(tree, next_in_flow))->is_inline_level);
        if (display == CSS_NONE) {
            i++;
        } else {
            child = claim_wrapper(parent, child, display);
            for (; i < end && wrapper_display(parent, *stack_at(tree, i), true) == display; i++)
                g_ptr_array_add(tree->box_stack, *stack_at(tree, i));
            box_arrange_children(child, end);
        }
        *stack_at(tree, kept++) = child;
    }
    if (parent->type == BOX_FLEX || parent->type == BOX_GRID)
        sort_by_order(stack_at(tree, start), kept - start);
    link_children(parent, stack_at(tree, start), kept - start);
    tree->box_stack->len = start;
}
