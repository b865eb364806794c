/* A loop's life and its queues. run.c decides what runs when. */
#include "tab/loop/private.h"

#include "tab/trace/steps.h"

#include <assert.h>

constexpr int MAX_SPARE_TASKS = 64;

const char *task_source_name(enum task_source source)
{
    static const char *const names[TASK_SOURCE_COUNT] = {
        [TASK_DOM] = "dom",         [TASK_PARSER] = "parser",         [TASK_NETWORK] = "network",
        [TASK_TIMER] = "timer",     [TASK_MESSAGE] = "message",       [TASK_INPUT] = "input",
        [TASK_IDLE] = "idle",       [TASK_NAVIGATION] = "navigation", [TASK_SCHEDULER] = "scheduler",
        [TASK_CONTROL] = "control", [TASK_IMMEDIATE] = "immediate",
    };
    return names[source];
}

struct loop *loop_new(const struct loop_options *options, GError **error)
{
    const struct loop *parent = options->parent;
    struct loop *loop = g_new0(struct loop, 1);
    loop->clock = parent ? parent->clock : options->clock;
    loop->chooser = parent ? NULL : options->chooser;
    loop->data = options->data;
    loop->is_worker = parent != NULL;
    loop->is_page_lock_off = options->page_lock_off;
    loop->is_repeatable =
        parent ? parent->is_repeatable : loop->chooser || clock_mode(loop->clock) == CLOCK_MODE_DETERMINISTIC;
    assert(!loop->is_repeatable || clock_mode(loop->clock) != CLOCK_MODE_REAL);
    if (options->hooks)
        loop->hooks = *options->hooks;
    /* A worker's counted work must not take the page's time. */
    if (loop->is_worker && loop->is_repeatable) {
        loop->clock = clock_branch(loop->clock);
        loop->own_trace = thread_trace ? trace_branch(thread_trace, loop->clock) : NULL;
    }
    loop->member = family_join(parent ? parent->member : NULL, loop->clock, loop->is_repeatable);
    frames_init(&loop->frames, loop->clock, &loop->hooks, loop->data);
    return loop;
}

static struct task_list *ready_list(struct loop *loop, const struct task *task)
{
    if (task->source == TASK_CONTROL && loop->is_repeatable)
        return &loop->ready[READY_COMMANDS];
    if (task->source == TASK_IDLE)
        return &loop->ready[READY_IDLE];
    return &loop->ready[READY_LOWEST - (task->priority - PRIORITY_BACKGROUND)];
}

static void record_step(const char *what, const struct queued_task *queued)
{
    const struct task *task = &queued->task;
    if (trace_wants(TRACE_STEPS))
        trace_step(what, task_source_name(task->source), task->label, queued->id, task->due_us);
}

static void enqueue(struct loop *loop, struct queued_task *queued)
{
    queued->id = ++loop->last_id;
    record_step(STEP_QUEUED, queued);
    if (queued->task.due_us) {
        task_heap_insert(&loop->waiting, queued);
        loop->strong_waiting_count += !queued->task.weak;
        return;
    }
    /* The chooser wants to know how long a task has been ready. */
    if (loop->chooser)
        queued->task.due_us = clock_now_us(loop->clock);
    task_list_append(ready_list(loop, &queued->task), queued);
}

static void dequeue(struct loop *loop, struct queued_task *queued)
{
    if (queued->list) {
        task_list_remove(queued);
    } else {
        task_heap_remove(&loop->waiting, queued);
        loop->strong_waiting_count -= !queued->task.weak;
    }
}

static void recycle(struct loop *loop, struct queued_task *queued)
{
    if (loop->spare_count == MAX_SPARE_TASKS) {
        g_free(queued);
        return;
    }
    queued->next = loop->spare;
    loop->spare = queued;
    loop->spare_count++;
}

struct queued_task *loop_post(struct loop *loop, const struct task *task)
{
    struct queued_task *queued = loop->spare;
    if (queued) {
        loop->spare = queued->next;
        loop->spare_count--;
    } else {
        queued = g_new(struct queued_task, 1);
    }
    *queued = (struct queued_task){ .task = *task };
    enqueue(loop, queued);
    return queued;
}

void loop_post_remote(struct loop *loop, const struct task *task)
{
    struct queued_task *queued = g_new(struct queued_task, 1);
    *queued = (struct queued_task){ .task = *task, .is_remote = true };
    family_send(loop->member, queued);
}

static int compare_streams(const void *a, const void *b)
{
    uint32_t first = (*(struct queued_task *const *)a)->task.stream;
    uint32_t second = (*(struct queued_task *const *)b)->task.stream;
    return (first > second) - (first < second);
}

/* Threads finish in any order, so a repeatable loop goes by the order in which their work was started. */
static void sort_by_stream(struct task_list *list)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    while (list->first) {
        g_ptr_array_add(sorted, list->first);
        task_list_remove(list->first);
    }
    g_ptr_array_sort(sorted, compare_streams);
    for (unsigned i = 0; i < sorted->len; i++)
        task_list_append(list, sorted->pdata[i]);
}

void loop_take_mail(struct loop *loop, bool is_my_turn)
{
    struct task_list mail = { 0 };
    family_take_mail(loop->member, is_my_turn, &mail);
    if (loop->is_repeatable && mail.first != mail.last)
        sort_by_stream(&mail);
    while (mail.first) {
        struct queued_task *queued = mail.first;
        task_list_remove(queued);
        enqueue(loop, queued);
    }
}

