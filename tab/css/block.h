/* tab/css/block.h: a block of declarations, with shorthands expanded. Use it under the page lock.
 *
 * A block never changes while it is shared, so its address stands for its content. */
#pragma once

#include "base/atom.h"
#include "tab/css/property.h"

enum css_form {
    CSS_FORM_VALUE,      /* `value` is good for every element */
    CSS_FORM_CONTEXTUAL, /* `text` is valid, and is parsed again for each */
    CSS_FORM_VARIABLE,   /* `text` has a var(); it is the whole shorthand's, if there is one */
    CSS_FORM_INITIAL,    /* the CSS-wide keywords, in the order of CSS_WIDE_KEYWORDS */
    CSS_FORM_INHERIT,
    CSS_FORM_UNSET,
    CSS_FORM_REVERT,
    CSS_FORM_REVERT_LAYER,
};

#define CSS_WIDE_KEYWORDS "initial inherit unset revert revert-layer"

struct css_declaration {
    uint16_t property;  /* a physical or logical longhand, or CSS_PROP_CUSTOM */
    uint16_t shorthand; /* that set it, or 0 */
    uint8_t form;
    bool is_important;
    atom name;        /* of a custom property */
    const char *text; /* from a pool; NULL for what a shorthand left out */
    union css_value value;
};

/* Where text comes from. */
struct css_origin {
    const struct url *base_url; /* may be NULL */
    bool allows_quirks;
};

struct css_block {
    uint32_t refs; /* 0 if frozen */
    uint32_t count, capacity;
    bool has_important;
    struct css_declaration *items;
    struct css_origin origin;
    struct str unparsed;
    const char *unparsed_owner;
};

struct css_block *css_block_new(struct str text, struct css_origin origin);
/* Parses nothing until css_block_parse(). `owner` is the pooled text that `text` is a slice of. */
struct css_block *css_block_new_lazy(struct str text, const char *owner, struct css_origin origin);
struct css_block *css_block_parse(struct css_block *block); /* call it before you read the items; returns the block */
struct css_block *css_block_ref(struct css_block *block);
void css_block_unref(struct css_block *block); /* accepts NULL */
void css_block_freeze(struct css_block *block);
struct css_block *css_block_edit(struct css_block **block); /* replaces a shared block with a copy */

/* A property as script names it. */
struct css_name {
    enum css_property_id id;
    atom custom;
};

struct css_name css_name_of(struct str text);

/* Both are true if the block changed. An invalid value changes nothing. */
bool css_block_set(struct css_block *block, struct css_name name, struct str text, bool is_important);
bool css_block_remove(struct css_block *block, struct css_name name);

const struct css_declaration *css_block_find(const struct css_block *block, struct css_name name); /* a longhand */
bool css_block_is_important(const struct css_block *block, struct css_name name);
const char *css_declaration_name(const struct css_declaration *declaration);
bool css_declarations_read_alike(const struct css_declaration *a, const struct css_declaration *b);
void css_block_write_value(GString *out, const struct css_block *block, struct css_name name);
void css_block_write(GString *out, const struct css_block *block);

bool css_supports_declaration(struct str name, struct str text);

/* Takes the next well-formed `name: value` off a list of declarations. */
bool css_next_declaration(struct str *rest, struct str *name, struct str *value);
/* The form of a value that is a CSS-wide keyword, or else CSS_FORM_VALUE. */
enum css_form css_wide_keyword(struct css_tokens in);
bool css_is_substitution(const struct css_token *token); /* var() or env() */
