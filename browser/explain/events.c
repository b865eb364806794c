#include "browser/explain/events.h"

#include "tab/trace/steps.h"

struct reader {
    struct story *story;
    GArray *events;
    GArray *microtask_queueings;
    GHashTable *callbacks; /* by id */
    struct callback *task;
    struct callback *current; /* the task, or a callback inside it */
    bool has_current_called;
};

static struct str read_str(struct story *story, struct json value)
{
    g_autoptr(GString) text = json_as_gstring(value);
    return text ? arena_str(&story->arena, str_from_gstring(text)) : STR_NULL;
}

static const char *read_text(struct story *story, struct json object, const char *key, const char *fallback)
{
    const char *text = read_str(story, json_get(object, key)).data;
    return text ? text : fallback;
}

static struct stack read_stack(struct story *story, struct json frames)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct place));
    for (struct json frame = JSON_ABSENT; json_next_item(frames, &frame);) {
        struct place place = { read_text(story, frame, "function", ""), read_text(story, frame, "url", ""),
                               (int)CLAMP(json_as_int(json_get(frame, "line"), 0), 0, G_MAXINT) };
        g_array_append_val(places, place);
    }
    if (!places->len)
        return (struct stack){ 0 };
    return (struct stack){ arena_copy(&story->arena, places->data, places->len * sizeof(struct place)), places->len };
}

static struct place innermost(struct stack stack)
{
    return stack.count ? stack.frames[0] : (struct place){ 0 };
}

static struct callback *new_callback(struct reader *reader, const char *queue, const char *label)
{
    struct callback *callback = arena_new(&reader->story->arena, struct callback, 1);
    callback->queue = queue;
    callback->label = label ? label : "task";
    return callback;
}

static void *key_of(struct json arguments)
{
    return GSIZE_TO_POINTER(json_as_int(json_get(arguments, "id"), 0));
}

static void read_queued(struct reader *reader, struct event *event, struct json arguments)
{
    struct callback *callback =
        new_callback(reader, read_text(reader->story, arguments, "category", ""), event->text.data);
    callback->origin = innermost(event->stack);
    const char *slash = strrchr(callback->label, '/');
    if (slash && g_str_equal(callback->queue, "request"))
        callback->label = story_format(reader->story, "request %.60s", slash[1] ? slash + 1 : callback->label);
    callback->due_us = event->value;
    /* Until it starts. Then what it does decides. */
    callback->is_shown = callback->origin.line || g_str_equal(callback->queue, "request");
    g_hash_table_insert(reader->callbacks, key_of(arguments), callback);
    event->callback = callback;
}

static void begin(struct reader *reader, struct callback *callback)
{
    reader->current = callback;
    reader->has_current_called = false;
    callback->has_started = true;
}

static void read_started(struct reader *reader, struct event *event, struct json arguments)
{
    if (!event->callback || event->callback->has_started)
        event->callback = new_callback(reader, read_text(reader->story, arguments, "category", ""), event->text.data);
    if (g_str_equal(event->callback->queue, "control"))
        event->callback->label = "input";
    event->callback->is_shown = false;
    begin(reader, event->callback);
    if (!reader->task)
        reader->task = event->callback;
}

static void show_running(struct reader *reader)
{
    if (reader->task)
        reader->task->is_shown = true;
    if (reader->current)
        reader->current->is_shown = true;
}

static void read_microtask(struct reader *reader, struct event *event)
{
    event->callback = new_callback(reader, "microtask", "await");
    event->callback->origin = innermost(event->stack);
    struct event queueing = *event;
    queueing.kind = EVENT_QUEUED;
    queueing.position = (size_t)CLAMP(event->value, 0, (int64_t)event->position);
    g_array_append_val(reader->microtask_queueings, queueing);
    event->stack = (struct stack){ 0 };
    begin(reader, event->callback);
    show_running(reader);
}

static void name_microtask(struct callback *callback, const char *api, bool is_written)
{
    static const char *const labels[][2] = {
        { "pass", "promise passed on" },
        { "adopt", "promise adopted" },
        { "script", "module" },
        { "", "observer" },
    };
    callback->cause = api;
    callback->label = is_written || g_str_equal(api, "queueMicrotask") ? api : "promise settled";
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (g_str_equal(api, labels[i][0]))
            callback->label = labels[i][1];
    }
}

static void read_call(struct reader *reader, struct event *event, struct json arguments)
{
    struct callback *current = reader->current;
    const char *api = read_text(reader->story, arguments, "category", "");
    bool is_written = key_of(arguments);
    /* Node's own nextTick callbacks are many, and matter only if they lead to the script's code. */
    if (is_written || !current || current->origin.line || !g_str_equal(current->queue, "nextTick"))
        show_running(reader);
    event->text = str_from(api);
    event->is_own_call = current && !reader->has_current_called && event->stack.count == is_written;
    reader->has_current_called = true;
    if (!event->is_own_call)
        return;
    if (is_written)
        current->function = innermost(event->stack);
    if (event->value)
        current->origin =
            (struct place){ "", read_text(reader->story, arguments, "url", ""), (int)CLAMP(event->value, 0, G_MAXINT) };
    if (g_str_equal(current->queue, "microtask"))
        name_microtask(current, api, is_written);
    else if (g_str_equal(api, "script"))
        current->label = "script";
}

