/* https://dom.spec.whatwg.org/#aborting-ongoing-activities */
#include "tab/loop/loop.h"
#include "tab/web/events/private.h"

void abort_watch_start(struct abort_watch *watch, struct abort_signal *signal,
                       void (*run)(struct abort_watch *watch, JSContext *ctx, JSValueConst reason))
{
    *watch = (struct abort_watch){ run, js_ref(signal), { .data = watch } };
    g_queue_push_tail_link(&signal->watches, &watch->link);
}

void abort_watch_stop(JSRuntime *runtime, struct abort_watch *watch)
{
    struct abort_signal *signal = g_steal_pointer(&watch->signal);
    if (signal)
        g_queue_unlink(&signal->watches, &watch->link);
    js_unref(runtime, signal);
}

static void release_all(JSRuntime *runtime, GPtrArray **slot)
{
    g_autoptr(GPtrArray) signals = g_steal_pointer(slot);
    for (guint i = 0; signals && i < signals->len; i++)
        js_unref(runtime, signals->pdata[i]);
}

static void add_once(GPtrArray **slot, struct abort_signal *signal)
{
    if (!*slot)
        *slot = g_ptr_array_new();
    if ((*slot)->len == 0 || (*slot)->pdata[(*slot)->len - 1] != signal)
        g_ptr_array_add(*slot, js_ref(signal));
}

static void run_abort_steps(JSContext *ctx, struct abort_signal *signal)
{
    for (struct abort_watch *watch; (watch = g_queue_peek_head(&signal->watches));) {
        abort_watch_stop(JS_GetRuntime(ctx), watch);
        watch->run(watch, ctx, signal->reason);
    }
    js_fire(signal, ATOM_abort, 0);
}

static void mark_aborted(JSContext *ctx, struct abort_signal *signal, JSValueConst reason)
{
    signal->aborted = true;
    signal->reason = JS_IsUndefined(reason)
                         ? js_new_dom_exception(ctx, "AbortError", "signal is aborted without reason")
                         : JS_DupValue(ctx, reason);
}

void abort_signal_abort(JSContext *ctx, struct abort_signal *signal, JSValueConst reason)
{
    if (signal->aborted)
        return;
    GPtrArray *due = NULL;
    mark_aborted(ctx, signal, reason);
    add_once(&due, signal);
    for (guint i = 0; signal->dependents && i < signal->dependents->len; i++) {
        struct abort_signal *dependent = signal->dependents->pdata[i];
        if (!dependent->aborted) {
            mark_aborted(ctx, dependent, signal->reason);
            add_once(&due, dependent);
        }
    }
    release_all(JS_GetRuntime(ctx), &signal->dependents);
    for (guint i = 0; i < due->len; i++)
        run_abort_steps(ctx, due->pdata[i]);
    release_all(JS_GetRuntime(ctx), &due);
}

void abort_signal_follow(JSContext *ctx, struct abort_signal *signal, struct abort_signal *source)
{
    if (signal->aborted)
        return;
    if (source->aborted) {
        mark_aborted(ctx, signal, source->reason);
        return;
    }
    for (guint i = 0; i < (source->sources ? source->sources->len : 1); i++) {
        struct abort_signal *origin = source->sources ? source->sources->pdata[i] : source;
        add_once(&signal->sources, origin);
        add_once(&origin->dependents, signal);
    }
}

static JSValue signal_aborted(struct js_call *call)
{
    return JS_NewBool(call->ctx, ((struct abort_signal *)call->self)->aborted);
}

static JSValue signal_reason(struct js_call *call)
{
    const struct abort_signal *signal = call->self;
    return signal->aborted ? JS_DupValue(call->ctx, signal->reason) : JS_UNDEFINED;
}

static JSValue signal_throw_if_aborted(struct js_call *call)
{
    return ((struct abort_signal *)call->self)->aborted ? JS_Throw(call->ctx, signal_reason(call)) : JS_UNDEFINED;
}

static JSValue new_aborted_signal(struct js_call *call)
{
    struct abort_signal *signal = js_object_new(call->ctx, &abort_signal_interface);
    mark_aborted(call->ctx, signal, call->args[0].value);
    return js_return(call->ctx, signal);
}

static bool follow_item(JSContext *ctx, JSValueConst item, void *signal)
{
    struct abort_signal *source = js_unwrap(ctx, item, &abort_signal_interface);
    if (source)
        abort_signal_follow(ctx, signal, source);
    else
        JS_ThrowTypeError(ctx, "AbortSignal.any: an item is not an AbortSignal");
    return source != NULL;
}

static JSValue new_dependent_signal(struct js_call *call)
{
    struct abort_signal *signal = js_object_new(call->ctx, &abort_signal_interface);
    g_auto(js_local) result = { call->ctx, js_return(call->ctx, signal) };
    return js_for_each(call->ctx, call->args[0].value, follow_item, signal) ? JS_DupValue(call->ctx, result.value)
                                                                            : JS_EXCEPTION;
}

static void drop_timeout(void *signal)
{
    js_unref(js_engine_runtime(((struct js_object *)signal)->scope->engine), signal);
}

