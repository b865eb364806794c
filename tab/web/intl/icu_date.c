/* Dates, times and time zones. */
#include "tab/web/intl/icu.h"

#include <unicode/udat.h>
#include <unicode/udateintervalformat.h>
#include <unicode/udatpg.h>

/* JavaScript's calendar is Gregorian all the way back. */
static const double EARLIEST_DATE_MS = -8.64e15;

static void close_generator(void *generator)
{
    udatpg_close(generator);
}

static JSValue open_generator(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UDateTimePatternGenerator *generator = udatpg_open(locale.text, &status);
    return icu_wrap(call->ctx, generator, close_generator, status);
}

/* (generator, skeleton) */
static JSValue best_pattern(struct js_call *call)
{
    UDateTimePatternGenerator *generator = icu_argument(call, 0, close_generator);
    if (!generator)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    g_auto(icu_text) skeleton = icu_text_from(call->args[1].text);
    UChar pattern[ICU_BUFFER_UNITS];
    int32_t length = udatpg_getBestPatternWithOptions(
        generator, skeleton.units, skeleton.length, UDATPG_MATCH_HOUR_FIELD_LENGTH, pattern, ICU_BUFFER_UNITS, &status);
    return icu_string(call->ctx, pattern, length, status);
}

/* (generator, UDateTimePatternField, UDateTimePGDisplayWidth) */
static JSValue date_field_name(struct js_call *call)
{
    const UDateTimePatternGenerator *generator = icu_argument(call, 0, close_generator);
    if (!generator)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UChar name[ICU_BUFFER_UNITS];
    int32_t length =
        udatpg_getFieldDisplayName(generator, call->args[1].i32, call->args[2].i32, name, ICU_BUFFER_UNITS, &status);
    return icu_string(call->ctx, name, length, status);
}

/* (locale, the date's UDateFormatStyle, the time's) */
static JSValue style_pattern(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UDateFormat *format = udat_open(call->args[2].i32, call->args[1].i32, locale.text, u"UTC", -1, NULL, 0, &status);
    UChar pattern[ICU_BUFFER_UNITS];
    int32_t length = udat_toPattern(format, false, pattern, ICU_BUFFER_UNITS, &status);
    udat_close(format);
    return icu_string(call->ctx, pattern, length, status);
}

static void close_date_format(void *format)
{
    udat_close(format);
}

/* (locale, pattern, zone) */
static JSValue open_date_format(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR, if_gregorian = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    g_auto(icu_text) pattern = icu_text_from(call->args[1].text);
    g_auto(icu_text) zone = icu_text_from(call->args[2].text);
    UDateFormat *format = udat_open(UDAT_PATTERN, UDAT_PATTERN, locale.text, zone.units, zone.length, pattern.units,
                                    pattern.length, &status);
    if (format)
        ucal_setGregorianChange((UCalendar *)udat_getCalendar(format), EARLIEST_DATE_MS, &if_gregorian);
    return icu_wrap(call->ctx, format, close_date_format, status);
}

/* (format, time, withFields) */
static JSValue format_date(struct js_call *call)
{
    const UDateFormat *format = icu_argument(call, 0, close_date_format);
    if (!format)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UFieldPositionIterator *fields = call->args[2].boolean ? ufieldpositer_open(&status) : NULL;
    UChar units[ICU_BUFFER_UNITS];
    int32_t length = udat_formatForFields(format, call->args[1].number, units, ICU_BUFFER_UNITS, fields, &status);
    JSValue result = icu_string(call->ctx, units, length, status);
    if (fields && !JS_IsException(result)) {
        result = JS_NewArrayFrom(call->ctx, 1, &result);
        for (int32_t field, start, end; (field = ufieldpositer_next(fields, &start, &end)) >= 0;)
            icu_push_field(call->ctx, result, UFIELD_CATEGORY_DATE, field, start, end);
    }
    ufieldpositer_close(fields);
    return result;
}

static void close_interval_format(void *format)
{
    udtitvfmt_close(format);
}

/* (locale, skeleton, zone) */
static JSValue open_interval_format(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    g_auto(icu_text) skeleton = icu_text_from(call->args[1].text);
    g_auto(icu_text) zone = icu_text_from(call->args[2].text);
    UDateIntervalFormat *format =
        udtitvfmt_open(locale.text, skeleton.units, skeleton.length, zone.units, zone.length, &status);
    return icu_wrap(call->ctx, format, close_interval_format, status);
}

