/* A box's edges and size, from its style and its parent's constraints. https://drafts.csswg.org/css-sizing-3/ */
#include "tab/html/form_control.h"
#include "tab/layout/internal.h"

static bool is_table_track(const struct box *box)
{
    return box->type == BOX_TABLE_SECTION || box->type == BOX_TABLE_ROW || box->type == BOX_TABLE_COLUMN;
}

static bool has_no_frame(const struct box *box)
{
    bool is_mark = box->control == FORM_CONTROL_CHECKBOX || box->control == FORM_CONTROL_RADIO;
    return is_table_track(box) || (is_mark && box->style->box->appearance != CSS_NONE);
}

static float edge_px(struct css_length length, double basis)
{
    return length.kind == CSS_LENGTH && length.px == 0 ? 0 : (float)length_px(length, basis);
}

union edges box_padding_for(const struct box *box, double percent_width)
{
    union edges padding = { 0 };
    if (has_no_frame(box) || (box->type == BOX_TABLE && box->has_collapsed_borders))
        return padding;
    for (int side = 0; side < 4; side++)
        padding.side[side] = (float)larger(edge_px(box->style->space->padding[side], percent_width), 0);
    return padding;
}

union edges box_border_for(struct box *box)
{
    if (box->has_collapsed_borders)
        return box->type == BOX_TABLE ? table_collapsed_border(box) : box->edges->border;
    union edges border = { 0 };
    if (!has_no_frame(box))
        memcpy(border.side, box->style->border->width, sizeof border.side);
    return border;
}

struct box_edges box_edges_for(struct box *box, double percent_width)
{
    struct box_edges edges = { .border = box_border_for(box), .padding = box_padding_for(box, percent_width) };
    for (int side = 0; side < 4; side++)
        edges.margin.side[side] = box->type > BOX_TABLE ? 0 : edge_px(box->style->space->margin[side], percent_width);
    return edges;
}

void box_resolve_edges(struct box *box, double percent_width)
{
    struct box_edges edges = box_edges_for(box, percent_width);
    const union edges *new = &edges.padding, *old = &box->edges->padding;
    if (!box->needs_layout &&
        (new->top != old->top || new->right != old->right || new->bottom != old->bottom || new->left != old->left))
        box_forget_layout(box);
    box_set_edges(box, &edges);
}

static double to_border_box(const struct box *box, double size, double frame)
{
    return box->style->box->box_sizing == CSS_BORDER_BOX ? larger(size, frame) : larger(size, 0) + frame;
}

static double stretched_width(const struct box *box, const struct constraints *constraints)
{
    return larger(constraints->available_width - edges_x(box->edges->margin), box_frame_x(box));
}

/* Content widths leave out percentages of padding, which are known by now. */
static struct widths resolved_content_widths(struct box *box, const struct constraints *constraints)
{
    double height = constraints->height;
    if (!is_definite(height))
        height = box_resolve_height(box, box->style->size->height, constraints->percent_height);
    struct widths widths = box_content_widths(box, is_definite(height) ? height - box_frame_y(box) : AUTO);
    if (is_definite(height) && box->type != BOX_REPLACED && box_aspect_ratio(box)) {
        double width = box_width_from_ratio(box, height);
        return (struct widths){ larger(width, widths.min), larger(width, widths.min) };
    }
    double extra = edges_x(box->edges->padding) - edges_x(box_padding_for(box, 0));
    return (struct widths){ widths.min + extra, widths.max + extra };
}

static double fit_content_width(struct box *box, const struct constraints *constraints)
{
    struct widths widths = resolved_content_widths(box, constraints);
    if (box->type == BOX_TABLE)
        widths.max = larger(widths.max, table_preferred_width(box) + box_frame_x(box));
    return clamp_size(stretched_width(box, constraints), widths.min, widths.max);
}

