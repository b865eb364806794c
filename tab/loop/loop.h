/* tab/loop/loop.h: the event loop of a page, a worker or a Node script.
 *
 * A loop belongs to the thread that runs it; only what is marked "any thread" may be called from another. A page's
 * loop also owns the page lock and the `render` thread: tasks and hooks are called with the lock held. */
#pragma once

#include "tab/loop/chooser.h"
#include "tab/trace/clock.h"

#include <glib.h>
#include <stdatomic.h>

/* Tasks of one source run in order. Among sources the oldest task runs first, unless a chooser says otherwise. */
enum task_source {
    TASK_DOM, /* DOM manipulation, and whatever has no better source */
    TASK_PARSER,
    TASK_NETWORK,
    TASK_TIMER,
    TASK_MESSAGE,
    TASK_INPUT,
    TASK_NAVIGATION,
    TASK_SCHEDULER,
    TASK_IMMEDIATE, /* --legacy-apis */
    TASK_IDLE,      /* runs when nothing else is ready */
    TASK_CONTROL,   /* commands from outside the page: never a chooser's business, and hidden from explain */
    TASK_SOURCE_COUNT
};

/* A higher one always runs first. scheduler.yield() continues just above its own priority. */
enum task_priority {
    PRIORITY_BACKGROUND = -2,
    PRIORITY_BACKGROUND_CONTINUATION,
    PRIORITY_NORMAL,
    PRIORITY_NORMAL_CONTINUATION,
    PRIORITY_BLOCKING,
    PRIORITY_BLOCKING_CONTINUATION,
};

/* Exactly one of `run` and `drop` is called, and either must release `data`. */
struct task {
    enum task_source source;
    enum task_priority priority;
    const char *label; /* static text, for people: "setTimeout", "fetch response" */
    const void *owner; /* for loop_drop_tasks(); may be NULL */
    void (*run)(void *data);
    void (*drop)(void *data); /* may be NULL; must not run script */
    void *data;
    /* Not 0: the task keeps its order only with those of the same source and stream, such as one request's or one
     * port's. Number streams in the order that they are made, on the loop's thread: see loop_new_stream(). */
    uint32_t stream;
    int64_t due_us; /* on the loop's clock; it runs no earlier. 0 is at once */
    bool weak;      /* while it waits for `due_us`, the loop may be idle */
};

/* Any may be NULL. */
struct loop_hooks {
    void (*checkpoint)(void *data); /* the microtask checkpoint, after every task */
    /* Nothing is pending in this loop or its workers: no task, timer, frame or hold. Called once each time that
     * becomes true. The loop then sleeps until something is posted. */
    void (*idle)(void *data);
    void (*long_task)(void *data, int64_t start_us, int64_t end_us); /* after one, or a frame's update, of over 50 ms */

    /* A frame. First the script's part of the rendering update, on the loop's thread; it gives true if there is
     * anything to render. Then the lock passes to the `render` thread, for style, layout and the display list. */
    bool (*update_rendering)(void *data, int64_t frame_time_us);
    void (*render)(void *data);  /* `render` thread, lock held. A loop without this hook has no such thread */
    void (*present)(void *data); /* `render` thread, lock released: script may be running. For rasterising */
};

struct loop_options {
    struct clock *clock;     /* borrowed. A worker takes its parent's */
    struct chooser *chooser; /* borrowed; NULL unless a schedule is being explored or replayed */
    /* For a worker. The family is idle, and virtual time skips, only when all its loops rest: a worker needs no hold.
     * It counts as busy from loop_new() until it rests in loop_run(). Free it before its parent. */
    struct loop *parent;
    bool page_lock_off; /* frames may be rendered in the middle of a task, at loop_safe_point() */
    const struct loop_hooks *hooks;
    void *data;
};

struct loop;
struct queued_task;

struct loop *loop_new(const struct loop_options *options, GError **error); /* any thread, not only its own */
void loop_free(struct loop *loop); /* drops what is queued; nobody may still post. Accepts NULL */

void loop_run(struct loop *loop);              /* until it is stopped */
void loop_retire(struct loop *loop);           /* for a worker that has stopped: time goes on without it */
void loop_stop(struct loop *loop);             /* any thread; the running task finishes, and no other starts */
bool loop_is_stopped(const struct loop *loop); /* any thread */

struct clock *loop_clock(const struct loop *loop); /* any thread */
/* Any thread. True if the run must be repeatable (a chooser, or a deterministic clock): the loop then starts no task
 * while a HOLD_WORK is out, and a response should arrive as one chunk. */
bool loop_is_repeatable(const struct loop *loop);

/* The handle is good until the task starts or is dropped. A timer is a task with `due_us`. */
struct queued_task *loop_post(struct loop *loop, const struct task *task);
void loop_post_remote(struct loop *loop, const struct task *task); /* any thread, the loop's own too */
void loop_cancel(struct loop *loop, struct queued_task *queued);   /* calls `drop` */
void loop_set_priority(struct loop *loop, struct queued_task *queued, enum task_priority priority);
void loop_drop_tasks(struct loop *loop, const void *owner);
uint32_t loop_new_stream(struct loop *loop);

/* The running task, or NULL. A frame's update counts as one, labelled "animation frame". */
const struct task *loop_current_task(const struct loop *loop);

/* Work for the end of every task, before its last checkpoint. The struct is borrowed until it is removed. */
struct loop_epilogue {
    void (*run)(void *data);
    void *data;
};
void loop_add_epilogue(struct loop *loop, struct loop_epilogue *epilogue);
void loop_remove_epilogue(struct loop *loop, struct loop_epilogue *epilogue);

/* A hold keeps the loop from being idle while another thread has something to post. Any thread.
 * Release it FROM THAT THREAD, just after posting the last task, and never from the task itself: a repeatable loop
 * waits for the release before it runs anything. */
enum loop_hold {
    HOLD_WORK,       /* ends by itself: a request, a file read. Virtual time doesn't skip past it */
    HOLD_CONNECTION, /* may last for ever: a WebSocket, an event stream. Nothing waits for it */
};
void loop_hold(struct loop *loop, enum loop_hold hold);
void loop_release(struct loop *loop, enum loop_hold hold);

/* Asks for one frame; they come at 60 Hz at most. Cheap to repeat. Also from the `render` hook. */
void loop_request_frame(struct loop *loop);
/* Says that script will run as part of frames. Until then, when they come is no choice worth exploring. */
void loop_watch_frames(struct loop *loop);
/* Renders now, in the middle of a task, and returns when `render` has: for a screenshot. `present` follows. */
void loop_render_now(struct loop *loop);
/* Call where the DOM is consistent, such as the engine's interrupt handler. It may render if the lock is off, or let
 * other loops have their turn. */
void loop_safe_point(struct loop *loop);
/* When an idle period that starts now must end: at the next timer or frame, and within 50 ms. */
int64_t loop_idle_deadline_us(const struct loop *loop);

/* Blocks the running task, for a dialog or a synchronous request, until another thread has set `*done` and called
 * loop_wake(). Nothing else runs meanwhile. Gives false if the loop was stopped first. `why` is static text. */
bool loop_pause(struct loop *loop, const atomic_bool *done, const char *why);
void loop_wake(struct loop *loop); /* any thread */
