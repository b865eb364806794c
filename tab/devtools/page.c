/* tab/devtools/page.c: Page's frames, navigations and their events. */
#include "tab/devtools/devtools.h"

#include "tab/net/fetch.h"
#include "tab/web/page/navigation.h"
#include "tab/web/script/loader.h"

enum { NETWORK_QUIET_US = 500 * 1000 };

/* In order: the network counts as quiet with at most this many requests. */
static const struct {
    const char *name;
    unsigned allowed;
} quiet_levels[] = { { "networkAlmostIdle", 2 }, { "networkIdle", 0 } };

/* What the client has been told of a frame. */
struct frame_record {
    struct page_state *state;
    struct frame *frame;
    uint32_t window_id;
    size_t quiet_level; /* the next one to report */
    struct queued_task *quiet_check;
    uint64_t navigation;          /* the one under way, or 0 */
    struct devtools_call *caller; /* the Page.navigate that started it */
};

struct page_state {
    struct devtools_session *session;
    bool is_enabled, reports_lifecycle;
    GHashTable *records; /* by frame */
};

static void answer_caller(struct frame_record *record, const char *error)
{
    struct devtools_call *call = g_steal_pointer(&record->caller);
    if (call && error)
        json_put_text(call->result, "errorText", error);
    if (call)
        devtools_finish(call);
}

static void stop_quiet_check(struct frame_record *record)
{
    if (record->quiet_check)
        loop_cancel(record->state->session->loop, g_steal_pointer(&record->quiet_check));
}

static void record_free(void *data)
{
    answer_caller(data, "net::ERR_ABORTED");
    stop_quiet_check(data);
    g_free(data);
}

static struct frame_record *record_of(struct page_state *state, struct frame *frame)
{
    struct frame_record *record = g_hash_table_lookup(state->records, frame);
    if (!record) {
        record = g_memdup2(&(struct frame_record){ state, frame }, sizeof *record);
        g_hash_table_insert(state->records, frame, record);
    }
    return record;
}

/* Events. */

static GString *frame_event(struct page_state *state, const struct frame *frame)
{
    GString *event = g_string_new(NULL);
    devtools_put_frame_id(event, "frameId", state->session, frame);
    return event;
}

/* Takes `event`. */
static void emit(struct page_state *state, const char *method, GString *event)
{
    if (state->is_enabled)
        devtools_emit(state->session, method, event);
    g_string_free(event, true);
}

static void emit_lifecycle(struct page_state *state, const struct window *window, const char *name)
{
    if (!state->reports_lifecycle)
        return;
    GString *event = frame_event(state, window->frame);
    devtools_put_loader_id(event, "loaderId", state->session, window->navigation);
    json_put_text(event, "name", name);
    json_put_double(event, "timestamp", devtools_timestamp());
    emit(state, "Page.lifecycleEvent", event);
}

static void emit_for_main_frame(struct page_state *state, const struct frame *frame, const char *method)
{
    if (frame->parent)
        return;
    GString *event = g_string_new(NULL);
    json_put_double(event, "timestamp", devtools_timestamp());
    emit(state, method, event);
}

static void put_frame(GString *out, struct devtools_session *session, const struct frame *frame)
{
    const struct window *window = frame->window;
    const struct url *url = window->document->url;
    json_open_object(out, "frame");
    devtools_put_frame_id(out, "id", session, frame);
    devtools_put_frame_id(out, "parentId", session, frame->parent);
    devtools_put_loader_id(out, "loaderId", session, window->navigation);
    if (frame->parent)
        json_put_text(out, "name", frame->name);
    json_put_str(out, "url", url_without_fragment(url));
    if (url->fragment.data)
        json_put_format(out, "urlFragment", "#%.*s", STR_ARG(url->fragment));
    json_put_text(out, "securityOrigin", window->global.origin->text);
    json_put_str(out, "mimeType", atom_str(window->document->content_type));
    json_close_object(out);
}

static void check_quiet(void *data);

static void post_quiet_check(struct frame_record *record, int64_t delay_us)
{
    struct loop *loop = record->state->session->loop;
    struct task task = { .source = TASK_CONTROL,
                         .label = "network check",
                         .run = check_quiet,
                         .data = record,
                         .due_us = clock_now_us(loop_clock(loop)) + delay_us,
                         .weak = true };
    record->quiet_check = loop_post(loop, &task);
}

static void check_quiet(void *data)
{
    struct frame_record *record = data;
    struct window *window = record->frame->window;
    record->quiet_check = NULL;
    for (; record->quiet_level < G_N_ELEMENTS(quiet_levels) && window->global.fetch; record->quiet_level++) {
        int64_t quiet_us = fetch_group_quiet_us(window->global.fetch, quiet_levels[record->quiet_level].allowed);
        if (quiet_us < NETWORK_QUIET_US) {
            post_quiet_check(record, NETWORK_QUIET_US - MAX(quiet_us, 0));
            return;
        }
        emit_lifecycle(record->state, window, quiet_levels[record->quiet_level].name);
    }
}

