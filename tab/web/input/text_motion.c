/* Where a caret goes in plain text. Lines end at line feeds, wherever they wrap. */
#include "tab/web/input/private.h"

#include <unicode/ubrk.h>
#include <unicode/utext.h>

static bool is_plain(struct str text, size_t offset)
{
    return offset >= text.length || ((uint8_t)text.data[offset] < 0x80 && text.data[offset] != '\r');
}

/* A character is what a reader takes for one: a letter with its accents, or a whole emoji. */
static size_t step_character(struct str text, size_t offset, bool backwards)
{
    size_t first = backwards ? offset - MIN(offset, 2) : offset;
    if (is_plain(text, first) && is_plain(text, first + 1))
        return backwards ? offset - (offset > 0) : MIN(offset + 1, text.length);
    UErrorCode status = U_ZERO_ERROR;
    UText *source = utext_openUTF8(NULL, text.data, (int64_t)text.length, &status);
    UBreakIterator *breaks = ubrk_open(UBRK_CHARACTER, "", NULL, 0, &status);
    ubrk_setUText(breaks, source, &status);
    int32_t found =
        U_FAILURE(status) ? UBRK_DONE : (backwards ? ubrk_preceding : ubrk_following)(breaks, (int32_t)offset);
    ubrk_close(breaks);
    utext_close(source);
    return found != UBRK_DONE ? (size_t)found : backwards ? 0 : text.length;
}

static bool is_in_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (uint8_t)byte >= 0x80;
}

static bool is_between_words(char byte)
{
    return !is_in_word(byte);
}

static bool is_in_line(char byte)
{
    return byte != '\n';
}

static size_t skip(struct str text, size_t offset, bool backwards, bool (*matches)(char byte))
{
    while (backwards ? offset > 0 && matches(text.data[offset - 1])
                     : offset < text.length && matches(text.data[offset]))
        offset += backwards ? -1 : 1;
    return offset;
}

static size_t step_line(struct str text, size_t offset, bool backwards)
{
    size_t edge = skip(text, offset, backwards, is_in_line);
    if (edge == (backwards ? 0 : text.length))
        return edge;
    size_t target = backwards ? skip(text, edge - 1, true, is_in_line) : edge + 1;
    for (size_t at = skip(text, offset, true, is_in_line); at < offset; at = step_character(text, at, false)) {
        if (target < text.length && is_in_line(text.data[target]))
            target = step_character(text, target, false);
    }
    return target;
}

size_t text_offset_after(struct str text, size_t offset, struct edit_motion motion)
{
    bool backwards = motion.backwards;
    switch (motion.reach) {
    case REACH_CHARACTER:
        return step_character(text, offset, backwards);
    case REACH_WORD:
        return skip(text, skip(text, offset, backwards, is_between_words), backwards, is_in_word);
    case REACH_WORD_EDGE:
        return skip(text, offset, backwards, is_in_word);
    case REACH_LINE_EDGE:
        return skip(text, offset, backwards, is_in_line);
    case REACH_LINE:
        return step_line(text, offset, backwards);
    default:
        return backwards ? 0 : text.length;
    }
}
