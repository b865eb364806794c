/* tab/net/digest.h: hashes, as subresource integrity, WebSockets and script want them. Any thread. */
#pragma once

#include "base/str.h"

GBytes *digest_bytes(GChecksumType type, struct str input);
char *digest_base64(GChecksumType type, struct str input);

/* https://w3c.github.io/webappsec-subresource-integrity/ */
bool integrity_matches(const char *integrity, struct str body);
