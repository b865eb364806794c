/* Animations in the rendering update, and the handle through which animations.js drives one. */
#include "tab/css/motion/animation.h"
#include "tab/css/inline_style.h"
#include "tab/loop/loop.h"
#include "tab/web/css/private.h"
#include "tab/web/events/event.h"

#include <math.h>

struct handle {
    struct js_object object;
    struct css_animation *animation;
    struct node_binding *target; /* may be NULL */
    JSValue listener;            /* hears "finish", "cancel", or "" for any other change */
};

static const struct js_member transition_members[] = { JS_EVENT_FIELD("propertyName", 0, "s"),
                                                       JS_EVENT_FIELD("elapsedTime", 1, "d"),
                                                       JS_EVENT_FIELD("pseudoElement", 2, "s"),
                                                       { 0 } };
static const struct js_member animation_members[] = { JS_EVENT_FIELD("animationName", 0, "s"),
                                                      JS_EVENT_FIELD("elapsedTime", 1, "d"),
                                                      JS_EVENT_FIELD("pseudoElement", 2, "s"),
                                                      { 0 } };
static const struct js_member playback_members[] = { JS_EVENT_FIELD("currentTime", 0, "v"),
                                                     JS_EVENT_FIELD("timelineTime", 1, "v"),
                                                     { 0 } };

const struct js_interface transition_event_interface = JS_EVENT_INTERFACE("TransitionEvent", transition_members);
const struct js_interface animation_event_interface = JS_EVENT_INTERFACE("AnimationEvent", animation_members);
const struct js_interface playback_event_interface = JS_EVENT_INTERFACE("AnimationPlaybackEvent", playback_members);

static JSValue js_pseudo_name(JSContext *ctx, enum css_pseudo pseudo)
{
    return js_take_text(
        ctx, g_strdup_printf("%s%.*s", pseudo ? "::" : "", STR_ARG(css_word_at(CSS_PSEUDO_NAMES, (int)pseudo - 1))));
}

static void send_to_element(struct js_scope *scope, const struct css_animation_event *what)
{
    bool is_transition = what->animation->kind == CSS_BY_TRANSITION;
    if (!js_anyone_listens(scope, what->type) && !what->element->attribute_count)
        return;
    struct js_event *event =
        js_event_new(scope, is_transition ? &transition_event_interface : &animation_event_interface, what->type,
                     EVENT_BUBBLES | EVENT_CANCELABLE);
    if (!event)
        return;
    JSContext *ctx = js_event_context(event);
    js_event_set_field(event, 0, js_from_text(ctx, what->animation->name));
    js_event_set_field(event, 1, JS_NewFloat64(ctx, round(what->elapsed * 1000) / 1e6));
    js_event_set_field(event, 2, js_pseudo_name(ctx, what->animation->pseudo));
    js_dispatch_at_node(&what->element->node, event);
}

/* Script may have let go of an animation and still be waiting for it to finish. */
static void hold_while_moving(struct handle *handle)
{
    struct js_scope *scope = handle->object.scope;
    if (scope->closed)
        return;
    struct web_css_state *state = js_scope_state(scope, &web_css_module);
    if (!state->held_animations)
        state->held_animations = g_hash_table_new(NULL, NULL);
    if (css_animation_is_moving(handle->animation) && g_hash_table_add(state->held_animations, handle))
        js_ref(handle);
    else if (!css_animation_is_moving(handle->animation) && g_hash_table_remove(state->held_animations, handle))
        js_unref(js_engine_runtime(scope->engine), handle);
}

static void send_to_handle(struct handle *handle, atom type)
{
    JSContext *ctx = js_scope_existing_context(handle->object.scope, handle->object.world);
    if (!ctx)
        return;
    g_auto(js_local) guard = { ctx, js_wrap(ctx, handle) };
    g_auto(js_local) name = { ctx, js_from_atom(ctx, type ? type : ATOM_EMPTY) };
    if (JS_IsFunction(ctx, handle->listener))
        js_invoke_void(ctx, handle->listener, JS_UNDEFINED, 1, &name.value);
    hold_while_moving(handle);
}

static void on_wake(void *data)
{
    struct window *window = data;
    ((struct web_css_state *)js_scope_state(window->global.scope, &web_css_module))->wake = NULL;
    window_request_frame(window);
}

static void arrange_wake(struct window *window, struct css_wake wake, double now_ms)
{
    struct js_scope *scope = window->global.scope;
    struct web_css_state *state = js_scope_existing_state(scope, &web_css_module);
    if (state && state->wake)
        loop_cancel(scope->loop, g_steal_pointer(&state->wake));
    double at = fmin(wake.at, js_anyone_listens(scope, ATOM_animationiteration) ? wake.next_iteration : INFINITY);
    if (at <= now_ms + CSS_FRAME_MS) {
        window_request_frame(window);
    } else if (at < INT32_MAX) {
        state = js_scope_state(scope, &web_css_module);
        state->wake = loop_post(
            scope->loop,
            &(struct task){ TASK_CONTROL, .label = "animation", .owner = scope, .run = on_wake, .data = window,
                            .due_us = window->global.time_origin_us + (int64_t)(at * 1000), .weak = isinf(wake.at) });
    }
}

