/* browser/compare/bench.h: a launcher of its own with some tabs, on which one experiment runs. */
#pragma once

#include "browser/compare/site.h"
#include "browser/visit.h"

struct bench {
    struct options options;
    struct browser *browser;
    struct site *site;
    struct target *target;
    GPtrArray *visits;
    GSList *roll_calls;
};

/* Tabs load `page`, or the site's own if that is NULL. Call bench_fini() even if this fails. */
bool bench_init(struct bench *bench, const struct options *options, const char *page, GError **error);
void bench_fini(struct bench *bench);

struct visit *bench_open_tab(struct bench *bench, GError **error); /* loaded, and added to `visits` */

/* Runs the expression in each tab from `first` on, all at once. Gives how many had answered when the last did, or
 * when `patience_s` had passed. */
unsigned bench_ask_all(struct bench *bench, unsigned first, const char *expression, double patience_s);

double bench_median(GArray *numbers); /* of doubles; sorts them */

/* Each writes the members of its part of the report. */
bool measure_model(const struct options *options, GString *out, GError **error);
bool measure_http_threads(const struct options *options, GString *out, GError **error);
bool measure_page_lock(const struct options *options, GString *out, GError **error);
double measure_lock_ns(void); /* to take and release a page lock that nobody else wants */
