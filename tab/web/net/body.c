/* https://fetch.spec.whatwg.org/#body-mixin */
#include "tab/net/decode.h"
#include "tab/web/net/private.h"

struct body *body_new(JSContext *ctx)
{
    return js_object_new(ctx, &body_interface);
}

struct body *body_new_complete(JSContext *ctx, GBytes *bytes)
{
    struct body *body = body_new(ctx);
    body_push(body, bytes);
    body->has_ended = true;
    return body;
}

static void clear_chunks(struct body *body)
{
    g_queue_clear_full(&body->chunks, (GDestroyNotify)g_bytes_unref);
}

static GBytes *join_chunks(struct body *body)
{
    if (body->chunks.length != 1) {
        size_t size = 0;
        for (GList *link = body->chunks.head; link; link = link->next)
            size += g_bytes_get_size(link->data);
        char *joined = g_malloc(size + 1), *at = joined;
        for (GBytes *chunk; (chunk = g_queue_pop_head(&body->chunks)); g_bytes_unref(chunk))
            at = mempcpy(at, g_bytes_get_data(chunk, NULL), g_bytes_get_size(chunk));
        g_queue_push_tail(&body->chunks, g_bytes_new_take(joined, size));
    }
    return body->chunks.head->data;
}

static bool has_stream(const struct body *body)
{
    return JS_IsObject(body->stream);
}

GBytes *body_peek_all(struct body *body)
{
    return body->has_ended && !body->has_failed && !has_stream(body) ? join_chunks(body) : NULL;
}

JSValue bytes_in_form(JSContext *ctx, GBytes *bytes, enum body_form form, const char *content_type)
{
    struct str content = str_from_bytes(bytes);
    if (form == BODY_ARRAY_BUFFER)
        return js_array_buffer(ctx, content);
    if (form == BODY_BYTES || form == BODY_CHUNK)
        return JS_NewUint8ArrayCopy(ctx, (const uint8_t *)(content.data ? content.data : ""), content.length);
    if (form == BODY_BLOB)
        return js_return(ctx, blob_new(ctx, bytes, content_type));
    if (form == BODY_FORM_DATA) {
        struct form_data *data = form_data_decode(ctx, content, content_type);
        return data ? js_return(ctx, data) : JS_ThrowTypeError(ctx, "the body is not form data");
    }
    if (form == BODY_TEXT && content.data && is_plain_utf8(content))
        return js_from_str(ctx, content);
    g_autoptr(GBytes) decoded = decode_all(content, encoding_utf8, DECODER_BOM_DROP);
    struct str text = str_from_bytes(decoded);
    return form == BODY_JSON ? JS_ParseJSON(ctx, text.data, text.length, "<body>") : js_from_str(ctx, text);
}

/* Settles the promise of whoever waits, if what they wait for is there. */
static void serve_reader(void *object)
{
    struct body *body = object;
    JSContext *ctx = body->promise.ctx;
    bool wants_chunk = body->form == BODY_CHUNK;
    if (!ctx || (!body->has_ended && !(wants_chunk && body->chunks.length)))
        return;
    if (body->has_failed) {
        js_promise_reject(&body->promise, JS_DupValue(ctx, body->failure));
    } else if (wants_chunk && body->chunks.length == 0) {
        js_promise_resolve(&body->promise, JS_UNDEFINED);
    } else {
        g_autoptr(GBytes) bytes = g_bytes_ref(join_chunks(body));
        clear_chunks(body);
        js_promise_resolve(&body->promise, bytes_in_form(ctx, bytes, body->form, body->content_type));
    }
}

void body_push(struct body *body, GBytes *chunk)
{
    if (g_bytes_get_size(chunk) && !body->has_ended)
        g_queue_push_tail(&body->chunks, g_bytes_ref(chunk));
    serve_reader(body);
}

void body_end(struct body *body)
{
    body->has_ended = true;
    serve_reader(body);
}

void body_fail(struct body *body, JSValueConst reason)
{
    if (body->has_failed)
        return;
    body->has_failed = true;
    body->failure = JS_DupValueRT(object_runtime(body), reason);
    clear_chunks(body);
    body_end(body);
}

static JSValue wait_for(JSContext *ctx, struct body *body, enum body_form form, const char *content_type)
{
    JSValue promise = js_promise_init(&body->promise, ctx);
    body->form = form;
    g_free(body->content_type);
    body->content_type = g_strdup(content_type);
    if (body->signal && body->signal->aborted)
        body_fail(body, body->signal->reason);
    else if (body->has_ended || (form == BODY_CHUNK && body->chunks.length))
        post_for_object(body, TASK_NETWORK, "body read", serve_reader);
    return promise;
}

