/* An element's attributes, by name and as nodes: Attr and NamedNodeMap. */
#include "tab/dom/names.h"
#include "tab/web/dom/internal.h"

/* `magic` of the members that come in two forms, and of those that NamedNodeMap shares with Element. */
enum { BY_NAMESPACE = 1, THROUGH_MAP = 2 };

static struct element *owner(const struct js_call *call)
{
    return as_element(call->magic & THROUGH_MAP ? view_node(call) : call_node(call));
}

static atom fold_name_for(const struct element *element, atom name)
{
    return element_is_in_html_document(element) ? lower_case_name(name) : name;
}

static const struct attribute *find_argument(const struct js_call *call)
{
    const struct element *element = owner(call);
    if (!(call->magic & BY_NAMESPACE))
        return element_find_qualified(element, fold_name_for(element, call->args[0].atom));
    atom ns = call->args[0].text.length ? atom_intern(call->args[0].text) : ATOM_NULL;
    return element_find_attribute(element, ns, call->args[1].atom);
}

static void remove_found(struct element *element, const struct attribute *attribute)
{
    element_set_attr_ns(element, attribute->ns, attribute->prefix, attribute->name, STR_NULL);
}

static JSValue get_attribute(struct js_call *call)
{
    const struct attribute *attribute = find_argument(call);
    return attribute ? js_from_str(call->ctx, attribute->value) : JS_NULL;
}

static JSValue has_attribute(struct js_call *call)
{
    return JS_NewBool(call->ctx, find_argument(call) != NULL);
}

static JSValue remove_attribute(struct js_call *call)
{
    const struct attribute *attribute = find_argument(call);
    if (attribute)
        remove_found(owner(call), attribute);
    return JS_UNDEFINED;
}

static JSValue throw_bad_name(const struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_INVALID_CHARACTER_ERROR,
                        "Failed to execute '%s' on 'Element': '%s' is not a valid attribute name.", call->member->name,
                        atom_text(call->args[0].atom));
}

static JSValue set_attribute(struct js_call *call)
{
    struct element *element = call_element(call);
    atom name = fold_name_for(element, call->args[0].atom);
    if (!is_valid_attribute_name(atom_str(name)))
        return throw_bad_name(call);
    const struct attribute *old = element_find_qualified(element, name);
    element_set_attr_ns(element, old ? old->ns : ATOM_NULL, ATOM_NULL, old ? old->name : name, call->args[1].text);
    return JS_UNDEFINED;
}

static JSValue set_attribute_ns(struct js_call *call)
{
    struct dom_name name;
    enum dom_exception exception = dom_name_extract(call->args[0].text, call->args[1].text, false, &name);
    if (!exception)
        element_set_attr_ns(call_element(call), name.ns, name.prefix, name.name, call->args[2].text);
    return js_dom_result(call, exception);
}

static JSValue toggle_attribute(struct js_call *call)
{
    struct element *element = call_element(call);
    if (!is_valid_attribute_name(atom_str(call->args[0].atom)))
        return throw_bad_name(call);
    const struct attribute *old = find_argument(call);
    bool wants = call->argc > 1 && !JS_IsUndefined(call->argv[1]) ? call->args[1].boolean : !old;
    if (old && !wants)
        remove_found(element, old);
    else if (!old && wants)
        element_set_attr(element, fold_name_for(element, call->args[0].atom), STR(""));
    return JS_NewBool(call->ctx, wants);
}

static uint32_t count_attributes(const struct element *element)
{
    element_sync_attributes(element);
    return element->attribute_count;
}

static JSValue has_attributes(struct js_call *call)
{
    return JS_NewBool(call->ctx, count_attributes(call_element(call)) > 0);
}

static JSValue get_attribute_names(struct js_call *call)
{
    const struct element *element = call_element(call);
    JSValue names = JS_NewArray(call->ctx);
    for (uint32_t i = 0; i < count_attributes(element); i++)
        js_push(call->ctx, names, js_from_atom(call->ctx, element->attributes[i].qualified_name));
    return names;
}

static JSValue wrap_attribute(JSContext *ctx, struct element *element, const struct attribute *attribute)
{
    return attribute ? js_from_node(ctx, &element_attr_node(element, attribute)->node) : JS_NULL;
}

static JSValue get_attribute_node(struct js_call *call)
{
    return wrap_attribute(call->ctx, owner(call), find_argument(call));
}

static JSValue set_attribute_node(struct js_call *call)
{
    struct attr *replaced;
    enum dom_exception exception = element_set_attr_node(owner(call), as_attr(call_node_arg(call, 0)), &replaced);
    return exception ? js_dom_result(call, exception) : js_take_node(call->ctx, (struct node *)replaced);
}

static JSValue throw_no_such_attribute(const struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_NOT_FOUND_ERROR, "Failed to execute '%s': The element has no such attribute.",
                        call->member->name);
}

static JSValue remove_attribute_node(struct js_call *call)
{
    struct attr *attr = as_attr(call_node_arg(call, 0));
    if (attr->element != call_element(call))
        return throw_no_such_attribute(call);
    remove_found(attr->element, &attr->attribute);
    return JS_DupValue(call->ctx, call->argv[0]);
}

