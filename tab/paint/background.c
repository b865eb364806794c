/* https://drafts.csswg.org/css-backgrounds/#backgrounds, which masks share. */
#include "tab/paint/painter.h"

#include <math.h>

enum { MAX_SEPARATE_TILES = 9 };

/* Where the copies of an image lie along one axis. */
struct tiling {
    double start, size, step;
    double from, to; /* the stretch that they cover */
};

struct axis {
    double area_start, area_size;       /* the positioning area */
    double visible_start, visible_size; /* what is painted */
    struct css_length position;
    css_keyword repeat;
};

static struct tiling tile_axis(struct axis axis, double size)
{
    double room = axis.area_size - size, count = floor(axis.area_size / size);
    struct tiling tiling = { round(axis.area_start + css_length_resolve(axis.position, (float)room)), size, size };
    if (axis.repeat == CSS_SPACE && count >= 2) {
        tiling.start = axis.area_start;
        tiling.step = room / (count - 1);
    }
    tiling.from = axis.visible_start;
    tiling.to = axis.visible_start + axis.visible_size;
    if (axis.repeat == CSS_NO_REPEAT || (axis.repeat == CSS_SPACE && count < 2)) {
        tiling.from = fmax(tiling.from, tiling.start);
        tiling.to = fmin(tiling.to, tiling.start + size);
    } else {
        tiling.start += floor((tiling.from - tiling.start) / tiling.step) * tiling.step;
    }
    return tiling;
}

static double specified(struct css_length length, double basis)
{
    return css_length_is_numeric(length) ? fmax(css_length_resolve(length, (float)basis), 0) : -1;
}

static double rounded_to_fit(double size, double room)
{
    return room / fmax(round(room / size), 1);
}

static struct point tile_size(const struct css_layer *layer, struct image_size natural, struct rect area)
{
    struct point room = { area.width, area.height };
    struct point given = { specified(layer->size.x, room.x), specified(layer->size.y, room.y) };
    css_keyword kind = layer->size.x.kind;
    struct point size = kind == CSS_COVER || kind == CSS_CONTAIN ? fitted_size(natural.ratio, room, kind == CSS_COVER)
                                                                 : image_concrete_size(natural, given, room);
    struct point fitted = { layer->repeat_x == CSS_ROUND ? rounded_to_fit(size.x, room.x) : size.x,
                            layer->repeat_y == CSS_ROUND ? rounded_to_fit(size.y, room.y) : size.y };
    if (layer->repeat_y != CSS_ROUND && given.y < 0)
        fitted.y *= fitted.x / size.x;
    else if (layer->repeat_x != CSS_ROUND && given.x < 0)
        fitted.x *= fitted.y / size.y;
    return fitted;
}

bool image_paint_init(struct image_paint *source, const struct painter *painter, const struct css_style *style,
                      const struct css_image *given)
{
    struct image *image =
        given->type == CSS_IMAGE_URL ? painter->hooks->style_image(painter->document, given->url) : NULL;
    *source = (struct image_paint){ style, given, image, image ? image_size(image) : (struct image_size){ -1, -1, 0 } };
    return image || given->type != CSS_IMAGE_URL;
}

void paint_css_image(struct painter *painter, const struct image_paint *source, struct rect rect)
{
    if (source->image) {
        paint_image(painter, source->image, rect, source->style);
        return;
    }
    cairo_pattern_t *pattern = gradient_pattern(source->gradient, source->style, rect);
    g_auto(path_t) path = { 0 };
    path_add_rounded_rect(&path, (struct rounded_rect){ rect });
    display_fill(painter->list, &path, (struct brush){ .gradient = pattern });
    cairo_pattern_destroy(pattern);
}

