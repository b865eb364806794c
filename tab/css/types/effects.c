/* Shadows, filters and clipping shapes. */
#include "tab/css/property.h"

#include <float.h>
#include <math.h>

static bool parse_shadow_lengths(struct css_parser *parser, struct css_tokens *in, bool is_box,
                                 struct css_shadow *shadow)
{
    if (!css_parse_pixels(parser, in, CSS_ACCEPT_NEGATIVE, &shadow->x) ||
        !css_parse_pixels(parser, in, CSS_ACCEPT_NEGATIVE, &shadow->y))
        return false;
    if (css_parse_pixels(parser, in, 0, &shadow->blur) && is_box)
        css_parse_pixels(parser, in, CSS_ACCEPT_NEGATIVE, &shadow->spread);
    return true;
}

static bool parse_shadow(struct css_parser *parser, struct css_tokens in, bool is_box, struct css_shadow *shadow)
{
    bool has_color = false, has_lengths = false;
    shadow->color.is_current = true;
    while (!css_at_end(&in)) {
        if (is_box && !shadow->is_inset && css_take_ident(&in, "inset"))
            shadow->is_inset = true;
        else if (!has_color && css_parse_color_value(parser, &in, &shadow->color))
            has_color = true;
        else if (!has_lengths && parse_shadow_lengths(parser, &in, is_box, shadow))
            has_lengths = true;
        else
            return false;
    }
    return has_lengths;
}

static void write_shadow(const struct css_writer *writer, const struct css_shadow *shadow, bool is_box)
{
    const float lengths[] = { shadow->x, shadow->y, shadow->blur, shadow->spread };
    css_write_color(writer, shadow->color);
    for (int i = 0; i < 3 + is_box; i++)
        css_write_dimension(g_string_append_c(writer->out, ' '), lengths[i], "px");
    g_string_append(writer->out, shadow->is_inset ? " inset" : "");
}

static struct css_shadow mix_shadow(const struct css_mixer *mixer, const struct css_shadow *a,
                                    const struct css_shadow *b)
{
    return (struct css_shadow){
        (float)css_mix_number(mixer, a->x, b->x),
        (float)css_mix_number(mixer, a->y, b->y),
        (float)fmax(css_mix_number(mixer, a->blur, b->blur), 0),
        (float)css_mix_number(mixer, a->spread, b->spread),
        css_mix_color(mixer, a->color, b->color),
        a->is_inset || b->is_inset,
    };
}

static bool is_box_shadow(const struct css_property *property)
{
    return property == &css_properties[CSS_PROP_BOX_SHADOW];
}

static bool parse_shadows(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct css_shadows *list = css_new_list(&parser->pool, struct css_shadows, css_count_pieces(*in));
    value->object = list;
    do {
        if (!parse_shadow(parser, css_take_until(in, ','), is_box_shadow(parser->property),
                          &list->items[list->count++]))
            return false;
    } while (css_take_delim(in, ','));
    return true;
}

static void write_shadows(const struct css_writer *writer, const union css_value *value)
{
    const struct css_shadows *list = value->object;
    if (!list)
        g_string_append(writer->out, "none");
    for (size_t i = 0; list && i < list->count; i++) {
        css_write_separator(writer->out, i, ", ");
        write_shadow(writer, &list->items[i], is_box_shadow(writer->property));
    }
}

static bool mix_shadows(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                        union css_value *value)
{
    static const struct css_shadow nothing = { 0 };
    const struct css_shadows *a = from->object, *b = to->object;
    size_t a_count = a ? a->count : 0, b_count = b ? b->count : 0;
    struct css_shadows *list = css_new_list(&mixer->pool, struct css_shadows, MAX(a_count, b_count));
    for (size_t i = 0; i < MAX(a_count, b_count); i++) {
        if (i < a_count && i < b_count && a->items[i].is_inset != b->items[i].is_inset)
            return false;
        list->items[list->count++] =
            mix_shadow(mixer, i < a_count ? &a->items[i] : &nothing, i < b_count ? &b->items[i] : &nothing);
    }
    value->object = list->count ? list : NULL;
    return true;
}

const struct css_type css_type_shadows = { CSS_OBJECT, parse_shadows, write_shadows, mix_shadows };

/* In the order of enum css_filter_type. */
static const char filter_names[] =
    "blur brightness contrast grayscale hue-rotate invert opacity saturate sepia drop-shadow";

static float neutral_amount(enum css_filter_type type)
{
    return type == CSS_FILTER_BRIGHTNESS || type == CSS_FILTER_CONTRAST || type == CSS_FILTER_OPACITY ||
           type == CSS_FILTER_SATURATE;
}

