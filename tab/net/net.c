/* A tab's network state, and the messages from its context that keep it current. */
#include "tab/net/site_data.h"
#include "tab/net/state.h"

static GHashTable *new_table(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static void on_settings(struct net *net, const struct ipc_message *message)
{
    struct json body = message->body;
    struct http_settings *settings = &net->http_settings;
    settings->max_threads = (unsigned)json_as_int(json_get(body, "httpThreads"), HTTP_DEFAULT_THREADS);
    settings->proxy = json_as_text(json_get(body, "proxy"));
    settings->proxy_bypass = json_as_text(json_get(body, "proxyBypass"));
    settings->ignores_certificate_errors = json_as_bool(json_get(body, "ignoresCertificateErrors"), false);
    if (message->payload.length)
        settings->certificates = g_bytes_new(message->payload.data, message->payload.length);
    headers_append_json(&net->target_headers, json_get(body, "headers"));
    net->link.latency_us = json_as_int(json_get(body, "latencyUs"), 0);
    net->link.bytes_per_second = json_as_double(json_get(body, "bytesPerSecond"), 0);
    net->is_recorded = json_as_bool(json_get(body, "isRecorded"), false);
}

static void on_navigation(struct net *net, const struct ipc_message *message)
{
    g_autofree char *text = json_as_text(json_get(message->body, "url"));
    g_autofree char *root = json_as_text(json_get(message->body, "root"));
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    if (!url || !url_is_http(url))
        return;
    if (!net->target_origin)
        net->target_origin = origin_of(url);
    if (root)
        g_hash_table_replace(net->local_roots, str_dup(url->host), g_steal_pointer(&root));
}

static void on_cookies(struct net *net, const struct ipc_message *message)
{
    if (json_as_bool(json_get(message->body, "clear"), false))
        cookie_jar_clear(net->cookies);
    struct json cookies = json_get(message->body, "cookies");
    for (struct json item = JSON_ABSENT; json_next_item(cookies, &item);) {
        struct cookie *cookie = cookie_from_json(item);
        g_autofree char *scope = cookie ? g_strconcat(cookie->domain, cookie->path, NULL) : NULL;
        if (cookie && !net_is_overwritten(net, message, scope, str_from(cookie->name)))
            cookie_jar_put(net->cookies, cookie);
        else
            cookie_free(cookie);
    }
}

static void on_cached_origins(struct net *net, const struct ipc_message *message)
{
    struct json origins = json_get(message->body, "origins");
    for (struct json item = JSON_ABSENT; json_next_item(origins, &item);)
        if (json_kind(item) == JSON_KIND_STRING)
            g_hash_table_add(net->cached_origins, json_as_text(item));
}

static const struct {
    const char *method;
    void (*run)(struct net *net, const struct ipc_message *message);
} handlers[] = {
    { "Context.settings", on_settings },
    { "Context.navigation", on_navigation },
    { "Context.cookies", on_cookies },
    { "Context.cachedOrigins", on_cached_origins },
    { "Context.storageChanged", storage_receive },
};

static void on_message(void *net, const struct ipc_message *message)
{
    NET_LOCKED(net);
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++)
        if (g_str_equal(message->method, handlers[i].method))
            handlers[i].run(net, message);
}

struct net *net_new(struct ipc_channel *channel)
{
    struct net *net = g_atomic_rc_box_new0(struct net);
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&net->lock, &recursive);
    net->channel = channel;
    net->http_settings.max_threads = HTTP_DEFAULT_THREADS;
    net->loading = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)fetch_unref);
    net->observers = g_array_new(false, false, sizeof(struct observation));
    net->cookies = cookie_jar_new();
    net->local_roots = new_table(g_free);
    net->cached_origins = new_table(NULL);
    net->logins = new_table((GDestroyNotify)http_login_unref);
    net->preflights = new_table(g_free);
    net->replay_counts = new_table(NULL);
    net->writes = new_table(NULL);
    net->blobs = new_table((GDestroyNotify)blob_entry_free);
    net_set_user_agent(net, NULL, NULL, NULL);
    ipc_channel_listen(channel, "Context.", on_message, net);
    return net;
}

