/* https://dom.spec.whatwg.org/#interface-event */
#include "tab/web/events/private.h"
#include "tab/web/page/global.h"

#include "tab/loop/loop.h"

static void set_flag(struct js_event *event, unsigned flag, bool on)
{
    event->flags = on ? event->flags | flag : event->flags & ~flag;
}

static void start_event(struct js_event *event, atom type, unsigned flags)
{
    struct js_scope *scope = event->object.scope;
    event->type = type;
    event->flags = flags;
    event->time_stamp_ms = web_time_ms(scope, clock_now_us(loop_clock(scope->loop)));
}

void *js_event_new(struct js_scope *scope, const struct js_interface *interface, atom type, unsigned flags)
{
    JSContext *ctx = scope->closed ? NULL : js_scope_context(scope, JS_MAIN_WORLD);
    struct js_event *event = ctx ? js_object_new(ctx, interface) : NULL;
    if (event)
        start_event(event, type, flags | EVENT_TRUSTED);
    return event;
}

JSContext *js_event_context(const struct js_event *event)
{
    return js_scope_context(event->object.scope, event->object.world);
}

void js_event_set_field(struct js_event *event, int slot, JSValue value)
{
    JSValue old = event->fields[slot];
    event->fields[slot] = value;
    event->fields_set |= 1U << slot;
    JS_FreeValueRT(js_engine_runtime(event->object.scope->engine), old);
}

JSValue js_event_get_field(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct js_event *event = call->self;
    if (event->fields_set & 1U << call->magic) {
        JSValueConst value = event->fields[call->magic];
        struct js_object *object = js_world_of(ctx) == event->object.world ? NULL : js_unwrap_any(ctx, value);
        return object ? js_wrap(ctx, object) : JS_DupValue(ctx, value);
    }
    switch (*(const char *)call->member->data) {
    case 's':
        return js_from_atom(ctx, ATOM_EMPTY);
    case 'b':
        return JS_FALSE;
    case 'd':
        return JS_NewInt32(ctx, 0);
    case 'V':
        return JS_UNDEFINED;
    case 'A':
        js_event_set_field(event, call->magic, JS_NewArray(ctx));
        return JS_DupValue(ctx, event->fields[call->magic]);
    default:
        return JS_NULL;
    }
}

static JSValue convert_field(JSContext *ctx, char type, JSValueConst value)
{
    if (type == 's' || (type == 'S' && !JS_IsNull(value)))
        return JS_ToString(ctx, value);
    if (type == 'd')
        return JS_ToNumber(ctx, value);
    return type == 'b' ? JS_ToBoolean(ctx, value) : JS_DupValue(ctx, value);
}

static bool read_fields(JSContext *ctx, struct js_event *event, const struct js_member *members, JSValueConst init)
{
    for (const struct js_member *member = members; member && member->name; member++) {
        if (member->get != js_event_get_field)
            continue;
        g_auto(js_local) given = { ctx, js_dict_get(ctx, init, member->name) };
        if (JS_IsUndefined(given.value))
            continue;
        JSValue value =
            JS_IsException(given.value) ? JS_EXCEPTION : convert_field(ctx, *(const char *)member->data, given.value);
        if (JS_IsException(value))
            return false;
        js_event_set_field(event, member->magic, value);
    }
    return true;
}

static bool read_init(JSContext *ctx, struct js_event *event, JSValueConst init)
{
    bool bubbles = false, cancelable = false, composed = false;
    if (!js_dict_bool(ctx, init, "bubbles", &bubbles) || !js_dict_bool(ctx, init, "cancelable", &cancelable) ||
        !js_dict_bool(ctx, init, "composed", &composed))
        return false;
    event->flags =
        (bubbles ? EVENT_BUBBLES : 0) | (cancelable ? EVENT_CANCELABLE : 0) | (composed ? EVENT_COMPOSED : 0);
    for (const struct js_interface *each = event->object.interface; each != &event_interface; each = each->parent) {
        if (!read_fields(ctx, event, each->members, init))
            return false;
    }
    return true;
}

void *js_event_construct_object(struct js_call *call)
{
    struct js_event *event = js_construct(call);
    if (!event)
        return NULL;
    start_event(event, call->args[0].atom, 0);
    if (JS_IsUndefined(call->args[1].value) || read_init(call->ctx, event, call->args[1].value))
        return event;
    js_unref(JS_GetRuntime(call->ctx), event);
    return NULL;
}

JSValue js_event_construct(struct js_call *call)
{
    struct js_event *event = js_event_construct_object(call);
    return event ? js_return(call->ctx, event) : JS_EXCEPTION;
}

bool js_event_reinit(struct js_event *event, atom type, bool bubbles, bool cancelable)
{
    if (event->flags & EVENT_DISPATCHING)
        return false;
    event->type = type;
    event->flags &= EVENT_COMPOSED | EVENT_ACTIVATES;
    set_flag(event, EVENT_BUBBLES, bubbles);
    set_flag(event, EVENT_CANCELABLE, cancelable);
    js_unref(js_engine_runtime(event->object.scope->engine), g_steal_pointer(&event->target));
    return true;
}

static JSValue init_event(struct js_call *call)
{
    bool done = js_event_reinit(call->self, call->args[0].atom, call->args[1].boolean, call->args[2].boolean);
    if (done && call->interface == &custom_event_interface && !JS_IsUndefined(call->args[3].value))
        js_event_set_field(call->self, 0, JS_DupValue(call->ctx, call->args[3].value));
    return JS_UNDEFINED;
}

