/* tab/net/transfer.h: what the files behind http.h share. */
#pragma once

#include "tab/net/http.h"
#include "tab/net/libraries.h"

struct event;
struct event_base;

struct http {
    pthread_mutex_t *lock;
    const struct http_settings *settings;
    struct pool *pool;
    GHashTable *servers; /* by origin, while they have transfers */
    GQueue lanes;
    bool is_closing;
};

struct http_transfer {
    struct http *http;
    struct http_request *request;
    void *data;
    const struct http_callbacks *callbacks;

    /* Under the lock. */
    struct http_transfer **handle; /* NULL once nobody listens */
    struct server *server;
    struct lane *lane; /* NULL while it waits for a connection */
    GList link;
    GString *unsent; /* of a tunnel */
    size_t sent_bytes;

    /* The lane's alone. */
    const struct libcurl *curl;
    CURL *easy;
    struct curl_slist *header_lines;
    struct fetch_response *response; /* until it is reported */
    GString *gathered;               /* likewise */
    bool has_head;                   /* the final one, whole */
    curl_off_t wire_bytes, told_wire_bytes;
    size_t header_bytes, unwanted_bytes;
    int socket_errno;
    struct event *readable, *writable; /* of a tunnel */
    char error_text[CURL_ERROR_SIZE];
};

/* http.c, with the lock held. */
void transfer_finish(struct http_transfer *transfer, const struct fetch_error *error); /* frees it */
void transfer_learn_multiplexing(struct http_transfer *transfer);

/* lane.c, with the lock held. A lane is one thread's libcurl multi handle. */
bool lane_assign(struct http_transfer *transfer, unsigned server_hash, GError **error);
void lane_wake(struct lane *lane);

/* transfer.c, on the lane's thread. Only transfer_report() is called with the lock. */

void transfer_report(struct http_transfer *transfer);
void transfer_configure(struct http_transfer *transfer);
struct fetch_error transfer_conclude(struct http_transfer *transfer, CURLcode code); /* no `name` on success */
CURLcode tunnel_read(struct http_transfer *tunnel);                                  /* CURLE_AGAIN while it is open */
CURLcode tunnel_flush(struct http_transfer *tunnel);                                 /* CURLE_AGAIN if some is left */
