#include "tab/html/form_control.h"

#include "tab/html/forms/gauge.h"
#include "tab/html/forms/value.h"
#include "tab/html/microsyntax.h"

unsigned form_control_columns(const struct element *element)
{
    return html_parse_positive(element_attr(element, element->name == ATOM_textarea ? ATOM_cols : ATOM_size), 20);
}

unsigned form_control_rows(const struct element *element)
{
    if (element->name == ATOM_textarea)
        return html_parse_positive(element_attr(element, ATOM_rows), 2);
    if (element->name != ATOM_select)
        return 1;
    return html_parse_positive(element_attr(element, ATOM_size), element_has_attr(element, ATOM_multiple) ? 4 : 1);
}

enum form_control_type form_control_type(const struct element *element)
{
    if (!element || element->ns != ATOM_NS_HTML)
        return FORM_CONTROL_NONE;
    switch (element->name) {
    case ATOM_input:
        return control_existing(element) ? control_existing(element)->type : FORM_CONTROL_TEXT;
    case ATOM_button:
        return FORM_CONTROL_BUTTON;
    case ATOM_textarea:
        return FORM_CONTROL_TEXTAREA;
    case ATOM_select:
        return element_has_attr(element, ATOM_multiple) || form_control_rows(element) > 1 ? FORM_CONTROL_LIST_BOX
                                                                                          : FORM_CONTROL_DROP_DOWN;
    case ATOM_progress:
        return FORM_CONTROL_PROGRESS;
    case ATOM_meter:
        return FORM_CONTROL_METER;
    default:
        return FORM_CONTROL_NONE;
    }
}

bool form_control_is_checked(struct element *element)
{
    return element->state & ELEMENT_CHECKED;
}

static void append_file_names(const struct control *control, GString *out)
{
    if (control->file_count > 1)
        g_string_append_printf(out, "%u files", control->file_count);
    else
        g_string_append(out, control->file_count ? control->value->str + strlen(FAKE_PATH) : "No file chosen");
}

static void append_bullets(struct str password, GString *out)
{
    for (size_t i = 0; i < password.length; i++) {
        if ((password.data[i] & 0xC0) != 0x80)
            g_string_append(out, "\u2022");
    }
}

bool form_control_display_text(struct element *element, GString *out)
{
    enum form_control_type type = form_control_type(element);
    bool shows_placeholder = element->state & ELEMENT_PLACEHOLDER_SHOWN;
    if (shows_placeholder)
        str_append(out, element_attr(element, ATOM_placeholder));
    else if (type == FORM_CONTROL_DROP_DOWN && select_selected_option(element))
        option_label(select_selected_option(element), out);
    else if (type == FORM_CONTROL_FILE)
        append_file_names(control_of(element), out);
    else if (type == FORM_CONTROL_PASSWORD)
        append_bullets(control_edited_text(element), out);
    else if ((type == FORM_CONTROL_SUBMIT || type == FORM_CONTROL_RESET) && !element_has_attr(element, ATOM_value))
        g_string_append(out, type == FORM_CONTROL_SUBMIT ? "Submit" : "Reset");
    else if (element->name == ATOM_input || type == FORM_CONTROL_TEXTAREA)
        str_append(out, control_edited_text(element));
    return shows_placeholder;
}

double form_control_position(struct element *element)
{
    if (element->name == ATOM_progress && !element_has_attr(element, ATOM_value))
        return -1;
    struct gauge gauge;
    if (element->name == ATOM_input) {
        struct numeric_range range = input_range(element);
        gauge = (struct gauge){ .minimum = range.minimum, .maximum = range.maximum, .value = input_number(element) };
    } else {
        gauge = gauge_of(element);
    }
    return gauge.maximum > gauge.minimum ? (gauge.value - gauge.minimum) / (gauge.maximum - gauge.minimum) : 0;
}
