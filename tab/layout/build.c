/* Brings a box's list of children into line with the flat tree, keeping each box that still fits. */
#include "tab/layout/build.h"

#include "tab/trace/trace.h"

/* Leaves room for the anonymous parts of a table, and for generated text. */
enum { MAX_ELEMENT_BOX_DEPTH = BOX_MAX_DEPTH - 8 };

struct listing {
    struct box *parent;
    GPtrArray *old_pseudos; /* or NULL */
    const struct box *last_in_flow;
    bool has_legend;
};

static void add(struct listing *listing, struct box *box)
{
    struct box *parent = listing->parent;
    if (parent->type == BOX_FLEX || parent->type == BOX_GRID) {
        box->is_floating = false;
        box->is_inline_level = box->type <= BOX_INLINE;
    }
    if (box_is_html(parent, ATOM_fieldset) && box_is_html(box, ATOM_legend) && box_has_state(box)) {
        bool is_rendered = !listing->has_legend && !box->is_out_of_flow && !box->is_floating;
        if (box->parent && box->is_beside_flow != is_rendered) {
            box->is_beside_flow = is_rendered;
            box_classify(box);
            box_mark_for_layout(box);
        }
        box->is_beside_flow = is_rendered;
        box->is_inline_level &= !is_rendered;
        listing->has_legend |= is_rendered;
    }
    if (box_is_in_flow(box))
        listing->last_in_flow = box;
    box->is_claimed = true;
    g_ptr_array_add(parent->tree->box_stack, box);
}

/* The node's box, unless it belongs to another parent, as it may after a slot has changed. */
static struct box *own_box(const struct listing *listing, struct node *node)
{
    struct box *box = node->box;
    if (!box || box_owner(box->parent) == listing->parent)
        return box;
    box_destroy(box);
    return NULL;
}

static bool is_all_space(struct str text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!is_ascii_space(text.data[i]))
            return false;
    }
    return true;
}

static bool space_matters(const struct listing *listing, const struct css_style *style)
{
    const struct box *parent = listing->parent, *previous = listing->last_in_flow;
    if (previous && previous->is_inline_level)
        return true;
    if (parent->type == BOX_INLINE)
        return !previous || previous->type <= BOX_TABLE;
    bool holds_lines = parent->type == BOX_BLOCK || parent->type == BOX_TABLE_CELL;
    return holds_lines && style->text->white_space_collapse != CSS_COLLAPSE;
}

static void list_pseudo(struct listing *listing, struct node *node, enum box_role role, const struct css_style *style);

/* Returns how much of the text it takes. Missing: a first letter inside a child element. */
static size_t list_first_letter(struct listing *listing, struct str text)
{
    struct box *parent = listing->parent;
    const struct css_style *style = css_style_pseudo(parent->style, CSS_PSEUDO_FIRST_LETTER);
    size_t length = style && parent->type == BOX_BLOCK && !listing->last_in_flow ? first_letter_length(text) : 0;
    if (!length || (style->box->display != CSS_INLINE && style->box->floating == CSS_NONE))
        return 0;
    list_pseudo(listing, parent->node, ROLE_FIRST_LETTER, style);
    GPtrArray *stack = parent->tree->box_stack;
    ((struct box *)stack->pdata[stack->len - 1])->needs_children = true;
    return length;
}

static void list_text(struct listing *listing, struct node *node, const struct css_style *style)
{
    struct str data = node_data(node);
    if (!data.length || (is_all_space(data) && !space_matters(listing, style)))
        return;
    struct box *box = own_box(listing, node);
    if (!box) {
        box = box_new(listing->parent->tree, BOX_TEXT, ROLE_NODE, node, style);
        box->needs_text = true;
    } else if (box->style != style) {
        bool may_differ = box->style->text != style->text || box->style->font != style->font ||
                          box->style->inherited != style->inherited;
        box->needs_text |= may_differ && css_style_diff(box->style, style) >= CSS_CHANGE_RELAYOUT;
        box_set_style(box, style);
    }
    size_t taken = list_first_letter(listing, data);
    if (box->needs_text || box->lacks_first_letter != (taken > 0)) {
        box->lacks_first_letter = taken;
        text_box_set(box, str_slice(data, taken, data.length), true);
        box_mark_for_layout(box);
    }
    add(listing, box);
}

