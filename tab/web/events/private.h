/* tab/web/events/private.h: what the files of this folder share. */
#pragma once

#include "tab/web/events/abort.h"
#include "tab/web/events/event.h"

struct js_listener {
    atom type;
    unsigned world;
    JSValue callback;
    bool captures, is_once, is_passive, is_removed;
    bool is_handler; /* an on… attribute; its callback is null until `source` is compiled */
    char *source;
    unsigned references; /* the list's, and one for each dispatch that has yet to reach it */
    struct js_target *target;
    struct abort_watch *watch;
    GHashTable *index; /* shared by all but the first few listeners of a target, to find one among many */
    struct js_listener *next, *previous; /* the first one's `previous` is the last */
};

enum { LISTENED_BITS = 2048 };

/* The engine's state for events_module. */
struct events_engine {
    uint8_t listened[LISTENED_BITS / 8]; /* by atom, folded */
    struct js_scope *rejecting;          /* the first scope with rejections that no task has been posted for */
};

/* A scope's. */
struct events_scope {
    struct js_event *current_event;
    bool reports_error;
    GQueue rejections;       /* since the last checkpoint */
    GHashTable *unannounced; /* those, and the ones that wait for their task, by promise */
    bool is_rejecting;
    struct js_scope *next_rejecting;
};

struct js_listener *listener_add(struct js_target *target, atom type, unsigned world, JSValue callback);
void listener_remove(struct js_listener *listener);
void listener_unref(struct js_listener *listener);

void handler_call(JSContext *ctx, struct js_listener *listener, struct js_event *event);

JSValue event_composed_path(struct js_call *call);
bool dispatch_to_target(struct js_target *target, struct js_event *event, struct js_target *shown_target);
JSValue document_create_event(struct js_call *call);

extern const struct js_interface promise_rejection_event_interface;
void rejections_fini(struct js_scope *scope, struct events_scope *state);

/* A global's listeners are roots, which nothing would clear once its scope has closed. */
static inline bool js_target_is_gone(const struct js_target *target)
{
    return target->object.scope->closed && target->object.scope->global == &target->object;
}
