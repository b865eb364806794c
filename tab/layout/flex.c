/* Flex layout. https://drafts.csswg.org/css-flexbox-1/#layout-algorithm
 * Positions run from the start of each axis, and are mirrored at the end. Item sizes are of border boxes. */
#include "tab/html/form_control.h"
#include "tab/layout/internal.h"

struct item {
    struct box *box;
    struct css_alignment align;
    double margins, frame; /* in the main axis */
    double base, min, max, size;
    double cross, baseline;
    bool is_frozen;
    bool is_stretched;
    bool has_definite_base;
    bool awaits_minimum; /* it is automatic, and no more than the base: worked out only if the item shrinks */
};

struct line {
    struct item *items;
    size_t count;
    double cross, baseline;
    double position;
};

struct flex {
    struct box *box;
    const struct area *area;
    bool is_column, is_reversed, wraps, wraps_backwards;
    double main_gap, cross_gap;
    double main, cross; /* of the content box */
    struct item *items;
    size_t item_count;
    struct line *lines;
    size_t line_count;
};

static bool is_legacy_box(const struct box *box)
{
    return box->style->box->display == CSS_WEBKIT_BOX || box->style->box->display == CSS_WEBKIT_INLINE_BOX;
}

bool flex_is_column(const struct box *box)
{
    const struct css_flex *style = box->style->flex;
    if (is_legacy_box(box))
        return style->box_orient == CSS_VERTICAL;
    return style->direction == CSS_COLUMN || style->direction == CSS_COLUMN_REVERSE;
}

static double cross_margins(const struct flex *flex, const struct box *box)
{
    return flex->is_column ? edges_x(box->edges->margin) : edges_y(box->edges->margin);
}

static bool has_auto_cross_margin(const struct flex *flex, const struct box *box)
{
    enum css_side side = flex->is_column ? CSS_SIDE_LEFT : CSS_SIDE_TOP;
    return box_has_auto_margin(box, side) || box_has_auto_margin(box, (side + 2) % 4);
}

static struct constraints free_constraints(const struct flex *flex)
{
    struct constraints constraints = constraints_within(flex->area->width, flex->area->percent_height);
    constraints.shrinks_to_fit = true;
    return constraints;
}

static double stretched_size(const struct flex *flex, struct box *box, double line_cross)
{
    struct constraints constraints = free_constraints(flex);
    struct widths limits =
        flex->is_column ? box_width_limits(box, &constraints) : box_height_limits(box, constraints.percent_height);
    return clamp_size(line_cross - cross_margins(flex, box), limits.min, limits.max);
}

/* With the cross size, where it is known before the lines are. */
static struct constraints item_constraints(const struct flex *flex, const struct item *item)
{
    struct constraints constraints = free_constraints(flex);
    double cross = flex->is_column ? flex->area->width : flex->area->height;
    if (item->is_stretched && !flex->wraps && is_definite(cross))
        *(flex->is_column ? &constraints.width : &constraints.height) = stretched_size(flex, item->box, cross);
    return constraints;
}

static double content_width(const struct flex *flex, const struct item *item, css_keyword kind)
{
    struct box *box = item->box;
    struct constraints constraints = item_constraints(flex, item);
    double width = box_resolve_width(box, (struct css_length){ kind }, &constraints);
    if (!box_aspect_ratio(box))
        return width;
    struct widths limits = box_height_limits(box, constraints.percent_height);
    double height = constraints.height;
    if (!is_definite(height))
        height = box_resolve_height(box, box->style->size->height, constraints.percent_height);
    if (is_definite(height)) {
        double transferred = box_width_from_ratio(box, clamp_size(height, limits.min, limits.max));
        return box->type == BOX_REPLACED || kind == CSS_MAX_CONTENT ? transferred : larger(transferred, width);
    }
    if (box->type == BOX_REPLACED && kind == CSS_MAX_CONTENT && box->state->rare->natural.width < 0 &&
        box->state->rare->natural.height < 0)
        return larger(flex->area->width - item->margins, item->frame);
    return clamp_size(width, box_width_from_ratio(box, limits.min),
                      isinf(limits.max) ? INFINITY : box_width_from_ratio(box, limits.max));
}

static double content_size(const struct flex *flex, const struct item *item, css_keyword kind)
{
    if (!flex->is_column)
        return content_width(flex, item, kind);
    struct constraints constraints = item_constraints(flex, item);
    constraints.ignores_height = true;
    return box_measure(item->box, &constraints).height;
}

