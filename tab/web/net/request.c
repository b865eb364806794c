/* https://fetch.spec.whatwg.org/#request-class */
#include "tab/net/cors.h"
#include "tab/web/net/private.h"

#define FAIL(ctx, ...) (JS_ThrowTypeError(ctx, __VA_ARGS__), false)

/* In the order of tab/net/fetch.h's enums. */
static const char *const modes[] = { "no-cors", "cors", "same-origin", NULL };
static const char *const credentials[] = { "include", "same-origin", "omit", NULL };
static const char *const caches[] = {
    "default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached", NULL
};
static const char *const redirects[] = { "follow", "error", "manual", NULL };

static void copy_settings(struct request *copy, const struct request *original)
{
    struct message own = copy->message;
    *copy = *original;
    copy->message = own;
    copy->method = g_strdup(original->method);
    copy->integrity = g_strdup(original->integrity);
    url_ref(copy->url);
    url_ref(copy->referrer);
    js_ref(copy->signal);
}

static bool read_url(JSContext *ctx, struct request *request, JSValueConst input)
{
    request->method = g_strdup("GET");
    request->mode = FETCH_CORS;
    request->credentials = FETCH_CREDENTIALS_SAME_ORIGIN;
    g_auto(js_text) text = js_to_text(ctx, input);
    if (!text.text.data)
        return false;
    if (!(request->url = web_parse_url(js_scope_of(ctx), text.text)))
        return FAIL(ctx, "Failed to parse URL from %s", text.text.data);
    return (!request->url->username.length && !request->url->password.length) ||
           FAIL(ctx, "a request's URL cannot include credentials");
}

static bool read_method(JSContext *ctx, struct request *request, JSValueConst init)
{
    g_autofree char *method = NULL;
    if (!js_dict_text(ctx, init, "method", &method))
        return false;
    if (!method)
        return true;
    if (!http_is_token(str_from(method)) || cors_is_forbidden_method(str_from(method)))
        return FAIL(ctx, "'%s' is not a valid HTTP method", method);
    g_free(request->method);
    request->method = normalize_method(str_from(method));
    return true;
}

static bool read_referrer(JSContext *ctx, struct request *request, JSValueConst init)
{
    g_autofree char *text = NULL, *policy = NULL;
    if (!js_dict_text(ctx, init, "referrer", &text) || !js_dict_text(ctx, init, "referrerPolicy", &policy))
        return false;
    if (policy)
        request->referrer_policy = referrer_policy_parse(str_from(policy));
    if (policy && !g_str_equal(policy, referrer_policy_name(request->referrer_policy)))
        return FAIL(ctx, "'%s' is not a referrer policy", policy);
    if (!text)
        return true;
    g_autoptr(url_auto) url = web_parse_url(js_scope_of(ctx), str_from(text));
    request->has_no_referrer = !*text;
    g_clear_pointer(&request->referrer, url_unref);
    if (*text && url && origin_has_url(web_global_of(js_scope_of(ctx))->origin, url))
        request->referrer = url_ref(url);
    return url || !*text || FAIL(ctx, "the referrer '%s' is not a valid URL", text);
}

static bool read_signal(JSContext *ctx, struct request *request, JSValueConst init)
{
    g_auto(js_local) value = { ctx, js_dict_get(ctx, init, "signal") };
    if (JS_IsUndefined(value.value) || JS_IsException(value.value))
        return JS_IsUndefined(value.value);
    struct abort_signal *old = request->signal;
    request->signal = js_ref(js_unwrap(ctx, value.value, &abort_signal_interface));
    js_unref(JS_GetRuntime(ctx), old);
    return request->signal || JS_IsNull(value.value) || FAIL(ctx, "the request's signal is not an AbortSignal");
}

static bool is_bodiless(const char *method)
{
    return g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
}

static bool read_options(JSContext *ctx, struct request *request, JSValueConst init)
{
    if (!js_dict_enum(ctx, init, "cache", caches, &request->cache) ||
        !js_dict_enum(ctx, init, "credentials", credentials, &request->credentials) ||
        !js_dict_text(ctx, init, "integrity", &request->integrity) ||
        !js_dict_bool(ctx, init, "keepalive", &request->keepalive) || !read_method(ctx, request, init) ||
        !js_dict_enum(ctx, init, "mode", modes, &request->mode) ||
        !js_dict_enum(ctx, init, "redirect", redirects, &request->redirect) || !read_referrer(ctx, request, init) ||
        !read_signal(ctx, request, init))
        return false;
    if (request->cache == FETCH_CACHE_ONLY_IF_CACHED && request->mode != FETCH_SAME_ORIGIN)
        return FAIL(ctx, "'only-if-cached' needs the mode 'same-origin'");
    return request->mode != FETCH_NO_CORS || is_bodiless(request->method) || g_str_equal(request->method, "POST") ||
           FAIL(ctx, "'%s' is unsupported in no-cors mode", request->method);
}

