/* Keywords, numbers and lengths. */
#include "tab/css/property.h"

#include <float.h>
#include <math.h>

static bool parse_keyword(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return css_parse_keyword(in, parser->property->keywords, &value->keyword);
}

void css_write_keyword(const struct css_writer *writer, const union css_value *value)
{
    g_string_append(writer->out, css_keyword_name(value->keyword));
}

/* Only visibility interpolates: it is visible all the way between. */
static bool mix_keyword(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                        union css_value *value)
{
    value->keyword = mixer->progress <= 0 ? from->keyword : mixer->progress >= 1 ? to->keyword : CSS_VISIBLE;
    return mixer->property == &css_properties[CSS_PROP_VISIBILITY] &&
           (from->keyword == CSS_VISIBLE || to->keyword == CSS_VISIBLE);
}

const struct css_type css_type_keyword = { CSS_PLAIN(keyword), parse_keyword, css_write_keyword, mix_keyword };

static css_keyword display_of(bool is_inline, int inside)
{
    static const css_keyword displays[][2] = {
        { CSS_BLOCK, CSS_INLINE },     { CSS_FLOW_ROOT, CSS_INLINE_BLOCK }, { CSS_FLEX, CSS_INLINE_FLEX },
        { CSS_GRID, CSS_INLINE_GRID }, { CSS_TABLE, CSS_INLINE_TABLE },     { CSS_LIST_ITEM, CSS_LIST_ITEM },
    };
    return displays[inside][is_inline];
}

static bool parse_display(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (in->end - in->next == 1 && parse_keyword(parser, in, value))
        return true;
    int outside = css_take_word(in, "block inline");
    int inside = css_take_word(in, "flow flow-root flex grid table list-item");
    if (outside < 0)
        outside = css_take_word(in, "block inline");
    if (inside < 0)
        return false;
    value->keyword = inside == 0 && css_take_ident(in, "list-item") ? CSS_LIST_ITEM : display_of(outside == 1, inside);
    return true;
}

const struct css_type css_type_display = { CSS_PLAIN(keyword), parse_display, css_write_keyword };

static bool parse_cursor(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    const struct css_image *image;
    while (css_parse_image(parser, in, &image)) {
        css_take_until(in, ',');
        css_take_delim(in, ',');
    }
    return parse_keyword(parser, in, value);
}

const struct css_type css_type_cursor = { CSS_PLAIN(keyword), parse_cursor, css_write_keyword };

static bool parse_paint_order(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    value->keyword = CSS_NORMAL;
    if (css_take_ident(in, "normal"))
        return true;
    const struct css_token *start = in->next;
    for (int word; (word = css_take_word(in, "fill stroke markers")) >= 0;) {
        if (value->keyword == CSS_NORMAL && word < 2)
            value->keyword = word ? CSS_STROKE : CSS_FILL;
    }
    return in->next > start;
}

const struct css_type css_type_paint_order = { CSS_PLAIN(keyword), parse_paint_order, css_write_keyword };

/* The first keyword stands alone, for no bits. Each of the others is the next bit. */
static bool parse_bits(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    for (int word; (word = css_take_word(in, parser->property->keywords)) >= 0;) {
        if (!word)
            return !value->bits;
        if (value->bits & 1 << (word - 1))
            return false;
        value->bits |= 1 << (word - 1);
    }
    return value->bits;
}

static void write_bits(const struct css_writer *writer, const union css_value *value)
{
    if (!value->bits)
        str_append(writer->out, css_word_at(writer->property->keywords, 0));
    for (int bit = 0, count = 0; value->bits >> bit; bit++) {
        if (value->bits >> bit & 1) {
            css_write_separator(writer->out, (size_t)count++, " ");
            str_append(writer->out, css_word_at(writer->property->keywords, bit + 1));
        }
    }
}

const struct css_type css_type_bits = { CSS_PLAIN(bits), parse_bits, write_bits };

/* Keywords that are kept as text. */
static bool parse_words(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    const struct css_token *start = in->next;
    bool takes_several = parser->property == &css_properties[CSS_PROP_TOUCH_ACTION] ||
                         parser->property == &css_properties[CSS_PROP_SCROLLBAR_GUTTER];
    while (css_take_word(in, parser->property->keywords) >= 0 && takes_several)
        continue;
    if (parser->property == &css_properties[CSS_PROP_TEXT_SIZE_ADJUST] && in->next == start)
        css_take_type(in, CSS_TOKEN_PERCENTAGE);
    value->object = css_strdup(&parser->pool, css_source((struct css_tokens){ start, in->next }));
    return in->next > start;
}

