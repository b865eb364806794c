/* tab/css/style.h: builds, reads and compares computed styles by property. */
#pragma once

#include "tab/css/property.h"

/* In a style's `flags`, above those of enum css_use. */
enum { CSS_BLOCKIFIES_CHILDREN = 1 << 8 };

void css_styles_warm_up(void);

/* A style can be set while its maker has the only reference. */
struct css_style *css_style_new(const struct css_style *parent);
struct css_style *css_style_copy(const struct css_style *style);
void css_style_set_pseudo(struct css_style *style, enum css_pseudo pseudo, const struct css_style *given);

/* These take a physical longhand. Values are borrowed. */
union css_value css_style_get(const struct css_style *style, enum css_property_id id);
void css_style_set(struct css_style *style, enum css_property_id id, const union css_value *value);
const union css_value *css_initial_value(enum css_property_id id);
bool css_style_same_value(const struct css_style *a, const struct css_style *b, enum css_property_id id);

static inline void css_style_set_keyword(struct css_style *style, enum css_property_id id, css_keyword keyword)
{
    css_style_set(style, id, &(union css_value){ .keyword = keyword });
}

struct css_difference {
    enum css_change change;
    bool exists, is_inherited;
};

struct css_difference css_style_compare(const struct css_style *before, const struct css_style *after);
