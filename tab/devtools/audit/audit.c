/* The Audit domain, which is ours: it watches a load for `tabloop blocking`. */
#include "tab/devtools/audit/findings.h"
#include "tab/devtools/devtools.h"
#include "tab/layout/layout.h"
#include "tab/paint/raster.h"
#include "tab/trace/trace.h"
#include "tab/web/page/window.h"
#include "tab/web/view/view.h"

enum { MAX_ERRORS = 20, MAX_ERROR_BYTES = 2000, MAX_SHOTS = 48, SHOT_SPACING_US = 50000, SHOT_WIDTH = 320 };

struct noted_error {
    int64_t at_us;
    char *text;
};

struct shot {
    int64_t at_us;
    struct display_list *list;
};

struct audit {
    struct page *page;
    GArray *errors, *shots; /* the second is NULL unless a filmstrip is wanted */
    int64_t spacing_us;
};

static int64_t now_us(const struct audit *audit)
{
    return clock_now_us(loop_clock(audit->page->loop));
}

static void on_error(void *data, const struct page_error *error)
{
    struct audit *audit = data;
    struct str text = str_slice(error->text, 0, MIN(error->text.length, MAX_ERROR_BYTES));
    if (audit->errors->len < MAX_ERRORS)
        g_array_append_val(audit->errors, ((struct noted_error){ now_us(audit), str_dup(text) }));
}

/* Keeps the newest frame, and of the others no two that are close together. Pixels wait until the end. */
static void on_rendered(void *data)
{
    struct audit *audit = data;
    const struct window *window = audit->page->main_frame->window;
    if (!audit->shots || !window->has_rendered || !trace_is_on())
        return;
    GArray *shots = audit->shots;
    if (shots->len == MAX_SHOTS)
        audit->spacing_us *= 2;
    for (guint i = 1; i < shots->len;) {
        if (g_array_index(shots, struct shot, i).at_us - g_array_index(shots, struct shot, i - 1).at_us <
                audit->spacing_us &&
            (i + 1 < shots->len || now_us(audit) - g_array_index(shots, struct shot, i).at_us < audit->spacing_us))
            g_array_remove_index(shots, i);
        else
            i++;
    }
    /* The filmstrip's own work must not move a deterministic clock. */
    struct trace *trace = thread_trace;
    trace_enter(NULL);
    struct point scroll = box_scroll_offset(layout_tree_root(window->layout));
    struct rect area = { scroll.x, scroll.y, audit->page->media.width, audit->page->media.height };
    g_array_append_val(shots,
                       ((struct shot){ now_us(audit), paint_document(window->layout, area, &view_paint_hooks) }));
    trace_enter(trace);
}

static const struct page_observer observer = { .error = on_error, .rendered = on_rendered };

static void error_fini(void *error)
{
    g_free(((struct noted_error *)error)->text);
}

static void shot_fini(void *shot)
{
    display_list_free(((struct shot *)shot)->list);
}

/* { "filmstrip": bool }. Tabloop.drive then loads the page. */
static void start(struct devtools_call *call)
{
    struct audit *audit = call->state;
    if (audit->page) {
        devtools_fail(call, "An audit has already started");
        return;
    }
    *audit = (struct audit){ call->page, g_array_new(false, false, sizeof(struct noted_error)),
                             .spacing_us = SHOT_SPACING_US };
    g_array_set_clear_func(audit->errors, error_fini);
    if (json_as_bool(json_get(call->params, "filmstrip"), false)) {
        audit->shots = g_array_new(false, false, sizeof(struct shot));
        g_array_set_clear_func(audit->shots, shot_fini);
    }
    page_add_observer(call->page, &observer, audit);
    trace_start(thread_trace, TRACE_SPANS | TRACE_SAMPLES);
}

static GBytes *develop_filmstrip(const struct audit *audit, int64_t end_us)
{
    struct rasterizer *rasterizer = rasterizer_new();
    struct raster_options options = { MIN(SHOT_WIDTH / audit->page->media.width, 1), 0xffffffff, IMAGE_JPEG, 80 };
    g_autoptr(GBytes) last = NULL;
    GString *out = g_string_new(NULL);
    json_open_array(out, NULL);
    for (guint i = 0; i < audit->shots->len; i++) {
        const struct shot *shot = &g_array_index(audit->shots, struct shot, i);
        g_autoptr(GBytes) picture = shot->at_us <= end_us ? rasterize(rasterizer, shot->list, &options, NULL) : NULL;
        if (!picture || (last && g_bytes_equal(last, picture)))
            continue;
        json_open_object(out, NULL);
        json_put_int(out, "ts", shot->at_us);
        json_put_base64(out, "jpeg", str_from_bytes(picture));
        json_close_object(out);
        g_clear_pointer(&last, g_bytes_unref);
        last = g_bytes_ref(picture);
    }
    json_close_array(out);
    rasterizer_free(rasterizer);
    return g_string_free_to_bytes(out);
}

/* Replies with the findings. The payload is the filmstrip, as a JSON array. */
static void finish(struct devtools_call *call)
{
    const struct audit *audit = call->state;
    trace_stop(thread_trace);
    if (!audit->page || trace_dropped_count(thread_trace) > 0) {
        devtools_fail(call, audit->page ? "the page did more than one recording can hold" : "No audit has started");
        return;
    }
    g_autoptr(GArray) events = trace_copy_events(thread_trace);
    int64_t end_us = findings_write(call->result, events, call->page);
    json_open_array(call->result, "errors");
    for (guint i = 0; i < audit->errors->len; i++) {
        const struct noted_error *error = &g_array_index(audit->errors, struct noted_error, i);
        if (error->at_us <= end_us)
            json_put_text(call->result, NULL, error->text);
    }
    json_close_array(call->result);
    if (audit->shots)
        call->payload = develop_filmstrip(audit, end_us);
}

static void fini(void *state, struct devtools_session *session)
{
    struct audit *audit = state;
    if (audit->page)
        page_remove_observer(audit->page, &observer, audit);
    g_clear_pointer(&audit->errors, g_array_unref);
    g_clear_pointer(&audit->shots, g_array_unref);
}

static const struct devtools_method methods[] = { { "start", start }, { "finish", finish }, { 0 } };

const struct devtools_domain devtools_audit_domain = { "Audit", methods, sizeof(struct audit), .fini = fini };
