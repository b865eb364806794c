/* https://html.spec.whatwg.org/multipage/browsing-the-web.html#navigate */
#include "tab/trace/trace.h"
#include "tab/web/page/private.h"
#include "tab/web/script/loader.h"
#include "tab/web/script/runner.h"
#include "tab/web/view/view.h"

/* It belongs to its frame until the response comes, and from then on to the new window's loader. */
struct navigation {
    struct frame *frame;
    struct window *window;
    uint64_t number;
    int64_t start_us;
    struct url *url, *base_url;
    struct origin *initiator; /* NULL for the user */
    bool replaces;
    uint32_t history_entry; /* not 0: it returns to that one */

    struct fetch_group *group;
    struct queued_task *task; /* in place of a fetch */
    GBytes *markup, *script;
    bool script_is_module;
};

static void navigation_free(void *data)
{
    struct navigation *navigation = data;
    if (navigation->task)
        loop_cancel(navigation->frame->page->loop, navigation->task);
    fetch_group_free(navigation->group);
    url_unref(navigation->url);
    url_unref(navigation->base_url);
    origin_unref(navigation->initiator);
    g_clear_pointer(&navigation->markup, g_bytes_unref);
    g_clear_pointer(&navigation->script, g_bytes_unref);
    g_free(navigation);
}

static void abandon(struct frame *frame, const struct fetch_error *error)
{
    struct navigation *navigation = g_steal_pointer(&frame->navigation);
    PAGE_NOTIFY(frame->page, navigation_failed, frame, navigation->number, error);
    navigation_free(navigation);
}

void frame_cancel_navigation(struct frame *frame)
{
    if (frame->navigation)
        abandon(frame, &(struct fetch_error){ "net::ERR_ABORTED", "the navigation was cancelled" });
}

static void fail(struct navigation *navigation, const struct fetch_error *error)
{
    struct frame *frame = navigation->frame;
    if (navigation->initiator)
        web_warn(frame->window->global.scope, "could not open %s: %s", navigation->url->href.data, error->message);
    abandon(frame, error);
    frame_finish_loading(frame, true);
}

/* Gives the new window, or NULL if the old one's listeners removed the frame. */
static struct window *commit(struct navigation *navigation, struct window_source source)
{
    struct frame *frame = navigation->frame;
    struct window *old = frame->window;
    frame->navigation = NULL;
    window_unload(old);
    if (!old->frame)
        return NULL;
    bool inherits = source.url->kind == URL_ABOUT && navigation->initiator;
    g_autoptr(origin_auto) origin = inherits ? origin_ref(navigation->initiator) : origin_of(source.url);
    source.origin = origin;
    source.base_url = inherits ? navigation->base_url : NULL;
    source.navigation = navigation->number;
    source.start_us = navigation->start_us;

    history_leave(frame);
    struct window *window = navigation->window = window_open(frame, &source);
    if (navigation->history_entry) {
        window->navigation_type = navigation->history_entry == history_current(frame)->id ? "reload" : "back_forward";
        history_return_to(frame, navigation->history_entry);
    } else {
        history_record(frame, navigation->replaces, NULL);
    }
    window_announce(window);
    return window;
}

static void commit_without_fetch(void *data)
{
    struct navigation *navigation = data;
    navigation->task = NULL;
    struct window *window = commit(navigation, (struct window_source){ navigation->url, .status = 200 });
    if (window && window->frame) {
        if (navigation->script)
            script_runner_set_only_script(window->scripts, navigation->script, navigation->script_is_module);
        loader_show_markup(window->loader, navigation->markup ? str_from_bytes(navigation->markup) : STR(""));
    }
    navigation_free(navigation);
}

