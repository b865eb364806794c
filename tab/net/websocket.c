/* libcurl makes the connection, with TLS and proxies; the handshake is here, and wslay does the frames. */
#include "tab/net/websocket.h"

#include "base/limits.h"
#include "tab/loop/loop.h"
#include "tab/net/digest.h"
#include "tab/net/state.h"

#include <sys/random.h>
#include <wslay/wslay.h>

#define ACCEPT_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
enum { KEY_BYTES = 16, MAX_HANDSHAKE_BYTES = 64 * 1024 };

/* Counted, and under the network's lock. */
struct websocket {
    struct net *net;
    struct loop *loop; /* NULL once it is freed */
    const struct websocket_callbacks *callbacks;
    void *data;
    uint32_t stream;
    struct url *http_url;
    enum same_site same_site;
    char *protocols, *accept;
    struct http_transfer *tunnel;
    GString *handshake; /* until it is complete */
    wslay_event_context_ptr frames;
    struct str unread;
    int close_code;
    GBytes *close_reason;
    bool has_ended;
};

struct news {
    struct websocket *socket;
    enum { OPENED, TEXT, BINARY, CLOSED } kind;
    GBytes *bytes;
    int code;
    struct fetch_error error;
};

static void clear_socket(void *data)
{
    struct websocket *socket = data;
    url_unref(socket->http_url);
    g_free(socket->protocols);
    g_free(socket->accept);
    string_clear(&socket->handshake);
    wslay_event_context_free(socket->frames);
    g_clear_pointer(&socket->close_reason, g_bytes_unref);
    net_unref(socket->net);
}

static void unref_socket(void *socket)
{
    g_atomic_rc_box_release_full(socket, clear_socket);
}

static void free_news(void *data)
{
    g_autofree struct news *news = data;
    g_bytes_unref(news->bytes);
    g_free(news->error.message);
    unref_socket(news->socket);
}

static void tell_news(void *data)
{
    struct news *news = data;
    const struct websocket *socket = news->socket;
    struct str text = str_from_bytes(news->bytes);
    if (socket->loop && news->kind == OPENED)
        socket->callbacks->on_open(socket->data, text.data);
    else if (socket->loop && news->kind == CLOSED)
        socket->callbacks->on_close(socket->data, news->code, text, news->error.name ? &news->error : NULL);
    else if (socket->loop)
        socket->callbacks->on_message(socket->data, news->bytes, news->kind == TEXT);
    free_news(news);
}

static void post_news(struct websocket *socket, struct news news, struct str bytes)
{
    static const char *const labels[] = { "WebSocket open", "WebSocket message", "WebSocket message",
                                          "WebSocket close" };
    news.socket = g_atomic_rc_box_acquire(socket);
    news.bytes = g_bytes_new_take(str_dup(bytes.data ? bytes : STR("")), bytes.length);
    loop_post_remote(socket->loop,
                     &(struct task){ TASK_NETWORK, .label = labels[news.kind], .run = tell_news, .drop = free_news,
                                     .data = g_memdup2(&news, sizeof news), .stream = socket->stream });
}

static void end(struct websocket *socket, const struct fetch_error *error)
{
    if (socket->has_ended)
        return;
    socket->has_ended = true;
    http_cancel(socket->tunnel);
    struct news news = { .kind = CLOSED,
                         .code = socket->close_reason ? socket->close_code : WEBSOCKET_CLOSED_ABNORMALLY };
    if (error && !socket->close_reason)
        news.error = (struct fetch_error){ error->name, g_strdup(error->message) };
    post_news(socket, news, socket->close_reason ? str_from_bytes(socket->close_reason) : STR(""));
    loop_release(socket->loop, HOLD_CONNECTION);
}

static void fail(struct websocket *socket, const char *name, const char *message)
{
    end(socket, &(struct fetch_error){ name, (char *)message });
}

static ssize_t give_bytes(wslay_event_context_ptr frames, uint8_t *buffer, size_t length, int flags, void *data)
{
    struct str *unread = &((struct websocket *)data)->unread;
    if (unread->length == 0) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    length = MIN(length, unread->length);
    memcpy(buffer, unread->data, length);
    *unread = str_slice(*unread, length, unread->length);
    return (ssize_t)length;
}

static ssize_t take_bytes(wslay_event_context_ptr frames, const uint8_t *bytes, size_t length, int flags, void *data)
{
    struct websocket *socket = data;
    if (socket->tunnel)
        http_write(socket->tunnel, (struct str){ (const char *)bytes, length });
    return (ssize_t)length;
}

