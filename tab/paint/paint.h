/* tab/paint/paint.h: a laid-out document to a display list. Whoever holds the page lock. */
#pragma once

#include "tab/image/image.h"
#include "tab/layout/box.h"
#include "tab/text/shape.h"

struct display_list;
struct document;
struct element;
struct layout_tree;

/* How painting reaches what upper layers own. Images are borrowed, and NULL unless they have loaded. */
struct paint_hooks {
    struct layout_tree *(*frame_tree)(struct element *frame); /* inside an <iframe>; may be NULL */
    struct image *(*element_image)(struct element *element, double *density);
    bool (*image_is_broken)(struct element *element);
    struct image *(*style_image)(struct document *document, const char *url);
    bool (*prefers_dark)(struct document *document);
};

/* Records what shows in `area`, which is measured from the document's origin. The tree's layout, and its frames',
 * must be up to date. The list refers to nothing that the page can change: see tab/paint/raster.h. */
struct display_list *paint_document(struct layout_tree *tree, struct rect area, const struct paint_hooks *hooks);

/* Whether the viewport shows text, an image or a drawing. It records nothing. */
bool paint_is_contentful(struct layout_tree *tree, const struct paint_hooks *hooks);

/* https://drafts.csswg.org/css-images-3/#default-sizing, with negative numbers for what is not specified. */
struct point image_concrete_size(struct image_size natural, struct point specified, struct point room);

struct text_options fragment_text_options(const struct box_fragment *fragment);
