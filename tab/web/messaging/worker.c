/* https://html.spec.whatwg.org/multipage/workers.html#dedicated-workers-and-the-worker-interface */
#include "tab/web/messaging/worker.h"

#include "tab/web/messaging/worker_thread.h"
#include "tab/web/page/window.h"

enum { MAX_WORKERS = 256 };

/* Its scope holds a reference for as long as its thread runs. */
struct worker {
    struct js_target target;
    struct port port;
    struct worker_thread thread;
    bool is_terminated;
    GList in_scope;
};

/* A line for the console, or an error. */
struct news {
    struct worker *worker;
    enum js_console_level level;
    bool is_rejection;
    GString *text;
    char *message, *url; /* of an error */
    int line, column;
};

static void news_free(void *data)
{
    struct news *news = data;
    g_string_free(news->text, true);
    g_free(news->message);
    g_free(news->url);
    g_free(news);
}

static void pass_on_message(void *data)
{
    struct news *news = data;
    struct js_scope *scope = news->worker->target.object.scope;
    struct window *window = window_of(scope);
    if (window)
        page_tell_message(window->global.page,
                          &(struct page_message){ window, news->level, NULL, str_from_gstring(news->text) });
    else
        worker_tell_message(scope, news->level, str_from_gstring(news->text));
    news_free(news);
}

/* https://html.spec.whatwg.org/multipage/workers.html#runtime-script-errors-2 */
static void pass_on_error(void *data)
{
    struct news *news = data;
    struct js_scope *scope = news->worker->target.object.scope;
    struct window *window = window_of(scope);
    struct error_summary summary = { news->message, news->url, news->line, news->column };
    struct str text = str_from_gstring(news->text);
    bool is_uncaught =
        !news->worker->is_terminated && (news->is_rejection || (errors_fire(news->worker, &summary, JS_NULL) &&
                                                                errors_fire(scope->global, &summary, JS_NULL)));
    if (is_uncaught && window)
        page_tell_error(window->global.page, &(struct page_error){ window, news->is_rejection, NULL, JS_UNDEFINED, text,
                                                                   news->url, news->line, news->column });
    else if (is_uncaught)
        worker_tell_error(scope, &summary, text, news->is_rejection);
    news_free(news);
}

static void tell(struct js_scope *scope, const char *label, void (*run)(void *data), struct news news, struct str text)
{
    const struct worker_thread *thread = worker_thread_of(scope);
    news.worker = thread->news.data;
    news.text = g_string_new_len(text.data, (gssize)text.length);
    worker_thread_post(thread, label, run, news_free, g_memdup2(&news, sizeof news));
}

void worker_tell_message(struct js_scope *scope, enum js_console_level level, struct str text)
{
    tell(scope, "worker console", pass_on_message, (struct news){ .level = level }, text);
}

void worker_tell_error(struct js_scope *scope, const struct error_summary *summary, struct str text, bool is_rejection)
{
    tell(scope, "worker error", pass_on_error,
         (struct news){ .is_rejection = is_rejection,
                        .message = g_strdup(summary->message),
                        .url = g_strdup(summary->url),
                        .line = summary->line,
                        .column = summary->column },
         text);
}

static GQueue *workers_in(struct js_scope *scope)
{
    return js_scope_state(scope, &worker_module);
}

static void on_unloadable(void *worker)
{
    js_fire(worker, ATOM_error, EVENT_CANCELABLE);
}

static void end_worker(void *data)
{
    struct worker *worker = data;
    struct js_scope *scope = worker->target.object.scope;
    worker_thread_fini(&worker->thread);
    g_queue_unlink(workers_in(scope), &worker->in_scope);
    js_unref(js_engine_runtime(scope->engine), worker);
}

