/* Block layout, with collapsing margins and clearance. https://drafts.csswg.org/css2/#normal-flow
 *
 * A block's place is not known until its first content, since the margins of its descendants may push it down. So a
 * child is told the margins above it, and reports those that it adds. */
#include "tab/html/form_control.h"
#include "tab/layout/flow.h"

enum { BOTH_SIDES = FLOAT_LEFT | FLOAT_RIGHT };

static double context_y_after(const struct flow *flow, struct margins margins)
{
    if (flow->is_at_top)
        return flow->origin.y + margins_size(margins_join(flow->outer, margins));
    return flow->origin.y + flow->y + margins_size(margins);
}

double flow_next_y(const struct flow *flow)
{
    return flow->is_at_top ? flow->y : flow->y + margins_size(flow->pending);
}

double flow_next_context_y(const struct flow *flow)
{
    return context_y_after(flow, flow->pending);
}

void flow_commit(struct flow *flow)
{
    double y = flow_next_context_y(flow);
    if (flow->floats->has_pending)
        floats_settle(flow->floats, y);
    if (flow->is_at_top) {
        flow->box->state->top_margins = flow->pending;
        flow->origin.y = y;
    }
    flow->y = y - flow->origin.y;
    flow->pending = (struct margins){ 0 };
    flow->is_at_top = false;
}

/* Moves down to `y` of the context, where the next margins come to nothing. */
static void move_past_floats(struct flow *flow, double y)
{
    flow->y = y - flow->origin.y;
    flow->pending = (struct margins){ .is_pinned = true };
}

static void apply_clearance(struct flow *flow, const struct box *child)
{
    unsigned sides = box_clear_sides(child);
    if (!sides)
        return;
    struct floats *floats = flow->floats;
    double y = context_y_after(flow, margins_add(flow->pending, child->edges->margin.top));
    /* Floats that would move down with the child's margin can never be cleared by it. */
    floats_move_pending(floats, y);
    if (floats_bottom(floats, sides) <= y)
        return;
    flow_commit(flow);
    move_past_floats(flow, floats_bottom(floats, sides));
}

static struct css_alignment justification(const struct flow *flow, const struct box *child)
{
    return child->role == ROLE_ANONYMOUS ? child->style->flex->justify_self : justify_self(child, flow->box);
}

/* Gives out the room beside a child, and returns how far its border box lies from the left of the room. */
static double align_child(const struct flow *flow, struct box *child, double width, double available)
{
    double room = available - width - edges_x(child->edges->margin);
    if (room == 0 || (room > 0 && align_by_auto_margins(child, CSS_SIDE_LEFT, room)))
        return child->edges->margin.left;
    bool is_rtl = box_is_rtl(flow->box);
    css_keyword legacy = flow->box->style->text->align;
    double share = align_share(justification(flow, child), room, is_rtl);
    share = is_rtl ? 1 - share : share;
    if (room > 0 && (legacy == CSS_WEBKIT_CENTER || legacy == CSS_WEBKIT_LEFT || legacy == CSS_WEBKIT_RIGHT))
        share = text_align_share(legacy, is_rtl);
    return child->edges->margin.left + snap(room * share);
}

static struct constraints child_constraints(const struct flow *flow, const struct box *child)
{
    struct constraints constraints = constraints_within(flow->area->width, flow->area->percent_height);
    css_keyword justify = justification(flow, child).value;
    constraints.shrinks_to_fit = justify != CSS_AUTO && justify != CSS_NORMAL && justify != CSS_STRETCH;
    return constraints;
}

static void take_baselines(struct flow *flow, const struct box *child, double y)
{
    struct box_state *state = flow->box->state;
    if (isnan(state->first_baseline))
        state->first_baseline = y + child->state->first_baseline;
    if (child->is_scroll_container && child->type == BOX_BLOCK && !child->control && child->role != ROLE_CONTROL)
        state->last_baseline = y + child->rect.height + child->edges->margin.bottom;
    else if (child->type == BOX_FLEX || child->type == BOX_GRID)
        state->last_baseline =
            isnan(child->state->first_baseline) ? state->last_baseline : y + child->state->first_baseline;
    else if (!isnan(child->state->last_baseline) && child->type != BOX_TABLE)
        state->last_baseline = y + child->state->last_baseline;
}

