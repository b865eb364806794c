/* tab/web/performance/module.h: the performance timeline: marks, measures, paints, long tasks and requests. */
#pragma once

#include "tab/js/binding.h"

extern const struct js_module performance_module;
