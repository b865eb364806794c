/* tab/web/view/view.h: what a page sees of its layout, its images and its fonts, and this area's steps in the
 * rendering update. Under the page lock; the JS thread, but for what says otherwise. */
#pragma once

#include "tab/css/engine.h"
#include "tab/layout/layout.h"
#include "tab/paint/paint.h"

struct js_module;
struct window;

extern const struct js_module web_view_module;

/* Either thread; none runs script. A hook's `data` is the window. */
extern const struct layout_hooks view_layout_hooks;
extern const struct paint_hooks view_paint_hooks;
struct css_font_units view_font_units(void *window, const struct css_font *font);
void view_element_styled(struct window *window, struct element *element); /* starts loading its style's images */
void view_styles_updated(struct window *window);                          /* takes up new @font-face rules */
bool view_has_content(struct window *window);                             /* for the first contentful paint */

/* Before `load`: finds the images and fonts that the styles use, which then delay that event. */
void view_find_resources(struct window *window);

/* The rendering update calls these in this order. Each is quick when it has nothing to do. */
void view_run_resize_steps(struct window *window);
void view_run_scroll_steps(struct window *window);
void view_deliver_resize_observations(struct window *window); /* the whole loop, with its layouts and its error */
void view_update_intersections(struct window *window, double now_ms);

void view_scroll_to_fragment(struct window *window, struct element *target); /* NULL for the top */
