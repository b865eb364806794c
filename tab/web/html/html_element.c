/* HTMLElement, and what it shares with SVG and MathML elements. */
#include "tab/web/html/private.h"

/* dataset */

/* "data-foo-bar" for "fooBar"; NULL for a name that no attribute can give, such as "foo-bar". */
static char *data_attribute_name(struct str key)
{
    GString *name = g_string_new("data-");
    for (size_t i = 0; i < key.length; i++) {
        if (key.data[i] == '-' && i + 1 < key.length && g_ascii_islower(key.data[i + 1]))
            return g_string_free(name, true);
        if (g_ascii_isupper(key.data[i]))
            g_string_append_c(name, '-');
        g_string_append_c(name, g_ascii_tolower(key.data[i]));
    }
    return g_string_free(name, false);
}

static atom find_data_attribute(struct str key)
{
    g_autofree char *name = data_attribute_name(key);
    return atom_find(str_from(name));
}

static JSValue get_data(struct js_call *call, struct str key)
{
    struct str value = element_attr(viewed_element(call), find_data_attribute(key));
    return value.data ? js_from_str(call->ctx, value) : JS_UNINITIALIZED;
}

static bool set_data(struct js_call *call, struct str key, JSValueConst value)
{
    g_auto(js_text) text = js_to_text(call->ctx, value);
    if (!text.text.data)
        return false;
    g_autofree char *name = data_attribute_name(key);
    if (!name || strpbrk(name, " \t\n\f\r/=>")) {
        js_throw_dom(call->ctx, name ? DOM_INVALID_CHARACTER_ERROR : DOM_SYNTAX_ERROR,
                     "'%.*s' is not a valid name in a dataset.", STR_ARG(key));
        return false;
    }
    element_set_attr(viewed_element(call), atom_from(name), text.text);
    return true;
}

static void delete_data(struct js_call *call, struct str key)
{
    element_remove_attr(viewed_element(call), find_data_attribute(key));
}

static void list_data(struct js_call *call, GPtrArray *keys)
{
    const struct element *element = viewed_element(call);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const char *name = atom_text(element->attributes[i].qualified_name);
        if (!g_str_has_prefix(name, "data-") || strpbrk(name, G_CSET_A_2_Z))
            continue;
        GString *key = g_string_new(NULL);
        for (const char *at = name + strlen("data-"); *at; at++)
            g_string_append_c(key, *at == '-' && g_ascii_islower(at[1]) ? g_ascii_toupper(*++at) : *at);
        g_ptr_array_add(keys, g_string_free(key, false));
    }
}

static const struct js_properties data_properties = {
    .get_name = get_data,
    .set_name = set_data,
    .delete_name = delete_data,
    .list_names = list_data,
    .names_override = true,
};

const struct js_interface string_map_interface = {
    "DOMStringMap",
    .size = sizeof(struct element_view),
    .mark = element_view_mark,
    .finalize = element_view_finalize,
    .properties = &data_properties,
};

const struct js_member common_element_members[] = {
    { "dataset", .get = element_view_get, .type = &string_map_interface, .flags = JS_CACHED },
    STRING("nonce"),
    BOOLEAN("autofocus"),
    { 0 },
};

/* Editing */

static const struct reflected_keywords editabilities = { "true false plaintext-only", "inherit", "inherit", "true" };

static struct str editability(const struct element *element)
{
    return element->ns == ATOM_NS_HTML ? reflected_keyword(element, ATOM_contenteditable, &editabilities)
                                       : STR("inherit");
}

struct element *element_editing_host(const struct element *element)
{
    const struct element *host = NULL;
    for (; element && !str_is(editability(element), "false"); element = node_parent_element(&element->node)) {
        if (!str_is(editability(element), "inherit"))
            host = element;
    }
    return (struct element *)host;
}

static JSValue get_is_editable(struct js_call *call)
{
    return JS_NewBool(call->ctx, element_editing_host(call_element(call)) != NULL);
}

