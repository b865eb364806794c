/* browser/daemon/methods.c: the Browser domain, the page methods that need the browser process, and what the `tab`
 * commands call. */
#include "base/error.h"
#include "browser/daemon/client.h"
#include "browser/daemon/tab_commands.h"
#include "browser/daemon/upload.h"

#include <event2/event.h>

/* A tab that takes longer to say where it is counts as unresponsive. */
enum { ROLL_CALL_US = 500 * 1000 };

static void accept_setting(struct request *request)
{
}

static void get_version(struct request *request)
{
    json_put_text(request->result, "protocolVersion", "1.3");
    json_put_text(request->result, "product", DAEMON_PRODUCT);
    json_put_text(request->result, "revision", "");
    json_put_text(request->result, "userAgent", daemon_user_agent(request->daemon));
    json_put_text(request->result, "jsVersion", "");
}

static void close_browser(struct request *request)
{
    struct client *client = request->session->client;
    request_answer(request_defer(request), request->result);
    daemon_forget_client(request->daemon, client, true);
    client->ends_daemon = request->daemon->settings.is_launched;
    connection_finish(client->connection);
}

/* Passes on a call that loads its `url`, once the tab has been allowed to. */
static void navigate(struct request *request)
{
    g_autofree char *url = json_as_text(json_get(request->params, "url"));
    g_autofree char *root = json_as_text(json_get(request->params, "root"));
    if (root && request->daemon->settings.is_remote) {
        g_set_error(&request->error, TABLOOP_ERROR, TABLOOP_ERROR_LOAD,
                    "a daemon that serves other machines (--host) opens no local files");
        return;
    }
    if (url)
        tab_expect_navigation(request->session->tab->tab, url, root);
    request_forward(request);
}

/* Asked of the browser, it holds for this client's tabs and for no other's. */
static void set_ignore_certificate_errors(struct request *request)
{
    struct client *client = request->session->client;
    if (request->session->type == TARGET_TYPE_PAGE) {
        request_forward(request);
        return;
    }
    client->ignores_certificate_errors = json_as_bool(json_get(request->params, "ignore"), false);
    for (GList *link = request->daemon->tabs.head; link; link = link->next) {
        struct daemon_tab *tab = link->data;
        if (tab->opener == client || request->daemon->settings.is_launched)
            daemon_tab_ignore_certificate_errors(tab, client->ignores_certificate_errors);
    }
}

const struct daemon_method browser_methods[] = {
    { "Browser.close", close_browser },
    { "Browser.getVersion", get_version },
    { "DOM.setFileInputFiles", upload_set_files, true },
    { "Page.navigate", navigate, true },
    { "Security.setIgnoreCertificateErrors", set_ignore_certificate_errors },
    /* There is no window, no download, and nothing for these domains to report. */
    { "Audits.enable", accept_setting },
    { "Browser.setDownloadBehavior", accept_setting },
    { "Browser.setWindowBounds", accept_setting },
    { "Inspector.enable", accept_setting },
    { "Log.enable", accept_setting },
    { "Performance.enable", accept_setting },
    { 0 },
};

/* Tabloop.openTab { options: [ "--name=value" ] } */

static bool read_options(struct request *request, struct options *options, GPtrArray *words)
{
    options_append_words(words, request->daemon->settings.options, OPTS_TAB);
    struct json given = json_get(request->params, "options");
    unsigned inherited = words->len;
    for (struct json word = JSON_ABSENT; json_next_item(given, &word);)
        if (json_kind(word) == JSON_KIND_STRING)
            g_ptr_array_add(words, json_as_text(word));
    if (!options_parse(options, OPTS_TAB, (int)inherited, (char **)words->pdata, &request->error))
        return false;
    options->given = 0;
    uint64_t allowed = request->daemon->settings.is_remote ? OPTS_TAB_OPEN & ~OPTS_WITH_FILES : OPTS_TAB_OPEN;
    return options_parse(options, allowed, (int)(words->len - inherited), (char **)words->pdata + inherited,
                         &request->error);
}

static struct daemon_tab *open_with(struct request *request, const struct options *options)
{
    struct daemon *daemon = request->daemon;
    struct daemon_context *context = daemon->default_context;
    if (options->given & OPTS_CONTEXT && !(context = daemon_add_context(daemon, options, NULL, NULL, &request->error)))
        return NULL;
    context->ends_with_tabs = context != daemon->default_context;
    struct daemon_tab *tab = daemon_open_tab(daemon, context, options->given & ~OPTS_CONTEXT ? options : NULL,
                                             request->session->client, &request->error);
    if (!tab && context->ends_with_tabs)
        daemon_remove_context(daemon, context);
    return tab;
}

static void open_tab(struct request *request)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(1, g_free, true);
    struct options options;
    options_init(&options);
    struct daemon_tab *tab = read_options(request, &options, words) ? open_with(request, &options) : NULL;
    options_fini(&options);
    if (!tab)
        return;
    daemon_tab_keep_log(tab);
    json_put_text(request->result, "id", tab->number);
}

