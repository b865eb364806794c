/* The ways into script, and the microtask checkpoint that follows them. */
#include "tab/js/internal.h"
#include "tab/trace/steps.h"

void js_enter(struct js_engine *engine)
{
    engine->depth++;
}

/* https://html.spec.whatwg.org/multipage/webappapis.html#clean-up-after-running-script */
void js_leave(struct js_engine *engine)
{
    if (--engine->depth > 0)
        return;
    if (engine->options.host->stack_emptied)
        engine->options.host->stack_emptied(engine);
    else
        js_run_microtasks(engine);
}

bool js_stack_is_empty(const struct js_engine *engine)
{
    return engine->depth == 0;
}

struct js_scope *js_entry_scope(JSContext *ctx)
{
    struct js_realm *realm = js_realm_of(ctx);
    return realm->engine->entry_scope ? realm->engine->entry_scope : realm->scope;
}

static void run_job(struct js_engine *engine, JSContext *ctx)
{
    /* A job may be all that keeps the realm of a closed window alive. */
    JS_DupContext(ctx);
    engine->entry_scope = js_scope_of(ctx);
    trace_count(WORK_MICROTASK, 1);
    if (engine->watcher.job_begins)
        engine->watcher.job_begins(engine->watcher_data, ctx);
    if (JS_ExecutePendingJob(engine->runtime, &ctx) < 0)
        js_report_exception(ctx);
    if (engine->watcher.job_ends)
        engine->watcher.job_ends(engine->watcher_data, ctx);
    JS_FreeContext(ctx);
}

/* https://html.spec.whatwg.org/multipage/webappapis.html#perform-a-microtask-checkpoint */
bool js_run_microtasks(struct js_engine *engine)
{
    if (engine->runs_microtasks || !engine->runtime)
        return false;
    int64_t count = 0;
    JSContext *ctx = JS_GetPendingJobContext(engine->runtime);
    if (ctx) {
        int64_t start_us = trace_begin();
        struct js_scope *entry_scope = engine->entry_scope;
        engine->runs_microtasks = true;
        engine->depth++;
        for (; ctx && !js_engine_is_terminated(engine); ctx = JS_GetPendingJobContext(engine->runtime), count++)
            run_job(engine, ctx);
        engine->depth--;
        engine->runs_microtasks = false;
        engine->entry_scope = entry_scope;
        trace_end(TRACE_MICROTASKS, start_us, count);
    }
    if (engine->options.host->microtasks_done)
        engine->options.host->microtasks_done(engine);
    return count > 0;
}

static JSValue call_function(JSContext *ctx, int argc, JSValueConst *argv)
{
    return JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
}

void js_queue_microtask(JSContext *ctx, JSValueConst function)
{
    JS_EnqueueJob(ctx, call_function, 1, &function);
}

struct native_job {
    void (*run)(JSContext *ctx, void *data);
    void *data;
};

static JSValue call_native(JSContext *ctx, int argc, JSValueConst *argv)
{
    struct native_job job;
    size_t size;
    memcpy(&job, JS_GetArrayBuffer(ctx, &size, argv[0]), sizeof job);
    job.run(ctx, job.data);
    return JS_UNDEFINED;
}

void js_queue_native_microtask(JSContext *ctx, void (*run)(JSContext *ctx, void *data), void *data)
{
    struct native_job job = { run, data };
    JSValue packed = JS_NewArrayBufferCopy(ctx, (const uint8_t *)&job, sizeof job);
    JS_EnqueueJob(ctx, call_native, 1, &packed);
    JS_FreeValue(ctx, packed);
}

static struct js_scope *begin_call(JSContext *ctx, struct js_engine *engine, JSValueConst function)
{
    struct js_scope *outer = engine->entry_scope;
    engine->entry_scope = js_scope_of(ctx);
    js_enter(engine);
    if (engine->watcher.call_begins)
        engine->watcher.call_begins(engine->watcher_data, ctx, function);
    return outer;
}

static void end_call(JSContext *ctx, struct js_engine *engine, struct js_scope *outer, JSValueConst result)
{
    if (JS_IsException(result))
        js_report_exception(ctx);
    if (engine->watcher.call_ends)
        engine->watcher.call_ends(engine->watcher_data, ctx);
    engine->entry_scope = outer;
    js_leave(engine);
}