static void continue_after(struct flow *flow, const struct box *child, double y)
{
    take_baselines(flow, child, y);
    flow->y = y + child->rect.height;
    flow->pending = margins_add(child->state->bottom_margins, child->edges->margin.bottom);
}

static void advance_past(struct flow *flow, struct box *child, double x)
{
    flow_commit(flow);
    box_place(child, flow->box, flow->area, x, flow->y);
    continue_after(flow, child, flow->y);
}

/* Lays the child out in the room that floats leave at `y`. Returns its x, or NAN with the next y to try. */
static double try_beside_floats(struct flow *flow, struct box *child, double *y)
{
    double left = flow->origin.x + flow->area->left, right = left + flow->area->width;
    struct band band = floats_band(flow->floats, *y, 0, left, right);
    for (;;) {
        /* A margin may lie under a float. */
        box_resolve_edges(child, flow->area->width);
        double from = band.left > left ? larger(band.left - child->edges->margin.left, left) : left;
        double to = band.right < right ? smaller(band.right + child->edges->margin.right, right) : right;
        struct constraints constraints = child_constraints(flow, child);
        constraints.available_width = larger(to - from, 0);
        box_layout(child, &constraints);
        double x = from + align_child(flow, child, child->rect.width, to - from);
        bool overlaps = (band.left > left && x < band.left) ||
                        (band.right < right && x + child->rect.width > band.right) ||
                        (!isinf(band.next_y) && child->rect.width > band.right - band.left);
        if (overlaps) {
            *y = band.next_y;
            return NAN;
        }
        struct band whole = floats_band(flow->floats, *y, child->rect.height, left, right);
        if (whole.left <= band.left && whole.right >= band.right)
            return x - flow->origin.x;
        band = (struct band){ larger(band.left, whole.left), smaller(band.right, whole.right), whole.next_y };
    }
}

static void add_flow_root(struct flow *flow, struct box *child)
{
    struct margins before = flow->pending;
    flow->pending = margins_add(before, child->edges->margin.top);
    double wanted_y = flow_next_context_y(flow), y = wanted_y;
    floats_move_pending(flow->floats, y);
    double x = try_beside_floats(flow, child, &y);
    if (isnan(x)) {
        /* Pushed down by floats, its margin no longer carries them along. */
        flow->pending = before;
        flow_commit(flow);
        y = wanted_y;
        do
            x = try_beside_floats(flow, child, &y);
        while (isnan(x));
        move_past_floats(flow, y);
    }
    advance_past(flow, child, x);
}

/* It crosses all the columns of its parent, and its margins collapse with none of theirs. */
static void add_spanner(struct flow *flow, struct box *child)
{
    struct rect content = box_content_rect(flow->box);
    struct constraints constraints = constraints_within(content.width, AUTO);
    box_layout(child, &constraints);
    flow_commit(flow);
    flow->y += child->edges->margin.top;
    advance_past(flow, child, content.x + align_child(flow, child, child->rect.width, content.width));
    flow_commit(flow);
}

static void add_plain_block(struct flow *flow, struct box *child)
{
    struct floats *floats = flow->floats;
    struct constraints constraints = child_constraints(flow, child);
    struct sizing sizing = box_resolve_sizing(child, &constraints);
    double x = flow->area->left + align_child(flow, child, sizing.width, flow->area->width);
    flow->pending = margins_add(flow->pending, child->edges->margin.top);

    struct flow_entry entry = { floats, flow->clamp, flow->origin.x + x, flow->origin.y + flow->y, flow->pending };
    if (flow->is_at_top)
        entry.margins = margins_join(flow->outer, flow->pending);
    unsigned first = floats->first;
    bool is_clear = !floats->has_pending && floats_bottom(floats, BOTH_SIDES) <= flow_next_context_y(flow);
    if (is_clear)
        floats->first = floats->count;
    entry.is_undisturbed = is_clear && !flow->clamp;
    box_layout_sized(child, &sizing, &entry);
    floats->first = first;

    flow->pending = margins_join(flow->pending, child->state->top_margins);
    if (!child->state->collapses_through) {
        advance_past(flow, child, x);
        return;
    }
    box_place(child, flow->box, flow->area, x, flow_next_y(flow));
    if (!flow->is_at_top)
        floats_settle(floats, flow_next_context_y(flow));
    if (flow->pending.is_pinned)
        flow->pending = (struct margins){ 0 };
    flow->pending = margins_add(flow->pending, child->edges->margin.bottom);
}

