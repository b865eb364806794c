/* <select>, its options and their collection. */
#include "tab/html/forms/select.h"

#include "tab/html/forms/form.h"
#include "tab/web/html/private.h"

enum { MAX_OPTIONS_BY_LENGTH = 100000 };

static void collect_options(const struct collection *collection, GPtrArray *options)
{
    const struct element *select = as_element(collection_root(collection));
    for (struct element *option = NULL; (option = select_next_option(select, option));) {
        if (!collection->kind->is_uncached || option->state & ELEMENT_CHECKED)
            g_ptr_array_add(options, option);
    }
}

static const struct collection_kind options_kind = { &options_collection_interface, .collect = collect_options,
                                                     .ignores_attributes = true };
static const struct collection_kind selected_kind = { &html_collection_interface, .collect = collect_options,
                                                      .is_uncached = true };

/* A select and its options collection have the same members. */
static struct element *select_of(const struct js_call *call)
{
    struct node *node = binding_node(call->self);
    return as_element(node ? node : collection_root(call->self));
}

static struct collection *options_of(const struct js_call *call)
{
    if (!binding_node(call->self))
        return call->self;
    struct select_binding *binding = call->self;
    if (!binding->options)
        binding->options = collection_new(call->ctx, &options_kind, call_node(call), STR_NULL);
    return binding->options;
}

void select_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct select_binding *)self)->options, mark);
}

void select_binding_finalize(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct select_binding *)self)->options);
}

static JSValue get_options(struct js_call *call)
{
    return js_wrap(call->ctx, options_of(call));
}

static uint32_t count_options(struct js_call *call)
{
    return collection_length(options_of(call));
}

static JSValue get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, count_options(call));
}

static void resize(struct js_call *call, uint32_t length)
{
    struct node *select = &select_of(call)->node;
    for (uint32_t count = count_options(call); count < length; count++) {
        g_autoptr(node_t) option = &element_new(select->document, ATOM_NS_HTML, ATOM_option)->node;
        node_insert(select, option, NULL);
    }
    struct element *option = as_element(collection_item(options_of(call), length));
    while (option) {
        struct element *next = select_next_option(as_element(select), option);
        node_remove(&option->node);
        option = next;
    }
}

static JSValue set_length(struct js_call *call)
{
    if (call->args[0].u32 <= MAX_OPTIONS_BY_LENGTH)
        resize(call, call->args[0].u32);
    return JS_UNDEFINED;
}

static JSValue get_index(struct js_call *call, uint32_t index)
{
    struct node *option = collection_item(options_of(call), index);
    return option ? js_from_node(call->ctx, option) : JS_UNINITIALIZED;
}

static bool set_index(struct js_call *call, uint32_t index, JSValueConst value)
{
    struct node *option = js_to_node(call->ctx, value), *old = collection_item(options_of(call), index);
    if (!js_is_nullish(value) && !node_is_html(option, ATOM_option)) {
        JS_ThrowTypeError(call->ctx, "Only an option or null can be put among a select's options.");
        return false;
    }
    if (old && option) {
        node_replace_child(old->parent, option, old);
    } else if (old) {
        node_remove(old);
    } else if (option && index < MAX_OPTIONS_BY_LENGTH) {
        resize(call, index);
        node_append(&select_of(call)->node, option);
    }
    return true;
}

static JSValue get_item(struct js_call *call)
{
    return js_from_node(call->ctx, collection_item(options_of(call), call->args[0].u32));
}

static JSValue get_named_item(struct js_call *call)
{
    return js_from_element(call->ctx, collection_named_item(options_of(call), call->args[0].text, NULL));
}

static JSValue add(struct js_call *call)
{
    struct node *select = &select_of(call)->node, *node = call_node_arg(call, 0);
    struct node *before = js_to_node(call->ctx, call->args[1].value);
    if (!node_is_html(node, ATOM_option) && !node_is_html(node, ATOM_optgroup))
        return JS_ThrowTypeError(call->ctx, "Only an option or an optgroup can be added to a select.");
    if (before && (before == select || !node_contains(select, before)))
        return js_dom_result(call, DOM_NOT_FOUND_ERROR);
    if (!before && !js_is_nullish(call->args[1].value)) {
        uint32_t index;
        if (JS_ToUint32(call->ctx, &index, call->args[1].value))
            return JS_EXCEPTION;
        before = collection_item(options_of(call), index);
    }
    return js_dom_result(call, node_insert_before(before ? before->parent : select, node, before));
}

