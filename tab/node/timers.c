/* Node's timers: whole milliseconds, and one list for each duration. */
#include "tab/node/private.h"

#include "tab/trace/steps.h"

/* How far a chooser may let the clock slip in one turn of the loop, as it does on a busy machine. */
constexpr int STALL_BUDGET_MS = 3;

struct timer_list {
    struct queued_task place; /* first, so that the heap leads back here */
    int32_t duration_ms;
    GQueue timeouts;
};

struct timeout {
    struct js_object object;
    struct node_env *env;
    struct callback *callback;
    struct timer_list *list; /* which holds a reference; NULL unless it is waiting */
    GList link;
    int64_t start_ms;
    int32_t duration_ms;
    int32_t number;
    uint64_t step_id;
    bool repeats;
    bool is_cleared;
    bool is_referenced;
};

static const char *label_of(const struct timeout *timeout)
{
    return timeout->repeats ? "setInterval" : "setTimeout";
}

static int64_t now_ms(const struct node_env *env)
{
    return clock_now_us(env->options.clock) / 1000 + env->timers.head_start_ms;
}

static struct timer_list *list_at(const struct timers *timers, size_t index)
{
    return index < timers->lists.count ? (struct timer_list *)timers->lists.items[index] : NULL;
}

static int64_t expiry_ms(const struct timer_list *list)
{
    return list->place.task.due_us / 1000;
}

static int64_t due_ms(const struct timeout *timeout)
{
    return timeout->start_ms + timeout->duration_ms;
}

int64_t timeouts_due_us(const struct node_env *env)
{
    const struct timer_list *first = list_at(&env->timers, 0);
    return first ? (expiry_ms(first) - env->timers.head_start_ms) * 1000 : CLOCK_NEVER;
}

/* The stalls, as bits, after which some timer would be due exactly at `base_ms` plus the stall. */
static unsigned find_nearby_timers(const struct timers *timers, int64_t base_ms)
{
    unsigned stalls = 0;
    for (size_t i = 0; i < timers->lists.count; i++) {
        for (const GList *link = list_at(timers, i)->timeouts.head; link; link = link->next) {
            int64_t distance_ms = due_ms(link->data) - base_ms;
            if (distance_ms >= 0 && distance_ms <= STALL_BUDGET_MS)
                stalls |= 1U << distance_ms;
        }
    }
    return stalls;
}

/* Lets the chooser move the clock on by one of `stalls`, a set of bits, or not at all. */
static void choose_stall(struct node_env *env, unsigned stalls, int usual_ms)
{
    static const char *const texts[STALL_BUDGET_MS + 1] = { "no time passes", "1 ms passes", "2 ms pass", "3 ms pass" };
    int options[STALL_BUDGET_MS + 1] = { usual_ms };
    const char *labels[STALL_BUDGET_MS + 1] = { texts[usual_ms] };
    unsigned count = 1;
    for (int ms = 0; ms <= MAX(env->timers.stall_budget_ms, 1); ms++) {
        if (ms != usual_ms && (ms == 0 || stalls & 1U << ms)) {
            options[count] = ms;
            labels[count++] = texts[ms];
        }
    }
    int stall_ms = options[chooser_pick(env->options.chooser, labels, count)];
    env->timers.stall_budget_ms -= stall_ms;
    clock_advance_by(env->options.clock, (int64_t)stall_ms * 1000);
}

/* A stall before a timer starts matters if it brings the timer level with another, or just past it. If another is due
 * shortly before, any stall may: that one's callback can set more. */
static int64_t choose_start_ms(struct node_env *env, const struct timeout *timeout)
{
    if (env->options.chooser && env->timers.stall_budget_ms > 0) {
        int64_t usual_due_ms = now_ms(env) + timeout->duration_ms;
        unsigned level = find_nearby_timers(&env->timers, usual_due_ms);
        bool follows_another = find_nearby_timers(&env->timers, usual_due_ms - STALL_BUDGET_MS - 1);
        choose_stall(env, follows_another ? ~0U : level | level << 1, 0);
    }
    return now_ms(env);
}

static void place_list(struct timers *timers, struct timer_list *list, int64_t at_ms)
{
    list->place.task.due_us = at_ms * 1000;
    list->place.id = ++timers->last_list_id;
    task_heap_insert(&timers->lists, &list->place);
}

static void drop_list_if_empty(struct timers *timers, struct timer_list *list)
{
    if (list->timeouts.head || list == timers->running_list)
        return;
    task_heap_remove(&timers->lists, &list->place);
    g_hash_table_remove(timers->lists_by_duration, GINT_TO_POINTER(list->duration_ms));
}

/* The caller gets the list's reference. */
static void unlist(struct timeout *timeout)
{
    g_queue_unlink(&timeout->list->timeouts, &timeout->link);
    timeout->list = NULL;
    timeout->env->timers.referenced_count -= timeout->is_referenced;
}

