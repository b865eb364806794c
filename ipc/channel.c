#include "ipc/channel.h"

#include "base/error.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 4096, BURST_READ_BYTES = 256 * 1024, FRAME_PARTS = 6 };

/* A tab's events go out at once, but past this many in one window the rest of that window's share a write. */
enum { FLOOD_EVENTS = 32, FLOOD_WINDOW_US = 2000, MAX_BATCH_BYTES = 64 * 1024 };

struct listener {
    const char *prefix;
    ipc_handler *handler;
    void *data;
};

struct pending_call {
    ipc_handler *on_reply;
    void *data;
};

struct ipc_channel {
    int fd;
    enum ipc_backlog backlog;
    void (*on_close)(void *data, const GError *error);
    void *data;

    /* The reading thread's. */
    struct event *readable;
    GString *input; /* NULL between messages, so an idle channel holds no buffer */
    bool dispatching, freed;

    pthread_mutex_t send_lock;
    struct evbuffer *output; /* with `writable`, for IPC_BACKLOG_QUEUES */
    struct event *writable;
    GString *batch; /* with the three below, for IPC_BACKLOG_BLOCKS; NULL when empty */
    struct event *batch_due;
    int64_t window_end_us;
    unsigned window_events;

    pthread_mutex_t lock; /* for all below; never held during a callback or a wait */
    GArray *listeners;
    GHashTable *pending; /* by id */
    uint32_t last_id;
    GError *closed; /* why */
};

static bool is_closed(struct ipc_channel *channel)
{
    return g_atomic_pointer_get(&channel->closed) != NULL;
}

