/* tab/js/stack.h: call stacks as data. */
#pragma once

#include "tab/trace/trace.h"

#include <quickjs.h>

struct js_frame {
    char *function; /* empty if it has no name */
    char *url;
    int line, column; /* from 1; 0 if unknown */
};

/* Arrays of js_frame, innermost first, without built-ins and our own scripts. g_array_unref() frees the text too. */
GArray *js_stack_capture(JSContext *ctx);
GArray *js_stack_functions(JSContext *ctx);                    /* where each function starts */
GArray *js_stack_of_error(JSContext *ctx, JSValueConst error); /* empty for what is no error */

/* Records the event with those frames. */
void js_trace_frames(struct trace_event event, const GArray *stack);

/* Where a function was written. False for a built-in. */
bool js_function_frame(JSContext *ctx, JSValueConst function, struct js_frame *frame);
void js_frame_fini(struct js_frame *frame);

/* Gives error.stack the first line that it has in V8: "Name: message". */
void js_stack_install(JSContext *ctx);
