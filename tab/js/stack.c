#include "tab/js/stack.h"

#include "tab/js/internal.h"

#define FRAME_PREFIX "    at "

enum { CAPTURED_FRAMES = 64 };

void js_frame_fini(struct js_frame *frame)
{
    g_free(frame->function);
    g_free(frame->url);
}

/* Takes ":123" off the end of `place`. */
static bool take_number(struct str *place, int *number)
{
    size_t start = place->length;
    while (start > 0 && g_ascii_isdigit(place->data[start - 1]))
        start--;
    if (start == place->length || start == 0 || place->data[start - 1] != ':')
        return false;
    *number = (int)MIN(strtol(place->data + start, NULL, 10), INT_MAX);
    place->length = start - 1;
    return true;
}

/* Splits "name (place)" or "place". */
static struct str split_frame(struct str text, struct str *name)
{
    const char *open = str_has_suffix(text, ")") ? memmem(text.data, text.length, " (", 2) : NULL;
    *name = str_slice(text, 0, open ? (size_t)(open - text.data) : 0);
    struct str place = open ? str_slice(text, name->length + 2, text.length - 1) : text;
    if (str_is(*name, "<eval>") || str_is(*name, "<anonymous>"))
        name->length = 0;
    return place;
}

static GArray *parse_stack(struct str stack)
{
    GArray *frames = g_array_new(false, false, sizeof(struct js_frame));
    g_array_set_clear_func(frames, (GDestroyNotify)js_frame_fini);
    for (struct str line; stack.data && str_split(&stack, '\n', &line);) {
        if (!str_has_prefix(line, FRAME_PREFIX))
            continue;
        struct js_frame frame = { 0 };
        struct str name, place = split_frame(str_slice(line, strlen(FRAME_PREFIX), line.length), &name);
        if (!take_number(&place, &frame.column) || !take_number(&place, &frame.line) ||
            str_has_prefix(place, "tabloop:"))
            continue;
        frame.function = str_dup(name);
        frame.url = str_dup(place);
        g_array_append_val(frames, frame);
    }
    return frames;
}

GArray *js_stack_of_error(JSContext *ctx, JSValueConst error)
{
    g_auto(js_local) stack = { ctx, js_dict_get(ctx, error, "stack") };
    if (JS_IsException(stack.value))
        js_drop_exception(ctx);
    g_auto(js_text) text = JS_IsString(stack.value) ? js_to_text(ctx, stack.value) : (js_text){ 0 };
    return parse_stack(text.text);
}

static JSValue exchange(JSContext *ctx, JSValueConst object, const char *name, JSValue value)
{
    JSValue old = JS_GetPropertyStr(ctx, object, name);
    JS_SetPropertyStr(ctx, object, name, value);
    return old;
}

/* An error made with our settings for its stack, whatever the page's are. Takes `prepare`. */
static JSValue new_probe(JSContext *ctx, JSValue prepare)
{
    JSValueConst settings = js_realm_of(ctx)->error_constructor;
    JSValue old_limit = exchange(ctx, settings, "stackTraceLimit", JS_NewInt32(ctx, CAPTURED_FRAMES));
    JSValue old_prepare = exchange(ctx, settings, "prepareStackTrace", prepare);
    JSValue error = JS_NewError(ctx);
    JS_FreeValue(ctx, exchange(ctx, settings, "prepareStackTrace", old_prepare));
    JS_FreeValue(ctx, exchange(ctx, settings, "stackTraceLimit", old_limit));
    return error;
}

GArray *js_stack_capture(JSContext *ctx)
{
    JSValue pending = JS_GetException(ctx);
    g_auto(js_local) probe = { ctx, new_probe(ctx, JS_UNDEFINED) };
    GArray *frames = js_stack_of_error(ctx, probe.value);
    JS_Throw(ctx, pending);
    return frames;
}

static JSValue keep_call_sites(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv)
{
    return JS_DupValue(ctx, argv[1]);
}

GArray *js_stack_functions(JSContext *ctx)
{
    JSValue pending = JS_GetException(ctx);
    GArray *frames = parse_stack(STR_NULL);
    g_auto(js_local) probe = { ctx, new_probe(ctx, JS_NewCFunction(ctx, keep_call_sites, NULL, 2)) };
    g_auto(js_local) sites = { ctx, js_dict_get(ctx, probe.value, "stack") };
    JSAtom get_function = JS_NewAtom(ctx, "getFunction");
    int64_t count = 0;
    if (JS_IsArray(sites.value))
        JS_GetLength(ctx, sites.value, &count);
    for (int64_t i = 0; i < count; i++) {
        g_auto(js_local) site = { ctx, JS_GetPropertyInt64(ctx, sites.value, i) };
        g_auto(js_local) function = { ctx, JS_Invoke(ctx, site.value, get_function, 0, NULL) };
        struct js_frame frame;
        if (js_function_frame(ctx, function.value, &frame))
            g_array_append_val(frames, frame);
    }
    JS_FreeAtom(ctx, get_function);
    JS_Throw(ctx, pending);
    return frames;
}

void js_trace_frames(struct trace_event event, const GArray *stack)
{
    struct trace_frame frames[CAPTURED_FRAMES];
    event.frames = frames;
    event.frame_count = MIN(stack->len, CAPTURED_FRAMES);
    for (size_t i = 0; i < event.frame_count; i++) {
        const struct js_frame *frame = &g_array_index(stack, struct js_frame, i);
        frames[i] = (struct trace_frame){ frame->function, frame->url, frame->line, frame->column };
    }
    trace_record(&event);
}

