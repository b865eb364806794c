/* https://drafts.csswg.org/css-syntax/#parsing. Rules are found by scanning, so that most text is never tokenized. */
#include "tab/css/sheet.h"

#include "base/limits.h"
#include "tab/css/condition.h"
#include "tab/css/selector_tree.h"
#include "tab/trace/trace.h"

struct reader {
    const char *text; /* pooled */
    const char *at, *end;
    struct css_sheet *sheet;
    unsigned depth;
};

static void read_contents(struct reader *reader, struct css_rule *parent);

static struct str between(const char *start, const char *end)
{
    return (struct str){ start, (size_t)(end - start) };
}

static void cut_off(struct css_rule *rule)
{
    rule->sheet = NULL;
    for (size_t i = 0; rule->children && i < rule->children->len; i++)
        cut_off(rule->children->pdata[i]);
}

static void drop_child(void *data)
{
    struct css_rule *rule = data;
    rule->parent = NULL;
    if (rule->refs > 1)
        cut_off(rule);
    css_rule_unref(rule);
}

struct css_rule *css_rule_ref(struct css_rule *rule)
{
    rule->refs++;
    return rule;
}

void css_rule_unref(struct css_rule *rule)
{
    if (--rule->refs)
        return;
    if (rule->children)
        g_ptr_array_unref(rule->children);
    if (rule->import) {
        if (rule->import->sheet)
            rule->import->sheet->owner_rule = NULL;
        css_sheet_unref(rule->import->sheet);
        g_free(rule->import->href);
        g_free(rule->import->media);
        g_free(rule->import->layer);
        g_free(rule->import);
    }
    css_block_unref(rule->block);
    css_unref(rule->selectors);
    css_unref(rule->beyond_scope);
    g_free(rule->prelude);
    g_free(rule->descriptors);
    g_free(rule);
}

static struct css_rule *new_rule(struct reader *reader, struct css_rule *parent, enum css_rule_type type)
{
    struct css_rule *rule = g_new(struct css_rule, 1);
    *rule = (struct css_rule){ 1, type, parent, reader->sheet };
    return rule;
}

static GPtrArray *children_of(struct css_rule *rule)
{
    if (!rule->children)
        rule->children = g_ptr_array_new_with_free_func(drop_child);
    return rule->children;
}

struct css_selectors *css_rule_nesting(const struct css_rule *rule)
{
    while (rule && !rule->selectors)
        rule = rule->parent;
    return rule ? rule->selectors : NULL;
}

static struct css_selectors *parse_selectors(struct css_sheet *sheet, const struct css_rule *parent, struct str text)
{
    struct css_selector_options options = { css_rule_nesting(parent), .namespaces = sheet ? sheet->namespaces : NULL };
    for (const struct css_rule *outer = parent; outer && !options.beyond_scope; outer = outer->parent)
        options.beyond_scope = outer->beyond_scope;
    while (parent && !parent->selectors)
        parent = parent->parent;
    options.is_scoped = parent && parent->type == CSS_RULE_SCOPE;
    struct css_selectors *selectors = css_selectors_parse(text, &options);
    if (!selectors && sheet)
        sheet->is_too_deep |= css_nests_too_deep(text);
    return selectors;
}

/* From just inside a block to just after it. Returns what it held. */
static struct str skip_block(struct reader *reader)
{
    const char *start = reader->at, *close = css_scan(start, reader->end, "}");
    reader->at = close + (close < reader->end);
    return between(start, close);
}

static struct css_block *lazy_block(const struct reader *reader, struct str text)
{
    return css_block_new_lazy(text, reader->text, reader->sheet ? reader->sheet->origin : (struct css_origin){ 0 });
}

static void read_children(struct reader *reader, struct css_rule *rule)
{
    children_of(rule);
    if (reader->depth == LIMIT_CSS_DEPTH) {
        if (reader->sheet)
            reader->sheet->is_too_deep = true;
        skip_block(reader);
        return;
    }
    reader->depth++;
    read_contents(reader, rule);
    reader->depth--;
}

