/* --legacy-apis: setImmediate, and the native side of Object.observe, which looks at its objects after each task. */
#include "tab/web/scheduling/private.h"

#include "tab/web/page/global.h"

struct observers {
    struct loop_epilogue epilogue;
    JSContext *ctx; /* NULL until an object is observed */
    JSValue sweep;
};

static void sweep(void *data)
{
    struct observers *observers = data;
    JSContext *ctx = observers->ctx;
    JSValue result = JS_Call(ctx, observers->sweep, JS_UNDEFINED, 0, NULL);
    if (JS_IsException(result))
        js_report_exception(ctx);
    JS_FreeValue(ctx, result);
}

static JSValue sweep_after_tasks(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    struct js_scope *scope = js_scope_of(ctx);
    const struct js_module *module = web_global_of(scope) ? &scheduling_legacy_module : &scheduling_observe_module;
    struct observers *observers = scope->closed ? NULL : js_scope_state(scope, module);
    if (observers && !observers->ctx) {
        *observers = (struct observers){ { sweep, observers }, JS_DupContext(ctx), JS_DupValue(ctx, argv[0]) };
        loop_add_epilogue(scope->loop, &observers->epilogue);
    }
    return JS_UNDEFINED;
}

static void install(JSContext *ctx)
{
    if (js_world_of(ctx) != JS_MAIN_WORLD)
        return;
    JSValue native = JS_NewCFunction(ctx, sweep_after_tasks, "sweepAfterTasks", 1);
    JS_FreeValue(ctx, js_call_export(ctx, "tab/web/scheduling/observe.js", "install", 1, &native));
    JS_FreeValue(ctx, native);
}

static void observers_fini(struct js_scope *scope, void *state)
{
    struct observers *observers = state;
    if (!observers->ctx)
        return;
    loop_remove_epilogue(scope->loop, &observers->epilogue);
    JS_FreeValue(observers->ctx, observers->sweep);
    JS_FreeContext(observers->ctx);
}

const struct js_module scheduling_legacy_module = {
    .partials = (const struct js_partial[]){ { NULL, immediate_members }, { 0 } },
    .state_size = sizeof(struct observers),
    .fini = observers_fini,
    .realm_created = install,
};

const struct js_module scheduling_observe_module = {
    .state_size = sizeof(struct observers),
    .fini = observers_fini,
    .realm_created = install,
};
