/* https://drafts.csswg.org/css-easing/ */
#include "tab/css/property.h"

#include <float.h>
#include <math.h>

enum easing_type { BEZIER, STEPS, POINTS };
enum jump { JUMP_NONE, JUMP_START, JUMP_END, JUMP_BOTH }; /* the bits say at which ends */

struct css_easing {
    enum easing_type type;
    const char *name; /* of a keyword's curve */
    int32_t steps;
    enum jump jump;
    size_t count;
    struct easing_point {
        double x, y;
    } items[];
};

static const char jump_names[] = "jump-none jump-start jump-end jump-both start end";

static bool parse_named_curve(struct css_tokens *in, struct css_easing *easing)
{
    static const struct {
        const char *name;
        struct easing_point first, second;
    } curves[] = {
        { "ease", { 0.25, 0.1 }, { 0.25, 1 } },
        { "ease-in", { 0.42, 0 }, { 1, 1 } },
        { "ease-out", { 0, 0 }, { 0.58, 1 } },
        { "ease-in-out", { 0.42, 0 }, { 0.58, 1 } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(curves); i++) {
        if (css_take_ident(in, curves[i].name)) {
            easing->name = curves[i].name;
            easing->items[0] = curves[i].first;
            easing->items[1] = curves[i].second;
            return true;
        }
    }
    int end = css_take_word(in, "step-start step-end");
    *easing = (struct css_easing){ STEPS, .steps = 1, .jump = end ? JUMP_END : JUMP_START };
    return end >= 0;
}

static bool parse_bezier(struct css_parser *parser, struct css_tokens in, struct css_easing *easing)
{
    for (int i = 0; i < 2; i++) {
        if ((i && !css_take_delim(&in, ',')) ||
            !css_parse_numeric(parser, &in, CSS_IS_NUMBER, 0, 1, &easing->items[i].x) || !css_take_delim(&in, ',') ||
            !css_parse_number(parser, &in, &easing->items[i].y))
            return false;
    }
    return css_at_end(&in);
}

static bool parse_steps(struct css_parser *parser, struct css_tokens in, struct css_easing *easing)
{
    easing->type = STEPS;
    if (!css_parse_integer(parser, &in, 1, &easing->steps))
        return false;
    int jump = css_take_delim(&in, ',') ? css_take_word(&in, jump_names) : JUMP_END;
    easing->jump = jump > JUMP_BOTH ? jump - JUMP_BOTH : jump;
    return jump >= 0 && css_at_end(&in) && (jump != JUMP_NONE || easing->steps > 1);
}

static void spread_points(struct easing_point *points, size_t count)
{
    points[0].x = isnan(points[0].x) ? 0 : points[0].x;
    points[count - 1].x = isnan(points[count - 1].x) ? 1 : points[count - 1].x;
    for (size_t known = 0, i = 1; i < count; i++) {
        if (isnan(points[i].x))
            continue;
        points[i].x = MAX(points[i].x, points[known].x);
        for (size_t between = known + 1; between < i; between++)
            points[between].x =
                points[known].x + (points[i].x - points[known].x) * (double)(between - known) / (double)(i - known);
        known = i;
    }
}

static bool parse_points(struct css_parser *parser, struct css_tokens in, struct css_easing *easing)
{
    easing->type = POINTS;
    do {
        double y, percent;
        if (!css_parse_number(parser, &in, &y))
            return false;
        size_t first = easing->count;
        while (easing->count < first + 2 && css_parse_numeric(parser, &in, CSS_IS_PERCENT, -FLT_MAX, FLT_MAX, &percent))
            easing->items[easing->count++] = (struct easing_point){ percent / 100, y };
        if (easing->count == first)
            easing->items[easing->count++] = (struct easing_point){ NAN, y };
    } while (css_take_delim(&in, ','));
    spread_points(easing->items, easing->count);
    return easing->count >= 2 && css_at_end(&in);
}

static bool parse_easing(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "linear"))
        return true;
    struct css_easing *easing = css_new_list(&parser->pool, struct css_easing, 2 + css_peek(in)->inner);
    value->object = easing;
    struct css_tokens arguments;
    if (css_take_function(in, "cubic-bezier", &arguments))
        return parse_bezier(parser, arguments, easing);
    if (css_take_function(in, "steps", &arguments))
        return parse_steps(parser, arguments, easing);
    if (css_take_function(in, "linear", &arguments))
        return parse_points(parser, arguments, easing);
    return parse_named_curve(in, easing);
}

static void write_easing(const struct css_writer *writer, const union css_value *value)
{
    static const char *const jumps[] = { ", jump-none", ", start", "", ", jump-both" };
    const struct css_easing *easing = value->object;
    GString *out = writer->out;
    if (!easing || easing->name) {
        g_string_append(out, easing ? easing->name : "linear");
    } else if (easing->type == STEPS) {
        g_string_append_printf(out, "steps(%d%s)", easing->steps, jumps[easing->jump]);
    } else if (easing->type == BEZIER) {
        css_write_dimension(g_string_append(out, "cubic-bezier("), easing->items[0].x, ", ");
        css_write_dimension(out, easing->items[0].y, ", ");
        css_write_dimension(out, easing->items[1].x, ", ");
        css_write_dimension(out, easing->items[1].y, ")");
    } else {
        for (size_t i = 0; i < easing->count; i++) {
            css_write_dimension(g_string_append(out, i ? ", " : "linear("), easing->items[i].y, " ");
            css_write_dimension(out, easing->items[i].x * 100, "%");
        }
        g_string_append_c(out, ')');
    }
}

const struct css_type css_type_easing = { CSS_OBJECT, parse_easing, write_easing };

static double bezier(double first, double second, double t)
{
    return 3 * (1 - t) * t * ((1 - t) * first + t * second) + t * t * t;
}

static double apply_bezier(const struct easing_point *points, double progress)
{
    if (progress <= 0 || progress >= 1)
        return progress;
    double low = 0, high = 1;
    while (high - low > 1e-8) {
        double middle = (low + high) / 2;
        *(bezier(points[0].x, points[1].x, middle) < progress ? &low : &high) = middle;
    }
    return bezier(points[0].y, points[1].y, low);
}

static double apply_steps(const struct css_easing *easing, double progress, bool is_before)
{
    double jumps = (double)easing->steps + (easing->jump == JUMP_BOTH) - (easing->jump == JUMP_NONE);
    double scaled = progress * easing->steps;
    double step = floor(scaled) + (easing->jump & JUMP_START) - (is_before && scaled == floor(scaled));
    return (progress < 0 || progress > 1 ? step : CLAMP(step, 0, jumps)) / jumps;
}

static double apply_points(const struct css_easing *easing, double progress)
{
    const struct easing_point *a = easing->items;
    while (a + 2 < easing->items + easing->count && a[1].x <= progress)
        a++;
    return a[1].x == a->x ? a[1].y : a->y + (a[1].y - a->y) * (progress - a->x) / (a[1].x - a->x);
}

double css_easing_apply(const struct css_easing *easing, double progress, bool is_before)
{
    if (!easing)
        return progress;
    if (easing->type == STEPS)
        return apply_steps(easing, progress, is_before);
    return easing->type == BEZIER ? apply_bezier(easing->items, progress) : apply_points(easing, progress);
}
