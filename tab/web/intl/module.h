/* tab/web/intl/module.h: Intl and the toLocale… methods, for any scope.
 *
 * Scripts read the options, as ECMA-402 words them, and call ICU through the `ICU` namespace. */
#pragma once

extern const struct js_module web_intl_module;
