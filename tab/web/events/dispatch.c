/* https://dom.spec.whatwg.org/#dispatching-events */
#include "tab/web/dom/node.h"
#include "tab/web/events/activation.h"
#include "tab/web/events/private.h"
#include "tab/web/page/window.h"

enum { FEW = 16 };

/* Nodes are counted; they get a binding only if someone looks at them. */
struct stop {
    struct node *node;             /* NULL for a window, or for a target outside the DOM */
    struct js_target *other;       /* which is then this */
    struct node *target, *related; /* as this stop sees them; `target` is an earlier stop's node */
    bool is_at_target;
};

struct event_path {
    struct stop *stops, few[FEW];
    size_t count, current;
    struct js_scope *scope; /* whose realms run the listeners */
    struct js_target *fixed_target;
    struct node *activated;
};

static void append_stop(struct event_path *path, struct stop stop)
{
    if (path->count >= FEW && (path->count & (path->count - 1)) == 0) {
        struct stop *old = path->stops;
        path->stops = memcpy(g_new(struct stop, path->count * 2), old, path->count * sizeof *old);
        if (old != path->few)
            g_free(old);
    }
    node_ref(stop.node);
    node_ref(stop.related);
    js_ref(stop.other);
    path->stops[path->count++] = stop;
}

static struct node *parent_for(const struct node *node, const struct node *origin, const struct js_event *event)
{
    if (node_assigned_slot(node))
        return &node_assigned_slot(node)->node;
    if (as_shadow_root(node) && !(event->flags & EVENT_COMPOSED) && node_root(origin) == node)
        return NULL;
    return node_parent_or_host(node);
}

static struct node *retarget(struct node *related, const struct node *against)
{
    return related && related->flags & NODE_IN_SHADOW_TREE ? node_retarget(related, against) : related;
}

static void build_node_path(struct event_path *path, struct node *origin, const struct js_event *event)
{
    struct node *given_related = binding_node(event->related_target), *target = origin, *last = NULL;
    bool activates = event->flags & EVENT_ACTIVATES && event->type == ATOM_click;
    for (struct node *node = origin; node; last = node, node = parent_for(node, origin, event)) {
        struct stop stop = { node, .related = retarget(given_related, node), .is_at_target = !last };
        /* Leaving the target's own shadow tree makes its host the target. */
        if (as_shadow_root(last) && target->flags & NODE_IN_SHADOW_TREE && node_root(target) == last)
            stop.is_at_target = true;
        if (stop.is_at_target && node == stop.related && (last || node != given_related))
            return;
        if (stop.is_at_target)
            target = node;
        stop.target = target;
        if (activates && !path->activated && (stop.is_at_target || event->flags & EVENT_BUBBLES) &&
            activation_applies(node))
            path->activated = node;
        append_stop(path, stop);
    }
    struct window *window = as_document(last) && event->type != ATOM_load ? window_showing(last) : NULL;
    if (window)
        append_stop(path, (struct stop){ NULL, &window->global.target, target, retarget(given_related, NULL) });
}

static struct js_target *listened_target(const struct stop *stop)
{
    return stop->node ? stop->node->binding : stop->other;
}

static void replace(JSRuntime *runtime, struct js_target **slot, struct js_target *new_reference)
{
    struct js_target *old = *slot;
    *slot = new_reference;
    js_unref(runtime, old);
}

static void show_targets(JSRuntime *runtime, struct js_event *event, const struct stop *stop)
{
    const struct event_path *path = event->path;
    if (path->fixed_target && event->target != path->fixed_target)
        replace(runtime, &event->target, js_ref(path->fixed_target));
    else if (!path->fixed_target && binding_node(event->target) != stop->target)
        replace(runtime, &event->target, node_binding(stop->target));
    if (stop->related && binding_node(event->related_target) != stop->related)
        replace(runtime, &event->related_target, node_binding(stop->related));
}

