/* https://w3c.github.io/FileAPI/#APIASynch, and ProgressEvent. */
#include "tab/net/decode.h"
#include "tab/web/net/private.h"

enum { LENGTH_COMPUTABLE, LOADED, TOTAL };

static const struct js_member progress_members[] = {
    JS_EVENT_FIELD("lengthComputable", LENGTH_COMPUTABLE, "b"),
    JS_EVENT_FIELD("loaded", LOADED, "d"),
    JS_EVENT_FIELD("total", TOTAL, "d"),
    { 0 },
};

const struct js_interface progress_event_interface = JS_EVENT_INTERFACE("ProgressEvent", progress_members);

void fire_progress(void *target, atom type, double loaded, double total)
{
    if (!target || !js_target_has_listener(target, type))
        return;
    struct js_event *event = js_event_new(((struct js_object *)target)->scope, &progress_event_interface, type, 0);
    if (!event)
        return;
    JSContext *ctx = js_event_context(event);
    js_event_set_field(event, LENGTH_COMPUTABLE, JS_NewBool(ctx, total > 0));
    js_event_set_field(event, LOADED, JS_NewNumber(ctx, loaded));
    js_event_set_field(event, TOTAL, JS_NewNumber(ctx, total));
    js_dispatch(target, event);
}

enum { EMPTY, LOADING, DONE };
enum reading { AS_ARRAY_BUFFER, AS_BINARY_STRING, AS_TEXT, AS_DATA_URL };

struct file_reader {
    struct js_target target;
    int state;
    bool has_result, was_aborted;
    JSValue result;
    unsigned posted_reads; /* only the last of them counts */
    double size;
};

static JSValue read_as(JSContext *ctx, const struct blob *blob, enum reading reading, struct str label)
{
    struct str bytes = str_from_bytes(blob->bytes);
    if (reading == AS_ARRAY_BUFFER)
        return js_array_buffer(ctx, bytes);
    if (reading == AS_DATA_URL) {
        g_autofree char *base64 = g_base64_encode((const guchar *)bytes.data, bytes.length);
        return js_take_text(
            ctx, g_strconcat("data:", *blob->type ? blob->type : "application/octet-stream", ";base64,", base64, NULL));
    }
    if (reading == AS_BINARY_STRING) {
        GString *text = g_string_sized_new(bytes.length);
        for (size_t i = 0; i < bytes.length; i++)
            g_string_append_unichar(text, (unsigned char)bytes.data[i]);
        return js_take_gstring(ctx, text);
    }
    const struct encoding *encoding = encoding_for_label(label);
    g_autoptr(GBytes) text =
        decode_all(bytes, encoding ? encoding : encoding_for_content_type(str_from(blob->type)), DECODER_BOM_DECIDES);
    return js_from_str(ctx, str_from_bytes(text));
}

static bool is_current(const struct file_reader *reader)
{
    return reader->state == LOADING && reader->posted_reads == 0;
}

static void finish_read(void *object)
{
    struct file_reader *reader = object;
    reader->posted_reads--;
    if (is_current(reader))
        fire_progress(reader, ATOM_loadstart, 0, reader->size);
    if (is_current(reader) && reader->size > 0)
        fire_progress(reader, ATOM_progress, reader->size, reader->size);
    if (!is_current(reader))
        return;
    reader->state = DONE;
    reader->has_result = true;
    fire_progress(reader, ATOM_load, reader->size, reader->size);
    if (reader->state != LOADING)
        fire_progress(reader, ATOM_loadend, reader->size, reader->size);
}

static JSValue reader_read(struct js_call *call)
{
    struct file_reader *reader = call->self;
    const struct blob *blob = call->args[0].object;
    if (reader->state == LOADING)
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "The FileReader is already reading.");
    JSValue result = read_as(call->ctx, blob, call->magic, call->magic == AS_TEXT ? call->args[1].text : STR_NULL);
    if (JS_IsException(result))
        return result;
    JS_FreeValue(call->ctx, reader->result);
    reader->result = result;
    reader->has_result = reader->was_aborted = false;
    reader->state = LOADING;
    reader->size = (double)g_bytes_get_size(blob->bytes);
    reader->posted_reads++;
    post_for_object(reader, TASK_NETWORK, "FileReader", finish_read);
    return JS_UNDEFINED;
}

static JSValue reader_abort(struct js_call *call)
{
    struct file_reader *reader = call->self;
    reader->has_result = false;
    if (reader->state != LOADING)
        return JS_UNDEFINED;
    reader->state = DONE;
    reader->was_aborted = true;
    fire_progress(reader, ATOM_abort, 0, 0);
    if (reader->state != LOADING)
        fire_progress(reader, ATOM_loadend, 0, 0);
    return JS_UNDEFINED;
}

static JSValue reader_get_result(struct js_call *call)
{
    const struct file_reader *reader = call->self;
    return reader->has_result ? JS_DupValue(call->ctx, reader->result) : JS_NULL;
}

static JSValue reader_get_error(struct js_call *call)
{
    const struct file_reader *reader = call->self;
    return reader->was_aborted ? js_new_dom_exception(call->ctx, "AbortError", "The read was aborted.") : JS_NULL;
}

static void reader_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    JS_MarkValue(runtime, ((struct file_reader *)self)->result, mark);
}

static void reader_finalize(JSRuntime *runtime, void *self)
{
    JS_FreeValueRT(runtime, ((struct file_reader *)self)->result);
}

#define READ(name, reading, signature) \
    { name, .call = reader_read, .args = signature, .type = &blob_interface, .magic = reading }

static const struct js_member reader_members[] = {
    CONSTANT(EMPTY),
    CONSTANT(LOADING),
    CONSTANT(DONE),
    READ("readAsArrayBuffer", AS_ARRAY_BUFFER, "o"),
    READ("readAsBinaryString", AS_BINARY_STRING, "o"),
    READ("readAsText", AS_TEXT, "o|s"),
    READ("readAsDataURL", AS_DATA_URL, "o"),
    { "abort", .call = reader_abort },
    FIELD("readyState", int, struct file_reader, state),
    { "result", .get = reader_get_result },
    { "error", .get = reader_get_error },
    JS_HANDLER("onloadstart"),
    JS_HANDLER("onprogress"),
    JS_HANDLER("onload"),
    JS_HANDLER("onabort"),
    JS_HANDLER("onerror"),
    JS_HANDLER("onloadend"),
    { 0 },
};

const struct js_interface file_reader_interface = {
    "FileReader",
    &event_target_interface,
    reader_members,
    sizeof(struct file_reader),
    .construct = construct_plain,
    .mark = reader_mark,
    .finalize = reader_finalize,
};
