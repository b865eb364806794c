/* https://html.spec.whatwg.org/multipage/images.html#updating-the-image-data */
#include "tab/web/events/event.h"
#include "tab/web/view/image_cache.h"
#include "tab/web/view/image_source.h"

constexpr int LAZY_DISTANCE = 1250; /* Chromium's, on a fast connection */

enum stage {
    IDLE,
    DUE,      /* its source is about to be chosen */
    DEFERRED, /* lazy, and far from the viewport */
    LOADING,
    ENDING, /* its event is about to fire */
};

struct image_element {
    struct image_waiter waiter;
    struct view *view;
    struct element *element;
    enum stage stage;
    GList link; /* in its stage's queue */
    bool is_broken, is_responsive, may_defer;
    struct image_resource *current, *pending; /* the old picture stays until the new one has come */
    double density, pending_density;
    GArray *decodes; /* of struct js_promise */
};

struct image_elements {
    GHashTable *by_element;
    GQueue queues[ENDING + 1];
    bool is_choice_due, is_ending_due;
};

static struct image_element *find(const struct element *element)
{
    struct view *view = view_of(element->node.document->window);
    return view && view->image_elements ? g_hash_table_lookup(view->image_elements->by_element, element) : NULL;
}

static bool is_busy(enum stage stage)
{
    return stage != IDLE && stage != DEFERRED;
}

/* A busy element stays alive, and holds back the window's load event. Leaving that stage may free `state`. */
static void set_stage(struct image_element *state, enum stage stage)
{
    GQueue *queues = state->view->image_elements->queues;
    bool was_busy = is_busy(state->stage);
    g_queue_unlink(&queues[state->stage], &state->link);
    g_queue_push_tail_link(&queues[stage], &state->link);
    state->stage = stage;
    if (is_busy(stage) && !was_busy) {
        node_ref(&state->element->node);
        window_delay_load(state->view->window);
    } else if (was_busy && !is_busy(stage)) {
        if (state->view->window->frame)
            window_undelay_load(state->view->window);
        node_unref(&state->element->node);
    }
}

static void drop_pending(struct image_element *state)
{
    if (state->pending)
        image_resource_stop_waiting(state->pending, &state->waiter);
    image_resource_release(g_steal_pointer(&state->pending));
}

static void settle_decodes(struct image_element *state, bool succeeded)
{
    g_autoptr(GArray) decodes = g_steal_pointer(&state->decodes);
    for (guint i = 0; decodes && i < decodes->len; i++) {
        struct js_promise *promise = &g_array_index(decodes, struct js_promise, i);
        if (!state->view->window->frame)
            js_promise_fini(view_runtime(state->view), promise);
        else if (succeeded)
            js_promise_resolve(promise, JS_UNDEFINED);
        else
            js_promise_reject(
                promise, js_new_dom_exception(promise->ctx, "EncodingError", "The source image cannot be decoded."));
    }
}

static void state_free(struct image_element *state)
{
    struct image_elements *all = state->view->image_elements;
    g_hash_table_remove(all->by_element, state->element);
    drop_pending(state);
    image_resource_release(state->current);
    settle_decodes(state, false);
    set_stage(state, IDLE);
    g_queue_unlink(&all->queues[IDLE], &state->link);
    g_free(state);
}

void image_elements_fini(struct view *view)
{
    if (!view->image_elements)
        return;
    for (int stage = IDLE; stage <= ENDING; stage++) {
        while (view->image_elements->queues[stage].head)
            state_free(view->image_elements->queues[stage].head->data);
    }
    g_hash_table_unref(view->image_elements->by_element);
    g_clear_pointer(&view->image_elements, g_free);
}

/* Takes the resource, which may be NULL. */
static void show(struct image_element *state, struct image_resource *resource, double density)
{
    image_resource_release(state->current);
    state->current = resource;
    state->density = density;
    state->is_broken = !resource || !resource->image;
    if (node_is_connected(&state->element->node)) {
        layout_tree_content_changed(state->view->window->layout, state->element);
        window_request_frame(state->view->window);
    }
}

