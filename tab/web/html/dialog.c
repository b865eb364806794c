/* <details> and <dialog>: https://html.spec.whatwg.org/multipage/interactive-elements.html */
#include "tab/web/html/private.h"
#include "tab/web/input/focus.h"

/* Toggle events */

enum { FIELD_OLD_STATE, FIELD_NEW_STATE, FIELD_SOURCE };

const struct js_interface toggle_event_interface =
    JS_EVENT_INTERFACE("ToggleEvent", MEMBERS(JS_EVENT_FIELD("oldState", FIELD_OLD_STATE, "s"),
                                              JS_EVENT_FIELD("newState", FIELD_NEW_STATE, "s"),
                                              JS_EVENT_FIELD("source", FIELD_SOURCE, "v")));

static bool fire_toggle(struct element *element, atom type, bool was_open, bool is_open)
{
    struct window *window = window_showing(&element->node);
    if (!window || !js_anyone_listens(window->global.scope, type))
        return true;
    unsigned flags = type == ATOM_beforetoggle && is_open ? EVENT_CANCELABLE : 0;
    struct js_event *event = js_event_new(window->global.scope, &toggle_event_interface, type, flags);
    js_event_set_field(event, FIELD_OLD_STATE, JS_NewString(js_event_context(event), was_open ? "open" : "closed"));
    js_event_set_field(event, FIELD_NEW_STATE, JS_NewString(js_event_context(event), is_open ? "open" : "closed"));
    return js_dispatch_at_node(&element->node, event);
}

bool fire_before_toggle(struct element *element, bool opens)
{
    return fire_toggle(element, ATOM_beforetoggle, !opens, opens);
}

static void run_toggle(struct element *element, int was_open)
{
    struct html_state *state = html_state_of(&element->node);
    void *is_open;
    if (state && g_hash_table_steal_extended(state->pending_toggles, element, NULL, &is_open))
        fire_toggle(element, ATOM_toggle, was_open, is_open != NULL);
}

/* Several changes before the task runs make one event. */
void queue_toggle(struct element *element, bool opens)
{
    struct html_state *state = html_state_of(&element->node);
    if (state && g_hash_table_insert(state->pending_toggles, element, opens ? element : NULL))
        element_queue_task(element, "toggle event", run_toggle, !opens);
}

/* Details */

bool summary_toggles_details(const struct element *summary)
{
    if (!element_is_html(summary, ATOM_summary) || !node_is_html(summary->node.parent, ATOM_details))
        return false;
    const struct node *node = summary->node.previous;
    while (node && !node_is_html(node, ATOM_summary))
        node = node->previous;
    return !node;
}

/* Of those that share a name, one is open at a time. */
static void close_other_details(struct element *details)
{
    struct str name = element_attr(details, ATOM_name);
    const struct node *root = name.length ? node_root(&details->node) : NULL;
    for (const struct node *node = root; node; node = node_following(node, root)) {
        struct element *other = as_element(node);
        if (other != details && element_is_html(other, ATOM_details) && str_equal(element_attr(other, ATOM_name), name))
            element_remove_attr(other, ATOM_open);
    }
}

void overlays_attribute_changed(const struct attribute_change *change)
{
    struct element *element = change->element;
    if (change->name == ATOM_popover) {
        if (!change->value.data)
            overlays_disconnected(element);
    } else if (element->name == ATOM_details && !change->value.data != !change->old_value.data) {
        queue_toggle(element, change->value.data != NULL);
        if (change->value.data)
            close_other_details(element);
    }
}

void overlays_disconnected(struct element *element)
{
    struct html_state *state = html_state_of(&element->node);
    if (state) {
        g_ptr_array_remove(state->modal_dialogs, element);
        g_ptr_array_remove(state->popovers, element);
    }
    element_set_state(element, ELEMENT_MODAL | ELEMENT_POPOVER_OPEN, false);
}

/* Dialogs */

static struct element *last_of(const GPtrArray *elements)
{
    return elements->len ? elements->pdata[elements->len - 1] : NULL;
}

bool element_is_inert(const struct element *element)
{
    const struct html_state *state = html_state_of(&element->node);
    const struct element *modal = state ? last_of(state->modal_dialogs) : NULL;
    for (; element; element = flat_parent_element(&element->node)) {
        if (element->ns == ATOM_NS_HTML && element_has_attr(element, ATOM_inert))
            return true;
        if (element == modal)
            return false;
    }
    return modal != NULL;
}

