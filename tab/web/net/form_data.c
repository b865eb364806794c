/* https://xhr.spec.whatwg.org/#interface-formdata, and HTML's form encodings. */
#include "tab/net/decode.h"
#include "tab/web/net/entries.h"
#include "tab/web/net/private.h"

struct form_data *form_data_new(JSContext *ctx)
{
    return entries_init(js_object_new(ctx, &form_data_interface));
}

static JSValue form_data_construct(struct js_call *call)
{
    struct form_data *data = entries_init(js_construct(call));
    JSValueConst form = call->args[0].value;
    if (!data)
        return JS_EXCEPTION;
    return return_if(call->ctx, data,
                     JS_IsUndefined(form) || html_fill_form_data(call->ctx, data, form, call->args[1].value));
}

static JSValue append_entry(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct blob *blob = js_unwrap(ctx, call->args[1].value, &blob_interface);
    const char *file_name = call->args[2].text.data;
    if (!blob) {
        if (call->argc > 2)
            return JS_ThrowTypeError(ctx, "FormData: only a Blob can have a file name");
        g_auto(js_text) value = js_to_text(ctx, call->args[1].value);
        if (!value.text.data)
            return JS_EXCEPTION;
        form_data_append(call->self, call->args[0].text, value.text);
    } else {
        bool is_ready = blob->name && !file_name;
        struct blob *file =
            is_ready ? js_ref(blob) : file_new(ctx, blob->bytes, blob->type, file_name ? file_name : "blob");
        file->last_modified_ms = blob->name ? blob->last_modified_ms : file->last_modified_ms;
        form_data_append_file(call->self, call->args[0].text, file);
        js_unref(JS_GetRuntime(ctx), file);
    }
    if (call->magic)
        entries_replace_namesakes(JS_GetRuntime(ctx), call->self);
    return JS_UNDEFINED;
}

static const struct js_member form_data_members[] = {
    { "append", .call = append_entry, .args = "sv|u" },
    { "delete", .call = entries_delete, .args = "u" },
    { "get", .call = entries_get, .args = "u" },
    { "getAll", .call = entries_get_all, .args = "u" },
    { "has", .call = entries_has, .args = "u" },
    { "set", .call = append_entry, .args = "sv|u", .magic = true },
    { 0 },
};

const struct js_interface form_data_interface = {
    "FormData",
    .members = form_data_members,
    .size = sizeof(struct form_data),
    .construct = form_data_construct,
    .construct_args = "|vv",
    .mark = entries_mark,
    .finalize = entries_finalize,
    .pair_at = entries_pair_at,
};

/* With each kind of line ending as CRLF. */
static GString *encode_text(struct str text, const struct encoding *encoding)
{
    g_autoptr(GString) lines = g_string_sized_new(text.length);
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c == '\r' || (c == '\n' && (i == 0 || text.data[i - 1] != '\r')))
            g_string_append(lines, "\r\n");
        else if (c != '\n')
            g_string_append_c(lines, c);
    }
    GString *bytes = g_string_sized_new(lines->len);
    encoding_encode(encoding ? encoding : encoding_utf8, str_from_gstring(lines), bytes);
    return bytes;
}

static void append_parameter(GString *out, const char *name, GString *value)
{
    g_string_replace(value, "\n", "%0A", 0);
    g_string_replace(value, "\r", "%0D", 0);
    g_string_replace(value, "\"", "%22", 0);
    g_string_append_printf(out, "; %s=\"%s\"", name, value->str);
}

static void append_part(GString *out, const char *boundary, GString *name, GString *value, const struct blob *file)
{
    g_string_append_printf(out, "--%s\r\nContent-Disposition: form-data", boundary);
    append_parameter(out, "name", name);
    if (file) {
        append_parameter(out, "filename", value);
        g_string_append_printf(out, "\r\nContent-Type: %s", *file->type ? file->type : "application/octet-stream");
    }
    g_string_append(out, "\r\n\r\n");
    str_append(out, file ? str_from_bytes(file->bytes) : str_from_gstring(value));
    g_string_append(out, "\r\n");
}

