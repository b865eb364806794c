/* https://drafts.csswg.org/css-fonts/ */
#include "tab/css/property.h"

#include <float.h>

constexpr float MEDIUM_PX = 16.0F;
constexpr float LARGEST_FONT_PX = 10000.0F;

/* Whether the size is a multiple of the parent's, and so still derives from whatever that does. */
static bool is_parent_relative(const struct css_token *token)
{
    return token->type == CSS_TOKEN_PERCENTAGE ||
           (token->type == CSS_TOKEN_DIMENSION && str_is_nocase(token->text, "em"));
}

static void scale_parent(struct css_parser *parser, float factor, struct css_font_size *size)
{
    const struct css_font *parent = css_use_context(parser, 0).parent->font;
    *size = (struct css_font_size){ parent->size * factor, parent->size_in_mediums * factor };
}

static bool parse_size(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    static const float keyword_px[] = { 9, 10, 13, MEDIUM_PX, 18, 24, 32, 48 };
    struct css_font_size *size = &value->font_size;
    const struct css_token *token = css_peek(in);
    struct css_length length;
    int word;
    if ((word = css_take_word(in, "xx-small x-small small medium large x-large xx-large xxx-large")) >= 0)
        *size = (struct css_font_size){ keyword_px[word], keyword_px[word] / MEDIUM_PX };
    else if ((word = css_take_word(in, "smaller larger math")) >= 0)
        scale_parent(parser, word == 0 ? 1 / 1.2F : word == 1 ? 1.2F : 1, size);
    else if (!css_parse_length(parser, in, CSS_ACCEPT_PERCENT, &length))
        return false;
    else if (is_parent_relative(token))
        scale_parent(parser, (float)(token->type == CSS_TOKEN_PERCENTAGE ? token->number / 100 : token->number), size);
    else
        size->px = css_length_resolve(
            length, css_length_has_percent(length) ? css_use_context(parser, 0).parent->font->size : 0);
    size->px = CLAMP(size->px, 0, LARGEST_FONT_PX);
    size->mediums = MIN(size->mediums, LARGEST_FONT_PX / MEDIUM_PX);
    return true;
}

const struct css_type css_type_font_size = { CSS_PLAIN(font_size), parse_size, css_write_pixels, css_mix_numbers };

static float relative_weight(float parent, bool is_bolder)
{
    if (is_bolder)
        return parent < 350 ? 400 : parent < 550 ? 700 : MAX(parent, 900);
    return parent < 550 ? MIN(parent, 100) : parent < 750 ? 400 : 700;
}

static bool parse_weight(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    int word = css_take_word(in, "normal bold bolder lighter");
    double weight = word ? 700 : 400;
    if (word >= 2)
        weight = relative_weight(css_use_context(parser, 0).parent->font->weight, word == 2);
    else if (word < 0 && !css_parse_numeric(parser, in, CSS_IS_NUMBER, 1, 1000, &weight))
        return false;
    value->number = (float)weight;
    return true;
}

static void write_weight(const struct css_writer *writer, const union css_value *value)
{
    css_write_number(writer->out, value->number);
}

const struct css_type css_type_font_weight = { CSS_PLAIN(number), parse_weight, write_weight, css_mix_numbers };

static bool parse_stretch(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    static const double percents[] = { 50, 62.5, 75, 87.5, 100, 112.5, 125, 150, 200 };
    int word = css_take_word(in, "ultra-condensed extra-condensed condensed semi-condensed normal semi-expanded "
                                 "expanded extra-expanded ultra-expanded");
    double percent = percents[MAX(word, 0)];
    if (word < 0 && !css_parse_numeric(parser, in, CSS_IS_PERCENT, 0, FLT_MAX, &percent))
        return false;
    value->number = (float)percent;
    return true;
}

static void write_stretch(const struct css_writer *writer, const union css_value *value)
{
    css_write_dimension(writer->out, value->number, "%");
}

const struct css_type css_type_font_stretch = { CSS_PLAIN(number), parse_stretch, write_stretch, css_mix_numbers };

static bool parse_style(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    double angle;
    if (!css_type_keyword.parse(parser, in, value))
        return false;
    if (value->keyword == CSS_OBLIQUE && css_parse_numeric(parser, in, CSS_IS_ANGLE, -90, 90, &angle) && !angle)
        value->keyword = CSS_NORMAL;
    return true;
}

const struct css_type css_type_font_style = { CSS_PLAIN(keyword), parse_style, css_write_keyword };

static const char generic_families[] = "serif sans-serif monospace system-ui cursive fantasy math";

static bool parse_one_family(struct css_parser *parser, struct css_tokens *in, struct css_font_family *family)
{
    if ((family->name = css_parse_string(parser, in)))
        return true;
    int generic = css_take_word(in, generic_families);
    if (generic >= 0) {
        *family = (struct css_font_family){ css_strdup(&parser->pool, css_word_at(generic_families, generic)), true };
        return true;
    }
    if (in->end - in->next == 1 || css_peek(in)->type != CSS_TOKEN_IDENT || in->next[1].type != CSS_TOKEN_IDENT)
        return (family->name = css_parse_name(parser, in, ""));
    g_autoptr(GString) name = g_string_new(NULL);
    while (css_peek(in)->type == CSS_TOKEN_IDENT) {
        css_write_separator(name, name->len, " ");
        str_append(name, css_take(in)->text);
    }
    family->name = css_strdup(&parser->pool, str_from_gstring(name));
    return true;
}

static bool parse_family(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    struct css_font_families *list = css_new_list(&parser->pool, struct css_font_families, css_count_pieces(*in));
    value->object = list;
    do {
        if (!parse_one_family(parser, in, &list->items[list->count++]))
            return false;
    } while (css_take_delim(in, ','));
    return true;
}

static void write_family(const struct css_writer *writer, const union css_value *value)
{
    const struct css_font_families *list = value->object;
    for (size_t i = 0; i < list->count; i++) {
        struct str name = str_from(list->items[i].name);
        css_write_separator(writer->out, i, ", ");
        if (list->items[i].is_generic || css_word_index(name, generic_families) < 0)
            css_write_ident_or_string(writer->out, name);
        else
            css_write_string(writer->out, name);
    }
}

const struct css_type css_type_font_family = { CSS_OBJECT, parse_family, write_family, .has_names = true };

static bool parse_settings(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "normal"))
        return true;
    struct css_named_numbers *list = css_new_list(&parser->pool, struct css_named_numbers, css_count_pieces(*in));
    value->object = list;
    do {
        struct css_named_number *setting = &list->items[list->count++];
        setting->name = css_parse_string(parser, in);
        if (!setting->name || strlen(setting->name) != 4)
            return false;
        if (!css_parse_number(parser, in, &setting->value))
            setting->value = css_take_word(in, "off on") != 0;
    } while (css_take_delim(in, ','));
    return true;
}

static void write_settings(const struct css_writer *writer, const union css_value *value)
{
    const struct css_named_numbers *list = value->object;
    if (!list)
        g_string_append(writer->out, "normal");
    for (size_t i = 0; list && i < list->count; i++) {
        css_write_separator(writer->out, i, ", ");
        css_write_string(writer->out, str_from(list->items[i].name));
        if (list->items[i].value != 1 || writer->property != &css_properties[CSS_PROP_FONT_FEATURE_SETTINGS]) {
            g_string_append_c(writer->out, ' ');
            css_write_number(writer->out, list->items[i].value);
        }
    }
}

const struct css_type css_type_font_settings = { CSS_OBJECT, parse_settings, write_settings };
