/* https://html.spec.whatwg.org/multipage/interaction.html#focus
 *
 * A document's `focused` is the <iframe> that holds the focus, if one does. Only the innermost has state bits. */
#include "tab/css/computed.h"
#include "tab/html/forms/value.h"
#include "tab/html/microsyntax.h"
#include "tab/web/input/private.h"
#include "tab/web/view/scroll.h"

static bool is_editing_host(const struct element *element)
{
    return element_has_attr(element, ATOM_contenteditable) && element_editing_host(element) == element;
}

static bool is_focusable_by_default(const struct element *element)
{
    enum form_control_type type = form_control_type(element);
    if (type)
        return type != FORM_CONTROL_HIDDEN && type != FORM_CONTROL_PROGRESS && type != FORM_CONTROL_METER;
    return element_is_hyperlink(element) || element_is_html(element, ATOM_iframe) || summary_toggles_details(element) ||
           is_editing_host(element);
}

int32_t element_tab_index(const struct element *element)
{
    int32_t index;
    if (html_parse_integer(element_attr(element, ATOM_tabindex), &index))
        return index;
    return is_focusable_by_default(element) || element->name == ATOM_a || element_is_html(element, ATOM_input) ? 0 : -1;
}

static bool is_rendered(const struct element *element)
{
    const struct css_style *style = element->style;
    if (!style || style->box->display == CSS_NONE || style->text->visibility != CSS_VISIBLE)
        return false;
    for (const struct element *parent; (parent = flat_parent_element(&element->node)); element = parent) {
        if (element_is_html(parent, ATOM_details) && !element_has_attr(parent, ATOM_open) &&
            !summary_toggles_details(element))
            return false;
    }
    return true;
}

bool element_is_focusable(struct element *element)
{
    struct window *window = window_showing(&element->node);
    int32_t index;
    if (!window || !node_is_connected(&element->node) ||
        !(is_focusable_by_default(element) || element_is_html(element, ATOM_dialog) ||
          html_parse_integer(element_attr(element, ATOM_tabindex), &index)))
        return false;
    window_update_style(window);
    return is_rendered(element) && !control_is_disabled(element) && !element_is_inert(element);
}

struct element *focus_find_delegate(struct node *root, bool only_autofocus)
{
    struct element *first = NULL;
    for (struct node *node = root; (node = node_following_with_shadows(node, root));) {
        struct element *element = as_element(node);
        bool asks = element && element_has_attr(element, ATOM_autofocus);
        if (!element || !(asks || (!first && !only_autofocus)) || !element_is_focusable(element))
            continue;
        if (asks)
            return element;
        first = element;
    }
    return first;
}

/* Moving it */

static struct window *window_inside(const struct element *element)
{
    struct frame *frame = element ? frame_of_element(element) : NULL;
    return frame ? frame->window : NULL;
}

struct window *page_focused_window(struct page *page)
{
    struct window *window = page->main_frame->window;
    while (window_inside(window->document->focused))
        window = window_inside(window->document->focused);
    return window;
}

static void set_focused(struct document *document, struct element *element, bool is_visible)
{
    struct element *old = document->focused;
    document->focused = element;
    if (window_inside(element))
        element = NULL;
    for (struct node *node = (struct node *)old; node; node = node_parent_or_host(node)) {
        if (node_is_element(node))
            element_set_state(as_element(node), ELEMENT_FOCUS | ELEMENT_FOCUS_VISIBLE, false);
    }
    move_chain_state(old, element, ELEMENT_FOCUS_WITHIN);
    if (element)
        element_set_state(element, ELEMENT_FOCUS_VISIBLE, is_visible);
    /* A shadow host matches :focus too. */
    while (element) {
        element_set_state(element, ELEMENT_FOCUS, true);
        struct shadow_root *root = node_containing_shadow_root(&element->node);
        element = root ? root->fragment.host : NULL;
    }
}

/* Departs: Chromium also fires "blur" here, which the standard does not. */
void focus_will_remove(struct window *window, struct element *element)
{
    struct window_input *state = window_input(window);
    set_focused(window->document, NULL, false);
    state->focus_start = element;
    if (state->value_before_edits)
        g_string_free(g_steal_pointer(&state->value_before_edits), true);
}

