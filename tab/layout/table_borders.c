/* Collapsed borders. https://drafts.csswg.org/css2/#border-conflict-resolution */
#include "tab/layout/table.h"

/* Slots. */
struct block {
    unsigned row, column, row_span, column_span;
};

enum { INSIDE_CELL = 4 }; /* as a side: no border is drawn here */

static struct table_edge *edge_at(const struct table *table, bool is_across, unsigned row, unsigned column)
{
    return &(is_across ? table->across : table->down)[(size_t)row * (table->column_count + 1) + column];
}

static css_keyword style_of(struct table_edge edge)
{
    return edge.box ? edge.box->style->border->style[edge.side] : CSS_NONE;
}

static float width_of(struct table_edge edge)
{
    return edge.box ? edge.box->style->border->width[edge.side] : 0;
}

static int style_rank(css_keyword style)
{
    static const css_keyword rising[] = { CSS_INSET,  CSS_GROOVE, CSS_OUTSET, CSS_RIDGE,
                                          CSS_DOTTED, CSS_DASHED, CSS_SOLID,  CSS_DOUBLE };
    for (int i = 0; i < (int)G_N_ELEMENTS(rising); i++) {
        if (rising[i] == style)
            return i;
    }
    return -1;
}

/* Boxes are offered from the strongest kind to the weakest, so a tie keeps the holder. */
static void offer(struct table_edge *holder, struct table_edge rival)
{
    if (holder->side == INSIDE_CELL || style_of(*holder) == CSS_HIDDEN)
        return;
    if (style_of(rival) == CSS_HIDDEN || width_of(rival) > width_of(*holder) ||
        (width_of(rival) == width_of(*holder) && style_rank(style_of(rival)) > style_rank(style_of(*holder))))
        *holder = rival;
}

static enum css_side physical_side(const struct table *table, enum css_side side)
{
    return box_is_rtl(table->box) && side % 2 ? 4 - side : side;
}

/* The nth edge along one side of a block, where LEFT is the start of the row; NULL past the last. */
static struct table_edge *edge_along(const struct table *table, struct block block, enum css_side side, unsigned n)
{
    if (side % 2 == 0)
        return n < block.column_span
                   ? edge_at(table, true, block.row + (side == CSS_SIDE_BOTTOM) * block.row_span, block.column + n)
                   : NULL;
    return n < block.row_span
               ? edge_at(table, false, block.row + n, block.column + (side == CSS_SIDE_RIGHT) * block.column_span)
               : NULL;
}

static void offer_box(struct table *table, const struct box *box, struct block block)
{
    for (enum css_side side = 0; side < 4; side++) {
        struct table_edge rival = { box, physical_side(table, side) }, *edge;
        for (unsigned n = 0; style_of(rival) != CSS_NONE && (edge = edge_along(table, block, side, n)); n++)
            offer(edge, rival);
    }
}

static union edges half_borders(const struct table *table, struct block block)
{
    union edges border = { 0 };
    for (enum css_side side = 0; side < 4; side++) {
        float *half = &border.side[physical_side(table, side)];
        const struct table_edge *edge;
        for (unsigned n = 0; (edge = edge_along(table, block, side, n)); n++)
            *half = MAX(*half, width_of(*edge) / 2);
    }
    return border;
}

static struct block block_of(const struct table_cell *cell)
{
    return (struct block){ cell->row, cell->column, cell->row_span, cell->column_span };
}

static void offer_cell(struct table *table, const struct table_cell *cell)
{
    for (unsigned row = 0; row < cell->row_span; row++) {
        for (unsigned column = 0; column < cell->column_span; column++) {
            if (row)
                *edge_at(table, true, cell->row + row, cell->column + column) =
                    (struct table_edge){ NULL, INSIDE_CELL };
            if (column)
                *edge_at(table, false, cell->row + row, cell->column + column) =
                    (struct table_edge){ NULL, INSIDE_CELL };
        }
    }
    offer_box(table, cell->box, block_of(cell));
}

static void offer_columns(struct table *table, const struct box *parent, unsigned first)
{
    for (const struct box *box = parent->first_child; box && first < table->column_count; box = box->next) {
        if (box->type != BOX_TABLE_COLUMN)
            continue;
        unsigned span = MIN(table_column_span(box), table->column_count - first);
        unsigned step = box->style->box->display == CSS_TABLE_COLUMN ? 1 : span;
        offer_columns(table, box, first);
        for (unsigned end = first + span; first < end; first += step)
            offer_box(table, box, (struct block){ 0, first, table->row_count, step });
    }
}

