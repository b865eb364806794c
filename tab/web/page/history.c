/* https://html.spec.whatwg.org/multipage/nav-history-apis.html#the-history-interface */
#include "tab/web/messaging/clone.h"
#include "tab/web/page/private.h"

enum { MAX_ENTRIES = 50 };

struct frame_history {
    GPtrArray *entries;
    unsigned current;
    uint32_t last_id;
};

static void entry_free(void *data)
{
    struct history_entry *entry = data;
    url_unref(entry->url);
    g_free(entry->title);
    clone_free(entry->state);
    g_free(entry);
}

void history_free(struct frame_history *history)
{
    g_ptr_array_unref(history->entries);
    g_free(history);
}

struct history_entry *history_current(const struct frame *frame)
{
    return frame->history->entries->pdata[frame->history->current];
}

const GPtrArray *page_history(const struct page *page, unsigned *current)
{
    *current = page->main_frame->history->current;
    return page->main_frame->history->entries;
}

static void forget_state_value(struct window *window)
{
    struct window_values *values = js_scope_state(window->global.scope, &web_page_module);
    if (values->has_history_state)
        JS_FreeValueRT(js_engine_runtime(window->global.page->engine), values->history_state);
    values->has_history_state = false;
}

void history_record(struct frame *frame, bool replaces, struct clone *state)
{
    if (!frame->history) {
        frame->history = g_new0(struct frame_history, 1);
        frame->history->entries = g_ptr_array_new_with_free_func(entry_free);
    }
    struct frame_history *history = frame->history;
    struct history_entry *entry = g_new(struct history_entry, 1);
    *entry = (struct history_entry){ ++history->last_id, url_ref(frame->window->global.url),
                                     .document = frame->window->id, .state = state,
                                     .manual_scroll = history->entries->len && history_current(frame)->manual_scroll };
    forget_state_value(frame->window);
    if (replaces) {
        entry_free(history_current(frame));
        history->entries->pdata[history->current] = entry;
        return;
    }
    g_ptr_array_set_size(history->entries, (int)MIN(history->current + 1, history->entries->len));
    if (history->entries->len == MAX_ENTRIES)
        g_ptr_array_remove_index(history->entries, 0);
    history->current = history->entries->len;
    g_ptr_array_add(history->entries, entry);
}

void history_leave(struct frame *frame)
{
    struct history_entry *entry = history_current(frame);
    g_free(entry->title);
    entry->title = document_title(frame->window->document);
}

/* The entries that the old document made now belong to the one that was loaded for them. */
void history_return_to(struct frame *frame, uint32_t entry_id)
{
    struct frame_history *history = frame->history;
    for (guint i = 0; i < history->entries->len; i++) {
        if (((struct history_entry *)history->entries->pdata[i])->id == entry_id)
            history->current = i;
    }
    uint64_t document = history_current(frame)->document;
    for (guint i = 0; i < history->entries->len; i++) {
        struct history_entry *entry = history->entries->pdata[i];
        if (entry->document == document)
            entry->document = frame->window->id;
    }
}

static JSValue state_value(JSContext *ctx, struct window *window)
{
    struct clone *state = history_current(window->frame)->state;
    if (!state || js_world_of(ctx) != JS_MAIN_WORLD)
        return state ? clone_read(ctx, state, NULL) : JS_NULL;
    struct window_values *values = js_scope_state(window->global.scope, &web_page_module);
    if (!values->has_history_state) {
        values->history_state = clone_read(ctx, state, NULL);
        values->has_history_state = !JS_IsException(values->history_state);
    }
    return JS_DupValue(ctx, values->history_state);
}

static const struct js_member pop_state_members[] = { JS_EVENT_FIELD("state", 0, "v"), { 0 } };
static const struct js_member hash_change_members[] = { JS_EVENT_FIELD("oldURL", 0, "s"),
                                                        JS_EVENT_FIELD("newURL", 1, "s"),
                                                        { 0 } };

const struct js_interface pop_state_event_interface = JS_EVENT_INTERFACE("PopStateEvent", pop_state_members);
const struct js_interface hash_change_event_interface = JS_EVENT_INTERFACE("HashChangeEvent", hash_change_members);

static void fire_popstate(void *data)
{
    struct window *window = data;
    if (!window->frame || !js_target_has_listener(&window->global.target, ATOM_popstate))
        return;
    struct js_event *event = js_event_new(window->global.scope, &pop_state_event_interface, ATOM_popstate, 0);
    js_event_set_field(event, 0, state_value(js_event_context(event), window));
    js_dispatch(window, event);
}

static void drop_event(void *event)
{
    js_unref(js_engine_runtime(((struct js_object *)event)->scope->engine), event);
}

static void fire_at_global(void *event)
{
    js_dispatch(((struct js_object *)event)->scope->global, event);
}

void history_announce(struct window *window, const struct url *old_url, bool now)
{
    struct js_scope *scope = window->global.scope;
    const struct url *url = window->global.url;
    struct js_event *event = scope->realms && !str_equal(old_url->fragment, url->fragment)
                                 ? js_event_new(scope, &hash_change_event_interface, ATOM_hashchange, 0)
                                 : NULL;
    if (!now)
        window_post(window, TASK_DOM, "popstate", fire_popstate);
    if (event) {
        js_event_set_field(event, 0, js_from_str(js_event_context(event), old_url->href));
        js_event_set_field(event, 1, js_from_str(js_event_context(event), url->href));
        loop_post(scope->loop, &(struct task){ TASK_DOM, .label = "hashchange", .owner = scope, .run = fire_at_global,
                                               .drop = drop_event, .data = event });
    }
    if (now)
        fire_popstate(window);
}

