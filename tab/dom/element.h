/* tab/dom/element.h: elements and their attributes. */
#pragma once

#include "tab/dom/node.h"

struct attribute {
    atom name; /* the local name */
    atom ns, prefix;
    atom qualified_name;
    struct str value; /* never STR_NULL; ends in a NUL; valid until the attribute changes */
};

/* One class of an element. */
struct class_name {
    const char *data;
    uint32_t length;
    uint32_t hash; /* dom_name_hash() */
};

/* What selectors see of an element beyond its attributes. Whoever owns the behaviour sets the bit. */
enum element_state {
    ELEMENT_HOVER = 1 << 0,
    ELEMENT_ACTIVE = 1 << 1,
    ELEMENT_FOCUS = 1 << 2,
    ELEMENT_FOCUS_VISIBLE = 1 << 3,
    ELEMENT_FOCUS_WITHIN = 1 << 4,
    ELEMENT_TARGET = 1 << 5,
    ELEMENT_CHECKED = 1 << 6,
    ELEMENT_INDETERMINATE = 1 << 7,
    ELEMENT_DEFAULT = 1 << 8,
    ELEMENT_DISABLED = 1 << 9,
    ELEMENT_ENABLED = 1 << 10,
    ELEMENT_REQUIRED = 1 << 11,
    ELEMENT_OPTIONAL = 1 << 12,
    ELEMENT_READ_WRITE = 1 << 13,
    ELEMENT_PLACEHOLDER_SHOWN = 1 << 14,
    ELEMENT_VALID = 1 << 15,
    ELEMENT_INVALID = 1 << 16,
    ELEMENT_USER_INTERACTED = 1 << 17,
    ELEMENT_IN_RANGE = 1 << 18,
    ELEMENT_OUT_OF_RANGE = 1 << 19,
    ELEMENT_MODAL = 1 << 20,
    ELEMENT_POPOVER_OPEN = 1 << 21,
    ELEMENT_UNDEFINED = 1 << 22, /* a custom element that isn't upgraded: element_new() sets it */
};

enum element_flag {
    ELEMENT_CUSTOM = 1 << 0,
    ELEMENT_CUSTOM_FAILED = 1 << 1,
    ELEMENT_PARSER_INSERTED = 1 << 2,       /* the parser made it; for script, style and link */
    ELEMENT_ALREADY_STARTED = 1 << 3,       /* of a script; cloning copies it */
    ELEMENT_PARSING_CHILDREN = 1 << 4,      /* the parser has yet to close it */
    ELEMENT_NOT_FORCE_ASYNC = 1 << 5,       /* of a script */
    ELEMENT_STYLE_ATTRIBUTE_STALE = 1 << 6, /* see dom_observer.sync_style_attribute */
};

/* Starts the state that an upper layer keeps for one kind of element: a form control, image, frame or script. */
struct element_data {
    void (*free)(struct element_data *data); /* also tells the kinds apart */
};

struct element {
    struct node node;
    atom name; /* the local name */
    atom ns, prefix;
    uint32_t state;   /* enum element_state */
    uint32_t flags;   /* enum element_flag; set them directly */
    uint32_t id_hash; /* dom_name_hash() of its id, or 0 if it has none */
    uint32_t attribute_count, class_count;
    struct attribute *attributes;
    struct class_name *classes;
    void *style;               /* slot: tab/css */
    struct css_element *css;   /* slot: tab/css, for inline style and animations */
    struct element_data *data; /* slot: freed with the element */
};

/* Never 0. It folds ASCII case, so that it also serves quirks mode. */
uint32_t dom_name_hash(struct str name);

struct element *element_new(struct document *document, atom ns, atom name);
struct element *element_new_full(struct document *document, atom ns, atom prefix, atom name, atom is);

/* For parsers, on an element that has no attributes yet: copies them in one go, then tells observers of each.
 * Names must not repeat. A zero `qualified_name` is worked out. */
void element_init_attributes(struct element *element, const struct attribute *attributes, size_t count);

static inline struct element *as_element(const struct node *node) /* NULL for any other node, or NULL */
{
    return node && node->type == NODE_ELEMENT ? (struct element *)node : NULL;
}

