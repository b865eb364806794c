/* tab/layout/table.h: a table's grid of rows, columns and cells. https://drafts.csswg.org/css-tables-3/
 * It is made when first needed, and dropped when one of the table's parts changes. */
#pragma once

#include "tab/layout/internal.h"

struct table_cell {
    struct box *box;
    unsigned row, column;
    unsigned row_span, column_span;
    double height, baseline; /* that its content asks for */
    double specified_height; /* or AUTO */
};

struct table_row {
    struct box *box;
    unsigned first_cell, cell_count;
    double y; /* from the table's border box */
    double height, baseline;
    bool has_own_height;
};

struct table_section {
    struct box *box;
    unsigned first_row, row_count;
    bool is_body;
};

/* The largest of some widths, and how many are that large. */
struct peak {
    double width;
    unsigned count;
};

struct table_column {
    struct box *box; /* a <col> or a <colgroup>, or NULL */
    double min, max, percent;
    bool is_constrained;  /* by a length */
    bool is_used;         /* an unused one takes neither room nor spacing */
    double percent_frame; /* border and padding, which a fixed table adds to a percentage */
    double x, width;
    struct peak min_peak, max_peak; /* of the cells that lie in this column alone */
};

/* The side of a box whose border wins on one edge of one slot. */
struct table_edge {
    const struct box *box;
    uint8_t side;
};

struct table {
    struct box *box;
    struct table_section *sections; /* the header first and the footer last */
    struct table_row *rows;
    struct table_cell *cells;
    struct table_column *columns;
    unsigned section_count, row_count, cell_count, column_count;
    struct point spacing;
    struct rect grid_rect;
    double spacing_width;   /* between and around the columns */
    bool has_widths;        /* its columns were measured for its box's widths */
    double preferred_width; /* at which its percentages hold */

    /* With collapsed borders: for each slot and one more each way, the edges above it and before it. */
    struct table_edge *across, *down;
    union edges border;
    GArray *drawn; /* struct collapsed_border */
};

/* table_grid.c */
struct table *table_of(struct box *box);
unsigned table_column_span(const struct box *column);

/* table_borders.c: sets the borders of the cells. */
void table_collapse_borders(struct table *table);

/* table_columns.c: sets each column's x, from the start of the content box, and its width. */
void table_size_columns(struct table *table, double width);
