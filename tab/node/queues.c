/* The queues that are first in, first out: nextTick, immediates, pending and close callbacks. */
#include "tab/node/private.h"

#include "tab/trace/steps.h"

struct immediate {
    struct js_object object;
    struct callback *callback; /* NULL once it has run or been cleared; until then the queue holds a reference */
    bool is_referenced;
};

struct callback *callback_new(struct node_env *env, const char *label, int count, JSValueConst *values)
{
    struct callback *callback = g_malloc(sizeof *callback + (size_t)count * sizeof(JSValue));
    *callback = (struct callback){ env, label, loop_new_id(env->loop), { .data = callback }, count };
    for (int i = 0; i < count; i++)
        callback->values[i] = JS_DupValueRT(env->runtime, values[i]);
    return callback;
}

void callback_free(struct callback *callback)
{
    for (int i = 0; callback && i < callback->value_count; i++)
        JS_FreeValueRT(callback->env->runtime, callback->values[i]);
    g_free(callback);
}

bool callback_invoke(struct callback *callback, JSValueConst this_value)
{
    return node_is_running(callback->env) && js_invoke_void(callback->env->ctx, callback->values[0], this_value,
                                                            callback->value_count - 1, callback->values + 1);
}

void callback_mark(JSRuntime *runtime, const struct callback *callback, JS_MarkFunc *mark)
{
    for (int i = 0; callback && i < callback->value_count; i++)
        JS_MarkValue(runtime, callback->values[i], mark);
}

static struct callback *push(struct js_call *call, GQueue *queue, const char *queue_name, const char *label)
{
    struct callback *callback = callback_new(node_env_of(call->ctx), label, call->argc, call->argv);
    g_queue_push_tail_link(queue, &callback->link);
    trace_step(STEP_QUEUED, queue_name, label, callback->id, 0);
    return callback;
}

static void run_and_free(void *data)
{
    callback_invoke(data, JS_UNDEFINED);
    callback_free(data);
}

static JSValue next_tick(struct js_call *call)
{
    if (!JS_IsFunction(call->ctx, call->args[0].value))
        return node_throw_invalid_callback(call->ctx, call->args[0].value);
    push(call, &node_env_of(call->ctx)->ticks, "nextTick", "process.nextTick");
    return JS_UNDEFINED;
}

void queues_run_ticks(struct node_env *env)
{
    while (env->ticks.head && node_is_running(env)) {
        struct callback *tick = g_queue_pop_head_link(&env->ticks)->data;
        trace_step(STEP_STARTED, "nextTick", tick->label, tick->id, 0);
        run_and_free(tick);
    }
}

static JSValue queue_pending(struct js_call *call)
{
    push(call, &node_env_of(call->ctx)->pending, "pending callbacks", "socket write done");
    return JS_UNDEFINED;
}

static JSValue queue_closing(struct js_call *call)
{
    push(call, &node_env_of(call->ctx)->closing, "close callbacks", "socket closed");
    return JS_UNDEFINED;
}

/* Runs those that are in the queue now, from either end. */
static void run_phase(struct node_env *env, GQueue *queue, const char *name, GList *(*pop)(GQueue *queue))
{
    GQueue batch = *queue;
    g_queue_init(queue);
    while (batch.head) {
        struct callback *callback = pop(&batch)->data;
        struct task task = { .label = callback->label, .run = run_and_free, .data = callback };
        loop_run_task(env->loop, &task, name, callback->id);
    }
}

void queues_run_pending(struct node_env *env)
{
    run_phase(env, &env->pending, "pending callbacks", g_queue_pop_head_link);
}

/* libuv keeps closing handles on a stack. */
void queues_run_closing(struct node_env *env)
{
    run_phase(env, &env->closing, "close callbacks", g_queue_pop_tail_link);
}

static void set_referenced(struct immediate *immediate, bool is_referenced)
{
    if (!immediate->callback || immediate->is_referenced == is_referenced)
        return;
    immediate->is_referenced = is_referenced;
    immediate->callback->env->referenced_immediate_count += is_referenced ? 1 : -1;
}