double box_resolve_width(struct box *box, struct css_length length, const struct constraints *constraints)
{
    if (css_length_is_numeric(length))
        return to_border_box(box, length_px(length, constraints->percent_width), box_frame_x(box));
    switch (length.kind) {
    case CSS_MIN_CONTENT:
        return resolved_content_widths(box, constraints).min;
    case CSS_MAX_CONTENT:
        return resolved_content_widths(box, constraints).max;
    case CSS_FIT_CONTENT:
        return fit_content_width(box, constraints);
    case CSS_STRETCH:
        return stretched_width(box, constraints);
    default:
        return AUTO;
    }
}

double box_resolve_height(const struct box *box, struct css_length length, double percent_height)
{
    if (length.kind == CSS_STRETCH && is_definite(percent_height))
        return larger(percent_height - edges_y(box->edges->margin), box_frame_y(box));
    if (!length_resolves(length, percent_height))
        return AUTO;
    return to_border_box(box, length_px(length, percent_height), box_frame_y(box));
}

static struct widths limits_from(double min, double max, double frame)
{
    min = larger(min, frame);
    return (struct widths){ min, is_definite(max) ? larger(max, min) : INFINITY };
}

struct widths box_width_limits(struct box *box, const struct constraints *constraints)
{
    const struct css_size *size = box->style->size;
    double min = box_resolve_width(box, size->min_width, constraints);
    if (box->type == BOX_TABLE)
        min = larger(min, resolved_content_widths(box, constraints).min);
    return limits_from(min, box_resolve_width(box, size->max_width, constraints), box_frame_x(box));
}

struct widths box_height_limits(const struct box *box, double percent_height)
{
    const struct css_size *size = box->style->size;
    return limits_from(box_resolve_height(box, size->min_height, percent_height),
                       box_resolve_height(box, size->max_height, percent_height), box_frame_y(box));
}

static bool uses_natural_ratio(const struct box *box)
{
    struct css_ratio ratio = box->style->size->aspect_ratio;
    return box->type == BOX_REPLACED && box->state->rare && box->state->rare->natural.ratio > 0 &&
           (ratio.is_auto || !ratio.width || !ratio.height);
}

double box_aspect_ratio(struct box *box)
{
    struct css_ratio ratio = box->style->size->aspect_ratio;
    if (uses_natural_ratio(box))
        return box->state->rare->natural.ratio;
    return ratio.width > 0 && ratio.height > 0 && box->type < BOX_TABLE ? (double)ratio.width / ratio.height : 0;
}

static bool ratio_is_of_border_box(const struct box *box)
{
    return box->style->box->box_sizing == CSS_BORDER_BOX && !uses_natural_ratio(box) &&
           !box->style->size->aspect_ratio.is_auto;
}

double box_width_from_ratio(struct box *box, double height)
{
    if (ratio_is_of_border_box(box))
        return larger(snap(height * box_aspect_ratio(box) + 1e-6), box_frame_x(box));
    return snap((height - box_frame_y(box)) * box_aspect_ratio(box) + 1e-6) + box_frame_x(box);
}

double box_height_from_ratio(struct box *box, double width)
{
    if (ratio_is_of_border_box(box))
        return larger(snap(width / box_aspect_ratio(box) + 1e-6), box_frame_y(box));
    return snap((width - box_frame_x(box)) / box_aspect_ratio(box) + 1e-6) + box_frame_y(box);
}

static double clamp_to(double size, struct widths limits)
{
    return is_definite(size) ? clamp_size(size, limits.min, limits.max) : AUTO;
}

static struct sizing replaced_sizing(struct box *box, const struct constraints *constraints, double height,
                                     struct widths height_limits)
{
    const struct natural_size *natural = &box_rare(box)->natural;
    struct widths width_limits = box_width_limits(box, constraints);
    double width = constraints->width;
    if (!is_definite(width))
        width = clamp_to(box_resolve_width(box, box->style->size->width, constraints), width_limits);
    bool has_only_ratio = box_aspect_ratio(box) && natural->width < 0 && natural->height < 0;
    if (has_only_ratio && !is_definite(width) && !is_definite(height))
        width = clamp_to(stretched_width(box, constraints), width_limits);
    struct point size;
    if (!is_definite(width) && !is_definite(height)) {
        size = replaced_constrained_size(box, width_limits, height_limits);
    } else {
        size = replaced_size(box, width, height);
        size.x = is_definite(width) ? width : clamp_to(size.x, width_limits);
        size.y = is_definite(height) ? height : clamp_to(size.y, height_limits);
    }
    return (struct sizing){ size.x, size.y, size.y, size.y, AUTO };
}

