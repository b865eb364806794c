/* https://drafts.csswg.org/mediaqueries-5/ and https://drafts.csswg.org/css-conditional-5/ */
#include "tab/css/condition.h"

#include "tab/css/engine_state.h"

#include <float.h>
#include <math.h>

/* Ordered so that `and` is a minimum and `or` a maximum. */
enum truth { MALFORMED = -1, IS_FALSE, IS_UNKNOWN, IS_TRUE };

struct judge {
    /* Decides a function, or brackets that hold no condition. */
    enum truth (*test)(const struct judge *judge, const struct css_token *token);
    struct css_context context;
    bool is_container;
};

static enum truth truth_of(bool value)
{
    return value ? IS_TRUE : IS_FALSE;
}

static enum truth negate(enum truth truth)
{
    return truth == MALFORMED ? truth : IS_TRUE - truth;
}

static enum truth judge_condition(const struct judge *judge, struct css_tokens in, bool allows_or);

static enum truth judge_term(const struct judge *judge, struct css_tokens *in)
{
    const struct css_token *token = css_take(in);
    if (token->type != CSS_TOKEN_PARENS && token->type != CSS_TOKEN_FUNCTION)
        return MALFORMED;
    enum truth inner = token->type == CSS_TOKEN_PARENS ? judge_condition(judge, css_inside(token), true) : MALFORMED;
    return inner != MALFORMED ? inner : judge->test(judge, token);
}

static enum truth judge_condition(const struct judge *judge, struct css_tokens in, bool allows_or)
{
    bool is_negated = css_take_ident(&in, "not");
    enum truth truth = judge_term(judge, &in);
    if (is_negated)
        return css_at_end(&in) ? negate(truth) : MALFORMED;
    for (int joiner = -1; truth != MALFORMED && !css_at_end(&in);) {
        int word = css_take_word(&in, allows_or ? "and or" : "and");
        enum truth next = judge_term(judge, &in);
        if (word < 0 || (joiner >= 0 && word != joiner) || next == MALFORMED)
            return MALFORMED;
        joiner = word;
        truth = word ? MAX(truth, next) : MIN(truth, next);
    }
    return truth;
}

/* What a feature with keywords is now, and all that it can be. */
struct choice {
    const char *name, *options;
    int current;
};

static enum truth test_choice(const struct judge *judge, struct str name, struct css_tokens value)
{
    const struct css_media *media = judge->context.media;
    const struct choice choices[] = {
        { "orientation", "portrait landscape", media->width > media->height },
        { "prefers-color-scheme", "light dark", media->prefers_dark },
        { "prefers-reduced-motion", "no-preference reduce", media->prefers_reduced_motion },
        { "prefers-reduced-transparency", "no-preference reduce", 0 },
        { "prefers-contrast", "no-preference more less custom", media->prefers_more_contrast },
        { "forced-colors", "none active", media->has_forced_colors },
        { "hover", "hover none", media->is_touch },
        { "any-hover", "hover none", media->is_touch },
        { "pointer", "fine coarse none", media->is_touch },
        { "any-pointer", "fine coarse none", media->is_touch },
        { "scripting", "enabled initial-only none", 0 },
        { "display-mode", "browser standalone fullscreen minimal-ui picture-in-picture window-controls-overlay", 0 },
        { "color-gamut", "srgb p3 rec2020", 0 },
        { "dynamic-range", "standard high", 0 },
        { "update", "fast none slow", media->is_print },
        { "overflow-block", "scroll paged none", media->is_print },
        { "overflow-inline", "scroll none", media->is_print },
    };
    for (size_t i = 0; i < (judge->is_container ? 1 : G_N_ELEMENTS(choices)); i++) {
        if (!str_is_nocase(name, choices[i].name))
            continue;
        if (!value.next)
            return truth_of(css_word_index(css_word_at(choices[i].options, choices[i].current), "none no-preference") <
                            0);
        int wanted = css_take_word(&value, choices[i].options);
        return wanted < 0 || !css_at_end(&value) ? IS_UNKNOWN : truth_of(wanted == choices[i].current);
    }
    return IS_UNKNOWN;
}

struct measure {
    const char *name;
    enum css_dimension dimension;
    double value;
};

