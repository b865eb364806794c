/* Matches selectors from right to left. */
#include "tab/css/selector_tree.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* How far a failure reaches: this keeps backtracking over combinators linear. */
enum outcome { MATCHED, FAILED_HERE, FAILED_FOR_SIBLINGS, FAILED_FOR_ALL };

/* A shorter search for a :has() costs less than remembering its answer. */
enum { LONG_SEARCH = 16 };

static enum outcome match_from(struct css_matcher *matcher, const struct css_simple *simple, struct element *element);

uint32_t css_name_key(enum css_key_kind kind, atom name, const struct element *element)
{
    if (element_is_in_html_document(element))
        return css_key(kind, name);
    struct str text = atom_str(name);
    for (size_t i = 0; i < text.length; i++) {
        if (g_ascii_isupper(text.data[i]))
            return css_key(kind, atom_intern_lower(text));
    }
    return css_key(kind, name);
}

static void leave_flag(const struct css_matcher *matcher, struct node *node, enum css_node_flag flag)
{
    if (matcher->leaves_flags && node)
        node->style_flags |= flag;
}

GHashTable *css_answers_to(struct css_matcher *matcher, const struct css_simple *question)
{
    if (!matcher->answers)
        matcher->answers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    GHashTable *table = g_hash_table_lookup(matcher->answers, question);
    if (!table)
        g_hash_table_insert(matcher->answers, (void *)question, table = g_hash_table_new(NULL, NULL));
    return table;
}

void css_matcher_fini(struct css_matcher *matcher)
{
    g_clear_pointer(&matcher->answers, g_hash_table_unref);
    g_clear_pointer(&matcher->own_positions, g_hash_table_unref);
}

static bool text_equal(struct str a, struct str b, bool folds)
{
    return folds ? str_equal_nocase(a, b) : str_equal(a, b);
}

static bool text_at(struct str text, size_t offset, struct str part, bool folds)
{
    return part.length <= text.length && text_equal(str_slice(text, offset, offset + part.length), part, folds);
}

static bool is_dashed_prefix(struct str text, struct str prefix, bool folds)
{
    return text_at(text, 0, prefix, folds) && (text.length == prefix.length || text.data[prefix.length] == '-');
}

static bool has_token(struct str list, struct str wanted, bool folds)
{
    for (struct str token; str_next_token(&list, &token);) {
        if (text_equal(token, wanted, folds))
            return true;
    }
    return false;
}

static bool text_contains(struct str text, struct str part, bool folds)
{
    if (!folds)
        return memmem(text.data, text.length, part.data, part.length);
    for (size_t i = 0; i + part.length <= text.length; i++) {
        if (text_at(text, i, part, folds))
            return true;
    }
    return false;
}

static bool value_matches(const struct css_simple *simple, struct str value, bool folds)
{
    struct str wanted = simple->text;
    switch (simple->operation) {
    case '=':
        return text_equal(value, wanted, folds);
    case '~':
        return has_token(value, wanted, folds);
    case '|':
        return is_dashed_prefix(value, wanted, folds);
    case '^':
        return wanted.length && text_at(value, 0, wanted, folds);
    case '$':
        return wanted.length && text_at(value, value.length - wanted.length, wanted, folds);
    case '*':
        return wanted.length && text_contains(value, wanted, folds);
    default:
        return true;
    }
}

static bool namespace_matches(const struct css_simple *simple, atom ns)
{
    return simple->ns == CSS_ANY_NAMESPACE || simple->ns == ns;
}

static atom name_for(const struct css_simple *simple, const struct element *element)
{
    return simple->name != simple->lower_name && element_is_in_html_document(element) ? simple->lower_name
                                                                                      : simple->name;
}

static bool attribute_matches(const struct css_simple *simple, const struct element *element)
{
    atom name = name_for(simple, element);
    if (name == ATOM_style)
        element_sync_attributes(element);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const struct attribute *attribute = &element->attributes[i];
        if (attribute->name != name || !namespace_matches(simple, attribute->ns))
            continue;
        bool folds = simple->case_flag == 'i' || (simple->case_flag == 'h' && element_is_in_html_document(element));
        if (value_matches(simple, attribute->value, folds))
            return true;
    }
    return false;
}

static bool is_empty(const struct element *element)
{
    for (const struct node *child = element->node.first_child; child; child = child->next) {
        if (node_is_element(child) || (node_is_text(child) && node_data(child).length))
            return false;
    }
    return true;
}

static bool is_link(const struct element *element)
{
    if (element_is(element, ATOM_NS_SVG, ATOM_a) && element_find_attribute(element, ATOM_NS_XLINK, ATOM_href))
        return true;
    return (element->name == ATOM_a || element_is_html(element, ATOM_area)) && element_has_attr(element, ATOM_href);
}

