/* https://html.spec.whatwg.org/multipage/webappapis.html#fetching-scripts */
#include "tab/web/script/modules.h"

#include "tab/net/decode.h"
#include "tab/web/page/window.h"
#include "tab/web/script/import_map.h"
#include "tab/web/script/module_code.h"

struct module {
    struct js_scope *scope;
    char *name; /* the URL that was asked for */
    struct url *base;
    struct module_request request;
    int line;
    struct fetch *fetch;
    GPtrArray *waiting; /* loads, while it is being fetched */

    char *failure;
    GBytes *source; /* kept for JSON, and to raise a syntax error again in a real realm */
    struct module_code code;
    JSModuleDef *definition; /* in the main world */
};

struct module_map {
    GHashTable *modules[2]; /* by name: script, then JSON */
    struct import_map import_map;
    GQueue imports; /* loads for import() */
};

struct module_load {
    struct js_scope *scope;
    struct module *root;
    bool owns_root;
    GHashTable *visited;
    unsigned pending;
    struct queued_task *task;
    void (*done)(void *data);
    void *data;

    const char *failure;
    struct module *malformed;
    char *bad_import;
};

static struct module_map *map_of(struct js_scope *scope)
{
    return js_scope_state(scope, &module_scripts_module);
}

static void module_free(void *data)
{
    struct module *module = data;
    fetch_cancel(module->fetch);
    g_clear_pointer(&module->waiting, g_ptr_array_unref);
    g_clear_pointer(&module->source, g_bytes_unref);
    module_code_fini(&module->code);
    url_unref(module->base);
    g_free(module->name);
    g_free(module->failure);
    g_free(module);
}

enum fetch_credentials module_credentials(struct str crossorigin)
{
    return str_is_nocase(crossorigin, "use-credentials") ? FETCH_CREDENTIALS_INCLUDE : FETCH_CREDENTIALS_SAME_ORIGIN;
}

static void compile(struct module *module)
{
    module_code_compile(&module->code, js_engine_runtime(module->scope->engine), str_from_bytes(module->source),
                        module->name, module->line);
    if (module->code.bytecode)
        g_clear_pointer(&module->source, g_bytes_unref);
}

static void take_response(struct module *module, const struct fetch_result *result)
{
    module->failure = web_describe_failure(module->scope, module->name, result);
    if (module->failure)
        return;
    const char *type = result->response->mime_type;
    if (!(module->request.is_json ? mime_is_json : mime_is_javascript)(type)) {
        g_autofree char *shown = net_display_url(web_global_of(module->scope)->net, module->name);
        module->failure = g_strdup_printf("%s: a module cannot have the type \"%s\"", shown, type);
        return;
    }
    module->base = url_ref(result->response->url);
    module->source = decode_all(str_from_bytes(result->body), NULL, DECODER_BOM_DECIDES);
    if (!module->request.is_json)
        compile(module);
}

static void visit_imports(struct module_load *load, struct module *module);

static void on_fetched(void *data, const struct fetch_result *result)
{
    struct module *module = data;
    module->fetch = NULL;
    take_response(module, result);
    /* Each may run script that frees the others. */
    while (module->waiting->len > 0) {
        struct module_load *load = g_ptr_array_steal_index(module->waiting, 0);
        visit_imports(load, module);
        if (--load->pending == 0)
            load->done(load->data);
    }
}

static struct module *find_or_fetch(struct js_scope *scope, const struct module_request *request, const char *importer)
{
    static const struct fetch_callbacks callbacks = { .on_end = on_fetched };
    GHashTable *modules = map_of(scope)->modules[request->is_json];
    struct module *module = g_hash_table_lookup(modules, request->url->href.data);
    if (module)
        return module;
    module = g_new(struct module, 1);
    *module = (struct module){ scope, str_dup(request->url->href), .line = 1, .waiting = g_ptr_array_new(),
                               .request = { .credentials = request->credentials, .is_json = request->is_json } };
    g_hash_table_insert(modules, module->name, module);
    module->fetch =
        fetch_start(web_global_of(scope)->fetch,
                    &(struct fetch_request){ request->url, FETCH_FOR_SCRIPT, FETCH_CORS, request->credentials,
                                             .integrity = request->integrity, .initiator_url = importer },
                    &callbacks, module);
    return module;
}

void module_prefetch(struct js_scope *scope, const struct module_request *request)
{
    find_or_fetch(scope, request, NULL);
}

/* True if its imports can be visited now. */
static bool reach(struct module_load *load, struct module *module)
{
    if (!g_hash_table_add(load->visited, module))
        return false;
    if (module->fetch) {
        load->pending++;
        g_ptr_array_add(module->waiting, load);
    }
    return !module->fetch;
}

