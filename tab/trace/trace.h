/* tab/trace/trace.h: the one recorder, which --trace, explain and blocking read. Any thread.
 *
 * A thread records into the trace that it has entered, and inherits that from the thread that started it, so no
 * layer needs a pointer. With no trace, or one that is off, a call costs a test.
 *
 *     int64_t start_us = trace_begin();
 *     ...
 *     trace_count(WORK_BOX_LAID_OUT, boxes);
 *     trace_end(TRACE_LAYOUT, start_us, boxes);
 */
#pragma once

#include "base/str.h"
#include "tab/trace/clock.h"
#include "threads/thread.h"

#include <stdatomic.h>

enum trace_kind {
#define TRACE_KIND(identifier, name, shape) TRACE_##identifier,
#include "tab/trace/kinds.def"
#undef TRACE_KIND
    TRACE_KIND_COUNT
};

enum trace_feature {
    TRACE_SPANS = 1 << 0,    /* the timeline */
    TRACE_SAMPLES = 1 << 1,  /* stacks of running script */
    TRACE_STEPS = 1 << 2,    /* each callback as it is queued and run, for explain */
    TRACE_COUNTING = 1 << 3, /* set by the trace itself, when its clock is deterministic */
};

struct trace_frame {
    const char *function; /* "" if anonymous */
    const char *url;
    int line; /* these two count from 1; 0 is unknown */
    int column;
};

/* Leave out what a kind doesn't use: see kinds.def. All text is copied. */
struct trace_event {
    enum trace_kind kind;
    int64_t start_us; /* of a span, which ends as it is recorded; an instant needs none */
    const char *label;
    const char *category;
    struct str text;
    const char *url;
    const char *initiator; /* the URL of what asked for `url` */
    uint64_t id;
    int64_t value;
    const struct trace_frame *frames; /* innermost first */
    size_t frame_count;
};

struct recorded_event {
    struct trace_event event;
    int64_t end_us;
    unsigned thread; /* threads are numbered in the order that they first record */
};

/* The part of a trace that the inline functions read. */
struct trace {
    atomic_uint features;
    struct clock *clock;
    struct event_log *log;
    bool is_branch;
};

struct trace *trace_new(struct clock *clock); /* switched off; borrows the clock */
/* For a thread that counts its own time: it records into `trace`, which must outlive it. */
struct trace *trace_branch(const struct trace *trace, struct clock *clock);
void trace_free(struct trace *trace);  /* once every thread has left it; accepts NULL */
void trace_enter(struct trace *trace); /* for this thread and those it starts; NULL leaves */

void trace_start(struct trace *trace, unsigned features); /* forgets earlier events */
void trace_stop(struct trace *trace);
/* An array of struct recorded_event, whose text lasts until trace_start() or trace_free(). */
GArray *trace_copy_events(struct trace *trace);
uint64_t trace_dropped_count(struct trace *trace); /* of events that came after the log was full */
/* Appends Chrome's trace-event JSON, as valid UTF-8: an object with "traceEvents". */
void trace_write_json(struct trace *trace, GString *out);

static inline bool trace_wants(unsigned features)
{
    return thread_trace && (atomic_load_explicit(&thread_trace->features, memory_order_relaxed) & features);
}

/* Test this before working out an event's fields. */
static inline bool trace_is_on(void)
{
    return trace_wants(TRACE_SPANS);
}

void trace_record(const struct trace_event *event); /* does nothing when off */

static inline int64_t trace_begin(void)
{
    return trace_is_on() ? clock_now_us(thread_trace->clock) : 0;
}

static inline void trace_end(enum trace_kind kind, int64_t start_us, int64_t value)
{
    if (trace_is_on())
        trace_record(&(struct trace_event){ .kind = kind, .start_us = start_us, .value = value });
}

/* Count before the span ends, so that the time falls inside it. */
static inline void trace_count(enum clock_work work, uint64_t count)
{
    if (trace_wants(TRACE_COUNTING))
        clock_charge(thread_trace->clock, work, count);
}
