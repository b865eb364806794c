/* tab/layout/build.h: from nodes and styles to boxes. */
#pragma once

#include "tab/layout/internal.h"

static inline const struct css_style *layout_style_of(const struct node *node) /* NULL unless it is a styled element */
{
    return as_element(node) ? as_element(node)->style : NULL;
}

static inline bool is_in_top_layer(const struct css_style *style) /* accepts NULL */
{
    return style && css_style_pseudo(style, CSS_PSEUDO_BACKDROP);
}

/* build.c */
void box_update_children(struct box *box);  /* wherever they are marked, at or below `box` */
unsigned box_traits(const struct box *box); /* what its parent's summary takes from its style, as bits to compare */

/* classify.c */
struct box *box_new_styled(struct layout_tree *tree, enum box_role role, struct node *node,
                           const struct css_style *style);
enum box_type box_type_for(struct layout_tree *tree, enum box_role role, struct node *node,
                           const struct css_style *style);
void box_classify(struct box *box);                                         /* sets what follows from its style */
bool box_suits_style(const struct box *box, const struct css_style *style); /* false if it must be made again */
void viewport_take_overflow(struct layout_tree *tree);

/* anonymous.c: makes tree->box_stack from `start` on the children of `parent`, wrapped where they need it, and pops
 * them. Wrappers that can be used again are marked as claimed. */
void box_arrange_children(struct box *parent, unsigned start);

/* generated.c: these push onto tree->box_stack. */
void generated_list_children(struct box *box); /* of a pseudo-element, a control or an image's alternative text */
bool box_has_generated_children(const struct box *box);
size_t first_letter_length(struct str text); /* with the space and punctuation around it; 0 if there is none */
bool marker_is_shown(const struct css_style *item_style);

/* counters.c */
bool box_uses_counters(const struct box *box);
void counters_update(struct layout_tree *tree);

/* counter_style.c */
bool counter_style_is_bullet(const char *name);
void counter_style_append(GString *out, const char *name, int value);
const char *counter_style_suffix(const char *name);
