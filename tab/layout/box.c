/* The life of a box, and the marks that say what is out of date. */
#include "tab/html/microsyntax.h"
#include "tab/layout/build.h"

struct box_with_state {
    struct box box;
    struct box_state state;
};

struct box *box_new(struct layout_tree *tree, enum box_type type, enum box_role role, struct node *node,
                    const struct css_style *style)
{
    struct box *box = g_malloc(type >= BOX_BLOCK ? sizeof(struct box_with_state) : sizeof *box);
    *box = (struct box){ .tree = tree, .type = type, .role = role, .node = node, .style = css_style_ref(style) };
    box->edges = &NO_EDGES;
    box->marked_child = box;
    box->needs_layout = box->is_changed_itself = true;
    box->needs_children = type >= BOX_INLINE && role != ROLE_ANONYMOUS;
    box->is_inline_level = type <= BOX_INLINE;
    if (box_has_state(box)) {
        box->state = &((struct box_with_state *)box)->state;
        *box->state = (struct box_state){ .first_baseline = NO_BASELINE, .last_baseline = NO_BASELINE };
    }
    if (role == ROLE_NODE)
        node->box = box;
    return box;
}

static void free_state(struct box_state *state)
{
    if (state->rare) {
        table_free(state->rare->table);
        g_free(state->rare->grid);
        g_clear_pointer(&state->rare->runs, g_array_unref);
        for (int axis = 0; axis < 2; axis++)
            g_clear_pointer(&state->rare->parent_tracks[axis], g_array_unref);
        g_free(state->rare->image_url);
        g_free(state->rare);
    }
    g_free(state->overflow);
    g_free(state->measurements);
}

void box_free(struct box *box)
{
    for (struct box *child = box->first_child, *next; child; child = next) {
        next = child->next;
        box_free(child);
    }
    if (box->role == ROLE_NODE)
        box->node->box = NULL;
    if (box_has_state(box)) {
        free_state(box->state);
        g_free(box->fragments);
    }
    if (box->owns_text)
        g_free((char *)box->text.data);
    css_style_unref(box->style);
    edges_unref(box->edges);
    g_free(box);
}

void box_destroy(struct box *box)
{
    struct box *parent = box->parent;
    *(box->previous ? &box->previous->next : &parent->first_child) = box->next;
    *(box->next ? &box->next->previous : &parent->last_child) = box->previous;
    if (box->holds_counters)
        box->tree->counters_are_stale = true;
    box_mark_content_for_layout(parent);
    box_mark_for_children(parent);
    box_free(box);
}

void box_set_style(struct box *box, const struct css_style *style)
{
    const struct css_style *old = box->style;
    if (old->font != style->font)
        box->font = NULL;
    box->style = css_style_ref(style);
    css_style_unref(old);
}

struct box_rare *box_rare(struct box *box)
{
    if (!box->state->rare)
        box->state->rare = g_new0(struct box_rare, 1);
    return box->state->rare;
}

unsigned box_child_count(const struct box *box)
{
    unsigned count = 0;
    for (const struct box *child = box->first_child; child; child = child->next)
        count++;
    return count;
}

bool box_integer_attribute(const struct box *box, atom name, int32_t *value)
{
    const struct element *element = box_element(box);
    struct str text = element && element->ns == ATOM_NS_HTML ? element_attr(element, name) : STR_NULL;
    return text.data && html_parse_integer(text, value);
}

static void note_marked_child(struct box *box, struct box *child)
{
    box->marked_child = !box->marked_child || box->marked_child == child ? child : box;
}

static void forget_layout(struct box *box, struct box *cause)
{
    bool is_first_mark = !box->needs_layout;
    note_marked_child(box, cause);
    box->needs_layout = true;
    if (!box_has_state(box))
        return;
    struct box_state *state = box->state;
    if (is_first_mark)
        state->had_widths = state->has_widths;
    state->has_widths = false;
    if (state->measurements && is_first_mark)
        state->measurements->old_count = state->measurements->count;
    if (state->measurements)
        state->measurements->count = 0;
}

void box_forget_layout(struct box *box)
{
    forget_layout(box, box);
    box->is_changed_itself = true;
}

void box_recall_layout(struct box *box)
{
    struct box_state *state = box->state;
    box->needs_layout = state->has_overflow = false;
    box->marked_child = NULL;
    state->has_widths = state->had_widths;
    if (state->measurements)
        state->measurements->count = state->measurements->old_count;
}

static void drop_table_grid(struct box *part)
{
    while (part && part->type > BOX_TABLE)
        part = part->parent;
    if (part && part->type == BOX_TABLE && part->state->rare)
        g_clear_pointer(&part->state->rare->table, table_free);
}

void box_mark_content_for_layout(struct box *box)
{
    if (box->type != BOX_TABLE_CELL)
        drop_table_grid(box);
    for (struct box *cause = box; box; cause = box, box = box->parent)
        forget_layout(box, cause);
}

void box_mark_for_layout(struct box *box)
{
    if (!box)
        return;
    box->is_changed_itself = true;
    drop_table_grid(box);
    box_mark_content_for_layout(box);
}

void box_mark_for_children(struct box *box)
{
    box = box_owner(box);
    box->needs_children = true;
    for (; box->parent; box = box->parent) {
        note_marked_child(box->parent, box);
        if (box->parent->descendant_needs_children)
            return;
        box->parent->descendant_needs_children = true;
    }
}

struct font *box_font(const struct box *box)
{
    if (box->font)
        return box->font;
    struct layout_tree *tree = box->tree;
    if (box->parent && box->parent->font && box->parent->style->font == box->style->font)
        return ((struct box *)box)->font = box->parent->font;
    if (!tree->font_style || tree->font_style->font != box->style->font) {
        css_style_unref(tree->font_style);
        tree->font_style = css_style_ref(box->style);
        tree->font = font_for_style(tree->fonts, box->style);
    }
    return ((struct box *)box)->font = tree->font;
}

struct str box_text(const struct box *text_box)
{
    return text_box->type == BOX_TEXT ? text_box->text : STR("");
}

struct str fragment_text(const struct box_fragment *fragment)
{
    if (!fragment->length)
        return STR("");
    if (fragment->is_synthetic)
        return fragment->is_ellipsis ? ELLIPSIS : HYPHEN;
    return (struct str){ fragment->box->text.data + fragment->offset, fragment->length };
}

const char *box_image_url(const struct box *box)
{
    return box->type == BOX_REPLACED && box->state->rare ? box->state->rare->image_url : NULL;
}

static struct rect inset_rect(struct rect rect, union edges edges)
{
    return (struct rect){ rect.x + edges.left, rect.y + edges.top, larger(rect.width - edges_x(edges), 0),
                          larger(rect.height - edges_y(edges), 0) };
}

struct rect box_padding_rect(const struct box *box)
{
    return inset_rect((struct rect){ 0, 0, box->rect.width, box->rect.height }, box->edges->border);
}

struct rect box_content_rect(const struct box *box)
{
    return inset_rect(box_padding_rect(box), box->edges->padding);
}

struct box *box_rendered_legend(const struct box *fieldset)
{
    if (!box_is_html(fieldset, ATOM_fieldset))
        return NULL;
    struct box *child = fieldset->first_child;
    while (child && !(child->is_beside_flow && child->role == ROLE_NODE))
        child = child->next;
    return child;
}