static bool may_be_framed(const struct frame *frame, const struct fetch_response *response)
{
    struct str option = str_trim(str_from(headers_get(&response->headers, "X-Frame-Options")));
    for (frame = frame->parent; frame; frame = frame->parent) {
        if (str_is_nocase(option, "deny") ||
            (str_is_nocase(option, "sameorigin") && !origin_has_url(frame->window->global.origin, response->url)))
            return false;
    }
    return true;
}

static bool is_empty(const struct fetch_response *response)
{
    return response->status == 204 || response->status == 205;
}

bool response_has_document(const struct fetch_response *response)
{
    return !is_empty(response) && loader_can_show(response->mime_type) &&
           !str_has_prefix_nocase(str_from(headers_get(&response->headers, "Content-Disposition")), "attachment");
}

static bool refuse_response(struct navigation *navigation, const struct fetch_response *response)
{
    g_autofree char *cause = NULL;
    const char *name = "net::ERR_ABORTED";
    if (is_empty(response)) {
        cause = g_strdup_printf("status %d has no document", response->status);
    } else if (!response_has_document(response)) {
        cause = g_strdup_printf("it is a download (%s), not a page", response->mime_type);
    } else if (!may_be_framed(navigation->frame, response)) {
        cause = g_strdup("its X-Frame-Options forbid this frame");
        name = "net::ERR_BLOCKED_BY_RESPONSE";
    }
    if (cause)
        fail(navigation, &(struct fetch_error){ name, cause });
    return cause != NULL;
}

static void on_response(void *data, const struct fetch_response *response)
{
    struct navigation *navigation = data;
    if (refuse_response(navigation, response))
        return;
    bool keeps_fragment = navigation->url->fragment.data && !response->url->fragment.data;
    g_autoptr(url_auto) url =
        keeps_fragment ? url_set(response->url, URL_PART_HASH, navigation->url->fragment) : url_ref(response->url);
    struct window *window = commit(navigation, (struct window_source){
                                                   .url = url,
                                                   .referrer = response->referrer,
                                                   .content_type = response->mime_type,
                                                   .referrer_policy = referrer_policy_parse(
                                                       str_from(headers_get(&response->headers, "Referrer-Policy"))),
                                                   .status = response->status,
                                               });
    if (!window || !window->frame) {
        navigation_free(navigation);
        return;
    }
    window->last_modified = g_strdup(headers_get(&response->headers, "Last-Modified"));
    window_refresh_by(window, str_from(headers_get(&response->headers, "Refresh")));
    loader_begin(window->loader, response, navigation, navigation_free);
}

static void on_data(void *data, GBytes *chunk)
{
    loader_write(((struct navigation *)data)->window->loader, str_from_bytes(chunk));
}

static void on_end(void *data, const struct fetch_result *result)
{
    struct navigation *navigation = data;
    struct window *window = navigation->window;
    if (!window) {
        fail(navigation, result->error);
        return;
    }
    if (result->error)
        PAGE_NOTIFY(window->global.page, body_failed, window, result->error);
    loader_end(window->loader);
}

static const struct fetch_callbacks callbacks = { on_response, on_data, on_end };

static void start_fetch(struct navigation *navigation, const struct navigation_request *request)
{
    struct frame *frame = navigation->frame;
    struct page *page = frame->page;
    const struct fetch_client *source = request->source ? fetch_group_client(request->source->global.fetch) : NULL;
    navigation->group =
        fetch_group_new(page->net, page->loop,
                        &(struct fetch_client){
                            .origin = navigation->initiator,
                            .top_origin = frame->parent ? page->main_frame->window->global.origin : NULL,
                            .url = source ? source->url : NULL,
                            .referrer_policy = source ? source->referrer_policy : REFERRER_DEFAULT,
                            .frame_id = frame->id,
                            .navigation = navigation->number,
                        });
    struct headers headers = { 0 };
    if (request->content_type)
        headers_set(&headers, "Content-Type", request->content_type);
    fetch_start(navigation->group,
                &(struct fetch_request){
                    .url = request->url,
                    .destination = frame->parent ? FETCH_FOR_IFRAME : FETCH_FOR_DOCUMENT,
                    .mode = FETCH_NAVIGATE,
                    .cache = request->reloads ? FETCH_CACHE_NO_CACHE : FETCH_CACHE_DEFAULT,
                    .method = request->body ? "POST" : NULL,
                    .headers = &headers,
                    .body = request->body,
                    .referrer = request->referrer,
                    .referrer_policy = request->referrer_policy,
                },
                &callbacks, navigation);
    headers_fini(&headers);
}

