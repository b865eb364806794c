#include "tab/css/resolved.h"

#include "tab/css/shorthand.h"
#include "tab/css/style.h"
#include "tab/css/variables.h"

static void write_longhand(GString *out, const struct css_resolver *resolver, enum css_property_id id)
{
    const struct css_style *style = resolver->style;
    id = css_property_physical(id, style->text->direction == CSS_RTL);
    if (resolver->write_used && resolver->write_used(resolver->data, out, id))
        return;
    union css_value value = css_style_get(style, id);
    if (id == CSS_PROP_LINE_HEIGHT && value.length.kind == CSS_NUMBER)
        value.length = css_px(value.length.px * style->font->size);
    if (id == CSS_PROP_TRANSFORM && value.object)
        css_write_transform_matrix(out, value.object, 0, 0);
    else
        css_value_write(out, id, &value, style);
}

/* Whether a shorthand should treat the longhand as left out. */
static bool is_implied(enum css_property_id shorthand, enum css_property_id longhand, const struct css_style *style)
{
    return shorthand == CSS_PROP_TEXT_DECORATION && longhand == CSS_PROP_TEXT_DECORATION_COLOR &&
           style->decoration->text_color.is_current;
}

static void write_shorthand(GString *out, const struct css_resolver *resolver, enum css_property_id id)
{
    struct css_shorthand shorthand = css_shorthand_of(id);
    g_autoptr(GString) buffer = g_string_sized_new(64);
    size_t ends[CSS_MAX_LONGHANDS + 1] = { 0 };
    for (size_t i = 0; i < shorthand.count; i++) {
        if (!is_implied(id, shorthand.longhands[i], resolver->style))
            write_longhand(buffer, resolver, shorthand.longhands[i]);
        ends[i + 1] = buffer->len;
    }
    css_shorthand_join(out, id, str_from_gstring(buffer), ends, true);
}

void css_write_resolved(GString *out, const struct css_resolver *resolver, struct css_name name)
{
    if (name.id == CSS_PROP_CUSTOM)
        str_append(out, str_from(css_variable_value(resolver->engine, resolver->style, name.custom)));
    else if (name.id < CSS_FIRST_SHORTHAND)
        write_longhand(out, resolver, name.id);
    else if (name.id != CSS_PROP_UNKNOWN && name.id != CSS_PROP_ALL)
        write_shorthand(out, resolver, name.id);
}
