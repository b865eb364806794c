#include "tab/css/style.h"
#include "tab/css/variables.h"

static const size_t group_sizes[CSS_GROUP_COUNT] = {
    sizeof(struct css_font),       sizeof(struct css_text),      sizeof(struct css_inherited),
    sizeof(struct css_svg),        sizeof(struct css_box),       sizeof(struct css_size),
    sizeof(struct css_space),      sizeof(struct css_border),    sizeof(struct css_background),
    sizeof(struct css_flex),       sizeof(struct css_grid),      sizeof(struct css_effects),
    sizeof(struct css_decoration), sizeof(struct css_generated), sizeof(struct css_rare),
    sizeof(struct css_motion),     sizeof(struct css_inert),
};

enum { MAX_GROUP_MEMBERS = 48 };

/* Read-only after css_styles_warm_up(). Its groups have a count of 0, and are never freed. */
static struct {
    struct css_style style;
    union css_value values[CSS_LONGHAND_COUNT];
    struct members {
        size_t count;
        uint16_t ids[MAX_GROUP_MEMBERS];
    } members[CSS_GROUP_COUNT], counted_members[CSS_GROUP_COUNT];
} initial;

static void *field_of(const struct css_group *group, enum css_property_id id)
{
    return (char *)group + css_properties[id].offset;
}

static void add_member(struct members *members, enum css_property_id id)
{
    g_assert(members->count < MAX_GROUP_MEMBERS);
    members->ids[members->count++] = id;
}

void css_styles_warm_up(void)
{
    for (size_t i = 0; i < CSS_GROUP_COUNT; i++)
        initial.style.groups[i] = g_malloc0(group_sizes[i]);
    struct css_parser parser = { 0 };
    for (int id = 0; id < CSS_LONGHAND_COUNT; id++) {
        const struct css_property *property = &css_properties[id];
        CSS_TOKENIZE(in, str_from(property->initial));
        if (!css_parse_value(&parser, id, in, &initial.values[id]))
            g_error("%s has a bad initial value", property->name);
        css_value_visit(id, &initial.values[id], css_freeze);
        memcpy(field_of(initial.style.groups[property->group], id), &initial.values[id], css_value_size(id));
        add_member(&initial.members[property->group], id);
        if (css_value_has_pointers(id))
            add_member(&initial.counted_members[property->group], id);
    }
    memset(((struct css_border *)initial.style.border)->width, 0, sizeof initial.style.border->width);
}

const struct css_style *css_style_initial(void)
{
    return &initial.style;
}

const union css_value *css_initial_value(enum css_property_id id)
{
    return &initial.values[id];
}

static const struct css_group *group_ref(const struct css_group *group)
{
    if (group->refs)
        ((struct css_group *)group)->refs++;
    return group;
}

static void count_values(const struct css_group *group, size_t index,
                         void (*count)(enum css_property_id, const union css_value *))
{
    const struct members *members = &initial.counted_members[index];
    for (size_t i = 0; i < members->count; i++)
        count(members->ids[i], field_of(group, members->ids[i]));
}

static void group_unref(const struct css_group *group, size_t index)
{
    if (!group->refs || --((struct css_group *)group)->refs)
        return;
    count_values(group, index, css_value_unref);
    g_free((void *)group);
}

struct css_style *css_style_new(const struct css_style *parent)
{
    struct css_style *style = g_memdup2(&initial.style, sizeof *style);
    style->refs = 1;
    for (size_t i = 0; i < CSS_INHERITED_GROUPS; i++)
        style->groups[i] = group_ref(parent->groups[i]);
    style->variables = css_variables_ref(parent->variables);
    return style;
}

struct css_style *css_style_copy(const struct css_style *style)
{
    struct css_style *copy = g_memdup2(style, sizeof *style);
    copy->refs = 1;
    copy->pseudos = NULL;
    for (size_t i = 0; i < CSS_GROUP_COUNT; i++)
        group_ref(copy->groups[i]);
    for (int i = 0; style->pseudos && i < CSS_PSEUDO_COUNT; i++)
        css_style_set_pseudo(copy, i, css_style_ref(style->pseudos[i]));
    css_variables_ref(copy->variables);
    css_variables_ref(copy->local_variables);
    return copy;
}

void css_style_set_pseudo(struct css_style *style, enum css_pseudo pseudo, const struct css_style *given)
{
    if (!style->pseudos)
        style->pseudos = g_new0(const struct css_style *, CSS_PSEUDO_COUNT);
    css_style_unref(style->pseudos[pseudo]);
    style->pseudos[pseudo] = given;
}