static float limit_amount(enum css_filter_type type, double amount)
{
    bool is_share = type == CSS_FILTER_GRAYSCALE || type == CSS_FILTER_INVERT || type == CSS_FILTER_OPACITY ||
                    type == CSS_FILTER_SEPIA;
    return (float)(type == CSS_FILTER_HUE_ROTATE ? amount : CLAMP(amount, 0, is_share ? 1 : FLT_MAX));
}

static bool parse_filter(struct css_parser *parser, struct css_tokens *in, struct css_filter *filter)
{
    filter->type = CSS_FILTER_URL;
    if ((filter->url = css_parse_url(parser, in)))
        return true;
    const struct css_token *token = css_take_type(in, CSS_TOKEN_FUNCTION);
    int type = token ? css_word_index(token->text, filter_names) : -1;
    if (type < 0)
        return false;
    filter->type = type;
    struct css_tokens arguments = css_inside(token);
    double amount = type != CSS_FILTER_HUE_ROTATE;
    if (type == CSS_FILTER_DROP_SHADOW)
        return parse_shadow(parser, arguments, false, &filter->shadow);
    if (type == CSS_FILTER_BLUR) {
        css_parse_pixels(parser, &arguments, 0, &filter->amount);
        return css_at_end(&arguments);
    }
    (type == CSS_FILTER_HUE_ROTATE ? css_parse_angle : css_parse_fraction)(parser, &arguments, &amount);
    filter->amount = limit_amount(type, amount);
    return css_at_end(&arguments) && (amount >= 0 || type == CSS_FILTER_HUE_ROTATE);
}

static bool parse_filters(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct css_filters *list = css_new_list(&parser->pool, struct css_filters, css_count_values(*in));
    value->object = list;
    while (!css_at_end(in)) {
        if (!parse_filter(parser, in, &list->items[list->count++]))
            return false;
    }
    return true;
}

static void write_filters(const struct css_writer *writer, const union css_value *value)
{
    const struct css_filters *list = value->object;
    if (!list)
        g_string_append(writer->out, "none");
    for (size_t i = 0; list && i < list->count; i++) {
        const struct css_filter *filter = &list->items[i];
        css_write_separator(writer->out, i, " ");
        if (filter->url) {
            css_write_url(writer->out, str_from(filter->url));
            continue;
        }
        str_append(writer->out, css_word_at(filter_names, (int)filter->type));
        g_string_append_c(writer->out, '(');
        if (filter->type == CSS_FILTER_DROP_SHADOW)
            write_shadow(writer, &filter->shadow, false);
        else
            css_write_dimension(writer->out, filter->amount,
                                filter->type == CSS_FILTER_BLUR         ? "px"
                                : filter->type == CSS_FILTER_HUE_ROTATE ? "deg"
                                                                        : "");
        g_string_append_c(writer->out, ')');
    }
}

static struct css_filter filter_or_neutral(const struct css_filters *list, const struct css_filters *longer,
                                           size_t index)
{
    enum css_filter_type type = longer->items[index].type;
    return list && index < list->count ? list->items[index] : (struct css_filter){ type, neutral_amount(type) };
}

static bool mix_filters(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                        union css_value *value)
{
    const struct css_filters *a = from->object, *b = to->object, *longer = !a || (b && b->count > a->count) ? b : a;
    if (!longer)
        return true;
    struct css_filters *list = css_new_list(&mixer->pool, struct css_filters, longer->count);
    value->object = list;
    for (size_t i = 0; i < longer->count; i++) {
        struct css_filter start = filter_or_neutral(a, longer, i), end = filter_or_neutral(b, longer, i);
        if (start.type != end.type || start.type == CSS_FILTER_URL)
            return false;
        list->items[list->count++] =
            (struct css_filter){ start.type, limit_amount(start.type, css_mix_number(mixer, start.amount, end.amount)),
                                 mix_shadow(mixer, &start.shadow, &end.shadow) };
    }
    return true;
}

const struct css_type css_type_filters = { CSS_OBJECT, parse_filters, write_filters, mix_filters };

/* One to four lengths, spread over the sides or corners as for `margin`. */
static bool parse_four(struct css_parser *parser, struct css_tokens *in, unsigned accept, struct css_length *lengths)
{
    int count = 0;
    while (count < 4 && css_parse_length(parser, in, accept, &lengths[count]))
        count++;
    for (int i = count; count && i < 4; i++)
        lengths[i] = lengths[MAX(i - 2, 0)];
    return count;
}

