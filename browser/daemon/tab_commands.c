/* browser/daemon/tab_commands.c: `tabloop tab ...`, the daemon's own clients. */
#include "browser/daemon/tab_commands.h"

#include "base/error.h"
#include "browser/command.h"
#include "browser/daemon/remote.h"
#include "browser/output.h"
#include "browser/process_info.h"
#include "browser/screenshot.h"
#include "browser/visit.h"

#define OPTS_CLIENT (OPT(socket) | OPT(timeout) | OPT(json))
#define OPTS_DRIVE (OPTS_CLIENT | OPT(wait_for) | OPT(settle))
#define OPTS_LOAD (OPTS_DRIVE | OPT(root) | OPT(click))

/* The tab stays open, so there is little to gain from waiting long for it to go idle. */
static const double usual_settle_seconds = 0.5;

static struct remote *attach(const struct options *options, GError **error)
{
    struct remote *remote = remote_new(options, error);
    if (remote && !remote_attach(remote, options->arguments[0], error))
        g_clear_pointer(&remote, remote_free);
    return remote;
}

/* With --json, prints the tab's id and the members of `result`. */
static void print_json(const struct options *options, const char *id, struct json result)
{
    if (!options->json)
        return;
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_text(members, "id", id);
    json_put_members(members, result);
    output_json(members);
}

static void print_string(FILE *stream, struct json string)
{
    g_autoptr(GString) text = json_as_gstring(string);
    output_line(stream, text ? str_from_gstring(text) : STR(""));
}

/* Loading, clicking and typing. */

/* Both `target` and `action`, the members of a step, may be NULL. */
static struct json drive(struct remote *remote, const struct options *options, const struct target *target,
                         const GString *action, GError **error)
{
    g_autoptr(GString) members = g_string_new(NULL);
    visit_put_steps(members, action, options);
    json_put_double(members, "settleSeconds", options->given & OPT(settle) ? options->settle : usual_settle_seconds);
    if (target && target->root)
        json_put_text(members, "root", target->root);
    if (target)
        target_put(members, target);
    return remote_call(remote, "Tabloop.drive", members, error);
}

static void note_http_error(const struct target *target, struct json result)
{
    int status = (int)json_as_int(json_get(result, "httpStatus"), 0);
    if (status >= 400)
        output_note("%s answered with HTTP status %d", target->name, status);
}

static char *open_blank_tab(struct remote *remote, const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) members = g_string_new(NULL);
    options_append_words(words, options, OPTS_TAB_OPEN);
    json_open_array(members, "options");
    for (unsigned i = 0; i < words->len; i++)
        json_put_text(members, NULL, words->pdata[i]);
    json_close_array(members);
    return json_as_text(json_get(remote_call(remote, "Tabloop.openTab", members, error), "id"));
}

static int tab_open(const struct options *options, GError **error)
{
    struct target *target = target_new(options->argument_count ? options->arguments[0] : "about:blank", options, error);
    g_autoptr(remote_auto) remote = target ? remote_new(options, error) : NULL;
    g_autofree char *id = remote ? open_blank_tab(remote, options, error) : NULL;
    struct json result = JSON_ABSENT;
    if (id && remote_attach(remote, id, error))
        result = drive(remote, options, target, NULL, error);
    if (result.data) {
        note_http_error(target, result);
        print_json(options, id, result);
    }
    /* A tab that spins or has crashed stays, to be looked at. One that has nothing to show is closed. */
    bool stays =
        result.data || (id && ((*error)->code == TABLOOP_ERROR_TIMEOUT || (*error)->code == TABLOOP_ERROR_CRASH));
    if (stays && !options->json)
        output_line(stdout, str_from(id));
    else if (stays && !result.data)
        print_json(options, id, JSON_ABSENT);
    else if (id && !stays)
        remote_call(remote, "Page.close", NULL, NULL);
    target_free(target);
    return 0;
}