static JSValue call_streams(JSContext *ctx, const char *name, JSValueConst first, JSValueConst second)
{
    return js_call_export(ctx, STREAMS_SCRIPT, name, 2, (JSValueConst[]){ first, second });
}

static bool ask_streams(JSContext *ctx, const char *name, JSValueConst stream)
{
    JSValue answer = call_streams(ctx, name, stream, JS_UNDEFINED);
    if (JS_IsException(answer))
        js_drop_exception(ctx);
    return JS_IsBool(answer) && JS_ToBool(ctx, answer);
}

bool body_is_unusable(JSContext *ctx, const struct body *body)
{
    return body && (body->is_used || (has_stream(body) && ask_streams(ctx, "isUnusable", body->stream)));
}

JSValue body_read(JSContext *ctx, struct body *body, enum body_form form, const char *content_type)
{
    body->is_used = true;
    if (!has_stream(body))
        return wait_for(ctx, body, form, content_type);
    struct body *sink = body_new(ctx);
    g_auto(js_local) wrapper = { ctx, js_return(ctx, sink) };
    g_auto(js_local) outcome = { ctx, call_streams(ctx, "drain", body->stream, wrapper.value) };
    return JS_IsException(outcome.value) ? JS_EXCEPTION : wait_for(ctx, sink, form, content_type);
}

JSValue body_stream(JSContext *ctx, struct body *body)
{
    if (!has_stream(body)) {
        g_auto(js_local) wrapper = { ctx, js_wrap(ctx, body) };
        JSValue stream = call_streams(ctx, "open", wrapper.value, JS_NewBool(ctx, body->is_used));
        if (JS_IsException(stream))
            return stream;
        body->stream = stream;
    }
    return JS_DupValue(ctx, body->stream);
}

/* The members by which streams/body.js reads from a body, and fills one. */

static JSValue source_read(struct js_call *call)
{
    return wait_for(call->ctx, call->self, BODY_CHUNK, NULL);
}

static JSValue source_cancel(struct js_call *call)
{
    clear_chunks(call->self);
    body_end(call->self);
    download_drop_body(call->self);
    return JS_UNDEFINED;
}

static JSValue sink_push(struct js_call *call)
{
    struct str bytes;
    if (JS_GetTypedArrayType(call->args[0].value) != JS_TYPED_ARRAY_UINT8 ||
        !js_peek_bytes(call->ctx, call->args[0].value, &bytes))
        return JS_ThrowTypeError(call->ctx, "a body's stream may hold only Uint8Arrays");
    g_autoptr(GBytes) chunk = g_bytes_new(bytes.data, bytes.length);
    body_push(call->self, chunk);
    return JS_UNDEFINED;
}

static JSValue sink_end(struct js_call *call)
{
    body_end(call->self);
    return JS_UNDEFINED;
}

static JSValue sink_fail(struct js_call *call)
{
    body_fail(call->self, call->args[0].value);
    return JS_UNDEFINED;
}

static void body_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct body *body = self;
    JS_MarkValue(runtime, body->failure, mark);
    JS_MarkValue(runtime, body->stream, mark);
    js_mark(runtime, body->download, mark);
    js_mark(runtime, body->signal, mark);
    js_promise_mark(runtime, &body->promise, mark);
}

static void body_finalize(JSRuntime *runtime, void *self)
{
    struct body *body = self;
    clear_chunks(body);
    JS_FreeValueRT(runtime, body->failure);
    JS_FreeValueRT(runtime, body->stream);
    js_unref(runtime, body->download);
    js_unref(runtime, body->signal);
    js_promise_fini(runtime, &body->promise);
    g_free(body->content_type);
}

static const struct js_member own_members[] = {
    { "read", .call = source_read },
    { "cancel", .call = source_cancel },
    { "push", .call = sink_push, .args = "v" },
    { "end", .call = sink_end },
    { "fail", .call = sink_fail, .args = "v" },
    { 0 },
};

const struct js_interface body_interface = {
    "BodyBytes",       .members = own_members,    .size = sizeof(struct body),
    .mark = body_mark, .finalize = body_finalize, .flags = JS_HIDDEN,
};

/* What Request and Response share. */

