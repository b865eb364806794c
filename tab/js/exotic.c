/* Indexed and named properties: https://webidl.spec.whatwg.org/#js-legacy-platform-objects */
#include "tab/js/internal.h"

const struct js_properties *js_properties_of(const struct js_interface *interface)
{
    while (interface && !interface->properties)
        interface = interface->parent;
    return interface ? interface->properties : NULL;
}

struct access {
    const struct js_properties *hooks;
    struct js_engine *engine;
    struct js_call call;
};

static void begin_access(struct access *access, JSContext *ctx, JSValueConst wrapper)
{
    JSClassID class_id;
    struct js_object *object = JS_GetAnyOpaque(wrapper, &class_id);
    struct js_realm *realm = js_realm_of(ctx);
    /* Unlike a function, a hook runs in its caller's realm, which may be another frame's. */
    JSContext *home = realm->scope == object->scope ? ctx : js_scope_existing_context(object->scope, realm->world);
    access->hooks = js_properties_of(object->interface);
    access->engine = realm->engine;
    access->call.ctx = home ? home : ctx;
    access->call.scope = home ? object->scope : realm->scope;
    access->call.self = object;
    access->call.this_value = wrapper;
    access->call.interface = object->interface;
    access->call.member = NULL;
    access->call.magic = access->call.argc = 0;
    access->call.argv = NULL;
}

static bool is_index(const struct access *access, JSAtom key, uint32_t *index)
{
    return js_atom_is_index(access->call.ctx, key, index) && access->hooks->get_index;
}

/* Its data is NULL for a symbol. */
static js_text name_of(JSContext *ctx, JSAtom key)
{
    g_auto(js_local) value = { ctx, JS_AtomToValue(ctx, key) };
    return JS_IsSymbol(value.value) ? (js_text){ 0 } : js_to_text(ctx, value.value);
}

static JSValue get_named(struct access *access, JSAtom key)
{
    JSContext *ctx = access->call.ctx;
    if (!access->hooks->get_name)
        return JS_UNINITIALIZED;
    if (!access->hooks->names_override) {
        g_auto(js_local) prototype = { ctx, JS_GetPrototype(ctx, access->call.this_value) };
        int inherited = JS_HasProperty(ctx, prototype.value, key);
        if (inherited)
            return inherited < 0 ? JS_EXCEPTION : JS_UNINITIALIZED;
    }
    g_auto(js_text) name = name_of(ctx, key);
    return name.text.data ? access->hooks->get_name(&access->call, name.text) : JS_UNINITIALIZED;
}

static int get_own_property(JSContext *ctx, JSPropertyDescriptor *descriptor, JSValueConst wrapper, JSAtom key)
{
    struct access access;
    begin_access(&access, ctx, wrapper);
    uint32_t index;
    bool indexed = is_index(&access, key, &index);
    JSValue value = indexed ? access.hooks->get_index(&access.call, index) : get_named(&access, key);
    if (JS_IsException(value))
        return -1;
    if (JS_IsUninitialized(value))
        return false;
    if (!descriptor) {
        JS_FreeValue(ctx, value);
        return true;
    }
    /* A name without a setter stays writable, so that `var x` can shadow the element whose id is x. */
    bool writable = !indexed || access.hooks->set_index;
    bool enumerable = indexed || !access.hooks->names_unenumerable;
    int flags = JS_PROP_CONFIGURABLE | (writable ? JS_PROP_WRITABLE : 0) | (enumerable ? JS_PROP_ENUMERABLE : 0);
    *descriptor = (JSPropertyDescriptor){ flags, value, JS_UNDEFINED, JS_UNDEFINED };
    return true;
}

static int get_own_property_names(JSContext *ctx, JSPropertyEnum **table, uint32_t *count, JSValueConst wrapper)
{
    struct access access;
    begin_access(&access, ctx, wrapper);
    uint32_t length = access.hooks->length ? access.hooks->length(&access.call) : 0;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (access.hooks->list_names)
        access.hooks->list_names(&access.call, names);
    *table = js_calloc(ctx, (size_t)length + names->len + 1, sizeof **table);
    if (!*table)
        return -1;
    for (*count = 0; *count < length; ++*count)
        (*table)[*count].atom = JS_NewAtomUInt32(ctx, *count);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        if (g_hash_table_add(seen, names->pdata[i]))
            (*table)[(*count)++].atom = JS_NewAtom(ctx, names->pdata[i]);
    }
    return 0;
}

static int delete_property(JSContext *ctx, JSValueConst wrapper, JSAtom key)
{
    struct access access;
    begin_access(&access, ctx, wrapper);
    uint32_t index;
    if (is_index(&access, key, &index))
        return !access.hooks->length || index >= access.hooks->length(&access.call);
    g_auto(js_text) name = name_of(ctx, key);
    if (name.text.data && access.hooks->delete_name) {
        unsigned mark = js_binding_begin(access.engine);
        access.hooks->delete_name(&access.call, name.text);
        js_binding_end(ctx, access.engine, mark);
    }
    return true;
}

static int refuse(JSContext *ctx, int flags)
{
    if (!(flags & JS_PROP_THROW))
        return false;
    JS_ThrowTypeError(ctx, "this property of a collection cannot be defined");
    return -1;
}

static int define_own_property(JSContext *ctx, JSValueConst wrapper, JSAtom key, JSValueConst value,
                               JSValueConst getter, JSValueConst setter, int flags)
{
    struct access access;
    begin_access(&access, ctx, wrapper);
    uint32_t index;
    bool indexed = is_index(&access, key, &index);
    g_auto(js_text) name = !indexed && access.hooks->set_name ? name_of(ctx, key) : (js_text){ 0 };
    if (!indexed && !name.text.data) {
        /* An assignment that finds a named property asks to change its value alone. */
        if (!(flags & (JS_PROP_HAS_WRITABLE | JS_PROP_HAS_GET | JS_PROP_HAS_SET | JS_PROP_HAS_CONFIGURABLE)) &&
            get_own_property(ctx, NULL, wrapper, key) > 0)
            return true;
        return JS_DefineProperty(ctx, wrapper, key, value, getter, setter, flags | JS_PROP_NO_EXOTIC);
    }
    if (!(flags & JS_PROP_HAS_VALUE) || (indexed && !access.hooks->set_index))
        return refuse(ctx, flags);
    unsigned mark = js_binding_begin(access.engine);
    bool done = indexed ? access.hooks->set_index(&access.call, index, value)
                        : access.hooks->set_name(&access.call, name.text, value);
    js_binding_end(ctx, access.engine, mark);
    return done ? true : -1;
}

const JSClassExoticMethods js_exotic_methods = {
    .get_own_property = get_own_property,
    .get_own_property_names = get_own_property_names,
    .delete_property = delete_property,
    .define_own_property = define_own_property,
};
