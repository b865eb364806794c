/* Keeps controls' state and state bits true to the tree. */
#include "tab/html/forms/form.h"
#include "tab/html/forms/select.h"
#include "tab/html/forms/validity.h"
#include "tab/html/forms/value.h"

enum {
    REFRESHED_STATES = ELEMENT_INDETERMINATE | ELEMENT_DEFAULT | ELEMENT_DISABLED | ELEMENT_ENABLED | ELEMENT_REQUIRED |
                       ELEMENT_OPTIONAL | ELEMENT_READ_WRITE | ELEMENT_PLACEHOLDER_SHOWN | ELEMENT_VALID |
                       ELEMENT_INVALID | ELEMENT_IN_RANGE | ELEMENT_OUT_OF_RANGE,
};

void control_assign(struct control **slot, struct control *control)
{
    if (control)
        g_rc_box_acquire(control);
    if (*slot)
        g_rc_box_release(*slot);
    *slot = control;
}

static void free_control(struct element_data *data)
{
    struct control *control = (struct control *)data;
    control->element = NULL;
    form_leave_registry(control);
    struct control **counters[] = { &control->counting_form, &control->counting_fieldset };
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        if (*counters[i])
            (*counters[i])->invalid_count--;
        control_assign(counters[i], NULL);
    }
    control_assign(&control->selected, NULL);
    control_assign(&control->parser_form, NULL);
    if (control->value)
        g_string_free(control->value, true);
    g_free(control->typed);
    g_free(control->custom_error);
    g_free(control->default_value);
    g_rc_box_release(control);
}

struct control *control_existing(const struct element *element)
{
    return element->data && element->data->free == free_control ? (struct control *)element->data : NULL;
}

struct control *control_of(struct element *element)
{
    if (element->data)
        return (struct control *)element->data;
    struct control *control = g_rc_box_new0(struct control);
    control->data.free = free_control;
    control->element = element;
    element->data = &control->data;
    if (element->name == ATOM_input || element->name == ATOM_textarea) {
        control->type = element->name == ATOM_input ? FORM_CONTROL_TEXT : FORM_CONTROL_TEXTAREA;
        control->value = g_string_new(NULL);
    }
    return control;
}

static bool can_be_disabled(const struct element *element)
{
    if (element_is_html(element, ATOM_option) || element_is_html(element, ATOM_optgroup))
        return true;
    return element_is_listed(element) && element->name != ATOM_output && element->name != ATOM_object;
}

static bool is_first_legend(const struct node *node)
{
    if (!node_is_html(node, ATOM_legend))
        return false;
    while ((node = node->previous) && !node_is_html(node, ATOM_legend))
        ;
    return !node;
}

bool control_is_disabled(const struct element *element)
{
    if (!can_be_disabled(element))
        return false;
    if (element_has_attr(element, ATOM_disabled))
        return true;
    const struct node *node = &element->node;
    if (!element_is_listed(element))
        return node_is_html(node->parent, ATOM_optgroup) && element_has_attr(as_element(node->parent), ATOM_disabled);
    for (; node->parent; node = node->parent) {
        if (node_is_html(node->parent, ATOM_fieldset) && element_has_attr(as_element(node->parent), ATOM_disabled) &&
            !is_first_legend(node))
            return true;
    }
    return false;
}

bool control_is_mutable(const struct element *element)
{
    bool is_read_only = control_traits(element) & TRAIT_READONLY && element_has_attr(element, ATOM_readonly);
    return !is_read_only && !control_is_disabled(element);
}

bool control_is_required(const struct element *element)
{
    return control_traits(element) & TRAIT_REQUIRED && element_has_attr(element, ATOM_required);
}

bool control_is_submit_button(const struct element *element)
{
    enum form_control_type type = form_control_type(element);
    if (type != FORM_CONTROL_BUTTON)
        return type == FORM_CONTROL_SUBMIT || type == FORM_CONTROL_IMAGE;
    struct str keyword = element_attr(element, ATOM_type);
    if (str_is_nocase(keyword, "submit"))
        return true;
    return !str_is_nocase(keyword, "reset") && !str_is_nocase(keyword, "button") &&
           !element_has_attr(element, ATOM_command) && !element_has_attr(element, ATOM_commandfor);
}

bool control_is_reset_button(const struct element *element)
{
    enum form_control_type type = form_control_type(element);
    return type == FORM_CONTROL_RESET ||
           (type == FORM_CONTROL_BUTTON && str_is_nocase(element_attr(element, ATOM_type), "reset"));
}

/* State bits */

static uint32_t input_states(struct element *element)
{
    const struct control *control = control_of(element);
    unsigned traits = control_traits(element);
    uint32_t states = 0;
    if (traits & TRAIT_READONLY && control_is_mutable(element))
        states |= ELEMENT_READ_WRITE;
    if (traits & TRAIT_PLACEHOLDER && !control_edited_text(element).length &&
        element_has_attr(element, ATOM_placeholder))
        states |= ELEMENT_PLACEHOLDER_SHOWN;
    if (traits & TRAIT_CHECKABLE && element_has_attr(element, ATOM_checked))
        states |= ELEMENT_DEFAULT;
    if (control->type == FORM_CONTROL_RADIO ? !radio_group_checked(element)
                                            : traits & TRAIT_CHECKABLE && control->is_indeterminate)
        states |= ELEMENT_INDETERMINATE;
    return states;
}

