/* An element's position among its siblings. Long lists are indexed, so that :nth-child() is linear over one, and costs
 * nothing for a row that changes or is appended. */
#include "tab/css/selector_tree.h"

enum { LONG_WALK = 32, LONG_WALKS_BEFORE_INDEXING = 3 };

struct list_index {
    unsigned long_walks;
    GHashTable *tables[2][2]; /* by from_end and of_type: from an element to its position */
};

static void drop_tables(struct list_index *index, bool from_end)
{
    g_clear_pointer(&index->tables[from_end][false], g_hash_table_unref);
    g_clear_pointer(&index->tables[from_end][true], g_hash_table_unref);
}

static void free_index(void *index)
{
    drop_tables(index, false);
    drop_tables(index, true);
    g_free(index);
}

void css_positions_changed(GHashTable *positions, const struct child_change *change)
{
    struct list_index *index = positions ? g_hash_table_lookup(positions, change->parent) : NULL;
    if (!index)
        return;
    if (element_at_or_after(change->next)) {
        g_hash_table_remove(positions, change->parent);
        return;
    }
    index->long_walks = 0;
    drop_tables(index, true);
    for (int of_type = 0; of_type < 2; of_type++) {
        for (size_t i = 0; index->tables[false][of_type] && i < change->removed_count; i++)
            g_hash_table_remove(index->tables[false][of_type], change->removed[i]);
    }
}

static struct list_index *find_index(struct css_matcher *matcher, const struct node *parent, bool create)
{
    GHashTable **positions = matcher->positions ? matcher->positions : &matcher->own_positions;
    struct list_index *index = *positions ? g_hash_table_lookup(*positions, parent) : NULL;
    if (index || !create)
        return index;
    if (!*positions)
        *positions = g_hash_table_new_full(NULL, NULL, NULL, free_index);
    g_hash_table_insert(*positions, (void *)parent, index = g_new0(struct list_index, 1));
    return index;
}

/* Positions under `of S` depend on more than the tree, so they last no longer than the matcher. */
static GHashTable *find_table(struct css_matcher *matcher, const struct css_simple *nth, const struct node *parent,
                              bool from_end, bool create)
{
    if (nth->arguments)
        return create             ? css_answers_to(matcher, nth)
               : matcher->answers ? g_hash_table_lookup(matcher->answers, nth)
                                  : NULL;
    struct list_index *index = find_index(matcher, parent, create);
    GHashTable **table = index ? &index->tables[from_end][(nth->operation & CSS_NTH_OF_TYPE) != 0] : NULL;
    if (create && !*table)
        *table = g_hash_table_new(NULL, NULL);
    return table ? *table : NULL;
}

static void index_list(struct css_matcher *matcher, const struct css_simple *nth, const struct element *subject,
                       bool from_end)
{
    const struct node *parent = subject->node.parent;
    GHashTable *table = find_table(matcher, nth, parent, from_end, true);
    int position = 0;
    for (struct element *sibling = from_end ? node_last_element(parent) : node_first_element(parent); sibling;
         sibling = css_step_sibling(sibling, !from_end)) {
        if (css_counts_for_nth(matcher, nth, subject, sibling))
            g_hash_table_insert(table, sibling, GINT_TO_POINTER(++position));
    }
}

int css_position_of(struct css_matcher *matcher, const struct css_simple *nth, struct element *element, bool from_end,
                    int enough)
{
    GHashTable *table = find_table(matcher, nth, element->node.parent, from_end, false);
    int position = 0, steps = 0;
    for (struct element *sibling = element; sibling && position <= enough;
         sibling = css_step_sibling(sibling, from_end), steps++) {
        if (sibling != element && !css_counts_for_nth(matcher, nth, element, sibling))
            continue;
        int known = table ? GPOINTER_TO_INT(g_hash_table_lookup(table, sibling)) : 0;
        if (known && position)
            g_hash_table_insert(table, element, GINT_TO_POINTER(known + position));
        if (known)
            return known + position;
        position++;
    }
    if (steps > LONG_WALK &&
        ++find_index(matcher, element->node.parent, true)->long_walks >= LONG_WALKS_BEFORE_INDEXING)
        index_list(matcher, nth, element, from_end);
    return position;
}
