/* The keyboard, with the bindings that Chromium has on Linux. */
#include "tab/html/forms/form.h"
#include "tab/html/forms/value.h"
#include "tab/web/input/private.h"
#include "tab/web/view/scroll.h"

enum { LINE_SCROLL_PX = 40, FAR_PX = 1 << 30 };
constexpr double PAGE_SCROLL_SHARE = 0.875;

/* A new reference. */
static struct node *key_target(const struct window *window)
{
    const struct document *document = window->document;
    struct element *element = document->focused ? document->focused : document_body(document);
    return node_ref((struct node *)(element ? element : document_element(document)));
}

static bool fire_key(struct node *target, atom type, const struct key_input *input)
{
    struct ui_event *event = ui_event_new(target, &keyboard_event_interface, type, USER_EVENT);
    if (!event)
        return true;
    gunichar character =
        type == ATOM_keypress ? g_utf8_get_char_validated(input->text.data, (gssize)input->text.length) : 0;
    event->numbers[UI_CHAR_CODE] = character;
    event->numbers[UI_KEY_CODE] = type == ATOM_keypress ? character : (gunichar)input->key_code;
    event->numbers[UI_LOCATION] = input->location;
    event->modifiers = input->modifiers;
    ui_event_set_text(event, FIELD_KEY, str_from(input->key));
    ui_event_set_text(event, FIELD_CODE, str_from(input->code));
    js_event_set_field(&event->event, FIELD_REPEAT, JS_NewBool(NULL, input->repeats));
    return js_dispatch_at_node(target, event);
}

static bool is_key(const struct key_input *input, const char *key)
{
    return g_ascii_strcasecmp(input->key, key) == 0;
}

static bool has_command_modifier(const struct key_input *input)
{
    return input->modifiers & (MODIFIER_CONTROL | MODIFIER_META);
}

/* What the keys that move do to a caret (without Control and with it), and to the page. */
static const struct motion_key {
    const char *key;
    bool backwards;
    enum edit_reach reach, far_reach;
    int scroll_x, scroll_y;
} motion_keys[] = {
    { "ArrowLeft", true, REACH_CHARACTER, REACH_WORD, -LINE_SCROLL_PX, 0 },
    { "ArrowRight", false, REACH_CHARACTER, REACH_WORD, LINE_SCROLL_PX, 0 },
    { "ArrowUp", true, REACH_LINE, REACH_LINE, 0, -LINE_SCROLL_PX },
    { "ArrowDown", false, REACH_LINE, REACH_LINE, 0, LINE_SCROLL_PX },
    { "Home", true, REACH_LINE_EDGE, REACH_ALL, 0, -FAR_PX },
    { "End", false, REACH_LINE_EDGE, REACH_ALL, 0, FAR_PX },
};

static void scroll_by_page(struct window *window, struct element *target, bool backwards)
{
    double width, height;
    window_viewport(window, &width, &height);
    scroll_chain_by(target, 0, height * (backwards ? -PAGE_SCROLL_SHARE : PAGE_SCROLL_SHARE));
}

static void move_or_scroll(struct window *window, struct element *target, const struct key_input *input)
{
    if (is_key(input, "PageUp") || is_key(input, "PageDown"))
        scroll_by_page(window, target, is_key(input, "PageUp"));
    for (const struct motion_key *key = motion_keys; key < motion_keys + G_N_ELEMENTS(motion_keys); key++) {
        struct edit_motion motion = { has_command_modifier(input) ? key->far_reach : key->reach, key->backwards };
        if (is_key(input, key->key) && !edit_move(window, motion, input->modifiers & MODIFIER_SHIFT))
            scroll_chain_by(target, key->scroll_x, key->scroll_y);
    }
}

static void delete_by_key(struct window *window, const struct key_input *input)
{
    bool backwards = is_key(input, "Backspace"), by_word = has_command_modifier(input);
    g_autofree char *input_type =
        g_strconcat("delete", by_word ? "Word" : "Content", backwards ? "Backward" : "Forward", NULL);
    edit_delete(window, (struct edit_motion){ by_word ? REACH_WORD : REACH_CHARACTER, backwards }, input_type);
}

static bool run_shortcut(struct window *window, const struct key_input *input)
{
    atom transfer = is_key(input, "x")   ? ATOM_cut
                    : is_key(input, "c") ? ATOM_copy
                    : is_key(input, "v") ? ATOM_paste
                                         : 0;
    if (transfer)
        edit_use_clipboard(window, transfer);
    else if (is_key(input, "a"))
        edit_select_all(window);
    return transfer || is_key(input, "a");
}

static bool is_pressed_like_a_button(const struct element *element)
{
    return control_traits(element) & TRAIT_BUTTON || summary_toggles_details(element);
}

/* True if that uses the key up, so that it types nothing. */
static bool act_on_key_down(struct window *window, struct element *target, const struct key_input *input)
{
    if (is_key(input, "Tab")) {
        focus_advance(window->global.page, input->modifiers & MODIFIER_SHIFT);
        return true;
    }
    if (is_key(input, "Enter") && element_is_hyperlink(target)) {
        element_click(target, CLICK_BY_KEYBOARD);
        return true;
    }
    if (has_command_modifier(input) && run_shortcut(window, input))
        return true;
    if (is_key(input, "Escape"))
        window_request_close(window);
    else if (is_key(input, "Backspace") || is_key(input, "Delete"))
        delete_by_key(window, input);
    else if (is_key(input, " ") && (is_pressed_like_a_button(target) || control_traits(target) & TRAIT_CHECKABLE))
        window_input(window)->space_target = target;
    else if (!widget_key_down(target, input))
        move_or_scroll(window, target, input);
    return false;
}