static bool read_headers(JSContext *ctx, struct request *request, const struct request *source, JSValueConst init)
{
    request->message.headers =
        headers_object_new(ctx, request->mode == FETCH_NO_CORS ? GUARD_NO_CORS : GUARD_REQUEST, NULL);
    g_auto(js_local) given = { ctx, js_dict_get(ctx, init, "headers") };
    if (source && JS_IsUndefined(given.value))
        given.value = js_wrap(ctx, source->message.headers);
    return headers_object_fill(ctx, request->message.headers, given.value);
}

/* The source's body passes to the new request, and leaves a used one behind. */
static bool take_body(JSContext *ctx, struct message *message, struct message *source)
{
    if (body_is_unusable(ctx, source->body))
        return FAIL(ctx, "the request's body is already used");
    message->body = source->body;
    source->body = body_new(ctx);
    source->body->is_used = true;
    return true;
}

static bool read_body(JSContext *ctx, struct request *request, struct request *source, JSValueConst init)
{
    g_auto(js_local) given = { ctx, js_dict_get(ctx, init, "body") };
    if (JS_IsException(given.value))
        return false;
    if (js_is_nullish(given.value) && !(source && source->message.body))
        return true;
    if (is_bodiless(request->method))
        return FAIL(ctx, "a request with a GET or HEAD method cannot have a body");
    return js_is_nullish(given.value) ? take_body(ctx, &request->message, &source->message)
                                      : message_set_body(ctx, &request->message, given.value);
}

bool request_init(JSContext *ctx, struct request *request, JSValueConst input, JSValueConst init)
{
    struct request *source = js_unwrap(ctx, input, &request_interface);
    if (source)
        copy_settings(request, source);
    return (source || read_url(ctx, request, input)) && (!JS_IsObject(init) || read_options(ctx, request, init)) &&
           read_headers(ctx, request, source, init) && read_body(ctx, request, source, init);
}

static JSValue request_construct(struct js_call *call)
{
    struct request *request = js_construct(call);
    if (!request)
        return JS_EXCEPTION;
    return return_if(call->ctx, request, request_init(call->ctx, request, call->args[0].value, call->args[1].value));
}

static JSValue request_clone(struct js_call *call)
{
    struct request *copy = js_object_new(call->ctx, &request_interface);
    copy_settings(copy, call->self);
    return return_if(call->ctx, copy, message_copy(call->ctx, &copy->message, call->self));
}

static JSValue request_get_url(struct js_call *call)
{
    return js_from_str(call->ctx, ((struct request *)call->self)->url->href);
}

static JSValue request_get_choice(struct js_call *call)
{
    const char *const *names = call->member->data;
    return js_from_text(call->ctx, names[*(const int *)((const char *)call->self + call->magic)]);
}

static JSValue request_get_referrer(struct js_call *call)
{
    const struct request *request = call->self;
    return js_from_text(call->ctx, request->has_no_referrer ? ""
                                   : request->referrer      ? request->referrer->href.data
                                                            : "about:client");
}

static JSValue request_get_referrer_policy(struct js_call *call)
{
    return js_from_text(call->ctx, referrer_policy_name(((struct request *)call->self)->referrer_policy));
}

static JSValue request_get_signal(struct js_call *call)
{
    const struct request *request = call->self;
    struct abort_signal *signal = js_object_new(call->ctx, &abort_signal_interface);
    if (request->signal)
        abort_signal_follow(call->ctx, signal, request->signal);
    return js_return(call->ctx, signal);
}

static JSValue request_get_fixed(struct js_call *call)
{
    return js_from_text(call->ctx, call->member->data);
}

static void request_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    message_mark(runtime, self, mark);
    js_mark(runtime, ((struct request *)self)->signal, mark);
}

static void request_finalize(JSRuntime *runtime, void *self)
{
    struct request *request = self;
    message_finalize(runtime, self);
    url_unref(request->url);
    url_unref(request->referrer);
    g_free(request->method);
    g_free(request->integrity);
    js_unref(runtime, request->signal);
}

#define CHOICE(member, names) \
    { #member, .get = request_get_choice, .magic = offsetof(struct request, member), .data = (names) }

static const struct js_member request_members[] = {
    FIELD("method", text, struct request, method),
    { "url", .get = request_get_url },
    { "destination", .get = request_get_fixed, .data = "" },
    { "referrer", .get = request_get_referrer },
    { "referrerPolicy", .get = request_get_referrer_policy },
    CHOICE(mode, modes),
    CHOICE(credentials, credentials),
    CHOICE(cache, caches),
    CHOICE(redirect, redirects),
    FIELD("integrity", text, struct request, integrity),
    FIELD("keepalive", bool, struct request, keepalive),
    { "signal", .get = request_get_signal, .flags = JS_CACHED },
    { "duplex", .get = request_get_fixed, .data = "half" },
    { "clone", .call = request_clone },
    { 0 },
};

const struct js_interface request_interface = {
    "Request",
    .members = request_members,
    .size = sizeof(struct request),
    .construct = request_construct,
    .construct_args = "v|D",
    .mark = request_mark,
    .finalize = request_finalize,
};
