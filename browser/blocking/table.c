/* The report for a terminal. */
#include "browser/blocking/report.h"

#include "browser/output.h"

#include <math.h>

enum { MAX_ROWS = 10, MAX_COLUMNS = 400 };

struct table {
    GString *out;
    bool has_colour;
};

enum style { PLAIN = 0, BOLD = 1, DIM = 2, RED = 31, GREEN = 32 };

G_GNUC_PRINTF(3, 4) static void line(const struct table *table, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool is_styled = table->has_colour && style != PLAIN;
    if (is_styled)
        g_string_append_printf(table->out, "\033[%dm", style);
    output_append_cell(table->out, str_from(text), MAX_COLUMNS);
    g_string_append(table->out, is_styled ? "\033[0m\n" : "\n");
}

static void heading(const struct table *table, enum style style, const char *text)
{
    g_string_append_c(table->out, '\n');
    line(table, style, "%s", text);
}

static int by_duration(const void *first, const void *second)
{
    double a = json_get_number(*(const struct json *)first, "durationMs"),
           b = json_get_number(*(const struct json *)second, "durationMs");
    return (a < b) - (a > b);
}

static void section(const struct table *table, enum style style, const char *title, struct json list,
                    void (*row)(const struct table *table, struct json item))
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct json));
    for (struct json item = JSON_ABSENT; json_next_item(list, &item);)
        g_array_append_val(items, item);
    g_array_sort(items, by_duration);
    if (items->len > 0)
        heading(table, style, title);
    for (guint i = 0; i < MIN(items->len, MAX_ROWS); i++)
        row(table, g_array_index(items, struct json, i));
    if (items->len > MAX_ROWS)
        line(table, DIM, "  and %u more, which --json lists", items->len - MAX_ROWS);
}

static void text_row(const struct table *table, struct json item)
{
    g_autofree char *text = json_as_text(item);
    struct str rest = str_from(text), piece;
    for (int i = 0; i < 2 && str_split(&rest, '\n', &piece); i++)
        line(table, PLAIN, "  %.*s", STR_ARG(piece));
}

static void caller_row(const struct table *table, struct json item)
{
    struct json own = json_get(item, "nearestOwnFrame");
    g_autofree char *caller = own.data ? report_describe_place(own) : NULL;
    if (caller)
        line(table, DIM, "%12s called from %s", "", caller);
}

static void task_row(const struct table *table, struct json task)
{
    g_autofree char *source = json_as_text(json_get(task, "source")), *place = report_describe_place(task);
    line(table, PLAIN, "  %6.0f ms  at %5.0f ms  %-15s  %s", json_get_number(task, "durationMs"),
         json_get_number(task, "startMs"), source, place);
    caller_row(table, task);
}

static void resource_row(const struct table *table, struct json resource)
{
    g_autofree char *blocks = json_as_text(json_get(resource, "blocks")),
                    *kind = json_as_text(json_get(resource, "kind"));
    g_autoptr(GString) chain = g_string_new(NULL);
    struct json links = json_get(resource, "chain");
    for (struct json link = JSON_ABSENT; json_next_item(links, &link);) {
        g_autofree char *name = report_short_url(link);
        g_string_append_printf(chain, "%s%s", chain->len ? " > " : "", name);
    }
    line(table, PLAIN, "  %6.0f ms  %-6s  %-10s  %s", json_get_number(resource, "durationMs"), blocks, kind,
         chain->str);
}

static void layout_row(const struct table *table, struct json site)
{
    g_autofree char *place = report_describe_place(site);
    line(table, PLAIN, "  %6.0f ms  %5.0f x  %s", json_get_number(site, "durationMs"), json_get_number(site, "count"),
         place);
    caller_row(table, site);
}

static void click_row(const struct table *table, struct json click)
{
    g_autofree char *selector = json_as_text(json_get(click, "selector"));
    line(table, PLAIN, "  %6.0f ms  %s", json_get_number(click, "inputToPaintMs"), selector);
}

static void write_figures(const struct table *table, struct json report)
{
    g_string_append_c(table->out, '\n');
    for (const struct metric *metric = metrics; metric < metrics + METRIC_COUNT; metric++) {
        double ms = report_metric(report, metric);
        struct json spread = json_get(json_get(report, "spread"), metric->key);
        g_autofree char *range = spread.data ? g_strdup_printf("  (%.0f to %.0f)", json_get_number(spread, "min"),
                                                               json_get_number(spread, "max"))
                                             : NULL;
        if (!isnan(ms))
            line(table, PLAIN, "  %-28s %6.0f ms%s", metric->title, ms, range ? range : "");
    }
    line(table, PLAIN, "  %-28s %6.0f ms", "Rendering waited for script", json_get_number(report, "renderLockWaitMs"));
    line(table, PLAIN, "  %-28s %6.0f", "Forced layouts", json_get_number(report, "forcedLayouts"));
}

static void write_conditions(const struct table *table, struct json report)
{
    struct json conditions = json_get(report, "conditions");
    g_autofree char *url = json_as_text(json_get(report, "url")), *engine = json_as_text(json_get(report, "engine"));
    g_autofree char *device = json_as_text(json_get(conditions, "device")),
                    *viewport = json_as_text(json_get(conditions, "viewport"));
    g_autofree char *network = json_as_text(json_get(conditions, "network")),
                    *clock = json_as_text(json_get(conditions, "clock"));
    double runs = json_get_number(report, "runs");
    heading(table, DIM, url);
    line(table, DIM, "%s, viewport %s, %s network, %s, %s clock, %s%.0f run%s", device, viewport, network,
         json_as_bool(json_get(conditions, "storageState"), false) ? "with stored state" : "first visit", clock,
         runs > 1 ? "medians of " : "", runs, runs > 1 ? "s" : "");
    line(table, DIM, "Script times are those of %s: a browser's compiler often takes less.", engine);
}

void report_write_table(struct json report, bool has_colour, GString *out)
{
    const struct table *table = &(struct table){ out, has_colour };
    struct json cause = json_get(report, "worstCause"), gate = json_get(report, "gate"),
                problems = json_get(report, "problems");
    g_autofree char *text = json_as_text(json_get(cause, "text")), *advice = json_as_text(json_get(cause, "advice"));
    if (json_next_item(problems, &(struct json){ 0 })) {
        section(table, RED, "The page is broken, so these figures say little.", problems, text_row);
        g_string_erase(out, 0, 1);
        g_string_append(out, text ? "\n" : "");
    } else if (!text) {
        line(table, GREEN, "Nothing kept the page from painting for 50 ms or more.");
    }
    if (text) {
        line(table, BOLD, "%s", text);
        line(table, PLAIN, "%s", advice);
    }
    write_figures(table, report);
    section(table, BOLD, "Long tasks", json_get(report, "longTasks"), task_row);
    section(table, BOLD, "Blocking resources", json_get(report, "blockingResources"), resource_row);
    section(table, BOLD, "Forced layouts", json_get(report, "forcedLayoutSites"), layout_row);
    section(table, BOLD, "From click to paint", json_get(report, "interactions"), click_row);
    section(table, RED, "The page's errors", json_get(report, "errors"), text_row);
    write_conditions(table, report);
    section(table, RED, "The gate failed", json_get(gate, "failures"), text_row);
    if (json_as_bool(json_get(gate, "passed"), false))
        heading(table, GREEN, "The gate passed");
}
