/* Counters and quotes: one walk in tree order over the boxes that have to do with them.
 * https://drafts.csswg.org/css-lists-3/#auto-numbering */
#include "tab/layout/build.h"

#define LIST_ITEM "list-item"

struct counter {
    const char *name;
    const struct box *scope; /* it lasts to the end of this box */
    int value;
    bool is_reversed;
};

struct walk {
    GArray *counters; /* the innermost last */
    GString *text;
    size_t quote_depth;
};

static bool is_list(const struct box *box)
{
    return box_is_html(box, ATOM_ol) || box_is_html(box, ATOM_ul) || box_is_html(box, ATOM_menu);
}

static bool is_list_item(const struct box *box)
{
    return box->role == ROLE_NODE && box->style->box->display == CSS_LIST_ITEM && !box_is_html(box, ATOM_summary);
}

bool box_uses_counters(const struct box *box)
{
    const struct css_generated *style = box->style->generated;
    if (box->type == BOX_LINE_BREAK)
        return false;
    if (style->counter_reset || style->counter_increment || style->counter_set || is_list_item(box) || is_list(box))
        return true;
    if (box->role == ROLE_NODE)
        return false;
    for (size_t i = 0; style->content && i < style->content->count; i++) {
        if (style->content->items[i].type >= CSS_CONTENT_COUNTER)
            return true;
    }
    return box->role == ROLE_MARKER;
}

static int saturate(double value)
{
    return (int)clamp_size(value, G_MININT, G_MAXINT);
}

static struct counter *find(struct walk *walk, const char *name)
{
    for (unsigned i = walk->counters->len; i-- > 0;) {
        struct counter *counter = &g_array_index(walk->counters, struct counter, i);
        if (strcmp(counter->name, name) == 0)
            return counter;
    }
    return NULL;
}

static struct counter *reset(struct walk *walk, const struct box *box, const char *name, double value)
{
    struct counter *counter = find(walk, name);
    const struct box *scope = box_owner(box->parent);
    /* A nested counter ends with its element; the outermost also reaches the siblings that follow. */
    if ((counter && counter->scope != scope) || strcmp(name, LIST_ITEM) == 0)
        scope = box;
    if (!counter || counter->scope != scope) {
        g_array_set_size(walk->counters, walk->counters->len + 1);
        counter = &g_array_index(walk->counters, struct counter, walk->counters->len - 1);
    }
    *counter = (struct counter){ name, scope, saturate(value) };
    return counter;
}

static struct counter *find_or_start(struct walk *walk, const struct box *box, const char *name)
{
    struct counter *counter = find(walk, name);
    if (!counter) {
        counter = reset(walk, box, name, 0);
        counter->scope = box_owner(box->parent);
    }
    return counter;
}

static bool names_list_item(const struct css_named_numbers *list)
{
    for (size_t i = 0; list && i < list->count; i++) {
        if (strcmp(list->items[i].name, LIST_ITEM) == 0)
            return true;
    }
    return false;
}

static int count_items(const struct box *list)
{
    int count = 0;
    for (const struct box *child = list->first_child; child; child = child->next) {
        if (child->holds_counters && !is_list(child))
            count += is_list_item(child) + count_items(child);
    }
    return count;
}

static void start_list(struct walk *walk, const struct box *list)
{
    bool is_ordered = box_is_html(list, ATOM_ol);
    bool is_reversed = is_ordered && element_has_attr(box_element(list), ATOM_reversed);
    int32_t start;
    if (!is_ordered || !box_integer_attribute(list, ATOM_start, &start))
        start = is_reversed ? count_items(list) : 1;
    reset(walk, list, LIST_ITEM, is_reversed ? start + 1.0 : start - 1.0)->is_reversed = is_reversed;
}

static void step_list_item(struct walk *walk, const struct box *item)
{
    struct counter *counter = find_or_start(walk, item, LIST_ITEM);
    int32_t value;
    if (!box_is_html(item, ATOM_li) || !box_integer_attribute(item, ATOM_value, &value))
        value = saturate(counter->value + (counter->is_reversed ? -1.0 : 1.0));
    counter->value = value;
}

