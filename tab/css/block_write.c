/* Specified values and whole blocks as text: https://drafts.csswg.org/cssom/#serialize-a-css-declaration-block */
#include "tab/css/block.h"
#include "tab/css/shorthand.h"

static void write_tokens(const struct css_writer *writer, struct css_tokens in, bool is_length);

static void write_lower(GString *out, struct str text)
{
    for (size_t i = 0; i < text.length; i++)
        g_string_append_c(out, g_ascii_tolower(text.data[i]));
}

static bool write_legacy_color(const struct css_writer *writer, struct css_tokens *in)
{
    if (in->next->type != CSS_TOKEN_HASH &&
        (in->next->type != CSS_TOKEN_FUNCTION || css_word_index(in->next->text, "rgb rgba hsl hsla hwb") < 0))
        return false;
    struct css_parser parser = { 0 };
    struct css_color color;
    struct css_tokens rest = *in;
    bool is_plain = css_parse_color_value(&parser, &rest, &color) && !parser.uses;
    css_pool_release(&parser.pool);
    if (is_plain) {
        css_write_color(writer, color);
        *in = rest;
    }
    return is_plain;
}

static bool number_means_pixels(const struct css_property *property)
{
    const struct css_type *type = property->type;
    if (type == &css_type_length || type == &css_type_radius || type == &css_type_pixels ||
        type == &css_type_line_width)
        return !(property->flags & CSS_UNITLESS);
    return type == &css_type_font_size || type == &css_type_shadows || type == &css_type_position ||
           type == &css_type_position_x || type == &css_type_position_y || type == &css_type_layer_size ||
           type == &css_type_transform_origin || type == &css_type_translate || type == &css_type_tracks;
}

static void write_group(const struct css_writer *writer, const struct css_token *token)
{
    bool is_function = token->type == CSS_TOKEN_FUNCTION;
    if (is_function)
        (writer->property->type->has_names ? str_append : write_lower)(writer->out, token->text);
    g_string_append_c(writer->out, token->type == CSS_TOKEN_BRACKETS ? '[' : '(');
    write_tokens(writer, css_inside(token),
                 is_function && (str_has_prefix_nocase(token->text, "translate") ||
                                 css_word_index(token->text, "rect blur minmax inset polygon") >= 0));
    g_string_append_c(writer->out, token->type == CSS_TOKEN_BRACKETS ? ']' : ')');
}

static void write_token(const struct css_writer *writer, const struct css_token *token, bool is_length)
{
    GString *out = writer->out;
    if (token->type == CSS_TOKEN_NUMBER && token->is_integer && !is_length) {
        g_string_append_printf(out, "%.0f", token->number + 0.0);
    } else if (token->type >= CSS_TOKEN_NUMBER && token->type <= CSS_TOKEN_DIMENSION) {
        css_write_dimension(out, token->number,
                            token->type == CSS_TOKEN_PERCENTAGE            ? "%"
                            : token->type == CSS_TOKEN_NUMBER && is_length ? "px"
                                                                           : "");
        write_lower(out, token->text);
    } else if (token->type == CSS_TOKEN_STRING) {
        css_write_string(out, token->text);
    } else if (token->type >= CSS_TOKEN_FUNCTION) {
        write_group(writer, token);
    } else {
        (writer->property->type->has_names ? str_append : write_lower)(out, token->source);
    }
}

static void write_tokens(const struct css_writer *writer, struct css_tokens in, bool is_length)
{
    for (const struct css_token *first = in.next; !css_at_end(&in);) {
        struct str url;
        if (in.next > first && !css_is_delim(in.next, ','))
            g_string_append_c(writer->out, ' ');
        if (css_take_url(&in, &url))
            css_write_url(writer->out, url);
        else if (!write_legacy_color(writer, &in))
            write_token(writer, css_take(&in), is_length);
    }
}

static void write_longhand(GString *out, const struct css_declaration *declaration)
{
    if (declaration->form >= CSS_FORM_INITIAL) {
        str_append(out, css_word_at(CSS_WIDE_KEYWORDS, declaration->form - CSS_FORM_INITIAL));
        return;
    }
    if (declaration->form == CSS_FORM_VARIABLE || declaration->property == CSS_PROP_CUSTOM) {
        g_string_append(out, declaration->shorthand ? "" : declaration->text);
        return;
    }
    enum css_property_id id = css_property_physical(declaration->property, false);
    const struct css_writer writer = { out, &css_properties[id] };
    const struct css_type *type = writer.property->type;
    if (type == &css_type_display || type == &css_type_font_family || type == &css_type_layer_repeat ||
        (type == &css_type_ratio && declaration->form == CSS_FORM_VALUE)) {
        css_value_write(out, id, &declaration->value, NULL);
        return;
    }
    CSS_TOKENIZE(in, str_from(declaration->text));
    write_tokens(&writer, in, number_means_pixels(writer.property));
}

