/* tab/image/svg_values.h: the numbers in SVG's attributes. */
#pragma once

#include "tab/image/image.h"

struct element;

struct view_box {
    double x, y, width, height;
};

void svg_skip_separators(struct str *rest);

/* Takes a number, and the space or comma before it, off the front of `rest`. */
bool svg_next_number(struct str *rest, double *number);

/* In pixels: `percent_of` is what 100% means. */
double svg_length(struct str text, double percent_of, double font_size, double otherwise);

bool svg_view_box(const struct element *element, struct view_box *box);
struct image_size svg_natural_size(const struct element *svg);

/* The <svg> root of an SVG file. Release its document with node_unref(). NULL if the file is not well-formed SVG. */
struct element *svg_parse_file(GBytes *bytes);
