#include "tab/html/forms/form.h"

/* In a document's `html` slot for as long as one of its controls holds it. */
struct forms_registry {
    struct document *document;
    GHashTable *radio_groups;
    GHashTable *name_counts;     /* by dom_name_hash() */
    GHashTable *remote_controls; /* sets of those that may be outside their form, by `remote_key` */
    GHashTable *labels;          /* see index_labels(); NULL until it is wanted */
    uint64_t labels_version;
};

struct radio_group {
    const void *scope; /* the form or the root: only ever compared */
    char *name;
    GQueue members;
    struct control *checked;
    unsigned required_count;
};

/* tab/web/dom keeps the state bits of these. */
static bool is_form_associated_custom(const struct element *element)
{
    return element->name >= ATOM_KNOWN_COUNT && element->state & (ELEMENT_ENABLED | ELEMENT_DISABLED);
}

bool element_is_listed(const struct element *element)
{
    if (!element || element->ns != ATOM_NS_HTML)
        return false;
    atom name = element->name;
    return name == ATOM_input || name == ATOM_button || name == ATOM_select || name == ATOM_textarea ||
           name == ATOM_fieldset || name == ATOM_output || name == ATOM_object || is_form_associated_custom(element);
}

bool element_is_labelable(const struct element *element)
{
    if (!element)
        return false;
    enum form_control_type type = form_control_type(element);
    return (type && type != FORM_CONTROL_HIDDEN) || element_is_html(element, ATOM_output) ||
           is_form_associated_custom(element);
}

struct element *form_owner(const struct element *element)
{
    struct str id = element_is_listed(element) ? element_attr(element, ATOM_form) : STR_NULL;
    if (id.data && node_is_connected(&element->node)) {
        struct element *form = node_element_by_id(node_root(&element->node), id);
        return element_is_html(form, ATOM_form) ? form : NULL;
    }
    const struct control *control = control_existing(element);
    struct element *form = control ? control_element(control->parser_form) : NULL;
    if (form && node_root(&form->node) == node_root(&element->node))
        return form;
    return node_closest_html(element->node.parent, ATOM_form);
}

GPtrArray *form_listed_elements(const struct element *form)
{
    const struct forms_registry *registry = form->node.document->html;
    const struct node *root =
        registry && g_hash_table_size(registry->remote_controls) ? node_root(&form->node) : &form->node;
    GPtrArray *elements = g_ptr_array_new();
    for (const struct node *node = root; node; node = node_following(node, root)) {
        if (element_is_listed(as_element(node)) && form_owner(as_element(node)) == form)
            g_ptr_array_add(elements, as_element(node));
    }
    return elements;
}

struct element *form_default_button(const struct element *form)
{
    g_autoptr(GPtrArray) elements = form_listed_elements(form);
    for (guint i = 0; i < elements->len; i++) {
        if (control_is_submit_button(elements->pdata[i]))
            return elements->pdata[i];
    }
    return NULL;
}

struct element *label_control(const struct element *label)
{
    struct str id = element_attr(label, ATOM_for);
    if (id.data) {
        struct element *element = node_element_by_id(node_root(&label->node), id);
        return element_is_labelable(element) ? element : NULL;
    }
    struct element *element = node_following_element(&label->node, &label->node);
    while (element && !element_is_labelable(element))
        element = node_following_element(&element->node, &label->node);
    return element;
}

/* For each labelled element in a tree, an array of its labels. */
static GHashTable *index_labels(const struct node *root)
{
    GHashTable *index = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (const struct node *node = root; node; node = node_following(node, root)) {
        struct element *control = node_is_html(node, ATOM_label) ? label_control(as_element(node)) : NULL;
        GPtrArray *labels = control ? g_hash_table_lookup(index, control) : NULL;
        if (control && !labels)
            g_hash_table_insert(index, control, labels = g_ptr_array_new());
        if (labels)
            g_ptr_array_add(labels, as_element(node));
    }
    return index;
}

/* A document's index is kept until something changes, since a test that looks for a label asks every control. */
static GHashTable *ref_label_index(const struct node *root)
{
    struct forms_registry *registry = as_document(root) ? root->document->html : NULL;
    uint64_t version = root->document->tree_version + root->document->attribute_version;
    if (!registry)
        return index_labels(root);
    if (registry->labels_version != version)
        g_clear_pointer(&registry->labels, g_hash_table_unref);
    if (!registry->labels)
        registry->labels = index_labels(root);
    registry->labels_version = version;
    return g_hash_table_ref(registry->labels);
}

