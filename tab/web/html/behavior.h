/* tab/web/html/behavior.h: what elements do when they are used. JS thread. All that is not a question runs script. */
#pragma once

#include "tab/web/dom/node.h"

struct file_list;
struct window;

/* Calls `run` in a task, if the element's window is still shown. */
void element_queue_task(struct element *element, const char *label, void (*run)(struct element *element, int detail),
                        int detail);

struct element *element_editing_host(const struct element *element);      /* NULL unless it is editable */
bool element_is_inert(const struct element *element);                     /* by attribute, or behind a modal dialog */
void element_append_rendered_text(struct element *element, GString *out); /* innerText */

bool element_is_hyperlink(const struct element *element);
void hyperlink_follow(struct element *element);

/* Validates and fires "submit" first. `submitter` may be NULL. */
void form_request_submit(struct element *form, struct element *submitter);
void form_submit_implicitly(struct element *form); /* what Enter does in a field */
void form_reset(struct element *form);
void input_set_image_point(struct element *image_button, int x, int y);

void input_assign_files(struct element *input, struct file_list *files); /* fires no event */
void control_fire_changes(struct element *control);       /* "input" and "change", for the user's choice */
void control_announce_selection(struct element *control); /* queues "select" and "selectionchange" */

bool summary_toggles_details(const struct element *summary);
void button_run_command(struct element *button); /* `popovertarget` or `commandfor` */
void popovers_dismiss_outside(struct element *target);
void window_request_close(struct window *window); /* Escape: the topmost popover or modal dialog */
