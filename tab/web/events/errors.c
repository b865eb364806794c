/* https://html.spec.whatwg.org/multipage/webappapis.html#runtime-script-errors */
#include "tab/web/events/errors.h"

#include "tab/js/console.h"
#include "tab/js/stack.h"
#include "tab/loop/loop.h"
#include "tab/web/events/private.h"
#include "tab/web/page/global.h"

static const struct js_member error_event_members[] = {
    JS_EVENT_FIELD("message", ERROR_MESSAGE, "s"), JS_EVENT_FIELD("filename", ERROR_FILENAME, "s"),
    JS_EVENT_FIELD("lineno", ERROR_LINE, "d"),     JS_EVENT_FIELD("colno", ERROR_COLUMN, "d"),
    JS_EVENT_FIELD("error", ERROR_VALUE, "V"),     { 0 },
};

const struct js_interface error_event_interface = JS_EVENT_INTERFACE("ErrorEvent", error_event_members);

enum { REJECTION_PROMISE, REJECTION_REASON };

static const struct js_member rejection_event_members[] = {
    JS_EVENT_FIELD("promise", REJECTION_PROMISE, "V"),
    JS_EVENT_FIELD("reason", REJECTION_REASON, "V"),
    { 0 },
};

const struct js_interface promise_rejection_event_interface =
    JS_EVENT_INTERFACE("PromiseRejectionEvent", rejection_event_members);

bool errors_fire(void *target, const struct error_summary *summary, JSValueConst value)
{
    struct js_scope *scope = ((struct js_object *)target)->scope;
    if (scope->closed || !js_target_has_listener(target, ATOM_error))
        return true;
    struct events_scope *state = js_scope_state(scope, &events_module);
    if (state->reports_error)
        return true;
    struct js_event *event = js_event_new(scope, &error_event_interface, ATOM_error, EVENT_CANCELABLE);
    JSContext *ctx = js_event_context(event);
    js_event_set_field(event, ERROR_MESSAGE, js_from_text(ctx, summary->message));
    js_event_set_field(event, ERROR_FILENAME, js_from_text(ctx, summary->url ? summary->url : ""));
    js_event_set_field(event, ERROR_LINE, JS_NewInt32(ctx, summary->line));
    js_event_set_field(event, ERROR_COLUMN, JS_NewInt32(ctx, summary->column));
    js_event_set_field(event, ERROR_VALUE, JS_DupValue(ctx, value));
    state->reports_error = true;
    bool proceeds = js_dispatch(target, event);
    state->reports_error = false;
    return proceeds;
}

/* A local page's author knows its scripts by their paths, not by the origin that we made up for them. */
static void name_local_files(JSContext *ctx, const GArray *frames, GString *text)
{
    for (guint i = 0; i < frames->len; i++) {
        const char *url = g_array_index(frames, struct js_frame, i).url;
        g_autofree char *path = net_display_url(web_global_of(js_scope_of(ctx))->net, url);
        g_autofree char *place = g_strconcat(url, ":", NULL), *shown = g_strconcat(path, ":", NULL);
        g_string_replace(text, place, shown, 0);
    }
}

static void report(JSContext *ctx, JSValueConst error, bool is_rejection)
{
    g_autoptr(GArray) frames = js_stack_of_error(ctx, error);
    struct js_frame top = frames->len > 0 ? g_array_index(frames, struct js_frame, 0) : (struct js_frame){ 0 };
    g_auto(js_text) brief = js_to_text(ctx, error);
    if (!brief.text.data)
        js_drop_exception(ctx);
    g_autofree char *message = g_strconcat("Uncaught ", brief.text.data ? brief.text.data : "exception", NULL);
    struct error_summary summary = { message, top.url, top.line, top.column };
    /* The page must not see what its driver's own scripts throw. */
    if (!is_rejection && js_world_of(ctx) == JS_MAIN_WORLD && !errors_fire(js_scope_of(ctx)->global, &summary, error))
        return;
    g_autoptr(GString) text = g_string_new(is_rejection ? "Uncaught (in promise) " : "Uncaught ");
    js_inspect(ctx, error, text);
    name_local_files(ctx, frames, text);
    web_report_uncaught(ctx, error, &summary, str_from_gstring(text), is_rejection);
}

void errors_report(JSContext *ctx, JSValueConst error)
{
    report(ctx, error, false);
}

/* https://html.spec.whatwg.org/multipage/webappapis.html#unhandled-promise-rejections */
struct rejection {
    JSContext *ctx; /* counted */
    JSValue promise, reason;
    bool is_posted, is_handled;
    GList link;
};

static struct rejection *rejection_new(JSContext *ctx, JSValueConst promise, JSValueConst reason)
{
    struct rejection *rejection = g_new(struct rejection, 1);
    *rejection = (struct rejection){ JS_DupContext(ctx), JS_DupValue(ctx, promise), JS_DupValue(ctx, reason),
                                     .link.data = rejection };
    return rejection;
}

static void rejection_free(void *data)
{
    struct rejection *rejection = data;
    struct events_scope *state = js_scope_existing_state(js_scope_of(rejection->ctx), &events_module);
    if (state && state->unannounced)
        g_hash_table_remove(state->unannounced, JS_VALUE_GET_PTR(rejection->promise));
    JS_FreeValue(rejection->ctx, rejection->promise);
    JS_FreeValue(rejection->ctx, rejection->reason);
    JS_FreeContext(rejection->ctx);
    g_free(rejection);
}

