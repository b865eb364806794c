#include "tab/css/condition.h"
#include "tab/css/engine_state.h"
#include "tab/web/css/private.h"
#include "tab/web/html/interfaces.h"

static JSValue supports(struct js_call *call)
{
    struct str first = call->args[0].text;
    return JS_NewBool(call->ctx,
                      call->argc > 1 ? css_supports_declaration(first, call->args[1].text) : css_supports(first));
}

static JSValue escape(struct js_call *call)
{
    GString *out = g_string_new(NULL);
    css_write_ident(out, call->args[0].text);
    return js_take_gstring(call->ctx, out);
}

static JSValue register_property(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    JSValueConst definition = call->args[0].value;
    g_autofree char *name = NULL, *syntax = NULL, *initial = NULL;
    bool inherits = false;
    if (!js_dict_bool(ctx, definition, "inherits", &inherits) ||
        !js_dict_text(ctx, definition, "initialValue", &initial) || !js_dict_text(ctx, definition, "name", &name) ||
        !js_dict_text(ctx, definition, "syntax", &syntax))
        return JS_EXCEPTION;
    if (!name)
        return JS_ThrowTypeError(ctx, "a property's definition needs a name");
    struct css_registration *registration =
        css_registration_new(str_from(name), str_from(syntax ? syntax : "*"), inherits, str_from(initial));
    if (!registration)
        return js_throw_dom(ctx, DOM_SYNTAX_ERROR,
                            "%s needs a name that starts with --, and an initial value that fits its syntax", name);
    struct css_engine *engine = window_of(call->scope)->style;
    bool is_new = !engine || css_engine_register(engine, registration);
    css_unref(registration);
    return is_new ? JS_UNDEFINED : js_throw_dom(ctx, DOM_INVALID_MODIFICATION_ERROR, "%s is already registered", name);
}

static const struct js_member namespace_members[] = {
    { "supports", .call = supports, .args = "s|s", .flags = JS_STATIC },
    { "escape", .call = escape, .args = "s", .flags = JS_STATIC },
    { "registerProperty", .call = register_property, .args = "D", .flags = JS_STATIC },
    { 0 },
};

static const struct js_interface css_namespace = { "CSS", .members = namespace_members, .flags = JS_NAMESPACE };

static const struct js_member window_members[] = {
    { "getComputedStyle", .call = window_get_computed_style, .args = "o|S", .type = &element_interface },
    { "matchMedia", .call = window_match_media, .args = "s" },
    { 0 },
};

static const struct js_interface *const interfaces[] = {
    &css_namespace,
    &style_declaration_interface,
    &style_sheet_interface,
    &css_style_sheet_interface,
    &style_sheet_list_interface,
    &media_list_interface,
    &media_query_list_interface,
    &media_query_event_interface,
    &transition_event_interface,
    &animation_event_interface,
    &playback_event_interface,
    &animation_handle_interface,
#define RULE_INTERFACE(name) &name##_interface,
#include "tab/web/css/rules.def"
#undef RULE_INTERFACE
    NULL,
};

static const struct js_partial partials[] = {
    { NULL, window_members },
    { &html_element_interface, inline_style_members },
    { &svg_element_interface, inline_style_members },
    { &mathml_element_interface, inline_style_members },
    { &html_link_element_interface, link_element_members },
    { &html_style_element_interface, style_element_members },
    { &svg_style_element_interface, style_element_members },
    { &document_interface, sheet_tree_members },
    { &element_interface, animated_element_members },
    { &document_interface, animated_tree_members },
    { &document_interface, animated_document_members },
    { &shadow_root_interface, animated_tree_members },
    { &shadow_root_interface, sheet_tree_members },
    { 0 },
};

static const struct js_member globals[] = {
    { "Animation", .script = ANIMATIONS_SCRIPT },         { "AnimationEffect", .script = ANIMATIONS_SCRIPT },
    { "AnimationTimeline", .script = ANIMATIONS_SCRIPT }, { "CSSAnimation", .script = ANIMATIONS_SCRIPT },
    { "CSSTransition", .script = ANIMATIONS_SCRIPT },     { "DocumentTimeline", .script = ANIMATIONS_SCRIPT },
    { "KeyframeEffect", .script = ANIMATIONS_SCRIPT },    { 0 },
};

static void release_handle(void *handle, void *value, void *runtime)
{
    js_unref(runtime, handle);
}

static void fini(struct js_scope *scope, void *data)
{
    struct web_css_state *state = data;
    if (state->held_animations) {
        g_hash_table_foreach(state->held_animations, release_handle, js_engine_runtime(scope->engine));
        g_hash_table_unref(state->held_animations);
    }
    while (state->queries.length)
        js_unref(js_engine_runtime(scope->engine), g_queue_pop_head(&state->queries));
}

const struct js_module web_css_module = {
    interfaces,
    partials,
    globals,
    .state_size = sizeof(struct web_css_state),
    .engine_state_size = CSS_PROPERTY_COUNT * sizeof(struct property_accessors),
    .fini = fini,
};
