/* Replays the events, keeping the queues as the loop had them, and takes a picture of them at each step. */
#include "browser/explain/events.h"

enum { MAX_SOURCE_LINES = 100000 };

struct teller {
    struct story *story;
    size_t max_steps;
    GQueue shelves[SHELF_COUNT];
    const struct event *event;
    const char *phase;
    const struct callback *running;
    bool is_browser;
    bool is_full;
};

const char *story_format(struct story *story, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_str(&story->arena, str_from(text)).data;
}

void story_add_source(struct story *story, const char *url, int first_line, struct str text)
{
    GPtrArray *lines = g_hash_table_lookup(story->sources, url);
    if (!lines) {
        lines = g_ptr_array_new();
        g_hash_table_insert(story->sources, g_strdup(url), lines);
    }
    unsigned index = (unsigned)first_line - 1;
    for (struct str line; text.data && index < MAX_SOURCE_LINES && str_split(&text, '\n', &line); index++) {
        line.length -= str_has_suffix(line, "\r");
        g_ptr_array_set_size(lines, (int)MAX(lines->len, index + 1));
        /* A timer's string runs under the page's own URL, and must not write over it. */
        if (!lines->pdata[index])
            lines->pdata[index] = (char *)arena_str(&story->arena, line).data;
    }
}

/* Where it starts to run. */
static struct place place_of(const struct callback *callback)
{
    bool resumes = g_str_equal(callback->label, "await") && callback->origin.line;
    return callback->function.line && !resumes ? callback->function : callback->origin;
}

static void introduce(struct story *story, struct callback *callback)
{
    if (callback->number)
        return;
    g_ptr_array_add(story->callbacks, callback);
    callback->number = story->callbacks->len;
    const char *name = callback->function.function;
    bool is_await = g_str_equal(callback->label, "await");
    const char *title =
        name && *name ? story_format(story, is_await ? "%s in %s" : "%s %s", callback->label, name) : callback->label;
    callback->start = place_of(callback);
    int line = callback->start.line;
    callback->title = line && (!is_await || callback->origin.line) ? story_format(story, "%s:%d", title, line) : title;
}

static struct shelf_view view_shelf(struct story *story, const GQueue *shelf)
{
    unsigned count = MIN(shelf->length, SHOWN_PER_SHELF);
    const struct callback **items = count ? arena_new(&story->arena, const struct callback *, count) : NULL;
    const GList *link = shelf->head;
    for (unsigned i = 0; i < count; i++, link = link->next)
        items[i] = link->data;
    return (struct shelf_view){ items, count, shelf->length - count };
}

static void add_step(struct teller *teller, struct step step)
{
    struct story *story = teller->story;
    if (story->steps->len >= teller->max_steps) {
        teller->is_full = story->is_cut = true;
        return;
    }
    step.time_us = teller->event->time_us;
    step.phase = teller->phase;
    step.running = teller->running;
    if (teller->is_browser && !step.lock)
        step.lock = teller->running ? "js" : "free";
    if (!step.place.line && step.stack.count)
        step.place = step.stack.frames[0];
    for (size_t i = 0; i < SHELF_COUNT; i++)
        step.shelves[i] = view_shelf(story, &teller->shelves[i]);
    g_array_append_val(story->steps, step);
}

static enum shelf shelf_for(const struct teller *teller, const struct callback *callback)
{
    static const char *const queues[] = {
        [SHELF_TICKS] = "nextTick",
        [SHELF_MICROTASKS] = "microtask",
        [SHELF_FRAME] = "frame",
        [SHELF_REQUESTS] = "request",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
        if (queues[i] && g_str_equal(callback->queue, queues[i]))
            return i;
    }
    /* Node's "zero" is a millisecond. */
    return callback->due_us > teller->event->time_us + (teller->is_browser ? 0 : 1000) ? SHELF_TIMERS : SHELF_TASKS;
}

static void unshelve(struct teller *teller, struct callback *callback)
{
    if (callback->link.data)
        g_queue_unlink(&teller->shelves[callback->shelf], &callback->link);
    callback->link.data = NULL;
}

static void shelve(struct teller *teller, struct callback *callback, enum shelf shelf)
{
    unshelve(teller, callback);
    callback->shelf = shelf;
    callback->link.data = callback;
    GList *before = teller->shelves[shelf].tail;
    while (shelf == SHELF_TIMERS && before && ((struct callback *)before->data)->due_us > callback->due_us)
        before = before->prev;
    g_queue_insert_after_link(&teller->shelves[shelf], before, &callback->link);
}

/* What is on its way anyway, such as the rest of the document, is not the page's to queue. */
static bool is_worth_queueing(const struct callback *callback)
{
    static const char *const unlisted[] = { "parser", "navigation", "control", NULL };
    return !g_strv_contains(unlisted, callback->queue) && !g_str_equal(callback->label, "script");
}

static void tell_queued(struct teller *teller, struct callback *callback)
{
    struct story *story = teller->story;
    if (!is_worth_queueing(callback))
        return;
    enum shelf shelf = shelf_for(teller, callback);
    shelve(teller, callback, shelf);
    callback->queued_at = story->steps->len + 1;
    const char *label = story_format(story, "%s %s", shelf == SHELF_REQUESTS ? "start" : "queue", callback->title);
    if (shelf == SHELF_TIMERS)
        label = story_format(story, "set %s, due at %.0f ms", callback->title, (double)callback->due_us / 1000);
    struct step step = { "queue", label, reason_for_queueing(story, callback, shelf), .stack = teller->event->stack,
                         .subject = callback };
    if (!step.stack.count || g_str_equal(callback->label, "await"))
        step.place = callback->origin;
    add_step(teller, step);
}

