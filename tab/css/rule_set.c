#include "tab/css/rule_set.h"

#include "tab/css/cascade.h"
#include "tab/css/condition.h"

/* https://drafts.csswg.org/css-cascade-5/#layer-ordering */
struct layer {
    char *name; /* NULL if anonymous */
    struct layer *parent;
    uint32_t index;
    uint32_t size; /* itself and all the layers inside it */
    uint32_t next_rank, rank;
};

struct place {
    struct layer *layer;
    const struct css_container_query *query;
    bool is_starting_style;
};

struct collector {
    struct css_rule_set *set;
    const struct css_media *media;
    GPtrArray *layers;   /* in order of appearance; the first holds what is in no layer */
    GHashTable *by_name; /* the same */
};

static unsigned hash_layer(const void *key)
{
    const struct layer *layer = key;
    return g_str_hash(layer->name) + layer->parent->index;
}

static gboolean same_layer(const void *first, const void *second)
{
    const struct layer *a = first, *b = second;
    return a->parent == b->parent && g_str_equal(a->name, b->name);
}

static struct layer *find_layer(struct collector *collector, struct layer *parent, struct str name)
{
    struct layer *layer = css_new(&collector->set->pool, struct layer, 1);
    *layer =
        (struct layer){ name.data ? css_strdup(&collector->set->pool, name) : NULL, parent, collector->layers->len, 1 };
    struct layer *known = name.data ? g_hash_table_lookup(collector->by_name, layer) : NULL;
    if (known)
        return known;
    if (name.data)
        g_hash_table_add(collector->by_name, layer);
    g_ptr_array_add(collector->layers, layer);
    return layer;
}

/* Declares each of the dotted names, and returns the last. */
static struct layer *declare_layers(struct collector *collector, struct layer *parent, const char *names)
{
    CSS_TOKENIZE(in, str_from(names));
    if (css_at_end(&in))
        return find_layer(collector, parent, STR_NULL);
    struct layer *layer = parent;
    while (!css_at_end(&in)) {
        const struct css_token *token = css_take(&in);
        if (token->type == CSS_TOKEN_IDENT)
            layer = find_layer(collector, layer, token->text);
        else if (css_is_delim(token, ','))
            layer = parent;
    }
    return layer;
}

/* A layer ranks above those inside it, and below its later siblings. */
static void rank_layers(struct collector *collector)
{
    struct layer **layers = (struct layer **)collector->layers->pdata;
    for (size_t i = collector->layers->len - 1; i > 0; i--)
        layers[i]->parent->size += layers[i]->size;
    layers[0]->rank = CSS_LAYER_NONE;
    for (size_t i = 1; i < collector->layers->len; i++) {
        layers[i]->next_rank = layers[i]->parent->next_rank;
        layers[i]->parent->next_rank += layers[i]->size;
        layers[i]->rank = MIN(layers[i]->next_rank + layers[i]->size, CSS_LAYER_NONE - 1);
    }
    for (size_t i = 0; i < collector->set->rules->len; i++) {
        struct css_active_rule *rule = &g_array_index(collector->set->rules, struct css_active_rule, i);
        rule->layer = layers[rule->layer]->rank;
    }
}

static void collect_rules(struct collector *collector, const GPtrArray *rules, struct place place);

static bool media_holds(const struct collector *collector, const char *query)
{
    return !query || css_media_matches(collector->media, str_from(query));
}

static void collect_import(struct collector *collector, const struct css_import *import, struct place place)
{
    if (!import->is_supported || !media_holds(collector, import->media))
        return;
    if (import->layer)
        place.layer = declare_layers(collector, place.layer, import->layer);
    if (import->sheet)
        collect_rules(collector, import->sheet->rules, place);
}

static void add_active(struct css_rule_set *set, const struct css_rule *rule, struct place place)
{
    struct css_active_rule active = { css_ref(css_rule_nesting(rule)), css_block_ref(rule->block), place.query,
                                      place.layer->index, place.is_starting_style };
    set->has_starting_styles |= place.is_starting_style;
    g_array_append_val(set->rules, active);
}

/* Returns whether the rules inside apply, and updates `place` for them. */
static bool collect_rule(struct collector *collector, struct css_rule *rule, struct place *place)
{
    struct css_rule_set *set = collector->set;
    struct css_container_query *query;
    switch (rule->type) {
    case CSS_RULE_STYLE:
    case CSS_RULE_DECLARATIONS:
        if (rule->block->count || rule->block->unparsed.length)
            add_active(set, rule, *place);
        return true;
    case CSS_RULE_MEDIA:
        return media_holds(collector, rule->prelude);
    case CSS_RULE_SUPPORTS:
        return css_supports(str_from(rule->prelude));
    case CSS_RULE_CONTAINER:
        query = css_new(&set->pool, struct css_container_query, 1);
        *query = (struct css_container_query){ css_strdup(&set->pool, str_from(rule->prelude)), place->query };
        place->query = query;
        return true;
    case CSS_RULE_LAYER:
        place->layer = declare_layers(collector, place->layer, rule->prelude);
        return true;
    case CSS_RULE_STARTING_STYLE:
        place->is_starting_style = true;
        return true;
    case CSS_RULE_IMPORT:
        collect_import(collector, rule->import, *place);
        return false;
    case CSS_RULE_KEYFRAMES:
    case CSS_RULE_FONT_FACE:
    case CSS_RULE_PROPERTY:
        g_ptr_array_add(set->definitions, css_rule_ref(rule));
        return false;
    default:
        return rule->type == CSS_RULE_SCOPE;
    }
}