/* Sends what the socket takes now, and moves `header` past it. False if the peer has gone. */
static bool send_some(int fd, struct msghdr *header)
{
    ssize_t sent = sendmsg(fd, header, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR;
    size_t left = (size_t)sent;
    for (; header->msg_iovlen && left >= header->msg_iov->iov_len; header->msg_iovlen--)
        left -= header->msg_iov++->iov_len;
    if (left) {
        header->msg_iov->iov_base = (char *)header->msg_iov->iov_base + left;
        header->msg_iov->iov_len -= left;
    }
    return true;
}

static bool send_all(int fd, struct msghdr *header)
{
    while (send_some(fd, header)) {
        if (!header->msg_iovlen)
            return true;
        poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
    }
    return false;
}

static void send_batch(struct ipc_channel *channel)
{
    g_autoptr(GString) batch = g_steal_pointer(&channel->batch);
    if (batch)
        send_all(channel->fd,
                 &(struct msghdr){ .msg_iov = &(struct iovec){ batch->str, batch->len }, .msg_iovlen = 1 });
}

static void on_batch_due(int fd, short what, void *data)
{
    struct ipc_channel *channel = data;
    pthread_mutex_lock(&channel->send_lock);
    send_batch(channel);
    pthread_mutex_unlock(&channel->send_lock);
}

void ipc_channel_flush(struct ipc_channel *channel)
{
    if (pthread_mutex_trylock(&channel->send_lock) != 0)
        return;
    send_batch(channel);
    pthread_mutex_unlock(&channel->send_lock);
}

static bool is_flooding(struct ipc_channel *channel)
{
    int64_t now_us = g_get_monotonic_time();
    if (now_us >= channel->window_end_us) {
        bool goes_on = channel->window_events > 2 * FLOOD_EVENTS && now_us < channel->window_end_us + FLOOD_WINDOW_US;
        channel->window_events = goes_on ? FLOOD_EVENTS : 0;
        channel->window_end_us = now_us + FLOOD_WINDOW_US;
    }
    return ++channel->window_events > FLOOD_EVENTS;
}

static bool send_blocking(struct ipc_channel *channel, struct msghdr *header, bool may_wait)
{
    if (!may_wait || !is_flooding(channel)) {
        send_batch(channel);
        return send_all(channel->fd, header);
    }
    if (!channel->batch) {
        channel->batch = g_string_new(NULL);
        event_add(channel->batch_due, &(struct timeval){ .tv_usec = FLOOD_WINDOW_US });
    }
    for (size_t i = 0; i < header->msg_iovlen; i++)
        str_append(channel->batch, (struct str){ header->msg_iov[i].iov_base, header->msg_iov[i].iov_len });
    if (channel->batch->len > MAX_BATCH_BYTES)
        send_batch(channel);
    return true;
}

static bool send_or_queue(struct ipc_channel *channel, struct msghdr *header)
{
    if (!evbuffer_get_length(channel->output) && !send_some(channel->fd, header))
        return false;
    for (size_t i = 0; i < header->msg_iovlen; i++)
        if (header->msg_iov[i].iov_len)
            evbuffer_add(channel->output, header->msg_iov[i].iov_base, header->msg_iov[i].iov_len);
    if (header->msg_iovlen)
        event_add(channel->writable, NULL);
    return true;
}

static void on_writable(int fd, short what, void *data)
{
    struct ipc_channel *channel = data;
    struct iovec parts[16];
    pthread_mutex_lock(&channel->send_lock);
    int count = evbuffer_peek(channel->output, -1, NULL, parts, G_N_ELEMENTS(parts));
    struct msghdr header = { .msg_iov = parts, .msg_iovlen = MIN((size_t)count, G_N_ELEMENTS(parts)) };
    ssize_t sent = sendmsg(fd, &header, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0 || errno != EAGAIN) /* If the peer has gone, the reader will say so. */
        evbuffer_drain(channel->output, sent >= 0 ? (size_t)sent : evbuffer_get_length(channel->output));
    if (evbuffer_get_length(channel->output))
        event_add(channel->writable, NULL);
    pthread_mutex_unlock(&channel->send_lock);
}

static struct iovec part(struct str text)
{
    return (struct iovec){ (void *)text.data, text.length };
}

/* False with an error for a message that is too large, and without one if the peer has gone. */
static bool send_frame(struct ipc_channel *channel, enum ipc_kind kind, uint32_t id, const struct ipc_outgoing *out,
                       GError **error)
{
    struct str method = str_from(out->method ? out->method : ""), members = STR_NULL;
    method.length++;
    if (out->members)
        members = str_from_gstring(out->members);
    else if (json_kind(out->body) == JSON_KIND_OBJECT)
        members = str_slice(json_source(out->body), 1, out->body.length - 1);
    struct ipc_header frame = {
        .kind = kind,
        .id = id,
        .session = out->session,
        .method_bytes = (uint32_t)MIN(method.length, UINT32_MAX),
        .body_bytes = (uint32_t)MIN(members.length + 2, UINT32_MAX),
        .payload_bytes = (uint32_t)MIN(out->payload.length, UINT32_MAX),
    };
    if (!ipc_frame_size(&frame, error) || is_closed(channel))
        return false;
    struct iovec parts[FRAME_PARTS] = {
        { &frame, sizeof frame }, part(method), part(STR("{")), part(members), part(STR("}")), part(out->payload),
    };
    struct msghdr header = { .msg_iov = parts, .msg_iovlen = FRAME_PARTS };
    bool may_wait = kind == IPC_EVENT && members.length + out->payload.length < MAX_BATCH_BYTES;
    pthread_mutex_lock(&channel->send_lock);
    bool sent = channel->backlog == IPC_BACKLOG_BLOCKS ? send_blocking(channel, &header, may_wait)
                                                       : send_or_queue(channel, &header);
    pthread_mutex_unlock(&channel->send_lock);
    return sent;
}

bool ipc_notify(struct ipc_channel *channel, const struct ipc_outgoing *event)
{
    return send_frame(channel, IPC_EVENT, 0, event, NULL);
}

static struct pending_call *take_pending(struct ipc_channel *channel, uint32_t id)
{
    void *pending = NULL;
    pthread_mutex_lock(&channel->lock);
    g_hash_table_steal_extended(channel->pending, GUINT_TO_POINTER(id), NULL, &pending);
    pthread_mutex_unlock(&channel->lock);
    return pending;
}

void ipc_call(struct ipc_channel *channel, const struct ipc_outgoing *call, ipc_handler *on_reply, void *data)
{
    struct pending_call pending = { on_reply, data };
    pthread_mutex_lock(&channel->lock);
    const GError *closed = channel->closed;
    uint32_t id = ++channel->last_id;
    if (!closed && on_reply)
        g_hash_table_insert(channel->pending, GUINT_TO_POINTER(id), g_memdup2(&pending, sizeof pending));
    pthread_mutex_unlock(&channel->lock);

    g_autoptr(GError) too_large = NULL;
    if (closed) {
        ipc_deliver_error(on_reply, data, closed->code, closed->message);
    } else if (!send_frame(channel, IPC_CALL, id, call, &too_large) && too_large) {
        g_autofree struct pending_call *unanswered = take_pending(channel, id);
        if (unanswered)
            ipc_deliver_error(on_reply, data, too_large->code, too_large->message);
    }
}

struct waiter {
    pthread_mutex_t lock;
    pthread_cond_t answered;
    struct ipc_message *reply;
};

static void on_awaited_reply(void *data, const struct ipc_message *reply)
{
    struct waiter *waiter = data;
    pthread_mutex_lock(&waiter->lock);
    waiter->reply = ipc_message_copy(reply);
    pthread_cond_signal(&waiter->answered);
    pthread_mutex_unlock(&waiter->lock);
}

struct ipc_message *ipc_call_wait(struct ipc_channel *channel, const struct ipc_outgoing *call, GError **error)
{
    struct waiter waiter = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL };
    ipc_call(channel, call, on_awaited_reply, &waiter);
    pthread_mutex_lock(&waiter.lock);
    while (!waiter.reply)
        pthread_cond_wait(&waiter.answered, &waiter.lock);
    pthread_mutex_unlock(&waiter.lock);
    pthread_cond_destroy(&waiter.answered);
    pthread_mutex_destroy(&waiter.lock);
    if (!ipc_reply_ok(waiter.reply, error))
        g_clear_pointer(&waiter.reply, g_free);
    return waiter.reply;
}