static struct box *find_pseudo(const struct listing *listing, const struct node *node, enum box_role role)
{
    for (unsigned i = 0; listing->old_pseudos && i < listing->old_pseudos->len; i++) {
        struct box *box = listing->old_pseudos->pdata[i];
        if (box->node == node && box->role == role)
            return g_ptr_array_remove_index(listing->old_pseudos, i);
    }
    return NULL;
}

static void list_pseudo(struct listing *listing, struct node *node, enum box_role role, const struct css_style *style)
{
    if (!style || style->box->display == CSS_NONE || listing->parent->type == BOX_TABLE_COLUMN)
        return;
    struct box *box = find_pseudo(listing, node, role);
    enum css_change change = box ? css_style_diff(box->style, style) : CSS_CHANGE_REBUILD;
    bool is_stale_marker = box && role == ROLE_MARKER && box->style->inherited != style->inherited;
    if (change == CSS_CHANGE_REBUILD || is_stale_marker || !box_suits_style(box, style)) {
        box = box_new_styled(listing->parent->tree, role, node, style);
    } else if (box->style != style) {
        box_set_style(box, style);
        box_classify(box);
        box->needs_children = true;
        if (change == CSS_CHANGE_RELAYOUT)
            box_mark_for_layout(box);
    }
    add(listing, box);
}

static void list_leading_pseudos(struct listing *listing, struct node *node, const struct css_style *style)
{
    if (!style->pseudos)
        return;
    if (style->box->display == CSS_LIST_ITEM && listing->parent->type == BOX_BLOCK && marker_is_shown(style))
        list_pseudo(listing, node, ROLE_MARKER, css_style_pseudo(style, CSS_PSEUDO_MARKER));
    list_pseudo(listing, node, ROLE_BEFORE, css_style_pseudo(style, CSS_PSEUDO_BEFORE));
}

static void list_element(struct listing *listing, struct node *node, const struct css_style *style)
{
    if (listing->parent->type == BOX_TABLE_COLUMN &&
        (style->box->display != CSS_TABLE_COLUMN ||
         box_type_for(listing->parent->tree, ROLE_NODE, node, style) != BOX_TABLE_COLUMN))
        return;
    if (as_element(node)->ns == ATOM_NS_SVG && as_element(node)->name != ATOM_svg)
        return;
    if (is_in_top_layer(style) && listing->parent->role != ROLE_VIEWPORT)
        return;
    list_pseudo(listing, node, ROLE_BACKDROP, css_style_pseudo(style, CSS_PSEUDO_BACKDROP));
    struct box *box = own_box(listing, node);
    add(listing, box ? box : box_new_styled(listing->parent->tree, ROLE_NODE, node, style));
}

/* Lists the node's boxes. True if it has none of its own, and its children are to be listed in its place. */
static bool list_node(struct listing *listing, struct node *node)
{
    if (node_is_text(node)) {
        const struct css_style *style = layout_style_of(flat_parent(node));
        if (style && listing->parent->type != BOX_TABLE_COLUMN)
            list_text(listing, node, style);
        return false;
    }
    const struct css_style *style = layout_style_of(node);
    if (!style || style->box->display == CSS_NONE)
        return false;
    if (style->box->display != CSS_CONTENTS) {
        list_element(listing, node, style);
        return false;
    }
    list_leading_pseudos(listing, node, style);
    return true;
}

static void list_trailing_pseudo(struct listing *listing, struct node *node)
{
    const struct css_style *style = layout_style_of(node);
    if (style)
        list_pseudo(listing, node, ROLE_AFTER, css_style_pseudo(style, CSS_PSEUDO_AFTER));
}

