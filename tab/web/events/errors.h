/* tab/web/events/errors.h: the events that announce an uncaught exception or an unhandled rejection. */
#pragma once

#include "tab/web/events/event.h"

/* The slots of an ErrorEvent, in the order of onerror's arguments. */
enum { ERROR_MESSAGE, ERROR_FILENAME, ERROR_LINE, ERROR_COLUMN, ERROR_VALUE, ERROR_FIELD_COUNT };

struct error_summary {
    const char *message, *url;
    int line, column;
};

/* Fires `error`, and gives false if a listener cancelled it. One that is raised by such a listener fires nothing. */
bool errors_fire(void *target, const struct error_summary *summary, JSValueConst value);

/* For the js_host of a window or a worker. What no listener cancels goes to web_report_uncaught(). */
void errors_report(JSContext *ctx, JSValueConst error);
void errors_track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool handled);
void errors_announce_rejections(struct js_engine *engine);
