/* https://html.spec.whatwg.org/multipage/common-microsyntaxes.html#dates-and-times */
#include "tab/html/forms/dates.h"

#include <math.h>
#include <time.h>

constexpr double FIRST_MS = -62135596800000.0; /* the year 1 */
constexpr double LAST_MS = 8.64e15;            /* the last that a Date can hold */

enum { LAST_YEAR = 275760, MS_PER_MINUTE = 60000, MS_PER_HOUR = 3600000 };

static double ms_of(int year, int month, int day)
{
    return 1000.0 * (double)timegm(&(struct tm){ .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day });
}

static struct tm fields_of(double ms)
{
    struct tm fields;
    gmtime_r(&(time_t){ (time_t)floor(ms / 1000) }, &fields);
    return fields;
}

double date_months_to_ms(double months)
{
    return fabs(months) < LAST_YEAR * 12 ? ms_of(1970, 1 + (int)floor(months), 1) : NAN;
}

double date_ms_to_months(double ms)
{
    if (!(fabs(ms) <= LAST_MS))
        return NAN;
    struct tm fields = fields_of(ms);
    return (fields.tm_year - 70) * 12 + fields.tm_mon;
}

static bool take(struct str *text, const char *prefix)
{
    if (!str_has_prefix(*text, prefix))
        return false;
    *text = str_slice(*text, strlen(prefix), text->length);
    return true;
}

/* -1 unless there are between `fewest` and `most` digits and they are at most `highest`. */
static int take_number(struct str *text, size_t fewest, size_t most, int highest)
{
    int value = 0;
    size_t count = 0;
    for (; count < MIN(text->length, most) && g_ascii_isdigit(text->data[count]); count++)
        value = value * 10 + (text->data[count] - '0');
    *text = str_slice(*text, count, text->length);
    return count >= fewest && value <= highest ? value : -1;
}

static double take_time(struct str *text)
{
    int hour = take_number(text, 2, 2, 23), minute = take(text, ":") ? take_number(text, 2, 2, 59) : -1;
    bool has_seconds = take(text, ":");
    int second = has_seconds ? take_number(text, 2, 2, 59) : 0, ms = 0;
    if (has_seconds && take(text, ".")) {
        size_t before = text->length;
        ms = take_number(text, 1, 3, 999);
        for (size_t digits = before - text->length; digits < 3; digits++)
            ms *= 10;
    }
    if (hour < 0 || minute < 0 || second < 0 || ms < 0)
        return NAN;
    return hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * 1000 + ms;
}

static int days_since_monday(double ms)
{
    return (fields_of(ms).tm_wday + 6) % 7;
}

/* A week belongs to the year of its Thursday. */
static double take_week(struct str *text, int year)
{
    int week = take(text, "W") ? take_number(text, 2, 2, 53) : -1;
    double fourth = ms_of(year, 1, 4);
    double monday = fourth + (double)MS_PER_DAY * ((week - 1) * 7 - days_since_monday(fourth));
    return week > 0 && fields_of(monday + 3.0 * MS_PER_DAY).tm_year + 1900 == year ? monday : NAN;
}

static double take_date(struct str *text, enum form_control_type type)
{
    int year = take_number(text, 4, 6, LAST_YEAR);
    if (year < 1 || !take(text, "-"))
        return NAN;
    if (type == FORM_CONTROL_WEEK)
        return take_week(text, year);
    int month = take_number(text, 2, 2, 12);
    if (type == FORM_CONTROL_MONTH)
        return month > 0 ? (year - 1970) * 12.0 + month - 1 : NAN;
    int day = take(text, "-") ? take_number(text, 2, 2, 31) : -1;
    double ms = ms_of(year, month, day);
    if (month < 1 || fields_of(ms).tm_mday != day)
        return NAN;
    if (type == FORM_CONTROL_DATE)
        return ms;
    return take(text, "T") || take(text, " ") ? ms + take_time(text) : NAN;
}

double date_parse(enum form_control_type type, struct str text)
{
    double number = type == FORM_CONTROL_TIME ? take_time(&text) : take_date(&text, type);
    return text.length || number > LAST_MS ? NAN : number;
}

double date_parse_typed(enum form_control_type type, struct str text)
{
    char keys[16] = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < text.length && count < sizeof keys - 1; i++) {
        if (g_ascii_isalnum(text.data[i]) && g_ascii_tolower(text.data[i]) != 'm')
            keys[count++] = g_ascii_tolower(text.data[i]);
    }
    g_autofree char *standard = NULL;
    if (type == FORM_CONTROL_DATE && count == 8)
        standard = g_strdup_printf("%.4s-%.2s-%.2s", keys + 4, keys, keys + 2);
    if (type != FORM_CONTROL_TIME || count != 5 || (keys[4] != 'a' && keys[4] != 'p'))
        return standard ? date_parse(type, str_from(standard)) : NAN;
    standard = g_strdup_printf("%.2s:%.2s", keys, keys + 2);
    const double half_day = MS_PER_DAY / 2.0;
    return fmod(date_parse(type, str_from(standard)), half_day) + (keys[4] == 'p' ? half_day : 0);
}

static void append_time(GString *out, double ms)
{
    int in_day = (int)(ms - floor(ms / MS_PER_DAY) * MS_PER_DAY);
    g_string_append_printf(out, "%02d:%02d", in_day / MS_PER_HOUR, in_day / MS_PER_MINUTE % 60);
    if (in_day % MS_PER_MINUTE)
        g_string_append_printf(out, ":%02d", in_day / 1000 % 60);
    if (in_day % 1000)
        g_string_append_printf(out, ".%03d", in_day % 1000);
}

void date_append(GString *out, enum form_control_type type, double number)
{
    double ms = type == FORM_CONTROL_MONTH ? date_months_to_ms(number) : number;
    if (!(ms >= FIRST_MS && ms <= LAST_MS))
        return;
    struct tm date = fields_of(type == FORM_CONTROL_WEEK ? ms + (3.0 - days_since_monday(ms)) * MS_PER_DAY : ms);
    if (type == FORM_CONTROL_WEEK)
        g_string_append_printf(out, "%04d-W%02d", date.tm_year + 1900, date.tm_yday / 7 + 1);
    else if (type != FORM_CONTROL_TIME)
        g_string_append_printf(out, "%04d-%02d", date.tm_year + 1900, date.tm_mon + 1);
    if (type == FORM_CONTROL_DATE || type == FORM_CONTROL_DATETIME_LOCAL)
        g_string_append_printf(out, "-%02d%s", date.tm_mday, type == FORM_CONTROL_DATE ? "" : "T");
    if (type == FORM_CONTROL_TIME || type == FORM_CONTROL_DATETIME_LOCAL)
        append_time(out, ms);
}
