/* One transfer's libcurl handle: its options, its callbacks and its errors. */
#include "tab/net/transfer.h"

#include <errno.h>

enum { MAX_HEADER_BYTES = 256 * 1024, RECEIVE_BYTES = 64 * 1024, X509_NOT_YET_VALID = 9, X509_EXPIRED = 10 };

#define SET(option, value) transfer->curl->easy_setopt(transfer->easy, CURLOPT_##option, value)
#define GET(info, result) transfer->curl->easy_getinfo(transfer->easy, CURLINFO_##info, result)

static void accept_response(struct http_transfer *transfer)
{
    struct fetch_response *response = transfer->response;
    if (!response || transfer->has_head)
        return;
    const char *address = NULL;
    long port = 0;
    GET(PRIMARY_IP, &address);
    GET(PRIMARY_PORT, &port);
    response->remote_address = g_strdup(address);
    response->remote_port = (int)port;
    transfer->has_head = true;
}

static void report_data(struct http_transfer *transfer, struct str bytes)
{
    if (transfer->handle && bytes.length)
        transfer->callbacks->on_data(transfer->data, bytes,
                                     (size_t)MAX(transfer->wire_bytes - transfer->told_wire_bytes, 0));
    transfer->told_wire_bytes = bytes.length ? transfer->wire_bytes : transfer->told_wire_bytes;
    /* An unwanted body is read to its end if that is near, which keeps the connection. */
    transfer->unwanted_bytes += transfer->handle ? 0 : bytes.length;
}

void transfer_report(struct http_transfer *transfer)
{
    struct fetch_response *response = transfer->has_head ? g_steal_pointer(&transfer->response) : NULL;
    g_autoptr(GString) gathered = g_steal_pointer(&transfer->gathered);
    if (response && g_str_equal(response->protocol, "h2"))
        transfer_learn_multiplexing(transfer);
    if (response && transfer->handle)
        transfer->callbacks->on_response(transfer->data, response);
    else
        response_free(response);
    if (gathered)
        report_data(transfer, str_from_gstring(gathered));
}

static size_t on_header_line(char *bytes, size_t one, size_t length, void *data)
{
    struct http_transfer *transfer = data;
    if (transfer->has_head)
        return length; /* a trailer */
    transfer->header_bytes += length;
    if (transfer->header_bytes > MAX_HEADER_BYTES)
        return 0;
    struct str line = http_trim((struct str){ bytes, length });
    struct fetch_response *next = response_from_status_line(line), *response = transfer->response;
    if (next) {
        response_free(response);
        transfer->response = next;
    } else if (response && line.length) {
        headers_append_line(&response->headers, line);
    } else if (response && response->status >= 200 && response->status != 401 && response->status != 407) {
        /* libcurl may answer a challenge itself, so one is reported only when its body or its end comes. */
        accept_response(transfer);
    }
    return length;
}

static void report_now(struct http_transfer *transfer, struct str bytes)
{
    pthread_mutex_lock(transfer->http->lock);
    transfer_report(transfer);
    report_data(transfer, bytes);
    pthread_mutex_unlock(transfer->http->lock);
}

/* A small response is reported in one piece when libcurl returns, so its caller wakes once. */
static size_t on_body(char *bytes, size_t one, size_t length, void *data)
{
    struct http_transfer *transfer = data;
    accept_response(transfer);
    GET(SIZE_DOWNLOAD_T, &transfer->wire_bytes);
    if (transfer->gathered || length >= CURL_MAX_WRITE_SIZE)
        report_now(transfer, (struct str){ bytes, length });
    else
        transfer->gathered = g_string_new_len(bytes, (gssize)length);
    return transfer->unwanted_bytes > RECEIVE_BYTES ? 0 : length;
}

static void set_url(struct http_transfer *transfer)
{
    const struct url *url = transfer->request->url;
    struct str target = url_without_fragment(url);
    /* Without the credentials, which are sent only when they are asked for. */
    target = str_slice(target, (size_t)(url->host.data - target.data), target.length);
    g_autofree char *text = g_strdup_printf("%.*s://%.*s", STR_ARG(url->scheme), STR_ARG(target));
    SET(URL, text);
    SET(PATH_AS_IS, 1L);
}

