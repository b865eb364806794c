/* tab/web/view/observer.h: what ResizeObserver and IntersectionObserver share. Private to tab/web/view.
 *
 * A target keeps its observations alive, and they their observer, but not the other way round: watching an element
 * doesn't stop it from being collected. */
#pragma once

#include "tab/web/view/state.h"

struct observer {
    struct js_object object;
    JSValue callback;
    JSValue entries;  /* an array of those that are due, or undefined */
    GQueue *siblings; /* its view's list; NULL once that is gone */
    GList link;
    GQueue observations;
    GHashTable *by_target;
};

struct observation {
    struct js_object object;
    struct js_object *keeps;   /* the observer, counted */
    struct observer *observer; /* NULL once either has ended */
    struct element *target;
    GList link;
    int kind;            /* the observer's own */
    struct point latest; /* likewise: what it last reported */
};

/* In a constructor whose first argument is the callback. NULL if that threw. */
void *observer_construct(struct js_call *call, size_t list_offset);
void observer_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void observer_finalize(JSRuntime *runtime, void *self);
JSContext *observer_context(const struct observer *observer);

struct observation *observer_find(const struct observer *observer, const struct element *target);
struct observation *observer_watch(struct observer *observer, struct element *target); /* NULL if it can't */
void observation_end(struct observation *observation);                                 /* accepts NULL */
JSValue observer_unobserve(struct js_call *call);
JSValue observer_disconnect(struct js_call *call);

void observers_visit(struct view *view, const GQueue *observers,
                     void (*visit)(struct observation *observation, void *data), void *data);
void observer_queue(struct observer *observer, JSValue entry);
JSValue observer_take_entries(struct observer *observer, JSContext *ctx);
void observers_deliver(struct view *view, const GQueue *observers);

/* An object that only carries values: each member's `magic` is its place among them. */
enum { RECORD_FIELDS = 8 };

struct record {
    struct js_object object;
    int count;
    JSValue fields[RECORD_FIELDS];
};

#define RECORD_INTERFACE(name, members) \
    { name, NULL, members, sizeof(struct record), .mark = record_mark, .finalize = record_finalize }
JSValue record_new(JSContext *ctx, const struct js_interface *interface, const JSValue *fields,
                   int count); /* takes them */
JSValue record_get(struct js_call *call);
void record_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void record_finalize(JSRuntime *runtime, void *self);