static void tell_due(struct teller *teller, struct callback *callback)
{
    if (!callback->link.data || callback->shelf != SHELF_TIMERS)
        return;
    shelve(teller, callback, SHELF_TASKS);
    const char *label = story_format(teller->story, "%s is due", callback->title);
    add_step(teller, (struct step){ "due", label, "Its delay is over. It still waits for its turn.",
                                    .place = callback->origin, .subject = callback });
}

static void tell_started(struct teller *teller, struct callback *callback)
{
    unshelve(teller, callback);
    bool is_nested = teller->running != NULL;
    if (!is_nested)
        teller->running = callback;
    bool is_own_kind = g_str_equal(callback->queue, "microtask") || g_str_equal(callback->queue, "nextTick");
    add_step(teller, (struct step){
                         .kind = is_own_kind ? callback->queue
                                 : is_nested ? "call"
                                             : "task",
                         .label = story_format(teller->story, "run %s", callback->title),
                         .why = reason_for_running(teller->story, callback),
                         .place = callback->start,
                         .stack = { &callback->start, callback->function.line != 0 },
                         .subject = callback,
                     });
}

static void tell_call(struct teller *teller, const struct event *event)
{
    const char *name = event->stack.count ? event->stack.frames[0].function : "";
    bool is_script = str_is(event->text, "script");
    if (event->is_own_call || (!is_script && !event->stack.count))
        return;
    const char *why = event->stack.count > !is_script
                          ? "Script made this call, so the stack is not empty, and microtasks wait until it is."
                          : "The same task makes another call. The stack was empty in between, so microtasks have run.";
    const char *label = is_script ? "run script" : story_format(teller->story, "call %s", *name ? name : "a listener");
    add_step(teller, (struct step){ "call", label, why, .stack = event->stack });
}

static void tell_output(struct teller *teller, const struct event *event)
{
    struct str text = event->text.data ? event->text : STR("");
    text.length -= str_has_suffix(text, "\n");
    add_step(teller, (struct step){ "output", event->value ? "print an error" : "print", "", .stack = event->stack,
                                    .output = text, .is_error = event->value != 0 });
}

static void tell_about_callback(struct teller *teller, const struct event *event)
{
    struct callback *callback = event->callback;
    if (!callback || !callback->is_shown)
        return;
    introduce(teller->story, callback);
    if (event->kind == EVENT_QUEUED) {
        tell_queued(teller, callback);
    } else if (event->kind == EVENT_READY) {
        tell_due(teller, callback);
    } else if (event->kind == EVENT_STARTED || event->kind == EVENT_MICROTASK) {
        tell_started(teller, callback);
    } else if (event->kind == EVENT_DROPPED && callback->link.data) {
        unshelve(teller, callback);
        const char *label = story_format(teller->story, "cancel %s", callback->title);
        add_step(teller,
                 (struct step){ "cancel", label, "It will not run.", .stack = event->stack, .subject = callback });
    } else if (event->kind == EVENT_FINISHED) {
        unshelve(teller, callback);
    }
}

/* Node's timers don't say when they fall due: the phase just looks at the clock. */
static void move_due_timers(struct teller *teller)
{
    struct callback *first;
    while ((first = g_queue_peek_head(&teller->shelves[SHELF_TIMERS])) && first->due_us <= teller->event->time_us)
        tell_due(teller, first);
}

static void tell(struct teller *teller, const struct event *event)
{
    teller->event = event;
    switch (event->kind) {
    case EVENT_ENDED:
        teller->running = NULL;
        break;
    case EVENT_PHASE:
        teller->phase = event->text.data;
        if (str_is(event->text, "timers"))
            move_due_timers(teller);
        break;
    case EVENT_RENDERED:
        if (teller->story->steps->len)
            add_step(
                teller,
                (struct step){ "render", "render a frame",
                               "Script has let go of the page lock, so the render thread does style, layout and paint.",
                               .lock = "render" });
        break;
    case EVENT_OUTPUT:
        tell_output(teller, event);
        break;
    case EVENT_CALL:
        tell_call(teller, event);
        break;
    default:
        tell_about_callback(teller, event);
    }
}

struct story *story_new(struct json trace, const char *loop, size_t max_steps, bool is_unfinished)
{
    struct story *story = g_new0(struct story, 1);
    story->loop = loop;
    story->steps = g_array_new(false, false, sizeof(struct step));
    story->callbacks = g_ptr_array_new();
    story->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    story->is_cut = is_unfinished || json_as_int(json_get(trace, "droppedEvents"), 0) > 0;

    g_autoptr(GArray) events = events_read(story, trace);
    struct teller teller = { story, max_steps, .event = &(struct event){ 0 },
                             .is_browser = g_str_equal(loop, "browser") };
    for (unsigned i = 0; i < events->len && !teller.is_full; i++)
        tell(&teller, &g_array_index(events, struct event, i));
    teller.running = NULL;
    teller.phase = NULL;
    if (!story->is_cut) {
        teller.max_steps++;
        add_step(&teller, (struct step){ "end", "the end", "The run is over." });
    }
    return story;
}

void story_free(struct story *story)
{
    g_array_unref(story->steps);
    g_ptr_array_unref(story->callbacks);
    g_hash_table_unref(story->sources);
    arena_fini(&story->arena);
    g_free(story);
}
