/* UIEvent and the kinds of event that inherit from it: https://w3c.github.io/uievents/ */
#include "tab/css/computed.h"
#include "tab/layout/box.h"
#include "tab/layout/layout.h"
#include "tab/web/input/private.h"

#include <math.h>

static bool is_mouse_event(const struct ui_event *event)
{
    return js_is(event, &mouse_event_interface);
}

static void set_defaults(struct ui_event *event)
{
    event->numbers[UI_WIDTH] = event->numbers[UI_HEIGHT] = 1;
    if (is_mouse_event(event))
        event->event.flags |= EVENT_ACTIVATES;
}

struct ui_event *ui_event_new(struct node *target, const struct js_interface *interface, atom type, unsigned flags)
{
    struct js_target *binding = target->binding;
    struct window *window = target->document->window;
    struct js_scope *scope = window ? window->global.scope : binding ? binding->object.scope : NULL;
    bool matters = scope && (type == ATOM_click || js_anyone_listens(scope, type));
    struct ui_event *event = matters ? js_event_new(scope, interface, type, flags) : NULL;
    if (event) {
        set_defaults(event);
        event->has_view = interface != &input_event_interface;
    }
    return event;
}

void ui_event_set_text(struct ui_event *event, int slot, struct str text)
{
    js_event_set_field(&event->event, slot, js_from_str(js_event_context(&event->event), text));
}

/* Getters */

/* Only pointer events proper have fractions in their coordinates. */
static JSValue coordinate(const struct js_call *call, double value)
{
    const struct ui_event *event = call->self;
    atom type = event->event.type;
    bool is_precise = js_is(event, &pointer_event_interface) && type != ATOM_click && type != ATOM_auxclick &&
                      type != ATOM_contextmenu;
    return JS_NewNumber(call->ctx, is_precise ? value : floor(value));
}

static JSValue get_number(struct js_call *call)
{
    double value = ((const struct ui_event *)call->self)->numbers[call->magic];
    return call->magic >= UI_SCREEN_X && call->magic <= UI_CLIENT_Y ? coordinate(call, value)
                                                                    : JS_NewNumber(call->ctx, value);
}

static JSValue get_client_alias(struct js_call *call)
{
    return get_number(call);
}

static JSValue get_which(struct js_call *call)
{
    const struct ui_event *event = call->self;
    double given = event->numbers[UI_WHICH];
    if (is_mouse_event(event) && !(event->event.flags & EVENT_TRUSTED))
        given = event->numbers[UI_BUTTON] + 1;
    return JS_NewNumber(call->ctx, js_is(event, &keyboard_event_interface) ? event->numbers[UI_KEY_CODE] : given);
}

static JSValue get_modifier(struct js_call *call)
{
    return JS_NewBool(call->ctx, ((const struct ui_event *)call->self)->modifiers & call->magic);
}

static JSValue get_modifier_state(struct js_call *call)
{
    static const char *const names[] = { "Alt", "Control", "Meta", "Shift" };
    const struct ui_event *event = call->self;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (str_is(call->args[0].text, names[i]))
            return JS_NewBool(call->ctx, event->modifiers & 1U << i);
    }
    return JS_FALSE;
}

static JSValue get_view(struct js_call *call)
{
    const struct ui_event *event = call->self;
    struct window *window = event->has_view ? window_of(event->event.object.scope) : NULL;
    return window && window->frame ? window_proxy(call->ctx, window->frame) : JS_NULL;
}

static JSValue get_related_target(struct js_call *call)
{
    return js_wrap(call->ctx, ((struct js_event *)call->self)->related_target);
}

static struct point client_point(const struct ui_event *event)
{
    return (struct point){ event->numbers[UI_CLIENT_X], event->numbers[UI_CLIENT_Y] };
}

static JSValue get_page_coordinate(struct js_call *call)
{
    const struct ui_event *event = call->self;
    struct window *window = window_of(event->event.object.scope);
    struct box *root = window->frame && window->layout ? layout_tree_root(window->layout) : NULL;
    struct point point = client_point(event), scroll = root ? box_scroll_offset(root) : (struct point){ 0 };
    return coordinate(call, call->magic == UI_CLIENT_X ? point.x + scroll.x : point.y + scroll.y);
}

static struct box *target_box(const struct ui_event *event)
{
    struct node *target = binding_node(event->event.target);
    if (target && window_showing(target))
        window_update_layout(window_showing(target));
    return target ? target->box : NULL;
}

