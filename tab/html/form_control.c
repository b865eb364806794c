#include "tab/html/form_control.h"

#include "tab/dom/document.h"

enum form_control_type form_control_type(const struct element *element)
{
    return element_is_html(element, ATOM_button) ? FORM_CONTROL_BUTTON : FORM_CONTROL_NONE;
}
