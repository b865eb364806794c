#include "tab/css/property.h"

#include "base/url/url.h"

#include <stddef.h>

const struct css_property css_properties[CSS_PROPERTY_COUNT] = {
#define CSS_LONGHAND(id, name, group, field, type, keywords, initial, flags) \
    { name, &css_type_##type, keywords, initial, flags, offsetof(struct css_##group, field), CSS_GROUP_##group },
#include "tab/css/longhands.def"
#undef CSS_LONGHAND
#define CSS_LOGICAL(id, name, ltr, rtl) { name },
#include "tab/css/logical.def"
#undef CSS_LOGICAL
#define CSS_SHORTHAND(id, name, syntax, property_flags, ...) { name, .flags = (property_flags) },
#include "tab/css/shorthands.def"
#undef CSS_SHORTHAND
};

static const uint16_t physical_ids[][2] = {
#define CSS_LOGICAL(id, name, ltr, rtl) { CSS_PROP_##ltr, CSS_PROP_##rtl },
#include "tab/css/logical.def"
#undef CSS_LOGICAL
};

static const struct spelling {
    const char *name;
    enum css_property_id id;
} aliases[] = {
    { "word-wrap", CSS_PROP_OVERFLOW_WRAP },
    { "grid-gap", CSS_PROP_GAP },
    { "grid-row-gap", CSS_PROP_ROW_GAP },
    { "grid-column-gap", CSS_PROP_COLUMN_GAP },
    { "page-break-before", CSS_PROP_BREAK_BEFORE },
    { "page-break-after", CSS_PROP_BREAK_AFTER },
    { "page-break-inside", CSS_PROP_BREAK_INSIDE },
    { "-webkit-margin-start", CSS_PROP_MARGIN_INLINE_START },
    { "-webkit-margin-end", CSS_PROP_MARGIN_INLINE_END },
    { "-webkit-margin-before", CSS_PROP_MARGIN_BLOCK_START },
    { "-webkit-margin-after", CSS_PROP_MARGIN_BLOCK_END },
    { "-webkit-padding-start", CSS_PROP_PADDING_INLINE_START },
    { "-webkit-padding-end", CSS_PROP_PADDING_INLINE_END },
};

static const char *const keyword_names[] = {
#define CSS_KEYWORD(identifier, text) [CSS_##identifier] = (text),
#include "tab/css/keywords.def"
#undef CSS_KEYWORD
};

enum { NAME_SLOTS = 2048, FIRST_KEYWORD = CSS_FRACTION + 1 };

static struct {
    struct spelling spellings[2 * CSS_PROPERTY_COUNT];
    size_t count;
    uint16_t slots[NAME_SLOTS]; /* 1 + an index of `spellings` */
} names;

static size_t name_slot(struct str name)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = hash * 31 + (uint32_t)(name.data[i] | 0x20);
    size_t slot = hash % NAME_SLOTS;
    while (names.slots[slot] && !str_is_nocase(name, names.spellings[names.slots[slot] - 1].name))
        slot = (slot + 1) % NAME_SLOTS;
    return slot;
}

static void add_spelling(const char *name, enum css_property_id id)
{
    names.spellings[names.count++] = (struct spelling){ name, id };
    names.slots[name_slot(str_from(name))] = (uint16_t)names.count;
}

