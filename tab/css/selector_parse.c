/* https://drafts.csswg.org/selectors/#grammar */
#include "base/limits.h"
#include "tab/css/selector_tree.h"

enum {
    SPECIFICITY_TYPE = 1,
    SPECIFICITY_CLASS = 1 << 10,
    SPECIFICITY_ID = 1 << 20,
    /* Nested rules can double their parent at each level. */
    MAX_WEIGHT = 1 << 20,
    MAX_HEIGHT = 3 * LIMIT_CSS_DEPTH,
};

enum list_flag {
    LIST_TOP = 1 << 0, /* may have pseudo-elements */
    LIST_FORGIVING = 1 << 1,
    LIST_RELATIVE = 1 << 2,
    LIST_COMPOUND = 1 << 3,
};

struct parser {
    struct css_pool *pool;
    const struct css_selector_options *options;
    bool in_has;
};

/* One complex selector in the making, from left to right. */
struct draft {
    struct parser *parser;
    unsigned flags;
    struct css_simple *simples;
    size_t count;
    enum css_combinator combinator; /* before the next simple selector */
    struct css_selector selector;
    uint32_t height, inner_height, weight;
};

static struct css_selectors *parse_list(struct parser *parser, struct css_tokens in, unsigned flags);

static void add_specificity(struct draft *draft, uint32_t amount)
{
    uint32_t sum = 0;
    for (int shift = 0; shift < 30; shift += 10) {
        uint32_t part = (draft->selector.specificity >> shift & 1023) + (amount >> shift & 1023);
        sum |= MIN(part, 1023) << shift;
    }
    draft->selector.specificity = sum;
}

static struct css_simple *add_simple(struct draft *draft, enum css_simple_type type, uint32_t specificity)
{
    struct css_simple *simple = &draft->simples[draft->count++];
    *simple = (struct css_simple){ .type = type, .combinator = draft->combinator };
    draft->height += draft->combinator != CSS_SAME_ELEMENT;
    draft->weight++;
    draft->combinator = CSS_SAME_ELEMENT;
    add_specificity(draft, specificity);
    return simple;
}

static bool set_arguments(struct draft *draft, struct css_simple *simple, const struct css_selectors *arguments,
                          bool counts)
{
    if (!arguments)
        return false;
    simple->arguments = arguments;
    draft->inner_height = MAX(draft->inner_height, arguments->height);
    draft->weight += arguments->weight;
    uint32_t highest = 0;
    for (size_t i = 0; counts && i < arguments->count; i++)
        highest = MAX(highest, arguments->items[i].specificity);
    add_specificity(draft, highest);
    return draft->weight <= MAX_WEIGHT;
}

static void set_text(struct draft *draft, struct css_simple *simple, struct str text)
{
    simple->text = (struct str){ css_strdup(&draft->parser->pool, text), text.length };
}

static void add_named(struct draft *draft, enum css_simple_type type, uint32_t specificity, struct str name)
{
    struct css_simple *simple = add_simple(draft, type, specificity);
    set_text(draft, simple, name);
    simple->hash = dom_name_hash(name);
}

static bool add_nesting(struct draft *draft)
{
    const struct css_selectors *parent = draft->parser->options->parent;
    struct css_simple *simple = add_simple(draft, parent ? CSS_SIMPLE_IS : CSS_SIMPLE_SCOPE, 0);
    return !parent || set_arguments(draft, simple, parent, !draft->parser->options->is_scoped);
}

static bool find_namespace(const struct parser *parser, struct str prefix, atom *ns)
{
    GHashTable *namespaces = parser->options->namespaces;
    if (!namespaces)
        return false;
    g_autofree char *key = str_dup(prefix);
    void *value;
    if (!g_hash_table_lookup_extended(namespaces, key, NULL, &value))
        return false;
    *ns = GPOINTER_TO_UINT(value);
    return true;
}

static bool is_name_or_star(const struct css_token *token)
{
    return token->type == CSS_TOKEN_IDENT || css_is_delim(token, '*');
}

