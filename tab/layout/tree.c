/* The layout tree: hears of changes, marks what they touch, and brings that up to date on demand. */
#include "tab/html/form_control.h"
#include "tab/layout/build.h"
#include "tab/layout/paragraph.h"
#include "tab/trace/trace.h"

static bool has_contents_display(const struct node *node)
{
    const struct css_style *style = layout_style_of(node);
    return style && style->box->display == CSS_CONTENTS;
}

/* Marks the box that holds the boxes of this node's children, if there is one. */
static void children_may_differ(struct layout_tree *tree, struct node *node)
{
    if (as_shadow_root(node))
        node = node_parent_or_host(node);
    while (node && !node->box && has_contents_display(node))
        node = flat_parent(node);
    if (node == &tree->document->node)
        box_mark_for_children(tree->root);
    else if (node && node->box)
        box_mark_for_children(node->box);
}

/* A drop-down has no boxes for its options, but shows one and is as wide as the widest. */
static void options_may_differ(struct layout_tree *tree, struct node *node)
{
    for (int level = 0; node && !node->box && level < 4; level++)
        node = node->parent;
    if (node && node->box && node_is_html(node, ATOM_select))
        layout_tree_content_changed(tree, as_element(node));
}

static void on_inserted(void *data, struct node *node)
{
    if (!node_is_connected(node))
        return;
    children_may_differ(data, node->parent);
    options_may_differ(data, node->parent);
}

static void on_removing(void *data, struct node *root)
{
    if (!node_is_connected(root))
        return;
    on_inserted(data, root);
    if (root->box) {
        box_destroy(root->box);
        return;
    }
    for (struct node *node = root; node; node = node_following_with_shadows(node, root)) {
        if (node->box)
            box_destroy(node->box);
    }
}

static void leave_top_layer(struct layout_tree *tree, struct element *element)
{
    if (!tree->top_layer->len || !g_ptr_array_remove(tree->top_layer, element))
        return;
    if (element->node.box)
        box_destroy(element->node.box);
    box_mark_for_children(tree->root);
}

static void on_disconnected(void *data, struct element *element)
{
    struct layout_tree *tree = data;
    leave_top_layer(tree, element);
    if (tree->scroll_offsets)
        g_hash_table_remove(tree->scroll_offsets, element);
}

static void on_text_changed(void *data, struct node *node, struct str old_data)
{
    if (!node_is_connected(node) || !node_is_text(node))
        return;
    if (node->box) {
        ((struct box *)node->box)->needs_text = true;
        box_mark_for_children(((struct box *)node->box)->parent);
    }
    children_may_differ(data, flat_parent(node));
    options_may_differ(data, node->parent);
}

static bool attribute_shapes_boxes(atom name)
{
    static const atom names[] = { ATOM_alt,         ATOM_cols,     ATOM_colspan,  ATOM_contenteditable,
                                  ATOM_height,      ATOM_label,    ATOM_multiple, ATOM_open,
                                  ATOM_placeholder, ATOM_reversed, ATOM_rows,     ATOM_rowspan,
                                  ATOM_size,        ATOM_span,     ATOM_src,      ATOM_start,
                                  ATOM_type,        ATOM_value,    ATOM_viewBox,  ATOM_width };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i] == name)
            return true;
    }
    return false;
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    if (node_is_connected(&change->element->node) && attribute_shapes_boxes(change->name))
        layout_tree_content_changed(data, change->element);
}

static void on_state_changed(void *data, struct element *element, uint32_t changed_states)
{
    bool may_be_value = !changed_states || changed_states & (ELEMENT_CHECKED | ELEMENT_PLACEHOLDER_SHOWN);
    if (may_be_value && (form_control_type(element) || element_is_html(element, ATOM_option)))
        layout_tree_content_changed(data, element);
}

static void on_shadow_attached(void *data, struct shadow_root *root)
{
    children_may_differ(data, &root->fragment.node);
}

static void on_slot_changed(void *data, struct element *slot)
{
    children_may_differ(data, &slot->node);
}

static void on_freed(void *data, struct node *node)
{
    if (node->box)
        box_destroy(node->box);
}

static const struct dom_observer observer = {
    .inserted = on_inserted,
    .removing = on_removing,
    .disconnected = on_disconnected,
    .attribute_changed = on_attribute_changed,
    .text_changed = on_text_changed,
    .state_changed = on_state_changed,
    .shadow_attached = on_shadow_attached,
    .slot_changed = on_slot_changed,
    .freed = on_freed,
};