static double resolve_main(const struct flex *flex, struct box *box, struct css_length length)
{
    struct constraints constraints = free_constraints(flex);
    return flex->is_column ? box_resolve_height(box, length, constraints.percent_height)
                           : box_resolve_width(box, length, &constraints);
}

static double specified_size(const struct flex *flex, struct box *box)
{
    return resolve_main(flex, box, flex->is_column ? box->style->size->height : box->style->size->width);
}

/* https://drafts.csswg.org/css-flexbox-1/#min-size-auto */
static void find_automatic_minimum(const struct flex *flex, struct item *item)
{
    double specified = specified_size(flex, item->box), content = content_size(flex, item, CSS_MIN_CONTENT);
    if (!flex->is_column && item->box->control && css_length_has_percent(item->box->style->size->width) &&
        item->box->control != FORM_CONTROL_BUTTON)
        specified = item->frame;
    item->min = larger(item->min, smaller(is_definite(specified) ? smaller(specified, content) : content, item->max));
    item->awaits_minimum = false;
}

static void size_item(const struct flex *flex, struct item *item)
{
    struct box *box = item->box;
    const struct css_size *size = box->style->size;
    struct css_length basis = box->style->flex->basis;
    struct constraints constraints = free_constraints(flex);
    struct widths limits =
        flex->is_column ? box_height_limits(box, constraints.percent_height) : box_width_limits(box, &constraints);
    item->min = limits.min;
    item->max = limits.max;
    item->base = css_length_is_auto(basis) ? specified_size(flex, box) : resolve_main(flex, box, basis);
    item->has_definite_base = is_definite(item->base);
    if (!item->has_definite_base)
        item->base = content_size(flex, item, CSS_MAX_CONTENT);
    struct css_length minimum = flex->is_column ? size->min_height : size->min_width;
    item->awaits_minimum = css_length_is_auto(minimum) && !box->is_scroll_container && !is_legacy_box(flex->box);
    if (flex->is_column && (minimum.kind == CSS_MIN_CONTENT || minimum.kind == CSS_MAX_CONTENT ||
                            minimum.kind == CSS_FIT_CONTENT || box->type == BOX_TABLE))
        item->min = larger(item->min, content_size(flex, item, CSS_MIN_CONTENT));
    if (item->awaits_minimum && (!css_length_is_auto(basis) || box_aspect_ratio(box)))
        find_automatic_minimum(flex, item);
    item->size = clamp_size(item->base, item->min, item->max);
}

static void gather_items(struct flex *flex)
{
    for (struct box *box = flex->box->first_child; box; box = box->next) {
        if (!box_is_in_flow(box))
            continue;
        box_resolve_edges(box, flex->area->width);
        struct item *item = &flex->items[flex->item_count++];
        *item = (struct item){ box, align_self(box, flex->box) };
        item->margins = flex->is_column ? edges_y(box->edges->margin) : edges_x(box->edges->margin);
        item->frame = flex->is_column ? box_frame_y(box) : box_frame_x(box);
        item->is_stretched = (item->align.value == CSS_NORMAL || item->align.value == CSS_STRETCH) &&
                             css_length_is_auto(flex->is_column ? box->style->size->width : box->style->size->height) &&
                             !has_auto_cross_margin(flex, box);
        size_item(flex, item);
    }
}

/* Returns the length of the longest. */
static double form_lines(struct flex *flex, double room)
{
    double length = 0, longest = 0;
    struct line *line = NULL;
    for (struct item *item = flex->items; item < flex->items + flex->item_count; item++) {
        double outer = item->size + item->margins;
        if (!line || (flex->wraps && length + flex->main_gap + outer > room)) {
            longest = larger(longest, length);
            line = &flex->lines[flex->line_count++];
            *line = (struct line){ item };
            length = -flex->main_gap;
        }
        length += flex->main_gap + outer;
        line->count++;
    }
    return larger(longest, length);
}

static double free_space(const struct flex *flex, const struct line *line, bool flexible_at_base)
{
    double room = flex->main - flex->main_gap * (double)(line->count - 1);
    for (const struct item *item = line->items; item < line->items + line->count; item++)
        room -= item->margins + (flexible_at_base && !item->is_frozen ? item->base : item->size);
    return room;
}

static double flex_factor(const struct flex *flex, const struct item *item, bool grows)
{
    if (is_legacy_box(flex->box))
        return item->box->style->flex->grow;
    return grows ? item->box->style->flex->grow : item->box->style->flex->shrink;
}

