/* ipc/json.h: the JSON of messages, read in place and written straight to a buffer. Any thread.
 *
 * No tree is built, so routing a message costs one scan. Strings may hold NULs and lone surrogates, as a page's do. */
#pragma once

#include "base/str.h"

/* Reading. A value borrows text that json_check() has accepted. Every reader takes an absent value, or one of the
 * wrong kind, and gives its fallback. */

struct json {
    const char *data; /* NULL means absent */
    size_t length;
};

#define JSON_ABSENT ((struct json){ NULL, 0 })

enum json_kind {
    JSON_KIND_ABSENT,
    JSON_KIND_NULL,
    JSON_KIND_BOOL,
    JSON_KIND_NUMBER,
    JSON_KIND_STRING,
    JSON_KIND_ARRAY,
    JSON_KIND_OBJECT,
};

struct json json_check(struct str text); /* absent unless `text` is exactly one well-formed value */
enum json_kind json_kind(struct json value);

/* Scans the object, so read a member once and keep it. */
struct json json_get(struct json object, const char *key);

bool json_as_bool(struct json value, bool fallback);
double json_as_double(struct json value, double fallback);
int64_t json_as_int(struct json value, int64_t fallback); /* truncates and saturates */
char *json_as_text(struct json value);                    /* for g_free(); NULL unless it is a string */
GString *json_as_gstring(struct json value);              /* the same, for text that may hold NULs */
GBytes *json_as_base64(struct json value);                /* NULL unless it is a string */
bool json_equals(struct json value, const char *text);

/* for (struct json item = JSON_ABSENT; json_next_item(array, &item);) */
bool json_next_item(struct json array, struct json *item);
/* for (struct json key, value = JSON_ABSENT; json_next_member(object, &key, &value);) */
bool json_next_member(struct json object, struct json *key, struct json *value);

static inline double json_get_number(struct json object, const char *key) /* 0 if it has none */
{
    return json_as_double(json_get(object, key), 0);
}

static inline struct str json_source(struct json value)
{
    return (struct str){ value.data, value.length };
}

/* Writing. Each call adds the comma that is due, then `key` (NULL inside an array), then the value.
 * A message's body is written as bare members into an empty buffer: whoever sends it adds the braces. */

void json_put_str(GString *out, const char *key, struct str text);   /* bytes that are not UTF-8 become U+FFFD */
void json_put_text(GString *out, const char *key, const char *text); /* NULL gives "" */
void json_put_format(GString *out, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4); /* a string */
void json_put_base64(GString *out, const char *key, struct str bytes);
void json_put_int(GString *out, const char *key, int64_t number);
void json_put_double(GString *out, const char *key, double number); /* null unless finite */
void json_put_bool(GString *out, const char *key, bool value);
void json_put_null(GString *out, const char *key);
void json_put_value(GString *out, const char *key, struct json value); /* nothing if absent */
void json_put_raw(GString *out, const char *key, struct str json);     /* text that is known to be JSON */
void json_put_members(GString *out, struct json object);               /* copies them all */

void json_open_object(GString *out, const char *key);
void json_close_object(GString *out);
void json_open_array(GString *out, const char *key);
void json_close_array(GString *out);

/* How many leading bytes are printable ASCII that a JSON string holds unescaped. */
size_t json_plain_length(struct str text);