/* The problem with an import, or NULL with its request filled in. The caller frees `*url`. */
static char *resolve_import(struct js_scope *scope, const struct module_import *import, const struct url *base,
                            struct url **url)
{
    if (import->type && strcmp(import->type, "json") != 0)
        return g_strdup_printf("cannot import \"%s\": the only module type is \"json\"", import->specifier);
    *url = import_map_resolve(&map_of(scope)->import_map, str_from(import->specifier), base);
    return *url
               ? NULL
               : g_strdup_printf("cannot import \"%s\": it starts with none of /, ./ and ../, and no import map has it",
                                 import->specifier);
}

static void visit_imports(struct module_load *load, struct module *first)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    g_ptr_array_add(due, first);
    for (guint next = 0; next < due->len; next++) {
        struct module *module = due->pdata[next];
        if (module->failure && !load->failure)
            load->failure = module->failure;
        if (module->code.imports && !module->code.bytecode && !load->malformed)
            load->malformed = module;
        for (guint i = 0; module->code.bytecode && i < module->code.imports->len && !load->bad_import; i++) {
            const struct module_import *import = &g_array_index(module->code.imports, struct module_import, i);
            g_autoptr(url_auto) url = NULL;
            load->bad_import = resolve_import(load->scope, import, module->base, &url);
            struct module_request request = { url, module->request.credentials, .is_json = import->type != NULL };
            struct module *imported = url ? find_or_fetch(load->scope, &request, module->name) : NULL;
            if (imported && reach(load, imported))
                g_ptr_array_add(due, imported);
        }
    }
}

static void on_already_loaded(void *data)
{
    struct module_load *load = data;
    load->task = NULL;
    load->done(load->data);
}

static struct module_load *start_load(struct module *root, void (*done)(void *data), void *data)
{
    struct module_load *load = g_new(struct module_load, 1);
    *load =
        (struct module_load){ root->scope, root, .visited = g_hash_table_new(NULL, NULL), .done = done, .data = data };
    if (reach(load, root))
        visit_imports(load, root);
    if (load->pending == 0)
        load->task = loop_post(root->scope->loop, &(struct task){ TASK_NETWORK, .label = "module",
                                                                  .run = on_already_loaded, .data = load });
    return load;
}

struct module_load *module_load_url(struct js_scope *scope, const struct module_request *request,
                                    void (*done)(void *data), void *data)
{
    return start_load(find_or_fetch(scope, request, NULL), done, data);
}

struct module_load *module_load_inline(struct js_scope *scope, struct str source, const char *url, int line,
                                       void (*done)(void *data), void *data)
{
    struct module *module = g_new(struct module, 1);
    *module = (struct module){ scope,
                               g_strdup(url),
                               web_parse_url(scope, STR("")),
                               .line = line,
                               .request.credentials = FETCH_CREDENTIALS_SAME_ORIGIN,
                               .source = g_bytes_new_take(str_dup(source), source.length) };
    if (!module->base)
        module->base = url_ref(web_global_of(scope)->url);
    compile(module);
    struct module_load *load = start_load(module, done, data);
    load->owns_root = true;
    return load;
}

void module_load_free(struct module_load *load)
{
    if (!load)
        return;
    if (load->task)
        loop_cancel(load->scope->loop, load->task);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, load->visited);
    for (void *module; load->pending > 0 && g_hash_table_iter_next(&iterator, &module, NULL);) {
        if (((struct module *)module)->waiting)
            g_ptr_array_remove(((struct module *)module)->waiting, load);
    }
    if (load->owns_root)
        module_free(load->root);
    g_hash_table_unref(load->visited);
    g_free(load->bad_import);
    g_free(load);
}

const char *module_load_failure(const struct module_load *load)
{
    return load->failure;
}

/* What a script's imports are relative to. A document's own scripts and eval() code use the document's base. */
static struct url *base_of(struct js_scope *scope, const char *script_name)
{
    const struct module *module = g_hash_table_lookup(map_of(scope)->modules[false], script_name);
    if (module && module->base)
        return url_ref(module->base);
    const struct url *own = web_global_of(scope)->url;
    g_autoptr(url_auto) named = url_parse(str_from(script_name), NULL);
    if (named && !named->has_opaque_path && !str_equal(named->href, url_without_fragment(own)))
        return url_ref(named);
    struct url *base = web_parse_url(scope, STR(""));
    return base ? base : url_ref(own);
}

