/* https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#constraints */
#include "tab/html/forms/validity.h"

#include "base/url/url.h"
#include "tab/dom/utf16.h"
#include "tab/html/forms/form.h"
#include "tab/html/forms/select.h"
#include "tab/html/forms/value.h"
#include "tab/html/microsyntax.h"

#include <math.h>

bool control_will_validate(const struct element *element)
{
    enum form_control_type type = form_control_type(element);
    if (!type || type == FORM_CONTROL_HIDDEN || type > FORM_CONTROL_LIST_BOX)
        return false;
    if (control_traits(element) & TRAIT_BUTTON && !control_is_submit_button(element))
        return false;
    bool heeds_readonly = element->name != ATOM_select && element->name != ATOM_button;
    return !(heeds_readonly && element_has_attr(element, ATOM_readonly)) && !control_is_disabled(element) &&
           !node_closest_html(&element->node, ATOM_datalist);
}

static bool is_domain_label(struct str label)
{
    for (size_t i = 0; i < label.length; i++) {
        if (!g_ascii_isalnum(label.data[i]) && (label.data[i] != '-' || i == 0 || i == label.length - 1))
            return false;
    }
    return label.length >= 1 && label.length <= 63;
}

static bool is_email_address(struct str text)
{
    struct str part;
    if (!str_split(&text, '@', &part) || !part.length || !text.data)
        return false;
    for (size_t i = 0; i < part.length; i++) {
        if (!g_ascii_isgraph(part.data[i]) || strchr("\"(),:;<>[\\]", part.data[i]))
            return false;
    }
    while (str_split(&text, '.', &part)) {
        if (!is_domain_label(part))
            return false;
    }
    return true;
}