static int make_mask(wslay_event_context_ptr frames, uint8_t *buffer, size_t length, void *data)
{
    return getrandom(buffer, length, 0) == (ssize_t)length ? 0 : -1;
}

static void on_frame(wslay_event_context_ptr frames, const struct wslay_event_on_msg_recv_arg *message, void *data)
{
    struct websocket *socket = data;
    struct str bytes = { (const char *)message->msg, message->msg_length };
    if (message->opcode == WSLAY_CONNECTION_CLOSE) {
        bytes = str_slice(bytes, MIN(bytes.length, sizeof(uint16_t)), bytes.length);
        socket->close_code = message->status_code ? message->status_code : WSLAY_CODE_NO_STATUS_RCVD;
        socket->close_reason = g_bytes_new_take(str_dup(bytes.data ? bytes : STR("")), bytes.length);
    } else if (!wslay_is_ctrl_frame(message->opcode)) {
        post_news(socket, (struct news){ .kind = message->opcode == WSLAY_TEXT_FRAME ? TEXT : BINARY }, bytes);
    }
}

static void read_frames(struct websocket *socket, struct str bytes)
{

    socket->unread = bytes;
    bool ok = wslay_event_recv(socket->frames) == 0 && wslay_event_send(socket->frames) == 0;
    if (!ok || (!socket->close_reason && !wslay_event_get_read_enabled(socket->frames)))
        fail(socket, "net::ERR_WS_PROTOCOL_ERROR", "the server sent an invalid or oversized frame");
    else if (socket->close_reason)
        end(socket, NULL);
}

/* What is wrong with the server's answer, or NULL. */
static char *check_handshake(const struct websocket *socket, const struct fetch_response *response)
{
    const char *protocol = response ? headers_get(&response->headers, "Sec-WebSocket-Protocol") : NULL;
    if (!response || response->status != 101)
        return g_strdup_printf("the server answered the WebSocket handshake with status %d",
                               response ? response->status : 0);
    if (!http_list_has(headers_get(&response->headers, "Upgrade"), "websocket") ||
        g_strcmp0(headers_get(&response->headers, "Sec-WebSocket-Accept"), socket->accept) != 0)
        return g_strdup("the server did not accept the WebSocket handshake");
    if (headers_get(&response->headers, "Sec-WebSocket-Extensions") ||
        (protocol ? !http_list_has(socket->protocols, protocol) : *socket->protocols))
        return g_strdup("the server chose a subprotocol or an extension that was not offered");
    return NULL;
}

static void finish_handshake(struct websocket *socket, struct str head)
{
    struct str line;
    str_split(&head, '\n', &line);
    struct fetch_response *response = response_from_status_line(line);
    while (response && str_split(&head, '\n', &line))
        headers_append_line(&response->headers, line);
    g_autofree char *fault = check_handshake(socket, response);
    if (fault) {
        fail(socket, "net::ERR_INVALID_RESPONSE", fault);
    } else {
        net_store_cookies(socket->net, &(struct cookie_access){ socket->http_url, false, socket->same_site },
                          &response->headers);
        post_news(socket, (struct news){ .kind = OPENED },
                  str_from(headers_get(&response->headers, "Sec-WebSocket-Protocol")));
    }
    response_free(response);
}

static void on_data(void *data, struct str bytes, size_t wire_bytes)
{
    struct websocket *socket = data;
    if (!socket->handshake) {
        read_frames(socket, bytes);
        return;
    }
    str_append(socket->handshake, bytes);
    const char *blank = strstr(socket->handshake->str, "\r\n\r\n");
    if (!blank) {
        if (socket->handshake->len > MAX_HANDSHAKE_BYTES)
            fail(socket, "net::ERR_INVALID_RESPONSE", "the answer to the WebSocket handshake is not HTTP");
        return;
    }
    g_autoptr(GString) received = g_steal_pointer(&socket->handshake);
    size_t length = (size_t)(blank - received->str);
    finish_handshake(socket, (struct str){ received->str, length });
    if (!socket->has_ended)
        read_frames(socket, str_slice(str_from_gstring(received), length + strlen("\r\n\r\n"), received->len));
}

static void on_end(void *data, const struct fetch_error *error)
{
    struct websocket *socket = data;
    if (!error && socket->handshake)
        fail(socket, "net::ERR_EMPTY_RESPONSE", "the server closed the connection without an answer");
    else
        end(socket, socket->handshake ? error : NULL);
}

