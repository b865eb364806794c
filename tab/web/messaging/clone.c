/* https://html.spec.whatwg.org/multipage/structured-data.html */
#include "tab/web/messaging/clone.h"

#include "tab/web/messaging/port.h"

/* Records repeat their keys, so writer and reader keep the latest in matching slots. */
enum { MAX_DEPTH = 4000, KEY_SLOTS = 64 };

enum tag {
    TAG_IMMEDIATE, /* a number, a boolean, null or undefined: the JSValue itself */
    TAG_STRING,
    TAG_BIG_INT,
    TAG_SEEN,
    TAG_OBJECT,
    TAG_ARRAY,
    TAG_END,
    TAG_INDEX,
    TAG_NEW_KEY,
    TAG_KNOWN_KEY,
    TAG_BOXED,
    TAG_DATE,
    TAG_REGEXP,
    TAG_MAP,
    TAG_SET,
    TAG_BUFFER,
    TAG_VIEW,
    TAG_ERROR,
    TAG_PLATFORM,
};

struct clone {
    JSValue immediate; /* all there is, if `bytes` is NULL */
    GString *bytes;
    GPtrArray *attachments; /* GBytes, of platform objects */
    GPtrArray *ports;       /* struct port_end; they are the first objects that a reader has seen */
};

struct writer {
    JSContext *ctx;
    struct clone *clone;
    GHashTable *seen; /* the number of each object, from 1; holds a reference, as a getter may drop the others */
    unsigned depth;
    JSAtom keys[KEY_SLOTS];
};

void clone_free(struct clone *clone)
{
    if (!clone)
        return;
    if (clone->bytes)
        g_string_free(clone->bytes, true);
    g_clear_pointer(&clone->attachments, g_ptr_array_unref);
    for (guint i = 0; clone->ports && i < clone->ports->len; i++)
        port_end_close(clone->ports->pdata[i]);
    g_clear_pointer(&clone->ports, g_ptr_array_unref);
    g_free(clone);
}

static void put(struct writer *writer, const void *data, size_t size)
{
    g_string_append_len(writer->clone->bytes, data, (gssize)size);
}

static bool put_tag(struct writer *writer, enum tag tag)
{
    g_string_append_c(writer->clone->bytes, (char)tag);
    return true;
}

static void put_size(struct writer *writer, size_t size)
{
    put(writer, &size, sizeof size);
}

static bool put_bytes(struct writer *writer, enum tag tag, struct str bytes)
{
    put_tag(writer, tag);
    put_size(writer, bytes.length);
    put(writer, bytes.data, bytes.length);
    return bytes.data != NULL;
}

static bool refuse(JSContext *ctx, const char *what)
{
    js_throw_dom(ctx, DOM_DATA_CLONE_ERROR, "%s could not be cloned", what);
    return false;
}

static bool write_value(struct writer *writer, JSValueConst value);

/* Takes `value`, which may be an exception. */
static bool write_taken(struct writer *writer, JSValue value)
{
    g_auto(js_local) taken = { writer->ctx, value };
    return !JS_IsException(value) && write_value(writer, value);
}

static bool write_member(struct writer *writer, JSValueConst object, const char *name)
{
    return write_taken(writer, JS_GetPropertyStr(writer->ctx, object, name));
}

static void free_keys(JSContext *ctx, const JSAtom keys[KEY_SLOTS])
{
    for (size_t i = 0; i < KEY_SLOTS; i++) {
        if (keys[i])
            JS_FreeAtom(ctx, keys[i]);
    }
}

static bool write_key(struct writer *writer, JSAtom key)
{
    uint32_t number;
    bool is_index = js_atom_is_index(writer->ctx, key, &number);
    number = is_index ? number : key % KEY_SLOTS;
    bool is_new = !is_index && writer->keys[number] != key;
    put_tag(writer, is_index ? TAG_INDEX : is_new ? TAG_NEW_KEY : TAG_KNOWN_KEY);
    put(writer, &number, sizeof number);
    if (!is_new)
        return true;
    JS_FreeAtom(writer->ctx, writer->keys[number]);
    writer->keys[number] = JS_DupAtom(writer->ctx, key);
    return write_taken(writer, JS_AtomToString(writer->ctx, key));
}

static bool write_properties(struct writer *writer, JSValueConst object)
{
    JSContext *ctx = writer->ctx;
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &keys, &count, object, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return false;
    bool written = true;
    for (uint32_t i = 0; written && i < count; i++)
        written = write_key(writer, keys[i].atom) && write_taken(writer, JS_GetProperty(ctx, object, keys[i].atom));
    JS_FreePropertyEnum(ctx, keys, count);
    return written && put_tag(writer, TAG_END);
}

