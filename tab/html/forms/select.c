/* https://html.spec.whatwg.org/multipage/form-elements.html#the-select-element */
#include "tab/html/forms/select.h"

static bool hides_options(const struct node *node)
{
    return node_is_html(node, ATOM_option) || node_is_html(node, ATOM_select) || node_is_html(node, ATOM_datalist) ||
           node_is_html(node, ATOM_hr);
}

struct element *option_select(const struct element *option)
{
    const struct node *node = option->node.parent;
    while (node && !hides_options(node))
        node = node->parent;
    return node_is_html(node, ATOM_select) ? as_element(node) : NULL;
}

struct element *select_next_option(const struct element *select, const struct element *option)
{
    const struct node *root = &select->node;
    const struct node *node = option ? node_following_skip_children(&option->node, root) : root->first_child;
    while (node && !node_is_html(node, ATOM_option))
        node = hides_options(node) ? node_following_skip_children(node, root) : node_following(node, root);
    return as_element(node);
}

void option_text(const struct element *option, GString *out)
{
    g_autoptr(GString) raw = g_string_new(NULL);
    for (const struct node *node = &option->node; node;) {
        if (node_is_text(node))
            str_append(raw, node_data(node));
        bool is_script = node_is_element(node) && as_element(node)->name == ATOM_script;
        node = is_script ? node_following_skip_children(node, &option->node) : node_following(node, &option->node);
    }
    size_t start = out->len;
    for (struct str rest = str_from_gstring(raw), word; str_next_token(&rest, &word);) {
        if (out->len > start)
            g_string_append_c(out, ' ');
        str_append(out, word);
    }
}

void option_label(const struct element *option, GString *out)
{
    if (element_attr(option, ATOM_label).length)
        str_append(out, element_attr(option, ATOM_label));
    else
        option_text(option, out);
}

void option_value(const struct element *option, GString *out)
{
    if (element_has_attr(option, ATOM_value))
        str_append(out, element_attr(option, ATOM_value));
    else
        option_text(option, out);
}

int32_t option_index(const struct element *option)
{
    const struct element *select = option_select(option);
    int32_t index = 0;
    for (const struct element *at = NULL; select && (at = select_next_option(select, at)) && at != option;)
        index++;
    return index;
}

static bool is_multiple(const struct element *select)
{
    return element_has_attr(select, ATOM_multiple);
}

static struct element *last_selected(struct element *select)
{
    struct element *option = control_element(control_of(select)->selected);
    return option && option->state & ELEMENT_CHECKED && option_select(option) == select ? option : NULL;
}

struct element *select_selected_option(struct element *select)
{
    struct control *control = control_of(select);
    if (!is_multiple(select))
        return last_selected(select);
    struct element *option = NULL;
    while (!control->lacks_selected_option && (option = select_next_option(select, option)) &&
           !(option->state & ELEMENT_CHECKED))
        ;
    control->lacks_selected_option = !option;
    return option;
}

static void set_selectedness(struct element *select, struct element *option, bool selected)
{
    if (select && selected) {
        struct element *previous = is_multiple(select) ? NULL : last_selected(select);
        control_of(select)->lacks_selected_option = false;
        if (previous && previous != option)
            element_set_state(previous, ELEMENT_CHECKED, false);
        control_assign(&control_of(select)->selected, control_of(option));
    }
    element_set_state(option, ELEMENT_CHECKED, selected);
}

void select_settle(struct element *select)
{
    if (!select)
        return;
    struct control *control = control_of(select);
    if (form_control_type(select) == FORM_CONTROL_DROP_DOWN && !last_selected(select) &&
        !control->lacks_enabled_option) {
        struct element *option = NULL;
        while ((option = select_next_option(select, option)) && control_is_disabled(option))
            ;
        control->lacks_enabled_option = !option;
        if (option)
            set_selectedness(select, option, true);
    }
    control_changed(select);
}

