/* What the mouse and the keys do to controls. A drop-down has no pop-up: the keys change its choice. */
#include "tab/html/forms/form.h"
#include "tab/html/forms/select.h"
#include "tab/html/forms/value.h"
#include "tab/layout/box.h"
#include "tab/trace/clock.h"
#include "tab/web/input/private.h"
#include "tab/web/net/blob.h"

enum { THUMB_WIDTH_PX = 16, TYPE_AHEAD_PAUSE_US = G_USEC_PER_SEC };

void input_choose_files(struct element *file_input, struct file_list *files)
{
    input_assign_files(file_input, files);
    control_fire_changes(file_input);
}

static void choose_option(struct element *select, struct element *option)
{
    if (!option || (form_control_is_checked(option) && !element_has_attr(select, ATOM_multiple)))
        return;
    select_choose(select, option);
    control_fire_changes(select);
}

static void press_option(struct element *option, unsigned modifiers)
{
    struct element *select = option ? option_select(option) : NULL;
    if (!select || control_is_disabled(option))
        return;
    if (!(modifiers & (MODIFIER_CONTROL | MODIFIER_META)) || !element_has_attr(select, ATOM_multiple)) {
        choose_option(select, option);
        return;
    }
    option_set_selected(option, !form_control_is_checked(option));
    control_fire_changes(select);
}

/* Like typing, it fires "input" at once and leaves "change" to edit_commit(). */
static void set_number_by_user(struct element *input, double number, int32_t steps)
{
    g_autoptr(node_t) guard = node_ref(&input->node);
    g_autofree char *before = str_dup(form_control_value(input));
    edit_begin(window_showing(guard), input);
    if (steps)
        input_step(input, steps);
    else
        input_set_number(input, number);
    if (!str_is(form_control_value(input), before))
        js_fire_at_node(guard, ATOM_input, EVENT_BUBBLES | EVENT_COMPOSED);
}

static void slide(const struct pointer *pointer, struct element *input)
{
    window_update_layout(pointer->window);
    if (!input->node.box)
        return;
    struct rect bounds = box_bounding_client_rect(input->node.box);
    struct numeric_range range = input_range(input);
    double share = (pointer->x - bounds.x - THUMB_WIDTH_PX / 2.0) / MAX(bounds.width - THUMB_WIDTH_PX, 1);
    set_number_by_user(input, range.minimum + share * (range.maximum - range.minimum), 0);
}

void widget_press(const struct pointer *pointer)
{
    struct element *target = pointer->target;
    if (element_is_text_field(target))
        field_place_caret(pointer, target, pointer->input->modifiers & MODIFIER_SHIFT);
    else if (form_control_type(target) == FORM_CONTROL_RANGE)
        slide(pointer, target);
    else if (element_editing_host(target))
        rich_text_place_caret(pointer, element_editing_host(target));
    else
        press_option(node_closest_html(&target->node, ATOM_option), pointer->input->modifiers);
}

void widget_drag(const struct pointer *pointer, struct element *pressed)
{
    if (!(pressed->state & ELEMENT_FOCUS))
        return;
    if (element_is_text_field(pressed))
        field_place_caret(pointer, pressed, true);
    else if (form_control_type(pressed) == FORM_CONTROL_RANGE)
        slide(pointer, pressed);
}

void widget_release(struct element *pressed)
{
    if (form_control_type(pressed) == FORM_CONTROL_RANGE && window_showing(&pressed->node))
        edit_commit(window_showing(&pressed->node), pressed);
}

/* Keys */

/* The enabled option before or after the chosen one, or the first or last of all. */
static struct element *option_towards(struct element *select, bool backwards, bool goes_far)
{
    struct element *current = select_selected_option(select), *found = NULL;
    bool is_past = !current;
    for (struct element *option = NULL; (option = select_next_option(select, option));) {
        bool is_on_the_way = option != current && is_past != backwards && !control_is_disabled(option);
        if (is_on_the_way && (!found || backwards != goes_far))
            found = option;
        is_past |= option == current;
    }
    return found;
}

static bool label_starts_with(const struct element *option, const char *prefix)
{
    g_autoptr(GString) label = g_string_new(NULL);
    if (option && !control_is_disabled(option))
        option_label(option, label);
    return str_has_prefix_nocase(str_from_gstring(label), prefix);
}

/* Quick keys spell out one label, and the same key again steps to the next that starts with it. */
void select_type_ahead(struct window *window, struct element *select, struct str text)
{
    struct window_input *state = window_input(window);
    int64_t now_us = clock_now_us(loop_clock(window->global.scope->loop));
    bool starts_anew = now_us - state->type_ahead_us > TYPE_AHEAD_PAUSE_US || str_is(text, state->type_ahead);
    size_t length = starts_anew ? 0 : strlen(state->type_ahead);
    g_snprintf(state->type_ahead + length, sizeof state->type_ahead - length, "%.*s", STR_ARG(text));
    state->type_ahead_us = now_us;
    struct element *current = select_selected_option(select), *option = current;
    if (length && label_starts_with(current, state->type_ahead))
        return;
    do
        option = select_next_option(select, option);
    while (option != current && !label_starts_with(option, state->type_ahead));
    choose_option(select, option);
}

static void move_in_radio_group(struct element *radio, bool backwards)
{
    g_autoptr(GPtrArray) members = radio_group_members(radio);
    guint index = 0;
    g_ptr_array_find(members, radio, &index);
    for (guint step = 1; step < members->len; step++) {
        g_autoptr(node_t) next =
            node_ref(members->pdata[(index + (backwards ? members->len - step : step)) % members->len]);
        if (focus_element(as_element(next), FOCUS_BY_KEYBOARD)) {
            element_click(as_element(next), CLICK_BY_KEYBOARD);
            return;
        }
    }
}

bool widget_key_down(struct element *element, const struct key_input *input)
{
    enum form_control_type type = form_control_type(element);
    bool is_up = g_str_equal(input->key, "ArrowUp"), is_vertical = is_up || g_str_equal(input->key, "ArrowDown");
    bool is_home = g_str_equal(input->key, "Home"), goes_far = is_home || g_str_equal(input->key, "End");
    bool backwards = is_up || is_home || g_str_equal(input->key, "ArrowLeft");
    if (!goes_far && !g_str_has_prefix(input->key, "Arrow"))
        return false;
    if (element_is_html(element, ATOM_select)) {
        choose_option(element, option_towards(element, backwards, goes_far));
    } else if (type == FORM_CONTROL_RADIO && !goes_far) {
        move_in_radio_group(element, backwards);
    } else if (type == FORM_CONTROL_RANGE ||
               (type == FORM_CONTROL_NUMBER && is_vertical && control_is_mutable(element))) {
        struct window *window = window_showing(&element->node);
        struct numeric_range range = input_range(element);
        set_number_by_user(element, is_home ? range.minimum : range.maximum,
                           goes_far                   ? 0
                           : backwards == is_vertical ? 1
                                                      : -1);
        edit_commit(window, element);
    } else {
        return false;
    }
    return true;
}
