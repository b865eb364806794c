/* https://html.spec.whatwg.org/multipage/webappapis.html#event-handler-attributes */
#include "tab/web/dom/node.h"
#include "tab/web/events/errors.h"
#include "tab/web/events/private.h"
#include "tab/web/html/interfaces.h"
#include "tab/web/page/window.h"

enum { STANDS_FOR_WINDOW = 1 };

#define ROW(name) JS_HANDLER(name),
#define BODY_ROW(name) { name, js_handler_get, js_handler_set, .args = "v", .magic = STANDS_FOR_WINDOW },

static const struct js_member element_members[] = {
#define ELEMENT_HANDLER ROW
#define SHARED_HANDLER ROW
#define WINDOW_HANDLER(name)
#include "tab/web/events/handlers.def"
    { 0 },
};

static const struct js_member window_members[] = {
#define ELEMENT_HANDLER(name)
#define SHARED_HANDLER(name)
#define WINDOW_HANDLER ROW
#include "tab/web/events/handlers.def"
    { 0 },
};

static const struct js_member body_members[] = {
#define ELEMENT_HANDLER(name)
#define SHARED_HANDLER BODY_ROW
#define WINDOW_HANDLER BODY_ROW
#include "tab/web/events/handlers.def"
    { 0 },
};

static atom type_of(const char *attribute_name)
{
    return atom_from(attribute_name + strlen("on"));
}

static struct js_listener *find_handler(const struct js_target *target, atom type, unsigned world)
{
    struct js_listener *listener = target ? target->listeners : NULL;
    while (listener && !(listener->is_handler && listener->type == type && listener->world == world))
        listener = listener->next;
    return listener;
}

/* Takes both. With neither an object nor a source, the handler goes, and loses its place among the listeners. */
static void set_handler(struct js_target *target, atom type, unsigned world, JSValue callback, char *source)
{
    struct js_listener *listener = find_handler(target, type, world);
    if (!JS_IsObject(callback) && !source) {
        if (listener)
            listener_remove(listener);
        return;
    }
    if (!listener)
        listener = listener_add(target, type, world, JS_NULL);
    JSValue old = listener->callback;
    listener->is_handler = true;
    listener->callback = callback;
    g_free(listener->source);
    listener->source = source;
    JS_FreeValueRT(js_engine_runtime(target->object.scope->engine), old);
}

/* An attribute's code sees its element's properties, then its form's and its document's, as variables. */
static JSValue compile(JSContext *ctx, struct js_target *target, atom type, const char *source)
{
    bool is_element = binding_node(target) != NULL;
    const char *scopes = is_element ? "with (this.ownerDocument) with (this.form ?? {}) with (this) " : "";
    const char *parameters = !is_element && type == ATOM_error ? "event, source, lineno, colno, error" : "event";
    g_autofree char *text = g_strdup_printf("(function () { %sreturn function on%s(%s) { %s\n} })", scopes,
                                            atom_text(type), parameters, source);
    const struct web_global *global = web_global_of(js_scope_of(ctx));
    g_auto(js_local) binder = { ctx, JS_Eval(ctx, text, strlen(text), global->url->href.data, JS_EVAL_TYPE_GLOBAL) };
    g_auto(js_local) self = { ctx, js_wrap(ctx, target) };
    return JS_IsException(binder.value) ? JS_EXCEPTION : JS_Call(ctx, binder.value, self.value, 0, NULL);
}

static JSValue handler_value(JSContext *ctx, struct js_listener *listener)
{
    g_autofree char *source = g_steal_pointer(&listener->source);
    if (!source)
        return JS_DupValue(ctx, listener->callback);
    listener->references++;
    JSValue function = compile(ctx, listener->target, listener->type, source);
    if (JS_IsException(function)) {
        js_report_exception(ctx);
        function = JS_NULL;
    } else if (!listener->is_removed && JS_IsNull(listener->callback)) {
        listener->callback = JS_DupValue(ctx, function);
    }
    listener_unref(listener);
    return function;
}

void handler_call(JSContext *ctx, struct js_listener *listener, struct js_event *event)
{
    g_auto(js_local) function = { ctx, handler_value(ctx, listener) };
    if (!JS_IsFunction(ctx, function.value))
        return;
    g_auto(js_local) self = { ctx, js_wrap(ctx, event->current_target) };
    g_auto(js_local) argument = { ctx, js_wrap(ctx, event) };
    /* A global's onerror has its own arguments, and cancels with true. */
    bool is_onerror = event->type == ATOM_error && js_is(event, &error_event_interface) &&
                      event->current_target->object.scope->global == &event->current_target->object;
    g_auto(js_local) result = { ctx, js_invoke(ctx, function.value, self.value, is_onerror ? ERROR_FIELD_COUNT : 1,
                                               is_onerror ? event->fields : &argument.value) };
    if (JS_IsBool(result.value) && JS_ToBool(ctx, result.value) == is_onerror)
        js_event_cancel(event);
}

