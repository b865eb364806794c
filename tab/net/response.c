#include "tab/net/response.h"

struct fetch_response *response_new(int status, struct str status_text, const char *protocol)
{
    struct fetch_response *response = g_new0(struct fetch_response, 1);
    response->status = status;
    response->status_text = str_dup(status_text.data ? status_text : STR(""));
    response->protocol = protocol;
    return response;
}

struct fetch_response *response_new_ok(const char *content_type, const char *protocol)
{
    struct fetch_response *response = response_new(200, STR("OK"), protocol);
    headers_set(&response->headers, "Content-Type", content_type);
    return response;
}

struct fetch_response *response_from_status_line(struct str line)
{
    struct str version, code;
    if (!str_has_prefix(line, "HTTP/") || !str_next_token(&line, &version) || !str_next_token(&line, &code))
        return NULL;
    g_autofree char *digits = str_dup(str_slice(code, 0, MIN(code.length, 3)));
    const char *protocol = str_is(version, "HTTP/2") ? "h2" : str_is(version, "HTTP/1.0") ? "http/1.0" : "http/1.1";
    return response_new((int)g_ascii_strtoull(digits, NULL, 10), http_trim(line), protocol);
}

void response_free(struct fetch_response *response)
{
    if (!response)
        return;
    url_unref(response->url);
    headers_fini(&response->headers);
    g_free(response->status_text);
    g_free(response->mime_type);
    g_free(response->referrer);
    g_free(response->remote_address);
    g_free(response);
}

static void put_bytes(GString *out, const char *key, const char *bytes)
{
    g_autofree char *text = http_bytes_to_text(bytes);
    json_put_text(out, key, text);
}

void headers_write_json(const struct headers *headers, const char *key, GString *out)
{
    json_open_array(out, key);
    for (unsigned i = 0; i < headers->count; i++) {
        json_open_object(out, NULL);
        json_put_text(out, "name", headers->items[i].name);
        put_bytes(out, "value", headers->items[i].value);
        json_close_object(out);
    }
    json_close_array(out);
}

/* A DevTools client may send text that no byte stands for, which then goes as UTF-8. */
static char *read_bytes(struct json value)
{
    g_autofree char *text = json_as_text(value);
    char *bytes = text ? http_text_to_bytes(str_from(text)) : NULL;
    return bytes ? bytes : g_steal_pointer(&text);
}

bool headers_append_text(struct headers *headers, struct json name, struct json value)
{
    g_autofree char *name_text = json_as_text(name), *bytes = read_bytes(value);
    if (!http_is_token(str_from(name_text)) || !bytes)
        return false;
    /* The DevTools protocol joins the values of one name with newlines. */
    for (struct str rest = str_from(bytes), line; str_split(&rest, '\n', &line);) {
        if (!http_is_header_value(line))
            return false;
        headers_append(headers, str_from(name_text), http_trim(line));
    }
    return true;
}

bool headers_append_json(struct headers *headers, struct json array)
{
    bool all_valid = true;
    for (struct json item = JSON_ABSENT; json_next_item(array, &item);)
        all_valid &= headers_append_text(headers, json_get(item, "name"), json_get(item, "value"));
    return all_valid;
}

void response_write_json(const struct fetch_response *response, GString *out)
{
    json_put_int(out, "status", response->status);
    put_bytes(out, "statusText", response->status_text);
    json_put_text(out, "protocol", response->protocol);
    headers_write_json(&response->headers, "headers", out);
}

struct fetch_response *response_from_json(struct json object)
{
    int64_t status = json_as_int(json_get(object, "status"), 0);
    if (status < 100 || status > 999)
        return NULL;
    g_autofree char *status_text = read_bytes(json_get(object, "statusText"));
    const char *protocol = json_equals(json_get(object, "protocol"), "h2") ? "h2" : "http/1.1";
    struct fetch_response *response = response_new((int)status, str_from(status_text), protocol);
    headers_append_json(&response->headers, json_get(object, "headers"));
    return response;
}
