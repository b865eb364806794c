/* CSSStyleSheet, MediaList, StyleSheetList and adoptedStyleSheets: https://drafts.csswg.org/cssom/ */
#include "tab/web/css/private.h"

static struct css_sheet *sheet_of(const struct js_call *call)
{
    return ((struct sheet_binding *)call->self)->sheet;
}

struct sheet_binding *sheet_binding_of(JSContext *ctx, struct css_sheet *sheet)
{
    if (!sheet || sheet->binding)
        return js_ref(sheet ? sheet->binding : NULL);
    struct sheet_binding *binding = js_object_new(ctx, &css_style_sheet_interface);
    binding->sheet = css_sheet_ref(sheet);
    return sheet->binding = binding;
}

void sheet_edited(struct js_scope *scope, const struct css_sheet *sheet)
{
    while (sheet && sheet->owner_rule)
        sheet = sheet->owner_rule->sheet;
    const struct window *window = !sheet ? NULL : sheet->owner ? sheet->owner->node.document->window : window_of(scope);
    if (window && window->style)
        css_engine_sheets_changed(window->style);
}

static JSValue done_editing(struct js_call *call)
{
    sheet_edited(call->scope, sheet_of(call));
    return JS_UNDEFINED;
}

static JSValue construct_sheet(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_autofree char *media = NULL, *base = NULL;
    bool is_disabled = false;
    if (!js_dict_text(ctx, call->args[0].value, "baseURL", &base) ||
        !js_dict_bool(ctx, call->args[0].value, "disabled", &is_disabled) ||
        !js_dict_text(ctx, call->args[0].value, "media", &media))
        return JS_EXCEPTION;
    g_autoptr(url_auto) url = web_parse_url(call->scope, base ? str_from(base) : STR(""));
    struct sheet_binding *binding = js_construct(call);
    if (!binding)
        return JS_EXCEPTION;
    struct css_sheet *sheet = binding->sheet = css_sheet_new(STR_NULL, (struct css_origin){ url });
    sheet->binding = binding;
    sheet->is_constructed = true;
    sheet->is_disabled = is_disabled;
    sheet->media = g_steal_pointer(&media);
    return js_return(ctx, binding);
}

static void finalize_sheet(JSRuntime *runtime, void *self)
{
    struct css_sheet *sheet = ((struct sheet_binding *)self)->sheet;
    sheet->binding = NULL;
    css_sheet_unref(sheet);
}

static JSValue get_type(struct js_call *call)
{
    return js_from_text(call->ctx, "text/css");
}

static JSValue get_href(struct js_call *call)
{
    return js_from_str(call->ctx, sheet_of(call)->is_external ? sheet_of(call)->origin.base_url->href : STR_NULL);
}

static JSValue get_owner_node(struct js_call *call)
{
    return js_from_element(call->ctx, sheet_of(call)->owner);
}

static JSValue get_owner_rule(struct js_call *call)
{
    return js_return(call->ctx, rule_binding_of(call->ctx, sheet_of(call)->owner_rule));
}

static JSValue get_parent_sheet(struct js_call *call)
{
    const struct css_rule *rule = sheet_of(call)->owner_rule;
    return js_return(call->ctx, sheet_binding_of(call->ctx, rule ? rule->sheet : NULL));
}

static JSValue get_title(struct js_call *call)
{
    const struct element *owner = sheet_of(call)->owner;
    struct str title = owner ? element_attr(owner, ATOM_title) : STR_NULL;
    return js_from_str(call->ctx, title.length ? title : STR_NULL);
}

static JSValue get_media(struct js_call *call)
{
    return js_media_list(call->ctx, sheet_of(call), NULL);
}

static JSValue get_disabled(struct js_call *call)
{
    return JS_NewBool(call->ctx, sheet_of(call)->is_disabled);
}

static JSValue set_disabled(struct js_call *call)
{
    sheet_of(call)->is_disabled = call->args[0].boolean;
    return done_editing(call);
}

static bool refuses_access(struct js_call *call)
{
    if (sheet_of(call)->is_opaque)
        js_throw_dom(call->ctx, DOM_SECURITY_ERROR, "the rules of a style sheet from another origin can't be accessed");
    return sheet_of(call)->is_opaque;
}

