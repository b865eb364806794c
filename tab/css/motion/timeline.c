/* Moves a document's animations on, and works out their events. */
#include "tab/css/motion/private.h"

#include <math.h>

static struct css_timeline *ensure_timeline(struct css_engine *engine)
{
    if (!engine->timeline)
        engine->timeline = g_memdup2(&(struct css_timeline){ 1, engine }, sizeof(struct css_timeline));
    return engine->timeline;
}

struct css_timeline *css_timeline_ref(struct css_engine *engine)
{
    ensure_timeline(engine)->refs++;
    return engine->timeline;
}

void css_timeline_unref(struct css_timeline *timeline)
{
    if (!--timeline->refs)
        g_free(timeline);
}

static void come_to_rest(struct css_animation *animation)
{
    g_queue_unlink(&animation->timeline->moving, &animation->link);
    animation->link.data = NULL;
    css_animation_unref(animation);
}

void css_timeline_close(struct css_engine *engine)
{
    struct css_timeline *timeline = engine->timeline;
    if (!timeline)
        return;
    timeline->engine = NULL;
    for (struct css_animation_event event; css_timeline_take_event(engine, &event);)
        css_animation_event_fini(&event);
    while (timeline->moving.head)
        come_to_rest(timeline->moving.head->data);
    css_timeline_unref(g_steal_pointer(&engine->timeline));
}

static void restyle(const struct css_animation *animation)
{
    struct element *element = animation->element;
    struct css_engine *engine = element && element->style ? element->node.document->style : NULL;
    if (engine && engine->being_styled != element)
        css_invalidate(engine, element, CSS_EFFECT_SELF);
}

void css_animation_changed(struct css_animation *animation)
{
    struct css_engine *engine = animation->timeline->engine;
    if (!engine)
        return;
    if (!animation->link.data) {
        animation->link.data = css_animation_ref(animation);
        g_queue_push_tail_link(&animation->timeline->moving, &animation->link);
    }
    restyle(animation);
    if (engine->hooks->needs_update)
        engine->hooks->needs_update(engine->data);
}

static void queue(struct css_animation *animation, struct element *element, atom type, double elapsed)
{
    struct css_animation_event event = { css_animation_ref(animation),
                                         (struct element *)node_ref((struct node *)element), type, elapsed };
    g_queue_push_tail(&animation->timeline->events, g_memdup2(&event, sizeof event));
}

void css_queue_animation_event(struct css_animation *animation, const char *type, double elapsed)
{
    if (!animation->timeline->engine || !animation->element || !node_is_connected(&animation->element->node))
        return;
    g_autofree char *name = g_strconcat(animation->kind == CSS_BY_TRANSITION ? "transition" : "animation", type, NULL);
    queue(animation, animation->element, atom_from(name), elapsed);
}

bool css_timeline_take_event(struct css_engine *engine, struct css_animation_event *event)
{
    g_autofree struct css_animation_event *first =
        engine->timeline ? g_queue_pop_head(&engine->timeline->events) : NULL;
    if (first)
        *event = *first;
    return first;
}

void css_animation_event_fini(struct css_animation_event *event)
{
    css_animation_unref(event->animation);
    node_unref((struct node *)event->element);
}

/* https://drafts.csswg.org/css-animations-2/#event-dispatch and its twin for transitions */
static void report_phase(struct css_animation *animation, struct css_progress now)
{
    const struct css_timing *timing = &animation->timing;
    enum css_phase before = animation->reported_phase;
    double length = css_active_duration(timing), first = CLAMP(-timing->delay, 0, length),
           last = CLAMP(css_animation_end(animation) - timing->delay, 0, length);
    if (now.phase == CSS_PHASE_IDLE)
        return;
    if (before == CSS_PHASE_IDLE && animation->kind == CSS_BY_TRANSITION)
        css_queue_animation_event(animation, "run", first);
    before = MAX(before, CSS_PHASE_BEFORE);
    bool goes_forwards = now.phase > before;
    if (before != now.phase && before != CSS_PHASE_ACTIVE)
        css_queue_animation_event(animation, "start", goes_forwards ? first : last);
    if (before != now.phase && now.phase != CSS_PHASE_ACTIVE)
        css_queue_animation_event(animation, "end", goes_forwards ? last : first);
    if (before == CSS_PHASE_ACTIVE && now.phase == CSS_PHASE_ACTIVE && now.iteration != animation->reported_iteration)
        css_queue_animation_event(animation, "iteration",
                                  (now.iteration + (now.iteration < animation->reported_iteration)) * timing->duration);
}

