/* tab/web/events/target.h: EventTarget, its listeners and its on… handlers. */
#pragma once

#include "tab/js/binding.h"

struct js_event;

/* The start of every object whose interface inherits from EventTarget, a node's binding included. */
struct js_target {
    struct js_object object;
    struct js_listener *listeners;
};

extern const struct js_interface event_target_interface;

/* EventTarget, Event and its plain kinds, AbortController, reportError, the error and rejection events. */
extern const struct js_module events_module;
/* The on… handlers of a window and its nodes, window.event and document.createEvent(). */
extern const struct js_module events_window_module;

bool js_target_has_listener(const struct js_target *target, atom type);
bool js_target_has_listeners(const struct js_target *target);
void js_target_clear(JSRuntime *runtime, struct js_target *target);

/* Whether any target in this engine has ever listened for the type. If not, an event that has no default action
 * need not be made. */
bool js_anyone_listens(struct js_scope *scope, atom type);

/* A row for an event handler attribute: JS_HANDLER("onload"). Those of elements, documents and windows exist. */
#define JS_HANDLER(name) { name, .get = js_handler_get, .set = js_handler_set, .args = "v" }
JSValue js_handler_get(struct js_call *call);
JSValue js_handler_set(struct js_call *call);
