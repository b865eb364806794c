/* XPath's four types of value. */
#include "tab/dom/attr.h"
#include "tab/dom/xpath/internal.h"

#include <math.h>

enum { MAX_ITEMS_SORTED_BY_COMPARING = 32 };

void xpath_value_clear(xpath_value *value)
{
    if (value->string)
        g_string_free(value->string, TRUE);
    g_clear_pointer(&value->items, g_array_unref);
    value->string = NULL;
}

xpath_value xpath_string(struct str text)
{
    return (xpath_value){ XPATH_STRING, .string = g_string_new_len(text.data, (gssize)text.length) };
}

const struct attribute *xpath_item_attribute(struct xpath_item item)
{
    return item.attribute ? &as_element(item.node)->attributes[item.attribute - 1] : NULL;
}

struct node *xpath_item_node(struct xpath_item item)
{
    return item.attribute ? &element_attr_node(as_element(item.node), xpath_item_attribute(item))->node : item.node;
}

xpath_value xpath_item_string(struct xpath_item item)
{
    if (item.attribute)
        return xpath_string(xpath_item_attribute(item)->value);
    xpath_value value = xpath_string(as_attr(item.node) ? attr_value(as_attr(item.node)) : STR(""));
    node_append_text_content(item.node, value.string);
    return value;
}

void xpath_add(xpath_value *nodes, struct xpath_item item)
{
    if (!nodes->items)
        nodes->items = g_array_new(FALSE, FALSE, sizeof item);
    g_array_append_val(nodes->items, item);
}

static gint compare_items(gconstpointer left, gconstpointer right, gpointer ranks)
{
    const struct xpath_item *a = left, *b = right;
    if (a->node == b->node)
        return (a->attribute > b->attribute) - (a->attribute < b->attribute);
    if (a->node == b->node->parent || b->node == a->node->parent)
        return a->node == b->node->parent ? -1 : 1;
    if (ranks)
        return g_hash_table_lookup(ranks, a->node) < g_hash_table_lookup(ranks, b->node) ? -1 : 1;
    return node_precedes(a->node, b->node) ? -1 : 1;
}

/* Comparing two nodes costs as much as they are far apart, so many are ranked by one walk of their tree. */
static GHashTable *rank_nodes(const xpath_value *nodes)
{
    GHashTable *ranks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < xpath_count(nodes); i++)
        g_hash_table_insert(ranks, xpath_item_at(nodes, i).node, NULL);
    guint rank = 0;
    for (struct node *node = node_root(xpath_item_at(nodes, 0).node); node; node = node_following(node, NULL)) {
        if (g_hash_table_contains(ranks, node))
            g_hash_table_insert(ranks, node, GUINT_TO_POINTER(++rank));
    }
    return ranks;
}

void xpath_sort(xpath_value *nodes)
{
    guint count = xpath_count(nodes), sorted = 1;
    struct xpath_item *items = count ? &g_array_index(nodes->items, struct xpath_item, 0) : NULL;
    while (sorted < count && compare_items(&items[sorted - 1], &items[sorted], NULL) < 0)
        sorted++;
    if (sorted >= count)
        return;
    g_autoptr(GHashTable) ranks = count > MAX_ITEMS_SORTED_BY_COMPARING ? rank_nodes(nodes) : NULL;
    g_array_sort_with_data(nodes->items, compare_items, ranks);
    guint kept = 1;
    for (guint i = 1; i < count; i++) {
        if (items[i].node != items[kept - 1].node || items[i].attribute != items[kept - 1].attribute)
            items[kept++] = items[i];
    }
    g_array_set_size(nodes->items, kept);
}

static double parse_number(const GString *string)
{
    struct str text = str_trim(str_from_gstring(string));
    char *end;
    double number = g_ascii_strtod(text.data, &end);
    bool is_plain = text.length && strspn(text.data, "-0123456789.") == text.length;
    return is_plain && end == text.data + text.length ? number : NAN;
}

/* The fewest decimals that read back as the same number, and never an exponent. */
static xpath_value format_number(double number)
{
    if (isnan(number))
        return xpath_string(STR("NaN"));
    if (isinf(number))
        return xpath_string(number > 0 ? STR("Infinity") : STR("-Infinity"));
    char format[16], text[700];
    for (int decimals = 0; decimals < 350; decimals++) {
        g_snprintf(format, sizeof format, "%%.%df", decimals);
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, number + 0.0), NULL) == number)
            break;
    }
    return xpath_string(str_from(text));
}

static xpath_value string_of(const xpath_value *value)
{
    if (value->type == XPATH_NODES)
        return xpath_count(value) ? xpath_item_string(xpath_item_at(value, 0)) : xpath_string(STR(""));
    if (value->type == XPATH_BOOLEAN)
        return xpath_string(value->number ? STR("true") : STR("false"));
    return format_number(value->number);
}

static bool truth_of(const xpath_value *value)
{
    if (value->type == XPATH_NODES)
        return xpath_count(value);
    return value->type == XPATH_STRING ? value->string->len : value->number != 0 && !isnan(value->number);
}

void xpath_convert(xpath_value *value, enum xpath_type type)
{
    if (value->type == type)
        return;
    if (type == XPATH_NUMBER && value->type == XPATH_NODES)
        xpath_convert(value, XPATH_STRING);
    g_auto(xpath_value) old = *value;
    if (type == XPATH_STRING)
        *value = string_of(&old);
    else if (type == XPATH_BOOLEAN)
        *value = xpath_boolean(truth_of(&old));
    else
        *value = xpath_number(old.type == XPATH_STRING ? parse_number(old.string) : old.number);
}
