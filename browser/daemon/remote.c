#include "browser/daemon/remote.h"

#include "base/error.h"
#include "browser/daemon/sockets.h"
#include "browser/visit.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

struct remote {
    int fd;
    double timeout_seconds;
    int64_t deadline_us; /* 0 for none */
    int64_t last_id;
    char *session_id;
    char *awaited; /* what the tab last said that it waits for */
    GString *input;
    size_t consumed;
};

struct remote *remote_new(const struct options *options, GError **error)
{
    g_autofree char *path = socket_path_new(options, error);
    int fd = path ? socket_connect(path, error) : -1;
    if (fd < 0)
        return NULL;
    struct remote *remote = g_new0(struct remote, 1);
    remote->fd = fd;
    remote->input = g_string_new(NULL);
    remote_set_timeout(remote, options->timeout);
    return remote;
}

void remote_free(struct remote *remote)
{
    if (!remote)
        return;
    close(remote->fd);
    g_string_free(remote->input, true);
    g_free(remote->session_id);
    g_free(remote->awaited);
    g_free(remote);
}

void remote_set_timeout(struct remote *remote, double seconds)
{
    remote->timeout_seconds = seconds;
    remote->deadline_us = seconds > 0 ? g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC) : 0;
}

static bool wait_until_ready(struct remote *remote, short events, GError **error)
{
    for (;;) {
        int64_t left_ms = remote->deadline_us ? MAX(remote->deadline_us - g_get_monotonic_time() + 999, 0) / 1000 : -1;
        if (left_ms && poll(&(struct pollfd){ remote->fd, events }, 1, (int)MIN(left_ms, G_MAXINT)) > 0)
            return true;
        if (!left_ms) {
            g_autofree char *why = visit_describe_timeout(remote->timeout_seconds, remote->awaited);
            g_set_error_literal(error, TABLOOP_ERROR, TABLOOP_ERROR_TIMEOUT, why);
            return false;
        }
    }
}

static bool lose_daemon(GError **error)
{
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "the daemon closed the connection");
    return false;
}

static bool send_all(struct remote *remote, struct str bytes, GError **error)
{
    while (bytes.length) {
        if (!wait_until_ready(remote, POLLOUT, error))
            return false;
        ssize_t sent = send(remote->fd, bytes.data, bytes.length, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return lose_daemon(error);
        bytes = str_slice(bytes, (size_t)MAX(sent, 0), bytes.length);
    }
    return true;
}

static bool receive_more(struct remote *remote, GError **error)
{
    char block[64 * 1024];
    if (!wait_until_ready(remote, POLLIN, error))
        return false;
    ssize_t got = recv(remote->fd, block, sizeof block, 0);
    if (got <= 0)
        return lose_daemon(error);
    g_string_append_len(remote->input, block, got);
    return true;
}

static struct json next_message(struct remote *remote, GError **error)
{
    GString *input = remote->input;
    const char *end = memchr(input->str + remote->consumed, '\0', input->len - remote->consumed);
    if (!end) {
        g_string_erase(input, 0, (gssize)remote->consumed);
        remote->consumed = 0;
    }
    for (size_t searched = input->len; !end; searched = input->len) {
        if (!receive_more(remote, error))
            return JSON_ABSENT;
        end = memchr(input->str + searched, '\0', input->len - searched);
    }
    struct str text = str_slice(str_from_gstring(input), remote->consumed, (size_t)(end - input->str));
    remote->consumed += text.length + 1;
    struct json message = json_check(text);
    if (!message.data)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_FAILED, "what answers at the socket is not a tabloop daemon");
    return message;
}

struct json remote_next_event(struct remote *remote, GError **error)
{
    return next_message(remote, error);
}

static bool heed_event(struct remote *remote, struct json event, GError **error)
{
    struct json method = json_get(event, "method");
    if (json_equals(method, "Tabloop.waiting")) {
        g_free(remote->awaited);
        remote->awaited = json_as_text(json_get(json_get(event, "params"), "for"));
    } else if (json_equals(method, "Target.detachedFromTarget")) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_FAILED, "the tab was closed");
        return false;
    }
    return true;
}

struct json remote_call(struct remote *remote, const char *method, const GString *members, GError **error)
{
    g_autoptr(GString) call = g_string_new("{");
    json_put_int(call, "id", ++remote->last_id);
    json_put_text(call, "method", method);
    if (remote->session_id)
        json_put_text(call, "sessionId", remote->session_id);
    json_open_object(call, "params");
    if (members)
        str_append(call, str_from_gstring(members));
    if (!send_all(remote, str_from_gstring(g_string_append_len(call, "}}", 3)), error))
        return JSON_ABSENT;
    struct json message;
    while ((message = next_message(remote, error)).data && json_as_int(json_get(message, "id"), 0) != remote->last_id)
        if (!heed_event(remote, message, error))
            return JSON_ABSENT;
    struct json result = json_get(message, "result");
    if (message.data && !result.data)
        ipc_reply_ok(&(struct ipc_message){ .kind = IPC_ERROR, .body = json_get(message, "error") }, error);
    return result;
}

bool remote_attach(struct remote *remote, const char *tab, GError **error)
{
    g_autoptr(GString) members = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    json_put_text(members, "targetId", tab);
    json_put_bool(members, "flatten", true);
    remote->session_id =
        json_as_text(json_get(remote_call(remote, "Target.attachToTarget", members, &failure), "sessionId"));
    if (failure && failure->code == TABLOOP_ERROR_FAILED)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE,
                    "there is no tab %s; `tabloop tab list` shows those that are open", tab);
    else if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return remote->session_id;
}
