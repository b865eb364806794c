/* The constants are those of https://drafts.csswg.org/css-color/#color-conversion-code. */
#include "tab/css/types/color_space.h"

#include <glib.h>
#include <math.h>

typedef double matrix[3][3];

static const matrix srgb_to_xyz = { { 0.4123907993, 0.3575843394, 0.1804807884 },
                                    { 0.2126390059, 0.7151686788, 0.0721923154 },
                                    { 0.0193308187, 0.1191947798, 0.9505321522 } };
static const matrix p3_to_xyz = { { 0.4865709486, 0.2656676932, 0.1982172852 },
                                  { 0.2289745641, 0.6917385218, 0.0792869141 },
                                  { 0, 0.0451133819, 1.0439443689 } };
static const matrix a98_to_xyz = { { 0.5766690429, 0.1855582379, 0.1882286462 },
                                   { 0.2973449753, 0.6273635663, 0.0752914585 },
                                   { 0.0270313614, 0.0706888525, 0.9913375368 } };
static const matrix rec2020_to_xyz = { { 0.6369580483, 0.1446169036, 0.1688809752 },
                                       { 0.2627002120, 0.6779980715, 0.0593017165 },
                                       { 0, 0.0280726930, 1.0609850577 } };
static const matrix prophoto_to_d50 = { { 0.7977666449, 0.1351812974, 0.0313477341 },
                                        { 0.2880748288, 0.7118352342, 0.0000899369 },
                                        { 0, 0, 0.8251046025 } };
static const matrix d50_to_d65 = { { 0.9554734215, -0.0230984549, 0.0632592432 },
                                   { -0.0283697093, 1.0099953981, 0.0210414412 },
                                   { 0.0123140149, -0.0205076493, 1.3303659262 } };
static const matrix lms_to_xyz = { { 1.2268798758, -0.5578149945, 0.2813910457 },
                                   { -0.0405757452, 1.1122868033, -0.0717110581 },
                                   { -0.0763729367, -0.4214933324, 1.5869240198 } };
static const matrix oklab_to_lms = { { 1, 0.3963377774, 0.2158037573 },
                                     { 1, -0.1055613458, -0.0638541728 },
                                     { 1, -0.0894841775, -1.2914855480 } };
static const double d50_white[3] = { 0.3457 / 0.3585, 1, (1 - 0.3457 - 0.3585) / 0.3585 };

/* Each space is defined from another, and XYZ with a D65 white is the root. A step goes up to that or down from it. */
enum direction { UP, DOWN };

static double cofactor(const matrix m, int row, int column)
{
    int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
    return m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
}

static void transform(double *c, const matrix m, enum direction direction)
{
    double determinant = m[0][0] * cofactor(m, 0, 0) + m[0][1] * cofactor(m, 0, 1) + m[0][2] * cofactor(m, 0, 2);
    const double in[3] = { c[0], c[1], c[2] };
    for (int row = 0; row < 3; row++) {
        c[row] = 0;
        for (int i = 0; i < 3; i++)
            c[row] += in[i] * (direction == UP ? m[row][i] : cofactor(m, i, row) / determinant);
    }
}

/* A power curve with a straight piece below `knee`, on the linear side. */
struct transfer {
    double gamma, offset, knee, slope;
};

static void apply_transfer(double *c, const struct transfer *t, enum direction direction)
{
    for (int i = 0; i < 3; i++) {
        double x = fabs(c[i]);
        if (direction == UP)
            x = x < t->knee * t->slope ? x / t->slope : pow((x + t->offset) / (1 + t->offset), t->gamma);
        else
            x = x < t->knee ? x * t->slope : (1 + t->offset) * pow(x, 1 / t->gamma) - t->offset;
        c[i] = copysign(x, c[i]);
    }
}

static double wrap_hue(double degrees)
{
    return degrees - 360 * floor(degrees / 360);
}

static void step_polar(double *c, enum direction direction)
{
    double first = c[1], second = c[2];
    c[1] = direction == UP ? first * cos(second * G_PI / 180) : hypot(first, second);
    c[2] = direction == UP ? first * sin(second * G_PI / 180) : wrap_hue(atan2(second, first) * 180 / G_PI);
}

