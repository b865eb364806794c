/* tab/text/font.h: a document's fonts, and their metrics. Whoever holds the page lock. */
#pragma once

#include "base/str.h"

struct css_font;
struct css_style;

/* The faces of one document, installed and downloaded, and the fonts made from them. Costs nothing until used. */
struct font_set;

/* A family list at one size, weight and slant. It lives as long as its set, and equal requests give one pointer. */
struct font;

/* In CSS pixels, from the first available face. As in Chromium, ascent, descent and line gap are whole numbers. */
struct font_metrics {
    float size;
    float ascent;
    float descent;
    float line_gap;
    float line_height; /* what `line-height: normal` means: the sum of the three above */
    float x_height;
    float cap_height;
    float zero_width; /* the `ch` unit */
    float space_width;
    float average_width; /* of a character; text fields are sized by this and the next */
    float max_width;
    float underline_offset; /* below the baseline */
    float underline_thickness;
};

struct font_description {
    const char
        *families; /* as CSS writes them: `"Helvetica Neue", Arial, sans-serif`; a quoted name is never generic */
    float size;
    uint16_t weight;  /* 1 to 1000 */
    uint16_t stretch; /* percent; 0 means 100 */
    bool italic;
    bool small_caps;
    bool tabular_numbers;
    bool no_kerning;
    bool no_ligatures;
};

/* Lists the installed fonts and opens the default ones, for every tab that this process will run or fork.
 * It starts no thread. Without it, the first font that is asked for does the same work. */
void fonts_warm_up(void);

struct font_set *font_set_new(void);
void font_set_free(struct font_set *set); /* accepts NULL */

/* Grows when a web font arrives or goes. Each `struct font` stays valid, but what was measured with it is stale. */
void font_set_forget_words(struct font_set *set); /* frees them; they are shaped again when wanted */

unsigned font_set_generation(const struct font_set *set);

/* Never NULL: the last resort is the default face, and with no font installed, empty boxes. A hash look-up. */
struct font *font_set_get(struct font_set *set, const struct font_description *description);
struct font *font_for_style(struct font_set *set, const struct css_style *style);
struct font *font_for_css(struct font_set *set, const struct css_font *font);

const struct font_metrics *font_metrics(struct font *font);
