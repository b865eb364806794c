/* tab/js/object.h: the start of every platform object's struct. The engine's thread only.
 *
 * An object is owned by its first wrapper, so a reference to it is a reference to a JS value, and the collector
 * frees cycles that pass through `mark`. Other worlds get wrappers of their own, which live as long as it does. */
#pragma once

#include "tab/js/scope.h"

struct js_object {
    const struct js_interface *interface;
    struct js_scope *scope; /* never dangles, but may be closed */

    void *wrapper; /* NULL in a scope's global */
    unsigned world;
    struct js_alias *aliases;
    struct js_object *owner, *first_member, *previous_member, *next_member;
};

/* A zeroed object of the interface's size, with one reference. It belongs to the scope and the world of `ctx`. */
void *js_object_new(JSContext *ctx, const struct js_interface *interface);
void *js_object_new_with_prototype(JSContext *ctx, const struct js_interface *interface, JSValueConst prototype);

/* These take any struct that starts with a js_object, and accept NULL. */
void *js_ref(void *object);
void js_unref(JSRuntime *runtime, void *object);
void js_mark(JSRuntime *runtime, void *object, JS_MarkFunc *mark);
JSValue js_wrap(JSContext *ctx, void *object);   /* its wrapper in the world of `ctx`; NULL gives null */
JSValue js_return(JSContext *ctx, void *object); /* js_wrap(), then js_unref() */

/* NULL, with nothing thrown, unless the value is an object of that interface or of one that inherits from it. */
void *js_unwrap(JSContext *ctx, JSValueConst value, const struct js_interface *interface);
struct js_object *js_unwrap_any(JSContext *ctx, JSValueConst value);
bool js_is(const void *object, const struct js_interface *interface);

/* Each keeps the other alive, as a node and its parent do, until js_unlink(). A member has one owner at a time.
 * Neither may be a scope's global. js_unlink() can free either of them. */
void js_link(void *owner, void *member);
void js_unlink(void *member); /* does nothing if it has no owner */
