/* https://drafts.csswg.org/css-cascade-5/ */
#include "tab/css/cascade.h"

#include "tab/css/shorthand.h"
#include "tab/css/variables.h"

struct candidate {
    const struct css_declaration *declaration;
    const struct css_match *match;
};

struct cascade {
    struct css_context context;
    struct css_style *style;
    struct candidate *candidates; /* weakest first */
    size_t count;
    const struct css_declaration **customs;
    size_t custom_count;
    bool is_rtl;
    uint32_t winners[CSS_LONGHAND_COUNT]; /* 1 + an index of `candidates` */

    /* The last var() substitution, which the other longhands of a shorthand need too. */
    const char *substituted_source;
    GString *substituted;
    bool is_substitution_valid;
    struct str parts[CSS_MAX_LONGHANDS];
    struct css_pool *parts_pool;
};

static void add_candidates(struct cascade *cascade, const struct css_match *match, bool is_important)
{
    const struct css_block *block = match->block;
    for (const struct css_declaration *item = block->items; item < block->items + block->count; item++) {
        if (item->is_important != is_important)
            continue;
        if (item->property == CSS_PROP_CUSTOM)
            cascade->customs[cascade->custom_count++] = item;
        else
            cascade->candidates[cascade->count++] = (struct candidate){ item, match };
    }
}

static bool same_layer(const struct css_match *a, const struct css_match *b)
{
    return a->tier == b->tier && a->layer == b->layer;
}

static void add_important_run(struct cascade *cascade, const struct css_match *start, const struct css_match *end)
{
    for (; start < end; start++) {
        if (start->block->has_important)
            add_candidates(cascade, start, true);
    }
}

/* Importance reverses tiers and layers, but a style attribute still beats the rules of its own tree. */
static void add_important(struct cascade *cascade, const struct css_match *matches, size_t count)
{
    const struct css_match *attribute = NULL;
    for (const struct css_match *end = matches + count, *start = end; end > matches; end = start) {
        while (start > matches && same_layer(start - 1, end - 1))
            start--;
        if (start->layer == CSS_LAYER_INLINE)
            attribute = start;
        else
            add_important_run(cascade, start, end);
        if (attribute && (start == matches || start[-1].tier != attribute->tier)) {
            add_important_run(cascade, attribute, attribute + 1);
            attribute = NULL;
        }
    }
}

static enum css_property_id target_of(const struct cascade *cascade, size_t index)
{
    return css_property_physical(cascade->candidates[index].declaration->property, cascade->is_rtl);
}

static void substitute(struct cascade *cascade, const struct candidate *candidate)
{
    const struct css_declaration *declaration = candidate->declaration;
    if (cascade->substituted_source == declaration->text)
        return;
    cascade->substituted_source = declaration->text;
    cascade->substituted = cascade->substituted ? g_string_truncate(cascade->substituted, 0) : g_string_sized_new(128);
    cascade->is_substitution_valid =
        css_substitute(cascade->context.engine, cascade->style, str_from(declaration->text), cascade->substituted);
    if (!cascade->is_substitution_valid || !declaration->shorthand)
        return;
    CSS_TOKENIZE(in, str_from_gstring(cascade->substituted));
    struct css_parser parser = { cascade->parts_pool };
    if (css_wide_keyword(in) == CSS_FORM_VALUE) {
        cascade->is_substitution_valid = css_shorthand_split(&parser, declaration->shorthand, in, cascade->parts);
    } else {
        for (size_t i = 0; i < CSS_MAX_LONGHANDS; i++)
            cascade->parts[i] = str_from_gstring(cascade->substituted);
    }
    cascade->parts_pool = parser.pool;
}

static struct str substituted_text(struct cascade *cascade, const struct candidate *candidate)
{
    const struct css_declaration *declaration = candidate->declaration;
    substitute(cascade, candidate);
    if (!cascade->is_substitution_valid)
        return STR("unset");
    if (!declaration->shorthand || declaration->shorthand == CSS_PROP_ALL)
        return str_from_gstring(cascade->substituted);
    size_t index = 0;
    while (css_shorthand_of(declaration->shorthand).longhands[index] != declaration->property)
        index++;
    return cascade->parts[index].data ? cascade->parts[index] : STR("initial");
}

/* Returns the CSS-wide keyword that the text comes to, or else CSS_FORM_VALUE, having set the property. */
static enum css_form apply_text(struct cascade *cascade, enum css_property_id id, const struct candidate *candidate)
{
    bool has_variable = candidate->declaration->form == CSS_FORM_VARIABLE;
    CSS_TOKENIZE(in, has_variable ? substituted_text(cascade, candidate) : str_from(candidate->declaration->text));
    enum css_form form = has_variable ? css_wide_keyword(in) : CSS_FORM_VALUE;
    if (form != CSS_FORM_VALUE)
        return form;
    struct css_origin origin = candidate->match->block->origin;
    struct css_parser parser = { .context = &cascade->context,
                                 .base_url = origin.base_url,
                                 .allows_quirks =
                                     origin.allows_quirks && !has_variable && css_properties[id].flags & CSS_QUIRKY };
    union css_value value;
    bool is_valid = css_parse_value(&parser, id, in, &value);
    if (is_valid)
        css_style_set(cascade->style, id, &value);
    cascade->style->flags |= parser.uses & ~CSS_USES_CONTEXT;
    css_pool_release(&parser.pool);
    return is_valid ? CSS_FORM_VALUE : CSS_FORM_UNSET;
}

static void apply_keyword(struct cascade *cascade, enum css_property_id id, enum css_form form)
{
    if (form == CSS_FORM_INITIAL || (form != CSS_FORM_INHERIT && !css_is_inherited(id))) {
        css_style_set(cascade->style, id, css_initial_value(id));
        return;
    }
    union css_value value = css_style_get(cascade->context.parent, id);
    css_style_set(cascade->style, id, &value);
    if (!css_is_inherited(id))
        cascade->style->flags |= CSS_USES_INHERIT;
}

