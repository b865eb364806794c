#include "tab/web/view/observer.h"

void *observer_construct(struct js_call *call, size_t list_offset)
{
    struct observer *observer = js_construct(call);
    if (!observer)
        return NULL;
    observer->callback = JS_DupValue(call->ctx, call->args[0].value);
    observer->entries = JS_UNDEFINED;
    observer->by_target = g_hash_table_new(NULL, NULL);
    observer->link.data = observer;
    struct view *view = view_of(call_window(call));
    if (view) {
        observer->siblings = G_STRUCT_MEMBER_P(view, list_offset);
        g_queue_push_tail_link(observer->siblings, &observer->link);
    }
    return observer;
}

void observer_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct observer *observer = self;
    JS_MarkValue(runtime, observer->callback, mark);
    JS_MarkValue(runtime, observer->entries, mark);
}

void observer_finalize(JSRuntime *runtime, void *self)
{
    struct observer *observer = self;
    for (GList *link = observer->observations.head; link; link = link->next)
        ((struct observation *)link->data)->observer = NULL;
    if (observer->siblings)
        g_queue_unlink(observer->siblings, &observer->link);
    g_hash_table_unref(observer->by_target);
    JS_FreeValueRT(runtime, observer->callback);
    JS_FreeValueRT(runtime, observer->entries);
}

void observers_fini(GQueue *observers)
{
    for (GList *link; (link = g_queue_pop_head_link(observers));)
        ((struct observer *)link->data)->siblings = NULL;
}

JSContext *observer_context(const struct observer *observer)
{
    return js_scope_context(observer->object.scope, observer->object.world);
}

static void leave_observer(struct observation *observation)
{
    struct observer *observer = g_steal_pointer(&observation->observer);
    if (observer) {
        g_queue_unlink(&observer->observations, &observation->link);
        g_hash_table_remove(observer->by_target, observation->target);
    }
}

static void observation_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct observation *)self)->keeps, mark);
}

static void observation_finalize(JSRuntime *runtime, void *self)
{
    leave_observer(self);
    js_unref(runtime, ((struct observation *)self)->keeps);
}

const struct js_interface observation_interface = {
    "Observation",      .size = sizeof(struct observation), .mark = observation_mark, .finalize = observation_finalize,
    .flags = JS_HIDDEN,
};

struct observation *observer_find(const struct observer *observer, const struct element *target)
{
    return g_hash_table_lookup(observer->by_target, target);
}

struct observation *observer_watch(struct observer *observer, struct element *target)
{
    struct window *window = window_of(observer->object.scope);
    struct js_target *binding = view_of(window) ? node_binding(&target->node) : NULL;
    if (!binding)
        return NULL;
    JSContext *ctx = observer_context(observer);
    struct observation *observation = js_object_new(ctx, &observation_interface);
    observation->keeps = js_ref(observer);
    observation->observer = observer;
    observation->target = target;
    observation->link.data = observation;
    g_queue_push_tail_link(&observer->observations, &observation->link);
    g_hash_table_insert(observer->by_target, target, observation);
    js_link(binding, observation);
    js_unref(JS_GetRuntime(ctx), observation);
    js_unref(JS_GetRuntime(ctx), binding);
    loop_watch_frames(observer->object.scope->loop);
    window_request_frame(window);
    return observation;
}

void observation_end(struct observation *observation)
{
    if (!observation)
        return;
    leave_observer(observation);
    js_unlink(observation);
}

JSValue observer_unobserve(struct js_call *call)
{
    observation_end(observer_find(call->self, as_element(call_node_arg(call, 0))));
    return JS_UNDEFINED;
}

JSValue observer_disconnect(struct js_call *call)
{
    struct observer *observer = call->self;
    while (observer->observations.head)
        observation_end(observer->observations.head->data);
    JSValue entries = observer->entries;
    observer->entries = JS_UNDEFINED;
    JS_FreeValue(call->ctx, entries);
    return JS_UNDEFINED;
}

/* Holds each, since script or the collector may change the queue. */
static GPtrArray *js_objects_copy(const GQueue *queue)
{
    GPtrArray *objects = g_ptr_array_sized_new(queue->length);
    for (GList *link = queue->head; link; link = link->next)
        g_ptr_array_add(objects, js_ref(link->data));
    return objects;
}

static void js_objects_free(struct view *view, GPtrArray *objects)
{
    for (guint i = 0; i < objects->len; i++)
        js_unref(view_runtime(view), objects->pdata[i]);
    g_ptr_array_unref(objects);
}

void observers_visit(struct view *view, const GQueue *queue, void (*visit)(struct observation *observation, void *data),
                     void *data)
{
    GPtrArray *observers = js_objects_copy(queue);
    for (guint i = 0; i < observers->len; i++) {
        GPtrArray *observations = js_objects_copy(&((struct observer *)observers->pdata[i])->observations);
        for (guint k = 0; k < observations->len; k++)
            visit(observations->pdata[k], data);
        js_objects_free(view, observations);
    }
    js_objects_free(view, observers);
}

void observer_queue(struct observer *observer, JSValue entry)
{
    JSContext *ctx = observer_context(observer);
    if (JS_IsUndefined(observer->entries))
        observer->entries = JS_NewArray(ctx);
    js_push(ctx, observer->entries, entry);
}

JSValue observer_take_entries(struct observer *observer, JSContext *ctx)
{
    JSValue entries = observer->entries;
    observer->entries = JS_UNDEFINED;
    return JS_IsUndefined(entries) ? JS_NewArray(ctx) : entries;
}

static void observer_call(struct observer *observer)
{
    if (JS_IsUndefined(observer->entries) || observer->object.scope->closed)
        return;
    JSContext *ctx = observer_context(observer);
    JSValue argv[] = { observer_take_entries(observer, ctx), js_wrap(ctx, observer) };
    js_invoke_void(ctx, observer->callback, argv[1], 2, argv);
    JS_FreeValue(ctx, argv[0]);
    JS_FreeValue(ctx, argv[1]);
}

void observers_deliver(struct view *view, const GQueue *queue)
{
    GPtrArray *observers = js_objects_copy(queue);
    for (guint i = 0; i < observers->len; i++)
        observer_call(observers->pdata[i]);
    js_objects_free(view, observers);
}

JSValue record_new(JSContext *ctx, const struct js_interface *interface, const JSValue *fields, int count)
{
    struct record *record = js_object_new(ctx, interface);
    memcpy(record->fields, fields, count * sizeof *fields);
    record->count = count;
    return js_return(ctx, record);
}

JSValue record_get(struct js_call *call)
{
    return JS_DupValue(call->ctx, ((struct record *)call->self)->fields[call->magic]);
}

void record_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct record *record = self;
    for (int i = 0; i < record->count; i++)
        JS_MarkValue(runtime, record->fields[i], mark);
}

void record_finalize(JSRuntime *runtime, void *self)
{
    struct record *record = self;
    for (int i = 0; i < record->count; i++)
        JS_FreeValueRT(runtime, record->fields[i]);
}
