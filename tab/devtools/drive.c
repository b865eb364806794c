/* tab/devtools/drive.c: Tabloop.drive, which does what a person would: load a page, click and type, and wait for it
 * to come to rest. All its parameters are optional:
 *
 *   url, name                  what to load, and what to call it in an error
 *   path, source, isModule     if that is a script
 *   steps                      [ { click | type | waitFor: SELECTOR, text } ]
 *   settleSeconds              how long a busy page may keep the reply waiting
 *   quietSeconds               a busy page is also at rest after this long without a request or a long task */
#include "base/error.h"
#include "tab/css/selector.h"
#include "tab/devtools/host.h"
#include "tab/node/node.h"
#include "tab/trace/trace.h"

#include "tab/web/input/input.h"
#include "tab/web/page/navigation.h"
#include "tab/web/view/geometry.h"
#include "tab/web/view/scroll.h"

#include <math.h>

/* A busy page gets this long to come to rest before each click: it may still be attaching its listeners. */
enum { STEP_PAUSE_US = 500 * 1000, POLL_US = 20 * 1000 };

struct drive {
    struct devtools_call *call;
    struct page *page;
    struct json steps, step;               /* the next one; absent after the last */
    uint64_t first_navigation, navigation; /* the second is the main frame's under way, or 0 */
    bool has_announced_step, has_rested;
    int64_t resting_since_us; /* the last load or step */
    int64_t long_task_ended_us;
    int uncaught_errors;
    struct queued_task *check;
    bool is_idle;
};

static const struct page_observer observer;

static void finish(struct drive *drive)
{
    if (drive->check)
        loop_cancel(drive->page->loop, drive->check);
    page_remove_observer(drive->page, &observer, drive);
    g_ptr_array_remove(*(GPtrArray **)drive->call->state, drive);
    devtools_finish(drive->call);
    g_free(drive);
}

G_GNUC_PRINTF(3, 4) static void fail(struct drive *drive, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GError) error = g_error_new_valist(TABLOOP_ERROR, status, format, arguments);
    va_end(arguments);
    devtools_fail_with(drive->call, error);
    finish(drive);
}

static void end_rest(struct drive *drive)
{
    if (!drive->has_rested)
        trace_record(&(struct trace_event){ TRACE_MILESTONE, .label = "rest" });
    drive->has_rested = true;
}

static void succeed(struct drive *drive)
{
    end_rest(drive);
    struct window *window = drive->page->main_frame->window;
    GString *out = drive->call->result;
    g_autofree char *title = document_title(window->document);
    json_put_str(out, "url", window->document->url->href);
    json_put_text(out, "title", title);
    json_put_int(out, "httpStatus", window->status);
    json_put_bool(out, "idle", drive->is_idle);
    json_put_int(out, "uncaughtErrors", drive->uncaught_errors);
    finish(drive);
}

/* For the message that a timeout gets. */
static void announce_wait(struct drive *drive, const char *what)
{
    g_autoptr(GString) event = g_string_new(NULL);
    if (what)
        json_put_text(event, "for", what);
    devtools_emit(drive->call->session, "Tabloop.waiting", event);
}

/* Virtual time may skip hours, so a page is given real seconds, unless the run has to be repeatable. */
static int64_t now_us(const struct drive *drive)
{
    struct loop *loop = drive->page->loop;
    return loop_is_repeatable(loop) ? clock_now_us(loop_clock(loop)) : g_get_monotonic_time();
}

static void check(void *data);

static void check_after(struct drive *drive, int64_t delay_us)
{
    struct loop *loop = drive->page->loop;
    if (drive->check)
        loop_cancel(loop, drive->check);
    struct task task = { .source = TASK_CONTROL,
                         .label = "command",
                         .run = check,
                         .data = drive,
                         .weak = delay_us > 0,
                         .due_us = delay_us ? clock_now_us(loop_clock(loop)) + delay_us : 0 };
    drive->check = loop_post(loop, &task);
}

static void begin_rest(struct drive *drive)
{
    drive->resting_since_us = now_us(drive);
    drive->is_idle = drive->has_rested = false;
    check_after(drive, POLL_US);
}

/* Steps. */

static struct json step_selector(struct json step)
{
    struct json kind, selector = JSON_ABSENT;
    json_next_member(step, &kind, &selector);
    return selector;
}

static struct css_query *step_query(struct json step)
{
    g_autoptr(GString) selector = json_as_gstring(step_selector(step));
    return selector ? css_query_new(str_from_gstring(selector)) : NULL;
}

