#include "tab/trace/trace.h"
#include "tab/web/events/errors.h"
#include "tab/web/messaging/worker.h"
#include "tab/web/page/window.h"

struct web_global *web_global_of(const struct js_scope *scope)
{
    return window_of(scope) || js_is(scope->global, &worker_global_interface) ? (struct web_global *)scope->global
                                                                              : NULL;
}

struct url *web_parse_url(const struct js_scope *scope, struct str text)
{
    const struct window *window = window_of(scope);
    if (window && window->document)
        return document_resolve_url(window->document, text);
    const struct web_global *global = web_global_of(scope);
    return url_parse(text, global ? global->url : NULL);
}

double web_time_ms(const struct js_scope *scope, int64_t at_us)
{
    const struct web_global *global = web_global_of(scope);
    return (double)(at_us - (global ? global->time_origin_us : 0)) / 1000;
}

void web_warn(struct js_scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct window *window = window_of(scope);
    if (window)
        page_tell_message(window->global.page,
                          &(struct page_message){ window, JS_CONSOLE_ERROR, NULL, str_from(text) });
    else if (web_global_of(scope))
        worker_tell_message(scope, JS_CONSOLE_ERROR, str_from(text));
}

char *web_describe_failure(const struct js_scope *scope, const char *url, const struct fetch_result *result)
{
    if (!result->error && fetch_response_ok(result->response))
        return NULL;
    g_autofree char *shown = net_display_url(web_global_of(scope)->net, url);
    return result->error ? g_strdup_printf("%s: %s", shown, result->error->message)
                         : g_strdup_printf("%s: status %d", shown, result->response->status);
}

void web_warn_load_failed(struct js_scope *scope, const char *what, const char *failure)
{
    trace_record(
        &(struct trace_event){ TRACE_MILESTONE, .label = "loadFailed", .category = what, .text = str_from(failure) });
    web_warn(scope, "could not load the %s %s", what, failure);
}

void web_report_uncaught(JSContext *ctx, JSValueConst value, const struct error_summary *summary, struct str text,
                         bool is_rejection)
{
    struct window *window = window_of(js_scope_of(ctx));
    if (window)
        page_tell_error(window->global.page, &(struct page_error){ window, is_rejection, ctx, value, text, summary->url,
                                                                   summary->line, summary->column });
    else
        worker_tell_error(js_scope_of(ctx), summary, text, is_rejection);
}

static struct web_global *call_global(const struct js_call *call)
{
    return web_global_of(((struct js_object *)call->self)->scope);
}

JSValue web_get_singleton(struct js_call *call)
{
    return js_return(call->ctx, js_object_new(call->ctx, call->member->data));
}

static JSValue get_text(struct js_call *call)
{
    return js_from_text(call->ctx, call->member->data);
}

static JSValue get_boolean(struct js_call *call)
{
    return JS_NewBool(call->ctx, call->magic);
}

static JSValue get_user_agent(struct js_call *call)
{
    g_autofree char *agent = net_user_agent(call_global(call)->net);
    bool is_version = call->magic && g_str_has_prefix(agent, "Mozilla/");
    return js_from_text(call->ctx, agent + (is_version ? strlen("Mozilla/") : 0));
}

static JSValue get_platform(struct js_call *call)
{
    return js_take_text(call->ctx, net_platform(call_global(call)->net));
}

static JSValue get_languages(struct js_call *call)
{
    g_autofree char *accepted = net_accept_language(call_global(call)->net);
    g_auto(js_local) languages = { call->ctx, JS_NewArray(call->ctx) };
    for (struct str rest = str_from(accepted), item, tag; str_split(&rest, ',', &item) && str_split(&item, ';', &tag);)
        js_push(call->ctx, languages.value, js_from_str(call->ctx, str_trim(tag)));
    return call->magic ? JS_DupValue(call->ctx, languages.value) : JS_GetPropertyUint32(call->ctx, languages.value, 0);
}

static JSValue get_online(struct js_call *call)
{
    return JS_NewBool(call->ctx, net_is_online(call_global(call)->net));
}

static JSValue get_concurrency(struct js_call *call)
{
    return JS_NewUint32(call->ctx, g_get_num_processors());
}

static JSValue get_touch_points(struct js_call *call)
{
    const struct window *window = window_of(call_global(call)->scope);
    return JS_NewInt32(call->ctx, window && window->global.page->media.is_touch);
}

static JSValue get_empty_list(struct js_call *call)
{
    return JS_NewArray(call->ctx);
}

static const struct js_member navigator_members[] = {
    { "userAgent", .get = get_user_agent },
    { "appVersion", .get = get_user_agent, .magic = true },
    { "appCodeName", .get = get_text, .data = "Mozilla" },
    { "appName", .get = get_text, .data = "Netscape" },
    { "platform", .get = get_platform },
    { "product", .get = get_text, .data = "Gecko" },
    { "productSub", .get = get_text, .data = "20030107" },
    { "vendor", .get = get_text, .data = "" },
    { "vendorSub", .get = get_text, .data = "" },
    { "language", .get = get_languages },
    { "languages", .get = get_languages, .magic = true },
    { "onLine", .get = get_online },
    { "hardwareConcurrency", .get = get_concurrency },
    { "maxTouchPoints", .get = get_touch_points },
    { "cookieEnabled", .get = get_boolean, .magic = true },
    { "webdriver", .get = get_boolean, .magic = true },
    { "pdfViewerEnabled", .get = get_boolean, .magic = false },
    { "javaEnabled", .call = get_boolean, .magic = false },
    { "plugins", .get = get_empty_list, .flags = JS_CACHED },
    { "mimeTypes", .get = get_empty_list, .flags = JS_CACHED },
    { 0 },
};

const struct js_interface navigator_interface = { "Navigator", .members = navigator_members };

static JSValue get_origin(struct js_call *call)
{
    return js_from_text(call->ctx, call_global(call)->origin->text);
}

static JSValue get_is_secure(struct js_call *call)
{
    const struct url *url = call_global(call)->origin->url;
    return JS_NewBool(call->ctx, url && url_is_trustworthy(url));
}

JSValue web_get_self(struct js_call *call)
{
    return js_wrap(call->ctx, call->self);
}

static const struct js_member global_members[] = {
    { "self", .get = web_get_self },
    { "navigator", .get = web_get_singleton, .data = &navigator_interface, .flags = JS_CACHED },
    { "origin", .get = get_origin },
    { "isSecureContext", .get = get_is_secure },
    { "crossOriginIsolated", .get = get_boolean, .magic = false },
    { 0 },
};

/* As in any page that is not cross-origin isolated. */
static void hide_shared_memory(JSContext *ctx)
{
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    JSAtom name = JS_NewAtom(ctx, "SharedArrayBuffer");
    JS_DeleteProperty(ctx, global.value, name, 0);
    JS_FreeAtom(ctx, name);
}

const struct js_module web_global_module = {
    .realm_created = hide_shared_memory,
    .interfaces = (const struct js_interface *const[]){ &navigator_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, global_members }, { 0 } },
};
