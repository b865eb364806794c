#include "tab/css/selector.h"

#include "tab/css/engine_state.h"
#include "tab/css/selector_tree.h"

struct css_query {
    struct css_selectors *selectors;
};

struct css_query *css_query_new(struct str text)
{
    struct css_query query = { css_selectors_parse(text, &(struct css_selector_options){ 0 }) };
    return query.selectors ? g_memdup2(&query, sizeof query) : NULL;
}

void css_query_free(struct css_query *query)
{
    if (query)
        css_unref(query->selectors);
    g_free(query);
}

static struct css_matcher matcher_for(const struct node *node, const struct node *scope)
{
    const struct shadow_root *root = node->flags & NODE_IN_SHADOW_TREE ? as_shadow_root(node_root(node)) : NULL;
    struct css_engine *engine = node_is_connected(node) ? node->document->style : NULL;
    return (struct css_matcher){ .scope = scope,
                                 .host = root ? root->fragment.host : NULL,
                                 .positions = engine ? &engine->positions : NULL };
}

bool css_query_matches(const struct css_query *query, struct element *element, struct node *scope)
{
    struct css_matcher matcher = matcher_for(&element->node, scope);
    bool matches = css_selectors_match(&matcher, query->selectors, element);
    css_matcher_fini(&matcher);
    return matches;
}

struct element *css_query_closest(const struct css_query *query, struct element *element)
{
    struct css_matcher matcher = matcher_for(&element->node, &element->node);
    while (element && !css_selectors_match(&matcher, query->selectors, element))
        element = node_parent_element(&element->node);
    css_matcher_fini(&matcher);
    return element;
}

/* An id in the subject, or in one of its ancestors, lets the search start at that element. */
static const struct css_simple *find_id(const struct css_selectors *selectors, bool *is_subject)
{
    bool is_ancestor = false;
    *is_subject = true;
    for (const struct css_simple *simple = selectors->items[0].simples; selectors->count == 1; simple++) {
        if (simple->type == CSS_SIMPLE_ID && (*is_subject || is_ancestor))
            return simple;
        if (simple->combinator == CSS_SELECTOR_END)
            break;
        if (simple->combinator != CSS_SAME_ELEMENT) {
            *is_subject = false;
            is_ancestor = simple->combinator == CSS_DESCENDANT || simple->combinator == CSS_CHILD;
        }
    }
    return NULL;
}

/* The elements to try: from `first`, in tree order inside `root`. */
struct search {
    struct element *first;
    const struct node *root; /* NULL to try `first` alone */
};

static struct search plan_search(const struct css_selectors *selectors, struct node *root)
{
    struct search everything = { node_following_element(root, root), root };
    bool is_subject;
    const struct css_simple *id = find_id(selectors, &is_subject);
    if (!id || !node_is_connected(root) || root->document->quirks_mode == QUIRKS_FULL)
        return everything;
    const struct node *tree = root->flags & NODE_IN_SHADOW_TREE ? node_root(root) : &root->document->node;
    if (!node_id_is_unique(tree, id->text))
        return everything;
    struct element *element = node_element_by_id(tree, id->text);
    if (!element || &element->node == root || (root != tree && !node_contains(root, &element->node)))
        return element && !is_subject ? everything : (struct search){ 0 };
    if (is_subject)
        return (struct search){ element, NULL };
    return (struct search){ node_first_element(&element->node), &element->node };
}

/* Stops at the first match if there is no array to fill. */
static struct element *run_query(const struct css_query *query, struct node *root, GPtrArray *elements)
{
    struct css_matcher matcher = matcher_for(root, root);
    struct search search = plan_search(query->selectors, root);
    struct element *element = search.first;
    for (; element; element = search.root ? node_following_element(&element->node, search.root) : NULL) {
        if (!css_selectors_match(&matcher, query->selectors, element))
            continue;
        if (!elements)
            break;
        g_ptr_array_add(elements, element);
    }
    css_matcher_fini(&matcher);
    return element;
}

struct element *css_query_first(const struct css_query *query, struct node *root)
{
    return run_query(query, root, NULL);
}

void css_query_all(const struct css_query *query, struct node *root, GPtrArray *elements)
{
    run_query(query, root, elements);
}
