/* tab/web/messaging/worker.h: dedicated workers, each with its own thread, loop and engine. */
#pragma once

#include "tab/web/events/errors.h"

/* The Worker interface, for windows and for workers themselves. */
extern const struct js_module worker_module;

/* On a worker's own thread: these pass it on to whoever started the worker. */
void worker_tell_message(struct js_scope *scope, enum js_console_level level, struct str text);
void worker_tell_error(struct js_scope *scope, const struct error_summary *summary, struct str text, bool is_rejection);
