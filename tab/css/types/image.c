/* Images, gradients, and the parts of a background layer: https://drafts.csswg.org/css-images-4/ */
#include "tab/css/property.h"

#include <float.h>
#include <math.h>

enum position_part { PART_LEFT, PART_RIGHT, PART_TOP, PART_BOTTOM, PART_CENTER, PART_OFFSET };

static int take_position_part(struct css_parser *parser, struct css_tokens *in)
{
    struct css_length offset;
    int word = css_take_word(in, "left right top bottom center");
    return word < 0 && css_parse_length(parser, in, CSS_ACCEPT_ANY, &offset) ? PART_OFFSET : word;
}

static bool is_vertical(int part)
{
    return part == PART_TOP || part == PART_BOTTOM;
}

/* An axis that is left out is empty, and means `center`. */
static bool split_position(struct css_parser *parser, struct css_tokens *in, int most, struct css_tokens *x,
                           struct css_tokens *y)
{
    struct css_tokens rest = *in;
    const struct css_token *starts[5] = { rest.next };
    int parts[4], count = 0;
    while (count < most && (parts[count] = take_position_part(parser, &rest)) >= 0)
        starts[++count] = rest.next;
    if (!count)
        return false;
    int second = count > 2 && parts[1] == PART_OFFSET ? 2 : 1;
    int a = parts[0], b = second < count ? parts[second] : PART_CENTER;
    if (count > 2 && (a == PART_OFFSET || b == PART_OFFSET || count - second > 2 ||
                      (count - second == 2 && parts[count - 1] != PART_OFFSET)))
        return false;
    bool is_swapped = is_vertical(a) || b <= PART_RIGHT;
    if (is_swapped && (a <= PART_RIGHT || a == PART_OFFSET || is_vertical(b) || b == PART_OFFSET))
        return false;
    *(is_swapped ? y : x) = (struct css_tokens){ starts[0], starts[second] };
    *(is_swapped ? x : y) = (struct css_tokens){ starts[second], starts[count] };
    *in = rest;
    return true;
}

bool css_split_position(struct css_parser *parser, struct css_tokens *in, struct css_tokens *x, struct css_tokens *y)
{
    return split_position(parser, in, 4, x, y);
}

static bool parse_axis(struct css_parser *parser, struct css_tokens *in, const char *edges, struct css_length *length)
{
    *length = css_percent(50);
    if (css_at_end(in) || css_take_ident(in, "center"))
        return true;
    int edge = css_take_word(in, edges);
    if (!css_parse_length(parser, in, CSS_ACCEPT_ANY, length)) {
        *length = css_percent(100 * edge);
        return edge >= 0;
    }
    if (edge == 1)
        *length = css_length_sum(&parser->pool, css_percent(100), 1, *length, -1);
    return true;
}

static bool parse_position_parts(struct css_parser *parser, struct css_tokens *in, int most, struct css_point *point)
{
    struct css_tokens x, y;
    return split_position(parser, in, most, &x, &y) && parse_axis(parser, &x, "left right", &point->x) &&
           parse_axis(parser, &y, "top bottom", &point->y);
}

bool css_parse_position(struct css_parser *parser, struct css_tokens *in, struct css_point *point)
{
    return parse_position_parts(parser, in, 4, point);
}

static bool parse_position(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return css_parse_position(parser, in, &value->point);
}

static void write_position(const struct css_writer *writer, const union css_value *value)
{
    css_write_point(writer->out, value->point);
}

const struct css_type css_type_position = { sizeof(struct css_point), CSS_STORES_POINT, parse_position, write_position,
                                            css_mix_points };

static bool parse_transform_origin(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    float depth;
    if (!parse_position_parts(parser, in, 2, &value->point))
        return false;
    css_parse_pixels(parser, in, CSS_ACCEPT_NEGATIVE, &depth);
    return true;
}

const struct css_type css_type_transform_origin = { sizeof(struct css_point), CSS_STORES_POINT, parse_transform_origin,
                                                    write_position, css_mix_points };

static bool parse_position_x(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return parse_axis(parser, in, "left right", &value->length);
}