static void start(struct timeout *timeout, int64_t start_ms)
{
    struct timers *timers = &timeout->env->timers;
    if (timeout->list) {
        trace_step(STEP_DROPPED, "timers", NULL, timeout->step_id, 0);
        unlist(timeout);
    } else {
        js_ref(timeout);
    }
    timeout->start_ms = start_ms;
    struct timer_list *list = g_hash_table_lookup(timers->lists_by_duration, GINT_TO_POINTER(timeout->duration_ms));
    if (!list) {
        list = g_new0(struct timer_list, 1);
        list->duration_ms = timeout->duration_ms;
        g_hash_table_insert(timers->lists_by_duration, GINT_TO_POINTER(list->duration_ms), list);
        place_list(timers, list, due_ms(timeout));
    }
    timeout->list = list;
    g_queue_push_tail_link(&list->timeouts, &timeout->link);
    timers->referenced_count += timeout->is_referenced;
    timeout->step_id = loop_new_id(timeout->env->loop);
    trace_step(STEP_QUEUED, "timers", label_of(timeout), timeout->step_id,
               (due_ms(timeout) - timers->head_start_ms) * 1000);
}

static void clear(struct timeout *timeout)
{
    struct timer_list *list = timeout->list;
    timeout->is_cleared = true;
    if (!list)
        return;
    trace_step(STEP_DROPPED, "timers", NULL, timeout->step_id, 0);
    unlist(timeout);
    drop_list_if_empty(&timeout->env->timers, list);
    js_unref(timeout->env->runtime, timeout);
}

struct timers_phase {
    struct node_env *env;
    int64_t now_ms; /* read once: a timer that falls due during the phase waits for the next turn */
};

/* The running list goes on while its first timer is due. Otherwise it takes its new place, or ends. */
static bool continue_list(const struct timers_phase *phase)
{
    struct timers *timers = &phase->env->timers;
    struct timer_list *list = timers->running_list;
    const struct timeout *first = list ? g_queue_peek_head(&list->timeouts) : NULL;
    if (first && due_ms(first) <= phase->now_ms)
        return true;
    timers->running_list = NULL;
    if (first) {
        task_heap_remove(&timers->lists, &list->place);
        place_list(timers, list, due_ms(first));
    } else if (list) {
        drop_list_if_empty(timers, list);
    }
    return false;
}

static void run_timeout(void *data)
{
    const struct timers_phase *phase = data;
    struct node_env *env = phase->env;
    struct timeout *timeout = g_queue_peek_head(&env->timers.running_list->timeouts);
    unlist(timeout);
    int64_t start_ms = timeout->repeats ? choose_start_ms(env, timeout) : 0;
    JSValue this_value = js_return(env->ctx, timeout);
    bool has_returned = callback_invoke(timeout->callback, this_value);
    if (timeout->repeats && !timeout->is_cleared)
        start(timeout, start_ms);
    JS_FreeValue(env->ctx, this_value);
    env->is_in_batch = continue_list(phase) && (env->options.is_node10 || !has_returned);
}

/* Node takes a millisecond or so from the end of the main script to its first turn, so there a timer of 1 ms is
 * usually due. We are quicker, and give the clock that head start. */
static void let_time_pass(struct node_env *env, bool is_first_turn)
{
    struct timers *timers = &env->timers;
    if (!env->options.chooser) {
        timers->head_start_ms |= is_first_turn;
        return;
    }
    if (phases_have_callbacks(env) || is_first_turn || expiry_ms(list_at(timers, 0)) <= now_ms(env)) {
        unsigned stalls = find_nearby_timers(timers, now_ms(env));
        choose_stall(env, stalls, is_first_turn && stalls & 1U << 1);
    }
}

void timeouts_run(struct node_env *env, bool is_first_turn)
{
    struct timers *timers = &env->timers;
    if (timers->lists.count)
        let_time_pass(env, is_first_turn);
    timers->stall_budget_ms = STALL_BUDGET_MS;
    struct timers_phase phase = { env, timers->lists.count ? now_ms(env) : 0 };
    while (node_is_running(env) && timers->lists.count && expiry_ms(list_at(timers, 0)) <= phase.now_ms) {
        timers->running_list = list_at(timers, 0);
        while (node_is_running(env) && continue_list(&phase)) {
            const struct timeout *first = g_queue_peek_head(&timers->running_list->timeouts);
            struct task task = { .label = label_of(first), .run = run_timeout, .data = &phase };
            loop_run_task(env->loop, &task, "timers", first->step_id);
        }
    }
}

void timeouts_init(struct timers *timers)
{
    timers->lists_by_duration = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    timers->by_number = g_hash_table_new(NULL, NULL);
    timers->stall_budget_ms = STALL_BUDGET_MS;
}

