/* Notes what the timeline will show, so that timeline.js need not load until a page asks for it. */
#include "tab/web/performance/module.h"

#include "ipc/json.h"
#include "tab/trace/trace.h"
#include "tab/web/page/window.h"
#include "tab/web/scheduling/scheduling.h"

#define TIMELINE "tab/web/performance/timeline.js"

/* More than the standard's buffers hold together. */
enum { MAX_NOTES = 500 };

struct notes {
    struct js_scope *scope;
    GString *entries; /* the items of a JSON array */
    unsigned count;
    bool is_watched, is_posted;
};

static void deliver(void *data)
{
    struct notes *notes = data;
    notes->is_posted = false;
    JSContext *ctx = js_scope_context(notes->scope, JS_MAIN_WORLD);
    g_auto(js_local) function = { ctx, js_get_export(ctx, TIMELINE, "deliver") };
    js_invoke_void(ctx, function.value, JS_UNDEFINED, 0, NULL);
}

static void deliver_later(struct notes *notes)
{
    if (notes->is_posted || notes->scope->closed)
        return;
    notes->is_posted = true;
    loop_post(notes->scope->loop, &(struct task){ TASK_DOM, .label = "PerformanceObserver", .owner = notes->scope,
                                                  .run = deliver, .data = notes });
}

static void put_time(const struct notes *notes, GString *out, const char *key, int64_t at_us)
{
    json_put_double(out, key, at_us ? web_time_ms(notes->scope, at_us) : 0);
}

/* Leaves the object open. NULL if there is no room. */
static GString *begin_entry(struct notes *notes, const char *type, const char *name, int64_t start_us, int64_t end_us)
{
    if (notes->count == MAX_NOTES)
        return NULL;
    if (notes->count++ == 0)
        notes->entries = g_string_new(NULL);
    if (notes->is_watched)
        deliver_later(notes);
    json_open_object(notes->entries, NULL);
    json_put_text(notes->entries, "name", name);
    json_put_text(notes->entries, "entryType", type);
    put_time(notes, notes->entries, "startTime", start_us);
    json_put_double(notes->entries, "duration", (double)(end_us - start_us) / 1000);
    return notes->entries;
}

static void note_plain(struct notes *notes, const char *type, const char *name, int64_t start_us, int64_t end_us)
{
    GString *out = begin_entry(notes, type, name, start_us, end_us);
    if (out)
        json_close_object(out);
}

static void on_request_timed(void *data, const struct fetch_timing *timing)
{
    static const char *const initiators[FETCH_FOR_OTHER + 1] = {
        [FETCH_FOR_FETCH] = "fetch",   [FETCH_FOR_XHR] = "xmlhttprequest", [FETCH_FOR_SCRIPT] = "script",
        [FETCH_FOR_STYLE] = "link",    [FETCH_FOR_IMAGE] = "img",          [FETCH_FOR_FONT] = "css",
        [FETCH_FOR_BEACON] = "beacon",
    };
    struct notes *notes = data;
    GString *out = url_is_http(timing->url)
                       ? begin_entry(notes, "resource", timing->url->href.data, timing->start_us, timing->end_us)
                       : NULL;
    if (!out)
        return;
    json_put_text(out, "initiatorType", initiators[timing->destination] ? initiators[timing->destination] : "other");
    put_time(notes, out, "fetchStart", timing->start_us);
    put_time(notes, out, "responseEnd", timing->end_us);
    /* Of another origin's response, a page may learn only how long it took. */
    if (!timing->is_opaque) {
        put_time(notes, out, "requestStart", timing->start_us);
        put_time(notes, out, "responseStart", timing->response_us);
        json_put_int(out, "responseStatus", timing->status);
        json_put_text(out, "nextHopProtocol", timing->protocol);
        json_put_int(out, "transferSize", timing->is_from_cache ? 0 : (int64_t)timing->wire_bytes);
        json_put_int(out, "encodedBodySize", (int64_t)timing->wire_bytes);
        json_put_int(out, "decodedBodySize", (int64_t)timing->body_bytes);
    }
    json_close_object(out);
}

static void on_milestone(void *data, struct window *window, enum milestone milestone)
{
    struct notes *notes = data;
    int64_t at_us = window->milestones_us[milestone];
    if (window->global.scope != notes->scope)
        return;
    if (milestone == MILESTONE_FIRST_PAINT) {
        note_plain(notes, "paint", "first-paint", at_us, at_us);
        note_plain(notes, "paint", "first-contentful-paint", at_us, at_us);
    } else if (milestone == MILESTONE_LOAD && notes->is_watched) {
        deliver_later(notes);
    }
}

static void on_long_task(void *notes, int64_t start_us, int64_t end_us)
{
    note_plain(notes, "longtask", "self", start_us, end_us);
}

static const struct page_observer observer = { .milestone = on_milestone, .long_task = on_long_task };

static void start_notes(struct js_scope *scope, void *state)
{
    ((struct notes *)state)->scope = scope;
    fetch_group_on_timing(web_global_of(scope)->fetch, on_request_timed, state);
    if (window_of(scope))
        page_add_observer(window_of(scope)->global.page, &observer, state);
}

