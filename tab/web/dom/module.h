/* tab/web/dom/module.h: the DOM's interfaces, for a window. */
#pragma once

extern const struct js_module web_dom_module;
