/* The Network domain. Its methods for cookies are the browser process's: see browser/context. */
#include "tab/devtools/network.h"

#include "base/limits.h"
#include "tab/net/decode.h"
#include "tab/web/page/navigation.h"

/* For Network.getResponseBody. The oldest go first, and all go when the page navigates. */
enum { KEPT_MIB = 128, KEPT_OVERHEAD_BYTES = 256 };

struct kept_body {
    uint64_t serial;
    char *id;
    GString *bytes;
    GBytes *post_data;
    bool is_text, has_ended, is_refused, is_streamed;
    const struct encoding *encoding;
    GList link;
};

/* The hooks run on any thread, so all of this needs net_lock(). */
struct network {
    struct devtools_session *session;
    GHashTable *by_serial, *by_id; /* NULL unless it is enabled */
    GQueue by_age;
    size_t kept_bytes;
};

static bool is_navigation(const struct net_request *request)
{
    return request->destination == FETCH_FOR_DOCUMENT || request->destination == FETCH_FOR_IFRAME;
}

void network_put_id(GString *out, const char *key, struct devtools_session *session, const struct net_request *request)
{
    if (is_navigation(request))
        devtools_put_loader_id(out, key, session, request->client->navigation);
    else
        json_put_format(out, key, "%" G_GUINT64_FORMAT, request->serial);
}

static void put_frame_id(GString *out, struct devtools_session *session, const struct net_request *request)
{
    devtools_put_frame_id(out, "frameId", session, &(struct frame){ .id = request->client->frame_id });
}

/* Gives whether a name repeats. */
static bool put_headers(GString *out, const struct headers *headers)
{
    bool has_repeats = false;
    json_open_object(out, "headers");
    g_autofree bool *is_written = g_new0(bool, headers->count);
    for (unsigned i = 0; i < headers->count; i++) {
        if (is_written[i])
            continue;
        g_autoptr(GString) values = g_string_new(headers->items[i].value);
        for (unsigned other = i + 1; other < headers->count; other++) {
            if (g_ascii_strcasecmp(headers->items[other].name, headers->items[i].name) == 0) {
                g_string_append_printf(values, "\n%s", headers->items[other].value);
                is_written[other] = has_repeats = true;
            }
        }
        json_put_str(out, headers->items[i].name, str_from_gstring(values));
    }
    json_close_object(out);
    return has_repeats;
}

static void put_post_data(GString *out, struct str body)
{
    json_put_bool(out, "hasPostData", true);
    if (g_utf8_validate_len(body.data, body.length, NULL))
        json_put_str(out, "postData", body);
    json_open_array(out, "postDataEntries");
    json_open_object(out, NULL);
    json_put_base64(out, "bytes", body);
    json_close_object(out);
    json_close_array(out);
}

void network_put_request(GString *out, struct devtools_session *session, const struct net_request *request)
{
    enum referrer_policy policy = request->referrer_policy;
    json_open_object(out, "request");
    json_put_str(out, "url", url_without_fragment(request->url));
    if (request->url->fragment.data)
        json_put_format(out, "urlFragment", "#%s", request->url->fragment.data);
    json_put_text(out, "method", request->method);
    put_headers(out, &request->headers);
    if (request->body && g_bytes_get_size(request->body))
        put_post_data(out, str_from_bytes(request->body));
    json_put_text(out, "initialPriority", request->destination == FETCH_FOR_IMAGE ? "Low" : "High");
    json_put_text(out, "referrerPolicy",
                  referrer_policy_name(policy ? policy : REFERRER_STRICT_ORIGIN_WHEN_CROSS_ORIGIN));
    json_close_object(out);
    put_frame_id(out, session, request);
}

