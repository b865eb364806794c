/* tab/web/html/module.h: the interfaces of HTML, SVG and MathML elements, for a window. */
#pragma once

#include "tab/js/binding.h"

extern const struct js_module web_html_module;
