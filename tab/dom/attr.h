/* tab/dom/attr.h: an attribute seen as a node. One is made only when script asks for it. */
#pragma once

#include "tab/dom/element.h"

struct attr {
    struct node node;
    struct element *element;    /* holds a reference on it; or NULL */
    struct attribute attribute; /* its value counts only while there is no element: use attr_value() */
};

struct attr *attr_new(struct document *document, atom ns, atom prefix, atom name, struct str value);

static inline struct attr *as_attr(const struct node *node) /* NULL for any other node, or NULL */
{
    return node && node->type == NODE_ATTRIBUTE ? (struct attr *)node : NULL;
}

struct str attr_value(const struct attr *attr);
void attr_set_value(struct attr *attr, struct str value);

struct attr *element_attr_node(struct element *element, const struct attribute *attribute); /* borrowed */
/* `*replaced` gets a reference to the node that had this name, or NULL. */
enum dom_exception element_set_attr_node(struct element *element, struct attr *attr, struct attr **replaced);
