/* browser/context/context.h: what a set of tabs share: cookies, localStorage, the HTTP cache and network settings.
 * It also reads local files for them. Browser process, main thread only. */
#pragma once

#include "ipc/channel.h"

/* As the command line gives them. All may be NULL, and are copied. */
struct context_options {
    const char *http_threads;         /* --http-threads N|per-request */
    char *const *headers;             /* --header 'Name: value'; ends with NULL */
    const char *ca_file;              /* --ca-file */
    const char *network;              /* --network direct|slow-4g|fast-4g */
    const char *storage_state;        /* --storage-state */
    const char *proxy, *proxy_bypass; /* without one, the usual environment variables hold */
    bool ignores_certificate_errors;
    bool forbids_local_files;    /* for a daemon that serves other machines */
    struct recording *recording; /* borrowed */
};

/* Checks the options and reads their files; the error is a usage error. */
struct context *context_new(const struct context_options *options, GError **error);
struct context *context_ref(struct context *context);
void context_unref(struct context *context); /* accepts NULL */

/* Responses kept for `races`. Among the contexts that share one, each request reaches its server once. */
struct recording *recording_new(void);
void recording_free(struct recording *recording); /* after its contexts; accepts NULL */

/* A member is one tab's place in a context, and holds a reference to it. Joining listens for "Context." on the
 * channel, and sends the tab its settings and cookies. */
struct context_member *context_join(struct context *context, struct ipc_channel *channel);
void context_leave(struct context_member *member); /* once the channel has stopped reading; accepts NULL */

/* The http: URL of a file or folder under `root`, at an origin of that folder's own. Both paths are canonical. */
char *context_local_url(const char *root, const char *path);

/* Call before sending the tab to a URL that the user gave (a TARGET, `tab goto`, Page.navigate).
 * With `root`, the URL is context_local_url()'s, and the tab may read that folder. A file: URL grants its own folder.
 * The origin of the first URL gets the --header values. */
void context_expect_navigation(struct context_member *member, const char *url, const char *root);

/* The DevTools methods that need no tab: Storage.getCookies, setCookies, clearCookies and clearDataForOrigin, and
 * Network's methods for cookies and for clearing the cache. context_call() writes the result's members.
 * `page_url` is that of the session's page, or NULL. */
bool context_has_method(const char *method);
bool context_call(struct context *context, const char *method, struct json params, const char *page_url,
                  GString *result, GError **error);