static bool parse_position_y(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return parse_axis(parser, in, "top bottom", &value->length);
}

static void write_axis(const struct css_writer *writer, const union css_value *value)
{
    css_write_length(writer->out, value->length);
}

static bool mix_axis(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                     union css_value *value)
{
    return css_mix_length(mixer, from->length, to->length, &value->length);
}

const struct css_type css_type_position_x = { sizeof(struct css_length), CSS_STORES_LENGTH, parse_position_x,
                                              write_axis, mix_axis };
const struct css_type css_type_position_y = { sizeof(struct css_length), CSS_STORES_LENGTH, parse_position_y,
                                              write_axis, mix_axis };

static bool parse_extent(struct css_parser *parser, struct css_tokens *in, struct css_length *length)
{
    return css_parse_keyword(in, "auto", &length->kind) || css_parse_length(parser, in, CSS_ACCEPT_PERCENT, length);
}

static bool parse_layer_size(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    value->point.y.kind = CSS_AUTO;
    if (css_parse_keyword(in, "cover contain", &value->point.x.kind))
        return true;
    if (!parse_extent(parser, in, &value->point.x))
        return false;
    parse_extent(parser, in, &value->point.y);
    return true;
}

static void write_layer_size(const struct css_writer *writer, const union css_value *value)
{
    if (css_length_is_auto(value->point.y))
        css_write_length(writer->out, value->point.x);
    else
        css_write_point(writer->out, value->point);
}

const struct css_type css_type_layer_size = { sizeof(struct css_point), CSS_STORES_POINT, parse_layer_size,
                                              write_layer_size, css_mix_points };

static bool parse_layer_repeat(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    const char *styles = parser->property->keywords;
    int axis = parser->property->flags & CSS_COMMA_LIST ? css_take_word(in, "repeat-x repeat-y") : -1;
    if (axis >= 0) {
        value->pair[axis] = CSS_REPEAT;
        value->pair[!axis] = CSS_NO_REPEAT;
        return true;
    }
    if (!css_parse_keyword(in, styles, &value->pair[0]))
        return false;
    value->pair[1] = value->pair[0];
    css_parse_keyword(in, styles, &value->pair[1]);
    return true;
}

static void write_layer_repeat(const struct css_writer *writer, const union css_value *value)
{
    css_keyword x = value->pair[0], y = value->pair[1];
    if (x == y)
        g_string_append(writer->out, css_keyword_name(x));
    else if ((x == CSS_REPEAT && y == CSS_NO_REPEAT) || (x == CSS_NO_REPEAT && y == CSS_REPEAT))
        g_string_append(writer->out, x == CSS_REPEAT ? "repeat-x" : "repeat-y");
    else
        g_string_append_printf(writer->out, "%s %s", css_keyword_name(x), css_keyword_name(y));
}

const struct css_type css_type_layer_repeat = { CSS_PLAIN(pair), parse_layer_repeat, write_layer_repeat };

/* -webkit-mask-composite has Porter and Duff's names for the same four. */
static bool parse_composite(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    static const css_keyword operators[] = { CSS_ADD,       CSS_SUBTRACT, CSS_INTERSECT,
                                             CSS_INTERSECT, CSS_EXCLUDE,  CSS_EXCLUDE };
    int legacy = css_take_word(in, "source-over source-out source-in destination-in xor destination-out");
    value->keyword = operators[MAX(legacy, 0)];
    return legacy >= 0 || css_type_keyword.parse(parser, in, value);
}

const struct css_type css_type_composite = { CSS_PLAIN(keyword), parse_composite, css_write_keyword };

static bool parse_image_edge(struct css_parser *parser, struct css_tokens *in, struct css_length *edge)
{
    const struct css_property *property = parser->property;
    bool is_slice = property == &css_properties[CSS_PROP_BORDER_IMAGE_SLICE];
    double number;
    if (css_parse_numeric(parser, in, CSS_IS_NUMBER, 0, FLT_MAX, &number)) {
        *edge = (struct css_length){ .kind = CSS_NUMBER, .px = (float)number };
        return true;
    }
    if (is_slice && css_peek(in)->type == CSS_TOKEN_DIMENSION)
        return false;
    return (!is_slice && css_parse_keyword(in, property->keywords, &edge->kind)) ||
           css_parse_length(parser, in, property->flags & CSS_NO_PERCENT ? 0 : CSS_ACCEPT_PERCENT, edge);
}

