#include "browser/visit.h"

#include "base/error.h"
#include "browser/context/context.h"
#include "browser/tab.h"

#include <event2/event.h>

struct visit {
    struct browser *browser;
    const struct options *options;
    const struct target *target;
    struct visit_setup setup;
    struct tab *tab; /* NULL once the visit is freed */
    struct event *deadline;
    GString *open_lines[2]; /* of stdout and stderr */
    char *awaited;          /* what the tab last said that it waits for */
};

/* Holds a reference to its visit. */
struct visit_reply {
    struct visit *visit;
    ipc_handler *on_reply;
    void *data;
};

static void end_line(struct visit *visit, bool is_error)
{
    g_autoptr(GString) line = g_steal_pointer(&visit->open_lines[is_error]);
    if (line)
        visit->setup.on_console(visit->setup.data, str_from_gstring(line), is_error);
}

static void take_output(struct visit *visit, struct str text, bool is_error)
{
    if (visit->setup.on_output) {
        visit->setup.on_output(visit->setup.data, text, is_error);
    } else if (visit->setup.on_console && text.length) {
        bool ends_line = str_has_suffix(text, "\n");
        if (!visit->open_lines[is_error])
            visit->open_lines[is_error] = g_string_new(NULL);
        str_append(visit->open_lines[is_error], str_slice(text, 0, text.length - ends_line));
        if (ends_line)
            end_line(visit, is_error);
    }
}

static void on_event(void *data, const struct ipc_message *event)
{
    struct visit *visit = data;
    if (g_str_equal(event->method, "Tabloop.console")) {
        take_output(visit, event->payload, json_as_bool(json_get(event->body, "isError"), false));
    } else if (g_str_equal(event->method, "Tabloop.waiting")) {
        g_free(visit->awaited);
        visit->awaited = json_as_text(json_get(event->body, "for"));
    } else if (visit->setup.on_event) {
        visit->setup.on_event(visit->setup.data, event);
    }
}

static void on_end(void *data, const GError *why)
{
    struct visit *visit = data;
    event_del(visit->deadline);
}

static void on_deadline(int fd, short what, void *data)
{
    struct visit *visit = data;
    g_autofree char *why = visit_describe_timeout(visit->options->timeout, visit->awaited);
    tab_abort(visit->tab, TABLOOP_ERROR_TIMEOUT, why);
}

char *visit_describe_timeout(double seconds, const char *awaited)
{
    return g_strdup_printf("timed out after %g s (--timeout)%s%s", seconds, awaited ? ", waiting for " : "",
                           awaited ? awaited : "");
}

struct visit *visit_new(struct browser *browser, const struct options *options, const struct target *target,
                        const struct visit_setup *setup, GError **error)
{
    static const struct tab_hooks hooks = { on_event, on_end };
    /* The tab starts first, so that it gets ready while the context reads its files. */
    struct tab *tab = tab_new(browser, options, setup->config, error);
    struct context *context = NULL;
    if (tab)
        context = setup->context ? context_ref(setup->context) : tab_context_new(options, NULL, error);
    if (!context) {
        tab_free(tab);
        return NULL;
    }
    struct visit *visit = g_rc_box_new(struct visit);
    *visit = (struct visit){ browser, options, target, *setup, tab };
    visit->deadline = evtimer_new(browser_event_base(browser), on_deadline, visit);
    struct timeval timeout = browser_duration(options->timeout);
    if (options->timeout > 0)
        evtimer_add(visit->deadline, &timeout);
    tab_adopt(tab, context, &hooks, visit);
    context_unref(context);
    if (setup->on_console || setup->on_output)
        visit_call(visit, "Tabloop.watchConsole", NULL, NULL, NULL);
    return visit;
}

void visit_free(struct visit *visit)
{
    if (!visit)
        return;
    tab_free(g_steal_pointer(&visit->tab));
    event_free(visit->deadline);
    g_free(visit->awaited);
    for (size_t i = 0; i < G_N_ELEMENTS(visit->open_lines); i++)
        if (visit->open_lines[i])
            g_string_free(visit->open_lines[i], true);
    g_rc_box_release(visit);
}

