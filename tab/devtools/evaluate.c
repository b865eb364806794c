/* tab/devtools/evaluate.c: the methods that run a client's script. */
#include "tab/devtools/runtime.h"

#include "tab/js/value.h"

/* Counted: its context and each of the two reactions hold it. */
struct awaited {
    struct devtools_call *call; /* NULL once it is answered */
    struct execution_context *context;
};

static const char context_gone[] = "Inspected target navigated or closed";

static void put_outcome(struct devtools_call *call, JSContext *ctx, JSValueConst value, const char *failure)
{
    if (!failure && json_as_bool(json_get(call->params, "returnByValue"), false)) {
        if (remote_put_copy(call, "result", ctx, value))
            return;
        runtime_drop_exception(ctx);
        devtools_fail(call, "Object couldn't be returned by value");
        return;
    }
    remote_put(call->result, "result", call->session, ctx, value, json_get(call->params, "objectGroup"));
    if (failure)
        runtime_put_exception(call->result, runtime_of(call->session), ctx, value, failure);
}

static JSValue on_settled(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int threw, void *data)
{
    struct awaited *awaited = data;
    struct devtools_call *call = g_steal_pointer(&awaited->call);
    if (call) {
        JSContext *home = runtime_realm(awaited->context);
        g_ptr_array_remove_fast(awaited->context->awaiting, awaited);
        put_outcome(call, home, argv[0], threw ? "Uncaught (in promise)" : NULL);
        devtools_finish(call);
    }
    return JS_UNDEFINED;
}

void runtime_watch_promise(JSContext *ctx, JSValueConst promise, JSCClosure *react, void *counted)
{
    g_auto(js_local)
        fulfilled = { ctx, JS_NewCClosure(ctx, react, "", g_rc_box_release, 1, false, g_rc_box_acquire(counted)) };
    g_auto(js_local)
        rejected = { ctx, JS_NewCClosure(ctx, react, "", g_rc_box_release, 1, true, g_rc_box_acquire(counted)) };
    JS_FreeValue(ctx, JS_PromiseThen(ctx, promise, fulfilled.value, rejected.value));
}

static void await(struct devtools_call *call, JSContext *ctx, JSValueConst promise)
{
    struct execution_context *context = runtime_context_of(runtime_of(call->session), ctx);
    if (!context) {
        devtools_fail(call, context_gone);
        return;
    }
    struct awaited *awaited = g_rc_box_new(struct awaited);
    *awaited = (struct awaited){ call, context };
    if (!context->awaiting)
        context->awaiting = g_ptr_array_new_with_free_func(g_rc_box_release);
    g_ptr_array_add(context->awaiting, awaited);
    devtools_defer(call);
    runtime_watch_promise(ctx, promise, on_settled, awaited);
}

void evaluate_abandon(struct execution_context *context)
{
    g_autoptr(GPtrArray) awaiting = g_steal_pointer(&context->awaiting);
    for (unsigned i = 0; awaiting && i < awaiting->len; i++) {
        struct awaited *awaited = awaiting->pdata[i];
        devtools_fail(awaited->call, context_gone);
        devtools_finish(g_steal_pointer(&awaited->call));
    }
}

static bool is_thenable(JSContext *ctx, JSValueConst value)
{
    if (!JS_IsObject(value))
        return false;
    g_auto(js_local) then = { ctx, JS_GetPropertyStr(ctx, value, "then") };
    if (JS_IsException(then.value))
        runtime_drop_exception(ctx);
    return JS_IsFunction(ctx, then.value);
}

/* Takes `result`, and leaves the engine that the caller entered. */
static void conclude(struct devtools_call *call, JSContext *ctx, JSValue result)
{
    bool threw = JS_IsException(result), awaits = json_as_bool(json_get(call->params, "awaitPromise"), false);
    JSValue value = threw ? JS_GetException(ctx) : result;
    if (threw) {
        put_outcome(call, ctx, value, "Uncaught");
    } else if (awaits && JS_IsPromise(value)) {
        await(call, ctx, value);
    } else if (awaits && is_thenable(ctx, value)) {
        g_auto(js_local) promise = { ctx, js_settled(ctx, JS_DupValue(ctx, value)) };
        await(call, ctx, promise.value);
    } else {
        put_outcome(call, ctx, value, NULL);
    }
    JS_FreeValue(ctx, value);
    js_leave(js_engine_of(ctx));
}

