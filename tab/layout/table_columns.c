/* The widths of a table's columns. https://drafts.csswg.org/css-tables-3/#computing-column-measures */
#include "tab/layout/table.h"

constexpr double MAX_TABLE_WIDTH = 1000000.0;

/* The widths that the columns pass through as a table grows. */
enum guess { GUESS_MIN, GUESS_PERCENT, GUESS_SPECIFIED, GUESS_MAX, GUESS_COUNT };

static bool is_fixed_layout(const struct table *table)
{
    const struct css_style *style = table->box->style;
    return style->box->table_layout == CSS_FIXED && !css_length_is_auto(style->size->width) &&
           style->size->width.kind != CSS_MAX_CONTENT;
}

static double percent_of(struct css_length length)
{
    return length.kind == CSS_PERCENTAGE && length.px == 0 ? larger(length.percent, 0) : 0;
}

static double outer_width(struct box *box, struct css_length length, double fallback)
{
    if (length.kind != CSS_LENGTH)
        return fallback;
    double frame = edges_x(box_padding_for(box, 0)) + edges_x(box_border_for(box));
    return box->style->box->box_sizing == CSS_BORDER_BOX ? larger(snap(length.px), frame) : snap(length.px) + frame;
}

static struct table_column cell_around(struct box *box, struct widths content, bool is_fixed)
{
    const struct css_size *size = box->style->size;
    double width = outer_width(box, size->width, AUTO);
    double min = is_fixed ? 0 : outer_width(box, size->min_width, 0), max = outer_width(box, size->max_width, INFINITY);
    struct table_column cell = { .min = clamp_size(content.min, min, max), .percent = percent_of(size->width) };
    cell.max = larger(clamp_size(is_definite(width) ? width : content.max, min, max), cell.min);
    cell.is_constrained = is_definite(width);
    return cell;
}

static struct table_column measure_cell(struct box *box, bool is_fixed)
{
    return cell_around(box, is_fixed ? (struct widths){ 0 } : box_content_widths(box, AUTO), is_fixed);
}

static void peak_include(struct peak *peak, double width)
{
    if (width > peak->width)
        *peak = (struct peak){ width };
    peak->count += width == peak->width;
}

/* False if that moves the peak, which must then be found again. */
static bool peak_replace(struct peak *peak, double old, double new)
{
    peak->count += (new == peak->width) - (old == peak->width);
    return new <= peak->width && peak->count > 0;
}

bool table_ignores_widths(struct box *box, struct widths old, struct widths new)
{
    const struct table *table = table_of(box->parent->parent->parent);
    if (is_fixed_layout(table))
        return true;
    const struct table_cell *cell = &table->cells[box->state->cell_index];
    struct table_column *column = &table->columns[cell->column];
    struct table_column before = cell_around(box, old, false), after = cell_around(box, new, false);
    if (cell->column_span > 1 || !peak_replace(&column->min_peak, before.min, after.min))
        return false;
    if (column->is_constrained)
        return !after.is_constrained || before.max == after.max;
    return peak_replace(&column->max_peak, before.max, after.max);
}

static void start_column(struct table_column *column, bool is_fixed)
{
    struct box *box = column->box;
    *column = (struct table_column){ box, .is_used = is_fixed };
    if (!box)
        return;
    struct css_length width = box->style->size->width;
    if (css_length_is_auto(width) && box->parent->type == BOX_TABLE_COLUMN &&
        box->parent->style->size->width.kind == CSS_LENGTH)
        width = box->parent->style->size->width;
    column->percent = percent_of(width);
    column->is_constrained = width.kind == CSS_LENGTH;
    column->min = is_fixed ? 0 : length_px(box->style->size->min_width, 0);
    column->max = larger(column->is_constrained ? snap(width.px) : 0, column->min);
    column->is_used |= column->max > 0 || column->percent > 0;
}

/* A cell with a width overrules the max-content widths of those without. */
static void include_cell(struct table_column *column, struct table_column cell)
{
    peak_include(&column->min_peak, cell.min);
    peak_include(&column->max_peak, cell.max);
    column->min = larger(column->min, cell.min);
    if (column->is_constrained == cell.is_constrained)
        column->max = larger(column->max, cell.max);
    else if (cell.is_constrained)
        column->max = cell.max;
    column->max = larger(column->max, column->min);
    column->is_constrained |= cell.is_constrained;
    column->percent = larger(column->percent, cell.percent);
}

static double guessed_width(const struct table_column *column, enum guess guess, double target)
{
    if (guess > GUESS_MIN && column->percent)
        return larger(column->min, snap(target * column->percent / 100));
    return guess == GUESS_MAX || (guess == GUESS_SPECIFIED && column->is_constrained) ? column->max : column->min;
}