static bool parse_image_edges(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    struct css_image_edges *edges = css_new(&parser->pool, struct css_image_edges, 1);
    bool may_fill = parser->property == &css_properties[CSS_PROP_BORDER_IMAGE_SLICE];
    value->object = edges;
    edges->fills = may_fill && css_take_ident(in, "fill");
    int count = 0;
    while (count < 4 && parse_image_edge(parser, in, &edges->side[count]))
        count++;
    for (int i = count; count && i < 4; i++)
        edges->side[i] = edges->side[MAX(i - 2, 0)];
    edges->fills = edges->fills || (may_fill && css_take_ident(in, "fill"));
    return count;
}

static void write_image_edges(const struct css_writer *writer, const union css_value *value)
{
    const struct css_image_edges *edges = value->object;
    size_t count = 4;
    while (count > 1 && css_same_length(edges->side[count - 1], edges->side[count > 2 ? count - 3 : 0]))
        count--;
    for (size_t i = 0; i < count; i++)
        css_write_length(g_string_append(writer->out, i ? " " : ""), edges->side[i]);
    g_string_append(writer->out, edges->fills ? " fill" : "");
}

const struct css_type css_type_image_edges = { CSS_OBJECT, parse_image_edges, write_image_edges };

static bool parse_stop_position(struct css_parser *parser, struct css_tokens *in, const struct css_image *image,
                                struct css_length *position)
{
    double number;
    if (image->type != CSS_IMAGE_CONIC)
        return css_parse_length(parser, in, CSS_ACCEPT_ANY, position);
    if (css_parse_angle(parser, in, &number))
        number /= 3.6;
    else if (!css_parse_numeric(parser, in, CSS_IS_PERCENT, -FLT_MAX, FLT_MAX, &number))
        return false;
    *position = css_percent(number);
    return true;
}

static bool parse_stops(struct css_parser *parser, struct css_tokens in, struct css_image *image)
{
    struct css_color_stop *stops = css_new(&parser->pool, struct css_color_stop, 2 * css_count_pieces(in)),
                          *stop = stops;
    do {
        stop->position.kind = CSS_AUTO;
        stop->is_hint = !css_parse_color_value(parser, &in, &stop->color);
        bool has_position = parse_stop_position(parser, &in, image, &stop->position);
        if (stop->is_hint && (!has_position || stop == stops || stop[-1].is_hint))
            return false;
        stop++;
        if (!stop[-1].is_hint && parse_stop_position(parser, &in, image, &stop->position)) {
            stop->color = stop[-1].color;
            stop++;
        }
    } while (css_take_delim(&in, ','));
    image->stops = stops;
    image->stop_count = (size_t)(stop - stops);
    return css_at_end(&in) && !stop[-1].is_hint;
}

/* `sign` is -1 where the sides say where the gradient starts. */
static bool parse_sides(struct css_tokens *in, int sign, struct css_image *image)
{
    int x = 0, y = 0;
    for (int side; (side = css_take_word(in, "left right top bottom")) >= 0;) {
        int *axis = is_vertical(side) ? &y : &x;
        if (*axis)
            return false;
        *axis = sign * (side % 2 ? 1 : -1);
    }
    if (x && y) {
        image->corner_x = (int8_t)x;
        image->corner_y = (int8_t)y;
    } else if (x || y < 0) {
        image->angle_deg = x > 0 ? 90 : x < 0 ? 270 : 0;
    }
    return x || y;
}

