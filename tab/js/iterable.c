/* https://webidl.spec.whatwg.org/#js-iterable */
#include "tab/js/internal.h"

enum pair_part { PAIR_KEY, PAIR_VALUE, PAIR_BOTH };

struct pair_iterator {
    struct js_object object;
    struct js_object *source;
    const struct js_interface *interface;
    uint32_t index;
    enum pair_part part;
};

static JSValue take_part(JSContext *ctx, JSValue pair[2], enum pair_part part)
{
    if (part == PAIR_BOTH)
        return JS_NewArrayFrom(ctx, 2, pair);
    JS_FreeValue(ctx, pair[part == PAIR_KEY]);
    return pair[part];
}

static JSValue iterator_next(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct pair_iterator *iterator = call->self;
    JSValue pair[2];
    call->self = iterator->source;
    bool found = iterator->interface->pair_at(call, iterator->index, pair);
    iterator->index += found;
    JSValue result = JS_NewObject(ctx);
    js_put(ctx, result, "value", found ? take_part(ctx, pair, iterator->part) : JS_UNDEFINED);
    js_put(ctx, result, "done", JS_NewBool(ctx, !found));
    return result;
}

static void mark_iterator(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct pair_iterator *)self)->source, mark);
}

static void finalize_iterator(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct pair_iterator *)self)->source);
}

static void inherit_iterator_helpers(JSContext *ctx, JSValueConst constructor, JSValueConst prototype)
{
    g_auto(js_local) iterator = { ctx, js_dict_get(ctx, js_pointer_value(js_realm_of(ctx)->global), "Iterator") };
    g_auto(js_local) parent = { ctx, js_dict_get(ctx, iterator.value, "prototype") };
    if (JS_IsObject(parent.value))
        JS_SetPrototype(ctx, prototype, parent.value);
}

static JSValue return_self(struct js_call *call)
{
    return JS_DupValue(call->ctx, call->this_value);
}

static const struct js_member iterator_members[] = {
    { "next", .call = iterator_next },
    { "@@iterator", .call = return_self },
    { 0 },
};

static const struct js_interface iterator_interface = {
    "Iterator",
    .members = iterator_members,
    .size = sizeof(struct pair_iterator),
    .mark = mark_iterator,
    .finalize = finalize_iterator,
    .prepare = inherit_iterator_helpers,
};

static JSValue new_iterator(struct js_call *call)
{
    struct pair_iterator *iterator = js_object_new(call->ctx, &iterator_interface);
    iterator->source = js_ref(call->self);
    iterator->interface = call->interface;
    iterator->part = call->magic;
    return js_return(call->ctx, iterator);
}

static JSValue for_each_pair(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    JSValue pair[2];
    for (uint32_t i = 0; call->interface->pair_at(call, i, pair); i++) {
        g_auto(js_local) key = { ctx, pair[0] }, value = { ctx, pair[1] };
        JSValueConst arguments[] = { value.value, key.value, call->this_value };
        g_auto(js_local) result = { ctx, JS_Call(ctx, call->args[0].value, call->args[1].value, 3, arguments) };
        if (JS_IsException(result.value))
            return JS_EXCEPTION;
    }
    return JS_UNDEFINED;
}

const struct js_member js_pair_members[] = {
    { "keys", .call = new_iterator, .magic = PAIR_KEY },
    { "values", .call = new_iterator, .magic = PAIR_VALUE },
    { "entries", .call = new_iterator, .magic = PAIR_BOTH },
    { "forEach", .call = for_each_pair, .args = "f|v" },
    { 0 },
};

void js_install_iteration(JSContext *ctx, JSValueConst prototype, const struct js_interface *interface)
{
    JSAtom iterator = js_engine_of(ctx)->symbols[SYMBOL_ITERATOR];
    int flags = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
    if (interface->pair_at)
        JS_DefinePropertyValue(ctx, prototype, iterator, JS_GetPropertyStr(ctx, prototype, "entries"), flags);
    bool is_list = interface->flags & JS_LIST;
    if (!is_list && !(interface->properties && interface->properties->get_index && interface->properties->length))
        return;
    g_auto(js_local) array = { ctx, JS_NewArray(ctx) };
    JS_DefinePropertyValue(ctx, prototype, iterator, JS_GetProperty(ctx, array.value, iterator), flags);
    static const char *const borrowed[] = { "keys", "values", "entries", "forEach" };
    for (size_t i = 0; is_list && i < G_N_ELEMENTS(borrowed); i++)
        js_put(ctx, prototype, borrowed[i], JS_GetPropertyStr(ctx, array.value, borrowed[i]));
}
