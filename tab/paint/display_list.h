/* tab/paint/display_list.h: drawing commands that hold all that they need. Built on one thread, then read on any. */
#pragma once

#include "base/arena.h"
#include "tab/css/values.h"
#include "tab/paint/path.h"

struct image;

struct brush {
    struct css_color colour;
    cairo_pattern_t *gradient; /* in place of the colour, unless NULL; the list takes a reference */
};

void gradient_add_stop(cairo_pattern_t *pattern, double offset, struct css_color colour, double opacity);

struct stroke {
    double width, miter_limit;
    cairo_line_cap_t cap;
    cairo_line_join_t join;
    const double *dashes;
    int dash_count;
    double dash_offset;
};

struct group {
    double opacity;
    cairo_operator_t blend;           /* CAIRO_OPERATOR_DEST_IN masks what the enclosing group has so far */
    const struct css_filter *filters; /* with their colours resolved */
    size_t filter_count;
    bool is_luminance;  /* a mask by brightness */
    bool from_backdrop; /* starts as a copy of what lies under the clip */
};

/* The blurred `shape` outside `box` or, if inset, all but that shape inside `box`. */
struct shadow {
    struct rounded_rect shape, box;
    double sigma;
    struct css_color colour;
    bool is_inset;
};

enum op_type {
    OP_FILL,
    OP_STROKE,
    OP_GLYPHS,
    OP_IMAGE,
    OP_SHADOW,
    /* These apply to the commands up to their `end`. */
    OP_CLIP,
    OP_TRANSFORM,
    OP_GROUP,
    OP_TILE,
};

struct op {
    enum op_type type;
    guint end;          /* the index after its last nested command */
    struct rect bounds; /* of what it draws, in the list's coordinates */
    union {
        struct {
            cairo_path_t path;
            bool is_even_odd;
            struct brush brush;
            const struct stroke *stroke;
        } shape; /* also for a clip */
        struct {
            const struct glyph *glyphs;
            guint count;
            float size;
            struct css_color colour;
        } text;
        struct {
            struct image *image;
            struct rect rect;
            bool is_pixelated;
        } picture;
        struct {
            struct rect cell, area; /* what is drawn in the cell repeats over the area */
        } tile;
        const struct shadow *shadow;
        struct matrix transform;
        struct group group;
    };
};

struct display_list {
    double width, height;
    GArray *ops;
    struct arena arena;
    GHashTable *faces; /* counted */
    GArray *open;      /* while it is built: the commands that have not ended */
};

struct display_list *display_list_new(double width, double height);
struct matrix display_matrix(const struct display_list *list); /* from the present coordinates to the list's */

void display_fill(struct display_list *list, const struct path *path, struct brush brush);
void display_fill_shape(struct display_list *list, struct rounded_rect shape, struct css_color colour);
void display_fill_rect(struct display_list *list, struct rect rect, struct css_color colour);
void display_stroke(struct display_list *list, const struct path *path, struct brush brush, struct stroke stroke);
void display_glyphs(struct display_list *list, const GArray *glyphs, struct point origin, float size,
                    struct css_color colour);
void display_image(struct display_list *list, struct image *bitmap, struct rect rect, bool is_pixelated);
void display_shadow(struct display_list *list, const struct shadow *shadow);

/* Each returns the depth before it, for display_pop_to(). */
guint display_push_clip(struct display_list *list, const struct path *path);
guint display_push_clip_shape(struct display_list *list, struct rounded_rect shape);
guint display_push_transform(struct display_list *list, struct matrix matrix);
guint display_push_group(struct display_list *list, struct group group);
guint display_push_layer(struct display_list *list); /* a plain group, for a mask to apply to */
guint display_push_mask(struct display_list *list, bool is_luminance);
guint display_push_tile(struct display_list *list, struct rect cell, struct rect area);
guint display_depth(const struct display_list *list);
void display_pop_to(struct display_list *list, guint depth);

/* How far a group's filters spread what it holds, in its own coordinates. */
double group_reach(const struct group *group);
double matrix_scale(struct matrix matrix); /* the larger of the two */
