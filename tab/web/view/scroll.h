/* tab/web/view/scroll.h: scrolling, with its events in the next frame. JS thread. Each lays out first. */
#pragma once

struct element;
struct window;

enum scroll_align { SCROLL_START, SCROLL_CENTER, SCROLL_END, SCROLL_NEAREST, SCROLL_CENTER_IF_NEEDED };

void scroll_window_to(struct window *window, double x, double y);

/* Scrolls every container of the element, in its frame's ancestors too. For fragments, focus and DevTools. */
void scroll_into_view(struct element *element, enum scroll_align block, enum scroll_align inline_axis);

/* For a wheel or a key: scrolls the nearest container of `element` that can still move that way. */
void scroll_chain_by(struct element *element, double dx, double dy);
