/* tab/css/values.h: the types of computed values. All are immutable, and lengths are CSS pixels.
 *
 * A value behind a pointer lives as long as a style that holds it. An empty list, or `none`, is NULL. */
#pragma once

#include "base/str.h"

/* One enum serves every property: `flex-start` is CSS_FLEX_START, and `-webkit-box` CSS_WEBKIT_BOX. */
enum css_keyword {
    /* The kinds of css_length that are no keyword. A zeroed length is 0px. */
    CSS_LENGTH,     /* `px` */
    CSS_PERCENTAGE, /* `percent`, plus `px` after a calc() */
    CSS_CALC,       /* `calc`: min(), max() and the like over percentages */
    CSS_NUMBER,     /* `px` holds a plain number (line-height, tab-size) */
    CSS_FRACTION,   /* `px` holds a number of `fr` */
#define CSS_KEYWORD(identifier, text) CSS_##identifier,
#include "tab/css/keywords.def"
#undef CSS_KEYWORD
    CSS_KEYWORD_COUNT
};
typedef uint16_t css_keyword;

const char *css_keyword_name(css_keyword keyword);

enum css_side { CSS_SIDE_TOP, CSS_SIDE_RIGHT, CSS_SIDE_BOTTOM, CSS_SIDE_LEFT };
enum css_corner { CSS_TOP_LEFT, CSS_TOP_RIGHT, CSS_BOTTOM_RIGHT, CSS_BOTTOM_LEFT };

/* A length, a percentage, or one of the property's keywords (CSS_AUTO, CSS_NONE, CSS_MIN_CONTENT...). */
struct css_length {
    css_keyword kind;
    union {
        struct {
            float px;
            float percent; /* 50 for 50% */
        };
        const struct css_calc *calc;
    };
};

float css_calc_resolve(const struct css_calc *calc, float basis);

static inline bool css_length_is_auto(struct css_length length)
{
    return length.kind == CSS_AUTO;
}

/* True for anything that css_length_resolve() can turn into pixels. */
static inline bool css_length_is_numeric(struct css_length length)
{
    return length.kind <= CSS_CALC;
}

static inline bool css_length_has_percent(struct css_length length)
{
    return length.kind == CSS_PERCENTAGE || length.kind == CSS_CALC;
}

/* `basis` is what 100% means. A keyword gives 0. A calc() may come out negative: the caller clamps. */
static inline float css_length_resolve(struct css_length length, float basis)
{
    if (length.kind == CSS_LENGTH)
        return length.px;
    if (length.kind == CSS_PERCENTAGE)
        return length.px + length.percent * basis / 100;
    return length.kind == CSS_CALC ? css_calc_resolve(length.calc, basis) : 0;
}

struct css_point {
    struct css_length x, y;
};

/* sRGB, not premultiplied. Pass any but `text->color` through css_style_color(), for `currentcolor`. */
struct css_color {
    uint8_t r, g, b, a;
    bool is_current;
};

/* z-index and the like. */
struct css_integer {
    int32_t value;
    bool is_auto; /* or `none` */
};

struct css_ratio {
    float width, height; /* both 0 without a ratio */
    bool is_auto;        /* a natural ratio comes first */
};

struct css_alignment {
    css_keyword value; /* CSS_NORMAL, CSS_AUTO, CSS_STRETCH, CSS_BASELINE, CSS_CENTER, CSS_SPACE_BETWEEN... */
    bool is_safe;
    bool is_last; /* last baseline */
};

struct css_strings {
    size_t count;
    const char *items[];
};

struct css_lengths {
    size_t count;
    struct css_length items[];
};

struct css_font_families {
    size_t count;
    struct css_font_family {
        const char *name;
        bool is_generic; /* an unquoted serif, sans-serif, monospace, system-ui... */
    } items[];
};

/* font-feature-settings, font-variation-settings, counter-reset, counter-increment, counter-set */
struct css_named_numbers {
    size_t count;
    struct css_named_number {
        const char *name;
        double value;
    } items[];
};

struct css_color_stop {
    struct css_color color;
    struct css_length position; /* CSS_AUTO if not given; a conic gradient's are percentages of a turn */
    bool is_hint;               /* a midpoint, without a colour */
};

enum css_image_type { CSS_IMAGE_URL, CSS_IMAGE_LINEAR, CSS_IMAGE_RADIAL, CSS_IMAGE_CONIC };

struct css_image {
    enum css_image_type type;
    const char *url; /* absolute */
    bool repeats;
    float angle_deg;           /* linear, conic: 0 points up, clockwise */
    int8_t corner_x, corner_y; /* linear `to right top` is 1, -1; 0, 0 means the angle holds */
    bool is_circle;            /* radial */
    css_keyword extent;        /* radial: CSS_FARTHEST_CORNER and its kin, or CSS_LENGTH for `radius` */
    struct css_point radius, center;
    size_t stop_count;
    const struct css_color_stop *stops;
    uint8_t color_space, hue_method; /* for css_gradient_color(); a space of 0 is plain sRGB */
};

/* The colour part of the way between two stops, neither of which is `currentcolor`. */
struct css_color css_gradient_color(const struct css_image *gradient, struct css_color from, struct css_color to,
                                    double progress);