static bool write_array(struct writer *writer, JSValueConst array)
{
    int64_t length;
    JS_GetLength(writer->ctx, array, &length);
    put_tag(writer, TAG_ARRAY);
    put_size(writer, (size_t)length);
    return write_properties(writer, array);
}

static bool write_item(JSContext *ctx, JSValueConst item, void *writer)
{
    return write_value(writer, item);
}

static bool write_entry(JSContext *ctx, JSValueConst entry, void *writer)
{
    return write_member(writer, entry, "0") && write_member(writer, entry, "1");
}

static JSValue call_method(JSContext *ctx, JSValueConst object, const char *name, int argc, JSValueConst *argv)
{
    g_auto(js_local) method = { ctx, JS_GetPropertyStr(ctx, object, name) };
    return JS_IsException(method.value) ? JS_EXCEPTION : JS_Call(ctx, method.value, object, argc, argv);
}

static bool write_platform_object(struct writer *writer, struct js_object *object)
{
    const struct js_interface *interface = object->interface;
    while (interface && !interface->serialize)
        interface = interface->parent;
    if (!interface)
        return refuse(writer->ctx, object->interface->name);
    struct clone *clone = writer->clone;
    if (!clone->attachments)
        clone->attachments = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(clone->attachments, interface->serialize(object));
    put_tag(writer, TAG_PLATFORM);
    put(writer, &interface, sizeof interface);
    return true;
}

static bool write_buffer(struct writer *writer, JSValueConst buffer)
{
    size_t size;
    const char *data = (const char *)JS_GetArrayBuffer(writer->ctx, &size, buffer);
    if (data)
        return put_bytes(writer, TAG_BUFFER, (struct str){ data, size });
    js_drop_exception(writer->ctx);
    return refuse(writer->ctx, "a detached ArrayBuffer");
}

static bool write_object(struct writer *writer, JSValueConst value)
{
    JSContext *ctx = writer->ctx;
    struct js_object *object = js_unwrap_any(ctx, value);
    if (object)
        return write_platform_object(writer, object);
    if (JS_IsFunction(ctx, value) || JS_IsProxy(value))
        return refuse(ctx, JS_IsProxy(value) ? "a Proxy" : "a function");
    if (JS_IsArray(value))
        return write_array(writer, value);
    if (js_is_plain_object(ctx, value))
        return put_tag(writer, TAG_OBJECT) && write_properties(writer, value);
    g_auto(js_local) name = { ctx, js_class_name(ctx, value) };
    g_auto(js_text) text = js_to_text(ctx, name.value);
    struct str kind = text.text;
    if (str_is(kind, "Arguments"))
        return put_tag(writer, TAG_OBJECT) && write_properties(writer, value);
    if (str_is(kind, "Number") || str_is(kind, "String") || str_is(kind, "Boolean") || str_is(kind, "BigInt") ||
        JS_IsDate(value))
        return put_tag(writer, JS_IsDate(value) ? TAG_DATE : TAG_BOXED) &&
               write_taken(writer, call_method(ctx, value, "valueOf", 0, NULL));
    if (JS_IsRegExp(value))
        return put_tag(writer, TAG_REGEXP) && write_member(writer, value, "source") &&
               write_member(writer, value, "flags");
    if (JS_IsMap(value) || JS_IsSet(value))
        return put_tag(writer, JS_IsMap(value) ? TAG_MAP : TAG_SET) &&
               js_for_each(ctx, value, JS_IsMap(value) ? write_entry : write_item, writer) && put_tag(writer, TAG_END);
    if (JS_IsArrayBuffer(value))
        return write_buffer(writer, value);
    if (JS_GetTypedArrayType(value) >= 0 || JS_IsDataView(value))
        return put_tag(writer, TAG_VIEW) && write_value(writer, name.value) && write_member(writer, value, "buffer") &&
               write_member(writer, value, "byteOffset") &&
               write_member(writer, value, JS_IsDataView(value) ? "byteLength" : "length");
    if (JS_IsError(value) || str_is(kind, "DOMException"))
        return put_tag(writer, TAG_ERROR) && write_value(writer, JS_NewBool(ctx, !JS_IsError(value))) &&
               write_member(writer, value, "name") && write_member(writer, value, "message") &&
               write_member(writer, value, "stack") && write_member(writer, value, "cause");
    return refuse(ctx, kind.data);
}

