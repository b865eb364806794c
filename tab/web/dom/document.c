/* Document and DOMImplementation: https://dom.spec.whatwg.org/#interface-document */
#include "tab/dom/names.h"
#include "tab/web/dom/custom_internal.h"
#include "tab/web/events/event.h"

static JSValue get_url(struct js_call *call)
{
    return js_from_str(call->ctx, call_document(call)->url->href);
}

static JSValue get_compat_mode(struct js_call *call)
{
    return js_from_text(call->ctx, call_document(call)->quirks_mode == QUIRKS_FULL ? "BackCompat" : "CSS1Compat");
}

static JSValue get_encoding(struct js_call *call)
{
    return js_from_atom(call->ctx, call_document(call)->encoding);
}

static JSValue get_content_type(struct js_call *call)
{
    return js_from_atom(call->ctx, call_document(call)->content_type);
}

static JSValue get_doctype(struct js_call *call)
{
    return js_from_node(call->ctx, (struct node *)document_doctype(call_document(call)));
}

static JSValue get_document_element(struct js_call *call)
{
    return js_from_element(call->ctx, document_element(call_document(call)));
}

static JSValue get_implementation(struct js_call *call)
{
    return js_return(call->ctx, node_view_new(call->ctx, &implementation_interface, call_node(call)));
}

static JSValue create_with_options(const struct js_call *call, struct dom_name name, JSValueConst options)
{
    g_autofree char *is = NULL;
    if (JS_IsObject(options) && !js_dict_text(call->ctx, options, "is", &is))
        return JS_EXCEPTION;
    struct element *element = custom_element_create(call_document(call), name, is ? atom_from(is) : ATOM_NULL);
    return js_take_node(call->ctx, &element->node);
}

static JSValue create_element(struct js_call *call)
{
    const struct document *document = call_document(call);
    struct dom_name name = { .ns = ATOM_NS_HTML, .name = call->args[0].atom };
    struct str text = atom_str(name.name);
    if (!is_valid_element_name(text)) {
        return js_throw_dom(call->ctx, DOM_INVALID_CHARACTER_ERROR,
                            "Failed to execute 'createElement' on 'Document': '%s' is not a valid tag name.",
                            text.data);
    }
    if (document->kind == DOCUMENT_HTML)
        name.name = lower_case_name(name.name);
    else if (!str_is(atom_str(document->content_type), "application/xhtml+xml"))
        name.ns = ATOM_NULL;
    return create_with_options(call, name, call->args[1].value);
}

static JSValue create_element_ns(struct js_call *call)
{
    struct dom_name name;
    enum dom_exception exception = dom_name_extract(call->args[0].text, call->args[1].text, true, &name);
    return exception ? js_dom_result(call, exception) : create_with_options(call, name, call->args[2].value);
}

static JSValue create_fragment(struct js_call *call)
{
    return js_take_node(call->ctx, &fragment_new(call_document(call))->node);
}

/* `magic` is the type. */
static JSValue create_character_data(struct js_call *call)
{
    return js_take_node(call->ctx, &character_data_new(call_document(call), call->magic, call->args[0].text)->node);
}

static JSValue create_cdata_section(struct js_call *call)
{
    if (call_document(call)->kind == DOCUMENT_HTML)
        return js_dom_result(call, DOM_NOT_SUPPORTED_ERROR);
    if (strstr(call->args[0].text.data, "]]>"))
        return js_dom_result(call, DOM_INVALID_CHARACTER_ERROR);
    return create_character_data(call);
}

static JSValue create_processing_instruction(struct js_call *call)
{
    struct str target = call->args[0].text, data = call->args[1].text;
    if (!is_xml_name(target) || strstr(data.data, "?>"))
        return js_dom_result(call, DOM_INVALID_CHARACTER_ERROR);
    return js_take_node(call->ctx, &processing_instruction_new(call_document(call), target, data)->node);
}

static JSValue create_attribute(struct js_call *call)
{
    struct document *document = call_document(call);
    atom name = document->kind == DOCUMENT_HTML ? lower_case_name(call->args[0].atom) : call->args[0].atom;
    if (!is_valid_attribute_name(atom_str(name)))
        return js_dom_result(call, DOM_INVALID_CHARACTER_ERROR);
    return js_take_node(call->ctx, &attr_new(document, ATOM_NULL, ATOM_NULL, name, STR(""))->node);
}

