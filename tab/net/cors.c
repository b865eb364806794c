/* https://fetch.spec.whatwg.org/#http-cors-protocol */
#include "tab/net/cors.h"

#include "tab/net/mime.h"
#include "tab/net/state.h"

enum { MAX_SAFE_VALUE_BYTES = 128, DEFAULT_MAX_AGE_SECONDS = 5, MAX_AGE_SECONDS = 7200, MAX_PREFLIGHTS = 1024 };

static bool is_among(struct str name, const char *names)
{
    for (struct str rest = str_from(names), other; str_next_token(&rest, &other);)
        if (str_equal_nocase(name, other))
            return true;
    return false;
}

bool cors_is_forbidden_method(struct str method)
{
    return is_among(method, "connect trace track");
}

bool cors_is_forbidden_request_header(struct str name)
{
    return str_has_prefix_nocase(name, "proxy-") || str_has_prefix_nocase(name, "sec-") ||
           is_among(name, "accept-charset accept-encoding access-control-request-headers access-control-request-method "
                          "connection content-length cookie cookie2 date dnt expect host keep-alive origin referer "
                          "set-cookie te trailer transfer-encoding upgrade user-agent via");
}

bool cors_is_safelisted_request_header(const char *name, const char *value)
{
    if (strlen(value) > MAX_SAFE_VALUE_BYTES || strpbrk(value, "\"():<>?@[\\]{}"))
        return false;
    if (g_ascii_strcasecmp(name, "content-type") == 0) {
        g_autofree char *essence = mime_essence(str_from(value));
        return is_among(str_from(essence), "application/x-www-form-urlencoded multipart/form-data text/plain");
    }
    if (g_ascii_strcasecmp(name, "range") == 0)
        return g_str_has_prefix(value, "bytes=") && g_ascii_isdigit(value[6]) && !strchr(value, ',');
    return is_among(str_from(name), "accept accept-language content-language");
}

void cors_expose_headers(const struct fetch_response *response, bool with_credentials, struct headers *out)
{
    if (response->type >= FETCH_OPAQUE)
        return;
    g_autofree char *exposed = headers_get_joined(&response->headers, "Access-Control-Expose-Headers");
    bool exposes_all = response->type == FETCH_BASIC || (!with_credentials && http_list_has(exposed, "*"));
    for (unsigned i = 0; i < response->headers.count; i++) {
        struct str name = str_from(response->headers.items[i].name);
        if (is_among(name, "set-cookie set-cookie2"))
            continue;
        if (exposes_all || http_list_has(exposed, name.data) ||
            is_among(name, "cache-control content-language content-length content-type expires last-modified pragma"))
            headers_append(out, name, str_from(response->headers.items[i].value));
    }
}

const char *cors_origin_text(const struct fetch *fetch)
{
    return fetch->has_tainted_origin ? "null" : fetch->client.origin->text;
}

static void refuse(struct fetch *fetch, const char *why, const char *what)
{
    load_fail(fetch, "net::ERR_FAILED", "blocked by CORS policy: %s%s", why, what);
}

bool cors_check(struct fetch *fetch, const struct fetch_response *response)
{
    g_autofree char *allowed = headers_get_joined(&response->headers, "Access-Control-Allow-Origin");
    bool has_credentials = fetch->credentials == FETCH_CREDENTIALS_INCLUDE;
    if (!allowed)
        refuse(fetch, "the response has no Access-Control-Allow-Origin header", "");
    else if (!g_str_equal(allowed, cors_origin_text(fetch)) && (has_credentials || !g_str_equal(allowed, "*")))
        refuse(fetch, "Access-Control-Allow-Origin does not name ", cors_origin_text(fetch));
    else if (has_credentials &&
             g_strcmp0(headers_get(&response->headers, "Access-Control-Allow-Credentials"), "true") != 0)
        refuse(fetch, "Access-Control-Allow-Credentials is not true", "");
    return !fetch->has_ended;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In lower case, sorted, and with commas between. */
static char *unsafe_header_names(const struct fetch *fetch)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < fetch->own_headers.count; i++) {
        const struct header *header = &fetch->own_headers.items[i];
        /* An event stream's own header was never the page's choice. */
        if (!cors_is_safelisted_request_header(header->name, header->value) &&
            fetch->request.destination != FETCH_FOR_EVENT_SOURCE)
            g_ptr_array_add(names, g_ascii_strdown(header->name, -1));
    }
    g_ptr_array_sort(names, compare_names);
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < names->len; i++)
        if (i == 0 || !g_str_equal(names->pdata[i], names->pdata[i - 1]))
            g_string_append_printf(list, "%s%s", i ? "," : "", (char *)names->pdata[i]);
    return g_string_free(list, false);
}

