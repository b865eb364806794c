/* https://w3c.github.io/IntersectionObserver/ */
#include "tab/image/svg_values.h"
#include "tab/paint/svg.h"
#include "tab/web/view/observer.h"

#include <math.h>

struct intersection_observer {
    struct observer observer;
    struct node_binding *root; /* NULL for the top viewport */
    struct css_length margin[4];
    GArray *thresholds; /* doubles, in order */
};

/* The three rectangles are each in their own document's viewport. */
struct intersection {
    struct rect target, overlap, root;
    bool intersects, has_root;
};

static struct rect root_rect(const struct intersection_observer *self, struct box *root)
{
    struct rect rect = root->clips_x || root->clips_y ? box_padding_rect(root)
                                                      : (struct rect){ 0, 0, root->rect.width, root->rect.height };
    rect = rect_inset_by_lengths(rect, self->margin, -1);
    return root->role == ROLE_VIEWPORT ? rect : matrix_map_rect(box_to_viewport(root), rect);
}

/* Cuts `rect` by what clips the box below `root`. Returns where that ended: at the root, or at the viewport. */
static struct box *clip_by_containers(struct box *box, const struct box *root, struct rect *rect, bool *is_empty)
{
    for (box = box->container; box != root && box->container; box = box->container) {
        if (!box->clips_x && !box->clips_y)
            continue;
        struct rect overlap = rect_overlap(*rect, matrix_map_rect(box_to_viewport(box), box_padding_rect(box)));
        *rect =
            (struct rect){ box->clips_x ? overlap.x : rect->x, box->clips_y ? overlap.y : rect->y,
                           box->clips_x ? overlap.width : rect->width, box->clips_y ? overlap.height : rect->height };
        *is_empty |= rect->width < 0 || rect->height < 0;
    }
    return box;
}

static struct box *root_box(const struct intersection_observer *self, struct window *window)
{
    if (!self->root)
        return current_viewport(window->global.page->main_frame->window);
    struct node *root = self->root->node;
    return as_document(root) ? current_viewport(window_showing(root)) : current_box(root);
}

static struct intersection intersect(const struct intersection_observer *self, struct element *target)
{
    struct window *window = window_showing(&target->node);
    struct intersection result = { 0 };
    struct box *box = current_box(&target->node), *root = window ? root_box(self, window) : NULL;
    if (!root || !element_bounding_rect(target, &result.target))
        return (struct intersection){ .has_root = true };
    box = box ? box : svg_owner_box(target);
    struct rect rect = result.target;
    struct matrix outwards = MATRIX_IDENTITY, inwards;
    bool is_empty = false;
    for (const struct frame *frame = window->frame; (box = clip_by_containers(box, root, &rect, &is_empty)) != root;
         frame = frame->parent) {
        if (self->root || !frame->owner || !frame->owner->node.box)
            return (struct intersection){ .has_root = true };
        is_empty |= !rects_touch(rect, box_padding_rect(box));
        rect = matrix_map_rect(frame_to_parent(frame), rect_overlap(rect, box_padding_rect(box)));
        outwards = matrix_then(outwards, frame_to_parent(frame));
        box = frame->owner->node.box;
    }
    /* A frame from another origin learns nothing of the page around it. */
    result.has_root = origin_equal(window->global.origin, root->node->document->window->global.origin);
    result.root = result.has_root ? root_rect(self, root) : box_padding_rect(root);
    result.intersects = !is_empty && rects_touch(rect, result.root) && matrix_invert(outwards, &inwards);
    if (result.intersects)
        result.overlap = matrix_map_rect(inwards, rect_overlap(rect, result.root));
    return result;
}

static double ratio_of(const struct intersection *found)
{
    if (!found->intersects || !rect_has_area(found->target))
        return found->intersects;
    return (float)fmin(found->overlap.width * found->overlap.height / (found->target.width * found->target.height), 1);
}

struct update {
    double now_ms;
    bool has_entries;
};

