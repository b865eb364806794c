/* https://w3c.github.io/DOM-Parsing/#xml-serialization */
#include "tab/html/markup.h"
#include "tab/html/serialize.h"

/* A prefix, or ATOM_NULL for the default, that an open element has bound. */
struct binding {
    atom prefix, ns;
    const struct node *element;
};

struct serializer {
    GString *out;
    GArray *bindings;     /* innermost last */
    GArray *tag_prefixes; /* an atom for each open element */
    unsigned invented_count;
};

static const struct binding *find_binding(const struct serializer *serializer, atom prefix)
{
    for (guint i = serializer->bindings->len; i--;) {
        const struct binding *binding = &g_array_index(serializer->bindings, struct binding, i);
        if (binding->prefix == prefix)
            return binding;
    }
    return NULL;
}

static atom namespace_of(const struct serializer *serializer, atom prefix)
{
    const struct binding *binding = find_binding(serializer, prefix);
    return prefix == ATOM_xml ? ATOM_NS_XML : binding ? binding->ns : ATOM_NULL;
}

static atom prefix_of(const struct serializer *serializer, atom ns, atom preferred)
{
    if (ns == ATOM_NS_XML)
        return ATOM_xml;
    if (preferred && namespace_of(serializer, preferred) == ns)
        return preferred;
    for (guint i = serializer->bindings->len; i--;) {
        const struct binding *binding = &g_array_index(serializer->bindings, struct binding, i);
        if (binding->prefix && binding->ns == ns && namespace_of(serializer, binding->prefix) == ns)
            return binding->prefix;
    }
    return ATOM_NULL;
}

static void add_binding(struct serializer *serializer, const struct element *element, atom prefix, atom ns)
{
    struct binding binding = { prefix, ns == ATOM_EMPTY ? ATOM_NULL : ns, &element->node };
    g_array_append_val(serializer->bindings, binding);
}

static void declare(struct serializer *serializer, const struct element *element, atom prefix, atom ns)
{
    add_binding(serializer, element, prefix, ns);
    markup_write_attribute(serializer->out, prefix ? ATOM_xmlns : ATOM_NULL, prefix ? prefix : ATOM_xmlns, atom_str(ns),
                           ESCAPE_XML_ATTRIBUTE);
}

/* `wanted`, unless this element has bound it to something else. */
static atom free_prefix(struct serializer *serializer, const struct element *element, atom wanted)
{
    const struct binding *binding = wanted ? find_binding(serializer, wanted) : NULL;
    while (!wanted || (binding && binding->element == &element->node)) {
        g_autofree char *invented = g_strdup_printf("ns%u", ++serializer->invented_count);
        wanted = atom_from(invented);
        binding = find_binding(serializer, wanted);
    }
    return wanted;
}

static bool declares_default(const struct attribute *attribute)
{
    return attribute->name == ATOM_xmlns && (attribute->ns == ATOM_NS_XMLNS || !attribute->ns);
}

/* A default namespace that the element's own name contradicts is left out. */
static bool is_left_out(const struct element *element, const struct attribute *attribute)
{
    return declares_default(attribute) && !element->prefix && !str_equal(attribute->value, atom_str(element->ns));
}

static void bind_declarations(struct serializer *serializer, const struct element *element)
{
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const struct attribute *attribute = &element->attributes[i];
        if ((attribute->ns == ATOM_NS_XMLNS || declares_default(attribute)) && !is_left_out(element, attribute))
            add_binding(serializer, element, attribute->prefix ? attribute->name : 0, atom_intern(attribute->value));
    }
}

static void write_attribute(struct serializer *serializer, const struct element *element,
                            const struct attribute *attribute)
{
    atom prefix = attribute->prefix, ns = attribute->ns;
    if (ns && ns != ATOM_NS_XMLNS && !(prefix = prefix_of(serializer, ns, prefix))) {
        prefix = free_prefix(serializer, element,
                             attribute->prefix     ? attribute->prefix
                             : ns == ATOM_NS_XLINK ? ATOM_xlink
                                                   : 0);
        declare(serializer, element, prefix, ns);
    }
    markup_write_attribute(serializer->out, prefix, attribute->name, attribute->value, ESCAPE_XML_ATTRIBUTE);
}

