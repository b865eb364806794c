/* tab/devtools/stepper.h: adds what only the engine knows to the loop's steps: stacks, calls and microtasks.
 * The js thread only. */
#pragma once

#include "tab/js/engine.h"

struct stepper;

/* `on_limit` is called once, when enough has been recorded for `limit` steps. Recording then stops. */
struct stepper *stepper_new(struct js_engine *engine, int64_t limit, void (*on_limit)(void *data), void *data);
void stepper_free(struct stepper *stepper); /* once no more script will run; accepts NULL */
