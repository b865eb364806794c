#include "tab/css/features.h"

/* Most features only restyle the element itself, and share a record. */
struct css_features {
    GHashTable *by_key;
};

static const struct css_feature restyles_self = { .own = CSS_EFFECT_SELF };

/* How to get from a compound to the subject of the whole selector. */
struct route {
    uint32_t subject_key;
    uint8_t siblings;    /* first this many siblings on */
    bool descends;       /* then down the tree */
    bool goes_backwards; /* earlier siblings too */
    uint8_t crossing;    /* the effect that covers what is on the other side of a shadow boundary */
    bool is_in_has, is_nested_in_has, is_everywhere;
};

static void free_feature(void *feature)
{
    if (feature != &restyles_self)
        g_free(feature);
}

struct css_features *css_features_new(void)
{
    struct css_features *features = g_new(struct css_features, 1);
    features->by_key = g_hash_table_new_full(NULL, NULL, NULL, free_feature);
    return features;
}

void css_features_free(struct css_features *features)
{
    g_hash_table_unref(features->by_key);
    g_free(features);
}

const struct css_feature *css_features_find(const struct css_features *features, uint32_t key)
{
    return g_hash_table_lookup(features->by_key, GUINT_TO_POINTER(key));
}

static unsigned effect_of(struct route route, bool is_at_sibling)
{
    if (route.crossing)
        return route.crossing;
    if (route.descends)
        return route.subject_key ? CSS_EFFECT_KEYED_DESCENDANTS : CSS_EFFECT_SUBTREE;
    return is_at_sibling && route.subject_key ? CSS_EFFECT_KEYED_SELF : CSS_EFFECT_SELF;
}

static void record(struct css_features *features, uint32_t key, struct route route)
{
    struct css_feature *feature = (struct css_feature *)css_features_find(features, key);
    if (!route.siblings && !route.is_in_has && effect_of(route, false) == CSS_EFFECT_SELF &&
        (!feature || feature == &restyles_self)) {
        g_hash_table_insert(features->by_key, GUINT_TO_POINTER(key), (void *)&restyles_self);
        return;
    }
    if (!feature || feature == &restyles_self) {
        feature = feature ? g_memdup2(feature, sizeof *feature) : g_new0(struct css_feature, 1);
        g_hash_table_insert(features->by_key, GUINT_TO_POINTER(key), feature);
    }
    feature->is_in_has |= route.is_in_has;
    feature->is_everywhere |= route.is_everywhere;
    if (route.is_in_has)
        return;
    if (!route.siblings || route.goes_backwards)
        feature->own |= effect_of(route, false);
    if (route.siblings)
        feature->following |= effect_of(route, true);
    if (route.goes_backwards)
        feature->preceding |= effect_of(route, true);
    feature->following_count = MAX(feature->following_count, route.siblings);
    if (route.subject_key && (route.siblings || route.descends))
        css_key_set_add(&feature->subjects, route.subject_key);
}

static void record_structure(struct css_features *features, enum css_structure structure, uint32_t guard,
                             struct route route)
{
    record(features, css_guarded_key(css_key(CSS_KEY_STRUCTURE, structure), guard), route);
}

/* A whole run of siblings is affected, so it pays to tell them apart by key. */
static void record_run(struct css_features *features, enum css_structure structure, struct route route)
{
    route.goes_backwards |= structure == CSS_LATER_SIBLINGS;
    if (structure == CSS_EARLIER_SIBLINGS || route.goes_backwards)
        route.siblings = MAX(route.siblings, 1);
    record_structure(features, structure, 0, route);
}

static void add_selector(struct css_features *features, const struct css_simple *simple, uint32_t outer_guard,
                         struct route route);

static void add_arguments(struct css_features *features, const struct css_selectors *arguments, uint32_t guard,
                          struct route route)
{
    for (size_t i = 0; arguments && i < arguments->count; i++)
        add_selector(features, arguments->items[i].simples, guard, route);
}

static void add_nth(struct css_features *features, const struct css_simple *nth, uint32_t guard, struct route route)
{
    bool is_edge = !nth->step && nth->offset == 1 && !nth->arguments && !(nth->operation & CSS_NTH_OF_TYPE);
    for (int from_end = 0; from_end < 2; from_end++) {
        if (!(nth->operation & (from_end ? CSS_NTH_FROM_END : CSS_NTH_FROM_START)))
            continue;
        if (is_edge)
            record_structure(features, from_end ? CSS_NEXT_ELEMENT : CSS_PREVIOUS_ELEMENT, guard, route);
        else
            record_run(features, from_end ? CSS_LATER_SIBLINGS : CSS_EARLIER_SIBLINGS, route);
    }
    route.siblings = CSS_ALL_SIBLINGS;
    route.goes_backwards = true;
    route.is_nested_in_has = route.is_in_has;
    add_arguments(features, nth->arguments, 0, route);
}

