/* The network side of a fetch: https://fetch.spec.whatwg.org/#main-fetch, redirects, and interception. */
#include "base/limits.h"
#include "tab/net/decode.h"
#include "tab/net/state.h"

#include <stdarg.h>

/* Gives up whatever the fetch was waiting for. */
static void stop_waiting(struct fetch *fetch)
{
    fetch->epoch++;
    fetch->held_by = NULL;
    http_cancel(fetch->transfer);
    g_clear_pointer(&fetch->challenge, response_free);
    g_clear_pointer(&fetch->stale, response_free);
    string_clear(&fetch->challenge_body);
    string_clear(&fetch->stale_body);
    string_clear(&fetch->cache_entry);
    string_clear(&fetch->cache_body);
}

void load_end(struct fetch *fetch, const struct fetch_error *error)
{
    if (fetch->has_ended)
        return;
    fetch->has_ended = true;
    if (error)
        fetch->error = (struct fetch_error){ error->name, g_strdup(error->message), error->is_limit };
    else
        cache_commit(fetch);
    stop_waiting(fetch);
    if (fetch->is_observed)
        NET_NOTIFY(fetch->net, on_end, &fetch->request, error);
    fetch_wake(fetch);
    g_hash_table_remove(fetch->net->loading, &fetch->request.serial);
}

void load_fail(struct fetch *fetch, const char *name, const char *format, ...)
{
    if (fetch->has_ended)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    load_end(fetch, &(struct fetch_error){ name, message });
}

static void refuse_large_body(struct fetch *fetch)
{
    g_autofree char *message = g_strdup_printf("the response body passes the limit of %d MiB", LIMIT_BODY_MIB);
    load_end(fetch, &(struct fetch_error){ "net::ERR_FILE_TOO_BIG", message, .is_limit = true });
}

struct question {
    struct fetch *fetch;
    unsigned epoch;
    void (*on_reply)(struct fetch *fetch, const struct ipc_message *reply);
};

static void on_answer(void *data, const struct ipc_message *reply)
{
    g_autofree struct question *question = data;
    struct fetch *fetch = question->fetch;
    g_autoptr(GError) error = NULL;
    net_lock(fetch->net);
    if (fetch->epoch == question->epoch && ipc_reply_ok(reply, &error))
        question->on_reply(fetch, reply);
    else if (error)
        load_fail(fetch, "net::ERR_FAILED", "%s", error->message);
    net_unlock(fetch->net);
    fetch_unref(fetch);
}

void load_ask(struct fetch *fetch, const char *method, const GString *members,
              void (*on_reply)(struct fetch *fetch, const struct ipc_message *reply))
{
    struct question question = { fetch_ref(fetch), fetch->epoch, on_reply };
    ipc_call(fetch->net->channel, IPC_OUT(.method = method, .members = members), on_answer,
             g_memdup2(&question, sizeof question));
}

bool load_includes_credentials(const struct fetch *fetch)
{
    return fetch->credentials == FETCH_CREDENTIALS_INCLUDE ||
           (fetch->credentials == FETCH_CREDENTIALS_SAME_ORIGIN && fetch->tainting == FETCH_BASIC);
}

void load_send(struct fetch *fetch)
{
    const struct url *url = load_wire_url(fetch);
    if (url_is_http(url) && !url_is_local(url))
        cors_send(fetch);
    else
        scheme_send(fetch);
}

static bool is_intercepted(struct fetch *fetch)
{
    GArray *observers = fetch->net->observers;
    for (unsigned i = 0; i < observers->len && url_is_special(fetch->request.url) && !fetch->held_by; i++) {
        const struct observation *observation = &g_array_index(observers, struct observation, i);
        if (observation->hooks->intercept && observation->hooks->intercept(observation->data, &fetch->request))
            fetch->held_by = observation->data;
    }
    return fetch->held_by;
}

static void begin_hop(struct fetch *fetch, const struct fetch_response *redirect)
{
    const struct url *url = fetch->request.url;
    bool is_own = url->kind == URL_DATA || url->kind == URL_ABOUT || url->kind == URL_BLOB || !fetch->client.origin ||
                  origin_has_url(fetch->client.origin, url);
    if (!is_own && fetch->mode != FETCH_NAVIGATE)
        fetch->tainting = fetch->mode == FETCH_NO_CORS ? FETCH_OPAQUE : FETCH_TYPE_CORS;
    fetch->has_left_site |= fetch->client.origin && url_is_http(url) && !is_same_site(fetch->client.origin, url);
    g_clear_pointer(&fetch->wire_url, url_unref);
    policy_write_headers(fetch);
    fetch->is_observed |= url->kind != URL_ABOUT;
    if (fetch->is_observed)
        NET_NOTIFY(fetch->net, on_request, &fetch->request, redirect);
    if (policy_allows_request(fetch) && !is_intercepted(fetch))
        load_send(fetch);
}

