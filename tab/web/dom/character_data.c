/* The leaves of the tree: CharacterData and its kinds, and DocumentType. */
#include "tab/dom/utf16.h"
#include "tab/web/dom/internal.h"

static struct character_data *self_of(const struct js_call *call)
{
    return (struct character_data *)call_node(call);
}

static JSValue get_data(struct js_call *call)
{
    return js_from_str(call->ctx, self_of(call)->data);
}

static JSValue set_data(struct js_call *call)
{
    character_data_set(self_of(call), call->args[0].text);
    return JS_UNDEFINED;
}

static JSValue get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, node_length(call_node(call)));
}

static JSValue substring_data(struct js_call *call)
{
    uint32_t offset = call->args[0].u32, length = node_length(call_node(call));
    if (offset > length)
        return js_dom_result(call, DOM_INDEX_SIZE_ERROR);
    GString *text = g_string_new(NULL);
    utf16_append_slice(text, self_of(call)->data, offset, offset + MIN(call->args[1].u32, length - offset));
    return js_take_gstring(call->ctx, text);
}

static JSValue append_data(struct js_call *call)
{
    character_data_append(self_of(call), call->args[0].text);
    return JS_UNDEFINED;
}

static JSValue insert_data(struct js_call *call)
{
    return js_dom_result(call, character_data_replace(self_of(call), call->args[0].u32, 0, call->args[1].text));
}

static JSValue delete_data(struct js_call *call)
{
    return js_dom_result(call, character_data_replace(self_of(call), call->args[0].u32, call->args[1].u32, STR("")));
}

static JSValue replace_data(struct js_call *call)
{
    return js_dom_result(
        call, character_data_replace(self_of(call), call->args[0].u32, call->args[1].u32, call->args[2].text));
}

static const struct js_member character_data_members[] = {
    { "data", .get = get_data, .set = set_data, .args = "e" }, { "length", .get = get_length },
    { "substringData", .call = substring_data, .args = "II" }, { "appendData", .call = append_data, .args = "s" },
    { "insertData", .call = insert_data, .args = "Is" },       { "deleteData", .call = delete_data, .args = "II" },
    { "replaceData", .call = replace_data, .args = "IIs" },    { 0 },
};

const struct js_interface character_data_interface = { "CharacterData", &node_interface,
                                                       .members = character_data_members };

static JSValue construct(struct js_call *call)
{
    struct document *document = scope_document(call->scope);
    if (!document)
        return throw_closed(call->ctx);
    enum node_type type = call->interface == &text_interface ? NODE_TEXT : NODE_COMMENT;
    return construct_node(call, &character_data_new(document, type, call->args[0].text)->node);
}

static JSValue split_text(struct js_call *call)
{
    struct character_data *tail;
    enum dom_exception exception = text_split(self_of(call), call->args[0].u32, &tail);
    return exception ? js_dom_result(call, exception) : js_take_node(call->ctx, &tail->node);
}

static JSValue get_whole_text(struct js_call *call)
{
    const struct node *node = call_node(call);
    while (node->previous && node_is_text(node->previous))
        node = node->previous;
    GString *text = g_string_new(NULL);
    for (; node && node_is_text(node); node = node->next)
        utf16_append(text, node_data(node));
    return js_take_gstring(call->ctx, text);
}

static const struct js_member text_members[] = {
    { "wholeText", .get = get_whole_text },
    { "splitText", .call = split_text, .args = "I" },
    { 0 },
};

const struct js_interface text_interface = { "Text", &character_data_interface, text_members, .construct = construct,
                                             .construct_args = "|s" };
const struct js_interface comment_interface = { "Comment", &character_data_interface, .construct = construct,
                                                .construct_args = "|s" };
const struct js_interface cdata_section_interface = { "CDATASection", .parent = &text_interface };

static const struct js_member instruction_members[] = { { "target", .get = node_get_name }, { 0 } };

const struct js_interface processing_instruction_interface = { "ProcessingInstruction", &character_data_interface,
                                                               .members = instruction_members };

/* `magic` is true for the public one. */
static JSValue get_doctype_id(struct js_call *call)
{
    const struct doctype *doctype = (const struct doctype *)call_node(call);
    return js_from_text(call->ctx, call->magic ? doctype->public_id : doctype->system_id);
}

static const struct js_member doctype_members[] = {
    { "name", .get = node_get_name },
    { "publicId", .get = get_doctype_id, .magic = true },
    { "systemId", .get = get_doctype_id },
    { 0 },
};

const struct js_interface doctype_interface = { "DocumentType", &node_interface, .members = doctype_members };
