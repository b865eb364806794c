/* tab/html/forms/validity.h: constraint validation. */
#pragma once

#include "tab/html/forms/control.h"

enum validity_fault {
    VALIDITY_VALUE_MISSING = 1 << 0,
    VALIDITY_TYPE_MISMATCH = 1 << 1,
    VALIDITY_PATTERN_MISMATCH = 1 << 2,
    VALIDITY_TOO_LONG = 1 << 3,
    VALIDITY_TOO_SHORT = 1 << 4,
    VALIDITY_RANGE_UNDERFLOW = 1 << 5,
    VALIDITY_RANGE_OVERFLOW = 1 << 6,
    VALIDITY_STEP_MISMATCH = 1 << 7,
    VALIDITY_BAD_INPUT = 1 << 8,
    VALIDITY_CUSTOM_ERROR = 1 << 9,
};

bool control_will_validate(const struct element *element);
unsigned control_validity(struct element *element); /* 0 if it is valid */
bool control_has_range_limits(const struct element *element);
char *control_validation_message(struct element *element); /* g_free() it */
void control_set_custom_error(struct element *element, struct str message);

int32_t control_length_limit(const struct element *element, atom minlength_or_maxlength); /* -1 for none */
