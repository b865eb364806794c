#include "tab/js/internal.h"

JSValue js_from_str(JSContext *ctx, struct str text)
{
    return text.data ? JS_NewStringLen(ctx, text.data, text.length) : JS_NULL;
}

JSValue js_from_text(JSContext *ctx, const char *text)
{
    return js_from_str(ctx, str_from(text));
}

JSValue js_from_atom(JSContext *ctx, atom name)
{
    if (name == ATOM_NULL)
        return JS_NULL;
    GArray *strings = js_engine_of(ctx)->atom_strings;
    if (name >= strings->len)
        g_array_set_size(strings, name + 1);
    JSValue *cached = &g_array_index(strings, JSValue, name);
    if (!JS_IsString(*cached))
        *cached = js_from_str(ctx, atom_str(name));
    return JS_DupValue(ctx, *cached);
}

JSValue js_take_text(JSContext *ctx, char *text)
{
    g_autofree char *owned = text;
    return js_from_text(ctx, owned);
}

JSValue js_take_gstring(JSContext *ctx, GString *text)
{
    g_autoptr(GString) owned = text;
    return owned ? js_from_str(ctx, str_from_gstring(owned)) : JS_NULL;
}

JSValue js_array_buffer(JSContext *ctx, struct str bytes)
{
    return JS_NewArrayBufferCopy(ctx, (const uint8_t *)bytes.data, bytes.length);
}

js_text js_to_text(JSContext *ctx, JSValueConst value)
{
    js_text result = { .ctx = ctx };
    result.text.data = JS_ToCStringLen(ctx, &result.text.length, value);
    return result;
}

js_text js_to_usv_text(JSContext *ctx, JSValueConst value)
{
    js_text result = js_to_text(ctx, value);
    if (!result.text.data)
        return result;
    /* Text beyond ASCII is the engine's private copy, and U+FFFD is as long as a surrogate. */
    char *end = (char *)result.text.data + result.text.length;
    for (char *at = (char *)result.text.data; (at = memchr(at, 0xED, (size_t)(end - at))); at += 3) {
        if ((unsigned char)at[1] >= 0xA0)
            memcpy(at, (const unsigned char[]){ 0xEF, 0xBF, 0xBD }, 3);
    }
    return result;
}

void js_text_clear(js_text *text)
{
    if (text->text.data)
        JS_FreeCString(text->ctx, text->text.data);
    text->text = STR_NULL;
}

JSValue js_class_name(JSContext *ctx, JSValueConst object)
{
    JSAtom name = JS_GetClassName(JS_GetRuntime(ctx), JS_GetClassID(object));
    JSValue text = name ? JS_AtomToString(ctx, name) : JS_UNDEFINED;
    JS_FreeAtom(ctx, name);
    return text;
}

bool js_is_plain_object(JSContext *ctx, JSValueConst value)
{
    return JS_GetClassID(value) == js_engine_of(ctx)->plain_class;
}

/* The atoms of small indices are consecutive, and above all others. */
bool js_atom_is_index(JSContext *ctx, JSAtom key, uint32_t *index)
{
    JSAtom first = js_engine_of(ctx)->first_index;
    *index = key - first;
    return key >= first;
}

void js_drop_exception(JSContext *ctx)
{
    JS_FreeValue(ctx, JS_GetException(ctx));
}

static JSValue view_buffer(JSContext *ctx, JSValueConst view, size_t *offset, size_t *length)
{
    if (!JS_IsDataView(view))
        return JS_GetTypedArrayBuffer(ctx, view, offset, length, NULL);
    double start = 0, size = 0;
    if (!js_dict_number(ctx, view, "byteOffset", &start) || !js_dict_number(ctx, view, "byteLength", &size))
        return JS_EXCEPTION;
    *offset = start > 0 ? (size_t)MIN(start, INT32_MAX) : 0;
    *length = size > 0 ? (size_t)MIN(size, INT32_MAX) : 0;
    return JS_GetPropertyStr(ctx, view, "buffer");
}

