/* tab/web/view/geometry.h: where elements are, in CSS pixels from a viewport's corner. JS thread. Each lays out first.
 */
#pragma once

#include <glib.h>

struct element;
struct window;

enum box_edge { EDGE_CONTENT, EDGE_PADDING, EDGE_BORDER, EDGE_MARGIN };

struct quad {
    double x[4], y[4]; /* clockwise from the top left */
};

/* A `struct quad` for each fragment of the element, in the top frame's viewport. Empty if it has no box. */
GArray *geometry_page_quads(struct element *element, enum box_edge edge);

/* The topmost element that takes pointer events at a point of `*window`'s viewport, inside shadow trees too; NULL
 * outside the viewport. It descends into frames, and leaves the window and the point that hold there. */
struct element *geometry_hit_test(struct window **window, double *x, double *y);
