#include "browser/daemon/client.h"

#include "base/error.h"
#include "browser/context/context.h"
#include "browser/daemon/targets.h"
#include "browser/output.h"

struct ticket {
    struct session *session;
    int64_t id;
    bool uses_tab;
};

/* Sends `head` and its members, then `body` under `key`. Takes `head`. */
static void send_message(struct session *session, GString *head, const char *key, struct str members)
{
    if (session->id[0])
        json_put_text(head, "sessionId", session->id);
    json_open_object(head, key);
    const struct str parts[] = { STR("{"), str_from_gstring(head), members, STR("}}") };
    if (session->client)
        connection_send(session->client->connection, parts, G_N_ELEMENTS(parts));
    g_string_free(head, true);
}

static struct str members_of(struct json object)
{
    return str_slice(json_source(object), 1, object.length - 1);
}

static void send_event(struct session *session, const char *method, struct str members)
{
    GString *head = g_string_new(NULL);
    json_put_text(head, "method", method);
    send_message(session, head, "params", members);
}

static void send_reply(struct session *session, int64_t id, const char *key, struct str members)
{
    GString *head = g_string_new(NULL);
    json_put_int(head, "id", id);
    send_message(session, head, key, members);
}

static void send_error(struct session *session, int64_t id, int code, const char *text)
{
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_int(members, "code", code);
    json_put_text(members, "message", text);
    send_reply(session, id, "error", str_from_gstring(members));
}

/* Sessions. */

void session_emit(struct session *session, const char *method, const GString *members)
{
    send_event(session, method, members ? str_from_gstring(members) : STR(""));
}

void session_relay(struct session *session, const struct ipc_message *event)
{
    /* A tab speaks for its own page, and never for the browser. */
    if (!g_str_has_prefix(event->method, "Target.") && !g_str_has_prefix(event->method, "Browser."))
        send_event(session, event->method, members_of(event->body));
}

struct session *session_new(struct client *client, struct session *parent, enum target_type type,
                            struct daemon_tab *tab)
{
    static uint32_t last_number;
    struct session *session = g_rc_box_new(struct session);
    *session =
        (struct session){ .client = client, .number = ++last_number, .parent = parent, .type = type, .tab = tab };
    if (parent)
        browser_new_id(session->id);
    g_hash_table_insert(client->sessions, session->id, session);
    g_ptr_array_add(tab ? tab->sessions : client->browser_sessions, session);
    return session;
}

void session_use_tab(struct session *session, int change)
{
    session->tab_uses += (unsigned)change;
    session->tab->users += (unsigned)change;
    if (change && !session->tab->users)
        daemon_tab_touch(session->tab);
}

void session_end(struct session *session)
{
    struct daemon_tab *tab = session->tab;
    if (session->type == TARGET_TYPE_PAGE) {
        session_use_tab(session, -(int)session->tab_uses);
        if (tab->log)
            log_unfollow(tab->log, session);
        ipc_notify(tab_channel(tab->tab), IPC_OUT(.method = "Tabloop.detach", .session = session->number));
    }
    g_ptr_array_remove(tab ? tab->sessions : session->client->browser_sessions, session);
    g_hash_table_remove(session->client->sessions, session->id);
    session->client = NULL;
    g_rc_box_release(session);
}

/* Requests. */

void request_fail(struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    request->error = g_error_new_valist(TABLOOP_ERROR, IPC_ERROR_FAILED, format, arguments);
    va_end(arguments);
}

struct ticket *request_defer(struct request *request)
{
    request->is_taken = true;
    return g_memdup2(&(struct ticket){ g_rc_box_acquire(request->session), request->id }, sizeof(struct ticket));
}

static void redeem(struct ticket *ticket, const char *key, struct str members)
{
    if (ticket->uses_tab && ticket->session->client)
        session_use_tab(ticket->session, -1);
    send_reply(ticket->session, ticket->id, key, members);
    g_rc_box_release(ticket->session);
    g_free(ticket);
}

void request_answer(struct ticket *ticket, const GString *members)
{
    redeem(ticket, "result", str_from_gstring(members));
}

static void on_tab_reply(void *ticket, const struct ipc_message *reply)
{
    redeem(ticket, reply->kind == IPC_ERROR ? "error" : "result", members_of(reply->body));
}

/* Every client that connects attaches to every page and enables things there, which is no sign of interest. */
static bool counts_as_use(const char *method)
{
    static const char *const prefixes[] = {
        "Runtime.evaluate", "Runtime.callFunctionOn", "Input.dispatch", "Page.navigate",
        "Page.reload",      "Page.capture",           "Tabloop.",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(method, prefixes[i]))
            return true;
    return false;
}

void request_forward(struct request *request)
{
    struct session *session = request->session;
    struct ticket *ticket = request_defer(request);
    ticket->uses_tab = counts_as_use(request->method);
    session_use_tab(session, ticket->uses_tab);
    ipc_call(tab_channel(session->tab->tab),
             IPC_OUT(.method = request->method, .session = session->number, .body = request->params), on_tab_reply,
             ticket);
}

