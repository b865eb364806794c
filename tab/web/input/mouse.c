/* The mouse: https://w3c.github.io/pointerevents/ */
#include "tab/web/input/private.h"
#include "tab/web/view/geometry.h"
#include "tab/web/view/scroll.h"

enum { MOUSE_POINTER_ID = 1, TOUCH_POINTER_ID = 2 };

bool pointer_locate(struct pointer *pointer, struct page *page, const struct pointer_input *input)
{
    *pointer = (struct pointer){ input, page->main_frame->window, .x = input->x, .y = input->y };
    struct element *target = geometry_hit_test(&pointer->window, &pointer->x, &pointer->y);
    struct element *root = document_element(pointer->window->document);
    while (target && element_is_inert(target))
        target = flat_parent_element(&target->node);
    /* A drag goes on outside the viewport. */
    if (window_input(pointer->window)->captor)
        target = window_input(pointer->window)->captor;
    pointer->target = as_element(node_ref((struct node *)(target ? target : root)));
    return pointer->target != NULL;
}

void pointer_clear(struct pointer *pointer)
{
    node_unref((struct node *)pointer->target);
}

/* Events */

static bool is_click_type(atom type)
{
    return type == ATOM_click || type == ATOM_auxclick || type == ATOM_contextmenu;
}

static const struct js_interface *interface_for(atom type)
{
    if (type == ATOM_wheel)
        return &wheel_event_interface;
    return is_click_type(type) || strstr(atom_text(type), "pointer") ? &pointer_event_interface
                                                                     : &mouse_event_interface;
}

static void describe_button(struct ui_event *event, const struct pointer *pointer, unsigned buttons)
{
    atom type = event->event.type;
    bool is_pointer_proper = js_is(event, &pointer_event_interface) && !is_click_type(type);
    bool is_about_button = is_click_type(type) || type == ATOM_dblclick || type == ATOM_mousedown ||
                           type == ATOM_mouseup || type == ATOM_pointerdown || type == ATOM_pointerup;
    int button = is_about_button ? MAX(pointer->input->button, BUTTON_LEFT) : BUTTON_NONE;
    event->numbers[UI_BUTTON] = is_pointer_proper ? button : MAX(button, 0);
    event->numbers[UI_BUTTONS] = buttons;
    event->numbers[UI_WHICH] = is_about_button ? button + 1 : (int)(buttons & 1);
    event->numbers[UI_DETAIL] =
        is_about_button && !is_pointer_proper && type != ATOM_contextmenu ? pointer->input->click_count : 0;
    event->numbers[UI_PRESSURE] = buttons ? 0.5 : 0;
}

static void describe(struct ui_event *event, const struct pointer *pointer)
{
    const struct pointer_input *input = pointer->input;
    const struct page_input *state = page_input(pointer->window->global.page);
    double *numbers = event->numbers;
    numbers[UI_SCREEN_X] = input->x;
    numbers[UI_SCREEN_Y] = input->y;
    numbers[UI_CLIENT_X] = pointer->x;
    numbers[UI_CLIENT_Y] = pointer->y;
    numbers[UI_DELTA_X] = input->delta_x;
    numbers[UI_DELTA_Y] = input->delta_y;
    numbers[UI_POINTER_ID] = pointer->is_touch ? TOUCH_POINTER_ID : MOUSE_POINTER_ID;
    if (event->event.type == ATOM_mousemove || event->event.type == ATOM_pointermove) {
        numbers[UI_MOVEMENT_X] = input->x - state->x;
        numbers[UI_MOVEMENT_Y] = input->y - state->y;
    }
    event->modifiers = input->modifiers;
    describe_button(event, pointer, state->buttons);
    ui_event_set_text(event, FIELD_POINTER_TYPE, pointer->is_touch ? STR("touch") : STR("mouse"));
    js_event_set_field(&event->event, FIELD_IS_PRIMARY, JS_NewBool(NULL, !is_click_type(event->event.type)));
}

