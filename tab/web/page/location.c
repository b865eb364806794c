/* https://html.spec.whatwg.org/multipage/nav-history-apis.html#the-location-interface */
#include "tab/web/dom/node.h"
#include "tab/web/page/private.h"

static void navigate(JSContext *ctx, struct frame *frame, const struct url *url, bool replaces)
{
    /* A redirect by script, before the load event is over, leaves no entry to come back to. */
    replaces |= !frame->window->milestones_us[MILESTONE_LOAD];
    frame_navigate(frame,
                   &(struct navigation_request){ url, window_of(js_entry_scope(ctx)), "scriptInitiated", replaces });
}

JSValue location_navigate(JSContext *ctx, struct frame *frame, struct str text, bool replaces)
{
    if (!frame)
        return JS_UNDEFINED;
    g_autoptr(url_auto) url = web_parse_url(js_entry_scope(ctx), text);
    if (!url)
        return js_throw_dom(ctx, DOM_SYNTAX_ERROR, "location: '%s' is not a valid URL", text.data);
    navigate(ctx, frame, url, replaces);
    return JS_UNDEFINED;
}

static struct window *owner_of(const struct js_call *call)
{
    return js_is(call->self, &document_interface) ? window_showing(call_node(call)) : call_window(call);
}

JSValue location_get(struct js_call *call)
{
    struct window *window = owner_of(call);
    if (!window)
        return JS_NULL;
    struct js_scope *scope = window->global.scope;
    if (scope->closed)
        return js_return(call->ctx, js_object_new(call->ctx, &location_interface));
    struct window_values *values = js_scope_state(scope, &web_page_module);
    if (!values->location)
        values->location = js_object_new(js_scope_context(scope, js_world_of(call->ctx)), &location_interface);
    return js_wrap(call->ctx, values->location);
}

JSValue location_set(struct js_call *call)
{
    struct window *window = owner_of(call);
    return location_navigate(call->ctx, window ? window->frame : NULL, call->args[0].text, call->magic);
}

static JSValue get_part(struct js_call *call)
{
    return js_take_text(call->ctx, url_get(web_global_of(((struct js_object *)call->self)->scope)->url, call->magic));
}

static JSValue set_part(struct js_call *call)
{
    struct window *window = call_window(call);
    struct str value = call->args[0].text;
    if (call->magic == URL_PART_HREF)
        return location_navigate(call->ctx, window->frame, value, false);
    bool is_hash = call->magic == URL_PART_HASH;
    g_autoptr(url_auto) url = url_set(window->global.url, call->magic, is_hash && value.length == 0 ? STR("#") : value);
    if (window->frame && !(is_hash && str_equal(url->fragment, window->global.url->fragment)))
        navigate(call->ctx, window->frame, url, false);
    return JS_UNDEFINED;
}

static JSValue reload(struct js_call *call)
{
    struct window *window = call_window(call);
    if (window->frame)
        frame_reload(window->frame, window);
    return JS_UNDEFINED;
}

#define PART(name, part) { name, .get = get_part, .set = set_part, .args = "u", .magic = part }

static const struct js_member location_members[] = {
    PART("href", URL_PART_HREF),
    PART("protocol", URL_PART_PROTOCOL),
    PART("host", URL_PART_HOST),
    PART("hostname", URL_PART_HOSTNAME),
    PART("port", URL_PART_PORT),
    PART("pathname", URL_PART_PATHNAME),
    PART("search", URL_PART_SEARCH),
    PART("hash", URL_PART_HASH),
    { "origin", .get = get_part, .magic = URL_PART_ORIGIN },
    { "toString", .call = get_part, .magic = URL_PART_HREF },
    { "assign", .call = location_set, .args = "u" },
    { "replace", .call = location_set, .args = "u", .magic = true },
    { "reload", .call = reload },
    { 0 },
};

const struct js_interface location_interface = { "Location", .members = location_members };

/* The same parts, which a worker can only read. */
static void drop_setters(JSContext *ctx, JSValueConst constructor, JSValueConst prototype)
{
    for (const struct js_member *member = location_members; member->name; member++) {
        JSAtom name = JS_NewAtom(ctx, member->name);
        if (member->set)
            JS_DefineProperty(ctx, prototype, name, JS_UNDEFINED, JS_UNDEFINED, JS_UNDEFINED, JS_PROP_HAS_SET);
        else if (member->call && member->call != get_part)
            JS_DeleteProperty(ctx, prototype, name, 0);
        JS_FreeAtom(ctx, name);
    }
}

const struct js_interface worker_location_interface = { "WorkerLocation", .members = location_members,
                                                        .prepare = drop_setters };
