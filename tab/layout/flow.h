/* tab/layout/flow.h: the state of a block formatting context, which blocks, lines and floats share.
 * "Context" coordinates are from the border box of the context's root. */
#pragma once

#include "tab/layout/internal.h"

enum float_side { FLOAT_LEFT = 1, FLOAT_RIGHT = 2 };

struct placed_float {
    double edge; /* the inner edge of its margin box */
    double top, bottom;
    enum float_side side;
    double lowest[2];        /* the bottom of the left and of the right floats, up to this one */
    unsigned previous_lower; /* one more than the index of the last float before it that ends lower, or 0 */
};

struct floats {
    struct placed_float *items;
    unsigned count, capacity;
    unsigned first; /* those before it are out of reach */
    /* The floats from `first_pending` on stand at the top of blocks whose margins may yet grow. */
    bool has_pending;
    unsigned first_pending;
    double pending_y;
};

/* What floats leave of a stretch of the context. */
struct band {
    double left, right;
    double next_y; /* where the first of those floats ends; infinite if there are none */
};

struct line_clamp {
    int lines_left;
    double cut_y;         /* the bottom of the last line allowed */
    struct box *last_box; /* which holds that line */
    uint32_t last_line;   /* among its fragments */
    double last_room;
    bool has_more;
};

/* Where a block starts in its parent's formatting context. */
struct flow_entry {
    struct floats *floats;
    struct line_clamp *clamp;
    double x, y;            /* of its border box, but for the margins above it */
    struct margins margins; /* its own among them */
    bool is_undisturbed;    /* no float or clamp reaches it */
};

struct flow {
    struct box *box;
    const struct area *area;
    struct floats *floats;
    struct line_clamp *clamp;
    struct point origin;    /* of the border box; while `is_at_top`, y leaves out the margins */
    struct margins outer;   /* above the box */
    struct margins pending; /* since the last content */
    double y;               /* where that ended, from the border box */
    bool is_at_top;         /* nothing yet parts the box's margin from its children's */
};

static inline struct margins margins_join(struct margins a, struct margins b)
{
    return (struct margins){ MAX(a.positive, b.positive), MIN(a.negative, b.negative), a.is_pinned || b.is_pinned };
}

static inline struct margins margins_add(struct margins margins, float margin)
{
    return margins_join(margins, (struct margins){ margin, margin });
}

static inline double margins_size(struct margins margins)
{
    return margins.is_pinned ? 0 : (double)margins.positive + margins.negative;
}

/* floats.c */
struct band floats_band(const struct floats *floats, double y, double height, double left, double right);
double floats_bottom(const struct floats *floats, unsigned sides); /* -INFINITY without any */
void floats_move_pending(struct floats *floats, double y);
void floats_settle(struct floats *floats, double y);
unsigned box_clear_sides(const struct box *box);
enum float_side box_float_side(const struct box *box);
void flow_place_float(struct flow *flow, struct box *box); /* which has been laid out */

/* block.c */
double flow_next_y(const struct flow *flow);         /* where content would go now, from the border box */
double flow_next_context_y(const struct flow *flow); /* the same place in the context */
void flow_commit(struct flow *flow);                 /* content follows, so the pending margins take effect */
void flow_add_block(struct flow *flow, struct box *child);

/* Sums the max-content widths of floats that can stand side by side. */
struct float_widths {
    double left, right;
};
void float_widths_add(struct float_widths *floats, struct widths *total, struct box *child, double percent_height);

/* inline.c */
void inline_layout(struct flow *flow);
struct widths inline_widths(struct box *box, double percent_height);

/* ellipsis.c: cuts each line that is wider than `room`, or if forced the one that starts at fragment `line`. */
void line_add_ellipsis(struct box *block, uint32_t line, double room, bool is_forced);
