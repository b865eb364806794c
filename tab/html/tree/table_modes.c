/* https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-intable and the modes after it */
#include "tab/html/tree/builder.h"

#define SECTION_TAGS ATOM_tbody, ATOM_thead, ATOM_tfoot

static bool is_table_part(const struct html_token *token)
{
    return html_tag_categories(token->name) & TAG_TABLE_PART;
}

static bool is_section(const struct html_token *token)
{
    return html_tag_categories(token->name) & TAG_TABLE_SECTION;
}

static bool is_cell(const struct html_token *token)
{
    return token->name == ATOM_td || token->name == ATOM_th;
}

/* For when the mode has dealt with the end tags that mean something in it. */
static bool is_ignored_end_tag(const struct html_token *token)
{
    return token->type == TOKEN_END_TAG &&
           (is_table_part(token) || token->name == ATOM_body || token->name == ATOM_html);
}

static bool is_in_table_scope(const struct tree_builder *builder, atom tag)
{
    return open_elements_in_scope(&builder->open, tag, SCOPE_TABLE);
}

/* Pops what is above the nearest of `tags`, a template or the root. */
static void clear_to_context(struct tree_builder *builder, const atom *tags)
{
    int index = open_elements_find_any(&builder->open, tags);
    int limit = open_elements_find_any(&builder->open, TAGS(ATOM_template, ATOM_html));
    open_elements_pop_to(&builder->open, MAX(index, limit) + 1);
}

/* Opens `name` for a token that is either its start tag or something that implies it. */
static enum step open_part(struct tree_builder *builder, const struct html_token *token, atom name,
                           enum insertion_mode mode)
{
    builder->mode = mode;
    if (token->name != name) {
        tree_insert_implied(builder, name);
        return REPROCESS;
    }
    tree_insert_html(builder, token);
    return CONSUMED;
}

static enum step start_table_part(struct tree_builder *builder, const struct html_token *token)
{
    clear_to_context(builder, TAGS(ATOM_table));
    if (token->name == ATOM_caption) {
        formatting_push(builder, NULL);
        return open_part(builder, token, ATOM_caption, MODE_IN_CAPTION);
    }
    if (token->name == ATOM_colgroup || token->name == ATOM_col)
        return open_part(builder, token, ATOM_colgroup, MODE_IN_COLUMN_GROUP);
    return open_part(builder, token, is_section(token) ? token->name : ATOM_tbody, MODE_IN_TABLE_BODY);
}

static enum step foster(struct tree_builder *builder, struct html_token *token)
{
    builder->fosters = true;
    enum step step = tree_in_body(builder, token);
    builder->fosters = false;
    return step;
}

static enum step table_start_or_end_tag(struct tree_builder *builder, struct html_token *token)
{
    bool is_start = token->type == TOKEN_START_TAG;
    if (is_start && is_table_part(token))
        return start_table_part(builder, token);
    if (token->name == ATOM_template || is_start_tag(token, ATOM_style) || is_start_tag(token, ATOM_script))
        return tree_in_head(builder, token);
    if (token->name == ATOM_table) {
        if (!open_elements_close(&builder->open, ATOM_table, SCOPE_TABLE))
            return CONSUMED;
        tree_reset_mode(builder);
        return is_start ? REPROCESS : CONSUMED;
    }
    if (is_hidden_input(token)) {
        tree_insert_html(builder, token);
    } else if (is_start_tag(token, ATOM_form)) {
        if (!builder->form && !tree_is_in_template(builder)) {
            builder->form = as_element(node_ref(&tree_insert_element(builder, token, ATOM_NS_HTML)->node));
            open_elements_pop(&builder->open);
        }
    } else if (!is_ignored_end_tag(token)) {
        return foster(builder, token);
    }
    return CONSUMED;
}

enum step tree_in_table(struct tree_builder *builder, struct html_token *token)
{
    if (token->type == TOKEN_START_TAG || token->type == TOKEN_END_TAG)
        return table_start_or_end_tag(builder, token);
    if (token->type != TOKEN_TEXT)
        return tree_in_body(builder, token);
    if (!(open_elements_top(&builder->open)->categories & TAG_FOSTERS) && tree_current_tag(builder) != ATOM_template)
        return foster(builder, token);
    builder->original_mode = builder->mode;
    return tree_reprocess_in(builder, MODE_IN_TABLE_TEXT);
}

enum step tree_in_table_text(struct tree_builder *builder, struct html_token *token)
{
    if (token->type == TOKEN_TEXT) {
        html_replace_nuls(builder->table_text, token->text, STR(""));
        return CONSUMED;
    }
    struct str text = str_from_gstring(builder->table_text);
    if (is_all_space(text))
        tree_insert_text(builder, text);
    else
        foster(builder, &(struct html_token){ .type = TOKEN_TEXT, .text = text });
    g_string_truncate(builder->table_text, 0);
    return tree_reprocess_in(builder, builder->original_mode);
}

