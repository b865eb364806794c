/* tab/css/shorthand.h: splits a shorthand's text among its longhands, and joins theirs into one. */
#pragma once

#include "tab/css/property.h"

enum { CSS_MAX_LONGHANDS = 12 };

enum css_syntax {
    CSS_SYNTAX_sides,
    CSS_SYNTAX_pair,
    CSS_SYNTAX_same,
    CSS_SYNTAX_any_order,
    CSS_SYNTAX_border,
    CSS_SYNTAX_border_image,
    CSS_SYNTAX_radius,
    CSS_SYNTAX_position,
    CSS_SYNTAX_layers,
    CSS_SYNTAX_flex,
    CSS_SYNTAX_grid_lines,
    CSS_SYNTAX_grid,
    CSS_SYNTAX_font,
    CSS_SYNTAX_white_space,
    CSS_SYNTAX_list_style,
    CSS_SYNTAX_container,
    CSS_SYNTAX_motion,
    CSS_SYNTAX_all,
};

struct css_shorthand {
    enum css_syntax syntax;
    size_t count;
    const uint16_t *longhands;
};

void css_shorthands_warm_up(void);
struct css_shorthand css_shorthand_of(enum css_property_id id);
const uint16_t *css_shorthands_with(enum css_property_id longhand); /* the widest first; ends with 0 */

/* Fills `texts`, in the order of the longhands, from the tokens' source or the parser's pool. STR_NULL means that one
 * was left out, and so is initial. Not for `all`. */
bool css_shorthand_split(struct css_parser *parser, enum css_property_id id, struct css_tokens in, struct str *texts);

/* The reverse, from pieces of `parts`: longhand i has the text from `ends[i]` to `ends[i + 1]`, or none if left out.
 * A computed value spells out more than a specified one. Writes nothing if the shorthand can't say it. */
void css_shorthand_join(GString *out, enum css_property_id id, struct str parts, const size_t *ends, bool is_computed);

/* The keywords of `white-space`, and what each means for its longhands. */
extern const struct css_white_space {
    const char *name, *collapse, *wrap;
} css_white_spaces[6];
