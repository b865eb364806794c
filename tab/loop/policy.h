/* tab/loop/policy.h: the parts of a loop, for a policy that runs them in another order than loop_run(): Node's.
 * The loop's own thread only. */
#pragma once

#include "tab/loop/queue.h"

struct event_base;

const char *task_source_name(enum task_source source);
struct chooser *loop_chooser(const struct loop *loop); /* may be NULL */
uint64_t loop_new_id(struct loop *loop);               /* from the same series as its tasks' */

/* For the loop's own sockets; their callbacks run inside loop_poll(), and should only post. NULL if out of descriptors.
 */
struct event_base *loop_event_base(struct loop *loop);

/* One step of loop_run(): a task, a frame or a rest. */
void loop_turn(struct loop *loop);

/* Sleeps until `until_us` (0 for not at all) or until something arrives, and takes in what other threads have posted.
 */
void loop_poll(struct loop *loop, int64_t until_us);
/* The tasks of normal priority that are ready, oldest first. */
const struct task_list *loop_ready_tasks(const struct loop *loop);

/* Runs a ready task with its checkpoint, and frees it. */
void loop_run_queued(struct loop *loop, struct queued_task *queued);
/* The same for a task that was never posted, and that waited in the caller's own `queue`. */
void loop_run_task(struct loop *loop, const struct task *task, const char *queue, uint64_t id);
