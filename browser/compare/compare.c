/* tabloop compare: runs the same tabs as processes and as threads, and weighs the two. */
#include "base/error.h"
#include "base/limits.h"
#include "browser/command.h"
#include "browser/compare/bench.h"
#include "browser/output.h"
#include "browser/page/page.h"

struct figure {
    const char *key, *title, *unit;
    bool more_is_better;
};

/* Two ways to do one thing, each measured by the same function. */
static const struct experiment {
    const char *key, *title, *ways[2], *headings[2];
    bool (*measure)(const struct options *options, GString *out, GError **error);
    struct figure figures[8];
} experiments[] = {
    { "models",
      "Tabs",
      { "process", "thread" },
      { "as processes", "as threads" },
      measure_model,
      {
          { "openMs", "Open a tab and load its page", "ms" },
          { "memoryPerTabKiB", "Memory for each tab (PSS)", "KiB" },
          { "roundTripUs", "A message's round trip", "µs" },
          { "contextSwitches", "Context switches in 2,000 round trips", "" },
          { "jobsPerSecond", "Jobs a second, in all tabs at once", "", true },
          { "survivorsAfterCrash", "Tabs alive after one crashes", "", true },
          { "survivorsAfterHang", "Tabs answering while one hangs", "", true },
      } },
    { "httpThreads",
      "HTTP threads",
      { "pool", "perRequest" },
      { "a pool", "per request" },
      measure_http_threads,
      {
          { "requestUs", "Time for each of 300 requests", "µs" },
          { "connections", "Connections opened", "" },
      } },
    { "pageLock",
      "The page lock",
      { "on", "off" },
      { "on", "off" },
      measure_page_lock,
      {
          { "scriptWaitPerFrameUs", "Script waits for each frame", "µs" },
          { "framesDuringLongTask", "Half-done frames in a 200 ms task", "" },
      } },
};

#define EACH_EXPERIMENT(each) \
    for (const struct experiment *each = experiments; each < experiments + G_N_ELEMENTS(experiments); each++)

static struct options options_for(const struct options *given, const char *way)
{
    struct options options = *given;
    options.model = g_str_equal(way, "thread") ? "thread" : "process";
    options.http_threads = g_str_equal(way, "perRequest") ? OPTION_PER_REQUEST : 0;
    options.page_lock = g_str_equal(way, "off") ? "off" : "on";
    /* A page that never rests counts as loaded once it has fired `load`. */
    options.settle = 0;
    return options;
}

static void show_progress(const char *title, const char *heading)
{
    g_autofree char *line = title ? g_strdup_printf("\r\033[Kmeasuring: %s, %s", title, heading) : g_strdup("\r\033[K");
    if (output_is_terminal(stderr))
        output_write(stderr, str_from(line));
}

static bool measure_all(const struct options *given, GString *out, GError **error)
{
    json_put_int(out, "tabs", given->tabs);
    EACH_EXPERIMENT (experiment) {
        json_open_object(out, experiment->key);
        for (int way = 0; way < 2; way++) {
            struct options options = options_for(given, experiment->ways[way]);
            show_progress(experiment->title, experiment->headings[way]);
            json_open_object(out, experiment->ways[way]);
            if (!experiment->measure(&options, out, error))
                return false;
            json_close_object(out);
        }
        json_close_object(out);
    }
    json_put_double(out, "lockAndUnlockNs", measure_lock_ns());
    return true;
}

static double figure_of(struct json report, const char *experiment, const char *way, const char *key)
{
    return json_as_double(json_get(json_get(json_get(report, experiment), way), key), 0);
}

static double model_figure(struct json report, const char *model, const char *key)
{
    return figure_of(report, "models", model, key);
}

static void put_conclusions(GString *out, struct json report)
{
    double extra_kib =
        model_figure(report, "process", "memoryPerTabKiB") - model_figure(report, "thread", "memoryPerTabKiB");
    double extra_ms = model_figure(report, "process", "openMs") - model_figure(report, "thread", "openMs");
    json_open_array(out, "conclusions");
    json_put_format(
        out, NULL,
        "A tab as a process takes %.0f KiB %s, and opens %.1f ms %s. For that, a crash left %.0f of the other tabs "
        "alive, and with threads it left %.0f.",
        ABS(extra_kib), extra_kib < 0 ? "less" : "more", ABS(extra_ms), extra_ms < 0 ? "sooner" : "later",
        model_figure(report, "process", "survivorsAfterCrash"), model_figure(report, "thread", "survivorsAfterCrash"));
    json_put_format(
        out, NULL,
        "A request on a thread of its own takes %.1f times as long as in the pool, which keeps its connections.",
        figure_of(report, "httpThreads", "perRequest", "requestUs") /
            MAX(figure_of(report, "httpThreads", "pool", "requestUs"), 1));
    json_put_format(out, NULL,
                    "The page lock costs each task %.0f ns. Without it, %.0f frames showed a task half done.",
                    json_as_double(json_get(report, "lockAndUnlockNs"), 0),
                    figure_of(report, "pageLock", "off", "framesDuringLongTask"));
    json_close_array(out);
}

