/* browser/explain/events.h: the recorder's steps, each tied to its callback. Private to this folder. */
#pragma once

#include "browser/explain/story.h"

enum event_kind {
    EVENT_QUEUED,
    EVENT_READY,
    EVENT_DROPPED,
    EVENT_FINISHED,
    EVENT_STARTED,
    EVENT_ENDED,
    EVENT_PHASE,
    EVENT_RENDERED,
    EVENT_OUTPUT,
    EVENT_SOURCE,
    EVENT_MICROTASK,
    EVENT_CALL,
    EVENT_SEEN,
    EVENT_RETURNED,
    EVENT_KIND_COUNT
};

struct event {
    enum event_kind kind;
    int64_t time_us;
    struct str text;
    int64_t value;
    struct stack stack;
    struct callback *callback;
    bool is_own_call; /* a call that is its callback's function, and so needs no step of its own */
    size_t position;  /* among those recorded */
};

/* An array of struct event. What the run showed only later is filled in: which function each callback is, whether it
 * is the page's own, and an EVENT_QUEUED for each microtask. */
GArray *events_read(struct story *story, struct json trace);

/* Sets the `origin` of each microtask that resumes an await to that await's line, or to nothing. */
void awaits_locate(struct story *story, GArray *events);

/* reasons.c: the rule by which a callback was queued, or runs now. */
const char *reason_for_queueing(const struct story *story, const struct callback *callback, enum shelf shelf);
const char *reason_for_running(const struct story *story, const struct callback *callback);
