/* tab/web/dom/custom_internal.h: custom elements, for the files of tab/web/dom alone.
 * https://html.spec.whatwg.org/multipage/custom-elements.html */
#pragma once

#include "tab/dom/names.h"
#include "tab/web/dom/custom.h"
#include "tab/web/dom/internal.h"

/* In the order in which define() reads them. */
enum custom_callback {
    CALLBACK_CONNECTED,
    CALLBACK_DISCONNECTED,
    CALLBACK_ADOPTED,
    CALLBACK_ATTRIBUTE_CHANGED,
    CALLBACK_FORM_ASSOCIATED,
    CALLBACK_FORM_RESET,
    CALLBACK_FORM_DISABLED,
    CALLBACK_COUNT
};

struct custom_definition {
    struct js_object object;
    atom name, local_name;
    JSValue constructor;
    JSValue callbacks[CALLBACK_COUNT];
    GArray *observed_attributes; /* atoms */
    bool is_form_associated, disables_shadow, disables_internals;
    struct construction *construction; /* the innermost upgrade under way */
};

/* An element that is custom, or is on its way to that. */
struct custom_element {
    struct custom_definition *definition; /* from the start of its upgrade */
    GQueue reactions;
    struct element_internals *internals;
    const struct element *form; /* only compared */
};

extern const struct js_interface custom_definition_interface;

/* custom_registry.c */
void custom_note_undefined(const struct element *element); /* it has been connected */
struct custom_definition *custom_look_up(const struct document *document, atom ns, atom local_name, atom is);
struct custom_definition *custom_definition_for(const struct document *document, JSValueConst constructor);

/* custom_reactions.c */
struct custom_element *custom_of(const struct element *element); /* or NULL */
const struct custom_definition *custom_definition_of(const struct element *element);
void custom_element_mark(JSRuntime *runtime, const struct custom_element *custom, JS_MarkFunc *mark);
void custom_element_free(JSRuntime *runtime, struct custom_element *custom);

/* These two run the constructor at once. */
struct element *custom_element_create(struct document *document, struct dom_name name, atom is);
struct element *custom_element_create_for_parser(struct document *document, atom name, atom is);

void custom_element_try_upgrade(struct element *element);
void custom_element_connected(struct element *element);
void custom_element_disconnected(struct element *element);
void custom_element_disabled_changed(struct element *element);
void custom_elements_follow_fieldset(struct element *fieldset);
void custom_element_adopted(struct element *element, struct document *old_document);
void custom_element_attribute_changed(const struct attribute_change *change);
void custom_run_parser_reactions(struct js_scope *scope);

/* internals.c */
void internals_set_aria(struct element_internals *internals, atom attribute, struct str value);