void loop_make_ready(struct loop *loop, struct queued_task *waiting)
{
    dequeue(loop, waiting);
    task_list_append(ready_list(loop, &waiting->task), waiting);
    record_step(STEP_READY, waiting);
}

void loop_make_due_tasks_ready(struct loop *loop, int64_t now_us)
{
    while (task_heap_due_us(&loop->waiting) <= now_us)
        loop_make_ready(loop, task_heap_first(&loop->waiting));
}

void loop_run_queued(struct loop *loop, struct queued_task *queued)
{
    struct task task = queued->task;
    uint64_t id = queued->id;
    dequeue(loop, queued);
    recycle(loop, queued);
    loop_run_task(loop, &task, NULL, id);
}

void loop_cancel(struct loop *loop, struct queued_task *queued)
{
    struct task task = queued->task;
    record_step(STEP_DROPPED, queued);
    dequeue(loop, queued);
    recycle(loop, queued);
    if (task.drop)
        task.drop(task.data);
}

void loop_set_priority(struct loop *loop, struct queued_task *queued, enum task_priority priority)
{
    queued->task.priority = priority;
    if (!queued->list)
        return;
    task_list_remove(queued);
    task_list_insert_by_id(ready_list(loop, &queued->task), queued);
}

/* They are all set aside first, since dropping one may cancel another. */
static bool drop_matching(struct loop *loop, struct task_list *doomed, const void *owner, bool is_all)
{
    for (size_t i = 0; i < READY_LIST_COUNT; i++) {
        for (struct queued_task *queued = loop->ready[i].first, *next; queued; queued = next) {
            next = queued->next;
            if (is_all || queued->task.owner == owner) {
                dequeue(loop, queued);
                task_list_append(doomed, queued);
            }
        }
    }
    struct task_heap all = loop->waiting;
    loop->waiting = (struct task_heap){ 0 };
    for (size_t i = 0; i < all.count; i++) {
        struct queued_task *queued = all.items[i];
        if (is_all || queued->task.owner == owner) {
            loop->strong_waiting_count -= !queued->task.weak;
            task_list_append(doomed, queued);
        } else {
            task_heap_insert(&loop->waiting, queued);
        }
    }
    task_heap_fini(&all);

    bool found = doomed->first != NULL;
    while (doomed->first)
        loop_cancel(loop, doomed->first);
    return found;
}

void loop_drop_tasks(struct loop *loop, const void *owner)
{
    struct task_list doomed = { 0 };
    family_drop_mail(loop->member, owner, &doomed);
    drop_matching(loop, &doomed, owner, false);
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    frames_fini(&loop->frames);
    struct task_list doomed = { 0 };
    do
        family_take_mail(loop->member, true, &doomed);
    while (drop_matching(loop, &doomed, NULL, true));
    family_leave(loop->member);
    while (loop->spare) {
        struct queued_task *next = loop->spare->next;
        g_free(loop->spare);
        loop->spare = next;
    }
    trace_free(loop->own_trace);
    if (loop->is_worker && loop->is_repeatable)
        clock_free(loop->clock);
    g_free(loop);
}

void loop_retire(struct loop *loop)
{
    family_retire(loop->member);
}

void loop_stop(struct loop *loop)
{
    loop->is_stopped = true;
    family_wake(loop->member);
}

bool loop_is_stopped(const struct loop *loop)
{
    return atomic_load_explicit(&loop->is_stopped, memory_order_relaxed);
}

void loop_add_epilogue(struct loop *loop, struct loop_epilogue *epilogue)
{
    loop->epilogues = g_slist_prepend(loop->epilogues, epilogue);
}

void loop_remove_epilogue(struct loop *loop, struct loop_epilogue *epilogue)
{
    loop->epilogues = g_slist_remove(loop->epilogues, epilogue);
}

void loop_hold(struct loop *loop, enum loop_hold hold)
{
    family_count_hold(loop->member, hold, 1);
}

void loop_release(struct loop *loop, enum loop_hold hold)
{
    family_count_hold(loop->member, hold, -1);
}

bool loop_pause(struct loop *loop, const atomic_bool *done, const char *why)
{
    int64_t start_us = trace_begin();
    while (!*done && !loop_is_stopped(loop))
        family_pause(loop->member);
    trace_record(&(struct trace_event){ .kind = TRACE_PAUSE, .start_us = start_us, .label = why });
    return *done;
}

void loop_wake(struct loop *loop)
{
    family_wake(loop->member);
}

struct clock *loop_clock(const struct loop *loop)
{
    return loop->clock;
}

struct chooser *loop_chooser(const struct loop *loop)
{
    return loop->chooser;
}

bool loop_is_repeatable(const struct loop *loop)
{
    return loop->is_repeatable;
}

const struct task *loop_current_task(const struct loop *loop)
{
    return loop->current;
}

uint32_t loop_new_stream(struct loop *loop)
{
    return ++loop->last_stream;
}

uint64_t loop_new_id(struct loop *loop)
{
    return ++loop->last_id;
}

struct event_base *loop_event_base(struct loop *loop)
{
    return family_event_base(loop->member);
}

const struct task_list *loop_ready_tasks(const struct loop *loop)
{
    return &loop->ready[READY_LOWEST - (PRIORITY_NORMAL - PRIORITY_BACKGROUND)];
}
