#include "tab/text/shape.h"

#include "tab/text/chain.h"

#include <math.h>

/* Steps through a run's words. A space is a word of its own. */
struct word_cursor {
    struct font *font;
    struct str text;
    struct text_options options;
    size_t start, end;
    const struct word *word;
    float lead;  /* kerning before the word, in pixels */
    float trail; /* kerning and word spacing after it */
};

/* These never join or kern, and come without spaces: as words of their own, they are found in the cache. */
static bool stands_alone(gunichar character)
{
    return (character >= 0x3000 && character <= 0x9fff) || (character >= 0xac00 && character <= 0xd7a3) ||
           (character >= 0xff00 && character <= 0xff60) || (character >= 0x20000 && character <= 0x3ffff);
}

static bool is_word_separator(gunichar character)
{
    return character == ' ' || character == 0xa0;
}

static size_t word_end(struct str text, size_t start)
{
    enum { SOFT_LIMIT = MAX_WORD_BYTES / 2, HARD_LIMIT = MAX_WORD_BYTES - 4 };
    size_t end = start, limit = MIN(text.length, start + SOFT_LIMIT);
    while (end < limit && (signed char)text.data[end] > ' ')
        end++;
    if (end == start && text.data[start] == ' ')
        return start + 1;
    gunichar previous = end > start ? text.data[end - 1] : 0;
    while (end < text.length && text.data[end] != ' ' && end - start < HARD_LIMIT) {
        size_t next = end;
        gunichar character = text_next_character(text, &next);
        bool may_end = end - start >= SOFT_LIMIT || stands_alone(character) || stands_alone(previous) ||
                       is_word_separator(character) || is_word_separator(previous);
        if (end > start && may_end && !character_extends(character, previous))
            break;
        previous = character;
        end = next;
    }
    return end;
}

static struct word_cursor cursor_at_start(struct font *font, struct str text, const struct text_options *options)
{
    return (struct word_cursor){ font, text, options ? *options : (struct text_options){ 0 } };
}

static bool next_word(struct word_cursor *cursor)
{
    struct str text = cursor->text;
    if (cursor->end == text.length)
        return false;
    size_t start = cursor->start = cursor->end, end = cursor->end = word_end(text, start);
    struct str piece = str_slice(text, start, end);
    const struct word *word = cursor->word = chain_word(cursor->font->chain, piece, cursor->options.rtl);
    float size = cursor->font->description.size;
    bool after_space = start ? text.data[start - 1] == ' ' : cursor->options.after_space;
    cursor->lead = after_space ? word->kerning_before * size : 0;
    cursor->trail = end < text.length && text.data[end] == ' ' ? word->kerning_after * size : 0;
    if (cursor->options.word_spacing != 0 && (str_equal(piece, STR(" ")) || str_equal(piece, STR("\u00a0"))))
        cursor->trail += cursor->options.word_spacing;
    return true;
}

static float word_width(const struct word_cursor *cursor)
{
    return cursor->lead + cursor->word->width * cursor->font->description.size +
           (float)cursor->word->cluster_count * cursor->options.letter_spacing + cursor->trail;
}

static bool ends_cluster(const struct word *word, unsigned i)
{
    return i + 1 == word->glyph_count || word->glyphs[i + 1].cluster != word->glyphs[i].cluster;
}

static float glyph_advance(const struct word_cursor *cursor, unsigned i)
{
    return cursor->word->glyphs[i].advance * cursor->font->description.size +
           (ends_cluster(cursor->word, i) ? cursor->options.letter_spacing : 0);
}

static void include_fallbacks(struct text_extent *extent, struct font *font, const struct word *word)
{
    float size = font->description.size;
    for (unsigned i = 0; i < word->glyph_count; i++) {
        const struct face *face = word->glyphs[i].face;
        if (face == font->chain->primary)
            continue;
        float gap = roundf(face->line_gap * size), above = floorf(gap / 2);
        extent->fallback_ascent = fmaxf(extent->fallback_ascent, roundf(face->ascent * size) + above);
        extent->fallback_descent = fmaxf(extent->fallback_descent, roundf(face->descent * size) + gap - above);
    }
}

struct text_extent text_measure(struct font *font, struct str text, const struct text_options *options)
{
    struct text_extent extent = { 0 };
    for (struct word_cursor cursor = cursor_at_start(font, text, options); next_word(&cursor);) {
        extent.width += word_width(&cursor);
        if (cursor.word->has_fallback)
            include_fallbacks(&extent, font, cursor.word);
    }
    return extent;
}

float text_width(struct font *font, struct str text, const struct text_options *options)
{
    return text_measure(font, text, options).width;
}

/* For a word that doesn't fit whole. */
static size_t fit_clusters(const struct word_cursor *cursor, float max_width, float *width)
{
    const struct word *word = cursor->word;
    word_load_glyphs(cursor->font->chain, word);
    size_t length = 0;
    float reached = *width + cursor->lead;
    for (unsigned i = 0; i + 1 < word->glyph_count; i++) {
        reached += glyph_advance(cursor, i);
        if (reached > max_width)
            break;
        if (ends_cluster(word, i)) {
            length = word->glyphs[i + 1].cluster;
            *width = reached;
        }
    }
    return length;
}

size_t text_fit(struct font *font, struct str text, const struct text_options *options, float max_width, float *width)
{
    float used = 0;
    size_t length = text.length;
    for (struct word_cursor cursor = cursor_at_start(font, text, options); next_word(&cursor);) {
        if (used + word_width(&cursor) > max_width) {
            length = cursor.start + fit_clusters(&cursor, max_width, &used);
            break;
        }
        used += word_width(&cursor);
    }
    if (width)
        *width = used;
    return length;
}

float text_shape(struct font *font, struct str text, const struct text_options *options, GArray *glyphs)
{
    float size = font->description.size, pen = 0;
    guint first = glyphs->len;
    struct word_cursor cursor = cursor_at_start(font, text, options);
    while (next_word(&cursor)) {
        pen += cursor.lead;
        word_load_glyphs(font->chain, cursor.word);
        for (unsigned i = 0; i < cursor.word->glyph_count; i++) {
            const struct shaped_glyph *shaped = &cursor.word->glyphs[i];
            /* Right-to-left glyphs are placed leftwards from 0, and moved once the width is known. */
            float origin = cursor.options.rtl ? -pen - shaped->advance * size : pen;
            struct glyph glyph = { shaped->face, shaped->id, origin + shaped->x * size, shaped->y * size };
            g_array_append_val(glyphs, glyph);
            pen += glyph_advance(&cursor, i);
        }
        pen += cursor.trail;
    }
    for (guint i = first; cursor.options.rtl && i < glyphs->len; i++)
        g_array_index(glyphs, struct glyph, i).x += pen;
    return pen;
}