bool css_take_keyframe_offset(struct css_tokens *in, double *offset)
{
    int word = css_take_word(in, "from to");
    const struct css_token *percent = word < 0 ? css_take_type(in, CSS_TOKEN_PERCENTAGE) : NULL;
    *offset = percent ? percent->number / 100 : word;
    return *offset >= 0 && *offset <= 1;
}

char *css_keyframe_key(struct str prelude)
{
    CSS_TOKENIZE(in, prelude);
    g_autoptr(GString) key = g_string_new(NULL);
    do {
        double offset;
        if (!css_take_keyframe_offset(&in, &offset))
            return NULL;
        css_write_separator(key, key->len, ", ");
        css_write_dimension(key, offset * 100, "%");
    } while (css_take_delim(&in, ','));
    return css_at_end(&in) ? g_strdup(key->str) : NULL;
}

static struct css_rule *read_qualified_rule(struct reader *reader, struct css_rule *parent, struct str prelude)
{
    bool is_keyframe = parent && parent->type == CSS_RULE_KEYFRAMES;
    struct css_rule *rule = new_rule(reader, parent, is_keyframe ? CSS_RULE_KEYFRAME : CSS_RULE_STYLE);
    if (is_keyframe ? !(rule->prelude = css_keyframe_key(prelude))
                    : !(rule->selectors = parse_selectors(reader->sheet, parent, prelude))) {
        skip_block(reader);
        css_rule_unref(rule);
        return NULL;
    }
    const char *stop = css_scan(reader->at, reader->end, is_keyframe ? "}" : "{}");
    if (stop < reader->end && *stop == '{') {
        read_children(reader, rule);
    } else {
        rule->block = lazy_block(reader, between(reader->at, stop));
        reader->at = stop + (stop < reader->end);
    }
    if (!rule->block)
        rule->block = lazy_block(reader, STR_NULL);
    return rule;
}

static bool take_address(struct css_tokens *in, struct str *address)
{
    const struct css_token *string = css_take_type(in, CSS_TOKEN_STRING);
    if (string)
        *address = string->text;
    return string || css_take_url(in, address);
}

static bool parse_import(struct css_rule *rule, struct css_tokens in)
{
    struct str href;
    struct css_tokens arguments;
    if (!take_address(&in, &href))
        return false;
    struct css_import *import = rule->import = g_new0(struct css_import, 1);
    import->href = str_dup(href);
    if (css_take_function(&in, "layer", &arguments))
        import->layer = str_dup(css_source(arguments));
    else if (css_take_ident(&in, "layer"))
        import->layer = g_strdup("");
    import->is_supported = !css_take_function(&in, "supports", &arguments) || css_supports(css_source(arguments));
    import->media = str_dup(css_source(in));
    return true;
}

static bool parse_namespace(struct css_sheet *sheet, struct css_tokens in, bool declares)
{
    const struct css_token *prefix = css_take_type(&in, CSS_TOKEN_IDENT);
    struct str name;
    if (!take_address(&in, &name) || !css_at_end(&in))
        return false;
    if (!declares)
        return true;
    if (!sheet->namespaces)
        sheet->namespaces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(sheet->namespaces, str_dup(prefix ? prefix->text : STR("")),
                        GUINT_TO_POINTER(name.length ? atom_intern(name) : ATOM_NULL));
    return true;
}

static bool are_layer_names(struct css_tokens in, bool has_block)
{
    if (has_block && css_at_end(&in))
        return true;
    do {
        if (!css_take_type(&in, CSS_TOKEN_IDENT))
            return false;
    } while (css_take_delim(&in, '.') || (!has_block && css_take_delim(&in, ',')));
    return css_at_end(&in);
}

