/* https://fetch.spec.whatwg.org/#scheme-fetch: about:, blob:, data: and local files. */
#include "tab/net/local.h"
#include "tab/net/mime.h"
#include "tab/net/site_data.h"
#include "tab/net/state.h"

struct blob_entry {
    struct origin *origin;
    GBytes *bytes;
    char *type;
};

void blob_entry_free(struct blob_entry *entry)
{
    origin_unref(entry->origin);
    g_bytes_unref(entry->bytes);
    g_free(entry->type);
    g_free(entry);
}

void net_add_blob(struct net *net, const char *url, const struct origin *origin, GBytes *bytes, const char *type)
{
    NET_LOCKED(net);
    struct blob_entry entry = { origin_ref(origin), g_bytes_ref(bytes), g_strdup(type) };
    g_hash_table_replace(net->blobs, g_strdup(url), g_memdup2(&entry, sizeof entry));
}

static const struct blob_entry *find_blob(struct net *net, const char *url, const struct origin *origin)
{
    const struct blob_entry *entry = g_hash_table_lookup(net->blobs, url);
    return entry && (!origin || origin_equal(entry->origin, origin)) ? entry : NULL;
}

void net_remove_blob(struct net *net, const char *url, const struct origin *origin)
{
    NET_LOCKED(net);
    if (find_blob(net, url, origin))
        g_hash_table_remove(net->blobs, url);
}

static void send_blob(struct fetch *fetch)
{
    g_autofree char *url = str_dup(url_without_fragment(fetch->request.url));
    const struct blob_entry *entry = find_blob(fetch->net, url, fetch->client.origin);
    if (!entry || !g_str_equal(fetch->request.method, "GET")) {
        load_fail(fetch, "net::ERR_FILE_NOT_FOUND", "there is no such object URL");
        return;
    }
    struct fetch_response *response = response_new_ok(entry->type, "blob");
    g_autofree char *length = g_strdup_printf("%zu", g_bytes_get_size(entry->bytes));
    headers_set(&response->headers, "Content-Length", length);
    load_respond_whole(fetch, response, str_from_bytes(entry->bytes));
}

/* https://infra.spec.whatwg.org/#forgiving-base64-decode, in place. */
static bool decode_base64(GString *text)
{
    size_t length = 0, padding = 0;
    for (size_t i = 0; i < text->len; i++) {
        char c = text->str[i];
        if (c == '=')
            padding++;
        else if (!padding && (g_ascii_isalnum(c) || c == '+' || c == '/'))
            text->str[length++] = c;
        else if (!is_ascii_space(c))
            return false;
    }
    if (length % 4 == 1 || padding > 2 || (padding && (length + padding) % 4))
        return false;
    g_string_append_len(g_string_truncate(text, length), "==", (gssize)((4 - length % 4) % 4));
    if (length)
        g_base64_decode_inplace(text->str, &length);
    g_string_truncate(text, length);
    return true;
}

/* https://fetch.spec.whatwg.org/#data-url-processor */
static void send_data(struct fetch *fetch)
{
    struct str rest = url_without_fragment(fetch->request.url), type;
    rest = str_slice(rest, strlen("data:"), rest.length);
    str_split(&rest, ',', &type);
    type = str_trim(type);
    g_autoptr(GString) body = g_string_sized_new(rest.length);
    url_percent_decode(body, rest);
    const char *semicolon = memrchr(type.data, ';', type.length);
    size_t cut = semicolon ? (size_t)(semicolon - type.data) : 0;
    bool is_base64 = semicolon && str_is_nocase(str_trim(str_slice(type, cut + 1, type.length)), "base64");
    if (!rest.data || (is_base64 && !decode_base64(body))) {
        load_fail(fetch, "net::ERR_INVALID_URL", "the data: URL is malformed");
        return;
    }
    type.length = is_base64 ? cut : type.length;
    g_autofree char *text = g_strdup_printf("%s%.*s", str_has_prefix(type, ";") ? "text/plain" : "", STR_ARG(type));
    g_autofree char *essence = mime_essence(str_from(text));
    load_respond_whole(fetch, response_new_ok(essence ? text : "text/plain;charset=US-ASCII", "data"),
                       str_from_gstring(body));
}

bool url_is_local(const struct url *url)
{
    return url->kind == URL_FILE ||
           (url->kind == URL_HTTP && url->port < 0 && str_has_prefix(url->host, LOCAL_HOST_PREFIX) &&
            str_has_suffix(url->host, LOCAL_HOST_SUFFIX) &&
            url->host.length == strlen(LOCAL_HOST_PREFIX LOCAL_HOST_SUFFIX) + LOCAL_HOST_DIGITS);
}

static void on_file(struct fetch *fetch, const struct ipc_message *reply)
{
    struct fetch_response *response = response_from_json(reply->body);
    if (response) {
        load_respond_whole(fetch, response, reply->payload);
        return;
    }
    struct json kind = json_get(reply->body, "failure");
    bool is_limit = json_equals(kind, "limit");
    g_autofree char *message = json_as_text(json_get(reply->body, "message"));
    const char *name = is_limit                       ? "net::ERR_FILE_TOO_BIG"
                       : json_equals(kind, "missing") ? "net::ERR_FILE_NOT_FOUND"
                                                      : "net::ERR_ACCESS_DENIED";
    load_end(fetch, &(struct fetch_error){ name, message, is_limit });
}

void scheme_send(struct fetch *fetch)
{
    const struct url *url = load_wire_url(fetch);
    if (url_is_local(url)) {
        g_autoptr(GString) params = g_string_new(NULL);
        json_put_str(params, "url", url->href);
        load_ask(fetch, "Context.readFile", params, on_file);
    } else if (url->kind == URL_DATA) {
        send_data(fetch);
    } else if (url->kind == URL_BLOB) {
        send_blob(fetch);
    } else if (url->kind == URL_ABOUT && str_is(url->path, "blank")) {
        load_respond_whole(fetch, response_new_ok("text/html;charset=utf-8", "about"), STR_NULL);
    } else {
        load_fail(fetch, "net::ERR_UNKNOWN_URL_SCHEME", "%.*s: URLs cannot be loaded", STR_ARG(url->scheme));
    }
}
