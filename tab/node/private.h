/* tab/node/private.h: the state of a Node script's loop. Private to this folder. */
#pragma once

#include "tab/js/binding.h"
#include "tab/loop/policy.h"
#include "tab/node/node.h"

enum { SOCKET_STREAM = 1 }; /* of the tasks that say a socket is ready */

/* A function and its arguments, waiting in one of the queues below. */
struct callback {
    struct node_env *env;
    const char *label; /* static */
    uint64_t id;
    GList link;
    int value_count;
    JSValue values[];
};

struct timers {
    struct task_heap lists; /* one for each duration, by when its first timer is due */
    GHashTable *lists_by_duration;
    struct timer_list *running_list;
    GHashTable *by_number; /* those that script has turned into a number */
    uint64_t last_list_id;
    int32_t last_number;
    unsigned referenced_count;
    int64_t head_start_ms;
    int stall_budget_ms; /* what a chooser may still let pass in this turn of the loop */
};

struct node_env {
    struct node_options options;
    struct loop *loop;
    struct js_engine *engine;
    struct js_scope *scope;
    JSRuntime *runtime;
    JSContext *ctx; /* NULL until the script starts */

    char *main_path;
    GString *main_source;
    bool main_is_module;
    bool has_exited;

    GQueue ticks, pending, closing; /* of struct callback */
    GQueue immediates;
    unsigned referenced_immediate_count;
    struct timers timers;
    bool is_in_batch; /* the queues wait for the next callback of this batch: in Node 10, or after one that threw */
    bool has_rejections;

    struct pool *pool;
    unsigned request_count;
    GQueue watchers; /* those that wait for their socket */
    unsigned referenced_watcher_count;
};

/* env.c */
struct node_env *node_env_of(JSContext *ctx);
bool node_is_running(const struct node_env *env);
void node_print(struct node_env *env, struct str text, bool is_error);
void node_exit(struct node_env *env, int status); /* no callback runs afterwards */
void node_warn(JSContext *ctx, const char *name, const char *message);
JSValue node_throw_invalid_callback(JSContext *ctx, JSValueConst given);

/* queues.c */
extern const struct js_interface immediate_interface;
extern const struct js_member immediate_globals[], callback_natives[];
struct callback *callback_new(struct node_env *env, const char *label, int count, JSValueConst *values);
void callback_free(struct callback *callback);
bool callback_invoke(struct callback *callback, JSValueConst this_value); /* false if it threw */
void callback_mark(JSRuntime *runtime, const struct callback *callback, JS_MarkFunc *mark);
void queues_run_ticks(struct node_env *env);
void queues_run_pending(struct node_env *env);
void queues_run_immediates(struct node_env *env);
void queues_run_closing(struct node_env *env);
void queues_fini(struct node_env *env);

/* timers.c */
extern const struct js_interface timeout_interface;
extern const struct js_member timeout_globals[];
void timeouts_init(struct timers *timers);
void timeouts_fini(struct node_env *env);
void timeouts_run(struct node_env *env, bool is_first_turn);
int64_t timeouts_due_us(const struct node_env *env);

/* phases.c */
bool phases_is_alive(const struct node_env *env);
bool phases_have_callbacks(const struct node_env *env); /* in any phase but timers */
void phases_run(struct node_env *env);                  /* until nothing keeps the loop alive */

/* The rest of what this folder's scripts get from require("NodeNative"). */
extern const struct js_member file_natives[], socket_natives[], module_natives[], system_natives[];
extern const struct js_interface watcher_interface;
void watchers_fini(struct node_env *env);

/* modules.c */
JSModuleNormalizeFunc2 node_resolve_module;
JSModuleLoaderFunc2 node_load_module;
JSDynamicImportFunc node_import_module;
