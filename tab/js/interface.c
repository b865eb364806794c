/* Makes interface objects, prototypes and globals from their tables, each when a realm first needs it. */
#include "tab/js/internal.h"

static void bind_table(JSContext *ctx, GPtrArray *members, const struct js_interface *interface,
                       const struct js_member *table)
{
    for (const struct js_member *member = table; member && member->name; member++)
        g_ptr_array_add(members, js_bind(ctx, interface, member));
}

static bool extends(const struct js_engine *engine, const struct js_partial *partial,
                    const struct js_interface *interface)
{
    return (partial->interface ? partial->interface : engine->options.global) == interface;
}

/* The interface object comes first, then its own members, then those of its partials. */
static const GPtrArray *members_of(JSContext *ctx, const struct js_interface *interface)
{
    struct js_engine *engine = js_engine_of(ctx);
    GPtrArray *members = g_hash_table_lookup(engine->interface_members, interface);
    if (members)
        return members;
    members = g_ptr_array_new();
    g_hash_table_insert(engine->interface_members, (void *)interface, members);
    g_ptr_array_add(members, js_bind(ctx, interface, NULL));
    if (interface->pair_at)
        bind_table(ctx, members, interface, js_pair_members);
    bind_table(ctx, members, interface, interface->members);
    for (const struct js_module *const *module = engine->options.modules; *module; module++) {
        for (const struct js_partial *partial = (*module)->partials; partial && partial->members; partial++) {
            if (!partial->receiver && extends(engine, partial, interface))
                bind_table(ctx, members, interface, partial->members);
        }
    }
    return members;
}

static void install_mixin(JSContext *ctx, const struct js_partial *mixin, JSValueConst holder)
{
    GHashTable *bound_tables = js_engine_of(ctx)->interface_members;
    GPtrArray *members = g_hash_table_lookup(bound_tables, mixin->members);
    if (!members) {
        g_hash_table_insert(bound_tables, (void *)mixin->members, members = g_ptr_array_new());
        bind_table(ctx, members, mixin->receiver, mixin->members);
    }
    for (guint i = 0; i < members->len; i++)
        js_bound_define(ctx, holder, members->pdata[i]);
}

static void install_mixins(JSContext *ctx, const struct js_interface *interface, JSValueConst holder)
{
    const struct js_engine *engine = js_engine_of(ctx);
    for (const struct js_module *const *module = engine->options.modules; *module; module++) {
        for (const struct js_partial *partial = (*module)->partials; partial && partial->members; partial++) {
            if (partial->receiver && extends(engine, partial, interface))
                install_mixin(ctx, partial, holder);
        }
    }
}

static void install_members(JSContext *ctx, const struct js_interface *interface, const struct realm_interface *made)
{
    struct js_realm *realm = js_realm_of(ctx);
    const GPtrArray *members = members_of(ctx, interface);
    bool is_global = interface == realm->engine->options.global;
    JSValueConst instance_holder = is_global ? js_pointer_value(realm->global) : made->prototype;
    JSValue unscopables = JS_UNDEFINED;
    install_mixins(ctx, interface, instance_holder);
    for (guint i = 1; i < members->len; i++) {
        const struct bound_member *bound = members->pdata[i];
        unsigned flags = bound->member->flags;
        if (!bound->needs_self || flags & JS_CONSTANT)
            js_bound_define(ctx, made->constructor, bound);
        if (bound->needs_self)
            js_bound_define(ctx, instance_holder, bound);
        if (flags & JS_UNSCOPABLE) {
            if (JS_IsUndefined(unscopables))
                unscopables = JS_NewObjectProto(ctx, JS_NULL);
            JS_DefinePropertyValue(ctx, unscopables, bound->name, JS_TRUE, JS_PROP_C_W_E);
        }
    }
    if (!JS_IsUndefined(unscopables))
        JS_DefinePropertyValue(ctx, made->prototype, realm->engine->symbols[SYMBOL_UNSCOPABLES], unscopables,
                               JS_PROP_CONFIGURABLE);
}

