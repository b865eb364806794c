#include "tests/shim/dom.h"

#include "tab/dom/document.h"
#include "tab/dom/range.h"
#include "tab/dom/xpath/xpath.h"

enum { HELD_NODES = 24 };

static const char *const words[] = { "", "a", "b" };

struct churn {
    GRand *random;
    struct document *documents[2];
    struct node *held[HELD_NODES];
    struct range range;
};

static int pick(struct churn *churn, int count)
{
    return g_rand_int_range(churn->random, 0, count);
}

static struct node *pick_node(struct churn *churn)
{
    struct node *node = pick(churn, 8) ? churn->held[pick(churn, HELD_NODES)] : &churn->documents[pick(churn, 2)]->node;
    if (node_shadow_root(node) && pick(churn, 2))
        return &node_shadow_root(node)->fragment.node;
    return node_is_html(node, ATOM_template) && pick(churn, 2) ? &element_template_content(as_element(node))->node
                                                               : node;
}

static struct node *make_node(struct churn *churn)
{
    static const atom tags[] = { ATOM_div, ATOM_div, ATOM_slot, ATOM_slot, ATOM_template };
    struct document *document = churn->documents[pick(churn, 2)];
    int kind = pick(churn, G_N_ELEMENTS(tags) + 2);
    if (kind < (int)G_N_ELEMENTS(tags))
        return &element_new(document, ATOM_NS_HTML, tags[kind])->node;
    return kind % 2 ? &text_new(document, STR("text"))->node : &fragment_new(document)->node;
}

static void hold(struct churn *churn, struct node *node)
{
    int index = pick(churn, HELD_NODES);
    node_unref(churn->held[index]);
    churn->held[index] = node;
}

static void change_range(struct churn *churn, struct node *node)
{
    struct boundary point = { node, (uint32_t)pick(churn, (int)node_length(node) + 1) };
    struct node *contents = NULL;
    int action = pick(churn, 8);
    if (action < 6)
        (action % 2 ? range_set_start : range_set_end)(&churn->range, point);
    else if (action == 6)
        range_insert_node(&churn->range, node);
    else if (range_extract_contents(&churn->range, &contents) == DOM_OK)
        hold(churn, contents);
}

static void change(struct churn *churn)
{
    static const atom attributes[] = { ATOM_id, ATOM_slot, ATOM_name };
    g_autoptr(node_t) node = node_ref(pick_node(churn));
    struct node *other = pick_node(churn);
    struct shadow_root *shadow;
    struct character_data *tail;
    int action = pick(churn, 20);
    if (action < 8)
        node_insert_before(node, other, node_child_at(node, (uint32_t)pick(churn, 3)));
    else if (action == 8 && node->parent)
        node_replace_child(node->parent, other, node);
    else if (action == 9)
        node_remove(node);
    else if (action == 10)
        hold(churn, make_node(churn));
    else if (action == 11 && node_is_element(node))
        element_attach_shadow(as_element(node), (struct shadow_options){ .clonable = true }, &shadow);
    else if (action == 12 && !as_document(node) && !as_shadow_root(node))
        hold(churn, node_clone(node, node->document, pick(churn, 4) == 0));
    else if (action == 13 && node_is_text(node) && text_split(as_character_data(node), 1, &tail) == DOM_OK)
        hold(churn, &tail->node);
    else if (action == 14)
        node_normalize(node);
    else if (action < 17 && node_is_element(node))
        element_set_attr(as_element(node), attributes[pick(churn, 3)], str_from(words[pick(churn, 3)]));
    else
        change_range(churn, node);
}

static struct element *first_with(const struct node *root, atom tag, atom attribute, struct str value)
{
    struct element *element = node_following_element(root, root);
    while (element && !((!tag || element->name == tag) && str_equal(element_attr(element, attribute), value)))
        element = node_following_element(&element->node, root);
    return element;
}

static const char *check_slot(const struct node *node)
{
    const struct shadow_root *shadow = node->parent ? node_shadow_root(node->parent) : NULL;
    struct str name = node_is_element(node) ? element_attr(as_element(node), ATOM_slot) : STR_NULL;
    const struct element *slot = shadow ? first_with(&shadow->fragment.node, ATOM_slot, ATOM_name, name) : NULL;
    if (node_assigned_slot(node) != slot)
        return "a node is in the wrong slot";
    const struct node *next = node->next;
    while (next && node_assigned_slot(next) != slot)
        next = next->next;
    return slot && flat_next_sibling(node) != next ? "a slot's nodes are out of order" : NULL;
}

