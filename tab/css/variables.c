/* https://drafts.csswg.org/css-variables/ and https://drafts.css-houdini.org/css-properties-values-api/ */
#include "tab/css/variables.h"

#include "base/limits.h"
#include "tab/css/engine_state.h"

#include <float.h>

/* A few lines of var() could otherwise double their way to gigabytes. */
constexpr size_t MAX_SUBSTITUTED_BYTES = 2 * MIB;

struct css_variables {
    uint32_t refs, count;
    struct css_variables *parent;
    struct variable {
        atom name;
        const char *text; /* pooled; NULL for the invalid value */
    } items[];            /* by name */
};

struct pending {
    struct variable variable;
    const struct css_declaration *declaration;
    size_t order;
    enum { UNRESOLVED, RESOLVING, RESOLVED } state;
    bool is_in_cycle;
    struct pending *needed_by;
};

struct resolver {
    struct css_engine *engine;
    const struct css_style *style, *parent;
    struct pending *pending, *current; /* the element's own declarations, by name */
    size_t count;
    struct css_pool *pool;
    unsigned depth;
};

struct css_variables *css_variables_ref(struct css_variables *variables)
{
    if (variables)
        variables->refs++;
    return variables;
}

void css_variables_unref(struct css_variables *variables)
{
    for (struct css_variables *parent; variables && !--variables->refs; variables = parent) {
        parent = variables->parent;
        for (size_t i = 0; i < variables->count; i++)
            css_unref(variables->items[i].text);
        g_free(variables);
    }
}

bool css_variables_equal(const struct css_variables *a, const struct css_variables *b)
{
    for (; a != b; a = a->parent, b = b->parent) {
        if (!a || !b || a->count != b->count)
            return false;
        for (size_t i = 0; i < a->count; i++) {
            const struct variable *x = &a->items[i], *y = &b->items[i];
            if (x->name != y->name || (x->text != y->text && g_strcmp0(x->text, y->text)))
                return false;
        }
    }
    return true;
}

static int compare_name(const void *key, const void *item)
{
    atom a = *(const atom *)key, b = ((const struct variable *)item)->name;
    return (a > b) - (a < b);
}

static const char *stored_value(const struct css_registration *registration, const struct css_style *style, atom name)
{
    const struct css_variables *set =
        registration && !registration->inherits ? style->local_variables : style->variables;
    for (; set; set = set->parent) {
        const struct variable *found = bsearch(&name, set->items, set->count, sizeof *found, compare_name);
        if (found)
            return found->text;
    }
    return registration ? registration->initial : NULL;
}

const char *css_variable_value(struct css_engine *engine, const struct css_style *style, atom name)
{
    return stored_value(css_engine_registration(engine, name), style, name);
}

static void resolve(struct resolver *resolver, struct pending *pending);

static const char *look_up(struct resolver *resolver, atom name)
{
    struct pending *own =
        resolver->count ? bsearch(&name, resolver->pending, resolver->count, sizeof *own, compare_name) : NULL;
    if (!own)
        return css_variable_value(resolver->engine, resolver->style, name);
    if (own->state == RESOLVING) {
        for (struct pending *link = resolver->current; link != own->needed_by; link = link->needed_by)
            link->is_in_cycle = true;
    }
    if (own->state == UNRESOLVED)
        resolve(resolver, own);
    return own->variable.text;
}

static bool is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '-' || c == '_' || c == '\\' || (unsigned char)c >= 0x80;
}

/* Tokens that meet must not run into one. */
static void append_apart(GString *out, struct str text)
{
    if (out->len && text.length) {
        char last = out->str[out->len - 1], first = text.data[0];
        if ((is_word_byte(last) || strchr("#@.+", last)) && (is_word_byte(first) || strchr("%.(", first)))
            g_string_append(out, "/**/");
    }
    str_append(out, text);
}

static bool substitute(struct resolver *resolver, struct css_tokens in, GString *out);

static bool substitute_function(struct resolver *resolver, const struct css_token *function, GString *out)
{
    struct css_tokens arguments = css_inside(function);
    struct str name = css_take(&arguments)->text;
    const char *value = NULL;
    if (str_is_nocase(function->text, "var"))
        value = look_up(resolver, atom_find(name));
    else if (str_has_prefix(name, "safe-area-inset-"))
        value = "0px";
    css_take_until(&arguments, ',');
    if (!value)
        return css_take_delim(&arguments, ',') && substitute(resolver, arguments, out);
    append_apart(out, str_from(value));
    return out->len <= MAX_SUBSTITUTED_BYTES;
}