char *modules_resolve(JSContext *ctx, const char *importer, const char *specifier, JSValueConst attributes, void *data)
{
    if (module_code_is_scratch(ctx))
        return module_code_note_import(ctx, specifier, attributes);
    g_autoptr(url_auto) base = base_of(js_scope_of(ctx), importer), url = NULL;
    g_autofree char *problem =
        resolve_import(js_scope_of(ctx), &(struct module_import){ (char *)specifier }, base, &url);
    if (problem)
        JS_ThrowTypeError(ctx, "%s", problem);
    return problem ? NULL : js_strdup(ctx, url->href.data);
}

static JSValue meta_resolve(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int magic,
                            JSValueConst *importer)
{
    g_auto(js_text) name = js_to_text(ctx, *importer), specifier = js_to_text(ctx, argv[0]);
    char *url =
        specifier.text.data ? modules_resolve(ctx, name.text.data, specifier.text.data, JS_UNDEFINED, NULL) : NULL;
    JSValue result = url ? JS_NewString(ctx, url) : JS_EXCEPTION;
    js_free(ctx, url);
    return result;
}

static int export_json(JSContext *ctx, JSModuleDef *definition)
{
    return JS_SetModuleExport(ctx, definition, "default", JS_GetModulePrivateValue(ctx, definition));
}

static JSModuleDef *define_json(JSContext *ctx, const struct module *module)
{
    struct str text = str_from_bytes(module->source);
    JSValue value = JS_ParseJSON(ctx, text.data, text.length, module->name);
    JSModuleDef *definition = JS_IsException(value) ? NULL : JS_NewCModule(ctx, module->name, export_json);
    if (definition) {
        JS_AddModuleExport(ctx, definition, "default");
        JS_SetModulePrivateValue(ctx, definition, value);
    }
    return definition;
}

static JSModuleDef *define(JSContext *ctx, struct module *module)
{
    bool is_main = js_world_of(ctx) == JS_MAIN_WORLD;
    if (module->definition && is_main)
        return module->definition;
    struct str bytecode = str_from_bytes(module->code.bytecode);
    g_auto(js_local)
        value = { ctx, JS_ReadObject(ctx, (const uint8_t *)bytecode.data, bytecode.length, JS_READ_OBJ_BYTECODE) };
    if (JS_IsException(value.value))
        return NULL;
    JSModuleDef *definition = JS_VALUE_GET_PTR(value.value);
    g_auto(js_local) meta = { ctx, JS_GetImportMeta(ctx, definition) }, name = { ctx, JS_NewString(ctx, module->name) };
    js_put(ctx, meta.value, "url", js_from_str(ctx, module->base->href));
    js_put(ctx, meta.value, "resolve", JS_NewCFunctionData(ctx, meta_resolve, 1, 0, 1, &name.value));
    if (is_main)
        module->definition = definition;
    return definition;
}

JSModuleDef *modules_load(JSContext *ctx, const char *name, void *data, JSValueConst attributes)
{
    if (module_code_is_scratch(ctx))
        return module_code_placeholder(ctx, name);
    /* Bytecode doesn't keep an import's attributes, but a response is either a script or JSON. */
    const struct module_map *map = map_of(js_scope_of(ctx));
    struct module *script = g_hash_table_lookup(map->modules[false], name),
                  *json = g_hash_table_lookup(map->modules[true], name);
    if (script && script->code.bytecode)
        return define(ctx, script);
    if (json && json->source)
        return define_json(ctx, json);
    JS_ThrowTypeError(ctx, "the module %s is not loaded", name);
    return NULL;
}

/* False, having thrown, if the graph can't run. */
static bool check_graph(JSContext *ctx, const struct module_load *load)
{
    const struct module *malformed = load->malformed;
    if (load->failure)
        JS_ThrowTypeError(ctx, "cannot load the module %s", load->failure);
    else if (malformed)
        JS_FreeValue(ctx, js_compile(ctx, str_from_bytes(malformed->source), malformed->name, malformed->line,
                                     JS_EVAL_TYPE_MODULE));
    else if (load->bad_import)
        JS_ThrowTypeError(ctx, "%s", load->bad_import);
    return !load->failure && !malformed && !load->bad_import;
}

static JSValue report_rejection(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv)
{
    js_report_error(ctx, argv[0]);
    return JS_UNDEFINED;
}

