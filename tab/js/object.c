#include "tab/js/internal.h"

/* A wrapper in another world. The object holds it, and it holds the first wrapper in a private property. */
struct js_alias {
    unsigned world;
    JSValue wrapper;
    struct js_alias *next;
};

/* NULL for an alias, which owns nothing. */
static struct js_object *owned_by(JSValueConst wrapper)
{
    JSClassID class_id;
    struct js_object *object = JS_GetAnyOpaque(wrapper, &class_id);
    return object && object->wrapper == JS_VALUE_GET_PTR(wrapper) ? object : NULL;
}

static void mark_wrapper(JSRuntime *runtime, JSValueConst wrapper, JS_MarkFunc *mark)
{
    struct js_object *object = owned_by(wrapper);
    if (!object)
        return;
    for (struct js_alias *alias = object->aliases; alias; alias = alias->next)
        JS_MarkValue(runtime, alias->wrapper, mark);
    js_mark(runtime, object->owner, mark);
    for (struct js_object *member = object->first_member; member; member = member->next_member)
        js_mark(runtime, member, mark);
    for (const struct js_interface *interface = object->interface; interface; interface = interface->parent) {
        if (interface->mark)
            interface->mark(runtime, object, mark);
    }
}

void js_object_finalize(JSRuntime *runtime, struct js_object *object)
{
    for (const struct js_interface *interface = object->interface; interface; interface = interface->parent) {
        if (interface->finalize)
            interface->finalize(runtime, object);
    }
}

static void finalize_wrapper(JSRuntime *runtime, JSValueConst wrapper)
{
    struct js_object *object = owned_by(wrapper);
    if (!object)
        return;
    js_object_finalize(runtime, object);
    for (struct js_alias *alias = object->aliases, *next; alias; alias = next) {
        next = alias->next;
        JS_SetOpaque(alias->wrapper, NULL);
        JS_FreeValueRT(runtime, alias->wrapper);
        g_free(alias);
    }
    /* Linked objects die together, so their lists need no repair. */
    js_unref(runtime, object->owner);
    for (struct js_object *member = object->first_member; member; member = member->next_member)
        js_unref(runtime, member);

    struct js_engine *engine = JS_GetRuntimeOpaque(runtime);
    js_scope_unref(g_steal_pointer(&object->scope));
    object->owner = engine->dead_objects;
    engine->dead_objects = object;
}

/* A cycle is finalized in no order, and each finalizer finds the wrappers it must release through their objects.
 * So the structs outlive the collection, and are freed here. */
void js_objects_sweep(struct js_engine *engine)
{
    for (struct js_object *object; (object = engine->dead_objects);) {
        engine->dead_objects = object->owner;
        g_free(object);
    }
}

void js_objects_register(struct js_engine *engine)
{
    JSClassDef definition = { "Object", finalize_wrapper, mark_wrapper };
    JS_NewClass(engine->runtime, JS_NewClassID(engine->runtime, &engine->object_class), &definition);
    definition.exotic = (JSClassExoticMethods *)&js_exotic_methods;
    JS_NewClass(engine->runtime, JS_NewClassID(engine->runtime, &engine->exotic_class), &definition);
}

static JSValue new_wrapper(JSContext *ctx, struct js_object *object, JSValueConst prototype)
{
    struct js_engine *engine = object->scope->engine;
    JSClassID class_id = js_properties_of(object->interface) ? engine->exotic_class : engine->object_class;
    JSValue wrapper = JS_NewObjectProtoClass(ctx, prototype, class_id);
    JS_SetOpaque(wrapper, object);
    return wrapper;
}

void *js_object_new_with_prototype(JSContext *ctx, const struct js_interface *interface, JSValueConst prototype)
{
    struct js_realm *realm = js_realm_of(ctx);
    js_objects_sweep(realm->engine);

    size_t size = sizeof(struct js_object);
    for (const struct js_interface *each = interface; each; each = each->parent)
        size = MAX(size, each->size);
    struct js_object *object = g_malloc0(size);
    object->interface = interface;
    object->scope = js_scope_ref(realm->scope);
    object->world = realm->world;
    object->wrapper = JS_VALUE_GET_PTR(new_wrapper(ctx, object, prototype));
    return object;
}

void *js_object_new(JSContext *ctx, const struct js_interface *interface)
{
    return js_object_new_with_prototype(ctx, interface, js_interface_prototype(ctx, interface));
}

