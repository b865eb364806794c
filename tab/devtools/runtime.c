/* tab/devtools/runtime.c: Runtime's contexts and events. */
#include "tab/devtools/runtime.h"

#include "tab/js/console.h"
#include "tab/js/stack.h"

/* A context's id holds its window's and its world, so every session agrees on it. */
enum { WORLDS_PER_WINDOW = 1024 };

#define CONSOLE_GROUP ((struct json){ "\"console\"", 9 })

struct runtime *runtime_of(struct devtools_session *session)
{
    return devtools_state(session, &devtools_runtime_domain);
}

static void put_unique_id(GString *out, const char *key, const struct execution_context *context)
{
    json_put_format(out, key, "%" G_GINT64_FORMAT, context->id);
}

static void announce(struct execution_context *context)
{
    struct runtime *runtime = context->runtime;
    if (!runtime->is_enabled || context->is_announced)
        return;
    context->is_announced = true;
    g_autoptr(GString) event = g_string_new(NULL);
    json_open_object(event, "context");
    json_put_int(event, "id", context->id);
    json_put_text(event, "origin", context->window->global.origin->text);
    json_put_text(event, "name", worlds_name(runtime, context->world));
    put_unique_id(event, "uniqueId", context);
    json_open_object(event, "auxData");
    json_put_bool(event, "isDefault", context->world == JS_MAIN_WORLD);
    json_put_text(event, "type", context->world == JS_MAIN_WORLD ? "default" : "isolated");
    devtools_put_frame_id(event, "frameId", runtime->session, context->window->frame);
    json_close_object(event);
    json_close_object(event);
    devtools_emit(runtime->session, "Runtime.executionContextCreated", event);
}

struct execution_context *runtime_find_context(struct runtime *runtime, int64_t id)
{
    for (unsigned i = 0; i < runtime->contexts->len; i++) {
        struct execution_context *context = runtime->contexts->pdata[i];
        if (context->id == id)
            return context;
    }
    return NULL;
}

struct execution_context *runtime_context(struct runtime *runtime, struct window *window, unsigned world)
{
    int64_t id = (int64_t)window->id * WORLDS_PER_WINDOW + world;
    struct execution_context *context = runtime_find_context(runtime, id);
    if (context)
        return context;
    context = g_memdup2(&(struct execution_context){ runtime, window, world, id }, sizeof *context);
    g_ptr_array_add(runtime->contexts, context);
    announce(context);
    worlds_prepare_context(context);
    return context;
}

struct execution_context *runtime_context_of(struct runtime *runtime, JSContext *ctx)
{
    struct window *window = window_of(js_scope_of(ctx));
    return window && window->frame ? runtime_context(runtime, window, js_world_of(ctx)) : NULL;
}

JSContext *runtime_realm(const struct execution_context *context)
{
    return js_scope_context(context->window->global.scope, context->world);
}

static void context_free(void *data)
{
    struct execution_context *context = data;
    evaluate_abandon(context);
    g_clear_pointer(&context->objects, g_hash_table_unref);
    g_free(context);
}

static void on_window_closing(void *data, struct window *window)
{
    struct runtime *runtime = data;
    bool clears_all = window->frame == runtime->session->page->main_frame;
    for (unsigned i = runtime->contexts->len; i--;) {
        struct execution_context *context = runtime->contexts->pdata[i];
        if (context->window != window)
            continue;
        if (context->is_announced && !clears_all) {
            g_autoptr(GString) event = g_string_new(NULL);
            json_put_int(event, "executionContextId", context->id);
            put_unique_id(event, "executionContextUniqueId", context);
            devtools_emit(runtime->session, "Runtime.executionContextDestroyed", event);
        }
        g_ptr_array_remove_index(runtime->contexts, i);
    }
    if (runtime->is_enabled && clears_all)
        devtools_emit(runtime->session, "Runtime.executionContextsCleared", NULL);
}

static void on_window_opened(void *data, struct window *window)
{
    runtime_context(data, window, JS_MAIN_WORLD);
    worlds_prepare_window(data, window);
}

static void put_position(GString *out, const char *url, int line, int column)
{
    json_put_text(out, "url", url);
    json_put_int(out, "lineNumber", MAX(line - 1, 0));
    json_put_int(out, "columnNumber", MAX(column - 1, 0));
}

