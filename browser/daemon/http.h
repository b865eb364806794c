/* browser/daemon/http.h: the TCP port: discovery, the WebSocket handshake, health and metrics. Browser process. */
#pragma once

#include "browser/daemon/daemon.h"

struct http_server;

/* `token` may be NULL; otherwise every request but /healthz must bear it. */
struct http_server *http_server_new(struct daemon *daemon, const char *token);
void http_server_free(struct http_server *server); /* before its daemon; accepts NULL */

void http_server_accept(struct http_server *server, int fd); /* takes it */
char *http_server_endpoint(const struct http_server *server, struct str authority);
