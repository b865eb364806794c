/* https://drafts.csswg.org/css-backgrounds/#border-images. Departs: `space` is drawn as `round`. */
#include "tab/paint/painter.h"

#include <math.h>

/* Three stretches along one axis, by their four edges. */
struct cuts {
    double source[4], target[4];
    css_keyword repeat;
};

static double scale_of(const struct cuts *cuts, int piece)
{
    return (cuts->target[piece + 1] - cuts->target[piece]) / (cuts->source[piece + 1] - cuts->source[piece]);
}

/* Where one copy of a piece starts, and its length. A middle one that repeats keeps the `other` axis's scale. */
static void place_copy(const struct cuts *cuts, int piece, double other, double *start, double *length)
{
    double room = cuts->target[piece + 1] - cuts->target[piece];
    double own = (cuts->source[2] - cuts->source[1]) * other;
    bool repeats = piece == 1 && cuts->repeat != CSS_STRETCH && own > 0 && isfinite(own);
    *length = !repeats ? room : cuts->repeat == CSS_REPEAT ? own : room / fmax(round(room / own), 1);
    *start = cuts->target[piece] + (cuts->repeat == CSS_REPEAT ? (room - *length) / 2 : 0);
}

static void paint_piece(struct painter *painter, const struct image_paint *source, const struct cuts *x, int column,
                        const struct cuts *y, int row)
{
    struct rect area = { x->target[column], y->target[row], x->target[column + 1] - x->target[column],
                         y->target[row + 1] - y->target[row] };
    struct rect slice = { x->source[column], y->source[row], x->source[column + 1] - x->source[column],
                          y->source[row + 1] - y->source[row] };
    if (!rect_has_area(area) || !rect_has_area(slice))
        return;
    struct rect cell;
    place_copy(x, column, scale_of(y, row == 1 ? 0 : row), &cell.x, &cell.width);
    place_copy(y, row, scale_of(x, column == 1 ? 0 : column), &cell.y, &cell.height);
    guint depth = display_push_clip_shape(painter->list, (struct rounded_rect){ area });
    if (!rect_encloses(cell, area))
        display_push_tile(painter->list, cell, area);
    double across = cell.width / slice.width, down = cell.height / slice.height;
    paint_css_image(painter, source,
                    (struct rect){ cell.x - slice.x * across, cell.y - slice.y * down, x->source[3] * across,
                                   y->source[3] * down });
    display_pop_to(painter->list, depth);
}

/* A plain number counts in `unit`s. */
static double edge_length(const struct css_image_edges *edges, int side, double unit, double basis)
{
    struct css_length length = edges->side[side];
    return length.kind == CSS_NUMBER ? length.px * unit : css_length_resolve(length, (float)basis);
}

static struct rect image_area(const struct decorated *target)
{
    union edges inset;
    for (int side = 0; side < 4; side++)
        inset.side[side] =
            (float)-edge_length(target->style->rare->border_image_outset, side, target->border.side[side], 0);
    return rect_snapped(rounded_rect_inset(target->shape, inset).rect);
}

bool paint_border_image(struct painter *painter, const struct decorated *target)
{
    const struct css_rare *rare = target->style->rare;
    struct image_paint source;
    if (!rare->border_image || !image_paint_init(&source, painter, target->style, rare->border_image))
        return false;
    struct rect area = image_area(target);
    struct point size =
        image_concrete_size(source.natural, (struct point){ -1, -1 }, (struct point){ area.width, area.height });
    double slice[4], width[4];
    for (int side = 0; side < 4; side++) {
        double whole = side % 2 ? size.x : size.y;
        slice[side] = fmin(edge_length(rare->border_image_slice, side, 1, whole), whole);
        width[side] = css_length_is_auto(rare->border_image_width->side[side])
                          ? slice[side]
                          : edge_length(rare->border_image_width, side, target->border.side[side],
                                        side % 2 ? area.width : area.height);
    }
    enum { TOP, RIGHT, BOTTOM, LEFT };
    double fit = fmin(fmin(area.width / (width[LEFT] + width[RIGHT]), area.height / (width[TOP] + width[BOTTOM])), 1);
    for (int side = 0; side < 4; side++)
        width[side] = round(width[side] * fit);
    double right = area.x + area.width, bottom = area.y + area.height;
    struct cuts x = { { 0, slice[LEFT], size.x - slice[RIGHT], size.x },
                      { area.x, area.x + width[LEFT], right - width[RIGHT], right },
                      rare->border_image_repeat[0] };
    struct cuts y = { { 0, slice[TOP], size.y - slice[BOTTOM], size.y },
                      { area.y, area.y + width[TOP], bottom - width[BOTTOM], bottom },
                      rare->border_image_repeat[1] };
    for (int piece = 0; piece < 9; piece++) {
        if (piece != 4 || rare->border_image_slice->fills)
            paint_piece(painter, &source, &x, piece % 3, &y, piece / 3);
    }
    return true;
}
