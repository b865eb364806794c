/* https://html.spec.whatwg.org/multipage/interaction.html#sequential-focus-navigation
 * Departs: positive tab indices are ordered across a whole document, not within each shadow tree. */
#include "tab/html/forms/form.h"
#include "tab/web/input/private.h"
#include "tab/web/view/scroll.h"

/* Stops are ordered by rank, then by position. */
struct stop {
    struct element *element;
    uint32_t rank;
    size_t position;
};

static bool comes_before(struct stop a, struct stop b)
{
    return a.rank != b.rank ? a.rank < b.rank : a.position < b.position;
}

static uint32_t rank_of(const struct element *element)
{
    return element_tab_index(element) > 0 ? (uint32_t)element_tab_index(element) : UINT32_MAX;
}

/* A group of radio buttons is one stop: the one that is checked. */
static bool is_skipped_radio(struct element *element, struct element *start)
{
    if (form_control_type(element) != FORM_CONTROL_RADIO || !control_of(element)->group)
        return false;
    const struct element *checked = radio_group_checked(element);
    return (checked && checked != element) ||
           (form_control_type(start) == FORM_CONTROL_RADIO && control_of(start)->group == control_of(element)->group);
}

static bool is_stop(struct element *element, struct element *start)
{
    const struct shadow_root *shadow = node_shadow_root(&element->node);
    return element_tab_index(element) >= 0 && !(shadow && shadow->options.delegates_focus) &&
           !is_skipped_radio(element, start) && element_is_focusable(element);
}

/* The stop after `start` in its document, or the first for NULL. */
static struct element *next_stop(struct document *document, struct element *start, bool backwards)
{
    struct stop from = { start, start ? rank_of(start) : 0 }, best = { 0 };
    for (struct node *node = &document->node; start && node && node != &start->node; node = flat_following(node, NULL))
        from.position++;
    size_t position = 0;
    for (struct node *node = &document->node; node; node = flat_following(node, NULL), position++) {
        if (!node_is_element(node) || as_element(node) == start)
            continue;
        struct stop stop = { as_element(node), rank_of(as_element(node)), position };
        if ((!start || comes_before(stop, from) == backwards) &&
            (!best.element || comes_before(best, stop) == backwards) && is_stop(stop.element, start))
            best = stop;
    }
    return best.element;
}

void focus_advance(struct page *page, bool backwards)
{
    struct window *window = page_focused_window(page);
    struct element *element = window->document->focused ? window->document->focused : window_input(window)->focus_start;
    for (;;) {
        element = next_stop(window->document, element, backwards);
        if (element && frame_of_element(element)) {
            window = frame_of_element(element)->window;
            element = NULL;
        } else if (!element && window->frame->parent) {
            element = window->frame->owner;
            window = window->frame->parent->window;
        } else {
            break;
        }
    }
    if (!element) {
        focus_nothing(window);
        window_input(window)->focus_start = NULL;
        return;
    }
    g_autoptr(node_t) guard = node_ref(&element->node);
    focus_element(element, FOCUS_BY_KEYBOARD);
    if (node_is_connected(guard))
        scroll_into_view(element, SCROLL_CENTER_IF_NEEDED, SCROLL_CENTER_IF_NEEDED);
}
