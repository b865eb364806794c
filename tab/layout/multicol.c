/* Multi-column layout. https://drafts.csswg.org/css-multicol-1/
 *
 * The content is laid out as one long column, then cut between lines and between boxes, and the pieces are moved.
 * Departs: a block that is cut keeps one rectangle around its pieces, and so draws no background for each. */
#include "tab/layout/flow.h"

/* What cannot be cut, from the container's border box. */
struct slice {
    double top, bottom;
    double margin; /* above it, which stays at the top of a column after a forced break */
    bool starts_column;
    bool is_widow; /* a last line, which takes the one before it along to a new column */
    const struct box *spanner;
    struct point move;
};

struct columns {
    struct box *box;
    unsigned count;
    double width, gap;
    GArray *slices;
    unsigned next;  /* the slice that is being moved */
    double row_top; /* of the columns that it lies in */
    bool has_pending_break;
};

bool box_is_multicol(const struct box *box)
{
    const struct css_rare *style = box->style->rare;
    return (!style->column_count.is_auto || !css_length_is_auto(style->column_width)) && !box->control &&
           (box->type == BOX_BLOCK || box->type == BOX_TABLE_CELL);
}

static double gap_of(const struct box *box, double width)
{
    struct css_length gap = box->style->flex->column_gap;
    return gap.kind == CSS_NORMAL ? snap(box->style->font->size) : length_px(gap, width);
}

struct widths multicol_widths(const struct box *box, struct widths column)
{
    const struct css_rare *style = box->style->rare;
    double count = style->column_count.is_auto ? 1 : style->column_count.value, gaps = gap_of(box, 0) * (count - 1);
    if (css_length_is_auto(style->column_width))
        return (struct widths){ snap(column.min * count + gaps), snap(column.max * count + gaps) };
    double width = length_px(style->column_width, 0);
    return (struct widths){ smaller(column.min, width), snap(larger(column.max, width) * count + gaps) };
}

static bool is_spanner(const struct columns *columns, const struct box *box)
{
    return box->parent == columns->box && box->style->rare->column_span == CSS_ALL && box_is_in_flow(box);
}

static bool can_cut(const struct box *box)
{
    const struct css_rare *style = box->style->rare;
    return box->type == BOX_BLOCK && !box->is_flow_root && box->first_child && style->break_inside == CSS_AUTO &&
           css_length_is_auto(box->style->size->height) && !box->holds_absolute;
}

static void add_slice(struct columns *columns, double top, double height, const struct box *spanner)
{
    struct slice slice = { top, top + height, 0, columns->has_pending_break, .spanner = spanner };
    g_array_append_val(columns->slices, slice);
    columns->has_pending_break = false;
}

/* A paragraph's first two lines stay together. */
static bool starts_slice(unsigned line)
{
    return line != 1;
}

static void gather_lines(struct columns *columns, const struct box *box, double top)
{
    unsigned line = 0;
    for (const struct box_fragment *fragment = box->fragments; fragment < box->fragments + box->fragment_count;
         fragment++) {
        if (fragment->type == FRAGMENT_LINE && starts_slice(line++))
            add_slice(columns, top + fragment->rect.y, 0, NULL);
        struct slice *slice = &g_array_index(columns->slices, struct slice, columns->slices->len - 1);
        if (fragment->type == FRAGMENT_LINE || fragment->is_hidden)
            slice->bottom = larger(slice->bottom, top + fragment->rect.y + fragment->rect.height);
    }
    if (line >= 4)
        g_array_index(columns->slices, struct slice, columns->slices->len - 1).is_widow = true;
}

