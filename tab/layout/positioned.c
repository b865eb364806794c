/* Relative, absolute and fixed positioning. https://drafts.csswg.org/css-position-3/ */
#include "tab/layout/internal.h"

struct point box_relative_offset(const struct box *box, double width, double height)
{
    if (box->style->box->position != CSS_RELATIVE)
        return (struct point){ 0, 0 };
    const struct css_length *inset = box->style->space->inset;
    bool uses_right = css_length_is_auto(inset[CSS_SIDE_LEFT]) ||
                      (box_is_rtl(box->parent) && !css_length_is_auto(inset[CSS_SIDE_RIGHT]));
    struct point offset = { uses_right ? -length_px(inset[CSS_SIDE_RIGHT], width)
                                       : length_px(inset[CSS_SIDE_LEFT], width) };
    if (length_resolves(inset[CSS_SIDE_TOP], height))
        offset.y = length_px(inset[CSS_SIDE_TOP], height);
    else if (length_resolves(inset[CSS_SIDE_BOTTOM], height))
        offset.y = -length_px(inset[CSS_SIDE_BOTTOM], height);
    return offset;
}

void box_place(struct box *box, struct box *container, const struct area *area, double x, double y)
{
    box->container = container;
    box->rect.x = x;
    box->rect.y = y;
    if (!box->contains_absolute)
        return;
    struct point offset = box_relative_offset(box, area->width, area->percent_height);
    box->rect.x += offset.x;
    box->rect.y += offset.y;
}

void box_set_static_position(struct box *box, struct static_position position)
{
    box_rare(box)->static_position = position;
}

/* The part of the containing block that the insets leave, in one axis. */
struct span {
    double start, size;
    double share;    /* of the free space, which goes before the box */
    bool is_bounded; /* by two insets */
};

static struct span inset_span(const struct box *box, enum css_side side, double start, double size, double anchor,
                              double anchor_share)
{
    struct css_length before = box->style->space->inset[side], after = box->style->space->inset[(side + 2) % 4];
    double from = start + length_px(before, size), to = start + size - length_px(after, size);
    if (!css_length_is_auto(before) || !css_length_is_auto(after))
        return (struct span){ from, to - from, css_length_is_auto(before),
                              !css_length_is_auto(before) && !css_length_is_auto(after) };
    if (anchor_share == 0.5) {
        double half = smaller(anchor - from, to - anchor);
        return (struct span){ anchor - half, half * 2, 0.5 };
    }
    return anchor_share ? (struct span){ from, anchor - from, 1 } : (struct span){ anchor, to - anchor, 0 };
}

static bool is_stretch(struct css_alignment alignment, const struct box *box)
{
    bool is_normal = alignment.value == CSS_AUTO || alignment.value == CSS_NORMAL;
    return alignment.value == CSS_STRETCH || (is_normal && box->type != BOX_REPLACED && box->type != BOX_TABLE);
}

static void lay_out_within(struct box *box, struct rect block, struct span across, struct span down)
{
    const struct css_style *style = box->style;
    struct constraints constraints = { larger(across.size, 0), block.width, block.height, AUTO, AUTO };
    bool fills_width = across.is_bounded && is_stretch(style->flex->justify_self, box);
    bool has_width = fills_width || !css_length_is_auto(style->size->width);
    constraints.shrinks_to_fit = !fills_width;
    if (fills_width && css_length_is_auto(style->size->width) && box->control) {
        struct widths limits = box_width_limits(box, &constraints);
        constraints.width = clamp_size(across.size - edges_x(box->edges->margin), limits.min, limits.max);
    }
    if (down.is_bounded && css_length_is_auto(style->size->height) && is_stretch(style->flex->align_self, box) &&
        !(has_width && box_aspect_ratio(box))) {
        struct widths limits = box_height_limits(box, block.height);
        constraints.height = clamp_size(down.size - edges_y(box->edges->margin), limits.min, limits.max);
    }
    box_layout(box, &constraints);
}

/* Where the border box starts. */
static double position_in(struct box *box, enum css_side side, struct span span, bool is_rtl)
{
    bool is_across = side == CSS_SIDE_LEFT;
    double room = span.size - (is_across ? box->rect.width + edges_x(box->edges->margin)
                                         : box->rect.height + edges_y(box->edges->margin));
    if (span.is_bounded) {
        bool is_centred = box_has_auto_margin(box, side) && box_has_auto_margin(box, (side + 2) % 4);
        if (!(is_across && is_centred && room < 0) && align_by_auto_margins(box, side, room))
            return span.start + box->edges->margin.side[side];
        double share =
            align_share(is_across ? box->style->flex->justify_self : box->style->flex->align_self, room, is_rtl);
        span.share = is_rtl ? 1 - share : share;
    }
    return span.start + snap(room * span.share) + box->edges->margin.side[side];
}

