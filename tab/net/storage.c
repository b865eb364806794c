/* A tab's sessionStorage, and its write-through copy of its context's localStorage. */
#include "tab/loop/loop.h"
#include "tab/net/site_data.h"
#include "tab/net/state.h"

struct watch {
    storage_watcher *watcher;
    void *data;
};

/* Other tabs' changes are applied in tasks, so only `loop` needs the lock. */
struct storage_shed {
    GHashTable *areas[2]; /* by kind, then by origin */
    GArray *watches;
    struct loop *loop; /* not NULL while something watches */
    GQueue changes;    /* messages that wait for that task */
};

static struct storage_shed *shed_of(struct net *net)
{
    NET_LOCKED(net);
    if (!net->storage) {
        net->storage = g_new0(struct storage_shed, 1);
        for (size_t i = 0; i < G_N_ELEMENTS(net->storage->areas); i++)
            net->storage->areas[i] =
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)storage_area_free);
        net->storage->watches = g_array_new(false, false, sizeof(struct watch));
    }
    return net->storage;
}

void storage_shed_free(struct storage_shed *shed)
{
    if (!shed)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(shed->areas); i++)
        g_hash_table_destroy(shed->areas[i]);
    g_array_unref(shed->watches);
    g_queue_clear_full(&shed->changes, g_free);
    g_free(shed);
}

static void read_local_storage(struct net *net, struct storage_area *area, const char *origin)
{
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_text(params, "origin", origin);
    g_autofree struct ipc_message *reply =
        ipc_call_wait(net->channel, IPC_OUT(.method = "Context.readStorage", .members = params), NULL);
    struct json items = reply ? json_get(reply->body, "items") : JSON_ABSENT;
    for (struct json item = JSON_ABSENT; json_next_item(items, &item);)
        storage_area_set_json(area, item);
}

const struct storage_area *net_storage(struct net *net, enum storage_kind kind, const char *origin)
{
    GHashTable *areas = shed_of(net)->areas[kind];
    struct storage_area *area = g_hash_table_lookup(areas, origin);
    if (!area) {
        g_hash_table_insert(areas, g_strdup(origin), area = storage_area_new());
        if (kind == STORAGE_LOCAL)
            read_local_storage(net, area, origin);
    }
    return area;
}

static void tell_watchers(struct net *net, const struct storage_change *change, const void *source)
{
    for (unsigned i = 0; i < net->storage->watches->len; i++) {
        const struct watch *watch = &g_array_index(net->storage->watches, struct watch, i);
        if (watch->data != source)
            watch->watcher(watch->data, change);
    }
}

enum outcome { UNCHANGED, CHANGED, OVER_QUOTA };

static enum outcome apply(struct net *net, struct storage_change change, const void *source)
{
    struct storage_area *area = (struct storage_area *)net_storage(net, change.kind, change.origin);
    struct str old = change.key.data ? storage_area_get(area, change.key) : STR_NULL;
    if (change.key.data ? !old.data == !change.new_value.data && str_equal(old, change.new_value)
                        : storage_area_count(area) == 0)
        return UNCHANGED;
    g_autofree char *old_text = str_dup(old);
    change.old_value = (struct str){ old_text, old.length };
    if (!storage_area_set(area, change.key, change.new_value))
        return OVER_QUOTA;
    tell_watchers(net, &change, source);
    return CHANGED;
}

bool net_change_storage(struct net *net, const struct storage_change *change, const void *source)
{
    enum outcome outcome = apply(net, *change, source);
    if (outcome == CHANGED && change->kind == STORAGE_LOCAL) {
        g_autoptr(GString) params = g_string_new(NULL);
        json_put_text(params, "origin", change->origin);
        json_put_text(params, "url", change->url);
        storage_item_write_json(params, change->key, change->new_value);
        net_tell_write(net, "Context.storageChanged", params, change->origin, change->key);
    }
    return outcome != OVER_QUOTA;
}

static void apply_remote(struct net *net, const struct ipc_message *message)
{
    struct json body = message->body;
    g_autofree char *origin = json_as_text(json_get(body, "origin")), *url = json_as_text(json_get(body, "url"));
    g_autoptr(GString) key = json_as_gstring(json_get(body, "name")), value = json_as_gstring(json_get(body, "value"));
    struct storage_change change = { STORAGE_LOCAL, origin, url ? url : "",
                                     .key = key ? str_from_gstring(key) : STR_NULL,
                                     .new_value = value ? str_from_gstring(value) : STR_NULL };
    g_autoptr(GString) old = json_as_gstring(json_get(body, "oldValue"));
    change.old_value = old ? str_from_gstring(old) : STR_NULL;
    if (!origin || net_is_overwritten(net, message, origin, change.key) ||
        net_is_overwritten(net, message, origin, STR_NULL))
        return;
    /* A copy that was read while this change was on its way has it already, but nobody has heard of it yet. */
    if (!g_hash_table_contains(net->storage->areas[STORAGE_LOCAL], origin) || apply(net, change, NULL) == UNCHANGED)
        tell_watchers(net, &change, NULL);
}

static void apply_waiting(void *data)
{
    struct net *net = data;
    net_lock(net);
    GQueue changes = net->storage->changes;
    g_queue_init(&net->storage->changes);
    net_unlock(net);
    for (struct ipc_message *message; (message = g_queue_pop_head(&changes)); g_free(message))
        apply_remote(net, message);
}

void storage_receive(struct net *net, const struct ipc_message *message)
{
    struct storage_shed *shed = shed_of(net);
    g_queue_push_tail(&shed->changes, ipc_message_copy(message));
    if (shed->loop && shed->changes.length == 1)
        loop_post_remote(shed->loop,
                         &(struct task){ TASK_CONTROL, .label = "storage", .run = apply_waiting, .data = net });
}

void net_watch_storage(struct net *net, struct loop *loop, const char *origin, storage_watcher *watcher, void *data)
{
    struct storage_shed *shed = shed_of(net);
    net_lock(net);
    shed->loop = loop;
    net_unlock(net);
    apply_waiting(net);
    g_array_append_val(shed->watches, ((struct watch){ watcher, data }));
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_text(params, "origin", origin);
    if (!g_hash_table_contains(shed->areas[STORAGE_LOCAL], origin))
        net_tell(net, "Context.watchStorage", params, STR_NULL);
}

void net_unwatch_storage(struct net *net, void *data)
{
    NET_LOCKED(net);
    struct storage_shed *shed = shed_of(net);
    for (unsigned i = shed->watches->len; i-- > 0;)
        if (g_array_index(shed->watches, struct watch, i).data == data)
            g_array_remove_index(shed->watches, i);
    if (shed->watches->len == 0)
        shed->loop = NULL;
}
