/* For `races`: an exchange that some tab has already made is played from the browser process's recording.
 * The first tab to want one makes it, to its end even if the page has lost interest, and others wait for that. */
#include "base/limits.h"
#include "tab/net/state.h"

struct take {
    struct fetch *fetch;
    unsigned epoch;
    const struct http_callbacks *callbacks;
    char *key;
    struct http_request *request;
    struct http_transfer *transfer;
    struct fetch_response *response;
    GString *body;
};

static void free_take(void *data)
{
    struct take *take = data;
    fetch_unref(take->fetch);
    g_free(take->key);
    http_request_free(take->request);
    response_free(take->response);
    string_clear(&take->body);
    g_free(take);
}

static void play(struct take *take, struct fetch_response *response, struct str body, const struct fetch_error *error)
{
    struct fetch *fetch = take->fetch;
    if (response && fetch->epoch == take->epoch)
        take->callbacks->on_response(fetch, response);
    else
        response_free(response);
    if (body.length && fetch->epoch == take->epoch)
        take->callbacks->on_data(fetch, body, body.length);
    if (fetch->epoch == take->epoch)
        take->callbacks->on_end(fetch, error);
}

static void on_response(void *take, struct fetch_response *response)
{
    ((struct take *)take)->response = response;
}

static void on_end(void *data, const struct fetch_error *error)
{
    struct take *take = data;
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_text(params, "key", take->key);
    json_open_object(params, "entry");
    if (take->response)
        response_write_json(take->response, params);
    if (error) {
        json_put_text(params, "errorName", error->name);
        json_put_text(params, "errorMessage", error->message);
    }
    json_close_object(params);
    net_tell(take->fetch->net, "Context.record", params, str_from_gstring(take->body));
    play(take, g_steal_pointer(&take->response), str_from_gstring(take->body), error);
}

static void on_data(void *data, struct str bytes, size_t wire_bytes)
{
    struct take *take = data;
    str_append(take->body, bytes);
    if (take->body->len < (LIMIT_MESSAGE_MIB - 1) * MIB)
        return;
    http_cancel(take->transfer);
    g_string_truncate(take->body, 0);
    on_end(take, &(struct fetch_error){ "net::ERR_FILE_TOO_BIG", "the response is too large to record", true });
}

/* False if the take has gone to the network. */
static bool play_recorded(struct take *take, const struct ipc_message *reply)
{
    static const struct http_callbacks callbacks = { on_response, on_data, on_end, free_take };
    struct json entry = json_get(reply->body, "entry");
    if (reply->kind != IPC_REPLY || take->fetch->net->is_closed) {
        play(take, NULL, STR_NULL, &(struct fetch_error){ "net::ERR_ABORTED", "the tab is closing" });
    } else if (entry.data) {
        g_autofree char *name = json_as_text(json_get(entry, "errorName"));
        g_autofree char *message = json_as_text(json_get(entry, "errorMessage"));
        struct fetch_error error = { g_intern_string(name), message };
        play(take, response_from_json(entry), reply->payload, name ? &error : NULL);
    } else {
        take->body = g_string_new(NULL);
        http_start(net_http(take->fetch->net), g_steal_pointer(&take->request), &callbacks, take, &take->transfer);
        return false;
    }
    return true;
}

static void on_reply(void *data, const struct ipc_message *reply)
{
    struct net *net = net_ref(((struct take *)data)->fetch->net);
    net_lock(net);
    if (play_recorded(data, reply))
        free_take(data);
    net_unlock(net);
    net_unref(net);
}

/* A request that a page makes twice is two exchanges, which may have different answers. */
static char *new_key(struct net *net, const struct http_request *request)
{
    g_autofree char *digest = request->body ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, request->body) : NULL;
    char *base = g_strdup_printf("%s %.*s %s", request->method, STR_ARG(url_without_fragment(request->url)),
                                 digest ? digest : "");
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(net->replay_counts, base)) + 1;
    char *key = g_strdup_printf("%u %s", count, base);
    g_hash_table_replace(net->replay_counts, base, GUINT_TO_POINTER(count));
    return key;
}

void replay_start(struct fetch *fetch, struct http_request *request, const struct http_callbacks *callbacks)
{
    struct take *take = g_new(struct take, 1);
    *take = (struct take){ fetch_ref(fetch), fetch->epoch, callbacks, new_key(fetch->net, request), request };
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_text(params, "key", take->key);
    ipc_call(fetch->net->channel, IPC_OUT(.method = "Context.replay", .members = params), on_reply, take);
}
