#include "tab/css/block.h"

#include "base/url/url.h"
#include "tab/css/shorthand.h"

static void hold(const struct css_declaration *declaration)
{
    css_ref(declaration->text);
    if (declaration->form == CSS_FORM_VALUE && declaration->property != CSS_PROP_CUSTOM)
        css_value_ref(css_property_physical(declaration->property, false), &declaration->value);
}

static void release(const struct css_declaration *declaration)
{
    if (declaration->form == CSS_FORM_VALUE && declaration->property != CSS_PROP_CUSTOM)
        css_value_unref(css_property_physical(declaration->property, false), &declaration->value);
    css_unref(declaration->text);
}

static void append(struct css_block *block, const struct css_declaration *declaration)
{
    if (block->count == block->capacity) {
        block->capacity = MAX(2 * block->capacity, 2);
        block->items = g_renew(struct css_declaration, block->items, block->capacity);
    }
    block->items[block->count++] = *declaration;
    block->has_important |= declaration->is_important;
    hold(declaration);
}

static void truncate_to(struct css_block *block, size_t count)
{
    while (block->count > count)
        release(&block->items[--block->count]);
}

struct css_name css_name_of(struct str text)
{
    enum css_property_id id = css_property_find(text);
    return (struct css_name){ id, id == CSS_PROP_CUSTOM ? atom_intern(text) : ATOM_NULL };
}

enum css_form css_wide_keyword(struct css_tokens in)
{
    int word = in.end - in.next == 1 ? css_take_word(&in, CSS_WIDE_KEYWORDS) : -1;
    return word < 0 ? CSS_FORM_VALUE : CSS_FORM_INITIAL + word;
}

bool css_is_substitution(const struct css_token *token)
{
    return token->type == CSS_TOKEN_FUNCTION && token->text.length == 3 && css_word_index(token->text, "var env") >= 0;
}

/* False if a var() is malformed. */
static bool find_substitutions(struct css_tokens in, bool *is_found)
{
    for (const struct css_token *token = in.next; token < in.end; token++) {
        if (!css_is_substitution(token))
            continue;
        *is_found = true;
        struct css_tokens arguments = css_inside(token);
        const struct css_token *name = css_take_type(&arguments, CSS_TOKEN_IDENT);
        if (!name ||
            (str_is_nocase(token->text, "var") &&
             !(str_has_prefix(name->text, "--") && (css_at_end(&arguments) || css_is_delim(arguments.next, ',')))))
            return false;
    }
    return true;
}

static bool has_stray_delimiter(struct css_tokens in)
{
    while (!css_at_end(&in)) {
        const struct css_token *token = css_take(&in);
        if (css_is_delim(token, '!') || css_is_delim(token, ';'))
            return true;
    }
    return false;
}

static bool add_longhand(struct css_block *block, struct css_parser *parser, struct css_declaration declaration,
                         struct css_tokens in)
{
    parser->uses = 0;
    if (!css_parse_value(parser, declaration.property, in, &declaration.value))
        return false;
    declaration.form = parser->uses ? CSS_FORM_CONTEXTUAL : CSS_FORM_VALUE;
    declaration.text = css_strdup(&parser->pool, css_source(in));
    append(block, &declaration);
    return true;
}

static bool add_shorthand(struct css_block *block, struct css_parser *parser, struct css_declaration declaration,
                          struct css_tokens in)
{
    struct css_shorthand shorthand = css_shorthand_of(declaration.shorthand);
    struct str texts[CSS_MAX_LONGHANDS];
    if (!css_shorthand_split(parser, declaration.shorthand, in, texts))
        return false;
    for (size_t i = 0; i < shorthand.count; i++) {
        declaration.property = shorthand.longhands[i];
        declaration.form = CSS_FORM_INITIAL;
        CSS_TOKENIZE(part, texts[i]);
        if (!texts[i].data)
            append(block, &declaration);
        else if (!add_longhand(block, parser, declaration, part))
            return false;
    }
    return true;
}

static void add_unparsed(struct css_block *block, struct css_declaration declaration)
{
    struct css_shorthand shorthand =
        declaration.shorthand ? css_shorthand_of(declaration.shorthand) : (struct css_shorthand){ .count = 1 };
    for (size_t i = 0; i < shorthand.count; i++) {
        declaration.property = shorthand.longhands ? shorthand.longhands[i] : declaration.property;
        append(block, &declaration);
    }
}

