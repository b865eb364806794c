/* https://drafts.csswg.org/cssom-view/#extensions-to-the-range-interface */
#include "tab/text/shape.h"
#include "tab/web/dom/range.h"
#include "tab/web/view/state.h"

/* The byte of the box's text that stands for a UTF-16 offset in the node's, from which white space may have gone. */
static size_t drawn_offset(const struct node *node, uint32_t offset)
{
    struct str source = node_data(node), drawn = box_text(node->box);
    size_t from = 0, to = 0;
    for (uint32_t units = 0; units < offset && from < source.length && to < drawn.length;) {
        int bytes = (uint8_t)g_utf8_skip[(uint8_t)source.data[from]];
        if (!is_ascii_space(source.data[from]) || is_ascii_space(drawn.data[to]))
            to += (uint8_t)g_utf8_skip[(uint8_t)drawn.data[to]];
        from += bytes;
        units += bytes == 4 ? 2 : 1;
    }
    return MIN(to, drawn.length);
}

static double width_up_to(const struct box_fragment *fragment, size_t length)
{
    if (length == fragment->length)
        return fragment->rect.width;
    struct text_options options = fragment_text_options(fragment);
    return text_width(box_font(fragment->box), str_slice(fragment_text(fragment), 0, length), &options);
}

static void add_text_rects(const struct node *node, size_t start, size_t end, GArray *rects)
{
    struct box *box = node->box, *block = box->container;
    struct point scroll = block->is_scroll_container ? box_scroll_offset(block) : (struct point){ 0, 0 };
    struct matrix matrix = matrix_then(matrix_translation(-scroll.x, -scroll.y), box_to_viewport(block));
    struct fragment_span span = box_fragment_span(box);
    for (uint32_t i = span.first; i < span.end; i++) {
        const struct box_fragment *fragment = &block->fragments[i];
        size_t from = MAX(start, fragment->offset), to = MIN(end, fragment->offset + fragment->length);
        if (fragment->box != box || fragment->is_synthetic || from > to || (from == to && start != end))
            continue;
        double before = width_up_to(fragment, from - fragment->offset),
               after = width_up_to(fragment, to - fragment->offset);
        struct rect rect = fragment->rect;
        rect.x += fragment->rtl ? rect.width - after : before;
        rect.width = after - before;
        rect = matrix_map_rect(matrix, rect);
        g_array_append_val(rects, rect);
    }
}

static GArray *range_rects(const struct range *range)
{
    GArray *rects = g_array_new(false, false, sizeof(struct rect));
    if (!node_is_connected(range->start.node) || !current_viewport(window_showing(range->start.node)))
        return rects;
    g_autoptr(GHashTable) partly_selected = g_hash_table_new(NULL, NULL);
    for (struct node *node = range->end.node; node; node = node->parent)
        g_hash_table_add(partly_selected, node);
    struct node *end = range_past_last_node(range), *outermost = NULL, *past_outermost = NULL;
    for (struct node *node = range_first_node(range); node && node != end; node = node_following(node, NULL)) {
        if (node == past_outermost)
            outermost = NULL;
        if (node_is_text(node) && node->box) {
            add_text_rects(node, node == range->start.node ? drawn_offset(node, range->start.offset) : 0,
                           node == range->end.node ? drawn_offset(node, range->end.offset) : SIZE_MAX, rects);
        } else if (as_element(node) && !outermost && !g_hash_table_contains(partly_selected, node)) {
            outermost = node;
            past_outermost = node_following_skip_children(node, NULL);
            element_client_rects(as_element(node), rects);
        }
    }
    return rects;
}

static JSValue get_client_rects(struct js_call *call)
{
    g_autoptr(GArray) rects = range_rects(js_live_range(call->self));
    return js_new_rect_list(call->ctx, rects);
}

static JSValue get_bounding_client_rect(struct js_call *call)
{
    g_autoptr(GArray) rects = range_rects(js_live_range(call->self));
    struct rect bounds = { 0 };
    for (guint i = 0; i < rects->len; i++) {
        struct rect rect = g_array_index(rects, struct rect, i);
        if (i == 0 || rect_has_area(rect))
            bounds = rect_has_area(bounds) ? rect_union(bounds, rect) : rect;
    }
    return js_new_rect(call->ctx, bounds, false);
}

const struct js_member geometry_range_members[] = {
    { "getClientRects", .call = get_client_rects },
    { "getBoundingClientRect", .call = get_bounding_client_rect },
    { 0 },
};
