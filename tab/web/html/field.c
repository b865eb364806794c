/* <input> and <textarea>: their values, files and selections. */
#include "tab/dom/utf16.h"
#include "tab/html/forms/dates.h"
#include "tab/html/forms/value.h"
#include "tab/web/html/private.h"
#include "tab/web/input/focus.h"
#include "tab/web/net/blob.h"

#include <math.h>

static JSValue throw_wrong_type(const struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "An input of type '%s' does not support '%s'.",
                        input_type_name(call_element(call)), call->member->name);
}

static bool has_trait(const struct js_call *call, enum control_trait trait)
{
    return control_traits(call_element(call)) & trait;
}

static JSValue get_value(struct js_call *call)
{
    return js_from_str(call->ctx, form_control_value(call_element(call)));
}

static JSValue set_value(struct js_call *call)
{
    if (control_set_value(call_element(call), call->args[0].text))
        return JS_UNDEFINED;
    return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR,
                        "A file input's value can only be set to the empty string.");
}

/* The selection */

static void fire_selection_events(struct element *control, int detail)
{
    struct html_state *state = html_state_of(&control->node);
    if (state)
        g_hash_table_remove(state->pending_selections, control);
    js_fire_at_node(&control->node, ATOM_selectionchange, EVENT_BUBBLES);
    struct text_selection selection = control_of(control)->selection;
    if (selection.start != selection.end)
        js_fire_at_node(&control->node, ATOM_select, EVENT_BUBBLES);
}

void control_announce_selection(struct element *control)
{
    struct html_state *state = html_state_of(&control->node);
    struct js_scope *scope = state ? control->node.document->window->global.scope : NULL;
    if (state && (js_anyone_listens(scope, ATOM_select) || js_anyone_listens(scope, ATOM_selectionchange)) &&
        g_hash_table_add(state->pending_selections, control))
        element_queue_task(control, "select event", fire_selection_events, 0);
}

static JSValue select_range(const struct js_call *call, struct text_selection selection)
{
    if (control_set_selection(call_element(call), selection))
        control_announce_selection(call_element(call));
    return JS_UNDEFINED;
}

/* As on Linux and Windows in Chromium, a selection always has a direction. */
static enum selection_direction direction_named(struct str name)
{
    return str_is(name, "backward") ? SELECTION_BACKWARD : SELECTION_NONE;
}

enum { PART_START, PART_END, PART_DIRECTION };

static JSValue get_selection(struct js_call *call)
{
    struct text_selection selection = control_of(call_element(call))->selection;
    if (!has_trait(call, TRAIT_SELECTION))
        return JS_NULL;
    if (call->magic == PART_DIRECTION)
        return JS_NewString(call->ctx, selection.direction == SELECTION_BACKWARD ? "backward" : "forward");
    return JS_NewUint32(call->ctx, call->magic == PART_START ? selection.start : selection.end);
}

static JSValue set_selection(struct js_call *call)
{
    struct text_selection selection = control_of(call_element(call))->selection;
    if (!has_trait(call, TRAIT_SELECTION))
        return throw_wrong_type(call);
    if (call->magic == PART_START)
        selection.end = MAX(selection.end, call->args[0].u32);
    if (call->magic == PART_DIRECTION)
        selection.direction = direction_named(call->args[0].text);
    else
        *(call->magic == PART_START ? &selection.start : &selection.end) = call->args[0].u32;
    return select_range(call, selection);
}

static JSValue set_selection_range(struct js_call *call)
{
    if (!has_trait(call, TRAIT_SELECTION))
        return throw_wrong_type(call);
    return select_range(
        call, (struct text_selection){ call->args[0].u32, call->args[1].u32, direction_named(call->args[2].text) });
}

static JSValue select_all(struct js_call *call)
{
    if (!has_trait(call, TRAIT_READONLY))
        return JS_UNDEFINED;
    select_range(call, (struct text_selection){ 0, UINT32_MAX, SELECTION_NONE });
    focus_element(call_element(call), FOCUS_BY_SCRIPT);
    return JS_UNDEFINED;
}

/* Where an offset goes when [start, end) becomes [start, new_end). One inside goes to `inside`. */
static uint32_t shifted(uint32_t offset, struct text_selection replaced, uint32_t new_end, uint32_t inside)
{
    return offset > replaced.end ? offset - replaced.end + new_end : offset > replaced.start ? inside : offset;
}

