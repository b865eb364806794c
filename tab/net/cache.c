/* The rules of a private HTTP cache (RFC 9111). The entries are kept by browser/context, which never looks inside.
 * An entry is a response's JSON with `responseTime` and `varied`, and its decompressed body. */
#include "base/limits.h"
#include "tab/net/state.h"

enum { MAX_ENTRY_MIB = 16, HEURISTIC_DIVISOR = 10 };

static int64_t now_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

/* A directive's number of seconds, 0 if it has none, or -1 if the directive is absent. */
static int64_t directive(const struct headers *headers, const char *name)
{
    g_autofree char *list = headers_get_joined(headers, "Cache-Control");
    for (struct str rest = str_from(list), value, key; http_next_item(&rest, &value);) {
        str_split(&value, '=', &key);
        if (str_is_nocase(key, name)) {
            int64_t seconds = value.length ? g_ascii_strtoll(value.data + (*value.data == '"'), NULL, 10) : 0;
            return CLAMP(seconds, 0, INT32_MAX);
        }
    }
    return -1;
}

static int64_t date_header(const struct headers *headers, const char *name, int64_t fallback)
{
    const char *text = headers_get(headers, name);
    int64_t date = text ? http_parse_date(str_from(text)) : INT64_MIN;
    return date == INT64_MIN ? fallback : date;
}

/* Section 4.2.1 */
static int64_t lifetime_seconds(const struct fetch_response *response, int64_t response_time)
{
    const struct headers *headers = &response->headers;
    if (directive(headers, "no-cache") >= 0 || http_list_has(headers_get(headers, "Pragma"), "no-cache"))
        return 0;
    int64_t max_age = directive(headers, "max-age");
    if (max_age >= 0)
        return max_age;
    if (response->status == 301 || response->status == 308)
        return headers_get(headers, "Expires") ? date_header(headers, "Expires", 0) - response_time : INT32_MAX;
    bool has_expiry = headers_get(headers, "Expires");
    if (!has_expiry && (!headers_get(headers, "Last-Modified") || response->status != 200 ||
                        directive(headers, "must-revalidate") >= 0))
        return 0;
    int64_t date = date_header(headers, "Date", response_time);
    if (has_expiry)
        return date_header(headers, "Expires", 0) - date;
    return (date - date_header(headers, "Last-Modified", date)) / HEURISTIC_DIVISOR;
}

/* Section 4.2.3 */
static int64_t age_seconds(const struct fetch_response *response, int64_t response_time)
{
    const char *text = headers_get(&response->headers, "Age");
    int64_t stated = text ? g_ascii_strtoll(text, NULL, 10) : 0;
    int64_t apparent = response_time - date_header(&response->headers, "Date", response_time);
    return MAX(apparent, CLAMP(stated, 0, INT32_MAX)) + now_seconds() - response_time;
}

/* The values that the request has for the headers that the response varies by. */
static char *varied_values(const struct fetch *fetch, const struct fetch_response *response)
{
    g_autofree char *names = headers_get_joined(&response->headers, "Vary");
    g_autoptr(GString) values = g_string_new(NULL);
    for (struct str rest = str_from(names), item; http_next_item(&rest, &item);) {
        g_autofree char *name = str_dup(item), *value = headers_get_joined(&fetch->sent_headers, name);
        g_string_append_printf(values, "%s\r", value ? value : "\n");
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, values->str, (gssize)values->len);
}

static enum fetch_cache cache_mode(const struct fetch *fetch)
{
    static const char *const personal[] = { "If-None-Match", "If-Modified-Since", "If-Match", "If-Unmodified-Since",
                                            "Range" };
    const struct headers *headers = &fetch->request.headers;
    for (size_t i = 0; i < G_N_ELEMENTS(personal); i++)
        if (headers_get(headers, personal[i]))
            return FETCH_CACHE_NO_STORE;
    if (!g_str_equal(fetch->request.method, "GET") || fetch->request.destination == FETCH_FOR_EVENT_SOURCE ||
        fetch->avoids_cache || fetch->net->is_cache_disabled || directive(headers, "no-store") >= 0)
        return FETCH_CACHE_NO_STORE;
    if (fetch->cache == FETCH_CACHE_DEFAULT &&
        (directive(headers, "no-cache") >= 0 || directive(headers, "max-age") == 0))
        return FETCH_CACHE_NO_CACHE;
    return fetch->cache;
}

/* Each top-level host has its own entries, so no site can read what another was sent. */
static GString *new_params(const struct fetch *fetch)
{
    GString *params = g_string_new(NULL);
    g_autofree char *origin = url_get(load_wire_url(fetch), URL_PART_ORIGIN);
    json_put_text(params, "origin", origin);
    const struct origin *top = fetch_is_top_level(fetch) ? NULL : fetch->client.top_origin;
    struct str host = !top ? load_wire_url(fetch)->host : top->url ? top->url->host : STR("");
    json_put_format(params, "key", "%.*s %.*s", STR_ARG(host), STR_ARG(url_without_fragment(load_wire_url(fetch))));
    return params;
}

static void miss(struct fetch *fetch)
{
    if (fetch->cache == FETCH_CACHE_ONLY_IF_CACHED)
        load_fail(fetch, "net::ERR_CACHE_MISS", "it is not in the cache");
    else
        network_transmit(fetch);
}

/* Section 4.3.1 */
static void revalidate(struct fetch *fetch, struct fetch_response *stored, struct str body)
{
    const char *tag = headers_get(&stored->headers, "ETag"), *date = headers_get(&stored->headers, "Last-Modified");
    if (tag)
        headers_set(&fetch->sent_headers, "If-None-Match", tag);
    if (date)
        headers_set(&fetch->sent_headers, "If-Modified-Since", date);
    fetch->stale = stored;
    fetch->stale_body = g_string_new_len(body.data, (gssize)body.length);
    network_transmit(fetch);
}