GBytes *form_data_encode(const struct form_data *data, enum form_data_format format, const struct encoding *encoding,
                         char **content_type)
{
    g_autofree char *uuid = format == FORM_DATA_MULTIPART ? random_uuid(data->object.scope) : NULL;
    g_autofree char *boundary = g_strconcat("----FormBoundary", uuid, NULL);
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < data->entries->len; i++) {
        const struct form_data_entry *entry = entry_at(data, i);
        struct str text = entry->file ? str_from(entry->file->name) : str_from_gstring(entry->value);
        g_autoptr(GString) name = encode_text(str_from_gstring(entry->name), encoding),
                           value = encode_text(text, encoding);
        if (format == FORM_DATA_MULTIPART)
            append_part(out, boundary, name, value, entry->file);
        else if (format == FORM_DATA_URLENCODED)
            url_form_append(out, str_from_gstring(name), str_from_gstring(value));
        else
            g_string_append_printf(out, "%s=%s\r\n", name->str, value->str);
    }
    if (format == FORM_DATA_MULTIPART)
        g_string_append_printf(out, "--%s--\r\n", boundary);
    *content_type = format == FORM_DATA_MULTIPART
                        ? g_strconcat("multipart/form-data; boundary=", boundary, NULL)
                        : g_strdup(format == FORM_DATA_TEXT ? "text/plain" : "application/x-www-form-urlencoded");
    return g_string_free_to_bytes(out);
}

/* Takes what precedes `mark` off the front of `rest`, and the mark too. */
static bool take_before(struct str *rest, const char *mark, struct str *taken)
{
    const char *found = rest->length ? memmem(rest->data, rest->length, mark, strlen(mark)) : NULL;
    if (found) {
        *taken = str_slice(*rest, 0, (size_t)(found - rest->data));
        *rest = str_slice(*rest, taken->length + strlen(mark), rest->length);
    }
    return found;
}

static char *disposition_parameter(const struct headers *headers, const char *name)
{
    g_autofree char *bytes = mime_parameter(str_from(headers_get(headers, "Content-Disposition")), name);
    if (!bytes)
        return NULL;
    g_autoptr(GString) text = g_string_new(bytes);
    g_string_replace(text, "%0A", "\n", 0);
    g_string_replace(text, "%0D", "\r", 0);
    g_string_replace(text, "%22", "\"", 0);
    return g_utf8_make_valid(text->str, -1);
}

static bool decode_part(JSContext *ctx, struct form_data *data, struct str part)
{
    struct headers headers = { 0 };
    for (struct str line; take_before(&part, "\r\n", &line) && line.length;)
        headers_append_line(&headers, line);
    g_autofree char *name = disposition_parameter(&headers, "name"),
                    *file_name = disposition_parameter(&headers, "filename");
    const char *type = headers_get(&headers, "Content-Type");
    g_autoptr(GBytes) bytes =
        file_name ? g_bytes_new(part.data, part.length) : decode_all(part, encoding_utf8, DECODER_BOM_KEEP);
    if (name && file_name) {
        struct blob *file = file_new(ctx, bytes, type ? type : "text/plain", file_name);
        form_data_append_file(data, str_from(name), file);
        js_unref(JS_GetRuntime(ctx), file);
    } else if (name) {
        form_data_append(data, str_from(name), str_from_bytes(bytes));
    }
    headers_fini(&headers);
    return name;
}

static bool decode_multipart(JSContext *ctx, struct form_data *data, struct str body, const char *boundary)
{
    g_autofree char *delimiter = g_strconcat("\r\n--", boundary, NULL);
    struct str part;
    if (!take_before(&body, delimiter + strlen("\r\n"), &part))
        return false;
    while (!str_has_prefix(body, "--"))
        if (!take_before(&body, "\r\n", &part) || !take_before(&body, delimiter, &part) ||
            !decode_part(ctx, data, part))
            return false;
    return true;
}

struct form_data *form_data_decode(JSContext *ctx, struct str body, const char *content_type)
{
    g_autofree char *essence = mime_essence(str_from(content_type)),
                    *boundary = mime_parameter(str_from(content_type), "boundary");
    struct form_data *data = form_data_new(ctx);
    if (g_strcmp0(essence, "application/x-www-form-urlencoded") == 0) {
        entries_parse_query(data, body);
    } else if (g_strcmp0(essence, "multipart/form-data") != 0 || !boundary ||
               !decode_multipart(ctx, data, body, boundary)) {
        js_unref(JS_GetRuntime(ctx), data);
        return NULL;
    }
    return data;
}
