/* Finds the rules that match an element, and the style that they give. */
#include "tab/css/condition.h"
#include "tab/css/engine_state.h"
#include "tab/css/inline_style.h"

enum { FEW_MATCHES = 24 };

struct search {
    struct css_engine *engine;
    struct element *element;
    const struct css_style *parent;
    const struct css_request *request;
    unsigned pseudos; /* a bit for each that the element can have */
    enum css_tier tier;
};

struct css_context css_context_for(struct css_engine *engine, struct element *element, const struct css_style *parent)
{
    const struct element *root = document_element(engine->document);
    return (struct css_context){
        &engine->media, NULL,  parent ? parent : css_style_initial(), root && root != element ? root->style : NULL,
        element,        engine
    };
}

static bool may_have_ancestors(const struct css_ancestors *ancestors, const struct css_selector *selector)
{
    for (size_t i = 0; ancestors && i < CSS_ANCESTOR_KEYS && selector->ancestor_keys[i]; i++) {
        uint32_t key = selector->ancestor_keys[i];
        if (!ancestors->counts[css_filter_slot(key, 0)] || !ancestors->counts[css_filter_slot(key, 1)])
            return false;
    }
    return true;
}

static bool conditions_hold(const struct search *search, const struct css_active_rule *rule)
{
    for (const struct css_container_query *query = rule->query; query; query = query->outer) {
        struct css_context context = css_context_for(search->engine, search->element, search->parent);
        if (!css_container_matches(&context, str_from(query->prelude)))
            return false;
    }
    return !rule->is_starting_style || search->request->wants_starting_style;
}

static void add_match(struct css_engine *engine, struct css_match match)
{
    if (css_block_parse(match.block)->count)
        g_array_append_val(engine->matches, match);
}

/* With a key of 0, it takes every entry. */
static void match_entries(const struct search *search, const struct css_rule_set *set, struct css_entries entries,
                          uint32_t key)
{
    for (const struct css_rule_entry *entry = entries.next; entry < entries.end; entry++) {
        const struct css_selector *selector = entry->selector;
        if ((key && entry->key != key) || !(search->pseudos >> selector->pseudo & 1) ||
            !may_have_ancestors(search->request->ancestors, selector) ||
            !css_selector_matches(search->request->matcher, selector, search->element))
            continue;
        const struct css_active_rule *rule = css_rule_at(set, entry->rule);
        if (conditions_hold(search, rule))
            add_match(search->engine, (struct css_match){ rule->block, (uint16_t)rule->layer, search->tier,
                                                          selector->pseudo, selector->specificity, entry->rule });
    }
}

static void match_set(struct search *search, const struct css_rule_set *set, const struct shadow_root *root,
                      enum css_reach reach, int tier)
{
    if (!set)
        return;
    search->tier = tier;
    search->request->matcher->host = root ? root->fragment.host : NULL;
    match_entries(search, set, css_other_entries(set, reach), 0);
    for (size_t i = 0; reach == CSS_REACH_TREE && i < css_element_key_count(search->element); i++) {
        uint32_t key = css_element_key(search->element, i);
        if (key && set == css_user_agent_rules())
            css_key_set_add(css_seen_keys(search->engine, key), key);
        if (key)
            match_entries(search, set, css_keyed_entries(set, key), key);
    }
}

static void match_tree(struct search *search, const struct shadow_root *root, enum css_reach reach, int tier)
{
    match_set(search, css_rules_of(search->engine, root), root, reach, tier);
}

static struct shadow_root *tree_of(const struct element *element)
{
    return element->node.flags & NODE_IN_SHADOW_TREE ? node_containing_shadow_root(&element->node) : NULL;
}

