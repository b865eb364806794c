/* tab/tab.h: one tab, from its socket to its end.
 *
 * Its first message is the call Tabloop.configure, whose parameters methods see as `session->config`:
 *
 *   loop                                   "browser", "node" or "node10"
 *   targetId                               its main frame's id
 *   width, height, pixelRatio, touch       the device
 *   userAgent                              absent for the usual one
 *   virtualTime, deterministic, schedule   the clock and the chooser
 *   epochMs                                the time of day at which the clock starts
 *   legacyApis, pageLock, scratchFiles     booleans
 *   trace                                  what to record from the start: a mask of enum trace_feature */
#pragma once

#include <stddef.h>

enum tab_exit { TAB_EXIT_MEMORY = 100, TAB_EXIT_NO_THREADS, TAB_EXIT_NO_DESCRIPTORS, TAB_EXIT_NO_SANDBOX };

/* How long a debug build's tab may take to free everything. */
enum { TAB_WIND_DOWN_SECONDS = TABLOOP_SANITIZED ? 60 : 10 };

enum tab_tenancy { TAB_OWNS_PROCESS, TAB_SHARES_PROCESS };

/* In the launcher, once. With `warm`, sets up now what tabs would each set up on first use. */
void tab_prepare_process(bool warm);
void tab_renew_after_fork(enum tab_tenancy tenancy);

/* The body of the `io` thread. Takes `fd`, and returns when that has closed: 0, or an enum tab_exit. */
int tab_main(int fd, size_t memory_limit_bytes, enum tab_tenancy tenancy);
