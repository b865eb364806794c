/* tab/web/view/display.h: the device that a page is shown on. The JS thread. */
#pragma once

#include <stdint.h>

struct page;
struct window;

/* A member of the page. Zeroed, it is a desktop with a white backdrop. */
struct display {
    bool is_mobile;      /* the layout's width follows <meta name=viewport>, and is scaled to the device's */
    float width, height; /* of a mobile device's viewport */
    bool has_backdrop;
    uint32_t backdrop_argb;
};

void display_set_size(struct page *page, float width, float height, bool is_mobile);

/* For each window of the main frame. */
void display_attach(struct window *window);
void display_detach(struct window *window);

/* How large a CSS pixel is on the device, not counting its pixel ratio. */
double display_zoom(const struct page *page);
