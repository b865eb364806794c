/* tab/web/events/event.h: events, and their dispatch through the DOM. */
#pragma once

#include "tab/web/events/target.h"

struct node;

enum js_event_flags {
    EVENT_BUBBLES = 1 << 0,
    EVENT_CANCELABLE = 1 << 1,
    EVENT_COMPOSED = 1 << 2,
    EVENT_TRUSTED = 1 << 3,
    EVENT_ACTIVATES = 1 << 4, /* set it on every MouseEvent: one of type "click" then has activation behaviour */
    EVENT_CANCELED = 1 << 5,
    EVENT_STOPPED = 1 << 6,
    EVENT_STOPPED_AT_ONCE = 1 << 7,
    EVENT_IN_PASSIVE_LISTENER = 1 << 8,
    EVENT_DISPATCHING = 1 << 9,
    EVENT_UNINITIALIZED = 1 << 10,
};

enum event_phase { PHASE_NONE, PHASE_CAPTURING, PHASE_AT_TARGET, PHASE_BUBBLING };

enum { EVENT_MAX_FIELDS = 8 };

struct js_event {
    struct js_object object;
    atom type;
    unsigned flags;
    int phase;
    double time_stamp_ms;
    /* References. Dispatch retargets `related_target` at each shadow boundary. */
    struct js_target *target, *current_target, *related_target;
    struct event_path *path;
    unsigned fields_set; /* a bit for each */
    JSValue fields[EVENT_MAX_FIELDS];
};

extern const struct js_interface event_interface, custom_event_interface, error_event_interface;

/* A kind of event that only carries values needs no code. Give each a slot, and a letter for its type and default:
 * s "", S null, b false, d 0, v null, V undefined, A an empty array.
 *
 *   static const struct js_member members[] = { JS_EVENT_FIELD("oldURL", 0, "s"), JS_EVENT_FIELD("newURL", 1, "s"), { 0
 * } }; const struct js_interface hash_change_event_interface = JS_EVENT_INTERFACE("HashChangeEvent", members); */
#define JS_EVENT_FIELD(name, slot, type) { name, .get = js_event_get_field, .magic = slot, .data = type }
#define JS_EVENT_INTERFACE(name, fields) \
    { name, &event_interface, fields, .construct = js_event_construct, .construct_args = "a|D" }
JSValue js_event_get_field(struct js_call *call);
JSValue js_event_construct(struct js_call *call);

/* For a constructor of your own, whose arguments start "a|D": js_construct(), with the type, the flags and any
 * JS_EVENT_FIELDs read. NULL if that threw. */
void *js_event_construct_object(struct js_call *call);

static inline void js_event_cancel(struct js_event *event)
{
    if ((event->flags & (EVENT_CANCELABLE | EVENT_IN_PASSIVE_LISTENER)) == EVENT_CANCELABLE)
        event->flags |= EVENT_CANCELED;
}

/* What initEvent() does, for initMouseEvent() and the like. False, and nothing is done, during dispatch. */
bool js_event_reinit(struct js_event *event, atom type, bool bubbles, bool cancelable);

/* A trusted event, with one reference, made in the main world. NULL if the scope is closed. */
void *js_event_new(struct js_scope *scope, const struct js_interface *interface, atom type, unsigned flags);
void js_event_set_field(struct js_event *event, int slot, JSValue value); /* takes it */
JSContext *js_event_context(const struct js_event *event);                /* for making such values */

/* These give false if the event was cancelled, and take the caller's reference to it; a NULL event gives true.
 * Microtasks run after each listener unless script is on the stack. */
bool js_dispatch(void *target, void *event);
bool js_dispatch_at_node(struct node *node, void *event);
/* At a window, with its document as `target`: "load", "pageshow" and "unload". */
bool js_dispatch_for_document(void *window, void *event);

/* Fire a plain trusted Event. They cost nothing if nobody listens. */
bool js_fire(void *target, atom type, unsigned flags);
bool js_fire_at_node(struct node *node, atom type, unsigned flags);
