/* tab/devtools/remote.h: script values and execution contexts, as a client refers to them. Tab process, js thread. */
#pragma once

#include "tab/devtools/devtools.h"

#include <quickjs.h>

/* Writes a RemoteObject. An object is kept alive until the client releases it or its `group` (a string, or absent),
 * or until its context goes. */
void remote_put(GString *out, const char *key, struct devtools_session *session, JSContext *ctx, JSValueConst value,
                struct json group);

/* The object with this `objectId`, borrowed, and its context. Otherwise fails the call and gives false. */
bool remote_find(struct devtools_call *call, struct json id, JSContext **ctx, JSValueConst *value);

/* The realm with this `executionContextId`; absent gives the main world of `frame`, or of the main frame if that is
 * NULL. Otherwise fails the call and gives NULL. */
JSContext *remote_find_context(struct devtools_call *call, struct json id, struct frame *frame);