static double flex_weight(const struct flex *flex, const struct item *item, bool grows)
{
    return flex_factor(flex, item, grows) * (grows ? 1 : item->base - item->frame);
}

/* One round of giving out the free space. False when every item is settled. */
static bool flex_once(const struct flex *flex, const struct line *line, bool grows, double initial_room)
{
    struct item *end = line->items + line->count;
    double factors = 0, weights = 0, room = free_space(flex, line, true), violation = 0, given = 0, weight_so_far = 0;
    for (struct item *item = line->items; item < end; item++) {
        factors += item->is_frozen ? 0 : flex_factor(flex, item, grows);
        weights += item->is_frozen ? 0 : flex_weight(flex, item, grows);
    }
    if (factors < 1 && fabs(initial_room * factors) < fabs(room))
        room = initial_room * factors;
    for (struct item *item = line->items; item < end; item++) {
        if (item->is_frozen)
            continue;
        weight_so_far += flex_weight(flex, item, grows);
        double share = weights > 0 ? round(room * weight_so_far / weights * 64) / 64 - given : 0;
        given += share;
        item->size = item->base + share;
        violation += clamp_size(item->size, item->min, item->max) - item->size;
    }
    bool has_flexible = false;
    for (struct item *item = line->items; item < end; item++) {
        double clamped = clamp_size(item->size, item->min, item->max);
        item->is_frozen |= violation > 0 ? clamped > item->size : violation < 0 ? clamped < item->size : true;
        item->size = clamped;
        has_flexible |= !item->is_frozen;
    }
    return has_flexible;
}

/* https://drafts.csswg.org/css-flexbox-1/#resolve-flexible-lengths */
static void resolve_lengths(const struct flex *flex, const struct line *line)
{
    double room = free_space(flex, line, false);
    bool grows = room > 0;
    if (room == 0)
        return;
    for (struct item *item = line->items; item < line->items + line->count; item++) {
        item->is_frozen =
            !flex_factor(flex, item, grows) || (grows ? item->base > item->size : item->base < item->size);
        if (!grows && !item->is_frozen && item->awaits_minimum)
            find_automatic_minimum(flex, item);
    }
    room = free_space(flex, line, true);
    while (flex_once(flex, line, grows, room))
        continue;
}

static bool is_baseline_aligned(const struct flex *flex, const struct item *item)
{
    return !flex->is_column && item->align.value == CSS_BASELINE && !item->align.is_last &&
           !has_auto_cross_margin(flex, item->box);
}

static struct constraints sized_constraints(const struct flex *flex, const struct item *item)
{
    struct constraints constraints = item_constraints(flex, item);
    *(flex->is_column ? &constraints.height : &constraints.width) = item->size;
    constraints.height_is_indefinite =
        flex->is_column && !item->has_definite_base && !is_definite(flex->area->percent_height);
    return constraints;
}

static void measure_line(const struct flex *flex, struct line *line)
{
    double descent = 0;
    for (struct item *item = line->items; item < line->items + line->count; item++) {
        struct box *box = item->box;
        struct constraints constraints = sized_constraints(flex, item);
        if (flex->is_column) {
            item->cross = box_resolve_sizing(box, &constraints).width;
        } else {
            struct measurement measurement = box_measure(box, &constraints);
            item->cross = measurement.height;
            item->baseline =
                box->edges->margin.top + (isnan(measurement.first_baseline) ? item->cross : measurement.first_baseline);
        }
        double outer = item->cross + cross_margins(flex, box);
        line->cross = larger(line->cross, outer);
        if (is_baseline_aligned(flex, item)) {
            line->baseline = larger(line->baseline, item->baseline);
            descent = larger(descent, outer - item->baseline);
        }
    }
    line->cross = larger(line->cross, line->baseline + descent);
}

/* `start` and `end` name the sides of the writing mode, which a reversed axis swaps. */
static struct css_alignment along_flow(struct css_alignment alignment, bool is_reversed)
{
    if (is_reversed && (alignment.value == CSS_START || alignment.value == CSS_SELF_START))
        alignment.value = CSS_FLEX_END;
    else if (is_reversed && (alignment.value == CSS_END || alignment.value == CSS_SELF_END))
        alignment.value = CSS_FLEX_START;
    return alignment;
}

