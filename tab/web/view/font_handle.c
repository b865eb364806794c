/* What fonts.js builds FontFace and document.fonts on. */
#include "tab/web/view/font_loader.h"

struct font_handle {
    struct js_object object;
    struct font_face *face;
};

enum field { ID, FAMILY, STATUS, IS_FROM_CSS, IS_IN_SET, MIN_WEIGHT, MAX_WEIGHT, ITALIC };

static struct font_face *face_of(const struct js_call *call)
{
    return ((struct font_handle *)call->self)->face;
}

static JSValue handle_new(JSContext *ctx, struct font_face *face)
{
    struct font_handle *handle = js_object_new(ctx, &font_handle_interface);
    handle->face = font_face_ref(face);
    return js_return(ctx, handle);
}

static JSValue handles_new(JSContext *ctx, const GPtrArray *faces)
{
    /* Making an object can run the collector, which can free a face and change the list. */
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)font_face_unref);
    for (guint i = 0; faces && i < faces->len; i++)
        g_ptr_array_add(held, font_face_ref(faces->pdata[i]));
    JSValue list = JS_NewArray(ctx);
    for (guint i = 0; i < held->len; i++)
        js_push(ctx, list, handle_new(ctx, held->pdata[i]));
    return list;
}

static void finalize(JSRuntime *runtime, void *self)
{
    font_face_unref(((struct font_handle *)self)->face);
}

static JSValue create(struct js_call *call)
{
    struct view *view = view_of(call_window(call));
    if (!view)
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "the document is no longer shown");
    struct font_face *face = font_face_new(view);
    face->font.family = g_strdup("");
    JSValue handle = handle_new(call->ctx, face);
    font_face_unref(face);
    return handle;
}

static JSValue list(struct js_call *call)
{
    struct view *view = view_of(call_window(call));
    if (view)
        view_find_resources(view->window);
    return handles_new(call->ctx, view ? font_loader_faces(view) : NULL);
}

static JSValue match(struct js_call *call)
{
    struct window *window = call_window(call);
    g_autoptr(GPtrArray) faces = g_ptr_array_new();
    struct font_description description = { call->args[0].text.data, 16, (uint16_t)call->args[1].u32,
                                            .italic = call->args[2].boolean };
    if (window) {
        window_update_style(window);
        font_set_find_web_fonts(window->fonts, &description, call->args[3].text, faces);
    }
    return handles_new(call->ctx, faces);
}

static JSValue next_change(struct js_call *call)
{
    struct view *view = view_of(call_window(call));
    return view ? font_loader_next_change(view, call->ctx)
                : js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "the document is no longer shown");
}

static JSValue get(struct js_call *call)
{
    static const char *const statuses[] = { "unloaded", "loading", "loaded", "error" };
    const struct font_face *face = face_of(call);
    if (call->magic == FAMILY || call->magic == STATUS)
        return js_from_text(call->ctx, call->magic == FAMILY ? face->font.family : statuses[face->status]);
    const uint32_t numbers[] = {
        [ID] = face->id,
        [IS_FROM_CSS] = face->is_from_css,
        [IS_IN_SET] = face->is_in_set,
        [MIN_WEIGHT] = face->font.range.min_weight,
        [MAX_WEIGHT] = face->font.range.max_weight,
        [ITALIC] = face->font.range.italic,
    };
    return JS_NewUint32(call->ctx, numbers[call->magic]);
}

static JSValue describe(struct js_call *call)
{
    struct font_face *face = face_of(call);
    const union js_arg *args = call->args;
    struct str ranges = STR_NULL;
    js_peek_bytes(call->ctx, args[4].value, &ranges);
    g_free(face->font.family);
    face->font.family = str_dup(args[0].text);
    face->font.range = (struct face_range){ args[1].u32, args[2].u32, 100, 100, args[3].boolean };
    g_clear_pointer(&face->font.unicode_ranges, g_array_unref);
    face->font.unicode_ranges = g_array_new(false, false, sizeof(struct unicode_range));
    g_array_append_vals(face->font.unicode_ranges, ranges.data, ranges.length / sizeof(struct unicode_range));
    if (face->is_in_set && face->view)
        font_set_invalidate(face->view->window->fonts);
    return JS_UNDEFINED;
}

static JSValue add_source(struct js_call *call)
{
    font_face_add_source(face_of(call), call->args[0].text.data, call->args[1].boolean);
    return JS_UNDEFINED;
}

static JSValue load(struct js_call *call)
{
    struct str data;
    if (face_of(call)->view && js_peek_bytes(call->ctx, call->args[0].value, &data)) {
        g_autoptr(GBytes) bytes = g_bytes_new(data.data, data.length);
        font_face_load_bytes(face_of(call), bytes);
    }
    font_face_load(face_of(call));
    return JS_UNDEFINED;
}

static JSValue set_in_set(struct js_call *call)
{
    font_face_set_in_set(face_of(call), call->args[0].boolean);
    return JS_UNDEFINED;
}

static const struct js_member members[] = {
    { "create", .call = create, .flags = JS_STATIC },
    { "list", .call = list, .flags = JS_STATIC },
    { "match", .call = match, .args = "sIbs", .flags = JS_STATIC },
    { "nextChange", .call = next_change, .flags = JS_STATIC | JS_PROMISED },
    { "id", get, .magic = ID },
    { "family", get, .magic = FAMILY },
    { "status", get, .magic = STATUS },
    { "isFromCss", get, .magic = IS_FROM_CSS },
    { "isInSet", get, set_in_set, .args = "b", .magic = IS_IN_SET },
    { "minWeight", get, .magic = MIN_WEIGHT },
    { "maxWeight", get, .magic = MAX_WEIGHT },
    { "italic", get, .magic = ITALIC },
    { "describe", .call = describe, .args = "sIIbv" },
    { "addSource", .call = add_source, .args = "sb" },
    { "load", .call = load, .args = "|v" },
    { 0 },
};

const struct js_interface font_handle_interface = {
    "FontHandle", NULL, members, sizeof(struct font_handle), .finalize = finalize, .flags = JS_HIDDEN,
};

static JSValue get_fonts(struct js_call *call)
{
    return js_call_export(call->ctx, "tab/web/view/fonts.js", "documentFonts", 0, NULL);
}

const struct js_member font_document_members[] = { { "fonts", get_fonts }, { 0 } };
