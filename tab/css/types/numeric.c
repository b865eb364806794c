/* Units and math functions: https://drafts.csswg.org/css-values/ */
#include "base/limits.h"
#include "tab/css/engine_state.h"

#include <float.h>
#include <math.h>

/* As in Chromium, whose layout works in 26.6 fixed point. */
constexpr double LARGEST_LENGTH = 33554428.0;

enum calc_operation { CALC_SUM, CALC_MIN, CALC_MAX };

/* What is left of a math function when only percentages are unknown. */
struct css_calc {
    enum calc_operation operation;
    unsigned height;
    struct css_length a, b;
    double a_weight, b_weight; /* of a sum */
};

struct quantity {
    enum css_dimension dimension;
    double number;
    bool has_percent; /* a length that adds `percent` to `number`, or is `calc` */
    double percent;
    const struct css_calc *calc;
};

enum unit_basis { FIXED, EM, EX, CH, CAP, LH, WIDTH, HEIGHT, SMALLER, LARGER };
enum unit_source { OWN, ROOT, CONTAINER };

static const struct unit {
    const char *name;
    enum css_dimension dimension;
    double factor;
    enum unit_basis basis;
    enum unit_source source;
} units[] = {
    { "px", CSS_IS_LENGTH, 1 },
    { "rem", CSS_IS_LENGTH, 1, EM, ROOT },
    { "em", CSS_IS_LENGTH, 1, EM },
    { "s", CSS_IS_TIME, 1000 },
    { "ms", CSS_IS_TIME, 1 },
    { "deg", CSS_IS_ANGLE, 1 },
    { "fr", CSS_IS_FLEX, 1 },
    { "vw", CSS_IS_LENGTH, 0.01, WIDTH },
    { "vh", CSS_IS_LENGTH, 0.01, HEIGHT },
    { "vi", CSS_IS_LENGTH, 0.01, WIDTH },
    { "vb", CSS_IS_LENGTH, 0.01, HEIGHT },
    { "vmin", CSS_IS_LENGTH, 0.01, SMALLER },
    { "vmax", CSS_IS_LENGTH, 0.01, LARGER },
    { "pt", CSS_IS_LENGTH, 96.0 / 72 },
    { "pc", CSS_IS_LENGTH, 16 },
    { "in", CSS_IS_LENGTH, 96 },
    { "cm", CSS_IS_LENGTH, 96 / 2.54 },
    { "mm", CSS_IS_LENGTH, 96 / 25.4 },
    { "q", CSS_IS_LENGTH, 96 / 101.6 },
    { "ex", CSS_IS_LENGTH, 1, EX },
    { "ch", CSS_IS_LENGTH, 1, CH },
    { "cap", CSS_IS_LENGTH, 1, CAP },
    { "lh", CSS_IS_LENGTH, 1, LH },
    { "ic", CSS_IS_LENGTH, 1, EM },
    { "rex", CSS_IS_LENGTH, 1, EX, ROOT },
    { "rch", CSS_IS_LENGTH, 1, CH, ROOT },
    { "rcap", CSS_IS_LENGTH, 1, CAP, ROOT },
    { "rlh", CSS_IS_LENGTH, 1, LH, ROOT },
    { "ric", CSS_IS_LENGTH, 1, EM, ROOT },
    { "cqw", CSS_IS_LENGTH, 0.01, WIDTH, CONTAINER },
    { "cqh", CSS_IS_LENGTH, 0.01, HEIGHT, CONTAINER },
    { "cqi", CSS_IS_LENGTH, 0.01, WIDTH, CONTAINER },
    { "cqb", CSS_IS_LENGTH, 0.01, HEIGHT, CONTAINER },
    { "cqmin", CSS_IS_LENGTH, 0.01, SMALLER, CONTAINER },
    { "cqmax", CSS_IS_LENGTH, 0.01, LARGER, CONTAINER },
    { "rad", CSS_IS_ANGLE, 180 / G_PI },
    { "grad", CSS_IS_ANGLE, 0.9 },
    { "turn", CSS_IS_ANGLE, 360 },
    { "dppx", CSS_IS_RESOLUTION, 1 },
    { "x", CSS_IS_RESOLUTION, 1 },
    { "dpi", CSS_IS_RESOLUTION, 1 / 96.0 },
    { "dpcm", CSS_IS_RESOLUTION, 2.54 / 96 },
};

