/* Popovers, and the buttons that command them and dialogs. https://html.spec.whatwg.org/multipage/popover.html */
#include "tab/web/html/private.h"
#include "tab/web/input/focus.h"

static const struct reflected_keywords kinds = { "auto hint", NULL, "manual", "auto" };

static bool is_open(const struct element *popover)
{
    return popover->state & ELEMENT_POPOVER_OPEN;
}

static bool can_be_shown(const struct element *popover)
{
    return popover && element_has_attr(popover, ATOM_popover) && node_is_connected(&popover->node) &&
           html_state_of(&popover->node) && !(popover->state & ELEMENT_MODAL);
}

/* Whether `element` is inside the popover, or inside a button that toggles it. */
static bool belongs_to(const struct element *element, const struct element *popover)
{
    while (element && element != popover && reflected_element(element, ATOM_popovertarget) != popover &&
           reflected_element(element, ATOM_commandfor) != popover)
        element = flat_parent_element(&element->node);
    return element != NULL;
}

/* Only automatic popovers are in the list. One that a listener shows meanwhile stays open. */
void popovers_dismiss_outside(struct element *target)
{
    g_autoptr(node_t) guard = node_ref(&target->node);
    const struct html_state *state = html_state_of(guard);
    for (guint count = state ? state->popovers->len : 0; count && (state = html_state_of(guard)); count--) {
        struct element *topmost = count <= state->popovers->len ? state->popovers->pdata[count - 1] : NULL;
        if (!topmost || belongs_to(target, topmost))
            return;
        popover_set_open(topmost, false);
    }
}

static void show(struct element *popover)
{
    if (!fire_before_toggle(popover, true))
        return;
    bool is_automatic = !str_is(reflected_keyword(popover, ATOM_popover, &kinds), "manual");
    if (is_automatic)
        popovers_dismiss_outside(popover);
    if (!can_be_shown(popover) || is_open(popover))
        return;
    if (is_automatic)
        g_ptr_array_add(html_state_of(&popover->node)->popovers, popover);
    element_set_state(popover, ELEMENT_POPOVER_OPEN, true);
    queue_toggle(popover, true);
    struct element *delegate =
        element_has_attr(popover, ATOM_autofocus) ? popover : focus_find_delegate(&popover->node, true);
    if (delegate)
        focus_element(delegate, FOCUS_BY_SCRIPT);
}

static void hide(struct element *popover)
{
    if (g_ptr_array_find(html_state_of(&popover->node)->popovers, popover, NULL))
        popovers_dismiss_outside(popover);
    fire_before_toggle(popover, false);
    if (is_open(popover))
        queue_toggle(popover, false);
    overlays_disconnected(popover);
}

void popover_set_open(struct element *popover, bool open)
{
    g_autoptr(node_t) guard = node_ref((struct node *)popover);
    if (can_be_shown(popover) && is_open(popover) != open)
        (open ? show : hide)(popover);
}

enum popover_action { POPOVER_TOGGLE, POPOVER_SHOW, POPOVER_HIDE };

static void act(struct element *popover, enum popover_action action)
{
    if (popover)
        popover_set_open(popover, action == POPOVER_TOGGLE ? !is_open(popover) : action == POPOVER_SHOW);
}

static enum popover_action action_named(struct str name)
{
    return str_has_prefix_nocase(name, "show")   ? POPOVER_SHOW
           : str_has_prefix_nocase(name, "hide") ? POPOVER_HIDE
                                                 : POPOVER_TOGGLE;
}

enum { FIELD_SOURCE, FIELD_COMMAND };

const struct js_interface command_event_interface =
    JS_EVENT_INTERFACE("CommandEvent", MEMBERS(JS_EVENT_FIELD("source", FIELD_SOURCE, "v"),
                                               JS_EVENT_FIELD("command", FIELD_COMMAND, "s")));

static void run_command(struct element *button, struct element *target, struct window *window)
{
    g_autoptr(node_t) guard = node_ref(&target->node);
    g_autofree char *command = str_dup(element_attr(button, ATOM_command));
    if (!command)
        return;
    bool is_for_popover = str_has_token_nocase(STR("toggle-popover show-popover hide-popover"), command);
    bool is_for_dialog =
        element_is_html(target, ATOM_dialog) && str_has_token_nocase(STR("show-modal close request-close"), command);
    if (!is_for_popover && !is_for_dialog && !g_str_has_prefix(command, "--"))
        return;
    struct js_event *event =
        js_event_new(window->global.scope, &command_event_interface, ATOM_command, EVENT_CANCELABLE);
    js_event_set_field(event, FIELD_SOURCE, js_from_element(js_event_context(event), button));
    js_event_set_field(event, FIELD_COMMAND, js_from_text(js_event_context(event), command));
    if (!js_dispatch_at_node(guard, event))
        return;
    g_autofree char *value = str_dup(element_attr(button, ATOM_value));
    if (is_for_popover)
        act(target, action_named(str_from(command)));
    else if (is_for_dialog && g_ascii_tolower(*command) == 's')
        dialog_show(target, true);
    else if (is_for_dialog)
        (g_ascii_tolower(*command) == 'r' ? dialog_request_close : dialog_close)(target, str_from(value));
}

void button_run_command(struct element *button)
{
    struct element *target = button->name == ATOM_button ? reflected_element(button, ATOM_commandfor) : NULL;
    if (target && window_showing(&button->node))
        run_command(button, target, window_showing(&button->node));
    else
        act(reflected_element(button, ATOM_popovertarget),
            action_named(element_attr(button, ATOM_popovertargetaction)));
}

static JSValue call_action(struct js_call *call)
{
    struct element *popover = call_element(call);
    enum popover_action action = call->magic;
    if (action == POPOVER_TOGGLE && !js_is_nullish(call->args[0].value)) {
        JSValueConst given = call->args[0].value;
        g_auto(js_local) force = { call->ctx, JS_IsObject(given) ? js_dict_get(call->ctx, given, "force")
                                                                 : JS_DupValue(call->ctx, given) };
        if (JS_IsException(force.value))
            return JS_EXCEPTION;
        if (!JS_IsUndefined(force.value))
            action = JS_ToBool(call->ctx, force.value) ? POPOVER_SHOW : POPOVER_HIDE;
    }
    if (!element_has_attr(popover, ATOM_popover))
        return js_throw_dom(call->ctx, DOM_NOT_SUPPORTED_ERROR, "The element has no 'popover' attribute.");
    if (action != POPOVER_HIDE && !can_be_shown(popover))
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR,
                            "The popover is not in a document, or is a modal dialog.");
    act(popover, action);
    return call->magic == POPOVER_TOGGLE ? JS_NewBool(call->ctx, is_open(popover)) : JS_UNDEFINED;
}

const struct js_member popover_members[] = {
    NULLABLE_KEYWORD("popover", kinds),
    { "showPopover", .call = call_action, .magic = POPOVER_SHOW },
    { "hidePopover", .call = call_action, .magic = POPOVER_HIDE },
    { "togglePopover", .call = call_action, .args = "|v", .magic = POPOVER_TOGGLE },
    { 0 },
};

/* Missing: these can't be set. */
const struct js_member popover_invoker_members[] = {
    { "popoverTargetElement", .get = reflect_get_element, .magic = ATOM_popovertarget },
    { 0 },
};