static void step_lab(double *c, enum direction direction)
{
    const double kappa = 24389.0 / 27, epsilon = 216.0 / 24389;
    double f[3];
    if (direction == UP) {
        f[1] = (c[0] + 16) / 116;
        f[0] = f[1] + c[1] / 500;
        f[2] = f[1] - c[2] / 200;
        for (int i = 0; i < 3; i++)
            c[i] = d50_white[i] * (pow(f[i], 3) > epsilon ? pow(f[i], 3) : (116 * f[i] - 16) / kappa);
        return;
    }
    for (int i = 0; i < 3; i++) {
        double x = c[i] / d50_white[i];
        f[i] = x > epsilon ? cbrt(x) : (kappa * x + 16) / 116;
    }
    c[0] = 116 * f[1] - 16;
    c[1] = 500 * (f[0] - f[1]);
    c[2] = 200 * (f[1] - f[2]);
}

static void step_oklab(double *c, enum direction direction)
{
    transform(c, direction == UP ? oklab_to_lms : lms_to_xyz, direction);
    for (int i = 0; i < 3; i++)
        c[i] = direction == UP ? pow(c[i], 3) : cbrt(c[i]);
    transform(c, direction == UP ? lms_to_xyz : oklab_to_lms, direction);
}

static void rgb_from_hue(double *c, double low, double high)
{
    double sector = wrap_hue(c[0]) / 60;
    for (int i = 0; i < 3; i++) {
        double distance = fabs(remainder(sector - 2 * i, 6));
        c[i] = low + (high - low) * CLAMP(2 - distance, 0, 1);
    }
}

static double hue_of_rgb(const double *c, double low, double high)
{
    int top = c[0] == high ? 0 : c[1] == high ? 1 : 2;
    return high - low < 1e-6 ? 0 : wrap_hue(60 * (2 * top + (c[(top + 1) % 3] - c[(top + 2) % 3]) / (high - low)));
}

static void step_hsl(double *c, enum direction direction)
{
    if (direction == UP) {
        double light = c[2] / 100, reach = c[1] / 100 * MIN(light, 1 - light);
        rgb_from_hue(c, light - reach, light + reach);
        return;
    }
    double low = fmin(c[0], fmin(c[1], c[2])), high = fmax(c[0], fmax(c[1], c[2])), light = (low + high) / 2;
    c[0] = hue_of_rgb(c, low, high);
    c[1] = light <= 0 || light >= 1 ? 0 : 100 * (high - light) / MIN(light, 1 - light);
    c[2] = 100 * light;
}

static void step_hwb(double *c, enum direction direction)
{
    if (direction == UP) {
        double total = MAX(c[1] + c[2], 100);
        rgb_from_hue(c, c[1] / total, 1 - c[2] / total);
        return;
    }
    double low = fmin(c[0], fmin(c[1], c[2])), high = fmax(c[0], fmax(c[1], c[2]));
    c[0] = hue_of_rgb(c, low, high);
    c[1] = 100 * low;
    c[2] = 100 * (1 - high);
}

static const struct space {
    enum color_space parent;
    const matrix *primaries;
    struct transfer transfer;
    void (*step)(double *c, enum direction direction);
} spaces[] = {
    [SPACE_SRGB] = { SPACE_SRGB_LINEAR, NULL, { 2.4, 0.055, 0.0031308, 12.92 } },
    [SPACE_SRGB_LINEAR] = { SPACE_XYZ, &srgb_to_xyz },
    [SPACE_DISPLAY_P3] = { SPACE_XYZ, &p3_to_xyz, { 2.4, 0.055, 0.0031308, 12.92 } },
    [SPACE_A98_RGB] = { SPACE_XYZ, &a98_to_xyz, { 563.0 / 256 } },
    [SPACE_PROPHOTO_RGB] = { SPACE_XYZ_D50, &prophoto_to_d50, { 1.8, 0, 1.0 / 512, 16 } },
    [SPACE_REC2020] = { SPACE_XYZ, &rec2020_to_xyz, { 1 / 0.45, 0.0992968268, 0.0180539685, 4.5 } },
    [SPACE_XYZ_D50] = { SPACE_XYZ, &d50_to_d65 },
    [SPACE_XYZ_D65] = { SPACE_XYZ },
    [SPACE_XYZ] = { SPACE_XYZ },
    [SPACE_LAB] = { SPACE_XYZ_D50, .step = step_lab },
    [SPACE_OKLAB] = { SPACE_XYZ, .step = step_oklab },
    [SPACE_HSL] = { SPACE_SRGB, .step = step_hsl },
    [SPACE_HWB] = { SPACE_SRGB, .step = step_hwb },
    [SPACE_LCH] = { SPACE_LAB, .step = step_polar },
    [SPACE_OKLCH] = { SPACE_OKLAB, .step = step_polar },
};

