#include "tests/shim/ipc.h"

#include "ipc/channel.h"

#include <event2/event.h>
#include <sys/socket.h>

bool shim_json_is_valid(const char *text, size_t length)
{
    g_autofree char *exact = g_memdup2(text, length); /* so that a sanitizer sees a read past its end */
    return json_check((struct str){ exact, length }).data;
}

char *shim_json_member(const char *object, const char *key)
{
    return str_dup(json_source(json_get(json_check(str_from(object)), key)));
}

static void rewrite(GString *out, const char *key, struct json value)
{
    g_autoptr(GString) text = json_as_gstring(value);
    if (json_kind(value) == JSON_KIND_OBJECT) {
        json_open_object(out, key);
        for (struct json name, member = JSON_ABSENT; json_next_member(value, &name, &member);) {
            g_autofree char *name_text = json_as_text(name);
            rewrite(out, name_text, member);
        }
        json_close_object(out);
    } else if (json_kind(value) == JSON_KIND_ARRAY) {
        json_open_array(out, key);
        for (struct json item = JSON_ABSENT; json_next_item(value, &item);)
            rewrite(out, NULL, item);
        json_close_array(out);
    } else if (json_kind(value) == JSON_KIND_NUMBER) {
        json_put_double(out, key, json_as_double(value, 0));
    } else if (json_kind(value) == JSON_KIND_BOOL) {
        json_put_bool(out, key, json_as_bool(value, false));
    } else if (text) {
        json_put_str(out, key, str_from_gstring(text));
    } else {
        json_put_null(out, key);
    }
}

char *shim_json_rewrite(const char *text)
{
    GString *out = g_string_new(NULL);
    rewrite(out, NULL, json_check(str_from(text)));
    return g_string_free(out, false);
}

char *shim_json_quote(const char *bytes, size_t length)
{
    GString *out = g_string_new(NULL);
    json_put_str(out, NULL, (struct str){ bytes, length });
    return g_string_free(out, false);
}

char *shim_json_unquote(const char *string, size_t *length)
{
    GString *text = json_as_gstring(json_check(str_from(string)));
    *length = text->len;
    return g_string_free(text, false);
}

struct shim_link {
    struct event_base *base;
    int near_fd;
    struct ipc_channel *near, *far;
    GQueue replies;
    char *far_end;
    int delivered;
};

static void on_echo(void *data, const struct ipc_message *message)
{
    struct shim_link *link = data;
    link->delivered++;
    if (g_str_equal(message->method, "Echo.say"))
        ipc_reply(link->far, message->id, IPC_OUT(.body = message->body, .payload = message->payload));
}

static void on_near_close(void *data, const GError *error)
{
    ipc_channel_close(((struct shim_link *)data)->near, IPC_ERROR_FAILED, "gone");
}

static void on_far_close(void *data, const GError *error)
{
    ((struct shim_link *)data)->far_end = g_strdup(error ? error->message : "");
}

struct shim_link *shim_link_new(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return NULL;
    struct shim_link *link = g_new0(struct shim_link, 1);
    link->base = event_base_new();
    link->near_fd = ends[0];
    link->near = ipc_channel_new(link->base, ends[0], IPC_BACKLOG_QUEUES, on_near_close, link);
    link->far = ipc_channel_new(link->base, ends[1], IPC_BACKLOG_QUEUES, on_far_close, link);
    ipc_channel_listen(link->far, "Echo.", on_echo, link);
    return link;
}

void shim_link_free(struct shim_link *link)
{
    ipc_channel_free(link->near);
    ipc_channel_free(link->far);
    event_base_free(link->base);
    g_queue_clear_full(&link->replies, g_free);
    g_free(link->far_end);
    g_free(link);
}

static void on_reply(void *data, const struct ipc_message *reply)
{
    g_autoptr(GError) error = NULL;
    g_queue_push_tail(&((struct shim_link *)data)->replies,
                      ipc_reply_ok(reply, &error)
                          ? g_strdup_printf("reply %.*s %zu", STR_ARG(json_source(reply->body)), reply->payload.length)
                          : g_strdup_printf("error %s", error->message));
}

void shim_link_call(struct shim_link *link, const char *method, const char *body, size_t payload_bytes)
{
    g_autofree char *payload = g_malloc0(payload_bytes);
    ipc_call(link->near,
             IPC_OUT(.method = method, .body = json_check(str_from(body)), .payload = { payload, payload_bytes }),
             on_reply, link);
}

char *shim_link_next_reply(struct shim_link *link)
{
    while (!link->replies.length)
        event_base_loop(link->base, EVLOOP_ONCE);
    return g_queue_pop_head(&link->replies);
}

void shim_link_write_raw(struct shim_link *link, unsigned kind, unsigned method_bytes, unsigned body_bytes,
                         const char *content, size_t sent_bytes)
{
    struct ipc_header header = { .kind = kind, .method_bytes = method_bytes, .body_bytes = body_bytes };
    send(link->near_fd, &header, sizeof header, 0);
    send(link->near_fd, content, sent_bytes, 0);
}

void shim_link_hang_up(struct shim_link *link)
{
    shutdown(link->near_fd, SHUT_RDWR);
}

char *shim_link_await_close(struct shim_link *link)
{
    while (!link->far_end)
        event_base_loop(link->base, EVLOOP_ONCE);
    return g_strdup(link->far_end);
}

int shim_link_delivered(const struct shim_link *link)
{
    return link->delivered;
}
