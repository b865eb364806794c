/* browser/daemon/client.h: one client of the DevTools protocol, its sessions, and the methods that the browser process
 * answers itself. It routes all others to a tab without reading their parameters. */
#pragma once

#include "browser/daemon/connection.h"
#include "browser/daemon/daemon.h"

enum target_type { TARGET_TYPE_BROWSER, TARGET_TYPE_TAB, TARGET_TYPE_PAGE };

/* Reference-counted, since a reply may come after it has ended. */
struct session {
    struct client *client;  /* NULL once it has ended */
    char id[33];            /* empty for a client's root session */
    uint32_t number;        /* what a tab knows it by */
    struct session *parent; /* where its attachment was announced; NULL for the root */
    enum target_type type;
    struct daemon_tab *tab; /* NULL for the browser */
    unsigned tab_uses;      /* its share of the tab's `users` */

    /* The first two are masks of 1 << type. */
    unsigned discovers, auto_attaches;
    bool holds_new_targets, is_holding;
};

struct client {
    struct daemon *daemon;
    struct connection *connection;
    struct session *root;
    GHashTable *sessions; /* by id, the root's too */
    GPtrArray *browser_sessions;
    bool ends_daemon, ignores_certificate_errors;
};

/* Both last until the connection closes. */
struct client *client_new(struct daemon *daemon, int in_fd, int out_fd);
void client_new_on_websocket(struct daemon *daemon, struct connection *connection);
void client_close(struct client *client);

struct session *session_new(struct client *client, struct session *parent, enum target_type type,
                            struct daemon_tab *tab);
void session_end(struct session *session);                 /* tells the tab, but not the client */
void session_use_tab(struct session *session, int change); /* while the count is above 0, the tab is not idle */
void session_emit(struct session *session, const char *method, const GString *members); /* `members` may be NULL */
void session_relay(struct session *session, const struct ipc_message *event);

/* A method writes members to `result` or sets `error`, and the reply is sent; or it takes the request over. */
struct request {
    struct session *session;
    struct daemon *daemon;
    int64_t id;
    const char *method;
    struct json params;
    GString *result;
    GError *error;
    bool is_taken;
};

struct daemon_method {
    const char *name;
    void (*run)(struct request *request);
    bool needs_page;
};

void request_fail(struct request *request, const char *format, ...) G_GNUC_PRINTF(2, 3);
void request_forward(struct request *request); /* to the session's page */

/* Takes the request over. request_answer() then replies, if the session is still there, and frees the ticket. */
struct ticket *request_defer(struct request *request);
void request_answer(struct ticket *ticket, const GString *members);

/* Each ends with an empty row. */
extern const struct daemon_method target_methods[], browser_methods[], tabloop_methods[];
