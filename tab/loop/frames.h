/* tab/loop/frames.h: when a page renders, and the `render` thread that does it. Private to tab/loop. */
#pragma once

#include "tab/loop/loop.h"
#include "threads/page_lock.h"
#include "threads/thread.h"

constexpr int FRAME_PERIOD_US = 16667;

struct frames {
    /* A requested frame runs from `earliest_us` if no task is ready, and from `latest_us` ahead of any. */
    int64_t earliest_us; /* CLOCK_NEVER unless one is requested */
    int64_t latest_us;
    int64_t next_tick_us;
    int64_t wanted_since_us; /* when the `render` thread began to need the lock */
    bool is_watched;
    bool may_hurry;
    bool is_hurried;

    struct clock *clock;
    const struct loop_hooks *hooks;
    void *data;
    struct page_lock *lock; /* NULL in a loop that doesn't render */
    struct thread *thread;  /* started by the first frame */
};

void frames_init(struct frames *frames, struct clock *clock, const struct loop_hooks *hooks, void *data);
void frames_fini(struct frames *frames);

void frames_request(struct frames *frames);
void frames_forget_pace(struct frames *frames); /* the next frame may come as if it were the first */
bool frames_hurry(struct frames *frames);       /* gives whether the requested frame is now due */
/* The rest are called with the lock held. */
int64_t frames_begin(struct frames *frames, int64_t now_us); /* gives the frame's time */
void frames_render(struct frames *frames, int64_t wanted_since_us);
void frames_end(struct frames *frames);
void frames_render_if_overdue(struct frames *frames);