static bool fire_related(const struct pointer *pointer, struct element *target, atom type, struct element *related)
{
    bool is_local =
        type == ATOM_mouseenter || type == ATOM_mouseleave || type == ATOM_pointerenter || type == ATOM_pointerleave;
    struct ui_event *event =
        target ? ui_event_new(&target->node, interface_for(type), type, is_local ? 0 : USER_EVENT) : NULL;
    if (!event)
        return true;
    describe(event, pointer);
    event->event.related_target = related ? node_binding(&related->node) : NULL;
    return js_dispatch_at_node(&target->node, event);
}

bool pointer_fire(const struct pointer *pointer, struct element *target, atom type)
{
    return fire_related(pointer, target, type, NULL);
}

/* Hovering */

static GPtrArray *hold_chain(struct element *from, const struct element *until)
{
    GPtrArray *chain = node_array_new();
    for (; from != until; from = flat_parent_element(&from->node))
        g_ptr_array_add(chain, node_ref(&from->node));
    return chain;
}

static void hover(const struct pointer *pointer, struct window *window, struct element *next)
{
    static const struct {
        atom out, leave, over, enter;
    } families[] = {
        { ATOM_pointerout, ATOM_pointerleave, ATOM_pointerover, ATOM_pointerenter },
        { ATOM_mouseout, ATOM_mouseleave, ATOM_mouseover, ATOM_mouseenter },
    };
    struct window_input *state = window_input(window);
    if (state->hovered == next || (next && (window_showing(&next->node) != window || !node_is_connected(&next->node))))
        return;
    g_autoptr(node_t) guard = node_ref((struct node *)state->hovered);
    struct element *old = as_element(guard), *common = common_flat_ancestor(old, next);
    g_autoptr(GPtrArray) left = hold_chain(old, common);
    g_autoptr(GPtrArray) entered = hold_chain(next, common);
    move_chain_state(old, next, ELEMENT_HOVER);
    state->hovered = next;
    for (size_t family = pointer->is_touch; family < G_N_ELEMENTS(families); family++) {
        fire_related(pointer, old, families[family].out, next);
        for (guint i = 0; i < left->len; i++)
            fire_related(pointer, left->pdata[i], families[family].leave, next);
        fire_related(pointer, next, families[family].over, old);
        for (guint i = entered->len; i--;)
            fire_related(pointer, entered->pdata[i], families[family].enter, old);
    }
}

static bool holds_frame(const struct frame *ancestor, const struct frame *frame)
{
    while (frame && frame != ancestor)
        frame = frame->parent;
    return frame != NULL;
}

/* In the windows around the pointer's, it is over an <iframe>. */
static void update_hover(const struct pointer *pointer)
{
    struct page *page = pointer->window->global.page;
    struct window *old = page_find_window(page, page_input(page)->hovered_window);
    page_input(page)->hovered_window = pointer->window->id;
    while (old && old->frame && !holds_frame(old->frame, pointer->window->frame)) {
        struct window *outer = old->frame->parent ? old->frame->parent->window : NULL;
        hover(pointer, old, NULL);
        old = outer;
    }
    for (struct window *window = pointer->window; window->frame && window->frame->parent;) {
        g_autoptr(node_t) owner = node_ref(&window->frame->owner->node);
        window = window->frame->parent->window;
        hover(pointer, window, as_element(owner));
    }
    hover(pointer, pointer->window, pointer->target);
}

static void remember_position(const struct pointer *pointer)
{
    struct page_input *state = page_input(pointer->window->global.page);
    state->x = pointer->input->x;
    state->y = pointer->input->y;
}

void input_mouse_move(struct page *page, const struct pointer_input *input)
{
    g_auto(pointer_t) pointer;
    if (!pointer_locate(&pointer, page, input))
        return;
    update_hover(&pointer);
    pointer_fire(&pointer, pointer.target, ATOM_pointermove);
    if (!page_input(page)->hides_mouse_events)
        pointer_fire(&pointer, pointer.target, ATOM_mousemove);
    remember_position(&pointer);
    if (pointer.window->frame && page_input(page)->buttons & 1 && window_input(pointer.window)->pressed)
        widget_drag(&pointer, window_input(pointer.window)->pressed);
}

