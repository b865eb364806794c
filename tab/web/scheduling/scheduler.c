/* https://wicg.github.io/scheduling-apis/ */
#include "tab/web/scheduling/private.h"

#include "tab/web/events/abort.h"
#include "tab/web/events/event.h"

enum priority { USER_VISIBLE, USER_BLOCKING, BACKGROUND, PRIORITY_UNSET = -1 };

static const char *const priority_names[] = { "user-visible", "user-blocking", "background", NULL };

struct task_signal {
    struct abort_signal signal;
    enum priority priority;
    bool is_changing;
    GQueue tasks; /* those that follow its priority */
    /* References: a signal from TaskSignal.any() follows the priority of a controller's. */
    struct task_signal *source;
    GPtrArray *dependents;
};

struct scheduled {
    struct abort_watch watch; /* first, so that the watch leads back here */
    struct js_scope *scope;
    JSContext *ctx;
    struct js_promise promise;
    JSValue callback; /* undefined for a continuation */
    struct queued_task *queued;
    enum priority priority;
    struct abort_signal *signal; /* a reference */
    struct task_signal *leader;  /* the same signal, if it also sets the priority */
    GList link;
};

static enum task_priority loop_priority(const struct scheduled *scheduled)
{
    static const enum task_priority priorities[] = { PRIORITY_NORMAL, PRIORITY_BLOCKING, PRIORITY_BACKGROUND };
    enum priority priority = scheduled->leader ? scheduled->leader->priority : scheduled->priority;
    return priorities[priority] + JS_IsUndefined(scheduled->callback);
}

static void stop_following(struct scheduled *scheduled)
{
    if (scheduled->leader && scheduled->queued)
        g_queue_unlink(&scheduled->leader->tasks, &scheduled->link);
    scheduled->queued = NULL;
}

static void free_scheduled(void *data)
{
    struct scheduled *scheduled = data;
    JSRuntime *runtime = JS_GetRuntime(scheduled->ctx);
    stop_following(scheduled);
    abort_watch_stop(runtime, &scheduled->watch);
    js_unref(runtime, scheduled->signal);
    js_promise_fini(runtime, &scheduled->promise);
    JS_FreeValueRT(runtime, scheduled->callback);
    JS_FreeContext(scheduled->ctx);
    g_free(scheduled);
}

/* It outlives its microtasks, where a yield() may still inherit from it. */
static void run_scheduled(void *data)
{
    struct scheduled *scheduled = data;
    JSContext *ctx = scheduled->ctx;
    struct js_engine *engine = js_engine_of(ctx);
    stop_following(scheduled);
    js_enter(engine);
    bool is_continuation = JS_IsUndefined(scheduled->callback);
    JSValue result = is_continuation ? JS_UNDEFINED : JS_Call(ctx, scheduled->callback, JS_UNDEFINED, 0, NULL);
    if (scheduled->promise.ctx)
        js_promise_resolve(&scheduled->promise, result);
    else
        JS_FreeValue(ctx, JS_IsException(result) ? JS_GetException(ctx) : result);
    js_leave(engine);
    free_scheduled(scheduled);
}

static void on_abort(struct abort_watch *watch, JSContext *ctx, JSValueConst reason)
{
    struct scheduled *scheduled = (struct scheduled *)watch;
    if (scheduled->promise.ctx)
        js_promise_reject(&scheduled->promise, JS_DupValue(ctx, reason));
    if (scheduled->queued)
        loop_cancel(scheduled->scope->loop, scheduled->queued);
}

struct request {
    JSValueConst callback;
    struct abort_signal *signal;
    enum priority priority;
    double delay_ms;
};

