/* What kind of box an element and its style call for. */
#include "tab/html/form_control.h"
#include "tab/layout/build.h"

static bool is_clamped_webkit_box(const struct css_style *style)
{
    return style->flex->box_orient == CSS_VERTICAL && !style->rare->line_clamp.is_auto;
}

static enum box_type type_for_display(const struct css_style *style)
{
    switch (style->box->display) {
    case CSS_INLINE:
    case CSS_RUBY:
        return BOX_INLINE;
    case CSS_WEBKIT_BOX:
    case CSS_WEBKIT_INLINE_BOX:
        return is_clamped_webkit_box(style) ? BOX_BLOCK : BOX_FLEX;
    case CSS_FLEX:
    case CSS_INLINE_FLEX:
        return BOX_FLEX;
    case CSS_GRID:
    case CSS_INLINE_GRID:
        return BOX_GRID;
    case CSS_TABLE:
    case CSS_INLINE_TABLE:
        return BOX_TABLE;
    case CSS_TABLE_ROW_GROUP:
    case CSS_TABLE_HEADER_GROUP:
    case CSS_TABLE_FOOTER_GROUP:
        return BOX_TABLE_SECTION;
    case CSS_TABLE_ROW:
        return BOX_TABLE_ROW;
    case CSS_TABLE_CELL:
        return BOX_TABLE_CELL;
    case CSS_TABLE_COLUMN:
    case CSS_TABLE_COLUMN_GROUP:
        return BOX_TABLE_COLUMN;
    default:
        return BOX_BLOCK;
    }
}

static bool display_is_inline_level(css_keyword display)
{
    return display == CSS_INLINE || display == CSS_INLINE_BLOCK || display == CSS_INLINE_FLEX ||
           display == CSS_INLINE_GRID || display == CSS_INLINE_TABLE || display == CSS_WEBKIT_INLINE_BOX ||
           display == CSS_RUBY || display == CSS_RUBY_TEXT;
}

static bool has_size(const struct css_style *style)
{
    return !css_length_is_auto(style->size->width) && !css_length_is_auto(style->size->height);
}

static enum box_type type_for_element(struct layout_tree *tree, struct element *element, const struct css_style *style)
{
    enum form_control_type control = form_control_type(element);
    if (control_is_replaced(control) || element_is_replaced(tree, element))
        return BOX_REPLACED;
    if (control_has_inner_text(control) || control == FORM_CONTROL_LIST_BOX)
        return BOX_BLOCK;
    if (element_is_html(element, ATOM_br))
        return BOX_LINE_BREAK;
    enum box_type type = type_for_display(style);
    bool is_widget = control != FORM_CONTROL_NONE || element_is_html(element, ATOM_fieldset);
    if (is_widget && type != BOX_FLEX && type != BOX_GRID)
        return BOX_BLOCK;
    /* Alternative text keeps the image's size in quirks mode, and when there is no `alt` to flow. */
    if (type == BOX_INLINE && element_is_html(element, ATOM_img) && has_size(style) &&
        (tree->quirks_mode == QUIRKS_FULL || !element_attr(element, ATOM_alt).length))
        return BOX_BLOCK;
    return type;
}

enum box_type box_type_for(struct layout_tree *tree, enum box_role role, struct node *node,
                           const struct css_style *style)
{
    if (role == ROLE_NODE)
        return type_for_element(tree, as_element(node), style);
    if (role != ROLE_MARKER)
        return type_for_display(style);
    return layout_style_of(node)->inherited->list_style_position == CSS_INSIDE ? BOX_INLINE : BOX_BLOCK;
}

static bool is_flow_root(const struct box *box)
{
    const struct css_style *style = box->style;
    css_keyword display = style->box->display;
    return box->type != BOX_BLOCK || (display != CSS_BLOCK && display != CSS_LIST_ITEM) || !box_is_in_flow(box) ||
           box->is_flex_or_grid_item || box->is_scroll_container || box->control || box->role == ROLE_CONTROL ||
           box->depth <= 1 || box_is_html(box, ATOM_fieldset) || box_is_multicol(box) ||
           style->flex->align_content.value != CSS_NORMAL || style->rare->column_span == CSS_ALL ||
           css_style_containment(style) & (CSS_CONTAIN_LAYOUT | CSS_CONTAIN_PAINT);
}

static bool overflow_scrolls(css_keyword overflow)
{
    return overflow != CSS_VISIBLE && overflow != CSS_CLIP;
}

