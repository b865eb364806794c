/* Table layout: the heights of rows, and the place of every part. https://drafts.csswg.org/css-tables-3/#row-layout */
#include "tab/layout/table.h"

struct table_layout {
    struct table *table;
    const struct area *area;
    double row_width;
};

static double span_width(const struct table *table, unsigned first, unsigned count)
{
    return larger(table->columns[first + count].x - table->columns[first].x - table->spacing.x, 0);
}

/* From the start of a row's box. */
static double span_x(const struct table_layout *layout, unsigned first, unsigned count)
{
    const struct table *table = layout->table;
    double x = table->columns[first].x - table->spacing.x;
    return box_is_rtl(table->box) ? layout->row_width - x - span_width(table, first, count) : x;
}

static bool is_baseline_aligned(const struct box *cell)
{
    css_keyword align = cell->style->box->vertical_align.kind;
    return align != CSS_TOP && align != CSS_MIDDLE && align != CSS_BOTTOM && cell->first_child &&
           cell->style->flex->align_content.value == CSS_NORMAL;
}

static struct constraints cell_constraints(const struct table_layout *layout, const struct table_cell *cell)
{
    struct constraints constraints = constraints_within(layout->row_width, AUTO);
    box_resolve_edges(cell->box, layout->row_width);
    constraints.width = span_width(layout->table, cell->column, cell->column_span);
    return constraints;
}

static void measure_cell(const struct table_layout *layout, struct table_cell *cell, struct table_row *row)
{
    struct box *box = cell->box;
    struct constraints constraints = cell_constraints(layout, cell);
    constraints.ignores_height = true;
    struct measurement content = box_measure(box, &constraints);
    struct css_length own = box->style->size->height;
    double specified = box_resolve_height(box, own, layout->area->height);
    if (box->tree->quirks_mode == QUIRKS_FULL && own.kind == CSS_LENGTH)
        specified = snap(own.px);
    cell->height = content.height;
    cell->specified_height = specified;
    cell->baseline = content.first_baseline;
    if (isnan(cell->baseline))
        cell->baseline = content.height - box->edges->border.bottom - box->edges->padding.bottom;
    if (is_baseline_aligned(box))
        row->baseline = larger(row->baseline, cell->baseline);
    row->has_own_height |= is_definite(specified) && cell->row_span == 1;
}

static double baseline_offset(const struct table *table, const struct table_cell *cell)
{
    return is_baseline_aligned(cell->box) ? table->rows[cell->row].baseline - cell->baseline : 0;
}

static double needed_height(const struct table *table, const struct table_cell *cell)
{
    return larger(cell->height + baseline_offset(table, cell), cell->specified_height);
}

static void measure_row(const struct table_layout *layout, struct table_row *row)
{
    const struct table *table = layout->table;
    struct table_cell *first = table->cells + row->first_cell, *end = first + row->cell_count;
    struct css_length own = row->box->style->size->height;
    row->has_own_height = length_resolves(own, layout->area->height);
    row->height = row->has_own_height ? larger(length_px(own, layout->area->height), 0) : 0;
    row->baseline = AUTO;
    for (struct table_cell *cell = first; cell < end; cell++)
        measure_cell(layout, cell, row);
    for (const struct table_cell *cell = first; cell < end; cell++) {
        row->height = larger(row->height, cell->row_span == 1 ? needed_height(table, cell) : row->baseline);
    }
}

static double rows_height(const struct table *table, unsigned first, unsigned count)
{
    double height = count ? table->spacing.y * (count - 1) : 0;
    for (unsigned i = first; i < first + count; i++)
        height += table->rows[i].height;
    return larger(height, 0);
}

/* Extra height goes to the first of these kinds of row that there is. */
static double growth_weight(const struct table_row *row, int kind, bool is_for_cell, bool is_last)
{
    switch (kind) {
    case 0:
        return row->has_own_height ? 0 : row->height;
    case 1:
        return !row->has_own_height && (!is_for_cell || is_last);
    case 2:
        return row->height;
    default:
        return !is_for_cell || is_last;
    }
}

