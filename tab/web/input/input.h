/* tab/web/input/input.h: what a user does to a page. JS thread, with no script on the stack.
 * Each function fires trusted events, and then does what they do by default. Points are in the top viewport. */
#pragma once

#include "base/str.h"

struct element;
struct file_list;
struct page;

/* The values of the DevTools protocol. */
enum input_modifier { MODIFIER_ALT = 1, MODIFIER_CONTROL = 2, MODIFIER_META = 4, MODIFIER_SHIFT = 8 };

enum mouse_button { BUTTON_NONE = -1, BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT, BUTTON_BACK, BUTTON_FORWARD };

struct pointer_input {
    double x, y;
    enum mouse_button button;
    int click_count;
    unsigned modifiers;
    double delta_x, delta_y; /* of a wheel */
};

void input_mouse_move(struct page *page, const struct pointer_input *input);
void input_mouse_down(struct page *page, const struct pointer_input *input);
void input_mouse_up(struct page *page, const struct pointer_input *input);
void input_wheel(struct page *page, const struct pointer_input *input);

/* One finger. Its end and its cancellation are where it last was. */
enum touch_phase { TOUCH_START, TOUCH_MOVE, TOUCH_END, TOUCH_CANCEL };
bool input_touch(struct page *page, enum touch_phase phase,
                 const struct pointer_input *input); /* false: none is down */

struct key_input {
    const char *key, *code; /* as in a KeyboardEvent; never NULL */
    struct str text;        /* what it types, if anything: "\r" for Enter */
    int key_code, location;
    unsigned modifiers;
    bool repeats;
};

void input_key_down(struct page *page, const struct key_input *input); /* and input_key_press(), if it has text */
void input_key_press(struct page *page, const struct key_input *input);
void input_key_up(struct page *page, const struct key_input *input);
void input_insert_text(struct page *page, struct str text); /* with no key events, as an input method does */

/* Whole gestures. */
void input_click_at(struct page *page, double x, double y);
void input_type_text(struct page *page, struct str text); /* key by key; \n is Enter and \t is Tab */
bool input_focus_for_typing(struct element *element);     /* with the caret at its end; false if it can't be focused */
void input_choose_files(struct element *file_input, struct file_list *files);
