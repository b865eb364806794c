/* The Fetch domain: holds requests, and challenges, for a client to decide.
 * Its answers run on `io`, since `js` may be blocked in the very request that is held. */
#include "tab/devtools/network.h"
#include "tab/net/decode.h"
#include "tab/web/page/page.h"

#define ID_PREFIX "held-"

/* The hooks run on any thread, so this needs net_lock(). */
struct interception {
    struct devtools_session *session;
    char *patterns; /* a JSON array */
    bool handles_challenges;
};

static bool matches(const struct interception *interception, const struct net_request *request)
{
    struct json patterns = { interception->patterns, strlen(interception->patterns) };
    g_autofree char *url = str_dup(url_without_fragment(request->url));
    for (struct json pattern = JSON_ABSENT; json_next_item(patterns, &pattern);) {
        g_autofree char *glob = json_as_text(json_get(pattern, "urlPattern"));
        struct json type = json_get(pattern, "resourceType");
        if ((!glob || g_pattern_match_simple(glob, url)) &&
            (!type.data || json_equals(type, fetch_destination_name(request->destination))))
            return true;
    }
    return false;
}

static GString *new_event(const struct interception *interception, const struct net_request *request)
{
    GString *out = g_string_new(NULL);
    json_put_format(out, "requestId", ID_PREFIX "%" G_GUINT64_FORMAT ".%u", request->serial, request->redirect_count);
    network_put_request(out, interception->session, request);
    json_put_text(out, "resourceType", fetch_destination_name(request->destination));
    return out;
}

static bool intercept(void *data, const struct net_request *request)
{
    const struct interception *interception = data;
    if (!matches(interception, request))
        return false;
    g_autoptr(GString) out = new_event(interception, request);
    network_put_id(out, "networkId", interception->session, request);
    devtools_emit(interception->session, "Fetch.requestPaused", out);
    return true;
}

static bool on_challenge(void *data, const struct net_request *request, bool is_proxy, struct str challenge)
{
    const struct interception *interception = data;
    if (!interception->handles_challenges || !matches(interception, request))
        return false;
    g_autofree char *origin = url_get(request->url, URL_PART_ORIGIN),
                    *parameters = g_strdelimit(str_dup(challenge), ",", ';');
    parameters[strcspn(parameters, " ")] = strchr(parameters, ' ') ? ';' : 0;
    g_autofree char *realm = mime_parameter(str_from(parameters), "realm");
    g_autoptr(GString) out = new_event(interception, request);
    json_open_object(out, "authChallenge");
    json_put_text(out, "source", is_proxy ? "Proxy" : "Server");
    json_put_text(out, "origin", origin);
    json_put_text(out, "scheme", str_has_prefix_nocase(challenge, "Basic") ? "basic" : "digest");
    json_put_text(out, "realm", realm);
    json_close_object(out);
    devtools_emit(interception->session, "Fetch.authRequired", out);
    return true;
}

static void stop(void *state, struct devtools_session *session)
{
    struct interception *interception = state;
    if (interception->patterns)
        net_unobserve(session->page->net, interception);
    g_clear_pointer(&interception->patterns, g_free);
}

static void enable(struct devtools_call *call)
{
    static const struct net_observer observer = { .intercept = intercept, .challenge = on_challenge };
    struct interception *interception = call->state;
    struct json patterns = json_get(call->params, "patterns");
    for (struct json pattern = JSON_ABSENT; json_next_item(patterns, &pattern);) {
        if (json_equals(json_get(pattern, "requestStage"), "Response")) {
            devtools_fail(call, "Requests can be held only at the Request stage");
            return;
        }
    }
    net_lock(call->page->net);
    if (!interception->patterns)
        net_observe(call->page->net, &observer, interception);
    g_free(interception->patterns);
    *interception =
        (struct interception){ call->session, patterns.data ? str_dup(json_source(patterns)) : g_strdup("[{}]"),
                               json_as_bool(json_get(call->params, "handleAuthRequests"), false) };
    net_unlock(call->page->net);
}

static void disable(struct devtools_call *call)
{
    stop(call->state, call->session);
}

static void decide(struct devtools_call *call, const struct net_verdict *verdict)
{
    g_autofree char *id = json_as_text(json_get(call->params, "requestId"));
    uint64_t serial = id && g_str_has_prefix(id, ID_PREFIX) ? g_ascii_strtoull(id + strlen(ID_PREFIX), NULL, 10) : 0;
    struct net *net = call->page->net;
    net_lock(net);
    if (net_is_held(net, serial)) {
        devtools_reply_now(call);
        net_resume(net, serial, verdict);
    } else {
        response_free(verdict->response);
        devtools_fail(call, "Invalid InterceptionId.");
    }
    net_unlock(net);
}

