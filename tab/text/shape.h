/* tab/text/shape.h: text to glyphs and widths, with font fallback. Whoever holds the page lock.
 *
 * Words are shaped once and cached, so layout keeps only the text and its width, and paint asks again for glyphs.
 * Text is a run in one direction, after white-space processing and text-transform. Control and default-ignorable
 * characters (a newline, a soft hyphen) take no room, and tab stops are the caller's. */
#pragma once

#include "tab/text/font.h"

/* NULL stands for all zeros. */
struct text_options {
    float letter_spacing;
    float word_spacing;
    bool rtl;
    bool after_space; /* a space precedes the text on its line: include the kerning between the two */
};

struct text_extent {
    float width;
    /* How far the fallback faces in use reach, with half of their line gap on each side; 0 if there are none.
     * They stretch a line whose `line-height` is `normal`. */
    float fallback_ascent;
    float fallback_descent;
};

struct glyph {
    struct face *face; /* borrowed from the font's set */
    uint32_t id;
    float x, y; /* from the run's left end, on the baseline */
};

/* Takes a word, a word with its spaces or a whole line, in time linear in its length. */
float text_width(struct font *font, struct str text, const struct text_options *options);
struct text_extent text_measure(struct font *font, struct str text, const struct text_options *options);

/* The length in bytes of the longest start of `text` that ends between two clusters and is no wider than
 * `max_width`; it may be 0. Its width goes to `width`, if that is not NULL. Reads no further than it must. */
size_t text_fit(struct font *font, struct str text, const struct text_options *options, float max_width, float *width);

/* Appends `struct glyph`s to `glyphs`, and returns the width. */
float text_shape(struct font *font, struct str text, const struct text_options *options, GArray *glyphs);