/* Missing: the steps before the response are not timed apart, which -1 says. */
static void put_timing(GString *out, const struct net_request *request)
{
    static const char *const untimed[] = { "proxyStart", "proxyEnd", "dnsStart", "dnsEnd",      "connectStart",
                                           "connectEnd", "sslStart", "sslEnd",   "workerStart", "workerReady" };
    json_open_object(out, "timing");
    json_put_double(out, "requestTime", (double)request->start_us / G_USEC_PER_SEC);
    for (size_t i = 0; i < G_N_ELEMENTS(untimed); i++)
        json_put_int(out, untimed[i], -1);
    json_put_int(out, "sendStart", 0);
    json_put_int(out, "sendEnd", 0);
    json_put_double(out, "receiveHeadersEnd", (double)(g_get_monotonic_time() - request->start_us) / 1000);
    json_close_object(out);
}

/* `request` is NULL for a redirect, whose own is gone. Gives what put_headers() does. */
static bool put_response(GString *out, const char *key, const struct fetch_response *response,
                         const struct net_request *request)
{
    json_open_object(out, key);
    if (request)
        put_timing(out, request);
    json_put_str(out, "url", url_without_fragment(response->url));
    json_put_int(out, "status", response->status);
    json_put_text(out, "statusText", response->status_text);
    bool has_repeats = put_headers(out, &response->headers);
    json_put_text(out, "mimeType", response->mime_type);
    json_put_text(out, "protocol", response->protocol);
    if (response->remote_address) {
        json_put_text(out, "remoteIPAddress", response->remote_address);
        json_put_int(out, "remotePort", response->remote_port);
    }
    json_put_bool(out, "fromDiskCache", response->is_from_cache);
    json_put_bool(out, "fromServiceWorker", false);
    json_put_text(out, "securityState", url_is_trustworthy(response->url) ? "secure" : "insecure");
    json_close_object(out);
    return has_repeats;
}

static GString *new_event(const struct network *network, const struct net_request *request)
{
    GString *out = g_string_sized_new(1024);
    network_put_id(out, "requestId", network->session, request);
    devtools_put_loader_id(out, "loaderId", network->session, request->client->navigation);
    json_put_double(out, "timestamp", devtools_timestamp());
    json_put_text(out, "type", fetch_destination_name(request->destination));
    return out;
}

static void put_initiator(GString *out, const struct net_request *request)
{
    bool is_script = request->destination == FETCH_FOR_FETCH || request->destination == FETCH_FOR_XHR;
    json_open_object(out, "initiator");
    json_put_text(out, "type", is_navigation(request) ? "other" : is_script ? "script" : "parser");
    if (request->initiator_url)
        json_put_text(out, "url", request->initiator_url);
    json_close_object(out);
}

static size_t size_of(const struct kept_body *body)
{
    return KEPT_OVERHEAD_BYTES + body->bytes->len + (body->post_data ? g_bytes_get_size(body->post_data) : 0);
}

static void drop_body(struct network *network, struct kept_body *body)
{
    network->kept_bytes -= size_of(body);
    g_clear_pointer(&body->post_data, g_bytes_unref);
    g_queue_unlink(&network->by_age, &body->link);
    g_hash_table_remove(network->by_serial, &body->serial);
    g_hash_table_remove(network->by_id, body->id);
    g_string_free(body->bytes, true);
    g_free(body->id);
    g_free(body);
}

static void shrink_to(struct network *network, size_t bytes)
{
    while (network->kept_bytes > bytes)
        drop_body(network, network->by_age.head->data);
}

static struct kept_body *keep_body(struct network *network, const struct net_request *request)
{
    struct kept_body *body = g_hash_table_lookup(network->by_serial, &request->serial);
    if (body)
        return body;
    g_autoptr(GString) id = g_string_new(NULL);
    network_put_id(id, NULL, network->session, request);
    shrink_to(network, KEPT_MIB * MIB);
    body = g_new(struct kept_body, 1);
    *body = (struct kept_body){
        .serial = request->serial,
        .id = json_as_text(json_check(str_from_gstring(id))),
        .bytes = g_string_new(NULL),
        .post_data = request->body ? g_bytes_ref(request->body) : NULL,

        .link.data = body,
    };
    network->kept_bytes += size_of(body);
    g_queue_push_tail_link(&network->by_age, &body->link);
    g_hash_table_insert(network->by_serial, &body->serial, body);
    g_hash_table_replace(network->by_id, body->id, body);
    return body;
}

