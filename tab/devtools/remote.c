#include "tab/devtools/runtime.h"

#include "base/limits.h"
#include "tab/js/binding.h"
#include "tab/web/dom/node.h"

#include <math.h>

enum { MAX_COPY_DEPTH = 1000 };

struct remote_object {
    JSContext *ctx;
    JSValue value;
    char *group;
};

static void remote_object_free(void *data)
{
    struct remote_object *object = data;
    JS_FreeValue(object->ctx, object->value);
    g_free(object->group);
    g_free(object);
}

/* Describing a value must not throw, whatever its getters do. */
static void append_text(GString *out, JSContext *ctx, JSValueConst value)
{
    g_auto(js_text) text = js_to_text(ctx, value);
    if (!text.text.data)
        runtime_drop_exception(ctx);
    str_append(out, text.text);
}

static JSValue quiet_get(JSContext *ctx, JSValueConst object, const char *name)
{
    JSValue value = JS_IsObject(object) ? JS_GetPropertyStr(ctx, object, name) : JS_UNDEFINED;
    if (!JS_IsException(value))
        return value;
    runtime_drop_exception(ctx);
    return JS_UNDEFINED;
}

static void append_property(GString *out, JSContext *ctx, JSValueConst object, const char *name)
{
    g_auto(js_local) value = { ctx, quiet_get(ctx, object, name) };
    if (JS_IsString(value.value) || JS_IsNumber(value.value))
        append_text(out, ctx, value.value);
}

static void append_class_name(GString *out, JSContext *ctx, JSValueConst object)
{
    g_auto(js_local) constructor = { ctx, JS_IsProxy(object) ? JS_UNDEFINED : quiet_get(ctx, object, "constructor") };
    append_property(out, ctx, constructor.value, "name");
    if (!out->len)
        g_string_append(out, "Object");
}

static bool is_dom_exception(const GString *class_name)
{
    return g_str_equal(class_name->str, "DOMException");
}

static const char *subtype_of(JSContext *ctx, JSValueConst value, const GString *class_name)
{
    static const struct {
        bool (*test)(JSValueConst value);
        const char *name;
    } kinds[] = {
        { JS_IsProxy, "proxy" },     { JS_IsArray, "array" },       { JS_IsError, "error" },
        { JS_IsPromise, "promise" }, { JS_IsDate, "date" },         { JS_IsRegExp, "regexp" },
        { JS_IsMap, "map" },         { JS_IsSet, "set" },           { JS_IsWeakMap, "weakmap" },
        { JS_IsWeakSet, "weakset" }, { JS_IsDataView, "dataview" }, { JS_IsArrayBuffer, "arraybuffer" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].test(value))
            return kinds[i].name;
    if (JS_GetTypedArrayType(value) >= 0)
        return "typedarray";
    if (js_to_node(ctx, value))
        return "node";
    return is_dom_exception(class_name) ? "error" : NULL;
}

/* "Name: message", then the frames. Clients take it apart again. */
static void describe_error(GString *out, JSContext *ctx, JSValueConst error)
{
    g_autoptr(GString) message = g_string_new(NULL), stack = g_string_new("\n");
    append_property(message, ctx, error, "message");
    append_property(stack, ctx, error, "stack");
    append_property(out, ctx, error, "name");
    if (message->len)
        str_append(g_string_append(out, ": "), str_from_gstring(message));
    const char *past_message = message->len ? strstr(stack->str, message->str) : NULL;
    const char *frames = past_message ? strstr(past_message + message->len, "\n    at ") : NULL;
    if (!frames)
        frames = strstr(stack->str, "\n    at ");
    if (frames)
        str_append(out, str_slice(str_from(frames), 0, 5 + str_trim(str_from(frames)).length));
}

static void describe_element(GString *out, const struct element *element)
{
    struct str id = element_attr(element, ATOM_id), classes = element_attr(element, ATOM_class), name;
    str_append(out, atom_str(element->name));
    if (id.length)
        str_append(g_string_append_c(out, '#'), id);
    while (str_next_token(&classes, &name))
        str_append(g_string_append_c(out, '.'), name);
}

