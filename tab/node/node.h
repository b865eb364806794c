/* tab/node/node.h: a script under Node's event loop. Tab process, `js` thread only. */
#pragma once

#include "base/str.h"
#include "tab/loop/loop.h"

struct js_scope;
struct node_env;

struct node_options {
    struct clock *clock;     /* borrowed */
    struct chooser *chooser; /* borrowed; may be NULL */
    bool is_node10;
    bool has_legacy_apis;
    bool has_scratch_files; /* what the script writes stays in memory, for `races`; needs a chooser */
    /* Text for stdout or stderr. It brings its own line feeds, and process.stdout.write() may give none. */
    void (*on_output)(void *data, struct str text, bool is_error);
    /* The script's "process" has ended, after its exit listeners. Called once. */
    void (*on_exit)(void *data, int status);
    void *data;
};

struct node_env *node_env_new(const struct node_options *options); /* makes its loop */
void node_env_free(struct node_env *env);                          /* accepts NULL */

void node_env_terminate(struct node_env *env); /* any thread: ends the running script */

struct loop *node_env_loop(const struct node_env *env);
struct js_scope *node_env_scope(const struct node_env *env);

/* Takes the place of loop_run(), and likewise returns after loop_stop(). TASK_CONTROL tasks are served before the
 * script starts, while it runs and after it has exited. */
void node_env_run(struct node_env *env);

/* From a control task: the script starts once that task is over. `path` is absolute; both are copied.
 * A script that uses `import` or `export` is a module, whatever `is_module` says. */
void node_env_start(struct node_env *env, const char *path, struct str source, bool is_module);
