/* browser/races/search.h: runs a target under one schedule after another, each in a fresh tab. Browser process. */
#pragma once

#include "browser/visit.h"

/* All that one run showed. */
struct outcome {
    GPtrArray *lines;  /* the console's, then those of --eval and --dump-dom */
    GPtrArray *errors; /* the first line of each, and of each warning */
    int status;
    char *schedule;        /* one with as few departures from the usual as any */
    GPtrArray *departures; /* that schedule in words */
    unsigned run_count;
};

struct findings {
    const char *loop;
    GPtrArray *outcomes; /* the usual one first */
    unsigned explored_count;
    const char *cut_by; /* the option that ended the search early; NULL if it was complete */
    const char *hint;
};

bool search_schedules(struct browser *browser, const struct options *options, const struct target *target,
                      struct findings *findings, GError **error);
void findings_fini(struct findings *findings); /* also after a failure */

/* report.c */
void findings_write_json(const struct findings *findings, size_t count, GString *out);
void findings_write_text(const struct findings *findings, size_t count, bool has_colour, GString *out);
