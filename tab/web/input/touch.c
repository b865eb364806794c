/* One finger on the screen: https://w3c.github.io/touch-events/ */
#include "tab/web/input/private.h"
#include "tab/web/view/scroll.h"

#include <math.h>

enum { TAP_SLOP_PX = 15 };

static JSValue make_list(JSContext *ctx, const struct pointer *pointer, bool is_empty)
{
    g_auto(js_local) target = { ctx, is_empty ? JS_NULL : js_from_element(ctx, pointer->target) };
    JSValueConst args[] = { target.value, JS_NewNumber(ctx, pointer->x), JS_NewNumber(ctx, pointer->y) };
    JSValue list = js_call_export(ctx, "tab/web/input/touch.js", "listOfOne", G_N_ELEMENTS(args), args);
    if (JS_IsException(list))
        js_drop_exception(ctx);
    return JS_IsException(list) ? JS_NULL : list;
}

static bool fire_touch(const struct pointer *pointer, atom type)
{
    struct ui_event *event = ui_event_new(&pointer->target->node, &touch_event_interface, type, USER_EVENT);
    if (!event)
        return true;
    bool is_lifted = type == ATOM_touchend || type == ATOM_touchcancel;
    for (int slot = FIELD_TOUCHES; slot <= FIELD_CHANGED_TOUCHES; slot++)
        js_event_set_field(
            &event->event, slot,
            make_list(js_event_context(&event->event), pointer, is_lifted && slot != FIELD_CHANGED_TOUCHES));
    event->modifiers = pointer->input->modifiers;
    return js_dispatch_at_node(&pointer->target->node, event);
}

static void start(struct page *page, const struct pointer_input *input)
{
    g_auto(pointer_t) pointer;
    if (!pointer_locate(&pointer, page, input))
        return;
    pointer.is_touch = true;
    window_input(pointer.window)->touched = pointer.target;
    page_input(page)->buttons = 1;
    page_input(page)->touch =
        (struct touch){ pointer.window->id,  input->x, input->y, input->x, input->y, pointer.x - input->x,
                        pointer.y - input->y };
    pointer_fire(&pointer, pointer.target, ATOM_pointerover);
    pointer_fire(&pointer, pointer.target, ATOM_pointerenter);
    pointer_fire(&pointer, pointer.target, ATOM_pointerdown);
    bool may_tap = fire_touch(&pointer, ATOM_touchstart);
    page_input(page)->touch.may_tap = page_input(page)->touch.may_scroll = may_tap;
}

static void move(struct page *page, const struct pointer *pointer)
{
    struct touch *touch = &page_input(page)->touch;
    double dx = touch->x - pointer->input->x, dy = touch->y - pointer->input->y;
    touch->x -= dx;
    touch->y -= dy;
    touch->may_tap &= hypot(touch->x - touch->start_x, touch->y - touch->start_y) <= TAP_SLOP_PX;
    bool may_scroll = touch->may_scroll && !touch->may_tap;
    pointer_fire(pointer, pointer->target, ATOM_pointermove);
    if (fire_touch(pointer, ATOM_touchmove) && may_scroll && node_is_connected(&pointer->target->node))
        scroll_chain_by(pointer->target, dx, dy);
}

static void lift(struct page *page, const struct pointer *pointer, bool is_cancelled)
{
    bool may_tap = page_input(page)->touch.may_tap && !is_cancelled;
    page_input(page)->touch = (struct touch){ 0 };
    page_input(page)->buttons = 0;
    window_input(pointer->window)->touched = window_input(pointer->window)->captor = NULL;
    pointer_fire(pointer, pointer->target, is_cancelled ? ATOM_pointercancel : ATOM_pointerup);
    pointer_fire(pointer, pointer->target, ATOM_pointerout);
    pointer_fire(pointer, pointer->target, ATOM_pointerleave);
    if (fire_touch(pointer, is_cancelled ? ATOM_touchcancel : ATOM_touchend) && may_tap)
        pointer_tap(page, pointer->input);
}

bool input_touch(struct page *page, enum touch_phase phase, const struct pointer_input *input)
{
    const struct touch *touch = &page_input(page)->touch;
    bool is_lifted = phase == TOUCH_END || phase == TOUCH_CANCEL;
    struct pointer_input finger = { is_lifted ? touch->x : input->x, is_lifted ? touch->y : input->y, BUTTON_LEFT, 1,
                                    input->modifiers };
    if (phase == TOUCH_START) {
        start(page, &finger);
        return true;
    }
    struct window *window = page_find_window(page, touch->window);
    struct element *target = window ? window_input(window)->touched : NULL;
    if (!target)
        return touch->window != 0;
    g_auto(pointer_t) pointer = {
        &finger, window, as_element(node_ref(&target->node)), finger.x + touch->frame_x, finger.y + touch->frame_y, true
    };
    if (is_lifted)
        lift(page, &pointer, phase == TOUCH_CANCEL);
    else
        move(page, &pointer);
    return true;
}
