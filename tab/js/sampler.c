/* The engine's interrupt comes between bytecodes, never inside a built-in. So samples are also taken as a binding or
 * one of the slow built-ins returns, while its caller is still on the stack. */
#include "tab/js/sampler.h"

#include "tab/js/internal.h"
#include "tab/js/stack.h"

#include <time.h>

enum { INTERVAL_US = 2000 };

struct sampler {
    struct clock *clock;
    bool is_real, is_sampling;
    long coarse_ns;
    int64_t since_us, carried_us; /* script has run since then, and for this long before, without a sample */
    unsigned depth;
    JSValueConst callback; /* the outermost */
};

/* A coarse reading costs a fifth of a fine one, and bindings are called millions of times. */
static bool may_be_due(struct sampler *sampler)
{
    if (!sampler->is_real)
        return true;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    bool has_moved = now.tv_nsec != sampler->coarse_ns;
    sampler->coarse_ns = now.tv_nsec;
    return has_moved;
}

/* Gives the time that a sample taken now stands for, or 0 if that is too little. */
static int64_t take_elapsed(struct sampler *sampler)
{
    int64_t now_us = clock_now_us(sampler->clock), elapsed_us = sampler->carried_us + now_us - sampler->since_us;
    if (elapsed_us < INTERVAL_US || sampler->is_sampling)
        return 0;
    sampler->since_us = now_us;
    sampler->carried_us = 0;
    return elapsed_us;
}

static void sample(void *data, JSContext *ctx)
{
    struct sampler *sampler = data;
    int64_t elapsed_us = may_be_due(sampler) && trace_wants(TRACE_SAMPLES) ? take_elapsed(sampler) : 0;
    if (!elapsed_us)
        return;
    sampler->is_sampling = true;
    g_autoptr(GArray) functions = js_stack_functions(ctx);
    js_trace_frames((struct trace_event){ TRACE_SAMPLE, .value = elapsed_us }, functions);
    sampler->is_sampling = false;
}

static void on_binding_ends(void *sampler, JSContext *ctx, const char *name)
{
    sample(sampler, ctx);
}

static void on_call_begins(void *data, JSContext *ctx, JSValueConst function)
{
    struct sampler *sampler = data;
    if (sampler->depth++ > 0)
        return;
    sampler->callback = function;
    sampler->since_us = clock_now_us(sampler->clock);
}

/* What no sample saw is the callback's own. */
static void on_call_ends(void *data, JSContext *ctx)
{
    struct sampler *sampler = data;
    if (sampler->depth == 0 || --sampler->depth > 0)
        return;
    int64_t now_us = clock_now_us(sampler->clock), unseen_us = now_us - sampler->since_us;
    struct js_frame frame;
    if (unseen_us < 2 * INTERVAL_US) {
        sampler->carried_us = MIN(sampler->carried_us + unseen_us, INTERVAL_US);
    } else if (js_function_frame(ctx, sampler->callback, &frame)) {
        struct trace_frame place = { frame.function, frame.url, frame.line, frame.column };
        trace_record(&(struct trace_event){ TRACE_SAMPLE, .value = unseen_us, .frames = &place, .frame_count = 1 });
        js_frame_fini(&frame);
    }
    sampler->since_us = now_us;
}

static int64_t size_of(JSContext *ctx, JSValueConst value)
{
    int64_t length = 0;
    if (JS_IsString(value) || JS_IsArray(value))
        JS_GetLength(ctx, value, &length);
    return length;
}

/* A search that gives an index has stopped there. */
static uint64_t items_handled(JSContext *ctx, JSValueConst receiver, JSValueConst argument, JSValueConst result)
{
    if (JS_VALUE_GET_TAG(result) == JS_TAG_INT && JS_VALUE_GET_INT(result) >= 0 && JS_IsArray(receiver))
        return (uint64_t)JS_VALUE_GET_INT(result);
    int64_t input = JS_IsArray(receiver) || JS_IsString(receiver) ? size_of(ctx, receiver) : size_of(ctx, argument);
    int64_t output = size_of(ctx, result);
    return (uint64_t)MAX(input, output);
}

static JSValue call_and_sample(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int magic,
                               JSValueConst *built_in)
{
    JSValue result = JS_Call(ctx, *built_in, this_value, argc, argv);
    const struct js_engine *engine = js_realm_of(ctx)->engine;
    if (trace_wants(TRACE_COUNTING))
        trace_count(WORK_BUILT_IN_ITEM, items_handled(ctx, this_value, argc > 0 ? argv[0] : JS_UNDEFINED, result));
    if (engine->watcher.tick == sample)
        sample(engine->watcher_data, ctx);
    return result;
}

static void wrap_built_ins(JSContext *ctx)
{
    static const struct {
        const char *owner;
        bool on_prototype;
        const char *names[8];
    } slow[] = {
        { "JSON", false, { "parse", "stringify" } },
        { "Array", false, { "from" } },
        { "Array", true, { "sort", "toSorted", "join", "fill", "indexOf", "includes", "splice" } },
        { "String", true, { "replace", "replaceAll", "split", "repeat", "match", "normalize" } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slow); i++) {
        g_auto(js_local) owner = { ctx, js_dict_get(ctx, js_pointer_value(js_realm_of(ctx)->global), slow[i].owner) };
        g_auto(js_local) prototype = { ctx, js_dict_get(ctx, owner.value, "prototype") };
        JSValueConst holder = slow[i].on_prototype ? prototype.value : owner.value;
        for (const char *const *name = slow[i].names; *name; name++) {
            g_auto(js_local) built_in = { ctx, js_dict_get(ctx, holder, *name) };
            int32_t length = 0;
            js_dict_int(ctx, built_in.value, "length", &length);
            JS_SetPropertyStr(ctx, holder, *name,
                              JS_NewCFunctionData2(ctx, call_and_sample, *name, length, 0, 1, &built_in.value));
        }
    }
}

static void on_realm_created(JSContext *ctx)
{
    static const struct js_watcher watcher = {
        .tick = sample,
        .call_begins = on_call_begins,
        .call_ends = on_call_ends,
        .binding_ends = on_binding_ends,
    };
    if (!trace_wants(TRACE_SAMPLES))
        return;
    struct js_engine *engine = js_engine_of(ctx);
    struct sampler *sampler = js_engine_state(engine, &js_sampler_module);
    if (!sampler->clock) {
        sampler->clock = thread_trace->clock;
        sampler->is_real = clock_mode(sampler->clock) == CLOCK_MODE_REAL;
        sampler->since_us = clock_now_us(sampler->clock);
        js_engine_watch(engine, &watcher, sampler);
    }
    wrap_built_ins(ctx);
}

const struct js_module js_sampler_module = { .engine_state_size = sizeof(struct sampler),
                                             .realm_created = on_realm_created };
