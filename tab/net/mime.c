#include "tab/net/mime.h"

#include "tab/net/headers.h"

static const struct {
    const char *extensions, *type;
} file_types[] = {
    { "html htm", "text/html" },
    { "js mjs cjs", "text/javascript" },
    { "css", "text/css" },
    { "json map", "application/json" },
    { "webmanifest", "application/manifest+json" },
    { "txt text log", "text/plain" },
    { "md", "text/markdown" },
    { "csv", "text/csv" },
    { "xml", "text/xml" },
    { "xhtml", "application/xhtml+xml" },
    { "svg", "image/svg+xml" },
    { "png", "image/png" },
    { "jpg jpeg", "image/jpeg" },
    { "gif", "image/gif" },
    { "webp", "image/webp" },
    { "avif", "image/avif" },
    { "ico", "image/x-icon" },
    { "woff", "font/woff" },
    { "woff2", "font/woff2" },
    { "ttf", "font/ttf" },
    { "otf", "font/otf" },
    { "wasm", "application/wasm" },
    { "pdf", "application/pdf" },
    { "zip", "application/zip" },
    { "mp3", "audio/mpeg" },
    { "mp4", "video/mp4" },
    { "webm", "video/webm" },
};

static const char javascript_types[] =
    "text/javascript application/javascript application/ecmascript application/x-ecmascript application/x-javascript "
    "text/ecmascript text/javascript1.0 text/javascript1.1 text/javascript1.2 text/javascript1.3 text/javascript1.4 "
    "text/javascript1.5 text/jscript text/livescript text/x-ecmascript text/x-javascript";

char *mime_essence(struct str value)
{
    struct str essence, type;
    if (!str_split(&value, ';', &essence))
        return NULL;
    essence = http_trim(essence);
    struct str subtype = essence;
    str_split(&subtype, '/', &type);
    return http_is_token(type) && http_is_token(subtype) ? str_dup_lower(essence) : NULL;
}

static struct str take_until(struct str *rest, const char *stops)
{
    size_t length = 0;
    while (length < rest->length && !(rest->data[length] && strchr(stops, rest->data[length])))
        length++;
    struct str taken = str_slice(*rest, 0, length);
    *rest = str_slice(*rest, length, rest->length);
    return taken;
}

/* `rest` begins at the equals sign, and is left at the next semicolon. False for an empty, unquoted value. */
static bool take_value(struct str *rest, GString *value)
{
    *rest = str_slice(*rest, 1, rest->length);
    if (!str_has_prefix(*rest, "\"")) {
        str_append(value, http_trim(take_until(rest, ";")));
        return value->len > 0;
    }
    size_t at = 1;
    for (; at < rest->length && rest->data[at] != '"'; at++) {
        at += rest->data[at] == '\\' && at + 1 < rest->length;
        g_string_append_c(value, rest->data[at]);
    }
    *rest = str_slice(*rest, at, rest->length);
    take_until(rest, ";");
    return true;
}

char *mime_parameter(struct str value, const char *name)
{
    g_autoptr(GString) found = g_string_new(NULL);
    take_until(&value, ";");
    while (value.length) {
        value = str_slice(value, 1, value.length);
        struct str key = http_trim(take_until(&value, ";="));
        if (str_has_prefix(value, "=") && take_value(&value, g_string_truncate(found, 0)) && str_is_nocase(key, name))
            return g_strdup(found->str);
    }
    return NULL;
}

bool mime_is_javascript(const char *essence)
{
    return essence && str_has_token_nocase(str_from(javascript_types), essence);
}

static bool is_one_of(const char *essence, const char *types, const char *suffix)
{
    return essence && (str_has_token_nocase(str_from(types), essence) || g_str_has_suffix(essence, suffix));
}

bool mime_is_json(const char *essence)
{
    return is_one_of(essence, "application/json text/json", "+json");
}

bool mime_is_xml(const char *essence)
{
    return is_one_of(essence, "application/xml text/xml", "+xml");
}

const char *mime_for_path(struct str path)
{
    g_autofree char *name = str_dup(path);
    const char *dot = name ? strrchr(name, '.') : NULL;
    for (size_t i = 0; dot && i < G_N_ELEMENTS(file_types); i++)
        if (str_has_token_nocase(str_from(file_types[i].extensions), dot + 1))
            return file_types[i].type;
    return "application/octet-stream";
}
