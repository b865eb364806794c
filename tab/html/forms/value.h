/* tab/html/forms/value.h: the value of an <input> or a <textarea>, as text and as a number. */
#pragma once

#include "tab/html/forms/control.h"

/* Which attributes and members apply to a type of control. */
enum control_trait {
    TRAIT_OWN_VALUE = 1 << 0, /* apart from its `value` attribute */
    TRAIT_READONLY = 1 << 1,
    TRAIT_REQUIRED = 1 << 2,
    TRAIT_PLACEHOLDER = 1 << 3,
    TRAIT_LENGTH = 1 << 4, /* minlength and maxlength */
    TRAIT_PATTERN = 1 << 5,
    TRAIT_SELECTION = 1 << 6,
    TRAIT_NUMERIC = 1 << 7, /* min, max, step and valueAsNumber */
    TRAIT_DATE = 1 << 8,    /* valueAsDate */
    TRAIT_CHECKABLE = 1 << 9,
    TRAIT_BUTTON = 1 << 10,
};

unsigned control_traits(const struct element *element);
const char *input_type_name(const struct element *input);

/* As script sets it. False for a file input, unless the value is empty. */
bool control_set_value(struct element *element, struct str value);
void control_reset_value(struct element *element);

/* What the user sees and edits, which sanitising may hide from the value: "1e" in a number field. */
struct str control_edited_text(struct element *element);
void control_set_edited_text(struct element *element, struct str text);

bool control_set_selection(struct element *element, struct text_selection selection); /* clamps; true if it changed */

#define FAKE_PATH "C:\\fakepath\\" /* before the name in a file input's value */
void input_set_files(struct element *input, struct str first_name, unsigned count);

/* For the tree's observer. */
void input_update_type(struct element *input);
void control_update_value(struct element *element);

/* In the type's unit: milliseconds for most dates and times, months for a month. NaN stands for none. */
struct numeric_range {
    double minimum, maximum, step, step_base;
};

double input_parse_number(enum form_control_type type, struct str text);
struct numeric_range input_range(const struct element *input);
bool range_has_step(const struct numeric_range *range, double value);
double input_number(struct element *input);
void input_set_number(struct element *input, double number);
bool input_step(struct element *input, int32_t count); /* false if it has no step */
