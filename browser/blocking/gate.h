/* browser/blocking/gate.h: what --budget and --baseline ask of a report. */
#pragma once

#include "browser/blocking/report.h"

struct gate {
    bool is_set;
    double budgets_ms[METRIC_COUNT]; /* NAN for none */
    GBytes *baseline_text;
    struct json baseline;
};

/* Finds every mistake in the options, and in the baseline, before a page is loaded. */
bool gate_init(struct gate *gate, const struct options *options, GError **error);
void gate_fini(struct gate *gate);

/* Writes "gate": { "passed", "failures": [text] }, if one is set. False if it failed. */
bool gate_judge(const struct gate *gate, struct json report, GString *out);
