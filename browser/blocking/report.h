/* browser/blocking/report.h: a `blocking` report. It is kept as the JSON that --json prints and --baseline reads. */
#pragma once

#include "browser/options.h"
#include "ipc/json.h"

struct metric {
    const char *name; /* for --budget */
    const char *key;  /* in the JSON */
    const char *title;
};

enum { METRIC_FCP, METRIC_TBT, METRIC_TASK, METRIC_GAP, METRIC_INPUT, METRIC_COUNT };
enum { LONG_TASK_MS = 50 };

extern const struct metric metrics[METRIC_COUNT];

/* NAN if the report has none: no paint, or no click. */
double report_metric(struct json report, const struct metric *metric);

/* "name (file:line:column)" for an object with a place in it, by its original source if it has one. */
char *report_describe_place(struct json place);
char *report_short_url(struct json url);

/* Writes "conditions": what two reports must share to be compared. */
void report_put_conditions(GString *out, const struct options *options);

/* Writes the members of one report on several runs, each the findings of a tab. Gives the run that it is taken from:
 * the one in the middle, with each headline figure replaced by its median. */
size_t report_put_runs(GString *out, const struct json *runs, size_t count);

/* advice.c: writes "worstCause", with "text" and "advice", or nothing if the page is not held up. */
void report_put_worst_cause(GString *out, struct json report);

/* table.c */
void report_write_table(struct json report, bool has_colour, GString *out);