static void on_tab_reply(void *data, const struct ipc_message *message)
{
    g_autofree struct visit_reply *reply = data;
    for (int is_error = 0; is_error < 2 && reply->visit->tab; is_error++)
        end_line(reply->visit, is_error);
    if (reply->visit->tab && reply->on_reply)
        reply->on_reply(reply->data, message);
    g_rc_box_release(reply->visit);
}

void visit_call(struct visit *visit, const char *method, const GString *members, ipc_handler *on_reply, void *data)
{
    struct visit_reply reply = { g_rc_box_acquire(visit), on_reply, data };
    ipc_call(tab_channel(visit->tab), IPC_OUT(.method = method, .members = members), on_tab_reply,
             g_memdup2(&reply, sizeof reply));
}

void visit_put_steps(GString *members, const GString *first, const struct options *options)
{
    json_open_array(members, "steps");
    if (first) {
        json_open_object(members, NULL);
        str_append(members, str_from_gstring(first));
        json_close_object(members);
    }
    for (unsigned i = 0; i < options->click->len; i++) {
        json_open_object(members, NULL);
        json_put_text(members, "click", options->click->pdata[i]);
        json_close_object(members);
    }
    if (options->wait_for) {
        json_open_object(members, NULL);
        json_put_text(members, "waitFor", options->wait_for);
        json_close_object(members);
    }
    json_close_array(members);
}

void visit_load(struct visit *visit, ipc_handler *on_reply, void *data)
{
    const struct options *options = visit->options;
    g_autoptr(GString) members = g_string_new(NULL);
    visit_put_steps(members, NULL, options);
    if (visit->target->kind != TARGET_SCRIPT || options->given & OPT(settle))
        json_put_double(members, "settleSeconds", options->settle);
    if (visit->setup.quiet_seconds > 0)
        json_put_double(members, "quietSeconds", visit->setup.quiet_seconds);
    target_put(members, visit->target);
    tab_expect_navigation(visit->tab, visit->target->url, visit->target->root);
    visit_call(visit, "Tabloop.drive", members, on_reply, data);
}

int visit_exit_status(const struct visit *visit, const struct ipc_message *load_reply)
{
    struct json exit_code = json_get(load_reply->body, "exitCode");
    if (exit_code.data)
        return (int)(json_as_int(exit_code, 0) & 0xFF);
    bool errors_count = visit->target->kind == TARGET_SCRIPT || visit->options->fail_on_error;
    return errors_count && json_as_int(json_get(load_reply->body, "uncaughtErrors"), 0) > 0;
}

void visit_eval(struct visit *visit, const char *expression, ipc_handler *on_reply, void *data)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_text(members, "expression", expression);
    json_put_bool(members, "failsWhenIdle", true);
    visit_call(visit, "Tabloop.evaluate", members, on_reply, data);
}

void visit_dump_dom(struct visit *visit, ipc_handler *on_reply, void *data)
{
    visit_call(visit, "Tabloop.dumpDom", NULL, on_reply, data);
}

struct awaited_reply {
    bool has_come;
    struct ipc_message *message;
};

static void keep_reply(void *data, const struct ipc_message *message)
{
    *(struct awaited_reply *)data = (struct awaited_reply){ true, ipc_message_copy(message) };
}

static struct ipc_message *await_reply(struct visit *visit, struct awaited_reply *reply, GError **error)
{
    browser_run_until(visit->browser, &reply->has_come);
    if (!ipc_reply_ok(reply->message, error))
        g_clear_pointer(&reply->message, g_free);
    return reply->message;
}

struct ipc_message *visit_call_wait(struct visit *visit, const char *method, const GString *members, GError **error)
{
    struct awaited_reply reply = { 0 };
    visit_call(visit, method, members, keep_reply, &reply);
    return await_reply(visit, &reply, error);
}

struct ipc_message *visit_load_wait(struct visit *visit, GError **error)
{
    struct awaited_reply reply = { 0 };
    visit_load(visit, keep_reply, &reply);
    return await_reply(visit, &reply, error);
}

void visit_lift_timeout(struct visit *visit)
{
    event_del(visit->deadline);
}

int visit_pid(const struct visit *visit)
{
    return tab_pid(visit->tab);
}
