/* Web storage (https://html.spec.whatwg.org/multipage/webstorage.html) and document.cookie. */
#include "tab/net/site_data.h"
#include "tab/web/dom/node.h"
#include "tab/web/net/module.h"
#include "tab/web/net/private.h"
#include "tab/web/page/window.h"

struct storage {
    struct js_object object;
    enum storage_kind kind;
    const struct storage_area *area;
};

enum { EVENT_KEY, EVENT_OLD_VALUE, EVENT_NEW_VALUE, EVENT_URL, EVENT_AREA };

static const struct js_member event_members[] = {
    JS_EVENT_FIELD("key", EVENT_KEY, "S"),
    JS_EVENT_FIELD("oldValue", EVENT_OLD_VALUE, "S"),
    JS_EVENT_FIELD("newValue", EVENT_NEW_VALUE, "S"),
    JS_EVENT_FIELD("url", EVENT_URL, "s"),
    JS_EVENT_FIELD("storageArea", EVENT_AREA, "v"),
    { 0 },
};

const struct js_interface storage_event_interface = JS_EVENT_INTERFACE("StorageEvent", event_members);

static struct storage *storage_of(struct js_scope *scope, enum storage_kind kind)
{
    struct storage_state *state = js_scope_state(scope, &web_net_window_module);
    const struct web_global *global = web_global_of(scope);
    if (!state->storages[kind]) {
        struct storage *storage = js_object_new(js_scope_context(scope, JS_MAIN_WORLD), &storage_interface);
        storage->kind = kind;
        storage->area = net_storage(global->net, kind, global->origin->text);
        state->storages[kind] = storage;
    }
    return state->storages[kind];
}

static void dispatch_at_window(void *event)
{
    js_dispatch(((struct js_object *)event)->scope->global, js_ref(event));
}

static void on_change(void *data, const struct storage_change *change)
{
    struct js_scope *scope = data;
    struct web_global *global = web_global_of(scope);
    if (!g_str_equal(global->origin->text, change->origin) || !js_target_has_listener(&global->target, ATOM_storage))
        return;
    struct js_event *event = js_event_new(scope, &storage_event_interface, ATOM_storage, 0);
    if (!event)
        return;
    JSContext *ctx = js_event_context(event);
    js_event_set_field(event, EVENT_KEY, js_from_str(ctx, change->key));
    js_event_set_field(event, EVENT_OLD_VALUE, js_from_str(ctx, change->old_value));
    js_event_set_field(event, EVENT_NEW_VALUE, js_from_str(ctx, change->new_value));
    js_event_set_field(event, EVENT_URL, js_from_text(ctx, change->url));
    js_event_set_field(event, EVENT_AREA, js_wrap(ctx, storage_of(scope, change->kind)));
    post_for_object(event, TASK_DOM, "storage event", dispatch_at_window);
    js_unref(JS_GetRuntime(ctx), event);
}

void storage_watch(struct js_scope *scope, void *state)
{
    const struct web_global *global = web_global_of(scope);
    if (global->origin->url)
        net_watch_storage(global->net, scope->loop, global->origin->text, on_change, scope);
}

void storage_unwatch(struct js_scope *scope, void *data)
{
    struct storage_state *state = data;
    net_unwatch_storage(web_global_of(scope)->net, scope);
    for (size_t i = 0; i < G_N_ELEMENTS(state->storages); i++)
        js_unref(js_engine_runtime(scope->engine), state->storages[i]);
}

static JSValue refuse_opaque_origin(struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_SECURITY_ERROR, "This document has no origin, and so no %s.",
                        call->member->name);
}

static JSValue window_get_storage(struct js_call *call)
{
    struct js_scope *scope = ((struct js_object *)call->self)->scope;
    if (!web_global_of(scope)->origin->url)
        return refuse_opaque_origin(call);
    return scope->closed ? JS_NULL : js_wrap(call->ctx, storage_of(scope, call->magic));
}

const struct js_member storage_window_members[] = {
    { "localStorage", .get = window_get_storage, .magic = STORAGE_LOCAL },
    { "sessionStorage", .get = window_get_storage, .magic = STORAGE_SESSION },
    { 0 },
};

