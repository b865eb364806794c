/* Queues transfers for each server, as libcurl's own queue takes quadratic time. */
#include "tab/net/transfer.h"
#include "threads/pool.h"

enum { MAX_CONNECTIONS = 6, MAX_STREAMS = 100, MAX_REMEMBERED_SERVERS = 256 };

struct server {
    char *origin;
    GQueue waiting[2]; /* by `can_wait` */
    unsigned transfer_count, running_count;
    bool multiplexes, is_starting;
};

struct http_login *http_login_new(const char *username, const char *password, bool is_basic)
{
    struct http_login login = { g_strdup(username ? username : ""), g_strdup(password ? password : ""), is_basic };
    return g_atomic_rc_box_dup(sizeof login, &login);
}

static void clear_login(void *data)
{
    struct http_login *login = data;
    g_free(login->username);
    g_free(login->password);
}

void http_login_unref(struct http_login *login)
{
    if (login)
        g_atomic_rc_box_release_full(login, clear_login);
}

struct http_request *http_request_new(const struct url *url, const char *method)
{
    struct http_request *request = g_new0(struct http_request, 1);
    request->url = url_ref(url);
    request->method = g_strdup(method);
    return request;
}

void http_request_free(struct http_request *request)
{
    if (!request)
        return;
    url_unref(request->url);
    g_free(request->method);
    headers_fini(&request->headers);
    g_clear_pointer(&request->body, g_bytes_unref);
    http_login_unref(request->login);
    http_login_unref(request->proxy_login);
    g_free(request);
}

struct http *http_new(pthread_mutex_t *lock, const struct http_settings *settings)
{
    struct http *http = g_new0(struct http, 1);
    http->lock = lock;
    http->settings = settings;
    http->pool = pool_new("http", settings->max_threads);
    http->servers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return http;
}

void http_free(struct http *http)
{
    if (!http)
        return;
    pthread_mutex_lock(http->lock);
    http->is_closing = true;
    for (GList *link = http->lanes.head; link; link = link->next)
        lane_wake(link->data);
    pthread_mutex_unlock(http->lock);
    pool_free(http->pool);
    g_hash_table_destroy(http->servers);
    g_free(http);
}

static void start_transfer(struct http_transfer *transfer)
{
    g_autoptr(GError) error = NULL;
    /* A tunnel may stay open for ever, so it uses up no connection. */
    transfer->server->running_count += !transfer->request->is_tunnel;
    if (transfer->http->is_closing)
        transfer_finish(transfer, &(struct fetch_error){ "net::ERR_ABORTED", "the tab is closing" });
    else if (!lane_assign(transfer, g_str_hash(transfer->server->origin), &error))
        transfer_finish(transfer, &(struct fetch_error){ "net::ERR_INSUFFICIENT_RESOURCES", error->message });
}

/* Also forgets a server that has nothing left, and nothing worth knowing. */
static void start_waiting(struct http *http, struct server *server)
{
    if (server->is_starting)
        return;
    server->is_starting = true;
    while (server->running_count < (server->multiplexes ? MAX_STREAMS : MAX_CONNECTIONS)) {
        GList *link = g_queue_pop_head_link(&server->waiting[server->waiting[0].length == 0]);
        if (!link)
            break;
        start_transfer(link->data);
    }
    server->is_starting = false;
    if (server->transfer_count == 0 &&
        (!server->multiplexes || g_hash_table_size(http->servers) > MAX_REMEMBERED_SERVERS))
        g_hash_table_remove(http->servers, server->origin);
}

static void free_transfer(struct http_transfer *transfer)
{
    struct http *http = transfer->http;
    struct server *server = transfer->server;
    transfer->callbacks->release(transfer->data);
    http_request_free(transfer->request);
    response_free(transfer->response);
    if (transfer->unsent)
        g_string_free(transfer->unsent, true);
    g_free(transfer);
    server->transfer_count--;
    start_waiting(http, server);
}

void transfer_finish(struct http_transfer *transfer, const struct fetch_error *error)
{
    if (transfer->handle) {
        *transfer->handle = NULL;
        transfer->handle = NULL;
        transfer->callbacks->on_end(transfer->data, error);
    }
    transfer->server->running_count -= !transfer->request->is_tunnel;
    free_transfer(transfer);
}

void transfer_learn_multiplexing(struct http_transfer *transfer)
{
    transfer->server->multiplexes = true;
    start_waiting(transfer->http, transfer->server);
}

static struct server *find_server(struct http *http, const struct url *url)
{
    char *origin = url_get(url, URL_PART_ORIGIN);
    struct server *server = g_hash_table_lookup(http->servers, origin);
    if (server) {
        g_free(origin);
        return server;
    }
    server = g_new0(struct server, 1);
    server->origin = origin;
    g_hash_table_insert(http->servers, origin, server);
    return server;
}

void http_start(struct http *http, struct http_request *request, const struct http_callbacks *callbacks, void *data,
                struct http_transfer **handle)
{
    struct server *server = find_server(http, request->url);
    struct http_transfer *transfer = *handle = g_new(struct http_transfer, 1);
    *transfer = (struct http_transfer){ .http = http,
                                        .request = request,
                                        .data = data,
                                        .callbacks = callbacks,
                                        .handle = handle,
                                        .server = server,
                                        .link.data = transfer };
    server->transfer_count++;
    if (request->is_tunnel) {
        transfer->unsent = g_string_new(NULL);
        start_transfer(transfer);
        return;
    }
    g_queue_push_tail_link(&server->waiting[request->can_wait], &transfer->link);
    start_waiting(http, server);
}

void http_cancel(struct http_transfer *transfer)
{
    if (!transfer)
        return;
    *transfer->handle = NULL;
    transfer->handle = NULL;
    if (transfer->lane) {
        lane_wake(transfer->lane);
        return;
    }
    g_queue_unlink(&transfer->server->waiting[transfer->request->can_wait], &transfer->link);
    free_transfer(transfer);
}

void http_write(struct http_transfer *tunnel, struct str bytes)
{
    str_append(tunnel->unsent, bytes);
    lane_wake(tunnel->lane);
}

size_t http_unsent_bytes(const struct http_transfer *tunnel)
{
    return tunnel->unsent->len - tunnel->sent_bytes;
}
