/* https://xhr.spec.whatwg.org/#interface-xmlhttprequest */
#include "tab/net/cors.h"
#include "tab/net/decode.h"
#include "tab/web/dom/node.h"
#include "tab/web/net/private.h"
#include "tab/web/page/window.h"

#define DOCUMENTS_SCRIPT "tab/web/net/documents.js"

enum { UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE };
enum { AS_DEFAULT, AS_TEXT, AS_JSON, AS_ARRAY_BUFFER, AS_BLOB, AS_DOCUMENT };
static const char *const response_types[] = { "", "text", "json", "arraybuffer", "blob", "document", NULL };

struct xhr {
    struct js_target target;
    struct activity activity;
    struct js_target *upload; /* made on first use */
    int state, response_type, timeout_ms;
    bool with_credentials, is_sent, is_synchronous, is_uploading;
    unsigned generation; /* of open() and abort(), which a listener may call */
    char *method, *forced_type;
    struct url *url;
    struct headers request_headers;
    double upload_bytes;
    int64_t sent_us;
    struct queued_task *timer;

    int status;
    char *status_text, *response_url;
    struct headers headers;
    double total_bytes;
    GString *bytes, *text;
    struct decoder *decoder;
    size_t decoded_bytes;
    JSValue whole_text, response; /* kept once they are a string and an object */
};

static void clear_response(JSRuntime *runtime, struct xhr *xhr)
{
    xhr->status = 0;
    xhr->total_bytes = 0;
    xhr->decoded_bytes = 0;
    g_clear_pointer(&xhr->status_text, g_free);
    g_clear_pointer(&xhr->response_url, g_free);
    g_clear_pointer(&xhr->decoder, decoder_free);
    headers_fini(&xhr->headers);
    g_autoptr(GString) bytes = g_steal_pointer(&xhr->bytes), text = g_steal_pointer(&xhr->text);
    JSValue response = xhr->response;
    JS_FreeValueRT(runtime, xhr->whole_text);
    xhr->whole_text = xhr->response = JS_UNDEFINED;
    JS_FreeValueRT(runtime, response);
}

static void stop_timer(void *object)
{
    struct xhr *xhr = object;
    if (xhr->timer)
        loop_cancel(xhr->target.object.scope->loop, xhr->timer);
}

static void change_state(struct xhr *xhr, int state)
{
    xhr->state = state;
    js_fire(xhr, ATOM_readystatechange, 0);
}

static double loaded_bytes(const struct xhr *xhr)
{
    return xhr->bytes ? (double)xhr->bytes->len : 0;
}

/* https://xhr.spec.whatwg.org/#request-error-steps */
static void fail(struct xhr *xhr, atom event)
{
    js_ref(xhr);
    activity_end(&xhr->activity);
    clear_response(object_runtime(xhr), xhr);
    xhr->is_sent = false;
    xhr->generation++;
    change_state(xhr, DONE);
    if (xhr->is_uploading) {
        xhr->is_uploading = false;
        fire_progress(xhr->upload, event, 0, 0);
        fire_progress(xhr->upload, ATOM_loadend, 0, 0);
    }
    fire_progress(xhr, event, 0, 0);
    fire_progress(xhr, ATOM_loadend, 0, 0);
    js_unref(object_runtime(xhr), xhr);
}

static void take_response(struct xhr *xhr, const struct fetch_response *response)
{
    xhr->status = response->status;
    xhr->status_text = http_bytes_to_text(response->status_text);
    xhr->response_url = str_dup(url_without_fragment(response->url));
    xhr->bytes = g_string_new(NULL);
    cors_expose_headers(response, xhr->with_credentials, &xhr->headers);
    const char *length = headers_get(&response->headers, "Content-Length");
    if (length && !headers_get(&response->headers, "Content-Encoding"))
        xhr->total_bytes = (double)g_ascii_strtoull(length, NULL, 10);
}

