/* tab/web/html/interfaces.h: the interface of each kind of element, for those who add members to them. */
#pragma once

#include "tab/js/binding.h"

#define ELEMENT_INTERFACE(name) extern const struct js_interface name##_interface;
#include "tab/web/html/interfaces.def"
#undef ELEMENT_INTERFACE