static uint32_t validity_states(struct element *element)
{
    if (element->name == ATOM_form || element->name == ATOM_fieldset)
        return control_of(element)->invalid_count ? ELEMENT_INVALID : ELEMENT_VALID;
    if (!control_will_validate(element))
        return 0;
    unsigned faults = control_validity(element);
    uint32_t states = faults ? ELEMENT_INVALID : ELEMENT_VALID;
    if (control_has_range_limits(element))
        states |=
            faults & (VALIDITY_RANGE_UNDERFLOW | VALIDITY_RANGE_OVERFLOW) ? ELEMENT_OUT_OF_RANGE : ELEMENT_IN_RANGE;
    return states;
}

/* Missing: a form's default button does not match :default. */
static uint32_t current_states(struct element *element)
{
    uint32_t states = validity_states(element);
    if (can_be_disabled(element))
        states |= control_is_disabled(element) ? ELEMENT_DISABLED : ELEMENT_ENABLED;
    if (element->name == ATOM_input || element->name == ATOM_textarea)
        states |= input_states(element);
    if (element->name == ATOM_input || element->name == ATOM_textarea || element->name == ATOM_select)
        states |= control_is_required(element) ? ELEMENT_REQUIRED : ELEMENT_OPTIONAL;
    if (element->name == ATOM_option && element_has_attr(element, ATOM_selected))
        states |= ELEMENT_DEFAULT;
    if (element->name == ATOM_progress && !element_has_attr(element, ATOM_value))
        states |= ELEMENT_INDETERMINATE;
    return states;
}

/* True if that changed whether the counter is invalid. */
static bool add_to_count(struct control *counter, int change)
{
    if (!control_element(counter))
        return false;
    counter->invalid_count += change;
    element_replace_state(counter->element, ELEMENT_VALID | ELEMENT_INVALID, validity_states(counter->element));
    return counter->invalid_count == (change > 0);
}

/* Moves one count, and passes each change of a fieldset's validity on to the fieldset around it. */
static void count_in(struct control **slot, struct element *container)
{
    struct control *old = *slot, *new = container ? control_of(container) : NULL;
    if (old == new)
        return;
    while (add_to_count(old, -1) && old->counting_fieldset) {
        struct control *outer = old->counting_fieldset;
        bool is_alive = outer->element;
        control_assign(&old->counting_fieldset, NULL);
        old = is_alive ? outer : NULL;
    }
    control_assign(slot, new);
    while (add_to_count(new, 1) && new->element->name == ATOM_fieldset) {
        struct element *outer = node_closest_html(new->element->node.parent, ATOM_fieldset);
        control_assign(&new->counting_fieldset, outer ? control_of(outer) : NULL);
        new = new->counting_fieldset;
    }
}

void control_refresh(struct element *element)
{
    uint32_t states = current_states(element);
    bool is_counted = (states | element->state) & ELEMENT_INVALID && element->name != ATOM_form;
    element_replace_state(element, REFRESHED_STATES, states);
    if (!is_counted)
        return;
    struct control *control = control_of(element);
    bool is_invalid = states & ELEMENT_INVALID;
    count_in(&control->counting_fieldset, is_invalid ? node_closest_html(element->node.parent, ATOM_fieldset) : NULL);
    count_in(&control->counting_form, is_invalid && element->name != ATOM_fieldset ? form_owner(element) : NULL);
}

void control_changed(struct element *element)
{
    control_refresh(element);
    element_notify_state(element);
}

void control_set_checkedness(struct element *input, bool checked)
{
    radio_regroup(control_of(input));
    element_set_state(input, ELEMENT_CHECKED, checked);
    radio_update_group(control_of(input));
    control_refresh(input);
}

void control_set_checked(struct element *input, bool checked)
{
    control_of(input)->has_dirty_checkedness = true;
    control_set_checkedness(input, checked);
}

void control_reset(struct element *element)
{
    element_set_state(element, ELEMENT_USER_INTERACTED, false);
    if (element->name == ATOM_select)
        select_reset(element);
    if (element->name == ATOM_input || element->name == ATOM_textarea)
        control_reset_value(element);
    if (element->name == ATOM_input) {
        control_of(element)->has_dirty_checkedness = false;
        control_set_checkedness(element, element_has_attr(element, ATOM_checked));
    }
}

/* Observing the tree */

static bool has_control_states(const struct element *element)
{
    if (!element || element->ns != ATOM_NS_HTML || element->name >= ATOM_KNOWN_COUNT)
        return false;
    atom name = element->name;
    return name == ATOM_form || name == ATOM_progress || name == ATOM_output || can_be_disabled(element);
}

static void on_created(void *data, struct element *element)
{
    if (has_control_states(element)) {
        if (element_is_listed(element))
            control_of(element);
        control_refresh(element);
    }
}

