/* A Node script's life: its scope, its start and exit, and what happens after each callback. */
#include "tab/node/private.h"

#include "tab/js/console.h"
#include "tab/trace/steps.h"
#include "tab/web/events/target.h"
#include "tab/web/intl/module.h"
#include "tab/web/messaging/message.h"
#include "tab/web/net/module.h"
#include "tab/web/scheduling/scheduling.h"
#include "threads/pool.h"

#define PROCESS_SCRIPT "tab/node/lib/process.js"

struct node_env *node_env_of(JSContext *ctx)
{
    return js_engine_data(js_engine_of(ctx));
}

bool node_is_running(const struct node_env *env)
{
    return !env->has_exited && !loop_is_stopped(env->loop);
}

JSValue node_throw_invalid_callback(JSContext *ctx, JSValueConst given)
{
    return js_call_export(ctx, "tab/node/lib/errors.js", "checkCallback", 1, &given);
}

/* Gives whether the function's result was true. */
static bool tell_process(struct node_env *env, const char *event, int argc, JSValueConst *argv)
{
    js_enter(env->engine);
    JSValue result = js_call_export(env->ctx, PROCESS_SCRIPT, event, argc, argv);
    js_leave(env->engine);
    if (JS_IsException(result))
        JS_FreeValue(env->ctx, JS_GetException(env->ctx));
    bool is_true = JS_IsBool(result) && JS_ToBool(env->ctx, result);
    JS_FreeValue(env->ctx, result);
    return is_true;
}

void node_warn(JSContext *ctx, const char *name, const char *message)
{
    g_auto(js_local) text = { ctx, js_from_text(ctx, message) }, kind = { ctx, js_from_text(ctx, name) };
    tell_process(node_env_of(ctx), "emitWarning", 2, (JSValueConst[]){ text.value, kind.value });
}

static void report_error(JSContext *ctx, JSValueConst error)
{
    tell_process(node_env_of(ctx), "onUncaught", 1, &error);
}

static void track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool handled)
{
    struct node_env *env = node_env_of(ctx);
    env->has_rejections = true;
    tell_process(env, "trackRejection", 3, (JSValueConst[]){ promise, reason, JS_NewBool(ctx, handled) });
}

static void print_console(const struct js_console_message *message)
{
    struct node_env *env = node_env_of(message->ctx);
    g_autoptr(GString) line = g_string_append_c(js_console_text(message), '\n');
    node_print(env, str_from_gstring(line), message->level >= JS_CONSOLE_WARNING);
}

void node_print(struct node_env *env, struct str text, bool is_error)
{
    trace_step_output(text, is_error);
    env->options.on_output(env->options.data, text, is_error);
}

/* Node drains its queues after a callback of the loop, and not whenever the stack empties. */
static void leave_queues_alone(struct js_engine *engine)
{
}

static bool report_rejections(struct node_env *env)
{
    bool had_rejections = env->has_rejections;
    env->has_rejections = false;
    return had_rejections && !env->has_exited && tell_process(env, "reportRejections", 0, NULL);
}

static bool has_ticks(const struct node_env *env)
{
    return env->ticks.head && node_is_running(env);
}

static void drain_queues(void *data)
{
    struct node_env *env = data;
    if (env->is_in_batch || !env->ctx)
        return;
    do {
        queues_run_ticks(env);
        js_run_microtasks(env->engine);
    } while (has_ticks(env) || report_rejections(env) || has_ticks(env));
}

static void prepare_realm(JSContext *ctx)
{
    JSValue global = JS_GetGlobalObject(ctx);
    JS_SetPropertyStr(ctx, global, "global", JS_DupValue(ctx, global));
    if (node_env_of(ctx)->options.is_node10) {
        JSAtom name = JS_NewAtom(ctx, "queueMicrotask");
        JS_DeleteProperty(ctx, global, name, 0);
        JS_FreeAtom(ctx, name);
    }
    JS_FreeValue(ctx, global);
}

static const struct js_interface global_interface = { "global", .size = sizeof(struct js_object), .flags = JS_HIDDEN };
static const struct js_interface native_interface = { "NodeNative", .flags = JS_NAMESPACE | JS_HIDDEN };

static const struct js_module node_module = {
    .interfaces = (const struct js_interface *const[]){ &native_interface, &timeout_interface, &immediate_interface,
                                                        &watcher_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, timeout_globals },
                                             { NULL, immediate_globals },
                                             { &native_interface, callback_natives },
                                             { &native_interface, file_natives },
                                             { &native_interface, socket_natives },
                                             { &native_interface, module_natives },
                                             { &native_interface, system_natives },
                                             { 0 } },
    .globals = (const struct js_member[]){ { "process", .script = PROCESS_SCRIPT },
                                           { "Buffer", .script = "tab/node/lib/buffer.js" },
                                           { 0 } },
    .realm_created = prepare_realm,
};

