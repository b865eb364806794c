/* browser/command.h: a subcommand. Its parsing, help, completion and manual entry all derive from this record, and it
 * is listed in commands.def. */
#pragma once

#include "browser/options.h"

struct command {
    const char *name;                 /* "run", "tab open" */
    const char *arguments;            /* "TARGET..." */
    int min_arguments, max_arguments; /* -1 for no limit */
    uint64_t options;                 /* OPTS_VISIT | OPT(json) */
    const char *summary;
    const char *example; /* a whole command line */
    /* Gives the exit status. If it sets `error`, that is printed, and its code (base/error.h) is the status. */
    int (*run)(const struct options *options, GError **error);
};

#define COMMAND(name) extern const struct command name##_command;
#include "browser/commands.def"
#undef COMMAND

extern const struct command *const commands[]; /* ends with NULL */

/* Runs the command that the words after the program's name spell, and gives the exit status. */
int command_main(int count, char **words);
/* Prints the error, and gives the exit status that it calls for. */
int command_report(const GError *error);