static void call_context(struct request *request)
{
    struct daemon_tab *tab = request->session->tab;
    struct json id = json_get(request->params, "browserContextId");
    struct daemon_context *context = tab && !id.data ? tab->context : daemon_find_context(request->daemon, id);
    if (context)
        context_call(context->context, request->method, request->params, tab ? tab->url : NULL, request->result,
                     &request->error);
    else
        request_fail(request, "Failed to find browser context for id %.*s", STR_ARG(json_source(id)));
}

static const struct daemon_method *find_method(const char *name)
{
    static const struct daemon_method *const tables[] = { target_methods, browser_methods, tabloop_methods };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct daemon_method *method = tables[i]; method->name; method++)
            if (g_str_equal(method->name, name))
                return method;
    return NULL;
}

/* What passes between a tab and its context is not for clients. */
static bool may_reach_tab(const char *method)
{
    struct str name = str_from(method);
    return name.length < 128 && json_plain_length(name) == name.length && !str_has_prefix(name, "Context.");
}

static void run_request(struct request *request)
{
    const struct daemon_method *method = find_method(request->method);
    bool has_page = request->session->type == TARGET_TYPE_PAGE;
    if (method && (has_page || !method->needs_page))
        method->run(request);
    else if (context_has_method(request->method))
        call_context(request);
    else if (has_page && may_reach_tab(request->method))
        request_forward(request);
    else
        g_set_error(&request->error, TABLOOP_ERROR, IPC_ERROR_NO_METHOD, "'%.200s' wasn't found", request->method);
}

static void dispatch(struct session *session, int64_t id, const char *method, struct json params)
{
    g_autoptr(GString) result = g_string_new(NULL);
    struct request request = { g_rc_box_acquire(session), session->client->daemon, id, method, params, result };
    run_request(&request);
    if (request.error)
        send_error(session, id, request.error->code, request.error->message);
    else if (!request.is_taken)
        send_reply(session, id, "result", str_from_gstring(result));
    g_clear_error(&request.error);
    g_rc_box_release(session);
}

static void on_message(void *data, struct str text)
{
    struct client *client = data;
    struct json message = json_check(text), id = JSON_ABSENT, params = JSON_ABSENT;
    g_autofree char *method = NULL, *session_id = NULL;
    client->daemon->counts.messages++;
    for (struct json key, value = JSON_ABSENT; json_next_member(message, &key, &value);) {
        if (json_equals(key, "id"))
            id = value;
        else if (json_equals(key, "params"))
            params = value;
        else if (!method && json_equals(key, "method"))
            method = json_as_text(value);
        else if (!session_id && json_equals(key, "sessionId"))
            session_id = json_as_text(value);
    }
    struct session *session = session_id ? g_hash_table_lookup(client->sessions, session_id) : client->root;
    if (!message.data)
        send_error(client->root, 0, IPC_ERROR_PARSE, "Message must be valid JSON");
    else if (json_kind(id) != JSON_KIND_NUMBER || !method)
        send_error(client->root, json_as_int(id, 0), IPC_ERROR_INVALID_REQUEST, "Message must have an id and a method");
    else if (!session)
        send_error(client->root, json_as_int(id, 0), IPC_ERROR_NO_SESSION, "Session with given id not found.");
    else
        dispatch(session, json_as_int(id, 0), method, params);
}

/* Clients. */

static void on_close(void *data, const char *problem)
{
    struct client *client = data;
    struct daemon *daemon = client->daemon;
    if (problem)
        output_note("dropped a client: %s", problem);
    g_queue_remove(&daemon->clients, client);
    targets_detach(client->root);
    daemon_forget_client(daemon, client, false);
    daemon->is_done |= client->ends_daemon;
    g_hash_table_unref(client->sessions);
    g_ptr_array_unref(client->browser_sessions);
    g_free(client);
}

static const struct connection_hooks hooks = { on_message, on_close };

static struct client *add_client(struct daemon *daemon)
{
    struct client *client = g_new0(struct client, 1);
    client->daemon = daemon;
    client->sessions = g_hash_table_new(g_str_hash, g_str_equal);
    client->browser_sessions = g_ptr_array_new();
    client->root = session_new(client, NULL, TARGET_TYPE_BROWSER, NULL);
    daemon->counts.connections++;
    g_queue_push_tail(&daemon->clients, client);
    return client;
}

struct client *client_new(struct daemon *daemon, int in_fd, int out_fd)
{
    struct client *client = add_client(daemon);
    client->connection =
        connection_new(browser_event_base(daemon->browser), in_fd, out_fd, CONNECTION_NUL, &hooks, client);
    return client;
}

void client_new_on_websocket(struct daemon *daemon, struct connection *connection)
{
    struct client *client = add_client(daemon);
    client->connection = connection;
    connection_upgrade(connection, &hooks, client);
}

void client_close(struct client *client)
{
    connection_close(client->connection);
}