static bool start_worker(struct worker *worker, const struct url *url, char *name, bool is_module, GError **error)
{
    struct js_scope *scope = worker->target.object.scope;
    const struct web_global *starter = web_global_of(scope);
    const struct fetch_client *client = fetch_group_client(starter->fetch);
    struct port_end *ends[2];
    port_ends_new(ends);
    port_attach(&worker->port, &worker->target, ends[0]);
    port_start(&worker->port);
    worker->thread = (struct worker_thread){
        .page = starter->page,
        .url = url_ref(url),
        .origin = url->kind == URL_DATA ? origin_of(NULL) : origin_ref(starter->origin),
        .top_origin = origin_ref(client->top_origin),
        .frame_id = client->frame_id,
        .name = name,
        .is_module = is_module,
        .end = ends[1],
        .starter_loop = scope->loop,
        .news = { TASK_MESSAGE, .owner = scope, .data = worker, .stream = port_stream(&worker->port) },
        .on_unloadable = on_unloadable,
        .on_ended = end_worker,
    };
    worker->in_scope.data = js_ref(worker);
    g_queue_push_tail_link(workers_in(scope), &worker->in_scope);
    if (worker_thread_start(&worker->thread, error))
        return true;
    end_worker(worker);
    return false;
}

static JSValue construct_worker(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_autofree char *name = g_strdup("");
    int is_module = false;
    if (!js_dict_text(ctx, call->args[1].value, "name", &name) ||
        !js_dict_enum(ctx, call->args[1].value, "type", (const char *const[]){ "classic", "module", NULL }, &is_module))
        return JS_EXCEPTION;
    g_autoptr(url_auto) url = web_parse_url(call->scope, call->args[0].text);
    if (!url)
        return js_throw_dom(ctx, DOM_SYNTAX_ERROR, "new Worker: '%s' is not a valid URL", call->args[0].text.data);
    const struct origin *origin = web_global_of(call->scope)->origin;
    if (url->kind != URL_DATA && url->kind != URL_BLOB && !origin_has_url(origin, url))
        return js_throw_dom(ctx, DOM_SECURITY_ERROR, "new Worker: %s is not of the origin %s", url->href.data,
                            origin->text);
    struct worker *worker = js_construct(call);
    if (!worker)
        return JS_EXCEPTION;
    g_auto(js_local) wrapper = { ctx, js_return(ctx, worker) };
    if (!call->scope->closed && workers_in(call->scope)->length >= MAX_WORKERS)
        return js_throw_dom(ctx, DOM_QUOTA_EXCEEDED_ERROR, "new Worker: %d are running, which is the limit",
                            MAX_WORKERS);
    g_autoptr(GError) error = NULL;
    if (!call->scope->closed && !start_worker(worker, url, g_steal_pointer(&name), is_module, &error))
        return js_throw_dom(ctx, DOM_QUOTA_EXCEEDED_ERROR, "new Worker: %s", error->message);
    return JS_DupValue(ctx, wrapper.value);
}

static JSValue post_to_worker(struct js_call *call)
{
    return port_post(call, &((struct worker *)call->self)->port);
}

static JSValue terminate_worker(struct js_call *call)
{
    struct worker *worker = call->self;
    worker->is_terminated = true;
    port_close(&worker->port);
    worker_thread_terminate(&worker->thread);
    return JS_UNDEFINED;
}

static void finalize_worker(JSRuntime *runtime, void *self)
{
    port_close(&((struct worker *)self)->port);
}

static const struct js_member worker_members[] = {
    { "postMessage", .call = post_to_worker, .args = "v|D" },
    { "terminate", .call = terminate_worker },
    JS_HANDLER("onmessage"),
    JS_HANDLER("onmessageerror"),
    JS_HANDLER("onerror"),
    { 0 },
};

static const struct js_interface worker_interface = {
    "Worker", &event_target_interface,     worker_members, sizeof(struct worker), construct_worker,
    "u|D",    .finalize = finalize_worker,
};

static void end_workers(struct js_scope *scope, void *state)
{
    GQueue *workers = state;
    for (GList *link = workers->head; link; link = link->next)
        worker_thread_terminate(&((struct worker *)link->data)->thread);
    while (workers->head)
        end_worker(workers->head->data);
}

const struct js_module worker_module = {
    .interfaces = (const struct js_interface *const[]){ &worker_interface, NULL },
    .state_size = sizeof(GQueue),
    .fini = end_workers,
};
