#include "browser/daemon/http.h"

#include "base/url/url.h"
#include "browser/daemon/access.h"
#include "browser/daemon/client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#define BROWSER_PATH "/devtools/browser"

struct http_server {
    struct daemon *daemon;
    const char *token;
    char path_secret[33];
    GQueue exchanges;
};

/* A connection until its request is answered. */
struct exchange {
    struct http_server *server;
    struct connection *connection;
    int fd;
    struct str method, path, query, headers;
};

/* STR_NULL if there is none. */
static struct str header(const struct exchange *exchange, const char *name)
{
    struct str rest = exchange->headers, line, key;
    while (str_split(&rest, '\n', &line))
        if (str_split(&line, ':', &key) && line.data && str_is_nocase(key, name))
            return str_trim(line);
    return STR_NULL;
}

static void respond(struct exchange *exchange, const char *status, const char *type, struct str body)
{
    g_autofree char *head = g_strdup_printf(
        "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s"
        "X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n",
        status, type, body.length, g_str_has_prefix(status, "401") ? "WWW-Authenticate: Bearer\r\n" : "");
    const struct str parts[] = { str_from(head), body };
    connection_send(exchange->connection, parts, str_is(exchange->method, "HEAD") ? 1 : 2);
}

static void respond_in_words(struct exchange *exchange, const char *status, const char *words)
{
    g_autofree char *line = g_strconcat(words, "\n", NULL);
    respond(exchange, status, "text/plain; charset=utf-8", str_from(line));
}

/* Who may ask. */

static bool names_loopback(struct str host)
{
    g_autofree char *text = g_strdup_printf("http://%.*s", STR_ARG(host));
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    return url && !url->username.length &&
           (str_is(url->host, "127.0.0.1") || str_is(url->host, "localhost") || str_is(url->host, "[::1]"));
}

static bool query_has_token(const struct exchange *exchange)
{
    g_autoptr(GString) name = g_string_new(NULL), value = g_string_new(NULL);
    for (struct str rest = exchange->query; exchange->server->token && url_form_next(&rest, name, value);) {
        g_string_replace(value, " ", "+", 0); /* People paste base64 without escaping it. */
        if (g_str_equal(name->str, "token") && access_secrets_match(str_from_gstring(value), exchange->server->token))
            return true;
    }
    return false;
}

static bool has_token(const struct exchange *exchange)
{
    struct str credentials = header(exchange, "Authorization"), scheme;
    return query_has_token(exchange) || (str_next_token(&credentials, &scheme) && str_is_nocase(scheme, "Bearer") &&
                                         access_secrets_match(str_trim(credentials), exchange->server->token));
}

static const char *find_objection(const struct exchange *exchange)
{
    const struct daemon *daemon = exchange->server->daemon;
    if (header(exchange, "Origin").data)
        return "web pages may not use this port, and this request has an Origin header";
    if (daemon->settings.is_remote)
        return NULL;
    if (!names_loopback(header(exchange, "Host")))
        return "the Host header must be 127.0.0.1, [::1] or localhost";
    return access_check_loopback_peer(daemon, exchange->fd);
}

static bool admit(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    const char *objection = find_objection(exchange);
    if (objection)
        respond_in_words(exchange, "403 Forbidden", objection);
    else if (server->token && !str_is(exchange->path, "/healthz") && !has_token(exchange))
        respond_in_words(exchange, "401 Unauthorized", "send TABLOOP_TOKEN as ?token= or as a bearer token");
    else
        return true;
    server->daemon->counts.connections_refused++;
    return false;
}

/* Answers. */

char *http_server_endpoint(const struct http_server *server, struct str authority)
{
    return g_strdup_printf("ws://%.*s" BROWSER_PATH "/%s", STR_ARG(authority), server->path_secret);
}

static void answer_health(struct exchange *exchange)
{
    if (daemon_is_full(exchange->server->daemon))
        respond_in_words(exchange, "503 Service Unavailable", "full: the daemon has reached --max-tabs");
    else
        respond_in_words(exchange, "200 OK", "ok");
}

static void answer_version(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    g_autofree char *endpoint = http_server_endpoint(server, header(exchange, "Host"));
    g_autoptr(GString) url = g_string_new(endpoint), body = g_string_new("{");
    if (query_has_token(exchange))
        url_percent_encode(g_string_append(url, "?token="), str_from(server->token), URL_ESCAPE_COMPONENT);
    json_put_text(body, "Browser", DAEMON_PRODUCT);
    json_put_text(body, "Protocol-Version", "1.3");
    json_put_text(body, "User-Agent", daemon_user_agent(server->daemon));
    json_put_text(body, "webSocketDebuggerUrl", url->str);
    respond(exchange, "200 OK", "application/json", str_from_gstring(g_string_append(body, "}\n")));
}

static void answer_list(struct exchange *exchange)
{
    g_autoptr(GString) body = g_string_new("[");
    for (GList *link = exchange->server->daemon->tabs.head; link; link = link->next) {
        const struct daemon_tab *tab = link->data;
        json_open_object(body, NULL);
        json_put_text(body, "id", tab_target_id(tab->tab));
        json_put_text(body, "type", "page");
        json_put_text(body, "title", tab->title);
        json_put_text(body, "url", tab->url);
        json_close_object(body);
    }
    respond(exchange, "200 OK", "application/json", str_from_gstring(g_string_append(body, "]\n")));
}

