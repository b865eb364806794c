/* https://drafts.csswg.org/css-fonts/#font-face-rule */
#include "tab/css/engine_state.h"

static bool is_readable_format(struct css_tokens in)
{
    return css_word_index(css_peek(&in)->text,
                          "woff2 woff truetype opentype collection woff2-variations woff-variations "
                          "truetype-variations opentype-variations") >= 0;
}

static const char *parse_family_name(struct css_parser *parser, struct css_tokens in)
{
    union css_value value;
    if (!css_parse_value(parser, CSS_PROP_FONT_FAMILY, in, &value))
        return NULL;
    const struct css_font_families *families = value.object;
    return families->count == 1 ? families->items[0].name : NULL;
}

static void parse_sources(struct css_parser *parser, struct css_tokens in, struct css_font_face *face)
{
    struct css_font_source *sources = css_new(&parser->pool, struct css_font_source, css_count_pieces(in));
    face->sources = sources;
    face->source_count = 0;
    do {
        struct css_tokens piece = css_take_until(&in, ','), arguments;
        struct css_font_source source = { .is_local = css_take_function(&piece, "local", &arguments) };
        source.text = source.is_local ? parse_family_name(parser, arguments) : css_parse_url(parser, &piece);
        if (source.text && (!css_take_function(&piece, "format", &arguments) || is_readable_format(arguments)))
            sources[face->source_count++] = source;
    } while (css_take_delim(&in, ','));
}

static void parse_span(struct css_parser *parser, enum css_property_id id, struct css_tokens in, float *min, float *max)
{
    union css_value first, second;
    if (!css_parse_item(parser, id, &in, &first))
        return;
    if (!css_parse_item(parser, id, &in, &second))
        second = first;
    *min = MIN(first.number, second.number);
    *max = MAX(first.number, second.number);
}

/* A question mark is a digit that may be anything. */
static bool parse_code_point(struct str text, int wildcard, uint32_t *code)
{
    *code = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = text.data[i] == '?' ? wildcard : g_ascii_xdigit_value(text.data[i]);
        if (digit < 0)
            return false;
        *code = *code * 16 + (uint32_t)digit;
    }
    return text.length && text.length <= 6;
}

static void parse_ranges(struct css_parser *parser, struct css_tokens in, struct css_font_face *face)
{
    struct css_unicode_range *ranges = css_new(&parser->pool, struct css_unicode_range, css_count_pieces(in));
    size_t count = 0;
    do {
        struct str text = css_source(css_take_until(&in, ',')), first;
        if (!str_has_prefix_nocase(text, "u+"))
            return;
        text = str_slice(text, 2, text.length);
        if (!str_split(&text, '-', &first) || !parse_code_point(first, 0, &ranges[count].first) ||
            !parse_code_point(text.length ? text : first, 15, &ranges[count].last))
            return;
        count++;
    } while (css_take_delim(&in, ','));
    face->ranges = ranges;
    face->range_count = count;
}

static void parse_descriptor(struct css_parser *parser, struct str name, struct css_tokens in,
                             struct css_font_face *face)
{
    switch (css_word_index(name, "font-family src font-weight font-stretch font-style font-display unicode-range")) {
    case 0:
        face->family = parse_family_name(parser, in);
        break;
    case 1:
        parse_sources(parser, in, face);
        break;
    case 2:
        parse_span(parser, CSS_PROP_FONT_WEIGHT, in, &face->weight_min, &face->weight_max);
        break;
    case 3:
        parse_span(parser, CSS_PROP_FONT_STRETCH, in, &face->stretch_min, &face->stretch_max);
        break;
    case 4:
        css_parse_keyword(&in, "normal italic oblique", &face->style);
        break;
    case 5:
        face->blocks_display = css_take_word(&in, "swap fallback optional") < 0;
        break;
    case 6:
        parse_ranges(parser, in, face);
        break;
    default:
        break;
    }
}

struct css_font_face *css_font_face_parse(struct str descriptors, const struct url *base_url)
{
    struct css_parser parser = { .base_url = base_url };
    struct css_font_face *face = css_new(&parser.pool, struct css_font_face, 1);
    *face = (struct css_font_face){ NULL, 400, 400, 100, 100, CSS_NORMAL, true };
    for (struct str name, value; css_next_declaration(&descriptors, &name, &value);) {
        CSS_TOKENIZE(in, value);
        parse_descriptor(&parser, name, in, face);
    }
    face = face->family && face->source_count ? css_ref(face) : NULL;
    css_pool_release(&parser.pool);
    return face;
}
