/* Text with its shadows and decorations, and list bullets. */
#include "tab/paint/painter.h"
#include "tab/text/shape.h"

#include <math.h>

enum { MAX_DECORATIONS = 8 };

/* A fragment whose glyphs are in the painter's scratch array. */
struct run {
    const struct css_style *style;
    const struct font_metrics *metrics;
    struct point origin; /* on the baseline */
    double width;
    const struct box *decorators[MAX_DECORATIONS]; /* innermost first */
    int decorator_count;
};

struct text_options fragment_text_options(const struct box_fragment *fragment)
{
    const struct css_text *text = fragment->box->style->text;
    return (struct text_options){ text->letter_spacing, text->word_spacing + fragment->justification, fragment->rtl };
}

static struct run shape_run(struct painter *painter, const struct item *item)
{
    const struct box_fragment *fragment = item->fragment;
    const struct css_style *style = item->box->style;
    struct font *font = box_font(item->box);
    struct text_options options = fragment_text_options(fragment);
    g_array_set_size(painter->glyphs, 0);
    text_shape(font, fragment_text(fragment), &options, painter->glyphs);
    struct point origin = { item->origin.x + fragment->rect.x,
                            floor(item->origin.y + fragment->rect.y + fragment->baseline + 0.5) };
    return (struct run){ style, font_metrics(font), origin, fragment->rect.width };
}

/* A decoration reaches the text of descendants in the flow. */
static void find_decorators(struct run *run, const struct box *box)
{
    for (; box && run->decorator_count < MAX_DECORATIONS; box = box->parent) {
        if (box->type != BOX_TEXT && box->style->decoration->text_line)
            run->decorators[run->decorator_count++] = box;
        if (box->is_floating || box->is_out_of_flow || (box->is_inline_level && box->type > BOX_INLINE))
            break;
    }
}

static void paint_wave(struct painter *painter, struct rect rect, struct css_color colour)
{
    double step = rect.height * 2 + 1, y = rect.y + rect.height + 1;
    struct rect shown =
        rect_overlap((struct rect){ rect.x, y - step, rect.width, 2 * step }, rect_grown(painter->visible, step));
    enum { MAX_CRESTS = 1 << 16 }; /* more fit only in a line that is scaled down too far to show them */
    g_auto(path_t) wave = { 0 };
    double start = floor(shown.x / (2 * step)) * 2 * step;
    path_move_to(&wave, (struct point){ start, y });
    for (int i = 0; i <= MAX_CRESTS && start + i * step < shown.x + shown.width; i++)
        path_quadratic_to(&wave, (struct point){ start + (i + 0.5) * step, y + (i % 2 ? -step : step) * 0.8 },
                          (struct point){ start + (i + 1) * step, y });
    guint depth = display_push_clip_shape(painter->list, (struct rounded_rect){ shown });
    display_stroke(painter->list, &wave, (struct brush){ colour }, (struct stroke){ rect.height });
    display_pop_to(painter->list, depth);
}

static void paint_line(struct painter *painter, struct rect rect, css_keyword style, struct css_color colour)
{
    if (!(rect.width > 0))
        return;
    if (style == CSS_WAVY) {
        paint_wave(painter, rect, colour);
        return;
    }
    if (style == CSS_DOTTED || style == CSS_DASHED)
        rect.height = fmax(rect.height, 2);
    paint_rule(painter, rect, style == CSS_DOUBLE ? CSS_SOLID : style, colour);
    if (style == CSS_DOUBLE)
        display_fill_rect(painter->list, rect_moved(rect, (struct point){ 0, rect.height + 1 }), colour);
}

/* Leaves gaps where descenders cross the line. */
static void paint_underline(struct painter *painter, const struct run *run, struct rect rect, css_keyword style,
                            struct css_color colour)
{
    double end = rect.x + rect.width, top = rect.y - run->origin.y;
    for (guint i = 0; style == CSS_SOLID && i < painter->glyphs->len; i++) {
        double left, right;
        if (!glyph_crosses(&g_array_index(painter->glyphs, struct glyph, i), run->metrics->size, top, top + rect.height,
                           &left, &right) ||
            run->origin.x + left < rect.x - run->metrics->size)
            continue;
        rect.width = fmin(run->origin.x + left - rect.height, end) - rect.x;
        paint_line(painter, rect, style, colour);
        rect.x = fmax(rect.x, run->origin.x + right + rect.height);
    }
    rect.width = end - rect.x;
    paint_line(painter, rect, style, colour);
}