const struct css_style *css_style_ref(const struct css_style *style)
{
    if (style && style->refs)
        ((struct css_style *)style)->refs++;
    return style;
}

void css_style_unref(const struct css_style *style)
{
    if (!style || !style->refs || --((struct css_style *)style)->refs)
        return;
    for (size_t i = 0; i < CSS_GROUP_COUNT; i++)
        group_unref(style->groups[i], i);
    for (size_t i = 0; style->pseudos && i < CSS_PSEUDO_COUNT; i++)
        css_style_unref(style->pseudos[i]);
    css_variables_unref(style->variables);
    css_variables_unref(style->local_variables);
    g_free(style->pseudos);
    g_free((void *)style);
}

const struct css_style *css_style_new_anonymous(const struct css_style *parent, css_keyword display)
{
    struct css_style *style = css_style_new(parent);
    css_style_set_keyword(style, CSS_PROP_DISPLAY, display);
    return style;
}

union css_value css_style_get(const struct css_style *style, enum css_property_id id)
{
    union css_value value = { 0 };
    memcpy(&value, field_of(style->groups[css_properties[id].group], id), css_value_size(id));
    return value;
}

void css_style_set(struct css_style *style, enum css_property_id id, const union css_value *value)
{
    size_t index = css_properties[id].group, size = css_value_size(id);
    const struct css_group *group = style->groups[index];
    if (!memcmp(field_of(group, id), value, size))
        return;
    if (group->refs != 1) {
        struct css_group *copy = g_memdup2(group, group_sizes[index]);
        copy->refs = 1;
        count_values(copy, index, css_value_ref);
        group_unref(group, index);
        group = style->groups[index] = copy;
    }
    if (css_value_has_pointers(id)) {
        css_value_ref(id, value);
        css_value_unref(id, field_of(group, id));
    }
    memcpy(field_of(group, id), value, size);
}

bool css_style_same_value(const struct css_style *a, const struct css_style *b, enum css_property_id id)
{
    size_t index = css_properties[id].group;
    const void *first = field_of(a->groups[index], id), *second = field_of(b->groups[index], id);
    return first == second || !memcmp(first, second, css_value_size(id)) ||
           (css_value_has_pointers(id) && css_value_equal(id, first, second));
}

static void note(struct css_difference *difference, enum css_change change, bool is_inherited)
{
    *difference =
        (struct css_difference){ MAX(difference->change, change), true, difference->is_inherited || is_inherited };
}

static void compare_groups(struct css_difference *difference, const struct css_style *a, const struct css_style *b)
{
    for (size_t index = 0; index < CSS_GROUP_COUNT; index++) {
        const struct members *members = &initial.members[index];
        for (size_t i = 0; a->groups[index] != b->groups[index] && i < members->count; i++) {
            if (!css_style_same_value(a, b, members->ids[i]))
                note(difference, css_properties[members->ids[i]].flags & CSS_CHANGE_MASK, index < CSS_INHERITED_GROUPS);
        }
    }
}

struct css_difference css_style_compare(const struct css_style *before, const struct css_style *after)
{
    struct css_difference difference = { CSS_CHANGE_NONE };
    if (before == after)
        return difference;
    if (!before || !after)
        return (struct css_difference){ CSS_CHANGE_REBUILD, true, true };
    compare_groups(&difference, before, after);
    if (difference.exists && css_style_contains_fixed(before) != css_style_contains_fixed(after))
        note(&difference, CSS_CHANGE_REBUILD, false);
    if (before->box->was_inline != after->box->was_inline)
        note(&difference, CSS_CHANGE_RELAYOUT, false);
    if (before->has_author_background != after->has_author_background ||
        before->has_author_border != after->has_author_border)
        note(&difference, CSS_CHANGE_REPAINT, false);
    if (before->flags != after->flags || !css_variables_equal(before->local_variables, after->local_variables))
        note(&difference, CSS_CHANGE_NONE, (before->flags ^ after->flags) & CSS_BLOCKIFIES_CHILDREN);
    if (!css_variables_equal(before->variables, after->variables))
        note(&difference, CSS_CHANGE_NONE, true);
    for (int i = 0; (before->pseudos || after->pseudos) && i < CSS_PSEUDO_COUNT; i++) {
        struct css_difference inner = css_style_compare(css_style_pseudo(before, i), css_style_pseudo(after, i));
        if (inner.exists)
            note(&difference, inner.change, false);
    }
    return difference;
}