static bool substitute(struct resolver *resolver, struct css_tokens in, GString *out)
{
    struct str rest = css_source(in);
    bool is_valid = resolver->depth++ < LIMIT_CSS_DEPTH;
    for (const struct css_token *token = in.next; is_valid && token < in.end; token++) {
        if (!css_is_substitution(token))
            continue;
        size_t start = (size_t)(token->source.data - rest.data);
        append_apart(out, str_slice(rest, 0, start));
        rest = str_slice(rest, start + token->source.length, rest.length);
        is_valid = substitute_function(resolver, token, out);
        token += token->inner;
    }
    resolver->depth--;
    if (is_valid)
        append_apart(out, rest);
    return is_valid;
}

bool css_substitute(struct css_engine *engine, const struct css_style *style, struct str text, GString *out)
{
    CSS_TOKENIZE(in, text);
    return substitute(&(struct resolver){ engine, style }, in, out);
}

/* Takes one value of a syntax's component, and writes what it computes to. */
static bool take_component(struct css_parser *parser, struct css_tokens *in, struct str type, GString *out)
{
    static const enum css_dimension dimensions[] = { CSS_IS_NUMBER, CSS_IS_NUMBER, CSS_IS_PERCENT,
                                                     CSS_IS_ANGLE,  CSS_IS_TIME,   CSS_IS_RESOLUTION };
    static const char *const unit_names[] = { "", "", "%", "deg", "ms", "dppx" };
    union css_value value;
    double number;
    int index = css_word_index(type, "<number> <integer> <percentage> <angle> <time> <resolution>");
    if (index >= 0 && css_parse_numeric(parser, in, dimensions[index], -FLT_MAX, FLT_MAX, &number)) {
        css_write_dimension(out, number, unit_names[index]);
        return true;
    }
    index = css_word_index(type, "<length> <length-percentage>");
    if (index >= 0 && css_parse_length(parser, in, index ? CSS_ACCEPT_ANY : CSS_ACCEPT_NEGATIVE, &value.length)) {
        css_write_length(out, value.length);
        return true;
    }
    if (str_is(type, "<color>") && css_parse_color_value(parser, in, &value.color)) {
        css_write_color(&(struct css_writer){ out }, value.color);
        return true;
    }
    const struct css_token *token = css_take(in);
    str_append(out, token->source);
    if (token->type == CSS_TOKEN_IDENT)
        return str_is(type, "<custom-ident>") || str_equal(type, token->text);
    if (token->type == CSS_TOKEN_STRING)
        return str_is(type, "<string>");
    return (token->type == CSS_TOKEN_FUNCTION || token->type == CSS_TOKEN_URL) &&
           css_word_index(type, "<url> <image> <transform-function> <transform-list>") >= 0;
}

static bool fits_component(struct css_parser *parser, struct css_tokens in, struct str type, GString *out)
{
    bool has_commas = str_has_suffix(type, "#"), has_spaces = str_has_suffix(type, "+");
    type.length -= has_commas || has_spaces;
    do {
        css_write_separator(out, out->len, has_commas ? ", " : " ");
        if (!take_component(parser, &in, type, out))
            return false;
    } while (has_commas ? css_take_delim(&in, ',')
                        : (has_spaces || str_is(type, "<transform-list>")) && !css_at_end(&in));
    return css_at_end(&in);
}

/* The computed value, or NULL if the text doesn't fit. Departs: relative units stay as they are written. */
static const char *fit_syntax(struct css_pool **pool, const char *syntax, const char *text)
{
    if (!text || g_str_equal(syntax, "*"))
        return text;
    CSS_TOKENIZE(in, str_from(text));
    g_autoptr(GString) out = g_string_new(NULL);
    for (struct str rest = str_from(syntax), type; str_split(&rest, '|', &type);) {
        struct css_parser parser = { 0 };
        bool fits = fits_component(&parser, in, str_trim(type), g_string_truncate(out, 0));
        css_pool_release(&parser.pool);
        if (fits)
            return parser.uses ? text : css_strdup(pool, str_from_gstring(out));
    }
    return NULL;
}

struct css_registration *css_registration_new(struct str name, struct str syntax, bool inherits, struct str initial)
{
    struct css_pool *pool = NULL;
    struct css_registration *registration = css_new(&pool, struct css_registration, 1);
    *registration = (struct css_registration){ atom_intern(name), inherits, css_strdup(&pool, str_trim(syntax)) };
    if (initial.data)
        registration->initial = fit_syntax(&pool, registration->syntax, css_strdup(&pool, str_trim(initial)));
    bool is_valid =
        css_property_find(name) == CSS_PROP_CUSTOM && (registration->initial || g_str_equal(registration->syntax, "*"));
    registration = is_valid ? css_ref(registration) : NULL;
    css_pool_release(&pool);
    return registration;
}

