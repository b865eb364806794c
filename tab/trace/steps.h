/* tab/trace/steps.h: each callback as it is queued and run, which is what explain replays. The page's thread only. */
#pragma once

#include "tab/trace/trace.h"

/* What each one carries, besides the script's stack at that moment. */
#define STEP_QUEUED "queued"   /* id, queue, text: the callback's label, value: when it is due, or 0 */
#define STEP_READY "ready"     /* id: what was waiting may now run */
#define STEP_DROPPED "dropped" /* id */
#define STEP_STARTED "started" /* id, queue, text; the id is 0 for what was never queued */
#define STEP_ENDED "ended"     /* a task, with its microtasks */
#define STEP_PHASE "phase"     /* text: Node's phase */
#define STEP_RENDERED "rendered"
#define STEP_OUTPUT "output" /* text, with its line feed; value: 1 for stderr */

/* Lets a layer that can see script add to the steps. It passes each on to trace_keep_step(). */
struct step_observer {
    void (*step)(void *data, struct trace_event *event);
};

void trace_observe_steps(const struct step_observer *observer, void *data); /* NULL stops */
void trace_add_step(const char *what, const char *queue, const char *text, uint64_t id, int64_t value);
void trace_step_output(struct str text, bool is_error);
void trace_keep_step(const struct trace_event *event);

static inline void trace_step(const char *what, const char *queue, const char *text, uint64_t id, int64_t value)
{
    if (trace_wants(TRACE_STEPS))
        trace_add_step(what, queue, text, id, value);
}
