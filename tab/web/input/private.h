/* tab/web/input/private.h: what the files of this folder share. */
#pragma once

#include "tab/html/forms/control.h"
#include "tab/web/events/event.h"
#include "tab/web/html/behavior.h"
#include "tab/web/input/click.h"
#include "tab/web/input/focus.h"
#include "tab/web/input/input.h"

struct touch {
    uint32_t window; /* an id, or 0 while no finger is down */
    double start_x, start_y, x, y;
    double frame_x, frame_y; /* what turns these into the window's coordinates */
    bool may_tap, may_scroll;
};

/* What belongs to the page is kept in its main window's state, so a navigation starts it afresh. */
struct page_input {
    unsigned buttons;        /* as in a MouseEvent */
    double x, y;             /* where the pointer last was */
    uint32_t hovered_window; /* an id */
    struct touch touch;
    bool hides_mouse_events; /* this press's pointerdown was cancelled */
    bool last_used_pointer;
    char *clipboard;
};

/* No element here is counted: each is replaced by its parent, or forgotten, as it is removed. */
struct window_input {
    struct page_input page;
    struct element *hovered, *active, *pressed, *captor, *touched;
    struct element *focus_start; /* where Tab goes on from while nothing has the focus */
    struct element *space_target;
    GPtrArray *clicking;         /* those inside their click() */
    GString *value_before_edits; /* of the focused field, until its "change" is fired */
    char type_ahead[32];         /* the last keys typed at a <select> */
    int64_t type_ahead_us;
    bool has_autofocused;
};

struct window_input *window_input(const struct window *window);
struct page_input *page_input(const struct page *page);

/* Moves state bits from one element and its ancestors to another and its own. Either may be NULL. */
void move_chain_state(struct element *from, struct element *to, uint32_t states);
struct element *common_flat_ancestor(struct element *a, struct element *b);

/* events.c */

enum ui_number {
    UI_DETAIL,
    UI_WHICH,
    UI_LOCATION,
    UI_KEY_CODE,
    UI_CHAR_CODE,
    UI_SCREEN_X,
    UI_SCREEN_Y,
    UI_CLIENT_X,
    UI_CLIENT_Y,
    UI_MOVEMENT_X,
    UI_MOVEMENT_Y,
    UI_BUTTON,
    UI_BUTTONS,
    UI_POINTER_ID,
    UI_WIDTH,
    UI_HEIGHT,
    UI_PRESSURE,
    UI_TANGENTIAL_PRESSURE,
    UI_TILT_X,
    UI_TILT_Y,
    UI_TWIST,
    UI_DELTA_X,
    UI_DELTA_Y,
    UI_DELTA_Z,
    UI_DELTA_MODE,
    UI_NUMBER_COUNT
};

/* Slots of JS_EVENT_FIELDs. */
enum { FIELD_KEY, FIELD_CODE, FIELD_REPEAT, FIELD_IS_COMPOSING };
enum { FIELD_DATA, FIELD_INPUT_TYPE, FIELD_DATA_TRANSFER };
enum { FIELD_POINTER_TYPE, FIELD_IS_PRIMARY };
enum { FIELD_TOUCHES, FIELD_TARGET_TOUCHES, FIELD_CHANGED_TOUCHES };

struct ui_event {
    struct js_event event;
    double numbers[UI_NUMBER_COUNT];
    unsigned modifiers;
    bool has_view;
};

enum { USER_EVENT = EVENT_BUBBLES | EVENT_CANCELABLE | EVENT_COMPOSED };

extern const struct js_interface ui_event_interface, focus_event_interface, mouse_event_interface,
    pointer_event_interface, wheel_event_interface, drag_event_interface, keyboard_event_interface,
    input_event_interface, composition_event_interface, touch_event_interface, clipboard_event_interface;

/* For dispatch at `target`, which accepts NULL for one that nobody could hear. */
struct ui_event *ui_event_new(struct node *target, const struct js_interface *interface, atom type, unsigned flags);
void ui_event_set_text(struct ui_event *event, int slot, struct str text);

/* focus.c */
extern const struct js_member element_focus_members[], active_element_members[], document_focus_members[],
    window_focus_members[];
void focus_will_remove(struct window *window, struct element *element);
void focus_fix_up(struct element *focused, int detail); /* it loses the focus if it can no longer have it */
void focus_consider_autofocus(struct element *element);

/* activation.c */
extern const struct js_member click_members[];
bool element_refuses_clicks(const struct element *element); /* it is, or is in, a disabled control */

/* mouse.c */

/* A pointer's input as one window sees it. */
struct pointer {
    const struct pointer_input *input;
    struct window *window;
    struct element *target; /* counted */
    double x, y;
    bool is_touch;
};

bool pointer_locate(struct pointer *pointer, struct page *page, const struct pointer_input *input); /* false: a miss */
void pointer_clear(struct pointer *pointer);
typedef struct pointer pointer_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pointer_t, pointer_clear)
bool pointer_fire(const struct pointer *pointer, struct element *target, atom type);
void pointer_tap(struct page *page, const struct pointer_input *input);
extern const struct js_member pointer_capture_members[];

/* widgets.c: what the mouse and the keys do to controls that are not text */
void widget_press(const struct pointer *pointer);
void widget_drag(const struct pointer *pointer, struct element *pressed);
void widget_release(struct element *pressed);
bool widget_key_down(struct element *element, const struct key_input *input);
void select_type_ahead(struct window *window, struct element *select, struct str text);

/* editing.c: text fields and contenteditable alike */

enum edit_reach { REACH_CHARACTER, REACH_WORD, REACH_WORD_EDGE, REACH_LINE_EDGE, REACH_LINE, REACH_ALL };

struct edit_motion {
    enum edit_reach reach;
    bool backwards;
};

bool element_is_text_field(const struct element *element);
void edit_insert(struct window *window, struct str text, const char *input_type);
void edit_delete(struct window *window, struct edit_motion motion, const char *input_type);
bool edit_move(struct window *window, struct edit_motion motion, bool extends); /* false if nothing is being edited */
void edit_select_all(struct window *window);
void edit_use_clipboard(struct window *window, atom cut_copy_or_paste);
void edit_begin(struct window *window, struct element *field);  /* before the user changes it */
void edit_commit(struct window *window, struct element *field); /* fires "change" if it is due */
size_t text_offset_after(struct str text, size_t offset, struct edit_motion motion);
extern const struct js_member document_command_members[];

/* text_position.c: the nearest text box on the lines of `block`, or NULL; `offset` counts UTF-16 units of its text */
struct box;
struct box *text_under_pointer(const struct pointer *pointer, struct box *block, uint32_t *offset);

/* text_field.c */
bool field_replace_selection(struct element *field, struct str text); /* false if nothing changed */
void field_move(struct element *field, struct edit_motion motion, bool extends);
void field_place_caret(const struct pointer *pointer, struct element *field, bool extends);
void field_append_selection(struct element *field, GString *out);

/* rich_text.c */
void rich_text_focus(struct element *host, bool at_end); /* puts the caret there unless it is inside */
void rich_text_place_caret(const struct pointer *pointer, struct element *host);
void rich_text_select_all(struct element *host);
void rich_text_move(struct element *host, struct edit_motion motion, bool extends);
bool rich_text_replace_selection(struct element *host, struct str text);
void rich_text_break(struct element *host, bool makes_paragraph);