/* https://html.spec.whatwg.org/multipage/rendering.html#margin-collapsing-quirks */
static bool drops_default_margin(const struct flow *flow, const struct box *child, enum css_side side)
{
    static const atom names[] = { ATOM_p,  ATOM_h1, ATOM_h2, ATOM_h3, ATOM_h4,  ATOM_h5,
                                  ATOM_h6, ATOM_ul, ATOM_ol, ATOM_dl, ATOM_pre, ATOM_blockquote };
    if (flow->box->type != BOX_TABLE_CELL && !(side == CSS_SIDE_TOP && box_is_html(flow->box, ATOM_body)))
        return false;
    if (side == CSS_SIDE_TOP ? child->previous : child->next)
        return false;
    /* Departs: where a margin came from is not known here, so the default sizes stand for the default sheet. */
    static const float ems[] = { 1, 0.67F, 0.83F, 1, 1.33F, 1.67F, 2.33F, 1, 1, 1, 1, 1 };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (box_is_html(child, names[i]))
            return fabsf(child->edges->margin.side[side] - ems[i] * child->style->font->size) < 0.02F;
    }
    return false;
}

void flow_add_block(struct flow *flow, struct box *child)
{
    box_resolve_edges(child, flow->area->width);
    if (flow->box->tree->quirks_mode == QUIRKS_FULL) {
        if (drops_default_margin(flow, child, CSS_SIDE_TOP))
            box_set_margin(child, CSS_SIDE_TOP, 0);
        if (drops_default_margin(flow, child, CSS_SIDE_BOTTOM))
            box_set_margin(child, CSS_SIDE_BOTTOM, 0);
    }
    child->is_clamped_away = flow->clamp && !flow->clamp->lines_left;
    apply_clearance(flow, child);
    if (child->is_flow_root && child->style->rare->column_span == CSS_ALL && box_is_multicol(flow->box))
        add_spanner(flow, child);
    else if (child->is_flow_root)
        add_flow_root(flow, child);
    else
        add_plain_block(flow, child);
}

static void note_static_position(struct flow *flow, struct box *child)
{
    const struct area *area = flow->area;
    bool is_rtl = box_is_rtl(flow->box);
    struct band band = { area->left, area->left + area->width };
    double along = align_share(child->style->flex->justify_self, 0, is_rtl);
    struct static_position position = { .y = flow_next_y(flow),
                                        .x_share = is_rtl ? 1 - along : along,
                                        .y_share = align_share(child->style->flex->align_self, 0, false) };
    double share = position.x_share;
    if (child->style->box->was_inline) {
        position.x_share = is_rtl;
        position.y_share = 0;
        band = floats_band(flow->floats, flow_next_context_y(flow), 0, flow->origin.x + band.left,
                           flow->origin.x + band.right);
        band = (struct band){ band.left - flow->origin.x, band.right - flow->origin.x };
        share = text_align_share(flow->box->style->text->align, is_rtl);
    }
    position.x = band.left + snap((band.right - band.left) * share);
    box_set_static_position(child, position);
}

/* Whether the flow after a child can be told from that child's geometry alone. */
static bool is_landmark(const struct flow *flow, const struct box *child)
{
    const struct box_state *state = child->state;
    bool has_baselines = !isnan(state->first_baseline) && !isnan(state->last_baseline) && child->type != BOX_TABLE;
    return box_is_in_flow(child) && !state->collapses_through && (has_baselines || !flow->area->had_baseline);
}

static double flow_y_of(const struct flow *flow, const struct box *child)
{
    return child->rect.y - box_relative_offset(child, flow->area->width, flow->area->percent_height).y;
}

