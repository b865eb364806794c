/* tab/css/value.h: the types of property values.
 *
 * A parser turns tokens straight into a computed value. When a sheet is read it runs with no element, to validate, and
 * its result is kept unless it says that it used the context. */
#pragma once

#include "tab/css/engine.h"
#include "tab/css/token.h"

struct url;

struct css_font_size {
    float px, mediums;
};

union css_value {
    struct css_point point; /* the largest comes first, so that { 0 } clears all */
    css_keyword keyword;
    uint16_t bits;
    float number;
    int32_t whole;
    struct css_integer integer;
    struct css_length length;
    struct css_color color;
    struct css_font_size font_size;
    struct css_ratio ratio;
    struct css_alignment alignment;
    struct css_paint paint;
    struct css_grid_line grid_line;
    css_keyword pair[2];
    const void *object; /* from a pool */
};

/* The value of a property with CSS_COMMA_LIST. Never empty. */
struct css_list {
    size_t count;
    union css_value items[];
};

/* A short list repeats. */
static inline const union css_value *css_list_item(const struct css_list *list, size_t index)
{
    return &list->items[index % list->count];
}

/* What a value turned out to depend on. A style keeps these in its `flags`. */
enum css_use {
    CSS_USES_CONTEXT = 1 << 0,
    CSS_USES_VIEWPORT = 1 << 1,
    CSS_USES_FONT_METRICS = 1 << 2,
    CSS_USES_ATTRIBUTES = 1 << 3,
    CSS_USES_CONTAINER = 1 << 4,
    CSS_USES_INHERIT = 1 << 5, /* for a property that isn't inherited by itself */
};

struct css_context {
    const struct css_media *media;
    const struct css_style *style; /* as far as it is computed */
    const struct css_style *parent, *root;
    struct element *element;   /* may be NULL */
    struct css_engine *engine; /* may be NULL */
};

struct css_parser {
    struct css_pool *pool;
    const struct css_property *property;
    const struct css_context *context; /* NULL to validate */
    const struct url *base_url;        /* may be NULL */
    bool allows_quirks;                /* lengths without a unit, and colours without a hash */
    unsigned uses;                     /* enum css_use */
    const char *channel_names;         /* inside a relative colour: words that stand for `channels` */
    const double *channels;
};

/* Notes the use; while validating, it gives the initial style on a plain screen. */
struct css_context css_use_context(struct css_parser *parser, unsigned uses);

struct css_writer {
    GString *out;
    const struct css_property *property;
    const struct css_style *style; /* resolves currentcolor; may be NULL */
};

struct css_mixer {
    struct css_pool *pool;
    const struct css_property *property;
    struct css_color current_color;
    double progress; /* may leave 0 to 1 */
};

/* Where a value has pointers to count. */
enum css_storage { CSS_STORES_BYTES, CSS_STORES_LENGTH, CSS_STORES_POINT, CSS_STORES_OBJECT };

struct css_type {
    uint8_t size, storage;
    /* Takes a prefix of `in`. After a failure, the cursor can be anywhere. */
    bool (*parse)(struct css_parser *parser, struct css_tokens *in, union css_value *value);
    void (*write)(const struct css_writer *writer, const union css_value *value);
    /* NULL, or false, where values flip halfway. */
    bool (*mix)(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                union css_value *value);
    bool has_names; /* identifiers keep their case */
};

#define CSS_PLAIN(member) sizeof(((union css_value *)0)->member), CSS_STORES_BYTES
#define CSS_OBJECT sizeof(void *), CSS_STORES_OBJECT

extern const struct css_type css_type_keyword, css_type_bits, css_type_words, css_type_number, css_type_opacity,
    css_type_whole, css_type_integer, css_type_length, css_type_pixels, css_type_line_width, css_type_radius,
    css_type_ratio, css_type_time, css_type_iterations, css_type_display, css_type_alignment, css_type_color,
    css_type_paint, css_type_reference, css_type_dashes, css_type_font_size, css_type_font_weight,
    css_type_font_stretch, css_type_font_style, css_type_font_family, css_type_font_settings, css_type_line_height,
    css_type_counters, css_type_content, css_type_quotes, css_type_list_style, css_type_names, css_type_name,
    css_type_cursor, css_type_paint_order, css_type_image, css_type_position, css_type_position_x, css_type_position_y,
    css_type_layer_size, css_type_layer_repeat, css_type_composite, css_type_image_edges, css_type_shadows,
    css_type_filters, css_type_shape, css_type_clip, css_type_transform, css_type_translate, css_type_rotate,
    css_type_scale, css_type_transform_origin, css_type_tracks, css_type_auto_tracks, css_type_grid_areas,
    css_type_grid_line, css_type_easing;

