#include "tab/trace/event_log.h"

#include <sys/prctl.h>

/* About 100 MiB of JSON, which still fits one message between processes. */
constexpr int MAX_EVENTS = 600000;

struct trace *trace_new(struct clock *clock)
{
    struct trace *trace = g_new0(struct trace, 1);
    trace->clock = clock;
    trace->features = clock_mode(clock) == CLOCK_MODE_DETERMINISTIC ? TRACE_COUNTING : 0;
    trace->log = g_new0(struct event_log, 1);
    pthread_mutex_init(&trace->log->mutex, NULL);
    return trace;
}

struct trace *trace_branch(const struct trace *trace, struct clock *clock)
{
    struct trace *branch = g_new0(struct trace, 1);
    branch->clock = clock;
    branch->features = trace->features & ~(unsigned)TRACE_STEPS;
    branch->log = trace->log;
    branch->is_branch = true;
    return branch;
}

static void forget_events(struct event_log *log)
{
    if (!log->events)
        return;
    g_array_unref(g_steal_pointer(&log->events));
    g_array_unref(log->threads);
    g_string_chunk_free(log->texts);
    arena_fini(&log->arena);
    log->dropped_count = 0;
}

void trace_free(struct trace *trace)
{
    if (trace && !trace->is_branch) {
        forget_events(trace->log);
        pthread_mutex_destroy(&trace->log->mutex);
        g_free(trace->log);
    }
    g_free(trace);
}

void trace_enter(struct trace *trace)
{
    thread_trace = trace;
}

void trace_start(struct trace *trace, unsigned features)
{
    struct event_log *log = trace->log;
    pthread_mutex_lock(&log->mutex);
    forget_events(log);
    log->events = g_array_new(false, false, sizeof(struct recorded_event));
    log->threads = g_array_new(false, false, sizeof(struct recorded_thread));
    log->texts = g_string_chunk_new(4096);
    trace->features = (trace->features & TRACE_COUNTING) | features;
    pthread_mutex_unlock(&log->mutex);
}

void trace_stop(struct trace *trace)
{
    trace->features &= TRACE_COUNTING;
}

GArray *trace_copy_events(struct trace *trace)
{
    struct event_log *log = trace->log;
    pthread_mutex_lock(&log->mutex);
    GArray *copy = log->events ? g_array_copy(log->events) : g_array_new(false, false, sizeof(struct recorded_event));
    pthread_mutex_unlock(&log->mutex);
    return copy;
}

uint64_t trace_dropped_count(struct trace *trace)
{
    return trace->log->dropped_count;
}

static unsigned find_this_thread(struct event_log *log)
{
    int id = thread_id();
    for (unsigned i = log->threads->len; i-- > 0;) {
        if (g_array_index(log->threads, struct recorded_thread, i).id == id)
            return i;
    }
    struct recorded_thread thread = { .id = id };
    prctl(PR_GET_NAME, thread.name);
    g_array_append_val(log->threads, thread);
    return log->threads->len - 1;
}

static const char *keep_text(struct event_log *log, const char *text)
{
    return text ? g_string_chunk_insert_const(log->texts, text) : NULL;
}

static void keep_fields(struct event_log *log, struct trace_event *event)
{
    event->label = keep_text(log, event->label);
    event->category = keep_text(log, event->category);
    event->url = keep_text(log, event->url);
    event->initiator = keep_text(log, event->initiator);
    if (event->text.data)
        event->text = arena_str(&log->arena, event->text);
    if (!event->frame_count)
        return;
    struct trace_frame *frames = arena_copy(&log->arena, event->frames, event->frame_count * sizeof *frames);
    for (size_t i = 0; i < event->frame_count; i++) {
        frames[i].function = keep_text(log, frames[i].function);
        frames[i].url = keep_text(log, frames[i].url);
    }
    event->frames = frames;
}

static void keep(const struct trace_event *event)
{
    struct event_log *log = thread_trace->log;
    struct recorded_event kept = { .event = *event, .end_us = clock_now_us(thread_trace->clock) };
    pthread_mutex_lock(&log->mutex);
    if (log->events->len < MAX_EVENTS) {
        kept.thread = find_this_thread(log);
        keep_fields(log, &kept.event);
        g_array_append_val(log->events, kept);
    } else {
        log->dropped_count++;
    }
    pthread_mutex_unlock(&log->mutex);
}

void trace_record(const struct trace_event *event)
{
    if (trace_is_on())
        keep(event);
}

void trace_observe_steps(step_observer *observer, void *data)
{
    struct event_log *log = thread_trace->log;
    log->step_observer = observer;
    log->step_data = data;
    log->step_thread = observer ? thread_id() : 0;
}

void trace_add_step(struct trace_event *event)
{
    struct event_log *log = thread_trace->log;
    event->kind = TRACE_STEP;
    if (log->step_thread == thread_id())
        log->step_observer(log->step_data, event);
}

void trace_keep_step(const struct trace_event *event)
{
    keep(event);
}
