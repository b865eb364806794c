#include "tab/js/console.h"
#include "tab/js/sampler.h"
#include "tab/web/css/module.h"
#include "tab/web/dom/module.h"
#include "tab/web/events/errors.h"
#include "tab/web/html/module.h"
#include "tab/web/input/module.h"
#include "tab/web/intl/module.h"
#include "tab/web/messaging/message.h"
#include "tab/web/messaging/worker.h"
#include "tab/web/net/module.h"
#include "tab/web/page/private.h"
#include "tab/web/performance/module.h"
#include "tab/web/scheduling/scheduling.h"
#include "tab/web/script/modules.h"
#include "tab/web/view/view.h"

static void on_console(const struct js_console_message *call)
{
    struct window *window = window_of(js_scope_of(call->ctx));
    PAGE_NOTIFY(window->global.page, message, &(struct page_message){ window, call->level, call });
}

static const struct js_host host = {
    .report_error = errors_report,
    .track_rejection = errors_track_rejection,
    .console = on_console,
    .microtasks_done = errors_announce_rejections,
    .unwrap = window_proxy_unwrap,
    .resolve_module = modules_resolve,
    .load_module = modules_load,
    .import_module = modules_import,
};

static struct js_engine *new_engine(struct page *page)
{
    const struct js_module *const modules[] = {
        &js_console_module,
        &js_sampler_module,
        &events_module,
        &web_dom_module,
        &events_window_module,
        &web_html_module,
        &web_input_module,
        &web_css_module,
        &web_view_module,
        &web_global_module,
        &web_page_module,
        &module_scripts_module,
        &scheduling_module,
        &scheduling_window_module,
        &performance_module,
        &messaging_module,
        &messaging_window_module,
        &worker_module,
        &web_net_offline_module,
        &web_net_module,
        &web_net_window_module,
        &web_intl_module,
        page->legacy_apis ? &scheduling_legacy_module : NULL,
        NULL,
    };
    return js_engine_new(&(struct js_engine_options){ page->loop, &host, &window_interface, modules, page });
}

/* A window or a frame that closes may be in use further up the stack, so it goes when the task ends. */
static void bury_closed(struct page *page)
{
    bool main_frame_moved_on = false;
    for (guint i = 0; i < page->closing_windows->len; i++) {
        struct window *window = page->closing_windows->pdata[i];
        main_frame_moved_on |= window->frame_id == 0 && window->global.scope->realms;
        window_tear_down(window);
    }
    g_ptr_array_set_size(page->closing_windows, 0);
    g_ptr_array_set_size(page->closing_frames, 0);
    /* The next document can then reuse the last one's memory. */
    if (main_frame_moved_on)
        js_engine_collect(page->engine);
}

static void on_checkpoint(void *data)
{
    struct page *page = data;
    js_run_microtasks(page->engine);
    if (page->closing_windows->len > 0)
        bury_closed(page);
    js_engine_collect_if_grown(page->engine);
}

static void on_idle(void *data)
{
    struct page *page = data;
    PAGE_EACH_OBSERVER(page, idle, each.hooks->idle(each.data));
}

static void on_long_task(void *page, int64_t start_us, int64_t end_us)
{
    PAGE_NOTIFY((struct page *)page, long_task, start_us, end_us);
}

static const struct loop_hooks loop_hooks = {
    .checkpoint = on_checkpoint,
    .idle = on_idle,
    .long_task = on_long_task,
    .update_rendering = rendering_update,
    .render = rendering_render,
    .present = rendering_present,
};

struct page *page_new(const struct page_options *options, GError **error)
{
    struct page *page = g_new0(struct page, 1);
    struct loop_options loop_options = options->loop;
    loop_options.hooks = &loop_hooks;
    loop_options.data = page;
    page->loop = loop_new(&loop_options, error);
    if (!page->loop) {
        g_free(page);
        return NULL;
    }
    page->net = options->net;
    page->media = options->media;
    page->legacy_apis = options->legacy_apis;
    page->observers = g_array_new(false, false, sizeof(struct page_listener));
    page->closing_windows = g_ptr_array_new();
    page->closing_frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    page->engine = new_engine(page);
    frame_new(page, NULL, NULL);
    return page;
}

void page_free(struct page *page)
{
    if (!page)
        return;
    page_terminate(page);
    frame_detach(page->main_frame);
    bury_closed(page);
    /* First the loop: its tasks may hold script values, and its render thread may still be presenting. */
    loop_free(page->loop);
    js_engine_free(page->engine);
    g_ptr_array_unref(page->closing_windows);
    g_ptr_array_unref(page->closing_frames);
    g_array_unref(page->observers);
    g_free(page);
}

void page_terminate(struct page *page)
{
    js_engine_terminate(page->engine);
    loop_stop(page->loop);
}

void page_add_observer(struct page *page, const struct page_observer *observer, void *data)
{
    guint slot = 0;
    while (slot < page->observers->len && g_array_index(page->observers, struct page_listener, slot).hooks)
        slot++;
    g_array_set_size(page->observers, MAX(page->observers->len, slot + 1));
    g_array_index(page->observers, struct page_listener, slot) = (struct page_listener){ observer, data };
}

void page_remove_observer(struct page *page, const struct page_observer *observer, void *data)
{
    for (guint i = 0; i < page->observers->len; i++) {
        struct page_listener *listener = &g_array_index(page->observers, struct page_listener, i);
        if (listener->hooks == observer && listener->data == data)
            listener->hooks = NULL;
    }
}

void page_tell_message(struct page *page, const struct page_message *message)
{
    PAGE_NOTIFY(page, message, message);
}

void page_tell_error(struct page *page, const struct page_error *error)
{
    PAGE_NOTIFY(page, error, error);
}

void page_open_file_chooser(struct page *page, struct element *input)
{
    PAGE_NOTIFY(page, file_chooser_opened, input);
}

static void fire_online(void *window)
{
    js_fire(&((struct window *)window)->global.target, ATOM_online, 0);
}

static void fire_offline(void *window)
{
    js_fire(&((struct window *)window)->global.target, ATOM_offline, 0);
}

/* https://html.spec.whatwg.org/multipage/system-state.html#navigator.online
 * Missing: workers get no event. */
void page_set_online(struct page *page, bool is_online)
{
    if (net_is_online(page->net) == is_online)
        return;
    net_set_online(page->net, is_online);
    for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame))
        window_post(frame->window, TASK_NETWORK, "connection change", is_online ? fire_online : fire_offline);
}

struct frame *page_find_frame(const struct page *page, uint32_t id)
{
    struct frame *frame = page->main_frame;
    while (frame && frame->id != id)
        frame = frame_following(frame);
    return frame;
}

struct window *page_find_window(const struct page *page, uint32_t id)
{
    struct frame *frame = page->main_frame;
    while (frame && frame->window->id != id)
        frame = frame_following(frame);
    return frame ? frame->window : NULL;
}
