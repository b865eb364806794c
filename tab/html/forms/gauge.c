#include "tab/html/forms/gauge.h"

#include "tab/html/microsyntax.h"

#include <math.h>

static double number_within(const struct element *element, atom name, double fallback, double lowest, double highest)
{
    double number = html_parse_float(element_attr(element, name));
    return fmin(fmax(isnan(number) ? fallback : number, lowest), highest);
}

struct gauge gauge_of(const struct element *element)
{
    bool is_meter = element->name == ATOM_meter;
    struct gauge gauge = { .minimum = is_meter ? number_within(element, ATOM_min, 0, -INFINITY, INFINITY) : 0 };
    gauge.maximum = number_within(element, ATOM_max, 1, gauge.minimum, INFINITY);
    if (!is_meter && gauge.maximum == 0)
        gauge.maximum = 1;
    gauge.value = number_within(element, ATOM_value, 0, gauge.minimum, gauge.maximum);
    gauge.low = number_within(element, ATOM_low, gauge.minimum, gauge.minimum, gauge.maximum);
    gauge.high = number_within(element, ATOM_high, gauge.maximum, gauge.low, gauge.maximum);
    gauge.optimum =
        number_within(element, ATOM_optimum, (gauge.minimum + gauge.maximum) / 2, gauge.minimum, gauge.maximum);
    return gauge;
}
