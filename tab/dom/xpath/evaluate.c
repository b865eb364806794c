/* Steps, predicates and operators. */
#include "tab/dom/attr.h"
#include "tab/dom/document.h"
#include "tab/dom/xpath/internal.h"

#include <math.h>

static xpath_value eval_as(const struct xpath_expression *expression, const struct xpath_context *context,
                           enum xpath_type type)
{
    xpath_value value = xpath_eval(expression, context);
    xpath_convert(&value, type);
    return value;
}

/* In an HTML document, a name without a prefix means an HTML element's, in any case. */
static bool passes_name_test(const struct xpath_expression *step, struct xpath_item item)
{
    const struct element *element = as_element(item.node);
    const struct attribute *attribute = xpath_item_attribute(item);
    if (!element || (step->axis == AXIS_ATTRIBUTE) != (attribute != NULL))
        return false;
    atom ns = attribute ? attribute->ns : element->ns, name = attribute ? attribute->name : element->name;
    if (!step->name)
        return !step->ns || step->ns == ns;
    bool is_html = element_is_in_html_document(element);
    return name == (is_html ? step->lower_name : step->name) &&
           (ns == step->ns || (is_html && !attribute && !step->ns));
}

static bool passes_test(const struct xpath_expression *step, struct xpath_item item)
{
    switch (step->test) {
    case TEST_NAME:
        return passes_name_test(step, item);
    case TEST_TEXT:
        return node_is_text(item.node);
    case TEST_COMMENT:
        return item.node->type == NODE_COMMENT;
    case TEST_INSTRUCTION:
        return item.node->type == NODE_PROCESSING_INSTRUCTION &&
               (!step->name || as_character_data(item.node)->target == step->name);
    default:
        return true;
    }
}

static struct xpath_item plain(struct node *node)
{
    return (struct xpath_item){ node, 0 };
}

static struct xpath_item next_attribute(struct xpath_item item)
{
    const struct element *element = as_element(item.node);
    if (element)
        element_sync_attributes(element);
    while (element && item.attribute++ < element->attribute_count) {
        if (xpath_item_attribute(item)->ns != ATOM_NS_XMLNS)
            return item;
    }
    return plain(NULL);
}

/* `*ancestor` is the next ancestor of the origin that the walk will meet, and must leave out. */
static struct node *next_preceding(struct node *node, struct node **ancestor)
{
    while ((node = node_preceding(node, NULL)) && node == *ancestor)
        *ancestor = node->parent;
    return node;
}

/* The item after `at` on an axis. The first call has `at` equal to `origin`. */
static struct xpath_item advance(enum xpath_axis axis, struct xpath_item origin, struct xpath_item at,
                                 struct node **ancestor)
{
    bool is_first = at.node == origin.node && at.attribute == origin.attribute;
    switch (axis) {
    case AXIS_ATTRIBUTE:
        return origin.attribute ? plain(NULL) : next_attribute(at);
    case AXIS_CHILD:
        return plain(origin.attribute ? NULL : is_first ? at.node->first_child : at.node->next);
    case AXIS_DESCENDANT:
    case AXIS_DESCENDANT_OR_SELF:
        return plain(origin.attribute ? NULL : node_following(at.node, origin.node));
    case AXIS_PARENT:
    case AXIS_ANCESTOR:
    case AXIS_ANCESTOR_OR_SELF:
        return plain(axis == AXIS_PARENT && !is_first ? NULL : at.attribute ? at.node : at.node->parent);
    case AXIS_FOLLOWING_SIBLING:
        return plain(origin.attribute ? NULL : at.node->next);
    case AXIS_PRECEDING_SIBLING:
        return plain(origin.attribute ? NULL : at.node->previous);
    case AXIS_FOLLOWING:
        return plain(is_first && !origin.attribute ? node_following_skip_children(at.node, NULL)
                                                   : node_following(at.node, NULL));
    case AXIS_PRECEDING:
        return plain(next_preceding(at.node, ancestor));
    default:
        return plain(NULL);
    }
}

