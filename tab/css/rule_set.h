/* tab/css/rule_set.h: the rules of a list of sheets that hold for some media, indexed for matching. Immutable. */
#pragma once

#include "tab/css/selector_tree.h"
#include "tab/css/sheet.h"

/* The @container rules around a rule, innermost first. It is pooled. */
struct css_container_query {
    const char *prelude;
    const struct css_container_query *outer;
};

struct css_active_rule {
    struct css_selectors *selectors; /* these two are counted */
    struct css_block *block;
    const struct css_container_query *query;
    uint32_t layer;
    bool is_starting_style;
};

struct css_rule_entry {
    uint32_t key, rule;
    const struct css_selector *selector;
};

struct css_entries {
    const struct css_rule_entry *next, *end;
};

struct css_rule_set {
    uint32_t refs;
    GPtrArray *sheets;
    GArray *rules;          /* struct css_active_rule, in order */
    GPtrArray *definitions; /* @font-face, @keyframes and @property rules, counted, from weakest to strongest */
    GHashTable *keyframes;  /* the strongest of those for each name, or NULL */
    bool has_starting_styles;

    struct css_pool *pool;
    uint32_t mask, *starts;
    struct css_rule_entry *entries;
};

struct css_rule_set *css_rule_set_new(GPtrArray *sheets, const struct css_media *media); /* references the array */
void css_rule_set_unref(struct css_rule_set *set);                                       /* accepts NULL */

static inline const struct css_active_rule *css_rule_at(const struct css_rule_set *set, size_t index)
{
    return &g_array_index(set->rules, struct css_active_rule, index);
}

static inline struct css_entries css_bucket(const struct css_rule_set *set, size_t bucket)
{
    return (struct css_entries){ set->entries + set->starts[bucket], set->entries + set->starts[bucket + 1] };
}

/* May hold entries with other keys too. */
static inline struct css_entries css_keyed_entries(const struct css_rule_set *set, uint32_t key)
{
    return css_bucket(set, key & set->mask);
}

/* For CSS_REACH_TREE, those that have no key. */
static inline struct css_entries css_other_entries(const struct css_rule_set *set, enum css_reach reach)
{
    return css_bucket(set, (size_t)set->mask + 1 + reach);
}

/* The rules from `start` on, but for `common_end` at the end, are all that differ. Either set may be NULL. */
void css_rule_set_compare(const struct css_rule_set *a, const struct css_rule_set *b, size_t *start,
                          size_t *common_end);

/* The shared, read-only sets. */
const struct css_rule_set *css_user_agent_rules(void);
const struct css_rule_set *css_quirks_rules(void);
