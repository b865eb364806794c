/* Generated content, counters, list markers and other names. */
#include "tab/css/property.h"
#include "tab/dom/document.h"

static bool parse_counters(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct css_named_numbers *list = css_new_list(&parser->pool, struct css_named_numbers, css_count_values(*in));
    value->object = list;
    for (const char *name; (name = css_parse_name(parser, in, "none"));) {
        int32_t amount = parser->property == &css_properties[CSS_PROP_COUNTER_INCREMENT];
        css_parse_integer(parser, in, INT32_MIN, &amount);
        list->items[list->count++] = (struct css_named_number){ name, amount };
    }
    return list->count;
}

static void write_counters(const struct css_writer *writer, const union css_value *value)
{
    const struct css_named_numbers *list = value->object;
    if (!list)
        g_string_append(writer->out, "none");
    for (size_t i = 0; list && i < list->count; i++) {
        css_write_separator(writer->out, i, " ");
        css_write_ident(writer->out, str_from(list->items[i].name));
        g_string_append_printf(writer->out, " %d", (int)list->items[i].value);
    }
}

const struct css_type css_type_counters = { CSS_OBJECT, parse_counters, write_counters, .has_names = true };

static bool parse_counter(struct css_parser *parser, struct css_tokens in, struct css_content_item *item)
{
    if (!(item->text = css_parse_name(parser, &in, "none")))
        return false;
    if (item->type == CSS_CONTENT_COUNTERS &&
        !(css_take_delim(&in, ',') && (item->separator = css_parse_string(parser, &in))))
        return false;
    item->counter_style = css_take_delim(&in, ',') ? css_parse_name(parser, &in, "") : "decimal";
    return item->counter_style && css_at_end(&in);
}

static bool parse_attr(struct css_parser *parser, struct css_tokens in, struct css_content_item *item)
{
    const struct css_token *name = css_take_type(&in, CSS_TOKEN_IDENT);
    item->text = css_take_delim(&in, ',') ? css_parse_string(parser, &in) : "";
    if (!name || !item->text)
        return false;
    const struct element *element = css_use_context(parser, CSS_USES_ATTRIBUTES).element;
    if (element) {
        struct str value = element_attr(element, element_is_in_html_document(element) ? atom_intern_lower(name->text)
                                                                                      : atom_intern(name->text));
        item->text = value.data ? css_strdup(&parser->pool, value) : item->text;
    }
    return css_at_end(&in);
}

static bool parse_content_item(struct css_parser *parser, struct css_tokens *in, struct css_content_item *item)
{
    struct css_tokens arguments;
    item->type = CSS_CONTENT_TEXT;
    if ((item->text = css_parse_string(parser, in)))
        return true;
    if (css_take_function(in, "attr", &arguments))
        return parse_attr(parser, arguments, item);
    item->type = CSS_CONTENT_COUNTER;
    if (css_take_function(in, "counter", &arguments))
        return parse_counter(parser, arguments, item);
    item->type = CSS_CONTENT_COUNTERS;
    if (css_take_function(in, "counters", &arguments))
        return parse_counter(parser, arguments, item);
    item->type = CSS_CONTENT_QUOTE;
    if (css_parse_keyword(in, "open-quote close-quote no-open-quote no-close-quote", &item->quote))
        return true;
    item->type = CSS_CONTENT_IMAGE;
    return css_parse_image(parser, in, &item->image);
}

static bool parse_content(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "normal"))
        return true;
    struct css_content *list = css_new_list(&parser->pool, struct css_content, css_count_values(*in));
    value->object = list;
    if (css_take_ident(in, "none"))
        return true;
    struct css_tokens items = css_take_until(in, '/');
    in->next = in->end; /* the alternative text is for speech */
    while (!css_at_end(&items)) {
        if (!parse_content_item(parser, &items, &list->items[list->count++]))
            return false;
    }
    return list->count;
}

static void write_counter(GString *out, const struct css_content_item *item)
{
    g_string_append(out, item->separator ? "counters(" : "counter(");
    css_write_ident(out, str_from(item->text));
    if (item->separator) {
        g_string_append(out, ", ");
        css_write_string(out, str_from(item->separator));
    }
    if (!g_str_equal(item->counter_style, "decimal")) {
        g_string_append(out, ", ");
        css_write_ident(out, str_from(item->counter_style));
    }
    g_string_append_c(out, ')');
}

