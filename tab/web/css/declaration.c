/* CSSStyleDeclaration: an element's style attribute, a rule's block, or a computed style. */
#include "tab/css/inline_style.h"
#include "tab/web/css/private.h"

enum declaration_kind { OF_ATTRIBUTE, OF_RULE, OF_DESCRIPTORS, OF_COMPUTED_STYLE };

struct declaration {
    struct js_object object;
    enum declaration_kind kind;
    void *owner;            /* a node's or a rule's binding */
    enum css_pseudo pseudo; /* CSS_PSEUDO_COUNT makes a computed style empty */
};

static JSValue new_declaration(JSContext *ctx, enum declaration_kind kind, void *owner, enum css_pseudo pseudo)
{
    struct declaration *declaration = js_object_new(ctx, &style_declaration_interface);
    declaration->kind = kind;
    declaration->owner = js_ref(owner);
    declaration->pseudo = pseudo;
    return js_return(ctx, declaration);
}

static struct element *element_of(const struct declaration *declaration)
{
    return as_element(((struct node_binding *)declaration->owner)->node);
}

static struct css_rule *rule_of(const struct declaration *declaration)
{
    return ((struct rule_binding *)declaration->owner)->rule;
}

static struct css_block **block_slot(const struct declaration *declaration)
{
    return declaration->kind == OF_RULE ? &rule_of(declaration)->block : css_inline_style(element_of(declaration));
}

static const struct css_block *block_of(const struct declaration *declaration)
{
    return css_block_parse(*block_slot(declaration));
}

/* An observer will want the text as it was. */
static void prepare_edit(const struct declaration *declaration)
{
    const struct element *element = declaration->kind == OF_ATTRIBUTE ? element_of(declaration) : NULL;
    if (element && element->flags & ELEMENT_STYLE_ATTRIBUTE_STALE && element_attributes_are_watched(element))
        element_sync_attributes(element);
}

static void commit(const struct declaration *declaration)
{
    if (declaration->kind == OF_RULE)
        sheet_edited(declaration->object.scope, rule_of(declaration)->sheet);
    else
        css_inline_style_changed(element_of(declaration), element_attributes_are_watched(element_of(declaration)));
}

/* Finds a descriptor by its name, or else by its position. Returns how many came before it. */
static uint32_t find_descriptor(const struct declaration *declaration, struct str wanted, uint32_t position,
                                struct str *found)
{
    uint32_t count = 0;
    *found = STR_NULL;
    for (struct str rest = str_from(rule_of(declaration)->descriptors), name, value;
         css_next_declaration(&rest, &name, &value); count++) {
        if (wanted.data ? str_equal_nocase(name, wanted) : count == position)
            *found = wanted.data ? str_trim(value) : name;
    }
    return count;
}

static JSValue get_value(struct js_call *call, struct css_name name, struct str text)
{
    const struct declaration *declaration = call->self;
    GString *out = g_string_new(NULL);
    if (declaration->kind == OF_DESCRIPTORS) {
        find_descriptor(declaration, text, 0, &text);
        str_append(out, text);
    } else if (declaration->kind != OF_COMPUTED_STYLE) {
        css_block_write_value(out, block_of(declaration), name);
    } else if (declaration->pseudo != CSS_PSEUDO_COUNT) {
        write_computed_value(out, element_of(declaration), declaration->pseudo, name);
    }
    return js_take_gstring(call->ctx, out);
}

static bool refuses_changes(struct js_call *call)
{
    const struct declaration *declaration = call->self;
    if (declaration->kind >= OF_DESCRIPTORS)
        js_throw_dom(call->ctx, DOM_NO_MODIFICATION_ALLOWED_ERROR, "%s can't be changed",
                     declaration->kind == OF_DESCRIPTORS ? "these descriptors" : "a computed style");
    return declaration->kind >= OF_DESCRIPTORS;
}

static bool edit(const struct declaration *declaration, struct css_name name, struct str text, bool is_important)
{
    if (declaration->kind == OF_ATTRIBUTE && text.length && !is_important)
        return css_inline_style_set(element_of(declaration), name, text);
    struct css_block *block = css_block_edit(block_slot(declaration));
    return text.length ? css_block_set(block, name, text, is_important) : css_block_remove(block, name);
}

static JSValue set_value(struct js_call *call, struct css_name name, struct str text, bool is_important)
{
    if (refuses_changes(call))
        return JS_EXCEPTION;
    prepare_edit(call->self);
    if (edit(call->self, name, text, is_important))
        commit(call->self);
    return JS_UNDEFINED;
}

