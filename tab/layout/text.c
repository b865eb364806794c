/* The text of a text box: white space collapsed within it, and its case transformed.
 * https://drafts.csswg.org/css-text-3/#white-space-phase-1 */
#include "tab/html/form_control.h"
#include "tab/layout/internal.h"

#include <unicode/ucasemap.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

static bool is_marker_text(const struct box *box)
{
    return box->role == ROLE_GENERATED && box->parent && box->parent->role == ROLE_MARKER;
}

css_keyword text_box_collapse(const struct box *box)
{
    bool is_preserved = box->role == ROLE_CONTROL || (is_marker_text(box) && box->parent->is_beside_flow);
    return is_preserved ? CSS_PRESERVE : box->style->text->white_space_collapse;
}

bool box_wraps(const struct box *box)
{
    if (box->role == ROLE_CONTROL && (box->type == BOX_TEXT ? box : box->parent)->control != FORM_CONTROL_TEXTAREA)
        return false;
    return box->style->text->wrap_mode == CSS_WRAP && box->role != ROLE_MARKER && !is_marker_text(box);
}

double box_line_height(const struct box *box)
{
    struct css_length height = box->style->text->line_height;
    if (height.kind == CSS_LENGTH)
        return snap(height.px + LAYOUT_UNIT / 2);
    if (height.kind == CSS_NUMBER)
        return snap((float)snap(box->style->font->size + LAYOUT_UNIT / 2) * height.px);
    return font_metrics(box_font(box))->line_height;
}

static bool is_collapsible(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static bool has_spaces_to_collapse(struct str text)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if ((uint8_t)c <= ' ' && is_collapsible(c) && (c != ' ' || (i && text.data[i - 1] == ' ')))
            return true;
    }
    return false;
}

static GString *collapse_spaces(struct str text, bool keeps_breaks)
{
    GString *out = g_string_sized_new(text.length);
    char *end = out->str;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        char last = end > out->str ? end[-1] : '\0';
        if (c == '\n' && keeps_breaks) {
            end -= last == ' ';
            *end++ = c;
        } else if (!is_collapsible(c)) {
            *end++ = c;
        } else if (last != ' ' && last != '\n') {
            *end++ = ' ';
        }
    }
    return g_string_set_size(out, (size_t)(end - out->str));
}

static GString *change_case(struct str text, bool to_upper)
{
    UErrorCode status = U_ZERO_ERROR;
    UCaseMap *map = ucasemap_open("", 0, &status);
    GString *out = g_string_sized_new(text.length * 3); /* the most that a case mapping grows */
    int32_t length = (to_upper ? ucasemap_utf8ToUpper : ucasemap_utf8ToLower)(
        map, out->str, (int32_t)MIN(text.length * 3, INT32_MAX), text.data, (int32_t)text.length, &status);
    ucasemap_close(map);
    return g_string_set_size(out, U_SUCCESS(status) ? (size_t)length : 0);
}

static bool continues_word(UChar32 c)
{
    return u_isalnum(c) || c == '\'' || c == 0x2019 || c == '_' || (U_GET_GC_MASK(c) & U_GC_M_MASK);
}

static bool follows_letter(const struct box *box)
{
    const struct node *previous = box->role == ROLE_NODE ? box->node->previous : NULL;
    if (!previous || !node_is_text(previous) || !node_data(previous).length)
        return false;
    return g_ascii_isalnum(node_data(previous).data[node_data(previous).length - 1]);
}

static GString *capitalize(struct str text, bool is_in_word)
{
    GString *out = g_string_sized_new(text.length);
    for (int32_t i = 0; i < (int32_t)text.length;) {
        UChar32 c;
        U8_NEXT_OR_FFFD(text.data, i, (int32_t)text.length, c);
        g_string_append_unichar(out, (gunichar)(is_in_word ? c : u_totitle(c)));
        is_in_word = is_in_word ? continues_word(c) : u_isalnum(c);
    }
    return out;
}

static GString *conceal(struct str text)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < text.length; i++) {
        if (!U8_IS_TRAIL(text.data[i]))
            g_string_append(out, "•");
    }
    return out;
}

/* NULL if the text stays as it is. */
static GString *transform(const struct box *box, struct str text)
{
    css_keyword kind = is_marker_text(box) ? CSS_NONE : box->style->text->transform;
    if (box->style->inherited->text_security != CSS_NONE && !str_is(text, "\n"))
        return conceal(text);
    if (kind == CSS_CAPITALIZE)
        return capitalize(text, follows_letter(box));
    return kind == CSS_NONE ? NULL : change_case(text, kind == CSS_UPPERCASE);
}

void text_box_set(struct box *box, struct str source, bool may_borrow)
{
    css_keyword collapse = text_box_collapse(box);
    g_autoptr(GString) collapsed = NULL;
    if ((collapse == CSS_COLLAPSE || collapse == CSS_PRESERVE_BREAKS) && has_spaces_to_collapse(source)) {
        collapsed = collapse_spaces(source, collapse == CSS_PRESERVE_BREAKS);
        source = str_from_gstring(collapsed);
    }
    g_autoptr(GString) transformed = transform(box, source);
    if (transformed)
        source = str_from_gstring(transformed);
    box->needs_text = false;
    if (box->owns_text && str_equal(box->text, source))
        return;
    if (box->owns_text)
        g_free((char *)box->text.data);
    box->owns_text = !may_borrow || collapsed || transformed;
    box->text = box->owns_text ? (struct str){ str_dup(source), source.length } : source;
    box_mark_for_layout(box);
}
