/* tab/js/binding.h: interfaces declared as tables, and the C objects behind them. The engine's thread only.
 *
 *   struct counter { struct js_object object; int32_t count; };
 *
 *   static JSValue counter_add(struct js_call *call)
 *   {
 *       struct counter *counter = call->self;
 *       return JS_NewInt32(call->ctx, counter->count += call->args[0].i32);
 *   }
 *
 *   static const struct js_member counter_members[] = { { "add", .call = counter_add, .args = "i" }, { 0 } };
 *   const struct js_interface counter_interface = { "Counter", .size = sizeof(struct counter), ... };
 */
#pragma once

#include "tab/js/object.h"
#include "tab/js/value.h"

enum { JS_MAX_ARGS = 16 };

/* One letter of `args` for each argument; those after a `|` are optional, and zero when missing or undefined.
 * What they hold is borrowed for the call. For the rest of a variadic call, read `argv`.
 *
 *   s  text, ending in a NUL      S  the same, STR_NULL for null or undefined    e  the same, empty for null
 *   u  text without lone surrogates                                              a  text as an atom
 *   b  boolean      i  i32      I  u32      d  any number      n  a finite number
 *   o  object, of the row's `type`                             O  the same, NULL for null or undefined
 *   f  value, a function          F  the same, or JS_NULL      v  any value (missing is JS_UNDEFINED, for f and F too)
 *   D  value, a dictionary: an object or JS_UNDEFINED */
union js_arg {
    struct str text;
    atom atom;
    bool boolean;
    int32_t i32;
    uint32_t u32;
    double number;
    void *object;
    JSValueConst value;
};

struct js_call {
    JSContext *ctx;
    struct js_scope *scope;               /* of `ctx` */
    void *self;                           /* `this`, of the right interface; NULL in a constructor or a static member */
    JSValueConst this_value;              /* in a constructor, new.target */
    const struct js_interface *interface; /* the one that has the member */
    const struct js_member *member;
    int magic;
    int argc;
    JSValueConst *argv;
    union js_arg args[JS_MAX_ARGS];
};

typedef JSValue js_function(struct js_call *call);

enum js_member_flags {
    JS_STATIC = 1 << 0,
    JS_CONSTANT = 1 << 1,    /* its value is `magic`, unsigned */
    JS_CACHED = 1 << 2,      /* `get` runs once for each wrapper, which keeps the result: [SameObject] */
    JS_PROMISED = 1 << 3,    /* an exception becomes a rejected promise */
    JS_UNFORGEABLE = 1 << 4, /* on the global, a getter without a setter is otherwise replaced by assignment */
    JS_UNSCOPABLE = 1 << 5,  /* hidden from `with`, and so from onclick="remove()" */
};

/* A method (`call`), an attribute (`get`, and `set` with one letter of `args`), or a constant.
 * A name such as "@@iterator" means that well-known symbol. */
struct js_member {
    const char *name;
    js_function *get, *set, *call;
    const char *args;
    const struct js_interface *type;
    int magic;
    unsigned flags;
    const void *data;   /* yours, through call->member */
    const char *script; /* the member is instead this script's export of the same name (see js_require) */
};

/* Indexed and named properties. Any hook may be NULL; `call` has no member and no arguments. */
struct js_properties {
    uint32_t (*length)(struct js_call *call);
    JSValue (*get_index)(struct js_call *call, uint32_t index);                  /* JS_UNINITIALIZED past the end */
    bool (*set_index)(struct js_call *call, uint32_t index, JSValueConst value); /* false if it threw */
    JSValue (*get_name)(struct js_call *call, struct str name);                  /* JS_UNINITIALIZED if there is none */
    bool (*set_name)(struct js_call *call, struct str name, JSValueConst value);
    void (*delete_name)(struct js_call *call, struct str name);
    void (*list_names)(struct js_call *call, GPtrArray *names); /* adds g_malloc()ed strings */
    bool names_override;     /* a name hides the prototype's member: [LegacyOverrideBuiltIns] */
    bool names_unenumerable; /* [LegacyUnenumerableNamedProperties] */
};

enum js_interface_flags {
    JS_NAMESPACE = 1 << 0, /* a plain object of static members, like `console` */
    JS_HIDDEN = 1 << 1,    /* not on the global; our own scripts can require() it */
    JS_LIST = 1 << 2,      /* has forEach, keys, values and entries over its indices */
};

/* `size`, `properties` and `pair_at` are inherited; `mark` and `finalize` run for each interface in the chain. */
struct js_interface {
    const char *name;
    const struct js_interface *parent;
    const struct js_member *members; /* ends with an empty row, as every table here does */
    size_t size;
    js_function *construct; /* NULL: `new` throws */
    const char *construct_args;
    const struct js_interface *construct_type;
    /* Reports the values and objects that `self` holds. One that is not reported is a root. */
    void (*mark)(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
    /* Frees what `self` holds. In a dead cycle, other objects may be gone already: unref them, but do not read them. */
    void (*finalize)(JSRuntime *runtime, void *self);
    const struct js_properties *properties;
    /* Makes it iterable by key and value, with forEach, keys, values and entries. False past the end. */
    bool (*pair_at)(struct js_call *call, uint32_t index, JSValue pair[2]);
    /* Last touches, once for each realm. */
    void (*prepare)(JSContext *ctx, JSValueConst constructor, JSValueConst prototype);
    unsigned flags;
    const void *data; /* yours */
    /* For structured cloning, if it can be: an object's state as bytes, and a new object from them. */
    GBytes *(*serialize)(void *self);
    JSValue (*deserialize)(JSContext *ctx, GBytes *bytes);
};

/* More members for an interface that another module declares, or for each that shares a mixin.
 * A NULL interface means the global object, whatever kind it is. */
struct js_partial {
    const struct js_interface *interface;
    const struct js_member *members;
    /* For a mixin that any object of this interface, an ancestor of all that have it, can take: its members are
     * then bound once for all of them. */
    const struct js_interface *receiver;
};

/* What one area adds to a scope. */
struct js_module {
    const struct js_interface *const *interfaces; /* ends with NULL */
    const struct js_partial *partials;
    /* Globals that are data properties, made on first use by `get` or `script`: ReadableStream, Image, Intl. */
    const struct js_member *globals;
    size_t state_size;        /* see js_scope_state() */
    bool is_eager;            /* `init` runs as the scope starts, to observe a document before it is parsed */
    size_t engine_state_size; /* see js_engine_state() */
    void (*init)(struct js_scope *scope, void *state);
    void (*fini)(struct js_scope *scope, void *state); /* must run no script */
    void (*realm_created)(JSContext *ctx);             /* keep it cheap: each realm pays */
};

/* In `construct`: an object of the interface, with new.target's prototype, and a reference for js_return().
 * NULL if reading that prototype threw. */
void *js_construct(struct js_call *call);

const struct js_interface *js_find_interface(const struct js_engine *engine, const char *name); /* or NULL */
JSValue js_interface_constructor(JSContext *ctx, const struct js_interface *interface);
JSValueConst js_interface_prototype(JSContext *ctx, const struct js_interface *interface);

/* A function, in `ctx`, that runs `member` as it would run on `interface` (NULL for no `this`). For members made at
 * run time; the row must outlive the engine. */
JSValue js_member_function(JSContext *ctx, const struct js_interface *interface, const struct js_member *member);
void js_define_member(JSContext *ctx, JSValueConst holder, const struct js_interface *interface,
                      const struct js_member *member);
