#include "tab/web/dom/custom_internal.h"
#include "tab/web/page/global.h"

extern const struct js_interface html_element_interface;

static const struct js_interface *const interfaces[] = {
    &node_interface,
    &element_interface,
    &attr_interface,
    &named_node_map_interface,
    &token_list_interface,
    &character_data_interface,
    &text_interface,
    &cdata_section_interface,
    &comment_interface,
    &processing_instruction_interface,
    &doctype_interface,
    &document_fragment_interface,
    &shadow_root_interface,
    &document_interface,
    &html_document_interface,
    &xml_document_interface,
    &implementation_interface,
    &node_list_interface,
    &html_collection_interface,
    &dom_parser_interface,
    &xml_serializer_interface,
    &mutation_observer_interface,
    &mutation_record_interface,
    &abstract_range_interface,
    &range_interface,
    &static_range_interface,
    &selection_interface,
    &node_filter_interface,
    &node_iterator_interface,
    &tree_walker_interface,
    &custom_registry_interface,
    &custom_definition_interface,
    &element_internals_interface,
    &custom_state_set_interface,
    &xpath_evaluator_interface,
    &xpath_expression_interface,
    &xpath_result_interface,
    NULL,
};

static const struct js_partial partials[] = {
    { &element_interface, parent_node_members },
    { &element_interface, child_node_members },
    { &element_interface, sibling_members },
    { &element_interface, slottable_members },
    { &element_interface, element_attribute_members },
    { &element_interface, element_search_members },
    { &element_interface, element_selector_members },
    { &element_interface, inner_markup_members },
    { &element_interface, element_markup_members },
    { &element_interface, aria_members },
    { &html_element_interface, attach_internals_members },
    { &element_internals_interface, aria_members },
    { &character_data_interface, child_node_members },
    { &character_data_interface, sibling_members },
    { &text_interface, slottable_members },
    { &doctype_interface, child_node_members },
    { &document_fragment_interface, parent_node_members },
    { &shadow_root_interface, inner_markup_members },
    { &shadow_root_interface, selection_getter_members },
    { &document_interface, parent_node_members },
    { &document_interface, element_by_id_members },
    { &document_interface, element_search_members },
    { &document_interface, document_html_members },
    { &document_interface, document_range_members },
    { &document_interface, document_traversal_members },
    { &document_interface, selection_getter_members },
    { &document_interface, xpath_evaluator_members },
    { &window_interface, selection_getter_members },
    { &window_interface, window_registry_members },
    { 0 },
};

static void release_all(struct js_scope *scope, GQueue *objects)
{
    while (objects->length)
        js_unref(js_engine_runtime(scope->engine), g_queue_pop_head(objects));
}

static void fini(struct js_scope *scope, void *data)
{
    struct dom_state *state = data;
    release_all(scope, &state->pending_observers);
    release_all(scope, &state->changed_slots);
    release_all(scope, &state->backup_reactions);
    js_unref(js_engine_runtime(scope->engine), state->parsed_element);
}

const struct js_module web_dom_module = { interfaces, partials, .state_size = sizeof(struct dom_state), .fini = fini };
