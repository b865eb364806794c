/* tab/web/messaging/message.h: MessageEvent, channels, postMessage, structuredClone and workers. */
#pragma once

#include "tab/web/events/event.h"

/* Slots for js_event_set_field(). */
enum { MESSAGE_DATA, MESSAGE_ORIGIN, MESSAGE_LAST_EVENT_ID, MESSAGE_SOURCE, MESSAGE_PORTS };

extern const struct js_interface message_event_interface;

/* For every kind of scope; then what only a window has, and only a worker. */
extern const struct js_module messaging_module, messaging_window_module, messaging_worker_module;
