/* fetch() (https://fetch.spec.whatwg.org/#fetch-method) and navigator.sendBeacon(). */
#include "tab/net/cors.h"
#include "tab/net/response.h"
#include "tab/web/net/private.h"

enum { MAX_BEACON_BYTES = 64 * 1024 };

/* One call of fetch(), until its last byte. */
struct download {
    struct js_object object;
    struct activity activity;
    struct request *request;
    struct js_promise promise;
    struct abort_watch watch;
    GSList *bodies; /* the response's and its clones'; references */
};

void download_add_body(struct download *download, struct body *body)
{
    download->bodies = g_slist_append(download->bodies, js_ref(body));
    body->download = js_ref(download);
}

/* `failure` is JS_UNINITIALIZED when all has come. May free the download. */
static void finish(struct download *download, JSValueConst failure)
{
    JSRuntime *runtime = object_runtime(download);
    js_ref(download);
    activity_end(&download->activity);
    abort_watch_stop(runtime, &download->watch);
    if (download->promise.ctx)
        js_promise_reject(&download->promise, JS_DupValueRT(runtime, failure));
    while (download->bodies) {
        struct body *body = download->bodies->data;
        download->bodies = g_slist_delete_link(download->bodies, download->bodies);
        js_unref(runtime, g_steal_pointer(&body->download));
        if (JS_IsUninitialized(failure))
            body_end(body);
        else
            body_fail(body, failure);
        js_unref(runtime, body);
    }
    js_unref(runtime, download);
}

void download_drop_body(struct body *body)
{
    struct download *download = g_steal_pointer(&body->download);
    if (!download)
        return;
    download->bodies = g_slist_remove(download->bodies, body);
    if (!download->bodies)
        finish(download, JS_UNINITIALIZED);
    js_unref(object_runtime(download), body);
    js_unref(object_runtime(download), download);
}

static void on_response(void *data, const struct fetch_response *source)
{
    struct download *download = data;
    const struct request *request = download->request;
    JSContext *ctx = download->promise.ctx;
    struct message *response = response_object_new(ctx, source, request->credentials == FETCH_CREDENTIALS_INCLUDE);
    if (source->type < FETCH_OPAQUE && !status_has_no_body(source->status) && !g_str_equal(request->method, "HEAD")) {
        response->body = body_new(ctx);
        response->body->signal = js_ref(request->signal);
        download_add_body(download, response->body);
    }
    js_promise_resolve(&download->promise, js_return(ctx, response));
}

static void on_data(void *data, GBytes *chunk)
{
    for (GSList *link = ((struct download *)data)->bodies; link; link = link->next)
        body_push(link->data, chunk);
}

static void on_end(void *data, const struct fetch_result *result)
{
    struct download *download = data;
    download->activity.fetch = NULL;
    if (!result->error) {
        finish(download, JS_UNINITIALIZED);
        return;
    }
    JSContext *ctx = object_context(download);
    warn_of_failure(download->object.scope, download->request->url, result->error);
    JS_ThrowTypeError(ctx, download->promise.ctx ? "Failed to fetch" : "network error");
    g_auto(js_local) failure = { ctx, JS_GetException(ctx) };
    finish(download, failure.value);
}

static void on_abort(struct abort_watch *watch, JSContext *ctx, JSValueConst reason)
{
    finish((struct download *)((char *)watch - offsetof(struct download, watch)), reason);
}

static void send_request(struct download *download, GBytes *body)
{
    static const struct fetch_callbacks callbacks = { on_response, on_data, on_end };
    const struct request *request = download->request;
    struct fetch_group *group = scope_fetch_group(download->object.scope);
    struct fetch_request fetch_request = {
        .url = request->url,
        .mode = request->mode,
        .credentials = request->credentials,
        .redirect = request->redirect,
        .cache = request->cache,
        .method = request->method,
        .headers = &request->message.headers->list,
        .body = body,
        .referrer = request->referrer,
        .referrer_policy = request->has_no_referrer ? REFERRER_NONE : request->referrer_policy,
        .integrity = str_from(request->integrity),
        .keepalive = request->keepalive,
    };
    if (!group || !download->promise.ctx)
        return;
    activity_begin(&download->activity, download);
    download->activity.fetch = fetch_start(group, &fetch_request, &callbacks, download);
}

