/* tab/js/value.h: conversions between C and JS values, dictionaries, exceptions and promises.
 *
 * A function that gives `bool` gives false with an exception pending. */
#pragma once

#include "base/atom.h"
#include "tab/dom/exception.h"

#include <quickjs.h>

JSValue js_from_str(JSContext *ctx, struct str text);   /* STR_NULL gives null */
JSValue js_from_text(JSContext *ctx, const char *text); /* NULL gives null */
JSValue js_from_atom(JSContext *ctx, atom name);        /* ATOM_NULL gives null; cached */
JSValue js_take_text(JSContext *ctx, char *text);       /* g_free()s it */
JSValue js_take_gstring(JSContext *ctx, GString *text); /* frees it */
JSValue js_array_buffer(JSContext *ctx, struct str bytes);

/* A value as text that is freed when its variable goes out of scope. `text.data` is NULL if the conversion threw.
 *
 *   g_auto(js_text) name = js_to_text(ctx, value); */
typedef struct {
    struct str text;
    JSContext *ctx;
} js_text;

js_text js_to_text(JSContext *ctx, JSValueConst value);
js_text js_to_usv_text(JSContext *ctx, JSValueConst value); /* lone surrogates become U+FFFD */
void js_text_clear(js_text *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(js_text, js_text_clear)

/* A value that is freed likewise: g_auto(js_local) item = { ctx, JS_GetPropertyStr(ctx, list, "0") }; */
typedef struct {
    JSContext *ctx;
    JSValue value;
} js_local;

static inline void js_local_clear(js_local *local)
{
    if (local->ctx)
        JS_FreeValue(local->ctx, local->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(js_local, js_local_clear)

static inline bool js_is_nullish(JSValueConst value)
{
    return JS_IsUndefined(value) || JS_IsNull(value);
}

/* What QuickJS calls the class of an object, whatever its prototype claims: "Map", "Uint8Array". */
JSValue js_class_name(JSContext *ctx, JSValueConst object);
bool js_is_plain_object(JSContext *ctx, JSValueConst value); /* of the class of `{}` */
bool js_atom_is_index(JSContext *ctx, JSAtom key, uint32_t *index);

/* The bytes of an ArrayBuffer or of a view of one, valid until script runs. False, with nothing thrown, for the rest.
 */
bool js_peek_bytes(JSContext *ctx, JSValueConst value, struct str *bytes);

/* The position of the value's text in `names`, which ends with NULL; else -1, with a TypeError. */
int js_to_enum(JSContext *ctx, JSValueConst value, const char *const *names);

/* Calls `visit` with each item of an iterable, until it gives false, having thrown. */
bool js_for_each(JSContext *ctx, JSValueConst iterable, bool (*visit)(JSContext *ctx, JSValueConst item, void *data),
                 void *data);

/* Dictionary members. A `dict` that is no object is empty, and a missing member leaves `*out` as it was. */
JSValue js_dict_get(JSContext *ctx, JSValueConst dict, const char *name);
bool js_dict_bool(JSContext *ctx, JSValueConst dict, const char *name, bool *out);
bool js_dict_int(JSContext *ctx, JSValueConst dict, const char *name, int32_t *out);
bool js_dict_number(JSContext *ctx, JSValueConst dict, const char *name, double *out);
bool js_dict_text(JSContext *ctx, JSValueConst dict, const char *name, char **out); /* g_free()s the old one */
bool js_dict_enum(JSContext *ctx, JSValueConst dict, const char *name, const char *const *names, int *out);

/* Adds a property or an item without running setters, and takes `value`. */
void js_put(JSContext *ctx, JSValueConst object, const char *name, JSValue value);
void js_push(JSContext *ctx, JSValueConst array, JSValue value);

JSValue js_throw_dom(JSContext *ctx, enum dom_exception exception, const char *format, ...) G_GNUC_PRINTF(3, 4);
void js_drop_exception(JSContext *ctx);
JSValue js_new_dom_exception(JSContext *ctx, const char *name, const char *message);

/* A promise that C settles later. Settling it frees it; a zeroed one is settled. Reactions run at the next
 * microtask checkpoint, which follows each task. */
struct js_promise {
    JSContext *ctx;
    JSValue functions[2], global;
};

JSValue js_promise_init(struct js_promise *promise, JSContext *ctx); /* gives the promise */
void js_promise_resolve(struct js_promise *promise, JSValue value);  /* JS_EXCEPTION rejects with the pending one */
void js_promise_reject(struct js_promise *promise, JSValue reason);
void js_promise_mark(JSRuntime *runtime, const struct js_promise *promise, JS_MarkFunc *mark);
void js_promise_fini(JSRuntime *runtime, struct js_promise *promise); /* leaves it pending for ever */
JSValue js_settled(JSContext *ctx, JSValue value);                    /* as js_promise_resolve(), at once */
