/* Gives each cell its slots. https://html.spec.whatwg.org/multipage/tables.html#forming-a-table */
#include "tab/layout/table.h"

enum { MAX_COLUMN_SPAN = 1000, MAX_ROW_SPAN = 65534, MAX_COLUMNS = 1 << 16 };

static unsigned span_attribute(const struct box *box, atom name, unsigned max)
{
    int32_t span;
    if (!box_integer_attribute(box, name, &span))
        return 1;
    return span == 0 && name == ATOM_rowspan ? max : (unsigned)CLAMP(span, 1, (int32_t)max);
}

unsigned table_column_span(const struct box *column)
{
    unsigned span = column->first_child ? 0 : span_attribute(column, ATOM_span, MAX_COLUMN_SPAN);
    for (const struct box *child = column->first_child; child; child = child->next)
        span += table_column_span(child);
    return MIN(span, MAX_COLUMNS);
}

static struct box *first_with_display(const struct box *table, css_keyword display)
{
    struct box *child = table->first_child;
    while (child && !(child->type == BOX_TABLE_SECTION && child->style->box->display == display))
        child = child->next;
    return child;
}

static void add_section(struct table *table, struct box *box, bool is_body)
{
    if (box)
        table->sections[table->section_count++] = (struct table_section){ box, 0, box_child_count(box), is_body };
}

static void gather_sections(struct table *table)
{
    struct box *header = first_with_display(table->box, CSS_TABLE_HEADER_GROUP);
    struct box *footer = first_with_display(table->box, CSS_TABLE_FOOTER_GROUP);
    table->sections = g_new(struct table_section, box_child_count(table->box));
    add_section(table, header, false);
    for (struct box *child = table->box->first_child; child; child = child->next) {
        if (child->type == BOX_TABLE_SECTION && child != header && child != footer)
            add_section(table, child, true);
    }
    add_section(table, footer, false);
}

/* `busy_until` holds, for each column, the first row that no cell from above covers. */
static void add_row(struct table *table, struct box *row, unsigned rows_left, GArray *cells, GArray *busy_until)
{
    unsigned index = table->row_count++, column = 0;
    table->rows[index] = (struct table_row){ row, cells->len };
    row->has_collapsed_borders = table->box->has_collapsed_borders;
    for (struct box *box = row->first_child; box; box = box->next) {
        while (column < busy_until->len && g_array_index(busy_until, unsigned, column) > index)
            column++;
        column = MIN(column, MAX_COLUMNS);
        struct table_cell cell = { box, index, column, span_attribute(box, ATOM_rowspan, MIN(rows_left, MAX_ROW_SPAN)),
                                   span_attribute(box, ATOM_colspan, MAX_COLUMN_SPAN) };
        if (busy_until->len < column + cell.column_span)
            g_array_set_size(busy_until, column + cell.column_span);
        for (; column < cell.column + cell.column_span; column++) {
            unsigned *until = &g_array_index(busy_until, unsigned, column);
            *until = MAX(*until, index + cell.row_span);
        }
        if (box->has_collapsed_borders != row->has_collapsed_borders)
            box_forget_layout(box);
        box->has_collapsed_borders = row->has_collapsed_borders;
        box->state->cell_index = cells->len;
        g_array_append_val(cells, cell);
        table->rows[index].cell_count++;
    }
}

static void gather_cells(struct table *table)
{
    GArray *cells = g_array_new(false, false, sizeof(struct table_cell));
    g_autoptr(GArray) busy_until = g_array_new(false, true, sizeof(unsigned));
    unsigned row_count = 0;
    for (unsigned i = 0; i < table->section_count; i++) {
        table->sections[i].first_row = row_count;
        row_count += table->sections[i].row_count;
    }
    table->rows = g_new(struct table_row, row_count);
    for (unsigned i = 0; i < table->section_count; i++) {
        struct box *section = table->sections[i].box;
        unsigned rows_left = table->sections[i].row_count;
        section->has_collapsed_borders = table->box->has_collapsed_borders;

        for (struct box *row = section->first_child; row; row = row->next)
            add_row(table, row, rows_left--, cells, busy_until);
    }
    table->column_count = busy_until->len;
    table->cell_count = cells->len;
    table->cells = (struct table_cell *)g_array_free(cells, false);
}

/* Returns the index after the last column of `parent`. */
static unsigned assign_column_boxes(struct table *table, const struct box *parent, unsigned index)
{
    for (struct box *box = parent->first_child; box; box = box->next) {
        if (box->type != BOX_TABLE_COLUMN)
            continue;
        box->has_collapsed_borders = table->box->has_collapsed_borders;
        if (box->first_child) {
            index = assign_column_boxes(table, box, index);
            continue;
        }
        for (unsigned left = table_column_span(box); left && index < table->column_count; left--)
            table->columns[index++].box = box;
    }
    return index;
}

struct table *table_of(struct box *box)
{
    struct box_rare *rare = box_rare(box);
    if (rare->table)
        return rare->table;
    struct table *table = rare->table = g_new0(struct table, 1);
    table->box = box;

    gather_sections(table);
    gather_cells(table);
    unsigned declared = 0;
    for (const struct box *child = box->first_child; child; child = child->next)
        declared = MIN(declared + (child->type == BOX_TABLE_COLUMN ? table_column_span(child) : 0), MAX_COLUMNS);
    table->column_count = MAX(table->column_count, declared);
    table->columns = g_new0(struct table_column, table->column_count + 1);
    assign_column_boxes(table, box, 0);
    if (box->has_collapsed_borders)
        table_collapse_borders(table);
    else
        table->spacing = (struct point){ floor(larger(snap(box->style->inherited->border_spacing_x), 0)),
                                         floor(larger(snap(box->style->inherited->border_spacing_y), 0)) };
    if (!table->column_count)
        table->spacing = (struct point){ 0, 0 };
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    g_free(table->sections);
    g_clear_pointer(&table->drawn, g_array_unref);
    g_free(table->rows);
    g_free(table->cells);
    g_free(table->columns);
    g_free(table->across);
    g_free(table->down);
    g_free(table);
}
