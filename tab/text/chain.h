/* tab/text/chain.h: a family list in one style, and the words shaped with it. Private to tab/text.
 *
 * Nothing is hinted, so a word has the same shape at every size: one chain serves all the fonts that differ in
 * size alone, and measures in ems. */
#pragma once

#include "base/arena.h"
#include "tab/text/face.h"

struct font_set {
    GHashTable *fonts;  /* of struct font, by description */
    GHashTable *chains; /* of struct chain, by description at size 0 */
    GPtrArray *web_fonts;
    unsigned generation;
    hb_buffer_t *buffer;
    GArray *scratch;   /* of struct shaped_glyph */
    size_t word_bytes; /* in all chains */
    struct recent_font {
        const struct css_style *style; /* counted, so that the address of its font group stays its own */
        struct font *font;
    } recent[32];
};

struct font {
    struct font_description description; /* its families belong to the chain */
    struct chain *chain;
    struct font_metrics metrics;
    unsigned generation; /* of the metrics */
};

struct shaped_glyph {
    struct face *face;
    uint16_t id;
    uint16_t cluster; /* a byte offset in the word */
    float advance, x, y;
};

struct word {
    struct shaped_glyph *glyphs; /* in the text's order; see word_load_glyphs() */
    uint16_t length;
    uint16_t glyph_count;
    uint16_t cluster_count;
    bool rtl;
    bool has_fallback;
    float width;
    float kerning_before, kerning_after; /* against a space */
    char text[];
};

struct word_cache {
    struct word **slots;
    uint32_t *hashes; /* of the slots' words, so that a search reads no other word */
    const struct word *space;
    struct arena glyph_arena; /* apart, since measuring never reads it */
    uint32_t capacity, count;
    struct arena arena;
    float (*space_kerning)[2]; /* for each ASCII character, before and after it; NAN until known */
};

struct chain {
    struct font_description description;
    struct font_set *set;
    GArray *links; /* NULL until a face is wanted */
    GArray *fallbacks;
    struct face *primary;
    struct word_cache words;
};

/* Takes over the description's `families`. */
struct chain *chain_new(struct font_set *set, struct font_description description);
void chain_free(struct chain *chain);
void chain_reset(struct chain *chain); /* forgets its faces and words */

enum presentation { PRESENT_TEXT, PRESENT_EMOJI, PRESENT_EMOJI_BY_REQUEST };

/* Faces are borrowed until the chain is reset. */
struct face *chain_primary_face(struct chain *chain);
struct face *chain_face_for(struct chain *chain, gunichar character, enum presentation presentation, bool shrunk);
void chain_find_web_fonts(struct chain *chain, gunichar character, GPtrArray *fonts);

enum { MAX_WORD_BYTES = 512 };

/* The result is valid until the next word is asked for. */
const struct word *chain_word(struct chain *chain, struct str text, bool rtl);
/* Most words are only ever measured, so a word has no glyphs until then, unless it has a fallback. */
void word_load_glyphs(struct chain *chain, const struct word *word);
void word_cache_clear(struct word_cache *cache);

/* Reads a character, or U+FFFD for a bad sequence or a lone surrogate, and moves `offset` past it. */
gunichar text_next_character(struct str text, size_t *offset);
/* Whether it belongs to the character before it, so that the two must be shaped together. */
bool character_extends(gunichar character, gunichar previous);
