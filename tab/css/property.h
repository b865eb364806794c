/* tab/css/property.h: the table of properties. Read-only after css_warm_up(). */
#pragma once

#include "tab/css/value.h"

enum css_property_id {
#define CSS_LONGHAND(id, ...) CSS_PROP_##id,
#include "tab/css/longhands.def"
#undef CSS_LONGHAND
    CSS_LONGHAND_COUNT,
    CSS_LAST_LONGHAND = CSS_LONGHAND_COUNT - 1,
#define CSS_LOGICAL(id, ...) CSS_PROP_##id,
#include "tab/css/logical.def"
#undef CSS_LOGICAL
    CSS_FIRST_SHORTHAND,
    CSS_LAST_LOGICAL = CSS_FIRST_SHORTHAND - 1,
#define CSS_SHORTHAND(id, ...) CSS_PROP_##id,
#include "tab/css/shorthands.def"
#undef CSS_SHORTHAND
    CSS_PROPERTY_COUNT,
    CSS_PROP_CUSTOM = CSS_PROPERTY_COUNT,
    CSS_PROP_UNKNOWN,
};

/* In the order of `struct css_style`. */
enum css_group_id {
    CSS_GROUP_font,
    CSS_GROUP_text,
    CSS_GROUP_inherited,
    CSS_GROUP_svg,
    CSS_GROUP_box,
    CSS_GROUP_size,
    CSS_GROUP_space,
    CSS_GROUP_border,
    CSS_GROUP_background,
    CSS_GROUP_flex,
    CSS_GROUP_grid,
    CSS_GROUP_effects,
    CSS_GROUP_decoration,
    CSS_GROUP_generated,
    CSS_GROUP_rare,
    CSS_GROUP_motion,
    CSS_GROUP_inert,
    CSS_INHERITED_GROUPS = CSS_GROUP_box,
};

struct css_motion {
    struct css_group group;
    const struct css_list *transition_property, *transition_duration, *transition_easing, *transition_delay,
        *transition_behavior;
    const struct css_list *animation_name, *animation_duration, *animation_easing, *animation_delay,
        *animation_iterations, *animation_direction, *animation_fill, *animation_play_state;
};

/* Hints about gestures, scrollbars and print, which a browser without a window has no use for. */
struct css_inert {
    struct css_group group;
    const char *touch_action, *overscroll_x, *overscroll_y, *overflow_anchor, *scrollbar_width, *scrollbar_gutter,
        *font_smoothing, *print_color_adjust, *forced_color_adjust, *user_drag, *text_size_adjust;
    struct css_color tap_highlight;
};

enum css_property_flag {
    /* The lowest bits are an enum css_change. */
    CSS_REPAINTS = CSS_CHANGE_REPAINT,
    CSS_RELAYOUTS = CSS_CHANGE_RELAYOUT,
    CSS_REBUILDS = CSS_CHANGE_REBUILD,
    CSS_CHANGE_MASK = 3,
    CSS_SIGNED = 1 << 2,
    CSS_NO_PERCENT = 1 << 3,
    CSS_UNITLESS = 1 << 4, /* a number means pixels */
    CSS_QUIRKY = 1 << 5,   /* takes part in the quirks about lengths and colours */
    CSS_COMMA_LIST = 1 << 6,
    CSS_PREFIXED = 1 << 7, /* also goes by its name with -webkit- before it */
    CSS_STILL = 1 << 8,    /* is never animated */
};

struct css_shorthand;

struct css_property {
    const char *name;
    const struct css_type *type;
    const char *keywords; /* separated by spaces; the type says what they mean */
    const char *initial;
    uint16_t flags;
    uint16_t offset; /* within its group */
    uint8_t group;
};

/* A logical property has only a name here, and a shorthand a name and flags. */
extern const struct css_property css_properties[CSS_PROPERTY_COUNT];

void css_properties_warm_up(void);

/* Knows aliases; gives CSS_PROP_CUSTOM for --name, and otherwise CSS_PROP_UNKNOWN. */
enum css_property_id css_property_find(struct str name);
/* Each name that css_property_find() knows, in turn; NULL past the last. */
const char *css_property_spelling(size_t index, enum css_property_id *id);
enum css_property_id css_property_physical(enum css_property_id id, bool is_rtl); /* of any longhand */

static inline bool css_is_shorthand(enum css_property_id id)
{
    return id >= CSS_FIRST_SHORTHAND && id < CSS_PROPERTY_COUNT;
}

static inline bool css_is_inherited(enum css_property_id id)
{
    return css_properties[id].group < CSS_INHERITED_GROUPS;
}

/* Takes one value of a longhand, or one item of its list, and leaves the cursor alone when it fails. */
bool css_parse_item(struct css_parser *parser, enum css_property_id id, struct css_tokens *in, union css_value *value);
/* Parses the whole of `in`. The value lives in the parser's pool. */
bool css_parse_value(struct css_parser *parser, enum css_property_id id, struct css_tokens in, union css_value *value);

/* These take a physical longhand. */
size_t css_value_size(enum css_property_id id);
bool css_value_has_pointers(enum css_property_id id);
void css_value_visit(enum css_property_id id, const union css_value *value, void (*visit)(const void *object));
void css_value_ref(enum css_property_id id, const union css_value *value);
void css_value_unref(enum css_property_id id, const union css_value *value);
bool css_value_equal(enum css_property_id id, const union css_value *a, const union css_value *b);
void css_value_write(GString *out, enum css_property_id id, const union css_value *value,
                     const struct css_style *style);
/* False if the two can't be interpolated. */
bool css_value_mix(struct css_mixer *mixer, enum css_property_id id, const union css_value *from,
                   const union css_value *to, union css_value *value);
