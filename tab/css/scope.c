/* Keeps each tree's rules in step with its sheets, and restyles only what the difference can match. */
#include "tab/css/engine_state.h"

static unsigned hash_sheets(const void *key)
{
    const GPtrArray *sheets = key;
    unsigned hash = 0;
    for (size_t i = 0; i < sheets->len; i++)
        hash = hash * 31 + g_direct_hash(sheets->pdata[i]);
    return hash;
}

static bool same_items(void *const *a, size_t a_count, void *const *b, size_t b_count)
{
    return a_count == b_count && (!a_count || !memcmp(a, b, a_count * sizeof *a));
}

static gboolean same_sheets(const void *first, const void *second)
{
    const GPtrArray *a = first, *b = second;
    return same_items(a->pdata, a->len, b->pdata, b->len);
}

void css_scopes_init(struct css_engine *engine)
{
    engine->document_scope.root = &engine->document->node;
    engine->shadow_scopes = g_hash_table_new(NULL, NULL);
    engine->stale_scopes = g_hash_table_new(NULL, NULL);
    engine->rule_sets = g_hash_table_new(hash_sheets, same_sheets);
}

static void release_rules(struct css_engine *engine, struct css_rule_set *rules)
{
    if (rules && rules->refs == 1 && g_hash_table_lookup(engine->rule_sets, rules->sheets) == rules)
        g_hash_table_remove(engine->rule_sets, rules->sheets);
    css_rule_set_unref(rules);
}

static void scope_fini(struct css_engine *engine, struct css_scope *scope)
{
    release_rules(engine, scope->rules);
    g_clear_pointer(&scope->sheets, g_ptr_array_unref);
}

void css_scope_drop(struct css_engine *engine, struct shadow_root *root)
{
    struct css_scope *scope = g_steal_pointer(&root->style);
    if (!scope)
        return;
    g_hash_table_remove(engine->shadow_scopes, scope);
    g_hash_table_remove(engine->stale_scopes, scope);
    scope_fini(engine, scope);
    g_free(scope);
}

void css_scopes_fini(struct css_engine *engine)
{
    g_autoptr(GList) scopes = g_hash_table_get_keys(engine->shadow_scopes);
    for (GList *link = scopes; link; link = link->next)
        css_scope_drop(engine, as_shadow_root(((struct css_scope *)link->data)->root));
    scope_fini(engine, &engine->document_scope);
    g_hash_table_unref(engine->shadow_scopes);
    g_hash_table_unref(engine->stale_scopes);
    g_hash_table_unref(engine->rule_sets);
}

static struct css_scope *ensure_scope(struct css_engine *engine, struct shadow_root *root)
{
    if (root && !root->style) {
        root->style = g_memdup2(&(struct css_scope){ &root->fragment.node }, sizeof(struct css_scope));
        g_hash_table_add(engine->shadow_scopes, root->style);
    }
    return root ? root->style : &engine->document_scope;
}

void css_engine_set_sheets(struct css_engine *engine, struct node *root, struct css_sheet *const *sheets, size_t count)
{
    struct css_scope *scope = ensure_scope(engine, as_shadow_root(root));
    if (scope->sheets ? same_items(scope->sheets->pdata, scope->sheets->len, (void *const *)sheets, count) : !count)
        return;
    GPtrArray *list = g_ptr_array_new_full((unsigned)count, (GDestroyNotify)css_sheet_unref);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(list, css_sheet_ref(sheets[i]));
    g_clear_pointer(&scope->sheets, g_ptr_array_unref);
    scope->sheets = list;
    g_hash_table_add(engine->stale_scopes, scope);
    css_engine_note_work(engine);
}

void css_engine_sheets_changed(struct css_engine *engine)
{
    engine->has_edited_sheets = true;
    css_engine_note_work(engine);
}

/* Returns the effect on the scope's root of these rules coming or going. */
static unsigned want_subjects(struct css_engine *engine, const struct css_rule_set *set, size_t start,
                              size_t common_end)
{
    unsigned effects = 0;
    for (size_t i = start; set && i + common_end < set->rules->len; i++) {
        const struct css_selectors *selectors = css_rule_at(set, i)->selectors;
        for (const struct css_selector *selector = selectors->items; selector < selectors->items + selectors->count;
             selector++) {
            /* Scripts mostly add a rule before the first element that it is for. */
            if (selector->key && !css_key_set_has(css_seen_keys(engine, selector->key), selector->key))
                continue;
            css_key_set_add(&engine->wanted_keys, selector->key);
            effects |= selector->key && selector->reach == CSS_REACH_TREE
                           ? CSS_EFFECT_KEYED_SELF | CSS_EFFECT_KEYED_DESCENDANTS
                           : CSS_EFFECT_SUBTREE;
        }
    }
    return effects;
}

