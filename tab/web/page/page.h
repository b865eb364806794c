/* tab/web/page/page.h: all that one tab shows: its loop, its engine and its tree of frames.
 * The JS thread, but for what says otherwise. */
#pragma once

#include "tab/css/media.h"
#include "tab/js/engine.h"
#include "tab/loop/loop.h"
#include "tab/web/view/display.h"

struct element;
struct fetch_error;
struct net;
struct url;
struct window;

enum milestone {
    MILESTONE_COMMIT, /* also when document.open() starts again */
    MILESTONE_INTERACTIVE,
    MILESTONE_CONTENT_LOADED,
    MILESTONE_LOAD,
    MILESTONE_FIRST_PAINT, /* the first frame with content */
    MILESTONE_COUNT
};

struct frame {
    struct page *page;
    uint32_t id; /* the main frame's is 0 */
    struct frame *parent, *first_child, *next;
    struct element *owner; /* its <iframe>; NULL for the main frame */
    struct window *window; /* never NULL */
    char *name;            /* never NULL */

    /* Private to tab/web/page. */
    struct navigation *navigation;
    struct frame_history *history;
    GArray *proxies; /* JSValue, by world */
    bool is_always_proxied, delays_parent;
};

/* Frames in tree order: for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame)) */
struct frame *frame_following(const struct frame *frame);

/* An alert, confirm or prompt. Script is blocked until it has its answer. */
struct dialog {
    struct page *page;
    struct window *window;
    const char *type;
    struct str message, default_text;

    bool accepted;
    char *text;
    atomic_bool answered;
};

void dialog_answer(struct dialog *dialog, bool accept, const char *text); /* any thread, once; `text` may be NULL */

/* Something for the console. It has values if it comes from a window, and `text` alone if from a worker or from us. */
struct page_message {
    struct window *window;
    enum js_console_level level;
    const struct js_console_message *call; /* or NULL; js_console_text() formats it */
    struct str text;
};

/* An exception or a rejection that no handler cancelled. */
struct page_error {
    struct window *window;
    bool is_rejection;
    JSContext *ctx; /* NULL for a worker's, which has no value */
    JSValueConst value;
    struct str text; /* "Uncaught TypeError: …", with its stack on further lines */
    const char *url;
    int line, column;
};

/* Any hook may be NULL. */
struct page_observer {
    void (*frame_attached)(void *data, struct frame *frame); /* before its first window_opened */
    void (*frame_detached)(void *data, struct frame *frame);
    /* `reason` is NULL for the user's own. Each start ends in a failure, or in a window_opened with that number. */
    void (*navigation_started)(void *data, struct frame *frame, uint64_t navigation, const struct url *url,
                               const char *reason);
    void (*navigation_failed)(void *data, struct frame *frame, uint64_t navigation, const struct fetch_error *error);
    /* The document was cut short. What has arrived is shown. */
    void (*body_failed)(void *data, struct window *window, const struct fetch_error *error);
    void (*navigated_within_document)(void *data, struct frame *frame);
    void (*window_closing)(void *data, struct window *window);
    /* It is the frame's window now, and its document is still empty. May run script. MILESTONE_COMMIT comes first. */
    void (*window_opened)(void *data, struct window *window);
    void (*milestone)(void *data, struct window *window, enum milestone milestone);
    void (*message)(void *data, const struct page_message *message);
    void (*error)(void *data, const struct page_error *error);
    /* True to answer it with dialog_answer(). One that nobody takes is dismissed. */
    bool (*dialog_opened)(void *data, struct dialog *dialog);
    void (*dialog_closed)(void *data, struct dialog *dialog);
    void (*file_chooser_opened)(void *data, struct element *input);
    void (*long_task)(void *data, int64_t start_us, int64_t end_us); /* one of over 50 ms has ended */
    void (*idle)(void *data);
    /* Render thread, lock held: a frame's layout is done. */
    void (*rendered)(void *data);
};

struct page_options {
    struct loop_options loop; /* but its hooks, which the page fills in */
    struct net *net;          /* borrowed */
    struct css_media media;
    bool legacy_apis;
};

struct page {
    struct loop *loop; /* any thread */
    struct net *net;   /* any thread */
    struct js_engine *engine;
    struct frame *main_frame;
    struct css_media media; /* the main frame's; change it with page_set_media() */
    bool legacy_apis;       /* any thread */
    bool scripts_disabled;  /* for later documents */
    struct display display;

    atomic_uint workers_started;

    /* Private to tab/web/page. */
    GArray *observers;
    GPtrArray *closing_windows, *closing_frames;
    GQueue builds, presentations; /* the second is the render thread's own */
    bool is_rendering;
    JSClassID proxy_class;
    unsigned frame_count;
    uint32_t last_id;
    uint64_t last_navigation;
};

/* On the JS thread, which then calls loop_run(page->loop). It starts at about:blank, loaded. */
struct page *page_new(const struct page_options *options, GError **error);
void page_free(struct page *page); /* accepts NULL */

/* Any thread. Ends the running script, and makes loop_run() return. */
void page_terminate(struct page *page);

/* Borrows both until they are removed, which a hook may do. */
void page_add_observer(struct page *page, const struct page_observer *observer, void *data);
void page_remove_observer(struct page *page, const struct page_observer *observer, void *data);

/* For what speaks in a window's name, as its workers do. */
void page_tell_message(struct page *page, const struct page_message *message);
void page_tell_error(struct page *page, const struct page_error *error);

void page_open_file_chooser(struct page *page, struct element *input);

struct frame *page_find_frame(const struct page *page, uint32_t id);
struct window *page_find_window(const struct page *page, uint32_t id); /* among those that are shown */
void page_set_media(struct page *page, const struct css_media *media);
void page_set_online(struct page *page, bool is_online); /* navigator.onLine, and its events */

/* For pixels. Lays every frame out and calls `build` on the render thread, under the lock, and returns when it has.
 * `present` follows on that thread without the lock. */
void page_capture(struct page *page, void (*build)(void *data), void (*present)(void *data), void *data);
/* From `build` or a `rendered` hook: more work for when the lock is released. */
void page_present_later(struct page *page, void (*present)(void *data), void *data);