static void remember(struct writer *writer, JSValueConst object)
{
    g_hash_table_insert(writer->seen, JS_VALUE_GET_PTR(JS_DupValue(writer->ctx, object)),
                        GUINT_TO_POINTER(g_hash_table_size(writer->seen) + 1));
}

static bool write_value(struct writer *writer, JSValueConst value)
{
    JSContext *ctx = writer->ctx;
    if (JS_IsString(value) || JS_IsBigInt(value)) {
        g_auto(js_text) text = js_to_text(ctx, value);
        return put_bytes(writer, JS_IsString(value) ? TAG_STRING : TAG_BIG_INT, text.text);
    }
    if (JS_IsSymbol(value))
        return refuse(ctx, "a symbol");
    if (!JS_IsObject(value)) {
        put_tag(writer, TAG_IMMEDIATE);
        put(writer, &value, sizeof value);
        return true;
    }
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->seen, JS_VALUE_GET_PTR(value)));
    if (number) {
        put_tag(writer, TAG_SEEN);
        put_size(writer, number - 1);
        return true;
    }
    if (writer->depth == MAX_DEPTH) {
        JS_ThrowRangeError(ctx, "a value that nests over %d deep could not be cloned", MAX_DEPTH);
        return false;
    }
    remember(writer, value);
    writer->depth++;
    bool written = write_object(writer, value);
    writer->depth--;
    return written;
}

static bool list_transferable(JSContext *ctx, JSValueConst item, void *data)
{
    GArray *list = data;
    for (guint i = 0; i < list->len; i++) {
        if (JS_IsStrictEqual(ctx, g_array_index(list, JSValue, i), item))
            return refuse(ctx, "what is listed twice for transfer");
    }
    size_t size;
    const struct port *port = message_port_of(ctx, item);
    if (JS_IsArrayBuffer(item) && !JS_GetArrayBuffer(ctx, &size, item))
        js_drop_exception(ctx);
    else if (JS_IsArrayBuffer(item) || (port && port->link))
        return g_array_append_vals(list, (JSValue[]){ JS_DupValue(ctx, item) }, 1) != NULL;
    return refuse(ctx, "what is listed for transfer, being no open port and no live ArrayBuffer,");
}

static bool write_all(struct writer *writer, JSValueConst value, const GArray *transfers)
{
    JSContext *ctx = writer->ctx;
    for (guint i = 0; i < transfers->len; i++) {
        if (message_port_of(ctx, g_array_index(transfers, JSValue, i)))
            remember(writer, g_array_index(transfers, JSValue, i));
    }
    if (!write_value(writer, value))
        return false;
    for (guint i = 0; i < transfers->len; i++) {
        struct port *port = message_port_of(ctx, g_array_index(transfers, JSValue, i));
        if (port && !writer->clone->ports)
            writer->clone->ports = g_ptr_array_new();
        if (port)
            g_ptr_array_add(writer->clone->ports, port_detach(port));
        else
            JS_DetachArrayBuffer(ctx, g_array_index(transfers, JSValue, i));
    }
    return true;
}

struct clone *clone_new(JSContext *ctx, JSValueConst value, JSValueConst transfer)
{
    struct clone *clone = g_new0(struct clone, 1);
    if (!JS_VALUE_HAS_REF_COUNT(value) && JS_IsUndefined(transfer)) {
        clone->immediate = value;
        return clone;
    }
    clone->bytes = g_string_new(NULL);
    g_autoptr(GArray) transfers = g_array_new(false, false, sizeof(JSValue));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct writer writer = { ctx, clone, seen };
    if (!(JS_IsUndefined(transfer) || js_for_each(ctx, transfer, list_transferable, transfers)) ||
        !write_all(&writer, value, transfers))
        g_clear_pointer(&clone, clone_free);
    free_keys(ctx, writer.keys);

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, seen);
    for (void *object; g_hash_table_iter_next(&iterator, &object, NULL);)
        JS_FreeValue(ctx, JS_MKPTR(JS_TAG_OBJECT, object));
    for (guint i = 0; i < transfers->len; i++)
        JS_FreeValue(ctx, g_array_index(transfers, JSValue, i));
    return clone;
}

struct reader {
    JSContext *ctx;
    const struct clone *clone;
    const char *next;
    guint attachment;
    GArray *seen; /* JSValue */
    JSAtom keys[KEY_SLOTS];
};

