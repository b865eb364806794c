/* tab/trace/steps.h: each callback as it is queued and run, which is what explain replays. Any thread may call these,
 * but they record only on the one that observes: the page's. */
#pragma once

#include "tab/trace/trace.h"

/* What each one carries, besides the script's stack at that moment. */
#define STEP_QUEUED "queued"     /* id, queue, text: the callback's label, value: when it is due, or 0 */
#define STEP_READY "ready"       /* id: what was waiting may now run */
#define STEP_DROPPED "dropped"   /* id */
#define STEP_FINISHED "finished" /* id: a request has its answer */
#define STEP_STARTED "started"   /* id, queue, text; the id is 0 for what was never queued */
#define STEP_ENDED "ended"       /* a task, with its microtasks */
#define STEP_PHASE "phase"       /* text: Node's phase */
#define STEP_RENDERED "rendered"
#define STEP_OUTPUT "output" /* text, with its line feed; value: 1 for stderr */
#define STEP_SOURCE "source" /* url, text, value: the line where it starts */

/* The observer adds these. */
#define STEP_MICROTASK \
    "microtask"                  /* one starts. value: how many steps there were when it was queued, with that stack */
#define STEP_RETURNED "returned" /* a microtask has ended */
#define STEP_SEEN "seen"         /* the first stack inside a microtask that nothing else has shown one of */
#define STEP_CALL "call"         /* into script. The first frame is the function; url and value: where it was given */

/* It can see script, and so adds the stack before it passes an event on to trace_keep_step(). */
typedef void step_observer(void *data, struct trace_event *event);

void trace_observe_steps(step_observer *observer, void *data); /* on the page's thread; NULL stops */
void trace_add_step(struct trace_event *event);
void trace_keep_step(const struct trace_event *event);

static inline void trace_step(const char *what, const char *queue, const char *text, uint64_t id, int64_t value)
{
    if (trace_wants(TRACE_STEPS))
        trace_add_step(&(struct trace_event){
            .label = what, .category = queue, .text = str_from(text), .id = id, .value = value });
}

static inline void trace_step_output(struct str text, bool is_error)
{
    if (trace_wants(TRACE_STEPS))
        trace_add_step(&(struct trace_event){ .label = STEP_OUTPUT, .text = text, .value = is_error });
}

static inline void trace_step_source(const char *url, int line, struct str text)
{
    if (trace_wants(TRACE_STEPS))
        trace_add_step(&(struct trace_event){ .label = STEP_SOURCE, .url = url, .text = text, .value = line });
}
