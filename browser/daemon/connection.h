/* browser/daemon/connection.h: one client's byte stream, and the messages on it. Browser process.
 *
 * Writes are queued and go out together when the event loop next turns, so sending never waits and never closes. */
#pragma once

#include "base/str.h"

struct connection;
struct event_base;

enum connection_framing {
    CONNECTION_NUL,       /* each message ends in a NUL: the Unix socket, and a launching client's pipes */
    CONNECTION_HTTP,      /* one message, which is a request's head; what is sent goes out as it is */
    CONNECTION_WEBSOCKET, /* only through connection_upgrade() */
};

struct connection_hooks {
    void (*on_message)(void *data, struct str message);
    /* The connection is freed once this returns. `problem` is NULL if it ended in the ordinary way. */
    void (*on_close)(void *data, const char *problem);
};

/* Takes the descriptors, which may be the same one. */
struct connection *connection_new(struct event_base *base, int in_fd, int out_fd, enum connection_framing framing,
                                  const struct connection_hooks *hooks, void *data);
/* From the `on_message` of an HTTP connection, once the handshake's answer is sent. */
void connection_upgrade(struct connection *connection, const struct connection_hooks *hooks, void *data);

/* Sends one message, made of these parts. */
void connection_send(struct connection *connection, const struct str *parts, size_t count);

void connection_finish(struct connection *connection); /* reads no more, and closes once all is sent */
void connection_close(struct connection *connection);  /* at once, with `on_close`; not from its own hooks */
