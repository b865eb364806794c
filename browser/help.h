/* browser/help.h: help, the manual page and shell completion, all written from the command and option tables. */
#pragma once

#include "browser/command.h"

/* Lists the commands whose names start with `prefix`. */
void help_append_overview(GString *out, const char *prefix);
void help_append_usage(GString *out, const struct command *command); /* one line, without its line feed */
void help_append_command(GString *out, const struct command *command);
void help_append_manual(GString *out);     /* roff */
void help_append_completion(GString *out); /* for bash */
