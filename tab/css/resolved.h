/* tab/css/resolved.h: a computed style as text. https://drafts.csswg.org/cssom/#resolved-values */
#pragma once

#include "tab/css/block.h"

struct css_resolver {
    struct css_engine *engine; /* may be NULL */
    const struct css_style *style;
    /* Writes what layout made of a physical longhand, or gives false to leave it to the style. May be NULL. */
    bool (*write_used)(void *data, GString *out, enum css_property_id id);
    void *data;
};

void css_write_resolved(GString *out, const struct css_resolver *resolver, struct css_name name);