void ipc_reply(struct ipc_channel *channel, uint32_t id, const struct ipc_outgoing *result)
{
    g_autoptr(GError) too_large = NULL;
    if (!send_frame(channel, IPC_REPLY, id, result ? result : IPC_OUT(0), &too_large) && too_large)
        ipc_reply_error(channel, id, too_large->code, too_large->message);
}

void ipc_reply_error(struct ipc_channel *channel, uint32_t id, int code, const char *text)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_int(members, "code", code);
    json_put_text(members, "message", text);
    send_frame(channel, IPC_ERROR, id, IPC_OUT(.members = members), NULL);
}

void ipc_channel_listen(struct ipc_channel *channel, const char *prefix, ipc_handler *handler, void *data)
{
    pthread_mutex_lock(&channel->lock);
    g_array_append_vals(channel->listeners, &(struct listener){ prefix, handler, data }, 1);
    pthread_mutex_unlock(&channel->lock);
}

static struct listener find_listener(struct ipc_channel *channel, const char *method)
{
    struct listener best = { .prefix = "" };
    pthread_mutex_lock(&channel->lock);
    for (unsigned i = 0; i < channel->listeners->len; i++) {
        struct listener listener = g_array_index(channel->listeners, struct listener, i);
        if (g_str_has_prefix(method, listener.prefix) && strlen(listener.prefix) >= strlen(best.prefix))
            best = listener;
    }
    pthread_mutex_unlock(&channel->lock);
    return best;
}

static void dispatch(struct ipc_channel *channel, const struct ipc_message *message)
{
    if (message->kind == IPC_REPLY || message->kind == IPC_ERROR) {
        g_autofree struct pending_call *pending = take_pending(channel, message->id);
        if (pending)
            pending->on_reply(pending->data, message);
        return;
    }
    struct listener listener = find_listener(channel, message->method);
    if (listener.handler)
        listener.handler(listener.data, message);
    else if (message->kind == IPC_CALL)
        ipc_reply_error(channel, message->id, IPC_ERROR_NO_METHOD, "no such method");
}

/* Dispatches each whole frame in the input, and keeps the rest. */
static bool dispatch_input(struct ipc_channel *channel, GError **error)
{
    struct str rest = str_from_gstring(channel->input);
    struct ipc_header header;
    while (rest.length >= sizeof header && !is_closed(channel)) {
        memcpy(&header, rest.data, sizeof header);
        size_t size = ipc_frame_size(&header, error);
        if (size > rest.length)
            break;
        struct ipc_message message;
        if (!size || !ipc_frame_read(str_slice(rest, 0, size), &message, error))
            return false;
        dispatch(channel, &message);
        rest = str_slice(rest, size, rest.length);
    }
    if (!rest.length)
        g_string_free(g_steal_pointer(&channel->input), true);
    else if (rest.length < channel->input->len)
        g_string_erase(channel->input, 0, (gssize)(channel->input->len - rest.length));
    return true;
}

