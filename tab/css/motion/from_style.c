/* The animations that styles start: https://drafts.csswg.org/css-transitions/#starting and
 * https://drafts.csswg.org/css-animations/#animations */
#include "tab/css/motion/private.h"
#include "tab/css/shorthand.h"

#include <math.h>

/* An element or one of its pseudo-elements, at a change of style. */
struct target {
    struct css_engine *engine;
    struct element *element;
    enum css_pseudo pseudo;
    const struct css_style *shown;          /* until now, with animations */
    const struct css_style *before, *after; /* without; NULL where it has no box */
};

static const struct css_style *part_of(const struct css_style *style, enum css_pseudo pseudo)
{
    return !css_shows_children(style) ? NULL : pseudo ? css_style_pseudo(style, pseudo) : style;
}

static void stop(struct css_animation *animation)
{
    css_animation_cancel(animation);
    css_animation_attach(animation, NULL);
}

/* A copy, since they get stopped on the way. */
static GPtrArray *list_animations(const struct target *target, enum css_animation_kind kind)
{
    const GPtrArray *all = css_element_animations(target->element);
    GPtrArray *list = g_ptr_array_new();
    for (size_t i = 0; all && i < all->len; i++) {
        const struct css_animation *animation = all->pdata[i];
        if (animation->kind == kind && animation->pseudo == target->pseudo)
            g_ptr_array_add(list, all->pdata[i]);
    }
    return list;
}

static struct css_animation *new_animation(const struct target *target, enum css_animation_kind kind, const char *name)
{
    struct css_animation *animation = css_animation_new(target->engine, kind);
    animation->pseudo = target->pseudo;
    animation->name = g_strdup(name);
    css_animation_attach(animation, target->element);
    css_animation_unref(animation);
    return animation;
}

static bool names_property(const char *name, enum css_property_id id, bool is_rtl)
{
    enum css_property_id named = name ? css_property_find(str_from(name)) : CSS_PROP_UNKNOWN;
    if (!css_is_shorthand(named))
        return named < CSS_FIRST_SHORTHAND && css_property_physical(named, is_rtl) == id;
    struct css_shorthand shorthand = css_shorthand_of(named);
    for (size_t i = 0; i < shorthand.count; i++) {
        if (css_property_physical(shorthand.longhands[i], is_rtl) == id)
            return true;
    }
    return false;
}

/* Its place in transition-property, or -1. */
static int transition_index(const struct css_style *style, enum css_property_id id)
{
    const struct css_list *names = style->motion->transition_property;
    int index = (int)names->count - 1;
    while (index >= 0 && !names_property(names->items[index].object, id, style->text->direction == CSS_RTL))
        index--;
    return index;
}

static bool can_transition(const struct css_style *from, const struct css_style *to, enum css_property_id id,
                           size_t index)
{
    if (css_properties[id].flags & CSS_STILL || id == CSS_PROP_DISPLAY || css_style_same_value(from, to, id))
        return false;
    if (css_list_item(to->motion->transition_behavior, index)->keyword == CSS_ALLOW_DISCRETE)
        return true;
    union css_value a = css_style_get(from, id), b = css_style_get(to, id), mixed;
    struct css_mixer mixer = { .progress = 0.5 };
    bool is_smooth = css_value_mix(&mixer, id, &a, &b, &mixed);
    css_pool_release(&mixer.pool);
    return is_smooth;
}

static const struct css_style *end_of(const struct css_animation *transition)
{
    return g_array_index(transition->keyframes, struct css_keyframe, 1).style;
}

static void add_end(struct css_animation *transition, double offset, const struct css_style *style)
{
    struct css_keyframe keyframe = { offset, .style = css_style_ref(style), .properties = transition->properties };
    g_array_append_val(transition->keyframes, keyframe);
}