enum css_change css_style_diff(const struct css_style *before, const struct css_style *after)
{
    return css_style_compare(before, after).change;
}

size_t css_layer_count(const struct css_layers *layers)
{
    return layers->image->count;
}

struct css_layer css_style_layer(const struct css_layers *layers, size_t index)
{
    const css_keyword *repeat = css_list_item(layers->repeat, index)->pair;
    return (struct css_layer){
        .image = layers->image->items[index].object,
        .position = { css_list_item(layers->position_x, index)->length,
                      css_list_item(layers->position_y, index)->length },
        .size = css_list_item(layers->size, index)->point,
        .repeat_x = repeat[0],
        .repeat_y = repeat[1],
        .origin = css_list_item(layers->origin, index)->keyword,
        .clip = css_list_item(layers->clip, index)->keyword,
        .attachment = layers->attachment ? css_list_item(layers->attachment, index)->keyword : CSS_SCROLL,
        .mixing = css_list_item(layers->mixing, index)->keyword,
    };
}

bool css_layers_have_image(const struct css_layers *layers)
{
    for (size_t i = 0; i < layers->image->count; i++) {
        if (layers->image->items[i].object)
            return true;
    }
    return false;
}

struct css_matrix css_style_transform(const struct css_style *style, float width, float height)
{
    const struct css_effects *effects = style->effects;
    const struct css_transform *all[] = { effects->translate, effects->rotate, effects->scale, effects->transform };
    struct css_matrix matrix = css_transform_flatten(all, G_N_ELEMENTS(all), width, height);
    double x = css_length_resolve(effects->transform_origin.x, width),
           y = css_length_resolve(effects->transform_origin.y, height);
    matrix.e += x - matrix.a * x - matrix.c * y;
    matrix.f += y - matrix.b * x - matrix.d * y;
    return matrix;
}

unsigned css_style_containment(const struct css_style *style)
{
    const struct css_rare *rare = style->rare;
    unsigned contain = rare->contain;
    if (contain & (CSS_CONTAIN_STRICT | CSS_CONTAIN_CONTENT) || rare->content_visibility != CSS_VISIBLE)
        contain |= CSS_CONTAIN_LAYOUT | CSS_CONTAIN_STYLE | CSS_CONTAIN_PAINT;
    if (contain & CSS_CONTAIN_STRICT || rare->content_visibility == CSS_HIDDEN)
        contain |= CSS_CONTAIN_SIZE;
    if (rare->container_type != CSS_NORMAL)
        contain |= CSS_CONTAIN_STYLE | (rare->container_type == CSS_SIZE ? CSS_CONTAIN_SIZE : CSS_CONTAIN_INLINE_SIZE);
    return contain;
}

static bool will_change(const struct css_effects *effects, const char *properties)
{
    for (size_t i = 0; effects->will_change && i < effects->will_change->count; i++) {
        if (css_word_index(str_from(effects->will_change->items[i]), properties) >= 0)
            return true;
    }
    return false;
}

bool css_style_contains_fixed(const struct css_style *style)
{
    const struct css_effects *effects = style->effects;
    if (style->rare != initial.style.rare && css_style_containment(style) & (CSS_CONTAIN_LAYOUT | CSS_CONTAIN_PAINT))
        return true;
    return effects != initial.style.effects &&
           (css_style_has_transform(style) || effects->filter || effects->backdrop_filter ||
            effects->perspective.kind != CSS_NONE || effects->transform_style == CSS_PRESERVE_3D ||
            will_change(effects, "transform translate rotate scale perspective filter backdrop-filter"));
}

bool css_style_is_stacking_context(const struct css_style *style)
{
    const struct css_effects *effects = style->effects;
    css_keyword position = style->box->position;
    if (position == CSS_FIXED || position == CSS_STICKY || (position != CSS_STATIC && !style->box->z_index.is_auto) ||
        css_style_contains_fixed(style))
        return true;
    return effects != initial.style.effects &&
           (effects->opacity < 1 || effects->mix_blend_mode != CSS_NORMAL || effects->isolation == CSS_ISOLATE ||
            effects->clip_path || css_layers_have_image(&effects->mask) ||
            will_change(effects, "opacity clip-path mask isolation mix-blend-mode"));
}