void module_load_run(struct module_load *load)
{
    JSContext *ctx = js_scope_context(load->scope, JS_MAIN_WORLD);
    JSModuleDef *definition = check_graph(ctx, load) ? define(ctx, load->root) : NULL;
    JSValue code = JS_MKPTR(JS_TAG_MODULE, definition);
    code = definition && JS_ResolveModule(ctx, code) == 0 ? JS_DupValue(ctx, code) : JS_EXCEPTION;
    /* No checkpoint yet, or it would see the module's rejection before its handler. */
    js_enter(load->scope->engine);
    g_auto(js_local) promise = { ctx, js_evaluate(ctx, code, load->root->name) };
    if (JS_PromiseState(ctx, promise.value) == JS_PROMISE_REJECTED) {
        g_auto(js_local) error = { ctx, JS_PromiseResult(ctx, promise.value) };
        JS_PromiseMarkAsHandled(ctx, promise.value);
        js_report_error(ctx, error.value);
    } else if (JS_PromiseState(ctx, promise.value) == JS_PROMISE_PENDING) {
        g_auto(js_local) report = { ctx, JS_NewCFunction(ctx, report_rejection, NULL, 1) };
        JS_FreeValue(ctx, JS_PromiseThen(ctx, promise.value, JS_UNDEFINED, report.value));
    }
    js_leave(load->scope->engine);
}

struct dynamic_import {
    GList link;
    JSContext *ctx;
    JSValue token, attributes;
    struct module_load *load;
};

static void dynamic_import_free(struct module_map *map, struct dynamic_import *import)
{
    g_queue_unlink(&map->imports, &import->link);
    module_load_free(import->load);
    JS_FreeValue(import->ctx, import->token);
    JS_FreeValue(import->ctx, import->attributes);
    g_free(import);
}

static void finish_import(JSContext *ctx, JSValue token, JSValue promise)
{
    JS_FinishDynamicImport(ctx, token, promise, JS_IsException(promise) ? JS_GetException(ctx) : JS_UNDEFINED);
}

static void on_import_loaded(void *data)
{
    struct dynamic_import *import = data;
    JSContext *ctx = import->ctx;
    struct js_scope *scope = js_scope_of(ctx);
    const char *url = import->load->root->name;
    js_enter(scope->engine);
    js_prepare_for_compiled(ctx);
    JSValue promise = check_graph(ctx, import->load) ? JS_LoadModule(ctx, url, url, import->attributes) : JS_EXCEPTION;
    finish_import(ctx, JS_DupValue(ctx, import->token), promise);
    dynamic_import_free(map_of(scope), import);
    js_leave(scope->engine);
}

void modules_import(JSContext *ctx, const char *importer, const char *specifier, JSValue token, JSValueConst attributes,
                    void *data)
{
    struct js_scope *scope = js_scope_of(ctx);
    if (scope->closed) {
        JS_FreeValue(ctx, token);
        return;
    }
    g_autofree char *type = NULL;
    js_dict_text(ctx, attributes, "type", &type);
    g_autoptr(url_auto) base = base_of(scope, importer), url = NULL;
    g_autofree char *problem = resolve_import(scope, &(struct module_import){ (char *)specifier, type }, base, &url);
    if (problem) {
        finish_import(ctx, token, JS_ThrowTypeError(ctx, "%s", problem));
        return;
    }
    struct dynamic_import *import = g_new(struct dynamic_import, 1);
    *import = (struct dynamic_import){ { .data = import }, ctx, token, JS_DupValue(ctx, attributes) };
    g_queue_push_tail_link(&map_of(scope)->imports, &import->link);
    struct module_request request = { url, FETCH_CREDENTIALS_SAME_ORIGIN, .is_json = type != NULL };
    import->load = start_load(find_or_fetch(scope, &request, importer), on_import_loaded, import);
}

void modules_add_import_map(struct js_scope *scope, struct str json, const struct url *base)
{
    g_autoptr(GError) error = NULL;
    if (import_map_add(&map_of(scope)->import_map, json, base, &error))
        return;
    JSContext *ctx = js_scope_context(scope, JS_MAIN_WORLD);
    JS_ThrowTypeError(ctx, "%s", error->message);
    js_report_exception(ctx);
}

static void start_map(struct js_scope *scope, void *state)
{
    struct module_map *map = state;
    for (size_t i = 0; i < G_N_ELEMENTS(map->modules); i++)
        map->modules[i] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, module_free);
}

static void end_map(struct js_scope *scope, void *state)
{
    struct module_map *map = state;
    while (map->imports.head)
        dynamic_import_free(map, map->imports.head->data);
    for (size_t i = 0; i < G_N_ELEMENTS(map->modules); i++)
        g_hash_table_unref(map->modules[i]);
    import_map_fini(&map->import_map);
}

const struct js_module module_scripts_module = {
    .state_size = sizeof(struct module_map),
    .engine_state_size = sizeof(struct module_code *),
    .init = start_map,
    .fini = end_map,
};
