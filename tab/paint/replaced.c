/* Images, frames and the other boxes whose content CSS doesn't lay out. */
#include "tab/dom/document.h"
#include "tab/paint/painter.h"

#include <math.h>

struct point fitted_size(double ratio, struct point room, bool cover)
{
    if (ratio <= 0)
        return room;
    return (room.y * ratio > room.x) != cover ? (struct point){ room.x, room.x / ratio }
                                              : (struct point){ room.y * ratio, room.y };
}

struct point image_concrete_size(struct image_size natural, struct point specified, struct point room)
{
    struct point size =
        specified.x < 0 && specified.y < 0 ? (struct point){ natural.width, natural.height } : specified;
    if (size.x < 0 && size.y < 0)
        return fitted_size(natural.ratio, room, false);
    if (size.x < 0)
        size.x = natural.ratio > 0 ? size.y * natural.ratio : natural.width >= 0 ? natural.width : room.x;
    if (size.y < 0)
        size.y = natural.ratio > 0 ? size.x / natural.ratio : natural.height >= 0 ? natural.height : room.y;
    return size;
}

void paint_image(struct painter *painter, struct image *image, struct rect rect, const struct css_style *style)
{
    css_keyword rendering = style->inherited->image_rendering;
    if (image_format(image) == IMAGE_SVG)
        paint_svg_file(painter, image, rect);
    else
        display_image(painter->list, image, rect, rendering == CSS_PIXELATED || rendering == CSS_CRISP_EDGES);
}

static struct rect object_rect(const struct css_style *style, struct image_size natural, struct rect content)
{
    css_keyword fit = style->rare->object_fit;
    struct point room = { content.width, content.height }, size = room;
    struct point own = image_concrete_size(natural, (struct point){ -1, -1 }, room);
    if (fit != CSS_FILL)
        size = fitted_size(natural.ratio, room, fit == CSS_COVER);
    if (fit == CSS_NONE || (fit == CSS_SCALE_DOWN && own.x < size.x))
        size = own;
    struct css_point position = style->rare->object_position;
    return rect_snapped((struct rect){ content.x + css_length_resolve(position.x, (float)(room.x - size.x)),
                                       content.y + css_length_resolve(position.y, (float)(room.y - size.y)), size.x,
                                       size.y });
}

struct image *replaced_image(const struct paint_hooks *hooks, const struct box *box, double *density)
{
    struct element *element = as_element(box->node);
    const char *url = box_image_url(box);
    *density = 1;
    if (!element)
        return NULL;
    return url ? hooks->style_image(element->node.document, url) : hooks->element_image(element, density);
}

/* A frame, and a small landscape in its corner. */
static void paint_broken_image(struct painter *painter, struct rect rect)
{
    g_auto(path_t) frame = { 0 };
    g_auto(path_t) hill = { 0 };
    if (rect.width > 16 && rect.height > 16) {
        path_add_rounded_rect(&frame, (struct rounded_rect){ rect_grown(rect, -0.5) });
        display_stroke(painter->list, &frame, (struct brush){ RGB(0xc0c0c0) }, (struct stroke){ 1 });
        rect = rect_grown(rect, -2);
    }
    double x = rect.x, y = rect.y;
    display_fill_rect(painter->list, (struct rect){ x + 1, y, 14, 16 }, RGB(0xa3a3a3));
    display_fill_rect(painter->list, (struct rect){ x + 2, y + 1, 12, 14 }, RGB(0xc5d5f2));
    path_add_polyline(&hill, (struct point[]){ { x + 2, y + 15 }, { x + 7, y + 8 }, { x + 14, y + 15 } }, 3);
    display_fill(painter->list, &hill, (struct brush){ RGB(0x58ae39) });
}

void paint_replaced(struct painter *painter, const struct item *item)
{
    const struct box *box = item->box;
    struct element *element = box->role == ROLE_NODE ? as_element(box->node) : NULL;
    struct decorated target = decorated_box(box, item->origin);
    struct rounded_rect content = decorated_area(&target, CSS_CONTENT_BOX);
    bool is_svg = element_is(element, ATOM_NS_SVG, ATOM_svg);
    guint depth = display_depth(painter->list);
    if (!is_svg || box->style->box->overflow_x != CSS_VISIBLE)
        display_push_clip_shape(painter->list, content);
    double density;
    struct image *image = replaced_image(painter->hooks, box, &density);
    struct layout_tree *frame = element ? painter->hooks->frame_tree(element) : NULL;
    if (image) {
        struct image_size natural = image_size(image);
        natural.width /= (float)density;
        natural.height /= (float)density;
        paint_image(painter, image, object_rect(box->style, natural, content.rect), box->style);
    } else if (frame) {
        paint_frame(painter, frame, content.rect);
    } else if (is_svg) {
        struct rect own = box_content_rect(box);
        paint_svg_element(painter, element, (struct rect){ content.rect.x, content.rect.y, own.width, own.height });
    } else if (element_is_html(element, ATOM_video) && element_has_attr(element, ATOM_controls)) {
        display_fill_rect(painter->list, content.rect, RGB(0x333333));
    } else if (as_element(box->node) && !box_image_url(box) && painter->hooks->image_is_broken(as_element(box->node))) {
        paint_broken_image(painter, content.rect);
    }
    display_pop_to(painter->list, depth);
}
