/* https://drafts.csswg.org/css-transforms-2/ */
#include "tab/css/property.h"

#include <math.h>

enum operation_type { TRANSLATE, SCALE, ROTATE, SKEW, PERSPECTIVE, MATRIX };

/* Column-major, in the order of matrix3d(). */
struct matrix {
    double m[16];
};

struct css_transform {
    size_t count;
    struct operation {
        enum operation_type type;
        struct css_point offset; /* translate */
        /* translate: z. scale: x, y, z. rotate: the axis, then degrees. skew: degrees. perspective: 1 / distance. */
        double n[16];
    } items[];
};

static const struct matrix identity = { { [0] = 1, [5] = 1, [10] = 1, [15] = 1 } };
static const int planar_cells[] = { 0, 1, 4, 5, 12, 13 };

static const struct function {
    const char *name;
    enum operation_type type;
    uint8_t first, fewest, most; /* which axis comes first, and how many arguments there are */
} functions[] = {
    { "translate", TRANSLATE, 0, 1, 2 },
    { "translatex", TRANSLATE, 0, 1, 1 },
    { "translatey", TRANSLATE, 1, 1, 1 },
    { "translatez", TRANSLATE, 2, 1, 1 },
    { "translate3d", TRANSLATE, 0, 3, 3 },
    { "scale", SCALE, 0, 1, 2 },
    { "scalex", SCALE, 0, 1, 1 },
    { "scaley", SCALE, 1, 1, 1 },
    { "scalez", SCALE, 2, 1, 1 },
    { "scale3d", SCALE, 0, 3, 3 },
    { "rotate", ROTATE, 2, 1, 1 },
    { "rotatex", ROTATE, 0, 1, 1 },
    { "rotatey", ROTATE, 1, 1, 1 },
    { "rotatez", ROTATE, 2, 1, 1 },
    { "rotate3d", ROTATE, 0, 4, 4 },
    { "skew", SKEW, 0, 1, 2 },
    { "skewx", SKEW, 0, 1, 1 },
    { "skewy", SKEW, 1, 1, 1 },
    { "perspective", PERSPECTIVE, 0, 1, 1 },
    { "matrix", MATRIX, 0, 6, 6 },
    { "matrix3d", MATRIX, 0, 16, 16 },
};

static struct operation neutral_operation(enum operation_type type)
{
    struct operation operation = { type };
    if (type == SCALE)
        operation.n[0] = operation.n[1] = operation.n[2] = 1;
    if (type == MATRIX)
        memcpy(operation.n, identity.m, sizeof identity.m);
    return operation;
}

static bool parse_offset(struct css_parser *parser, struct css_tokens *in, int axis, struct operation *operation)
{
    float depth;
    if (axis < 2)
        return css_parse_length(parser, in, CSS_ACCEPT_ANY, axis ? &operation->offset.y : &operation->offset.x);
    if (!css_parse_pixels(parser, in, CSS_ACCEPT_NEGATIVE, &depth))
        return false;
    operation->n[0] = depth;
    return true;
}

static bool parse_argument(struct css_parser *parser, struct css_tokens *in, const struct function *function, int index,
                           struct operation *operation)
{
    int axis = function->first + index;
    float distance;
    switch (function->type) {
    case TRANSLATE:
        return parse_offset(parser, in, axis, operation);
    case SCALE:
        return css_parse_fraction(parser, in, &operation->n[axis]);
    case ROTATE:
        if (index + 1 < function->most)
            return css_parse_number(parser, in, &operation->n[axis]);
        if (function->most == 1)
            operation->n[axis] = 1;
        return css_parse_angle(parser, in, &operation->n[3]);
    case SKEW:
        return css_parse_angle(parser, in, &operation->n[axis]);
    case PERSPECTIVE:
        if (!css_parse_pixels(parser, in, 0, &distance))
            return css_take_ident(in, "none");
        operation->n[0] = 1 / MAX(distance, 1);
        return true;
    default:
        return css_parse_number(parser, in, &operation->n[function->most == 6 ? planar_cells[index] : index]);
    }
}