/* Reads `name`, `prefix|name` or `|name`, where each may be a star. `*ns` stays as it is without a prefix. */
static const struct css_token *take_qualified_name(const struct parser *parser, struct css_tokens *in, atom *ns)
{
    struct css_tokens rest = *in;
    const struct css_token *first = is_name_or_star(css_peek(&rest)) ? css_take(&rest) : NULL;
    struct css_tokens after_first = rest;
    if ((first && css_peek(&rest)->follows_space) || !css_take_delim(&rest, '|') || !is_name_or_star(css_peek(&rest)) ||
        css_peek(&rest)->follows_space) {
        *in = after_first;
        return first;
    }
    if (!first || css_is_delim(first, '*'))
        *ns = first ? CSS_ANY_NAMESPACE : ATOM_NULL;
    else if (!find_namespace(parser, first->text, ns))
        return NULL;
    *in = rest;
    return css_take(in);
}

static void set_name(struct css_simple *simple, atom ns, struct str name)
{
    simple->ns = ns;
    simple->name = atom_intern(name);
    simple->lower_name = atom_intern_lower(name);
}

static void parse_type(struct draft *draft, struct css_tokens *in)
{
    atom ns = CSS_ANY_NAMESPACE;
    find_namespace(draft->parser, STR(""), &ns);
    const struct css_token *name = take_qualified_name(draft->parser, in, &ns);
    if (name && name->type == CSS_TOKEN_IDENT)
        set_name(add_simple(draft, CSS_SIMPLE_TYPE, SPECIFICITY_TYPE), ns, name->text);
    else if (name || (ns != CSS_ANY_NAMESPACE && draft->flags & LIST_TOP && !css_at_end(in)))
        add_simple(draft, CSS_SIMPLE_ANY, 0)->ns = ns;
}

/* https://html.spec.whatwg.org/multipage/semantics-other.html#case-sensitivity-of-selectors */
static bool html_folds_value(struct str name)
{
    return css_word_index(name, "type accept accept-charset align alink axis bgcolor charset checked clear codetype "
                                "color compact declare defer dir direction disabled enctype face frame hreflang "
                                "http-equiv lang language link media method multiple nohref noresize noshade nowrap "
                                "readonly rel rev rules scope scrolling selected shape target text valign valuetype "
                                "vlink") >= 0;
}

static bool parse_attribute(struct draft *draft, struct css_tokens in)
{
    atom ns = ATOM_NULL;
    const struct css_token *name = take_qualified_name(draft->parser, &in, &ns);
    if (!name || name->type != CSS_TOKEN_IDENT)
        return false;
    struct css_simple *simple = add_simple(draft, CSS_SIMPLE_ATTRIBUTE, SPECIFICITY_CLASS);
    set_name(simple, ns, name->text);
    if (css_at_end(&in))
        return true;
    const struct css_token *operation = css_take_type(&in, CSS_TOKEN_DELIM);
    if (!operation || !strchr("=~|^$*", operation->text.data[0]))
        return false;
    simple->operation = operation->text.data[0];
    if (simple->operation != '=' && (css_peek(&in)->follows_space || !css_take_delim(&in, '=')))
        return false;
    const struct css_token *value = css_take(&in);
    if (value->type != CSS_TOKEN_IDENT && value->type != CSS_TOKEN_STRING)
        return false;
    set_text(draft, simple, value->text);
    int flag = css_take_word(&in, "i s");
    simple->case_flag = (char)(flag >= 0 ? "is"[flag] : html_folds_value(name->text) ? 'h' : 0);
    return css_at_end(&in);
}

static bool has_sign(const struct css_token *token)
{
    return token->source.data[0] == '+' || token->source.data[0] == '-';
}

static int32_t clamp_integer(double number)
{
    return (int32_t)CLAMP(number, INT32_MIN / 2, INT32_MAX / 2);
}

/* `tail` is what followed the n in its own token. */
static bool parse_nth_offset(struct css_tokens *in, struct str tail, int32_t *offset)
{
    if (tail.length > 1) {
        double number = 0;
        for (size_t i = 1; i < tail.length; i++) {
            if (!g_ascii_isdigit(tail.data[i]))
                return false;
            number = number * 10 + (tail.data[i] - '0');
        }
        *offset = clamp_integer(-number);
        return tail.data[0] == '-';
    }
    if (tail.length && tail.data[0] != '-')
        return false;
    int sign = tail.length || css_take_delim(in, '-') ? -1 : css_take_delim(in, '+');
    const struct css_token *number = css_take_type(in, CSS_TOKEN_NUMBER);
    if (!number)
        return !sign;
    *offset = clamp_integer(number->number * (sign ? sign : 1));
    return number->is_integer && has_sign(number) == !sign;
}

