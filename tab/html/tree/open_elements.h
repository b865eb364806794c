/* tab/html/tree/open_elements.h: the parser's stack of open elements. It is indexed by name and by scope, so that no
 * question about it takes longer in a deep document. */
#pragma once

#include "tab/dom/document.h"

enum tag_category {
    TAG_SPECIAL = 1 << 0,
    TAG_BOUNDS_SCOPE = 1 << 1,
    TAG_IMPLIED_END = 1 << 2,
    TAG_FORMATTING = 1 << 3,
    TAG_HEADING = 1 << 4,
    TAG_BLOCK = 1 << 5, /* its start tag closes a <p>, and its end tag closes it if it is in scope */
    TAG_VOID = 1 << 6,
    TAG_OF_HEAD = 1 << 7,    /* follows the head's rules wherever it is */
    TAG_TABLE_PART = 1 << 8, /* anything of a table but <table> itself */
    TAG_TABLE_SECTION = 1 << 9,
    TAG_FOSTERS = 1 << 10, /* what does not belong in it goes before the table */
    TAG_ENDS_FOREIGN = 1 << 11,
    TAG_HTML_INTEGRATION = 1 << 12,
    TAG_MATHML_TEXT_INTEGRATION = 1 << 13,
};

unsigned html_tag_categories(atom name);

enum scope { SCOPE_DEFAULT, SCOPE_LIST_ITEM, SCOPE_BUTTON, SCOPE_TABLE };

struct open_element {
    struct element *element; /* counted */
    struct node *container;  /* where its children go: itself, a template's content, a shadow root or the fragment */
    atom tag;                /* ATOM_NULL for a foreign element */
    unsigned categories;
    int same_bucket; /* 1 + the index of the next one down in its bucket of names */
    /* The nearest index, here or below, that bounds a scope; that is special; that ends the search for a list item. */
    int scope_bound, special, item_bound;
};

/* An entry that is on no stack, and holds no reference. */
struct open_element open_element_describe(struct element *element);

enum { OPEN_NAME_BUCKETS = 256 };

/* A zeroed stack is an empty one. An element is on a stack while it has ELEMENT_PARSING_CHILDREN. */
struct open_elements {
    struct open_element *entries;
    int count, capacity;
    int buckets[OPEN_NAME_BUCKETS]; /* 1 + the topmost index */
};

void open_elements_fini(struct open_elements *open);

/* Entries move when the stack grows. */
struct open_element *open_elements_push(struct open_elements *open, struct element *element);
void open_elements_pop_to(struct open_elements *open, int count);

/* Replaces the entries in [from, to) with the given elements. */
void open_elements_splice(struct open_elements *open, int from, int to, struct element *const *elements, int count);
void open_elements_remove(struct open_elements *open, const struct element *element); /* if it is there */

static inline struct open_element *open_elements_top(const struct open_elements *open)
{
    return &open->entries[open->count - 1];
}

static inline void open_elements_pop(struct open_elements *open)
{
    open_elements_pop_to(open, open->count - 1);
}

static inline bool element_is_open(const struct element *element)
{
    return element->flags & ELEMENT_PARSING_CHILDREN;
}

/* These give the topmost index, or -1. Lists of tags end with ATOM_NULL. */
int open_elements_find(const struct open_elements *open, atom tag);
int open_elements_find_any(const struct open_elements *open, const atom *tags);
int open_elements_index_of(const struct open_elements *open, const struct element *element);

#define TAGS(...) ((const atom[]){ __VA_ARGS__, ATOM_NULL })

bool open_elements_index_in_scope(const struct open_elements *open, int index, enum scope scope); /* false for -1 */

static inline bool open_elements_in_scope(const struct open_elements *open, atom tag, enum scope scope)
{
    return open_elements_index_in_scope(open, open_elements_find(open, tag), scope);
}

/* Pops through the topmost `tag`, if it is in scope. */
bool open_elements_close(struct open_elements *open, atom tag, enum scope scope);
void open_elements_pop_implied(struct open_elements *open, atom except);