static bool add_tokens(struct css_block *block, struct css_pool **pool, struct css_name name, struct css_tokens in,
                       bool is_important)
{
    struct css_declaration declaration = { name.id, css_is_shorthand(name.id) ? name.id : 0, css_wide_keyword(in),
                                           is_important, name.custom };
    bool has_variable = false;
    if (name.id == CSS_PROP_UNKNOWN || !find_substitutions(in, &has_variable))
        return false;
    if (has_variable)
        declaration.form = CSS_FORM_VARIABLE;
    if (declaration.form != CSS_FORM_VALUE || name.id == CSS_PROP_CUSTOM) {
        if (has_stray_delimiter(in))
            return false;
        declaration.text = css_strdup(pool, css_source(in));
        add_unparsed(block, declaration);
        return true;
    }
    struct css_parser parser = { *pool, .base_url = block->origin.base_url,
                                 .allows_quirks =
                                     block->origin.allows_quirks && css_properties[name.id].flags & CSS_QUIRKY };
    size_t count = block->count;
    bool is_valid = (declaration.shorthand ? add_shorthand : add_longhand)(block, &parser, declaration, in);
    *pool = parser.pool;
    if (!is_valid)
        truncate_to(block, count);
    return is_valid;
}

static bool strip_important(struct css_tokens *in)
{
    struct css_tokens rest = *in, value = css_take_until(&rest, '!');
    if (!css_take_delim(&rest, '!') || !css_take_ident(&rest, "important") || !css_at_end(&rest))
        return false;
    *in = value;
    return true;
}

bool css_next_declaration(struct str *rest, struct str *name, struct str *value)
{
    const char *end = rest->data + rest->length;
    for (const char *at = rest->data; (at = css_skip_space(at, end)) < end;) {
        const char *stop = css_scan(at, end, *at == '@' ? ";{" : ";");
        if (stop < end && *stop == '{')
            stop = css_scan(stop + 1, end, "}");
        const char *name_end = at;
        while (name_end < stop && *name_end != ':' && *name_end != '/' && !is_ascii_space(*name_end))
            name_end = *name_end == '\\' ? css_skip_escape(name_end + 1, stop) : name_end + 1;
        const char *colon = css_skip_space(name_end, stop);
        *name = (struct str){ at, (size_t)(name_end - at) };
        at = stop + (stop < end);
        if (name->length && colon < stop && *colon == ':') {
            *value = (struct str){ colon + 1, (size_t)(stop - colon - 1) };
            *rest = (struct str){ at, (size_t)(end - at) };
            return true;
        }
    }
    return false;
}

static struct css_name written_name(struct str text)
{
    if (!memchr(text.data, '\\', text.length))
        return css_name_of(text);
    CSS_TOKENIZE(in, text);
    const struct css_token *token = css_take_type(&in, CSS_TOKEN_IDENT);
    return token && css_at_end(&in) ? css_name_of(token->text) : (struct css_name){ CSS_PROP_UNKNOWN };
}

static bool same_property(const struct css_declaration *a, const struct css_declaration *b)
{
    return a->property == b->property && a->name == b->name;
}

static void remove_marked(struct css_block *block)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < block->count; i++) {
        if (block->items[i].property != CSS_PROP_UNKNOWN)
            block->items[kept++] = block->items[i];
    }
    block->count = kept;
}

static void mark_removed(struct css_declaration *declaration)
{
    release(declaration);
    declaration->property = CSS_PROP_UNKNOWN;
}

static void drop_overridden(struct css_block *block)
{
    size_t mask = ((size_t)2 << g_bit_storage(block->count)) - 1;
    g_autofree struct css_declaration **winners = g_new0(struct css_declaration *, mask + 1);
    for (struct css_declaration *item = block->items; item < block->items + block->count; item++) {
        size_t slot = ((size_t)item->property + item->name) * 0x9E3779B1U >> 8 & mask;
        while (winners[slot] && !same_property(winners[slot], item))
            slot = (slot + 1) & mask;
        struct css_declaration *loser =
            winners[slot] && winners[slot]->is_important && !item->is_important ? item : winners[slot];
        if (loser != item)
            winners[slot] = item;
        if (loser)
            mark_removed(loser);
    }
    remove_marked(block);
}

struct css_block *css_block_parse(struct css_block *block)
{
    if (!block->unparsed.data)
        return block;
    struct css_pool *pool = NULL;
    for (struct str name, value; css_next_declaration(&block->unparsed, &name, &value);) {
        CSS_TOKENIZE(in, value);
        bool is_important = strip_important(&in);
        if (!in_list.has_error)
            add_tokens(block, &pool, written_name(name), in, is_important);
    }
    css_pool_release(&pool);
    if (block->count > 1)
        drop_overridden(block);
    block->unparsed = STR_NULL;
    css_unref(g_steal_pointer(&block->unparsed_owner));
    return block;
}

