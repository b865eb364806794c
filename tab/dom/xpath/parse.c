/* Parses by recursive descent, straight from the text. Every expression's type is known here. */
#include "tab/dom/xpath/internal.h"

struct parser {
    const char *at; /* in a copy that ends in a NUL */
    struct arena *arena;
    struct xpath_resolver resolver;
    enum dom_exception exception;
    unsigned nesting;
};

static const struct binary_operator {
    const char *text;
    int precedence;
    enum xpath_op op;
} operators[] = {
    { "or", 1, OP_OR },         { "and", 2, OP_AND },    { "=", 3, OP_EQUAL },          { "!=", 3, OP_NOT_EQUAL },
    { "<=", 4, OP_LESS_EQUAL }, { "<", 4, OP_LESS },     { ">=", 4, OP_GREATER_EQUAL }, { ">", 4, OP_GREATER },
    { "+", 5, OP_ADD },         { "-", 5, OP_SUBTRACT }, { "*", 6, OP_MULTIPLY },       { "div", 6, OP_DIVIDE },
    { "mod", 6, OP_MODULO },    { "|", 7, OP_UNION },
};
enum { UNION_PRECEDENCE = 7 };

static const char *const axis_names[] = {
    "child",     "attribute", "self",     "descendant",       "descendant-or-self", "following-sibling", "following",
    "namespace", "parent",    "ancestor", "ancestor-or-self", "preceding-sibling",  "preceding",         NULL
};
static const char *const test_names[] = { "node", "text", "comment", "processing-instruction", NULL };

/* Skips to the end, so that every loop stops and callers need no checks. */
static void fail(struct parser *parser, enum dom_exception exception)
{
    if (!parser->exception)
        parser->exception = exception;
    parser->at = "";
}

static void require(struct parser *parser, bool condition)
{
    if (!condition)
        fail(parser, DOM_SYNTAX_ERROR);
}

static void limit_depth(struct parser *parser, bool is_within_limit)
{
    if (!is_within_limit)
        fail(parser, DOM_NOT_SUPPORTED_ERROR);
}

static char peek(struct parser *parser)
{
    while (is_ascii_space(*parser->at))
        parser->at++;
    return *parser->at;
}

static bool take(struct parser *parser, const char *text)
{
    if (peek(parser) != text[0] || strncmp(parser->at, text, strlen(text)) != 0)
        return false;
    parser->at += strlen(text);
    return true;
}

static bool starts_name(char c)
{
    return g_ascii_isalpha(c) || c == '_' || (unsigned char)c >= 0x80;
}

static struct str take_name(struct parser *parser)
{
    size_t length = starts_name(peek(parser));
    const char *start = parser->at;
    while (length && (starts_name(start[length]) || g_ascii_isdigit(start[length]) || start[length] == '-' ||
                      start[length] == '.'))
        length++;
    parser->at += length;
    return (struct str){ start, length };
}

static int index_in(const char *const *names, struct str name)
{
    for (int i = 0; names[i]; i++) {
        if (str_is(name, names[i]))
            return i;
    }
    return -1;
}

static struct str take_literal(struct parser *parser)
{
    const char *start = parser->at + 1, *end = strchr(start, *parser->at);
    require(parser, end);
    if (!end)
        return STR("");
    parser->at = end + 1;
    return (struct str){ start, (size_t)(end - start) };
}

static void contain(struct parser *parser, struct xpath_expression *parent, const struct xpath_expression *child,
                    bool shares_context)
{
    if (!child)
        return;
    parent->depth = MAX(parent->depth, child->depth + 1);
    parent->uses_position |= shares_context && child->uses_position;
    limit_depth(parser, parent->depth <= XPATH_MAX_DEPTH);
}

static struct xpath_expression *make(struct parser *parser, enum xpath_op op, enum xpath_type type,
                                     struct xpath_expression *left)
{
    struct xpath_expression *expression = arena_new(parser->arena, struct xpath_expression, 1);
    *expression = (struct xpath_expression){ op, type, .left = left };
    contain(parser, expression, left, true);
    require(parser, type != XPATH_NODES || !left || left->type == XPATH_NODES);
    return expression;
}