static void write_words(const struct css_writer *writer, const union css_value *value)
{
    g_string_append(writer->out, value->object);
}

const struct css_type css_type_words = { CSS_OBJECT, parse_words, write_words };

static bool parse_alignment(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    enum { SAFE, UNSAFE, FIRST, LAST };
    int prefix = css_take_word(in, "safe unsafe first last");
    value->alignment.is_safe = prefix == SAFE;
    value->alignment.is_last = prefix == LAST;
    if (!css_parse_keyword(in, parser->property->keywords, &value->alignment.value))
        return false;
    return prefix < 0 || (prefix >= FIRST) == (value->alignment.value == CSS_BASELINE);
}

static void write_alignment(const struct css_writer *writer, const union css_value *value)
{
    g_string_append(writer->out, value->alignment.is_safe ? "safe " : value->alignment.is_last ? "last " : "");
    g_string_append(writer->out, css_keyword_name(value->alignment.value));
}

const struct css_type css_type_alignment = { CSS_PLAIN(alignment), parse_alignment, write_alignment };

static double lowest(const struct css_property *property)
{
    return property->flags & CSS_SIGNED ? -FLT_MAX : 0;
}

static bool parse_float(struct css_parser *parser, struct css_tokens *in, enum css_dimension dimension, float *out)
{
    double number;
    if (!css_parse_numeric(parser, in, dimension, lowest(parser->property), FLT_MAX, &number))
        return false;
    *out = (float)number;
    return true;
}

static bool parse_number(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return parse_float(parser, in, CSS_IS_NUMBER, &value->number);
}

static void write_number(const struct css_writer *writer, const union css_value *value)
{
    if (isinf(value->number))
        g_string_append(writer->out, "infinite");
    else
        css_write_number(writer->out, value->number);
}

bool css_mix_numbers(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                     union css_value *value)
{
    value->number = (float)fmax(css_mix_number(mixer, from->number, to->number), lowest(mixer->property));
    return true;
}

const struct css_type css_type_number = { CSS_PLAIN(number), parse_number, write_number, css_mix_numbers };

static bool parse_iterations(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    value->number = INFINITY;
    return css_take_ident(in, "infinite") || parse_number(parser, in, value);
}

const struct css_type css_type_iterations = { CSS_PLAIN(number), parse_iterations, write_number };

static bool parse_opacity(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    double number;
    if (!css_parse_fraction(parser, in, &number))
        return false;
    value->number = (float)CLAMP(number, 0, 1);
    return true;
}

static bool mix_opacity(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                        union css_value *value)
{
    css_mix_numbers(mixer, from, to, value);
    value->number = MIN(value->number, 1);
    return true;
}

const struct css_type css_type_opacity = { CSS_PLAIN(number), parse_opacity, write_number, mix_opacity };

static bool parse_time(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return css_take_word(in, parser->property->keywords) >= 0 || parse_float(parser, in, CSS_IS_TIME, &value->number);
}

static void write_time(const struct css_writer *writer, const union css_value *value)
{
    css_write_dimension(writer->out, value->number / 1000, "s");
}

const struct css_type css_type_time = { CSS_PLAIN(number), parse_time, write_time };

static bool parse_whole(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return css_parse_integer(parser, in, INT32_MIN, &value->whole);
}

static void write_whole(const struct css_writer *writer, const union css_value *value)
{
    g_string_append_printf(writer->out, "%d", value->whole);
}

static bool mix_whole(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                      union css_value *value)
{
    double number = floor(css_mix_number(mixer, from->whole, to->whole) + 0.5);
    value->whole = (int32_t)CLAMP(number, INT32_MIN, INT32_MAX);
    return true;
}

const struct css_type css_type_whole = { CSS_PLAIN(whole), parse_whole, write_whole, mix_whole };

static bool parse_integer(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    value->integer.is_auto = css_take_word(in, parser->property->keywords) >= 0;
    return value->integer.is_auto ||
           css_parse_integer(parser, in, parser->property->flags & CSS_SIGNED ? INT32_MIN : 1, &value->integer.value);
}