/* Without an index, a select removes itself, as any element does. */
static JSValue remove_option(struct js_call *call)
{
    struct node *node = call->argc ? collection_item(options_of(call), call->args[0].u32) : call_node(call);
    if (node)
        node_remove(node);
    return JS_UNDEFINED;
}

static JSValue get_selected_index(struct js_call *call)
{
    const struct element *option = select_selected_option(select_of(call));
    return JS_NewInt32(call->ctx, option ? option_index(option) : -1);
}

static JSValue set_selected_index(struct js_call *call)
{
    select_choose(select_of(call), as_element(collection_item(options_of(call), call->args[0].u32)));
    return JS_UNDEFINED;
}

static JSValue get_value(struct js_call *call)
{
    const struct element *option = select_selected_option(select_of(call));
    GString *value = g_string_new(NULL);
    if (option)
        option_value(option, value);
    return js_take_gstring(call->ctx, value);
}

static JSValue set_value(struct js_call *call)
{
    g_autoptr(GString) value = g_string_new(NULL);
    struct element *select = select_of(call), *option = NULL;
    while ((option = select_next_option(select, option))) {
        option_value(option, g_string_truncate(value, 0));
        if (str_equal(str_from_gstring(value), call->args[0].text))
            break;
    }
    select_choose(select, option);
    return JS_UNDEFINED;
}

static JSValue get_type(struct js_call *call)
{
    return JS_NewString(call->ctx, element_has_attr(select_of(call), ATOM_multiple) ? "select-multiple" : "select-one");
}

#define OPTION_LIST_MEMBERS                                                       \
    { "length", get_length, set_length, .args = "I" },                            \
        { "selectedIndex", get_selected_index, set_selected_index, .args = "I" }, \
    {                                                                             \
        "add", .call = add, .args = "o|v", .type = &html_element_interface        \
    }

const struct js_properties select_properties = { .length = count_options,
                                                 .get_index = get_index,
                                                 .set_index = set_index };

const struct js_member select_members[] = {
    OPTION_LIST_MEMBERS,
    { "remove", .call = remove_option, .args = "|I" },
    { "options", .get = get_options },
    JS_COLLECTION("selectedOptions", &selected_kind),
    { "item", .call = get_item, .args = "I" },
    { "namedItem", .call = get_named_item, .args = "s" },
    { "value", get_value, set_value, .args = "s" },
    { "type", .get = get_type },
    { "labels", .get = get_labels },
    { 0 },
};

static const struct js_properties options_properties = {
    .length = count_options,
    .get_index = get_index,
    .set_index = set_index,
    .get_name = collection_get_name,
    .list_names = collection_list_names,
    .names_unenumerable = true,
};

const struct js_interface options_collection_interface = {
    "HTMLOptionsCollection",
    &html_collection_interface,
    MEMBERS(OPTION_LIST_MEMBERS, { "remove", .call = remove_option, .args = "I" }),
    .properties = &options_properties,
};

/* <option> */

static JSValue get_option_text(struct js_call *call)
{
    GString *text = g_string_new(NULL);
    (call->magic == ATOM_value   ? option_value
     : call->magic == ATOM_label ? option_label
                                 : option_text)(call_element(call), text);
    return js_take_gstring(call->ctx, text);
}

static JSValue get_selected(struct js_call *call)
{
    return JS_NewBool(call->ctx, form_control_is_checked(call_element(call)));
}

static JSValue set_selected(struct js_call *call)
{
    option_set_selected(call_element(call), call->args[0].boolean);
    return JS_UNDEFINED;
}

static JSValue get_option_index(struct js_call *call)
{
    return JS_NewInt32(call->ctx, option_index(call_element(call)));
}

static JSValue get_option_form(struct js_call *call)
{
    const struct element *select = option_select(call_element(call));
    return js_from_element(call->ctx, select ? form_owner(select) : NULL);
}

const struct js_member option_members[] = {
    { "text", get_option_text, set_text_content, .args = "s" },
    { "value", get_option_text, reflect_set_string, .args = "s", .magic = ATOM_value },
    { "label", get_option_text, reflect_set_string, .args = "s", .magic = ATOM_label },
    { "selected", get_selected, set_selected, .args = "b" },
    { "index", .get = get_option_index },
    { "form", .get = get_option_form },
    { 0 },
};
