/* tab/web/intl/module.h: Intl and the toLocale… methods, for any scope.
 *
 * Scripts read the options, as ECMA-402 words them, and call ICU through the `ICU` namespace. */
#pragma once

struct js_scope;

extern const struct js_module web_intl_module;

char *intl_language_tag(const char *locale); /* from "de_DE" or "de-DE"; NULL if invalid. g_free() it */
void intl_set_locale(struct js_scope *scope, const char *language_tag); /* NULL goes back to navigator.language */

bool intl_knows_time_zone(const char *zone);
