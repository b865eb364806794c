/* tab/text/face.h: one font file at one style, at no particular size. Immutable and reference-counted: any thread. */
#pragma once

#include "tab/text/font.h"

#include <hb.h>

/* What a face has to fake, or to set, to look as it was asked to. */
struct face_style {
    uint16_t weight; /* for the axes of a variable font */
    uint16_t stretch;
    bool fake_bold;
    bool fake_italic;
    bool shrunk; /* capitals that stand in for small ones */
};

struct face {
    gatomicrefcount references;
    hb_font_t *font; /* in font units */
    float em_per_unit;
    float ascent, descent, line_gap; /* in ems */
    bool has_colour;
    struct face_style style;
};

struct face *face_new(hb_font_t *font, struct face_style style);
struct face *face_ref(struct face *face);
void face_unref(struct face *face); /* accepts NULL */

bool face_has_character(const struct face *face, gunichar character);
bool face_has_feature(const struct face *face, hb_tag_t feature);
void face_get_metrics(const struct face *face, float size, struct font_metrics *metrics);

/* Opens a TrueType, OpenType, WOFF or WOFF2 file. NULL if it is none of them, or broken. */
hb_font_t *font_file_open(GBytes *bytes);
