/* https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inbody */
#include "tab/html/tree/builder.h"

static void insert_body_text(struct tree_builder *builder, struct str text)
{
    for (struct str piece; str_split(&text, '\0', &piece);) {
        if (!piece.length)
            continue;
        formatting_reconstruct(builder);
        tree_insert_text(builder, piece);
        if (builder->frameset_ok && !is_all_space(piece))
            builder->frameset_ok = false;
    }
}

static void close_paragraph(struct tree_builder *builder)
{
    open_elements_close(&builder->open, ATOM_p, SCOPE_BUTTON);
}

static void insert_block(struct tree_builder *builder, const struct html_token *token)
{
    close_paragraph(builder);
    tree_insert_html(builder, token);
}

static void insert_inline(struct tree_builder *builder, const struct html_token *token)
{
    formatting_reconstruct(builder);
    tree_insert_html(builder, token);
}

static void add_missing_attributes(struct element *element, const struct html_token *token)
{
    for (size_t i = 0; i < token->attribute_count; i++) {
        if (!element_has_attr(element, token->attributes[i].name))
            element_set_attr(element, token->attributes[i].name, token->attributes[i].value);
    }
}

static struct element *open_body(const struct tree_builder *builder)
{
    const struct open_elements *open = &builder->open;
    return open->count > 1 && open->entries[1].tag == ATOM_body ? open->entries[1].element : NULL;
}

static void start_frameset(struct tree_builder *builder, const struct html_token *token)
{
    if (!open_body(builder) || !builder->frameset_ok)
        return;
    node_remove(&open_body(builder)->node);
    open_elements_pop_to(&builder->open, 1);
    tree_insert_html(builder, token);
    builder->mode = MODE_IN_FRAMESET;
}

static void start_form(struct tree_builder *builder, const struct html_token *token)
{
    bool is_in_template = tree_is_in_template(builder);
    if (builder->form && !is_in_template)
        return;
    close_paragraph(builder);
    struct element *form = tree_insert_element(builder, token, ATOM_NS_HTML);
    if (!is_in_template)
        builder->form = as_element(node_ref(&form->node));
}

static void start_list_item(struct tree_builder *builder, const struct html_token *token)
{
    int index = open_elements_find_any(&builder->open, token->name == ATOM_li ? TAGS(ATOM_li) : TAGS(ATOM_dd, ATOM_dt));
    if (index >= open_elements_top(&builder->open)->item_bound)
        open_elements_pop_to(&builder->open, index);
    insert_block(builder, token);
}

static void end_other(struct tree_builder *builder, atom name)
{
    int index = open_elements_find(&builder->open, name);
    if (index >= open_elements_top(&builder->open)->special)
        open_elements_pop_to(&builder->open, index);
}

static void end_formatting(struct tree_builder *builder, atom name)
{
    if (!formatting_close(builder, name))
        end_other(builder, name);
}

static void start_formatting(struct tree_builder *builder, const struct html_token *token)
{
    if (token->name == ATOM_a)
        formatting_close_anchor(builder);
    formatting_reconstruct(builder);
    if (token->name == ATOM_nobr && open_elements_in_scope(&builder->open, ATOM_nobr, SCOPE_DEFAULT)) {
        end_formatting(builder, ATOM_nobr);
        formatting_reconstruct(builder);
    }
    formatting_push(builder, tree_insert_element(builder, token, ATOM_NS_HTML));
}

static bool is_in_select(const struct tree_builder *builder)
{
    return open_elements_in_scope(&builder->open, ATOM_select, SCOPE_DEFAULT);
}

static void start_option(struct tree_builder *builder, const struct html_token *token)
{
    if (is_in_select(builder))
        open_elements_pop_implied(&builder->open, token->name == ATOM_option ? ATOM_optgroup : ATOM_NULL);
    else if (tree_current_tag(builder) == ATOM_option)
        open_elements_pop(&builder->open);
    insert_inline(builder, token);
}

/* Neither may be inside a <select>. */
static void start_select_or_input(struct tree_builder *builder, const struct html_token *token)
{
    if (builder->context.tag == ATOM_select)
        return;
    if (open_elements_close(&builder->open, ATOM_select, SCOPE_DEFAULT) && token->name == ATOM_select)
        return;
    insert_inline(builder, token);
    if (!is_hidden_input(token))
        builder->frameset_ok = false;
}

