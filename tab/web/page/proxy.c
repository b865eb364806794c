/* What stands in for another frame's window: https://html.spec.whatwg.org/multipage/nav-history-apis.html#windowproxy
 *
 * Departs: QuickJS has no stand-in for a realm's own global, so a frame of the same origin is its real global. That
 * one goes stale when the frame navigates, so a frame that is asked for before its first load gets a stand-in too. */
#include "tab/web/messaging/message.h"
#include "tab/web/page/private.h"

static struct page *page_of(JSContext *ctx)
{
    return js_engine_data(js_engine_of(ctx));
}

struct frame *window_proxy_frame(JSContext *ctx, JSValueConst proxy)
{
    struct page *page = page_of(ctx);
    void *id_plus_one = page->proxy_class ? JS_GetOpaque(proxy, page->proxy_class) : NULL;
    return id_plus_one ? page_find_frame(page, GPOINTER_TO_UINT(id_plus_one) - 1) : NULL;
}

static bool may_enter(JSContext *ctx, const struct frame *frame)
{
    return frame && origin_equal(frame->window->global.origin, web_global_of(js_scope_of(ctx))->origin);
}

struct js_object *window_proxy_unwrap(JSContext *ctx, JSValueConst value)
{
    struct frame *frame = window_proxy_frame(ctx, value);
    return may_enter(ctx, frame) ? &frame->window->global.target.object : NULL;
}

static JSValue refuse(JSContext *ctx)
{
    return js_throw_dom(ctx, DOM_SECURITY_ERROR, "a frame of the origin %s cannot look into one of another origin",
                        web_global_of(js_scope_of(ctx))->origin->text);
}

static JSValue post_message(struct js_call *call)
{
    return messaging_post_to_frame(call, window_proxy_frame(call->ctx, call->this_value));
}

static JSValue navigate_proxy(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int replaces,
                              JSValueConst *proxy)
{
    g_auto(js_text) url = js_to_usv_text(ctx, argv[0]);
    return url.text.data ? location_navigate(ctx, window_proxy_frame(ctx, *proxy), url.text, replaces) : JS_EXCEPTION;
}

static JSValue refuse_call(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv)
{
    return refuse(ctx);
}

static JSValue foreign_location(JSContext *ctx, JSValueConst proxy)
{
    static const char *const parts[] = {
        "href", "origin", "protocol", "host", "hostname", "pathname", "search", "hash"
    };
    JSValue location = JS_NewObjectProto(ctx, JS_NULL);
    js_put(ctx, location, "replace", JS_NewCFunctionData(ctx, navigate_proxy, 1, true, 1, &proxy));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        JSAtom name = JS_NewAtom(ctx, parts[i]);
        JSValue setter = i == 0 ? JS_NewCFunctionData(ctx, navigate_proxy, 1, false, 1, &proxy)
                                : JS_NewCFunction(ctx, refuse_call, NULL, 1);
        JS_DefinePropertyGetSet(ctx, location, name, JS_NewCFunction(ctx, refuse_call, NULL, 0), setter, 0);
        JS_FreeAtom(ctx, name);
    }
    return location;
}

/* https://html.spec.whatwg.org/multipage/nav-history-apis.html#crossoriginproperties-(-o-) */
static JSValue get_foreign(JSContext *ctx, JSValueConst proxy, struct frame *frame, JSAtom key)
{
    static const struct js_member post_message_row = { "postMessage", .call = post_message, .args = "v|vv" };
    g_auto(js_local) value = { ctx, JS_AtomToValue(ctx, key) };
    g_auto(js_text) text = JS_IsSymbol(value.value) ? (js_text){ 0 } : js_to_text(ctx, value.value);
    struct str name = text.text;
    if (!name.data || str_is(name, "then"))
        return JS_UNDEFINED;
    if (str_is(name, "postMessage"))
        return js_member_function(ctx, NULL, &post_message_row);
    if (str_is(name, "window") || str_is(name, "self") || str_is(name, "frames"))
        return JS_DupValue(ctx, proxy);
    if (str_is(name, "closed"))
        return JS_NewBool(ctx, !frame);
    if (str_is(name, "length"))
        return JS_NewUint32(ctx, frame_child_count(frame));
    if (str_is(name, "top"))
        return window_proxy(ctx, frame ? frame->page->main_frame : NULL);
    if (str_is(name, "parent"))
        return window_proxy(ctx, frame && frame->parent ? frame->parent : frame);
    if (str_is(name, "opener"))
        return JS_NULL;
    if (str_is(name, "location"))
        return foreign_location(ctx, proxy);
    struct frame *child = frame_find_child(frame, name);
    return child ? window_proxy(ctx, child) : frame ? refuse(ctx) : JS_UNDEFINED;
}

