/* Borders, outlines and rules: https://drafts.csswg.org/css-backgrounds/#borders */
#include "tab/paint/painter.h"

#include <math.h>

struct border {
    struct rounded_rect shape;
    union edges width;
    css_keyword style[4];
    struct css_color colour[4];
};

/* The outline a share of the way from the border's outer edge to its inner one. */
static struct rounded_rect contour(const struct border *border, double share)
{
    union edges inset;
    for (int i = 0; i < 4; i++)
        inset.side[i] = roundf(border->width.side[i] * (float)share);
    return rounded_rect_inset(border->shape, inset);
}

static void fill_ring(struct display_list *list, const struct border *border, double from, double to,
                      struct css_color colour)
{
    g_auto(path_t) path = { .is_even_odd = true };
    path_add_rounded_rect(&path, contour(border, from));
    path_add_rounded_rect(&path, contour(border, to));
    display_fill(list, &path, (struct brush){ colour });
}

/* Chromium's darker and lighter tones, for the styles that look carved. */
static struct css_color shaded(struct css_color colour, bool dark)
{
    if (colour.r + colour.g + colour.b == 0) /* as on a button with a background of its own */
        return dark ? (struct css_color){ 0x54, 0x54, 0x54, colour.a }
                    : (struct css_color){ 0xa8, 0xa8, 0xa8, colour.a };
    double brightest = MAX(colour.r, MAX(colour.g, colour.b)) / 255.0;
    if (!dark && colour.r + colour.g + colour.b > 3 * 0xeb)
        return colour;
    double factor = (dark ? fmax(brightest - 0.33, 0) : fmin(brightest + 0.33, 1)) / brightest;
    return (struct css_color){ (uint8_t)(colour.r * factor), (uint8_t)(colour.g * factor), (uint8_t)(colour.b * factor),
                               colour.a };
}

/* Strokes a path of that length with a whole number of dashes or dots. An open one has a dash at each end. */
static void stroke_dashed(struct display_list *list, const struct path *path, double length, bool is_closed,
                          double width, css_keyword style, struct css_color colour)
{
    bool is_round = style == CSS_DOTTED && width > 3;
    double dash = style == CSS_DOTTED ? width : width * (width < 3 ? 3 : 2);
    double gap = style == CSS_DOTTED || width >= 3 ? width : width * 2;
    double stretch = is_closed ? length : length - dash, period = stretch / fmax(round(stretch / (dash + gap)), 1);
    if (style == CSS_DOTTED && !is_round)
        period = dash + gap;
    double dashes[] = { is_round ? 0 : dash, is_round ? period : period - dash };
    struct stroke stroke = { width,  4, is_round ? CAIRO_LINE_CAP_ROUND : CAIRO_LINE_CAP_BUTT, CAIRO_LINE_JOIN_MITER,
                             dashes, 2 };
    stroke.dash_offset = is_round ? period - width / 2 : 0;
    display_stroke(list, path, (struct brush){ colour }, stroke);
}

void paint_rule(struct painter *painter, struct rect rect, css_keyword style, struct css_color colour)
{
    bool is_level = rect.width >= rect.height;
    double width = is_level ? rect.height : rect.width, length = is_level ? rect.width : rect.height;
    if (style == CSS_DASHED || style == CSS_DOTTED) {
        g_auto(path_t) path = { 0 };
        struct point from = { rect.x + (is_level ? 0 : width / 2), rect.y + (is_level ? width / 2 : 0) };
        path_move_to(&path, from);
        path_line_to(&path, (struct point){ from.x + (is_level ? length : 0), from.y + (is_level ? 0 : length) });
        stroke_dashed(painter->list, &path, length, false, width, style, colour);
    } else if (style == CSS_DOUBLE && width >= 3) {
        double third = round(width / 3);
        *(is_level ? &rect.height : &rect.width) = third;
        display_fill_rect(painter->list, rect, colour);
        *(is_level ? &rect.y : &rect.x) += width - third;
        display_fill_rect(painter->list, rect, colour);
    } else {
        display_fill_rect(painter->list, rect, colour);
    }
}