static void write_integer(const struct css_writer *writer, const union css_value *value)
{
    if (value->integer.is_auto)
        g_string_append(writer->out, writer->property->keywords);
    else
        write_whole(writer, value);
}

static bool mix_integer(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                        union css_value *value)
{
    mix_whole(mixer, from, to, value);
    if (!(mixer->property->flags & CSS_SIGNED))
        value->integer.value = MAX(value->integer.value, 1);
    return !from->integer.is_auto && !to->integer.is_auto;
}

const struct css_type css_type_integer = { CSS_PLAIN(integer), parse_integer, write_integer, mix_integer };

static unsigned accepted_by(const struct css_property *property)
{
    return (property->flags & CSS_SIGNED ? CSS_ACCEPT_NEGATIVE : 0) |
           (property->flags & CSS_NO_PERCENT ? 0 : CSS_ACCEPT_PERCENT) |
           (property->flags & CSS_UNITLESS ? CSS_ACCEPT_NUMBER : 0);
}

static bool parse_length(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    return css_parse_keyword(in, parser->property->keywords, &value->length.kind) ||
           css_parse_length(parser, in, accepted_by(parser->property), &value->length);
}

static void write_length(const struct css_writer *writer, const union css_value *value)
{
    css_write_length(writer->out, value->length);
}

static bool mix_length(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                       union css_value *value)
{
    if (!css_mix_length(mixer, from->length, to->length, &value->length))
        return false;
    if (value->length.kind == CSS_LENGTH)
        value->length.px = (float)fmax(value->length.px, lowest(mixer->property));
    return true;
}

const struct css_type css_type_length = { sizeof(struct css_length), CSS_STORES_LENGTH, parse_length, write_length,
                                          mix_length };

/* A percentage is one of the font's size. */
static bool parse_font_relative(struct css_parser *parser, struct css_tokens *in, float *px)
{
    struct css_length length;
    if (!css_parse_length(parser, in, accepted_by(parser->property), &length))
        return false;
    *px = css_length_resolve(length, css_length_has_percent(length) ? css_use_context(parser, 0).style->font->size : 0);
    *px = (float)fmax(*px, lowest(parser->property));
    return true;
}

static bool parse_line_height(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    value->length.kind = CSS_NUMBER;
    if (css_parse_keyword(in, parser->property->keywords, &value->length.kind) ||
        parse_float(parser, in, CSS_IS_NUMBER, &value->length.px))
        return true;
    value->length.kind = CSS_LENGTH;
    return parse_font_relative(parser, in, &value->length.px);
}

const struct css_type css_type_line_height = { sizeof(struct css_length), CSS_STORES_LENGTH, parse_line_height,
                                               write_length, mix_length };

/* The keyword, if there is one, means 0. */
static bool parse_pixels(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (*parser->property->keywords)
        return css_take_word(in, parser->property->keywords) >= 0 || parse_font_relative(parser, in, &value->number);
    return css_parse_pixels(parser, in, accepted_by(parser->property) & ~CSS_ACCEPT_PERCENT, &value->number);
}

void css_write_pixels(const struct css_writer *writer, const union css_value *value)
{
    if (!value->number && writer->property == &css_properties[CSS_PROP_LETTER_SPACING])
        g_string_append(writer->out, "normal");
    else
        css_write_dimension(writer->out, value->number, "px");
}

const struct css_type css_type_pixels = { CSS_PLAIN(number), parse_pixels, css_write_pixels, css_mix_numbers };

/* https://drafts.csswg.org/css-values/#snap-a-length-as-a-border-width */
static bool parse_line_width(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    int word = css_take_word(in, "thin medium thick");
    value->number = (float)(1 + 2 * word);
    if (word < 0 && !css_parse_pixels(parser, in, 0, &value->number))
        return false;
    if (value->number > 0 && parser->property != &css_properties[CSS_PROP_WEBKIT_TEXT_STROKE_WIDTH])
        value->number = fmaxf(floorf(value->number + 0.001F), 1);
    return true;
}

const struct css_type css_type_line_width = { CSS_PLAIN(number), parse_line_width, css_write_pixels, css_mix_numbers };

static bool parse_radius(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (!css_parse_length(parser, in, CSS_ACCEPT_PERCENT, &value->point.x))
        return false;
    if (!css_parse_length(parser, in, CSS_ACCEPT_PERCENT, &value->point.y))
        value->point.y = value->point.x;
    return true;
}

