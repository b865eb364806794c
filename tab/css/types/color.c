/* https://drafts.csswg.org/css-color-5/
 * Departs: a computed colour is always 8-bit sRGB, clipped to that gamut. */
#include "tab/css/property.h"
#include "tab/css/types/color_space.h"

#include <float.h>
#include <math.h>

static const struct named_color {
    const char *name;
    uint32_t light, dark;
} named_colors[] = {
#define CSS_NAMED_COLOR(name, rgb) { name, rgb, rgb },
#define CSS_SYSTEM_COLOR(name, light, dark) { name, light, dark },
#include "tab/css/colors.def"
#undef CSS_NAMED_COLOR
#undef CSS_SYSTEM_COLOR
};

static const struct color_function {
    const char *name;
    enum color_space space;
    const char *channel_names;
    double full[3]; /* what 100% means; 0 for a hue */
    bool takes_commas;
} color_functions[] = {
    { "rgb", SPACE_SRGB, "r g b alpha", { 255, 255, 255 }, true },
    { "rgba", SPACE_SRGB, "r g b alpha", { 255, 255, 255 }, true },
    { "hsl", SPACE_HSL, "h s l alpha", { 0, 100, 100 }, true },
    { "hsla", SPACE_HSL, "h s l alpha", { 0, 100, 100 }, true },
    { "oklch", SPACE_OKLCH, "l c h alpha", { 1, 0.4, 0 } },
    { "oklab", SPACE_OKLAB, "l a b alpha", { 1, 0.4, 0.4 } },
    { "hwb", SPACE_HWB, "h w b alpha", { 0, 100, 100 } },
    { "lab", SPACE_LAB, "l a b alpha", { 100, 125, 125 } },
    { "lch", SPACE_LCH, "l c h alpha", { 100, 150, 0 } },
    { "color", SPACE_XYZ, NULL, { 1, 1, 1 } },
};

static bool read_color(struct css_parser *parser, struct css_tokens *in, struct color *color);

static struct color widen(struct css_color color)
{
    return (struct color){ SPACE_SRGB, { color.r / 255.0, color.g / 255.0, color.b / 255.0, color.a / 255.0 } };
}

static uint8_t to_byte(double channel)
{
    return isnan(channel) ? 0 : (uint8_t)(CLAMP(channel, 0, 1) * 255 + 0.500001);
}

static struct css_color narrow(struct color color)
{
    color = color_convert(color, SPACE_SRGB);
    const double *c = color.channels;
    return (struct css_color){ to_byte(c[0]), to_byte(c[1]), to_byte(c[2]), to_byte(c[COLOR_ALPHA]), false };
}

static bool read_hex(struct str text, struct css_color *color)
{
    if (text.length != 3 && text.length != 4 && text.length != 6 && text.length != 8)
        return false;
    size_t width = text.length > 4 ? 2 : 1;
    uint8_t bytes[4] = { [3] = 255 };
    for (size_t i = 0; i < text.length / width; i++) {
        int high = g_ascii_xdigit_value(text.data[i * width]),
            low = g_ascii_xdigit_value(text.data[i * width + width - 1]);
        if (high < 0 || low < 0)
            return false;
        bytes[i] = (uint8_t)(high * 16 + low);
    }
    *color = (struct css_color){ bytes[0], bytes[1], bytes[2], bytes[3], false };
    return true;
}

static bool is_dark(struct css_parser *parser)
{
    struct css_context context = css_use_context(parser, 0);
    unsigned scheme = context.style->inherited->color_scheme;
    return scheme & CSS_SCHEME_DARK && (context.media->prefers_dark || !(scheme & CSS_SCHEME_LIGHT));
}

static int compare_name(const void *key, const void *row)
{
    return css_compare_word(*(const struct str *)key, ((const struct named_color *)row)->name);
}

