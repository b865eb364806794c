/* A window's life, from its opening in a frame to its end. */
#include "tab/net/mime.h"
#include "tab/trace/trace.h"
#include "tab/web/page/private.h"
#include "tab/web/script/loader.h"
#include "tab/web/script/runner.h"

struct window *window_of(const struct js_scope *scope)
{
    return scope->global->interface == &window_interface ? (struct window *)scope->global : NULL;
}

static struct fetch_client client_of(const struct window *window, enum referrer_policy policy)
{
    const struct web_global *global = &window->global;
    const struct frame *frame = window->frame;
    /* An about: document has no address of its own to give as the referrer. */
    bool borrows_url = global->url->kind == URL_ABOUT && frame->parent;
    return (struct fetch_client){
        .origin = global->origin,
        .top_origin = frame->parent ? frame->page->main_frame->window->global.origin : NULL,
        .url = borrows_url ? fetch_group_client(frame->parent->window->global.fetch)->url : global->url,
        .referrer_policy = policy,
        .frame_id = frame->id,
        .navigation = window->navigation,
    };
}

static struct document *new_document(struct window *window, const struct window_source *source)
{
    bool is_xml = mime_is_xml(source->content_type);
    struct document *document = document_new(is_xml ? DOCUMENT_XML : DOCUMENT_HTML, NULL);
    document->window = window;
    document->ready_state = READY_STATE_LOADING;
    document->allows_declarative_shadow_roots = true;
    document->scripting_enabled =
        !window->global.page->scripts_disabled && frame_allows(window->frame, "allow-scripts");
    if (source->content_type && *source->content_type)
        document->content_type = atom_from(source->content_type);
    document_set_url(document, source->url);
    if (source->base_url)
        document_set_fallback_base_url(document, source->base_url);
    return document;
}

struct window *window_open(struct frame *frame, const struct window_source *source)
{
    struct page *page = frame->page;
    struct window *window = g_new0(struct window, 1);
    window->id = ++page->last_id;
    window->frame = frame;
    window->frame_id = frame->id;
    window->navigation = source->navigation;
    window->status = source->status;
    window->navigation_type = "navigate";
    window->referrer = g_strdup(source->referrer ? source->referrer : "");
    window->is_initial = window->is_quiet = !frame->window;
    if (frame->window)
        window_close(frame->window);
    frame->window = window;

    struct web_global *global = &window->global;
    global->page = page;
    global->net = page->net;
    global->url = url_ref(source->url);
    global->origin = frame_allows(frame, "allow-same-origin") ? origin_ref(source->origin) : origin_of(NULL);
    global->time_origin_us = source->start_us;
    struct fetch_client client = client_of(window, source->referrer_policy);
    global->fetch = fetch_group_new(page->net, page->loop, &client);
    global->scope = js_scope_new(page->engine, &global->target.object);

    window->document = new_document(window, source);
    window->loader = loader_new(window);
    window->scripts = script_runner_new(window);
    rendering_attach(window);
    js_scope_start(global->scope);
    return window;
}

void window_announce(struct window *window)
{
    window_reach(window, MILESTONE_COMMIT);
    PAGE_NOTIFY(window->global.page, window_opened, window);
}

void window_reach(struct window *window, enum milestone milestone)
{
    static const char *const names[MILESTONE_COUNT] = {
        [MILESTONE_CONTENT_LOADED] = "DOMContentLoaded",
        [MILESTONE_LOAD] = "load",
        [MILESTONE_FIRST_PAINT] = "firstContentfulPaint",
    };
    if (!window->frame)
        return;
    if (!window->milestones_us[milestone] || milestone != MILESTONE_FIRST_PAINT)
        window->milestones_us[milestone] = MAX(clock_now_us(loop_clock(window->global.page->loop)), 1);
    if (names[milestone] && !window->frame->parent && !window->is_initial)
        trace_record(
            &(struct trace_event){ TRACE_MILESTONE, .label = names[milestone], .url = window->global.url->href.data });
    /* The render thread reaches that one, and observers hear of it in a task. */
    if (milestone != MILESTONE_FIRST_PAINT)
        PAGE_NOTIFY(window->global.page, milestone, window, milestone);
}