static struct element *parent_across_shadows(const struct element *element)
{
    struct node *parent = element->node.parent;
    return as_element(as_shadow_root(parent) ? node_parent_or_host(parent) : parent);
}

static bool language_matches(const struct element *element, struct str range)
{
    for (; element; element = parent_across_shadows(element)) {
        struct str language = element_attr_ns(element, ATOM_NS_XML, ATOM_lang);
        if (language.data || (language = element_attr(element, ATOM_lang)).data)
            return is_dashed_prefix(language, range, true);
    }
    return false;
}

/* 1 for right to left, 0 for left to right, or -1 if no character says. */
static int text_direction(struct str text)
{
    for (int32_t i = 0, length = (int32_t)text.length; i < length;) {
        UChar32 c;
        U8_NEXT_OR_FFFD((const uint8_t *)text.data, i, length, c);
        UCharDirection direction = u_charDirection(c);
        if (direction == U_LEFT_TO_RIGHT || direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC)
            return direction != U_LEFT_TO_RIGHT;
    }
    return -1;
}

static bool content_is_rtl(const struct element *root)
{
    if (element_is_html(root, ATOM_input))
        return text_direction(element_attr(root, ATOM_value)) == 1;
    for (const struct node *node = root->node.first_child; node;) {
        const struct element *element = as_element(node);
        int direction = node_is_text(node) ? text_direction(node_data(node)) : -1;
        if (direction >= 0)
            return direction;
        bool is_apart = element && (element_has_attr(element, ATOM_dir) || element->name == ATOM_bdi ||
                                    element->name == ATOM_script || element->name == ATOM_style);
        node = is_apart ? node_following_skip_children(node, &root->node) : node_following(node, &root->node);
    }
    return false;
}

bool css_element_is_rtl(const struct element *element)
{
    for (; element; element = parent_across_shadows(element)) {
        int direction = css_word_index(element_attr(element, ATOM_dir), "ltr rtl auto");
        if (direction == 2 || (direction < 0 && element_is_html(element, ATOM_bdi)))
            return content_is_rtl(element);
        if (direction >= 0)
            return direction;
    }
    return false;
}

static bool nth_matches_from(struct css_matcher *matcher, const struct css_simple *nth, struct element *element,
                             bool from_end)
{
    if (!nth->step && nth->offset == 1 && !nth->arguments && !(nth->operation & CSS_NTH_OF_TYPE)) {
        leave_flag(matcher, &element->node, from_end ? CSS_NODE_ASKED_NEXT : CSS_NODE_ASKED_PREVIOUS);
        return !css_step_sibling(element, from_end);
    }
    leave_flag(matcher, element->node.parent, from_end ? CSS_NODE_CHILDREN_LOOK_AHEAD : CSS_NODE_CHILDREN_LOOK_BACK);
    int distance =
        css_position_of(matcher, nth, element, from_end, nth->step > 0 ? INT_MAX : nth->offset) - nth->offset;
    return nth->step ? distance % nth->step == 0 && distance / nth->step >= 0 : distance == 0;
}

static bool nth_matches(struct css_matcher *matcher, const struct css_simple *nth, struct element *element)
{
    return css_counts_for_nth(matcher, nth, element, element) &&
           (!(nth->operation & CSS_NTH_FROM_START) || nth_matches_from(matcher, nth, element, false)) &&
           (!(nth->operation & CSS_NTH_FROM_END) || nth_matches_from(matcher, nth, element, true));
}

/* Where the subject of a relative selector can be: `siblings` after the anchor, and then `levels` down. */
struct search_range {
    unsigned siblings, levels;
};

static struct search_range search_range_of(const struct css_simple *simple)
{
    struct search_range range = { 0, 0 };
    for (; simple->combinator != CSS_SELECTOR_END; simple++) {
        if (simple->combinator == CSS_NEXT_SIBLING || simple->combinator == CSS_LATER_SIBLING)
            range.siblings = simple->combinator == CSS_NEXT_SIBLING ? range.siblings + 1 : INT_MAX;
        else if (simple->combinator != CSS_SAME_ELEMENT)
            range = (struct search_range){ 0, simple->combinator == CSS_CHILD ? range.levels + 1 : INT_MAX };
    }
    return range;
}

static bool search_below(struct css_matcher *matcher, const struct css_selector *selector, struct element *root,
                         unsigned levels)
{
    if (!levels)
        return css_selector_matches(matcher, selector, root);
    for (struct node *node = root->node.first_child; node;
         node = levels == 1 ? node->next : node_following(node, &root->node)) {
        if (node_is_element(node) && css_selector_matches(matcher, selector, as_element(node)))
            return true;
    }
    return false;
}

