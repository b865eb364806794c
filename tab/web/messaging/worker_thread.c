/* https://html.spec.whatwg.org/multipage/workers.html#run-a-worker */
#include "tab/web/messaging/worker_thread.h"

#include "tab/js/console.h"
#include "tab/web/intl/module.h"
#include "tab/web/messaging/worker.h"
#include "tab/web/net/module.h"
#include "tab/web/page/page.h"
#include "tab/web/performance/module.h"
#include "tab/web/scheduling/scheduling.h"
#include "tab/web/script/modules.h"
#include "threads/thread.h"

struct worker_global {
    struct web_global global;
    struct port port;
    struct module_load *load;
};

struct worker_thread *worker_thread_of(const struct js_scope *scope)
{
    return js_engine_data(scope->engine);
}

void worker_thread_post(const struct worker_thread *worker, const char *label, void (*run)(void *data),
                        void (*drop)(void *data), void *data)
{
    struct task task = worker->news;
    task.label = label;
    task.run = run;
    task.drop = drop;
    task.data = data;
    loop_post_remote(worker->starter_loop, &task);
}

static JSValue post_to_starter(struct js_call *call)
{
    return port_post(call, &((struct worker_global *)call->self)->port);
}

static JSValue close_worker(struct js_call *call)
{
    loop_stop(call->scope->loop);
    return JS_UNDEFINED;
}

static JSValue get_name(struct js_call *call)
{
    return js_from_text(call->ctx, worker_thread_of(call->scope)->name);
}

struct imported_script {
    struct js_scope *scope;
    const struct url *url;
    char *failure;
    GBytes *source;
};

static void on_imported(void *data, const struct fetch_result *result)
{
    struct imported_script *script = data;
    script->failure = web_describe_failure(script->scope, script->url->href.data, result);
    script->source = script->failure ? NULL : fetch_result_text(result, NULL);
}

static JSValue import_script(struct js_call *call, JSValueConst address)
{
    JSContext *ctx = call->ctx;
    g_auto(js_text) text = js_to_usv_text(ctx, address);
    if (!text.text.data)
        return JS_EXCEPTION;
    g_autoptr(url_auto) url = web_parse_url(call->scope, text.text);
    if (!url)
        return js_throw_dom(ctx, DOM_SYNTAX_ERROR, "importScripts: '%s' is not a valid URL", text.text.data);
    struct imported_script script = { call->scope, url };
    fetch_sync(web_global_of(call->scope)->fetch, &(struct fetch_request){ url, FETCH_FOR_SCRIPT }, on_imported,
               &script);
    g_autofree char *failure = script.failure;
    g_autoptr(GBytes) source = script.source;
    if (!source)
        return js_throw_dom(ctx, DOM_NETWORK_ERROR, "importScripts: could not load %s",
                            failure ? failure : url->href.data);
    JSValue code = js_compile(ctx, str_from_bytes(source), url->href.data, 1, JS_EVAL_TYPE_GLOBAL);
    js_prepare_for_compiled(ctx);
    return JS_IsException(code) ? code : JS_EvalFunction(ctx, code);
}

static JSValue import_scripts(struct js_call *call)
{
    if (worker_thread_of(call->scope)->is_module)
        return JS_ThrowTypeError(call->ctx, "importScripts: a module worker uses `import`");
    for (int i = 0; i < call->argc; i++) {
        g_auto(js_local) result = { call->ctx, import_script(call, call->argv[i]) };
        if (JS_IsException(result.value))
            return JS_EXCEPTION;
    }
    return JS_UNDEFINED;
}

static void finalize_global(JSRuntime *runtime, void *self)
{
    url_unref(((struct web_global *)self)->url);
}

static const struct js_member global_members[] = {
    { "name", .get = get_name },
    { "location", .get = web_get_singleton, .data = &worker_location_interface, .flags = JS_CACHED },
    { "postMessage", .call = post_to_starter, .args = "v|D" },
    { "close", .call = close_worker },
    { "importScripts", .call = import_scripts },
    JS_HANDLER("onmessage"),
    JS_HANDLER("onmessageerror"),
    JS_HANDLER("onerror"),
    JS_HANDLER("onunhandledrejection"),
    JS_HANDLER("onrejectionhandled"),
    { 0 },
};

static const struct js_interface any_worker_interface = { "WorkerGlobalScope", &event_target_interface };

const struct js_interface worker_global_interface = { "DedicatedWorkerGlobalScope", &any_worker_interface,
                                                      global_members, .finalize = finalize_global };

static const struct js_module global_module = {
    .interfaces = (const struct js_interface *const[]){ &any_worker_interface, &worker_global_interface,
                                                        &worker_location_interface, NULL },
};

static void give_up(struct worker_global *self, const char *failure)
{
    struct js_scope *scope = self->global.scope;
    const struct worker_thread *worker = worker_thread_of(scope);
    web_warn_load_failed(scope, "worker", failure);
    worker_thread_post(worker, "worker error", worker->on_unloadable, NULL, worker->news.data);
    loop_stop(scope->loop);
}

static void on_script_fetched(void *data, const struct fetch_result *result)
{
    struct worker_global *self = data;
    struct web_global *global = &self->global;
    g_autofree char *failure = web_describe_failure(global->scope, global->url->href.data, result);
    if (failure) {
        give_up(self, failure);
        return;
    }
    url_unref(global->url);
    global->url = url_ref(result->response->url);
    g_autoptr(GBytes) source = fetch_result_text(result, NULL);
    js_run_script(js_scope_context(global->scope, JS_MAIN_WORLD), str_from_bytes(source), global->url->href.data, 1);
    port_start(&self->port);
}