static void on_moved(void *data, struct element *element)
{
    if (!has_control_states(element))
        return;
    if (element->name == ATOM_input)
        radio_regroup(control_of(element));
    if (element->name == ATOM_option)
        select_take_option(element);
    if (element->name == ATOM_form)
        form_refresh_remote_controls(element);
    control_refresh(element);
}

/* In a tree that is not connected, only what moves by itself or in an <optgroup> is looked at: walking every subtree
 * would make a tree that is built from its leaves up cost quadratic time. The rest catch up when they are connected. */
static void on_inserted(void *data, struct node *node)
{
    if (node_is_connected(node))
        return;
    on_moved(data, as_element(node));
    for (struct node *child = node_is_html(node, ATOM_optgroup) ? node->first_child : NULL; child; child = child->next)
        on_moved(data, as_element(child));
}

static void on_removed(void *data, struct node *node, struct node *old_parent)
{
    struct control *control = node_is_element(node) ? control_existing(as_element(node)) : NULL;
    if (control)
        control_assign(&control->parser_form, NULL);
    if (node_is_connected(old_parent) || !node_is_element(old_parent))
        return;
    for (struct node *at = node; at; at = node_following(at, node))
        on_moved(data, as_element(at));
}

static void content_changed(struct node *parent)
{
    if (node_is_html(parent, ATOM_textarea))
        control_update_value(as_element(parent));
    else if (node_is_html(parent, ATOM_select))
        select_settle(as_element(parent));
    else if (node_is_html(parent, ATOM_option) || node_is_html(parent, ATOM_optgroup))
        select_settle(option_select(as_element(parent)));
}

static void on_children_changed(void *data, const struct child_change *change)
{
    content_changed(change->parent);
}

static void on_text_changed(void *data, struct node *node, struct str old_data)
{
    content_changed(node->parent);
}

static void input_attribute_changed(struct element *input, atom name)
{
    struct control *control = control_of(input);
    if (name == ATOM_type)
        input_update_type(input);
    if (name == ATOM_value || name == ATOM_min || name == ATOM_max || name == ATOM_step || name == ATOM_multiple)
        control_update_value(input);
    if (name == ATOM_type || name == ATOM_name || name == ATOM_form)
        radio_regroup(control);
    if (name == ATOM_required)
        radio_update_group(control);
    if (name == ATOM_checked && !control->has_dirty_checkedness)
        control_set_checkedness(input, element_has_attr(input, ATOM_checked));
}

/* A custom element may yet turn out to belong to a form. */
static bool may_be_listed(const struct element *element)
{
    return element->ns == ATOM_NS_HTML && (element->name >= ATOM_KNOWN_COUNT || element_is_listed(element));
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    struct element *element = change->element;
    atom name = change->name;
    if (name == ATOM_id && element_is_html(element, ATOM_form) && node_is_connected(&element->node))
        form_refresh_remote_controls(element);
    if ((name == ATOM_name || (name == ATOM_id && element_is_listed(element))) && may_be_listed(element))
        form_index_names(control_of(element));
    if (name == ATOM_form && may_be_listed(element))
        form_note_remote_control(element);
    if (change->ns || name == ATOM_class || name == ATOM_style || name == ATOM_id || !has_control_states(element))
        return;

    if (element->name == ATOM_input)
        input_attribute_changed(element, name);
    else if (element->name == ATOM_select || element->name == ATOM_option || element->name == ATOM_optgroup)
        select_attribute_changed(element, name);
    control_refresh(element);
    if (name != ATOM_disabled || (element->name != ATOM_fieldset && element->name != ATOM_optgroup))
        return;
    for (struct element *at = element; (at = node_following_element(&at->node, &element->node));) {
        if (has_control_states(at))
            control_refresh(at);
    }
}

static void on_cloned(void *data, const struct element *source, struct element *copy)
{
    const struct control *original = control_existing(source);
    if (!original || !original->value)
        return;
    if (original->has_dirty_value && original->type != FORM_CONTROL_FILE)
        control_set_value(copy, str_from_gstring(original->value));
    control_of(copy)->is_indeterminate = original->is_indeterminate;
    control_of(copy)->has_dirty_checkedness = original->has_dirty_checkedness;
    control_set_checkedness(copy, source->state & ELEMENT_CHECKED);
}

static void on_adopted(void *data, struct node *node, struct document *old_document)
{
    struct control *control = node_is_element(node) ? control_existing(as_element(node)) : NULL;
    if (!control || !control->registry)
        return;
    form_leave_registry(control);
    form_index_names(control);
    if (control->parser_form || element_has_attr(control->element, ATOM_form))
        form_note_remote_control(control->element);
    radio_regroup(control);
}

void forms_observe_document(struct document *document)
{
    static const struct dom_observer observer = {
        .inherited = true,
        .created = on_created,
        .inserted = on_inserted,
        .removed = on_removed,
        .connected = on_moved,
        .disconnected = on_moved,
        .children_changed = on_children_changed,
        .text_changed = on_text_changed,
        .attribute_changed = on_attribute_changed,
        .cloned = on_cloned,
        .adopted = on_adopted,
    };
    document_add_observer(document, &observer, NULL);
}
