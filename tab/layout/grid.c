/* Grid layout: measures the items for the tracks, then aligns each in its area. */
#include "tab/layout/grid.h"

static void grid_init(struct grid *grid, struct box *box, double width, double height)
{
    *grid = (struct grid){ box, .items = g_new0(struct grid_item, box_child_count(box)) };
    for (struct box *child = box->first_child; child; child = child->next) {
        if (box_is_in_flow(child))
            grid->items[grid->item_count++].box = child;
    }
    box->tree->items_visited += grid->item_count;
    grid->axes[AXIS_X].gap = length_px(box->style->flex->column_gap, larger(width, 0));
    grid->axes[AXIS_Y].gap = length_px(box->style->flex->row_gap, larger(height, 0));
    for (enum axis_name name = AXIS_X; name <= AXIS_Y; name++)
        grid->axes[name].inherited = box_is_subgrid(box, name) ? box_rare(box)->parent_tracks[name] : NULL;
}

static void grid_fini(struct grid *grid)
{
    g_free(grid->items);
    g_free(grid->axes[AXIS_X].tracks);
    g_free(grid->axes[AXIS_Y].tracks);
}

static bool is_stretch(struct css_alignment alignment)
{
    return alignment.value == CSS_NORMAL || alignment.value == CSS_STRETCH || alignment.value == CSS_AUTO;
}

/* Whether the item's minimum comes from its minimum size, and not from a size of its own. */
static bool behaves_as_auto(struct css_length size)
{
    return css_length_is_auto(size) || css_length_has_percent(size) || size.kind == CSS_STRETCH;
}

static void measure_width(const struct grid *grid, struct grid_item *item)
{
    struct box *box = item->box;
    const struct css_size *size = box->style->size;
    struct widths widths = box_contribution(box, AUTO);
    item->minimum = item->min_content = widths.min;
    item->max_content = widths.max;
    if (!behaves_as_auto(size->width))
        return;
    if (css_length_is_numeric(size->min_width) || (css_length_is_auto(size->min_width) && box->is_scroll_container))
        item->minimum = box_outer_width(box, length_px(size->min_width, 0));
    else if (css_length_is_auto(size->min_width))
        item->minimum = larger(grid_automatic_minimum(&grid->axes[AXIS_X], item->range[AXIS_X], widths.min),
                               box_outer_width(box, 0));
}

static double range_size(const struct grid_axis *axis, struct grid_range range)
{
    const struct track *last = &axis->tracks[range.end - 1];
    return last->position + last->base - axis->tracks[range.start].position;
}

static bool stretches(const struct grid *grid, struct box *box, enum axis_name name)
{
    struct css_alignment alignment = name == AXIS_X ? justify_self(box, grid->box) : align_self(box, grid->box);
    enum css_side side = name == AXIS_X ? CSS_SIDE_RIGHT : CSS_SIDE_TOP;
    if (!css_length_is_auto(name == AXIS_X ? box->style->size->width : box->style->size->height) ||
        box_has_auto_margin(box, side) || box_has_auto_margin(box, side + 2))
        return false;
    if (alignment.value == CSS_STRETCH)
        return true;
    if (!is_stretch(alignment) || (box->type == BOX_REPLACED && !box->control))
        return false;
    /* A ratio makes one size from the other. */
    return !box_aspect_ratio(box) || (name == AXIS_X && css_length_is_auto(box->style->size->height) &&
                                      align_self(box, grid->box).value != CSS_STRETCH);
}

