#include "tests/shim/paint.h"

#include "tab/image/encode.h"
#include "tab/paint/path.h"
#include "tab/text/shape.h"

struct shim_fonts {
    struct font_set *set;
    struct font *font;
};

struct shim_fonts *shim_fonts_new(const char *families, float size, int weight)
{
    struct shim_fonts *fonts = g_new(struct shim_fonts, 1);
    fonts->set = font_set_new();
    fonts->font = font_set_get(fonts->set, &(struct font_description){ families, size, weight });
    return fonts;
}

void shim_fonts_free(struct shim_fonts *fonts)
{
    font_set_free(fonts->set);
    g_free(fonts);
}

float shim_line_height(struct shim_fonts *fonts)
{
    return font_metrics(fonts->font)->line_height;
}

float shim_text_width(struct shim_fonts *fonts, const char *text, size_t length, float letter_spacing)
{
    return text_width(fonts->font, (struct str){ text, length }, &(struct text_options){ letter_spacing });
}

size_t shim_text_fit(struct shim_fonts *fonts, const char *text, float max_width, float *width)
{
    return text_fit(fonts->font, str_from(text), NULL, max_width, width);
}

static GArray *shape(struct shim_fonts *fonts, const char *text, bool rtl)
{
    GArray *glyphs = g_array_new(false, false, sizeof(struct glyph));
    text_shape(fonts->font, str_from(text), &(struct text_options){ .rtl = rtl }, glyphs);
    return glyphs;
}

int shim_glyph_count(struct shim_fonts *fonts, const char *text)
{
    g_autoptr(GArray) glyphs = shape(fonts, text, false);
    return (int)glyphs->len;
}

float shim_first_glyph_x(struct shim_fonts *fonts, const char *text, bool rtl)
{
    g_autoptr(GArray) glyphs = shape(fonts, text, rtl);
    return g_array_index(glyphs, struct glyph, 0).x;
}

char *shim_image_encode(int format, const uint32_t *pixels, int width, int height, bool has_alpha, size_t *length)
{
    struct image_encoder *encoder = image_encoder_new(format, width, height, has_alpha, 100, NULL);
    if (!encoder)
        return NULL;
    image_encoder_add_rows(encoder, (const uint8_t *)pixels, (size_t)width * 4, height);
    return g_bytes_unref_to_data(image_encoder_finish(encoder, NULL), length);
}

uint32_t *shim_image_decode(const char *file, size_t length, int halvings, int *width, int *height, char **message)
{
    g_autoptr(GBytes) bytes = g_bytes_new(file, length);
    g_autoptr(GError) error = NULL;
    struct image *image = image_new(bytes, NULL, &error);
    *message = error ? g_strdup(error->message) : NULL;
    if (!image)
        return NULL;
    struct bitmap bitmap = image_decode(image, halvings);
    *width = (int)bitmap.width;
    *height = (int)bitmap.height;
    image_unref(image);
    return bitmap.pixels;
}

bool shim_svg_size(const char *file, float size[3])
{
    g_autoptr(GBytes) bytes = g_bytes_new(file, strlen(file));
    struct image *image = image_new(bytes, "image/svg+xml", NULL);
    if (!image)
        return false;
    struct image_size found = image_size(image);
    memcpy(size, (float[]){ found.width, found.height, found.ratio }, 3 * sizeof *size);
    image_unref(image);
    return true;
}

void shim_path_bounds(const char *data, double bounds[4])
{
    g_auto(path_t) path = { 0 };
    path_add_svg_data(&path, str_from(data));
    struct rect rect = path_bounds(&path);
    memcpy(bounds, (double[]){ rect.x, rect.y, rect.width, rect.height }, 4 * sizeof *bounds);
}
