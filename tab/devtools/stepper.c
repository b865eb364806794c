/* The engine's job queue can't be read, but it is first in, first out. So at each point of interest we queue a marker,
 * a job that does nothing. A real job was queued just after the point whose marker ran last before it. */
#include "tab/devtools/stepper.h"

#include "tab/js/stack.h"
#include "tab/js/value.h"
#include "tab/trace/steps.h"

enum { MAX_FRAMES = 16, MAX_WAITING_MARKERS = 20000, MAX_SOURCE_BYTES = 512 << 10 };

struct marker {
    int64_t step_count;
    GArray *stack;
};

struct stepper {
    struct js_engine *engine;
    JSContext *ctx;         /* the last that script ran in */
    GHashTable *realms;     /* those whose `then` is wrapped; references */
    GQueue markers;         /* those that have not run */
    struct marker *passed;  /* the last that has */
    bool is_job_unreported; /* one has begun, and may yet turn out to be a marker */
    bool is_job_unseen;
    bool is_in_marker;
    bool is_stopped;
    int64_t step_count;
    int64_t budget;
    void (*on_limit)(void *data);
    void *data;
};

static void free_marker(void *data)
{
    struct marker *marker = data;
    if (marker && marker->stack)
        g_array_unref(marker->stack);
    g_free(marker);
}

static void keep(struct stepper *stepper, struct trace_event *event, const struct js_frame *top, const GArray *stack)
{
    struct trace_frame frames[MAX_FRAMES];
    size_t count = 0;
    for (int i = top ? -1 : 0; i < (stack ? (int)stack->len : 0) && count < MAX_FRAMES; i++) {
        const struct js_frame *frame = i < 0 ? top : &g_array_index(stack, struct js_frame, i);
        frames[count++] = (struct trace_frame){ frame->function, frame->url, frame->line, frame->column };
    }
    struct trace_event whole = *event;
    whole.kind = TRACE_STEP;
    whole.frames = frames;
    whole.frame_count = count;
    trace_keep_step(&whole);
    stepper->step_count++;
}

static void report_job(struct stepper *stepper)
{
    if (!stepper->is_job_unreported)
        return;
    stepper->is_job_unreported = false;
    stepper->is_job_unseen = true;
    const struct marker *origin = stepper->passed;
    struct trace_event event = { .label = STEP_MICROTASK, .value = origin ? origin->step_count : stepper->step_count };
    keep(stepper, &event, NULL, origin ? origin->stack : NULL);
    stepper->budget--;
}

static void pass_marker(JSContext *ctx, void *data)
{
    struct stepper *stepper = data;
    stepper->is_job_unreported = false;
    stepper->is_in_marker = true;
    free_marker(stepper->passed);
    stepper->passed = g_queue_pop_head(&stepper->markers);
}

static void place_marker(struct stepper *stepper, GArray *stack, int64_t step_count)
{
    if (!stepper->ctx)
        return;
    struct marker marker = { step_count, stack ? g_array_ref(stack) : NULL };
    g_queue_push_tail(&stepper->markers, g_memdup2(&marker, sizeof marker));
    js_queue_native_microtask(stepper->ctx, pass_marker, stepper);
}

static GArray *capture_stack(const struct stepper *stepper)
{
    return stepper->ctx && !js_stack_is_empty(stepper->engine) ? js_stack_capture(stepper->ctx) : NULL;
}

static void stop_if_spent(struct stepper *stepper)
{
    if (stepper->budget > 0 || stepper->is_stopped)
        return;
    stepper->is_stopped = true;
    stepper->on_limit(stepper->data);
}

/* A point where a job may be about to be queued, though nothing is to be recorded. */
static void note_point(struct stepper *stepper)
{
    if (stepper->is_stopped || stepper->markers.length >= MAX_WAITING_MARKERS)
        return;
    report_job(stepper);
    g_autoptr(GArray) stack = capture_stack(stepper);
    if (stepper->is_job_unseen && stack && stack->len) {
        stepper->is_job_unseen = false;
        keep(stepper, &(struct trace_event){ .label = STEP_SEEN }, NULL, stack);
    }
    place_marker(stepper, stack, stepper->step_count);
}

