/* https://fetch.spec.whatwg.org/#response-class */
#include "tab/net/response.h"

#include "tab/net/cors.h"
#include "tab/web/net/private.h"

struct response {
    struct message message;
    const char *type;
    struct url *url; /* may be NULL */
    int status;
    char *status_text;
    bool is_redirected;
};

struct message *response_object_new(JSContext *ctx, const struct fetch_response *source, bool with_credentials)
{
    static const char *const types[] = { "basic", "cors", "opaque", "opaqueredirect" };
    struct response *response = js_object_new(ctx, &response_interface);
    response->type = types[source->type];
    response->message.headers = headers_object_new(ctx, GUARD_IMMUTABLE, NULL);
    cors_expose_headers(source, with_credentials, &response->message.headers->list);
    response->url = source->type == FETCH_OPAQUE ? NULL : url_ref(source->url);
    if (source->type < FETCH_OPAQUE) {
        response->status = source->status;
        response->status_text = http_bytes_to_text(source->status_text);
        response->is_redirected = source->is_redirected;
    }
    return &response->message;
}

static void *init_response(JSContext *ctx, struct response *response, enum headers_guard guard)
{
    if (response) {
        response->type = "default";
        response->status = 200;
        response->message.headers = headers_object_new(ctx, guard, NULL);
    }
    return response;
}

static bool read_init(JSContext *ctx, struct response *response, JSValueConst init, bool has_body)
{
    g_auto(js_local) headers = { ctx, js_dict_get(ctx, init, "headers") };
    if (!headers_object_fill(ctx, response->message.headers, headers.value) ||
        !js_dict_int(ctx, init, "status", &response->status) ||
        !js_dict_text(ctx, init, "statusText", &response->status_text))
        return false;
    g_autofree char *bytes = http_text_to_bytes(str_from(response->status_text));
    if (response->status < 200 || response->status > 599)
        JS_ThrowRangeError(ctx, "the status %d is outside the range 200 to 599", response->status);
    else if (!bytes || !http_is_header_value(str_from(bytes)))
        JS_ThrowTypeError(ctx, "the status text is not valid");
    else if (has_body && status_has_no_body(response->status))
        JS_ThrowTypeError(ctx, "a response with the status %d cannot have a body", response->status);
    else
        return true;
    return false;
}

static JSValue response_construct(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct response *response = init_response(ctx, js_construct(call), GUARD_RESPONSE);
    bool has_body = !js_is_nullish(call->args[0].value);
    if (!response)
        return JS_EXCEPTION;
    return return_if(ctx, response,
                     read_init(ctx, response, call->args[1].value, has_body) &&
                         (!has_body || message_set_body(ctx, &response->message, call->args[0].value)));
}

static JSValue response_static_json(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_auto(js_local) text = { ctx, JS_JSONStringify(ctx, call->args[0].value, JS_UNDEFINED, JS_UNDEFINED) };
    if (!JS_IsString(text.value))
        return JS_IsException(text.value) ? JS_EXCEPTION : JS_ThrowTypeError(ctx, "the data is not JSON serializable");
    struct response *response = init_response(ctx, js_object_new(ctx, &response_interface), GUARD_RESPONSE);
    bool ok = read_init(ctx, response, call->args[1].value, true);
    if (!headers_get(&response->message.headers->list, "Content-Type"))
        headers_set(&response->message.headers->list, "Content-Type", "application/json");
    return return_if(ctx, response, ok && message_set_body(ctx, &response->message, text.value));
}

static JSValue response_static_error(struct js_call *call)
{
    struct response *response =
        init_response(call->ctx, js_object_new(call->ctx, &response_interface), GUARD_IMMUTABLE);
    response->type = "error";
    response->status = 0;
    return js_return(call->ctx, response);
}

static JSValue response_static_redirect(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_autoptr(url_auto) url = web_parse_url(call->scope, call->args[0].text);
    int status = call->args[1].i32 ? call->args[1].i32 : 302;
    if (!url)
        return JS_ThrowTypeError(ctx, "Failed to parse URL from %s", call->args[0].text.data);
    if (!status_is_redirect(status))
        return JS_ThrowRangeError(ctx, "%d is not the status of a redirect", status);
    struct response *response = init_response(ctx, js_object_new(ctx, &response_interface), GUARD_IMMUTABLE);
    response->status = status;
    headers_set(&response->message.headers->list, "Location", url->href.data);
    return js_return(ctx, response);
}

static JSValue response_clone(struct js_call *call)
{
    struct response *original = call->self, *copy = js_object_new(call->ctx, &response_interface);
    copy->type = original->type;
    copy->url = url_ref(original->url);
    copy->status = original->status;
    copy->status_text = g_strdup(original->status_text);
    copy->is_redirected = original->is_redirected;
    return return_if(call->ctx, copy, message_copy(call->ctx, &copy->message, &original->message));
}

static JSValue response_get_url(struct js_call *call)
{
    const struct url *url = ((struct response *)call->self)->url;
    return js_from_str(call->ctx, url ? url_without_fragment(url) : STR(""));
}

static JSValue response_get_ok(struct js_call *call)
{
    return JS_NewBool(call->ctx, ((struct response *)call->self)->status / 100 == 2);
}

static void response_finalize(JSRuntime *runtime, void *self)
{
    struct response *response = self;
    message_finalize(runtime, self);
    url_unref(response->url);
    g_free(response->status_text);
}

static const struct js_member response_members[] = {
    FIELD("type", text, struct response, type),
    { "url", .get = response_get_url },
    FIELD("redirected", bool, struct response, is_redirected),
    FIELD("status", int, struct response, status),
    { "ok", .get = response_get_ok },
    FIELD("statusText", text, struct response, status_text),
    { "clone", .call = response_clone },
    { "error", .call = response_static_error, .flags = JS_STATIC },
    { "redirect", .call = response_static_redirect, .args = "s|i", .flags = JS_STATIC },
    { "json", .call = response_static_json, .args = "v|D", .flags = JS_STATIC },
    { 0 },
};

const struct js_interface response_interface = {
    "Response",
    .members = response_members,
    .size = sizeof(struct response),
    .construct = response_construct,
    .construct_args = "|vD",
    .mark = message_mark,
    .finalize = response_finalize,
};