static const struct unit *find_unit(struct str name)
{
    /* Without browser chrome, the small, large and dynamic viewports are the same. */
    if (name.length > 2 && g_ascii_tolower(name.data[1]) == 'v' && strchr("sld", g_ascii_tolower(name.data[0])))
        name = str_slice(name, 1, name.length);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (units[i].name[0] == (name.data[0] | 0x20) && str_is_nocase(name, units[i].name))
            return &units[i];
    }
    return NULL;
}

static double font_basis(struct css_parser *parser, const struct unit *unit)
{
    struct css_context context = css_use_context(parser, unit->basis == EM ? 0 : CSS_USES_FONT_METRICS);
    /* A font can't be measured in itself. */
    const struct css_property *last_font_property =
        &css_properties[unit->basis == LH ? CSS_PROP_LINE_HEIGHT : CSS_PROP_FONT_SIZE];
    bool is_circular = parser->property && parser->property <= last_font_property;
    const struct css_style *style = is_circular ? context.parent : context.style;
    if (unit->source == ROOT && context.root)
        style = context.root;
    struct css_length line_height = style->text->line_height;
    if (unit->basis == EM)
        return style->font->size;
    if (unit->basis == LH && line_height.kind != CSS_NORMAL)
        return line_height.kind == CSS_NUMBER ? line_height.px * style->font->size : line_height.px;
    struct css_font_units font = css_engine_font_units(context.engine, style->font);
    return unit->basis == EX    ? font.x_height
           : unit->basis == CH  ? font.zero_width
           : unit->basis == CAP ? font.cap_height
                                : font.line_height;
}

static double viewport_basis(struct css_parser *parser, const struct unit *unit)
{
    bool is_container = unit->source == CONTAINER;
    struct css_context context = css_use_context(parser, CSS_USES_VIEWPORT | (is_container ? CSS_USES_CONTAINER : 0));
    float width = context.media->width, height = context.media->height;
    if (is_container && context.engine && context.element)
        css_engine_container_units(context.engine, context.element, &width, &height);
    if (unit->basis == WIDTH || unit->basis == HEIGHT)
        return unit->basis == WIDTH ? width : height;
    return unit->basis == SMALLER ? MIN(width, height) : MAX(width, height);
}

static bool read_literal(struct css_parser *parser, const struct css_token *token, struct quantity *quantity)
{
    *quantity =
        (struct quantity){ token->type == CSS_TOKEN_PERCENTAGE ? CSS_IS_PERCENT : CSS_IS_NUMBER, token->number };
    if (token->type != CSS_TOKEN_DIMENSION)
        return token->type == CSS_TOKEN_NUMBER || token->type == CSS_TOKEN_PERCENTAGE;
    const struct unit *unit = find_unit(token->text);
    if (!unit)
        return false;
    quantity->dimension = unit->dimension;
    quantity->number *= unit->factor;
    if (unit->basis != FIXED)
        quantity->number *= unit->basis < WIDTH ? font_basis(parser, unit) : viewport_basis(parser, unit);
    return true;
}

static float finite_length(double number)
{
    return isnan(number) ? 0 : (float)CLAMP(number, -LARGEST_LENGTH, LARGEST_LENGTH);
}

static struct css_length length_of(struct quantity quantity)
{
    if (quantity.calc)
        return (struct css_length){ .kind = CSS_CALC, .calc = quantity.calc };
    if (quantity.dimension == CSS_IS_PERCENT)
        return css_percent(finite_length(quantity.number));
    return (struct css_length){ .kind = quantity.has_percent ? CSS_PERCENTAGE : CSS_LENGTH,
                                .px = finite_length(quantity.number),
                                .percent = finite_length(quantity.percent) };
}

static struct quantity quantity_of(struct css_length length)
{
    if (length.kind == CSS_CALC)
        return (struct quantity){ CSS_IS_LENGTH, .has_percent = true, .calc = length.calc };
    return (struct quantity){ CSS_IS_LENGTH, length.px, length.kind == CSS_PERCENTAGE, length.percent };
}

static unsigned height_of(struct css_length length)
{
    return length.kind == CSS_CALC ? length.calc->height : 0;
}

