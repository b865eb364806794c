#include "tab/net/cookies.h"

#include "tab/net/headers.h"
#include "tab/net/libraries.h"

enum { MAX_COOKIE_BYTES = 4096, MAX_ATTRIBUTE_BYTES = 1024, MAX_PER_DOMAIN = 180, MAX_AGE_SECONDS = 400 * 24 * 3600 };

static const char *const same_site_names[] = { NULL, "None", "Lax", "Strict" };

struct cookie_jar {
    GHashTable *by_domain; /* of arrays, oldest first */
    uint64_t last_order;
};

static double now_seconds(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static bool has_expired(const struct cookie *cookie)
{
    return cookie->expires >= 0 && cookie->expires <= now_seconds();
}

void cookie_free(struct cookie *cookie)
{
    if (!cookie)
        return;
    g_free(cookie->name);
    g_free(cookie->value);
    g_free(cookie->domain);
    g_free(cookie->path);
    g_free(cookie);
}

bool is_same_site(const struct origin *origin, const struct url *url)
{
    if (!origin || !origin->url || origin->url->kind != url->kind)
        return false;
    if (str_equal(origin->url->host, url->host))
        return true;
    if (url_host_is_address(url->host) || url_host_is_address(origin->url->host) || libpsl_get()->error)
        return false;
    const struct libpsl *psl = libpsl_get();
    g_autofree char *first = str_dup(origin->url->host), *second = str_dup(url->host);
    const char *site = psl->registrable_domain(psl->builtin(), first);
    return site && g_strcmp0(site, psl->registrable_domain(psl->builtin(), second)) == 0;
}

static bool is_public_suffix(const char *domain)
{
    const struct libpsl *psl = libpsl_get();
    return psl->error || psl->is_public_suffix(psl->builtin(), domain);
}

static bool is_subdomain(struct str host, const char *domain)
{
    size_t length = strlen(domain);
    return host.length > length && str_has_suffix(host, domain) && host.data[host.length - length - 1] == '.' &&
           !url_host_is_address(host);
}

bool cookie_covers_host(const struct cookie *cookie, struct str host)
{
    return str_is(host, cookie->domain) || (!cookie->is_host_only && is_subdomain(host, cookie->domain));
}

static bool path_matches(struct str path, const char *prefix)
{
    size_t length = strlen(prefix);
    return str_has_prefix(path, prefix) &&
           (path.length == length || prefix[length - 1] == '/' || path.data[length] == '/');
}

static char *default_path(const struct url *url)
{
    const char *slash = memrchr(url->path.data, '/', url->path.length);
    return slash && slash > url->path.data ? g_strndup(url->path.data, (size_t)(slash - url->path.data))
                                           : g_strdup("/");
}

static enum same_site parse_same_site(struct str text)
{
    for (size_t i = SAME_SITE_NONE; i < G_N_ELEMENTS(same_site_names); i++)
        if (str_is_nocase(text, same_site_names[i]))
            return i;
    return SAME_SITE_UNSET;
}

static bool has_controls(struct str text)
{
    for (size_t i = 0; i < text.length; i++)
        if (g_ascii_iscntrl(text.data[i]) && text.data[i] != '\t')
            return true;
    return false;
}

static char *valid_text(struct str text)
{
    return g_utf8_make_valid(text.length ? text.data : "", (gssize)text.length);
}

static void replace_text(char **slot, char *text)
{
    g_free(*slot);
    *slot = text;
}

static void apply_attributes(struct cookie *cookie, struct str attributes)
{
    bool has_max_age = false;
    for (struct str value, name; str_split(&attributes, ';', &value);) {
        str_split(&value, '=', &name);
        name = str_trim(name);
        value = str_trim(value);
        if (value.length > MAX_ATTRIBUTE_BYTES)
            continue;
        g_autofree char *text = valid_text(value);
        if (str_is_nocase(name, "expires") && !has_max_age) {
            int64_t date = http_parse_date(value);
            cookie->expires = date == INT64_MIN ? cookie->expires : (double)MAX(date, 0);
        } else if (str_is_nocase(name, "max-age") && g_ascii_isdigit(text[*text == '-'])) {
            double seconds = (double)g_ascii_strtoll(text, NULL, 10);
            cookie->expires = seconds > 0 ? now_seconds() + seconds : 0;
            has_max_age = true;
        } else if (str_is_nocase(name, "domain") && *text) {
            replace_text(&cookie->domain, g_ascii_strdown(text + (*text == '.'), -1));
        } else if (str_is_nocase(name, "path")) {
            replace_text(&cookie->path, *text == '/' ? g_strdup(text) : NULL);
        } else if (str_is_nocase(name, "samesite")) {
            cookie->same_site = parse_same_site(value);
        }
        cookie->is_secure |= str_is_nocase(name, "secure");
        cookie->is_http_only |= str_is_nocase(name, "httponly");
    }
    cookie->expires = MIN(cookie->expires, now_seconds() + MAX_AGE_SECONDS);
}

static bool settle_domain(struct cookie *cookie, struct str host)
{
    if (!cookie->domain) {
        cookie->domain = str_dup(host);
        cookie->is_host_only = true;
    } else if (str_is(host, cookie->domain)) {
        cookie->is_host_only = url_host_is_address(host) || is_public_suffix(cookie->domain);
    } else {
        return is_subdomain(host, cookie->domain) && !is_public_suffix(cookie->domain);
    }
    return true;
}

static bool is_well_formed(const struct cookie *cookie)
{
    struct str name = str_from(cookie->name), value = str_from(cookie->value);
    /* A nameless cookie is sent as its value alone, which must not pass for a prefixed name. */
    struct str start = name.length ? name : value;
    bool has_host_prefix = str_has_prefix_nocase(start, "__Host-");
    if ((has_host_prefix || str_has_prefix_nocase(start, "__Secure-")) && (!cookie->is_secure || !name.length))
        return false;
    if (has_host_prefix && (!cookie->is_host_only || !g_str_equal(cookie->path, "/")))
        return false;
    return start.length && name.length + value.length <= MAX_COOKIE_BYTES && !has_controls(name) &&
           !has_controls(value) && !strpbrk(cookie->name, "=;") && !strchr(cookie->value, ';');
}

static enum same_site effective_same_site(const struct cookie *cookie)
{
    return cookie->same_site == SAME_SITE_UNSET ? SAME_SITE_LAX : cookie->same_site;
}

static bool allows(const struct cookie_access *access, const struct cookie *cookie)
{
    return (!cookie->is_secure || url_is_trustworthy(access->url)) && !(cookie->is_http_only && access->is_script) &&
           effective_same_site(cookie) <= access->strictest;
}

struct cookie *cookie_parse(struct str line, const struct cookie_access *access)
{
    struct str value, name;
    if (has_controls(line) || !str_split(&line, ';', &value))
        return NULL;
    str_split(&value, '=', &name);
    struct cookie *cookie = g_new0(struct cookie, 1);
    cookie->name = valid_text(value.data ? str_trim(name) : STR(""));
    cookie->value = valid_text(str_trim(value.data ? value : name));
    cookie->expires = -1;
    apply_attributes(cookie, line);
    if (!cookie->path)
        cookie->path = default_path(access->url);
    if (settle_domain(cookie, access->url->host) && is_well_formed(cookie) && allows(access, cookie) &&
        (cookie->same_site != SAME_SITE_NONE || cookie->is_secure))
        return cookie;
    cookie_free(cookie);
    return NULL;
}

void cookie_write_json(const struct cookie *cookie, GString *out)
{
    json_open_object(out, NULL);
    json_put_text(out, "name", cookie->name);
    json_put_text(out, "value", cookie->value);
    json_put_format(out, "domain", "%s%s", cookie->is_host_only ? "" : ".", cookie->domain);
    json_put_text(out, "path", cookie->path);
    json_put_double(out, "expires", cookie->expires);
    json_put_int(out, "size", (int64_t)(strlen(cookie->name) + strlen(cookie->value)));
    json_put_bool(out, "httpOnly", cookie->is_http_only);
    json_put_bool(out, "secure", cookie->is_secure);
    json_put_bool(out, "session", cookie->expires < 0);
    if (cookie->same_site != SAME_SITE_UNSET)
        json_put_text(out, "sameSite", same_site_names[cookie->same_site]);
    json_close_object(out);
}

void cookies_write_json(const GPtrArray *cookies, GString *out)
{
    json_open_array(out, "cookies");
    for (unsigned i = 0; i < cookies->len; i++)
        cookie_write_json(cookies->pdata[i], out);
    json_close_array(out);
}

struct cookie *cookie_from_json(struct json object)
{
    g_autofree char *address = json_as_text(json_get(object, "url")),
                    *domain = json_as_text(json_get(object, "domain"));
    g_autofree char *same_site = json_as_text(json_get(object, "sameSite"));
    g_autoptr(url_auto) url = address ? url_parse(str_from(address), NULL) : NULL;
    struct cookie *cookie = g_new0(struct cookie, 1);
    cookie->name = json_as_text(json_get(object, "name"));
    cookie->value = json_as_text(json_get(object, "value"));
    cookie->is_host_only = !domain || *domain != '.';
    cookie->domain = domain && *domain         ? g_ascii_strdown(domain + !cookie->is_host_only, -1)
                     : url && url_is_http(url) ? str_dup(url->host)
                                               : NULL;
    cookie->path = json_as_text(json_get(object, "path"));
    if (!cookie->path || *cookie->path != '/')
        replace_text(&cookie->path, g_strdup("/"));
    cookie->expires = json_as_double(json_get(object, "expires"), -1);
    cookie->is_secure = json_as_bool(json_get(object, "secure"), url && url->kind == URL_HTTPS);
    cookie->is_http_only = json_as_bool(json_get(object, "httpOnly"), false);
    cookie->same_site = parse_same_site(str_from(same_site));
    if (cookie->name && cookie->value && cookie->domain && is_well_formed(cookie))
        return cookie;
    cookie_free(cookie);
    return NULL;
}

struct cookie_jar *cookie_jar_new(void)
{
    struct cookie_jar *jar = g_new0(struct cookie_jar, 1);
    jar->by_domain = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return jar;
}

void cookie_jar_free(struct cookie_jar *jar)
{
    if (jar)
        g_hash_table_destroy(jar->by_domain);
    g_free(jar);
}

void cookie_jar_clear(struct cookie_jar *jar)
{
    g_hash_table_remove_all(jar->by_domain);
}

static gboolean is_alike(const void *first, const void *second)
{
    const struct cookie *a = first, *b = second;
    return g_str_equal(a->name, b->name) && g_str_equal(a->path, b->path) && a->is_host_only == b->is_host_only;
}

static struct cookie *find_alike(GPtrArray *cookies, const struct cookie *cookie)
{
    unsigned index;
    return cookies && g_ptr_array_find_with_equal_func(cookies, cookie, is_alike, &index) ? cookies->pdata[index]
                                                                                          : NULL;
}

bool cookie_jar_may_replace(struct cookie_jar *jar, const struct cookie *cookie, const struct cookie_access *access)
{
    const struct cookie *old = find_alike(g_hash_table_lookup(jar->by_domain, cookie->domain), cookie);
    return !old || has_expired(old) ||
           (!(old->is_http_only && access->is_script) && (!old->is_secure || url_is_trustworthy(access->url)));
}

void cookie_jar_put(struct cookie_jar *jar, struct cookie *cookie)
{
    GPtrArray *cookies = g_hash_table_lookup(jar->by_domain, cookie->domain);
    if (!cookies) {
        cookies = g_ptr_array_new_with_free_func((GDestroyNotify)cookie_free);
        g_hash_table_insert(jar->by_domain, g_strdup(cookie->domain), cookies);
    }
    struct cookie *old = find_alike(cookies, cookie);
    cookie->order = old && g_str_equal(old->value, cookie->value) ? old->order : ++jar->last_order;
    if (old)
        g_ptr_array_remove(cookies, old);
    if (has_expired(cookie))
        cookie_free(cookie);
    else
        g_ptr_array_add(cookies, cookie);
    if (cookies->len > MAX_PER_DOMAIN)
        g_ptr_array_remove_index(cookies, 0);
}

static void collect(GPtrArray *found, const GPtrArray *cookies, const struct cookie_access *access)
{
    for (unsigned i = 0; cookies && i < cookies->len; i++) {
        struct cookie *cookie = cookies->pdata[i];
        if (has_expired(cookie))
            continue;
        if (!access || (allows(access, cookie) && path_matches(access->url->path, cookie->path) &&
                        cookie_covers_host(cookie, access->url->host)))
            g_ptr_array_add(found, cookie);
    }
}

static int compare_age(const void *first, const void *second)
{
    const struct cookie *a = *(struct cookie *const *)first, *b = *(struct cookie *const *)second;
    return a->order < b->order ? -1 : 1;
}

static int compare_for_sending(const void *first, const void *second)
{
    size_t a = strlen((*(struct cookie *const *)first)->path), b = strlen((*(struct cookie *const *)second)->path);
    return a == b ? compare_age(first, second) : a > b ? -1 : 1;
}

GPtrArray *cookie_jar_find(struct cookie_jar *jar, const struct cookie_access *access)
{
    GPtrArray *found = g_ptr_array_new();
    if (access) {
        g_autofree char *host = str_dup(access->url->host);
        for (const char *domain = host, *dot; domain; domain = dot ? dot + 1 : NULL) {
            collect(found, g_hash_table_lookup(jar->by_domain, domain), access);
            dot = url_host_is_address(access->url->host) ? NULL : strchr(domain, '.');
        }
    } else {
        GHashTableIter domains;
        g_hash_table_iter_init(&domains, jar->by_domain);
        for (void *cookies; g_hash_table_iter_next(&domains, NULL, &cookies);)
            collect(found, cookies, NULL);
    }
    g_ptr_array_sort(found, access ? compare_for_sending : compare_age);
    return found;
}

char *cookie_jar_header(struct cookie_jar *jar, const struct cookie_access *access)
{
    g_autoptr(GPtrArray) cookies = cookie_jar_find(jar, access);
    if (cookies->len == 0)
        return NULL;
    GString *header = g_string_new(NULL);
    for (unsigned i = 0; i < cookies->len; i++) {
        const struct cookie *cookie = cookies->pdata[i];
        g_string_append_printf(header, "%s%s%s%s", i ? "; " : "", cookie->name, *cookie->name ? "=" : "",
                               cookie->value);
    }
    return g_string_free(header, false);
}