static JSValue remove_named_item(struct js_call *call)
{
    const struct attribute *attribute = find_argument(call);
    if (!attribute)
        return throw_no_such_attribute(call);
    JSValue removed = wrap_attribute(call->ctx, owner(call), attribute);
    remove_found(owner(call), attribute);
    return removed;
}

static JSValue get_map(struct js_call *call)
{
    return js_return(call->ctx, node_view_new(call->ctx, &named_node_map_interface, call_node(call)));
}

#define BY_NAME_AND_NAMESPACE(name, function, flags)                               \
    { name, .call = function, .args = "a", .magic = flags },                       \
    {                                                                              \
        name "NS", .call = function, .args = "Sa", .magic = (flags) | BY_NAMESPACE \
    }

const struct js_member element_attribute_members[] = {
    { "attributes", .get = get_map, .flags = JS_CACHED },
    { "hasAttributes", .call = has_attributes },
    { "getAttributeNames", .call = get_attribute_names },
    BY_NAME_AND_NAMESPACE("getAttribute", get_attribute, 0),
    BY_NAME_AND_NAMESPACE("hasAttribute", has_attribute, 0),
    BY_NAME_AND_NAMESPACE("removeAttribute", remove_attribute, 0),
    BY_NAME_AND_NAMESPACE("getAttributeNode", get_attribute_node, 0),
    { "setAttribute", .call = set_attribute, .args = "as" },
    { "setAttributeNS", .call = set_attribute_ns, .args = "Sss" },
    { "toggleAttribute", .call = toggle_attribute, .args = "a|b" },
    { "setAttributeNode", .call = set_attribute_node, .args = "o", .type = &attr_interface },
    { "setAttributeNodeNS", .call = set_attribute_node, .args = "o", .type = &attr_interface },
    { "removeAttributeNode", .call = remove_attribute_node, .args = "o", .type = &attr_interface },
    { 0 },
};

static uint32_t map_length(struct js_call *call)
{
    return count_attributes(as_element(view_node(call)));
}

static JSValue map_get_index(struct js_call *call, uint32_t index)
{
    struct element *element = as_element(view_node(call));
    return index < map_length(call) ? wrap_attribute(call->ctx, element, &element->attributes[index])
                                    : JS_UNINITIALIZED;
}

static JSValue map_get_name(struct js_call *call, struct str name)
{
    struct element *element = as_element(view_node(call));
    const struct attribute *attribute = element_find_qualified(element, atom_find(name));
    return attribute ? wrap_attribute(call->ctx, element, attribute) : JS_UNINITIALIZED;
}

static void map_list_names(struct js_call *call, GPtrArray *names)
{
    const struct element *element = as_element(view_node(call));
    for (uint32_t i = 0; i < map_length(call); i++) {
        atom name = element->attributes[i].qualified_name;
        if (element_find_qualified(element, name) == &element->attributes[i])
            g_ptr_array_add(names, g_strdup(atom_text(name)));
    }
}

static JSValue map_get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, map_length(call));
}

static JSValue map_item(struct js_call *call)
{
    return call->args[0].u32 < map_length(call) ? map_get_index(call, call->args[0].u32) : JS_NULL;
}

static const struct js_member map_members[] = {
    { "length", .get = map_get_length },
    { "item", .call = map_item, .args = "I" },
    BY_NAME_AND_NAMESPACE("getNamedItem", get_attribute_node, THROUGH_MAP),
    BY_NAME_AND_NAMESPACE("removeNamedItem", remove_named_item, THROUGH_MAP),
    { "setNamedItem", .call = set_attribute_node, .args = "o", .type = &attr_interface, .magic = THROUGH_MAP },
    { "setNamedItemNS", .call = set_attribute_node, .args = "o", .type = &attr_interface, .magic = THROUGH_MAP },
    { 0 },
};

static const struct js_properties map_properties = {
    map_length, map_get_index, .get_name = map_get_name, .list_names = map_list_names, .names_unenumerable = true,
};

const struct js_interface named_node_map_interface = {
    "NamedNodeMap",
    NULL,
    map_members,
    sizeof(struct node_view),
    .mark = node_view_mark,
    .finalize = node_view_finalize,
    .properties = &map_properties,
};

static JSValue attr_get_value(struct js_call *call)
{
    return js_from_str(call->ctx, attr_value(as_attr(call_node(call))));
}

static JSValue attr_put_value(struct js_call *call)
{
    attr_set_value(as_attr(call_node(call)), call->args[0].text);
    return JS_UNDEFINED;
}

static JSValue attr_get_owner(struct js_call *call)
{
    return js_from_element(call->ctx, as_attr(call_node(call))->element);
}

static JSValue attr_get_specified(struct js_call *call)
{
    return JS_TRUE;
}

static const struct js_member attr_members[] = {
    { "namespaceURI", .get = node_get_name_part, .magic = NAME_NAMESPACE },
    { "prefix", .get = node_get_name_part, .magic = NAME_PREFIX },
    { "localName", .get = node_get_name_part, .magic = NAME_LOCAL },
    { "name", .get = node_get_name },
    { "value", .get = attr_get_value, .set = attr_put_value, .args = "s" },
    { "ownerElement", .get = attr_get_owner },
    { "specified", .get = attr_get_specified },
    { 0 },
};

const struct js_interface attr_interface = { "Attr", &node_interface, .members = attr_members };