/* PCRE spells \u00e9 as \x{00e9}. Raw mode with (*UTF) keeps \d and \w to ASCII, as in JavaScript. */
static GRegex *compile_pattern(struct str pattern)
{
    g_autoptr(GString) source = g_string_new("(*UTF)^(?:");
    for (size_t i = 0; i < pattern.length; i++) {
        struct str rest = str_slice(pattern, i, pattern.length);
        if (str_has_prefix(rest, "\\u") && rest.length >= 5) {
            bool is_braced = rest.data[2] == '{';
            g_string_append_printf(source, is_braced ? "\\x" : "\\x{%.4s}", rest.data + 2);
            i += is_braced ? 1 : 5;
        } else {
            size_t length = rest.data[0] == '\\' && rest.length > 1 ? 2 : 1;
            str_append(source, str_slice(rest, 0, length));
            i += length - 1;
        }
    }
    g_string_append(source, ")$");
    return g_regex_new(source->str, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
}

static unsigned text_faults(struct element *input, struct str value)
{
    enum form_control_type type = form_control_type(input);
    struct str pattern = element_attr(input, ATOM_pattern);
    g_autoptr(GRegex) regex = pattern.data ? compile_pattern(pattern) : NULL;
    bool is_list = type == FORM_CONTROL_EMAIL && element_has_attr(input, ATOM_multiple);
    unsigned faults = 0;
    for (struct str item; str_split(&value, is_list ? ',' : '\n', &item);) {
        g_autoptr(url_auto) url = type == FORM_CONTROL_URL ? url_parse(item, NULL) : NULL;
        if ((type == FORM_CONTROL_URL && !url) || (type == FORM_CONTROL_EMAIL && !is_email_address(item)))
            faults |= VALIDITY_TYPE_MISMATCH;
        if (regex && !g_regex_match_full(regex, item.data, (gssize)item.length, 0, 0, NULL, NULL))
            faults |= VALIDITY_PATTERN_MISMATCH;
    }
    return faults;
}

int32_t control_length_limit(const struct element *element, atom name)
{
    int32_t limit;
    bool has_limit = control_traits(element) & TRAIT_LENGTH && html_parse_integer(element_attr(element, name), &limit);
    return has_limit && limit >= 0 ? limit : -1;
}

static unsigned length_faults(const struct element *element, struct str value)
{
    int64_t length = utf16_length(value), most = control_length_limit(element, ATOM_maxlength);
    return (most >= 0 && length > most ? VALIDITY_TOO_LONG : 0) |
           (length < control_length_limit(element, ATOM_minlength) ? VALIDITY_TOO_SHORT : 0);
}

static unsigned range_faults(struct element *input)
{
    struct numeric_range range = input_range(input);
    double number = input_number(input);
    bool is_low = number<range.minimum, is_high = number> range.maximum;
    /* A range of times may run through midnight. */
    if (form_control_type(input) == FORM_CONTROL_TIME && range.maximum < range.minimum)
        is_low = is_high = is_low && is_high;
    return (is_low ? VALIDITY_RANGE_UNDERFLOW : 0) | (is_high ? VALIDITY_RANGE_OVERFLOW : 0) |
           (range_has_step(&range, number) ? 0 : VALIDITY_STEP_MISMATCH);
}

bool control_has_range_limits(const struct element *element)
{
    if (!(control_traits(element) & TRAIT_NUMERIC))
        return false;
    struct numeric_range range = input_range(element);
    return !isnan(range.minimum) || !isnan(range.maximum);
}

static bool is_value_missing(struct element *element)
{
    enum form_control_type type = form_control_type(element);
    if (type == FORM_CONTROL_RADIO)
        return radio_group_is_required(element) && !radio_group_checked(element);
    if (!control_is_required(element))
        return false;
    if (type == FORM_CONTROL_CHECKBOX)
        return !(element->state & ELEMENT_CHECKED);
    if (element->name == ATOM_select)
        return select_lacks_value(element);
    return !form_control_value(element).length && control_is_mutable(element);
}

unsigned control_validity(struct element *element)
{
    const struct control *control = control_existing(element);
    unsigned traits = control_traits(element);
    unsigned faults = control && control->custom_error ? VALIDITY_CUSTOM_ERROR : 0;
    if (is_value_missing(element))
        faults |= VALIDITY_VALUE_MISSING;
    if (!control || !(traits & TRAIT_OWN_VALUE))
        return faults;
    struct str value = form_control_value(element);
    if (!value.length)
        return faults | (control->typed && traits & TRAIT_NUMERIC ? VALIDITY_BAD_INPUT : 0);
    return faults | (traits & TRAIT_PATTERN ? text_faults(element, value) : 0) |
           (control->is_edited ? length_faults(element, value) : 0) |
           (traits & TRAIT_NUMERIC ? range_faults(element) : 0);
}

void control_set_custom_error(struct element *element, struct str message)
{
    struct control *control = control_of(element);
    g_free(control->custom_error);
    control->custom_error = message.length ? str_dup(message) : NULL;
    control_refresh(element);
}

static const char *missing_value_message(enum form_control_type type)
{
    switch (type) {
    case FORM_CONTROL_CHECKBOX:
        return "Please check this box if you want to proceed.";
    case FORM_CONTROL_RADIO:
        return "Please select one of these options.";
    case FORM_CONTROL_FILE:
        return "Please select a file.";
    case FORM_CONTROL_DROP_DOWN:
    case FORM_CONTROL_LIST_BOX:
        return "Please select an item in the list.";
    default:
        return "Please fill out this field.";
    }
}

char *control_validation_message(struct element *element)
{
    unsigned faults = control_will_validate(element) ? control_validity(element) : 0;
    enum form_control_type type = form_control_type(element);
    if (faults & VALIDITY_CUSTOM_ERROR)
        return g_strdup(control_of(element)->custom_error);
    if (faults & VALIDITY_BAD_INPUT)
        return g_strdup(type == FORM_CONTROL_NUMBER ? "Please enter a number." : "Please enter a valid value.");
    if (faults & VALIDITY_VALUE_MISSING)
        return g_strdup(missing_value_message(type));
    if (faults & VALIDITY_TYPE_MISMATCH)
        return g_strdup(type == FORM_CONTROL_URL ? "Please enter a URL." : "Please enter an email address.");
    if (faults & VALIDITY_PATTERN_MISMATCH)
        return g_strdup("Please match the requested format.");
    if (faults & VALIDITY_TOO_LONG)
        return g_strdup_printf("Please use at most %d characters.", control_length_limit(element, ATOM_maxlength));
    if (faults & VALIDITY_TOO_SHORT)
        return g_strdup_printf("Please use at least %d characters.", control_length_limit(element, ATOM_minlength));
    if (faults & VALIDITY_RANGE_UNDERFLOW)
        return g_strdup_printf("Value must be greater than or equal to %.*s.",
                               STR_ARG(element_attr(element, ATOM_min)));
    if (faults & VALIDITY_RANGE_OVERFLOW)
        return g_strdup_printf("Value must be less than or equal to %.*s.", STR_ARG(element_attr(element, ATOM_max)));
    return g_strdup(faults ? "Please enter a valid value." : "");
}