static struct navigation *start(struct frame *frame, const struct navigation_request *request)
{
    struct page *page = frame->page;
    frame_cancel_navigation(frame);
    struct navigation *navigation = frame->navigation = g_new(struct navigation, 1);
    *navigation = (struct navigation){
        .frame = frame,
        .number = ++page->last_navigation,
        .start_us = clock_now_us(loop_clock(page->loop)),
        .url = url_ref(request->url),
        .base_url = request->source ? url_ref(document_base_url(request->source->document)) : NULL,
        .initiator = request->source ? origin_ref(request->source->global.origin) : NULL,
        .replaces = request->replaces || request->reloads || (frame->window->is_initial && frame->parent) ||
                    str_equal(request->url->href, frame->window->global.url->href),
        .markup = request->markup ? g_bytes_ref(request->markup) : NULL,
    };
    frame_delay_parent(frame);
    if (!frame->parent)
        trace_record(
            &(struct trace_event){ TRACE_MILESTONE, .label = "navigationStart", .url = request->url->href.data });
    PAGE_NOTIFY(page, navigation_started, frame, navigation->number, request->url, request->reason);
    if (request->markup || request->url->kind == URL_ABOUT)
        navigation->task = loop_post(page->loop, &(struct task){ TASK_NAVIGATION, .label = "navigation",
                                                                 .run = commit_without_fetch, .data = navigation });
    else
        start_fetch(navigation, request);
    return navigation;
}

static struct element *find_fragment(struct document *document, struct str name)
{
    struct element *found = node_element_by_id(&document->node, name);
    for (struct element *each = found ? NULL : node_following_element(&document->node, &document->node); each && !found;
         each = node_following_element(&each->node, &document->node)) {
        if (element_is_html(each, ATOM_a) && str_equal(element_attr(each, ATOM_name), name))
            found = each;
    }
    return found;
}

/* https://html.spec.whatwg.org/multipage/browsing-the-web.html#scroll-to-the-fragment-identifier */
void window_show_fragment(struct window *window)
{
    struct str fragment = window->global.url->fragment;
    g_autoptr(GString) decoded = g_string_new(NULL);
    url_percent_decode(decoded, fragment);
    struct element *target = fragment.length > 0 ? find_fragment(window->document, fragment) : NULL;
    if (!target && decoded->len != fragment.length)
        target = find_fragment(window->document, str_from_gstring(decoded));

    if (window->target)
        element_set_state(window->target, ELEMENT_TARGET, false);
    node_unref((struct node *)window->target);
    window->target = (struct element *)node_ref((struct node *)target);
    if (target)
        element_set_state(target, ELEMENT_TARGET, true);
    if (target || (fragment.data && (fragment.length == 0 || str_is_nocase(fragment, "top"))))
        view_scroll_to_fragment(window, target);
}

static void navigate_to_fragment(struct frame *frame, const struct navigation_request *request)
{
    struct window *window = frame->window;
    g_autoptr(url_auto) old_url = url_ref(window->global.url);
    window_set_url(window, request->url);
    history_record(frame, request->replaces || str_equal(old_url->href, request->url->href), NULL);
    PAGE_NOTIFY(frame->page, navigated_within_document, frame);
    window_show_fragment(window);
    history_announce(window, old_url, request->source == window);
}

struct script_url {
    struct window *window;
    GString *source;
};