void web_css_update_animations(struct window *window, double now_ms)
{
    arrange_wake(window, css_timeline_tick(window->style, now_ms), now_ms);
    for (struct css_animation_event event; window->frame && css_timeline_take_event(window->style, &event);) {
        if (event.element)
            send_to_element(window->global.scope, &event);
        else if (event.animation->binding)
            send_to_handle(event.animation->binding, event.type);
        css_animation_event_fini(&event);
    }
}

double animations_catch_up(struct window *window)
{
    struct js_scope *scope = window->global.scope;
    double now_ms = web_time_ms(scope, clock_now_us(loop_clock(scope->loop)));
    return window->style ? css_timeline_catch_up(window->style, now_ms) : now_ms;
}

static JSValue wrap_animation(JSContext *ctx, struct css_animation *animation)
{
    if (animation->binding)
        return js_wrap(ctx, animation->binding);
    css_animation_ref(animation);
    struct handle *handle = js_object_new(ctx, &animation_handle_interface);
    handle->animation = animation;
    handle->listener = JS_UNDEFINED;
    handle->target = animation->element ? (struct node_binding *)node_binding(&animation->element->node) : NULL;
    animation->binding = handle;
    hold_while_moving(handle);
    return js_return(ctx, handle);
}

static JSValue create(struct js_call *call)
{
    struct window *window = window_of(call->scope);
    if (!window->style)
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "a closed window has no animations");
    struct css_animation *animation = css_animation_new(window->style, CSS_BY_SCRIPT);
    JSValue handle = wrap_animation(call->ctx, animation);
    css_animation_unref(animation);
    return handle;
}

/* Of an element alone, or of it with its pseudo-elements and descendants. */
static JSValue list(struct js_call *call)
{
    struct node *root = call_node_arg(call, 0);
    bool is_deep = call->args[1].boolean;
    if (window_showing(root))
        window_update_style(window_showing(root));
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)css_animation_unref);
    for (struct node *node = root; node; node = is_deep ? node_following(node, root) : NULL) {
        const GPtrArray *animations = node_is_element(node) ? css_element_animations(as_element(node)) : NULL;
        for (size_t i = 0; animations && i < animations->len; i++) {
            struct css_animation *animation = animations->pdata[i];
            if ((is_deep || !animation->pseudo) && css_animation_is_relevant(animation))
                g_ptr_array_add(found, css_animation_ref(animation));
        }
    }
    JSValue handles = JS_NewArray(call->ctx);
    for (size_t i = 0; i < found->len; i++)
        js_push(call->ctx, handles, wrap_animation(call->ctx, found->pdata[i]));
    return handles;
}

static JSValue timeline_time(struct js_call *call)
{
    return JS_NewFloat64(call->ctx, animations_catch_up(window_of(call->scope)));
}

static struct css_animation *animation_of(const struct js_call *call)
{
    return ((struct handle *)call->self)->animation;
}

static JSValue after_change(struct js_call *call, bool is_done)
{
    struct handle *handle = call->self;
    if (handle->animation->kind == CSS_BY_SCRIPT)
        css_animation_attach(handle->animation, handle->target ? as_element(handle->target->node) : NULL);
    css_animation_changed(handle->animation);
    hold_while_moving(handle);
    return is_done ? JS_UNDEFINED
                   : js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "this animation has no end to go to");
}

enum command { PLAY, PAUSE, FINISH, CANCEL, SEEK, SET_START, SET_RATE, PERSIST };

static JSValue command(struct js_call *call)
{
    struct css_animation *animation = animation_of(call);
    double number = call->args[0].number;
    animations_catch_up(window_of(call->scope));
    animation->is_script_driven |= call->magic <= PAUSE;
    switch (call->magic) {
    case PLAY:
        return after_change(call, css_animation_play(animation));
    case PAUSE:
        return after_change(call, css_animation_pause(animation));
    case FINISH:
        return after_change(call, css_animation_finish(animation));
    case CANCEL:
        css_animation_cancel(animation);
        break;
    case SEEK:
        css_animation_seek(animation, number);
        break;
    case SET_START:
        css_animation_set_start(animation, number);
        break;
    case SET_RATE:
        css_animation_set_rate(animation, number);
        break;
    default:
        animation->is_persisted = true;
    }
    return after_change(call, true);
}