/* `running` is the one that it interrupts, or NULL. Going back takes only as long as it had come. */
static void start_transition(const struct target *target, enum css_property_id id, size_t index,
                             const struct css_animation *running)
{
    const struct css_motion *motion = target->after->motion;
    const struct css_style *from = running ? target->shown : target->before;
    struct css_timing timing = { css_list_item(motion->transition_delay, index)->number,
                                 0,
                                 css_list_item(motion->transition_duration, index)->number,
                                 1,
                                 0,
                                 CSS_NORMAL,
                                 CSS_BACKWARDS,
                                 css_list_item(motion->transition_easing, index)->object };
    if (!from || timing.delay + timing.duration <= 0 || !can_transition(from, target->after, id, index))
        return;
    bool reverses = running && css_style_same_value(running->reversing_start, target->after, id);
    struct css_animation *transition = new_animation(target, CSS_BY_TRANSITION, css_properties[id].name);
    transition->property = id;
    transition->reversing_start = css_style_ref(reverses ? end_of(running) : from);
    transition->shortening =
        reverses
            ? fmin(fabs(css_animation_progress(running).progress * running->shortening + 1 - running->shortening), 1)
            : 1;
    timing.duration *= transition->shortening;
    timing.delay *= timing.delay < 0 ? transition->shortening : 1;
    css_property_set_add(&transition->properties, id);
    add_end(transition, 0, from);
    add_end(transition, 1, target->after);
    css_animation_set_timing(transition, &timing);
    css_animation_play(transition);
}

static bool takes_time(const struct css_motion *motion)
{
    for (size_t i = 0; i < MAX(motion->transition_duration->count, motion->transition_delay->count); i++) {
        if (css_list_item(motion->transition_duration, i)->number > 0 ||
            css_list_item(motion->transition_delay, i)->number > 0)
            return true;
    }
    return false;
}

static void update_transitions(const struct target *target)
{
    const struct css_style *after = target->after;
    struct css_property_set handled = { 0 };
    g_autoptr(GPtrArray) transitions = list_animations(target, CSS_BY_TRANSITION);
    for (size_t i = 0; i < transitions->len; i++) {
        struct css_animation *running = transitions->pdata[i];
        enum css_property_id id = running->property;
        int index = after ? transition_index(after, id) : -1;
        if (!css_animation_is_relevant(running))
            continue;
        css_property_set_add(&handled, id);
        if (index >= 0 && css_style_same_value(end_of(running), after, id))
            continue;
        if (index >= 0)
            start_transition(target, id, (size_t)index, running);
        stop(running);
    }
    if (!target->before || !after || !takes_time(after->motion))
        return;
    for (int id = 0; id < CSS_LONGHAND_COUNT; id++) {
        int index = css_property_set_has(&handled, id) || css_style_same_value(target->before, after, id)
                        ? -1
                        : transition_index(after, id);
        if (index >= 0)
            start_transition(target, id, (size_t)index, NULL);
    }
}

static struct css_rule *keyframes_in(const struct css_rule_set *set, const char *name)
{
    return set && set->keyframes ? g_hash_table_lookup(set->keyframes, name) : NULL;
}

/* In the trees whose rules can reach the element. */
static struct css_rule *find_keyframes(const struct target *target, const char *name)
{
    const struct node *node = &target->element->node;
    const struct element *slot = node_assigned_slot(node);
    const struct shadow_root *roots[] = { node_shadow_root(node), node_containing_shadow_root(node),
                                          slot ? node_containing_shadow_root(&slot->node) : NULL, NULL };
    struct css_rule *rule = NULL;
    for (size_t i = 0; !rule && i < G_N_ELEMENTS(roots); i++)
        rule = roots[i] || i + 1 == G_N_ELEMENTS(roots) ? keyframes_in(css_rules_of(target->engine, roots[i]), name)
                                                        : NULL;
    return rule;
}

static int compare_offsets(const void *first, const void *second)
{
    double a = ((const struct css_keyframe *)first)->offset, b = ((const struct css_keyframe *)second)->offset;
    return (a > b) - (a < b);
}

