/* Editing the text of an <input> or a <textarea>. */
#include "tab/dom/utf16.h"
#include "tab/html/forms/validity.h"
#include "tab/html/forms/value.h"
#include "tab/layout/box.h"
#include "tab/web/input/private.h"

static void select_between(struct element *field, uint32_t anchor, uint32_t caret)
{
    struct text_selection selection = { MIN(anchor, caret), MAX(anchor, caret),
                                        caret < anchor ? SELECTION_BACKWARD : SELECTION_NONE };
    if (control_set_selection(field, selection))
        control_announce_selection(field);
}

static uint32_t anchor_of(struct text_selection selection)
{
    return selection.direction == SELECTION_BACKWARD ? selection.end : selection.start;
}

static uint32_t offset_after(struct element *field, uint32_t offset, struct edit_motion motion)
{
    struct str text = control_edited_text(field);
    return utf16_length(str_slice(text, 0, text_offset_after(text, utf16_to_byte_offset(text, offset), motion)));
}

void field_move(struct element *field, struct edit_motion motion, bool extends)
{
    struct text_selection selection = control_of(field)->selection;
    uint32_t anchor = anchor_of(selection), caret = selection.start + selection.end - anchor;
    if (!extends && anchor != caret && motion.reach == REACH_CHARACTER)
        caret = motion.backwards ? selection.start : selection.end;
    else
        caret = offset_after(field, caret, motion);
    select_between(field, extends ? anchor : caret, caret);
}

void field_append_selection(struct element *field, GString *out)
{
    struct text_selection selection = control_of(field)->selection;
    if (form_control_type(field) != FORM_CONTROL_PASSWORD)
        utf16_append_slice(out, control_edited_text(field), selection.start, selection.end);
}

static void append_acceptable(GString *out, enum form_control_type type, struct str text)
{
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i] == '\r' ? '\n' : text.data[i];
        i += str_has_prefix(str_slice(text, i, text.length), "\r\n");
        if (type != FORM_CONTROL_NUMBER || g_ascii_isdigit(byte) || (byte && strchr("+-.eE", byte)))
            g_string_append_c(out, byte == '\n' && type != FORM_CONTROL_TEXTAREA ? ' ' : byte);
    }
}

bool field_replace_selection(struct element *field, struct str text)
{
    struct text_selection selection = control_of(field)->selection;
    struct str old = control_edited_text(field);
    g_autoptr(GString) added = g_string_new(NULL);
    append_acceptable(added, form_control_type(field), text);
    int64_t limit = control_length_limit(field, ATOM_maxlength),
            kept = utf16_length(old) - (selection.end - selection.start);
    if (limit >= 0)
        g_string_truncate(added, utf16_to_byte_offset(str_from_gstring(added), (uint32_t)MAX(limit - kept, 0)));
    if (!added->len && (text.length || selection.start == selection.end))
        return false;

    g_autoptr(GString) edited = g_string_new(NULL);
    utf16_append_slice(edited, old, 0, selection.start);
    str_append(edited, str_from_gstring(added));
    uint32_t caret = selection.start + utf16_length(str_from_gstring(added));
    utf16_append_slice(edited, old, selection.end, UINT32_MAX);
    control_set_edited_text(field, str_from_gstring(edited));
    select_between(field, caret, caret);
    return true;
}

static uint32_t offset_at(const struct pointer *pointer, struct element *field)
{
    window_update_layout(pointer->window);
    struct box *block = field->node.box ? ((struct box *)field->node.box)->first_child : NULL;
    uint32_t offset = UINT32_MAX;
    if (block && !(field->state & ELEMENT_PLACEHOLDER_SHOWN))
        text_under_pointer(pointer, block, &offset);
    return offset;
}

void field_place_caret(const struct pointer *pointer, struct element *field, bool extends)
{
    uint32_t caret = offset_at(pointer, field);
    caret = MIN(caret, utf16_length(control_edited_text(field)));
    int clicks = pointer->input->click_count;
    if (extends || clicks < 2) {
        select_between(field, extends ? anchor_of(control_of(field)->selection) : caret, caret);
        return;
    }
    enum edit_reach reach = clicks == 2 ? REACH_WORD_EDGE : REACH_LINE_EDGE;
    select_between(field, offset_after(field, caret, (struct edit_motion){ reach, true }),
                   offset_after(field, caret, (struct edit_motion){ reach, false }));
}