static const struct realm_interface *instantiate(JSContext *ctx, const struct js_interface *interface)
{
    struct js_realm *realm = js_realm_of(ctx);
    struct realm_interface *made = g_hash_table_lookup(realm->interfaces, interface);
    if (made)
        return made;
    const struct realm_interface *parent = interface->parent ? instantiate(ctx, interface->parent) : NULL;
    made = g_new(struct realm_interface, 1);
    made->prototype = parent ? JS_NewObjectProto(ctx, parent->prototype) : JS_NewObject(ctx);
    if (interface->flags & JS_NAMESPACE) {
        made->constructor = JS_DupValue(ctx, made->prototype);
    } else {
        made->constructor = js_bound_constructor(ctx, members_of(ctx, interface)->pdata[0]);
        JS_SetConstructor(ctx, made->constructor, made->prototype);
        if (parent)
            JS_SetPrototype(ctx, made->constructor, parent->constructor);
    }
    g_hash_table_insert(realm->interfaces, (void *)interface, made);

    JS_DefinePropertyValue(ctx, made->prototype, realm->engine->symbols[SYMBOL_TO_STRING_TAG],
                           JS_NewAtomString(ctx, interface->name), JS_PROP_CONFIGURABLE);
    install_members(ctx, interface, made);
    js_install_iteration(ctx, made->prototype, interface);
    if (interface->prepare)
        interface->prepare(ctx, made->constructor, made->prototype);
    return made;
}

JSValue js_interface_constructor(JSContext *ctx, const struct js_interface *interface)
{
    return JS_DupValue(ctx, instantiate(ctx, interface)->constructor);
}

JSValueConst js_interface_prototype(JSContext *ctx, const struct js_interface *interface)
{
    return instantiate(ctx, interface)->prototype;
}

const struct js_interface *js_find_interface(const struct js_engine *engine, const char *name)
{
    for (const struct js_module *const *module = engine->options.modules; *module; module++) {
        for (const struct js_interface *const *each = (*module)->interfaces; each && *each; each++) {
            if (strcmp((*each)->name, name) == 0)
                return *each;
        }
    }
    return NULL;
}

static JSValue make_global(JSContext *ctx, const struct bound_member *bound)
{
    const struct js_member *member = bound->member;
    if (!member)
        return js_interface_constructor(ctx, bound->interface);
    if (member->script)
        return js_get_export(ctx, member->script, member->name);
    struct js_realm *realm = js_realm_of(ctx);
    struct js_call call = { ctx,  realm->scope, realm->scope->global, js_pointer_value(realm->global),
                            NULL, member,       member->magic };
    return member->get(&call);
}

/* The first use of a lazy global's getter or setter leaves the data property that the standard asks for. */
static JSValue set_lazy_global(JSContext *ctx, JSValueConst this_value, JSValueConst value, int index)
{
    struct js_realm *realm = js_realm_of(ctx);
    const struct bound_member *bound = realm->engine->members->pdata[index];
    JS_DefinePropertyValue(ctx, js_pointer_value(realm->global), bound->name, JS_DupValue(ctx, value),
                           JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    return JS_UNDEFINED;
}

static JSValue get_lazy_global(JSContext *ctx, JSValueConst this_value, int index)
{
    JSValue value = make_global(ctx, js_engine_of(ctx)->members->pdata[index]);
    if (!JS_IsException(value))
        set_lazy_global(ctx, this_value, value, index);
    return value;
}

static GPtrArray *list_lazy_globals(JSContext *ctx, const struct js_engine *engine)
{
    GPtrArray *globals = g_ptr_array_new();
    for (const struct js_module *const *module = engine->options.modules; *module; module++) {
        for (const struct js_interface *const *each = (*module)->interfaces; each && *each; each++) {
            if (!((*each)->flags & JS_HIDDEN))
                g_ptr_array_add(globals, js_bind(ctx, *each, NULL));
        }
        bind_table(ctx, globals, NULL, (*module)->globals);
    }
    for (guint i = 0; i < globals->len; i++) {
        struct bound_member *bound = globals->pdata[i];
        const char *name = bound->member ? bound->member->name : bound->interface->name;
        bound->entry =
            (JSCFunctionListEntry)JS_CGETSET_MAGIC_DEF(name, get_lazy_global, set_lazy_global, (int16_t)bound->index);
    }
    return globals;
}

void js_install_globals(JSContext *ctx)
{
    struct js_realm *realm = js_realm_of(ctx);
    struct js_engine *engine = realm->engine;
    JSValueConst global = js_pointer_value(realm->global);
    JS_DeleteProperty(ctx, global, engine->symbols[SYMBOL_TO_STRING_TAG], 0);
    JS_SetPrototype(ctx, global, js_interface_prototype(ctx, engine->options.global));

    if (!engine->lazy_globals)
        engine->lazy_globals = list_lazy_globals(ctx, engine);
    for (guint i = 0; i < engine->lazy_globals->len; i++)
        JS_SetPropertyFunctionList(ctx, global, &((const struct bound_member *)engine->lazy_globals->pdata[i])->entry,
                                   1);
}