static bool parse_linear_prelude(struct css_parser *parser, struct css_tokens *in, bool is_legacy,
                                 struct css_image *image)
{
    double angle;
    image->angle_deg = 180;
    if (css_parse_angle(parser, in, &angle))
        image->angle_deg = (float)(is_legacy ? 90 - angle : angle);
    else if (is_legacy)
        parse_sides(in, -1, image);
    else if (css_take_ident(in, "to"))
        return parse_sides(in, 1, image);
    return true;
}

static bool parse_radial_prelude(struct css_parser *parser, struct css_tokens *in, struct css_image *image)
{
    int shape = css_take_word(in, "ellipse circle"), radii = 0;
    image->extent = CSS_FARTHEST_CORNER;
    if (!css_parse_keyword(in, "closest-side closest-corner farthest-side farthest-corner", &image->extent) &&
        css_parse_length(parser, in, CSS_ACCEPT_PERCENT, &image->radius.x)) {
        image->extent = CSS_LENGTH;
        image->radius.y = image->radius.x;
        radii = 1 + css_parse_length(parser, in, CSS_ACCEPT_PERCENT, &image->radius.y);
    }
    if (shape < 0)
        shape = css_take_word(in, "ellipse circle");
    image->is_circle = shape < 0 ? radii == 1 : shape;
    return !radii || (image->is_circle ? radii == 1 && image->radius.x.kind == CSS_LENGTH : radii == 2);
}

static bool parse_conic_prelude(struct css_parser *parser, struct css_tokens *in, struct css_image *image)
{
    double angle = 0;
    bool is_valid = !css_take_ident(in, "from") || css_parse_angle(parser, in, &angle);
    image->angle_deg = (float)angle;
    return is_valid;
}

static bool parse_gradient(struct css_parser *parser, struct css_tokens in, bool is_legacy, struct css_image *image)
{
    const struct css_token *start = in.next;
    bool has_space = css_parse_interpolation(&in, image);
    if (!(image->type == CSS_IMAGE_LINEAR   ? parse_linear_prelude(parser, &in, is_legacy, image)
          : image->type == CSS_IMAGE_RADIAL ? parse_radial_prelude(parser, &in, image)
                                            : parse_conic_prelude(parser, &in, image)))
        return false;
    image->center = (struct css_point){ css_percent(50), css_percent(50) };
    if (image->type != CSS_IMAGE_LINEAR && css_take_ident(&in, "at") &&
        !css_parse_position(parser, &in, &image->center))
        return false;
    if (!has_space)
        css_parse_interpolation(&in, image);
    return (in.next == start || css_take_delim(&in, ',')) && parse_stops(parser, in, image);
}

static struct css_image *new_url_image(struct css_parser *parser, struct str url)
{
    struct css_image *image = css_new(&parser->pool, struct css_image, 1);
    image->url = css_resolve_url(parser, url);
    return image;
}

/* Departs: takes the option of the lowest resolution, since an image here has one pixel for each CSS pixel. */
static const struct css_image *parse_image_set(struct css_parser *parser, struct css_tokens in)
{
    const struct css_image *best = NULL, *image;
    double best_resolution = INFINITY;
    do {
        const struct css_token *string = css_take_type(&in, CSS_TOKEN_STRING);
        if (string)
            image = new_url_image(parser, string->text);
        else if (!css_parse_image(parser, &in, &image))
            return NULL;
        double resolution = 1;
        struct css_tokens type = { 0 };
        while (css_take_function(&in, "type", &type) ||
               css_parse_numeric(parser, &in, CSS_IS_RESOLUTION, 0, FLT_MAX, &resolution))
            continue;
        if (!css_at_end(&type) &&
            css_word_index(type.next->text, "image/png image/jpeg image/gif image/webp image/svg+xml") < 0)
            resolution = FLT_MAX;
        if (resolution < best_resolution) {
            best = image;
            best_resolution = resolution;
        }
    } while (css_take_delim(&in, ','));
    return css_at_end(&in) ? best : NULL;
}

static bool take_prefix(struct str *name, const char *prefix)
{
    if (!str_has_prefix_nocase(*name, prefix))
        return false;
    *name = str_slice(*name, strlen(prefix), name->length);
    return true;
}