static inline bool element_is(const struct element *element, atom ns, atom name) /* accepts NULL */
{
    return element && element->name == name && element->ns == ns;
}

static inline bool element_is_html(const struct element *element, atom name)
{
    return element_is(element, ATOM_NS_HTML, name);
}

static inline bool node_is_html(const struct node *node, atom name)
{
    return element_is_html(as_element(node), name);
}

static inline struct element *node_parent_element(const struct node *node)
{
    return as_element(node->parent);
}

static inline struct element *element_at_or_after(const struct node *sibling)
{
    while (sibling && sibling->type != NODE_ELEMENT)
        sibling = sibling->next;
    return (struct element *)sibling;
}

static inline struct element *element_at_or_before(const struct node *sibling)
{
    while (sibling && sibling->type != NODE_ELEMENT)
        sibling = sibling->previous;
    return (struct element *)sibling;
}

static inline struct element *node_first_element(const struct node *parent)
{
    return element_at_or_after(parent->first_child);
}

static inline struct element *node_last_element(const struct node *parent)
{
    return element_at_or_before(parent->last_child);
}

static inline struct element *node_next_element(const struct node *node)
{
    return element_at_or_after(node->next);
}

static inline struct element *node_previous_element(const struct node *node)
{
    return element_at_or_before(node->previous);
}

/* The next element in tree order inside `root`. Starting from `root` gives its descendants. */
static inline struct element *node_following_element(const struct node *node, const struct node *root)
{
    do
        node = node_following(node, root);
    while (node && node->type != NODE_ELEMENT);
    return (struct element *)node;
}

struct element *node_closest_html(const struct node *node, atom name); /* inclusive; accepts NULL */

/* Brings the style attribute up to date. Call it before you read that one, or walk `attributes`. */
void element_sync_attributes(const struct element *element);

static inline const struct attribute *element_find_attribute(const struct element *element, atom ns, atom name)
{
    if (name == ATOM_style)
        element_sync_attributes(element);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        if (element->attributes[i].name == name && element->attributes[i].ns == ns)
            return &element->attributes[i];
    }
    return NULL;
}

static inline struct str element_attr_ns(const struct element *element, atom ns, atom name)
{
    const struct attribute *attribute = element_find_attribute(element, ns, name);
    return attribute ? attribute->value : STR_NULL;
}

static inline struct str element_attr(const struct element *element, atom name) /* STR_NULL if absent */
{
    return element_attr_ns(element, ATOM_NULL, name);
}

static inline bool element_has_attr(const struct element *element, atom name)
{
    return element_find_attribute(element, ATOM_NULL, name) != NULL;
}

static inline struct str element_id(const struct element *element) /* STR_NULL if absent or empty */
{
    return element->id_hash ? element_attr(element, ATOM_id) : STR_NULL;
}

static inline struct str class_name_str(const struct class_name *name)
{
    return (struct str){ name->data, name->length };
}

/* `hash` is dom_name_hash(name). Both fold ASCII case in quirks mode. */
bool element_has_class(const struct element *element, struct str name, uint32_t hash);
bool element_has_id(const struct element *element, struct str id, uint32_t hash);

const struct attribute *element_find_qualified(const struct element *element, atom qualified_name);

/* A STR_NULL value removes the attribute. */
void element_set_attr(struct element *element, atom name, struct str value);
void element_set_attr_ns(struct element *element, atom ns, atom prefix, atom name, struct str value);
void element_remove_attr(struct element *element, atom name);
void element_toggle_attr(struct element *element, atom name, bool present);
/* The same as element_set_attr(), but tells no observer: for sync_style_attribute. */
void element_set_attr_quietly(struct element *element, atom name, struct str value);

void element_set_state(struct element *element, uint32_t states, bool on);
void element_replace_state(struct element *element, uint32_t mask, uint32_t states);
void element_notify_state(struct element *element); /* of a state that has no bit */
bool element_has_custom_state(const struct element *element, struct str name);
void element_set_custom_states(struct element *element, GPtrArray *states); /* takes the array of strings */

atom element_qualified_name(const struct element *element);

/* NULL unless it is an HTML <template>. The content's document is an inert one. */
struct fragment *element_template_content(const struct element *element);