/* Tabloop.readLog { follow }, on a page's session */

static void on_log_line(void *session, const GString *line)
{
    session_emit(session, "Tabloop.logged", line);
}

static void read_log(struct request *request)
{
    struct daemon_tab *tab = request->session->tab;
    daemon_tab_keep_log(tab);
    daemon_tab_touch(tab);
    log_put(tab->log, request->result);
    if (tab_error(tab->tab))
        json_put_text(request->result, "error", tab_error(tab->tab)->message);
    if (!json_as_bool(json_get(request->params, "follow"), false))
        return;
    log_follow(tab->log, on_log_line, request->session);
    session_use_tab(request->session, 1);
}

/* Tabloop.listTabs asks every tab where it is, and answers when all have, or when time is up. */

struct roll_call {
    struct daemon *daemon;
    struct ticket *ticket; /* NULL once it is answered */
    struct event *deadline;
    GHashTable *answers; /* each tab's reply, by its number; NULL while that is awaited */
    unsigned awaited;
};

struct roll_entry {
    struct roll_call *call;
    char *number;
};

static const char *state_of(const struct daemon_tab *tab, const struct ipc_message *answer)
{
    if (tab_error(tab->tab))
        return "crashed";
    if (!answer)
        return "unresponsive";
    return json_as_bool(json_get(answer->body, "isLoading"), false) ? "loading" : "ready";
}

static void put_tab(GString *out, struct daemon_tab *tab, const struct ipc_message *answer)
{
    if (answer)
        daemon_tab_set_address(tab, answer->body);
    json_open_object(out, NULL);
    json_put_text(out, "id", tab->number);
    if (tab_pid(tab->tab))
        json_put_int(out, "pid", tab_pid(tab->tab));
    else /* To kill(), 0 would mean the caller's own process group. */
        json_put_null(out, "pid");
    json_put_text(out, "url", tab->url);
    json_put_text(out, "title", tab->title);
    json_put_text(out, "state", state_of(tab, answer));
    if (tab_error(tab->tab))
        json_put_text(out, "error", tab_error(tab->tab)->message);
    json_put_int(out, "heapKiB", answer ? json_as_int(json_get(answer->body, "heapKiB"), 0) : 0);
    json_close_object(out);
}

static void answer_roll_call(int fd, short what, void *data)
{
    struct roll_call *call = data;
    g_autoptr(GString) result = g_string_new(NULL);
    json_put_text(result, "model", call->daemon->settings.options->model);
    json_open_array(result, "tabs");
    for (GList *link = call->daemon->tabs.head; link; link = link->next) {
        struct daemon_tab *tab = link->data;
        void *answer;
        if (g_hash_table_lookup_extended(call->answers, tab->number, NULL, &answer))
            put_tab(result, tab, answer);
    }
    json_close_array(result);
    request_answer(g_steal_pointer(&call->ticket), result);
    event_free(call->deadline);
    g_hash_table_unref(call->answers);
}

static void count_answer(struct roll_call *call)
{
    if (--call->awaited)
        return;
    if (call->ticket)
        answer_roll_call(-1, 0, call);
    g_free(call);
}

static void on_roll_answer(void *data, const struct ipc_message *reply)
{
    g_autofree struct roll_entry *entry = data;
    if (entry->call->ticket)
        g_hash_table_insert(entry->call->answers, entry->number, ipc_message_copy(reply));
    else
        g_free(entry->number);
    count_answer(entry->call);
}

static void list_tabs(struct request *request)
{
    struct daemon *daemon = request->daemon;
    struct roll_call *call = g_new(struct roll_call, 1);
    *call = (struct roll_call){
        .daemon = daemon,
        .ticket = request_defer(request),
        .deadline = evtimer_new(browser_event_base(daemon->browser), answer_roll_call, call),
        .answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .awaited = daemon->tabs.length + 1,
    };
    event_add(call->deadline, &(struct timeval){ 0, ROLL_CALL_US });
    for (GList *link = daemon->tabs.head; link; link = link->next) {
        struct daemon_tab *tab = link->data;
        struct roll_entry entry = { call, g_strdup(tab->number) };
        g_hash_table_insert(call->answers, g_strdup(tab->number), NULL);
        ipc_call(tab_channel(tab->tab), IPC_OUT(.method = "Tabloop.describe"), on_roll_answer,
                 g_memdup2(&entry, sizeof entry));
    }
    count_answer(call);
}

const struct daemon_method tabloop_methods[] = {
    { "Tabloop.drive", navigate, true },
    { "Tabloop.listTabs", list_tabs },
    { "Tabloop.openTab", open_tab },
    { "Tabloop.readLog", read_log, true },
    { 0 },
};
