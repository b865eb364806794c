/* https://console.spec.whatwg.org/ */
#include "tab/js/console.h"

#include "tab/js/internal.h"
#include "tab/js/stack.h"
#include "tab/loop/loop.h"

#include <math.h>

#define INSPECT "tab/js/inspect.js"

struct console {
    unsigned group_depth;
    GHashTable *counts, *timers; /* by label: how often; when it started, in microseconds */
};

static bool prints_as_string(JSValueConst value)
{
    if (JS_TAG_IS_FLOAT64(JS_VALUE_GET_TAG(value)))
        return JS_VALUE_GET_FLOAT64(value) != 0 || !signbit(JS_VALUE_GET_FLOAT64(value));
    return JS_IsString(value) || JS_IsNumber(value) || JS_IsBool(value) || js_is_nullish(value);
}

/* Most lines are a few strings and numbers, which need not load the formatter. */
static bool append_plain(JSContext *ctx, int argc, JSValueConst *argv, GString *out)
{
    for (int i = 0; i < argc; i++) {
        if (!prints_as_string(argv[i]))
            return false;
    }
    for (int i = 0; i < argc; i++) {
        g_auto(js_text) text = js_to_usv_text(ctx, argv[i]);
        if (i == 0 && argc > 1 && text.text.data && memchr(text.text.data, '%', text.text.length))
            return false;
        if (i > 0)
            g_string_append_c(out, ' ');
        str_append(out, text.text);
    }
    return true;
}

static void append_formatted(JSContext *ctx, const char *formatter, int argc, JSValueConst *argv, GString *out)
{
    struct js_engine *engine = js_engine_of(ctx);
    engine->depth++;
    g_auto(js_local) result = { ctx, js_call_export(ctx, INSPECT, formatter, argc, argv) };
    engine->depth--;
    g_auto(js_text) text = JS_IsException(result.value) ? (js_text){ 0 } : js_to_usv_text(ctx, result.value);
    if (!text.text.data)
        js_drop_exception(ctx);
    str_append(out, text.text.data ? text.text : STR("[a value that threw while it was being formatted]"));
}

void js_inspect(JSContext *ctx, JSValueConst value, GString *out)
{
    if (!append_plain(ctx, 1, &value, out))
        append_formatted(ctx, "format", 1, &value, out);
}

static void append_stack(JSContext *ctx, GString *out)
{
    g_autoptr(GArray) frames = js_stack_capture(ctx);
    for (guint i = 0; i < frames->len; i++) {
        const struct js_frame *frame = &g_array_index(frames, struct js_frame, i);
        g_string_append_printf(out, *frame->function ? "\n    at %s (%s:%d:%d)" : "\n    at %s%s:%d:%d",
                               frame->function, frame->url, frame->line, frame->column);
    }
}

GString *js_console_text(const struct js_console_message *message)
{
    JSContext *ctx = message->ctx;
    GString *out = g_string_new(NULL);
    bool is_trace = strcmp(message->type, "trace") == 0;
    if (is_trace || strcmp(message->type, "assert") == 0)
        g_string_append_printf(out, "%s%s", is_trace ? "Trace" : "Assertion failed", message->argc ? ": " : "");
    if (strcmp(message->type, "table") == 0 || strcmp(message->type, "dir") == 0)
        append_formatted(ctx, message->type, message->argc, message->argv, out);
    else if (!append_plain(ctx, message->argc, message->argv, out))
        append_formatted(ctx, "format", message->argc, message->argv, out);
    if (is_trace)
        append_stack(ctx, out);
    if (message->group_depth > 0) {
        g_autofree char *margin = g_strdup_printf("\n%*s", (int)MIN(message->group_depth, 40) * 2, "");
        g_string_replace(out, "\n", margin, 0);
        g_string_prepend(out, margin + 1);
    }
    return out;
}

static struct console *console_of(const struct js_call *call)
{
    return js_scope_state(call->scope, &js_console_module);
}

static JSValue emit(struct js_call *call, enum js_console_level level, const char *type, int argc, JSValueConst *argv)
{
    const struct js_host *host = call->scope->engine->options.host;
    if (host->console)
        host->console(
            &(struct js_console_message){ call->ctx, level, type, argc, argv, console_of(call)->group_depth });
    return JS_UNDEFINED;
}

/* Takes `text`. */
static JSValue emit_text(struct js_call *call, enum js_console_level level, char *text)
{
    g_auto(js_local) value = { call->ctx, js_take_text(call->ctx, text) };
    return emit(call, level, level == JS_CONSOLE_WARNING ? "warning" : call->member->name, 1, &value.value);
}

static JSValue console_print(struct js_call *call)
{
    return emit(call, call->magic, call->member->data, call->argc, call->argv);
}

static JSValue console_assert(struct js_call *call)
{
    if (call->args[0].boolean)
        return JS_UNDEFINED;
    return emit(call, JS_CONSOLE_ERROR, "assert", MAX(call->argc - 1, 0), call->argv + (call->argc > 0));
}

static JSValue console_group(struct js_call *call)
{
    if (call->argc > 0)
        console_print(call);
    console_of(call)->group_depth++;
    return JS_UNDEFINED;
}

static JSValue console_group_end(struct js_call *call)
{
    struct console *console = console_of(call);
    console->group_depth -= console->group_depth > 0;
    return JS_UNDEFINED;
}

/* Lines that are already printed stay, as they do when Node's output is no terminal. */
static JSValue console_clear(struct js_call *call)
{
    console_of(call)->group_depth = 0;
    return JS_UNDEFINED;
}

static const char *label_of(const struct js_call *call)
{
    return call->args[0].text.data ? call->args[0].text.data : "default";
}