bool js_peek_bytes(JSContext *ctx, JSValueConst value, struct str *bytes)
{
    bool is_view = JS_GetTypedArrayType(value) >= 0 || JS_IsDataView(value);
    if (!is_view && !JS_IsArrayBuffer(value))
        return false;
    size_t offset = 0, length = SIZE_MAX, size = 0;
    g_auto(js_local) buffer = { ctx, is_view ? view_buffer(ctx, value, &offset, &length) : JS_DupValue(ctx, value) };
    const char *data = (const char *)JS_GetArrayBuffer(ctx, &size, buffer.value);
    if (!data)
        js_drop_exception(ctx); /* a detached buffer is an empty one */
    *bytes = data && offset < size ? (struct str){ data + offset, MIN(length, size - offset) } : STR("");
    return true;
}

int js_to_enum(JSContext *ctx, JSValueConst value, const char *const *names)
{
    g_auto(js_text) name = js_to_text(ctx, value);
    if (!name.text.data)
        return -1;
    for (int i = 0; names[i]; i++) {
        if (str_is(name.text, names[i]))
            return i;
    }
    g_autofree char *choices = g_strjoinv("', '", (char **)names);
    JS_ThrowTypeError(ctx, "'%s' is not one of '%s'", name.text.data, choices);
    return -1;
}

bool js_for_each(JSContext *ctx, JSValueConst iterable, bool (*visit)(JSContext *ctx, JSValueConst item, void *data),
                 void *data)
{
    JSAtom key = js_engine_of(ctx)->symbols[SYMBOL_ITERATOR];
    g_auto(js_local) method = { ctx, JS_IsObject(iterable) ? JS_GetProperty(ctx, iterable, key) : JS_UNDEFINED };
    if (!JS_IsFunction(ctx, method.value)) {
        if (!JS_IsException(method.value))
            JS_ThrowTypeError(ctx, "the value is not a sequence");
        return false;
    }
    g_auto(js_local) iterator = { ctx, JS_Call(ctx, method.value, iterable, 0, NULL) };
    g_auto(js_local) next = { ctx, js_dict_get(ctx, iterator.value, "next") };
    if (JS_IsException(iterator.value) || JS_IsException(next.value))
        return false;
    for (;;) {
        g_auto(js_local) step = { ctx, JS_Call(ctx, next.value, iterator.value, 0, NULL) };
        bool done = !JS_IsObject(step.value);
        if (JS_IsException(step.value) || !js_dict_bool(ctx, step.value, "done", &done))
            return false;
        if (done)
            return true;
        g_auto(js_local) item = { ctx, js_dict_get(ctx, step.value, "value") };
        if (JS_IsException(item.value) || !visit(ctx, item.value, data))
            return false;
    }
}

JSValue js_dict_get(JSContext *ctx, JSValueConst dict, const char *name)
{
    return JS_IsObject(dict) ? JS_GetPropertyStr(ctx, dict, name) : JS_UNDEFINED;
}

static bool is_present(JSValueConst member)
{
    return !JS_IsUndefined(member) && !JS_IsException(member);
}

bool js_dict_bool(JSContext *ctx, JSValueConst dict, const char *name, bool *out)
{
    g_auto(js_local) member = { ctx, js_dict_get(ctx, dict, name) };
    if (is_present(member.value))
        *out = JS_ToBool(ctx, member.value);
    return !JS_IsException(member.value);
}

bool js_dict_int(JSContext *ctx, JSValueConst dict, const char *name, int32_t *out)
{
    g_auto(js_local) member = { ctx, js_dict_get(ctx, dict, name) };
    return is_present(member.value) ? JS_ToInt32(ctx, out, member.value) == 0 : !JS_IsException(member.value);
}

bool js_dict_number(JSContext *ctx, JSValueConst dict, const char *name, double *out)
{
    g_auto(js_local) member = { ctx, js_dict_get(ctx, dict, name) };
    return is_present(member.value) ? JS_ToFloat64(ctx, out, member.value) == 0 : !JS_IsException(member.value);
}

bool js_dict_text(JSContext *ctx, JSValueConst dict, const char *name, char **out)
{
    g_auto(js_local) member = { ctx, js_dict_get(ctx, dict, name) };
    if (!is_present(member.value))
        return !JS_IsException(member.value);
    g_auto(js_text) text = js_to_text(ctx, member.value);
    if (!text.text.data)
        return false;
    g_free(*out);
    *out = str_dup(text.text);
    return true;
}