static struct xpath_expression *parse_expression(struct parser *parser, int min_precedence);

/* Gives whether any of them depends on a node's position. */
static bool parse_predicates(struct parser *parser, struct xpath_expression *owner)
{
    bool is_positional = false;
    for (struct xpath_expression **end = &owner->list; take(parser, "["); end = &(*end)->next) {
        *end = parse_expression(parser, 0);
        contain(parser, owner, *end, false);
        is_positional |= (*end)->uses_position || (*end)->type == XPATH_NUMBER;
        require(parser, take(parser, "]"));
    }
    return is_positional;
}

static struct xpath_expression *make_step(struct parser *parser, struct xpath_expression *from, enum xpath_axis axis)
{
    struct xpath_expression *step = make(parser, OP_STEP, XPATH_NODES, from);
    step->axis = axis;
    return step;
}

static void parse_name_test(struct parser *parser, struct xpath_expression *step, struct str name)
{
    if (*parser->at == ':') {
        parser->at++;
        step->ns = parser->resolver.look_up ? parser->resolver.look_up(parser->resolver.data, name) : ATOM_NULL;
        if (!step->ns)
            fail(parser, DOM_NAMESPACE_ERROR);
        if (take(parser, "*"))
            return;
        name = take_name(parser);
    }
    require(parser, name.length);
    step->name = atom_intern(name);
    step->lower_name = atom_intern_lower(name);
}

static void parse_test(struct parser *parser, struct xpath_expression *step)
{
    step->test = TEST_NAME;
    if (take(parser, "*"))
        return;
    struct str name = take_name(parser);
    require(parser, name.length);
    if (!take(parser, "(")) {
        parse_name_test(parser, step, name);
        return;
    }
    int test = index_in(test_names, name);
    step->test = (enum xpath_test)test;
    if (test == TEST_INSTRUCTION && (peek(parser) == '"' || peek(parser) == '\''))
        step->name = atom_intern(take_literal(parser));
    require(parser, test >= 0 && take(parser, ")"));
}

static enum xpath_axis parse_axis(struct parser *parser)
{
    if (take(parser, "@"))
        return AXIS_ATTRIBUTE;
    const char *start = parser->at;
    int axis = index_in(axis_names, take_name(parser));
    if (take(parser, "::")) {
        require(parser, axis >= 0);
        return (enum xpath_axis)axis;
    }
    parser->at = start;
    return AXIS_CHILD;
}

/* `descends` says that `//` came before it. */
static struct xpath_expression *parse_step(struct parser *parser, struct xpath_expression *from, bool descends)
{
    struct xpath_expression *start = descends ? make_step(parser, from, AXIS_DESCENDANT_OR_SELF) : from;
    if (take(parser, ".."))
        return make_step(parser, start, AXIS_PARENT);
    if (take(parser, "."))
        return make_step(parser, start, AXIS_SELF);
    struct xpath_expression *step = make_step(parser, start, parse_axis(parser));
    parse_test(parser, step);
    bool is_positional = parse_predicates(parser, step);
    if (descends && step->axis == AXIS_CHILD && !is_positional) {
        step->axis = AXIS_DESCENDANT;
        step->left = from;
    }
    return step;
}

static void check_arguments(struct parser *parser, const struct xpath_expression *call)
{
    const char *letter = call->function->signature;
    bool is_optional = false;
    for (const struct xpath_expression *argument = call->list; argument; argument = argument->next) {
        if (*letter == '|' || *letter == '.') {
            is_optional = true;
            letter++;
        }
        require(parser, *letter && (*letter != 'N' || argument->type == XPATH_NODES));
        letter += *letter && *letter != '*';
    }
    require(parser, is_optional || !g_ascii_isalpha(*letter));
}

static struct xpath_expression *parse_call(struct parser *parser, const struct xpath_function *function)
{
    struct xpath_expression *call = make(parser, OP_CALL, function->type, NULL);
    call->function = function;
    call->uses_position = function->uses_position;
    for (struct xpath_expression **end = &call->list; call->list ? take(parser, ",") : peek(parser) != ')';
         end = &(*end)->next) {
        *end = parse_expression(parser, 0);
        contain(parser, call, *end, true);
    }
    require(parser, take(parser, ")"));
    check_arguments(parser, call);
    return call;
}

