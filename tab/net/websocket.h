/* tab/net/websocket.h: a WebSocket client (RFC 6455). The loop's thread only; callbacks are networking tasks. */
#pragma once

#include "tab/net/fetch.h"

enum { WEBSOCKET_CLOSED_ABNORMALLY = 1006 };

struct websocket_callbacks {
    void (*on_open)(void *data, const char *protocol);
    void (*on_message)(void *data, GBytes *bytes, bool is_text);
    void (*on_close)(void *data, int code, struct str reason, const struct fetch_error *error); /* the last call */
};

/* `protocols` is a list with commas, or "". The loop is not idle until it has closed. */
struct websocket *websocket_new(struct fetch_group *group, struct loop *loop, const struct url *url,
                                const char *protocols, const struct websocket_callbacks *callbacks, void *data);
void websocket_free(struct websocket *socket); /* drops the connection; no callback follows */

void websocket_send(struct websocket *socket, struct str bytes, bool is_text);
void websocket_close(struct websocket *socket, int code, struct str reason); /* a code of 0 sends none */
size_t websocket_unsent_bytes(struct websocket *socket);