static JSValue set_target(struct js_call *call)
{
    struct handle *handle = call->self;
    if (!js_to_pseudo(call->args[1].text, &handle->animation->pseudo))
        return js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "%s is no pseudo-element that can be animated",
                            call->args[1].text.data);
    struct node_binding *old = handle->target;
    css_animation_changed(handle->animation);
    handle->target = js_ref(call->args[0].object);
    if (handle->target)
        css_observe_inline_styles(handle->target->node->document);
    after_change(call, true);
    js_unref(JS_GetRuntime(call->ctx), old);
    return JS_UNDEFINED;
}

/* The value lives in the parser's pool. */
static bool parse_as(JSContext *ctx, struct css_parser *parser, enum css_property_id id, struct str text,
                     union css_value *value)
{
    CSS_TOKENIZE(in, text);
    if (css_parse_item(parser, id, &in, value) && css_at_end(&in))
        return true;
    JS_ThrowTypeError(ctx, "'%.*s' is not a valid %s", STR_ARG(text), css_properties[id].name);
    return false;
}

static JSValue set_timing(struct js_call *call)
{
    const union js_arg *args = call->args;
    struct css_parser parser = { 0 };
    union css_value direction, fill, easing;
    bool is_valid = parse_as(call->ctx, &parser, CSS_PROP_ANIMATION_DIRECTION, args[5].text, &direction) &&
                    parse_as(call->ctx, &parser, CSS_PROP_ANIMATION_FILL_MODE, args[6].text, &fill) &&
                    parse_as(call->ctx, &parser, CSS_PROP_ANIMATION_TIMING_FUNCTION, args[7].text, &easing);
    if (is_valid)
        css_animation_set_timing(
            animation_of(call), &(struct css_timing){ args[0].number, args[1].number, args[2].number, args[3].number,
                                                      args[4].number, direction.keyword, fill.keyword, easing.object });
    css_pool_release(&parser.pool);
    animation_of(call)->is_script_driven = true;
    return is_valid ? after_change(call, true) : JS_EXCEPTION;
}

static JSValue clear_keyframes(struct js_call *call)
{
    if (animation_of(call)->kind != CSS_BY_SCRIPT)
        return js_throw_dom(call->ctx, DOM_NOT_SUPPORTED_ERROR,
                            "only a style sheet can change the keyframes of this animation");
    css_animation_clear_keyframes(animation_of(call));
    return after_change(call, true);
}

/* After the offset and the easing come names and values in turn. */
static JSValue add_keyframe(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_autoptr(url_auto) base = web_parse_url(call->scope, STR(""));
    struct css_block *block = css_block_new(STR_NULL, (struct css_origin){ base });
    for (int i = 2; i + 1 < call->argc; i += 2) {
        g_auto(js_text) name = js_to_text(ctx, call->argv[i]), value = js_to_text(ctx, call->argv[i + 1]);
        css_block_set(block, css_name_of(name.text), value.text, false);
    }
    struct css_parser parser = { 0 };
    union css_value easing;
    bool is_valid = parse_as(ctx, &parser, CSS_PROP_ANIMATION_TIMING_FUNCTION, call->args[1].text, &easing);
    if (is_valid)
        css_animation_add_keyframe(animation_of(call), call->args[0].number, easing.object, block);
    else
        css_block_unref(block);
    css_pool_release(&parser.pool);
    return is_valid ? JS_UNDEFINED : JS_EXCEPTION;
}

static JSValue commit_styles(struct js_call *call)
{
    struct handle *handle = call->self;
    struct element *element = handle->target ? as_element(handle->target->node) : NULL;
    if (!element)
        return JS_UNDEFINED;
    if (window_showing(&element->node))
        window_update_style(window_showing(&element->node));
    if (!element->style || handle->animation->pseudo)
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR,
                            "styles can be committed only to an element that is rendered");
    css_animation_commit(handle->animation, element, css_block_edit(css_inline_style(element)));
    css_inline_style_changed(element, element_attributes_are_watched(element));
    return JS_UNDEFINED;
}

static void put_number(JSContext *ctx, JSValueConst object, const char *name, double number)
{
    js_put(ctx, object, name, isnan(number) ? JS_NULL : JS_NewFloat64(ctx, number));
}

static JSValue get_playback(struct js_call *call)
{
    static const char *const states[] = { "idle", "running", "paused", "finished" };
    const struct css_animation *animation = animation_of(call);
    JSContext *ctx = call->ctx;
    if (css_animation_is_moving(animation))
        animations_catch_up(window_of(call->scope));
    struct css_progress now = css_animation_progress(animation);
    JSValue result = JS_NewObject(ctx);
    js_put(ctx, result, "playState", js_from_text(ctx, states[css_animation_state(animation)]));
    js_put(ctx, result, "pending", JS_NewBool(ctx, animation->is_pending));
    put_number(ctx, result, "currentTime", css_animation_time(animation));
    put_number(ctx, result, "startTime", animation->start_time);
    put_number(ctx, result, "playbackRate", animation->rate);
    put_number(ctx, result, "endTime", css_animation_end(animation));
    put_number(ctx, result, "progress", now.progress);
    put_number(ctx, result, "currentIteration", now.iteration);
    return result;
}