static bool parse_rounding(struct css_parser *parser, struct css_tokens *in, struct css_shape *shape)
{
    struct css_length x[4], y[4];
    if (!css_take_ident(in, "round"))
        return true;
    if (!parse_four(parser, in, CSS_ACCEPT_PERCENT, x))
        return false;
    bool is_oval = css_take_delim(in, '/');
    if (is_oval && !parse_four(parser, in, CSS_ACCEPT_PERCENT, y))
        return false;
    for (int i = 0; i < 4; i++)
        shape->radii[i] = (struct css_point){ x[i], is_oval ? y[i] : x[i] };
    return true;
}

/* rect() and xywh() are other ways to write inset(). */
static bool parse_edges(struct css_parser *parser, struct css_tokens *in, bool is_xywh, struct css_shape *shape)
{
    struct css_length edges[4];
    for (int i = 0; i < 4; i++) {
        edges[i] = css_percent(i == CSS_SIDE_RIGHT || i == CSS_SIDE_BOTTOM ? 100 : 0);
        if ((is_xywh || !css_take_ident(in, "auto")) && !css_parse_length(parser, in, CSS_ACCEPT_ANY, &edges[i]))
            return false;
    }
    struct css_pool **pool = &parser->pool;
    struct css_length right = is_xywh ? css_length_sum(pool, edges[0], 1, edges[2], 1) : edges[CSS_SIDE_RIGHT];
    struct css_length bottom = is_xywh ? css_length_sum(pool, edges[1], 1, edges[3], 1) : edges[CSS_SIDE_BOTTOM];
    shape->inset[CSS_SIDE_TOP] = edges[is_xywh ? 1 : CSS_SIDE_TOP];
    shape->inset[CSS_SIDE_LEFT] = edges[is_xywh ? 0 : CSS_SIDE_LEFT];
    shape->inset[CSS_SIDE_RIGHT] = css_length_sum(pool, css_percent(100), 1, right, -1);
    shape->inset[CSS_SIDE_BOTTOM] = css_length_sum(pool, css_percent(100), 1, bottom, -1);
    return true;
}

static bool parse_shape_radius(struct css_parser *parser, struct css_tokens *in, struct css_length *radius)
{
    radius->kind = CSS_CLOSEST_SIDE;
    return css_parse_keyword(in, "closest-side farthest-side", &radius->kind) ||
           css_parse_length(parser, in, CSS_ACCEPT_PERCENT, radius);
}

static bool parse_oval(struct css_parser *parser, struct css_tokens *in, struct css_shape *shape)
{
    bool has_radius = parse_shape_radius(parser, in, &shape->radius.x);
    if (shape->type == CSS_SHAPE_CIRCLE)
        shape->radius.y = shape->radius.x;
    else if (parse_shape_radius(parser, in, &shape->radius.y) != has_radius)
        return false;
    shape->center = (struct css_point){ css_percent(50), css_percent(50) };
    return !css_take_ident(in, "at") || css_parse_position(parser, in, &shape->center);
}

static bool parse_outline(struct css_parser *parser, struct css_tokens *in, struct css_shape *shape)
{
    if (css_parse_keyword(in, "nonzero evenodd", &shape->fill_rule) && !css_take_delim(in, ','))
        return false;
    if (shape->type == CSS_SHAPE_PATH)
        return (shape->text = css_parse_string(parser, in));
    struct css_point *points = css_new(&parser->pool, struct css_point, css_count_pieces(*in));
    shape->points = points;
    do {
        struct css_point *point = &points[shape->point_count++];
        if (!css_parse_length(parser, in, CSS_ACCEPT_ANY, &point->x) ||
            !css_parse_length(parser, in, CSS_ACCEPT_ANY, &point->y))
            return false;
    } while (css_take_delim(in, ','));
    return true;
}

/* In the order of enum css_shape_type, from CSS_SHAPE_INSET. */
static const char shape_names[] = "inset circle ellipse polygon path";

static bool parse_shape_function(struct css_parser *parser, const struct css_token *token, struct css_shape *shape)
{
    struct css_tokens in = css_inside(token);
    int kind = css_word_index(token->text, shape_names), edges = css_word_index(token->text, "rect xywh");
    shape->type = CSS_SHAPE_INSET + MAX(kind, 0);
    bool is_valid;
    if (kind < 0)
        is_valid = edges >= 0 && parse_edges(parser, &in, edges, shape) && parse_rounding(parser, &in, shape);
    else if (shape->type == CSS_SHAPE_INSET)
        is_valid = parse_four(parser, &in, CSS_ACCEPT_ANY, shape->inset) && parse_rounding(parser, &in, shape);
    else
        is_valid = (shape->type <= CSS_SHAPE_ELLIPSE ? parse_oval : parse_outline)(parser, &in, shape);
    return is_valid && css_at_end(&in);
}

