/* tab/layout/internal.h: what the files of layout share. */
#pragma once

#include "tab/css/computed.h"
#include "tab/dom/document.h"
#include "tab/layout/layout.h"
#include "tab/text/shape.h"

#include <math.h>

/* A size that is not known, or not imposed. */
constexpr double AUTO = -1.0;
constexpr double NO_BASELINE = NAN;
constexpr double LAYOUT_UNIT = 1.0 / 64;
constexpr double MAX_LENGTH = 33554431.0;
#define ELLIPSIS STR("\u2026")
#define HYPHEN STR("-")

enum { RECENT_EDGES = 64 };

struct layout_tree {
    struct document *document;
    struct font_set *fonts;
    struct layout_hooks hooks;
    void *hook_data;
    struct box *root;
    double viewport_width, viewport_height;
    unsigned font_generation;
    enum quirks_mode quirks_mode;
    bool counters_are_stale;
    size_t boxes_laid_out, items_visited;
    uint64_t geometry_version;  /* grows with each layout and each scroll */
    GPtrArray *top_layer;       /* elements, whose boxes follow the root element's */
    GHashTable *scroll_offsets; /* element to struct point; they outlive boxes */

    /* Kept to save look-ups and allocations. */
    const struct css_style *font_style;
    struct font *font;
    const struct css_style *wrapper_style; /* of the last anonymous box that was made */
    const struct box_edges *recent_edges[RECENT_EDGES];
    GPtrArray *box_stack;
    struct paragraph *spare_paragraphs;
    struct UBreakIterator *line_breaker;
};

/* Min-content and max-content. */
struct widths {
    double min, max;
};

/* A stretch of one axis. */
struct extent {
    double start, end;
};

/* Vertical margins that have collapsed together. Packed, since every block keeps two. */
struct __attribute__((packed)) margins {
    float positive, negative;
    bool is_pinned; /* by clearance: they and all that joins them come to nothing */
};

/* What a parent asks of a box. Sizes are of the border box. */
struct constraints {
    double available_width; /* for the margin box */
    double percent_width, percent_height;
    double width, height;  /* imposed, or AUTO */
    double content_offset; /* lowers a table cell's content to its row's baseline */
    bool shrinks_to_fit;
    bool height_is_indefinite; /* though imposed, it is no basis for percentages */
    bool ignores_height;       /* asks for the height of the content, whatever the style says */
};

/* Constraints and style put together. A box that has not changed gives the same layout for the same sizing. */
struct sizing {
    double width, height;
    double min_height, max_height;
    double percent_height; /* the basis for its children, or AUTO if none of them asks */
    double content_offset;
};

/* The content box that a formatting context fills, from the border box. */
struct area {
    double left, top, width, height;
    double min_height, max_height, percent_height;
    bool had_baseline; /* at its last layout */
};

struct measurement {
    double height, first_baseline, last_baseline;
};

/* Where an out-of-flow box would have been: a point, and how much of the margin box lies before it (0, 1/2 or 1). */
struct static_position {
    double x, y;
    float x_share, y_share;
};

enum { MEASUREMENT_CACHE_SIZE = 4 };

struct measurement_cache {
    unsigned count;
    unsigned old_count; /* before the box was marked */
    struct cached_measurement {
        struct sizing sizing;
        struct measurement result;
    } entries[]; /* as many as have been used */
};

struct box_rare {
    struct static_position static_position; /* from the nearest ancestor that is not inline */
    union edges insets;
    struct rect scrollable;
    struct rect grid_area; /* of a sticky item */
    struct point sticky_offset;
    uint64_t sticky_version;
    struct natural_size natural;
    char *image_url;
    struct table *table;
    struct grid_result *grid;
    GArray *runs;             /* struct box_run */
    GArray *parent_tracks[2]; /* of a subgrid, in each axis: struct extent, from its content box */
};

struct box_state {
    struct sizing sizing;                       /* of the present layout */
    struct margins top_margins, bottom_margins; /* of children, which collapse with the box's own */
    bool collapses_through : 1;
    bool depends_on_flow : 1; /* floats or a line clamp cross its edges, so its layout cannot be used again */
    bool is_plain_stack : 1;  /* each child's place followed from the one before it, with no floats about */
    bool has_widths : 1;
    bool had_widths : 1; /* before it was marked */
    bool ever_had_widths : 1;
    bool has_text_spans : 1; /* its text boxes know their fragments */
    bool had_children : 1;
    bool has_overflow : 1;
    bool has_runs : 1;   /* only while it has its overflow */
    uint32_t cell_index; /* in its table */
    double first_baseline, last_baseline;
    double content_height, content_shift;
    struct widths widths;
    double widths_height;  /* the percentage basis that `widths` holds for */
    struct rect *overflow; /* NULL while it is the border box */
    struct measurement_cache *measurements;
    struct box_rare *rare;
};