static void write_radius(const struct css_writer *writer, const union css_value *value)
{
    struct css_length x = value->point.x, y = value->point.y;
    if (css_same_length(x, y))
        css_write_length(writer->out, x);
    else
        css_write_point(writer->out, value->point);
}

bool css_mix_points(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                    union css_value *value)
{
    return css_mix_length(mixer, from->point.x, to->point.x, &value->point.x) &&
           css_mix_length(mixer, from->point.y, to->point.y, &value->point.y);
}

const struct css_type css_type_radius = { sizeof(struct css_point), CSS_STORES_POINT, parse_radius, write_radius,
                                          css_mix_points };

static bool parse_ratio(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    struct css_ratio *ratio = &value->ratio;
    ratio->is_auto = css_take_ident(in, "auto");
    if (!parse_float(parser, in, CSS_IS_NUMBER, &ratio->width))
        return ratio->is_auto;
    ratio->height = 1;
    if (css_take_delim(in, '/') && !parse_float(parser, in, CSS_IS_NUMBER, &ratio->height))
        return false;
    ratio->is_auto = ratio->is_auto || css_take_ident(in, "auto") || !ratio->width || !ratio->height;
    if (!ratio->width || !ratio->height)
        ratio->width = ratio->height = 0;
    return true;
}

static void write_ratio(const struct css_writer *writer, const union css_value *value)
{
    if (value->ratio.is_auto)
        g_string_append(writer->out, value->ratio.width ? "auto " : "auto");
    if (value->ratio.width) {
        css_write_dimension(writer->out, value->ratio.width, " / ");
        css_write_number(writer->out, value->ratio.height);
    }
}

const struct css_type css_type_ratio = { CSS_PLAIN(ratio), parse_ratio, write_ratio };

static bool parse_dashes(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct css_lengths *list = css_new_list(&parser->pool, struct css_lengths, css_count_values(*in));
    value->object = list;
    do {
        if (css_at_end(in) ||
            !css_parse_length(parser, in, CSS_ACCEPT_PERCENT | CSS_ACCEPT_NUMBER, &list->items[list->count++]))
            return false;
    } while (css_take_delim(in, ',') || !css_at_end(in));
    return true;
}

static void write_lengths(GString *out, const struct css_lengths *list)
{
    for (size_t i = 0; i < list->count; i++) {
        css_write_separator(out, i, ", ");
        css_write_length(out, list->items[i]);
    }
}

static void write_dashes(const struct css_writer *writer, const union css_value *value)
{
    if (value->object)
        write_lengths(writer->out, value->object);
    else
        g_string_append(writer->out, "none");
}

static bool mix_lengths(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                        union css_value *value)
{
    const struct css_lengths *a = from->object, *b = to->object;
    if (!a || !b)
        return false;
    size_t count = MAX(a->count, b->count);
    struct css_lengths *list = css_new_list(&mixer->pool, struct css_lengths, count);
    value->object = list;
    for (size_t i = 0; i < count; i++) {
        if (!css_mix_length(mixer, a->items[i % a->count], b->items[i % b->count], &list->items[list->count++]))
            return false;
    }
    return true;
}

const struct css_type css_type_dashes = { CSS_OBJECT, parse_dashes, write_dashes, mix_lengths };

static bool parse_clip(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    struct css_tokens sides;
    if (!css_take_function(in, "rect", &sides))
        return css_take_ident(in, "auto");
    struct css_lengths *list = css_new_list(&parser->pool, struct css_lengths, 4);
    value->object = list;
    for (; list->count < 4; list->count++) {
        struct css_length *side = &list->items[list->count];
        if (list->count)
            css_take_delim(&sides, ',');
        if (!css_parse_keyword(&sides, "auto", &side->kind) &&
            !css_parse_length(parser, &sides, CSS_ACCEPT_NEGATIVE, side))
            return false;
    }
    return css_at_end(&sides);
}

static void write_clip(const struct css_writer *writer, const union css_value *value)
{
    g_string_append(writer->out, value->object ? "rect(" : "auto");
    if (value->object) {
        write_lengths(writer->out, value->object);
        g_string_append_c(writer->out, ')');
    }
}

const struct css_type css_type_clip = { CSS_OBJECT, parse_clip, write_clip, mix_lengths };
