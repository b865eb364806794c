/* https://www.w3.org/TR/1999/REC-xpath-19991116/#corelib */
#include "tab/dom/document.h"
#include "tab/dom/xpath/internal.h"

#include <math.h>

#define FUNCTION(name) static xpath_value name(const struct xpath_context *context, xpath_value *args, guint count)

static struct str text_of(const xpath_value *value)
{
    return str_from_gstring(value->string);
}

FUNCTION(last)
{
    return xpath_number(context->size);
}

FUNCTION(position)
{
    return xpath_number(context->position);
}

FUNCTION(count_nodes)
{
    return xpath_number(xpath_count(args));
}

static void add_by_ids(xpath_value *nodes, const struct node *root, struct str ids)
{
    for (struct str id; str_next_token(&ids, &id);) {
        struct element *element = node_element_by_id(root, id);
        if (element)
            xpath_add(nodes, (struct xpath_item){ &element->node, 0 });
    }
}

FUNCTION(by_id)
{
    xpath_value nodes = { XPATH_NODES };
    const struct node *root = node_root(context->item.node);
    for (guint i = 0; i < xpath_count(args); i++) {
        g_auto(xpath_value) ids = xpath_item_string(xpath_item_at(args, i));
        add_by_ids(&nodes, root, text_of(&ids));
    }
    xpath_convert(args, XPATH_STRING);
    add_by_ids(&nodes, root, text_of(args));
    xpath_sort(&nodes);
    return nodes;
}

static struct attribute name_of_first(const xpath_value *nodes)
{
    struct xpath_item item = xpath_count(nodes) ? xpath_item_at(nodes, 0) : (struct xpath_item){ 0 };
    const struct element *element = as_element(item.node);
    if (item.attribute)
        return *xpath_item_attribute(item);
    if (element)
        return (struct attribute){ element->name, element->ns, .qualified_name = element_qualified_name(element) };
    atom target = as_character_data(item.node) ? as_character_data(item.node)->target : ATOM_NULL;
    return (struct attribute){ target, .qualified_name = target };
}

FUNCTION(local_name)
{
    return xpath_string(atom_str(name_of_first(args).name));
}

FUNCTION(namespace_uri)
{
    return xpath_string(atom_str(name_of_first(args).ns));
}

FUNCTION(qualified_name)
{
    return xpath_string(atom_str(name_of_first(args).qualified_name));
}

/* The signature has done the converting. */
FUNCTION(first_argument)
{
    xpath_value value = args[0];
    args[0] = xpath_number(0);
    return value;
}

FUNCTION(concat)
{
    for (guint i = 1; i < count; i++)
        str_append(args[0].string, text_of(&args[i]));
    return first_argument(context, args, count);
}

static const char *find_second_in_first(const xpath_value *args)
{
    return memmem(args[0].string->str, args[0].string->len, args[1].string->str, args[1].string->len);
}

FUNCTION(starts_with)
{
    return xpath_boolean(str_has_prefix(text_of(args), args[1].string->str));
}

FUNCTION(contains)
{
    return xpath_boolean(find_second_in_first(args));
}

FUNCTION(substring_before)
{
    const char *found = find_second_in_first(args);
    return xpath_string(str_slice(text_of(args), 0, found ? (size_t)(found - args->string->str) : 0));
}

FUNCTION(substring_after)
{
    const char *found = find_second_in_first(args);
    size_t start = found ? (size_t)(found - args->string->str) + args[1].string->len : args->string->len;
    return xpath_string(str_slice(text_of(args), start, args->string->len));
}

/* Takes one character off the front of `rest`. */
static bool next_character(struct str *rest, struct str *character)
{
    if (!rest->length)
        return false;
    size_t length = MIN((size_t)(g_utf8_next_char(rest->data) - rest->data), rest->length);
    *character = str_slice(*rest, 0, length);
    *rest = str_slice(*rest, length, rest->length);
    return true;
}

static double round_half_up(double number)
{
    return copysign(floor(number + 0.5), number);
}

FUNCTION(substring)
{
    double start = round_half_up(args[1].number), end = count > 2 ? start + round_half_up(args[2].number) : INFINITY;
    xpath_value result = xpath_string(STR(""));
    struct str rest = text_of(args), character;
    for (guint at = 1; next_character(&rest, &character); at++) {
        if (at >= start && at < end)
            str_append(result.string, character);
    }
    return result;
}

FUNCTION(string_length)
{
    return xpath_number((double)g_utf8_strlen(args->string->str, (gssize)args->string->len));
}

FUNCTION(normalize_space)
{
    xpath_value result = xpath_string(STR(""));
    str_append_collapsed(result.string, text_of(args));
    return result;
}

