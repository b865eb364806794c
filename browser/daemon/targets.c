#include "browser/daemon/targets.h"

#include "base/url/url.h"

static const char *const type_names[] = {
    [TARGET_TYPE_BROWSER] = "browser",
    [TARGET_TYPE_TAB] = "tab",
    [TARGET_TYPE_PAGE] = "page",
};

struct target_ref {
    struct daemon *daemon;
    enum target_type type;
    struct daemon_tab *tab;
};

static struct target_ref target_in(struct daemon_tab *tab, enum target_type type)
{
    return (struct target_ref){ tab->daemon, type, tab };
}

static struct target_ref target_of(const struct session *session)
{
    return (struct target_ref){ session->client->daemon, session->type, session->tab };
}

static const char *target_id(struct target_ref target)
{
    if (!target.tab)
        return target.daemon->id;
    return target.type == TARGET_TYPE_TAB ? target.tab->wrapper_id : tab_target_id(target.tab->tab);
}

static void put_info(GString *out, const char *key, struct target_ref target)
{
    struct daemon_tab *tab = target.tab;
    json_open_object(out, key);
    json_put_text(out, "targetId", target_id(target));
    json_put_text(out, "type", type_names[target.type]);
    json_put_text(out, "title", tab ? tab->title : "");
    json_put_text(out, "url", tab ? tab->url : "");
    json_put_bool(out, "attached", !tab || tab->sessions->len);
    json_put_bool(out, "canAccessOpener", false);
    if (tab)
        json_put_text(out, "browserContextId", tab->context->id);
    json_close_object(out);
}

/* The first entry that names a type, or no type, decides. Without a filter that is pages alone. */
static unsigned read_filter(struct json filter)
{
    if (!filter.data)
        return 1U << TARGET_TYPE_PAGE;
    unsigned wanted = 0;
    for (unsigned type = 0; type < G_N_ELEMENTS(type_names); type++) {
        struct json entry = JSON_ABSENT;
        while (json_next_item(filter, &entry) && json_get(entry, "type").data &&
               !json_equals(json_get(entry, "type"), type_names[type])) {
        }
        if (entry.data && !json_as_bool(json_get(entry, "exclude"), false))
            wanted |= 1U << type;
    }
    return wanted;
}

static bool includes(unsigned mask, enum target_type type)
{
    return mask >> type & 1;
}

/* Attaching. */

static bool is_held(const struct daemon_tab *tab)
{
    for (unsigned i = 0; i < tab->sessions->len; i++)
        if (((struct session *)tab->sessions->pdata[i])->is_holding)
            return true;
    return false;
}

static void load_unless_held(struct daemon_tab *tab)
{
    if (!tab || !tab->held_url || is_held(tab))
        return;
    g_autofree char *url = g_steal_pointer(&tab->held_url);
    daemon_tab_navigate(tab, url);
}

static struct session *attach(struct session *parent, struct target_ref target, bool holds)
{
    struct session *session = session_new(parent->client, parent, target.type, target.tab);
    session->is_holding = holds;
    g_autoptr(GString) event = g_string_new(NULL);
    json_put_text(event, "sessionId", session->id);
    put_info(event, "targetInfo", target);
    json_put_bool(event, "waitingForDebugger", holds);
    session_emit(parent, "Target.attachedToTarget", event);
    return session;
}

static void add_children(GPtrArray *children, const struct session *parent)
{
    GHashTableIter sessions;
    g_hash_table_iter_init(&sessions, parent->client->sessions);
    for (struct session *session; g_hash_table_iter_next(&sessions, NULL, (void **)&session);)
        if (session->parent == parent)
            g_ptr_array_add(children, session);
}

