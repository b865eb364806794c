/* The tree of frames, and the <iframe> elements that hold them. */
#include "base/limits.h"
#include "tab/web/dom/node.h"
#include "tab/web/page/private.h"
#include "tab/web/script/loader.h"

enum { MAX_FRAMES = 1000 };

struct frame *frame_following(const struct frame *frame)
{
    if (frame->first_child)
        return frame->first_child;
    while (frame && !frame->next)
        frame = frame->parent;
    return frame ? frame->next : NULL;
}

struct frame *frame_find_child(const struct frame *frame, struct str name)
{
    struct frame *child = frame && name.length > 0 ? frame->first_child : NULL;
    guint64 index = G_MAXUINT64;
    if (child && g_ascii_isdigit(name.data[0]))
        g_ascii_string_to_unsigned(name.data, 10, 0, MAX_FRAMES, &index, NULL);
    while (child && index-- > 0 && !str_is(name, child->name))
        child = child->next;
    return child;
}

uint32_t frame_child_count(const struct frame *frame)
{
    uint32_t count = 0;
    for (const struct frame *child = frame ? frame->first_child : NULL; child; child = child->next)
        count++;
    return count;
}

struct frame *frame_of_element(const struct element *iframe)
{
    const struct window *window = window_showing(&iframe->node);
    struct frame *child = window ? window->frame->first_child : NULL;
    while (child && child->owner != iframe)
        child = child->next;
    return child;
}

bool frame_allows(const struct frame *frame, const char *sandbox_token)
{
    for (; frame->parent; frame = frame->parent) {
        struct str sandbox = element_attr(frame->owner, ATOM_sandbox);
        if (sandbox.data && !str_has_token_nocase(sandbox, sandbox_token))
            return false;
    }
    return true;
}

static void open_blank(struct frame *frame)
{
    struct window *creator = frame->parent ? frame->parent->window : NULL;
    g_autoptr(url_auto) blank = url_parse(STR("about:blank"), NULL);
    g_autoptr(origin_auto) origin = creator ? origin_ref(creator->global.origin) : origin_of(NULL);
    struct window *window = window_open(frame, &(struct window_source){
                                                   .url = blank,
                                                   .origin = origin,
                                                   .base_url = creator ? document_base_url(creator->document) : NULL,
                                                   .navigation = ++frame->page->last_navigation,
                                                   .start_us = clock_now_us(loop_clock(frame->page->loop)),
                                               });
    history_record(frame, false, NULL);
    loader_fill_blank(window->loader);
    window->is_quiet = false;
}

struct frame *frame_new(struct page *page, struct frame *parent, struct element *owner)
{
    struct frame *frame = g_new0(struct frame, 1);
    frame->page = page;
    frame->id = parent ? ++page->last_id : 0;
    frame->parent = parent;
    frame->owner = owner;
    frame->name = owner && element_has_attr(owner, ATOM_name) ? str_dup(element_attr(owner, ATOM_name)) : g_strdup("");
    struct frame **link = parent ? &parent->first_child : &page->main_frame;
    while (*link)
        link = &(*link)->next;
    *link = frame;
    page->frame_count++;

    open_blank(frame);
    struct window *window = frame->window;
    PAGE_NOTIFY(page, frame_attached, frame);
    window_announce(window);
    for (int milestone = MILESTONE_INTERACTIVE; milestone <= MILESTONE_LOAD; milestone++)
        window_reach(window, milestone);
    return frame;
}

void frame_detach(struct frame *frame)
{
    struct page *page = frame->page;
    frame_cancel_navigation(frame);
    window_close(frame->window);
    frame_finish_loading(frame, false);
    PAGE_NOTIFY(page, frame_detached, frame);
    struct frame **link = frame->parent ? &frame->parent->first_child : &page->main_frame;
    while (*link != frame)
        link = &(*link)->next;
    *link = frame->next;
    page->frame_count--;
    g_ptr_array_add(page->closing_frames, frame);
}

void frame_free(struct frame *frame)
{
    window_proxies_free(frame);
    history_free(frame->history);
    g_free(frame->name);
    g_free(frame);
}

void frame_delay_parent(struct frame *frame)
{
    if (!frame->parent || frame->delays_parent)
        return;
    frame->delays_parent = true;
    window_delay_load(frame->parent->window);
}