static inline bool is_definite(double size)
{
    return size >= 0;
}

/* Unlike fmax() and fmin(), these compile to one instruction. */
static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static inline double clamp_size(double size, double min, double max) /* the minimum wins */
{
    return larger(smaller(size, max), min);
}

/* Towards zero, to a whole layout unit within range. */
static inline double snap(double length)
{
    return (double)(int64_t)(clamp_size(length, -MAX_LENGTH, MAX_LENGTH) * 64) / 64;
}

static inline double snap_up(double length)
{
    double snapped = snap(length);
    return snapped < length - 1e-4 ? snapped + LAYOUT_UNIT : snapped;
}

/* Keywords give 0. */
static inline double length_px(struct css_length length, double basis)
{
    return snap(css_length_resolve(length, (float)basis));
}

static inline bool length_resolves(struct css_length length, double basis)
{
    return length.kind == CSS_LENGTH || (css_length_has_percent(length) && is_definite(basis));
}

static inline double edges_x(union edges edges)
{
    return (double)edges.left + edges.right;
}

static inline double edges_y(union edges edges)
{
    return (double)edges.top + edges.bottom;
}

/* Border and padding. */
static inline double box_frame_x(const struct box *box)
{
    return edges_x(box->edges->border) + edges_x(box->edges->padding);
}

static inline double box_frame_y(const struct box *box)
{
    return edges_y(box->edges->border) + edges_y(box->edges->padding);
}

static inline bool box_is_rtl(const struct box *box)
{
    return box->style->text->direction == CSS_RTL;
}

static inline bool box_has_state(const struct box *box)
{
    return box->type >= BOX_BLOCK;
}

static inline bool box_is_in_flow(const struct box *box)
{
    return !box->is_out_of_flow && !box->is_floating && !box->is_beside_flow;
}

static inline bool box_has_auto_margin(const struct box *box, enum css_side side)
{
    return css_length_is_auto(box->style->space->margin[side]);
}

static inline struct element *box_element(const struct box *box) /* NULL unless it is an element's own box */
{
    return box->role == ROLE_NODE ? as_element(box->node) : NULL;
}

static inline bool box_is_html(const struct box *box, atom name)
{
    return element_is_html(box_element(box), name);
}

/* The nearest that is not anonymous, starting with the box itself. */
static inline struct box *box_owner(const struct box *box)
{
    while (box->role == ROLE_ANONYMOUS)
        box = box->parent;
    return (struct box *)box;
}

static inline struct constraints constraints_within(double width, double percent_height)
{
    return (struct constraints){ width, width, percent_height, AUTO, AUTO };
}

static inline void widths_include(struct widths *widths, struct widths other)
{
    widths->min = larger(widths->min, other.min);
    widths->max = larger(widths->max, other.max);
}

/* box.c */
struct box *box_new(struct layout_tree *tree, enum box_type type, enum box_role role, struct node *node,
                    const struct css_style *style);
void box_free(struct box *box);    /* with its descendants; leaves its parent and siblings as they are */
void box_destroy(struct box *box); /* also takes it out of its parent */
void box_set_style(struct box *box, const struct css_style *style);
struct box_rare *box_rare(struct box *box);
unsigned box_child_count(const struct box *box);
bool box_integer_attribute(const struct box *box, atom name, int32_t *value); /* false if it has no valid one */
void box_forget_layout(struct box *box);                                      /* this box alone */
void box_recall_layout(struct box *box); /* takes back the mark that a descendant caused */
void box_mark_for_layout(struct box *box);
void box_mark_content_for_layout(struct box *box); /* it has other children, but is itself as it was */
void box_mark_for_children(struct box *box);

/* edges.c */
extern const struct box_edges NO_EDGES;
void edges_unref(const struct box_edges *edges);                    /* accepts NULL */
void box_set_edges(struct box *box, const struct box_edges *edges); /* copies them */
void box_set_margin(struct box *box, enum css_side side, double margin);

/* sizing.c */
union edges box_padding_for(const struct box *box, double percent_width);
union edges box_border_for(struct box *box);
struct box_edges box_edges_for(struct box *box, double percent_width); /* auto margins become 0 */
void box_resolve_edges(struct box *box, double percent_width);         /* gives it those */
/* A `width` or one of its kin as a size of the border box, or AUTO. Edges must have been resolved. */
double box_resolve_width(struct box *box, struct css_length length, const struct constraints *constraints);
double box_resolve_height(const struct box *box, struct css_length length, double percent_height);
struct widths box_width_limits(struct box *box, const struct constraints *constraints);
struct widths box_height_limits(const struct box *box, double percent_height);
double box_aspect_ratio(struct box *box); /* or 0 */
double box_width_from_ratio(struct box *box, double height);
double box_height_from_ratio(struct box *box, double width);
struct sizing box_resolve_sizing(struct box *box, const struct constraints *constraints);

