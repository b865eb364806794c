/* tab/web/input/click.h: a click that no pointer made. JS thread; it runs script. */
#pragma once

struct element;

enum click_cause { CLICK_BY_SCRIPT, CLICK_BY_KEYBOARD };

void element_click(struct element *element, enum click_cause cause);
