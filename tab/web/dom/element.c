/* Element's own members, and those of DocumentFragment and ShadowRoot. */
#include "tab/web/dom/custom_internal.h"

/* `magic` is the attribute. */
static JSValue get_reflected(struct js_call *call)
{
    struct str value = element_attr(call_element(call), (atom)call->magic);
    return js_from_str(call->ctx, value.data ? value : STR(""));
}

static JSValue set_reflected(struct js_call *call)
{
    element_set_attr(call_element(call), (atom)call->magic, call->args[0].text);
    return JS_UNDEFINED;
}

enum dom_exception adjacent_position(struct element *element, struct str where, struct node **parent,
                                     struct node **child)
{
    struct node *node = &element->node;
    bool is_before = str_is_nocase(where, "beforebegin"), is_first = str_is_nocase(where, "afterbegin");
    if (is_before || str_is_nocase(where, "afterend")) {
        *parent = node->parent;
        *child = is_before ? node : node->next;
    } else if (is_first || str_is_nocase(where, "beforeend")) {
        *parent = node;
        *child = is_first ? node->first_child : NULL;
    } else {
        return DOM_SYNTAX_ERROR;
    }
    return DOM_OK;
}

static JSValue insert_adjacent(const struct js_call *call, struct node *node, JSValueConst result)
{
    struct node *parent, *child;
    enum dom_exception exception = adjacent_position(call_element(call), call->args[0].text, &parent, &child);
    if (!exception && !parent)
        return JS_IsUndefined(result) ? JS_UNDEFINED : JS_NULL;
    if (exception || (exception = node_insert_before(parent, node, child)))
        return js_dom_result(call, exception);
    return JS_DupValue(call->ctx, result);
}

static JSValue insert_adjacent_element(struct js_call *call)
{
    return insert_adjacent(call, call_node_arg(call, 1), call->argv[1]);
}

static JSValue insert_adjacent_text(struct js_call *call)
{
    g_autoptr(node_t) text = &text_new(call_document(call), call->args[1].text)->node;
    return insert_adjacent(call, text, JS_UNDEFINED);
}

static const char *const mode_names[] = { "open", "closed", NULL };
static const char *const assignment_names[] = { "named", "manual", NULL };

static JSValue attach_shadow(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    JSValueConst init = call->args[0].value;
    struct shadow_options options = { 0 };
    int mode = -1, assignment = 0;
    if (!js_dict_bool(ctx, init, "clonable", &options.clonable) ||
        !js_dict_bool(ctx, init, "delegatesFocus", &options.delegates_focus) ||
        !js_dict_enum(ctx, init, "mode", mode_names, &mode) ||
        !js_dict_bool(ctx, init, "serializable", &options.serializable) ||
        !js_dict_enum(ctx, init, "slotAssignment", assignment_names, &assignment))
        return JS_EXCEPTION;
    if (mode < 0)
        return JS_ThrowTypeError(ctx, "Failed to execute 'attachShadow' on 'Element': 'mode' is required.");
    options.closed = mode;
    options.manual_slots = assignment;
    struct shadow_root *root;
    const struct custom_definition *definition = custom_definition_of(call_element(call));
    if ((definition && definition->disables_shadow) || element_attach_shadow(call_element(call), options, &root)) {
        return js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR, "Failed to execute 'attachShadow' on 'Element': %s.",
                            node_shadow_root(call_node(call)) ? "The element already hosts a shadow tree"
                                                              : "This element cannot host a shadow tree");
    }
    return js_from_node(ctx, &root->fragment.node);
}

static JSValue get_shadow_root(struct js_call *call)
{
    struct shadow_root *root = node_shadow_root(call_node(call));
    return js_from_node(call->ctx, root && !root->options.closed ? &root->fragment.node : NULL);
}

#define REFLECTED(name, attribute) { name, .get = get_reflected, .set = set_reflected, .args = "s", .magic = attribute }

static const struct js_member element_members[] = {
    { "namespaceURI", .get = node_get_name_part, .magic = NAME_NAMESPACE },
    { "prefix", .get = node_get_name_part, .magic = NAME_PREFIX },
    { "localName", .get = node_get_name_part, .magic = NAME_LOCAL },
    { "tagName", .get = node_get_name },
    REFLECTED("id", ATOM_id),
    REFLECTED("className", ATOM_class),
    REFLECTED("slot", ATOM_slot),
    JS_TOKEN_LIST("classList", ATOM_class, NULL),
    JS_TOKEN_LIST("part", ATOM_part, NULL),
    { "shadowRoot", .get = get_shadow_root },
    { "attachShadow", .call = attach_shadow, .args = "D" },
    { "insertAdjacentElement", .call = insert_adjacent_element, .args = "so", .type = &element_interface },
    { "insertAdjacentText", .call = insert_adjacent_text, .args = "ss" },
    { 0 },
};

const struct js_interface element_interface = { "Element", &node_interface, .members = element_members };

static JSValue construct_fragment(struct js_call *call)
{
    struct document *document = scope_document(call->scope);
    return document ? construct_node(call, &fragment_new(document)->node) : throw_closed(call->ctx);
}

const struct js_interface document_fragment_interface = { "DocumentFragment", &node_interface, element_by_id_members,
                                                          .construct = construct_fragment };

/* `magic` is the offset of a flag in struct shadow_options, and `data` the names of its values, if it has any. */
static JSValue get_shadow_option(struct js_call *call)
{
    bool value = *(const bool *)((const char *)&as_shadow_root(call_node(call))->options + call->magic);
    const char *const *names = call->member->data;
    return names ? js_from_text(call->ctx, names[value]) : JS_NewBool(call->ctx, value);
}

static JSValue get_host(struct js_call *call)
{
    return js_from_node(call->ctx, node_owner(call_node(call)));
}

#define SHADOW_OPTION(name, field, names) \
    { name, .get = get_shadow_option, .magic = offsetof(struct shadow_options, field), .data = names }

static const struct js_member shadow_root_members[] = {
    SHADOW_OPTION("mode", closed, mode_names),
    SHADOW_OPTION("slotAssignment", manual_slots, assignment_names),
    SHADOW_OPTION("delegatesFocus", delegates_focus, NULL),
    SHADOW_OPTION("clonable", clonable, NULL),
    SHADOW_OPTION("serializable", serializable, NULL),
    { "host", .get = get_host },
    JS_HANDLER("onslotchange"),
    { 0 },
};

const struct js_interface shadow_root_interface = { "ShadowRoot", &document_fragment_interface,
                                                    .members = shadow_root_members };