static JSValue get_rules(struct js_call *call)
{
    return refuses_access(call) ? JS_EXCEPTION : js_list_view(call->ctx, &css_rule_list_interface, call->self);
}

static JSValue insert_rule(struct js_call *call)
{
    return refuses_access(call)
               ? JS_EXCEPTION
               : js_insert_rule(call->ctx, sheet_of(call), NULL, call->args[0].text, call->args[1].u32);
}

static JSValue add_rule(struct js_call *call)
{
    if (refuses_access(call))
        return JS_EXCEPTION;
    g_autofree char *text = g_strdup_printf("%.*s {%.*s}", STR_ARG(call->args[0].text), STR_ARG(call->args[1].text));
    JSValue result = js_insert_rule(call->ctx, sheet_of(call), NULL, str_from(text),
                                    call->argc > 2 ? call->args[2].u32 : sheet_of(call)->rules->len);
    return JS_IsException(result) ? result : JS_NewInt32(call->ctx, -1);
}

static JSValue delete_rule(struct js_call *call)
{
    return refuses_access(call) ? JS_EXCEPTION : js_delete_rule(call->ctx, sheet_of(call), NULL, call->args[0].u32);
}

static JSValue replace_sync(struct js_call *call)
{
    struct css_sheet *sheet = sheet_of(call);
    if (!sheet->is_constructed)
        return js_throw_dom(call->ctx, DOM_NOT_ALLOWED_ERROR, "only a constructed style sheet can be replaced");
    css_sheet_replace(sheet, call->args[0].text);
    sheet_warn_of_depth(call->scope, sheet);
    for (unsigned i = sheet->rules->len; i-- > 0;) {
        if (((struct css_rule *)sheet->rules->pdata[i])->import)
            g_ptr_array_remove_index(sheet->rules, i);
    }
    return done_editing(call);
}

static JSValue replace(struct js_call *call)
{
    return js_settled(call->ctx, JS_IsException(replace_sync(call)) ? JS_EXCEPTION : js_wrap(call->ctx, call->self));
}

static const struct js_member style_sheet_members[] = {
    { "type", get_type },
    { "href", get_href },
    { "ownerNode", get_owner_node },
    { "parentStyleSheet", get_parent_sheet },
    { "title", get_title },
    { "media", get_media, forward_to_member, .args = "v", .flags = JS_CACHED, .data = "mediaText" },
    { "disabled", get_disabled, set_disabled, .args = "b" },
    { 0 },
};

static const struct js_member css_style_sheet_members[] = {
    { "ownerRule", get_owner_rule },
    { "cssRules", get_rules, .flags = JS_CACHED },
    { "rules", get_rules, .flags = JS_CACHED },
    { "insertRule", .call = insert_rule, .args = "s|I" },
    { "deleteRule", .call = delete_rule, .args = "I" },
    { "addRule", .call = add_rule, .args = "|ssI" },
    { "removeRule", .call = delete_rule, .args = "|I" },
    { "replace", .call = replace, .args = "u", .flags = JS_PROMISED },
    { "replaceSync", .call = replace_sync, .args = "u" },
    { 0 },
};

const struct js_interface style_sheet_interface = { "StyleSheet", .members = style_sheet_members,
                                                    .size = sizeof(struct sheet_binding), .finalize = finalize_sheet };
const struct js_interface css_style_sheet_interface = { "CSSStyleSheet", &style_sheet_interface,
                                                        css_style_sheet_members, .construct = construct_sheet,
                                                        .construct_args = "|D" };

struct media_list {
    struct js_object object;
    struct css_sheet *sheet; /* one of these two, counted */
    struct css_rule *rule;
};

JSValue js_media_list(JSContext *ctx, struct css_sheet *sheet, struct css_rule *rule)
{
    struct media_list *list = js_object_new(ctx, &media_list_interface);
    list->rule = rule ? css_rule_ref(rule) : NULL;
    list->sheet = rule ? NULL : css_sheet_ref(sheet);
    return js_return(ctx, list);
}

static void finalize_media_list(JSRuntime *runtime, void *self)
{
    struct media_list *list = self;
    if (list->rule)
        css_rule_unref(list->rule);
    css_sheet_unref(list->sheet);
}

