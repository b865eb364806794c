/* tab/css/token.h: https://drafts.csswg.org/css-syntax/#tokenization, and a cursor over component values. */
#pragma once

#include "tab/css/pool.h"

enum css_token_type {
    CSS_TOKEN_END,
    CSS_TOKEN_IDENT,
    CSS_TOKEN_AT_KEYWORD,
    CSS_TOKEN_HASH,
    CSS_TOKEN_STRING,
    CSS_TOKEN_URL,
    CSS_TOKEN_NUMBER,
    CSS_TOKEN_PERCENTAGE,
    CSS_TOKEN_DIMENSION,
    CSS_TOKEN_DELIM, /* also a comma, colon or semicolon */
    CSS_TOKEN_BAD,   /* a broken string or URL, or a bracket that closes nothing */
    CSS_TOKEN_FUNCTION,
    CSS_TOKEN_PARENS,
    CSS_TOKEN_BRACKETS,
    CSS_TOKEN_BRACES,
};

/* White space, comments and closing brackets make no tokens. */
struct css_token {
    uint8_t type;
    bool follows_space;
    bool is_integer;
    bool is_identifier; /* of a hash */
    uint32_t inner;     /* how many of the next tokens are inside this function or block */
    double number;
    struct str text;   /* a name, unit, string or URL, without escapes */
    struct str source; /* as written, with all that is inside it */
};

struct css_tokens {
    const struct css_token *next, *end;
};

/* The storage behind a cursor. Declare it with CSS_TOKENIZE(). */
typedef struct css_token_list {
    struct css_token *items;
    size_t count, capacity;
    struct css_pool *unescaped;
    bool has_error, is_too_deep;
    struct css_token first_items[16];
} css_token_list;

/* Tokens borrow from `text`. Nesting beyond LIMIT_CSS_DEPTH gives one bad token. */
struct css_tokens css_tokenize(struct css_token_list *list, struct str text);
void css_token_list_fini(struct css_token_list *list);
bool css_nests_too_deep(struct str text); /* to explain a failure */

/* Declares the cursor `name` and its storage `name_list`, which last until the end of the block. */
#define CSS_TOKENIZE(name, text)                                              \
    __attribute__((cleanup(css_token_list_fini))) css_token_list name##_list; \
    struct css_tokens name = css_tokenize(&name##_list, text)

extern const struct css_token css_end_token;

static inline bool css_at_end(const struct css_tokens *in)
{
    return in->next >= in->end;
}

static inline const struct css_token *css_peek(const struct css_tokens *in)
{
    return css_at_end(in) ? &css_end_token : in->next;
}

/* Takes one component value. */
static inline const struct css_token *css_take(struct css_tokens *in)
{
    const struct css_token *token = css_peek(in);
    if (!css_at_end(in))
        in->next += 1 + token->inner;
    return token;
}

static inline const struct css_token *css_take_type(struct css_tokens *in, enum css_token_type type)
{
    return css_peek(in)->type == type ? css_take(in) : NULL;
}

static inline struct css_tokens css_inside(const struct css_token *token)
{
    return (struct css_tokens){ token + 1, token + 1 + token->inner };
}

static inline bool css_is_delim(const struct css_token *token, char delimiter)
{
    return token->type == CSS_TOKEN_DELIM && token->text.data[0] == delimiter;
}

/* Each css_take_ function leaves the cursor alone when it fails. Names match in any ASCII case. */
bool css_take_delim(struct css_tokens *in, char delimiter);
bool css_take_ident(struct css_tokens *in, const char *name);
bool css_take_function(struct css_tokens *in, const char *name, struct css_tokens *arguments);
/* `words` are separated by spaces. Both give the position of the match among them, or -1. */
int css_take_word(struct css_tokens *in, const char *words);
int css_word_index(struct str word, const char *words);
int css_compare_word(struct str word, const char *lower); /* for sorted tables */
struct str css_word_at(const char *words, int index);     /* STR_NULL past the last */
bool css_take_url(struct css_tokens *in, struct str *url);

/* Takes everything before the next `delimiter`, which stays. */
struct css_tokens css_take_until(struct css_tokens *in, char delimiter);
size_t css_count_values(struct css_tokens in);
size_t css_count_pieces(struct css_tokens in); /* between commas */
struct str css_source(struct css_tokens in);

/* Finds the first of `stops` outside strings, comments and brackets, without making tokens; or the end. */
const char *css_scan(const char *at, const char *end, const char *stops);
const char *css_skip_escape(const char *at, const char *end); /* from just after the backslash */
const char *css_skip_space(const char *at, const char *end);  /* and comments */

/* https://drafts.csswg.org/cssom/#common-serializing-idioms */
void css_write_number(GString *out, double number);
void css_write_dimension(GString *out, double number, const char *unit);
void css_write_ident(GString *out, struct str name);
void css_write_string(GString *out, struct str text);
void css_write_url(GString *out, struct str url);
void css_write_ident_or_string(GString *out, struct str name); /* a string if it would need escapes */
