/* tab/dom/character_data.h: text, CDATA sections, comments and processing instructions. */
#pragma once

#include "tab/dom/node.h"

struct character_data {
    struct node node;
    struct str data; /* never STR_NULL; ends in a NUL */
    uint32_t capacity;
    atom target; /* of a processing instruction */
};

struct character_data *character_data_new(struct document *document, enum node_type type, struct str data);
struct character_data *processing_instruction_new(struct document *document, struct str target, struct str data);

static inline struct character_data *text_new(struct document *document, struct str data)
{
    return character_data_new(document, NODE_TEXT, data);
}

static inline struct character_data *comment_new(struct document *document, struct str data)
{
    return character_data_new(document, NODE_COMMENT, data);
}

static inline struct character_data *as_character_data(const struct node *node) /* NULL for any other node */
{
    return node && node_is_character_data(node) ? (struct character_data *)node : NULL;
}

static inline struct str node_data(const struct node *node) /* of character data */
{
    return ((const struct character_data *)node)->data;
}

void character_data_set(struct character_data *text, struct str data);
void character_data_append(struct character_data *text, struct str data);

/* Offsets and counts are in UTF-16 units, as script sees them. */
enum dom_exception character_data_replace(struct character_data *text, uint32_t offset, uint32_t count,
                                          struct str data);
enum dom_exception text_split(struct character_data *text, uint32_t offset, struct character_data **new_reference);

/* Appends `text` without whitespace at its ends, and with one space for each run inside it. */
void str_append_collapsed(GString *out, struct str text);
