/* https://html.spec.whatwg.org/multipage/web-messaging.html */
#include "tab/web/messaging/port.h"
#include "tab/web/page/window.h"

static const struct js_member message_event_members[] = {
    JS_EVENT_FIELD("data", MESSAGE_DATA, "v"),
    JS_EVENT_FIELD("origin", MESSAGE_ORIGIN, "s"),
    JS_EVENT_FIELD("lastEventId", MESSAGE_LAST_EVENT_ID, "s"),
    JS_EVENT_FIELD("source", MESSAGE_SOURCE, "v"),
    JS_EVENT_FIELD("ports", MESSAGE_PORTS, "A"),
    { 0 },
};

const struct js_interface message_event_interface = JS_EVENT_INTERFACE("MessageEvent", message_event_members);

struct js_event *message_event_new(struct js_scope *scope, struct clone *clone)
{
    struct js_event *event = js_event_new(scope, &message_event_interface, ATOM_message, 0);
    if (!event)
        return NULL;
    JSContext *ctx = js_event_context(event);
    JSValue ports, data = clone_read(ctx, clone, &ports);
    if (JS_IsException(data)) {
        js_drop_exception(ctx);
        event->type = ATOM_messageerror;
    } else {
        js_event_set_field(event, MESSAGE_DATA, data);
    }
    if (JS_IsObject(ports))
        js_event_set_field(event, MESSAGE_PORTS, ports);
    return event;
}

JSValue message_transfer_list(JSContext *ctx, JSValueConst options)
{
    return JS_IsArray(options) ? JS_DupValue(ctx, options) : js_dict_get(ctx, options, "transfer");
}

struct message_port {
    struct js_target target;
    struct port port;
};

static struct port *call_port(const struct js_call *call)
{
    return &((struct message_port *)call->self)->port;
}

static JSValue post_through_port(struct js_call *call)
{
    return port_post(call, call_port(call));
}

static JSValue start_port(struct js_call *call)
{
    port_start(call_port(call));
    return JS_UNDEFINED;
}

static JSValue close_port(struct js_call *call)
{
    port_close(call_port(call));
    return JS_UNDEFINED;
}

static JSValue set_onmessage(struct js_call *call)
{
    js_handler_set(call);
    return start_port(call);
}

static void finalize_port(JSRuntime *runtime, void *self)
{
    port_close(&((struct message_port *)self)->port);
}

static const struct js_member port_members[] = {
    { "postMessage", .call = post_through_port, .args = "v|D" },
    { "start", .call = start_port },
    { "close", .call = close_port },
    { "onmessage", .get = js_handler_get, .set = set_onmessage, .args = "v" },
    JS_HANDLER("onmessageerror"),
    { 0 },
};

static const struct js_interface port_interface = { "MessagePort", &event_target_interface, port_members,
                                                    sizeof(struct message_port), .finalize = finalize_port };

static struct message_port *new_port(JSContext *ctx, struct port_end *end)
{
    struct message_port *port = js_object_new(ctx, &port_interface);
    port_attach(&port->port, &port->target, end);
    return port;
}

JSValue message_port_new(JSContext *ctx, struct port_end *end)
{
    return js_return(ctx, new_port(ctx, end));
}

struct port *message_port_of(JSContext *ctx, JSValueConst value)
{
    struct message_port *port = js_unwrap(ctx, value, &port_interface);
    return port ? &port->port : NULL;
}

struct channel {
    struct js_object object;
    struct message_port *ports[2];
};

static JSValue construct_channel(struct js_call *call)
{
    struct channel *channel = js_construct(call);
    if (!channel)
        return JS_EXCEPTION;
    struct port_end *ends[2];
    port_ends_new(ends);
    for (int i = 0; i < 2; i++)
        channel->ports[i] = new_port(call->ctx, ends[i]);
    return js_return(call->ctx, channel);
}

static JSValue get_port(struct js_call *call)
{
    return js_wrap(call->ctx, ((struct channel *)call->self)->ports[call->magic]);
}

static void mark_channel(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    for (int i = 0; i < 2; i++)
        js_mark(runtime, ((struct channel *)self)->ports[i], mark);
}

static void finalize_channel(JSRuntime *runtime, void *self)
{
    for (int i = 0; i < 2; i++)
        js_unref(runtime, ((struct channel *)self)->ports[i]);
}

static const struct js_member channel_members[] = { { "port1", .get = get_port },
                                                    { "port2", .get = get_port, .magic = 1 },
                                                    { 0 } };

static const struct js_interface channel_interface = {
    "MessageChannel",     .members = channel_members,   .size = sizeof(struct channel), .construct = construct_channel,
    .mark = mark_channel, .finalize = finalize_channel,
};

