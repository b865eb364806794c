/* browser/context/context.h: what a set of tabs share: cookies, localStorage, the HTTP cache and network settings.
 * It also reads local files for them. Browser process, main thread only. */
#pragma once

#include "base/str.h"

#include <jansson.h>

/* As the command line gives them. All may be NULL, and are copied. */
struct context_options {
    const char *http_threads;         /* --http-threads N|per-request */
    char *const *headers;             /* --header 'Name: value'; ends with NULL */
    const char *ca_file;              /* --ca-file */
    const char *network;              /* --network slow-4g|fast-4g */
    const char *storage_state;        /* --storage-state */
    const char *proxy, *proxy_bypass; /* without one, the usual environment variables hold */
    bool ignores_certificate_errors;
    bool forbids_local_files;    /* for a daemon that serves other machines */
    struct recording *recording; /* borrowed */
};

/* Checks the options and reads their files; the error is a usage error. */
struct context *context_new(const struct context_options *options, GError **error);
void context_free(struct context *context); /* after its members; accepts NULL */

/* Responses kept for `races`. Among the contexts that share one, each request reaches its server once. */
struct recording *recording_new(void);
void recording_free(struct recording *recording); /* after its contexts; accepts NULL */

/* Sends a message to the tab, which passes it to net_receive(). Takes `params`; borrows `payload`, or NULL. */
typedef void context_send_fn(void *data, const char *method, json_t *params, GBytes *payload);

/* A member is one tab's place in a context. Joining sends the tab its settings and cookies. */
struct context_member *context_join(struct context *context, context_send_fn *send, void *data);
void context_leave(struct context_member *member); /* accepts NULL */

/* For a tab's messages whose method begins with "Tabloop.Context.". False for a malformed one: end that tab. */
bool context_receive(struct context_member *member, const char *method, json_t *params, GBytes *payload);

/* Before sending the tab to a URL that the user gave (a TARGET, `tab goto`, Page.navigate). A file: URL grants its
 * folder, and the origin of the first other URL gets the --header values. */
void context_expect_navigation(struct context_member *member, const char *url);

/* Lets the tab read a local file's folder, or a folder, or `root` (--root; may be NULL), under an origin of its own.
 * Returns the http: URL to load. The error is a load error that names the path. */
char *context_grant_path(struct context_member *member, const char *path, const char *root, GError **error);

/* Serves `content` in place of a file in the granted folder (a script from stdin, the empty page around a script).
 * Call context_grant_path() first. Returns its URL. The name's extension gives the type. */
char *context_add_file(struct context_member *member, const char *name, GBytes *content);

/* The DevTools methods that need no tab: Storage.getCookies, setCookies, clearCookies and clearDataForOrigin, and
 * Network's methods for cookies and for clearing the cache. context_call() returns the result, or NULL and an error. */
bool context_has_method(const char *method);
json_t *context_call(struct context *context, const char *method, json_t *params, GError **error);
