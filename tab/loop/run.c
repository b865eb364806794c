/* The browser's policy: https://html.spec.whatwg.org/multipage/webappapis.html#event-loop-processing-model */
#include "tab/loop/private.h"

#include "tab/trace/steps.h"

/* What a task adds to a clock that isn't real, so that a flood of tasks still lets timers fall due. */
constexpr int TASK_COST_US = 2;
/* The same for each time that a running script gives way, so that an endless one does too. */
constexpr int SAFE_POINT_COST_US = 200;
constexpr int LONG_TASK_US = 50000;
constexpr int MAX_IDLE_PERIOD_US = 50000;

static void lock_page(struct loop *loop)
{
    if (loop->frames.lock)
        page_lock_acquire(loop->frames.lock);
}

static void unlock_page(struct loop *loop)
{
    if (loop->frames.lock)
        page_lock_release(loop->frames.lock);
}

static void run_locked(struct loop *loop, const struct task *task, const char *queue, uint64_t id)
{
    bool is_observed = trace_wants(TRACE_SPANS | TRACE_STEPS);
    int64_t start_us = is_observed || loop->hooks.long_task ? clock_now_us(loop->clock) : 0;
    if (is_observed) {
        queue = queue ? queue : task_source_name(task->source);
        trace_step(STEP_STARTED, queue, task->label, id, 0);
    }
    if (task->source != TASK_CONTROL)
        clock_advance_by(loop->clock, TASK_COST_US);

    family_note_task(loop->member);
    loop->current = task;
    task->run(task->data);
    /* By position, since one may remove another. */
    struct loop_epilogue *epilogue;
    for (unsigned i = 0; loop->epilogues && (epilogue = g_slist_nth_data(loop->epilogues, i)); i++)
        epilogue->run(epilogue->data);
    if (loop->hooks.checkpoint)
        loop->hooks.checkpoint(loop->data);
    int64_t end_us = loop->hooks.long_task ? clock_now_us(loop->clock) : 0;
    if (end_us - start_us > LONG_TASK_US)
        loop->hooks.long_task(loop->data, start_us, end_us);
    loop->current = NULL;

    if (is_observed) {
        trace_record(&(struct trace_event){
            .kind = TRACE_TASK, .start_us = start_us, .label = task->label, .category = queue, .id = id });
        trace_step(STEP_ENDED, queue, NULL, id, 0);
    }
}

void loop_run_task(struct loop *loop, const struct task *task, const char *queue, uint64_t id)
{
    lock_page(loop);
    run_locked(loop, task, queue, id);
    unlock_page(loop);
}

struct update {
    struct loop *loop;
    int64_t frame_time_us;
    bool needs_render;
};

static void update_rendering(void *data)
{
    struct update *update = data;
    const struct loop *loop = update->loop;
    update->needs_render =
        !loop->hooks.update_rendering || loop->hooks.update_rendering(loop->data, update->frame_time_us);
}

static void run_frame(struct loop *loop)
{
    int64_t due_us = loop->frames.earliest_us;
    int64_t start_us = clock_now_us(loop->clock);
    lock_page(loop);
    struct update update = { .loop = loop, .frame_time_us = frames_begin(&loop->frames, start_us) };
    run_locked(loop, &(struct task){ .label = "animation frame", .run = update_rendering, .data = &update }, "frame",
               0);
    if (update.needs_render)
        frames_render(&loop->frames, due_us);
    frames_end(&loop->frames);
    unlock_page(loop);
    trace_end(TRACE_FRAME, start_us, start_us - due_us);
}

static struct queued_task *most_urgent_task(const struct loop *loop)
{
    for (size_t i = 0; i < READY_LIST_COUNT; i++) {
        if (loop->ready[i].first)
            return loop->ready[i].first;
    }
    return NULL;
}

static int64_t next_due_us(const struct loop *loop)
{
    return MIN(task_heap_due_us(&loop->waiting), loop->frames.earliest_us);
}

