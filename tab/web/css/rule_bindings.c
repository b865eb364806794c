/* CSSRule and its kinds: https://drafts.csswg.org/cssom/#css-rules */
#include "tab/css/selector_tree.h"
#include "tab/web/css/private.h"

static const struct rule_kind {
    const struct js_interface *interface;
    int legacy_type;
} kinds[] = {
    [CSS_RULE_STYLE] = { &css_style_rule_interface, 1 },
    [CSS_RULE_DECLARATIONS] = { &css_nested_declarations_interface },
    [CSS_RULE_KEYFRAME] = { &css_keyframe_rule_interface, 8 },
    [CSS_RULE_MEDIA] = { &css_media_rule_interface, 4 },
    [CSS_RULE_SUPPORTS] = { &css_supports_rule_interface, 12 },
    [CSS_RULE_CONTAINER] = { &css_container_rule_interface },
    [CSS_RULE_LAYER] = { &css_layer_block_rule_interface },
    [CSS_RULE_SCOPE] = { &css_scope_rule_interface },
    [CSS_RULE_STARTING_STYLE] = { &css_starting_style_rule_interface },
    [CSS_RULE_KEYFRAMES] = { &css_keyframes_rule_interface, 7 },
    [CSS_RULE_FONT_FACE] = { &css_font_face_rule_interface, 5 },
    [CSS_RULE_PROPERTY] = { &css_property_rule_interface },
    [CSS_RULE_PAGE] = { &css_page_rule_interface, 6 },
    [CSS_RULE_COUNTER_STYLE] = { &css_counter_style_rule_interface, 11 },
    [CSS_RULE_IMPORT] = { &css_import_rule_interface, 3 },
    [CSS_RULE_NAMESPACE] = { &css_namespace_rule_interface, 10 },
};

static struct css_rule *rule_of(const struct js_call *call)
{
    return ((struct rule_binding *)call->self)->rule;
}

struct rule_binding *rule_binding_of(JSContext *ctx, struct css_rule *rule)
{
    if (!rule || rule->binding)
        return js_ref(rule ? rule->binding : NULL);
    bool is_statement = rule->type == CSS_RULE_LAYER && !rule->children;
    css_rule_ref(rule); /* making an object can run the collector */
    struct sheet_binding *sheet = sheet_binding_of(ctx, rule->sheet);
    struct rule_binding *binding =
        js_object_new(ctx, is_statement ? &css_layer_statement_rule_interface : kinds[rule->type].interface);
    binding->rule = rule;
    binding->sheet = sheet;
    return rule->binding = binding;
}

static void mark_rule(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct rule_binding *)self)->sheet, mark);
}

static void finalize_rule(JSRuntime *runtime, void *self)
{
    struct rule_binding *binding = self;
    binding->rule->binding = NULL;
    css_rule_unref(binding->rule);
    js_unref(runtime, binding->sheet);
}

static size_t count_rules(const struct css_sheet *sheet, const struct css_rule *parent)
{
    return !parent ? sheet->rules->len : parent->children ? parent->children->len : 0;
}

JSValue js_insert_rule(JSContext *ctx, struct css_sheet *sheet, struct css_rule *parent, struct str text,
                       uint32_t index)
{
    if (index > count_rules(sheet, parent))
        return js_throw_dom(ctx, DOM_INDEX_SIZE_ERROR, "the index %u is past the end of the %zu rules", index,
                            count_rules(sheet, parent));
    struct css_rule *rule = css_rule_parse(sheet, parent, text);
    bool is_import = rule && rule->import;
    if (is_import && sheet->is_constructed)
        g_clear_pointer(&rule, css_rule_unref);
    if (!rule)
        return js_throw_dom(ctx, DOM_SYNTAX_ERROR, "Failed to parse the rule '%.*s'.", STR_ARG(text));
    if (!css_rule_insert(sheet, parent, rule, index))
        return js_throw_dom(ctx, DOM_HIERARCHY_REQUEST_ERROR, "@import and @namespace must come before other rules");
    if (is_import)
        style_sheets_load_imports(sheet);
    sheet_edited(js_scope_of(ctx), sheet);
    return JS_NewUint32(ctx, index);
}

JSValue js_delete_rule(JSContext *ctx, struct css_sheet *sheet, struct css_rule *parent, uint32_t index)
{
    if (index >= count_rules(sheet, parent))
        return js_throw_dom(ctx, DOM_INDEX_SIZE_ERROR, "there is no rule at index %u", index);
    g_ptr_array_remove_index(parent ? parent->children : sheet->rules, index);
    sheet_edited(js_scope_of(ctx), sheet);
    return JS_UNDEFINED;
}

static const GPtrArray *listed_rules(const struct js_call *call)
{
    const void *owner = ((struct list_view *)call->self)->owner;
    if (js_is(owner, &css_style_sheet_interface))
        return ((const struct sheet_binding *)owner)->sheet->rules;
    return ((const struct rule_binding *)owner)->rule->children;
}

static uint32_t count_listed(struct js_call *call)
{
    return listed_rules(call) ? listed_rules(call)->len : 0;
}

