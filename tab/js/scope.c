#include "tab/js/internal.h"

static void mark_realm(JSRuntime *runtime, JSValueConst holder, JS_MarkFunc *mark)
{
    JSClassID class_id;
    struct js_realm *realm = JS_GetAnyOpaque(holder, &class_id);
    GHashTableIter iterator;
    void *value;
    for (g_hash_table_iter_init(&iterator, realm->interfaces); g_hash_table_iter_next(&iterator, NULL, &value);) {
        JS_MarkValue(runtime, ((struct realm_interface *)value)->constructor, mark);
        JS_MarkValue(runtime, ((struct realm_interface *)value)->prototype, mark);
    }
    for (g_hash_table_iter_init(&iterator, realm->scripts); g_hash_table_iter_next(&iterator, NULL, &value);)
        JS_MarkValue(runtime, *(JSValue *)value, mark);
    JS_MarkValue(runtime, realm->error_constructor, mark);
}

static void finalize_realm(JSRuntime *runtime, JSValueConst holder)
{
    JSClassID class_id;
    struct js_realm *realm = JS_GetAnyOpaque(holder, &class_id);
    GHashTableIter iterator;
    void *value;
    for (g_hash_table_iter_init(&iterator, realm->interfaces); g_hash_table_iter_next(&iterator, NULL, &value);) {
        JS_FreeValueRT(runtime, ((struct realm_interface *)value)->constructor);
        JS_FreeValueRT(runtime, ((struct realm_interface *)value)->prototype);
    }
    for (g_hash_table_iter_init(&iterator, realm->scripts); g_hash_table_iter_next(&iterator, NULL, &value);)
        JS_FreeValueRT(runtime, *(JSValue *)value);
    JS_FreeValueRT(runtime, realm->error_constructor);
    g_hash_table_unref(realm->interfaces);
    g_hash_table_unref(realm->scripts);
    g_hash_table_remove(realm->engine->realms, realm->global);

    struct js_realm **link = &realm->scope->realms;
    while (*link != realm)
        link = &(*link)->next;
    *link = realm->next;
    js_scope_unref(realm->scope);
    g_free(realm);
}

void js_realms_register(struct js_engine *engine)
{
    JS_NewClassID(engine->runtime, &engine->realm_class);
    JS_NewClass(engine->runtime, engine->realm_class, &(JSClassDef){ "Realm", finalize_realm, mark_realm });
}

/* The engine's first realm shows what QuickJS has no call for, before a page can change it. */
static void learn_constants(struct js_engine *engine, JSContext *ctx, JSValueConst global)
{
    static const char *const names[SYMBOL_COUNT] = { "iterator", "asyncIterator", "toStringTag", "toPrimitive",
                                                     "unscopables" };
    g_auto(js_local) symbols = { ctx, JS_GetPropertyStr(ctx, global, "Symbol") };
    for (int i = 0; i < SYMBOL_COUNT; i++) {
        g_auto(js_local) symbol = { ctx, JS_GetPropertyStr(ctx, symbols.value, names[i]) };
        engine->symbols[i] = JS_ValueToAtom(ctx, symbol.value);
    }
    g_auto(js_local) key = { ctx, JS_NewPrivateSymbol(ctx, "object") };
    engine->alias_key = JS_ValueToAtom(ctx, key.value);
    engine->first_index = JS_NewAtomUInt32(ctx, 0);
    engine->plain_class = JS_GetClassID(global);
}

/* JS_NewContext() would add a `performance` on its own clock, and DOMException to the first context alone. */
static JSContext *new_context(JSRuntime *runtime)
{
    static int (*const intrinsics[])(JSContext *) = {
        JS_AddIntrinsicBaseObjects, JS_AddIntrinsicDate,    JS_AddIntrinsicEval,         JS_AddIntrinsicRegExp,
        JS_AddIntrinsicJSON,        JS_AddIntrinsicProxy,   JS_AddIntrinsicMapSet,       JS_AddIntrinsicTypedArrays,
        JS_AddIntrinsicPromise,     JS_AddIntrinsicWeakRef, JS_AddIntrinsicDOMException, JS_AddIntrinsicAToB,
    };
    JSContext *ctx = JS_NewContextRaw(runtime);
    for (size_t i = 0; i < G_N_ELEMENTS(intrinsics); i++) {
        if (!ctx || intrinsics[i](ctx))
            g_error("no memory for a script context");
    }
    return ctx;
}

/* QuickJS forgets a shape once no object has it. Each closure, `await` and step of an iterator would then build the
 * same few again, so `holder` keeps an object at every step of each. */
static void keep_common_shapes(JSContext *ctx, JSValueConst holder, JSValueConst global)
{
    static const struct {
        const char *constructor, *properties[2];
        int flags;
    } shapes[] = {
        { "Function", { "length", "name" }, JS_PROP_CONFIGURABLE },
        { "Object", { "value", "done" }, JS_PROP_C_W_E },
        { "Promise" },
    };
    uint32_t kept = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_auto(js_local) constructor = { ctx, JS_GetPropertyStr(ctx, global, shapes[i].constructor) };
        g_auto(js_local) prototype = { ctx, JS_GetPropertyStr(ctx, constructor.value, "prototype") };
        size_t steps = shapes[i].properties[0] ? G_N_ELEMENTS(shapes[i].properties) : 0;
        for (size_t step = 0; step <= steps; step++) {
            JSValue object = JS_NewObjectProto(ctx, prototype.value);
            for (size_t k = 0; k < step; k++)
                JS_DefinePropertyValueStr(ctx, object, shapes[i].properties[k], JS_UNDEFINED, shapes[i].flags);
            JS_DefinePropertyValueUint32(ctx, holder, kept++, object, 0);
        }
    }
}

