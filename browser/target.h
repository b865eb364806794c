/* browser/target.h: what a TARGET on the command line stands for. Browser process. */
#pragma once

#include "browser/options.h"

enum target_kind { TARGET_URL, TARGET_PAGE, TARGET_FOLDER, TARGET_SCRIPT };

struct target {
    enum target_kind kind;
    char *name; /* for messages: as it was typed, or "stdin" */
    char *url;  /* what the tab loads; of a script, the script's own URL */
    char *path; /* absolute; NULL for a URL */
    char *root; /* the folder that the page may read; NULL for a URL */
    /* A script, as UTF-8 without a BOM. Around a Markdown fence's code, lines are blank, so numbers still match. */
    GString *source;
    bool is_module;
};

/* Reads a script (or stdin) now, so one target serves many visits. Heeds --root and --loop. */
struct target *target_new(const char *argument, const struct options *options, GError **error);
void target_free(struct target *target); /* accepts NULL */

/* Writes the parameters of Tabloop.drive that load it. */
void target_put(GString *members, const struct target *target);
