/* What a request may ask for and says about itself, and which responses it may have. */
#include "tab/net/mime.h"
#include "tab/net/state.h"

enum { MAX_REFERRER_BYTES = 4096 };

static const char *const policy_names[] = {
    "",           "no-referrer",   "no-referrer-when-downgrade", "same-origin",
    "origin",     "strict-origin", "origin-when-cross-origin",   "strict-origin-when-cross-origin",
    "unsafe-url",
};

static const struct {
    const char *name, *accept;
} destinations[FETCH_FOR_OTHER + 1] = {
    [FETCH_FOR_DOCUMENT] = { "document", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8" },
    [FETCH_FOR_IFRAME] = { "iframe", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8" },
    [FETCH_FOR_SCRIPT] = { "script" },
    [FETCH_FOR_WORKER] = { "worker" },
    [FETCH_FOR_STYLE] = { "style", "text/css,*/*;q=0.1" },
    [FETCH_FOR_IMAGE] = { "image", "image/webp,image/png,image/svg+xml,image/*;q=0.8,*/*;q=0.5" },
    [FETCH_FOR_FONT] = { "font" },
    [FETCH_FOR_EVENT_SOURCE] = { NULL, "text/event-stream" },
};

enum referrer_policy referrer_policy_parse(struct str text)
{
    enum referrer_policy policy = REFERRER_DEFAULT;
    for (struct str item; http_next_item(&text, &item);)
        for (size_t i = 0; i < G_N_ELEMENTS(policy_names); i++)
            if (str_is_nocase(item, policy_names[i]))
                policy = i;
    return policy;
}

const char *referrer_policy_name(enum referrer_policy policy)
{
    return policy_names[policy];
}

/* https://w3c.github.io/webappsec-referrer-policy/#determine-requests-referrer */
static char *choose_referrer(const struct url *from, const struct url *to, enum referrer_policy policy)
{
    if (!from || !url_is_http(from) || policy == REFERRER_NONE)
        return NULL;
    policy = policy ? policy : REFERRER_STRICT_ORIGIN_WHEN_CROSS_ORIGIN;
    g_autoptr(origin_auto) origin = origin_of(from);
    bool is_cross = !origin_has_url(origin, to);
    bool is_strict = policy == REFERRER_NONE_WHEN_DOWNGRADE || policy == REFERRER_STRICT_ORIGIN ||
                     policy == REFERRER_STRICT_ORIGIN_WHEN_CROSS_ORIGIN;
    if ((policy == REFERRER_SAME_ORIGIN && is_cross) ||
        (is_strict && from->kind == URL_HTTPS && !url_is_trustworthy(to)))
        return NULL;
    struct str whole = url_without_fragment(from);
    bool is_cut = policy == REFERRER_ORIGIN || policy == REFERRER_STRICT_ORIGIN || whole.length > MAX_REFERRER_BYTES ||
                  (is_cross && policy != REFERRER_NONE_WHEN_DOWNGRADE && policy != REFERRER_UNSAFE_URL);
    struct str rest = is_cut ? STR("/") : str_slice(whole, (size_t)(from->path.data - whole.data), whole.length);
    return g_strdup_printf("%s%.*s", origin->text, STR_ARG(rest));
}

static void add_default(struct headers *headers, const char *name, const char *value)
{
    if (value && !headers_get(headers, name))
        headers_append(headers, str_from(name), str_from(value));
}

static void add_metadata(const struct fetch *fetch, struct headers *headers)
{
    static const char *const modes[] = { "no-cors", "cors", "same-origin", "navigate" };
    const struct origin *origin = fetch->client.origin;
    const char *destination = destinations[fetch->request.destination].name;
    bool is_own = !fetch->has_tainted_origin && origin_has_url(origin, fetch->request.url);
    add_default(headers, "Sec-Fetch-Site",
                !origin                ? "none"
                : is_own               ? "same-origin"
                : fetch->has_left_site ? "cross-site"
                                       : "same-site");
    add_default(headers, "Sec-Fetch-Mode", modes[fetch->mode]);
    add_default(headers, "Sec-Fetch-Dest", destination ? destination : "empty");
}

void policy_add_tab_headers(const struct net *net, const struct url *url, struct headers *headers)
{
    add_default(headers, "User-Agent", net->user_agent);
    add_default(headers, "Accept-Language", net->accept_language);
    headers_override(headers, &net->extra_headers);
    if (origin_has_url(net->target_origin, url))
        headers_override(headers, &net->target_headers);
}

void policy_write_headers(struct fetch *fetch)
{
    struct net_request *request = &fetch->request;
    struct headers *headers = &request->headers;
    headers_fini(headers);
    if (!url_is_http(request->url))
        return;
    const char *accept = destinations[request->destination].accept;
    g_autofree char *referrer = choose_referrer(fetch->referrer, request->url, request->referrer_policy);
    headers_append_all(headers, &fetch->own_headers);
    add_default(headers, "Accept", accept ? accept : "*/*");
    if (fetch->client.origin && (fetch->tainting == FETCH_TYPE_CORS || !method_is_safe(request->method)))
        add_default(headers, "Origin", cors_origin_text(fetch));
    if (url_is_trustworthy(request->url))
        add_metadata(fetch, headers);
    add_default(headers, "Referer", referrer);
    policy_add_tab_headers(fetch->net, request->url, headers);
}

/* https://fetch.spec.whatwg.org/#bad-port: services that a page could confuse with its requests. */
bool policy_allows_port(const struct url *url)
{
    static const int ports[] = {
        0,    1,    7,    9,    11,   13,   15,   17,   19,   20,   21,   22,   23,   25,   37,    42,   43,
        53,   69,   77,   79,   87,   95,   101,  102,  103,  104,  109,  110,  111,  113,  115,   117,  119,
        123,  135,  137,  139,  143,  161,  179,  389,  427,  465,  512,  513,  514,  515,  526,   530,  531,
        532,  540,  548,  554,  556,  563,  587,  601,  636,  989,  990,  993,  995,  1719, 1720,  1723, 2049,
        3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
        if (url->port == ports[i])
            return false;
    return true;
}

static bool is_mixed_content(const struct fetch *fetch)
{
    const struct origin *origin = fetch->client.origin;
    return origin && origin->url && origin->url->kind == URL_HTTPS && fetch->request.url->kind == URL_HTTP &&
           !url_is_trustworthy(fetch->request.url) && !fetch_is_top_level(fetch) &&
           fetch->request.destination != FETCH_FOR_IMAGE;
}

static bool is_blocked_by_client(const struct fetch *fetch)
{
    for (char **pattern = fetch->net->blocked_urls; pattern && *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, fetch->request.url->href.data))
            return true;
    return false;
}

/* A sandboxed frame has no origin, but may still embed what lies beside its own file. */
static bool is_sandboxed_neighbour(const struct fetch *fetch)
{
    if (fetch->client.origin->url || !fetch->client.url)
        return false;
    g_autoptr(origin_auto) home = origin_of(fetch->client.url);
    return origin_has_url(home, fetch->request.url);
}

bool policy_allows_request(struct fetch *fetch)
{
    const struct url *url = fetch->request.url;
    const struct origin *origin = fetch->client.origin;
    bool is_foreign = origin && !origin_has_url(origin, url);
    if (url_is_local(url) && is_foreign && !is_sandboxed_neighbour(fetch))
        load_fail(fetch, "net::ERR_ACCESS_DENIED", "this page is not allowed to load local files");
    else if (fetch->mode == FETCH_SAME_ORIGIN && fetch->tainting != FETCH_BASIC)
        load_fail(fetch, "net::ERR_FAILED", "it is not of the origin %s", origin->text);
    else if ((is_foreign || fetch->request.redirect_count) && !policy_allows_port(url))
        load_fail(fetch, "net::ERR_UNSAFE_PORT", "port %d belongs to another protocol", url->port);
    else if (is_mixed_content(fetch))
        load_fail(fetch, "net::ERR_FAILED", "mixed content: an https page may not load it over http");
    else if (is_blocked_by_client(fetch))
        load_fail(fetch, "net::ERR_BLOCKED_BY_CLIENT", "a DevTools client blocked the request");
    return !fetch->has_ended;
}

static bool has_forbidden_type(const struct fetch *fetch, const struct fetch_response *response)
{
    const char *type = response->mime_type;
    bool is_exact = http_list_has(headers_get(&response->headers, "X-Content-Type-Options"), "nosniff");
    enum fetch_destination destination = fetch->request.destination;
    if (!fetch_response_ok(response))
        return false;
    if (destination == FETCH_FOR_STYLE)
        return is_exact && !g_str_equal(type, "text/css");
    if (destination != FETCH_FOR_SCRIPT && destination != FETCH_FOR_WORKER)
        return false;
    return is_exact ? !mime_is_javascript(type)
                    : g_str_has_prefix(type, "image/") || g_str_has_prefix(type, "audio/") ||
                          g_str_has_prefix(type, "video/") || g_str_equal(type, "text/csv");
}

/* The name of the header by which the response refuses to be embedded here, or NULL. */
static const char *refuses_embedding(const struct fetch *fetch, const struct fetch_response *response)
{
    const struct fetch_client *client = &fetch->client;
    if (fetch->tainting == FETCH_OPAQUE) {
        const char *policy = headers_get(&response->headers, "Cross-Origin-Resource-Policy");
        if ((http_list_has(policy, "same-origin") && !origin_has_url(client->origin, response->url)) ||
            (http_list_has(policy, "same-site") && !is_same_site(client->origin, response->url)))
            return "Cross-Origin-Resource-Policy";
    } else if (fetch->request.destination == FETCH_FOR_IFRAME && !status_is_redirect(response->status)) {
        const char *options = headers_get(&response->headers, "X-Frame-Options");
        if (http_list_has(options, "deny") || (http_list_has(options, "sameorigin") && client->top_origin &&
                                               !origin_has_url(client->top_origin, response->url)))
            return "X-Frame-Options";
    }
    return NULL;
}

bool policy_allows_response(struct fetch *fetch, const struct fetch_response *response)
{
    if (fetch->tainting == FETCH_TYPE_CORS && !cors_check(fetch, response))
        return false;
    const char *header = refuses_embedding(fetch, response);
    if (header)
        load_fail(fetch, "net::ERR_BLOCKED_BY_RESPONSE", "its %s header forbids it", header);
    else if (has_forbidden_type(fetch, response))
        load_fail(fetch, "net::ERR_ABORTED", "its MIME type is \"%s\"", response->mime_type);
    return !fetch->has_ended;
}
