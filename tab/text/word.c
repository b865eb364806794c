/* Shapes one word, a face at a time, and remembers it. */
#include "tab/text/chain.h"

#include "base/limits.h"

#include <math.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

constexpr size_t CACHE_LIMIT_BYTES = 16 * MIB;

enum { ZERO_WIDTH_SPACE = 0x200b, ZERO_WIDTH_JOINER = 0x200d, EMOJI_SELECTOR = 0xfe0f, ASCII_COUNT = 128 };

/* The characters of a word that share a face and a script. */
struct segment {
    struct face *face;
    hb_script_t script;
    unsigned start, end;
};

struct characters {
    gunichar codes[MAX_WORD_BYTES];
    uint16_t offsets[MAX_WORD_BYTES];
    unsigned count;
};

gunichar text_next_character(struct str text, size_t *offset)
{
    const uint8_t *bytes = (const uint8_t *)text.data + *offset;
    int32_t left = (int32_t)MIN(text.length - *offset, U8_MAX_LENGTH), taken = 0;
    if (left >= 3 && bytes[0] == 0xed && bytes[1] >= 0xa0) {
        *offset += 3;
        return 0xfffd;
    }
    UChar32 character;
    U8_NEXT_OR_FFFD(bytes, taken, left, character);
    *offset += taken;
    return character;
}

bool character_extends(gunichar character, gunichar previous)
{
    if (character < 0x300)
        return false;
    int kind = u_getIntPropertyValue((UChar32)character, UCHAR_GRAPHEME_CLUSTER_BREAK);
    return kind == U_GCB_EXTEND || kind == U_GCB_ZWJ || kind == U_GCB_SPACING_MARK || kind == U_GCB_V ||
           kind == U_GCB_T ||
           (previous == ZERO_WIDTH_JOINER && u_hasBinaryProperty((UChar32)character, UCHAR_EXTENDED_PICTOGRAPHIC));
}

static void decode(struct str text, struct characters *characters)
{
    characters->count = 0;
    for (size_t offset = 0; offset < text.length; characters->count++) {
        characters->offsets[characters->count] = offset;
        gunichar code = text_next_character(text, &offset);
        bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
        characters->codes[characters->count] = is_control ? ZERO_WIDTH_SPACE : code;
    }
}

static enum presentation presentation_at(const struct characters *characters, unsigned i)
{
    gunichar next = i + 1 < characters->count ? characters->codes[i + 1] : 0;
    if (next == EMOJI_SELECTOR)
        return PRESENT_EMOJI_BY_REQUEST;
    gunichar code = characters->codes[i];
    bool is_emoji = code >= 0x2000 && u_hasBinaryProperty((UChar32)code, UCHAR_EMOJI_PRESENTATION);
    return is_emoji && next != 0xfe0e ? PRESENT_EMOJI : PRESENT_TEXT;
}

/* May turn the character into the capital that stands in for it. */
static struct face *choose_face(struct chain *chain, struct characters *characters, unsigned i, struct face *previous)
{
    gunichar code = characters->codes[i];
    if (previous && character_extends(code, characters->codes[i - 1]))
        return previous;
    if (code >= 0xad && u_hasBinaryProperty((UChar32)code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT))
        return previous ? previous : chain_primary_face(chain);
    /* HarfBuzz makes any kind of space out of the plain one. */
    if (code >= 0xa0 && code != 0x3000 && g_unichar_type(code) == G_UNICODE_SPACE_SEPARATOR)
        code = ' ';
    struct face *face = chain_face_for(chain, code, presentation_at(characters, i), false);
    if (chain->description.small_caps && g_unichar_toupper(code) != code &&
        !face_has_feature(face, HB_TAG('s', 'm', 'c', 'p'))) {
        characters->codes[i] = g_unichar_toupper(code);
        return chain_face_for(chain, characters->codes[i], PRESENT_TEXT, true);
    }
    return face;
}

static unsigned list_features(const struct font_description *description, hb_feature_t *features)
{
    const struct {
        bool applies;
        hb_tag_t tag;
        uint32_t value;
    } all[] = {
        { description->no_kerning, HB_TAG('k', 'e', 'r', 'n'), 0 },
        { description->no_ligatures, HB_TAG('l', 'i', 'g', 'a'), 0 },
        { description->no_ligatures, HB_TAG('c', 'l', 'i', 'g'), 0 },
        { description->no_ligatures, HB_TAG('c', 'a', 'l', 't'), 0 },
        { description->small_caps, HB_TAG('s', 'm', 'c', 'p'), 1 },
        { description->tabular_numbers, HB_TAG('t', 'n', 'u', 'm'), 1 },
    };
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (all[i].applies)
            features[count++] = (hb_feature_t){ all[i].tag, all[i].value, 0, HB_FEATURE_GLOBAL_END };
    }
    return count;
}

