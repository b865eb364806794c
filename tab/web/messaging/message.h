/* tab/web/messaging/message.h: MessageEvent, channels, postMessage, structuredClone and workers. */
#pragma once

#include "tab/web/events/event.h"

/* Slots for js_event_set_field(). */
enum { MESSAGE_DATA, MESSAGE_ORIGIN, MESSAGE_LAST_EVENT_ID, MESSAGE_SOURCE, MESSAGE_PORTS };

extern const struct js_interface message_event_interface;

struct frame;

/* window.postMessage(), whose arguments are "v|vv". A NULL frame has gone, and gets nothing. */
JSValue messaging_post_to_frame(struct js_call *call, struct frame *frame);

/* For every kind of scope; and what only a window has. */
extern const struct js_module messaging_module, messaging_window_module;
