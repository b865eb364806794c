#include "browser/daemon/connection.h"

#include "base/limits.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <unistd.h>
#include <wslay/wslay.h>

enum {
    MAX_HEAD_BYTES = 16 * 1024,
    HEAD_SECONDS = 10,
    /* Past this much unsent, a client's requests wait; and it is dropped if it then reads nothing for so long. */
    BACKLOG_BYTES = 16 << 20,
    STALL_SECONDS = 30,
    MAX_BACKLOG_MIB = 2 * LIMIT_MESSAGE_MIB,
};

struct connection {
    int in_fd, out_fd;
    enum connection_framing framing;
    const struct connection_hooks *hooks;
    void *data;
    struct event *readable, *writable;
    struct evbuffer *output;
    GString *partial; /* the start of a message; NULL between messages */
    bool is_finishing;
    const char *problem; /* set, it closes at the next turn */

    wslay_event_context_ptr websocket;
    struct str unread; /* what wslay has yet to take */
};

static void flush_soon(struct connection *connection)
{
    event_active(connection->writable, EV_WRITE, 0);
}

void connection_finish(struct connection *connection)
{
    connection->is_finishing = true;
    event_del(connection->readable);
    if (connection->websocket) {
        wslay_event_queue_close(connection->websocket, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
        wslay_event_send(connection->websocket);
    }
    flush_soon(connection);
}

static void drop(struct connection *connection, const char *problem)
{
    connection->problem = problem;
    connection_finish(connection);
}

void connection_close(struct connection *connection)
{
    connection->is_finishing = true;
    evbuffer_write(connection->output, connection->out_fd);
    connection->hooks->on_close(connection->data, connection->problem);
    event_free(connection->readable);
    event_free(connection->writable);
    evbuffer_free(connection->output);
    if (connection->partial)
        g_string_free(connection->partial, true);
    g_clear_pointer(&connection->websocket, wslay_event_context_free);
    close(connection->in_fd);
    if (connection->out_fd != connection->in_fd)
        close(connection->out_fd);
    g_free(connection);
}

static void on_writable(int fd, short what, void *data)
{
    struct connection *connection = data;
    bool was_held_up = evbuffer_get_length(connection->output) > BACKLOG_BYTES;
    bool failed =
        evbuffer_get_length(connection->output) && evbuffer_write(connection->output, fd) < 0 && errno != EAGAIN;
    size_t backlog = evbuffer_get_length(connection->output);
    if (what & EV_TIMEOUT && backlog)
        connection->problem = "it stopped reading";
    if (failed || connection->problem || (connection->is_finishing && !backlog)) {
        connection_close(connection);
        return;
    }
    bool must_read_soon = backlog > BACKLOG_BYTES || connection->is_finishing;
    if (backlog && !event_pending(connection->writable, must_read_soon ? EV_TIMEOUT : EV_WRITE, NULL))
        event_add(connection->writable, must_read_soon ? &(struct timeval){ STALL_SECONDS } : NULL);
    if (backlog > BACKLOG_BYTES)
        event_del(connection->readable);
    else if (was_held_up && !connection->is_finishing)
        event_add(connection->readable, NULL);
}

static void queue_websocket_message(struct connection *connection, const struct str *parts, size_t count)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        str_append(whole, parts[i]);
    wslay_event_queue_msg(connection->websocket,
                          &(struct wslay_event_msg){ WSLAY_TEXT_FRAME, (const uint8_t *)whole->str, whole->len });
    wslay_event_send(connection->websocket);
}

void connection_send(struct connection *connection, const struct str *parts, size_t count)
{
    if (connection->is_finishing)
        return;
    if (connection->websocket) {
        queue_websocket_message(connection, parts, count);
    } else {
        for (size_t i = 0; i < count; i++)
            evbuffer_add(connection->output, parts[i].data, parts[i].length);
        if (connection->framing == CONNECTION_NUL)
            evbuffer_add(connection->output, "", 1);
    }
    if (evbuffer_get_length(connection->output) > MAX_BACKLOG_MIB * MIB)
        drop(connection, "it fell too far behind in reading");
    else if (!event_pending(connection->writable, EV_TIMEOUT, NULL))
        flush_soon(connection);
}

/* Reading. */

static void keep(struct connection *connection, struct str bytes)
{
    if (!connection->partial)
        connection->partial = g_string_new(NULL);
    str_append(connection->partial, bytes);
}

static void refuse_size(struct connection *connection)
{
    drop(connection, "it sent a message larger than the limit of 256 MiB");
}

static_assert(LIMIT_MESSAGE_MIB == 256);