void load_begin(struct fetch *fetch)
{
    begin_hop(fetch, NULL);
}

static void drop_body(struct fetch *fetch)
{
    static const char *const names[] = { "Content-Type", "Content-Encoding", "Content-Language", "Content-Location" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        headers_remove(&fetch->own_headers, names[i]);
    g_clear_pointer(&fetch->request.body, g_bytes_unref);
    g_free(fetch->request.method);
    fetch->request.method = g_strdup("GET");
}

static bool may_redirect(struct fetch *fetch, const struct url *next)
{
    g_autofree char *too_many = g_strdup_printf("too many redirects (the limit is %d)", LIMIT_REDIRECTS);
    if (fetch->redirect == FETCH_REDIRECT_ERROR)
        load_fail(fetch, "net::ERR_FAILED", "it was redirected, which the request forbids");
    else if (!next)
        load_fail(fetch, "net::ERR_INVALID_REDIRECT", "it redirects to an invalid URL");
    else if (url_is_local(next) ? !url_is_local(fetch->request.url) : !url_is_http(next))
        load_fail(fetch, "net::ERR_UNSAFE_REDIRECT", "it redirects to a %s URL, which is not allowed",
                  url_is_local(next) ? "local file's" : "non-HTTP");
    else if (fetch->request.redirect_count == LIMIT_REDIRECTS)
        load_end(fetch, &(struct fetch_error){ "net::ERR_TOO_MANY_REDIRECTS", too_many });
    else if ((next->username.length || next->password.length) && fetch->mode == FETCH_CORS &&
             (fetch->tainting == FETCH_TYPE_CORS || !origin_has_url(fetch->client.origin, next)))
        load_fail(fetch, "net::ERR_FAILED", "it redirects to another origin's URL with credentials");
    return !fetch->has_ended;
}

/* https://fetch.spec.whatwg.org/#http-redirect-fetch */
static void follow_redirect(struct fetch *fetch, const struct fetch_response *response, const char *location)
{
    struct net_request *request = &fetch->request;
    g_autoptr(url_auto) previous = url_ref(request->url), next = url_parse(str_from(location), previous);
    cache_commit(fetch);
    stop_waiting(fetch);
    if (!may_redirect(fetch, next))
        return;
    fetch->request.redirect_count++;
    fetch->request.start_us = g_get_monotonic_time();
    if ((response->status <= 302 && g_str_equal(request->method, "POST")) ||
        (response->status == 303 && !method_is_safe(request->method)))
        drop_body(fetch);
    g_autoptr(origin_auto) previous_origin = origin_of(previous);
    if (!origin_has_url(previous_origin, next)) {
        headers_remove(&fetch->own_headers, "Authorization");
        fetch->has_tainted_origin |= !origin_equal(fetch->client.origin, previous_origin);
    }
    enum referrer_policy policy = referrer_policy_parse(str_from(headers_get(&response->headers, "Referrer-Policy")));
    request->referrer_policy = policy ? policy : request->referrer_policy;
    url_unref(request->url);
    request->url = !next->fragment.data && previous->fragment.length ? url_set(next, URL_PART_HASH, previous->fragment)
                                                                     : url_ref(next);
    begin_hop(fetch, response);
}

static void complete_response(const struct fetch *fetch, struct fetch_response *response)
{
    struct str type = str_from(headers_get(&response->headers, "Content-Type"));
    char *essence = mime_essence(type);
    response->url = url_ref(fetch->request.url);
    response->mime_type = essence ? essence : g_strdup("");
    response->encoding = encoding_for_content_type(type);
    response->type = fetch->tainting;
    response->is_redirected = fetch->request.redirect_count > 0;
    response->referrer = g_strdup(headers_get(&fetch->request.headers, "Referer"));
}

static bool announces_large_body(const struct fetch *fetch, const struct fetch_response *response)
{
    const char *length = headers_get(&response->headers, "Content-Length");
    return length && !g_str_equal(fetch->request.method, "HEAD") &&
           g_ascii_strtoull(length, NULL, 10) > LIMIT_BODY_MIB * MIB;
}

void load_respond(struct fetch *fetch, struct fetch_response *response)
{
    complete_response(fetch, response);
    const char *location = status_is_redirect(response->status) ? headers_get(&response->headers, "Location") : NULL;
    if (!policy_allows_response(fetch, response)) {
        response_free(response);
    } else if (location && fetch->redirect != FETCH_REDIRECT_MANUAL) {
        follow_redirect(fetch, response, location);
        response_free(response);
    } else if (announces_large_body(fetch, response)) {
        response_free(response);
        refuse_large_body(fetch);
    } else {
        response->type = location ? FETCH_OPAQUE_REDIRECT : response->type;
        fetch->response = response;
        if (fetch->is_observed)
            NET_NOTIFY(fetch->net, on_response, &fetch->request, response);
        fetch_wake(fetch);
    }
}

void load_append(struct fetch *fetch, struct str bytes, size_t wire_bytes)
{
    if (bytes.length == 0)
        return;
    if (fetch->received_bytes + bytes.length > LIMIT_BODY_MIB * MIB) {
        string_clear(&fetch->unread);
        fetch->received_bytes = fetch->paid_bytes = fetch->told_bytes;
        refuse_large_body(fetch);
        return;
    }
    if (!fetch->unread)
        fetch->unread = g_string_sized_new(bytes.length);
    str_append(fetch->unread, bytes);
    fetch->received_bytes += bytes.length;
    fetch->request.wire_bytes += wire_bytes;
    cache_append(fetch, bytes);
    if (fetch->is_observed)
        NET_NOTIFY(fetch->net, on_data, &fetch->request, bytes);
    fetch_wake(fetch);
}

void load_respond_whole(struct fetch *fetch, struct fetch_response *response, struct str body)
{
    stop_waiting(fetch);
    unsigned epoch = fetch->epoch;
    bool is_free = response->is_from_cache;
    load_respond(fetch, response);
    if (fetch->epoch == epoch && !g_str_equal(fetch->request.method, "HEAD"))
        load_append(fetch, body, is_free ? 0 : body.length);
    if (fetch->epoch == epoch)
        load_end(fetch, NULL);
}

static void change_request(struct fetch *fetch, const struct net_verdict *verdict)
{
    struct net_request *request = &fetch->request;
    if (verdict->url)
        fetch->wire_url = url_ref(verdict->url);
    if (verdict->method) {
        g_free(request->method);
        request->method = g_strdup(verdict->method);
    }
    if (verdict->headers) {
        headers_fini(&request->headers);
        headers_append_all(&request->headers, verdict->headers);
        headers_remove(&request->headers, "Content-Length");
    }
    if (verdict->body) {
        g_clear_pointer(&request->body, g_bytes_unref);
        request->body = g_bytes_ref(verdict->body);
    }
}

static void resume(struct fetch *fetch, const struct net_verdict *verdict)
{
    fetch_ref(fetch)->held_by = NULL;
    if (verdict->error_name) {
        load_fail(fetch, verdict->error_name, "a DevTools client blocked the request");
    } else if (verdict->response) {
        struct cookie_access access = network_cookie_access(fetch, true);
        if (load_includes_credentials(fetch))
            net_store_cookies(fetch->net, &access, &verdict->response->headers);
        load_respond_whole(fetch, verdict->response, verdict->body ? str_from_bytes(verdict->body) : STR_NULL);
    } else if (fetch->challenge) {
        network_answer_challenge(fetch, verdict->username, verdict->password);
    } else {
        change_request(fetch, verdict);
        load_send(fetch);
    }
    fetch_unref(fetch);
}

bool net_is_held(struct net *net, uint64_t serial)
{
    const struct fetch *fetch = g_hash_table_lookup(net->loading, &serial);
    return fetch && fetch->held_by;
}

void net_resume(struct net *net, uint64_t serial, const struct net_verdict *verdict)
{
    resume(g_hash_table_lookup(net->loading, &serial), verdict);
}

void net_observe(struct net *net, const struct net_observer *observer, void *data)
{
    NET_LOCKED(net);
    g_array_append_val(net->observers, ((struct observation){ observer, data }));
}

void net_unobserve(struct net *net, void *data)
{
    NET_LOCKED(net);
    for (unsigned i = net->observers->len; i-- > 0;)
        if (g_array_index(net->observers, struct observation, i).data == data)
            g_array_remove_index(net->observers, i);
    g_autoptr(GList) fetches = g_hash_table_get_values(net->loading);
    for (GList *link = fetches; link; link = link->next)
        if (((struct fetch *)link->data)->held_by == data)
            resume(link->data, &(struct net_verdict){ 0 });
}