static void append_cell(GString *out, double value, const char *unit)
{
    g_autofree char *text = g_strdup_printf("%.10g%s%s", value, *unit ? " " : "", unit);
    g_string_append_printf(out, "%*s%s", 14 - (int)g_utf8_strlen(text, -1), "", text);
}

static void print_table(struct json report)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool is_bold = output_has_colour(stdout);
    struct json conclusions = json_get(report, "conclusions"), conclusion = JSON_ABSENT;
    EACH_EXPERIMENT (experiment) {
        g_string_append_printf(out, "%s%s%-42s%14s%14s%s\n", out->len ? "\n" : "", is_bold ? "\033[1m" : "",
                               experiment->title, experiment->headings[0], experiment->headings[1],
                               is_bold ? "\033[0m" : "");
        for (const struct figure *figure = experiment->figures; figure->key; figure++) {
            g_string_append_printf(out, "  %-40s", figure->title);
            for (int way = 0; way < 2; way++)
                append_cell(out, figure_of(report, experiment->key, experiment->ways[way], figure->key), figure->unit);
            g_string_append_c(out, '\n');
        }
        json_next_item(conclusions, &conclusion);
        g_autofree char *text = json_as_text(conclusion);
        g_string_append_printf(out, "%s\n", text);
    }
    output_write(stdout, str_from_gstring(out));
}

static bool save_charts(const char *path, struct json report, GError **error)
{
    g_autoptr(GString) data = g_string_new(NULL), page = g_string_new(NULL);
    json_open_object(data, NULL);
    json_put_value(data, "report", report);
    json_open_array(data, "charts");
    EACH_EXPERIMENT (experiment) {
        for (const struct figure *figure = experiment->figures; figure->key; figure++) {
            json_open_object(data, NULL);
            json_put_text(data, "experiment", experiment->title);
            json_put_text(data, "title", figure->title);
            json_put_text(data, "unit", figure->unit);
            json_put_bool(data, "moreIsBetter", figure->more_is_better);
            json_open_object(data, "values");
            for (int way = 0; way < 2; way++)
                json_put_double(data, experiment->headings[way],
                                figure_of(report, experiment->key, experiment->ways[way], figure->key));
            json_close_object(data);
            json_close_object(data);
        }
    }
    json_close_array(data);
    json_close_object(data);
    report_page_write("browser/compare/page/page", str_from_gstring(data), page);
    return output_save(path, str_from_gstring(page), error);
}

static int compare(const struct options *options, GError **error)
{
    if (options->tabs < 2 || options->tabs > LIMIT_TABS) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--tabs takes 2 to %d, not %d", LIMIT_TABS,
                    options->tabs);
        return TABLOOP_ERROR_USAGE;
    }
    g_autoptr(GString) members = g_string_new(NULL), storage = g_string_new(NULL);
    bool is_measured = output_check_path(options->html, error) && measure_all(options, members, error);
    show_progress(NULL, NULL);
    if (!is_measured)
        return TABLOOP_ERROR_FAILED;
    put_conclusions(members, report_as_object(members, storage));
    struct json report = report_as_object(members, storage);
    if (options->json)
        output_json(members);
    else
        print_table(report);
    return !options->html || save_charts(options->html, report, error) ? 0 : TABLOOP_ERROR_FAILED;
}

const struct command compare_command = {
    .name = "compare",
    .arguments = "",
    .options = OPT(tabs) | OPT(page) | OPT(root) | OPT(ca_file) | OPT(timeout) | OPT(memory_limit) | OPT(no_sandbox) |
               OPT(html) | OPT(json),
    .summary = "measure tabs as processes beside tabs as threads",
    .example = "tabloop compare --tabs 4",
    .run = compare,
};
