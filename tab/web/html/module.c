#include "tab/web/html/module.h"

#include "tab/html/forms/control.h"
#include "tab/web/html/private.h"

struct html_state *html_state_of(const struct node *node)
{
    struct window *window = window_showing(node);
    return window ? js_scope_state(window->global.scope, &web_html_module) : NULL;
}

struct element_task {
    struct element *element;
    void (*run)(struct element *element, int detail);
    int detail;
};

static void free_task(void *data)
{
    node_unref(&((struct element_task *)data)->element->node);
    g_free(data);
}

static void run_task(void *data)
{
    const struct element_task *task = data;
    task->run(task->element, task->detail);
    free_task(data);
}

void element_queue_task(struct element *element, const char *label, void (*run)(struct element *element, int detail),
                        int detail)
{
    struct window *window = window_showing(&element->node);
    if (!window)
        return;
    struct js_scope *scope = window->global.scope;
    struct element_task task = { as_element(node_ref(&element->node)), run, detail };
    loop_post(scope->loop, &(struct task){ .source = TASK_DOM,
                                           .label = label,
                                           .owner = scope,
                                           .run = run_task,
                                           .drop = free_task,
                                           .data = g_memdup2(&task, sizeof task) });
}

JSValue element_view_get(struct js_call *call)
{
    struct element_view *view = js_object_new(call->ctx, call->member->type);
    view->owner = js_ref(call->self);
    return js_return(call->ctx, view);
}

void element_view_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    js_mark(runtime, ((struct element_view *)self)->owner, mark);
}

void element_view_finalize(JSRuntime *runtime, void *self)
{
    js_unref(runtime, ((struct element_view *)self)->owner);
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    if (!change->ns && change->element->ns == ATOM_NS_HTML &&
        (change->name == ATOM_open || change->name == ATOM_popover))
        overlays_attribute_changed(change);
}

static void on_disconnected(void *data, struct element *element)
{
    if (element->state & (ELEMENT_MODAL | ELEMENT_POPOVER_OPEN))
        overlays_disconnected(element);
}

static const struct dom_observer observer = { .attribute_changed = on_attribute_changed,
                                              .disconnected = on_disconnected };

static void init(struct js_scope *scope, void *data)
{
    struct html_state *state = data;
    state->modal_dialogs = g_ptr_array_new();
    state->popovers = g_ptr_array_new();
    state->pending_toggles = g_hash_table_new(NULL, NULL);
    state->pending_selections = g_hash_table_new(NULL, NULL);
    forms_observe_document(window_of(scope)->document);
    document_add_observer(window_of(scope)->document, &observer, NULL);
}

static void fini(struct js_scope *scope, void *data)
{
    struct html_state *state = data;
    g_ptr_array_unref(state->modal_dialogs);
    g_ptr_array_unref(state->popovers);
    g_hash_table_unref(state->pending_toggles);
    g_hash_table_unref(state->pending_selections);
}

static const struct js_interface *const interfaces[] = {
#define ELEMENT_INTERFACE(name) &name##_interface,
#include "tab/web/html/interfaces.def"
#undef ELEMENT_INTERFACE
    &string_map_interface,
    &validity_state_interface,
    &form_controls_collection_interface,
    &radio_node_list_interface,
    &options_collection_interface,
    &submit_event_interface,
    &form_data_event_interface,
    &toggle_event_interface,
    &command_event_interface,
    NULL,
};

static const struct js_partial partials[] = {
    { &document_interface, document_editing_members },
    { &html_element_interface, common_element_members },
    { &svg_element_interface, common_element_members },
    { &mathml_element_interface, common_element_members },
    { &html_element_interface, inner_text_members },
    { &html_element_interface, popover_members },
    { &html_anchor_element_interface, anchor_members },
    { &html_anchor_element_interface, hyperlink_members },
    { &html_area_element_interface, hyperlink_members },
    { &html_base_element_interface, base_members },
    { &html_canvas_element_interface, canvas_members },
    { &html_dialog_element_interface, dialog_element_members },
    { &html_map_element_interface, map_members },
    { &html_media_element_interface, media_members },
    { &html_script_element_interface, child_text_members },
    { &html_slot_element_interface, slot_members },
    { &html_template_element_interface, template_members },
    { &html_title_element_interface, child_text_members },

    { &html_table_element_interface, table_members },
    { &html_table_section_element_interface, table_section_members },
    { &html_table_row_element_interface, table_row_members },
    { &html_table_cell_element_interface, table_cell_members },

    { &html_button_element_interface, button_members },
    { &html_button_element_interface, popover_invoker_members },
    { &html_button_element_interface, validation_members },
    { &html_datalist_element_interface, datalist_members },
    { &html_fieldset_element_interface, fieldset_members },
    { &html_fieldset_element_interface, validation_members },
    { &html_form_element_interface, form_members },
    { &html_input_element_interface, field_members },
    { &html_input_element_interface, input_members },
    { &html_input_element_interface, popover_invoker_members },
    { &html_input_element_interface, validation_members },
    { &html_label_element_interface, label_members },
    { &html_legend_element_interface, legend_members },
    { &html_meter_element_interface, meter_members },
    { &html_object_element_interface, validation_members },
    { &html_option_element_interface, option_members },
    { &html_output_element_interface, output_members },
    { &html_output_element_interface, validation_members },
    { &html_progress_element_interface, progress_members },
    { &html_select_element_interface, select_members },
    { &html_select_element_interface, validation_members },
    { &html_textarea_element_interface, field_members },
    { &html_textarea_element_interface, textarea_members },
    { &html_textarea_element_interface, validation_members },
    { 0 },
};

const struct js_module web_html_module = {
    .interfaces = interfaces,
    .partials = partials,
    .globals = element_factories,
    .state_size = sizeof(struct html_state),
    .is_eager = true,
    .init = init,
    .fini = fini,
};
