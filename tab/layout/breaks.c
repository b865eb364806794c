/* Where a line may break. https://drafts.csswg.org/css-text-3/#line-breaking
 * Spaces and ASCII follow the browsers' own short rules, and ICU decides the rest. */
#include "tab/layout/paragraph.h"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

enum { NO_BREAK_SPACE = 0xa0, SOFT_HYPHEN = 0xad, ZERO_WIDTH_JOINER = 0x200d };

static bool is_space(UChar32 c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

static bool is_ascii_alnum(UChar32 c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10;
}

static bool can_break_ascii(char before_last, char last, char next)
{
    if (last == '-' && g_ascii_isdigit(next))
        return is_ascii_alnum(before_last); /* a range or a name, and not a minus sign */
    if (last == '-')
        return !strchr("!$),./:;?]}", next);
    if (last == '?')
        return !strchr("!\"'),./:;?]}", next);
    return !is_ascii_alnum(next) && strchr("(<[{", next) && strchr("!\"#%&)*+,.:;=>\\]|}~", last);
}

/* Letters of the European scripts, and quotation marks: no rule breaks between two of them. */
static bool never_parts(UChar32 c)
{
    return is_ascii_alnum(c) || c == '.' || c == ',' || c == NO_BREAK_SPACE || (c >= 0xc0 && c < 0x2b0) ||
           (c >= 0x370 && c < 0x530) || (c >= 0x2018 && c <= 0x201d);
}

static bool is_icu_boundary(struct paragraph *paragraph, uint32_t offset)
{
    struct layout_tree *tree = paragraph->block->tree;
    UErrorCode status = U_ZERO_ERROR;
    if (!tree->line_breaker)
        tree->line_breaker = ubrk_open(UBRK_LINE, "en", NULL, 0, &status);
    if (!tree->line_breaker)
        return false;
    if (paragraph->known_boundary < 0) {
        UText text = UTEXT_INITIALIZER;
        utext_openUTF8(&text, paragraph->text.items, paragraph->text.count, &status);
        ubrk_setUText(tree->line_breaker, &text, &status);
        utext_close(&text);
    }
    if (paragraph->known_boundary < (int32_t)offset)
        paragraph->known_boundary = ubrk_following(tree->line_breaker, (int32_t)offset - 1);
    return paragraph->known_boundary == (int32_t)offset;
}

static bool is_letter_or_digit(UChar32 c)
{
    return U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_N_MASK);
}

static bool starts_cluster(UChar32 last, UChar32 next)
{
    return last != ZERO_WIDTH_JOINER && next != ZERO_WIDTH_JOINER && !(U_GET_GC_MASK(next) & U_GC_M_MASK) &&
           !u_hasBinaryProperty(next, UCHAR_EMOJI_MODIFIER) && !u_hasBinaryProperty(next, UCHAR_REGIONAL_INDICATOR);
}

static bool can_break_at(struct paragraph *paragraph, const struct box *box, uint32_t offset)
{
    const struct css_text *style = box->style->text;
    const uint8_t *text = (const uint8_t *)paragraph->text.items;
    UChar32 last = text[offset - 1], next = text[offset];
    if (U8_IS_TRAIL(next))
        return false;
    if (is_space(next))
        return is_space(last) && next != '\n' && style->white_space_collapse == CSS_BREAK_SPACES;
    if (is_space(last))
        return true;
    if ((last | next) >= 0x80) {
        int32_t before = (int32_t)offset, after = (int32_t)offset;
        U8_PREV_OR_FFFD(text, 0, before, last);
        U8_NEXT_OR_FFFD(text, after, (int32_t)paragraph->text.count, next);
    }
    if (style->line_break == CSS_ANYWHERE ||
        (style->word_break == CSS_BREAK_ALL && is_letter_or_digit(next) && !(last < 0x80 && strchr("([{\"'$", last))))
        return starts_cluster(last, next);
    if ((last | next) < 0x80)
        return can_break_ascii(offset > 1 ? (char)text[offset - 2] : ' ', (char)last, (char)next);
    if (last == SOFT_HYPHEN)
        return style->hyphens != CSS_NONE;
    if (never_parts(last) && never_parts(next))
        return false;
    if (style->word_break == CSS_KEEP_ALL && is_letter_or_digit(last) && is_letter_or_digit(next))
        return false;
    return is_icu_boundary(paragraph, offset);
}

uint32_t paragraph_next_break(struct paragraph *paragraph, const struct box *text_box, uint32_t from, uint32_t end)
{
    const struct css_text *style = text_box->style->text;
    bool keeps_words = style->line_break != CSS_ANYWHERE && style->word_break != CSS_BREAK_ALL;
    const char *text = paragraph->text.items;
    for (uint32_t offset = from; offset < end; offset++) {
        if (keeps_words && is_ascii_alnum(text[offset - 1]) && (is_ascii_alnum(text[offset]) || text[offset] == ' '))
            continue;
        if (can_break_at(paragraph, text_box, offset))
            return offset;
    }
    return end;
}

void line_breaker_free(struct layout_tree *tree)
{
    if (tree->line_breaker)
        ubrk_close(tree->line_breaker);
}
