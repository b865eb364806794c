/* Blurs, shadows and filters: https://drafts.fxtf.org/filter-effects/ */
#include "tab/paint/raster_private.h"

#include <math.h>

constexpr double MAX_SIGMA = 135.0; /* the sum of its window of bytes still fits 16 bits */
constexpr double MAX_MASK_PIXELS = 16e6;

typedef uint8_t lane_bytes __attribute__((vector_size(16)));
typedef uint16_t lane_sums __attribute__((vector_size(32)));
typedef uint32_t lane_products __attribute__((vector_size(64)));
enum { LANES = sizeof(lane_bytes) };

/* Each row becomes the mean of those from `before` above it to `after` below it, sixteen columns at a time. */
static void box_blur_down(const lane_bytes *from, lane_bytes *to, int rows, int before, int after)
{
    uint32_t reciprocal = (1U << 24) / (before + after + 1);
    lane_sums sums = { 0 };
    for (int y = -after; y < rows; y++) {
        if (y + after < rows)
            sums += __builtin_convertvector(from[y + after], lane_sums);
        lane_products means = (__builtin_convertvector(sums, lane_products) * reciprocal + (1U << 23)) >> 24;
        if (y >= 0)
            to[y] = __builtin_convertvector(__builtin_convertvector(means, lane_sums), lane_bytes);
        if (y >= before)
            sums -= __builtin_convertvector(from[y - before], lane_sums);
    }
}

/* Three box blurs come within 3% of a Gaussian. */
static void blur_down(struct pixels pixels, int window)
{
    int half = window / 2, shorter = (window - 1) / 2;
    g_autofree lane_bytes *first = g_new0(lane_bytes, 2 * (size_t)pixels.height);
    lane_bytes *second = first + pixels.height;
    for (int left = 0; left < pixels.stride; left += LANES) {
        size_t count = MIN(pixels.stride - left, LANES);
        for (size_t y = 0; y < (size_t)pixels.height; y++)
            memcpy(&first[y], pixels.data + y * pixels.stride + left, count);
        box_blur_down(first, second, pixels.height, half, shorter);
        box_blur_down(second, first, pixels.height, shorter, half);
        box_blur_down(first, second, pixels.height, half, half);
        for (size_t y = 0; y < (size_t)pixels.height; y++)
            memcpy(pixels.data + y * pixels.stride + left, &second[y], count);
    }
}

static void transpose(struct pixels from, struct pixels to)
{
    for (size_t y = 0; y < (size_t)from.height; y++) {
        const uint8_t *row = from.data + y * from.stride;
        for (size_t x = 0; from.channels == 1 && x < (size_t)from.width; x++)
            to.data[x * to.stride + y] = row[x];
        for (size_t x = 0; from.channels == 4 && x < (size_t)from.width; x++)
            memcpy(to.data + x * to.stride + y * 4, row + x * 4, 4);
    }
}

void blur_pixels(struct pixels pixels, double sigma)
{
    int window = (int)(fmin(sigma, MAX_SIGMA) * 3 * sqrt(2 * G_PI) / 4 + 0.5);
    if (window < 2 || !pixels.data)
        return;
    g_autofree uint8_t *data = g_malloc((size_t)pixels.stride * pixels.height);
    struct pixels turned = { data, pixels.height, pixels.width, pixels.height * pixels.channels, pixels.channels };
    blur_down(pixels, window);
    transpose(pixels, turned);
    blur_down(turned, window);
    transpose(turned, pixels);
}

static void fill_shape(cairo_t *cr, struct rounded_rect shape)
{
    g_auto(path_t) path = { 0 };
    if (rect_has_area(shape.rect))
        path_add_rounded_rect(&path, shape);
    context_add_path(cr, &path);
    cairo_fill(cr);
}

static struct rounded_rect scaled(struct rounded_rect shape, double scale)
{
    shape.rect = matrix_map_rect((struct matrix){ scale, 0, 0, scale }, shape.rect);
    for (int i = 0; i < 4; i++)
        shape.radii[i] = (struct point){ shape.radii[i].x * scale, shape.radii[i].y * scale };
    return shape;
}

/* Along a straight edge a shadow doesn't change. So the shape is blurred with its middle cut out, and the row or
 * column at the `seam` is repeated `cut` times. */
struct stretch {
    double seam, cut;
};

static struct stretch stretch_of(double length, double first_corner, double last_corner, double reach)
{
    double seam = ceil(first_corner) + 2 * reach + 1;
    return (struct stretch){ seam, fmax(floor(length - seam - last_corner - 2), 0) };
}