JSValue js_invoke(JSContext *ctx, JSValueConst function, JSValueConst this_value, int argc, JSValueConst *argv)
{
    struct js_engine *engine = js_realm_of(ctx)->engine;
    if (js_engine_is_terminated(engine))
        return JS_EXCEPTION;
    /* The callback may drop the last reference to itself. */
    JSValue held = JS_DupValue(ctx, function);
    struct js_scope *outer = begin_call(ctx, engine, function);
    JSValue result = JS_Call(ctx, held, this_value, argc, argv);
    JS_FreeValue(ctx, held);
    end_call(ctx, engine, outer, result);
    return result;
}

bool js_invoke_void(JSContext *ctx, JSValueConst function, JSValueConst this_value, int argc, JSValueConst *argv)
{
    JSValue result = js_invoke(ctx, function, this_value, argc, argv);
    JS_FreeValue(ctx, result);
    return !JS_IsException(result);
}

static bool names_legacy_regexp(struct str source)
{
    static const char *const starts[] = { ".$", ".last", ".left", ".right", ".input", "[\"$", "['$" };
    for (const char *found; (found = memmem(source.data, source.length, "RegExp", strlen("RegExp")));) {
        source = str_slice(source, (size_t)(found - source.data) + strlen("RegExp"), source.length);
        for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
            if (str_has_prefix(source, starts[i]))
                return true;
        }
    }
    return false;
}

JSValue js_compile(JSContext *ctx, struct str source, const char *url, int line, int type)
{
    int64_t start_us = trace_begin();
    trace_step_source(url, line, source);
    JSEvalOptions options = { JS_EVAL_OPTIONS_VERSION, type | JS_EVAL_FLAG_COMPILE_ONLY, url, line };
    JSValue code = JS_Eval2(ctx, source.data, source.length, &options);
    js_engine_of(ctx)->wants_legacy_regexp |= names_legacy_regexp(source);
    trace_count(WORK_SCRIPT_BYTE, source.length);
    trace_record(&(struct trace_event){ TRACE_COMPILE, start_us, .url = url, .value = (int64_t)source.length });
    return code;
}

void js_prepare_for_compiled(JSContext *ctx)
{
    if (js_engine_of(ctx)->wants_legacy_regexp && !JS_HasException(ctx))
        JS_FreeValue(ctx, js_require(ctx, "tab/js/legacy_regexp.js"));
}

JSValue js_evaluate(JSContext *ctx, JSValue code, const char *url)
{
    struct js_engine *engine = js_realm_of(ctx)->engine;
    if (js_engine_is_terminated(engine)) {
        JS_FreeValue(ctx, JS_IsException(code) ? JS_GetException(ctx) : code);
        return JS_EXCEPTION;
    }
    int64_t start_us = trace_begin();
    struct js_scope *outer = begin_call(ctx, engine, JS_UNDEFINED);
    js_prepare_for_compiled(ctx);
    JSValue result = JS_IsException(code) ? code : JS_EvalFunction(ctx, code);
    trace_record(&(struct trace_event){ TRACE_SCRIPT, start_us, .url = url });
    end_call(ctx, engine, outer, result);
    return result;
}

bool js_run_script(JSContext *ctx, struct str source, const char *url, int line)
{
    JSValue result = js_evaluate(ctx, js_compile(ctx, source, url, line, JS_EVAL_TYPE_GLOBAL), url);
    JS_FreeValue(ctx, result);
    return !JS_IsException(result);
}

void js_report_error(JSContext *ctx, JSValueConst error)
{
    struct js_engine *engine = js_engine_of(ctx);
    if (engine->options.host->report_error && !js_engine_is_terminated(engine))
        engine->options.host->report_error(ctx, error);
}

void js_report_exception(JSContext *ctx)
{
    JSValue error = JS_GetException(ctx);
    if (!JS_IsUninitialized(error))
        js_report_error(ctx, error);
    JS_FreeValue(ctx, error);
}

bool js_after_binding(struct js_engine *engine, void (*run)(void *data), void *data)
{
    if (engine->binding_depth == 0)
        return false;
    g_array_append_val(engine->after_binding, ((struct after_binding){ run, data }));
    return true;
}

void js_binding_end(JSContext *ctx, struct js_engine *engine, unsigned mark)
{
    if (engine->after_binding->len > mark) {
        JSValue exception = JS_GetException(ctx);
        for (unsigned i = mark; i < engine->after_binding->len; i++) {
            struct after_binding step = g_array_index(engine->after_binding, struct after_binding, i);
            step.run(step.data);
        }
        g_array_set_size(engine->after_binding, mark);
        JS_Throw(ctx, exception);
    }
    engine->binding_depth--;
}