static void call_listener(JSContext *ctx, struct js_listener *listener, struct js_event *event)
{
    g_auto(js_local) callback = { ctx, JS_DupValue(ctx, listener->callback) };
    if (listener->is_once)
        listener_remove(listener);
    g_auto(js_local) argument = { ctx, js_wrap(ctx, event) };
    if (JS_IsFunction(ctx, callback.value)) {
        g_auto(js_local) self = { ctx, js_wrap(ctx, event->current_target) };
        js_invoke_void(ctx, callback.value, self.value, 1, &argument.value);
        return;
    }
    g_auto(js_local) method = { ctx, JS_GetPropertyStr(ctx, callback.value, "handleEvent") };
    if (JS_IsException(method.value))
        js_report_exception(ctx);
    else
        js_invoke_void(ctx, method.value, callback.value, 1, &argument.value);
}

static void run_listener(struct js_listener *listener, struct js_event *event, const struct stop *stop)
{
    struct js_scope *scope = event->path->scope;
    JSContext *ctx = js_scope_context(scope, listener->world);
    if (!ctx)
        return;
    struct events_scope *state = scope->closed ? NULL : js_scope_state(scope, &events_module);
    struct js_event *outer = state ? state->current_event : NULL;
    if (state && !(stop->node && stop->node->flags & NODE_IN_SHADOW_TREE))
        state->current_event = event;
    if (listener->is_passive)
        event->flags |= EVENT_IN_PASSIVE_LISTENER;
    (listener->is_handler ? handler_call : call_listener)(ctx, listener, event);
    event->flags &= ~EVENT_IN_PASSIVE_LISTENER;
    if (state)
        state->current_event = outer;
}

static void visit(JSRuntime *runtime, struct js_event *event, size_t index, bool captures)
{
    const struct stop *stop = &event->path->stops[index];
    struct js_target *target = listened_target(stop);
    if (!target || event->flags & EVENT_STOPPED)
        return;
    size_t count = 0;
    for (struct js_listener *each = target->listeners; each; each = each->next)
        count += each->type == event->type && each->captures == captures;
    if (count == 0)
        return;
    /* A listener that is added from here on misses this event. */
    struct js_listener *few[FEW], **due = count <= FEW ? few : g_new(struct js_listener *, count), **end = due;
    for (struct js_listener *each = target->listeners; each; each = each->next) {
        if (each->type == event->type && each->captures == captures)
            (*end++ = each)->references++;
    }

    event->path->current = index;
    event->phase = stop->is_at_target ? PHASE_AT_TARGET : captures ? PHASE_CAPTURING : PHASE_BUBBLING;
    event->current_target = js_ref(target);
    show_targets(runtime, event, stop);
    for (struct js_listener **each = due; each < end; each++) {
        if (!(*each)->is_removed && !(event->flags & EVENT_STOPPED_AT_ONCE))
            run_listener(*each, event, stop);
        listener_unref(*each);
    }
    replace(runtime, &event->current_target, NULL);
    if (due != few)
        g_free(due);
}

/* What lies in a shadow tree must not stay visible on an event that script has kept. */
static void settle_targets(JSRuntime *runtime, struct js_event *event)
{
    const struct event_path *path = event->path;
    const struct stop *last = path->count > 0 ? &path->stops[path->count - 1] : NULL;
    if (last && !((last->target ? last->target->flags : 0) & NODE_IN_SHADOW_TREE)) {
        show_targets(runtime, event, last);
    } else {
        replace(runtime, &event->target, NULL);
        replace(runtime, &event->related_target, NULL);
    }
}

static void free_path(JSRuntime *runtime, struct event_path *path)
{
    for (size_t i = 0; i < path->count; i++) {
        node_unref(path->stops[i].node);
        node_unref(path->stops[i].related);
        js_unref(runtime, path->stops[i].other);
    }
    if (path->stops != path->few)
        g_free(path->stops);
}

