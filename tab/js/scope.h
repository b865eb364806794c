/* tab/js/scope.h: one global environment (a document's window, a worker, a Node script), with a realm for each world.
 * Its engine's thread only. */
#pragma once

#include "tab/js/engine.h"

struct js_object;
struct js_realm;

/* Worlds share platform objects, but not their wrappers. */
enum { JS_MAIN_WORLD = 0 };

struct js_scope {
    struct js_engine *engine;
    struct loop *loop; /* the scope is the owner of the tasks that it posts there */
    struct js_object *global;
    /* Script of a closed scope can still be called by another's: start no work for it. */
    bool closed;

    bool has_let_go; /* of its realms */
    unsigned references;
    struct js_realm *realms;
    void **states; /* one for each of the engine's modules */
};

/* `global` is a zeroed g_malloc() block that starts with a js_object. The scope's last reference frees it. */
struct js_scope *js_scope_new(struct js_engine *engine, struct js_object *global);
void js_scope_start(struct js_scope *scope); /* once the global is ready: starts the eager modules, in order */
struct js_scope *js_scope_ref(struct js_scope *scope);
void js_scope_unref(struct js_scope *scope);

/* Ends each module's state and lets go of the realms. Not while a binding of this scope is on the stack. */
void js_scope_close(struct js_scope *scope);

/* A realm is made on first use, which costs half a millisecond. NULL once a closed scope has lost it. */
JSContext *js_scope_context(struct js_scope *scope, unsigned world);
JSContext *js_scope_existing_context(const struct js_scope *scope, unsigned world); /* or NULL */

struct js_scope *js_scope_of(JSContext *ctx);
unsigned js_world_of(JSContext *ctx);

/* The module's state in this scope: zeroed, then given to its `init`, on first use. */
void *js_scope_state(struct js_scope *scope, const struct js_module *module);
void *js_scope_existing_state(const struct js_scope *scope, const struct js_module *module); /* or NULL */
