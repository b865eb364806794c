/* What applies to a box and all that it holds: filters, clip paths, masks, opacity and blending. */
#include "tab/dom/element.h"
#include "tab/paint/painter.h"
#include "tab/paint/svg.h"

#include <math.h>

cairo_operator_t blend_operator(css_keyword mode)
{
    static const struct {
        css_keyword mode;
        cairo_operator_t blend;
    } modes[] = {
        { CSS_SUBTRACT, CAIRO_OPERATOR_OUT },
        { CSS_INTERSECT, CAIRO_OPERATOR_IN },
        { CSS_EXCLUDE, CAIRO_OPERATOR_XOR },
        { CSS_MULTIPLY, CAIRO_OPERATOR_MULTIPLY },
        { CSS_SCREEN, CAIRO_OPERATOR_SCREEN },
        { CSS_OVERLAY, CAIRO_OPERATOR_OVERLAY },
        { CSS_DARKEN, CAIRO_OPERATOR_DARKEN },
        { CSS_LIGHTEN, CAIRO_OPERATOR_LIGHTEN },
        { CSS_COLOR_DODGE, CAIRO_OPERATOR_COLOR_DODGE },
        { CSS_COLOR_BURN, CAIRO_OPERATOR_COLOR_BURN },
        { CSS_HARD_LIGHT, CAIRO_OPERATOR_HARD_LIGHT },
        { CSS_SOFT_LIGHT, CAIRO_OPERATOR_SOFT_LIGHT },
        { CSS_DIFFERENCE, CAIRO_OPERATOR_DIFFERENCE },
        { CSS_EXCLUSION, CAIRO_OPERATOR_EXCLUSION },
        { CSS_HUE, CAIRO_OPERATOR_HSL_HUE },
        { CSS_COLOR, CAIRO_OPERATOR_HSL_COLOR },
        { CSS_SATURATION, CAIRO_OPERATOR_HSL_SATURATION },
        { CSS_PLUS_LIGHTER, CAIRO_OPERATOR_ADD },
        { CSS_LUMINOSITY, CAIRO_OPERATOR_HSL_LUMINOSITY },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (modes[i].mode == mode)
            return modes[i].blend;
    }
    return CAIRO_OPERATOR_OVER;
}

static void push_filters(struct painter *painter, const struct element *element, const struct css_style *style,
                         const struct css_filters *filters, struct group group)
{
    g_autofree struct css_filter *resolved = g_memdup2(filters->items, filters->count * sizeof *resolved);
    for (size_t i = 0; i < filters->count; i++) {
        if (resolved[i].type == CSS_FILTER_URL && element)
            resolved[i] = svg_filter_function(element, resolved[i]);
        resolved[i].shadow.color = css_style_color(style, resolved[i].shadow.color);
    }
    group.filters = resolved;
    group.filter_count = filters->count;
    display_push_group(painter->list, group);
}

void push_style_group(struct painter *painter, const struct css_style *style, bool is_masked)
{
    struct group group = { style->effects->opacity, blend_operator(style->effects->mix_blend_mode) };
    if (is_masked || group.opacity < 1 || group.blend != CAIRO_OPERATOR_OVER ||
        style->effects->isolation == CSS_ISOLATE)
        display_push_group(painter->list, group);
}

void push_style_filters(struct painter *painter, const struct element *element, const struct css_style *style)
{
    if (style->effects->filter)
        push_filters(painter, element, style, style->effects->filter, (struct group){ 1, CAIRO_OPERATOR_OVER });
}

static struct point point_within(struct css_point point, struct rect rect)
{
    return (struct point){ rect.x + css_length_resolve(point.x, (float)rect.width),
                           rect.y + css_length_resolve(point.y, (float)rect.height) };
}

static double shape_radius(struct css_length radius, double basis, double nearest, double farthest)
{
    if (css_length_is_numeric(radius))
        return css_length_resolve(radius, (float)basis);
    return radius.kind == CSS_FARTHEST_SIDE ? farthest : nearest;
}