static void describe_object(GString *out, JSContext *ctx, JSValueConst value, const GString *class_name,
                            const char *subtype)
{
    struct node *node = js_to_node(ctx, value);
    bool is_list = JS_IsArray(value) || JS_GetTypedArrayType(value) >= 0;
    if (JS_IsFunction(ctx, value) || JS_IsDate(value) || JS_IsRegExp(value)) {
        append_text(out, ctx, value);
    } else if (g_strcmp0(subtype, "error") == 0) {
        describe_error(out, ctx, value);
    } else if (node && node->type == NODE_ELEMENT) {
        describe_element(out, (struct element *)node);
    } else if (node) {
        append_property(out, ctx, value, "nodeName");
    } else if (is_list || JS_IsMap(value) || JS_IsSet(value)) {
        g_string_append_printf(out, "%s(", class_name->str);
        append_property(out, ctx, value, is_list ? "length" : "size");
        g_string_append_c(out, ')');
    } else {
        g_string_append(out, class_name->str);
    }
}

static void put_object(GString *out, JSContext *ctx, JSValueConst value)
{
    g_autoptr(GString) class_name = g_string_new(NULL), description = g_string_new(NULL);
    append_class_name(class_name, ctx, value);
    const char *subtype = subtype_of(ctx, value, class_name);
    describe_object(description, ctx, value, class_name, subtype);
    json_put_text(out, "type", JS_IsFunction(ctx, value) ? "function" : "object");
    if (subtype)
        json_put_text(out, "subtype", subtype);
    json_put_str(out, "className", str_from_gstring(class_name));
    json_put_str(out, "description", str_from_gstring(description));
}

static void put_symbol(GString *out, JSContext *ctx, JSValueConst symbol)
{
    JSAtom name = JS_ValueToAtom(ctx, symbol);
    g_auto(js_local) description = { ctx, JS_AtomToString(ctx, name) };
    g_autoptr(GString) text = g_string_new("Symbol(");
    JS_FreeAtom(ctx, name);
    append_text(text, ctx, description.value);
    json_put_text(out, "type", "symbol");
    json_put_str(out, "description", str_from_gstring(g_string_append_c(text, ')')));
}

static void put_number(GString *out, JSContext *ctx, JSValueConst value)
{
    double number = NAN;
    g_autoptr(GString) text = g_string_new(NULL);
    if (JS_IsNumber(value))
        JS_ToFloat64(ctx, &number, value);
    bool is_minus_zero = number == 0 && signbit(number);
    append_text(g_string_append(text, is_minus_zero ? "-" : ""), ctx, value);
    if (JS_IsBigInt(value))
        g_string_append_c(text, 'n');
    json_put_text(out, "type", JS_IsBigInt(value) ? "bigint" : "number");
    if (isfinite(number) && !is_minus_zero)
        json_put_raw(out, "value", str_from_gstring(text));
    else
        json_put_text(out, "unserializableValue", text->str);
    json_put_text(out, "description", text->str);
}

static bool put_string(GString *out, const char *key, JSContext *ctx, JSValueConst value)
{
    g_auto(js_text) text = js_to_text(ctx, value);
    json_put_str(out, key, text.text);
    return text.text.data;
}

static void put_primitive(GString *out, JSContext *ctx, JSValueConst value)
{
    if (JS_IsString(value)) {
        json_put_text(out, "type", "string");
        put_string(out, "value", ctx, value);
    } else if (JS_IsBool(value)) {
        json_put_text(out, "type", "boolean");
        json_put_bool(out, "value", JS_ToBool(ctx, value));
    } else if (JS_IsNull(value)) {
        json_put_text(out, "type", "object");
        json_put_text(out, "subtype", "null");
        json_put_null(out, "value");
    } else if (JS_IsNumber(value) || JS_IsBigInt(value)) {
        put_number(out, ctx, value);
    } else if (JS_IsSymbol(value)) {
        put_symbol(out, ctx, value);
    } else {
        json_put_text(out, "type", "undefined");
    }
}

static void put_description(GString *out, JSContext *ctx, JSValueConst value)
{
    if (JS_IsObject(value))
        put_object(out, ctx, value);
    else
        put_primitive(out, ctx, value);
}

static void put_object_id(GString *out, struct runtime *runtime, JSContext *ctx, JSValueConst value, struct json group)
{
    struct execution_context *context = runtime_context_of(runtime, ctx);
    if (!context)
        return;
    if (!context->objects)
        context->objects = g_hash_table_new_full(NULL, NULL, NULL, remote_object_free);
    struct remote_object object = { ctx, JS_DupValue(ctx, value), json_as_text(group) };
    g_hash_table_insert(context->objects, GUINT_TO_POINTER(++runtime->last_object), g_memdup2(&object, sizeof object));
    json_put_format(out, "objectId", "%" G_GINT64_FORMAT ".%u", context->id, runtime->last_object);
}

