/* The one path from script into a member: it checks `this`, converts the arguments and calls the row. */
#include "tab/js/internal.h"
#include "tab/trace/trace.h"

#include <math.h>

struct borrowed_strings {
    const char *items[JS_MAX_ARGS];
    int count;
};

static bool fail(const struct js_call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
static bool fail(const struct js_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *owner = call->interface ? call->interface->name : "globalThis";
    if (call->member)
        JS_ThrowTypeError(call->ctx, "%s.%s: %s", owner, call->member->name, problem);
    else
        JS_ThrowTypeError(call->ctx, "new %s: %s", owner, problem);
    return false;
}

static bool convert_text(struct js_call *call, char letter, JSValueConst value, union js_arg *arg,
                         struct borrowed_strings *strings)
{
    if ((letter == 'S' && js_is_nullish(value)) || (letter == 'e' && JS_IsNull(value))) {
        arg->text = letter == 'e' ? STR("") : STR_NULL;
        return true;
    }
    struct str text = (letter == 'u' ? js_to_usv_text : js_to_text)(call->ctx, value).text;
    if (!text.data)
        return false;
    strings->items[strings->count++] = text.data;
    if (letter == 'a')
        arg->atom = atom_intern(text);
    else
        arg->text = text;
    return true;
}

static bool convert(struct js_call *call, int index, char letter, const struct js_interface *type,
                    struct borrowed_strings *strings)
{
    JSContext *ctx = call->ctx;
    JSValueConst value = call->argv[index];
    union js_arg *arg = &call->args[index];
    switch (letter) {
    case 'b':
        arg->boolean = JS_ToBool(ctx, value);
        return true;
    case 'i':
    case 'I':
        return JS_ToInt32(ctx, &arg->i32, value) == 0;
    case 'd':
    case 'n':
        if (JS_ToFloat64(ctx, &arg->number, value))
            return false;
        return letter == 'd' || isfinite(arg->number) || fail(call, "argument %d is not a finite number", index + 1);
    case 'o':
    case 'O':
        arg->object = js_unwrap(ctx, value, type);
        return arg->object || (letter == 'O' && js_is_nullish(value)) ||
               fail(call, "argument %d is not of type %s", index + 1, type->name);
    case 'f':
    case 'F':
        arg->value = js_is_nullish(value) ? JS_NULL : value;
        return JS_IsFunction(ctx, value) || (letter == 'F' && js_is_nullish(value)) ||
               fail(call, "argument %d is not a function", index + 1);
    case 'D':
        arg->value = JS_IsObject(value) ? value : JS_UNDEFINED;
        return JS_IsObject(value) || js_is_nullish(value) || fail(call, "argument %d is not an object", index + 1);
    case 'v':
        arg->value = value;
        return true;
    default:
        return convert_text(call, letter, value, arg, strings);
    }
}

static int required_count(const char *signature)
{
    return signature ? (int)strcspn(signature, "|") : 0;
}

static bool convert_all(struct js_call *call, const char *signature, const struct js_interface *type,
                        struct borrowed_strings *strings)
{
    bool optional = false;
    int index = 0;
    for (const char *letter = signature; *letter; letter++) {
        if (*letter == '|') {
            optional = true;
            continue;
        }
        if (optional && (index >= call->argc || JS_IsUndefined(call->argv[index]))) {
            bool is_value = *letter == 'v' || *letter == 'f' || *letter == 'F' || *letter == 'D';
            call->args[index] = is_value ? (union js_arg){ .value = JS_UNDEFINED } : (union js_arg){ .text = STR_NULL };
        } else if (index >= call->argc) {
            return fail(call, "needs %d argument(s), but got %d", required_count(signature), call->argc);
        } else if (!convert(call, index, *letter, type, strings)) {
            return false;
        }
        index++;
    }
    return true;
}

static const struct bound_member *bound_at(JSContext *ctx, int index)
{
    return js_realm_of(ctx)->engine->members->pdata[index];
}

/* Leaves `args` alone: clearing them would cost more than many a getter. */
static bool begin(struct js_call *call, JSContext *ctx, const struct bound_member *bound, JSValueConst this_value,
                  int argc, JSValueConst *argv)
{
    struct js_realm *realm = js_realm_of(ctx);
    call->ctx = ctx;
    call->scope = realm->scope;
    call->self = NULL;
    call->this_value = this_value;
    call->interface = bound->interface;
    call->member = bound->member;
    call->magic = bound->member ? bound->member->magic : 0;
    call->argc = argc;
    call->argv = argv;
    if (!bound->needs_self)
        return true;
    if (js_is_nullish(this_value))
        call->this_value = js_pointer_value(realm->global);
    call->self = js_unwrap(ctx, call->this_value, bound->interface);
    if (call->self)
        return true;
    JS_ThrowTypeError(ctx, "Illegal invocation");
    return false;
}

static JSValue run(struct js_call *call, js_function *function, const char *signature, const struct js_interface *type)
{
    struct js_engine *engine = call->scope->engine;
    struct borrowed_strings strings;
    strings.count = 0;
    JSValue result = JS_EXCEPTION;
    if (!signature || convert_all(call, signature, type, &strings)) {
        const char *name = call->member ? call->member->name : call->interface->name;
        unsigned mark = js_binding_begin(engine);
        trace_count(WORK_BINDING_CALL, 1);
        if (engine->watcher.binding_begins)
            engine->watcher.binding_begins(engine->watcher_data, call->ctx, name);
        result = function(call);
        if (engine->watcher.binding_ends)
            engine->watcher.binding_ends(engine->watcher_data, call->ctx, name);
        js_binding_end(call->ctx, engine, mark);
    }
    while (strings.count > 0)
        JS_FreeCString(call->ctx, strings.items[--strings.count]);
    return result;
}

static JSValue finish(JSContext *ctx, const struct js_member *member, JSValue result)
{
    return JS_IsException(result) && member->flags & JS_PROMISED ? js_settled(ctx, result) : result;
}

static JSValue call_script(struct js_call *call)
{
    g_auto(js_local) function = { call->ctx, js_get_export(call->ctx, call->member->script, call->member->name) };
    if (JS_IsException(function.value))
        return JS_EXCEPTION;
    return JS_Call(call->ctx, function.value, call->this_value, call->argc, call->argv);
}

static JSValue on_method(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int index)
{
    const struct bound_member *bound = bound_at(ctx, index);
    const struct js_member *member = bound->member;
    struct js_call call;
    if (!begin(&call, ctx, bound, this_value, argc, argv))
        return finish(ctx, member, JS_EXCEPTION);
    return finish(ctx, member, run(&call, member->script ? call_script : member->call, member->args, member->type));
}

static JSValue on_get(JSContext *ctx, JSValueConst this_value, int index)
{
    const struct bound_member *bound = bound_at(ctx, index);
    struct js_call call;
    if (!begin(&call, ctx, bound, this_value, 0, NULL))
        return finish(ctx, bound->member, JS_EXCEPTION);
    if (!bound->cache_key)
        return finish(ctx, bound->member, run(&call, bound->member->get, NULL, NULL));

    g_auto(js_local) holder = { ctx, call.self ? js_wrap(ctx, call.self) : JS_GetGlobalObject(ctx) };
    JSValue value = JS_IsObject(holder.value) ? JS_GetProperty(ctx, holder.value, bound->cache_key) : JS_UNDEFINED;
    if (!JS_IsUndefined(value))
        return value;
    value = run(&call, bound->member->get, NULL, NULL);
    if (JS_IsObject(value) && JS_IsObject(holder.value))
        JS_DefinePropertyValue(ctx, holder.value, bound->cache_key, JS_DupValue(ctx, value), JS_PROP_NO_EXOTIC);
    return finish(ctx, bound->member, value);
}

static JSValue on_set(JSContext *ctx, JSValueConst this_value, JSValueConst value, int index)
{
    const struct bound_member *bound = bound_at(ctx, index);
    const struct js_member *member = bound->member;
    struct js_call call;
    if (!begin(&call, ctx, bound, this_value, 1, &value))
        return JS_EXCEPTION;
    if (member->set)
        return run(&call, member->set, member->args, member->type);
    /* https://webidl.spec.whatwg.org/#Replaceable */
    g_auto(js_local) global = { ctx, call.self ? js_wrap(ctx, call.self) : JS_GetGlobalObject(ctx) };
    int defined = JS_DefinePropertyValue(ctx, global.value, bound->name, JS_DupValue(ctx, value), JS_PROP_C_W_E);
    return defined < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static JSValue on_construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv, int index)
{
    const struct bound_member *bound = bound_at(ctx, index);
    const struct js_interface *interface = bound->interface;
    if (!interface->construct)
        return JS_ThrowTypeError(ctx, "Illegal constructor");
    struct js_call call;
    begin(&call, ctx, bound, new_target, argc, argv);
    return run(&call, interface->construct, interface->construct_args, interface->construct_type);
}

void *js_construct(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_auto(js_local) prototype = { ctx, JS_GetPropertyStr(ctx, call->this_value, "prototype") };
    if (JS_IsException(prototype.value))
        return NULL;
    if (!JS_IsObject(prototype.value))
        return js_object_new(ctx, call->interface);
    return js_object_new_with_prototype(ctx, call->interface, prototype.value);
}

static JSAtom name_atom(JSContext *ctx, const struct js_engine *engine, const char *name)
{
    static const char *const symbols[SYMBOL_COUNT] = { "@@iterator", "@@asyncIterator", "@@toStringTag",
                                                       "@@toPrimitive", "@@unscopables" };
    for (int i = 0; name[0] == '@' && i < SYMBOL_COUNT; i++) {
        if (strcmp(name, symbols[i]) == 0)
            return engine->symbols[i];
    }
    return JS_NewAtom(ctx, name);
}

static JSCFunctionListEntry entry_for(const struct bound_member *bound)
{
    const struct js_member *member = bound->member;
    int16_t index = (int16_t)bound->index;
    if (!member->get) {
        JSCFunctionListEntry entry =
            JS_CFUNC_MAGIC_DEF(member->name, (uint8_t)required_count(member->args), on_method, index);
        entry.prop_flags = JS_PROP_C_W_E;
        return entry;
    }
    bool is_unforgeable = member->flags & JS_UNFORGEABLE;
    bool has_setter = member->set || (bound->is_on_global && !is_unforgeable);
    uint8_t flags = JS_PROP_ENUMERABLE | (is_unforgeable && bound->is_on_global ? 0 : JS_PROP_CONFIGURABLE);
    return (JSCFunctionListEntry)JS_CGETSET_MAGIC_DEF2(member->name, on_get, has_setter ? on_set : NULL, index, flags);
}

struct bound_member *js_bind(JSContext *ctx, const struct js_interface *interface, const struct js_member *member)
{
    struct js_engine *engine = js_engine_of(ctx);
    struct bound_member *bound = arena_alloc(&engine->bindings, sizeof *bound);
    bound->member = member;
    bound->interface = interface;
    bound->index = (int)engine->members->len;
    g_assert(bound->index <= INT16_MAX);
    g_ptr_array_add(engine->members, bound);
    bound->name = name_atom(ctx, engine, member ? member->name : interface->name);
    if (!member)
        return bound;
    bound->needs_self = interface && !(member->flags & JS_STATIC) && !(interface->flags & JS_NAMESPACE);
    bound->is_on_global = interface == engine->options.global;
    if (member->flags & JS_CACHED) {
        g_auto(js_local) key = { ctx, JS_NewPrivateSymbol(ctx, member->name) };
        bound->cache_key = JS_ValueToAtom(ctx, key.value);
    }
    bound->entry = entry_for(bound);
    return bound;
}

void js_members_free(struct js_engine *engine)
{
    for (guint i = 0; i < engine->members->len; i++) {
        const struct bound_member *bound = engine->members->pdata[i];
        JS_FreeAtomRT(engine->runtime, bound->name);
        JS_FreeAtomRT(engine->runtime, bound->cache_key);
    }
}

static JSValue method_function(JSContext *ctx, const struct bound_member *bound)
{
    return JS_NewCFunctionMagic(ctx, on_method, bound->member->name, required_count(bound->member->args),
                                JS_CFUNC_generic_magic, bound->index);
}

JSValue js_bound_constructor(JSContext *ctx, const struct bound_member *bound)
{
    return JS_NewCFunctionMagic(ctx, on_construct, bound->interface->name,
                                required_count(bound->interface->construct_args), JS_CFUNC_constructor_magic,
                                bound->index);
}

void js_bound_define(JSContext *ctx, JSValueConst holder, const struct bound_member *bound)
{
    const struct js_member *member = bound->member;
    if (member->flags & JS_CONSTANT) {
        JS_DefinePropertyValue(ctx, holder, bound->name, JS_NewUint32(ctx, (uint32_t)member->magic),
                               JS_PROP_ENUMERABLE);
    } else if (!member->get && (member->name[0] == '@' || JS_GetOwnProperty(ctx, NULL, holder, bound->name))) {
        JS_DefinePropertyValue(ctx, holder, bound->name, method_function(ctx, bound),
                               JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
    } else {
        JS_SetPropertyFunctionList(ctx, holder, &bound->entry, 1);
    }
}

/* Rows made at run time are bound once for each engine, however many realms ask. */
static const struct bound_member *bind_once(JSContext *ctx, const struct js_interface *interface,
                                            const struct js_member *member)
{
    GHashTable *known = js_engine_of(ctx)->interface_members;
    GPtrArray *bindings = g_hash_table_lookup(known, member);
    if (!bindings)
        g_hash_table_insert(known, (void *)member, bindings = g_ptr_array_new());
    for (guint i = 0; i < bindings->len; i++) {
        if (((struct bound_member *)bindings->pdata[i])->interface == interface)
            return bindings->pdata[i];
    }
    g_ptr_array_add(bindings, js_bind(ctx, interface, member));
    return bindings->pdata[bindings->len - 1];
}

JSValue js_member_function(JSContext *ctx, const struct js_interface *interface, const struct js_member *member)
{
    return method_function(ctx, bind_once(ctx, interface, member));
}

void js_define_member(JSContext *ctx, JSValueConst holder, const struct js_interface *interface,
                      const struct js_member *member)
{
    js_bound_define(ctx, holder, bind_once(ctx, interface, member));
}
