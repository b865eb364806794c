/* Responses that tabs have left here: a context's HTTP cache, and the recording of `races`. They are kept as the
 * messages that brought them; tab/net knows what is inside. */
#include "base/limits.h"
#include "browser/context/state.h"

enum { CACHE_MIB = 64 };

struct entry {
    char *key;
    struct ipc_message *message;
    GList link;     /* in the cache's order of use */
    GArray *askers; /* of a recording, while the first of them makes the request */
};

struct asker {
    struct context_member *member;
    uint32_t call_id;
};

struct http_cache {
    GHashTable *entries;
    GQueue by_use;
    size_t bytes;
    GHashTable *origins; /* tabs are told these, and ask about no others */
};

struct recording {
    GHashTable *entries;
};

static void free_entry(void *data)
{
    struct entry *entry = data;
    g_free(entry->key);
    g_free(entry->message);
    g_clear_pointer(&entry->askers, g_array_unref);
    g_free(entry);
}

static GHashTable *new_entries(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_entry);
}

static char *key_of(const struct ipc_message *message)
{
    char *key = json_as_text(json_get(message->body, "key"));
    return key ? key : g_strdup("");
}

static struct entry *find_entry(GHashTable *entries, const struct ipc_message *message)
{
    g_autofree char *key = key_of(message);
    return g_hash_table_lookup(entries, key);
}

static struct entry *add_entry(GHashTable *entries, const struct ipc_message *message)
{
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){ key_of(message), .link.data = entry };
    g_hash_table_insert(entries, entry->key, entry);
    return entry;
}

static void reply_with(struct asker asker, const struct entry *entry)
{
    const struct ipc_message *kept = entry ? entry->message : NULL;
    ipc_reply(asker.member->channel, asker.call_id,
              kept ? IPC_OUT(.body = kept->body, .payload = kept->payload) : NULL);
}

struct http_cache *http_cache_new(void)
{
    struct http_cache *cache = g_new0(struct http_cache, 1);
    cache->entries = new_entries();
    cache->origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return cache;
}

void http_cache_free(struct http_cache *cache)
{
    g_hash_table_destroy(cache->entries);
    g_hash_table_destroy(cache->origins);
    g_free(cache);
}

static size_t size_of(const struct entry *entry)
{
    return sizeof *entry + entry->message->body.length + entry->message->payload.length;
}

static void evict(struct http_cache *cache, struct entry *entry)
{
    cache->bytes -= size_of(entry);
    g_queue_unlink(&cache->by_use, &entry->link);
    g_hash_table_remove(cache->entries, entry->key);
}

void http_cache_clear(struct http_cache *cache)
{
    while (cache->by_use.head)
        evict(cache, cache->by_use.head->data);
}

void http_cache_introduce(struct context_member *member)
{
    g_autoptr(GList) origins = g_hash_table_get_keys(member->context->cache->origins);
    if (!origins)
        return;
    g_autoptr(GString) params = g_string_new(NULL);
    json_open_array(params, "origins");
    for (GList *link = origins; link; link = link->next)
        json_put_text(params, NULL, link->data);
    json_close_array(params);
    ipc_notify(member->channel, IPC_OUT(.method = "Context.cachedOrigins", .members = params));
}

void http_cache_read(struct context_member *member, const struct ipc_message *message)
{
    struct http_cache *cache = member->context->cache;
    struct entry *entry = find_entry(cache->entries, message);
    if (entry) {
        g_queue_unlink(&cache->by_use, &entry->link);
        g_queue_push_tail_link(&cache->by_use, &entry->link);
    }
    reply_with((struct asker){ member, message->id }, entry);
}

static void announce_origin(struct context_member *member, struct json origin)
{
    char *text = json_as_text(origin);
    if (!text || !g_hash_table_add(member->context->cache->origins, text))
        return;
    g_autoptr(GString) params = g_string_new(NULL);
    json_open_array(params, "origins");
    json_put_value(params, NULL, origin);
    json_close_array(params);
    context_broadcast(member->context, member, NULL, "Context.cachedOrigins", params);
}

void http_cache_write(struct context_member *member, const struct ipc_message *message)
{
    struct http_cache *cache = member->context->cache;
    struct entry *entry = find_entry(cache->entries, message);
    if (entry)
        evict(cache, entry);
    if (!json_get(message->body, "entry").data)
        return;
    entry = add_entry(cache->entries, message);
    entry->message = ipc_message_copy(message);
    g_queue_push_tail_link(&cache->by_use, &entry->link);
    cache->bytes += size_of(entry);
    while (cache->bytes > CACHE_MIB * MIB)
        evict(cache, cache->by_use.head->data);
    announce_origin(member, json_get(message->body, "origin"));
}

struct recording *recording_new(void)
{
    struct recording *recording = g_new(struct recording, 1);
    recording->entries = new_entries();
    return recording;
}

void recording_free(struct recording *recording)
{
    if (recording)
        g_hash_table_destroy(recording->entries);
    g_free(recording);
}

/* An empty reply tells the tab to make the request itself. */
void recording_read(struct context_member *member, const struct ipc_message *message)
{
    struct recording *recording = member->context->recording;
    struct asker asker = { member, message->id };
    struct entry *entry = recording ? find_entry(recording->entries, message) : NULL;
    if (recording && !entry) {
        entry = add_entry(recording->entries, message);
        entry->askers = g_array_new(false, false, sizeof asker);
    }
    if (entry && entry->askers)
        g_array_append_val(entry->askers, asker);
    if (!entry || !entry->askers || entry->askers->len == 1)
        reply_with(asker, entry);
}

void recording_write(struct context_member *member, const struct ipc_message *message)
{
    struct recording *recording = member->context->recording;
    struct entry *entry = recording ? find_entry(recording->entries, message) : NULL;
    if (!entry || !entry->askers)
        return;
    entry->message = ipc_message_copy(message);
    g_autoptr(GArray) askers = g_steal_pointer(&entry->askers);
    for (unsigned i = 1; i < askers->len; i++)
        reply_with(g_array_index(askers, struct asker, i), entry);
}

/* What the tab was fetching passes to the next in line. */
void recording_forget(struct recording *recording, struct context_member *member)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, recording->entries);
    for (void *entry; g_hash_table_iter_next(&entries, NULL, &entry);) {
        GArray *askers = ((struct entry *)entry)->askers;
        for (unsigned i = askers ? askers->len : 0; i-- > 0;) {
            if (g_array_index(askers, struct asker, i).member != member)
                continue;
            g_array_remove_index(askers, i);
            if (i == 0 && askers->len)
                reply_with(g_array_index(askers, struct asker, 0), NULL);
        }
    }
}