FUNCTION(translate)
{
    xpath_value result = xpath_string(STR(""));
    for (struct str rest = text_of(args), character; next_character(&rest, &character);) {
        struct str from = text_of(&args[1]), to = text_of(&args[2]), candidate, replacement = STR("");
        bool found = false;
        while (!found && next_character(&from, &candidate)) {
            found = str_equal(candidate, character);
            if (!next_character(&to, &replacement))
                replacement = STR("");
        }
        str_append(result.string, found ? replacement : character);
    }
    return result;
}

FUNCTION(negation)
{
    return xpath_boolean(!args->number);
}

FUNCTION(always_true)
{
    return xpath_boolean(true);
}

FUNCTION(always_false)
{
    return xpath_boolean(false);
}

FUNCTION(lang)
{
    for (const struct node *node = context->item.node; node; node = node->parent) {
        struct str language =
            node_is_element(node) ? element_attr_ns(as_element(node), ATOM_NS_XML, ATOM_lang) : STR_NULL;
        size_t length = args->string->len;
        if (language.data) {
            return xpath_boolean(
                str_has_prefix_nocase(language, args->string->str) &&
                (language.length == length || (language.length > length && language.data[length] == '-')));
        }
    }
    return xpath_boolean(false);
}

FUNCTION(sum)
{
    double total = 0;
    for (guint i = 0; i < xpath_count(args); i++) {
        xpath_value value = xpath_item_string(xpath_item_at(args, i));
        xpath_convert(&value, XPATH_NUMBER);
        total += value.number;
    }
    return xpath_number(total);
}

FUNCTION(round_down)
{
    return xpath_number(floor(args->number));
}

FUNCTION(round_up)
{
    return xpath_number(ceil(args->number));
}

FUNCTION(round_nearest)
{
    return xpath_number(round_half_up(args->number));
}

static const struct xpath_function functions[] = {
    { "last", "", XPATH_NUMBER, last, .uses_position = true },
    { "position", "", XPATH_NUMBER, position, .uses_position = true },
    { "count", "N", XPATH_NUMBER, count_nodes },
    { "id", "v", XPATH_NODES, by_id },
    { "local-name", ".N", XPATH_STRING, local_name },
    { "namespace-uri", ".N", XPATH_STRING, namespace_uri },
    { "name", ".N", XPATH_STRING, qualified_name },
    { "string", ".s", XPATH_STRING, first_argument },
    { "concat", "ss*", XPATH_STRING, concat },
    { "starts-with", "ss", XPATH_BOOLEAN, starts_with },
    { "contains", "ss", XPATH_BOOLEAN, contains },
    { "substring-before", "ss", XPATH_STRING, substring_before },
    { "substring-after", "ss", XPATH_STRING, substring_after },
    { "substring", "sn|n", XPATH_STRING, substring },
    { "string-length", ".s", XPATH_NUMBER, string_length },
    { "normalize-space", ".s", XPATH_STRING, normalize_space },
    { "translate", "sss", XPATH_STRING, translate },
    { "boolean", "b", XPATH_BOOLEAN, first_argument },
    { "not", "b", XPATH_BOOLEAN, negation },
    { "true", "", XPATH_BOOLEAN, always_true },
    { "false", "", XPATH_BOOLEAN, always_false },
    { "lang", "s", XPATH_BOOLEAN, lang },
    { "number", ".n", XPATH_NUMBER, first_argument },
    { "sum", "N", XPATH_NUMBER, sum },
    { "floor", "n", XPATH_NUMBER, round_down },
    { "ceiling", "n", XPATH_NUMBER, round_up },
    { "round", "n", XPATH_NUMBER, round_nearest },
};

const struct xpath_function *xpath_find_function(struct str name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (str_is(name, functions[i].name))
            return &functions[i];
    }
    return NULL;
}

static void convert_arguments(const char *letter, xpath_value *args, guint count)
{
    for (guint i = 0; i < count; i++) {
        letter += *letter == '|' || *letter == '.';
        char kind = *letter == '*' ? letter[-1] : *letter++;
        if (kind == 's' || kind == 'n' || kind == 'b')
            xpath_convert(&args[i], kind == 's' ? XPATH_STRING : kind == 'n' ? XPATH_NUMBER : XPATH_BOOLEAN);
    }
}

xpath_value xpath_call(const struct xpath_expression *call, const struct xpath_context *context)
{
    guint count = 0;
    for (const struct xpath_expression *argument = call->list; argument; argument = argument->next)
        count++;
    g_autofree xpath_value *args = g_new(xpath_value, count + 1);
    xpath_value *next = args;
    for (const struct xpath_expression *argument = call->list; argument; argument = argument->next)
        *next++ = xpath_eval(argument, context);
    if (count == 0 && call->function->signature[0] == '.') {
        args[count++] = (xpath_value){ XPATH_NODES };
        xpath_add(args, context->item);
    }
    convert_arguments(call->function->signature, args, count);
    xpath_value result = call->function->call(context, args, count);
    for (guint i = 0; i < count; i++)
        xpath_value_clear(&args[i]);
    return result;
}
