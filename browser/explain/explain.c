/* tabloop explain: runs a target once on a virtual clock, and reports each step of its loop. */
#include "base/error.h"
#include "browser/command.h"
#include "browser/explain/hints.h"
#include "browser/explain/story.h"
#include "browser/output.h"
#include "browser/visit.h"

#include <sys/ioctl.h>
#include <unistd.h>

constexpr int PIPE_COLUMNS = 110;

struct explanation {
    const struct options *options;
    const struct target *target;
    bool is_over;
    bool has_reached_limit;
    const char *hint;
    int status;
    struct visit *visit;
    GError *error;
};

static void on_console(void *data, struct str text, bool is_error)
{
    struct explanation *explanation = data;
    if (is_error && !explanation->hint)
        explanation->hint = hint_for_error(explanation->options, explanation->target, text);
}

static void on_event(void *data, const struct ipc_message *event)
{
    struct explanation *explanation = data;
    if (g_str_equal(event->method, "Recorder.stepLimitReached") && !explanation->is_over)
        explanation->is_over = explanation->has_reached_limit = true;
}

static void on_loaded(void *data, const struct ipc_message *reply)
{
    struct explanation *explanation = data;
    if (explanation->is_over)
        return;
    explanation->is_over = true;
    if (ipc_reply_ok(reply, &explanation->error))
        explanation->status = visit_exit_status(explanation->visit, reply);
}

/* Gives the reply that carries the trace. */
static struct ipc_message *record(struct explanation *explanation, struct browser *browser, GError **error)
{
    struct visit_setup setup = { .on_console = on_console, .on_event = on_event, .data = explanation };
    explanation->visit = visit_new(browser, explanation->options, explanation->target, &setup, error);
    if (!explanation->visit)
        return NULL;
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_int(members, "limit", explanation->options->max_steps);
    visit_call(explanation->visit, "Recorder.startSteps", members, NULL, NULL);
    visit_load(explanation->visit, on_loaded, explanation);
    browser_run_until(browser, &explanation->is_over);

    struct ipc_message *reply = NULL;
    if (explanation->error)
        g_propagate_error(error, explanation->error);
    else
        reply = visit_call_wait(explanation->visit, "Recorder.trace", NULL, error);
    visit_free(explanation->visit);
    return reply;
}

/* The tab reports only scripts; a lesson's markup is worth seeing too. */
static void add_page_source(struct story *story, const struct target *target)
{
    g_autofree char *text = NULL;
    size_t length;
    if (target->kind != TARGET_PAGE || !g_file_get_contents(target->path, &text, &length, NULL) ||
        !g_utf8_validate_len(text, length, NULL))
        return;
    g_hash_table_remove(story->sources, target->url);
    story_add_source(story, target->url, 1, (struct str){ text, length });
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : PIPE_COLUMNS;
}

static bool report(const struct story *story, const struct options *options, const char *title, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (options->html) {
        story_write_html(story, title, text);
        if (!output_save(options->html, str_from_gstring(text), error))
            return false;
        output_note("saved %u steps in %s", story->steps->len, options->html);
        g_string_truncate(text, 0);
    }
    if (options->json) {
        story_write_json(story, title, text);
        g_string_append_c(text, '\n');
    } else if (!options->html) {
        story_write_table(story, terminal_columns(), output_has_colour(stdout), text);
    }
    output_write(stdout, str_from_gstring(text));
    if (story->is_cut)
        output_note("the run was cut after %u steps (--max-steps)", story->steps->len);
    return true;
}

static int explain(const struct options *given, GError **error)
{
    if (g_str_equal(given->loop, "all")) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--loop all is for `races`; explain follows one loop");
        return 0;
    }
    struct options options = *given;
    options.virtual_time = true;
    struct target *target =
        output_check_path(options.html, error) ? target_new(options.arguments[0], &options, error) : NULL;
    struct browser *browser = target ? browser_new(&options, BROWSER_FEW_TABS, error) : NULL;
    struct explanation explanation = { &options, target };
    g_autofree struct ipc_message *reply = browser ? record(&explanation, browser, error) : NULL;
    browser_free(browser);
    if (reply) {
        struct story *story = story_new(json_check(reply->payload), options.loop, (size_t)options.max_steps,
                                        explanation.has_reached_limit);
        add_page_source(story, target);
        report(story, &options, target->name, error);
        story_free(story);
    }
    if (explanation.hint)
        output_note("%s", explanation.hint);
    target_free(target);
    return explanation.status;
}

const struct command explain_command = {
    .name = "explain",
    .arguments = "TARGET",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = OPTS_VISIT | OPT(loop) | OPT(schedule) | OPT(max_steps) | OPT(html) | OPT(json),
    .summary = "step through the event loop: stack, queues, lock and output",
    .example = "tabloop explain examples/loop/promise-and-timeout.js --html lesson.html",
    .run = explain,
};