static void put_preview_property(GString *out, JSContext *ctx, JSValueConst object, JSAtom name)
{
    JSPropertyDescriptor found;
    if (JS_GetOwnProperty(ctx, &found, object, name) <= 0)
        return;
    g_auto(js_local) value = { ctx, found.value }, getter = { ctx, found.getter }, setter = { ctx, found.setter };
    g_auto(js_local) name_text = { ctx, JS_AtomToString(ctx, name) };
    g_autoptr(GString) members = g_string_new("{");
    put_description(members, ctx, value.value);
    struct json described = json_check(str_from_gstring(g_string_append_c(members, '}')));
    struct json text = json_get(described, JS_IsString(value.value) ? "value" : "description");
    json_open_object(out, NULL);
    put_string(out, "name", ctx, name_text.value);
    json_put_value(out, "type", json_get(described, "type"));
    json_put_value(out, "subtype", json_get(described, "subtype"));
    if (text.data)
        json_put_value(out, "value", text);
    else
        put_string(out, "value", ctx, value.value);
    json_close_object(out);
}

/* The first few properties, from which a client makes the text of a console message. */
static void put_preview(GString *out, JSContext *ctx, JSValueConst object)
{
    enum { MAX_MEMBERS = 5, MAX_ITEMS = 100 };
    JSPropertyEnum *names;
    uint32_t count, limit = JS_IsArray(object) ? MAX_ITEMS : MAX_MEMBERS;
    if (JS_IsProxy(object) || JS_IsFunction(ctx, object) || JS_GetTypedArrayType(object) >= 0 ||
        js_unwrap_any(ctx, object) ||
        JS_GetOwnPropertyNames(ctx, &names, &count, object, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY) < 0)
        return;
    json_open_object(out, "preview");
    json_put_text(out, "type", "object");
    json_put_bool(out, "overflow", count > limit);
    json_open_array(out, "properties");
    for (uint32_t i = 0; i < MIN(count, limit); i++)
        put_preview_property(out, ctx, object, names[i].atom);
    json_close_array(out);
    json_close_object(out);
    JS_FreePropertyEnum(ctx, names, count);
}

void remote_put(GString *out, const char *key, struct devtools_session *session, JSContext *ctx, JSValueConst value,
                struct json group)
{
    json_open_object(out, key);
    put_description(out, ctx, value);
    if (JS_IsObject(value) && json_equals(group, "console"))
        put_preview(out, ctx, value);
    if (JS_IsObject(value) || JS_IsSymbol(value))
        put_object_id(out, runtime_of(session), ctx, value, group);
    json_close_object(out);
}

/* Copies. Unlike JSON.stringify() these ignore toJSON, which a page may have put on every array. */

struct copier {
    struct devtools_call *call;
    JSContext *ctx;
    unsigned depth;
};

static bool copy_value(struct copier *copier, JSValueConst value);

/* Stops an endless array or a web of shared references, long before the tab's memory would. */
static bool has_room(struct copier *copier)
{
    if (copier->call->result->len <= LIMIT_MESSAGE_MIB * MIB)
        return true;
    devtools_fail(copier->call, "a message is larger than the limit of %d MiB", LIMIT_MESSAGE_MIB);
    return false;
}

static bool copy_items(struct copier *copier, JSValueConst array)
{
    int64_t length;
    bool copied = JS_GetLength(copier->ctx, array, &length) == 0;
    json_open_array(copier->call->result, NULL);
    for (int64_t i = 0; copied && i < length; i++) {
        g_auto(js_local) item = { copier->ctx, JS_GetPropertyInt64(copier->ctx, array, i) };
        copied = copy_value(copier, item.value);
    }
    json_close_array(copier->call->result);
    return copied;
}

static bool copy_members(struct copier *copier, JSValueConst object)
{
    JSContext *ctx = copier->ctx;
    GString *out = copier->call->result;
    JSPropertyEnum *names;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &names, &count, object, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY) < 0)
        return false;
    bool copied = true;
    json_open_object(out, NULL);
    for (uint32_t i = 0; copied && i < count; i++) {
        g_auto(js_local) value = { ctx, JS_GetProperty(ctx, object, names[i].atom) };
        if (JS_IsUndefined(value.value))
            continue;
        g_auto(js_local) name = { ctx, JS_AtomToString(ctx, names[i].atom) };
        copied = !JS_IsException(value.value) && put_string(out, NULL, ctx, name.value);
        g_string_append_c(out, ':');
        copied = copied && copy_value(copier, value.value);
    }
    json_close_object(out);
    JS_FreePropertyEnum(ctx, names, count);
    return copied;
}

