#include "browser/command.h"

#include "base/error.h"
#include "browser/daemon/serve.h"
#include "browser/help.h"
#include "browser/output.h"

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "browser/commands.def"
#undef COMMAND
    NULL,
};

/* Gives how many of the words spell the command's name, or 0. */
static int match_name(const struct command *command, int count, char **words)
{
    struct str rest = str_from(command->name), part;
    int used = 0;
    for (; str_next_token(&rest, &part); used++)
        if (used == count || !str_is(part, words[used]))
            return 0;
    return used;
}

static bool check_arguments(const struct command *command, const struct options *options, GError **error)
{
    if (options->argument_count < command->min_arguments)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "%s needs %s, as in: %s", command->name,
                    command->arguments, command->example);
    else if (command->max_arguments >= 0 && options->argument_count > command->max_arguments)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "unexpected argument '%s'",
                    options->arguments[command->max_arguments]);
    return !*error;
}

static int run_command_line(const struct command *command, int count, char **words, GString *help, GError **error)
{
    struct options options;
    int status = 0;
    options_init(&options);
    if (!options_parse(&options, command->options, count, words, error)) {
        g_autofree char *problem = (*error)->message;
        (*error)->message = g_strdup_printf("%s; see `tabloop %s --help`", problem, command->name);
    } else if (options.help) {
        help_append_command(help, command);
    } else if (check_arguments(command, &options, error)) {
        status = command->run(&options, error);
    }
    options_fini(&options);
    return status;
}

static bool asks_for_help(const char *word)
{
    return g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help");
}

static const struct command *find_command(int count, char **words)
{
    const struct command *const *command = commands;
    while (*command && !match_name(*command, count, words))
        command++;
    return *command;
}

/* `tabloop help`, with a command, a group such as `tab`, or the name of a document that the build installs. */
static void append_help(GString *out, int count, char **words)
{
    const struct command *command = find_command(count, words);
    const char *topic = count ? words[0] : "";
    if (command)
        help_append_command(out, command);
    else if (g_str_equal(topic, "manual"))
        help_append_manual(out);
    else if (g_str_equal(topic, "completion"))
        help_append_completion(out);
    else
        help_append_overview(out, g_str_equal(topic, "tab") ? "tab " : "");
}

static int dispatch(int count, char **words, GString *help, GError **error)
{
    const struct command *command = find_command(count, words);
    if (command) {
        int used = match_name(command, count, words);
        return run_command_line(command, count - used, words + used, help, error);
    }
    if (serve_is_launch(count, words))
        return serve_launch(count, words, error);
    bool is_tab = g_str_equal(words[0], "tab");
    if (asks_for_help(words[0]))
        append_help(help, count - 1, words + 1);
    else if (g_str_equal(words[0], "--version"))
        g_string_append(help, PACKAGE_STRING "\n");
    else if (is_tab && count > 1 && asks_for_help(words[1]))
        append_help(help, 1, words);
    else if (is_tab)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "%s%s; see `tabloop tab --help`",
                    count > 1 ? "unknown command: tab " : "tab needs a command", count > 1 ? words[1] : "");
    else
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "unknown command: %s; see `tabloop --help`", words[0]);
    return 0;
}

int command_report(const GError *error)
{
    output_note("%s", error->message);
    return error->domain == TABLOOP_ERROR && error->code > 0 ? error->code : TABLOOP_ERROR_FAILED;
}

int command_main(int count, char **words)
{
    g_autoptr(GString) help = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (count == 0) {
        help_append_overview(help, "");
        output_write(stderr, str_from_gstring(help));
        return TABLOOP_ERROR_USAGE;
    }
    int status = dispatch(count, words, help, &error);
    output_write(stdout, str_from_gstring(help));
    return error ? command_report(error) : status;
}
