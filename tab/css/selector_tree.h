/* tab/css/selector_tree.h: parsed selectors, and how the cascade matches them. */
#pragma once

#include "tab/css/computed.h"
#include "tab/css/token.h"
#include "tab/dom/document.h"

enum css_simple_type {
    CSS_SIMPLE_ANY, /* the universal selector, perhaps with a namespace */
    CSS_SIMPLE_TYPE,
    CSS_SIMPLE_ID,
    CSS_SIMPLE_CLASS,
    CSS_SIMPLE_ATTRIBUTE,
    CSS_SIMPLE_STATE, /* all of `states` are on */
    CSS_SIMPLE_NOT_STATE,
    CSS_SIMPLE_CUSTOM_STATE,
    CSS_SIMPLE_NEVER, /* :visited, :fullscreen and others that nothing here can be */
    CSS_SIMPLE_LINK,
    CSS_SIMPLE_OPEN,
    CSS_SIMPLE_ROOT,
    CSS_SIMPLE_SCOPE,
    CSS_SIMPLE_EMPTY,
    CSS_SIMPLE_LANG,
    CSS_SIMPLE_DIR,
    CSS_SIMPLE_NTH,
    CSS_SIMPLE_IS,
    CSS_SIMPLE_NOT,
    CSS_SIMPLE_HAS,
    CSS_SIMPLE_ANCHOR, /* the element that the enclosing :has() asks about */
    CSS_SIMPLE_HOST,
    CSS_SIMPLE_HOST_CONTEXT,
    CSS_SIMPLE_PART,
};

enum css_combinator {
    CSS_SAME_ELEMENT,
    CSS_SELECTOR_END,
    CSS_DESCENDANT,
    CSS_CHILD,
    CSS_NEXT_SIBLING,
    CSS_LATER_SIBLING,
    CSS_TO_SLOT, /* from the argument of ::slotted() */
    CSS_TO_HOST, /* from a ::part() */
};

enum css_nth_flag { CSS_NTH_FROM_START = 1, CSS_NTH_FROM_END = 2, CSS_NTH_OF_TYPE = 4 };

#define CSS_ANY_NAMESPACE ((atom) - 1)

struct css_simple {
    uint8_t type;
    uint8_t combinator; /* leads to the next in the array, which stands to the left in the text */
    char operation;     /* of an attribute: 0, or one of = ~ | ^ $ *. Of CSS_SIMPLE_NTH: enum css_nth_flag */
    char case_flag;     /* of an attribute: 0, i, s, or h for "as HTML says" */
    union {
        uint32_t hash; /* dom_name_hash() of `text` */
        uint32_t states;
        atom ns;
    };
    union {
        struct {
            atom name, lower_name;
        };
        struct {
            int32_t step, offset;
        };
    };
    union {
        struct str text;
        const struct css_selectors *arguments;
    };
};

enum { CSS_ANCESTOR_KEYS = 4 };

/* Which tree's rules reach the subject. */
enum css_reach { CSS_REACH_TREE, CSS_REACH_HOST, CSS_REACH_SLOTTED, CSS_REACH_PART };

struct css_selector {
    const struct css_simple *simples; /* from the subject leftwards */
    uint32_t specificity;
    uint32_t key;                              /* one that the subject must have, or 0 */
    uint32_t ancestor_keys[CSS_ANCESTOR_KEYS]; /* that its ancestors must have; padded with 0 */
    uint8_t pseudo;                            /* enum css_pseudo; CSS_PSEUDO_COUNT for one that is never drawn */
    uint8_t reach;
};

/* From a pool: count it with css_ref(). */
struct css_selectors {
    const char *text;        /* of a whole list only */
    uint32_t height, weight; /* how deep matching can recurse, and how many simple selectors it can visit */
    size_t count;
    struct css_selector items[];
};

struct css_selector_options {
    const struct css_selectors *parent;       /* what & means in a nested rule */
    const struct css_selectors *beyond_scope; /* what the subject must not match; may be NULL */
    GHashTable *namespaces;                   /* from a prefix, or "", to an atom; may be NULL */
    bool is_scoped;                           /* `parent` is the root of an @scope, which adds no specificity */
    bool is_strict;                           /* for @supports: :is() forgives nothing */
};

