/* tab/web/css/module.h: the CSSOM, matchMedia and animations, and their steps of the rendering update. JS thread. */
#pragma once

struct window;

extern const struct js_module web_css_module;

/* Fires `change` at each MediaQueryList whose answer is new. */
void web_css_report_media_changes(struct window *window);

/* Moves animations to the frame's time and sends their events. They ask for the frames that they need. */
void web_css_update_animations(struct window *window, double now_ms);