static bool parse_operation(struct css_parser *parser, const struct css_token *token, struct operation *operation)
{
    const struct function *function = functions, *end = functions + G_N_ELEMENTS(functions);
    while (function < end && css_compare_word(token->text, function->name))
        function++;
    if (token->type != CSS_TOKEN_FUNCTION || function == end)
        return false;
    *operation = neutral_operation(function->type);
    struct css_tokens in = css_inside(token);
    int count = 0;
    do {
        if (count == function->most || !parse_argument(parser, &in, function, count++, operation))
            return false;
    } while (css_take_delim(&in, ','));
    if (function->type == SCALE && count < function->most)
        operation->n[1] = operation->n[0];
    return count >= function->fewest && css_at_end(&in);
}

static bool parse_transform(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct css_transform *list = css_new_list(&parser->pool, struct css_transform, css_count_values(*in));
    value->object = list;
    while (!css_at_end(in)) {
        if (!parse_operation(parser, css_take(in), &list->items[list->count++]))
            return false;
    }
    return true;
}

static struct operation *new_single(struct css_pool **pool, enum operation_type type, union css_value *value)
{
    struct css_transform *list = css_new_list(pool, struct css_transform, 1);
    list->items[list->count++] = neutral_operation(type);
    value->object = list;
    return list->items;
}

static bool parse_translate(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct operation *operation = new_single(&parser->pool, TRANSLATE, value);
    int count = 0;
    while (count < 3 && parse_offset(parser, in, count, operation))
        count++;
    return count;
}

static bool parse_scale(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    double *n = new_single(&parser->pool, SCALE, value)->n;
    int count = 0;
    while (count < 3 && css_parse_fraction(parser, in, &n[count]))
        count++;
    n[1] = count == 1 ? n[0] : n[1];
    return count;
}

static bool parse_rotate(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    double *n = new_single(&parser->pool, ROTATE, value)->n;
    bool has_angle = css_peek(in)->type != CSS_TOKEN_NUMBER && css_parse_angle(parser, in, &n[3]);
    int axis = css_take_word(in, "x y z");
    if (axis >= 0 || !css_parse_number(parser, in, &n[0]))
        n[axis < 0 ? 2 : axis] = 1;
    else if (!css_parse_number(parser, in, &n[1]) || !css_parse_number(parser, in, &n[2]))
        return false;
    return has_angle || css_parse_angle(parser, in, &n[3]);
}

static struct matrix rotation(const double *axis, double degrees)
{
    struct matrix result = identity;
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    double sine = sin(degrees * G_PI / 180), cosine = cos(degrees * G_PI / 180);
    if (fmod(degrees, 90) == 0) {
        sine = round(sine);
        cosine = round(cosine);
    }
    for (int column = 0; length && column < 3; column++) {
        for (int row = 0; row < 3; row++) {
            double turn =
                row == column ? cosine : sine * axis[3 - row - column] / length * (row == (column + 1) % 3 ? 1 : -1);
            result.m[column * 4 + row] = turn + (1 - cosine) * axis[row] * axis[column] / (length * length);
        }
    }
    return result;
}

static struct matrix matrix_of(const struct operation *operation, float width, float height)
{
    struct matrix result = identity;
    const double *n = operation->n;
    switch (operation->type) {
    case TRANSLATE:
        result.m[12] = css_length_resolve(operation->offset.x, width);
        result.m[13] = css_length_resolve(operation->offset.y, height);
        result.m[14] = n[0];
        break;
    case SCALE:
        return (struct matrix){ { [0] = n[0], [5] = n[1], [10] = n[2], [15] = 1 } };
    case ROTATE:
        return rotation(n, n[3]);
    case SKEW:
        result.m[4] = tan(n[0] * G_PI / 180);
        result.m[1] = tan(n[1] * G_PI / 180);
        break;
    case PERSPECTIVE:
        result.m[11] = -n[0];
        break;
    case MATRIX:
        memcpy(result.m, n, sizeof result.m);
        break;
    }
    return result;
}

