/* tab/js/sampler.h: records where script spends its time, as TRACE_SAMPLE events. */
#pragma once

#include "tab/js/binding.h"

/* Does nothing unless the trace wants samples when a realm is made. A sample's frames are where each function
 * starts, and not where it has got to: QuickJS doesn't know that of a running function. */
extern const struct js_module js_sampler_module;
