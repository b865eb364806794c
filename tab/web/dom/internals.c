/* https://html.spec.whatwg.org/multipage/custom-elements.html#the-elementinternals-interface */
#include "tab/html/forms/form.h"
#include "tab/web/dom/custom_internal.h"
#include "tab/web/events/event.h"

static const char *const validity_flags[] = { "valueMissing", "typeMismatch",   "patternMismatch", "tooLong",
                                              "tooShort",     "rangeUnderflow", "rangeOverflow",   "stepMismatch",
                                              "badInput",     "customError" };

struct element_internals {
    struct node_view view;
    JSValue form_value;
    unsigned validity; /* a bit for each of validity_flags */
    char *message;
    GHashTable *aria; /* text by atom */
};

static struct element *owner(const struct js_call *call)
{
    return as_element(view_node(call));
}

static struct element_internals *internals_of(const struct element *element)
{
    return custom_of(element) ? custom_of(element)->internals : NULL;
}

JSValueConst custom_element_form_value(const struct element *element)
{
    return internals_of(element) ? internals_of(element)->form_value : JS_NULL;
}

const char *custom_element_validation_message(const struct element *element)
{
    const struct element_internals *internals = internals_of(element);
    return internals && internals->validity ? internals->message : NULL;
}

const char *custom_element_aria(const struct element *element, atom attribute)
{
    const struct element_internals *internals = internals_of(element);
    return internals && internals->aria ? g_hash_table_lookup(internals->aria, GUINT_TO_POINTER(attribute)) : NULL;
}

void internals_set_aria(struct element_internals *internals, atom attribute, struct str value)
{
    if (!internals->aria)
        internals->aria = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(internals->aria, GUINT_TO_POINTER(attribute), str_dup(value));
}

static JSValue attach_internals(struct js_call *call)
{
    struct element *element = call_element(call);
    const struct custom_definition *definition = custom_definition_of(element);
    if (!definition || definition->name != definition->local_name || definition->disables_internals ||
        internals_of(element)) {
        return js_throw_dom(call->ctx, DOM_NOT_SUPPORTED_ERROR,
                            "attachInternals() works once, on an autonomous custom element that allows it.");
    }
    struct element_internals *internals = node_view_new(call->ctx, &element_internals_interface, &element->node);
    internals->form_value = JS_NULL;
    custom_of(element)->internals = internals;
    return js_wrap(call->ctx, internals);
}

static JSValue get_shadow_root(struct js_call *call)
{
    return js_from_node(call->ctx, (struct node *)node_shadow_root(view_node(call)));
}

static JSValue get_states(struct js_call *call)
{
    return js_return(call->ctx, node_view_new(call->ctx, &custom_state_set_interface, view_node(call)));
}

/* Runs `data`, a member that only a form-associated element has. */
static JSValue if_form_associated(struct js_call *call)
{
    if (custom_element_is_form_associated(owner(call)))
        return ((const struct js_member *)call->member->data)->call(call);
    return js_throw_dom(call->ctx, DOM_NOT_SUPPORTED_ERROR, "'%s' needs a form-associated custom element.",
                        call->member->name);
}

static JSValue get_form(struct js_call *call)
{
    return js_from_element(call->ctx, form_owner(owner(call)));
}

static JSValue set_form_value(struct js_call *call)
{
    struct element_internals *internals = call->self;
    JSValueConst given = js_is_nullish(call->args[0].value) ? JS_NULL : call->args[0].value;
    bool is_kept = JS_IsNull(given) || js_unwrap_any(call->ctx, given);
    JSValue value = is_kept ? JS_DupValue(call->ctx, given) : JS_ToString(call->ctx, given);
    if (JS_IsException(value))
        return value;
    JS_FreeValue(call->ctx, internals->form_value);
    internals->form_value = value;
    return JS_UNDEFINED;
}

static JSValue set_validity(struct js_call *call)
{
    struct element_internals *internals = call->self;
    unsigned validity = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(validity_flags); i++) {
        bool is_set = false;
        if (!js_dict_bool(call->ctx, call->args[0].value, validity_flags[i], &is_set))
            return JS_EXCEPTION;
        validity |= (unsigned)is_set << i;
    }
    if (validity && !call->args[1].text.length)
        return JS_ThrowTypeError(call->ctx, "setValidity() needs a message when a flag is true.");
    internals->validity = validity;
    g_free(internals->message);
    internals->message = str_dup(call->args[1].text);
    element_replace_state(owner(call), ELEMENT_VALID | ELEMENT_INVALID, validity ? ELEMENT_INVALID : ELEMENT_VALID);
    return JS_UNDEFINED;
}

/* Departs: a snapshot, where the standard has a live ValidityState. */
static JSValue get_validity(struct js_call *call)
{
    unsigned validity = ((struct element_internals *)call->self)->validity;
    JSValue state = JS_NewObject(call->ctx);
    for (size_t i = 0; i < G_N_ELEMENTS(validity_flags); i++)
        js_put(call->ctx, state, validity_flags[i], JS_NewBool(call->ctx, validity >> i & 1));
    js_put(call->ctx, state, "valid", JS_NewBool(call->ctx, !validity));
    return state;
}

static JSValue get_validation_message(struct js_call *call)
{
    const char *message = custom_element_validation_message(owner(call));
    return js_from_text(call->ctx, message ? message : "");
}

static bool will_validate(const struct element *element)
{
    return !(element->state & ELEMENT_DISABLED) && !element_has_attr(element, ATOM_readonly);
}

static JSValue get_will_validate(struct js_call *call)
{
    return JS_NewBool(call->ctx, will_validate(owner(call)));
}