static JSValue create_attribute_ns(struct js_call *call)
{
    struct dom_name name;
    enum dom_exception exception = dom_name_extract(call->args[0].text, call->args[1].text, false, &name);
    if (exception)
        return js_dom_result(call, exception);
    return js_take_node(call->ctx, &attr_new(call_document(call), name.ns, name.prefix, name.name, STR(""))->node);
}

static JSValue import_node(struct js_call *call)
{
    const struct node *node = call_node_arg(call, 0);
    if (node->type == NODE_DOCUMENT || as_shadow_root(node))
        return js_dom_result(call, DOM_NOT_SUPPORTED_ERROR);
    return js_take_node(call->ctx, node_clone(node, call_document(call), call->args[1].boolean));
}

static JSValue adopt_node(struct js_call *call)
{
    struct node *node = call_node_arg(call, 0);
    if (node->type == NODE_DOCUMENT || as_shadow_root(node))
        return js_dom_result(call, as_shadow_root(node) ? DOM_HIERARCHY_REQUEST_ERROR : DOM_NOT_SUPPORTED_ERROR);
    const struct attr *attr = as_attr(node);
    if (attr && attr->element)
        element_set_attr_ns(attr->element, attr->attribute.ns, ATOM_NULL, attr->attribute.name, STR_NULL);
    if (node->type != NODE_FRAGMENT || !node_owner(node))
        node_adopt(call_document(call), node);
    return JS_DupValue(call->ctx, call->argv[0]);
}

static const char *legacy_event_interface(struct str name)
{
    static const char *const names[][2] = {
        { "Event" },
        { "Events", "Event" },
        { "HTMLEvents", "Event" },
        { "SVGEvents", "Event" },
        { "CustomEvent" },
        { "UIEvent" },
        { "UIEvents", "UIEvent" },
        { "MouseEvent" },
        { "MouseEvents", "MouseEvent" },
        { "KeyboardEvent" },
        { "FocusEvent" },
        { "CompositionEvent" },
        { "DragEvent" },
        { "HashChangeEvent" },
        { "MessageEvent" },
        { "StorageEvent" },
        { "WheelEvent" },
        { "ErrorEvent" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (str_is_nocase(name, names[i][0]))
            return names[i][1] ? names[i][1] : names[i][0];
    }
    return NULL;
}

static JSValue create_event(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    const char *name = legacy_event_interface(call->args[0].text);
    if (!name) {
        return js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR,
                            "Failed to execute 'createEvent' on 'Document': '%s' is not a type of event.",
                            call->args[0].text.data);
    }
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    g_auto(js_local) constructor = { ctx, JS_GetPropertyStr(ctx, global.value, name) };
    g_auto(js_local) type = { ctx, js_from_atom(ctx, ATOM_EMPTY) };
    JSValue value = JS_CallConstructor(ctx, constructor.value, 1, &type.value);
    struct js_event *event = js_unwrap(ctx, value, &event_interface);
    if (event)
        event->flags |= EVENT_UNINITIALIZED;
    return value;
}

static const struct js_member document_members[] = {
    { "implementation", .get = get_implementation, .flags = JS_CACHED },
    { "URL", .get = get_url },
    { "documentURI", .get = get_url },
    { "compatMode", .get = get_compat_mode },
    { "characterSet", .get = get_encoding },
    { "charset", .get = get_encoding },
    { "inputEncoding", .get = get_encoding },
    { "contentType", .get = get_content_type },
    { "doctype", .get = get_doctype },
    { "documentElement", .get = get_document_element },
    { "createElement", .call = create_element, .args = "a|v" },
    { "createElementNS", .call = create_element_ns, .args = "Ss|v" },
    { "createDocumentFragment", .call = create_fragment },
    { "createTextNode", .call = create_character_data, .args = "s", .magic = NODE_TEXT },
    { "createComment", .call = create_character_data, .args = "s", .magic = NODE_COMMENT },
    { "createCDATASection", .call = create_cdata_section, .args = "s", .magic = NODE_CDATA_SECTION },
    { "createProcessingInstruction", .call = create_processing_instruction, .args = "ss" },
    { "createAttribute", .call = create_attribute, .args = "a" },
    { "createAttributeNS", .call = create_attribute_ns, .args = "Ss" },
    { "createEvent", .call = create_event, .args = "s" },
    { "importNode", .call = import_node, .args = "o|b", .type = &node_interface },
    { "adoptNode", .call = adopt_node, .args = "o", .type = &node_interface },
    { "parseHTMLUnsafe", .call = document_parse_html_unsafe, .args = "s", .flags = JS_STATIC },
    { 0 },
};