/* `shadow`, unless NULL, takes the place of each line's own colour. */
static void paint_decorations(struct painter *painter, const struct run *run, unsigned lines,
                              const struct css_color *shadow)
{
    for (int i = run->decorator_count; i-- > 0;) {
        const struct css_style *style = run->decorators[i]->style;
        const struct css_decoration *decoration = style->decoration;
        struct css_color colour = shadow ? *shadow : css_style_color(style, decoration->text_color);
        float size = style->font->size;
        double thickness = fmax(css_length_is_numeric(decoration->text_thickness)
                                    ? roundf(css_length_resolve(decoration->text_thickness, size))
                                    : size / 10,
                                1);
        struct rect rect = { run->origin.x, run->origin.y, run->width, floor(thickness) };
        struct css_length offset = style->inherited->underline_offset;
        double below = css_length_is_numeric(offset) ? roundf(css_length_resolve(offset, size)) : ceil(thickness / 2);
        double through = floor(-run->metrics->ascent / 3 - thickness / 2 + 0.5);
        if (decoration->text_line & lines & CSS_LINE_UNDER)
            paint_underline(painter, run, rect_moved(rect, (struct point){ 0, below }), decoration->text_style, colour);
        if (decoration->text_line & lines & CSS_LINE_OVER)
            paint_line(painter, rect_moved(rect, (struct point){ 0, -run->metrics->ascent - rect.height }),
                       decoration->text_style, colour);
        if (decoration->text_line & lines & CSS_LINE_THROUGH_TEXT)
            paint_line(painter, rect_moved(rect, (struct point){ 0, through }), decoration->text_style, colour);
    }
}

static void stroke_glyphs(struct painter *painter, const struct run *run, struct css_color colour)
{
    g_auto(path_t) outlines = { 0 };
    path_add_glyphs(&outlines, painter->glyphs, run->origin, run->metrics->size);
    display_stroke(painter->list, &outlines, (struct brush){ colour },
                   (struct stroke){ run->style->inherited->text_stroke_width });
}

static void paint_run(struct painter *painter, const struct run *run, const struct css_color *shadow)
{
    const struct css_inherited *inherited = run->style->inherited;
    paint_decorations(painter, run, CSS_LINE_UNDER | CSS_LINE_OVER, shadow);
    display_glyphs(painter->list, painter->glyphs, run->origin, run->metrics->size,
                   shadow ? *shadow : css_style_color(run->style, inherited->text_fill_color));
    if (inherited->text_stroke_width > 0)
        stroke_glyphs(painter, run, shadow ? *shadow : css_style_color(run->style, inherited->text_stroke_color));
    paint_decorations(painter, run, CSS_LINE_THROUGH_TEXT, shadow);
}

static void paint_text_shadow(struct painter *painter, struct run run, struct css_shadow shadow)
{
    struct css_color colour = css_style_color(run.style, shadow.color);
    struct css_filter blur = { CSS_FILTER_BLUR, shadow.blur / 2 };
    guint depth = display_depth(painter->list);
    if (shadow.blur > 0)
        display_push_group(painter->list, (struct group){ 1, CAIRO_OPERATOR_OVER, &blur, 1 });
    run.origin = (struct point){ run.origin.x + shadow.x, run.origin.y + shadow.y };
    paint_run(painter, &run, &colour);
    display_pop_to(painter->list, depth);
}

void paint_text(struct painter *painter, const struct item *item)
{
    if (!item->fragment->length)
        return;
    struct run run = shape_run(painter, item);
    find_decorators(&run, item->box);
    const struct css_shadows *shadows = run.style->inherited->text_shadow;
    for (size_t i = shadows ? shadows->count : 0; i-- > 0;)
        paint_text_shadow(painter, run, shadows->items[i]);
    paint_run(painter, &run, NULL);
}

static bool box_is_within(const struct box *box, const struct box *ancestor)
{
    while (box->depth > ancestor->depth)
        box = box->parent;
    return box == ancestor;
}

void paint_text_mask(struct painter *painter, const struct box *ancestor)
{
    for (guint i = 0; i < painter->order.items->len; i++) {
        const struct item *item = &g_array_index(painter->order.items, struct item, i);
        if (item->type != ITEM_FRAGMENT || item->fragment->type != FRAGMENT_TEXT || !box_is_within(item->box, ancestor))
            continue;
        struct run run = shape_run(painter, item);
        display_glyphs(painter->list, painter->glyphs, run.origin, run.metrics->size, RGB(0));
    }
}

void paint_bullet(struct painter *painter, const struct item *item)
{
    const struct css_style *style = item->box->style;
    const char *kind = style->inherited->list_style_type ? style->inherited->list_style_type->text : "disc";
    struct rect r = rect_snapped(rect_moved(item->fragment->rect, item->origin));
    struct point centre = { r.x + r.width / 2, r.y + r.height / 2 };
    double right = r.x + r.width, bottom = r.y + r.height;
    g_auto(path_t) path = { 0 };
    if (strcmp(kind, "square") == 0)
        path_add_rounded_rect(&path, (struct rounded_rect){ r });
    else if (strcmp(kind, "disclosure-open") == 0)
        path_add_polyline(&path,
                          (struct point[]){ { r.x, r.y + 0.07 * r.height },
                                            { right, r.y + 0.07 * r.height },
                                            { centre.x, r.y + 0.93 * r.height } },
                          3);
    else if (strcmp(kind, "disclosure-closed") == 0)
        path_add_polyline(&path, (struct point[]){ { r.x, r.y }, { r.x + 0.86 * r.width, centre.y }, { r.x, bottom } },
                          3);
    else
        path_add_ellipse(&path, centre, (struct point){ r.width / 2, r.height / 2 });
    if (strcmp(kind, "circle") == 0)
        display_stroke(painter->list, &path, (struct brush){ style->text->color }, (struct stroke){ 1 });
    else
        display_fill(painter->list, &path, (struct brush){ style->text->color });
}