/* (format, start, end) */
static JSValue format_interval(struct js_call *call)
{
    const UDateIntervalFormat *format = icu_argument(call, 0, close_interval_format);
    if (!format)
        return JS_EXCEPTION;
    UErrorCode status = U_ZERO_ERROR;
    UFormattedDateInterval *result = udtitvfmt_openResult(&status);
    udtitvfmt_formatToResult(format, call->args[1].number, call->args[2].number, result, &status);
    const UFormattedValue *value = udtitvfmt_resultAsValue(result, &status);
    JSValue formatted = icu_formatted(call->ctx, value, true, status);
    udtitvfmt_closeResult(result);
    return formatted;
}

int32_t icu_canonical_zone(struct str zone, UChar name[ICU_BUFFER_UNITS])
{
    UErrorCode status = U_ZERO_ERROR;
    g_auto(icu_text) given = icu_text_from(zone);
    UBool is_known = false;
    int32_t length = ucal_getCanonicalTimeZoneID(given.units, given.length, name, ICU_BUFFER_UNITS, &is_known, &status);
    return is_known && U_SUCCESS(status) ? length : 0;
}

/* The canonical name of a zone that is spelt exactly, or undefined. */
static JSValue canonical_zone(struct js_call *call)
{
    UChar name[ICU_BUFFER_UNITS];
    int32_t length = icu_canonical_zone(call->args[0].text, name);
    return length ? icu_string(call->ctx, name, length, U_ZERO_ERROR) : JS_UNDEFINED;
}

static JSValue host_zone(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    UChar name[ICU_BUFFER_UNITS];
    int32_t length = ucal_getHostTimeZone(name, ICU_BUFFER_UNITS, &status);
    return icu_string(call->ctx, name, length, status);
}

/* (USystemTimeZoneType, region or null) */
static JSValue list_zones(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *zones = ucal_openTimeZoneIDEnumeration(call->args[0].i32, call->args[1].text.data, NULL, &status);
    return icu_strings(call->ctx, zones, status);
}

static int32_t iso_weekday(int32_t day)
{
    return day == UCAL_SUNDAY ? 7 : day - 1;
}

/* The first day of the week, then the days of the weekend; Monday is 1. */
static JSValue week_days(struct js_call *call)
{
    UErrorCode status = U_ZERO_ERROR;
    icu_locale locale = icu_locale_from(call->args[0].text);
    UCalendar *calendar = ucal_open(u"UTC", -1, locale.text, UCAL_DEFAULT, &status);
    if (U_FAILURE(status))
        return icu_throw(call->ctx, status);
    JSValue days = JS_NewArray(call->ctx);
    js_push(call->ctx, days, JS_NewInt32(call->ctx, iso_weekday(ucal_getAttribute(calendar, UCAL_FIRST_DAY_OF_WEEK))));
    for (int32_t day = UCAL_SUNDAY; day <= UCAL_SATURDAY; day++) {
        if (ucal_getDayOfWeekType(calendar, day, &status) != UCAL_WEEKDAY)
            js_push(call->ctx, days, JS_NewInt32(call->ctx, iso_weekday(day)));
    }
    ucal_close(calendar);
    return days;
}

const struct js_member icu_date_members[] = {
    ICU_FUNCTION("openPatternGenerator", open_generator, "s"),
    ICU_FUNCTION("bestPattern", best_pattern, "os"),
    ICU_FUNCTION("dateFieldName", date_field_name, "oii"),
    ICU_FUNCTION("stylePattern", style_pattern, "sii"),
    ICU_FUNCTION("openDateFormat", open_date_format, "sss"),
    ICU_FUNCTION("formatDate", format_date, "odb"),
    ICU_FUNCTION("openIntervalFormat", open_interval_format, "sss"),
    ICU_FUNCTION("formatInterval", format_interval, "odd"),
    ICU_FUNCTION("canonicalZone", canonical_zone, "s"),
    ICU_FUNCTION("hostZone", host_zone, NULL),
    ICU_FUNCTION("zones", list_zones, "iS"),
    ICU_FUNCTION("weekDays", week_days, "s"),
    { 0 },
};