/* https://drafts.csswg.org/css-syntax/#anb-microsyntax */
static bool parse_nth_formula(struct css_tokens *in, struct css_simple *simple)
{
    int parity = css_take_word(in, "even odd");
    if (parity >= 0) {
        simple->step = 2;
        simple->offset = parity;
        return true;
    }
    bool has_plus = css_take_delim(in, '+');
    const struct css_token *token = css_take(in);
    struct str rest = token->text;
    if (has_plus && (token->type != CSS_TOKEN_IDENT || token->follows_space || rest.data[0] == '-'))
        return false;
    if (token->type == CSS_TOKEN_NUMBER) {
        simple->offset = clamp_integer(token->number);
        return token->is_integer;
    }
    if (token->type == CSS_TOKEN_IDENT) {
        simple->step = rest.data[0] == '-' ? -1 : 1;
        rest = str_slice(rest, simple->step < 0, rest.length);
    } else if (token->type == CSS_TOKEN_DIMENSION && token->is_integer) {
        simple->step = clamp_integer(token->number);
    } else {
        return false;
    }
    return str_has_prefix_nocase(rest, "n") && parse_nth_offset(in, str_slice(rest, 1, rest.length), &simple->offset);
}

static const struct pseudo_class {
    const char *name;
    enum css_simple_type type;
    uint32_t detail; /* states, enum css_nth_flag, or whether the arguments add no specificity */
} pseudo_classes[] = {
    { "hover", CSS_SIMPLE_STATE, ELEMENT_HOVER },
    { "focus", CSS_SIMPLE_STATE, ELEMENT_FOCUS },
    { "active", CSS_SIMPLE_STATE, ELEMENT_ACTIVE },
    { "first-child", CSS_SIMPLE_NTH, CSS_NTH_FROM_START },
    { "last-child", CSS_SIMPLE_NTH, CSS_NTH_FROM_END },
    { "only-child", CSS_SIMPLE_NTH, CSS_NTH_FROM_START | CSS_NTH_FROM_END },
    { "first-of-type", CSS_SIMPLE_NTH, CSS_NTH_FROM_START | CSS_NTH_OF_TYPE },
    { "last-of-type", CSS_SIMPLE_NTH, CSS_NTH_FROM_END | CSS_NTH_OF_TYPE },
    { "only-of-type", CSS_SIMPLE_NTH, CSS_NTH_FROM_START | CSS_NTH_FROM_END | CSS_NTH_OF_TYPE },
    { "focus-visible", CSS_SIMPLE_STATE, ELEMENT_FOCUS_VISIBLE },
    { "focus-within", CSS_SIMPLE_STATE, ELEMENT_FOCUS_WITHIN },
    { "target", CSS_SIMPLE_STATE, ELEMENT_TARGET },
    { "checked", CSS_SIMPLE_STATE, ELEMENT_CHECKED },
    { "indeterminate", CSS_SIMPLE_STATE, ELEMENT_INDETERMINATE },
    { "default", CSS_SIMPLE_STATE, ELEMENT_DEFAULT },
    { "disabled", CSS_SIMPLE_STATE, ELEMENT_DISABLED },
    { "enabled", CSS_SIMPLE_STATE, ELEMENT_ENABLED },
    { "required", CSS_SIMPLE_STATE, ELEMENT_REQUIRED },
    { "optional", CSS_SIMPLE_STATE, ELEMENT_OPTIONAL },
    { "read-write", CSS_SIMPLE_STATE, ELEMENT_READ_WRITE },
    { "read-only", CSS_SIMPLE_NOT_STATE, ELEMENT_READ_WRITE },
    { "placeholder-shown", CSS_SIMPLE_STATE, ELEMENT_PLACEHOLDER_SHOWN },
    { "valid", CSS_SIMPLE_STATE, ELEMENT_VALID },
    { "invalid", CSS_SIMPLE_STATE, ELEMENT_INVALID },
    { "user-valid", CSS_SIMPLE_STATE, ELEMENT_VALID | ELEMENT_USER_INTERACTED },
    { "user-invalid", CSS_SIMPLE_STATE, ELEMENT_INVALID | ELEMENT_USER_INTERACTED },
    { "in-range", CSS_SIMPLE_STATE, ELEMENT_IN_RANGE },
    { "out-of-range", CSS_SIMPLE_STATE, ELEMENT_OUT_OF_RANGE },
    { "modal", CSS_SIMPLE_STATE, ELEMENT_MODAL },
    { "popover-open", CSS_SIMPLE_STATE, ELEMENT_POPOVER_OPEN },
    { "defined", CSS_SIMPLE_NOT_STATE, ELEMENT_UNDEFINED },
    { "link", CSS_SIMPLE_LINK },
    { "any-link", CSS_SIMPLE_LINK },
    { "-webkit-any-link", CSS_SIMPLE_LINK },
    { "open", CSS_SIMPLE_OPEN },
    { "root", CSS_SIMPLE_ROOT },
    { "scope", CSS_SIMPLE_SCOPE },
    { "empty", CSS_SIMPLE_EMPTY },
    { "host", CSS_SIMPLE_HOST },
    { "visited", CSS_SIMPLE_NEVER },
    { "autofill", CSS_SIMPLE_NEVER },
    { "-webkit-autofill", CSS_SIMPLE_NEVER },
    { "fullscreen", CSS_SIMPLE_NEVER },
    { "-webkit-full-screen", CSS_SIMPLE_NEVER },
    { "picture-in-picture", CSS_SIMPLE_NEVER },
    { "active-view-transition", CSS_SIMPLE_NEVER },
    { NULL },
}, pseudo_functions[] = {
    { "not", CSS_SIMPLE_NOT },
    { "is", CSS_SIMPLE_IS },
    { "where", CSS_SIMPLE_IS, true },
    { "-webkit-any", CSS_SIMPLE_IS },
    { "has", CSS_SIMPLE_HAS },
    { "nth-child", CSS_SIMPLE_NTH, CSS_NTH_FROM_START },
    { "nth-last-child", CSS_SIMPLE_NTH, CSS_NTH_FROM_END },
    { "nth-of-type", CSS_SIMPLE_NTH, CSS_NTH_FROM_START | CSS_NTH_OF_TYPE },
    { "nth-last-of-type", CSS_SIMPLE_NTH, CSS_NTH_FROM_END | CSS_NTH_OF_TYPE },
    { "host", CSS_SIMPLE_HOST },
    { "host-context", CSS_SIMPLE_HOST_CONTEXT },
    { "lang", CSS_SIMPLE_LANG },
    { "dir", CSS_SIMPLE_DIR },
    { "state", CSS_SIMPLE_CUSTOM_STATE },
    { NULL },
};

