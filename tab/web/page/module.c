/* The Window interface, and what a document has only because a window shows it. */
#include "tab/web/dom/node.h"
#include "tab/web/html/interfaces.h"
#include "tab/web/page/private.h"
#include "tab/web/script/loader.h"
#include "tab/web/script/runner.h"

static JSValue get_document(struct js_call *call)
{
    return js_from_node(call->ctx, (struct node *)call_window(call)->document);
}

static JSValue get_parent(struct js_call *call)
{
    struct frame *frame = call_window(call)->frame;
    bool is_top = call->magic;
    return window_proxy(call->ctx, !frame || !frame->parent ? frame : is_top ? frame->page->main_frame : frame->parent);
}

static JSValue get_frame_element(struct js_call *call)
{
    const struct window *window = call_window(call);
    const struct frame *parent = window->frame ? window->frame->parent : NULL;
    bool is_visible = parent && origin_equal(parent->window->global.origin, window->global.origin);
    return is_visible ? js_from_element(call->ctx, window->frame->owner) : JS_NULL;
}

static JSValue get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, frame_child_count(call_window(call)->frame));
}

static JSValue get_closed(struct js_call *call)
{
    const struct window *window = call_window(call);
    return JS_NewBool(call->ctx, !page_find_frame(window->global.page, window->frame_id));
}

static JSValue get_name(struct js_call *call)
{
    const struct frame *frame = call_window(call)->frame;
    return js_from_text(call->ctx, frame ? frame->name : "");
}

static JSValue set_name(struct js_call *call)
{
    struct frame *frame = call_window(call)->frame;
    if (frame) {
        g_free(frame->name);
        frame->name = str_dup(call->args[0].text);
    }
    return JS_UNDEFINED;
}

static JSValue get_null(struct js_call *call)
{
    return JS_NULL;
}

/* A new window is refused as a pop-up blocker refuses it. */
static JSValue open_window(struct js_call *call)
{
    struct str url = call->args[0].text, target = call->args[1].text;
    struct frame *frame = window_choose_frame(call_window(call), target.length > 0 ? target : STR("_blank"));
    if (!frame)
        web_warn(call->scope, "window.open() gives null: a tab opens no other window");
    else if (url.length > 0 && JS_IsException(location_navigate(call->ctx, frame, url, false)))
        return JS_EXCEPTION;
    return window_proxy(call->ctx, frame);
}

static JSValue close_window(struct js_call *call)
{
    web_warn(call->scope, "window.close() is ignored: script may close only a window that script opened");
    return JS_UNDEFINED;
}

static JSValue stop_loading(struct js_call *call)
{
    if (call_window(call)->frame)
        frame_stop(call_window(call)->frame);
    return JS_UNDEFINED;
}

static const struct js_member window_members[] = {
    { "window", .get = web_get_self, .flags = JS_UNFORGEABLE },
    { "document", .get = get_document, .flags = JS_UNFORGEABLE | JS_CACHED },
    { "location", .get = location_get, .set = location_set, .args = "u", .flags = JS_UNFORGEABLE },
    { "top", .get = get_parent, .magic = true, .flags = JS_UNFORGEABLE },
    { "parent", .get = get_parent },
    { "frames", .get = web_get_self },
    { "length", .get = get_length },
    { "frameElement", .get = get_frame_element },
    { "opener", .get = get_null },
    { "closed", .get = get_closed },
    { "name", .get = get_name, .set = set_name, .args = "s" },
    { "history", .get = web_get_singleton, .data = &history_interface, .flags = JS_CACHED },
    { "open", .call = open_window, .args = "|uss" },
    { "close", .call = close_window },
    { "stop", .call = stop_loading },
    { 0 },
};

/* https://html.spec.whatwg.org/multipage/nav-history-apis.html#named-access-on-the-window-object
 * Departs: where several elements share the name, this gives the first and not a collection. */
static JSValue get_named(struct js_call *call, struct str name)
{
    struct window *window = call_window(call);
    if (!window->frame)
        return JS_UNINITIALIZED;
    struct frame *child = frame_find_child(window->frame, name);
    if (child)
        return window_proxy(call->ctx, child);
    struct window_values *values = js_scope_state(window->global.scope, &web_page_module);
    struct element *element = node_element_by_id(&window->document->node, name);
    GPtrArray *named = values->named_elements;
    for (guint i = 0; !element && named && i < named->len; i++) {
        if (str_equal(element_attr(named->pdata[i], ATOM_name), name))
            element = named->pdata[i];
    }
    return element ? js_from_element(call->ctx, element) : JS_UNINITIALIZED;
}

static const struct js_interface window_properties_interface = {
    "WindowProperties",
    .properties = &(const struct js_properties){ .get_name = get_named, .names_unenumerable = true },
};

static void insert_named_access(JSContext *ctx, JSValueConst constructor, JSValueConst prototype)
{
    JSValueConst parent = js_interface_prototype(ctx, &event_target_interface);
    g_auto(js_local)
        names = { ctx, js_return(ctx, js_object_new_with_prototype(ctx, &window_properties_interface, parent)) };
    JS_SetPrototype(ctx, prototype, names.value);
}

const struct js_interface window_interface = {
    "Window", &event_target_interface, window_members, .finalize = window_finalize, .prepare = insert_named_access,
};

static JSValue get_default_view(struct js_call *call)
{
    return js_wrap(call->ctx, window_showing(call_node(call)));
}

static JSValue get_ready_state(struct js_call *call)
{
    static const char *const names[] = { [READY_STATE_COMPLETE] = "complete",
                                         [READY_STATE_LOADING] = "loading",
                                         [READY_STATE_INTERACTIVE] = "interactive" };
    return JS_NewAtomString(call->ctx, names[call_document(call)->ready_state]);
}