struct css_registration *css_registration_parse(struct str name, struct str descriptors)
{
    struct str values[3] = { 0 }, descriptor, value;
    while (css_next_declaration(&descriptors, &descriptor, &value)) {
        int index = css_word_index(descriptor, "syntax inherits initial-value");
        if (index >= 0)
            values[index] = value;
    }
    CSS_TOKENIZE(syntax, values[0]);
    int inherits = css_word_index(str_trim(values[1]), "false true");
    if (css_peek(&syntax)->type != CSS_TOKEN_STRING || inherits < 0)
        return NULL;
    return css_registration_new(name, syntax.next->text, inherits, values[2]);
}

static const char *substituted_text(struct resolver *resolver, struct pending *pending)
{
    CSS_TOKENIZE(in, str_from(pending->declaration->text));
    g_autoptr(GString) out = g_string_new(NULL);
    pending->needed_by = resolver->current;
    resolver->current = pending;
    bool is_valid = substitute(resolver, in, out) && !pending->is_in_cycle;
    resolver->current = pending->needed_by;
    return is_valid ? css_strdup(&resolver->pool, str_trim(str_from_gstring(out))) : NULL;
}

static void resolve(struct resolver *resolver, struct pending *pending)
{
    atom name = pending->variable.name;
    const struct css_registration *registration = css_engine_registration(resolver->engine, name);
    enum css_form form = pending->declaration->form;
    const char *text = NULL;
    pending->state = RESOLVING;
    if (form < CSS_FORM_INITIAL)
        text = form == CSS_FORM_VARIABLE ? substituted_text(resolver, pending) : pending->declaration->text;
    if (registration && form < CSS_FORM_INITIAL && !(text = fit_syntax(&resolver->pool, registration->syntax, text)))
        form = CSS_FORM_UNSET;
    if (form == CSS_FORM_INHERIT || (form > CSS_FORM_INHERIT && (!registration || registration->inherits)))
        text = stored_value(registration, resolver->parent, name);
    else if (form >= CSS_FORM_INITIAL && registration)
        text = registration->initial;
    pending->variable.text = text;
    pending->state = RESOLVED;
}

static int compare_pending(const void *first, const void *second)
{
    const struct pending *a = first, *b = second;
    int by_name = compare_name(&a->variable.name, b);
    return by_name ? by_name : (a->order < b->order) - (a->order > b->order);
}

/* Holds only what differs from what the style has without it, so that rules for `*` cost no memory. */
static struct css_variables *extend(const struct resolver *resolver, struct css_variables *base, bool inherits)
{
    struct css_variables *set = g_malloc(sizeof *set + resolver->count * sizeof *set->items);
    *set = (struct css_variables){ 1, 0, base };
    for (size_t i = 0; i < resolver->count; i++) {
        struct variable variable = resolver->pending[i].variable;
        const struct css_registration *registration = css_engine_registration(resolver->engine, variable.name);
        if ((!registration || registration->inherits) != inherits)
            continue;
        const char *current = stored_value(registration, resolver->style, variable.name);
        if (current != variable.text && g_strcmp0(current, variable.text))
            set->items[set->count++] = (struct variable){ variable.name, css_ref(variable.text) };
    }
    if (set->count)
        return g_realloc(set, sizeof *set + set->count * sizeof *set->items);
    g_free(set);
    return base;
}

void css_variables_compute(struct css_engine *engine, struct css_style *style, const struct css_style *parent,
                           const struct css_declaration *const *declarations, size_t count)
{
    g_autofree struct pending *pending = g_new(struct pending, count);
    for (size_t i = 0; i < count; i++)
        pending[i] = (struct pending){ { declarations[i]->name }, declarations[i], i };
    qsort(pending, count, sizeof *pending, compare_pending);
    struct resolver resolver = { engine, style, parent, pending };
    for (size_t i = 0; i < count; i++) {
        if (!i || pending[i].variable.name != pending[resolver.count - 1].variable.name)
            pending[resolver.count++] = pending[i];
    }
    for (size_t i = 0; i < resolver.count; i++) {
        if (pending[i].state == UNRESOLVED)
            resolve(&resolver, &pending[i]);
        if (pending[i].declaration->form == CSS_FORM_INHERIT)
            style->flags |= CSS_USES_INHERIT;
    }
    style->variables = extend(&resolver, style->variables, true);
    style->local_variables = extend(&resolver, style->local_variables, false);
    css_pool_release(&resolver.pool);
}