void control_collect_labels(const struct element *control, GPtrArray *labels)
{
    /* Without an id, only the labels around it can be its own. */
    const struct node *root = node_root(&control->node);
    if (!control->id_hash) {
        root = &control->node;
        for (const struct node *node = root; node; node = node->parent)
            root = node_is_html(node, ATOM_label) ? node : root;
    }
    /* An upgrade makes an element labelable, and changes neither version. */
    g_autoptr(GHashTable) index = is_form_associated_custom(control) ? index_labels(root) : ref_label_index(root);
    GPtrArray *found = g_hash_table_lookup(index, control);
    if (found)
        g_ptr_array_extend(labels, found, NULL, NULL);
}

/* The registry */

static guint hash_group(gconstpointer key)
{
    const struct radio_group *group = key;
    return g_str_hash(group->name) ^ g_direct_hash(group->scope);
}

static gboolean groups_equal(gconstpointer a, gconstpointer b)
{
    const struct radio_group *first = a, *second = b;
    return first->scope == second->scope && g_str_equal(first->name, second->name);
}

static void free_group(void *group)
{
    g_free(((struct radio_group *)group)->name);
    g_free(group);
}

static void clear_registry(void *data)
{
    struct forms_registry *registry = data;
    registry->document->html = NULL;
    g_hash_table_unref(registry->radio_groups);
    g_hash_table_unref(registry->name_counts);
    g_hash_table_unref(registry->remote_controls);
    g_clear_pointer(&registry->labels, g_hash_table_unref);
}

static struct forms_registry *join_registry(struct control *control)
{
    struct document *document = control->element->node.document;
    if (control->registry)
        return control->registry;
    if (document->html)
        return control->registry = g_rc_box_acquire(document->html);
    control->registry = document->html = g_rc_box_new0(struct forms_registry);
    control->registry->document = document;
    control->registry->remote_controls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    control->registry->name_counts = g_hash_table_new(NULL, NULL);
    control->registry->radio_groups = g_hash_table_new_full(hash_group, groups_equal, free_group, NULL);
    return control->registry;
}

static void count_name(const struct forms_registry *registry, uint32_t hash, int change)
{
    void *key = GUINT_TO_POINTER(hash);
    int count = hash ? GPOINTER_TO_INT(g_hash_table_lookup(registry->name_counts, key)) + change : 0;
    if (count)
        g_hash_table_insert(registry->name_counts, key, GINT_TO_POINTER(count));
    else
        g_hash_table_remove(registry->name_counts, key);
}

static void replace_names(struct control *control, const uint32_t hashes[2])
{
    for (int i = 0; i < 2; i++) {
        count_name(control->registry, control->indexed_names[i], -1);
        count_name(control->registry, control->indexed_names[i] = hashes[i], 1);
    }
}

void form_index_names(struct control *control)
{
    struct str name = element_attr(control->element, ATOM_name);
    join_registry(control);
    replace_names(control, (uint32_t[]){ name.length ? dom_name_hash(name) : 0, control->element->id_hash });
}

bool form_may_have_control_named(const struct element *form, struct str name)
{
    const struct forms_registry *registry = form->node.document->html;
    return registry && g_hash_table_contains(registry->name_counts, GUINT_TO_POINTER(dom_name_hash(name)));
}

static void forget_remote_control(struct control *control)
{
    void *key = GUINT_TO_POINTER(control->remote_key);
    GHashTable *set = g_hash_table_lookup(control->registry->remote_controls, key);
    if (set && g_hash_table_remove(set, control) && !g_hash_table_size(set))
        g_hash_table_remove(control->registry->remote_controls, key);
}

void form_note_remote_control(struct element *element)
{
    struct control *control = control_of(element);
    GHashTable *sets = join_registry(control)->remote_controls;
    forget_remote_control(control);
    control->remote_key = dom_name_hash(element_attr(element, ATOM_form));
    GHashTable *set = g_hash_table_lookup(sets, GUINT_TO_POINTER(control->remote_key));
    if (!set)
        g_hash_table_insert(sets, GUINT_TO_POINTER(control->remote_key), set = g_hash_table_new(NULL, NULL));
    g_hash_table_add(set, control);
}

static void refresh_set(void *remote_key, void *set, void *data)
{
    const struct element *form = data;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, set);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        struct control *control = key;
        bool was_its_own = control_element(control->parser_form) == form ||
                           control_element(control->counting_form) == form ||
                           (control->group && control->group->scope == &form->node);
        if (control->element->name >= ATOM_KNOWN_COUNT)
            continue;
        if (was_its_own || (form->id_hash && str_equal(element_attr(control->element, ATOM_form), element_id(form)))) {
            radio_regroup(control);
            control_refresh(control->element);
        }
    }
}

