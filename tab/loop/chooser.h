/* tab/loop/chooser.h: every choice that the loop's rules leave free goes through here. The loop's thread only.
 *
 * A schedule lists the choices that differ from the usual one as POSITION:OPTION pairs, such as "2:1,5:2";
 * "0" makes none. */
#pragma once

#include <glib.h>

struct chooser;

struct chooser *chooser_new(const char *schedule, GError **error); /* a malformed one is a usage error */
void chooser_free(struct chooser *chooser);                        /* accepts NULL */

/* Gives an index below `count`. Option 0 is what a run without a schedule does, and a NULL chooser takes it. */
unsigned chooser_pick(struct chooser *chooser, const char *const *options, unsigned count);

/* False if the schedule named a choice that the run never offered. */
bool chooser_was_followed(const struct chooser *chooser);
/* Adds the members "followed", "cut" (there were too many to list) and "choices": [ { "options", "picked" } ]. */
void chooser_write_json(const struct chooser *chooser, GString *out);