static bool read_name(struct css_parser *parser, struct str name, struct css_color *color)
{
    const struct named_color *row = bsearch(&name, named_colors, G_N_ELEMENTS(named_colors), sizeof *row, compare_name);
    if (!row) {
        *color = (struct css_color){ .is_current = str_is_nocase(name, "currentcolor") };
        return color->is_current || str_is_nocase(name, "transparent");
    }
    uint32_t rgb = row->light != row->dark && is_dark(parser) ? row->dark : row->light;
    *color = (struct css_color){ (uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255, false };
    return true;
}

static struct css_color current_color(struct css_parser *parser)
{
    struct css_context context = css_use_context(parser, 0);
    return (parser->property == &css_properties[CSS_PROP_COLOR] ? context.parent : context.style)->text->color;
}

static bool read_channel(struct css_parser *parser, struct css_tokens *in, double full, double *channel)
{
    *channel = NAN;
    if (css_take_ident(in, "none") || css_parse_number(parser, in, channel))
        return true;
    if (!full)
        return css_parse_angle(parser, in, channel);
    if (!css_parse_numeric(parser, in, CSS_IS_PERCENT, -FLT_MAX, FLT_MAX, channel))
        return false;
    *channel *= full / 100;
    return true;
}

static bool read_channels(struct css_parser *parser, struct css_tokens in, const struct color_function *function,
                          double *c)
{
    bool has_commas = function->takes_commas && !parser->channel_names && css_count_pieces(in) > 1;
    for (int i = 0; i < 3; i++) {
        if ((i && has_commas && !css_take_delim(&in, ',')) || !read_channel(parser, &in, function->full[i], &c[i]))
            return false;
    }
    if (css_take_delim(&in, has_commas ? ',' : '/') && !read_channel(parser, &in, 1, &c[COLOR_ALPHA]))
        return false;
    return css_at_end(&in);
}

static void clamp_channels(struct color *color)
{
    double *c = color->channels;
    c[COLOR_ALPHA] = CLAMP(c[COLOR_ALPHA], 0, 1);
    if (color->space == SPACE_HSL || color->space >= SPACE_LCH)
        c[1] = c[1] < 0 ? 0 : c[1];
    if (color->space == SPACE_HSL) {
        c[1] = c[1] > 100 ? 100 : c[1];
        c[2] = CLAMP(c[2], 0, 100);
    }
}

static bool read_channel_function(struct css_parser *parser, struct css_tokens in,
                                  const struct color_function *function, struct color *color)
{
    struct color origin = { .channels[COLOR_ALPHA] = 1 };
    bool is_relative = css_take_ident(&in, "from");
    if (is_relative && !read_color(parser, &in, &origin))
        return false;
    int space = function->channel_names ? (int)function->space : css_take_word(&in, COLOR_SPACE_NAMES);
    if (space < 0 || (!function->channel_names && space > SPACE_XYZ))
        return false;

    double unit = function->space == SPACE_SRGB ? 255 : 1;
    if (is_relative) {
        origin = color_convert(origin, space);
        for (int i = 0; i < 3; i++)
            origin.channels[i] = isnan(origin.channels[i]) ? 0 : origin.channels[i] * unit;
        parser->channels = origin.channels;
        parser->channel_names = function->channel_names ? function->channel_names
                                : space < SPACE_XYZ_D50 ? "r g b alpha"
                                                        : "x y z alpha";
    }
    *color = (struct color){ space, { [COLOR_ALPHA] = origin.channels[COLOR_ALPHA] } };
    bool is_valid = read_channels(parser, in, function, color->channels);
    parser->channel_names = NULL;
    parser->channels = NULL;
    for (int i = 0; i < 3; i++)
        color->channels[i] /= unit;
    clamp_channels(color);
    return is_valid;
}

static bool read_interpolation(struct css_tokens *in, int *space, int *method)
{
    *space = css_take_word(in, COLOR_SPACE_NAMES);
    *method = *space >= SPACE_HSL ? css_take_word(in, "shorter longer increasing decreasing") : -1;
    return *space >= 0 && (*method < 0 || css_take_ident(in, "hue"));
}

bool css_parse_interpolation(struct css_tokens *in, struct css_image *gradient)
{
    struct css_tokens rest = *in;
    int space, method;
    if (!css_take_ident(&rest, "in") || !read_interpolation(&rest, &space, &method))
        return false;
    gradient->color_space = (uint8_t)space;
    gradient->hue_method = (uint8_t)MAX(method, HUE_SHORTER);
    *in = rest;
    return true;
}

void css_write_interpolation(GString *out, const struct css_image *gradient)
{
    static const char *const methods[] = { "", "longer hue ", "increasing hue ", "decreasing hue " };
    if (gradient->color_space != SPACE_SRGB)
        g_string_append_printf(out, "in %.*s %s", STR_ARG(css_word_at(COLOR_SPACE_NAMES, gradient->color_space)),
                               methods[gradient->hue_method]);
}

struct css_color css_gradient_color(const struct css_image *gradient, struct css_color from, struct css_color to,
                                    double progress)
{
    return narrow(color_mix(widen(from), widen(to), progress, gradient->color_space, gradient->hue_method));
}

/* The share stays NaN if none is given. */
static bool read_ingredient(struct css_parser *parser, struct css_tokens *in, struct color *color, double *share)
{
    bool has_share = css_parse_numeric(parser, in, CSS_IS_PERCENT, 0, 100, share);
    if (!read_color(parser, in, color))
        return false;
    if (!has_share)
        css_parse_numeric(parser, in, CSS_IS_PERCENT, 0, 100, share);
    return true;
}

static bool read_mix(struct css_parser *parser, struct css_tokens in, struct color *color)
{
    int space = SPACE_OKLAB, method = HUE_SHORTER;
    if (css_take_ident(&in, "in") && !(read_interpolation(&in, &space, &method) && css_take_delim(&in, ',')))
        return false;
    struct color first, second;
    double a = NAN, b = NAN;
    if (!read_ingredient(parser, &in, &first, &a) || !css_take_delim(&in, ',') ||
        !read_ingredient(parser, &in, &second, &b))
        return false;
    a = !isnan(a) ? a : isnan(b) ? 50 : 100 - b;
    b = isnan(b) ? 100 - a : b;
    *color = color_mix(first, second, a + b ? b / (a + b) : 0.5, space, MAX(method, HUE_SHORTER));
    color->channels[COLOR_ALPHA] *= MIN(a + b, 100) / 100;
    return css_at_end(&in);
}

static bool read_light_dark(struct css_parser *parser, struct css_tokens in, struct color *color)
{
    struct color dark;
    if (!read_color(parser, &in, color) || !css_take_delim(&in, ',') || !read_color(parser, &in, &dark))
        return false;
    if (is_dark(parser))
        *color = dark;
    return css_at_end(&in);
}

static bool read_function(struct css_parser *parser, const struct css_token *token, struct color *color)
{
    for (size_t i = 0; i < G_N_ELEMENTS(color_functions); i++) {
        if (str_is_nocase(token->text, color_functions[i].name))
            return read_channel_function(parser, css_inside(token), &color_functions[i], color);
    }
    if (str_is_nocase(token->text, "color-mix"))
        return read_mix(parser, css_inside(token), color);
    return str_is_nocase(token->text, "light-dark") && read_light_dark(parser, css_inside(token), color);
}

static bool read_color(struct css_parser *parser, struct css_tokens *in, struct color *color)
{
    if (css_peek(in)->type == CSS_TOKEN_FUNCTION)
        return read_function(parser, css_take(in), color);
    struct css_color simple;
    if (!css_parse_color_value(parser, in, &simple))
        return false;
    *color = widen(simple.is_current ? current_color(parser) : simple);
    return true;
}

bool css_parse_color_value(struct css_parser *parser, struct css_tokens *in, struct css_color *color)
{
    const struct css_token *token = css_peek(in);
    struct color precise;
    struct css_color result;
    if (token->type == CSS_TOKEN_FUNCTION && read_function(parser, token, &precise))
        result = narrow(precise);
    else if (!(token->type == CSS_TOKEN_HASH && read_hex(token->text, &result)) &&
             !(token->type == CSS_TOKEN_IDENT && read_name(parser, token->text, &result)) &&
             !(parser->allows_quirks && token->source.length % 3 == 0 && read_hex(token->source, &result)))
        return false;
    *color = result;
    return css_take(in);
}

bool css_parse_color(struct str text, struct css_color *color)
{
    CSS_TOKENIZE(in, text);
    struct css_parser parser = { 0 };
    bool is_valid = css_parse_color_value(&parser, &in, color) && css_at_end(&in);
    css_pool_release(&parser.pool);
    return is_valid;
}

void css_write_color(const struct css_writer *writer, struct css_color color)
{
    if (writer->style)
        color = css_style_color(writer->style, color);
    if (color.is_current) {
        g_string_append(writer->out, "currentcolor");
        return;
    }
    css_write_dimension(g_string_append(writer->out, color.a == 255 ? "rgb(" : "rgba("), color.r, ", ");
    css_write_dimension(writer->out, color.g, ", ");
    css_write_number(writer->out, color.b);
    if (color.a != 255) {
        double rounded = round(color.a / 2.55) / 100;
        g_string_append(writer->out, ", ");
        css_write_number(writer->out, to_byte(rounded) == color.a ? rounded : round(color.a / 0.255) / 1000);
    }
    g_string_append_c(writer->out, ')');
}

struct css_color css_mix_color(const struct css_mixer *mixer, struct css_color from, struct css_color to)
{
    if (from.is_current && to.is_current)
        return from;
    return narrow(color_mix(widen(from.is_current ? mixer->current_color : from),
                            widen(to.is_current ? mixer->current_color : to), mixer->progress, SPACE_SRGB,
                            HUE_SHORTER));
}

static bool parse_color(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_word(in, parser->property->keywords) >= 0)
        value->color.is_current = true;
    else if (!css_parse_color_value(parser, in, &value->color))
        return false;
    if (value->color.is_current && parser->property == &css_properties[CSS_PROP_COLOR])
        value->color = current_color(parser);
    return true;
}