static GHashTable *table(GHashTable **slot)
{
    return *slot ? *slot : (*slot = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
}

static JSValue console_count(struct js_call *call)
{
    GHashTable *counts = table(&console_of(call)->counts);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, label_of(call))) + 1;
    g_hash_table_insert(counts, g_strdup(label_of(call)), GSIZE_TO_POINTER(count));
    return emit_text(call, JS_CONSOLE_LOG, g_strdup_printf("%s: %zu", label_of(call), count));
}

static JSValue console_count_reset(struct js_call *call)
{
    if (g_hash_table_remove(table(&console_of(call)->counts), label_of(call)))
        return JS_UNDEFINED;
    return emit_text(call, JS_CONSOLE_WARNING, g_strdup_printf("There is no count for '%s'", label_of(call)));
}

static JSValue console_time(struct js_call *call)
{
    GHashTable *timers = table(&console_of(call)->timers);
    if (g_hash_table_contains(timers, label_of(call)))
        return emit_text(call, JS_CONSOLE_WARNING, g_strdup_printf("The timer '%s' is running", label_of(call)));
    g_hash_table_insert(timers, g_strdup(label_of(call)),
                        GSIZE_TO_POINTER(clock_read_us(loop_clock(call->scope->loop))));
    return JS_UNDEFINED;
}

static JSValue console_time_log(struct js_call *call)
{
    GHashTable *timers = table(&console_of(call)->timers);
    bool ends = call->magic;
    void *start;
    if (!g_hash_table_lookup_extended(timers, label_of(call), NULL, &start))
        return emit_text(call, JS_CONSOLE_WARNING, g_strdup_printf("There is no timer '%s'", label_of(call)));
    int64_t elapsed_us = clock_read_us(loop_clock(call->scope->loop)) - (int64_t)GPOINTER_TO_SIZE(start);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s: %.3fms", label_of(call), (double)elapsed_us / 1000);
    if (ends)
        g_hash_table_remove(timers, label_of(call));
    for (int i = 1; !ends && i < call->argc; i++)
        js_inspect(call->ctx, call->argv[i], g_string_append_c(line, ' '));
    g_auto(js_local) value = { call->ctx, js_take_gstring(call->ctx, line) };
    return emit(call, JS_CONSOLE_LOG, ends ? "timeEnd" : "log", 1, &value.value);
}

static const struct js_member console_members[] = {
    { "log", .call = console_print, .magic = JS_CONSOLE_LOG, .data = "log" },
    { "info", .call = console_print, .magic = JS_CONSOLE_INFO, .data = "info" },
    { "debug", .call = console_print, .magic = JS_CONSOLE_DEBUG, .data = "debug" },
    { "warn", .call = console_print, .magic = JS_CONSOLE_WARNING, .data = "warning" },
    { "error", .call = console_print, .magic = JS_CONSOLE_ERROR, .data = "error" },
    { "trace", .call = console_print, .magic = JS_CONSOLE_ERROR, .data = "trace" },
    { "dir", .call = console_print, .magic = JS_CONSOLE_LOG, .data = "dir" },
    { "dirxml", .call = console_print, .magic = JS_CONSOLE_LOG, .data = "dirxml" },
    { "table", .call = console_print, .magic = JS_CONSOLE_LOG, .data = "table" },
    { "group", .call = console_group, .magic = JS_CONSOLE_LOG, .data = "startGroup" },
    { "groupCollapsed", .call = console_group, .magic = JS_CONSOLE_LOG, .data = "startGroupCollapsed" },
    { "groupEnd", .call = console_group_end },
    { "clear", .call = console_clear },
    { "assert", .call = console_assert, .args = "|b" },
    { "count", .call = console_count, .args = "|s" },
    { "countReset", .call = console_count_reset, .args = "|s" },
    { "time", .call = console_time, .args = "|s" },
    { "timeLog", .call = console_time_log, .args = "|s" },
    { "timeEnd", .call = console_time_log, .args = "|s", .magic = true },
    { 0 },
};

static const struct js_interface console_namespace = { "console", .members = console_members, .flags = JS_NAMESPACE };

/* What an object really is, whatever its prototype claims. */
static JSValue introspect_kind(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    JSValueConst value = call->args[0].value;
    if (js_unwrap_any(ctx, value))
        return JS_NewAtomString(ctx, "Platform");
    return JS_IsProxy(value) ? JS_NewAtomString(ctx, "Proxy") : js_class_name(ctx, value);
}

static JSValue introspect_promise(struct js_call *call)
{
    JSValue outcome[] = { JS_NewInt32(call->ctx, JS_PromiseState(call->ctx, call->args[0].value)),
                          JS_PromiseResult(call->ctx, call->args[0].value) };
    return JS_NewArrayFrom(call->ctx, 2, outcome);
}

static JSValue introspect_proxy_target(struct js_call *call)
{
    return JS_GetProxyTarget(call->ctx, call->args[0].value);
}

static const struct js_member introspection_members[] = {
    { "kindOf", .call = introspect_kind, .args = "v" },
    { "promiseOutcome", .call = introspect_promise, .args = "v" },
    { "proxyTarget", .call = introspect_proxy_target, .args = "v" },
    { 0 },
};

static const struct js_interface introspection_namespace = { "Introspection", .members = introspection_members,
                                                             .flags = JS_NAMESPACE | JS_HIDDEN };

static void end_console(struct js_scope *scope, void *state)
{
    struct console *console = state;
    g_clear_pointer(&console->counts, g_hash_table_unref);
    g_clear_pointer(&console->timers, g_hash_table_unref);
}

const struct js_module js_console_module = {
    .interfaces = (const struct js_interface *const[]){ &console_namespace, &introspection_namespace, NULL },
    .state_size = sizeof(struct console),
    .fini = end_console,
    .realm_created = js_stack_install,
};
