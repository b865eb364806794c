/* tab/html/forms/select.h: a <select> and the selectedness of its options. See also form_control.h. */
#pragma once

#include "tab/html/forms/control.h"

struct element *option_select(const struct element *option); /* or of an optgroup; may be NULL */
void option_text(const struct element *option, GString *out);
void option_value(const struct element *option, GString *out);
int32_t option_index(const struct element *option);
void option_set_selected(struct element *option, bool selected);

void select_choose(struct element *select, struct element *option); /* only that one; NULL for none */
bool select_lacks_value(struct element *select);                    /* it would not satisfy `required` */
void select_reset(struct element *select);

/* For the tree's observer, and the parser. */
void select_take_option(struct element *option);
void select_settle(struct element *select); /* a drop-down with no choice takes its first option; accepts NULL */
void select_attribute_changed(struct element *element, atom name);
void option_finish_parsing(struct element *option);
