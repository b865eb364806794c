/* tab/dom/xpath/internal.h: a parsed expression, and the parts of its evaluation. */
#pragma once

#include "base/arena.h"
#include "tab/dom/xpath/xpath.h"

enum xpath_op {
    OP_OR,
    OP_AND,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_UNION,
    OP_NEGATE,
    OP_NUMBER,
    OP_STRING,
    OP_CALL,
    OP_ROOT,
    OP_STEP,   /* from each node of `left`, or else from the context node */
    OP_FILTER, /* `left`, narrowed by predicates */
};

/* The reverse axes come last. */
enum xpath_axis {
    AXIS_CHILD,
    AXIS_ATTRIBUTE,
    AXIS_SELF,
    AXIS_DESCENDANT,
    AXIS_DESCENDANT_OR_SELF,
    AXIS_FOLLOWING_SIBLING,
    AXIS_FOLLOWING,
    AXIS_NAMESPACE,
    AXIS_PARENT,
    AXIS_ANCESTOR,
    AXIS_ANCESTOR_OR_SELF,
    AXIS_PRECEDING_SIBLING,
    AXIS_PRECEDING,
};

enum xpath_test { TEST_NODE, TEST_TEXT, TEST_COMMENT, TEST_INSTRUCTION, TEST_NAME };

struct xpath_expression {
    enum xpath_op op;
    enum xpath_type type;
    unsigned depth;
    bool uses_position; /* of its own context */
    struct xpath_expression *left, *right;
    struct xpath_expression *list, *next; /* predicates or arguments */
    double number;
    struct str text;
    const struct xpath_function *function;
    enum xpath_axis axis;
    enum xpath_test test;
    atom ns, name, lower_name; /* no name is `*` */
};

struct xpath {
    struct arena arena;
    const struct xpath_expression *root;
};

struct xpath_context {
    struct xpath_item item;
    guint position, size;
};

struct xpath_function {
    const char *name;
    /* A letter for each argument: s, n, b, N (nodes) or v (any). Those after `|` are optional, a `.` has the context
     * node stand in for a missing one, and a `*` repeats the last. */
    const char *signature;
    enum xpath_type type;
    xpath_value (*call)(const struct xpath_context *context, xpath_value *args, guint count);
    bool uses_position;
};

const struct xpath_function *xpath_find_function(struct str name);
xpath_value xpath_call(const struct xpath_expression *call, const struct xpath_context *context);
xpath_value xpath_eval(const struct xpath_expression *expression, const struct xpath_context *context);

/* value.c */
static inline xpath_value xpath_number(double number)
{
    return (xpath_value){ XPATH_NUMBER, .number = number };
}

static inline xpath_value xpath_boolean(bool truth)
{
    return (xpath_value){ XPATH_BOOLEAN, .number = truth };
}

xpath_value xpath_string(struct str text);
xpath_value xpath_item_string(struct xpath_item item);
const struct attribute *xpath_item_attribute(struct xpath_item item); /* or NULL */
void xpath_add(xpath_value *nodes, struct xpath_item item);
void xpath_sort(xpath_value *nodes); /* into document order, without repeats */
