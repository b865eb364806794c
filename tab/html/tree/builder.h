/* tab/html/tree/builder.h: turns tokens into a tree. Private to tab/html.
 * https://html.spec.whatwg.org/multipage/parsing.html#tree-construction */
#pragma once

#include "tab/html/parser.h"
#include "tab/html/tokenizer.h"
#include "tab/html/tree/open_elements.h"

enum insertion_mode {
    MODE_INITIAL,
    MODE_BEFORE_HTML,
    MODE_BEFORE_HEAD,
    MODE_IN_HEAD,
    MODE_IN_HEAD_NOSCRIPT,
    MODE_AFTER_HEAD,
    MODE_IN_BODY,
    MODE_TEXT,
    MODE_IN_TABLE,
    MODE_IN_TABLE_TEXT,
    MODE_IN_CAPTION,
    MODE_IN_COLUMN_GROUP,
    MODE_IN_TABLE_BODY,
    MODE_IN_ROW,
    MODE_IN_CELL,
    MODE_IN_TEMPLATE,
    MODE_AFTER_BODY,
    MODE_IN_FRAMESET,
    MODE_AFTER_FRAMESET,
    MODE_AFTER_AFTER_BODY,
    MODE_AFTER_AFTER_FRAMESET,
};

/* What became of a token. A mode that takes the front of a text token leaves the rest in it. */
enum step { CONSUMED, REPROCESS };

struct tree_builder {
    struct document *document;
    struct html_tokenizer *tokenizer;
    struct html_parser_options options;
    bool scripts_are_inert;
    struct open_element context; /* of a fragment; otherwise its element is NULL */

    enum insertion_mode mode, original_mode;
    struct open_elements open;
    GPtrArray *formatting;       /* counted elements, and NULL for a marker */
    GByteArray *template_modes;  /* enum insertion_mode */
    struct element *head, *form; /* counted */
    GString *table_text;
    bool frameset_ok, fosters, skips_newline;

    struct element *finished_script; /* counted; for the parser to take */
};

void tree_builder_init(struct tree_builder *builder, struct document *document, struct html_tokenizer *tokenizer,
                       const struct html_parser_options *options);
void tree_builder_start_fragment(struct tree_builder *builder, struct element *context, struct node *fragment);
void tree_builder_process(struct tree_builder *builder, struct html_token *token);
void tree_builder_fini(struct tree_builder *builder);

/* The insertion modes */
typedef enum step insertion_mode_fn(struct tree_builder *builder, struct html_token *token);
insertion_mode_fn tree_initial, tree_before_html, tree_before_head, tree_in_head, tree_in_head_noscript,
    tree_after_head, tree_text, tree_in_template, tree_after_body, tree_in_frameset;
insertion_mode_fn tree_in_body;
insertion_mode_fn tree_in_table, tree_in_table_text, tree_in_caption, tree_in_column_group, tree_in_table_body,
    tree_in_row, tree_in_cell;
insertion_mode_fn tree_in_foreign_content;

static inline enum step tree_reprocess_in(struct tree_builder *builder, enum insertion_mode mode)
{
    builder->mode = mode;
    return REPROCESS;
}

static inline atom tree_current_tag(const struct tree_builder *builder)
{
    return open_elements_top(&builder->open)->tag;
}

static inline bool tree_is_in_template(const struct tree_builder *builder)
{
    return open_elements_find(&builder->open, ATOM_template) >= 0;
}

static inline bool is_start_tag(const struct html_token *token, atom name)
{
    return token->type == TOKEN_START_TAG && token->name == name;
}

static inline bool is_end_tag(const struct html_token *token, atom name)
{
    return token->type == TOKEN_END_TAG && token->name == name;
}

static inline bool is_hidden_input(const struct html_token *token)
{
    return is_start_tag(token, ATOM_input) && str_is_nocase(html_token_attribute(token, ATOM_type), "hidden");
}

static inline bool is_all_space(struct str text)
{
    return str_trim(text).length == 0;
}

enum step tree_process_in_mode(struct tree_builder *builder, struct html_token *token);
void tree_reset_mode(struct tree_builder *builder);
const struct open_element *tree_adjusted_current(const struct tree_builder *builder);

/* document_modes.c */
/* Deals with a comment, a doctype or leading whitespace as most modes outside the body do. True if nothing is left. */
bool tree_take_blank(struct tree_builder *builder, struct html_token *token);
struct str tree_next_spaces(struct html_token *token); /* drops a text token's front, up to the end of these */

/* insertion.c */
struct element *tree_create_element(struct tree_builder *builder, const struct html_token *token, atom ns,
                                    struct document *document); /* counted */
struct element *tree_insert_element(struct tree_builder *builder, const struct html_token *token, atom ns); /* open */
void tree_insert_html(struct tree_builder *builder, const struct html_token *token); /* pops a void one again */
void tree_insert_implied(struct tree_builder *builder, atom name);
void tree_insert_copy(struct tree_builder *builder, struct element *copy);
void tree_insert_raw_text_element(struct tree_builder *builder, const struct html_token *token);
void tree_insert_text(struct tree_builder *builder, struct str text);
void tree_insert_comment(struct tree_builder *builder, struct str text,
                         struct node *parent); /* NULL: the usual place */
void tree_move_into(struct tree_builder *builder, struct node *node, int target_index);
void tree_finish_script(struct tree_builder *builder);

/* formatting.c */
void formatting_push(struct tree_builder *builder, struct element *element); /* NULL for a marker */
void formatting_clear_to_marker(struct tree_builder *builder);
void formatting_reconstruct(struct tree_builder *builder);
bool formatting_close(struct tree_builder *builder, atom name); /* false: treat it as any other end tag */
void formatting_close_anchor(struct tree_builder *builder);

/* foreign.c */
bool tree_token_is_foreign(const struct tree_builder *builder, const struct html_token *token);
void tree_insert_foreign(struct tree_builder *builder, const struct html_token *token, atom ns);
void foreign_adjust_attribute(struct attribute *attribute, atom element_ns);

/* quirks.c */
enum quirks_mode doctype_quirks_mode(const struct html_token *doctype);
