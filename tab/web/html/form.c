/* <form>: its controls by index and name, and its methods. */
#include "tab/html/forms/form.h"

#include "tab/web/dom/custom.h"
#include "tab/web/html/private.h"

bool form_enter(struct element *form, enum form_activity activity)
{
    struct form_binding *binding = (struct form_binding *)node_binding(&form->node);
    if (!binding || binding->activities & activity) {
        binding_release(binding);
        return false;
    }
    binding->activities |= activity;
    return true;
}

void form_leave(struct element *form, enum form_activity activity)
{
    struct form_binding *binding = form->node.binding;
    binding->activities &= ~activity;
    binding_release(binding);
}

GPtrArray *form_hold_elements(const struct element *form)
{
    g_autoptr(GPtrArray) elements = form_listed_elements(form);
    GPtrArray *held = node_array_new();
    for (guint i = 0; i < elements->len; i++)
        g_ptr_array_add(held, node_ref(elements->pdata[i]));
    return held;
}

void form_reset(struct element *form)
{
    if (!form_enter(form, FORM_RESETTING))
        return;
    if (js_fire_at_node(&form->node, ATOM_reset, EVENT_BUBBLES | EVENT_CANCELABLE)) {
        g_autoptr(GPtrArray) elements = form_hold_elements(form);
        for (guint i = 0; i < elements->len; i++) {
            struct element *element = elements->pdata[i];
            if (element->name == ATOM_output)
                output_reset(element);
            control_reset(element);
            custom_element_reset(element);
        }
    }
    form_leave(form, FORM_RESETTING);
}

/* Its controls */

static bool has_name(const struct element *element, struct str name)
{
    return name.length && (str_equal(element_attr(element, ATOM_name), name) || str_equal(element_id(element), name));
}

/* All of them, or those of the collection's name. */
static void collect_controls(const struct collection *collection, GPtrArray *controls)
{
    g_autoptr(GPtrArray) listed = form_listed_elements(as_element(collection_root(collection)));
    for (guint i = 0; i < listed->len; i++) {
        struct element *element = listed->pdata[i];
        if (form_control_type(element) != FORM_CONTROL_IMAGE &&
            (!collection->text.length || has_name(element, collection->text)))
            g_ptr_array_add(controls, element);
    }
}

static const struct collection_kind controls_kind = { &form_controls_collection_interface,
                                                      .collect = collect_controls };
static const struct collection_kind namesakes_kind = { &radio_node_list_interface, .collect = collect_controls };

/* `this` is a form or its collection. */
static struct collection *controls_of(const struct js_call *call)
{
    if (!binding_node(call->self))
        return call->self;
    struct form_binding *binding = call->self;
    if (!binding->elements)
        binding->elements = collection_new(call->ctx, &controls_kind, call_node(call), STR_NULL);
    return binding->elements;
}

void form_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct form_binding *)self)->elements, mark);
}

void form_binding_finalize(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct form_binding *)self)->elements);
}

static uint32_t count_controls(struct js_call *call)
{
    return collection_length(controls_of(call));
}

static JSValue get_index(struct js_call *call, uint32_t index)
{
    struct node *control = collection_item(controls_of(call), index);
    return control ? js_from_node(call->ctx, control) : JS_UNINITIALIZED;
}

static JSValue get_name(struct js_call *call, struct str name)
{
    struct collection *controls = controls_of(call);
    bool is_ambiguous;
    struct element *found = collection_named_item(controls, name, &is_ambiguous);
    if (is_ambiguous)
        return js_return(call->ctx, collection_new(call->ctx, &namesakes_kind, collection_root(controls), name));
    return found ? js_from_element(call->ctx, found) : JS_UNINITIALIZED;
}

static JSValue get_form_name(struct js_call *call, struct str name)
{
    return form_may_have_control_named(call_element(call), name) ? get_name(call, name) : JS_UNINITIALIZED;
}

