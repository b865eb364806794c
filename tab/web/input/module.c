#include "tab/web/input/module.h"

#include "tab/web/html/interfaces.h"
#include "tab/web/input/private.h"
#include "tab/web/net/blob.h"

struct window_input *window_input(const struct window *window)
{
    return js_scope_state(window->global.scope, &web_input_module);
}

struct page_input *page_input(const struct page *page)
{
    return &window_input(page->main_frame->window)->page;
}

static size_t flat_depth(const struct element *element)
{
    size_t depth = 0;
    for (; element; element = flat_parent_element(&element->node))
        depth++;
    return depth;
}

struct element *common_flat_ancestor(struct element *a, struct element *b)
{
    size_t a_depth = flat_depth(a), b_depth = flat_depth(b);
    while (a != b) {
        if (a_depth >= b_depth) {
            a = flat_parent_element(&a->node);
            a_depth--;
        } else {
            b = flat_parent_element(&b->node);
            b_depth--;
        }
    }
    return a;
}

void move_chain_state(struct element *from, struct element *to, uint32_t states)
{
    struct element *common = common_flat_ancestor(from, to);
    for (; from != common; from = flat_parent_element(&from->node))
        element_set_state(from, states, false);
    for (; to; to = flat_parent_element(&to->node))
        element_set_state(to, states, true);
}

static bool is_inside(const struct element *element, const struct node *subtree)
{
    return element && node_contains_with_shadows(subtree, &element->node);
}

static void on_removing(void *data, struct node *node)
{
    struct window *window = data;
    struct window_input *state = window_input(window);
    if (!node_is_element(node) || !node_is_connected(node))
        return;
    struct element *parent = flat_parent_element(node);
    if (is_inside(window->document->focused, node))
        focus_will_remove(window, as_element(node));
    if (is_inside(state->hovered, node))
        move_chain_state(state->hovered, parent, ELEMENT_HOVER);
    if (is_inside(state->active, node))
        move_chain_state(state->active, parent, ELEMENT_ACTIVE);
    struct element **inherited[] = { &state->hovered, &state->active, &state->touched, &state->focus_start };
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++) {
        if (is_inside(*inherited[i], node))
            *inherited[i] = parent;
    }
    struct element **forgotten[] = { &state->pressed, &state->captor, &state->space_target };
    for (size_t i = 0; i < G_N_ELEMENTS(forgotten); i++) {
        if (is_inside(*forgotten[i], node))
            *forgotten[i] = NULL;
    }
}

static void on_connected(void *data, struct element *element)
{
    if (element->attribute_count && element_has_attr(element, ATOM_autofocus))
        focus_consider_autofocus(element);
}

/* Missing: an element that is hidden keeps the focus until the next key is pressed. */
static void on_state_changed(void *data, struct element *element, uint32_t changed_states)
{
    if (changed_states & element->state & ELEMENT_DISABLED && element->state & ELEMENT_FOCUS)
        element_queue_task(element, "focus fix-up", focus_fix_up, 0);
}

static const struct dom_observer observer = { .state_changed = on_state_changed,
                                              .removing = on_removing,
                                              .connected = on_connected };

static void init(struct js_scope *scope, void *data)
{
    struct window_input *state = data;
    state->clicking = g_ptr_array_new();
    document_add_observer(window_of(scope)->document, &observer, window_of(scope));
}

static void fini(struct js_scope *scope, void *data)
{
    struct window_input *state = data;
    document_remove_observer(window_of(scope)->document, &observer, window_of(scope));
    g_ptr_array_unref(state->clicking);
    if (state->value_before_edits)
        g_string_free(state->value_before_edits, true);
    g_free(state->page.clipboard);
}

static JSValue make_file_list(struct js_call *call)
{
    struct file_list *list = file_list_new(call->ctx);
    for (int i = 0; i < call->argc; i++) {
        struct blob *file = js_unwrap(call->ctx, call->argv[i], &file_interface);
        if (file)
            file_list_append(list, file);
    }
    return js_return(call->ctx, list);
}

/* Script can't otherwise make a FileList, which a DataTransfer needs. */
static const struct js_interface file_lists_interface = {
    "FileLists",
    .members = (const struct js_member[]){ { "of", .call = make_file_list, .flags = JS_STATIC }, { 0 } },
    .flags = JS_NAMESPACE | JS_HIDDEN,
};

static const struct js_interface *const interfaces[] = {
    &ui_event_interface,
    &focus_event_interface,
    &mouse_event_interface,
    &pointer_event_interface,
    &wheel_event_interface,
    &drag_event_interface,
    &keyboard_event_interface,
    &input_event_interface,
    &composition_event_interface,
    &touch_event_interface,
    &clipboard_event_interface,
    &file_lists_interface,
    NULL,
};

static const struct js_partial partials[] = {
    { &html_element_interface, click_members },
    { &html_element_interface, element_focus_members },
    { &svg_element_interface, element_focus_members },
    { &mathml_element_interface, element_focus_members },
    { &element_interface, pointer_capture_members },
    { &document_interface, active_element_members },
    { &document_interface, document_focus_members },
    { &document_interface, document_command_members },
    { &shadow_root_interface, active_element_members },
    { NULL, window_focus_members },
    { 0 },
};

static const struct js_member globals[] = {
    { "DataTransfer", .script = "tab/web/input/data_transfer.js" },
    { "DataTransferItem", .script = "tab/web/input/data_transfer.js" },
    { "DataTransferItemList", .script = "tab/web/input/data_transfer.js" },
    { "Touch", .script = "tab/web/input/touch.js" },
    { "TouchList", .script = "tab/web/input/touch.js" },
    { 0 },
};

const struct js_module web_input_module = {
    .interfaces = interfaces,
    .partials = partials,
    .globals = globals,
    .state_size = sizeof(struct window_input),
    .is_eager = true,
    .init = init,
    .fini = fini,
};