static struct matrix compose(struct matrix a, const struct css_transform *list, float width, float height)
{
    for (size_t i = 0; list && i < list->count; i++) {
        struct matrix b = matrix_of(&list->items[i], width, height), product = { 0 };
        for (int cell = 0; cell < 16; cell++) {
            for (int k = 0; k < 4; k++)
                product.m[cell] += a.m[k * 4 + cell % 4] * b.m[cell / 4 * 4 + k];
        }
        a = product;
    }
    return a;
}

struct css_matrix css_transform_flatten(const struct css_transform *const *transforms, size_t count, float width,
                                        float height)
{
    struct matrix all = identity;
    for (size_t i = 0; i < count; i++)
        all = compose(all, transforms[i], width, height);
    double cells[6];
    for (size_t i = 0; i < 6; i++) {
        double cell = all.m[planar_cells[i]] / (all.m[15] > 0 ? all.m[15] : 1);
        cells[i] = isfinite(cell) ? cell : 0;
    }
    return (struct css_matrix){ cells[0], cells[1], cells[2], cells[3], cells[4], cells[5] };
}

static bool is_planar(struct matrix matrix)
{
    for (size_t i = 0; i < G_N_ELEMENTS(planar_cells); i++)
        matrix.m[planar_cells[i]] = identity.m[planar_cells[i]];
    for (size_t i = 0; i < 16; i++) {
        if (fabs(matrix.m[i] - identity.m[i]) > 1e-9)
            return false;
    }
    return true;
}

static void write_matrix(GString *out, struct matrix matrix)
{
    bool planar = is_planar(matrix);
    g_string_append(out, planar ? "matrix(" : "matrix3d(");
    for (size_t i = 0; i < (planar ? 6 : 16); i++) {
        css_write_separator(out, i, ", ");
        css_write_number(out, matrix.m[planar ? planar_cells[i] : (int)i]);
    }
    g_string_append_c(out, ')');
}

void css_write_transform_matrix(GString *out, const struct css_transform *transform, float width, float height)
{
    write_matrix(out, compose(identity, transform, width, height));
}

static void write_numbers(GString *out, const double *numbers, size_t count, const char *separator)
{
    for (size_t i = 0; i < count; i++) {
        css_write_separator(out, i, separator);
        css_write_number(out, numbers[i]);
    }
}

static void write_operation(GString *out, const struct operation *operation)
{
    if (operation->type == TRANSLATE) {
        css_write_length(g_string_append(out, "translate3d("), operation->offset.x);
        css_write_length(g_string_append(out, ", "), operation->offset.y);
        css_write_dimension(g_string_append(out, ", "), operation->n[0], "px)");
    } else if (operation->type == ROTATE) {
        write_numbers(g_string_append(out, "rotate3d("), operation->n, 4, ", ");
        g_string_append(out, "deg)");
    } else {
        write_matrix(out, matrix_of(operation, 0, 0));
    }
}

static void write_transform(const struct css_writer *writer, const union css_value *value)
{
    const struct css_transform *list = value->object;
    if (!list)
        g_string_append(writer->out, "none");
    for (size_t i = 0; list && i < list->count; i++) {
        css_write_separator(writer->out, i, " ");
        write_operation(writer->out, &list->items[i]);
    }
}

static void write_single(const struct css_writer *writer, const union css_value *value)
{
    GString *out = writer->out;
    if (!value->object) {
        g_string_append(out, "none");
        return;
    }
    const struct operation *operation = ((const struct css_transform *)value->object)->items;
    const double *n = operation->n;
    if (operation->type == SCALE) {
        write_numbers(out, n, n[2] != 1 ? 3 : n[1] != n[0] ? 2 : 1, " ");
    } else if (operation->type == ROTATE) {
        write_numbers(out, n[0] || n[1] ? n : n + 3, n[0] || n[1] ? 4 : 1, " ");
        g_string_append(out, "deg");
    } else if (n[0] || operation->offset.y.kind != CSS_LENGTH || operation->offset.y.px) {
        css_write_point(out, operation->offset);
        if (n[0])
            css_write_dimension(g_string_append_c(out, ' '), n[0], "px");
    } else {
        css_write_length(out, operation->offset.x);
    }
}

