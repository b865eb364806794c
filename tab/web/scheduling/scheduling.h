/* tab/web/scheduling/scheduling.h: the ways that script asks to be called later, and its view of the clock. */
#pragma once

#include "tab/js/binding.h"

/* Windows and workers: timers, `scheduler`, `performance`, and Date on the tab's clock. */
extern const struct js_module scheduling_module;
/* Windows: requestAnimationFrame and requestIdleCallback. */
extern const struct js_module scheduling_window_module;
/* With --legacy-apis: Object.observe and setImmediate. */
extern const struct js_module scheduling_legacy_module;
/* Node, which has timers of its own: only `performance` and Date; only Object.observe. */
extern const struct js_module scheduling_clock_module, scheduling_observe_module;

extern const struct js_interface performance_interface;

/* The rendering update's step: runs the callbacks that were requested before it began. */
void scheduling_run_animation_frames(struct js_scope *scope, double now_ms);