static char **media_slot(const struct media_list *list)
{
    return list->sheet ? &list->sheet->media : list->rule->import ? &list->rule->import->media : &list->rule->prelude;
}

static GPtrArray *split_queries(struct str text)
{
    GPtrArray *queries = g_ptr_array_new_null_terminated(0, g_free, true);
    CSS_TOKENIZE(in, text);
    for (bool has_more = !css_at_end(&in); has_more; has_more = css_take_delim(&in, ',')) {
        GString *query = g_string_new(NULL);
        css_media_serialize(css_source(css_take_until(&in, ',')), query);
        g_ptr_array_add(queries, g_string_free(query->len ? query : g_string_append(query, "not all"), false));
    }
    return queries;
}

static GPtrArray *queries_of(const struct js_call *call)
{
    return split_queries(str_from(*media_slot(call->self)));
}

static JSValue store_media(struct js_call *call, char *text)
{
    struct media_list *list = call->self;
    g_free(*media_slot(list));
    *media_slot(list) = text;
    sheet_edited(call->scope, list->sheet ? list->sheet : list->rule->sheet);
    return JS_UNDEFINED;
}

static JSValue get_media_text(struct js_call *call)
{
    GString *out = g_string_new(NULL);
    css_media_serialize(str_from(*media_slot(call->self)), out);
    return js_take_gstring(call->ctx, out);
}

static JSValue set_media_text(struct js_call *call)
{
    return store_media(call, str_dup(call->args[0].text));
}

static uint32_t count_media(struct js_call *call)
{
    g_autoptr(GPtrArray) queries = queries_of(call);
    return queries->len;
}

static JSValue medium_at(struct js_call *call, uint32_t index)
{
    g_autoptr(GPtrArray) queries = queries_of(call);
    return index < queries->len ? js_from_text(call->ctx, queries->pdata[index]) : JS_UNINITIALIZED;
}

/* `magic` says whether to add it, or to delete it. */
static JSValue edit_medium(struct js_call *call)
{
    g_autoptr(GPtrArray) queries = queries_of(call), given = split_queries(call->args[0].text);
    unsigned index;
    if (given->len != 1)
        return JS_UNDEFINED;
    bool is_present = g_ptr_array_find_with_equal_func(queries, given->pdata[0], g_str_equal, &index);
    if (call->magic && !is_present)
        g_ptr_array_add(queries, g_strdup(given->pdata[0]));
    else if (!call->magic && is_present)
        g_ptr_array_remove_index(queries, index);
    else if (!call->magic)
        return js_throw_dom(call->ctx, DOM_NOT_FOUND_ERROR, "the list doesn't have this medium");
    return store_media(call, queries->len ? g_strjoinv(", ", (char **)queries->pdata) : g_strdup(""));
}

static JSValue list_get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, call->interface->properties->length(call));
}

static JSValue list_get_item(struct js_call *call)
{
    JSValue item = call->interface->properties->get_index(call, call->args[0].u32);
    return JS_IsUninitialized(item) ? JS_NULL : item;
}

static const struct js_member media_list_members[] = {
    { "mediaText", get_media_text, set_media_text, .args = "e" },
    { "toString", .call = get_media_text },
    { "length", list_get_length },
    { "item", .call = list_get_item, .args = "I" },
    { "appendMedium", .call = edit_medium, .args = "s", .magic = true },
    { "deleteMedium", .call = edit_medium, .args = "s" },
    { 0 },
};

static const struct js_properties media_list_properties = { count_media, medium_at };

const struct js_interface media_list_interface = { "MediaList", .members = media_list_members,
                                                   .size = sizeof(struct media_list), .finalize = finalize_media_list,
                                                   .properties = &media_list_properties };

JSValue js_list_view(JSContext *ctx, const struct js_interface *interface, void *owner)
{
    struct list_view *view = js_object_new(ctx, interface);
    view->owner = js_ref(owner);
    return js_return(ctx, view);
}

void list_view_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct list_view *)self)->owner, mark);
}

void list_view_finalize(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct list_view *)self)->owner);
}

const struct js_member list_view_members[] = { { "length", list_get_length },
                                               { "item", .call = list_get_item, .args = "I" },
                                               { 0 } };