static bool is_simple_method(const char *method)
{
    return method_is_safe(method) || g_str_equal(method, "POST");
}

static char *preflight_key(const struct fetch *fetch, const char *names)
{
    return g_strdup_printf("%s %d %s %s %s", cors_origin_text(fetch), fetch->credentials, fetch->request.method, names,
                           fetch->request.url->href.data);
}

static bool preflight_allows(struct fetch *fetch, const struct fetch_response *response, const char *names)
{
    g_autofree char *methods = headers_get_joined(&response->headers, "Access-Control-Allow-Methods");
    g_autofree char *headers = headers_get_joined(&response->headers, "Access-Control-Allow-Headers");
    bool takes_wildcards = fetch->credentials != FETCH_CREDENTIALS_INCLUDE;
    const char *method = fetch->request.method;
    if (!cors_check(fetch, response))
        return false;
    if (!fetch_response_ok(response))
        refuse(fetch, "the preflight's status is not a success", "");
    if (!is_simple_method(method) && !http_list_has(methods, method) &&
        !(takes_wildcards && http_list_has(methods, "*")))
        refuse(fetch, "Access-Control-Allow-Methods lacks ", method);
    g_auto(GStrv) wanted = g_strsplit(names, ",", -1);
    for (char **name = wanted; *name; name++)
        if (!http_list_has(headers, *name) && !(takes_wildcards && http_list_has(headers, "*")))
            refuse(fetch, "Access-Control-Allow-Headers lacks ", *name);
    return !fetch->has_ended;
}

static void remember_preflight(struct fetch *fetch, const struct fetch_response *response, const char *names)
{
    const char *max_age = headers_get(&response->headers, "Access-Control-Max-Age");
    int64_t seconds = max_age ? g_ascii_strtoll(max_age, NULL, 10) : DEFAULT_MAX_AGE_SECONDS;
    int64_t expiry_us = g_get_monotonic_time() + CLAMP(seconds, 0, MAX_AGE_SECONDS) * G_USEC_PER_SEC;
    if (g_hash_table_size(fetch->net->preflights) == MAX_PREFLIGHTS)
        g_hash_table_remove_all(fetch->net->preflights);
    g_hash_table_replace(fetch->net->preflights, preflight_key(fetch, names), g_memdup2(&expiry_us, sizeof expiry_us));
}

static void on_preflight_response(void *data, struct fetch_response *response)
{
    struct fetch *fetch = data;
    g_autofree char *names = unsafe_header_names(fetch);
    if (preflight_allows(fetch, response, names))
        remember_preflight(fetch, response, names);
    response_free(response);
}

static void on_preflight_data(void *data, struct str bytes, size_t wire_bytes)
{
}

static void on_preflight_end(void *fetch, const struct fetch_error *error)
{
    if (error)
        load_end(fetch, error);
    else
        network_send(fetch);
}

static void send_preflight(struct fetch *fetch, const char *names)
{
    static const struct http_callbacks callbacks = { on_preflight_response, on_preflight_data, on_preflight_end,
                                                     (GDestroyNotify)fetch_unref };
    struct http_request *request = network_new_request(fetch->net, load_wire_url(fetch), "OPTIONS");
    headers_set(&request->headers, "User-Agent", fetch->net->user_agent);
    headers_set(&request->headers, "Origin", cors_origin_text(fetch));
    headers_set(&request->headers, "Access-Control-Request-Method", fetch->request.method);
    if (*names)
        headers_set(&request->headers, "Access-Control-Request-Headers", names);
    network_start(fetch, request, &callbacks);
}

void cors_send(struct fetch *fetch)
{
    g_autofree char *names = fetch->tainting == FETCH_TYPE_CORS ? unsafe_header_names(fetch) : NULL;
    if (names && (*names || fetch->forces_preflight || !is_simple_method(fetch->request.method))) {
        g_autofree char *key = preflight_key(fetch, names);
        const int64_t *expiry_us = g_hash_table_lookup(fetch->net->preflights, key);
        if (!expiry_us || *expiry_us <= g_get_monotonic_time()) {
            send_preflight(fetch, names);
            return;
        }
    }
    network_send(fetch);
}
