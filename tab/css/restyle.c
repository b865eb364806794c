/* Gives dirty elements their new styles, parents first, and goes down only as far as a change is inherited. */
#include "base/limits.h"
#include "tab/css/motion/private.h"

/* Layout gives up well above this. Deeper elements are styled on demand. */
enum { MAX_STYLED_DEPTH = 2 * LIMIT_ELEMENT_DEPTH };

/* An ancestor of the element that is being styled. */
struct level {
    struct element *element;
    size_t first_key;
    struct node *next_child; /* that is yet to be styled */
    bool forces;             /* every descendant is styled, whatever changes */
};

/* Rows that shared a style mostly change to the same new one. Both styles are counted. */
struct comparison {
    const struct css_style *before, *after;
    struct css_difference difference;
};

enum { COMPARISONS = 64 };

struct pass {
    struct css_engine *engine;
    struct css_matcher matcher;
    struct css_ancestors ancestors;
    struct comparison comparisons[COMPARISONS];
    GArray *keys;
    struct level path[MAX_STYLED_DEPTH];
    size_t depth, styled;
};

static void count_key(struct css_ancestors *ancestors, uint32_t key, int step)
{
    for (int probe = 0; probe < 2; probe++) {
        uint8_t *count = &ancestors->counts[css_filter_slot(key, probe)];
        if (*count < UINT8_MAX)
            *count = (uint8_t)(*count + step);
    }
}

static void enter(struct pass *pass, struct element *element, struct node *first_child, bool forces)
{
    size_t first = pass->keys->len, count = css_element_key_count(element);
    pass->path[pass->depth++] = (struct level){ element, first, first_child, forces };
    uint32_t *keys = &g_array_index(g_array_set_size(pass->keys, (unsigned)(first + count)), uint32_t, first);
    for (size_t i = 0; i < count; i++)
        count_key(&pass->ancestors, keys[i] = css_element_key(element, i), 1);
}

static void leave(struct pass *pass)
{
    size_t first = pass->path[--pass->depth].first_key;
    for (size_t i = first; i < pass->keys->len; i++)
        count_key(&pass->ancestors, g_array_index(pass->keys, uint32_t, i), -1);
    g_array_set_size(pass->keys, (unsigned)first);
}

void css_drop_style(struct css_engine *engine, struct element *element)
{
    if (!element->style)
        return;
    if (engine->uses & CSS_USES_CONTAINER)
        g_hash_table_remove(engine->containers, element);
    css_style_unref(g_steal_pointer(&element->style));
    if (element->css && element->css->animated)
        css_stop_style_animations(element);
}

void css_drop_styles_below(struct css_engine *engine, struct element *root)
{
    for (struct node *node = flat_first_child(&root->node); node;) {
        struct element *element = as_element(node);
        bool has_style = element && element->style;
        if (has_style)
            css_drop_style(engine, element);
        node = has_style ? flat_following(node, &root->node) : flat_following_skip_children(node, &root->node);
    }
}

void css_set_style(struct css_engine *engine, struct element *element, const struct css_style *style,
                   enum css_change change)
{
    if (style)
        css_style_unref(element->style);
    else
        css_drop_style(engine, element);
    element->style = (void *)style;
    if (engine->hooks->style_changed)
        engine->hooks->style_changed(engine->data, element, change);
}

/* Some things reach past the children: rem and rlh from the root, and what a container query asks. */
static bool affects_descendants(struct css_engine *engine, const struct element *element, const struct css_style *old,
                                const struct css_style *style)
{
    if (as_document(element->node.parent)) {
        for (int id = CSS_PROP_FONT_FAMILY; id <= CSS_PROP_LINE_HEIGHT; id++) {
            if (!old || !css_style_same_value(old, style, id)) {
                css_forget_shared_styles(engine);
                return true;
            }
        }
    }
    if (!old || !(engine->uses & CSS_USES_CONTAINER || old->rare != style->rare))
        return false;
    return old->rare->container_type != style->rare->container_type ||
           !css_style_same_value(old, style, CSS_PROP_CONTAINER_NAME) ||
           (engine->uses & CSS_USES_CONTAINER && !css_variables_equal(old->variables, style->variables));
}

static void forget(struct comparison *comparison)
{
    css_style_unref(comparison->before);
    css_style_unref(comparison->after);
}

static struct css_difference compare(struct pass *pass, const struct css_style *before, const struct css_style *after)
{
    if (!before || before == after)
        return css_style_compare(before, after);
    struct comparison *known = &pass->comparisons[((uintptr_t)before * 0x9E3779B97F4A7C15U >> 32) % COMPARISONS];
    if (known->before != before || known->after != after) {
        forget(known);
        *known = (struct comparison){ css_style_ref(before), css_style_ref(after), css_style_compare(before, after) };
    }
    return known->difference;
}

