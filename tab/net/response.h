/* tab/net/response.h: making responses, and their JSON form, which both ends of a tab's channel use. Any thread. */
#pragma once

#include "ipc/json.h"
#include "tab/net/fetch.h"

struct fetch_response *response_new(int status, struct str status_text, const char *protocol);
struct fetch_response *response_new_ok(const char *content_type, const char *protocol);
/* From "HTTP/1.1 200 OK"; NULL for any other line. */
struct fetch_response *response_from_status_line(struct str line);
void response_free(struct fetch_response *response); /* accepts NULL */

/* Members: status, statusText, protocol, and headers as [{ name, value }]. */
void response_write_json(const struct fetch_response *response, GString *out);
struct fetch_response *response_from_json(struct json object); /* NULL without a status */

void headers_write_json(const struct headers *headers, const char *key, GString *out);
bool headers_append_json(struct headers *headers, struct json array); /* false if it left out an invalid one */
bool headers_append_text(struct headers *headers, struct json name, struct json value);

static inline bool status_is_redirect(int status)
{
    return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

static inline bool status_has_no_body(int status)
{
    return status == 204 || status == 205 || status == 304;
}
