/* Loads the scripts that the build compiled into the program. */
#include "base/assets.h"
#include "tab/js/internal.h"

static JSValue require_from(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int magic,
                            JSValueConst *requirer)
{
    g_auto(js_text) name = js_to_text(ctx, argv[0]);
    if (!name.text.data)
        return JS_EXCEPTION;
    if (name.text.data[0] == '.') {
        g_auto(js_text) path = js_to_text(ctx, requirer[0]);
        g_autofree char *joined = g_strconcat("/", path.text.data, "/../", name.text.data, NULL);
        g_autofree char *resolved = g_canonicalize_filename(joined, "/");
        return js_require(ctx, resolved + 1);
    }
    const struct js_interface *interface = js_find_interface(js_engine_of(ctx), name.text.data);
    return interface ? js_interface_constructor(ctx, interface) : js_require(ctx, name.text.data);
}

static JSValue run_body(JSContext *ctx, const char *path, struct str bytecode, JSValueConst module)
{
    JSValue code = JS_ReadObject(ctx, (const uint8_t *)bytecode.data, bytecode.length, JS_READ_OBJ_BYTECODE);
    g_auto(js_local) body = { ctx, JS_IsException(code) ? code : JS_EvalFunction(ctx, code) };
    if (JS_IsException(body.value))
        return JS_EXCEPTION;
    g_auto(js_local) name = { ctx, JS_NewString(ctx, path) };
    g_auto(js_local) exports = { ctx, JS_GetPropertyStr(ctx, module, "exports") };
    g_auto(js_local) require = { ctx, JS_NewCFunctionData(ctx, require_from, 1, 0, 1, &name.value) };
    return JS_Call(ctx, body.value, exports.value, 3, (JSValueConst[]){ exports.value, require.value, module });
}

JSValue js_require(JSContext *ctx, const char *path)
{
    GHashTable *scripts = js_realm_of(ctx)->scripts;
    JSValue *module = g_hash_table_lookup(scripts, path);
    if (module)
        return JS_GetPropertyStr(ctx, *module, "exports");
    struct str bytecode = asset_get(path);
    if (!bytecode.data)
        return JS_ThrowReferenceError(ctx, "tabloop has no script named %s", path);

    JSValue made = JS_NewObjectProto(ctx, JS_NULL);
    js_put(ctx, made, "exports", JS_NewObject(ctx));
    g_hash_table_insert(scripts, g_strdup(path), g_memdup2(&made, sizeof made));
    g_auto(js_local) result = { ctx, run_body(ctx, path, bytecode, made) };
    if (!JS_IsException(result.value))
        return JS_GetPropertyStr(ctx, made, "exports");
    /* It may only have run out of stack: the next call tries again. */
    g_hash_table_remove(scripts, path);
    JS_FreeValue(ctx, made);
    return JS_EXCEPTION;
}

JSValue js_get_export(JSContext *ctx, const char *path, const char *name)
{
    g_auto(js_local) exports = { ctx, js_require(ctx, path) };
    return JS_IsException(exports.value) ? JS_EXCEPTION : JS_GetPropertyStr(ctx, exports.value, name);
}

JSValue js_call_export(JSContext *ctx, const char *path, const char *name, int argc, JSValueConst *argv)
{
    g_auto(js_local) function = { ctx, js_get_export(ctx, path, name) };
    return JS_IsException(function.value) ? JS_EXCEPTION : JS_Call(ctx, function.value, JS_UNDEFINED, argc, argv);
}
