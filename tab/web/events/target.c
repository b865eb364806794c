/* https://dom.spec.whatwg.org/#interface-eventtarget */
#include "tab/web/events/private.h"

static uint8_t *listened_byte(struct js_scope *scope, atom type)
{
    struct events_engine *state = js_engine_state(scope->engine, &events_module);
    return &state->listened[type % LISTENED_BITS / 8];
}

bool js_anyone_listens(struct js_scope *scope, atom type)
{
    return *listened_byte(scope, type) & 1 << type % 8;
}

bool js_target_has_listener(const struct js_target *target, atom type)
{
    for (const struct js_listener *listener = target->listeners; listener; listener = listener->next) {
        if (listener->type == type)
            return true;
    }
    return false;
}

bool js_target_has_listeners(const struct js_target *target)
{
    return target->listeners != NULL;
}

struct js_listener *listener_add(struct js_target *target, atom type, unsigned world, JSValue callback)
{
    struct js_listener *listener = g_new(struct js_listener, 1), *first = target->listeners;
    *listener = (struct js_listener){ type, world, callback, .references = 1, .target = target };
    listener->previous = first ? first->previous : listener;
    *(first ? &first->previous->next : &target->listeners) = listener;
    target->listeners->previous = listener;
    *listened_byte(target->object.scope, type) |= 1 << type % 8;
    return listener;
}

void listener_unref(struct js_listener *listener)
{
    if (--listener->references == 0)
        g_free(listener);
}

static void unlist(JSRuntime *runtime, struct js_listener *listener)
{
    struct js_target *target = listener->target;
    (listener->next ? listener->next : target->listeners)->previous = listener->previous;
    *(listener == target->listeners ? &target->listeners : &listener->previous->next) = listener->next;
    listener->is_removed = true;
    if (listener->index) {
        g_hash_table_remove(listener->index, listener);
        g_hash_table_unref(listener->index);
    }
    if (listener->watch)
        abort_watch_stop(runtime, listener->watch);
    g_free(listener->watch);
    g_free(listener->source);
    JS_FreeValueRT(runtime, listener->callback);
    listener_unref(listener);
}

void listener_remove(struct js_listener *listener)
{
    unlist(js_engine_runtime(listener->target->object.scope->engine), listener);
}

void js_target_clear(JSRuntime *runtime, struct js_target *target)
{
    while (target->listeners)
        unlist(runtime, target->listeners);
}

static guint listener_hash(const void *key)
{
    const struct js_listener *listener = key;
    return g_direct_hash(JS_VALUE_GET_PTR(listener->callback)) + listener->type;
}

static gboolean listener_equal(const void *first, const void *second)
{
    const struct js_listener *a = first, *b = second;
    return a->type == b->type && a->captures == b->captures && a->is_handler == b->is_handler &&
           JS_VALUE_GET_PTR(a->callback) == JS_VALUE_GET_PTR(b->callback);
}

static struct js_listener *find_listener(const struct js_call *call, bool captures)
{
    const struct js_target *target = call->self;
    struct js_listener wanted = { call->args[0].atom, .callback = call->args[1].value, .captures = captures };
    for (struct js_listener *listener = target->listeners; listener; listener = listener->next) {
        if (listener->index)
            return g_hash_table_lookup(listener->index, &wanted);
        if (listener_equal(listener, &wanted))
            return listener;
    }
    return NULL;
}

/* The listeners that are in no index, handlers apart, all come before those that are. */
static void index_if_crowded(struct js_listener *last)
{
    enum { MAX_UNINDEXED = 16 };
    unsigned count = 0;
    const struct js_listener *other = last->target->listeners;
    for (; other != last && !other->index; other = other->next)
        count++;
    if (!other->index && count < MAX_UNINDEXED)
        return;
    last->index = other->index ? g_hash_table_ref(other->index) : g_hash_table_new(listener_hash, listener_equal);
    g_hash_table_add(last->index, last);
}

