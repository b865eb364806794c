/* tab/web/page/private.h: what the files of this folder share. */
#pragma once

#include "tab/web/events/event.h"
#include "tab/web/page/navigation.h"

struct page_listener {
    const struct page_observer *hooks; /* NULL once removed */
    void *data;
};

/* Runs `statement` for each observer that has the hook, with `each` as its page_listener. */
#define PAGE_EACH_OBSERVER(page, hook, statement)                                                           \
    for (guint observer_index = 0; observer_index < (page)->observers->len; observer_index++) {             \
        struct page_listener each = g_array_index((page)->observers, struct page_listener, observer_index); \
        if (each.hooks && each.hooks->hook) {                                                               \
            statement;                                                                                      \
        }                                                                                                   \
    }
#define PAGE_NOTIFY(page, hook, ...) PAGE_EACH_OBSERVER(page, hook, each.hooks->hook(each.data, __VA_ARGS__))

/* A window's state for web_page_module. */
struct window_values {
    struct js_object *location;
    JSValue history_state;
    bool has_history_state;
    GQueue hints;              /* see hints.c */
    GPtrArray *named_elements; /* the connected forms, images and plug-ins that have a name */
};

static inline struct window *call_window(const struct js_call *call)
{
    return (struct window *)((struct js_object *)call->self)->scope->global;
}

/* window.c */
struct window_source {
    const struct url *url;
    const struct origin *origin;
    const struct url *base_url; /* for an about: document; may be NULL */
    const char *referrer, *content_type;
    enum referrer_policy referrer_policy;
    uint64_t navigation;
    int status;
    int64_t start_us;
};

struct window *window_open(struct frame *frame, const struct window_source *source);
void window_announce(struct window *window);
void window_unload(struct window *window); /* runs script */
void window_close(struct window *window);  /* runs none */
void window_tear_down(struct window *window);
void window_set_url(struct window *window, const struct url *url);
void window_set_referrer_policy(struct window *window, enum referrer_policy policy);
void window_reach(struct window *window, enum milestone milestone);
void window_finalize(JSRuntime *runtime, void *self);
/* A task that is dropped if the window closes first. */
void window_post(struct window *window, enum task_source source, const char *label, void (*run)(void *window));

/* rendering.c */
void rendering_attach(struct window *window);
void rendering_detach(struct window *window);
bool rendering_update(void *page, int64_t frame_time_us);
void rendering_render(void *page);
void rendering_present(void *page);

/* frame.c */
struct frame *frame_new(struct page *page, struct frame *parent, struct element *owner);
void frame_detach(struct frame *frame);
void frame_free(struct frame *frame);
void frame_delay_parent(struct frame *frame);
void frame_finish_loading(struct frame *frame, bool fires_load);
bool frame_allows(const struct frame *frame, const char *sandbox_token);
void iframe_connected(struct element *iframe);
void iframe_attribute_changed(const struct attribute_change *change);
extern const struct js_member iframe_members[];
/* By its position or its name, which ends in a NUL. These two accept a NULL frame. */
struct frame *frame_find_child(const struct frame *frame, struct str name);
uint32_t frame_child_count(const struct frame *frame);

/* navigation.c */
void frame_cancel_navigation(struct frame *frame);
void frame_load_entry(struct frame *frame, const struct history_entry *entry);
void window_show_fragment(struct window *window);

/* history.c */
void history_free(struct frame_history *history);
/* Adds an entry for the frame's URL, or puts one in place of the current. Takes `state`. */
void history_record(struct frame *frame, bool replaces, struct clone *state);
void history_return_to(struct frame *frame, uint32_t entry_id);
void history_leave(struct frame *frame);
struct history_entry *history_current(const struct frame *frame);
/* popstate and hashchange. The first waits for a task too, unless script may run `now`. */
void history_announce(struct window *window, const struct url *old_url, bool now);
extern const struct js_interface history_interface, pop_state_event_interface, hash_change_event_interface;

/* location.c */
JSValue location_get(struct js_call *call);
JSValue location_set(struct js_call *call);
JSValue location_navigate(JSContext *ctx, struct frame *frame, struct str text, bool replaces);
extern const struct js_interface location_interface;

/* proxy.c */
struct js_object *window_proxy_unwrap(JSContext *ctx, JSValueConst value);
void window_proxies_free(struct frame *frame);

/* dialog.c */
extern const struct js_member dialog_members[];

/* hints.c */
void hint_connected(struct element *element);
void hints_cancel(struct window_values *values);
void window_refresh_by(struct window *window, struct str instruction);

extern const struct js_interface page_transition_event_interface;