static void copy_number(GString *out, JSContext *ctx, JSValueConst value)
{
    double number;
    JS_ToFloat64(ctx, &number, value);
    if (!isfinite(number) || number == trunc(number)) {
        json_put_double(out, NULL, number);
        return;
    }
    g_auto(js_text) digits = js_to_text(ctx, value); /* The engine finds the shortest form faster than libc. */
    json_put_raw(out, NULL, digits.text);
}

static bool is_array(JSContext *ctx, JSValueConst value)
{
    if (!JS_IsProxy(value))
        return JS_IsArray(value);
    g_auto(js_local) target = { ctx, JS_GetProxyTarget(ctx, value) };
    return JS_IsArray(target.value);
}

static bool copy_value(struct copier *copier, JSValueConst value)
{
    GString *out = copier->call->result;
    if (JS_IsException(value) || !has_room(copier))
        return false;
    if (JS_IsString(value))
        return put_string(out, NULL, copier->ctx, value);
    if (copier->depth == MAX_COPY_DEPTH) {
        devtools_fail(copier->call, "Object reference chain is too long: the limit is %d", MAX_COPY_DEPTH);
        return false;
    }
    if (JS_IsSymbol(value) || JS_IsBigInt(value)) {
        devtools_fail(copier->call, "Object couldn't be returned by value");
        return false;
    }
    if (JS_IsObject(value)) {
        copier->depth++;
        bool copied = is_array(copier->ctx, value) ? copy_items(copier, value) : copy_members(copier, value);
        copier->depth--;
        return copied;
    }
    if (JS_IsBool(value))
        json_put_bool(out, NULL, JS_ToBool(copier->ctx, value));
    else if (JS_IsNumber(value))
        copy_number(out, copier->ctx, value);
    else
        json_put_null(out, NULL);
    return true;
}

bool remote_put_copy(struct devtools_call *call, const char *key, JSContext *ctx, JSValueConst value)
{
    bool copied = true;
    json_open_object(call->result, key);
    if (JS_IsObject(value) || JS_IsSymbol(value)) {
        json_put_text(call->result, "type", JS_IsFunction(ctx, value) ? "function" : "object");
        json_put_raw(call->result, "value", STR(""));
        copied = copy_value(&(struct copier){ call, ctx }, value);
    } else {
        put_primitive(call->result, ctx, value);
    }
    json_close_object(call->result);
    return copied;
}

/* Ids. */

static struct execution_context *parse_object_id(struct devtools_call *call, struct json id, void **key)
{
    g_autofree char *text = json_as_text(id);
    char *end = NULL;
    int64_t context_id = text ? g_ascii_strtoll(text, &end, 10) : 0;
    if (!text || *end != '.') {
        devtools_fail(call, "Invalid remote object id");
        return NULL;
    }
    *key = GUINT_TO_POINTER((unsigned)g_ascii_strtoull(end + 1, NULL, 10));
    struct execution_context *context = runtime_find_context(runtime_of(call->session), context_id);
    if (!context)
        devtools_fail(call, "Cannot find context with specified id");
    return context;
}

bool remote_find(struct devtools_call *call, struct json id, JSContext **ctx, JSValueConst *value)
{
    void *key;
    struct execution_context *context = parse_object_id(call, id, &key);
    struct remote_object *object = context && context->objects ? g_hash_table_lookup(context->objects, key) : NULL;
    if (!object) {
        devtools_fail(call, "Could not find object with given id");
        return false;
    }
    *ctx = object->ctx;
    *value = object->value;
    return true;
}

JSContext *remote_find_context(struct devtools_call *call, struct json id, struct frame *frame)
{
    struct runtime *runtime = runtime_of(call->session);
    struct window *window = (frame ? frame : call->page->main_frame)->window;
    struct execution_context *context =
        id.data ? runtime_find_context(runtime, json_as_int(id, 0)) : runtime_context(runtime, window, JS_MAIN_WORLD);
    JSContext *ctx = context ? runtime_realm(context) : NULL;
    if (!ctx)
        devtools_fail(call, "Cannot find context with specified id");
    return ctx;
}

void remote_release(struct devtools_call *call)
{
    void *key;
    struct execution_context *context = parse_object_id(call, json_get(call->params, "objectId"), &key);
    if (context && context->objects)
        g_hash_table_remove(context->objects, key);
}

static gboolean is_in_group(void *key, void *value, void *group)
{
    return g_strcmp0(((struct remote_object *)value)->group, group) == 0;
}

void remote_release_group(struct devtools_call *call)
{
    g_autofree char *group = json_as_text(devtools_require(call, "objectGroup", JSON_KIND_STRING));
    GPtrArray *contexts = runtime_of(call->session)->contexts;
    for (unsigned i = 0; group && i < contexts->len; i++) {
        struct execution_context *context = contexts->pdata[i];
        if (context->objects)
            g_hash_table_foreach_remove(context->objects, is_in_group, group);
    }
}