/* One layer of a background or a mask; see css_style_layer(). */
struct css_layer {
    const struct css_image *image; /* NULL for none */
    struct css_point position;
    struct css_point size;          /* x.kind may be CSS_COVER or CSS_CONTAIN; either may be CSS_AUTO */
    css_keyword repeat_x, repeat_y; /* REPEAT NO_REPEAT SPACE ROUND */
    css_keyword origin, clip;       /* BORDER_BOX PADDING_BOX CONTENT_BOX; clip also TEXT */
    css_keyword attachment;         /* SCROLL FIXED LOCAL */
    css_keyword mixing;             /* a background's blend mode; for a mask, ADD SUBTRACT INTERSECT EXCLUDE */
};

/* The slices, widths or outsets of a border image. Each is CSS_NUMBER, numeric, or for a width CSS_AUTO. */
struct css_image_edges {
    struct css_length side[4];
    bool fills; /* of the slices: the middle is drawn too */
};

/* The first is painted on top. */
struct css_shadows {
    size_t count;
    struct css_shadow {
        float x, y, blur, spread;
        struct css_color color;
        bool is_inset;
    } items[];
};

/* x' = a x + c y + e, y' = b x + d y + f: the layout of a cairo_matrix_t. */
struct css_matrix {
    double a, b, c, d, e, f;
};

enum css_filter_type {
    CSS_FILTER_BLUR, /* px */
    CSS_FILTER_BRIGHTNESS,
    CSS_FILTER_CONTRAST,
    CSS_FILTER_GRAYSCALE,
    CSS_FILTER_HUE_ROTATE, /* degrees */
    CSS_FILTER_INVERT,
    CSS_FILTER_OPACITY,
    CSS_FILTER_SATURATE,
    CSS_FILTER_SEPIA,
    CSS_FILTER_DROP_SHADOW,
    CSS_FILTER_URL,
};

struct css_filters {
    size_t count;
    struct css_filter {
        enum css_filter_type type;
        float amount; /* 1 for 100% */
        struct css_shadow shadow;
        const char *url;
    } items[];
};

enum css_shape_type {
    CSS_SHAPE_BOX,
    CSS_SHAPE_INSET,
    CSS_SHAPE_CIRCLE,
    CSS_SHAPE_ELLIPSE,
    CSS_SHAPE_POLYGON,
    CSS_SHAPE_PATH,
    CSS_SHAPE_URL
};

struct css_shape {
    enum css_shape_type type;
    css_keyword box;            /* CSS_BORDER_BOX unless given */
    css_keyword fill_rule;      /* polygon, path */
    struct css_length inset[4]; /* by side */
    struct css_point radii[4];  /* inset: by corner */
    struct css_point center;    /* circle, ellipse */
    struct css_point radius;    /* a circle uses x; may be CSS_CLOSEST_SIDE or CSS_FARTHEST_SIDE */
    const char *text;           /* path data, or the URL ("#id" if local) */
    size_t point_count;
    const struct css_point *points;
};

/* SVG's fill and stroke. */
struct css_paint {
    const char *url;        /* "#id" if local; NULL without a paint server */
    struct css_color color; /* also the server's fallback; transparent for `none` */
    bool is_none;
};

enum css_content_type {
    CSS_CONTENT_TEXT,
    CSS_CONTENT_IMAGE,
    CSS_CONTENT_COUNTER,
    CSS_CONTENT_COUNTERS,
    CSS_CONTENT_QUOTE
};

/* `content: none` has a count of 0, and `normal` is NULL. attr() has become text. */
struct css_content {
    size_t count;
    struct css_content_item {
        enum css_content_type type;
        const char *text;          /* or the counter's name */
        const char *separator;     /* counters() */
        const char *counter_style; /* "decimal" unless given */
        const struct css_image *image;
        css_keyword quote; /* OPEN_QUOTE CLOSE_QUOTE NO_OPEN_QUOTE NO_CLOSE_QUOTE */
    } items[];
};

struct css_list_style_type {
    const char *text; /* a counter style's name, such as "disc" */
    bool is_literal;  /* or else the marker itself */
};

/* `1fr` is minmax(auto, 1fr) and `10px` minmax(10px, 10px). Kinds: numeric, CSS_FRACTION, CSS_AUTO, CSS_MIN_CONTENT
 * and CSS_MAX_CONTENT. fit-content(x) is minmax(auto, x) with the flag. */
struct css_track {
    struct css_length min, max;
    bool is_fit_content;
};

/* Counted repeat()s are written out. An automatic one stands once, as `repeat_count` tracks from `repeat_start`. */
struct css_tracks {
    size_t count;
    const struct css_track *items;
    size_t repeat_start, repeat_count;
    bool is_auto_fit; /* else auto-fill */
    bool is_subgrid;
    size_t name_count;
    const struct css_line_name {
        const char *name;
        size_t line;    /* the line before items[line] */
        bool in_repeat; /* written inside the automatic repeat() */
    } *names;
};

struct css_grid_areas {
    size_t rows, columns, count;
    struct css_grid_area {
        const char *name;
        size_t row_start, row_end, column_start, column_end; /* lines, from 0 */
    } items[];
};

/* Zeroed, it is `auto`. */
struct css_grid_line {
    const char *name;
    int32_t number; /* 0 if not given; `span name` has 1 */
    bool is_span;
};
