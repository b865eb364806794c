/* https://dom.spec.whatwg.org/#interface-node */
#include "tab/dom/names.h"
#include "tab/web/dom/internal.h"

static const char *usual_cause(enum dom_exception exception)
{
    switch (exception) {
    case DOM_HIERARCHY_REQUEST_ERROR:
        return "The node cannot go there: it is of the wrong type, or contains its new parent.";
    case DOM_NOT_FOUND_ERROR:
        return "The given node is not a child of this node.";
    case DOM_INDEX_SIZE_ERROR:
        return "The offset or index is out of range.";
    case DOM_INVALID_CHARACTER_ERROR:
        return "The name or text contains an invalid character.";
    case DOM_NAMESPACE_ERROR:
        return "The name does not fit its namespace.";
    case DOM_INVALID_NODE_TYPE_ERROR:
        return "The node is of the wrong type, or has no parent.";
    case DOM_IN_USE_ATTRIBUTE_ERROR:
        return "The attribute belongs to another element.";
    case DOM_WRONG_DOCUMENT_ERROR:
        return "The nodes are in different trees.";
    case DOM_NO_MODIFICATION_ALLOWED_ERROR:
        return "The element has no parent element.";
    case DOM_SYNTAX_ERROR:
        return "The value is not one of those allowed.";
    case DOM_NOT_SUPPORTED_ERROR:
        return "This object does not support the operation.";
    default:
        return "The object is not in a state that allows the operation.";
    }
}

JSValue js_dom_result(const struct js_call *call, enum dom_exception exception)
{
    if (!exception)
        return JS_UNDEFINED;
    if (!call->member || !call->interface)
        return js_throw_dom(call->ctx, exception, "%s", usual_cause(exception));
    return js_throw_dom(call->ctx, exception, "Failed to %s '%s' on '%s': %s", call->member->call ? "execute" : "set",
                        call->member->name, call->interface->name, usual_cause(exception));
}

atom lower_case_name(atom name)
{
    struct str text = atom_str(name);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] >= 'A' && text.data[i] <= 'Z')
            return atom_intern_lower(text);
    }
    return name;
}

/* Scripts ask for the same few tags all the time, so the document remembers their upper case. */
JSValue node_get_name(struct js_call *call)
{
    const struct element *element = as_element(call_node(call));
    struct document_binding *document = document_binding_of(call_node(call));
    if (!element || element->prefix || !element_is_in_html_document(element) || !document)
        return js_take_text(call->ctx, node_name(call_node(call)));
    struct tag_name *known = &document->tag_names[element->name % G_N_ELEMENTS(document->tag_names)];
    if (known->name != element->name) {
        g_autofree char *upper = node_name(&element->node);
        *known = (struct tag_name){ element->name, atom_from(upper) };
    }
    return js_from_atom(call->ctx, known->upper);
}

JSValue node_get_name_part(struct js_call *call)
{
    const struct element *element = as_element(call_node(call));
    const struct attribute *attribute = element ? NULL : &as_attr(call_node(call))->attribute;
    if (call->magic == NAME_NAMESPACE)
        return js_from_atom(call->ctx, element ? element->ns : attribute->ns);
    if (call->magic == NAME_PREFIX)
        return js_from_atom(call->ctx, element ? element->prefix : attribute->prefix);
    return js_from_atom(call->ctx, element ? element->name : attribute->name);
}

static JSValue get_type(struct js_call *call)
{
    return JS_NewInt32(call->ctx, call_node(call)->type);
}

static JSValue get_base_uri(struct js_call *call)
{
    return js_from_str(call->ctx, document_base_url(call_document(call))->href);
}

static JSValue get_is_connected(struct js_call *call)
{
    return JS_NewBool(call->ctx, node_is_connected(call_node(call)));
}

static JSValue get_owner_document(struct js_call *call)
{
    return js_wrap(call->ctx, ((struct node_binding *)call->self)->document);
}

static JSValue get_root_node(struct js_call *call)
{
    bool composed = false;
    if (!js_dict_bool(call->ctx, call->args[0].value, "composed", &composed))
        return JS_EXCEPTION;
    return js_from_node(call->ctx, (composed ? node_root_with_shadows : node_root)(call_node(call)));
}