static void gather_slices(struct columns *columns, const struct box *parent, double top)
{
    if (parent->has_inline_content) {
        gather_lines(columns, parent, top);
        return;
    }
    for (const struct box *box = parent->first_child; box; box = box->next) {
        if (!box_is_in_flow(box))
            continue;
        unsigned first = columns->slices->len;
        columns->has_pending_break |= box->style->rare->break_before == CSS_COLUMN;
        if (can_cut(box))
            gather_slices(columns, box, top + box->rect.y);
        if (columns->slices->len == first)
            add_slice(columns, top + box->rect.y, box->rect.height, is_spanner(columns, box) ? box : NULL);
        struct slice *slices = (struct slice *)columns->slices->data, *last = &slices[columns->slices->len - 1];
        slices[first].top = smaller(slices[first].top, top + box->rect.y);
        slices[first].margin = larger(slices[first].margin, box->edges->margin.top);
        last->bottom = larger(last->bottom, top + box->rect.y + box->rect.height);
        columns->has_pending_break = box->style->rare->break_after == CSS_COLUMN;
    }
}

/* A stretch of content between spanners. */
struct row {
    struct slice *first, *end;
    double top; /* in the long column */
    double y;   /* where it is to go */
};

/* Sets each slice's move. Returns the least height that would change the outcome, or 0 if the columns suffice. */
static double fill(const struct columns *columns, const struct row *row, double height)
{
    double top = row->top, next_height = INFINITY,
           step = (columns->width + columns->gap) * (box_is_rtl(columns->box) ? -1 : 1);
    unsigned column = 0;
    for (struct slice *slice = row->first; slice < row->end; slice++) {
        if (slice > row->first && (slice->starts_column || slice->bottom - top > height)) {
            next_height = slice->starts_column ? next_height : smaller(next_height, slice->bottom - top);
            if (slice->is_widow && slice[-1].top > top && slice->bottom - slice[-1].top <= height)
                slice--;
            top = slice->top - (slice->starts_column ? slice->margin : 0);
            column++;
        }
        slice->move = (struct point){ column * step, row->y - top };
    }
    return column < columns->count || isinf(next_height) ? 0 : next_height;
}

/* Returns the height of the row. */
static double balance(const struct columns *columns, const struct row *row, double bottom, const struct area *area)
{
    double height = snap_up(larger(bottom - row->top, 0) / columns->count);
    for (const struct slice *slice = row->first; slice < row->end; slice++)
        height = larger(height, slice->bottom - (slice == row->first ? row->top : slice->top));
    if (columns->box->style->rare->column_fill == CSS_AUTO && !isinf(area->max_height))
        height = area->max_height;
    height = smaller(height, area->max_height);
    for (double next; (next = fill(columns, row, height)) > height && height < area->max_height;)
        height = smaller(next, area->max_height);
    return height;
}

static double arrange(struct columns *columns, const struct area *area, double content_height)
{
    struct slice *slices = (struct slice *)columns->slices->data, *end = slices + columns->slices->len;
    struct row row = { slices, slices, area->top, area->top };
    for (;; row.first = ++row.end) {
        while (row.end < end && !row.end->spanner)
            row.end++;
        if (row.end == end)
            return row.y + balance(columns, &row, area->top + content_height, area) - area->top;
        const struct box *spanner = row.end->spanner;
        row.y += balance(columns, &row, row.end->top - spanner->edges->margin.top, area) + spanner->edges->margin.top;
        row.end->move = (struct point){ 0, row.y - row.end->top };
        row.y += spanner->rect.height + spanner->edges->margin.bottom;
        row.top = row.end->bottom + spanner->edges->margin.bottom;
    }
}

static struct point move_at(const struct columns *columns, unsigned index, struct point origin)
{
    struct point move = g_array_index(columns->slices, struct slice, MIN(index, columns->slices->len - 1)).move;
    return (struct point){ move.x - origin.x, move.y - origin.y };
}

static void move_box(struct box *box, struct point move)
{
    struct static_position *position = box->is_out_of_flow ? &box_rare(box)->static_position : NULL;
    *(position ? &position->x : &box->rect.x) += move.x;
    *(position ? &position->y : &box->rect.y) += move.y;
}

/* Floats, blocks and markers among lines go with the slice that they start in. */
static void move_strays(const struct columns *columns, struct box *parent, unsigned first, double top,
                        struct point origin)
{
    unsigned index = first;
    for (struct box *box = parent->first_child; box; box = box->next) {
        if (box->type == BOX_INLINE)
            move_strays(columns, box, index, top, origin);
        if (box->is_inline_level || (box_is_in_flow(box) && !box->container->has_inline_content))
            continue;
        double y = top + (box->is_out_of_flow ? box_rare(box)->static_position.y : box->rect.y);
        while (index + 1 < columns->next && g_array_index(columns->slices, struct slice, index + 1).top <= y)
            index++;
        move_box(box, move_at(columns, index, origin));
    }
}