static struct js_target *target_of(const struct js_call *call)
{
    if (call->magic != STANDS_FOR_WINDOW)
        return call->self;
    struct window *window = window_showing(call_node(call));
    return window ? &window->global.target : NULL;
}

JSValue js_handler_get(struct js_call *call)
{
    struct js_listener *listener = find_handler(target_of(call), type_of(call->member->name), js_world_of(call->ctx));
    return listener ? handler_value(call->ctx, listener) : JS_NULL;
}

JSValue js_handler_set(struct js_call *call)
{
    struct js_target *target = target_of(call);
    JSValueConst value = call->args[0].value;
    if (target && !js_target_is_gone(target))
        set_handler(target, type_of(call->member->name), js_world_of(call->ctx),
                    JS_IsObject(value) ? JS_DupValue(call->ctx, value) : JS_NULL, NULL);
    return JS_UNDEFINED;
}

static bool is_listed(const struct js_member *members, const char *name)
{
    while (members->name && strcmp(members->name, name) != 0)
        members++;
    return members->name != NULL;
}

static void apply_attribute(struct element *element, atom attribute, struct str value)
{
    const char *name = atom_text(attribute);
    struct window *window = name[0] == 'o' && name[1] == 'n' ? window_showing(&element->node) : NULL;
    if (!window || !window->document->scripting_enabled)
        return;
    if ((element_is_html(element, ATOM_body) || element_is_html(element, ATOM_frameset)) &&
        is_listed(body_members, name)) {
        set_handler(&window->global.target, type_of(name), JS_MAIN_WORLD, JS_NULL, str_dup(value));
    } else if (is_listed(element_members, name) || g_str_has_prefix(name, "onfocus") ||
               g_str_has_prefix(name, "ontouch")) {
        struct js_target *target = node_binding(&element->node);
        if (target)
            set_handler(target, type_of(name), JS_MAIN_WORLD, JS_NULL, str_dup(value));
        js_unref(js_engine_runtime(window->global.scope->engine), target);
    }
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    if (change->ns == ATOM_NULL)
        apply_attribute(change->element, change->name, change->value);
}

/* The attributes of a template's content, or of a parsed document, come alive here. */
static void on_adopted(void *data, struct node *node, struct document *old_document)
{
    struct element *element = old_document->window ? NULL : as_element(node);
    for (uint32_t i = 0; element && i < element->attribute_count; i++) {
        if (element->attributes[i].ns == ATOM_NULL)
            apply_attribute(element, element->attributes[i].name, element->attributes[i].value);
    }
}

static const struct dom_observer observer = { .attribute_changed = on_attribute_changed, .adopted = on_adopted };

static void observe_document(struct js_scope *scope, void *state)
{
    document_add_observer(window_of(scope)->document, &observer, NULL);
}

static void leave_document(struct js_scope *scope, void *state)
{
    document_remove_observer(window_of(scope)->document, &observer, NULL);
}

static JSValue get_current_event(struct js_call *call)
{
    const struct events_scope *state = js_scope_existing_state(((struct js_object *)call->self)->scope, &events_module);
    return state && state->current_event ? js_wrap(call->ctx, state->current_event) : JS_UNDEFINED;
}

static const struct js_member document_members[] = {
    { "createEvent", .call = document_create_event, .args = "s" },
    JS_HANDLER("onreadystatechange"),
    JS_HANDLER("onvisibilitychange"),
    { 0 },
};

static const struct js_partial partials[] = {
    { NULL, element_members, &event_target_interface },
    { NULL, window_members },
    { NULL, (const struct js_member[]){ { "event", .get = get_current_event }, { 0 } } },
    { &document_interface, element_members, &event_target_interface },
    { &document_interface, document_members },
    { &html_element_interface, element_members, &event_target_interface },
    { &svg_element_interface, element_members, &event_target_interface },
    { &mathml_element_interface, element_members, &event_target_interface },
    { &html_body_element_interface, body_members },
    { &shadow_root_interface, (const struct js_member[]){ JS_HANDLER("onslotchange"), { 0 } } },
    { 0 },
};

const struct js_module events_window_module = {
    .partials = partials,
    .is_eager = true,
    .init = observe_document,
    .fini = leave_document,
};
