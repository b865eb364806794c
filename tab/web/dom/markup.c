/* Between nodes and markup: https://html.spec.whatwg.org/multipage/dynamic-markup-insertion.html */
#include "tab/html/parser.h"
#include "tab/html/serialize.h"
#include "tab/html/xml_parser.h"
#include "tab/web/dom/internal.h"

/* A new fragment, or NULL if it threw. */
struct node *parse_fragment_in(struct js_call *call, struct element *context, struct str markup, bool with_shadows)
{
    struct fragment *content = element_template_content(context);
    struct document *document = context->node.document;
    if (document->kind == DOCUMENT_HTML || with_shadows) {
        struct html_parser_options options = { .scripting = document->scripting_enabled,
                                               .declarative_shadow_roots = with_shadows };
        return html_parse_fragment(context, content ? content->node.document : document, markup, &options);
    }
    g_autoptr(GError) error = NULL;
    struct node *fragment = xml_parse_fragment(context, markup, &error);
    if (!fragment)
        js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "The markup is not well-formed XML: %s", error->message);
    return fragment;
}

struct element *context_or_body(struct node *node)
{
    struct element *element = as_element(node);
    if (element && !(element->name == ATOM_html && element_is_in_html_document(element)))
        return as_element(node_ref(node));
    return element_new(node->document, ATOM_NS_HTML, ATOM_body);
}

static struct node *markup_container(struct node *node)
{
    struct fragment *content = node_is_element(node) ? element_template_content(as_element(node)) : NULL;
    return content ? &content->node : node;
}

/* `magic` is true for outerHTML. */
static JSValue get_markup(struct js_call *call)
{
    struct node *node = call_node(call);
    struct html_serialize_options options = { .scripting = node->document->scripting_enabled };
    GString *markup = g_string_new(NULL);
    if (node->document->kind == DOCUMENT_XML)
        (call->magic ? xml_serialize_node : xml_serialize_children)(markup,
                                                                    call->magic ? node : markup_container(node));
    else
        (call->magic ? html_serialize_node : html_serialize_children)(markup, node, &options);
    return js_take_gstring(call->ctx, markup);
}

static JSValue replace_children(struct js_call *call, bool with_shadows)
{
    struct node *node = call_node(call);
    struct element *context = as_element(node_is_element(node) ? node : node_owner(node));
    g_autoptr(node_t) fragment = parse_fragment_in(call, context, call->args[0].text, with_shadows);
    if (!fragment)
        return JS_EXCEPTION;
    node_replace_all(markup_container(node), fragment);
    return JS_UNDEFINED;
}

static JSValue set_inner_markup(struct js_call *call)
{
    return replace_children(call, false);
}

static JSValue set_html_unsafe(struct js_call *call)
{
    return replace_children(call, true);
}

static JSValue set_outer_markup(struct js_call *call)
{
    struct node *node = call_node(call), *parent = node->parent;
    if (!parent)
        return JS_UNDEFINED;
    if (parent->type == NODE_DOCUMENT)
        return js_dom_result(call, DOM_NO_MODIFICATION_ALLOWED_ERROR);
    g_autoptr(node_t) context = node_is_element(parent) ? node_ref(parent) : &context_or_body(parent)->node;
    g_autoptr(node_t) fragment = parse_fragment_in(call, as_element(context), call->args[0].text, false);
    return fragment ? js_dom_result(call, node_replace_child(parent, fragment, node)) : JS_EXCEPTION;
}

static JSValue insert_adjacent_html(struct js_call *call)
{
    struct node *parent, *child;
    enum dom_exception exception = adjacent_position(call_element(call), call->args[0].text, &parent, &child);
    if (exception || !parent || parent->type == NODE_DOCUMENT)
        return js_dom_result(call, exception ? exception : DOM_NO_MODIFICATION_ALLOWED_ERROR);
    g_autoptr(node_t) context = &context_or_body(parent)->node;
    g_autoptr(node_t) fragment = parse_fragment_in(call, as_element(context), call->args[1].text, false);
    return fragment ? js_dom_result(call, node_insert_before(parent, fragment, child)) : JS_EXCEPTION;
}