struct node_env *node_env_new(const struct node_options *options)
{
    static const struct loop_hooks hooks = { .checkpoint = drain_queues };
    static const struct js_host host = {
        .report_error = report_error,
        .track_rejection = track_rejection,
        .console = print_console,
        .stack_emptied = leave_queues_alone,
        .resolve_module = node_resolve_module,
        .load_module = node_load_module,
        .import_module = node_import_module,
    };
    const struct js_module *modules[] = {
        &js_console_module,
        &events_module,
        &web_net_offline_module,
        &web_intl_module,
        &messaging_module,
        &scheduling_clock_module,
        &node_module,
        options->has_legacy_apis ? &scheduling_observe_module : NULL,
        NULL,
    };
    struct node_env *env = g_new0(struct node_env, 1);
    env->options = *options;
    env->loop = loop_new(
        &(struct loop_options){ .clock = options->clock, .chooser = options->chooser, .hooks = &hooks, .data = env },
        NULL);
    env->engine = js_engine_new(&(struct js_engine_options){
        .loop = env->loop, .host = &host, .global = &global_interface, .modules = modules, .data = env });
    env->runtime = js_engine_runtime(env->engine);
    env->scope = js_scope_new(env->engine, g_new0(struct js_object, 1));
    js_scope_start(env->scope);
    timeouts_init(&env->timers);
    return env;
}

void node_env_free(struct node_env *env)
{
    if (!env)
        return;
    pool_free(env->pool);
    loop_drop_tasks(env->loop, env->scope);
    timeouts_fini(env);
    queues_fini(env);
    watchers_fini(env);
    js_scope_close(env->scope);
    js_scope_unref(env->scope);
    js_engine_free(env->engine);
    loop_free(env->loop);
    g_free(env->main_path);
    if (env->main_source)
        g_string_free(env->main_source, true);
    g_free(env);
}

void node_env_terminate(struct node_env *env)
{
    js_engine_terminate(env->engine);
    loop_stop(env->loop);
}

struct loop *node_env_loop(const struct node_env *env)
{
    return env->loop;
}

struct js_scope *node_env_scope(const struct node_env *env)
{
    return env->scope;
}

void node_env_start(struct node_env *env, const char *path, struct str source, bool is_module)
{
    env->main_path = g_strdup(path);
    env->main_source = g_string_new_len(source.data, (gssize)source.length);
    env->main_is_module = is_module;
}

void node_exit(struct node_env *env, int status)
{
    if (env->has_exited)
        return;
    env->has_exited = true;
    env->is_in_batch = false;
    watchers_fini(env);
    env->options.on_exit(env->options.data, status);
}

static void run_main_script(void *data)
{
    struct node_env *env = data;
    JSContext *ctx = env->ctx;
    g_auto(js_local) path = { ctx, js_from_text(ctx, env->main_path) };
    g_auto(js_local) source = { ctx, js_from_str(ctx, str_from_gstring(env->main_source)) };
    JSValueConst arguments[] = { path.value, source.value, JS_NewBool(ctx, env->main_is_module) };
    g_auto(js_local) run_main = { ctx, js_get_export(ctx, "tab/node/lib/loader.js", "runMain") };
    js_invoke_void(ctx, run_main.value, JS_UNDEFINED, G_N_ELEMENTS(arguments), arguments);
}

static void emit_before_exit(void *data)
{
    tell_process(data, "emitBeforeExit", 0, NULL);
}

/* Promise callbacks that the exit listeners queue still run; nextTick callbacks don't. */
static void emit_exit(void *data)
{
    struct node_env *env = data;
    tell_process(env, "emitExit", 0, NULL);
    js_run_microtasks(env->engine);
    tell_process(env, "finish", 0, NULL);
    node_exit(env, 1);
}

static void run_outside_phases(struct node_env *env, const char *queue, const char *label, void (*run)(void *data))
{
    if (!node_is_running(env))
        return;
    trace_step(STEP_PHASE, NULL, NULL, 0, 0);
    loop_run_task(env->loop, &(struct task){ .label = label, .run = run, .data = env }, queue, 0);
}

static void run_process(struct node_env *env)
{
    env->ctx = js_scope_context(env->scope, JS_MAIN_WORLD);
    run_outside_phases(env, "script", "main script", run_main_script);
    do {
        phases_run(env);
        run_outside_phases(env, "process", "beforeExit", emit_before_exit);
    } while (node_is_running(env) && phases_is_alive(env));
    run_outside_phases(env, "process", "exit", emit_exit);
}

void node_env_run(struct node_env *env)
{
    while (!loop_is_stopped(env->loop)) {
        if (env->main_path && !env->ctx)
            run_process(env);
        else
            loop_turn(env->loop);
    }
}
