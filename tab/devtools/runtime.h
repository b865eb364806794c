/* tab/devtools/runtime.h: what the files behind the Runtime domain share. Tab process, js thread. */
#pragma once

#include "tab/devtools/remote.h"
#include "tab/devtools/script_cache.h"
#include "tab/web/page/window.h"

/* One world of one window, as a session knows it. Its realm is made only when something needs it. */
struct execution_context {
    struct runtime *runtime;
    struct window *window;
    unsigned world;
    int64_t id;
    bool is_announced;
    GHashTable *objects; /* remote.c's, by number; NULL until there is one */
    GPtrArray *awaiting; /* the deferred calls that wait for one of its promises; NULL until there is one */
};

/* A session's state for the domain. */
struct runtime {
    struct devtools_session *session;
    bool is_enabled;
    GPtrArray *contexts;
    GPtrArray *scripts;  /* for new documents */
    GPtrArray *bindings; /* for new contexts */
    struct script_cache compiled;
    unsigned last_object, last_script, last_exception;
};

struct runtime *runtime_of(struct devtools_session *session);

/* Both make the record if need be. The second gives NULL for a realm whose window has gone. */
struct execution_context *runtime_context(struct runtime *runtime, struct window *window, unsigned world);
struct execution_context *runtime_context_of(struct runtime *runtime, JSContext *ctx);
struct execution_context *runtime_find_context(struct runtime *runtime, int64_t id);
JSContext *runtime_realm(const struct execution_context *context);

void runtime_put_exception(GString *out, struct runtime *runtime, JSContext *ctx, JSValueConst error, const char *text);
void runtime_put_stack(GString *out, GArray *frames); /* takes them */

/* Fails each call that waits for one of its promises. */
void evaluate_abandon(struct execution_context *context);

/* Runs a client's classic script. */
JSValue runtime_run_source(struct runtime *runtime, JSContext *ctx, const GString *source);
/* Calls `react` when the promise settles, with whether it was rejected as `magic`. `counted` is a GRcBox. */
void runtime_watch_promise(JSContext *ctx, JSValueConst promise, JSCClosure *react, void *counted);

/* Worlds, bindings and scripts for new documents. */
void worlds_init(struct runtime *runtime);
void worlds_fini(struct runtime *runtime);
void worlds_prepare_window(struct runtime *runtime, struct window *window);
void worlds_prepare_context(struct execution_context *context);
const char *worlds_name(struct runtime *runtime, unsigned world);

/* Writes a RemoteObject that holds a copy. False if it can't be copied, with the call failed or an exception thrown. */
bool remote_put_copy(struct devtools_call *call, const char *key, JSContext *ctx, JSValueConst value);
/* A CallArgument. JS_EXCEPTION if it is wrong, with the call failed and nothing thrown. */
JSValue remote_read_argument(struct devtools_call *call, JSContext *ctx, struct json argument);
void remote_release(struct devtools_call *call);
void remote_release_group(struct devtools_call *call);
void remote_get_properties(struct devtools_call *call);

static inline void runtime_drop_exception(JSContext *ctx)
{
    JS_FreeValue(ctx, JS_GetException(ctx));
}