static void record(struct stepper *stepper, struct trace_event *event, const struct js_frame *callee)
{
    if (stepper->is_stopped)
        return;
    report_job(stepper);
    g_autoptr(GArray) stack = capture_stack(stepper);
    keep(stepper, event, callee, stack);
    stepper->is_job_unseen = false;
    place_marker(stepper, stack, stepper->step_count);
    /* The loop's own comings and goings are not sure to become steps. */
    stepper->budget -= (stack && stack->len) || g_str_equal(event->label, STEP_CALL);
    stop_if_spent(stepper);
}

static void on_step(void *data, struct trace_event *event)
{
    if (g_str_equal(event->label, STEP_SOURCE) && event->text.length > MAX_SOURCE_BYTES)
        return;
    record(data, event, NULL);
}

/* `given` is where script handed the function over, if that is known. */
static void record_call(struct stepper *stepper, JSContext *ctx, JSValueConst function, const char *api,
                        struct js_frame given)
{
    struct js_frame callee;
    bool is_written = js_function_frame(ctx, function, &callee);
    struct trace_event event = {
        .label = STEP_CALL, .category = api, .url = given.url, .value = given.line, .id = is_written
    };
    record(stepper, &event, is_written ? &callee : NULL);
    js_frame_fini(&callee);
}

static struct stepper *stepper_from(JSContext *ctx, JSValueConst packed)
{
    size_t size;
    struct stepper *stepper;
    memcpy(&stepper, JS_GetArrayBuffer(ctx, &size, packed), sizeof(struct stepper *));
    return stepper;
}

/* Wrapping each reaction costs no tick, and shows which function a job runs. */
enum reaction { ON_FULFILLED, ON_REJECTED, ON_MICROTASK };
enum { HELD_STEPPER, HELD_FUNCTION, HELD_URL, HELD_LINE, HELD_COUNT };

static JSValue run_reaction(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int reaction,
                            JSValueConst *held)
{
    static const char *const names[] = { "then", "catch", "queueMicrotask" };
    bool has_handler = JS_IsFunction(ctx, held[HELD_FUNCTION]);
    g_auto(js_text) url = JS_IsString(held[HELD_URL]) ? js_to_text(ctx, held[HELD_URL]) : (js_text){ 0 };
    struct js_frame given = { .url = (char *)url.text.data, .line = JS_VALUE_GET_INT(held[HELD_LINE]) };
    record_call(stepper_from(ctx, held[HELD_STEPPER]), ctx, held[HELD_FUNCTION], has_handler ? names[reaction] : "pass",
                given);
    if (has_handler)
        return JS_Call(ctx, held[HELD_FUNCTION], self, argc, argv);
    return reaction == ON_REJECTED ? JS_Throw(ctx, JS_DupValue(ctx, argv[0])) : JS_DupValue(ctx, argv[0]);
}

/* Stands in for `then`, from ON_FULFILLED, and for queueMicrotask. */
static JSValue register_reactions(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int first,
                                  JSValueConst *held)
{
    struct stepper *stepper = stepper_from(ctx, held[HELD_STEPPER]);
    if (stepper->is_stopped || (first == ON_MICROTASK && !JS_IsFunction(ctx, argv[0])))
        return JS_Call(ctx, held[HELD_FUNCTION], self, argc, argv);
    note_point(stepper);
    g_autoptr(GArray) stack = js_stack_capture(ctx);
    struct js_frame place = stack->len ? g_array_index(stack, struct js_frame, 0) : (struct js_frame){ 0 };
    g_auto(js_local) url = { ctx, js_from_text(ctx, place.url) };
    int count = first == ON_MICROTASK ? 1 : 2;
    JSValue reactions[2] = { JS_UNDEFINED, JS_UNDEFINED };
    for (int i = 0; i < count; i++) {
        JSValueConst values[HELD_COUNT] = { held[HELD_STEPPER], argv[i], url.value, JS_NewInt32(ctx, place.line) };
        reactions[i] = JS_NewCFunctionData(ctx, run_reaction, 1, first + i, HELD_COUNT, values);
    }
    JSValue result = JS_Call(ctx, held[HELD_FUNCTION], self, count, reactions);
    JS_FreeValue(ctx, reactions[0]);
    JS_FreeValue(ctx, reactions[1]);
    return result;
}

