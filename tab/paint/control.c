/* The native look of form controls, after Chromium's. */
#include "tab/css/engine.h"
#include "tab/dom/element.h"
#include "tab/html/form_control.h"
#include "tab/paint/painter.h"

#include <math.h>

struct theme {
    uint32_t field, edge, accent, track, track_edge;
};

static const struct theme LIGHT = { 0xffffff, 0x767676, 0x0075ff, 0xefefef, 0xb2b2b2 };
static const struct theme DARK = { 0x3b3b3b, 0x858585, 0x99c8ff, 0x3b3b3b, 0x858585 };

struct control {
    struct display_list *list;
    struct element *element;
    const struct css_style *style;
    struct rect rect;
    const struct theme *theme;
    struct css_color edge, accent;
};

static void paint_plate(const struct control *control, struct rect rect, double radius, struct css_color fill,
                        struct css_color edge)
{
    g_auto(path_t) rim = { 0 };
    display_fill_shape(control->list, rounded_rect_uniform(rect, radius), fill);
    path_add_rounded_rect(&rim, rounded_rect_uniform(rect_grown(rect, -0.5), radius));
    display_stroke(control->list, &rim, (struct brush){ edge }, (struct stroke){ 1 });
}

/* Three points, as shares of `rect`. */
static void stroke_chevron(struct display_list *list, struct rect rect, const struct point *shares, double width,
                           struct css_color colour)
{
    g_auto(path_t) path = { 0 };
    for (int i = 0; i < 3; i++) {
        struct point point = { rect.x + shares[i].x * rect.width, rect.y + shares[i].y * rect.height };
        (i ? path_line_to : path_move_to)(&path, point);
    }
    display_stroke(list, &path, (struct brush){ colour }, (struct stroke){ width });
}

static struct rect centred_square(struct rect rect)
{
    double side = fmin(rect.width, rect.height);
    return rect_snapped(
        (struct rect){ rect.x + (rect.width - side) / 2, rect.y + (rect.height - side) / 2, side, side });
}

static void paint_checkbox(const struct control *control)
{
    struct rect rect = centred_square(control->rect);
    bool is_mixed = control->element->state & ELEMENT_INDETERMINATE;
    if (!is_mixed && !form_control_is_checked(control->element)) {
        paint_plate(control, rect, 2, RGB(control->theme->field), control->edge);
        return;
    }
    display_fill_shape(control->list, rounded_rect_uniform(rect, 2), control->accent);
    const struct point tick[] = { { 0.2, 0.5 }, { 0.4, 0.7 }, { 0.8, 0.2 } };
    const struct point dash[] = { { 0.2, 0.5 }, { 0.5, 0.5 }, { 0.8, 0.5 } };
    stroke_chevron(control->list, rect, is_mixed ? dash : tick, rect.height * 0.16, RGB(control->theme->field));
}

static void paint_radio(const struct control *control)
{
    struct rect rect = centred_square(control->rect);
    bool is_checked = form_control_is_checked(control->element);
    paint_plate(control, rect, rect.width, RGB(control->theme->field), is_checked ? control->accent : control->edge);
    if (is_checked)
        display_fill_shape(control->list, rounded_rect_uniform(rect_grown(rect, -0.2 * rect.width), rect.width),
                           control->accent);
}

/* A track, filled between two shares of its length. */
static void paint_track(const struct control *control, double height, double from, double to, struct css_color colour)
{
    struct rect rect = control->rect;
    rect = rect_snapped((struct rect){ rect.x, rect.y + (rect.height - height) / 2, rect.width, height });
    paint_plate(control, rect, height, RGB(control->theme->track), RGB(control->theme->track_edge));
    double start = control->style->text->direction == CSS_RTL ? 1 - to : from;
    guint depth = display_push_clip_shape(control->list, rounded_rect_uniform(rect, height));
    display_fill_rect(control->list,
                      (struct rect){ rect.x + rect.width * start, rect.y, rect.width * (to - from), height }, colour);
    display_pop_to(control->list, depth);
}

static void paint_slider(const struct control *control)
{
    enum { THUMB = 16, TRACK = 8 };
    struct rect rect = control->rect;
    double position = form_control_position(control->element), travel = rect.width - THUMB;
    paint_track(control, TRACK, 0, (position * travel + THUMB / 2.0) / rect.width, control->accent);
    if (control->style->text->direction == CSS_RTL)
        position = 1 - position;
    struct rect thumb = { rect.x + position * travel, rect.y + (rect.height - THUMB) / 2, THUMB, THUMB };
    display_fill_shape(control->list, rounded_rect_uniform(rect_grown(thumb, -0.5), THUMB), control->accent);
}

