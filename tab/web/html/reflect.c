#include "tab/web/html/reflect.h"

#include "base/url/url.h"
#include "tab/html/microsyntax.h"

static atom attribute_of(const struct js_call *call)
{
    return call->magic ? (atom)call->magic : atom_intern_lower(str_from(call->member->name));
}

static struct str value_of(const struct js_call *call)
{
    return element_attr(call_element(call), attribute_of(call));
}

static JSValue set_value(const struct js_call *call, struct str value)
{
    element_set_attr(call_element(call), attribute_of(call), value);
    return JS_UNDEFINED;
}

JSValue reflect_get_string(struct js_call *call)
{
    struct str value = value_of(call);
    return js_from_str(call->ctx, value.data ? value : STR(""));
}

JSValue reflect_set_string(struct js_call *call)
{
    return set_value(call, call->args[0].text);
}

JSValue reflect_get_url(struct js_call *call)
{
    struct str value = value_of(call);
    g_autoptr(url_auto) url = value.data ? document_resolve_url(call_document(call), value) : NULL;
    return url ? js_from_str(call->ctx, url->href) : reflect_get_string(call);
}

JSValue reflect_get_action(struct js_call *call)
{
    return value_of(call).length ? reflect_get_url(call) : js_from_str(call->ctx, call_document(call)->url->href);
}

JSValue reflect_get_boolean(struct js_call *call)
{
    return JS_NewBool(call->ctx, value_of(call).data != NULL);
}

JSValue reflect_set_boolean(struct js_call *call)
{
    return set_value(call, call->args[0].boolean ? STR("") : STR_NULL);
}

JSValue reflect_get_integer(struct js_call *call)
{
    const struct reflected_integer *range = call->member->data;
    int32_t value;
    bool is_given = html_parse_integer(value_of(call), &value) && value >= range->minimum;
    return JS_NewInt32(call->ctx, is_given ? MIN(value, range->maximum) : range->fallback);
}

JSValue reflect_set_integer(struct js_call *call)
{
    const struct reflected_integer *range = call->member->data;
    int32_t value = call->args[0].i32;
    if (value < range->minimum && range->refuses_less)
        return js_throw_dom(call->ctx, DOM_INDEX_SIZE_ERROR, "'%s' must be at least %d.", call->member->name,
                            range->minimum);
    char digits[16];
    g_snprintf(digits, sizeof digits, "%d", value < 0 && range->minimum >= 0 ? range->fallback : value);
    return set_value(call, str_from(digits));
}

JSValue reflect_set_number(struct js_call *call)
{
    g_auto(js_text) digits = js_to_text(call->ctx, JS_NewFloat64(call->ctx, call->args[0].number));
    return digits.text.data ? set_value(call, digits.text) : JS_EXCEPTION;
}

struct str reflected_keyword(const struct element *element, atom name, const struct reflected_keywords *keywords)
{
    struct str value = element_attr(element, name);
    if (!value.data)
        return str_from(keywords->missing);
    for (struct str rest = str_from(keywords->keywords), keyword; str_next_token(&rest, &keyword);) {
        if (str_equal_nocase(value, keyword))
            return keyword;
    }
    return str_from(!value.length && keywords->empty ? keywords->empty : keywords->invalid);
}

JSValue reflect_get_keyword(struct js_call *call)
{
    return js_from_str(call->ctx, reflected_keyword(call_element(call), attribute_of(call), call->member->data));
}

struct element *reflected_element(const struct element *element, atom name)
{
    struct str id = element_attr(element, name);
    return id.length ? node_element_by_id(node_root(&element->node), id) : NULL;
}

JSValue reflect_get_element(struct js_call *call)
{
    return js_from_element(call->ctx, reflected_element(call_element(call), attribute_of(call)));
}
