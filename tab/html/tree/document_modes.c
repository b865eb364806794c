/* The insertion modes around the body: before it, in the head, in templates, after it, and in framesets. */
#include "tab/html/tree/builder.h"

/* Takes the whitespace off the front of a text token. */
static struct str take_spaces(struct html_token *token)
{
    size_t count = 0;
    while (count < token->text.length && is_ascii_space(token->text.data[count]))
        count++;
    struct str spaces = str_slice(token->text, 0, count);
    token->text = str_slice(token->text, count, token->text.length);
    return spaces;
}

bool tree_take_blank(struct tree_builder *builder, struct html_token *token)
{
    bool is_outside_root = builder->mode <= MODE_BEFORE_HTML;
    if (token->type == TOKEN_COMMENT)
        tree_insert_comment(builder, token->text, is_outside_root ? &builder->document->node : NULL);
    if (token->type != TOKEN_TEXT)
        return token->type == TOKEN_COMMENT || token->type == TOKEN_DOCTYPE;
    struct str spaces = take_spaces(token);
    if (builder->mode > MODE_BEFORE_HEAD)
        tree_insert_text(builder, spaces);
    return token->text.length == 0;
}

/* Before the body, other end tags don't imply the elements that are missing. */
static bool is_stray_end_tag(const struct html_token *token, bool is_head_to_come)
{
    atom name = token->name;
    return token->type == TOKEN_END_TAG && name != ATOM_body && name != ATOM_html && name != ATOM_br &&
           !(is_head_to_come && name == ATOM_head);
}

static struct str or_empty(struct str text)
{
    return text.data ? text : STR("");
}

enum step tree_initial(struct tree_builder *builder, struct html_token *token)
{
    bool is_doctype = token->type == TOKEN_DOCTYPE;
    if (!is_doctype && tree_take_blank(builder, token))
        return CONSUMED;
    if (!builder->options.is_srcdoc)
        builder->document->quirks_mode = is_doctype ? doctype_quirks_mode(token) : QUIRKS_FULL;
    builder->mode = MODE_BEFORE_HTML;
    if (!is_doctype)
        return REPROCESS;
    g_autoptr(node_t) doctype =
        &doctype_new(builder->document, token->text, or_empty(token->public_id), or_empty(token->system_id))->node;
    node_append(&builder->document->node, doctype);
    return CONSUMED;
}

enum step tree_before_html(struct tree_builder *builder, struct html_token *token)
{
    if (tree_take_blank(builder, token) || is_stray_end_tag(token, true))
        return CONSUMED;
    bool is_given = is_start_tag(token, ATOM_html);
    const struct html_token implied = { .type = TOKEN_START_TAG, .name = ATOM_html };
    struct element *root = tree_create_element(builder, is_given ? token : &implied, ATOM_NS_HTML, builder->document);
    open_elements_push(&builder->open, root);
    node_append(&builder->document->node, &root->node);
    node_unref(&root->node);
    builder->mode = MODE_BEFORE_HEAD;
    return is_given ? CONSUMED : REPROCESS;
}

enum step tree_before_head(struct tree_builder *builder, struct html_token *token)
{
    if (tree_take_blank(builder, token) || is_stray_end_tag(token, true))
        return CONSUMED;
    if (is_start_tag(token, ATOM_html))
        return tree_in_body(builder, token);
    bool is_given = is_start_tag(token, ATOM_head);
    if (is_given)
        tree_insert_html(builder, token);
    else
        tree_insert_implied(builder, ATOM_head);
    builder->head = as_element(node_ref(&open_elements_top(&builder->open)->element->node));
    builder->mode = MODE_IN_HEAD;
    return is_given ? CONSUMED : REPROCESS;
}

/* Templates */

static bool has_attribute(const struct html_token *token, const char *name)
{
    return html_token_attribute(token, atom_from(name)).data != NULL;
}

/* NULL if the template is an ordinary one. */
static struct shadow_root *attach_declared_shadow(struct tree_builder *builder, const struct html_token *token)
{
    struct str mode = html_token_attribute(token, ATOM_shadowrootmode);
    struct element *host = tree_adjusted_current(builder)->element;
    bool closed = str_is_nocase(mode, "closed");
    if (!builder->options.declarative_shadow_roots || !(closed || str_is_nocase(mode, "open")) ||
        builder->open.count == 1 || node_shadow_root(&host->node))
        return NULL;
    struct shadow_options options = {
        .closed = closed,
        .delegates_focus = has_attribute(token, "shadowrootdelegatesfocus"),
        .clonable = has_attribute(token, "shadowrootclonable"),
        .serializable = has_attribute(token, "shadowrootserializable"),
        .declarative = true,
    };
    struct shadow_root *root = NULL;
    return element_attach_shadow(host, options, &root) == DOM_OK ? root : NULL;
}

