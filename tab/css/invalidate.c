/* Works out which elements a change of the DOM can restyle. A change only leaves a note on an element or two; the walks
 * that the notes call for happen once, at the next update. */
#include "tab/css/engine_state.h"

/* A note is an enum css_effect for the element, another for it and the siblings after it, and a third for those before.
 */
enum {
    EFFECT_BITS = 5,
    EFFECT_MASK = (1 << EFFECT_BITS) - 1,
    FOLLOWING_SHIFT = EFFECT_BITS,
    PRECEDING_SHIFT = 2 * EFFECT_BITS,
    NOTE_HAS = 1 << 3 * EFFECT_BITS, /* a :has() at or above it may answer differently */
    NOTE_SLOTS = NOTE_HAS << 1,      /* its children may have entered or left the flat tree */
    NOTE_SEEN = NOTE_HAS << 2,
    NOTE_SIBLINGS_SEEN = NOTE_HAS << 3,
    ORDER_SHIFT = 32,
    MAX_COMPARED_CLASSES = 64,
};

static uintptr_t note_of(const struct css_engine *engine, const struct element *element)
{
    return (uintptr_t)g_hash_table_lookup(engine->pending, element);
}

void css_invalidate(struct css_engine *engine, struct element *element, unsigned effects)
{
    if (!effects || !element)
        return;
    uintptr_t note = note_of(engine, element);
    if ((note | effects) == note)
        return;
    note = note ? note : (uintptr_t)++engine->pending_count << ORDER_SHIFT;
    g_hash_table_insert(engine->pending, element, GSIZE_TO_POINTER(note | effects));
    css_engine_note_work(engine);
}

/* Whether the node, or a sibling, can have a style. */
static bool is_among_styled(const struct node *node)
{
    const struct node *parent = as_shadow_root(node->parent) ? node_parent_or_host(node->parent) : node->parent;
    return parent && node_is_connected(parent) &&
           (as_document(parent) || css_shows_children(as_element(parent)->style));
}

static bool is_watched(const struct css_engine *engine, const struct node *node)
{
    return node_is_connected(node) && !engine->restyles_everything;
}

static void want_subjects(struct css_engine *engine, const struct css_feature *feature)
{
    for (size_t i = 0; i < G_N_ELEMENTS(feature->subjects.words); i++)
        engine->wanted_keys.words[i] |= feature->subjects.words[i];
}

static void apply_feature(struct css_engine *engine, struct element *element, const struct css_feature *feature)
{
    if (!feature)
        return;
    if (feature->is_everywhere)
        css_invalidate(engine, document_element(engine->document), CSS_EFFECT_SUBTREE);
    if (feature->is_in_has)
        css_invalidate(engine, element, NOTE_HAS);
    if (!is_among_styled(&element->node))
        return;
    want_subjects(engine, feature);
    css_invalidate(engine, element, feature->own);
    if (feature->preceding)
        css_invalidate(engine, node_previous_element(&element->node), (unsigned)feature->preceding << PRECEDING_SHIFT);
    bool is_run = feature->following_count == CSS_ALL_SIBLINGS;
    for (int left = is_run ? 1 : feature->following_count; left > 0 && (element = node_next_element(&element->node));
         left--)
        css_invalidate(engine, element, (unsigned)feature->following << (is_run ? FOLLOWING_SHIFT : 0));
}

static void apply_key(struct css_engine *engine, struct element *element, uint32_t key)
{
    apply_feature(engine, element, css_features_find(engine->features, key));
    apply_feature(engine, element, css_features_find(css_user_agent_features(), key));
}

static void apply_own_key(struct css_engine *engine, struct element *element, uint32_t key)
{
    css_key_set_add(css_seen_keys(engine, key), key);
    apply_key(engine, element, key);
}

static void apply_guarded(struct css_engine *engine, struct element *element, uint32_t key)
{
    apply_key(engine, element, css_guarded_key(key, 0));
    for (size_t i = 0; i < css_element_key_count(element); i++)
        apply_key(engine, element, css_guarded_key(key, css_element_key(element, i)));
}

static void apply_structure(struct css_engine *engine, struct element *element, enum css_structure structure)
{
    apply_guarded(engine, element, css_key(CSS_KEY_STRUCTURE, structure));
}

static uint32_t unguarded(enum css_structure structure)
{
    return css_guarded_key(css_key(CSS_KEY_STRUCTURE, structure), 0);
}

static void apply_run(struct css_engine *engine, const struct css_feature *feature, struct element *previous,
                      struct element *next)
{
    if (!feature)
        return;
    want_subjects(engine, feature);
    css_invalidate(engine, previous, (unsigned)feature->preceding << PRECEDING_SHIFT);
    css_invalidate(engine, next, (unsigned)feature->following << FOLLOWING_SHIFT);
    if (feature->is_everywhere)
        css_invalidate(engine, document_element(engine->document), CSS_EFFECT_SUBTREE);
}

