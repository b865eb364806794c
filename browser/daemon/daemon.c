#include "browser/daemon/daemon.h"

#include "base/error.h"
#include "browser/context/context.h"
#include "browser/daemon/client.h"
#include "browser/daemon/targets.h"
#include "browser/launcher.h"
#include "browser/output.h"

#include <event2/event.h>

/* Contexts. */

struct daemon_context *daemon_add_context(struct daemon *daemon, const struct options *options, const char *proxy,
                                          const char *proxy_bypass, GError **error)
{
    const struct daemon_settings *settings = &daemon->settings;
    struct context_options extras = {
        .proxy = proxy ? proxy : settings->proxy,
        .proxy_bypass = proxy ? proxy_bypass : settings->proxy_bypass,
        .ignores_certificate_errors = settings->ignores_certificate_errors,
        .forbids_local_files = settings->is_remote,
    };
    struct context *shared = tab_context_new(options ? options : settings->options, &extras, error);
    if (!shared)
        return NULL;
    struct daemon_context *context = g_new0(struct daemon_context, 1);
    browser_new_id(context->id);
    context->context = shared;
    g_queue_push_tail(&daemon->contexts, context);
    return context;
}

struct daemon_context *daemon_find_context(const struct daemon *daemon, struct json id)
{
    for (GList *link = daemon->contexts.head; link && id.data; link = link->next)
        if (json_equals(id, ((struct daemon_context *)link->data)->id))
            return link->data;
    return id.data ? NULL : daemon->default_context;
}

void daemon_remove_context(struct daemon *daemon, struct daemon_context *context)
{
    context->ends_with_tabs = false;
    for (GList *link = daemon->tabs.head, *next; link; link = next) {
        next = link->next;
        if (((struct daemon_tab *)link->data)->context == context)
            daemon_close_tab(link->data);
    }
    g_queue_remove(&daemon->contexts, context);
    context_unref(context->context);
    g_free(context);
}

/* Tabs. */

static void call_tab(struct tab *tab, const char *method, const GString *members)
{
    ipc_call(tab_channel(tab), IPC_OUT(.method = method, .members = members), NULL, NULL);
}

static struct tab *start_tab(struct daemon *daemon, const struct options *options, GError **error)
{
    g_autoptr(GString) config = g_string_new(NULL);
    if (daemon->settings.user_agent)
        json_put_text(config, "userAgent", daemon->settings.user_agent);
    struct tab *tab = tab_new(daemon->browser, options, config, error);
    if (tab)
        call_tab(tab, "Tabloop.watchTarget", NULL);
    return tab;
}

/* One tab is kept ready, so that opening one waits for no fork. */
static void on_make_spare(int fd, short what, void *data)
{
    struct daemon *daemon = data;
    if (!daemon->spare && (daemon->spare = start_tab(daemon, daemon->settings.options, NULL)))
        call_tab(daemon->spare, "Tabloop.warmUp", NULL);
}

static struct tab *take_spare(struct daemon *daemon, GError **error)
{
    struct tab *spare = g_steal_pointer(&daemon->spare);
    evtimer_add(daemon->make_spare, &(struct timeval){ 0 });
    if (spare && !tab_error(spare))
        return spare;
    tab_free(spare);
    return start_tab(daemon, daemon->settings.options, error);
}

void daemon_tab_set_address(struct daemon_tab *tab, struct json address)
{
    g_autofree char *url = json_as_text(json_get(address, "url")), *title = json_as_text(json_get(address, "title"));
    if (!url || !title || (g_str_equal(url, tab->url) && g_str_equal(title, tab->title)))
        return;
    g_free(tab->url);
    g_free(tab->title);
    tab->url = g_steal_pointer(&url);
    tab->title = g_steal_pointer(&title);
    targets_tab_changed(tab);
}

static void on_tab_event(void *data, const struct ipc_message *event)
{
    struct daemon_tab *tab = data;
    for (unsigned i = 0; event->session && i < tab->sessions->len; i++) {
        struct session *session = tab->sessions->pdata[i];
        if (session->number == event->session)
            session_relay(session, event);
    }
    if (!event->session && g_str_equal(event->method, "Tabloop.targetChanged"))
        daemon_tab_set_address(tab, event->body);
    else if (!event->session && tab->log && g_str_equal(event->method, "Tabloop.console"))
        log_add(tab->log, event->payload, json_as_bool(json_get(event->body, "isError"), false));
}

static void on_tab_end(void *data, const GError *why)
{
    struct daemon_tab *tab = data;
    struct daemon *daemon = tab->daemon;
    daemon->counts.tabs_crashed++;
    output_note("tab %s: %s", tab->number, why->message);
    targets_tab_crashed(tab);
    if (!launcher_is_alive(browser_launcher(daemon->browser)))
        daemon->is_done = true;
}

static void on_expiry(int fd, short what, void *data)
{
    struct daemon_tab *tab = data;
    if (tab->users || tab->opener)
        return; /* The last of them starts the timer again. */
    output_note("tab %s: closed, since no client has used it for %g s (--idle-timeout)", tab->number,
                tab->daemon->settings.options->idle_timeout);
    tab->daemon->counts.tabs_expired++;
    daemon_close_tab(tab);
}

void daemon_tab_touch(struct daemon_tab *tab)
{
    double seconds = tab->daemon->settings.options->idle_timeout;
    struct timeval timeout = browser_duration(seconds);
    if (seconds > 0)
        evtimer_add(tab->expiry, &timeout);
}

const char *daemon_user_agent(const struct daemon *daemon)
{
    return daemon->settings.user_agent ? daemon->settings.user_agent : tab_user_agent(daemon->settings.options);
}

