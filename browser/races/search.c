/* Breadth first: a run's children each depart from it at one later choice. So every schedule is reached once, and
 * the first to show an outcome is among the shortest. */
#include "browser/races/search.h"

#include "browser/context/context.h"
#include "browser/explain/hints.h"
#include "browser/tab.h"

constexpr int MAX_PARALLEL_RUNS = 8;

struct run {
    struct search *search;
    struct options options;
    char *schedule;
    unsigned first_free_position;
    struct visit *visit;
    struct outcome *outcome;
    struct ipc_message *choices;
    GError *error;
    bool is_done;
};

struct search {
    struct browser *browser;
    const struct options *options;
    const struct target *target;
    struct findings *findings;
    struct recording *recording;
    GString *config;
    GQueue waiting, running; /* of struct run; they are judged in this order, whichever ends first */
    GHashTable *outcomes_by_key;
    unsigned planned_count;
    bool has_news;
};

static void free_outcome(void *data)
{
    struct outcome *outcome = data;
    if (!outcome)
        return;
    g_ptr_array_unref(outcome->lines);
    g_ptr_array_unref(outcome->errors);
    g_ptr_array_unref(outcome->departures);
    g_free(outcome->schedule);
    g_free(outcome);
}

static void free_run(void *data)
{
    struct run *run = data;
    visit_free(run->visit);
    free_outcome(run->outcome);
    g_clear_error(&run->error);
    g_free(run->choices);
    g_free(run->schedule);
    g_free(run);
}

/* Takes `schedule`. */
static void plan(struct search *search, char *schedule, unsigned first_free_position)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){ search, .schedule = schedule, .first_free_position = first_free_position };
    g_queue_push_tail(&search->waiting, run);
    search->planned_count++;
}

static void free_line(void *line)
{
    g_string_free(line, true);
}

static void add_lines(GPtrArray *lines, struct str text, bool is_first_enough)
{
    for (struct str line; str_split(&text, '\n', &line);) {
        g_ptr_array_add(lines, g_string_new_len(line.data, (gssize)line.length));
        if (is_first_enough)
            break;
    }
}

static void on_console(void *data, struct str text, bool is_error)
{
    struct run *run = data;
    struct findings *findings = run->search->findings;
    add_lines(is_error ? run->outcome->errors : run->outcome->lines, text, is_error);
    if (is_error && !findings->hint && !findings->explored_count)
        findings->hint = hint_for_error(&run->options, run->search->target, text);
}

static void finish(struct run *run)
{
    visit_free(g_steal_pointer(&run->visit));
    run->is_done = run->search->has_news = true;
}

static void on_choices(void *data, const struct ipc_message *reply)
{
    struct run *run = data;
    if (ipc_reply_ok(reply, &run->error))
        run->choices = ipc_message_copy(reply);
    finish(run);
}

/* That an expression throws under some schedules is an outcome like any other. */
static void take_result(struct run *run, const struct ipc_message *reply)
{
    bool is_error = reply->kind == IPC_ERROR;
    g_autoptr(GString) text = json_as_gstring(json_get(reply->body, is_error ? "message" : "text"));
    if (text)
        add_lines(is_error ? run->outcome->errors : run->outcome->lines, str_from_gstring(text), is_error);
}

static void on_dom(void *data, const struct ipc_message *reply)
{
    struct run *run = data;
    if (reply)
        take_result(run, reply);
    visit_call(run->visit, "Recorder.choices", NULL, on_choices, run);
}

static void on_value(void *data, const struct ipc_message *reply)
{
    struct run *run = data;
    if (reply)
        take_result(run, reply);
    if (run->options.dump_dom)
        visit_dump_dom(run->visit, on_dom, run);
    else
        on_dom(run, NULL);
}

static void on_loaded(void *data, const struct ipc_message *reply)
{
    struct run *run = data;
    if (!ipc_reply_ok(reply, &run->error)) {
        finish(run);
        return;
    }
    run->outcome->status = visit_exit_status(run->visit, reply);
    if (run->options.eval)
        visit_eval(run->visit, run->options.eval, on_value, run);
    else
        on_value(run, NULL);
}

static void start(struct search *search, struct run *run)
{
    run->options = *search->options;
    run->options.schedule = run->schedule;
    run->outcome = g_new0(struct outcome, 1);
    run->outcome->lines = g_ptr_array_new_with_free_func(free_line);
    run->outcome->errors = g_ptr_array_new_with_free_func(free_line);
    run->outcome->departures = g_ptr_array_new_with_free_func(g_free);
    g_queue_push_tail(&search->running, run);

    struct context *context =
        tab_context_new(&run->options, &(struct context_options){ .recording = search->recording }, &run->error);
    struct visit_setup setup = { .config = search->config, .context = context, .on_console = on_console, .data = run };
    run->visit = context ? visit_new(search->browser, &run->options, search->target, &setup, &run->error) : NULL;
    context_unref(context);
    if (run->visit)
        visit_load(run->visit, on_loaded, run);
    else
        finish(run);
}

static char *option_label(struct json choice, int64_t index)
{
    struct json options = json_get(choice, "options");
    struct json option = JSON_ABSENT;
    while (json_next_item(options, &option) && index-- > 0)
        continue;
    char *label = json_as_text(option);
    return label ? label : g_strdup("?");
}