static void apply_runs(struct css_engine *engine, enum css_structure structure, struct element *previous,
                       struct element *next)
{
    apply_run(engine, css_features_find(engine->features, unguarded(structure)), previous, next);
    apply_run(engine, css_features_find(css_user_agent_features(), unguarded(structure)), previous, next);
}

static bool has_element(struct node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (node_is_element(nodes[i]))
            return true;
    }
    return false;
}

static void siblings_changed(struct css_engine *engine, const struct child_change *change)
{
    struct node *parent = change->parent;
    struct element *previous = element_at_or_before(change->previous), *next = element_at_or_after(change->next);
    if (next && next->node.style_flags & CSS_NODE_ASKED_PREVIOUS)
        apply_structure(engine, next, CSS_PREVIOUS_ELEMENT);
    if (previous && previous->node.style_flags & CSS_NODE_ASKED_NEXT)
        apply_structure(engine, previous, CSS_NEXT_ELEMENT);
    if (parent->style_flags & CSS_NODE_CHILDREN_LOOK_BACK)
        apply_runs(engine, CSS_EARLIER_SIBLINGS, previous, next);
    if (parent->style_flags & CSS_NODE_CHILDREN_LOOK_AHEAD)
        apply_runs(engine, CSS_LATER_SIBLINGS, previous, next);
    if (css_features_find(engine->features, unguarded(CSS_ANY_DESCENDANT))) {
        struct element *last = parent->style_flags & CSS_NODE_CHILDREN_LOOK_AHEAD ? node_last_element(parent) : NULL;
        css_invalidate(engine, last ? last : as_element(as_shadow_root(parent) ? node_parent_or_host(parent) : parent),
                       NOTE_HAS);
    }
}

static void text_changed(struct css_engine *engine, struct element *parent, bool may_flip_emptiness)
{
    if (parent && may_flip_emptiness &&
        (parent->style || is_among_styled(&parent->node) ||
         css_features_find(engine->features, unguarded(CSS_ANY_DESCENDANT))))
        apply_structure(engine, parent, CSS_EMPTINESS);
    if (parent && parent->style && str_is_nocase(element_attr(parent, ATOM_dir), "auto"))
        css_invalidate(engine, parent, CSS_EFFECT_SUBTREE);
}

static void on_children_changed(void *data, const struct child_change *change)
{
    struct css_engine *engine = data;
    bool has_elements =
        has_element(change->added, change->added_count) || has_element(change->removed, change->removed_count);
    if (has_elements)
        css_positions_changed(engine->positions, change);
    if (!is_watched(engine, change->parent))
        return;
    text_changed(engine, as_element(change->parent), !as_element(change->previous) && !as_element(change->next));
    if (has_elements)
        siblings_changed(engine, change);
}

static void on_text_changed(void *data, struct node *node, struct str old_data)
{
    if (is_watched(data, node))
        text_changed(data, node_parent_element(node), !old_data.length != !node_data(node).length);
}

static void on_inserted(void *data, struct node *node)
{
    if (node_is_element(node) && is_among_styled(node))
        css_invalidate(data, as_element(node), CSS_EFFECT_SELF);
}

static void note_slots(struct css_engine *engine, struct node *node)
{
    struct shadow_root *root = node_is_connected(node) ? node_containing_shadow_root(node) : NULL;
    if (root && root->slot_count)
        css_invalidate(engine, root->fragment.host, NOTE_SLOTS);
}

static void on_removing(void *data, struct node *node)
{
    if (node_is_element(node) && node->flags & NODE_IN_SHADOW_TREE)
        note_slots(data, node);
}

static void on_slot_changed(void *data, struct element *slot)
{
    note_slots(data, &slot->node);
    if (node_is_connected(&slot->node))
        css_invalidate(data, slot, NOTE_SLOTS);
}

static void on_shadow_attached(void *data, struct shadow_root *root)
{
    if (root->fragment.host->style)
        css_invalidate(data, root->fragment.host, NOTE_SLOTS);
}

static void on_disconnected(void *data, struct element *element)
{
    struct css_engine *engine = data;
    struct shadow_root *root = node_shadow_root(&element->node);
    css_drop_style(engine, element);
    if (engine->positions) {
        g_hash_table_remove(engine->positions, element);
        g_hash_table_remove(engine->positions, root);
    }
    element->node.style_flags = 0;
    if (root)
        css_scope_drop(engine, root);
    if (g_hash_table_size(engine->pending))
        g_hash_table_remove(engine->pending, element);
}

