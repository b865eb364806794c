/* tab/devtools/worlds.c: what a client adds to every document: isolated worlds, scripts and bindings. */
#include "tab/devtools/host.h"
#include "tab/devtools/runtime.h"
#include "tab/js/value.h"

enum { MAX_WORLDS = 1000 };

struct init_script {
    unsigned id, world;
    GString *source; /* NULL if it only asks for its world */
};

/* Counted, since the functions that a page holds outlive their session. */
struct binding {
    struct runtime *runtime; /* NULL once it is removed */
    char *name;
    char *world_name;   /* NULL for all */
    int64_t context_id; /* 0 for all, now and later */
};

static void init_script_free(void *data)
{
    struct init_script *script = data;
    if (script->source)
        g_string_free(script->source, true);
    g_free(script);
}

static void binding_clear(void *data)
{
    struct binding *binding = data;
    g_free(binding->name);
    g_free(binding->world_name);
}

static void binding_unref(void *binding)
{
    g_rc_box_release_full(binding, binding_clear);
}

static void binding_retire(void *data)
{
    ((struct binding *)data)->runtime = NULL;
    binding_unref(data);
}

void worlds_init(struct runtime *runtime)
{
    runtime->scripts = g_ptr_array_new_with_free_func(init_script_free);
    runtime->bindings = g_ptr_array_new_with_free_func(binding_retire);
}

void worlds_fini(struct runtime *runtime)
{
    g_ptr_array_unref(runtime->scripts);
    g_ptr_array_unref(runtime->bindings);
}

const char *worlds_name(struct runtime *runtime, unsigned world)
{
    return world == JS_MAIN_WORLD ? "" : devtools_world_names(runtime->session->devtools)->pdata[world - 1];
}

/* Fails the call and gives JS_MAIN_WORLD if there is no room for another. A world without a name is always new. */
static unsigned find_world(struct devtools_call *call, const char *name)
{
    GPtrArray *names = devtools_world_names(call->session->devtools);
    unsigned index;
    if (name && g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index))
        return index + 1;
    if (names->len == MAX_WORLDS) {
        devtools_fail(call, "a tab has at most %d isolated worlds", MAX_WORLDS);
        return JS_MAIN_WORLD;
    }
    g_ptr_array_add(names, g_strdup(name ? name : ""));
    return names->len;
}

static void create_isolated_world(struct devtools_call *call)
{
    g_autofree char *name = json_as_text(json_get(call->params, "worldName"));
    struct frame *frame = devtools_find_frame(call, json_get(call->params, "frameId"));
    unsigned world = frame ? find_world(call, name) : JS_MAIN_WORLD;
    if (world != JS_MAIN_WORLD)
        json_put_int(call->result, "executionContextId",
                     runtime_context(runtime_of(call->session), frame->window, world)->id);
}

/* Scripts. */

/* Clients ask for a world with a script of nothing but a comment, which is not worth making a realm for. */
static bool has_code(struct str source)
{
    for (struct str line; str_split(&source, '\n', &line);)
        if (str_trim(line).length && !str_has_prefix(str_trim(line), "//"))
            return true;
    return false;
}

static void run_init_script(struct runtime *runtime, const struct init_script *script, struct window *window)
{
    struct execution_context *context = runtime_context(runtime, window, script->world);
    JSContext *ctx = script->source ? runtime_realm(context) : NULL;
    if (!ctx)
        return;
    js_enter(js_engine_of(ctx));
    JSValue result = runtime_run_source(runtime, ctx, script->source);
    if (JS_IsException(result))
        js_report_exception(ctx);
    JS_FreeValue(ctx, result);
    js_leave(js_engine_of(ctx));
}

void worlds_prepare_window(struct runtime *runtime, struct window *window)
{
    for (unsigned i = 0; i < runtime->scripts->len && window->frame; i++)
        run_init_script(runtime, runtime->scripts->pdata[i], window);
}

/* The script may add and remove frames as it goes. */
static void run_in_every_frame(struct runtime *runtime, const struct init_script *script)
{
    struct page *page = runtime->session->page;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
    for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame))
        g_array_append_val(ids, frame->window->id);
    for (unsigned i = 0; i < ids->len; i++) {
        struct window *window = page_find_window(page, g_array_index(ids, uint32_t, i));
        if (window)
            run_init_script(runtime, script, window);
    }
}

static void add_script(struct devtools_call *call)
{
    struct runtime *runtime = runtime_of(call->session);
    g_autofree char *world_name = json_as_text(json_get(call->params, "worldName"));
    g_autoptr(GString) source = json_as_gstring(devtools_require(call, "source", JSON_KIND_STRING));
    bool is_isolated = world_name && *world_name;
    unsigned world = is_isolated ? find_world(call, world_name) : JS_MAIN_WORLD;
    if (!source || (is_isolated && world == JS_MAIN_WORLD))
        return;
    struct init_script *script = g_new(struct init_script, 1);
    *script = (struct init_script){ ++runtime->last_script, world };
    if (has_code(str_from_gstring(source)))
        script->source = g_steal_pointer(&source);
    g_ptr_array_add(runtime->scripts, script);
    json_put_format(call->result, "identifier", "%u", script->id);
    if (json_as_bool(json_get(call->params, "runImmediately"), false))
        run_in_every_frame(runtime, script);
}

