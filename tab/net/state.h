/* tab/net/state.h: what the files of tab/net share.
 *
 * There is no network thread. Whichever thread has news for a fetch (its caller, `io` with a reply from the browser
 * process, an http-N thread with bytes) takes the tab's one network lock and moves it on. Unless a comment says
 * otherwise, everything here needs that lock, and the caller holds a reference to the fetch. */
#pragma once

#include "ipc/channel.h"
#include "tab/net/cookies.h"
#include "tab/net/http.h"
#include "tab/net/observer.h"

#include <stdatomic.h>

struct net {
    pthread_mutex_t lock; /* recursive */
    struct ipc_channel *channel;
    struct http_settings http_settings;
    struct http *http;
    bool is_closed;

    GHashTable *loading; /* each fetch whose network side has not ended, by serial; holds a reference */
    uint64_t last_serial;
    GArray *observers; /* of struct observation */

    char *user_agent, *platform, *accept_language;
    struct headers extra_headers, target_headers;
    struct origin *target_origin;
    struct net_link link;
    GStrv blocked_urls;
    bool is_offline, seems_offline, is_cache_disabled, is_recorded;

    struct cookie_jar *cookies;
    GHashTable *local_roots;    /* host to folder */
    GHashTable *cached_origins; /* those that have something in the context's cache */
    GHashTable *logins;         /* by origin, and "proxy" */
    GHashTable *preflights;     /* when each expires */
    GHashTable *replay_counts;  /* how often each request was made */
    GHashTable *blobs;          /* by URL */
    struct storage_shed *storage;
    GHashTable *writes; /* the number of this tab's last write to each cookie and storage item */
    unsigned write_count;
};

struct observation {
    const struct net_observer *hooks;
    void *data;
};

/* Calls a hook of each observer. */
#define NET_NOTIFY(net, hook, ...)                                                                             \
    for (unsigned index_ = 0; index_ < (net)->observers->len; index_++) {                                      \
        const struct observation *observation_ = &g_array_index((net)->observers, struct observation, index_); \
        if (observation_->hooks->hook)                                                                         \
            observation_->hooks->hook(observation_->data, __VA_ARGS__);                                        \
    }

static inline void net_unlock_at_exit(struct net **net)
{
    net_unlock(*net);
}

/* Holds the lock to the end of the block. */
#define NET_LOCKED(network)                                                       \
    __attribute__((cleanup(net_unlock_at_exit))) struct net *locked_ = (network); \
    net_lock(locked_)

/* net.c */
struct net *net_ref(struct net *net); /* these two need no lock */
void net_unref(struct net *net);
struct http *net_http(struct net *net);
void net_tell(struct net *net, const char *method, const GString *members, struct str payload);
/* Two tabs may write one cookie or item at once. The browser process orders the writes, and says with each how many of
 * this tab's it had seen: one that it had not seen comes later, and wins. */
void net_tell_write(struct net *net, const char *method, const GString *members, const char *scope, struct str name);
bool net_is_overwritten(struct net *net, const struct ipc_message *change, const char *scope, struct str name);
void net_add_cookies(struct net *net, const struct cookie_access *access, struct headers *request_headers);
void net_store_cookies(struct net *net, const struct cookie_access *access, const struct headers *response_headers);
enum same_site client_same_site(const struct fetch_client *client, const struct url *url);
void client_copy(struct fetch_client *copy, const struct fetch_client *client);
void client_fini(struct fetch_client *client);

struct fetch {
    struct net *net;
    struct net_request request;
    struct fetch_client client;
    struct headers own_headers; /* the caller's */
    struct url *first_url, *referrer;
    enum fetch_mode mode;
    enum fetch_credentials credentials;
    enum fetch_redirect redirect;
    enum fetch_cache cache;
    bool keepalive, forces_preflight, avoids_cache;

    /* The network side. */
    unsigned epoch; /* counts the waits that were given up, so that their late answers are ignored */
    enum fetch_response_type tainting;
    bool has_tainted_origin, has_left_site, has_tried_url_login, is_observed;
    struct url *wire_url; /* where an interceptor sends it instead */
    struct headers sent_headers;
    struct http_transfer *transfer;
    void *held_by; /* an observer */
    struct fetch_response *challenge, *stale;
    GString *challenge_body, *stale_body;
    GString *cache_entry, *cache_body;

