/* browser/launcher.h: the browser process's side of the launcher, the thread-free process that forks each tab. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct event_base;
struct launcher;
struct launched; /* a tab's process, or its threads */

struct launch_options {
    bool as_threads; /* in the one process that all such tabs share */
    bool sandboxed;
    int memory_limit_mib;
};

/* Forks. With `warm`, the launcher first sets up what tabs will share. */
struct launcher *launcher_new(struct event_base *base, bool warm, GError **error);
void launcher_free(struct launcher *launcher); /* returns once every tab has gone; accepts NULL */
bool launcher_is_alive(const struct launcher *launcher);

/* Starts a tab on the socket `fd`, which it takes. `on_end` runs at most once, later, with a line that says why. */
struct launched *launcher_start(struct launcher *launcher, int fd, const struct launch_options *options,
                                void (*on_end)(void *data, const char *why), void *data, GError **error);

int launched_pid(const struct launched *launched); /* 0 until it has started, and once it has ended */
void launched_kill(struct launched *launched);     /* `on_end` follows */
/* For a tab whose socket has been closed. `on_end` no longer runs. Accepts NULL. */
void launched_free(struct launched *launched);