/* The helpers below leave the cursor alone when they fail. */

enum css_accept {
    CSS_ACCEPT_NEGATIVE = 1 << 0,
    CSS_ACCEPT_PERCENT = 1 << 1,
    CSS_ACCEPT_NUMBER = 1 << 2, /* as pixels */
    CSS_ACCEPT_ANY = CSS_ACCEPT_NEGATIVE | CSS_ACCEPT_PERCENT,
};

enum css_dimension {
    CSS_IS_NUMBER,
    CSS_IS_PERCENT,
    CSS_IS_LENGTH,
    CSS_IS_ANGLE,
    CSS_IS_TIME,
    CSS_IS_RESOLUTION,
    CSS_IS_FLEX
};

/* A literal or a math function, in pixels, degrees, milliseconds or dppx. Outside the range a literal is refused, and a
 * function clamped. */
bool css_parse_numeric(struct css_parser *parser, struct css_tokens *in, enum css_dimension dimension, double min,
                       double max, double *number);
bool css_parse_number(struct css_parser *parser, struct css_tokens *in, double *number);
bool css_parse_integer(struct css_parser *parser, struct css_tokens *in, int32_t min, int32_t *number);
bool css_parse_fraction(struct css_parser *parser, struct css_tokens *in, double *number); /* 50% or 0.5 */
bool css_parse_angle(struct css_parser *parser, struct css_tokens *in, double *degrees);   /* or a bare 0 */
bool css_parse_length(struct css_parser *parser, struct css_tokens *in, unsigned accept, struct css_length *length);
bool css_parse_pixels(struct css_parser *parser, struct css_tokens *in, unsigned accept, float *px);
bool css_parse_keyword(struct css_tokens *in, const char *words, css_keyword *keyword);
bool css_parse_color_value(struct css_parser *parser, struct css_tokens *in, struct css_color *color);
bool css_parse_interpolation(struct css_tokens *in, struct css_image *gradient); /* "in oklab" and the like */
bool css_parse_image(struct css_parser *parser, struct css_tokens *in, const struct css_image **image);
bool css_parse_position(struct css_parser *parser, struct css_tokens *in, struct css_point *point);
bool css_split_position(struct css_parser *parser, struct css_tokens *in, struct css_tokens *x, struct css_tokens *y);
/* An identifier that is neither a CSS-wide keyword nor among `reserved`. */
const char *css_parse_name(struct css_parser *parser, struct css_tokens *in, const char *reserved);
const char *css_parse_string(struct css_parser *parser, struct css_tokens *in);
const char *css_parse_url(struct css_parser *parser, struct css_tokens *in);
const char *css_resolve_url(struct css_parser *parser, struct str url); /* a bare fragment stays as it is */

static inline struct css_length css_px(double px)
{
    return (struct css_length){ .kind = CSS_LENGTH, .px = (float)px };
}

static inline struct css_length css_percent(double percent)
{
    return (struct css_length){ .kind = CSS_PERCENTAGE, .percent = (float)percent };
}

bool css_same_length(struct css_length a, struct css_length b); /* two calc() trees differ */

/* a × a_weight + b × b_weight, of two numeric lengths. */
struct css_length css_length_sum(struct css_pool **pool, struct css_length a, double a_weight, struct css_length b,
                                 double b_weight);

void css_write_length(GString *out, struct css_length length);
void css_write_point(GString *out, struct css_point point);
void css_write_keyword(const struct css_writer *writer, const union css_value *value);
void css_write_pixels(const struct css_writer *writer, const union css_value *value);
void css_write_color(const struct css_writer *writer, struct css_color color);
void css_write_interpolation(GString *out, const struct css_image *gradient);
void css_write_image(const struct css_writer *writer, const struct css_image *image);
void css_write_separator(GString *out, size_t index, const char *separator); /* unless `index` is 0 */

static inline double css_mix_number(const struct css_mixer *mixer, double from, double to)
{
    return from + (to - from) * mixer->progress;
}

bool css_mix_length(struct css_mixer *mixer, struct css_length from, struct css_length to, struct css_length *length);
bool css_mix_points(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                    union css_value *value);
bool css_mix_numbers(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                     union css_value *value);
struct css_color css_mix_color(const struct css_mixer *mixer, struct css_color from, struct css_color to);

/* `is_before` picks the lower side of a step. NULL is linear. */
struct css_easing;
double css_easing_apply(const struct css_easing *easing, double progress, bool is_before);

struct css_matrix css_transform_flatten(const struct css_transform *const *transforms, size_t count, float width,
                                        float height);
void css_write_transform_matrix(GString *out, const struct css_transform *transform, float width, float height);
