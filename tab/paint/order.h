/* tab/paint/order.h: the parts of a box tree that reach an area, from back to front. Whoever holds the page lock.
 * Painting goes through them forwards, and hit testing backwards. */
#pragma once

#include "base/arena.h"
#include "tab/paint/path.h"

/* A clip or a transform, within those of its parent. */
struct space {
    const struct space *parent; /* NULL for the first, which is neither */
    int depth;
    bool is_clip;
    bool is_hidden; /* nothing in it reaches the area */
    union {
        struct rounded_rect clip;
        struct matrix transform;
    };
    struct rect visible; /* the area, in this space's coordinates */
};

enum item_type {
    ITEM_BOX,     /* shadows, background and border */
    ITEM_CONTENT, /* of a replaced box */
    ITEM_FRAGMENT,
    ITEM_TABLE_BORDERS,
    ITEM_OUTLINE, /* of the fragment, if there is one */
    ITEM_ENTER,   /* the box's opacity, filter, mask and the like hold for all up to ITEM_LEAVE */
    ITEM_LEAVE,
};

struct item {
    enum item_type type;
    struct box *box;
    const struct box_fragment *fragment;
    const struct space *space;
    struct point origin; /* of the border box: for a fragment, of the block that holds it */
};

struct paint_order {
    GArray *items;
    const struct space *space; /* the first */
    struct arena arena;
};

/* `origin` is where the viewport's corner lies in the coordinates of `area`. Boxes up to `margin` outside it count. */
void paint_order_init(struct paint_order *order, struct box *viewport, struct point origin, struct rect area,
                      double margin);
void paint_order_fini(struct paint_order *order);

/* Whether it stays put when the document scrolls: a transformed ancestor takes a fixed box along. */
static inline bool box_is_pinned(const struct box *box)
{
    return box->is_fixed && box->container->role == ROLE_VIEWPORT;
}

/* A border box at `rect`, on whole pixels, with the style's radii. */
struct rounded_rect border_shape(const struct css_style *style, struct rect rect);
/* Its border box, where that is at `origin`. */
struct rounded_rect box_border_shape(const struct box *box, struct point origin);