static void fire(struct element *element, atom type, struct element *related)
{
    bool bubbles = type == ATOM_focusin || type == ATOM_focusout;
    struct ui_event *event =
        ui_event_new(&element->node, &focus_event_interface, type, EVENT_COMPOSED | (bubbles ? EVENT_BUBBLES : 0));
    if (event && related && related->node.document == element->node.document)
        event->event.related_target = node_binding(&related->node);
    js_dispatch_at_node(&element->node, event);
}

/* False if a listener put the focus somewhere else, or closed the window. */
static bool blur_focused(struct window *window, struct element *next)
{
    g_autoptr(node_t) old = node_ref((struct node *)window->document->focused);
    if (!old)
        return true;
    set_focused(window->document, NULL, false);
    window_input(window)->focus_start = as_element(old);
    edit_commit(window, as_element(old));
    fire(as_element(old), ATOM_blur, next);
    fire(as_element(old), ATOM_focusout, next);
    return window->frame && !window->document->focused;
}

/* Leaves `window` with the focus, and none of its elements. */
static bool enter_window(struct window *window, struct element *next)
{
    struct page *page = window->global.page;
    struct window *old = page_focused_window(page);
    if (!blur_focused(old, next) || !window->frame)
        return false;
    if (old == window)
        return true;
    for (const struct frame *frame = old->frame; frame; frame = frame->parent)
        set_focused(frame->window->document, NULL, false);
    for (const struct frame *frame = window->frame; frame->parent; frame = frame->parent)
        set_focused(frame->parent->window->document, frame->owner, false);
    js_fire(&old->global.target, ATOM_blur, 0);
    js_fire(&window->global.target, ATOM_focus, 0);
    return window->frame && page_focused_window(page) == window && !window->document->focused;
}

void focus_nothing(struct window *window)
{
    if (window->frame)
        enter_window(window, NULL);
}

void focus_fix_up(struct element *focused, int detail)
{
    struct window *window = window_showing(&focused->node);
    if (window && window->document->focused == focused && !element_is_focusable(focused))
        focus_nothing(window);
}

static void prepare_for_editing(struct element *element, enum focus_cause cause)
{
    if (cause == FOCUS_BY_KEYBOARD && form_control_is_text_field(form_control_type(element)))
        control_set_selection(element, (struct text_selection){ 0, UINT32_MAX, SELECTION_NONE });
    else if (!form_control_type(element) && is_editing_host(element))
        rich_text_focus(element, cause == FOCUS_BY_POINTER);
}

static void take_focus(struct window *window, struct element *element, enum focus_cause cause)
{
    g_autoptr(node_t) guard = node_ref(&element->node);
    g_autoptr(node_t) old = node_ref((struct node *)window->document->focused);
    if (!enter_window(window, element) || window_showing(guard) != window || !node_is_connected(guard))
        return;
    bool takes_text = element_is_text_field(element) || is_editing_host(element);
    bool by_pointer =
        cause == FOCUS_BY_POINTER || (cause == FOCUS_BY_SCRIPT && page_input(window->global.page)->last_used_pointer);
    set_focused(window->document, element, takes_text || !by_pointer);
    prepare_for_editing(element, cause);
    fire(element, ATOM_focus, as_element(old));
    if (guard->document->focused == element)
        fire(element, ATOM_focusin, as_element(old));
}

bool focus_element(struct element *element, enum focus_cause cause)
{
    struct shadow_root *shadow = node_shadow_root(&element->node);
    if (shadow && shadow->options.delegates_focus) {
        if (element->state & ELEMENT_FOCUS)
            return true;
        element = focus_find_delegate(&shadow->fragment.node, false);
    }
    if (!element || !element_is_focusable(element))
        return false;
    if (window_inside(element))
        focus_nothing(window_inside(element));
    else if (element->node.document->focused != element)
        take_focus(window_showing(&element->node), element, cause);
    return true;
}

