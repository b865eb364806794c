/* The events in Chrome's trace-event format, which Perfetto and the DevTools performance panel open. */
#include "tab/trace/event_log.h"

#include "ipc/json.h"

#include <unistd.h>

enum shape { SPAN, OVERLAP, INSTANT };

static const struct {
    const char *name;
    enum shape shape;
} kinds[] = {
#define TRACE_KIND(identifier, name, shape) { name, shape },
#include "tab/trace/kinds.def"
#undef TRACE_KIND
};

struct writer {
    GString *out;
    int process_id;
    const struct event_log *log;
};

static void open_event(const struct writer *writer, const char *name, const char *phase, unsigned thread)
{
    json_open_object(writer->out, NULL);
    json_put_text(writer->out, "name", name);
    json_put_text(writer->out, "cat", "tabloop");
    json_put_text(writer->out, "ph", phase);
    json_put_int(writer->out, "pid", writer->process_id);
    json_put_int(writer->out, "tid", g_array_index(writer->log->threads, struct recorded_thread, thread).id);
}

static void put_frames(GString *out, const struct trace_event *event)
{
    json_open_array(out, "frames");
    for (size_t i = 0; i < event->frame_count; i++) {
        json_open_object(out, NULL);
        json_put_text(out, "function", event->frames[i].function);
        json_put_text(out, "url", event->frames[i].url);
        json_put_int(out, "line", event->frames[i].line);
        json_put_int(out, "column", event->frames[i].column);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_if_set(GString *out, const char *key, const char *text)
{
    if (text)
        json_put_text(out, key, text);
}

static void put_arguments(GString *out, const struct trace_event *event)
{
    json_open_object(out, "args");
    put_if_set(out, "label", event->label);
    put_if_set(out, "category", event->category);
    put_if_set(out, "url", event->url);
    put_if_set(out, "initiator", event->initiator);
    if (event->text.data)
        json_put_str(out, "text", event->text);
    if (event->id)
        json_put_int(out, "id", (int64_t)event->id);
    if (event->value)
        json_put_int(out, "value", event->value);
    if (event->frame_count)
        put_frames(out, event);
    json_close_object(out);
}

static void write_event(const struct writer *writer, unsigned index)
{
    static const char *const phases[] = { [SPAN] = "X", [OVERLAP] = "b", [INSTANT] = "i" };
    const struct recorded_event *kept = &g_array_index(writer->log->events, struct recorded_event, index);
    const char *name = kinds[kept->event.kind].name;
    enum shape shape = kinds[kept->event.kind].shape;
    GString *out = writer->out;

    open_event(writer, name, phases[shape], kept->thread);
    json_put_int(out, "ts", shape == INSTANT ? kept->end_us : kept->event.start_us);
    if (shape != INSTANT)
        json_put_int(out, "dur", kept->end_us - kept->event.start_us);
    if (shape == OVERLAP)
        json_put_int(out, "id", index);
    put_arguments(out, &kept->event);
    json_close_object(out);
    if (shape != OVERLAP)
        return;
    open_event(writer, name, "e", kept->thread);
    json_put_int(out, "ts", kept->end_us);
    json_put_int(out, "id", index);
    json_close_object(out);
}

static void write_thread_name(const struct writer *writer, unsigned thread)
{
    open_event(writer, "thread_name", "M", thread);
    json_open_object(writer->out, "args");
    json_put_text(writer->out, "name", g_array_index(writer->log->threads, struct recorded_thread, thread).name);
    json_close_object(writer->out);
    json_close_object(writer->out);
}

void trace_write_json(struct trace *trace, GString *out)
{
    struct event_log *log = trace->log;
    struct writer writer = { out, getpid(), log };
    pthread_mutex_lock(&log->mutex);
    json_open_object(out, NULL);
    json_put_text(out, "displayTimeUnit", "ms");
    json_put_int(out, "droppedEvents", (int64_t)log->dropped_count);
    json_open_array(out, "traceEvents");
    for (unsigned i = 0; log->threads && i < log->threads->len; i++)
        write_thread_name(&writer, i);
    for (unsigned i = 0; log->events && i < log->events->len; i++)
        write_event(&writer, i);
    json_close_array(out);
    json_close_object(out);
    pthread_mutex_unlock(&log->mutex);
}