/* Departs: an upload's progress is told once, when the response comes. */
static void on_response(void *data, const struct fetch_response *response)
{
    struct xhr *xhr = js_ref(data);
    unsigned generation = xhr->generation;
    if (xhr->is_uploading) {
        xhr->is_uploading = false;
        static const atom events[] = { ATOM_progress, ATOM_load, ATOM_loadend };
        for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
            fire_progress(xhr->upload, events[i], xhr->upload_bytes, xhr->upload_bytes);
    }
    if (xhr->generation == generation) {
        take_response(xhr, response);
        change_state(xhr, HEADERS_RECEIVED);
    }
    js_unref(object_runtime(xhr), xhr);
}

static void on_data(void *data, GBytes *chunk)
{
    struct xhr *xhr = js_ref(data);
    unsigned generation = xhr->generation;
    str_append(xhr->bytes, str_from_bytes(chunk));
    change_state(xhr, LOADING);
    if (xhr->generation == generation)
        fire_progress(xhr, ATOM_progress, loaded_bytes(xhr), xhr->total_bytes);
    js_unref(object_runtime(xhr), xhr);
}

static void succeed(struct xhr *xhr)
{
    double loaded = loaded_bytes(xhr), total = xhr->total_bytes;
    js_ref(xhr);
    activity_end(&xhr->activity);
    xhr->is_sent = false;
    change_state(xhr, DONE);
    fire_progress(xhr, ATOM_load, loaded, total);
    fire_progress(xhr, ATOM_loadend, loaded, total);
    js_unref(object_runtime(xhr), xhr);
}

static void on_end(void *data, const struct fetch_result *result)
{
    struct xhr *xhr = data;
    xhr->activity.fetch = NULL;
    if (!result->error) {
        succeed(xhr);
        return;
    }
    warn_of_failure(xhr->target.object.scope, xhr->url, result->error);
    fail(xhr, g_str_equal(result->error->name, "net::ERR_ABORTED") ? ATOM_abort : ATOM_error);
}

static void on_synchronous_end(void *data, const struct fetch_result *result)
{
    struct xhr *xhr = data;
    if (result->error) {
        warn_of_failure(xhr->target.object.scope, xhr->url, result->error);
        return;
    }
    take_response(xhr, result->response);
    str_append(xhr->bytes, str_from_bytes(result->body));
}

static void forget_timer(void *xhr)
{
    ((struct xhr *)xhr)->timer = NULL;
}

static void on_timeout(void *xhr)
{
    forget_timer(xhr);
    fail(xhr, ATOM_timeout);
}

static void arm_timer(struct xhr *xhr)
{
    struct js_scope *scope = xhr->target.object.scope;
    stop_timer(xhr);
    if (xhr->timeout_ms && xhr->activity.fetch && !scope->closed)
        xhr->timer = loop_post(scope->loop,
                               &(struct task){ TASK_NETWORK, .label = "XMLHttpRequest timeout", .owner = scope,
                                               .run = on_timeout, .drop = forget_timer, .data = xhr,
                                               .due_us = xhr->sent_us + (uint32_t)xhr->timeout_ms * (int64_t)1000 });
}

static JSValue refuse_state(struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR,
                        "XMLHttpRequest.%s is not allowed in the object's present state.", call->member->name);
}

/* A document may not configure a request that blocks it. */
static bool blocks_window(const struct js_call *call, bool is_synchronous)
{
    return is_synchronous && window_of(call->scope);
}

static JSValue refuse_synchronous(struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_INVALID_ACCESS_ERROR,
                        "A document's synchronous request can have no timeout or responseType.");
}

static struct url *parse_target(struct js_call *call)
{
    struct url *url = web_parse_url(call->scope, call->args[1].text);
    for (int i = 0; url && i < 2; i++) {
        g_autoptr(url_auto) old = url;
        url = call->args[3 + i].text.data ? url_set(old, URL_PART_USERNAME + i, call->args[3 + i].text) : url_ref(old);
    }
    return url;
}