static uint32_t count_sheets(struct js_call *call)
{
    g_autoptr(GPtrArray) owners = style_sheets_of_tree(binding_node(((struct list_view *)call->self)->owner));
    return owners->len;
}

static JSValue js_sheet_of_element(JSContext *ctx, struct element *element)
{
    return js_return(ctx, sheet_binding_of(ctx, style_sheets_of_element(element)));
}

static JSValue sheet_at(struct js_call *call, uint32_t index)
{
    g_autoptr(GPtrArray) owners = style_sheets_of_tree(binding_node(((struct list_view *)call->self)->owner));
    return index < owners->len ? js_sheet_of_element(call->ctx, owners->pdata[index]) : JS_UNINITIALIZED;
}

static const struct js_properties sheet_list_properties = { count_sheets, sheet_at };

const struct js_interface style_sheet_list_interface = LIST_VIEW_INTERFACE("StyleSheetList", &sheet_list_properties);

static JSValue get_sheet_list(struct js_call *call)
{
    return js_list_view(call->ctx, &style_sheet_list_interface, call->self);
}

static JSValue get_adopted(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    const GPtrArray *adopted = style_sheets_adopted(call_node(call));
    g_auto(js_local) array = { ctx, JS_NewArray(ctx) };
    for (size_t i = 0; adopted && i < adopted->len; i++)
        js_push(ctx, array.value, js_return(ctx, sheet_binding_of(ctx, adopted->pdata[i])));
    return js_call_export(ctx, "tab/web/css/adopted.js", "observe", 2,
                          (JSValueConst[]){ call->this_value, array.value });
}

static bool add_adopted(JSContext *ctx, JSValueConst item, void *data)
{
    const struct sheet_binding *binding = js_unwrap(ctx, item, &css_style_sheet_interface);
    if (!binding)
        JS_ThrowTypeError(ctx, "adoptedStyleSheets takes only CSSStyleSheet objects");
    else if (!binding->sheet->is_constructed)
        js_throw_dom(ctx, DOM_NOT_ALLOWED_ERROR, "only a constructed style sheet can be adopted");
    else
        g_ptr_array_add(data, css_sheet_ref(binding->sheet));
    return binding && binding->sheet->is_constructed;
}

static JSValue set_adopted(struct js_call *call)
{
    g_autoptr(GPtrArray) adopted = g_ptr_array_new_with_free_func((GDestroyNotify)css_sheet_unref);
    if (!js_for_each(call->ctx, call->args[0].value, add_adopted, adopted))
        return JS_EXCEPTION;
    style_sheets_adopt(call_node(call), g_steal_pointer(&adopted));
    return JS_UNDEFINED;
}

const struct js_member sheet_tree_members[] = {
    { "styleSheets", get_sheet_list, .flags = JS_CACHED },
    { "adoptedStyleSheets", get_adopted, set_adopted, .args = "v" },
    { 0 },
};

static JSValue get_element_sheet(struct js_call *call)
{
    return js_sheet_of_element(call->ctx, call_element(call));
}

static JSValue get_element_disabled(struct js_call *call)
{
    const struct css_sheet *sheet = style_sheets_of_element(call_element(call));
    return JS_NewBool(call->ctx, sheet && sheet->is_disabled);
}

static JSValue set_element_disabled(struct js_call *call)
{
    struct css_sheet *sheet = style_sheets_of_element(call_element(call));
    if (sheet)
        sheet->is_disabled = call->args[0].boolean;
    sheet_edited(call->scope, sheet);
    return JS_UNDEFINED;
}

static JSValue get_link_disabled(struct js_call *call)
{
    return JS_NewBool(call->ctx, element_has_attr(call_element(call), ATOM_disabled));
}

static JSValue set_link_disabled(struct js_call *call)
{
    element_toggle_attr(call_element(call), ATOM_disabled, call->args[0].boolean);
    return JS_UNDEFINED;
}

const struct js_member link_element_members[] = { { "sheet", get_element_sheet },
                                                  { "disabled", get_link_disabled, set_link_disabled, .args = "b" },
                                                  { 0 } };
const struct js_member style_element_members[] = {
    { "sheet", get_element_sheet }, { "disabled", get_element_disabled, set_element_disabled, .args = "b" }, { 0 }
};
