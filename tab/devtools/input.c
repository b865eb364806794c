/* The Input domain. A reply follows the DOM events that its command causes. */
#include "tab/web/input/input.h"

#include "tab/devtools/devtools.h"

/* The position of a parameter among `names`, which ends with NULL. Otherwise it fails the call and gives -1. */
static int read_choice(struct devtools_call *call, const char *parameter, const char *const *names)
{
    struct json value = devtools_require(call, parameter, JSON_KIND_STRING);
    for (int i = 0; names[i]; i++) {
        if (json_equals(value, names[i]))
            return i;
    }
    devtools_fail(call, "Unexpected %s %.*s", parameter, STR_ARG(json_source(value)));
    return -1;
}

static double read_number(struct json object, const char *name)
{
    double number = json_as_double(json_get(object, name), 0);
    return CLAMP(number, -INT32_MAX, INT32_MAX);
}

static struct pointer_input read_pointer(const struct devtools_call *call, struct json point)
{
    return (struct pointer_input){
        .x = read_number(point, "x"),
        .y = read_number(point, "y"),
        .button = BUTTON_NONE,
        .click_count = (int)read_number(call->params, "clickCount"),
        .modifiers = (unsigned)json_as_int(json_get(call->params, "modifiers"), 0),
        .delta_x = read_number(call->params, "deltaX"),
        .delta_y = read_number(call->params, "deltaY"),
    };
}

static void dispatch_mouse_event(struct devtools_call *call)
{
    static const char *const types[] = { "mouseMoved", "mousePressed", "mouseReleased", "mouseWheel", NULL };
    static void (*const handlers[])(struct page *, const struct pointer_input *) = { input_mouse_move, input_mouse_down,
                                                                                     input_mouse_up, input_wheel };
    static const char *const buttons[] = { "none", "left", "middle", "right", "back", "forward", NULL };
    int type = read_choice(call, "type", types);
    int button = json_get(call->params, "button").data ? read_choice(call, "button", buttons) : 0;
    if (type < 0 || button < 0 || !devtools_require(call, "x", JSON_KIND_NUMBER).data ||
        !devtools_require(call, "y", JSON_KIND_NUMBER).data)
        return;
    struct pointer_input input = read_pointer(call, call->params);
    input.button = BUTTON_NONE + button;
    handlers[type](call->page, &input);
}

static void dispatch_touch_event(struct devtools_call *call)
{
    static const char *const phases[] = { "touchStart", "touchMove", "touchEnd", "touchCancel", NULL };
    int phase = read_choice(call, "type", phases);
    struct json points = devtools_require(call, "touchPoints", JSON_KIND_ARRAY), point = JSON_ABSENT;
    if (phase < 0 || !points.data)
        return;
    bool has_point = json_next_item(points, &point);
    struct pointer_input input = read_pointer(call, has_point ? point : JSON_ABSENT);
    if (has_point && json_next_item(points, &point))
        devtools_fail(call, "Only one touch point at a time is supported");
    else if (!has_point && phase < TOUCH_END)
        devtools_fail(call, "TouchStart and TouchMove must have at least one touch point.");
    else if (!input_touch(call->page, phase, &input))
        devtools_fail(call, "Must send a TouchStart first to start a new touch.");
}

static void dispatch_key_event(struct devtools_call *call)
{
    enum { KEY_DOWN, RAW_KEY_DOWN, KEY_UP, CHARACTER };
    static const char *const types[] = { "keyDown", "rawKeyDown", "keyUp", "char", NULL };
    int type = read_choice(call, "type", types);
    g_autofree char *key = json_as_text(json_get(call->params, "key")),
                    *code = json_as_text(json_get(call->params, "code"));
    g_autofree char *text = type == RAW_KEY_DOWN ? NULL : json_as_text(json_get(call->params, "text"));
    struct key_input input = {
        .key = key ? key : "",
        .code = code ? code : "",
        .text = str_from(text),
        .key_code = (int)read_number(call->params, "windowsVirtualKeyCode"),
        .location = (int)read_number(call->params, "location"),
        .modifiers = (unsigned)json_as_int(json_get(call->params, "modifiers"), 0),
        .repeats = json_as_bool(json_get(call->params, "autoRepeat"), false),
    };
    if (type >= 0)
        (type == KEY_UP ? input_key_up : type == CHARACTER ? input_key_press : input_key_down)(call->page, &input);
}

static void insert_text(struct devtools_call *call)
{
    g_autoptr(GString) text = json_as_gstring(devtools_require(call, "text", JSON_KIND_STRING));
    if (text)
        input_insert_text(call->page, str_from_gstring(text));
}

static const struct devtools_method methods[] = {
    { "dispatchKeyEvent", dispatch_key_event },
    { "dispatchMouseEvent", dispatch_mouse_event },
    { "dispatchTouchEvent", dispatch_touch_event },
    { "insertText", insert_text },
    { "setInterceptDrags", devtools_accept }, /* the mouse never starts a drag */
    { 0 },
};

const struct devtools_domain devtools_input_domain = { "Input", methods };
