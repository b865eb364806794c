/* https://html.spec.whatwg.org/multipage/dom.html#the-innertext-idl-attribute */
#include "tab/css/computed.h"
#include "tab/html/form_control.h"
#include "tab/web/html/private.h"

/* Spaces and line breaks are owed, and paid only when more text follows. */
struct text_collector {
    GString *out;
    size_t start;
    unsigned owed_newlines;
    bool owes_space;
    bool is_at_line_start;
    bool is_in_word;
};

static const struct css_style *style_of(const struct node *node)
{
    const struct css_style *style = node && node_is_element(node) ? as_element(node)->style : NULL;
    return style && style->box->display != CSS_NONE ? style : NULL;
}

static void emit(struct text_collector *collector, struct str text)
{
    for (; collector->owed_newlines; collector->owed_newlines--) {
        if (collector->out->len > collector->start)
            g_string_append_c(collector->out, '\n');
    }
    if (collector->owes_space)
        g_string_append_c(collector->out, ' ');
    str_append(collector->out, text);
    collector->owes_space = collector->is_at_line_start = false;
}

static void end_line(struct text_collector *collector, unsigned newlines)
{
    collector->owed_newlines = MAX(collector->owed_newlines, newlines);
    collector->owes_space = collector->is_in_word = false;
    collector->is_at_line_start = true;
}

static void emit_separator(struct text_collector *collector, struct str separator)
{
    collector->owes_space = false;
    emit(collector, separator);
    end_line(collector, 0);
}

static void emit_word(struct text_collector *collector, struct str word, css_keyword transform)
{
    bool starts_word = !collector->is_in_word;
    collector->is_in_word = true;
    if (transform == CSS_NONE || !g_utf8_validate_len(word.data, word.length, NULL)) {
        emit(collector, word);
        return;
    }
    size_t length = word.length;
    if (transform == CSS_CAPITALIZE)
        length = starts_word ? (size_t)(g_utf8_next_char(word.data) - word.data) : 0;
    g_autofree char *changed = (transform == CSS_LOWERCASE ? g_utf8_strdown : g_utf8_strup)(word.data, (gssize)length);
    emit(collector, str_from(changed));
    emit(collector, str_slice(word, length, word.length));
}

static void collect_text(struct text_collector *collector, struct str text, const struct css_text *style)
{
    bool keeps_breaks = style->white_space_collapse != CSS_COLLAPSE;
    bool keeps_spaces = keeps_breaks && style->white_space_collapse != CSS_PRESERVE_BREAKS;
    for (size_t at = 0, end; at < text.length; at = end) {
        end = at + 1;
        if (!is_ascii_space(text.data[at])) {
            while (end < text.length && !is_ascii_space(text.data[end]))
                end++;
            emit_word(collector, str_slice(text, at, end), style->transform);
            continue;
        }
        collector->is_in_word = false;
        if (text.data[at] == '\n' && keeps_breaks)
            emit_separator(collector, STR("\n"));
        else if (keeps_spaces)
            emit(collector, str_slice(text, at, end));
        else
            collector->owes_space = !collector->is_at_line_start;
    }
}

static bool is_atomic_inline(css_keyword display)
{
    return display == CSS_INLINE_BLOCK || display == CSS_INLINE_FLEX || display == CSS_INLINE_GRID ||
           display == CSS_INLINE_TABLE || display == CSS_WEBKIT_INLINE_BOX;
}

static bool is_block(css_keyword display)
{
    return display == CSS_BLOCK || display == CSS_FLOW_ROOT || display == CSS_LIST_ITEM || display == CSS_FLEX ||
           display == CSS_GRID || display == CSS_TABLE || display == CSS_TABLE_CAPTION || display == CSS_WEBKIT_BOX;
}

static bool is_row_group(css_keyword display)
{
    return display == CSS_TABLE_ROW_GROUP || display == CSS_TABLE_HEADER_GROUP || display == CSS_TABLE_FOOTER_GROUP;
}

static bool is_replaced(const struct element *element)
{
    atom name = element->name;
    return name == ATOM_img || name == ATOM_input || name == ATOM_textarea || name == ATOM_iframe ||
           name == ATOM_video || name == ATOM_audio || name == ATOM_canvas || name == ATOM_progress ||
           name == ATOM_meter || name == ATOM_select || name == ATOM_noscript;
}

static const struct node *first_with_display(const struct node *node, css_keyword display)
{
    while (node && !(style_of(node) && style_of(node)->box->display == display))
        node = node->next;
    return node;
}

static bool has_later_row(const struct node *row)
{
    if (first_with_display(row->next, CSS_TABLE_ROW))
        return true;
    const struct css_style *parent = style_of(row->parent);
    for (const struct node *group = parent && is_row_group(parent->box->display) ? row->parent->next : NULL; group;
         group = group->next) {
        if (style_of(group) && first_with_display(group->first_child, CSS_TABLE_ROW))
            return true;
    }
    return false;
}

static void collect_options(struct text_collector *collector, const struct element *select)
{
    g_autoptr(GString) label = g_string_new(NULL);
    for (const struct element *option = NULL; (option = select_next_option(select, option));) {
        option_label(option, g_string_truncate(label, 0));
        end_line(collector, 1);
        emit(collector, str_from_gstring(label));
        end_line(collector, 1);
    }
}

