/* tab/web/page/peers.h: what the other areas give a page. */
#pragma once

#include "tab/css/engine.h"
#include "tab/layout/layout.h"
#include "tab/web/page/window.h"

extern const struct js_module web_html_module, web_input_module, web_intl_module, web_view_module;
extern const struct js_interface html_element_interface, svg_element_interface, mathml_element_interface,
    html_body_element_interface, html_script_element_interface, html_iframe_element_interface;
extern const struct layout_hooks view_layout_hooks;
struct css_font_units view_font_units(void *window, const struct css_font *font);
void view_element_styled(struct window *window, struct element *element);
void view_styles_updated(struct window *window);
bool view_has_content(struct window *window);
void view_find_resources(struct window *window);
void view_run_resize_and_scroll_steps(struct window *window);
void view_deliver_resize_observations(struct window *window);
void view_update_intersections(struct window *window, double now_ms);
void view_scroll_to_fragment(struct window *window, struct element *target);
char *net_accept_language(struct net *net);