void frame_finish_loading(struct frame *frame, bool fires_load)
{
    if (!frame->parent)
        return;
    struct window *parent = frame->parent->window;
    bool delayed = frame->delays_parent && !frame->navigation;
    frame->delays_parent &= !delayed;
    if (fires_load)
        js_fire_at_node(&frame->owner->node, ATOM_load, 0);
    if (delayed)
        window_undelay_load(parent);
}

/* A page that frames itself would nest without end. */
static bool is_shown_by_ancestor(const struct frame *frame, const struct url *url)
{
    unsigned count = 0;
    for (frame = frame->parent; frame; frame = frame->parent)
        count += str_equal(url_without_fragment(frame->window->global.url), url_without_fragment(url));
    return count > 1 && url->kind != URL_ABOUT;
}

/* https://html.spec.whatwg.org/multipage/iframe-embed-object.html#process-the-iframe-attributes */
static void load_source(struct frame *frame, bool is_first)
{
    struct element *iframe = frame->owner;
    struct window *parent = frame->parent->window;
    struct str markup = element_attr(iframe, ATOM_srcdoc), source = str_trim(element_attr(iframe, ATOM_src));
    g_autoptr(url_auto) url = markup.data         ? url_parse(STR("about:srcdoc"), NULL)
                              : source.length > 0 ? document_resolve_url(parent->document, source)
                                                  : NULL;
    if (!url)
        url = url_parse(STR("about:blank"), NULL);
    if (is_first && (url->kind == URL_JAVASCRIPT || (url->kind == URL_ABOUT && !markup.data)))
        js_fire_at_node(&iframe->node, ATOM_load, 0);
    if ((is_first && url->kind == URL_ABOUT && !markup.data) || frame_of_element(iframe) != frame ||
        is_shown_by_ancestor(frame, url))
        return;
    g_autoptr(GBytes) bytes = markup.data ? g_bytes_new(markup.data, markup.length) : NULL;
    frame_navigate(frame, &(struct navigation_request){
                              .url = url,
                              .source = parent,
                              .reason = "initialFrameNavigation",
                              .replaces = frame->window->document->ready_state != READY_STATE_COMPLETE,
                              .referrer_policy = referrer_policy_parse(element_attr(iframe, ATOM_referrerpolicy)),
                              .markup = bytes,
                          });
}

void iframe_connected(struct element *iframe)
{
    struct window *window = window_showing(&iframe->node);
    if (!window || !node_is_connected(&iframe->node) || frame_of_element(iframe))
        return;
    unsigned depth = 0;
    for (const struct frame *each = window->frame; each; each = each->parent)
        depth++;
    struct page *page = window->global.page;
    if (depth > LIMIT_FRAME_DEPTH) {
        web_warn(window->global.scope, "an iframe stays empty: frames nest %d deep at most", LIMIT_FRAME_DEPTH);
    } else if (page->frame_count > MAX_FRAMES) {
        web_warn(window->global.scope, "an iframe stays empty: a page has %d frames at most", MAX_FRAMES);
    } else {
        struct frame *frame = frame_new(page, window->frame, iframe);
        if (frame_of_element(iframe) == frame)
            load_source(frame, true);
    }
}

void iframe_attribute_changed(const struct attribute_change *change)
{
    struct frame *frame = change->ns == ATOM_NULL ? frame_of_element(change->element) : NULL;
    if (!frame)
        return;
    if (change->name == ATOM_srcdoc || (change->name == ATOM_src && !element_has_attr(change->element, ATOM_srcdoc))) {
        load_source(frame, false);
    } else if (change->name == ATOM_name) {
        g_free(frame->name);
        frame->name = str_dup(change->value.data ? change->value : STR(""));
    }
}

static JSValue get_content_window(struct js_call *call)
{
    return window_proxy(call->ctx, frame_of_element(call_element(call)));
}

static JSValue get_content_document(struct js_call *call)
{
    const struct frame *frame = frame_of_element(call_element(call));
    bool is_visible = frame && origin_equal(frame->window->global.origin, web_global_of(call->scope)->origin);
    return is_visible ? js_from_node(call->ctx, &frame->window->document->node) : JS_NULL;
}

const struct js_member iframe_members[] = {
    { "contentWindow", .get = get_content_window },
    { "contentDocument", .get = get_content_document },
    { 0 },
};
