/* tab/html/forms/control.h: the state that form controls keep beside their attributes. Under the page lock.
 * Checkedness and an option's selectedness are the element's ELEMENT_CHECKED bit. Nothing here runs script. */
#pragma once

#include "tab/dom/document.h"
#include "tab/html/form_control.h"

enum selection_direction { SELECTION_NONE, SELECTION_FORWARD, SELECTION_BACKWARD };

struct text_selection {
    uint32_t start, end; /* UTF-16 units */
    enum selection_direction direction;
};

/* Counted, so that controls can refer to each other without keeping elements alive. */
struct control {
    struct element_data data;
    struct element *element;     /* NULL once that is freed */
    enum form_control_type type; /* of an <input> */

    GString *value; /* sanitised; for the types that keep one apart from their attributes */
    char *typed;    /* what the user sees, where sanitising changed it; or NULL */
    struct text_selection selection;
    bool has_dirty_value, has_dirty_checkedness;
    bool is_edited;        /* the user made the last change */
    bool is_indeterminate; /* what script set; a radio button's state bit follows its group instead */
    unsigned file_count;
    char *custom_error;
    char *default_value; /* of an <output> whose value was set */

    struct control *selected; /* of a <select>: the option that was selected last */
    /* What a search of a <select> found, so that adding options one by one takes linear time. */
    bool lacks_enabled_option, lacks_selected_option;
    struct control *parser_form; /* a form that the markup tied it to without nesting it there */

    /* An invalid control is counted by its form and its nearest fieldset. */
    struct control *counting_form, *counting_fieldset;
    unsigned invalid_count;

    struct forms_registry *registry;
    uint32_t indexed_names[2]; /* hashes of its name and its id, or 0 */
    uint32_t remote_key;       /* the hash of its `form` attribute, as the registry last saw it */
    struct radio_group *group;
    GList group_link;
    bool requires_group;
};

/* Call it before the document has any element. Documents made from it are observed too. */
void forms_observe_document(struct document *document);

struct control *control_of(struct element *element);             /* made on demand; only for the form elements */
struct control *control_existing(const struct element *element); /* or NULL */
void control_assign(struct control **slot, struct control *control);

static inline struct element *control_element(const struct control *control)
{
    return control ? control->element : NULL;
}

/* Brings the element's state bits up to date. */
void control_refresh(struct element *element);
/* The same, and what it shows has changed. */
void control_changed(struct element *element);

bool control_is_disabled(const struct element *element); /* also through a fieldset or an optgroup */
bool control_is_mutable(const struct element *element);  /* neither disabled nor, where that applies, read-only */
bool control_is_required(const struct element *element);
bool control_is_submit_button(const struct element *element);
bool control_is_reset_button(const struct element *element);
void control_reset(struct element *element);

/* For checkboxes and radio buttons. The first makes it dirty: the `checked` attribute then no longer matters. */
void control_set_checked(struct element *input, bool checked);
void control_set_checkedness(struct element *input, bool checked);
