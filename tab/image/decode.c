#include "tab/image/decode.h"

#include <gif_lib.h>
#include <png.h>
#include <setjmp.h>
#include <stdio.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include <jpeglib.h>

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* cairo's ARGB32 is then BGRA in memory */

static uint32_t read_integer(struct str file, size_t offset, int size, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < size && offset + size <= file.length; i++)
        value |= (uint32_t)(uint8_t)file.data[offset + i] << 8 * (big_endian ? size - 1 - i : i);
    return value;
}

static size_t take_bytes(struct str *rest, void *out, size_t wanted)
{
    size_t length = MIN(wanted, rest->length);
    memcpy(out, rest->data, length);
    *rest = str_slice(*rest, length, rest->length);
    return length;
}

bool png_file_header(struct str file, struct bitmap_header *header)
{
    enum { HEADER_BYTES = 33 };
    if (file.length < HEADER_BYTES || !str_has_prefix(file, "\x89PNG\r\n\x1a\n") ||
        !str_is(str_slice(file, 12, 16), "IHDR"))
        return false;
    *header = (struct bitmap_header){ read_integer(file, 16, 4, true), read_integer(file, 20, 4, true), 1 };
    return true;
}

static void on_png_read(png_structp png, png_bytep out, size_t length)
{
    if (take_bytes(png_get_io_ptr(png), out, length) < length)
        png_error(png, "cut short");
}

static void on_png_error(png_structp png, const char *message)
{
    png_longjmp(png, 1);
}

static void on_png_warning(png_structp png, const char *message)
{
}

static void png_read_pixels(png_structp png, png_infop info, struct bitmap bitmap)
{
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_bgr(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != (size_t)bitmap.width * 4 || png_get_image_height(png, info) != bitmap.height)
        return;
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < bitmap.height; y++)
            png_read_row(png, (png_bytep)(bitmap.pixels + y * bitmap.width), NULL);
    }
}

static void premultiply(struct bitmap bitmap)
{
    uint32_t *end = bitmap.pixels + (size_t)bitmap.width * bitmap.height;
    for (uint32_t *pixel = bitmap.pixels; pixel < end; pixel++) {
        uint8_t *channels = (uint8_t *)pixel, alpha = channels[3];
        for (int i = 0; alpha != 0xff && i < 3; i++)
            channels[i] = (channels[i] * alpha + 127) / 255;
    }
}

void png_file_decode(struct str file, struct bitmap bitmap)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, on_png_read);
    if (!setjmp(png_jmpbuf(png)))
        png_read_pixels(png, info, bitmap);
    png_destroy_read_struct(&png, &info, NULL);
    premultiply(bitmap);
}

struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf on_error;
};

static void on_jpeg_error(j_common_ptr jpeg)
{
    longjmp(((struct jpeg_reader *)jpeg)->on_error, 1);
}

static void on_jpeg_message(j_common_ptr jpeg)
{
}

/* Calls `read` once the header is in. False if the library gave up. */
static bool with_jpeg(struct str file, void (*read)(j_decompress_ptr jpeg, void *data), void *data)
{
    struct jpeg_reader reader = { 0 };
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_jpeg_error;
    reader.errors.output_message = on_jpeg_message;
    volatile bool finished = false;
    if (!setjmp(reader.on_error)) {
        jpeg_create_decompress(&reader.jpeg);
        jpeg_mem_src(&reader.jpeg, (const unsigned char *)file.data, file.length);
        jpeg_save_markers(&reader.jpeg, JPEG_APP0 + 1, 0xffff);
        jpeg_read_header(&reader.jpeg, true);
        read(&reader.jpeg, data);
        finished = true;
    }
    jpeg_destroy_decompress(&reader.jpeg);
    return finished;
}

static int exif_orientation(struct str tiff)
{
    enum { ENTRY_BYTES = 12, TAG_ORIENTATION = 0x112 };
    bool big_endian = str_has_prefix(tiff, "MM");
    size_t directory = read_integer(tiff, 4, 4, big_endian);
    uint32_t count = read_integer(tiff, directory, 2, big_endian);
    for (size_t entry = directory + 2; count-- > 0; entry += ENTRY_BYTES) {
        uint32_t value = read_integer(tiff, entry + 8, 2, big_endian);
        if (read_integer(tiff, entry, 2, big_endian) == TAG_ORIENTATION && value >= 1 && value <= 8)
            return (int)value;
    }
    return 1;
}

static void jpeg_describe(j_decompress_ptr jpeg, void *data)
{
    struct bitmap_header *header = data;
    *header = (struct bitmap_header){ jpeg->image_width, jpeg->image_height, 1 };
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next) {
        struct str content = { (const char *)marker->data, marker->data_length };
        if (content.length > 6 && str_has_prefix(content, "Exif"))
            header->orientation = exif_orientation(str_slice(content, 6, content.length));
    }
}

bool jpeg_file_header(struct str file, struct bitmap_header *header)
{
    return str_has_prefix(file, "\xff\xd8\xff") && with_jpeg(file, jpeg_describe, header);
}

/* Adobe stores the inks inverted. */
static void cmyk_to_argb(uint32_t *pixels, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *ink = (const uint8_t *)&pixels[i];
        pixels[i] = 0xff000000U | ink[0] * ink[3] / 255 << 16 | ink[1] * ink[3] / 255 << 8 | ink[2] * ink[3] / 255;
    }
}

