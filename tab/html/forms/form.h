/* tab/html/forms/form.h: which controls belong together: forms, labels and radio groups. */
#pragma once

#include "tab/html/forms/control.h"

bool element_is_listed(const struct element *element); /* in form.elements; accepts NULL */
bool element_is_labelable(const struct element *element);

struct element *form_owner(const struct element *element); /* or NULL */
/* Its listed elements in tree order, not counted. */
GPtrArray *form_listed_elements(const struct element *form);
struct element *form_default_button(const struct element *form);

/* A form asks this for each of its members that script reads. False is certain. */
bool form_may_have_control_named(const struct element *form, struct str name);
void form_index_names(struct control *control); /* its name or its id has changed */

/* For the parser, which has just inserted `element` while `form` was the last one opened. */
void form_associate_by_parser(struct element *form, struct element *element);
void form_note_remote_control(struct element *element);  /* it has a `form` attribute */
void form_refresh_remote_controls(struct element *form); /* it has moved, or its id has changed */

struct element *label_control(const struct element *label);
void control_collect_labels(const struct element *control, GPtrArray *labels); /* in tree order */

/* Puts a radio button in the group that its name and place call for; takes any other input out. */
void radio_regroup(struct control *input);
void radio_update_group(struct control *input); /* its checkedness or `required` has changed */
struct element *radio_group_checked(struct element *radio);
bool radio_group_is_required(struct element *radio);
GPtrArray *radio_group_members(struct element *radio); /* in tree order, not counted */

/* As the control is freed or moves to another document. */
void form_leave_registry(struct control *control);