/* Beyond every column's wish, the rest goes to the first of these kinds that there is. */
static double excess_weight(const struct table_column *column, int kind)
{
    bool is_auto = column->is_used && !column->percent && !column->is_constrained;
    switch (kind) {
    case 0:
        return is_auto ? column->max : 0;
    case 1:
        return is_auto;
    case 2:
        return column->percent ? 0 : column->max;
    case 3:
        return column->percent;
    default:
        return column->is_used;
    }
}

static void give_excess(struct table_column *first, struct table_column *end, double excess)
{
    for (int kind = 0; kind <= 4; kind++) {
        double total = 0;
        for (const struct table_column *column = first; column < end; column++)
            total += excess_weight(column, kind);
        for (struct table_column *column = first; total > 0 && column < end; column++)
            column->width += excess * excess_weight(column, kind) / total;
        if (total > 0)
            return;
    }
}

/* https://drafts.csswg.org/css-tables-3/#width-distribution-algorithm */
static void distribute(struct table_column *first, struct table_column *end, double target)
{
    double sums[GUESS_COUNT] = { 0 };
    for (const struct table_column *column = first; column < end; column++) {
        for (enum guess guess = 0; guess < GUESS_COUNT; guess++)
            sums[guess] += guessed_width(column, guess, target);
    }
    enum guess upper = GUESS_PERCENT;
    while (upper < GUESS_MAX && sums[upper] < target)
        upper++;
    double range = sums[upper] - sums[upper - 1];
    double progress = range > 0 ? clamp_size((target - sums[upper - 1]) / range, 0, 1) : 0;
    for (struct table_column *column = first; column < end; column++) {
        double low = guessed_width(column, upper - 1, target);
        column->width = low + (guessed_width(column, upper, target) - low) * progress;
    }
    if (target > sums[GUESS_MAX])
        give_excess(first, end, target - sums[GUESS_MAX]);
}

static void spread_percent(struct table_column *first, struct table_column *end, double percent)
{
    double weights = 0, count = 0;
    for (const struct table_column *column = first; column < end; column++) {
        percent -= column->percent;
        weights += column->percent ? 0 : column->max;
        count += !column->percent && column->is_used;
    }
    for (struct table_column *column = first; percent > 0 && column < end; column++) {
        if (!column->percent && column->is_used)
            column->percent = percent * (weights > 0 ? column->max / weights : 1 / count);
    }
}

static void include_spanning_cell(struct table *table, const struct table_cell *cell)
{
    struct table_column *first = &table->columns[cell->column], *end = first + cell->column_span;
    struct table_column measure = measure_cell(cell->box, false);
    double spacing = -table->spacing.x;
    for (const struct table_column *column = first; column < end; column++)
        spacing += column->is_used * table->spacing.x;
    spread_percent(first, end, measure.percent);
    distribute(first, end, larger(measure.min - spacing, 0));
    for (struct table_column *column = first; column < end; column++) {
        column->min = larger(column->min, snap_up(column->width));
        column->max = larger(column->max, column->min);
    }
    distribute(first, end, larger(measure.max - spacing, 0));
    for (struct table_column *column = first; column < end; column++)
        column->max = larger(column->max, snap_up(column->width));
}

static int compare_spans(const void *a, const void *b)
{
    return (int)(*(struct table_cell *const *)a)->column_span - (int)(*(struct table_cell *const *)b)->column_span;
}

static void measure_by_content(struct table *table)
{
    g_autoptr(GPtrArray) spanning = g_ptr_array_new();
    for (struct table_cell *cell = table->cells; cell < table->cells + table->cell_count; cell++) {
        table->columns[cell->column].is_used = true;
        if (cell->column_span == 1)
            include_cell(&table->columns[cell->column], measure_cell(cell->box, false));
        else
            g_ptr_array_add(spanning, cell);
    }
    g_ptr_array_sort(spanning, compare_spans);
    for (unsigned i = 0; i < spanning->len; i++)
        include_spanning_cell(table, spanning->pdata[i]);
}

static void measure_by_first_row(struct table *table)
{
    for (const struct table_cell *cell = table->cells; cell < table->cells + table->cell_count && !cell->row; cell++) {
        struct table_column measure = measure_cell(cell->box, true);
        double width = larger(measure.max - table->spacing.x * (cell->column_span - 1), 0) / cell->column_span;
        for (unsigned i = 0; i < cell->column_span; i++) {
            struct table_column *column = &table->columns[cell->column + i];
            if (!column->is_constrained && !column->percent)
                *column = (struct table_column){ column->box,
                                                 0,
                                                 snap(width),
                                                 measure.percent / cell->column_span,
                                                 measure.is_constrained,
                                                 true,
                                                 cell->column_span == 1
                                                     ? outer_width(cell->box, (struct css_length){ 0 }, 0) *
                                                           (cell->box->style->box->box_sizing == CSS_CONTENT_BOX)
                                                     : 0 };
        }
    }
}

