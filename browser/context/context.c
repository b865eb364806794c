#include "browser/context/state.h"
#include "tab/net/storage_area.h"

struct context *context_new(const struct context_options *options, GError **error)
{
    struct context *context = g_new0(struct context, 1);
    context->references = 1;
    context->settings = g_string_new(NULL);
    context->cookies = cookie_jar_new();
    context->storage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)storage_area_free);
    context->cache = http_cache_new();
    if (context_apply_options(context, options ? options : &(struct context_options){ 0 }, error))
        return context;
    context_unref(context);
    return NULL;
}

struct context *context_ref(struct context *context)
{
    context->references++;
    return context;
}

void context_unref(struct context *context)
{
    if (!context || --context->references)
        return;
    g_string_free(context->settings, true);
    g_clear_pointer(&context->certificates, g_bytes_unref);
    cookie_jar_free(context->cookies);
    g_hash_table_destroy(context->storage);
    http_cache_free(context->cache);
    g_free(context);
}

void context_broadcast(struct context *context, const struct context_member *except, const char *origin,
                       const char *method, const GString *members)
{
    g_autoptr(GString) params = g_string_new_len(members->str, (gssize)members->len);
    for (GList *link = context->members.head; link; link = link->next) {
        struct context_member *member = link->data;
        if (member == except || (origin && !g_hash_table_contains(member->storage_origins, origin)))
            continue;
        json_put_int(g_string_truncate(params, members->len), "writesSeen", member->write_count);
        ipc_notify(member->channel, IPC_OUT(.method = method, .members = params));
    }
}

struct storage_area *context_storage(struct context *context, const char *origin)
{
    struct storage_area *area = g_hash_table_lookup(context->storage, origin);
    if (!area)
        g_hash_table_insert(context->storage, g_strdup(origin), area = storage_area_new());
    return area;
}

static void on_cookies(struct context_member *member, const struct ipc_message *message)
{
    struct json cookies = json_get(message->body, "cookies");
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_value(params, "cookies", cookies);
    member->write_count++;
    for (struct json item = JSON_ABSENT; json_next_item(cookies, &item);) {
        struct cookie *cookie = cookie_from_json(item);
        if (cookie)
            cookie_jar_put(member->context->cookies, cookie);
    }
    context_broadcast(member->context, member, NULL, message->method, params);
}

static void on_watch_storage(struct context_member *member, const struct ipc_message *message)
{
    char *origin = json_as_text(json_get(message->body, "origin"));
    if (origin)
        g_hash_table_add(member->storage_origins, origin);
}

static void on_read_storage(struct context_member *member, const struct ipc_message *message)
{
    g_autoptr(GString) result = g_string_new(NULL);
    g_autofree char *origin = json_as_text(json_get(message->body, "origin"));
    const struct storage_area *area = origin ? g_hash_table_lookup(member->context->storage, origin) : NULL;
    if (area)
        storage_area_write_json(area, "items", result);
    on_watch_storage(member, message);
    ipc_reply(member->channel, message->id, IPC_OUT(.members = result));
}

static void on_storage_changed(struct context_member *member, const struct ipc_message *message)
{
    g_autofree char *origin = json_as_text(json_get(message->body, "origin"));
    member->write_count++;
    if (!origin)
        return;
    struct storage_area *area = context_storage(member->context, origin);
    g_autoptr(GString) params = g_string_new(NULL), key = json_as_gstring(json_get(message->body, "name"));
    /* For a tab that hears of changes, but has no copy yet. */
    struct str old =
        key && member->context->members.length > 1 ? storage_area_get(area, str_from_gstring(key)) : STR_NULL;
    if (old.data)
        json_put_str(params, "oldValue", old);
    json_put_members(params, message->body);
    if (storage_area_set_json(area, message->body))
        context_broadcast(member->context, member, origin, message->method, params);
}

/* All that a tab may ask of its context. */
static const struct {
    const char *method;
    enum ipc_kind kind;
    member_handler *run;
} handlers[] = {
    { "Context.cookies", IPC_EVENT, on_cookies },          { "Context.watchStorage", IPC_EVENT, on_watch_storage },
    { "Context.readStorage", IPC_CALL, on_read_storage },  { "Context.storageChanged", IPC_EVENT, on_storage_changed },
    { "Context.readFile", IPC_CALL, files_read },          { "Context.readCache", IPC_CALL, http_cache_read },
    { "Context.writeCache", IPC_EVENT, http_cache_write }, { "Context.replay", IPC_CALL, recording_read },
    { "Context.record", IPC_EVENT, recording_write },
};

static void on_message(void *data, const struct ipc_message *message)
{
    struct context_member *member = data;
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (message->kind == handlers[i].kind && g_str_equal(message->method, handlers[i].method)) {
            handlers[i].run(member, message);
            return;
        }
    }
    if (message->kind == IPC_CALL)
        ipc_reply_error(member->channel, message->id, IPC_ERROR_NO_METHOD, "a context has no such method");
}

struct context_member *context_join(struct context *context, struct ipc_channel *channel)
{
    struct context_member *member = g_new(struct context_member, 1);
    *member = (struct context_member){
        .context = context_ref(context),
        .channel = channel,
        .link.data = member,
        .storage_origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_queue_push_tail_link(&context->members, &member->link);
    ipc_channel_listen(channel, "Context.", on_message, member);
    struct str certificates = context->certificates ? str_from_bytes(context->certificates) : STR_NULL;
    if (context->settings->len || certificates.length)
        ipc_notify(channel,
                   IPC_OUT(.method = "Context.settings", .members = context->settings, .payload = certificates));
    g_autoptr(GPtrArray) cookies = cookie_jar_find(context->cookies, NULL);
    if (cookies->len) {
        g_autoptr(GString) params = g_string_new(NULL);
        cookies_write_json(cookies, params);
        ipc_notify(channel, IPC_OUT(.method = "Context.cookies", .members = params));
    }
    http_cache_introduce(member);
    return member;
}

void context_leave(struct context_member *member)
{
    if (!member)
        return;
    g_queue_unlink(&member->context->members, &member->link);
    if (member->context->recording)
        recording_forget(member->context->recording, member);
    context_unref(member->context);
    g_clear_pointer(&member->grants, g_ptr_array_unref);
    g_hash_table_destroy(member->storage_origins);
    g_free(member);
}

void context_expect_navigation(struct context_member *member, const char *text, const char *root)
{
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    if (!url || !url_is_special(url))
        return;
    if (!member->context->forbids_local_files)
        files_grant(member, url, root);
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_text(params, "url", text);
    if (root)
        json_put_text(params, "root", root);
    ipc_notify(member->channel, IPC_OUT(.method = "Context.navigation", .members = params));
}
