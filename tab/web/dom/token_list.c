/* https://dom.spec.whatwg.org/#interface-domtokenlist. The attribute is the list. */
#include "tab/web/dom/internal.h"

enum { MAX_BYTES_SEARCHED = 256 };

struct token_list {
    struct node_view view;
    atom attribute;
    const char *supported;
    /* The attribute as it was last split, for loops over its indices. */
    char *split_text;
    size_t split_length;
    GArray *tokens;
};

JSValue token_list_get(struct js_call *call)
{
    struct token_list *list = node_view_new(call->ctx, &token_list_interface, call_node(call));
    list->attribute = (atom)call->magic;
    list->supported = call->member->data;
    return js_return(call->ctx, list);
}

JSValue token_list_set(struct js_call *call)
{
    element_set_attr(call_element(call), (atom)call->magic, call->args[0].text);
    return JS_UNDEFINED;
}

static struct str list_text(const struct js_call *call)
{
    return element_attr(as_element(view_node(call)), ((struct token_list *)call->self)->attribute);
}

static void store(const struct js_call *call, struct str text)
{
    element_set_attr(as_element(view_node(call)), ((struct token_list *)call->self)->attribute, text);
}

static bool has_token(struct str list, struct str wanted)
{
    for (struct str token; str_next_token(&list, &token);) {
        if (str_equal(token, wanted))
            return true;
    }
    return false;
}

static guint hash_token(gconstpointer token)
{
    return str_hash((struct str){ token, strcspn(token, " \t\n\f\r") });
}

static gboolean tokens_equal(gconstpointer a, gconstpointer b)
{
    size_t length = strcspn(a, " \t\n\f\r");
    return length == strcspn(b, " \t\n\f\r") && memcmp(a, b, length) == 0;
}

/* The tokens of `text`, which ends in a NUL, without repeats. */
static GArray *distinct_tokens(struct str text)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(struct str));
    g_autoptr(GHashTable) seen = text.length > MAX_BYTES_SEARCHED ? g_hash_table_new(hash_token, tokens_equal) : NULL;
    for (struct str rest = text, token; str_next_token(&rest, &token);) {
        struct str before = str_slice(text, 0, (size_t)(token.data - text.data));
        if (seen ? g_hash_table_add(seen, (gpointer)token.data) : !has_token(before, token))
            g_array_append_val(tokens, token);
    }
    return tokens;
}

static void append_token(GString *list, struct str token)
{
    if (list->len && token.length)
        g_string_append_c(list, ' ');
    str_append(list, token);
}

/* Writes the list without the tokens in `removed`, with `replacement` in their place, and with `added` at the end. */
static void rewrite(const struct js_call *call, struct str removed, struct str replacement, struct str added)
{
    struct str old = list_text(call);
    g_autoptr(GString) list = g_string_sized_new(old.length + added.length + 1);
    for (struct str rest = old, token; str_next_token(&rest, &token);)
        append_token(list, has_token(removed, token) ? replacement : token);
    append_token(list, added);
    g_autoptr(GArray) tokens = distinct_tokens(str_from_gstring(list));
    g_autoptr(GString) result = g_string_sized_new(list->len);
    for (guint i = 0; i < tokens->len; i++)
        append_token(result, g_array_index(tokens, struct str, i));
    if (old.data || result->len)
        store(call, str_from_gstring(result));
}

static bool check_token(const struct js_call *call, struct str token)
{
    bool has_space = false;
    for (size_t i = 0; i < token.length; i++)
        has_space |= is_ascii_space(token.data[i]);
    if (token.length && !has_space)
        return true;
    js_throw_dom(call->ctx, has_space ? DOM_INVALID_CHARACTER_ERROR : DOM_SYNTAX_ERROR,
                 "Failed to execute '%s' on 'DOMTokenList': The token '%.*s' %s.", call->member->name, STR_ARG(token),
                 has_space ? "contains whitespace" : "is empty");
    return false;
}

