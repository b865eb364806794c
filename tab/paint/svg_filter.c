/* Missing: the graph of filter primitives. A <filter> counts only if it amounts to a blur or a drop shadow. */
#include "tab/css/engine.h"
#include "tab/image/svg_values.h"
#include "tab/paint/svg_tree.h"

static float number(const struct element *element, atom name, double otherwise)
{
    struct str text = element_attr(element, name);
    svg_next_number(&text, &otherwise);
    return (float)otherwise;
}

static struct css_filter drop_shadow(const struct element *primitive)
{
    struct css_shadow shadow = { number(primitive, ATOM_dx, 2), number(primitive, ATOM_dy, 2),
                                 MAX(number(primitive, ATOM_stdDeviation, 2), 0) };
    if (!css_parse_color(element_attr(primitive, ATOM_flood_color), &shadow.color))
        shadow.color = (struct css_color){ .a = 0xff };
    float opacity = number(primitive, ATOM_flood_opacity, 1);
    shadow.color.a = (uint8_t)((float)shadow.color.a * CLAMP(opacity, 0, 1));
    return (struct css_filter){ CSS_FILTER_DROP_SHADOW, .shadow = shadow };
}

/* The last primitive gives the result. */
struct css_filter svg_filter_function(const struct element *user, struct css_filter reference)
{
    const struct element *filter = svg_find(user, str_from(reference.url));
    const struct element *last = filter && filter->name == ATOM_filter ? node_last_element(&filter->node) : NULL;
    if (element_is(last, ATOM_NS_SVG, ATOM_feDropShadow))
        return drop_shadow(last);
    if (element_is(last, ATOM_NS_SVG, ATOM_feGaussianBlur))
        return (struct css_filter){ CSS_FILTER_BLUR, MAX(number(last, ATOM_stdDeviation, 0), 0) };
    return reference;
}