static void apply_properties(struct walk *walk, const struct box *box)
{
    const struct css_generated *style = box->style->generated;
    for (size_t i = 0; style->counter_reset && i < style->counter_reset->count; i++)
        reset(walk, box, style->counter_reset->items[i].name, style->counter_reset->items[i].value);
    if (is_list(box) && !names_list_item(style->counter_reset))
        start_list(walk, box);
    for (size_t i = 0; style->counter_increment && i < style->counter_increment->count; i++) {
        struct counter *counter = find_or_start(walk, box, style->counter_increment->items[i].name);
        counter->value = saturate(counter->value + style->counter_increment->items[i].value);
    }
    if (is_list_item(box) && !names_list_item(style->counter_increment))
        step_list_item(walk, box);
    for (size_t i = 0; style->counter_set && i < style->counter_set->count; i++)
        find_or_start(walk, box, style->counter_set->items[i].name)->value =
            saturate(style->counter_set->items[i].value);
}

static void append_quote(struct walk *walk, const struct css_strings *quotes, css_keyword kind)
{
    static const char *const automatic[] = { "“", "”", "‘", "’" };
    bool opens = kind == CSS_OPEN_QUOTE || kind == CSS_NO_OPEN_QUOTE;
    if (!opens && !walk->quote_depth)
        return;
    size_t depth = opens ? walk->quote_depth++ : --walk->quote_depth;
    size_t pairs = (quotes ? quotes->count : G_N_ELEMENTS(automatic)) / 2;
    if (pairs && (kind == CSS_OPEN_QUOTE || kind == CSS_CLOSE_QUOTE))
        g_string_append(walk->text, (quotes ? quotes->items : automatic)[MIN(depth, pairs - 1) * 2 + !opens]);
}

static void append_counters(struct walk *walk, const struct box *box, const struct css_content_item *item)
{
    const struct counter *innermost = find_or_start(walk, box, item->text);
    const struct counter *counter = (const struct counter *)walk->counters->data;
    for (; item->type == CSS_CONTENT_COUNTERS && counter < innermost; counter++) {
        if (strcmp(counter->name, item->text) == 0) {
            counter_style_append(walk->text, item->counter_style, counter->value);
            g_string_append(walk->text, item->separator);
        }
    }
    counter_style_append(walk->text, item->counter_style, innermost->value);
}

static void flush_text(struct walk *walk, struct box *text_box)
{
    text_box_set(text_box, str_from_gstring(walk->text), false);
    g_string_truncate(walk->text, 0);
}

/* Goes through anonymous wrappers, and returns the index of the next item. */
static size_t fill_content(struct walk *walk, const struct box *pseudo, const struct box *parent, size_t index)
{
    const struct css_content *content = pseudo->style->generated->content;
    for (struct box *child = parent->first_child; child && index < content->count; child = child->next) {
        if (child->role == ROLE_ANONYMOUS) {
            index = fill_content(walk, pseudo, child, index);
            continue;
        }
        const struct css_content_item *item = &content->items[index++];
        if (item->type < CSS_CONTENT_COUNTER)
            continue;
        if (item->type == CSS_CONTENT_QUOTE)
            append_quote(walk, pseudo->style->inherited->quotes, item->quote);
        else
            append_counters(walk, pseudo, item);
        flush_text(walk, child);
    }
    return index;
}

static void fill_marker(struct walk *walk, const struct box *marker)
{
    const struct css_list_style_type *type = marker->style->inherited->list_style_type;
    struct box *text_box = marker->first_child;
    if (!text_box || text_box->type != BOX_TEXT || text_box->is_bullet || !type || type->is_literal)
        return;
    counter_style_append(walk->text, type->text, find_or_start(walk, marker, LIST_ITEM)->value);
    g_string_append(walk->text, counter_style_suffix(type->text));
    flush_text(walk, text_box);
}

static void visit(struct walk *walk, const struct box *box)
{
    if (box->parent)
        apply_properties(walk, box);
    bool is_pseudo = box->role >= ROLE_BEFORE && box->role <= ROLE_MARKER;
    if (is_pseudo && box->style->generated->content)
        fill_content(walk, box, box, 0);
    else if (box->role == ROLE_MARKER)
        fill_marker(walk, box);
    unsigned outer = walk->counters->len;
    for (const struct box *child = box->first_child; child; child = child->next) {
        if (child->holds_counters)
            visit(walk, child);
    }
    for (unsigned i = walk->counters->len; i-- > 0;) {
        if (g_array_index(walk->counters, struct counter, i).scope == box)
            g_array_remove_index(walk->counters, i);
        else if (i < outer && !box_uses_counters(box))
            break;
    }
}

void counters_update(struct layout_tree *tree)
{
    g_autoptr(GArray) counters = g_array_new(false, false, sizeof(struct counter));
    g_autoptr(GString) text = g_string_new(NULL);
    visit(&(struct walk){ counters, text }, tree->root);
    tree->counters_are_stale = false;
}