static struct xpath_expression *parse_number(struct parser *parser)
{
    size_t length = strspn(parser->at, "0123456789");
    if (parser->at[length] == '.')
        length += 1 + strspn(parser->at + length + 1, "0123456789");
    g_autofree char *digits = g_strndup(parser->at, length);
    parser->at += length;
    struct xpath_expression *number = make(parser, OP_NUMBER, XPATH_NUMBER, NULL);
    number->number = g_ascii_strtod(digits, NULL);
    return number;
}

/* NULL, with nothing taken, at the start of a location path. */
static struct xpath_expression *parse_primary(struct parser *parser)
{
    char first = peek(parser);
    if (take(parser, "(")) {
        struct xpath_expression *inner = parse_expression(parser, 0);
        require(parser, take(parser, ")"));
        return inner;
    }
    if (first == '"' || first == '\'') {
        struct xpath_expression *literal = make(parser, OP_STRING, XPATH_STRING, NULL);
        literal->text = take_literal(parser);
        return literal;
    }
    if (g_ascii_isdigit(first) || (first == '.' && g_ascii_isdigit(parser->at[1])))
        return parse_number(parser);
    const char *start = parser->at;
    const struct xpath_function *function = xpath_find_function(take_name(parser));
    if (function && take(parser, "("))
        return parse_call(parser, function);
    parser->at = start;
    return NULL;
}

static struct xpath_expression *parse_path(struct parser *parser)
{
    struct xpath_expression *path;
    if (peek(parser) == '/') {
        path = make(parser, OP_ROOT, XPATH_NODES, NULL);
        struct parser after = { .at = parser->at + 1 };
        char next = peek(&after);
        if (!starts_name(next) && (!next || !strchr("/.@*", next)))
            take(parser, "/");
    } else if (!(path = parse_primary(parser))) {
        path = parse_step(parser, NULL, false);
    } else if (peek(parser) == '[') {
        path = make(parser, OP_FILTER, XPATH_NODES, path);
        parse_predicates(parser, path);
    }
    for (bool descends; (descends = take(parser, "//")) || take(parser, "/");)
        path = parse_step(parser, path, descends);
    return path;
}

static const struct binary_operator *take_operator(struct parser *parser, int min_precedence)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (operators[i].precedence >= min_precedence && take(parser, operators[i].text))
            return &operators[i];
    }
    return NULL;
}

static struct xpath_expression *parse_expression(struct parser *parser, int min_precedence)
{
    limit_depth(parser, ++parser->nesting <= XPATH_MAX_DEPTH);
    struct xpath_expression *left =
        take(parser, "-") ? make(parser, OP_NEGATE, XPATH_NUMBER, parse_expression(parser, UNION_PRECEDENCE))
                          : parse_path(parser);
    for (const struct binary_operator *found; (found = take_operator(parser, min_precedence));) {
        enum xpath_type type = found->op == OP_UNION ? XPATH_NODES : found->op >= OP_ADD ? XPATH_NUMBER : XPATH_BOOLEAN;
        left = make(parser, found->op, type, left);
        left->right = parse_expression(parser, found->precedence + 1);
        contain(parser, left, left->right, true);
        require(parser, found->op != OP_UNION || left->right->type == XPATH_NODES);
    }
    parser->nesting--;
    return left;
}

struct xpath *xpath_new(struct str text, struct xpath_resolver resolver, enum dom_exception *exception)
{
    struct xpath *xpath = g_new0(struct xpath, 1);
    struct parser parser = { arena_str(&xpath->arena, text).data, &xpath->arena, .resolver = resolver };
    require(&parser, strlen(parser.at) == text.length);
    xpath->root = parse_expression(&parser, 0);
    require(&parser, !peek(&parser));
    *exception = parser.exception;
    if (parser.exception)
        g_clear_pointer(&xpath, xpath_free);
    return xpath;
}

void xpath_free(struct xpath *xpath)
{
    if (xpath)
        arena_fini(&xpath->arena);
    g_free(xpath);
}