static bool fire_rejection(const struct rejection *rejection, atom type, unsigned flags)
{
    struct js_scope *scope = js_scope_of(rejection->ctx);
    if (scope->closed || !js_target_has_listener((struct js_target *)scope->global, type))
        return true;
    struct js_event *event = js_event_new(scope, &promise_rejection_event_interface, type, flags);
    js_event_set_field(event, REJECTION_PROMISE, JS_DupValue(rejection->ctx, rejection->promise));
    js_event_set_field(event, REJECTION_REASON, JS_DupValue(rejection->ctx, rejection->reason));
    return js_dispatch(scope->global, event);
}

static void free_batch(void *data)
{
    GQueue *batch = data;
    for (GList *link; (link = g_queue_pop_head_link(batch));)
        rejection_free(link->data);
    g_free(batch);
}

static void announce_batch(void *data)
{
    GQueue *batch = data;
    for (GList *link; (link = g_queue_pop_head_link(batch));) {
        struct rejection *rejection = link->data;
        if (!rejection->is_handled && fire_rejection(rejection, ATOM_unhandledrejection, EVENT_CANCELABLE))
            report(rejection->ctx, rejection->reason, true);
        rejection_free(rejection);
    }
    g_free(batch);
}

static void announce_handled(void *data)
{
    fire_rejection(data, ATOM_rejectionhandled, 0);
    rejection_free(data);
}

static void track_handled(JSContext *ctx, struct events_scope *state, JSValueConst promise, JSValueConst reason)
{
    struct js_scope *scope = js_scope_of(ctx);
    struct rejection *rejection = g_hash_table_lookup(state->unannounced, JS_VALUE_GET_PTR(promise));
    if (rejection && rejection->is_posted) {
        rejection->is_handled = true;
    } else if (rejection) {
        g_queue_unlink(&state->rejections, &rejection->link);
        rejection_free(rejection);
    } else if (js_anyone_listens(scope, ATOM_rejectionhandled)) {
        loop_post(scope->loop,
                  &(struct task){ TASK_DOM, .label = "rejectionhandled", .owner = scope, .run = announce_handled,
                                  .drop = rejection_free, .data = rejection_new(ctx, promise, reason) });
    }
}

/* A promise may be rejected in one frame's realm and handled in another's. */
static struct events_scope *tracker_of(struct js_scope *scope, const struct events_engine *engine, JSValueConst promise)
{
    for (struct js_scope *each = engine->rejecting; each;) {
        struct events_scope *state = js_scope_state(each, &events_module);
        if (g_hash_table_contains(state->unannounced, JS_VALUE_GET_PTR(promise)))
            return state;
        each = state->next_rejecting;
    }
    return js_scope_state(scope, &events_module);
}

void errors_track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool handled)
{
    struct js_scope *scope = js_scope_of(ctx);
    if (scope->closed || (!handled && js_world_of(ctx) != JS_MAIN_WORLD))
        return;
    struct events_engine *engine = js_engine_state(scope->engine, &events_module);
    struct events_scope *state = tracker_of(scope, engine, promise);
    if (!state->unannounced)
        state->unannounced = g_hash_table_new(NULL, NULL);
    if (handled) {
        track_handled(ctx, state, promise, reason);
        return;
    }
    struct rejection *rejection = rejection_new(ctx, promise, reason);
    g_hash_table_insert(state->unannounced, JS_VALUE_GET_PTR(promise), rejection);
    g_queue_push_tail_link(&state->rejections, &rejection->link);
    if (!state->is_rejecting) {
        state->is_rejecting = true;
        state->next_rejecting = engine->rejecting;
        engine->rejecting = scope;
    }
}

void errors_announce_rejections(struct js_engine *js)
{
    struct events_engine *engine = js_engine_state(js, &events_module);
    for (struct js_scope *scope; (scope = engine->rejecting);) {
        struct events_scope *state = js_scope_state(scope, &events_module);
        engine->rejecting = state->next_rejecting;
        state->is_rejecting = false;
        if (g_queue_is_empty(&state->rejections))
            continue;
        GQueue *batch = g_memdup2(&state->rejections, sizeof *batch);
        g_queue_init(&state->rejections);
        for (GList *link = batch->head; link; link = link->next)
            ((struct rejection *)link->data)->is_posted = true;
        loop_post(scope->loop, &(struct task){ TASK_DOM, .label = "unhandledrejection", .owner = scope,
                                               .run = announce_batch, .drop = free_batch, .data = batch });
    }
}

void rejections_fini(struct js_scope *scope, struct events_scope *state)
{
    struct js_scope **link = &((struct events_engine *)js_engine_state(scope->engine, &events_module))->rejecting;
    while (state->is_rejecting && *link != scope)
        link = &((struct events_scope *)js_scope_state(*link, &events_module))->next_rejecting;
    if (state->is_rejecting)
        *link = state->next_rejecting;
    for (GList *each; (each = g_queue_pop_head_link(&state->rejections));)
        rejection_free(each->data);
    g_clear_pointer(&state->unannounced, g_hash_table_unref);
}