static const struct pseudo_class *find_pseudo_class(const struct pseudo_class *row, struct str name)
{
    for (char first = g_ascii_tolower(name.data[0]); row->name; row++) {
        if (row->name[0] == first && str_is_nocase(name, row->name))
            return row;
    }
    return NULL;
}

static bool parse_has(struct draft *draft, struct css_tokens in)
{
    struct parser *parser = draft->parser;
    if (parser->in_has)
        return false;
    parser->in_has = true;
    const struct css_selectors *arguments = parse_list(parser, in, LIST_RELATIVE);
    parser->in_has = false;
    return set_arguments(draft, add_simple(draft, CSS_SIMPLE_HAS, 0), arguments, true);
}

static bool parse_pseudo_function(struct draft *draft, const struct pseudo_class *row, struct css_tokens in)
{
    struct parser *parser = draft->parser;
    if (row->type == CSS_SIMPLE_HAS)
        return parse_has(draft, in);
    bool is_logical = row->type == CSS_SIMPLE_IS || row->type == CSS_SIMPLE_NOT;
    struct css_simple *simple = add_simple(draft, row->type, is_logical ? 0 : SPECIFICITY_CLASS);
    switch (row->type) {
    case CSS_SIMPLE_IS:
        return set_arguments(draft, simple, parse_list(parser, in, parser->options->is_strict ? 0 : LIST_FORGIVING),
                             !row->detail);
    case CSS_SIMPLE_NOT:
        return set_arguments(draft, simple, parse_list(parser, in, 0), true);
    case CSS_SIMPLE_HOST:
    case CSS_SIMPLE_HOST_CONTEXT:
        return set_arguments(draft, simple, parse_list(parser, in, LIST_COMPOUND), true);
    case CSS_SIMPLE_NTH:
        simple->operation = (char)row->detail;
        if (!parse_nth_formula(&in, simple))
            return false;
        return css_at_end(&in) || (!(row->detail & CSS_NTH_OF_TYPE) && css_take_ident(&in, "of") &&
                                   set_arguments(draft, simple, parse_list(parser, in, 0), true));
    default:
        if (css_peek(&in)->type != CSS_TOKEN_IDENT)
            return false;
        set_text(draft, simple, css_take(&in)->text);
        return css_at_end(&in);
    }
}

