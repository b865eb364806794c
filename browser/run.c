/* browser/run.c: `tabloop run`. Targets load side by side, and their output comes one target after another. */
#include "base/error.h"
#include "base/limits.h"
#include "browser/command.h"
#include "browser/explain/hints.h"
#include "browser/output.h"
#include "browser/screenshot.h"
#include "browser/visit.h"

#include <event2/event.h>

/* More would only slow each other down, with their timeouts running. */
enum { MAX_AT_ONCE = 32, MAX_UNWRITTEN_BYTES = 64 * 1024 };

/* A run of output for one stream. */
struct piece {
    FILE *stream;
    GString *text;
};

struct job {
    struct run *run;
    int index;
    struct target *target;
    struct visit *visit;
    size_t step;
    int status;
    const char *hint; /* for the first error that has one */
    bool is_done;
    GQueue unwritten; /* of pieces */
    size_t unwritten_bytes;
};

struct run {
    const struct options *options;
    struct browser *browser;
    struct job *jobs;
    int count, started, running, printing;
    struct event *catch_up;
    bool is_done;
};

/* Output. */

static void write_pieces(struct job *job)
{
    for (struct piece *piece; (piece = g_queue_pop_head(&job->unwritten)); g_free(piece)) {
        output_write(piece->stream, str_from_gstring(piece->text));
        g_string_free(piece->text, true);
    }
    job->unwritten_bytes = 0;
}

static void print(struct job *job, FILE *stream, struct str text)
{
    struct piece *piece = g_queue_peek_tail(&job->unwritten);
    if (!piece || piece->stream != stream) {
        piece = g_memdup2(&(struct piece){ stream, g_string_new(NULL) }, sizeof *piece);
        g_queue_push_tail(&job->unwritten, piece);
    }
    output_append(piece->text, stream, text);
    job->unwritten_bytes += text.length;
    if (job->index != job->run->printing)
        return;
    /* Lines that arrive together share one write. */
    if (job->unwritten_bytes > MAX_UNWRITTEN_BYTES)
        write_pieces(job);
    else
        event_active(job->run->catch_up, 0, 0);
}

static void print_line(struct job *job, FILE *stream, struct str text)
{
    print(job, stream, text);
    print(job, stream, STR("\n"));
}

static void note(struct job *job, const char *text)
{
    const char *argument = job->run->options->arguments[job->index];
    g_autoptr(GString) line = g_string_new("tabloop: ");
    if (job->run->count > 1 && !strstr(text, argument))
        g_string_append_printf(line, "%s: ", argument);
    output_append_safe(line, str_from(text));
    print_line(job, stderr, str_from_gstring(line));
}

static bool prints_result(const struct options *options)
{
    return options->eval || options->dump_dom;
}

static void finish(struct job *job, const GError *error)
{
    if (job->hint)
        note(job, job->hint);
    if (error) {
        note(job, error->message);
        job->status = error->code;
    }
    g_clear_pointer(&job->visit, visit_free);
    job->is_done = true;
    job->run->running--;
    event_active(job->run->catch_up, 0, 0);
}

static void on_output(void *data, struct str text, bool is_error)
{
    struct job *job = data;
    if (is_error && !job->hint)
        job->hint = hint_for_error(job->run->options, job->target, text);
    print(job, is_error || prints_result(job->run->options) ? stderr : stdout, text);
    if (job->unwritten_bytes > LIMIT_MESSAGE_MIB * MIB) {
        g_autoptr(GError) error =
            g_error_new(TABLOOP_ERROR, TABLOOP_ERROR_CRASH,
                        "its output passed the limit of %d MiB while it waited for earlier targets", LIMIT_MESSAGE_MIB);
        finish(job, error);
    }
}

/* Steps. Each `ask` gives false if the options don't call for it. */

static void on_reply(void *data, const struct ipc_message *reply);

/* With several targets, shot.png becomes shot-1.png, shot-2.png and so on. */
static char *path_for(const struct job *job, const char *path)
{
    if (job->run->count == 1)
        return g_strdup(path);
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/'))
        dot = path + strlen(path);
    return g_strdup_printf("%.*s-%d%s", (int)(dot - path), path, job->index + 1, dot);
}

static bool ask_load(struct job *job, const struct options *options)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_bool(members, "samples", true);
    if (options->trace)
        visit_call(job->visit, "Recorder.start", members, NULL, NULL);
    visit_load(job->visit, on_reply, job);
    return true;
}

static bool take_load(struct job *job, const struct ipc_message *reply, GError **error)
{
    job->status = visit_exit_status(job->visit, reply);
    if (!json_as_bool(json_get(reply->body, "idle"), true)) {
        g_autofree char *text = g_strdup_printf("the page was still busy after %g s (--settle), and is taken as it is",
                                                job->run->options->settle);
        note(job, text);
    }
    int http_status = (int)json_as_int(json_get(reply->body, "httpStatus"), 0);
    if (http_status >= 400) {
        g_autofree char *text = g_strdup_printf("%s answered with HTTP status %d", job->target->name, http_status);
        note(job, text);
        job->status = TABLOOP_ERROR_LOAD;
    }
    return true;
}

static bool ask_choices(struct job *job, const struct options *options)
{
    if (options->schedule)
        visit_call(job->visit, "Recorder.choices", NULL, on_reply, job);
    return options->schedule;
}

static bool take_choices(struct job *job, const struct ipc_message *reply, GError **error)
{
    if (!json_as_bool(json_get(reply->body, "followed"), true))
        note(job, "this run did not offer every choice that --schedule names; was it made for another script or loop?");
    return true;
}

static bool ask_eval(struct job *job, const struct options *options)
{
    if (options->eval)
        visit_eval(job->visit, options->eval, on_reply, job);
    return options->eval;
}