static void collect_rules(struct collector *collector, const GPtrArray *rules, struct place place)
{
    for (size_t i = 0; i < rules->len; i++) {
        struct css_rule *rule = rules->pdata[i];
        struct place inner = place;
        if (collect_rule(collector, rule, &inner) && rule->children)
            collect_rules(collector, rule->children, inner);
    }
}

static void place_entry(struct css_rule_set *set, size_t bucket, struct css_rule_entry entry)
{
    if (set->entries)
        set->entries[set->starts[bucket + 1]++] = entry;
    else
        set->starts[bucket + 2]++;
}

/* Counts the entries of each bucket while there is no array, and then fills it. */
static void place_entries(struct css_rule_set *set)
{
    for (uint32_t i = 0; i < set->rules->len; i++) {
        const struct css_selectors *selectors = css_rule_at(set, i)->selectors;
        for (const struct css_selector *selector = selectors->items; selector < selectors->items + selectors->count;
             selector++) {
            struct css_rule_entry entry = { selector->key, i, selector };
            if (selector->pseudo == CSS_PSEUDO_COUNT)
                continue;
            if (selector->reach != CSS_REACH_TREE)
                place_entry(set, (size_t)set->mask + 1 + selector->reach, entry);
            /* :is(:host, .a) reaches both ways. */
            if (selector->reach == CSS_REACH_TREE ||
                (selector->reach == CSS_REACH_HOST && selector->simples->type == CSS_SIMPLE_IS))
                place_entry(set, selector->key ? selector->key & set->mask : (size_t)set->mask + 1, entry);
        }
    }
}

static void build_index(struct css_rule_set *set)
{
    set->mask = (2U << g_bit_storage(set->rules->len)) - 1;
    size_t buckets = (size_t)set->mask + 1 + CSS_REACH_PART + 1;
    set->starts = g_new0(uint32_t, buckets + 2);
    place_entries(set);
    for (size_t i = 2; i < buckets + 2; i++)
        set->starts[i] += set->starts[i - 1];
    set->entries = g_new(struct css_rule_entry, (size_t)set->starts[buckets + 1] + 1);
    place_entries(set);
}

static void index_keyframes(struct css_rule_set *set)
{
    for (size_t i = 0; i < set->definitions->len; i++) {
        struct css_rule *rule = set->definitions->pdata[i];
        if (rule->type != CSS_RULE_KEYFRAMES)
            continue;
        if (!set->keyframes)
            set->keyframes = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(set->keyframes, rule->prelude, rule);
    }
}

struct css_rule_set *css_rule_set_new(GPtrArray *sheets, const struct css_media *media)
{
    struct css_rule_set *set = g_new(struct css_rule_set, 1);
    *set = (struct css_rule_set){ 1, g_ptr_array_ref(sheets), g_array_new(false, false, sizeof(struct css_active_rule)),
                                  g_ptr_array_new_with_free_func((GDestroyNotify)css_rule_unref) };
    g_autoptr(GPtrArray) layers = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(hash_layer, same_layer);
    struct collector collector = { set, media, layers, by_name };
    struct place top = { find_layer(&collector, NULL, STR_NULL) };
    for (size_t i = 0; i < sheets->len; i++) {
        const struct css_sheet *sheet = sheets->pdata[i];
        if (!sheet->is_disabled && media_holds(&collector, sheet->media))
            collect_rules(&collector, sheet->rules, top);
    }
    rank_layers(&collector);
    index_keyframes(set);
    build_index(set);
    return set;
}

void css_rule_set_unref(struct css_rule_set *set)
{
    if (!set || --set->refs)
        return;
    for (size_t i = 0; i < set->rules->len; i++) {
        css_unref(css_rule_at(set, i)->selectors);
        css_block_unref(css_rule_at(set, i)->block);
    }
    g_array_unref(set->rules);
    g_clear_pointer(&set->keyframes, g_hash_table_unref);
    g_ptr_array_unref(set->definitions);
    g_ptr_array_unref(set->sheets);
    css_pool_release(&set->pool);
    g_free(set->starts);
    g_free(set->entries);
    g_free(set);
}

static bool same_rule(const struct css_active_rule *a, const struct css_active_rule *b)
{
    return a->selectors == b->selectors && a->block == b->block && a->layer == b->layer;
}

void css_rule_set_compare(const struct css_rule_set *a, const struct css_rule_set *b, size_t *start, size_t *common_end)
{
    size_t shorter = a && b ? MIN(a->rules->len, b->rules->len) : 0;
    *start = *common_end = 0;
    while (*start < shorter && same_rule(css_rule_at(a, *start), css_rule_at(b, *start)))
        ++*start;
    while (*start + *common_end < shorter &&
           same_rule(css_rule_at(a, a->rules->len - 1 - *common_end), css_rule_at(b, b->rules->len - 1 - *common_end)))
        ++*common_end;
}