static void open_template(struct tree_builder *builder, const struct html_token *token)
{
    struct shadow_root *shadow = attach_declared_shadow(builder, token);
    if (shadow) {
        struct element *template = tree_create_element(builder, token, ATOM_NS_HTML, builder->document);
        open_elements_push(&builder->open, template)->container = &shadow->fragment.node;
        node_unref(&template->node);
    } else {
        tree_insert_html(builder, token);
    }
    formatting_push(builder, NULL);
    builder->frameset_ok = false;
    builder->mode = MODE_IN_TEMPLATE;
    g_byte_array_append(builder->template_modes, &(uint8_t){ MODE_IN_TEMPLATE }, 1);
}

static bool close_template(struct tree_builder *builder)
{
    int index = open_elements_find(&builder->open, ATOM_template);
    if (index < 0)
        return false;
    open_elements_pop_to(&builder->open, index);
    formatting_clear_to_marker(builder);
    g_byte_array_set_size(builder->template_modes, builder->template_modes->len - 1);
    tree_reset_mode(builder);
    return true;
}

/* A template's first tag decides what it is a piece of. */
static enum insertion_mode mode_for_first_tag(atom name)
{
    if (name == ATOM_col)
        return MODE_IN_COLUMN_GROUP;
    if (name == ATOM_tr)
        return MODE_IN_TABLE_BODY;
    if (name == ATOM_td || name == ATOM_th)
        return MODE_IN_ROW;
    return html_tag_categories(name) & TAG_TABLE_PART ? MODE_IN_TABLE : MODE_IN_BODY;
}

enum step tree_in_template(struct tree_builder *builder, struct html_token *token)
{
    if (token->type == TOKEN_EOF)
        return close_template(builder) ? REPROCESS : CONSUMED;
    if (token->type == TOKEN_END_TAG)
        return token->name == ATOM_template ? tree_in_head(builder, token) : CONSUMED;
    if (token->type != TOKEN_START_TAG)
        return tree_in_body(builder, token);
    if (html_tag_categories(token->name) & TAG_OF_HEAD)
        return tree_in_head(builder, token);
    enum insertion_mode mode = mode_for_first_tag(token->name);
    builder->template_modes->data[builder->template_modes->len - 1] = (uint8_t)mode;
    return tree_reprocess_in(builder, mode);
}

/* The head */

/* False if the tag does not belong in a head. */
static bool start_head_element(struct tree_builder *builder, struct html_token *token)
{
    unsigned categories = html_tag_categories(token->name);
    if (token->name == ATOM_template) {
        open_template(builder, token);
    } else if (token->name == ATOM_noscript && !builder->options.scripting) {
        tree_insert_html(builder, token);
        builder->mode = MODE_IN_HEAD_NOSCRIPT;
    } else if (!(categories & TAG_OF_HEAD) && token->name != ATOM_noscript) {
        return token->name == ATOM_head;
    } else if (categories & TAG_VOID) {
        tree_insert_html(builder, token);
    } else {
        tree_insert_raw_text_element(builder, token);
    }
    return true;
}

enum step tree_in_head(struct tree_builder *builder, struct html_token *token)
{
    if (is_start_tag(token, ATOM_html))
        return tree_in_body(builder, token);
    if (is_end_tag(token, ATOM_template))
        close_template(builder);
    if (tree_take_blank(builder, token) || is_stray_end_tag(token, true) ||
        (token->type == TOKEN_START_TAG && start_head_element(builder, token)))
        return CONSUMED;
    open_elements_pop(&builder->open);
    builder->mode = MODE_AFTER_HEAD;
    return is_end_tag(token, ATOM_head) ? CONSUMED : REPROCESS;
}

enum step tree_in_head_noscript(struct tree_builder *builder, struct html_token *token)
{
    atom name = token->name;
    if (tree_take_blank(builder, token) || (token->type == TOKEN_END_TAG && name != ATOM_br && name != ATOM_noscript))
        return CONSUMED;
    if (token->type == TOKEN_START_TAG) {
        if (name == ATOM_head || name == ATOM_noscript)
            return CONSUMED;
        if (name == ATOM_html || name == ATOM_basefont || name == ATOM_bgsound || name == ATOM_link ||
            name == ATOM_meta || name == ATOM_noframes || name == ATOM_style)
            return tree_in_head(builder, token);
    }
    open_elements_pop(&builder->open);
    builder->mode = MODE_IN_HEAD;
    return is_end_tag(token, ATOM_noscript) ? CONSUMED : REPROCESS;
}

