/* Serialising URLs, their attributes (https://url.spec.whatwg.org/#url-class), and origins. */
#include "base/url/draft.h"

#include <stdio.h>

/* Room for every delimiter, the port and the NUL. */
enum { PUNCTUATION_BYTES = 20 };

static struct str put(char **at, const char *before, struct str text)
{
    if (!text.data)
        return STR_NULL;
    char *start = stpcpy(*at, before);
    *at = mempcpy(start, text.data, text.length);
    return (struct str){ start, text.length };
}

static struct str unless_empty(struct str text)
{
    return text.length ? text : STR_NULL;
}

struct url *draft_to_url(const struct draft *draft)
{
    const struct url *parts = &draft->url;
    size_t size = parts->scheme.length + parts->username.length + parts->password.length + parts->host.length +
                  parts->path.length + parts->query.length + parts->fragment.length + PUNCTUATION_BYTES;
    struct url *url = g_atomic_rc_box_alloc(sizeof *url + size);
    *url = (struct url){ .port = parts->port, .kind = parts->kind, .has_opaque_path = parts->has_opaque_path };
    char *href = (char *)(url + 1), *at = href;
    url->scheme = put(&at, "", parts->scheme);
    at = stpcpy(at, parts->host.data ? "://" : ":");
    url->username = put(&at, "", unless_empty(parts->username));
    url->password = put(&at, ":", unless_empty(parts->password));
    url->host = put(&at, url->username.data || url->password.data ? "@" : "", parts->host);
    if (parts->port >= 0)
        at += snprintf(at, sizeof ":65535", ":%u", (uint16_t)parts->port);
    bool looks_like_host = !parts->host.data && str_has_prefix(parts->path, "//");
    url->path = put(&at, looks_like_host ? "/." : "", parts->path.data ? parts->path : STR(""));
    url->query = put(&at, "?", parts->query);
    url->fragment = put(&at, "#", parts->fragment);
    *at = 0;
    url->href = (struct str){ href, (size_t)(at - href) };
    return url;
}

struct url *url_ref(const struct url *url)
{
    return url ? g_atomic_rc_box_acquire((struct url *)url) : NULL;
}

void url_unref(struct url *url)
{
    if (url)
        g_atomic_rc_box_release(url);
}

struct str url_without_fragment(const struct url *url)
{
    return str_slice(url->href, 0, url->href.length - (url->fragment.data ? url->fragment.length + 1 : 0));
}

int url_effective_port(const struct url *url)
{
    return url->port >= 0 ? url->port : url_default_port(url->kind);
}

bool url_is_loopback(const struct url *url)
{
    struct str host = url->host;
    return str_is(host, "localhost") || str_has_suffix(host, ".localhost") || str_is(host, "[::1]") ||
           (str_has_prefix(host, "127.") && url_host_is_address(host));
}

bool url_is_trustworthy(const struct url *url)
{
    return url->kind == URL_HTTPS || url->kind == URL_WSS || url->kind == URL_FILE || url_is_loopback(url);
}

static char *with_prefix(const char *prefix, struct str text)
{
    return g_strdup_printf("%s%.*s", text.length ? prefix : "", STR_ARG(text));
}

char *url_get(const struct url *url, enum url_part part)
{
    switch (part) {
    case URL_PART_HREF:
        return str_dup(url->href);
    case URL_PART_ORIGIN: {
        g_autoptr(origin_auto) origin = origin_of(url);
        return g_strdup(origin->text);
    }
    case URL_PART_PROTOCOL:
        return str_dup(str_slice(url->href, 0, url->scheme.length + 1));
    case URL_PART_USERNAME:
        return with_prefix("", url->username);
    case URL_PART_PASSWORD:
        return with_prefix("", url->password);
    case URL_PART_HOST:
        return url->port < 0 ? with_prefix("", url->host) : g_strdup_printf("%.*s:%d", STR_ARG(url->host), url->port);
    case URL_PART_HOSTNAME:
        return with_prefix("", url->host);
    case URL_PART_PORT:
        return url->port < 0 ? g_strdup("") : g_strdup_printf("%d", url->port);
    case URL_PART_PATHNAME:
        return str_dup(url->path);
    case URL_PART_SEARCH:
        return with_prefix("?", url->query);
    default:
        return with_prefix("#", url->fragment);
    }
}

static bool has_credentials_or_port(const struct url *url)
{
    return url->username.length || url->password.length || url->port >= 0;
}

static bool can_have_credentials_or_port(const struct url *url)
{
    return url->host.length && url->kind != URL_FILE;
}

static void set_protocol(struct draft *draft, struct str value)
{
    g_autofree char *text = g_strdup_printf("%.*s:", STR_ARG(value));
    size_t length = url_scheme_length(str_from(text));
    if (length == 0)
        return;
    struct url old = draft->url, *url = &draft->url;
    draft_set_scheme(draft, (struct str){ text, length });
    if (url_is_special(&old) != url_is_special(url) || (url->kind == URL_FILE && has_credentials_or_port(url)) ||
        (old.kind == URL_FILE && url->host.length == 0))
        *url = old;
    else if (url->port == url_default_port(url->kind))
        url->port = -1;
}