static JSValue on_upload_read(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int is_failure,
                              JSValueConst *data)
{
    struct download *download = (struct download *)js_unwrap_any(ctx, data[0]);
    if (is_failure)
        finish(download, argv[0]);
    else
        send_request(download, ((struct blob *)js_unwrap(ctx, argv[0], &blob_interface))->bytes);
    return JS_UNDEFINED;
}

/* Departs: a body that is a stream is read to its end before any of it is sent. */
static bool send_when_read(JSContext *ctx, struct download *download, struct body *body)
{
    g_auto(js_local) self = { ctx, js_wrap(ctx, download) }, blob = { ctx, body_read(ctx, body, BODY_BLOB, NULL) };
    if (JS_IsException(blob.value))
        return false;
    g_auto(js_local) on_read = { ctx, JS_NewCFunctionData(ctx, on_upload_read, 1, false, 1, &self.value) };
    g_auto(js_local) on_failure = { ctx, JS_NewCFunctionData(ctx, on_upload_read, 1, true, 1, &self.value) };
    JSValueConst arguments[] = { blob.value, on_read.value, on_failure.value };
    g_auto(js_local) outcome = { ctx, js_call_export(ctx, STREAMS_SCRIPT, "react", 3, arguments) };
    return !JS_IsException(outcome.value);
}

static void download_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct download *download = self;
    js_mark(runtime, download->request, mark);
    js_mark(runtime, download->watch.signal, mark);
    js_promise_mark(runtime, &download->promise, mark);
    for (GSList *link = download->bodies; link; link = link->next)
        js_mark(runtime, link->data, mark);
}

static void download_finalize(JSRuntime *runtime, void *self)
{
    struct download *download = self;
    abort_watch_stop(runtime, &download->watch);
    js_unref(runtime, download->request);
    js_promise_fini(runtime, &download->promise);
    for (GSList *link = download->bodies; link; link = link->next)
        js_unref(runtime, link->data);
    g_slist_free(download->bodies);
}

static const struct js_interface download_interface = {
    "Download",
    .members = (const struct js_member[]){ { 0 } },
    .size = sizeof(struct download),
    .mark = download_mark,
    .finalize = download_finalize,
    .flags = JS_HIDDEN,
};

JSValue web_fetch(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct download *download = js_object_new(ctx, &download_interface);
    g_auto(js_local) owner = { ctx, js_return(ctx, download) };
    struct request *request = download->request = js_object_new(ctx, &request_interface);
    if (!request_init(ctx, request, call->args[0].value, call->args[1].value))
        return JS_EXCEPTION;
    if (request->signal && request->signal->aborted)
        return JS_Throw(ctx, JS_DupValue(ctx, request->signal->reason));
    g_auto(js_local) promise = { ctx, js_promise_init(&download->promise, ctx) };
    if (request->signal)
        abort_watch_start(&download->watch, request->signal, on_abort);
    struct body *body = request->message.body;
    GBytes *bytes = body ? body_peek_all(body) : NULL;
    if (!body || bytes)
        send_request(download, bytes);
    else if (!send_when_read(ctx, download, body))
        return JS_EXCEPTION;
    return JS_DupValue(ctx, promise.value);
}

JSValue web_send_beacon(struct js_call *call)
{
    static const struct fetch_callbacks no_callbacks = { 0 };
    JSContext *ctx = call->ctx;
    g_autoptr(url_auto) url = web_parse_url(call->scope, call->args[0].text);
    if (!url || !url_is_http(url))
        return JS_ThrowTypeError(ctx, "a beacon needs an HTTP URL");
    g_autofree char *type = NULL;
    g_autoptr(GBytes) body = NULL;
    if (!js_is_nullish(call->args[1].value) && !(body = extract_bytes(ctx, call->args[1].value, &type)))
        return JS_EXCEPTION;
    struct fetch_group *group = scope_fetch_group(call->scope);
    if (!group || (body && g_bytes_get_size(body) > MAX_BEACON_BYTES))
        return JS_FALSE;
    struct headers headers = { 0 };
    if (type)
        headers_set(&headers, "Content-Type", type);
    enum fetch_mode mode =
        type && !cors_is_safelisted_request_header("Content-Type", type) ? FETCH_CORS : FETCH_NO_CORS;
    struct fetch_request request = { url,          FETCH_FOR_BEACON, mode, .method = "POST", .headers = &headers,
                                     .body = body, .keepalive = true };
    fetch_start(group, &request, &no_callbacks, NULL);
    headers_fini(&headers);
    return JS_TRUE;
}
