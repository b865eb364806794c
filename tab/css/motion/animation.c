/* The timing model, and playback: https://drafts.csswg.org/web-animations/#timing-model */
#include "tab/css/motion/private.h"

#include <math.h>

static void clear_keyframe(void *data)
{
    struct css_keyframe *keyframe = data;
    css_unref(keyframe->easing);
    css_block_unref(keyframe->block);
    css_style_unref(keyframe->style);
}

struct css_animation *css_animation_new(struct css_engine *engine, enum css_animation_kind kind)
{
    struct css_animation *animation = g_new(struct css_animation, 1);
    *animation = (struct css_animation){
        1,
        kind,
        css_timeline_ref(engine),
        .timing = { .iterations = 1, .direction = CSS_NORMAL, .fill = CSS_NONE },
        .start_time = NAN,
        .hold_time = NAN,
        .rate = 1,
        .keyframes = g_array_new(false, false, sizeof(struct css_keyframe)),
    };
    animation->order = ++animation->timeline->last_order;
    g_array_set_clear_func(animation->keyframes, clear_keyframe);
    return animation;
}

struct css_animation *css_animation_ref(struct css_animation *animation)
{
    animation->refs++;
    return animation;
}

void css_animation_unref(struct css_animation *animation)
{
    if (--animation->refs)
        return;
    g_array_unref(animation->keyframes);
    css_unref(animation->timing.easing);
    css_unref(animation->first_easing);
    css_style_unref(animation->resolved_for);
    css_style_unref(animation->reversing_start);
    if (animation->rule)
        css_rule_unref(animation->rule);
    css_timeline_unref(animation->timeline);
    g_free(animation->name);
    g_free(animation);
}

void css_animation_clear_keyframes(struct css_animation *animation)
{
    g_array_set_size(animation->keyframes, 0);
    animation->has_variables = false;
    css_style_unref(g_steal_pointer(&animation->resolved_for));
}

void css_animation_add_keyframe(struct css_animation *animation, double offset, const struct css_easing *easing,
                                struct css_block *block)
{
    struct css_keyframe keyframe = { offset, css_ref(easing), block };
    g_array_append_val(animation->keyframes, keyframe);
    for (size_t i = 0; i < css_block_parse(block)->count; i++)
        animation->has_variables |= block->items[i].property == CSS_PROP_CUSTOM;
}

double css_active_duration(const struct css_timing *timing)
{
    return timing->duration && timing->iterations ? timing->duration * timing->iterations : 0;
}

double css_animation_end(const struct css_animation *animation)
{
    return fmax(animation->timing.delay + css_active_duration(&animation->timing) + animation->timing.end_delay, 0);
}

static double unclamped_time(const struct css_animation *animation)
{
    return isnan(animation->hold_time) ? (animation->timeline->now - animation->start_time) * animation->rate
                                       : animation->hold_time;
}

/* A running animation stops at its end. Only a seek puts it beyond, and that sets a hold time. */
double css_animation_time(const struct css_animation *animation)
{
    double time = unclamped_time(animation);
    if (!isnan(animation->hold_time) || isnan(time))
        return time;
    return animation->rate > 0 ? fmin(time, css_animation_end(animation)) : fmax(time, 0);
}

static bool is_at_limit(const struct css_animation *animation, double time)
{
    return animation->rate > 0 ? time >= css_animation_end(animation) : animation->rate < 0 && time <= 0;
}

enum css_play_state css_animation_state(const struct css_animation *animation)
{
    double time = css_animation_time(animation);
    if (isnan(time))
        return CSS_PLAY_IDLE;
    return animation->is_paused ? CSS_PLAY_PAUSED : is_at_limit(animation, time) ? CSS_PLAY_FINISHED : CSS_PLAY_RUNNING;
}