static bool add_shadow_root(JSContext *ctx, JSValueConst item, void *roots)
{
    struct node *root = js_to_node(ctx, item);
    if (!as_shadow_root(root)) {
        JS_ThrowTypeError(ctx, "Failed to execute 'getHTML': 'shadowRoots' must hold shadow roots.");
        return false;
    }
    g_ptr_array_add(roots, node_ref(root));
    return true;
}

static JSValue get_html(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct html_serialize_options options = { .scripting = call_document(call)->scripting_enabled };
    if (!js_dict_bool(ctx, call->args[0].value, "serializableShadowRoots", &options.serializable_shadow_roots))
        return JS_EXCEPTION;
    g_autoptr(GPtrArray) roots = node_array_new();
    g_auto(js_local) list = { ctx, js_dict_get(ctx, call->args[0].value, "shadowRoots") };
    if (JS_IsException(list.value) ||
        (!JS_IsUndefined(list.value) && !js_for_each(ctx, list.value, add_shadow_root, roots)))
        return JS_EXCEPTION;
    options.shadow_roots = (struct node *const *)roots->pdata;
    options.shadow_root_count = roots->len;
    GString *markup = g_string_new(NULL);
    html_serialize_children(markup, call_node(call), &options);
    return js_take_gstring(ctx, markup);
}

const struct js_member inner_markup_members[] = {
    { "innerHTML", .get = get_markup, .set = set_inner_markup, .args = "e" },
    { "getHTML", .call = get_html, .args = "|D" },
    { "setHTMLUnsafe", .call = set_html_unsafe, .args = "s" },
    { 0 },
};

const struct js_member element_markup_members[] = {
    { "outerHTML", .get = get_markup, .set = set_outer_markup, .args = "e", .magic = true },
    { "insertAdjacentHTML", .call = insert_adjacent_html, .args = "ss" },
    { 0 },
};

JSValue document_parse_html_unsafe(struct js_call *call)
{
    struct document *document = document_new(DOCUMENT_HTML, scope_document(call->scope));
    html_parse_document(document, call->args[0].text,
                        &(struct html_parser_options){ .declarative_shadow_roots = true });
    return js_take_node(call->ctx, &document->node);
}

static JSValue parse_from_string(struct js_call *call)
{
    static const char *const types[] = { "text/html",     "text/xml", "application/xml", "application/xhtml+xml",
                                         "image/svg+xml", NULL };
    int type = js_to_enum(call->ctx, call->args[1].value, types);
    if (type < 0)
        return JS_EXCEPTION;
    struct document *creator = scope_document(call->scope);
    struct document *document = document_new(type == 0 ? DOCUMENT_HTML : DOCUMENT_XML, creator);
    document->content_type = atom_from(types[type]);
    if (creator)
        document_set_url(document, creator->url);
    g_autoptr(GError) error = NULL;
    if (document->kind == DOCUMENT_HTML)
        html_parse_document(document, call->args[0].text, &(struct html_parser_options){ 0 });
    else if (!xml_parse_document(document, call->args[0].text, &error))
        xml_report_error(document, error);
    return js_take_node(call->ctx, &document->node);
}

static JSValue serialize_to_string(struct js_call *call)
{
    GString *markup = g_string_new(NULL);
    xml_serialize_node(markup, call_node_arg(call, 0));
    return js_take_gstring(call->ctx, markup);
}

JSValue construct_stateless(struct js_call *call)
{
    void *object = js_construct(call);
    return object ? js_return(call->ctx, object) : JS_EXCEPTION;
}

static const struct js_member parser_members[] = { { "parseFromString", .call = parse_from_string, .args = "sv" },
                                                   { 0 } };

static const struct js_member serializer_members[] = {
    { "serializeToString", .call = serialize_to_string, .args = "o", .type = &node_interface },
    { 0 },
};

const struct js_interface dom_parser_interface = { "DOMParser", NULL, parser_members, sizeof(struct js_object),
                                                   .construct = construct_stateless };
const struct js_interface xml_serializer_interface = { "XMLSerializer", NULL, serializer_members,
                                                       sizeof(struct js_object), .construct = construct_stateless };