/* Resolves the item's edges too. `height` is of its area, or AUTO. */
static struct constraints item_constraints(const struct grid *grid, const struct grid_item *item, double height)
{
    struct box *box = item->box;
    double width = range_size(&grid->axes[AXIS_X], item->range[AXIS_X]);
    struct constraints constraints = constraints_within(width, height);
    constraints.shrinks_to_fit = true;
    box_resolve_edges(box, width);
    if (stretches(grid, box, AXIS_X)) {
        struct widths limits = box_width_limits(box, &constraints);
        constraints.width = clamp_size(width - edges_x(box->edges->margin), limits.min, limits.max);
    }
    if (box_is_subgrid(box, AXIS_X)) {
        subgrid_take_tracks(&grid->axes[AXIS_X], item, AXIS_X);
        constraints.width = larger(width - edges_x(box->edges->margin), box_frame_x(box));
    }
    if (is_definite(height) && box_is_subgrid(box, AXIS_Y)) {
        subgrid_take_tracks(&grid->axes[AXIS_Y], item, AXIS_Y);
        constraints.height = larger(height - edges_y(box->edges->margin), box_frame_y(box));
    } else if (is_definite(height) && stretches(grid, box, AXIS_Y)) {
        struct widths limits = box_height_limits(box, height);
        constraints.height = clamp_size(height - edges_y(box->edges->margin), limits.min, limits.max);
    }
    return constraints;
}

static bool is_baseline_aligned(const struct grid *grid, const struct box *box)
{
    struct css_alignment alignment = align_self(box, grid->box);
    return alignment.value == CSS_BASELINE && !alignment.is_last && !grid->axes[AXIS_Y].inherited &&
           !box_is_subgrid(box, AXIS_Y);
}

static void measure_height(struct grid *grid, struct grid_item *item)
{
    struct grid_axis *axis = &grid->axes[AXIS_Y];
    struct box *box = item->box;
    const struct css_size *size = box->style->size;
    struct constraints constraints = item_constraints(grid, item, AUTO);
    struct measurement measurement = box_measure(box, &constraints);
    double outer = measurement.height + edges_y(box->edges->margin);
    double least = box_height_limits(box, AUTO).min + edges_y(box->edges->margin);
    item->minimum = item->min_content = item->max_content = outer;
    if (behaves_as_auto(size->height) && css_length_is_auto(size->min_height) && !box->is_scroll_container)
        item->minimum = larger(grid_automatic_minimum(axis, item->range[AXIS_Y], outer), least);
    else if (behaves_as_auto(size->height) && (css_length_is_numeric(size->min_height) || box->is_scroll_container))
        item->minimum = least;
    if (is_baseline_aligned(grid, box)) {
        struct track *track = &axis->tracks[item->range[AXIS_Y].start];
        item->baseline = box->edges->margin.top +
                         (isnan(measurement.first_baseline) ? measurement.height : measurement.first_baseline);
        track->baseline = larger(track->baseline, item->baseline);
    }
}

static double baseline_shift(const struct grid *grid, const struct grid_item *item)
{
    return grid->axes[AXIS_Y].tracks[item->range[AXIS_Y].start].baseline - item->baseline;
}

static void position_tracks(struct grid *grid, enum axis_name name, double room)
{
    struct grid_axis *axis = &grid->axes[name];
    if (axis->inherited)
        return;
    const struct css_flex *style = grid->box->style->flex;
    size_t count = 0;
    for (int i = 0; i < axis->count; i++)
        count += !axis->tracks[i].is_collapsed;
    struct distribution spread = align_distribute(name == AXIS_X ? style->justify_content : style->align_content, room,
                                                  count, name == AXIS_X && box_is_rtl(grid->box));
    double position = spread.start;
    for (struct track *track = axis->tracks; track < axis->tracks + axis->count; track++) {
        track->position = snap(position);
        position += track->is_collapsed ? 0 : track->base + axis->gap + spread.between;
    }
}

static double size_axis(struct grid *grid, enum axis_name name, struct track_space space);
static void measure_items(struct grid *grid, enum axis_name name, bool space_is_definite, GArray *measured);

