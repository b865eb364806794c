/* tab/net/observer.h: how DevTools watches, holds and changes a tab's requests. Any thread.
 * Hooks are called on any thread, one at a time, and must not block. */
#pragma once

#include "tab/net/net.h"
#include "tab/net/response.h"

/* A request as it stands at its current redirect. */
struct net_request {
    uint64_t serial;

    const struct fetch_client *client;
    enum fetch_destination destination;
    struct url *url;
    char *method;
    struct headers headers; /* all but cookies and those of the transport */
    GBytes *body;
    enum referrer_policy referrer_policy;
    char *initiator_url;
    int initiator_line;
    unsigned redirect_count;
    int64_t start_us;  /* of this redirect, by g_get_monotonic_time() */
    size_t wire_bytes; /* of the response's body so far */
};

/* Any may be NULL. */
struct net_observer {
    /* `redirect` is the response that led here, or NULL. */
    void (*on_request)(void *data, const struct net_request *request, const struct fetch_response *redirect);
    void (*on_response)(void *data, const struct net_request *request, const struct fetch_response *response);
    void (*on_data)(void *data, const struct net_request *request, struct str bytes);
    void (*on_end)(void *data, const struct net_request *request, const struct fetch_error *error);

    /* Giving true holds the request until net_resume(). */
    bool (*intercept)(void *data, const struct net_request *request);
    bool (*challenge)(void *data, const struct net_request *request, bool is_proxy, struct str challenge);
};

void net_observe(struct net *net, const struct net_observer *observer, void *data);
void net_unobserve(struct net *net, void *data); /* lets what it holds go on; no hook is running afterwards */

/* For an observer's state, which hooks see with this lock held. It nests. */
void net_lock(struct net *net);
void net_unlock(struct net *net);

/* What becomes of a held request. A zeroed one lets it go on as it is, or takes a challenge as the response. */
struct net_verdict {
    const char *error_name;          /* static text; fails it */
    struct fetch_response *response; /* answers it, with `body`; taken */
    const struct url *url;
    const char *method;
    const struct headers *headers;
    GBytes *body;
    const char *username, *password; /* for a challenge */
};

/* Both need net_lock(), and only a request that is held may be resumed. */
bool net_is_held(struct net *net, uint64_t serial);
void net_resume(struct net *net, uint64_t serial, const struct net_verdict *verdict);

struct net_link {
    int64_t latency_us;
    double bytes_per_second; /* 0 for no limit */
};

void net_set_link(struct net *net, struct net_link link, bool is_offline);
void net_set_extra_headers(struct net *net, const struct headers *headers);
void net_set_cache_disabled(struct net *net, bool is_disabled);
void net_set_blocked_urls(struct net *net, GStrv patterns); /* takes them; "*" and "?" are wildcards */
void net_ignore_certificate_errors(struct net *net, bool ignores);

const char *fetch_destination_name(enum fetch_destination destination); /* DevTools' resource type */
