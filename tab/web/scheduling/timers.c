/* https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#timers */
#include "tab/web/scheduling/private.h"

#include "base/url/url.h"
#include "tab/web/page/global.h"

enum timer_kind { TIMER_TIMEOUT, TIMER_INTERVAL, TIMER_IMMEDIATE };

enum { MAX_FREE_NESTING = 5, NESTED_MIN_DELAY_MS = 4 };

struct timer {
    struct timers *timers;
    struct js_scope *scope;
    JSContext *ctx;
    struct queued_task *queued; /* NULL while a timeout runs */
    enum timer_kind kind;
    int32_t id;
    int32_t delay_ms;
    unsigned nesting;
    int64_t due_us;
    bool is_running;
    int value_count;
    JSValue values[]; /* the handler, then its arguments */
};

static void free_timer(struct timer *timer)
{
    for (int i = 0; i < timer->value_count; i++)
        JS_FreeValue(timer->ctx, timer->values[i]);
    JS_FreeContext(timer->ctx);
    g_free(timer);
}

static void drop_timer(void *data)
{
    struct timer *timer = data;
    timer->queued = NULL;
    g_hash_table_remove(timer->timers->by_id, GINT_TO_POINTER(timer->id));
    if (!timer->is_running)
        free_timer(timer);
}

static void run_timer(void *data);

/* Departs, as browsers do: an interval keeps its phase, and skips the periods that it missed. */
static int64_t next_due_us(const struct timer *timer, int64_t delay_us)
{
    int64_t now_us = clock_now_us(loop_clock(timer->scope->loop));
    return now_us + delay_us - (timer->due_us ? (now_us - timer->due_us) % delay_us : 0);
}

static void arm(struct timer *timer, unsigned parent_nesting)
{
    static const char *const labels[] = { "setTimeout", "setInterval", "setImmediate" };
    /* Timers that keep arming timers get a floor, so that they cannot hog the loop. */
    if (parent_nesting > MAX_FREE_NESTING && timer->kind != TIMER_IMMEDIATE)
        timer->delay_ms = MAX(timer->delay_ms, NESTED_MIN_DELAY_MS);
    timer->nesting = timer->kind == TIMER_IMMEDIATE ? 0 : MIN(parent_nesting, MAX_FREE_NESTING) + 1;
    timer->due_us = timer->delay_ms > 0 ? next_due_us(timer, (int64_t)timer->delay_ms * 1000) : 0;
    struct task task = {
        .source = timer->kind == TIMER_IMMEDIATE ? TASK_IMMEDIATE : TASK_TIMER,
        .label = labels[timer->kind],
        .owner = timer->scope,
        .run = run_timer,
        .drop = drop_timer,
        .data = timer,
        .due_us = timer->due_us,
    };
    timer->queued = loop_post(timer->scope->loop, &task);
}

static void call_handler(struct timer *timer)
{
    JSContext *ctx = timer->ctx;
    if (JS_IsString(timer->values[0])) {
        g_auto(js_text) source = js_to_text(ctx, timer->values[0]);
        if (source.text.data)
            js_run_script(ctx, source.text, web_global_of(timer->scope)->url->href.data, 1);
        return;
    }
    JSValue global = JS_GetGlobalObject(ctx);
    js_invoke_void(ctx, timer->values[0], global, timer->value_count - 1, timer->values + 1);
    JS_FreeValue(ctx, global);
}

static void run_timer(void *data)
{
    struct timer *timer = data;
    struct js_scope *scope = js_scope_ref(timer->scope);
    timer->is_running = true;
    timer->timers->nesting = timer->nesting;
    if (timer->kind == TIMER_INTERVAL)
        arm(timer, timer->nesting);
    else
        drop_timer(timer);
    call_handler(timer);
    if (!scope->closed)
        timer->timers->nesting = 0;
    timer->is_running = false;
    if (!timer->queued)
        free_timer(timer);
    js_scope_unref(scope);
}

static JSValue set_timer(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    bool has_delay = call->magic != TIMER_IMMEDIATE;
    JSValueConst given = call->args[0].value;
    JSValue handler = JS_IsFunction(ctx, given) ? JS_DupValue(ctx, given) : JS_ToString(ctx, given);
    if (JS_IsException(handler))
        return handler;
    if (call->scope->closed) {
        JS_FreeValue(ctx, handler);
        return JS_NewInt32(ctx, 0);
    }

    struct timers *timers = js_scope_state(call->scope, &scheduling_module);
    int argument_count = MAX(call->argc - 1 - has_delay, 0);
    struct timer *timer = g_malloc(sizeof *timer + (size_t)(1 + argument_count) * sizeof(JSValue));
    timers->last_id = timers->last_id == INT32_MAX ? 1 : timers->last_id + 1;
    *timer = (struct timer){
        .timers = timers,
        .scope = call->scope,
        .ctx = JS_DupContext(ctx),
        .kind = call->magic,
        .id = timers->last_id,
        .delay_ms = has_delay ? call->args[1].i32 : 0,
        .value_count = 1 + argument_count,
    };
    timer->values[0] = handler;
    for (int i = 0; i < argument_count; i++)
        timer->values[1 + i] = JS_DupValue(ctx, call->argv[1 + has_delay + i]);
    g_hash_table_insert(timers->by_id, GINT_TO_POINTER(timer->id), timer);
    arm(timer, timers->nesting);
    return JS_NewInt32(ctx, timer->id);
}

static JSValue clear_timer(struct js_call *call)
{
    if (call->scope->closed)
        return JS_UNDEFINED;
    struct timers *timers = js_scope_state(call->scope, &scheduling_module);
    struct timer *timer = g_hash_table_lookup(timers->by_id, GINT_TO_POINTER(call->args[0].i32));
    if (timer)
        loop_cancel(call->scope->loop, timer->queued);
    return JS_UNDEFINED;
}

void timers_init(struct js_scope *scope, void *state)
{
    struct timers *timers = state;
    timers->by_id = g_hash_table_new(NULL, NULL);
}

void timers_fini(struct js_scope *scope, void *state)
{
    struct timers *timers = state;
    g_autoptr(GList) pending = g_hash_table_get_values(timers->by_id);
    for (const GList *link = pending; link; link = link->next)
        loop_cancel(scope->loop, ((struct timer *)link->data)->queued);
    g_hash_table_unref(timers->by_id);
}

const struct js_member timer_members[] = {
    { "setTimeout", .call = set_timer, .args = "v|i", .magic = TIMER_TIMEOUT },
    { "setInterval", .call = set_timer, .args = "v|i", .magic = TIMER_INTERVAL },
    { "clearTimeout", .call = clear_timer, .args = "|i" },
    { "clearInterval", .call = clear_timer, .args = "|i" },
    { 0 },
};

const struct js_member immediate_members[] = {
    { "setImmediate", .call = set_timer, .args = "v", .magic = TIMER_IMMEDIATE },
    { "clearImmediate", .call = clear_timer, .args = "|i" },
    { 0 },
};
