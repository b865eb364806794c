/* https://dom.spec.whatwg.org/#namespaces */
#include "tab/dom/names.h"

#include "tab/dom/attr.h"
#include "tab/dom/document.h"

static bool ends_name_in_markup(char c)
{
    return c == '\0' || c == '>' || is_ascii_space(c);
}

static bool has_no_delimiter(struct str name, char also, char and_also)
{
    for (size_t i = 0; i < name.length; i++) {
        if (ends_name_in_markup(name.data[i]) || name.data[i] == also || name.data[i] == and_also)
            return false;
    }
    return true;
}

static bool is_name_start(char c)
{
    return g_ascii_isalpha(c) || c == ':' || c == '_' || (unsigned char)c >= 0x80;
}

/* Departs: every character beyond ASCII passes, where XML leaves out some punctuation. */
bool is_xml_name(struct str name)
{
    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i];
        if (!is_name_start(c) && (i == 0 || !(g_ascii_isdigit(c) || c == '-' || c == '.')))
            return false;
    }
    return name.length > 0;
}

bool is_valid_element_name(struct str name)
{
    return name.length && g_ascii_isalpha(name.data[0]) ? has_no_delimiter(name, '/', '/') : is_xml_name(name);
}

bool is_valid_attribute_name(struct str name)
{
    return name.length && has_no_delimiter(name, '/', '=');
}

bool is_valid_doctype_name(struct str name)
{
    return has_no_delimiter(name, '>', '>');
}

bool is_valid_custom_element_name(struct str name)
{
    static const char *const reserved[] = { "annotation-xml", "color-profile",    "font-face",      "font-face-src",
                                            "font-face-uri",  "font-face-format", "font-face-name", "missing-glyph" };
    if (!name.length || !memchr(name.data, '-', name.length) || !g_ascii_islower(name.data[0]))
        return false;
    for (size_t i = 0; i < name.length; i++) {
        if (g_ascii_isupper(name.data[i]))
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++) {
        if (str_is(name, reserved[i]))
            return false;
    }
    return is_valid_element_name(name);
}

enum dom_exception dom_name_extract(struct str ns, struct str qualified_name, bool for_element, struct dom_name *out)
{
    struct str prefix = STR_NULL, name = qualified_name;
    const char *colon = name.length ? memchr(name.data, ':', name.length) : NULL;
    if (colon) {
        prefix = str_slice(name, 0, (size_t)(colon - name.data));
        name = str_slice(name, prefix.length + 1, name.length);
        if (!prefix.length || !has_no_delimiter(prefix, '/', '/'))
            return DOM_INVALID_CHARACTER_ERROR;
    }
    if (!(for_element ? is_valid_element_name(name) : is_valid_attribute_name(name)))
        return DOM_INVALID_CHARACTER_ERROR;
    *out = (struct dom_name){ ns.length ? atom_intern(ns) : ATOM_NULL, atom_intern(prefix), atom_intern(name) };
    bool says_xmlns = (out->prefix ? out->prefix : out->name) == ATOM_xmlns;
    if ((out->prefix && !out->ns) || (out->prefix == ATOM_xml && out->ns != ATOM_NS_XML) ||
        says_xmlns != (out->ns == ATOM_NS_XMLNS))
        return DOM_NAMESPACE_ERROR;
    return DOM_OK;
}

static const struct element *nearest_element(const struct node *node)
{
    if (node->type == NODE_DOCUMENT)
        return document_element(node->document);
    if (node->type == NODE_ATTRIBUTE)
        return as_attr(node)->element;
    return node_is_element(node) ? as_element(node) : node_parent_element(node);
}

/* https://dom.spec.whatwg.org/#locate-a-namespace */
atom node_lookup_namespace(const struct node *node, atom prefix)
{
    for (const struct element *at = nearest_element(node); at; at = node_parent_element(&at->node)) {
        if (prefix == ATOM_xml || prefix == ATOM_xmlns)
            return prefix == ATOM_xml ? ATOM_NS_XML : ATOM_NS_XMLNS;
        if (at->ns && at->prefix == prefix)
            return at->ns;
        struct str declared = element_attr_ns(at, ATOM_NS_XMLNS, prefix ? prefix : ATOM_xmlns);
        if (declared.data)
            return declared.length ? atom_intern(declared) : ATOM_NULL;
    }
    return ATOM_NULL;
}

atom node_lookup_prefix(const struct node *node, atom ns)
{
    for (const struct element *at = ns ? nearest_element(node) : NULL; at; at = node_parent_element(&at->node)) {
        if (at->ns == ns && at->prefix)
            return at->prefix;
        for (uint32_t i = 0; i < at->attribute_count; i++) {
            if (at->attributes[i].prefix == ATOM_xmlns && str_equal(at->attributes[i].value, atom_str(ns)))
                return at->attributes[i].name;
        }
    }
    return ATOM_NULL;
}