static JSValue xhr_open(struct js_call *call)
{
    struct xhr *xhr = call->self;
    struct str method = call->args[0].text;
    bool is_synchronous = call->argc > 2 && !call->args[2].boolean;
    g_autoptr(url_auto) url = parse_target(call);
    if (!http_is_token(method))
        return js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "'%s' is not a valid HTTP method.", method.data);
    if (cors_is_forbidden_method(method))
        return js_throw_dom(call->ctx, DOM_SECURITY_ERROR, "The method '%s' is forbidden.", method.data);
    if (!url)
        return js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "'%s' is not a valid URL.", call->args[1].text.data);
    if (blocks_window(call, is_synchronous) && (xhr->timeout_ms || xhr->response_type))
        return refuse_synchronous(call);
    activity_end(&xhr->activity);
    clear_response(object_runtime(xhr), xhr);
    headers_fini(&xhr->request_headers);
    g_free(xhr->method);
    url_unref(xhr->url);
    xhr->method = normalize_method(method);
    xhr->url = g_steal_pointer(&url);
    xhr->is_synchronous = is_synchronous;
    xhr->is_sent = xhr->is_uploading = false;
    xhr->generation++;
    if (xhr->state != OPENED)
        change_state(xhr, OPENED);
    return JS_UNDEFINED;
}

static JSValue xhr_set_request_header(struct js_call *call)
{
    struct xhr *xhr = call->self;
    struct str name = call->args[0].text;
    g_autofree char *value = http_text_to_bytes(http_trim(call->args[1].text));
    if (xhr->state != OPENED || xhr->is_sent)
        return refuse_state(call);
    if (!http_is_token(name) || !value || !http_is_header_value(str_from(value)))
        return js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "The header '%s' is not valid.", name.data);
    if (cors_is_forbidden_request_header(name))
        return JS_UNDEFINED;
    headers_append(&xhr->request_headers, name, str_from(value));
    g_autofree char *joined = headers_get_joined(&xhr->request_headers, name.data);
    headers_set(&xhr->request_headers, name.data, joined);
    return JS_UNDEFINED;
}

static GBytes *extract_upload(JSContext *ctx, struct xhr *xhr, JSValueConst value)
{
    const struct node *node = js_to_node(ctx, value);
    bool is_document = node && node == (struct node *)node->document;
    g_auto(js_local) source = { ctx, is_document ? js_call_export(ctx, DOCUMENTS_SCRIPT, "toBlob", 1, &value)
                                                 : JS_DupValue(ctx, value) };
    g_autofree char *type = NULL;
    GBytes *bytes = JS_IsException(source.value) ? NULL : extract_bytes(ctx, source.value, &type);
    if (bytes && type && !headers_get(&xhr->request_headers, "Content-Type"))
        headers_set(&xhr->request_headers, "Content-Type", type);
    return bytes;
}

static JSValue send_synchronously(struct js_call *call, struct fetch_group *group, const struct fetch_request *request)
{
    struct xhr *xhr = call->self;
    fetch_sync(group, request, on_synchronous_end, xhr);
    if (xhr->bytes) {
        succeed(xhr);
        return JS_UNDEFINED;
    }
    xhr->state = DONE;
    xhr->is_sent = false;
    return js_throw_dom(call->ctx, DOM_NETWORK_ERROR, "Failed to load '%s'.", xhr->url->href.data);
}

static void send_asynchronously(struct xhr *xhr, const struct fetch_request *request)
{
    static const struct fetch_callbacks callbacks = { on_response, on_data, on_end };
    struct js_scope *scope = xhr->target.object.scope;
    unsigned generation = xhr->generation;
    xhr->upload_bytes = request->body ? (double)g_bytes_get_size(request->body) : 0;
    xhr->is_uploading = request->body && request->forces_preflight;
    fire_progress(xhr, ATOM_loadstart, 0, 0);
    if (xhr->is_uploading)
        fire_progress(xhr->upload, ATOM_loadstart, 0, xhr->upload_bytes);
    if (xhr->generation != generation || !scope_fetch_group(scope))
        return;
    xhr->activity.stop = stop_timer;
    activity_begin(&xhr->activity, xhr);
    xhr->activity.fetch = fetch_start(scope_fetch_group(scope), request, &callbacks, xhr);
    xhr->sent_us = clock_now_us(loop_clock(scope->loop));
    arm_timer(xhr);
}

