/* tab/web/dom/custom.h: what form controls need to know of custom elements. */
#pragma once

#include "tab/web/dom/node.h"

/* Gives a form-associated custom element its formResetCallback(); does nothing for any other element. */
void custom_element_reset(struct element *element);

bool custom_element_is_form_associated(const struct element *element);

/* What setFormValue() was given: a string, a File, a FormData or null. Borrowed. */
JSValueConst custom_element_form_value(const struct element *element);

/* The message that setValidity() was given, or NULL if the element is valid. */
const char *custom_element_validation_message(const struct element *element);

/* The default that ElementInternals gives to `role` or an aria- attribute, or NULL. */
const char *custom_element_aria(const struct element *element, atom attribute);