static void paint_gauge(const struct control *control, struct css_color colour)
{
    double position = form_control_position(control->element);
    paint_track(control, control->rect.height / 2, position < 0 ? 0.4 : 0, position < 0 ? 0.6 : position, colour);
}

static void paint_swatch(const struct control *control, struct rect rect)
{
    struct css_color colour = RGB(0);
    css_parse_color(form_control_value(control->element), &colour);
    paint_plate(control, rect, 0, colour, RGB(0x777777));
}

static enum form_control_type native_type(const struct decorated *target)
{
    struct element *element = as_element(target->box->node);
    if (!element || target->style->box->appearance == CSS_NONE)
        return FORM_CONTROL_NONE;
    enum form_control_type type = form_control_type(element);
    if (target->box->role == ROLE_NODE)
        return type;
    return type == FORM_CONTROL_FILE && target->box->type != BOX_INLINE ? FORM_CONTROL_BUTTON : FORM_CONTROL_NONE;
}

static bool paint_widget(const struct control *control, enum form_control_type type)
{
    if (type == FORM_CONTROL_CHECKBOX)
        paint_checkbox(control);
    else if (type == FORM_CONTROL_RADIO)
        paint_radio(control);
    else if (type == FORM_CONTROL_RANGE)
        paint_slider(control);
    else if (type == FORM_CONTROL_PROGRESS || type == FORM_CONTROL_METER)
        paint_gauge(control, type == FORM_CONTROL_METER ? RGB(0x107c10) : control->accent);
    else
        return false;
    return true;
}

static struct control control_of(struct painter *painter, const struct decorated *target)
{
    const struct css_style *style = target->style;
    const struct theme *theme = uses_dark_scheme(painter, style) ? &DARK : &LIGHT;
    struct control control = { painter->list,    as_element(target->box->node), style, target->shape.rect, theme,
                               RGB(theme->edge), style->inherited->accent_color };
    if (control.accent.is_current)
        control.accent = RGB(theme->accent);
    if (control.element->state & ELEMENT_DISABLED)
        control.accent = control.edge = (struct css_color){ 0x76, 0x76, 0x76, 0x4d };
    return control;
}

bool paint_control(struct painter *painter, const struct decorated *target)
{
    enum form_control_type type = native_type(target);
    if (type == FORM_CONTROL_NONE || type == FORM_CONTROL_FILE || type == FORM_CONTROL_IMAGE ||
        !rect_has_area(target->shape.rect))
        return false;
    const struct css_style *style = target->style;
    struct control control = control_of(painter, target);
    if (paint_widget(&control, type))
        return true;
    if (style->has_author_background || style->has_author_border)
        return false;
    paint_plate(&control, control.rect, 2, css_style_color(style, style->background->color), control.edge);
    return true;
}

static void paint_arrow(struct painter *painter, const struct decorated *target)
{
    struct rect inner = decorated_area(target, CSS_PADDING_BOX).rect;
    double x = target->style->text->direction == CSS_RTL ? inner.x + 4 : inner.x + inner.width - 12;
    stroke_chevron(painter->list, (struct rect){ x, inner.y + inner.height / 2 - 2, 8, 4 },
                   (struct point[]){ { 0, 0 }, { 0.5, 1 }, { 1, 0 } }, 2, target->style->text->color);
}

/* Departs: pages restyle sliders and gauges through pseudo-elements that we lack, so those keep their native parts. */
void paint_control_parts(struct painter *painter, const struct decorated *target)
{
    struct element *element = target->box->role == ROLE_NODE ? as_element(target->box->node) : NULL;
    enum form_control_type type = element ? form_control_type(element) : FORM_CONTROL_NONE;
    if (type == FORM_CONTROL_NONE)
        return;
    struct control control = control_of(painter, target);
    struct rect content = control.rect = decorated_area(target, CSS_CONTENT_BOX).rect;
    bool is_native = target->style->box->appearance != CSS_NONE;
    if (type == FORM_CONTROL_DROP_DOWN && is_native)
        paint_arrow(painter, target);
    else if (type == FORM_CONTROL_COLOR)
        paint_swatch(&control, (struct rect){ content.x + 2, content.y + 4, content.width - 4, content.height - 8 });
    else if (!is_native && type != FORM_CONTROL_CHECKBOX && type != FORM_CONTROL_RADIO && rect_has_area(content))
        paint_widget(&control, type);
}