static struct css_length new_calc(struct css_pool **pool, struct css_calc calc)
{
    calc.height = 1 + MAX(height_of(calc.a), height_of(calc.b));
    css_pool_keep(pool, calc.a.kind == CSS_CALC ? calc.a.calc : NULL);
    css_pool_keep(pool, calc.b.kind == CSS_CALC ? calc.b.calc : NULL);
    struct css_calc *copy = css_new(pool, struct css_calc, 1);
    *copy = calc;
    return (struct css_length){ .kind = CSS_CALC, .calc = copy };
}

struct css_length css_length_sum(struct css_pool **pool, struct css_length a, double a_weight, struct css_length b,
                                 double b_weight)
{
    if (a.kind == CSS_CALC || b.kind == CSS_CALC)
        return new_calc(pool, (struct css_calc){ CALC_SUM, 0, a, b, a_weight, b_weight });
    return (struct css_length){ .kind = MAX(a.kind, b.kind),
                                .px = finite_length(a.px * a_weight + b.px * b_weight),
                                .percent = finite_length(a.percent * a_weight + b.percent * b_weight) };
}

float css_calc_resolve(const struct css_calc *calc, float basis)
{
    float a = css_length_resolve(calc->a, basis), b = css_length_resolve(calc->b, basis);
    if (calc->operation == CALC_SUM)
        return finite_length(a * calc->a_weight + b * calc->b_weight);
    return calc->operation == CALC_MIN ? MIN(a, b) : MAX(a, b);
}

static bool is_length_like(const struct quantity *quantity)
{
    return quantity->dimension == CSS_IS_LENGTH || quantity->dimension == CSS_IS_PERCENT;
}

static bool combine(struct css_parser *parser, enum calc_operation operation, struct quantity *a, struct quantity b)
{
    if (a->dimension == b.dimension && !a->has_percent && !b.has_percent) {
        if (operation == CALC_SUM || isnan(b.number))
            a->number += b.number;
        else if (operation == CALC_MIN ? b.number < a->number : b.number > a->number)
            a->number = b.number;
        return true;
    }
    if (!is_length_like(a) || !is_length_like(&b))
        return false;
    struct css_length left = length_of(*a), right = length_of(b);
    struct css_length result = operation == CALC_SUM
                                   ? css_length_sum(&parser->pool, left, 1, right, 1)
                                   : new_calc(&parser->pool, (struct css_calc){ operation, 0, left, right });
    *a = quantity_of(result);
    return height_of(result) <= LIMIT_CSS_DEPTH;
}

static bool scale(struct css_parser *parser, struct quantity *quantity, double factor)
{
    if (quantity->has_percent)
        *quantity = quantity_of(css_length_sum(&parser->pool, length_of(*quantity), factor, css_px(0), 0));
    else
        quantity->number *= factor;
    return !quantity->calc || quantity->calc->height <= LIMIT_CSS_DEPTH;
}

static bool read_sum(struct css_parser *parser, struct css_tokens in, struct quantity *sum);
static bool read_function(struct css_parser *parser, const struct css_token *token, struct quantity *result);

static bool read_constant(const struct css_parser *parser, struct str name, struct quantity *quantity)
{
    static const double constants[] = { G_PI, G_E, INFINITY, -INFINITY, NAN };
    int channel = parser->channel_names ? css_word_index(name, parser->channel_names) : -1;
    int constant = css_word_index(name, "pi e infinity -infinity nan");
    if (channel < 0 && constant < 0)
        return false;
    *quantity = (struct quantity){ CSS_IS_NUMBER, channel >= 0 ? parser->channels[channel] : constants[constant] };
    return true;
}

static bool read_operand(struct css_parser *parser, struct css_tokens *in, struct quantity *operand)
{
    const struct css_token *token = css_take(in);
    switch (token->type) {
    case CSS_TOKEN_PARENS:
        return read_sum(parser, css_inside(token), operand);
    case CSS_TOKEN_FUNCTION:
        return read_function(parser, token, operand);
    case CSS_TOKEN_IDENT:
        return read_constant(parser, token->text, operand);
    default:
        return read_literal(parser, token, operand);
    }
}

static bool multiply(struct css_parser *parser, struct quantity *product, struct quantity factor, bool divides)
{
    if (factor.dimension == CSS_IS_NUMBER)
        return scale(parser, product, divides ? 1 / factor.number : factor.number);
    if (divides) {
        bool cancels = product->dimension == factor.dimension && !product->has_percent && !factor.has_percent;
        *product = (struct quantity){ CSS_IS_NUMBER, product->number / factor.number };
        return cancels;
    }
    struct quantity number = *product;
    *product = factor;
    return number.dimension == CSS_IS_NUMBER && scale(parser, product, number.number);
}