struct traversal {
    struct page *page;
    uint32_t frame_id;
    int delta;
};

static bool can_move(const struct frame *frame, int delta)
{
    int64_t index = (int64_t)frame->history->current + delta;
    return index >= 0 && index < frame->history->entries->len;
}

static void traverse(void *data)
{
    g_autofree struct traversal *traversal = data;
    struct frame *frame = page_find_frame(traversal->page, traversal->frame_id);
    while (frame && !can_move(frame, traversal->delta))
        frame = frame->parent;
    if (!frame)
        return;
    struct window *window = frame->window;
    unsigned index = frame->history->current + (unsigned)traversal->delta;
    const struct history_entry *entry = frame->history->entries->pdata[index];
    if (entry->document != window->id) {
        frame_load_entry(frame, entry);
        return;
    }
    g_autoptr(url_auto) old_url = url_ref(window->global.url);
    frame_cancel_navigation(frame);
    frame->history->current = index;
    forget_state_value(window);
    window_set_url(window, entry->url);
    PAGE_NOTIFY(frame->page, navigated_within_document, frame);
    if (!str_equal(old_url->fragment, entry->url->fragment))
        window_show_fragment(window);
    history_announce(window, old_url, true);
}

static void post_traversal(struct frame *frame, int delta)
{
    struct traversal traversal = { frame->page, frame->id, delta };
    loop_post(frame->page->loop, &(struct task){ TASK_NAVIGATION, .label = "history traversal", .run = traverse,
                                                 .drop = g_free, .data = g_memdup2(&traversal, sizeof traversal) });
}

void page_traverse_history(struct page *page, int delta)
{
    post_traversal(page->main_frame, delta);
}

static struct frame *call_frame(const struct js_call *call)
{
    struct frame *frame = call_window(call)->frame;
    if (!frame)
        js_throw_dom(call->ctx, DOM_SECURITY_ERROR, "history.%s: the document is no longer shown", call->member->name);
    return frame;
}

static JSValue history_go(struct js_call *call)
{
    struct frame *frame = call_frame(call);
    if (!frame)
        return JS_EXCEPTION;
    int delta = call->member->args ? call->args[0].i32 : call->magic;
    if (delta == 0)
        frame_reload(frame, frame->window);
    else
        post_traversal(frame, delta);
    return JS_UNDEFINED;
}

/* https://html.spec.whatwg.org/multipage/nav-history-apis.html#can-have-its-url-rewritten */
static bool may_rewrite(const struct url *old, const struct url *url)
{
    if (!url_is_http(old))
        return str_equal(url_without_fragment(old), url_without_fragment(url));
    return old->kind == url->kind && str_equal(old->host, url->host) && old->port == url->port &&
           str_equal(old->username, url->username) && str_equal(old->password, url->password);
}

static JSValue history_push(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct clone *state = clone_new(ctx, call->args[0].value, JS_UNDEFINED);
    struct frame *frame = state ? call_frame(call) : NULL;
    if (!frame) {
        clone_free(state);
        return JS_EXCEPTION;
    }
    struct window *window = frame->window;
    struct str text = call->args[2].text;
    g_autoptr(url_auto) url = text.length ? document_resolve_url(window->document, text) : url_ref(window->global.url);
    if (!url || !may_rewrite(window->global.url, url)) {
        clone_free(state);
        return js_throw_dom(ctx, DOM_SECURITY_ERROR, "history.%s: a document at %s cannot take the URL '%s'",
                            call->member->name, window->global.url->href.data, text.data);
    }
    window_set_url(window, url);
    history_record(frame, call->magic, state);
    PAGE_NOTIFY(frame->page, navigated_within_document, frame);
    return JS_UNDEFINED;
}

static JSValue history_length(struct js_call *call)
{
    struct frame *frame = call_frame(call);
    if (!frame)
        return JS_EXCEPTION;
    unsigned length = 1;
    for (; frame; frame = frame->parent)
        length += frame->history->entries->len - 1;
    return JS_NewUint32(call->ctx, length);
}

static JSValue history_state(struct js_call *call)
{
    return call_frame(call) ? state_value(call->ctx, call_window(call)) : JS_EXCEPTION;
}

static JSValue history_scroll_restoration(struct js_call *call)
{
    struct frame *frame = call_frame(call);
    if (!frame)
        return JS_EXCEPTION;
    bool *is_manual = &history_current(frame)->manual_scroll;
    if (call->argc > 0 && (str_is(call->args[0].text, "manual") || str_is(call->args[0].text, "auto")))
        *is_manual = str_is(call->args[0].text, "manual");
    return JS_NewString(call->ctx, *is_manual ? "manual" : "auto");
}

static const struct js_member history_members[] = {
    { "length", .get = history_length },
    { "state", .get = history_state },
    { "scrollRestoration", .get = history_scroll_restoration, .set = history_scroll_restoration, .args = "s" },
    { "go", .call = history_go, .args = "|i" },
    { "back", .call = history_go, .magic = -1 },
    { "forward", .call = history_go, .magic = 1 },
    { "pushState", .call = history_push, .args = "vs|S" },
    { "replaceState", .call = history_push, .args = "vs|S", .magic = true },
    { 0 },
};

const struct js_interface history_interface = { "History", .members = history_members };
