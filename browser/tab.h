/* browser/tab.h: the browser process's handle on one tab. */
#pragma once

#include "browser/browser.h"
#include "ipc/channel.h"

struct context;
struct context_options;
struct tab;

struct tab_hooks {
    ipc_handler *on_event;
    /* It crashed, hit a limit or could not start. The calls that waited have failed with the same error. */
    void (*on_end)(void *data, const GError *why);
};

/* Starts a tab as `options` say, with `config` (may be NULL) ahead of what they give: see tab/tab.h. */
struct tab *tab_new(struct browser *browser, const struct options *options, const GString *config, GError **error);
void tab_free(struct tab *tab); /* fails the calls that wait; also from a hook; accepts NULL */

/* A tab may be started ahead of need. This puts it to use, once, before any call. */
void tab_adopt(struct tab *tab, struct context *context, const struct tab_hooks *hooks, void *data);
/* Call before sending it to a URL that the user gave; `root` is the folder of a local one, or NULL. */
void tab_expect_navigation(struct tab *tab, const char *url, const char *root);
/* Ends it now, as a crash would, but for this reason. */
void tab_abort(struct tab *tab, int code, const char *why);

struct ipc_channel *tab_channel(const struct tab *tab);
const char *tab_target_id(const struct tab *tab); /* unique, and unlike that of any other daemon */
const GError *tab_error(const struct tab *tab);   /* NULL until it has ended */
int tab_pid(const struct tab *tab);               /* 0 until it has started, and once it has ended */

/* Fails with a usage error if the options want a sandbox that this kernel can't give. */
bool tab_check_sandbox(const struct options *options, GError **error);
const char *tab_user_agent(const struct options *options);

/* A context as the options describe it. `extras` (may be NULL) has the settings that no option gives. */
struct context *tab_context_new(const struct options *options, const struct context_options *extras, GError **error);
