#include "tab/text/installed.h"

#include "base/heap.h"

#include <fontconfig/fontconfig.h>

struct installed_font {
    FcPattern *pattern;
    FcCharSet *characters;
    const char *family;
    struct face_range range;
    bool has_colour;
    int fallback_rank;
    hb_font_t *opened; /* set once */
};

struct catalogue {
    FcConfig *config;
    struct installed_font *fonts; /* in the order in which fallback tries them */
    int count;
};

enum { MAX_CHOICES = 6 };

/* Chromium's defaults on Linux, then what else is likely to be there. A name that is not generic has only the
 * stand-ins that share its metrics, so that a page's next choice gets its turn. */
static const struct alias {
    const char *name;
    bool is_generic;
    const char *choices[MAX_CHOICES];
} aliases[] = {
#define TIMES "Times New Roman", "Liberation Serif", "Tinos"
#define ARIAL "Arial", "Liberation Sans", "Arimo"
#define COURIER "Courier New", "Liberation Mono", "Cousine"
    { "serif", true, { TIMES, "DejaVu Serif", "Noto Serif" } },
    { "sans-serif", true, { ARIAL, "DejaVu Sans", "Noto Sans" } },
    { "monospace", true, { COURIER, "DejaVu Sans Mono", "Noto Sans Mono" } },
    { "system-ui", true, { "DejaVu Sans", "Noto Sans", ARIAL } },
    { "cursive", true, { "Comic Sans MS" } },
    { "fantasy", true, { "Impact" } },
    { "emoji", true, { "Noto Color Emoji" } },
    /* In quotes, these mean fontconfig's defaults. */
    { "serif", false, { "DejaVu Serif", "Noto Serif", TIMES } },
    { "sans-serif", false, { "DejaVu Sans", "Noto Sans", ARIAL } },
    { "monospace", false, { "DejaVu Sans Mono", "Noto Sans Mono", COURIER } },
    { "sans", false, { "DejaVu Sans", "Noto Sans", ARIAL } },
    { "Arial", false, { ARIAL } },
    { "Helvetica", false, { "Helvetica", ARIAL } },
    { "Times", false, { "Times", TIMES } },
    { "Times New Roman", false, { TIMES } },
    { "Courier", false, { "Courier", COURIER } },
    { "Courier New", false, { COURIER } },
    { "Calibri", false, { "Calibri", "Carlito" } },
    { "Cambria", false, { "Cambria", "Caladea" } },
};

static const char *const preferred_fallbacks[] = { "DejaVu Sans", "Noto Sans", "Noto Sans CJK JP", "Liberation Sans" };

static int fallback_rank(const char *family)
{
    int rank = 0;
    while (rank < (int)G_N_ELEMENTS(preferred_fallbacks) && strcmp(family, preferred_fallbacks[rank]) != 0)
        rank++;
    return rank + (strstr(family, "Sans") ? 0 : 1);
}

static int compare_fallbacks(const void *left, const void *right)
{
    const struct installed_font *a = left, *b = right;
    return a->fallback_rank != b->fallback_rank ? a->fallback_rank - b->fallback_rank : strcmp(a->family, b->family);
}

static const char *pattern_text(const FcPattern *pattern, const char *key, int index)
{
    FcChar8 *text;
    return FcPatternGetString(pattern, key, index, &text) == FcResultMatch ? (const char *)text : NULL;
}

static int pattern_number(const FcPattern *pattern, const char *key, int otherwise)
{
    FcPatternGetInteger(pattern, key, 0, &otherwise);
    return otherwise;
}

static bool pattern_flag(const FcPattern *pattern, const char *key)
{
    FcBool flag = FcFalse;
    FcPatternGetBool(pattern, key, 0, &flag);
    return flag;
}

static bool describe(FcPattern *pattern, struct installed_font *font)
{
    const char *format = pattern_text(pattern, FC_FONTFORMAT, 0);
    bool is_opentype = format && (strcmp(format, "TrueType") == 0 || strcmp(format, "CFF") == 0);
    *font = (struct installed_font){ .pattern = pattern, .family = pattern_text(pattern, FC_FAMILY, 0) };
    if (!is_opentype || !font->family || FcPatternGetCharSet(pattern, FC_CHARSET, 0, &font->characters))
        return false;
    uint16_t weight = FcWeightToOpenType(pattern_number(pattern, FC_WEIGHT, FC_WEIGHT_REGULAR));
    uint16_t stretch = pattern_number(pattern, FC_WIDTH, FC_WIDTH_NORMAL);
    font->range = (struct face_range){ weight, weight, stretch, stretch, pattern_number(pattern, FC_SLANT, 0) != 0 };
    font->has_colour = pattern_flag(pattern, FC_COLOR);
    font->fallback_rank = fallback_rank(font->family);
    return true;
}