static bool is_self_closed(const struct element *element)
{
    return !element->node.first_child && (element->ns != ATOM_NS_HTML || markup_is_void(&element->node));
}

static void write_start_tag(struct serializer *serializer, const struct element *element)
{
    element_sync_attributes(element);
    bind_declarations(serializer, element);
    atom prefix = ATOM_NULL;
    bool is_bound = namespace_of(serializer, ATOM_NULL) == element->ns;
    if (!is_bound && element->ns && (prefix = prefix_of(serializer, element->ns, element->prefix)))
        is_bound = true;
    else if (!is_bound && element->prefix)
        prefix = free_prefix(serializer, element, element->prefix);
    g_array_append_val(serializer->tag_prefixes, prefix);

    g_string_append_c(serializer->out, '<');
    markup_write_name(serializer->out, prefix, element->name);
    if (!is_bound)
        declare(serializer, element, prefix, element->ns);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        if (!is_left_out(element, &element->attributes[i]))
            write_attribute(serializer, element, &element->attributes[i]);
    }
    g_string_append(serializer->out, !is_self_closed(element) ? ">" : element->ns == ATOM_NS_HTML ? " />" : "/>");
}

static void write_doctype(GString *out, const struct doctype *doctype)
{
    g_string_append_printf(out, "<!DOCTYPE %s", doctype->name);
    if (*doctype->public_id)
        g_string_append_printf(out, " PUBLIC \"%s\"", doctype->public_id);
    if (*doctype->system_id)
        g_string_append_printf(out, "%s \"%s\"", *doctype->public_id ? "" : " SYSTEM", doctype->system_id);
    g_string_append_c(out, '>');
}

static void enter(void *data, const struct node *node)
{
    struct serializer *serializer = data;
    if (node_is_element(node))
        write_start_tag(serializer, as_element(node));
    else if (node->type == NODE_TEXT)
        markup_escape(serializer->out, node_data(node), ESCAPE_XML_TEXT);
    else if (node->type == NODE_CDATA_SECTION)
        markup_write_between(serializer->out, "<![CDATA[", node_data(node), "]]>");
    else if (node->type == NODE_COMMENT)
        markup_write_between(serializer->out, "<!--", node_data(node), "-->");
    else if (node->type == NODE_PROCESSING_INSTRUCTION)
        markup_write_instruction(serializer->out, as_character_data(node));
    else if (node->type == NODE_DOCTYPE)
        write_doctype(serializer->out, (const struct doctype *)node);
}

static void leave(void *data, const struct node *node)
{
    struct serializer *serializer = data;
    const struct element *element = as_element(node);
    if (!element)
        return;
    GArray *prefixes = serializer->tag_prefixes, *bindings = serializer->bindings;
    if (!is_self_closed(element)) {
        g_string_append(serializer->out, "</");
        markup_write_name(serializer->out, g_array_index(prefixes, atom, prefixes->len - 1), element->name);
        g_string_append_c(serializer->out, '>');
    }
    g_array_set_size(prefixes, prefixes->len - 1);
    while (bindings->len && g_array_index(bindings, struct binding, bindings->len - 1).element == node)
        g_array_set_size(bindings, bindings->len - 1);
}

static void serialize(GString *out, const struct node *node,
                      void (*walk)(const struct node *, const struct markup_visitor *, void *))
{
    static const struct markup_visitor visitor = { .enter = enter, .leave = leave };
    g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(struct binding));
    g_autoptr(GArray) tag_prefixes = g_array_new(false, false, sizeof(atom));
    walk(node, &visitor, &(struct serializer){ .out = out, .bindings = bindings, .tag_prefixes = tag_prefixes });
}

void xml_serialize_children(GString *out, const struct node *node)
{
    serialize(out, node, markup_walk_children);
}

void xml_serialize_node(GString *out, const struct node *node)
{
    serialize(out, node, markup_walk);
}
