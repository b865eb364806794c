#include "tab/devtools/host.h"

#include "tab/js/scope.h"
#include "tab/node/node.h"
#include "tab/web/page/page.h"

#include <pthread.h>

static const struct devtools_domain *const domains[] = {
#define DEVTOOLS_DOMAIN(name) &devtools_##name##_domain,
#include "tab/devtools/domains.def"
#undef DEVTOOLS_DOMAIN
};

enum { DOMAIN_COUNT = G_N_ELEMENTS(domains) };

/* Reference-counted, since a deferred call may outlast its session's end. */
struct session {
    struct devtools_session public;
    void *states[DOMAIN_COUNT];
    unsigned char init_order[DOMAIN_COUNT];
    unsigned state_count;
    atomic_uint references;
};

struct call {
    struct devtools_call public;
    struct ipc_message *message;
    size_t domain;
    const struct devtools_method *method; /* NULL ends the session */
    int error_code;
    char *error;
    gint holds; /* the running method's, and a deferral's */
    bool has_replied;
};

struct devtools {
    struct ipc_channel *channel;
    GHashTable *sessions;   /* by id; the io thread's */
    GPtrArray *bound;       /* sessions that have run a method and not ended; the js thread's */
    GPtrArray *world_names; /* the js thread's */

    pthread_mutex_t mutex;
    struct devtools_host host; /* its loop is NULL until devtools_serve() */
    GQueue early_calls;
    bool is_shutting_down;
};

static struct session *session_ref(struct session *session)
{
    session->references++;
    return session;
}

static void session_unref(void *data)
{
    struct session *session = data;
    if (--session->references)
        return;
    for (size_t i = 0; i < DOMAIN_COUNT; i++)
        g_free(session->states[i]);
    g_free(session);
}

void *devtools_state(struct devtools_session *public, const struct devtools_domain *domain)
{
    struct session *session = (struct session *)public;
    size_t index = 0;
    while (domains[index] != domain)
        index++;
    if (!session->states[index]) {
        void *state = g_malloc0(MAX(domain->state_size, 1));
        if (domain->init)
            domain->init(state, public);
        session->init_order[session->state_count++] = (unsigned char)index;
        g_atomic_pointer_set(&session->states[index], state);
    }
    return session->states[index];
}

static void end_session(struct devtools *devtools, struct session *session)
{
    while (session->state_count) {
        size_t index = session->init_order[--session->state_count];
        if (domains[index]->fini)
            domains[index]->fini(session->states[index], &session->public);
    }
    g_ptr_array_remove(devtools->bound, session);
}

static void free_call(void *data)
{
    struct call *call = data;
    session_unref(call->public.session);
    g_string_free(call->public.result, true);
    g_clear_pointer(&call->public.payload, g_bytes_unref);
    g_free(call->message);
    g_free(call->error);
    g_free(call);
}

static void fail(struct devtools_call *public, int code, char *text)
{
    struct call *call = (struct call *)public;
    if (call->error) {
        g_free(text);
        return;
    }
    call->error_code = code;
    call->error = text;
}

