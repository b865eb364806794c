/* Constraint validation, labels, and the form elements that have only a few members. */
#include "tab/html/forms/form.h"
#include "tab/html/forms/gauge.h"
#include "tab/html/forms/validity.h"
#include "tab/web/dom/custom.h"
#include "tab/web/html/private.h"
#include "tab/web/input/focus.h"

#include <stddef.h>

void control_fire_changes(struct element *control)
{
    g_autoptr(node_t) guard = node_ref(&control->node);
    element_set_state(control, ELEMENT_USER_INTERACTED, true);
    js_fire_at_node(guard, ATOM_input, EVENT_BUBBLES | EVENT_COMPOSED);
    js_fire_at_node(guard, ATOM_change, EVENT_BUBBLES);
}

/* Validation */

static bool is_invalid(struct element *element)
{
    if (element->flags & ELEMENT_CUSTOM && custom_element_validation_message(element))
        return !control_is_disabled(element);
    return control_will_validate(element) && control_validity(element);
}

bool form_check_validity(struct element *form, bool focuses)
{
    g_autoptr(GPtrArray) elements = form_hold_elements(form);
    g_autoptr(GPtrArray) invalid = g_ptr_array_new();
    for (guint i = 0; i < elements->len; i++) {
        if (is_invalid(elements->pdata[i]))
            g_ptr_array_add(invalid, elements->pdata[i]);
    }
    struct element *first_unhandled = NULL;
    for (guint i = 0; i < invalid->len; i++) {
        if (js_fire_at_node(invalid->pdata[i], ATOM_invalid, EVENT_CANCELABLE) && !first_unhandled)
            first_unhandled = invalid->pdata[i];
    }
    if (focuses && first_unhandled)
        focus_element(first_unhandled, FOCUS_BY_SCRIPT);
    return invalid->len == 0;
}

static JSValue check_validity(struct js_call *call)
{
    if (!is_invalid(call_element(call)))
        return JS_TRUE;
    if (js_fire_at_node(call_node(call), ATOM_invalid, EVENT_CANCELABLE) && call->magic)
        focus_element(call_element(call), FOCUS_BY_SCRIPT);
    return JS_FALSE;
}

static JSValue get_fault(struct js_call *call)
{
    unsigned faults = control_validity(viewed_element(call));
    return JS_NewBool(call->ctx, call->magic ? faults & call->magic : !faults);
}

static const struct js_member validity_state_members[] = {
    { "valueMissing", .get = get_fault, .magic = VALIDITY_VALUE_MISSING },
    { "typeMismatch", .get = get_fault, .magic = VALIDITY_TYPE_MISMATCH },
    { "patternMismatch", .get = get_fault, .magic = VALIDITY_PATTERN_MISMATCH },
    { "tooLong", .get = get_fault, .magic = VALIDITY_TOO_LONG },
    { "tooShort", .get = get_fault, .magic = VALIDITY_TOO_SHORT },
    { "rangeUnderflow", .get = get_fault, .magic = VALIDITY_RANGE_UNDERFLOW },
    { "rangeOverflow", .get = get_fault, .magic = VALIDITY_RANGE_OVERFLOW },
    { "stepMismatch", .get = get_fault, .magic = VALIDITY_STEP_MISMATCH },
    { "badInput", .get = get_fault, .magic = VALIDITY_BAD_INPUT },
    { "customError", .get = get_fault, .magic = VALIDITY_CUSTOM_ERROR },
    { "valid", .get = get_fault },
    { 0 },
};

const struct js_interface validity_state_interface = {
    "ValidityState",           NULL,
    validity_state_members,    sizeof(struct element_view),
    .mark = element_view_mark, .finalize = element_view_finalize,
};

static JSValue get_will_validate(struct js_call *call)
{
    return JS_NewBool(call->ctx, control_will_validate(call_element(call)));
}

static JSValue get_validation_message(struct js_call *call)
{
    return js_take_text(call->ctx, control_validation_message(call_element(call)));
}

static JSValue set_custom_validity(struct js_call *call)
{
    control_set_custom_error(call_element(call), call->args[0].text);
    return JS_UNDEFINED;
}

static JSValue get_form(struct js_call *call)
{
    return js_from_element(call->ctx, form_owner(call_element(call)));
}

const struct js_member validation_members[] = {
    { "form", .get = get_form },
    { "willValidate", .get = get_will_validate },
    { "validity", .get = element_view_get, .type = &validity_state_interface, .flags = JS_CACHED },
    { "validationMessage", .get = get_validation_message },
    { "checkValidity", .call = check_validity },
    { "reportValidity", .call = check_validity, .magic = true },
    { "setCustomValidity", .call = set_custom_validity, .args = "s" },
    { 0 },
};