static void free_script_url(void *data)
{
    g_string_free(((struct script_url *)data)->source, true);
    g_free(data);
}

/* Departs: a string that the script gives does not replace the document. */
static void run_script_url(void *data)
{
    struct script_url *job = data;
    struct web_global *global = &job->window->global;
    js_run_script(js_scope_context(global->scope, JS_MAIN_WORLD), str_from_gstring(job->source), global->url->href.data,
                  1);
    free_script_url(job);
}

static void post_script_url(struct window *window, const struct navigation_request *request)
{
    if (!window->document->scripting_enabled ||
        (request->source && !origin_equal(request->source->global.origin, window->global.origin)))
        return;
    struct script_url job = { window, g_string_new(NULL) };
    url_percent_decode(job.source, str_slice(request->url->href, strlen("javascript:"), request->url->href.length));
    loop_post(window->global.page->loop,
              &(struct task){ TASK_NAVIGATION, .label = "javascript: URL", .owner = window->global.scope,
                              .run = run_script_url, .drop = free_script_url, .data = g_memdup2(&job, sizeof job) });
}

static bool may_navigate(const struct window *source, const struct frame *frame)
{
    if (!source)
        return true;
    if (!source->frame)
        return false;
    for (const struct frame *each = frame; each; each = each->parent) {
        if (each == source->frame)
            return true;
    }
    return frame_allows(source->frame, "allow-top-navigation");
}

uint64_t frame_navigate(struct frame *frame, const struct navigation_request *request)
{
    struct window *window = frame->window;
    if (!window->frame || window->unload_step || !may_navigate(request->source, frame))
        return 0;
    if (request->url->kind == URL_JAVASCRIPT) {
        post_script_url(window, request);
        return 0;
    }
    if (request->url->fragment.data && !request->body && !request->markup && !request->reloads &&
        str_equal(url_without_fragment(request->url), url_without_fragment(window->global.url))) {
        navigate_to_fragment(frame, request);
        return 0;
    }
    return start(frame, request)->number;
}

uint64_t frame_reload(struct frame *frame, struct window *source)
{
    g_autoptr(url_auto) url = url_ref(frame->window->global.url);
    uint64_t number =
        frame_navigate(frame, &(struct navigation_request){ url, source, source ? "reload" : NULL, .reloads = true });
    if (number)
        frame->navigation->history_entry = history_current(frame)->id;
    return number;
}

void frame_load_entry(struct frame *frame, const struct history_entry *entry)
{
    start(frame, &(struct navigation_request){ entry->url })->history_entry = entry->id;
}

void frame_stop(struct frame *frame)
{
    struct window *window = frame->window;
    frame_cancel_navigation(frame);
    fetch_group_abort(window->global.fetch);
    loader_stop(window->loader);
    frame_finish_loading(frame, false);
}

uint64_t page_open_script(struct page *page, const struct url *url, struct str source, bool is_module)
{
    static const char empty_page[] = "<!doctype html><body><script></script>";
    g_autoptr(GBytes) markup = g_bytes_new_static(empty_page, strlen(empty_page));
    struct navigation *navigation = start(page->main_frame, &(struct navigation_request){ url, .markup = markup });
    GString *text = g_string_new_len(source.data, (gssize)source.length);
    navigation->script = g_string_free_to_bytes(text);
    navigation->script_is_module = is_module;
    return navigation->number;
}

struct frame *window_choose_frame(struct window *window, struct str target)
{
    struct frame *frame = window->frame;
    if (!frame || target.length == 0 || str_is_nocase(target, "_self"))
        return frame;
    if (str_is_nocase(target, "_parent"))
        return frame->parent ? frame->parent : frame;
    if (str_is_nocase(target, "_top"))
        return frame->page->main_frame;
    frame = frame->page->main_frame;
    while (frame && !str_is(target, frame->name))
        frame = frame_following(frame);
    return frame;
}
