/* Lays out one box: uses its last layout if that still holds, and otherwise runs its formatting context. */
#include "tab/html/form_control.h"
#include "tab/layout/flow.h"

static bool sizing_equal(const struct sizing *a, const struct sizing *b)
{
    return a->width == b->width && a->height == b->height && a->min_height == b->min_height &&
           a->max_height == b->max_height && a->percent_height == b->percent_height &&
           a->content_offset == b->content_offset;
}

void boxes_shift(struct box *first, const struct box *end, double distance)
{
    for (struct box *box = first; box != end; box = box->next) {
        if (box->is_out_of_flow)
            box_rare(box)->static_position.y += distance;
        else if (box->type != BOX_TEXT && !(box->is_beside_flow && box->role == ROLE_NODE))
            box->rect.y += distance;
        if (box->type == BOX_INLINE)
            boxes_shift(box->first_child, NULL, distance);
    }
}

void box_shift_content(struct box *box, double distance)
{
    if (distance == 0)
        return;
    boxes_shift(box->first_child, NULL, distance);
    for (uint32_t i = 0; i < box->fragment_count; i++)
        box->fragments[i].rect.y += distance;
    box->state->first_baseline += distance;
    box->state->last_baseline += distance;
    box->state->content_shift += distance;
}

static bool is_block_container(const struct box *box)
{
    return box->type == BOX_BLOCK || box->type == BOX_TABLE_CELL;
}

/* How far down a block container's content goes, given the room that it leaves. */
static double content_alignment(const struct box *box, double room)
{
    struct css_alignment alignment = box->style->flex->align_content;
    if (alignment.value != CSS_NORMAL)
        return snap(align_distribute(alignment, larger(room, 0), 1, false).start);
    if (form_control_is_text_field(box->control))
        return snap(room / 2);
    room = larger(room, 0);
    if (box->control && box->control != FORM_CONTROL_TEXTAREA && box->control != FORM_CONTROL_LIST_BOX)
        return snap(room / 2);
    css_keyword align = box->type == BOX_TABLE_CELL ? box->style->box->vertical_align.kind : CSS_TOP;
    if (align == CSS_MIDDLE)
        return snap(room / 2);
    return align == CSS_BOTTOM ? room : 0;
}

static void finish(struct box *box, const struct sizing *sizing)
{
    struct box_state *state = box->state;
    double wanted = state->content_height;
    if (box->control && box->type != BOX_REPLACED)
        wanted = control_content_height(box, wanted);
    else if (box->style->rare != css_style_initial()->rare && css_style_containment(box->style) & CSS_CONTAIN_SIZE)
        wanted = 0;
    wanted += box_frame_y(box);
    box->rect.width = sizing->width;
    box->rect.height = clamp_size(wanted, sizing->min_height, box->type == BOX_TABLE ? INFINITY : sizing->max_height);
    if (is_block_container(box) && box->is_flow_root) {
        double room = box->rect.height - box_frame_y(box) - state->content_height;
        box_shift_content(box, content_alignment(box, room) + sizing->content_offset - state->content_shift);
    }
    state->sizing = *sizing;
    state->has_overflow = false;
    state->had_children = box->first_child;
    box->needs_layout = box->is_changed_itself = false;
    box->marked_child = NULL;
    box_place_out_of_flow(box);
}

/* Returns how far the legend reaches below the fieldset's top border. */
static double place_legend(struct box *fieldset, struct box *legend, const struct area *area)
{
    box_layout_shrunk(legend, area);
    double room = area->width - legend->rect.width - edges_x(legend->edges->margin);
    css_keyword align = legend->style->flex->justify_self.value;
    if (!align_by_auto_margins(legend, CSS_SIDE_LEFT, larger(room, 0)))
        room *= text_align_share(align, box_is_rtl(fieldset));
    else
        room = 0;
    double y = larger(snap((fieldset->edges->border.top - legend->rect.height) / 2), 0);
    box_place(legend, fieldset, area, area->left + legend->edges->margin.left + snap(room), y);
    return larger(y + legend->rect.height + legend->edges->margin.bottom - fieldset->edges->border.top, 0);
}

static double run_formatting_context(struct box *box, const struct area *area, const struct flow_entry *entry)
{
    switch (box->type) {
    case BOX_FLEX:
        return flex_layout(box, area);
    case BOX_GRID:
        return grid_layout(box, area);
    case BOX_TABLE:
        return table_layout(box, area);
    case BOX_REPLACED:
        return 0;
    default:
        return box_is_multicol(box) ? multicol_layout(box, area) : block_layout(box, area, entry);
    }
}