static void set_message(struct http_transfer *transfer)
{
    const struct http_request *request = transfer->request;
    g_autoptr(GString) line = g_string_new(NULL);
    /* A name alone turns off a header that libcurl would add, and a semicolon stands for an empty value. */
    struct curl_slist *lines = transfer->curl->slist_append(NULL, "Expect:");
    if (!headers_get(&request->headers, "Content-Type"))
        lines = transfer->curl->slist_append(lines, "Content-Type:");
    for (unsigned i = 0; i < request->headers.count; i++) {
        const struct header *header = &request->headers.items[i];
        g_string_append(g_string_assign(line, header->name), *header->value ? ": " : ";");
        lines = transfer->curl->slist_append(lines, g_string_append(line, header->value)->str);
    }
    SET(HTTPHEADER, transfer->header_lines = lines);
    if (request->body || g_str_equal(request->method, "POST") || g_str_equal(request->method, "PUT")) {
        struct str body = request->body ? str_from_bytes(request->body) : STR_NULL;
        SET(POSTFIELDSIZE_LARGE, (curl_off_t)body.length);
        SET(POSTFIELDS, body.length ? body.data : "");
    }
    if (g_str_equal(request->method, "HEAD"))
        SET(NOBODY, 1L);
    SET(CUSTOMREQUEST, request->method);
    SET(ACCEPT_ENCODING, "");
    SET(BUFFERSIZE, (long)RECEIVE_BYTES);
    SET(HEADERFUNCTION, on_header_line);
    SET(HEADERDATA, transfer);
    SET(WRITEFUNCTION, on_body);
    SET(WRITEDATA, transfer);
}

static void set_trust(struct http_transfer *transfer)
{
    const struct http_settings *settings = transfer->http->settings;
    /* OpenSSL reads only the certificate that it needs from a folder, but parses a bundle for each connection. */
    if (transfer->curl->version_info(CURLVERSION_NOW)->capath) {
        SET(CAINFO, NULL);
        SET(PROXY_CAINFO, NULL);
    }
    if (settings->certificates) {
        struct str pem = str_from_bytes(settings->certificates);
        struct curl_blob blob = { (void *)pem.data, pem.length, CURL_BLOB_NOCOPY };
        SET(CAINFO_BLOB, &blob);
        SET(PROXY_CAINFO_BLOB, &blob);
    }
    if (settings->ignores_certificate_errors) {
        SET(SSL_VERIFYPEER, 0L);
        SET(SSL_VERIFYHOST, 0L);
    }
}

/* The list is Chromium's: patterns for a host or a host and port, and loopback is direct unless it says otherwise. */
static bool bypasses_proxy(const char *list, const struct url *url)
{
    g_auto(GStrv) rules = g_strsplit_set(list ? list : "", ",; ", -1);
    if (url_is_loopback(url) && !g_strv_contains((const char *const *)rules, "<-loopback>"))
        return true;
    g_autofree char *host = str_dup(url->host), *with_port = g_strdup_printf("%s:%d", host, url_effective_port(url));
    for (char **rule = rules; *rule; rule++) {
        g_autofree char *pattern = g_strconcat(**rule == '.' ? "*" : "", *rule, NULL);
        if (g_pattern_match_simple(pattern, host) || g_pattern_match_simple(pattern, with_port))
            return true;
    }
    return false;
}

static void set_route(struct http_transfer *transfer)
{
    const struct http_settings *settings = transfer->http->settings;
    const struct http_login *login = transfer->request->login, *proxy_login = transfer->request->proxy_login;
    if (bypasses_proxy(settings->proxy_bypass, transfer->request->url)) {
        SET(PROXY, "");
    } else if (settings->proxy) {
        SET(PROXY, settings->proxy);
        SET(NOPROXY, "");
    }
    SET(SUPPRESS_CONNECT_HEADERS, 1L);
    if (login) {
        SET(USERNAME, login->username);
        SET(PASSWORD, login->password);
        SET(HTTPAUTH, login->is_basic ? CURLAUTH_BASIC : CURLAUTH_DIGEST);
    }
    if (proxy_login) {
        SET(PROXYUSERNAME, proxy_login->username);
        SET(PROXYPASSWORD, proxy_login->password);
        SET(PROXYAUTH, proxy_login->is_basic ? CURLAUTH_BASIC : CURLAUTH_BASIC | CURLAUTH_DIGEST);
    }
}