static JSValue structured_clone(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_auto(js_local) transfer = { ctx, js_dict_get(ctx, call->args[1].value, "transfer") };
    struct clone *clone = JS_IsException(transfer.value) ? NULL : clone_new(ctx, call->args[0].value, transfer.value);
    JSValue copy = clone ? clone_read(ctx, clone, NULL) : JS_EXCEPTION;
    clone_free(clone);
    return copy;
}

static void close_ports(struct js_scope *scope, void *state)
{
    struct open_ports *open = state;
    while (open->ports.head)
        port_close(open->ports.head->data);
}

static const struct js_member clone_members[] = { { "structuredClone", .call = structured_clone, .args = "v|D" },
                                                  { 0 } };

const struct js_module messaging_module = {
    .interfaces =
        (const struct js_interface *const[]){ &message_event_interface, &port_interface, &channel_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, clone_members }, { 0 } },
    .state_size = sizeof(struct open_ports),
    .fini = close_ports,
};

struct window_message {
    struct window *receiver;
    struct origin *sender_origin, *wanted_origin; /* the second is NULL for any */
    uint32_t sender_frame;
    struct clone *clone;
};

static void free_window_message(void *data)
{
    struct window_message *message = data;
    origin_unref(message->sender_origin);
    origin_unref(message->wanted_origin);
    clone_free(message->clone);
    g_free(message);
}

static void deliver_to_window(void *data)
{
    struct window_message *message = data;
    struct web_global *global = &message->receiver->global;
    if (message->wanted_origin && !origin_equal(message->wanted_origin, global->origin)) {
        web_warn(global->scope, "postMessage: a message for the origin %s was not given to a window of %s",
                 message->wanted_origin->text, global->origin->text);
    } else {
        struct js_event *event = message_event_new(global->scope, message->clone);
        JSContext *ctx = js_event_context(event);
        js_event_set_field(event, MESSAGE_ORIGIN, js_from_text(ctx, message->sender_origin->text));
        js_event_set_field(event, MESSAGE_SOURCE,
                           window_proxy(ctx, page_find_frame(global->page, message->sender_frame)));
        js_dispatch(global, event);
    }
    free_window_message(message);
}

static bool read_wanted_origin(struct js_call *call, const struct window *sender, struct origin **origin)
{
    JSContext *ctx = call->ctx;
    JSValueConst given = call->args[1].value;
    g_auto(js_local)
        value = { ctx, JS_IsObject(given) ? js_dict_get(ctx, given, "targetOrigin") : JS_DupValue(ctx, given) };
    g_auto(js_text) text = JS_IsException(value.value) ? (js_text){ 0 } : js_to_usv_text(ctx, value.value);
    if (!text.text.data)
        return false;
    if (js_is_nullish(value.value) || str_is(text.text, "/")) {
        *origin = origin_ref(sender->global.origin);
    } else if (!str_is(text.text, "*")) {
        g_autoptr(url_auto) url = url_parse(text.text, NULL);
        if (!url)
            js_throw_dom(ctx, DOM_SYNTAX_ERROR, "postMessage: '%s' is not an origin", text.text.data);
        *origin = url ? origin_of(url) : NULL;
        return url != NULL;
    }
    return true;
}

JSValue messaging_post_to_frame(struct js_call *call, struct frame *frame)
{
    JSContext *ctx = call->ctx;
    /* A function that another origin's frame gave out is the sender's own; any other may be its receiver's. */
    const struct window *sender = window_of(call->self ? js_entry_scope(ctx) : call->scope);
    g_autoptr(origin_auto) wanted = NULL;
    if (!read_wanted_origin(call, sender, &wanted))
        return JS_EXCEPTION;
    JSValueConst second = call->args[1].value;
    g_auto(js_local) transfer = { ctx, JS_IsObject(second) ? js_dict_get(ctx, second, "transfer")
                                                           : JS_DupValue(ctx, call->args[2].value) };
    struct clone *clone = JS_IsException(transfer.value) ? NULL : clone_new(ctx, call->args[0].value, transfer.value);
    if (!clone)
        return JS_EXCEPTION;
    struct window_message *message = g_new(struct window_message, 1);
    *message = (struct window_message){ frame ? frame->window : NULL, origin_ref(sender->global.origin),
                                        g_steal_pointer(&wanted), sender->frame_id, clone };
    if (message->receiver && message->receiver->frame)
        loop_post(call->scope->loop,
                  &(struct task){ TASK_MESSAGE, .label = "message", .owner = message->receiver->global.scope,
                                  .run = deliver_to_window, .drop = free_window_message, .data = message });
    else
        free_window_message(message);
    return JS_UNDEFINED;
}

static JSValue post_to_window(struct js_call *call)
{
    const struct window *window = call->self;
    return messaging_post_to_frame(call, page_find_frame(window->global.page, window->frame_id));
}

static const struct js_member window_members[] = { { "postMessage", .call = post_to_window, .args = "v|vv" }, { 0 } };

const struct js_module messaging_window_module = {
    .partials = (const struct js_partial[]){ { NULL, window_members }, { 0 } },
};