/* A loop, because `display: contents` can nest without end. */
static void list_subtree(struct listing *listing, struct node *root)
{
    struct node *node = root;
    for (;;) {
        if (list_node(listing, node)) {
            if (flat_first_child(node)) {
                node = flat_first_child(node);
                continue;
            }
            list_trailing_pseudo(listing, node);
        }
        while (node != root && !flat_next_sibling(node)) {
            node = flat_parent(node);
            list_trailing_pseudo(listing, node);
        }
        if (node == root)
            return;
        node = flat_next_sibling(node);
    }
}

static void list_flat_children(struct listing *listing, struct node *parent)
{
    struct node *summary = NULL;
    if (node_is_html(parent, ATOM_details)) {
        summary = parent->first_child;
        while (summary && !node_is_html(summary, ATOM_summary))
            summary = summary->next;
        if (summary)
            list_subtree(listing, summary);
        if (!element_has_attr(as_element(parent), ATOM_open))
            return;
    }
    for (struct node *child = flat_first_child(parent); child; child = flat_next_sibling(child)) {
        if (child != summary)
            list_subtree(listing, child);
    }
}

static void list_children(struct listing *listing)
{
    struct box *box = listing->parent;
    if (box->type == BOX_REPLACED) {
        replaced_update_natural_size(box);
        return;
    }
    if (box->type == BOX_LINE_BREAK || box->depth >= BOX_MAX_DEPTH - 4 ||
        box->style->rare->content_visibility == CSS_HIDDEN)
        return;
    if (box_has_generated_children(box)) {
        generated_list_children(box);
        return;
    }
    if (box->depth >= MAX_ELEMENT_BOX_DEPTH || box->role == ROLE_BACKDROP)
        return;
    list_leading_pseudos(listing, box->node, box->style);
    list_flat_children(listing, box->node);
    list_trailing_pseudo(listing, box->node);
    for (unsigned i = 0; box->role == ROLE_VIEWPORT && i < box->tree->top_layer->len; i++)
        list_subtree(listing, box->tree->top_layer->pdata[i]);
}

static void gather_pseudos(struct listing *listing, const struct box *parent)
{
    for (struct box *child = parent->first_child; child; child = child->next) {
        if (child->role == ROLE_ANONYMOUS) {
            gather_pseudos(listing, child);
        } else if (child->role >= ROLE_BEFORE && child->role <= ROLE_BACKDROP) {
            if (!listing->old_pseudos)
                listing->old_pseudos = g_ptr_array_new();
            g_ptr_array_add(listing->old_pseudos, child);
        }
    }
}

/* Destroys the old children that were not listed, and gathers the wrappers. */
static void sweep(struct box *parent, GSList **wrappers)
{
    for (struct box *child = parent->first_child, *next; child; child = next) {
        next = child->next;
        if (child->role == ROLE_ANONYMOUS) {
            *wrappers = g_slist_prepend(*wrappers, child);
            sweep(child, wrappers);
        } else if (!child->is_claimed) {
            box_destroy(child);
        }
    }
}

static void release_wrapper(void *data)
{
    struct box *wrapper = data;
    if (wrapper->is_claimed) {
        wrapper->is_claimed = false;
    } else {
        wrapper->first_child = NULL;
        box_free(wrapper);
    }
}

static void rebuild_children(struct box *box)
{
    GPtrArray *stack = box->tree->box_stack;
    struct listing listing = { .parent = box };
    GSList *wrappers = NULL;
    gather_pseudos(&listing, box);
    list_children(&listing);
    if (listing.old_pseudos)
        g_ptr_array_unref(listing.old_pseudos);
    sweep(box, &wrappers);
    trace_count(WORK_BOX_VISITED, stack->len);
    for (unsigned i = 0; i < stack->len; i++)
        ((struct box *)stack->pdata[i])->is_claimed = false;
    box_arrange_children(box, 0);
    g_slist_free_full(wrappers, release_wrapper);
}