void targets_detach(struct session *session)
{
    g_autoptr(GPtrArray) family = g_ptr_array_new();
    g_ptr_array_add(family, session);
    for (unsigned i = 0; i < family->len; i++)
        add_children(family, family->pdata[i]);
    for (unsigned i = family->len; i--;) {
        struct session *member = family->pdata[i];
        struct daemon_tab *tab = member->tab;
        g_autoptr(GString) event = g_string_new(NULL);
        json_put_text(event, "sessionId", member->id);
        json_put_text(event, "targetId", target_id(target_of(member)));
        if (member->parent)
            session_emit(member->parent, "Target.detachedFromTarget", event);
        session_end(member);
        load_unless_held(tab);
    }
}

static bool is_attached(const struct session *parent, struct target_ref target)
{
    for (unsigned i = 0; i < target.tab->sessions->len; i++) {
        const struct session *session = target.tab->sessions->pdata[i];
        if (session->parent == parent && session->type == target.type)
            return true;
    }
    return false;
}

/* A client would wait for ever for a crashed page to get ready. */
static void auto_attach(struct session *parent, struct daemon_tab *tab, bool holds)
{
    for (enum target_type type = parent->type + 1; type <= TARGET_TYPE_PAGE && !tab_error(tab->tab); type++)
        if (includes(parent->auto_attaches, type) && !is_attached(parent, target_in(tab, type)))
            attach(parent, target_in(tab, type), holds);
}

/* News of tabs. */

static void tell_discoverer(struct session *session, struct target_ref target, const char *method)
{
    if (!includes(session->discovers, target.type))
        return;
    g_autoptr(GString) event = g_string_new(NULL);
    if (g_str_equal(method, "Target.targetDestroyed"))
        json_put_text(event, "targetId", target_id(target));
    else
        put_info(event, "targetInfo", target);
    session_emit(session, method, event);
}

static GPtrArray *browser_sessions(struct daemon *daemon)
{
    GPtrArray *sessions = g_ptr_array_new();
    for (GList *link = daemon->clients.head; link; link = link->next)
        g_ptr_array_extend(sessions, ((struct client *)link->data)->browser_sessions, NULL, NULL);
    return sessions;
}

static void tell_discoverers(struct target_ref target, const char *method)
{
    g_autoptr(GPtrArray) sessions = browser_sessions(target.daemon);
    for (unsigned i = 0; i < sessions->len; i++)
        tell_discoverer(sessions->pdata[i], target, method);
}

void targets_tab_opened(struct daemon_tab *tab)
{
    tell_discoverers(target_in(tab, TARGET_TYPE_TAB), "Target.targetCreated");
    tell_discoverers(target_in(tab, TARGET_TYPE_PAGE), "Target.targetCreated");
    g_autoptr(GPtrArray) sessions = browser_sessions(tab->daemon);
    for (unsigned i = 0; i < sessions->len; i++) {
        struct session *session = sessions->pdata[i];
        /* Only the client that opens a tab may hold it back, so one that has stopped reading delays no other. */
        auto_attach(session, tab, session->holds_new_targets && session->client == tab->opener);
    }
}

void targets_tab_changed(struct daemon_tab *tab)
{
    tell_discoverers(target_in(tab, TARGET_TYPE_PAGE), "Target.targetInfoChanged");
}

void targets_tab_crashed(struct daemon_tab *tab)
{
    g_autoptr(GString) event = g_string_new(NULL);
    json_put_text(event, "targetId", tab_target_id(tab->tab));
    json_put_text(event, "status", tab_error(tab->tab)->message);
    json_put_int(event, "errorCode", tab_error(tab->tab)->code);
    for (unsigned i = 0; i < tab->sessions->len; i++)
        if (((struct session *)tab->sessions->pdata[i])->type == TARGET_TYPE_PAGE)
            session_emit(tab->sessions->pdata[i], "Inspector.targetCrashed", event);
    g_autoptr(GPtrArray) sessions = browser_sessions(tab->daemon);
    for (unsigned i = 0; i < sessions->len; i++)
        if (includes(((struct session *)sessions->pdata[i])->discovers, TARGET_TYPE_PAGE))
            session_emit(sessions->pdata[i], "Target.targetCrashed", event);
}