void form_refresh_remote_controls(struct element *form)
{
    const struct forms_registry *registry = form->node.document->html;
    GHashTable *waiting =
        registry ? g_hash_table_lookup(registry->remote_controls, GUINT_TO_POINTER(form->id_hash)) : NULL;
    /* One that the parser has just made has no controls to lose. */
    if (registry && !(form->flags & ELEMENT_PARSING_CHILDREN))
        g_hash_table_foreach(registry->remote_controls, refresh_set, form);
    else if (waiting)
        refresh_set(NULL, waiting, form);
}

void form_associate_by_parser(struct element *form, struct element *element)
{
    if (element->name >= ATOM_KNOWN_COUNT || !element_is_listed(element) || node_contains(&form->node, &element->node))
        return;
    control_assign(&control_of(element)->parser_form, control_of(form));
    form_note_remote_control(element);
    radio_regroup(control_of(element));
    control_refresh(element);
}

/* Radio groups */

static void refresh_members(const struct radio_group *group)
{
    for (const GList *link = group->members.head; link; link = link->next)
        control_refresh(((struct control *)link->data)->element);
}

/* Each member's state depends on whether any is checked and whether any is required. */
static void update_membership(struct control *input, bool checked, bool required)
{
    struct radio_group *group = input->group;
    struct control *was_checked = group->checked;
    bool was_required = group->required_count;
    group->required_count = group->required_count - input->requires_group + required;
    input->requires_group = required;
    if (checked && was_checked && was_checked != input)
        element_set_state(was_checked->element, ELEMENT_CHECKED, false);
    if (checked || was_checked == input)
        group->checked = checked ? input : NULL;
    if (!was_checked != !group->checked || was_required != (group->required_count > 0))
        refresh_members(group);
}

void radio_update_group(struct control *input)
{
    if (input->group)
        update_membership(input, input->element->state & ELEMENT_CHECKED,
                          element_has_attr(input->element, ATOM_required));
}

static void leave_group(struct control *input)
{
    struct radio_group *group = input->group;
    if (!group)
        return;
    g_queue_unlink(&group->members, &input->group_link);
    /* While a tree is being freed, its other members can't be looked at. */
    if (input->element) {
        update_membership(input, false, false);
    } else {
        group->required_count -= input->requires_group;
        group->checked = group->checked == input ? NULL : group->checked;
    }
    input->group = NULL;
    if (!group->members.length)
        g_hash_table_remove(input->registry->radio_groups, group);
}

void form_leave_registry(struct control *control)
{
    leave_group(control);
    if (!control->registry)
        return;
    replace_names(control, (uint32_t[2]){ 0 });
    forget_remote_control(control);
    g_rc_box_release_full(g_steal_pointer(&control->registry), clear_registry);
}

/* Departs: as in Chromium, radio buttons that have no form and are not connected form no group. */
static const void *group_scope(const struct element *radio)
{
    const struct element *form = form_owner(radio);
    return form ? &form->node : node_is_connected(&radio->node) ? node_root(&radio->node) : NULL;
}

void radio_regroup(struct control *input)
{
    struct str name = input->type == FORM_CONTROL_RADIO ? element_attr(input->element, ATOM_name) : STR_NULL;
    struct radio_group key = { .scope = name.length ? group_scope(input->element) : NULL, .name = (char *)name.data };
    if (input->group && key.scope && groups_equal(input->group, &key))
        return;
    leave_group(input);
    if (!key.scope)
        return;
    GHashTable *groups = join_registry(input)->radio_groups;
    if (!(input->group = g_hash_table_lookup(groups, &key))) {
        key.name = str_dup(name);
        input->group = g_memdup2(&key, sizeof key);
        g_hash_table_add(groups, input->group);
    }
    input->group_link.data = input;
    g_queue_push_tail_link(&input->group->members, &input->group_link);
    radio_update_group(input);
}

struct element *radio_group_checked(struct element *radio)
{
    const struct radio_group *group = control_of(radio)->group;
    return group ? control_element(group->checked) : radio->state & ELEMENT_CHECKED ? radio : NULL;
}

bool radio_group_is_required(struct element *radio)
{
    const struct radio_group *group = control_of(radio)->group;
    return group ? group->required_count > 0 : element_has_attr(radio, ATOM_required);
}

GPtrArray *radio_group_members(struct element *radio)
{
    const struct radio_group *group = control_of(radio)->group;
    const struct node *root = group ? node_root(&radio->node) : &radio->node;
    GPtrArray *members = g_ptr_array_new();
    for (const struct node *node = root; node; node = node_following(node, root)) {
        if (node_is_html(node, ATOM_input) && control_of(as_element(node))->group == group)
            g_ptr_array_add(members, as_element(node));
    }
    return members;
}