static enum css_phase phase_at(const struct css_animation *animation, double time)
{
    const struct css_timing *timing = &animation->timing;
    double end = css_animation_end(animation);
    double first = fmax(fmin(timing->delay, end), 0),
           last = fmax(fmin(timing->delay + css_active_duration(timing), end), 0);
    if (isnan(time))
        return CSS_PHASE_IDLE;
    if (time < first || (animation->rate < 0 && time == first))
        return CSS_PHASE_BEFORE;
    return time > last || (animation->rate >= 0 && time == last) ? CSS_PHASE_AFTER : CSS_PHASE_ACTIVE;
}

struct css_progress css_animation_progress(const struct css_animation *animation)
{
    const struct css_timing *timing = &animation->timing;
    double time = css_animation_time(animation), active_duration = css_active_duration(timing);
    struct css_progress result = { phase_at(animation, time), NAN, NAN, NAN };
    bool is_before = result.phase == CSS_PHASE_BEFORE;
    if (result.phase == CSS_PHASE_IDLE || (result.phase != CSS_PHASE_ACTIVE && timing->fill != CSS_BOTH &&
                                           timing->fill != (is_before ? CSS_BACKWARDS : CSS_FORWARDS)))
        return result;
    result.active_time = CLAMP(time - timing->delay, 0, active_duration);
    double overall = timing->iteration_start + (timing->duration ? result.active_time / timing->duration
                                                : is_before      ? 0
                                                                 : timing->iterations);
    double simple = fmod(isinf(overall) ? timing->iteration_start : overall, 1);
    bool is_at_end = simple == 0 && !is_before && result.active_time == active_duration && timing->iterations;
    result.iteration = floor(overall) - is_at_end;
    bool alternates = timing->direction == CSS_ALTERNATE || timing->direction == CSS_ALTERNATE_REVERSE;
    bool is_reversed = (timing->direction == CSS_REVERSE || timing->direction == CSS_ALTERNATE_REVERSE) !=
                       (alternates && fmod(result.iteration, 2) == 1);
    simple += is_at_end;
    result.progress = css_easing_apply(timing->easing, is_reversed ? 1 - simple : simple,
                                       result.phase == (is_reversed ? CSS_PHASE_AFTER : CSS_PHASE_BEFORE));
    return result;
}

bool css_animation_is_relevant(const struct css_animation *animation)
{
    struct css_progress now = css_animation_progress(animation);
    return !isnan(now.progress) || now.phase == (animation->rate < 0 ? CSS_PHASE_AFTER : CSS_PHASE_BEFORE);
}

void css_animation_seek(struct css_animation *animation, double time)
{
    bool is_running = !isnan(animation->start_time) && animation->rate;
    animation->is_paused |= isnan(css_animation_time(animation));
    animation->hold_time = is_running && !is_at_limit(animation, time) ? NAN : time;
    if (is_running)
        animation->start_time = animation->timeline->now - time / animation->rate;
    css_animation_changed(animation);
}

/* After a change of rate or of timing, a finished animation may have somewhere to go again. */
static void resume_from(struct css_animation *animation, double time)
{
    if (isnan(time))
        css_animation_changed(animation);
    else
        css_animation_seek(animation, time);
}

void css_animation_set_rate(struct css_animation *animation, double rate)
{
    double time = css_animation_time(animation);
    animation->rate = rate;
    resume_from(animation, time);
}

void css_animation_set_timing(struct css_animation *animation, const struct css_timing *timing)
{
    const struct css_timing *old = &animation->timing;
    if (old->delay == timing->delay && old->end_delay == timing->end_delay && old->duration == timing->duration &&
        old->iterations == timing->iterations && old->iteration_start == timing->iteration_start &&
        old->direction == timing->direction && old->fill == timing->fill && old->easing == timing->easing)
        return;
    double time = unclamped_time(animation);
    css_ref(timing->easing);
    css_unref(old->easing);
    animation->timing = *timing;
    resume_from(animation, time);
}

