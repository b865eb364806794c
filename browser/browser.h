/* browser/browser.h: the browser process's event loop, its launcher and its tabs. One thread. */
#pragma once

#include "browser/options.h"

#include <sys/time.h>

struct browser;
struct event_base;

/* Of events; the second is the default. What the launcher says of a tab is heard before what the tab does. */
enum { BROWSER_PRIORITY_LAUNCHER, BROWSER_PRIORITY_USUAL, BROWSER_PRIORITY_COUNT };

enum browser_use {
    BROWSER_FEW_TABS,  /* each tab sets up only what it turns out to need */
    BROWSER_MANY_TABS, /* the launcher warms everything first, and tabs share it */
};

/* Forks the launcher, so call it before any thread starts and before reading what a tab must not see. */
struct browser *browser_new(const struct options *options, enum browser_use use, GError **error);
void browser_free(struct browser *browser); /* after its tabs and visits; accepts NULL */

struct event_base *browser_event_base(struct browser *browser);

/* Runs the event loop until a callback sets `*done`. Never from inside a callback. */
void browser_run_until(struct browser *browser, const bool *done);

struct launcher *browser_launcher(struct browser *browser);

/* Fills in 32 random hexadecimal digits and a NUL: an id, or a secret. */
void browser_new_id(char id[33]);

struct timeval browser_duration(double seconds);