static const struct storage_area *area_of(const struct js_call *call)
{
    return ((const struct storage *)call->self)->area;
}

static bool change_item(struct js_call *call, struct str key, struct str value)
{
    const struct storage *storage = call->self;
    const struct web_global *global = web_global_of(storage->object.scope);
    struct storage_change change = { storage->kind, global->origin->text, global->url->href.data, key,
                                     .new_value = value };
    if (net_change_storage(global->net, &change, storage->object.scope))
        return true;
    js_throw_dom(call->ctx, DOM_QUOTA_EXCEEDED_ERROR, "The item would pass the quota of %d MiB.", STORAGE_QUOTA_MIB);
    return false;
}

static JSValue storage_get_length(struct js_call *call)
{
    return JS_NewInt64(call->ctx, (int64_t)storage_area_count(area_of(call)));
}

static JSValue storage_key(struct js_call *call)
{
    return js_from_str(call->ctx, storage_area_key(area_of(call), call->args[0].u32));
}

static JSValue storage_get_item(struct js_call *call)
{
    return js_from_str(call->ctx, storage_area_get(area_of(call), call->args[0].text));
}

/* `magic` counts the arguments: none clears, a key removes, and a key and a value set. */
static JSValue storage_change(struct js_call *call)
{
    struct str key = call->magic > 0 ? call->args[0].text : STR_NULL,
               value = call->magic > 1 ? call->args[1].text : STR_NULL;
    return change_item(call, key, value) ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue get_name(struct js_call *call, struct str name)
{
    struct str value = storage_area_get(area_of(call), name);
    return value.data ? js_from_str(call->ctx, value) : JS_UNINITIALIZED;
}

static bool set_name(struct js_call *call, struct str name, JSValueConst value)
{
    g_auto(js_text) text = js_to_text(call->ctx, value);
    return text.text.data && change_item(call, name, text.text);
}

static void delete_name(struct js_call *call, struct str name)
{
    change_item(call, name, STR_NULL);
}

static void list_names(struct js_call *call, GPtrArray *names)
{
    for (size_t i = 0; i < storage_area_count(area_of(call)); i++)
        g_ptr_array_add(names, str_dup(storage_area_key(area_of(call), i)));
}

static const struct js_member storage_members[] = {
    { "length", .get = storage_get_length },
    { "key", .call = storage_key, .args = "I" },
    { "getItem", .call = storage_get_item, .args = "s" },
    { "setItem", .call = storage_change, .args = "ss", .magic = 2 },
    { "removeItem", .call = storage_change, .args = "s", .magic = 1 },
    { "clear", .call = storage_change },
    { 0 },
};

static const struct js_properties storage_properties = {
    .get_name = get_name,
    .set_name = set_name,
    .delete_name = delete_name,
    .list_names = list_names,
};

const struct js_interface storage_interface = {
    "Storage",
    .members = storage_members,
    .size = sizeof(struct storage),
    .properties = &storage_properties,
};

/* An about:blank frame uses the cookies of the document that it has its origin from. NULL if it can have none. */
static const struct url *cookie_url(const struct window *window)
{
    const struct frame *frame = window ? window->frame : NULL;
    while (frame && frame->window->global.url->kind == URL_ABOUT && frame->parent &&
           origin_equal(frame->parent->window->global.origin, window->global.origin))
        frame = frame->parent;
    return frame && url_is_http(frame->window->global.url) ? frame->window->global.url : NULL;
}

static JSValue document_cookie(struct js_call *call)
{
    const struct window *window = window_showing(call_node(call));
    const struct url *url = cookie_url(window);
    if (window && !window->global.origin->url)
        return refuse_opaque_origin(call);
    const struct fetch_client *client = url && window->global.fetch ? fetch_group_client(window->global.fetch) : NULL;
    if (call->argc == 0) {
        g_autofree char *cookies = client ? net_script_cookies(window->global.net, client, url) : NULL;
        return js_from_text(call->ctx, cookies ? cookies : "");
    }
    if (client)
        net_set_script_cookie(window->global.net, client, url, call->args[0].text);
    return JS_UNDEFINED;
}

const struct js_member cookie_document_members[] = { { "cookie", document_cookie, document_cookie, .args = "u" },
                                                     { 0 } };