static void watch_network(struct frame_record *record)
{
    stop_quiet_check(record);
    record->quiet_level = 0;
    if (record->state->reports_lifecycle)
        check_quiet(record);
}

static void on_commit(struct frame_record *record, struct window *window)
{
    bool is_new = record->window_id != window->id;
    record->window_id = window->id;
    stop_quiet_check(record);
    if (record->navigation == window->navigation) {
        record->navigation = 0;
        answer_caller(record, NULL);
    }
    emit_lifecycle(record->state, window, "init");
    if (!is_new)
        return;
    GString *event = g_string_new(NULL);
    put_frame(event, record->state->session, window->frame);
    json_put_text(event, "type", "Navigation");
    emit(record->state, "Page.frameNavigated", event);
}

static void on_milestone(void *data, struct window *window, enum milestone milestone)
{
    struct page_state *state = data;
    struct frame *frame = window->frame;
    if (!frame)
        return;
    if (milestone == MILESTONE_COMMIT) {
        on_commit(record_of(state, frame), window);
    } else if (milestone == MILESTONE_CONTENT_LOADED) {
        emit_for_main_frame(state, frame, "Page.domContentEventFired");
        emit_lifecycle(state, window, "DOMContentLoaded");
    } else if (milestone == MILESTONE_LOAD) {
        emit_for_main_frame(state, frame, "Page.loadEventFired");
        emit_lifecycle(state, window, "load");
        emit(state, "Page.frameStoppedLoading", frame_event(state, frame));
        watch_network(record_of(state, frame));
    }
}

static void on_frame_attached(void *data, struct frame *frame)
{
    struct page_state *state = data;
    GString *event = frame_event(state, frame);
    devtools_put_frame_id(event, "parentFrameId", state->session, frame->parent);
    emit(state, "Page.frameAttached", event);
}

static void on_frame_detached(void *data, struct frame *frame)
{
    struct page_state *state = data;
    GString *event = frame_event(state, frame);
    json_put_text(event, "reason", "remove");
    emit(state, "Page.frameDetached", event);
    g_hash_table_remove(state->records, frame);
}

static void on_navigation_started(void *data, struct frame *frame, uint64_t navigation, const struct url *url,
                                  const char *reason)
{
    struct page_state *state = data;
    struct frame_record *record = record_of(state, frame);
    answer_caller(record, "net::ERR_ABORTED");
    record->navigation = navigation;
    if (reason) {
        GString *event = frame_event(state, frame);
        json_put_text(event, "reason", reason);
        json_put_str(event, "url", url->href);
        json_put_text(event, "disposition", "currentTab");
        emit(state, "Page.frameRequestedNavigation", event);
    }
    emit(state, "Page.frameStartedLoading", frame_event(state, frame));
}

static void on_navigation_failed(void *data, struct frame *frame, uint64_t navigation, const struct fetch_error *error)
{
    struct page_state *state = data;
    struct frame_record *record = record_of(state, frame);
    if (record->navigation != navigation)
        return;
    record->navigation = 0;
    answer_caller(record, error->name);
    if (frame->window->milestones_us[MILESTONE_LOAD])
        emit(state, "Page.frameStoppedLoading", frame_event(state, frame));
}

static void on_navigated_within_document(void *data, struct frame *frame)
{
    GString *event = frame_event(data, frame);
    json_put_str(event, "url", frame->window->document->url->href);
    json_put_text(event, "navigationType", "other");
    emit(data, "Page.navigatedWithinDocument", event);
}

static const struct page_observer observer = {
    .frame_attached = on_frame_attached,
    .frame_detached = on_frame_detached,
    .navigation_started = on_navigation_started,
    .navigation_failed = on_navigation_failed,
    .navigated_within_document = on_navigated_within_document,
    .milestone = on_milestone,
};

static void init(void *data, struct devtools_session *session)
{
    struct page_state *state = data;
    state->session = session;
    state->records = g_hash_table_new_full(NULL, NULL, NULL, record_free);
    for (struct frame *frame = session->page->main_frame; frame; frame = frame_following(frame))
        record_of(state, frame)->window_id = frame->window->id;
    page_add_observer(session->page, &observer, state);
}

static void fini(void *data, struct devtools_session *session)
{
    struct page_state *state = data;
    page_remove_observer(session->page, &observer, state);
    g_hash_table_unref(state->records);
}

/* Methods. */

static void enable(struct devtools_call *call)
{
    ((struct page_state *)call->state)->is_enabled = true;
    devtools_state(call->session, &devtools_dialog_domain);
}

static void disable(struct devtools_call *call)
{
    ((struct page_state *)call->state)->is_enabled = false;
}