static void wrap_method(struct stepper *stepper, JSContext *ctx, JSValueConst holder, const char *name,
                        enum reaction first)
{
    g_auto(js_local)
        packed = { ctx, js_array_buffer(ctx, (struct str){ (const char *)&stepper, sizeof(struct stepper *) }) };
    g_auto(js_local) original = { ctx, js_dict_get(ctx, holder, name) };
    JSValueConst held[] = { packed.value, original.value };
    if (JS_IsFunction(ctx, original.value))
        JS_SetPropertyStr(
            ctx, holder, name,
            JS_NewCFunctionData2(ctx, register_reactions, name, first == ON_MICROTASK ? 1 : 2, first, 2, held));
}

static void enter_realm(struct stepper *stepper, JSContext *ctx)
{
    stepper->ctx = ctx;
    if (!g_hash_table_add(stepper->realms, ctx))
        return;
    JS_DupContext(ctx);
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    g_auto(js_local) promise = { ctx, js_dict_get(ctx, global.value, "Promise") };
    g_auto(js_local) prototype = { ctx, js_dict_get(ctx, promise.value, "prototype") };
    wrap_method(stepper, ctx, prototype.value, "then", ON_FULFILLED);
    wrap_method(stepper, ctx, global.value, "queueMicrotask", ON_MICROTASK);
}

static void on_call_begins(void *data, JSContext *ctx, JSValueConst function)
{
    enter_realm(data, ctx);
    record_call(data, ctx, function, JS_IsUndefined(function) ? "script" : NULL, (struct js_frame){ 0 });
}

static void on_job_begins(void *data, JSContext *ctx)
{
    struct stepper *stepper = data;
    stepper->is_job_unreported = !stepper->is_stopped;
    stepper->is_in_marker = false;
}

static void on_job_ends(void *data, JSContext *ctx)
{
    struct stepper *stepper = data;
    report_job(stepper);
    if (!stepper->is_in_marker && !stepper->is_stopped) {
        keep(stepper, &(struct trace_event){ .label = STEP_RETURNED }, NULL, NULL);
        stepper->is_job_unseen = false;
        /* The next job may queue another before we hear of it, so this marker counts that job's own step already. */
        place_marker(stepper, NULL, stepper->step_count + 1);
    }
    stop_if_spent(stepper);
}

static void on_binding_begins(void *data, JSContext *ctx, const char *name)
{
    note_point(data);
}

static void on_promise(JSContext *ctx, JSPromiseHookType type, JSValueConst promise, JSValueConst parent, void *data)
{
    if (type == JS_PROMISE_HOOK_BEFORE)
        record_call(data, ctx, JS_UNDEFINED, "adopt", (struct js_frame){ 0 });
    else if (type != JS_PROMISE_HOOK_AFTER)
        note_point(data);
}

struct stepper *stepper_new(struct js_engine *engine, int64_t limit, void (*on_limit)(void *data), void *data)
{
    static const struct js_watcher watcher = {
        .call_begins = on_call_begins,
        .job_begins = on_job_begins,
        .job_ends = on_job_ends,
        .binding_begins = on_binding_begins,
    };
    struct stepper *stepper = g_new(struct stepper, 1);
    /* Well past the limit, since a microtask shows in the queue only if it is seen to run. */
    *stepper = (struct stepper){ engine, .realms = g_hash_table_new(NULL, NULL), .budget = 3 * limit + 1000,
                                 .on_limit = on_limit, .data = data };
    js_engine_watch(engine, &watcher, stepper);
    JS_SetPromiseHook(js_engine_runtime(engine), on_promise, stepper);
    trace_observe_steps(on_step, stepper);
    return stepper;
}

void stepper_free(struct stepper *stepper)
{
    if (!stepper)
        return;
    /* Markers and wrappers point here, so none may run again. */
    js_engine_terminate(stepper->engine);
    trace_observe_steps(NULL, NULL);
    JS_SetPromiseHook(js_engine_runtime(stepper->engine), NULL, NULL);
    js_engine_watch(stepper->engine, NULL, NULL);
    g_list_free_full(g_hash_table_get_keys(stepper->realms), (GDestroyNotify)JS_FreeContext);
    g_hash_table_unref(stepper->realms);
    g_queue_clear_full(&stepper->markers, free_marker);
    free_marker(stepper->passed);
    g_free(stepper);
}