static void write_color(const struct css_writer *writer, const union css_value *value)
{
    if (value->color.is_current && writer->property == &css_properties[CSS_PROP_ACCENT_COLOR])
        g_string_append(writer->out, "auto");
    else
        css_write_color(writer, value->color);
}

static bool mix_color(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                      union css_value *value)
{
    value->color = css_mix_color(mixer, from->color, to->color);
    return true;
}

const struct css_type css_type_color = { CSS_PLAIN(color), parse_color, write_color, mix_color };

static bool parse_paint(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    struct css_paint *paint = &value->paint;
    paint->url = css_parse_url(parser, in);
    if (css_parse_color_value(parser, in, &paint->color))
        return true;
    bool is_none = css_take_word(in, "none context-fill context-stroke") >= 0;
    paint->is_none = is_none && !paint->url;
    return is_none || paint->url;
}

static void write_paint(const struct css_writer *writer, const union css_value *value)
{
    const struct css_paint *paint = &value->paint;
    bool has_fallback = paint->color.a || paint->color.is_current;
    if (paint->url) {
        css_write_url(writer->out, str_from(paint->url));
        css_write_separator(writer->out, has_fallback, " ");
    }
    if (paint->is_none)
        g_string_append(writer->out, "none");
    else if (!paint->url || has_fallback)
        css_write_color(writer, paint->color);
}

static bool mix_paint(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                      union css_value *value)
{
    value->paint.color = css_mix_color(mixer, from->paint.color, to->paint.color);
    return !from->paint.url && !to->paint.url && !from->paint.is_none && !to->paint.is_none;
}

const struct css_type css_type_paint = { sizeof(struct css_paint), CSS_STORES_OBJECT, parse_paint, write_paint,
                                         mix_paint };

static bool parse_reference(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    value->object = css_parse_url(parser, in);
    return value->object || css_take_ident(in, "none");
}

static void write_reference(const struct css_writer *writer, const union css_value *value)
{
    if (value->object)
        css_write_url(writer->out, str_from(value->object));
    else
        g_string_append(writer->out, "none");
}

const struct css_type css_type_reference = { CSS_OBJECT, parse_reference, write_reference };