void targets_tab_closing(struct daemon_tab *tab)
{
    while (tab->sessions->len)
        targets_detach(tab->sessions->pdata[0]);
    tell_discoverers(target_in(tab, TARGET_TYPE_PAGE), "Target.targetDestroyed");
    tell_discoverers(target_in(tab, TARGET_TYPE_TAB), "Target.targetDestroyed");
}

/* Methods. */

/* Without a `targetId` it is the session's own. */
static bool find_target(struct request *request, struct target_ref *target)
{
    struct json id = json_get(request->params, "targetId");
    struct daemon_tab *tab = daemon_find_tab(request->daemon, id);
    if (tab)
        *target = target_in(tab, json_equals(id, tab->wrapper_id) ? TARGET_TYPE_TAB : TARGET_TYPE_PAGE);
    else if (json_equals(id, request->daemon->id))
        *target = (struct target_ref){ request->daemon, TARGET_TYPE_BROWSER };
    else if (!id.data)
        *target = target_of(request->session);
    else
        request_fail(request, "No target with given id found");
    return !request->error;
}

static void set_discover_targets(struct request *request)
{
    struct session *session = request->session;
    unsigned known = session->discovers;
    unsigned wanted = json_as_bool(json_get(request->params, "discover"), false)
                          ? read_filter(json_get(request->params, "filter"))
                          : 0;
    session->discovers = wanted & ~known;
    tell_discoverer(session, (struct target_ref){ request->daemon, TARGET_TYPE_BROWSER }, "Target.targetCreated");
    for (GList *link = request->daemon->tabs.head; link; link = link->next) {
        if (tab_error(((struct daemon_tab *)link->data)->tab))
            continue;
        tell_discoverer(session, target_in(link->data, TARGET_TYPE_TAB), "Target.targetCreated");
        tell_discoverer(session, target_in(link->data, TARGET_TYPE_PAGE), "Target.targetCreated");
    }
    session->discovers = wanted;
}

/* Frames and workers have no targets of their own, so below a page there is nothing to attach to. */
static void set_auto_attach(struct request *request)
{
    struct session *session = request->session;
    bool is_on = json_as_bool(json_get(request->params, "autoAttach"), false);
    session->auto_attaches = is_on ? read_filter(json_get(request->params, "filter")) : 0;
    session->holds_new_targets = json_as_bool(json_get(request->params, "waitForDebuggerOnStart"), false);
    if (session->tab)
        auto_attach(session, session->tab, session->is_holding && session->holds_new_targets);
    else
        for (GList *link = request->daemon->tabs.head; link; link = link->next)
            auto_attach(session, link->data, false);
}

static void run_if_waiting(struct request *request)
{
    request->session->is_holding = false;
    load_unless_held(request->session->tab);
}

static void get_targets(struct request *request)
{
    unsigned wanted = read_filter(json_get(request->params, "filter"));
    json_open_array(request->result, "targetInfos");
    for (GList *link = request->daemon->tabs.head; link; link = link->next)
        for (enum target_type type = TARGET_TYPE_TAB; type <= TARGET_TYPE_PAGE; type++)
            if (includes(wanted, type))
                put_info(request->result, NULL, target_in(link->data, type));
    json_close_array(request->result);
}

static void get_target_info(struct request *request)
{
    struct target_ref target;
    if (find_target(request, &target))
        put_info(request->result, "targetInfo", target);
}

static void activate_target(struct request *request)
{
    find_target(request, &(struct target_ref){ 0 }); /* Every page is in front. */
}

static void attach_to_target(struct request *request)
{
    struct target_ref target;
    if (!json_as_bool(json_get(request->params, "flatten"), false))
        request_fail(request, "Only flat sessions are supported: pass flatten: true");
    else if (find_target(request, &target))
        json_put_text(request->result, "sessionId", attach(request->session, target, false)->id);
}

static void attach_to_browser_target(struct request *request)
{
    struct target_ref browser = { request->daemon, TARGET_TYPE_BROWSER };
    json_put_text(request->result, "sessionId", attach(request->session, browser, false)->id);
}

