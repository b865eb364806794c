/* tab/css/motion/private.h: what animations share with each other and with the style engine. */
#pragma once

#include "tab/css/engine_state.h"
#include "tab/css/inline_style.h"
#include "tab/css/motion/animation.h"

struct css_timeline {
    uint32_t refs;
    struct css_engine *engine; /* NULL once that has gone */
    double now;
    GQueue moving; /* counted: those that have yet to change, or to report */
    GQueue events;
    uint64_t last_order;
};

struct css_animated {
    GPtrArray *animations;        /* counted */
    const struct css_style *base; /* the element's style without them; may be NULL */
};

static inline void css_property_set_add(struct css_property_set *set, enum css_property_id id)
{
    set->words[id / 64] |= (uint64_t)1 << id % 64;
}

static inline bool css_property_set_has(const struct css_property_set *set, enum css_property_id id)
{
    return set->words[id / 64] >> id % 64 & 1;
}

/* timeline.c */
struct css_timeline *css_timeline_ref(struct css_engine *engine);
void css_timeline_unref(struct css_timeline *timeline);
void css_timeline_close(struct css_engine *engine);
void css_queue_animation_event(struct css_animation *animation, const char *type, double elapsed);

/* animation.c */
double css_active_duration(const struct css_timing *timing);
void css_animated_free(struct element *element);

/* sample.c: `context` has the parent of `base`. */
void css_animation_apply(struct css_animation *animation, const struct css_context *context,
                         const struct css_style *base, struct css_style *style);
/* Adds its custom properties to `*overlay`, which it makes if need be. */
void css_animation_sample_variables(struct css_animation *animation, const struct css_context *context,
                                    const struct css_style *base, struct css_block **overlay);

/* from_style.c */
/* Starts and stops what the element's new style asks for, and puts the animations on top. It takes over `base`. */
const struct css_style *css_animate(struct css_engine *engine, struct element *element, const struct css_style *parent,
                                    const struct css_style *base, const struct css_request *request);
void css_stop_style_animations(struct element *element); /* it has lost its style */
