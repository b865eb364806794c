/* Editing commands and their events: https://w3c.github.io/input-events/ */
#include "tab/html/forms/value.h"
#include "tab/web/dom/range.h"
#include "tab/web/input/private.h"

#define TRANSFER_SCRIPT "tab/web/input/data_transfer.js"

bool element_is_text_field(const struct element *element)
{
    return control_traits(element) & TRAIT_READONLY;
}

/* The focused text field or editing host, as a new reference; or NULL. */
static struct node *editor_of(const struct window *window)
{
    struct element *focused = window->frame ? window->document->focused : NULL;
    if (!focused || form_control_type(focused))
        return element_is_text_field(focused) ? node_ref(&focused->node) : NULL;
    return node_ref((struct node *)element_editing_host(focused));
}

void edit_begin(struct window *window, struct element *field)
{
    struct str value = form_control_value(field);
    if (!window_input(window)->value_before_edits)
        window_input(window)->value_before_edits = g_string_new_len(value.data, (gssize)value.length);
}

void edit_commit(struct window *window, struct element *field)
{
    g_autoptr(GString) before = g_steal_pointer(&window_input(window)->value_before_edits);
    if (!before || str_equal(str_from_gstring(before), form_control_value(field)))
        return;
    element_set_state(field, ELEMENT_USER_INTERACTED, true);
    js_fire_at_node(&field->node, ATOM_change, EVENT_BUBBLES);
}

struct edit {
    const char *input_type;
    struct str text;
    const struct edit_motion *extension; /* what a deletion takes when nothing is selected */
};

static bool fire_input(struct node *editor, atom type, const struct edit *edit)
{
    unsigned flags = type == ATOM_input ? USER_EVENT & ~EVENT_CANCELABLE : USER_EVENT;
    struct ui_event *event = ui_event_new(editor, &input_event_interface, type, flags);
    if (!event)
        return true;
    bool has_data = g_str_equal(edit->input_type, "insertText") || g_str_equal(edit->input_type, "insertFromPaste");
    ui_event_set_text(event, FIELD_DATA, has_data ? edit->text : STR_NULL);
    ui_event_set_text(event, FIELD_INPUT_TYPE, str_from(edit->input_type));
    return js_dispatch_at_node(editor, event);
}

static bool edit_field(struct window *window, struct element *field, const struct edit *edit)
{
    struct text_selection selection = control_of(field)->selection;
    edit_begin(window, field);
    if (edit->extension && selection.start == selection.end)
        field_move(field, *edit->extension, true);
    return field_replace_selection(field, edit->text);
}

static bool edit_rich_text(struct element *host, const struct edit *edit)
{
    rich_text_focus(host, true);
    const struct range *range = selection_range(host->node.document);
    if (edit->extension && range && range_is_collapsed(range))
        rich_text_move(host, *edit->extension, true);
    bool makes_paragraph = g_str_equal(edit->input_type, "insertParagraph");
    bool has_changed = false;
    for (struct str rest = edit->text, line; str_split(&rest, '\n', &line);) {
        has_changed |= rich_text_replace_selection(host, line) || rest.data;
        if (rest.data)
            rich_text_break(host, makes_paragraph);
    }
    return has_changed;
}

/* False if nothing can be edited. execCommand() fires no "beforeinput". */
static bool perform(struct window *window, const struct edit *edit, bool asks_first)
{
    g_autoptr(node_t) editor = editor_of(window);
    if (!editor || !control_is_mutable(as_element(editor)) ||
        (asks_first && !fire_input(editor, ATOM_beforeinput, edit)))
        return false;
    g_autoptr(node_t) current = editor_of(window);
    struct element *element = as_element(current);
    if (current && (element_is_text_field(element) ? edit_field(window, element, edit) : edit_rich_text(element, edit)))
        fire_input(current, ATOM_input, edit);
    return true;
}

void edit_insert(struct window *window, struct str text, const char *input_type)
{
    perform(window, &(struct edit){ input_type, text }, true);
}

void edit_delete(struct window *window, struct edit_motion motion, const char *input_type)
{
    perform(window, &(struct edit){ input_type, STR(""), &motion }, true);
}

bool edit_move(struct window *window, struct edit_motion motion, bool extends)
{
    g_autoptr(node_t) editor = editor_of(window);
    if (editor)
        (element_is_text_field(as_element(editor)) ? field_move : rich_text_move)(as_element(editor), motion, extends);
    return editor != NULL;
}

