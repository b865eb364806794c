/* tab/web/html/reflect.h: rows for members that mirror an attribute. The attribute is the member's name in lower case,
 * unless the row's `magic` is an atom.
 * https://html.spec.whatwg.org/multipage/common-dom-interfaces.html#reflect */
#pragma once

#include "tab/web/dom/collection.h"

js_function reflect_get_string, reflect_set_string, reflect_get_url, reflect_get_action;
js_function reflect_get_boolean, reflect_set_boolean, reflect_get_integer, reflect_set_integer, reflect_set_number;
js_function reflect_get_keyword, reflect_get_element;

struct reflected_integer {
    int32_t fallback, minimum, maximum;
    bool refuses_less; /* setting it below the minimum throws */
};

struct reflected_keywords {
    const char *keywords;          /* separated by spaces */
    const char *missing, *invalid; /* what an absent and an unknown value mean; NULL is null */
    const char *empty;             /* if not NULL, what an empty value means */
};

/* The keyword that the attribute stands for, or STR_NULL. */
struct str reflected_keyword(const struct element *element, atom name, const struct reflected_keywords *keywords);

/* The element whose id an attribute such as `popovertarget` holds, or NULL. */
struct element *reflected_element(const struct element *element, atom name);

#define REFLECT_ROW(name, getter, setter, type, ...) { name, .get = getter, .set = setter, .args = type, __VA_ARGS__ }
#define STRING(name) REFLECT_ROW(name, reflect_get_string, reflect_set_string, "s", )
#define STRING_AS(name, attribute) REFLECT_ROW(name, reflect_get_string, reflect_set_string, "s", .magic = (attribute))
#define STRING_OR_EMPTY(name) REFLECT_ROW(name, reflect_get_string, reflect_set_string, "e", )
#define URL(name) REFLECT_ROW(name, reflect_get_url, reflect_set_string, "u", )
#define ACTION(name) REFLECT_ROW(name, reflect_get_action, reflect_set_string, "u", )
#define BOOLEAN(name) BOOLEAN_AS(name, ATOM_NULL)
#define BOOLEAN_AS(name, attribute) \
    REFLECT_ROW(name, reflect_get_boolean, reflect_set_boolean, "b", .magic = (attribute))
#define INTEGER(name, ...)                                           \
    REFLECT_ROW(name, reflect_get_integer, reflect_set_integer, "i", \
                .data = &(const struct reflected_integer){ __VA_ARGS__ })
#define UNSIGNED(name, fallback) INTEGER(name, fallback, 0, INT32_MAX)
#define KEYWORD(name, keywords) REFLECT_ROW(name, reflect_get_keyword, reflect_set_string, "s", .data = &(keywords))
#define NULLABLE_KEYWORD(name, keywords) \
    REFLECT_ROW(name, reflect_get_keyword, reflect_set_string, "S", .data = &(keywords))