static const struct css_rule *next_definition(const struct css_rule_set *set, enum css_rule_type type, size_t *index)
{
    while (set && *index < set->definitions->len) {
        const struct css_rule *rule = set->definitions->pdata[(*index)++];
        if (rule->type == type)
            return rule;
    }
    return NULL;
}

static bool definitions_differ(const struct css_rule_set *a, const struct css_rule_set *b, enum css_rule_type type)
{
    for (size_t i = 0, j = 0;;) {
        const struct css_rule *rule = next_definition(a, type, &i);
        if (rule != next_definition(b, type, &j))
            return true;
        if (!rule)
            return false;
    }
}

static void read_font_faces(struct css_engine *engine, const struct css_rule_set *set)
{
    g_ptr_array_set_size(engine->font_faces, 0);
    engine->font_faces_version++;
    size_t index = 0;
    for (const struct css_rule *rule; (rule = next_definition(set, CSS_RULE_FONT_FACE, &index));) {
        struct css_font_face *face = css_font_face_parse(str_from(rule->descriptors), rule->sheet->origin.base_url);
        if (face)
            g_ptr_array_add(engine->font_faces, face);
    }
}

static void add_registration(void *name, void *registration, void *table)
{
    g_hash_table_insert(table, name, css_ref(registration));
}

static void read_registrations(struct css_engine *engine, const struct css_rule_set *set)
{
    g_hash_table_remove_all(engine->registrations);
    size_t index = 0;
    for (const struct css_rule *rule; (rule = next_definition(set, CSS_RULE_PROPERTY, &index));) {
        struct css_registration *registration =
            css_registration_parse(str_from(rule->prelude), str_from(rule->descriptors));
        if (registration)
            g_hash_table_insert(engine->registrations, GUINT_TO_POINTER(registration->name), registration);
    }
    g_hash_table_foreach(engine->script_registrations, add_registration, engine->registrations);
    engine->restyles_everything = true;
}

static void refresh(struct css_engine *engine, struct css_scope *scope)
{
    struct css_rule_set *old = scope->rules, *known = g_hash_table_lookup(engine->rule_sets, scope->sheets);
    struct css_rule_set *set = scope->rules = known ? known : css_rule_set_new(scope->sheets, &engine->media);
    if (known)
        known->refs++;
    else
        g_hash_table_insert(engine->rule_sets, set->sheets, set);

    size_t start, common_end;
    css_rule_set_compare(old, set, &start, &common_end);
    for (size_t i = start; !known && i + common_end < set->rules->len; i++)
        css_features_add(engine->features, css_rule_at(set, i)->selectors);

    struct shadow_root *shadow = as_shadow_root(scope->root);
    struct element *top = shadow ? shadow->fragment.host : document_element(engine->document);
    if (top && top->style) {
        unsigned effects =
            want_subjects(engine, old, start, common_end) | want_subjects(engine, set, start, common_end);
        if ((effects && shadow) || definitions_differ(old, set, CSS_RULE_KEYFRAMES))
            effects = CSS_EFFECT_SUBTREE;
        css_invalidate(engine, top, effects);
    }
    if (!shadow && definitions_differ(old, set, CSS_RULE_FONT_FACE))
        read_font_faces(engine, set);
    if (!shadow && definitions_differ(old, set, CSS_RULE_PROPERTY))
        read_registrations(engine, set);
    release_rules(engine, old);
}

void css_scopes_refresh(struct css_engine *engine)
{
    GHashTableIter iterator;
    void *scope;
    if (engine->has_edited_sheets) {
        g_hash_table_remove_all(engine->rule_sets);
        g_hash_table_add(engine->stale_scopes, &engine->document_scope);
        for (g_hash_table_iter_init(&iterator, engine->shadow_scopes); g_hash_table_iter_next(&iterator, &scope, NULL);)
            g_hash_table_add(engine->stale_scopes, scope);
        engine->has_edited_sheets = false;
    }
    for (g_hash_table_iter_init(&iterator, engine->stale_scopes); g_hash_table_iter_next(&iterator, &scope, NULL);) {
        if (((struct css_scope *)scope)->sheets)
            refresh(engine, scope);
    }
    g_hash_table_remove_all(engine->stale_scopes);
}