static void end_notes(struct js_scope *scope, void *state)
{
    struct notes *notes = state;
    if (notes->scope && web_global_of(scope)->fetch)
        fetch_group_on_timing(web_global_of(scope)->fetch, NULL, NULL);
    if (notes->scope && window_of(scope))
        page_remove_observer(window_of(scope)->global.page, &observer, state);
    if (notes->entries)
        g_string_free(notes->entries, true);
}

/* NULL for an isolated world, whose timeline has only its own marks. */
static struct notes *call_notes(const struct js_call *call)
{
    bool has_notes = !call->scope->closed && js_world_of(call->ctx) == JS_MAIN_WORLD;
    return has_notes ? js_scope_state(call->scope, &performance_module) : NULL;
}

static JSValue take_entries(struct js_call *call)
{
    struct notes *notes = call_notes(call);
    if (!notes || notes->count == 0)
        return JS_NewArray(call->ctx);
    g_autoptr(GString) text = g_string_append_c(g_string_prepend_c(g_steal_pointer(&notes->entries), '['), ']');
    notes->count = 0;
    return JS_ParseJSON(call->ctx, text->str, text->len, "tabloop:timeline");
}

static JSValue ask_delivery(struct js_call *call)
{
    struct notes *notes = call_notes(call);
    if (notes) {
        notes->is_watched = true;
        deliver_later(notes);
    }
    return JS_UNDEFINED;
}

static JSValue navigation_times(struct js_call *call)
{
    const struct notes *notes = call_notes(call);
    const struct window *window = window_of(call->scope);
    if (!notes || !window)
        return JS_NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    json_open_object(out, NULL);
    json_put_int(out, "responseStatus", window->status);
    json_put_text(out, "type", window->navigation_type);
    put_time(notes, out, "responseStart", window->milestones_us[MILESTONE_COMMIT]);
    put_time(notes, out, "responseEnd", window->response_end_us);
    put_time(notes, out, "domInteractive", window->milestones_us[MILESTONE_INTERACTIVE]);
    put_time(notes, out, "domContentLoadedEventStart", window->content_loaded_start_us);
    put_time(notes, out, "domContentLoadedEventEnd", window->milestones_us[MILESTONE_CONTENT_LOADED]);
    put_time(notes, out, "domComplete", window->load_start_us);
    put_time(notes, out, "loadEventStart", window->load_start_us);
    put_time(notes, out, "loadEventEnd", window->milestones_us[MILESTONE_LOAD]);
    json_close_object(out);
    return JS_ParseJSON(call->ctx, out->str, out->len, "tabloop:timeline");
}

/* A name, and for a measure its start. */
static JSValue record_in_trace(struct js_call *call)
{
    int64_t start_us =
        web_global_of(call->scope)->time_origin_us + (int64_t)CLAMP(call->args[1].number * 1000, 0, 1e15);
    trace_record(&(struct trace_event){ call->argc > 1 ? TRACE_USER_MEASURE : TRACE_USER_MARK, start_us,
                                        .text = call->args[0].text });
    return JS_UNDEFINED;
}

static const struct js_member native_members[] = {
    { "takeEntries", .call = take_entries },
    { "askDelivery", .call = ask_delivery },
    { "navigationTimes", .call = navigation_times },
    { "recordInTrace", .call = record_in_trace, .args = "s|n" },
    { 0 },
};

static const struct js_interface natives = { "TimelineNotes", .members = native_members,
                                             .flags = JS_NAMESPACE | JS_HIDDEN };

static JSValue get_from_script(struct js_call *call)
{
    return js_call_export(call->ctx, TIMELINE, call->member->name, 0, NULL);
}

static const struct js_member performance_members[] = {
    { "mark", .script = TIMELINE },
    { "measure", .script = TIMELINE },
    { "clearMarks", .script = TIMELINE },
    { "clearMeasures", .script = TIMELINE },
    { "clearResourceTimings", .script = TIMELINE },
    { "setResourceTimingBufferSize", .script = TIMELINE },
    { "getEntries", .script = TIMELINE },
    { "getEntriesByType", .script = TIMELINE },
    { "getEntriesByName", .script = TIMELINE },
    { "timing", .get = get_from_script, .flags = JS_CACHED },
    { "navigation", .get = get_from_script, .flags = JS_CACHED },
    { 0 },
};

static const struct js_member globals[] = {
    { "PerformanceEntry", .script = TIMELINE },
    { "PerformanceMark", .script = TIMELINE },
    { "PerformanceMeasure", .script = TIMELINE },
    { "PerformancePaintTiming", .script = TIMELINE },
    { "PerformanceLongTaskTiming", .script = TIMELINE },
    { "PerformanceResourceTiming", .script = TIMELINE },
    { "PerformanceNavigationTiming", .script = TIMELINE },
    { "PerformanceObserver", .script = TIMELINE },
    { "PerformanceObserverEntryList", .script = TIMELINE },
    { 0 },
};

const struct js_module performance_module = {
    .interfaces = (const struct js_interface *const[]){ &natives, NULL },
    .partials = (const struct js_partial[]){ { &performance_interface, performance_members }, { 0 } },
    .globals = globals,
    .state_size = sizeof(struct notes),
    .is_eager = true,
    .init = start_notes,
    .fini = end_notes,
};
