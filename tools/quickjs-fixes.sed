# Edits that ./dev makes to its copy of quickjs.c. One whose place is gone does nothing.

# An async generator that had ended answered one waiting request and forgot the rest, so consumers that shared it hung.
/case JS_ASYNC_GENERATOR_STATE_COMPLETED:/,/goto done;/ s/goto done;/break;/
/js_async_generator_resolve(ctx, s, arg, true);/ {
    n
    a js_async_generator_resume_next(ctx, s);
}

# A throw out of `for await` did not wait for the iterator's return(), so `catch` ran ahead of the generator's `finally`.
/^static .* js_parse_for_in_of(/,/^}/ {
    /if (js_parse_statement(s))/ i\
if (is_async && !scope_has_using) {\
    int on_throw = new_label(s), on_leave = new_label(s), closed = new_label(s), past = new_label(s);\
    BlockEnv guard;\
    emit_goto(s, OP_catch, on_throw);\
    push_break_entry(fd, &guard, JS_ATOM_NULL, -1, -1, 1);\
    guard.label_finally = on_leave;\
    if (js_parse_statement(s))\
        return -1;\
    pop_break_entry(fd);\
    emit_op(s, OP_drop);\
    emit_goto(s, OP_goto, past);\
    emit_label(s, on_leave);\
    emit_op(s, OP_ret);\
    emit_label(s, on_throw);\
    emit_op(s, OP_nip_catch), emit_op(s, OP_nip), emit_op(s, OP_swap); /* error iterator */\
    emit_goto(s, OP_catch, closed);\
    emit_op(s, OP_dup2), emit_op(s, OP_drop);\
    emit_op(s, OP_get_field2), emit_atom(s, JS_ATOM_return);\
    emit_op(s, OP_call_method), emit_u16(s, 0);\
    emit_op(s, OP_await), emit_op(s, OP_nip_catch);\
    emit_label(s, closed); /* error iterator outcome */\
    emit_op(s, OP_drop), emit_op(s, OP_drop), emit_op(s, OP_throw);\
    emit_label(s, past);\
} else
}

# `await` of a primitive made two resolving functions that nothing could see, which took half of its time.
/if (js_create_resolving_functions(ctx, resolving_funcs, obj))/ {
    i #define HAS_BARE_PROMISES
    s/if (/if (resolving_funcs \&\& /
}
/if (!is_reject && JS_GetOpaque(argv\[0\], JS_CLASS_PROMISE))/ i\
#ifdef HAS_BARE_PROMISES\
if (!is_reject && !JS_IsObject(argv[0]) && js_same_value(ctx, this_val, ctx->promise_ctor)) {\
    JSValue fulfilled = js_promise_new(ctx, JS_UNDEFINED, NULL);\
    if (!JS_IsException(fulfilled))\
        fulfill_or_reject_promise(ctx, fulfilled, argv[0], false);\
    return fulfilled;\
}\
#endif

# A realm has a thousand accessors of the web's, and uses few. Like a listed method, each is now made on first use.
/^static int JS_AutoInitProperty(/,/^}/ {
    /func = js_autoinit_func_table/ i\
#define HAS_LAZY_ACCESSORS\
const JSCFunctionListEntry *listed = pr->u.init.opaque;\
if (js_autoinit_get_id(pr) == JS_AUTOINIT_ID_PROP && listed->def_type == JS_DEF_CGETSET_MAGIC) {\
    JSCFunction *calls[] = { listed->u.getset.get.generic, listed->u.getset.set.generic };\
    JSObject *made[2];\
    for (int is_set = 0; is_set < 2; is_set++) {\
        char name[64];\
        snprintf(name, sizeof name, "%s %s", is_set ? "set" : "get", listed->name);\
        val = !calls[is_set] ? JS_UNDEFINED : JS_NewCFunction2(realm, calls[is_set], name, is_set,\
            is_set ? JS_CFUNC_setter_magic : JS_CFUNC_getter_magic, listed->magic);\
        made[is_set] = JS_IsObject(val) ? JS_VALUE_GET_OBJ(val) : NULL;\
    }\
    js_autoinit_free(ctx->rt, pr);\
    prs->flags = (prs->flags & ~JS_PROP_TMASK) | JS_PROP_GETSET;\
    pr->u.getset.getter = made[0];\
    pr->u.getset.setter = made[1];\
    return (calls[0] && !made[0]) || (calls[1] && !made[1]) ? -1 : 0;\
}
}
/^static int JS_InstantiateFunctionListItem(/,/^}/ {
    /switch(e->def_type) {/ i\
#ifdef HAS_LAZY_ACCESSORS\
JSObject *holder = JS_VALUE_GET_OBJ(obj);\
if (e->def_type == JS_DEF_CGETSET_MAGIC && prop_flags & JS_PROP_CONFIGURABLE && !find_own_property1(holder, atom) &&\
    (prop_flags & JS_PROP_ENUMERABLE || holder == JS_VALUE_GET_OBJ(ctx->global_obj)))\
    return JS_DefineAutoInitProperty(ctx, obj, atom, JS_AUTOINIT_ID_PROP, (void *)e, prop_flags) < 0 ? -1 : 0;\
#endif
}

# A WeakMap's value is marked through its key, which a symbol can't do. Such a value kept its whole realm for good.
s/{ JS_ATOM_WeakMap, js_map_finalizer, NULL }/{ JS_ATOM_WeakMap, js_map_finalizer, js_map_mark }/
/^static void js_map_mark(/,/^}/ {
    /assert(!s->is_weak);/d
    s/JS_MarkValue(rt, mr->key, mark_func);/if (s->is_weak \&\& JS_IsObject(mr->key)) continue;\n&/
}