/* Buttons */

static unsigned bit_of(enum mouse_button button)
{
    static const unsigned bits[] = { 1, 4, 2, 8, 16 };
    return button == BUTTON_NONE ? 0 : bits[button];
}

static void set_active(struct window_input *state, struct element *element)
{
    move_chain_state(state->active, element, ELEMENT_ACTIVE);
    state->active = element;
}

static void focus_by_press(const struct pointer *pointer)
{
    for (struct element *element = pointer->target; element; element = flat_parent_element(&element->node)) {
        if (focus_element(element, FOCUS_BY_POINTER))
            return;
    }
    focus_nothing(pointer->window);
    if (window_showing(&pointer->target->node) == pointer->window && node_is_connected(&pointer->target->node))
        window_input(pointer->window)->focus_start = pointer->target;
}

static void press(const struct pointer *pointer)
{
    struct page *page = pointer->window->global.page;
    struct window_input *state = window_input(pointer->window);
    struct element *target = pointer->target;
    bool is_first = !page_input(page)->buttons;
    page_input(page)->buttons |= bit_of(pointer->input->button);
    page_input(page)->last_used_pointer = true;
    if (window_showing(&target->node) == pointer->window && node_is_connected(&target->node))
        set_active(state, state->pressed = target);
    if (!pointer->is_touch && is_first) {
        bool is_cancelled = !pointer_fire(pointer, target, ATOM_pointerdown);
        page_input(page)->hides_mouse_events = is_cancelled;
    }
    if (element_refuses_clicks(target))
        return;
    if (page_input(page)->hides_mouse_events || pointer_fire(pointer, target, ATOM_mousedown)) {
        focus_by_press(pointer);
        if (pointer->input->button == BUTTON_LEFT && window_showing(&target->node))
            widget_press(pointer);
    }
    if (pointer->input->button == BUTTON_RIGHT)
        pointer_fire(pointer, target, ATOM_contextmenu);
}

static void release_capture(const struct pointer *pointer)
{
    g_autoptr(node_t) captor = node_ref((struct node *)g_steal_pointer(&window_input(pointer->window)->captor));
    pointer_fire(pointer, as_element(captor), ATOM_lostpointercapture);
}

static void click(const struct pointer *pointer, struct element *pressed)
{
    bool is_left = pointer->input->button == BUTTON_LEFT;
    g_autoptr(node_t) target = node_ref((struct node *)common_flat_ancestor(pressed, pointer->target));
    if (!target || !node_is_connected(target) || element_refuses_clicks(as_element(target)) ||
        !pointer->input->click_count)
        return;
    popovers_dismiss_outside(as_element(target));
    pointer_fire(pointer, as_element(target), is_left ? ATOM_click : ATOM_auxclick);
    if (is_left && pointer->input->click_count == 2)
        pointer_fire(pointer, as_element(target), ATOM_dblclick);
}

static void release(const struct pointer *pointer)
{
    struct page *page = pointer->window->global.page;
    struct window_input *state = window_input(pointer->window);
    bool hides_mouse_events = page_input(page)->hides_mouse_events;
    page_input(page)->buttons &= ~bit_of(pointer->input->button);
    bool is_last = !page_input(page)->buttons;
    page_input(page)->hides_mouse_events &= !is_last;
    for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame))
        set_active(window_input(frame->window), NULL);
    if (!pointer->is_touch && is_last)
        pointer_fire(pointer, pointer->target, ATOM_pointerup);
    if (!hides_mouse_events && !element_refuses_clicks(pointer->target))
        pointer_fire(pointer, pointer->target, ATOM_mouseup);
    if (state->pressed)
        widget_release(state->pressed);
    /* A captured pointer clicks on its captor. */
    g_autoptr(node_t) pressed = node_ref((struct node *)(state->captor ? state->captor : state->pressed));
    state->pressed = NULL;
    if (is_last)
        release_capture(pointer);
    click(pointer, as_element(pressed));
}

