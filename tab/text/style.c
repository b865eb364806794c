/* From a computed style to a font. */
#include "tab/css/computed.h"
#include "tab/text/chain.h"

static void append_families(GString *out, const struct css_font_families *families)
{
    for (size_t i = 0; i < families->count; i++) {
        const char *quote = families->items[i].is_generic ? "" : "\"";
        g_string_append(out, quote);
        for (const char *at = families->items[i].name; *at; at++) {
            if (*at == '"' || *at == '\\')
                g_string_append_c(out, '\\');
            g_string_append_c(out, *at);
        }
        g_string_append(out, quote);
        g_string_append_c(out, ',');
    }
}

/* Missing: features and axes other than these. */
static void apply_settings(struct font_description *description, const struct css_font *font)
{
    for (size_t i = 0; font->features && i < font->features->count; i++) {
        struct css_named_number feature = font->features->items[i];
        if (strcmp(feature.name, "tnum") == 0)
            description->tabular_numbers = feature.value != 0;
        else if (strcmp(feature.name, "smcp") == 0)
            description->small_caps = feature.value != 0;
        else if (strcmp(feature.name, "kern") == 0)
            description->no_kerning = feature.value == 0;
        else if (strcmp(feature.name, "liga") == 0)
            description->no_ligatures = feature.value == 0;
    }
    for (size_t i = 0; font->variations && i < font->variations->count; i++) {
        if (strcmp(font->variations->items[i].name, "wght") == 0)
            description->weight = (uint16_t)CLAMP(font->variations->items[i].value, 1, 1000);
    }
}

static struct font *get_font(struct font_set *set, const struct css_font *font, bool is_spaced)
{
    g_autoptr(GString) families = g_string_new(NULL);
    append_families(families, font->families);
    struct font_description description = {
        .families = families->str,
        .size = font->size,
        .weight = (uint16_t)font->weight,
        .stretch = (uint16_t)MIN(font->stretch, 1000),
        .italic = font->style != CSS_NORMAL,
        .small_caps = font->variant_caps != CSS_NORMAL,
        .tabular_numbers = font->variant_numeric & CSS_TABULAR_NUMS,
        .no_kerning = font->kerning == CSS_NONE,
        .no_ligatures = is_spaced || font->ligatures & (CSS_LIGATURES_NONE | CSS_NO_COMMON_LIGATURES),
    };
    apply_settings(&description, font);
    return font_set_get(set, &description);
}

struct font *font_for_css(struct font_set *set, const struct css_font *font)
{
    return get_font(set, font, false);
}

struct font *font_for_style(struct font_set *set, const struct css_style *style)
{
    bool is_spaced = style->text->letter_spacing != 0;
    uint32_t hash = (uint32_t)((uintptr_t)style->font >> 4) * 2654435761U;
    struct recent_font *recent = &set->recent[((hash >> 16) + is_spaced) % G_N_ELEMENTS(set->recent)];
    if (!recent->style || recent->style->font != style->font ||
        (recent->style->text->letter_spacing != 0) != is_spaced) {
        css_style_unref(recent->style);
        *recent = (struct recent_font){ css_style_ref(style), get_font(set, style->font, is_spaced) };
    }
    return recent->font;
}