static void describe_departure(struct outcome *outcome, struct json choice, unsigned position)
{
    int64_t picked = json_as_int(json_get(choice, "picked"), 0);
    if (!picked)
        return;
    g_autofree char *usual = option_label(choice, 0);
    g_autofree char *other = option_label(choice, picked);
    g_ptr_array_add(outcome->departures,
                    g_strdup_printf("at choice %u, \"%s\" instead of \"%s\"", position, other, usual));
}

static void plan_alternatives(struct search *search, const struct run *run, struct json choice, unsigned position)
{
    struct json options = json_get(choice, "options");
    struct json option = JSON_ABSENT;
    json_next_item(options, &option);
    bool is_first_departure = g_str_equal(run->schedule, "0");
    for (unsigned index = 1; json_next_item(options, &option); index++) {
        if (search->planned_count >= (unsigned)search->options->max_schedules) {
            search->findings->cut_by = "--max-schedules";
            return;
        }
        plan(search,
             g_strdup_printf("%s%s%u:%u", is_first_departure ? "" : run->schedule, is_first_departure ? "" : ",",
                             position, index),
             position + 1);
    }
}

static GString *key_of(const struct outcome *outcome)
{
    GString *key = g_string_new(NULL);
    g_string_append_printf(key, "%d %u", outcome->status, outcome->lines->len);
    const GPtrArray *lists[] = { outcome->lines, outcome->errors };
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (unsigned i = 0; i < lists[list]->len; i++)
            str_append(g_string_append_c(key, '\n'), str_from_gstring(lists[list]->pdata[i]));
    }
    return key;
}

static void judge(struct search *search, struct run *run)
{
    struct json choices = json_get(run->choices->body, "choices");
    unsigned position = 1;
    for (struct json choice = JSON_ABSENT; json_next_item(choices, &choice); position++) {
        describe_departure(run->outcome, choice, position);
        if (position >= run->first_free_position)
            plan_alternatives(search, run, choice, position);
    }
    if (json_as_bool(json_get(run->choices->body, "cut"), false))
        search->findings->cut_by = "the length of one run";
    if (!json_as_bool(json_get(run->choices->body, "followed"), true))
        search->findings->cut_by = "something outside the loop that differs between runs";

    GString *key = key_of(run->outcome);
    struct outcome *known = g_hash_table_lookup(search->outcomes_by_key, key);
    if (known) {
        g_string_free(key, true);
    } else {
        known = g_steal_pointer(&run->outcome);
        known->schedule = g_strdup(run->schedule);
        g_hash_table_insert(search->outcomes_by_key, key, known);
        g_ptr_array_add(search->findings->outcomes, known);
    }
    known->run_count++;
    search->findings->explored_count++;
}

static bool judge_finished_runs(struct search *search, GError **error)
{
    struct run *run;
    while ((run = g_queue_peek_head(&search->running)) && run->is_done) {
        if (run->error && search->findings->explored_count)
            g_prefix_error(&run->error, "with --schedule %s: ", run->schedule);
        if (run->error) {
            g_propagate_error(error, g_steal_pointer(&run->error));
            return false;
        }
        judge(search, run);
        free_run(g_queue_pop_head(&search->running));
    }
    return true;
}

static bool explore(struct search *search, GError **error)
{
    double timeout = search->options->timeout;
    int64_t deadline_us = timeout > 0 ? g_get_monotonic_time() + (int64_t)(timeout * G_USEC_PER_SEC) : INT64_MAX;
    unsigned width = MIN(g_get_num_processors() + 1, MAX_PARALLEL_RUNS);
    plan(search, g_strdup("0"), 1);
    while (search->waiting.head || search->running.head) {
        if (search->findings->explored_count && g_get_monotonic_time() > deadline_us) {
            search->findings->cut_by = "--timeout";
            break;
        }
        search->has_news = false;
        while (search->waiting.head && search->running.length < width)
            start(search, g_queue_pop_head(&search->waiting));
        browser_run_until(search->browser, &search->has_news);
        if (!judge_finished_runs(search, error))
            return false;
    }
    return true;
}

bool search_schedules(struct browser *browser, const struct options *options, const struct target *target,
                      struct findings *findings, GError **error)
{
    *findings = (struct findings){ options->loop, g_ptr_array_new_with_free_func(free_outcome) };
    g_autoptr(GString) config = g_string_new(NULL);
    json_put_int(config, "epochMs", g_get_real_time() / 1000);
    json_put_bool(config, "scratchFiles", true);
    g_autoptr(GHashTable) outcomes =
        g_hash_table_new_full((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal, free_line, NULL);
    struct search search = { browser, options, target, findings, recording_new(), config, .outcomes_by_key = outcomes };
    bool has_succeeded = explore(&search, error);
    g_queue_clear_full(&search.running, free_run);
    g_queue_clear_full(&search.waiting, free_run);
    recording_free(search.recording);
    return has_succeeded;
}

void findings_fini(struct findings *findings)
{
    g_clear_pointer(&findings->outcomes, g_ptr_array_unref);
}