static int unstretched(struct stretch stretch, double position)
{
    position = position <= stretch.seam ? position : fmax(position - stretch.cut, stretch.seam);
    return (int)CLAMP(position, -1, MAX_SURFACE_SIDE);
}

/* Fills `mask`, which shows `area`. */
static void draw_blurred_shape(struct pixels mask, struct rect area, struct rounded_rect shape, double sigma)
{
    const struct point *radii = shape.radii;
    double reach = ceil(3 * fmin(sigma, MAX_SIGMA));
    struct stretch across =
        stretch_of(shape.rect.width, fmax(radii[0].x, radii[3].x), fmax(radii[1].x, radii[2].x), reach);
    struct stretch down =
        stretch_of(shape.rect.height, fmax(radii[0].y, radii[1].y), fmax(radii[2].y, radii[3].y), reach);
    shape.rect.width -= across.cut;
    shape.rect.height -= down.cut;
    struct rect bounds = rect_rounded_out(rect_grown(shape.rect, reach));
    if (!(bounds.width * bounds.height <= MAX_MASK_PIXELS))
        return;
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, (int)bounds.width, (int)bounds.height);
    cairo_t *cr = cairo_create(surface);
    cairo_translate(cr, -bounds.x, -bounds.y);
    fill_shape(cr, shape);
    cairo_destroy(cr);
    struct pixels small = surface_pixels(surface);
    blur_pixels(small, sigma);

    g_autofree int *columns = g_new(int, mask.width);
    for (int x = 0; x < mask.width; x++)
        columns[x] = unstretched(across, area.x + x - bounds.x);
    for (int y = 0, previous = -1; y < mask.height; y++) {
        int row = unstretched(down, area.y + y - bounds.y);
        uint8_t *to = mask.data + (size_t)y * mask.stride;
        if (row < 0 || row >= small.height)
            continue;
        if (row == previous)
            memcpy(to, to - mask.stride, mask.width);
        for (int x = 0; row != previous && x < mask.width; x++)
            to[x] =
                columns[x] >= 0 && columns[x] < small.width ? small.data[(size_t)row * small.stride + columns[x]] : 0;
        previous = row;
    }
    cairo_surface_destroy(surface);
}

void draw_shadow(cairo_t *cr, const struct shadow *shadow)
{
    /* The mask has the surface's resolution and the shadow's own axes. */
    double scale = fmin(fmin(matrix_scale(context_matrix(cr)), 4), MAX_SIGMA / shadow->sigma), left, top, right, bottom;
    if (scale < 1e-3)
        return;
    struct rounded_rect shape = scaled(shadow->shape, scale), box = scaled(shadow->box, scale);
    cairo_save(cr);
    cairo_scale(cr, 1 / scale, 1 / scale);
    cairo_clip_extents(cr, &left, &top, &right, &bottom);
    struct rect area = shadow->is_inset ? box.rect : rect_grown(shape.rect, 3 * shadow->sigma * scale);
    area = rect_rounded_out(rect_overlap(area, (struct rect){ left, top, right - left, bottom - top }));
    if (rect_has_area(area) && area.width * area.height <= MAX_MASK_PIXELS) {
        cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, (int)area.width, (int)area.height);
        draw_blurred_shape(surface_pixels(mask), area, shape, shadow->sigma * scale);
        cairo_surface_mark_dirty(mask);
        cairo_t *cutter = cairo_create(mask);
        cairo_translate(cutter, -area.x, -area.y);
        cairo_set_operator(cutter, shadow->is_inset ? CAIRO_OPERATOR_OUT : CAIRO_OPERATOR_CLEAR);
        fill_shape(cutter, box);
        cairo_destroy(cutter);
        context_set_colour(cr, shadow->colour);
        if (cairo_surface_status(mask) == CAIRO_STATUS_SUCCESS)
            cairo_mask_surface(cr, mask, area.x, area.y);
        cairo_surface_destroy(mask);
    }
    cairo_restore(cr);
}

static void add_drop_shadow(cairo_surface_t *surface, struct css_shadow shadow, double scale)
{
    struct pixels pixels = surface_pixels(surface);
    cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, pixels.width, pixels.height);
    cairo_t *cr = cairo_create(mask);
    cairo_set_source_surface(cr, surface, shadow.x * scale, shadow.y * scale);
    cairo_paint(cr);
    cairo_destroy(cr);
    blur_pixels(surface_pixels(mask), shadow.blur * scale);
    cairo_surface_mark_dirty(mask);
    cr = cairo_create(surface);
    cairo_set_operator(cr, CAIRO_OPERATOR_DEST_OVER);
    context_set_colour(cr, shadow.color);
    cairo_mask_surface(cr, mask, 0, 0);
    cairo_destroy(cr);
    cairo_surface_destroy(mask);
}