void devtools_fail(struct devtools_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(call, IPC_ERROR_FAILED, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void devtools_fail_with(struct devtools_call *call, const GError *error)
{
    fail(call, error->code, g_strdup(error->message));
}

struct json devtools_require(struct devtools_call *call, const char *name, enum json_kind kind)
{
    static const char *const kinds[] = {
        [JSON_KIND_NULL] = "null",       [JSON_KIND_BOOL] = "a boolean", [JSON_KIND_NUMBER] = "a number",
        [JSON_KIND_STRING] = "a string", [JSON_KIND_ARRAY] = "an array", [JSON_KIND_OBJECT] = "an object",
    };
    struct json value = json_get(call->params, name);
    if (json_kind(value) == kind)
        return value;
    fail(call, IPC_ERROR_INVALID_PARAMS, g_strdup_printf("Invalid parameters: %s must be %s", name, kinds[kind]));
    return JSON_ABSENT;
}

void devtools_defer(struct devtools_call *call)
{
    g_atomic_int_inc(&((struct call *)call)->holds);
}

void devtools_reply_now(struct devtools_call *public)
{
    struct call *call = (struct call *)public;
    if (call->has_replied || call->message->kind != IPC_CALL)
        return;
    call->has_replied = true;
    struct ipc_channel *channel = public->session->channel;
    struct str payload = public->payload ? str_from_bytes(public->payload) : STR_NULL;
    if (call->error)
        ipc_reply_error(channel, call->message->id, call->error_code, call->error);
    else
        ipc_reply(channel, call->message->id, IPC_OUT(.members = public->result, .payload = payload));
}

void devtools_finish(struct devtools_call *public)
{
    struct call *call = (struct call *)public;
    if (!g_atomic_int_dec_and_test(&call->holds))
        return;
    devtools_reply_now(public);
    free_call(call);
}

void devtools_emit(struct devtools_session *session, const char *method, const GString *members)
{
    ipc_notify(session->channel, IPC_OUT(.method = method, .session = session->id, .members = members));
}

void devtools_accept(struct devtools_call *call)
{
}

static void bind_session(struct devtools_session *session, const struct devtools_host *host)
{
    if (session->loop)
        return;
    session->loop = host->loop;
    session->page = host->page;
    session->chooser = host->chooser;
    session->config = host->config;
}

static void run_method(struct call *call, bool on_io)
{
    struct session *session = (struct session *)call->public.session;
    call->public.page = session->public.page;
    if (!call->public.page && !(call->method->flags & DEVTOOLS_ANY_LOOP)) {
        devtools_fail(&call->public, "%s needs a page, and a Node loop has none", call->message->method);
    } else {
        call->public.state = on_io ? g_atomic_pointer_get(&session->states[call->domain])
                                   : devtools_state(&session->public, domains[call->domain]);
        call->method->run(&call->public);
    }
    devtools_finish(&call->public);
}

static void run_task(void *data)
{
    struct call *call = data;
    struct session *session = (struct session *)call->public.session;
    struct devtools *devtools = session->public.devtools;
    if (!call->method) {
        end_session(devtools, session);
        free_call(call);
        return;
    }
    if (!session->state_count && !g_ptr_array_find(devtools->bound, session, NULL))
        g_ptr_array_add(devtools->bound, session_ref(session));
    run_method(call, false);
}

/* With the mutex held. */
static void post(struct devtools *devtools, struct call *call)
{
    bind_session(call->public.session, &devtools->host);
    struct task task = { .source = TASK_CONTROL, .label = "command", .run = run_task, .drop = free_call, .data = call };
    loop_post_remote(devtools->host.loop, &task);
}

static void schedule(struct devtools *devtools, struct call *call)
{
    pthread_mutex_lock(&devtools->mutex);
    bool runs_here = devtools->host.loop && call->method && call->method->flags & DEVTOOLS_ON_IO;
    if (runs_here)
        bind_session(call->public.session, &devtools->host);
    else if (devtools->host.loop)
        post(devtools, call);
    else
        g_queue_push_tail(&devtools->early_calls, call);
    pthread_mutex_unlock(&devtools->mutex);
    if (runs_here)
        run_method(call, true);
}

static bool find_method(const char *name, struct call *call)
{
    struct str domain = { name, strcspn(name, ".") };
    if (!name[domain.length])
        return false;
    for (call->domain = 0; call->domain < DOMAIN_COUNT; call->domain++) {
        if (!str_is(domain, domains[call->domain]->name))
            continue;
        for (call->method = domains[call->domain]->methods; call->method->name; call->method++)
            if (g_str_equal(call->method->name, name + domain.length + 1))
                return true;
    }
    return false;
}

static struct session *find_session(struct devtools *devtools, uint32_t id)
{
    struct session *session = g_hash_table_lookup(devtools->sessions, GUINT_TO_POINTER(id));
    if (!session) {
        session = session_ref(g_new0(struct session, 1));
        session->public = (struct devtools_session){ .devtools = devtools, .channel = devtools->channel, .id = id };
        g_hash_table_insert(devtools->sessions, GUINT_TO_POINTER(id), session);
    }
    return session;
}

static void unblock(struct session *session)
{
    for (size_t i = 0; i < DOMAIN_COUNT; i++) {
        void *state = g_atomic_pointer_get(&session->states[i]);
        if (state && domains[i]->unblock)
            domains[i]->unblock(state);
    }
}

static void on_message(void *data, const struct ipc_message *message)
{
    struct devtools *devtools = data;
    struct call call = { .holds = 1 };
    bool detaches = message->kind == IPC_EVENT && g_str_equal(message->method, "Tabloop.detach");
    if (!detaches && !find_method(message->method, &call)) {
        g_autofree char *text = g_strdup_printf("'%s' wasn't found", message->method);
        ipc_reply_error(devtools->channel, message->id, IPC_ERROR_NO_METHOD, text);
        return;
    }
    struct session *session = session_ref(find_session(devtools, message->session));
    if (detaches) {
        unblock(session);
        g_hash_table_remove(devtools->sessions, GUINT_TO_POINTER(message->session));
    }
    call.message = ipc_message_copy(message);
    call.public.session = &session->public;
    call.public.params = call.message->body;
    call.public.result = g_string_new(NULL);
    schedule(devtools, g_memdup2(&call, sizeof call));
}

struct devtools *devtools_new(struct ipc_channel *channel)
{
    struct devtools *devtools = g_new0(struct devtools, 1);
    devtools->channel = channel;
    devtools->sessions = g_hash_table_new_full(NULL, NULL, NULL, session_unref);
    devtools->bound = g_ptr_array_new_with_free_func(session_unref);
    devtools->world_names = g_ptr_array_new_with_free_func(g_free);
    pthread_mutex_init(&devtools->mutex, NULL);
    ipc_channel_listen(channel, "", on_message, devtools);
    return devtools;
}

void devtools_serve(struct devtools *devtools, const struct devtools_host *host)
{
    pthread_mutex_lock(&devtools->mutex);
    devtools->host = *host;
    for (struct call *call; (call = g_queue_pop_head(&devtools->early_calls));)
        post(devtools, call);
    if (devtools->is_shutting_down)
        loop_stop(host->loop);
    pthread_mutex_unlock(&devtools->mutex);

    if (host->node)
        node_env_run(host->node);
    else
        loop_run(host->loop);

    while (devtools->bound->len)
        end_session(devtools, devtools->bound->pdata[0]);
    pthread_mutex_lock(&devtools->mutex);
    devtools->host = (struct devtools_host){ 0 };
    pthread_mutex_unlock(&devtools->mutex);
}

struct devtools_host *devtools_host(struct devtools *devtools)
{
    return &devtools->host;
}

void devtools_shut_down(struct devtools *devtools)
{
    pthread_mutex_lock(&devtools->mutex);
    devtools->is_shutting_down = true;
    if (devtools->host.page) {
        page_terminate(devtools->host.page);
    } else if (devtools->host.node) {
        js_engine_terminate(node_env_scope(devtools->host.node)->engine);
        loop_stop(devtools->host.loop);
    }
    pthread_mutex_unlock(&devtools->mutex);
}

void devtools_free(struct devtools *devtools)
{
    g_queue_clear_full(&devtools->early_calls, free_call);
    g_hash_table_unref(devtools->sessions);
    g_ptr_array_unref(devtools->bound);
    g_ptr_array_unref(devtools->world_names);
    pthread_mutex_destroy(&devtools->mutex);
    g_free(devtools);
}

GPtrArray *devtools_world_names(struct devtools *devtools)
{
    return devtools->world_names;
}

/* Ids begin with the target's, since a client may look them up across tabs. */
static void put_id(GString *out, const char *key, struct devtools_session *session, char kind, uint64_t number)
{
    g_autofree char *target = json_as_text(json_get(session->config, "targetId"));
    json_put_format(out, key, "%s.%c%" G_GUINT64_FORMAT, target, kind, number);
}

void devtools_put_frame_id(GString *out, const char *key, struct devtools_session *session, const struct frame *frame)
{
    if (frame && frame->id)
        put_id(out, key, session, 'F', frame->id);
    else if (frame)
        json_put_value(out, key, json_get(session->config, "targetId"));
}

void devtools_put_loader_id(GString *out, const char *key, struct devtools_session *session, uint64_t navigation)
{
    put_id(out, key, session, 'L', navigation);
}

struct frame *devtools_find_frame(struct devtools_call *call, struct json id)
{
    if (!id.data)
        return call->page->main_frame;
    g_autoptr(GString) candidate = g_string_new(NULL);
    for (struct frame *frame = call->page->main_frame; frame; frame = frame_following(frame)) {
        devtools_put_frame_id(g_string_truncate(candidate, 0), NULL, call->session, frame);
        if (str_equal(str_from_gstring(candidate), json_source(id)))
            return frame;
    }
    devtools_fail(call, "No frame for given id found");
    return NULL;
}