static JSValue get_referrer(struct js_call *call)
{
    const struct window *window = call_document(call)->window;
    return js_from_text(call->ctx, window ? window->referrer : "");
}

static JSValue get_last_modified(struct js_call *call)
{
    const struct window *window = call_document(call)->window;
    struct clock *clock = loop_clock(call->scope->loop);
    struct tm parts = { 0 };
    bool is_known = window && window->last_modified && strptime(window->last_modified, "%a, %d %b %Y %T", &parts);
    time_t moment = is_known ? timegm(&parts) : (time_t)(clock_epoch_ms(clock, clock_now_us(clock)) / 1000);
    char text[32];
    return JS_NewStringLen(call->ctx, text, strftime(text, sizeof text, "%m/%d/%Y %T", localtime_r(&moment, &parts)));
}

static JSValue get_domain(struct js_call *call)
{
    const struct url *url = web_global_of(call->scope)->origin->url;
    return js_from_str(call->ctx, url && url->host.data ? url->host : STR(""));
}

/* As in an origin-keyed agent cluster, which is every page's default. */
static JSValue ignore_domain(struct js_call *call)
{
    return JS_UNDEFINED;
}

static JSValue get_hidden(struct js_call *call)
{
    const struct window *window = window_showing(call_node(call));
    bool is_hidden = !window || window->is_hidden;
    return call->magic ? JS_NewAtomString(call->ctx, is_hidden ? "hidden" : "visible")
                       : JS_NewBool(call->ctx, is_hidden);
}

static const struct js_member document_members[] = {
    { "defaultView", .get = get_default_view },
    { "location", .get = location_get, .set = location_set, .args = "u" },
    { "lastModified", .get = get_last_modified },
    { "readyState", .get = get_ready_state },
    { "referrer", .get = get_referrer },
    { "domain", .get = get_domain, .set = ignore_domain, .args = "s" },
    { "hidden", .get = get_hidden },
    { "visibilityState", .get = get_hidden, .magic = true },
    { 0 },
};

static const struct js_member page_transition_members[] = { JS_EVENT_FIELD("persisted", 0, "b"), { 0 } };

const struct js_interface page_transition_event_interface =
    JS_EVENT_INTERFACE("PageTransitionEvent", page_transition_members);

static bool holds_frame(const struct element *element)
{
    return element_is_html(element, ATOM_iframe) || element_is_html(element, ATOM_frame);
}

static bool can_be_named(const struct element *element)
{
    return element->ns == ATOM_NS_HTML && !(element->node.flags & NODE_IN_SHADOW_TREE) &&
           (element->name == ATOM_form || element->name == ATOM_img || element->name == ATOM_embed ||
            element->name == ATOM_object);
}

static void set_named(struct window_values *values, struct element *element, bool is_named)
{
    if (!values->named_elements)
        values->named_elements = g_ptr_array_new();
    if (is_named)
        g_ptr_array_add(values->named_elements, element);
    else
        g_ptr_array_remove(values->named_elements, element);
}

static void on_connected(void *values, struct element *element)
{
    if (can_be_named(element) && element_has_attr(element, ATOM_name))
        set_named(values, element, true);
}

static void on_disconnected(void *values, struct element *element)
{
    struct frame *frame = holds_frame(element) ? frame_of_element(element) : NULL;
    if (frame)
        frame_detach(frame);
    if (can_be_named(element) && element_has_attr(element, ATOM_name))
        set_named(values, element, false);
}

static void on_post_connection(void *values, struct element *element)
{
    if (holds_frame(element))
        iframe_connected(element);
    else if (element_is_html(element, ATOM_meta) || element_is_html(element, ATOM_link))
        hint_connected(element);
}

static void on_attribute_changed(void *values, const struct attribute_change *change)
{
    struct element *element = change->element;
    if (!node_is_connected(&element->node))
        return;
    if (holds_frame(element))
        iframe_attribute_changed(change);
    else if (change->name == ATOM_name && !change->ns && can_be_named(element) &&
             !change->old_value.data != !change->value.data)
        set_named(values, element, change->value.data);
}

static const struct dom_observer observer = {
    .connected = on_connected,
    .disconnected = on_disconnected,
    .post_connection = on_post_connection,
    .attribute_changed = on_attribute_changed,
};

static void start_values(struct js_scope *scope, void *values)
{
    document_add_observer(window_of(scope)->document, &observer, values);
}

static void end_values(struct js_scope *scope, void *state)
{
    struct window_values *values = state;
    if (window_of(scope)->document)
        document_remove_observer(window_of(scope)->document, &observer, values);
    hints_cancel(values);
    g_clear_pointer(&values->named_elements, g_ptr_array_unref);
    if (values->location)
        js_unref(js_engine_runtime(scope->engine), values->location);
    if (values->has_history_state)
        JS_FreeValueRT(js_engine_runtime(scope->engine), values->history_state);
}

static const struct js_interface *const interfaces[] = {
    &window_interface,
    &location_interface,
    &history_interface,
    &pop_state_event_interface,
    &hash_change_event_interface,
    &page_transition_event_interface,
    NULL,
};

static const struct js_partial partials[] = {
    { NULL, dialog_members },
    { &document_interface, document_members },
    { &document_interface, document_write_members },
    { &document_interface, document_script_members },
    { &html_script_element_interface, script_element_members },
    { &html_iframe_element_interface, iframe_members },
    { 0 },
};

const struct js_module web_page_module = {
    .interfaces = interfaces,
    .partials = partials,
    .state_size = sizeof(struct window_values),
    .is_eager = true,
    .init = start_values,
    .fini = end_values,
};
