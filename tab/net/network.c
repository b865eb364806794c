/* https://fetch.spec.whatwg.org/#http-network-or-cache-fetch: cookies and authentication around one exchange. */
#include "tab/net/state.h"

enum { MAX_CHALLENGE_BODY_BYTES = 1 << 20 };

struct cookie_access network_cookie_access(const struct fetch *fetch, bool is_storing)
{
    const struct url *url = load_wire_url(fetch);
    struct cookie_access access = { url, false, SAME_SITE_STRICT };
    if (!fetch_is_top_level(fetch))
        access.strictest = client_same_site(&fetch->client, url);
    else if (!is_storing && fetch->client.origin && !is_same_site(fetch->client.origin, url))
        access.strictest = method_is_safe(fetch->request.method) ? SAME_SITE_LAX : SAME_SITE_NONE;
    return access;
}

static struct http_login *find_login(struct net *net, const char *key)
{
    struct http_login *login = g_hash_table_lookup(net->logins, key);
    return login ? g_atomic_rc_box_acquire(login) : NULL;
}

struct http_request *network_new_request(struct net *net, const struct url *url, const char *method)
{
    struct http_request *request = http_request_new(url, method);
    request->proxy_login = find_login(net, "proxy");
    return request;
}

void network_start(struct fetch *fetch, struct http_request *request, const struct http_callbacks *callbacks)
{
    if (fetch->net->is_offline) {
        http_request_free(request);
        load_fail(fetch, "net::ERR_INTERNET_DISCONNECTED", "the tab is offline");
    } else if (fetch->net->is_recorded && fetch->request.destination != FETCH_FOR_EVENT_SOURCE) {
        replay_start(fetch, request, callbacks);
    } else {
        http_start(net_http(fetch->net), request, callbacks, fetch_ref(fetch), &fetch->transfer);
    }
}

/* The first challenge that libcurl can answer, or STR_NULL. */
static struct str find_challenge(const struct fetch_response *response)
{
    const char *name = response->status == 401   ? "WWW-Authenticate"
                       : response->status == 407 ? "Proxy-Authenticate"
                                                 : NULL;
    for (unsigned i = 0; name && i < response->headers.count; i++) {
        struct str value = str_from(response->headers.items[i].value);
        if (g_ascii_strcasecmp(response->headers.items[i].name, name) == 0 &&
            (str_has_prefix_nocase(value, "Basic") || str_has_prefix_nocase(value, "Digest")))
            return value;
    }
    return STR_NULL;
}

void network_answer_challenge(struct fetch *fetch, const char *username, const char *password)
{
    struct fetch_response *challenge = g_steal_pointer(&fetch->challenge);
    g_autoptr(GString) body = g_steal_pointer(&fetch->challenge_body);
    if (!username) {
        load_respond_whole(fetch, challenge, str_from_gstring(body));
        return;
    }
    char *key = challenge->status == 407 ? g_strdup("proxy") : url_get(load_wire_url(fetch), URL_PART_ORIGIN);
    bool is_basic = str_has_prefix_nocase(find_challenge(challenge), "Basic");
    g_hash_table_replace(fetch->net->logins, key, http_login_new(username, password, is_basic));
    response_free(challenge);
    network_transmit(fetch);
}

static void ask_for_login(struct fetch *fetch)
{
    const struct url *url = fetch->request.url;
    bool is_proxy = fetch->challenge->status == 407;
    if (!is_proxy && !fetch->has_tried_url_login && (url->username.length || url->password.length)) {
        g_autoptr(GString) username = g_string_new(NULL), password = g_string_new(NULL);
        url_percent_decode(username, url->username);
        url_percent_decode(password, url->password);
        fetch->has_tried_url_login = true;
        network_answer_challenge(fetch, username->str, password->str);
        return;
    }
    for (unsigned i = 0; i < fetch->net->observers->len && !fetch->held_by; i++) {
        const struct observation *observation = &g_array_index(fetch->net->observers, struct observation, i);
        if (observation->hooks->challenge && observation->hooks->challenge(observation->data, &fetch->request, is_proxy,
                                                                           find_challenge(fetch->challenge)))
            fetch->held_by = observation->data;
    }
    if (!fetch->held_by)
        network_answer_challenge(fetch, NULL, NULL);
}

static void on_response(void *data, struct fetch_response *response)
{
    struct fetch *fetch = data;
    bool has_credentials = load_includes_credentials(fetch);
    if (has_credentials && response->status != 407 && headers_get(&response->headers, "Set-Cookie")) {
        struct cookie_access access = network_cookie_access(fetch, true);
        net_store_cookies(fetch->net, &access, &response->headers);
    }
    if (find_challenge(response).data && (has_credentials || response->status == 407)) {
        fetch->challenge = response;
        fetch->challenge_body = g_string_new(NULL);
    } else if (!cache_take_response(fetch, response)) {
        load_respond(fetch, response);
    }
}

static void on_data(void *data, struct str bytes, size_t wire_bytes)
{
    struct fetch *fetch = data;
    if (!fetch->challenge) {
        load_append(fetch, bytes, wire_bytes);
        return;
    }
    str_append(fetch->challenge_body, bytes);
    if (fetch->challenge_body->len > MAX_CHALLENGE_BODY_BYTES)
        load_fail(fetch, "net::ERR_INVALID_AUTH_CREDENTIALS", "the server wants a user name and a password");
}

static void on_end(void *data, const struct fetch_error *error)
{
    struct fetch *fetch = data;
    if (fetch->challenge && !error)
        ask_for_login(fetch);
    else
        load_end(fetch, error);
}

void network_transmit(struct fetch *fetch)
{
    static const struct http_callbacks callbacks = { on_response, on_data, on_end, (GDestroyNotify)fetch_unref };
    struct http_request *request = network_new_request(fetch->net, load_wire_url(fetch), fetch->request.method);
    request->can_wait = fetch->request.destination == FETCH_FOR_IMAGE;
    headers_append_all(&request->headers, &fetch->sent_headers);
    request->body = fetch->request.body ? g_bytes_ref(fetch->request.body) : NULL;
    if (load_includes_credentials(fetch) && g_hash_table_size(fetch->net->logins)) {
        g_autofree char *origin = url_get(request->url, URL_PART_ORIGIN);
        request->login = find_login(fetch->net, origin);
    }
    network_start(fetch, request, &callbacks);
}

void network_send(struct fetch *fetch)
{
    headers_fini(&fetch->sent_headers);
    headers_append_all(&fetch->sent_headers, &fetch->request.headers);
    if (load_includes_credentials(fetch)) {
        struct cookie_access access = network_cookie_access(fetch, false);
        net_add_cookies(fetch->net, &access, &fetch->sent_headers);
    }
    cache_send(fetch);
}
