/* tab/net/fetch.h: how a tab loads anything (https://fetch.spec.whatwg.org/).
 *
 * A group, its fetches and their callbacks belong to the thread of the group's loop: `js`, or a worker. Redirects,
 * CORS, cookies and the cache are dealt with on other threads, so a busy script holds none of them up. */
#pragma once

#include "base/url/url.h"
#include "tab/net/headers.h"

struct loop;
struct net; /* tab/net/net.h */

enum fetch_destination {
    FETCH_FOR_FETCH,
    FETCH_FOR_XHR,
    FETCH_FOR_DOCUMENT,
    FETCH_FOR_IFRAME,
    FETCH_FOR_SCRIPT,
    FETCH_FOR_WORKER,
    FETCH_FOR_STYLE,
    FETCH_FOR_IMAGE,
    FETCH_FOR_FONT,
    FETCH_FOR_EVENT_SOURCE,
    FETCH_FOR_BEACON,
    FETCH_FOR_OTHER,
};

/* The first of each is what an element without attributes asks for. */
enum fetch_mode { FETCH_NO_CORS, FETCH_CORS, FETCH_SAME_ORIGIN, FETCH_NAVIGATE };
enum fetch_credentials { FETCH_CREDENTIALS_INCLUDE, FETCH_CREDENTIALS_SAME_ORIGIN, FETCH_CREDENTIALS_OMIT };
enum fetch_redirect { FETCH_REDIRECT_FOLLOW, FETCH_REDIRECT_ERROR, FETCH_REDIRECT_MANUAL };
enum fetch_cache {
    FETCH_CACHE_DEFAULT,
    FETCH_CACHE_NO_STORE,
    FETCH_CACHE_RELOAD,
    FETCH_CACHE_NO_CACHE, /* revalidates, as a page's reload does */
    FETCH_CACHE_FORCE,
    FETCH_CACHE_ONLY_IF_CACHED,
};
enum referrer_policy {
    REFERRER_DEFAULT,
    REFERRER_NONE,
    REFERRER_NONE_WHEN_DOWNGRADE,
    REFERRER_SAME_ORIGIN,
    REFERRER_ORIGIN,
    REFERRER_STRICT_ORIGIN,
    REFERRER_ORIGIN_WHEN_CROSS_ORIGIN,
    REFERRER_STRICT_ORIGIN_WHEN_CROSS_ORIGIN,
    REFERRER_UNSAFE_URL,
};

/* From a header, <meta> or attribute. REFERRER_DEFAULT if it names none. */
enum referrer_policy referrer_policy_parse(struct str text);
const char *referrer_policy_name(enum referrer_policy policy); /* "" for the default */

/* Who asks: a document, a worker, or a navigation. The group keeps its own copies. */
struct fetch_client {
    const struct origin *origin;     /* NULL for the user's own navigation, which alone may open local files at will */
    const struct origin *top_origin; /* of the top-level document; NULL means `origin` */
    const struct url *url;           /* the referrer; may be NULL */
    enum referrer_policy referrer_policy;
    uint32_t frame_id;   /* these two are for DevTools */
    uint64_t navigation; /* the one that makes, or made, the document */
};

struct fetch_group *fetch_group_new(struct net *net, struct loop *loop, const struct fetch_client *client);
void fetch_group_free(struct fetch_group *group); /* cancels its fetches, with no callback; accepts NULL */
void fetch_group_set_client(struct fetch_group *group, const struct fetch_client *client); /* for later fetches */
const struct fetch_client *fetch_group_client(const struct fetch_group *group);
struct net *fetch_group_net(const struct fetch_group *group);
void fetch_group_abort(struct fetch_group *group);             /* window.stop(): each ends with net::ERR_ABORTED */
unsigned fetch_group_pending(const struct fetch_group *group); /* fetches that have not ended */

/* For how long at most `allowed` fetches have been loading, on the loop's clock; -1 if more are now. */
enum { FETCH_MAX_QUIET = 2 };
int64_t fetch_group_quiet_us(const struct fetch_group *group, unsigned allowed);

