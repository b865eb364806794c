#include "tab/text/face.h"

#include "base/limits.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_TRUETYPE_TABLES_H
#include <hb-ot.h>
#include <math.h>

constexpr float SMALL_CAPS_SCALE = 0.7F;

static hb_font_t *font_with_variations(hb_font_t *font, struct face_style style)
{
    hb_face_t *file = hb_font_get_face(font);
    if (!hb_ot_var_has_data(file))
        return hb_font_reference(font);
    hb_variation_t axes[] = {
        { HB_OT_TAG_VAR_AXIS_WEIGHT, style.weight },
        { HB_OT_TAG_VAR_AXIS_WIDTH, style.stretch },
    };
    hb_font_t *varied = hb_font_create(file);
    hb_font_set_variations(varied, axes, G_N_ELEMENTS(axes));
    hb_font_make_immutable(varied);
    return varied;
}

struct face *face_new(hb_font_t *font, struct face_style style)
{
    hb_face_t *file = hb_font_get_face(font);
    struct face *face = g_new0(struct face, 1);
    g_atomic_ref_count_init(&face->references);
    face->font = font_with_variations(font, style);
    face->em_per_unit = (style.shrunk ? SMALL_CAPS_SCALE : 1) / (float)hb_face_get_upem(file);
    face->has_colour = hb_ot_color_has_png(file) || hb_ot_color_has_layers(file);

    hb_ot_var_axis_info_t axis;
    if (face->has_colour || hb_ot_var_find_axis_info(file, HB_OT_TAG_VAR_AXIS_WEIGHT, &axis))
        style.fake_bold = false;
    face->style = style;

    hb_font_extents_t extents;
    hb_font_get_extents_for_direction(face->font, HB_DIRECTION_LTR, &extents);
    face->ascent = (float)extents.ascender * face->em_per_unit;
    face->descent = (float)-extents.descender * face->em_per_unit;
    face->line_gap = (float)MAX(extents.line_gap, 0) * face->em_per_unit;
    return face;
}

struct face *face_ref(struct face *face)
{
    g_atomic_ref_count_inc(&face->references);
    return face;
}

void face_unref(struct face *face)
{
    if (!face || !g_atomic_ref_count_dec(&face->references))
        return;
    hb_font_destroy(face->font);
    g_free(face);
}

bool face_has_character(const struct face *face, gunichar character)
{
    hb_codepoint_t glyph;
    return hb_font_get_nominal_glyph(face->font, character, &glyph);
}

bool face_has_feature(const struct face *face, hb_tag_t feature)
{
    unsigned index;
    return hb_ot_layout_language_find_feature(hb_font_get_face(face->font), HB_OT_TAG_GSUB, 0,
                                              HB_OT_LAYOUT_DEFAULT_LANGUAGE_INDEX, feature, &index);
}

/* For the few fields that HarfBuzz has no getter for. */
static float table_int16(const struct face *face, hb_tag_t tag, unsigned offset)
{
    hb_blob_t *table = hb_face_reference_table(hb_font_get_face(face->font), tag);
    unsigned length;
    const uint8_t *data = (const uint8_t *)hb_blob_get_data(table, &length);
    int value = offset + 2 <= length ? (int16_t)(data[offset] << 8 | data[offset + 1]) : 0;
    hb_blob_destroy(table);
    return (float)value;
}

static float advance_of(const struct face *face, gunichar character, float scale, float otherwise)
{
    hb_codepoint_t glyph;
    if (!hb_font_get_nominal_glyph(face->font, character, &glyph))
        return otherwise;
    return (float)hb_font_get_glyph_h_advance(face->font, glyph) * scale;
}

static float declared(const struct face *face, hb_ot_metrics_tag_t tag, float scale, float otherwise)
{
    hb_position_t value;
    return hb_ot_metrics_get_position(face->font, tag, &value) && value ? (float)value * scale : otherwise;
}

static float height_of(const struct face *face, gunichar character, float scale, float otherwise)
{
    hb_codepoint_t glyph;
    hb_glyph_extents_t extents;
    if (!hb_font_get_nominal_glyph(face->font, character, &glyph) ||
        !hb_font_get_glyph_extents(face->font, glyph, &extents))
        return otherwise;
    return (float)extents.y_bearing * scale;
}

void face_get_metrics(const struct face *face, float size, struct font_metrics *metrics)
{
    enum { OS2_AVERAGE_WIDTH = 2, HEAD_X_MIN = 36, HEAD_X_MAX = 40 };
    const hb_tag_t head = HB_TAG('h', 'e', 'a', 'd');
    float scale = size * face->em_per_unit;
    float average = table_int16(face, HB_TAG('O', 'S', '/', '2'), OS2_AVERAGE_WIDTH) * scale;
    *metrics = (struct font_metrics){
        .size = size,
        .ascent = roundf(face->ascent * size),
        .descent = roundf(face->descent * size),
        .line_gap = roundf(face->line_gap * size),
        .x_height = declared(face, HB_OT_METRICS_TAG_X_HEIGHT, scale, 0),
        .cap_height = declared(face, HB_OT_METRICS_TAG_CAP_HEIGHT, scale, 0),
        .zero_width = advance_of(face, '0', scale, size / 2),
        .space_width = advance_of(face, ' ', scale, size / 4),
        .average_width = average > 0 ? fmaxf(average, roundf(average)) : advance_of(face, 'x', scale, size / 2),
        .max_width = roundf((table_int16(face, head, HEAD_X_MAX) - table_int16(face, head, HEAD_X_MIN)) * scale),
        .underline_offset = -declared(face, HB_OT_METRICS_TAG_UNDERLINE_OFFSET, scale, -size / 10),
        .underline_thickness = declared(face, HB_OT_METRICS_TAG_UNDERLINE_SIZE, scale, size / 16),
    };
    metrics->line_height = metrics->ascent + metrics->descent + metrics->line_gap;
    if (metrics->x_height <= 0)
        metrics->x_height = roundf(height_of(face, 'x', scale, size / 2));
    if (metrics->cap_height <= 0)
        metrics->cap_height = height_of(face, 'H', scale, metrics->ascent);
}

/* FreeType unpacks WOFF and WOFF2 as it opens them, and hands back the plain file as "table" 0. */
static hb_blob_t *unpack(GBytes *bytes)
{
    FT_Library library;
    if (FT_Init_FreeType(&library))
        return NULL;
    hb_blob_t *blob = NULL;
    FT_Face file;
    FT_ULong length = 0;
    if (!FT_New_Memory_Face(library, g_bytes_get_data(bytes, NULL), (FT_Long)g_bytes_get_size(bytes), 0, &file) &&
        !FT_Load_Sfnt_Table(file, 0, 0, NULL, &length) && length <= LIMIT_BODY_MIB * MIB) {
        FT_Byte *data = g_malloc0(length);
        FT_Load_Sfnt_Table(file, 0, 0, data, &length);
        blob = hb_blob_create((const char *)data, length, HB_MEMORY_MODE_WRITABLE, data, g_free);
    }
    FT_Done_FreeType(library);
    return blob;
}

hb_font_t *font_file_open(GBytes *bytes)
{
    hb_blob_t *blob = unpack(bytes);
    if (!blob)
        return NULL;
    hb_face_t *file = hb_face_create(blob, 0);
    hb_font_t *font = hb_face_get_glyph_count(file) ? hb_font_create(file) : NULL;
    if (font)
        hb_font_make_immutable(font);
    hb_face_destroy(file);
    hb_blob_destroy(blob);
    return font;
}