static void answer_metrics(struct exchange *exchange)
{
    const struct daemon *daemon = exchange->server->daemon;
    const struct {
        const char *name, *help;
        uint64_t value;
    } metrics[] = {
        { "tabs", "Tabs that are open.", daemon->tabs.length },
        { "tabs_max", "The most tabs that may be open.", (uint64_t)daemon->settings.options->max_tabs },
        { "contexts", "Browser contexts, with the default one.", daemon->contexts.length },
        { "clients", "Clients that are connected.", daemon->clients.length },
        { "tabs_opened_total", "Tabs opened.", daemon->counts.tabs_opened },
        { "tabs_crashed_total", "Tabs that crashed or hit a limit.", daemon->counts.tabs_crashed },
        { "tabs_refused_total", "Tabs that could not be opened.", daemon->counts.tabs_refused },
        { "tabs_expired_total", "Tabs closed by the idle timeout.", daemon->counts.tabs_expired },
        { "connections_total", "Clients that have connected.", daemon->counts.connections },
        { "requests_refused_total", "HTTP requests that the access rules refused.",
          daemon->counts.connections_refused },
        { "messages_total", "Messages from clients.", daemon->counts.messages },
    };
    g_autoptr(GString) body = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        const char *name = metrics[i].name, *type = g_str_has_suffix(name, "_total") ? "counter" : "gauge";
        g_string_append_printf(body, "# HELP tabloop_%s %s\n# TYPE tabloop_%s %s\ntabloop_%s %" G_GUINT64_FORMAT "\n",
                               name, metrics[i].help, name, type, name, metrics[i].value);
    }
    respond(exchange, "200 OK", "text/plain; version=0.0.4; charset=utf-8", str_from_gstring(body));
}

static void exchange_free(void *data, const char *problem)
{
    struct exchange *exchange = data;
    g_queue_remove(&exchange->server->exchanges, exchange);
    g_free(exchange);
}

/* Behind a load balancer, the daemon that gave out a path is seldom the one that gets it, so the token alone decides.
 */
static bool is_websocket_path(const struct exchange *exchange)
{
    g_autofree char *own = g_strconcat(BROWSER_PATH "/", exchange->server->path_secret, NULL);
    if (exchange->server->token)
        return !exchange->path.length || str_has_prefix(exchange->path, BROWSER_PATH);
    return access_secrets_match(exchange->path, own);
}

static void answer_upgrade(struct exchange *exchange)
{
    struct str key = header(exchange, "Sec-WebSocket-Key");
    if (!key.length || !str_is_nocase(header(exchange, "Upgrade"), "websocket")) {
        respond_in_words(exchange, "400 Bad Request", "this path takes a WebSocket handshake");
        return;
    }
    g_autofree char *challenge = g_strdup_printf("%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", STR_ARG(key));
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    uint8_t digest[20];
    g_checksum_update(checksum, (const guchar *)challenge, -1);
    g_checksum_get_digest(checksum, digest, &(gsize){ sizeof digest });
    g_autofree char *proof = g_base64_encode(digest, sizeof digest);
    const struct str parts[] = {
        STR("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: "),
        str_from(proof),
        STR("\r\n\r\n"),
    };
    connection_send(exchange->connection, parts, G_N_ELEMENTS(parts));
    client_new_on_websocket(exchange->server->daemon, exchange->connection);
    exchange_free(exchange, NULL);
}

static bool parse_request(struct exchange *exchange, struct str head)
{
    struct str line, target, version;
    if (!str_split(&head, '\n', &line) || !str_next_token(&line, &exchange->method) ||
        !str_next_token(&line, &target) || !str_next_token(&line, &version) || !str_has_prefix(version, "HTTP/1."))
        return false;
    str_split(&target, '?', &exchange->path);
    exchange->path.length -= str_has_suffix(exchange->path, "/");
    exchange->query = target;
    exchange->headers = head;
    return true;
}

static void route(struct exchange *exchange)
{
    static const struct {
        const char *path;
        void (*answer)(struct exchange *exchange);
    } routes[] = {
        { "/healthz", answer_health }, { "/metrics", answer_metrics }, { "/json/version", answer_version },
        { "/json/list", answer_list }, { "/json", answer_list },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (str_is(exchange->path, routes[i].path)) {
            routes[i].answer(exchange);
            return;
        }
    }
    if (is_websocket_path(exchange))
        answer_upgrade(exchange);
    else
        respond_in_words(exchange, "404 Not Found", "there is nothing at this path");
}

static void on_request(void *data, struct str head)
{
    struct exchange *exchange = data;
    if (!parse_request(exchange, head))
        respond_in_words(exchange, "400 Bad Request", "this is not an HTTP request");
    else if (!str_is(exchange->method, "GET") && !str_is(exchange->method, "HEAD"))
        respond_in_words(exchange, "405 Method Not Allowed", "only GET and HEAD are served");
    else if (admit(exchange))
        route(exchange);
}

void http_server_accept(struct http_server *server, int fd)
{
    static const struct connection_hooks hooks = { on_request, exchange_free };
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
    struct exchange *exchange = g_new0(struct exchange, 1);
    exchange->server = server;
    exchange->fd = fd;
    exchange->connection =
        connection_new(browser_event_base(server->daemon->browser), fd, fd, CONNECTION_HTTP, &hooks, exchange);
    g_queue_push_tail(&server->exchanges, exchange);
}

struct http_server *http_server_new(struct daemon *daemon, const char *token)
{
    struct http_server *server = g_new0(struct http_server, 1);
    server->daemon = daemon;
    server->token = token;
    browser_new_id(server->path_secret);
    return server;
}

void http_server_free(struct http_server *server)
{
    while (server && server->exchanges.head)
        connection_close(((struct exchange *)server->exchanges.head->data)->connection);
    g_free(server);
}