static bool parse_pseudo_class(struct draft *draft, const struct css_token *token)
{
    bool is_function = token->type == CSS_TOKEN_FUNCTION;
    const struct pseudo_class *row = find_pseudo_class(is_function ? pseudo_functions : pseudo_classes, token->text);
    if (draft->selector.pseudo) {
        /* Departs: pseudo-elements have no state of their own. */
        bool is_scrollbar_state = draft->selector.pseudo == CSS_PSEUDO_COUNT;
        draft->selector.pseudo = CSS_PSEUDO_COUNT;
        return row ? row->type != CSS_SIMPLE_NTH && row->type != CSS_SIMPLE_HAS : is_scrollbar_state;
    }
    if (!row)
        return false;
    if (is_function)
        return parse_pseudo_function(draft, row, css_inside(token));
    if (row->type == CSS_SIMPLE_SCOPE && draft->parser->options->is_scoped) {
        add_specificity(draft, SPECIFICITY_CLASS);
        return add_nesting(draft);
    }
    struct css_simple *simple = add_simple(draft, row->type, SPECIFICITY_CLASS);
    simple->states = row->detail;
    simple->operation = (char)row->detail;
    simple->offset = 1;
    return true;
}

static void ensure_compound(struct draft *draft)
{
    if (draft->combinator != CSS_SAME_ELEMENT)
        add_simple(draft, CSS_SIMPLE_ANY, 0)->ns = CSS_ANY_NAMESPACE;
}

static bool parse_part(struct draft *draft, struct css_tokens in)
{
    draft->selector.reach = CSS_REACH_PART;
    draft->combinator = CSS_TO_HOST;
    do {
        const struct css_token *name = css_take_type(&in, CSS_TOKEN_IDENT);
        if (!name)
            return false;
        add_named(draft, CSS_SIMPLE_PART, 0, name->text);
    } while (!css_at_end(&in));
    return true;
}

static bool parse_pseudo_element_function(struct draft *draft, const struct css_token *token)
{
    struct css_tokens in = css_inside(token);
    if (str_is_nocase(token->text, "part"))
        return draft->selector.reach == CSS_REACH_TREE && parse_part(draft, in);
    if (str_is_nocase(token->text, "slotted") && draft->selector.reach == CSS_REACH_TREE) {
        draft->selector.reach = CSS_REACH_SLOTTED;
        draft->combinator = CSS_TO_SLOT;
        return set_arguments(draft, add_simple(draft, CSS_SIMPLE_IS, 0), parse_list(draft->parser, in, LIST_COMPOUND),
                             true);
    }
    draft->selector.pseudo = CSS_PSEUDO_COUNT;
    return css_word_index(token->text, "cue highlight picker view-transition-group view-transition-image-pair "
                                       "view-transition-old view-transition-new") >= 0;
}

