/* From a box's coordinates to the viewport's: transforms, scrolling and sticky positioning. */
#include "tab/layout/internal.h"

struct matrix matrix_then(struct matrix first, struct matrix second)
{
    struct point origin = matrix_map_point(second, (struct point){ first.e, first.f });
    return (struct matrix){ first.a * second.a + first.b * second.c,
                            first.a * second.b + first.b * second.d,
                            first.c * second.a + first.d * second.c,
                            first.c * second.b + first.d * second.d,
                            origin.x,
                            origin.y };
}

struct point matrix_map_point(struct matrix matrix, struct point point)
{
    return (struct point){ matrix.a * point.x + matrix.c * point.y + matrix.e,
                           matrix.b * point.x + matrix.d * point.y + matrix.f };
}

struct rect matrix_map_rect(struct matrix matrix, struct rect rect)
{
    struct point corner = matrix_map_point(matrix, (struct point){ rect.x, rect.y });
    struct point along = { matrix.a * rect.width, matrix.b * rect.width };
    struct point down = { matrix.c * rect.height, matrix.d * rect.height };
    return (struct rect){ corner.x + smaller(along.x, 0) + smaller(down.x, 0),
                          corner.y + smaller(along.y, 0) + smaller(down.y, 0), fabs(along.x) + fabs(down.x),
                          fabs(along.y) + fabs(down.y) };
}

struct rect rect_union(struct rect a, struct rect b)
{
    double x = smaller(a.x, b.x), y = smaller(a.y, b.y);
    return (struct rect){ x, y, larger(a.x + a.width, b.x + b.width) - x, larger(a.y + a.height, b.y + b.height) - y };
}

struct matrix box_transform(const struct box *box)
{
    if (!box->has_transform)
        return MATRIX_IDENTITY;
    struct css_matrix matrix = css_style_transform(box->style, (float)box->rect.width, (float)box->rect.height);
    return (struct matrix){ matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f };
}

static double sticky_shift(const struct box *box, enum css_side side, struct extent own, struct extent limit,
                           struct extent port)
{
    struct css_length before = box->style->space->inset[side], after = box->style->space->inset[(side + 2) % 4];
    double shift = 0, size = port.end - port.start;
    if (!css_length_is_auto(after))
        shift = larger(smaller(port.end - length_px(after, size) - own.end, 0), smaller(limit.start - own.start, 0));
    if (!css_length_is_auto(before))
        shift += smaller(larger(port.start + length_px(before, size) - own.start - shift, 0),
                         larger(limit.end - own.end - shift, 0));
    return shift;
}

static bool is_track(const struct box *box)
{
    return box->type == BOX_TABLE_ROW || box->type == BOX_TABLE_SECTION;
}

static struct point offset_within(struct box *box, const struct box *ancestor)
{
    struct point offset = { 0, 0 };
    for (; box != ancestor; box = box->container) {
        struct point sticky = box_sticky_offset(box);
        offset = (struct point){ offset.x + box->rect.x + sticky.x, offset.y + box->rect.y + sticky.y };
    }
    return offset;
}

/* https://drafts.csswg.org/css-position-3/#stickypos-insets */
static struct point find_sticky_offset(struct box *box)
{
    struct box *block = box->container, *scroller = box->container;
    while (is_track(block))
        block = block->container;
    while (!scroller->is_scroll_container)
        scroller = scroller->container;
    struct rect port = box_content_rect(scroller), limit = box_content_rect(block);
    if (block == scroller) {
        struct rect all = box_scrollable_rect(scroller);
        limit =
            (struct rect){ all.x + block->edges->padding.left, all.y + block->edges->padding.top,
                           all.width - edges_x(block->edges->padding), all.height - edges_y(block->edges->padding) };
    } else if (block->type == BOX_GRID) {
        limit = box_rare(box)->grid_area;
    }
    struct point scroll = box_scroll_offset(scroller), origin = offset_within(block, scroller);
    struct point own = offset_within(box->container, block);
    own = (struct point){ own.x + box->rect.x, own.y + box->rect.y };
    port = (struct rect){ port.x + scroll.x - origin.x, port.y + scroll.y - origin.y, port.width, port.height };
    return (struct point){
        sticky_shift(
            box, CSS_SIDE_LEFT, (struct extent){ own.x, own.x + box->rect.width },
            (struct extent){ limit.x + box->edges->margin.left, limit.x + limit.width - box->edges->margin.right },
            (struct extent){ port.x, port.x + port.width }),
        sticky_shift(
            box, CSS_SIDE_TOP, (struct extent){ own.y, own.y + box->rect.height },
            (struct extent){ limit.y + box->edges->margin.top, limit.y + limit.height - box->edges->margin.bottom },
            (struct extent){ port.y, port.y + port.height }),
    };
}