    /* What has arrived. */
    struct fetch_response *response;
    GString *unread;
    size_t received_bytes;
    struct fetch_error error;
    bool has_ended;
    int64_t start_us, response_us, end_us;
    atomic_bool is_done; /* for a synchronous caller */

    /* The caller's side. */
    struct fetch_group *group; /* NULL once it has been let go */
    GList group_link;
    const struct fetch_callbacks *callbacks; /* NULL while it is an unclaimed preload */
    void *data;
    char *integrity, *preload_key;
    uint32_t stream;
    uint64_t step_id; /* for explain */
    bool is_synchronous, is_posted, has_hold, has_told_response, is_traced;
    size_t read_offset, told_bytes;

    /* The modelled link. */
    struct net_link link;
    bool is_paced, has_paid_latency;
    size_t paid_bytes;
    int64_t paid_until_us;
};

/* fetch.c */
struct fetch *fetch_ref(struct fetch *fetch); /* these two need no lock */
void fetch_unref(struct fetch *fetch);
void fetch_wake(struct fetch *fetch); /* something has arrived */

/* load.c: the standard's main fetch. */
void load_begin(struct fetch *fetch);
void load_send(struct fetch *fetch);                                     /* past the interceptors */
void load_respond(struct fetch *fetch, struct fetch_response *response); /* takes it */
void load_append(struct fetch *fetch, struct str bytes, size_t wire_bytes);
void load_end(struct fetch *fetch, const struct fetch_error *error); /* does nothing the second time */
void load_fail(struct fetch *fetch, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
void load_respond_whole(struct fetch *fetch, struct fetch_response *response, struct str body);
bool load_includes_credentials(const struct fetch *fetch);

/* Calls the browser process. `on_reply` is skipped if the fetch has moved on, and an error fails the fetch. */
void load_ask(struct fetch *fetch, const char *method, const GString *members,
              void (*on_reply)(struct fetch *fetch, const struct ipc_message *reply));

/* policy.c */
bool policy_allows_request(struct fetch *fetch); /* these two fail the fetch if not */
bool policy_allows_response(struct fetch *fetch, const struct fetch_response *response);
void policy_write_headers(struct fetch *fetch);
bool policy_allows_port(const struct url *url);
void policy_add_tab_headers(const struct net *net, const struct url *url, struct headers *headers);

/* cors.c */
const char *cors_origin_text(const struct fetch *fetch);
bool cors_check(struct fetch *fetch, const struct fetch_response *response); /* fails the fetch if not */
void cors_send(struct fetch *fetch); /* network_send(), after a preflight if it needs one */

/* schemes.c */
bool url_is_local(const struct url *url);
void scheme_send(struct fetch *fetch); /* all but the network */

/* network.c */
void network_send(struct fetch *fetch);
void network_transmit(struct fetch *fetch); /* past the cache */
void network_answer_challenge(struct fetch *fetch, const char *username, const char *password);
struct http_request *network_new_request(struct net *net, const struct url *url, const char *method);
void network_start(struct fetch *fetch, struct http_request *request, const struct http_callbacks *callbacks);
struct cookie_access network_cookie_access(const struct fetch *fetch, bool is_storing);

/* cache.c */
void cache_send(struct fetch *fetch);
bool cache_take_response(struct fetch *fetch, struct fetch_response *response); /* true if it has answered the fetch */
void cache_append(struct fetch *fetch, struct str bytes);
void cache_commit(struct fetch *fetch);

/* replay.c */
void replay_start(struct fetch *fetch, struct http_request *request, const struct http_callbacks *callbacks);

/* storage.c */
void storage_shed_free(struct storage_shed *shed);
void storage_receive(struct net *net, const struct ipc_message *message);

static inline void string_clear(GString **string)
{
    if (*string)
        g_string_free(g_steal_pointer(string), true);
}

static inline bool fetch_is_top_level(const struct fetch *fetch)
{
    return fetch->request.destination == FETCH_FOR_DOCUMENT;
}

static inline bool method_is_safe(const char *method)
{
    return g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
}

static inline const struct url *load_wire_url(const struct fetch *fetch)
{
    return fetch->wire_url ? fetch->wire_url : fetch->request.url;
}