static JSValue set_editability(struct js_call *call)
{
    g_autofree char *value = str_dup_lower(call->args[0].text);
    bool inherits = g_str_equal(value, "inherit");
    if (!inherits && !str_has_token_nocase(str_from(editabilities.keywords), value))
        return js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "'%s' is not a value of contentEditable.", value);
    element_set_attr(call_element(call), ATOM_contenteditable, inherits ? STR_NULL : str_from(value));
    return JS_UNDEFINED;
}

/* Missing: designMode can't be switched on. */
static JSValue get_design_mode(struct js_call *call)
{
    return JS_NewString(call->ctx, "off");
}

const struct js_member document_editing_members[] = { { "designMode", .get = get_design_mode }, { 0 } };

/* Booleans that attributes spell as words. `data` is the words for false and for true. */

static JSValue get_inherited_switch(struct js_call *call)
{
    const char *const *words = call->member->data;
    for (const struct element *at = call_element(call); at; at = node_parent_element(&at->node)) {
        struct str value = element_attr(at, (atom)call->magic);
        if (value.data && (!value.length || str_is_nocase(value, words[0]) || str_is_nocase(value, words[1])))
            return JS_NewBool(call->ctx, !str_is_nocase(value, words[0]));
    }
    return JS_TRUE;
}

static JSValue set_switch(struct js_call *call)
{
    const char *const *words = call->member->data;
    element_set_attr(call_element(call), (atom)call->magic, str_from(words[call->args[0].boolean]));
    return JS_UNDEFINED;
}

static JSValue get_draggable(struct js_call *call)
{
    const struct element *element = call_element(call);
    struct str value = element_attr(element, ATOM_draggable);
    bool by_default = element->name == ATOM_img || (element->name == ATOM_a && element_has_attr(element, ATOM_href));
    return JS_NewBool(call->ctx, str_is_nocase(value, "true") || (by_default && !str_is_nocase(value, "false")));
}

static JSValue get_hidden(struct js_call *call)
{
    struct str value = element_attr(call_element(call), ATOM_hidden);
    return str_is_nocase(value, "until-found") ? JS_NewString(call->ctx, "until-found")
                                               : JS_NewBool(call->ctx, value.data);
}

static JSValue set_hidden(struct js_call *call)
{
    JSValueConst value = call->args[0].value;
    g_auto(js_text) word = JS_IsString(value) ? js_to_text(call->ctx, value) : (js_text){ 0 };
    struct str plain = JS_ToBool(call->ctx, value) ? STR("") : STR_NULL;
    element_set_attr(call_element(call), ATOM_hidden,
                     str_is_nocase(word.text, "until-found") ? STR("until-found") : plain);
    return JS_UNDEFINED;
}

static const char *const false_true[] = { "false", "true" }, *const no_yes[] = { "no", "yes" };
static const struct reflected_keywords directions = { "ltr rtl auto", "", "" };
static const struct reflected_keywords input_modes = { "none text tel url email numeric decimal search", "", "" };
static const struct reflected_keywords enter_hints = { "enter done go next previous search send", "", "" };

static const struct js_member members[] = {
    STRING("title"),
    STRING("lang"),
    STRING("accessKey"),
    STRING("autocapitalize"),
    BOOLEAN("inert"),
    KEYWORD("dir", directions),
    KEYWORD("inputMode", input_modes),
    KEYWORD("enterKeyHint", enter_hints),
    { "hidden", get_hidden, set_hidden, .args = "v" },
    { "translate", get_inherited_switch, set_switch, .args = "b", .magic = ATOM_translate, .data = no_yes },
    { "spellcheck", get_inherited_switch, set_switch, .args = "b", .magic = ATOM_spellcheck, .data = false_true },
    { "draggable", get_draggable, set_switch, .args = "b", .magic = ATOM_draggable, .data = false_true },
    { "contentEditable", reflect_get_keyword, set_editability, .args = "s", .data = &editabilities },
    { "isContentEditable", .get = get_is_editable },
    { 0 },
};

const struct js_interface html_element_interface = {
    "HTMLElement",
    &element_interface,
    members,
    .construct = custom_element_construct,
};