/* All of it is copied. Only `url` is needed. */
struct fetch_request {
    const struct url *url;
    enum fetch_destination destination;
    enum fetch_mode mode;
    enum fetch_credentials credentials;
    enum fetch_redirect redirect;
    enum fetch_cache cache;
    const char *method; /* NULL means GET */
    const struct headers *headers;
    GBytes *body;
    const struct url *referrer; /* NULL means the client's URL */
    enum referrer_policy referrer_policy;
    struct str integrity;
    bool keepalive;        /* outlives its group */
    bool forces_preflight; /* an XHR with upload listeners */

    const char *initiator_url; /* the document, sheet or script that asked; NULL means the client's URL */
    int initiator_line;
};

/* Sets the mode and credentials by a `crossorigin` attribute, which is STR_NULL when absent. */
void fetch_request_set_crossorigin(struct fetch_request *request, struct str crossorigin);

enum fetch_response_type { FETCH_BASIC, FETCH_TYPE_CORS, FETCH_OPAQUE, FETCH_OPAQUE_REDIRECT };

/* Unfiltered: what shows it to script must heed `type`. */
struct fetch_response {
    struct url *url; /* after redirects */
    int status;
    char *status_text;
    struct headers headers;
    char *mime_type;                 /* the essence; "" if there is none */
    const struct encoding *encoding; /* of Content-Type; NULL if none */
    enum fetch_response_type type;
    bool is_redirected, is_from_cache;
    char *referrer;       /* as sent; may be NULL */
    const char *protocol; /* "http/1.1", "h2", "data" */
    char *remote_address; /* may be NULL */
    int remote_port;
};

static inline bool fetch_response_ok(const struct fetch_response *response)
{
    return response && response->status >= 200 && response->status < 300;
}

struct fetch_error {
    const char *name; /* "net::ERR_CONNECTION_REFUSED" */
    char *message;    /* one line that names the cause, without the URL */
    bool is_limit;    /* one of base/limits.h was passed */
};

/* For Resource Timing. Times are on the loop's clock. */
struct fetch_timing {
    const struct url *url; /* before any redirect */
    enum fetch_destination destination;
    int64_t start_us, response_us, end_us;
    size_t wire_bytes, body_bytes;
    int status;           /* 0 if it failed */
    const char *protocol; /* "" if it failed */
    bool is_from_cache, is_opaque;
};

/* `on_timing` is called just before each `on_end`, and must run no script. */
void fetch_group_on_timing(struct fetch_group *group, void (*on_timing)(void *data, const struct fetch_timing *timing),
                           void *data);

/* Borrowed during the callback. A 404 is not an error, but a script or sheet of a forbidden MIME type is. */
struct fetch_result {
    const struct fetch_error *error;       /* NULL on success */
    const struct fetch_response *response; /* NULL if none came */
    GBytes *body;                          /* on success, when there was no `on_data` */
    uint64_t serial;                       /* identifies the request in the trace */
    const struct fetch_timing *timing;
};

/* Each call is made in a networking task, never made from inside fetch_start(). Any may be NULL, and any may cancel. */
struct fetch_callbacks {
    void (*on_response)(void *data, const struct fetch_response *response); /* which lives as long as the fetch */
    void (*on_data)(void *data, GBytes *chunk);                             /* borrowed */
    void (*on_end)(void *data, const struct fetch_result *result);          /* the fetch is gone afterwards */
};

/* Never fails at once. The loop is not idle until the fetch has ended. `callbacks` must outlive it. */
struct fetch *fetch_start(struct fetch_group *group, const struct fetch_request *request,
                          const struct fetch_callbacks *callbacks, void *data);
void fetch_cancel(struct fetch *fetch); /* no callback follows; accepts NULL */
uint64_t fetch_serial(const struct fetch *fetch);

/* Blocks the thread, and calls `on_end` before it returns. */
void fetch_sync(struct fetch_group *group, const struct fetch_request *request,
                void (*on_end)(void *data, const struct fetch_result *result), void *data);

/* Starts a GET now. The group's first request with the same URL, destination, mode and credentials takes it over. */
void fetch_preload(struct fetch_group *group, const struct fetch_request *request);

/* The body as UTF-8, followed by a NUL: by its BOM, else its Content-Type, else `fallback` (NULL means UTF-8). */
GBytes *fetch_result_text(const struct fetch_result *result, const struct encoding *fallback);