static void jpeg_read_pixels(j_decompress_ptr jpeg, void *data)
{
    struct bitmap *bitmap = data;
    bool is_cmyk = jpeg->out_color_space == JCS_CMYK;
    if (!is_cmyk)
        jpeg->out_color_space = JCS_EXT_BGRA;
    jpeg->scale_num = jpeg->scale_denom = 1;
    for (jpeg_calc_output_dimensions(jpeg); jpeg->output_width > bitmap->width || jpeg->output_height > bitmap->height;
         jpeg_calc_output_dimensions(jpeg))
        jpeg->scale_denom *= 2;
    jpeg_start_decompress(jpeg);
    for (size_t y = 0; y < bitmap->height; y++) {
        uint32_t *row = bitmap->pixels + y * bitmap->width;
        jpeg_read_scanlines(jpeg, &(JSAMPROW){ (JSAMPROW)row }, 1);
        if (is_cmyk)
            cmyk_to_argb(row, bitmap->width);
    }
}

void jpeg_file_decode(struct str file, struct bitmap bitmap)
{
    with_jpeg(file, jpeg_read_pixels, &bitmap);
}

bool gif_file_header(struct str file, struct bitmap_header *header)
{
    *header = (struct bitmap_header){ read_integer(file, 6, 2, false), read_integer(file, 8, 2, false), 1 };
    return str_has_prefix(file, "GIF87a") || str_has_prefix(file, "GIF89a");
}

static int on_gif_read(GifFileType *gif, GifByteType *out, int length)
{
    return (int)take_bytes(gif->UserData, out, length);
}

static bool gif_seek_first_frame(GifFileType *gif, int *transparent)
{
    GifRecordType type = UNDEFINED_RECORD_TYPE;
    while (DGifGetRecordType(gif, &type) && type == EXTENSION_RECORD_TYPE) {
        int code;
        GifByteType *block;
        GraphicsControlBlock control;
        if (!DGifGetExtension(gif, &code, &block))
            return false;
        if (code == GRAPHICS_EXT_FUNC_CODE && block && DGifExtensionToGCB(block[0], block + 1, &control))
            *transparent = control.TransparentColor;
        while (block) {
            if (!DGifGetExtensionNext(gif, &block))
                return false;
        }
    }
    return type == IMAGE_DESC_RECORD_TYPE && DGifGetImageDesc(gif);
}

static void gif_read_frame(GifFileType *gif, int transparent, struct bitmap bitmap)
{
    static const int passes[][2] = { { 0, 8 }, { 4, 8 }, { 2, 4 }, { 1, 2 }, { 0, 1 } }; /* first row, step */
    const GifImageDesc *frame = &gif->Image;
    const ColorMapObject *palette = frame->ColorMap ? frame->ColorMap : gif->SColorMap;
    g_autofree GifPixelType *line = g_malloc(frame->Width + 1);
    for (int pass = frame->Interlace ? 0 : 4; palette && pass < (frame->Interlace ? 4 : 5); pass++) {
        for (int row = passes[pass][0]; row < frame->Height; row += passes[pass][1]) {
            size_t y = frame->Top + row;
            if (!DGifGetLine(gif, line, frame->Width))
                return;
            for (int i = 0; y < bitmap.height && i < MIN(frame->Width, (int)bitmap.width - frame->Left); i++) {
                if (line[i] == transparent || line[i] >= palette->ColorCount)
                    continue;
                GifColorType colour = palette->Colors[line[i]];
                bitmap.pixels[y * bitmap.width + frame->Left + i] =
                    0xff000000U | colour.Red << 16 | colour.Green << 8 | colour.Blue;
            }
        }
    }
}

void gif_file_decode(struct str file, struct bitmap bitmap)
{
    int error, transparent = NO_TRANSPARENT_COLOR;
    GifFileType *gif = DGifOpen(&file, on_gif_read, &error);
    if (!gif)
        return;
    if (gif_seek_first_frame(gif, &transparent))
        gif_read_frame(gif, transparent, bitmap);
    DGifCloseFile(gif, &error);
}

bool webp_file_header(struct str file, struct bitmap_header *header)
{
    int width, height;
    if (!str_has_prefix(file, "RIFF") || !WebPGetInfo((const uint8_t *)file.data, file.length, &width, &height))
        return false;
    *header = (struct bitmap_header){ width, height, 1 };
    return true;
}

/* The demuxer finds the first frame of an animation, and the only one of a still image. */
void webp_file_decode(struct str file, struct bitmap bitmap)
{
    WebPDemuxer *demuxer = WebPDemux(&(WebPData){ (const uint8_t *)file.data, file.length });
    WebPIterator frame;
    WebPDecoderConfig config;
    if (demuxer && WebPInitDecoderConfig(&config) && WebPDemuxGetFrame(demuxer, 1, &frame)) {
        size_t start = (size_t)frame.y_offset * bitmap.width + frame.x_offset;
        size_t end = (size_t)bitmap.width * bitmap.height;
        config.output.colorspace = MODE_bgrA;
        config.output.is_external_memory = true;
        config.output.u.RGBA.rgba = (uint8_t *)(bitmap.pixels + MIN(start, end));
        config.output.u.RGBA.stride = (int)bitmap.width * 4;
        config.output.u.RGBA.size = (end - MIN(start, end)) * 4;
        WebPDecode(frame.fragment.bytes, frame.fragment.size, &config);
        WebPDemuxReleaseIterator(&frame);
    }
    WebPDemuxDelete(demuxer);
}