static JSValue get_property(struct js_call *call)
{
    return get_value(call, (struct css_name){ call->magic }, str_from(css_properties[call->magic].name));
}

static JSValue set_property(struct js_call *call)
{
    return set_value(call, (struct css_name){ call->magic }, call->args[0].text, false);
}

static JSValue get_property_value(struct js_call *call)
{
    return get_value(call, css_name_of(call->args[0].text), call->args[0].text);
}

static JSValue get_property_priority(struct js_call *call)
{
    const struct declaration *declaration = call->self;
    bool is_important =
        declaration->kind <= OF_RULE && css_block_is_important(block_of(declaration), css_name_of(call->args[0].text));
    return js_from_text(call->ctx, is_important ? "important" : "");
}

static JSValue set_property_by_name(struct js_call *call)
{
    struct str text = call->args[1].text, priority = call->args[2].text;
    if (text.length && priority.length && !str_is_nocase(priority, "important"))
        return JS_UNDEFINED;
    return set_value(call, css_name_of(call->args[0].text), text, priority.length);
}

static JSValue remove_property(struct js_call *call)
{
    if (refuses_changes(call))
        return JS_EXCEPTION;
    JSValue old = get_property_value(call);
    set_value(call, css_name_of(call->args[0].text), STR_NULL, false);
    return old;
}

static JSValue get_text(struct js_call *call)
{
    const struct declaration *declaration = call->self;
    GString *out = g_string_new(NULL);
    if (declaration->kind == OF_DESCRIPTORS)
        str_append(out, str_trim(str_from(rule_of(declaration)->descriptors)));
    else if (declaration->kind != OF_COMPUTED_STYLE)
        css_block_write(out, block_of(declaration));
    return js_take_gstring(call->ctx, out);
}

static JSValue set_text(struct js_call *call)
{
    const struct declaration *declaration = call->self;
    if (refuses_changes(call))
        return JS_EXCEPTION;
    if (declaration->kind == OF_RULE) {
        struct css_block *old = rule_of(declaration)->block;
        rule_of(declaration)->block = css_block_new(call->args[0].text, old->origin);
        css_block_unref(old);
    } else {
        prepare_edit(declaration);
        css_inline_style_replace(element_of(declaration), call->args[0].text);
    }
    commit(declaration);
    return JS_UNDEFINED;
}

static uint32_t count_items(struct js_call *call)
{
    const struct declaration *declaration = call->self;
    struct str unused;
    if (declaration->kind == OF_DESCRIPTORS)
        return find_descriptor(declaration, STR_NULL, 0, &unused);
    if (declaration->kind != OF_COMPUTED_STYLE)
        return block_of(declaration)->count;
    const struct node *node = &element_of(declaration)->node;
    return node_is_connected(node) && window_showing(node) && declaration->pseudo != CSS_PSEUDO_COUNT
               ? CSS_LONGHAND_COUNT
               : 0;
}

static JSValue get_index(struct js_call *call, uint32_t index)
{
    const struct declaration *declaration = call->self;
    struct str name;
    if (index >= count_items(call))
        return JS_UNINITIALIZED;
    if (declaration->kind == OF_DESCRIPTORS)
        find_descriptor(declaration, STR_NULL, index, &name);
    else
        name = str_from(declaration->kind == OF_COMPUTED_STYLE
                            ? css_properties[index].name
                            : css_declaration_name(&block_of(declaration)->items[index]));
    return js_from_str(call->ctx, name);
}

static JSValue get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, count_items(call));
}

static JSValue get_item(struct js_call *call)
{
    JSValue name = get_index(call, call->args[0].u32);
    return JS_IsUninitialized(name) ? js_from_text(call->ctx, "") : name;
}

static JSValue get_parent_rule(struct js_call *call)
{
    const struct declaration *declaration = call->self;
    return js_wrap(call->ctx,
                   declaration->kind == OF_RULE || declaration->kind == OF_DESCRIPTORS ? declaration->owner : NULL);
}

/* For "z-index", "zIndex", "webkitTransform" or "WebkitTransform". */
static enum css_property_id find_attribute(struct str name)
{
    char dashed[64];
    size_t length = 0;
    if (str_has_prefix(name, "webkit"))
        dashed[length++] = '-';
    for (size_t i = 0; i < name.length; i++) {
        if (length + 2 > sizeof dashed)
            return CSS_PROP_UNKNOWN;
        if (g_ascii_isupper(name.data[i]))
            dashed[length++] = '-';
        dashed[length++] = g_ascii_tolower(name.data[i]);
    }
    return css_property_find((struct str){ dashed, length });
}