static void update_observation(struct observation *observation, void *data)
{
    struct update *update = data;
    struct intersection_observer *self = (struct intersection_observer *)observation->observer;
    struct intersection found = intersect(self, observation->target);
    double ratio = ratio_of(&found);
    int passed = 0;
    while (found.intersects && passed < (int)self->thresholds->len &&
           g_array_index(self->thresholds, double, passed) <= ratio)
        passed++;
    if (passed == observation->kind)
        return;
    observation->kind = passed;
    JSContext *ctx = observer_context(&self->observer);
    JSValue fields[] = {
        JS_NewFloat64(ctx, update->now_ms),
        found.has_root ? js_new_rect(ctx, found.root, true) : JS_NULL,
        js_new_rect(ctx, found.target, true),
        js_new_rect(ctx, found.overlap, true),
        JS_NewBool(ctx, passed > 0), /* Departs: like Chromium, false below the lowest threshold. */
        JS_NewNumber(ctx, ratio),
        js_from_element(ctx, observation->target),
    };
    observer_queue(&self->observer, record_new(ctx, &intersection_entry_interface, fields, G_N_ELEMENTS(fields)));
    update->has_entries = true;
}

static void deliver(void *data)
{
    struct view *view = data;
    view->has_intersection_task = false;
    observers_deliver(view, &view->intersection_observers);
}

void view_update_intersections(struct window *window, double now_ms)
{
    struct view *view = view_of(window);
    if (!view)
        return;
    image_elements_load_near_viewport(view);
    if (!view->intersection_observers.length)
        return;
    struct update update = { now_ms };
    observers_visit(view, &view->intersection_observers, update_observation, &update);
    if (update.has_entries && !view->has_intersection_task) {
        view->has_intersection_task = true;
        view_post(view, "IntersectionObserver", deliver, view);
    }
}

static bool read_margin(JSContext *ctx, JSValueConst options, struct css_length *margin)
{
    static const int source_of_side[][4] = { { 0 }, { 0, 0, 0, 0 }, { 0, 1, 0, 1 }, { 0, 1, 2, 1 }, { 0, 1, 2, 3 } };
    g_autofree char *text = NULL;
    if (!js_dict_text(ctx, options, "rootMargin", &text))
        return false;
    struct css_length given[4] = { 0 };
    int count = 0;
    for (struct str rest = str_from(text), token; str_next_token(&rest, &token); count++) {
        double number;
        if (count == 4 || !svg_next_number(&token, &number) || !(str_is_nocase(token, "px") || str_is(token, "%"))) {
            js_throw_dom(ctx, DOM_SYNTAX_ERROR, "rootMargin must be up to four lengths in pixels or percent");
            return false;
        }
        given[count] = str_is(token, "%") ? (struct css_length){ CSS_PERCENTAGE, .percent = (float)number }
                                          : (struct css_length){ CSS_LENGTH, .px = floorf((float)number) };
    }
    for (int side = 0; side < 4; side++)
        margin[side] = given[source_of_side[count][side]];
    return true;
}