void timeouts_fini(struct node_env *env)
{
    struct timers *timers = &env->timers;
    timers->running_list = NULL;
    for (struct timer_list *list; (list = list_at(timers, 0));) {
        if (list->timeouts.head)
            clear(list->timeouts.head->data);
        else
            drop_list_if_empty(timers, list);
    }
    task_heap_fini(&timers->lists);
    g_hash_table_unref(timers->lists_by_duration);
    g_clear_pointer(&timers->by_number, g_hash_table_unref);
}

static JSValue set_timeout(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    if (!JS_IsFunction(ctx, call->args[0].value))
        return node_throw_invalid_callback(ctx, call->args[0].value);
    double delay_ms = call->args[1].number;
    if (delay_ms > INT32_MAX)
        node_warn(ctx, "TimeoutOverflowWarning", "A delay that does not fit into 32 bits was set to 1 ms.");
    struct timeout *timeout = js_object_new(ctx, &timeout_interface);
    timeout->env = node_env_of(ctx);
    timeout->link.data = timeout;
    timeout->duration_ms = delay_ms >= 1 && delay_ms <= INT32_MAX ? (int32_t)delay_ms : 1;
    timeout->repeats = call->magic;
    timeout->is_referenced = true;

    /* The function takes the delay's place, just before the arguments. */
    int skipped = call->argc > 1;
    timeout->callback = callback_new(timeout->env, label_of(timeout), call->argc - skipped, call->argv + skipped);
    JS_FreeValue(ctx, timeout->callback->values[0]);
    timeout->callback->values[0] = JS_DupValue(ctx, call->args[0].value);
    start(timeout, choose_start_ms(timeout->env, timeout));
    return js_return(ctx, timeout);
}

static JSValue clear_timeout(struct js_call *call)
{
    JSValueConst given = call->args[0].value;
    struct timeout *timeout = js_unwrap(call->ctx, given, &timeout_interface);
    int32_t number;
    if ((JS_IsNumber(given) || JS_IsString(given)) && JS_ToInt32(call->ctx, &number, given) == 0)
        timeout = g_hash_table_lookup(node_env_of(call->ctx)->timers.by_number, GINT_TO_POINTER(number));
    if (timeout)
        clear(timeout);
    return JS_UNDEFINED;
}

static JSValue timeout_set_ref(struct js_call *call)
{
    struct timeout *timeout = call->self;
    if (timeout->list)
        timeout->env->timers.referenced_count += (unsigned)(call->magic - timeout->is_referenced);
    timeout->is_referenced = call->magic;
    return JS_DupValue(call->ctx, call->this_value);
}

static JSValue timeout_has_ref(struct js_call *call)
{
    return JS_NewBool(call->ctx, ((struct timeout *)call->self)->is_referenced);
}

static JSValue timeout_refresh(struct js_call *call)
{
    struct timeout *timeout = call->self;
    if (!timeout->is_cleared)
        start(timeout, choose_start_ms(timeout->env, timeout));
    return JS_DupValue(call->ctx, call->this_value);
}

static JSValue timeout_close(struct js_call *call)
{
    clear(call->self);
    return JS_DupValue(call->ctx, call->this_value);
}

static JSValue timeout_to_primitive(struct js_call *call)
{
    struct timeout *timeout = call->self;
    if (!timeout->number) {
        timeout->number = ++timeout->env->timers.last_number;
        g_hash_table_insert(timeout->env->timers.by_number, GINT_TO_POINTER(timeout->number), timeout);
    }
    return JS_NewInt32(call->ctx, timeout->number);
}

static void timeout_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    callback_mark(runtime, ((struct timeout *)self)->callback, mark);
}

static void timeout_finalize(JSRuntime *runtime, void *self)
{
    struct timeout *timeout = self;
    if (timeout->number && timeout->env->timers.by_number)
        g_hash_table_remove(timeout->env->timers.by_number, GINT_TO_POINTER(timeout->number));
    callback_free(timeout->callback);
}

static const struct js_member timeout_members[] = {
    { "ref", .call = timeout_set_ref, .magic = true },
    { "unref", .call = timeout_set_ref, .magic = false },
    { "hasRef", .call = timeout_has_ref },
    { "refresh", .call = timeout_refresh },
    { "close", .call = timeout_close },
    { "@@toPrimitive", .call = timeout_to_primitive },
    { 0 },
};

const struct js_interface timeout_interface = {
    "Timeout",
    .members = timeout_members,
    .size = sizeof(struct timeout),
    .mark = timeout_mark,
    .finalize = timeout_finalize,
    .flags = JS_HIDDEN,
};

const struct js_member timeout_globals[] = {
    { "setTimeout", .call = set_timeout, .args = "|vd", .magic = false },
    { "setInterval", .call = set_timeout, .args = "|vd", .magic = true },
    { "clearTimeout", .call = clear_timeout, .args = "|v" },
    { "clearInterval", .call = clear_timeout, .args = "|v" },
    { 0 },
};