static void on_entry(struct fetch *fetch, const struct ipc_message *reply)
{
    struct json entry = json_get(reply->body, "entry");
    struct fetch_response *stored = response_from_json(entry);
    g_autofree char *varied = stored ? varied_values(fetch, stored) : NULL;
    if (!stored || !json_equals(json_get(entry, "varied"), varied)) {
        response_free(stored);
        miss(fetch);
        return;
    }
    stored->is_from_cache = true;
    int64_t time = json_as_int(json_get(entry, "responseTime"), 0);
    enum fetch_cache mode = cache_mode(fetch);
    if (mode >= FETCH_CACHE_FORCE ||
        (mode == FETCH_CACHE_DEFAULT && age_seconds(stored, time) < lifetime_seconds(stored, time)))
        load_respond_whole(fetch, stored, reply->payload);
    else
        revalidate(fetch, stored, reply->payload);
}

static bool may_have_entry(const struct fetch *fetch)
{
    GHashTable *origins = fetch->net->cached_origins;
    g_autofree char *origin = g_hash_table_size(origins) ? url_get(load_wire_url(fetch), URL_PART_ORIGIN) : NULL;
    return origin && g_hash_table_contains(origins, origin);
}

void cache_send(struct fetch *fetch)
{
    enum fetch_cache mode = cache_mode(fetch);
    if (fetch->cache >= FETCH_CACHE_NO_STORE && fetch->cache <= FETCH_CACHE_NO_CACHE &&
        !headers_get(&fetch->sent_headers, "Cache-Control"))
        headers_set(&fetch->sent_headers, "Cache-Control",
                    fetch->cache == FETCH_CACHE_NO_CACHE ? "max-age=0" : "no-cache");
    if (mode == FETCH_CACHE_NO_STORE || mode == FETCH_CACHE_RELOAD || !may_have_entry(fetch)) {
        miss(fetch);
        return;
    }
    g_autoptr(GString) params = new_params(fetch);
    load_ask(fetch, "Context.readCache", params, on_entry);
}

/* Section 3 */
static bool is_storable(const struct fetch_response *response)
{
    const struct headers *headers = &response->headers;
    if (response->status == 206 || response->status == 304 || directive(headers, "no-store") >= 0 ||
        http_list_has(headers_get(headers, "Vary"), "*"))
        return false;
    bool has_validator = headers_get(headers, "ETag") || headers_get(headers, "Last-Modified");
    return (has_validator && response->status == 200) || lifetime_seconds(response, now_seconds()) > 0;
}

static GString *write_entry(const struct fetch *fetch, const struct fetch_response *response)
{
    struct fetch_response copy = *response;
    copy.headers = (struct headers){ 0 };
    headers_append_all(&copy.headers, &response->headers);
    headers_remove(&copy.headers, "Set-Cookie");
    g_autofree char *varied = varied_values(fetch, response);
    GString *params = new_params(fetch);
    json_open_object(params, "entry");
    response_write_json(&copy, params);
    json_put_int(params, "responseTime", now_seconds());
    json_put_text(params, "varied", varied);
    json_close_object(params);
    headers_fini(&copy.headers);
    return params;
}

static void send_entry(struct fetch *fetch, const GString *entry, struct str body)
{
    g_hash_table_add(fetch->net->cached_origins, url_get(load_wire_url(fetch), URL_PART_ORIGIN));
    net_tell(fetch->net, "Context.writeCache", entry, body);
}

/* Section 4.3.4 */
static void refresh(struct fetch *fetch, struct fetch_response *update)
{
    struct fetch_response *stored = g_steal_pointer(&fetch->stale);
    g_autoptr(GString) body = g_steal_pointer(&fetch->stale_body);
    headers_remove(&update->headers, "Content-Length");
    headers_remove(&stored->headers, "Age");
    headers_remove(&stored->headers, "Date");
    headers_override(&stored->headers, &update->headers);
    response_free(update);
    g_autoptr(GString) entry = is_storable(stored) ? write_entry(fetch, stored) : new_params(fetch);
    send_entry(fetch, entry, str_from_gstring(body));
    load_respond_whole(fetch, stored, str_from_gstring(body));
}

bool cache_take_response(struct fetch *fetch, struct fetch_response *response)
{
    if (fetch->stale && response->status == 304) {
        refresh(fetch, response);
        return true;
    }
    if (cache_mode(fetch) != FETCH_CACHE_NO_STORE && is_storable(response)) {
        fetch->cache_entry = write_entry(fetch, response);
        fetch->cache_body = g_string_new(NULL);
    } else if ((fetch->stale || (!method_is_safe(fetch->request.method) && response->status < 400)) &&
               may_have_entry(fetch)) {
        /* Section 4.4: writing no entry removes the old one. */
        g_autoptr(GString) params = new_params(fetch);
        net_tell(fetch->net, "Context.writeCache", params, STR_NULL);
    }
    return false;
}

void cache_append(struct fetch *fetch, struct str bytes)
{
    if (fetch->cache_body && fetch->cache_body->len + bytes.length > MAX_ENTRY_MIB * MIB)
        string_clear(&fetch->cache_body);
    if (fetch->cache_body)
        str_append(fetch->cache_body, bytes);
}

void cache_commit(struct fetch *fetch)
{
    if (fetch->cache_body)
        send_entry(fetch, fetch->cache_entry, str_from_gstring(fetch->cache_body));
}