static const struct css_image *parse_image_function(struct css_parser *parser, const struct css_token *token)
{
    struct str name = token->text;
    bool is_legacy = take_prefix(&name, "-webkit-");
    if (str_is_nocase(name, "image-set"))
        return parse_image_set(parser, css_inside(token));
    bool repeats = take_prefix(&name, "repeating-");
    int kind = css_word_index(name, "linear-gradient radial-gradient conic-gradient");
    if (kind < 0)
        return NULL;
    struct css_image *image = css_new(&parser->pool, struct css_image, 1);
    image->type = CSS_IMAGE_LINEAR + kind;
    image->repeats = repeats;
    return parse_gradient(parser, css_inside(token), is_legacy, image) ? image : NULL;
}

bool css_parse_image(struct css_parser *parser, struct css_tokens *in, const struct css_image **image)
{
    struct str url;
    if (css_take_url(in, &url))
        return (*image = new_url_image(parser, url));
    *image = css_peek(in)->type == CSS_TOKEN_FUNCTION ? parse_image_function(parser, in->next) : NULL;
    return *image && css_take(in);
}

static void write_linear_prelude(GString *out, const struct css_image *image)
{
    if (image->corner_x)
        g_string_append_printf(out, "to %s %s ", image->corner_x > 0 ? "right" : "left",
                               image->corner_y > 0 ? "bottom" : "top");
    else if (image->angle_deg != 180)
        css_write_dimension(out, image->angle_deg, "deg ");
}

static void write_round_prelude(GString *out, const struct css_image *image)
{
    if (image->type == CSS_IMAGE_CONIC) {
        if (image->angle_deg)
            css_write_dimension(g_string_append(out, "from "), image->angle_deg, "deg ");
    } else if (image->extent == CSS_LENGTH) {
        if (image->is_circle)
            css_write_length(out, image->radius.x);
        else
            css_write_point(out, image->radius);
        g_string_append_c(out, ' ');
    } else {
        g_string_append(out, image->is_circle ? "circle " : "");
        if (image->extent != CSS_FARTHEST_CORNER)
            g_string_append_printf(out, "%s ", css_keyword_name(image->extent));
    }
    struct css_point center = image->center;
    if (center.x.kind == CSS_CALC || center.y.kind == CSS_CALC || center.x.percent != 50 || center.y.percent != 50 ||
        center.x.px || center.y.px) {
        css_write_point(g_string_append(out, "at "), center);
        g_string_append_c(out, ' ');
    }
}

void css_write_image(const struct css_writer *writer, const struct css_image *image)
{
    static const char *const names[] = { [CSS_IMAGE_LINEAR] = "linear", "radial", "conic" };
    GString *out = writer->out;
    if (image->type == CSS_IMAGE_URL) {
        css_write_url(out, str_from(image->url));
        return;
    }
    g_string_append_printf(out, "%s%s-gradient(", image->repeats ? "repeating-" : "", names[image->type]);
    size_t start = out->len;
    (image->type == CSS_IMAGE_LINEAR ? write_linear_prelude : write_round_prelude)(out, image);
    css_write_interpolation(out, image);
    if (out->len > start)
        g_string_insert_c(out, (gssize)out->len - 1, ',');
    for (size_t i = 0; i < image->stop_count; i++) {
        const struct css_color_stop *stop = &image->stops[i];
        css_write_separator(out, i, ", ");
        if (!stop->is_hint)
            css_write_color(writer, stop->color);
        if (!css_length_is_auto(stop->position))
            css_write_length(g_string_append(out, stop->is_hint ? "" : " "), stop->position);
    }
    g_string_append_c(out, ')');
}

static bool parse_image(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    const struct css_image *image = NULL;
    bool is_valid = css_take_ident(in, "none") || css_parse_image(parser, in, &image);
    value->object = image;
    return is_valid;
}

static void write_image(const struct css_writer *writer, const union css_value *value)
{
    if (value->object)
        css_write_image(writer, value->object);
    else
        g_string_append(writer->out, "none");
}

const struct css_type css_type_image = { CSS_OBJECT, parse_image, write_image };
