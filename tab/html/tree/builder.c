#include "tab/html/tree/builder.h"

static insertion_mode_fn *const modes[] = {
    [MODE_INITIAL] = tree_initial,
    [MODE_BEFORE_HTML] = tree_before_html,
    [MODE_BEFORE_HEAD] = tree_before_head,
    [MODE_IN_HEAD] = tree_in_head,
    [MODE_IN_HEAD_NOSCRIPT] = tree_in_head_noscript,
    [MODE_AFTER_HEAD] = tree_after_head,
    [MODE_IN_BODY] = tree_in_body,
    [MODE_TEXT] = tree_text,
    [MODE_IN_TABLE] = tree_in_table,
    [MODE_IN_TABLE_TEXT] = tree_in_table_text,
    [MODE_IN_CAPTION] = tree_in_caption,
    [MODE_IN_COLUMN_GROUP] = tree_in_column_group,
    [MODE_IN_TABLE_BODY] = tree_in_table_body,
    [MODE_IN_ROW] = tree_in_row,
    [MODE_IN_CELL] = tree_in_cell,
    [MODE_IN_TEMPLATE] = tree_in_template,
    [MODE_AFTER_BODY] = tree_after_body,
    [MODE_IN_FRAMESET] = tree_in_frameset,
    [MODE_AFTER_FRAMESET] = tree_in_frameset,
    [MODE_AFTER_AFTER_BODY] = tree_after_body,
    [MODE_AFTER_AFTER_FRAMESET] = tree_in_frameset,
};

void tree_builder_init(struct tree_builder *builder, struct document *document, struct html_tokenizer *tokenizer,
                       const struct html_parser_options *options)
{
    *builder = (struct tree_builder){
        .document = as_document(node_ref(&document->node)),
        .tokenizer = tokenizer,
        .options = *options,
        .scripts_are_inert = !options->scripting,
        .formatting = node_array_new(),
        .template_modes = g_byte_array_new(),
        .table_text = g_string_new(NULL),
        .frameset_ok = true,
    };
}

void tree_builder_fini(struct tree_builder *builder)
{
    open_elements_fini(&builder->open);
    g_ptr_array_unref(builder->formatting);
    g_byte_array_unref(builder->template_modes);
    g_string_free(builder->table_text, true);
    node_unref((struct node *)builder->head);
    node_unref((struct node *)builder->form);
    node_unref((struct node *)builder->finished_script);
    node_unref(&builder->document->node);
}

const struct open_element *tree_adjusted_current(const struct tree_builder *builder)
{
    if (builder->context.element && builder->open.count == 1)
        return &builder->context;
    return builder->open.count ? open_elements_top(&builder->open) : NULL;
}

static void tell_tokenizer_of_foreign_content(struct tree_builder *builder)
{
    const struct open_element *current = tree_adjusted_current(builder);
    builder->tokenizer->allows_cdata = current && !current->tag;
}

/* https://html.spec.whatwg.org/multipage/parsing.html#parsing-html-fragments */
void tree_builder_start_fragment(struct tree_builder *builder, struct element *context, struct node *fragment)
{
    builder->context = open_element_describe(context);
    builder->tokenizer->content = html_content_of(builder->context.tag, builder->options.scripting);
    struct element *root = element_new(builder->document, ATOM_NS_HTML, ATOM_html);
    open_elements_push(&builder->open, root)->container = fragment;
    node_unref(&root->node);
    if (builder->context.tag == ATOM_template)
        g_byte_array_append(builder->template_modes, &(uint8_t){ MODE_IN_TEMPLATE }, 1);
    builder->form = as_element(node_ref((struct node *)node_closest_html(&context->node, ATOM_form)));
    tree_reset_mode(builder);
    tell_tokenizer_of_foreign_content(builder);
}

static enum insertion_mode mode_inside(const struct tree_builder *builder, atom tag, bool is_root)
{
    switch (tag) {
    case ATOM_td:
    case ATOM_th:
        return is_root ? MODE_IN_BODY : MODE_IN_CELL;
    case ATOM_tr:
        return MODE_IN_ROW;
    case ATOM_tbody:
    case ATOM_thead:
    case ATOM_tfoot:
        return MODE_IN_TABLE_BODY;
    case ATOM_caption:
        return MODE_IN_CAPTION;
    case ATOM_colgroup:
        return MODE_IN_COLUMN_GROUP;
    case ATOM_table:
        return MODE_IN_TABLE;
    case ATOM_template:
        return builder->template_modes->data[builder->template_modes->len - 1];
    case ATOM_head:
        return is_root ? MODE_IN_BODY : MODE_IN_HEAD;
    case ATOM_frameset:
        return MODE_IN_FRAMESET;
    case ATOM_html:
        return builder->head ? MODE_AFTER_HEAD : MODE_BEFORE_HEAD;
    default:
        return MODE_IN_BODY;
    }
}

/* https://html.spec.whatwg.org/multipage/parsing.html#reset-the-insertion-mode-appropriately */
void tree_reset_mode(struct tree_builder *builder)
{
    const atom *deciding =
        TAGS(ATOM_td, ATOM_th, ATOM_tr, ATOM_tbody, ATOM_thead, ATOM_tfoot, ATOM_caption, ATOM_colgroup, ATOM_table,
             ATOM_template, ATOM_head, ATOM_body, ATOM_frameset, ATOM_html);
    int index = open_elements_find_any(&builder->open, deciding);
    atom tag = index == 0 && builder->context.element ? builder->context.tag : builder->open.entries[index].tag;
    builder->mode = mode_inside(builder, tag, index == 0);
}

enum step tree_process_in_mode(struct tree_builder *builder, struct html_token *token)
{
    return modes[builder->mode](builder, token);
}

void tree_builder_process(struct tree_builder *builder, struct html_token *token)
{
    if (builder->skips_newline) {
        builder->skips_newline = false;
        if (token->type == TOKEN_TEXT && token->text.data[0] == '\n')
            token->text = str_slice(token->text, 1, token->text.length);
    }
    enum step step = REPROCESS;
    while (step == REPROCESS && (token->type != TOKEN_TEXT || token->text.length)) {
        bool is_foreign = tree_token_is_foreign(builder, token);
        step = is_foreign ? tree_in_foreign_content(builder, token) : tree_process_in_mode(builder, token);
    }
    if (token->type == TOKEN_EOF)
        open_elements_pop_to(&builder->open, 0);
    tell_tokenizer_of_foreign_content(builder);
}