/* Remembered, since each sticky box asks all those above it. */
struct point box_sticky_offset(struct box *box)
{
    if (!box->is_sticky || !box->container || !box_has_state(box))
        return (struct point){ 0, 0 };
    struct box_rare *rare = box_rare(box);
    if (rare->sticky_version != box->tree->geometry_version) {
        rare->sticky_offset = find_sticky_offset(box);
        rare->sticky_version = box->tree->geometry_version;
    }
    return rare->sticky_offset;
}

struct matrix box_to_container(struct box *box)
{
    struct matrix matrix = box_transform(box);
    struct point sticky = box_sticky_offset(box), scroll = { 0, 0 };
    struct box *container = box->container;
    if (container && container->is_scroll_container && !(box->is_fixed && container->role == ROLE_VIEWPORT))
        scroll = box_scroll_offset(container);
    matrix.e += box->rect.x + sticky.x - scroll.x;
    matrix.f += box->rect.y + sticky.y - scroll.y;
    return matrix;
}

struct matrix box_to_viewport(struct box *box)
{
    struct matrix matrix = MATRIX_IDENTITY;
    for (; box->container; box = box->container)
        matrix = matrix_then(matrix, box_to_container(box));
    return matrix;
}

static void note_text_spans(struct box *block)
{
    for (uint32_t i = 0, count = block->fragment_count; i < count; i++) {
        struct box *forwards = block->fragments[i].box, *backwards = block->fragments[count - 1 - i].box;
        if (forwards->type == BOX_TEXT)
            forwards->last_fragment = i;
        if (backwards->type == BOX_TEXT)
            backwards->first_fragment = count - 1 - i;
    }
    block->state->has_text_spans = true;
}

struct fragment_span box_fragment_span(struct box *box)
{
    struct box *block = box->container;
    if (!block)
        return (struct fragment_span){ 0 };
    if (box->type == BOX_TEXT && !block->state->has_text_spans)
        note_text_spans(block);
    return (struct fragment_span){ box->first_fragment, MIN(box->last_fragment + 1, block->fragment_count) };
}

void box_client_rects(struct box *box, GArray *rects)
{
    struct matrix matrix = box_to_viewport(box);
    if (box_has_state(box)) {
        struct rect rect = matrix_map_rect(matrix, (struct rect){ 0, 0, box->rect.width, box->rect.height });
        g_array_append_val(rects, rect);
        return;
    }
    const struct box *block = box->container;
    struct fragment_span span = box_fragment_span(box);
    for (uint32_t i = span.first; i < span.end && !box_is_html(box, ATOM_wbr); i++) {
        struct rect rect = block->fragments[i].rect;
        if (block->fragments[i].box != box || block->fragments[i].is_synthetic)
            continue;
        rect = matrix_map_rect(matrix,
                               (struct rect){ rect.x - box->rect.x, rect.y - box->rect.y, rect.width, rect.height });
        g_array_append_val(rects, rect);
    }
}

struct rect box_bounding_client_rect(struct box *box)
{
    if (box->type != BOX_TEXT && !box_is_html(box, ATOM_wbr))
        return matrix_map_rect(box_to_viewport(box), (struct rect){ 0, 0, box->rect.width, box->rect.height });
    g_autoptr(GArray) rects = g_array_new(false, false, sizeof(struct rect));
    box_client_rects(box, rects);
    struct rect bounds = { 0 };
    for (unsigned i = 0; i < rects->len; i++) {
        struct rect rect = g_array_index(rects, struct rect, i);
        bounds = i ? rect_union(bounds, rect) : rect;
    }
    return bounds;
}