struct css_block *css_block_new_lazy(struct str text, const char *owner, struct css_origin origin)
{
    struct css_block *block = g_new(struct css_block, 1);
    *block = (struct css_block){ 1, .origin = origin, .unparsed = text, .unparsed_owner = css_ref(owner) };
    url_ref(origin.base_url);
    return block;
}

struct css_block *css_block_new(struct str text, struct css_origin origin)
{
    return css_block_parse(css_block_new_lazy(text, NULL, origin));
}

struct css_block *css_block_ref(struct css_block *block)
{
    if (block->refs)
        block->refs++;
    return block;
}

void css_block_unref(struct css_block *block)
{
    if (!block || !block->refs || --block->refs)
        return;
    truncate_to(block, 0);
    css_unref(block->unparsed_owner);
    url_unref((struct url *)block->origin.base_url);
    g_free(block->items);
    g_free(block);
}

void css_block_freeze(struct css_block *block)
{
    css_block_parse(block)->refs = 0;
    for (size_t i = 0; i < block->count; i++)
        css_freeze(block->items[i].text);
}

struct css_block *css_block_edit(struct css_block **block)
{
    struct css_block *shared = css_block_parse(*block);
    if (shared->refs == 1)
        return shared;
    *block = css_block_new(STR_NULL, shared->origin);
    for (size_t i = 0; i < shared->count; i++)
        append(*block, &shared->items[i]);
    css_block_unref(shared);
    return *block;
}

const struct css_declaration *css_block_find(const struct css_block *block, struct css_name name)
{
    for (size_t i = 0; i < block->count; i++) {
        if (block->items[i].property == name.id && block->items[i].name == name.custom)
            return &block->items[i];
    }
    return NULL;
}

/* Order matters between a logical property and a physical one. */
static bool is_shadowed(const struct css_block *block, const struct css_declaration *declaration, size_t count)
{
    for (const struct css_declaration *later = declaration + 1;
         declaration->property != CSS_PROP_CUSTOM && later < block->items + count; later++) {
        for (int is_rtl = 0; later->property < CSS_FIRST_SHORTHAND && is_rtl < 2; is_rtl++) {
            if (css_property_physical(later->property, is_rtl) == css_property_physical(declaration->property, is_rtl))
                return true;
        }
    }
    return false;
}

/* Moves the declarations from `count` on into the places of those that they replace. */
static bool replace_in_place(struct css_block *block, size_t count)
{
    bool has_changed = false;
    for (struct css_declaration *added = block->items + count; added < block->items + block->count; added++) {
        struct css_declaration *old =
            (struct css_declaration *)css_block_find(block, (struct css_name){ added->property, added->name });
        bool stays = old != added && !is_shadowed(block, old, count);
        has_changed |= !stays || !css_declarations_read_alike(old, added);
        if (old != added)
            mark_removed(old);
        if (stays) {
            *old = *added;
            added->property = CSS_PROP_UNKNOWN;
        }
    }
    remove_marked(block);
    return has_changed;
}

bool css_block_set(struct css_block *block, struct css_name name, struct str text, bool is_important)
{
    CSS_TOKENIZE(in, text);
    struct css_pool *pool = NULL;
    size_t count = block->count;
    bool is_valid = !in_list.has_error && add_tokens(block, &pool, name, in, is_important);
    css_pool_release(&pool);
    return is_valid && replace_in_place(block, count);
}

bool css_block_remove(struct css_block *block, struct css_name name)
{
    struct css_shorthand shorthand =
        css_is_shorthand(name.id) ? css_shorthand_of(name.id) : (struct css_shorthand){ .count = 1 };
    size_t count = block->count;
    for (size_t i = 0; i < shorthand.count && name.id != CSS_PROP_UNKNOWN; i++) {
        const struct css_declaration *found =
            css_block_find(block, shorthand.longhands ? (struct css_name){ shorthand.longhands[i] } : name);
        if (found)
            mark_removed((struct css_declaration *)found);
    }
    remove_marked(block);
    return block->count < count;
}

bool css_supports_declaration(struct str name, struct str text)
{
    struct css_block *block = css_block_new(STR_NULL, (struct css_origin){ 0 });
    bool is_valid = css_block_set(block, css_name_of(name), text, false);
    css_block_unref(block);
    return is_valid;
}