/* A plane's matrix as translate, rotate, shear and scale, in that order. */
struct parts {
    double x, y, angle, shear, scale_x, scale_y;
};

static bool decompose(const struct css_transform *list, struct parts *parts)
{
    struct matrix matrix = compose(identity, list, 0, 0), sized = compose(identity, list, 1, 1);
    const double *m = matrix.m;
    double scale_x = hypot(m[0], m[1]), determinant = m[0] * m[5] - m[1] * m[4];
    if (!determinant || !is_planar(matrix) || sized.m[12] != m[12] || sized.m[13] != m[13])
        return false;
    *parts = (struct parts){
        m[12], m[13], atan2(m[1], m[0]), (m[0] * m[4] + m[1] * m[5]) / determinant, scale_x, determinant / scale_x
    };
    return true;
}

/* Missing: lists of different shapes that have depth or percentages flip halfway. */
static bool mix_matrices(struct css_mixer *mixer, const struct css_transform *from, const struct css_transform *to,
                         union css_value *value)
{
    struct parts a, b;
    if (!decompose(from, &a) || !decompose(to, &b))
        return false;
    double angle = a.angle + remainder(b.angle - a.angle, 2 * G_PI) * mixer->progress;
    double shear = css_mix_number(mixer, a.shear, b.shear);
    double scale_x = css_mix_number(mixer, a.scale_x, b.scale_x), scale_y = css_mix_number(mixer, a.scale_y, b.scale_y);
    double *m = new_single(&mixer->pool, MATRIX, value)->n;
    m[0] = scale_x * cos(angle);
    m[1] = scale_x * sin(angle);
    m[4] = scale_y * (shear * cos(angle) - sin(angle));
    m[5] = scale_y * (shear * sin(angle) + cos(angle));
    m[12] = css_mix_number(mixer, a.x, b.x);
    m[13] = css_mix_number(mixer, a.y, b.y);
    return true;
}

static bool mix_operation(struct css_mixer *mixer, struct operation a, struct operation b, struct operation *result)
{
    if (a.type != b.type || a.type == MATRIX)
        return false;
    if (a.type == ROTATE && (!a.n[3] || !b.n[3]))
        memcpy(a.n[3] ? b.n : a.n, a.n[3] ? a.n : b.n, 3 * sizeof *a.n);
    result->type = a.type;
    for (size_t i = 0; i < 4; i++)
        result->n[i] = css_mix_number(mixer, a.n[i], b.n[i]);
    return css_mix_length(mixer, a.offset.x, b.offset.x, &result->offset.x) &&
           css_mix_length(mixer, a.offset.y, b.offset.y, &result->offset.y);
}

static bool mix_transform(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                          union css_value *value)
{
    const struct css_transform *a = from->object, *b = to->object, *longer = !a || (b && b->count > a->count) ? b : a;
    if (!longer)
        return true;
    struct css_transform *list = css_new_list(&mixer->pool, struct css_transform, longer->count);
    for (size_t i = 0; i < longer->count; i++) {
        struct operation neutral = neutral_operation(longer->items[i].type);
        if (!mix_operation(mixer, a && i < a->count ? a->items[i] : neutral, b && i < b->count ? b->items[i] : neutral,
                           &list->items[list->count++]))
            return mix_matrices(mixer, a, b, value);
    }
    value->object = list;
    return true;
}

const struct css_type css_type_transform = { CSS_OBJECT, parse_transform, write_transform, mix_transform,
                                             .has_names = true };
const struct css_type css_type_translate = { CSS_OBJECT, parse_translate, write_single, mix_transform };
const struct css_type css_type_rotate = { CSS_OBJECT, parse_rotate, write_single, mix_transform };
const struct css_type css_type_scale = { CSS_OBJECT, parse_scale, write_single, mix_transform };