static JSValue schedule(struct js_call *call, const struct request *request)
{
    JSContext *ctx = call->ctx;
    struct loop *loop = call->scope->loop;
    if (request->signal && request->signal->aborted)
        return JS_Throw(ctx, JS_DupValue(ctx, request->signal->reason));
    if (call->scope->closed)
        return js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR, "The document is gone");

    struct scheduled *scheduled = g_new(struct scheduled, 1);
    *scheduled = (struct scheduled){
        .scope = call->scope,
        .ctx = JS_DupContext(ctx),
        .callback = JS_DupValue(ctx, request->callback),
        .signal = js_ref(request->signal),
        .priority = request->priority,
        .link.data = scheduled,
    };
    JSValue promise = js_promise_init(&scheduled->promise, ctx);
    if (request->signal)
        abort_watch_start(&scheduled->watch, request->signal, on_abort);
    if (request->priority == PRIORITY_UNSET && request->signal && js_is(request->signal, &task_signal_interface)) {
        scheduled->leader = (struct task_signal *)request->signal;
        g_queue_push_tail_link(&scheduled->leader->tasks, &scheduled->link);
    } else if (request->priority == PRIORITY_UNSET) {
        scheduled->priority = USER_VISIBLE;
    }
    struct task task = {
        .source = TASK_SCHEDULER,
        .priority = loop_priority(scheduled),
        .label = JS_IsUndefined(request->callback) ? "scheduler.yield" : "scheduler.postTask",
        .owner = call->scope,
        .run = run_scheduled,
        .drop = free_scheduled,
        .data = scheduled,
        .due_us = request->delay_ms >= 1 ? clock_now_us(loop_clock(loop)) + (int64_t)request->delay_ms * 1000 : 0,
    };
    scheduled->queued = loop_post(loop, &task);
    return promise;
}

static JSValue scheduler_post_task(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    JSValueConst options = call->args[1].value;
    struct request request = { .callback = call->args[0].value, .priority = PRIORITY_UNSET };
    if (!js_dict_number(ctx, options, "delay", &request.delay_ms) ||
        !js_dict_enum(ctx, options, "priority", priority_names, (int *)&request.priority))
        return JS_EXCEPTION;
    if (!(request.delay_ms > -1 && request.delay_ms < 0x1p53 / 1000))
        return JS_ThrowTypeError(ctx, "The delay is out of range");
    g_auto(js_local) signal = { ctx, js_dict_get(ctx, options, "signal") };
    if (JS_IsException(signal.value))
        return JS_EXCEPTION;
    request.signal = js_unwrap(ctx, signal.value, &abort_signal_interface);
    if (!request.signal && !JS_IsUndefined(signal.value))
        return JS_ThrowTypeError(ctx, "The signal is not an AbortSignal");
    return schedule(call, &request);
}

/* Departs: it inherits from the running task and its microtasks, but not across an await of another task. */
static JSValue scheduler_yield(struct js_call *call)
{
    const struct task *current = loop_current_task(call->scope->loop);
    struct request request = { .callback = JS_UNDEFINED, .priority = USER_VISIBLE };
    if (current && current->run == run_scheduled) {
        const struct scheduled *parent = current->data;
        request.signal = parent->signal;
        request.priority = parent->priority;
    } else if (current && current->source == TASK_IDLE) {
        request.priority = BACKGROUND;
    }
    return schedule(call, &request);
}

static const struct js_member scheduler_members[] = {
    { "postTask", .call = scheduler_post_task, .args = "f|D", .flags = JS_PROMISED },
    { "yield", .call = scheduler_yield, .flags = JS_PROMISED },
    { 0 },
};

const struct js_interface scheduler_interface = { "Scheduler", .members = scheduler_members,
                                                  .size = sizeof(struct js_object) };

static JSValue get_scheduler(struct js_call *call)
{
    return js_return(call->ctx, js_object_new(call->ctx, &scheduler_interface));
}

const struct js_member scheduler_global_members[] = { { "scheduler", .get = get_scheduler, .flags = JS_CACHED },
                                                      { 0 } };

static const struct js_member priority_change_members[] = { JS_EVENT_FIELD("previousPriority", 0, "s"), { 0 } };

const struct js_interface task_priority_change_event_interface =
    JS_EVENT_INTERFACE("TaskPriorityChangeEvent", priority_change_members);

static void change_priority(JSContext *ctx, struct task_signal *signal, enum priority priority)
{
    JSValue previous = js_from_text(ctx, priority_names[signal->priority]);
    signal->priority = priority;
    for (const GList *link = signal->tasks.head; link; link = link->next) {
        struct scheduled *scheduled = link->data;
        loop_set_priority(scheduled->scope->loop, scheduled->queued, loop_priority(scheduled));
    }
    struct js_event *event =
        js_event_new(js_scope_of(ctx), &task_priority_change_event_interface, atom_from("prioritychange"), 0);
    if (event)
        js_event_set_field(event, 0, previous);
    else
        JS_FreeValue(ctx, previous);
    js_dispatch(signal, event);
}

