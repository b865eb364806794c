/* https://www.w3.org/TR/SVG2/text.html. Missing: a position for each character, and text on a path. */
#include "tab/paint/svg_tree.h"
#include "tab/text/shape.h"

#include <math.h>

struct typesetter {
    GArray *runs;
    struct point pen;
    guint chunk_start; /* the first run since the last absolute position */
    bool after_space, has_trailing_space;
    struct node *next_child; /* of the element that is being read */
};

static void run_clear(void *data)
{
    struct svg_text_run *run = data;
    g_array_unref(run->glyphs);
    css_style_unref(run->style);
}

static struct svg_text_run *run_at(const struct typesetter *setter, guint index)
{
    return &g_array_index(setter->runs, struct svg_text_run, index);
}

static void anchor_chunk(struct typesetter *setter)
{
    if (setter->chunk_start == setter->runs->len)
        return;
    const struct svg_text_run *first = run_at(setter, setter->chunk_start),
                              *last = run_at(setter, setter->runs->len - 1);
    css_keyword anchor = first->style->svg->text_anchor;
    double width = last->origin.x + last->width - first->origin.x;
    for (; setter->chunk_start < setter->runs->len; setter->chunk_start++)
        run_at(setter, setter->chunk_start)->origin.x -= anchor == CSS_MIDDLE ? width / 2
                                                         : anchor == CSS_END  ? width
                                                                              : 0;
}

static double baseline_shift(css_keyword baseline, const struct font_metrics *metrics)
{
    switch (baseline) {
    case CSS_MIDDLE:
        return metrics->x_height / 2;
    case CSS_CENTRAL:
        return (metrics->ascent - metrics->descent) / 2;
    case CSS_HANGING:
        return metrics->ascent * 0.8;
    case CSS_MATHEMATICAL:
        return metrics->ascent / 2;
    case CSS_TEXT_BEFORE_EDGE:
    case CSS_TEXT_TOP:
        return metrics->ascent;
    case CSS_TEXT_AFTER_EDGE:
    case CSS_IDEOGRAPHIC:
        return -metrics->descent;
    default:
        return 0;
    }
}

static void add_text(struct typesetter *setter, const struct svg_node *node, struct str data)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool collapses = node->style->text->white_space_collapse == CSS_COLLAPSE;
    for (size_t i = 0; i < data.length; i++) {
        bool is_space = is_ascii_space(data.data[i]);
        if (!is_space || !setter->after_space || !collapses)
            g_string_append_c(text, is_space ? ' ' : data.data[i]);
        setter->after_space = is_space;
    }
    if (!text->len)
        return;
    struct svg_text_run run = {
        .element = node->element,
        .style = css_style_ref(node->style),
        .font = font_for_style(node->context->fonts, node->style),
        .glyphs = g_array_new(false, false, sizeof(struct glyph)),
        .origin = setter->pen,
    };
    struct text_options options = { run.style->text->letter_spacing, run.style->text->word_spacing };
    run.width = text_shape(run.font, str_from_gstring(text), &options, run.glyphs);
    run.origin.y += baseline_shift(run.style->svg->dominant_baseline, font_metrics(run.font));
    setter->pen.x += run.width;
    setter->has_trailing_space = collapses && setter->after_space;
    g_array_append_val(setter->runs, run);
}

/* Takes the text nodes of `node` from the next child up to `end`. */
static void add_text_until(struct typesetter *setter, const struct svg_node *node, const struct node *end)
{
    for (const struct node *child = setter->next_child; child && child != end; child = child->next) {
        if (node_is_text(child))
            add_text(setter, node, node_data(child));
    }
}

static void add_element(struct typesetter *setter, const struct svg_node *node);

static void add_child(const struct svg_node *child, void *data)
{
    struct typesetter *setter = data;
    atom name = child->element->name;
    add_text_until(setter, child->parent, &child->element->node);
    if (svg_is_rendered(child) && (name == ATOM_tspan || name == ATOM_a || name == ATOM_textPath))
        add_element(setter, child);
    setter->next_child = child->element->node.next;
}

static void add_element(struct typesetter *setter, const struct svg_node *node)
{
    if (element_has_attr(node->element, ATOM_x) || element_has_attr(node->element, ATOM_y))
        anchor_chunk(setter);
    setter->pen.x = svg_attribute(node, ATOM_x, SVG_X, setter->pen.x) + svg_attribute(node, ATOM_dx, SVG_X, 0);
    setter->pen.y = svg_attribute(node, ATOM_y, SVG_Y, setter->pen.y) + svg_attribute(node, ATOM_dy, SVG_Y, 0);
    setter->next_child = node->element->node.first_child;
    svg_visit_children(node, add_child, setter);
    add_text_until(setter, node, NULL);
}

GArray *svg_text_runs(const struct svg_node *text)
{
    struct typesetter setter = { g_array_new(false, false, sizeof(struct svg_text_run)), .after_space = true };
    g_array_set_clear_func(setter.runs, run_clear);
    add_element(&setter, text);
    if (setter.has_trailing_space) {
        struct svg_text_run *last = run_at(&setter, setter.runs->len - 1);
        last->width -= font_metrics(last->font)->space_width;
    }
    anchor_chunk(&setter);
    return setter.runs;
}
