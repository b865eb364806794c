/* tab/html/forms/gauge.h: the numbers of a <progress> or a <meter>. */
#pragma once

#include "tab/dom/element.h"

struct gauge {
    double minimum, maximum, value, low, high, optimum;
};

struct gauge gauge_of(const struct element *element);
