/* Replaced elements: which they are, and their sizes. https://drafts.csswg.org/css2/#inline-replaced-width */
#include "tab/html/form_control.h"
#include "tab/image/svg_values.h"
#include "tab/layout/internal.h"

enum { DEFAULT_WIDTH = 300, DEFAULT_HEIGHT = 150, BROKEN_IMAGE_SIZE = 16, AUDIO_HEIGHT = 54 };

static const struct natural_size NO_SIZE = { AUTO, AUTO, 0 };

static bool is_image(const struct element *element)
{
    return element_is_html(element, ATOM_img) || form_control_type(element) == FORM_CONTROL_IMAGE;
}

static bool picture_size(struct layout_tree *tree, struct element *element, struct natural_size *size)
{
    return tree->hooks.natural_size && tree->hooks.natural_size(tree->hook_data, element, NULL, size);
}

static bool is_broken(struct layout_tree *tree, struct element *element)
{
    return tree->hooks.image_is_broken && tree->hooks.image_is_broken(tree->hook_data, element);
}

bool element_is_replaced(struct layout_tree *tree, struct element *element)
{
    if (element->ns != ATOM_NS_HTML)
        return element_is(element, ATOM_NS_SVG, ATOM_svg);
    switch (element->name) {
    case ATOM_img:
    case ATOM_input:
        return is_image(element) && !(element_attr(element, ATOM_alt).length && is_broken(tree, element));
    case ATOM_object:
        return !element->node.first_child || picture_size(tree, element, &(struct natural_size){ 0 });
    case ATOM_embed:
        return element_has_attr(element, ATOM_src) || element_has_attr(element, ATOM_type);
    case ATOM_audio:
    case ATOM_canvas:
    case ATOM_frame:
    case ATOM_iframe:
    case ATOM_video:
        return true;
    default:
        return false;
    }
}

static struct natural_size size_of(double width, double height)
{
    return (struct natural_size){ width, height, width > 0 && height > 0 ? width / height : 0 };
}

static double canvas_size(const struct box *box, atom name, double fallback)
{
    int32_t size;
    return box_integer_attribute(box, name, &size) && size >= 0 ? size : fallback;
}

static struct natural_size natural_size_of(struct box *box, struct element *element)
{
    struct natural_size size;
    if (element->ns == ATOM_NS_SVG) {
        struct image_size svg = svg_natural_size(element);
        return (struct natural_size){ svg.width, svg.height, svg.ratio };
    }
    if (control_is_replaced(box->control))
        return control_natural_size(box);
    if (element->name == ATOM_canvas)
        return size_of(canvas_size(box, ATOM_width, DEFAULT_WIDTH), canvas_size(box, ATOM_height, DEFAULT_HEIGHT));
    if (element->name == ATOM_audio)
        return (struct natural_size){ DEFAULT_WIDTH, AUDIO_HEIGHT, 0 };
    if (element->name != ATOM_iframe && picture_size(box->tree, element, &size))
        return size;
    if (!is_image(element))
        return NO_SIZE;
    bool shows_icon =
        element_attr(element, ATOM_src).length && !element_has_attr(element, ATOM_alt) && is_broken(box->tree, element);
    return (struct natural_size){ shows_icon * BROKEN_IMAGE_SIZE, shows_icon * BROKEN_IMAGE_SIZE, 0 };
}

void replaced_update_natural_size(struct box *box)
{
    if (box->role == ROLE_NODE)
        box_rare(box)->natural = natural_size_of(box, box_element(box));
}

struct point replaced_size(struct box *box, double width, double height)
{
    const struct natural_size *natural = &box_rare(box)->natural;
    bool has_ratio = box_aspect_ratio(box) > 0;
    double natural_width = (natural->width >= 0 ? snap(natural->width) : DEFAULT_WIDTH) + box_frame_x(box);
    double natural_height = (natural->height >= 0 ? snap(natural->height) : DEFAULT_HEIGHT) + box_frame_y(box);
    if (!is_definite(width) && !is_definite(height) && natural->width < 0 && natural->height >= 0)
        height = natural_height;
    if (!is_definite(width))
        width = has_ratio && is_definite(height) ? box_width_from_ratio(box, height) : natural_width;
    if (!is_definite(height))
        height = has_ratio ? box_height_from_ratio(box, width) : natural_height;
    return (struct point){ width, height };
}

/* With neither size given, the limits of one axis carry over to the other, as far as its own allow. */
struct point replaced_constrained_size(struct box *box, struct widths width_limits, struct widths height_limits)
{
    struct point size = replaced_size(box, AUTO, AUTO);
    double width = size.x;
    if (box_aspect_ratio(box)) {
        double max = isinf(height_limits.max) ? INFINITY : box_width_from_ratio(box, height_limits.max);
        width = clamp_size(width, box_width_from_ratio(box, height_limits.min), max);
    }
    width = clamp_size(width, width_limits.min, width_limits.max);
    if (width != size.x)
        size = replaced_size(box, width, AUTO);
    return (struct point){ width, clamp_size(size.y, height_limits.min, height_limits.max) };
}
