#include "tests/shim/loop.h"

#include "tab/loop/loop.h"
#include "tab/trace/trace.h"

struct shim_loop {
    struct clock *clock;
    struct trace *trace;
    struct chooser *chooser;
    struct loop *loop, *worker;
    struct thread *thread;
    GString *log;
    const char *remote_name;
    int remote_ms;
    const char *idle_name;
};

struct entry {
    struct shim_loop *shim;
    char name[32];
};

static void run_entry(void *data)
{
    g_autofree struct entry *entry = data;
    g_string_append_printf(entry->shim->log, "%s ", entry->name);
}

static void drop_entry(void *data)
{
    g_string_append_c(((struct entry *)data)->shim->log, '-');
    run_entry(data);
}

static struct task logging_task(struct shim_loop *shim, enum task_source source, const char *name)
{
    struct entry *entry = g_new(struct entry, 1);
    entry->shim = shim;
    g_strlcpy(entry->name, name, sizeof entry->name);
    return (struct task){ .source = source, .label = "test", .run = run_entry, .drop = drop_entry, .data = entry };
}

static void on_idle(void *data)
{
    struct shim_loop *shim = data;
    if (!shim->idle_name) {
        loop_stop(shim->loop);
        return;
    }
    struct task task = logging_task(shim, TASK_CONTROL, g_steal_pointer(&shim->idle_name));
    loop_post(shim->loop, &task);
}

void shim_loop_post_when_idle(struct shim_loop *shim, const char *name)
{
    shim->idle_name = name;
}

struct shim_loop *shim_loop_new(bool is_virtual, const char *schedule)
{
    static const struct loop_hooks hooks = { .idle = on_idle };
    struct shim_loop *shim = g_new0(struct shim_loop, 1);
    shim->clock = clock_new(is_virtual ? CLOCK_MODE_VIRTUAL : CLOCK_MODE_REAL);
    shim->trace = trace_new(shim->clock);
    trace_enter(shim->trace);
    shim->chooser = schedule ? chooser_new(schedule, NULL) : NULL;
    shim->log = g_string_new(NULL);
    shim->loop = loop_new(&(struct loop_options){ shim->clock, shim->chooser, .hooks = &hooks, .data = shim }, NULL);
    return shim;
}

void shim_loop_free(struct shim_loop *shim)
{
    if (shim->worker)
        loop_stop(shim->worker);
    thread_join(shim->thread);
    loop_free(shim->worker);
    loop_free(shim->loop);
    chooser_free(shim->chooser);
    trace_enter(NULL);
    trace_free(shim->trace);
    clock_free(shim->clock);
    g_string_free(shim->log, true);
    g_free(shim);
}

bool shim_schedule_is_valid(const char *schedule)
{
    struct chooser *chooser = chooser_new(schedule, NULL);
    bool is_valid = chooser != NULL;
    chooser_free(chooser);
    return is_valid;
}

void *shim_loop_post(struct shim_loop *shim, struct shim_task given)
{
    struct task task = logging_task(shim,
                                    given.is_idle      ? TASK_IDLE
                                    : given.is_message ? TASK_MESSAGE
                                                       : TASK_TIMER,
                                    given.name);
    task.priority = given.priority;
    task.due_us = (int64_t)given.due_ms * 1000;
    task.weak = given.is_weak;
    task.owner = GINT_TO_POINTER(given.owner);
    return loop_post(shim->loop, &task);
}

void shim_loop_cancel(struct shim_loop *shim, void *handle)
{
    loop_cancel(shim->loop, handle);
}

void shim_loop_drop_owner(struct shim_loop *shim, int owner)
{
    loop_drop_tasks(shim->loop, GINT_TO_POINTER(owner));
}

static void post_remotely(void *data)
{
    struct shim_loop *shim = data;
    struct task task = logging_task(shim, TASK_NETWORK, shim->remote_name);
    loop_post_remote(shim->loop, &task);
}

static void sleep_and_post(void *data)
{
    struct shim_loop *shim = data;
    g_usleep((gulong)shim->remote_ms * 1000);
    post_remotely(shim);
    loop_release(shim->loop, HOLD_WORK);
}