/* The start tags after which it is too late for a frameset. False for any other. */
static bool start_content(struct tree_builder *builder, struct html_token *token)
{
    switch (token->name) {
    case ATOM_li:
    case ATOM_dd:
    case ATOM_dt:
        start_list_item(builder, token);
        return true;
    case ATOM_pre:
    case ATOM_listing:
        insert_block(builder, token);
        builder->skips_newline = true;
        return true;
    case ATOM_button:
        open_elements_close(&builder->open, ATOM_button, SCOPE_DEFAULT);
        insert_inline(builder, token);
        return true;
    case ATOM_applet:
    case ATOM_marquee:
    case ATOM_object:
        insert_inline(builder, token);
        formatting_push(builder, NULL);
        return true;
    case ATOM_table:
        if (builder->document->quirks_mode != QUIRKS_FULL)
            close_paragraph(builder);
        tree_insert_html(builder, token);
        builder->mode = MODE_IN_TABLE;
        return true;
    case ATOM_image:
        token->name = ATOM_img;
        [[fallthrough]];
    case ATOM_area:
    case ATOM_br:
    case ATOM_embed:
    case ATOM_img:
    case ATOM_keygen:
    case ATOM_wbr:
        insert_inline(builder, token);
        return true;
    case ATOM_hr:
        close_paragraph(builder);
        if (is_in_select(builder))
            open_elements_pop_implied(&builder->open, ATOM_NULL);
        tree_insert_html(builder, token);
        return true;
    case ATOM_xmp:
        close_paragraph(builder);
        formatting_reconstruct(builder);
        [[fallthrough]];
    case ATOM_textarea:
    case ATOM_iframe:
        tree_insert_raw_text_element(builder, token);
        builder->skips_newline = token->name == ATOM_textarea;
        return true;
    default:
        return false;
    }
}

static void start_by_name(struct tree_builder *builder, struct html_token *token)
{
    switch (token->name) {
    case ATOM_html:
        if (!tree_is_in_template(builder))
            add_missing_attributes(builder->open.entries[0].element, token);
        break;
    case ATOM_body:
        if (open_body(builder) && !tree_is_in_template(builder)) {
            builder->frameset_ok = false;
            add_missing_attributes(open_body(builder), token);
        }
        break;
    case ATOM_frameset:
        start_frameset(builder, token);
        break;
    case ATOM_form:
        start_form(builder, token);
        break;
    case ATOM_plaintext:
        insert_block(builder, token);
        builder->tokenizer->content = CONTENT_PLAINTEXT;
        break;
    case ATOM_select:
    case ATOM_input:
        start_select_or_input(builder, token);
        break;
    case ATOM_option:
    case ATOM_optgroup:
        start_option(builder, token);
        break;
    case ATOM_rb:
    case ATOM_rtc:
    case ATOM_rp:
    case ATOM_rt:
        if (open_elements_in_scope(&builder->open, ATOM_ruby, SCOPE_DEFAULT))
            open_elements_pop_implied(&builder->open, token->name == ATOM_rp || token->name == ATOM_rt ? ATOM_rtc : 0);
        [[fallthrough]];
    case ATOM_param:
    case ATOM_source:
    case ATOM_track:
        tree_insert_html(builder, token);
        break;
    case ATOM_math:
    case ATOM_svg:
        formatting_reconstruct(builder);
        tree_insert_foreign(builder, token, token->name == ATOM_svg ? ATOM_NS_SVG : ATOM_NS_MATHML);
        break;
    case ATOM_frame:
    case ATOM_head:
        break;
    default:
        if (start_content(builder, token))
            builder->frameset_ok = false;
        else if (html_content_of(token->name, builder->options.scripting) == CONTENT_RAWTEXT)
            tree_insert_raw_text_element(builder, token);
        else
            insert_inline(builder, token);
    }
}

