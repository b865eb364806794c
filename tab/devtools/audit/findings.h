/* tab/devtools/audit/findings.h: what a recorded load says about blocking. docs/blocking.md defines the terms. */
#pragma once

#include <glib.h>

struct page;

/* Writes the members of a report on `events`, which are struct recorded_event in the order that they ended.
 * Gives the moment at which the measurement ended. */
gint64 findings_write(GString *out, const GArray *events, struct page *page);