static JSValue construct_document(struct js_call *call)
{
    return construct_node(call, &document_new(DOCUMENT_XML, scope_document(call->scope))->node);
}

static void mark_document(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct document_binding *document = self;
    js_mark(runtime, document->registry, mark);
    js_mark(runtime, document->selection, mark);
}

static void finalize_document(JSRuntime *runtime, void *self)
{
    struct document_binding *document = self;
    js_unref(runtime, g_steal_pointer(&document->registry));
    js_unref(runtime, g_steal_pointer(&document->selection));
    document_drop_recent_collection(document);
    g_clear_pointer(&document->queries, g_hash_table_unref);
}

const struct js_interface document_interface = {
    "Document",
    &node_interface,
    document_members,
    sizeof(struct document_binding),
    .construct = construct_document,
    .mark = mark_document,
    .finalize = finalize_document,
};
const struct js_interface html_document_interface = { "HTMLDocument", &document_interface,
                                                      .properties = &document_properties };
const struct js_interface xml_document_interface = { "XMLDocument", .parent = &document_interface };

static JSValue create_doctype(struct js_call *call)
{
    const union js_arg *args = call->args;
    if (!is_valid_doctype_name(args[0].text))
        return js_dom_result(call, DOM_INVALID_CHARACTER_ERROR);
    return js_take_node(call->ctx,
                        &doctype_new(view_node(call)->document, args[0].text, args[1].text, args[2].text)->node);
}

/* Takes the reference to `child`, and gives it back borrowed. */
static struct node *append_new(struct node *parent, struct node *child)
{
    node_insert(parent, child, NULL);
    child->references--;
    return child;
}

static struct node *append_html(struct node *parent, atom name)
{
    return append_new(parent, &element_new(parent->document, ATOM_NS_HTML, name)->node);
}

static JSValue create_xml_document(struct js_call *call)
{
    struct dom_name name = { .ns = atom_find(call->args[0].text) };
    enum dom_exception exception =
        call->args[1].text.length ? dom_name_extract(call->args[0].text, call->args[1].text, true, &name) : DOM_OK;
    if (exception)
        return js_dom_result(call, exception);
    struct document *document = document_new(DOCUMENT_XML, view_node(call)->document);
    if (name.ns == ATOM_NS_HTML || name.ns == ATOM_NS_SVG)
        document->content_type = atom_from(name.ns == ATOM_NS_HTML ? "application/xhtml+xml" : "image/svg+xml");
    if (call_node_arg(call, 2))
        node_insert(&document->node, call_node_arg(call, 2), NULL);
    if (name.name)
        append_new(&document->node, &element_new_full(document, name.ns, name.prefix, name.name, ATOM_NULL)->node);
    return js_take_node(call->ctx, &document->node);
}

static JSValue create_html_document(struct js_call *call)
{
    struct document *document = document_new(DOCUMENT_HTML, view_node(call)->document);
    append_new(&document->node, &doctype_new(document, STR("html"), STR_NULL, STR_NULL)->node);
    struct node *root = append_html(&document->node, ATOM_html), *head = append_html(root, ATOM_head);
    if (call->args[0].text.data)
        append_new(append_html(head, ATOM_title), &text_new(document, call->args[0].text)->node);
    append_html(root, ATOM_body);
    return js_take_node(call->ctx, &document->node);
}

/* The standard has it say yes to everything. */
static JSValue has_feature(struct js_call *call)
{
    return JS_TRUE;
}

static const struct js_member implementation_members[] = {
    { "createDocumentType", .call = create_doctype, .args = "sss" },
    { "createDocument", .call = create_xml_document, .args = "Se|O", .type = &doctype_interface },
    { "createHTMLDocument", .call = create_html_document, .args = "|s" },
    { "hasFeature", .call = has_feature },
    { 0 },
};

const struct js_interface implementation_interface = {
    "DOMImplementation",    NULL,
    implementation_members, sizeof(struct node_view),
    .mark = node_view_mark, .finalize = node_view_finalize,
};
