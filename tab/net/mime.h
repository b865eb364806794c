/* tab/net/mime.h: MIME types (https://mimesniff.spec.whatwg.org/). Any thread. Strings are freed with g_free(). */
#pragma once

#include "base/str.h"

char *mime_essence(struct str value);                     /* "text/html", in lower case; NULL if malformed */
char *mime_parameter(struct str value, const char *name); /* NULL if absent */

/* These take an essence, and accept NULL. */
bool mime_is_javascript(const char *essence);
bool mime_is_json(const char *essence);
bool mime_is_xml(const char *essence);

const char *mime_for_path(struct str path); /* by extension; "application/octet-stream" if unknown */