bool dispatch_to_target(struct js_target *target, struct js_event *event, struct js_target *shown_target)
{
    JSRuntime *runtime = js_engine_runtime(target->object.scope->engine);
    struct node *node = binding_node(target);
    struct window *window = node ? node->document->window : NULL;
    struct event_path path;
    path.stops = path.few;
    path.count = path.current = 0;
    path.scope = window ? window->global.scope : target->object.scope;
    path.fixed_target = shown_target ? shown_target : node ? NULL : target;
    path.activated = NULL;
    if (node)
        build_node_path(&path, node, event);
    else
        append_stop(&path, (struct stop){ .other = target, .is_at_target = true });
    event->path = &path;
    event->flags |= EVENT_DISPATCHING;

    struct activation_memo memo = { 0 };
    if (path.activated)
        activation_prepare(path.activated, &memo);
    for (size_t i = path.count; i-- > 0;)
        visit(runtime, event, i, true);
    for (size_t i = 0; i < path.count; i++) {
        if (path.stops[i].is_at_target || event->flags & EVENT_BUBBLES)
            visit(runtime, event, i, false);
    }

    settle_targets(runtime, event);
    event->path = NULL;
    event->phase = PHASE_NONE;
    event->flags &= ~(EVENT_DISPATCHING | EVENT_STOPPED | EVENT_STOPPED_AT_ONCE);
    if (path.activated)
        activation_finish(path.activated, event, &memo);
    free_path(runtime, &path);
    return !(event->flags & EVENT_CANCELED);
}

/* Whether the stop is in a closed tree that the listener's own node is outside of. */
static bool is_hidden_from(const struct node *node, const struct node *viewer)
{
    for (struct shadow_root *root; node && (root = node_containing_shadow_root(node));) {
        if (root->options.closed && !(viewer && node_contains_with_shadows(&root->fragment.node, viewer)))
            return true;
        node = (struct node *)root->fragment.host;
    }
    return false;
}

JSValue event_composed_path(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    const struct event_path *path = ((struct js_event *)call->self)->path;
    JSValue targets = JS_NewArray(ctx);
    for (size_t i = 0; path && i < path->count; i++) {
        const struct stop *stop = &path->stops[i];
        if (!is_hidden_from(stop->node, path->stops[path->current].node))
            js_push(ctx, targets, stop->node ? js_from_node(ctx, stop->node) : js_wrap(ctx, stop->other));
    }
    return targets;
}

/* Takes all three references, of which any may be NULL. */
static bool dispatch_once(struct js_target *target, struct js_event *event, struct js_target *shown_target)
{
    struct js_object *any = target ? &target->object : event ? &event->object : NULL;
    JSRuntime *runtime = any ? js_engine_runtime(any->scope->engine) : NULL;
    bool proceeds = !target || !event || dispatch_to_target(target, event, shown_target);
    js_unref(runtime, shown_target);
    js_unref(runtime, event);
    js_unref(runtime, target);
    return proceeds;
}

bool js_dispatch(void *target, void *event)
{
    return dispatch_once(js_ref(target), event, NULL);
}

bool js_dispatch_at_node(struct node *node, void *event)
{
    return dispatch_once(event ? node_binding(node) : NULL, event, NULL);
}

bool js_dispatch_for_document(void *window, void *event)
{
    return dispatch_once(js_ref(window), event, node_binding(&((struct window *)window)->document->node));
}

bool js_fire(void *any, atom type, unsigned flags)
{
    struct js_target *target = any;
    struct node *node = binding_node(target);
    if (node)
        return js_fire_at_node(node, type, flags);
    return !js_target_has_listener(target, type) ||
           js_dispatch(target, js_event_new(target->object.scope, &event_interface, type, flags));
}

bool js_fire_at_node(struct node *node, atom type, unsigned flags)
{
    struct window *window = node->document->window;
    struct js_target *binding = node->binding;
    struct js_scope *scope = window ? window->global.scope : binding ? binding->object.scope : NULL;
    return !scope || !js_anyone_listens(scope, type) ||
           js_dispatch_at_node(node, js_event_new(scope, &event_interface, type, flags));
}
