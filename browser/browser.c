#include "browser/browser.h"

#include "base/error.h"
#include "browser/launcher.h"

#include <event2/event.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

struct browser {
    struct event_base *base;
    struct launcher *launcher;
};

/* libevent gives up only when it can't make its own descriptors. */
static void on_libevent_failure(int cause)
{
    _exit(TABLOOP_ERROR_CRASH);
}

static void on_libevent_log(int severity, const char *text)
{
    if (severity >= EVENT_LOG_WARN)
        fprintf(stderr, "tabloop: %s\n", text);
}

struct browser *browser_new(const struct options *options, enum browser_use use, GError **error)
{
    event_set_fatal_callback(on_libevent_failure);
    event_set_log_callback(on_libevent_log);
    struct browser *browser = g_new0(struct browser, 1);
    browser->base = event_base_new();
    if (browser->base && event_base_priority_init(browser->base, BROWSER_PRIORITY_COUNT) == 0)
        browser->launcher = launcher_new(browser->base, use == BROWSER_MANY_TABS, error);
    else
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "cannot start: too many open files");
    if (!browser->launcher)
        g_clear_pointer(&browser, browser_free);
    return browser;
}

void browser_free(struct browser *browser)
{
    if (!browser)
        return;
    launcher_free(browser->launcher);
    g_clear_pointer(&browser->base, event_base_free);
    g_free(browser);
}

struct event_base *browser_event_base(struct browser *browser)
{
    return browser->base;
}

struct launcher *browser_launcher(struct browser *browser)
{
    return browser->launcher;
}

void browser_run_until(struct browser *browser, const bool *done)
{
    while (!*done && event_base_loop(browser->base, EVLOOP_ONCE) == 0) {
    }
}

void browser_new_id(char id[33])
{
    uint64_t halves[2];
    if (getentropy(halves, sizeof halves) != 0)
        g_error("the kernel gives no random numbers");
    snprintf(id, 33, "%016" G_GINT64_MODIFIER "X%016" G_GINT64_MODIFIER "X", halves[0], halves[1]);
}

struct timeval browser_duration(double seconds)
{
    int64_t duration_us = (int64_t)(seconds * G_USEC_PER_SEC);
    return (struct timeval){ duration_us / G_USEC_PER_SEC, duration_us % G_USEC_PER_SEC };
}