static void replace_from_async(JSContext *ctx, JSValueConst global)
{
    static const struct js_member member = { "fromAsync", .script = "tab/js/from_async.js", .args = "v",
                                             .flags = JS_PROMISED };
    g_auto(js_local) array = { ctx, JS_GetPropertyStr(ctx, global, "Array") };
    JSAtom name = JS_NewAtom(ctx, member.name);
    JS_DeleteProperty(ctx, array.value, name, 0); /* or the engine would first load its own */
    JS_DefinePropertyValue(ctx, array.value, name, js_member_function(ctx, NULL, &member),
                           JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    JS_FreeAtom(ctx, name);
}

static JSContext *new_realm(struct js_scope *scope, unsigned world)
{
    struct js_engine *engine = scope->engine;
    JSContext *ctx = new_context(js_engine_runtime(engine));
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    if (!engine->plain_class)
        learn_constants(engine, ctx, global.value);

    struct js_realm *realm = g_new(struct js_realm, 1);
    *realm = (struct js_realm){
        .ctx = ctx,
        .engine = engine,
        .scope = js_scope_ref(scope),
        .world = world,
        .global = JS_VALUE_GET_PTR(global.value),
        .error_constructor = JS_GetPropertyStr(ctx, global.value, "Error"),
        .interfaces = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .next = scope->realms,
    };
    scope->realms = realm;
    g_hash_table_insert(engine->realms, realm->global, realm);
    JS_SetContextOpaque(ctx, realm);
    JSValue holder = JS_NewObjectProtoClass(ctx, JS_NULL, engine->realm_class);
    JS_SetOpaque(holder, realm);
    keep_common_shapes(ctx, holder, global.value);
    JS_SetClassProto(ctx, engine->realm_class, holder);

    replace_from_async(ctx, global.value);
    js_install_globals(ctx);
    for (const struct js_module *const *module = engine->options.modules; *module; module++) {
        if ((*module)->realm_created)
            (*module)->realm_created(ctx);
    }
    return ctx;
}

JSContext *js_scope_existing_context(const struct js_scope *scope, unsigned world)
{
    for (struct js_realm *realm = scope->realms; realm; realm = realm->next) {
        if (realm->world == world)
            return realm->ctx;
    }
    return NULL;
}

JSContext *js_scope_context(struct js_scope *scope, unsigned world)
{
    JSContext *ctx = js_scope_existing_context(scope, world);
    return ctx || scope->has_let_go ? ctx : new_realm(scope, world);
}

struct js_scope *js_scope_of(JSContext *ctx)
{
    return js_realm_of(ctx)->scope;
}

unsigned js_world_of(JSContext *ctx)
{
    return js_realm_of(ctx)->world;
}

struct js_scope *js_scope_new(struct js_engine *engine, struct js_object *global)
{
    struct js_scope *scope = g_new0(struct js_scope, 1);
    scope->engine = engine;
    scope->loop = engine->options.loop;
    scope->global = global;
    scope->references = 1;
    scope->states = g_new0(void *, engine->module_count);
    global->interface = engine->options.global;
    global->scope = scope;
    g_ptr_array_add(engine->scopes, scope);
    return scope;
}

void js_scope_start(struct js_scope *scope)
{
    for (const struct js_module *const *module = scope->engine->options.modules; *module; module++) {
        if ((*module)->is_eager)
            js_scope_state(scope, *module);
    }
}

static void **state_slot(const struct js_scope *scope, const struct js_module *module)
{
    size_t index = js_module_index(scope->engine, module);
    return index < scope->engine->module_count ? &scope->states[index] : NULL;
}

void *js_scope_existing_state(const struct js_scope *scope, const struct js_module *module)
{
    void **slot = state_slot(scope, module);
    return slot ? *slot : NULL;
}

void *js_scope_state(struct js_scope *scope, const struct js_module *module)
{
    void **slot = state_slot(scope, module);
    g_assert(slot);
    if (!*slot) {
        *slot = g_malloc0(MAX(module->state_size, 1));
        /* An eager module's `init` needs the document, which a closed scope has let go of. */
        if (module->init && !(module->is_eager && scope->has_let_go))
            module->init(scope, *slot);
    }
    return *slot;
}

void js_scope_end_states(struct js_scope *scope)
{
    for (size_t i = scope->engine->module_count; i-- > 0;) {
        const struct js_module *module = scope->engine->options.modules[i];
        if (scope->states[i] && module->fini)
            module->fini(scope, scope->states[i]);
        g_clear_pointer(&scope->states[i], g_free);
    }
}

void js_scope_close(struct js_scope *scope)
{
    if (scope->has_let_go)
        return;
    scope->closed = scope->has_let_go = true;
    js_scope_end_states(scope);
    /* Each realm is a cycle, so none is freed before the next collection. */
    for (struct js_realm *realm = scope->realms; realm; realm = realm->next)
        JS_FreeContext(realm->ctx);
}

struct js_scope *js_scope_ref(struct js_scope *scope)
{
    scope->references++;
    return scope;
}

void js_scope_unref(struct js_scope *scope)
{
    if (!scope || --scope->references > 0)
        return;
    scope->references = 1; /* what follows may take and drop references */
    js_scope_end_states(scope);
    js_object_finalize(scope->engine->runtime, scope->global);
    g_ptr_array_remove_fast(scope->engine->scopes, scope);
    g_free(scope->global);
    g_free(scope->states);
    g_free(scope);
}