static void paint_tiles(struct painter *painter, const struct image_paint *source, struct tiling x, struct tiling y)
{
    double columns = ceil((x.to - x.start) / x.step - 1e-6), rows = ceil((y.to - y.start) / y.step - 1e-6);
    if (!(x.to > x.from && y.to > y.from && columns >= 1 && rows >= 1))
        return;
    if (columns * rows > MAX_SEPARATE_TILES) {
        guint depth = display_push_tile(painter->list, (struct rect){ x.start, y.start, x.step, y.step },
                                        (struct rect){ x.from, y.from, x.to - x.from, y.to - y.from });
        paint_css_image(painter, source, (struct rect){ x.start, y.start, x.size, y.size });
        display_pop_to(painter->list, depth);
        return;
    }
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            struct rect rect = { x.start + column * x.step, y.start + row * y.step, x.size, y.size };
            paint_css_image(painter, source, rect_snapped(rect));
        }
    }
}

static void paint_layer_image(struct painter *painter, const struct decorated *target, const struct css_layer *layer,
                              struct rect painted)
{
    struct image_paint source;
    if (!image_paint_init(&source, painter, target->style, layer->image))
        return;
    struct rect area = layer->attachment == CSS_FIXED ? painter->viewport : decorated_area(target, layer->origin).rect;
    struct point size = tile_size(layer, source.natural, area);
    if (!(size.x > 0 && size.y > 0))
        return;
    painted = rect_overlap(painted, rect_rounded_out(painter->visible));
    struct axis across = { area.x, area.width, painted.x, painted.width, layer->position.x, layer->repeat_x };
    struct axis down = { area.y, area.height, painted.y, painted.height, layer->position.y, layer->repeat_y };
    paint_tiles(painter, &source, tile_axis(across, size.x), tile_axis(down, size.y));
}

/* Paints the layer's image, over `colour`. */
static void paint_layer(struct painter *painter, const struct decorated *target, struct css_layer layer,
                        struct css_color colour, const struct rect *canvas)
{
    struct rounded_rect clip = canvas ? (struct rounded_rect){ *canvas } : decorated_area(target, layer.clip);
    bool is_in_text = layer.clip == CSS_TEXT && !canvas;
    guint depth = is_in_text ? display_push_layer(painter->list) : display_depth(painter->list);
    display_fill_shape(painter->list, clip, colour);
    if (layer.image) {
        guint inner = display_push_clip_shape(painter->list, clip);
        paint_layer_image(painter, target, &layer, clip.rect);
        display_pop_to(painter->list, inner);
    }
    if (is_in_text) {
        display_push_mask(painter->list, false);
        paint_text_mask(painter, target->box);
    }
    display_pop_to(painter->list, depth);
}

void paint_layers(struct painter *painter, const struct decorated *target, const struct css_layers *layers,
                  const struct rect *canvas)
{
    size_t count = css_layers_have_image(layers) ? css_layer_count(layers) : 0;
    for (size_t i = count; i-- > 0;) {
        struct css_layer layer = css_style_layer(layers, i);
        struct group mixing = { 1, blend_operator(layer.mixing) };
        guint depth = display_depth(painter->list);
        if (mixing.blend != CAIRO_OPERATOR_OVER && (i + 1 < count || layers != &target->style->effects->mask))
            display_push_group(painter->list, mixing);
        paint_layer(painter, target, layer, (struct css_color){ 0 }, canvas);
        display_pop_to(painter->list, depth);
    }
}

static bool layers_blend(const struct css_layers *layers)
{
    for (size_t i = 0; css_layers_have_image(layers) && i < css_layer_count(layers); i++) {
        if (blend_operator(css_style_layer(layers, i).mixing) != CAIRO_OPERATOR_OVER)
            return true;
    }
    return false;
}

void paint_background(struct painter *painter, const struct decorated *target, const struct rect *canvas)
{
    const struct css_layers *layers = &target->style->background->layers;
    struct css_color colour = css_style_color(target->style, target->style->background->color);
    guint depth = layers_blend(layers) ? display_push_layer(painter->list) : display_depth(painter->list);
    if (colour.a) {
        struct css_layer lowest = css_style_layer(layers, css_layer_count(layers) - 1);
        lowest.image = NULL;
        paint_layer(painter, target, lowest, colour, canvas);
    }
    paint_layers(painter, target, layers, canvas);
    display_pop_to(painter->list, depth);
}