static bool covers(const struct css_animation *top, const struct css_animation *below)
{
    for (size_t i = 0; i < G_N_ELEMENTS(top->properties.words); i++) {
        if (below->properties.words[i] & ~top->properties.words[i])
            return false;
    }
    return top->pseudo == below->pseudo && !below->has_variables;
}

/* https://drafts.csswg.org/web-animations/#replacing-animations: those that fill would otherwise pile up. */
static void remove_replaced(const struct css_animation *top)
{
    const GPtrArray *animations = css_element_animations(top->element);
    for (size_t i = animations->len; i-- > 0;) {
        struct css_animation *below = animations->pdata[i];
        if (below->kind == CSS_BY_SCRIPT && below->order < top->order && !below->is_persisted &&
            css_animation_state(below) == CSS_PLAY_FINISHED && covers(top, below))
            css_animation_attach(below, NULL);
    }
}

/* A style that still names an animation must not start it again, so that one stays attached. */
static void settle(struct css_animation *animation, enum css_play_state state)
{
    if (animation->element && animation->kind != CSS_BY_KEYFRAMES && state != CSS_PLAY_PAUSED) {
        if (!css_animation_is_relevant(animation))
            css_animation_attach(animation, NULL);
        else if (animation->kind == CSS_BY_SCRIPT && state == CSS_PLAY_FINISHED)
            remove_replaced(animation);
    }
    if (animation->binding)
        queue(animation, NULL, ATOM_NULL, 0);
    come_to_rest(animation);
}

static void plan_wake(const struct css_animation *animation, struct css_progress now, struct css_wake *wake)
{
    const struct css_timing *timing = &animation->timing;
    double time = css_animation_time(animation), frame_time = animation->timeline->now, at = frame_time;
    if (animation->rate > 0 && now.phase == CSS_PHASE_BEFORE) {
        at += (timing->delay - time) / animation->rate;
    } else if (animation->rate > 0 && isinf(css_animation_end(animation))) {
        at = INFINITY;
        if (animation->kind == CSS_BY_KEYFRAMES)
            wake->next_iteration =
                fmin(wake->next_iteration,
                     frame_time + ((now.iteration + 1) * timing->duration - now.active_time) / animation->rate);
    }
    wake->at = fmin(wake->at, at);
}

static void start_pending(struct css_animation *animation)
{
    animation->is_pending = false;
    if (!animation->is_paused) {
        animation->start_time =
            animation->timeline->now - (animation->rate ? animation->hold_time / animation->rate : 0);
        animation->hold_time = animation->rate ? NAN : animation->hold_time;
    }
    if (animation->binding)
        queue(animation, NULL, ATOM_NULL, 0);
}

static void tick(struct css_animation *animation, struct css_wake *wake)
{
    if (animation->is_pending)
        start_pending(animation);
    struct css_progress now = css_animation_progress(animation);
    enum css_play_state state = css_animation_state(animation);
    if (now.phase == CSS_PHASE_ACTIVE || now.phase != animation->reported_phase)
        restyle(animation);
    if (animation->kind != CSS_BY_SCRIPT)
        report_phase(animation, now);
    if (animation->binding && state != animation->reported_state &&
        (state == CSS_PLAY_FINISHED || state == CSS_PLAY_IDLE))
        queue(animation, NULL, state == CSS_PLAY_IDLE ? ATOM_cancel : atom_from("finish"), 0);
    animation->reported_phase = now.phase;
    animation->reported_iteration = now.iteration;
    animation->reported_state = state;
    if (state == CSS_PLAY_RUNNING && animation->rate)
        plan_wake(animation, now, wake);
    else
        settle(animation, state);
}

bool css_timeline_is_moving(const struct css_engine *engine)
{
    return engine->timeline && engine->timeline->moving.head;
}

/* The caller updates styles next, so the work that follows must not ask for another frame. */
static void move_to(struct css_engine *engine, double now)
{
    engine->timeline->now = fmax(engine->timeline->now, now);
    engine->has_work |= css_timeline_is_moving(engine);
}

struct css_wake css_timeline_tick(struct css_engine *engine, double now)
{
    struct css_wake wake = { INFINITY, INFINITY };
    if (!engine->timeline)
        return wake;
    move_to(engine, now);
    for (GList *link = engine->timeline->moving.head, *next; link; link = next) {
        next = link->next;
        tick(link->data, &wake);
    }
    return wake;
}

double css_timeline_catch_up(struct css_engine *engine, double now)
{
    if (now - ensure_timeline(engine)->now < CSS_FRAME_MS)
        return engine->timeline->now;
    move_to(engine, now);
    for (GList *link = engine->timeline->moving.head; link; link = link->next)
        restyle(link->data);
    return now;
}
