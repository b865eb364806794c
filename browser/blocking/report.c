#include "browser/blocking/report.h"

#include <inttypes.h>
#include <math.h>

const struct metric metrics[METRIC_COUNT] = {
    { "fcp", "firstContentfulPaintMs", "First contentful paint" },
    { "tbt", "totalBlockingTimeMs", "Total blocking time" },
    { "task", "longestTaskMs", "Longest task" },
    { "gap", "longestFrameGapMs", "Longest frame gap" },
    { "input", "slowestInputMs", "Slowest input to paint" },
};

double report_metric(struct json report, const struct metric *metric)
{
    struct json figure = json_get(report, metric->key);
    if (figure.data || metric != &metrics[METRIC_INPUT])
        return json_as_double(figure, NAN);
    double slowest = NAN;
    struct json clicks = json_get(report, "interactions");
    for (struct json click = JSON_ABSENT; json_next_item(clicks, &click);)
        slowest = fmax(slowest, json_as_double(json_get(click, "inputToPaintMs"), NAN));
    return slowest;
}

char *report_short_url(struct json url)
{
    g_autofree char *text = json_as_text(url);
    if (!text || !*text)
        return g_strdup("");
    text[strcspn(text, text[0] == '/' ? "" : "?#")] = '\0';
    return g_str_has_suffix(text, "/") ? g_steal_pointer(&text) : g_path_get_basename(text);
}

char *report_describe_place(struct json place)
{
    struct json original = json_get(place, "original"), where = original.data ? original : place;
    struct json named = json_get(original, "function");
    g_autofree char *name = json_as_text(named.data ? named : json_get(place, "function"));
    g_autofree char *file =
        original.data ? json_as_text(json_get(original, "source")) : report_short_url(json_get(place, "url"));
    int64_t line = json_as_int(json_get(where, "line"), 0), column = json_as_int(json_get(where, "column"), 0);
    if (!file || !*file)
        return g_strdup("the browser's own work");
    GString *text = g_string_new(name && *name            ? name
                                 : line > 1 || column > 1 ? "an unnamed function"
                                                          : "the top level");
    g_string_append_printf(text, " (%s", file);
    if (line > 0)
        g_string_append_printf(text, ":%" PRId64, line);
    /* A column helps only in a line that is too long to read. */
    if (column > 120)
        g_string_append_printf(text, ":%" PRId64, column);
    return g_string_free(g_string_append_c(text, ')'), false);
}

void report_put_conditions(GString *out, const struct options *options)
{
    json_open_object(out, "conditions");
    json_put_text(out, "clock", options->deterministic ? "deterministic" : "real");
    json_put_text(out, "device", options->device);
    if (options->viewport.width)
        json_put_format(out, "viewport", "%dx%d", options->viewport.width, options->viewport.height);
    else
        json_put_text(out, "viewport", g_str_equal(options->device, "desktop") ? "800x600" : "the device's");
    json_put_text(out, "network", options->network);
    json_put_text(out, "pageLock", options->page_lock);
    json_put_bool(out, "storageState", options->storage_state != NULL);
    json_open_array(out, "clicks");
    for (guint i = 0; i < options->click->len; i++)
        json_put_text(out, NULL, options->click->pdata[i]);
    json_close_array(out);
    json_close_object(out);
}

struct ranked {
    double value;
    size_t run;
};

static int compare_ranked(const void *first, const void *second)
{
    double a = ((const struct ranked *)first)->value, b = ((const struct ranked *)second)->value;
    return isnan(a) || isnan(b) ? isnan(a) - isnan(b) : (a > b) - (a < b);
}

static struct ranked *rank(const struct json *runs, size_t count, const struct metric *metric,
                           const struct metric *plus)
{
    struct ranked *ranks = g_new(struct ranked, count);
    for (size_t i = 0; i < count; i++)
        ranks[i] = (struct ranked){ report_metric(runs[i], metric) + (plus ? report_metric(runs[i], plus) : 0), i };
    qsort(ranks, count, sizeof *ranks, compare_ranked);
    return ranks;
}

static bool is_headline(struct json key)
{
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        if (json_equals(key, metrics[i].key))
            return true;
    }
    return json_equals(key, "problems");
}

/* A page that was broken in any run is broken. */
static void put_problems(GString *out, const struct json *runs, size_t count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_open_array(out, "problems");
    for (size_t i = 0; i < count; i++) {
        struct json problems = json_get(runs[i], "problems");
        for (struct json problem = JSON_ABSENT; json_next_item(problems, &problem);) {
            if (g_hash_table_add(seen, str_dup(json_source(problem))))
                json_put_value(out, NULL, problem);
        }
    }
    json_close_array(out);
}

size_t report_put_runs(GString *out, const struct json *runs, size_t count)
{
    g_autoptr(GString) spread = g_string_new(NULL);
    json_put_int(out, "runs", (int64_t)count);
    for (const struct metric *metric = metrics; metric < metrics + METRIC_COUNT; metric++) {
        g_autofree struct ranked *ranks = rank(runs, count, metric, NULL);
        json_put_double(out, metric->key, round((ranks[(count - 1) / 2].value + ranks[count / 2].value) * 5) / 10);
        json_open_object(spread, metric->key);
        json_put_double(spread, "min", ranks[0].value);
        json_put_double(spread, "max", ranks[count - 1].value);
        json_close_object(spread);
    }
    if (count > 1) {
        json_open_object(out, "spread");
        str_append(out, str_from_gstring(spread));
        json_close_object(out);
    }
    g_autofree struct ranked *overall = rank(runs, count, &metrics[METRIC_FCP], &metrics[METRIC_TBT]);
    size_t middle = overall[count / 2].run;
    for (struct json key, value = JSON_ABSENT; json_next_member(runs[middle], &key, &value);) {
        g_autofree char *name = json_as_text(key);
        if (!is_headline(key))
            json_put_value(out, name, value);
    }
    put_problems(out, runs, count);
    return middle;
}