static bool add_threshold(JSContext *ctx, JSValueConst value, void *thresholds)
{
    double threshold;
    if (JS_ToFloat64(ctx, &threshold, value) < 0)
        return false;
    if (!(threshold >= 0 && threshold <= 1)) {
        JS_ThrowRangeError(ctx, "a threshold must be between 0 and 1");
        return false;
    }
    threshold = (float)threshold;
    g_array_append_val((GArray *)thresholds, threshold);
    return true;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool read_options(JSContext *ctx, JSValueConst options, struct intersection_observer *self)
{
    g_auto(js_local) root = { ctx, js_dict_get(ctx, options, "root") };
    if (JS_IsException(root.value) || !read_margin(ctx, options, self->margin))
        return false;
    struct node *node = js_to_node(ctx, root.value);
    if (!js_is_nullish(root.value) && !as_element(node) && !as_document(node)) {
        JS_ThrowTypeError(ctx, "root must be an element or a document");
        return false;
    }
    self->root = node ? (struct node_binding *)node_binding(node) : NULL;
    g_auto(js_local) given = { ctx, js_dict_get(ctx, options, "threshold") };
    if (JS_IsException(given.value) ||
        (JS_IsObject(given.value) ? !js_for_each(ctx, given.value, add_threshold, self->thresholds)
                                  : !JS_IsUndefined(given.value) && !add_threshold(ctx, given.value, self->thresholds)))
        return false;
    g_array_set_size(self->thresholds, MAX(self->thresholds->len, 1));
    g_array_sort(self->thresholds, compare_doubles);
    return true;
}

static JSValue construct(struct js_call *call)
{
    struct intersection_observer *self = observer_construct(call, offsetof(struct view, intersection_observers));
    if (!self)
        return JS_EXCEPTION;
    self->thresholds = g_array_new(false, true, sizeof(double));
    if (read_options(call->ctx, call->args[1].value, self))
        return js_return(call->ctx, self);
    js_unref(JS_GetRuntime(call->ctx), self);
    return JS_EXCEPTION;
}

static void mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark_value)
{
    observer_mark(runtime, self, mark_value);
    js_mark(runtime, ((struct intersection_observer *)self)->root, mark_value);
}

static void finalize(JSRuntime *runtime, void *data)
{
    struct intersection_observer *self = data;
    observer_finalize(runtime, self);
    js_unref(runtime, self->root);
    g_array_unref(self->thresholds);
}

static JSValue observe(struct js_call *call)
{
    struct element *target = as_element(call_node_arg(call, 0));
    struct observation *observation = observer_find(call->self, target) ? NULL : observer_watch(call->self, target);
    if (observation)
        observation->kind = -1; /* how many thresholds it has passed */
    return JS_UNDEFINED;
}

static JSValue take_records(struct js_call *call)
{
    return observer_take_entries(call->self, call->ctx);
}

static JSValue get_root(struct js_call *call)
{
    return js_wrap(call->ctx, ((struct intersection_observer *)call->self)->root);
}

static JSValue get_root_margin(struct js_call *call)
{
    const struct css_length *margin = ((struct intersection_observer *)call->self)->margin;
    GString *text = g_string_new(NULL);
    for (int side = 0; side < 4; side++)
        g_string_append_printf(text, "%s%g%s", side ? " " : "", margin[side].px + margin[side].percent,
                               margin[side].kind == CSS_LENGTH ? "px" : "%");
    return js_take_gstring(call->ctx, text);
}

static JSValue get_thresholds(struct js_call *call)
{
    const GArray *thresholds = ((struct intersection_observer *)call->self)->thresholds;
    JSValue list = JS_NewArray(call->ctx);
    for (guint i = 0; i < thresholds->len; i++)
        js_push(call->ctx, list, JS_NewNumber(call->ctx, g_array_index(thresholds, double, i)));
    return list;
}

static const struct js_member members[] = {
    { "root", get_root },
    { "rootMargin", get_root_margin },
    { "thresholds", get_thresholds, .flags = JS_CACHED },
    { "observe", .call = observe, .args = "o", .type = &element_interface },
    { "unobserve", .call = observer_unobserve, .args = "o", .type = &element_interface },
    { "disconnect", .call = observer_disconnect },
    { "takeRecords", .call = take_records },
    { 0 },
};

const struct js_interface intersection_observer_interface = {
    "IntersectionObserver", NULL, members, sizeof(struct intersection_observer), construct, "f|D", .mark = mark,
    .finalize = finalize,
};

static const struct js_member entry_members[] = {
    { "time", record_get, .magic = 0 },
    { "rootBounds", record_get, .magic = 1 },
    { "boundingClientRect", record_get, .magic = 2 },
    { "intersectionRect", record_get, .magic = 3 },
    { "isIntersecting", record_get, .magic = 4 },
    { "intersectionRatio", record_get, .magic = 5 },
    { "target", record_get, .magic = 6 },
    { 0 },
};

const struct js_interface intersection_entry_interface = RECORD_INTERFACE("IntersectionObserverEntry", entry_members);