/* A subgrid's items size its parent's tracks in its place. */
static void measure_subgrid(struct grid *parent, const struct grid_item *item, enum axis_name name,
                            bool space_is_definite, GArray *measured)
{
    struct box *box = item->box;
    size_t laid_out = box->tree->boxes_laid_out, first = measured->len;
    double width = AUTO;
    if (name == AXIS_Y) {
        struct constraints constraints = item_constraints(parent, item, AUTO);
        width = box_resolve_sizing(box, &constraints).width - box_frame_x(box);
    }
    struct grid grid;
    grid_init(&grid, box, width, AUTO);
    grid_place_items(&grid, (double[]){ width, AUTO }, (bool[]){ false, false });
    if (name == AXIS_Y)
        position_tracks(&grid, AXIS_X, width - size_axis(&grid, AXIS_X, (struct track_space){ width }));
    struct grid_axis *axis = &grid.axes[name];
    memcpy(axis->tracks, parent->axes[name].tracks + item->range[name].start, axis->count * sizeof *axis->tracks);
    measure_items(&grid, name, space_is_definite, measured);
    if (measured->len > first)
        subgrid_lift_items(item, name, &g_array_index(measured, struct grid_item, first), measured->len - first);
    grid_fini(&grid);
    if (box->tree->boxes_laid_out != laid_out)
        box_forget_layout(box);
}

static void measure_items(struct grid *grid, enum axis_name name, bool space_is_definite, GArray *measured)
{
    struct grid_item *end = grid->items + grid->item_count;
    for (struct grid_item *item = grid->items; item < end; item++) {
        item->is_measured = !box_is_subgrid(item->box, name) &&
                            (grid_range_is_intrinsic(&grid->axes[name], item->range[name], space_is_definite) ||
                             (name == AXIS_Y && is_baseline_aligned(grid, item->box)));
        if (box_is_subgrid(item->box, name))
            measure_subgrid(grid, item, name, space_is_definite, measured);
        else if (item->is_measured && name == AXIS_X)
            measure_width(grid, item);
        else if (item->is_measured)
            measure_height(grid, item);
    }
    for (struct grid_item *item = grid->items; item < end; item++) {
        if (name == AXIS_Y && is_baseline_aligned(grid, item->box))
            grid_item_enlarge(item, baseline_shift(grid, item));
        if (item->is_measured)
            g_array_append_val(measured, *item);
    }
}

static double inherit_tracks(struct grid_axis *axis)
{
    const struct extent *tracks = (const struct extent *)axis->inherited->data;
    for (int i = 0; i < axis->count; i++) {
        axis->tracks[i].position = tracks[i].start;
        axis->tracks[i].base = larger(tracks[i].end - tracks[i].start, 0);
    }
    return larger(tracks[axis->count - 1].end, 0);
}

static double size_axis(struct grid *grid, enum axis_name name, struct track_space space)
{
    struct grid_axis *axis = &grid->axes[name];
    if (axis->inherited)
        return inherit_tracks(axis);
    const struct css_flex *style = grid->box->style->flex;
    space.stretches = is_stretch(name == AXIS_X ? style->justify_content : style->align_content);
    grid_reset_tracks(axis, space.size);
    g_autoptr(GArray) measured = g_array_sized_new(false, false, sizeof(struct grid_item), (unsigned)grid->item_count);
    measure_items(grid, name, is_definite(space.size), measured);
    return grid_size_tracks(axis, name, measured, &space);
}

static bool has_percent_rows(const struct grid *grid)
{
    const struct grid_axis *axis = &grid->axes[AXIS_Y];
    for (int i = 0; i < axis->count; i++) {
        if (css_length_has_percent(axis->tracks[i].given.min) || css_length_has_percent(axis->tracks[i].given.max))
            return true;
    }
    return css_length_has_percent(grid->box->style->flex->row_gap);
}

/* Returns the height of the content. */
static double size_rows(struct grid *grid, const struct area *area)
{
    double wanted = size_axis(grid, AXIS_Y, (struct track_space){ area->height, area->min_height, area->max_height });
    double height = clamp_size(wanted, area->min_height, area->max_height), total = wanted;
    if (!is_definite(area->height) && has_percent_rows(grid)) {
        grid->axes[AXIS_Y].gap = length_px(grid->box->style->flex->row_gap, height);
        total = size_axis(grid, AXIS_Y, (struct track_space){ height, height, height });
    }
    position_tracks(grid, AXIS_Y, height - total);
    return wanted;
}

