/* An animation's values at one moment: https://drafts.csswg.org/web-animations/#keyframe-effects
 * Missing: `display`, and composite operations other than `replace`. */
#include "tab/css/motion/private.h"

#include <math.h>

static struct css_keyframe *keyframe_at(const struct css_animation *animation, size_t index)
{
    return &g_array_index(animation->keyframes, struct css_keyframe, index);
}

static void resolve_keyframe(struct css_animation *animation, struct css_keyframe *keyframe,
                             const struct css_context *context, const struct css_style *base)
{
    const struct css_block *block = css_block_parse(keyframe->block);
    struct css_style *style = css_style_copy(base);
    css_apply_block(context, style, block);
    css_style_unref(keyframe->style);
    keyframe->style = style;
    keyframe->properties = (struct css_property_set){ 0 };
    for (const struct css_declaration *item = block->items; item < block->items + block->count; item++) {
        if (item->property == CSS_PROP_CUSTOM || item->is_important)
            continue;
        enum css_property_id id = css_property_physical(item->property, base->text->direction == CSS_RTL);
        if (id == CSS_PROP_ANIMATION_TIMING_FUNCTION) {
            css_unref(keyframe->easing);
            keyframe->easing = css_ref(style->motion->animation_easing->items[0].object);
        } else if (!(css_properties[id].flags & CSS_STILL) && id != CSS_PROP_DISPLAY) {
            css_property_set_add(&keyframe->properties, id);
            css_property_set_add(&animation->properties, id);
        }
    }
}

static void resolve_keyframes(struct css_animation *animation, const struct css_context *context,
                              const struct css_style *base)
{
    if (animation->kind == CSS_BY_TRANSITION || animation->resolved_for == base)
        return;
    css_style_unref(animation->resolved_for);
    animation->resolved_for = css_style_ref(base);
    animation->properties = (struct css_property_set){ 0 };
    for (size_t i = 0; i < animation->keyframes->len; i++)
        resolve_keyframe(animation, keyframe_at(animation, i), context, base);
}

/* `ends` start as the implied keyframes at 0 and 1. Returns the progress between the two that it finds. */
static double find_interval(const struct css_animation *animation, struct css_name name, double progress,
                            struct css_keyframe *ends)
{
    bool has_end = false;
    for (size_t i = 0; i < animation->keyframes->len; i++) {
        const struct css_keyframe *keyframe = keyframe_at(animation, i);
        if (name.custom ? !css_block_find(keyframe->block, name)
                        : !css_property_set_has(&keyframe->properties, name.id))
            continue;
        if (keyframe->offset < 1 && keyframe->offset <= fmax(progress, 0)) {
            ends[0] = *keyframe;
        } else if (!has_end ||
                   (keyframe->offset == ends[1].offset && (animation->kind == CSS_BY_KEYFRAMES || progress >= 1))) {
            ends[1] = *keyframe;
            has_end = true;
        }
    }
    return css_easing_apply(ends[0].easing, (progress - ends[0].offset) / (ends[1].offset - ends[0].offset), false);
}

static void apply_property(const struct css_animation *animation, enum css_property_id id, double progress,
                           struct css_style *style)
{
    struct css_keyframe ends[2] = { { 0, animation->first_easing, .style = style }, { 1, .style = style } };
    struct css_mixer mixer = { .current_color = style->text->color,
                               .progress = find_interval(animation, (struct css_name){ id }, progress, ends) };
    union css_value from = css_style_get(ends[0].style, id), to = css_style_get(ends[1].style, id), mixed;

    bool is_mixed = mixer.progress != 0 && mixer.progress != 1 && css_value_mix(&mixer, id, &from, &to, &mixed);
    css_style_set(style, id, is_mixed ? &mixed : mixer.progress < 0.5 ? &from : &to);
    css_pool_release(&mixer.pool);
}

void css_animation_apply(struct css_animation *animation, const struct css_context *context,
                         const struct css_style *base, struct css_style *style)
{
    double progress = css_animation_progress(animation).progress;
    if (isnan(progress))
        return;
    resolve_keyframes(animation, context, base);
    for (int id = 0; id < CSS_LONGHAND_COUNT; id++) {
        if (css_property_set_has(&animation->properties, id))
            apply_property(animation, id, progress, style);
    }
}

