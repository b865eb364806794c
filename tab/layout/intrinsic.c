/* Min-content and max-content widths. https://drafts.csswg.org/css-sizing-3/#intrinsic */
#include "tab/html/form_control.h"
#include "tab/layout/internal.h"

static struct widths widths_plus(struct widths widths, double extra)
{
    return (struct widths){ widths.min + extra, widths.max + extra };
}

static struct widths widths_of_children(struct box *box, double height)
{
    if (css_style_containment(box->style) & (CSS_CONTAIN_SIZE | CSS_CONTAIN_INLINE_SIZE))
        return (struct widths){ 0, 0 };
    double fixed = box->control ? control_content_width(box) : AUTO;
    if (is_definite(fixed))
        return (struct widths){ fixed, fixed };
    switch (box->type) {
    case BOX_FLEX:
        return flex_widths(box, height);
    case BOX_GRID:
        return grid_widths(box, height);
    case BOX_TABLE:
        return table_widths(box);
    default:
        return box_is_multicol(box) ? multicol_widths(box, block_widths(box, AUTO)) : block_widths(box, height);
    }
}

/* While widths are worked out, percentages of edges count as 0. The box's own edges are put back afterwards, since
 * its present layout may still be used. */
static struct box_edges use_intrinsic_edges(struct box *box)
{
    struct box_edges saved = *box->edges, edges = { .padding = box_padding_for(box, 0), .border = box_border_for(box) };
    for (int side = 0; side < 4; side++)
        edges.margin.side[side] = (float)length_px(box->style->space->margin[side], 0);
    box_set_edges(box, &edges);
    return saved;
}

static struct widths replaced_widths(struct box *box, double height)
{
    const struct natural_size *natural = &box_rare(box)->natural;
    struct box_edges saved = use_intrinsic_edges(box);
    double width = replaced_size(box, AUTO, is_definite(height) ? height + box_frame_y(box) : AUTO).x;
    if (!is_definite(height) && box_aspect_ratio(box) && natural->width < 0 && natural->height < 0)
        width = box_frame_x(box);
    box_set_edges(box, &saved);
    return (struct widths){ width, width };
}

struct widths box_content_widths(struct box *box, double height)
{
    struct box_state *state = box->state;
    if (box->type == BOX_REPLACED)
        return replaced_widths(box, height);
    if (!box->holds_percent_height && box->type != BOX_FLEX && box->type != BOX_GRID)
        height = AUTO;
    if (state->has_widths && state->widths_height == height)
        return state->widths;
    struct widths widths = widths_of_children(box, height);
    struct box *legend = box_rendered_legend(box);
    if (legend)
        widths_include(&widths, box_contribution(legend, AUTO));
    widths.max = larger(widths.max, widths.min);
    state->widths = widths_plus(widths, edges_x(box_padding_for(box, 0)) + edges_x(box_border_for(box)));
    state->widths_height = height;
    state->has_widths = state->ever_had_widths = true;
    return state->widths;
}

/* A percentage of the width that is being sought counts as `auto`. */
static struct widths widths_for_length(struct box *box, struct css_length length, double height, struct widths fallback)
{
    if (length.kind == CSS_LENGTH) {
        double width = box_resolve_width(box, length, &(struct constraints){ 0 });
        return (struct widths){ width, width };
    }
    if (length.kind != CSS_MIN_CONTENT && length.kind != CSS_MAX_CONTENT && length.kind != CSS_FIT_CONTENT)
        return fallback;
    struct widths widths = box_content_widths(box, height);
    return (struct widths){ length.kind == CSS_MAX_CONTENT ? widths.max : widths.min,
                            length.kind == CSS_MIN_CONTENT ? widths.min : widths.max };
}

/* https://drafts.csswg.org/css-sizing-3/#min-content-zero */
static bool is_compressible(const struct box *box)
{
    const struct css_size *size = box->style->size;
    if (box->type == BOX_REPLACED && !box->control)
        return css_length_has_percent(size->width) || css_length_has_percent(size->max_width);
    bool is_button = box->control >= FORM_CONTROL_SUBMIT && box->control <= FORM_CONTROL_BUTTON;
    return box->control && !is_button && css_length_has_percent(size->width);
}

static struct widths automatic_widths(struct box *box, double height, struct widths height_limits)
{
    double inner_height = is_definite(height) ? height - box_frame_y(box) : AUTO;
    struct widths widths = box_content_widths(box, inner_height);
    if (!box_aspect_ratio(box))
        return widths;
    if (is_definite(height)) {
        double width = box_width_from_ratio(box, height);
        bool fits_content = box->type != BOX_REPLACED && !box->is_scroll_container;
        width = fits_content ? larger(width, widths.min) : width;
        return (struct widths){ width, width };
    }
    double min = box_width_from_ratio(box, height_limits.min);
    double max = isinf(height_limits.max) ? INFINITY : box_width_from_ratio(box, height_limits.max);
    return (struct widths){ clamp_size(widths.min, min, max), clamp_size(widths.max, min, max) };
}

struct widths box_contribution(struct box *box, double percent_height)
{
    const struct css_size *size = box->style->size;
    struct box_edges saved = use_intrinsic_edges(box);
    struct widths height_limits = box_height_limits(box, percent_height);
    double height = box_resolve_height(box, size->height, percent_height);
    if (is_definite(height))
        height = clamp_size(height, height_limits.min, height_limits.max);
    double inner_height = is_definite(height) ? height - box_frame_y(box) : AUTO;

    struct widths widths = widths_for_length(box, size->width, inner_height, (struct widths){ AUTO, AUTO });
    if (!is_definite(widths.min) && box->role == ROLE_ANONYMOUS && !box->is_flex_or_grid_item)
        widths = box_content_widths(box, percent_height);
    else if (!is_definite(widths.min))
        widths = automatic_widths(box, height, height_limits);
    if (is_compressible(box))
        widths.min = box_frame_x(box);
    struct widths min = widths_for_length(box, size->min_width, inner_height, (struct widths){ 0, 0 });
    struct widths max = widths_for_length(box, size->max_width, inner_height, (struct widths){ INFINITY, INFINITY });
    if (box->type == BOX_TABLE) {
        double least = box_content_widths(box, AUTO).min;
        widths_include(&min, (struct widths){ least, least });
    }
    widths = (struct widths){ clamp_size(widths.min, min.min, max.min), clamp_size(widths.max, min.max, max.max) };
    widths = widths_plus(widths, edges_x(box->edges->margin));
    box_set_edges(box, &saved);
    return widths;
}

double box_outer_width(struct box *box, double width)
{
    struct box_edges saved = use_intrinsic_edges(box);
    width =
        widths_for_length(box, (struct css_length){ CSS_LENGTH, .px = (float)width }, AUTO, (struct widths){ 0 }).min;
    width = clamp_size(
        width, widths_for_length(box, box->style->size->min_width, AUTO, (struct widths){ 0 }).min,
        widths_for_length(box, box->style->size->max_width, AUTO, (struct widths){ INFINITY, INFINITY }).max);
    width += edges_x(box->edges->margin);
    box_set_edges(box, &saved);
    return width;
}
