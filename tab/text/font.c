#include "tab/css/computed.h"
#include "tab/text/chain.h"
#include "tab/text/shape.h"
#include "tab/text/web_font.h"

#include <math.h>

constexpr float MAX_FONT_SIZE = 10000.0F;

/* A chain and a font each start with their description, which is their key. */
static guint description_hash(const void *key)
{
    const struct font_description *description = key;
    return str_hash(str_from(description->families)) ^ (guint)(description->size * 64) * 31 ^
           (guint)description->weight << 16 ^ (guint)description->italic << 30;
}

static gboolean description_equal(const void *left, const void *right)
{
    const struct font_description *a = left, *b = right;
    return a->size == b->size && a->weight == b->weight && a->stretch == b->stretch && a->italic == b->italic &&
           a->small_caps == b->small_caps && a->tabular_numbers == b->tabular_numbers &&
           a->no_kerning == b->no_kerning && a->no_ligatures == b->no_ligatures &&
           strcmp(a->families, b->families) == 0;
}

struct font_set *font_set_new(void)
{
    struct font_set *set = g_new0(struct font_set, 1);
    set->generation = 1;
    return set;
}

void font_set_free(struct font_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(set->recent); i++)
        css_style_unref(set->recent[i].style);
    g_clear_pointer(&set->fonts, g_hash_table_unref);
    g_clear_pointer(&set->chains, g_hash_table_unref);
    g_clear_pointer(&set->web_fonts, g_ptr_array_unref);
    g_clear_pointer(&set->scratch, g_array_unref);
    g_clear_pointer(&set->buffer, hb_buffer_destroy);
    g_free(set);
}

unsigned font_set_generation(const struct font_set *set)
{
    return set->generation;
}

static struct chain *get_chain(struct font_set *set, struct font_description description)
{
    description.size = 0;
    struct chain *chain = g_hash_table_lookup(set->chains, &description);
    if (!chain) {
        description.families = g_strdup(description.families);
        chain = chain_new(set, description);
        g_hash_table_add(set->chains, chain);
    }
    return chain;
}

struct font *font_set_get(struct font_set *set, const struct font_description *description)
{
    if (!set->fonts) {
        set->fonts = g_hash_table_new_full(description_hash, description_equal, g_free, NULL);
        set->chains = g_hash_table_new_full(description_hash, description_equal, (GDestroyNotify)chain_free, NULL);
    }
    struct font_description key = *description;
    key.families = key.families ? key.families : "";
    key.size = key.size > 0 ? floorf(fminf(key.size, MAX_FONT_SIZE) * 64) / 64 : 0; /* FreeType's steps */
    key.stretch = key.stretch ? key.stretch : 100;
    struct font *font = g_hash_table_lookup(set->fonts, &key);
    if (!font) {
        font = g_new0(struct font, 1);
        font->chain = get_chain(set, key);
        font->description = key;
        font->description.families = font->chain->description.families;
        g_hash_table_add(set->fonts, font);
    }
    return font;
}

const struct font_metrics *font_metrics(struct font *font)
{
    if (font->generation != font->chain->set->generation) {
        font->generation = font->chain->set->generation;
        face_get_metrics(chain_primary_face(font->chain), font->description.size, &font->metrics);
    }
    return &font->metrics;
}

static void reset_chain(void *chain, void *same, void *unused)
{
    chain_reset(chain);
}

void font_set_invalidate(struct font_set *set)
{
    if (!set->chains)
        return;
    set->generation++;
    set->word_bytes = 0;
    g_hash_table_foreach(set->chains, reset_chain, NULL);
}

void font_set_add(struct font_set *set, struct web_font *font)
{
    if (!set->web_fonts)
        set->web_fonts = g_ptr_array_new();
    g_ptr_array_add(set->web_fonts, font);
    font_set_invalidate(set);
}

void font_set_remove(struct font_set *set, struct web_font *font)
{
    if (set->web_fonts && g_ptr_array_remove(set->web_fonts, font))
        font_set_invalidate(set);
}

void font_set_find_web_fonts(struct font_set *set, const struct font_description *description, struct str text,
                             GPtrArray *fonts)
{
    struct chain *chain = font_set_get(set, description)->chain;
    for (size_t offset = 0; offset < text.length;)
        chain_find_web_fonts(chain, text_next_character(text, &offset), fonts);
}

/* HarfBuzz keeps a file's parsed tables and shaping plans with the file, which forked tabs then share. */
void fonts_warm_up(void)
{
    static const char *const families[] = { "serif", "sans-serif", "monospace", "system-ui" };
    struct font_set *set = font_set_new();
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (uint16_t weight = 400; weight <= 700; weight += 300) {
            struct font *font = font_set_get(set, &(struct font_description){ families[i], 16, weight });
            font_metrics(font);
            text_width(font, STR("Warm"), NULL);
        }
    }
    font_set_free(set);
}