/* Narrows the items from `start` on. */
static void apply_predicates(const struct xpath_expression *predicate, xpath_value *nodes, guint start)
{
    for (; predicate && xpath_count(nodes) > start; predicate = predicate->next) {
        guint kept = start, count = xpath_count(nodes);
        for (guint i = start; i < count; i++) {
            struct xpath_context context = { xpath_item_at(nodes, i), i - start + 1, count - start };
            bool holds = predicate->type == XPATH_NUMBER ? xpath_eval(predicate, &context).number == context.position
                                                         : eval_as(predicate, &context, XPATH_BOOLEAN).number;
            if (holds)
                g_array_index(nodes->items, struct xpath_item, kept++) = context.item;
        }
        g_array_set_size(nodes->items, kept);
    }
}

static void reverse_from(xpath_value *nodes, guint start)
{
    for (guint end = xpath_count(nodes); start + 1 < end; start++, end--) {
        struct xpath_item first = xpath_item_at(nodes, start);
        g_array_index(nodes->items, struct xpath_item, start) = xpath_item_at(nodes, end - 1);
        g_array_index(nodes->items, struct xpath_item, end - 1) = first;
    }
}

static void take_step(const struct xpath_expression *step, struct xpath_item origin, xpath_value *nodes)
{
    guint start = xpath_count(nodes);
    double wanted = step->list && step->list->op == OP_NUMBER ? step->list->number : INFINITY;
    struct node *ancestor = origin.node->parent;
    bool has_self =
        step->axis == AXIS_SELF || step->axis == AXIS_DESCENDANT_OR_SELF || step->axis == AXIS_ANCESTOR_OR_SELF;
    struct xpath_item at = has_self ? origin : advance(step->axis, origin, origin, &ancestor);
    for (; at.node && xpath_count(nodes) - start < wanted; at = advance(step->axis, origin, at, &ancestor)) {
        if (passes_test(step, at))
            xpath_add(nodes, at);
    }
    apply_predicates(step->list, nodes, start);
    if (step->axis >= AXIS_PARENT)
        reverse_from(nodes, start);
}

static xpath_value eval_step(const struct xpath_expression *step, const struct xpath_context *context)
{
    xpath_value nodes = { XPATH_NODES };
    if (!step->left) {
        take_step(step, context->item, &nodes);
        return nodes;
    }
    g_auto(xpath_value) origins = xpath_eval(step->left, context);
    guint distinct = xpath_count(&origins);
    for (guint i = 0; i < xpath_count(&origins); i++) {
        take_step(step, xpath_item_at(&origins, i), &nodes);
        /* Axes that overlap would otherwise hold the square of the tree's size. */
        if (step->axis >= AXIS_DESCENDANT && xpath_count(&nodes) > 4 * distinct + 1024) {
            xpath_sort(&nodes);
            distinct = MAX(distinct, xpath_count(&nodes));
        }
    }
    if (xpath_count(&origins) > 1 && step->axis != AXIS_ATTRIBUTE && step->axis != AXIS_SELF)
        xpath_sort(&nodes);
    return nodes;
}

static bool compare_plain(enum xpath_op op, const xpath_value *left, const xpath_value *right)
{
    bool is_equality = op == OP_EQUAL || op == OP_NOT_EQUAL;
    if (is_equality && left->type == XPATH_STRING && right->type == XPATH_STRING)
        return g_string_equal(left->string, right->string) == (op == OP_EQUAL);
    double numbers[2];
    for (int i = 0; i < 2; i++) {
        const xpath_value *side = i ? right : left;
        xpath_value copy = side->string ? xpath_string(str_from_gstring(side->string)) : *side;
        xpath_convert(&copy, is_equality && (left->type == XPATH_BOOLEAN || right->type == XPATH_BOOLEAN)
                                 ? XPATH_BOOLEAN
                                 : XPATH_NUMBER);
        numbers[i] = copy.number;
    }
    double a = numbers[0], b = numbers[1];
    if (is_equality)
        return (a == b) == (op == OP_EQUAL);
    return op == OP_LESS ? a < b : op == OP_LESS_EQUAL ? a <= b : op == OP_GREATER ? a > b : a >= b;
}

