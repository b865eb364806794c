/* https://websockets.spec.whatwg.org/#the-websocket-interface */
#include "tab/net/websocket.h"

#include "tab/web/net/private.h"

enum { CONNECTING, OPEN, CLOSING, CLOSED };
enum { MAX_REASON_BYTES = 123 };
enum { EVENT_WAS_CLEAN, EVENT_CODE, EVENT_REASON };

static const struct js_member close_members[] = {
    JS_EVENT_FIELD("wasClean", EVENT_WAS_CLEAN, "b"),
    JS_EVENT_FIELD("code", EVENT_CODE, "d"),
    JS_EVENT_FIELD("reason", EVENT_REASON, "s"),
    { 0 },
};

const struct js_interface close_event_interface = JS_EVENT_INTERFACE("CloseEvent", close_members);

struct socket_object {
    struct js_target target;
    struct activity activity;
    struct websocket *connection; /* while the activity lasts */
    struct url *url;
    int state;
    char *protocol, *extensions;
    bool wants_buffers;
    size_t dropped_bytes; /* sent once it was closing */
};

static void stop(void *object)
{
    struct socket_object *self = object;
    self->state = CLOSED;
    g_clear_pointer(&self->connection, websocket_free);
}

static void on_open(void *data, const char *protocol)
{
    struct socket_object *self = data;
    if (self->state != CONNECTING)
        return;
    self->state = OPEN;
    self->protocol = g_strdup(protocol);
    js_fire(self, ATOM_open, 0);
}

static void on_message(void *data, GBytes *bytes, bool is_text)
{
    struct socket_object *self = data;
    if (self->state != OPEN)
        return;
    JSContext *ctx = object_context(self);
    g_autofree char *origin = url_get(self->url, URL_PART_ORIGIN);
    JSValue value = is_text ? js_from_str(ctx, str_from_bytes(bytes))
                            : bytes_in_form(ctx, bytes, self->wants_buffers ? BODY_ARRAY_BUFFER : BODY_BLOB, NULL);
    fire_message(self, ATOM_message, value, origin, NULL);
}

static void on_close(void *data, int code, struct str reason, const struct fetch_error *error)
{
    struct socket_object *self = js_ref(data);
    struct js_scope *scope = self->target.object.scope;
    activity_end(&self->activity);
    if (error) {
        warn_of_failure(scope, self->url, error);
        js_fire(self, ATOM_error, 0);
    }
    struct js_event *event = js_event_new(scope, &close_event_interface, ATOM_close, 0);
    if (event) {
        JSContext *ctx = js_event_context(event);
        js_event_set_field(event, EVENT_WAS_CLEAN, JS_NewBool(ctx, code != WEBSOCKET_CLOSED_ABNORMALLY));
        js_event_set_field(event, EVENT_CODE, JS_NewInt32(ctx, code));
        js_event_set_field(event, EVENT_REASON, js_from_str(ctx, reason));
    }
    js_dispatch(self, event);
    js_unref(object_runtime(self), self);
}

static bool add_protocol(JSContext *ctx, JSValueConst value, void *data)
{
    GString *list = data;
    g_auto(js_text) name = js_to_text(ctx, value);
    if (!name.text.data)
        return false;
    if (!http_is_token(name.text) || http_list_has(list->str, name.text.data)) {
        js_throw_dom(ctx, DOM_SYNTAX_ERROR, "The subprotocol '%s' is invalid or repeated.", name.text.data);
        return false;
    }
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", name.text.data);
    return true;
}

static struct url *parse_socket_url(struct js_call *call)
{
    g_autoptr(url_auto) url = web_parse_url(call->scope, call->args[0].text);
    if (!url || url->fragment.data || !(url_is_http(url) || url->kind == URL_WS || url->kind == URL_WSS))
        return NULL;
    return url_set(url, URL_PART_PROTOCOL, url->kind == URL_HTTP || url->kind == URL_WS ? STR("ws") : STR("wss"));
}

