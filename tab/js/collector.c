/* Decides when cycles are collected. QuickJS would go by its own allocations alone, which leave out the DOM that a
 * wrapper holds and know nothing of the tab's limit. */
#include "base/heap.h"
#include "base/limits.h"
#include "tab/js/internal.h"
#include "tab/trace/trace.h"

/* Collecting walks the whole heap, so it waits for at least this much growth. */
constexpr size_t MIN_GROWTH_BYTES = 8 * MIB;

/* QuickJS's threshold is one of these, until it has collected and has set one of its own. */
#define THRESHOLD_NEVER SIZE_MAX
#define THRESHOLD_NEXT_OBJECT 0

/* The heap may double, or more while it is only filling up. Garbage must not carry it over its limit. */
static void plan_next(struct js_engine *engine, size_t before)
{
    size_t live = heap_used_bytes(heap_current()), limit = heap_limit_bytes(heap_current());
    bool found_little = live > before - before / 8;
    size_t growth = MAX(live * (found_little ? 3 : 1), MIN_GROWTH_BYTES), room = limit - MIN(live, limit);
    engine->next_collection_bytes = live + MIN(growth, MAX(room / 2, limit / 32));
    JS_SetGCThreshold(engine->runtime, THRESHOLD_NEVER);
}

static bool is_due(const struct js_engine *engine)
{
    return heap_used_bytes(heap_current()) > engine->next_collection_bytes;
}

static void catch_up(struct js_engine *engine)
{
    size_t threshold = JS_GetGCThreshold(engine->runtime);
    if (threshold != THRESHOLD_NEVER && threshold != THRESHOLD_NEXT_OBJECT)
        plan_next(engine, engine->next_collection_bytes);
}

/* Runs inside malloc(), so it can only ask. */
static void on_growth(void *data)
{
    struct js_engine *engine = data;
    catch_up(engine);
    if (is_due(engine))
        JS_SetGCThreshold(engine->runtime, THRESHOLD_NEXT_OBJECT);
}

void js_collector_start(struct js_engine *engine)
{
    plan_next(engine, 0);
    heap_watch(on_growth, engine);
}

void js_collector_stop(struct js_engine *engine)
{
    heap_unwatch(engine);
}

void js_engine_collect(struct js_engine *engine)
{
    if (!engine->runtime)
        return;
    int64_t start_us = trace_begin();
    size_t before = heap_used_bytes(heap_current());
    JS_RunGC(engine->runtime);
    js_objects_sweep(engine);
    plan_next(engine, before);
    trace_end(TRACE_COLLECT, start_us, 0);
}

void js_engine_collect_if_grown(struct js_engine *engine)
{
    if (!engine->runtime)
        return;
    catch_up(engine);
    if (is_due(engine))
        js_engine_collect(engine);
}
