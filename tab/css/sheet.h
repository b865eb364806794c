/* tab/css/sheet.h: style sheets and their rules. Both are counted; use them under the page lock. */
#pragma once

#include "tab/css/block.h"

enum css_rule_type {
    CSS_RULE_STYLE,
    CSS_RULE_DECLARATIONS, /* that follow a nested rule */
    CSS_RULE_KEYFRAME,
    /* The at-rules, in the order of CSS_AT_RULE_NAMES. */
    CSS_RULE_MEDIA,
    CSS_RULE_SUPPORTS,
    CSS_RULE_CONTAINER,
    CSS_RULE_LAYER,
    CSS_RULE_SCOPE,
    CSS_RULE_STARTING_STYLE,
    CSS_RULE_KEYFRAMES,
    CSS_RULE_FONT_FACE,
    CSS_RULE_PROPERTY,
    CSS_RULE_PAGE,
    CSS_RULE_COUNTER_STYLE,
    CSS_RULE_IMPORT,
    CSS_RULE_NAMESPACE,
};

#define CSS_AT_RULE_NAMES                                                                                         \
    "media supports container layer scope starting-style keyframes font-face property page counter-style import " \
    "namespace"

struct css_import {
    char *href, *media;
    char *layer;             /* NULL for none, and "" for an anonymous one */
    bool is_supported;       /* by its supports() */
    bool is_requested;       /* for whoever loads it */
    struct css_sheet *sheet; /* counted; NULL until it arrives */
};

struct css_rule {
    uint32_t refs;
    enum css_rule_type type;
    struct css_rule *parent; /* these two are not counted, and are cleared when the rule is cut off */
    struct css_sheet *sheet;
    char *prelude;                      /* of an at-rule or a keyframe; the name, for @keyframes */
    char *descriptors;                  /* the body of @font-face and its kin */
    struct css_selectors *selectors;    /* of a style rule; for @scope, what & means inside */
    struct css_selectors *beyond_scope; /* the limits of an @scope, and all below them */
    struct css_block *block;
    GPtrArray *children; /* NULL for a rule without braces, and for most style rules */
    struct css_import *import;
    void *binding; /* slot: tab/web/css */
};

struct css_sheet {
    uint32_t refs;
    GPtrArray *rules;
    struct css_origin origin;
    GHashTable *namespaces;
    char *media; /* may be NULL */
    bool is_disabled;
    bool is_constructed;
    bool is_too_deep;            /* rules were dropped for passing LIMIT_CSS_DEPTH */
    bool is_external;            /* its base URL is its own */
    bool is_opaque;              /* to script, as it came from another origin */
    struct element *owner;       /* not counted */
    struct css_rule *owner_rule; /* not counted */
    void *binding;               /* slot: tab/web/css */
};

/* Rules are parsed now, and their declarations when they first match. */
struct css_sheet *css_sheet_new(struct str text, struct css_origin origin);
void css_sheet_replace(struct css_sheet *sheet, struct str text);
struct css_sheet *css_sheet_ref(struct css_sheet *sheet);
void css_sheet_unref(struct css_sheet *sheet); /* accepts NULL */

/* Exactly one rule, to go inside `parent` or else the sheet; NULL if the text is anything else. */
struct css_rule *css_rule_parse(struct css_sheet *sheet, struct css_rule *parent, struct str text);
/* Takes over the caller's reference. False, and the rule is released, if it can't stand there. */
bool css_rule_insert(struct css_sheet *sheet, struct css_rule *parent, struct css_rule *rule, size_t index);
bool css_rule_set_selector(struct css_rule *rule, struct str text);
struct css_rule *css_rule_ref(struct css_rule *rule);
void css_rule_unref(struct css_rule *rule);
void css_rule_write(GString *out, const struct css_rule *rule);

/* What & means for the rules inside `rule`, which may be NULL. */
struct css_selectors *css_rule_nesting(const struct css_rule *rule);

char *css_keyframe_key(struct str prelude); /* in its canonical form, or NULL; g_free() it */

/* Takes one offset, from 0 to 1, off a keyframe's prelude. */
bool css_take_keyframe_offset(struct css_tokens *in, double *offset);
