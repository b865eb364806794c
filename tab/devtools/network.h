/* tab/devtools/network.h: a request as the Network and Fetch domains both describe it. Any thread. */
#pragma once

#include "tab/devtools/devtools.h"
#include "tab/net/observer.h"

void network_put_id(GString *out, const char *key, struct devtools_session *session, const struct net_request *request);
/* The members `request` and `frameId`. */
void network_put_request(GString *out, struct devtools_session *session, const struct net_request *request);

void network_set_user_agent(struct devtools_call *call); /* also a method of Emulation */