static void write_handshake(struct websocket *socket, const struct fetch_client *client)
{
    const struct url *url = socket->http_url;
    guchar nonce[KEY_BYTES];
    make_mask(NULL, nonce, sizeof nonce, NULL);
    g_autofree char *key = g_base64_encode(nonce, sizeof nonce), *proof = g_strconcat(key, ACCEPT_SUFFIX, NULL);
    g_autofree char *host = url_get(url, URL_PART_HOST);
    socket->accept = digest_base64(G_CHECKSUM_SHA1, str_from(proof));
    struct headers headers = { 0 };
    headers_set(&headers, "Origin", client->origin ? client->origin->text : "null");
    if (*socket->protocols)
        headers_set(&headers, "Sec-WebSocket-Protocol", socket->protocols);
    policy_add_tab_headers(socket->net, url, &headers);
    net_add_cookies(socket->net, &(struct cookie_access){ url, false, socket->same_site }, &headers);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n",
                    url->path.data, host, key);
    for (unsigned i = 0; i < headers.count; i++)
        g_string_append_printf(text, "%s: %s\r\n", headers.items[i].name, headers.items[i].value);
    headers_fini(&headers);
    http_write(socket->tunnel, str_from_gstring(g_string_append(text, "\r\n")));
}

struct websocket *websocket_new(struct fetch_group *group, struct loop *loop, const struct url *url,
                                const char *protocols, const struct websocket_callbacks *callbacks, void *data)
{
    static const struct http_callbacks tunnel_callbacks = { NULL, on_data, on_end, unref_socket };
    static const struct wslay_event_callbacks frame_callbacks = { give_bytes, take_bytes, make_mask,
                                                                  .on_msg_recv_callback = on_frame };
    struct net *net = fetch_group_net(group);
    NET_LOCKED(net);
    struct websocket *socket = g_atomic_rc_box_new(struct websocket);
    *socket = (struct websocket){ net_ref(net),
                                  loop,
                                  callbacks,
                                  data,
                                  loop_new_stream(loop),
                                  .protocols = g_strdup(protocols),
                                  .handshake = g_string_new(NULL) };
    socket->http_url = url_set(url, URL_PART_PROTOCOL, url->kind == URL_WS ? STR("http") : STR("https"));
    socket->same_site = client_same_site(fetch_group_client(group), socket->http_url);
    wslay_event_context_client_init(&socket->frames, &frame_callbacks, socket);
    wslay_event_config_set_max_recv_msg_length(socket->frames, LIMIT_BODY_MIB * MIB);
    loop_hold(loop, HOLD_CONNECTION);
    if (!policy_allows_port(url) || url_is_local(socket->http_url)) {
        fail(socket, "net::ERR_UNSAFE_PORT", "no WebSocket may go there");
    } else if (net->is_offline) {
        fail(socket, "net::ERR_INTERNET_DISCONNECTED", "the tab is offline");
    } else {
        struct http_request *request = network_new_request(net, socket->http_url, "GET");
        request->is_tunnel = true;
        http_start(net_http(net), request, &tunnel_callbacks, g_atomic_rc_box_acquire(socket), &socket->tunnel);
    }
    if (socket->tunnel)
        write_handshake(socket, fetch_group_client(group));
    return socket;
}

void websocket_free(struct websocket *socket)
{
    net_lock(socket->net);
    if (!socket->handshake)
        websocket_close(socket, WSLAY_CODE_GOING_AWAY, STR_NULL);
    http_cancel(socket->tunnel);
    if (!socket->has_ended)
        loop_release(socket->loop, HOLD_CONNECTION);
    socket->has_ended = true;
    socket->loop = NULL;
    net_unlock(socket->net);
    unref_socket(socket);
}

void websocket_send(struct websocket *socket, struct str bytes, bool is_text)
{
    NET_LOCKED(socket->net);
    struct wslay_event_msg message = { is_text ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME, (const uint8_t *)bytes.data,
                                       bytes.length };
    wslay_event_queue_msg(socket->frames, &message);
    wslay_event_send(socket->frames);
}

void websocket_close(struct websocket *socket, int code, struct str reason)
{
    NET_LOCKED(socket->net);
    if (socket->handshake) {
        fail(socket, "net::ERR_ABORTED", "it was closed before it had connected");
        return;
    }
    wslay_event_queue_close(socket->frames, (uint16_t)code, (const uint8_t *)reason.data, reason.length);
    wslay_event_send(socket->frames);
}

size_t websocket_unsent_bytes(struct websocket *socket)
{
    NET_LOCKED(socket->net);
    return socket->tunnel ? http_unsent_bytes(socket->tunnel) : 0;
}
