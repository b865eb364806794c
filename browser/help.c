#include "browser/help.h"

static const char about[] = "a small headless browser whose event loop you can see";

static const char about_targets[] =
    "A TARGET is a URL, an HTML file, a .js or .mjs file, - for a script on stdin, or the folder of a\n"
    "built site.\n";

static const char *const statuses[][2] = {
    { "0", "success" },
    { "1", "a script left an uncaught error, a budget was missed, or a race was found" },
    { "2", "wrong usage" },
    { "3", "the target could not be loaded" },
    { "4", "the tab crashed or hit a limit" },
    { "124", "the time ran out" },
};

static const char *const variables[][2] = {
    { "TABLOOP_SOCKET", "the daemon's socket, unless --socket names one" },
    { "TABLOOP_TOKEN", "the secret that clients of `serve --host` must send" },
    { "http_proxy, https_proxy, no_proxy", "the proxy for a tab's requests" },
    { "NO_COLOR", "turns colour off" },
};

static bool takes(const struct command *command, int id)
{
    return command->options >> id & 1;
}

static char *option_synopsis(const struct option_row *row)
{
    return g_strconcat("--", row->name, row->placeholder ? " " : NULL, row->placeholder, NULL);
}

static char *option_meaning(const struct option_row *row)
{
    bool shows_default = row->fallback && !g_str_equal(row->fallback, "0");
    return g_strconcat(row->help, shows_default ? " (" : NULL, row->fallback, ")", NULL);
}

void help_append_overview(GString *out, const char *prefix)
{
    g_string_append_printf(out, "tabloop: %s\n\nUsage: tabloop COMMAND [OPTION]...\n\n", about);
    for (const struct command *const *command = commands; *command; command++)
        if (g_str_has_prefix((*command)->name, prefix))
            g_string_append_printf(out, "  %-16s%s\n  %-16s  $ %s\n", (*command)->name, (*command)->summary, "",
                                   (*command)->example);
    g_string_append_printf(out,
                           "\n%s\n`tabloop COMMAND --help` lists a command's options; `tabloop --version` says "
                           "which this is.\n",
                           about_targets);
}

void help_append_usage(GString *out, const struct command *command)
{
    g_string_append_printf(out, "tabloop %s [OPTION]...", command->name);
    if (command->max_arguments)
        g_string_append_printf(out, " %s", command->arguments);
}

void help_append_command(GString *out, const struct command *command)
{
    help_append_usage(g_string_append(out, "Usage: "), command);
    g_string_append_printf(out, "\n%c%s.\n\n", g_ascii_toupper(command->summary[0]), command->summary + 1);
    if (command->max_arguments && strstr(command->arguments, "TARGET"))
        g_string_append_printf(out, "%s\n", about_targets);
    for (int id = 0; id < OPTION_ID_COUNT; id++) {
        if (!takes(command, id))
            continue;
        g_autofree char *synopsis = option_synopsis(&option_rows[id]), *meaning = option_meaning(&option_rows[id]);
        if (strlen(synopsis) > 24)
            g_string_append_printf(out, "  %s\n  %-24s  %s\n", synopsis, "", meaning);
        else
            g_string_append_printf(out, "  %-24s  %s\n", synopsis, meaning);
    }
    g_string_append_printf(out, "\nExample:\n  %s\n", command->example);
}

static void append_roff_line(GString *out, const char *macro, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\"", "\\(dq", 0);
    g_string_replace(escaped, "`", "\\(ga", 0);
    g_string_append_printf(out, "%s%s\n", macro, g_strchomp(escaped->str));
}

static void append_roff_item(GString *out, const char *term, const char *meaning)
{
    append_roff_line(out, ".TP\n.B ", term);
    append_roff_line(out, "\\&", meaning);
}

static void append_option_names(GString *out, const struct command *command)
{
    for (int id = 0; id < OPTION_ID_COUNT; id++)
        if (takes(command, id))
            g_string_append_printf(out, " --%s", option_rows[id].name);
}

void help_append_manual(GString *out)
{
    g_string_append_printf(out, ".TH TABLOOP 1 \"\" \"%s\"\n.nh\n.ad l\n.SH NAME\ntabloop \\- %s\n", PACKAGE_STRING,
                           about);
    g_string_append(out, ".SH SYNOPSIS\n.B tabloop\n.I COMMAND\n.RI [ OPTION ]...\n");
    append_roff_line(out,
                     ".SH DESCRIPTION\ntabloop loads pages, each in a sandboxed process of its own, and says "
                     "what ran when.\n",
                     about_targets);
    g_string_append(out, ".SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++) {
        g_autoptr(GString) usage = g_string_new(NULL), names = g_string_new("Options:");
        help_append_usage(usage, *command);
        append_option_names(names, *command);
        append_roff_item(out, usage->str, (*command)->summary);
        append_roff_line(out, ".IP\n", names->str);
        append_roff_line(out, ".IP\nExample: ", (*command)->example);
    }
    g_string_append(out, ".SH OPTIONS\n");
    for (int id = 0; id < OPTION_ID_COUNT; id++) {
        g_autofree char *synopsis = option_synopsis(&option_rows[id]), *meaning = option_meaning(&option_rows[id]);
        append_roff_item(out, synopsis, meaning);
    }
    g_string_append(out, ".SH EXIT STATUS\n");
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        append_roff_item(out, statuses[i][0], statuses[i][1]);
    g_string_append(out, ".SH ENVIRONMENT\n");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        append_roff_item(out, variables[i][0], variables[i][1]);
}

static void append_value_cases(GString *out)
{
    for (const struct option_row *row = option_rows; row < option_rows + OPTION_ID_COUNT; row++) {
        if (!row->placeholder)
            continue;
        g_auto(GStrv) choices = g_strsplit(row->placeholder, "|", -1);
        g_string_append_printf(out, "    --%s) words='", row->name);
        for (char **choice = choices; *choice; choice++)
            if (g_ascii_islower(**choice))
                g_string_append_printf(out, " %s", *choice);
        g_string_append(out, "' ;;\n");
    }
}

static void append_command_words(GString *out, const char *prefix)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (!g_str_has_prefix((*command)->name, prefix))
            continue;
        const char *rest = (*command)->name + strlen(prefix);
        g_string_append_printf(out, " %.*s", (int)strcspn(rest, " "), rest);
    }
}

void help_append_completion(GString *out)
{
    g_string_append(out, "# shellcheck shell=bash\n_tabloop() {\n"
                         "    local current=${COMP_WORDS[COMP_CWORD]} words=''\n"
                         "    case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n    ' ') words='--help --version");
    append_command_words(out, "");
    append_command_words(g_string_append(out, "' ;;\n    'tab ') words='"), "tab ");
    g_string_append(out, "' ;;\n");
    for (const struct command *const *command = commands; *command; command++) {
        g_string_append_printf(out, "    '%s '*) [[ $current == -* ]] && words='--help", (*command)->name);
        append_option_names(out, *command);
        g_string_append(out, "' ;;\n");
    }
    append_value_cases(g_string_append(out, "    esac\n    case ${COMP_WORDS[COMP_CWORD - 1]} in\n"));
    g_string_append(out, "    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
                         "complete -o default -F _tabloop tabloop\n");
}