static void read_keyframes(struct css_animation *animation, struct css_rule *rule, const struct css_easing *easing)
{
    css_rule_ref(rule);
    css_ref(easing);
    if (animation->rule)
        css_rule_unref(animation->rule);
    css_unref(animation->first_easing);
    animation->rule = rule;
    animation->first_easing = easing;
    css_animation_clear_keyframes(animation);
    for (size_t i = 0; i < rule->children->len; i++) {
        const struct css_rule *keyframe = rule->children->pdata[i];
        CSS_TOKENIZE(in, str_from(keyframe->prelude));
        for (double offset; css_take_keyframe_offset(&in, &offset); css_take_delim(&in, ','))
            css_animation_add_keyframe(animation, offset, easing, css_block_ref(keyframe->block));
    }
    g_array_sort(animation->keyframes, compare_offsets);
}

static void configure(struct css_animation *animation, const struct css_motion *motion, size_t index,
                      struct css_rule *rule, bool is_new)
{
    const struct css_easing *easing = css_list_item(motion->animation_easing, index)->object;
    if (animation->rule != rule || animation->first_easing != easing)
        read_keyframes(animation, rule, easing);
    if (animation->is_script_driven)
        return;
    css_animation_set_timing(animation,
                             &(struct css_timing){ css_list_item(motion->animation_delay, index)->number, 0,
                                                   css_list_item(motion->animation_duration, index)->number,
                                                   css_list_item(motion->animation_iterations, index)->number, 0,
                                                   css_list_item(motion->animation_direction, index)->keyword,
                                                   css_list_item(motion->animation_fill, index)->keyword });
    if (css_list_item(motion->animation_play_state, index)->keyword == CSS_PAUSED)
        css_animation_pause(animation);
    else if (is_new || animation->is_paused)
        css_animation_play(animation);
}

static struct css_animation *take_named(GPtrArray *animations, const char *name)
{
    for (unsigned i = 0; i < animations->len; i++) {
        if (g_str_equal(((struct css_animation *)animations->pdata[i])->name, name))
            return g_ptr_array_remove_index(animations, i);
    }
    return NULL;
}

static void update_keyframes(const struct target *target)
{
    g_autoptr(GPtrArray) unclaimed = list_animations(target, CSS_BY_KEYFRAMES);
    const struct css_list *names = target->after ? target->after->motion->animation_name : NULL;
    for (size_t i = 0; names && i < names->count; i++) {
        const char *name = names->items[i].object;
        struct css_rule *rule = name ? find_keyframes(target, name) : NULL;
        struct css_animation *known = rule ? take_named(unclaimed, name) : NULL;
        if (rule)
            configure(known ? known : new_animation(target, CSS_BY_KEYFRAMES, name), target->after->motion, i, rule,
                      !known);
    }
    for (size_t i = 0; i < unclaimed->len; i++)
        stop(unclaimed->pdata[i]);
}

static bool names_animation(const struct css_style *style)
{
    return style && (style->motion->animation_name->count > 1 || style->motion->animation_name->items[0].object);
}

static bool may_move(const struct css_style *style, bool may_transition)
{
    for (enum css_pseudo pseudo = CSS_PSEUDO_NONE; pseudo <= CSS_PSEUDO_AFTER; pseudo++) {
        const struct css_style *part = part_of(style, pseudo);
        if (part && part->motion != css_style_initial()->motion &&
            (names_animation(part) || (may_transition && takes_time(part->motion))))
            return true;
    }
    return false;
}

static const struct css_style *apply_all(struct css_engine *engine, struct element *element,
                                         const struct css_style *parent, const struct css_style *base)
{
    const GPtrArray *animations = css_element_animations(element);
    struct css_style *style = css_style_copy(base);
    for (size_t i = 0; i < animations->len; i++) {
        struct css_animation *animation = animations->pdata[i];
        enum css_pseudo pseudo = animation->pseudo;
        const struct css_style *part = pseudo ? css_style_pseudo(base, pseudo) : base;
        if (pseudo && part && css_style_pseudo(style, pseudo) == part)
            css_style_set_pseudo(style, pseudo, css_style_copy(part));
        struct css_context context = css_context_for(engine, element, pseudo ? base : parent);
        if (part)
            css_animation_apply(animation, &context, part,
                                pseudo ? (struct css_style *)css_style_pseudo(style, pseudo) : style);
    }
    return style;
}