static JSValue get_timing(struct js_call *call)
{
    const struct css_timing *timing = &animation_of(call)->timing;
    JSContext *ctx = call->ctx;
    GString *easing = g_string_new(NULL);
    css_type_easing.write(&(struct css_writer){ easing }, &(union css_value){ .object = timing->easing });
    JSValue result = JS_NewObject(ctx);
    put_number(ctx, result, "delay", timing->delay);
    js_put(ctx, result, "direction", js_from_text(ctx, css_keyword_name(timing->direction)));
    put_number(ctx, result, "duration", timing->duration);
    js_put(ctx, result, "easing", js_take_gstring(ctx, easing));
    put_number(ctx, result, "endDelay", timing->end_delay);
    js_put(ctx, result, "fill", js_from_text(ctx, css_keyword_name(timing->fill)));
    put_number(ctx, result, "iterationStart", timing->iteration_start);
    put_number(ctx, result, "iterations", timing->iterations);
    return result;
}

static JSValue get_source(struct js_call *call)
{
    const struct handle *handle = call->self;
    JSContext *ctx = call->ctx;
    JSValue result = JS_NewObject(ctx);
    js_put(ctx, result, "isTransition", JS_NewBool(ctx, handle->animation->kind == CSS_BY_TRANSITION));
    js_put(ctx, result, "name", js_from_text(ctx, handle->animation->name));
    js_put(ctx, result, "target", js_wrap(ctx, handle->target));
    js_put(ctx, result, "pseudoElement",
           handle->animation->pseudo ? js_pseudo_name(ctx, handle->animation->pseudo) : JS_NULL);
    return result;
}

static JSValue listen(struct js_call *call)
{
    struct handle *handle = call->self;
    JS_FreeValue(call->ctx, handle->listener);
    handle->listener = JS_DupValue(call->ctx, call->args[0].value);
    return JS_UNDEFINED;
}

static void mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark_value)
{
    struct handle *handle = self;
    js_mark(runtime, handle->target, mark_value);
    JS_MarkValue(runtime, handle->listener, mark_value);
}

static void finalize(JSRuntime *runtime, void *self)
{
    struct handle *handle = self;
    handle->animation->binding = NULL;
    css_animation_unref(handle->animation);
    js_unref(runtime, handle->target);
    JS_FreeValueRT(runtime, handle->listener);
}

static const struct js_member members[] = {
    { "create", .call = create, .flags = JS_STATIC },
    { "list", .call = list, .args = "ob", .type = &node_interface, .flags = JS_STATIC },
    { "now", .call = timeline_time, .flags = JS_STATIC },
    { "playback", get_playback },
    { "timing", get_timing },
    { "source", get_source },
    { "play", .call = command, .magic = PLAY },
    { "pause", .call = command, .magic = PAUSE },
    { "finish", .call = command, .magic = FINISH },
    { "cancel", .call = command, .magic = CANCEL },
    { "persist", .call = command, .magic = PERSIST },
    { "seek", .call = command, .args = "n", .magic = SEEK },
    { "setStart", .call = command, .args = "d", .magic = SET_START },
    { "setRate", .call = command, .args = "n", .magic = SET_RATE },
    { "setTarget", .call = set_target, .args = "OS", .type = &element_interface },
    { "setTiming", .call = set_timing, .args = "nnddnsss" },
    { "clearKeyframes", .call = clear_keyframes },
    { "addKeyframe", .call = add_keyframe, .args = "ns" },
    { "commitStyles", .call = commit_styles },
    { "listen", .call = listen, .args = "f" },
    { 0 },
};

const struct js_interface animation_handle_interface = {
    "AnimationHandle", .members = members,   .size = sizeof(struct handle),
    .mark = mark,      .finalize = finalize, .flags = JS_HIDDEN
};

static JSValue get_timeline(struct js_call *call)
{
    return js_get_export(call->ctx, ANIMATIONS_SCRIPT, "timeline");
}

const struct js_member animated_element_members[] = { { "animate", .script = ANIMATIONS_SCRIPT },
                                                      { "getAnimations", .script = ANIMATIONS_SCRIPT },
                                                      { 0 } };
const struct js_member animated_tree_members[] = { { "getAnimations", .script = ANIMATIONS_SCRIPT }, { 0 } };
const struct js_member animated_document_members[] = { { "timeline", get_timeline }, { 0 } };