static void take_step(double *c, const struct space *space, enum direction direction)
{
    if (space->step)
        space->step(c, direction);
    if (space->primaries && direction == DOWN)
        transform(c, *space->primaries, DOWN);
    if (space->transfer.gamma)
        apply_transfer(c, &space->transfer, direction);
    if (space->primaries && direction == UP)
        transform(c, *space->primaries, UP);
}

static bool derives_from(enum color_space space, enum color_space ancestor)
{
    while (space != ancestor && space != SPACE_XYZ)
        space = spaces[space].parent;
    return space == ancestor;
}

static void descend(double *c, enum color_space from, enum color_space to)
{
    if (from == to)
        return;
    descend(c, from, spaces[to].parent);
    take_step(c, &spaces[to], DOWN);
}

int color_hue_channel(enum color_space space)
{
    return space < SPACE_HSL ? -1 : space < SPACE_LCH ? 0 : 2;
}

static bool is_gray(const struct color *color)
{
    const double *c = color->channels;
    return color->space == SPACE_HWB ? c[1] + c[2] > 99.999 : c[1] < (color->space == SPACE_OKLCH ? 1e-5 : 1e-3);
}

struct color color_convert(struct color color, enum color_space space)
{
    if (color.space == space)
        return color;
    for (int i = 0; i < 3; i++)
        color.channels[i] = isnan(color.channels[i]) ? 0 : color.channels[i];
    for (; !derives_from(space, color.space); color.space = spaces[color.space].parent)
        take_step(color.channels, &spaces[color.space], UP);
    descend(color.channels, color.space, space);
    color.space = space;
    if (color_hue_channel(space) >= 0 && is_gray(&color))
        color.channels[color_hue_channel(space)] = NAN;
    return color;
}

static double hue_distance(double from, double to, enum hue_method method)
{
    double forwards = wrap_hue(to - from);
    bool goes_forwards = method == HUE_SHORTER  ? forwards <= 180
                         : method == HUE_LONGER ? forwards >= 180
                                                : method == HUE_INCREASING;
    if (!forwards)
        return method == HUE_LONGER ? 360 : 0;
    return goes_forwards ? forwards : forwards - 360;
}

struct color color_mix(struct color from, struct color to, double progress, enum color_space space,
                       enum hue_method method)
{
    from = color_convert(from, space);
    to = color_convert(to, space);
    double *a = from.channels, *b = to.channels;
    for (int i = 0; i < 4; i++) {
        a[i] = isnan(a[i]) ? b[i] : a[i];
        b[i] = isnan(b[i]) ? a[i] : b[i];
    }
    double from_weight = a[COLOR_ALPHA] * (1 - progress), to_weight = b[COLOR_ALPHA] * progress;
    struct color mixed = { space, { [COLOR_ALPHA] = from_weight + to_weight } };
    for (int i = 0; i < 3 && mixed.channels[COLOR_ALPHA] > 0; i++) {
        if (i == color_hue_channel(space))
            mixed.channels[i] = wrap_hue(a[i] + hue_distance(a[i], b[i], method) * progress);
        else
            mixed.channels[i] = (a[i] * from_weight + b[i] * to_weight) / mixed.channels[COLOR_ALPHA];
    }
    return mixed;
}
