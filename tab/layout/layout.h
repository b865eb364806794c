/* tab/layout/layout.h: a document's layout tree, kept up to date at the cost of what changed.
 * Whoever holds the page lock.
 *
 * A node's box is in its `box` slot: NULL if it is not rendered, is `display: contents`, or is white space between
 * blocks. */
#pragma once

#include "tab/layout/box.h"

struct document;
struct element;
struct font_set;

struct layout_tree;

struct natural_size {
    double width, height; /* negative if the content has none */
    double ratio;         /* width over height, or 0 */
};

struct layout_hooks {
    /* Asked of <img>, <input type=image>, <video>, <object> and <embed>, and with a `url` for an image in `content` or
     * `list-style-image`. False if there is no picture, yet or at all. Layout itself reads the attributes of <canvas>
     * and <svg>. */
    bool (*natural_size)(void *data, struct element *element, const char *url, struct natural_size *size);
    /* Whether an <img> with no picture has given up, so that its alternative text shows. */
    bool (*image_is_broken)(void *data, struct element *element);
};

/* Borrows all its arguments and observes the document until it is freed. `hooks` may be NULL. */
struct layout_tree *layout_tree_new(struct document *document, struct font_set *fonts, const struct layout_hooks *hooks,
                                    void *data);
void layout_tree_free(struct layout_tree *tree); /* accepts NULL */

/* Styles must be up to date. Returns the number of boxes laid out: 0, at once, if nothing has changed. */
size_t layout_tree_update(struct layout_tree *tree, double viewport_width, double viewport_height);
bool layout_tree_is_dirty(const struct layout_tree *tree);

/* The viewport's box, which is the document's scroll container; the root element's box is its first child. */
size_t layout_tree_items_visited(const struct layout_tree *tree); /* by flex, grid and table containers, so far */
struct box *layout_tree_root(struct layout_tree *tree);
struct font_set *layout_tree_fonts(struct layout_tree *tree);

/* To be called for each element whose style, or one of whose pseudo-elements' styles, has been set, replaced or
 * dropped. `affects_layout` is false if the two differ in no more than how they are painted. */
void layout_tree_style_changed(struct layout_tree *tree, struct element *element, bool affects_layout);

/* What the element shows has changed with no change to the DOM: an image arrived or broke, a control has a new value.
 */
void layout_tree_content_changed(struct layout_tree *tree, struct element *element);
