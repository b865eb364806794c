/* browser/visit.h: a command's use of one tab: open it with the common options, load a target, ask for results.
 * Browser process.
 *
 *     visit = visit_new(browser, options, target, &(struct visit_setup){ .on_event = on_event }, error);
 *     visit_call(visit, "Recorder.start", NULL, NULL, NULL);
 *     if (visit_load_wait(visit, error))
 *         reply = visit_call_wait(visit, "Recorder.take", NULL, error);
 *
 * When the tab crashes or --timeout runs out, whatever waits gets that error, with its exit status as the code. */
#pragma once

#include "browser/browser.h"
#include "browser/target.h"
#include "ipc/channel.h"

struct context;
struct visit;

struct visit_setup {
    /* More members for the tab's configuration, which its methods see as `session->config`. They win over those that
     * the options give. */
    const GString *config;
    /* Cookies, storage and cache to share with other visits. NULL gives the visit its own, from --storage-state. */
    struct context *context;
    /* Above 0, a busy page is also at rest after this long without a request or a long task. */
    double quiet_seconds;
    /* One console call or uncaught error; `is_error` is for what belongs on stderr. NULL drops them. */
    void (*on_console)(void *data, struct str text, bool is_error);
    /* The same as it would be written: with line feeds, which process.stdout.write() may leave out. */
    void (*on_output)(void *data, struct str text, bool is_error);
    ipc_handler *on_event; /* every other event; may be NULL */
    void *data;
};

/* Opens a tab and starts its --timeout; nothing is loaded yet. Borrows `options` and `target`. */
struct visit *visit_new(struct browser *browser, const struct options *options, const struct target *target,
                        const struct visit_setup *setup, GError **error);
void visit_free(struct visit *visit); /* ends the tab; callbacks don't run any more. Also from one; accepts NULL */

/* Calls run in order, so there is no need to wait for one before the next. `members` and `on_reply` may be NULL. */
void visit_call(struct visit *visit, const char *method, const GString *members, ipc_handler *on_reply, void *data);

/* Loads the target, does each --click and --wait-for, and replies when the tab is idle or --settle has passed:
 * { "url", "httpStatus", "idle": bool, "uncaughtErrors": n, "exitCode": a Node script's } */
void visit_load(struct visit *visit, ipc_handler *on_reply, void *data);
/* The exit status that such a reply calls for: 0, 1 for an uncaught error that counts, or a Node script's own. */
int visit_exit_status(const struct visit *visit, const struct ipc_message *load_reply);

/* These reply with { "text" }: what --eval and --dump-dom print. */
void visit_eval(struct visit *visit, const char *expression, ipc_handler *on_reply, void *data);
void visit_dump_dom(struct visit *visit, ipc_handler *on_reply, void *data);

/* These run the browser's loop meanwhile, so never from a callback. The reply is for g_free(); NULL is an error. */
struct ipc_message *visit_call_wait(struct visit *visit, const char *method, const GString *members, GError **error);
struct ipc_message *visit_load_wait(struct visit *visit, GError **error);

void visit_lift_timeout(struct visit *visit); /* for a tab that is to stay open */
int visit_pid(const struct visit *visit);     /* 0 until the tab has started */

/* Writes the steps of Tabloop.drive: `first` (one's members, or NULL), then those of --click and --wait-for. */
void visit_put_steps(GString *members, const GString *first, const struct options *options);
char *visit_describe_timeout(double seconds, const char *awaited); /* `awaited` may be NULL */
