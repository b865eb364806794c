/* tab/net/headers.h: a list of HTTP headers, in order. Names ignore case; values are bytes. One thread at a time. */
#pragma once

#include "base/str.h"

struct header {
    char *name, *value;
};

/* A zeroed list is an empty one. */
struct headers {
    struct header *items;
    unsigned count;
};

void headers_fini(struct headers *headers); /* leaves it empty and usable */
void headers_append(struct headers *headers, struct str name, struct str value);
void headers_append_all(struct headers *headers, const struct headers *more); /* accepts a NULL `more` */
bool headers_append_line(struct headers *headers, struct str line);           /* "Name: value"; false if it isn't */
void headers_set(struct headers *headers, const char *name, const char *value);
void headers_override(struct headers *headers, const struct headers *others); /* they replace their namesakes */
void headers_remove(struct headers *headers, const char *name);

const char *headers_get(const struct headers *headers, const char *name);  /* the first value, or NULL */
char *headers_get_joined(const struct headers *headers, const char *name); /* all, with ", " between; or NULL */

bool http_is_token(struct str text);
bool http_is_header_value(struct str text);
struct str http_trim(struct str text);
/* Takes the next trimmed, non-empty item off the front of a list with commas. */
bool http_next_item(struct str *rest, struct str *item);
bool http_list_has(const char *list, const char *item); /* ignores case; accepts a NULL list */
int64_t http_parse_date(struct str text);               /* seconds since 1970; INT64_MIN if it is no date */

/* Script and JSON see each byte of a header as the character of that number. */
char *http_bytes_to_text(const char *bytes);
char *http_text_to_bytes(struct str text); /* NULL if it holds a NUL or a character above U+00FF */
