/* Questions about the tree. */
#include "tab/dom/internal.h"
#include "tab/dom/utf16.h"

struct node *node_last_descendant(const struct node *node)
{
    while (node->last_child)
        node = node->last_child;
    return (struct node *)node;
}

struct node *node_preceding(const struct node *node, const struct node *root)
{
    if (node == root)
        return NULL;
    return node->previous ? node_last_descendant(node->previous) : node->parent;
}

char *node_name(const struct node *node)
{
    static const char *const fixed_names[] = { [NODE_TEXT] = "#text",
                                               [NODE_CDATA_SECTION] = "#cdata-section",
                                               [NODE_COMMENT] = "#comment",
                                               [NODE_DOCUMENT] = "#document",
                                               [NODE_FRAGMENT] = "#document-fragment" };
    switch (node->type) {
    case NODE_ELEMENT: {
        const char *name = atom_text(element_qualified_name(as_element(node)));
        return element_is_in_html_document(as_element(node)) ? g_ascii_strup(name, -1) : g_strdup(name);
    }
    case NODE_ATTRIBUTE:
        return str_dup(atom_str(as_attr(node)->attribute.qualified_name));
    case NODE_PROCESSING_INSTRUCTION:
        return str_dup(atom_str(as_character_data(node)->target));
    case NODE_DOCTYPE:
        return g_strdup(((const struct doctype *)node)->name);
    default:
        return g_strdup(fixed_names[node->type]);
    }
}

struct node *node_root(const struct node *node)
{
    if ((node->flags & (NODE_CONNECTED | NODE_IN_SHADOW_TREE)) == NODE_CONNECTED)
        return &node->document->node;
    while (node->parent)
        node = node->parent;
    return (struct node *)node;
}

