#include "tab/dom/internal.h"
#include "tab/dom/names.h"

uint32_t dom_name_hash(struct str name)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < name.length; i++) {
        unsigned char c = (unsigned char)name.data[i];
        hash = (hash ^ (c >= 'A' && c <= 'Z' ? c | 0x20U : c)) * 16777619U;
    }
    return hash ? hash : 1;
}

atom qualify_name(atom prefix, atom name)
{
    if (!prefix)
        return name;
    g_autofree char *text = g_strconcat(atom_text(prefix), ":", atom_text(name), NULL);
    return atom_from(text);
}

struct element *element_new_full(struct document *document, atom ns, atom prefix, atom name, atom is)
{
    struct element *element = node_new(document, NODE_ELEMENT, sizeof *element);
    element->ns = ns;
    element->prefix = prefix;
    element->name = name;
    if (is)
        node_ensure_rare(&element->node)->is = is;
    if (ns == ATOM_NS_HTML && (is || is_valid_custom_element_name(atom_str(name))))
        element->state = ELEMENT_UNDEFINED;
    NOTIFY(document, created, element);
    return element;
}

struct element *element_new(struct document *document, atom ns, atom name)
{
    return element_new_full(document, ns, ATOM_NULL, name, ATOM_NULL);
}

static struct str copy_value(struct str value)
{
    return value.length ? (struct str){ str_dup(value), value.length } : STR("");
}

static void free_value(struct str value)
{
    if (value.length)
        g_free((char *)value.data);
}

void element_fini(struct element *element)
{
    if (element->data)
        element->data->free(element->data);
    for (uint32_t i = 0; i < element->attribute_count; i++)
        free_value(element->attributes[i].value);
    g_free(element->attributes);
    g_free(element->classes);
}

static void index_classes(struct element *element, struct str value)
{
    uint32_t count = 0;
    for (struct str rest = value, token; str_next_token(&rest, &token);)
        count++;
    if (count != element->class_count)
        element->classes = g_renew(struct class_name, element->classes, count);
    element->class_count = count;
    struct class_name *next = element->classes;
    for (struct str rest = value, token; str_next_token(&rest, &token);)
        *next++ = (struct class_name){ token.data, (uint32_t)token.length, dom_name_hash(token) };
}

/* What the DOM itself derives from attributes that have no namespace. */
static void apply_attribute(struct element *element, atom name, struct str value)
{
    struct node *node = &element->node;
    if (name == ATOM_class) {
        index_classes(element, value);
    } else if (name == ATOM_id) {
        element->id_hash = value.length ? dom_name_hash(value) : 0;
        if (element->id_hash)
            id_map_add(id_map_of(node), element);
    } else if (name == ATOM_style) {
        element->flags &= ~ELEMENT_STYLE_ATTRIBUTE_STALE;
    } else if (name == ATOM_slot && node->parent && node_shadow_root(node->parent)) {
        slots_assign_node(node);
    } else if (name == ATOM_name && element_is_html(element, ATOM_slot) && node->flags & NODE_IN_SHADOW_TREE) {
        slots_assign_all(node_containing_shadow_root(node));
    } else if (name == ATOM_href && element_is_html(element, ATOM_base)) {
        document_forget_base_url(node->document);
    }
}

void element_init_attributes(struct element *element, const struct attribute *attributes, size_t count)
{
    g_assert(element->attribute_count == 0);
    if (count == 0)
        return;
    element->attributes = g_renew(struct attribute, element->attributes, count);
    element->attribute_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        struct attribute *attribute = &element->attributes[i];
        *attribute = attributes[i];
        attribute->value = copy_value(attribute->value);
        if (!attribute->qualified_name)
            attribute->qualified_name = qualify_name(attribute->prefix, attribute->name);
    }
    element->node.document->attribute_version++;
    for (size_t i = 0; i < count; i++) {
        if (!attributes[i].ns)
            apply_attribute(element, attributes[i].name, element->attributes[i].value);
    }
    for (size_t i = 0; i < count; i++) {
        atom ns = attributes[i].ns, name = attributes[i].name;
        const struct attribute *at = i < element->attribute_count ? &element->attributes[i] : NULL;
        bool has_moved = !at || at->ns != ns || at->name != name; /* an observer may set attributes of its own */
        struct attribute_change change = { element, ns, name, STR_NULL,
                                           has_moved ? element_attr_ns(element, ns, name) : at->value };
        NOTIFY(element->node.document, attribute_changed, &change);
    }
}

static struct attribute *add_attribute(struct element *element, atom ns, atom prefix, atom name)
{
    element->attributes = g_renew(struct attribute, element->attributes, element->attribute_count + 1);
    struct attribute *attribute = &element->attributes[element->attribute_count++];
    *attribute = (struct attribute){ name, ns, prefix, qualify_name(prefix, name), STR_NULL };
    return attribute;
}