static bool read_capture(JSContext *ctx, JSValueConst options, bool *captures)
{
    *captures = !JS_IsObject(options) && JS_ToBool(ctx, options);
    return js_dict_bool(ctx, options, "capture", captures);
}

struct listener_watch {
    struct abort_watch watch;
    struct js_listener *listener;
};

static void on_abort(struct abort_watch *watch, JSContext *ctx, JSValueConst reason)
{
    listener_remove(((struct listener_watch *)watch)->listener);
}

static JSValue add_event_listener(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct js_target *target = call->self;
    JSValueConst callback = call->args[1].value, options = call->args[2].value;
    bool captures, is_once = false, is_passive = false;
    if (!read_capture(ctx, options, &captures) || !js_dict_bool(ctx, options, "once", &is_once) ||
        !js_dict_bool(ctx, options, "passive", &is_passive))
        return JS_EXCEPTION;
    g_auto(js_local) signal_value = { ctx, js_dict_get(ctx, options, "signal") };
    if (JS_IsException(signal_value.value))
        return JS_EXCEPTION;
    struct abort_signal *signal = js_unwrap(ctx, signal_value.value, &abort_signal_interface);
    if (!signal && !JS_IsUndefined(signal_value.value))
        return JS_ThrowTypeError(ctx, "addEventListener: `signal` is not an AbortSignal");
    if (JS_IsUndefined(callback) || (signal && signal->aborted) || js_target_is_gone(target) ||
        find_listener(call, captures))
        return JS_UNDEFINED;

    struct js_listener *listener =
        listener_add(target, call->args[0].atom, js_world_of(ctx), JS_DupValue(ctx, callback));
    listener->captures = captures;
    listener->is_once = is_once;
    listener->is_passive = is_passive;
    index_if_crowded(listener);
    if (signal) {
        listener->watch = g_memdup2(&(struct listener_watch){ .listener = listener }, sizeof(struct listener_watch));
        abort_watch_start(listener->watch, signal, on_abort);
    }
    return JS_UNDEFINED;
}

static JSValue remove_event_listener(struct js_call *call)
{
    bool captures;
    if (!read_capture(call->ctx, call->args[2].value, &captures))
        return JS_EXCEPTION;
    struct js_listener *listener = JS_IsObject(call->args[1].value) ? find_listener(call, captures) : NULL;
    if (listener)
        listener_remove(listener);
    return JS_UNDEFINED;
}

static JSValue dispatch_event(struct js_call *call)
{
    struct js_event *event = call->args[0].object;
    if (event->flags & (EVENT_DISPATCHING | EVENT_UNINITIALIZED))
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "dispatchEvent: the event is %s",
                            event->flags & EVENT_DISPATCHING ? "already being dispatched" : "not initialized");
    event->flags &= ~EVENT_TRUSTED;
    return JS_NewBool(call->ctx, dispatch_to_target(call->self, event, NULL));
}

static JSValue construct_target(struct js_call *call)
{
    struct js_target *target = js_construct(call);
    return target ? js_return(call->ctx, target) : JS_EXCEPTION;
}

static void mark_target(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    for (struct js_listener *listener = ((struct js_target *)self)->listeners; listener; listener = listener->next) {
        JS_MarkValue(runtime, listener->callback, mark);
        if (listener->watch)
            js_mark(runtime, listener->watch->signal, mark);
    }
}

static void finalize_target(JSRuntime *runtime, void *self)
{
    js_target_clear(runtime, self);
}

static const struct js_member target_members[] = {
    { "addEventListener", .call = add_event_listener, .args = "aD|v" },
    { "removeEventListener", .call = remove_event_listener, .args = "aD|v" },
    { "dispatchEvent", .call = dispatch_event, .args = "o", .type = &event_interface },
    { 0 },
};

const struct js_interface event_target_interface = {
    "EventTarget",       .members = target_members,   .size = sizeof(struct js_target), .construct = construct_target,
    .mark = mark_target, .finalize = finalize_target,
};
