/* tab/devtools/host.h: how a tab's threads run its DevTools methods. */
#pragma once

#include "tab/devtools/devtools.h"

/* What the sessions work on. */
struct devtools_host {
    struct loop *loop;
    struct ipc_channel *channel;
    struct page *page; /* one of these two is NULL */
    struct node_env *node;
    struct devtools_call *awaits_node_exit;
    struct chooser *chooser;
    struct json config;
};

/* The io thread. It takes every call that has no other listener; they wait for devtools_serve(). */
struct devtools *devtools_new(struct ipc_channel *channel);
void devtools_shut_down(struct devtools *devtools); /* once the channel has closed; makes devtools_serve() return */
void devtools_free(struct devtools *devtools);      /* once every other thread has ended */

/* The js thread. Runs the loop, and ends every session before it returns. */
void devtools_serve(struct devtools *devtools, const struct devtools_host *host);

struct devtools_host *devtools_host(struct devtools *devtools); /* the js thread, while it serves */

/* For struct node_options, with the `struct devtools` as data. */
void devtools_on_node_output(void *data, struct str text, bool is_error);
void devtools_on_node_exit(void *data, int status);

/* The tab's isolated worlds, which all sessions share: world N is named by item N - 1. The js thread. */
GPtrArray *devtools_world_names(struct devtools *devtools);
