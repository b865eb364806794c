#include "tab/web/script/module_code.h"

#include "tab/web/script/modules.h"

static struct module_code **compiling(JSContext *ctx)
{
    return js_engine_state(js_engine_of(ctx), &module_scripts_module);
}

bool module_code_is_scratch(JSContext *ctx)
{
    return JS_GetContextOpaque(ctx) == NULL;
}

char *module_code_note_import(JSContext *scratch, const char *specifier, JSValueConst attributes)
{
    struct module_import import = { g_strdup(specifier) };
    js_dict_text(scratch, attributes, "type", &import.type);
    g_array_append_val((*compiling(scratch))->imports, import);
    return js_strdup(scratch, "placeholder");
}

static int init_nothing(JSContext *ctx, JSModuleDef *module)
{
    return 0;
}

JSModuleDef *module_code_placeholder(JSContext *scratch, const char *name)
{
    return JS_NewCModule(scratch, name, init_nothing);
}

static void import_fini(void *data)
{
    g_free(((struct module_import *)data)->specifier);
    g_free(((struct module_import *)data)->type);
}

void module_code_compile(struct module_code *code, JSRuntime *runtime, struct str source, const char *url, int line)
{
    *code = (struct module_code){ .imports = g_array_new(false, false, sizeof(struct module_import)) };
    g_array_set_clear_func(code->imports, import_fini);
    JSContext *scratch = JS_NewContextRaw(runtime);
    JS_AddIntrinsicEval(scratch);
    JS_AddIntrinsicRegExpCompiler(scratch);
    *compiling(scratch) = code;
    JSValue module = js_compile(scratch, source, url, line, JS_EVAL_TYPE_MODULE);
    size_t size;
    uint8_t *bytecode = JS_IsException(module) ? NULL : JS_WriteObject(scratch, &size, module, JS_WRITE_OBJ_BYTECODE);
    if (bytecode)
        code->bytecode = g_bytes_new(bytecode, size);
    else
        js_drop_exception(scratch);
    js_free(scratch, bytecode);
    JS_FreeValue(scratch, module);
    JS_FreeContext(scratch);
}

void module_code_fini(struct module_code *code)
{
    g_clear_pointer(&code->bytecode, g_bytes_unref);
    g_clear_pointer(&code->imports, g_array_unref);
}