/* Both count from 1, and 0 means that nothing is left. */
static size_t roll_back(const struct cascade *cascade, enum css_property_id id, size_t winner, enum css_form form)
{
    const struct css_match *from = cascade->candidates[winner - 1].match;
    while (--winner) {
        const struct css_match *match = cascade->candidates[winner - 1].match;
        bool is_below = form == CSS_FORM_REVERT
                            ? match->tier == CSS_TIER_USER_AGENT
                            : match->tier < from->tier || (match->tier == from->tier && match->layer < from->layer);
        if (is_below && target_of(cascade, winner - 1) == id)
            break;
    }
    return winner;
}

static void note_author(struct css_style *style, enum css_property_id id, const struct css_match *match)
{
    if (match->tier == CSS_TIER_USER_AGENT)
        return;
    style->has_author_background |= css_properties[id].group == CSS_GROUP_background;
    style->has_author_border |= css_properties[id].group == CSS_GROUP_border;
}

static void apply(struct cascade *cascade, enum css_property_id id, size_t winner)
{
    enum css_form form = CSS_FORM_UNSET;
    for (; winner; winner = roll_back(cascade, id, winner, form)) {
        const struct candidate *candidate = &cascade->candidates[winner - 1];
        form = candidate->declaration->form;
        if (form == CSS_FORM_VALUE)
            css_style_set(cascade->style, id, &candidate->declaration->value);
        else if (form <= CSS_FORM_VARIABLE)
            form = apply_text(cascade, id, candidate);
        if (form < CSS_FORM_REVERT) {
            note_author(cascade->style, id, candidate->match);
            break;
        }
    }
    if (form != CSS_FORM_VALUE)
        apply_keyword(cascade, id, form);
}

/* `medium` is 13px in the generic monospace family alone. */
static void scale_keyword_font_size(struct css_style *style)
{
    const struct css_font *font = style->font;
    const struct css_font_family *family = font->families->items;
    bool is_monospace = font->families->count == 1 && family->is_generic && g_str_equal(family->name, "monospace");
    if (font->size_in_mediums)
        css_style_set(style, CSS_PROP_FONT_SIZE,
                      &(union css_value){ .font_size = { font->size_in_mediums * (is_monospace ? 13.0F : 16.0F),
                                                         font->size_in_mediums } });
}

static void find_winners(struct cascade *cascade)
{
    for (size_t i = cascade->count; i > 0; i--) {
        if (cascade->candidates[i - 1].declaration->property == CSS_PROP_DIRECTION) {
            apply(cascade, CSS_PROP_DIRECTION, i);
            break;
        }
    }
    cascade->is_rtl = cascade->style->text->direction == CSS_RTL;
    for (size_t i = 0; i < cascade->count; i++)
        cascade->winners[target_of(cascade, i)] = (uint32_t)i + 1;
}

static void settle_border_widths(const struct cascade *cascade)
{
    struct css_style *style = cascade->style;
    for (int side = 0; side < 4; side++) {
        enum css_property_id id = CSS_PROP_BORDER_TOP_WIDTH + side;
        if (style->border->style[side] == CSS_NONE || style->border->style[side] == CSS_HIDDEN)
            css_style_set(style, id, &(union css_value){ .number = 0 });
        else if (!cascade->winners[id])
            css_style_set(style, id, css_initial_value(id));
    }
}

static void run(struct cascade *cascade, const struct css_match *matches, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += matches[i].block->count;
    g_autofree struct candidate *candidates = cascade->candidates = g_new(struct candidate, total);
    g_autofree const struct css_declaration **customs = cascade->customs = g_new(const struct css_declaration *, total);
    for (size_t i = 0; i < count; i++)
        add_candidates(cascade, &matches[i], false);
    if (cascade->count + cascade->custom_count < total)
        add_important(cascade, matches, count);

    cascade->context.style = cascade->style;
    if (cascade->custom_count)
        css_variables_compute(cascade->context.engine, cascade->style, cascade->context.parent, customs,
                              cascade->custom_count);
    find_winners(cascade);
    for (int id = CSS_PROP_DIRECTION + 1; id < CSS_LONGHAND_COUNT; id++) {
        if (cascade->winners[id])
            apply(cascade, id, cascade->winners[id]);
        if (id == CSS_PROP_FONT_SIZE && (cascade->winners[id] || cascade->winners[CSS_PROP_FONT_FAMILY]))
            scale_keyword_font_size(cascade->style);
    }
    css_pool_release(&cascade->parts_pool);
    if (cascade->substituted)
        g_string_free(cascade->substituted, true);
}

struct css_style *css_cascade(const struct css_context *context, const struct css_match *matches, size_t count,
                              unsigned traits)
{
    struct cascade cascade = { *context, css_style_new(context->parent) };
    run(&cascade, matches, count);
    settle_border_widths(&cascade);
    if (traits & CSS_TRAIT_HEADER_CELL && !cascade.winners[CSS_PROP_TEXT_ALIGN] &&
        context->parent->text->align == CSS_START)
        css_style_set_keyword(cascade.style, CSS_PROP_TEXT_ALIGN, CSS_CENTER);
    css_adjust(cascade.style, context->parent, traits);
    return cascade.style;
}

void css_apply_block(const struct css_context *context, struct css_style *style, const struct css_block *block)
{
    struct cascade cascade = { *context, style };
    run(&cascade, &(struct css_match){ (struct css_block *)block, CSS_LAYER_NONE, CSS_TIER_TREE }, 1);
}