static bool has_visible_overflow(const struct css_style *style)
{
    return style->box->overflow_x == CSS_VISIBLE && style->box->overflow_y == CSS_VISIBLE;
}

/* https://drafts.csswg.org/css-overflow-3/#overflow-propagation */
static bool gives_overflow_to_viewport(const struct box *box)
{
    if (!box_element(box))
        return false;
    const struct node *parent = box->node->parent;
    if (parent->type == NODE_DOCUMENT)
        return true;
    return box_is_html(box, ATOM_body) && node_is_html(parent, ATOM_html) && parent->parent->type == NODE_DOCUMENT &&
           has_visible_overflow(layout_style_of(parent));
}

static void classify_overflow(struct box *box)
{
    const struct css_box *style = box->style->box;
    bool can_clip = box_has_state(box) && box->type != BOX_TABLE_SECTION && box->type != BOX_TABLE_ROW &&
                    box->type != BOX_TABLE_COLUMN;
    bool applies = can_clip && !has_visible_overflow(box->style) && !gives_overflow_to_viewport(box);
    bool always = can_clip && css_style_containment(box->style) & CSS_CONTAIN_PAINT;
    box->clips_x = always || (applies && style->overflow_x != CSS_VISIBLE);
    box->clips_y = always || (applies && style->overflow_y != CSS_VISIBLE);
    box->is_scroll_container =
        applies && overflow_scrolls(style->overflow_x) && box->type != BOX_REPLACED && box->type != BOX_TABLE;
    if (box->role == ROLE_CONTROL && form_control_is_text_field(box->parent->control))
        box->clips_x = box->clips_y = box->is_scroll_container = true;
}

void box_classify(struct box *box)
{
    const struct css_style *style = box->style;
    css_keyword position = style->box->position;
    if (!box_has_state(box)) {
        box->is_sticky = position == CSS_STICKY;
        box->contains_absolute = box->type == BOX_INLINE && position != CSS_STATIC;
        return;
    }
    bool parent_has_items = box->parent->type == BOX_FLEX || box->parent->type == BOX_GRID;
    box->is_flex_or_grid_item = parent_has_items && box_is_in_flow(box);
    box->is_sticky = position == CSS_STICKY;
    box->has_transform = css_style_has_transform(style) && box->type != BOX_TABLE_COLUMN;
    box->contains_fixed = css_style_contains_fixed(style);
    box->contains_absolute = box->contains_fixed || position != CSS_STATIC;
    if (box->type == BOX_TABLE)
        box->has_collapsed_borders = style->inherited->border_collapse == CSS_COLLAPSE;
    classify_overflow(box);
    box->is_flow_root = is_flow_root(box);
}

static bool leaves_flow(css_keyword position)
{
    return position == CSS_ABSOLUTE || position == CSS_FIXED;
}

struct box *box_new_styled(struct layout_tree *tree, enum box_role role, struct node *node,
                           const struct css_style *style)
{
    struct box *box = box_new(tree, box_type_for(tree, role, node, style), role, node, style);
    if (!box_has_state(box))
        return box;
    if (role == ROLE_MARKER) {
        box->is_beside_flow = true;
        return box;
    }
    box->control = role == ROLE_NODE ? form_control_type(as_element(node)) : FORM_CONTROL_NONE;
    box->is_fixed = style->box->position == CSS_FIXED;
    box->is_out_of_flow = leaves_flow(style->box->position);
    box->is_floating = !box->is_out_of_flow && style->box->floating != CSS_NONE;
    box->is_inline_level = box_is_in_flow(box) && display_is_inline_level(style->box->display);
    return box;
}

bool box_suits_style(const struct box *box, const struct css_style *style)
{
    const struct css_box *before = box->style->box, *after = style->box;
    if (before->display != after->display || before->floating != after->floating)
        return false;
    if (before->position != after->position && (leaves_flow(before->position) || leaves_flow(after->position)))
        return false;
    if (box->control && box->control != form_control_type(box_element(box)))
        return false;
    return box->type == box_type_for(box->tree, box->role, box->node, style);
}

void viewport_take_overflow(struct layout_tree *tree)
{
    struct element *element = document_body(tree->document);
    struct box *body = element ? element->node.box : NULL;
    if (!body)
        return;
    bool clipped = body->clips_x || body->clips_y;
    box_classify(body);
    if (clipped != (body->clips_x || body->clips_y))
        box_mark_for_layout(body);
}