void input_key_down(struct page *page, const struct key_input *input)
{
    if (page_focused_window(page)->document->focused)
        focus_fix_up(page_focused_window(page)->document->focused, 0);
    g_autoptr(node_t) target = key_target(page_focused_window(page));
    page_input(page)->last_used_pointer = false;
    if (!target || !fire_key(target, ATOM_keydown, input))
        return;
    /* A listener may have moved the focus. */
    struct window *window = page_focused_window(page);
    g_autoptr(node_t) focused = key_target(window);
    if (focused && !act_on_key_down(window, as_element(focused), input) && input->text.length)
        input_key_press(page, input);
}

static void act_on_enter(struct window *window, struct element *target, const struct key_input *input)
{
    if (is_pressed_like_a_button(target)) {
        element_click(target, CLICK_BY_KEYBOARD);
    } else if (element_is_html(target, ATOM_input)) {
        edit_commit(window, target);
        g_autoptr(node_t) form = node_ref((struct node *)form_owner(target));
        if (form)
            form_submit_implicitly(as_element(form));
    } else {
        bool is_line = input->modifiers & MODIFIER_SHIFT || element_is_text_field(target);
        edit_insert(window, STR("\n"), is_line ? "insertLineBreak" : "insertParagraph");
    }
}

void input_key_press(struct page *page, const struct key_input *input)
{
    struct window *window = page_focused_window(page);
    g_autoptr(node_t) guard = key_target(window);
    struct element *target = as_element(guard);
    if (!target || !input->text.length || !fire_key(guard, ATOM_keypress, input) || !window->frame ||
        has_command_modifier(input))
        return;
    if (str_is(input->text, "\r") || str_is(input->text, "\n"))
        act_on_enter(window, target, input);
    else if (element_is_html(target, ATOM_select))
        select_type_ahead(window, target, input->text);
    else if (str_is(input->text, " ") && !form_control_type(target) && !element_editing_host(target) &&
             !summary_toggles_details(target))
        scroll_by_page(window, target, input->modifiers & MODIFIER_SHIFT);
    else if (!g_ascii_iscntrl(input->text.data[0]))
        edit_insert(window, input->text, "insertText");
}

void input_key_up(struct page *page, const struct key_input *input)
{
    struct window *window = page_focused_window(page);
    g_autoptr(node_t) target = key_target(window);
    bool clicks = is_key(input, " ") && as_element(target) == g_steal_pointer(&window_input(window)->space_target);
    if (target && fire_key(target, ATOM_keyup, input) && clicks)
        element_click(as_element(target), CLICK_BY_KEYBOARD);
}

void input_insert_text(struct page *page, struct str text)
{
    edit_insert(page_focused_window(page), text, "insertText");
}

/* Typing whole text, on a US keyboard */

static const struct {
    char plain, shifted;
    int key_code;
    const char *code;
} symbol_keys[] = {
    { ' ', ' ', 32, "Space" },         { '\n', '\n', 13, "Enter" },      { '\t', '\t', 9, "Tab" },
    { ';', ':', 186, "Semicolon" },    { '=', '+', 187, "Equal" },       { ',', '<', 188, "Comma" },
    { '-', '_', 189, "Minus" },        { '.', '>', 190, "Period" },      { '/', '?', 191, "Slash" },
    { '`', '~', 192, "Backquote" },    { '[', '{', 219, "BracketLeft" }, { '\\', '|', 220, "Backslash" },
    { ']', '}', 221, "BracketRight" }, { '\'', '"', 222, "Quote" },
};

static char *find_key(char character, int *key_code)
{
    static const char shifted_digits[] = ")!@#$%^&*(";
    const char *above_digit = character ? strchr(shifted_digits, character) : NULL;
    *key_code = above_digit ? '0' + (int)(above_digit - shifted_digits) : g_ascii_toupper(character);
    if (g_ascii_isalnum(*key_code))
        return g_strdup_printf("%s%c", g_ascii_isdigit(*key_code) ? "Digit" : "Key", *key_code);
    for (size_t i = 0; i < G_N_ELEMENTS(symbol_keys); i++) {
        *key_code = symbol_keys[i].key_code;
        if (character == symbol_keys[i].plain || character == symbol_keys[i].shifted)
            return g_strdup(symbol_keys[i].code);
    }
    *key_code = 0;
    return g_strdup("");
}

void input_type_text(struct page *page, struct str text)
{
    for (size_t at = 0, end; at < text.length; at = end) {
        end = text_offset_after(text, at, (struct edit_motion){ REACH_CHARACTER });
        char first = text.data[end - at == 2 && text.data[at] == '\r' ? at + 1 : at];
        struct key_input input = { .text = first == '\n' ? STR("\r") : str_slice(text, at, end) };
        g_autofree char *code = find_key(first, &input.key_code), *typed = str_dup(input.text);
        input.code = code;
        input.key = g_ascii_iscntrl(first) ? code : typed;
        input_key_down(page, &input);
        input_key_up(page, &input);
    }
}