/* `magic` is the offset of a link in struct node. */
static JSValue get_link(struct js_call *call)
{
    return js_from_node(call->ctx, *(struct node **)((char *)call_node(call) + call->magic));
}

static JSValue get_parent_element(struct js_call *call)
{
    return js_from_element(call->ctx, node_parent_element(call_node(call)));
}

static JSValue has_child_nodes(struct js_call *call)
{
    return JS_NewBool(call->ctx, call_node(call)->first_child != NULL);
}

static JSValue get_value(struct js_call *call)
{
    const struct node *node = call_node(call);
    if (node_is_character_data(node))
        return js_from_str(call->ctx, node_data(node));
    return as_attr(node) ? js_from_str(call->ctx, attr_value(as_attr(node))) : JS_NULL;
}

static JSValue set_value(struct js_call *call)
{
    struct node *node = call_node(call);
    struct str value = call->args[0].text.data ? call->args[0].text : STR("");
    if (node_is_character_data(node))
        character_data_set(as_character_data(node), value);
    else if (as_attr(node))
        attr_set_value(as_attr(node), value);
    return JS_UNDEFINED;
}

static bool holds_text(const struct node *node)
{
    return node->type == NODE_ELEMENT || node->type == NODE_FRAGMENT;
}

static JSValue get_text_content(struct js_call *call)
{
    const struct node *node = call_node(call), *child = node->first_child;
    if (!holds_text(node))
        return get_value(call);
    if (child && !child->next && node_is_text(child))
        return js_from_str(call->ctx, node_data(child));
    GString *text = g_string_new(NULL);
    node_append_text_content(node, text);
    return js_take_gstring(call->ctx, text);
}

static JSValue set_text_content(struct js_call *call)
{
    if (!holds_text(call_node(call)))
        return set_value(call);
    node_replace_all_with_text(call_node(call), call->args[0].text);
    return JS_UNDEFINED;
}

static JSValue normalize(struct js_call *call)
{
    node_normalize(call_node(call));
    return JS_UNDEFINED;
}

static JSValue clone_node(struct js_call *call)
{
    const struct node *node = call_node(call);
    if (as_shadow_root(node))
        return js_dom_result(call, DOM_NOT_SUPPORTED_ERROR);
    return js_take_node(call->ctx, node_clone(node, node->document, call->args[0].boolean));
}

static JSValue is_equal_node(struct js_call *call)
{
    return JS_NewBool(call->ctx, call_node_arg(call, 0) && node_equal(call_node(call), call_node_arg(call, 0)));
}

static JSValue is_same_node(struct js_call *call)
{
    return JS_NewBool(call->ctx, call_node(call) == call_node_arg(call, 0));
}

static JSValue compare_document_position(struct js_call *call)
{
    return JS_NewUint32(call->ctx, node_compare_position(call_node(call), call_node_arg(call, 0)));
}

static JSValue contains(struct js_call *call)
{
    return JS_NewBool(call->ctx, node_contains(call_node(call), call_node_arg(call, 0)));
}

static atom namespace_argument(const struct js_call *call)
{
    return call->args[0].text.length ? atom_intern(call->args[0].text) : ATOM_NULL;
}

static JSValue lookup_prefix(struct js_call *call)
{
    return js_from_atom(call->ctx, node_lookup_prefix(call_node(call), namespace_argument(call)));
}

static JSValue lookup_namespace(struct js_call *call)
{
    return js_from_atom(call->ctx, node_lookup_namespace(call_node(call), namespace_argument(call)));
}

static JSValue is_default_namespace(struct js_call *call)
{
    return JS_NewBool(call->ctx, node_lookup_namespace(call_node(call), ATOM_NULL) == namespace_argument(call));
}

static JSValue argument_or_exception(const struct js_call *call, int index, enum dom_exception exception)
{
    return exception ? js_dom_result(call, exception) : JS_DupValue(call->ctx, call->argv[index]);
}

static JSValue append_child(struct js_call *call)
{
    return argument_or_exception(call, 0, node_append(call_node(call), call_node_arg(call, 0)));
}

static JSValue insert_before(struct js_call *call)
{
    return argument_or_exception(call, 0,
                                 node_insert_before(call_node(call), call_node_arg(call, 0), call_node_arg(call, 1)));
}

static JSValue replace_child(struct js_call *call)
{
    return argument_or_exception(call, 1,
                                 node_replace_child(call_node(call), call_node_arg(call, 0), call_node_arg(call, 1)));
}

