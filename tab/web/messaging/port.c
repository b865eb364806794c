/* https://html.spec.whatwg.org/multipage/web-messaging.html#message-ports */
#include "tab/web/messaging/port.h"

#include "tab/loop/loop.h"

struct port_end {
    struct pipe *pipe;
    GQueue messages; /* struct clone */
    struct port_link *link;
    bool is_closed;
};

/* Freed by whichever end closes last. */
struct pipe {
    GMutex mutex;
    struct port_end ends[2];
};

/* One stay of an end with one object. Tasks hold this, so those left over from an earlier stay do nothing. */
struct port_link {
    struct port_end *end;
    struct port *port; /* NULL once the stay is over */
    struct js_scope *scope;
    struct loop *loop;
    uint32_t stream;
    bool is_started;
};

static struct port_end *peer_of(const struct port_end *end)
{
    return &end->pipe->ends[end == &end->pipe->ends[0]];
}

void port_ends_new(struct port_end *ends[2])
{
    struct pipe *pipe = g_new0(struct pipe, 1);
    g_mutex_init(&pipe->mutex);
    for (int i = 0; i < 2; i++)
        (ends[i] = &pipe->ends[i])->pipe = pipe;
}

static void set_rooted(struct port *port, bool is_rooted)
{
    if (port->is_rooted == is_rooted)
        return;
    port->is_rooted = is_rooted;
    if (is_rooted)
        js_ref(port->target);
    else
        js_unref(js_engine_runtime(port->target->object.scope->engine), port->target);
}

static void release_link(void *link)
{
    g_atomic_rc_box_release(link);
}

/* Delivers one message, if `takes_message`, and lets go of the object once none can follow. */
static void serve(struct port_link *link, bool takes_message)
{
    struct port *port = link->port;
    if (port) {
        struct port_end *end = link->end;
        g_mutex_lock(&end->pipe->mutex);
        struct clone *message = takes_message ? g_queue_pop_head(&end->messages) : NULL;
        bool is_last = peer_of(end)->is_closed && g_queue_is_empty(&end->messages);
        g_mutex_unlock(&end->pipe->mutex);
        if (message)
            js_dispatch(port->target, message_event_new(link->scope, message));
        clone_free(message);
        if (is_last && link->port)
            set_rooted(port, false);
    }
    release_link(link);
}

static void on_message(void *link)
{
    serve(link, true);
}

static void on_peer_closed(void *link)
{
    serve(link, false);
}

/* With the mutex held, which keeps the end's loop from going. `here` is the caller's loop, if it has one. */
static void notify(const struct port_end *end, const struct loop *here, bool of_message)
{
    struct port_link *link = end->link;
    if (!link || !link->is_started)
        return;
    struct task task = {
        of_message ? TASK_MESSAGE : TASK_CONTROL,        .label = "message",   .owner = link->scope,
        .run = of_message ? on_message : on_peer_closed, .drop = release_link, .data = g_atomic_rc_box_acquire(link),
        .stream = of_message ? link->stream : 0
    };
    if (link->loop == here)
        loop_post(link->loop, &task);
    else
        loop_post_remote(link->loop, &task);
}

void port_end_close(struct port_end *end)
{
    if (!end)
        return;
    struct pipe *pipe = end->pipe;
    g_mutex_lock(&pipe->mutex);
    GQueue unread = end->messages;
    g_queue_init(&end->messages);
    end->is_closed = true;
    bool is_last = peer_of(end)->is_closed;
    notify(peer_of(end), NULL, false);
    g_mutex_unlock(&pipe->mutex);
    g_queue_clear_full(&unread, (GDestroyNotify)clone_free);
    if (is_last) {
        g_mutex_clear(&pipe->mutex);
        g_free(pipe);
    }
}

static GQueue *ports_in(struct js_scope *scope)
{
    return &((struct open_ports *)js_scope_state(scope, &messaging_module))->ports;
}

void port_attach(struct port *port, struct js_target *target, struct port_end *end)
{
    struct js_scope *scope = target->object.scope;
    *port = (struct port){ target, .in_scope.data = port };
    if (!end || scope->closed) {
        port_end_close(end);
        return;
    }
    port->link = g_atomic_rc_box_new(struct port_link);
    *port->link = (struct port_link){ end, port, scope, scope->loop, loop_new_stream(scope->loop) };
    g_queue_push_tail_link(ports_in(scope), &port->in_scope);
    g_mutex_lock(&end->pipe->mutex);
    end->link = port->link;
    g_mutex_unlock(&end->pipe->mutex);
}

struct port_end *port_detach(struct port *port)
{
    struct port_link *link = g_steal_pointer(&port->link);
    if (!link)
        return NULL;
    struct port_end *end = link->end;
    g_mutex_lock(&end->pipe->mutex);
    end->link = NULL;
    g_mutex_unlock(&end->pipe->mutex);
    g_queue_unlink(ports_in(link->scope), &port->in_scope);
    link->port = NULL;
    release_link(link);
    set_rooted(port, false);
    return end;
}

void port_close(struct port *port)
{
    port_end_close(port_detach(port));
}

void port_start(struct port *port)
{
    struct port_link *link = port->link;
    if (!link || link->is_started)
        return;
    struct port_end *end = link->end;
    g_mutex_lock(&end->pipe->mutex);
    link->is_started = true;
    for (guint i = 0; i < end->messages.length; i++)
        notify(end, link->loop, true);
    bool expects_message = end->messages.length > 0 || !peer_of(end)->is_closed;
    g_mutex_unlock(&end->pipe->mutex);
    set_rooted(port, expects_message);
}

uint32_t port_stream(const struct port *port)
{
    return port->link ? port->link->stream : 0;
}

JSValue port_post(struct js_call *call, struct port *port)
{
    JSContext *ctx = call->ctx;
    g_auto(js_local) transfer = { ctx, message_transfer_list(ctx, call->args[1].value) };
    struct clone *message = JS_IsException(transfer.value) ? NULL : clone_new(ctx, call->args[0].value, transfer.value);
    if (!message)
        return JS_EXCEPTION;
    if (port->link) {
        struct port_end *peer = peer_of(port->link->end);
        g_mutex_lock(&peer->pipe->mutex);
        if (!peer->is_closed) {
            g_queue_push_tail(&peer->messages, g_steal_pointer(&message));
            notify(peer, port->link->loop, true);
        }
        g_mutex_unlock(&peer->pipe->mutex);
    }
    clone_free(message);
    return JS_UNDEFINED;
}