void select_take_option(struct element *option)
{
    struct element *select = option_select(option);
    if (select && !control_is_disabled(option))
        control_of(select)->lacks_enabled_option = false;
    if (select && option->state & ELEMENT_CHECKED)
        set_selectedness(select, option, true);
    /* Its parent's change of children settles the others. */
    if (select && option->node.parent != &select->node && !node_is_html(option->node.parent, ATOM_optgroup))
        select_settle(select);
}

/* Copies the chosen option's content into the <selectedcontent> of a customised select's button. */
static void update_selected_content(struct element *select)
{
    struct element *button = select ? node_first_element(&select->node) : NULL, *target = button;
    if (!element_is_html(button, ATOM_button) || is_multiple(select))
        return;
    while (target && !element_is_html(target, ATOM_selectedcontent))
        target = node_following_element(&target->node, &button->node);
    struct element *option = select_selected_option(select);
    if (!target || (option && node_contains(&button->node, &option->node)))
        return;
    g_autoptr(node_t) copies = &fragment_new(select->node.document)->node;
    for (const struct node *child = option ? option->node.first_child : NULL; child; child = child->next) {
        g_autoptr(node_t) copy = node_clone(child, select->node.document, true);
        node_insert(copies, copy, NULL);
    }
    node_replace_all(&target->node, copies);
}

void option_finish_parsing(struct element *option)
{
    if (option->state & ELEMENT_CHECKED)
        update_selected_content(option_select(option));
}

void option_set_selected(struct element *option, bool selected)
{
    struct element *select = option_select(option);
    control_of(option)->has_dirty_checkedness = true;
    set_selectedness(select, option, selected);
    select_settle(select);
    update_selected_content(select);
}

void select_choose(struct element *select, struct element *option)
{
    for (struct element *at = NULL; (at = select_next_option(select, at));)
        set_selectedness(select, at, at == option);
    if (option)
        control_of(option)->has_dirty_checkedness = true;
    control_changed(select);
    update_selected_content(select);
}

void select_reset(struct element *select)
{
    for (struct element *option = NULL; (option = select_next_option(select, option));) {
        if (control_existing(option))
            control_of(option)->has_dirty_checkedness = false;
        set_selectedness(select, option, element_has_attr(option, ATOM_selected));
    }
    select_settle(select);
}

/* Without `multiple`, the first of those that were selected stays so. */
static void keep_one_selected(struct element *select)
{
    bool has_one = false;
    for (struct element *option = NULL; (option = select_next_option(select, option));) {
        bool is_kept = !has_one && option->state & ELEMENT_CHECKED;
        set_selectedness(select, option, is_kept);
        has_one |= is_kept;
    }
}

void select_attribute_changed(struct element *element, atom name)
{
    if (element->name == ATOM_select) {
        if (name == ATOM_multiple && !is_multiple(element))
            keep_one_selected(element);
        if (name == ATOM_multiple || name == ATOM_size)
            select_settle(element);
        return;
    }
    const struct control *control = control_existing(element);
    struct element *select = option_select(element);
    if (select && name == ATOM_disabled)
        control_of(select)->lacks_enabled_option = false;
    if (element->name == ATOM_optgroup)
        return;
    if (name == ATOM_selected && !(control && control->has_dirty_checkedness))
        set_selectedness(select, element, element_has_attr(element, ATOM_selected));
    if (name == ATOM_selected || name == ATOM_label || name == ATOM_value)
        select_settle(select);
}

bool select_lacks_value(struct element *select)
{
    const struct element *option = last_selected(select);
    if (!option)
        return !select_selected_option(select);
    if (form_control_type(select) != FORM_CONTROL_DROP_DOWN || option->node.parent != &select->node ||
        option != select_next_option(select, NULL))
        return false;
    g_autoptr(GString) value = g_string_new(NULL);
    option_value(option, value);
    return value->len == 0;
}