static struct rect side_rect(const struct border *border, int side)
{
    struct rect rect = border->shape.rect;
    double width = border->width.side[side];
    if (side == CSS_SIDE_TOP || side == CSS_SIDE_BOTTOM)
        return (struct rect){ rect.x, side == CSS_SIDE_TOP ? rect.y : rect.y + rect.height - width, rect.width, width };
    return (struct rect){ side == CSS_SIDE_LEFT ? rect.x : rect.x + rect.width - width, rect.y, width, rect.height };
}

static void paint_dashed_side(struct painter *painter, const struct border *border, int side)
{
    double width = border->width.side[side];
    if (rounded_rect_is_sharp(&border->shape)) {
        paint_rule(painter, side_rect(border, side), border->style[side], border->colour[side]);
        return;
    }
    struct rounded_rect middle = rounded_rect_grown(border->shape, -width / 2);
    double length = 2 * (middle.rect.width + middle.rect.height);
    for (int i = 0; i < 4; i++)
        length -= (middle.radii[i].x + middle.radii[i].y) * (1 - G_PI / 4);
    g_auto(path_t) path = { 0 };
    path_add_rounded_rect(&path, middle);
    stroke_dashed(painter->list, &path, length, true, width, border->style[side], border->colour[side]);
}

static bool faces_light(int side)
{
    return side == CSS_SIDE_TOP || side == CSS_SIDE_LEFT;
}

/* Paints all the way round in one side's manner: the caller clips. */
static void paint_like_side(struct painter *painter, const struct border *border, int side)
{
    struct display_list *list = painter->list;
    css_keyword style = border->style[side];
    struct css_color colour = border->colour[side];
    if (style == CSS_DASHED || style == CSS_DOTTED) {
        paint_dashed_side(painter, border, side);
    } else if (style == CSS_DOUBLE && border->width.side[side] >= 3) {
        fill_ring(list, border, 0, 1.0 / 3, colour);
        fill_ring(list, border, 2.0 / 3, 1, colour);
    } else if (style == CSS_GROOVE || style == CSS_RIDGE) {
        fill_ring(list, border, 0, 0.5, shaded(colour, faces_light(side) == (style == CSS_GROOVE)));
        fill_ring(list, border, 0.5, 1, shaded(colour, faces_light(side) != (style == CSS_GROOVE)));
    } else if (style == CSS_INSET || style == CSS_OUTSET) {
        fill_ring(list, border, 0, 1, shaded(colour, faces_light(side) == (style == CSS_INSET)));
    } else {
        fill_ring(list, border, 0, 1, colour);
    }
}

/* The line that parts two sides runs from the outer corner through the inner one, and on past any curve. */
static void mitre(const struct border *border, int corner, struct point *outer, struct point *inner)
{
    struct rect rect = border->shape.rect;
    bool right = corner == CSS_TOP_RIGHT || corner == CSS_BOTTOM_RIGHT, bottom = corner >= CSS_BOTTOM_RIGHT;
    double dx = right ? border->width.right : border->width.left,
           dy = bottom ? border->width.bottom : border->width.top;
    struct point radius = border->shape.radii[corner];
    double reach = radius.x > 0 ? fmax(fmin(radius.x / dx, radius.y / dy), 1) : 1;
    *outer = (struct point){ rect.x + (right ? rect.width : 0), rect.y + (bottom ? rect.height : 0) };
    *inner = (struct point){ outer->x + (right ? -dx : dx) * reach, outer->y + (bottom ? -dy : dy) * reach };
}

static void add_wedge(struct path *path, const struct border *border, int side)
{
    struct point points[4];
    mitre(border, side, &points[0], &points[3]);
    mitre(border, (side + 1) % 4, &points[1], &points[2]);
    path_add_polyline(path, points, 4);
    path_close(path);
}

static bool colours_equal(struct css_color a, struct css_color b)
{
    return a.r == b.r && a.g == b.g && a.b == b.b && a.a == b.a;
}

static bool is_carved(css_keyword style)
{
    return style == CSS_INSET || style == CSS_OUTSET || style == CSS_GROOVE || style == CSS_RIDGE;
}

/* Sides that look alike are painted together, so that no seam shows between them. */
static bool paints_with(const struct border *border, int side, int other)
{
    css_keyword style = border->style[side];
    return side == other || (style == border->style[other] &&
                             (style == CSS_SOLID || style == CSS_DOUBLE ||
                              (is_carved(style) && faces_light(side) == faces_light(other))) &&
                             colours_equal(border->colour[side], border->colour[other]));
}

