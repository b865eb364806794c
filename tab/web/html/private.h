/* tab/web/html/private.h: what the files of this folder share. */
#pragma once

#include "tab/web/events/event.h"
#include "tab/web/html/behavior.h"
#include "tab/web/html/interfaces.h"
#include "tab/web/html/reflect.h"
#include "tab/web/page/window.h"

#define MEMBERS(...) ((const struct js_member[]){ __VA_ARGS__, { 0 } })
#define URLENCODED "application/x-www-form-urlencoded"
#define SVG_SCRIPT "tab/web/html/svg.js"

/* A window's state. None of the elements is counted: each leaves when it is disconnected or its task runs. */
struct html_state {
    GPtrArray *modal_dialogs, *popovers; /* oldest first */
    GHashTable *pending_toggles, *pending_selections;
};

struct html_state *html_state_of(const struct node *node); /* NULL unless a window shows its document */

/* Drops a reference to any platform object. Accepts NULL. */
static inline void binding_release(void *object)
{
    if (object)
        js_unref(js_engine_runtime(((struct js_object *)object)->scope->engine), object);
}

/* An object that shows one element: its dataset or its validity. */
struct element_view {
    struct js_object object;
    struct node_binding *owner;
};

js_function element_view_get; /* for a cached row, whose `type` is the view's interface */
void element_view_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void element_view_finalize(JSRuntime *runtime, void *self);

static inline struct element *viewed_element(const struct js_call *call)
{
    return as_element(((struct element_view *)call->self)->owner->node);
}

struct input_binding {
    struct node_binding binding;
    struct file_list *files;
    int image_x, image_y;
};

void input_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void input_binding_finalize(JSRuntime *runtime, void *self);
struct file_list *input_files(const struct element *input); /* borrowed; NULL if it has none */

struct select_binding {
    struct node_binding binding;
    struct collection *options;
};

void select_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void select_binding_finalize(JSRuntime *runtime, void *self);

enum form_activity { FORM_SUBMITTING = 1, FORM_RESETTING = 2, FORM_LISTING_ENTRIES = 4 };

struct form_binding {
    struct node_binding binding;
    struct collection *elements;
    unsigned activities;
};

void form_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void form_binding_finalize(JSRuntime *runtime, void *self);

struct dialog_binding {
    struct node_binding binding;
    char *return_value;
    struct js_target *previous_focus;
};

void dialog_binding_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void dialog_binding_finalize(JSRuntime *runtime, void *self);
void dialog_show(struct element *dialog, bool is_modal);
void dialog_close(struct element *dialog, struct str result); /* STR_NULL keeps its returnValue */
void dialog_request_close(struct element *dialog, struct str result);

void overlays_attribute_changed(const struct attribute_change *change);
void overlays_disconnected(struct element *element);
void popover_set_open(struct element *popover, bool open);
bool fire_before_toggle(struct element *element, bool opens); /* false if it was cancelled */
void queue_toggle(struct element *element, bool opens);

/* Where a link or form goes, honouring <base target>. NULL, with a warning, for a new window. */
struct frame *element_target_frame(struct window *window, struct str target);

bool form_check_validity(struct element *form, bool focuses);
void form_submit(struct element *form, struct element *submitter);
bool form_accepts_submitter(JSContext *ctx, const struct element *form,
                            const struct element *submitter); /* or throws */
/* False if it is already doing that. Otherwise the form is kept alive until form_leave(). */
bool form_enter(struct element *form, enum form_activity activity);
void form_leave(struct element *form, enum form_activity activity);
GPtrArray *form_hold_elements(const struct element *form); /* its listed elements, counted */
void output_reset(struct element *output);

/* A row for a live collection of the HTML elements of one name. */
#define TAG_COLLECTION(name, tag, kind) \
    { name, .get = get_tag_collection, .magic = (tag), .flags = JS_CACHED, .data = &(kind) }
extern const struct collection_kind descendants_by_tag, children_by_tag;
js_function get_tag_collection;

js_function give_text; /* the row's `data` */
js_function get_child_text, get_text_content, set_text_content, get_labels;
const struct js_interface *svg_interface_for_element(const struct element *element);

extern const struct reflected_keywords form_methods, form_enctypes;
extern const struct js_properties form_properties, select_properties;
extern const struct js_interface string_map_interface, validity_state_interface, form_controls_collection_interface,
    radio_node_list_interface, options_collection_interface, submit_event_interface, form_data_event_interface,
    toggle_event_interface, command_event_interface;

extern const struct js_member common_element_members[], inner_text_members[], hyperlink_members[], anchor_members[],
    base_members[], child_text_members[], template_members[], slot_members[], map_members[], media_members[],
    canvas_members[], table_members[], table_section_members[], table_row_members[], table_cell_members[],
    dialog_element_members[], popover_members[], popover_invoker_members[], form_members[], fieldset_members[],
    label_members[], legend_members[], button_members[], output_members[], progress_members[], meter_members[],
    validation_members[], input_members[], textarea_members[], field_members[], select_members[], option_members[],
    datalist_members[], document_editing_members[], element_factories[];