/* Other values may depend on an animated custom property, so the cascade runs again. Gives a new reference. */
static const struct css_style *with_variables(struct css_engine *engine, struct element *element,
                                              const struct css_style *parent, const struct css_style *base,
                                              struct css_request request)
{
    const GPtrArray *animations = css_element_animations(element);
    bool has_any = false;
    for (size_t i = 0; i < animations->len; i++) {
        struct css_animation *animation = animations->pdata[i];
        const struct css_style *part = animation->pseudo <= CSS_PSEUDO_AFTER ? part_of(base, animation->pseudo) : NULL;
        struct css_context context = css_context_for(engine, element, animation->pseudo ? base : parent);
        if (part) {
            css_animation_sample_variables(animation, &context, part, &request.overlays[animation->pseudo]);
            has_any |= request.overlays[animation->pseudo] != NULL;
        }
    }
    const struct css_style *style = has_any ? css_resolve(engine, element, parent, &request) : css_style_ref(base);
    for (size_t i = 0; i < G_N_ELEMENTS(request.overlays); i++)
        css_block_unref(request.overlays[i]);
    return style;
}

static bool has_starting_styles(const struct css_engine *engine, const struct element *element)
{
    const struct css_rule_set *rules = css_rules_of(
        engine, element->node.flags & NODE_IN_SHADOW_TREE ? node_containing_shadow_root(&element->node) : NULL);
    return rules && rules->has_starting_styles;
}

static void follow_style(struct target target, const struct css_style *before, const struct css_style *after)
{
    const struct css_style *shown = target.element->style;
    target.engine->being_styled = target.element;
    for (; target.pseudo <= CSS_PSEUDO_AFTER; target.pseudo++) {
        target.shown = part_of(shown, target.pseudo);
        target.before = part_of(before, target.pseudo);
        target.after = part_of(after, target.pseudo);
        if (target.before != target.after)
            update_transitions(&target);
        if (names_animation(target.before) || names_animation(target.after))
            update_keyframes(&target);
    }
    target.engine->being_styled = NULL;
}

const struct css_style *css_animate(struct css_engine *engine, struct element *element, const struct css_style *parent,
                                    const struct css_style *base, const struct css_request *request)
{
    const struct css_animated *known = element->css ? element->css->animated : NULL;
    const struct css_style *before = known && known->base ? known->base : element->style;
    bool is_starting = !css_shows_children(before) && has_starting_styles(engine, element);
    if (!known && !may_move(base, is_starting || (before && before != base)))
        return base;
    struct css_request first = { request->matcher, request->ancestors, .wants_starting_style = true };
    const struct css_style *starting = is_starting ? css_resolve(engine, element, parent, &first) : NULL;
    follow_style((struct target){ engine, element }, starting ? starting : before, base);
    css_style_unref(starting);

    struct css_animated *animated = element->css ? element->css->animated : NULL;
    if (animated && !animated->animations->len)
        css_animated_free(element);
    if (!css_element_animations(element))
        return base;
    css_style_unref(animated->base);
    animated->base = base;
    const struct css_style *varied = with_variables(engine, element, parent, base, *request);
    const struct css_style *style = apply_all(engine, element, parent, varied);
    css_style_unref(varied);
    return style;
}

void css_stop_style_animations(struct element *element)
{
    struct css_animated *animated = element->css->animated;
    for (size_t i = animated->animations->len; i-- > 0;) {
        struct css_animation *animation = animated->animations->pdata[i];
        if (animation->kind != CSS_BY_SCRIPT)
            stop(animation);
    }
    css_style_unref(g_steal_pointer(&animated->base));
}
