/* https://html.spec.whatwg.org/multipage/parsing.html#creating-and-inserting-nodes */
#include "base/limits.h"
#include "tab/html/forms/form.h"
#include "tab/html/tree/builder.h"

struct place {
    struct node *parent, *before;
};

static struct place appropriate_place(const struct tree_builder *builder, int target_index)
{
    const struct open_element *entries = builder->open.entries;
    if (!builder->fosters || !(entries[target_index].categories & TAG_FOSTERS))
        return (struct place){ entries[target_index].container, NULL };
    int index = open_elements_find_any(&builder->open, TAGS(ATOM_table, ATOM_template, ATOM_html));
    if (entries[index].tag != ATOM_table)
        return (struct place){ entries[index].container, NULL };
    struct node *table = &entries[index].element->node;
    return table->parent ? (struct place){ table->parent, table }
                         : (struct place){ entries[index - 1].container, NULL };
}

/* Past the limit, what would be a child becomes a sibling. */
static struct place place_within_depth_limit(const struct tree_builder *builder)
{
    struct place place = appropriate_place(builder, builder->open.count - 1);
    if (builder->open.count > LIMIT_ELEMENT_DEPTH && !place.before && place.parent->parent)
        place.parent = place.parent->parent;
    return place;
}

/* Script may have rearranged the tree so that the node has no place there. It is then left out. */
static void insert_checked(struct place place, struct node *node)
{
    node_insert_before(place.parent, node, place.before);
}

static void insert_new(struct place place, struct node *node)
{
    if (place.parent->type == NODE_DOCUMENT)
        insert_checked(place, node);
    else
        node_insert(place.parent, node, place.before);
}

static void set_attributes(struct element *element, const struct html_token *token)
{
    struct attribute few[16];
    size_t count = token->attribute_count;
    g_autofree struct attribute *many = count > G_N_ELEMENTS(few) ? g_new(struct attribute, count) : NULL;
    struct attribute *attributes = many ? many : few;
    for (size_t i = 0; i < count; i++) {
        attributes[i] = (struct attribute){ .name = token->attributes[i].name, .value = token->attributes[i].value };
        if (element->ns != ATOM_NS_HTML)
            foreign_adjust_attribute(&attributes[i], element->ns);
    }
    if (!element->attribute_count) {
        element_init_attributes(element, attributes, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        element_set_attr(element, attributes[i].name, attributes[i].value);
}

struct element *tree_create_element(struct tree_builder *builder, const struct html_token *token, atom ns,
                                    struct document *document)
{
    atom is = ns == ATOM_NS_HTML ? atom_intern(html_token_attribute(token, ATOM_is)) : ATOM_NULL;
    struct element *custom = NULL;
    if (ns == ATOM_NS_HTML && !builder->context.element && (is || strchr(atom_text(token->name), '-')))
        custom = document_construct_custom(document, token->name, is);
    struct element *element = custom ? custom : element_new_full(document, ns, ATOM_NULL, token->name, is);
    if (!builder->context.element || token->name == ATOM_script) /* A sheet from innerHTML blocks nothing. */
        element->flags |= ELEMENT_PARSER_INSERTED;
    if (token->name == ATOM_script)
        element->flags |= ELEMENT_NOT_FORCE_ASYNC | (builder->scripts_are_inert ? ELEMENT_ALREADY_STARTED : 0);
    if (token->attribute_count)
        set_attributes(element, token);
    if (custom)
        document_run_reactions(document);
    return element;
}

struct element *tree_insert_element(struct tree_builder *builder, const struct html_token *token, atom ns)
{
    struct document *document = place_within_depth_limit(builder).parent->document;
    struct element *element = tree_create_element(builder, token, ns, document);
    /* A custom element's constructor may have moved things. */
    struct place place = place_within_depth_limit(builder);
    bool is_custom = element->flags & ELEMENT_CUSTOM;
    open_elements_push(&builder->open, element);
    if (is_custom)
        insert_checked(place, &element->node);
    else
        insert_new(place, &element->node);
    if (builder->form && !builder->context.element && !tree_is_in_template(builder))
        form_associate_by_parser(builder->form, element);
    if (is_custom)
        document_run_reactions(builder->document);
    node_unref(&element->node);
    return element;
}

void tree_insert_html(struct tree_builder *builder, const struct html_token *token)
{
    tree_insert_element(builder, token, ATOM_NS_HTML);
    if (html_tag_categories(token->name) & TAG_VOID)
        open_elements_pop(&builder->open);
}

void tree_insert_implied(struct tree_builder *builder, atom name)
{
    tree_insert_html(builder, &(struct html_token){ .type = TOKEN_START_TAG, .name = name });
}

void tree_insert_raw_text_element(struct tree_builder *builder, const struct html_token *token)
{
    tree_insert_html(builder, token);
    builder->tokenizer->content = html_content_of(token->name, builder->options.scripting);
    builder->original_mode = builder->mode;
    builder->mode = MODE_TEXT;
}

void tree_insert_text(struct tree_builder *builder, struct str text)
{
    struct place place = appropriate_place(builder, builder->open.count - 1);
    if (text.length && place.parent->type != NODE_DOCUMENT)
        node_insert_text(place.parent, text, place.before);
}

void tree_insert_comment(struct tree_builder *builder, struct str text, struct node *parent)
{
    struct place place = parent ? (struct place){ parent, NULL } : place_within_depth_limit(builder);
    g_autoptr(node_t) comment = &comment_new(place.parent->document, text)->node;
    insert_new(place, comment);
}

void tree_move_into(struct tree_builder *builder, struct node *node, int target_index)
{
    insert_checked(appropriate_place(builder, target_index), node);
}

void tree_finish_script(struct tree_builder *builder)
{
    if (!builder->scripts_are_inert)
        builder->finished_script = as_element(node_ref(&open_elements_top(&builder->open)->element->node));
    open_elements_pop(&builder->open);
}

void tree_insert_copy(struct tree_builder *builder, struct element *copy)
{
    insert_new(place_within_depth_limit(builder), &copy->node);
    open_elements_push(&builder->open, copy);
}
