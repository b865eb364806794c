#include "tab/net/decode.h"
#include "tab/web/net/private.h"

#include <math.h>

static void set_content(struct blob *blob, GBytes *bytes, const char *type)
{
    struct str text = str_from(type ? type : "");
    for (size_t i = 0; i < text.length; i++)
        text.length = g_ascii_isprint(text.data[i]) ? text.length : 0;
    blob->bytes = g_bytes_ref(bytes);
    blob->type = str_dup_lower(text);
}

static double now_ms(const struct js_scope *scope)
{
    const struct clock *clock = loop_clock(scope->loop);
    return floor(clock_epoch_ms(clock, clock_now_us(clock)));
}

struct blob *blob_new(JSContext *ctx, GBytes *bytes, const char *type)
{
    struct blob *blob = js_object_new(ctx, &blob_interface);
    set_content(blob, bytes, type);
    return blob;
}

struct blob *file_new(JSContext *ctx, GBytes *bytes, const char *type, const char *name)
{
    struct blob *file = js_object_new(ctx, &file_interface);
    set_content(file, bytes, type);
    file->name = g_strdup(name ? name : "");
    file->last_modified_ms = now_ms(js_scope_of(ctx));
    return file;
}

static bool append_part(JSContext *ctx, JSValueConst part, void *out)
{
    const struct blob *blob = js_unwrap(ctx, part, &blob_interface);
    struct str bytes = blob ? str_from_bytes(blob->bytes) : STR_NULL;
    if (blob || js_peek_bytes(ctx, part, &bytes)) {
        str_append(out, bytes);
        return true;
    }
    g_auto(js_text) text = js_to_text(ctx, part);
    append_scalar_values(out, text.text);
    return text.text.data;
}

static JSValue blob_construct(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    bool is_file = call->interface == &file_interface;
    JSValueConst parts = call->args[0].value, options = call->args[is_file ? 2 : 1].value;
    g_autoptr(GString) content = g_string_new(NULL);
    g_autofree char *type = NULL;
    double last_modified_ms = now_ms(call->scope);
    if (!JS_IsObject(parts) && (is_file || !JS_IsUndefined(parts)))
        return JS_ThrowTypeError(ctx, "new %s: the parts are not a sequence", call->interface->name);
    if ((JS_IsObject(parts) && !js_for_each(ctx, parts, append_part, content)) ||
        !js_dict_text(ctx, options, "type", &type) ||
        (is_file && !js_dict_number(ctx, options, "lastModified", &last_modified_ms)))
        return JS_EXCEPTION;
    struct blob *blob = js_construct(call);
    if (!blob)
        return JS_EXCEPTION;
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_steal_pointer(&content));
    set_content(blob, bytes, type);
    blob->name = is_file ? str_dup(call->args[1].text) : NULL;
    blob->last_modified_ms = isfinite(last_modified_ms) ? trunc(last_modified_ms) : 0;
    return js_return(ctx, blob);
}

static JSValue blob_get_size(struct js_call *call)
{
    return JS_NewInt64(call->ctx, (int64_t)g_bytes_get_size(((struct blob *)call->self)->bytes));
}

static size_t slice_position(double position, size_t size)
{
    position = isnan(position) ? 0 : nearbyint(position);
    return (size_t)CLAMP(position < 0 ? position + (double)size : position, 0, (double)size);
}

static JSValue blob_slice(struct js_call *call)
{
    const struct blob *blob = call->self;
    size_t size = g_bytes_get_size(blob->bytes), start = slice_position(call->args[0].number, size);
    size_t end = call->argc > 1 && !JS_IsUndefined(call->argv[1]) ? slice_position(call->args[1].number, size) : size;
    g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(blob->bytes, start, MAX(start, end) - start);
    return js_return(call->ctx, blob_new(call->ctx, bytes, call->args[2].text.data));
}

static JSValue blob_read(struct js_call *call)
{
    struct body *body = body_new_complete(call->ctx, ((struct blob *)call->self)->bytes);
    JSValue result =
        call->magic == BODY_CHUNK ? body_stream(call->ctx, body) : body_read(call->ctx, body, call->magic, NULL);
    js_unref(JS_GetRuntime(call->ctx), body);
    return result;
}

static void blob_finalize(JSRuntime *runtime, void *self)
{
    struct blob *blob = self;
    g_bytes_unref(blob->bytes);
    g_free(blob->type);
    g_free(blob->name);
}

