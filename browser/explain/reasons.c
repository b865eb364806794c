/* The loops' rules, in the words that a step gives for itself. */
#include "browser/explain/events.h"

struct reason {
    const char *loop; /* NULL for any */
    const char *queue;
    const char *text;
};

static const struct reason running_reasons[] = {
    { "browser", "microtask", "The call stack is empty, so microtasks run, oldest first, before any task or frame." },
    { NULL, "microtask", "The nextTick queue has had its turn, so microtasks run, oldest first, until none is left." },
    { NULL, "nextTick",
      "The call stack is empty, and the nextTick queue is drained before promises get their next turn." },
    { NULL, "script", "The main script runs to its end before the loop starts." },
    { NULL, "process", "Nothing keeps the loop alive any more." },
    { "node10", "timers",
      "It is due, and the loop is in the timers phase. Node 10 runs all timers of one duration before it drains its "
      "queues." },
    { NULL, "timers", "It is due, and the loop is in the timers phase." },
    { "node10", "check",
      "The check phase follows the poll phase. Node 10 runs all its immediates before it drains its queues." },
    { NULL, "check",
      "The check phase follows the poll phase, and runs the immediates that were queued before it began." },
    { NULL, "pending callbacks", "This phase reports I/O that finished outside the poll phase." },
    { NULL, "close callbacks", "The last phase of a turn reports the handles that were closed during it." },
    { "browser", "network", "No microtask is left, and the network has something for the page." },
    { NULL, "network", "The loop is in the poll phase, and this I/O is ready." },
    { NULL, "timer", "Its delay is over, the previous task has ended, and no microtask is left." },
    { NULL, "frame",
      "A frame is due, and its callbacks run together just before rendering, with no task between them." },
    { NULL, "idle", "No other task is ready." },
    { NULL, "scheduler", "No task of a higher priority is ready." },
    { NULL, "parser", "A script runs to its end, as part of one task." },
    { NULL, "input", "The browser dispatches input in a task of its own." },
    { NULL, "control", "Input comes from outside the page, in a task of its own." },
};

const char *reason_for_running(const struct story *story, const struct callback *callback)
{
    if (g_str_equal(callback->label, "script"))
        return "A script runs to its end, as part of one task.";
    for (size_t i = 0; i < G_N_ELEMENTS(running_reasons); i++) {
        const struct reason *reason = &running_reasons[i];
        if (g_str_equal(reason->queue, callback->queue) && (!reason->loop || g_str_equal(reason->loop, story->loop)))
            return reason->text;
    }
    return "The previous task has ended, no microtask is left, and this is the oldest task of its source.";
}

static const char *reason_for_microtask(const struct callback *callback)
{
    static const char *const reasons[][2] = {
        { "await",
          "What it awaits has settled. The rest of the function runs as a microtask, even for a plain value." },
        { "queueMicrotask", "It runs once the call stack is empty, before any task." },
        { "observer", "Changes are collected, and delivered together in one microtask." },
        { "promise passed on",
          "No handler here takes this outcome, but passing it down the chain still costs a tick." },
        { "promise adopted",
          "A promise was resolved with another. Calling its then() takes a tick, and hearing back one more." },
        { "promise settled", "One promise settles another, which costs a tick." },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (g_str_equal(callback->label, reasons[i][0]))
            return reasons[i][1];
    }
    return "Its promise has settled, so the reaction joins the microtask queue.";
}

const char *reason_for_queueing(const struct story *story, const struct callback *callback, enum shelf shelf)
{
    switch (shelf) {
    case SHELF_MICROTASKS:
        return reason_for_microtask(callback);
    case SHELF_TICKS:
        return "It runs as soon as the current callback returns, before the loop goes on.";
    case SHELF_FRAME:
        return "It waits for the next frame.";
    case SHELF_TIMERS:
        return "It waits outside the queues until its time has come.";
    case SHELF_REQUESTS:
        return "Another thread does the work. The loop goes on, and hears back in a task.";
    default:
        if (g_str_equal(callback->queue, "timers"))
            return "Node's shortest delay is 1 ms: it runs in the first timers phase after that.";
        if (!g_str_equal(story->loop, "browser"))
            return "It waits until the loop comes round to its phase.";
        return "It waits for the current task, and for every microtask.";
    }
}