/* The system's own configuration takes 4 ms to parse, nearly all for rules of substitution that we don't follow. */
static FcConfig *load_config(void)
{
    static const char folders[] =
        "<fontconfig>"
        "<dir>/usr/share/fonts</dir><dir>/usr/local/share/fonts</dir>"
        "<dir prefix='xdg'>fonts</dir><dir>~/.fonts</dir>"
        "<cachedir>/var/cache/fontconfig</cachedir><cachedir prefix='xdg'>fontconfig</cachedir>"
        "</fontconfig>";
    if (g_getenv("FONTCONFIG_FILE"))
        return FcInitLoadConfigAndFonts();
    FcConfig *config = FcConfigCreate();
    FcConfigParseAndLoadFromMemory(config, (const FcChar8 *)folders, true);
    FcConfigBuildFonts(config);
    return config;
}

static struct catalogue *catalogue_load(void)
{
    struct heap *heap = heap_current();
    heap_enter(NULL); /* it outlives the tab that happened to ask first */
    struct catalogue *catalogue = g_new0(struct catalogue, 1);
    catalogue->config = load_config();
    FcFontSet *all = catalogue->config ? FcConfigGetFonts(catalogue->config, FcSetSystem) : NULL;
    if (all && all->nfont) {
        catalogue->fonts = g_new(struct installed_font, all->nfont);
        for (int i = 0; i < all->nfont; i++)
            catalogue->count += describe(all->fonts[i], &catalogue->fonts[catalogue->count]);
        qsort(catalogue->fonts, catalogue->count, sizeof *catalogue->fonts, compare_fallbacks);
    }
    heap_enter(heap);
    return catalogue;
}

static const struct catalogue *catalogue_get(void)
{
    static struct catalogue *catalogue;
    if (g_once_init_enter(&catalogue))
        g_once_init_leave(&catalogue, catalogue_load());
    return catalogue;
}

static bool has_name(const struct installed_font *font, const char *key, struct str name)
{
    const char *text;
    for (int i = 0; (text = pattern_text(font->pattern, key, i)); i++) {
        if (str_is_nocase(name, text))
            return true;
    }
    return false;
}

static struct installed_font *better(struct installed_font *best, struct installed_font *other,
                                     const struct font_description *wanted)
{
    bool keep = best && face_range_distance(best->range, wanted) <= face_range_distance(other->range, wanted);
    return keep ? best : other;
}

static struct installed_font *best_of_family(struct str family, const struct font_description *wanted)
{
    const struct catalogue *catalogue = catalogue_get();
    struct installed_font *best = NULL;
    for (int i = 0; i < catalogue->count; i++) {
        if (has_name(&catalogue->fonts[i], FC_FAMILY, family))
            best = better(best, &catalogue->fonts[i], wanted);
    }
    return best;
}

struct installed_font *installed_font_find(struct str family, bool is_generic, const struct font_description *wanted)
{
    for (const struct alias *alias = aliases; alias < aliases + G_N_ELEMENTS(aliases); alias++) {
        if ((alias->is_generic && !is_generic) || !str_is_nocase(family, alias->name))
            continue;
        struct installed_font *font = NULL;
        for (int i = 0; !font && i < MAX_CHOICES && alias->choices[i]; i++)
            font = best_of_family(str_from(alias->choices[i]), wanted);
        return font;
    }
    return best_of_family(family, wanted);
}

struct installed_font *installed_font_named(const char *name)
{
    const struct catalogue *catalogue = catalogue_get();
    for (int i = 0; i < catalogue->count; i++) {
        struct installed_font *font = &catalogue->fonts[i];
        if (has_name(font, FC_FULLNAME, str_from(name)) || has_name(font, FC_POSTSCRIPT_NAME, str_from(name)))
            return font;
    }
    return NULL;
}

static struct installed_font *first_family_with(gunichar character, bool colour)
{
    static const struct font_description regular = { .weight = 400, .stretch = 100 };
    const struct catalogue *catalogue = catalogue_get();
    struct installed_font *best = NULL;
    for (int i = 0; i < catalogue->count; i++) {
        struct installed_font *font = &catalogue->fonts[i];
        if (best && strcmp(best->family, font->family) != 0)
            break;
        if (font->has_colour == colour && FcCharSetHasChar(font->characters, character))
            best = better(best, font, &regular);
    }
    return best;
}

struct installed_font *installed_font_for(gunichar character, bool emoji)
{
    struct installed_font *font = first_family_with(character, emoji);
    return font ? font : first_family_with(character, !emoji);
}

struct face_range installed_font_range(const struct installed_font *font)
{
    return font->range;
}

hb_font_t *installed_font_open(struct installed_font *font)
{
    if (g_once_init_enter(&font->opened)) {
        const char *path = pattern_text(font->pattern, FC_FILE, 0);
        hb_blob_t *blob = path ? hb_blob_create_from_file(path) : hb_blob_get_empty();
        /* The upper half of the index names an instance of a variable font, which its axes select instead. */
        hb_face_t *file = hb_face_create(blob, pattern_number(font->pattern, FC_INDEX, 0) & 0xffff);
        hb_font_t *opened = hb_font_create(file);
        hb_font_make_immutable(opened);
        hb_face_destroy(file);
        hb_blob_destroy(blob);
        g_once_init_leave(&font->opened, opened);
    }
    return font->opened;
}
