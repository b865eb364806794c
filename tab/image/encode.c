#include "tab/image/encode.h"

#include "base/error.h"
#include "tab/image/png_writer.h"

#include <stdio.h>
#include <webp/encode.h>

#include <jpeglib.h>

struct image_encoder {
    enum image_format format;
    int width, height, quality;
    uint32_t *straight; /* a row without premultiplied alpha; NULL if all is opaque */
    struct png_writer *png;
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr jpeg_errors;
    unsigned char *jpeg_file;
    unsigned long jpeg_length;
    GByteArray *webp_pixels; /* WebP takes the picture whole */
};

static void start_jpeg(struct image_encoder *encoder)
{
    struct jpeg_compress_struct *jpeg = &encoder->jpeg;
    jpeg->err = jpeg_std_error(&encoder->jpeg_errors); /* with the size checked, only memory can run out */
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &encoder->jpeg_file, &encoder->jpeg_length);
    jpeg->image_width = encoder->width;
    jpeg->image_height = encoder->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, encoder->quality, true);
    jpeg_start_compress(jpeg, true);
}

struct image_encoder *image_encoder_new(enum image_format format, int width, int height, bool has_alpha, int quality,
                                        GError **error)
{
    int longest = format == IMAGE_JPEG ? JPEG_MAX_DIMENSION : format == IMAGE_WEBP ? WEBP_MAX_DIMENSION : G_MAXINT;
    if (width > longest || height > longest) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "the picture is %dx%d pixels, and %s holds %d a side",
                    width, height, format == IMAGE_JPEG ? "JPEG" : "WebP", longest);
        return NULL;
    }
    struct image_encoder *encoder = g_new(struct image_encoder, 1);
    *encoder = (struct image_encoder){ format, width, height, CLAMP(quality, 0, 100) };
    if (has_alpha && format != IMAGE_JPEG)
        encoder->straight = g_new(uint32_t, width);
    if (format == IMAGE_JPEG)
        start_jpeg(encoder);
    else if (format == IMAGE_WEBP)
        encoder->webp_pixels = g_byte_array_sized_new((guint)width * height * 4);
    else
        encoder->png = png_writer_new(width, height, has_alpha);
    return encoder;
}

uint32_t pixel_unpremultiply(uint32_t pixel)
{
    uint32_t alpha = pixel >> 24, straight = alpha << 24;
    if (alpha == 0xff || alpha == 0)
        return pixel;
    for (int shift = 0; shift < 24; shift += 8)
        straight |= MIN(((pixel >> shift & 0xff) * 255 + alpha / 2) / alpha, 255) << shift;
    return straight;
}

void image_encoder_add_rows(struct image_encoder *encoder, const uint8_t *pixels, size_t stride, int rows)
{
    for (; rows > 0; rows--, pixels += stride) {
        const uint32_t *row = (const uint32_t *)pixels;
        if (encoder->straight) {
            for (int x = 0; x < encoder->width; x++)
                encoder->straight[x] = pixel_unpremultiply(row[x]);
            row = encoder->straight;
        }
        if (encoder->format == IMAGE_JPEG)
            jpeg_write_scanlines(&encoder->jpeg, &(JSAMPROW){ (JSAMPROW)row }, 1);
        else if (encoder->format == IMAGE_WEBP)
            g_byte_array_append(encoder->webp_pixels, (const uint8_t *)row, encoder->width * 4);
        else
            png_writer_add_row(encoder->png, row);
    }
}

static GBytes *finish_jpeg(struct image_encoder *encoder)
{
    jpeg_finish_compress(&encoder->jpeg);
    jpeg_destroy_compress(&encoder->jpeg);
    return g_bytes_new_with_free_func(encoder->jpeg_file, encoder->jpeg_length, free, encoder->jpeg_file);
}

static GBytes *finish_webp(struct image_encoder *encoder, GError **error)
{
    g_autoptr(GByteArray) pixels = encoder->webp_pixels;
    int width = encoder->width, height = encoder->height;
    uint8_t *file;
    size_t length = encoder->quality == 100
                        ? WebPEncodeLosslessBGRA(pixels->data, width, height, width * 4, &file)
                        : WebPEncodeBGRA(pixels->data, width, height, width * 4, (float)encoder->quality, &file);
    if (length)
        return g_bytes_new_with_free_func(file, length, WebPFree, file);
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_FAILED, "the picture is too complex for WebP");
    return NULL;
}

GBytes *image_encoder_finish(struct image_encoder *encoder, GError **error)
{
    GBytes *file = encoder->format == IMAGE_JPEG   ? finish_jpeg(encoder)
                   : encoder->format == IMAGE_WEBP ? finish_webp(encoder, error)
                                                   : png_writer_finish(encoder->png);
    g_free(encoder->straight);
    g_free(encoder);
    return file;
}