static JSValue listed_at(struct js_call *call, uint32_t index)
{
    return index < count_listed(call)
               ? js_return(call->ctx, rule_binding_of(call->ctx, listed_rules(call)->pdata[index]))
               : JS_UNINITIALIZED;
}

static const struct js_properties rule_list_properties = { count_listed, listed_at };

const struct js_interface css_rule_list_interface = LIST_VIEW_INTERFACE("CSSRuleList", &rule_list_properties);

static JSValue get_text(struct js_call *call)
{
    GString *out = g_string_new(NULL);
    css_rule_write(out, rule_of(call));
    return js_take_gstring(call->ctx, out);
}

/* The standard gives cssText a setter that does nothing. */
static JSValue ignore(struct js_call *call)
{
    return JS_UNDEFINED;
}

static JSValue get_type(struct js_call *call)
{
    return JS_NewInt32(call->ctx, kinds[rule_of(call)->type].legacy_type);
}

static JSValue get_parent_rule(struct js_call *call)
{
    return js_return(call->ctx, rule_binding_of(call->ctx, rule_of(call)->parent));
}

static JSValue get_parent_sheet(struct js_call *call)
{
    return js_return(call->ctx, sheet_binding_of(call->ctx, rule_of(call)->sheet));
}

static JSValue get_children(struct js_call *call)
{
    return js_list_view(call->ctx, &css_rule_list_interface, call->self);
}

static JSValue insert_child(struct js_call *call)
{
    return js_insert_rule(call->ctx, rule_of(call)->sheet, rule_of(call), call->args[0].text, call->args[1].u32);
}

static JSValue delete_child(struct js_call *call)
{
    return js_delete_rule(call->ctx, rule_of(call)->sheet, rule_of(call), call->args[0].u32);
}

static JSValue get_selector(struct js_call *call)
{
    GString *out = g_string_new(NULL);
    css_selectors_write(out, rule_of(call)->selectors, css_rule_nesting(rule_of(call)->parent));
    return js_take_gstring(call->ctx, out);
}

static JSValue set_selector(struct js_call *call)
{
    if (css_rule_set_selector(rule_of(call), call->args[0].text))
        sheet_edited(call->scope, rule_of(call)->sheet);
    return JS_UNDEFINED;
}

static JSValue get_prelude(struct js_call *call)
{
    if (rule_of(call)->type != CSS_RULE_MEDIA)
        return js_from_text(call->ctx, rule_of(call)->prelude);
    GString *out = g_string_new(NULL);
    css_media_serialize(str_from(rule_of(call)->prelude), out);
    return js_take_gstring(call->ctx, out);
}

static JSValue get_media(struct js_call *call)
{
    return js_media_list(call->ctx, NULL, rule_of(call));
}

static JSValue get_layer_names(struct js_call *call)
{
    JSValue names = JS_NewArray(call->ctx);
    for (struct str rest = str_from(rule_of(call)->prelude), name; str_split(&rest, ',', &name);)
        js_push(call->ctx, names, js_from_str(call->ctx, str_trim(name)));
    return names;
}

static JSValue get_import_href(struct js_call *call)
{
    return js_from_text(call->ctx, rule_of(call)->import->href);
}

static JSValue get_import_layer(struct js_call *call)
{
    return js_from_text(call->ctx, rule_of(call)->import->layer);
}

static JSValue get_imported_sheet(struct js_call *call)
{
    return js_return(call->ctx, sheet_binding_of(call->ctx, rule_of(call)->import->sheet));
}

static JSValue append_keyframe(struct js_call *call)
{
    struct css_rule *parent = rule_of(call), *rule = css_rule_parse(parent->sheet, parent, call->args[0].text);
    if (rule)
        css_rule_insert(parent->sheet, parent, rule, parent->children->len);
    return JS_UNDEFINED;
}

static int find_keyframe_index(const struct js_call *call)
{
    g_autofree char *key = css_keyframe_key(call->args[0].text);
    const GPtrArray *keyframes = rule_of(call)->children;
    int index = (int)keyframes->len - 1;
    while (index >= 0 && g_strcmp0(((struct css_rule *)keyframes->pdata[index])->prelude, key))
        index--;
    return index;
}

static JSValue find_keyframe(struct js_call *call)
{
    int index = find_keyframe_index(call);
    return js_return(call->ctx, rule_binding_of(call->ctx, index < 0 ? NULL : rule_of(call)->children->pdata[index]));
}

static JSValue delete_keyframe(struct js_call *call)
{
    int index = find_keyframe_index(call);
    return index < 0 ? JS_UNDEFINED : js_delete_rule(call->ctx, rule_of(call)->sheet, rule_of(call), (uint32_t)index);
}

#define CONSTANT(name, value) { name, .magic = (value), .flags = JS_CONSTANT }
#define STYLE_MEMBER { "style", rule_get_style, forward_to_member, .args = "v", .flags = JS_CACHED, .data = "cssText" }
#define MEDIA_MEMBER { "media", get_media, forward_to_member, .args = "v", .flags = JS_CACHED, .data = "mediaText" }