/* libcurl would not say why it got no socket. */
static curl_socket_t open_socket(void *data, curlsocktype purpose, struct curl_sockaddr *address)
{
    struct http_transfer *transfer = data;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd < 0 && errno != EAFNOSUPPORT)
        transfer->socket_errno = errno;
    return fd;
}

void transfer_configure(struct http_transfer *transfer)
{
    SET(PRIVATE, transfer);
    SET(ERRORBUFFER, transfer->error_text);
    SET(NOSIGNAL, 1L);
    /* Or cancelling a transfer would stop its whole lane until a slow name server has answered. */
    SET(QUICK_EXIT, 1L);
    SET(OPENSOCKETFUNCTION, open_socket);
    SET(OPENSOCKETDATA, transfer);
    SET(PIPEWAIT, (long)(transfer->request->url->kind == URL_HTTPS));
    set_url(transfer);
    set_trust(transfer);
    set_route(transfer);
    if (!transfer->request->is_tunnel) {
        set_message(transfer);
        return;
    }
    SET(CONNECT_ONLY, 1L);
    SET(HTTPPROXYTUNNEL, 1L);
    SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
}

static const struct failure {
    CURLcode code;
    const char *name;
    const char *cause;
    bool has_detail; /* libcurl's own words add something */
} failures[] = {
    { CURLE_COULDNT_RESOLVE_HOST, "net::ERR_NAME_NOT_RESOLVED", "the host name could not be resolved" },
    { CURLE_COULDNT_RESOLVE_PROXY, "net::ERR_PROXY_CONNECTION_FAILED", "the proxy's name could not be resolved" },
    { CURLE_OPERATION_TIMEDOUT, "net::ERR_CONNECTION_TIMED_OUT", "the connection timed out" },
    { CURLE_GOT_NOTHING, "net::ERR_EMPTY_RESPONSE", "the server closed the connection without an answer" },
    { CURLE_RECV_ERROR, "net::ERR_CONNECTION_RESET", "the connection was reset" },
    { CURLE_SEND_ERROR, "net::ERR_CONNECTION_RESET", "the connection was reset" },
    { CURLE_PARTIAL_FILE, "net::ERR_CONTENT_LENGTH_MISMATCH", "the body was cut short", true },
    { CURLE_BAD_CONTENT_ENCODING, "net::ERR_CONTENT_DECODING_FAILED", "the body could not be decompressed" },
    { CURLE_WRITE_ERROR, "net::ERR_CONTENT_DECODING_FAILED", "the body could not be decompressed" },
    { CURLE_UNSUPPORTED_PROTOCOL, "net::ERR_INVALID_HTTP_RESPONSE", "the answer is not HTTP" },
    { CURLE_WEIRD_SERVER_REPLY, "net::ERR_INVALID_HTTP_RESPONSE", "the answer is not valid HTTP", true },
    { CURLE_SSL_CONNECT_ERROR, "net::ERR_SSL_PROTOCOL_ERROR", "the TLS handshake failed", true },
    { CURLE_HTTP2, "net::ERR_HTTP2_PROTOCOL_ERROR", "HTTP/2 failed", true },
    { CURLE_HTTP2_STREAM, "net::ERR_HTTP2_PROTOCOL_ERROR", "the HTTP/2 stream was reset", true },
    { CURLE_ABORTED_BY_CALLBACK, "net::ERR_ABORTED", "the request was cancelled" },
    { CURLE_OK, "net::ERR_FAILED", "the request failed", true },
};

static struct fetch_error describe_connect_failure(struct http_transfer *transfer)
{
    long number = 0;
    GET(OS_ERRNO, &number);
    const struct url *url = transfer->request->url;
    g_autofree char *port = g_strdup_printf(" port %d ", url_effective_port(url));
    /* Only its message tells whom libcurl tried to reach. */
    bool is_proxy = strstr(transfer->error_text, " port ") && !strstr(transfer->error_text, port);
    const char *name = is_proxy                 ? "net::ERR_PROXY_CONNECTION_FAILED"
                       : number == ECONNREFUSED ? "net::ERR_CONNECTION_REFUSED"
                       : number == ETIMEDOUT    ? "net::ERR_CONNECTION_TIMED_OUT"
                                                : "net::ERR_ADDRESS_UNREACHABLE";
    g_autofree char *cause = g_ascii_strdown(number ? g_strerror((int)number) : "cannot connect", -1);
    return (struct fetch_error){ name, g_strconcat(is_proxy ? "cannot reach the proxy: " : "", cause, NULL) };
}

