/* Numbers, plurals and relative times. */
#include "tab/web/intl/icu.h"

#include <unicode/ucurr.h>
#include <unicode/unumberformatter.h>
#include <unicode/unumberrangeformatter.h>
#include <unicode/upluralrules.h>
#include <unicode/ureldatefmt.h>

static void close_number_format(void *format)
{
    unumf_close(format);
}

/* (locale, skeleton) */
static JSValue open_number_format(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    g_auto(icu_text) skeleton = icu_text_from(call->args[1].text);
    UNumberFormatter *format = unumf_openForSkeletonAndLocale(skeleton.units, skeleton.length, locale.text, &status);
    return icu_wrap(call->ctx, format, close_number_format, status);
}

/* `value` is a number, or the digits of one that a double cannot hold. */
static UFormattedNumber *format_value(JSContext *ctx, const UNumberFormatter *format, JSValueConst value,
                                      UErrorCode *status)
{
    UFormattedNumber *result = unumf_openResult(status);
    double number = 0;
    if (JS_IsString(value)) {
        g_auto(js_text) digits = js_to_text(ctx, value);
        unumf_formatDecimal(format, digits.text.data, (int32_t)digits.text.length, result, status);
    } else if (JS_IsNumber(value) && JS_ToFloat64(ctx, &number, value) == 0) {
        unumf_formatDouble(format, number, result, status);
    }
    return result;
}

/* (format, value, withFields) */
static JSValue format_number(struct js_call *call)
{
    const UNumberFormatter *format = icu_argument(call, 0, close_number_format);
    if (!format)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UFormattedNumber *result = format_value(call->ctx, format, call->args[1].value, &status);
    const UFormattedValue *value = unumf_resultAsValue(result, &status);
    JSValue formatted = icu_formatted(call->ctx, value, call->args[2].boolean, status);
    unumf_closeResult(result);
    return formatted;
}

/* The first four arguments are (locale, skeleton, start, end), the last two as digits. */
static UFormattedNumberRange *format_range_arguments(const struct js_call *call, UErrorCode *status)
{
    icu_locale locale = icu_locale_from(call->args[0].text);
    g_auto(icu_text) skeleton = icu_text_from(call->args[1].text);
    UNumberRangeFormatter *format = unumrf_openForSkeletonWithCollapseAndIdentityFallback(
        skeleton.units, skeleton.length, UNUM_RANGE_COLLAPSE_AUTO, UNUM_IDENTITY_FALLBACK_APPROXIMATELY, locale.text,
        NULL, status);
    UFormattedNumberRange *result = unumrf_openResult(status);
    unumrf_formatDecimalRange(format, call->args[2].text.data, -1, call->args[3].text.data, -1, result, status);
    unumrf_close(format);
    return result;
}

static JSValue format_number_range(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    UFormattedNumberRange *result = format_range_arguments(call, &status);
    const UFormattedValue *value = unumrf_resultAsValue(result, &status);
    JSValue formatted = icu_formatted(call->ctx, value, true, status);
    unumrf_closeResult(result);
    return formatted;
}

static JSValue currency_digits(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    g_auto(icu_text) code = icu_text_from(call->args[0].text);
    return JS_NewInt32(call->ctx, ucurr_getDefaultFractionDigits(code.units, &status));
}

static void close_plural_rules(void *rules)
{
    uplrules_close(rules);
}

/* (locale, isOrdinal) */
static JSValue open_plural_rules(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UPluralRules *rules = uplrules_openForType(
        locale.text, call->args[1].boolean ? UPLURAL_TYPE_ORDINAL : UPLURAL_TYPE_CARDINAL, &status);
    return icu_wrap(call->ctx, rules, close_plural_rules, status);
}

/* (rules, format, number) */
static JSValue select_plural(struct js_call *call)
{
    const UPluralRules *rules = icu_argument(call, 0, close_plural_rules);
    const UNumberFormatter *format = rules ? icu_argument(call, 1, close_number_format) : NULL;
    if (!format)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UFormattedNumber *number = format_value(call->ctx, format, call->args[2].value, &status);
    UChar keyword[ICU_BUFFER_UNITS];
    int32_t length = uplrules_selectFormatted(rules, number, keyword, ICU_BUFFER_UNITS, &status);
    unumf_closeResult(number);
    return icu_string(call->ctx, keyword, length, status);
}

/* (locale, skeleton, start, end, rules) */
static JSValue select_plural_range(struct js_call *call)
{
    const UPluralRules *rules = icu_argument(call, 4, close_plural_rules);
    if (!rules)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UFormattedNumberRange *range = format_range_arguments(call, &status);
    UChar keyword[ICU_BUFFER_UNITS];
    int32_t length = uplrules_selectForRange(rules, range, keyword, ICU_BUFFER_UNITS, &status);
    unumrf_closeResult(range);
    return icu_string(call->ctx, keyword, length, status);
}

static JSValue plural_categories(struct js_call *call)
{
    const UPluralRules *rules = icu_argument(call, 0, close_plural_rules);
    if (!rules)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *keywords = uplrules_getKeywords(rules, &status);
    return icu_strings(call->ctx, keywords, status);
}

static void close_relative_format(void *format)
{
    ureldatefmt_close(format);
}

/* (locale, UDateRelativeDateTimeFormatterStyle) */
static JSValue open_relative_format(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UNumberFormat *numbers = unum_open(UNUM_DECIMAL, NULL, 0, locale.text, NULL, &status);
    if (numbers)
        unum_setAttribute(numbers, UNUM_MINIMUM_GROUPING_DIGITS, UNUM_MINIMUM_GROUPING_DIGITS_AUTO);
    URelativeDateTimeFormatter *format =
        ureldatefmt_open(locale.text, numbers, call->args[1].i32, UDISPCTX_CAPITALIZATION_NONE, &status);
    return icu_wrap(call->ctx, format, close_relative_format, status);
}

/* (format, number, URelativeDateTimeUnit, isAlwaysNumeric, withFields) */
static JSValue format_relative(struct js_call *call)
{
    const URelativeDateTimeFormatter *format = icu_argument(call, 0, close_relative_format);
    if (!format)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UFormattedRelativeDateTime *result = ureldatefmt_openResult(&status);
    (call->args[3].boolean ? ureldatefmt_formatNumericToResult : ureldatefmt_formatToResult)(
        format, call->args[1].number, call->args[2].i32, result, &status);
    const UFormattedValue *value = ureldatefmt_resultAsValue(result, &status);
    JSValue formatted = icu_formatted(call->ctx, value, call->args[4].boolean, status);
    ureldatefmt_closeResult(result);
    return formatted;
}

const struct js_member icu_number_members[] = {
    ICU_FUNCTION("openNumberFormat", open_number_format, "ss"),
    ICU_FUNCTION("formatNumber", format_number, "ovb"),
    ICU_FUNCTION("formatNumberRange", format_number_range, "ssss"),
    ICU_FUNCTION("currencyDigits", currency_digits, "s"),
    ICU_FUNCTION("openPluralRules", open_plural_rules, "sb"),
    ICU_FUNCTION("selectPlural", select_plural, "oov"),
    ICU_FUNCTION("selectPluralRange", select_plural_range, "sssso"),
    ICU_FUNCTION("pluralCategories", plural_categories, "o"),
    ICU_FUNCTION("openRelativeFormat", open_relative_format, "si"),
    ICU_FUNCTION("formatRelative", format_relative, "odibb"),
    { 0 },
};