static void remove_script(struct devtools_call *call)
{
    GPtrArray *scripts = runtime_of(call->session)->scripts;
    g_autofree char *id = json_as_text(devtools_require(call, "identifier", JSON_KIND_STRING));
    for (unsigned i = 0; id && i < scripts->len; i++) {
        if (((struct init_script *)scripts->pdata[i])->id == g_ascii_strtoull(id, NULL, 10)) {
            g_ptr_array_remove_index(scripts, i);
            return;
        }
    }
    devtools_fail(call, "Script not found");
}

/* Bindings. */

static JSValue on_binding_called(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int magic, void *data)
{
    struct binding *binding = data;
    if (argc != 1 || !JS_IsString(argv[0]))
        return JS_ThrowTypeError(ctx, "Invalid arguments: should be exactly one string.");
    struct execution_context *context = binding->runtime ? runtime_context_of(binding->runtime, ctx) : NULL;
    if (!context)
        return JS_UNDEFINED;
    g_auto(js_text) payload = js_to_text(ctx, argv[0]);
    g_autoptr(GString) event = g_string_new(NULL);
    json_put_text(event, "name", binding->name);
    json_put_str(event, "payload", payload.text);
    json_put_int(event, "executionContextId", context->id);
    devtools_emit(binding->runtime->session, "Runtime.bindingCalled", event);
    return JS_UNDEFINED;
}

static void install_binding(struct binding *binding, struct execution_context *context)
{
    if ((binding->context_id && binding->context_id != context->id) ||
        (binding->world_name && !g_str_equal(binding->world_name, worlds_name(context->runtime, context->world))))
        return;
    JSContext *ctx = runtime_realm(context);
    g_auto(js_local) global = { ctx, JS_GetGlobalObject(ctx) };
    js_put(ctx, global.value, binding->name,
           JS_NewCClosure(ctx, on_binding_called, binding->name, binding_unref, 1, 0, g_rc_box_acquire(binding)));
}

void worlds_prepare_context(struct execution_context *context)
{
    GPtrArray *bindings = context->runtime->bindings;
    for (unsigned i = 0; i < bindings->len; i++)
        install_binding(bindings->pdata[i], context);
}

/* Forgets those for one context that has gone, and with a `name` also those of that name. */
static void drop_bindings(struct runtime *runtime, const char *name)
{
    for (unsigned i = runtime->bindings->len; i--;) {
        struct binding *binding = runtime->bindings->pdata[i];
        if (g_strcmp0(binding->name, name) == 0 ||
            (binding->context_id && !runtime_find_context(runtime, binding->context_id)))
            g_ptr_array_remove_index(runtime->bindings, i);
    }
}

static bool has_binding(struct runtime *runtime, const struct binding *wanted)
{
    for (unsigned i = 0; i < runtime->bindings->len; i++) {
        struct binding *binding = runtime->bindings->pdata[i];
        if (g_str_equal(binding->name, wanted->name) && binding->context_id == wanted->context_id &&
            g_strcmp0(binding->world_name, wanted->world_name) == 0)
            return true;
    }
    return false;
}

static void add_binding(struct devtools_call *call)
{
    struct runtime *runtime = runtime_of(call->session);
    struct binding wanted = {
        .runtime = runtime,
        .name = json_as_text(devtools_require(call, "name", JSON_KIND_STRING)),
        .world_name = json_as_text(json_get(call->params, "executionContextName")),
        .context_id = json_as_int(json_get(call->params, "executionContextId"), 0),
    };
    bool is_lost = wanted.context_id && !runtime_find_context(runtime, wanted.context_id);
    if (is_lost)
        devtools_fail(call, "Cannot find context with specified id");
    if (!wanted.name || is_lost || has_binding(runtime, &wanted)) {
        binding_clear(&wanted);
        return;
    }
    drop_bindings(runtime, NULL);
    for (struct frame *frame = call->page->main_frame; frame; frame = frame_following(frame))
        runtime_context(runtime, frame->window, JS_MAIN_WORLD);
    struct binding *binding = g_rc_box_dup(sizeof wanted, &wanted);
    g_ptr_array_add(runtime->bindings, binding);
    for (unsigned i = 0; i < runtime->contexts->len; i++)
        install_binding(binding, runtime->contexts->pdata[i]);
}

static void remove_binding(struct devtools_call *call)
{
    g_autofree char *name = json_as_text(devtools_require(call, "name", JSON_KIND_STRING));
    drop_bindings(runtime_of(call->session), name);
}

static const struct devtools_method page_methods[] = {
    { "addScriptToEvaluateOnNewDocument", add_script },
    { "createIsolatedWorld", create_isolated_world },
    { "removeScriptToEvaluateOnNewDocument", remove_script },
    { 0 },
};

static const struct devtools_method runtime_methods[] = {
    { "addBinding", add_binding },
    { "removeBinding", remove_binding },
    { 0 },
};

const struct devtools_domain devtools_worlds_domain = { "Page", page_methods };
const struct devtools_domain devtools_bindings_domain = { "Runtime", runtime_methods };