GBytes *extract_bytes(JSContext *ctx, JSValueConst value, char **type)
{
    void *object = js_unwrap_any(ctx, value);
    struct str bytes;
    if (object && js_is(object, &blob_interface)) {
        const struct blob *blob = object;
        *type = *blob->type ? g_strdup(blob->type) : NULL;
        return g_bytes_ref(blob->bytes);
    }
    if (object && js_is(object, &form_data_interface))
        return form_data_encode(object, FORM_DATA_MULTIPART, NULL, type);
    if (object && js_is(object, &search_params_interface)) {
        *type = g_strdup("application/x-www-form-urlencoded;charset=UTF-8");
        return g_string_free_to_bytes(search_params_serialize(object));
    }
    if (js_peek_bytes(ctx, value, &bytes))
        return g_bytes_new(bytes.data, bytes.length);
    g_auto(js_text) text = js_to_usv_text(ctx, value);
    *type = g_strdup("text/plain;charset=UTF-8");
    return text.text.data ? g_bytes_new(text.text.data, text.text.length) : NULL;
}

bool message_set_body(JSContext *ctx, struct message *message, JSValueConst value)
{
    struct str unused;
    if (JS_IsObject(value) && !js_unwrap_any(ctx, value) && !js_peek_bytes(ctx, value, &unused) &&
        ask_streams(ctx, "isStream", value)) {
        message->body = body_new(ctx);
        message->body->stream = JS_DupValue(ctx, value);
        if (!body_is_unusable(ctx, message->body))
            return true;
        JS_ThrowTypeError(ctx, "the body's stream is locked, or has been read");
        return false;
    }
    g_autofree char *type = NULL;
    g_autoptr(GBytes) bytes = extract_bytes(ctx, value, &type);
    if (!bytes)
        return false;
    message->body = body_new_complete(ctx, bytes);
    if (type && !headers_get(&message->headers->list, "Content-Type"))
        headers_set(&message->headers->list, "Content-Type", type);
    return true;
}

static bool copy_body(JSContext *ctx, struct body *copy, struct body *body)
{
    if (has_stream(body)) {
        g_auto(js_local) branches = { ctx, call_streams(ctx, "split", body->stream, JS_UNDEFINED) };
        if (JS_IsException(branches.value))
            return false;
        JS_FreeValue(ctx, body->stream);
        body->stream = JS_GetPropertyUint32(ctx, branches.value, 0);
        copy->stream = JS_GetPropertyUint32(ctx, branches.value, 1);
        return true;
    }
    for (GList *link = body->chunks.head; link; link = link->next)
        body_push(copy, link->data);
    copy->has_ended = body->has_ended;
    copy->signal = js_ref(body->signal);
    if (body->has_failed)
        body_fail(copy, body->failure);
    if (body->download)
        download_add_body(body->download, copy);
    return true;
}

bool message_copy(JSContext *ctx, struct message *copy, struct message *original)
{
    copy->headers = headers_object_new(ctx, original->headers->guard, &original->headers->list);
    if (body_is_unusable(ctx, original->body)) {
        JS_ThrowTypeError(ctx, "cannot clone a %s whose body is already used", original->object.interface->name);
        return false;
    }
    return !original->body || copy_body(ctx, copy->body = body_new(ctx), original->body);
}

void message_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct message *message = self;
    js_mark(runtime, message->headers, mark);
    js_mark(runtime, message->body, mark);
}

void message_finalize(JSRuntime *runtime, void *self)
{
    struct message *message = self;
    js_unref(runtime, message->headers);
    js_unref(runtime, message->body);
}

static JSValue message_get_headers(struct js_call *call)
{
    return js_wrap(call->ctx, ((struct message *)call->self)->headers);
}

static JSValue message_get_body(struct js_call *call)
{
    struct body *body = ((struct message *)call->self)->body;
    return body ? body_stream(call->ctx, body) : JS_NULL;
}

static JSValue message_get_body_used(struct js_call *call)
{
    const struct body *body = ((struct message *)call->self)->body;
    return JS_NewBool(call->ctx, body && (body->is_used ||
                                          (has_stream(body) && ask_streams(call->ctx, "isDisturbed", body->stream))));
}

static JSValue message_read(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct message *message = call->self;
    const char *type = headers_get(&message->headers->list, "Content-Type");
    if (body_is_unusable(ctx, message->body))
        return JS_ThrowTypeError(ctx, "body stream already read");
    if (message->body)
        return body_read(ctx, message->body, call->magic, type);
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    return js_settled(ctx, bytes_in_form(ctx, nothing, call->magic, type));
}

#define READ(name, form) { name, .call = message_read, .magic = BODY_##form, .flags = JS_PROMISED }

const struct js_member body_members[] = {
    { "headers", .get = message_get_headers },
    { "body", .get = message_get_body },
    { "bodyUsed", .get = message_get_body_used },
    READ("text", TEXT),
    READ("json", JSON),
    READ("arrayBuffer", ARRAY_BUFFER),
    READ("bytes", BYTES),
    READ("blob", BLOB),
    READ("formData", FORM_DATA),
    { 0 },
};
