/* Editing inside a contenteditable element: typing, deleting, and splitting and joining blocks. */
#include "tab/css/computed.h"
#include "tab/dom/utf16.h"
#include "tab/layout/box.h"
#include "tab/web/dom/range.h"
#include "tab/web/input/private.h"

#define NBSP "\u00a0"

static struct range *range_in(const struct element *host)
{
    struct range *range = selection_range(host->node.document);
    return range && node_contains(&host->node, range->start.node) && node_contains(&host->node, range->end.node) ? range
                                                                                                                 : NULL;
}

static void put_caret(struct boundary point)
{
    selection_select(point.node->document, point, point);
}

static bool is_leaf(const struct node *node)
{
    return (node_is_text(node) && node_data(node).length) || node_is_html(node, ATOM_br) ||
           node_is_html(node, ATOM_img);
}

/* The first leaf from `node` on, that way. */
static struct node *find_leaf(struct node *node, const struct node *root, bool backwards)
{
    while (node && !is_leaf(node))
        node = backwards ? node_preceding(node, root) : node_following(node, root);
    return node;
}

static struct boundary edge_of(struct node *leaf, bool is_end)
{
    if (node_is_text(leaf))
        return (struct boundary){ leaf, is_end ? node_length(leaf) : 0 };
    return is_end ? boundary_after(leaf) : boundary_before(leaf);
}

/* A <br> at the end of a block only props an empty line open. */
static struct boundary edge_inside(struct node *root, bool is_end)
{
    struct node *leaf = find_leaf(is_end ? node_last_descendant(root) : root, root, is_end);
    if (!leaf)
        return (struct boundary){ is_end && node_is_element(node_last_descendant(root)) ? node_last_descendant(root)
                                                                                        : root,
                                  0 };
    return edge_of(leaf, is_end && !node_is_html(leaf, ATOM_br));
}

void rich_text_focus(struct element *host, bool at_end)
{
    if (!range_in(host))
        put_caret(edge_inside(&host->node, at_end));
}

void rich_text_select_all(struct element *host)
{
    selection_select(host->node.document, edge_inside(&host->node, false), edge_inside(&host->node, true));
}

static struct node *block_around(struct node *node, struct element *host)
{
    window_update_style(host->node.document->window);
    for (; node != &host->node; node = node->parent) {
        const struct css_style *style = node_is_element(node) ? as_element(node)->style : NULL;
        if (style && style->box->display != CSS_INLINE && style->box->display != CSS_CONTENTS)
            break;
    }
    return node;
}

static struct node *leaf_beside(struct boundary point, const struct node *root, bool backwards)
{
    struct node *child = node_is_text(point.node) ? NULL : node_child_at(point.node, point.offset - backwards);
    if (child)
        return find_leaf(backwards ? node_last_descendant(child) : child, root, backwards);
    return find_leaf(backwards ? node_preceding(point.node, root) : node_following_skip_children(point.node, root),
                     root, backwards);
}

static struct boundary move_in_text(struct boundary point, struct edit_motion motion)
{
    struct str text = node_data(point.node);
    size_t offset = text_offset_after(text, utf16_to_byte_offset(text, point.offset), motion);
    return (struct boundary){ point.node, utf16_length(str_slice(text, 0, offset)) };
}

static struct boundary point_after(struct element *host, struct boundary point, struct edit_motion motion)
{
    struct node *block = block_around(point.node, host);
    if (motion.reach >= REACH_LINE_EDGE)
        return edge_inside(motion.reach == REACH_LINE_EDGE ? block : &host->node, !motion.backwards);
    if (node_is_text(point.node) && point.offset != (motion.backwards ? 0 : node_length(point.node)))
        return move_in_text(point, motion);
    struct node *leaf = leaf_beside(point, &host->node, motion.backwards);
    if (!leaf)
        return point;
    /* The step into another block is a step of its own. */
    if (block_around(leaf, host) != block)
        return edge_of(leaf, motion.backwards && !node_is_html(leaf, ATOM_br));
    return node_is_text(leaf) ? move_in_text(edge_of(leaf, motion.backwards), motion)
                              : edge_of(leaf, !motion.backwards);
}

/* Departs: white space that collapses earlier in the text node puts the caret that much too early. */
void rich_text_place_caret(const struct pointer *pointer, struct element *host)
{
    struct node *block = block_around(&pointer->target->node, host);
    window_update_layout(pointer->window);
    uint32_t offset = 0;
    const struct box *text = block->box ? text_under_pointer(pointer, block->box, &offset) : NULL;
    struct boundary caret = edge_inside(block, true);
    if (text && text->node && node_is_text(text->node) && node_contains(block, text->node))
        caret = (struct boundary){ text->node, MIN(offset, node_length(text->node)) };
    if (pointer->input->click_count < 2) {
        put_caret(caret);
        return;
    }
    bool takes_word = pointer->input->click_count == 2 && node_is_text(caret.node);
    selection_select(
        block->document,
        takes_word ? move_in_text(caret, (struct edit_motion){ REACH_WORD_EDGE, true }) : edge_inside(block, false),
        takes_word ? move_in_text(caret, (struct edit_motion){ REACH_WORD_EDGE, false }) : edge_inside(block, true));
}

/* Departs: extending always grows the selection. */
void rich_text_move(struct element *host, struct edit_motion motion, bool extends)
{
    rich_text_focus(host, true);
    const struct range *range = range_in(host);
    struct boundary anchor = motion.backwards ? range->end : range->start,
                    caret = motion.backwards ? range->start : range->end;
    if (extends || range_is_collapsed(range) || motion.reach != REACH_CHARACTER)
        caret = point_after(host, caret, motion);
    selection_select(host->node.document, extends ? anchor : caret, caret);
}