void css_properties_warm_up(void)
{
    for (int id = 0; id < CSS_PROPERTY_COUNT; id++) {
        add_spelling(css_properties[id].name, id);
        if (css_properties[id].flags & CSS_PREFIXED)
            add_spelling(g_strconcat("-webkit-", css_properties[id].name, NULL), id);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        add_spelling(aliases[i].name, aliases[i].id);
}

enum css_property_id css_property_find(struct str name)
{
    if (name.length > 2 && name.data[0] == '-' && name.data[1] == '-')
        return CSS_PROP_CUSTOM;
    size_t index = names.slots[name_slot(name)];
    return index ? names.spellings[index - 1].id : CSS_PROP_UNKNOWN;
}

const char *css_property_spelling(size_t index, enum css_property_id *id)
{
    if (index >= names.count)
        return NULL;
    *id = names.spellings[index].id;
    return names.spellings[index].name;
}

enum css_property_id css_property_physical(enum css_property_id id, bool is_rtl)
{
    return id < CSS_LONGHAND_COUNT ? id : physical_ids[id - CSS_LONGHAND_COUNT][is_rtl];
}

const char *css_keyword_name(css_keyword keyword)
{
    return keyword_names[keyword];
}

static int compare_keyword(const void *key, const void *row)
{
    return css_compare_word(*(const struct str *)key, *(const char *const *)row);
}

static struct str unprefixed(struct str name)
{
    static const char prefixed[] = "-webkit-flex -webkit-inline-flex -webkit-min-content -webkit-max-content "
                                   "-webkit-fit-content -webkit-grab -webkit-grabbing -webkit-match-parent";
    if (name.data[0] != '-')
        return name;
    if (str_is_nocase(name, "-webkit-fill-available"))
        return STR("stretch");
    return css_word_index(name, prefixed) < 0 ? name : str_slice(name, strlen("-webkit-"), name.length);
}

bool css_parse_keyword(struct css_tokens *in, const char *words, css_keyword *keyword)
{
    if (css_peek(in)->type != CSS_TOKEN_IDENT)
        return false;
    struct str name = unprefixed(in->next->text);
    if (css_word_index(name, words) < 0)
        return false;
    const char *const *row = bsearch(&name, keyword_names + FIRST_KEYWORD, CSS_KEYWORD_COUNT - FIRST_KEYWORD,
                                     sizeof *keyword_names, compare_keyword);
    g_assert(row);
    *keyword = (css_keyword)(row - keyword_names);
    return css_take(in);
}

const char *css_parse_name(struct css_parser *parser, struct css_tokens *in, const char *reserved)
{
    const struct css_token *token = css_peek(in);
    if (token->type != CSS_TOKEN_IDENT || css_word_index(token->text, reserved) >= 0 ||
        css_word_index(token->text, "initial inherit unset revert revert-layer default") >= 0)
        return NULL;
    return css_strdup(&parser->pool, css_take(in)->text);
}

const char *css_parse_string(struct css_parser *parser, struct css_tokens *in)
{
    const struct css_token *token = css_take_type(in, CSS_TOKEN_STRING);
    return token ? css_strdup(&parser->pool, token->text) : NULL;
}

const char *css_resolve_url(struct css_parser *parser, struct str text)
{
    bool is_final = !text.length || text.data[0] == '#' || str_has_prefix(text, "data:");
    struct url *url = is_final ? NULL : url_parse(text, parser->base_url);
    const char *resolved = css_strdup(&parser->pool, url ? url->href : text);
    url_unref(url);
    return resolved;
}

const char *css_parse_url(struct css_parser *parser, struct css_tokens *in)
{
    struct str text;
    return css_take_url(in, &text) ? css_resolve_url(parser, text) : NULL;
}

struct css_context css_use_context(struct css_parser *parser, unsigned uses)
{
    static const struct css_media plain_screen = { 800, 600, 800, 600, 1 };
    parser->uses |= CSS_USES_CONTEXT | uses;
    const struct css_style *initial = css_style_initial();
    return parser->context ? *parser->context : (struct css_context){ &plain_screen, initial, initial, initial };
}

void css_write_separator(GString *out, size_t index, const char *separator)
{
    if (index)
        g_string_append(out, separator);
}

bool css_parse_item(struct css_parser *parser, enum css_property_id id, struct css_tokens *in, union css_value *value)
{
    struct css_tokens rest = *in;
    parser->property = &css_properties[css_property_physical(id, false)];
    memset(value, 0, sizeof *value);
    if (css_at_end(in) || !parser->property->type->parse(parser, &rest, value))
        return false;
    *in = rest;
    return true;
}

bool css_parse_value(struct css_parser *parser, enum css_property_id id, struct css_tokens in, union css_value *value)
{
    if (!(css_properties[id].flags & CSS_COMMA_LIST))
        return css_parse_item(parser, id, &in, value) && css_at_end(&in);
    struct css_list *list = css_new_list(&parser->pool, struct css_list, css_count_pieces(in));
    do {
        if (!css_parse_item(parser, id, &in, &list->items[list->count++]))
            return false;
    } while (css_take_delim(&in, ','));
    *value = (union css_value){ .object = list };
    return css_at_end(&in);
}

static enum css_storage storage_of(enum css_property_id id)
{
    return css_properties[id].flags & CSS_COMMA_LIST ? CSS_STORES_OBJECT : css_properties[id].type->storage;
}

size_t css_value_size(enum css_property_id id)
{
    return css_properties[id].flags & CSS_COMMA_LIST ? sizeof(void *) : css_properties[id].type->size;
}

bool css_value_has_pointers(enum css_property_id id)
{
    return storage_of(id) != CSS_STORES_BYTES;
}

void css_value_visit(enum css_property_id id, const union css_value *value, void (*visit)(const void *object))
{
    enum css_storage storage = storage_of(id);
    if (storage == CSS_STORES_OBJECT)
        visit(value->object);
    if ((storage == CSS_STORES_LENGTH || storage == CSS_STORES_POINT) && value->length.kind == CSS_CALC)
        visit(value->length.calc);
    if (storage == CSS_STORES_POINT && value->point.y.kind == CSS_CALC)
        visit(value->point.y.calc);
}

static void take_reference(const void *object)
{
    css_ref(object);
}

void css_value_ref(enum css_property_id id, const union css_value *value)
{
    css_value_visit(id, value, take_reference);
}

void css_value_unref(enum css_property_id id, const union css_value *value)
{
    css_value_visit(id, value, css_unref);
}

void css_value_write(GString *out, enum css_property_id id, const union css_value *value, const struct css_style *style)
{
    const struct css_writer writer = { out, &css_properties[id], style };
    const struct css_list *list = writer.property->flags & CSS_COMMA_LIST ? value->object : NULL;
    for (size_t i = 0; i < (list ? list->count : 1); i++) {
        css_write_separator(out, i, ", ");
        writer.property->type->write(&writer, list ? &list->items[i] : value);
    }
}

static bool written_alike(enum css_property_id id, const union css_value *a, const union css_value *b)
{
    g_autoptr(GString) text = g_string_sized_new(128);
    css_value_write(text, id, a, NULL);
    size_t length = text->len;
    css_value_write(text, id, b, NULL);
    return text->len == 2 * length && !memcmp(text->str, text->str + length, length);
}

bool css_same_length(struct css_length a, struct css_length b)
{
    if (a.kind != b.kind || a.kind > CSS_FRACTION)
        return a.kind == b.kind;
    return a.kind == CSS_CALC ? a.calc == b.calc : a.px == b.px && a.percent == b.percent;
}

bool css_value_equal(enum css_property_id id, const union css_value *a, const union css_value *b)
{
    switch (storage_of(id)) {
    case CSS_STORES_BYTES:
        return !memcmp(a, b, css_value_size(id));
    case CSS_STORES_LENGTH:
        return css_same_length(a->length, b->length) || (a->length.kind == CSS_CALC && written_alike(id, a, b));
    case CSS_STORES_POINT:
        return (css_same_length(a->point.x, b->point.x) && css_same_length(a->point.y, b->point.y)) ||
               ((a->point.x.kind == CSS_CALC || a->point.y.kind == CSS_CALC) && written_alike(id, a, b));
    default:
        if (!a->object || !b->object || a->object == b->object)
            return !memcmp(a, b, css_value_size(id));
        return written_alike(id, a, b);
    }
}

bool css_value_mix(struct css_mixer *mixer, enum css_property_id id, const union css_value *from,
                   const union css_value *to, union css_value *value)
{
    mixer->property = &css_properties[id];
    const struct css_type *type = mixer->property->type;
    memset(value, 0, sizeof *value);
    if (!type->mix || mixer->property->flags & CSS_STILL)
        return false;
    if (!(mixer->property->flags & CSS_COMMA_LIST))
        return type->mix(mixer, from, to, value);

    const struct css_list *a = from->object, *b = to->object;
    size_t count = MAX(a->count, b->count);
    struct css_list *list = css_new_list(&mixer->pool, struct css_list, count);
    value->object = list;
    for (size_t i = 0; i < count; i++) {
        if (!type->mix(mixer, &a->items[i % a->count], &b->items[i % b->count], &list->items[list->count++]))
            return false;
    }
    return true;
}