static bool parse_keyframes_name(struct css_rule *rule, struct css_tokens in)
{
    const struct css_token *name = css_take(&in);
    if (!css_at_end(&in) ||
        (name->type != CSS_TOKEN_STRING &&
         (name->type != CSS_TOKEN_IDENT || css_word_index(name->text, "none " CSS_WIDE_KEYWORDS) >= 0)))
        return false;
    g_free(rule->prelude);
    rule->prelude = str_dup(name->text);
    return true;
}

/* Missing: a scope without a root, a root that lies below a limit, and proximity in the cascade. */
static bool parse_scope(struct css_rule *rule, struct css_tokens in)
{
    const struct css_token *root = css_take_type(&in, CSS_TOKEN_PARENS);
    if (!root || !(rule->selectors = parse_selectors(rule->sheet, rule->parent, css_source(css_inside(root)))))
        return false;
    if (css_take_ident(&in, "to") && css_peek(&in)->type == CSS_TOKEN_PARENS) {
        struct str limits = css_take(&in)->source;
        g_autofree char *text = g_strdup_printf(":is%.*s, :is%.*s *", STR_ARG(limits), STR_ARG(limits));
        rule->beyond_scope = parse_selectors(rule->sheet, rule, str_from(text));
    }
    return css_at_end(&in);
}

static bool parse_prelude(struct css_rule *rule, struct css_tokens in, bool has_block)
{
    if (rule->type != CSS_RULE_LAYER && has_block != (rule->type < CSS_RULE_IMPORT))
        return false;
    if (rule->type > CSS_RULE_STARTING_STYLE && rule->parent &&
        (rule->type >= CSS_RULE_IMPORT || css_rule_nesting(rule->parent)))
        return false;
    switch (rule->type) {
    case CSS_RULE_IMPORT:
        return parse_import(rule, in);
    case CSS_RULE_NAMESPACE:
        return parse_namespace(rule->sheet, in, false);
    case CSS_RULE_LAYER:
        return are_layer_names(in, has_block);
    case CSS_RULE_KEYFRAMES:
        return parse_keyframes_name(rule, in);
    case CSS_RULE_SCOPE:
        return parse_scope(rule, in);
    case CSS_RULE_FONT_FACE:
    case CSS_RULE_STARTING_STYLE:
        return css_at_end(&in);
    case CSS_RULE_PROPERTY:
        return css_count_values(in) == 1 && str_has_prefix(in.next->text, "--");
    default:
        return rule->type == CSS_RULE_MEDIA || rule->type == CSS_RULE_PAGE || !css_at_end(&in);
    }
}

static struct css_rule *read_at_rule(struct reader *reader, struct css_rule *parent, struct str prelude, bool has_block)
{
    CSS_TOKENIZE(in, prelude);
    const struct css_token *name = css_take_type(&in, CSS_TOKEN_AT_KEYWORD);
    int index = name ? css_word_index(str_is_nocase(name->text, "-webkit-keyframes") ? STR("keyframes") : name->text,
                                      CSS_AT_RULE_NAMES)
                     : -1;
    struct css_rule *rule = new_rule(reader, parent, CSS_RULE_MEDIA + MAX(index, 0));
    rule->prelude = str_dup(css_source(in));
    if (index < 0 || (parent && parent->type == CSS_RULE_KEYFRAMES) || !parse_prelude(rule, in, has_block))
        g_clear_pointer(&rule, css_rule_unref);
    if (has_block && !rule)
        skip_block(reader);
    else if (has_block && rule->type <= CSS_RULE_KEYFRAMES)
        read_children(reader, rule);
    else if (has_block)
        rule->descriptors = str_dup(skip_block(reader));
    return rule;
}

