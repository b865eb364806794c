/* tab/html/microsyntax.h: numbers in attributes. Any thread.
 * https://html.spec.whatwg.org/multipage/common-microsyntaxes.html#numbers */
#pragma once

#include "base/str.h"

/* These two skip leading whitespace and ignore what follows the number. */
bool html_parse_integer(struct str text, int32_t *value);
double html_parse_float(struct str text); /* NaN if there is none */

double html_parse_valid_float(struct str text); /* NaN unless all of it is a number */
int32_t html_parse_positive(struct str text, int32_t fallback);

/* To 15 digits, which hides the error that adding decimal steps leaves. */
void html_append_float(GString *out, double value);