static bool search_relative(struct css_matcher *matcher, const struct css_selector *selector, struct element *anchor)
{
    struct search_range range = search_range_of(selector->simples);
    if (!range.siblings)
        return search_below(matcher, selector, anchor, range.levels);
    leave_flag(matcher, anchor->node.parent, CSS_NODE_CHILDREN_LOOK_AHEAD);
    for (struct element *sibling = anchor; range.siblings-- && (sibling = css_step_sibling(sibling, true));) {
        if (search_below(matcher, selector, sibling, range.levels))
            return true;
    }
    return false;
}

static bool has_matches(struct css_matcher *matcher, const struct css_simple *has, struct element *element)
{
    enum { UNKNOWN, NO, YES };
    leave_flag(matcher, &element->node, CSS_NODE_ASKED_HAS);
    GHashTable *known = matcher->answers ? g_hash_table_lookup(matcher->answers, has) : NULL;
    int answer = known ? GPOINTER_TO_INT(g_hash_table_lookup(known, element)) : UNKNOWN;
    if (answer != UNKNOWN)
        return answer == YES;
    const struct element *outer_anchor = matcher->anchor;
    size_t first_try = matcher->tries;
    matcher->anchor = element;
    answer = NO;
    for (size_t i = 0; answer == NO && i < has->arguments->count; i++)
        answer = search_relative(matcher, &has->arguments->items[i], element) ? YES : NO;
    matcher->anchor = outer_anchor;
    if (matcher->tries - first_try >= LONG_SEARCH)
        g_hash_table_insert(css_answers_to(matcher, has), element, GINT_TO_POINTER(answer));
    return answer == YES;
}

/* The arguments see the host as the tree around it does. */
static bool host_matches(struct css_matcher *matcher, const struct css_simple *simple, struct element *element)
{
    const struct element *host = matcher->host;
    if (element != host || !simple->arguments)
        return element == host;
    matcher->host = NULL;
    while (element && !css_selectors_match(matcher, simple->arguments, element))
        element = simple->type == CSS_SIMPLE_HOST_CONTEXT ? parent_across_shadows(element) : NULL;
    matcher->host = host;
    return element != NULL;
}

static struct element *host_of(const struct element *element)
{
    struct shadow_root *root = node_containing_shadow_root(&element->node);
    return root ? root->fragment.host : NULL;
}

/* The host in the selector's own tree, through which a part shows. */
static struct element *part_host(const struct css_matcher *matcher, const struct element *element)
{
    struct element *host = host_of(element);
    while (host && host != matcher->host && host_of(host) != matcher->host)
        host = host_of(host);
    return host;
}

/* Follows `name` inwards from `outer`, through the exportparts of each host on the way to the element. */
static bool exposes_part(const struct element *outer, const struct element *element, struct str name, int depth)
{
    const struct element *inner = element;
    while (host_of(inner) != outer)
        inner = host_of(inner);
    if (inner == element)
        return has_token(element_attr(element, ATOM_part), name, false);
    struct str mappings = element_attr(inner, ATOM_exportparts), mapping, inside;
    while (depth && mappings.data && str_split(&mappings, ',', &mapping)) {
        str_split(&mapping, ':', &inside);
        if (str_equal(str_trim(mapping.length ? mapping : inside), name) &&
            exposes_part(inner, element, str_trim(inside), depth - 1))
            return true;
    }
    return false;
}

static bool pseudo_class_matches(struct css_matcher *matcher, const struct css_simple *simple, struct element *element)
{
    enum { MAX_FORWARDED_PARTS = 8 };
    const struct element *host;
    switch (simple->type) {
    case CSS_SIMPLE_STATE:
        return (element->state & simple->states) == simple->states;
    case CSS_SIMPLE_NOT_STATE:
        return !(element->state & simple->states);
    case CSS_SIMPLE_CUSTOM_STATE:
        return element_has_custom_state(element, simple->text);
    case CSS_SIMPLE_LINK:
        return is_link(element);
    case CSS_SIMPLE_OPEN:
        return (element_is_html(element, ATOM_details) || element_is_html(element, ATOM_dialog)) &&
               element_has_attr(element, ATOM_open);
    case CSS_SIMPLE_SCOPE:
        if (matcher->scope && !as_document(matcher->scope))
            return &element->node == matcher->scope;
        return as_document(element->node.parent);
    case CSS_SIMPLE_ROOT:
        return as_document(element->node.parent);
    case CSS_SIMPLE_EMPTY:
        return is_empty(element);
    case CSS_SIMPLE_LANG:
        return language_matches(element, simple->text);
    case CSS_SIMPLE_DIR:
        return str_is_nocase(simple->text, css_element_is_rtl(element) ? "rtl" : "ltr");
    case CSS_SIMPLE_NTH:
        return nth_matches(matcher, simple, element);
    case CSS_SIMPLE_NOT:
        return !css_selectors_match(matcher, simple->arguments, element);
    case CSS_SIMPLE_HAS:
        return has_matches(matcher, simple, element);
    case CSS_SIMPLE_PART:
        host = part_host(matcher, element);
        return host && exposes_part(host, element, simple->text, MAX_FORWARDED_PARTS);
    default:
        return false;
    }
}