static bool ask_dom(struct job *job, const struct options *options)
{
    if (options->dump_dom)
        visit_dump_dom(job->visit, on_reply, job);
    return options->dump_dom;
}

static bool take_text(struct job *job, const struct ipc_message *reply, GError **error)
{
    g_autoptr(GString) text = json_as_gstring(json_get(reply->body, "text"));
    print_line(job, stdout, text ? str_from_gstring(text) : STR(""));
    return true;
}

static bool ask_screenshot(struct job *job, const struct options *options)
{
    if (!options->screenshot)
        return false;
    g_autoptr(GString) members = g_string_new(NULL);
    screenshot_put_params(members, options->screenshot, options->full_page);
    visit_call(job->visit, "Page.captureScreenshot", members, on_reply, job);
    return true;
}

static bool take_screenshot(struct job *job, const struct ipc_message *reply, GError **error)
{
    g_autofree char *path = path_for(job, job->run->options->screenshot);
    return screenshot_save(path, reply->body, error);
}

static bool ask_trace(struct job *job, const struct options *options)
{
    if (options->trace)
        visit_call(job->visit, "Recorder.trace", NULL, on_reply, job);
    return options->trace;
}

static bool take_trace(struct job *job, const struct ipc_message *reply, GError **error)
{
    g_autofree char *path = path_for(job, job->run->options->trace);
    return output_save(path, reply->payload, error);
}

static const struct {
    bool (*ask)(struct job *job, const struct options *options);
    bool (*take)(struct job *job, const struct ipc_message *reply, GError **error);
} steps[] = {
    { ask_load, take_load }, { ask_choices, take_choices },       { ask_eval, take_text },
    { ask_dom, take_text },  { ask_screenshot, take_screenshot }, { ask_trace, take_trace },
};

static void ask_next(struct job *job)
{
    for (; job->step < G_N_ELEMENTS(steps); job->step++)
        if (steps[job->step].ask(job, job->run->options))
            return;
    finish(job, NULL);
}

static void on_reply(void *data, const struct ipc_message *reply)
{
    struct job *job = data;
    g_autoptr(GError) error = NULL;
    if (ipc_reply_ok(reply, &error) && steps[job->step++].take(job, reply, &error))
        ask_next(job);
    else
        finish(job, error);
}

/* The run. */

static void start_next(struct run *run)
{
    struct job *job = &run->jobs[run->started];
    *job = (struct job){ .run = run, .index = run->started++ };
    const char *argument = run->options->arguments[job->index];
    if (run->count > 1) {
        g_autofree char *heading = g_strdup_printf("==> %s <==", argument);
        print_line(job, prints_result(run->options) ? stderr : stdout, str_from(heading));
    }
    run->running++;
    g_autoptr(GError) error = NULL;
    job->target = target_new(argument, run->options, &error);
    struct visit_setup setup = { .on_output = on_output, .data = job };
    if (job->target)
        job->visit = visit_new(run->browser, run->options, job->target, &setup, &error);
    if (job->visit)
        ask_next(job);
    else
        finish(job, error);
}

static void on_catch_up(int fd, short what, void *data)
{
    struct run *run = data;
    while (run->started < run->count && run->running < MAX_AT_ONCE)
        start_next(run);
    for (; run->printing < run->started; run->printing++) {
        write_pieces(&run->jobs[run->printing]);
        if (!run->jobs[run->printing].is_done)
            break;
    }
    run->is_done = run->printing == run->count;
}

static bool check_options(const struct options *options, GError **error)
{
    const char *problem = NULL;
    uint64_t page_options = OPT(dump_dom) | OPT(screenshot) | OPT(click) | OPT(wait_for);
    if (g_str_equal(options->loop, "all"))
        problem = "--loop all is for `tabloop races`";
    else if (options->full_page && !options->screenshot)
        problem = "--full-page needs --screenshot FILE";
    else if (!g_str_equal(options->loop, "browser") && options->given & page_options)
        problem = "--dump-dom, --screenshot, --click and --wait-for need a page, and a Node loop has none";
    if (problem)
        g_set_error_literal(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, problem);
    return !problem && output_check_path(options->screenshot, error) && output_check_path(options->trace, error);
}

static int run_targets(const struct options *options, GError **error)
{
    struct run run = { .options = options, .count = options->argument_count };
    bool shares_set_up = run.count > 2 && g_str_equal(options->loop, "browser");
    if (!check_options(options, error) ||
        !(run.browser = browser_new(options, shares_set_up ? BROWSER_MANY_TABS : BROWSER_FEW_TABS, error)))
        return 0;
    run.jobs = g_new0(struct job, (size_t)run.count);
    run.catch_up = event_new(browser_event_base(run.browser), -1, 0, on_catch_up, &run);
    event_active(run.catch_up, 0, 0);
    browser_run_until(run.browser, &run.is_done);

    int status = 0;
    for (int i = 0; i < run.count; i++) {
        status = MAX(status, run.jobs[i].status);
        target_free(run.jobs[i].target);
    }
    g_free(run.jobs);
    event_free(run.catch_up);
    browser_free(run.browser);
    return status;
}

const struct command run_command = {
    .name = "run",
    .arguments = "TARGET...",
    .min_arguments = 1,
    .max_arguments = -1,
    .options = OPTS_VISIT | OPT(loop) | OPT(deterministic) | OPT(schedule) | OPT(eval) | OPT(dump_dom) |
               OPT(screenshot) | OPT(full_page) | OPT(trace) | OPT(fail_on_error),
    .summary = "load each target in a tab of its own, and print its console",
    .example = "tabloop run --eval document.title --screenshot page.png page.html",
    .run = run_targets,
};