/* A client names its script in a comment near the end, and looks for that name in stacks. */
static char *source_url(const GString *source)
{
    static const char marker[] = "//# sourceURL=";
    const char *tail = source->str + (source->len > 2048 ? source->len - 2048 : 0), *found = g_strrstr(tail, marker);
    if (!found)
        return g_strdup("<anonymous>");
    found += strlen(marker);
    return g_strndup(found, strcspn(found, " \r\n"));
}

JSValue runtime_run_source(struct runtime *runtime, JSContext *ctx, const GString *source)
{
    g_autofree char *url = source_url(source);
    JSValue script = script_cache_compile(&runtime->compiled, ctx, source, url);
    return JS_IsException(script) ? script : JS_EvalFunction(ctx, script);
}

static void evaluate(struct devtools_call *call)
{
    g_autoptr(GString) source = json_as_gstring(devtools_require(call, "expression", JSON_KIND_STRING));
    JSContext *ctx = source ? remote_find_context(call, json_get(call->params, "contextId"), NULL) : NULL;
    if (!ctx)
        return;
    js_enter(js_engine_of(ctx));
    conclude(call, ctx, runtime_run_source(runtime_of(call->session), ctx, source));
}

static bool read_arguments(struct devtools_call *call, JSContext *ctx, GArray *values)
{
    struct json arguments = json_get(call->params, "arguments");
    for (struct json argument = JSON_ABSENT; json_next_item(arguments, &argument);) {
        JSValue value = remote_read_argument(call, ctx, argument);
        if (JS_IsException(value))
            return false;
        g_array_append_val(values, value);
    }
    return true;
}

static JSValue call_declared(struct runtime *runtime, JSContext *ctx, GString *declaration, JSValueConst self,
                             GArray *arguments)
{
    g_string_append(g_string_prepend_c(declaration, '('), "\n)");
    g_auto(js_local) function = { ctx, runtime_run_source(runtime, ctx, declaration) };
    if (JS_IsException(function.value))
        return JS_EXCEPTION;
    if (!JS_IsFunction(ctx, function.value))
        return JS_ThrowTypeError(ctx, "Given expression does not evaluate to a function");
    return JS_Call(ctx, function.value, self, (int)arguments->len, (JSValue *)arguments->data);
}

static void call_function_on(struct devtools_call *call)
{
    g_autoptr(GString) declaration = json_as_gstring(devtools_require(call, "functionDeclaration", JSON_KIND_STRING));
    struct json object_id = json_get(call->params, "objectId");
    JSContext *ctx = NULL;
    JSValueConst self = JS_UNDEFINED;
    if (object_id.data)
        remote_find(call, object_id, &ctx, &self);
    else if (devtools_require(call, "executionContextId", JSON_KIND_NUMBER).data)
        ctx = remote_find_context(call, json_get(call->params, "executionContextId"), NULL);
    if (!declaration || !ctx)
        return;
    g_auto(js_local) held_self = { ctx, JS_DupValue(ctx, self) };
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(JSValue));
    if (read_arguments(call, ctx, arguments)) {
        js_enter(js_engine_of(ctx));
        conclude(call, ctx, call_declared(runtime_of(call->session), ctx, declaration, held_self.value, arguments));
    }
    for (unsigned i = 0; i < arguments->len; i++)
        JS_FreeValue(ctx, g_array_index(arguments, JSValue, i));
}

static void await_promise(struct devtools_call *call)
{
    JSContext *ctx;
    JSValueConst promise;
    if (!remote_find(call, json_get(call->params, "promiseObjectId"), &ctx, &promise))
        return;
    if (JS_IsPromise(promise))
        await(call, ctx, promise);
    else
        devtools_fail(call, "Could not find promise with given id");
}

static const struct devtools_method methods[] = {
    { "awaitPromise", await_promise },
    { "callFunctionOn", call_function_on },
    { "evaluate", evaluate },
    { 0 },
};

const struct devtools_domain devtools_evaluate_domain = { "Runtime", methods };