static bool box_has_percent_height(const struct css_style *style)
{
    const struct css_size *size = style->size;
    const struct css_length *inset = style->space->inset;
    return css_length_has_percent(size->height) || css_length_has_percent(size->min_height) ||
           css_length_has_percent(size->max_height) || size->height.kind == CSS_STRETCH ||
           css_length_has_percent(inset[CSS_SIDE_TOP]) || css_length_has_percent(inset[CSS_SIDE_BOTTOM]);
}

/* Or might, if it were stretched. */
static bool box_takes_width_from_height(const struct box *box)
{
    const struct css_size *size = box->style->size;
    return (box->type == BOX_REPLACED || size->aspect_ratio.width > 0) && css_length_is_auto(size->height);
}

static bool passes_on_percent_height(const struct box *box)
{
    return box->role == ROLE_ANONYMOUS || box->type == BOX_INLINE || box->is_flex_or_grid_item ||
           box->type > BOX_TABLE || box->tree->quirks_mode == QUIRKS_FULL;
}

unsigned box_traits(const struct box *box)
{
    return box_has_percent_height(box->style) | box_takes_width_from_height(box) << 1 |
           css_length_has_percent(box->style->flex->basis) << 2 | box->contains_absolute << 3 |
           box->contains_fixed << 4;
}

static void summarise_child(struct box *box, const struct box *child)
{
    box->holds_counters |= child->holds_counters;
    box->holds_absolute |=
        (child->is_out_of_flow && !child->is_fixed) || (child->holds_absolute && !child->contains_absolute);
    box->holds_fixed |= child->is_fixed || (child->holds_fixed && !child->contains_fixed);
    if (child->type == BOX_INLINE)
        box->holds_containing_inline |=
            child->holds_containing_inline || (child->contains_absolute && child->holds_absolute);
    if (box->type == BOX_FLEX && box_takes_width_from_height(child))
        box->holds_percent_height = true;
    if (box->type == BOX_FLEX && flex_is_column(box))
        box->holds_percent_height |= css_length_has_percent(child->style->flex->basis);
    if (!child->is_out_of_flow)
        box->holds_percent_height |=
            box_has_percent_height(child->style) || (child->holds_percent_height && passes_on_percent_height(child));
}

/* What a child adds to its parent's summary. */
static unsigned summary_of(const struct box *box)
{
    return box->holds_absolute | box->holds_fixed << 1 | box->holds_containing_inline << 2 |
           box->holds_percent_height << 3 | box->holds_counters << 4;
}

/* True if the one marked child has been seen to, and its siblings can be left alone. */
static bool update_marked_child(struct box *box)
{
    struct box *child = box->marked_child;
    if (box->needs_children || !child || child == box)
        return false;
    unsigned before = summary_of(child);
    box_update_children(child);
    return summary_of(child) == before;
}

void box_update_children(struct box *box)
{
    if (update_marked_child(box)) {
        box->descendant_needs_children = false;
        return;
    }
    if (box->needs_children) {
        rebuild_children(box);
        if (!box->container && box_uses_counters(box))
            box->tree->counters_are_stale = true;
    }
    unsigned before = summary_of(box);
    box->holds_absolute = box->holds_fixed = box->holds_containing_inline = box->holds_percent_height = false;
    box->holds_counters = box_uses_counters(box);
    for (struct box *child = box->first_child; child; child = child->next) {
        if (child->needs_children || child->descendant_needs_children)
            box_update_children(child);
        if (child->type != BOX_TEXT)
            summarise_child(box, child);
    }
    box->has_escaping_descendant = (box->holds_absolute && (!box->contains_absolute || box->type == BOX_INLINE)) ||
                                   (box->holds_fixed && !box->contains_fixed);
    box->is_changed_itself |= summary_of(box) != before;
    box->needs_children = box->descendant_needs_children = false;
}