static void clear_net(void *data)
{
    struct net *net = data;
    GHashTable *tables[] = { net->loading,    net->local_roots,   net->cached_origins, net->logins,
                             net->preflights, net->replay_counts, net->blobs,          net->writes };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_destroy(tables[i]);
    g_free(net->http_settings.proxy);
    g_free(net->http_settings.proxy_bypass);
    g_clear_pointer(&net->http_settings.certificates, g_bytes_unref);
    g_array_unref(net->observers);
    g_free(net->user_agent);
    g_free(net->platform);
    g_free(net->accept_language);
    headers_fini(&net->extra_headers);
    headers_fini(&net->target_headers);
    origin_unref(net->target_origin);
    g_strfreev(net->blocked_urls);
    cookie_jar_free(net->cookies);
    storage_shed_free(net->storage);
    pthread_mutex_destroy(&net->lock);
}

struct net *net_ref(struct net *net)
{
    return g_atomic_rc_box_acquire(net);
}

void net_unref(struct net *net)
{
    g_atomic_rc_box_release_full(net, clear_net);
}

void net_free(struct net *net)
{
    if (!net)
        return;
    net_lock(net);
    net->is_closed = true;
    g_autoptr(GList) survivors = g_hash_table_get_values(net->loading);
    for (GList *link = survivors; link; link = link->next)
        load_fail(link->data, "net::ERR_ABORTED", "the tab is closing");
    net_unlock(net);
    http_free(net->http);
    net_unref(net);
}

void net_lock(struct net *net)
{
    pthread_mutex_lock(&net->lock);
}

void net_unlock(struct net *net)
{
    pthread_mutex_unlock(&net->lock);
}

struct http *net_http(struct net *net)
{
    if (!net->http)
        net->http = http_new(&net->lock, &net->http_settings);
    return net->http;
}

void net_tell(struct net *net, const char *method, const GString *members, struct str payload)
{
    if (!net->is_closed)
        ipc_notify(net->channel, IPC_OUT(.method = method, .members = members, .payload = payload));
}

static char *write_key(const char *scope, struct str name)
{
    return g_strdup_printf("%s %.*s", scope, STR_ARG(name));
}

void net_tell_write(struct net *net, const char *method, const GString *members, const char *scope, struct str name)
{
    enum { MAX_REMEMBERED_WRITES = 4096 };
    NET_LOCKED(net);
    if (g_hash_table_size(net->writes) == MAX_REMEMBERED_WRITES)
        g_hash_table_remove_all(net->writes);
    g_hash_table_replace(net->writes, write_key(scope, name), GUINT_TO_POINTER(++net->write_count));
    net_tell(net, method, members, STR_NULL);
}

bool net_is_overwritten(struct net *net, const struct ipc_message *change, const char *scope, struct str name)
{
    NET_LOCKED(net);
    g_autofree char *key = write_key(scope, name);
    return GPOINTER_TO_UINT(g_hash_table_lookup(net->writes, key)) >
           json_as_int(json_get(change->body, "writesSeen"), 0);
}

char *net_user_agent(struct net *net)
{
    NET_LOCKED(net);
    return g_strdup(net->user_agent);
}

char *net_platform(struct net *net)
{
    NET_LOCKED(net);
    return g_strdup(net->platform);
}

char *net_accept_language(struct net *net)
{
    NET_LOCKED(net);
    return g_strdup(net->accept_language);
}

static void set_header_value(char **slot, const char *value, const char *fallback)
{
    g_free(*slot);
    *slot = g_strdup(value && *value && http_is_header_value(str_from(value)) ? value : fallback);
}

void net_set_user_agent(struct net *net, const char *user_agent, const char *accept_language, const char *platform)
{
    NET_LOCKED(net);
    set_header_value(&net->platform, platform, "Linux x86_64");
    set_header_value(&net->user_agent, user_agent, NET_USER_AGENT);
    set_header_value(&net->accept_language, accept_language, "en-US,en;q=0.9");
}

