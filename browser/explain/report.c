/* A story as JSON, and as one page that carries that JSON. */
#include "browser/explain/story.h"

#include "browser/page/page.h"

static const char *const shelf_keys[SHELF_COUNT] = { "ticks",          "microtasks", "tasks",
                                                     "frameCallbacks", "timers",     "requests" };

static void put_place(GString *out, struct place place)
{
    if (!place.line) {
        json_put_null(out, "line");
        return;
    }
    json_put_text(out, "url", place.url);
    json_put_int(out, "line", place.line);
}

static void put_stack(GString *out, struct stack stack)
{
    json_open_array(out, "stack");
    for (size_t i = 0; i < stack.count; i++) {
        const struct place *frame = &stack.frames[i];
        g_autofree char *file = g_path_get_basename(frame->url);
        json_put_format(out, NULL, "%s (%s:%d)", *frame->function ? frame->function : "<anonymous>", file, frame->line);
    }
    json_close_array(out);
    json_open_array(out, "frames");
    for (size_t i = 0; i < stack.count; i++) {
        json_open_object(out, NULL);
        json_put_text(out, "function", stack.frames[i].function);
        put_place(out, stack.frames[i]);
        json_close_object(out);
    }
    json_close_array(out);
}

/* Once as titles, for people, and once as the callbacks' numbers. */
static void put_shelves(GString *out, const struct step *step)
{
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++) {
        json_open_array(out, shelf_keys[shelf]);
        for (unsigned i = 0; i < step->shelves[shelf].count; i++)
            json_put_text(out, NULL, step->shelves[shelf].items[i]->title);
        json_close_array(out);
    }
    json_open_array(out, "waiting");
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++) {
        for (unsigned i = 0; i < step->shelves[shelf].count; i++)
            json_put_int(out, NULL, step->shelves[shelf].items[i]->number);
    }
    json_close_array(out);
    json_open_object(out, "notListed");
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++) {
        if (step->shelves[shelf].hidden_count)
            json_put_int(out, shelf_keys[shelf], step->shelves[shelf].hidden_count);
    }
    json_close_object(out);
}

static void put_lines(GString *out, const char *key, struct str text)
{
    json_open_array(out, key);
    for (struct str line; text.data && str_split(&text, '\n', &line);)
        json_put_str(out, NULL, line);
    json_close_array(out);
}

static void put_step(GString *out, const struct step *step)
{
    json_open_object(out, NULL);
    json_put_text(out, "kind", step->kind);
    json_put_text(out, "label", step->label);
    json_put_text(out, "why", step->why);
    json_put_double(out, "timeMs", (double)step->time_us / 1000);
    put_place(out, step->place);
    if (step->phase)
        json_put_text(out, "phase", step->phase);
    if (step->lock)
        json_put_text(out, "lock", step->lock);
    if (step->subject)
        json_put_int(out, "callback", step->subject->number);
    if (step->running)
        json_put_int(out, "task", step->running->number);
    put_stack(out, step->stack);
    put_shelves(out, step);
    put_lines(out, "output", step->is_error ? STR_NULL : step->output);
    put_lines(out, "errors", step->is_error ? step->output : STR_NULL);
    json_close_object(out);
}

static void put_callback(GString *out, const struct callback *callback)
{
    json_open_object(out, NULL);
    json_put_int(out, "number", callback->number);
    json_put_text(out, "title", callback->title);
    json_put_text(out, "queue", callback->queue);
    put_place(out, callback->start);
    if (callback->due_us)
        json_put_double(out, "dueMs", (double)callback->due_us / 1000);
    if (callback->queued_at)
        json_put_int(out, "queuedAtStep", (int64_t)callback->queued_at);
    json_open_object(out, "queuedFrom");
    put_place(out, callback->origin);
    json_close_object(out);
    json_close_object(out);
}

static void put_sources(GString *out, const struct story *story)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    json_open_array(out, "sources");
    for (unsigned i = 0; i < story->steps->len; i++) {
        const char *url = g_array_index(story->steps, struct step, i).place.url;
        const GPtrArray *lines = url ? g_hash_table_lookup(story->sources, url) : NULL;
        if (!lines || !g_hash_table_add(written, (char *)url))
            continue;
        json_open_object(out, NULL);
        json_put_text(out, "url", url);
        json_open_array(out, "lines");
        for (unsigned line = 0; line < lines->len; line++)
            json_put_text(out, NULL, lines->pdata[line]);
        json_close_array(out);
        json_close_object(out);
    }
    json_close_array(out);
}

void story_write_json(const struct story *story, const char *title, GString *out)
{
    json_open_object(out, NULL);
    json_put_int(out, "version", 1);
    json_put_text(out, "target", title);
    json_put_text(out, "loop", story->loop);
    json_put_bool(out, "truncated", story->is_cut);
    json_open_array(out, "steps");
    for (unsigned i = 0; i < story->steps->len; i++)
        put_step(out, &g_array_index(story->steps, struct step, i));
    json_close_array(out);
    json_open_array(out, "callbacks");
    for (unsigned i = 0; i < story->callbacks->len; i++)
        put_callback(out, story->callbacks->pdata[i]);
    json_close_array(out);
    put_sources(out, story);
    json_close_object(out);
}

void story_write_html(const struct story *story, const char *title, GString *out)
{
    g_autoptr(GString) json = g_string_new(NULL);
    story_write_json(story, title, json);
    report_page_write("browser/explain/page/page", str_from_gstring(json), out);
}