static JSValue check_validity(struct js_call *call)
{
    if (!will_validate(owner(call)) || !custom_element_validation_message(owner(call)))
        return JS_TRUE;
    js_fire_at_node(view_node(call), ATOM_invalid, EVENT_CANCELABLE);
    return JS_FALSE;
}

static JSValue get_labels(struct js_call *call)
{
    const struct node *root = node_root(view_node(call));
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (struct node *at = (struct node *)root; at; at = node_following(at, root)) {
        if (node_is_html(at, ATOM_label) && label_control(as_element(at)) == owner(call))
            g_ptr_array_add(labels, at);
    }
    return js_static_node_list(call->ctx, (struct node *const *)labels->pdata, labels->len);
}

static void mark_internals(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    node_view_mark(runtime, self, mark);
    JS_MarkValue(runtime, ((struct element_internals *)self)->form_value, mark);
}

static void finalize_internals(JSRuntime *runtime, void *self)
{
    struct element_internals *internals = self;
    node_view_finalize(runtime, self);
    JS_FreeValueRT(runtime, internals->form_value);
    g_free(internals->message);
    g_clear_pointer(&internals->aria, g_hash_table_unref);
}

#define FORM_MEMBER(name, kind, function, signature)                                           \
    {                                                                                          \
        name, .kind = if_form_associated, .args = signature, .data = &(const struct js_member) \
        {                                                                                      \
            .call = function                                                                   \
        }                                                                                      \
    }

static const struct js_member members[] = {
    { "shadowRoot", .get = get_shadow_root },
    { "states", .get = get_states, .flags = JS_CACHED },
    FORM_MEMBER("form", get, get_form, NULL),
    FORM_MEMBER("labels", get, get_labels, NULL),
    FORM_MEMBER("validity", get, get_validity, NULL),
    FORM_MEMBER("validationMessage", get, get_validation_message, NULL),
    FORM_MEMBER("willValidate", get, get_will_validate, NULL),
    FORM_MEMBER("setFormValue", call, set_form_value, "v"),
    FORM_MEMBER("setValidity", call, set_validity, "|Ds"),
    FORM_MEMBER("checkValidity", call, check_validity, NULL),
    FORM_MEMBER("reportValidity", call, check_validity, NULL),
    { 0 },
};

const struct js_member attach_internals_members[] = { { "attachInternals", .call = attach_internals }, { 0 } };

const struct js_interface element_internals_interface = {
    "ElementInternals",
    NULL,
    members,
    sizeof(struct element_internals),
    .mark = mark_internals,
    .finalize = finalize_internals,
};

static GPtrArray *states_of(const struct js_call *call)
{
    return view_node(call)->rare ? view_node(call)->rare->custom_states : NULL;
}

enum state_change { STATE_ADD, STATE_DELETE, STATE_CLEAR };

static JSValue change_states(struct js_call *call)
{
    const GPtrArray *old = call->magic == STATE_CLEAR ? NULL : states_of(call);
    bool had = old && element_has_custom_state(owner(call), call->args[0].text);
    GPtrArray *states = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; old && i < old->len; i++) {
        if (call->magic == STATE_ADD || !str_is(call->args[0].text, old->pdata[i]))
            g_ptr_array_add(states, g_strdup(old->pdata[i]));
    }
    if (call->magic == STATE_ADD && !had)
        g_ptr_array_add(states, str_dup(call->args[0].text));
    element_set_custom_states(owner(call), states);
    if (call->magic == STATE_DELETE)
        return JS_NewBool(call->ctx, had);
    return call->magic == STATE_ADD ? js_wrap(call->ctx, call->self) : JS_UNDEFINED;
}

static JSValue has_state(struct js_call *call)
{
    return JS_NewBool(call->ctx, element_has_custom_state(owner(call), call->args[0].text));
}

static JSValue get_state_count(struct js_call *call)
{
    return JS_NewUint32(call->ctx, states_of(call) ? states_of(call)->len : 0);
}

static bool state_at(struct js_call *call, uint32_t index, JSValue pair[2])
{
    if (!states_of(call) || index >= states_of(call)->len)
        return false;
    pair[0] = js_from_text(call->ctx, states_of(call)->pdata[index]);
    pair[1] = JS_DupValue(call->ctx, pair[0]);
    return true;
}

/* A set iterates over its values, where a map does over its entries. */
static void prepare_state_set(JSContext *ctx, JSValueConst constructor, JSValueConst prototype)
{
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    g_auto(js_local) symbols = { ctx, JS_GetPropertyStr(ctx, global.value, "Symbol") };
    g_auto(js_local) iterator = { ctx, JS_GetPropertyStr(ctx, symbols.value, "iterator") };
    JSAtom key = JS_ValueToAtom(ctx, iterator.value);
    JS_SetProperty(ctx, prototype, key, JS_GetPropertyStr(ctx, prototype, "values"));
    JS_FreeAtom(ctx, key);
}

static const struct js_member state_set_members[] = {
    { "size", .get = get_state_count },
    { "has", .call = has_state, .args = "s" },
    { "add", .call = change_states, .args = "s", .magic = STATE_ADD },
    { "delete", .call = change_states, .args = "s", .magic = STATE_DELETE },
    { "clear", .call = change_states, .magic = STATE_CLEAR },
    { 0 },
};

const struct js_interface custom_state_set_interface = {
    "CustomStateSet",       NULL,
    state_set_members,      sizeof(struct node_view),
    .mark = node_view_mark, .finalize = node_view_finalize,
    .pair_at = state_at,    .prepare = prepare_state_set,
};
