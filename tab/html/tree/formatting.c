/* The list of active formatting elements, and the adoption agency that untangles <b><p></b></p>.
 * Departs: a copy takes its attributes from the element as it is now, not from its token. */
#include "base/limits.h"
#include "tab/html/tree/builder.h"

enum { MAX_IDENTICAL = 3, MAX_ADOPTION_ROUNDS = 8, MAX_COPIES_IN_ROUND = 3 };

static struct element *entry_at(const struct tree_builder *builder, int index)
{
    return g_ptr_array_index(builder->formatting, index);
}

static int entry_count(const struct tree_builder *builder)
{
    return (int)builder->formatting->len;
}

/* Whether a search from the end goes on to `index`.
 * Departs: it also ends at the nesting limit, which keeps a list that only grows from costing quadratic time. */
static bool is_searched(const struct tree_builder *builder, int index)
{
    return index >= 0 && entry_count(builder) - index <= LIMIT_ELEMENT_DEPTH && entry_at(builder, index);
}

static int find_name(const struct tree_builder *builder, atom name)
{
    for (int i = entry_count(builder) - 1; is_searched(builder, i); i--) {
        if (entry_at(builder, i)->name == name)
            return i;
    }
    return -1;
}

static int find_element(const struct tree_builder *builder, const struct element *element)
{
    for (int i = entry_count(builder) - 1; i >= 0 && entry_count(builder) - i <= 2 * LIMIT_ELEMENT_DEPTH; i--) {
        if (entry_at(builder, i) == element)
            return i;
    }
    return -1;
}

static void remove_entry(struct tree_builder *builder, int index)
{
    if (index >= 0)
        g_ptr_array_remove_index(builder->formatting, (guint)index);
}

/* Takes the caller's reference. */
static void replace_entry(struct tree_builder *builder, int index, struct element *element)
{
    node_unref(&entry_at(builder, index)->node);
    builder->formatting->pdata[index] = element;
}

static bool are_alike(const struct element *a, const struct element *b)
{
    if (a->name != b->name || a->attribute_count != b->attribute_count)
        return false;
    for (uint32_t i = 0; i < a->attribute_count; i++) {
        struct str value = element_attr(b, a->attributes[i].name);
        if (!value.data || !str_equal(value, a->attributes[i].value))
            return false;
    }
    return true;
}

void formatting_push(struct tree_builder *builder, struct element *element)
{
    int alike = 0;
    for (int i = entry_count(builder) - 1; element && alike < MAX_IDENTICAL && is_searched(builder, i); i--) {
        if (are_alike(entry_at(builder, i), element) && ++alike == MAX_IDENTICAL)
            remove_entry(builder, i);
    }
    g_ptr_array_add(builder->formatting, node_ref((struct node *)element));
}

void formatting_clear_to_marker(struct tree_builder *builder)
{
    int count = entry_count(builder);
    while (count && entry_at(builder, --count))
        ;
    g_ptr_array_set_size(builder->formatting, count);
}

static struct element *copy_of(const struct element *element)
{
    return as_element(node_clone(&element->node, element->node.document, false));
}

/* https://html.spec.whatwg.org/multipage/parsing.html#reconstruct-the-active-formatting-elements */
void formatting_reconstruct(struct tree_builder *builder)
{
    int first = entry_count(builder);
    while (is_searched(builder, first - 1) && !element_is_open(entry_at(builder, first - 1)))
        first--;
    for (int i = first; i < entry_count(builder); i++) {
        struct element *copy = copy_of(entry_at(builder, i));
        tree_insert_copy(builder, copy);
        replace_entry(builder, i, copy);
    }
}

static int find_furthest_block(const struct open_elements *open, int above)
{
    if (open_elements_top(open)->special < above)
        return -1;
    while (!(open->entries[above].categories & TAG_SPECIAL))
        above++;
    return above;
}