bool js_function_frame(JSContext *ctx, JSValueConst function, struct js_frame *frame)
{
    *frame = (struct js_frame){ 0 };
    if (!JS_IsFunction(ctx, function) || JS_IsProxy(function))
        return false;
    if (!js_dict_text(ctx, function, "fileName", &frame->url) ||
        !js_dict_text(ctx, function, "name", &frame->function) ||
        !js_dict_int(ctx, function, "lineNumber", &frame->line) ||
        !js_dict_int(ctx, function, "columnNumber", &frame->column))
        js_drop_exception(ctx);
    if (frame->function && strcmp(frame->function, "<eval>") == 0)
        *frame->function = '\0';
    if (frame->url && frame->function && !g_str_has_prefix(frame->url, "tabloop:"))
        return true;
    js_frame_fini(frame);
    *frame = (struct js_frame){ 0 };
    return false;
}

static void append_heading(JSContext *ctx, JSValueConst error, GString *out)
{
    g_autofree char *name = g_strdup("Error"), *message = g_strdup("");
    if (!js_dict_text(ctx, error, "name", &name) || !js_dict_text(ctx, error, "message", &message))
        js_drop_exception(ctx);
    g_string_append_printf(out, "%s%s%s", name, *name && *message ? ": " : "", message);
}

static bool is_hidden_built_in(struct str name)
{
    return !name.length || str_is(name, "captureStackTrace") || str_has_prefix(name, "get ") ||
           str_has_prefix(name, "set ");
}

/* Takes `stack`. One that Error.prepareStackTrace made is left alone. */
static JSValue restyle(JSContext *ctx, JSValueConst error, JSValue stack)
{
    g_auto(js_text) text = JS_IsString(stack) ? js_to_text(ctx, stack) : (js_text){ 0 };
    if (!text.text.data || (text.text.length > 0 && !str_has_prefix(text.text, FRAME_PREFIX)))
        return stack;
    JS_FreeValue(ctx, stack);
    GString *out = g_string_new(NULL);
    append_heading(ctx, error, out);
    size_t kept = out->len; /* a built-in that only we have called says nothing */
    for (struct str line, rest = text.text; str_split(&rest, '\n', &line);) {
        if (!str_has_prefix(line, FRAME_PREFIX))
            continue;
        struct str name, place = split_frame(str_slice(line, strlen(FRAME_PREFIX), line.length), &name);
        bool is_native = str_is(place, "native");
        if (str_has_prefix(place, "tabloop:") || (is_native && is_hidden_built_in(name)))
            continue;
        if (name.length)
            g_string_append_printf(out, "\n" FRAME_PREFIX "%.*s (%.*s)", STR_ARG(name), STR_ARG(place));
        else
            g_string_append_printf(out, "\n" FRAME_PREFIX "%.*s", STR_ARG(place));
        kept = is_native ? kept : out->len;
    }
    return js_take_gstring(ctx, g_string_truncate(out, kept));
}

static JSValue get_stack(JSContext *ctx, JSValueConst error, int argc, JSValueConst *argv, int magic,
                         JSValueConst *original)
{
    return restyle(ctx, error, JS_Call(ctx, *original, error, 0, NULL));
}

static JSValue set_stack(JSContext *ctx, JSValueConst error, int argc, JSValueConst *argv)
{
    int flags = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
    return JS_DefinePropertyValueStr(ctx, error, "stack", JS_DupValue(ctx, argv[0]), flags) < 0 ? JS_EXCEPTION
                                                                                                : JS_UNDEFINED;
}

static JSValue capture_stack_trace(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int magic,
                                   JSValueConst *original)
{
    g_auto(js_local) result = { ctx, JS_Call(ctx, *original, this_value, argc, argv) };
    if (JS_IsException(result.value))
        return JS_EXCEPTION;
    g_auto(js_local) stack = { ctx, restyle(ctx, argv[0], js_dict_get(ctx, argv[0], "stack")) };
    return JS_IsException(stack.value) ? JS_EXCEPTION : set_stack(ctx, argv[0], 1, &stack.value);
}

void js_stack_install(JSContext *ctx)
{
    JSValueConst constructor = js_realm_of(ctx)->error_constructor;
    g_auto(js_local) capture = { ctx, JS_GetPropertyStr(ctx, constructor, "captureStackTrace") };
    JS_SetPropertyStr(ctx, constructor, "captureStackTrace",
                      JS_NewCFunctionData2(ctx, capture_stack_trace, "captureStackTrace", 2, 0, 1, &capture.value));

    g_auto(js_local) prototype = { ctx, JS_GetPropertyStr(ctx, constructor, "prototype") };
    JSAtom key = JS_NewAtom(ctx, "stack");
    JSPropertyDescriptor old;
    if (JS_GetOwnProperty(ctx, &old, prototype.value, key) > 0) {
        JS_DefinePropertyGetSet(ctx, prototype.value, key, JS_NewCFunctionData(ctx, get_stack, 0, 0, 1, &old.getter),
                                JS_NewCFunction(ctx, set_stack, NULL, 1), JS_PROP_CONFIGURABLE);
        JS_FreeValue(ctx, old.getter);
        JS_FreeValue(ctx, old.setter);
    }
    JS_FreeAtom(ctx, key);
}
