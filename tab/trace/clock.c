#include "tab/trace/clock.h"

#include <glib.h>
#include <stdatomic.h>

/* A busy-wait of a second takes 100,000 reads, and two reads in a row still look close together. */
constexpr int READ_COST_US = 10;

/* Nanoseconds for one unit of each kind of work, near what a release build takes on one current core. */
static const int64_t work_cost_ns[WORK_KIND_COUNT] = {
    [WORK_SCRIPT_POLL] = 200000, [WORK_SCRIPT_BYTE] = 60,  [WORK_BUILT_IN_ITEM] = 15, [WORK_BINDING_CALL] = 150,
    [WORK_MICROTASK] = 300,      [WORK_NODE_PARSED] = 400, [WORK_CSS_BYTE] = 60,      [WORK_ELEMENT_STYLED] = 1500,
    [WORK_BOX_LAID_OUT] = 1500,  [WORK_BOX_VISITED] = 300, [WORK_TEXT_BYTE] = 50,     [WORK_ITEM_PAINTED] = 200,
};

struct clock {
    enum clock_mode mode;
    int64_t monotonic_zero_us;
    double epoch_zero_ms;
    _Atomic int64_t counted_ns;
};

struct clock *clock_new(enum clock_mode mode)
{
    struct clock *clock = g_new0(struct clock, 1);
    clock->mode = mode;
    clock->monotonic_zero_us = g_get_monotonic_time();
    /* Counted time starts on a whole millisecond, so that Date ticks at the same points in every run. */
    int64_t epoch_us = g_get_real_time();
    clock->epoch_zero_ms = (double)(mode == CLOCK_MODE_REAL ? epoch_us : epoch_us - epoch_us % 1000) / 1000;
    return clock;
}

struct clock *clock_branch(const struct clock *clock)
{
    struct clock *branch = clock_new(clock->mode);
    branch->monotonic_zero_us = clock->monotonic_zero_us;
    branch->epoch_zero_ms = clock->epoch_zero_ms;
    branch->counted_ns = clock->counted_ns;
    return branch;
}

void clock_free(struct clock *clock)
{
    g_free(clock);
}

enum clock_mode clock_mode(const struct clock *clock)
{
    return clock->mode;
}

int64_t clock_now_us(const struct clock *clock)
{
    if (clock->mode == CLOCK_MODE_REAL)
        return g_get_monotonic_time() - clock->monotonic_zero_us;
    return atomic_load_explicit(&clock->counted_ns, memory_order_relaxed) / 1000;
}

int64_t clock_read_us(struct clock *clock)
{
    clock_advance_by(clock, READ_COST_US);
    return clock_now_us(clock);
}

double clock_epoch_ms(const struct clock *clock, int64_t at_us)
{
    return clock->epoch_zero_ms + (double)at_us / 1000;
}

void clock_set_epoch_ms(struct clock *clock, double at_zero_ms)
{
    clock->epoch_zero_ms = at_zero_ms;
}

void clock_advance_by(struct clock *clock, int64_t duration_us)
{
    if (clock->mode != CLOCK_MODE_REAL)
        atomic_fetch_add_explicit(&clock->counted_ns, duration_us * 1000, memory_order_relaxed);
}

void clock_advance_to(struct clock *clock, int64_t at_us)
{
    int64_t at_ns = MIN(at_us, INT64_MAX / 2000) * 1000;
    int64_t now_ns = clock->counted_ns;
    while (now_ns < at_ns && !atomic_compare_exchange_weak(&clock->counted_ns, &now_ns, at_ns))
        continue;
}

void clock_charge(struct clock *clock, enum clock_work work, uint64_t count)
{
    if (clock->mode == CLOCK_MODE_DETERMINISTIC)
        atomic_fetch_add_explicit(&clock->counted_ns, work_cost_ns[work] * (int64_t)count, memory_order_relaxed);
}
