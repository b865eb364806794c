/* browser/output.h: what a command prints and saves. Browser process. */
#pragma once

#include "base/str.h"

#include <stdio.h>

/* Appends a page's text with its control characters, but for tabs and line feeds, written as visible escapes, and
 * with U+FFFD for what is not UTF-8. */
void output_append_safe(GString *out, struct str text);
/* The same for a cell of a table: on one line, and cut with an ellipsis past `max_columns` (0 for no limit).
 * Gives the columns that it takes. */
size_t output_append_cell(GString *out, struct str text, size_t max_columns);

/* Writes to stdout or stderr, unbuffered. If stdout is closed or full, the program ends with an error. */
void output_write(FILE *stream, struct str text);
/* Appends a page's text for `stream`: made safe if that is a terminal, and otherwise as it is. */
void output_append(GString *out, FILE *stream, struct str text);
void output_line(FILE *stream, struct str text); /* writes that, and a line feed */
/* A --json result: these members (see ipc/json.h) after "version", on stdout. */
void output_json(const GString *members);
/* "tabloop: " and a line of safe text, on stderr. */
void output_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

bool output_is_terminal(FILE *stream);
bool output_has_colour(FILE *stream); /* a terminal, unless NO_COLOR or TERM says otherwise */

/* The file appears whole or not at all; a device or a pipe is written to as it is. */
bool output_save(const char *path, struct str content, GError **error);
/* Finds out before the work, rather than after it, that `path` (may be NULL) can't be saved. */
bool output_check_path(const char *path, GError **error);
