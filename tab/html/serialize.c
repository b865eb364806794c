/* https://html.spec.whatwg.org/multipage/parsing.html#serialising-html-fragments */
#include "tab/html/serialize.h"

#include "tab/html/markup.h"
#include "tab/html/tokenizer.h"

struct serializer {
    GString *out;
    const struct html_serialize_options *options;
};

static bool is_raw_text_parent(const struct element *parent, bool scripting)
{
    if (!parent || parent->ns != ATOM_NS_HTML)
        return false;
    enum html_content content = html_content_of(parent->name, scripting);
    return content != CONTENT_DATA && content != CONTENT_RCDATA;
}

static struct str tag_name(const struct element *element)
{
    bool is_known = element->ns == ATOM_NS_HTML || element->ns == ATOM_NS_SVG || element->ns == ATOM_NS_MATHML;
    return atom_str(is_known ? element->name : element_qualified_name(element));
}

static void write_attribute(GString *out, const struct attribute *attribute)
{
    atom prefix = attribute->prefix;
    if (attribute->ns == ATOM_NS_XML)
        prefix = ATOM_xml;
    else if (attribute->ns == ATOM_NS_XLINK)
        prefix = ATOM_xlink;
    else if (attribute->ns == ATOM_NS_XMLNS && attribute->name != ATOM_xmlns)
        prefix = ATOM_xmlns;
    markup_write_attribute(out, prefix, attribute->name, attribute->value, ESCAPE_HTML_ATTRIBUTE);
}

static void write_start_tag(GString *out, const struct element *element)
{
    g_string_append_c(out, '<');
    str_append(out, tag_name(element));
    element_sync_attributes(element);
    if (element->node.rare && element->node.rare->is && !element_has_attr(element, ATOM_is))
        write_attribute(out, &(struct attribute){ .name = ATOM_is, .value = atom_str(element->node.rare->is) });
    for (uint32_t i = 0; i < element->attribute_count; i++)
        write_attribute(out, &element->attributes[i]);
    g_string_append_c(out, '>');
}

static void write_shadow_start_tag(GString *out, struct shadow_options options)
{
    g_string_append_printf(out, "<template shadowrootmode=\"%s\"%s%s%s>", options.closed ? "closed" : "open",
                           options.delegates_focus ? " shadowrootdelegatesfocus=\"\"" : "",
                           options.serializable ? " shadowrootserializable=\"\"" : "",
                           options.clonable ? " shadowrootclonable=\"\"" : "");
}

static void enter(void *data, const struct node *node)
{
    const struct serializer *serializer = data;
    GString *out = serializer->out;
    if (node_is_element(node))
        write_start_tag(out, as_element(node));
    else if (node_is_text(node) && is_raw_text_parent(node_parent_element(node), serializer->options->scripting))
        str_append(out, node_data(node));
    else if (node_is_text(node))
        markup_escape(out, node_data(node), ESCAPE_HTML_TEXT);
    else if (node->type == NODE_COMMENT)
        markup_write_between(out, "<!--", node_data(node), "-->");
    else if (node->type == NODE_PROCESSING_INSTRUCTION)
        markup_write_instruction(out, as_character_data(node));
    else if (node->type == NODE_DOCTYPE)
        markup_write_between(out, "<!DOCTYPE ", str_from(((const struct doctype *)node)->name), ">");
    else if (as_shadow_root(node))
        write_shadow_start_tag(out, as_shadow_root(node)->options);
}

static void leave(void *data, const struct node *node)
{
    const struct serializer *serializer = data;
    if (node_is_element(node) && !markup_is_void(node))
        markup_write_between(serializer->out, "</", tag_name(as_element(node)), ">");
    else if (as_shadow_root(node))
        g_string_append(serializer->out, "</template>");
}

static bool includes_shadow(void *data, const struct shadow_root *root)
{
    const struct html_serialize_options *options = ((const struct serializer *)data)->options;
    for (size_t i = 0; i < options->shadow_root_count; i++) {
        if (options->shadow_roots[i] == &root->fragment.node)
            return true;
    }
    return options->serializable_shadow_roots && root->options.serializable;
}

static const struct markup_visitor visitor = { enter, leave, includes_shadow, .skips_void_children = true };

void html_serialize_children(GString *out, const struct node *node, const struct html_serialize_options *options)
{
    markup_walk_children(node, &visitor, &(struct serializer){ out, options });
}

void html_serialize_node(GString *out, const struct node *node, const struct html_serialize_options *options)
{
    markup_walk(node, &visitor, &(struct serializer){ out, options });
}