static void continue_request(struct devtools_call *call)
{
    struct json list = json_get(call->params, "headers");
    g_autofree char *address = json_as_text(json_get(call->params, "url")),
                    *method = json_as_text(json_get(call->params, "method"));
    g_autoptr(url_auto) url = address ? url_parse(str_from(address), NULL) : NULL;
    g_autoptr(GBytes) body = json_as_base64(json_get(call->params, "postData"));
    struct headers headers = { 0 };
    if (!headers_append_json(&headers, list))
        devtools_fail(call, "Invalid header");
    else if ((address && !url) || (method && !http_is_token(str_from(method))))
        devtools_fail(call, "Invalid url or method");
    else
        decide(call, &(struct net_verdict){
                         .url = url, .method = method, .headers = list.data ? &headers : NULL, .body = body });
    headers_fini(&headers);
}

static void fulfill_request(struct devtools_call *call)
{
    int64_t status = json_as_int(json_get(call->params, "responseCode"), 0);
    if (status < 100 || status > 999) {
        devtools_fail(call, "Invalid http status code or phrase");
        return;
    }
    g_autofree char *phrase = json_as_text(json_get(call->params, "responsePhrase"));
    g_autoptr(GBytes) body = json_as_base64(json_get(call->params, "body"));
    struct fetch_response *response = response_new((int)status, str_from(phrase), "http/1.1");
    if (headers_append_json(&response->headers, json_get(call->params, "responseHeaders"))) {
        decide(call, &(struct net_verdict){ .response = response, .body = body });
        return;
    }
    response_free(response);
    devtools_fail(call, "Invalid header");
}

static void fail_request(struct devtools_call *call)
{
    static const struct {
        const char *reason, *name;
    } errors[] = {
        { "Failed", "net::ERR_FAILED" },
        { "Aborted", "net::ERR_ABORTED" },
        { "TimedOut", "net::ERR_TIMED_OUT" },
        { "AccessDenied", "net::ERR_ACCESS_DENIED" },
        { "ConnectionClosed", "net::ERR_CONNECTION_CLOSED" },
        { "ConnectionReset", "net::ERR_CONNECTION_RESET" },
        { "ConnectionRefused", "net::ERR_CONNECTION_REFUSED" },
        { "ConnectionAborted", "net::ERR_CONNECTION_ABORTED" },
        { "ConnectionFailed", "net::ERR_CONNECTION_FAILED" },
        { "NameNotResolved", "net::ERR_NAME_NOT_RESOLVED" },
        { "InternetDisconnected", "net::ERR_INTERNET_DISCONNECTED" },
        { "AddressUnreachable", "net::ERR_ADDRESS_UNREACHABLE" },
        { "BlockedByClient", "net::ERR_BLOCKED_BY_CLIENT" },
        { "BlockedByResponse", "net::ERR_BLOCKED_BY_RESPONSE" },
    };
    struct json reason = json_get(call->params, "errorReason");
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        if (json_equals(reason, errors[i].reason)) {
            decide(call, &(struct net_verdict){ errors[i].name });
            return;
        }
    }
    devtools_fail(call, "Invalid errorReason");
}

static void continue_with_auth(struct devtools_call *call)
{
    struct json answer = json_get(call->params, "authChallengeResponse");
    bool is_given = json_equals(json_get(answer, "response"), "ProvideCredentials");
    g_autofree char *username = json_as_text(json_get(answer, "username")),
                    *password = json_as_text(json_get(answer, "password"));
    decide(call, &(struct net_verdict){ .username = is_given ? username : NULL, .password = password });
}

const struct devtools_domain devtools_interception_domain = {
    "Fetch",
    (const struct devtools_method[]){
        { "enable", enable },
        { "disable", disable },
        { "continueRequest", continue_request, DEVTOOLS_ON_IO },
        { "fulfillRequest", fulfill_request, DEVTOOLS_ON_IO },
        { "failRequest", fail_request, DEVTOOLS_ON_IO },
        { "continueWithAuth", continue_with_auth, DEVTOOLS_ON_IO },
        { 0 },
    },
    sizeof(struct interception),
    .fini = stop,
};
