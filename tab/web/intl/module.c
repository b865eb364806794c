#include "tab/web/intl/module.h"

#include "tab/web/intl/icu.h"

struct intl_state {
    UCollator *default_collator;
    char *locale; /* an override */
};

/* Each replaces a method of the engine's, which ignores its locale. */
static const struct locale_method {
    const char *owner, *name, *script, *export;
} methods[] = {
    { "Number", "toLocaleString", "tab/web/intl/number.js", "numberToLocaleString" },
    { "BigInt", "toLocaleString", "tab/web/intl/number.js", "bigIntToLocaleString" },
    { "Date", "toLocaleString", "tab/web/intl/date.js", "toLocaleString" },
    { "Date", "toLocaleDateString", "tab/web/intl/date.js", "toLocaleDateString" },
    { "Date", "toLocaleTimeString", "tab/web/intl/date.js", "toLocaleTimeString" },
    { "Array", "toLocaleString", "tab/web/intl/text.js", "arrayToLocaleString" },
    { "String", "toLocaleUpperCase", "tab/web/intl/text.js", "toLocaleUpperCase" },
    { "String", "toLocaleLowerCase", "tab/web/intl/text.js", "toLocaleLowerCase" },
};

/* The export takes `this` and then the arguments. */
static JSValue forward(JSContext *ctx, const char *script, const char *export, JSValueConst this_value, int argc,
                       JSValueConst *argv)
{
    JSValueConst arguments[4] = { this_value };
    argc = MIN(argc, 3);
    for (int i = 0; i < argc; i++)
        arguments[i + 1] = argv[i];
    return js_call_export(ctx, script, export, argc + 1, arguments);
}

static JSValue call_method(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int index)
{
    return forward(ctx, methods[index].script, methods[index].export, this_value, argc, argv);
}

static const UCollator *default_collator(JSContext *ctx)
{
    struct js_scope *scope = js_scope_of(ctx);
    struct intl_state *state = scope->closed ? NULL : js_scope_state(scope, &web_intl_module);
    if (state && !state->default_collator) {
        g_auto(js_local) tag = { ctx, js_call_export(ctx, "tab/web/intl/locales.js", "defaultLocale", 0, NULL) };
        g_auto(js_text) text = JS_IsString(tag.value) ? js_to_text(ctx, tag.value) : (js_text){ 0 };
        UErrorCode status = U_ZERO_ERROR;
        if (text.text.data && !state->default_collator) {
            icu_locale locale = icu_locale_from(text.text);
            state->default_collator = ucol_open(locale.text, &status);
            ucol_setAttribute(state->default_collator, UCOL_NORMALIZATION_MODE, UCOL_ON, &status);
        }
    }
    return state ? state->default_collator : NULL;
}

/* Sorting calls it a great deal, and mostly with two strings alone. */
static JSValue locale_compare(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv)
{
    const UCollator *collator =
        argc == 1 && JS_IsString(this_value) && JS_IsString(argv[0]) ? default_collator(ctx) : NULL;
    if (!collator)
        return forward(ctx, "tab/web/intl/text.js", "localeCompare", this_value, argc, argv);
    g_auto(js_text) a = js_to_text(ctx, this_value);
    g_auto(js_text) b = js_to_text(ctx, argv[0]);
    return a.text.data && b.text.data ? icu_compare(ctx, collator, a.text, b.text) : JS_EXCEPTION;
}

static void replace_method(JSContext *ctx, const char *owner, const char *name, JSValue function)
{
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    g_auto(js_local) constructor = { ctx, JS_GetPropertyStr(ctx, global.value, owner) };
    g_auto(js_local) prototype = { ctx, JS_GetPropertyStr(ctx, constructor.value, "prototype") };
    JS_DefinePropertyValueStr(ctx, prototype.value, name, function, JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
}

static void on_realm_created(JSContext *ctx)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        replace_method(ctx, methods[i].owner, methods[i].name,
                       JS_NewCFunctionMagic(ctx, call_method, methods[i].name, 0, JS_CFUNC_generic_magic, (int)i));
    }
    replace_method(ctx, "String", "localeCompare", JS_NewCFunction(ctx, locale_compare, "localeCompare", 1));
}

static void fini(struct js_scope *scope, void *data)
{
    struct intl_state *state = data;
    ucol_close(g_steal_pointer(&state->default_collator));
    g_free(state->locale);
}

char *intl_language_tag(const char *locale)
{
    icu_locale tag = { "" };
    UErrorCode status = U_ZERO_ERROR;
    uloc_toLanguageTag(locale, tag.text, sizeof tag.text - 1, true, &status);
    return U_SUCCESS(status) ? g_strdup(tag.text) : NULL;
}

void intl_set_locale(struct js_scope *scope, const char *language_tag)
{
    struct intl_state *state = js_scope_state(scope, &web_intl_module);
    fini(scope, state);
    state->locale = g_strdup(language_tag);
}

bool intl_knows_time_zone(const char *zone)
{
    UChar name[ICU_BUFFER_UNITS];
    return icu_canonical_zone(str_from(zone), name) > 0;
}

static JSValue get_locale_override(struct js_call *call)
{
    const struct intl_state *state = js_scope_existing_state(call->scope, &web_intl_module);
    return js_from_text(call->ctx, state ? state->locale : NULL);
}

static JSValue get_zone_setting(struct js_call *call)
{
    return js_from_text(call->ctx, g_getenv("TZ"));
}

/* Cheap, so that scripts can use them as the keys of what they remember. */
static const struct js_member setting_members[] = {
    { "localeOverride", .call = get_locale_override },
    { "zoneSetting", .call = get_zone_setting },
    { 0 },
};

static const struct js_interface icu_namespace = { "ICU", .members = icu_locale_members,
                                                   .flags = JS_NAMESPACE | JS_HIDDEN };

const struct js_module web_intl_module = {
    .interfaces = (const struct js_interface *const[]){ &icu_namespace, &icu_handle_interface, NULL },
    .partials = (const struct js_partial[]){ { &icu_namespace, icu_number_members },
                                             { &icu_namespace, icu_date_members },
                                             { &icu_namespace, icu_text_members },
                                             { &icu_namespace, setting_members },
                                             { 0 } },
    .globals = (const struct js_member[]){ { "Intl", .script = "tab/web/intl/intl.js" }, { 0 } },
    .state_size = sizeof(struct intl_state),
    .fini = fini,
    .realm_created = on_realm_created,
};