static bool parse_pseudo_element(struct draft *draft, const struct css_token *token)
{
    if (!(draft->flags & LIST_TOP))
        return false;
    ensure_compound(draft);
    add_specificity(draft, SPECIFICITY_TYPE);
    if (token->type == CSS_TOKEN_FUNCTION)
        return !draft->selector.pseudo && parse_pseudo_element_function(draft, token);

    int index = css_word_index(token->text, CSS_PSEUDO_NAMES);
    if (str_is_nocase(token->text, "-webkit-input-placeholder"))
        index = CSS_PSEUDO_PLACEHOLDER - 1;
    draft->selector.pseudo = (uint8_t)(index < 0 || draft->selector.pseudo ? CSS_PSEUDO_COUNT : index + 1);
    return index >= 0 || (str_has_prefix_nocase(token->text, "-webkit-") && !draft->parser->options->is_strict) ||
           css_word_index(token->text, "first-line selection cue details-content target-text spelling-error "
                                       "grammar-error view-transition checkmark picker-icon") >= 0;
}

static bool parse_pseudo(struct draft *draft, struct css_tokens *in)
{
    bool is_element = !css_peek(in)->follows_space && css_take_delim(in, ':');
    const struct css_token *token = css_take(in);
    if (token->follows_space || (token->type != CSS_TOKEN_IDENT && token->type != CSS_TOKEN_FUNCTION))
        return false;
    if (is_element || css_word_index(token->text, "before after first-line first-letter") >= 0)
        return parse_pseudo_element(draft, token);
    return parse_pseudo_class(draft, token);
}

static bool is_past_pseudo_element(const struct draft *draft)
{
    return draft->selector.pseudo || draft->selector.reach != CSS_REACH_TREE;
}

static bool parse_subclass(struct draft *draft, struct css_tokens *in)
{
    const struct css_token *token = css_take(in);
    if (css_is_delim(token, ':'))
        return parse_pseudo(draft, in);
    if (is_past_pseudo_element(draft))
        return false;
    if (token->type == CSS_TOKEN_BRACKETS)
        return parse_attribute(draft, css_inside(token));
    if (token->type == CSS_TOKEN_HASH && token->is_identifier) {
        add_named(draft, CSS_SIMPLE_ID, SPECIFICITY_ID, token->text);
        return true;
    }
    if (css_is_delim(token, '.') && css_peek(in)->type == CSS_TOKEN_IDENT && !css_peek(in)->follows_space) {
        add_named(draft, CSS_SIMPLE_CLASS, SPECIFICITY_CLASS, css_take(in)->text);
        return true;
    }
    return css_is_delim(token, '&') && add_nesting(draft);
}

static enum css_combinator combinator_of(const struct css_token *token)
{
    if (css_is_delim(token, '>'))
        return CSS_CHILD;
    if (css_is_delim(token, '+'))
        return CSS_NEXT_SIBLING;
    return css_is_delim(token, '~') ? CSS_LATER_SIBLING : CSS_DESCENDANT;
}

static bool parse_compound(struct draft *draft, struct css_tokens *in)
{
    const struct css_token *first = in->next;
    parse_type(draft, in);
    while (!css_at_end(in) && combinator_of(in->next) == CSS_DESCENDANT &&
           (in->next == first || !in->next->follows_space)) {
        if (!parse_subclass(draft, in))
            return false;
    }
    return in->next > first;
}

static void take_combinator(struct draft *draft, struct css_tokens *in)
{
    draft->combinator = combinator_of(css_peek(in));
    if (draft->combinator != CSS_DESCENDANT)
        css_take(in);
}

static bool implies_nesting(struct css_tokens in)
{
    if (combinator_of(css_peek(&in)) != CSS_DESCENDANT)
        return true;
    for (const struct css_token *token = in.next; token < in.end; token++) {
        if (css_is_delim(token, '&') ||
            (token > in.next && css_is_delim(token - 1, ':') && str_is_nocase(token->text, "scope")))
            return false;
    }
    return true;
}

static bool limit_to_scope(struct draft *draft)
{
    const struct css_selectors *beyond = draft->flags & LIST_TOP ? draft->parser->options->beyond_scope : NULL;
    return !beyond || set_arguments(draft, add_simple(draft, CSS_SIMPLE_NOT, 0), beyond, false);
}