static void take_nul_framed(struct connection *connection, struct str bytes)
{
    for (const char *end; !connection->is_finishing && (end = memchr(bytes.data, '\0', bytes.length));) {
        struct str last_part = str_slice(bytes, 0, (size_t)(end - bytes.data));
        g_autoptr(GString) whole = g_steal_pointer(&connection->partial);
        if (whole)
            str_append(whole, last_part);
        connection->hooks->on_message(connection->data, whole ? str_from_gstring(whole) : last_part);
        bytes = str_slice(bytes, last_part.length + 1, bytes.length);
    }
    if (bytes.length)
        keep(connection, bytes);
    if (connection->partial && connection->partial->len > LIMIT_MESSAGE_MIB * MIB)
        refuse_size(connection);
}

static void take_websocket(struct connection *connection, struct str bytes)
{
    connection->unread = bytes;
    int failure = wslay_event_recv(connection->websocket);
    wslay_event_send(connection->websocket);
    if (wslay_event_get_status_code_sent(connection->websocket) == WSLAY_CODE_MESSAGE_TOO_BIG)
        refuse_size(connection);
    else if (failure || !wslay_event_want_read(connection->websocket))
        connection_finish(connection);
    else if (evbuffer_get_length(connection->output) && !event_pending(connection->writable, EV_TIMEOUT, NULL))
        flush_soon(connection);
}

static void take_http(struct connection *connection, struct str bytes)
{
    keep(connection, bytes);
    const char *end = memmem(connection->partial->str, connection->partial->len, "\r\n\r\n", 4);
    if (!end) {
        if (connection->partial->len > MAX_HEAD_BYTES)
            drop(connection, "its request was too long");
        return;
    }
    g_autoptr(GString) received = g_steal_pointer(&connection->partial);
    size_t head_length = (size_t)(end - received->str);
    connection->hooks->on_message(connection->data, (struct str){ received->str, head_length });
    if (connection->websocket)
        take_websocket(connection, str_slice(str_from_gstring(received), head_length + 4, received->len));
    else
        connection_finish(connection);
}

static void on_readable(int fd, short what, void *data)
{
    struct connection *connection = data;
    char block[64 * 1024];
    ssize_t got = what & EV_READ ? read(fd, block, sizeof block) : 0;
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (got <= 0)
        connection_close(connection);
    else if (connection->framing == CONNECTION_NUL)
        take_nul_framed(connection, (struct str){ block, (size_t)got });
    else if (connection->framing == CONNECTION_HTTP)
        take_http(connection, (struct str){ block, (size_t)got });
    else
        take_websocket(connection, (struct str){ block, (size_t)got });
}

struct connection *connection_new(struct event_base *base, int in_fd, int out_fd, enum connection_framing framing,
                                  const struct connection_hooks *hooks, void *data)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){ in_fd, out_fd, framing, hooks, data, .output = evbuffer_new() };
    evutil_make_socket_nonblocking(in_fd);
    evutil_make_socket_nonblocking(out_fd);
    connection->readable = event_new(base, in_fd, EV_READ | EV_PERSIST, on_readable, connection);
    connection->writable = event_new(base, out_fd, EV_WRITE, on_writable, connection);
    event_add(connection->readable, framing == CONNECTION_HTTP ? &(struct timeval){ HEAD_SECONDS } : NULL);
    return connection;
}

/* WebSocket. */

static ssize_t give_to_wslay(wslay_event_context_ptr websocket, uint8_t *buffer, size_t room, int flags, void *data)
{
    struct connection *connection = data;
    size_t length = MIN(room, connection->unread.length);
    if (!length) {
        wslay_event_set_error(websocket, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(buffer, connection->unread.data, length);
    connection->unread = str_slice(connection->unread, length, connection->unread.length);
    return (ssize_t)length;
}

static ssize_t take_from_wslay(wslay_event_context_ptr websocket, const uint8_t *bytes, size_t length, int flags,
                               void *data)
{
    evbuffer_add(((struct connection *)data)->output, bytes, length);
    return (ssize_t)length;
}

static void on_websocket_message(wslay_event_context_ptr websocket, const struct wslay_event_on_msg_recv_arg *message,
                                 void *data)
{
    struct connection *connection = data;
    if (!wslay_is_ctrl_frame(message->opcode) && !connection->is_finishing)
        connection->hooks->on_message(connection->data,
                                      (struct str){ (const char *)message->msg, message->msg_length });
}

void connection_upgrade(struct connection *connection, const struct connection_hooks *hooks, void *data)
{
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = give_to_wslay,
        .send_callback = take_from_wslay,
        .on_msg_recv_callback = on_websocket_message,
    };
    connection->framing = CONNECTION_WEBSOCKET;
    connection->hooks = hooks;
    connection->data = data;
    wslay_event_context_server_init(&connection->websocket, &callbacks, connection);
    wslay_event_config_set_max_recv_msg_length(connection->websocket, LIMIT_MESSAGE_MIB * MIB);
    event_remove_timer(connection->readable);
}