/* Departs: it is measured from the bounds of a transformed target, not in the target's own space. */
static JSValue get_offset_coordinate(struct js_call *call)
{
    const struct ui_event *event = call->self;
    struct box *box = target_box(event);
    if (!box)
        return get_page_coordinate(call);
    struct rect bounds = box_bounding_client_rect(box), padding = box_padding_rect(box);
    struct point point = client_point(event);
    return coordinate(call,
                      call->magic == UI_CLIENT_X ? point.x - bounds.x - padding.x : point.y - bounds.y - padding.y);
}

/* From the nearest box, at or above the target, that is positioned. */
static JSValue get_layer_coordinate(struct js_call *call)
{
    const struct ui_event *event = call->self;
    struct box *box = target_box(event);
    while (box && box->style->box->position == CSS_STATIC)
        box = box->parent;
    if (!box)
        return get_page_coordinate(call);
    struct rect bounds = box_bounding_client_rect(box);
    return coordinate(call, event->numbers[call->magic] - (call->magic == UI_CLIENT_X ? bounds.x : bounds.y));
}

static JSValue get_wheel_delta(struct js_call *call)
{
    double delta = ((const struct ui_event *)call->self)->numbers[call->magic];
    return JS_NewInt32(call->ctx, delta > 0 ? -120 : delta < 0 ? 120 : 0);
}

static JSValue give_empty_list(struct js_call *call)
{
    return JS_NewArray(call->ctx);
}

static JSValue get_coalesced_events(struct js_call *call)
{
    const struct js_event *event = call->self;
    JSValue list = JS_NewArray(call->ctx);
    if (event->flags & EVENT_TRUSTED && event->type == ATOM_pointermove)
        js_push(call->ctx, list, JS_DupValue(call->ctx, call->this_value));
    return list;
}

/* Construction */

static bool set_related_target(JSContext *ctx, struct ui_event *event, JSValueConst value)
{
    struct js_target *target = js_unwrap(ctx, value, &event_target_interface), *old = event->event.related_target;
    if (!target && !js_is_nullish(value)) {
        JS_ThrowTypeError(ctx, "relatedTarget is not an EventTarget.");
        return false;
    }
    event->event.related_target = js_ref(target);
    js_unref(JS_GetRuntime(ctx), old);
    return true;
}

/* Sets what `member` reads, if a constructor's dictionary can. */
static bool assign(JSContext *ctx, struct ui_event *event, const struct js_member *member, JSValueConst value)
{
    if (member->get == get_number || member->get == get_which)
        return JS_ToFloat64(ctx, &event->numbers[member->magic], value) == 0;
    if (member->get == get_related_target)
        return set_related_target(ctx, event, value);
    if (member->get == get_modifier && JS_ToBool(ctx, value))
        event->modifiers |= (unsigned)member->magic;
    if (member->get == get_view)
        event->has_view = JS_IsObject(value);
    if (member->get == js_event_get_field)
        js_event_set_field(&event->event, member->magic, JS_DupValue(ctx, value));
    return true;
}

static bool is_in_dictionary(const struct js_member *member)
{
    js_function *get = member->get;
    return get == get_number || get == get_which || get == get_related_target || get == get_modifier || get == get_view;
}

static bool read_dictionary(JSContext *ctx, struct ui_event *event, JSValueConst init)
{
    for (const struct js_interface *each = event->event.object.interface; each != &event_interface;
         each = each->parent) {
        for (const struct js_member *member = each->members; member->name; member++) {
            g_auto(js_local)
                value = { ctx, is_in_dictionary(member) ? js_dict_get(ctx, init, member->name) : JS_UNDEFINED };
            if (JS_IsException(value.value) ||
                (!JS_IsUndefined(value.value) && !assign(ctx, event, member, value.value)))
                return false;
        }
    }
    return true;
}

static JSValue construct(struct js_call *call)
{
    struct ui_event *event = js_event_construct_object(call);
    if (!event)
        return JS_EXCEPTION;
    set_defaults(event);
    if (JS_IsUndefined(call->args[1].value) || read_dictionary(call->ctx, event, call->args[1].value))
        return js_return(call->ctx, event);
    js_unref(JS_GetRuntime(call->ctx), event);
    return JS_EXCEPTION;
}

