/* tab/js/console.h: the `console` namespace, and values and errors as text, in Node's style. */
#pragma once

#include "tab/js/binding.h"

/* console, and V8's form of error.stack. Every kind of scope lists it. */
extern const struct js_module js_console_module;

/* The line that the call prints, without a line feed. Formatting an object can run script. */
GString *js_console_text(const struct js_console_message *message);

/* Appends what console.log(value) shows: for an error, its name, message and stack. */
void js_inspect(JSContext *ctx, JSValueConst value, GString *out);
