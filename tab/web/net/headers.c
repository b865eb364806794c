/* https://fetch.spec.whatwg.org/#headers-class */
#include "tab/net/cors.h"
#include "tab/web/net/private.h"

JSValue js_from_header(JSContext *ctx, const char *bytes)
{
    return bytes ? js_take_text(ctx, http_bytes_to_text(bytes)) : JS_NULL;
}

char *normalize_method(struct str method)
{
    g_autofree char *text = str_dup(method);
    return str_has_token_nocase(STR("delete get head options post put"), text) ? g_ascii_strup(text, -1)
                                                                               : g_steal_pointer(&text);
}

struct headers_object *headers_object_new(JSContext *ctx, enum headers_guard guard, const struct headers *list)
{
    struct headers_object *headers = js_object_new(ctx, &headers_interface);
    headers->guard = guard;
    headers_append_all(&headers->list, list);
    return headers;
}

static bool check_name(JSContext *ctx, struct str name)
{
    if (!http_is_token(name))
        JS_ThrowTypeError(ctx, "'%.*s' is not a valid header name", STR_ARG(name));
    return http_is_token(name);
}

enum change { APPEND, SET, DELETE };

static bool is_guarded(const struct headers_object *headers, struct str name, const char *value)
{
    if (headers->guard == GUARD_NO_CORS)
        return value && !cors_is_safelisted_request_header(name.data, value);
    if (headers->guard == GUARD_RESPONSE)
        return str_is_nocase(name, "set-cookie") || str_is_nocase(name, "set-cookie2");
    return headers->guard == GUARD_REQUEST && cors_is_forbidden_request_header(name);
}

static bool change_header(JSContext *ctx, struct headers_object *headers, enum change change, struct str name,
                          struct str text)
{
    g_autofree char *value = change == DELETE ? NULL : http_text_to_bytes(http_trim(text));
    if (!check_name(ctx, name))
        return false;
    if (change != DELETE && (!value || !http_is_header_value(str_from(value)))) {
        JS_ThrowTypeError(ctx, "the value of the header %s is not valid", name.data);
        return false;
    }
    if (headers->guard == GUARD_IMMUTABLE) {
        JS_ThrowTypeError(ctx, "these headers are immutable");
        return false;
    }
    if (is_guarded(headers, name, value))
        return true;
    headers_fini(&headers->sorted);
    if (change == APPEND)
        headers_append(&headers->list, name, str_from(value));
    else if (change == SET)
        headers_set(&headers->list, name.data, value);
    else
        headers_remove(&headers->list, name.data);
    return true;
}

static bool add_pair(JSContext *ctx, void *headers, JSValueConst name, JSValueConst value)
{
    g_auto(js_text) name_text = js_to_text(ctx, name);
    g_auto(js_text) value_text = name_text.text.data ? js_to_text(ctx, value) : (js_text){ 0 };
    return value_text.text.data && change_header(ctx, headers, APPEND, name_text.text, value_text.text);
}

bool headers_object_fill(JSContext *ctx, struct headers_object *headers, JSValueConst init)
{
    if (JS_IsObject(init))
        return for_each_init_pair(ctx, init, add_pair, headers);
    if (!JS_IsUndefined(init) && !JS_IsException(init))
        JS_ThrowTypeError(ctx, "headers must be an object or a sequence of pairs");
    return JS_IsUndefined(init);
}

static JSValue headers_construct(struct js_call *call)
{
    struct headers_object *headers = js_construct(call);
    return headers ? return_if(call->ctx, headers, headers_object_fill(call->ctx, headers, call->args[0].value))
                   : JS_EXCEPTION;
}

static JSValue headers_change(struct js_call *call)
{
    struct str value = call->magic == DELETE ? STR_NULL : call->args[1].text;
    return change_header(call->ctx, call->self, call->magic, call->args[0].text, value) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue headers_read(struct js_call *call)
{
    if (!check_name(call->ctx, call->args[0].text))
        return JS_EXCEPTION;
    g_autofree char *value = headers_get_joined(&((struct headers_object *)call->self)->list, call->args[0].text.data);
    return call->magic ? JS_NewBool(call->ctx, value != NULL) : js_from_header(call->ctx, value);
}

static JSValue headers_get_set_cookie(struct js_call *call)
{
    const struct headers *list = &((struct headers_object *)call->self)->list;
    JSValue values = JS_NewArray(call->ctx);
    for (unsigned i = 0; i < list->count; i++)
        if (g_ascii_strcasecmp(list->items[i].name, "set-cookie") == 0)
            js_push(call->ctx, values, js_from_header(call->ctx, list->items[i].value));
    return values;
}

static int compare_names(const void *a, const void *b, void *unused)
{
    return g_ascii_strcasecmp(((const struct header *)a)->name, ((const struct header *)b)->name);
}

void headers_sort_and_combine(const struct headers *list, struct headers *sorted)
{
    g_autofree struct header *items = g_memdup2(list->items, list->count * sizeof *items);
    g_qsort_with_data(items, (int)list->count, sizeof *items, compare_names, NULL);
    for (unsigned i = 0; i < list->count;) {
        g_autofree char *name = g_ascii_strdown(items[i].name, -1);
        g_autoptr(GString) value = g_string_new(items[i++].value);
        for (; i < list->count && g_ascii_strcasecmp(items[i].name, name) == 0 && !g_str_equal(name, "set-cookie"); i++)
            g_string_append_printf(value, ", %s", items[i].value);
        headers_append(sorted, str_from(name), str_from_gstring(value));
    }
}

static bool headers_pair_at(struct js_call *call, uint32_t index, JSValue pair[2])
{
    struct headers_object *headers = call->self;
    if (headers->sorted.count == 0)
        headers_sort_and_combine(&headers->list, &headers->sorted);
    if (index >= headers->sorted.count)
        return false;
    pair[0] = js_from_text(call->ctx, headers->sorted.items[index].name);
    pair[1] = js_from_header(call->ctx, headers->sorted.items[index].value);
    return true;
}

static void headers_finalize(JSRuntime *runtime, void *self)
{
    struct headers_object *headers = self;
    headers_fini(&headers->list);
    headers_fini(&headers->sorted);
}

static const struct js_member headers_members[] = {
    { "append", .call = headers_change, .args = "ss", .magic = APPEND },
    { "delete", .call = headers_change, .args = "s", .magic = DELETE },
    { "get", .call = headers_read, .args = "s" },
    { "getSetCookie", .call = headers_get_set_cookie },
    { "has", .call = headers_read, .args = "s", .magic = true },
    { "set", .call = headers_change, .args = "ss", .magic = SET },
    { 0 },
};

const struct js_interface headers_interface = {
    "Headers",
    .members = headers_members,
    .size = sizeof(struct headers_object),
    .construct = headers_construct,
    .construct_args = "|v",
    .finalize = headers_finalize,
    .pair_at = headers_pair_at,
};
