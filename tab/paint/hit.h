/* tab/paint/hit.h: what lies under a point. Whoever holds the page lock. */
#pragma once

#include "tab/layout/box.h"

struct element;

/* Appends the elements that take pointer events at a point of the viewport, topmost first, and at most `limit`.
 * The root element ends the list, as it stands for the whole canvas. */
void hit_test(struct box *viewport, struct point point, GPtrArray *elements, guint limit);