static void handle_button(struct page *page, const struct pointer_input *input, bool is_touch,
                          void (*handle)(const struct pointer *))
{
    g_auto(pointer_t) pointer;
    if (!pointer_locate(&pointer, page, input))
        return;
    pointer.is_touch = is_touch;
    update_hover(&pointer);
    remember_position(&pointer);
    if (is_touch && handle == press)
        pointer_fire(&pointer, pointer.target, ATOM_mousemove);
    handle(&pointer);
}

void input_mouse_down(struct page *page, const struct pointer_input *input)
{
    handle_button(page, input, false, press);
}

void input_mouse_up(struct page *page, const struct pointer_input *input)
{
    handle_button(page, input, false, release);
}

void pointer_tap(struct page *page, const struct pointer_input *input)
{
    handle_button(page, input, true, press);
    handle_button(page, input, true, release);
}

void input_click_at(struct page *page, double x, double y)
{
    struct pointer_input input = { x, y, BUTTON_LEFT, .click_count = 1 };
    input_mouse_move(page, &input);
    input_mouse_down(page, &input);
    input_mouse_up(page, &input);
}

void input_wheel(struct page *page, const struct pointer_input *input)
{
    g_auto(pointer_t) pointer;
    if (!pointer_locate(&pointer, page, input))
        return;
    update_hover(&pointer);
    if (pointer_fire(&pointer, pointer.target, ATOM_wheel) && node_is_connected(&pointer.target->node))
        scroll_chain_by(pointer.target, input->delta_x, input->delta_y);
}

/* Capture */

enum capture_action { CAPTURE_ASK, CAPTURE_SET, CAPTURE_RELEASE };

static void fire_capture_event(struct element *element, int type)
{
    struct window *window = window_showing(&element->node);
    if (!window)
        return;
    const struct page_input *state = page_input(window->global.page);
    struct pointer_input input = { state->x, state->y, BUTTON_NONE };
    pointer_fire(&(struct pointer){ &input, window, element, state->x, state->y }, element, (atom)type);
}

static JSValue use_capture(struct js_call *call)
{
    struct element *element = call_element(call);
    struct window *window = node_is_connected(&element->node) ? window_showing(&element->node) : NULL;
    bool is_known = call->args[0].i32 == MOUSE_POINTER_ID || call->args[0].i32 == TOUCH_POINTER_ID;
    bool has_it = window && is_known && window_input(window)->captor == element;
    if (call->magic == CAPTURE_ASK)
        return JS_NewBool(call->ctx, has_it);
    if (!is_known)
        return js_throw_dom(call->ctx, DOM_NOT_FOUND_ERROR, "No active pointer has the id %d.", call->args[0].i32);
    if (call->magic == CAPTURE_SET && !window)
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "The element is not in a document.");
    bool takes_it = call->magic == CAPTURE_SET && !has_it && page_input(window->global.page)->buttons;
    if (takes_it || (call->magic == CAPTURE_RELEASE && has_it)) {
        window_input(window)->captor = takes_it ? element : NULL;
        element_queue_task(element, "pointer capture", fire_capture_event,
                           takes_it ? ATOM_gotpointercapture : ATOM_lostpointercapture);
    }
    return JS_UNDEFINED;
}

const struct js_member pointer_capture_members[] = {
    { "hasPointerCapture", .call = use_capture, .args = "i", .magic = CAPTURE_ASK },
    { "setPointerCapture", .call = use_capture, .args = "i", .magic = CAPTURE_SET },
    { "releasePointerCapture", .call = use_capture, .args = "i", .magic = CAPTURE_RELEASE },
    { 0 },
};