void edit_select_all(struct window *window)
{
    g_autoptr(node_t) editor = editor_of(window);
    struct element *element = editor ? as_element(editor) : document_body(window->document);
    if (!element_is_text_field(element) && element)
        rich_text_select_all(element);
    else if (element && control_set_selection(element, (struct text_selection){ 0, UINT32_MAX, SELECTION_NONE }))
        control_announce_selection(element);
}

/* The clipboard holds text, and is the page's own. */

static void store(struct page *page, struct str text)
{
    if (text.length) {
        g_free(page_input(page)->clipboard);
        page_input(page)->clipboard = str_dup(text);
    }
}

/* A listener that cancels a copy puts its own text on the clipboard. */
static bool fire_clipboard_event(struct window *window, struct node *target, atom type)
{
    struct page *page = window->global.page;
    struct js_event *event = js_event_new(window->global.scope, &clipboard_event_interface, type, USER_EVENT);
    JSContext *ctx = js_event_context(event);
    g_auto(js_local) offered = { ctx, js_from_text(ctx, type == ATOM_paste ? page_input(page)->clipboard : NULL) };
    g_auto(js_local) transfer = { ctx, js_call_export(ctx, TRANSFER_SCRIPT, "transferOf", 1, &offered.value) };
    if (!JS_IsException(transfer.value))
        js_event_set_field(event, FIELD_DATA_TRANSFER, JS_DupValue(ctx, transfer.value));
    js_drop_exception(ctx);
    bool proceeds = js_dispatch_at_node(target, event);
    if (!proceeds && !JS_IsException(transfer.value)) {
        g_auto(js_local) given = { ctx, js_call_export(ctx, TRANSFER_SCRIPT, "textOf", 1, &transfer.value) };
        g_auto(js_text) text = JS_IsString(given.value) ? js_to_text(ctx, given.value) : (js_text){ 0 };
        js_drop_exception(ctx);
        store(page, text.text);
    }
    return proceeds && window->frame;
}

void edit_use_clipboard(struct window *window, atom action)
{
    struct document *document = window->document;
    g_autoptr(node_t) target =
        node_ref((struct node *)(document->focused ? document->focused : document_body(document)));
    if (!target || !fire_clipboard_event(window, target, action))
        return;
    g_autoptr(GString) text = g_string_new(action == ATOM_paste ? page_input(window->global.page)->clipboard : NULL);
    if (action != ATOM_paste && element_is_text_field(as_element(target)))
        field_append_selection(as_element(target), text);
    else if (action != ATOM_paste && selection_range(document))
        range_append_text(selection_range(document), text);
    store(window->global.page, str_from_gstring(text));
    if (text->len && action != ATOM_copy)
        edit_insert(window, action == ATOM_cut ? STR("") : str_from_gstring(text),
                    action == ATOM_cut ? "deleteByCut" : "insertFromPaste");
}

/* document.execCommand() */

static const char commands[] = "insertText insertLineBreak insertParagraph delete forwardDelete selectAll copy cut";

static JSValue is_command_supported(struct js_call *call)
{
    return JS_NewBool(call->ctx, str_has_token_nocase(str_from(commands), call->args[0].text.data));
}

static JSValue execute_command(struct js_call *call)
{
    struct window *window = window_showing(call_node(call));
    struct str name = call->args[0].text;
    if (!window || !str_has_token_nocase(str_from(commands), name.data))
        return JS_FALSE;
    struct edit_motion motion = { REACH_CHARACTER, str_is_nocase(name, "delete") };
    struct edit edit = { motion.backwards ? "deleteContentBackward" : "deleteContentForward", STR(""), &motion };
    if (str_is_nocase(name, "selectAll")) {
        edit_select_all(window);
        return JS_TRUE;
    }
    if (str_is_nocase(name, "copy") || str_is_nocase(name, "cut")) {
        edit_use_clipboard(window, atom_intern_lower(name));
        return JS_TRUE;
    }
    if (str_is_nocase(name, "insertText"))
        edit = (struct edit){ "insertText", call->args[2].text.data ? call->args[2].text : STR("") };
    else if (str_has_prefix_nocase(name, "insert"))
        edit =
            (struct edit){ str_is_nocase(name, "insertParagraph") ? "insertParagraph" : "insertLineBreak", STR("\n") };
    return JS_NewBool(call->ctx, perform(window, &edit, false));
}

const struct js_member document_command_members[] = {
    { "execCommand", .call = execute_command, .args = "s|bs" },
    { "queryCommandSupported", .call = is_command_supported, .args = "s" },
    { 0 },
};
