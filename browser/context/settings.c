/* A context's options: checked, their files read, and written as the message that each of its tabs gets. */
#include "base/error.h"
#include "browser/context/state.h"
#include "tab/net/decode.h"
#include "tab/net/http.h"
#include "tab/net/storage_area.h"

enum { MAX_HTTP_THREADS = 256 };

#define REFUSE(error, ...) (g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, __VA_ARGS__), false)

static const struct {
    const char *name;
    int64_t latency_ms, kilobits_per_second;
} links[] = { { "slow-4g", 150, 1600 }, { "fast-4g", 60, 9000 } };

static bool write_threads(GString *out, const char *text, GError **error)
{
    guint64 count = HTTP_THREAD_PER_REQUEST;
    if (!text)
        return true;
    if (!g_str_equal(text, "per-request") && !g_ascii_string_to_unsigned(text, 10, 1, MAX_HTTP_THREADS, &count, NULL))
        return REFUSE(error, "--http-threads takes a number from 1 to %d or per-request, not '%s'", MAX_HTTP_THREADS,
                      text);
    json_put_int(out, "httpThreads", (int64_t)count);
    return true;
}

static bool write_link(GString *out, const char *name, GError **error)
{
    if (!name || g_str_equal(name, "direct"))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        if (g_str_equal(name, links[i].name)) {
            json_put_int(out, "latencyUs", links[i].latency_ms * 1000);
            json_put_int(out, "bytesPerSecond", links[i].kilobits_per_second * 1000 / 8);
            return true;
        }
    }
    return REFUSE(error, "--network does not know '%s'", name);
}

static bool write_headers(GString *out, char *const *lines, GError **error)
{
    struct headers headers = { 0 };
    while (lines && *lines && headers_append_line(&headers, str_from(*lines)))
        lines++;
    if (headers.count)
        headers_write_json(&headers, "headers", out);
    headers_fini(&headers);
    g_autofree char *wrong = lines && *lines ? g_strescape(*lines, NULL) : NULL;
    return !wrong || REFUSE(error, "--header takes 'Name: value' on one line, not '%s'", wrong);
}

static GBytes *read_text(const char *option, const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length;
    g_autoptr(GError) cause = NULL;
    if (g_file_get_contents(path, &bytes, &length, &cause))
        return decode_all((struct str){ bytes, length }, encoding_utf8, DECODER_BOM_DECIDES);
    const char *colon = strrchr(cause->message, ':');
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "%s: cannot read %s%s", option, path, colon ? colon : "");
    return NULL;
}

static bool read_certificates(struct context *context, const char *path, GError **error)
{
    if (!path)
        return true;
    if (!(context->certificates = read_text("--ca-file", path, error)))
        return false;
    return strstr(str_from_bytes(context->certificates).data, "CERTIFICATE-----") ||
           REFUSE(error, "--ca-file: %s holds no PEM certificate", path);
}

/* These two give what is wrong, or NULL. */
static const char *load_cookies(struct context *context, struct json cookies)
{
    for (struct json item = JSON_ABSENT; json_next_item(cookies, &item);) {
        struct cookie *cookie = cookie_from_json(item);
        if (!cookie)
            return "a cookie lacks a valid name, value or domain";
        cookie_jar_put(context->cookies, cookie);
    }
    return NULL;
}

static const char *load_origins(struct context *context, struct json origins)
{
    for (struct json entry = JSON_ABSENT; json_next_item(origins, &entry);) {
        g_autofree char *text = json_as_text(json_get(entry, "origin"));
        g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
        if (!url)
            return "an origin is not a URL";
        g_autofree char *origin = url_get(url, URL_PART_ORIGIN);
        struct json items = json_get(entry, "localStorage");
        for (struct json item = JSON_ABSENT; json_next_item(items, &item);) {
            if (json_kind(json_get(item, "name")) != JSON_KIND_STRING ||
                json_kind(json_get(item, "value")) != JSON_KIND_STRING)
                return "a localStorage item lacks a name or a value";
            if (!storage_area_set_json(context_storage(context, origin), item))
                return "an origin's localStorage passes its quota";
        }
    }
    return NULL;
}

static bool read_storage_state(struct context *context, const char *path, GError **error)
{
    if (!path)
        return true;
    g_autoptr(GBytes) text = read_text("--storage-state", path, error);
    if (!text)
        return false;
    struct json state = json_check(str_from_bytes(text));
    struct json cookies = json_get(state, "cookies"), origins = json_get(state, "origins");
    const char *fault = !state.data ? "it is not JSON" : NULL;
    if (!fault && json_kind(cookies) != JSON_KIND_ARRAY && json_kind(origins) != JSON_KIND_ARRAY)
        fault = "it has no \"cookies\" or \"origins\" list";
    fault = fault ? fault : load_cookies(context, cookies);
    fault = fault ? fault : load_origins(context, origins);
    return !fault || REFUSE(error, "--storage-state: %s is not a Playwright storage state: %s", path, fault);
}

bool context_apply_options(struct context *context, const struct context_options *options, GError **error)
{
    GString *out = context->settings;
    context->forbids_local_files = options->forbids_local_files;
    context->recording = options->recording;
    if (options->recording)
        json_put_bool(out, "isRecorded", true);
    if (options->ignores_certificate_errors)
        json_put_bool(out, "ignoresCertificateErrors", true);
    if (options->proxy)
        json_put_text(out, "proxy", g_str_equal(options->proxy, "direct://") ? "" : options->proxy);
    if (options->proxy_bypass)
        json_put_text(out, "proxyBypass", options->proxy_bypass);
    return write_threads(out, options->http_threads, error) && write_link(out, options->network, error) &&
           write_headers(out, options->headers, error) && read_certificates(context, options->ca_file, error) &&
           read_storage_state(context, options->storage_state, error);
}