static int tab_goto(const struct options *options, GError **error)
{
    struct target *target = target_new(options->arguments[1], options, error);
    g_autoptr(remote_auto) remote = target ? attach(options, error) : NULL;
    struct json result = remote ? drive(remote, options, target, NULL, error) : JSON_ABSENT;
    if (result.data) {
        note_http_error(target, result);
        print_json(options, options->arguments[0], result);
    }
    target_free(target);
    return 0;
}

static int act(const struct options *options, const char *verb, GError **error)
{
    g_autoptr(GString) action = g_string_new(NULL);
    json_put_text(action, verb, options->arguments[1]);
    json_put_text(action, "text", options->arguments[2]);
    g_autoptr(remote_auto) remote = attach(options, error);
    struct json result = remote ? drive(remote, options, NULL, action, error) : JSON_ABSENT;
    if (result.data)
        print_json(options, options->arguments[0], result);
    return 0;
}

static int tab_click(const struct options *options, GError **error)
{
    return act(options, "click", error);
}

static int tab_type(const struct options *options, GError **error)
{
    return act(options, "type", error);
}

/* Reading. */

static int tab_eval(const struct options *options, GError **error)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_text(members, "expression", options->arguments[1]);
    g_autoptr(remote_auto) remote = attach(options, error);
    struct json result = remote ? remote_call(remote, "Tabloop.evaluate", members, error) : JSON_ABSENT;
    struct json text = json_get(result, "text"), form = json_get(result, "form");
    if (result.data && !options->json)
        print_string(stdout, text);
    if (!result.data || !options->json)
        return 0;
    g_autoptr(GString) source = json_equals(form, "json") ? json_as_gstring(text) : NULL;
    json_put_text(g_string_truncate(members, 0), "id", options->arguments[0]);
    if (source)
        json_put_value(members, "value", json_check(str_from_gstring(source)));
    else
        json_put_value(members, json_equals(form, "string") ? "value" : "description", text);
    output_json(members);
    return 0;
}

static int tab_dom(const struct options *options, GError **error)
{
    g_autoptr(remote_auto) remote = attach(options, error);
    struct json markup = json_get(remote ? remote_call(remote, "Tabloop.dumpDom", NULL, error) : JSON_ABSENT, "text");
    if (markup.data && options->json) {
        g_autoptr(GString) members = g_string_new(NULL);
        json_put_text(members, "id", options->arguments[0]);
        json_put_value(members, "html", markup);
        output_json(members);
    } else if (markup.data) {
        print_string(stdout, markup);
    }
    return 0;
}

static int tab_screenshot(const struct options *options, GError **error)
{
    const char *path = options->arguments[1];
    g_autoptr(GString) members = g_string_new(NULL);
    screenshot_put_params(members, path, options->full_page);
    g_autoptr(remote_auto) remote = output_check_path(path, error) ? attach(options, error) : NULL;
    struct json result = remote ? remote_call(remote, "Page.captureScreenshot", members, error) : JSON_ABSENT;
    if (!result.data || !screenshot_save(path, result, error) || !options->json)
        return 0;
    json_put_text(g_string_truncate(members, 0), "id", options->arguments[0]);
    json_put_text(members, "file", path);
    output_json(members);
    return 0;
}

static int tab_close(const struct options *options, GError **error)
{
    for (int i = 0; i < options->argument_count; i++) {
        g_autoptr(remote_auto) remote = remote_new(options, error);
        if (!remote || !remote_attach(remote, options->arguments[i], error) ||
            !remote_call(remote, "Page.close", NULL, error).data)
            break;
        print_json(options, options->arguments[i], JSON_ABSENT);
    }
    return 0;
}

/* Logs. */

static void print_log_line(const struct options *options, struct json line)
{
    if (options->json)
        print_json(options, options->arguments[0], line);
    else
        print_string(json_equals(json_get(line, "stream"), "stderr") ? stderr : stdout, json_get(line, "text"));
}

