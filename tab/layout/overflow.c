/* Overflow, worked out when it is first asked for, and scroll offsets. https://drafts.csswg.org/css-overflow-3/ */
#include "tab/layout/internal.h"

struct gathering {
    const struct box *container;
    struct rect all;
    struct rect in_flow; /* margin boxes, which the container's padding follows */
};

static void add_rect(struct rect *bounds, struct rect rect)
{
    if (rect.width > 0 || rect.height > 0)
        *bounds = rect_union(*bounds, rect);
}

static void add_box(struct gathering *gathering, struct box *box)
{
    if (box->is_fixed && gathering->container->role == ROLE_VIEWPORT)
        return;
    struct rect rect = matrix_map_rect(box_transform(box), box_overflow_rect(box));
    if (rect.width > 0 && rect.height > 0)
        add_rect(&gathering->all, (struct rect){ rect.x + box->rect.x, rect.y + box->rect.y, rect.width, rect.height });
    if (box->is_out_of_flow || !gathering->container->is_scroll_container)
        return;
    struct point offset = box_relative_offset(box, box->container->state->sizing.width, AUTO);
    rect =
        (struct rect){ box->rect.x - offset.x - box->edges->margin.left,
                       box->rect.y - offset.y - box->edges->margin.top, box->rect.width + edges_x(box->edges->margin),
                       box->rect.height + edges_y(box->edges->margin) };
    add_rect(&gathering->in_flow, rect);
}

static void add_descendants(struct gathering *gathering, const struct box *parent)
{
    const struct box *container = gathering->container;
    for (struct box *child = parent->first_child; child; child = child->next) {
        if (box_has_state(child) && child->container == container)
            add_box(gathering, child);
        bool may_hold_more = child->type == BOX_INLINE && child->container == container;
        may_hold_more |= child->holds_absolute && (child->type == BOX_INLINE || !child->contains_absolute) &&
                         (container->contains_absolute || container->holds_containing_inline);
        may_hold_more |= child->holds_fixed && !child->contains_fixed && container->contains_fixed;
        if (may_hold_more)
            add_descendants(gathering, child);
    }
}

/* Nothing before the start of either axis can be reached. */
static struct rect reachable_rect(const struct box *box, const struct gathering *gathering)
{
    struct rect port = box_padding_rect(box), padded = gathering->in_flow;
    padded = (struct rect){ padded.x - box->edges->padding.left, padded.y - box->edges->padding.top,
                            padded.width + edges_x(box->edges->padding), padded.height + edges_y(box->edges->padding) };
    struct rect all = rect_union(port, box->is_scroll_container ? rect_union(gathering->all, padded) : gathering->all);
    css_keyword direction = box->type == BOX_FLEX ? box->style->flex->direction : CSS_ROW;
    bool starts_right = box_is_rtl(box) != (direction == CSS_ROW_REVERSE), starts_low = direction == CSS_COLUMN_REVERSE;
    double left = starts_right ? all.x : port.x, right = starts_right ? port.x + port.width : all.x + all.width;
    double top = starts_low ? all.y : port.y, bottom = starts_low ? port.y + port.height : all.y + all.height;
    return (struct rect){ left, top, right - left, bottom - top };
}

static struct gathering gather(struct box *box)
{
    struct gathering gathering = { box, box_padding_rect(box), box_content_rect(box) };
    for (uint32_t i = 0; i < box->fragment_count; i++) {
        const struct box_fragment *fragment = &box->fragments[i];
        if (fragment->type != FRAGMENT_ATOMIC)
            add_rect(&gathering.all, fragment->rect);
        if (fragment->type == FRAGMENT_LINE)
            add_rect(&gathering.in_flow, fragment->rect);
    }
    if (box->is_scroll_container && !box->control) {
        struct rect content = box_content_rect(box);
        content.y += box->state->content_shift;
        content.height = box->state->content_height;
        add_rect(&gathering.in_flow, content);
    }
    add_descendants(&gathering, box);
    return gathering;
}

static void update_overflow(struct box *box)
{
    struct box_state *state = box->state;
    if (state->has_overflow)
        return;
    struct gathering gathering = gather(box);
    struct rect own = { 0, 0, box->rect.width, box->rect.height }, all = rect_union(own, gathering.all);
    struct rect shown = { box->clips_x ? 0 : all.x, box->clips_y ? 0 : all.y, box->clips_x ? own.width : all.width,
                          box->clips_y ? own.height : all.height };
    bool overflows = shown.x != 0 || shown.y != 0 || shown.width != own.width || shown.height != own.height;
    g_free(state->overflow);
    state->overflow = overflows ? g_memdup2(&shown, sizeof shown) : NULL;
    if (box->is_scroll_container)
        box_rare(box)->scrollable = reachable_rect(box, &gathering);
    state->has_overflow = true;
    state->has_runs = false;
}

