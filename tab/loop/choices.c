/* What the HTML standard leaves open at the top of the loop, offered to a chooser.
 *
 * Everything that could come next has a window of time. It is an option if its window opens before any other's closes.
 */
#include "tab/loop/private.h"

/* A task that is ready starts within about a millisecond, which a 1 ms timer set just after it may beat. */
constexpr int SLACK_US = 1500;
constexpr int MAX_OPTIONS = 32;

struct option {
    struct queued_task *queued; /* NULL for the frame */
    int64_t opens_us;
    int64_t closes_us;
};

struct options {
    struct option items[MAX_OPTIONS];
    unsigned count;
    int64_t now_us;
};

static bool share_a_queue(const struct task *a, const struct task *b)
{
    return a->source == b->source && a->stream == b->stream;
}

static void offer_task(struct options *options, struct queued_task *queued)
{
    for (unsigned i = 0; i < options->count; i++) {
        if (options->items[i].queued && share_a_queue(&options->items[i].queued->task, &queued->task))
            return;
    }
    /* The network and other threads may take any time. */
    bool is_external = queued->is_remote || queued->task.source == TASK_NETWORK;
    int64_t due_us = queued->task.due_us;
    int64_t closes_us = is_external ? CLOCK_NEVER : MAX(options->now_us, due_us + SLACK_US);
    if (options->count < MAX_OPTIONS - 1)
        options->items[options->count++] = (struct option){ queued, due_us, closes_us };
}

/* Commands have timers too, but so few that the page's first is within the top of the heap. */
static void offer_next_timer(struct options *options, const struct task_heap *waiting)
{
    struct queued_task *first = NULL;
    for (size_t i = 0; i < MIN(waiting->count, 15); i++) {
        struct queued_task *queued = waiting->items[i];
        if (queued->task.source != TASK_CONTROL && (!first || task_is_earlier(queued, first)))
            first = queued;
    }
    if (first)
        offer_task(options, first);
}

static void offer_frame(struct options *options, const struct frames *frames)
{
    if (frames->is_watched && frames->earliest_us != CLOCK_NEVER) {
        int64_t closes_us = MAX(options->now_us, frames->latest_us + SLACK_US);
        options->items[options->count++] = (struct option){ NULL, frames->earliest_us, closes_us };
    }
}

/* An idle callback waits for the tasks that are here, but not for those that may still be on their way. */
static void offer_idle_task(struct options *options, struct queued_task *idle)
{
    for (unsigned i = 0; i < options->count; i++) {
        const struct option *other = &options->items[i];
        if (other->queued && other->opens_us <= options->now_us && other->closes_us != CLOCK_NEVER)
            return;
    }
    offer_task(options, idle);
}

static void find_options(struct loop *loop, struct options *options)
{
    for (size_t i = READY_HIGHEST; i <= READY_LOWEST; i++) {
        for (struct queued_task *queued = loop->ready[i].first; queued; queued = queued->next)
            offer_task(options, queued);
    }
    offer_next_timer(options, &loop->waiting);
    if (loop->ready[READY_IDLE].first)
        offer_idle_task(options, loop->ready[READY_IDLE].first);
    offer_frame(options, &loop->frames);
}

struct queued_task *loop_choose(struct loop *loop, struct queued_task *usual)
{
    struct options options = { .now_us = clock_now_us(loop->clock) };
    find_options(loop, &options);
    int64_t horizon_us = CLOCK_NEVER;
    for (unsigned i = 0; i < options.count; i++)
        horizon_us = MIN(horizon_us, options.items[i].closes_us);

    struct option open[MAX_OPTIONS + 1] = { { .queued = usual } };
    const char *labels[MAX_OPTIONS + 1];
    unsigned count = 1;
    for (unsigned i = 0; i < options.count; i++) {
        if (options.items[i].queued != usual && options.items[i].opens_us <= horizon_us)
            open[count++] = options.items[i];
    }
    for (unsigned i = 0; i < count; i++)
        labels[i] = open[i].queued ? open[i].queued->task.label : "animation frame";

    const struct option *picked = &open[chooser_pick(loop->chooser, labels, count)];
    clock_advance_to(loop->clock, picked->opens_us);
    if (picked->queued && !picked->queued->list)
        loop_make_ready(loop, picked->queued);
    return picked->queued;
}