static void grow_rows(struct table *table, unsigned first, unsigned count, double wanted, bool is_for_cell)
{
    struct table_row *start = table->rows + first, *end = start + count;
    double extra = wanted - rows_height(table, first, count);
    for (int kind = 0; extra > 0 && kind <= 3; kind++) {
        double total = 0;
        for (const struct table_row *row = start; row < end; row++)
            total += growth_weight(row, kind, is_for_cell, row + 1 == end);
        for (struct table_row *row = start; total > 0 && row < end; row++) {
            double weight = growth_weight(row, kind, is_for_cell, row + 1 == end);
            double share = snap(extra * weight / total + 1e-6);
            row->height += share;
            extra -= share;
            total -= weight;
        }
    }
}

/* Bodies come before the header and the footer, and those with some height before those without. */
static double section_weight(const struct table *table, const struct table_section *section, int kind)
{
    if (!section->row_count || (kind < 2 && !section->is_body))
        return 0;
    return kind % 2 ? 1 : rows_height(table, section->first_row, section->row_count);
}

static void grow_sections(struct table *table, double extra)
{
    const struct table_section *end = table->sections + table->section_count;
    for (int kind = 0; extra > 0 && kind <= 3; kind++) {
        double total = 0;
        for (const struct table_section *section = table->sections; section < end; section++)
            total += section_weight(table, section, kind);
        for (const struct table_section *section = table->sections; total > 0 && section < end; section++) {
            double weight = section_weight(table, section, kind), share = snap(extra * weight / total + 1e-6);
            grow_rows(table, section->first_row, section->row_count,
                      rows_height(table, section->first_row, section->row_count) + share, false);
            extra -= share;
            total -= weight;
        }
    }
}

static void size_rows(const struct table_layout *layout)
{
    struct table *table = layout->table;
    for (unsigned i = 0; i < table->row_count; i++)
        measure_row(layout, &table->rows[i]);
    for (const struct table_cell *cell = table->cells; cell < table->cells + table->cell_count; cell++) {
        if (cell->row_span > 1)
            grow_rows(table, cell->row, cell->row_span, needed_height(table, cell), true);
    }
    for (const struct table_section *section = table->sections; section < table->sections + table->section_count;
         section++) {
        if (section->box->style->size->height.kind == CSS_LENGTH)
            grow_rows(table, section->first_row, section->row_count, snap(section->box->style->size->height.px), false);
    }
    grow_sections(table, layout->area->min_height - 2 * table->spacing.y - rows_height(table, 0, table->row_count));
    /* A collapsed row gives up the spacing after it too. */
    for (struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->box->style->text->visibility == CSS_COLLAPSE)
            row->height = -table->spacing.y;
    }
}

/* For a part that has no content of its own. */
static void finish_part(const struct table_layout *layout, struct box *box, struct rect rect)
{
    box->rect = rect;
    box_place(box, box->parent, layout->area, rect.x, rect.y);
    box->needs_layout = box->state->has_overflow = false;
    box->marked_child = NULL;
    box_place_out_of_flow(box);
}

static void place_row(const struct table_layout *layout, const struct table_row *row, double section_y)
{
    const struct table *table = layout->table;
    for (unsigned i = 0; i < row->cell_count; i++) {
        const struct table_cell *cell = &table->cells[row->first_cell + i];
        struct constraints constraints = cell_constraints(layout, cell);
        constraints.height = rows_height(table, cell->row, cell->row_span);
        constraints.height_is_indefinite = !is_definite(cell->specified_height) && !is_definite(layout->area->height);
        constraints.content_offset = baseline_offset(table, cell);
        box_layout(cell->box, &constraints);
        box_place(cell->box, row->box, layout->area, span_x(layout, cell->column, cell->column_span), 0);
    }
    finish_part(layout, row->box, (struct rect){ 0, row->y - section_y, layout->row_width, larger(row->height, 0) });
}

