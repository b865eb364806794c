/* Node's policy: the six phases, in libuv's order. */
#include "tab/node/private.h"

#include "tab/trace/steps.h"

#include <event2/event.h>

constexpr int MAX_IO_OPTIONS = 16;

bool phases_have_callbacks(const struct node_env *env)
{
    return env->immediates.head || env->pending.head || env->closing.head || env->request_count || env->watchers.head;
}

bool phases_is_alive(const struct node_env *env)
{
    return env->timers.referenced_count || env->referenced_immediate_count || env->request_count ||
           env->referenced_watcher_count || env->pending.head || env->closing.head ||
           loop_ready_tasks(env->loop)->first;
}

static void enter_phase(const char *name)
{
    trace_step(STEP_PHASE, NULL, name, 0, 0);
}

/* The poll phase sleeps only if no other phase has work, and no longer than until the next timer. */
static int64_t poll_deadline_us(const struct node_env *env)
{
    if (env->referenced_immediate_count || env->pending.head || env->closing.head || !phases_is_alive(env))
        return 0;
    return timeouts_due_us(env);
}

/* The thread pool takes any time: each finished request may be the next to report, or all the rest may be late.
 * Sockets that are ready do report in this turn, and in the kernel's order. */
static struct queued_task *choose_io(struct node_env *env, uint64_t last_id, bool may_be_late)
{
    struct queued_task *options[MAX_IO_OPTIONS + 1];
    const char *labels[MAX_IO_OPTIONS + 1];
    unsigned count = 0;
    bool has_socket = false;
    for (struct queued_task *queued = loop_ready_tasks(env->loop)->first;
         queued && queued->id <= last_id && count < MAX_IO_OPTIONS; queued = queued->next) {
        bool is_socket = queued->task.stream == SOCKET_STREAM;
        if (is_socket && has_socket)
            continue;
        has_socket |= is_socket;
        labels[count] = queued->task.label;
        options[count++] = queued;
    }
    if ((may_be_late && !has_socket) || !count) {
        labels[count] = "no more I/O in this turn";
        options[count++] = NULL;
    }
    return options[chooser_pick(env->options.chooser, labels, count)];
}

/* What the callbacks of this phase start is for a later turn. Gives whether any ran. */
static bool run_ready_io(struct node_env *env, bool must_run_one)
{
    const struct task_list *ready = loop_ready_tasks(env->loop);
    uint64_t last_id = ready->last ? ready->last->id : 0;
    bool has_run = false;
    while (ready->first && ready->first->id <= last_id && node_is_running(env)) {
        struct queued_task *next =
            env->options.chooser ? choose_io(env, last_id, has_run || !must_run_one) : ready->first;
        if (!next)
            break;
        loop_run_queued(env->loop, next);
        has_run = true;
    }
    return has_run;
}

static void poll_for_io(struct node_env *env)
{
    if (env->watchers.head)
        event_base_loop(loop_event_base(env->loop), EVLOOP_ONCE | EVLOOP_NONBLOCK);
    loop_poll(env->loop, 0);
    int64_t deadline_us = poll_deadline_us(env);
    if (run_ready_io(env, deadline_us == CLOCK_NEVER) || !deadline_us)
        return;
    loop_poll(env->loop, deadline_us);
    /* With a chooser, what is ready now has just been ruled late. */
    if (!env->options.chooser)
        run_ready_io(env, true);
}

static void run_io_phases(struct node_env *env)
{
    enter_phase("pending callbacks");
    queues_run_pending(env);
    enter_phase("idle, prepare");
    enter_phase("poll");
    poll_for_io(env);
    /* Since libuv 1.45, writes that the poll phase has finished don't wait for the next turn. */
    for (int round = 0; round < 8 && env->pending.head && !env->options.is_node10; round++) {
        enter_phase("pending callbacks");
        queues_run_pending(env);
    }
    enter_phase("check");
    queues_run_immediates(env);
    enter_phase("close callbacks");
    queues_run_closing(env);
}

static void run_timers_phase(struct node_env *env, bool is_first_turn)
{
    enter_phase("timers");
    timeouts_run(env, is_first_turn);
}

/* Both go round the same circle. They differ in where they ask whether to go on: before or after the timers. */
void phases_run(struct node_env *env)
{
    for (bool is_first_turn = true; node_is_running(env) && phases_is_alive(env); is_first_turn = false) {
        if (is_first_turn || env->options.is_node10)
            run_timers_phase(env, is_first_turn);
        run_io_phases(env);
        if (!env->options.is_node10)
            run_timers_phase(env, false);
    }
}