void dialog_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct dialog_binding *)self)->previous_focus, mark);
}

void dialog_binding_finalize(JSRuntime *runtime, void *self)
{
    struct dialog_binding *dialog = self;
    js_unref(runtime, dialog->previous_focus);
    g_free(dialog->return_value);
}

void dialog_show(struct element *dialog, bool is_modal)
{
    struct dialog_binding *binding = (struct dialog_binding *)node_binding(&dialog->node);
    if (binding && !element_has_attr(dialog, ATOM_open) && fire_before_toggle(dialog, true)) {
        struct html_state *state = html_state_of(&dialog->node);
        struct element *focused = dialog->node.document->focused;
        queue_toggle(dialog, true);
        element_toggle_attr(dialog, ATOM_open, true);
        if (is_modal && state && node_is_connected(&dialog->node) && !(dialog->state & ELEMENT_MODAL)) {
            g_ptr_array_add(state->modal_dialogs, dialog);
            element_set_state(dialog, ELEMENT_MODAL, true);
        }
        binding_release(binding->previous_focus);
        binding->previous_focus = focused ? node_binding(&focused->node) : NULL;
        struct element *delegate =
            element_has_attr(dialog, ATOM_autofocus) ? NULL : focus_find_delegate(&dialog->node, false);
        focus_element(delegate ? delegate : dialog, FOCUS_BY_SCRIPT);
    }
    binding_release(binding);
}

static void fire_close(struct element *dialog, int detail)
{
    js_fire_at_node(&dialog->node, ATOM_close, 0);
}

void dialog_close(struct element *dialog, struct str result)
{
    struct dialog_binding *binding = (struct dialog_binding *)node_binding(&dialog->node);
    if (binding && element_has_attr(dialog, ATOM_open)) {
        if (result.data) {
            g_free(binding->return_value);
            binding->return_value = str_dup(result);
        }
        fire_before_toggle(dialog, false);
        queue_toggle(dialog, false);
        element_remove_attr(dialog, ATOM_open);
        overlays_disconnected(dialog);
        struct js_target *previous = g_steal_pointer(&binding->previous_focus);
        if (previous)
            focus_element(as_element(binding_node(previous)), FOCUS_BY_SCRIPT);
        binding_release(previous);
        element_queue_task(dialog, "close event", fire_close, 0);
    }
    binding_release(binding);
}

void dialog_request_close(struct element *dialog, struct str result)
{
    g_autoptr(node_t) guard = node_ref(&dialog->node);
    if (element_has_attr(dialog, ATOM_open) && js_fire_at_node(guard, ATOM_cancel, EVENT_CANCELABLE))
        dialog_close(dialog, result);
}

void window_request_close(struct window *window)
{
    const struct html_state *state = html_state_of(&window->document->node);
    if (state && last_of(state->popovers))
        popover_set_open(last_of(state->popovers), false);
    else if (state && last_of(state->modal_dialogs))
        dialog_request_close(last_of(state->modal_dialogs), STR_NULL);
}

static JSValue show(struct js_call *call)
{
    struct element *dialog = call_element(call);
    bool is_modal = call->magic;
    if (element_has_attr(dialog, ATOM_open) && is_modal != !!(dialog->state & ELEMENT_MODAL))
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "The dialog is already open, and %s modal.",
                            is_modal ? "is not" : "is");
    if (is_modal && !node_is_connected(&dialog->node))
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "The dialog is not in a document.");
    dialog_show(dialog, is_modal);
    return JS_UNDEFINED;
}

static JSValue close_dialog(struct js_call *call)
{
    (call->magic ? dialog_request_close : dialog_close)(call_element(call), call->args[0].text);
    return JS_UNDEFINED;
}

static JSValue get_return_value(struct js_call *call)
{
    const struct dialog_binding *dialog = call->self;
    return js_from_text(call->ctx, dialog->return_value ? dialog->return_value : "");
}

static JSValue set_return_value(struct js_call *call)
{
    struct dialog_binding *dialog = call->self;
    g_free(dialog->return_value);
    dialog->return_value = str_dup(call->args[0].text);
    return JS_UNDEFINED;
}

const struct js_member dialog_element_members[] = {
    { "returnValue", get_return_value, set_return_value, .args = "s" },
    { "show", .call = show },
    { "showModal", .call = show, .magic = true },
    { "close", .call = close_dialog, .args = "|s" },
    { "requestClose", .call = close_dialog, .args = "|s", .magic = true },
    { 0 },
};
