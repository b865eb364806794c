/* tab/trace/clock.h: the one source of a tab's time, in microseconds since the clock was made. Any thread. */
#pragma once

#include <stdint.h>

enum clock_mode {
    CLOCK_MODE_REAL,
    CLOCK_MODE_VIRTUAL,       /* skips waiting; moves a little with each task and each read by script */
    CLOCK_MODE_DETERMINISTIC, /* the same, and it also moves with counted work */
};

/* What a deterministic clock charges for; count it with trace_count(). */
enum clock_work {
    WORK_SCRIPT_POLL,   /* one call of the engine's interrupt handler */
    WORK_SCRIPT_BYTE,   /* compiled */
    WORK_BUILT_IN_ITEM, /* a character or an element that JSON.parse() or the like goes through */
    WORK_BINDING_CALL,
    WORK_MICROTASK,
    WORK_NODE_PARSED,
    WORK_CSS_BYTE,
    WORK_ELEMENT_STYLED,
    WORK_BOX_LAID_OUT,
    WORK_BOX_VISITED, /* by a parent that lists its children again, or goes through them as items */
    WORK_TEXT_BYTE,   /* put into lines, or measured */
    WORK_ITEM_PAINTED,
    WORK_KIND_COUNT
};

#define CLOCK_NEVER INT64_MAX

struct clock;

struct clock *clock_new(enum clock_mode mode);
struct clock *clock_branch(const struct clock *clock); /* shows the same time, and from now on counts its own */
void clock_free(struct clock *clock);                  /* accepts NULL */
enum clock_mode clock_mode(const struct clock *clock);

int64_t clock_now_us(const struct clock *clock);
/* For a read that script can see. It moves a clock that isn't real, or a busy-wait would never end. */
int64_t clock_read_us(struct clock *clock);

/* The time of day, in milliseconds since 1970, at which the clock shows `at_us`. */
double clock_epoch_ms(const struct clock *clock, int64_t at_us);
void clock_set_epoch_ms(struct clock *clock, double at_zero_ms); /* before any other thread has the clock */

/* These do nothing to a real clock. */
void clock_advance_by(struct clock *clock, int64_t duration_us);
void clock_advance_to(struct clock *clock, int64_t at_us);
void clock_charge(struct clock *clock, enum clock_work work, uint64_t count);
