/* Joins the engine's ES modules to lib/loader.js, which finds and reads them. */
#include "tab/node/private.h"

#include "tab/trace/steps.h"

#define LOADER_SCRIPT "tab/node/lib/loader.js"

char *node_resolve_module(JSContext *ctx, const char *base, const char *specifier, JSValueConst attributes,
                          void *opaque)
{
    g_auto(js_local) name = { ctx, js_from_text(ctx, specifier) };
    g_auto(js_local) parent = { ctx, js_from_text(ctx, base) };
    g_auto(js_local) resolved = { ctx, js_call_export(ctx, LOADER_SCRIPT, "resolveImport", 2,
                                                      (JSValueConst[]){ name.value, parent.value }) };
    if (JS_IsException(resolved.value))
        return NULL;
    g_auto(js_text) text = js_to_text(ctx, resolved.value);
    return text.text.data ? js_strdup(ctx, text.text.data) : NULL;
}

JSModuleDef *node_load_module(JSContext *ctx, const char *path, void *opaque, JSValueConst attributes)
{
    g_auto(js_local) name = { ctx, js_from_text(ctx, path) };
    g_auto(js_local) source = { ctx, js_call_export(ctx, LOADER_SCRIPT, "moduleSource", 1, &name.value) };
    if (JS_IsException(source.value))
        return NULL;
    g_auto(js_text) text = js_to_text(ctx, source.value);
    g_auto(js_local)
        module = { ctx, text.text.data ? js_compile(ctx, text.text, path, 1, JS_EVAL_TYPE_MODULE) : JS_EXCEPTION };
    if (JS_IsException(module.value))
        return NULL;
    g_auto(js_local) meta = { ctx, JS_GetImportMeta(ctx, JS_VALUE_GET_PTR(module.value)) };
    g_auto(js_local)
        done = { ctx, js_call_export(ctx, LOADER_SCRIPT, "fillMeta", 2, (JSValueConst[]){ meta.value, name.value }) };
    return JS_IsException(done.value) ? NULL : JS_VALUE_GET_PTR(module.value);
}

enum { IMPORT_TOKEN, IMPORT_BASE, IMPORT_SPECIFIER, IMPORT_VALUE_COUNT };

static void finish_import(JSContext *ctx, JSValue token, const char *base, const char *specifier)
{
    JSValue promise = JS_LoadModule(ctx, base, specifier, JS_UNDEFINED);
    JS_FinishDynamicImport(ctx, token, promise, JS_IsException(promise) ? JS_GetException(ctx) : JS_UNDEFINED);
}

static void drop_import(void *data)
{
    callback_free(data);
}

static void post_read(struct callback *callback, void (*run)(void *data))
{
    struct node_env *env = callback->env;
    env->request_count++;
    loop_post(env->loop, &(struct task){ .source = TASK_NETWORK,
                                         .label = "module read",
                                         .owner = env->scope,
                                         .run = run,
                                         .drop = drop_import,
                                         .data = callback });
}

/* A module runs inside a microtask checkpoint, so there its promises come before its nextTick callbacks. */
static void run_import(void *data)
{
    struct callback *import = data;
    struct node_env *env = import->env;
    JSContext *ctx = env->ctx;
    env->request_count--;
    g_auto(js_text) base = js_to_text(ctx, import->values[IMPORT_BASE]);
    g_auto(js_text) specifier = js_to_text(ctx, import->values[IMPORT_SPECIFIER]);
    if (node_is_running(env)) {
        js_enter(env->engine);
        finish_import(ctx, JS_DupValue(ctx, import->values[IMPORT_TOKEN]), base.text.data, specifier.text.data);
        js_leave(env->engine);
        js_run_microtasks(env->engine);
    }
    callback_free(import);
}

/* Reading a file is I/O, so its module starts in a poll phase. A built-in needs none. */
void node_import_module(JSContext *ctx, const char *base, const char *specifier, JSValue token, JSValueConst attributes,
                        void *opaque)
{
    struct node_env *env = node_env_of(ctx);
    if (!strpbrk(specifier, "./") || g_str_has_prefix(specifier, "node:")) {
        finish_import(ctx, token, base, specifier);
        return;
    }
    JSValue values[IMPORT_VALUE_COUNT] = { token, js_from_text(ctx, base), js_from_text(ctx, specifier) };
    struct callback *import = callback_new(env, "import", IMPORT_VALUE_COUNT, values);
    for (int i = 0; i < IMPORT_VALUE_COUNT; i++)
        JS_FreeValue(ctx, values[i]);
    post_read(import, run_import);
}

static void run_main_module(void *data)
{
    struct callback *start = data;
    struct node_env *env = start->env;
    JSContext *ctx = env->ctx;
    env->request_count--;
    JSModuleDef *definition = node_load_module(ctx, env->main_path, NULL, JS_UNDEFINED);
    JSValue code = JS_MKPTR(JS_TAG_MODULE, definition);
    code = definition && JS_ResolveModule(ctx, code) == 0 ? JS_DupValue(ctx, code) : JS_EXCEPTION;
    g_auto(js_local) promise = { ctx, js_evaluate(ctx, code, env->main_path) };
    if (!JS_IsException(promise.value))
        JS_FreeValue(ctx, JS_Call(ctx, start->values[0], JS_UNDEFINED, 1, &promise.value));
    callback_free(start);
    js_run_microtasks(env->engine);
}

/* startMainModule(takePromise) */
static JSValue start_main_module(struct js_call *call)
{
    post_read(callback_new(node_env_of(call->ctx), "main module", 1, call->argv), run_main_module);
    return JS_UNDEFINED;
}

/* Looks at a promise without costing a microtask. */
static JSValue is_pending(struct js_call *call)
{
    return JS_NewBool(call->ctx, JS_PromiseState(call->ctx, call->args[0].value) == JS_PROMISE_PENDING);
}

/* compile(source, path): a CommonJS module's function. */
static JSValue compile(struct js_call *call)
{
    const char *path = call->args[1].text.data;
    g_autoptr(GString) wrapped = g_string_new("(function (exports, require, module, __filename, __dirname) {");
    str_append(wrapped, call->args[0].text);
    g_string_append(wrapped, "\n})");
    trace_step_source(path, 1, call->args[0].text);
    return JS_Eval(call->ctx, wrapped->str, wrapped->len, path, JS_EVAL_TYPE_GLOBAL);
}

const struct js_member module_natives[] = {
    { "compile", .call = compile, .args = "ss", .flags = JS_STATIC },
    { "startMainModule", .call = start_main_module, .args = "f", .flags = JS_STATIC },
    { "isPending", .call = is_pending, .args = "v", .flags = JS_STATIC },
    { 0 },
};