static double justify_share(const struct box *grid, const struct box *box, double room)
{
    double share = align_share(justify_self(box, grid), room, box_is_rtl(grid));
    return box_is_rtl(grid) ? 1 - share : share;
}

static void place_item(const struct grid *grid, const struct grid_item *item, const struct area *area)
{
    struct box *box = item->box;
    const struct grid_axis *columns = &grid->axes[AXIS_X], *rows = &grid->axes[AXIS_Y];
    struct rect cell = { columns->tracks[item->range[AXIS_X].start].position,
                         area->top + rows->tracks[item->range[AXIS_Y].start].position,
                         range_size(columns, item->range[AXIS_X]), range_size(rows, item->range[AXIS_Y]) };
    cell.x = area->left + (box_is_rtl(grid->box) ? area->width - cell.x - cell.width : cell.x);
    struct constraints constraints = item_constraints(grid, item, cell.height);
    box_layout(box, &constraints);
    struct point room = { cell.width - box->rect.width - edges_x(box->edges->margin),
                          cell.height - box->rect.height - edges_y(box->edges->margin) };
    struct point offset = { 0, 0 };
    if (!align_by_auto_margins(box, CSS_SIDE_LEFT, larger(room.x, 0)))
        offset.x = snap(room.x * justify_share(grid->box, box, room.x));
    if (!align_by_auto_margins(box, CSS_SIDE_TOP, larger(room.y, 0)))
        offset.y = is_baseline_aligned(grid, box)
                       ? baseline_shift(grid, item)
                       : snap(room.y * align_share(align_self(box, grid->box), room.y, false));
    box_place(box, grid->box, &(struct area){ .width = cell.width, .percent_height = cell.height },
              cell.x + offset.x + box->edges->margin.left, cell.y + offset.y + box->edges->margin.top);
    if (box->is_sticky)
        box_rare(box)->grid_area = cell;
}

static void set_baselines(const struct grid *grid)
{
    const struct grid_item *first = NULL;
    for (const struct grid_item *item = grid->items; item < grid->items + grid->item_count; item++) {
        int rank = first ? item->range[AXIS_Y].start - first->range[AXIS_Y].start : -1;
        if (!rank)
            rank = is_baseline_aligned(grid, first->box) - is_baseline_aligned(grid, item->box);
        if (rank < 0 || (!rank && item->range[AXIS_X].start < first->range[AXIS_X].start))
            first = item;
    }
    if (first)
        grid->box->state->first_baseline = grid->box->state->last_baseline = item_baseline(first->box);
}

static void note_static_positions(struct box *grid, const struct area *area, double height)
{
    for (struct box *box = grid->first_child; box; box = box->next) {
        if (!box->is_out_of_flow)
            continue;
        double x = justify_share(grid, box, 1), y = align_share(align_self(box, grid), 1, false);
        box_set_static_position(box, (struct static_position){ area->left + snap(area->width * x),
                                                               area->top + snap(height * y), (float)x, (float)y });
    }
}

static bool columns_share_room(const struct grid *grid)
{
    const struct grid_axis *axis = &grid->axes[AXIS_X];
    for (const struct track *track = axis->tracks; track < axis->tracks + axis->count; track++) {
        struct css_track size = track->given;
        if (size.max.kind != CSS_FRACTION || !(css_length_is_auto(size.min) || css_length_is_numeric(size.min)))
            return false;
    }
    for (const struct grid_item *item = grid->items; item < grid->items + grid->item_count; item++) {
        if (item->range[AXIS_X].end - item->range[AXIS_X].start > 1)
            return false;
    }
    return !axis->inherited;
}

bool grid_ignores_widths(struct box *item, double widest)
{
    return box_rare(item->parent)->grid->columns_share_room && widest < item->rect.width &&
           stretches(&(struct grid){ item->parent }, item, AXIS_X);
}

