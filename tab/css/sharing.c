/* Elements that match the same rules and inherit the same values share a style, so the cascade runs once for a whole
 * list of rows. Equal style attributes share a block to that end, and so do those that script builds by the same
 * steps. Both tables have a fixed size. */
#include "tab/css/engine_state.h"

enum { SHARED_STYLES = 2048, SHARED_BLOCKS = 256, MAX_SHARED_DECLARATIONS = 48 };

struct css_shared_style {
    uint64_t hash;
    const struct css_style *style;
    struct css_share_key key; /* its parent and blocks are counted */
    struct css_match matches[];
};

/* `block` is what `text` parses to, or what `base` becomes once `name` is set to `text`. */
struct css_shared_block {
    struct css_block *block, *base;
    struct css_name name;
    char *text;
    size_t length;
};

static uint64_t stir(uint64_t hash, uintptr_t value)
{
    return (hash ^ hash >> 29 ^ value) * 0x9E3779B97F4A7C15U;
}

static void clear_slot(struct css_shared_block *slot)
{
    g_free(slot->text);
    css_block_unref(slot->block);
    css_block_unref(slot->base);
}

/* The caller fills in its `block`, if it has none. */
static struct css_shared_block *claim_slot(struct css_engine *engine, struct css_block *base, struct css_name name,
                                           struct str text)
{
    if (!engine->shared_blocks)
        engine->shared_blocks = g_new0(struct css_shared_block, SHARED_BLOCKS);
    uint64_t hash = stir(stir(str_hash(text), (uintptr_t)base), (uintptr_t)name.id + name.custom);
    struct css_shared_block *slot = &engine->shared_blocks[(hash >> 32) % SHARED_BLOCKS];
    if (slot->base != base || slot->name.id != name.id || slot->name.custom != name.custom ||
        !str_equal(text, (struct str){ slot->text, slot->length })) {
        clear_slot(slot);
        *slot = (struct css_shared_block){ NULL, base ? css_block_ref(base) : NULL, name, str_dup(text), text.length };
    }
    return slot;
}

struct css_block *css_shared_block(struct css_engine *engine, struct str text, bool allows_quirks)
{
    struct css_shared_block *slot = claim_slot(engine, NULL, (struct css_name){ 0 }, text);
    struct css_origin origin = { document_base_url(engine->document), allows_quirks };
    if (!slot->block || slot->block->origin.allows_quirks != allows_quirks ||
        slot->block->origin.base_url != origin.base_url) {
        css_block_unref(slot->block);
        slot->block = css_block_new(text, origin);
    }
    return css_block_ref(slot->block);
}

bool css_shared_block_set(struct css_engine *engine, struct css_block **block, struct css_name name, struct str text)
{
    /* A block that no one shares has had a step of its own, so no other will follow it. */
    struct css_block *base = *block;
    if (base->refs == 1 || base->count > MAX_SHARED_DECLARATIONS)
        return css_block_set(css_block_edit(block), name, text, false);
    struct css_shared_block *slot = claim_slot(engine, base, name, text);
    if (!slot->block) {
        slot->block = css_block_ref(base);
        if (!css_block_set(css_block_edit(&slot->block), name, text, false)) {
            css_block_unref(slot->block);
            slot->block = css_block_ref(base);
        }
    }
    *block = css_block_ref(slot->block);
    css_block_unref(base);
    return slot->block != slot->base;
}

void css_forget_shared_blocks(struct css_engine *engine)
{
    for (size_t i = 0; engine->shared_blocks && i < SHARED_BLOCKS; i++)
        clear_slot(&engine->shared_blocks[i]);
    g_clear_pointer(&engine->shared_blocks, g_free);
}

static void free_shared_style(struct css_shared_style *shared)
{
    if (!shared)
        return;
    for (size_t i = 0; i < shared->key.count; i++)
        css_block_unref(shared->matches[i].block);
    css_style_unref(shared->key.parent);
    css_style_unref(shared->style);
    g_free(shared);
}

void css_forget_shared_styles(struct css_engine *engine)
{
    for (size_t i = 0; engine->shared_styles && i < SHARED_STYLES; i++)
        free_shared_style(engine->shared_styles[i]);
    g_clear_pointer(&engine->shared_styles, g_free);
}

static uint64_t hash_key(const struct css_share_key *key)
{
    uint64_t hash = stir(key->traits, (uintptr_t)key->parent->variables);
    for (size_t i = 0; i < CSS_INHERITED_GROUPS; i++)
        hash = stir(hash, (uintptr_t)key->parent->groups[i]);
    for (size_t i = 0; i < key->count; i++)
        hash = stir(hash, (uintptr_t)key->matches[i].block);
    return hash;
}

static bool passes_on_the_same(const struct css_style *a, const struct css_style *b)
{
    return a->font == b->font && a->text == b->text && a->inherited == b->inherited && a->svg == b->svg &&
           a->variables == b->variables && !((a->flags ^ b->flags) & CSS_BLOCKIFIES_CHILDREN);
}

static bool is_for(const struct css_shared_style *shared, uint64_t hash, const struct css_share_key *key)
{
    if (!shared || shared->hash != hash || shared->key.traits != key->traits || shared->key.count != key->count)
        return false;
    if (shared->key.parent != key->parent &&
        (shared->style->flags & CSS_USES_INHERIT || !passes_on_the_same(shared->key.parent, key->parent)))
        return false;
    for (size_t i = 0; i < key->count; i++) {
        const struct css_match *a = &shared->matches[i], *b = &key->matches[i];
        if (a->block != b->block || a->layer != b->layer || a->tier != b->tier || a->pseudo != b->pseudo)
            return false;
    }
    return true;
}

/* Each hash has two places, the more recently used first. */
static struct css_shared_style **places_for(struct css_engine *engine, uint64_t hash)
{
    if (!engine->shared_styles)
        engine->shared_styles = g_new0(struct css_shared_style *, SHARED_STYLES);
    return &engine->shared_styles[(hash >> 32) % (SHARED_STYLES / 2) * 2];
}

static const struct css_style *find(struct css_engine *engine, uint64_t hash, const struct css_share_key *key)
{
    struct css_shared_style **places = places_for(engine, hash), *second = places[1];
    if (is_for(places[0], hash, key))
        return places[0]->style;
    if (!is_for(second, hash, key))
        return NULL;
    places[1] = places[0];
    places[0] = second;
    return second->style;
}

/* A style that says `inherit` depends on all of its parent's, and is filed under that. */
const struct css_style *css_find_shared_style(struct css_engine *engine, const struct css_share_key *key)
{
    uint64_t hash = hash_key(key);
    const struct css_style *style = find(engine, hash, key);
    return style ? style : find(engine, stir(hash, (uintptr_t)key->parent), key);
}

void css_share_style(struct css_engine *engine, const struct css_share_key *key, const struct css_style *style)
{
    struct css_shared_style *shared = g_malloc(sizeof *shared + key->count * sizeof *key->matches);
    shared->hash = style->flags & CSS_USES_INHERIT ? stir(hash_key(key), (uintptr_t)key->parent) : hash_key(key);
    shared->style = css_style_ref(style);
    shared->key = (struct css_share_key){ css_style_ref(key->parent), key->traits, shared->matches, key->count };
    for (size_t i = 0; i < key->count; i++) {
        shared->matches[i] = key->matches[i];
        css_block_ref(key->matches[i].block);
    }
    struct css_shared_style **places = places_for(engine, shared->hash);
    free_shared_style(places[1]);
    places[1] = places[0];
    places[0] = shared;
}