static const char *check_node(const struct node *node)
{
    const struct node *root = node, *top = node;
    while (root->parent)
        root = root->parent;
    while (node_parent_or_host(top))
        top = node_parent_or_host(top);
    if (node_is_connected(node) != (top->type == NODE_DOCUMENT) ||
        !(node->flags & NODE_IN_SHADOW_TREE) != !as_shadow_root(root))
        return "a node's flags are stale";
    if (node->document != top->document)
        return "a tree has two documents";
    if (node->parent && (node->next ? node->next->previous : node->parent->last_child) != node)
        return "siblings disagree";
    if (node == root && node_element_by_id(root, STR("a")) != first_with(root, ATOM_NULL, ATOM_id, STR("a")))
        return "an id finds the wrong element";
    return check_slot(node);
}

static const char *check(const struct churn *churn)
{
    const struct range *range = &churn->range;
    if (boundary_check(range->start) || boundary_check(range->end) ||
        node_root(range->start.node) != node_root(range->end.node) || boundary_compare(range->start, range->end) > 0 ||
        range->document != range->start.node->document)
        return "the range is invalid";
    const char *flaw = NULL;
    for (int i = 0; i < HELD_NODES; i++) {
        const struct node *top = node_root_with_shadows(churn->held[i]);
        for (const struct node *node = top; node && !flaw; node = node_following_with_shadows(node, top))
            flaw = check_node(node);
    }
    return flaw;
}

const char *shim_dom_churn(unsigned seed, int steps)
{
    struct churn churn = { g_rand_new_with_seed(seed),
                           .documents = { document_new(DOCUMENT_HTML, NULL), document_new(DOCUMENT_HTML, NULL) } };
    range_init(&churn.range, churn.documents[0], NULL);
    for (int i = 0; i < HELD_NODES; i++)
        churn.held[i] = make_node(&churn);
    const char *flaw = NULL;
    for (int step = 0; step < steps && !flaw; step++) {
        change(&churn);
        flaw = check(&churn);
    }

    range_fini(&churn.range);
    for (int i = 0; i < HELD_NODES; i++)
        node_unref(churn.held[i]);
    for (int i = 0; i < 2; i++)
        node_replace_all(&churn.documents[i]->node, NULL);
    for (int i = 0; i < 2; i++) {
        if (!flaw && (churn.documents[i]->node_count || document_inert(churn.documents[i])->node_count))
            flaw = "nodes have leaked";
        node_unref(&churn.documents[i]->node);
    }
    g_rand_free(churn.random);
    return flaw;
}

size_t shim_dom_deep_round_trip(size_t depth)
{
    g_autoptr(node_t) document = &document_new(DOCUMENT_HTML, NULL)->node;
    struct node *leaf = document;
    for (size_t i = 0; i < depth; i++) {
        g_autoptr(node_t) child = &element_new(document->document, ATOM_NS_HTML, ATOM_div)->node;
        node_append(leaf, child);
        leaf = child;
    }
    g_autoptr(node_t) copy = node_clone(document, NULL, true);
    if (!node_equal(document, copy))
        return 0;
    struct range range;
    range_init(&range, document->document, NULL);
    range_set_end(&range, (struct boundary){ leaf, 0 });
    g_autoptr(node_t) cut = NULL;
    range_extract_contents(&range, &cut);
    range_fini(&range);
    size_t cut_depth = 0;
    for (const struct node *node = cut->first_child; node; node = node->first_child)
        cut_depth++;
    return cut_depth;
}

bool shim_dom_split_rejoins(const char *text, unsigned offset)
{
    g_autoptr(node_t) document = &document_new(DOCUMENT_HTML, NULL)->node;
    g_autoptr(node_t) parent = &fragment_new(document->document)->node;
    node_insert_text(parent, str_from(text), NULL);
    struct character_data *tail;
    if (text_split(as_character_data(parent->first_child), offset, &tail))
        return false;
    node_unref(&tail->node);
    bool has_right_length = node_length(parent->first_child) == offset;
    node_normalize(parent);
    return has_right_length && str_is(node_data(parent->first_child), text);
}

bool shim_xpath_parses(const char *text)
{
    enum dom_exception exception;
    xpath_free(xpath_new(str_from(text), (struct xpath_resolver){ 0 }, &exception));
    return exception == DOM_OK;
}