struct containing_block {
    struct box *container;
    struct rect rect; /* from the container's border box */
    bool takes_absolute, takes_fixed;
};

static void place_absolute(struct box *box, const struct containing_block *containing, struct point parent_offset)
{
    struct box *container = containing->container;
    struct rect block = container->type == BOX_GRID ? grid_containing_rect(container, box) : containing->rect;
    struct static_position anchor = box_rare(box)->static_position;
    if (container->type == BOX_GRID && box->parent == container)
        anchor = (struct static_position){ block.x + block.width * anchor.x_share,
                                           block.y + block.height * anchor.y_share, anchor.x_share, anchor.y_share };
    struct span across =
        inset_span(box, CSS_SIDE_LEFT, block.x, block.width, parent_offset.x + anchor.x, anchor.x_share);
    struct span down = inset_span(box, CSS_SIDE_TOP, block.y, block.height, parent_offset.y + anchor.y, anchor.y_share);
    box_resolve_edges(box, block.width);
    lay_out_within(box, block, across, down);
    box->container = container;
    box->rect.x = position_in(box, CSS_SIDE_LEFT, across, box_is_rtl(container));
    box->rect.y = position_in(box, CSS_SIDE_TOP, down, false);
    box->state->rare->insets = (union edges){ {
        .top = (float)(box->rect.y - box->edges->margin.top - block.y),
        .right = (float)(block.x + block.width - box->rect.x - box->rect.width - box->edges->margin.right),
        .bottom = (float)(block.y + block.height - box->rect.y - box->rect.height - box->edges->margin.bottom),
        .left = (float)(box->rect.x - box->edges->margin.left - block.x),
    } };
}

static void place_descendants(const struct box *parent, struct containing_block containing, struct point offset)
{
    for (struct box *child = parent->first_child; child; child = child->next) {
        if (child->is_out_of_flow && (child->is_fixed ? containing.takes_fixed : containing.takes_absolute))
            place_absolute(child, &containing, offset);
        struct containing_block inner = containing;
        inner.takes_absolute &= child->holds_absolute && !child->contains_absolute;
        inner.takes_fixed &= child->holds_fixed && !child->contains_fixed;
        if (!inner.takes_absolute && !inner.takes_fixed)
            continue;
        struct point origin = offset;
        if (child->type != BOX_INLINE) {
            origin = (struct point){ 0, 0 };
            for (const struct box *box = child; box && box != containing.container; box = box->container)
                origin = (struct point){ origin.x + box->rect.x, origin.y + box->rect.y };
        }
        place_descendants(child, inner, origin);
    }
}

/* From the start of an inline box's first piece to the end of its last. */
static struct rect inline_containing_rect(const struct box *box)
{
    struct rect first = box->container->fragments[box->first_fragment].rect;
    struct rect last = box->container->fragments[box->last_fragment].rect;
    struct rect left = box_is_rtl(box) ? last : first, right = box_is_rtl(box) ? first : last;
    double x = left.x + box->edges->border.left, y = first.y + box->edges->border.top;
    return (struct rect){ x, y, larger(right.x + right.width - box->edges->border.right - x, 0),
                          larger(last.y + last.height - box->edges->border.bottom - y, 0) };
}

static void place_in_inlines(const struct box *parent, struct box *container)
{
    for (const struct box *child = parent->first_child; child; child = child->next) {
        if (child->type != BOX_INLINE)
            continue;
        if (child->contains_absolute && child->holds_absolute)
            place_descendants(child, (struct containing_block){ container, inline_containing_rect(child), true },
                              (struct point){ 0, 0 });
        if (child->holds_containing_inline)
            place_in_inlines(child, container);
    }
}

void box_place_out_of_flow(struct box *container)
{
    if (container->holds_containing_inline)
        place_in_inlines(container, container);
    bool takes_absolute = container->contains_absolute && container->holds_absolute;
    bool takes_fixed = container->contains_fixed && container->holds_fixed;
    if (takes_absolute || takes_fixed)
        place_descendants(
            container, (struct containing_block){ container, box_padding_rect(container), takes_absolute, takes_fixed },
            (struct point){ 0, 0 });
}

union edges box_used_insets(const struct box *box)
{
    if (box->is_out_of_flow)
        return box->state->rare->insets;
    if (!box->container)
        return (union edges){ 0 };
    struct rect block = box_content_rect(box->container);
    struct point offset = box_relative_offset(box, block.width, box->container->state->sizing.percent_height);
    return (union edges){ { (float)offset.y, (float)(0 - offset.x), (float)(0 - offset.y), (float)offset.x } };
}
