/* tab/devtools/tabloop.c: what our own commands read from a tab: its console, its address, a value, its markup. */
#include "base/error.h"
#include "base/heap.h"
#include "tab/devtools/host.h"
#include "tab/devtools/runtime.h"
#include "tab/html/serialize.h"
#include "tab/js/console.h"
#include "tab/node/node.h"
#include "tab/trace/steps.h"

/* Counted: the state and the promise's reactions hold it. */
struct evaluation {
    struct devtools_call *call; /* NULL once it is answered */
};

struct tabloop_state {
    struct devtools_session *session;
    bool watches_console, watches_target;
    GPtrArray *evaluations;
};

static void send_output(struct ipc_channel *channel, struct str text, bool is_error)
{
    enum { PIECE_BYTES = 64 << 20 };
    struct json body = json_check(is_error ? STR("{\"isError\":true}") : STR("{}"));
    for (size_t at = 0; at < text.length; at += PIECE_BYTES) {
        struct str piece = str_slice(text, at, MIN(at + PIECE_BYTES, text.length));
        ipc_notify(channel, IPC_OUT(.method = "Tabloop.console", .body = body, .payload = piece));
    }
}

void devtools_on_node_output(void *data, struct str text, bool is_error)
{
    send_output(devtools_host(data)->channel, text, is_error);
}

/* Takes `line`. */
static void send_line(struct tabloop_state *state, GString *line, bool is_error)
{
    struct str text = str_from_gstring(g_string_append_c(line, '\n'));
    trace_step_output(text, is_error);
    send_output(state->session->channel, text, is_error);
    g_string_free(line, true);
}

static GString *copy_text(struct str text)
{
    return g_string_new_len(text.data, (gssize)text.length);
}

static void on_message(void *data, const struct page_message *message)
{
    struct tabloop_state *state = data;
    if (state->watches_console)
        send_line(state, message->call ? js_console_text(message->call) : copy_text(message->text),
                  message->level >= JS_CONSOLE_WARNING);
}

static void on_error(void *data, const struct page_error *error)
{
    struct tabloop_state *state = data;
    if (state->watches_console)
        send_line(state, copy_text(error->text), true);
}

static void put_address(GString *out, struct page *page)
{
    struct document *document = page->main_frame->window->document;
    g_autofree char *title = document_title(document);
    json_put_str(out, "url", document->url->href);
    json_put_text(out, "title", title);
}

static void on_navigated(void *data, struct frame *frame)
{
    struct tabloop_state *state = data;
    if (!state->watches_target || !frame || frame->parent)
        return;
    g_autoptr(GString) event = g_string_new(NULL);
    put_address(event, frame->page);
    devtools_emit(state->session, "Tabloop.targetChanged", event);
}

static void on_milestone(void *data, struct window *window, enum milestone milestone)
{
    if (milestone == MILESTONE_COMMIT || milestone == MILESTONE_CONTENT_LOADED)
        on_navigated(data, window->frame);
}

/* Evaluation. */

static void fail_with_status(struct devtools_call *call, int status, const char *text)
{
    g_autoptr(GError) error = g_error_new_literal(TABLOOP_ERROR, status, text);
    devtools_fail_with(call, error);
}

static void abandon_evaluations(struct tabloop_state *state, bool because_idle, int status, const char *why)
{
    for (unsigned i = state->evaluations->len; i--;) {
        struct evaluation *evaluation = state->evaluations->pdata[i];
        struct devtools_call *call = evaluation->call;
        if (call && because_idle && !json_as_bool(json_get(call->params, "failsWhenIdle"), false))
            continue;
        if (call) {
            fail_with_status(call, status, why);
            devtools_finish(g_steal_pointer(&evaluation->call));
        }
        g_ptr_array_remove_index_fast(state->evaluations, i);
    }
}