static bool parse_complex(struct draft *draft, struct css_tokens in)
{
    if (draft->flags & LIST_RELATIVE) {
        add_simple(draft, CSS_SIMPLE_ANCHOR, 0);
        take_combinator(draft, &in);
    } else if (draft->flags & LIST_TOP && draft->parser->options->parent && implies_nesting(in)) {
        if (!add_nesting(draft))
            return false;
        take_combinator(draft, &in);
    }
    while (parse_compound(draft, &in)) {
        if (css_at_end(&in))
            return limit_to_scope(draft) && draft->height + draft->inner_height <= MAX_HEIGHT;
        if (is_past_pseudo_element(draft) || draft->flags & LIST_COMPOUND)
            return false;
        take_combinator(draft, &in);
    }
    return false;
}

uint32_t css_simple_key(const struct css_simple *simple)
{
    switch (simple->type) {
    case CSS_SIMPLE_ID:
        return css_key(CSS_KEY_ID, simple->hash);
    case CSS_SIMPLE_CLASS:
        return css_key(CSS_KEY_CLASS, simple->hash);
    case CSS_SIMPLE_TYPE:
        return css_key(CSS_KEY_TYPE, simple->lower_name);
    case CSS_SIMPLE_ATTRIBUTE:
        return css_key(CSS_KEY_ATTRIBUTE, simple->lower_name);
    default:
        return 0;
    }
}

static const struct css_selector *only_alternative(const struct css_simple *simple)
{
    return simple->type == CSS_SIMPLE_IS && simple->arguments->count == 1 ? simple->arguments->items : NULL;
}

/* The style attribute may not have been written out yet, so it is no key. */
static uint32_t required_key(const struct css_simple *simple)
{
    if (simple->type == CSS_SIMPLE_ATTRIBUTE && simple->lower_name == ATOM_style)
        return 0;
    return only_alternative(simple) ? only_alternative(simple)->key : css_simple_key(simple);
}

uint32_t css_compound_key(const struct css_simple *simple)
{
    static const uint8_t ranks[] = { [CSS_SIMPLE_TYPE] = 2,
                                     [CSS_SIMPLE_ATTRIBUTE] = 1,
                                     [CSS_SIMPLE_IS] = 3,
                                     [CSS_SIMPLE_CLASS] = 4,
                                     [CSS_SIMPLE_ID] = 5 };
    uint32_t best = 0;
    for (int best_rank = 0;; simple++) {
        uint32_t key = required_key(simple);
        if (key && ranks[simple->type] > best_rank) {
            best = key;
            best_rank = ranks[simple->type];
        }
        if (simple->combinator != CSS_SAME_ELEMENT)
            return best;
    }
}

static void add_ancestor_key(struct css_selector *selector, uint32_t key)
{
    for (size_t i = 0; key && i < CSS_ANCESTOR_KEYS && selector->ancestor_keys[i] != key; i++) {
        if (!selector->ancestor_keys[i]) {
            selector->ancestor_keys[i] = key;
            return;
        }
    }
}

static void find_keys(struct css_selector *selector)
{
    selector->key = css_compound_key(selector->simples);
    bool is_subject = true, is_ancestor = false;
    for (const struct css_simple *simple = selector->simples;; simple++) {
        const struct css_selector *inner = only_alternative(simple);
        if (is_ancestor)
            add_ancestor_key(selector, required_key(simple));
        for (size_t i = 0; inner && i < CSS_ANCESTOR_KEYS; i++)
            add_ancestor_key(selector, inner->ancestor_keys[i]);
        bool is_host = simple->type == CSS_SIMPLE_HOST || simple->type == CSS_SIMPLE_HOST_CONTEXT;
        for (size_t i = 0; simple->type == CSS_SIMPLE_IS && i < simple->arguments->count; i++)
            is_host |= simple->arguments->items[i].reach == CSS_REACH_HOST;
        if (is_subject && is_host && selector->reach == CSS_REACH_TREE)
            selector->reach = CSS_REACH_HOST;
        if (simple->combinator == CSS_SAME_ELEMENT)
            continue;
        if (simple->combinator == CSS_SELECTOR_END || simple->combinator >= CSS_TO_SLOT)
            return;
        is_subject = false;
        is_ancestor = simple->combinator == CSS_DESCENDANT || simple->combinator == CSS_CHILD;
    }
}