static void lay_out_content(struct box *box, const struct sizing *sizing, const struct flow_entry *entry)
{
    struct box_state *state = box->state;
    struct area area = {
        .left = (double)box->edges->border.left + box->edges->padding.left,
        .top = (double)box->edges->border.top + box->edges->padding.top,
        .width = larger(sizing->width - box_frame_x(box), 0),
        .percent_height = sizing->percent_height,
    };
    struct box *legend = box_rendered_legend(box);
    double overhang = legend ? place_legend(box, legend, &area) : 0;
    double frame = box_frame_y(box) + overhang;
    area.top += overhang;
    area.height = is_definite(sizing->height) ? larger(sizing->height - frame, 0) : AUTO;
    area.min_height = larger(sizing->min_height - frame, 0);
    area.max_height = larger(sizing->max_height - frame, 0);

    if (sizing->width != state->sizing.width || sizing->percent_height != state->sizing.percent_height ||
        state->content_shift != 0 || legend)
        box->marked_child = box;
    area.had_baseline = !isnan(state->first_baseline);
    box->tree->boxes_laid_out++;
    box->rect.width = sizing->width;
    box->fragment_count = 0;
    state->has_text_spans = false;
    state->first_baseline = state->last_baseline = NO_BASELINE;
    state->content_shift = 0;
    state->content_height = run_formatting_context(box, &area, entry) + overhang;
}

/* Whether the content stays as it is under a sizing that differs in height alone. */
static bool content_ignores_height(const struct box *box, const struct sizing *sizing)
{
    if (is_block_container(box))
        return box->is_flow_root && !box_is_multicol(box);
    if (sizing->height != box->rect.height || is_definite(box->state->sizing.height))
        return false;
    return box->type == BOX_FLEX && box->style->flex->wrap == CSS_NOWRAP &&
           !css_length_has_percent(box->style->flex->row_gap);
}

void box_layout_sized(struct box *box, const struct sizing *sizing, const struct flow_entry *entry)
{
    const struct box_state *state = box->state;
    bool is_intact = !box->needs_layout && !state->depends_on_flow && (!entry || entry->is_undisturbed);
    if (is_intact && sizing_equal(sizing, &state->sizing))
        return;
    if (is_intact && sizing->width == state->sizing.width && sizing->percent_height == state->sizing.percent_height &&
        content_ignores_height(box, sizing)) {
        if (is_block_container(box))
            finish(box, sizing);
        return;
    }
    lay_out_content(box, sizing, entry);
    finish(box, sizing);
}

void box_layout(struct box *box, const struct constraints *constraints)
{
    struct sizing sizing = box_resolve_sizing(box, constraints);
    box_layout_sized(box, &sizing, NULL);
}

void box_layout_shrunk(struct box *box, const struct area *area)
{
    struct constraints constraints = constraints_within(area->width, area->percent_height);
    constraints.shrinks_to_fit = true;
    box_resolve_edges(box, area->width);
    box_layout(box, &constraints);
}

struct measurement box_measurement(const struct box *box)
{
    return (struct measurement){ box->rect.height, box->state->first_baseline, box->state->last_baseline };
}

/* Without this cache, nested flex and grid containers would take exponential time. */
struct measurement box_measure_sized(struct box *box, const struct sizing *sizing)
{
    struct box_state *state = box->state;
    struct measurement_cache *cache = state->measurements;
    unsigned count = cache ? cache->count : 0;
    for (unsigned i = 0; i < MIN(count, MEASUREMENT_CACHE_SIZE); i++) {
        if (sizing_equal(&cache->entries[i].sizing, sizing))
            return cache->entries[i].result;
    }
    box_layout_sized(box, sizing, NULL);
    struct measurement result = box_measurement(box);
    if (count < MEASUREMENT_CACHE_SIZE)
        cache = state->measurements = g_realloc(cache, sizeof *cache + (count + 1) * sizeof *cache->entries);
    cache->count = count + 1;
    cache->entries[count % MEASUREMENT_CACHE_SIZE] = (struct cached_measurement){ *sizing, result };
    return result;
}

struct measurement box_measure(struct box *box, const struct constraints *constraints)
{
    struct sizing sizing = box_resolve_sizing(box, constraints);
    return box_measure_sized(box, &sizing);
}