/* The caller gets the callback, and the queue's reference. */
static struct callback *take_out(struct immediate *immediate)
{
    set_referenced(immediate, false);
    g_queue_unlink(&immediate->callback->env->immediates, &immediate->callback->link);
    return g_steal_pointer(&immediate->callback);
}

static void cancel(struct node_env *env, struct immediate *immediate)
{
    trace_step(STEP_DROPPED, "check", NULL, immediate->callback->id, 0);
    callback_free(take_out(immediate));
    js_unref(env->runtime, immediate);
}

static JSValue set_immediate(struct js_call *call)
{
    if (!JS_IsFunction(call->ctx, call->args[0].value))
        return node_throw_invalid_callback(call->ctx, call->args[0].value);
    struct immediate *immediate = js_object_new(call->ctx, &immediate_interface);
    immediate->callback = push(call, &node_env_of(call->ctx)->immediates, "check", "setImmediate");
    immediate->callback->link.data = immediate;
    set_referenced(immediate, true);
    return js_wrap(call->ctx, immediate);
}

static JSValue clear_immediate(struct js_call *call)
{
    struct immediate *immediate = js_unwrap(call->ctx, call->args[0].value, &immediate_interface);
    if (immediate && immediate->callback)
        cancel(node_env_of(call->ctx), immediate);
    return JS_UNDEFINED;
}

struct check_phase {
    struct node_env *env;
    uint64_t last_id; /* what is queued during the phase waits for the next turn */
};

static struct immediate *next_immediate(const struct check_phase *phase)
{
    struct immediate *first = phase->env->immediates.head ? phase->env->immediates.head->data : NULL;
    return first && first->callback->id <= phase->last_id && node_is_running(phase->env) ? first : NULL;
}

static void run_immediate(void *data)
{
    const struct check_phase *phase = data;
    struct node_env *env = phase->env;
    struct immediate *immediate = env->immediates.head->data;
    struct callback *callback = take_out(immediate);
    JSValue this_value = js_return(env->ctx, immediate);
    bool has_returned = callback_invoke(callback, this_value);
    JS_FreeValue(env->ctx, this_value);
    callback_free(callback);
    env->is_in_batch = (env->options.is_node10 || !has_returned) && next_immediate(phase);
}

void queues_run_immediates(struct node_env *env)
{
    if (!env->immediates.tail)
        return;
    struct check_phase phase = { env, ((struct immediate *)env->immediates.tail->data)->callback->id };
    struct task task = { .label = "setImmediate", .run = run_immediate, .data = &phase };
    for (const struct immediate *immediate; (immediate = next_immediate(&phase));)
        loop_run_task(env->loop, &task, "check", immediate->callback->id);
}

void queues_fini(struct node_env *env)
{
    while (env->immediates.head)
        cancel(env, env->immediates.head->data);
    GQueue *queues[] = { &env->ticks, &env->pending, &env->closing };
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
        while (queues[i]->head)
            callback_free(g_queue_pop_head_link(queues[i])->data);
    }
}

static JSValue immediate_set_ref(struct js_call *call)
{
    set_referenced(call->self, call->magic);
    return JS_DupValue(call->ctx, call->this_value);
}

static JSValue immediate_has_ref(struct js_call *call)
{
    return JS_NewBool(call->ctx, ((struct immediate *)call->self)->is_referenced);
}

static const struct js_member immediate_members[] = {
    { "ref", .call = immediate_set_ref, .magic = true },
    { "unref", .call = immediate_set_ref, .magic = false },
    { "hasRef", .call = immediate_has_ref },
    { 0 },
};

const struct js_interface immediate_interface = { "Immediate", .members = immediate_members,
                                                  .size = sizeof(struct immediate), .flags = JS_HIDDEN };

const struct js_member immediate_globals[] = {
    { "setImmediate", .call = set_immediate, .args = "|v" },
    { "clearImmediate", .call = clear_immediate, .args = "|v" },
    { 0 },
};

const struct js_member callback_natives[] = {
    { "nextTick", .call = next_tick, .args = "|v", .flags = JS_STATIC },
    { "queuePending", .call = queue_pending, .args = "f", .flags = JS_STATIC },
    { "queueClosing", .call = queue_closing, .args = "f", .flags = JS_STATIC },
    { 0 },
};
