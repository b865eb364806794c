/* Locales: their tags, what each supports, and their names for things. */
#include "tab/web/intl/icu.h"

#include <unicode/ucal.h>
#include <unicode/ucurr.h>
#include <unicode/uldnames.h>
#include <unicode/unumsys.h>

static JSValue tag_of(JSContext *ctx, const icu_locale *locale, UErrorCode status)
{
    icu_locale tag = { "" };
    uloc_toLanguageTag(locale->text, tag.text, sizeof tag.text - 1, true, &status);
    return U_FAILURE(status) ? icu_throw(ctx, status) : js_from_text(ctx, tag.text);
}

static JSValue canonical_tag(struct js_call *call)
{
    icu_locale locale = icu_locale_from(call->args[0].text);
    return tag_of(call->ctx, &locale, U_ZERO_ERROR);
}

/* (tag, toMaximize) */
static JSValue likely_subtags(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text), result = { "" };
    (call->args[1].boolean ? uloc_addLikelySubtags : uloc_minimizeSubtags)(locale.text, result.text,
                                                                           sizeof result.text - 1, &status);
    return tag_of(call->ctx, &result, status);
}

static JSValue is_available(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UEnumeration *locales = uloc_openAvailableByType(ULOC_AVAILABLE_WITH_LEGACY_ALIASES, &status);
    const char *each;
    while ((each = uenum_next(locales, NULL, &status)) && !g_str_equal(each, locale.text))
        continue;
    uenum_close(locales);
    return JS_NewBool(call->ctx, each != NULL);
}

static JSValue is_right_to_left(struct js_call *call)
{
    icu_locale locale = icu_locale_from(call->args[0].text);
    return JS_NewBool(call->ctx, uloc_isRightToLeft(locale.text));
}

/* (key, locale or null): the values of "ca", "co" or "nu" that the locale prefers, or all that there are. */
static JSValue keyword_values(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    const char *key = call->args[0].text.data;
    bool wants_all = !call->args[1].text.data;
    icu_locale locale = icu_locale_from(wants_all ? STR("und") : call->args[1].text);
    UEnumeration *values = NULL;
    JSValue array = JS_NewArray(call->ctx);
    if (g_str_equal(key, "ca")) {
        values = ucal_getKeywordValuesForLocale("calendar", locale.text, !wants_all, &status);
    } else if (g_str_equal(key, "co")) {
        values = wants_all ? ucol_getKeywordValues("collation", &status)
                           : ucol_getKeywordValuesForLocale("collation", locale.text, false, &status);
    } else if (wants_all) {
        values = unumsys_openAvailableNames(&status);
    } else {
        UNumberingSystem *system = unumsys_open(locale.text, &status);
        js_push(call->ctx, array, js_from_text(call->ctx, system ? unumsys_getName(system) : "latn"));
        unumsys_close(system);
    }
    for (const char *value; values && (value = uenum_next(values, NULL, &status));) {
        UNumberingSystem *system = g_str_equal(key, "nu") ? unumsys_openByName(value, &status) : NULL;
        if (!system || !unumsys_isAlgorithmic(system))
            js_push(call->ctx, array, js_from_text(call->ctx, uloc_toUnicodeLocaleType(key, value)));
        unumsys_close(system);
    }
    uenum_close(values);
    return array;
}

static JSValue list_currencies(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *currencies = ucurr_openISOCurrencies(UCURR_COMMON | UCURR_NON_DEPRECATED, &status);
    return icu_strings(call->ctx, currencies, status);
}

/* (locale, type, code, isShort, usesDialects) gives undefined if there is no name. */
static JSValue display_name(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text), language = icu_locale_from(call->args[2].text);
    UDisplayContext contexts[] = { call->args[3].boolean ? UDISPCTX_LENGTH_SHORT : UDISPCTX_LENGTH_FULL,
                                   call->args[4].boolean ? UDISPCTX_DIALECT_NAMES : UDISPCTX_STANDARD_NAMES,
                                   UDISPCTX_CAPITALIZATION_FOR_STANDALONE, UDISPCTX_NO_SUBSTITUTE };
    ULocaleDisplayNames *names = uldn_openForContext(locale.text, contexts, G_N_ELEMENTS(contexts), &status);
    const char *type = call->args[1].text.data, *code = call->args[2].text.data;
    UChar name[ICU_BUFFER_UNITS];
    int32_t length;
    if (g_str_equal(type, "language"))
        length = uldn_localeDisplayName(names, language.text, name, ICU_BUFFER_UNITS, &status);
    else if (g_str_equal(type, "region"))
        length = uldn_regionDisplayName(names, code, name, ICU_BUFFER_UNITS, &status);
    else if (g_str_equal(type, "script"))
        length = uldn_scriptDisplayName(names, code, name, ICU_BUFFER_UNITS, &status);
    else
        length = uldn_keyValueDisplayName(names, type, code, name, ICU_BUFFER_UNITS, &status);
    uldn_close(names);
    return U_SUCCESS(status) && length ? icu_string(call->ctx, name, length, status) : JS_UNDEFINED;
}

/* (locale, code, UCurrNameStyle) gives undefined if there is no name. */
static JSValue currency_name(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    g_auto(icu_text) code = icu_text_from(call->args[1].text);
    int32_t length;
    const UChar *name = ucurr_getName(code.units, locale.text, call->args[2].i32, NULL, &length, &status);
    return name == code.units ? JS_UNDEFINED : icu_string(call->ctx, name, length, status);
}

const struct js_member icu_locale_members[] = {
    ICU_FUNCTION("canonicalTag", canonical_tag, "s"),
    ICU_FUNCTION("likelySubtags", likely_subtags, "sb"),
    ICU_FUNCTION("isAvailable", is_available, "s"),
    ICU_FUNCTION("isRightToLeft", is_right_to_left, "s"),
    ICU_FUNCTION("keywordValues", keyword_values, "sS"),
    ICU_FUNCTION("currencies", list_currencies, NULL),
    ICU_FUNCTION("displayName", display_name, "sssbb"),
    ICU_FUNCTION("currencyName", currency_name, "ssi"),
    { 0 },
};