static void restyle_element(struct pass *pass, struct element *element, bool is_forced)
{
    struct css_engine *engine = pass->engine;
    struct node *node = &element->node;
    struct element *parent = pass->depth ? pass->path[pass->depth - 1].element : NULL;
    const struct css_style *old = element->style;
    const struct css_style *inherited = parent ? parent->style : NULL;
    const struct css_request request = { &pass->matcher, &pass->ancestors };
    const struct css_style *style =
        css_animate(engine, element, inherited, css_resolve(engine, element, inherited, &request), &request);
    struct css_difference difference = compare(pass, old, style);
    bool forces = is_forced || node->style_flags & CSS_NODE_SUBTREE_DIRTY;
    if (difference.exists)
        forces |= affects_descendants(engine, element, old, style);
    bool descends = forces || difference.is_inherited || !css_shows_children(old) ||
                    (difference.exists && node->style_flags & CSS_NODE_CHILD_SAYS_INHERIT);
    node->style_flags &= ~(CSS_NODE_DIRTY | CSS_NODE_SUBTREE_DIRTY);
    pass->styled++;

    if (parent && style->flags & CSS_USES_INHERIT)
        parent->node.style_flags |= CSS_NODE_CHILD_SAYS_INHERIT;
    if (css_shows_children(old) && !css_shows_children(style))
        css_drop_styles_below(engine, element);
    if (difference.exists)
        css_set_style(engine, element, style, difference.change);
    else
        css_style_unref(style);
    struct node *first = descends && css_shows_children(element->style) && pass->depth < MAX_STYLED_DEPTH
                             ? flat_first_child(node)
                             : NULL;
    while (first && !node_is_element(first))
        first = flat_next_sibling(first);
    if (first)
        enter(pass, element, first, forces);
}

static void restyle_tree(struct pass *pass, struct element *root)
{
    size_t base = pass->depth;
    restyle_element(pass, root, false);
    while (pass->depth > base) {
        struct level *level = &pass->path[pass->depth - 1];
        struct node *child = level->next_child;
        if (!child) {
            leave(pass);
            continue;
        }
        level->next_child = flat_next_sibling(child);
        if (node_is_element(child))
            restyle_element(pass, as_element(child), level->forces);
    }
}

struct dirty_root {
    struct element *element;
    size_t depth; /* how many elements are above it */
};

static int compare_depth(const void *first, const void *second)
{
    size_t a = ((const struct dirty_root *)first)->depth, b = ((const struct dirty_root *)second)->depth;
    return (a > b) - (a < b);
}

/* Makes the path lead to the element's parent. False if that has no style to pass on. */
static bool go_to(struct pass *pass, struct dirty_root root)
{
    struct node *parent = flat_parent(&root.element->node);
    if (root.depth > MAX_STYLED_DEPTH ||
        !(as_element(parent) ? css_shows_children(as_element(parent)->style) : as_document(parent) != NULL))
        return false;
    struct element *missing[MAX_STYLED_DEPTH], *ancestor = as_element(parent);
    size_t shared = root.depth;
    for (; shared && (shared > pass->depth || pass->path[shared - 1].element != ancestor);
         ancestor = flat_parent_element(&ancestor->node))
        missing[--shared] = ancestor;
    while (pass->depth > shared)
        leave(pass);
    while (pass->depth < root.depth)
        enter(pass, missing[pass->depth], NULL, false);
    return true;
}

static GArray *sort_by_depth(GPtrArray *dirty)
{
    GArray *roots = g_array_sized_new(false, false, sizeof(struct dirty_root), dirty->len);
    for (size_t i = 0; i < dirty->len; i++) {
        struct dirty_root root = { dirty->pdata[i], 0 };
        for (struct element *above = root.element;
             root.depth <= MAX_STYLED_DEPTH && (above = flat_parent_element(&above->node));)
            root.depth++;
        g_array_append_val(roots, root);
    }
    g_array_sort(roots, compare_depth);
    return roots;
}

size_t css_restyle(struct css_engine *engine, GPtrArray *dirty)
{
    if (!dirty->len)
        return 0;
    g_autoptr(GArray) roots = sort_by_depth(dirty);
    g_autoptr(GArray) keys = g_array_sized_new(false, false, sizeof(uint32_t), 64);
    g_autofree struct pass *pass = g_new(struct pass, 1);
    pass->engine = engine;
    pass->matcher = (struct css_matcher){ .leaves_flags = true, .positions = &engine->positions };
    pass->ancestors = (struct css_ancestors){ 0 };
    memset(pass->comparisons, 0, sizeof pass->comparisons);
    pass->keys = keys;
    pass->depth = pass->styled = 0;
    for (size_t i = 0; i < roots->len; i++) {
        struct dirty_root root = g_array_index(roots, struct dirty_root, i);
        if (root.element->node.style_flags & CSS_NODE_DIRTY && go_to(pass, root))
            restyle_tree(pass, root.element);
        root.element->node.style_flags &= ~(CSS_NODE_DIRTY | CSS_NODE_SUBTREE_DIRTY);
    }
    css_matcher_fini(&pass->matcher);
    for (size_t i = 0; i < COMPARISONS; i++)
        forget(&pass->comparisons[i]);
    return pass->styled;
}
