/* Keeps a change inside the flex item, grid item or table cell that holds it.
 *
 * Those containers go through all their items whenever they are laid out. But they know an item only by its style and
 * by its answers: its widths, and its height and baselines at each sizing. If the one item that has changed gives the
 * same answers again, nothing around it can move. */
#include "tab/layout/grid.h"

static bool baseline_equal(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool measurement_equal(struct measurement a, struct measurement b)
{
    return a.height == b.height && baseline_equal(a.first_baseline, b.first_baseline) &&
           baseline_equal(a.last_baseline, b.last_baseline);
}

static bool is_known_by_answers(const struct box *box)
{
    if (!box->is_flex_or_grid_item && box->type != BOX_TABLE_CELL)
        return false;
    for (int side = 0; side < 4; side++) {
        if (css_length_has_percent(box->style->space->padding[side]))
            return false;
    }
    return !box->is_changed_itself && box->state->had_children == (box->first_child != NULL) && !box->control &&
           box->type != BOX_REPLACED && box->type != BOX_TABLE && !box->holds_percent_height &&
           !box->has_escaping_descendant && !box_is_subgrid(box, AXIS_X) && !box_is_subgrid(box, AXIS_Y);
}

static bool container_ignores_widths(struct box *item, struct widths old, struct widths new)
{
    if (old.min == new.min && old.max == new.max)
        return true;
    if (item->type == BOX_TABLE_CELL)
        return table_ignores_widths(item, old, new);
    const struct css_size *size = item->style->size;
    if (item->parent->state->ever_had_widths || !css_length_is_auto(size->width) ||
        !css_length_is_auto(size->min_width) || size->max_width.kind != CSS_NONE || box_aspect_ratio(item))
        return false;
    double widest = larger(old.min, new.min);
    return item->parent->type == BOX_FLEX ? flex_ignores_widths(item, widest) : grid_ignores_widths(item, widest);
}

static bool answers_as_before(struct box *item)
{
    struct box_state *state = item->state;
    struct cached_measurement asked[MEASUREMENT_CACHE_SIZE + 1];
    unsigned count = state->measurements ? state->measurements->old_count : 0;
    if (count > MEASUREMENT_CACHE_SIZE)
        return false;
    for (unsigned i = 0; i < count; i++) {
        asked[i] = state->measurements->entries[i];
        /* To try another width could cost more than the container's layout. */
        if (asked[i].sizing.width != state->sizing.width)
            return false;
    }
    asked[count] = (struct cached_measurement){ state->sizing, box_measurement(item) };
    struct widths widths = state->widths;
    if (state->had_widths && !container_ignores_widths(item, widths, box_content_widths(item, state->widths_height)))
        return false;
    for (unsigned i = 0; i < count; i++) {
        if (!measurement_equal(box_measure_sized(item, &asked[i].sizing), asked[i].result))
            return false;
    }
    box_layout_sized(item, &asked[count].sizing, NULL);
    return measurement_equal(box_measurement(item), asked[count].result);
}

bool box_absorb_change(struct box *box)
{
    struct box *child = box->marked_child;
    if (!box->needs_layout)
        return false;
    /* Columns move their descendants about. */
    if (child && child != box && box_has_state(child) && !box_is_multicol(box) && box_absorb_change(child)) {
        box_recall_layout(box);
        return true;
    }
    return is_known_by_answers(box) && answers_as_before(box);
}