static bool read_product(struct css_parser *parser, struct css_tokens *in, struct quantity *product)
{
    if (!read_operand(parser, in, product))
        return false;
    for (bool divides; (divides = css_take_delim(in, '/')) || css_take_delim(in, '*');) {
        struct quantity factor;
        if (!read_operand(parser, in, &factor) || !multiply(parser, product, factor, divides))
            return false;
    }
    return true;
}

static bool read_sum(struct css_parser *parser, struct css_tokens in, struct quantity *sum)
{
    if (!read_product(parser, &in, sum))
        return false;
    while (!css_at_end(&in)) {
        const struct css_token *sign = css_take(&in);
        bool subtracts = css_is_delim(sign, '-');
        if (!(subtracts || css_is_delim(sign, '+')) || !sign->follows_space || !css_peek(&in)->follows_space)
            return false;
        struct quantity term;
        if (!read_product(parser, &in, &term) || (subtracts && !scale(parser, &term, -1)) ||
            !combine(parser, CALC_SUM, sum, term))
            return false;
    }
    return true;
}

static bool read_argument(struct css_parser *parser, struct css_tokens *in, struct quantity *argument)
{
    return read_sum(parser, css_take_until(in, ','), argument);
}

static bool read_extreme(struct css_parser *parser, struct css_tokens in, enum calc_operation operation,
                         struct quantity *result)
{
    if (!read_argument(parser, &in, result))
        return false;
    for (struct quantity other; css_take_delim(&in, ',');) {
        if (!read_argument(parser, &in, &other) || !combine(parser, operation, result, other))
            return false;
    }
    return true;
}

static bool read_clamp(struct css_parser *parser, struct css_tokens in, struct quantity *result)
{
    struct quantity low, high;
    bool has_low = !css_take_ident(&in, "none");
    if ((has_low && !read_argument(parser, &in, &low)) || !css_take_delim(&in, ',') ||
        !read_argument(parser, &in, result) || !css_take_delim(&in, ','))
        return false;
    if (!css_take_ident(&in, "none") && !(read_argument(parser, &in, &high) && combine(parser, CALC_MIN, result, high)))
        return false;
    return css_at_end(&in) && (!has_low || combine(parser, CALC_MAX, result, low));
}

