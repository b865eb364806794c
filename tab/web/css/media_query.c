/* matchMedia(): https://drafts.csswg.org/cssom-view/#the-mediaquerylist-interface */
#include "tab/web/css/private.h"
#include "tab/web/events/event.h"

struct media_query_list {
    struct js_target target;
    char *query;
    bool is_held;
    bool last_answer; /* that listeners know of */
};

static bool answer(const struct media_query_list *list)
{
    struct window *window = window_of(list->target.object.scope);
    if (window->frame && window->frame->parent)
        window_update_style(window);
    return window->style ? css_media_matches(css_engine_media(window->style), str_from(list->query))
                         : list->last_answer;
}

JSValue window_match_media(struct js_call *call)
{
    struct media_query_list *list = js_object_new(call->ctx, &media_query_list_interface);
    list->query = str_dup(call->args[0].text);
    return js_return(call->ctx, list);
}

static JSValue js_query_text(JSContext *ctx, const struct media_query_list *list)
{
    GString *out = g_string_new(NULL);
    css_media_serialize(str_from(list->query), out);
    return js_take_gstring(ctx, out);
}

static void report(struct media_query_list *list)
{
    struct js_event *event = js_event_new(list->target.object.scope, &media_query_event_interface, ATOM_change, 0);
    if (!event)
        return;
    js_event_set_field(event, 0, js_query_text(js_event_context(event), list));
    js_event_set_field(event, 1, JS_NewBool(js_event_context(event), list->last_answer));
    js_dispatch(list, event);
}

void web_css_report_media_changes(struct window *window)
{
    struct js_scope *scope = window->global.scope;
    struct web_css_state *state = js_scope_existing_state(scope, &web_css_module);
    if (!state || !state->queries.length)
        return;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (GList *link = state->queries.head; link; link = link->next) {
        struct media_query_list *list = link->data;
        if (answer(list) != list->last_answer) {
            list->last_answer = !list->last_answer;
            g_ptr_array_add(changed, js_ref(list));
        }
    }
    for (size_t i = 0; i < changed->len; i++) {
        report(changed->pdata[i]);
        js_unref(js_engine_runtime(scope->engine), changed->pdata[i]);
    }
}

static JSValue get_media(struct js_call *call)
{
    return js_query_text(call->ctx, call->self);
}

static JSValue get_matches(struct js_call *call)
{
    return JS_NewBool(call->ctx, answer(call->self));
}

/* From its first listener on, a list lives as long as its window. */
static void hold(struct media_query_list *list)
{
    struct js_scope *scope = list->target.object.scope;
    if (list->is_held || scope->closed || !js_target_has_listeners(&list->target))
        return;
    list->is_held = true;
    list->last_answer = answer(list);
    g_queue_push_tail(&((struct web_css_state *)js_scope_state(scope, &web_css_module))->queries, js_ref(list));
}

/* Calls EventTarget's method that the row's `data` names. With `magic`, the event's type is implied. */
static JSValue forward(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_auto(js_local) method = { ctx, JS_GetPropertyStr(ctx, js_interface_prototype(ctx, &event_target_interface),
                                                       call->member->data) };
    g_auto(js_local) type = { ctx, js_from_atom(ctx, ATOM_change) };
    if (JS_IsException(method.value))
        return JS_EXCEPTION;
    JSValueConst implied[] = { type.value, call->args[0].value };
    JSValue result =
        JS_Call(ctx, method.value, call->this_value, call->magic ? 2 : call->argc, call->magic ? implied : call->argv);
    hold(call->self);
    return result;
}

static JSValue set_handler(struct js_call *call)
{
    JSValue result = js_handler_set(call);
    hold(call->self);
    return result;
}

static void finalize(JSRuntime *runtime, void *self)
{
    g_free(((struct media_query_list *)self)->query);
}

static const struct js_member members[] = {
    { "media", get_media },
    { "matches", get_matches },
    { "addListener", .call = forward, .args = "v", .magic = true, .data = "addEventListener" },
    { "removeListener", .call = forward, .args = "v", .magic = true, .data = "removeEventListener" },
    { "addEventListener", .call = forward, .args = "vv", .data = "addEventListener" },
    { "onchange", js_handler_get, set_handler, .args = "v" },
    { 0 },
};

const struct js_interface media_query_list_interface = { "MediaQueryList", &event_target_interface, members,
                                                         sizeof(struct media_query_list), .finalize = finalize };

static const struct js_member event_members[] = { JS_EVENT_FIELD("media", 0, "s"),
                                                  JS_EVENT_FIELD("matches", 1, "b"),
                                                  { 0 } };

const struct js_interface media_query_event_interface = JS_EVENT_INTERFACE("MediaQueryListEvent", event_members);