/* intrinsic.c: `height` and `percent_height` may be AUTO. */
struct widths box_content_widths(struct box *box, double height);       /* of the border box, whatever `width` says */
struct widths box_contribution(struct box *box, double percent_height); /* of the margin box */

double box_outer_width(struct box *box, double width); /* of the margin box, were that its `width` */

/* dispatch.c: edges must have been resolved. */
struct flow_entry;
void box_layout_sized(struct box *box, const struct sizing *sizing, const struct flow_entry *entry);
void box_layout(struct box *box, const struct constraints *constraints);
/* May leave the box laid out for other constraints. */
struct measurement box_measure(struct box *box, const struct constraints *constraints);
struct measurement box_measure_sized(struct box *box, const struct sizing *sizing);
struct measurement box_measurement(const struct box *box);                   /* of the present layout */
void box_layout_shrunk(struct box *box, const struct area *area);            /* resolves edges too */
void boxes_shift(struct box *first, const struct box *end, double distance); /* siblings, downwards */
void box_shift_content(struct box *box, double distance);

/* absorb.c: true if what has changed below the box has been laid out, and leaves all around it as it was. */
bool box_absorb_change(struct box *box);
/* Whether an item's widths make no difference, so long as its min-content width stays within `widest`. */
bool flex_ignores_widths(const struct box *item, double widest);
bool grid_ignores_widths(struct box *item, double widest);
bool table_ignores_widths(struct box *cell, struct widths old, struct widths new);

/* positioned.c */
struct point box_relative_offset(const struct box *box, double width, double height);
void box_place(struct box *box, struct box *container, const struct area *area, double x, double y);
void box_set_static_position(struct box *box, struct static_position position);
void box_place_out_of_flow(struct box *container); /* once its own size is known */

/* Each formatting context lays out a box's children, sets its baselines and returns the height of the content.
 * Its widths are those of the content box. */
double block_layout(struct box *box, const struct area *area, const struct flow_entry *entry);
struct widths block_widths(struct box *box, double percent_height);
bool flex_is_column(const struct box *box);
double flex_layout(struct box *box, const struct area *area);
struct widths flex_widths(struct box *box, double height);
double grid_layout(struct box *box, const struct area *area);
struct widths grid_widths(struct box *box, double height);
double table_layout(struct box *box, const struct area *area);
struct widths table_widths(struct box *box);
double table_preferred_width(struct box *box); /* once its widths are known; it may pass their maximum */
bool box_is_multicol(const struct box *box);
double multicol_layout(struct box *box, const struct area *area);
struct widths multicol_widths(const struct box *box, struct widths column);

struct rect grid_containing_rect(const struct box *grid, const struct box *absolute);
union edges table_collapsed_border(struct box *table);
void table_free(struct table *table); /* accepts NULL */

/* align.c */
struct distribution {
    double start, between;
};
/* How much of the free space goes before an item, in an axis that runs from its container's start. */
double align_share(struct css_alignment alignment, double free_space, bool is_rtl);
struct distribution align_distribute(struct css_alignment alignment, double free_space, size_t count, bool is_rtl);
struct css_alignment align_self(const struct box *item, const struct box *container);
struct css_alignment justify_self(const struct box *item, const struct box *container);
double text_align_share(css_keyword align, bool is_rtl); /* how much of the free space goes on the left */
double item_baseline(const struct box *item);            /* from its container */
/* Gives `free_space` to the auto margins among `side` and its opposite; false if neither is one. */
bool align_by_auto_margins(struct box *box, enum css_side side, double free_space);

/* replaced.c */
bool element_is_replaced(struct layout_tree *tree, struct element *element);
void replaced_update_natural_size(struct box *box);
struct point replaced_size(struct box *box, double width, double height); /* of the border box; either may be AUTO */
struct point replaced_constrained_size(struct box *box, struct widths width_limits, struct widths height_limits);

/* control.c */
bool control_is_replaced(unsigned control);
bool control_has_inner_text(unsigned control);
struct natural_size control_natural_size(const struct box *box);
double control_content_width(struct box *box); /* AUTO if its children decide */
double control_content_height(struct box *box, double children_height);
void control_inset_area(const struct box *box, struct area *area); /* makes room for a drop-down's arrow */

/* text.c */
void text_box_set(struct box *box, struct str source, bool may_borrow);
css_keyword text_box_collapse(const struct box *box);
bool box_wraps(const struct box *box);
double box_line_height(const struct box *box);
