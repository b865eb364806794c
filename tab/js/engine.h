/* tab/js/engine.h: one QuickJS runtime, its job queue, and the ways into script. The thread that runs the script only.
 *
 * Microtasks run when the stack of script empties, so C calls page script through js_invoke() or js_run_script(),
 * or between js_enter() and js_leave(). */
#pragma once

#include "base/str.h"

#include <quickjs.h>

struct js_engine;
struct js_interface;
struct js_module;
struct js_object;
struct js_scope;
struct loop;

enum js_console_level { JS_CONSOLE_LOG, JS_CONSOLE_INFO, JS_CONSOLE_DEBUG, JS_CONSOLE_WARNING, JS_CONSOLE_ERROR };

/* One call of `console`. js_console_text() formats it, so a listener that wants the values pays for no text. */
struct js_console_message {
    JSContext *ctx;
    enum js_console_level level;
    const char *type; /* DevTools' name for the method: "log", "warning", "table", "startGroup"... */
    int argc;
    JSValueConst *argv;
    unsigned group_depth;
};

/* What a window, a worker and a Node script each do in their own way. Any may be NULL. */
struct js_host {
    void (*report_error)(JSContext *ctx, JSValueConst error);
    void (*track_rejection)(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool handled);
    void (*console)(const struct js_console_message *message);
    /* The stack has emptied. Without it, that is js_run_microtasks(). */
    void (*stack_emptied)(struct js_engine *engine);
    /* js_run_microtasks() has emptied the queue. */
    void (*microtasks_done)(struct js_engine *engine);
    /* The platform object that an object of the host's own class stands for, or NULL. */
    struct js_object *(*unwrap)(JSContext *ctx, JSValueConst value);
    JSModuleNormalizeFunc2 *resolve_module;
    JSModuleLoaderFunc2 *load_module;
    JSDynamicImportFunc *import_module;
};

/* For those who watch script run. Any hook may be NULL. */
struct js_watcher {
    /* Every JS_STEPS_PER_TICK calls and backward jumps. */
    void (*tick)(void *data, JSContext *ctx);
    /* Around js_invoke(), and around js_run_script(), where `function` is undefined. */
    void (*call_begins)(void *data, JSContext *ctx, JSValueConst function);
    void (*call_ends)(void *data, JSContext *ctx);
    void (*job_begins)(void *data, JSContext *ctx);
    void (*job_ends)(void *data, JSContext *ctx);
    /* Around each member of a platform object. */
    void (*binding_begins)(void *data, JSContext *ctx, const char *name);
    void (*binding_ends)(void *data, JSContext *ctx, const char *name);
};

enum { JS_STEPS_PER_TICK = 10000 };

struct js_engine_options {
    struct loop *loop;
    const struct js_host *host;
    const struct js_interface *global;      /* the interface of each scope's global object */
    const struct js_module *const *modules; /* ends with NULL; copied */
    void *data;
};

/* Call it on the thread that will run the script, which thread_start() made. The runtime is made on first use. */
struct js_engine *js_engine_new(const struct js_engine_options *options);
void js_engine_free(struct js_engine *engine); /* once its scopes are closed; accepts NULL */

struct js_engine *js_engine_of(JSContext *ctx);
JSRuntime *js_engine_runtime(struct js_engine *engine);
struct loop *js_engine_loop(const struct js_engine *engine);
void *js_engine_data(const struct js_engine *engine);
void *js_engine_state(struct js_engine *engine, const struct js_module *module); /* zeroed; shared by its scopes */
void js_engine_watch(struct js_engine *engine, const struct js_watcher *watcher, void *data); /* NULL stops it */

/* Any thread. The running script ends with an error that it cannot catch, and no other starts. */
void js_engine_terminate(struct js_engine *engine);
bool js_engine_is_terminated(const struct js_engine *engine);

/* Collects cycles if the tab's heap has grown enough since the last collection. */
void js_engine_collect_if_grown(struct js_engine *engine);
void js_engine_collect(struct js_engine *engine);

void js_enter(struct js_engine *engine);
void js_leave(struct js_engine *engine); /* the last one out runs the microtasks */
bool js_stack_is_empty(const struct js_engine *engine);
/* The scope whose script or callback is running, which may have called into that of `ctx`. */
struct js_scope *js_entry_scope(JSContext *ctx);

/* A microtask checkpoint. Inside a microtask it does nothing. Gives whether any job ran. */
bool js_run_microtasks(struct js_engine *engine);
void js_queue_microtask(JSContext *ctx, JSValueConst function);
/* `run` is called once, with `data`, unless the engine ends first. */
void js_queue_native_microtask(JSContext *ctx, void (*run)(JSContext *ctx, void *data), void *data);

/* Calls a page's callback. An exception is reported, and the result is then JS_EXCEPTION with none pending. */
JSValue js_invoke(JSContext *ctx, JSValueConst function, JSValueConst this_value, int argc, JSValueConst *argv);
/* The same for a caller that wants no result; false if it threw. */
bool js_invoke_void(JSContext *ctx, JSValueConst function, JSValueConst this_value, int argc, JSValueConst *argv);

/* Runs a classic script that starts at `line` of `url`, and reports its exception. `source` must end in a NUL. */
bool js_run_script(JSContext *ctx, struct str source, const char *url, int line);
/* Its two halves. `type` is a JS_EVAL_TYPE. js_evaluate() takes `code`, which may be JS_EXCEPTION. */
JSValue js_compile(JSContext *ctx, struct str source, const char *url, int line, int type);
JSValue js_evaluate(JSContext *ctx, JSValue code, const char *url);
void js_prepare_for_compiled(JSContext *ctx); /* for who runs compiled code in some other way */

void js_report_exception(JSContext *ctx); /* takes the pending one */
void js_report_error(JSContext *ctx, JSValueConst error);

/* Runs `run` when the binding that is now running returns to script, as custom element reactions need.
 * False, with nothing queued, if script is not inside a binding. */
bool js_after_binding(struct js_engine *engine, void (*run)(void *data), void *data);

/* The exports of one of our own scripts, such as "tab/js/inspect.js", run once for each realm. In such a script,
 * require("./other.js") gives another's, and require("Name") the interface or namespace of that name. */
JSValue js_require(JSContext *ctx, const char *path);
JSValue js_get_export(JSContext *ctx, const char *path, const char *name);
JSValue js_call_export(JSContext *ctx, const char *path, const char *name, int argc, JSValueConst *argv);