/* Leaves the glyphs in the set's buffer, in the text's order. */
static hb_buffer_t *run_shaper(struct chain *chain, const gunichar *codes, unsigned count, struct segment segment,
                               bool rtl)
{
    hb_buffer_t *buffer = chain->set->buffer;
    hb_buffer_clear_contents(buffer);
    hb_buffer_add_codepoints(buffer, codes, (int)count, segment.start, (int)(segment.end - segment.start));
    hb_buffer_set_direction(buffer, rtl ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, segment.script);
    hb_feature_t features[8];
    hb_shape(segment.face->font, buffer, features, list_features(&chain->description, features));
    if (rtl)
        hb_buffer_reverse(buffer);
    return buffer;
}

static void shape_segment(struct chain *chain, const struct characters *characters, struct segment segment, bool rtl)
{
    hb_buffer_t *buffer = run_shaper(chain, characters->codes, characters->count, segment, rtl);
    unsigned count;
    const hb_glyph_info_t *infos = hb_buffer_get_glyph_infos(buffer, &count);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(buffer, NULL);
    GArray *glyphs = chain->set->scratch;
    float scale = segment.face->em_per_unit;
    for (unsigned i = 0; i < count && glyphs->len < UINT16_MAX; i++) {
        struct shaped_glyph glyph = {
            .face = segment.face,
            .id = infos[i].codepoint,
            .cluster = characters->offsets[infos[i].cluster],
            .advance = (float)positions[i].x_advance * scale,
            .x = (float)positions[i].x_offset * scale,
            .y = (float)-positions[i].y_offset * scale,
        };
        g_array_append_val(glyphs, glyph);
    }
}

/* Digits and punctuation go with their neighbours, and on their own count as Latin. */
static hb_script_t script_of(gunichar code, hb_script_t otherwise)
{
    if (code < ASCII_COUNT)
        return g_ascii_isalpha(code) ? HB_SCRIPT_LATIN : otherwise;
    hb_script_t script = hb_unicode_script(hb_unicode_funcs_get_default(), code);
    bool is_shared = script == HB_SCRIPT_COMMON || script == HB_SCRIPT_INHERITED || script == HB_SCRIPT_UNKNOWN;
    return is_shared ? otherwise : script;
}

static void shape_into_scratch(struct chain *chain, struct str text, bool rtl)
{
    struct characters characters;
    decode(text, &characters);
    g_array_set_size(chain->set->scratch, 0);
    struct segment segment = { .script = HB_SCRIPT_LATIN };
    for (unsigned i = 0; i < characters.count; i++) {
        struct face *face = choose_face(chain, &characters, i, segment.face);
        hb_script_t script = script_of(characters.codes[i], segment.script);
        if (face != segment.face || script != segment.script) {
            if (segment.face)
                shape_segment(chain, &characters, segment, rtl);
            segment = (struct segment){ face, script, i, i };
        }
        segment.end++;
    }
    if (segment.face)
        shape_segment(chain, &characters, segment, rtl);
}

static float pair_kerning(struct chain *chain, gunichar first, gunichar second)
{
    struct segment segment = { chain_primary_face(chain), HB_SCRIPT_LATIN, 0, 2 };
    hb_buffer_t *buffer = run_shaper(chain, (gunichar[]){ first, second }, 2, segment, false);
    unsigned count;
    const hb_glyph_info_t *infos = hb_buffer_get_glyph_infos(buffer, &count);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(buffer, NULL);
    hb_position_t kerning = 0;
    for (unsigned i = 0; i < count; i++)
        kerning += positions[i].x_advance - hb_font_get_glyph_h_advance(segment.face->font, infos[i].codepoint);
    return (float)kerning * segment.face->em_per_unit;
}

/* Fonts kern "A" and "T" against a space, which shaping word by word would miss. */
static float space_kerning(struct chain *chain, uint8_t character, bool space_follows)
{
    if (character <= ' ' || character >= ASCII_COUNT - 1)
        return 0;
    struct word_cache *cache = &chain->words;
    if (!cache->space_kerning) {
        cache->space_kerning = arena_alloc(&cache->arena, ASCII_COUNT * sizeof *cache->space_kerning);
        for (int i = 0; i < ASCII_COUNT; i++)
            cache->space_kerning[i][0] = cache->space_kerning[i][1] = NAN;
    }
    float *kerning = &cache->space_kerning[character][space_follows];
    if (isnan(*kerning))
        *kerning = space_follows ? pair_kerning(chain, character, ' ') : pair_kerning(chain, ' ', character);
    return *kerning;
}