/* Arguments. */

static JSValue read_unserializable(JSContext *ctx, const char *text)
{
    size_t sign = text[0] == '-', digits = strspn(text + sign, "0123456789");
    if (digits && g_str_equal(text + sign + digits, "n"))
        return JS_Eval(ctx, text, strlen(text), "", JS_EVAL_TYPE_GLOBAL);
    if (g_str_equal(text, "NaN") || g_str_equal(text, "-0") || g_str_equal(text + sign, "Infinity"))
        return JS_NewFloat64(ctx, g_ascii_strtod(text, NULL));
    return JS_ThrowTypeError(ctx, "not a value");
}

static JSValue read_json(JSContext *ctx, struct json value)
{
    if (json_kind(value) == JSON_KIND_STRING)
        return js_take_gstring(ctx, json_as_gstring(value));
    g_autofree char *text = str_dup(json_source(value));
    return text ? JS_ParseJSON(ctx, text, value.length, "") : JS_UNDEFINED;
}

JSValue remote_read_argument(struct devtools_call *call, JSContext *ctx, struct json argument)
{
    struct json id = json_get(argument, "objectId");
    JSContext *home;
    JSValueConst object;
    if (id.data) {
        if (remote_find(call, id, &home, &object) && home == ctx)
            return JS_DupValue(ctx, object);
        devtools_fail(call, "Argument should belong to the same JavaScript world as target object");
        return JS_EXCEPTION;
    }
    g_autofree char *special = json_as_text(json_get(argument, "unserializableValue"));
    JSValue value = special ? read_unserializable(ctx, special) : read_json(ctx, json_get(argument, "value"));
    if (JS_IsException(value)) {
        runtime_drop_exception(ctx);
        devtools_fail(call, "Couldn't parse value object in call argument");
    }
    return value;
}

/* Properties. */

static void put_property(struct devtools_call *call, JSContext *ctx, JSValueConst holder, JSAtom name, bool is_own)
{
    JSPropertyDescriptor found;
    int has = JS_GetOwnProperty(ctx, &found, holder, name);
    if (has < 0)
        runtime_drop_exception(ctx);
    if (has <= 0)
        return;
    g_auto(js_local) value = { ctx, found.value }, getter = { ctx, found.getter }, setter = { ctx, found.setter };
    g_auto(js_local) name_text = { ctx, JS_AtomToString(ctx, name) };
    GString *out = call->result;
    json_open_object(out, NULL);
    put_string(out, "name", ctx, name_text.value);
    if (found.flags & JS_PROP_GETSET) {
        remote_put(out, "get", call->session, ctx, getter.value, JSON_ABSENT);
        remote_put(out, "set", call->session, ctx, setter.value, JSON_ABSENT);
    } else {
        remote_put(out, "value", call->session, ctx, value.value, JSON_ABSENT);
        json_put_bool(out, "writable", found.flags & JS_PROP_WRITABLE);
    }
    json_put_bool(out, "configurable", found.flags & JS_PROP_CONFIGURABLE);
    json_put_bool(out, "enumerable", found.flags & JS_PROP_ENUMERABLE);
    json_put_bool(out, "isOwn", is_own);
    json_close_object(out);
}

static void put_properties(struct devtools_call *call, JSContext *ctx, JSValueConst holder, bool is_own)
{
    JSPropertyEnum *names;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &names, &count, holder, JS_GPN_STRING_MASK) < 0) {
        runtime_drop_exception(ctx);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        put_property(call, ctx, holder, names[i].atom, is_own);
    JS_FreePropertyEnum(ctx, names, count);
}

void remote_get_properties(struct devtools_call *call)
{
    JSContext *ctx;
    JSValueConst object;
    if (!remote_find(call, json_get(call->params, "objectId"), &ctx, &object))
        return;
    bool own_only = json_as_bool(json_get(call->params, "ownProperties"), false);
    json_open_array(call->result, "result");
    JSValue holder = JS_DupValue(ctx, object);
    for (bool is_own = true; JS_IsObject(holder) && (is_own || !own_only); is_own = false) {
        put_properties(call, ctx, holder, is_own);
        JSValue prototype = JS_IsProxy(holder) ? JS_NULL : JS_GetPrototype(ctx, holder);
        JS_FreeValue(ctx, holder);
        holder = prototype;
    }
    JS_FreeValue(ctx, holder);
    json_close_array(call->result);
}
