/* tab/web/dom/range.h: Range and Selection, for the areas that measure or edit what they cover. */
#pragma once

#include "tab/dom/range.h"
#include "tab/js/binding.h"

extern const struct js_interface range_interface;

struct range *js_live_range(void *object); /* `call->self` in a member of Range */

struct range *selection_range(const struct document *document); /* borrowed; NULL if nothing is selected */
/* Both points must be valid and in one tree of a document that has a window. */
void selection_select(struct document *document, struct boundary anchor, struct boundary focus);
