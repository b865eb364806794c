/* The properties for which getComputedStyle() reports what layout did. */
#include "tab/css/resolved.h"
#include "tab/css/shorthand.h"
#include "tab/css/style.h"
#include "tab/layout/box.h"
#include "tab/web/css/private.h"

struct subject {
    const struct css_style *style;
    struct box *box; /* may be NULL */
};

static bool is_side_of(enum css_property_id id, enum css_property_id top)
{
    return id >= top && id <= top + CSS_SIDE_LEFT;
}

static bool longhand_needs_layout(const struct css_style *style, enum css_property_id id)
{
    id = css_property_physical(id, style->text->direction == CSS_RTL);
    if (is_side_of(id, CSS_PROP_MARGIN_TOP) || is_side_of(id, CSS_PROP_PADDING_TOP))
        return css_style_get(style, id).length.kind != CSS_LENGTH;
    if (is_side_of(id, CSS_PROP_TOP))
        return style->box->position != CSS_STATIC && css_style_get(style, id).length.kind != CSS_LENGTH;
    return id == CSS_PROP_WIDTH || id == CSS_PROP_HEIGHT || id == CSS_PROP_TRANSFORM_ORIGIN ||
           (id == CSS_PROP_TRANSFORM && style->effects->transform) || id == CSS_PROP_GRID_TEMPLATE_ROWS ||
           id == CSS_PROP_GRID_TEMPLATE_COLUMNS || id == CSS_PROP_MIN_WIDTH || id == CSS_PROP_MIN_HEIGHT;
}

static bool needs_layout(const struct css_style *style, enum css_property_id id)
{
    if (!css_is_shorthand(id))
        return id < CSS_FIRST_SHORTHAND && longhand_needs_layout(style, id);
    struct css_shorthand shorthand = css_shorthand_of(id);
    for (size_t i = 0; i < shorthand.count; i++) {
        if (longhand_needs_layout(style, shorthand.longhands[i]))
            return true;
    }
    return false;
}

static bool write_pixels(GString *out, double px)
{
    css_write_dimension(out, px, "px");
    return true;
}

static bool write_size(GString *out, const struct subject *subject, bool is_width)
{
    struct rect rect =
        subject->style->box->box_sizing == CSS_BORDER_BOX ? subject->box->rect : box_content_rect(subject->box);
    return subject->box->type >= BOX_BLOCK && write_pixels(out, is_width ? rect.width : rect.height);
}

static bool write_tracks(GString *out, const struct box *box, bool are_columns)
{
    size_t count = 0;
    const double *sizes = box->type == BOX_GRID ? box_grid_tracks(box, are_columns, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        write_pixels(g_string_append(out, i ? " " : ""), sizes[i]);
    return count;
}

static bool write_transform(GString *out, const struct subject *subject, bool is_origin)
{
    const struct css_effects *effects = subject->style->effects;
    float width = (float)subject->box->rect.width, height = (float)subject->box->rect.height;
    if (is_origin)
        css_write_point(out, (struct css_point){ css_px(css_length_resolve(effects->transform_origin.x, width)),
                                                 css_px(css_length_resolve(effects->transform_origin.y, height)) });
    else
        css_write_transform_matrix(out, effects->transform, width, height);
    return true;
}

static bool write_used(void *data, GString *out, enum css_property_id id)
{
    const struct subject *subject = data;
    const struct box *box = subject->box;
    if (id == CSS_PROP_MIN_WIDTH || id == CSS_PROP_MIN_HEIGHT)
        return css_length_is_auto(css_style_get(subject->style, id).length) && !(box && box->is_flex_or_grid_item) &&
               write_pixels(out, 0);
    if (!box || !longhand_needs_layout(subject->style, id))
        return false;
    if (is_side_of(id, CSS_PROP_MARGIN_TOP))
        return write_pixels(out, box->edges->margin.side[id - CSS_PROP_MARGIN_TOP]);
    if (is_side_of(id, CSS_PROP_PADDING_TOP))
        return write_pixels(out, box->edges->padding.side[id - CSS_PROP_PADDING_TOP]);
    if (is_side_of(id, CSS_PROP_TOP))
        return !box->is_sticky && write_pixels(out, box_used_insets(box).side[id - CSS_PROP_TOP]);
    if (id == CSS_PROP_WIDTH || id == CSS_PROP_HEIGHT)
        return write_size(out, subject, id == CSS_PROP_WIDTH);
    if (id == CSS_PROP_TRANSFORM || id == CSS_PROP_TRANSFORM_ORIGIN)
        return write_transform(out, subject, id == CSS_PROP_TRANSFORM_ORIGIN);
    return write_tracks(out, box, id == CSS_PROP_GRID_TEMPLATE_COLUMNS);
}

static struct box *find_box(struct element *element, enum css_pseudo pseudo)
{
    struct box *box = element->node.box;
    if (!box || !pseudo)
        return box;
    for (struct box *child = pseudo <= CSS_PSEUDO_MARKER ? box->first_child : NULL; child; child = child->next) {
        struct box *candidate = child->role != ROLE_ANONYMOUS ? child
                                : pseudo == CSS_PSEUDO_AFTER  ? child->last_child
                                                              : child->first_child;
        if (candidate && candidate->node == &element->node &&
            candidate->role == ROLE_BEFORE + pseudo - CSS_PSEUDO_BEFORE)
            return candidate;
    }
    return NULL;
}

void write_computed_value(GString *out, struct element *element, enum css_pseudo pseudo, struct css_name name)
{
    struct window *window = node_is_connected(&element->node) ? window_showing(&element->node) : NULL;
    if (!window)
        return;
    window_update_style(window);
    if (css_engine_has_containers(window->style))
        window_update_layout(window);
    struct subject subject = { css_engine_style_for(window->style, element, pseudo) };
    if (!subject.style)
        return;
    if (element->style && needs_layout(subject.style, name.id)) {
        window_update_layout(window);
        subject.box = find_box(element, pseudo);
    }
    if (pseudo && pseudo <= CSS_PSEUDO_AFTER && name.id == CSS_PROP_CONTENT && !subject.style->generated->content)
        g_string_append(out, "none");
    else
        css_write_resolved(out, &(struct css_resolver){ window->style, subject.style, write_used, &subject }, name);
    css_style_unref(subject.style);
}