static void on_module_loaded(void *data)
{
    struct worker_global *self = data;
    if (module_load_failure(self->load)) {
        give_up(self, module_load_failure(self->load));
        return;
    }
    module_load_run(self->load);
    port_start(&self->port);
}

/* On the starter's thread, so that a blob: URL is read before the starter can revoke it. */
static void fetch_script(struct worker_global *self)
{
    static const struct fetch_callbacks callbacks = { .on_end = on_script_fetched };
    const struct web_global *global = &self->global;
    if (worker_thread_of(global->scope)->is_module)
        self->load =
            module_load_url(global->scope, &(struct module_request){ global->url, FETCH_CREDENTIALS_SAME_ORIGIN },
                            on_module_loaded, self);
    else
        fetch_start(global->fetch,
                    &(struct fetch_request){ global->url, FETCH_FOR_WORKER,
                                             global->url->kind == URL_DATA ? FETCH_NO_CORS : FETCH_SAME_ORIGIN },
                    &callbacks, self);
}

static struct worker_global *open_global(struct worker_thread *worker)
{
    struct worker_global *self = g_new0(struct worker_global, 1);
    struct web_global *global = &self->global;
    global->page = worker->page;
    global->net = worker->page->net;
    global->url = url_ref(worker->url);
    global->origin = worker->origin;
    global->time_origin_us = clock_now_us(loop_clock(worker->loop));
    global->fetch = fetch_group_new(
        global->net, worker->loop,
        &(struct fetch_client){ worker->origin, worker->top_origin, worker->url, .frame_id = worker->frame_id });
    global->scope = js_scope_new(worker->engine, &global->target.object);
    js_scope_start(global->scope);
    port_attach(&self->port, &global->target, g_steal_pointer(&worker->end));
    fetch_script(self);
    return self;
}

static void close_global(struct worker_global *self)
{
    struct js_scope *scope = self->global.scope;
    scope->closed = true;
    module_load_free(self->load);
    loop_drop_tasks(scope->loop, scope);
    js_target_clear(js_engine_runtime(scope->engine), &self->global.target);
    js_scope_close(scope);
    g_clear_pointer(&self->global.fetch, fetch_group_free);
    loop_drop_tasks(scope->loop, scope);
    js_scope_unref(scope);
}

static void run_worker(void *data)
{
    struct worker_thread *worker = data;
    loop_run(worker->loop);
    close_global(g_steal_pointer(&worker->global));
    /* A worker's own clock may be ahead, and this must not overtake what it has sent. */
    struct task ended = { TASK_MESSAGE,
                          .due_us = clock_now_us(loop_clock(worker->loop)),
                          .label = "worker ended",
                          .owner = worker->news.owner,
                          .run = worker->on_ended,
                          .data = worker->news.data,
                          .stream = worker->news.stream };
    loop_post_remote(worker->starter_loop, &ended);
    loop_retire(worker->loop);
}

static void on_console(const struct js_console_message *message)
{
    g_autoptr(GString) text = js_console_text(message);
    worker_tell_message(js_scope_of(message->ctx), message->level, str_from_gstring(text));
}

static const struct js_host host = {
    .report_error = errors_report,
    .track_rejection = errors_track_rejection,
    .console = on_console,
    .microtasks_done = errors_announce_rejections,
    .resolve_module = modules_resolve,
    .load_module = modules_load,
    .import_module = modules_import,
};

static void on_checkpoint(void *worker)
{
    js_run_microtasks(((struct worker_thread *)worker)->engine);
}

bool worker_thread_start(struct worker_thread *worker, GError **error)
{
    static const struct loop_hooks hooks = { .checkpoint = on_checkpoint };
    const struct js_module *const modules[] = {
        &js_console_module,
        &events_module,
        &web_global_module,
        &global_module,
        &module_scripts_module,
        &scheduling_module,
        &messaging_module,
        &worker_module,
        &web_net_offline_module,
        &web_net_module,
        &web_intl_module,
        &performance_module,
        worker->page->legacy_apis ? &scheduling_legacy_module : NULL,
        NULL,
    };
    struct loop *starter = worker->starter_loop;
    worker->loop = loop_new(
        &(struct loop_options){ loop_clock(starter), .parent = starter, .hooks = &hooks, .data = worker }, error);
    if (!worker->loop)
        return false;
    worker->engine =
        js_engine_new(&(struct js_engine_options){ worker->loop, &host, &worker_global_interface, modules, worker });
    worker->global = open_global(worker);
    g_autofree char *name = g_strdup_printf("worker-%u", atomic_fetch_add(&worker->page->workers_started, 1) + 1);
    worker->thread = thread_start(name, run_worker, worker, error);
    return worker->thread != NULL;
}

void worker_thread_terminate(struct worker_thread *worker)
{
    if (!worker->engine)
        return;
    js_engine_terminate(worker->engine);
    loop_stop(worker->loop);
}

void worker_thread_fini(struct worker_thread *worker)
{
    worker_thread_terminate(worker);
    thread_join(worker->thread);
    g_clear_pointer(&worker->global, close_global);
    loop_free(worker->loop);
    js_engine_free(worker->engine);
    port_end_close(worker->end);
    url_unref(worker->url);
    origin_unref(worker->origin);
    origin_unref(worker->top_origin);
    g_free(worker->name);
    *worker = (struct worker_thread){ 0 };
}