static void collect_edge(struct text_collector *collector, const struct node *node, const struct css_style *style)
{
    if (is_block(style->box->display) || node_is_html(node, ATOM_p))
        end_line(collector, style->text->visibility != CSS_VISIBLE ? 0 : node_is_html(node, ATOM_p) ? 2 : 1);
}

/* False if its children add nothing. */
static bool enter(struct text_collector *collector, const struct node *node)
{
    const struct css_style *style = style_of(node_is_text(node) ? flat_parent(node) : node);
    if (!style)
        return false;
    bool is_visible = style->text->visibility == CSS_VISIBLE;
    if (node_is_text(node)) {
        if (is_visible)
            collect_text(collector, node_data(node), style->text);
        else if (str_trim(node_data(node)).length && !collector->is_at_line_start)
            emit(collector, STR(""));
        return false;
    }
    collect_edge(collector, node, style);
    if (node_is_html(node, ATOM_br) && is_visible)
        emit_separator(collector, STR("\n"));
    if (node_is_html(node, ATOM_select) && is_visible)
        collect_options(collector, as_element(node));
    if (is_atomic_inline(style->box->display) || (is_replaced(as_element(node)) && style->box->display == CSS_INLINE)) {
        if (collector->owes_space)
            emit(collector, STR(""));
        end_line(collector, 0);
    }
    return !is_replaced(as_element(node)) && style->rare->content_visibility != CSS_HIDDEN;
}

static void leave(struct text_collector *collector, const struct node *node)
{
    const struct css_style *style = style_of(node);
    if (!style)
        return;
    css_keyword display = style->box->display;
    collect_edge(collector, node, style);
    if (is_atomic_inline(display) || (is_replaced(as_element(node)) && display == CSS_INLINE))
        collector->owes_space = collector->is_at_line_start = false;
    else if (display == CSS_TABLE_CELL && first_with_display(node->next, CSS_TABLE_CELL))
        emit_separator(collector, STR("\t"));
    else if (display == CSS_TABLE_ROW && has_later_row(node))
        emit_separator(collector, STR("\n"));
}

/* A closed <details> shows only its summary. */
static bool is_folded_away(const struct node *node)
{
    return node_is_html(node->parent, ATOM_details) && !node_is_html(node, ATOM_summary) &&
           !element_has_attr(as_element(node->parent), ATOM_open);
}

void element_append_rendered_text(struct element *element, GString *out)
{
    const struct node *root = &element->node;
    if (window_showing(root) && node_is_connected(root))
        window_update_style(window_showing(root));
    if (!node_is_connected(root) || !style_of(root)) {
        node_append_text_content(root, out);
        return;
    }
    struct text_collector collector = { .out = out, .start = out->len, .is_at_line_start = true };
    if (element_is_html(element, ATOM_select))
        collect_options(&collector, element);
    for (const struct node *node = is_replaced(element) ? NULL : root->first_child; node;) {
        const struct node *next = !is_folded_away(node) && enter(&collector, node) ? node->first_child : NULL;
        for (; !next && node != root; node = node->parent) {
            if (!is_folded_away(node))
                leave(&collector, node);
            next = node->next;
        }
        node = next;
    }
}

static JSValue get_inner_text(struct js_call *call)
{
    GString *text = g_string_new(NULL);
    element_append_rendered_text(call_element(call), text);
    return js_take_gstring(call->ctx, text);
}

/* Text with a <br> for each line break. */
static struct node *fragment_of_lines(struct document *document, struct str text)
{
    struct node *fragment = &fragment_new(document)->node;
    for (size_t at = 0, end = 0; at < text.length; at = ++end) {
        while (end < text.length && text.data[end] != '\n' && text.data[end] != '\r')
            end++;
        if (end > at)
            node_insert_text(fragment, str_slice(text, at, end), NULL);
        if (end == text.length)
            break;
        end += str_has_prefix(str_slice(text, end, text.length), "\r\n");
        g_autoptr(node_t) line_break = &element_new(document, ATOM_NS_HTML, ATOM_br)->node;
        node_insert(fragment, line_break, NULL);
    }
    return fragment;
}

static JSValue set_inner_text(struct js_call *call)
{
    g_autoptr(node_t) lines = fragment_of_lines(call_document(call), call->args[0].text);
    node_replace_all(call_node(call), lines);
    return JS_UNDEFINED;
}

static void merge_with_next_text(struct node *node)
{
    if (node && node->type == NODE_TEXT && node->next && node->next->type == NODE_TEXT) {
        character_data_append(as_character_data(node), node_data(node->next));
        node_remove(node->next);
    }
}

static JSValue set_outer_text(struct js_call *call)
{
    struct node *node = call_node(call);
    if (!node->parent)
        return js_throw_dom(call->ctx, DOM_NO_MODIFICATION_ALLOWED_ERROR, "The element has no parent.");
    g_autoptr(node_t) lines = fragment_of_lines(node->document, call->args[0].text);
    g_autoptr(node_t) previous = node_ref(node->previous);
    g_autoptr(node_t) last = node_ref(lines->last_child);
    enum dom_exception exception = node_replace_child(node->parent, lines, node);
    merge_with_next_text(last);
    merge_with_next_text(previous);
    return js_dom_result(call, exception);
}

const struct js_member inner_text_members[] = {
    { "innerText", get_inner_text, set_inner_text, .args = "e" },
    { "outerText", get_inner_text, set_outer_text, .args = "e" },
    { 0 },
};
