/* A story for the terminal: a row for each step, with the queues as that step leaves them. */
#include "browser/explain/story.h"

#include "browser/output.h"

#define DIM "2"
#define BOLD "1"

enum { NUMBER_COLUMNS = 5, LINE_COLUMNS = 6, MIN_COLUMNS = 80 };

struct table {
    const struct story *story;
    GString *out;
    bool has_colour;
    size_t step_columns;
    size_t queue_columns;
    const char *url; /* of the last step that had a line */
    GHashTable *given_reasons;
};

static const char *colour_of(const struct step *step)
{
    static const char *const colours[][2] = {
        { "task", "1;34" },   { "call", "34" },   { "microtask", "35" },
        { "nextTick", "36" }, { "render", "33" }, { "output", "1;32" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++) {
        if (g_str_equal(step->kind, colours[i][0]))
            return step->is_error ? "1;31" : colours[i][1];
    }
    return "0";
}

/* A `width` of 0 neither cuts nor pads. */
static void put_cell(const struct table *table, const char *colour, struct str text, size_t width)
{
    if (table->has_colour)
        g_string_append_printf(table->out, "\033[%sm", colour);
    size_t used = output_append_cell(table->out, text, width ? width - 2 : 0);
    if (table->has_colour)
        g_string_append(table->out, "\033[0m");
    if (used < width)
        g_string_append_printf(table->out, "%*s", (int)(width - used), "");
}

static void end_row(const struct table *table)
{
    while (table->out->len && table->out->str[table->out->len - 1] == ' ')
        g_string_truncate(table->out, table->out->len - 1);
    g_string_append_c(table->out, '\n');
}

static void append_shelves(GString *text, const struct step *step, enum shelf first, enum shelf last)
{
    for (enum shelf shelf = first; shelf <= last; shelf++) {
        const struct shelf_view *view = &step->shelves[shelf];
        for (unsigned i = 0; i < view->count; i++)
            g_string_append_printf(text, "%s%u", text->len ? " " : "", view->items[i]->number);
        if (view->hidden_count)
            g_string_append_printf(text, " +%u", view->hidden_count);
    }
}

static const struct {
    const char *heading;
    enum shelf first, last;
    const char *colour;
} queue_columns[] = {
    { "nextTick", SHELF_TICKS, SHELF_TICKS, "36" },
    { "microtasks", SHELF_MICROTASKS, SHELF_MICROTASKS, "35" },
    { "tasks", SHELF_TASKS, SHELF_TASKS, "34" },
    { "waiting", SHELF_FRAME, SHELF_REQUESTS, DIM },
};

static size_t first_queue_column(const struct story *story)
{
    return g_str_equal(story->loop, "browser");
}

static void put_heading(const struct table *table)
{
    put_cell(table, BOLD, STR("step"), NUMBER_COLUMNS + 1);
    put_cell(table, BOLD, STR("line"), LINE_COLUMNS);
    put_cell(table, BOLD, STR("what happens"), table->step_columns);
    for (size_t i = first_queue_column(table->story); i < G_N_ELEMENTS(queue_columns); i++)
        put_cell(table, BOLD, str_from(queue_columns[i].heading), table->queue_columns);
    end_row(table);
}

static void put_remark(const struct table *table, const char *text)
{
    g_string_append_printf(table->out, "%*s", NUMBER_COLUMNS + 1 + LINE_COLUMNS, "");
    put_cell(table, DIM, str_from(text), 0);
    end_row(table);
}

static int depth_of(const struct step *step)
{
    static const char *const starts[] = { "microtask", "nextTick", "call", NULL };
    if (!step->running || g_str_equal(step->kind, "task"))
        return 0;
    return g_strv_contains(starts, step->kind) ? 1 : 2;
}

static struct str first_line(struct str text)
{
    struct str line = text;
    str_split(&text, '\n', &line);
    return line;
}

static void put_further_lines(const struct table *table, const struct step *step)
{
    struct str rest = step->output, line;
    for (bool is_first = true; rest.data && str_split(&rest, '\n', &line); is_first = false) {
        if (is_first)
            continue;
        g_string_append_printf(table->out, "%*s",
                               NUMBER_COLUMNS + 1 + LINE_COLUMNS + 2 * depth_of(step) + (int)strlen(step->label) + 2,
                               "");
        put_cell(table, colour_of(step), line, 0);
        end_row(table);
    }
}

static GString *describe(const struct step *step)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%*s%s", 2 * depth_of(step), "", step->label);
    if (step->subject && step->subject->queued_at)
        g_string_append_printf(text, " #%u", step->subject->number);
    if (step->output.data) {
        g_string_append(text, ": ");
        str_append(text, first_line(step->output));
    }
    return text;
}