/* `magic` is true for add(). */
static JSValue add_or_remove(struct js_call *call)
{
    g_autoptr(GString) tokens = g_string_new(NULL);
    for (int i = 0; i < call->argc; i++) {
        g_auto(js_text) token = js_to_text(call->ctx, call->argv[i]);
        if (!token.text.data || !check_token(call, token.text))
            return JS_EXCEPTION;
        append_token(tokens, token.text);
    }
    struct str given = str_from_gstring(tokens);
    rewrite(call, call->magic ? STR_NULL : given, STR_NULL, call->magic ? given : STR_NULL);
    return JS_UNDEFINED;
}

static JSValue toggle(struct js_call *call)
{
    struct str token = call->args[0].text;
    if (!check_token(call, token))
        return JS_EXCEPTION;
    bool has = has_token(list_text(call), token);
    bool wants = call->argc > 1 && !JS_IsUndefined(call->argv[1]) ? call->args[1].boolean : !has;
    if (has != wants)
        rewrite(call, has ? token : STR_NULL, STR_NULL, has ? STR_NULL : token);
    return JS_NewBool(call->ctx, wants);
}

static JSValue replace(struct js_call *call)
{
    if (!check_token(call, call->args[0].text) || !check_token(call, call->args[1].text))
        return JS_EXCEPTION;
    if (!has_token(list_text(call), call->args[0].text))
        return JS_FALSE;
    rewrite(call, call->args[0].text, call->args[1].text, STR_NULL);
    return JS_TRUE;
}

static JSValue contains(struct js_call *call)
{
    return JS_NewBool(call->ctx, has_token(list_text(call), call->args[0].text));
}

static JSValue supports(struct js_call *call)
{
    const char *supported = ((struct token_list *)call->self)->supported;
    if (!supported)
        return JS_ThrowTypeError(call->ctx, "This DOMTokenList has no supported tokens.");
    return JS_NewBool(call->ctx, str_has_token_nocase(str_from(supported), call->args[0].text.data));
}

static void forget_tokens(struct token_list *list)
{
    g_free(list->split_text);
    g_clear_pointer(&list->tokens, g_array_unref);
}

static const GArray *tokens_of(const struct js_call *call)
{
    struct token_list *list = call->self;
    struct str text = list_text(call);
    if (!list->tokens || !str_equal(text, (struct str){ list->split_text, list->split_length })) {
        forget_tokens(list);
        list->split_text = str_dup(text);
        list->split_length = text.length;
        list->tokens = distinct_tokens((struct str){ list->split_text, text.length });
    }
    return list->tokens;
}

static uint32_t count_tokens(struct js_call *call)
{
    return tokens_of(call)->len;
}

static JSValue token_at(struct js_call *call, uint32_t index)
{
    const GArray *tokens = tokens_of(call);
    return index < tokens->len ? js_from_str(call->ctx, g_array_index(tokens, struct str, index)) : JS_UNINITIALIZED;
}

static void finalize(JSRuntime *runtime, void *self)
{
    forget_tokens(self);
    node_view_finalize(runtime, self);
}

static JSValue get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, count_tokens(call));
}

static JSValue item(struct js_call *call)
{
    JSValue token = token_at(call, call->args[0].u32);
    return JS_IsUninitialized(token) ? JS_NULL : token;
}

static JSValue get_value(struct js_call *call)
{
    struct str text = list_text(call);
    return js_from_str(call->ctx, text.data ? text : STR(""));
}

static JSValue set_value(struct js_call *call)
{
    store(call, call->args[0].text);
    return JS_UNDEFINED;
}

static const struct js_member members[] = {
    { "length", .get = get_length },
    { "value", .get = get_value, .set = set_value, .args = "s" },
    { "item", .call = item, .args = "I" },
    { "contains", .call = contains, .args = "s" },
    { "add", .call = add_or_remove, .magic = true },
    { "remove", .call = add_or_remove },
    { "toggle", .call = toggle, .args = "s|b" },
    { "replace", .call = replace, .args = "ss" },
    { "supports", .call = supports, .args = "s" },
    { "toString", .call = get_value },
    { 0 },
};

static const struct js_properties properties = { count_tokens, .get_index = token_at };

const struct js_interface token_list_interface = {
    "DOMTokenList",
    NULL,
    members,
    sizeof(struct token_list),
    .mark = node_view_mark,
    .finalize = finalize,
    .properties = &properties,
    .flags = JS_LIST,
};
