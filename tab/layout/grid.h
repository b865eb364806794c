/* tab/layout/grid.h: what the steps of grid layout share. https://drafts.csswg.org/css-grid-2/ */
#pragma once

#include "tab/layout/internal.h"

enum axis_name { AXIS_X, AXIS_Y };

/* Lines, from the start of the implicit grid. */
struct grid_range {
    int start, end;
};

struct grid_item {
    struct box *box;
    struct grid_range range[2];
    /* In the axis that is being sized, for the margin box. */
    double minimum, min_content, max_content;
    double baseline; /* from its top margin edge, if it is aligned by that */
    bool is_measured;
};

static inline void grid_item_enlarge(struct grid_item *item, double extra)
{
    item->minimum += extra;
    item->min_content += extra;
    item->max_content += extra;
}

struct track {
    struct css_track given, size;               /* the latter without percentages */
    double base, limit;                         /* the latter may be infinite */
    double planned, incurred, headroom, weight; /* while space is shared out */
    double position, baseline;
    bool is_collapsed; /* an empty one of `auto-fit` */
    bool is_infinitely_growable;
};

struct grid_axis {
    const struct css_tracks *template; /* or NULL */
    int repetitions;                   /* of its automatic repeat() */
    int explicit_count;
    int offset; /* how many implicit tracks come first */
    int count;
    struct track *tracks;
    double gap;
    const GArray *inherited; /* a subgrid's share of its parent's tracks, or NULL */
};

struct grid {
    struct box *box;
    struct grid_axis axes[2];
    struct grid_item *items;
    size_t item_count;
};

/* What is kept of a grid's layout. */
struct grid_result {
    struct grid_axis axes[2]; /* without their templates and tracks */
    bool columns_share_room;  /* each is a fraction, which an item can only widen by being too wide for it */
    double numbers[];         /* for each axis: the sizes of its tracks, then where they start */
};

/* grid_placement.c: `room` is how much each axis has for automatic repetitions, or AUTO. */
void grid_place_items(struct grid *grid, const double room[2], const bool room_is_minimum[2]);
/* Of an absolute box; a line that is `auto` or outside the grid gives -1. */
struct grid_range grid_absolute_range(const struct box *grid, const struct grid_axis *axis, enum axis_name name,
                                      const struct box *box);

/* grid_tracks.c */
struct track_space {
    double size; /* AUTO while it depends on the tracks */
    double min, max;
    bool is_min_content;
    bool stretches;
};
void grid_reset_tracks(struct grid_axis *axis, double percent_basis);
bool grid_range_is_intrinsic(const struct grid_axis *axis, struct grid_range range, bool space_is_definite);
double grid_automatic_minimum(const struct grid_axis *axis, struct grid_range range, double min_content);
/* `items` are the measured `struct grid_item`s. Returns the sum of the tracks and gaps. */
double grid_size_tracks(struct grid_axis *axis, enum axis_name name, GArray *items, const struct track_space *space);

/* subgrid.c */
bool box_is_subgrid(const struct box *box, enum axis_name name);
void subgrid_take_span(const struct grid_item *item, enum axis_name name);
void subgrid_take_tracks(const struct grid_axis *parent, const struct grid_item *item, enum axis_name name);
/* Turns measured items of a subgrid into items of its parent. */
void subgrid_lift_items(const struct grid_item *subgrid, enum axis_name name, struct grid_item *items, size_t count);