static void set_port(struct draft *draft, struct str value)
{
    size_t digits = 0;
    while (digits < value.length && g_ascii_isdigit(value.data[digits]))
        digits++;
    if (digits)
        draft_set_port(draft, str_slice(value, 0, digits));
}

static void set_host(struct draft *draft, struct str value, bool takes_port)
{
    struct url *url = &draft->url;
    for (const char *end = "?#"; *end; end++)
        str_split(&(struct str){ value.data, value.length }, *end, &value);
    value.length = url_authority_length(url, value);
    size_t colon = url->kind == URL_FILE ? value.length : url_port_colon(value);
    bool has_port = colon < value.length;
    if (url->has_opaque_path || (has_port && !takes_port) || (colon == 0 && (has_port || has_credentials_or_port(url))))
        return;
    if (draft_set_host(draft, str_slice(value, 0, colon)) && has_port)
        set_port(draft, url_skip(value, colon + 1));
}

static void set_pathname(struct draft *draft, struct str value)
{
    struct url *url = &draft->url;
    if (url->has_opaque_path)
        return;
    if (value.length == 0 && url->host.data && !url_is_special(url))
        url->path = STR("");
    else
        draft_set_path(draft, STR(""), url_skip(value, url_is_slash(url, value, 0)));
}

static struct str escape_userinfo(struct draft *draft, struct str value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_scalar_values(text, value);
    return draft_escape(draft, arena_str(&draft->arena, str_from_gstring(text)), URL_ESCAPE_USERINFO);
}

static struct str without_prefix(struct str text, const char *prefix)
{
    return url_skip(text, str_has_prefix(text, prefix));
}

static void set_part(struct draft *draft, enum url_part part, struct str value)
{
    struct url *url = &draft->url;
    struct str clean = draft_clean(draft, value);
    bool has_authority = can_have_credentials_or_port(url);
    if (part == URL_PART_PROTOCOL)
        set_protocol(draft, clean);
    else if (part == URL_PART_USERNAME && has_authority)
        url->username = escape_userinfo(draft, value);
    else if (part == URL_PART_PASSWORD && has_authority)
        url->password = escape_userinfo(draft, value);
    else if (part == URL_PART_HOST || part == URL_PART_HOSTNAME)
        set_host(draft, clean, part == URL_PART_HOST);
    else if (part == URL_PART_PORT && value.length == 0)
        url->port = -1;
    else if (part == URL_PART_PORT && has_authority)
        set_port(draft, clean);
    else if (part == URL_PART_PATHNAME)
        set_pathname(draft, clean);
    else if (part == URL_PART_SEARCH)
        draft_set_query(draft, value.length ? without_prefix(clean, "?") : STR_NULL);
    else if (part == URL_PART_HASH)
        url->fragment = draft_escape(draft, value.length ? without_prefix(clean, "#") : STR_NULL, URL_ESCAPE_FRAGMENT);
}

struct url *url_set(const struct url *url, enum url_part part, struct str value)
{
    if (part == URL_PART_HREF)
        return url_parse(value, NULL);
    struct draft draft;
    draft_init(&draft);
    draft.url = *url;
    set_part(&draft, part, value);
    struct url *changed = draft_to_url(&draft);
    draft_fini(&draft);
    return changed;
}

struct origin *origin_of(const struct url *url)
{
    g_autoptr(url_auto) inner = url && url->kind == URL_BLOB ? url_parse(url->path, NULL) : NULL;
    if (inner && (url_is_http(inner) || inner->kind == URL_FILE))
        url = inner;
    struct origin *origin = g_atomic_rc_box_new0(struct origin);
    origin->text = "null";
    if (url && url_is_special(url)) {
        struct str host = url->kind == URL_FILE ? STR("") : url->host;
        origin->url = draft_to_url(
            &(struct draft){ .url = { .scheme = url->scheme, .host = host, .port = url->port, .kind = url->kind } });
        origin->text = origin->url->href.data;
    }
    return origin;
}

struct origin *origin_ref(const struct origin *origin)
{
    return origin ? g_atomic_rc_box_acquire((struct origin *)origin) : NULL;
}

static void clear_origin(void *origin)
{
    url_unref(((struct origin *)origin)->url);
}

void origin_unref(struct origin *origin)
{
    if (origin)
        g_atomic_rc_box_release_full(origin, clear_origin);
}

bool origin_equal(const struct origin *a, const struct origin *b)
{
    return a == b || (a && b && b->url && origin_has_url(a, b->url));
}

bool origin_has_url(const struct origin *origin, const struct url *url)
{
    if (url->kind == URL_BLOB) {
        g_autoptr(origin_auto) other = origin_of(url);
        return origin_equal(origin, other);
    }
    const struct url *own = origin ? origin->url : NULL;
    return own && own->kind == url->kind &&
           (url->kind == URL_FILE || (own->port == url->port && str_equal(own->host, url->host)));
}