static void end(struct image_element *state)
{
    g_autoptr(node_t) node = node_ref(&state->element->node);
    bool is_broken = state->is_broken;
    settle_decodes(state, !is_broken);
    set_stage(state, IDLE);
    if (!node_is_html(node, ATOM_video))
        js_fire_at_node(node, is_broken ? ATOM_error : ATOM_load, 0);
}

static void end_one(void *view)
{
    GList *first = ((struct view *)view)->image_elements->queues[ENDING].head;
    if (first)
        end(first->data);
}

static void end_in_task(struct image_element *state)
{
    set_stage(state, ENDING);
    view_post(state->view, "image", end_one, state->view);
}

static void on_done(struct image_waiter *waiter)
{
    struct image_element *state = (struct image_element *)waiter;
    show(state, g_steal_pointer(&state->pending), state->pending_density);
    end(state);
}

static struct image_source source_of(const struct image_element *state)
{
    return image_source_of(state->element, css_engine_media(state->view->window->style));
}

static struct url *url_of(const struct image_element *state, struct image_source source)
{
    return str_trim(source.url).length ? web_parse_url(state->view->window->global.scope, source.url) : NULL;
}

static struct fetch_request request_for(const struct element *element, const struct url *url)
{
    struct fetch_request request = { url, .referrer_policy =
                                              referrer_policy_parse(element_attr(element, ATOM_referrerpolicy)) };
    fetch_request_set_crossorigin(&request, element_attr(element, ATOM_crossorigin));
    return request;
}

static bool is_lazy(const struct image_element *state, const struct url *url)
{
    return state->may_defer && url->kind != URL_DATA && element_is_html(state->element, ATOM_img) &&
           str_is_nocase(element_attr(state->element, ATOM_loading), "lazy");
}

static void load(struct image_element *state)
{
    struct image_source source = source_of(state);
    g_autoptr(url_auto) url = url_of(state, source);
    struct image_resource *ready = url ? image_cache_get_ready(state->view, request_for(state->element, url)) : NULL;
    state->is_responsive = source.is_responsive;
    if (url && !ready && is_lazy(state, url)) {
        window_request_frame(state->view->window);
        set_stage(state, DEFERRED);
        return;
    }
    struct image_resource *resource =
        url && !ready ? image_cache_get(state->view, request_for(state->element, url)) : ready;
    drop_pending(state);
    if (resource && !resource->is_done) {
        state->pending = resource;
        state->pending_density = source.density;
        image_resource_wait(resource, &state->waiter);
        set_stage(state, LOADING);
        return;
    }
    show(state, resource, source.density);
    if (source.url.data) {
        end_in_task(state);
    } else {
        settle_decodes(state, false);
        set_stage(state, IDLE);
    }
}

static void load_all_due(void *data)
{
    struct image_elements *all = ((struct view *)data)->image_elements;
    all->is_choice_due = false;
    while (all->queues[DUE].head)
        load(all->queues[DUE].head->data);
}

static void load_in_microtask(JSContext *ctx, void *unused)
{
    struct view *view = view_of(window_of(js_scope_of(ctx)));
    if (view)
        load_all_due(view);
}

/* Script may set more attributes first. The parser needs no realm made for a microtask, so it gets a task. */
static void load_soon(struct image_element *state)
{
    struct js_scope *scope = state->view->window->global.scope;
    struct image_elements *all = state->view->image_elements;
    if (state->pending)
        image_resource_stop_waiting(state->pending, &state->waiter);
    set_stage(state, DUE);
    if (all->is_choice_due)
        return;
    all->is_choice_due = true;
    if (js_stack_is_empty(scope->engine))
        view_post(state->view, "image", load_all_due, state->view);
    else
        js_queue_native_microtask(js_scope_context(scope, JS_MAIN_WORLD), load_in_microtask, NULL);
}