/* A job that calls nothing we can see resumes an async function, which the first stack inside it names. */
static void name_resumed_function(struct callback *callback, struct stack stack)
{
    if (callback && g_str_equal(callback->queue, "microtask") && !callback->cause && !callback->function.line &&
        stack.count)
        callback->function = stack.frames[stack.count - 1];
}

static void interpret(struct reader *reader, struct event *event, struct json arguments)
{
    if (event->kind != EVENT_CALL)
        event->callback = g_hash_table_lookup(reader->callbacks, key_of(arguments));
    if (event->kind != EVENT_CALL && event->kind != EVENT_MICROTASK)
        name_resumed_function(reader->current, event->stack);
    if (event->stack.count && event->kind != EVENT_STARTED && event->kind != EVENT_MICROTASK)
        show_running(reader);
    switch (event->kind) {
    case EVENT_QUEUED:
        read_queued(reader, event, arguments);
        break;
    case EVENT_STARTED:
        read_started(reader, event, arguments);
        break;
    case EVENT_MICROTASK:
        read_microtask(reader, event);
        break;
    case EVENT_CALL:
        read_call(reader, event, arguments);
        break;
    case EVENT_OUTPUT:
        show_running(reader);
        break;
    case EVENT_FINISHED:
        /* The task that brings an answer goes back to the line that asked. */
        if (event->callback && reader->task && !reader->task->origin.line)
            reader->task->origin = event->callback->origin;
        break;
    case EVENT_RETURNED:
        reader->current = reader->task;
        reader->has_current_called = true;
        break;
    case EVENT_ENDED:
        reader->task = reader->current = NULL;
        break;
    case EVENT_SOURCE:
        story_add_source(reader->story, read_text(reader->story, arguments, "url", ""),
                         (int)CLAMP(event->value, 1, G_MAXINT), event->text);
        break;
    default:
        break;
    }
}

static enum event_kind kind_of(struct json label)
{
    static const char *const names[EVENT_KIND_COUNT] = {
        STEP_QUEUED,   STEP_READY,  STEP_DROPPED, STEP_FINISHED,  STEP_STARTED, STEP_ENDED, STEP_PHASE,
        STEP_RENDERED, STEP_OUTPUT, STEP_SOURCE,  STEP_MICROTASK, STEP_CALL,    STEP_SEEN,  STEP_RETURNED,
    };
    enum event_kind kind = 0;
    while (kind < EVENT_KIND_COUNT && !json_equals(label, names[kind]))
        kind++;
    return kind;
}

static void read_event(struct reader *reader, struct json recorded)
{
    struct json arguments = json_get(recorded, "args");
    struct event event = {
        .kind = kind_of(json_get(arguments, "label")),
        .time_us = json_as_int(json_get(recorded, "ts"), 0),
        .text = read_str(reader->story, json_get(arguments, "text")),
        .value = json_as_int(json_get(arguments, "value"), 0),
        .stack = read_stack(reader->story, json_get(arguments, "frames")),
        .position = reader->events->len,
    };
    interpret(reader, &event, arguments);
    g_array_append_val(reader->events, event);
}

/* Both lists are in order, since jobs run in the order that they were queued. */
static GArray *merge(const GArray *events, const GArray *queueings)
{
    GArray *merged = g_array_sized_new(false, false, sizeof(struct event), events->len + queueings->len);
    unsigned next = 0;
    for (unsigned i = 0; i < events->len; i++) {
        for (; next < queueings->len && g_array_index(queueings, struct event, next).position <= i; next++) {
            struct event queueing = g_array_index(queueings, struct event, next);
            queueing.time_us = g_array_index(events, struct event, i ? i - 1 : 0).time_us;
            g_array_append_val(merged, queueing);
        }
        g_array_append_val(merged, g_array_index(events, struct event, i));
    }
    return merged;
}

GArray *events_read(struct story *story, struct json trace)
{
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct event));
    g_autoptr(GArray) queueings = g_array_new(false, false, sizeof(struct event));
    g_autoptr(GHashTable) callbacks = g_hash_table_new(NULL, NULL);
    struct reader reader = { story, events, queueings, callbacks };
    struct json list = json_get(trace, "traceEvents");
    for (struct json recorded = JSON_ABSENT; json_next_item(list, &recorded);) {
        if (json_equals(json_get(recorded, "name"), "Step"))
            read_event(&reader, recorded);
    }
    GArray *merged = merge(events, queueings);
    awaits_locate(story, merged);
    return merged;
}