/* `stop` is where the prelude ends. Gives NULL for an invalid rule, which it skips. */
static struct css_rule *read_rule(struct reader *reader, struct css_rule *parent, const char *stop)
{
    struct str prelude = between(reader->at, stop);
    bool has_block = stop < reader->end && *stop == '{';
    reader->at = stop + (stop < reader->end && *stop != '}');
    if (prelude.length && prelude.data[0] == '@')
        return read_at_rule(reader, parent, prelude, has_block);
    return has_block ? read_qualified_rule(reader, parent, prelude) : NULL;
}

static const char *find_prelude_end(const struct reader *reader, bool is_inside, bool takes_declarations)
{
    bool ends_at_semicolon = takes_declarations || *reader->at == '@';
    return css_scan(reader->at, reader->end, ends_at_semicolon ? is_inside ? "{;}" : "{;" : is_inside ? "{}" : "{");
}

static void add_declarations(struct reader *reader, struct css_rule *parent, struct str text)
{
    if (!text.data)
        return;
    if (parent->type == CSS_RULE_STYLE && !parent->block && !parent->children->len) {
        parent->block = lazy_block(reader, text);
        return;
    }
    struct css_rule *rule = new_rule(reader, parent, CSS_RULE_DECLARATIONS);
    rule->block = lazy_block(reader, text);
    g_ptr_array_add(parent->children, rule);
}

/* If a declaration starts here, steps over it. A custom property may hold braces. */
static bool skip_declaration(struct reader *reader, const char *stop)
{
    if (stop < reader->end && *stop == '{' && str_has_prefix(between(reader->at, stop), "--"))
        stop = css_scan(stop, reader->end, ";}");
    if (*reader->at == '@' || (stop < reader->end && *stop == '{'))
        return false;
    reader->at = stop + (stop < reader->end && *stop == ';');
    return true;
}

static void read_contents(struct reader *reader, struct css_rule *parent)
{
    bool takes_declarations = css_rule_nesting(parent);
    struct str declarations = STR_NULL;
    while ((reader->at = css_skip_space(reader->at, reader->end)) < reader->end && *reader->at != '}') {
        const char *start = reader->at, *stop = find_prelude_end(reader, true, takes_declarations);
        if (takes_declarations && skip_declaration(reader, stop)) {
            declarations = between(declarations.data ? declarations.data : start, reader->at);
            continue;
        }
        add_declarations(reader, parent, declarations);
        declarations = STR_NULL;
        struct css_rule *rule = read_rule(reader, parent, stop);
        if (rule)
            g_ptr_array_add(parent->children, rule);
    }
    add_declarations(reader, parent, declarations);
    reader->at += reader->at < reader->end;
}

/* Imports come first, then namespaces, then the rest. A statement of layers can stand anywhere. */
static int stage_of(const struct css_rule *rule)
{
    if (rule->type == CSS_RULE_LAYER && !rule->children)
        return -1;
    return rule->type == CSS_RULE_IMPORT ? 0 : rule->type == CSS_RULE_NAMESPACE ? 1 : 2;
}

static bool fits_at(const GPtrArray *rules, const struct css_rule *rule, size_t index)
{
    int stage = stage_of(rule);
    size_t before = index, after = index;
    while (stage >= 0 && stage < 2 && before && stage_of(rules->pdata[before - 1]) < 0)
        before--;
    while (stage > 0 && after < rules->len && stage_of(rules->pdata[after]) < 0)
        after++;
    return stage < 0 || ((!before || stage_of(rules->pdata[before - 1]) <= stage) &&
                         (stage == 0 || after == rules->len || stage_of(rules->pdata[after]) >= stage));
}

bool css_rule_insert(struct css_sheet *sheet, struct css_rule *parent, struct css_rule *rule, size_t index)
{
    GPtrArray *rules = parent ? children_of(parent) : sheet->rules;
    if (!fits_at(rules, rule, index)) {
        css_rule_unref(rule);
        return false;
    }
    if (rule->type == CSS_RULE_NAMESPACE) {
        CSS_TOKENIZE(in, str_from(rule->prelude));
        parse_namespace(sheet, in, true);
    }
    g_ptr_array_insert(rules, (int)index, rule);
    return true;
}