static double automatic_width(struct box *box, const struct constraints *constraints, double height,
                              struct widths height_limits)
{
    bool has_ratio = box_aspect_ratio(box) > 0;
    if (has_ratio && is_definite(height)) {
        double width = box_width_from_ratio(box, height);
        bool fits_content = css_length_is_auto(box->style->size->min_width) && !box->is_scroll_container;
        return fits_content ? larger(width, box_content_widths(box, AUTO).min) : width;
    }
    bool shrinks = constraints->shrinks_to_fit || box->type == BOX_TABLE || box->control;
    double width = shrinks ? fit_content_width(box, constraints) : stretched_width(box, constraints);
    if (!has_ratio)
        return width;
    double max = isinf(height_limits.max) ? INFINITY : box_width_from_ratio(box, height_limits.max);
    return clamp_size(width, box_width_from_ratio(box, height_limits.min), max);
}

/* https://quirks.spec.whatwg.org/#the-html-element-fills-the-viewport-quirk */
static bool fills_viewport(const struct box *box)
{
    return box->tree->quirks_mode == QUIRKS_FULL && box->depth <= 2 && box_is_in_flow(box) && !box->is_inline_level &&
           (box_is_html(box, ATOM_html) || box_is_html(box, ATOM_body));
}

static double viewport_filling_height(const struct box *box)
{
    double height = box->tree->viewport_height - edges_y(box->edges->margin);
    return box->depth == 2 ? height - edges_y(box->parent->edges->margin) - box_frame_y(box->parent) : height;
}

/* The basis for the percentages of a box's children while its own height is not known. */
static double inherited_percent_height(const struct box *box, const struct constraints *constraints)
{
    if (box->type != BOX_BLOCK || box->is_out_of_flow || box->is_flex_or_grid_item)
        return AUTO;
    if (fills_viewport(box))
        return larger(viewport_filling_height(box) - box_frame_y(box), 0);
    bool passes = box->role == ROLE_ANONYMOUS || box->tree->quirks_mode == QUIRKS_FULL;
    return passes ? constraints->percent_height : AUTO;
}

struct sizing box_resolve_sizing(struct box *box, const struct constraints *constraints)
{
    const struct css_size *size = box->style->size;
    struct widths limits = { box_frame_y(box), INFINITY };
    double height = constraints->height;
    if (!constraints->ignores_height) {
        limits = box_height_limits(box, constraints->percent_height);
        if (!is_definite(height))
            height = clamp_to(box_resolve_height(box, size->height, constraints->percent_height), limits);
    }
    if (box->type == BOX_REPLACED)
        return replaced_sizing(box, constraints, height, limits);

    double width = constraints->width;
    if (!is_definite(width)) {
        width = box_resolve_width(box, size->width, constraints);
        if (!is_definite(width))
            width = automatic_width(box, constraints, height, limits);
        width = clamp_to(width, box_width_limits(box, constraints));
    }
    struct sizing sizing = { width, height, limits.min, limits.max, AUTO, constraints->content_offset };
    double basis = constraints->height_is_indefinite ? AUTO : height;
    if (is_definite(height)) {
        sizing.min_height = sizing.max_height = height;
    } else if (box_aspect_ratio(box)) {
        /* The ratio gives a height, which content may still stretch. */
        sizing.height = sizing.min_height = basis = clamp_to(box_height_from_ratio(box, width), limits);
        if (!css_length_is_auto(size->min_height) || box->is_scroll_container)
            sizing.max_height = basis;
    } else if (fills_viewport(box)) {
        sizing.min_height = clamp_to(larger(viewport_filling_height(box), 0), limits);
    }
    if (box->holds_percent_height)
        sizing.percent_height =
            is_definite(basis) ? larger(basis - box_frame_y(box), 0) : inherited_percent_height(box, constraints);
    return sizing;
}
