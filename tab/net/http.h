/* tab/net/http.h: single HTTP exchanges on the http-N threads. It follows no redirect and keeps no cookie.
 * Any thread, holding the lock that http_new() was given; callbacks come with it held. */
#pragma once

#include "tab/net/response.h"

#include <pthread.h>

struct http;
struct http_transfer;

enum { HTTP_DEFAULT_THREADS = 4, HTTP_THREAD_PER_REQUEST = 0 };

/* Borrowed, and not changed after the first transfer. */
struct http_settings {
    unsigned max_threads;
    char *proxy, *proxy_bypass;
    GBytes *certificates;                    /* PEM, trusted besides the system's */
    _Atomic bool ignores_certificate_errors; /* the exception */
};

/* Immutable, and counted with g_atomic_rc_box. */
struct http_login {
    char *username, *password;
    bool is_basic; /* known to be wanted, which saves a round trip */
};

struct http_request {
    struct url *url;
    char *method;
    struct headers headers;
    GBytes *body;
    struct http_login *login, *proxy_login;
    bool can_wait;  /* behind others for a connection */
    bool is_tunnel; /* only connects: bytes then pass through http_write() and `on_data` */
};

struct http_callbacks {
    void (*on_response)(void *data, struct fetch_response *response); /* takes it */
    void (*on_data)(void *data, struct str bytes, size_t wire_bytes); /* decompressed, and what that cost */
    void (*on_end)(void *data, const struct fetch_error *error);
    void (*release)(void *data); /* always the last call, also after a cancel */
};

struct http_login *http_login_new(const char *username, const char *password, bool is_basic);
void http_login_unref(struct http_login *login); /* accepts NULL */

struct http_request *http_request_new(const struct url *url, const char *method);
void http_request_free(struct http_request *request); /* accepts NULL */

struct http *http_new(pthread_mutex_t *lock, const struct http_settings *settings);
void http_free(struct http *http); /* WITHOUT the lock; fails what is under way. Accepts NULL */

/* Takes `request`. `*handle` names the transfer until it ends or is cancelled, and is NULL from then on.
 * If no thread can be started, it has ended by the time this returns. */
void http_start(struct http *http, struct http_request *request, const struct http_callbacks *callbacks, void *data,
                struct http_transfer **handle);
void http_cancel(struct http_transfer *transfer); /* accepts NULL */
void http_write(struct http_transfer *tunnel, struct str bytes);
size_t http_unsent_bytes(const struct http_transfer *tunnel);