static bool add_selector(struct parser *parser, struct css_selectors *list, struct css_tokens in, unsigned flags)
{
    /* Each token makes at most one simple selector, besides the implied ones and the names in ::part(). */
    size_t room = 2 * (size_t)(in.end - in.next) + 3;
    struct css_simple few[24];
    g_autofree struct css_simple *many = room > G_N_ELEMENTS(few) ? g_new(struct css_simple, room) : NULL;
    struct draft draft = { parser, flags, many ? many : few, .combinator = CSS_SELECTOR_END };
    if (!parse_complex(&draft, in))
        return false;

    struct css_simple *simples = css_new(&parser->pool, struct css_simple, draft.count);
    for (size_t i = 0; i < draft.count; i++)
        simples[i] = draft.simples[draft.count - 1 - i];
    draft.selector.simples = simples;
    find_keys(&draft.selector);
    list->items[list->count++] = draft.selector;
    list->height = MAX(list->height, draft.height + draft.inner_height);
    list->weight = MIN(list->weight + draft.weight, 2 * MAX_WEIGHT);
    return true;
}

static struct css_selectors *parse_list(struct parser *parser, struct css_tokens in, unsigned flags)
{
    struct css_selectors *list = css_new_list(&parser->pool, struct css_selectors, css_count_pieces(in));
    do {
        if (!add_selector(parser, list, css_take_until(&in, ','), flags) && !(flags & LIST_FORGIVING))
            return NULL;
    } while (css_take_delim(&in, ','));
    return flags & LIST_COMPOUND && list->count > 1 ? NULL : list;
}

struct css_selectors *css_selectors_parse(struct str text, const struct css_selector_options *options)
{
    CSS_TOKENIZE(in, text);
    struct parser parser = { .options = options };
    struct css_selectors *list = css_ref(parse_list(&parser, in, LIST_TOP));
    if (list) {
        list->text = css_strdup(&parser.pool, text);
        css_pool_keep(&parser.pool, options->parent);
        css_pool_keep(&parser.pool, options->beyond_scope);
    }
    css_pool_release(&parser.pool);
    return list;
}

static void write_attribute(GString *out, struct css_tokens in)
{
    g_string_append_c(out, '[');
    for (bool is_value = false; !css_at_end(&in);) {
        const struct css_token *token = css_take(&in);
        if (is_value)
            css_write_string(out, token->text);
        else
            g_string_append_printf(out, "%s%.*s", out->str[out->len - 1] == '"' ? " " : "", STR_ARG(token->source));
        is_value = css_is_delim(token, '=');
    }
    g_string_append_c(out, ']');
}

static void write_tokens(GString *out, struct css_tokens in)
{
    for (const struct css_token *before = NULL, *token; !css_at_end(&in); before = token) {
        token = css_take(&in);
        bool is_apart = token->follows_space || combinator_of(token) != CSS_DESCENDANT;
        if (before && !css_is_delim(token, ',') &&
            (is_apart || css_is_delim(before, ',') || combinator_of(before) != CSS_DESCENDANT))
            g_string_append_c(out, ' ');
        if (token->type == CSS_TOKEN_BRACKETS) {
            write_attribute(out, css_inside(token));
        } else if (token->type == CSS_TOKEN_FUNCTION && !str_has_prefix_nocase(token->text, "nth-")) {
            g_string_append_printf(out, "%.*s(", STR_ARG(token->text));
            write_tokens(out, css_inside(token));
            g_string_append_c(out, ')');
        } else {
            bool has_one_colon = before && css_is_delim(before, ':') && (out->len < 2 || out->str[out->len - 2] != ':');
            if (has_one_colon && css_word_index(token->text, "before after first-line first-letter") >= 0)
                g_string_append_c(out, ':');
            str_append(out, token->source);
        }
    }
}

void css_selectors_write(GString *out, const struct css_selectors *selectors, bool is_nested)
{
    CSS_TOKENIZE(in, str_from(selectors->text));
    for (;;) {
        struct css_tokens selector = css_take_until(&in, ',');
        if (is_nested && implies_nesting(selector))
            g_string_append(out, "& ");
        write_tokens(out, selector);
        if (!css_take_delim(&in, ','))
            return;
        g_string_append(out, ", ");
    }
}