static void set_lifecycle_events_enabled(struct devtools_call *call)
{
    struct page_state *state = call->state;
    state->reports_lifecycle = json_as_bool(devtools_require(call, "enabled", JSON_KIND_BOOL), false);
    for (struct frame *frame = call->page->main_frame; frame; frame = frame_following(frame)) {
        struct window *window = frame->window;
        bool has_loaded = window->is_initial || window->milestones_us[MILESTONE_LOAD];
        emit_lifecycle(state, window, "commit");
        if (has_loaded || window->milestones_us[MILESTONE_CONTENT_LOADED])
            emit_lifecycle(state, window, "DOMContentLoaded");
        if (has_loaded) {
            emit_lifecycle(state, window, "load");
            watch_network(record_of(state, frame));
        }
    }
}

/* The depth of frames is limited, and so is this recursion. */
static void put_frame_tree(GString *out, const char *key, struct devtools_session *session, const struct frame *frame)
{
    json_open_object(out, key);
    put_frame(out, session, frame);
    if (frame->first_child) {
        json_open_array(out, "childFrames");
        for (const struct frame *child = frame->first_child; child; child = child->next)
            put_frame_tree(out, NULL, session, child);
        json_close_array(out);
    }
    json_close_object(out);
}

static void get_frame_tree(struct devtools_call *call)
{
    put_frame_tree(call->result, "frameTree", call->session, call->page->main_frame);
}

static struct url *parse_url(struct json value)
{
    g_autoptr(GString) text = json_as_gstring(value);
    return text ? url_parse(str_from_gstring(text), NULL) : NULL;
}

static void navigate(struct devtools_call *call)
{
    g_autoptr(url_auto) url = parse_url(devtools_require(call, "url", JSON_KIND_STRING));
    g_autoptr(url_auto) referrer = parse_url(json_get(call->params, "referrer"));
    struct frame *frame = devtools_find_frame(call, json_get(call->params, "frameId"));
    if (!url || !frame) {
        devtools_fail(call, "Cannot navigate to invalid URL");
        return;
    }
    devtools_put_frame_id(call->result, "frameId", call->session, frame);
    struct navigation_request request = { .url = url, .referrer = referrer, .referrer_policy = REFERRER_UNSAFE_URL };
    uint64_t navigation = frame_navigate(frame, &request);
    if (!navigation)
        return;
    devtools_put_loader_id(call->result, "loaderId", call->session, navigation);
    record_of(call->state, frame)->caller = call;
    devtools_defer(call);
}

static void set_document_content(struct devtools_call *call)
{
    g_autoptr(GString) markup = json_as_gstring(devtools_require(call, "html", JSON_KIND_STRING));
    struct frame *frame = devtools_find_frame(call, json_get(call->params, "frameId"));
    if (!markup || !frame)
        return;
    if (frame->window->document->kind == DOCUMENT_XML)
        devtools_fail(call, "The content of an XML document can't be set");
    else
        loader_replace_content(frame->window->loader, str_from_gstring(markup));
}

static void reload(struct devtools_call *call)
{
    frame_reload(call->page->main_frame, NULL);
}

static void stop_loading(struct devtools_call *call)
{
    frame_stop(call->page->main_frame);
}

static void get_navigation_history(struct devtools_call *call)
{
    unsigned current;
    const GPtrArray *entries = page_history(call->page, &current);
    g_autofree char *title = document_title(call->page->main_frame->window->document);
    json_put_int(call->result, "currentIndex", current);
    json_open_array(call->result, "entries");
    for (unsigned i = 0; i < entries->len; i++) {
        const struct history_entry *entry = entries->pdata[i];
        json_open_object(call->result, NULL);
        json_put_int(call->result, "id", entry->id);
        json_put_str(call->result, "url", entry->url->href);
        json_put_str(call->result, "userTypedURL", entry->url->href);
        json_put_text(call->result, "title", i == current ? title : entry->title);
        json_put_text(call->result, "transitionType", "link");
        json_close_object(call->result);
    }
    json_close_array(call->result);
}

static void navigate_to_history_entry(struct devtools_call *call)
{
    unsigned current;
    const GPtrArray *entries = page_history(call->page, &current);
    int64_t id = json_as_int(devtools_require(call, "entryId", JSON_KIND_NUMBER), -1);
    for (unsigned i = 0; i < entries->len; i++) {
        if (((const struct history_entry *)entries->pdata[i])->id == id) {
            page_traverse_history(call->page, (int)i - (int)current);
            return;
        }
    }
    devtools_fail(call, "No entry with passed id");
}

static const struct devtools_method methods[] = {
    { "bringToFront", devtools_accept }, /* Every page is in front. */
    { "disable", disable },
    { "enable", enable },
    { "getFrameTree", get_frame_tree },
    { "getNavigationHistory", get_navigation_history },
    { "navigate", navigate },
    { "navigateToHistoryEntry", navigate_to_history_entry },
    { "reload", reload },
    { "setBypassCSP", devtools_accept }, /* No policy is enforced. */
    { "setDocumentContent", set_document_content },
    { "setFontFamilies", devtools_accept },
    { "setLifecycleEventsEnabled", set_lifecycle_events_enabled },
    { "stopLoading", stop_loading },
    { 0 },
};

const struct devtools_domain devtools_page_domain = { "Page", methods, sizeof(struct page_state), init, fini };