static void on_request(void *data, const struct net_request *request, const struct fetch_response *redirect)
{
    struct network *network = data;
    const struct url *document = is_navigation(request) || !request->client->url ? request->url : request->client->url;
    if (request->body)
        keep_body(network, request);
    g_autoptr(GString) out = new_event(network, request);
    json_put_str(out, "documentURL", url_without_fragment(document));
    network_put_request(out, network->session, request);
    json_put_double(out, "wallTime", (double)g_get_real_time() / G_USEC_PER_SEC);
    put_initiator(out, request);
    json_put_bool(out, "redirectHasExtraInfo", false);
    if (redirect)
        put_response(out, "redirectResponse", redirect, NULL);
    devtools_emit(network->session, "Network.requestWillBeSent", out);
}

/* Playwright tells the values of a repeated header apart only in these events. */
static void emit_extra_info(struct network *network, const struct net_request *request,
                            const struct fetch_response *response)
{
    g_autoptr(GString) sent = new_event(network, request), received = new_event(network, request);
    put_headers(sent, &request->headers);
    devtools_emit(network->session, "Network.requestWillBeSentExtraInfo", sent);
    put_headers(received, &response->headers);
    json_put_int(received, "statusCode", response->status);
    devtools_emit(network->session, "Network.responseReceivedExtraInfo", received);
}

static void on_response(void *data, const struct net_request *request, const struct fetch_response *response)
{
    struct network *network = data;
    const char *type = response->mime_type;
    if (request->destination == FETCH_FOR_DOCUMENT)
        shrink_to(network, 0);
    struct kept_body *body = keep_body(network, request);
    body->is_text =
        g_str_has_prefix(type, "text/") || mime_is_json(type) || mime_is_javascript(type) || mime_is_xml(type);
    body->encoding = response->encoding;
    body->is_refused = is_navigation(request) && !response_has_document(response);
    g_autoptr(GString) out = new_event(network, request);
    put_frame_id(out, network->session, request);
    bool has_repeats = put_response(out, "response", response, request);
    if (has_repeats)
        emit_extra_info(network, request, response);
    json_put_bool(out, "hasExtraInfo", has_repeats);
    devtools_emit(network->session, "Network.responseReceived", out);
}

static void on_data(void *data, const struct net_request *request, struct str bytes)
{
    struct network *network = data;
    struct kept_body *body = g_hash_table_lookup(network->by_serial, &request->serial);
    if (!body)
        return;
    if (body->is_streamed) {
        g_autoptr(GString) out = new_event(network, request);
        json_put_int(out, "dataLength", (int64_t)bytes.length);
        json_put_base64(out, "data", bytes);
        devtools_emit(network->session, "Network.dataReceived", out);
    }
    str_append(body->bytes, bytes);
    network->kept_bytes += bytes.length;
    shrink_to(network, KEPT_MIB * MIB);
}

static void on_end(void *data, const struct net_request *request, const struct fetch_error *error)
{
    struct network *network = data;
    struct kept_body *body = g_hash_table_lookup(network->by_serial, &request->serial);
    /* Playwright learns only from this that the navigation is over. */
    static const struct fetch_error aborted = { "net::ERR_ABORTED" };
    if (body && body->is_refused)
        error = &aborted;
    if (body) {
        body->has_ended = !error;
        /* It grew by doubling, and is now kept as it is. */
        body->bytes->str = g_realloc(body->bytes->str, body->bytes->allocated_len = body->bytes->len + 1);
    }
    g_autoptr(GString) out = new_event(network, request);
    if (error) {
        json_put_text(out, "errorText", error->name);
        json_put_bool(out, "canceled", g_str_equal(error->name, "net::ERR_ABORTED"));
    } else {
        json_put_int(out, "encodedDataLength", (int64_t)request->wire_bytes);
    }
    devtools_emit(network->session, error ? "Network.loadingFailed" : "Network.loadingFinished", out);
}