struct css_selectors *css_selectors_parse(struct str text, const struct css_selector_options *options); /* or NULL */
void css_selectors_write(GString *out, const struct css_selectors *selectors, bool is_nested);

/* A key is a hash of one thing about an element. Rules are indexed, filtered and invalidated by keys. */
enum css_key_kind { CSS_KEY_TYPE = 1, CSS_KEY_ID, CSS_KEY_CLASS, CSS_KEY_ATTRIBUTE, CSS_KEY_STATE, CSS_KEY_STRUCTURE };

static inline uint32_t css_key(enum css_key_kind kind, uint32_t value)
{
    uint32_t key = (value + kind * 0x3C6EF372U) * 0x9E3779B1U;
    return (key ^ key >> 15) | 1U << 31;
}

uint32_t css_compound_key(const struct css_simple *first); /* its most telling one, or 0 */
uint32_t css_simple_key(const struct css_simple *simple);  /* or 0 */
uint32_t css_name_key(enum css_key_kind kind, atom name, const struct element *element);

/* An element's keys are numbered from 0. A key of 0 stands for an id that it lacks. */
static inline size_t css_element_key_count(const struct element *element)
{
    return 2 + (size_t)element->class_count + element->attribute_count;
}

static inline uint32_t css_element_key(const struct element *element, size_t index)
{
    if (index == 0)
        return css_name_key(CSS_KEY_TYPE, element->name, element);
    if (index == 1)
        return element->id_hash ? css_key(CSS_KEY_ID, element->id_hash) : 0;
    if (index - 2 < element->class_count)
        return css_key(CSS_KEY_CLASS, element->classes[index - 2].hash);
    return css_name_key(CSS_KEY_ATTRIBUTE, element->attributes[index - 2 - element->class_count].name, element);
}

/* A node's `style_flags`. Matching leaves the later ones behind, to say which changes of the tree matter. */
enum css_node_flag {
    CSS_NODE_DIRTY = 1 << 0,
    CSS_NODE_SUBTREE_DIRTY = 1 << 1,
    CSS_NODE_CHILD_SAYS_INHERIT = 1 << 2,
    CSS_NODE_ASKED_PREVIOUS = 1 << 3,
    CSS_NODE_ASKED_NEXT = 1 << 4,
    CSS_NODE_ASKED_HAS = 1 << 5,
    CSS_NODE_CHILDREN_LOOK_BACK = 1 << 6,
    CSS_NODE_CHILDREN_LOOK_AHEAD = 1 << 7,
};

/* Zero it, set what applies, and finish it before the DOM changes. */
struct css_matcher {
    const struct node *scope;   /* for :scope; NULL means the root element */
    const struct element *host; /* of the shadow tree that the selector belongs to */
    bool leaves_flags;
    GHashTable **positions; /* to keep them beyond this matcher: see css_positions_changed() */

    const struct element *anchor;
    GHashTable *answers, *own_positions;
    size_t tries;
};

void css_matcher_fini(struct css_matcher *matcher);
bool css_selector_matches(struct css_matcher *matcher, const struct css_selector *selector, struct element *element);
bool css_selectors_match(struct css_matcher *matcher, const struct css_selectors *selectors, struct element *element);

GHashTable *css_answers_to(struct css_matcher *matcher, const struct css_simple *question); /* by element */

static inline struct element *css_step_sibling(const struct element *element, bool forwards)
{
    return forwards ? node_next_element(&element->node) : node_previous_element(&element->node);
}

static inline bool css_counts_for_nth(struct css_matcher *matcher, const struct css_simple *nth,
                                      const struct element *subject, struct element *sibling)
{
    if (nth->operation & CSS_NTH_OF_TYPE)
        return element_is(sibling, subject->ns, subject->name);
    return !nth->arguments || css_selectors_match(matcher, nth->arguments, sibling);
}

/* Counts from 1, and may stop once it is past `enough`. */
int css_position_of(struct css_matcher *matcher, const struct css_simple *nth, struct element *element, bool from_end,
                    int enough);
/* `positions` is a table by parent. Whoever keeps it calls this, and removes the parents that leave. */
void css_positions_changed(GHashTable *positions, const struct child_change *change);

/* https://html.spec.whatwg.org/multipage/dom.html#the-directionality */
bool css_element_is_rtl(const struct element *element);