static void on_timeout(void *signal)
{
    const struct js_object *object = signal;
    JSContext *ctx = js_scope_context(object->scope, object->world);
    g_auto(js_local) reason = { ctx, js_new_dom_exception(ctx, "TimeoutError", "signal timed out") };
    abort_signal_abort(ctx, signal, reason.value);
    drop_timeout(signal);
}

static bool is_heard(const struct abort_signal *signal)
{
    bool heard = js_target_has_listeners(&signal->target) || signal->watches.length > 0;
    for (guint i = 0; !heard && signal->dependents && i < signal->dependents->len; i++)
        heard = is_heard(signal->dependents->pdata[i]);
    return heard;
}

enum { RECHECK_US = 100000 };

/* A timeout that guards work which has ended must not keep the tab busy, so it counts only while someone listens. */
static void keep_busy_while_heard(void *data)
{
    struct abort_signal *signal = data;
    struct js_scope *scope = signal->target.object.scope;
    int64_t now_us = clock_now_us(loop_clock(scope->loop));
    if (signal->aborted || now_us >= signal->timeout_at_us || !is_heard(signal)) {
        drop_timeout(signal);
        return;
    }
    int64_t due_us = MIN(signal->timeout_at_us, now_us + RECHECK_US);
    loop_post(scope->loop,
              &(struct task){ TASK_CONTROL, .label = "AbortSignal.timeout", .owner = scope,
                              .run = keep_busy_while_heard, .drop = drop_timeout, .data = signal, .due_us = due_us });
}

static JSValue new_timeout_signal(struct js_call *call)
{
    struct js_scope *scope = call->scope;
    if (call->args[0].number < 0)
        return JS_ThrowTypeError(call->ctx, "AbortSignal.timeout: the time is negative");
    struct abort_signal *signal = js_object_new(call->ctx, &abort_signal_interface);
    signal->timeout_at_us = clock_now_us(loop_clock(scope->loop)) + (int64_t)MIN(call->args[0].number, 1e12) * 1000;
    if (!scope->closed) {
        struct task task = { TASK_TIMER,           .label = "AbortSignal.timeout",
                             .owner = scope,       .run = on_timeout,
                             .drop = drop_timeout, .data = js_ref(signal),
                             .weak = true,         .due_us = call->args[0].number < 1 ? 0 : signal->timeout_at_us };
        loop_post(scope->loop, &task);
        loop_post(scope->loop,
                  &(struct task){ TASK_CONTROL, .label = task.label, .owner = scope, .run = keep_busy_while_heard,
                                  .drop = drop_timeout, .data = js_ref(signal) });
    }
    return js_return(call->ctx, signal);
}

static void mark_signal(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct abort_signal *signal = self;
    JS_MarkValue(runtime, signal->reason, mark);
    for (guint i = 0; signal->sources && i < signal->sources->len; i++)
        js_mark(runtime, signal->sources->pdata[i], mark);
    for (guint i = 0; signal->dependents && i < signal->dependents->len; i++)
        js_mark(runtime, signal->dependents->pdata[i], mark);
}

static void finalize_signal(JSRuntime *runtime, void *self)
{
    struct abort_signal *signal = self;
    JS_FreeValueRT(runtime, signal->reason);
    release_all(runtime, &signal->sources);
    release_all(runtime, &signal->dependents);
}

static const struct js_member signal_members[] = {
    { "abort", .call = new_aborted_signal, .args = "|v", .flags = JS_STATIC },
    { "timeout", .call = new_timeout_signal, .args = "n", .flags = JS_STATIC },
    { "any", .call = new_dependent_signal, .args = "v", .flags = JS_STATIC },
    { "aborted", .get = signal_aborted },
    { "reason", .get = signal_reason },
    { "throwIfAborted", .call = signal_throw_if_aborted },
    JS_HANDLER("onabort"),
    { 0 },
};

const struct js_interface abort_signal_interface = {
    "AbortSignal",       &event_target_interface,     signal_members, sizeof(struct abort_signal),
    .mark = mark_signal, .finalize = finalize_signal,
};

static JSValue construct_controller(struct js_call *call)
{
    struct abort_controller *controller = js_construct(call);
    if (!controller)
        return JS_EXCEPTION;
    controller->signal = js_object_new(call->ctx, &abort_signal_interface);
    return js_return(call->ctx, controller);
}

static JSValue controller_signal(struct js_call *call)
{
    return js_wrap(call->ctx, ((struct abort_controller *)call->self)->signal);
}

static JSValue controller_abort(struct js_call *call)
{
    abort_signal_abort(call->ctx, ((struct abort_controller *)call->self)->signal, call->args[0].value);
    return JS_UNDEFINED;
}

static void mark_controller(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct abort_controller *)self)->signal, mark);
}

static void finalize_controller(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct abort_controller *)self)->signal);
}

static const struct js_member controller_members[] = {
    { "signal", .get = controller_signal },
    { "abort", .call = controller_abort, .args = "|v" },
    { 0 },
};

const struct js_interface abort_controller_interface = {
    "AbortController",
    .members = controller_members,
    .size = sizeof(struct abort_controller),
    .construct = construct_controller,
    .mark = mark_controller,
    .finalize = finalize_controller,
};
