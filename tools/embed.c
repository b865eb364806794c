/* Writes the C table behind base/assets.h: embed ROOT PATH... Scripts under tab/ become bytecode. */
#include <glib.h>
#include <quickjs.h>
#include <stdio.h>
#include <string.h>

static GBytes *compile(JSContext *ctx, const char *path, const char *source)
{
    g_autofree char *wrapped = g_strconcat("(function (exports, require, module) {", source, "\n})", NULL);
    g_autofree char *name = g_strconcat("tabloop:", path, NULL);
    JSValue code = JS_Eval(ctx, wrapped, strlen(wrapped), name, JS_EVAL_FLAG_COMPILE_ONLY | JS_EVAL_FLAG_STRICT);
    if (JS_IsException(code)) {
        JSValue error = JS_GetException(ctx);
        g_printerr("%s\n%s", JS_ToCString(ctx, error), JS_ToCString(ctx, JS_GetPropertyStr(ctx, error, "stack")));
        exit(1);
    }
    size_t size;
    uint8_t *bytecode = JS_WriteObject(ctx, &size, code, JS_WRITE_OBJ_BYTECODE | JS_WRITE_OBJ_STRIP_SOURCE);
    GBytes *bytes = g_bytes_new(bytecode, size);
    js_free(ctx, bytecode);
    JS_FreeValue(ctx, code);
    return bytes;
}

static GBytes *load(JSContext *ctx, const char *root, const char *path)
{
    g_autofree char *file = g_build_filename(root, path, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t size;
    if (!g_file_get_contents(file, &text, &size, &error)) {
        g_printerr("%s\n", error->message);
        exit(1);
    }
    if (g_str_has_prefix(path, "tab/") && g_str_has_suffix(path, ".js"))
        return compile(ctx, path, text);
    return g_bytes_new(text, size);
}

static void print_asset(const char *path, GBytes *bytes)
{
    size_t size;
    const unsigned char *data = g_bytes_get_data(bytes, &size);
    printf("    { \"%s\", { \"", path);
    for (size_t i = 0; i < size; i++)
        printf(i % 64 == 63 ? "\\%o\"\n\"" : "\\%o", data[i]);
    printf("\", %zu } },\n", size);
}

int main(int argc, char **argv)
{
    JSRuntime *runtime = JS_NewRuntime();
    JSContext *ctx = JS_NewContext(runtime);
    puts("#include \"base/assets.h\"\nconst struct asset assets[] = {");
    for (int i = 2; i < argc; i++) {
        g_autoptr(GBytes) bytes = load(ctx, argv[1], argv[i]);
        print_asset(argv[i], bytes);
    }
    puts("    { 0 },\n};");
    JS_FreeContext(ctx);
    JS_FreeRuntime(runtime);
    return fflush(stdout) != 0;
}
