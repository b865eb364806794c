/* tab/css/types/color_space.h: colours at full precision, in any of the spaces that CSS names. */
#pragma once

enum color_space {
    /* In the order of COLOR_SPACE_NAMES. */
    SPACE_SRGB,
    SPACE_SRGB_LINEAR,
    SPACE_DISPLAY_P3,
    SPACE_A98_RGB,
    SPACE_PROPHOTO_RGB,
    SPACE_REC2020,
    SPACE_XYZ_D50,
    SPACE_XYZ_D65,
    SPACE_XYZ,
    SPACE_LAB,
    SPACE_OKLAB,
    SPACE_HSL,
    SPACE_HWB,
    SPACE_LCH,
    SPACE_OKLCH,
};

#define COLOR_SPACE_NAMES \
    "srgb srgb-linear display-p3 a98-rgb prophoto-rgb rec2020 xyz-d50 xyz-d65 xyz lab oklab hsl hwb lch oklch"

enum { COLOR_ALPHA = 3 };

/* Three channels in CSS's own ranges, then alpha. NaN stands for `none`. */
struct color {
    enum color_space space;
    double channels[4];
};

enum hue_method { HUE_SHORTER, HUE_LONGER, HUE_INCREASING, HUE_DECREASING };

int color_hue_channel(enum color_space space); /* or -1 */
struct color color_convert(struct color color, enum color_space space);
/* https://drafts.csswg.org/css-color/#interpolation */
struct color color_mix(struct color from, struct color to, double progress, enum color_space space,
                       enum hue_method method);