static JSValue xhr_send(struct js_call *call)
{
    struct xhr *xhr = call->self;
    g_autoptr(GBytes) body = NULL;
    bool has_body = xhr->state == OPENED && !js_is_nullish(call->args[0].value) && !g_str_equal(xhr->method, "GET") &&
                    !g_str_equal(xhr->method, "HEAD");
    if (has_body && !(body = extract_upload(call->ctx, xhr, call->args[0].value)))
        return JS_EXCEPTION;
    struct fetch_group *group = scope_fetch_group(xhr->target.object.scope);
    if (xhr->state != OPENED || xhr->is_sent || !group)
        return refuse_state(call);
    xhr->is_sent = true;
    struct fetch_request request = {
        xhr->url,
        FETCH_FOR_XHR,
        FETCH_CORS,
        xhr->with_credentials ? FETCH_CREDENTIALS_INCLUDE : FETCH_CREDENTIALS_SAME_ORIGIN,
        .method = xhr->method,
        .headers = &xhr->request_headers,
        .body = body,
        .forces_preflight = xhr->upload && js_target_has_listeners(xhr->upload),
    };
    if (xhr->is_synchronous)
        return send_synchronously(call, group, &request);
    send_asynchronously(xhr, &request);
    return JS_UNDEFINED;
}

static JSValue xhr_abort(struct js_call *call)
{
    struct xhr *xhr = call->self;
    if (xhr->is_sent)
        fail(xhr, ATOM_abort);
    if (xhr->state == DONE) {
        xhr->state = UNSENT;
        clear_response(object_runtime(xhr), xhr);
    }
    return JS_UNDEFINED;
}

static JSValue xhr_get_response_header(struct js_call *call)
{
    g_autofree char *value = headers_get_joined(&((struct xhr *)call->self)->headers, call->args[0].text.data);
    return js_from_header(call->ctx, value);
}

static JSValue xhr_get_all_response_headers(struct js_call *call)
{
    struct headers sorted = { 0 };
    headers_sort_and_combine(&((struct xhr *)call->self)->headers, &sorted);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (unsigned i = 0; i < sorted.count; i++)
        g_string_append_printf(lines, "%s: %s\r\n", sorted.items[i].name, sorted.items[i].value);
    headers_fini(&sorted);
    return js_from_header(call->ctx, lines->str);
}

static JSValue xhr_override_mime_type(struct js_call *call)
{
    struct xhr *xhr = call->self;
    if (xhr->state >= LOADING)
        return refuse_state(call);
    g_free(xhr->forced_type);
    xhr->forced_type = str_dup(call->args[0].text);
    return JS_UNDEFINED;
}

static const char *final_type(const struct xhr *xhr)
{
    const char *type = xhr->forced_type ? xhr->forced_type : headers_get(&xhr->headers, "Content-Type");
    return type ? type : "text/xml";
}

static JSValue decode_so_far(JSContext *ctx, struct xhr *xhr)
{
    if (!xhr->bytes)
        return js_from_text(ctx, "");
    if (!xhr->decoder) {
        const struct encoding *forced = encoding_for_content_type(str_from(xhr->forced_type));
        const struct encoding *declared =
            encoding_for_content_type(str_from(headers_get(&xhr->headers, "Content-Type")));
        const struct encoding *encoding = forced ? forced : declared ? declared : encoding_utf8;
        if (xhr->state == DONE && encoding == encoding_utf8 && is_plain_utf8(str_from_gstring(xhr->bytes)))
            return js_from_str(ctx, str_from_gstring(xhr->bytes));
        xhr->decoder = decoder_new(encoding, DECODER_BOM_DECIDES);
        xhr->text = g_string_new(NULL);
    }
    decoder_write(xhr->decoder, str_slice(str_from_gstring(xhr->bytes), xhr->decoded_bytes, xhr->bytes->len),
                  xhr->state == DONE, xhr->text);
    xhr->decoded_bytes = xhr->bytes->len;
    return js_from_str(ctx, str_from_gstring(xhr->text));
}