static void stack_lines(struct flex *flex, double total)
{
    struct css_alignment alignment = along_flow(flex->box->style->flex->align_content, flex->wraps_backwards);
    bool stretches = alignment.value == CSS_NORMAL || alignment.value == CSS_STRETCH;
    double room = flex->cross - total;
    if (!flex->line_count)
        return;
    if (!flex->wraps) {
        flex->lines[0].cross = flex->cross;
        return;
    }
    struct distribution spread = align_distribute(alignment, room, flex->line_count, false);
    double position = spread.start, extra = stretches && room > 0 ? snap(room / (double)flex->line_count) : 0;
    for (struct line *line = flex->lines; line < flex->lines + flex->line_count; line++) {
        line->cross += extra;
        line->position = snap(position);
        position += line->cross + flex->cross_gap + spread.between;
    }
}

static bool main_is_mirrored(const struct flex *flex)
{
    return flex->is_reversed != (!flex->is_column && box_is_rtl(flex->box));
}

static bool cross_is_mirrored(const struct flex *flex)
{
    return flex->wraps_backwards != (flex->is_column && box_is_rtl(flex->box));
}

static struct distribution spread_along(const struct flex *flex, double room, size_t count)
{
    struct css_alignment alignment = flex->box->style->flex->justify_content;
    if (flex->is_column && (alignment.value == CSS_LEFT || alignment.value == CSS_RIGHT))
        alignment.value = CSS_START;
    return align_distribute(along_flow(alignment, flex->is_reversed), room, count, main_is_mirrored(flex));
}

/* From the top or the left of the content box, to the item's border box. */
static double cross_position(const struct flex *flex, const struct line *line, const struct item *item)
{
    struct box *box = item->box;
    enum css_side side = flex->is_column ? CSS_SIDE_LEFT : CSS_SIDE_TOP;
    double room = line->cross - cross_margins(flex, box) - (flex->is_column ? box->rect.width : box->rect.height);
    double start = cross_is_mirrored(flex) ? flex->cross - line->position - line->cross : line->position;
    if (align_by_auto_margins(box, side, larger(room, 0)))
        return start + box->edges->margin.side[side];
    double share = align_share(along_flow(item->align, flex->wraps_backwards), room, false);
    double offset = snap(room * (cross_is_mirrored(flex) ? 1 - share : share));
    return start + box->edges->margin.side[side] +
           (is_baseline_aligned(flex, item) ? line->baseline - item->baseline : offset);
}

/* Returns the room that is left. */
static double feed_auto_margins(const struct flex *flex, const struct line *line, double room)
{
    enum css_side first = flex->is_column ? CSS_SIDE_TOP : CSS_SIDE_RIGHT;
    unsigned count = 0;
    for (const struct item *item = line->items; room > 0 && item < line->items + line->count; item++)
        count += box_has_auto_margin(item->box, first) + box_has_auto_margin(item->box, first + 2);
    for (const struct item *item = line->items; count && item < line->items + line->count; item++) {
        for (unsigned side = first; side < 4; side += 2) {
            if (box_has_auto_margin(item->box, side))
                box_set_margin(item->box, side, snap(room / count));
        }
    }
    return count ? 0 : room;
}

static void place_line(const struct flex *flex, const struct line *line)
{
    const struct area *area = flex->area;
    double room = feed_auto_margins(flex, line, free_space(flex, line, false));
    struct distribution spread = spread_along(flex, room, line->count);
    double position = spread.start;
    for (const struct item *item = line->items; item < line->items + line->count; item++) {
        struct box *box = item->box;
        struct constraints constraints = sized_constraints(flex, item);
        if (item->is_stretched)
            *(flex->is_column ? &constraints.width : &constraints.height) = stretched_size(flex, box, line->cross);
        box_layout(box, &constraints);
        double outer = item->size + (flex->is_column ? edges_y(box->edges->margin) : edges_x(box->edges->margin));
        double main = main_is_mirrored(flex) ? flex->main - snap(position) - outer : snap(position);
        double cross = cross_position(flex, line, item);
        if (flex->is_column)
            box_place(box, flex->box, area, area->left + cross, area->top + main + box->edges->margin.top);
        else
            box_place(box, flex->box, area, area->left + main + box->edges->margin.left, area->top + cross);
        position += outer + flex->main_gap + spread.between;
    }
}

static void set_baselines(const struct flex *flex)
{
    if (!flex->line_count)
        return;
    const struct line *line = &flex->lines[flex->wraps_backwards && !flex->is_column ? flex->line_count - 1 : 0];
    const struct item *chosen = flex->is_column && flex->is_reversed ? &line->items[line->count - 1] : line->items;
    for (size_t i = line->count; i-- > 0;) {
        if (is_baseline_aligned(flex, &line->items[i]))
            chosen = &line->items[i];
    }
    flex->box->state->first_baseline = flex->box->state->last_baseline = item_baseline(chosen->box);
}