static void match_author_rules(struct search *search)
{
    const struct element *element = search->element;
    const struct shadow_root *root = tree_of(element);
    if (node_shadow_root(&element->node))
        match_tree(search, node_shadow_root(&element->node), CSS_REACH_HOST, CSS_TIER_HOST);
    int tier = CSS_TIER_SLOTTED;
    for (const struct element *slot = element;
         element->name != ATOM_slot && tier > CSS_TIER_HOST && (slot = node_assigned_slot(&slot->node)); tier--)
        match_tree(search, tree_of(slot), CSS_REACH_SLOTTED, tier);
    match_tree(search, root, CSS_REACH_TREE, CSS_TIER_TREE);
    if (!root || !element_has_attr(element, ATOM_part))
        return;
    match_tree(search, root, CSS_REACH_PART, CSS_TIER_TREE);
    for (tier = CSS_TIER_PART; root && tier < CSS_TIER_ANIMATION; tier++) {
        root = tree_of(root->fragment.host);
        match_tree(search, root, CSS_REACH_PART, tier);
    }
}

static bool is_weaker(const struct css_match *a, const struct css_match *b)
{
    uint32_t a_level = (uint32_t)a->pseudo << 24 | (uint32_t)a->tier << 16 | a->layer,
             b_level = (uint32_t)b->pseudo << 24 | (uint32_t)b->tier << 16 | b->layer;
    if (a_level != b_level)
        return a_level < b_level;
    return a->specificity != b->specificity ? a->specificity < b->specificity : a->order < b->order;
}

static int compare_matches(const void *a, const void *b)
{
    return is_weaker(b, a) - is_weaker(a, b);
}

static void sort_matches(struct css_match *matches, size_t count)
{
    if (count > FEW_MATCHES) {
        qsort(matches, count, sizeof *matches, compare_matches);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct css_match moved = matches[i];
        size_t to = i;
        for (; to && is_weaker(&moved, &matches[to - 1]); to--)
            matches[to] = matches[to - 1];
        matches[to] = moved;
    }
}

static bool has_content(const struct css_match *matches, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (css_block_find(matches[i].block, (struct css_name){ CSS_PROP_CONTENT }))
            return true;
    }
    return false;
}

static bool may_exist(enum css_pseudo pseudo, const struct css_style *style, const struct css_match *matches,
                      size_t count)
{
    if (style->box->display == CSS_NONE)
        return false;
    if (pseudo == CSS_PSEUDO_BEFORE || pseudo == CSS_PSEUDO_AFTER)
        return has_content(matches, count);
    return pseudo == CSS_PSEUDO_MARKER ? style->box->display == CSS_LIST_ITEM : count > 0;
}

static void style_marker(struct css_style *marker)
{
    css_style_set_keyword(marker, CSS_PROP_UNICODE_BIDI, CSS_ISOLATE);
    css_style_set_keyword(marker, CSS_PROP_TEXT_TRANSFORM, CSS_NONE);
    css_style_set(marker, CSS_PROP_TEXT_INDENT, css_initial_value(CSS_PROP_TEXT_INDENT));
}

static void add_pseudo(const struct search *search, struct css_context context, struct css_style *style,
                       enum css_pseudo pseudo, const struct css_match *matches, size_t count)
{
    bool is_asked_for = pseudo == search->request->pseudo;
    if (!is_asked_for && !may_exist(pseudo, style, matches, count))
        return;
    context.parent = style;
    context.root = context.root ? context.root : style;
    struct css_style *given = css_cascade(&context, matches, count, 0);
    const struct css_content *content = given->generated->content;
    style->flags |= given->flags & ~(CSS_USES_INHERIT | CSS_BLOCKIFIES_CHILDREN);
    if (pseudo == CSS_PSEUDO_MARKER)
        style_marker(given);
    if (!is_asked_for && pseudo <= CSS_PSEUDO_AFTER && (!content || !content->count || given->box->display == CSS_NONE))
        css_style_unref(given);
    else
        css_style_set_pseudo(style, pseudo, given);
}

static struct css_style *compute(const struct search *search, const struct css_match *matches, size_t count,
                                 unsigned traits)
{
    struct css_context context = css_context_for(search->engine, search->element, search->parent);
    struct css_style *style = NULL;
    for (size_t pseudo = 0, start = 0, end = 0; pseudo < CSS_PSEUDO_COUNT; pseudo++, start = end) {
        while (end < count && matches[end].pseudo == pseudo)
            end++;
        if (pseudo)
            add_pseudo(search, context, style, pseudo, matches + start, end - start);
        else
            style = css_cascade(&context, matches, end, traits);
    }
    search->engine->uses |= style->flags;
    return style;
}