struct rect box_overflow_rect(struct box *box)
{
    struct rect own = { 0, 0, box->rect.width, box->rect.height };
    if (!box_has_state(box))
        return own;
    update_overflow(box);
    return box->state->overflow ? *box->state->overflow : own;
}

static bool stays_put(const struct box *child)
{
    return box_has_state(child) && child->container == child->parent && !child->is_fixed && !child->is_sticky &&
           !child->has_transform && !child->has_escaping_descendant;
}

static GArray *gather_runs(struct box *box)
{
    enum { RUN_LENGTH = 64 };
    if (box_child_count(box) <= RUN_LENGTH)
        return NULL;
    GArray *runs = g_array_new(false, false, sizeof(struct box_run));
    for (struct box *child = box->first_child; child;) {
        struct box_run run = { child, child->rect, true };
        for (int i = 0; child && i < RUN_LENGTH; i++, child = child->next) {
            struct rect rect = box_overflow_rect(child);
            rect = (struct rect){ rect.x + child->rect.x, rect.y + child->rect.y, rect.width, rect.height };
            run.bounds = rect_union(run.bounds, rect);
            run.is_bounded &= stays_put(child);
        }
        g_array_append_val(runs, run);
    }
    return runs;
}

const struct box_run *box_child_runs(struct box *box, size_t *count)
{
    struct box_state *state = box->state;
    update_overflow(box);
    if (!state->has_runs) {
        GArray *runs = box->has_inline_content ? NULL : gather_runs(box);
        if (runs || state->rare) {
            g_clear_pointer(&box_rare(box)->runs, g_array_unref);
            state->rare->runs = runs;
        }
        state->has_runs = true;
    }
    const GArray *runs = state->rare ? state->rare->runs : NULL;
    *count = runs ? runs->len : 0;
    return runs ? (const struct box_run *)runs->data : NULL;
}

struct rect box_scrollable_rect(struct box *box)
{
    if (!box_has_state(box))
        return (struct rect){ 0 };
    if (box->is_scroll_container) {
        update_overflow(box);
        return box->state->rare->scrollable;
    }
    struct gathering gathering = gather(box);
    struct rect all = reachable_rect(box, &gathering);
    struct box *inner = box->first_child;
    if (inner && inner->role == ROLE_CONTROL && inner->is_scroll_container)
        all.width += box_scrollable_rect(inner).width - inner->rect.width;
    return all;
}

static struct point clamp_offset(struct box *box, struct point offset)
{
    struct rect all = box_scrollable_rect(box), port = box_padding_rect(box);
    double left = round(all.x - port.x), top = round(all.y - port.y);
    return (struct point){ clamp_size(offset.x, left, left + round(all.width) - round(port.width)) + 0.0,
                           clamp_size(offset.y, top, top + round(all.height) - round(port.height)) + 0.0 };
}

/* The inner text of a field scrolls under its element's name, and so does any box that is made anew. */
static struct point *stored_offset(const struct box *box)
{
    GHashTable *offsets = box->tree->scroll_offsets;
    return offsets && box->is_scroll_container ? g_hash_table_lookup(offsets, box->node) : NULL;
}

struct point box_scroll_offset(struct box *box)
{
    struct point *offset = stored_offset(box);
    if (!offset)
        return (struct point){ 0, 0 };
    struct point clamped = clamp_offset(box, *offset);
    if (box->role == ROLE_NODE ? !box->control : box->role == ROLE_VIEWPORT)
        *offset = clamped;
    return clamped;
}

bool box_scroll_to(struct box *box, struct point offset)
{
    if (!box->is_scroll_container)
        return false;
    struct layout_tree *tree = box->tree;
    struct point before = box_scroll_offset(box);
    offset = clamp_offset(box, offset);
    if (offset.x == before.x && offset.y == before.y)
        return false;
    if (!tree->scroll_offsets)
        tree->scroll_offsets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(tree->scroll_offsets, box->node, g_memdup2(&offset, sizeof offset));
    tree->geometry_version++;
    return true;
}
