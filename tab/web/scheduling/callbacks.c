/* requestAnimationFrame and requestIdleCallback.
 * https://html.spec.whatwg.org/multipage/imagebitmap-and-animations.html#animation-frames
 * https://w3c.github.io/requestidlecallback/ */
#include "tab/web/scheduling/private.h"

#include "tab/loop/policy.h"
#include "tab/trace/steps.h"
#include "tab/web/page/window.h"

struct callback {
    struct callbacks *callbacks;
    struct js_scope *scope;
    JSContext *ctx;
    JSValue function;
    uint32_t id;
    GList link; /* these two are a frame callback's */
    uint64_t step_id;
    struct queued_task *idle, *timeout; /* and these an idle callback's: whichever comes first runs it */
};

struct idle_deadline {
    struct js_object object;
    int64_t end_us;
    bool did_timeout;
};

static struct callback *new_callback(struct js_call *call, GHashTable *by_id, uint32_t *last_id)
{
    struct callback *callback = g_new(struct callback, 1);
    *callback = (struct callback){
        .callbacks = js_scope_state(call->scope, &scheduling_window_module),
        .scope = call->scope,
        .ctx = JS_DupContext(call->ctx),
        .function = JS_DupValue(call->ctx, call->args[0].value),
        .id = ++*last_id,
        .link.data = callback,
    };
    g_hash_table_insert(by_id, GUINT_TO_POINTER(callback->id), callback);
    return callback;
}

static void free_callback(struct callback *callback)
{
    JS_FreeValue(callback->ctx, callback->function);
    JS_FreeContext(callback->ctx);
    g_free(callback);
}

static JSValue request_animation_frame(struct js_call *call)
{
    if (call->scope->closed)
        return JS_NewInt32(call->ctx, 0);
    struct callbacks *callbacks = js_scope_state(call->scope, &scheduling_window_module);
    struct callback *callback = new_callback(call, callbacks->frames_by_id, &callbacks->last_frame_id);
    g_queue_push_tail_link(&callbacks->frames, &callback->link);
    callback->step_id = loop_new_id(call->scope->loop);
    trace_step(STEP_QUEUED, "frame", "requestAnimationFrame", callback->step_id, 0);
    loop_watch_frames(call->scope->loop);
    window_request_frame(window_of(call->scope));
    return JS_NewUint32(call->ctx, callback->id);
}

static void unlist_frame_callback(struct callback *callback)
{
    g_queue_unlink(&callback->callbacks->frames, &callback->link);
    g_hash_table_remove(callback->callbacks->frames_by_id, GUINT_TO_POINTER(callback->id));
}

static void cancel_frame_callback(struct callback *callback)
{
    trace_step(STEP_DROPPED, "frame", NULL, callback->step_id, 0);
    unlist_frame_callback(callback);
    free_callback(callback);
}

void scheduling_run_animation_frames(struct js_scope *scope, double now_ms)
{
    struct callbacks *callbacks = scope->closed ? NULL : js_scope_existing_state(scope, &scheduling_window_module);
    if (!callbacks)
        return;
    uint32_t last_id = callbacks->last_frame_id;
    js_scope_ref(scope);
    struct callback *callback;
    while (!scope->closed && (callback = g_queue_peek_head(&callbacks->frames)) && callback->id <= last_id) {
        unlist_frame_callback(callback);
        trace_step(STEP_STARTED, "frame", "requestAnimationFrame", callback->step_id, 0);
        JSValue time = JS_NewFloat64(callback->ctx, now_ms);
        js_invoke_void(callback->ctx, callback->function, JS_UNDEFINED, 1, &time);
        free_callback(callback);
    }
    js_scope_unref(scope);
}

static void unlist_idle_callback(struct callback *callback)
{
    g_hash_table_remove(callback->callbacks->idles_by_id, GUINT_TO_POINTER(callback->id));
    if (callback->idle)
        loop_cancel(callback->scope->loop, g_steal_pointer(&callback->idle));
    if (callback->timeout)
        loop_cancel(callback->scope->loop, g_steal_pointer(&callback->timeout));
}

static void cancel_idle_callback(struct callback *callback)
{
    unlist_idle_callback(callback);
    free_callback(callback);
}

static void invoke_idle_callback(struct callback *callback, int64_t end_us, bool did_timeout)
{
    JSContext *ctx = callback->ctx;
    struct js_scope *scope = js_scope_ref(callback->scope);
    unlist_idle_callback(callback);
    struct idle_deadline *deadline = js_object_new(ctx, &idle_deadline_interface);
    deadline->end_us = end_us;
    deadline->did_timeout = did_timeout;
    JSValue argument = js_return(ctx, deadline);

    callback->callbacks->idle_period_end_us = end_us;
    js_invoke_void(ctx, callback->function, JS_UNDEFINED, 1, &argument);
    if (!scope->closed)
        callback->callbacks->idle_period_end_us = 0;
    JS_FreeValue(ctx, argument);
    free_callback(callback);
    js_scope_unref(scope);
}