/* The unchanged children between `child` and `end` have moved as far as `child` has. Returns the last one passed. */
static struct box *skip_unchanged(struct flow *flow, struct box *child, const struct box *end, double distance)
{
    struct box *last = end ? end->previous : flow->box->last_child;
    while (last != child && !is_landmark(flow, last))
        last = last->previous;
    if (distance != 0)
        boxes_shift(child->next, last->next, distance);
    continue_after(flow, last, flow_y_of(flow, last));
    return last;
}

static void add_children(struct flow *flow)
{
    const struct box *marked = flow->box->marked_child;
    bool may_skip = flow->box->state->is_plain_stack && marked != flow->box,
         is_plain = !flow->clamp && !box_is_multicol(flow->box);
    for (struct box *child = flow->box->first_child; child; child = child->next) {
        double old_y = child->rect.y;
        if (child->is_out_of_flow) {
            note_static_position(flow, child);
        } else if (child->is_floating) {
            box_layout_shrunk(child, flow->area);
            flow_place_float(flow, child);
        } else if (!child->is_beside_flow) {
            flow_add_block(flow, child);
        }
        is_plain &= flow->floats->count == flow->floats->first;
        if (child == marked)
            marked = NULL;
        else if (may_skip && is_plain && is_landmark(flow, child))
            child = skip_unchanged(flow, child, marked, child->rect.y - old_y);
    }
    flow->box->state->is_plain_stack = is_plain;
}

static void lower_content(struct flow *flow, double distance)
{
    struct box_state *state = flow->box->state;
    box_shift_content(flow->box, distance);
    state->content_shift = 0;
    state->is_plain_stack = false;
    flow->y += distance;
}

/* An outside marker hangs beside the item's first line, and stands for one if there is none. */
static void place_marker(struct flow *flow, struct box *marker, struct band first_band)
{
    const struct area *area = flow->area;
    struct box_state *state = flow->box->state;
    struct constraints constraints = constraints_within(area->width, AUTO);
    box_resolve_edges(marker, area->width);
    constraints.width = box_content_widths(marker, AUTO).max;
    box_layout(marker, &constraints);
    double gap = marker->first_child && marker->first_child->type == BOX_REPLACED ? 7 : 0;
    double x = box_is_rtl(flow->box) ? first_band.right - flow->origin.x + gap
                                     : first_band.left - flow->origin.x - marker->rect.width - gap;
    double y = state->first_baseline - marker->state->first_baseline;
    if (isnan(y)) {
        y = area->top;
        state->first_baseline = state->last_baseline = y + marker->state->first_baseline;
        if (flow->y < y + marker->rect.height) {
            flow_commit(flow);
            flow->y = larger(flow->y, y + marker->rect.height);
        }
    }
    if (y < area->top)
        lower_content(flow, area->top - y);
    box_place(marker, flow->box, area, x, larger(y, area->top));
}

static bool is_editing_host(const struct box *box)
{
    struct str value = box_element(box) ? element_attr(box_element(box), ATOM_contenteditable) : STR_NULL;
    return value.data && !str_is_nocase(value, "false");
}

/* For the caret. */
static void add_empty_line(struct flow *flow)
{
    flow_commit(flow);
    flow->y += box_line_height(flow->box);
}

static void add_content(struct flow *flow)
{
    struct box *marker = flow->box->first_child;
    if (marker && !(marker->role == ROLE_MARKER && marker->is_beside_flow))
        marker = NULL;
    struct band band = { flow->origin.x, flow->origin.x + flow->box->rect.width };
    if (marker) {
        double left = band.left + flow->area->left, right = left + flow->area->width;
        struct band free = floats_band(flow->floats, flow_next_context_y(flow), 0, left, right);
        band = (struct band){ band.left + free.left - left, band.right + free.right - right };
    }
    if (flow->box->has_inline_content)
        inline_layout(flow);
    else
        add_children(flow);
    if (marker)
        place_marker(flow, marker, band);
    else if (!flow->box->first_child && is_editing_host(flow->box))
        add_empty_line(flow);
}