static JSValue set_range_text(struct js_call *call)
{
    struct element *element = call_element(call);
    if (!has_trait(call, TRAIT_SELECTION))
        return throw_wrong_type(call);
    struct text_selection old = control_of(element)->selection, range = old;
    if (call->argc > 1)
        range = (struct text_selection){ call->args[1].u32, call->args[2].u32, SELECTION_NONE };
    if (range.start > range.end)
        return js_throw_dom(call->ctx, DOM_INDEX_SIZE_ERROR, "The range's start is after its end.");
    struct str value = form_control_value(element), mode = call->args[3].text;
    range.end = MIN(range.end, utf16_length(value));
    range.start = MIN(range.start, range.end);
    g_autoptr(GString) text = g_string_new(NULL);
    utf16_append_slice(text, value, 0, range.start);
    str_append(text, call->args[0].text);
    utf16_append_slice(text, value, range.end, UINT32_MAX);
    control_set_value(element, str_from_gstring(text));

    uint32_t end = range.start + utf16_length(call->args[0].text);
    struct text_selection selection = { shifted(old.start, range, end, range.start),
                                        shifted(old.end, range, end, end) };
    if (str_is(mode, "select") || str_is(mode, "start") || str_is(mode, "end"))
        selection = (struct text_selection){ str_is(mode, "end") ? end : range.start,
                                             str_is(mode, "start") ? range.start : end };
    return select_range(call, selection);
}

const struct js_member field_members[] = {
    { "value", get_value, set_value, .args = "e" },
    { "labels", .get = get_labels },
    { "select", .call = select_all },
    { "selectionStart", get_selection, set_selection, .args = "I", .magic = PART_START },
    { "selectionEnd", get_selection, set_selection, .args = "I", .magic = PART_END },
    { "selectionDirection", get_selection, set_selection, .args = "s", .magic = PART_DIRECTION },
    { "setSelectionRange", .call = set_selection_range, .args = "II|s" },
    { "setRangeText", .call = set_range_text, .args = "s|IIs" },
    { 0 },
};

/* Files */

void input_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct input_binding *)self)->files, mark);
}

void input_binding_finalize(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct input_binding *)self)->files);
}

static unsigned file_count(const struct file_list *list)
{
    return list && list->files ? list->files->len : 0;
}

/* The control forgets its files without telling the binding: on a reset, or when its value is cleared. */
struct file_list *input_files(const struct element *input)
{
    const struct input_binding *binding = input->node.binding;
    return binding && control_existing(input)->file_count ? binding->files : NULL;
}

static void keep_files(struct input_binding *binding, struct file_list *files)
{
    struct file_list *old = binding->files;
    binding->files = js_ref(files);
    binding_release(old);
}

void input_assign_files(struct element *input, struct file_list *files)
{
    struct input_binding *binding = (struct input_binding *)node_binding(&input->node);
    if (!binding)
        return;
    keep_files(binding, files);
    const struct blob *first = file_count(files) ? files->files->pdata[0] : NULL;
    input_set_files(input, first ? str_from(first->name) : STR_NULL, file_count(files));
    binding_release(binding);
}

static JSValue get_files(struct js_call *call)
{
    struct input_binding *binding = call->self;
    if (form_control_type(call_element(call)) != FORM_CONTROL_FILE)
        return JS_NULL;
    if (binding->files && (input_files(call_element(call)) || !file_count(binding->files)))
        return js_wrap(call->ctx, binding->files);
    struct file_list *empty = file_list_new(call->ctx);
    keep_files(binding, empty);
    return js_return(call->ctx, empty);
}

static JSValue set_files(struct js_call *call)
{
    if (call->args[0].object && form_control_type(call_element(call)) == FORM_CONTROL_FILE)
        input_assign_files(call_element(call), call->args[0].object);
    return JS_UNDEFINED;
}

/* <input> */

static JSValue get_type(struct js_call *call)
{
    return JS_NewString(call->ctx, input_type_name(call_element(call)));
}

