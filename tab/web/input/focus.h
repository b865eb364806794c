/* tab/web/input/focus.h: which element takes the keyboard. JS thread. All that moves the focus runs script. */
#pragma once

#include "tab/web/page/window.h"

enum focus_cause { FOCUS_BY_SCRIPT, FOCUS_BY_POINTER, FOCUS_BY_KEYBOARD };

int32_t element_tab_index(const struct element *element); /* its attribute, or the default for its kind */
bool element_is_focusable(struct element *element);       /* updates style */

/* Does nothing, and gives false, unless the element is focusable or delegates the focus. It does not scroll. */
bool focus_element(struct element *element, enum focus_cause cause);
void focus_nothing(struct window *window); /* the window itself gets the focus */

/* The first focusable descendant with `autofocus` or, unless `only_autofocus`, the first one at all. */
struct element *focus_find_delegate(struct node *root, bool only_autofocus);

struct window *page_focused_window(struct page *page);
void focus_advance(struct page *page, bool backwards); /* what Tab does */