/* The callers, for a step that happens inside a function that another called. */
static void put_stack(const struct table *table, const struct step *step)
{
    if (step->stack.count < 2)
        return;
    g_autoptr(GString) text = g_string_new("      in ");
    for (size_t i = 0; i < step->stack.count; i++) {
        const struct place *frame = &step->stack.frames[i];
        g_string_append_printf(text, "%s%s:%d", i ? " < " : "", *frame->function ? frame->function : "(anonymous)",
                               frame->line);
    }
    put_remark(table, text->str);
}

static void put_step(struct table *table, unsigned index)
{
    const struct step *step = &g_array_index(table->story->steps, struct step, index);
    const struct step *previous = index ? step - 1 : NULL;
    /* Each visit to a phase has its own copy of the name. */
    bool enters_phase = step->phase && (!previous || previous->phase != step->phase);
    if (previous && (enters_phase || (g_str_equal(step->kind, "task") && !step->phase)))
        end_row(table);
    if (enters_phase) {
        g_autofree char *phase = g_strdup_printf("[%s phase]", step->phase);
        put_remark(table, phase);
    }
    if (step->place.line && g_strcmp0(step->place.url, table->url)) {
        g_autofree char *file = g_path_get_basename(step->place.url);
        g_autofree char *remark = g_strdup_printf("[%s]", file);
        put_remark(table, remark);
        table->url = step->place.url;
    }

    g_string_append_printf(table->out, "%*u  ", NUMBER_COLUMNS - 1, index + 1);
    g_autofree char *line = step->place.line ? g_strdup_printf("%4d", step->place.line) : g_strdup("");
    put_cell(table, DIM, str_from(line), MAX(LINE_COLUMNS, strlen(line) + 2));
    g_autoptr(GString) what = describe(step);
    /* Output is shown whole, in place of the queues, which it doesn't change. */
    put_cell(table, colour_of(step), str_from_gstring(what), step->output.data ? 0 : table->step_columns);
    for (size_t i = first_queue_column(table->story); i < G_N_ELEMENTS(queue_columns) && !step->output.data; i++) {
        g_autoptr(GString) numbers = g_string_new(NULL);
        append_shelves(numbers, step, queue_columns[i].first, queue_columns[i].last);
        put_cell(table, queue_columns[i].colour, numbers->len ? str_from_gstring(numbers) : STR("-"),
                 table->queue_columns);
    }
    end_row(table);
    put_further_lines(table, step);
    put_stack(table, step);
    /* Each rule is spelt out the first time that it decides something. */
    if (*step->why && !g_str_equal(step->kind, "end") && g_hash_table_add(table->given_reasons, (char *)step->why)) {
        g_autofree char *why = g_strdup_printf("%*s  %s", 2 * depth_of(step), "", step->why);
        put_remark(table, why);
    }
}

void story_write_table(const struct story *story, int columns, bool has_colour, GString *out)
{
    size_t spare = (size_t)CLAMP(columns, MIN_COLUMNS, 140) - NUMBER_COLUMNS - 1 - LINE_COLUMNS;
    size_t queue_count = G_N_ELEMENTS(queue_columns) - first_queue_column(story);
    g_autoptr(GHashTable) given_reasons = g_hash_table_new(g_str_hash, g_str_equal);
    struct table table = { story, out, has_colour, .queue_columns = MAX(12, spare / 2 / queue_count),
                           .given_reasons = given_reasons };
    table.step_columns = MAX(32, spare - table.queue_columns * queue_count);
    put_heading(&table);
    for (unsigned i = 0; i < story->steps->len; i++)
        put_step(&table, i);
}
