/* tab/dom/xpath/xpath.h: XPath 1.0 over the DOM. https://www.w3.org/TR/1999/REC-xpath-19991116/
 * Missing: variables, which the DOM gives no way to set, and the namespace axis, which is always empty. */
#pragma once

#include "tab/dom/node.h"

enum xpath_type { XPATH_NODES, XPATH_NUMBER, XPATH_STRING, XPATH_BOOLEAN };

/* A node, or an attribute of one, so that passing over attributes makes no Attr nodes. Not counted. */
struct xpath_item {
    struct node *node;
    uint32_t attribute; /* its index plus one, or 0 */
};

typedef struct {
    enum xpath_type type;
    double number; /* also a boolean's 0 or 1 */
    GString *string;
    GArray *items; /* in document order; NULL if there are none */
} xpath_value;

void xpath_value_clear(xpath_value *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(xpath_value, xpath_value_clear)

static inline guint xpath_count(const xpath_value *value)
{
    return value->items ? value->items->len : 0;
}

static inline struct xpath_item xpath_item_at(const xpath_value *value, guint index)
{
    return g_array_index(value->items, struct xpath_item, index);
}

struct node *xpath_item_node(struct xpath_item item); /* borrowed; makes an attribute's node */

void xpath_convert(xpath_value *value, enum xpath_type type); /* to any type but XPATH_NODES */

struct xpath_resolver {
    atom (*look_up)(void *data, struct str prefix); /* ATOM_NULL if it is unknown; may be NULL */
    void *data;
};

struct xpath;

enum { XPATH_MAX_DEPTH = 256 };

/* NULL with DOM_SYNTAX_ERROR, DOM_NAMESPACE_ERROR, or DOM_NOT_SUPPORTED_ERROR past that depth. */
struct xpath *xpath_new(struct str text, struct xpath_resolver resolver, enum dom_exception *exception);
void xpath_free(struct xpath *xpath); /* accepts NULL */

xpath_value xpath_evaluate(const struct xpath *xpath, struct node *context);
