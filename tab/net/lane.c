/* What an http-N thread runs: libcurl's multi-socket interface on a libevent loop of its own.
 * A server's transfers all take one lane, so they share its connections. */
#include "base/error.h"
#include "tab/net/transfer.h"
#include "tab/trace/trace.h"
#include "threads/pool.h"

#include <errno.h>
#include <event2/event.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A lane that retires closes its connections. */
enum { IDLE_SECONDS = 5, MAX_SPARE_HANDLES = 8, MAX_IDLE_CONNECTIONS = 32 };

struct lane {
    struct http *http;
    unsigned slot;
    int wake_fd;

    /* Under the lock. */
    GList link;
    GQueue arrivals;
    pthread_t thread;
    bool has_news, is_sleeping;

    /* Its thread's alone. */
    const struct libcurl *curl;
    struct event_base *base;
    struct event *wake, *curl_timer, *idle_timer;
    CURLM *multi;
    GQueue running, spare_handles;
    bool has_idled;
};

void lane_wake(struct lane *lane)
{
    if (lane->is_sleeping && !lane->has_news && !pthread_equal(lane->thread, pthread_self()))
        eventfd_write(lane->wake_fd, 1);
    lane->has_news = true;
}

static void release_handle(struct lane *lane, struct http_transfer *transfer)
{
    g_clear_pointer(&transfer->readable, event_free);
    g_clear_pointer(&transfer->writable, event_free);
    lane->curl->multi_remove_handle(lane->multi, transfer->easy);
    if (lane->spare_handles.length < MAX_SPARE_HANDLES && !transfer->request->is_tunnel) {
        lane->curl->easy_reset(transfer->easy);
        g_queue_push_head(&lane->spare_handles, transfer->easy);
    } else {
        lane->curl->easy_cleanup(transfer->easy);
    }
    lane->curl->slist_free_all(transfer->header_lines);
}

static void end_transfer(struct lane *lane, struct http_transfer *transfer, CURLcode code)
{
    /* Its last words, as far as the socket takes them at once. */
    if (transfer->writable)
        tunnel_flush(transfer);
    struct fetch_error error = transfer_conclude(transfer, code);
    g_queue_unlink(&lane->running, &transfer->link);
    release_handle(lane, transfer);
    pthread_mutex_lock(lane->http->lock);
    transfer_report(transfer);
    transfer_finish(transfer, error.name ? &error : NULL);
    pthread_mutex_unlock(lane->http->lock);
    g_free(error.message);
}

static void on_tunnel_ready(evutil_socket_t fd, short what, void *data)
{
    struct http_transfer *tunnel = data;
    CURLcode code = what & EV_READ ? tunnel_read(tunnel) : tunnel_flush(tunnel);
    if (code == CURLE_AGAIN && (what & EV_WRITE))
        event_add(tunnel->writable, NULL);
    else if (code != CURLE_AGAIN && (code != CURLE_OK || (what & EV_READ)))
        end_transfer(tunnel->lane, tunnel, code);
}

static void open_tunnel(struct lane *lane, struct http_transfer *tunnel)
{
    curl_socket_t fd = CURL_SOCKET_BAD;
    lane->curl->easy_getinfo(tunnel->easy, CURLINFO_ACTIVESOCKET, &fd);
    tunnel->readable = event_new(lane->base, fd, EV_READ | EV_PERSIST, on_tunnel_ready, tunnel);
    tunnel->writable = event_new(lane->base, fd, EV_WRITE, on_tunnel_ready, tunnel);
    event_add(tunnel->readable, NULL);
    event_add(tunnel->writable, NULL);
}

static void drive(struct lane *lane, curl_socket_t fd, int readiness)
{
    int count;
    lane->curl->multi_socket_action(lane->multi, fd, readiness, &count);
    for (CURLMsg *done; (done = lane->curl->multi_info_read(lane->multi, &count));) {
        struct http_transfer *transfer;
        lane->curl->easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &transfer);
        if (transfer->request->is_tunnel && done->data.result == CURLE_OK)
            open_tunnel(lane, transfer);
        else
            end_transfer(lane, transfer, done->data.result);
    }
}

