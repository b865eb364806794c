/* tab/web/view/image_source.h: which file an element shows, out of src, srcset and <picture>. */
#pragma once

#include "tab/css/media.h"

struct element;

struct image_source {
    struct str url; /* as written, and valid until the DOM changes; STR_NULL if the element names none */
    double density;
    bool is_responsive; /* another viewport may choose another */
};

/* For <img>, <input type=image>, <video>'s poster, <object>, <embed> and SVG's <image>. */
bool image_attribute_matters(const struct element *element, unsigned name);
struct image_source image_source_of(const struct element *element, const struct css_media *media);