static void take(struct reader *reader, void *out, size_t size)
{
    memcpy(out, reader->next, size);
    reader->next += size;
}

static struct str take_bytes(struct reader *reader)
{
    struct str bytes;
    take(reader, &bytes.length, sizeof bytes.length);
    bytes.data = reader->next;
    reader->next += bytes.length;
    return bytes;
}

static bool take_end(struct reader *reader)
{
    bool is_end = *reader->next == TAG_END;
    reader->next += is_end;
    return is_end;
}

static JSValue read_value(struct reader *reader);

/* Stops at the first that fails. */
static bool read_values(struct reader *reader, js_local *values, int count)
{
    bool read = true;
    for (int i = 0; i < count; i++) {
        values[i] = (js_local){ reader->ctx, read ? read_value(reader) : JS_EXCEPTION };
        read = !JS_IsException(values[i].value);
    }
    return read;
}

static JSValue construct(JSContext *ctx, const char *name, int argc, JSValueConst *argv)
{
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    g_auto(js_local) constructor = { ctx, JS_GetPropertyStr(ctx, global.value, name) };
    return JS_IsException(constructor.value) ? JS_EXCEPTION : JS_CallConstructor(ctx, constructor.value, argc, argv);
}

static JSValue make_error(JSContext *ctx, const js_local parts[5])
{
    static const char *const kinds[] = { "Error",       "EvalError", "RangeError", "ReferenceError",
                                         "SyntaxError", "TypeError", "URIError",   NULL };
    g_auto(js_text) name = js_to_text(ctx, parts[1].value);
    bool is_dom = JS_ToBool(ctx, parts[0].value), is_known = name.text.data && g_strv_contains(kinds, name.text.data);
    JSValue error = construct(ctx,
                              is_dom     ? "DOMException"
                              : is_known ? name.text.data
                                         : "Error",
                              1 + is_dom, (JSValueConst[]){ parts[2].value, parts[1].value });
    for (int i = 3; i < 5 && !JS_IsException(error); i++) {
        if (!JS_IsUndefined(parts[i].value))
            JS_DefinePropertyValueStr(ctx, error, i == 3 ? "stack" : "cause", JS_DupValue(ctx, parts[i].value),
                                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    }
    return error;
}

static JSValue make_from_parts(JSContext *ctx, enum tag tag, const js_local *parts)
{
    if (tag == TAG_BOXED)
        return JS_ToObject(ctx, parts[0].value);
    if (tag == TAG_ERROR)
        return make_error(ctx, parts);
    if (tag == TAG_VIEW) {
        g_auto(js_text) name = js_to_text(ctx, parts[0].value);
        return construct(ctx, name.text.data, 3, (JSValueConst[]){ parts[1].value, parts[2].value, parts[3].value });
    }
    JSValueConst arguments[] = { parts[0].value, parts[1].value };
    return construct(ctx, tag == TAG_DATE ? "Date" : "RegExp", tag == TAG_DATE ? 1 : 2, arguments);
}

static bool fill_collection(struct reader *reader, bool is_map, JSValueConst collection)
{
    JSContext *ctx = reader->ctx;
    while (!take_end(reader)) {
        g_auto(js_local) key = { ctx, read_value(reader) };
        g_auto(js_local) value = { ctx, !is_map || JS_IsException(key.value) ? JS_UNDEFINED : read_value(reader) };
        if (JS_IsException(key.value) || JS_IsException(value.value))
            return false;
        g_auto(js_local) added = { ctx, call_method(ctx, collection, is_map ? "set" : "add", 2,
                                                    (JSValueConst[]){ key.value, value.value }) };
        if (JS_IsException(added.value))
            return false;
    }
    return true;
}

static JSAtom read_key(struct reader *reader)
{
    enum tag tag = (enum tag) * reader->next++;
    uint32_t number;
    take(reader, &number, sizeof number);
    if (tag == TAG_INDEX)
        return JS_NewAtomUInt32(reader->ctx, number);
    if (tag == TAG_NEW_KEY) {
        g_auto(js_local) name = { reader->ctx, read_value(reader) };
        JS_FreeAtom(reader->ctx, reader->keys[number]);
        reader->keys[number] = JS_ValueToAtom(reader->ctx, name.value);
    }
    return JS_DupAtom(reader->ctx, reader->keys[number]);
}

static bool fill_properties(struct reader *reader, JSValueConst object)
{
    while (!take_end(reader)) {
        JSAtom key = read_key(reader);
        JSValue value = read_value(reader);
        bool is_read =
            !JS_IsException(value) && JS_DefinePropertyValue(reader->ctx, object, key, value, JS_PROP_C_W_E) >= 0;
        JS_FreeAtom(reader->ctx, key);
        if (!is_read)
            return false;
    }
    return true;
}

static JSValue read_leaf(struct reader *reader, enum tag tag)
{
    JSContext *ctx = reader->ctx;
    if (tag == TAG_BUFFER)
        return js_array_buffer(ctx, take_bytes(reader));
    if (tag == TAG_PLATFORM) {
        const struct js_interface *interface;
        take(reader, &interface, sizeof interface);
        return interface->deserialize(ctx, reader->clone->attachments->pdata[reader->attachment++]);
    }
    js_local parts[5] = { 0 };
    int count = tag == TAG_ERROR ? 5 : tag == TAG_VIEW ? 4 : tag == TAG_REGEXP ? 2 : 1;
    JSValue made = read_values(reader, parts, count) ? make_from_parts(ctx, tag, parts) : JS_EXCEPTION;
    for (int i = 0; i < count; i++)
        js_local_clear(&parts[i]);
    return made;
}

/* An object takes its number before its parts do, as it did in the writer. */
static JSValue read_object(struct reader *reader, enum tag tag)
{
    JSContext *ctx = reader->ctx;
    guint number = reader->seen->len;
    g_array_append_vals(reader->seen, (JSValue[]){ JS_UNDEFINED }, 1);
    bool is_collection = tag == TAG_MAP || tag == TAG_SET, has_properties = tag == TAG_OBJECT || tag == TAG_ARRAY;
    size_t length = 0;
    if (tag == TAG_ARRAY)
        take(reader, &length, sizeof length);
    JSValue object = is_collection       ? construct(ctx, tag == TAG_MAP ? "Map" : "Set", 0, NULL)
                     : tag == TAG_OBJECT ? JS_NewObject(ctx)
                     : tag == TAG_ARRAY  ? JS_NewArray(ctx)
                                         : read_leaf(reader, tag);
    g_array_index(reader->seen, JSValue, number) = object;
    if (JS_IsException(object) || (is_collection && !fill_collection(reader, tag == TAG_MAP, object)) ||
        (has_properties && !fill_properties(reader, object)))
        return JS_EXCEPTION;
    if (tag == TAG_ARRAY)
        JS_SetLength(ctx, object, (int64_t)length);
    return JS_DupValue(ctx, object);
}

static JSValue read_value(struct reader *reader)
{
    JSContext *ctx = reader->ctx;
    enum tag tag = (enum tag) * reader->next++;
    JSValue value;
    size_t number;
    switch (tag) {
    case TAG_IMMEDIATE:
        take(reader, &value, sizeof value);
        return value;
    case TAG_STRING:
        return js_from_str(ctx, take_bytes(reader));
    case TAG_BIG_INT: {
        struct str digits = take_bytes(reader);
        g_autofree char *literal = g_strdup_printf("%.*sn", STR_ARG(digits));
        return JS_Eval(ctx, literal, strlen(literal), "tabloop:clone", JS_EVAL_TYPE_GLOBAL);
    }
    case TAG_SEEN:
        take(reader, &number, sizeof number);
        return JS_DupValue(ctx, g_array_index(reader->seen, JSValue, number));
    default:
        return read_object(reader, tag);
    }
}

JSValue clone_read(JSContext *ctx, struct clone *clone, JSValue *ports)
{
    if (ports)
        *ports = clone->ports ? JS_NewArray(ctx) : JS_UNDEFINED;
    if (!clone->bytes)
        return clone->immediate;
    g_autoptr(GArray) seen = g_array_new(false, false, sizeof(JSValue));
    g_autoptr(GPtrArray) ends = g_steal_pointer(&clone->ports);
    for (guint i = 0; ends && i < ends->len; i++) {
        JSValue port = message_port_new(ctx, ends->pdata[i]);
        g_array_append_val(seen, port);
        if (ports)
            js_push(ctx, *ports, JS_DupValue(ctx, port));
    }
    struct reader reader = { ctx, clone, clone->bytes->str, .seen = seen };
    JSValue value = read_value(&reader);
    free_keys(ctx, reader.keys);
    for (guint i = 0; i < seen->len; i++)
        JS_FreeValue(ctx, g_array_index(seen, JSValue, i));
    return value;
}
