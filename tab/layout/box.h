/* tab/layout/box.h: the box tree and the results of layout. Whoever holds the page lock.
 *
 * Boxes belong to their layout tree. Read them after layout_tree_update(), and keep no pointer past a change to the
 * DOM or to styles. Lengths are CSS pixels, in steps of 1/64. */
#pragma once

#include "base/str.h"

struct css_style;
struct font;
struct node;

/* No box is deeper than this, so a walk of the tree may recurse. Deeper elements get no box. */
enum { BOX_MAX_DEPTH = 640 };

struct point {
    double x, y;
};

struct rect {
    double x, y, width, height;
};

/* In the order of CSS: top, right, bottom, left. */
union edges {
    struct {
        float top, right, bottom, left;
    };
    float side[4];
};

struct box_edges {
    union edges margin, border, padding;
};

/* x' = a x + c y + e, and y' = b x + d y + f: the layout of a cairo_matrix_t. */
struct matrix {
    double a, b, c, d, e, f;
};

enum box_type {
    BOX_TEXT,       /* drawn by fragments of its container */
    BOX_LINE_BREAK, /* <br> */
    BOX_INLINE,     /* drawn by fragments of its container */
    BOX_BLOCK,      /* any block container: the viewport, an inline block, a list item, a caption, a marker */
    BOX_FLEX,
    BOX_GRID,
    BOX_REPLACED, /* has no children: an image, <svg>, <iframe>, <canvas>, a checkbox, a slider, a progress bar */
    BOX_TABLE,    /* covers its captions too; box_table_grid_rect() is where its background and border go */
    BOX_TABLE_SECTION,
    BOX_TABLE_ROW,
    BOX_TABLE_CELL,
    BOX_TABLE_COLUMN, /* or a group of them */
};

enum box_role {
    ROLE_NODE,      /* the one box of `node` */
    ROLE_VIEWPORT,  /* the root; `node` is the document */
    ROLE_ANONYMOUS, /* draws nothing of its own; `node` is NULL */
    ROLE_BEFORE,    /* for this role and the rest, `node` is the element that it belongs to */
    ROLE_AFTER,
    ROLE_MARKER,
    ROLE_FIRST_LETTER,
    ROLE_BACKDROP,
    ROLE_GENERATED, /* text or an image from `content`, or alternative text */
    ROLE_CONTROL,   /* the inner block of a form control, and its text */
};

enum fragment_type {
    FRAGMENT_LINE,   /* a line box; the fragments up to the next one lie on it */
    FRAGMENT_INLINE, /* the border box of one piece of an inline box, ahead of its contents */
    FRAGMENT_TEXT,   /* a run in one font and direction, from ascent to descent; empty for a <br> */
    FRAGMENT_ATOMIC, /* stands for an inline block or a replaced box, which has its own geometry */
    FRAGMENT_BULLET, /* the bounds of the disc, circle, square or triangle that `list-style-type` names */
};

/* Measured from the border box of the block that holds it, with relative positioning applied. */
struct box_fragment {
    struct box *box; /* for a line, the block */
    struct rect rect;
    uint32_t offset, length; /* of fragment_text() in box_text() */
    float baseline;          /* below rect.y */
    float justification;     /* to add to the style's word spacing */
    uint8_t type;
    bool rtl : 1;
    bool has_left_edge : 1; /* of an inline box: this piece has the left border and padding */
    bool has_right_edge : 1;
    bool is_hidden : 1;    /* cut off by an ellipsis: it has geometry, but is not drawn */
    bool is_synthetic : 1; /* an ellipsis or a hyphen, which is no part of box_text() */
    bool is_ellipsis : 1;
};

struct box {
    struct box *parent, *first_child, *next; /* flex and grid items stand in `order` */
    /* The box that `rect` is measured from, and that scrolls and clips this one: the nearest ancestor that is not
     * BOX_INLINE or, for an absolute or fixed box, the nearest such at or above its containing block. */
    struct box *container;
    struct node *node;
    const struct css_style *style; /* text has its parent's */

    /* The border box, from the container's border box, with relative positioning but before scrolling, sticky
     * positioning and transforms. For BOX_INLINE, the bounds of its fragments; for text, nothing. */
    struct rect rect;
    const struct box_edges *edges; /* as used; shared with other boxes */

    union {
        struct {                            /* from BOX_BLOCK on */
            struct box_fragment *fragments; /* line by line, and from left to right */
            struct box_state *state;        /* layout's own */
        };
        struct str text; /* BOX_TEXT */
    };

    uint8_t type; /* enum box_type */
    uint8_t role; /* enum box_role */
    uint16_t depth;
    bool is_inline_level : 1; /* sits on a line, where a fragment stands for it */
    bool is_floating : 1;
    bool is_out_of_flow : 1; /* absolute or fixed */
    bool is_fixed : 1;       /* does not move when its container, the viewport, scrolls */
    bool is_sticky : 1;
    bool is_flex_or_grid_item : 1;
    bool has_transform : 1;
    bool clips_x : 1; /* at its padding box; false where `overflow` went to the viewport */
    bool clips_y : 1;
    bool is_scroll_container : 1;
    bool has_collapsed_borders : 1;   /* a table or a part of one: draw box_collapsed_borders() in place of its own */
    bool has_inline_content : 1;      /* its children are laid out in lines */
    bool is_clamped_away : 1;         /* follows the last line that `line-clamp` allows, or is cut off by an ellipsis */
    bool has_escaping_descendant : 1; /* the container of an absolute or fixed descendant may lie above it */