/* Each is placed as if it were the only item. */
static void note_static_positions(const struct flex *flex)
{
    for (struct box *box = flex->box->first_child; box; box = box->next) {
        if (!box->is_out_of_flow)
            continue;
        double main = spread_along(flex, 1, 1).start;
        double cross = align_share(along_flow(align_self(box, flex->box), flex->wraps_backwards), 1, false);
        main = main_is_mirrored(flex) ? 1 - main : main;
        cross = cross_is_mirrored(flex) ? 1 - cross : cross;
        double x = flex->is_column ? cross : main, y = flex->is_column ? main : cross;
        box_set_static_position(
            box, (struct static_position){ flex->area->left + snap(flex->area->width * x),
                                           flex->area->top + snap((flex->is_column ? flex->main : flex->cross) * y),
                                           (float)x, (float)y });
    }
}

static double run(struct flex *flex)
{
    const struct area *area = flex->area;
    gather_items(flex);
    double longest = form_lines(flex, flex->is_column ? area->max_height : area->width);
    flex->main = flex->is_column ? clamp_size(longest, area->min_height, area->max_height) : area->width;
    double total = flex->line_count ? -flex->cross_gap : 0;
    for (struct line *line = flex->lines; line < flex->lines + flex->line_count; line++) {
        resolve_lengths(flex, line);
        measure_line(flex, line);
        total += line->cross + flex->cross_gap;
    }
    flex->cross = flex->is_column ? area->width : clamp_size(total, area->min_height, area->max_height);
    stack_lines(flex, total);
    for (struct line *line = flex->lines; line < flex->lines + flex->line_count; line++)
        place_line(flex, line);
    set_baselines(flex);
    note_static_positions(flex);
    return flex->is_column ? longest : total;
}

double flex_layout(struct box *box, const struct area *area)
{
    const struct css_flex *style = box->style->flex;
    size_t count = box_child_count(box);
    bool is_column = flex_is_column(box), wraps = style->wrap != CSS_NOWRAP;
    double column_gap = length_px(style->column_gap, area->width),
           row_gap = length_px(style->row_gap, larger(area->height, 0));
    box->tree->items_visited += count;
    g_autofree struct item *items = g_new(struct item, count);
    g_autofree struct line *lines = g_new(struct line, wraps ? count : 1);
    return run(&(struct flex){
        .box = box,
        .area = area,
        .is_column = is_column,
        .is_reversed = style->direction == CSS_ROW_REVERSE || style->direction == CSS_COLUMN_REVERSE,
        .wraps = wraps,
        .wraps_backwards = style->wrap == CSS_WRAP_REVERSE,
        .main_gap = is_column ? row_gap : column_gap,
        .cross_gap = is_column ? column_gap : row_gap,
        .items = items,
        .lines = lines,
    });
}

bool flex_ignores_widths(const struct box *item, double widest)
{
    struct css_length basis = item->style->flex->basis;
    return !flex_is_column(item->parent) && basis.kind == CSS_LENGTH && widest <= snap(basis.px);
}

/* An item that cannot flex towards its contribution counts with its basis. */
static struct widths row_contribution(struct box *item, double height)
{
    struct widths widths = box_contribution(item, height);
    const struct css_flex *style = item->style->flex;
    if (style->basis.kind != CSS_LENGTH)
        return widths;
    double base = box_outer_width(item, style->basis.px);
    double least = item->is_scroll_container || !css_length_is_auto(item->style->size->min_width) ? 0 : widths.min;
    if (base > widths.min ? !style->shrink : !style->grow)
        widths.min = larger(base, least);
    if (base > widths.max ? !style->shrink : !style->grow)
        widths.max = larger(base, least);
    return widths;
}

struct widths flex_widths(struct box *box, double height)
{
    struct widths total = { 0 };
    double gap = 0;
    for (struct box *child = box->first_child; child; child = child->next) {
        if (!box_is_in_flow(child))
            continue;
        if (flex_is_column(box)) {
            widths_include(&total, box_contribution(child, height));
            continue;
        }
        struct widths widths = row_contribution(child, height);
        total.max += gap + widths.max;
        total.min = box->style->flex->wrap == CSS_NOWRAP ? total.min + gap + widths.min : larger(total.min, widths.min);
        gap = length_px(box->style->flex->column_gap, 0);
    }
    return (struct widths){ larger(total.min, 0), larger(total.max, 0) };
}
