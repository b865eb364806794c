#include "tab/dom/internal.h"

static void store_value(struct attr *attr, struct str value)
{
    char *old = (char *)attr->attribute.value.data;
    attr->attribute.value = (struct str){ str_dup(value.data ? value : STR("")), value.length };
    g_free(old);
}

struct attr *attr_new(struct document *document, atom ns, atom prefix, atom name, struct str value)
{
    struct attr *attr = node_new(document, NODE_ATTRIBUTE, sizeof *attr);
    attr->attribute = (struct attribute){ name, ns, prefix, qualify_name(prefix, name), STR_NULL };
    store_value(attr, value);
    return attr;
}

struct str attr_value(const struct attr *attr)
{
    if (!attr->element)
        return attr->attribute.value;
    return element_attr_ns(attr->element, attr->attribute.ns, attr->attribute.name);
}

void attr_set_value(struct attr *attr, struct str value)
{
    if (attr->element)
        element_set_attr_ns(attr->element, attr->attribute.ns, attr->attribute.prefix, attr->attribute.name, value);
    else
        store_value(attr, value);
}

static struct attr *find_node(const struct element *element, const struct attribute *attribute)
{
    const GPtrArray *nodes = element->node.rare ? element->node.rare->attr_nodes : NULL;
    for (guint i = 0; nodes && i < nodes->len; i++) {
        struct attr *attr = nodes->pdata[i];
        if (attr->attribute.name == attribute->name && attr->attribute.ns == attribute->ns)
            return attr;
    }
    return NULL;
}

static void attach(struct element *element, struct attr *attr)
{
    struct node_rare *rare = node_ensure_rare(&element->node);
    if (!rare->attr_nodes)
        rare->attr_nodes = g_ptr_array_new();
    g_ptr_array_add(rare->attr_nodes, node_ref(&attr->node));
    attr->element = element;
    NOTIFY(element->node.document, attr_owner_changed, &attr->node);
}

void attr_detach(struct element *element, const struct attribute *attribute)
{
    struct attr *attr = find_node(element, attribute);
    if (!attr)
        return;
    store_value(attr, attribute->value);
    attr->element = NULL;
    g_ptr_array_remove_fast(element->node.rare->attr_nodes, attr);
    if (element->node.references)
        NOTIFY(element->node.document, attr_owner_changed, &attr->node);
    node_unref(&attr->node);
}

void attr_detach_all(struct element *element)
{
    for (uint32_t i = 0; i < element->attribute_count; i++)
        attr_detach(element, &element->attributes[i]);
}

struct attr *element_attr_node(struct element *element, const struct attribute *attribute)
{
    struct attr *attr = find_node(element, attribute);
    if (attr)
        return attr;
    attr = attr_new(element->node.document, attribute->ns, attribute->prefix, attribute->name, STR(""));
    attach(element, attr);
    attr->node.references--;
    return attr;
}

/* https://dom.spec.whatwg.org/#concept-element-attributes-set */
enum dom_exception element_set_attr_node(struct element *element, struct attr *attr, struct attr **replaced)
{
    *replaced = NULL;
    if (attr->element && attr->element != element)
        return DOM_IN_USE_ATTRIBUTE_ERROR;
    const struct attribute *name = &attr->attribute;
    const struct attribute *old = element_find_attribute(element, name->ns, name->name);
    if (old)
        *replaced = (struct attr *)node_ref(&element_attr_node(element, old)->node);
    if (*replaced == attr)
        return DOM_OK;
    if (old)
        attr_detach(element, old);
    node_adopt(element->node.document, &attr->node);
    element_set_attr_ns(element, name->ns, name->prefix, name->name, name->value);
    attach(element, attr);
    return DOM_OK;
}