/* Runs one task or one frame; false if neither is ready. */
static bool run_next(struct loop *loop)
{
    /* With no timer and no frame, a task costs not even a look at the clock. */
    int64_t now_us = next_due_us(loop) == CLOCK_NEVER ? 0 : clock_now_us(loop->clock);
    loop_make_due_tasks_ready(loop, now_us);
    struct queued_task *next = most_urgent_task(loop);
    bool has_urgent_task = next && next->task.source != TASK_IDLE;
    bool is_frame_due = (has_urgent_task ? loop->frames.latest_us : loop->frames.earliest_us) <= now_us;
    if (is_frame_due)
        next = NULL;
    else if (!next)
        return false;

    if (loop->chooser && (next ? next->task.source != TASK_CONTROL : loop->frames.is_watched))
        next = loop_choose(loop, next);
    if (next)
        loop_run_queued(loop, next);
    else
        run_frame(loop);
    return true;
}

static enum wake_reason rest(struct loop *loop)
{
    bool is_ready = most_urgent_task(loop) != NULL;
    bool has_work = is_ready || loop->strong_waiting_count || loop->frames.earliest_us != CLOCK_NEVER;
    enum wake_reason reason =
        family_rest(loop->member, is_ready ? clock_now_us(loop->clock) : next_due_us(loop), has_work);
    if (reason == WAKE_IDLE && loop->hooks.idle) {
        lock_page(loop);
        loop->hooks.idle(loop->data);
        unlock_page(loop);
    }
    return reason;
}

static void turn_freely(struct loop *loop)
{
    if (family_has_mail(loop->member))
        loop_take_mail(loop, true);
    if (run_next(loop))
        return;
    if (loop->strong_waiting_count || family_has_holds(loop->member) || !frames_hurry(&loop->frames))
        rest(loop);
}

static void turn_repeatably(struct loop *loop)
{
    if (family_has_mail(loop->member))
        loop_take_mail(loop, false);
    if (loop->ready[READY_COMMANDS].first) {
        loop_run_queued(loop, loop->ready[READY_COMMANDS].first);
    } else if (rest(loop) == WAKE_TURN && !loop_is_stopped(loop)) {
        loop_take_mail(loop, true);
        if (!loop->ready[READY_COMMANDS].first)
            run_next(loop);
    }
}

void loop_turn(struct loop *loop)
{
    if (loop->is_repeatable)
        turn_repeatably(loop);
    else
        turn_freely(loop);
}

void loop_run(struct loop *loop)
{
    struct trace *shared = thread_trace;
    if (loop->own_trace)
        trace_enter(loop->own_trace);
    while (!loop_is_stopped(loop))
        loop_turn(loop);
    trace_enter(shared);
}

void loop_poll(struct loop *loop, int64_t until_us)
{
    if (until_us > 0 || loop->is_repeatable)
        family_rest(loop->member, MAX(MIN(until_us, next_due_us(loop)), clock_now_us(loop->clock)), true);
    if (family_has_mail(loop->member) || loop->is_repeatable)
        loop_take_mail(loop, true);
    while (loop->ready[READY_COMMANDS].first)
        loop_run_queued(loop, loop->ready[READY_COMMANDS].first);
    if (loop->waiting.count)
        loop_make_due_tasks_ready(loop, clock_now_us(loop->clock));
}

void loop_request_frame(struct loop *loop)
{
    frames_request(&loop->frames);
}

void loop_watch_frames(struct loop *loop)
{
    if (loop->chooser && !loop->frames.is_watched)
        frames_forget_pace(&loop->frames);
    loop->frames.is_watched = true;
}

void loop_render_now(struct loop *loop)
{
    frames_render(&loop->frames, trace_begin());
}

/* Loops of a repeatable family take turns. A worker's task may be endless, and the page must still get its own. */
static void give_way(struct loop *loop)
{
    if (clock_mode(loop->clock) == CLOCK_MODE_VIRTUAL)
        clock_advance_by(loop->clock, SAFE_POINT_COST_US);
    while (!loop_is_stopped(loop) && family_rest(loop->member, clock_now_us(loop->clock), true) != WAKE_TURN)
        loop_take_mail(loop, false);
}

void loop_safe_point(struct loop *loop)
{
    if (loop->is_worker && loop->is_repeatable)
        give_way(loop);
    if (loop->is_page_lock_off)
        frames_render_if_overdue(&loop->frames);
}

int64_t loop_idle_deadline_us(const struct loop *loop)
{
    return MIN(next_due_us(loop), clock_now_us(loop->clock) + MAX_IDLE_PERIOD_US);
}