static void end_with_crash(struct json why, GError **error)
{
    g_autofree char *text = json_as_text(why);
    g_set_error_literal(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, text ? text : "the tab crashed");
}

static void follow_log(struct remote *remote, const struct options *options, GError **error)
{
    if (!(options->given & OPT(timeout)))
        remote_set_timeout(remote, 0);
    for (struct json event; !*error && (event = remote_next_event(remote, error)).data;) {
        struct json method = json_get(event, "method"), params = json_get(event, "params");
        if (json_equals(method, "Tabloop.logged"))
            print_log_line(options, params);
        else if (json_equals(method, "Inspector.targetCrashed"))
            end_with_crash(json_get(params, "status"), error);
        else if (json_equals(method, "Target.detachedFromTarget"))
            return;
    }
}

static int tab_logs(const struct options *options, GError **error)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_bool(members, "follow", options->follow);
    g_autoptr(remote_auto) remote = attach(options, error);
    struct json log = remote ? remote_call(remote, "Tabloop.readLog", members, error) : JSON_ABSENT;
    if (log.data && options->json && !options->follow)
        print_json(options, options->arguments[0], log);
    if (!log.data || (options->json && !options->follow))
        return 0;
    struct json lines = json_get(log, "lines"), crash = json_get(log, "error");
    int64_t dropped = json_as_int(json_get(log, "dropped"), 0);
    if (dropped)
        output_note("%" G_GINT64_FORMAT " earlier lines were dropped", dropped);
    for (struct json line = JSON_ABSENT; json_next_item(lines, &line);)
        print_log_line(options, line);
    if (options->follow && crash.data)
        end_with_crash(crash, error);
    else if (options->follow)
        follow_log(remote, options, error);
    return 0;
}

/* The list. */

struct listed_tab {
    struct json fields;
    int pid;
    int64_t memory_kib;
    GArray *threads; /* NULL without --threads */
};

static void put_listed_tab(GString *out, const struct listed_tab *tab)
{
    json_open_object(out, NULL);
    json_put_members(out, tab->fields);
    json_put_int(out, "memoryKiB", tab->memory_kib);
    if (tab->threads) {
        json_open_array(out, "threads");
        for (unsigned i = 0; i < tab->threads->len; i++) {
            const struct thread_info *thread = &g_array_index(tab->threads, struct thread_info, i);
            json_open_object(out, NULL);
            json_put_int(out, "tid", thread->id);
            json_put_text(out, "name", thread->name);
            json_put_double(out, "cpuMs", thread->cpu_ms);
            json_close_object(out);
        }
        json_close_array(out);
    }
    json_close_object(out);
}

/* Pads to `width`, unless that is 0. */
static void append_column(GString *out, struct json fields, const char *name, size_t width)
{
    g_autofree char *text = json_as_text(json_get(fields, name));
    size_t columns = output_append_cell(out, str_from(text), width ? width : 2000);
    g_string_append_printf(out, "%*s", width ? (int)(width - columns) + 2 : 0, "");
}

static void append_listed_tab(GString *out, const struct listed_tab *tab)
{
    append_column(out, tab->fields, "id", 7);
    g_string_append_printf(out, tab->pid ? "%-7d  " : "-        ", tab->pid);
    append_column(out, tab->fields, "state", 12);
    g_string_append_printf(out, "%7.1f MiB  ", (double)tab->memory_kib / 1024);
    append_column(out, tab->fields, "title", 28);
    append_column(out, tab->fields, "url", 0);
    if (json_get(tab->fields, "error").data)
        append_column(g_string_append(out, "\n         "), tab->fields, "error", 0);
    for (unsigned i = 0; tab->threads && i < tab->threads->len; i++) {
        const struct thread_info *thread = &g_array_index(tab->threads, struct thread_info, i);
        g_string_append_printf(out, "\n         %-7d  ", thread->id);
        size_t columns = output_append_cell(out, str_from(thread->name), 12);
        g_string_append_printf(out, "%*s%8.1f ms", (int)(14 - columns), "", thread->cpu_ms);
    }
    g_string_append_c(out, '\n');
}