bool daemon_is_full(const struct daemon *daemon)
{
    return daemon->tabs.length >= (unsigned)daemon->settings.options->max_tabs;
}

struct daemon_tab *daemon_open_tab(struct daemon *daemon, struct daemon_context *context, const struct options *options,
                                   struct client *opener, GError **error)
{
    static const struct tab_hooks hooks = { on_tab_event, on_tab_end };
    struct tab *started = NULL;
    if (daemon_is_full(daemon))
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH,
                    "the daemon has reached its limit of %d tabs (--max-tabs)", daemon->settings.options->max_tabs);
    else
        started = options ? start_tab(daemon, options, error) : take_spare(daemon, error);
    if (!started) {
        daemon->counts.tabs_refused++;
        daemon->is_done |= !launcher_is_alive(browser_launcher(daemon->browser));
        return NULL;
    }
    struct daemon_tab *tab = g_new(struct daemon_tab, 1);
    *tab = (struct daemon_tab){
        .daemon = daemon,
        .tab = started,
        .context = context,
        .opener = opener,
        .url = g_strdup("about:blank"),
        .title = g_strdup(""),
        .sessions = g_ptr_array_new(),
        .expiry = evtimer_new(browser_event_base(daemon->browser), on_expiry, tab),
    };
    g_snprintf(tab->number, sizeof tab->number, "%" G_GUINT64_FORMAT, ++daemon->counts.tabs_opened);
    browser_new_id(tab->wrapper_id);
    context->tab_count++;
    g_queue_push_tail(&daemon->tabs, tab);
    tab_adopt(started, context->context, &hooks, tab);
    if (opener && opener->ignores_certificate_errors)
        daemon_tab_ignore_certificate_errors(tab, true);
    targets_tab_opened(tab);
    return tab;
}

void daemon_close_tab(struct daemon_tab *tab)
{
    struct daemon *daemon = tab->daemon;
    g_queue_remove(&daemon->tabs, tab);
    g_clear_pointer(&tab->held_url, g_free);
    targets_tab_closing(tab);
    log_free(tab->log);
    tab_free(tab->tab);
    if (--tab->context->tab_count == 0 && tab->context->ends_with_tabs)
        daemon_remove_context(daemon, tab->context);
    event_free(tab->expiry);
    g_ptr_array_unref(tab->sessions);
    g_free(tab->url);
    g_free(tab->title);
    g_free(tab);
}

struct daemon_tab *daemon_find_tab(const struct daemon *daemon, struct json id)
{
    g_autofree char *text = json_as_text(id);
    for (GList *link = daemon->tabs.tail; link && text; link = link->prev) {
        struct daemon_tab *tab = link->data;
        if (g_str_equal(text, tab->number) || g_str_equal(text, tab_target_id(tab->tab)) ||
            g_str_equal(text, tab->wrapper_id))
            return tab;
    }
    return NULL;
}

void daemon_tab_navigate(struct daemon_tab *tab, const char *url)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_text(members, "url", url);
    tab_expect_navigation(tab->tab, url, NULL);
    call_tab(tab->tab, "Page.navigate", members);
}

void daemon_tab_ignore_certificate_errors(struct daemon_tab *tab, bool ignore)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_bool(members, "ignore", ignore);
    call_tab(tab->tab, "Security.setIgnoreCertificateErrors", members);
}

void daemon_tab_keep_log(struct daemon_tab *tab)
{
    if (tab->log)
        return;
    tab->log = log_new();
    call_tab(tab->tab, "Tabloop.watchConsole", NULL);
}

void daemon_forget_client(struct daemon *daemon, struct client *client, bool all)
{
    for (GList *link = daemon->tabs.head, *next; link; link = next) {
        struct daemon_tab *tab = link->data;
        next = link->next;
        if (tab->opener != client)
            continue;
        tab->opener = NULL;
        if (all)
            daemon_close_tab(tab);
        else
            daemon_tab_touch(tab);
    }
    for (GList *link = daemon->contexts.head, *next; link; link = next) {
        struct daemon_context *context = link->data;
        next = link->next;
        if (context->owner != client)
            continue;
        context->owner = NULL;
        context->ends_with_tabs |= daemon->settings.options->idle_timeout > 0;
        if (all || context->ends_with_owner || (context->ends_with_tabs && !context->tab_count))
            daemon_remove_context(daemon, context);
    }
}

struct daemon *daemon_new(const struct daemon_settings *settings, GError **error)
{
    struct browser *browser = NULL;
    if (!tab_check_sandbox(settings->options, error) ||
        !(browser = browser_new(settings->options, BROWSER_MANY_TABS, error)))
        return NULL;
    struct daemon *daemon = g_new0(struct daemon, 1);
    daemon->settings = *settings;
    daemon->browser = browser;
    daemon->make_spare = evtimer_new(browser_event_base(browser), on_make_spare, daemon);
    browser_new_id(daemon->id);
    daemon->default_context = daemon_add_context(daemon, NULL, NULL, NULL, error);
    if (daemon->default_context)
        on_make_spare(-1, 0, daemon);
    else
        g_clear_pointer(&daemon, daemon_free);
    return daemon;
}

void daemon_free(struct daemon *daemon)
{
    if (!daemon)
        return;
    while (daemon->clients.head)
        client_close(daemon->clients.head->data);
    while (daemon->contexts.head)
        daemon_remove_context(daemon, daemon->contexts.head->data);
    tab_free(daemon->spare);
    event_free(daemon->make_spare);
    browser_free(daemon->browser);
    g_free(daemon);
}
