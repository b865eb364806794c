/* Subgrids: grid items that use their parent's tracks. https://drafts.csswg.org/css-grid-2/#subgrids
 * Missing: the parent's line names. */
#include "tab/layout/grid.h"

bool box_is_subgrid(const struct box *box, enum axis_name name)
{
    if (box->type != BOX_GRID || !box->is_flex_or_grid_item || box->parent->type != BOX_GRID)
        return false;
    const struct css_grid *style = box->style->grid;
    const struct css_tracks *template = name == AXIS_X ? style->template_columns : style->template_rows;
    return template && template->is_subgrid;
}

void subgrid_take_span(const struct grid_item *item, enum axis_name name)
{
    if (!box_is_subgrid(item->box, name))
        return;
    GArray **tracks = &box_rare(item->box)->parent_tracks[name];
    unsigned count = (unsigned)(item->range[name].end - item->range[name].start);
    if (!*tracks)
        *tracks = g_array_new(false, true, sizeof(struct extent));
    if ((*tracks)->len != count)
        box_forget_layout(item->box);
    g_array_set_size(*tracks, count);
}

/* Margin, border and padding at the start or the end of an axis. */
static double edge_size(struct box *box, enum axis_name name, bool is_end)
{
    enum css_side side = is_end ? CSS_SIDE_BOTTOM : CSS_SIDE_TOP;
    if (name == AXIS_X)
        side = is_end != box_is_rtl(box) ? CSS_SIDE_RIGHT : CSS_SIDE_LEFT;
    return length_px(box->style->space->margin[side], 0) + box_border_for(box).side[side] +
           box_padding_for(box, 0).side[side];
}

void subgrid_take_tracks(const struct grid_axis *parent, const struct grid_item *item, enum axis_name name)
{
    struct box *box = item->box;
    GArray *own = box->state->rare->parent_tracks[name];
    const struct track *tracks = parent->tracks + item->range[name].start;
    struct css_length gap = name == AXIS_X ? box->style->flex->column_gap : box->style->flex->row_gap;
    double origin = tracks[0].position + edge_size(box, name, false);
    for (unsigned i = 0; i < own->len; i++) {
        struct extent track = { tracks[i].position - origin, tracks[i].position + tracks[i].base - origin };
        /* A gap of its own is centred on the parent's. */
        double inset = gap.kind == CSS_NORMAL ? 0 : snap((length_px(gap, 0) - parent->gap) / 2);
        track.start = i ? track.start + inset : 0;
        track.end -= i + 1 < own->len ? inset : edge_size(box, name, true);
        struct extent *old = &g_array_index(own, struct extent, i);
        if (old->start != track.start || old->end != track.end)
            box_forget_layout(box);
        *old = track;
    }
}

void subgrid_lift_items(const struct grid_item *subgrid, enum axis_name name, struct grid_item *items, size_t count)
{
    struct grid_range outer = subgrid->range[name];
    for (struct grid_item *item = items; item < items + count; item++) {
        struct grid_range *range = &item->range[name];
        *range = (struct grid_range){ range->start + outer.start, range->end + outer.start };
        if (range->start == outer.start)
            grid_item_enlarge(item, edge_size(subgrid->box, name, false));
        if (range->end == outer.end)
            grid_item_enlarge(item, edge_size(subgrid->box, name, true));
    }
}