/* Two colours, or two numbers in one unit. */
static bool mix_texts(GString *out, const struct css_mixer *mixer, struct str from, struct str to, bool is_integer)
{
    struct css_color first, second;
    if (css_parse_color(from, &first) && css_parse_color(to, &second)) {
        css_write_color(&(struct css_writer){ out }, css_mix_color(mixer, first, second));
        return true;
    }
    CSS_TOKENIZE(start, from);
    CSS_TOKENIZE(end, to);
    const struct css_token *a = css_take(&start), *b = css_take(&end);
    if (a->type < CSS_TOKEN_NUMBER || a->type > CSS_TOKEN_DIMENSION || a->type != b->type ||
        !str_equal_nocase(a->text, b->text) || !css_at_end(&start) || !css_at_end(&end))
        return false;
    double number = css_mix_number(mixer, a->number, b->number);
    css_write_dimension(out, is_integer ? floor(number + 0.5) : number, a->type == CSS_TOKEN_PERCENTAGE ? "%" : "");
    str_append(out, a->text);
    return true;
}

static void sample_variable(const struct css_animation *animation, struct css_name name, double progress,
                            const struct css_style *base, struct css_block *overlay)
{
    struct css_engine *engine = animation->element->node.document->style;
    const struct css_registration *registration = css_engine_registration(engine, name.custom);
    struct css_keyframe ends[2] = { { 0, animation->first_easing }, { 1 } };
    struct css_mixer mixer = { .current_color = base->text->color,
                               .progress = find_interval(animation, name, progress, ends) };
    struct str texts[2];
    for (size_t i = 0; i < 2; i++)
        texts[i] = str_from(ends[i].block ? css_block_find(ends[i].block, name)->text
                                          : css_variable_value(engine, base, name.custom));
    g_autoptr(GString) mixed = g_string_new(NULL);
    bool is_mixed = registration && !g_str_equal(registration->syntax, "*") &&
                    mix_texts(mixed, &mixer, texts[0], texts[1], g_str_equal(registration->syntax, "<integer>"));
    struct str text = is_mixed ? str_from_gstring(mixed) : texts[mixer.progress >= 0.5];
    css_block_set(overlay, name, text.data ? text : STR("initial"), false);
}

void css_animation_sample_variables(struct css_animation *animation, const struct css_context *context,
                                    const struct css_style *base, struct css_block **overlay)
{
    double progress = animation->has_variables ? css_animation_progress(animation).progress : NAN;
    if (isnan(progress))
        return;
    resolve_keyframes(animation, context, base);
    if (!*overlay)
        *overlay = css_block_new(STR_NULL, (struct css_origin){ 0 });
    for (size_t i = 0; i < animation->keyframes->len; i++) {
        const struct css_block *block = keyframe_at(animation, i)->block;
        for (const struct css_declaration *item = block->items; item < block->items + block->count; item++) {
            if (item->name)
                sample_variable(animation, (struct css_name){ CSS_PROP_CUSTOM, item->name }, progress, base, *overlay);
        }
    }
}

void css_animation_commit(struct css_animation *animation, struct element *element, struct css_block *block)
{
    const struct css_style *base =
        element->css->animated && element->css->animated->base ? element->css->animated->base : element->style;
    const struct element *parent = flat_parent_element(&element->node);
    struct css_context context = css_context_for(element->node.document->style, element, parent ? parent->style : NULL);
    struct css_style *style = css_style_copy(base);
    /* One that has just finished commits its last values, as if it filled. */
    css_keyword fill = animation->timing.fill;
    if (css_animation_state(animation) == CSS_PLAY_FINISHED)
        animation->timing.fill = CSS_BOTH;
    bool has_effect = !isnan(css_animation_progress(animation).progress);
    css_animation_apply(animation, &context, base, style);
    animation->timing.fill = fill;

    g_autoptr(GString) text = g_string_new(NULL);
    for (int id = 0; has_effect && id < CSS_LONGHAND_COUNT; id++) {
        if (!css_property_set_has(&animation->properties, id))
            continue;
        union css_value value = css_style_get(style, id);
        css_value_write(g_string_truncate(text, 0), id, &value, NULL);
        css_block_set(block, (struct css_name){ id }, str_from_gstring(text), false);
    }
    css_style_unref(style);
}
