/* https://url.spec.whatwg.org/#url-class, and object URLs. */
#include "tab/net/site_data.h"
#include "tab/web/net/private.h"

/* The query is written from its searchParams only when the URL is read, so that many changes cost one pass. */
static const struct url *current_url(struct url_object *self)
{
    if (self->params && search_params_take_change(self->params)) {
        g_autoptr(GString) query = search_params_serialize(self->params);
        g_autoptr(url_auto) old = self->url;
        self->url = url_set(old, URL_PART_SEARCH, str_from_gstring(query));
    }
    return self->url;
}

static struct url *parse_arguments(const struct js_call *call)
{
    struct str base_text = call->args[1].text;
    g_autoptr(url_auto) base = base_text.data ? url_parse(base_text, NULL) : NULL;
    return base_text.data && !base ? NULL : url_parse(call->args[0].text, base);
}

static JSValue url_construct(struct js_call *call)
{
    g_autoptr(url_auto) url = parse_arguments(call);
    if (!url)
        return JS_ThrowTypeError(call->ctx, "Failed to construct 'URL': Invalid URL");
    struct url_object *self = js_construct(call);
    if (!self)
        return JS_EXCEPTION;
    self->url = g_steal_pointer(&url);
    return js_return(call->ctx, self);
}

static JSValue url_static_parse(struct js_call *call)
{
    struct url *url = parse_arguments(call);
    if (!url)
        return JS_NULL;
    struct url_object *self = js_object_new(call->ctx, &url_interface);
    self->url = url;
    return js_return(call->ctx, self);
}

static JSValue url_can_parse(struct js_call *call)
{
    g_autoptr(url_auto) url = parse_arguments(call);
    return JS_NewBool(call->ctx, url != NULL);
}

static JSValue url_get_part(struct js_call *call)
{
    return js_take_text(call->ctx, url_get(current_url(call->self), call->magic));
}

static JSValue url_set_part(struct js_call *call)
{
    struct url_object *self = call->self;
    struct url *url = url_set(current_url(self), call->magic, call->args[0].text);
    if (!url)
        return JS_ThrowTypeError(call->ctx, "Failed to set 'href' on 'URL': Invalid URL");
    url_unref(self->url);
    self->url = url;
    if (self->params && (call->magic == URL_PART_HREF || call->magic == URL_PART_SEARCH))
        search_params_parse(self->params, url->query);
    return JS_UNDEFINED;
}

static JSValue url_get_search_params(struct js_call *call)
{
    struct url_object *self = call->self;
    if (!self->params)
        search_params_parse(self->params = search_params_new(call->ctx), self->url->query);
    return js_wrap(call->ctx, self->params);
}

static void url_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct url_object *)self)->params, mark);
}

static void url_finalize(JSRuntime *runtime, void *data)
{
    struct url_object *self = data;
    url_unref(self->url);
    js_unref(runtime, self->params);
}

#define PART(name, part) { name, .get = url_get_part, .set = url_set_part, .args = "s", .magic = URL_PART_##part }

static const struct js_member url_members[] = {
    PART("href", HREF),
    { "origin", .get = url_get_part, .magic = URL_PART_ORIGIN },
    PART("protocol", PROTOCOL),
    PART("username", USERNAME),
    PART("password", PASSWORD),
    PART("host", HOST),
    PART("hostname", HOSTNAME),
    PART("port", PORT),
    PART("pathname", PATHNAME),
    PART("search", SEARCH),
    { "searchParams", .get = url_get_search_params },
    PART("hash", HASH),
    { "toString", .call = url_get_part, .magic = URL_PART_HREF },
    { "toJSON", .call = url_get_part, .magic = URL_PART_HREF },
    { "parse", .call = url_static_parse, .args = "s|s", .flags = JS_STATIC },
    { "canParse", .call = url_can_parse, .args = "s|s", .flags = JS_STATIC },
    { 0 },
};

const struct js_interface url_interface = {
    "URL",
    .members = url_members,
    .size = sizeof(struct url_object),
    .construct = url_construct,
    .construct_args = "s|s",
    .mark = url_mark,
    .finalize = url_finalize,
};

static JSValue create_object_url(struct js_call *call)
{
    const struct blob *blob = call->args[0].object;
    const struct web_global *global = web_global_of(call->scope);
    g_autofree char *uuid = random_uuid(call->scope);
    char *url = g_strdup_printf("blob:%s/%s", global->origin->text, uuid);
    if (!call->scope->closed) {
        net_add_blob(global->net, url, global->origin, blob->bytes, blob->type);
        g_hash_table_add(scope_object_urls(call->scope), g_strdup(url));
    }
    return js_take_text(call->ctx, url);
}

static JSValue revoke_object_url(struct js_call *call)
{
    const struct web_global *global = web_global_of(call->scope);
    if (!call->scope->closed) {
        net_remove_blob(global->net, call->args[0].text.data, global->origin);
        g_hash_table_remove(scope_object_urls(call->scope), call->args[0].text.data);
    }
    return JS_UNDEFINED;
}

const struct js_member object_url_members[] = {
    { "createObjectURL", .call = create_object_url, .args = "o", .type = &blob_interface, .flags = JS_STATIC },
    { "revokeObjectURL", .call = revoke_object_url, .args = "s", .flags = JS_STATIC },
    { 0 },
};