static void move_lines(struct columns *columns, struct box *box, struct point origin)
{
    unsigned line = 0;
    for (uint32_t i = 0; i < box->fragment_count; i++) {
        struct box_fragment *fragment = &box->fragments[i];
        columns->next += fragment->type == FRAGMENT_LINE && starts_slice(line++);
        struct point move = move_at(columns, columns->next - 1, origin);
        fragment->rect.x += move.x;
        fragment->rect.y += move.y;
        if (fragment->type == FRAGMENT_ATOMIC)
            fragment->box->rect = fragment->rect;
        else if (fragment->box->type == BOX_INLINE || fragment->box->type == BOX_LINE_BREAK)
            fragment->box->rect =
                fragment->box->first_fragment == i ? fragment->rect : rect_union(fragment->box->rect, fragment->rect);
    }
}

/* `origin` is how far the parent itself moves. */
static void move_content(struct columns *columns, struct box *parent, double top, struct point origin);

static void move_block(struct columns *columns, struct box *box, double top, struct point origin)
{
    unsigned first = columns->next;
    struct point own = move_at(columns, first, (struct point){ 0, 0 });
    top += box->rect.y;
    if (can_cut(box))
        move_content(columns, box, top, own);
    columns->next = MAX(columns->next, first + 1);
    move_box(box, (struct point){ own.x - origin.x, own.y - origin.y });
    struct point last = move_at(columns, columns->next - 1, own);
    if (last.x == 0 && last.y == 0)
        return;
    double bottom = 0;
    for (unsigned i = first; i < columns->next; i++)
        bottom =
            larger(bottom, g_array_index(columns->slices, struct slice, i).bottom + move_at(columns, i, own).y - top);
    double rise = top + own.y - columns->row_top;
    box_shift_content(box, rise);
    box->rect = (struct rect){ box->rect.x, box->rect.y - rise, box->rect.width + larger(last.x, 0), bottom + rise };
    box->state->depends_on_flow = true;
    box->state->is_plain_stack = false;
    box->state->has_overflow = false;
}

static void move_content(struct columns *columns, struct box *parent, double top, struct point origin)
{
    unsigned first = columns->next;
    if (parent->has_inline_content)
        move_lines(columns, parent, origin);
    for (struct box *box = parent->first_child; box && !parent->has_inline_content; box = box->next) {
        if (!box_is_in_flow(box))
            continue;
        move_block(columns, box, top, origin);
        if (is_spanner(columns, box))
            columns->row_top = box->rect.y + box->rect.height + box->edges->margin.bottom;
    }
    move_strays(columns, parent, first, top, origin);
}

double multicol_layout(struct box *box, const struct area *area)
{
    enum { MAX_COLUMNS = 1000 };
    const struct css_rare *style = box->style->rare;
    double gap = gap_of(box, area->width),
           count = style->column_count.is_auto ? MAX_COLUMNS : style->column_count.value;
    if (!css_length_is_auto(style->column_width))
        count = smaller(count, floor((area->width + gap) / (larger(length_px(style->column_width, 0), 1) + gap)));
    count = clamp_size(count, 1, MAX_COLUMNS);
    g_autoptr(GArray) slices = g_array_new(false, false, sizeof(struct slice));
    struct columns columns = { box, (unsigned)count, larger(snap((area->width + gap) / count) - gap, 0),
                               gap, slices,          .row_top = area->top };

    struct area column = *area;
    column.width = columns.width;
    column.left += box_is_rtl(box) ? area->width - columns.width : 0;
    double height = block_layout(box, &column, NULL);
    gather_slices(&columns, box, 0);
    if (!slices->len)
        return height;
    height = arrange(&columns, area, height);
    move_content(&columns, box, 0, (struct point){ 0, 0 });
    return height;
}