static JSValue socket_construct(struct js_call *call)
{
    static const struct websocket_callbacks callbacks = { on_open, on_message, on_close };
    JSContext *ctx = call->ctx;
    g_autoptr(url_auto) url = parse_socket_url(call);
    g_autoptr(GString) protocols = g_string_new(NULL);
    JSValueConst wanted = call->args[1].value;
    if (!url)
        return js_throw_dom(ctx, DOM_SYNTAX_ERROR, "'%s' is not a valid WebSocket URL.", call->args[0].text.data);
    const struct url *own = web_global_of(call->scope)->origin->url;
    if (own && own->kind == URL_HTTPS && !url_is_trustworthy(url))
        return js_throw_dom(ctx, DOM_SECURITY_ERROR, "An https page may not open an insecure WebSocket.");
    if (!JS_IsUndefined(wanted) && !(JS_IsObject(wanted) ? js_for_each(ctx, wanted, add_protocol, protocols)
                                                         : add_protocol(ctx, wanted, protocols)))
        return JS_EXCEPTION;
    struct socket_object *self = js_construct(call);
    if (!self)
        return JS_EXCEPTION;
    self->url = url_ref(url);
    self->state = CLOSED;
    struct fetch_group *group = scope_fetch_group(call->scope);
    if (group) {
        self->state = CONNECTING;
        self->activity.stop = stop;
        activity_begin(&self->activity, self);
        self->connection = websocket_new(group, call->scope->loop, url, protocols->str, &callbacks, self);
    }
    return js_return(ctx, self);
}

static JSValue socket_send(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct socket_object *self = call->self;
    const struct blob *blob = js_unwrap(ctx, call->args[0].value, &blob_interface);
    struct str bytes = blob ? str_from_bytes(blob->bytes) : STR_NULL;
    bool is_text = !blob && !js_peek_bytes(ctx, call->args[0].value, &bytes);
    g_auto(js_text) text = is_text ? js_to_usv_text(ctx, call->args[0].value) : (js_text){ 0 };
    if (is_text && !(bytes = text.text).data)
        return JS_EXCEPTION;
    if (self->state == CONNECTING)
        return js_throw_dom(ctx, DOM_INVALID_STATE_ERROR, "The WebSocket is still connecting.");
    if (self->state == OPEN)
        websocket_send(self->connection, bytes, is_text);
    else
        self->dropped_bytes += bytes.length;
    return JS_UNDEFINED;
}

static JSValue socket_close(struct js_call *call)
{
    struct socket_object *self = call->self;
    int code = call->args[0].i32;
    struct str reason = call->args[1].text;
    if (call->argc && !JS_IsUndefined(call->argv[0]) && code != 1000 && (code < 3000 || code > 4999))
        return js_throw_dom(call->ctx, DOM_INVALID_ACCESS_ERROR, "The close code must be 1000, or from 3000 to 4999.");
    if (reason.length > MAX_REASON_BYTES)
        return js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "The close reason is longer than %d bytes.", MAX_REASON_BYTES);
    if (self->state < CLOSING) {
        self->state = CLOSING;
        websocket_close(self->connection, !code && reason.length ? 1000 : code, reason);
    }
    return JS_UNDEFINED;
}

static JSValue socket_get_url(struct js_call *call)
{
    return js_from_str(call->ctx, ((struct socket_object *)call->self)->url->href);
}

static JSValue socket_get_buffered_amount(struct js_call *call)
{
    const struct socket_object *self = call->self;
    return JS_NewInt64(call->ctx, (int64_t)(self->dropped_bytes +
                                            (self->state == OPEN ? websocket_unsent_bytes(self->connection) : 0)));
}

static JSValue socket_get_binary_type(struct js_call *call)
{
    return js_from_text(call->ctx, ((struct socket_object *)call->self)->wants_buffers ? "arraybuffer" : "blob");
}

static JSValue socket_set_binary_type(struct js_call *call)
{
    struct socket_object *self = call->self;
    if (str_is(call->args[0].text, "arraybuffer") || str_is(call->args[0].text, "blob"))
        self->wants_buffers = str_is(call->args[0].text, "arraybuffer");
    return JS_UNDEFINED;
}

static void socket_finalize(JSRuntime *runtime, void *object)
{
    struct socket_object *self = object;
    url_unref(self->url);
    g_free(self->protocol);
}

static const struct js_member socket_members[] = {
    CONSTANT(CONNECTING),
    CONSTANT(OPEN),
    CONSTANT(CLOSING),
    CONSTANT(CLOSED),
    { "url", .get = socket_get_url },
    FIELD("readyState", int, struct socket_object, state),
    { "bufferedAmount", .get = socket_get_buffered_amount },
    JS_HANDLER("onopen"),
    JS_HANDLER("onerror"),
    JS_HANDLER("onclose"),
    JS_HANDLER("onmessage"),
    FIELD("extensions", text, struct socket_object, extensions),
    FIELD("protocol", text, struct socket_object, protocol),
    { "binaryType", socket_get_binary_type, socket_set_binary_type, .args = "s" },
    { "close", .call = socket_close, .args = "|iu" },
    { "send", .call = socket_send, .args = "v" },
    { 0 },
};

const struct js_interface websocket_interface = {
    "WebSocket",
    &event_target_interface,
    socket_members,
    sizeof(struct socket_object),
    .construct = socket_construct,
    .construct_args = "s|v",
    .finalize = socket_finalize,
};