char *net_display_url(struct net *net, const char *text)
{
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    g_autofree char *host = url ? str_dup(url->host) : NULL;
    NET_LOCKED(net);
    const char *root = host ? g_hash_table_lookup(net->local_roots, host) : NULL;
    if (!root)
        return g_strdup(text);
    GString *path = g_string_new(g_str_equal(root, "/") ? "" : root);
    url_percent_decode(path, url->path);
    return g_string_free(path, false);
}

bool net_is_online(struct net *net)
{
    NET_LOCKED(net);
    return !net->seems_offline;
}

void net_set_online(struct net *net, bool is_online)
{
    NET_LOCKED(net);
    net->seems_offline = !is_online;
}

void net_set_link(struct net *net, struct net_link link, bool is_offline)
{
    NET_LOCKED(net);
    net->link = link;
    net->is_offline = is_offline;
}

void net_set_extra_headers(struct net *net, const struct headers *headers)
{
    NET_LOCKED(net);
    headers_fini(&net->extra_headers);
    headers_append_all(&net->extra_headers, headers);
}

void net_set_cache_disabled(struct net *net, bool is_disabled)
{
    NET_LOCKED(net);
    net->is_cache_disabled = is_disabled;
}

void net_set_blocked_urls(struct net *net, GStrv patterns)
{
    NET_LOCKED(net);
    g_strfreev(net->blocked_urls);
    net->blocked_urls = patterns;
}

void net_ignore_certificate_errors(struct net *net, bool ignores)
{
    net->http_settings.ignores_certificate_errors = ignores;
}

void client_copy(struct fetch_client *copy, const struct fetch_client *client)
{
    *copy = (struct fetch_client){
        .origin = origin_ref(client->origin),
        .top_origin = origin_ref(client->top_origin ? client->top_origin : client->origin),
        .url = url_ref(client->url),
        .referrer_policy = client->referrer_policy,
        .frame_id = client->frame_id,
        .navigation = client->navigation,
    };
}

void client_fini(struct fetch_client *client)
{
    origin_unref((struct origin *)client->origin);
    origin_unref((struct origin *)client->top_origin);
    url_unref((struct url *)client->url);
}

enum same_site client_same_site(const struct fetch_client *client, const struct url *url)
{
    bool is_within = (!client->origin || is_same_site(client->origin, url)) &&
                     (!client->top_origin || is_same_site(client->top_origin, url));
    return is_within ? SAME_SITE_STRICT : SAME_SITE_NONE;
}

void net_add_cookies(struct net *net, const struct cookie_access *access, struct headers *request_headers)
{
    g_autofree char *cookies = cookie_jar_header(net->cookies, access);
    if (!cookies)
        return;
    const char *given = headers_get(request_headers, "Cookie");
    g_autofree char *all = g_strjoin("; ", cookies, given, NULL);
    headers_set(request_headers, "Cookie", all);
}

static void store_cookie(struct net *net, const struct cookie_access *access, struct str line)
{
    struct cookie *cookie = cookie_parse(line, access);
    if (!cookie || !cookie_jar_may_replace(net->cookies, cookie, access)) {
        cookie_free(cookie);
        return;
    }
    g_autoptr(GString) params = g_string_new(NULL);
    json_open_array(params, "cookies");
    cookie_write_json(cookie, params);
    json_close_array(params);
    g_autofree char *scope = g_strconcat(cookie->domain, cookie->path, NULL);
    net_tell_write(net, "Context.cookies", params, scope, str_from(cookie->name));
    cookie_jar_put(net->cookies, cookie);
}

void net_store_cookies(struct net *net, const struct cookie_access *access, const struct headers *response_headers)
{
    for (unsigned i = 0; i < response_headers->count; i++)
        if (g_ascii_strcasecmp(response_headers->items[i].name, "Set-Cookie") == 0)
            store_cookie(net, access, str_from(response_headers->items[i].value));
}

char *net_script_cookies(struct net *net, const struct fetch_client *client, const struct url *url)
{
    NET_LOCKED(net);
    return cookie_jar_header(net->cookies, &(struct cookie_access){ url, true, client_same_site(client, url) });
}

void net_set_script_cookie(struct net *net, const struct fetch_client *client, const struct url *url, struct str line)
{
    NET_LOCKED(net);
    store_cookie(net, &(struct cookie_access){ url, true, client_same_site(client, url) }, line);
}