static void fire_before_unload(struct window *window)
{
    js_fire(&window->global.target, ATOM_beforeunload, EVENT_CANCELABLE);
}

static void fire_unload(struct window *window)
{
    struct js_scope *scope = window->global.scope;
    struct js_target *target = &window->global.target;
    if (js_target_has_listener(target, ATOM_pagehide))
        js_dispatch_for_document(window, js_event_new(scope, &page_transition_event_interface, ATOM_pagehide, 0));
    window->is_hidden = true;
    js_fire_at_node(&window->document->node, ATOM_visibilitychange, EVENT_BUBBLES);
    if (js_target_has_listener(target, ATOM_unload))
        js_dispatch_for_document(window, js_event_new(scope, &event_interface, ATOM_unload, 0));
}

static void unload_tree(struct window *window, enum unload_step step)
{
    if (window->unload_step >= step || !window->frame)
        return;
    window->unload_step = step;
    (step == UNLOAD_ANNOUNCED ? fire_before_unload : fire_unload)(window);
    /* A listener may remove any frame, so each step starts again from the first. */
    for (struct frame *child = window->frame ? window->frame->first_child : NULL; child;) {
        bool is_done = child->window->unload_step >= step;
        unload_tree(child->window, step);
        child = is_done ? child->next : window->frame ? window->frame->first_child : NULL;
    }
}

/* https://html.spec.whatwg.org/multipage/document-lifecycle.html#unload-a-document
 * Departs: beforeunload comes here, once the next document is arriving, and cannot keep the page. */
void window_unload(struct window *window)
{
    unload_tree(window, UNLOAD_ANNOUNCED);
    unload_tree(window, UNLOAD_BEGUN);
}

void window_close(struct window *window)
{
    struct page *page = window->global.page;
    while (window->frame->first_child)
        frame_detach(window->frame->first_child);
    PAGE_NOTIFY(page, window_closing, window);
    window->frame = NULL;
    window->global.scope->closed = true;
    loader_abort(window->loader);
    g_ptr_array_add(page->closing_windows, window);
}

void window_tear_down(struct window *window)
{
    struct js_scope *scope = window->global.scope;
    g_clear_pointer(&window->loader, loader_free);
    g_clear_pointer(&window->scripts, script_runner_free);
    loop_drop_tasks(scope->loop, scope);
    if (js_target_has_listeners(&window->global.target))
        js_target_clear(js_engine_runtime(scope->engine), &window->global.target);
    js_scope_close(scope);
    rendering_detach(window);
    g_clear_pointer(&window->global.fetch, fetch_group_free);
    loop_drop_tasks(scope->loop, scope);
    node_unref((struct node *)g_steal_pointer(&window->target));
    window->document->window = NULL;
    /* Its nodes' bindings hold the scope, so the scope can't go on holding them. */
    node_unref(&g_steal_pointer(&window->document)->node);
    js_scope_unref(scope);
}

void window_finalize(JSRuntime *runtime, void *self)
{
    struct window *window = self;
    url_unref(window->global.url);
    origin_unref(window->global.origin);
    g_free(window->referrer);
    g_free(window->last_modified);
}

void window_set_url(struct window *window, const struct url *url)
{
    struct url *old = window->global.url;
    window->global.url = url_ref(url);
    url_unref(old);
    document_set_url(window->document, url);
    window_set_referrer_policy(window, fetch_group_client(window->global.fetch)->referrer_policy);
}

void window_set_referrer_policy(struct window *window, enum referrer_policy policy)
{
    struct fetch_client client = client_of(window, policy);
    fetch_group_set_client(window->global.fetch, &client);
}

void window_post(struct window *window, enum task_source source, const char *label, void (*run)(void *window))
{
    struct js_scope *scope = window->global.scope;
    if (!scope->closed)
        loop_post(scope->loop, &(struct task){ source, .label = label, .owner = scope, .run = run, .data = window });
}

void window_delay_load(struct window *window)
{
    window->load_delays++;
}

void window_undelay_load(struct window *window)
{
    if (--window->load_delays == 0 && window->frame)
        loader_continue_later(window->loader);
}