    uint32_t fragment_count;

    /* The rest is layout's own. */
    uint8_t control; /* enum form_control_type */
    bool needs_layout : 1;
    bool is_changed_itself : 1; /* since its last layout, and not just what it holds */
    bool needs_children : 1;    /* its list of children may be out of date */
    bool descendant_needs_children : 1;
    bool needs_text : 1;
    bool owns_text : 1;
    bool is_claimed : 1; /* while its parent's children are being listed: it stays */
    bool is_bullet : 1;
    bool lacks_first_letter : 1;
    bool is_beside_flow : 1; /* an outside marker or a fieldset's legend, which its parent places last */
    bool is_flow_root : 1;   /* floats and margins stay inside */
    bool contains_absolute : 1;
    bool contains_fixed : 1;
    /* What lies below, so that walks can skip the rest. */
    bool holds_absolute : 1; /* whose containing block is this box or above it */
    bool holds_fixed : 1;
    bool holds_containing_inline : 1;
    bool holds_percent_height : 1;
    bool holds_counters : 1;

    struct box *previous, *last_child;
    /* The one child in or below which something has changed since the last layout; the box itself if there is more to
     * it. */
    struct box *marked_child;
    struct layout_tree *tree;
    struct font *font;
    uint32_t first_fragment, last_fragment; /* among the container's; for text, see box_fragment_span() */
};

/* One stretch of a collapsed table's borders, measured from the table's border box. */
struct collapsed_border {
    struct rect rect;
    const struct css_style *style; /* the winner, whose border on `side` gives the colour and the line style */
    uint8_t side;
};

struct font *box_font(const struct box *box);
struct str box_text(const struct box *text_box); /* all that its fragments are cut from */

struct str fragment_text(const struct box_fragment *fragment); /* as drawn: white space collapsed, case transformed */

const char *box_image_url(const struct box *box); /* of an image in `content` or `list-style-image`, or NULL */

/* From the box's own border box. */
struct rect box_padding_rect(const struct box *box);
struct rect box_content_rect(const struct box *box);
struct rect box_table_grid_rect(const struct box *table);
/* The legend that interrupts a fieldset's top border, or NULL. That border is centred on the legend. */
struct box *box_rendered_legend(const struct box *fieldset);

/* The border box together with all that shows outside it of the boxes that it is the container of, directly or not,
 * with their transforms. Shadows, outlines and glyphs' overhang are left out. Cached. */
struct rect box_overflow_rect(struct box *box);

/* A stretch of siblings, and all that box_overflow_rect() gives for them, from their container's border box. */
struct box_run {
    struct box *first;
    struct rect bounds;
    bool is_bounded; /* false if one of them may show elsewhere */
};
/* The children in runs, so that a search of an area can pass over most of them. None if they are few. Cached. */
const struct box_run *box_child_runs(struct box *box, size_t *count);

/* What can be scrolled to, from the border box; it holds the padding box. Its size is scrollWidth by scrollHeight. */
struct rect box_scrollable_rect(struct box *box);
struct point box_scroll_offset(struct box *box);          /* always within range; x is negative in right-to-left */
bool box_scroll_to(struct box *box, struct point offset); /* clamps; true if it moved */

struct point box_sticky_offset(struct box *box); /* at the present scroll offsets */

/* `transform`, `translate`, `rotate` and `scale` about their origin, flattened; from the box's border box to itself. */
struct matrix box_transform(const struct box *box);
/* From the box's border box to its container's, with scrolling, sticky positioning and the transform. */
struct matrix box_to_container(struct box *box);
struct matrix box_to_viewport(struct box *box);

/* The stretch of its container's fragments that holds those of text, an inline box or a line break. */
struct fragment_span {
    uint32_t first, end;
};
struct fragment_span box_fragment_span(struct box *box);

/* Appends a `struct rect` in the viewport's coordinates for each piece of the box, as getClientRects() does. */
void box_client_rects(struct box *box, GArray *rects);
struct rect box_bounding_client_rect(struct box *box);

const struct collapsed_border *box_collapsed_borders(const struct box *table, size_t *count); /* weakest first */
const double *box_grid_tracks(const struct box *grid, bool columns, size_t *count);           /* their used sizes */
/* The used top, right, bottom and left of a positioned box. */
union edges box_used_insets(const struct box *box);

static const struct matrix MATRIX_IDENTITY = { 1, 0, 0, 1, 0, 0 };

struct matrix matrix_then(struct matrix first, struct matrix second);
struct point matrix_map_point(struct matrix matrix, struct point point);
struct rect matrix_map_rect(struct matrix matrix, struct rect rect); /* the bounds of the result */
struct rect rect_union(struct rect a, struct rect b);                /* an empty rectangle counts too */
