/* ipc/channel.h: one end of the socket between the browser process and a tab.
 *
 * The thread that runs its event base (the browser's only thread, or a tab's `io`) reads, and runs every callback.
 * Any thread may send. A message passed to a callback is borrowed: ipc_message_copy() keeps it. */
#pragma once

#include "ipc/frame.h"

struct event_base;
struct ipc_channel;

enum ipc_backlog {
    IPC_BACKLOG_QUEUES, /* the browser's end: a sender never waits */
    IPC_BACKLOG_BLOCKS, /* a tab's end: a sender waits for room in the socket */
};

/* Takes `fd`. `on_close` runs once, when the peer has gone (`error` is NULL) or has sent a bad frame.
 * Calls go on waiting until the owner, who may know more of the cause, closes or frees the channel. */
struct ipc_channel *ipc_channel_new(struct event_base *base, int fd, enum ipc_backlog backlog,
                                    void (*on_close)(void *data, const GError *error), void *data);
/* Fails the calls that still wait. May be called from the channel's own callbacks; accepts NULL. */
void ipc_channel_free(struct ipc_channel *channel);

/* Stops reading and sending, fails the calls that wait with this error, and wakes any sender. No `on_close` follows. */
void ipc_channel_close(struct ipc_channel *channel, int code, const char *text);

/* Calls and events go to the handler with the longest `prefix` of their method, such as "Context.". Both `prefix`
 * and `data` must last as long as the channel reads. A call that nobody handles gets IPC_ERROR_NO_METHOD. */
void ipc_channel_listen(struct ipc_channel *channel, const char *prefix, ipc_handler *handler, void *data);

/* What to send; leave out what isn't needed. All is borrowed. */
struct ipc_outgoing {
    const char *method;
    uint32_t session;
    const GString *members; /* the body without its braces (see json.h) */
    struct json body;       /* or a whole object */
    struct str payload;
};

/* ipc_notify(channel, IPC_OUT(.method = "Context.setCookie", .members = params)); */
#define IPC_OUT(...) (&(const struct ipc_outgoing){ __VA_ARGS__ })

/* Messages arrive in the order in which they were sent. A call or reply past LIMIT_MESSAGE_MIB becomes an error for
 * the caller; such an event is not sent, and gives false, as does any message on a closed channel. */
bool ipc_notify(struct ipc_channel *channel, const struct ipc_outgoing *event);

/* In a flood, a tab's events wait a moment and share a write. For a tab about to end: sends those now, unless a
 * thread is sending. Allocates nothing. */
void ipc_channel_flush(struct ipc_channel *channel);

/* `on_reply` (may be NULL) runs exactly once, with an IPC_REPLY or an IPC_ERROR, also if the channel closes first.
 * It runs on the reading thread, except that a call which can't be sent fails at once, on the caller's. */
void ipc_call(struct ipc_channel *channel, const struct ipc_outgoing *call, ipc_handler *on_reply, void *data);

/* Blocks, so never on the reading thread. Gives the reply, for g_free(), or NULL with an error. */
struct ipc_message *ipc_call_wait(struct ipc_channel *channel, const struct ipc_outgoing *call, GError **error);

/* Answers the call with this `id`, at once or later. `result` may be NULL. */
void ipc_reply(struct ipc_channel *channel, uint32_t id, const struct ipc_outgoing *result);
void ipc_reply_error(struct ipc_channel *channel, uint32_t id, int code, const char *text);
