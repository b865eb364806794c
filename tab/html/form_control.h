/* tab/html/form_control.h: what style, layout and paint need to know of a form control. Under the page lock.
 *
 * Checked, indeterminate, disabled, required, read-write, placeholder-shown and the like are also kept in the element's
 * state bits. A change to anything here marks the element as needing layout. */
#pragma once

#include "base/str.h"

struct element;

enum form_control_type {
    FORM_CONTROL_NONE, /* not a control */
    /* <input> */
    FORM_CONTROL_TEXT,
    FORM_CONTROL_SEARCH,
    FORM_CONTROL_TEL,
    FORM_CONTROL_URL,
    FORM_CONTROL_EMAIL,
    FORM_CONTROL_PASSWORD,
    FORM_CONTROL_NUMBER,
    FORM_CONTROL_DATE,
    FORM_CONTROL_MONTH,
    FORM_CONTROL_WEEK,
    FORM_CONTROL_TIME,
    FORM_CONTROL_DATETIME_LOCAL,
    FORM_CONTROL_RANGE,
    FORM_CONTROL_COLOR,
    FORM_CONTROL_CHECKBOX,
    FORM_CONTROL_RADIO,
    FORM_CONTROL_FILE,
    FORM_CONTROL_HIDDEN,
    FORM_CONTROL_IMAGE,
    FORM_CONTROL_SUBMIT,
    FORM_CONTROL_RESET,
    FORM_CONTROL_INPUT_BUTTON,
    /* Other elements */
    FORM_CONTROL_BUTTON, /* laid out from its children */
    FORM_CONTROL_TEXTAREA,
    FORM_CONTROL_DROP_DOWN, /* a <select> that shows one option */
    FORM_CONTROL_LIST_BOX,  /* a <select> whose options are laid out as its children */
    FORM_CONTROL_PROGRESS,
    FORM_CONTROL_METER,
};

enum form_control_type form_control_type(const struct element *element);

/* An <input> that is drawn as one line of editable text. */
static inline bool form_control_is_text_field(enum form_control_type type)
{
    return type >= FORM_CONTROL_TEXT && type <= FORM_CONTROL_DATETIME_LOCAL;
}

/* Appends the text that the control shows: a field's value (bullets for a password) or else its placeholder, an input
 * button's label, a drop-down's selected option, a file input's file names. True if that is the placeholder. */
bool form_control_display_text(struct element *element, GString *out);

/* The width in characters (`size` or `cols`; 20 by default) and the height in lines (`rows`, or a list box's `size`).
 */
unsigned form_control_columns(const struct element *element);
unsigned form_control_rows(const struct element *element);

bool form_control_is_checked(struct element *element); /* a checkbox, a radio button, or a selected <option> */

/* How far along a range, progress or meter is, from 0 to 1; -1 for an indeterminate progress bar. */
double form_control_position(struct element *element);

/* The control's value. Borrowed until the DOM next changes. */
struct str form_control_value(struct element *element);

/* A <select>'s options in order: pass NULL for the first. */
struct element *select_next_option(const struct element *select, const struct element *option);
struct element *select_selected_option(struct element *select); /* the first, or NULL */
void option_label(const struct element *option, GString *out);