void shim_loop_post_from_thread(struct shim_loop *shim, const char *name, int sleep_ms)
{
    shim->remote_name = name;
    shim->remote_ms = sleep_ms;
    loop_hold(shim->loop, HOLD_WORK);
    shim->thread = thread_start("poster", sleep_and_post, shim, NULL);
}

static void run_worker(void *data)
{
    struct shim_loop *shim = data;
    loop_post(shim->worker,
              &(struct task){
                  .label = "test", .run = post_remotely, .data = shim, .due_us = (int64_t)shim->remote_ms * 1000 });
    loop_run(shim->worker);
}

void shim_loop_add_worker(struct shim_loop *shim, const char *name, int due_ms)
{
    shim->remote_name = name;
    shim->remote_ms = due_ms;
    shim->worker = loop_new(&(struct loop_options){ .parent = shim->loop }, NULL);
    shim->thread = thread_start("worker", run_worker, shim, NULL);
}

const char *shim_loop_run(struct shim_loop *shim)
{
    loop_run(shim->loop);
    return shim->log->str;
}

int64_t shim_loop_now_ms(const struct shim_loop *shim)
{
    return clock_now_us(shim->clock) / 1000;
}

struct busy_page {
    struct loop *loop;
    struct shim_rendering setup;
    struct shim_frames frames;
    int loop_thread;
    atomic_int busy_count;
    atomic_int overlap_count;
};

static void stop_loop(void *data)
{
    loop_stop(((struct busy_page *)data)->loop);
}

static void occupy(struct busy_page *page)
{
    page->overlap_count += page->busy_count++ > 0;
    g_thread_yield();
    page->overlap_count += --page->busy_count > 0;
}

static void render(void *data)
{
    struct busy_page *page = data;
    page->frames.count++;
    page->frames.mid_task_count += loop_current_task(page->loop) != NULL;
    page->frames.foreign_count += thread_id() != page->loop_thread;
    occupy(page);
}

static void keep_busy(void *data)
{
    struct busy_page *page = data;
    struct clock *clock = loop_clock(page->loop);
    loop_request_frame(page->loop);
    occupy(page);
    for (int64_t end_us = clock_now_us(clock) + page->setup.task_us; clock_read_us(clock) < end_us;)
        loop_safe_point(page->loop);
    if (--page->setup.task_count > 0)
        loop_post(page->loop,
                  &(struct task){ .source = TASK_MESSAGE, .label = "test", .run = keep_busy, .data = page });
}

static int64_t longest_wait_us(struct trace *trace)
{
    g_autoptr(GArray) events = trace_copy_events(trace);
    int64_t longest_us = 0;
    for (unsigned i = 0; i < events->len; i++) {
        const struct recorded_event *kept = &g_array_index(events, struct recorded_event, i);
        if (kept->event.kind == TRACE_LOCK_WAIT)
            longest_us = MAX(longest_us, kept->end_us - kept->event.start_us);
    }
    return longest_us;
}

struct shim_frames shim_render_while_busy(struct shim_rendering setup)
{
    static const struct loop_hooks hooks = { .idle = stop_loop, .render = render };
    struct clock *clock = clock_new(setup.is_virtual ? CLOCK_MODE_VIRTUAL : CLOCK_MODE_REAL);
    struct trace *trace = trace_new(clock);
    trace_enter(trace);
    trace_start(trace, TRACE_SPANS);
    struct busy_page page = { .setup = setup, .loop_thread = thread_id() };
    page.loop = loop_new(
        &(struct loop_options){ clock, .page_lock_off = setup.is_lock_off, .hooks = &hooks, .data = &page }, NULL);
    loop_post(page.loop, &(struct task){ .label = "test", .run = keep_busy, .data = &page });
    loop_run(page.loop);
    loop_free(page.loop);

    page.frames.overlap_count = page.overlap_count;
    page.frames.longest_wait_us = longest_wait_us(trace);
    trace_enter(NULL);
    trace_free(trace);
    clock_free(clock);
    return page.frames;
}