static void on_idle(void *data)
{
    abandon_evaluations(data, true, TABLOOP_ERROR_TIMEOUT,
                        "the expression's promise can never settle: nothing is pending");
}

static void on_window_closing(void *data, struct window *window)
{
    if (window->frame && !window->frame->parent)
        abandon_evaluations(data, false, TABLOOP_ERROR_FAILED,
                            "the page navigated before the expression's promise settled");
}

static void fail_with_thrown(struct devtools_call *call, JSContext *ctx, JSValueConst error)
{
    g_autoptr(GString) text = g_string_new("the expression threw ");
    js_inspect(ctx, error, text);
    fail_with_status(call, TABLOOP_ERROR_FAILED, text->str);
}

/* A string as it is, and anything else as JSON; what JSON lacks, as the console would show it. */
static void put_printed(struct devtools_call *call, JSContext *ctx, JSValueConst value)
{
    bool is_structure = JS_IsObject(value) || JS_IsBool(value) || JS_IsNull(value) || JS_IsNumber(value);
    g_auto(js_local)
        json = { ctx, is_structure ? JS_JSONStringify(ctx, value, JS_UNDEFINED, JS_UNDEFINED) : JS_UNDEFINED };
    if (JS_IsException(json.value)) {
        g_auto(js_local) error = { ctx, JS_GetException(ctx) };
        g_auto(js_text) cause = js_to_text(ctx, error.value);
        g_autofree char *text = g_strdup_printf("the value cannot be written as JSON: %.*s", STR_ARG(cause.text));
        fail_with_status(call, TABLOOP_ERROR_FAILED, text);
    } else if (JS_IsString(value) || JS_IsString(json.value)) {
        g_auto(js_text) text = js_to_text(ctx, JS_IsString(value) ? value : json.value);
        json_put_text(call->result, "form", JS_IsString(value) ? "string" : "json");
        json_put_str(call->result, "text", text.text);
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        js_inspect(ctx, value, text);
        json_put_text(call->result, "form", "other");
        json_put_str(call->result, "text", str_from_gstring(text));
    }
}

static JSValue on_value(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int threw, void *data)
{
    struct devtools_call *call = g_steal_pointer(&((struct evaluation *)data)->call);
    if (!call)
        return JS_UNDEFINED;
    g_ptr_array_remove_fast(((struct tabloop_state *)call->state)->evaluations, data);
    if (threw)
        fail_with_thrown(call, ctx, argv[0]);
    else
        put_printed(call, ctx, argv[0]);
    devtools_finish(call);
    return JS_UNDEFINED;
}

/* A script that may await gives a promise of { value }, and that value may be a promise again. */
static JSValue on_completion(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int threw, void *data)
{
    if (threw)
        return on_value(ctx, self, argc, argv, threw, data);
    g_auto(js_local) promise = { ctx, js_settled(ctx, JS_GetPropertyStr(ctx, argv[0], "value")) };
    runtime_watch_promise(ctx, promise.value, on_value, data);
    return JS_UNDEFINED;
}

static JSValue compile(JSContext *ctx, const char *source)
{
    return JS_Eval(ctx, source, strlen(source), "<eval>",
                   JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_ASYNC | JS_EVAL_FLAG_COMPILE_ONLY);
}

static JSValue run_expression(JSContext *ctx, const char *source)
{
    JSValue script = JS_EXCEPTION;
    if (str_has_prefix(str_trim(str_from(source)), "{")) { /* an object, if it can be one, and otherwise a block */
        g_autofree char *wrapped = g_strconcat("(", source, "\n)", NULL);
        if (JS_IsException(script = compile(ctx, wrapped)))
            runtime_drop_exception(ctx);
    }
    if (JS_IsException(script))
        script = compile(ctx, source);
    return js_settled(ctx, JS_IsException(script) ? script : JS_EvalFunction(ctx, script));
}