static void detach_from_target(struct request *request)
{
    g_autofree char *id = json_as_text(json_get(request->params, "sessionId"));
    struct session *session = id && *id ? g_hash_table_lookup(request->session->client->sessions, id) : NULL;
    if (session)
        targets_detach(session);
    else
        request_fail(request, "No session with given id");
}

static struct daemon_context *find_context(struct request *request)
{
    struct json id = json_get(request->params, "browserContextId");
    struct daemon_context *context = daemon_find_context(request->daemon, id);
    if (!context)
        request_fail(request, "Failed to find browser context with id %.*s", STR_ARG(json_source(id)));
    return context;
}

static void create_target(struct request *request)
{
    g_autofree char *address = json_as_text(json_get(request->params, "url"));
    g_autoptr(url_auto) url = url_parse(address && *address ? str_from(address) : STR("about:blank"), NULL);
    if (!url) {
        request_fail(request, "Cannot navigate to invalid URL");
        return;
    }
    struct daemon_context *context = find_context(request);
    struct daemon_tab *tab =
        context ? daemon_open_tab(request->daemon, context, NULL, request->session->client, &request->error) : NULL;
    if (!tab)
        return;
    json_put_text(request->result, "targetId", tab_target_id(tab->tab));
    if (!str_is(url->href, "about:blank"))
        tab->held_url = str_dup(url->href);
    load_unless_held(tab);
}

static void close_target(struct request *request)
{
    struct target_ref target;
    if (!find_target(request, &target))
        return;
    if (!target.tab) {
        request_fail(request, "Specified target doesn't support closing");
        return;
    }
    json_put_bool(request->result, "success", true);
    request_answer(request_defer(request), request->result); /* first, as the session that asks may be the tab's */
    daemon_close_tab(target.tab);
}

static void create_browser_context(struct request *request)
{
    g_autofree char *proxy = json_as_text(json_get(request->params, "proxyServer"));
    g_autofree char *bypass = json_as_text(json_get(request->params, "proxyBypassList"));
    struct daemon_context *context = daemon_add_context(request->daemon, NULL, proxy, bypass, &request->error);
    if (!context)
        return;
    context->owner = request->session->client;
    context->ends_with_owner = json_as_bool(json_get(request->params, "disposeOnDetach"), false);
    json_put_text(request->result, "browserContextId", context->id);
}

static void get_browser_contexts(struct request *request)
{
    json_open_array(request->result, "browserContextIds");
    for (GList *link = request->daemon->contexts.head; link; link = link->next)
        if (link->data != request->daemon->default_context)
            json_put_text(request->result, NULL, ((struct daemon_context *)link->data)->id);
    json_close_array(request->result);
    json_put_text(request->result, "defaultBrowserContextId", request->daemon->default_context->id);
}

static void dispose_browser_context(struct request *request)
{
    struct daemon_context *context = find_context(request);
    if (context == request->daemon->default_context)
        request_fail(request, "The default browser context cannot be disposed of");
    else if (context)
        daemon_remove_context(request->daemon, context);
}

const struct daemon_method target_methods[] = {
    { "Page.close", close_target, true },
    { "Runtime.runIfWaitingForDebugger", run_if_waiting },
    { "Target.activateTarget", activate_target },
    { "Target.attachToBrowserTarget", attach_to_browser_target },
    { "Target.attachToTarget", attach_to_target },
    { "Target.closeTarget", close_target },
    { "Target.createBrowserContext", create_browser_context },
    { "Target.createTarget", create_target },
    { "Target.detachFromTarget", detach_from_target },
    { "Target.disposeBrowserContext", dispose_browser_context },
    { "Target.getBrowserContexts", get_browser_contexts },
    { "Target.getTargetInfo", get_target_info },
    { "Target.getTargets", get_targets },
    { "Target.setAutoAttach", set_auto_attach },
    { "Target.setDiscoverTargets", set_discover_targets },
    { 0 },
};