enum step tree_in_caption(struct tree_builder *builder, struct html_token *token)
{
    bool is_own_end = is_end_tag(token, ATOM_caption);
    if (!is_own_end && !is_end_tag(token, ATOM_table) && !(token->type == TOKEN_START_TAG && is_table_part(token)))
        return is_ignored_end_tag(token) ? CONSUMED : tree_in_body(builder, token);
    if (!open_elements_close(&builder->open, ATOM_caption, SCOPE_TABLE))
        return CONSUMED;
    formatting_clear_to_marker(builder);
    builder->mode = MODE_IN_TABLE;
    return is_own_end ? CONSUMED : REPROCESS;
}

enum step tree_in_column_group(struct tree_builder *builder, struct html_token *token)
{
    if (tree_take_blank(builder, token) || is_end_tag(token, ATOM_col))
        return CONSUMED;
    if (is_start_tag(token, ATOM_html) || token->name == ATOM_template || token->type == TOKEN_EOF)
        return tree_in_body(builder, token);
    if (is_start_tag(token, ATOM_col)) {
        tree_insert_html(builder, token);
        return CONSUMED;
    }
    if (tree_current_tag(builder) == ATOM_colgroup) {
        open_elements_pop(&builder->open);
        builder->mode = MODE_IN_TABLE;
        return is_end_tag(token, ATOM_colgroup) ? CONSUMED : REPROCESS;
    }
    if (token->type != TOKEN_TEXT)
        return CONSUMED;
    tree_insert_text(builder, tree_next_spaces(token));
    return REPROCESS;
}

enum step tree_in_table_body(struct tree_builder *builder, struct html_token *token)
{
    if (token->type == TOKEN_START_TAG && (token->name == ATOM_tr || is_cell(token))) {
        clear_to_context(builder, TAGS(SECTION_TAGS));
        return open_part(builder, token, ATOM_tr, MODE_IN_ROW);
    }
    bool is_own_end = token->type == TOKEN_END_TAG && is_section(token);
    if (!is_own_end && !is_end_tag(token, ATOM_table) && !(token->type == TOKEN_START_TAG && is_table_part(token)))
        return tree_in_table(builder, token);
    int index = open_elements_find_any(&builder->open, is_own_end ? TAGS(token->name) : TAGS(SECTION_TAGS));
    if (!open_elements_index_in_scope(&builder->open, index, SCOPE_TABLE))
        return CONSUMED;
    open_elements_pop_to(&builder->open, index);
    builder->mode = MODE_IN_TABLE;
    return is_own_end ? CONSUMED : REPROCESS;
}

enum step tree_in_row(struct tree_builder *builder, struct html_token *token)
{
    if (token->type == TOKEN_START_TAG && is_cell(token)) {
        clear_to_context(builder, TAGS(ATOM_tr));
        formatting_push(builder, NULL);
        return open_part(builder, token, token->name, MODE_IN_CELL);
    }
    bool ends_section = token->type == TOKEN_END_TAG && is_section(token);
    if (!ends_section && !is_end_tag(token, ATOM_tr) && !is_end_tag(token, ATOM_table) &&
        !(token->type == TOKEN_START_TAG && is_table_part(token)))
        return tree_in_table(builder, token);
    if ((ends_section && !is_in_table_scope(builder, token->name)) ||
        !open_elements_close(&builder->open, ATOM_tr, SCOPE_TABLE))
        return CONSUMED;
    builder->mode = MODE_IN_TABLE_BODY;
    return is_end_tag(token, ATOM_tr) ? CONSUMED : REPROCESS;
}

enum step tree_in_cell(struct tree_builder *builder, struct html_token *token)
{
    bool is_end = token->type == TOKEN_END_TAG;
    bool closes_cell = is_end ? is_cell(token) || html_tag_categories(token->name) & TAG_FOSTERS : is_table_part(token);
    if (!closes_cell)
        return is_ignored_end_tag(token) ? CONSUMED : tree_in_body(builder, token);
    int index = open_elements_find_any(&builder->open, TAGS(ATOM_td, ATOM_th));
    if ((is_end && !is_in_table_scope(builder, token->name)) ||
        !open_elements_index_in_scope(&builder->open, index, SCOPE_TABLE))
        return CONSUMED;
    open_elements_pop_to(&builder->open, index);
    formatting_clear_to_marker(builder);
    builder->mode = MODE_IN_ROW;
    return is_end && is_cell(token) ? CONSUMED : REPROCESS;
}