/* A value set before the type survives in the attribute, which frameworks rely on for checkboxes and buttons. */
static JSValue set_type(struct js_call *call)
{
    struct element *input = call_element(call);
    bool has_own = has_trait(call, TRAIT_OWN_VALUE) && control_of(input)->has_dirty_value;
    g_autofree char *value = has_own && form_control_value(input).length ? str_dup(form_control_value(input)) : NULL;
    element_set_attr(input, ATOM_type, call->args[0].text);
    if (value && !has_trait(call, TRAIT_OWN_VALUE))
        control_set_value(input, str_from(value));
    return JS_UNDEFINED;
}

static JSValue get_checked(struct js_call *call)
{
    return JS_NewBool(call->ctx, form_control_is_checked(call_element(call)));
}

static JSValue set_checked(struct js_call *call)
{
    control_set_checked(call_element(call), call->args[0].boolean);
    return JS_UNDEFINED;
}

static JSValue get_indeterminate(struct js_call *call)
{
    return JS_NewBool(call->ctx, control_of(call_element(call))->is_indeterminate);
}

static JSValue set_indeterminate(struct js_call *call)
{
    control_of(call_element(call))->is_indeterminate = call->args[0].boolean;
    control_changed(call_element(call));
    return JS_UNDEFINED;
}

static JSValue get_number(struct js_call *call)
{
    return JS_NewNumber(call->ctx, input_number(call_element(call)));
}

static JSValue set_number(struct js_call *call)
{
    if (isinf(call->args[0].number))
        return JS_ThrowTypeError(call->ctx, "valueAsNumber can't be infinite.");
    if (!has_trait(call, TRAIT_NUMERIC))
        return throw_wrong_type(call);
    input_set_number(call_element(call), call->args[0].number);
    return JS_UNDEFINED;
}

static JSValue get_date(struct js_call *call)
{
    double number = has_trait(call, TRAIT_DATE) ? input_number(call_element(call)) : NAN;
    bool is_month = form_control_type(call_element(call)) == FORM_CONTROL_MONTH;
    return isnan(number) ? JS_NULL : JS_NewDate(call->ctx, is_month ? date_months_to_ms(number) : number);
}

static JSValue set_date(struct js_call *call)
{
    double ms = NAN;
    JSValueConst date = call->args[0].value;
    if (!js_is_nullish(date) && !JS_IsDate(date))
        return JS_ThrowTypeError(call->ctx, "valueAsDate must be a Date or null.");
    if (JS_IsDate(date) && JS_ToFloat64(call->ctx, &ms, date))
        return JS_EXCEPTION;
    if (!has_trait(call, TRAIT_DATE))
        return throw_wrong_type(call);
    bool is_month = form_control_type(call_element(call)) == FORM_CONTROL_MONTH;
    input_set_number(call_element(call), is_month ? date_ms_to_months(ms) : ms);
    return JS_UNDEFINED;
}

static JSValue step(struct js_call *call)
{
    int32_t count = call->argc && !JS_IsUndefined(call->argv[0]) ? MAX(call->args[0].i32, -INT32_MAX) : 1;
    return input_step(call_element(call), count * call->magic) ? JS_UNDEFINED : throw_wrong_type(call);
}

static JSValue get_list(struct js_call *call)
{
    struct element *list = reflected_element(call_element(call), ATOM_list);
    return js_from_element(call->ctx, element_is_html(list, ATOM_datalist) ? list : NULL);
}

const struct js_member input_members[] = {
    { "type", get_type, set_type, .args = "s" },
    { "checked", get_checked, set_checked, .args = "b" },
    { "indeterminate", get_indeterminate, set_indeterminate, .args = "b" },
    { "files", get_files, set_files, .args = "O", .type = &file_list_interface },
    { "valueAsNumber", get_number, set_number, .args = "d" },
    { "valueAsDate", get_date, set_date, .args = "v" },
    { "stepUp", .call = step, .args = "|i", .magic = 1 },
    { "stepDown", .call = step, .args = "|i", .magic = -1 },
    { "list", .get = get_list },
    { 0 },
};

/* <textarea> */

static JSValue get_text_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, utf16_length(form_control_value(call_element(call))));
}

const struct js_member textarea_members[] = {
    { "type", .get = give_text, .data = "textarea" },
    { "defaultValue", get_child_text, set_text_content, .args = "s" },
    { "textLength", .get = get_text_length },
    { 0 },
};