/* False at the end of the stream. */
static bool read_input(struct ipc_channel *channel)
{
    size_t room = channel->input ? BURST_READ_BYTES : READ_BYTES - 1;
    if (!channel->input)
        channel->input = g_string_sized_new(room);
    size_t kept = channel->input->len;
    g_string_set_size(channel->input, kept + room);
    ssize_t got = recv(channel->fd, channel->input->str + kept, room, MSG_DONTWAIT);
    g_string_truncate(channel->input, kept + (size_t)MAX(got, 0));
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

static void destroy(struct ipc_channel *channel)
{
    event_free(channel->readable);
    g_clear_pointer(&channel->writable, event_free);
    g_clear_pointer(&channel->output, evbuffer_free);
    g_clear_pointer(&channel->batch_due, event_free);
    if (channel->batch)
        g_string_free(channel->batch, true);
    if (channel->input)
        g_string_free(channel->input, true);
    g_array_unref(channel->listeners);
    g_hash_table_unref(channel->pending);
    g_error_free(channel->closed);
    pthread_mutex_destroy(&channel->send_lock);
    pthread_mutex_destroy(&channel->lock);
    close(channel->fd);
    g_free(channel);
}

static void on_readable(int fd, short what, void *data)
{
    struct ipc_channel *channel = data;
    g_autoptr(GError) error = NULL;
    channel->dispatching = true;
    if ((!read_input(channel) || !dispatch_input(channel, &error)) && !is_closed(channel)) {
        event_del(channel->readable);
        channel->on_close(channel->data, error);
    }
    channel->dispatching = false;
    if (channel->freed)
        destroy(channel);
}

struct ipc_channel *ipc_channel_new(struct event_base *base, int fd, enum ipc_backlog backlog,
                                    void (*on_close)(void *data, const GError *error), void *data)
{
    struct ipc_channel *channel = g_new(struct ipc_channel, 1);
    *channel = (struct ipc_channel){
        .fd = fd,
        .backlog = backlog,
        .on_close = on_close,
        .data = data,
        .readable = event_new(base, fd, EV_READ | EV_PERSIST, on_readable, channel),
        .send_lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .listeners = g_array_new(false, false, sizeof(struct listener)),
        .pending = g_hash_table_new(NULL, NULL),
    };
    if (backlog == IPC_BACKLOG_QUEUES) {
        channel->output = evbuffer_new();
        channel->writable = event_new(base, fd, EV_WRITE, on_writable, channel);
    } else {
        channel->batch_due = evtimer_new(base, on_batch_due, channel);
    }
    event_add(channel->readable, NULL);
    return channel;
}

static int compare_ids(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

void ipc_channel_close(struct ipc_channel *channel, int code, const char *text)
{
    if (is_closed(channel))
        return;
    pthread_mutex_lock(&channel->lock);
    g_atomic_pointer_set(&channel->closed, g_error_new_literal(TABLOOP_ERROR, code, text));
    GHashTable *unanswered = channel->pending;
    channel->pending = g_hash_table_new(NULL, NULL);
    pthread_mutex_unlock(&channel->lock);
    event_del(channel->readable);
    shutdown(channel->fd, SHUT_RDWR);

    /* A callback may free the channel, or the caller's text. */
    g_autofree char *reason = g_strdup(text);
    g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(unanswered), compare_ids);
    for (GList *id = ids; id; id = id->next) {
        g_autofree struct pending_call *pending = g_hash_table_lookup(unanswered, id->data);
        ipc_deliver_error(pending->on_reply, pending->data, code, reason);
    }
    g_hash_table_unref(unanswered);
}

void ipc_channel_free(struct ipc_channel *channel)
{
    if (!channel)
        return;
    ipc_channel_close(channel, IPC_ERROR_FAILED, "the tab was closed");
    channel->freed = true;
    if (!channel->dispatching)
        destroy(channel);
}
