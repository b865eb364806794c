/* tab/net/cors.h: which headers script may set and see. Any thread. */
#pragma once

#include "tab/net/fetch.h"

bool cors_is_forbidden_method(struct str method);
bool cors_is_forbidden_request_header(struct str name);
bool cors_is_safelisted_request_header(const char *name, const char *value);

/* Copies what script may see of the response's headers. */
void cors_expose_headers(const struct fetch_response *response, bool with_credentials, struct headers *out);
