/* tab/web/page/window.h: one document that a frame shows, with its script, style and layout.
 * The JS thread; the updates also run on the render thread, under the page lock.
 *
 * A window closes in two steps. When its frame moves on, `frame` becomes NULL, its scope is marked closed and it
 * loads no further. The end of that task ends each module's state, frees `style` and `layout`, and clears
 * `document->window`. The struct lives as long as its scope. */
#pragma once

#include "tab/dom/document.h"
#include "tab/web/page/global.h"
#include "tab/web/page/page.h"

struct window {
    struct web_global global;
    uint32_t id; /* unique in its page, from 1 */
    struct frame *frame;
    struct document *document;
    struct css_engine *style;
    struct style_sheets *sheets;
    struct font_set *fonts;
    struct layout_tree *layout;

    uint64_t navigation;            /* the one that made it */
    int status;                     /* of its response */
    char *referrer, *last_modified; /* the second is the header, or NULL */
    const char *navigation_type;    /* "navigate", "reload" or "back_forward" */
    bool is_initial;                /* the about:blank that a frame starts with */
    /* When each was reached, on the loop's clock; 0 until then. */
    int64_t milestones_us[MILESTONE_COUNT];
    int64_t response_end_us, content_loaded_start_us, load_start_us;

    /* Private to tab/web/page. */
    struct document_loader *loader;
    struct script_runner *scripts;
    struct element *target; /* of the URL's fragment; counted */
    uint32_t frame_id;      /* outlasts `frame` */
    unsigned load_delays;
    bool is_quiet; /* asks for no frame */
    bool has_rendered, is_hidden;
    enum unload_step { UNLOAD_NOT_DUE, UNLOAD_ANNOUNCED, UNLOAD_BEGUN } unload_step;
};

/* NULL for a worker or a Node script. It may be closed. */
struct window *window_of(const struct js_scope *scope);

/* The window that shows the node's document now, or NULL. */
static inline struct window *window_showing(const struct node *node)
{
    struct window *window = node->document->window;
    return window && window->frame ? window : NULL;
}

/* These bring the window, and the frames around it, up to date. They run no script, and do nothing to a closed one.
 * A layout that runs with script on the stack is recorded as forced. */
void window_update_style(struct window *window);
void window_update_layout(struct window *window);

/* In CSS pixels: the page's, or an iframe's content box as of its last layout. */
void window_viewport(const struct window *window, double *width, double *height);

/* Something has changed that the next frame should show or report. Changes to the DOM need no call. */
void window_request_frame(struct window *window);

/* Holds back `load`, as an image does. The event follows in a task of its own. */
void window_delay_load(struct window *window);
void window_undelay_load(struct window *window);

/* The frame inside an <iframe>, or NULL. */
struct frame *frame_of_element(const struct element *iframe);

/* What script in `ctx` sees of a frame's window: its global, or a stand-in that allows little across origins. */
JSValue window_proxy(JSContext *ctx, struct frame *frame);

/* The frame that such a stand-in is for, or NULL. */
struct frame *window_proxy_frame(JSContext *ctx, JSValueConst proxy);

/* Window, Location, History, frames and scripts. */
extern const struct js_module web_page_module;