static void drop_attribute(struct element *element, struct attribute *attribute)
{
    attr_detach(element, attribute);
    const struct attribute *end = element->attributes + --element->attribute_count;
    memmove(attribute, attribute + 1, (size_t)(end - attribute) * sizeof *attribute);
}

/* Completes `change`, whose `old_value` the caller must free. False if there was nothing to remove. */
static bool store_attribute(struct attribute_change *change, atom prefix)
{
    struct element *element = change->element;
    struct attribute *attribute = (struct attribute *)element_find_attribute(element, change->ns, change->name);
    if (!attribute && !change->value.data)
        return false;
    if (!attribute)
        attribute = add_attribute(element, change->ns, prefix, change->name);
    else if (change->name == ATOM_id && !change->ns && element->id_hash)
        id_map_remove(id_map_of(&element->node), element);
    change->old_value = attribute->value;
    if (change->value.data)
        change->value = attribute->value = copy_value(change->value);
    else
        drop_attribute(element, attribute);
    element->node.document->attribute_version++;
    if (!change->ns)
        apply_attribute(element, change->name, change->value);
    return true;
}

void element_set_attr_ns(struct element *element, atom ns, atom prefix, atom name, struct str value)
{
    struct attribute_change change = { element, ns, name, STR_NULL, value };
    if (store_attribute(&change, prefix))
        NOTIFY(element->node.document, attribute_changed, &change);
    free_value(change.old_value);
}

void element_set_attr_quietly(struct element *element, atom name, struct str value)
{
    struct attribute_change change = { element, ATOM_NULL, name, STR_NULL, value };
    store_attribute(&change, ATOM_NULL);
    free_value(change.old_value);
}

void element_set_attr(struct element *element, atom name, struct str value)
{
    element_set_attr_ns(element, ATOM_NULL, ATOM_NULL, name, value);
}

void element_remove_attr(struct element *element, atom name)
{
    element_set_attr(element, name, STR_NULL);
}

void element_toggle_attr(struct element *element, atom name, bool present)
{
    element_set_attr(element, name, present ? STR("") : STR_NULL);
}

void element_sync_attributes(const struct element *element)
{
    if (!(element->flags & ELEMENT_STYLE_ATTRIBUTE_STALE))
        return;
    struct element *stale = (struct element *)element;
    stale->flags &= ~ELEMENT_STYLE_ATTRIBUTE_STALE;
    NOTIFY(element->node.document, sync_style_attribute, stale);
}

const struct attribute *element_find_qualified(const struct element *element, atom qualified_name)
{
    if (qualified_name == ATOM_style)
        element_sync_attributes(element);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        if (element->attributes[i].qualified_name == qualified_name)
            return &element->attributes[i];
    }
    return NULL;
}

static bool names_match(const struct element *element, struct str a, struct str b)
{
    return str_equal(a, b) || (element->node.document->quirks_mode == QUIRKS_FULL && str_equal_nocase(a, b));
}

bool element_has_class(const struct element *element, struct str name, uint32_t hash)
{
    for (uint32_t i = 0; i < element->class_count; i++) {
        if (element->classes[i].hash == hash && names_match(element, class_name_str(&element->classes[i]), name))
            return true;
    }
    return false;
}

bool element_has_id(const struct element *element, struct str id, uint32_t hash)
{
    return element->id_hash == hash && names_match(element, element_id(element), id);
}

void element_replace_state(struct element *element, uint32_t mask, uint32_t states)
{
    uint32_t changed = (element->state ^ states) & mask;
    if (!changed)
        return;
    element->state ^= changed;
    NOTIFY(element->node.document, state_changed, element, changed);
}

void element_set_state(struct element *element, uint32_t states, bool on)
{
    element_replace_state(element, states, on ? states : 0);
}

bool element_has_custom_state(const struct element *element, struct str name)
{
    const GPtrArray *states = element->node.rare ? element->node.rare->custom_states : NULL;
    for (guint i = 0; states && i < states->len; i++) {
        if (str_is(name, states->pdata[i]))
            return true;
    }
    return false;
}

void element_set_custom_states(struct element *element, GPtrArray *states)
{
    struct node_rare *rare = node_ensure_rare(&element->node);
    g_clear_pointer(&rare->custom_states, g_ptr_array_unref);
    rare->custom_states = states;
    element_notify_state(element);
}

void element_notify_state(struct element *element)
{
    NOTIFY(element->node.document, state_changed, element, 0);
}

atom element_qualified_name(const struct element *element)
{
    return qualify_name(element->prefix, element->name);
}

struct fragment *element_template_content(const struct element *element)
{
    if (!element_is_html(element, ATOM_template))
        return NULL;
    struct node_rare *rare = node_ensure_rare((struct node *)element);
    if (!rare->template_content) {
        rare->template_content = fragment_new(document_inert(element->node.document));
        rare->template_content->host = (struct element *)element;
    }
    return rare->template_content;
}
