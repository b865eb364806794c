/* tabloop blocking: loads a page under the recorder, and says what kept it from painting. */
#include "base/error.h"
#include "browser/blocking/gate.h"
#include "browser/command.h"
#include "browser/output.h"
#include "browser/page/page.h"
#include "browser/visit.h"

/* A page is done once it has had no request and no long task for this long. */
constexpr double QUIET_SECONDS = 1.0;

/* The replies of one tab. The second is NULL unless a file needs it. */
struct run {
    struct ipc_message *findings, *trace;
};

static void run_fini(void *data)
{
    g_free(((struct run *)data)->findings);
    g_free(((struct run *)data)->trace);
}

static bool audit(struct browser *browser, const struct options *options, const struct target *target, struct run *run,
                  GError **error)
{
    struct visit *visit =
        visit_new(browser, options, target, &(struct visit_setup){ .quiet_seconds = QUIET_SECONDS }, error);
    if (!visit)
        return false;
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_bool(members, "filmstrip", options->html != NULL);
    visit_call(visit, "Audit.start", members, NULL, NULL);
    g_autofree struct ipc_message *loaded = visit_load_wait(visit, error);
    run->findings = loaded ? visit_call_wait(visit, "Audit.finish", NULL, error) : NULL;
    bool wants_trace = options->html || options->trace;
    run->trace = run->findings && wants_trace ? visit_call_wait(visit, "Recorder.trace", NULL, error) : NULL;
    visit_free(visit);
    return wants_trace ? run->trace != NULL : run->findings != NULL;
}

static bool audit_all(const struct options *options, GArray *runs, GError **error)
{
    struct target *target = target_new(options->arguments[0], options, error);
    /* A tab must not spend the page's time on setting itself up. */
    struct browser *browser = target ? browser_new(options, BROWSER_MANY_TABS, error) : NULL;
    bool shows_progress = options->runs > 1 && output_is_terminal(stderr), is_fine = browser != NULL;
    for (int i = 0; is_fine && i < options->runs; i++) {
        g_autofree char *progress = g_strdup_printf("\rrun %d of %d", i + 1, options->runs);
        if (shows_progress)
            output_write(stderr, str_from(progress));
        g_array_set_size(runs, (guint)i + 1);
        is_fine = audit(browser, options, target, &g_array_index(runs, struct run, i), error);
    }
    if (shows_progress)
        output_write(stderr, STR("\r\033[K"));
    browser_free(browser);
    target_free(target);
    return is_fine;
}

static bool save_page(const char *path, struct json report, const struct run *run, GError **error)
{
    g_autoptr(GString) data = g_string_new(NULL), page = g_string_new(NULL);
    json_open_object(data, NULL);
    json_put_value(data, "report", report);
    json_put_value(data, "filmstrip", json_check(run->findings->payload));
    json_put_value(data, "events", json_get(json_check(run->trace->payload), "traceEvents"));
    json_close_object(data);
    report_page_write("browser/blocking/page/page", str_from_gstring(data), page);
    return output_save(path, str_from_gstring(page), error);
}

static int report(const struct options *options, const struct gate *gate, const GArray *runs, GError **error)
{
    g_autofree struct json *findings = g_new(struct json, runs->len);
    for (guint i = 0; i < runs->len; i++)
        findings[i] = g_array_index(runs, struct run, i).findings->body;
    g_autoptr(GString) members = g_string_new(NULL), storage = g_string_new(NULL);
    json_put_text(members, "engine", "QuickJS-ng, an interpreter");
    report_put_conditions(members, options);
    const struct run *shown = &g_array_index(runs, struct run, report_put_runs(members, findings, runs->len));
    struct json measured = report_as_object(members, storage);
    report_put_worst_cause(members, measured);
    bool passed = gate_judge(gate, measured, members);
    struct json whole = report_as_object(members, storage);

    if (options->json) {
        output_json(members);
        struct json failures = json_get(json_get(whole, "gate"), "failures");
        for (struct json failure = JSON_ABSENT; json_next_item(failures, &failure);) {
            g_autofree char *text = json_as_text(failure);
            output_note("%s", text);
        }
    } else {
        g_autoptr(GString) table = g_string_new(NULL);
        report_write_table(whole, output_has_colour(stdout), table);
        output_write(stdout, str_from_gstring(table));
    }
    bool has_saved_trace = !options->trace || output_save(options->trace, shown->trace->payload, error);
    if (has_saved_trace && options->html)
        save_page(options->html, whole, shown, error);
    return passed ? 0 : TABLOOP_ERROR_FAILED;
}

static int blocking(const struct options *options, GError **error)
{
    struct gate gate;
    g_autoptr(GArray) runs = g_array_new(false, true, sizeof(struct run));
    g_array_set_clear_func(runs, run_fini);
    bool is_measured = gate_init(&gate, options, error) && output_check_path(options->html, error) &&
                       output_check_path(options->trace, error) && audit_all(options, runs, error);
    int status = is_measured ? report(options, &gate, runs, error) : TABLOOP_ERROR_FAILED;
    gate_fini(&gate);
    return status;
}

const struct command blocking_command = {
    .name = "blocking",
    .arguments = "TARGET",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = (OPTS_VISIT & ~OPT(virtual_time)) | OPT(budget) | OPT(baseline) | OPT(runs) | OPT(deterministic) |
               OPT(html) | OPT(trace) | OPT(json),
    .summary = "find what kept a page from painting, and which function to change",
    .example = "tabloop blocking examples/blocking/one-task.html --deterministic --budget fcp=1000",
    .run = blocking,
};
