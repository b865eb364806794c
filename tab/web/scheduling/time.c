/* Script's view of the tab's clock: https://w3c.github.io/hr-time/ and Date. */
#include "tab/web/scheduling/private.h"

#include "tab/web/page/global.h"

#include <math.h>

static int64_t time_origin_us(const struct js_scope *scope)
{
    const struct web_global *global = web_global_of(scope);
    return global ? global->time_origin_us : 0;
}

static JSValue performance_now(struct js_call *call)
{
    const struct js_scope *scope = ((struct js_object *)call->self)->scope;
    int64_t now_us = clock_read_us(loop_clock(call->scope->loop));
    return JS_NewFloat64(call->ctx, web_global_of(scope) ? web_time_ms(scope, now_us) : (double)now_us / 1000);
}

static JSValue performance_get_time_origin(struct js_call *call)
{
    const struct js_scope *scope = ((struct js_object *)call->self)->scope;
    return JS_NewFloat64(call->ctx, clock_epoch_ms(loop_clock(call->scope->loop), time_origin_us(scope)));
}

static JSValue performance_to_json(struct js_call *call)
{
    JSValue result = JS_NewObject(call->ctx);
    js_put(call->ctx, result, "timeOrigin", performance_get_time_origin(call));
    return result;
}

static const struct js_member performance_members[] = {
    { "now", .call = performance_now },
    { "timeOrigin", .get = performance_get_time_origin },
    { "toJSON", .call = performance_to_json },
    { 0 },
};

const struct js_interface performance_interface = {
    "Performance",
    &event_target_interface,
    performance_members,
    .size = sizeof(struct js_target),
};

static JSValue get_performance(struct js_call *call)
{
    return js_return(call->ctx, js_object_new(call->ctx, &performance_interface));
}

const struct js_member performance_global_members[] = { { "performance", .get = get_performance, .flags = JS_CACHED },
                                                        { 0 } };

static JSValue date_now(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)
{
    struct clock *clock = loop_clock(js_scope_of(ctx)->loop);
    return JS_NewFloat64(ctx, floor(clock_epoch_ms(clock, clock_read_us(clock))));
}

/* The engine's own Date is right for a real clock, so an ordinary realm pays nothing. */
void time_install(JSContext *ctx)
{
    const struct loop *loop = js_scope_of(ctx)->loop;
    if (clock_mode(loop_clock(loop)) == CLOCK_MODE_REAL)
        return;
    JSValue arguments[] = { JS_NewCFunction(ctx, date_now, "now", 0), JS_NewBool(ctx, loop_is_repeatable(loop)) };
    JS_FreeValue(ctx, js_call_export(ctx, "tab/web/scheduling/time.js", "install", 2, arguments));
    JS_FreeValue(ctx, arguments[0]);
}
