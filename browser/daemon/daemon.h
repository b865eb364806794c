/* browser/daemon/daemon.h: the daemon's tabs and contexts, which outlive the clients that open them. Browser process.
 */
#pragma once

#include "browser/daemon/log.h"
#include "browser/tab.h"

#define DAEMON_PRODUCT "Tabloop/" PACKAGE_VERSION

struct client;

struct daemon_settings {
    const struct options *options;
    bool is_launched; /* by one client, which may close it */
    bool is_remote;   /* it serves other machines, and so reads no local files */
    bool ignores_certificate_errors;
    const char *proxy, *proxy_bypass, *user_agent; /* each may be NULL */
};

struct daemon {
    struct daemon_settings settings;
    struct browser *browser;
    char id[33]; /* of the browser's own target */
    GQueue tabs, contexts, clients;
    struct daemon_context *default_context;
    bool is_done;

    struct {
        uint64_t tabs_opened, tabs_crashed, tabs_refused, tabs_expired, connections, connections_refused, messages;
    } counts;

    /* Private to daemon.c. */
    struct tab *spare;
    struct event *make_spare;
};

struct daemon_context {
    char id[33];
    struct context *context;
    struct client *owner; /* NULL once it has gone */
    bool ends_with_owner, ends_with_tabs;
    unsigned tab_count;
};

struct daemon_tab {
    struct daemon *daemon;
    struct tab *tab;
    char number[24];     /* its id for the `tab` commands */
    char wrapper_id[33]; /* the "tab" target, which holds the "page" target that has the tab's own id */
    struct daemon_context *context;
    struct client *opener; /* NULL once it has gone */
    char *url, *title;
    char *held_url; /* to load when no session asks it to wait any more */
    GPtrArray *sessions;
    struct log *log; /* NULL until a command wants its console */
    unsigned users;  /* calls under way, and followers of its log */
    struct event *expiry;
};

struct daemon *daemon_new(const struct daemon_settings *settings, GError **error);
void daemon_free(struct daemon *daemon); /* accepts NULL */
bool daemon_is_full(const struct daemon *daemon);
const char *daemon_user_agent(const struct daemon *daemon);

/* `options` and `proxy` may be NULL for the daemon's own. */
struct daemon_context *daemon_add_context(struct daemon *daemon, const struct options *options, const char *proxy,
                                          const char *proxy_bypass, GError **error);
struct daemon_context *daemon_find_context(const struct daemon *daemon, struct json id); /* absent gives the default */
void daemon_remove_context(struct daemon *daemon, struct daemon_context *context);       /* closes its tabs */

/* At about:blank. Clients hear of it before this returns. `options` may be NULL for the daemon's own. */
struct daemon_tab *daemon_open_tab(struct daemon *daemon, struct daemon_context *context, const struct options *options,
                                   struct client *opener, GError **error);
void daemon_close_tab(struct daemon_tab *tab);
/* By its number, or by the id of either of its targets. */
struct daemon_tab *daemon_find_tab(const struct daemon *daemon, struct json id);

void daemon_tab_navigate(struct daemon_tab *tab, const char *url);
void daemon_tab_set_address(struct daemon_tab *tab, struct json address); /* { url, title } */
void daemon_tab_ignore_certificate_errors(struct daemon_tab *tab, bool ignore);
void daemon_tab_keep_log(struct daemon_tab *tab);
void daemon_tab_touch(struct daemon_tab *tab); /* starts its --idle-timeout again */

/* Closes what was to end with the client, or with `all` everything that it opened. */
void daemon_forget_client(struct daemon *daemon, struct client *client, bool all);
