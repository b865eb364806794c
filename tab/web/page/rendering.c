/* Keeps each window's style and layout up to date, on demand and in each frame.
 * https://html.spec.whatwg.org/multipage/webappapis.html#update-the-rendering */
#include "tab/css/engine.h"
#include "tab/js/stack.h"
#include "tab/layout/layout.h"
#include "tab/text/font.h"
#include "tab/trace/trace.h"
#include "tab/web/css/module.h"
#include "tab/web/css/sheets.h"
#include "tab/web/page/private.h"
#include "tab/web/scheduling/scheduling.h"
#include "tab/web/script/loader.h"
#include "tab/web/view/view.h"

/* A container query can change the size that it asks about. */
enum { MAX_CONTAINER_PASSES = 8 };

struct render_job {
    void (*run)(void *data);
    void (*then)(void *data);
    void *data;
};

void window_request_frame(struct window *window)
{
    if (window->frame && !window->is_quiet)
        loop_request_frame(window->global.page->loop);
}

static void on_style_changed(void *window, struct element *element, enum css_change change)
{
    layout_tree_style_changed(((struct window *)window)->layout, element, change >= CSS_CHANGE_RELAYOUT);
    view_element_styled(window, element);
}

static void on_style_dirty(void *window)
{
    window_request_frame(window);
}

static bool container_size(void *window, struct element *element, float *width, float *height)
{
    if (!element->node.box)
        return false;
    struct rect content = box_content_rect(element->node.box);
    *width = (float)content.width;
    *height = (float)content.height;
    return true;
}

static const struct css_hooks style_hooks = { on_style_changed, on_style_dirty, view_font_units, container_size };

static void on_node_changed(struct window *window, const struct node *node)
{
    if (node_is_connected(node))
        window_request_frame(window);
}

static void on_children_changed(void *window, const struct child_change *change)
{
    on_node_changed(window, change->parent);
}

static void on_attribute_changed(void *window, const struct attribute_change *change)
{
    on_node_changed(window, &change->element->node);
}

static void on_text_changed(void *window, struct node *node, struct str old_data)
{
    on_node_changed(window, node);
}

static const struct dom_observer observer = {
    .children_changed = on_children_changed,
    .attribute_changed = on_attribute_changed,
    .text_changed = on_text_changed,
};

static void on_sheet_progress(struct window *window)
{
    window_request_frame(window);
    if (window->frame)
        loader_continue(window->loader);
}

void window_viewport(const struct window *window, double *width, double *height)
{
    const struct element *owner = window->frame ? window->frame->owner : NULL;
    const struct css_media *media = &window->global.page->media;
    struct rect content = owner && owner->node.box ? box_content_rect(owner->node.box) : (struct rect){ 0 };
    *width = window->frame_id == 0 ? media->width : content.width;
    *height = window->frame_id == 0 ? media->height : content.height;
}

static struct css_media media_of(const struct window *window)
{
    struct css_media media = window->global.page->media;
    double width, height;
    window_viewport(window, &width, &height);
    media.width = (float)width;
    media.height = (float)height;
    return media;
}

void rendering_attach(struct window *window)
{
    struct css_media media = media_of(window);
    window->fonts = font_set_new();
    window->style = css_engine_new(window->document, &media, &style_hooks, window);
    window->layout = layout_tree_new(window->document, window->fonts, &view_layout_hooks, window);
    window->sheets = style_sheets_new(window, on_sheet_progress);
    document_add_observer(window->document, &observer, window);
}

void rendering_detach(struct window *window)
{
    document_remove_observer(window->document, &observer, window);
    g_clear_pointer(&window->sheets, style_sheets_free);
    g_clear_pointer(&window->layout, layout_tree_free);
    g_clear_pointer(&window->style, css_engine_free);
    g_clear_pointer(&window->fonts, font_set_free);
}

void page_set_media(struct page *page, const struct css_media *media)
{
    page->media = *media;
    for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame)) {
        struct css_media own = media_of(frame->window);
        css_engine_set_media(frame->window->style, &own);
    }
    /* A tab that nobody has used yet has nothing to draw, and nobody to tell. */
    const struct window *window = page->main_frame->window;
    if (!window->is_initial || window->global.scope->realms)
        loop_request_frame(page->loop);
}

void window_update_style(struct window *window)
{
    if (!window->frame)
        return;
    if (window->frame->parent) {
        window_update_layout(window->frame->parent->window);
        struct css_media media = media_of(window);
        const struct css_media *old = css_engine_media(window->style);
        if (media.width != old->width || media.height != old->height)
            css_engine_set_media(window->style, &media);
    }
    style_sheets_flush(window->sheets);
    if (css_engine_needs_update(window->style)) {
        css_engine_update(window->style);
        view_styles_updated(window);
    }
}