static void paint_sides(struct painter *painter, const struct border *border)
{
    unsigned all = 0;
    for (int side = 0; side < 4; side++)
        all |= (border->width.side[side] > 0) << side;
    for (unsigned left = all; left;) {
        int side = g_bit_nth_lsf(left, -1);
        unsigned together = 0;
        g_auto(path_t) wedges = { 0 };
        for (int other = side; other < 4; other++)
            together |= (left >> other & 1 && paints_with(border, side, other)) << other;
        left &= ~together;
        for (int other = side; together != all && other < 4; other++) {
            if (together >> other & 1)
                add_wedge(&wedges, border, other);
        }
        bool is_sharp = rounded_rect_is_sharp(&border->shape);
        bool is_dashed = border->style[side] == CSS_DASHED || border->style[side] == CSS_DOTTED;
        guint depth = display_depth(painter->list);
        if (together != all && is_sharp && border->style[side] == CSS_SOLID) {
            display_fill(painter->list, &wedges, (struct brush){ border->colour[side] });
            continue;
        }
        if (is_dashed && !is_sharp && together == all)
            add_wedge(&wedges, border, side);
        if (!path_is_empty(&wedges) && !(is_dashed && is_sharp))
            display_push_clip(painter->list, &wedges);
        paint_like_side(painter, border, side);
        display_pop_to(painter->list, depth);
    }
}

void paint_border(struct painter *painter, const struct decorated *target)
{
    const struct css_border *given = target->style->border;
    struct border border = { target->shape, target->border };
    for (int i = 0; i < 4; i++) {
        border.style[i] = given->style[i];
        border.colour[i] = css_style_color(target->style, given->color[i]);
        /* A carved border that names no colour is a light grey, as a rule or a frame has. */
        if (is_carved(given->style[i]) && given->color[i].is_current && target->box->type < BOX_TABLE)
            border.colour[i] = RGB(0xeeeeee);
    }
    if (rect_has_area(border.shape.rect))
        paint_sides(painter, &border);
}

static void paint_even_border(struct painter *painter, struct rounded_rect shape, float width, css_keyword style,
                              struct css_color colour)
{
    struct border border = { shape,
                             { .side = { width, width, width, width } },
                             { style, style, style, style },
                             { colour, colour, colour, colour } };
    paint_sides(painter, &border);
}

void paint_outline(struct painter *painter, const struct item *item)
{
    const struct css_style *style = item->box->style;
    const struct css_decoration *outline = style->decoration;
    struct rounded_rect shape = item->fragment ? border_shape(style, rect_moved(item->fragment->rect, item->origin))
                                               : box_border_shape(item->box, item->origin);
    struct css_color colour = css_style_color(style, outline->outline_color);
    if (outline->outline_style != CSS_AUTO) {
        shape = rounded_rect_grown(shape, outline->outline_offset + outline->outline_width);
        paint_even_border(painter, shape, outline->outline_width, outline->outline_style, colour);
        return;
    }
    /* The focus ring straddles the edge, with a white rim that shows on dark pages. */
    if (rounded_rect_is_sharp(&shape))
        shape = rounded_rect_uniform(shape.rect, 2);
    if (style->box->appearance != CSS_NONE)
        shape = rounded_rect_grown(shape, -1);
    paint_even_border(painter, rounded_rect_grown(shape, outline->outline_offset + 2), 2, CSS_SOLID, RGB(0xffffff));
    paint_even_border(painter, rounded_rect_grown(shape, outline->outline_offset + 1), 2, CSS_SOLID, colour);
}

void paint_table_borders(struct painter *painter, const struct item *item)
{
    size_t count;
    const struct collapsed_border *borders = box_collapsed_borders(item->box, &count);
    for (size_t i = 0; i < count; i++) {
        struct rect rect = rect_snapped(rect_moved(borders[i].rect, item->origin));
        const struct css_border *given = borders[i].style->border;
        if (rects_touch(rect, painter->visible))
            paint_rule(painter, rect, given->style[borders[i].side],
                       css_style_color(borders[i].style, given->color[borders[i].side]));
    }
}