static const struct js_member rule_members[] = {
    { "cssText", get_text, ignore, .args = "v" },
    { "type", get_type },
    { "parentRule", get_parent_rule },
    { "parentStyleSheet", get_parent_sheet },
    CONSTANT("STYLE_RULE", 1),
    CONSTANT("CHARSET_RULE", 2),
    CONSTANT("IMPORT_RULE", 3),
    CONSTANT("MEDIA_RULE", 4),
    CONSTANT("FONT_FACE_RULE", 5),
    CONSTANT("PAGE_RULE", 6),
    CONSTANT("KEYFRAMES_RULE", 7),
    CONSTANT("KEYFRAME_RULE", 8),
    CONSTANT("NAMESPACE_RULE", 10),
    CONSTANT("COUNTER_STYLE_RULE", 11),
    CONSTANT("SUPPORTS_RULE", 12),
    { 0 },
};
static const struct js_member grouping_members[] = {
    { "cssRules", get_children, .flags = JS_CACHED },
    { "insertRule", .call = insert_child, .args = "s|I" },
    { "deleteRule", .call = delete_child, .args = "I" },
    { 0 },
};
static const struct js_member keyframes_members[] = {
    { "name", get_prelude },
    { "cssRules", get_children, .flags = JS_CACHED },
    { "appendRule", .call = append_keyframe, .args = "s" },
    { "findRule", .call = find_keyframe, .args = "s" },
    { "deleteRule", .call = delete_keyframe, .args = "s" },
    { 0 },
};
static const struct js_member import_members[] = {
    { "href", get_import_href },
    { "layerName", get_import_layer },
    { "styleSheet", get_imported_sheet },
    MEDIA_MEMBER,
    { 0 },
};
static const struct js_member style_rule_members[] = { { "selectorText", get_selector, set_selector, .args = "s" },
                                                       STYLE_MEMBER,
                                                       { 0 } };
static const struct js_member keyframe_members[] = { { "keyText", get_prelude }, STYLE_MEMBER, { 0 } };
static const struct js_member style_members[] = { STYLE_MEMBER, { 0 } };
static const struct js_member media_members[] = { MEDIA_MEMBER, { 0 } };
static const struct js_member condition_members[] = { { "conditionText", get_prelude }, { 0 } };
static const struct js_member name_members[] = { { "name", get_prelude }, { 0 } };
static const struct js_member name_list_members[] = { { "nameList", get_layer_names, .flags = JS_CACHED }, { 0 } };

const struct js_interface css_rule_interface = { "CSSRule", .members = rule_members,
                                                 .size = sizeof(struct rule_binding), .mark = mark_rule,
                                                 .finalize = finalize_rule };
const struct js_interface css_grouping_rule_interface = { "CSSGroupingRule", &css_rule_interface, grouping_members };
const struct js_interface css_condition_rule_interface = { "CSSConditionRule", &css_grouping_rule_interface,
                                                           condition_members };
const struct js_interface css_style_rule_interface = { "CSSStyleRule", &css_grouping_rule_interface,
                                                       style_rule_members };
const struct js_interface css_nested_declarations_interface = { "CSSNestedDeclarations", &css_rule_interface,
                                                                style_members };
const struct js_interface css_keyframe_rule_interface = { "CSSKeyframeRule", &css_rule_interface, keyframe_members };
const struct js_interface css_media_rule_interface = { "CSSMediaRule", &css_condition_rule_interface, media_members };
const struct js_interface css_supports_rule_interface = { "CSSSupportsRule", &css_condition_rule_interface };
const struct js_interface css_container_rule_interface = { "CSSContainerRule", &css_condition_rule_interface };
const struct js_interface css_layer_block_rule_interface = { "CSSLayerBlockRule", &css_grouping_rule_interface,
                                                             name_members };
const struct js_interface css_layer_statement_rule_interface = { "CSSLayerStatementRule", &css_rule_interface,
                                                                 name_list_members };
const struct js_interface css_scope_rule_interface = { "CSSScopeRule", &css_grouping_rule_interface };
const struct js_interface css_starting_style_rule_interface = { "CSSStartingStyleRule", &css_grouping_rule_interface };
const struct js_interface css_keyframes_rule_interface = { "CSSKeyframesRule", &css_rule_interface, keyframes_members };
const struct js_interface css_font_face_rule_interface = { "CSSFontFaceRule", &css_rule_interface, style_members };
const struct js_interface css_property_rule_interface = { "CSSPropertyRule", &css_rule_interface, name_members };
const struct js_interface css_page_rule_interface = { "CSSPageRule", &css_rule_interface, style_members };
const struct js_interface css_counter_style_rule_interface = { "CSSCounterStyleRule", &css_rule_interface,
                                                               name_members };
const struct js_interface css_import_rule_interface = { "CSSImportRule", &css_rule_interface, import_members };
const struct js_interface css_namespace_rule_interface = { "CSSNamespaceRule", &css_rule_interface };