/* https://dom.spec.whatwg.org/#dom-document-createevent */
JSValue document_create_event(struct js_call *call)
{
    static const char *const names[][2] = {
        { "Event", "Event" },      { "Events", "Event" },
        { "HTMLEvents", "Event" }, { "SVGEvents", "Event" },
        { "UIEvents", "UIEvent" }, { "MouseEvents", "MouseEvent" },
        { "CustomEvent" },         { "UIEvent" },
        { "MouseEvent" },          { "KeyboardEvent" },
        { "FocusEvent" },          { "CompositionEvent" },
        { "MessageEvent" },        { "HashChangeEvent" },
        { "StorageEvent" },
    };
    JSContext *ctx = call->ctx;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct js_interface *interface =
            str_is_nocase(call->args[0].text, names[i][0])
                ? js_find_interface(call->scope->engine, names[i][names[i][1] != NULL])
                : NULL;
        if (!interface)
            continue;
        g_auto(js_local) constructor = { ctx, js_interface_constructor(ctx, interface) };
        g_auto(js_local) type = { ctx, js_from_atom(ctx, ATOM_EMPTY) };
        JSValue made = JS_CallConstructor(ctx, constructor.value, 1, &type.value);
        struct js_event *event = js_unwrap(ctx, made, &event_interface);
        if (event)
            event->flags |= EVENT_UNINITIALIZED;
        return made;
    }
    return js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR, "createEvent: there is no '%s'", call->args[0].text.data);
}

static JSValue get_type(struct js_call *call)
{
    return js_from_atom(call->ctx, ((struct js_event *)call->self)->type);
}

static JSValue get_target(struct js_call *call)
{
    const struct js_event *event = call->self;
    return js_wrap(call->ctx, call->magic ? event->current_target : event->target);
}

static JSValue get_phase(struct js_call *call)
{
    return JS_NewInt32(call->ctx, ((struct js_event *)call->self)->phase);
}

static JSValue get_time_stamp(struct js_call *call)
{
    return JS_NewFloat64(call->ctx, ((struct js_event *)call->self)->time_stamp_ms);
}

static JSValue get_flag(struct js_call *call)
{
    return JS_NewBool(call->ctx, ((struct js_event *)call->self)->flags & (unsigned)call->magic);
}

static JSValue raise_flags(struct js_call *call)
{
    if (!call->member->set || call->args[0].boolean)
        set_flag(call->self, (unsigned)call->magic, true);
    return JS_UNDEFINED;
}

static JSValue prevent_default(struct js_call *call)
{
    js_event_cancel(call->self);
    return JS_UNDEFINED;
}

static JSValue get_return_value(struct js_call *call)
{
    return JS_NewBool(call->ctx, !(((struct js_event *)call->self)->flags & EVENT_CANCELED));
}

static JSValue set_return_value(struct js_call *call)
{
    return call->args[0].boolean ? JS_UNDEFINED : prevent_default(call);
}

static void mark_event(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct js_event *event = self;
    js_mark(runtime, event->target, mark);
    js_mark(runtime, event->related_target, mark);
    for (int i = 0; event->fields_set >> i; i++)
        JS_MarkValue(runtime, event->fields[i], mark);
}

static void finalize_event(JSRuntime *runtime, void *self)
{
    struct js_event *event = self;
    js_unref(runtime, event->target);
    js_unref(runtime, event->related_target);
    for (int i = 0; event->fields_set >> i; i++)
        JS_FreeValueRT(runtime, event->fields[i]);
}

static const struct js_member event_members[] = {
    { "NONE", .flags = JS_CONSTANT, .magic = PHASE_NONE },
    { "CAPTURING_PHASE", .flags = JS_CONSTANT, .magic = PHASE_CAPTURING },
    { "AT_TARGET", .flags = JS_CONSTANT, .magic = PHASE_AT_TARGET },
    { "BUBBLING_PHASE", .flags = JS_CONSTANT, .magic = PHASE_BUBBLING },
    { "type", .get = get_type },
    { "target", .get = get_target },
    { "srcElement", .get = get_target },
    { "currentTarget", .get = get_target, .magic = true },
    { "eventPhase", .get = get_phase },
    { "timeStamp", .get = get_time_stamp },
    { "bubbles", .get = get_flag, .magic = EVENT_BUBBLES },
    { "cancelable", .get = get_flag, .magic = EVENT_CANCELABLE },
    { "composed", .get = get_flag, .magic = EVENT_COMPOSED },
    { "isTrusted", .get = get_flag, .magic = EVENT_TRUSTED },
    { "defaultPrevented", .get = get_flag, .magic = EVENT_CANCELED },
    { "cancelBubble", .get = get_flag, .set = raise_flags, .args = "b", .magic = EVENT_STOPPED },
    { "returnValue", .get = get_return_value, .set = set_return_value, .args = "b" },
    { "composedPath", .call = event_composed_path },
    { "stopPropagation", .call = raise_flags, .magic = EVENT_STOPPED },
    { "stopImmediatePropagation", .call = raise_flags, .magic = EVENT_STOPPED | EVENT_STOPPED_AT_ONCE },
    { "preventDefault", .call = prevent_default },
    { "initEvent", .call = init_event, .args = "a|bb" },
    { 0 },
};

const struct js_interface event_interface = {
    "Event",
    .members = event_members,
    .size = sizeof(struct js_event),
    .construct = js_event_construct,
    .construct_args = "a|D",
    .mark = mark_event,
    .finalize = finalize_event,
};

static const struct js_member custom_event_members[] = {
    JS_EVENT_FIELD("detail", 0, "v"),
    { "initCustomEvent", .call = init_event, .args = "a|bbv" },
    { 0 },
};

const struct js_interface custom_event_interface = JS_EVENT_INTERFACE("CustomEvent", custom_event_members);