/* Labels */

static void collect_labels(const struct collection *collection, GPtrArray *labels)
{
    control_collect_labels(as_element(collection_root(collection)), labels);
}

JSValue get_labels(struct js_call *call)
{
    static const struct collection_kind kind = { &node_list_interface, .collect = collect_labels };
    if (!element_is_labelable(call_element(call)))
        return JS_NULL;
    return js_return(call->ctx, collection_new(call->ctx, &kind, call_node(call), STR_NULL));
}

static JSValue get_control(struct js_call *call)
{
    return js_from_element(call->ctx, label_control(call_element(call)));
}

static JSValue get_label_form(struct js_call *call)
{
    const struct element *control = label_control(call_element(call));
    return js_from_element(call->ctx, element_is_listed(control) ? form_owner(control) : NULL);
}

const struct js_member label_members[] = { { "control", .get = get_control },
                                           { "form", .get = get_label_form },
                                           { 0 } };

/* Fieldsets and buttons */

static bool matches_listed(const struct collection *collection, const struct element *element)
{
    return element_is_listed(element);
}

static const struct collection_kind listed_kind = { &html_collection_interface, matches_listed };

const struct js_member fieldset_members[] = {
    { "type", .get = give_text, .data = "fieldset" },
    JS_COLLECTION("elements", &listed_kind),
    { 0 },
};

static JSValue get_legend_form(struct js_call *call)
{
    const struct element *parent = node_parent_element(call_node(call));
    return js_from_element(call->ctx, element_is_html(parent, ATOM_fieldset) ? form_owner(parent) : NULL);
}

const struct js_member legend_members[] = { { "form", .get = get_legend_form }, { 0 } };

static JSValue get_button_type(struct js_call *call)
{
    const struct element *button = call_element(call);
    return JS_NewString(call->ctx, control_is_submit_button(button)  ? "submit"
                                   : control_is_reset_button(button) ? "reset"
                                                                     : "button");
}

const struct js_member button_members[] = {
    { "type", get_button_type, reflect_set_string, .args = "s" },
    { "labels", .get = get_labels },
    { "commandForElement", .get = reflect_get_element, .magic = ATOM_commandfor },
    { 0 },
};

/* Outputs */

void output_reset(struct element *output)
{
    g_autofree char *text = g_steal_pointer(&control_of(output)->default_value);
    if (text)
        node_replace_all_with_text(&output->node, str_from(text));
}

static JSValue set_output_value(struct js_call *call)
{
    struct control *control = control_of(call_element(call));
    if (!control->default_value) {
        GString *text = g_string_new(NULL);
        node_append_text_content(call_node(call), text);
        control->default_value = g_string_free(text, false);
    }
    return set_text_content(call);
}

static JSValue get_output_default(struct js_call *call)
{
    const char *text = control_of(call_element(call))->default_value;
    return text ? js_from_text(call->ctx, text) : get_text_content(call);
}

static JSValue set_output_default(struct js_call *call)
{
    struct control *control = control_of(call_element(call));
    if (!control->default_value)
        return set_text_content(call);
    g_free(control->default_value);
    control->default_value = str_dup(call->args[0].text);
    return JS_UNDEFINED;
}

const struct js_member output_members[] = {
    { "type", .get = give_text, .data = "output" },
    { "value", get_text_content, set_output_value, .args = "s" },
    { "defaultValue", get_output_default, set_output_default, .args = "s" },
    { "labels", .get = get_labels },
    { 0 },
};

/* Progress bars and meters */

static JSValue get_gauge(struct js_call *call)
{
    struct gauge gauge = gauge_of(call_element(call));
    return JS_NewNumber(call->ctx, G_STRUCT_MEMBER(double, &gauge, *(const size_t *)call->member->data));
}

static JSValue get_position(struct js_call *call)
{
    return JS_NewNumber(call->ctx, form_control_position(call_element(call)));
}

#define GAUGE(name, field)                                                        \
    {                                                                             \
        name, get_gauge, reflect_set_number, .args = "n", .data = &(const size_t) \
        {                                                                         \
            offsetof(struct gauge, field)                                         \
        }                                                                         \
    }

const struct js_member progress_members[] = {
    GAUGE("value", value),
    GAUGE("max", maximum),
    { "position", .get = get_position },
    { "labels", .get = get_labels },
    { 0 },
};

const struct js_member meter_members[] = {
    GAUGE("value", value), GAUGE("min", minimum),     GAUGE("max", maximum),           GAUGE("low", low),
    GAUGE("high", high),   GAUGE("optimum", optimum), { "labels", .get = get_labels }, { 0 },
};