static void record_forced_layout(struct window *window, int64_t start_us)
{
    JSContext *ctx = js_scope_existing_context(window->global.scope, JS_MAIN_WORLD);
    g_autoptr(GArray) stack = ctx ? js_stack_capture(ctx) : NULL;
    if (stack)
        js_trace_frames((struct trace_event){ TRACE_FORCED_LAYOUT, start_us }, stack);
}

void window_update_layout(struct window *window)
{
    if (!window->frame)
        return;
    int64_t start_us = trace_begin();
    size_t boxes = 0;
    for (int pass = 0; pass < MAX_CONTAINER_PASSES; pass++) {
        double width, height;
        window_update_style(window);
        window_viewport(window, &width, &height);
        size_t laid_out = layout_tree_update(window->layout, width, height);
        boxes += laid_out;
        if (laid_out == 0 || !css_engine_check_containers(window->style))
            break;
    }
    const struct page *page = window->global.page;
    if (boxes > 0 && trace_is_on() && !page->is_rendering && !js_stack_is_empty(page->engine))
        record_forced_layout(window, start_us);
}

/* https://html.spec.whatwg.org/multipage/dom.html#render-blocked */
static bool may_render(const struct window *window)
{
    if (!window->frame || loader_blocks_rendering(window->loader))
        return false;
    if (!window->has_rendered && style_sheets_block_rendering(window->sheets))
        return false;
    return !window->frame->parent || may_render(window->frame->parent->window);
}

/* Each is taken in every window before the next. */
enum frame_step { RESIZE, SCROLL, MEDIA_QUERIES, ANIMATIONS, FRAME_CALLBACKS, RESIZE_OBSERVERS, INTERSECTIONS };

static void run_frame_step(struct window *window, enum frame_step step, double now_ms)
{
    switch (step) {
    case RESIZE:
        view_run_resize_steps(window);
        break;
    case SCROLL:
        view_run_scroll_steps(window);
        break;
    case MEDIA_QUERIES:
        web_css_report_media_changes(window);
        break;
    case ANIMATIONS:
        web_css_update_animations(window, now_ms);
        break;
    case FRAME_CALLBACKS:
        scheduling_run_animation_frames(window->global.scope, now_ms);
        break;
    case RESIZE_OBSERVERS:
        view_deliver_resize_observations(window);
        break;
    case INTERSECTIONS:
        view_update_intersections(window, now_ms);
    }
}

bool rendering_update(void *data, int64_t frame_time_us)
{
    struct page *page = data;
    /* Script may close any of them, but none is freed before the task ends. */
    g_autoptr(GPtrArray) windows = g_ptr_array_new();
    for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame)) {
        if (may_render(frame->window)) {
            frame->window->has_rendered = true;
            g_ptr_array_add(windows, frame->window);
        }
    }
    for (enum frame_step step = RESIZE; step <= INTERSECTIONS; step++) {
        for (guint i = 0; i < windows->len; i++) {
            struct window *window = windows->pdata[i];
            if (window->frame)
                run_frame_step(window, step, web_time_ms(window->global.scope, frame_time_us));
        }
    }
    return windows->len > 0;
}

static void announce_first_paint(void *data)
{
    struct window *window = data;
    PAGE_NOTIFY(window->global.page, milestone, window, MILESTONE_FIRST_PAINT);
}

static void render_window(struct window *window)
{
    window_update_layout(window);
    if (window->milestones_us[MILESTONE_FIRST_PAINT] || !view_has_content(window))
        return;
    struct js_scope *scope = window->global.scope;
    window_reach(window, MILESTONE_FIRST_PAINT);
    loop_post_remote(scope->loop, &(struct task){ TASK_CONTROL, .label = "first paint", .owner = scope,
                                                  .run = announce_first_paint, .data = window });
}

void rendering_render(void *data)
{
    struct page *page = data;
    page->is_rendering = true;
    for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame)) {
        if (may_render(frame->window))
            render_window(frame->window);
        else if (!g_queue_is_empty(&page->builds))
            window_update_layout(frame->window);
    }
    for (struct render_job *job; (job = g_queue_pop_head(&page->builds)); g_free(job)) {
        job->run(job->data);
        if (job->then)
            page_present_later(page, job->then, job->data);
    }
    PAGE_EACH_OBSERVER(page, rendered, each.hooks->rendered(each.data));
    page->is_rendering = false;
}

void rendering_present(void *data)
{
    struct page *page = data;
    for (struct render_job *job; (job = g_queue_pop_head(&page->presentations)); g_free(job))
        job->run(job->data);
}

void page_capture(struct page *page, void (*build)(void *data), void (*present)(void *data), void *data)
{
    g_queue_push_tail(&page->builds,
                      g_memdup2(&(struct render_job){ build, present, data }, sizeof(struct render_job)));
    loop_render_now(page->loop);
}

void page_present_later(struct page *page, void (*present)(void *data), void *data)
{
    g_queue_push_tail(&page->presentations,
                      g_memdup2(&(struct render_job){ present, NULL, data }, sizeof(struct render_job)));
}