static struct image_element *state_new(struct view *view, struct element *element)
{
    if (!view->image_elements) {
        view->image_elements = g_new0(struct image_elements, 1);
        view->image_elements->by_element = g_hash_table_new(NULL, NULL);
    }
    struct image_element *state = g_new(struct image_element, 1);
    *state = (struct image_element){ { .on_done = on_done }, view, element, .link.data = state };
    node_ensure_rare(&element->node); /* so that we hear when it is freed */
    g_hash_table_insert(view->image_elements->by_element, element, state);
    g_queue_push_tail_link(&view->image_elements->queues[IDLE], &state->link);
    return state;
}

static void update(struct view *view, struct element *element)
{
    if (!view->window->frame)
        return;
    struct image_element *state = find(element);
    state = state ? state : state_new(view, element);
    state->may_defer = true;
    settle_decodes(state, false);
    /* An image that the document already has shows at once. */
    struct image_source source = source_of(state);
    g_autoptr(url_auto) url =
        source.is_responsive || js_stack_is_empty(view->window->global.scope->engine) ? NULL : url_of(state, source);
    struct image_resource *ready = url ? image_cache_get_ready(view, request_for(element, url)) : NULL;
    if (ready) {
        drop_pending(state);
        show(state, ready, 1);
        end_in_task(state);
    } else {
        load_soon(state);
    }
}

static void stop_deferring(struct image_element *state)
{
    state->may_defer = false;
    load_soon(state);
}

void image_elements_load_near_viewport(struct view *view)
{
    GList *link = view->image_elements ? view->image_elements->queues[DEFERRED].head : NULL;
    struct box *viewport = link ? current_viewport(view->window) : NULL;
    for (GList *next; link; link = next) {
        next = link->next;
        struct image_element *state = link->data;
        struct rect rect;
        if (element_bounding_rect(state->element, &rect) &&
            rects_touch(rect, rect_grown(box_padding_rect(viewport), LAZY_DISTANCE)))
            stop_deferring(state);
    }
}

void image_elements_choose_again(struct view *view)
{
    GList *link = view->image_elements ? view->image_elements->queues[IDLE].head : NULL;
    for (GList *next; link; link = next) {
        next = link->next;
        struct image_element *state = link->data;
        if (!state->is_responsive || !state->current)
            continue;
        struct image_source source = source_of(state);
        g_autoptr(url_auto) url = url_of(state, source);
        if (!url || !str_equal(url->href, state->current->url->href))
            load_soon(state);
        else if (source.density != state->density)
            show(state, g_steal_pointer(&state->current), source.density);
    }
}

static void update_picture(struct view *view, const struct node *picture)
{
    for (struct node *child = node_is_html(picture, ATOM_picture) ? picture->first_child : NULL; child;
         child = child->next) {
        if (node_is_html(child, ATOM_img))
            update(view, as_element(child));
    }
}

static void on_attribute_changed(void *view, const struct attribute_change *change)
{
    struct element *element = change->element;
    struct image_element *state = change->name == ATOM_loading ? find(element) : NULL;
    if (image_attribute_matters(element, change->name))
        update(view, element);
    else if (element_is_html(element, ATOM_source))
        update_picture(view, element->node.parent);
    else if (state && state->stage == DEFERRED && !str_is_nocase(change->value, "lazy"))
        stop_deferring(state);
}

static void on_moved(void *view, struct node *node, struct node *parent)
{
    if (node_is_html(node, ATOM_source))
        update_picture(view, parent);
    else if (node_is_html(node, ATOM_img) && node_is_html(parent, ATOM_picture))
        update(view, as_element(node));
}

static void on_inserted(void *view, struct node *node)
{
    on_moved(view, node, node->parent);
}

static void on_freed(void *data, struct node *node)
{
    struct view *view = data;
    struct image_element *state =
        view->image_elements ? g_hash_table_lookup(view->image_elements->by_element, node) : NULL;
    if (state)
        state_free(state);
}

static void on_adopted(void *data, struct node *node, struct document *old_document)
{
    struct view *view = data;
    struct element *element = as_element(node);
    if (node->document != view->window->document) {
        on_freed(view, node);
        return;
    }
    for (uint32_t i = 0; element && i < element->attribute_count; i++) {
        if (image_attribute_matters(element, element->attributes[i].name)) {
            update(view, element);
            return;
        }
    }
}