static void keep_scratch_glyphs(struct chain *chain, struct word *word)
{
    word->glyph_count = chain->set->scratch->len;
    size_t size = word->glyph_count * sizeof *word->glyphs;
    chain->set->word_bytes += size;
    word->glyphs = arena_copy(&chain->words.glyph_arena, chain->set->scratch->data, size);
}

void word_load_glyphs(struct chain *chain, const struct word *word)
{
    if (word->glyphs)
        return;
    shape_into_scratch(chain, (struct str){ word->text, word->length }, word->rtl);
    keep_scratch_glyphs(chain, (struct word *)word);
}

static struct word *word_new(struct chain *chain, struct str text, bool rtl)
{
    struct font_set *set = chain->set;
    if (!set->buffer) {
        set->buffer = hb_buffer_create();
        set->scratch = g_array_new(false, false, sizeof(struct shaped_glyph));
    }
    shape_into_scratch(chain, text, rtl);
    size_t size = sizeof(struct word) + text.length;
    set->word_bytes += size;
    struct word *word = arena_alloc(&chain->words.arena, size);
    *word = (struct word){ .length = text.length, .rtl = rtl };
    const struct shaped_glyph *glyphs = (const void *)set->scratch->data;
    for (size_t i = 0; i < set->scratch->len; i++) {
        word->width += glyphs[i].advance;
        word->cluster_count += i == 0 || glyphs[i].cluster != glyphs[i - 1].cluster;
        word->has_fallback |= glyphs[i].face != chain_primary_face(chain);
    }
    if (word->has_fallback)
        keep_scratch_glyphs(chain, word);
    memcpy(word->text, text.data, text.length);
    if (!rtl && !word->has_fallback) {
        word->kerning_before = space_kerning(chain, text.data[0], false);
        word->kerning_after = space_kerning(chain, text.data[text.length - 1], true);
    }
    return word;
}

void word_cache_clear(struct word_cache *cache)
{
    g_free(cache->slots);
    g_free(cache->hashes);
    arena_fini(&cache->arena);
    arena_fini(&cache->glyph_arena);
    *cache = (struct word_cache){ 0 };
}

static void cache_grow(struct word_cache *cache)
{
    uint32_t capacity = MAX(cache->capacity * 2, 64);
    struct word **slots = g_new0(struct word *, capacity);
    uint32_t *hashes = g_new(uint32_t, capacity);
    for (uint32_t i = 0; i < cache->capacity; i++) {
        if (!cache->slots[i])
            continue;
        uint32_t slot = cache->hashes[i] & (capacity - 1);
        while (slots[slot])
            slot = (slot + 1) & (capacity - 1);
        slots[slot] = cache->slots[i];
        hashes[slot] = cache->hashes[i];
    }
    g_free(cache->slots);
    g_free(cache->hashes);
    cache->hashes = hashes;
    cache->slots = slots;
    cache->capacity = capacity;
}

static void forget_words(void *chain, void *same, void *unused)
{
    word_cache_clear(&((struct chain *)chain)->words);
}

void font_set_forget_words(struct font_set *set)
{
    if (set->chains)
        g_hash_table_foreach(set->chains, forget_words, NULL);
    set->word_bytes = 0;
}

const struct word *chain_word(struct chain *chain, struct str text, bool rtl)
{
    struct word_cache *cache = &chain->words;
    bool is_space = text.length == 1 && text.data[0] == ' ' && !rtl;
    if (is_space && cache->space)
        return cache->space;
    if (chain->set->word_bytes > CACHE_LIMIT_BYTES)
        font_set_forget_words(chain->set);
    if (cache->count * 2 >= cache->capacity)
        cache_grow(cache);
    uint32_t hash = str_hash(text), slot = hash & (cache->capacity - 1);
    for (const struct word *word; (word = cache->slots[slot]); slot = (slot + 1) & (cache->capacity - 1)) {
        if (cache->hashes[slot] == hash && word->rtl == rtl &&
            str_equal(text, (struct str){ word->text, word->length }))
            return word;
    }
    cache->count++;
    cache->hashes[slot] = hash;
    cache->slots[slot] = word_new(chain, text, rtl);
    if (is_space)
        cache->space = cache->slots[slot];
    return cache->slots[slot];
}