static double sign_of(double x)
{
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

static double modulo(double x, double y)
{
    return x - y * floor(x / y);
}

static double log_base(double x, double base)
{
    return log(x) / log(base);
}

static double round_half_up(double x)
{
    return floor(x + 0.5);
}

enum signature { SAME_TO_SAME, SAME_TO_NUMBER, SAME_TO_ANGLE, NUMBER_TO_NUMBER, NUMBER_TO_ANGLE, ANGLE_TO_NUMBER };

static const struct math_function {
    const char *name;
    enum signature signature;
    double (*unary)(double);
    double (*binary)(double, double);
} math_functions[] = {
    { "abs", SAME_TO_SAME, fabs },
    { "sign", SAME_TO_NUMBER, sign_of },
    { "mod", SAME_TO_SAME, NULL, modulo },
    { "rem", SAME_TO_SAME, NULL, fmod },
    { "hypot", SAME_TO_SAME, fabs, hypot },
    { "pow", NUMBER_TO_NUMBER, NULL, pow },
    { "sqrt", NUMBER_TO_NUMBER, sqrt },
    { "exp", NUMBER_TO_NUMBER, exp },
    { "log", NUMBER_TO_NUMBER, log, log_base },
    { "sin", ANGLE_TO_NUMBER, sin },
    { "cos", ANGLE_TO_NUMBER, cos },
    { "tan", ANGLE_TO_NUMBER, tan },
    { "asin", NUMBER_TO_ANGLE, asin },
    { "acos", NUMBER_TO_ANGLE, acos },
    { "atan", NUMBER_TO_ANGLE, atan },
    { "atan2", SAME_TO_ANGLE, NULL, atan2 },
};

/* One or two arguments of one dimension. Missing: lengths that mix in a percentage. */
static int read_known_arguments(struct css_parser *parser, struct css_tokens in, struct quantity *a, struct quantity *b)
{
    if (!read_argument(parser, &in, a) || a->has_percent)
        return 0;
    if (!css_take_delim(&in, ','))
        return 1;
    return read_sum(parser, in, b) && !b->has_percent && a->dimension == b->dimension ? 2 : 0;
}

static bool call_function(struct css_parser *parser, const struct math_function *function, struct css_tokens in,
                          struct quantity *result)
{
    struct quantity second;
    int count = read_known_arguments(parser, in, result, &second);
    if (!count || (count == 1 ? !function->unary : !function->binary))
        return false;
    enum signature signature = function->signature;
    if (signature == ANGLE_TO_NUMBER && result->dimension == CSS_IS_ANGLE)
        result->number *= G_PI / 180;
    else if (signature >= NUMBER_TO_NUMBER && result->dimension != CSS_IS_NUMBER)
        return false;
    result->number = count == 1 ? function->unary(result->number) : function->binary(result->number, second.number);
    if (signature == SAME_TO_ANGLE || signature == NUMBER_TO_ANGLE)
        *result = (struct quantity){ CSS_IS_ANGLE, result->number * 180 / G_PI };
    else if (signature != SAME_TO_SAME)
        result->dimension = CSS_IS_NUMBER;
    return true;
}

static bool read_round(struct css_parser *parser, struct css_tokens in, struct quantity *result)
{
    static double (*const strategies[])(double) = { round_half_up, ceil, floor, trunc };
    int strategy = css_take_word(&in, "nearest up down to-zero");
    if (strategy >= 0 && !css_take_delim(&in, ','))
        return false;
    struct quantity step = { CSS_IS_NUMBER, 1 };
    if (!read_known_arguments(parser, in, result, &step) || result->dimension != step.dimension)
        return false;
    result->number = strategies[MAX(strategy, 0)](result->number / fabs(step.number)) * fabs(step.number);
    return true;
}

static bool read_function(struct css_parser *parser, const struct css_token *token, struct quantity *result)
{
    struct css_tokens in = css_inside(token);
    switch (css_word_index(token->text, "calc -webkit-calc min max clamp round")) {
    case 0:
    case 1:
        return read_sum(parser, in, result);
    case 2:
        return read_extreme(parser, in, CALC_MIN, result);
    case 3:
        return read_extreme(parser, in, CALC_MAX, result);
    case 4:
        return read_clamp(parser, in, result);
    case 5:
        return read_round(parser, in, result);
    default:
        break;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(math_functions); i++) {
        if (str_is_nocase(token->text, math_functions[i].name))
            return call_function(parser, &math_functions[i], in, result);
    }
    return false;
}

static bool read_quantity(struct css_parser *parser, const struct css_token *token, struct quantity *quantity)
{
    if (token->type == CSS_TOKEN_FUNCTION)
        return read_function(parser, token, quantity);
    if (token->type == CSS_TOKEN_IDENT && parser->channel_names &&
        css_word_index(token->text, parser->channel_names) >= 0)
        return read_constant(parser, token->text, quantity);
    return read_literal(parser, token, quantity);
}

bool css_parse_numeric(struct css_parser *parser, struct css_tokens *in, enum css_dimension dimension, double min,
                       double max, double *number)
{
    const struct css_token *token = css_peek(in);
    struct quantity quantity;
    if (!read_quantity(parser, token, &quantity) || quantity.dimension != dimension || quantity.has_percent)
        return false;
    double value = isnan(quantity.number) ? 0 : CLAMP(quantity.number, -FLT_MAX, FLT_MAX);
    if (token->type != CSS_TOKEN_FUNCTION && (value < min || value > max))
        return false;
    *number = CLAMP(value, min, max);
    return css_take(in);
}

bool css_parse_number(struct css_parser *parser, struct css_tokens *in, double *number)
{
    return css_parse_numeric(parser, in, CSS_IS_NUMBER, -FLT_MAX, FLT_MAX, number);
}

bool css_parse_integer(struct css_parser *parser, struct css_tokens *in, int32_t min, int32_t *number)
{
    double value;
    if (css_peek(in)->type == CSS_TOKEN_NUMBER && !in->next->is_integer)
        return false;
    if (!css_parse_numeric(parser, in, CSS_IS_NUMBER, min == INT32_MIN ? -FLT_MAX : (double)min, FLT_MAX, &value))
        return false;
    *number = (int32_t)CLAMP(round_half_up(value), INT32_MIN, INT32_MAX);
    return true;
}

bool css_parse_fraction(struct css_parser *parser, struct css_tokens *in, double *number)
{
    if (!css_parse_numeric(parser, in, CSS_IS_PERCENT, -FLT_MAX, FLT_MAX, number))
        return css_parse_number(parser, in, number);
    *number /= 100;
    return true;
}

bool css_parse_angle(struct css_parser *parser, struct css_tokens *in, double *degrees)
{
    return css_parse_numeric(parser, in,
                             css_peek(in)->type == CSS_TOKEN_NUMBER && !in->next->number ? CSS_IS_NUMBER : CSS_IS_ANGLE,
                             -FLT_MAX, FLT_MAX, degrees);
}

bool css_parse_length(struct css_parser *parser, struct css_tokens *in, unsigned accept, struct css_length *length)
{
    const struct css_token *token = css_peek(in);
    struct quantity quantity;
    if (!read_quantity(parser, token, &quantity))
        return false;
    bool is_literal = token->type != CSS_TOKEN_FUNCTION;
    if (quantity.dimension == CSS_IS_NUMBER &&
        (accept & CSS_ACCEPT_NUMBER || (is_literal && (!quantity.number || parser->allows_quirks))))
        quantity.dimension = CSS_IS_LENGTH;
    bool has_percent = quantity.has_percent || quantity.dimension == CSS_IS_PERCENT;
    if (!is_length_like(&quantity) || (has_percent && !(accept & CSS_ACCEPT_PERCENT)))
        return false;
    if (!(accept & CSS_ACCEPT_NEGATIVE) && !quantity.has_percent && quantity.number < 0) {
        if (is_literal)
            return false;
        quantity.number = 0;
    }
    *length = length_of(quantity);
    return css_take(in);
}

bool css_parse_pixels(struct css_parser *parser, struct css_tokens *in, unsigned accept, float *px)
{
    struct css_length length;
    if (!css_parse_length(parser, in, accept, &length))
        return false;
    *px = length.px;
    return true;
}

static void write_weighted(GString *out, struct css_length length, double weight)
{
    css_write_length(out, length);
    if (weight != 1) {
        g_string_append(out, " * ");
        css_write_number(out, weight);
    }
}

static void write_calc(GString *out, const struct css_calc *calc)
{
    bool is_sum = calc->operation == CALC_SUM;
    g_string_append(out, is_sum ? "calc(" : calc->operation == CALC_MIN ? "min(" : "max(");
    write_weighted(out, calc->a, is_sum ? calc->a_weight : 1);
    if (!is_sum || calc->b_weight) {
        g_string_append(out, is_sum ? " + " : ", ");
        write_weighted(out, calc->b, is_sum ? calc->b_weight : 1);
    }
    g_string_append_c(out, ')');
}

void css_write_length(GString *out, struct css_length length)
{
    if (length.kind == CSS_CALC) {
        write_calc(out, length.calc);
    } else if (length.kind > CSS_FRACTION) {
        g_string_append(out, css_keyword_name(length.kind));
    } else if (length.kind != CSS_PERCENTAGE) {
        css_write_dimension(out, length.px, length.kind == CSS_LENGTH ? "px" : length.kind == CSS_FRACTION ? "fr" : "");
    } else if (!length.px) {
        css_write_dimension(out, length.percent, "%");
    } else {
        g_string_append(out, "calc(");
        css_write_dimension(out, length.percent, length.px < 0 ? "% - " : "% + ");
        css_write_dimension(out, fabsf(length.px), "px)");
    }
}

void css_write_point(GString *out, struct css_point point)
{
    css_write_length(out, point.x);
    g_string_append_c(out, ' ');
    css_write_length(out, point.y);
}

bool css_mix_length(struct css_mixer *mixer, struct css_length from, struct css_length to, struct css_length *length)
{
    if (css_length_is_numeric(from) && css_length_is_numeric(to)) {
        *length = css_length_sum(&mixer->pool, from, 1 - mixer->progress, to, mixer->progress);
        return height_of(*length) <= LIMIT_CSS_DEPTH;
    }
    *length = from;
    if (from.kind == CSS_NUMBER || from.kind == CSS_FRACTION)
        length->px = (float)fmax(css_mix_number(mixer, from.px, to.px), 0);
    return from.kind == to.kind;
}