enum step tree_after_head(struct tree_builder *builder, struct html_token *token)
{
    if (is_start_tag(token, ATOM_html) || is_start_tag(token, ATOM_head) || is_end_tag(token, ATOM_template))
        return tree_in_head(builder, token);
    if (tree_take_blank(builder, token) || is_stray_end_tag(token, false))
        return CONSUMED;
    if (is_start_tag(token, ATOM_body) || is_start_tag(token, ATOM_frameset)) {
        tree_insert_html(builder, token);
        builder->frameset_ok = false;
        builder->mode = token->name == ATOM_body ? MODE_IN_BODY : MODE_IN_FRAMESET;
        return CONSUMED;
    }
    if (token->type == TOKEN_START_TAG && html_tag_categories(token->name) & TAG_OF_HEAD) {
        open_elements_push(&builder->open, builder->head);
        start_head_element(builder, token);
        open_elements_remove(&builder->open, builder->head);
        return CONSUMED;
    }
    tree_insert_implied(builder, ATOM_body);
    return tree_reprocess_in(builder, MODE_IN_BODY);
}

enum step tree_text(struct tree_builder *builder, struct html_token *token)
{
    struct element *element = open_elements_top(&builder->open)->element;
    if (token->type == TOKEN_TEXT) {
        /* This is all of its text, so whoever hears of the insertion may use it. */
        element->flags &= ~ELEMENT_PARSING_CHILDREN;
        tree_insert_text(builder, token->text);
        return CONSUMED;
    }
    builder->mode = builder->original_mode;
    if (is_end_tag(token, ATOM_script)) {
        tree_finish_script(builder);
        return CONSUMED;
    }
    if (element->name == ATOM_script)
        element->flags |= ELEMENT_ALREADY_STARTED;
    open_elements_pop(&builder->open);
    return token->type == TOKEN_EOF ? REPROCESS : CONSUMED;
}

/* After the body, and framesets */

static void insert_spaces_as_in_body(struct tree_builder *builder, struct str spaces)
{
    if (spaces.length)
        tree_in_body(builder, &(struct html_token){ .type = TOKEN_TEXT, .text = spaces });
}

/* Both "after body" and "after after body". */
enum step tree_after_body(struct tree_builder *builder, struct html_token *token)
{
    bool is_in_root = builder->mode == MODE_AFTER_BODY;
    if (token->type == TOKEN_TEXT) {
        insert_spaces_as_in_body(builder, take_spaces(token));
        return token->text.length ? tree_reprocess_in(builder, MODE_IN_BODY) : CONSUMED;
    }
    if (is_start_tag(token, ATOM_html))
        return tree_in_body(builder, token);
    if (token->type == TOKEN_COMMENT)
        tree_insert_comment(builder, token->text,
                            is_in_root ? builder->open.entries[0].container : &builder->document->node);
    else if (is_in_root && is_end_tag(token, ATOM_html))
        builder->mode = builder->context.element ? MODE_AFTER_BODY : MODE_AFTER_AFTER_BODY;
    else if (token->type == TOKEN_START_TAG || token->type == TOKEN_END_TAG)
        return tree_reprocess_in(builder, MODE_IN_BODY);
    return CONSUMED;
}

struct str tree_next_spaces(struct html_token *token)
{
    while (token->text.length && !is_ascii_space(token->text.data[0]))
        token->text = str_slice(token->text, 1, token->text.length);
    return take_spaces(token);
}

static void handle_frameset_tag(struct tree_builder *builder, const struct html_token *token)
{
    if (is_start_tag(token, ATOM_frameset) || is_start_tag(token, ATOM_frame)) {
        tree_insert_html(builder, token);
    } else if (is_end_tag(token, ATOM_frameset) && builder->open.count > 1) {
        open_elements_pop(&builder->open);
        if (!builder->context.element && tree_current_tag(builder) != ATOM_frameset)
            builder->mode = MODE_AFTER_FRAMESET;
    }
}

/* "In frameset", "after frameset" and "after after frameset". */
enum step tree_in_frameset(struct tree_builder *builder, struct html_token *token)
{
    bool is_in_root = builder->mode != MODE_AFTER_AFTER_FRAMESET;
    if (token->type == TOKEN_TEXT) {
        if (is_in_root)
            tree_insert_text(builder, tree_next_spaces(token));
        else
            insert_spaces_as_in_body(builder, tree_next_spaces(token));
        return REPROCESS;
    }
    if (is_start_tag(token, ATOM_html) || is_start_tag(token, ATOM_noframes))
        return tree_in_head(builder, token);
    if (token->type == TOKEN_COMMENT)
        tree_insert_comment(builder, token->text, is_in_root ? NULL : &builder->document->node);
    else if (builder->mode == MODE_IN_FRAMESET)
        handle_frameset_tag(builder, token);
    else if (is_end_tag(token, ATOM_html))
        builder->mode = MODE_AFTER_AFTER_FRAMESET;
    return CONSUMED;
}