void table_collapse_borders(struct table *table)
{
    size_t count = (size_t)(table->row_count + 1) * (table->column_count + 1);
    struct block all = { 0, 0, table->row_count, table->column_count };
    table->across = g_new0(struct table_edge, count);
    table->down = g_new0(struct table_edge, count);
    for (unsigned i = 0; i < table->cell_count; i++)
        offer_cell(table, &table->cells[i]);
    for (unsigned i = 0; i < table->row_count; i++)
        offer_box(table, table->rows[i].box, (struct block){ i, 0, 1, table->column_count });
    for (const struct table_section *section = table->sections; section < table->sections + table->section_count;
         section++)
        offer_box(table, section->box,
                  (struct block){ section->first_row, 0, section->row_count, table->column_count });
    offer_columns(table, table->box, 0);
    offer_box(table, table->box, all);

    table->border = half_borders(table, all);
    for (unsigned i = 0; i < table->cell_count; i++) {
        struct box *box = table->cells[i].box;
        union edges border = half_borders(table, block_of(&table->cells[i]));
        for (int side = 0; side < 4; side++) {
            if (border.side[side] != box->edges->border.side[side])
                box_forget_layout(box);
        }
        box_set_edges(box, &(struct box_edges){ box->edges->margin, border, box->edges->padding });
    }
}

union edges table_collapsed_border(struct box *table)
{
    return table_of(table)->border;
}

/* Where a row line and a column line cross, from the table's border box. */
static struct point crossing(const struct table *table, unsigned row, unsigned column)
{
    const struct table_row *near = &table->rows[MIN(row, table->row_count - 1)];
    struct rect content = box_content_rect(table->box);
    double x = table->columns[column].x;
    return (struct point){ content.x + (box_is_rtl(table->box) ? content.width - x : x),
                           near->y + (row < table->row_count ? 0 : near->height) };
}

/* Half of the widest border that runs across the end of an edge. */
static double overshoot(const struct table *table, bool is_across, unsigned row, unsigned column)
{
    float width = width_of(*edge_at(table, !is_across, row, column));
    if (is_across ? row : column)
        width = MAX(width, width_of(*edge_at(table, !is_across, row - is_across, column - !is_across)));
    return width / 2;
}

static void draw_edge(struct table *table, bool is_across, unsigned row, unsigned column)
{
    struct table_edge edge = *edge_at(table, is_across, row, column);
    double width = width_of(edge);
    if (!width)
        return;
    unsigned end_row = row + !is_across, end_column = column + is_across;
    struct point from = crossing(table, row, column), to = crossing(table, end_row, end_column);
    double before = overshoot(table, is_across, row, column), after = overshoot(table, is_across, end_row, end_column);
    struct collapsed_border border = { { from.x - width / 2, from.y - before, width, to.y - from.y + before + after },
                                       edge.box->style,
                                       edge.side };
    if (is_across)
        border.rect = (struct rect){ smaller(from.x - before, to.x - after), from.y - width / 2,
                                     fabs(to.x - from.x) + before + after, width };
    g_array_append_val(table->drawn, border);
}

static int compare_strength(const void *a, const void *b)
{
    const struct collapsed_border *first = a, *second = b;
    float difference = first->style->border->width[first->side] - second->style->border->width[second->side];
    return (difference > 0) - (difference < 0);
}

/* Made anew each time, since a box can get another style without a layout. */
const struct collapsed_border *box_collapsed_borders(const struct box *box, size_t *count)
{
    struct table *table = box->type == BOX_TABLE && box->state->rare ? box->state->rare->table : NULL;
    *count = 0;
    if (!table || !table->across || !table->row_count)
        return NULL;
    if (!table->drawn)
        table->drawn = g_array_new(false, false, sizeof(struct collapsed_border));
    g_array_set_size(table->drawn, 0);
    for (unsigned row = table->row_count + 1; row-- > 0;) {
        for (unsigned column = table->column_count + 1; column-- > 0;) {
            draw_edge(table, false, row, column);
            draw_edge(table, true, row, column);
        }
    }
    g_array_sort(table->drawn, compare_strength);
    *count = table->drawn->len;
    return (const struct collapsed_border *)table->drawn->data;
}