static void enable(struct devtools_call *call)
{
    static const struct net_observer observer = { on_request, on_response, on_data, on_end };
    struct network *network = call->state;
    if (network->by_id)
        return;
    network->session = call->session;
    network->by_serial = g_hash_table_new(g_int64_hash, g_int64_equal);
    network->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    net_observe(call->page->net, &observer, network);
}

static void stop(void *state, struct devtools_session *session)
{
    struct network *network = state;
    if (!network->by_id)
        return;
    net_unobserve(session->page->net, network);
    shrink_to(network, 0);
    g_clear_pointer(&network->by_serial, g_hash_table_destroy);
    g_clear_pointer(&network->by_id, g_hash_table_destroy);
}

static void disable(struct devtools_call *call)
{
    stop(call->state, call->session);
}

static void put_body(GString *out, const struct kept_body *body)
{
    struct str bytes = str_from_gstring(body->bytes);
    bool is_legacy = body->is_text && body->encoding && body->encoding != encoding_utf8;
    g_autoptr(GBytes) decoded = is_legacy ? decode_all(bytes, body->encoding, DECODER_BOM_DECIDES) : NULL;
    bool is_text = is_legacy || (body->is_text && g_utf8_validate_len(bytes.data, bytes.length, NULL));
    (is_text ? json_put_str : json_put_base64)(out, "body", decoded ? str_from_bytes(decoded) : bytes);
    json_put_bool(out, "base64Encoded", !is_text);
}

static void answer_from_kept(struct devtools_call *call, void (*answer)(struct devtools_call *, struct kept_body *))
{
    struct network *network = call->state;
    g_autofree char *id = json_as_text(devtools_require(call, "requestId", JSON_KIND_STRING));
    net_lock(call->page->net);
    struct kept_body *body = id && network->by_id ? g_hash_table_lookup(network->by_id, id) : NULL;
    if (body)
        answer(call, body);
    else
        devtools_fail(call, "No resource with given identifier found");
    net_unlock(call->page->net);
}

#define NO_DATA "No data found for resource with given identifier"

static void answer_with_body(struct devtools_call *call, struct kept_body *body)
{
    if (body->has_ended)
        put_body(call->result, body);
    else
        devtools_fail(call, NO_DATA);
}

static void answer_with_post_data(struct devtools_call *call, struct kept_body *body)
{
    if (body->post_data)
        json_put_str(call->result, "postData", str_from_bytes(body->post_data));
    else
        devtools_fail(call, NO_DATA);
}

static void start_streaming(struct devtools_call *call, struct kept_body *body)
{
    if (body->has_ended) {
        devtools_fail(call, "Request with the provided ID has already finished loading");
        return;
    }
    body->is_streamed = true;
    json_put_base64(call->result, "bufferedData", str_from_gstring(body->bytes));
}

static void get_response_body(struct devtools_call *call)
{
    answer_from_kept(call, answer_with_body);
}

static void get_post_data(struct devtools_call *call)
{
    answer_from_kept(call, answer_with_post_data);
}

static void stream_content(struct devtools_call *call)
{
    answer_from_kept(call, start_streaming);
}

static void set_extra_headers(struct devtools_call *call)
{
    struct json given = devtools_require(call, "headers", JSON_KIND_OBJECT);
    struct headers headers = { 0 };
    bool all_valid = given.data;
    for (struct json name, value = JSON_ABSENT; json_next_member(given, &name, &value);)
        all_valid &= headers_append_text(&headers, name, value);
    if (all_valid)
        net_set_extra_headers(call->page->net, &headers);
    else
        devtools_fail(call, "Invalid header name or value");
    headers_fini(&headers);
}

void network_set_user_agent(struct devtools_call *call)
{
    g_autofree char *agent = json_as_text(devtools_require(call, "userAgent", JSON_KIND_STRING));
    g_autofree char *languages = json_as_text(json_get(call->params, "acceptLanguage"));
    g_autofree char *platform = json_as_text(json_get(call->params, "platform"));
    if (!http_is_header_value(str_from(agent)) || !http_is_header_value(str_from(languages)))
        devtools_fail(call, "Invalid characters found in userAgent or acceptLanguage");
    else if (agent)
        net_set_user_agent(call->page->net, agent, languages, platform);
}