static bool find_measure(const struct judge *judge, struct str name, struct measure *measure)
{
    enum { CONTAINER_MEASURES = 5 };
    const struct css_media *media = judge->context.media;
    const struct measure measures[] = {
        { "width", CSS_IS_LENGTH, media->width },
        { "height", CSS_IS_LENGTH, media->height },
        { "aspect-ratio", CSS_IS_NUMBER, (double)media->width / media->height },
        { "inline-size", CSS_IS_LENGTH, media->width },
        { "block-size", CSS_IS_LENGTH, media->height },
        { "device-width", CSS_IS_LENGTH, media->screen_width },
        { "device-height", CSS_IS_LENGTH, media->screen_height },
        { "device-aspect-ratio", CSS_IS_NUMBER, (double)media->screen_width / media->screen_height },
        { "resolution", CSS_IS_RESOLUTION, media->pixel_ratio },
        { "device-pixel-ratio", CSS_IS_NUMBER, media->pixel_ratio },
        { "transform-3d", CSS_IS_NUMBER, 1 },
        { "color", CSS_IS_NUMBER, 8 },
        { "color-index", CSS_IS_NUMBER, 0 },
        { "monochrome", CSS_IS_NUMBER, 0 },
        { "grid", CSS_IS_NUMBER, 0 },
    };
    for (size_t i = 0; i < (judge->is_container ? CONTAINER_MEASURES : G_N_ELEMENTS(measures)); i++) {
        *measure = measures[i];
        if (str_is_nocase(name, measure->name))
            return true;
    }
    return false;
}

static bool parse_amount(const struct judge *judge, struct css_tokens in, enum css_dimension dimension, double *amount)
{
    struct css_parser parser = { .context = &judge->context };
    double divisor = 1;
    float px = 0;
    bool is_valid = dimension == CSS_IS_LENGTH ? css_parse_pixels(&parser, &in, CSS_ACCEPT_NEGATIVE, &px)
                                               : css_parse_numeric(&parser, &in, dimension, -FLT_MAX, FLT_MAX, amount);
    if (is_valid && dimension == CSS_IS_NUMBER && css_take_delim(&in, '/'))
        is_valid = css_parse_number(&parser, &in, &divisor);
    css_pool_release(&parser.pool);
    if (is_valid)
        *amount = dimension == CSS_IS_LENGTH ? px : *amount / divisor;
    return is_valid && css_at_end(&in);
}

enum comparison { LESS = 1, EQUAL = 2, GREATER = 4 };

static enum truth compare(const struct judge *judge, struct measure measure, unsigned accepted, struct css_tokens value)
{
    double amount;
    if (!accepted || !parse_amount(judge, value, measure.dimension, &amount))
        return IS_UNKNOWN;
    return truth_of(accepted & (fabs(measure.value - amount) < 1e-5 ? EQUAL : measure.value < amount ? LESS : GREATER));
}

/* (name) if `value` is zeroed, or else (name: value). */
static enum truth test_plain(const struct judge *judge, struct str name, struct css_tokens value)
{
    struct str base = str_has_prefix_nocase(name, "-webkit-") ? str_slice(name, strlen("-webkit-"), name.length) : name;
    unsigned bound = !value.next                           ? 0
                     : str_has_prefix_nocase(base, "min-") ? GREATER
                     : str_has_prefix_nocase(base, "max-") ? LESS
                                                           : 0;
    struct measure measure;
    if (!find_measure(judge, str_slice(base, bound ? strlen("min-") : 0, base.length), &measure))
        return test_choice(judge, name, value);
    return value.next ? compare(judge, measure, bound | EQUAL, value) : truth_of(measure.value != 0);
}

static unsigned take_comparison(struct css_tokens *in)
{
    unsigned accepted = css_take_delim(in, '<') ? LESS : css_take_delim(in, '>') ? GREATER : 0;
    return accepted | ((!accepted || !css_peek(in)->follows_space) && css_take_delim(in, '=') ? EQUAL : 0);
}

static struct css_tokens take_operand(struct css_tokens *in)
{
    const struct css_token *start = in->next;
    while (!css_at_end(in) && (in->next->type != CSS_TOKEN_DELIM || css_is_delim(in->next, '/')))
        css_take(in);
    return (struct css_tokens){ start, in->next };
}