/* Settles the margins at the end of a box that shares its parent's context, and returns the content's height. */
static double close_margins(struct flow *flow)
{
    const struct area *area = flow->area;
    struct box *box = flow->box;
    bool has_bottom_edge = box->edges->border.bottom || box->edges->padding.bottom;
    if (flow->is_at_top && !has_bottom_edge && area->min_height == 0) {
        box->state->top_margins = flow->pending;
        box->state->collapses_through = true;
        return 0;
    }
    if (flow->is_at_top || has_bottom_edge)
        flow_commit(flow);
    double height = larger(flow->y - area->top, 0);
    if (!is_definite(area->height) && height >= area->min_height && height <= area->max_height)
        box->state->bottom_margins = flow->pending;
    return height;
}

static double layout_in_parent_flow(struct box *box, const struct area *area, const struct flow_entry *entry)
{
    struct floats *floats = entry->floats;
    unsigned first_own = floats->count;
    struct flow flow = { box, area, floats, entry->clamp, { entry->x, entry->y }, entry->margins, .is_at_top = true };
    if (area->top > 0)
        flow_commit(&flow);
    flow.y = area->top;
    add_content(&flow);
    double height = close_margins(&flow);

    /* Floats that end within the box concern nothing after it. */
    unsigned first = floats->first;
    floats->first = first_own;
    double bottom = flow.origin.y + clamp_size(height, area->min_height, area->max_height) + box_frame_y(box);
    bool floats_escape = floats->count > first_own && (flow.is_at_top || floats_bottom(floats, BOTH_SIDES) > bottom);
    floats->first = first;
    if (!floats_escape)
        floats->count = first_own;
    box->state->depends_on_flow = floats_escape || !entry->is_undisturbed;
    return height;
}

static double layout_as_root(struct box *box, const struct area *area)
{
    struct floats floats = { 0 };
    struct css_integer limit = box->style->rare->line_clamp;
    struct line_clamp clamp = { .lines_left = limit.value };
    bool is_clamped = !limit.is_auto && limit.value > 0 && box->style->flex->box_orient == CSS_VERTICAL &&
                      box->style->box->display != CSS_BLOCK;
    struct area inner = *area;
    if (box->control == FORM_CONTROL_DROP_DOWN)
        control_inset_area(box, &inner);
    struct flow flow = { box, &inner, &floats, is_clamped ? &clamp : NULL, .y = area->top };
    add_content(&flow);
    flow_commit(&flow);
    double bottom = larger(flow.y, floats_bottom(&floats, BOTH_SIDES));
    g_free(floats.items);
    if (clamp.has_more) {
        bottom = clamp.cut_y;
        line_add_ellipsis(clamp.last_box, clamp.last_line, clamp.last_room, true);
    }
    return larger(bottom - area->top, 0);
}

double block_layout(struct box *box, const struct area *area, const struct flow_entry *entry)
{
    struct box_state *state = box->state;
    state->top_margins = state->bottom_margins = (struct margins){ 0 };
    state->collapses_through = state->depends_on_flow = false;
    return entry ? layout_in_parent_flow(box, area, entry) : layout_as_root(box, area);
}

void float_widths_add(struct float_widths *floats, struct widths *total, struct box *child, double percent_height)
{
    struct widths widths = box_contribution(child, percent_height);
    unsigned cleared = box_clear_sides(child);
    if (cleared & FLOAT_LEFT)
        floats->left = 0;
    if (cleared & FLOAT_RIGHT)
        floats->right = 0;
    if (child->is_floating) {
        *(box_float_side(child) == FLOAT_LEFT ? &floats->left : &floats->right) += larger(widths.max, 0);
        widths.max = floats->left + floats->right;
    } else {
        widths.max += child->is_flow_root ? floats->left + floats->right : 0;
        *floats = (struct float_widths){ 0 };
    }
    widths_include(total, widths);
}

struct widths block_widths(struct box *box, double percent_height)
{
    if (box->has_inline_content)
        return inline_widths(box, percent_height);
    struct widths total = { 0 };
    struct float_widths floats = { 0 };
    for (struct box *child = box->first_child; child; child = child->next) {
        if (!child->is_out_of_flow && !child->is_beside_flow)
            float_widths_add(&floats, &total, child, percent_height);
    }
    return total;
}