static void on_idle(void *data)
{
    struct callback *callback = data;
    callback->idle = NULL;
    if (callback->timeout)
        loop_cancel(callback->scope->loop, g_steal_pointer(&callback->timeout));
    invoke_idle_callback(callback, loop_idle_deadline_us(callback->scope->loop), false);
}

static void on_timeout(void *data)
{
    struct callback *callback = data;
    callback->timeout = NULL;
    invoke_idle_callback(callback, 0, true);
}

static JSValue request_idle_callback(struct js_call *call)
{
    int32_t timeout_ms = 0;
    if (!js_dict_int(call->ctx, call->args[1].value, "timeout", &timeout_ms))
        return JS_EXCEPTION;
    if (call->scope->closed)
        return JS_NewInt32(call->ctx, 0);
    struct loop *loop = call->scope->loop;
    struct callbacks *callbacks = js_scope_state(call->scope, &scheduling_window_module);
    struct callback *callback = new_callback(call, callbacks->idles_by_id, &callbacks->last_idle_id);

    /* One that an idle callback requests waits for the next idle period. The two tasks have no owner: they go
     * together, in callbacks_fini(). */
    struct task task = { .source = TASK_IDLE, .label = "requestIdleCallback", .run = on_idle, .data = callback };
    task.due_us = callbacks->idle_period_end_us;
    callback->idle = loop_post(loop, &task);
    if (timeout_ms > 0) {
        task = (struct task){
            .source = TASK_DOM, .label = "idle callback's timeout", .run = on_timeout, .data = callback
        };
        task.due_us = clock_now_us(loop_clock(loop)) + (int64_t)timeout_ms * 1000;
        callback->timeout = loop_post(loop, &task);
    }
    return JS_NewUint32(call->ctx, callback->id);
}

enum { FRAME_CALLBACK, IDLE_CALLBACK };

static JSValue cancel_callback(struct js_call *call)
{
    if (call->scope->closed)
        return JS_UNDEFINED;
    struct callbacks *callbacks = js_scope_state(call->scope, &scheduling_window_module);
    GHashTable *by_id = call->magic == IDLE_CALLBACK ? callbacks->idles_by_id : callbacks->frames_by_id;
    struct callback *callback = g_hash_table_lookup(by_id, GUINT_TO_POINTER(call->args[0].u32));
    if (callback)
        (call->magic == IDLE_CALLBACK ? cancel_idle_callback : cancel_frame_callback)(callback);
    return JS_UNDEFINED;
}

void callbacks_init(struct js_scope *scope, void *state)
{
    struct callbacks *callbacks = state;
    callbacks->frames_by_id = g_hash_table_new(NULL, NULL);
    callbacks->idles_by_id = g_hash_table_new(NULL, NULL);
}

void callbacks_fini(struct js_scope *scope, void *state)
{
    struct callbacks *callbacks = state;
    while (callbacks->frames.head)
        cancel_frame_callback(callbacks->frames.head->data);
    g_autoptr(GList) idles = g_hash_table_get_values(callbacks->idles_by_id);
    for (const GList *link = idles; link; link = link->next)
        cancel_idle_callback(link->data);
    g_hash_table_unref(callbacks->frames_by_id);
    g_hash_table_unref(callbacks->idles_by_id);
}

const struct js_member callback_members[] = {
    { "requestAnimationFrame", .call = request_animation_frame, .args = "f" },
    { "cancelAnimationFrame", .call = cancel_callback, .args = "I", .magic = FRAME_CALLBACK },
    { "requestIdleCallback", .call = request_idle_callback, .args = "f|D" },
    { "cancelIdleCallback", .call = cancel_callback, .args = "I", .magic = IDLE_CALLBACK },
    { 0 },
};

static JSValue deadline_time_remaining(struct js_call *call)
{
    const struct idle_deadline *deadline = call->self;
    int64_t now_us = clock_read_us(loop_clock(call->scope->loop));
    int64_t end_us = MIN(deadline->end_us, loop_idle_deadline_us(call->scope->loop));
    return JS_NewFloat64(call->ctx, (double)MAX(end_us - now_us, 0) / 1000);
}

static JSValue deadline_get_did_timeout(struct js_call *call)
{
    const struct idle_deadline *deadline = call->self;
    return JS_NewBool(call->ctx, deadline->did_timeout);
}

static const struct js_member idle_deadline_members[] = {
    { "timeRemaining", .call = deadline_time_remaining },
    { "didTimeout", .get = deadline_get_did_timeout },
    { 0 },
};

const struct js_interface idle_deadline_interface = {
    "IdleDeadline",
    .members = idle_deadline_members,
    .size = sizeof(struct idle_deadline),
};