static void set_cache_disabled(struct devtools_call *call)
{
    net_set_cache_disabled(call->page->net,
                           json_as_bool(devtools_require(call, "cacheDisabled", JSON_KIND_BOOL), false));
}

static void set_blocked_urls(struct devtools_call *call)
{
    struct json urls = devtools_require(call, "urls", JSON_KIND_ARRAY);
    GPtrArray *patterns = g_ptr_array_new();
    for (struct json item = JSON_ABSENT; json_next_item(urls, &item);) {
        g_autofree char *pattern = json_as_text(item);
        if (pattern)
            g_ptr_array_add(patterns, g_strconcat("*", pattern, "*", NULL));
    }
    g_ptr_array_add(patterns, NULL);
    net_set_blocked_urls(call->page->net, (GStrv)g_ptr_array_free(patterns, false));
}

/* Missing: uploads are never slowed. */
static void set_link(struct devtools_call *call, struct json conditions, bool is_offline)
{
    enum { MAX_LATENCY_MS = 24 * 3600 * 1000 };
    double latency_ms = json_as_double(json_get(conditions, "latency"), 0);
    double rate = json_as_double(json_get(conditions, "downloadThroughput"), 0);
    struct net_link link = { (int64_t)(CLAMP(latency_ms, 0, MAX_LATENCY_MS) * 1000), rate >= 1 ? rate : 0 };
    net_set_link(call->page->net, link, is_offline);
}

static bool says_offline(struct json conditions)
{
    return json_as_bool(json_get(conditions, "offline"), false);
}

static void override_state(struct devtools_call *call)
{
    page_set_online(call->page, !says_offline(call->params));
}

static void emulate_conditions(struct devtools_call *call)
{
    set_link(call, call->params, says_offline(call->params));
    override_state(call);
}

/* The first rule that matches counts, and an empty pattern matches all. */
static void emulate_conditions_by_rule(struct devtools_call *call)
{
    struct json rules = devtools_require(call, "matchedNetworkConditions", JSON_KIND_ARRAY), rule = JSON_ABSENT;
    if (!rules.data)
        return;
    bool has_rule = json_next_item(rules, &rule);
    if (has_rule && !json_equals(json_get(rule, "urlPattern"), "")) {
        devtools_fail(call, "Conditions apply to every request, so urlPattern must be empty");
        return;
    }
    set_link(call, rule, has_rule && (says_offline(rule) || says_offline(call->params)));
    json_open_array(call->result, "ruleIds");
    if (has_rule)
        json_put_text(call->result, NULL, "all");
    json_close_array(call->result);
}

const struct devtools_domain devtools_network_domain = {
    "Network",
    (const struct devtools_method[]){
        { "enable", enable },
        { "disable", disable },
        { "getResponseBody", get_response_body },
        { "streamResourceContent", stream_content },
        { "getRequestPostData", get_post_data },
        { "setExtraHTTPHeaders", set_extra_headers },
        { "setUserAgentOverride", network_set_user_agent },
        { "setCacheDisabled", set_cache_disabled },
        { "setBlockedURLs", set_blocked_urls },
        { "emulateNetworkConditions", emulate_conditions },
        { "emulateNetworkConditionsByRule", emulate_conditions_by_rule },
        { "overrideNetworkState", override_state },
        { "setBypassServiceWorker", devtools_accept },
        { 0 },
    },
    sizeof(struct network),
    .fini = stop,
};

static void ignore_certificate_errors(struct devtools_call *call)
{
    net_ignore_certificate_errors(call->page->net, json_as_bool(json_get(call->params, "ignore"), false));
}

const struct devtools_domain devtools_security_domain = {
    "Security",
    (const struct devtools_method[]){ { "setIgnoreCertificateErrors", ignore_certificate_errors }, { 0 } },
};
