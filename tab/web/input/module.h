/* tab/web/input/module.h: user interface events, focus and click(), for a window. */
#pragma once

#include "tab/js/binding.h"

extern const struct js_module web_input_module;
