#include "browser/blocking/gate.h"

#include "base/error.h"
#include "tab/net/decode.h"

#include <math.h>

/* How much a figure may grow over its baseline: by the share or by the time, whichever is more. */
static const struct slack {
    double share, ms;
} real_slack = { 0.25, 50 }, deterministic_slack = { 0.05, 2 };

static bool read_budget(struct gate *gate, const char *text, const struct options *options, GError **error)
{
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        size_t length = strlen(metrics[i].name);
        if (strncmp(text, metrics[i].name, length) != 0 || text[length] != '=' || !g_ascii_isdigit(text[length + 1]))
            continue;
        char *end;
        gate->budgets_ms[i] = g_ascii_strtod(text + length + 1, &end);
        if (*end && !g_str_equal(end, "ms"))
            break;
        if (i != METRIC_INPUT || options->click->len > 0)
            return true;
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--budget %s needs a --click to measure", text);
        return false;
    }
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE,
                "--budget takes fcp, tbt, task, gap or input, then = and milliseconds, not '%s'", text);
    return false;
}

/* The same text for the same value, however a formatter has spaced or escaped it. */
static char *spell(struct json value)
{
    if (json_kind(value) == JSON_KIND_STRING)
        return json_as_text(value);
    if (json_kind(value) != JSON_KIND_ARRAY)
        return str_dup(value.data ? json_source(value) : STR("nothing"));
    GString *list = g_string_new(NULL);
    for (struct json item = JSON_ABSENT; json_next_item(value, &item);) {
        g_autofree char *text = json_as_text(item);
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", text ? text : "?");
    }
    return g_string_free(list->len ? list : g_string_append(list, "none"), false);
}

static bool check_conditions(const struct gate *gate, const struct options *options, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_open_object(text, NULL);
    report_put_conditions(text, options);
    json_close_object(text);
    struct json ours = json_get(json_check(str_from_gstring(text)), "conditions"),
                theirs = json_get(gate->baseline, "conditions");
    for (struct json key, value = JSON_ABSENT; json_next_member(ours, &key, &value);) {
        g_autofree char *name = json_as_text(key), *now = spell(value), *then = spell(json_get(theirs, name));
        if (!g_str_equal(now, then)) {
            g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE,
                        "the baseline %s was taken under other conditions: its %s is %s, and this run's is %s",
                        options->baseline, name, then, now);
            return false;
        }
    }
    return true;
}

static bool read_baseline(struct gate *gate, const struct options *options, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(options->baseline, &bytes, &length, &cause)) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--baseline: %s", cause->message);
        return false;
    }
    gate->baseline_text = decode_all((struct str){ bytes, length }, NULL, DECODER_BOM_DECIDES);
    struct json report = gate->baseline = json_check(str_trim(str_from_bytes(gate->baseline_text)));
    const char *fault = NULL;
    if (json_as_int(json_get(report, "version"), 1) > 1)
        fault = "is from a later release of tabloop";
    else if (!report.data)
        fault = "is not a report: it is not valid JSON";
    else if (json_kind(json_get(report, "conditions")) != JSON_KIND_OBJECT ||
             isnan(report_metric(report, &metrics[METRIC_TBT])))
        fault = "is not a report from `tabloop blocking --json`";
    else if (json_next_item(json_get(report, "problems"), &(struct json){ 0 }))
        fault = "is of a broken page: see its \"problems\"";
    if (fault)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "the baseline %s %s", options->baseline, fault);
    return !fault && check_conditions(gate, options, error);
}

bool gate_init(struct gate *gate, const struct options *options, GError **error)
{
    *gate = (struct gate){ options->baseline || options->budget->len > 0 };
    for (size_t i = 0; i < METRIC_COUNT; i++)
        gate->budgets_ms[i] = NAN;
    for (guint i = 0; i < options->budget->len; i++) {
        if (!read_budget(gate, options->budget->pdata[i], options, error))
            return false;
    }
    return !options->baseline || read_baseline(gate, options, error);
}

void gate_fini(struct gate *gate)
{
    g_clear_pointer(&gate->baseline_text, g_bytes_unref);
}