static void classes_changed(struct css_engine *engine, struct element *element, struct str old_value)
{
    uint64_t kept = 0;
    for (struct str name; str_next_token(&old_value, &name);) {
        size_t i = 0, compared = MIN(element->class_count, MAX_COMPARED_CLASSES);
        while (i < compared && !str_equal(name, class_name_str(&element->classes[i])))
            i++;
        if (i < compared)
            kept |= (uint64_t)1 << i;
        else
            apply_key(engine, element, css_key(CSS_KEY_CLASS, dom_name_hash(name)));
    }
    for (size_t i = 0; i < element->class_count; i++) {
        if (i >= MAX_COMPARED_CLASSES || !(kept >> i & 1))
            apply_own_key(engine, element, css_key(CSS_KEY_CLASS, element->classes[i].hash));
    }
}

void css_invalidate_attribute(struct css_engine *engine, struct element *element, atom name)
{
    if (!is_watched(engine, &element->node))
        return;
    const struct css_style *style = element->style;
    apply_own_key(engine, element, css_name_key(CSS_KEY_ATTRIBUTE, name, element));
    if (style && (name == ATOM_style || style->flags & CSS_USES_ATTRIBUTES ||
                  (name == ATOM_type && element->name == ATOM_input)))
        css_invalidate(engine, element, CSS_EFFECT_SELF);
}

static unsigned effects_of_attribute(struct css_engine *engine, const struct attribute_change *change)
{
    const struct element *element = change->element;
    atom name = change->name;
    if (name == ATOM_part || name == ATOM_exportparts || (element->name == ATOM_body && name == ATOM_link) ||
        (element->name == ATOM_table && (name == ATOM_cellpadding || name == ATOM_border || name == ATOM_rules)))
        return CSS_EFFECT_SUBTREE;
    css_write_hint(g_string_truncate(engine->hints, 0), element, name, change->value);
    css_write_hint(engine->hints, element, name, change->old_value);
    return engine->hints->len ? CSS_EFFECT_SELF : 0;
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    struct css_engine *engine = data;
    struct element *element = change->element;
    if (element->name == ATOM_base)
        css_forget_shared_blocks(engine);
    if (!is_watched(engine, &element->node) ||
        (change->value.data && change->old_value.data && str_equal(change->value, change->old_value)))
        return;
    css_invalidate_attribute(engine, element, change->name);
    if (change->name == ATOM_class) {
        classes_changed(engine, element, change->old_value);
    } else if (change->name == ATOM_id) {
        apply_key(engine, element, css_key(CSS_KEY_ID, dom_name_hash(change->old_value)));
        apply_own_key(engine, element, css_key(CSS_KEY_ID, element->id_hash));
    } else if ((change->name == ATOM_lang || change->name == ATOM_dir) &&
               css_features_find(engine->features, unguarded(CSS_LANGUAGE_OR_DIRECTION))) {
        apply_structure(engine, element, CSS_LANGUAGE_OR_DIRECTION);
        css_invalidate(engine, element, CSS_EFFECT_SUBTREE);
    } else if (element->style) {
        css_invalidate(engine, element, effects_of_attribute(engine, change));
    }
}

static void on_state_changed(void *data, struct element *element, uint32_t states)
{
    if (!is_watched(data, &element->node))
        return;
    if (!states)
        apply_structure(data, element, CSS_CUSTOM_STATE);
    if (states & (ELEMENT_MODAL | ELEMENT_POPOVER_OPEN))
        css_invalidate(data, element, CSS_EFFECT_SELF);
    for (; states; states &= states - 1)
        apply_guarded(data, element, css_key(CSS_KEY_STATE, states & -states));
}

const struct dom_observer css_invalidator = {
    .inserted = on_inserted,
    .removing = on_removing,
    .disconnected = on_disconnected,
    .children_changed = on_children_changed,
    .attribute_changed = on_attribute_changed,
    .text_changed = on_text_changed,
    .state_changed = on_state_changed,
    .shadow_attached = on_shadow_attached,
    .slot_changed = on_slot_changed,
};

struct noted {
    struct element *element;
    uintptr_t note;
};

static int compare_order(const void *first, const void *second)
{
    uintptr_t a = ((const struct noted *)first)->note, b = ((const struct noted *)second)->note;
    return (a > b) - (a < b);
}

/* Those with any of the `wanted` bits, in the order in which they were first made. */
static GArray *list_notes(const struct css_engine *engine, unsigned wanted)
{
    GArray *notes = g_array_new(false, false, sizeof(struct noted));
    GHashTableIter iterator;
    void *element, *note;
    for (g_hash_table_iter_init(&iterator, engine->pending); g_hash_table_iter_next(&iterator, &element, &note);) {
        if ((uintptr_t)note & wanted)
            g_array_append_vals(notes, &(struct noted){ element, (uintptr_t)note }, 1);
    }
    g_array_sort(notes, compare_order);
    return notes;
}