/* A thousand accessors would take each realm a millisecond, so this defines one when it is first missed. */
static JSValue define_on_demand(struct js_call *call, struct str name)
{
    enum css_property_id id = find_attribute(name);
    if (id >= CSS_PROPERTY_COUNT)
        return JS_UNINITIALIZED;
    JSContext *ctx = call->ctx;
    struct property_accessors *rows =
        (struct property_accessors *)js_engine_state(call->scope->engine, &web_css_module) + id;
    rows->getter = (struct js_member){ css_properties[id].name, .call = get_property, .magic = (int)id };
    rows->setter = (struct js_member){ css_properties[id].name, .call = set_property, .args = "e", .magic = (int)id };
    JSAtom key = JS_NewAtomLen(ctx, name.data, name.length);
    int result = JS_DefinePropertyGetSet(ctx, js_interface_prototype(ctx, &style_declaration_interface), key,
                                         js_member_function(ctx, &style_declaration_interface, &rows->getter),
                                         js_member_function(ctx, &style_declaration_interface, &rows->setter),
                                         JS_PROP_CONFIGURABLE | JS_PROP_ENUMERABLE);
    JS_FreeAtom(ctx, key);
    return result < 0 ? JS_EXCEPTION : JS_UNINITIALIZED;
}

static void mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark_value)
{
    js_mark(runtime, ((struct declaration *)self)->owner, mark_value);
}

static void finalize(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct declaration *)self)->owner);
}

static const struct js_member members[] = {
    { "cssText", get_text, set_text, .args = "e" },
    { "length", get_length },
    { "parentRule", get_parent_rule },
    { "cssFloat", get_property, set_property, .args = "e", .magic = CSS_PROP_FLOAT },
    { "item", .call = get_item, .args = "I" },
    { "getPropertyValue", .call = get_property_value, .args = "s" },
    { "getPropertyPriority", .call = get_property_priority, .args = "s" },
    { "setProperty", .call = set_property_by_name, .args = "se|e" },
    { "removeProperty", .call = remove_property, .args = "s" },
    { 0 },
};

static const struct js_properties properties = { count_items, get_index, .get_name = define_on_demand };

const struct js_interface style_declaration_interface = {
    "CSSStyleDeclaration", .members = members,   .size = sizeof(struct declaration),
    .mark = mark,          .finalize = finalize, .properties = &properties,
};

static JSValue element_get_style(struct js_call *call)
{
    css_observe_inline_styles(call_document(call));
    return new_declaration(call->ctx, OF_ATTRIBUTE, call->self, CSS_PSEUDO_NONE);
}

JSValue rule_get_style(struct js_call *call)
{
    return new_declaration(call->ctx, ((struct rule_binding *)call->self)->rule->block ? OF_RULE : OF_DESCRIPTORS,
                           call->self, CSS_PSEUDO_NONE);
}

JSValue forward_to_member(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_auto(js_local) target = { ctx, JS_GetPropertyStr(ctx, call->this_value, call->member->name) };
    if (JS_IsException(target.value) ||
        JS_SetPropertyStr(ctx, target.value, call->member->data, JS_DupValue(ctx, call->args[0].value)) < 0)
        return JS_EXCEPTION;
    return JS_UNDEFINED;
}

const struct js_member inline_style_members[] = {
    { "style", element_get_style, forward_to_member, .args = "v", .flags = JS_CACHED, .data = "cssText" },
    { 0 },
};

bool js_to_pseudo(struct str text, enum css_pseudo *pseudo)
{
    size_t colons = str_has_prefix(text, "::") ? 2 : str_has_prefix(text, ":");
    *pseudo = colons ? 1 + css_word_index(str_slice(text, colons, text.length), CSS_PSEUDO_NAMES) : CSS_PSEUDO_NONE;
    return !colons || *pseudo;
}

JSValue window_get_computed_style(struct js_call *call)
{
    enum css_pseudo pseudo;
    bool is_known = js_to_pseudo(call->args[1].text, &pseudo);
    return new_declaration(call->ctx, OF_COMPUTED_STYLE, call->args[0].object, is_known ? pseudo : CSS_PSEUDO_COUNT);
}
