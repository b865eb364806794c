/* tab/paint/svg.h: the geometry of what is inside an <svg>, which has no boxes. Whoever holds the page lock.
 * The document must be laid out. Nothing is kept: each question reads the elements again. */
#pragma once

#include "tab/css/values.h"
#include "tab/layout/box.h"

struct element;

/* The box of the outermost <svg> around an SVG element; NULL if the element is not rendered, or has its own box. */
struct box *svg_owner_box(const struct element *element);

/* For the owner itself, or an element that has one. */
struct rect svg_bounding_box(struct element *element);   /* in its own user space */
struct matrix svg_to_owner_box(struct element *element); /* from that space to the owner's border box */

/* For any shape, rendered or not. */
double svg_path_length(struct element *element);
struct point svg_point_at_length(struct element *element, double length);

/* The topmost shape at a point of the <svg>'s border box, or NULL. */
struct element *svg_hit_test(struct element *svg, struct point point);

/* What a url() filter on any element comes to; itself if that is nothing that we can draw. */
struct css_filter svg_filter_function(const struct element *user, struct css_filter reference);
