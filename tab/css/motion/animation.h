/* tab/css/motion/animation.h: transitions, @keyframes and script's animations, in one model
 * (https://drafts.csswg.org/web-animations/). Use it under the page lock. Times are in milliseconds, and NaN is none.
 */
#pragma once

#include "tab/css/block.h"

constexpr int CSS_FRAME_MS = 17; /* at 60 Hz, rounded up */

enum css_animation_kind { CSS_BY_TRANSITION, CSS_BY_KEYFRAMES, CSS_BY_SCRIPT }; /* later ones are applied on top */
enum css_phase { CSS_PHASE_IDLE, CSS_PHASE_BEFORE, CSS_PHASE_ACTIVE, CSS_PHASE_AFTER };
enum css_play_state { CSS_PLAY_IDLE, CSS_PLAY_RUNNING, CSS_PLAY_PAUSED, CSS_PLAY_FINISHED };

struct css_timing {
    double delay, end_delay, duration, iterations, iteration_start;
    css_keyword direction, fill;
    const struct css_easing *easing; /* counted */
};

struct css_property_set {
    uint64_t words[(CSS_LONGHAND_COUNT + 63) / 64];
};

struct css_keyframe {
    double offset;
    const struct css_easing *easing; /* towards the next; counted, as are the next two */
    struct css_block *block;         /* NULL in a transition */
    const struct css_style *style;   /* holds the values */
    struct css_property_set properties;
};

struct css_animation {
    uint32_t refs;
    enum css_animation_kind kind;
    struct css_timeline *timeline;
    struct element *element; /* while it is attached; not counted */
    enum css_pseudo pseudo;
    char *name; /* of its @keyframes, or of a transition's property */
    struct css_timing timing;
    double start_time, hold_time, rate;
    bool is_paused, is_pending, is_persisted;
    bool is_script_driven; /* so that animation-play-state no longer counts */
    void *binding;         /* slot: tab/web/css */

    /* Private to this folder. */
    GList link; /* among the timeline's moving animations, if it has data */
    uint64_t order;
    GArray *keyframes;
    const struct css_easing *first_easing; /* from an implied first keyframe */
    struct css_property_set properties;
    bool has_variables;
    const struct css_style *resolved_for;
    struct css_rule *rule;
    enum css_property_id property; /* these three are a transition's */
    const struct css_style *reversing_start;
    double shortening;
    enum css_phase reported_phase;
    double reported_iteration;
    enum css_play_state reported_state;
};

struct css_progress {
    enum css_phase phase;
    double active_time, iteration, progress; /* NaN while it has no effect */
};

struct css_animation *css_animation_new(struct css_engine *engine, enum css_animation_kind kind);
struct css_animation *css_animation_ref(struct css_animation *animation);
void css_animation_unref(struct css_animation *animation);

void css_animation_set_timing(struct css_animation *animation, const struct css_timing *timing);
void css_animation_clear_keyframes(struct css_animation *animation);
/* Takes the block. Add them in order of offset. */
void css_animation_add_keyframe(struct css_animation *animation, double offset, const struct css_easing *easing,
                                struct css_block *block);

double css_animation_time(const struct css_animation *animation);
double css_animation_end(const struct css_animation *animation);
enum css_play_state css_animation_state(const struct css_animation *animation);
struct css_progress css_animation_progress(const struct css_animation *animation);
bool css_animation_is_relevant(const struct css_animation *animation);

/* Whether it has yet to change, or to report a change. css_animation_changed() makes it so until the next frame. */
static inline bool css_animation_is_moving(const struct css_animation *animation)
{
    return animation->link.data;
}

void css_animation_changed(struct css_animation *animation);

/* Those that give false need the end of an endless animation. */
bool css_animation_play(struct css_animation *animation);
bool css_animation_pause(struct css_animation *animation);
bool css_animation_finish(struct css_animation *animation);
void css_animation_cancel(struct css_animation *animation);
void css_animation_seek(struct css_animation *animation, double time);
void css_animation_set_start(struct css_animation *animation, double start_time);
void css_animation_set_rate(struct css_animation *animation, double rate);

/* An element holds its animations until they can have no more effect. NULL detaches it. */
void css_animation_attach(struct css_animation *animation, struct element *element);
const GPtrArray *css_element_animations(const struct element *element); /* from the bottom up; may be NULL */
/* Writes what it shows now into the element's style attribute. */
void css_animation_commit(struct css_animation *animation, struct element *element, struct css_block *block);

struct css_animation_event {
    struct css_animation *animation; /* counted, as is the element */
    struct element *element;         /* NULL for the animation's own finish and cancel */
    atom type;                       /* ATOM_NULL: it has started or come to rest, which is only for its binding */
    double elapsed;
};

/* When the timeline next needs a frame. */
struct css_wake {
    double at;             /* infinite for never */
    double next_iteration; /* of an endless animation, which matters only if someone listens */
};

/* For each frame. It may queue events. */
struct css_wake css_timeline_tick(struct css_engine *engine, double now);
/* Between frames, for a reader, as endless animations ask for none. Gives the timeline's time. */
double css_timeline_catch_up(struct css_engine *engine, double now);
bool css_timeline_is_moving(const struct css_engine *engine);
bool css_timeline_take_event(struct css_engine *engine, struct css_animation_event *event);
void css_animation_event_fini(struct css_animation_event *event);