/* Returns the room that spacing takes. */
static double measure_columns(struct table *table)
{
    bool is_fixed = is_fixed_layout(table);
    for (unsigned i = 0; i < table->column_count; i++)
        start_column(&table->columns[i], is_fixed);
    (is_fixed ? measure_by_first_row : measure_by_content)(table);
    double percent_left = 100, used = 0;
    for (struct table_column *column = table->columns; column < table->columns + table->column_count; column++) {
        if (!is_fixed)
            percent_left -= column->percent = smaller(column->percent, percent_left);
        used += column->is_used;
    }
    return used ? (used + 1) * table->spacing.x : 0;
}

/* Percentages widen a table until they hold, but not a cell, a flex or a grid container around it. */
static bool grows_for_percentages(const struct box *box)
{
    for (box = box->parent; box; box = box->parent) {
        if (box->type == BOX_TABLE_CELL || box->type == BOX_FLEX || box->type == BOX_GRID)
            return false;
    }
    return true;
}

static double width_for_percentages(const struct table *table)
{
    double width = 0, percent = 0, others = 0;
    for (const struct table_column *column = table->columns; column < table->columns + table->column_count; column++) {
        percent += column->percent;
        others += column->percent ? 0 : column->max;
        if (column->percent)
            width = larger(width, column->max * 100 / column->percent);
    }
    if (!percent)
        return 0;
    if (others > 0)
        width = larger(width, percent < 100 ? others * 100 / (100 - percent) : INFINITY);
    return snap(smaller(width, MAX_TABLE_WIDTH));
}

struct widths table_widths(struct box *box)
{
    struct table *table = table_of(box);
    double spacing = table->spacing_width = measure_columns(table);
    table->has_widths = true;
    bool is_fixed = is_fixed_layout(table);
    struct widths widths = { spacing, spacing };
    for (const struct table_column *column = table->columns; column < table->columns + table->column_count; column++) {
        widths.min += is_fixed ? column->max : column->min;
        widths.max += column->max;
    }
    table->preferred_width = is_fixed ? 0 : width_for_percentages(table) + spacing;
    if (grows_for_percentages(box))
        widths.max = larger(widths.max, table->preferred_width);
    if (is_fixed && css_length_has_percent(box->style->size->width))
        widths.max = MAX_TABLE_WIDTH;
    double frame = edges_x(box_padding_for(box, 0)) + edges_x(box_border_for(box));
    for (struct box *child = box->first_child; child; child = child->next) {
        double least = child->type == BOX_BLOCK ? box_contribution(child, AUTO).min - frame : 0;
        widths_include(&widths, (struct widths){ least, least });
    }
    return widths;
}

double table_preferred_width(struct box *box)
{
    return table_of(box)->preferred_width;
}

/* https://drafts.csswg.org/css-tables-3/#distributing-width-to-columns */
static void distribute_fixed(struct table *table, double target)
{
    struct table_column *end = table->columns + table->column_count;
    double lengths = 0, percents = 0, automatic = 0;
    for (struct table_column *column = table->columns; column < end; column++) {
        column->width = column->percent ? target * column->percent / 100 + column->percent_frame : column->max;
        *(column->percent ? &percents : &lengths) += column->width;
        automatic += !column->percent && !column->is_constrained;
    }
    double rest = target - lengths - percents;
    bool scales_lengths = rest > 0 && !automatic && lengths > 0;
    bool scales_percents = percents > 0 && (rest < 0 || (!automatic && !scales_lengths));
    for (struct table_column *column = table->columns; column < end; column++) {
        if (column->percent)
            column->width *= scales_percents ? larger(target - lengths, 0) / percents : 1;
        else if (!column->is_constrained)
            column->width = larger(rest, 0) / automatic;
        else if (scales_lengths)
            column->width *= (target - percents) / lengths;
        else if (!automatic && !percents && rest > 0)
            column->width = rest / table->column_count;
    }
}

void table_size_columns(struct table *table, double width)
{
    struct table_column *end = table->columns + table->column_count;
    bool is_measured = table->has_widths && table->box->state->has_widths;
    double target = larger(width - (is_measured ? table->spacing_width : measure_columns(table)), 0);
    if (is_fixed_layout(table))
        distribute_fixed(table, target);
    else
        distribute(table->columns, end, target);
    double x = table->spacing.x, error = 1e-6;
    for (struct table_column *column = table->columns; column < end; column++) {
        double exact = column->width + error;
        column->x = x;
        column->width = snap(exact);
        error = exact - column->width;
        x += column->width + column->is_used * table->spacing.x;
    }
    end->x = x;
}
