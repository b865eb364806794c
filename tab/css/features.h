/* tab/css/features.h: for each thing that selectors ask about an element, whose style may change when it does. */
#pragma once

#include "tab/css/selector_tree.h"

/* What to restyle at one element. */
enum css_effect {
    CSS_EFFECT_SELF = 1 << 0,
    CSS_EFFECT_KEYED_SELF = 1 << 1, /* if it has one of the subjects' keys */
    CSS_EFFECT_KEYED_DESCENDANTS = 1 << 2,
    CSS_EFFECT_SUBTREE = 1 << 3,
    CSS_EFFECT_HOST_SUBTREE = 1 << 4, /* if it has a shadow root */
};

/* A Bloom filter of keys. */
struct css_key_set {
    uint64_t words[8];
};

static inline uint64_t css_key_bits(uint32_t key)
{
    return (uint64_t)1 << (key & 63) | (uint64_t)1 << (key >> 18 & 63) | (uint64_t)1 << (key >> 24 & 63);
}

static inline void css_key_set_add(struct css_key_set *set, uint32_t key)
{
    set->words[key >> 6 & 7] |= css_key_bits(key);
}

static inline bool css_key_set_has(const struct css_key_set *set, uint32_t key)
{
    return (set->words[key >> 6 & 7] & css_key_bits(key)) == css_key_bits(key);
}

enum { CSS_ALL_SIBLINGS = UINT8_MAX };

struct css_feature {
    uint8_t own, following, preceding; /* enum css_effect, at the element and at its siblings */
    uint8_t following_count;
    bool is_in_has;
    bool is_everywhere; /* it can change the style of any element */
    struct css_key_set subjects;
};

/* Values of CSS_KEY_STRUCTURE: what has changed about an element. */
enum css_structure {
    CSS_PREVIOUS_ELEMENT,
    CSS_NEXT_ELEMENT,
    CSS_EARLIER_SIBLINGS,
    CSS_LATER_SIBLINGS,
    CSS_EMPTINESS,
    CSS_HAS_ANSWER,
    CSS_LANGUAGE_OR_DIRECTION,
    CSS_CUSTOM_STATE,
    CSS_ANY_DESCENDANT, /* has come or gone */
};

/* States and structure matter to few elements, so they are filed under a key that those must have, or 0. */
static inline uint32_t css_guarded_key(uint32_t key, uint32_t guard)
{
    return css_key(CSS_KEY_STRUCTURE, key * 31 + guard);
}

/* It only grows: a rule that has gone leaves some needless restyling behind, and nothing worse. */
struct css_features;

struct css_features *css_features_new(void);
void css_features_free(struct css_features *features);
void css_features_add(struct css_features *features, const struct css_selectors *selectors);
const struct css_feature *css_features_find(const struct css_features *features, uint32_t key); /* or NULL */