static struct node *insert_element(struct node *parent, atom name, struct node *before)
{
    g_autoptr(node_t) element = &element_new(parent->document, ATOM_NS_HTML, name)->node;
    node_insert(parent, element, before);
    return element;
}

static void prop_open(struct node *block)
{
    if (!find_leaf(block, block, false))
        insert_element(block, ATOM_br, NULL);
}

static void delete_selection(struct element *host, struct range *range)
{
    g_autoptr(node_t) start = node_ref(range->start.node);
    g_autoptr(node_t) end = node_ref(range->end.node);
    g_autoptr(node_t) first = node_ref(block_around(start, host));
    g_autoptr(node_t) last = node_ref(block_around(range->end.node, host));
    struct boundary caret = range->start;
    range_delete_contents(range);
    if (end != start && node_is_text(end) && !node_data(end).length)
        node_remove(end);
    if (!node_contains(last, first) && (first == &host->node || !node_contains(first, last))) {
        struct node *before = first == last->parent ? last : NULL;
        while (last->first_child && !(node_is_html(last->first_child, ATOM_br) && !last->first_child->next))
            node_insert(first, last->first_child, before);
        node_remove(last);
    }
    if (node_is_text(start) && !node_data(start).length) {
        caret = boundary_before(start);
        node_remove(start);
    }
    prop_open(first);
    put_caret(caret);
}

/* A space that would collapse is typed as a no-break space, until something follows it. */
static void type_into(struct character_data *node, uint32_t offset, struct str text, bool collapses)
{
    struct str data = node->data;
    size_t at = utf16_to_byte_offset(data, offset);
    struct str before = str_slice(data, 0, at);
    bool follows_word =
        before.length > strlen(NBSP) && !str_has_suffix(before, " " NBSP) && !str_has_suffix(before, NBSP NBSP);
    bool restores_space = collapses && follows_word && str_has_suffix(before, NBSP) && text.data[0] != ' ';
    g_autoptr(GString) typed = g_string_new(restores_space ? " " : "");
    for (size_t i = 0; i < text.length; i++) {
        bool follows_space = i ? typed->str[typed->len - 1] == ' ' : at == 0 || data.data[at - 1] == ' ';
        bool is_last = i + 1 == text.length && (at == data.length || data.data[at] == ' ');
        if (collapses && text.data[i] == ' ' && (follows_space || is_last))
            g_string_append(typed, NBSP);
        else
            g_string_append_c(typed, text.data[i]);
    }
    character_data_replace(node, offset - restores_space, restores_space, str_from_gstring(typed));
    put_caret((struct boundary){ &node->node, offset + utf16_length(text) });
}

static void insert_text(struct element *host, struct boundary caret, struct str text)
{
    struct node *block = block_around(caret.node, host);
    const struct css_style *style = as_element(block)->style;
    if (!node_is_text(caret.node)) {
        g_autoptr(node_t) node = &text_new(host->node.document, STR(""))->node;
        node_insert(caret.node, node, node_child_at(caret.node, caret.offset));
        if (node_is_html(node->next, ATOM_br) && !find_leaf(node_following(node->next, block), block, false))
            node_remove(node->next);
        caret = (struct boundary){ node, 0 };
    }
    type_into(as_character_data(caret.node), caret.offset, text,
              !style || style->text->white_space_collapse == CSS_COLLAPSE);
}

bool rich_text_replace_selection(struct element *host, struct str text)
{
    bool deletes = range_in(host) && !range_is_collapsed(range_in(host));
    if (deletes)
        delete_selection(host, range_in(host));
    if (text.length && range_in(host))
        insert_text(host, range_in(host)->start, text);
    return deletes || text.length;
}

static void break_line(struct element *host, struct range *range)
{
    struct node *block = block_around(range->start.node, host);
    g_autoptr(node_t) line_break = &element_new(host->node.document, ATOM_NS_HTML, ATOM_br)->node;
    if (range_insert_node(range, line_break) != DOM_OK)
        return;
    if (line_break->next && node_is_text(line_break->next) && !node_data(line_break->next).length)
        node_remove(line_break->next);
    if (!find_leaf(node_following(line_break, block), block, false))
        insert_element(line_break->parent, ATOM_br, line_break->next);
    put_caret(boundary_after(line_break));
}

/* What follows the caret in its block moves to a new one. Text directly in the host moves to a <div>. */
static void break_paragraph(struct element *host, struct range *range)
{
    g_autoptr(node_t) block = node_ref(block_around(range->start.node, host));
    g_autoptr(node_t) rest = NULL;
    range_set(range, range->start, (struct boundary){ block, node_length(block) });
    if (range_extract_contents(range, &rest) != DOM_OK)
        return;
    prop_open(block);
    bool is_host = block == &host->node;
    struct node *next = insert_element(is_host ? block : block->parent, is_host ? ATOM_div : as_element(block)->name,
                                       is_host ? NULL : block->next);
    if (find_leaf(rest, rest, false))
        node_insert(next, rest, NULL);
    prop_open(next);
    put_caret(edge_inside(next, false));
}

void rich_text_break(struct element *host, bool makes_paragraph)
{
    if (range_in(host))
        (makes_paragraph ? break_paragraph : break_line)(host, range_in(host));
}
