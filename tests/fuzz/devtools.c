/* The daemon's port, through a socket pair. Input that starts with a brace is sent as one WebSocket message for each
 * line, input that starts with a byte above 127 as raw frames, and anything else in place of the HTTP request.
 *
 * The launcher is a mock whose tabs never answer, and the daemon is a remote one, which opens no local files. */
#include "browser/browser.h"
#include "browser/daemon/http.h"
#include "browser/launcher.h"
#include "tests/fuzz/fuzz.h"

#include <event2/event.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

struct launched {
    int fd;
};

struct launcher *launcher_new(struct event_base *base, bool warm, GError **error)
{
    return g_malloc(1);
}

void launcher_free(struct launcher *launcher)
{
    g_free(launcher);
}

bool launcher_is_alive(const struct launcher *launcher)
{
    return true;
}

struct launched *launcher_start(struct launcher *launcher, int fd, const struct launch_options *options,
                                void (*on_end)(void *data, const char *why), void *data, GError **error)
{
    return g_memdup2(&(struct launched){ fd }, sizeof(struct launched));
}

int launched_pid(const struct launched *launched)
{
    return 0;
}

void launched_kill(struct launched *launched)
{
}

void launched_free(struct launched *launched)
{
    if (launched)
        close(launched->fd);
    g_free(launched);
}

static GString *client_bytes(struct str input)
{
    GString *bytes = g_string_new(NULL);
    uint8_t first = input.length ? (uint8_t)input.data[0] : 0;
    if (first == '{' || first > 127)
        g_string_append(bytes, "GET /?token=t HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: k\r\n\r\n");
    for (struct str line; first == '{' && str_split(&input, '\n', &line);) {
        const uint8_t short_header[] = { 0x81, 0x80 | (uint8_t)line.length };
        const uint8_t long_header[] = { 0x81, 0x80 | 126, (uint8_t)(line.length >> 8), (uint8_t)line.length };
        g_string_append_len(bytes, (const char *)(line.length < 126 ? short_header : long_header),
                            line.length < 126 ? 2 : 4);
        g_string_append_len(bytes, "\0\0\0\0", 4); /* the mask */
        str_append(bytes, line);
    }
    if (first != '{')
        str_append(bytes, input);
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    signal(SIGPIPE, SIG_IGN);
    struct options options;
    options_init(&options);
    options.max_tabs = 3;
    struct daemon *daemon = daemon_new(&(struct daemon_settings){ &options, .is_remote = true }, NULL);
    struct http_server *server = http_server_new(daemon, "t");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        g_error("no descriptors are left");
    http_server_accept(server, ends[0]);

    g_autoptr(GString) bytes = client_bytes((struct str){ (const char *)data, size });
    for (size_t at = 0, piece = bytes->len / 3 + 1; at < bytes->len; at += piece) {
        send(ends[1], bytes->str + at, MIN(piece, bytes->len - at), MSG_DONTWAIT);
        event_base_loop(browser_event_base(daemon->browser), EVLOOP_NONBLOCK);
    }
    close(ends[1]);
    event_base_loop(browser_event_base(daemon->browser), EVLOOP_NONBLOCK);

    http_server_free(server);
    daemon_free(daemon);
    options_fini(&options);
    return 0;
}
