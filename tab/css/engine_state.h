/* tab/css/engine_state.h: what the files of the style engine share. */
#pragma once

#include "tab/css/cascade.h"
#include "tab/css/features.h"
#include "tab/css/rule_set.h"
#include "tab/css/variables.h"

/* The sheets of the document or of a shadow root. */
struct css_scope {
    struct node *root;
    GPtrArray *sheets;
    struct css_rule_set *rules; /* as of the last update; may be NULL */
};

enum { CSS_FILTER_BITS = 12, CSS_SEEN_KEY_SETS = 64 };

/* A counting Bloom filter of the keys of an element's ancestors, which rules out most selectors at a glance. */
struct css_ancestors {
    uint8_t counts[1 << CSS_FILTER_BITS];
};

static inline size_t css_filter_slot(uint32_t key, int probe)
{
    return key >> probe * CSS_FILTER_BITS & ((1 << CSS_FILTER_BITS) - 1);
}

struct css_engine {
    struct document *document;
    struct css_media media;
    const struct css_hooks *hooks;
    void *data;
    bool has_work;

    struct css_scope document_scope;
    GHashTable *shadow_scopes; /* a set of struct css_scope */
    GHashTable *stale_scopes;  /* the same */
    GHashTable *rule_sets;     /* by their sheets, so that shadow roots share them */
    bool has_edited_sheets;
    struct css_features *features;

    GHashTable *registrations, *script_registrations; /* by atom */
    GPtrArray *font_faces;
    unsigned font_faces_version;

    GHashTable *pending; /* from an element to what invalidate.c has noted */
    uint32_t pending_count;
    struct css_key_set wanted_keys;
    struct css_key_set seen_keys[CSS_SEEN_KEY_SETS]; /* that a styled element has ever had */
    bool restyles_everything;
    unsigned uses;          /* enum css_use, of any style so far */
    GHashTable *positions;  /* for the matcher; may be NULL */
    GHashTable *containers; /* from an element to the size that its queries saw */

    struct css_shared_style **shared_styles;
    struct css_shared_block *shared_blocks;
    GArray *matches;
    GString *hints;

    const struct element *being_styled;
    struct css_timeline *timeline; /* NULL until something is animated */
};

static inline struct css_key_set *css_seen_keys(struct css_engine *engine, uint32_t key)
{
    return &engine->seen_keys[(key >> 9) % CSS_SEEN_KEY_SETS];
}

/* engine.c */
void css_engine_note_work(struct css_engine *engine);
void css_engine_restyle_everything(struct css_engine *engine);
struct css_font_units css_engine_font_units(const struct css_engine *engine,
                                            const struct css_font *font);                           /* accepts NULL */
const struct css_registration *css_engine_registration(const struct css_engine *engine, atom name); /* accepts NULL */
bool css_engine_register(struct css_engine *engine, struct css_registration *registration);         /* false if taken */
const struct css_features *css_user_agent_features(void);

/* scope.c */
void css_scopes_init(struct css_engine *engine);
void css_scopes_fini(struct css_engine *engine);
void css_scopes_refresh(struct css_engine *engine);
void css_scope_drop(struct css_engine *engine, struct shadow_root *root);
/* For a shadow root, or NULL for the document. */
static inline const struct css_rule_set *css_rules_of(const struct css_engine *engine, const struct shadow_root *root)
{
    const struct css_scope *scope = root ? root->style : &engine->document_scope;
    return scope ? scope->rules : NULL;
}

/* font_face.c: pooled, or NULL if the rule lacks a family or a source. */
struct css_font_face *css_font_face_parse(struct str descriptors, const struct url *base_url);

/* container.c */
struct element *css_find_container(struct element *element, struct str name, css_keyword type);
bool css_engine_container_size(struct css_engine *engine, struct element *container, float *width, float *height,
                               bool is_needed);
void css_engine_container_units(struct css_engine *engine, struct element *element, float *width, float *height);

/* invalidate.c */
extern const struct dom_observer css_invalidator;
void css_invalidate(struct css_engine *engine, struct element *element, unsigned effects); /* enum css_effect */
void css_invalidate_attribute(struct css_engine *engine, struct element *element, atom name);
/* Flags the elements that need a new style, and appends them. */
void css_collect_dirty(struct css_engine *engine, GPtrArray *dirty);

/* resolve.c */
struct css_request {
    struct css_matcher *matcher;
    const struct css_ancestors *ancestors; /* may be NULL */
    enum css_pseudo pseudo;                /* also give this one, even if it makes no box */
    bool wants_starting_style;
    struct css_block *overlays[CSS_PSEUDO_AFTER + 1]; /* animated custom properties; each may be NULL */
};

/* Without animations. `parent` is NULL for the root. The caller owns the reference. */
const struct css_style *css_resolve(struct css_engine *engine, struct element *element, const struct css_style *parent,
                                    const struct css_request *request);
struct css_context css_context_for(struct css_engine *engine, struct element *element, const struct css_style *parent);

/* sharing.c */
struct css_share_key {
    const struct css_style *parent;
    unsigned traits;
    const struct css_match *matches;
    size_t count;
};

const struct css_style *css_find_shared_style(struct css_engine *engine,
                                              const struct css_share_key *key); /* borrowed */
void css_share_style(struct css_engine *engine, const struct css_share_key *key, const struct css_style *style);
struct css_block *css_shared_block(struct css_engine *engine, struct str text,
                                   bool allows_quirks); /* a new reference */
/* Like css_block_set(), but swaps `*block` for the result, which other elements may share. */
bool css_shared_block_set(struct css_engine *engine, struct css_block **block, struct css_name name, struct str text);
void css_forget_shared_blocks(struct css_engine *engine);

/* restyle.c */
size_t css_restyle(struct css_engine *engine, GPtrArray *dirty);
void css_drop_style(struct css_engine *engine, struct element *element);
void css_drop_styles_below(struct css_engine *engine, struct element *root);
void css_set_style(struct css_engine *engine, struct element *element, const struct css_style *style,
                   enum css_change change);

static inline bool css_shows_children(const struct css_style *style)
{
    return style && style->box->display != CSS_NONE;
}