/* Returns how many items it joined. */
static size_t write_text_run(GString *out, const struct css_content_item *items, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t joined = 0;
    while (joined < count && items[joined].type == CSS_CONTENT_TEXT)
        g_string_append(text, items[joined++].text);
    css_write_string(out, str_from_gstring(text));
    return joined;
}

static void write_content(const struct css_writer *writer, const union css_value *value)
{
    const struct css_content *list = value->object;
    if (!list || !list->count)
        g_string_append(writer->out, list ? "none" : "normal");
    for (size_t i = 0; list && i < list->count; i++) {
        const struct css_content_item *item = &list->items[i];
        css_write_separator(writer->out, i, " ");
        if (item->type == CSS_CONTENT_TEXT)
            i += write_text_run(writer->out, item, list->count - i) - 1;
        else if (item->type == CSS_CONTENT_IMAGE)
            css_write_image(writer, item->image);
        else if (item->type == CSS_CONTENT_QUOTE)
            g_string_append(writer->out, css_keyword_name(item->quote));
        else
            write_counter(writer->out, item);
    }
}

const struct css_type css_type_content = { CSS_OBJECT, parse_content, write_content, .has_names = true };

static bool parse_quotes(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "auto"))
        return true;
    struct css_strings *list = css_new_list(&parser->pool, struct css_strings, css_count_values(*in));
    value->object = list;
    for (const char *quote; (quote = css_parse_string(parser, in));)
        list->items[list->count++] = quote;
    return list->count ? list->count % 2 == 0 : css_take_ident(in, "none");
}

static void write_quotes(const struct css_writer *writer, const union css_value *value)
{
    const struct css_strings *list = value->object;
    if (!list || !list->count)
        g_string_append(writer->out, list ? "none" : "auto");
    for (size_t i = 0; list && i < list->count; i++) {
        css_write_separator(writer->out, i, " ");
        css_write_string(writer->out, str_from(list->items[i]));
    }
}

const struct css_type css_type_quotes = { CSS_OBJECT, parse_quotes, write_quotes };

static bool parse_list_style(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct css_list_style_type *type = css_new(&parser->pool, struct css_list_style_type, 1);
    value->object = type;
    type->is_literal = css_peek(in)->type == CSS_TOKEN_STRING;
    type->text = type->is_literal ? css_parse_string(parser, in) : css_parse_name(parser, in, "");
    return type->text;
}

static void write_list_style(const struct css_writer *writer, const union css_value *value)
{
    const struct css_list_style_type *type = value->object;
    (type && type->is_literal ? css_write_string : css_write_ident)(writer->out, str_from(type ? type->text : "none"));
}

const struct css_type css_type_list_style = { CSS_OBJECT, parse_list_style, write_list_style, .has_names = true };

/* The first keyword means no names. A comma among the keywords separates them. */
static bool parse_names(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_word(in, parser->property->keywords) == 0)
        return true;
    struct css_strings *list = css_new_list(&parser->pool, struct css_strings, css_count_values(*in));
    value->object = list;
    bool has_commas = strchr(parser->property->keywords, ',');
    do {
        const char *name = css_parse_name(parser, in, "none");
        if (!name)
            return false;
        list->items[list->count++] = name;
    } while (has_commas ? css_take_delim(in, ',') : css_peek(in)->type == CSS_TOKEN_IDENT);
    return true;
}

static void write_names(const struct css_writer *writer, const union css_value *value)
{
    const struct css_strings *list = value->object;
    if (!list)
        str_append(writer->out, css_word_at(writer->property->keywords, 0));
    for (size_t i = 0; list && i < list->count; i++) {
        css_write_separator(writer->out, i, strchr(writer->property->keywords, ',') ? ", " : " ");
        css_write_ident(writer->out, str_from(list->items[i]));
    }
}

const struct css_type css_type_names = { CSS_OBJECT, parse_names, write_names, .has_names = true };

/* Of an animation or of a transition's property; NULL for none. */
static bool parse_name(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    if (parser->property == &css_properties[CSS_PROP_ANIMATION_NAME])
        value->object = css_parse_string(parser, in);
    return value->object || (value->object = css_parse_name(parser, in, ""));
}

static void write_name(const struct css_writer *writer, const union css_value *value)
{
    css_write_ident(writer->out, str_from(value->object ? value->object : "none"));
}

const struct css_type css_type_name = { CSS_OBJECT, parse_name, write_name, .has_names = true };
