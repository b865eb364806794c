/* tab/js/internal.h: what the files of tab/js share. */
#pragma once

#include "base/arena.h"
#include "tab/js/binding.h"

#include <stdatomic.h>

enum well_known_symbol {
    SYMBOL_ITERATOR,
    SYMBOL_ASYNC_ITERATOR,
    SYMBOL_TO_STRING_TAG,
    SYMBOL_TO_PRIMITIVE,
    SYMBOL_UNSCOPABLES,
    SYMBOL_COUNT
};

/* A member of one interface. Its index in the engine is the `magic` of the functions that run it. */
struct bound_member {
    const struct js_member *member; /* NULL stands for the interface object itself */
    const struct js_interface *interface;
    int index;
    bool needs_self, is_on_global;
    JSAtom name, cache_key;
    JSCFunctionListEntry entry; /* lets the engine make its functions on first use */
};

struct after_binding {
    void (*run)(void *data);
    void *data;
};

struct js_engine {
    struct js_engine_options options;
    size_t module_count;
    void **states;
    JSRuntime *runtime;
    JSClassID object_class, exotic_class, realm_class, plain_class;
    JSAtom symbols[SYMBOL_COUNT], alias_key, first_index;

    struct arena bindings;
    GPtrArray *members;            /* struct bound_member */
    GHashTable *interface_members; /* interface: GPtrArray of some of those */
    GPtrArray *lazy_globals;
    GHashTable *realms; /* by global object */
    GPtrArray *scopes;
    GArray *atom_strings; /* JSValue, by atom */

    unsigned depth, binding_depth;
    struct js_scope *entry_scope;
    bool runs_microtasks, wants_legacy_regexp;
    GArray *after_binding;
    atomic_bool terminated;
    struct js_watcher watcher;
    void *watcher_data;

    struct js_object *dead_objects; /* linked by `owner`; see js_objects_sweep() */
    size_t next_collection_bytes;
};

struct realm_interface {
    JSValue constructor, prototype;
};

/* Owned by a hidden object that its context holds, so it lasts exactly as long as the context does. */
struct js_realm {
    JSContext *ctx;
    struct js_engine *engine;
    struct js_scope *scope;
    unsigned world;
    void *global;
    JSValue error_constructor;
    GHashTable *interfaces; /* struct realm_interface, by interface */
    GHashTable *scripts;    /* JSValue *, the `module` of each of our own scripts, by path */
    struct js_realm *next;
};

static inline struct js_realm *js_realm_of(JSContext *ctx)
{
    return JS_GetContextOpaque(ctx);
}

static inline JSValueConst js_pointer_value(void *object)
{
    return JS_MKPTR(JS_TAG_OBJECT, object);
}

/* engine.c: `module_count` for one that the engine lacks. */
size_t js_module_index(const struct js_engine *engine, const struct js_module *module);

/* collector.c */
void js_collector_start(struct js_engine *engine); /* on the thread that runs it */
void js_collector_stop(struct js_engine *engine);  /* on that thread, or after it has ended */

/* scope.c */
void js_realms_register(struct js_engine *engine);
void js_scope_end_states(struct js_scope *scope);

/* object.c */
void js_objects_register(struct js_engine *engine);
void js_objects_sweep(struct js_engine *engine);
void js_object_finalize(JSRuntime *runtime, struct js_object *object);

/* exotic.c */
extern const JSClassExoticMethods js_exotic_methods;
const struct js_properties *js_properties_of(const struct js_interface *interface);

/* call.c */
struct bound_member *js_bind(JSContext *ctx, const struct js_interface *interface, const struct js_member *member);
JSValue js_bound_constructor(JSContext *ctx, const struct bound_member *bound);
void js_bound_define(JSContext *ctx, JSValueConst holder, const struct bound_member *bound);
void js_members_free(struct js_engine *engine);

/* What a binding queued with js_after_binding() runs between these two. */
static inline unsigned js_binding_begin(struct js_engine *engine)
{
    engine->binding_depth++;
    return engine->after_binding->len;
}
void js_binding_end(JSContext *ctx, struct js_engine *engine, unsigned mark);

/* interface.c */
void js_install_globals(JSContext *ctx);

/* iterable.c */
extern const struct js_member js_pair_members[];
void js_install_iteration(JSContext *ctx, JSValueConst prototype, const struct js_interface *interface);