static const struct js_member *find_member(const struct js_interface *interface, struct str name)
{
    for (;; interface = interface->parent) {
        for (const struct js_member *member = interface->members; member->name; member++) {
            if (str_is(name, member->name))
                return member;
        }
    }
}

/* initMouseEvent() and the like. The row's `data` names the members that follow the first three arguments. */
static JSValue reinitialize(struct js_call *call)
{
    struct ui_event *event = call->self;
    if (!js_event_reinit(&event->event, call->args[0].atom, call->args[1].boolean, call->args[2].boolean))
        return JS_UNDEFINED;
    event->modifiers = 0;
    struct str names = str_from(call->member->data), name;
    for (int i = 3; i < call->argc && str_next_token(&names, &name); i++) {
        if (!JS_IsUndefined(call->argv[i]) &&
            !assign(call->ctx, event, find_member(call->interface, name), call->argv[i]))
            return JS_EXCEPTION;
    }
    return JS_UNDEFINED;
}

#define NUMBER(name, index) { name, .get = get_number, .magic = (index) }
#define CONSTANT(name, value) { name, .magic = (value), .flags = JS_CONSTANT }
#define INITIALIZER(name, members) { name, .call = reinitialize, .args = "a|bb", .data = (members) }
#define MODIFIER_KEYS                                                  \
    { "altKey", .get = get_modifier, .magic = MODIFIER_ALT },          \
        { "ctrlKey", .get = get_modifier, .magic = MODIFIER_CONTROL }, \
        { "metaKey", .get = get_modifier, .magic = MODIFIER_META },    \
    {                                                                  \
        "shiftKey", .get = get_modifier, .magic = MODIFIER_SHIFT       \
    }
#define INTERFACE(identifier, name, parent)                                             \
    const struct js_interface identifier##_event_interface = { name,                    \
                                                               &parent##_interface,     \
                                                               identifier##_members,    \
                                                               sizeof(struct ui_event), \
                                                               .construct = construct,  \
                                                               .construct_args = "a|D" }

static const struct js_member ui_members[] = {
    { "view", .get = get_view },
    NUMBER("detail", UI_DETAIL),
    { "which", .get = get_which, .magic = UI_WHICH },
    INITIALIZER("initUIEvent", "view detail"),
    { 0 },
};
INTERFACE(ui, "UIEvent", event);

static const struct js_member focus_members[] = { { "relatedTarget", .get = get_related_target }, { 0 } };
INTERFACE(focus, "FocusEvent", ui_event);

static const struct js_member mouse_members[] = {
    NUMBER("screenX", UI_SCREEN_X),
    NUMBER("screenY", UI_SCREEN_Y),
    NUMBER("clientX", UI_CLIENT_X),
    NUMBER("clientY", UI_CLIENT_Y),
    NUMBER("movementX", UI_MOVEMENT_X),
    NUMBER("movementY", UI_MOVEMENT_Y),
    NUMBER("button", UI_BUTTON),
    NUMBER("buttons", UI_BUTTONS),
    { "x", .get = get_client_alias, .magic = UI_CLIENT_X },
    { "y", .get = get_client_alias, .magic = UI_CLIENT_Y },
    { "pageX", .get = get_page_coordinate, .magic = UI_CLIENT_X },
    { "pageY", .get = get_page_coordinate, .magic = UI_CLIENT_Y },
    { "layerX", .get = get_layer_coordinate, .magic = UI_CLIENT_X },
    { "layerY", .get = get_layer_coordinate, .magic = UI_CLIENT_Y },
    { "offsetX", .get = get_offset_coordinate, .magic = UI_CLIENT_X },
    { "offsetY", .get = get_offset_coordinate, .magic = UI_CLIENT_Y },
    { "relatedTarget", .get = get_related_target },
    MODIFIER_KEYS,
    { "getModifierState", .call = get_modifier_state, .args = "s" },
    INITIALIZER("initMouseEvent",
                "view detail screenX screenY clientX clientY ctrlKey altKey shiftKey metaKey button relatedTarget"),
    { 0 },
};
INTERFACE(mouse, "MouseEvent", ui_event);