static JSValue get_property(JSContext *ctx, JSValueConst proxy, JSAtom key, JSValueConst receiver)
{
    struct frame *frame = window_proxy_frame(ctx, proxy);
    if (!may_enter(ctx, frame))
        return get_foreign(ctx, proxy, frame, key);
    g_auto(js_local) global = { ctx, js_wrap(ctx, frame->window) };
    g_auto(js_local) value = { ctx, JS_GetProperty(ctx, global.value, key) };
    return JS_DupValue(ctx, JS_IsStrictEqual(ctx, value.value, global.value) ? proxy : value.value);
}

static int set_property(JSContext *ctx, JSValueConst proxy, JSAtom key, JSValueConst value, JSValueConst receiver,
                        int flags)
{
    struct frame *frame = window_proxy_frame(ctx, proxy);
    if (may_enter(ctx, frame)) {
        g_auto(js_local) global = { ctx, js_wrap(ctx, frame->window) };
        return JS_SetProperty(ctx, global.value, key, JS_DupValue(ctx, value));
    }
    JSAtom location = JS_NewAtom(ctx, "location");
    JSValue result = key == location ? navigate_proxy(ctx, proxy, 1, &value, false, &proxy) : refuse(ctx);
    JS_FreeAtom(ctx, location);
    return JS_IsException(result) ? -1 : true;
}

/* Throws across origins. */
static JSValue own_global(JSContext *ctx, JSValueConst proxy)
{
    struct frame *frame = window_proxy_frame(ctx, proxy);
    return may_enter(ctx, frame) ? js_wrap(ctx, frame->window) : refuse(ctx);
}

static int has_property(JSContext *ctx, JSValueConst proxy, JSAtom key)
{
    g_auto(js_local) value = { ctx, get_property(ctx, proxy, key, proxy) };
    return JS_IsException(value.value) ? -1 : !JS_IsUndefined(value.value);
}

static int get_own_property(JSContext *ctx, JSPropertyDescriptor *descriptor, JSValueConst proxy, JSAtom key)
{
    g_auto(js_local) global = { ctx, own_global(ctx, proxy) };
    return JS_IsException(global.value) ? -1 : JS_GetOwnProperty(ctx, descriptor, global.value, key);
}

static int define_own_property(JSContext *ctx, JSValueConst proxy, JSAtom key, JSValueConst value, JSValueConst getter,
                               JSValueConst setter, int flags)
{
    g_auto(js_local) global = { ctx, own_global(ctx, proxy) };
    return JS_IsException(global.value) ? -1 : JS_DefineProperty(ctx, global.value, key, value, getter, setter, flags);
}

static int delete_property(JSContext *ctx, JSValueConst proxy, JSAtom key)
{
    g_auto(js_local) global = { ctx, own_global(ctx, proxy) };
    return JS_IsException(global.value) ? -1 : JS_DeleteProperty(ctx, global.value, key, 0);
}

static const JSClassExoticMethods proxy_methods = {
    .get_own_property = get_own_property,
    .delete_property = delete_property,
    .define_own_property = define_own_property,
    .has_property = has_property,
    .get_property = get_property,
    .set_property = set_property,
};

static JSValueConst stand_in(JSContext *ctx, struct frame *frame)
{
    struct page *page = frame->page;
    if (!page->proxy_class)
        JS_NewClass(JS_GetRuntime(ctx), JS_NewClassID(JS_GetRuntime(ctx), &page->proxy_class),
                    &(JSClassDef){ "Window", .exotic = (JSClassExoticMethods *)&proxy_methods });
    if (!frame->proxies)
        frame->proxies = g_array_new(false, true, sizeof(JSValue));
    g_array_set_size(frame->proxies, MAX(frame->proxies->len, js_world_of(ctx) + 1));
    JSValue *proxy = &g_array_index(frame->proxies, JSValue, js_world_of(ctx));
    if (!JS_IsObject(*proxy)) {
        *proxy = JS_NewObjectProtoClass(ctx, JS_NULL, page->proxy_class);
        JS_SetOpaque(*proxy, GUINT_TO_POINTER(frame->id + 1));
    }
    return *proxy;
}

JSValue window_proxy(JSContext *ctx, struct frame *frame)
{
    if (!frame)
        return JS_NULL;
    if (frame->window->global.scope == js_scope_of(ctx))
        return JS_GetGlobalObject(ctx);
    frame->is_always_proxied |= frame->window->is_initial && frame->navigation;
    if (may_enter(ctx, frame) && !frame->is_always_proxied)
        return js_wrap(ctx, frame->window);
    return JS_DupValue(ctx, stand_in(ctx, frame));
}

void window_proxies_free(struct frame *frame)
{
    for (guint i = 0; frame->proxies && i < frame->proxies->len; i++)
        JS_FreeValueRT(js_engine_runtime(frame->page->engine), g_array_index(frame->proxies, JSValue, i));
    g_clear_pointer(&frame->proxies, g_array_unref);
}