static void keep_result(const struct grid *grid)
{
    struct box_rare *rare = box_rare(grid->box);
    size_t count = (size_t)grid->axes[AXIS_X].count + grid->axes[AXIS_Y].count;
    rare->grid = g_realloc(rare->grid, sizeof *rare->grid + 2 * count * sizeof(double));
    rare->grid->columns_share_room = columns_share_room(grid);
    double *numbers = rare->grid->numbers;
    for (enum axis_name name = AXIS_X; name <= AXIS_Y; name++) {
        const struct grid_axis *axis = &grid->axes[name];
        rare->grid->axes[name] = *axis;
        rare->grid->axes[name].template = NULL;
        rare->grid->axes[name].tracks = NULL;
        rare->grid->axes[name].inherited = NULL;
        for (int i = 0; i < axis->count; i++) {
            numbers[i] = axis->tracks[i].base;
            numbers[axis->count + i] = axis->tracks[i].position;
        }
        numbers += 2 * axis->count;
    }
}

double grid_layout(struct box *box, const struct area *area)
{
    struct grid grid;
    bool has_ceiling = !isinf(area->max_height);
    grid_init(&grid, box, area->width, area->height);
    grid_place_items(&grid, (double[]){ area->width, has_ceiling ? area->max_height : area->min_height },
                     (bool[]){ false, !has_ceiling });
    position_tracks(&grid, AXIS_X, area->width - size_axis(&grid, AXIS_X, (struct track_space){ area->width }));
    double height = size_rows(&grid, area);
    for (size_t i = 0; i < grid.item_count; i++)
        place_item(&grid, &grid.items[i], area);
    set_baselines(&grid);
    note_static_positions(box, area, clamp_size(height, area->min_height, area->max_height));
    keep_result(&grid);
    grid_fini(&grid);
    return height;
}

struct widths grid_widths(struct box *box, double height)
{
    struct grid grid;
    struct css_length max_width = box->style->size->max_width;
    grid_init(&grid, box, AUTO, height);
    grid_place_items(&grid, (double[]){ max_width.kind == CSS_LENGTH ? max_width.px : AUTO, height },
                     (bool[]){ false, false });
    struct widths widths;
    widths.min = size_axis(&grid, AXIS_X, (struct track_space){ AUTO, 0, INFINITY, .is_min_content = true });
    widths.max = size_axis(&grid, AXIS_X, (struct track_space){ AUTO, 0, INFINITY });
    grid_fini(&grid);
    return widths;
}

const double *box_grid_tracks(const struct box *grid, bool columns, size_t *count)
{
    const struct grid_result *result = grid->type == BOX_GRID && grid->state->rare ? grid->state->rare->grid : NULL;
    *count = result ? (size_t)result->axes[columns ? AXIS_X : AXIS_Y].count : 0;
    return result ? result->numbers + (columns ? 0 : 2 * result->axes[AXIS_X].count) : NULL;
}

/* Narrows `start` and `end`, which are from the content box, to the lines that the box names. */
static void narrow_to_lines(const struct box *grid, const struct box *box, enum axis_name name, double *start,
                            double *end)
{
    size_t count;
    const double *sizes = box_grid_tracks(grid, name == AXIS_X, &count), *positions = sizes + count;
    struct grid_range range = grid_absolute_range(grid, &grid->state->rare->grid->axes[name], name, box);
    if (count && range.start >= 0)
        *start = (size_t)range.start < count ? positions[range.start] : positions[count - 1] + sizes[count - 1];
    if (count && range.end >= 0)
        *end = range.end ? positions[range.end - 1] + sizes[range.end - 1] : positions[0];
}

struct rect grid_containing_rect(const struct box *grid, const struct box *absolute)
{
    struct rect content = box_content_rect(grid);
    bool is_rtl = box_is_rtl(grid);
    double start = -(is_rtl ? grid->edges->padding.right : grid->edges->padding.left), top = -grid->edges->padding.top;
    double end = start + content.width + edges_x(grid->edges->padding),
           bottom = content.height + grid->edges->padding.bottom;
    narrow_to_lines(grid, absolute, AXIS_X, &start, &end);
    narrow_to_lines(grid, absolute, AXIS_Y, &top, &bottom);
    return (struct rect){ content.x + (is_rtl ? content.width - end : start), content.y + top, larger(end - start, 0),
                          larger(bottom - top, 0) };
}