void *js_ref(void *any)
{
    struct js_object *object = any;
    if (object && object->wrapper)
        JS_DupValueRT(object->scope->engine->runtime, js_pointer_value(object->wrapper));
    else if (object)
        js_scope_ref(object->scope);
    return object;
}

void js_unref(JSRuntime *runtime, void *any)
{
    struct js_object *object = any;
    if (object && object->wrapper)
        JS_FreeValueRT(runtime, js_pointer_value(object->wrapper));
    else if (object)
        js_scope_unref(object->scope);
}

void js_mark(JSRuntime *runtime, void *any, JS_MarkFunc *mark)
{
    struct js_object *object = any;
    if (object && object->wrapper)
        JS_MarkValue(runtime, js_pointer_value(object->wrapper), mark);
}

static JSValueConst alias_in(JSContext *ctx, struct js_object *object, unsigned world)
{
    for (struct js_alias *alias = object->aliases; alias; alias = alias->next) {
        if (alias->world == world)
            return alias->wrapper;
    }
    JSContext *home = js_scope_context(object->scope, world);
    JSValue wrapper = new_wrapper(ctx, object, js_interface_prototype(home ? home : ctx, object->interface));
    JS_DefinePropertyValue(ctx, wrapper, object->scope->engine->alias_key,
                           JS_DupValue(ctx, js_pointer_value(object->wrapper)), JS_PROP_NO_EXOTIC);
    object->aliases = g_memdup2(&(struct js_alias){ world, wrapper, object->aliases }, sizeof(struct js_alias));
    return wrapper;
}

JSValue js_wrap(JSContext *ctx, void *any)
{
    struct js_object *object = any;
    if (!object)
        return JS_NULL;
    unsigned world = js_realm_of(ctx)->world;
    if (!object->wrapper) {
        JSContext *home = js_scope_context(object->scope, world);
        return home ? JS_GetGlobalObject(home) : JS_NULL;
    }
    return JS_DupValue(ctx, world == object->world ? js_pointer_value(object->wrapper) : alias_in(ctx, object, world));
}

JSValue js_return(JSContext *ctx, void *object)
{
    JSValue wrapper = js_wrap(ctx, object);
    js_unref(JS_GetRuntime(ctx), object);
    return wrapper;
}

struct js_object *js_unwrap_any(JSContext *ctx, JSValueConst value)
{
    struct js_engine *engine = js_realm_of(ctx)->engine;
    JSClassID class_id;
    void *opaque = JS_GetAnyOpaque(value, &class_id);
    if (class_id == engine->object_class || class_id == engine->exotic_class)
        return opaque;
    if (class_id == engine->plain_class) {
        struct js_realm *realm = g_hash_table_lookup(engine->realms, JS_VALUE_GET_PTR(value));
        return realm ? realm->scope->global : NULL;
    }
    const struct js_host *host = engine->options.host;
    return class_id > engine->realm_class && host->unwrap ? host->unwrap(ctx, value) : NULL;
}

bool js_is(const void *any, const struct js_interface *interface)
{
    const struct js_object *object = any;
    for (const struct js_interface *each = object ? object->interface : NULL; each; each = each->parent) {
        if (each == interface)
            return true;
    }
    return false;
}

void *js_unwrap(JSContext *ctx, JSValueConst value, const struct js_interface *interface)
{
    struct js_object *object = js_unwrap_any(ctx, value);
    return js_is(object, interface) ? object : NULL;
}

void js_link(void *any_owner, void *any_member)
{
    struct js_object *owner = any_owner, *member = any_member;
    if (member->owner == owner)
        return;
    js_ref(owner);
    js_ref(member);
    js_unlink(member);
    member->owner = owner;
    member->next_member = owner->first_member;
    if (owner->first_member)
        owner->first_member->previous_member = member;
    owner->first_member = member;
}

void js_unlink(void *any_member)
{
    struct js_object *member = any_member, *owner = member->owner;
    if (!owner)
        return;
    *(member->previous_member ? &member->previous_member->next_member : &owner->first_member) = member->next_member;
    if (member->next_member)
        member->next_member->previous_member = member->previous_member;
    member->owner = member->previous_member = member->next_member = NULL;
    JSRuntime *runtime = member->scope->engine->runtime;
    js_unref(runtime, member);
    js_unref(runtime, owner);
}