bool node_contains(const struct node *ancestor, const struct node *node)
{
    if (!ancestor->first_child)
        return node == ancestor;
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

struct element *node_closest_html(const struct node *node, atom name)
{
    while (node && !node_is_html(node, name))
        node = node->parent;
    return (struct element *)node;
}

uint32_t node_index(const struct node *node)
{
    uint32_t index = 0;
    while ((node = node->previous))
        index++;
    return index;
}

uint32_t node_child_count(const struct node *node)
{
    return node->last_child ? node_index(node->last_child) + 1 : 0;
}

struct node *node_child_at(const struct node *node, uint32_t index)
{
    struct node *child = node->first_child;
    while (child && index--)
        child = child->next;
    return child;
}

uint32_t node_length(const struct node *node)
{
    return node_is_character_data(node) ? utf16_length(node_data(node)) : node_child_count(node);
}

static size_t depth_of(const struct node *node)
{
    size_t depth = 0;
    while ((node = node->parent))
        depth++;
    return depth;
}

/* Searches outwards both ways, so that near siblings cost little however many there are. */
static bool sibling_precedes(const struct node *a, const struct node *b)
{
    for (const struct node *after = a->next, *before = a->previous;; after = after->next, before = before->previous) {
        if (after == b || !before)
            return true;
        if (before == b || !after)
            return false;
    }
}

static unsigned disconnected_position(const struct node *root, const struct node *other_root)
{
    return NODE_POSITION_DISCONNECTED | NODE_POSITION_IMPLEMENTATION_SPECIFIC |
           ((uintptr_t)other_root < (uintptr_t)root ? NODE_POSITION_PRECEDING : NODE_POSITION_FOLLOWING);
}

static unsigned position_in_tree(const struct node *node, const struct node *other)
{
    /* Only the difference counts, and close relatives show theirs without a climb to the root. */
    size_t depth = node->parent == other, other_depth = other->parent == node;
    if (depth == other_depth && node->parent != other->parent) {
        depth = depth_of(node);
        other_depth = depth_of(other);
    }
    for (size_t i = depth; i > other_depth; i--)
        node = node->parent;
    for (size_t i = other_depth; i > depth; i--)
        other = other->parent;
    if (node == other) {
        return depth > other_depth ? NODE_POSITION_CONTAINS | NODE_POSITION_PRECEDING
                                   : NODE_POSITION_CONTAINED_BY | NODE_POSITION_FOLLOWING;
    }
    while (node->parent != other->parent) {
        node = node->parent;
        other = other->parent;
    }
    if (!node->parent)
        return disconnected_position(node, other);
    return sibling_precedes(node, other) ? NODE_POSITION_FOLLOWING : NODE_POSITION_PRECEDING;
}

static const struct attribute *attribute_of(const struct attr *attr)
{
    return element_find_attribute(attr->element, attr->attribute.ns, attr->attribute.name);
}

/* https://dom.spec.whatwg.org/#dom-node-comparedocumentposition */
unsigned node_compare_position(const struct node *node, const struct node *other)
{
    if (node == other)
        return 0;
    const struct attr *attr = as_attr(node), *other_attr = as_attr(other);
    if (attr && attr->element)
        node = &attr->element->node;
    if (other_attr && other_attr->element)
        other = &other_attr->element->node;
    if (node == other && attr && other_attr) {
        bool precedes = attribute_of(other_attr) < attribute_of(attr);
        return NODE_POSITION_IMPLEMENTATION_SPECIFIC | (precedes ? NODE_POSITION_PRECEDING : NODE_POSITION_FOLLOWING);
    }
    if (node == other) {
        return attr ? NODE_POSITION_CONTAINS | NODE_POSITION_PRECEDING
                    : NODE_POSITION_CONTAINED_BY | NODE_POSITION_FOLLOWING;
    }
    unsigned position = position_in_tree(node, other);
    if (attr)
        position &= ~NODE_POSITION_CONTAINED_BY;
    if (other_attr)
        position &= ~NODE_POSITION_CONTAINS;
    return position;
}

bool node_precedes(const struct node *a, const struct node *b)
{
    return node_compare_position(a, b) & NODE_POSITION_FOLLOWING;
}

static bool elements_equal(const struct element *a, const struct element *b)
{
    element_sync_attributes(a);
    element_sync_attributes(b);
    if (!element_is(a, b->ns, b->name) || a->prefix != b->prefix || a->attribute_count != b->attribute_count)
        return false;
    for (uint32_t i = 0; i < a->attribute_count; i++) {
        struct str value = element_attr_ns(b, a->attributes[i].ns, a->attributes[i].name);
        if (!value.data || !str_equal(value, a->attributes[i].value))
            return false;
    }
    return true;
}

static bool equal_apart_from_children(const struct node *a, const struct node *b)
{
    if (a->type != b->type)
        return false;
    if (node_is_element(a))
        return elements_equal(as_element(a), as_element(b));
    if (node_is_character_data(a))
        return as_character_data(a)->target == as_character_data(b)->target && str_equal(node_data(a), node_data(b));
    if (a->type == NODE_ATTRIBUTE) {
        const struct attr *x = as_attr(a), *y = as_attr(b);
        return x->attribute.ns == y->attribute.ns && x->attribute.name == y->attribute.name &&
               str_equal(attr_value(x), attr_value(y));
    }
    if (a->type == NODE_DOCTYPE) {
        const struct doctype *x = (const struct doctype *)a, *y = (const struct doctype *)b;
        return g_str_equal(x->name, y->name) && g_str_equal(x->public_id, y->public_id) &&
               g_str_equal(x->system_id, y->system_id);
    }
    return true;
}

bool node_equal(const struct node *a, const struct node *b)
{
    for (const struct node *x = a, *y = b; x; x = node_following(x, a), y = node_following(y, b)) {
        bool same_shape = !x->first_child == !y->first_child && (x == a || !x->next == !y->next);
        if (!same_shape || !equal_apart_from_children(x, y))
            return false;
    }
    return true;
}

void node_append_text_content(const struct node *node, GString *out)
{
    if (node_is_character_data(node)) {
        str_append(out, node_data(node));
        return;
    }
    for (const struct node *at = node; at; at = node_following(at, node)) {
        if (node_is_text(at))
            utf16_append(out, node_data(at));
    }
}

void node_append_child_text(const struct node *node, GString *out)
{
    for (const struct node *child = node->first_child; child; child = child->next) {
        if (node_is_text(child))
            utf16_append(out, node_data(child));
    }
}