bool js_dict_enum(JSContext *ctx, JSValueConst dict, const char *name, const char *const *names, int *out)
{
    g_auto(js_local) member = { ctx, js_dict_get(ctx, dict, name) };
    if (!is_present(member.value))
        return !JS_IsException(member.value);
    int index = js_to_enum(ctx, member.value, names);
    if (index >= 0)
        *out = index;
    return index >= 0;
}

void js_put(JSContext *ctx, JSValueConst object, const char *name, JSValue value)
{
    JS_DefinePropertyValueStr(ctx, object, name, value, JS_PROP_C_W_E);
}

void js_push(JSContext *ctx, JSValueConst array, JSValue value)
{
    int64_t length = 0;
    JS_GetLength(ctx, array, &length);
    JS_DefinePropertyValueUint32(ctx, array, (uint32_t)length, value, JS_PROP_C_W_E);
}

JSValue js_throw_dom(JSContext *ctx, enum dom_exception exception, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (exception == DOM_TYPE_ERROR)
        return JS_ThrowTypeError(ctx, "%s", message);
    if (exception == DOM_RANGE_ERROR)
        return JS_ThrowRangeError(ctx, "%s", message);
    return JS_ThrowDOMException(ctx, dom_exception_name(exception), "%s", message);
}

JSValue js_new_dom_exception(JSContext *ctx, const char *name, const char *message)
{
    JS_ThrowDOMException(ctx, name, "%s", message);
    return JS_GetException(ctx);
}

JSValue js_promise_init(struct js_promise *promise, JSContext *ctx)
{
    JSValue value = JS_NewPromiseCapability(ctx, promise->functions);
    if (JS_IsException(value))
        *promise = (struct js_promise){ 0 };
    else
        promise->ctx = ctx;
    /* A resolving function doesn't hold its realm, and this does. */
    promise->global = JS_IsException(value) ? JS_UNDEFINED : JS_GetGlobalObject(ctx);
    return value;
}

static void settle(struct js_promise *promise, bool rejects, JSValue value)
{
    struct js_promise taken = *promise;
    *promise = (struct js_promise){ 0 };
    JSContext *ctx = taken.ctx;
    if (!ctx)
        return;
    if (JS_IsException(value)) {
        value = JS_GetException(ctx);
        rejects = true;
    }
    JSValue result = JS_Call(ctx, taken.functions[rejects], JS_UNDEFINED, 1, &value);
    JS_FreeValue(ctx, JS_IsException(result) ? JS_GetException(ctx) : result);
    JS_FreeValue(ctx, value);
    js_promise_fini(JS_GetRuntime(ctx), &taken);
}

void js_promise_resolve(struct js_promise *promise, JSValue value)
{
    settle(promise, false, value);
}

void js_promise_reject(struct js_promise *promise, JSValue reason)
{
    settle(promise, true, reason);
}

void js_promise_mark(JSRuntime *runtime, const struct js_promise *promise, JS_MarkFunc *mark)
{
    JS_MarkValue(runtime, promise->functions[0], mark);
    JS_MarkValue(runtime, promise->functions[1], mark);
    JS_MarkValue(runtime, promise->global, mark);
}

void js_promise_fini(JSRuntime *runtime, struct js_promise *promise)
{
    struct js_promise taken = *promise;
    *promise = (struct js_promise){ 0 };
    JS_FreeValueRT(runtime, taken.functions[0]);
    JS_FreeValueRT(runtime, taken.functions[1]);
    JS_FreeValueRT(runtime, taken.global);
}

JSValue js_settled(JSContext *ctx, JSValue value)
{
    bool rejects = JS_IsException(value);
    g_auto(js_local) outcome = { ctx, rejects ? JS_GetException(ctx) : value };
    struct js_promise promise;
    JSValue result = js_promise_init(&promise, ctx);
    if (promise.ctx)
        settle(&promise, rejects, JS_DupValue(ctx, outcome.value));
    return result;
}
