#include "tab/dom/internal.h"
#include "tab/dom/utf16.h"

/* The first data lives in the node's own allocation, which a `capacity` of 0 marks. */
struct character_data *character_data_new(struct document *document, enum node_type type, struct str data)
{
    struct character_data *text = node_new(document, type, sizeof *text + data.length + 1);
    if (data.length)
        memcpy(text + 1, data.data, data.length);
    text->data = (struct str){ (const char *)(text + 1), data.length };
    return text;
}

struct character_data *processing_instruction_new(struct document *document, struct str target, struct str data)
{
    struct character_data *instruction = character_data_new(document, NODE_PROCESSING_INSTRUCTION, data);
    instruction->target = atom_intern(target);
    return instruction;
}

void character_data_fini(struct character_data *text)
{
    if (text->capacity)
        g_free((char *)text->data.data);
}

/* Makes the data `head` and `tail`, either of which may be part of the old data. */
static void store(struct character_data *text, struct str head, struct str tail, size_t spare)
{
    struct character_data old = *text;
    size_t length = head.length + tail.length;
    char *buffer = g_malloc(length + spare + 1);
    if (head.length)
        memcpy(buffer, head.data, head.length);
    if (tail.length)
        memcpy(buffer + head.length, tail.data, tail.length);
    buffer[length] = '\0';
    text->data = (struct str){ buffer, length };
    text->capacity = (uint32_t)MIN(length + spare + 1, UINT32_MAX);
    NOTIFY(text->node.document, text_changed, &text->node, old.data);
    character_data_fini(&old);
}

void character_data_set(struct character_data *text, struct str data)
{
    if (text->node.document->ranges)
        ranges_did_replace_data(&text->node, 0, UINT32_MAX, 0);
    store(text, data, STR_NULL, 0);
}

void character_data_append(struct character_data *text, struct str data)
{
    struct str old = text->data;
    bool may_complete_pair = str_has_prefix(data, "\xED");
    if (may_complete_pair) {
        character_data_replace(text, utf16_length(old), 0, data);
    } else if (old.length + data.length >= text->capacity) {
        store(text, old, data, (old.length + data.length) / 2);
    } else {
        char *end = (char *)old.data + old.length;
        if (data.length)
            memcpy(end, data.data, data.length);
        end[data.length] = '\0';
        text->data.length += data.length;
        NOTIFY(text->node.document, text_changed, &text->node, old);
    }
}

/* https://dom.spec.whatwg.org/#concept-cd-replace */
enum dom_exception character_data_replace(struct character_data *text, uint32_t offset, uint32_t count, struct str data)
{
    uint32_t length = utf16_length(text->data);
    if (offset > length)
        return DOM_INDEX_SIZE_ERROR;
    count = MIN(count, length - offset);
    g_autoptr(GString) result = g_string_sized_new(text->data.length + data.length);
    utf16_append_slice(result, text->data, 0, offset);
    utf16_append(result, data);
    utf16_append_slice(result, text->data, offset + count, length);
    if (text->node.document->ranges)
        ranges_did_replace_data(&text->node, offset, count, utf16_length(data));
    store(text, str_from_gstring(result), STR_NULL, 0);
    return DOM_OK;
}

/* https://dom.spec.whatwg.org/#concept-text-split */
enum dom_exception text_split(struct character_data *text, uint32_t offset, struct character_data **new_reference)
{
    struct node *node = &text->node;
    if (offset > utf16_length(text->data))
        return DOM_INDEX_SIZE_ERROR;
    g_autoptr(GString) tail = g_string_new(NULL);
    utf16_append_slice(tail, text->data, offset, UINT32_MAX);
    *new_reference = character_data_new(node->document, node->type, str_from_gstring(tail));
    if (node->parent) {
        node_insert(node->parent, &(*new_reference)->node, node->next);
        if (node->document->ranges && node->next == &(*new_reference)->node)
            ranges_did_split(node, offset);
    }
    character_data_replace(text, offset, UINT32_MAX, STR(""));
    return DOM_OK;
}

void str_append_collapsed(GString *out, struct str text)
{
    size_t start = out->len;
    for (struct str word; str_next_token(&text, &word);) {
        if (out->len > start)
            g_string_append_c(out, ' ');
        str_append(out, word);
    }
}
