/* tab/web/events/abort.h: AbortController and AbortSignal. */
#pragma once

#include "tab/web/events/target.h"

/* A step to run when a signal aborts. It is part of the watcher's own struct, and zeroed when not in use. */
struct abort_watch {
    void (*run)(struct abort_watch *watch, JSContext *ctx, JSValueConst reason);
    struct abort_signal *signal; /* a reference; report it with js_mark() if the watcher is collected */
    GList link;
};

struct abort_signal {
    struct js_target target;
    bool aborted;
    JSValue reason;

    GQueue watches;
    GPtrArray *sources, *dependents;
    int64_t timeout_at_us;
};

struct abort_controller {
    struct js_object object;
    struct abort_signal *signal;
};

extern const struct js_interface abort_signal_interface, abort_controller_interface;

/* Make one with js_object_new(ctx, &abort_signal_interface). An undefined reason becomes an AbortError. */
void abort_signal_abort(JSContext *ctx, struct abort_signal *signal, JSValueConst reason);
/* Makes `signal` abort when `source` does, or now if it has. */
void abort_signal_follow(JSContext *ctx, struct abort_signal *signal, struct abort_signal *source);

/* The signal must not have aborted. The watch is stopped before it runs. */
void abort_watch_start(struct abort_watch *watch, struct abort_signal *signal,
                       void (*run)(struct abort_watch *watch, JSContext *ctx, JSValueConst reason));
void abort_watch_stop(JSRuntime *runtime, struct abort_watch *watch); /* accepts one that is not in use */
