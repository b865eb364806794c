/* tab/web/view/view.h: what a page sees of its layout, and this area's steps in the rendering update.
 * Under the page lock; the steps that run script belong on the JS thread. */
#pragma once

#include "tab/paint/paint.h"

struct js_module;
struct page;
struct window;

/* Geometry, scrolling, the two observers, images and fonts. Its state in a window's scope is made on first use. */
extern const struct js_module view_module;

/* Call when a window gets its document, before parsing: from then on its images load. */
void view_attach(struct window *window);
/* Call when the document goes: it cancels loads, and lets go of every node. */
void view_detach(struct window *window);

/* The rendering update calls these in this order, for each window. Each is one branch when it has nothing to do. */
void view_run_resize_steps(struct window *window);
void view_run_scroll_steps(struct window *window);
/* ...media queries, animations and animation frame callbacks come here... */
void view_run_resize_observers(struct window *window);       /* the whole loop, with its layouts and its error */
void view_run_intersection_observers(struct window *window); /* lays out if any observe, and queues their task */

/* After a layout, on whichever thread ran it: notes the lazy and CSS images that came into use. Runs no script. */
void view_after_layout(struct window *window);

/* For paint_document() and paint_is_contentful(). */
extern const struct paint_hooks view_paint_hooks;