static int tab_list(const struct options *options, GError **error)
{
    g_autoptr(remote_auto) remote = remote_new(options, error);
    struct json result = remote ? remote_call(remote, "Tabloop.listTabs", NULL, error) : JSON_ABSENT;
    if (!result.data)
        return 0;
    bool share_process = json_equals(json_get(result, "model"), "thread");
    struct json tabs = json_get(result, "tabs");
    g_autoptr(GString) out = g_string_new(NULL);
    if (options->json)
        json_open_array(out, "tabs");
    else
        g_string_printf(out, "%-9s%-9s%-14s%11s  %-30sURL\n", "ID", "PID", "STATE", "MEMORY", "TITLE");
    for (struct listed_tab tab = { 0 }; json_next_item(tabs, &tab.fields);) {
        tab.pid = (int)json_as_int(json_get(tab.fields, "pid"), 0);
        tab.memory_kib = share_process ? json_as_int(json_get(tab.fields, "heapKiB"), 0) : process_memory_kib(tab.pid);
        g_autoptr(GArray) threads = options->threads ? process_threads(tab.pid) : NULL;
        tab.threads = threads;
        (options->json ? put_listed_tab : append_listed_tab)(out, &tab);
    }
    if (options->json)
        output_json(g_string_append_c(out, ']'));
    else
        output_write(stdout, str_from_gstring(out));
    return 0;
}

const struct command tab_open_command = {
    "tab open",
    "[TARGET]",
    0,
    1,
    OPTS_LOAD | OPTS_TAB_OPEN,
    "open a tab in the daemon, and print its id",
    "tabloop tab open page.html",
    tab_open,
};

const struct command tab_list_command = {
    "tab list",
    NULL,
    0,
    0,
    OPTS_CLIENT | OPT(threads),
    "show each tab's process, state and memory",
    "tabloop tab list --threads",
    tab_list,
};

const struct command tab_goto_command = {
    "tab goto", "ID TARGET", 2, 2, OPTS_LOAD, "load another target in a tab", "tabloop tab goto 1 page.html", tab_goto,
};

const struct command tab_eval_command = {
    "tab eval", "ID EXPR", 2, 2, OPTS_CLIENT, "print an expression's value", "tabloop tab eval 1 document.title",
    tab_eval,
};

const struct command tab_click_command = {
    "tab click", "ID SELECTOR", 2, 2, OPTS_DRIVE, "click an element", "tabloop tab click 1 button", tab_click,
};

const struct command tab_type_command = {
    "tab type",
    "ID SELECTOR TEXT",
    3,
    3,
    OPTS_DRIVE,
    "focus an element and type into it",
    "tabloop tab type 1 input 'sweet basil'",
    tab_type,
};

const struct command tab_dom_command = {
    "tab dom", "ID", 1, 1, OPTS_CLIENT, "print a tab's document as HTML", "tabloop tab dom 1", tab_dom,
};

const struct command tab_screenshot_command = {
    "tab screenshot",
    "ID FILE",
    2,
    2,
    OPTS_CLIENT | OPT(full_page),
    "save a picture of a tab",
    "tabloop tab screenshot 1 page.png --full-page",
    tab_screenshot,
};

const struct command tab_logs_command = {
    "tab logs", "ID", 1, 1, OPTS_CLIENT | OPT(follow), "print a tab's console", "tabloop tab logs 1", tab_logs,
};

const struct command tab_close_command = {
    "tab close",           "ID...",   1, -1, OPTS_CLIENT, "close tabs, whatever state they are in",
    "tabloop tab close 1", tab_close,
};