const struct dom_observer image_element_observer = {
    .inserted = on_inserted,
    .removed = on_moved,
    .attribute_changed = on_attribute_changed,
    .adopted = on_adopted,
    .freed = on_freed,
};

struct image *image_of_element(struct element *element, double *density)
{
    struct image_element *state = find(element);
    if (!state || state->is_broken || !state->current)
        return NULL;
    *density = state->density;
    return state->current->image;
}

bool image_element_is_broken(struct element *element)
{
    struct image_element *state = find(element);
    if (!element_is_html(element, ATOM_img) && !element_is_html(element, ATOM_input))
        return false;
    return state ? state->is_broken : element->name == ATOM_img && element_attr(element, ATOM_alt).length;
}

static double natural_length(struct element *element, atom dimension)
{
    double density;
    struct image *image = image_of_element(element, &density);
    if (!image)
        return 0;
    struct point size = image_concrete_size(image_size(image), (struct point){ -1, -1 }, (struct point){ 300, 150 });
    return (dimension == ATOM_width ? size.x : size.y) / density;
}

static JSValue get_natural(struct js_call *call)
{
    return JS_NewInt32(call->ctx, (int32_t)MIN(natural_length(call_element(call), call->magic), INT32_MAX));
}

static JSValue get_dimension(struct js_call *call)
{
    struct box *box = current_box(call_node(call));
    const char *given = element_attr(call_element(call), call->magic).data;
    if (box)
        return js_from_pixels(call->ctx,
                              call->magic == ATOM_width ? box_content_rect(box).width : box_content_rect(box).height);
    return given && g_ascii_isdigit(*given) ? js_from_pixels(call->ctx, (double)g_ascii_strtoll(given, NULL, 10))
                                            : get_natural(call);
}

static JSValue set_dimension(struct js_call *call)
{
    char digits[16];
    g_snprintf(digits, sizeof digits, "%u", call->args[0].u32 <= INT32_MAX ? call->args[0].u32 : 0);
    element_set_attr(call_element(call), call->magic, str_from(digits));
    return JS_UNDEFINED;
}

static JSValue get_position(struct js_call *call)
{
    struct box *box = current_box(call_node(call));
    struct point position = box ? box_layout_position(box) : (struct point){ 0, 0 };
    return js_from_pixels(call->ctx, call->magic == ATOM_x ? position.x : position.y);
}

static JSValue get_complete(struct js_call *call)
{
    struct image_element *state = find(call_element(call));
    return JS_NewBool(call->ctx,
                      !state || state->stage == IDLE || state->stage == ENDING || !source_of(state).url.length);
}

static JSValue get_current_src(struct js_call *call)
{
    struct image_element *state = find(call_element(call));
    struct image_resource *resource = !state ? NULL : state->current ? state->current : state->pending;
    return js_from_str(call->ctx, resource ? resource->url->href : STR(""));
}

static JSValue decode(struct js_call *call)
{
    struct image_element *state = find(call_element(call));
    if (!state)
        return JS_Throw(call->ctx, js_new_dom_exception(call->ctx, "EncodingError", "The image has no source."));
    struct js_promise promise;
    JSValue result = js_promise_init(&promise, call->ctx);
    if (!state->decodes)
        state->decodes = g_array_new(false, false, sizeof promise);
    g_array_append_val(state->decodes, promise);
    if (state->stage == IDLE)
        settle_decodes(state, !state->is_broken);
    return result;
}

const struct js_member image_element_members[] = {
    { "width", get_dimension, set_dimension, .args = "I", .magic = ATOM_width },
    { "height", get_dimension, set_dimension, .args = "I", .magic = ATOM_height },
    { "naturalWidth", get_natural, .magic = ATOM_width },
    { "naturalHeight", get_natural, .magic = ATOM_height },
    { "x", get_position, .magic = ATOM_x },
    { "y", get_position, .magic = ATOM_y },
    { "complete", get_complete },
    { "currentSrc", get_current_src },
    { "decode", .call = decode, .flags = JS_PROMISED },
    { 0 },
};
