/* Comparing, splitting, joining and changing the case of text. */
#include "tab/web/intl/icu.h"

#include <unicode/ubrk.h>
#include <unicode/ulistformatter.h>
#include <unicode/ustring.h>

static void close_collator(void *collator)
{
    ucol_close(collator);
}

/* The options are keywords of the locale. */
static JSValue open_collator(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UCollator *collator = ucol_open(locale.text, &status);
    return icu_wrap(call->ctx, collator, close_collator, status);
}

JSValue icu_compare(JSContext *ctx, const UCollator *collator, struct str a, struct str b)
{
    UErrorCode status = U_ZERO_ERROR;
    UCollationResult order = ucol_strcollUTF8(collator, a.data, (int32_t)a.length, b.data, (int32_t)b.length, &status);
    return U_FAILURE(status) ? icu_throw(ctx, status) : JS_NewInt32(ctx, order);
}

static JSValue compare(struct js_call *call)
{
    const UCollator *collator = icu_argument(call, 0, close_collator);
    return collator ? icu_compare(call->ctx, collator, call->args[1].text, call->args[2].text) : JS_EXCEPTION;
}

/* (locale, UBreakIteratorType, text) gives the end of each segment, negated if it is like a word. */
static JSValue segment(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    g_auto(icu_text) text = icu_text_from(call->args[2].text);
    UBreakIterator *breaks = ubrk_open(call->args[1].i32, locale.text, text.units, text.length, &status);
    if (U_FAILURE(status))
        return icu_throw(call->ctx, status);
    JSValue ends = JS_NewArray(call->ctx);
    for (int32_t end; (end = ubrk_next(breaks)) != UBRK_DONE;)
        js_push(call->ctx, ends,
                JS_NewInt32(call->ctx, ubrk_getRuleStatus(breaks) >= UBRK_WORD_NONE_LIMIT ? -end : end));
    ubrk_close(breaks);
    return ends;
}

static void close_list_format(void *format)
{
    ulistfmt_close(format);
}

/* (locale, UListFormatterType, UListFormatterWidth) */
static JSValue open_list_format(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UListFormatter *format = ulistfmt_openForType(locale.text, call->args[1].i32, call->args[2].i32, &status);
    return icu_wrap(call->ctx, format, close_list_format, status);
}

static bool add_list_item(JSContext *ctx, JSValueConst item, void *items)
{
    if (!JS_IsString(item)) {
        JS_ThrowTypeError(ctx, "Each item of a list must be a string");
        return false;
    }
    g_auto(js_text) text = js_to_text(ctx, item);
    g_ptr_array_add(items, icu_text_from(text.text).units);
    return true;
}

/* (format, iterable, withFields) */
static JSValue format_list(struct js_call *call)
{
    const UListFormatter *format = icu_argument(call, 0, close_list_format);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    if (!format || !js_for_each(call->ctx, call->args[1].value, add_list_item, items))
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UFormattedList *result = ulistfmt_openResult(&status);
    ulistfmt_formatStringsToResult(format, (const UChar *const *)items->pdata, NULL, (int32_t)items->len, result,
                                   &status);
    const UFormattedValue *value = ulistfmt_resultAsValue(result, &status);
    JSValue formatted = icu_formatted(call->ctx, value, call->args[2].boolean, status);
    ulistfmt_closeResult(result);
    return formatted;
}

/* (locale, text, toUpper) */
static JSValue change_case(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    g_auto(icu_text) text = icu_text_from(call->args[1].text);
    int32_t capacity = (int32_t)MIN((int64_t)text.length * 3 + 1, INT32_MAX); /* a letter becomes at most three */
    g_autofree UChar *units = g_new(UChar, capacity);
    int32_t length = (call->args[2].boolean ? u_strToUpper : u_strToLower)(units, capacity, text.units, text.length,
                                                                           locale.text, &status);
    return icu_string(call->ctx, units, length, status);
}

const struct js_member icu_text_members[] = {
    ICU_FUNCTION("openCollator", open_collator, "s"),
    ICU_FUNCTION("compare", compare, "oss"),
    ICU_FUNCTION("segment", segment, "sis"),
    ICU_FUNCTION("openListFormat", open_list_format, "sii"),
    ICU_FUNCTION("formatList", format_list, "ovb"),
    ICU_FUNCTION("changeCase", change_case, "ssb"),
    { 0 },
};
