#include "tab/html/markup.h"

#include "tab/html/tree/open_elements.h"

bool markup_is_void(const struct node *node)
{
    const struct element *element = as_element(node);
    return element && element->ns == ATOM_NS_HTML && html_tag_categories(element->name) & TAG_VOID;
}

static const struct node *first_light_child(const struct node *node)
{
    return node_is_html(node, ATOM_template) ? element_template_content(as_element(node))->node.first_child
                                             : node->first_child;
}

static const struct node *first_inside(const struct node *node, const struct markup_visitor *visitor, void *data)
{
    if (visitor->skips_void_children && markup_is_void(node))
        return NULL;
    const struct shadow_root *shadow = node_shadow_root(node);
    if (shadow && visitor->includes_shadow && visitor->includes_shadow(data, shadow))
        return &shadow->fragment.node;
    return first_light_child(node);
}

static const struct node *host_of(const struct node *fragment)
{
    return (const struct node *)((const struct fragment *)fragment)->host;
}

static const struct node *next_beside(const struct node *node)
{
    return as_shadow_root(node) ? first_light_child(host_of(node)) : node->next;
}

static const struct node *enclosing(const struct node *node, const struct node *root)
{
    if (as_shadow_root(node))
        return host_of(node);
    const struct node *parent = node->parent;
    bool is_template_content = parent != root && parent->type == NODE_FRAGMENT && !as_shadow_root(parent);
    return is_template_content ? host_of(parent) : parent;
}

void markup_walk_children(const struct node *root, const struct markup_visitor *visitor, void *data)
{
    const struct node *node = first_inside(root, visitor, data);
    while (node) {
        visitor->enter(data, node);
        const struct node *next = first_inside(node, visitor, data);
        while (!next && node != root) {
            visitor->leave(data, node);
            if (!(next = next_beside(node)))
                node = enclosing(node, root);
        }
        node = next;
    }
}

void markup_walk(const struct node *node, const struct markup_visitor *visitor, void *data)
{
    bool has_markup = node->type != NODE_FRAGMENT;
    if (has_markup)
        visitor->enter(data, node);
    markup_walk_children(node, visitor, data);
    if (has_markup)
        visitor->leave(data, node);
}

enum { ESCAPE_ALWAYS = 0xF, NBSP_LEAD = 0xC2, NBSP_TRAIL = 0xA0 };

static const uint8_t escaped_in[256] = {
    ['&'] = ESCAPE_ALWAYS,         ['<'] = ESCAPE_ALWAYS,
    ['>'] = ESCAPE_ALWAYS,         ['"'] = ESCAPE_HTML_ATTRIBUTE | ESCAPE_XML_ATTRIBUTE,
    ['\t'] = ESCAPE_XML_ATTRIBUTE, ['\n'] = ESCAPE_XML_ATTRIBUTE,
    ['\r'] = ESCAPE_XML_ATTRIBUTE, [NBSP_LEAD] = ESCAPE_HTML_TEXT | ESCAPE_HTML_ATTRIBUTE,
};

static const char *reference_for(uint8_t byte)
{
    switch (byte) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\t':
        return "&#9;";
    case '\n':
        return "&#10;";
    case '\r':
        return "&#13;";
    default:
        return "&nbsp;";
    }
}

void markup_escape(GString *out, struct str text, enum markup_escape context)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t start = 0;
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = bytes[i];
        if (!(escaped_in[byte] & context) ||
            (byte == NBSP_LEAD && (i + 1 == text.length || bytes[i + 1] != NBSP_TRAIL)))
            continue;
        str_append(out, str_slice(text, start, i));
        g_string_append(out, reference_for(byte));
        start = i + 1 + (byte == NBSP_LEAD);
    }
    str_append(out, str_slice(text, start, text.length));
}

void markup_write_between(GString *out, const char *before, struct str text, const char *after)
{
    g_string_append(out, before);
    str_append(out, text);
    g_string_append(out, after);
}

void markup_write_name(GString *out, atom prefix, atom name)
{
    if (prefix) {
        str_append(out, atom_str(prefix));
        g_string_append_c(out, ':');
    }
    str_append(out, atom_str(name));
}

void markup_write_attribute(GString *out, atom prefix, atom name, struct str value, enum markup_escape context)
{
    g_string_append_c(out, ' ');
    markup_write_name(out, prefix, name);
    g_string_append_c(out, '=');
    g_string_append_c(out, '"');
    markup_escape(out, value, context);
    g_string_append_c(out, '"');
}

void markup_write_instruction(GString *out, const struct character_data *instruction)
{
    markup_write_between(out, "<?", atom_str(instruction->target), " ");
    markup_write_between(out, "", instruction->data, "?>");
}