void css_animation_set_start(struct css_animation *animation, double start_time)
{
    double time = css_animation_time(animation);
    animation->hold_time = isnan(start_time) || !animation->rate ? time : NAN;
    animation->start_time = start_time;
    animation->is_paused = isnan(start_time) && !isnan(time);
    animation->is_pending = false;
    css_animation_changed(animation);
}

/* It stands still at `time` until the next frame. */
static bool hold_at(struct css_animation *animation, double time, bool is_paused)
{
    if (isinf(time))
        return false;
    animation->hold_time = time;
    animation->start_time = NAN;
    animation->is_paused = is_paused;
    animation->is_pending = true;
    css_animation_changed(animation);
    return true;
}

static double first_time(const struct css_animation *animation)
{
    return animation->rate < 0 ? css_animation_end(animation) : 0;
}

bool css_animation_play(struct css_animation *animation)
{
    double time = css_animation_time(animation);
    bool rewinds = isnan(time) || is_at_limit(animation, time) || time < 0 || time > css_animation_end(animation);
    return (!rewinds && !animation->is_paused) || hold_at(animation, rewinds ? first_time(animation) : time, false);
}

bool css_animation_pause(struct css_animation *animation)
{
    double time = css_animation_time(animation);
    return animation->is_paused || hold_at(animation, isnan(time) ? first_time(animation) : time, true);
}

bool css_animation_finish(struct css_animation *animation)
{
    double limit = animation->rate > 0 ? css_animation_end(animation) : 0;
    if (!animation->rate || isinf(limit))
        return false;
    animation->hold_time = limit;
    animation->start_time = animation->timeline->now - limit / animation->rate;
    animation->is_paused = animation->is_pending = false;
    css_animation_changed(animation);
    return true;
}

void css_animation_cancel(struct css_animation *animation)
{
    double time = css_animation_time(animation);
    if (isnan(time))
        return;
    bool was_under_way = animation->reported_phase == CSS_PHASE_BEFORE || animation->reported_phase == CSS_PHASE_ACTIVE;
    if (was_under_way && animation->kind != CSS_BY_SCRIPT)
        css_queue_animation_event(animation, "cancel",
                                  CLAMP(time - animation->timing.delay, 0, css_active_duration(&animation->timing)));
    animation->reported_phase = CSS_PHASE_IDLE;
    animation->reported_state = CSS_PLAY_RUNNING; /* so that `cancel` fires even if no frame has seen it play */
    animation->start_time = animation->hold_time = NAN;
    animation->is_paused = animation->is_pending = false;
    css_animation_changed(animation);
}

const GPtrArray *css_element_animations(const struct element *element)
{
    return element->css && element->css->animated ? element->css->animated->animations : NULL;
}

static bool is_below(const struct css_animation *a, const struct css_animation *b)
{
    return a->kind != b->kind ? a->kind < b->kind : a->order < b->order;
}

static void add_to(struct element *element, struct css_animation *animation)
{
    struct css_element *css = css_element_ensure(element);
    if (!css->animated) {
        css->animated = g_new0(struct css_animated, 1);
        css->animated->animations = g_ptr_array_new_with_free_func((GDestroyNotify)css_animation_unref);
    }
    GPtrArray *animations = css->animated->animations;
    unsigned index = animations->len;
    while (index && is_below(animation, animations->pdata[index - 1]))
        index--;
    g_ptr_array_insert(animations, (int)index, css_animation_ref(animation));
}

void css_animation_attach(struct css_animation *animation, struct element *element)
{
    struct element *old = animation->element;
    if (old == element)
        return;
    if (element)
        add_to(element, animation);
    animation->element = element;
    if (old)
        g_ptr_array_remove(old->css->animated->animations, animation);
}

void css_animated_free(struct element *element)
{
    struct css_animated *animated = g_steal_pointer(&element->css->animated);
    if (!animated)
        return;
    for (size_t i = 0; i < animated->animations->len; i++)
        ((struct css_animation *)animated->animations->pdata[i])->element = NULL;
    g_ptr_array_unref(animated->animations);
    css_style_unref(animated->base);
    g_free(animated);
}
