/* tab/paint/paint.h: a laid-out document to a display list. Whoever holds the page lock. */
#pragma once

#include "base/str.h"

struct display_list;
struct element;
struct image;
struct layout_tree;

/* How painting reaches what upper layers own. */
struct paint_hooks {
    /* The laid-out document inside an <iframe>, or NULL. */
    struct layout_tree *(*frame_tree)(struct element *frame);
    /* The loaded image of a url() in the styles of `tree`'s document, or NULL. Borrowed. */
    struct image *(*style_image)(struct layout_tree *tree, const char *url);
};

/* In CSS pixels from the document's origin. */
struct paint_area {
    double x, y, width, height;
};

/* Records what shows in `area`. The tree's layout, and its frames', must be up to date.
 * The list refers to nothing that the page can change: see tab/paint/raster.h. */
struct display_list *paint_document(struct layout_tree *tree, struct paint_area area, const struct paint_hooks *hooks);

/* Whether the viewport shows text, an image or a drawing. It stops at the first that it finds, and records nothing. */
bool paint_is_contentful(struct layout_tree *tree, const struct paint_hooks *hooks);
