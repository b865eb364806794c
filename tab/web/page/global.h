/* tab/web/page/global.h: what a window and a worker's global scope have in common. Its own thread only. */
#pragma once

#include "tab/net/net.h"
#include "tab/web/events/target.h"

struct error_summary;
struct page;

struct web_global {
    struct js_target target;
    struct js_scope *scope;
    struct page *page; /* a worker may use only what page.h marks "any thread" */
    struct net *net;
    struct url *url;
    struct origin *origin;
    struct fetch_group *fetch; /* NULL once the scope is closed */
    int64_t time_origin_us;    /* on the loop's clock */
};

extern const struct js_interface window_interface, worker_global_interface, navigator_interface,
    worker_location_interface;

struct web_global *web_global_of(const struct js_scope *scope); /* NULL in a Node script */

/* Against the document's base URL, or the worker's own. NULL if invalid. A Node script has no base. */
struct url *web_parse_url(const struct js_scope *scope, struct str text);

/* performance.now(), for a moment on the loop's clock. */
double web_time_ms(const struct js_scope *scope, int64_t at_us);

/* Tells the page's author of a problem, as a browser's console does: a failed load, a blocked request. */
void web_warn(struct js_scope *scope, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "URL: cause" if the fetch of a script or the like failed or has an error status; else NULL. Free it. */
char *web_describe_failure(const struct js_scope *scope, const char *url, const struct fetch_result *result);
void web_warn_load_failed(struct js_scope *scope, const char *what, const char *failure);

/* An exception or a rejection that no listener cancelled. `text` has its stack. */
void web_report_uncaught(JSContext *ctx, JSValueConst value, const struct error_summary *summary, struct str text,
                         bool is_rejection);

/* Getters: the object itself; and a new object of the interface in the row's `data`, for a JS_CACHED row. */
JSValue web_get_self(struct js_call *call);
JSValue web_get_singleton(struct js_call *call);

/* `navigator`, `origin` and the like, for windows and workers. */
extern const struct js_module web_global_module;