/* Returns where they end, with the spacing after them. */
static double place_sections(const struct table_layout *layout, double y)
{
    struct table *table = layout->table;
    struct table_row *row = table->rows;
    y += table->row_count ? table->spacing.y : 0;
    for (unsigned i = 0; i < table->section_count; i++) {
        struct box *section = table->sections[i].box;
        double top = y;
        for (; row < table->rows + table->row_count && row->box->parent == section; row++) {
            row->y = y;
            place_row(layout, row, top);
            y += row->height + table->spacing.y;
        }
        finish_part(layout, section,
                    (struct rect){ layout->area->left + table->spacing.x, top, layout->row_width,
                                   larger(y - top - table->spacing.y, 0) });
    }
    return y;
}

/* `origin` is where the columns' rows start, from `parent`. */
static void place_columns(const struct table_layout *layout, const struct box *parent, unsigned first,
                          struct rect origin)
{
    const struct table *table = layout->table;
    for (struct box *box = parent->first_child; box; box = box->next) {
        if (box->type != BOX_TABLE_COLUMN)
            continue;
        unsigned span = MIN(table_column_span(box), table->column_count - first);
        double x = span_x(layout, first, span);
        place_columns(layout, box, first, (struct rect){ -x, 0, 0, origin.height });
        finish_part(layout, box,
                    (struct rect){ origin.x + x, origin.y, span_width(table, first, span), origin.height });
        first += span;
    }
}

static double place_captions(struct box *table, const struct area *area, css_keyword side, double y)
{
    for (struct box *box = table->first_child; box; box = box->next) {
        if (box->type != BOX_BLOCK || box->style->inherited->caption_side != side)
            continue;
        struct constraints constraints = constraints_within(table->rect.width, AUTO);
        box_resolve_edges(box, table->rect.width);
        box_layout(box, &constraints);
        double room = table->rect.width - box->rect.width - edges_x(box->edges->margin);
        bool is_aligned = align_by_auto_margins(box, CSS_SIDE_LEFT, larger(room, 0));
        box_place(box, table, area, box->edges->margin.left + (!is_aligned && box_is_rtl(table) ? room : 0),
                  y + box->edges->margin.top);
        y += box->rect.height + edges_y(box->edges->margin);
    }
    return y;
}

static double row_baseline(const struct table *table, const struct table_row *row)
{
    if (is_definite(row->baseline))
        return row->y + row->baseline;
    double inset = row->cell_count ? INFINITY : 0;
    for (unsigned i = 0; i < row->cell_count; i++) {
        const struct box *cell = table->cells[row->first_cell + i].box;
        inset = smaller(inset, (double)cell->edges->border.bottom + cell->edges->padding.bottom);
    }
    return row->y + row->height - inset;
}

double table_layout(struct box *box, const struct area *area)
{
    struct table *table = table_of(box);
    struct table_layout layout = { table, area, larger(area->width - 2 * table->spacing.x, 0) };
    box->tree->items_visited += table->cell_count;
    table_size_columns(table, area->width);
    size_rows(&layout);
    double top = place_captions(box, area, CSS_TOP, 0), rows_top = top + area->top;
    double bottom = larger(place_sections(&layout, rows_top), rows_top + area->min_height);
    place_columns(&layout, box, 0,
                  (struct rect){ area->left + table->spacing.x, rows_top + table->spacing.y, 0,
                                 rows_height(table, 0, table->row_count) });
    bottom += box->edges->padding.bottom + box->edges->border.bottom;
    table->grid_rect = (struct rect){ 0, top, box->rect.width, bottom - top };
    if (table->row_count) {
        box->state->first_baseline = row_baseline(table, &table->rows[0]);
        box->state->last_baseline = row_baseline(table, &table->rows[table->row_count - 1]);
    }
    return place_captions(box, area, CSS_BOTTOM, bottom) - box_frame_y(box);
}

struct rect box_table_grid_rect(const struct box *table)
{
    bool has_grid = table->type == BOX_TABLE && table->state->rare && table->state->rare->table;
    return has_grid ? table->state->rare->table->grid_rect
                    : (struct rect){ 0, 0, table->rect.width, table->rect.height };
}