static struct reader reader_for(struct css_pool **pool, struct css_sheet *sheet, struct str text)
{
    const char *copy = css_strdup(pool, text);
    return (struct reader){ copy, copy, copy + text.length, sheet };
}

struct css_rule *css_rule_parse(struct css_sheet *sheet, struct css_rule *parent, struct str text)
{
    struct css_pool *pool = NULL;
    struct reader reader = reader_for(&pool, sheet, text);
    for (const struct css_rule *outer = parent; outer; outer = outer->parent)
        reader.depth++;
    reader.at = css_skip_space(reader.at, reader.end);
    struct css_rule *rule =
        reader.depth < LIMIT_CSS_DEPTH ? read_rule(&reader, parent, find_prelude_end(&reader, false, false)) : NULL;
    if (rule && css_skip_space(reader.at, reader.end) < reader.end)
        g_clear_pointer(&rule, css_rule_unref);
    css_pool_release(&pool);
    return rule;
}

void css_sheet_replace(struct css_sheet *sheet, struct str text)
{
    int64_t start_us = trace_begin();
    g_ptr_array_set_size(sheet->rules, 0);
    sheet->is_too_deep = false;
    g_clear_pointer(&sheet->namespaces, g_hash_table_unref);
    struct css_pool *pool = NULL;
    struct reader reader = reader_for(&pool, sheet, text);
    while ((reader.at = css_skip_space(reader.at, reader.end)) < reader.end) {
        struct str rest = between(reader.at, reader.end);
        struct css_rule *rule;
        if (str_has_prefix(rest, "<!--") || str_has_prefix(rest, "-->"))
            reader.at += *reader.at == '<' ? strlen("<!--") : strlen("-->");
        else if ((rule = read_rule(&reader, NULL, find_prelude_end(&reader, false, false))))
            css_rule_insert(sheet, NULL, rule, sheet->rules->len);
    }
    css_pool_release(&pool);
    trace_count(WORK_CSS_BYTE, text.length);
    const struct url *url = sheet->origin.base_url;
    if (trace_is_on())
        trace_record(&(struct trace_event){ TRACE_PARSE_CSS, start_us, .url = url ? url->href.data : NULL,
                                            .value = (int64_t)text.length });
}

struct css_sheet *css_sheet_new(struct str text, struct css_origin origin)
{
    struct css_sheet *sheet = g_new(struct css_sheet, 1);
    *sheet = (struct css_sheet){ 1, g_ptr_array_new_with_free_func(drop_child), origin };
    url_ref(origin.base_url);
    if (text.length)
        css_sheet_replace(sheet, text);
    return sheet;
}

struct css_sheet *css_sheet_ref(struct css_sheet *sheet)
{
    sheet->refs++;
    return sheet;
}

void css_sheet_unref(struct css_sheet *sheet)
{
    if (!sheet || --sheet->refs)
        return;
    g_ptr_array_unref(sheet->rules);
    g_clear_pointer(&sheet->namespaces, g_hash_table_unref);
    url_unref((struct url *)sheet->origin.base_url);
    g_free(sheet->media);
    g_free(sheet);
}

static void reparse_nested(struct css_rule *rule)
{
    for (size_t i = 0; rule->children && i < rule->children->len; i++) {
        struct css_rule *child = rule->children->pdata[i];
        if (child->selectors)
            css_rule_set_selector(child, str_from(child->selectors->text));
        else
            reparse_nested(child);
    }
}

bool css_rule_set_selector(struct css_rule *rule, struct str text)
{
    struct css_selectors *selectors = parse_selectors(rule->sheet, rule->parent, text);
    if (!selectors)
        return false;
    css_unref(rule->selectors);
    rule->selectors = selectors;
    reparse_nested(rule);
    return true;
}
