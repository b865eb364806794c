#include "base/limits.h"
#include "tab/js/internal.h"
#include "tab/loop/loop.h"
#include "tab/trace/trace.h"

struct js_engine *js_engine_new(const struct js_engine_options *options)
{
    struct js_engine *engine = g_new0(struct js_engine, 1);
    engine->options = *options;
    while (options->modules[engine->module_count])
        engine->module_count++;
    engine->options.modules = g_memdup2(options->modules, (engine->module_count + 1) * sizeof *options->modules);
    engine->states = g_new0(void *, engine->module_count);
    engine->members = g_ptr_array_new();
    engine->interface_members = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    engine->realms = g_hash_table_new(NULL, NULL);
    engine->scopes = g_ptr_array_new();
    engine->atom_strings = g_array_new(false, true, sizeof(JSValue));
    engine->after_binding = g_array_new(false, false, sizeof(struct after_binding));
    return engine;
}

static void free_runtime(struct js_engine *engine)
{
    js_collector_stop(engine);
    for (guint i = 0; i < engine->atom_strings->len; i++)
        JS_FreeValueRT(engine->runtime, g_array_index(engine->atom_strings, JSValue, i));
    js_members_free(engine);
    JS_FreeAtomRT(engine->runtime, engine->alias_key);
    JS_FreeRuntime(engine->runtime);
    js_objects_sweep(engine);
}

void js_engine_free(struct js_engine *engine)
{
    if (!engine)
        return;
    /* Script may have given a closed scope new state, which would keep its realm alive. */
    g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func((GDestroyNotify)js_scope_unref);
    for (guint i = 0; i < engine->scopes->len; i++)
        g_ptr_array_add(scopes, js_scope_ref(engine->scopes->pdata[i]));
    for (guint i = 0; i < scopes->len; i++)
        js_scope_end_states(scopes->pdata[i]);
    g_ptr_array_set_size(scopes, 0);

    if (engine->runtime)
        free_runtime(engine);
    g_ptr_array_unref(engine->members);
    arena_fini(&engine->bindings);
    g_hash_table_unref(engine->interface_members);
    g_clear_pointer(&engine->lazy_globals, g_ptr_array_unref);
    g_hash_table_unref(engine->realms);
    g_ptr_array_unref(engine->scopes);
    g_array_unref(engine->atom_strings);
    g_array_unref(engine->after_binding);
    for (size_t i = 0; i < engine->module_count; i++)
        g_free(engine->states[i]);
    g_free(engine->states);
    g_free((void *)engine->options.modules);
    g_free(engine);
}

static int on_interrupt(JSContext *ctx, void *data)
{
    struct js_engine *engine = data;
    trace_count(WORK_SCRIPT_POLL, 1);
    loop_safe_point(engine->options.loop);
    if (engine->watcher.tick)
        engine->watcher.tick(engine->watcher_data, ctx);
    return js_engine_is_terminated(engine);
}

static void on_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool handled, void *data)
{
    struct js_engine *engine = data;
    if (engine->options.host->track_rejection && !JS_IsUncatchableError(reason))
        engine->options.host->track_rejection(ctx, promise, reason, handled);
}

JSRuntime *js_engine_runtime(struct js_engine *engine)
{
    if (engine->runtime)
        return engine->runtime;
    const struct js_host *host = engine->options.host;
    JSRuntime *runtime = engine->runtime = JS_NewRuntime();
    JS_SetRuntimeOpaque(runtime, engine);
    /* The rest of the stack is for what the deepest script may still call, such as a forced layout. */
    JS_SetMaxStackSize(runtime, THREAD_STACK_BYTES * 3 / 8);
    JS_SetInterruptHandler(runtime, on_interrupt, engine);
    JS_SetHostPromiseRejectionTracker(runtime, on_rejection, engine);
    if (host->load_module) {
        JS_SetModuleLoaderFunc2(runtime, NULL, host->load_module, NULL, engine->options.data);
        JS_SetModuleNormalizeFunc2(runtime, host->resolve_module);
    }
    if (host->import_module)
        JS_SetDynamicImportFunc(runtime, host->import_module, engine->options.data);
    js_collector_start(engine);
    js_objects_register(engine);
    js_realms_register(engine);
    return runtime;
}

struct js_engine *js_engine_of(JSContext *ctx)
{
    return JS_GetRuntimeOpaque(JS_GetRuntime(ctx));
}

struct loop *js_engine_loop(const struct js_engine *engine)
{
    return engine->options.loop;
}

void *js_engine_data(const struct js_engine *engine)
{
    return engine->options.data;
}

size_t js_module_index(const struct js_engine *engine, const struct js_module *module)
{
    size_t index = 0;
    while (index < engine->module_count && engine->options.modules[index] != module)
        index++;
    return index;
}

void *js_engine_state(struct js_engine *engine, const struct js_module *module)
{
    size_t index = js_module_index(engine, module);
    g_assert(index < engine->module_count);
    if (!engine->states[index])
        engine->states[index] = g_malloc0(module->engine_state_size);
    return engine->states[index];
}

void js_engine_watch(struct js_engine *engine, const struct js_watcher *watcher, void *data)
{
    engine->watcher = watcher ? *watcher : (struct js_watcher){ 0 };
    engine->watcher_data = data;
}

void js_engine_terminate(struct js_engine *engine)
{
    atomic_store(&engine->terminated, true);
}

bool js_engine_is_terminated(const struct js_engine *engine)
{
    return atomic_load_explicit(&engine->terminated, memory_order_relaxed);
}