static void start_afresh(struct layout_tree *tree)
{
    if (tree->root)
        box_free(tree->root);
    struct box *root = box_new(tree, BOX_BLOCK, ROLE_VIEWPORT, &tree->document->node, css_style_initial());
    root->clips_x = root->clips_y = root->is_scroll_container = root->is_flow_root = true;
    root->contains_absolute = root->contains_fixed = true;
    tree->root = root;
    tree->quirks_mode = tree->document->quirks_mode;
}

struct layout_tree *layout_tree_new(struct document *document, struct font_set *fonts, const struct layout_hooks *hooks,
                                    void *data)
{
    struct layout_tree *tree = g_new(struct layout_tree, 1);
    *tree = (struct layout_tree){ .document = document, .fonts = fonts, .hook_data = data };
    if (hooks)
        tree->hooks = *hooks;
    tree->font_generation = font_set_generation(fonts);
    tree->box_stack = g_ptr_array_sized_new(16);
    tree->top_layer = g_ptr_array_new();
    start_afresh(tree);
    document->layout = tree;
    document_add_observer(document, &observer, tree);
    return tree;
}

void layout_tree_free(struct layout_tree *tree)
{
    if (!tree)
        return;
    document_remove_observer(tree->document, &observer, tree);
    tree->document->layout = NULL;
    box_free(tree->root);
    paragraphs_free(tree);
    css_style_unref(tree->font_style);
    css_style_unref(tree->wrapper_style);
    for (size_t i = 0; i < RECENT_EDGES; i++)
        edges_unref(tree->recent_edges[i]);
    g_ptr_array_unref(tree->box_stack);
    g_ptr_array_unref(tree->top_layer);
    g_clear_pointer(&tree->scroll_offsets, g_hash_table_unref);
    g_free(tree);
}

size_t layout_tree_items_visited(const struct layout_tree *tree)
{
    return tree->items_visited;
}

struct box *layout_tree_root(struct layout_tree *tree)
{
    return tree->root;
}

struct font_set *layout_tree_fonts(struct layout_tree *tree)
{
    return tree->fonts;
}

/* Whether text, anonymous boxes or pseudo-elements, which take their styles from the box, must be looked at again. */
static bool change_reaches_children(const struct css_style *old, const struct css_style *style)
{
    return old->font != style->font || old->text != style->text || old->inherited != style->inherited || old->pseudos ||
           style->pseudos || old->generated != style->generated || old->flex->direction != style->flex->direction ||
           old->flex->box_orient != style->flex->box_orient ||
           old->rare->content_visibility != style->rare->content_visibility;
}

static void restyle(struct box *box, const struct css_style *style, bool affects_layout)
{
    const struct css_style *old = box->style;
    unsigned traits = box_traits(box);
    bool is_reordered = old->flex->order != style->flex->order;
    box->tree->counters_are_stale |= old->generated != style->generated;
    if (change_reaches_children(old, style))
        box_mark_for_children(box);
    if (affects_layout || (box->type == BOX_TABLE_ROW && old->text->visibility != style->text->visibility))
        box_mark_for_layout(box);
    /* The lines of anonymous blocks go by these too. */
    if (old->box->text_overflow != style->box->text_overflow || old->box->unicode_bidi != style->box->unicode_bidi ||
        old->box->overflow_x != style->box->overflow_x) {
        for (struct box *child = box->first_child; child; child = child->next) {
            if (child->role == ROLE_ANONYMOUS || child->role == ROLE_CONTROL)
                box_mark_for_layout(child);
        }
    }
    /* A transform can change with no layout. */
    for (struct box *above = box; above && (old->effects != style->effects || style->pseudos); above = above->parent) {
        if (box_has_state(above))
            above->state->has_overflow = false;
    }
    box_set_style(box, style);
    box_classify(box);
    if (is_reordered || traits != box_traits(box)) {
        box_mark_for_children(box);
        box_mark_for_children(box->parent);
    }
}

static void enter_top_layer(struct layout_tree *tree, struct element *element)
{
    box_mark_for_children(tree->root);
    if (element->node.parent->type == NODE_DOCUMENT || g_ptr_array_find(tree->top_layer, element, NULL))
        return;
    g_ptr_array_add(tree->top_layer, element);
    if (element->node.box)
        box_destroy(element->node.box);
}

