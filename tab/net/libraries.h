/* tab/net/libraries.h: libcurl and libpsl, loaded on first use. Any thread.
 *
 * With their thirty dependencies they would be most of the start-up time of a run that never uses the network. */
#pragma once

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <libpsl.h>

/* clang-format off */
#define CURL_FUNCTIONS(X)                                                                                       \
    X(global_init) X(version_info) X(slist_append) X(slist_free_all)                                            \
    X(easy_init) X(easy_reset) X(easy_cleanup) X(easy_setopt) X(easy_getinfo) X(easy_strerror) X(easy_send)     \
    X(easy_recv) X(multi_init) X(multi_cleanup) X(multi_setopt) X(multi_assign) X(multi_add_handle)             \
    X(multi_remove_handle) X(multi_socket_action) X(multi_info_read)
#define PSL_FUNCTIONS(X) X(builtin) X(registrable_domain) X(is_public_suffix)
/* clang-format on */

struct libcurl {
#define X(name) typeof(curl_##name) *(name);
    CURL_FUNCTIONS(X)
#undef X
    const char *error; /* not NULL if it could not be loaded */
};

struct libpsl {
#define X(name) typeof(psl_##name) *(name);
    PSL_FUNCTIONS(X)
#undef X
    const char *error;
};

const struct libcurl *libcurl_get(void);
const struct libpsl *libpsl_get(void);
