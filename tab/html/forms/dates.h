/* tab/html/forms/dates.h: the text of date and time inputs. Any thread.
 * A number is milliseconds since 1970 (since midnight for a time), or months since January 1970 for a month. */
#pragma once

#include "tab/html/form_control.h"

enum { MS_PER_DAY = 86400000 };

double date_parse(enum form_control_type type, struct str text);            /* NaN if invalid */
void date_append(GString *out, enum form_control_type type, double number); /* nothing if it is out of range */

/* What a user types into the en-US field, with or without separators: "01/31/2024", "0930PM". NaN if it is not that. */
double date_parse_typed(enum form_control_type type, struct str text);

double date_months_to_ms(double months);
double date_ms_to_months(double ms);