/* One round of the agency. `replacements` becomes the part of the stack from the formatting element to the block. */
struct adoption {
    int formatting_index, block_index; /* on the stack */
    struct element *replacements[MAX_COPIES_IN_ROUND + 2];
    int first_replacement;
    struct element *bookmark; /* the entry after which the new element goes, or NULL for the old one's place */
};

/* Wraps the block in copies of the formatting elements between it and the one being closed; returns the outermost. */
static struct element *wrap_block(struct tree_builder *builder, struct adoption *adoption)
{
    struct element *last = builder->open.entries[adoption->block_index].element;
    for (int i = adoption->block_index - 1; i > adoption->formatting_index; i--) {
        const struct open_element *between = &builder->open.entries[i];
        int entry = between->categories & TAG_FORMATTING ? find_element(builder, between->element) : -1;
        if (entry < 0 || adoption->block_index - i > MAX_COPIES_IN_ROUND) {
            remove_entry(builder, entry);
            continue;
        }
        struct element *copy = copy_of(between->element);
        replace_entry(builder, entry, copy);
        adoption->replacements[--adoption->first_replacement] = copy;
        if (!adoption->bookmark)
            adoption->bookmark = copy;
        node_append(&copy->node, &last->node);
        last = copy;
    }
    return last;
}

static void adopt(struct tree_builder *builder, int formatting_index, int block_index)
{
    struct element *formatting = builder->open.entries[formatting_index].element;
    struct element *block = builder->open.entries[block_index].element;
    struct element *copy = copy_of(formatting);
    struct adoption adoption = {
        .formatting_index = formatting_index,
        .block_index = block_index,
        .replacements = { [MAX_COPIES_IN_ROUND] = block, copy },
        .first_replacement = MAX_COPIES_IN_ROUND,
    };
    tree_move_into(builder, &wrap_block(builder, &adoption)->node, formatting_index - 1);
    while (block->node.first_child && node_append(&copy->node, block->node.first_child) == DOM_OK)
        ;
    node_append(&block->node, &copy->node);

    int position = find_element(builder, adoption.bookmark ? adoption.bookmark : formatting) + 1;
    g_ptr_array_insert(builder->formatting, position, copy);
    remove_entry(builder, find_element(builder, formatting));
    open_elements_splice(&builder->open, formatting_index, block_index + 1,
                         adoption.replacements + adoption.first_replacement,
                         (int)G_N_ELEMENTS(adoption.replacements) - adoption.first_replacement);
}

/* https://html.spec.whatwg.org/multipage/parsing.html#adoption-agency-algorithm */
bool formatting_close(struct tree_builder *builder, atom name)
{
    struct open_elements *open = &builder->open;
    if (tree_current_tag(builder) == name && find_element(builder, open_elements_top(open)->element) < 0) {
        open_elements_pop(open);
        return true;
    }
    for (int round = 0; round < MAX_ADOPTION_ROUNDS; round++) {
        int entry = find_name(builder, name);
        if (entry < 0)
            return false;
        int index = open_elements_index_of(open, entry_at(builder, entry));
        if (index >= 0 && !open_elements_index_in_scope(open, index, SCOPE_DEFAULT))
            break;
        int block_index = index < 0 ? -1 : find_furthest_block(open, index);
        /* Departs: blocks that are nested past the limit are siblings, so there is nothing to untangle. */
        if (block_index >= 0 && open->count - index > LIMIT_ELEMENT_DEPTH) {
            remove_entry(builder, entry);
            break;
        }
        if (block_index < 0) {
            open_elements_pop_to(open, index < 0 ? open->count : index);
            remove_entry(builder, entry);
            break;
        }
        adopt(builder, index, block_index);
    }
    return true;
}

/* Links don't nest. */
void formatting_close_anchor(struct tree_builder *builder)
{
    int entry = find_name(builder, ATOM_a);
    if (entry < 0)
        return;
    g_autoptr(node_t) anchor = node_ref(&entry_at(builder, entry)->node);
    formatting_close(builder, ATOM_a);
    remove_entry(builder, find_element(builder, as_element(anchor)));
    open_elements_remove(&builder->open, as_element(anchor));
}