static struct fetch_error describe_bad_certificate(struct http_transfer *transfer)
{
    long result = 0;
    GET(SSL_VERIFYRESULT, &result);
    const char *name = result == X509_NOT_YET_VALID || result == X509_EXPIRED ? "net::ERR_CERT_DATE_INVALID"
                       : result <= 1                                          ? "net::ERR_CERT_COMMON_NAME_INVALID"
                                                                              : "net::ERR_CERT_AUTHORITY_INVALID";
    const char *colon = strstr(transfer->error_text, ": ");
    return (struct fetch_error){ name,
                                 g_strconcat("bad certificate: ", colon ? colon + 2 : transfer->error_text, NULL) };
}

static struct fetch_error describe_failure(struct http_transfer *transfer, CURLcode code)
{
    if (transfer->header_bytes > MAX_HEADER_BYTES)
        return (struct fetch_error){ "net::ERR_RESPONSE_HEADERS_TOO_BIG",
                                     g_strdup_printf("the headers pass the limit of %d KiB", MAX_HEADER_BYTES / 1024) };
    if (code == CURLE_COULDNT_CONNECT && transfer->socket_errno)
        return (struct fetch_error){ "net::ERR_INSUFFICIENT_RESOURCES",
                                     g_strconcat("cannot open a socket: ", g_strerror(transfer->socket_errno), NULL) };
    if (code == CURLE_COULDNT_CONNECT)
        return describe_connect_failure(transfer);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return describe_bad_certificate(transfer);
    const struct failure *failure = failures;
    while (failure->code != code && failure->code != CURLE_OK)
        failure++;
    const char *detail = *transfer->error_text ? g_strchomp(transfer->error_text) : transfer->curl->easy_strerror(code);
    return (struct fetch_error){ failure->name,
                                 g_strconcat(failure->cause, failure->has_detail ? ": " : NULL, detail, NULL) };
}

struct fetch_error transfer_conclude(struct http_transfer *transfer, CURLcode code)
{
    long proxy_status = 0;
    GET(HTTP_CONNECTCODE, &proxy_status);
    if (proxy_status == 407 && code != CURLE_OK && !transfer->request->is_tunnel) {
        /* What a proxy says must never pass for the server's own page, so only the challenge is kept. */
        response_free(transfer->response);
        transfer->response = response_new(407, STR("Proxy Authentication Required"), "http/1.1");
        headers_set(&transfer->response->headers, "Proxy-Authenticate", "Digest, Basic");
    } else if (proxy_status >= 300) {
        return (
            struct fetch_error){ "net::ERR_TUNNEL_CONNECTION_FAILED",
                                 g_strdup_printf("the proxy refused the connection with status %ld", proxy_status) };
    } else if (code != CURLE_OK) {
        return describe_failure(transfer, code);
    } else if (!transfer->has_head && !transfer->request->is_tunnel &&
               (!transfer->response || (transfer->response->status != 401 && transfer->response->status != 407))) {
        return (struct fetch_error){ "net::ERR_EMPTY_RESPONSE", g_strdup("the headers were cut short") };
    }
    accept_response(transfer);
    return (struct fetch_error){ 0 };
}

CURLcode tunnel_read(struct http_transfer *tunnel)
{
    for (;;) {
        char bytes[RECEIVE_BYTES];
        size_t length = 0;
        CURLcode code = tunnel->curl->easy_recv(tunnel->easy, bytes, sizeof bytes, &length);
        if (code != CURLE_OK || length == 0)
            return code;
        report_now(tunnel, (struct str){ bytes, length });
        if (tunnel->unwanted_bytes)
            return CURLE_ABORTED_BY_CALLBACK;
    }
}

CURLcode tunnel_flush(struct http_transfer *tunnel)
{
    CURLcode code = CURLE_OK;
    pthread_mutex_lock(tunnel->http->lock);
    for (size_t length; code == CURLE_OK && http_unsent_bytes(tunnel); tunnel->sent_bytes += length) {
        length = 0;
        code = tunnel->curl->easy_send(tunnel->easy, tunnel->unsent->str + tunnel->sent_bytes,
                                       http_unsent_bytes(tunnel), &length);
    }
    if (code == CURLE_OK)
        g_string_truncate(tunnel->unsent, tunnel->sent_bytes = 0);
    pthread_mutex_unlock(tunnel->http->lock);
    return code;
}
