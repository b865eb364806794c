/* Bidirectional text, on ICU. https://drafts.csswg.org/css-writing-modes-4/#bidi-algo */
#include "tab/layout/paragraph.h"

#include <unicode/ubidi.h>
#include <unicode/uchar.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

enum { LRE = 0x202a, RLE, PDF, LRO, RLO, LRI = 0x2066, RLI, FSI, PDI };

bool text_may_be_rtl(struct str text)
{
    enum { FIRST_RTL_LEAD = 0xd6 };
    for (int32_t i = 0; i < (int32_t)text.length;) {
        if ((uint8_t)text.data[i] < FIRST_RTL_LEAD) {
            i++;
            continue;
        }
        UChar32 c;
        U8_NEXT_OR_FFFD(text.data, i, (int32_t)text.length, c);
        UCharDirection direction = u_charDirection(c);
        if (direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC || c == RLE || c == RLO || c == RLI)
            return true;
    }
    return false;
}

/* The text as ICU takes it, with the controls that `unicode-bidi` stands for. */
struct wide_text {
    VECTOR(UChar) units;
    uint32_t *unit_of_byte;
};

static void add_unit(struct wide_text *wide, UChar32 unit)
{
    *vector_push(wide->units) = (UChar)unit;
}

static void add_controls(struct wide_text *wide, const struct box *box, bool opens)
{
    css_keyword kind = box->style->box->unicode_bidi;
    bool is_rtl = box_is_rtl(box), is_inline = box->type == BOX_INLINE;
    bool isolates = is_inline && (kind == CSS_ISOLATE || kind == CSS_ISOLATE_OVERRIDE || kind == CSS_PLAINTEXT);
    bool overrides = kind == CSS_BIDI_OVERRIDE || kind == CSS_ISOLATE_OVERRIDE;
    if (isolates && opens)
        add_unit(wide, kind == CSS_PLAINTEXT ? FSI : LRI + is_rtl);
    if (overrides || (is_inline && kind == CSS_EMBED))
        add_unit(wide, opens ? (overrides ? LRO : LRE) + is_rtl : PDF);
    if (isolates && !opens)
        add_unit(wide, PDI);
}

static void add_text(struct wide_text *wide, const char *text, int32_t start, int32_t end)
{
    for (int32_t i = start; i < end;) {
        int32_t first = i;
        UChar32 c;
        U8_NEXT_OR_FFFD(text, i, end, c);
        while (first < i)
            wide->unit_of_byte[first++] = wide->units.count;
        add_unit(wide, U_IS_BMP(c) ? c : U16_LEAD(c));
        if (!U_IS_BMP(c))
            add_unit(wide, U16_TRAIL(c));
    }
}

void paragraph_resolve_levels(struct paragraph *paragraph)
{
    uint32_t length = paragraph->text.count;
    if (!length)
        return;
    const struct box *owner = box_owner(paragraph->block);
    struct wide_text wide = { .unit_of_byte = g_new0(uint32_t, length) };
    add_controls(&wide, owner, true);
    for (uint32_t i = 0; i < paragraph->items.count; i++) {
        const struct piece *item = &paragraph->items.items[i];
        if (item->type == PIECE_OPEN || item->type == PIECE_CLOSE)
            add_controls(&wide, item->box, item->type == PIECE_OPEN);
        add_text(&wide, paragraph->text.items, (int32_t)item->offset,
                 (int32_t)(i + 1 < paragraph->items.count ? item[1].offset : length));
    }
    UErrorCode status = U_ZERO_ERROR;
    UBiDi *bidi = ubidi_open();
    bool is_plain = owner->style->box->unicode_bidi == CSS_PLAINTEXT;
    ubidi_setPara(bidi, wide.units.items, (int32_t)wide.units.count, is_plain ? UBIDI_DEFAULT_LTR : paragraph->is_rtl,
                  NULL, &status);
    const UBiDiLevel *levels = ubidi_getLevels(bidi, &status);
    if (is_plain)
        paragraph->is_rtl = ubidi_getParaLevel(bidi) & 1;
    vector_reserve(paragraph->levels, length);
    for (uint32_t i = 0; i < length; i++)
        paragraph->levels.items[i] = levels ? levels[wide.unit_of_byte[i]] : paragraph->is_rtl;
    ubidi_close(bidi);
    g_free(wide.units.items);
    g_free(wide.unit_of_byte);
}

void runs_reorder(struct run *runs, size_t count)
{
    g_autofree UBiDiLevel *levels = g_new(UBiDiLevel, count);
    g_autofree int32_t *order = g_new0(int32_t, count);
    g_autofree struct run *logical = g_memdup2(runs, count * sizeof *runs);
    for (size_t i = 0; i < count; i++)
        levels[i] = runs[i].piece.level;
    ubidi_reorderVisual(levels, (int32_t)count, order);
    for (size_t i = 0; i < count; i++)
        runs[i] = logical[order[i]];
}
