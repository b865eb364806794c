/* https://drafts.csswg.org/resize-observer/ */
#include "tab/paint/svg.h"
#include "tab/web/view/observer.h"

#include <math.h>

enum observed_box { CONTENT_BOX, BORDER_BOX, DEVICE_PIXELS };

/* One round of the loop. */
struct round {
    int min_depth, shallowest; /* only deeper targets are reported, so that the loop ends */
    bool skipped;
};

static struct point size_of(struct element *target, enum observed_box kind)
{
    struct box *box = current_box(&target->node);
    struct window *window = window_showing(&target->node);
    struct rect rect = { 0 };
    if (box && box->type > BOX_INLINE)
        rect = kind == BORDER_BOX ? box->rect : box_content_rect(box);
    else if (window && svg_owner_box(target))
        rect = svg_bounding_box(target);
    if (kind != DEVICE_PIXELS || !window)
        return (struct point){ rect.width, rect.height };
    double ratio = window->global.page->media.pixel_ratio;
    return (struct point){ round(rect.width * ratio), round(rect.height * ratio) };
}

static JSValue size_list(JSContext *ctx, struct point size)
{
    JSValue list = JS_NewArray(ctx), fields[] = { JS_NewNumber(ctx, size.x), JS_NewNumber(ctx, size.y) };
    js_push(ctx, list, record_new(ctx, &resize_size_interface, fields, G_N_ELEMENTS(fields)));
    return list;
}

static JSValue entry_new(JSContext *ctx, struct element *target)
{
    struct point content = size_of(target, CONTENT_BOX);
    const struct box *box = target->node.box;
    union edges padding = box && box->type > BOX_INLINE ? box->edges->padding : (union edges){ 0 };
    JSValue fields[] = {
        js_from_element(ctx, target),
        js_new_rect(ctx, (struct rect){ padding.left, padding.top, content.x, content.y }, true),
        size_list(ctx, content),
        size_list(ctx, size_of(target, BORDER_BOX)),
        size_list(ctx, size_of(target, DEVICE_PIXELS)),
    };
    return record_new(ctx, &resize_entry_interface, fields, G_N_ELEMENTS(fields));
}

static void gather(struct observation *observation, void *data)
{
    struct round *round = data;
    struct point size = size_of(observation->target, observation->kind);
    if (size.x == observation->latest.x && size.y == observation->latest.y)
        return;
    int depth = 0;
    for (const struct node *node = &observation->target->node; node; node = flat_parent(node))
        depth++;
    if (depth <= round->min_depth) {
        round->skipped = true;
        return;
    }
    round->shallowest = MIN(round->shallowest, depth);
    observation->latest = size;
    observer_queue(observation->observer, entry_new(observer_context(observation->observer), observation->target));
}

void view_deliver_resize_observations(struct window *window)
{
    struct view *view = view_of(window);
    struct round round = { 0 };
    while (view_of(window) && view->resize_observers.length && round.shallowest != INT_MAX) {
        round = (struct round){ round.shallowest, INT_MAX };
        observers_visit(view, &view->resize_observers, gather, &round);
        observers_deliver(view, &view->resize_observers);
    }
    if (round.skipped && view_of(window)) {
        window_request_frame(window);
        JSContext *ctx = js_scope_context(window->global.scope, JS_MAIN_WORLD);
        g_auto(js_local)
            message = { ctx, js_from_text(ctx, "ResizeObserver loop completed with undelivered notifications.") };
        js_report_error(ctx, message.value);
    }
}

static JSValue construct(struct js_call *call)
{
    struct observer *observer = observer_construct(call, offsetof(struct view, resize_observers));
    return observer ? js_return(call->ctx, observer) : JS_EXCEPTION;
}

static JSValue observe(struct js_call *call)
{
    static const char *const names[] = { "content-box", "border-box", "device-pixel-content-box", NULL };
    int kind = CONTENT_BOX;
    if (!js_dict_enum(call->ctx, call->args[1].value, "box", names, &kind))
        return JS_EXCEPTION;
    struct element *target = as_element(call_node_arg(call, 0));
    struct observation *observation = observer_find(call->self, target);
    if (observation && observation->kind == kind)
        return JS_UNDEFINED;
    observation_end(observation);
    if ((observation = observer_watch(call->self, target))) {
        observation->kind = kind;
        observation->latest = (struct point){ -1, -1 }; /* the first size is always news */
    }
    return JS_UNDEFINED;
}

static const struct js_member members[] = {
    { "observe", .call = observe, .args = "o|D", .type = &element_interface },
    { "unobserve", .call = observer_unobserve, .args = "o", .type = &element_interface },
    { "disconnect", .call = observer_disconnect },
    { 0 },
};

const struct js_interface resize_observer_interface = {
    "ResizeObserver",
    NULL,
    members,
    sizeof(struct observer),
    construct,
    "f",
    .mark = observer_mark,
    .finalize = observer_finalize,
};

static const struct js_member entry_members[] = {
    { "target", record_get, .magic = 0 },
    { "contentRect", record_get, .magic = 1 },
    { "contentBoxSize", record_get, .magic = 2 },
    { "borderBoxSize", record_get, .magic = 3 },
    { "devicePixelContentBoxSize", record_get, .magic = 4 },
    { 0 },
};

static const struct js_member size_members[] = {
    { "inlineSize", record_get, .magic = 0 },
    { "blockSize", record_get, .magic = 1 },
    { 0 },
};

const struct js_interface resize_entry_interface = RECORD_INTERFACE("ResizeObserverEntry", entry_members);
const struct js_interface resize_size_interface = RECORD_INTERFACE("ResizeObserverSize", size_members);