/* What stays the same from one build to the next: not the line, and not the hash in a bundle's name. */
static char *identity_of(struct json function)
{
    struct json original = json_get(function, "original");
    g_autofree char *name = json_as_text(json_get(original.data ? original : function, "function"));
    g_autofree char *source = json_as_text(json_get(original, "source")),
                    *file = report_short_url(json_get(function, "url"));
    g_autoptr(GRegex) hash = g_regex_new("[.-][\\w-]{8,}(?=\\.\\w+$)", 0, 0, NULL);
    g_autofree char *unhashed = g_regex_replace_literal(hash, file, -1, 0, "", 0, NULL);
    return g_strconcat(name ? name : "", " ", source ? source : unhashed, NULL);
}

static double self_time_ms(struct json report, const char *identity)
{
    double total = 0;
    struct json functions = json_get(report, "functions");
    for (struct json function = JSON_ABSENT; json_next_item(functions, &function);) {
        g_autofree char *other = identity_of(function);
        total += g_str_equal(identity, other) ? json_as_double(json_get(function, "selfMs"), 0) : 0;
    }
    return total;
}

/* Names the function whose time in long tasks has grown most. With no baseline, that is the heaviest. */
static char *describe_culprit(struct json report, struct json baseline)
{
    char *culprit = NULL;
    double most_ms = 0;
    struct json functions = json_get(report, "functions");
    for (struct json function = JSON_ABSENT; json_next_item(functions, &function);) {
        g_autofree char *identity = identity_of(function), *place = report_describe_place(function);
        double now_ms = self_time_ms(report, identity), then_ms = self_time_ms(baseline, identity);
        if (now_ms - then_ms <= most_ms)
            continue;
        most_ms = now_ms - then_ms;
        g_free(culprit);
        culprit = baseline.data ? g_strdup_printf("; %s grew from %.0f to %.0f ms", place, then_ms, now_ms)
                                : g_strdup_printf("; %s took %.0f ms", place, now_ms);
    }
    return culprit ? culprit : g_strdup("");
}

static void put_failures(const struct gate *gate, struct json report, GString *out)
{
    struct json problems = json_get(report, "problems");
    for (struct json problem = JSON_ABSENT; json_next_item(problems, &problem);) {
        g_autofree char *text = json_as_text(problem);
        json_put_format(out, NULL, "The page is broken: %s", text);
    }
    bool is_real = json_equals(json_get(json_get(report, "conditions"), "clock"), "real");
    struct slack slack = is_real ? real_slack : deterministic_slack;
    g_autofree char *heaviest = describe_culprit(report, JSON_ABSENT),
                    *grown = describe_culprit(report, gate->baseline);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        double now_ms = report_metric(report, &metrics[i]), then_ms = report_metric(gate->baseline, &metrics[i]);
        /* A task makes a gap only once it is long, so one that was just short of that has not grown from nothing. */
        if (i == METRIC_GAP && gate->baseline.data)
            then_ms = fmax(then_ms, fmin(report_metric(gate->baseline, &metrics[METRIC_TASK]), LONG_TASK_MS));
        if (now_ms > gate->budgets_ms[i])
            json_put_format(out, NULL, "%s is %g ms, over its budget of %g ms%s", metrics[i].title, now_ms,
                            gate->budgets_ms[i], heaviest);
        if (now_ms - then_ms > fmax(then_ms * slack.share, slack.ms))
            json_put_format(out, NULL, "%s grew from %g to %g ms%s", metrics[i].title, then_ms, now_ms, grown);
    }
}

bool gate_judge(const struct gate *gate, struct json report, GString *out)
{
    if (!gate->is_set)
        return true;
    g_autoptr(GString) failures = g_string_new(NULL);
    put_failures(gate, report, failures);
    json_open_object(out, "gate");
    json_put_bool(out, "passed", failures->len == 0);
    json_open_array(out, "failures");
    str_append(out, str_from_gstring(failures));
    json_close_array(out);
    json_close_object(out);
    return failures->len == 0;
}
