/* tab/net/net.h: a tab's network: its HTTP threads, and its copy of its context's state. Any thread.
 *
 * Its settings (proxy, headers, certificates, threads, throttling, local files) come from browser/context, in a message
 * that is sent before any navigation. */
#pragma once

#include "tab/net/fetch.h"

#include <jansson.h>

struct trace;

/* The methods of the messages between this and browser/context begin with it. They need no reply. */
#define NET_METHOD_PREFIX "Tabloop.Context."

/* Sends to the browser process, from any thread, without blocking. Takes `params`; borrows `payload`, or NULL. */
typedef void net_send_fn(void *data, const char *method, json_t *params, GBytes *payload);

struct net *net_new(struct trace *trace, net_send_fn *send, void *data); /* starts no thread */
void net_free(struct net *net);                                          /* after its groups; accepts NULL */

/* Call on `io`, as soon as the message comes: `js` may be blocked waiting for it. Borrows its arguments. */
void net_receive(struct net *net, const char *method, json_t *params, GBytes *payload);

/* Fails what blocks on the network or the browser process, now and later, so that the tab can close. */
void net_shut_down(struct net *net);

/* For the launcher: loads libcurl and sets up TLS, so that forked tabs need not. Starts no thread. */
void net_warm_up(void);

/* These return a copy. */
char *net_user_agent(struct net *net);
/* The path of the file behind a local page's URL, for messages; any other URL as it is. */
char *net_display_url(struct net *net, const char *url);

bool net_is_online(struct net *net);

/* NULL goes back to the default. */
void net_set_user_agent(struct net *net, const char *user_agent, const char *accept_language);