/* The caller owns the reference. */
static const struct css_style *share_or_compute(const struct search *search, const struct css_match *matches,
                                                size_t count, unsigned traits)
{
    if (search->request->pseudo)
        return compute(search, matches, count, traits);
    const struct css_share_key key = { search->parent ? search->parent : css_style_initial(), traits, matches, count };
    const struct css_style *style = css_find_shared_style(search->engine, &key);
    if (style)
        return css_style_ref(style);
    style = compute(search, matches, count, traits);
    if (!(style->flags & (CSS_USES_ATTRIBUTES | CSS_USES_CONTAINER)))
        css_share_style(search->engine, &key, style);
    return style;
}

static struct css_block *hints_of(struct css_engine *engine, const struct element *element)
{
    if (engine->hints->len)
        g_string_truncate(engine->hints, 0);
    css_write_hints(engine->hints, element);
    return engine->hints->len ? css_shared_block(engine, str_from_gstring(engine->hints), true) : NULL;
}

static struct css_block *attribute_of(struct css_engine *engine, const struct element *element)
{
    if (element->css && element->css->inline_style)
        return css_block_ref(element->css->inline_style);
    struct str text = element_attr(element, ATOM_style);
    return text.length ? css_shared_block(engine, text, engine->document->quirks_mode == QUIRKS_FULL) : NULL;
}

static unsigned possible_pseudos(unsigned traits)
{
    return ~((traits & CSS_TRAIT_TEXT_CONTROL ? 0 : 1U << CSS_PSEUDO_PLACEHOLDER) |
             (traits & CSS_TRAIT_TOP_LAYER ? 0 : 1U << CSS_PSEUDO_BACKDROP) |
             (traits & CSS_TRAIT_FILE_CONTROL ? 0 : 1U << CSS_PSEUDO_FILE_SELECTOR_BUTTON));
}

const struct css_style *css_resolve(struct css_engine *engine, struct element *element, const struct css_style *parent,
                                    const struct css_request *request)
{
    unsigned traits = css_traits_of(element);
    struct search search = { engine, element, parent, request, possible_pseudos(traits) | 1U << request->pseudo };
    g_array_set_size(engine->matches, 0);
    match_set(&search, css_user_agent_rules(), NULL, CSS_REACH_TREE, CSS_TIER_USER_AGENT);
    size_t user_agent_count = engine->matches->len;
    if (engine->document->quirks_mode == QUIRKS_FULL)
        match_set(&search, css_quirks_rules(), NULL, CSS_REACH_TREE, CSS_TIER_USER_AGENT);
    for (size_t i = user_agent_count; i < engine->matches->len; i++)
        g_array_index(engine->matches, struct css_match, i).order += css_user_agent_rules()->rules->len;

    struct css_block *hints = hints_of(engine, element), *attribute = attribute_of(engine, element);
    if (hints)
        add_match(engine, (struct css_match){ hints, CSS_LAYER_NONE, CSS_TIER_HINTS });
    match_author_rules(&search);
    if (attribute)
        add_match(engine, (struct css_match){ attribute, CSS_LAYER_INLINE, CSS_TIER_TREE });

    for (size_t pseudo = 0; pseudo < G_N_ELEMENTS(request->overlays); pseudo++) {
        if (request->overlays[pseudo])
            add_match(engine, (struct css_match){ request->overlays[pseudo], CSS_LAYER_NONE, CSS_TIER_ANIMATION,
                                                  (uint8_t)pseudo });
    }

    struct css_match *matches = (struct css_match *)engine->matches->data;
    sort_matches(matches, engine->matches->len);
    const struct css_style *style = share_or_compute(&search, matches, engine->matches->len, traits);
    css_block_unref(hints);
    css_block_unref(attribute);
    return style;
}
