/* Floats: where they go, and the room that they leave. https://drafts.csswg.org/css2/#floats */
#include "tab/layout/flow.h"

struct band floats_band(const struct floats *floats, double y, double height, double left, double right)
{
    struct band band = { left, right, INFINITY };
    for (unsigned i = floats->count; i > floats->first;) {
        const struct placed_float *item = &floats->items[i - 1];
        if (item->bottom <= y) {
            i = item->previous_lower;
            continue;
        }
        i--;
        if ((item->top >= y + height && item->top > y) || item->top == item->bottom)
            continue;
        if (item->side == FLOAT_LEFT ? item->edge <= left : item->edge >= right)
            continue;
        if (item->side == FLOAT_LEFT)
            band.left = larger(band.left, item->edge);
        else
            band.right = smaller(band.right, item->edge);
        band.next_y = smaller(band.next_y, item->bottom);
    }
    return band;
}

static double lowest_before(const struct floats *floats, unsigned end, unsigned sides)
{
    if (!end)
        return -INFINITY;
    const double *lowest = floats->items[end - 1].lowest;
    return larger(sides & FLOAT_LEFT ? lowest[0] : -INFINITY, sides & FLOAT_RIGHT ? lowest[1] : -INFINITY);
}

double floats_bottom(const struct floats *floats, unsigned sides)
{
    double bottom = lowest_before(floats, floats->count, sides);
    if (bottom > lowest_before(floats, floats->first, sides))
        return bottom;
    bottom = -INFINITY;
    for (unsigned i = floats->count; i > floats->first;) {
        const struct placed_float *item = &floats->items[i - 1];
        if (item->side & sides)
            bottom = larger(bottom, item->bottom);
        i = item->bottom <= bottom ? item->previous_lower : i - 1;
    }
    return bottom;
}

static void link_to_lower(struct floats *floats, unsigned index)
{
    unsigned lower = index;
    while (lower && floats->items[lower - 1].bottom <= floats->items[index].bottom)
        lower = floats->items[lower - 1].previous_lower;
    struct placed_float *item = &floats->items[index];
    item->previous_lower = lower;
    for (unsigned side = FLOAT_LEFT; side <= FLOAT_RIGHT; side++)
        item->lowest[side - 1] =
            larger(lowest_before(floats, index, side), item->side == side ? item->bottom : -INFINITY);
}

void floats_move_pending(struct floats *floats, double y)
{
    if (!floats->has_pending || y == floats->pending_y)
        return;
    for (unsigned i = floats->first_pending; i < floats->count; i++) {
        floats->items[i].top += y - floats->pending_y;
        floats->items[i].bottom += y - floats->pending_y;
        link_to_lower(floats, i);
    }
    floats->pending_y = y;
}

void floats_settle(struct floats *floats, double y)
{
    floats_move_pending(floats, y);
    floats->has_pending = false;
}

static unsigned sides_for(css_keyword keyword, const struct box *box)
{
    switch (keyword) {
    case CSS_NONE:
        return 0;
    case CSS_BOTH:
        return FLOAT_LEFT | FLOAT_RIGHT;
    case CSS_INLINE_START:
    case CSS_INLINE_END:
        return box_is_rtl(box->parent) == (keyword == CSS_INLINE_END) ? FLOAT_LEFT : FLOAT_RIGHT;
    default:
        return keyword == CSS_LEFT ? FLOAT_LEFT : FLOAT_RIGHT;
    }
}

unsigned box_clear_sides(const struct box *box)
{
    return sides_for(box->style->box->clear, box);
}

enum float_side box_float_side(const struct box *box)
{
    return sides_for(box->style->box->floating, box);
}

static void add_float(struct floats *floats, struct placed_float item)
{
    if (floats->count == floats->capacity) {
        floats->capacity = MAX(floats->capacity * 2, 8);
        floats->items = g_renew(struct placed_float, floats->items, floats->capacity);
    }
    floats->items[floats->count] = item;
    link_to_lower(floats, floats->count++);
}

void flow_place_float(struct flow *flow, struct box *box)
{
    struct floats *floats = flow->floats;
    double y = flow_next_context_y(flow), origin_y = y - flow_next_y(flow);
    floats_move_pending(floats, y);
    if (flow->is_at_top && !floats->has_pending) {
        floats->has_pending = true;
        floats->first_pending = floats->count;
        floats->pending_y = y;
    }
    if (floats->count > floats->first)
        y = larger(y, floats->items[floats->count - 1].top);
    if (box_clear_sides(box))
        y = larger(y, floats_bottom(floats, box_clear_sides(box)));

    double width = box->rect.width + edges_x(box->edges->margin),
           height = larger(box->rect.height + edges_y(box->edges->margin), 0);
    double left = flow->origin.x + flow->area->left, right = left + flow->area->width;
    struct band band = floats_band(floats, y, height, left, right);
    while (band.right - band.left < width && !isinf(band.next_y)) {
        y = band.next_y;
        band = floats_band(floats, y, height, left, right);
    }
    enum float_side side = box_float_side(box);
    double x = side == FLOAT_LEFT ? band.left : band.right - width;
    add_float(floats, (struct placed_float){ side == FLOAT_LEFT ? x + width : x, y, y + height, side });
    box_place(box, flow->box, flow->area, x - flow->origin.x + box->edges->margin.left,
              y - origin_y + box->edges->margin.top);
}