/* (name < value), (value < name) or (value < name < value) */
static enum truth test_range(const struct judge *judge, struct css_tokens in)
{
    enum truth truth = IS_TRUE;
    struct css_tokens left = css_peek(&in)->type == CSS_TOKEN_IDENT ? (struct css_tokens){ 0 } : take_operand(&in);
    unsigned first = left.next ? take_comparison(&in) : 0;
    const struct css_token *name = css_take_type(&in, CSS_TOKEN_IDENT);
    struct measure measure;
    if (!name || !find_measure(judge, name->text, &measure))
        return IS_UNKNOWN;
    if (left.next)
        truth = compare(judge, measure, (first & EQUAL) | (first & LESS ? GREATER : 0) | (first & GREATER ? LESS : 0),
                        left);
    if (left.next && css_at_end(&in))
        return truth;
    unsigned second = take_comparison(&in);
    enum truth other = compare(judge, measure, second, in);
    return MIN(truth, other);
}

/* style(--name: value) */
static enum truth test_style(const struct judge *judge, struct css_tokens in)
{
    const struct css_token *name = css_take_type(&in, CSS_TOKEN_IDENT);
    if (!name || !str_has_prefix(name->text, "--"))
        return IS_UNKNOWN;
    const char *value = css_variable_value(judge->context.engine, judge->context.style, atom_intern(name->text));
    return truth_of(value && (!css_take_delim(&in, ':') || str_is(css_source(in), value)));
}

static enum truth test_feature(const struct judge *judge, const struct css_token *token)
{
    struct css_tokens in = css_inside(token), rest = in;
    if (token->type == CSS_TOKEN_FUNCTION)
        return judge->is_container && str_is_nocase(token->text, "style") ? test_style(judge, in) : IS_UNKNOWN;
    const struct css_token *name = css_take_type(&rest, CSS_TOKEN_IDENT);
    if (name && css_at_end(&rest))
        return test_plain(judge, name->text, (struct css_tokens){ 0 });
    return name && css_take_delim(&rest, ':') ? test_plain(judge, name->text, rest) : test_range(judge, in);
}

static struct judge media_judge(const struct css_media *media)
{
    const struct css_style *initial = css_style_initial();
    return (struct judge){ test_feature, { media, initial, initial, initial } };
}

static enum truth judge_query(const struct css_media *media, struct css_tokens in)
{
    struct judge judge = media_judge(media);
    struct css_tokens rest = in;
    int modifier = css_take_word(&rest, "not only");
    const struct css_token *type = css_take_type(&rest, CSS_TOKEN_IDENT);
    if (!type)
        return judge_condition(&judge, in, true);
    if (css_word_index(type->text, "not only and or layer") >= 0)
        return MALFORMED;
    enum truth truth = truth_of(css_word_index(type->text, media->is_print ? "all print" : "all screen") >= 0);
    if (!css_at_end(&rest)) {
        enum truth condition = css_take_ident(&rest, "and") ? judge_condition(&judge, rest, false) : MALFORMED;
        truth = MIN(truth, condition);
    }
    return modifier == 0 ? negate(truth) : truth;
}

bool css_media_matches(const struct css_media *media, struct str query)
{
    CSS_TOKENIZE(in, query);
    if (css_at_end(&in))
        return true;
    do {
        if (judge_query(media, css_take_until(&in, ',')) == IS_TRUE)
            return true;
    } while (css_take_delim(&in, ','));
    return false;
}

static void write_query(GString *out, struct css_tokens in)
{
    for (const struct css_token *before = NULL, *token; !css_at_end(&in); before = token) {
        token = css_take(&in);
        bool is_joined =
            css_is_delim(token, ':') || (css_is_delim(token, '=') && before && before->type == CSS_TOKEN_DELIM);
        css_write_separator(out, before && !is_joined, " ");
        if (token->type == CSS_TOKEN_PARENS) {
            write_query(g_string_append_c(out, '('), css_inside(token));
            g_string_append_c(out, ')');
        } else {
            g_autofree char *lower = str_dup_lower(token->source);
            g_string_append(out, lower);
        }
    }
}