bool input_focus_for_typing(struct element *element)
{
    g_autoptr(node_t) guard = node_ref(&element->node);
    if (!focus_element(element, FOCUS_BY_SCRIPT))
        return false;
    if (window_showing(guard))
        edit_move(window_showing(guard), (struct edit_motion){ REACH_ALL }, false);
    return true;
}

static void autofocus(struct element *element, int detail)
{
    struct window *window = window_showing(&element->node);
    if (!window || window_input(window)->has_autofocused || window->document->focused || !element_is_focusable(element))
        return;
    window_input(window)->has_autofocused = true;
    focus_element(element, FOCUS_BY_SCRIPT);
    scroll_into_view(element, SCROLL_CENTER_IF_NEEDED, SCROLL_CENTER_IF_NEEDED);
}

/* A frame from another origin may not take the focus unasked. */
void focus_consider_autofocus(struct element *element)
{
    struct window *window = window_showing(&element->node);
    if (window && origin_equal(window->global.origin, window->global.page->main_frame->window->global.origin))
        element_queue_task(element, "autofocus", autofocus, 0);
}

/* Members */

static JSValue focus(struct js_call *call)
{
    bool prevents_scroll = false, is_visible = false;
    if (!js_dict_bool(call->ctx, call->args[0].value, "preventScroll", &prevents_scroll) ||
        !js_dict_bool(call->ctx, call->args[0].value, "focusVisible", &is_visible))
        return JS_EXCEPTION;
    struct element *element = call_element(call);
    if (!focus_element(element, FOCUS_BY_SCRIPT) || !(element->state & ELEMENT_FOCUS))
        return JS_UNDEFINED;
    if (is_visible)
        element_set_state(element, ELEMENT_FOCUS_VISIBLE, true);
    if (!prevents_scroll)
        scroll_into_view(element->node.document->focused, SCROLL_CENTER_IF_NEEDED, SCROLL_CENTER_IF_NEEDED);
    return JS_UNDEFINED;
}

static JSValue blur(struct js_call *call)
{
    struct element *element = call_element(call);
    struct window *window = window_showing(&element->node);
    if (window && (element->state & ELEMENT_FOCUS || window->document->focused == element))
        focus_nothing(window);
    return JS_UNDEFINED;
}

static JSValue get_tab_index(struct js_call *call)
{
    return JS_NewInt32(call->ctx, element_tab_index(call_element(call)));
}

static JSValue set_tab_index(struct js_call *call)
{
    g_autofree char *digits = g_strdup_printf("%d", call->args[0].i32);
    element_set_attr(call_element(call), ATOM_tabindex, str_from(digits));
    return JS_UNDEFINED;
}

const struct js_member element_focus_members[] = {
    { "tabIndex", get_tab_index, set_tab_index, .args = "i" },
    { "focus", .call = focus, .args = "|D" },
    { "blur", .call = blur },
    { 0 },
};

static JSValue get_active_element(struct js_call *call)
{
    struct node *root = call_node(call), *focused = (struct node *)root->document->focused;
    focused = focused ? node_retarget(focused, root) : NULL;
    if (focused && node_root(focused) == root)
        return js_from_node(call->ctx, focused);
    return js_from_element(call->ctx, as_document(root) ? document_body(as_document(root)) : NULL);
}

const struct js_member active_element_members[] = { { "activeElement", .get = get_active_element }, { 0 } };

static JSValue has_focus(struct js_call *call)
{
    const struct window *window = window_showing(call_node(call));
    const struct frame *frame = window ? page_focused_window(window->global.page)->frame : NULL;
    while (frame && frame != window->frame)
        frame = frame->parent;
    return JS_NewBool(call->ctx, frame != NULL);
}

const struct js_member document_focus_members[] = { { "hasFocus", .call = has_focus }, { 0 } };

/* The standard's window.blur() does nothing. */
static JSValue focus_window(struct js_call *call)
{
    struct window *window = call->self;
    if (call->magic && window->frame && page_focused_window(window->global.page) != window)
        focus_nothing(window);
    return JS_UNDEFINED;
}

const struct js_member window_focus_members[] = {
    { "focus", .call = focus_window, .magic = true },
    { "blur", .call = focus_window },
    { 0 },
};
