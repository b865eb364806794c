/* browser/daemon/remote.h: a `tab` command's connection to the daemon. Its calls block. */
#pragma once

#include "browser/options.h"
#include "ipc/json.h"

struct remote;

/* Connects, and starts the command's --timeout. */
struct remote *remote_new(const struct options *options, GError **error);
void remote_free(struct remote *remote);                        /* accepts NULL */
void remote_set_timeout(struct remote *remote, double seconds); /* from now; 0 for none */

/* Later calls go to this tab. */
bool remote_attach(struct remote *remote, const char *tab, GError **error);

/* Gives the result, which is good until the next call, or JSON_ABSENT with an error. `members` may be NULL. */
struct json remote_call(struct remote *remote, const char *method, const GString *members, GError **error);
/* The next event, whole, likewise. */
struct json remote_next_event(struct remote *remote, GError **error);

typedef struct remote remote_auto;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(remote_auto, remote_free)