/* The time, the type and the name, each ending in a NUL, and then the content. */
static GBytes *blob_serialize(void *self)
{
    const struct blob *blob = self;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%.0f%c%s%c%s%s%c", blob->last_modified_ms, 0, blob->type, 0, blob->name ? "=" : "",
                    blob->name ? blob->name : "", 0);
    str_append(out, str_from_bytes(blob->bytes));
    return g_string_free_to_bytes(out);
}

static JSValue blob_deserialize(JSContext *ctx, GBytes *bytes)
{
    struct str rest = str_from_bytes(bytes), time, type, name;
    str_split(&rest, 0, &time);
    str_split(&rest, 0, &type);
    str_split(&rest, 0, &name);
    g_autoptr(GBytes) content = g_bytes_new_from_bytes(bytes, (size_t)(rest.data - time.data), rest.length);
    struct blob *blob =
        name.length ? file_new(ctx, content, type.data, name.data + 1) : blob_new(ctx, content, type.data);
    blob->last_modified_ms = g_ascii_strtod(time.data, NULL);
    return js_return(ctx, blob);
}

static const struct js_member blob_members[] = {
    { "size", .get = blob_get_size },
    FIELD("type", text, struct blob, type),
    { "slice", .call = blob_slice, .args = "|dds" },
    { "stream", .call = blob_read, .magic = BODY_CHUNK },
    { "text", .call = blob_read, .magic = BODY_TEXT, .flags = JS_PROMISED },
    { "arrayBuffer", .call = blob_read, .magic = BODY_ARRAY_BUFFER, .flags = JS_PROMISED },
    { "bytes", .call = blob_read, .magic = BODY_BYTES, .flags = JS_PROMISED },
    { 0 },
};

const struct js_interface blob_interface = {
    "Blob",
    .members = blob_members,
    .size = sizeof(struct blob),
    .construct = blob_construct,
    .construct_args = "|vD",
    .finalize = blob_finalize,
    .serialize = blob_serialize,
    .deserialize = blob_deserialize,
};

static JSValue file_get_last_modified(struct js_call *call)
{
    return JS_NewNumber(call->ctx, ((struct blob *)call->self)->last_modified_ms);
}

static const struct js_member file_members[] = {
    FIELD("name", text, struct blob, name),
    { "lastModified", .get = file_get_last_modified },
    { 0 },
};

const struct js_interface file_interface = {
    "File",
    &blob_interface,
    file_members,
    .construct = blob_construct,
    .construct_args = "vu|D",
    .serialize = blob_serialize,
    .deserialize = blob_deserialize,
};

struct file_list *file_list_new(JSContext *ctx)
{
    return js_object_new(ctx, &file_list_interface);
}

void file_list_append(struct file_list *list, struct blob *file)
{
    if (!list->files)
        list->files = g_ptr_array_new();
    g_ptr_array_add(list->files, js_ref(file));
}

static uint32_t count_files(const struct file_list *list)
{
    return list->files ? list->files->len : 0;
}

static uint32_t list_length(struct js_call *call)
{
    return count_files(call->self);
}

static JSValue list_at(struct js_call *call, uint32_t index)
{
    const struct file_list *list = call->self;
    return index < count_files(list) ? js_wrap(call->ctx, list->files->pdata[index]) : JS_UNINITIALIZED;
}

static JSValue list_get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, list_length(call));
}

static JSValue list_item(struct js_call *call)
{
    return call->args[0].u32 < list_length(call) ? list_at(call, call->args[0].u32) : JS_NULL;
}

static void list_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct file_list *list = self;
    for (uint32_t i = 0; i < count_files(list); i++)
        js_mark(runtime, list->files->pdata[i], mark);
}

static void list_finalize(JSRuntime *runtime, void *self)
{
    struct file_list *list = self;
    for (uint32_t i = 0; i < count_files(list); i++)
        js_unref(runtime, list->files->pdata[i]);
    g_clear_pointer(&list->files, g_ptr_array_unref);
}

static const struct js_member list_members[] = {
    { "length", .get = list_get_length },
    { "item", .call = list_item, .args = "I" },
    { 0 },
};

const struct js_interface file_list_interface = {
    "FileList",        .members = list_members,   .size = sizeof(struct file_list),
    .mark = list_mark, .finalize = list_finalize, .properties = &(const struct js_properties){ list_length, list_at },
};
