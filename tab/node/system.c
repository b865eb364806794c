/* What `process`, `Buffer` and `util` need from C. */
#include "tab/node/private.h"

#include "tab/js/console.h"

#include <errno.h>
#include <unistd.h>

static JSValue describe(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    const struct node_env *env = node_env_of(ctx);
    JSValue result = JS_NewObject(ctx);
    js_put(ctx, result, "mainPath", js_from_text(ctx, env->main_path));
    js_put(ctx, result, "pid", JS_NewInt32(ctx, getpid()));
    js_put(ctx, result, "isNode10", JS_NewBool(ctx, env->options.is_node10));
    js_put(ctx, result, "hasScratchFiles", JS_NewBool(ctx, env->options.has_scratch_files));
    return result;
}

static JSValue environment(struct js_call *call)
{
    JSValue result = JS_NewObject(call->ctx);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        js_put(call->ctx, result, *name, js_from_text(call->ctx, g_getenv(*name)));
    return result;
}

static JSValue current_folder(struct js_call *call)
{
    return js_take_text(call->ctx, g_get_current_dir());
}

static JSValue print(struct js_call *call)
{
    node_print(node_env_of(call->ctx), call->args[0].text, call->args[1].boolean);
    return JS_UNDEFINED;
}

/* exit(status, isAbrupt): an abrupt one also unwinds the script that is running. */
static JSValue exit_process(struct js_call *call)
{
    struct node_env *env = node_env_of(call->ctx);
    node_exit(env, call->args[0].i32 & 0xff);
    if (!call->args[1].boolean)
        return JS_UNDEFINED;
    js_engine_terminate(env->engine);
    JSValue error = JS_NewError(call->ctx);
    JS_SetUncatchableError(call->ctx, error);
    return JS_Throw(call->ctx, error);
}

/* errorName(errno): [code, description] */
static JSValue error_name(struct js_call *call)
{
    JSValue result = JS_NewArray(call->ctx);
    js_push(call->ctx, result, js_from_text(call->ctx, strerrorname_np(call->args[0].i32)));
    js_push(call->ctx, result, js_from_text(call->ctx, strerrordesc_np(call->args[0].i32)));
    return result;
}

static JSValue encode_utf8(struct js_call *call)
{
    return js_array_buffer(call->ctx, call->args[0].text);
}

static JSValue decode_utf8(struct js_call *call)
{
    struct str bytes = STR("");
    js_peek_bytes(call->ctx, call->args[0].value, &bytes);
    return JS_NewStringLen(call->ctx, bytes.data, bytes.length);
}

static JSValue format(struct js_call *call)
{
    struct js_console_message message = { .ctx = call->ctx, .type = "log", .argc = call->argc, .argv = call->argv };
    return js_take_gstring(call->ctx, js_console_text(&message));
}

const struct js_member system_natives[] = {
    { "describe", .call = describe, .flags = JS_STATIC },
    { "environment", .call = environment, .flags = JS_STATIC },
    { "cwd", .call = current_folder, .flags = JS_STATIC },
    { "print", .call = print, .args = "ub", .flags = JS_STATIC },
    { "exit", .call = exit_process, .args = "ib", .flags = JS_STATIC },
    { "errorName", .call = error_name, .args = "i", .flags = JS_STATIC },
    { "encodeUtf8", .call = encode_utf8, .args = "u", .flags = JS_STATIC },
    { "decodeUtf8", .call = decode_utf8, .args = "v", .flags = JS_STATIC },
    { "format", .call = format, .flags = JS_STATIC },
    { 0 },
};