static bool find_centre(struct element *element, const struct css_media *media, double *x, double *y)
{
    scroll_into_view(element, SCROLL_CENTER_IF_NEEDED, SCROLL_CENTER_IF_NEEDED);
    g_autoptr(GArray) quads = geometry_page_quads(element, EDGE_BORDER);
    for (unsigned i = 0; i < quads->len; i++) {
        const struct quad *quad = &g_array_index(quads, struct quad, i);
        double left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY;
        for (int corner = 0; corner < 4; corner++) {
            left = fmin(left, fmax(quad->x[corner], 0));
            right = fmax(right, fmin(quad->x[corner], media->width));
            top = fmin(top, fmax(quad->y[corner], 0));
            bottom = fmax(bottom, fmin(quad->y[corner], media->height));
        }
        *x = (left + right) / 2;
        *y = (top + bottom) / 2;
        if (right > left && bottom > top)
            return true;
    }
    return false;
}

/* Does the step, or says what its element must be first. */
static const char *try_step(struct drive *drive)
{
    struct css_query *query = step_query(drive->step);
    struct element *element = css_query_first(query, &drive->page->main_frame->window->document->node);
    css_query_free(query);
    double x, y;
    if (!element)
        return "an element";
    if (json_get(drive->step, "click").data) {
        if (!find_centre(element, &drive->page->media, &x, &y))
            return "a visible element";
        g_autofree char *selector = json_as_text(step_selector(drive->step));
        trace_record(&(struct trace_event){ TRACE_MILESTONE, .label = "click", .text = str_from(selector) });
        input_click_at(drive->page, x, y);
    } else if (json_get(drive->step, "type").data) {
        g_autoptr(GString) text = json_as_gstring(json_get(drive->step, "text"));
        if (!input_focus_for_typing(element))
            return "a focusable element";
        input_type_text(drive->page, text ? str_from_gstring(text) : STR(""));
    }
    return NULL;
}

static void advance(struct drive *drive)
{
    end_rest(drive);
    const char *missing = try_step(drive);
    if (!missing) {
        if (drive->has_announced_step)
            announce_wait(drive, NULL);
        drive->has_announced_step = false;
        json_next_item(drive->steps, &drive->step);
        begin_rest(drive);
        return;
    }
    g_autofree char *selector = json_as_text(step_selector(drive->step));
    g_autofree char *what = g_strdup_printf("%s that matches '%s'", missing, selector);
    if (drive->is_idle) {
        fail(drive, TABLOOP_ERROR_TIMEOUT, "gave up waiting for %s: the page is idle", what);
        return;
    }
    if (!drive->has_announced_step)
        announce_wait(drive, what);
    drive->has_announced_step = true;
    check_after(drive, POLL_US);
}

static bool has_loaded(const struct drive *drive)
{
    const struct window *window = drive->page->main_frame->window;
    return !drive->navigation && (window->is_initial || window->milestones_us[MILESTONE_LOAD]);
}

static double param_us(const struct drive *drive, const char *name)
{
    return json_as_double(json_get(drive->call->params, name), INFINITY) * G_USEC_PER_SEC;
}

/* For how long there has been no request, no long task and no step. */
static int64_t quiet_us(const struct drive *drive)
{
    int64_t quiet = now_us(drive) - MAX(drive->resting_since_us, drive->long_task_ended_us);
    for (struct frame *frame = drive->page->main_frame; frame; frame = frame_following(frame)) {
        int64_t frame_quiet = frame->navigation ? 0 : fetch_group_quiet_us(frame->window->global.fetch, 0);
        quiet = MIN(quiet, frame_quiet);
    }
    return MAX(quiet, 0);
}

/* How much longer a busy page is given. */
static double patience_left_us(const struct drive *drive)
{
    double patience_us = param_us(drive, "settleSeconds"), wanted_quiet_us = param_us(drive, "quietSeconds");
    if (drive->step.data && !isfinite(wanted_quiet_us))
        patience_us = json_get(drive->step, "waitFor").data ? 0 : fmin(patience_us, STEP_PAUSE_US);
    return fmin(patience_us - (double)(now_us(drive) - drive->resting_since_us),
                wanted_quiet_us - (double)quiet_us(drive));
}

static void check(void *data)
{
    struct drive *drive = data;
    drive->check = NULL;
    double left_us = drive->is_idle || drive->has_rested ? 0 : patience_left_us(drive);
    if (!drive->is_idle && !has_loaded(drive))
        return;
    if (left_us > 0 && isfinite(left_us))
        check_after(drive, (int64_t)ceil(left_us));
    else if (left_us <= 0 && drive->step.data)
        advance(drive);
    else if (left_us <= 0)
        succeed(drive);
}

/* What the page says. */

static void on_navigation_started(void *data, struct frame *frame, uint64_t navigation, const struct url *url,
                                  const char *reason)
{
    if (!frame->parent)
        ((struct drive *)data)->navigation = navigation;
}

static void fail_to_load(struct drive *drive, const struct fetch_error *error)
{
    g_autofree char *name = json_as_text(json_get(drive->call->params, "name"));
    fail(drive, error->is_limit ? TABLOOP_ERROR_CRASH : TABLOOP_ERROR_LOAD, "cannot load %s: %s", name, error->message);
}

static void on_body_failed(void *data, struct window *window, const struct fetch_error *error)
{
    struct drive *drive = data;
    if (drive->first_navigation && window->navigation == drive->first_navigation &&
        !g_str_equal(error->name, "net::ERR_ABORTED"))
        fail_to_load(drive, error);
}