static bool simple_matches(struct css_matcher *matcher, const struct css_simple *simple, struct element *element)
{
    switch (simple->type) {
    case CSS_SIMPLE_IS:
        return css_selectors_match(matcher, simple->arguments, element);
    case CSS_SIMPLE_ANCHOR:
        return element == matcher->anchor;
    case CSS_SIMPLE_HOST:
    case CSS_SIMPLE_HOST_CONTEXT:
        return host_matches(matcher, simple, element);
    default:
        break;
    }
    /* From inside its shadow tree, a host has no features. */
    if (element == matcher->host)
        return false;
    switch (simple->type) {
    case CSS_SIMPLE_CLASS:
        return element->class_count && element_has_class(element, simple->text, simple->hash);
    case CSS_SIMPLE_ID:
        return element->id_hash == simple->hash && element_has_id(element, simple->text, simple->hash);
    case CSS_SIMPLE_TYPE:
        return element->name == name_for(simple, element) && namespace_matches(simple, element->ns);
    case CSS_SIMPLE_ANY:
        return namespace_matches(simple, element->ns);
    case CSS_SIMPLE_ATTRIBUTE:
        return attribute_matches(simple, element);
    default:
        return pseudo_class_matches(matcher, simple, element);
    }
}

static struct element *parent_for(const struct css_matcher *matcher, const struct element *element)
{
    if (element == matcher->host)
        return NULL;
    return matcher->host ? parent_across_shadows(element) : node_parent_element(&element->node);
}

static enum outcome match_ancestors(struct css_matcher *matcher, const struct css_simple *simple,
                                    struct element *element, bool only_parent)
{
    while ((element = parent_for(matcher, element))) {
        enum outcome outcome = match_from(matcher, simple, element);
        if (outcome == MATCHED || outcome == FAILED_FOR_ALL)
            return outcome;
        if (only_parent)
            return FAILED_FOR_SIBLINGS;
    }
    return FAILED_FOR_ALL;
}

static enum outcome match_siblings(struct css_matcher *matcher, const struct css_simple *simple,
                                   struct element *element, bool only_previous)
{
    if (element == matcher->host)
        return FAILED_FOR_ALL;
    if (only_previous)
        leave_flag(matcher, &element->node, CSS_NODE_ASKED_PREVIOUS);
    else
        leave_flag(matcher, element->node.parent, CSS_NODE_CHILDREN_LOOK_BACK);
    while ((element = css_step_sibling(element, false))) {
        enum outcome outcome = match_from(matcher, simple, element);
        if (only_previous || outcome != FAILED_HERE)
            return outcome;
    }
    return FAILED_FOR_SIBLINGS;
}

static struct element *slot_for(const struct css_matcher *matcher, const struct element *element)
{
    struct element *slot = node_assigned_slot(&element->node);
    while (slot && host_of(slot) != matcher->host)
        slot = node_assigned_slot(&slot->node);
    return slot;
}

static enum outcome match_from(struct css_matcher *matcher, const struct css_simple *simple, struct element *element)
{
    for (;; simple++) {
        if (!simple_matches(matcher, simple, element))
            return FAILED_HERE;
        if (simple->combinator != CSS_SAME_ELEMENT)
            break;
    }
    switch (simple->combinator) {
    case CSS_SELECTOR_END:
        return MATCHED;
    case CSS_DESCENDANT:
    case CSS_CHILD:
        return match_ancestors(matcher, simple + 1, element, simple->combinator == CSS_CHILD);
    case CSS_NEXT_SIBLING:
    case CSS_LATER_SIBLING:
        return match_siblings(matcher, simple + 1, element, simple->combinator == CSS_NEXT_SIBLING);
    default:
        element = simple->combinator == CSS_TO_SLOT ? slot_for(matcher, element) : part_host(matcher, element);
        return element ? match_from(matcher, simple + 1, element) : FAILED_FOR_ALL;
    }
}

bool css_selector_matches(struct css_matcher *matcher, const struct css_selector *selector, struct element *element)
{
    matcher->tries++;
    return match_from(matcher, selector->simples, element) == MATCHED;
}

bool css_selectors_match(struct css_matcher *matcher, const struct css_selectors *selectors, struct element *element)
{
    for (size_t i = 0; i < selectors->count; i++) {
        const struct css_selector *selector = &selectors->items[i];
        if (!selector->pseudo && selector->reach <= CSS_REACH_HOST && css_selector_matches(matcher, selector, element))
            return true;
    }
    return false;
}