static JSValue remove_child(struct js_call *call)
{
    struct node *child = call_node_arg(call, 0);
    if (child->parent != call_node(call))
        return js_dom_result(call, DOM_NOT_FOUND_ERROR);
    node_remove(child);
    return JS_DupValue(call->ctx, call->argv[0]);
}

#define LINK(name, field) { name, .get = get_link, .magic = offsetof(struct node, field) }

static const struct js_member node_members[] = {
    CONSTANT("ELEMENT_NODE", NODE_ELEMENT),
    CONSTANT("ATTRIBUTE_NODE", NODE_ATTRIBUTE),
    CONSTANT("TEXT_NODE", NODE_TEXT),
    CONSTANT("CDATA_SECTION_NODE", NODE_CDATA_SECTION),
    CONSTANT("ENTITY_REFERENCE_NODE", 5),
    CONSTANT("ENTITY_NODE", 6),
    CONSTANT("PROCESSING_INSTRUCTION_NODE", NODE_PROCESSING_INSTRUCTION),
    CONSTANT("COMMENT_NODE", NODE_COMMENT),
    CONSTANT("DOCUMENT_NODE", NODE_DOCUMENT),
    CONSTANT("DOCUMENT_TYPE_NODE", NODE_DOCTYPE),
    CONSTANT("DOCUMENT_FRAGMENT_NODE", NODE_FRAGMENT),
    CONSTANT("NOTATION_NODE", 12),
    CONSTANT("DOCUMENT_POSITION_DISCONNECTED", NODE_POSITION_DISCONNECTED),
    CONSTANT("DOCUMENT_POSITION_PRECEDING", NODE_POSITION_PRECEDING),
    CONSTANT("DOCUMENT_POSITION_FOLLOWING", NODE_POSITION_FOLLOWING),
    CONSTANT("DOCUMENT_POSITION_CONTAINS", NODE_POSITION_CONTAINS),
    CONSTANT("DOCUMENT_POSITION_CONTAINED_BY", NODE_POSITION_CONTAINED_BY),
    CONSTANT("DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC", NODE_POSITION_IMPLEMENTATION_SPECIFIC),
    { "nodeType", .get = get_type },
    { "nodeName", .get = node_get_name },
    { "baseURI", .get = get_base_uri },
    { "isConnected", .get = get_is_connected },
    { "ownerDocument", .get = get_owner_document },
    LINK("parentNode", parent),
    { "parentElement", .get = get_parent_element },
    JS_COLLECTION("childNodes", &child_nodes_kind),
    LINK("firstChild", first_child),
    LINK("lastChild", last_child),
    LINK("previousSibling", previous),
    LINK("nextSibling", next),
    { "nodeValue", .get = get_value, .set = set_value, .args = "S" },
    { "textContent", .get = get_text_content, .set = set_text_content, .args = "S" },
    { "getRootNode", .call = get_root_node, .args = "|D" },
    { "hasChildNodes", .call = has_child_nodes },
    { "normalize", .call = normalize },
    { "cloneNode", .call = clone_node, .args = "|b" },
    { "isEqualNode", .call = is_equal_node, .args = "O", .type = &node_interface },
    { "isSameNode", .call = is_same_node, .args = "O", .type = &node_interface },
    { "compareDocumentPosition", .call = compare_document_position, .args = "o", .type = &node_interface },
    { "contains", .call = contains, .args = "O", .type = &node_interface },
    { "lookupPrefix", .call = lookup_prefix, .args = "S" },
    { "lookupNamespaceURI", .call = lookup_namespace, .args = "S" },
    { "isDefaultNamespace", .call = is_default_namespace, .args = "S" },
    { "appendChild", .call = append_child, .args = "o", .type = &node_interface },
    { "insertBefore", .call = insert_before, .args = "oO", .type = &node_interface },
    { "replaceChild", .call = replace_child, .args = "oo", .type = &node_interface },
    { "removeChild", .call = remove_child, .args = "o", .type = &node_interface },
    { 0 },
};

const struct js_interface node_interface = {
    "Node",
    &event_target_interface,
    node_members,
    sizeof(struct node_binding),
    .mark = node_binding_mark,
    .finalize = node_binding_finalize,
};