static void list_names(struct js_call *call, GPtrArray *names)
{
    struct js_call of_collection = { .ctx = call->ctx, .scope = call->scope, .self = controls_of(call) };
    collection_list_names(&of_collection, names);
}

static JSValue get_named_item(struct js_call *call)
{
    JSValue item = get_name(call, call->args[0].text);
    return JS_IsUninitialized(item) ? JS_NULL : item;
}

static const struct js_properties controls_properties = {
    .length = count_controls,
    .get_index = get_index,
    .get_name = get_name,
    .list_names = list_names,
    .names_unenumerable = true,
};

const struct js_properties form_properties = {
    .length = count_controls,
    .get_index = get_index,
    .get_name = get_form_name,
    .list_names = list_names,
    .names_unenumerable = true,
    .names_override = true,
};

const struct js_interface form_controls_collection_interface = {
    "HTMLFormControlsCollection",
    &html_collection_interface,
    MEMBERS({ "namedItem", .call = get_named_item, .args = "s" }),
    .properties = &controls_properties,
};

/* The radio button with that value; for STR_NULL, the one that is checked. */
static struct element *find_radio(struct collection *list, struct str value)
{
    for (uint32_t i = 0, count = collection_length(list); i < count; i++) {
        struct element *element = as_element(collection_item(list, i));
        if (form_control_type(element) == FORM_CONTROL_RADIO &&
            (value.data ? str_equal(form_control_value(element), value) : form_control_is_checked(element)))
            return element;
    }
    return NULL;
}

static JSValue get_radio_value(struct js_call *call)
{
    struct element *radio = find_radio(call->self, STR_NULL);
    return js_from_str(call->ctx, radio ? form_control_value(radio) : STR(""));
}

static JSValue set_radio_value(struct js_call *call)
{
    struct element *radio = find_radio(call->self, call->args[0].text);
    if (radio)
        control_set_checked(radio, true);
    return JS_UNDEFINED;
}

const struct js_interface radio_node_list_interface = {
    "RadioNodeList",
    &node_list_interface,
    MEMBERS({ "value", get_radio_value, set_radio_value, .args = "s" }),
};

/* Its members */

static JSValue get_elements(struct js_call *call)
{
    return js_wrap(call->ctx, controls_of(call));
}

static JSValue get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, count_controls(call));
}

static JSValue submit(struct js_call *call)
{
    form_submit(call_element(call), NULL);
    return JS_UNDEFINED;
}

bool form_accepts_submitter(JSContext *ctx, const struct element *form, const struct element *submitter)
{
    if (!control_is_submit_button(submitter))
        JS_ThrowTypeError(ctx, "The submitter is not a submit button.");
    else if (form_owner(submitter) != form)
        js_throw_dom(ctx, DOM_NOT_FOUND_ERROR, "The submitter does not belong to this form.");
    else
        return true;
    return false;
}

static JSValue request_submit(struct js_call *call)
{
    struct element *submitter = as_element(call_node_arg(call, 0));
    if (submitter && !form_accepts_submitter(call->ctx, call_element(call), submitter))
        return JS_EXCEPTION;
    form_request_submit(call_element(call), submitter);
    return JS_UNDEFINED;
}

static JSValue reset(struct js_call *call)
{
    form_reset(call_element(call));
    return JS_UNDEFINED;
}

static JSValue check_validity(struct js_call *call)
{
    return JS_NewBool(call->ctx, form_check_validity(call_element(call), call->magic));
}

const struct js_member form_members[] = {
    { "elements", .get = get_elements },
    { "length", .get = get_length },
    { "submit", .call = submit },
    { "requestSubmit", .call = request_submit, .args = "|O", .type = &html_element_interface },
    { "reset", .call = reset },
    { "checkValidity", .call = check_validity },
    { "reportValidity", .call = check_validity, .magic = true },
    { 0 },
};