static void add_round_shape(struct path *path, const struct css_shape *shape, struct rect rect)
{
    struct point centre = point_within(shape->center, rect), radius;
    double left = fabs(centre.x - rect.x), right = fabs(rect.x + rect.width - centre.x);
    double top = fabs(centre.y - rect.y), bottom = fabs(rect.y + rect.height - centre.y);
    struct point near = { fmin(left, right), fmin(top, bottom) }, far = { fmax(left, right), fmax(top, bottom) };
    if (shape->type == CSS_SHAPE_CIRCLE) {
        double diagonal = hypot(rect.width, rect.height) / G_SQRT2;
        radius.x = radius.y = shape_radius(shape->radius.x, diagonal, fmin(near.x, near.y), fmax(far.x, far.y));
    } else {
        radius.x = shape_radius(shape->radius.x, rect.width, near.x, far.x);
        radius.y = shape_radius(shape->radius.y, rect.height, near.y, far.y);
    }
    path_add_ellipse(path, centre, radius);
}

static void add_inset_shape(struct path *path, const struct css_shape *shape, struct rect rect)
{
    struct rounded_rect inner = { rect_inset_by_lengths(rect, shape->inset, 1) };
    if (!rect_has_area(inner.rect))
        return;
    for (int i = 0; i < 4; i++)
        inner.radii[i] = point_within(shape->radii[i], (struct rect){ 0, 0, rect.width, rect.height });
    path_add_rounded_rect(path, rounded_rect_fitted(inner));
}

void push_shape_clip(struct painter *painter, const struct css_shape *shape, struct rounded_rect reference)
{
    g_auto(path_t) path = { .is_even_odd = shape->fill_rule == CSS_EVENODD };
    g_auto(path_t) data = { 0 };
    switch (shape->type) {
    case CSS_SHAPE_URL:
        return;
    case CSS_SHAPE_BOX:
        path_add_rounded_rect(&path, reference);
        break;
    case CSS_SHAPE_INSET:
        add_inset_shape(&path, shape, reference.rect);
        break;
    case CSS_SHAPE_POLYGON:
        for (size_t i = 0; i < shape->point_count; i++)
            (i ? path_line_to : path_move_to)(&path, point_within(shape->points[i], reference.rect));
        break;
    case CSS_SHAPE_PATH:
        path_add_svg_data(&data, str_from(shape->text));
        path_add_path(&path, &data, matrix_translation(reference.rect.x, reference.rect.y));
        break;
    default:
        add_round_shape(&path, shape, reference.rect);
    }
    display_push_clip(painter->list, &path);
}

static bool has_svg_clip(const struct box *box)
{
    const struct css_shape *clip = box->style->effects->clip_path;
    return clip && clip->type == CSS_SHAPE_URL && as_element(box->node);
}

guint effects_begin(struct painter *painter, const struct item *item)
{
    const struct css_style *style = item->box->style;
    const struct css_effects *effects = style->effects;
    struct decorated target = decorated_box(item->box, item->origin);
    if (effects->clip_path)
        push_shape_clip(painter, effects->clip_path, decorated_area(&target, effects->clip_path->box));
    if (effects->backdrop_filter && style->text->visibility == CSS_VISIBLE) {
        guint depth = display_push_clip_shape(painter->list, target.shape);
        push_filters(painter, NULL, style, effects->backdrop_filter,
                     (struct group){ effects->opacity, CAIRO_OPERATOR_OVER, .from_backdrop = true });
        display_pop_to(painter->list, depth);
    }
    push_style_group(painter, style, has_svg_clip(item->box) || css_layers_have_image(&effects->mask));
    guint depth = display_depth(painter->list);
    push_style_filters(painter, as_element(item->box->node), style);
    return depth;
}

void effects_finish(struct painter *painter, const struct item *item, guint depth)
{
    const struct css_effects *effects = item->box->style->effects;
    struct decorated target = decorated_box(item->box, item->origin);
    display_pop_to(painter->list, depth);
    if (has_svg_clip(item->box))
        paint_svg_clip(painter, as_element(item->box->node), effects->clip_path->text, target.shape.rect);
    if (css_layers_have_image(&effects->mask)) {
        display_push_mask(painter->list, false);
        paint_layers(painter, &target, &effects->mask, NULL);
    }
}