static void start_tag(struct tree_builder *builder, struct html_token *token)
{
    unsigned categories = html_tag_categories(token->name);
    if (categories & TAG_BLOCK || token->name == ATOM_p) {
        insert_block(builder, token);
    } else if (categories & TAG_FORMATTING) {
        start_formatting(builder, token);
    } else if (categories & TAG_HEADING) {
        close_paragraph(builder);
        if (open_elements_top(&builder->open)->categories & TAG_HEADING)
            open_elements_pop(&builder->open);
        tree_insert_html(builder, token);
    } else if (categories & TAG_OF_HEAD) {
        tree_in_head(builder, token);
    } else if (!(categories & TAG_TABLE_PART)) {
        start_by_name(builder, token);
    }
}

static void end_form(struct tree_builder *builder)
{
    struct open_elements *open = &builder->open;
    if (tree_is_in_template(builder)) {
        open_elements_close(open, ATOM_form, SCOPE_DEFAULT);
        return;
    }
    g_autoptr(node_t) form = (struct node *)g_steal_pointer(&builder->form);
    if (form && open_elements_index_in_scope(open, open_elements_index_of(open, as_element(form)), SCOPE_DEFAULT)) {
        open_elements_pop_implied(open, ATOM_NULL);
        open_elements_remove(open, as_element(form));
    }
}

static void end_heading(struct open_elements *open)
{
    int index = open_elements_find_any(open, TAGS(ATOM_h1, ATOM_h2, ATOM_h3, ATOM_h4, ATOM_h5, ATOM_h6));
    if (open_elements_index_in_scope(open, index, SCOPE_DEFAULT))
        open_elements_pop_to(open, index);
}

static void end_by_name(struct tree_builder *builder, struct html_token *token)
{
    struct open_elements *open = &builder->open;
    switch (token->name) {
    case ATOM_template:
        tree_in_head(builder, token);
        break;
    case ATOM_form:
        end_form(builder);
        break;
    case ATOM_p:
        if (!open_elements_in_scope(open, ATOM_p, SCOPE_BUTTON))
            tree_insert_implied(builder, ATOM_p);
        close_paragraph(builder);
        break;
    case ATOM_li:
        open_elements_close(open, ATOM_li, SCOPE_LIST_ITEM);
        break;
    case ATOM_button:
    case ATOM_listing:
    case ATOM_pre:
    case ATOM_select:
    case ATOM_dd:
    case ATOM_dt:
        open_elements_close(open, token->name, SCOPE_DEFAULT);
        break;
    case ATOM_applet:
    case ATOM_marquee:
    case ATOM_object:
        if (open_elements_close(open, token->name, SCOPE_DEFAULT))
            formatting_clear_to_marker(builder);
        break;
    case ATOM_br:
        start_tag(builder, &(struct html_token){ .type = TOKEN_START_TAG, .name = ATOM_br });
        break;
    default:
        end_other(builder, token->name);
    }
}

static enum step end_tag(struct tree_builder *builder, struct html_token *token)
{
    unsigned categories = html_tag_categories(token->name);
    if (categories & TAG_BLOCK) {
        open_elements_close(&builder->open, token->name, SCOPE_DEFAULT);
    } else if (categories & TAG_FORMATTING) {
        end_formatting(builder, token->name);
    } else if (categories & TAG_HEADING) {
        end_heading(&builder->open);
    } else if (token->name != ATOM_body && token->name != ATOM_html) {
        end_by_name(builder, token);
    } else if (open_elements_in_scope(&builder->open, ATOM_body, SCOPE_DEFAULT)) {
        builder->mode = MODE_AFTER_BODY;
        return token->name == ATOM_html ? REPROCESS : CONSUMED;
    }
    return CONSUMED;
}

enum step tree_in_body(struct tree_builder *builder, struct html_token *token)
{
    switch (token->type) {
    case TOKEN_TEXT:
        insert_body_text(builder, token->text);
        break;
    case TOKEN_START_TAG:
        start_tag(builder, token);
        break;
    case TOKEN_END_TAG:
        return end_tag(builder, token);
    case TOKEN_COMMENT:
        tree_insert_comment(builder, token->text, NULL);
        break;
    case TOKEN_DOCTYPE:
        break;
    case TOKEN_EOF:
        return builder->template_modes->len ? tree_in_template(builder, token) : CONSUMED;
    }
    return CONSUMED;
}
