#include "tab/image/image.h"

#include "base/error.h"
#include "base/limits.h"
#include "tab/dom/document.h"
#include "tab/image/decode.h"
#include "tab/image/svg_values.h"

struct image {
    gatomicrefcount references;
    enum image_format format;
    struct bitmap_header header;
    struct image_size size;
    GBytes *bytes;
};

static const struct {
    bool (*header)(struct str file, struct bitmap_header *header);
    void (*decode)(struct str file, struct bitmap bitmap);
} formats[] = {
    [IMAGE_PNG] = { png_file_header, png_file_decode },
    [IMAGE_JPEG] = { jpeg_file_header, jpeg_file_decode },
    [IMAGE_GIF] = { gif_file_header, gif_file_decode },
    [IMAGE_WEBP] = { webp_file_header, webp_file_decode },
};

bool image_check_size(const char *what, double width, double height, GError **error)
{
    if (width * height <= LIMIT_IMAGE_MEGAPIXELS * 1e6)
        return true;
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH,
                "the %s is %.0fx%.0f pixels, past the limit of %d megapixels", what, width, height,
                LIMIT_IMAGE_MEGAPIXELS);
    return false;
}

static bool read_bitmap_header(struct image *image)
{
    struct bitmap_header *header = &image->header;
    for (image->format = 0; image->format < G_N_ELEMENTS(formats); image->format++) {
        if (!formats[image->format].header(str_from_bytes(image->bytes), header))
            continue;
        float width = (float)header->width, height = (float)header->height;
        if (width == 0 || height == 0)
            return false;
        image->size = header->orientation < 5 ? (struct image_size){ width, height, width / height }
                                              : (struct image_size){ height, width, height / width };
        return true;
    }
    return false;
}

static bool read_svg_header(struct image *image)
{
    struct element *root = svg_parse_file(image->bytes);
    if (!root)
        return false;
    *image = (struct image){ .format = IMAGE_SVG, .size = svg_natural_size(root), .bytes = image->bytes };
    node_unref(&root->node.document->node);
    return true;
}

struct image *image_new(GBytes *bytes, const char *mime_type, GError **error)
{
    struct image found = { .bytes = bytes };
    bool may_be_svg = str_has_prefix_nocase(str_from(mime_type), "image/svg+xml");
    if (!read_bitmap_header(&found) && !(may_be_svg && read_svg_header(&found))) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_LOAD, "not a PNG, JPEG, GIF, WebP or SVG image");
        return NULL;
    }
    if (!image_check_size("image", found.header.width, found.header.height, error))
        return NULL;
    struct image *image = g_memdup2(&found, sizeof found);
    g_atomic_ref_count_init(&image->references);
    g_bytes_ref(bytes);
    return image;
}

struct image *image_ref(struct image *image)
{
    g_atomic_ref_count_inc(&image->references);
    return image;
}

void image_unref(struct image *image)
{
    if (!image || !g_atomic_ref_count_dec(&image->references))
        return;
    g_bytes_unref(image->bytes);
    g_free(image);
}

enum image_format image_format(const struct image *image)
{
    return image->format;
}

struct image_size image_size(const struct image *image)
{
    return image->size;
}

GBytes *image_bytes(const struct image *image)
{
    return image->bytes;
}

static size_t pixel_count(struct bitmap bitmap)
{
    return (size_t)bitmap.width * bitmap.height;
}

static struct bitmap turn_upright(struct bitmap stored, int orientation)
{
    bool swaps = orientation >= 5;
    bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool mirrors_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    uint32_t *upright = g_new(uint32_t, pixel_count(stored));
    for (size_t y = 0; y < stored.height; y++) {
        for (size_t x = 0; x < stored.width; x++) {
            size_t u = mirrors_x ? stored.width - 1 - x : x, v = mirrors_y ? stored.height - 1 - y : y;
            upright[swaps ? u * stored.height + v : v * stored.width + u] = stored.pixels[y * stored.width + x];
        }
    }
    g_free(stored.pixels);
    return (struct bitmap){ upright, swaps ? stored.height : stored.width, swaps ? stored.width : stored.height };
}

/* Two channels at a time. */
static uint32_t mean_of_four(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    const uint32_t mask = 0x00ff00ff, half = 0x00020002;
    uint32_t low = (a & mask) + (b & mask) + (c & mask) + (d & mask) + half;
    uint32_t high = (a >> 8 & mask) + (b >> 8 & mask) + (c >> 8 & mask) + (d >> 8 & mask) + half;
    return (low >> 2 & mask) | (high >> 2 & mask) << 8;
}

static struct bitmap halved_size(struct bitmap bitmap)
{
    return (struct bitmap){ bitmap.pixels, (bitmap.width + 1) / 2, (bitmap.height + 1) / 2 };
}

static struct bitmap halve(struct bitmap large)
{
    struct bitmap small = halved_size(large);
    for (size_t y = 0; y < small.height; y++) {
        const uint32_t *top = large.pixels + 2 * y * large.width;
        const uint32_t *bottom = 2 * y + 1 < large.height ? top + large.width : top;
        for (size_t x = 0; x < small.width; x++) {
            size_t right = MIN(2 * x + 1, large.width - 1);
            small.pixels[y * small.width + x] = mean_of_four(top[2 * x], top[right], bottom[2 * x], bottom[right]);
        }
    }
    small.pixels = g_renew(uint32_t, small.pixels, pixel_count(small));
    return small;
}

struct bitmap image_decode(const struct image *image, int halvings)
{
    struct bitmap bitmap = { NULL, image->header.width, image->header.height };
    int done = 0;
    for (; image->format == IMAGE_JPEG && done < MIN(halvings, JPEG_MAX_HALVINGS); done++)
        bitmap = halved_size(bitmap);
    bitmap.pixels = g_new0(uint32_t, pixel_count(bitmap));
    formats[image->format].decode(str_from_bytes(image->bytes), bitmap);
    for (; done < halvings; done++)
        bitmap = halve(bitmap);
    return image->header.orientation == 1 ? bitmap : turn_upright(bitmap, image->header.orientation);
}