static const struct js_member pointer_members[] = {
    NUMBER("pointerId", UI_POINTER_ID),
    NUMBER("width", UI_WIDTH),
    NUMBER("height", UI_HEIGHT),
    NUMBER("pressure", UI_PRESSURE),
    NUMBER("tangentialPressure", UI_TANGENTIAL_PRESSURE),
    NUMBER("tiltX", UI_TILT_X),
    NUMBER("tiltY", UI_TILT_Y),
    NUMBER("twist", UI_TWIST),
    JS_EVENT_FIELD("pointerType", FIELD_POINTER_TYPE, "s"),
    JS_EVENT_FIELD("isPrimary", FIELD_IS_PRIMARY, "b"),
    { "getCoalescedEvents", .call = get_coalesced_events },
    { "getPredictedEvents", .call = give_empty_list },
    { 0 },
};
INTERFACE(pointer, "PointerEvent", mouse_event);

static const struct js_member wheel_members[] = {
    CONSTANT("DOM_DELTA_PIXEL", 0),
    CONSTANT("DOM_DELTA_LINE", 1),
    CONSTANT("DOM_DELTA_PAGE", 2),
    NUMBER("deltaX", UI_DELTA_X),
    NUMBER("deltaY", UI_DELTA_Y),
    NUMBER("deltaZ", UI_DELTA_Z),
    NUMBER("deltaMode", UI_DELTA_MODE),
    { "wheelDelta", .get = get_wheel_delta, .magic = UI_DELTA_Y },
    { "wheelDeltaX", .get = get_wheel_delta, .magic = UI_DELTA_X },
    { "wheelDeltaY", .get = get_wheel_delta, .magic = UI_DELTA_Y },
    { 0 },
};
INTERFACE(wheel, "WheelEvent", mouse_event);

static const struct js_member drag_members[] = { JS_EVENT_FIELD("dataTransfer", FIELD_DATA_TRANSFER, "v"), { 0 } };
INTERFACE(drag, "DragEvent", mouse_event);

static const struct js_member keyboard_members[] = {
    CONSTANT("DOM_KEY_LOCATION_STANDARD", 0),
    CONSTANT("DOM_KEY_LOCATION_LEFT", 1),
    CONSTANT("DOM_KEY_LOCATION_RIGHT", 2),
    CONSTANT("DOM_KEY_LOCATION_NUMPAD", 3),
    JS_EVENT_FIELD("key", FIELD_KEY, "s"),
    JS_EVENT_FIELD("code", FIELD_CODE, "s"),
    JS_EVENT_FIELD("repeat", FIELD_REPEAT, "b"),
    JS_EVENT_FIELD("isComposing", FIELD_IS_COMPOSING, "b"),
    NUMBER("location", UI_LOCATION),
    NUMBER("keyCode", UI_KEY_CODE),
    NUMBER("charCode", UI_CHAR_CODE),
    MODIFIER_KEYS,
    { "getModifierState", .call = get_modifier_state, .args = "s" },
    INITIALIZER("initKeyboardEvent", "view key location ctrlKey altKey shiftKey metaKey"),
    { 0 },
};
INTERFACE(keyboard, "KeyboardEvent", ui_event);

static const struct js_member input_members[] = {
    JS_EVENT_FIELD("data", FIELD_DATA, "S"),
    JS_EVENT_FIELD("inputType", FIELD_INPUT_TYPE, "s"),
    JS_EVENT_FIELD("dataTransfer", FIELD_DATA_TRANSFER, "v"),
    JS_EVENT_FIELD("isComposing", FIELD_IS_COMPOSING, "b"),
    { "getTargetRanges", .call = give_empty_list },
    { 0 },
};
INTERFACE(input, "InputEvent", ui_event);

static const struct js_member composition_members[] = {
    JS_EVENT_FIELD("data", FIELD_DATA, "s"),
    INITIALIZER("initCompositionEvent", "view data"),
    { 0 },
};
INTERFACE(composition, "CompositionEvent", ui_event);

static const struct js_member touch_members[] = {
    JS_EVENT_FIELD("touches", FIELD_TOUCHES, "A"),
    JS_EVENT_FIELD("targetTouches", FIELD_TARGET_TOUCHES, "A"),
    JS_EVENT_FIELD("changedTouches", FIELD_CHANGED_TOUCHES, "A"),
    MODIFIER_KEYS,
    { 0 },
};
INTERFACE(touch, "TouchEvent", ui_event);

static const struct js_member clipboard_members[] = { JS_EVENT_FIELD("clipboardData", FIELD_DATA_TRANSFER, "v"),
                                                      { 0 } };
const struct js_interface clipboard_event_interface = JS_EVENT_INTERFACE("ClipboardEvent", clipboard_members);