void layout_tree_style_changed(struct layout_tree *tree, struct element *element, bool affects_layout)
{
    const struct css_style *style = layout_style_of(&element->node);
    if (is_in_top_layer(style))
        enter_top_layer(tree, element);
    else
        leave_top_layer(tree, element);
    struct box *box = element->node.box;
    if (box && style && box_suits_style(box, style)) {
        restyle(box, style, affects_layout);
    } else if (box) {
        box_destroy(box);
    } else {
        children_may_differ(tree, flat_parent(&element->node));
    }
}

void layout_tree_content_changed(struct layout_tree *tree, struct element *element)
{
    struct box *box = element->node.box;
    if (!box) {
        options_may_differ(tree, &element->node);
    } else if (!box_suits_style(box, box->style)) {
        box_destroy(box);
    } else {
        box_mark_for_layout(box);
        box_mark_for_children(box);
        tree->counters_are_stale |= box->holds_counters;
        /* The image that arrived may be a pseudo-element's. */
        for (struct box *child = box->first_child; child && box->style->pseudos; child = child->next) {
            struct box *inner = child->role == ROLE_ANONYMOUS && child->first_child ? child->first_child : child;
            if (inner->role >= ROLE_BEFORE && inner->role <= ROLE_MARKER)
                box_mark_for_children(inner);
        }
    }
}

static void forget_all_layout(struct box *box)
{
    box_forget_layout(box);
    for (struct box *child = box->first_child; child; child = child->next)
        forget_all_layout(child);
}

bool layout_tree_is_dirty(const struct layout_tree *tree)
{
    const struct box *root = tree->root;
    return root->needs_layout || root->needs_children || root->descendant_needs_children ||
           tree->font_generation != font_set_generation(tree->fonts) ||
           tree->quirks_mode != tree->document->quirks_mode;
}

/* The viewport runs the way that the body does. */
static void take_direction(struct layout_tree *tree)
{
    const struct css_style *source = layout_style_of((struct node *)document_body(tree->document));
    if (!source)
        source = layout_style_of((struct node *)document_element(tree->document));
    if (!source || source->text->direction == tree->root->style->text->direction)
        return;
    const struct css_style *style = css_style_new_anonymous(source, CSS_BLOCK);
    box_set_style(tree->root, style);
    css_style_unref(style);
    box_mark_for_layout(tree->root);
}

static void update_boxes(struct layout_tree *tree)
{
    if (tree->quirks_mode != tree->document->quirks_mode)
        start_afresh(tree);
    if (tree->font_generation != font_set_generation(tree->fonts)) {
        tree->font_generation = font_set_generation(tree->fonts);
        forget_all_layout(tree->root);
    }
    /* Nothing tells of the descendants of an element that is no longer shown. */
    for (unsigned i = tree->top_layer->len; i-- > 0;) {
        if (!layout_style_of(tree->top_layer->pdata[i]))
            leave_top_layer(tree, tree->top_layer->pdata[i]);
    }
    if (tree->root->needs_children || tree->root->descendant_needs_children)
        box_update_children(tree->root);
    if (tree->counters_are_stale)
        counters_update(tree);
    viewport_take_overflow(tree);
    take_direction(tree);
}

size_t layout_tree_update(struct layout_tree *tree, double viewport_width, double viewport_height)
{
    if (!layout_tree_is_dirty(tree) && viewport_width == tree->viewport_width &&
        viewport_height == tree->viewport_height)
        return 0;
    int64_t start_us = trace_begin();
    /* In quirks mode, the body's height depends on the viewport's. */
    if (tree->quirks_mode == QUIRKS_FULL && viewport_height != tree->viewport_height)
        box_mark_for_layout(tree->root->first_child);
    tree->viewport_width = viewport_width;
    tree->viewport_height = viewport_height;
    tree->boxes_laid_out = 0;
    tree->geometry_version++;
    size_t visited_before = tree->items_visited;
    update_boxes(tree);
    box_absorb_change(tree->root);
    double width = snap(larger(viewport_width, 0)), height = snap(larger(viewport_height, 0));
    box_layout_sized(tree->root, &(struct sizing){ width, height, height, height, height }, NULL);
    trace_count(WORK_BOX_LAID_OUT, tree->boxes_laid_out);
    trace_count(WORK_BOX_VISITED, tree->items_visited - visited_before);
    trace_end(TRACE_LAYOUT, start_us, (int64_t)tree->boxes_laid_out);
    return tree->boxes_laid_out;
}