/* Nodes compare true if any of them does. */
static bool compare(enum xpath_op op, const xpath_value *left, const xpath_value *right)
{
    const xpath_value *nodes = left->type == XPATH_NODES ? left : right->type == XPATH_NODES ? right : NULL;
    if (!nodes)
        return compare_plain(op, left, right);
    for (guint i = 0; i < xpath_count(nodes); i++) {
        g_auto(xpath_value) text = xpath_item_string(xpath_item_at(nodes, i));
        if (nodes == left ? compare(op, &text, right) : compare(op, left, &text))
            return true;
    }
    return false;
}

static xpath_value eval_comparison(const struct xpath_expression *expression, const struct xpath_context *context)
{
    g_auto(xpath_value) left = xpath_eval(expression->left, context);
    g_auto(xpath_value) right = xpath_eval(expression->right, context);
    if (left.type == XPATH_NODES && right.type == XPATH_BOOLEAN)
        xpath_convert(&left, XPATH_BOOLEAN);
    if (right.type == XPATH_NODES && left.type == XPATH_BOOLEAN)
        xpath_convert(&right, XPATH_BOOLEAN);
    return xpath_boolean(compare(expression->op, &left, &right));
}

static double eval_arithmetic(const struct xpath_expression *expression, const struct xpath_context *context)
{
    double a = eval_as(expression->left, context, XPATH_NUMBER).number;
    if (expression->op == OP_NEGATE)
        return -a;
    double b = eval_as(expression->right, context, XPATH_NUMBER).number;
    if (expression->op == OP_ADD || expression->op == OP_SUBTRACT)
        return expression->op == OP_ADD ? a + b : a - b;
    return expression->op == OP_MULTIPLY ? a * b : expression->op == OP_DIVIDE ? a / b : fmod(a, b);
}

static xpath_value eval_nodes(const struct xpath_expression *expression, const struct xpath_context *context)
{
    xpath_value nodes = expression->left ? xpath_eval(expression->left, context) : (xpath_value){ XPATH_NODES };
    if (expression->op == OP_ROOT) {
        xpath_add(&nodes, plain(node_root(context->item.node)));
    } else if (expression->op == OP_FILTER) {
        apply_predicates(expression->list, &nodes, 0);
    } else {
        g_auto(xpath_value) more = xpath_eval(expression->right, context);
        for (guint i = 0; i < xpath_count(&more); i++)
            xpath_add(&nodes, xpath_item_at(&more, i));
        xpath_sort(&nodes);
    }
    return nodes;
}

xpath_value xpath_eval(const struct xpath_expression *expression, const struct xpath_context *context)
{
    switch (expression->op) {
    case OP_OR:
    case OP_AND: {
        xpath_value left = eval_as(expression->left, context, XPATH_BOOLEAN);
        return (left.number != 0) == (expression->op == OP_OR) ? left
                                                               : eval_as(expression->right, context, XPATH_BOOLEAN);
    }
    case OP_NUMBER:
        return xpath_number(expression->number);
    case OP_STRING:
        return xpath_string(expression->text);
    case OP_CALL:
        return xpath_call(expression, context);
    case OP_STEP:
        return eval_step(expression, context);
    default:
        if (expression->type == XPATH_NODES)
            return eval_nodes(expression, context);
        return expression->type == XPATH_BOOLEAN ? eval_comparison(expression, context)
                                                 : xpath_number(eval_arithmetic(expression, context));
    }
}

xpath_value xpath_evaluate(const struct xpath *xpath, struct node *node)
{
    struct xpath_context context = { plain(node), 1, 1 };
    const struct attr *attr = as_attr(node);
    if (attr && attr->element) {
        const struct attribute *attribute =
            element_find_attribute(attr->element, attr->attribute.ns, attr->attribute.name);
        context.item =
            (struct xpath_item){ &attr->element->node, (uint32_t)(attribute - attr->element->attributes) + 1 };
    }
    return xpath_eval(xpath->root, &context);
}
