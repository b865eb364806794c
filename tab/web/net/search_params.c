/* https://url.spec.whatwg.org/#interface-urlsearchparams */
#include "tab/web/net/entries.h"
#include "tab/web/net/private.h"

struct search_params {
    struct form_data list;
    bool has_changed;
};

struct search_params *search_params_new(JSContext *ctx)
{
    return entries_init(js_object_new(ctx, &search_params_interface));
}

void search_params_parse(struct search_params *params, struct str query)
{
    entries_clear(object_runtime(params), &params->list);
    entries_parse_query(&params->list, query);
    params->has_changed = false;
}

bool search_params_take_change(struct search_params *params)
{
    bool has_changed = params->has_changed;
    params->has_changed = false;
    return has_changed;
}

GString *search_params_serialize(const struct search_params *params)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < params->list.entries->len; i++) {
        const struct form_data_entry *entry = entry_at(&params->list, i);
        url_form_append(text, str_from_gstring(entry->name), str_from_gstring(entry->value));
    }
    return text;
}

struct pair_walk {
    pair_adder *add;
    void *target;
};

static bool collect_item(JSContext *ctx, JSValueConst item, void *array)
{
    js_push(ctx, *(JSValue *)array, JS_DupValue(ctx, item));
    return true;
}

static bool visit_pair(JSContext *ctx, JSValueConst item, void *data)
{
    const struct pair_walk *walk = data;
    g_auto(js_local) pair = { ctx, JS_NewArray(ctx) };
    int64_t length = 0;
    if (JS_IsObject(item) &&
        (!js_for_each(ctx, item, collect_item, &pair.value) || JS_GetLength(ctx, pair.value, &length)))
        return false;
    if (length != 2) {
        JS_ThrowTypeError(ctx, "each item must be a pair of a name and a value");
        return false;
    }
    g_auto(js_local) name = { ctx, JS_GetPropertyUint32(ctx, pair.value, 0) },
                     value = { ctx, JS_GetPropertyUint32(ctx, pair.value, 1) };
    return walk->add(ctx, walk->target, name.value, value.value);
}

static bool for_each_property(JSContext *ctx, JSValueConst record, pair_adder *add, void *target)
{
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &keys, &count, record, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        g_auto(js_local) name = { ctx, JS_AtomToString(ctx, keys[i].atom) },
                         value = { ctx, JS_GetProperty(ctx, record, keys[i].atom) };
        ok = !JS_IsException(value.value) && add(ctx, target, name.value, value.value);
    }
    JS_FreePropertyEnum(ctx, keys, count);
    return ok;
}

bool for_each_init_pair(JSContext *ctx, JSValueConst init, pair_adder *add, void *target)
{
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) },
                     symbol = { ctx, js_dict_get(ctx, global.value, "Symbol") };
    g_auto(js_local) key = { ctx, js_dict_get(ctx, symbol.value, "iterator") };
    JSAtom iterator = JS_ValueToAtom(ctx, key.value);
    g_auto(js_local) method = { ctx, JS_GetProperty(ctx, init, iterator) };
    JS_FreeAtom(ctx, iterator);
    if (JS_IsException(method.value))
        return false;
    return js_is_nullish(method.value) ? for_each_property(ctx, init, add, target)
                                       : js_for_each(ctx, init, visit_pair, &(struct pair_walk){ add, target });
}

static bool add_pair(JSContext *ctx, void *list, JSValueConst name, JSValueConst value)
{
    g_auto(js_text) name_text = js_to_text(ctx, name);
    g_auto(js_text) value_text = name_text.text.data ? js_to_text(ctx, value) : (js_text){ 0 };
    if (value_text.text.data)
        form_data_append(list, name_text.text, value_text.text);
    return value_text.text.data;
}

static bool fill(JSContext *ctx, struct search_params *params, JSValueConst init)
{
    if (JS_IsObject(init))
        return for_each_init_pair(ctx, init, add_pair, params);
    if (JS_IsUndefined(init))
        return true;
    g_auto(js_text) query = js_to_usv_text(ctx, init);
    entries_parse_query(&params->list, str_slice(query.text, str_has_prefix(query.text, "?"), query.text.length));
    return query.text.data;
}

static JSValue params_construct(struct js_call *call)
{
    struct search_params *params = entries_init(js_construct(call));
    return params ? return_if(call->ctx, params, fill(call->ctx, params, call->args[0].value)) : JS_EXCEPTION;
}

static struct form_data *changing(struct js_call *call)
{
    struct search_params *params = call->self;
    params->has_changed = true;
    return &params->list;
}

static JSValue params_append(struct js_call *call)
{
    form_data_append(changing(call), call->args[0].text, call->args[1].text);
    return JS_UNDEFINED;
}

static JSValue params_set(struct js_call *call)
{
    params_append(call);
    entries_replace_namesakes(JS_GetRuntime(call->ctx), call->self);
    return JS_UNDEFINED;
}

static JSValue params_delete(struct js_call *call)
{
    changing(call);
    return entries_delete(call);
}

/* UTF-16 orders what is beyond the basic plane before U+E000, and UTF-8 after U+FFFF. */
static int utf16_rank(unsigned char byte)
{
    return byte == 0xEE || byte == 0xEF ? byte + 0x10 : byte;
}

static int compare_names(const void *first, const void *second)
{
    const GString *a = ((const struct form_data_entry *)first)->name,
                  *b = ((const struct form_data_entry *)second)->name;
    for (size_t i = 0; i < a->len && i < b->len; i++)
        if (a->str[i] != b->str[i])
            return utf16_rank(a->str[i]) - utf16_rank(b->str[i]);
    return (a->len > b->len) - (a->len < b->len);
}

static JSValue params_sort(struct js_call *call)
{
    g_array_sort(changing(call)->entries, compare_names);
    return JS_UNDEFINED;
}

static JSValue params_get_size(struct js_call *call)
{
    return JS_NewUint32(call->ctx, ((struct form_data *)call->self)->entries->len);
}

static JSValue params_to_string(struct js_call *call)
{
    return js_take_gstring(call->ctx, search_params_serialize(call->self));
}

static const struct js_member params_members[] = {
    { "size", .get = params_get_size },
    { "append", .call = params_append, .args = "ss" },
    { "delete", .call = params_delete, .args = "u|u" },
    { "get", .call = entries_get, .args = "u" },
    { "getAll", .call = entries_get_all, .args = "u" },
    { "has", .call = entries_has, .args = "u|u" },
    { "set", .call = params_set, .args = "ss" },
    { "sort", .call = params_sort },
    { "toString", .call = params_to_string },
    { 0 },
};

const struct js_interface search_params_interface = {
    "URLSearchParams",
    .members = params_members,
    .size = sizeof(struct search_params),
    .construct = params_construct,
    .construct_args = "|v",
    .finalize = entries_finalize,
    .pair_at = entries_pair_at,
};