/* Script often reads the text many times. */
static JSValue text_so_far(JSContext *ctx, struct xhr *xhr)
{
    if (JS_IsString(xhr->whole_text))
        return JS_DupValue(ctx, xhr->whole_text);
    JSValue text = decode_so_far(ctx, xhr);
    if (xhr->state == DONE && JS_IsString(text))
        xhr->whole_text = JS_DupValue(ctx, text);
    return text;
}

static JSValue make_document(JSContext *ctx, struct xhr *xhr)
{
    g_autofree char *essence = mime_essence(str_from(final_type(xhr)));
    bool is_html = xhr->response_type == AS_DOCUMENT && g_strcmp0(essence, "text/html") == 0;
    if ((!is_html && !mime_is_xml(essence)) || !window_of(js_scope_of(ctx)))
        return JS_NULL;
    g_auto(js_local) text = { ctx, text_so_far(ctx, xhr) };
    return js_call_export(ctx, DOCUMENTS_SCRIPT, "parse", 2, (JSValueConst[]){ text.value, JS_NewBool(ctx, is_html) });
}

static JSValue response_object(JSContext *ctx, struct xhr *xhr)
{
    static const enum body_form forms[] = { [AS_JSON] = BODY_JSON,
                                            [AS_ARRAY_BUFFER] = BODY_ARRAY_BUFFER,
                                            [AS_BLOB] = BODY_BLOB };
    if (xhr->state != DONE || !xhr->bytes)
        return JS_NULL;
    if (JS_IsObject(xhr->response))
        return JS_DupValue(ctx, xhr->response);
    bool is_document = xhr->response_type == AS_DEFAULT || xhr->response_type == AS_DOCUMENT;
    g_autoptr(GBytes) bytes = is_document ? NULL : g_bytes_new(xhr->bytes->str, xhr->bytes->len);
    JSValue value =
        is_document ? make_document(ctx, xhr) : bytes_in_form(ctx, bytes, forms[xhr->response_type], final_type(xhr));
    if (JS_IsException(value)) {
        js_drop_exception(ctx);
        return JS_NULL;
    }
    if (JS_IsObject(value))
        xhr->response = JS_DupValue(ctx, value);
    return value;
}

static JSValue xhr_get_response(struct js_call *call)
{
    struct xhr *xhr = call->self;
    return xhr->response_type <= AS_TEXT ? text_so_far(call->ctx, xhr) : response_object(call->ctx, xhr);
}

static JSValue xhr_get_response_text(struct js_call *call)
{
    struct xhr *xhr = call->self;
    return xhr->response_type <= AS_TEXT ? text_so_far(call->ctx, xhr) : refuse_state(call);
}

static JSValue xhr_get_response_xml(struct js_call *call)
{
    struct xhr *xhr = call->self;
    bool is_allowed = xhr->response_type == AS_DEFAULT || xhr->response_type == AS_DOCUMENT;
    return is_allowed ? response_object(call->ctx, xhr) : refuse_state(call);
}

static JSValue xhr_get_response_type(struct js_call *call)
{
    return js_from_text(call->ctx, response_types[((struct xhr *)call->self)->response_type]);
}

static JSValue xhr_set_response_type(struct js_call *call)
{
    struct xhr *xhr = call->self;
    if (xhr->state >= LOADING)
        return refuse_state(call);
    if (blocks_window(call, xhr->is_synchronous))
        return refuse_synchronous(call);
    for (int i = 0; response_types[i]; i++)
        if (str_is(call->args[0].text, response_types[i]))
            xhr->response_type = i;
    return JS_UNDEFINED;
}

