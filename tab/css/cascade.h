/* tab/css/cascade.h: from the blocks that match an element to its computed style. */
#pragma once

#include "tab/css/block.h"
#include "tab/css/style.h"

/* Whose rules they are, from weakest to strongest for normal declarations. */
enum css_tier {
    CSS_TIER_USER_AGENT,
    CSS_TIER_HINTS,
    CSS_TIER_HOST,
    CSS_TIER_SLOTTED = 15, /* less one for each further slot */
    CSS_TIER_TREE,
    CSS_TIER_PART, /* plus one for each further host */
    CSS_TIER_ANIMATION = UINT8_MAX,
};

enum { CSS_LAYER_NONE = 0xFFFE, CSS_LAYER_INLINE };

struct css_match {
    struct css_block *block; /* parsed */
    uint16_t layer;
    uint8_t tier;
    uint8_t pseudo;
    uint32_t specificity, order;
};

/* What the cascade needs to know of an element besides its rules. Elements that agree in both share a style. */
enum css_trait {
    CSS_TRAIT_ROOT = 1 << 0,
    CSS_TRAIT_TOP_LAYER = 1 << 1,
    CSS_TRAIT_REPLACED = 1 << 2, /* has no children to show under display: contents */
    CSS_TRAIT_TABLE = 1 << 3,
    CSS_TRAIT_HEADER_CELL = 1 << 4,
    CSS_TRAIT_TEXT_CONTROL = 1 << 5,
    CSS_TRAIT_FILE_CONTROL = 1 << 6,
};

unsigned css_traits_of(const struct element *element);

/* `matches` are for one element or pseudo-element, weakest first. `context->style` is ignored. */
struct css_style *css_cascade(const struct css_context *context, const struct css_match *matches, size_t count,
                              unsigned traits);

/* Sets the block's declarations on top of a finished style, as for a keyframe. */
void css_apply_block(const struct css_context *context, struct css_style *style, const struct css_block *block);

/* What the standards change after the cascade: https://drafts.csswg.org/css-display/#transformations and others. */
void css_adjust(struct css_style *style, const struct css_style *parent, unsigned traits);

/* Presentational hints, as declarations. */
void css_write_hints(GString *out, const struct element *element);
void css_write_hint(GString *out, const struct element *element, atom name, struct str value);
