/* The DevTools methods that act on a context: its cookies, storage and cache. */
#include "base/error.h"
#include "browser/context/state.h"
#include "tab/net/storage_area.h"

struct call {
    struct context *context;
    struct json params;
    const char *page_url;
    GString *result;
    const char *failure;
};

/* Takes the cookies. */
static void put_cookies(struct context *context, GPtrArray *cookies)
{
    g_autoptr(GString) params = g_string_new(NULL);
    cookies_write_json(cookies, params);
    for (unsigned i = 0; i < cookies->len; i++)
        cookie_jar_put(context->cookies, cookies->pdata[i]);
    context_broadcast(context, NULL, NULL, "Context.cookies", params);
}

/* The cookies are the jar's own. An expired cookie is how a tab hears that one is gone. */
static void remove_cookies(struct context *context, GPtrArray *cookies)
{
    for (unsigned i = 0; i < cookies->len; i++)
        ((struct cookie *)cookies->pdata[i])->expires = 0;
    g_autoptr(GString) params = g_string_new(NULL);
    cookies_write_json(cookies, params);
    context_broadcast(context, NULL, NULL, "Context.cookies", params);
}

static void get_all_cookies(struct call *call)
{
    g_autoptr(GPtrArray) cookies = cookie_jar_find(call->context->cookies, NULL);
    cookies_write_json(cookies, call->result);
}

static void add_cookies_of(struct call *call, const char *text, GPtrArray *all)
{
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    if (!url || !url_is_http(url))
        return;
    g_autoptr(GPtrArray) found =
        cookie_jar_find(call->context->cookies, &(struct cookie_access){ url, false, SAME_SITE_STRICT });
    for (unsigned i = 0; i < found->len; i++)
        if (!g_ptr_array_find(all, found->pdata[i], NULL))
            g_ptr_array_add(all, found->pdata[i]);
}

static void get_cookies(struct call *call)
{
    g_autoptr(GPtrArray) cookies = g_ptr_array_new();
    struct json urls = json_get(call->params, "urls");
    if (!urls.data)
        add_cookies_of(call, call->page_url, cookies);
    for (struct json item = JSON_ABSENT; json_next_item(urls, &item);) {
        g_autofree char *url = json_as_text(item);
        add_cookies_of(call, url, cookies);
    }
    cookies_write_json(cookies, call->result);
}

static void set_cookies(struct call *call)
{
    g_autoptr(GPtrArray) cookies = g_ptr_array_new();
    struct json list = json_get(call->params, "cookies");
    for (struct json item = JSON_ABSENT; json_next_item(list, &item);)
        g_ptr_array_add(cookies, cookie_from_json(item));
    if (json_kind(list) == JSON_KIND_ARRAY && !g_ptr_array_find(cookies, NULL, NULL)) {
        put_cookies(call->context, cookies);
        return;
    }
    g_ptr_array_set_free_func(cookies, (GDestroyNotify)cookie_free);
    call->failure = "Invalid cookie fields";
}

static void set_cookie(struct call *call)
{
    g_autoptr(GPtrArray) cookies = g_ptr_array_new();
    g_ptr_array_add(cookies, cookie_from_json(call->params));
    if (!cookies->pdata[0]) {
        call->failure = "Invalid cookie fields";
        return;
    }
    put_cookies(call->context, cookies);
    json_put_bool(call->result, "success", true);
}

static void delete_cookies(struct call *call)
{
    g_autofree char *url = json_as_text(json_get(call->params, "url"));
    g_autofree char *domain = json_as_text(json_get(call->params, "domain"));
    struct json name = json_get(call->params, "name"), path = json_get(call->params, "path");
    if (!url && !domain) {
        call->failure = "At least one of the url and domain needs to be specified";
        return;
    }
    g_autoptr(GPtrArray) cookies = domain ? cookie_jar_find(call->context->cookies, NULL) : g_ptr_array_new();
    if (!domain)
        add_cookies_of(call, url, cookies);
    for (unsigned i = cookies->len; i-- > 0;) {
        const struct cookie *cookie = cookies->pdata[i];
        bool is_in_domain = !domain || (cookie->is_host_only == (*domain != '.') &&
                                        g_ascii_strcasecmp(cookie->domain, domain + !cookie->is_host_only) == 0);
        if (!is_in_domain || !json_equals(name, cookie->name) || (path.data && !json_equals(path, cookie->path)))
            g_ptr_array_remove_index_fast(cookies, i);
    }
    remove_cookies(call->context, cookies);
}

static void clear_cookies(struct call *call)
{
    g_autoptr(GString) params = g_string_new(NULL);
    json_put_bool(params, "clear", true);
    cookie_jar_clear(call->context->cookies);
    context_broadcast(call->context, NULL, NULL, "Context.cookies", params);
}

static void clear_cache(struct call *call)
{
    http_cache_clear(call->context->cache);
}

static void clear_origin(struct call *call)
{
    g_autofree char *text = json_as_text(json_get(call->params, "origin"));
    g_autofree char *types = json_as_text(json_get(call->params, "storageTypes"));
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    if (!url || !types) {
        call->failure = "origin and storageTypes are required";
        return;
    }
    if (strstr(types, "all") || strstr(types, "cookies")) {
        g_autoptr(GPtrArray) cookies = cookie_jar_find(call->context->cookies, NULL);
        for (unsigned i = cookies->len; i-- > 0;)
            if (!cookie_covers_host(cookies->pdata[i], url->host))
                g_ptr_array_remove_index_fast(cookies, i);
        remove_cookies(call->context, cookies);
    }
    if (strstr(types, "all") || strstr(types, "local_storage")) {
        g_autofree char *origin = url_get(url, URL_PART_ORIGIN);
        g_autoptr(GString) params = g_string_new(NULL);
        json_put_text(params, "origin", origin);
        g_hash_table_remove(call->context->storage, origin);
        context_broadcast(call->context, NULL, origin, "Context.storageChanged", params);
    }
}

static const struct method {
    const char *name;
    void (*run)(struct call *call);
} methods[] = {
    { "Storage.getCookies", get_all_cookies },    { "Storage.setCookies", set_cookies },
    { "Storage.clearCookies", clear_cookies },    { "Storage.clearDataForOrigin", clear_origin },
    { "Network.getAllCookies", get_all_cookies }, { "Network.getCookies", get_cookies },
    { "Network.setCookie", set_cookie },          { "Network.setCookies", set_cookies },
    { "Network.deleteCookies", delete_cookies },  { "Network.clearBrowserCookies", clear_cookies },
    { "Network.clearBrowserCache", clear_cache },
};

static const struct method *find_method(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        if (g_str_equal(name, methods[i].name))
            return &methods[i];
    return NULL;
}

bool context_has_method(const char *method)
{
    return find_method(method);
}

bool context_call(struct context *context, const char *method, struct json params, const char *page_url,
                  GString *result, GError **error)
{
    struct call call = { context, params, page_url, result };
    find_method(method)->run(&call);
    if (call.failure)
        g_set_error_literal(error, TABLOOP_ERROR, TABLOOP_ERROR_FAILED, call.failure);
    return !call.failure;
}