static JSValue xhr_set_timeout(struct js_call *call)
{
    struct xhr *xhr = call->self;
    if (blocks_window(call, xhr->is_synchronous))
        return refuse_synchronous(call);
    xhr->timeout_ms = call->args[0].i32;
    arm_timer(xhr);
    return JS_UNDEFINED;
}

static JSValue xhr_set_with_credentials(struct js_call *call)
{
    struct xhr *xhr = call->self;
    if (xhr->state > OPENED || xhr->is_sent)
        return refuse_state(call);
    xhr->with_credentials = call->args[0].boolean;
    return JS_UNDEFINED;
}

static JSValue xhr_get_upload(struct js_call *call)
{
    struct xhr *xhr = call->self;
    if (!xhr->upload)
        xhr->upload = js_object_new(call->ctx, &xhr_upload_interface);
    return js_wrap(call->ctx, xhr->upload);
}

static void xhr_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct xhr *xhr = self;
    js_mark(runtime, xhr->upload, mark);
    JS_MarkValue(runtime, xhr->response, mark);
}

static void xhr_finalize(JSRuntime *runtime, void *self)
{
    struct xhr *xhr = self;
    clear_response(runtime, xhr);
    js_unref(runtime, xhr->upload);
    headers_fini(&xhr->request_headers);
    url_unref(xhr->url);
    g_free(xhr->method);
    g_free(xhr->forced_type);
}

static const struct js_member xhr_members[] = {
    CONSTANT(UNSENT),
    CONSTANT(OPENED),
    CONSTANT(HEADERS_RECEIVED),
    CONSTANT(LOADING),
    CONSTANT(DONE),
    JS_HANDLER("onreadystatechange"),
    FIELD("readyState", int, struct xhr, state),
    { "open", .call = xhr_open, .args = "ss|bSS" },
    { "setRequestHeader", .call = xhr_set_request_header, .args = "ss" },
    { "timeout", get_int_field, xhr_set_timeout, .args = "I", .magic = offsetof(struct xhr, timeout_ms) },
    { "withCredentials", get_bool_field, xhr_set_with_credentials, .args = "b",
      .magic = offsetof(struct xhr, with_credentials) },
    { "upload", .get = xhr_get_upload },
    { "send", .call = xhr_send, .args = "|v" },
    { "abort", .call = xhr_abort },
    FIELD("responseURL", text, struct xhr, response_url),
    FIELD("status", int, struct xhr, status),
    FIELD("statusText", text, struct xhr, status_text),
    { "getResponseHeader", .call = xhr_get_response_header, .args = "s" },
    { "getAllResponseHeaders", .call = xhr_get_all_response_headers },
    { "overrideMimeType", .call = xhr_override_mime_type, .args = "s" },
    { "responseType", xhr_get_response_type, xhr_set_response_type, .args = "s" },
    { "response", .get = xhr_get_response },
    { "responseText", .get = xhr_get_response_text },
    { "responseXML", .get = xhr_get_response_xml },
    { 0 },
};

static const struct js_member target_members[] = {
    JS_HANDLER("onloadstart"), JS_HANDLER("onprogress"), JS_HANDLER("onabort"),   JS_HANDLER("onerror"),
    JS_HANDLER("onload"),      JS_HANDLER("ontimeout"),  JS_HANDLER("onloadend"), { 0 },
};

const struct js_interface xhr_event_target_interface = { "XMLHttpRequestEventTarget", &event_target_interface,
                                                         target_members };
const struct js_interface xhr_upload_interface = { "XMLHttpRequestUpload", &xhr_event_target_interface };
const struct js_interface xhr_interface = {
    "XMLHttpRequest", &xhr_event_target_interface, xhr_members, sizeof(struct xhr), .construct = construct_plain,
    .mark = xhr_mark, .finalize = xhr_finalize,
};
