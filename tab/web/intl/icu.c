#include "tab/web/intl/icu.h"

#include <unicode/ustring.h>

JSValue icu_throw(JSContext *ctx, UErrorCode status)
{
    return JS_ThrowRangeError(ctx, "Intl cannot handle these arguments (%s)", u_errorName(status));
}

static void finalize_handle(JSRuntime *runtime, void *self)
{
    struct icu_handle *handle = self;
    handle->close(handle->pointer);
}

const struct js_interface icu_handle_interface = { "ICUHandle", .size = sizeof(struct icu_handle),
                                                   .finalize = finalize_handle, .flags = JS_HIDDEN };

JSValue icu_wrap(JSContext *ctx, void *pointer, void (*close)(void *pointer), UErrorCode status)
{
    if (U_FAILURE(status)) {
        if (pointer)
            close(pointer);
        return icu_throw(ctx, status);
    }
    struct icu_handle *handle = js_object_new(ctx, &icu_handle_interface);
    handle->pointer = pointer;
    handle->close = close;
    return js_return(ctx, handle);
}

void *icu_argument(const struct js_call *call, int index, void (*close)(void *pointer))
{
    const struct icu_handle *handle = call->args[index].object;
    if (handle->close == close)
        return handle->pointer;
    JS_ThrowTypeError(call->ctx, "Illegal invocation");
    return NULL;
}

icu_text icu_text_from(struct str text)
{
    icu_text result = { g_new(UChar, text.length + 1), 0 };
    UErrorCode status = U_ZERO_ERROR;
    /* The lenient reader lets lone surrogates through. */
    u_strFromUTF8Lenient(result.units, (int32_t)text.length + 1, &result.length, text.data, (int32_t)text.length,
                         &status);
    return result;
}

JSValue icu_string(JSContext *ctx, const UChar *units, int32_t length, UErrorCode status)
{
    return U_FAILURE(status) ? icu_throw(ctx, status) : JS_NewStringUTF16(ctx, units, (size_t)length);
}

JSValue icu_strings(JSContext *ctx, UEnumeration *items, UErrorCode status)
{
    JSValue array = JS_NewArray(ctx);
    for (const char *item; items && (item = uenum_next(items, NULL, &status));)
        js_push(ctx, array, js_from_text(ctx, item));
    uenum_close(items);
    return array;
}

void icu_push_field(JSContext *ctx, JSValueConst array, int32_t category, int32_t field, int32_t start, int32_t end)
{
    const int32_t numbers[] = { category, field, start, end };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        js_push(ctx, array, JS_NewInt32(ctx, numbers[i]));
}

JSValue icu_formatted(JSContext *ctx, const UFormattedValue *value, bool with_fields, UErrorCode status)
{
    int32_t length = 0;
    const UChar *units = ufmtval_getString(value, &length, &status);
    JSValue text = icu_string(ctx, units, length, status);
    if (!with_fields || JS_IsException(text))
        return text;
    JSValue array = JS_NewArray(ctx);
    js_push(ctx, array, text);
    UConstrainedFieldPosition *position = ucfpos_open(&status);
    while (ufmtval_nextPosition(value, position, &status)) {
        int32_t start, end;
        ucfpos_getIndexes(position, &start, &end, &status);
        icu_push_field(ctx, array, ucfpos_getCategory(position, &status), ucfpos_getField(position, &status), start,
                       end);
    }
    ucfpos_close(position);
    return array;
}

icu_locale icu_locale_from(struct str language_tag)
{
    icu_locale locale = { "" };
    UErrorCode status = U_ZERO_ERROR;
    uloc_forLanguageTag(language_tag.data, locale.text, sizeof locale.text - 1, NULL, &status);
    return locale;
}
