/* tab/net/net.h: a tab's network: its HTTP threads, and its copy of its context's state. Any thread.
 *
 * Its settings (proxy, headers, certificates, threads, throttling, local files) come from browser/context, in
 * "Context." messages that are sent before any navigation. */
#pragma once

#include "tab/net/fetch.h"

#define NET_USER_AGENT \
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Tabloop/" PACKAGE_VERSION " Safari/537.36"

struct ipc_channel;

struct net *net_new(struct ipc_channel *channel); /* listens on it, so call this before it reads; starts no thread */
void net_free(struct net *net); /* after its groups, and once the channel has stopped reading; accepts NULL */

/* For the launcher: loads libcurl and sets up TLS, so that forked tabs need not. Starts no thread. */
void net_warm_up(void);

/* These return a copy. */
char *net_user_agent(struct net *net);
char *net_platform(struct net *net);
char *net_accept_language(struct net *net);
/* The path of the file behind a local page's URL, for messages; any other URL as it is. */
char *net_display_url(struct net *net, const char *url);

/* What a page is told. It stops no request. */
bool net_is_online(struct net *net);
void net_set_online(struct net *net, bool is_online);

/* NULL goes back to the default. */
void net_set_user_agent(struct net *net, const char *user_agent, const char *accept_language, const char *platform);