static void add_simple(struct css_features *features, const struct css_simple *simple, uint32_t guard,
                       struct route route)
{
    switch (simple->type) {
    case CSS_SIMPLE_ID:
    case CSS_SIMPLE_CLASS:
    case CSS_SIMPLE_ATTRIBUTE:
        record(features, css_simple_key(simple), route);
        break;
    case CSS_SIMPLE_LINK:
        record(features, css_key(CSS_KEY_ATTRIBUTE, ATOM_href), route);
        break;
    case CSS_SIMPLE_OPEN:
        record(features, css_key(CSS_KEY_ATTRIBUTE, ATOM_open), route);
        break;
    case CSS_SIMPLE_STATE:
    case CSS_SIMPLE_NOT_STATE:
        for (uint32_t rest = simple->states; rest; rest &= rest - 1)
            record(features, css_guarded_key(css_key(CSS_KEY_STATE, rest & -rest), guard), route);
        break;
    case CSS_SIMPLE_CUSTOM_STATE:
        record_structure(features, CSS_CUSTOM_STATE, guard, route);
        break;
    case CSS_SIMPLE_EMPTY:
        record_structure(features, CSS_EMPTINESS, guard, route);
        break;
    case CSS_SIMPLE_LANG:
    case CSS_SIMPLE_DIR:
        record_structure(features, CSS_LANGUAGE_OR_DIRECTION, 0, route);
        break;
    case CSS_SIMPLE_NTH:
        add_nth(features, simple, guard, route);
        break;
    case CSS_SIMPLE_IS:
    case CSS_SIMPLE_NOT:
        route.is_nested_in_has = route.is_in_has;
        add_arguments(features, simple->arguments, guard, route);
        break;
    case CSS_SIMPLE_HAS:
        record_structure(features, CSS_HAS_ANSWER, guard, route);
        record_structure(features, CSS_ANY_DESCENDANT, 0, (struct route){ .is_in_has = true });
        add_arguments(features, simple->arguments, 0, (struct route){ .is_in_has = true });
        break;
    case CSS_SIMPLE_HOST:
    case CSS_SIMPLE_HOST_CONTEXT:
        add_arguments(features, simple->arguments, 0,
                      (struct route){ .crossing = simple->type == CSS_SIMPLE_HOST ? CSS_EFFECT_HOST_SUBTREE
                                                                                  : CSS_EFFECT_SUBTREE });
        break;
    default:
        break;
    }
}

/* Steps over a combinator, to the compound on its left. */
static struct route cross(struct css_features *features, enum css_combinator combinator, uint32_t guard,
                          struct route route)
{
    if (combinator == CSS_NEXT_SIBLING)
        record_structure(features, CSS_PREVIOUS_ELEMENT, guard, route);
    if (combinator == CSS_LATER_SIBLING)
        record_run(features, CSS_EARLIER_SIBLINGS, route);
    /* In :has(:is(a b)), `a` can be anywhere above or before the anchor. */
    if (route.is_nested_in_has)
        return (struct route){ .is_in_has = true, .is_nested_in_has = true, .is_everywhere = true };
    if (combinator == CSS_NEXT_SIBLING || combinator == CSS_LATER_SIBLING) {
        route.siblings = combinator == CSS_LATER_SIBLING ? CSS_ALL_SIBLINGS : MIN(route.siblings + 1, CSS_ALL_SIBLINGS);
        return route;
    }
    route.siblings = 0;
    route.goes_backwards = false;
    route.descends = true;
    route.crossing = combinator >= CSS_TO_SLOT ? CSS_EFFECT_SUBTREE : route.crossing;
    return route;
}

static void add_selector(struct css_features *features, const struct css_simple *simple, uint32_t outer_guard,
                         struct route route)
{
    uint32_t guard = css_compound_key(simple);
    for (guard = guard ? guard : outer_guard;; simple++) {
        add_simple(features, simple, guard, route);
        if (simple->combinator == CSS_SELECTOR_END)
            return;
        if (simple->combinator != CSS_SAME_ELEMENT) {
            route = cross(features, simple->combinator, guard, route);
            guard = css_compound_key(simple + 1);
        }
    }
}

void css_features_add(struct css_features *features, const struct css_selectors *selectors)
{
    for (const struct css_selector *selector = selectors->items; selector < selectors->items + selectors->count;
         selector++) {
        if (selector->pseudo != CSS_PSEUDO_COUNT)
            add_selector(features, selector->simples, 0, (struct route){ selector->key });
    }
}
