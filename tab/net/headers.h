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
void headers_remove(struct headers *headers, const char *name);

const char *headers_get(const struct headers *headers, const char *name);  /* the first value, or NULL */
char *headers_get_joined(const struct headers *headers, const char *name); /* all, with ", " between; or NULL */

bool http_is_token(struct str text);
bool http_is_header_value(struct str text);
struct str http_trim(struct str text);
