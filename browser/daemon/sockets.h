/* browser/daemon/sockets.h: where the daemon listens, and how its commands find it. */
#pragma once

#include "browser/options.h"

/* --socket, else TABLOOP_SOCKET, else a place in a folder that only this user can reach. */
char *socket_path_new(const struct options *options, GError **error);

/* These give a descriptor, or -1. */
int socket_connect(const char *path, GError **error);
/* Replaces a stale socket, and refuses a live one. `*lock` keeps the path ours until it is closed. */
int socket_listen(const char *path, int *lock, GError **error);
/* `*authority` is "address:port", with the port that was picked. */
int socket_listen_tcp(const char *host, int port, char **authority, GError **error);

void socket_remove(const char *path, int lock);
