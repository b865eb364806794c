/* tab/web/view/state.h: this module's state in a window, and what its files share. Private to tab/web/view. */
#pragma once

#include "tab/paint/path.h"
#include "tab/web/dom/node.h"
#include "tab/web/page/window.h"
#include "tab/web/view/view.h"

struct view {
    struct window *window;
    struct point size;        /* of the viewport, when `resize` was last due */
    GHashTable *scrolled_set; /* the nodes whose scroll events are due... */
    GPtrArray *scrolled;      /* ...in order, and counted */
    GQueue resize_observers, intersection_observers;
    bool has_intersection_task;
    struct js_object *visual_viewport; /* counted; made on first use */
    struct image_cache *images;
    struct image_elements *image_elements;
    struct font_loader *fonts;
};

struct view *view_of(const struct window *window); /* NULL for NULL, and once it has closed */

JSRuntime *view_runtime(const struct view *view);

/* Queues a task, which is dropped if the window closes first. */
void view_post(struct view *view, const char *label, void (*run)(void *data), void *data);
void view_post_from_layout(struct view *view, const char *label, void (*run)(void *view)); /* either thread */

/* The window of a member's `this`, if it is shown. */
struct window *call_window(const struct js_call *call);

/* These lay out first. NULL if there is no box. */
struct box *current_box(const struct node *node);
struct box *current_viewport(struct window *window);

/* Whether the element's scroll and client properties are the viewport's. */
bool element_stands_for_viewport(const struct element *element);

/* In the viewport, as of the last layout. Shapes inside an <svg> count too. */
void element_client_rects(struct element *element, GArray *rects);
bool element_bounding_rect(struct element *element, struct rect *rect); /* false if it is not rendered */

/* The border box's corner in the document, without scrolling and transforms. An inline's is that of its first piece. */
struct point box_layout_position(struct box *box);

/* From a frame's viewport to that of the frame around it. */
struct matrix frame_to_parent(const struct frame *frame);

JSValue js_from_pixels(JSContext *ctx, double pixels); /* rounded */
JSValue js_new_rect(JSContext *ctx, struct rect rect, bool is_read_only);
JSValue js_new_rect_list(JSContext *ctx, const GArray *rects);
extern const struct js_interface dom_rect_interface, dom_rect_read_only_interface, dom_rect_list_interface;

extern const struct js_member geometry_element_members[], geometry_html_members[], geometry_scope_members[],
    geometry_range_members[], svg_graphics_members[], svg_shape_members[], svg_root_members[], svg_text_members[],
    scroll_element_members[], scroll_window_members[], scroll_document_members[], screen_window_members[],
    image_element_members[], font_document_members[];

extern const struct js_interface screen_interface, screen_orientation_interface, visual_viewport_interface,
    resize_observer_interface, resize_entry_interface, resize_size_interface, intersection_observer_interface,
    intersection_entry_interface, observation_interface, font_handle_interface;

void scroll_fini(struct view *view);
void scroll_fire_events(struct window *window);
void observers_fini(GQueue *observers);

extern const struct dom_observer image_element_observer;
void image_elements_fini(struct view *view);
void image_elements_load_near_viewport(struct view *view);
void image_elements_choose_again(struct view *view); /* the viewport has changed */
struct image *image_of_element(struct element *element, double *density);
bool image_element_is_broken(struct element *element);

void font_loader_fini(struct view *view);
bool font_loader_has_faces(const struct view *view);