bool css_declarations_read_alike(const struct css_declaration *a, const struct css_declaration *b)
{
    if (a->is_important != b->is_important || a->form != b->form)
        return false;
    if (!g_strcmp0(a->text, b->text))
        return true;
    if (a->form != CSS_FORM_VALUE || a->name ||
        !css_value_equal(css_property_physical(a->property, false), &a->value, &b->value))
        return false;
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    write_longhand(first, a);
    write_longhand(second, b);
    return g_string_equal(first, second);
}

/* The declarations of all the shorthand's longhands, if they are there and equally important. */
static bool find_longhands(const struct css_block *block, struct css_shorthand shorthand,
                           const struct css_declaration **found)
{
    for (size_t i = 0; i < shorthand.count; i++) {
        found[i] = css_block_find(block, (struct css_name){ shorthand.longhands[i] });
        if (!found[i] || found[i]->is_important != found[0]->is_important)
            return false;
    }
    return true;
}

static bool is_unparsed(const struct css_declaration *declaration)
{
    return declaration->form >= CSS_FORM_VARIABLE && declaration->text;
}

static void write_unparsed_shorthand(GString *out, enum css_property_id id, size_t count,
                                     const struct css_declaration **found)
{
    for (size_t i = 0; i < count; i++) {
        if (found[i]->form != found[0]->form ||
            (found[i]->form == CSS_FORM_VARIABLE &&
             (found[i]->shorthand != id || !g_str_equal(found[i]->text, found[0]->text))))
            return;
    }
    if (found[0]->form == CSS_FORM_VARIABLE)
        g_string_append(out, found[0]->text);
    else
        write_longhand(out, found[0]);
}

static void write_shorthand(GString *out, enum css_property_id id, const struct css_declaration **found)
{
    size_t count = css_shorthand_of(id).count;
    for (size_t i = 0; i < count; i++) {
        if (is_unparsed(found[i]) || id == CSS_PROP_ALL) {
            write_unparsed_shorthand(out, id, count, found);
            return;
        }
    }
    g_autoptr(GString) buffer = g_string_sized_new(64);
    size_t ends[CSS_MAX_LONGHANDS + 1] = { 0 };
    for (size_t i = 0; i < count; i++) {
        if (found[i]->text)
            write_longhand(buffer, found[i]);
        ends[i + 1] = buffer->len;
    }
    css_shorthand_join(out, id, str_from_gstring(buffer), ends, false);
}

void css_block_write_value(GString *out, const struct css_block *block, struct css_name name)
{
    const struct css_declaration *found[CSS_LONGHAND_COUNT];
    if (css_is_shorthand(name.id)) {
        if (find_longhands(block, css_shorthand_of(name.id), found))
            write_shorthand(out, name.id, found);
    } else if ((found[0] = css_block_find(block, name))) {
        write_longhand(out, found[0]);
    }
}

bool css_block_is_important(const struct css_block *block, struct css_name name)
{
    const struct css_declaration *found[CSS_LONGHAND_COUNT];
    if (css_is_shorthand(name.id))
        return find_longhands(block, css_shorthand_of(name.id), found) && found[0]->is_important;
    return (found[0] = css_block_find(block, name)) && found[0]->is_important;
}

const char *css_declaration_name(const struct css_declaration *declaration)
{
    return declaration->name ? atom_text(declaration->name) : css_properties[declaration->property].name;
}

static bool write_as_shorthand(GString *out, const struct css_block *block, enum css_property_id id, bool *is_written)
{
    struct css_shorthand shorthand = css_shorthand_of(id);
    const struct css_declaration *found[CSS_LONGHAND_COUNT];
    if (shorthand.count > block->count || !find_longhands(block, shorthand, found))
        return false;
    for (size_t i = 0; i < shorthand.count; i++) {
        if (is_written[found[i] - block->items])
            return false;
    }
    size_t start = out->len;
    size_t value_start = g_string_append(g_string_append(out, css_properties[id].name), ": ")->len;
    write_shorthand(out, id, found);
    if (out->len == value_start) {
        g_string_truncate(out, start);
        return false;
    }
    for (size_t i = 0; i < shorthand.count; i++)
        is_written[found[i] - block->items] = true;
    return true;
}

static void write_declaration(GString *out, const struct css_block *block, const struct css_declaration *declaration,
                              bool *is_written)
{
    if (!declaration->name) {
        for (const uint16_t *id = css_shorthands_with(declaration->property); *id; id++) {
            if (write_as_shorthand(out, block, *id, is_written))
                return;
        }
    }
    css_write_ident(out, str_from(css_declaration_name(declaration)));
    write_longhand(g_string_append(out, ": "), declaration);
}

void css_block_write(GString *out, const struct css_block *block)
{
    g_autofree bool *is_written = g_new0(bool, block->count);
    for (size_t i = 0; i < block->count; i++) {
        if (is_written[i])
            continue;
        css_write_separator(out, i, " ");
        write_declaration(out, block, &block->items[i], is_written);
        g_string_append(out, block->items[i].is_important ? " !important;" : ";");
    }
}