void css_media_serialize(struct str query, GString *out)
{
    CSS_TOKENIZE(in, query);
    for (bool has_more = !css_at_end(&in); has_more;) {
        struct css_tokens one = css_take_until(&in, ','), rest = one;
        if (judge_query(&(struct css_media){ 0 }, one) == MALFORMED)
            g_string_append(out, "not all");
        else
            write_query(out, css_take_ident(&rest, "all") && css_take_ident(&rest, "and") ? rest : one);
        has_more = css_take_delim(&in, ',');
        css_write_separator(out, has_more, ", ");
    }
}

float css_media_source_size(const struct css_media *media, struct str sizes)
{
    struct judge judge = media_judge(media);
    CSS_TOKENIZE(in, sizes);
    do {
        struct css_tokens size = css_take_until(&in, ','), condition = { size.next, size.next };
        for (struct css_tokens rest = size; !css_at_end(&rest); css_take(&rest))
            condition.end = size.next = rest.next;
        double px;
        if (parse_amount(&judge, size, CSS_IS_LENGTH, &px) && px >= 0 &&
            (css_at_end(&condition) || judge_condition(&judge, condition, true) == IS_TRUE))
            return (float)px;
    } while (css_take_delim(&in, ','));
    return media->width;
}

static bool supports_declaration(struct css_tokens in)
{
    const struct css_token *name = css_take_type(&in, CSS_TOKEN_IDENT);
    return name && css_take_delim(&in, ':') &&
           css_supports_declaration(name->text, css_source(css_take_until(&in, '!')));
}

static enum truth test_support(const struct judge *judge, const struct css_token *token)
{
    struct css_tokens in = css_inside(token);
    if (token->type == CSS_TOKEN_PARENS)
        return truth_of(supports_declaration(in));
    if (str_is_nocase(token->text, "font-format"))
        return truth_of(css_take_word(&in, "woff woff2 truetype opentype collection") >= 0);
    if (!str_is_nocase(token->text, "selector"))
        return IS_FALSE;
    struct css_selectors *selectors =
        css_selectors_parse(css_source(in), &(struct css_selector_options){ .is_strict = true });
    bool is_supported = selectors && selectors->count == 1;
    css_unref(selectors);
    return truth_of(is_supported);
}

bool css_supports(struct str condition)
{
    CSS_TOKENIZE(in, condition);
    enum truth truth = judge_condition(&(struct judge){ test_support }, in, true);
    return truth == MALFORMED ? supports_declaration(in) : truth == IS_TRUE;
}

static css_keyword needed_container_type(struct css_tokens in)
{
    css_keyword type = CSS_NORMAL;
    for (const struct css_token *token = in.next; token < in.end;
         token += token->type == CSS_TOKEN_FUNCTION ? 1 + token->inner : 1) {
        if (token->type != CSS_TOKEN_IDENT || css_word_index(token->text, "and or not") >= 0)
            continue;
        if (!str_has_suffix(token->text, "width") && !str_has_suffix(token->text, "inline-size"))
            return CSS_SIZE;
        type = CSS_INLINE_SIZE;
    }
    return type;
}

static bool container_query_matches(const struct css_context *context, struct css_tokens in)
{
    bool has_name = css_peek(&in)->type == CSS_TOKEN_IDENT && !str_is_nocase(in.next->text, "not");
    struct str name = has_name ? css_take(&in)->text : STR_NULL;
    css_keyword type = needed_container_type(in);
    struct element *container = css_find_container(context->element, name, type);
    struct css_media size = *context->media;
    if (!container ||
        !css_engine_container_size(context->engine, container, &size.width, &size.height, type != CSS_NORMAL))
        return false;
    struct judge judge = { test_feature,
                           { &size, container->style, container->style, context->root, NULL, context->engine },
                           true };
    return css_at_end(&in) || judge_condition(&judge, in, true) == IS_TRUE;
}

bool css_container_matches(const struct css_context *context, struct str prelude)
{
    CSS_TOKENIZE(in, prelude);
    do {
        if (container_query_matches(context, css_take_until(&in, ',')))
            return true;
    } while (css_take_delim(&in, ','));
    return false;
}