static void evaluate(struct devtools_call *call)
{
    struct tabloop_state *state = call->state;
    g_autofree char *source = json_as_text(devtools_require(call, "expression", JSON_KIND_STRING));
    if (!source)
        return;
    struct js_scope *scope = call->page ? call->page->main_frame->window->global.scope
                                        : node_env_scope(devtools_host(call->session->devtools)->node);
    JSContext *ctx = js_scope_context(scope, JS_MAIN_WORLD);
    struct evaluation *evaluation = g_rc_box_dup(sizeof *evaluation, &(struct evaluation){ call });
    g_ptr_array_add(state->evaluations, evaluation);
    devtools_defer(call);
    js_enter(scope->engine);
    JSValue completion = run_expression(ctx, source);
    runtime_watch_promise(ctx, completion, on_completion, evaluation);
    JS_FreeValue(ctx, completion);
    js_leave(scope->engine);
    if (!call->page) { /* The script has exited, and its loop turns no more. */
        js_run_microtasks(scope->engine);
        on_idle(state);
    }
}

static const struct page_observer observer = {
    .navigated_within_document = on_navigated,
    .window_closing = on_window_closing,
    .milestone = on_milestone,
    .message = on_message,
    .error = on_error,
    .idle = on_idle,
};

static void init(void *data, struct devtools_session *session)
{
    struct tabloop_state *state = data;
    state->session = session;
    state->evaluations = g_ptr_array_new_with_free_func(g_rc_box_release);
    if (session->page)
        page_add_observer(session->page, &observer, state);
}

static void fini(void *data, struct devtools_session *session)
{
    struct tabloop_state *state = data;
    if (session->page)
        page_remove_observer(session->page, &observer, state);
    abandon_evaluations(state, false, TABLOOP_ERROR_FAILED, "the session has ended");
    g_ptr_array_unref(state->evaluations);
}

static void watch_console(struct devtools_call *call)
{
    ((struct tabloop_state *)call->state)->watches_console = true;
}

static void watch_target(struct devtools_call *call)
{
    ((struct tabloop_state *)call->state)->watches_target = true;
}

static void describe(struct devtools_call *call)
{
    const struct frame *frame = call->page->main_frame;
    put_address(call->result, call->page);
    json_put_bool(call->result, "isLoading",
                  frame->navigation || frame->window->document->ready_state != READY_STATE_COMPLETE);
    json_put_int(call->result, "heapKiB", (int64_t)(heap_used_bytes(heap_current()) / 1024));
}

/* For a tab that was started ahead of need. */
static void warm_up(struct devtools_call *call)
{
    js_scope_context(call->page->main_frame->window->global.scope, JS_MAIN_WORLD);
}

static void dump_dom(struct devtools_call *call)
{
    const struct document *document = call->page->main_frame->window->document;
    struct html_serialize_options options = { .scripting = document->scripting_enabled };
    g_autoptr(GString) markup = g_string_new(NULL);
    for (const struct node *node = document->node.first_child; node; node = node->next) {
        if (document->kind == DOCUMENT_HTML)
            html_serialize_node(markup, node, &options);
        else
            xml_serialize_node(markup, node);
        if (node->next)
            g_string_append_c(markup, '\n');
    }
    json_put_str(call->result, "text", str_from_gstring(markup));
}

static const struct devtools_method methods[] = {
    { "describe", describe },
    { "dumpDom", dump_dom },
    { "evaluate", evaluate, DEVTOOLS_ANY_LOOP },
    { "ping", devtools_accept, DEVTOOLS_ANY_LOOP },
    { "pingIo", devtools_accept, DEVTOOLS_ANY_LOOP | DEVTOOLS_ON_IO },
    { "warmUp", warm_up },
    { "watchConsole", watch_console, DEVTOOLS_ANY_LOOP },
    { "watchTarget", watch_target },
    { 0 },
};

const struct devtools_domain devtools_tabloop_domain = { "Tabloop", methods, sizeof(struct tabloop_state), init, fini };