static JSValue controller_set_priority(struct js_call *call)
{
    struct task_signal *signal = (struct task_signal *)((struct abort_controller *)call->self)->signal;
    int priority = js_to_enum(call->ctx, call->args[0].value, priority_names);
    if (priority < 0)
        return JS_EXCEPTION;
    if (signal->is_changing)
        return js_throw_dom(call->ctx, DOM_NOT_ALLOWED_ERROR, "The priority is being changed already");
    if (signal->priority == priority)
        return JS_UNDEFINED;
    signal->is_changing = true;
    change_priority(call->ctx, signal, priority);
    for (unsigned i = 0; signal->dependents && i < signal->dependents->len; i++)
        change_priority(call->ctx, signal->dependents->pdata[i], priority);
    signal->is_changing = false;
    return JS_UNDEFINED;
}

static JSValue controller_construct(struct js_call *call)
{
    int priority = USER_VISIBLE;
    if (!js_dict_enum(call->ctx, call->args[0].value, "priority", priority_names, &priority))
        return JS_EXCEPTION;
    struct abort_controller *controller = js_construct(call);
    if (!controller)
        return JS_EXCEPTION;
    struct task_signal *signal = js_object_new(call->ctx, &task_signal_interface);
    signal->priority = priority;
    controller->signal = &signal->signal;
    return js_return(call->ctx, controller);
}

static const struct js_member controller_members[] = { { "setPriority", .call = controller_set_priority, .args = "v" },
                                                       { 0 } };

const struct js_interface task_controller_interface = {
    "TaskController",       &abort_controller_interface, controller_members, .construct = controller_construct,
    .construct_args = "|D",
};

static bool follow_abort(JSContext *ctx, JSValueConst item, void *data)
{
    struct abort_signal *source = js_unwrap(ctx, item, &abort_signal_interface);
    if (source)
        abort_signal_follow(ctx, data, source);
    else
        JS_ThrowTypeError(ctx, "TaskSignal.any takes a list of AbortSignals");
    return source != NULL;
}

static bool follow_priority(JSContext *ctx, struct task_signal *signal, JSValueConst given)
{
    struct task_signal *source = js_unwrap(ctx, given, &task_signal_interface);
    if (!source) {
        signal->priority = JS_IsUndefined(given) ? USER_VISIBLE : js_to_enum(ctx, given, priority_names);
        return signal->priority != PRIORITY_UNSET;
    }
    signal->priority = source->priority;
    signal->source = js_ref(source->source ? source->source : source);
    if (!signal->source->dependents)
        signal->source->dependents = g_ptr_array_new();
    g_ptr_array_add(signal->source->dependents, js_ref(signal));
    return true;
}

static JSValue signal_any(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_auto(js_local) priority = { ctx, js_dict_get(ctx, call->args[1].value, "priority") };
    struct task_signal *signal = js_object_new(ctx, &task_signal_interface);
    if (!JS_IsException(priority.value) && js_for_each(ctx, call->args[0].value, follow_abort, signal) &&
        follow_priority(ctx, signal, priority.value))
        return js_return(ctx, signal);
    js_unref(JS_GetRuntime(ctx), signal);
    return JS_EXCEPTION;
}

static JSValue signal_get_priority(struct js_call *call)
{
    return js_from_text(call->ctx, priority_names[((struct task_signal *)call->self)->priority]);
}

static void signal_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct task_signal *signal = self;
    js_mark(runtime, signal->source, mark);
    for (unsigned i = 0; signal->dependents && i < signal->dependents->len; i++)
        js_mark(runtime, signal->dependents->pdata[i], mark);
}

static void signal_finalize(JSRuntime *runtime, void *self)
{
    struct task_signal *signal = self;
    js_unref(runtime, signal->source);
    for (unsigned i = 0; signal->dependents && i < signal->dependents->len; i++)
        js_unref(runtime, signal->dependents->pdata[i]);
    g_clear_pointer(&signal->dependents, g_ptr_array_unref);
}

static const struct js_member signal_members[] = {
    { "any", .call = signal_any, .args = "v|D", .flags = JS_STATIC },
    { "priority", .get = signal_get_priority },
    JS_HANDLER("onprioritychange"),
    { 0 },
};

const struct js_interface task_signal_interface = {
    "TaskSignal",        &abort_signal_interface,     signal_members, .size = sizeof(struct task_signal),
    .mark = signal_mark, .finalize = signal_finalize,
};
