/* A document with styles and a layout tree, and no script. Elements are named by id, or by their index in the body. */
#pragma once

#include <stddef.h>

struct shim_layout;

struct shim_rect {
    double x, y, width, height;
};

struct shim_layout *shim_layout_new(const char *html);
void shim_layout_free(struct shim_layout *layout);

size_t shim_layout_update(struct shim_layout *layout); /* the number of boxes laid out */
size_t shim_layout_items_visited(struct shim_layout *layout);
void shim_layout_resize(struct shim_layout *layout, double width, double height);

size_t shim_layout_count(struct shim_layout *layout); /* the body and the elements in it */
size_t shim_layout_find(struct shim_layout *layout, const char *id);

void shim_layout_set_attribute(struct shim_layout *layout, size_t element, const char *name, const char *value);
void shim_layout_insert(struct shim_layout *layout, size_t parent, size_t position, const char *html);
void shim_layout_set_text(struct shim_layout *layout, size_t parent, const char *text); /* of its first text child */
void shim_layout_remove(struct shim_layout *layout, size_t element);
void shim_layout_move(struct shim_layout *layout, size_t element, size_t parent);
void shim_layout_nest(struct shim_layout *layout, size_t parent, size_t depth, const char *style);
void shim_layout_scroll(struct shim_layout *layout, size_t element, double x, double y);

/* These bring the layout up to date. A string lasts until the next call of its function. */
struct shim_rect shim_layout_rect(struct shim_layout *layout, size_t element);
struct shim_rect shim_layout_scrollable_rect(struct shim_layout *layout, size_t element);
const char *shim_layout_text(struct shim_layout *layout); /* as drawn, with "|" between lines */
const char *shim_layout_dump(struct shim_layout *layout);
const char *shim_layout_dump_from_scratch(struct shim_layout *layout); /* of a copy of the document */
const char *shim_layout_html(struct shim_layout *layout);
unsigned shim_layout_depth(struct shim_layout *layout);