void runtime_put_stack(GString *out, GArray *frames)
{
    json_open_object(out, "stackTrace");
    json_open_array(out, "callFrames");
    for (unsigned i = 0; i < frames->len; i++) {
        const struct js_frame *frame = &g_array_index(frames, struct js_frame, i);
        json_open_object(out, NULL);
        json_put_text(out, "functionName", frame->function);
        json_put_text(out, "scriptId", "0");
        put_position(out, frame->url, frame->line, frame->column);
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
    g_array_unref(frames);
}

void runtime_put_exception(GString *out, struct runtime *runtime, JSContext *ctx, JSValueConst error, const char *text)
{
    GArray *frames = js_stack_of_error(ctx, error);
    struct js_frame top = frames->len ? g_array_index(frames, struct js_frame, 0) : (struct js_frame){ 0 };
    json_open_object(out, "exceptionDetails");
    json_put_int(out, "exceptionId", ++runtime->last_exception);
    json_put_text(out, "text", text);
    put_position(out, top.url, top.line, top.column);
    runtime_put_stack(out, frames);
    remote_put(out, "exception", runtime->session, ctx, error, JSON_ABSENT);
    struct execution_context *context = runtime_context_of(runtime, ctx);
    if (context)
        json_put_int(out, "executionContextId", context->id);
    json_close_object(out);
}

static void put_timestamp(GString *out)
{
    json_put_double(out, "timestamp", (double)g_get_real_time() / 1000);
}

static void on_error(void *data, const struct page_error *error)
{
    struct runtime *runtime = data;
    if (!runtime->is_enabled)
        return;
    g_autoptr(GString) event = g_string_new(NULL);
    put_timestamp(event);
    if (error->ctx) {
        const char *text = error->is_rejection ? "Uncaught (in promise)" : "Uncaught";
        runtime_put_exception(event, runtime, error->ctx, error->value, text);
    } else {
        json_open_object(event, "exceptionDetails");
        json_put_int(event, "exceptionId", ++runtime->last_exception);
        json_put_str(event, "text", error->text);
        put_position(event, error->url, error->line, error->column);
        json_close_object(event);
    }
    devtools_emit(runtime->session, "Runtime.exceptionThrown", event);
}

static void put_console_arguments(GString *out, struct runtime *runtime, const struct page_message *message)
{
    const struct js_console_message *call = message->call;
    json_open_array(out, "args");
    for (int i = 0; call && i < call->argc; i++)
        remote_put(out, NULL, runtime->session, call->ctx, call->argv[i], CONSOLE_GROUP);
    if (!call) {
        json_open_object(out, NULL);
        json_put_text(out, "type", "string");
        json_put_str(out, "value", message->text);
        json_close_object(out);
    }
    json_close_array(out);
}

static void on_message(void *data, const struct page_message *message)
{
    static const char *const types[] = {
        [JS_CONSOLE_LOG] = "log",         [JS_CONSOLE_INFO] = "info",   [JS_CONSOLE_DEBUG] = "debug",
        [JS_CONSOLE_WARNING] = "warning", [JS_CONSOLE_ERROR] = "error",
    };
    struct runtime *runtime = data;
    if (!runtime->is_enabled)
        return;
    const struct js_console_message *call = message->call;
    struct execution_context *context = call ? runtime_context_of(runtime, call->ctx) : NULL;
    if (!context)
        context = runtime_context(runtime, runtime->session->page->main_frame->window, JS_MAIN_WORLD);
    g_autoptr(GString) event = g_string_new(NULL);
    json_put_text(event, "type", call ? call->type : types[message->level]);
    json_put_int(event, "executionContextId", context->id);
    put_console_arguments(event, runtime, message);
    put_timestamp(event);
    if (call)
        runtime_put_stack(event, js_stack_capture(call->ctx));
    devtools_emit(runtime->session, "Runtime.consoleAPICalled", event);
}

static const struct page_observer observer = {
    .window_closing = on_window_closing,
    .window_opened = on_window_opened,
    .message = on_message,
    .error = on_error,
};

static void init(void *state, struct devtools_session *session)
{
    struct runtime *runtime = state;
    runtime->session = session;
    runtime->contexts = g_ptr_array_new_with_free_func(context_free);
    worlds_init(runtime);
    page_add_observer(session->page, &observer, runtime);
}

static void fini(void *state, struct devtools_session *session)
{
    struct runtime *runtime = state;
    page_remove_observer(session->page, &observer, runtime);
    g_ptr_array_unref(runtime->contexts);
    worlds_fini(runtime);
    script_cache_fini(&runtime->compiled);
}

static void enable(struct devtools_call *call)
{
    struct runtime *runtime = call->state;
    for (struct frame *frame = call->page->main_frame; frame; frame = frame_following(frame))
        runtime_context(runtime, frame->window, JS_MAIN_WORLD);
    runtime->is_enabled = true;
    for (unsigned i = 0; i < runtime->contexts->len; i++)
        announce(runtime->contexts->pdata[i]);
}

static void disable(struct devtools_call *call)
{
    struct runtime *runtime = call->state;
    runtime->is_enabled = false;
    for (unsigned i = 0; i < runtime->contexts->len; i++)
        ((struct execution_context *)runtime->contexts->pdata[i])->is_announced = false;
}

static const struct devtools_method methods[] = {
    { "disable", disable },
    { "enable", enable },
    { "getProperties", remote_get_properties },
    { "releaseObject", remote_release },
    { "releaseObjectGroup", remote_release_group },
    { 0 },
};

const struct devtools_domain devtools_runtime_domain = { "Runtime", methods, sizeof(struct runtime), init, fini };

static void collect_garbage(struct devtools_call *call)
{
    js_engine_collect(call->page->engine);
}

static const struct devtools_method heap_methods[] = { { "collectGarbage", collect_garbage }, { 0 } };

const struct devtools_domain devtools_heap_domain = { "HeapProfiler", heap_methods };