static bool visit_once(struct css_engine *engine, struct element *element, unsigned mark)
{
    if (!element || note_of(engine, element) & mark)
        return false;
    css_invalidate(engine, element, mark);
    if (element->node.style_flags & CSS_NODE_ASKED_HAS)
        apply_structure(engine, element, CSS_HAS_ANSWER);
    return true;
}

static void visit_anchors(struct css_engine *engine, struct element *element)
{
    while (visit_once(engine, element, NOTE_SEEN)) {
        struct node *parent = element->node.parent;
        if (parent->style_flags & CSS_NODE_CHILDREN_LOOK_AHEAD) {
            while (visit_once(engine, element, NOTE_SIBLINGS_SEEN))
                element = node_previous_element(&element->node);
        }
        element = as_element(as_shadow_root(parent) ? node_parent_or_host(parent) : parent);
    }
}

static void mark_dirty(GPtrArray *dirty, struct element *element, bool with_subtree)
{
    if (!(element->node.style_flags & CSS_NODE_DIRTY))
        g_ptr_array_add(dirty, element);
    element->node.style_flags |= CSS_NODE_DIRTY | (with_subtree ? CSS_NODE_SUBTREE_DIRTY : 0);
}

static bool has_wanted_key(const struct css_engine *engine, const struct element *element)
{
    for (size_t i = 0; i < css_element_key_count(element); i++) {
        uint32_t key = css_element_key(element, i);
        if (key && css_key_set_has(&engine->wanted_keys, key))
            return true;
    }
    return false;
}

static void carry_out(struct css_engine *engine, GPtrArray *dirty, struct element *element, uintptr_t effects)
{
    struct node *root = &element->node;
    if (effects & CSS_EFFECT_SUBTREE || (effects & CSS_EFFECT_HOST_SUBTREE && node_shadow_root(root))) {
        mark_dirty(dirty, element, true);
        return;
    }
    if (effects & CSS_EFFECT_SELF || (effects & CSS_EFFECT_KEYED_SELF && has_wanted_key(engine, element)))
        mark_dirty(dirty, element, false);
    for (struct node *node = effects & CSS_EFFECT_KEYED_DESCENDANTS ? root->first_child : NULL; node;) {
        struct element *below = as_element(node);
        if (below && below->style && has_wanted_key(engine, below))
            mark_dirty(dirty, below, false);
        node = below && below->style ? node_following(node, root) : node_following_skip_children(node, root);
    }
}

/* It stops at a sibling whose own note does the rest. */
static void carry_out_run(struct css_engine *engine, GPtrArray *dirty, struct noted start, int shift)
{
    uintptr_t effects = start.note >> shift & EFFECT_MASK;
    for (struct element *element = start.element; effects && element;) {
        carry_out(engine, dirty, element, effects);
        element = shift == FOLLOWING_SHIFT ? node_next_element(&element->node) : node_previous_element(&element->node);
        effects &= ~(note_of(engine, element) >> shift);
    }
}

/* Only a change of slot matters, and a style doesn't record which it had. */
static void reconcile_children(struct css_engine *engine, GPtrArray *dirty, struct element *parent)
{
    for (struct element *child = node_first_element(&parent->node); child; child = node_next_element(&child->node)) {
        const struct element *flat = flat_parent_element(&child->node);
        if (flat && css_shows_children(flat->style)) {
            mark_dirty(dirty, child, child->name == ATOM_slot);
        } else if (child->style) {
            css_drop_styles_below(engine, child);
            css_set_style(engine, child, NULL, CSS_CHANGE_REBUILD);
        }
    }
}

void css_collect_dirty(struct css_engine *engine, GPtrArray *dirty)
{
    g_autoptr(GArray) changed = list_notes(engine, NOTE_HAS);
    for (size_t i = 0; i < changed->len; i++)
        visit_anchors(engine, g_array_index(changed, struct noted, i).element);

    g_autoptr(GArray) notes = list_notes(engine, (NOTE_HAS - 1) | NOTE_SLOTS);
    for (size_t i = 0; i < notes->len; i++) {
        struct noted noted = g_array_index(notes, struct noted, i);
        carry_out(engine, dirty, noted.element, noted.note & EFFECT_MASK);
        carry_out_run(engine, dirty, noted, FOLLOWING_SHIFT);
        carry_out_run(engine, dirty, noted, PRECEDING_SHIFT);
        if (noted.note & NOTE_SLOTS)
            reconcile_children(engine, dirty, noted.element);
    }
    g_hash_table_remove_all(engine->pending);
    engine->pending_count = 0;
    engine->wanted_keys = (struct css_key_set){ 0 };
}
