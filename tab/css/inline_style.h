/* tab/css/inline_style.h: an element's style attribute as a block. Use it under the page lock. */
#pragma once

#include "tab/css/block.h"

struct document;
struct element;

/* What few elements need. */
struct css_element {
    struct css_block *inline_style; /* once script has looked at it */
    struct css_animated *animated;
};

struct css_element *css_element_ensure(struct element *element);

/* Keeps blocks and attributes in step for as long as the document, and those made from it, live. */
void css_observe_inline_styles(struct document *document);

/* Where the element keeps its block, for reading or for css_block_edit(). */
struct css_block **css_inline_style(struct element *element);
void css_inline_style_replace(struct element *element, struct str text);
bool css_inline_style_set(struct element *element, struct css_name name, struct str text); /* true if it changed */

/* Call it after an edit. Unless someone watches the attribute, its text is written only when it is read. */
void css_inline_style_changed(struct element *element, bool is_watched);
