/* tab/web/messaging/clone.h: structured serialisation. A clone belongs to no realm, and may move between threads. */
#pragma once

#include "tab/js/binding.h"

struct clone;

/* `transfer` is an iterable or undefined. NULL, with an exception pending, if the value can't be cloned. */
struct clone *clone_new(JSContext *ctx, JSValueConst value, JSValueConst transfer);
void clone_free(struct clone *clone); /* accepts NULL */

/* One that has transferred nothing can be read again. `ports`, if not NULL, gets an array of any transferred ports, or
 * undefined. */
JSValue clone_read(JSContext *ctx, struct clone *clone, JSValue *ports);
