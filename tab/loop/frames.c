#include "tab/loop/frames.h"

#include "tab/trace/steps.h"

static void render(struct frames *frames)
{
    trace_end(TRACE_LOCK_WAIT, frames->wanted_since_us, 0);
    int64_t start_us = trace_begin();
    frames->hooks->render(frames->data);
    trace_end(TRACE_LOCK_HOLD, start_us, 0);
}

static void present(struct frames *frames)
{
    if (frames->hooks->present)
        frames->hooks->present(frames->data);
}

static void render_main(void *data)
{
    struct frames *frames = data;
    while (page_lock_await_turn(frames->lock)) {
        render(frames);
        page_lock_end_turn(frames->lock);
        present(frames);
    }
}

void frames_init(struct frames *frames, struct clock *clock, const struct loop_hooks *hooks, void *data)
{
    *frames = (struct frames){
        .earliest_us = CLOCK_NEVER,
        .latest_us = CLOCK_NEVER,
        .clock = clock,
        .hooks = hooks,
        .data = data,
        .lock = hooks->render ? page_lock_new() : NULL,
    };
}

void frames_fini(struct frames *frames)
{
    if (frames->lock)
        page_lock_close(frames->lock);
    thread_join(g_steal_pointer(&frames->thread));
    g_clear_pointer(&frames->lock, page_lock_free);
}

/* With no display to keep step with, a frame after a rest need not wait: it only lets ready tasks go first. */
static void schedule(struct frames *frames)
{
    int64_t now_us = clock_now_us(frames->clock);
    bool is_paced = frames->next_tick_us > now_us;
    frames->earliest_us = is_paced ? frames->next_tick_us : now_us;
    frames->latest_us = is_paced ? frames->next_tick_us : now_us + FRAME_PERIOD_US;
}

void frames_request(struct frames *frames)
{
    if (frames->earliest_us == CLOCK_NEVER)
        schedule(frames);
}

void frames_forget_pace(struct frames *frames)
{
    frames->next_tick_us = 0;
    if (frames->earliest_us != CLOCK_NEVER)
        schedule(frames);
}

/* A page that has nothing else left to do need not wait for its last frame, if no script would see the difference.
 * Never twice in a row, and never for an animation, so that frames stay paced. */
bool frames_hurry(struct frames *frames)
{
    if (frames->earliest_us == CLOCK_NEVER || frames->is_watched || !frames->may_hurry)
        return false;
    frames->may_hurry = false;
    frames->is_hurried = true;
    frames_forget_pace(frames);
    return true;
}

int64_t frames_begin(struct frames *frames, int64_t now_us)
{
    /* A frame that is on time takes its tick's time, so that the pace doesn't drift. */
    bool is_on_time = frames->earliest_us == frames->next_tick_us && now_us - frames->earliest_us < FRAME_PERIOD_US;
    int64_t frame_time_us = is_on_time ? frames->earliest_us : now_us;
    frames->next_tick_us = frame_time_us + FRAME_PERIOD_US;
    frames->earliest_us = frames->latest_us = CLOCK_NEVER;
    return frame_time_us;
}

void frames_render(struct frames *frames, int64_t wanted_since_us)
{
    if (!frames->lock)
        return;
    frames->wanted_since_us = wanted_since_us;
    int64_t start_us = trace_begin();
    if (!frames->thread)
        frames->thread = thread_start("render", render_main, frames, NULL);
    if (frames->thread) {
        page_lock_hand_over(frames->lock);
        trace_end(TRACE_LOCK_WAIT, start_us, 0);
    } else {
        /* With no thread to be had, the page still renders. */
        render(frames);
        present(frames);
    }
    trace_step(STEP_RENDERED, NULL, NULL, 0, 0);
}

/* A frame that overran its period must leave room for tasks, or slow animations would starve them. */
void frames_end(struct frames *frames)
{
    bool is_animating = frames->earliest_us != CLOCK_NEVER;
    frames->may_hurry = !is_animating && !frames->is_hurried;
    frames->is_hurried = false;
    if (is_animating)
        schedule(frames);
}

void frames_render_if_overdue(struct frames *frames)
{
    int64_t due_us = frames->latest_us;
    int64_t now_us = clock_now_us(frames->clock);
    if (due_us > now_us || !frames->lock || page_lock_holder(frames->lock) != PAGE_LOCK_JS)
        return;
    /* The frame stays requested: its callbacks can't run in the middle of a task. */
    frames->earliest_us = frames->latest_us = frames->next_tick_us = now_us + FRAME_PERIOD_US;
    frames_render(frames, due_us);
}