static void on_curl_event(evutil_socket_t fd, short what, void *lane)
{
    drive(lane, fd, (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static int watch_socket(CURL *easy, curl_socket_t fd, int wanted, void *data, void *old_event)
{
    struct lane *lane = data;
    if (old_event)
        event_free(old_event);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *event = event_new(lane->base, fd, (short)(what | EV_PERSIST), on_curl_event, lane);
    event_add(event, NULL);
    lane->curl->multi_assign(lane->multi, fd, event);
    return 0;
}

static int set_curl_timer(CURLM *multi, long delay_ms, void *data)
{
    struct lane *lane = data;
    if (delay_ms < 0)
        return event_del(lane->curl_timer);
    return event_add(lane->curl_timer, &(struct timeval){ delay_ms / 1000, delay_ms % 1000 * 1000 });
}

static void on_wake(evutil_socket_t fd, short what, void *data)
{
    eventfd_t count;
    eventfd_read(fd, &count);
}

static void on_idle(evutil_socket_t fd, short what, void *lane)
{
    ((struct lane *)lane)->has_idled = true;
}

/* Gives the cause if it fails. */
static const char *open_lane(struct lane *lane)
{
    const struct libcurl *curl = lane->curl = libcurl_get();
    if (curl->error)
        return curl->error;
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
    lane->base = event_base_new_with_config(config);
    event_config_free(config);
    if (!lane->base || !(lane->multi = curl->multi_init()))
        return g_strerror(errno);
    lane->wake = event_new(lane->base, lane->wake_fd, EV_READ | EV_PERSIST, on_wake, lane);
    lane->curl_timer = evtimer_new(lane->base, on_curl_event, lane);
    lane->idle_timer = evtimer_new(lane->base, on_idle, lane);
    event_add(lane->wake, NULL);
    curl->multi_setopt(lane->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl->multi_setopt(lane->multi, CURLMOPT_SOCKETDATA, lane);
    curl->multi_setopt(lane->multi, CURLMOPT_TIMERFUNCTION, set_curl_timer);
    curl->multi_setopt(lane->multi, CURLMOPT_TIMERDATA, lane);
    curl->multi_setopt(lane->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IDLE_CONNECTIONS);
    return NULL;
}

static void close_lane(struct lane *lane)
{
    if (lane->multi) {
        g_queue_clear_full(&lane->spare_handles, (GDestroyNotify)lane->curl->easy_cleanup);
        lane->curl->multi_cleanup(lane->multi);
        event_free(lane->wake);
        event_free(lane->curl_timer);
        event_free(lane->idle_timer);
    }
    g_clear_pointer(&lane->base, event_base_free);
    close(lane->wake_fd);
    g_free(lane);
}

static void begin_transfer(struct lane *lane, struct http_transfer *transfer)
{
    transfer->curl = lane->curl;
    transfer->easy = lane->spare_handles.length ? g_queue_pop_head(&lane->spare_handles) : lane->curl->easy_init();
    transfer_configure(transfer);
    g_queue_push_tail_link(&lane->running, &transfer->link);
    lane->curl->multi_add_handle(lane->multi, transfer->easy);
}

/* Called with the lock, which it lets go of while it works. */
static void take_news(struct lane *lane)
{
    g_autoptr(GPtrArray) cancelled = g_ptr_array_new();
    GQueue arrivals = lane->arrivals;
    g_queue_init(&lane->arrivals);
    lane->has_news = false;
    for (GList *link = lane->running.head; link; link = link->next) {
        struct http_transfer *transfer = link->data;
        if (!transfer->handle || lane->http->is_closing)
            g_ptr_array_add(cancelled, transfer);
        else if (transfer->writable && http_unsent_bytes(transfer))
            event_add(transfer->writable, NULL);
    }
    /* Those that arrive cancelled are found on the next round, before they have sent anything. */
    for (GList *link = arrivals.head; link; link = link->next)
        lane->has_news |= !((struct http_transfer *)link->data)->handle || lane->http->is_closing;
    pthread_mutex_unlock(lane->http->lock);
    for (unsigned i = 0; i < cancelled->len; i++)
        end_transfer(lane, cancelled->pdata[i], CURLE_ABORTED_BY_CALLBACK);
    for (GList *link; (link = g_queue_pop_head_link(&arrivals));)
        begin_transfer(lane, link->data);
    pthread_mutex_lock(lane->http->lock);
}

static void serve(struct lane *lane)
{
    struct http *http = lane->http;
    for (;;) {
        while (lane->has_news)
            take_news(lane);
        if (lane->running.length) {
            lane->has_idled = false;
            event_del(lane->idle_timer);
        } else if (lane->has_idled || http->is_closing || http->settings->max_threads == HTTP_THREAD_PER_REQUEST) {
            return;
        } else if (!evtimer_pending(lane->idle_timer, NULL)) {
            evtimer_add(lane->idle_timer, &(struct timeval){ .tv_sec = IDLE_SECONDS });
        }
        lane->is_sleeping = true;
        pthread_mutex_unlock(http->lock);
        event_base_loop(lane->base, EVLOOP_ONCE);
        pthread_mutex_lock(http->lock);
        lane->is_sleeping = false;
        for (GList *link = lane->running.head; link; link = link->next)
            transfer_report(link->data);
    }
}

static void run_lane(void *data)
{
    struct lane *lane = data;
    struct http *http = lane->http;
    int64_t start_us = trace_begin();
    const char *failure = open_lane(lane);
    pthread_mutex_lock(http->lock);
    lane->thread = pthread_self();
    if (!failure)
        serve(lane);
    g_queue_unlink(&http->lanes, &lane->link);
    for (GList *link; (link = g_queue_pop_head_link(&lane->arrivals));) {
        g_autofree char *message = g_strdup_printf("cannot start libcurl: %s", failure);
        transfer_finish(link->data, &(struct fetch_error){ "net::ERR_INSUFFICIENT_RESOURCES", message });
    }
    pthread_mutex_unlock(http->lock);
    close_lane(lane);
    trace_end(TRACE_THREAD, start_us, 0);
}

static struct lane *start_lane(struct http *http, unsigned slot, GError **error)
{
    struct lane *lane = g_new(struct lane, 1);
    *lane = (struct lane){ http, slot, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .link.data = lane };
    if (lane->wake_fd < 0) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "cannot start an HTTP thread: %s", g_strerror(errno));
    } else if (pool_run(http->pool, run_lane, lane, error)) {
        g_queue_push_tail_link(&http->lanes, &lane->link);
        return lane;
    }
    close_lane(lane);
    return NULL;
}

bool lane_assign(struct http_transfer *transfer, unsigned server_hash, GError **error)
{
    struct http *http = transfer->http;
    unsigned max_threads = http->settings->max_threads, slot = max_threads ? server_hash % max_threads : 0;
    struct lane *lane = NULL;
    for (GList *link = http->lanes.head; max_threads && link && !lane; link = link->next)
        if (((struct lane *)link->data)->slot == slot)
            lane = link->data;
    if (!lane && !(lane = start_lane(http, slot, error)))
        return false;
    transfer->lane = lane;
    g_queue_push_tail_link(&lane->arrivals, &transfer->link);
    lane_wake(lane);
    return true;
}