static bool parse_shape(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    static const char boxes[] = "border-box padding-box content-box fill-box stroke-box view-box";
    if (css_take_ident(in, "none"))
        return true;
    struct css_shape *shape = css_new(&parser->pool, struct css_shape, 1);
    *shape = (struct css_shape){ CSS_SHAPE_BOX, CSS_BORDER_BOX, CSS_NONZERO, .text = css_parse_url(parser, in) };
    value->object = shape;
    if (shape->text) {
        shape->type = CSS_SHAPE_URL;
        return true;
    }
    bool has_box = css_parse_keyword(in, boxes, &shape->box);
    const struct css_token *function = css_take_type(in, CSS_TOKEN_FUNCTION);
    if (!has_box)
        css_parse_keyword(in, boxes, &shape->box);
    return function ? parse_shape_function(parser, function, shape) : has_box;
}

static void write_inset(GString *out, const struct css_shape *shape)
{
    bool is_rounded = false;
    for (size_t i = 0; i < 4; i++) {
        css_write_separator(out, i, " ");
        css_write_length(out, shape->inset[i]);
        is_rounded |= css_length_resolve(shape->radii[i].x, 100) != 0;
    }
    for (size_t i = 0; is_rounded && i < 8; i++) {
        g_string_append(out, i == 0 ? " round " : i == 4 ? " / " : " ");
        css_write_length(out, i < 4 ? shape->radii[i].x : shape->radii[i - 4].y);
    }
}

static void write_shape_function(GString *out, const struct css_shape *shape)
{
    str_append(out, css_word_at(shape_names, (int)shape->type - CSS_SHAPE_INSET));
    g_string_append(out, shape->fill_rule == CSS_EVENODD ? "(evenodd, " : "(");
    if (shape->type == CSS_SHAPE_INSET)
        write_inset(out, shape);
    if (shape->type == CSS_SHAPE_CIRCLE)
        css_write_length(out, shape->radius.x);
    if (shape->type == CSS_SHAPE_ELLIPSE)
        css_write_point(out, shape->radius);
    if (shape->type == CSS_SHAPE_CIRCLE || shape->type == CSS_SHAPE_ELLIPSE)
        css_write_point(g_string_append(out, " at "), shape->center);
    if (shape->type == CSS_SHAPE_PATH)
        css_write_string(out, str_from(shape->text));
    for (size_t i = 0; i < shape->point_count; i++) {
        css_write_separator(out, i, ", ");
        css_write_point(out, shape->points[i]);
    }
    g_string_append(out, shape->box == CSS_BORDER_BOX ? ")" : ") ");
}

static void write_shape(const struct css_writer *writer, const union css_value *value)
{
    const struct css_shape *shape = value->object;
    if (!shape)
        g_string_append(writer->out, "none");
    else if (shape->type == CSS_SHAPE_URL)
        css_write_url(writer->out, str_from(shape->text));
    else if (shape->type != CSS_SHAPE_BOX)
        write_shape_function(writer->out, shape);
    if (shape && (shape->type == CSS_SHAPE_BOX || shape->box != CSS_BORDER_BOX))
        g_string_append(writer->out, css_keyword_name(shape->box));
}

static bool mix_point(struct css_mixer *mixer, struct css_point from, struct css_point to, struct css_point *point)
{
    return css_mix_length(mixer, from.x, to.x, &point->x) && css_mix_length(mixer, from.y, to.y, &point->y);
}

static bool mix_shape(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                      union css_value *value)
{
    const struct css_shape *a = from->object, *b = to->object;
    if (!a || !b || a->type != b->type || a->box != b->box || a->text || a->point_count != b->point_count)
        return false;
    struct css_shape *shape = css_new(&mixer->pool, struct css_shape, 1);
    struct css_point *points = css_new(&mixer->pool, struct css_point, a->point_count);
    *shape = *a;
    shape->points = points;
    value->object = shape;
    bool is_mixed = mix_point(mixer, a->center, b->center, &shape->center) &&
                    mix_point(mixer, a->radius, b->radius, &shape->radius);
    for (size_t i = 0; i < 4; i++)
        is_mixed &= css_mix_length(mixer, a->inset[i], b->inset[i], &shape->inset[i]) &&
                    mix_point(mixer, a->radii[i], b->radii[i], &shape->radii[i]);
    for (size_t i = 0; i < a->point_count; i++)
        is_mixed &= mix_point(mixer, a->points[i], b->points[i], &points[i]);
    return is_mixed;
}

const struct css_type css_type_shape = { CSS_OBJECT, parse_shape, write_shape, mix_shape };
