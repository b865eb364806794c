/* A box's shadows, background and border, in that order. */
#include "tab/paint/painter.h"

#include <math.h>

struct decorated decorated_box(const struct box *box, struct point origin)
{
    return (struct decorated){ box, box->style, box_border_shape(box, origin), box->edges->border,
                               box->edges->padding };
}

struct rounded_rect decorated_area(const struct decorated *target, css_keyword box)
{
    if (box != CSS_PADDING_BOX && box != CSS_CONTENT_BOX)
        return target->shape;
    union edges inset = target->border;
    for (int i = 0; box == CSS_CONTENT_BOX && i < 4; i++)
        inset.side[i] += target->padding.side[i];
    struct rounded_rect shape = rounded_rect_inset(target->shape, inset);
    shape.rect = rect_snapped(shape.rect);
    return shape;
}

/* A shadow without blur needs no mask. */
static void paint_sharp_shadow(struct painter *painter, const struct shadow *shadow)
{
    g_auto(path_t) outside = { .is_even_odd = true };
    path_add_rounded_rect(&outside,
                          (struct rounded_rect){ rect_grown(rect_union(shadow->shape.rect, shadow->box.rect), 1) });
    path_add_rounded_rect(&outside, shadow->is_inset ? shadow->shape : shadow->box);
    guint depth = display_push_clip(painter->list, &outside);
    display_fill_shape(painter->list, shadow->is_inset ? shadow->box : shadow->shape, shadow->colour);
    display_pop_to(painter->list, depth);
}

static void paint_shadows(struct painter *painter, const struct decorated *target, bool inset)
{
    const struct css_shadows *shadows = target->style->effects->box_shadow;
    for (size_t i = shadows ? shadows->count : 0; i-- > 0;) {
        struct css_shadow given = shadows->items[i];
        struct shadow shadow = {
            .box = decorated_area(target, inset ? CSS_PADDING_BOX : CSS_BORDER_BOX),
            .sigma = given.blur / 2,
            .colour = css_style_color(target->style, given.color),
            .is_inset = inset,
        };
        if (given.is_inset != inset || !shadow.colour.a)
            continue;
        shadow.shape = rounded_rect_grown(shadow.box, inset ? -given.spread : given.spread);
        shadow.shape.rect = rect_moved(shadow.shape.rect, (struct point){ given.x, given.y });
        if (shadow.sigma > 0)
            display_shadow(painter->list, &shadow);
        else if (inset && !rect_has_area(shadow.shape.rect))
            display_fill_shape(painter->list, shadow.box, shadow.colour);
        else if (given.spread != 0 || given.x != 0 || given.y != 0)
            paint_sharp_shadow(painter, &shadow);
    }
}

static void paint_decorations(struct painter *painter, const struct decorated *target)
{
    paint_shadows(painter, target, false);
    if (!paint_control(painter, target)) {
        if (target->box != painter->canvas_source)
            paint_background(painter, target, NULL);
        paint_shadows(painter, target, true);
        if (!target->box->has_collapsed_borders && !paint_border_image(painter, target))
            paint_border(painter, target);
    }
    paint_control_parts(painter, target);
}

static void add_cells(struct painter *painter, struct path *path, const struct box *parent, struct point origin)
{
    for (const struct box *child = parent->first_child; child; child = child->next) {
        struct rect rect = rect_moved(child->rect, origin);
        if (child->type == BOX_TABLE_ROW && rects_touch(rect, painter->visible))
            add_cells(painter, path, child, (struct point){ rect.x, rect.y });
        else if (child->type == BOX_TABLE_CELL)
            path_add_rounded_rect(path, box_border_shape(child, (struct point){ rect.x, rect.y }));
    }
}

/* The background of a row or a section lies behind its cells, and not in the gaps between them. */
static void paint_rows(struct painter *painter, const struct item *item)
{
    struct decorated target = decorated_box(item->box, item->origin);
    const struct css_background *background = target.style->background;
    paint_shadows(painter, &target, false);
    if (css_style_color(target.style, background->color).a || css_layers_have_image(&background->layers)) {
        g_auto(path_t) cells = { 0 };
        add_cells(painter, &cells, item->box, item->origin);
        struct rect area = path_bounds(&cells);
        guint depth = display_push_clip(painter->list, &cells);
        paint_background(painter, &target, &area);
        display_pop_to(painter->list, depth);
    }
    paint_shadows(painter, &target, true);
}

static void paint_fieldset(struct painter *painter, const struct item *item, const struct box *legend)
{
    struct decorated target = decorated_box(item->box, item->origin);
    target.border.top = target.style->border->width[CSS_SIDE_TOP];
    double drop = fmax(floor(legend->rect.y + (legend->rect.height - target.border.top) / 2), 0);
    target.shape.rect.y += drop;
    target.shape.rect.height -= drop;
    paint_shadows(painter, &target, false);
    paint_background(painter, &target, NULL);
    g_auto(path_t) around_legend = { .is_even_odd = true };
    struct rect gap = rect_snapped(rect_moved(legend->rect, item->origin));
    path_add_rounded_rect(&around_legend, (struct rounded_rect){ rect_union(target.shape.rect, gap) });
    path_add_rounded_rect(&around_legend, (struct rounded_rect){ gap });
    guint depth = display_push_clip(painter->list, &around_legend);
    paint_border(painter, &target);
    display_pop_to(painter->list, depth);
}

void paint_box(struct painter *painter, const struct item *item)
{
    const struct box *box = item->box, *legend = box_rendered_legend(box);
    struct decorated target = decorated_box(box, item->origin);
    if (box->type == BOX_TABLE_ROW || box->type == BOX_TABLE_SECTION)
        paint_rows(painter, item);
    else if (box->type == BOX_TABLE_COLUMN)
        paint_background(painter, &target, NULL);
    else if (legend)
        paint_fieldset(painter, item, legend);
    else if (box->type != BOX_TABLE_CELL || box->first_child || box->style->inherited->empty_cells != CSS_HIDE)
        paint_decorations(painter, &target);
}

void paint_inline_box(struct painter *painter, const struct item *item)
{
    const struct box *box = item->box;
    struct rounded_rect shape = border_shape(box->style, rect_moved(item->fragment->rect, item->origin));
    struct decorated target = { box, box->style, shape, box->edges->border, box->edges->padding };
    bool is_sliced = box->style->rare->box_decoration_break != CSS_CLONE;
    if (is_sliced && !item->fragment->has_left_edge) {
        target.border.left = target.padding.left = 0;
        target.shape.radii[CSS_TOP_LEFT] = target.shape.radii[CSS_BOTTOM_LEFT] = (struct point){ 0, 0 };
    }
    if (is_sliced && !item->fragment->has_right_edge) {
        target.border.right = target.padding.right = 0;
        target.shape.radii[CSS_TOP_RIGHT] = target.shape.radii[CSS_BOTTOM_RIGHT] = (struct point){ 0, 0 };
    }
    paint_decorations(painter, &target);
}