/* Red, green and blue from the same three, plus an offset; and a factor for alpha. */
struct colour_matrix {
    float mix[3][3], offset, alpha;
};

static const float LUMINANCE[3] = { 0.2126F, 0.7152F, 0.0722F };

static float colour_mix(const struct css_filter *filter, int row, int column)
{
    static const float sepia[3][3] = { { .393F, .769F, .189F }, { .349F, .686F, .168F }, { .272F, .534F, .131F } };
    static const float turn[3][3] = { { -.213F, -.715F, .928F }, { .143F, .140F, -.283F }, { -.787F, .715F, .072F } };
    float amount = filter->amount, share = fminf(amount, 1), same = (float)(row == column), grey = LUMINANCE[column];
    float radians = amount * (float)G_PI / 180;
    switch (filter->type) {
    case CSS_FILTER_BRIGHTNESS:
    case CSS_FILTER_CONTRAST:
        return same * amount;
    case CSS_FILTER_INVERT:
        return same * (1 - 2 * share);
    case CSS_FILTER_GRAYSCALE:
        return same + (grey - same) * share;
    case CSS_FILTER_SATURATE:
        return grey + (same - grey) * amount;
    case CSS_FILTER_SEPIA:
        return same + (sepia[row][column] - same) * share;
    case CSS_FILTER_HUE_ROTATE:
        return grey + (same - grey) * cosf(radians) + turn[row][column] * sinf(radians);
    default:
        return same;
    }
}

static struct colour_matrix colour_matrix_of(const struct css_filter *filter)
{
    struct colour_matrix matrix = { .alpha = filter->type == CSS_FILTER_OPACITY ? fminf(filter->amount, 1) : 1 };
    for (int i = 0; i < 9; i++)
        matrix.mix[i / 3][i % 3] = colour_mix(filter, i / 3, i % 3);
    if (filter->type == CSS_FILTER_CONTRAST)
        matrix.offset = (1 - filter->amount) / 2;
    else if (filter->type == CSS_FILTER_INVERT)
        matrix.offset = fminf(filter->amount, 1);
    return matrix;
}

/* The matrix is linear, so it works on premultiplied colours once its offset is scaled by alpha. */
static void recolour(struct pixels pixels, struct colour_matrix matrix)
{
    for (uint8_t *pixel = pixels.data; pixel < pixels.data + (size_t)pixels.stride * pixels.height; pixel += 4) {
        float red = pixel[2], green = pixel[1], blue = pixel[0], alpha = pixel[3];
        for (int i = 0; i < 3; i++) {
            float value = matrix.mix[i][0] * red + matrix.mix[i][1] * green + matrix.mix[i][2] * blue;
            value += matrix.offset * alpha;
            pixel[2 - i] = (uint8_t)((value > 0 ? MIN(value, alpha) : 0) * matrix.alpha + 0.5F);
        }
        pixel[3] = (uint8_t)(alpha * matrix.alpha + 0.5F);
    }
}

static void luminance_to_alpha(struct pixels pixels)
{
    for (uint8_t *pixel = pixels.data; pixel < pixels.data + (size_t)pixels.stride * pixels.height; pixel += 4)
        pixel[3] = (uint8_t)(LUMINANCE[0] * (float)pixel[2] + LUMINANCE[1] * (float)pixel[1] +
                             LUMINANCE[2] * (float)pixel[0] + 0.5F);
}

void apply_filters(cairo_surface_t *surface, const struct group *group, double scale)
{
    for (size_t i = 0; i < group->filter_count; i++) {
        const struct css_filter *filter = &group->filters[i];
        if (filter->type == CSS_FILTER_BLUR)
            blur_pixels(surface_pixels(surface), filter->amount * scale);
        else if (filter->type == CSS_FILTER_DROP_SHADOW)
            add_drop_shadow(surface, filter->shadow, scale);
        else if (filter->type != CSS_FILTER_URL)
            recolour(surface_pixels(surface), colour_matrix_of(filter));
        cairo_surface_mark_dirty(surface);
    }
    if (group->is_luminance) {
        luminance_to_alpha(surface_pixels(surface));
        cairo_surface_mark_dirty(surface);
    }
}
