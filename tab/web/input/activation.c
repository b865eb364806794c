/* What a click does: https://dom.spec.whatwg.org/#eventtarget-activation-behavior */
#include "tab/web/events/activation.h"

#include "base/limits.h"
#include "tab/html/forms/form.h"
#include "tab/html/forms/value.h"
#include "tab/layout/box.h"
#include "tab/web/input/private.h"

enum { WAS_CHECKED = 1, WAS_INDETERMINATE = 2, IS_PREPARED = 4 };

bool element_refuses_clicks(const struct element *element)
{
    for (; element; element = flat_parent_element(&element->node)) {
        if (form_control_type(element) && control_is_disabled(element))
            return true;
    }
    return false;
}

static void send_click(struct element *element, bool is_trusted, const struct ui_event *cause)
{
    g_autoptr(node_t) guard = node_ref(&element->node);
    bool is_disabled = form_control_type(element) && control_is_disabled(element);
    struct ui_event *event = is_disabled ? NULL : ui_event_new(guard, &pointer_event_interface, ATOM_click, USER_EVENT);
    if (!event)
        return;
    /* Labels can pass a click on to each other, in a ring or in a chain of any length. */
    struct js_scope *scope = event->event.object.scope;
    g_autoptr(GPtrArray) clicking = g_ptr_array_ref(window_input(window_of(scope))->clicking);
    if (clicking->len >= LIMIT_ELEMENT_DEPTH || g_ptr_array_find(clicking, element, NULL)) {
        js_unref(js_engine_runtime(scope->engine), event);
        return;
    }
    event->numbers[UI_POINTER_ID] = -1;
    event->numbers[UI_WHICH] = 1;
    if (cause) {
        memcpy(event->numbers, cause->numbers, sizeof event->numbers);
        event->modifiers = cause->modifiers;
    }
    if (!is_trusted)
        event->event.flags &= ~EVENT_TRUSTED;
    g_ptr_array_add(clicking, element);
    js_dispatch_at_node(guard, event);
    g_ptr_array_remove(clicking, element);
}

void element_click(struct element *element, enum click_cause cause)
{
    send_click(element, cause == CLICK_BY_KEYBOARD, NULL);
}

static JSValue click(struct js_call *call)
{
    element_click(call_element(call), CLICK_BY_SCRIPT);
    return JS_UNDEFINED;
}

const struct js_member click_members[] = { { "click", .call = click }, { 0 } };

bool activation_applies(const struct node *node)
{
    const struct element *element = as_element(node);
    return element && (element_is_hyperlink(element) || control_traits(element) & (TRAIT_BUTTON | TRAIT_CHECKABLE) ||
                       form_control_type(element) == FORM_CONTROL_FILE || element_is_html(element, ATOM_label) ||
                       summary_toggles_details(element));
}

/* Listeners see a box already ticked, and it is unticked again if they cancel. */
void activation_prepare(struct node *node, struct activation_memo *memo)
{
    struct element *input = as_element(node);
    if (!(control_traits(input) & TRAIT_CHECKABLE))
        return;
    struct control *control = control_of(input);
    bool was_checked = form_control_is_checked(input), is_radio = control->type == FORM_CONTROL_RADIO;
    memo->bits = IS_PREPARED | (was_checked ? WAS_CHECKED : 0) | (control->is_indeterminate ? WAS_INDETERMINATE : 0);
    if (is_radio)
        memo->node = node_ref((struct node *)radio_group_checked(input));
    else
        control->is_indeterminate = false;
    control_set_checked(input, is_radio || !was_checked);
}

static void finish_checking(struct element *input, const struct activation_memo *memo, bool is_cancelled)
{
    if (is_cancelled) {
        control_of(input)->is_indeterminate = memo->bits & WAS_INDETERMINATE;
        control_set_checked(input, memo->bits & WAS_CHECKED);
        if (memo->node)
            control_set_checked(as_element(memo->node), true);
    } else if (node_is_connected(&input->node) && memo->node != &input->node) {
        control_fire_changes(input);
    }
}

static bool is_interactive(const struct element *element)
{
    atom name = element->name;
    return element_is_labelable(element) ? name != ATOM_output && name != ATOM_meter && name != ATOM_progress
                                         : element_is_hyperlink(element) || name == ATOM_details || name == ATOM_iframe;
}

/* A click on a link or a control is that element's, and not the label's or the summary's around it. */
static bool lands_on_interactive_content(const struct element *container, const struct js_event *event)
{
    const struct element *element = as_element(binding_node(event->target));
    if (!element || !node_contains_with_shadows(&container->node, &element->node))
        return false;
    while (element && element != container && !is_interactive(element))
        element = flat_parent_element(&element->node);
    return element && element != container;
}

static void activate_label(struct element *label, const struct ui_event *event)
{
    g_autoptr(node_t) control = node_ref((struct node *)label_control(label));
    if (!control || node_contains_with_shadows(control, binding_node(event->event.target)) ||
        lands_on_interactive_content(label, &event->event))
        return;
    bool is_trusted = event->event.flags & EVENT_TRUSTED;
    focus_element(as_element(control), is_trusted ? FOCUS_BY_POINTER : FOCUS_BY_SCRIPT);
    send_click(as_element(control), is_trusted, event);
}

static void activate_button(struct element *button, const struct ui_event *event)
{
    struct element *form = form_owner(button);
    if (control_is_disabled(button))
        return;
    if (form_control_type(button) == FORM_CONTROL_IMAGE && button->node.box && event->numbers[UI_DETAIL]) {
        struct rect bounds = box_bounding_client_rect(button->node.box);
        input_set_image_point(button, (int)(event->numbers[UI_CLIENT_X] - bounds.x),
                              (int)(event->numbers[UI_CLIENT_Y] - bounds.y));
    }
    if (form && control_is_submit_button(button))
        form_request_submit(form, button);
    else if (form && control_is_reset_button(button))
        form_reset(form);
    else
        button_run_command(button);
}

static void open_file_chooser(struct element *input)
{
    struct window *window = window_showing(&input->node);
    if (window && !control_is_disabled(input))
        page_open_file_chooser(window->global.page, input);
}

void activation_finish(struct node *node, struct js_event *event, struct activation_memo *memo)
{
    struct element *element = as_element(node);
    const struct ui_event *click_event = (const struct ui_event *)event;
    [[maybe_unused]] g_autoptr(node_t) previous_radio = memo->node;
    bool is_cancelled = event->flags & EVENT_CANCELED;
    if (memo->bits & IS_PREPARED)
        finish_checking(element, memo, is_cancelled);
    else if (is_cancelled)
        return;
    else if (element_is_hyperlink(element) && click_event->numbers[UI_BUTTON] == BUTTON_LEFT)
        hyperlink_follow(element);
    else if (form_control_type(element) == FORM_CONTROL_FILE)
        open_file_chooser(element);
    else if (element->name == ATOM_label)
        activate_label(element, click_event);
    else if (control_traits(element) & TRAIT_BUTTON)
        activate_button(element, click_event);
    else if (summary_toggles_details(element) && !lands_on_interactive_content(element, event))
        element_toggle_attr(node_parent_element(node), ATOM_open,
                            !element_has_attr(node_parent_element(node), ATOM_open));
}
