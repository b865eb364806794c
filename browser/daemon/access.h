/* browser/daemon/access.h: who is at the other end of a socket. Browser process. */
#pragma once

#include "browser/daemon/daemon.h"

bool access_is_same_user(int unix_socket);

/* Why a TCP connection over loopback may not be served, or NULL: it is another user's, or one of the daemon's tabs'. */
const char *access_check_loopback_peer(const struct daemon *daemon, int fd);

/* Takes the same time wherever they differ. */
bool access_secrets_match(struct str given, const char *secret);