static void on_navigation_failed(void *data, struct frame *frame, uint64_t navigation, const struct fetch_error *error)
{
    struct drive *drive = data;
    if (!frame->parent && navigation == drive->first_navigation) {
        fail_to_load(drive, error);
    } else if (!frame->parent && navigation == drive->navigation) {
        drive->navigation = 0;
        begin_rest(drive);
    }
}

static void on_milestone(void *data, struct window *window, enum milestone milestone)
{
    struct drive *drive = data;
    if (!window->frame || window->frame->parent)
        return;
    if (milestone == MILESTONE_COMMIT && window->navigation == drive->navigation)
        drive->navigation = 0;
    if (milestone == MILESTONE_LOAD)
        begin_rest(drive);
}

static void on_error(void *data, const struct page_error *error)
{
    ((struct drive *)data)->uncaught_errors++;
}

static void on_long_task(void *data, int64_t start_us, int64_t end_us)
{
    ((struct drive *)data)->long_task_ended_us = now_us(data);
}

static void on_idle(void *data)
{
    struct drive *drive = data;
    drive->is_idle = true;
    if (drive->step.data)
        check_after(drive, 0);
    else
        succeed(drive);
}

static const struct page_observer observer = {
    .navigation_started = on_navigation_started,
    .navigation_failed = on_navigation_failed,
    .body_failed = on_body_failed,
    .milestone = on_milestone,
    .error = on_error,
    .long_task = on_long_task,
    .idle = on_idle,
};

/* Starting. */

static bool check_selectors(struct drive *drive)
{
    for (struct json step = JSON_ABSENT; json_next_item(drive->steps, &step);) {
        struct css_query *query = step_query(step);
        if (!query) {
            g_autofree char *selector = json_as_text(step_selector(step));
            fail(drive, TABLOOP_ERROR_USAGE, "'%s' is not a valid selector", selector ? selector : "");
            return false;
        }
        css_query_free(query);
    }
    return true;
}

static void load(struct drive *drive, const char *address)
{
    struct json params = drive->call->params;
    g_autoptr(url_auto) url = url_parse(str_from(address), NULL);
    g_autoptr(GString) source = json_as_gstring(json_get(params, "source"));
    bool is_module = json_as_bool(json_get(params, "isModule"), false);
    if (!url)
        fail(drive, TABLOOP_ERROR_LOAD, "cannot load %s: it is not a valid URL", address);
    else if (source)
        drive->first_navigation = page_open_script(drive->page, url, str_from_gstring(source), is_module);
    else
        drive->first_navigation = frame_navigate(drive->page->main_frame, &(struct navigation_request){ .url = url });
}

static void drive_page(struct devtools_call *call)
{
    struct drive *drive = g_new(struct drive, 1);
    *drive = (struct drive){ call, call->page, json_get(call->params, "steps") };
    json_next_item(drive->steps, &drive->step);
    g_ptr_array_add(*(GPtrArray **)call->state, drive);
    devtools_defer(call);
    page_add_observer(call->page, &observer, drive);
    if (!check_selectors(drive))
        return;
    begin_rest(drive);
    g_autofree char *address = json_as_text(json_get(call->params, "url"));
    if (address)
        load(drive, address);
}

void devtools_on_node_exit(void *data, int status)
{
    struct devtools_call *call = g_steal_pointer(&devtools_host(data)->awaits_node_exit);
    if (!call)
        return;
    json_put_bool(call->result, "idle", true);
    json_put_int(call->result, "exitCode", status);
    devtools_finish(call);
}

static void drive_node(struct devtools_call *call)
{
    struct devtools_host *host = devtools_host(call->session->devtools);
    g_autofree char *path = json_as_text(devtools_require(call, "path", JSON_KIND_STRING));
    g_autoptr(GString) source = json_as_gstring(devtools_require(call, "source", JSON_KIND_STRING));
    if (!path || !source)
        return;
    host->awaits_node_exit = call;
    devtools_defer(call);
    node_env_start(host->node, path, str_from_gstring(source), json_as_bool(json_get(call->params, "isModule"), false));
}

static void drive_tab(struct devtools_call *call)
{
    if (call->page)
        drive_page(call);
    else
        drive_node(call);
}

static void init(void *state, struct devtools_session *session)
{
    *(GPtrArray **)state = g_ptr_array_new();
}

static void fini(void *state, struct devtools_session *session)
{
    g_autoptr(GPtrArray) drives = *(GPtrArray **)state;
    while (drives->len)
        finish(drives->pdata[0]);
    devtools_on_node_exit(session->devtools, TABLOOP_ERROR_FAILED);
}

static const struct devtools_method methods[] = { { "drive", drive_tab, DEVTOOLS_ANY_LOOP }, { 0 } };

const struct devtools_domain devtools_drive_domain = { "Tabloop", methods, sizeof(GPtrArray *), init, fini };
