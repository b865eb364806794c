/* tab/css/media.h: media queries, and the device that they ask about. */
#pragma once

#include "base/str.h"

struct css_media {
    float width, height; /* of the viewport */
    float screen_width, screen_height;
    float pixel_ratio;
    bool is_print;
    bool is_touch; /* a coarse pointer that can't hover */
    bool prefers_dark, prefers_reduced_motion, prefers_more_contrast, has_forced_colors;
};

/* Evaluates a media query list. An empty one matches. */
bool css_media_matches(const struct css_media *media, struct str query);

/* Appends the list's canonical form, in which a malformed query is "not all". */
void css_media_serialize(struct str query, GString *out);

/* The width in pixels that an image's `sizes` attribute picks. */
float css_media_source_size(const struct css_media *media, struct str sizes);
